"""The kinds of letter that matrices are written in, and the laws of two neighbours that need no context."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from verify.language.matrix_domains import PROPERTIES
from verify.memo import cached_property
from verify.symbolic.expressions.arithmetic import Add, Constant, Expr, Symbol, exact
from verify.symbolic.expressions.calls import sqrt
from verify.symbolic.expressions.forms import expand
from verify.symbolic.expressions.matrices import (
    Letter,
    Matrix,
    Trace,
    Word,
    as_matrix,
    eye,
    product_of,
    sum_of,
    zeros,
)
from verify.symbolic.expressions.nodes import Tuple

_ZERO, _ONE = exact(0), exact(1)


@cache
def _label(declared: tuple[str, ...]) -> Constant:
    return Constant(",".join(declared))


class Turnable(Letter):
    """Its last part is 1 if it stands transposed."""

    is_turned = property(lambda self: self.args[-1] == 1)
    upright = property(lambda self: self.T if self.is_turned else self)
    upright_shape: tuple[Expr, Expr]
    rows = cached_property(lambda self: self.upright_shape[self.is_turned])  # type: ignore[assignment]
    columns = cached_property(lambda self: self.upright_shape[not self.is_turned])  # type: ignore[assignment]

    @cached_property
    def T(self) -> Letter:
        return self if self.is_known("symmetric") else self.as_written(*self.args[:-1], 1 - self.args[-1])

    @classmethod
    def rebuilt(cls, *args: Any) -> Matrix:
        upright = cls.of(*args[:-1])
        return upright.T if args[-1] == 1 else upright

    @classmethod
    def of(cls, *args: Any) -> Matrix:
        return cls.as_written(*args, _ZERO).matrix


class Named(Turnable):
    """A declared matrix. Its symbol stands nowhere else, and may be replaced by a matrix of the same shape."""

    symbol = property(lambda self: self.args[0])
    upright_shape = property(lambda self: self.args[1:3])  # type: ignore[assignment]
    declared = property(lambda self: tuple(filter(None, self.args[3].name.split(","))))

    @classmethod
    def of(cls, symbol: Any, rows: Any, columns: Any, declared: Any = ()) -> Matrix:  # type: ignore[override]
        if not isinstance(symbol, Symbol):
            return as_matrix(symbol)
        label = _label(declared) if isinstance(declared, tuple) else declared
        return super().of(symbol, expand(rows), expand(columns), label)

    @cached_property
    def _qualities(self) -> frozenset[str]:
        own = frozenset(quality for name in self.declared for quality in (name, *PROPERTIES[name]))
        return own - {"lower triangular"} if self.is_turned else own

    def is_known(self, quality: str) -> bool:
        return quality in self._qualities

    def times(self, other: Letter) -> Matrix | None:
        if self.is_known("orthogonal") and other == self.T:
            return eye(self.rows)
        return self.matrix if self.is_known("projection") and other == self else None


class _OfSquare(Letter):
    inner = property(lambda self: self.args[0])
    rows = columns = property(lambda self: self.inner.rows)  # type: ignore[assignment]

    @classmethod
    def of(cls, matrix: Matrix) -> Matrix:
        raise NotImplementedError

    @classmethod
    def rebuilt(cls, *args: Any) -> Matrix:
        return cls.of(as_matrix(args[0]))


class Inverse(_OfSquare):
    """Whoever builds one has shown that it exists."""

    @classmethod
    def of(cls, matrix: Matrix) -> Matrix:
        if matrix.is_number or (matrix.single and not matrix.single[0]):
            return eye(matrix.rows) / matrix.terms.get((), _ZERO)
        if isinstance(matrix.letter, Inverse):
            return matrix.letter.inner
        return matrix.T if matrix.letter and matrix.letter.is_known("orthogonal") else cls.as_written(matrix).matrix

    @cached_property
    def T(self) -> Letter:
        return self if self.inner == self.inner.T else self.as_written(self.inner.T)

    def is_known(self, quality: str) -> bool:
        own = quality in ("invertible", "full rank", "nonzero")
        return own or (self.inner.letter is not None and self.inner.letter.is_known(quality))

    def times(self, other: Letter) -> Matrix | None:
        return eye(self.rows) if self.inner.letter == other else None


class Root(_OfSquare):
    """The positive semidefinite root of a matrix that has been shown to have one."""

    T = property(lambda self: self)

    @classmethod
    def of(cls, matrix: Matrix) -> Matrix:
        if matrix.is_zero or (matrix.single and not matrix.single[0]):
            return eye(matrix.rows) * sqrt(matrix.terms.get((), _ZERO))
        return cls.as_written(matrix).matrix

    def is_known(self, quality: str) -> bool:
        inherited = self.inner.letter is not None and self.inner.letter.is_known(quality)
        return inherited or quality in ("symmetric", "positive semidefinite")

    def times(self, other: Letter) -> Matrix | None:
        return self.inner if other == self else None


class Ones(Turnable):
    """A column of ones."""

    upright_shape = property(lambda self: (self.args[0], _ONE))  # type: ignore[assignment]

    @classmethod
    def of(cls, size: Any) -> Matrix:  # type: ignore[override]
        return eye(1) if size == 1 else super().of(expand(size))

    def is_known(self, quality: str) -> bool:
        return quality in ("full rank", "nonzero")

    def times(self, other: Letter) -> Matrix | None:
        return as_matrix(self.columns) if self.is_turned and other == self.T else None


class Unit(Turnable):
    """The column that has 1 at an index, and 0 elsewhere. Whoever builds one has shown the index to be in range."""

    upright_shape = property(lambda self: (self.args[0], _ONE))  # type: ignore[assignment]
    index = property(lambda self: self.args[1])
    is_known = Ones.is_known

    @classmethod
    def of(cls, size: Any, index: Any) -> Matrix:  # type: ignore[override]
        return eye(1) if size == 1 else super().of(expand(size), expand(index))

    def times(self, other: Letter) -> Matrix | None:
        if not self.is_turned:
            return None
        if isinstance(other, Ones) or other == self.T:
            return eye(1)
        if isinstance(other, Unit) and (self.index - other.index).is_nonzero:
            return zeros(1, 1)
        if isinstance(other, Slot) and not other.is_turned:
            index = expand(self.index - other.offset)
            if (index - 1).is_nonnegative and (other.columns - index).is_nonnegative:
                return Unit.of(other.columns, index).T
            if index.is_nonpositive or (index - other.columns).is_positive:
                return zeros(1, other.columns)
        return None


class Slot(Turnable):
    """The columns of the identity that belong to one part of a partition. A block B is `Slot @ B @ Slot.T`."""

    sizes = property(lambda self: self.args[0].args)
    place = property(lambda self: int(self.args[1]))
    offset = property(lambda self: Add(*self.sizes[: self.place]))
    upright_shape = cached_property(lambda self: (Add(*self.sizes), self.sizes[self.place]))  # type: ignore[assignment]
    is_known = Ones.is_known

    @classmethod
    def of(cls, sizes: Any, place: Any) -> Matrix:  # type: ignore[override]
        sizes = tuple(map(expand, sizes))
        return eye(sizes[0]) if len(sizes) == 1 else super().of(Tuple(*sizes), exact(place))

    def times(self, other: Letter) -> Matrix | None:
        if self.is_turned and isinstance(other, Slot) and not other.is_turned and other.sizes == self.sizes:
            return eye(self.rows) if other.place == self.place else zeros(self.rows, other.columns)
        return Ones.of(self.rows) if self.is_turned and isinstance(other, Ones) and not other.is_turned else None


def slots(sizes: Sequence[Expr]) -> list[Matrix]:
    return [Slot.of(sizes, place) for place in range(len(sizes))]


def of_blocks(grid: Sequence[Sequence[Matrix]]) -> Matrix:
    down, across = slots([row[0].rows for row in grid]), slots([block.columns for block in grid[0]])
    parts = (
        left @ block @ right.T
        for left, row in zip(down, grid, strict=True)
        for right, block in zip(across, row, strict=True)
    )
    return sum_of(parts, down[0].rows, across[0].rows)


class Diagonal(_OfSquare):
    """diag(v), for one word v."""

    T = property(lambda self: self)

    @classmethod
    def of(cls, column: Matrix) -> Matrix:
        def of_word(word: Word) -> Matrix:
            if not word or (isinstance(word[0], Ones) and len(word) == 1):
                return eye(column.rows)
            if isinstance(word[0], Slot) and not word[0].is_turned:
                return word[0].matrix @ cls.of(product_of(word[1:])) @ word[0].T.matrix
            return cls.as_written(product_of(word)).matrix

        return sum_of((of_word(word) * c for word, c in column.terms.items()), column.rows, column.rows)

    def is_known(self, quality: str) -> bool:
        return quality in ("diagonal", "symmetric", "lower triangular")

    def own_trace(self) -> Expr:
        return (Ones.of(self.rows).T @ self.inner).value

    def times(self, other: Letter) -> Matrix | None:
        if other.columns != 1:
            return None
        if isinstance(other, Ones):
            return self.inner
        if isinstance(other, Unit):
            return other.matrix @ (other.T.matrix @ self.inner)
        swaps = self.inner.letter is not None and other.key < self.inner.letter.key and isinstance(other, Named)
        return Diagonal.of(other.matrix) @ self.inner if swaps else None


class Kron(Letter):
    """The Kronecker product of two words, nested to the right."""

    left = property(lambda self: self.args[0])
    right = property(lambda self: self.args[1])
    rows = cached_property(lambda self: expand(self.left.rows * self.right.rows))  # type: ignore[assignment]
    columns = cached_property(lambda self: expand(self.left.columns * self.right.columns))  # type: ignore[assignment]
    T = cached_property(lambda self: self.as_written(self.left.T, self.right.T))  # type: ignore[assignment]

    @classmethod
    def rebuilt(cls, *args: Any) -> Matrix:
        return cls.of(*map(as_matrix, args))

    @classmethod
    def of(cls, left: Matrix, right: Matrix) -> Matrix:
        if left.is_number or right.is_number:
            return left @ right
        parts = (
            cls._of_words(product_of(u, left.rows), product_of(v, right.rows)) * (a * b)
            for u, a in left.terms.items()
            for v, b in right.terms.items()
        )
        return sum_of(parts, expand(left.rows * right.rows), expand(left.columns * right.columns))

    @classmethod
    def _of_words(cls, left: Matrix, right: Matrix) -> Matrix:
        if () in left.terms and () in right.terms:
            return eye(expand(left.rows * right.rows))
        if left.columns == right.rows == 1 or left.rows == right.columns == 1:
            return left @ right if left.columns == 1 else right @ left
        if isinstance(left.letter, Ones) and isinstance(right.letter, Ones):
            ones = Ones.of(left.rows * left.columns * right.rows * right.columns)
            return ones.T if left.rows == 1 else ones
        if isinstance(left.letter, Kron):
            return cls.of(left.letter.left, cls.of(left.letter.right, right))
        return cls.as_written(left, right).matrix

    def own_trace(self) -> Expr | None:
        return Trace(self.left) * Trace(self.right) if self.left.is_square and self.right.is_square else None

    def times(self, other: Letter) -> Matrix | None:
        inner = self.left.columns, self.right.columns
        if self.columns == 1:
            return None
        if isinstance(other, Kron) and inner == (other.left.rows, other.right.rows):
            return Kron.of(self.left @ other.left, self.right @ other.right)
        if isinstance(other, Vec) and not other.is_turned and inner == (other.inner.columns, other.inner.rows):
            return Vec.of(self.right @ other.inner @ self.left.T)
        if isinstance(other, Ones):
            return Kron.of(self.left @ Ones.of(inner[0]), self.right @ Ones.of(inner[1]))
        if 1 in inner and other.columns == 1:
            left, right = self.left, self.right
            return Kron.of(left, right @ other.matrix) if inner[0] == 1 else Kron.of(left @ other.matrix, right)
        return None


class Vec(Turnable):
    """The columns of one word, stacked."""

    inner = property(lambda self: self.args[0])
    upright_shape = cached_property(lambda self: (expand(self.inner.rows * self.inner.columns), _ONE))  # type: ignore[assignment]

    @classmethod
    def of(cls, matrix: Matrix) -> Matrix:  # type: ignore[override]
        def of_word(word: Word) -> Matrix:
            for place, letter in enumerate(word):
                if letter.rows == 1:
                    return Kron.of(product_of(word[place:]).T, product_of(word[:place]))
            return cls.as_written(product_of(word, matrix.rows), _ZERO).matrix

        if 1 in (matrix.rows, matrix.columns):
            return matrix if matrix.columns == 1 else matrix.T
        parts = (of_word(word) * c for word, c in matrix.terms.items())
        return sum_of(parts, expand(matrix.rows * matrix.columns), _ONE)

    def times(self, other: Letter) -> Matrix | None:
        if not self.is_turned:
            return None
        if isinstance(other, Vec) and (other.inner.rows, other.inner.columns) == (self.inner.rows, self.inner.columns):
            return as_matrix(Trace(self.inner.T @ other.inner))
        return (
            Ones.of(self.inner.rows).T @ self.inner @ Ones.of(self.inner.columns) if isinstance(other, Ones) else None
        )
