"""Matrices of any size: sums of *words*, each a product of *letters* with a scalar coefficient.

A matrix is no `Expr`, so the laws of numbers can never reach one. Building one multiplies out, applies the laws of
neighbouring letters, and takes each 1 × 1 part of a word into its coefficient. The empty word is the identity.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, reduce
from operator import matmul
from typing import Any

from verify.memo import built_once, cached_property
from verify.symbolic.expressions.arithmetic import LATER, Add, Expr, exact, nan
from verify.symbolic.expressions.binders import Collective
from verify.symbolic.expressions.forms import expand
from verify.symbolic.expressions.nodes import Node, Stuck, Tuple
from verify.symbolic.expressions.polynomials import cancel

_MOST_PRODUCTS = 6000  # of terms, in one multiplication: about a second
_LONGEST_WORD = 60
_ONE = exact(1)


class Letter(Node):
    """A matrix that is not taken apart any further."""

    rank = 7
    rows: Expr
    columns: Expr

    @property
    def T(self) -> Letter:
        raise NotImplementedError

    def times(self, other: Letter) -> Matrix | None:
        """The product, if a law gives it another form. The transpose of each law holds too, and is not repeated."""
        return None

    def own_trace(self) -> Expr | None:
        return None

    def is_known(self, quality: str) -> bool:
        """Whether it evidently has this property of a domain."""
        return False

    @property
    def is_square(self) -> bool:
        return self.rows == self.columns

    @cached_property
    def matrix(self) -> Matrix:
        return product_of((self,))

    def with_parts(self, change: Callable[[Any], Any]) -> Any:
        args = tuple(map(change, self.args))
        return self if args == self.args else self.rebuilt(*args)

    @classmethod
    def rebuilt(cls, *args: Any) -> Matrix:
        return cls.as_written(*args).matrix


Word = tuple[Letter, ...]


def transposed(word: Word) -> Word:
    return tuple(letter.T for letter in reversed(word))


def word_order(word: Word) -> tuple:
    return len(word), tuple(letter.key for letter in word)


class Matrix(Node):
    """`@` multiplies two matrices, and `*` or `/` takes a number on the right."""

    rank = 8

    @staticmethod
    def of_terms(rows: Expr, columns: Expr, terms: Iterable[tuple[Word, Expr]]) -> Matrix:
        """The words must be in normal form, as those of a matrix are."""
        gathered: dict[Word, list[Expr]] = defaultdict(list)
        for word, coefficient in terms:
            gathered[word].append(coefficient)
        totals = ((word, _total(gathered[word], rows == columns == 1)) for word in sorted(gathered, key=word_order))
        return Matrix.as_written(rows, columns, *(Tuple(total, *word) for word, total in totals if total != 0))

    rows = property(lambda self: self.args[0])
    columns = property(lambda self: self.args[1])
    is_square = property(lambda self: self.rows == self.columns)
    is_number = property(lambda self: self.rows == self.columns == 1)
    is_zero = property(lambda self: len(self.args) == 2)

    @cached_property
    def terms(self) -> Mapping[Word, Expr]:
        """The shortest words first."""
        return {term.args[1:]: term.args[0] for term in self.args[2:]}

    @property
    def value(self) -> Any:
        """Itself, or the number that it is."""
        return self.terms.get((), exact(0)) if self.is_number else self

    @property
    def single(self) -> tuple[Word, Expr] | None:
        """Its only word and that word's coefficient."""
        return next(iter(self.terms.items())) if len(self.terms) == 1 else None

    @property
    def letter(self) -> Letter | None:
        """The letter that it is."""
        return self.single[0][0] if self.single and len(self.single[0]) == 1 and self.single[1] == 1 else None

    @cached_property
    def T(self) -> Matrix:
        return Matrix.of_terms(self.columns, self.rows, ((transposed(w), c) for w, c in self.terms.items()))

    @property
    def shared_start(self) -> Word:
        """The letters that all its words begin with."""
        columns = zip(*self.terms, strict=False)
        length = next((place for place, letters in enumerate(columns) if len(set(letters)) > 1), None)
        return min(self.terms, key=len, default=())[:length]

    def after(self, start: Word) -> Matrix:
        """What follows these letters, in those of its words that begin with them."""
        terms = ((word[len(start) :], c) for word, c in self.terms.items() if word[: len(start)] == start)
        return Matrix.of_terms(start[-1].columns if start else self.rows, self.columns, terms)

    def __repr__(self) -> str:
        return LATER["to_text"](self)

    def with_terms(self, terms: Iterable[tuple[Word, Expr]]) -> Matrix:
        return Matrix.of_terms(self.rows, self.columns, terms)

    @built_once
    def __add__(self, other: Matrix) -> Matrix:
        return sum_of((self, other), self.rows, self.columns)

    def __sub__(self, other: Matrix) -> Matrix:
        return self + -other

    def __neg__(self) -> Matrix:
        return self * -1

    @built_once
    def __mul__(self, scale: Any) -> Matrix:
        return self if scale == 1 else self.with_terms((word, c * scale) for word, c in self.terms.items())

    def __truediv__(self, scale: Any) -> Matrix:
        return self * (_ONE / scale)

    @built_once
    def __matmul__(self, other: Matrix) -> Matrix:
        """A 1 × 1 factor is a number, and fits any other."""
        if self.is_number or other.is_number:
            return other * self.value if self.is_number else self * other.value
        if self.columns != other.rows:
            raise Stuck("the shapes are not known to fit")
        if len(self.terms) * len(other.terms) > _MOST_PRODUCTS:
            raise Stuck("a product of matrices has too many terms")
        pairs = ((u + v, a * b) for u, a in self.terms.items() for v, b in other.terms.items())
        return polynomial(self.rows, other.columns, pairs)

    def with_parts(self, change: Callable[[Any], Any]) -> Any:
        parts = dict.fromkeys((self.rows, self.columns, *(part for term in self.args[2:] for part in term.args)))
        new = {part: change(part) for part in parts}
        if all(new[part] == part for part in parts):
            return self
        rows, columns = expand(new[self.rows]), expand(new[self.columns])
        products = (
            reduce(matmul, (as_matrix(new[letter]) for letter in word), eye(rows)) * new[coefficient]
            for word, coefficient in self.terms.items()
        )
        return sum_of(products, rows, columns)


def _total(parts: list[Expr], as_it_is: bool) -> Expr:
    total = parts[0] if len(parts) == 1 else Add(*parts)
    return total if as_it_is or total.is_Atom else _in_lowest_terms(total)


@lru_cache(maxsize=20_000)
def _in_lowest_terms(coefficient: Expr) -> Expr:
    return cancel(coefficient) if coefficient.has(Add) else coefficient


def eye(size: Any) -> Matrix:
    return Matrix.as_written(exact(size), exact(size), Tuple(_ONE))


def zeros(rows: Any, columns: Any) -> Matrix:
    return Matrix.as_written(exact(rows), exact(columns))


def as_matrix(value: Any) -> Matrix:
    """Of a number, a letter or a matrix."""
    return value if isinstance(value, Matrix) else value.matrix if isinstance(value, Letter) else eye(1) * value


def sum_of(parts: Iterable[Matrix], rows: Expr, columns: Expr) -> Matrix:
    parts = list(parts)
    if any((part.rows, part.columns) != (rows, columns) for part in parts):
        raise Stuck("the shapes are not known to agree")
    return Matrix.of_terms(rows, columns, (term for part in parts for term in part.terms.items()))


def polynomial(rows: Expr, columns: Expr, terms: Iterable[tuple[Word, Expr]]) -> Matrix:
    """The sum of any words of this shape, each with its coefficient."""
    normal = (
        (w, scale if c is _ONE else scale * c) for word, scale in terms for w, c in product_of(word, rows).terms.items()
    )
    return Matrix.of_terms(rows, columns, normal)


@lru_cache(maxsize=20_000)
def joined(first: Letter, second: Letter) -> Matrix | None:
    """The product of two neighbours, if a law gives it another form."""
    if (found := first.times(second)) is not None:
        return found
    return None if (found := second.T.times(first.T)) is None else found.T


def product_of(word: Word, size: Expr = _ONE) -> Matrix:
    """The size is that of the identity, for the empty word."""
    return _product(word) if word else eye(size)


@lru_cache(maxsize=50_000)
def _product(word: Word) -> Matrix:
    if len(word) > _LONGEST_WORD:
        raise Stuck("a product of matrices is too long")
    rows, columns = word[0].rows, word[-1].columns
    for place in range(len(word) - 1):
        if (middle := joined(word[place], word[place + 1])) is not None:
            return polynomial(
                rows, columns, ((word[:place] + w + word[place + 2 :], c) for w, c in middle.terms.items())
            )
    narrow = [place for place, size in enumerate((rows, *(letter.columns for letter in word))) if size == 1]
    if len(narrow) < 2:
        return _unreduced(word)
    start, end = narrow[:2]
    form = Trace.as_written(_unreduced(min(word[start:end], transposed(word[start:end]), key=word_order)))
    return product_of(word[:start] + word[end:]) * form


def _unreduced(word: Word) -> Matrix:
    return Matrix.as_written(word[0].rows, word[-1].columns, Tuple(_ONE, *word))


class Measure(Collective):
    """A number that a matrix determines. To the rules for numbers it is a constant, as a member of a family is."""

    rank = 7
    matrix = property(lambda self: self.args[0])


class Trace(Measure):
    """The trace of one word, in the first of its rotations and their transposes. That of x.T*A*y is its value."""

    def __new__(cls, matrix: Matrix) -> Any:
        if matrix.has(nan):
            return nan
        return Add(*(c * trace_of(word, matrix.rows) for word, c in matrix.terms.items()))

    word = property(lambda self: self.matrix.single[0])


def rotations(word: Word) -> list[Word]:
    """The words that evidently have the same trace."""
    return list(dict.fromkeys(w[place:] + w[:place] for w in (word, transposed(word)) for place in range(len(w))))


@lru_cache(maxsize=20_000)
def trace_of(word: Word, size: Expr) -> Expr:
    """The word must be in normal form."""
    if not word:
        return size
    if (place := next((place for place, letter in enumerate(word) if letter.rows == 1), None)) is not None:
        return product_of(word[place:] + word[:place]).value
    if len(word) > 1 and joined(word[-1], word[0]) is not None:
        return Trace(product_of((word[-1], *word[:-1])))
    if len(word) == 1 and (own := word[0].own_trace()) is not None:
        return own
    return Trace.as_written(_unreduced(min(rotations(word), key=word_order)))
