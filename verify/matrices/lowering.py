"""A tree with matrices of known sizes, worked out entry by entry. What is not rational is left for the core."""

from collections.abc import Callable, Mapping
from copy import copy
from functools import reduce
from itertools import combinations
from typing import Self

from flint import fmpq

from verify.language import tree as t
from verify.language.errors import MAX_MATRIX_SIZE
from verify.language.rational import RELATIONS, exact_truth
from verify.language.shapes import ZERO as ZERO_BLOCK
from verify.language.shapes import Shapes, UnknownShape, empty_sum
from verify.language.sizes import shape_from
from verify.language.unroll import MOST_MEMBERS, UNDEFINED, connected
from verify.matrices import explicit, ratios
from verify.matrices.explicit import Matrix
from verify.matrices.extended import as_written
from verify.matrices.numbers import HIGHEST_POWER, Guard, NoValue, Numbers
from verify.matrices.over_vectors import over_vectors
from verify.matrices.ratios import ONE, ZERO, CannotLower, Scalar

Values = Mapping[str, Matrix]  # a number is 1 × 1; a symbol with no value stays a symbol

NO_TRUTH = t.compare(UNDEFINED, "==", t.number(0))  # a relation with an undefined side

_MOST_ENTRIES = MAX_MATRIX_SIZE**2 * 4


class Lowering:
    """Its methods raise NoValue and CannotLower."""

    def __init__(self, values: Values, numbers: Numbers | None = None) -> None:
        self.values, self.numbers = values, numbers or Numbers()

    def having(self, values: Values) -> Self:
        other = copy(self)
        other.values = {**self.values, **values}
        return other

    def statement(self, node: t.Node) -> t.Node:
        """A core statement about numbers that says the same."""
        if isinstance(node, t.And | t.Or):
            return connected([self.statement(part) for part in node.args], isinstance(node, t.Or))
        if self.is_plain(node) and not (isinstance(node, t.Compare) and t.free_names(node) & self.values.keys()):
            return self.with_values(node)
        match node:
            case t.Compare():
                return connected([self._guarded(self.entry_links, *link) for link in node.links], either=False)
            case t.Definite():
                return self._guarded(self._definite, node)
            case t.All():
                with self.numbers.guarded() as guards:
                    members = self._each(node)
                if guards:
                    raise CannotLower(f"an end of the range of '{node.var}' may be undefined")
                return connected([inside.statement(node.body) for inside in members], either=False)
            case t.Eventually():
                inside, names = self._inside(node)
                return t.map_scopes(node, self.tree, inside.statement(node.body), *names)
        raise CannotLower(f"'{node}' cannot be worked out at an exact point")

    def tree(self, node: t.Node) -> t.Node:
        """The core tree of a number."""
        with self.numbers.guarded() as guards:
            return self.numbers.with_guards(self.number(node), guards)

    def _guarded(
        self, relations: Callable[..., tuple[list[tuple[Scalar, str, Scalar]], bool]], *args: object
    ) -> t.Node:
        try:
            with self.numbers.guarded() as guards:
                links, either = relations(*args)
        except NoValue:
            return NO_TRUTH
        return connected([self.relation(*link, guards) for link in dict.fromkeys(links)], either)

    def relation(self, left: Scalar, op: str, right: Scalar, guards: list[Guard]) -> t.Node:
        if left == right:
            left = right = ZERO
        if not guards and type(left) is fmpq and type(right) is fmpq:
            return t.Truth(RELATIONS[op](left, right))
        on_right = self.numbers.atoms_within(right)
        guards = [(part, nonzero) for part, nonzero in guards if nonzero or ratios.atoms_in(part)[0] not in on_right]
        return t.compare(self.numbers.with_guards(left, guards), op, self.numbers.tree(right))

    def entry_links(self, left: t.Node, op: str, right: t.Node) -> tuple[list[tuple[Scalar, str, Scalar]], bool]:
        first, second = explicit.entries(self.matrix(left)), explicit.entries(self.matrix(right))
        if op not in ("==", "!=") and len(first) + len(second) > 2:
            raise CannotLower(f"'{op}' compares only numbers")
        first = first * len(second) if left == ZERO_BLOCK else first
        second = second * len(first) if right == ZERO_BLOCK else second
        return [(a, op, b) for a, b in zip(first, second, strict=True)], op == "!="

    def _definite(self, node: t.Definite) -> tuple[list[tuple[Scalar, str, Scalar]], bool]:
        matrix = self._of_reals(self.matrix(node.body))
        links = [(matrix[i][j], "==", matrix[j][i]) for i, j in combinations(range(len(matrix)), 2)]
        links += [(total, ">" if node.strict else ">=", ZERO) for total in explicit.minor_sums(matrix)]
        return [(a, t.OPPOSITE[op] if node.denied else op, b) for a, op, b in links], node.denied

    def is_plain(self, node: t.Node) -> bool:
        """Whether it has no matrix in it."""
        used = (self.values[name] for name in t.free_names(node) if name in self.values)
        return all(explicit.shape(value) == (1, 1) for value in used) and not any(map(t.is_matrix_form, t.walk(node)))

    def with_values(self, node: t.Node) -> t.Node:
        names = t.free_names(node) & self.values.keys()
        return t.substitute(node, {name: self.numbers.tree(self.values[name][0][0]) for name in names})

    def held_names(self) -> set[str]:
        """The variables in its values. A binder that took one of these names would capture it."""
        entries = (entry for value in self.values.values() for entry in explicit.entries(value))
        atoms = {atom for entry in entries for atom in ratios.atoms_in(entry)}
        return set().union(*(t.free_names(self.numbers.trees[atom]) for atom in atoms))

    def _inside(self, node: t.Binder) -> tuple[Self, list[str]]:
        """With an atom for each variable; and their names, which capture no atom that a value already has."""
        numbers, names, held = self.numbers, list[str](), self.held_names()
        for name in node.variables:
            names.append(self._fresh(name, node, *names) if name in held else name)
        atoms = ([[numbers.atom(t.Var(name))]] for name in names)
        return self.having(dict(zip(node.variables, atoms, strict=True))), names

    def _fresh(self, stem: str, node: t.Node, *others: str) -> str:
        """A name that no value, no atom so far and no part of the tree has."""
        used = (*map(t.free_names, (node, *self.numbers.trees)), t.bound_within(node))
        return t.fresh_name(stem, {*self.values, *others}.union(*used))

    def number(self, node: t.Node) -> Scalar:
        if explicit.shape(value := self.matrix(node)) != (1, 1):
            raise CannotLower(f"only a number is worked out in the place of '{node}'")
        return value[0][0]

    def whole(self, node: t.Node) -> int:
        if (value := ratios.whole_number(self.number(node))) is None:
            raise CannotLower(f"'{node}' is not a fixed whole number")
        return value

    def _index(self, node: t.Node) -> int:
        if isinstance(node, t.Piecewise):
            return self._index(self._branch(node))
        if type(value := self.number(node)) is fmpq and value.q != 1:
            raise NoValue
        return self.whole(node)

    def size(self, node: t.Node) -> int:
        if not 1 <= (size := self.whole(node)) <= MAX_MATRIX_SIZE:
            raise CannotLower(f"a size must lie between 1 and {MAX_MATRIX_SIZE}")
        return size

    def finite(self, node: t.Node) -> Matrix:
        value = self.matrix(node)
        ratios.charge(8 + len(value) * len(value[0]))
        if self.numbers.trees and any(map(self.numbers.infinite_sign, explicit.entries(value))):
            raise CannotLower("an infinite value is used in arithmetic")
        return value

    def matrix(self, node: t.Node) -> Matrix:
        match node:
            case t.Num(number):
                return [[ratios.exact(number)]]
            case t.Var(name) if name in self.values:
                return self.values[name]
            case t.Call("neg", (part,)):
                return [list(map(self._negative, row)) for row in self.matrix(part)]
            case t.Call("^", (t.MatrixCall("norm", (part,)), t.Num(power))) if power and power % 2 == 0:
                return self._arithmetic("^", [[[self._square_norm(self.finite(part))]], [[ratios.exact(power / 2)]]])
            case t.Call(name, args) if name != "hyper":
                return self._arithmetic(name, list(map(self.finite, args)))
            case t.MatrixCall():
                return self._call(node)
            case t.Blocks():
                return self._blocks(node)
            case t.OverVectors() | t.Optimiser() if t.is_matrix_form(node) or not self.is_plain(node):
                return over_vectors(self, node)
            case _ if self.is_plain(node):
                return [[self.numbers.opaque(self.with_values(node))]]
            case t.Derivative():
                return self._derivative(node)
            case t.Piecewise():
                return self._piecewise(node)
            case t.Sum() | t.Product() if self._is_short(node):
                terms = [inside.finite(node.body) for inside in self._each(node)]
                return self._arithmetic("+" if isinstance(node, t.Sum) else "*", terms)
            case t.Sum() | t.Product() if self._is_empty(node):
                return self._empty_sum(node) if isinstance(node, t.Sum) else [[ONE]]
            case t.Binder():
                return self.entry_by_entry(node)
        raise CannotLower(f"'{node}' cannot be worked out at an exact point")

    def _negative(self, value: Scalar) -> Scalar:
        return self.numbers.infinity(-sign) if (sign := self.numbers.infinite_sign(value)) else -value

    def _arithmetic(self, name: str, args: list[Matrix]) -> Matrix:
        is_of_entries = name in ("+", "*", "/") or (name == "^" and len(args[0]) == 1)
        if not (is_of_entries and any(map(self._may_be_infinite, args))):
            return self._multiplied_out(name, args)
        if (kept := as_written(name, args, self.numbers)) is not None:
            return kept
        if name == "/" and self._may_be_infinite(args[1]):  # 1 + x/oo is not (oo + x)/oo
            name, args = "*", [args[0], [[self.numbers.call("/", ONE, args[1][0][0])]]]
        self.numbers.presume_finite(entry for part in args for entry in explicit.entries(part))
        return self._multiplied_out(name, args)

    def difference(self, left: Scalar, right: Scalar) -> Scalar:
        """Of two numbers that may be infinite."""
        return self._arithmetic("+", [[[left]], [[self._negative(right)]]])[0][0]

    def _may_be_infinite(self, matrix: Matrix) -> bool:
        return bool(self.numbers.trees) and any(map(self.numbers.may_be_infinite, explicit.entries(matrix)))

    def _of_reals(self, matrix: Matrix) -> Matrix:
        """Unless it is a number, it must have finite entries."""
        for entry in explicit.entries(matrix) if len(matrix) > 1 else ():
            self.numbers.require_finite(entry)
        return matrix

    def _square_norm(self, matrix: Matrix) -> Scalar:
        flat = explicit.entries(matrix)
        return self._arithmetic("*", [[flat], explicit.column(flat)])[0][0]

    def _multiplied_out(self, name: str, args: list[Matrix]) -> Matrix:
        if name in ("+", "*"):
            return reduce(explicit.plus if name == "+" else explicit.times, args)
        last = args[-1][0][0]
        if name == "/":
            return explicit.scaled(args[0], ONE / self.numbers.nonzero(last))
        if name != "^":
            return [[self.numbers.call(name, *(part[0][0] for part in args))]]
        if len(args[0]) == 1:
            return [[self.numbers.power(args[0][0][0], last)]]
        if (power := ratios.whole_number(last)) is None or abs(power) > HIGHEST_POWER:
            raise CannotLower(f"a matrix has only whole powers, up to {HIGHEST_POWER}")
        base = args[0] if power >= 0 else self._inverse(args[0])
        return self._arithmetic("*", [base] * abs(power)) if power else explicit.identity(len(base))

    def _inverse(self, matrix: Matrix) -> Matrix:
        if len(matrix) == 1:
            return self._arithmetic("/", [[[ONE]], matrix])
        determinant, inverse = explicit.inverse(self._of_reals(matrix))
        self.numbers.nonzero(determinant)
        return inverse

    def _call(self, node: t.MatrixCall) -> Matrix:
        name, (first, *rest) = node.name, node.args
        if name == "eye":
            return explicit.identity(self.size(first))
        if name in ("ones", "zeros"):
            entry = ONE if name == "ones" else ZERO
            return explicit.filled(self.size(first), self.size(rest[0]) if rest else 1, lambda *_: entry)
        if name == "unit_vector":
            size, place = self.size(first), self._index(rest[0])
            if not 1 <= place <= size:
                raise NoValue
            return explicit.filled(size, 1, lambda i, _: ONE if i + 1 == place else ZERO)
        matrix = self.finite(first)
        match name:
            case "transpose":
                return explicit.transposed(matrix)
            case "vec":
                return explicit.column(explicit.entries(explicit.transposed(matrix)))
            case "diag":
                return explicit.filled(len(matrix), len(matrix), lambda i, j: matrix[i][0] if i == j else ZERO)
            case "kron":
                other = self.finite(rest[0])
                if len(explicit.entries(matrix)) * len(explicit.entries(other)) > _MOST_ENTRIES:
                    raise CannotLower(f"a Kronecker product passes the limit of {_MOST_ENTRIES:,} entries")
                if not (self._may_be_infinite(matrix) or self._may_be_infinite(other)):
                    return explicit.kronecker(matrix, other)
                grid = [[self._arithmetic("*", [[[entry]], other]) for entry in row] for row in matrix]
                return [[entry for block in row for entry in block[i]] for row in grid for i in range(len(other))]
            case "entry":
                grid = matrix if len(rest) == 2 else explicit.column(explicit.entries(matrix))
                i, j, *_ = *map(self._index, rest), 1
                if not (1 <= i <= len(grid) and 1 <= j <= len(grid[0])):
                    raise NoValue
                return [[grid[i - 1][j - 1]]]
            case "norm":
                return [[self.numbers.call("sqrt", self._square_norm(matrix), defined=True)]]
            case "trace":
                return self._arithmetic("+", [[[row[i]]] for i, row in enumerate(matrix)])
            case "inv":
                return self._inverse(matrix)
            case "sqrtm":
                return self._root(self._of_reals(matrix))
        if name == "rank" or len(matrix) > 1:
            self.numbers.presume_finite(explicit.entries(matrix))
        return [[explicit.determinant(matrix) if name == "det" else fmpq(self._rank(matrix))]]

    def _rank(self, matrix: Matrix) -> int:
        if explicit.is_rational(matrix):
            return explicit.rank(matrix)
        sums = explicit.minor_sums(explicit.times(explicit.transposed(matrix), matrix))
        return sum(map(self.numbers.sign, sums))

    def _root(self, matrix: Matrix) -> Matrix:
        numbers = self.numbers
        if len(matrix) == 1:
            return [[numbers.call("sqrt", matrix[0][0])]]
        skew = explicit.minus(matrix, explicit.transposed(matrix))
        sums = explicit.minor_sums(matrix)
        if any(map(numbers.sign, explicit.entries(skew))) or min(map(numbers.sign, sums)) < 0:
            raise NoValue
        if not numbers.sign(sums[0]):
            return explicit.scaled(matrix, ZERO)
        if explicit.is_rational(matrix) and (root := explicit.exact_root(matrix)):
            return root
        if any(sums[2:]):
            raise CannotLower("a matrix of rank above 2 has an irrational root")
        # By Cayley and Hamilton, with the sum and the product of the roots of its two eigenvalues.
        product = numbers.call("sqrt", sums[1], defined=True)
        total = numbers.call("sqrt", sums[0] + 2 * product, defined=True)
        if not numbers.sign(product):
            return explicit.scaled(matrix, ONE / numbers.nonzero(total))
        square = explicit.scaled(explicit.times(matrix, matrix), -ONE)
        return explicit.scaled(explicit.plus(explicit.scaled(matrix, sums[0] + product), square), 1 / (product * total))

    def _blocks(self, node: t.Blocks) -> Matrix:
        grid = [[None if part == ZERO_BLOCK else self.finite(part) for part in row.args] for row in node.rows]
        widths = [next((len(block[0]) for block in line if block), 1) for line in zip(*grid, strict=True)]
        return [
            [
                entry
                for block, width in zip(row, widths, strict=True)
                for entry in (block[i] if block else [ZERO] * width)
            ]
            for row in grid
            for i in range(next((len(block) for block in row if block), 1))
        ]

    def _piecewise(self, node: t.Piecewise) -> Matrix:
        return self.matrix(self._branch(node))

    def _branch(self, node: t.Piecewise) -> t.Node:
        for value, condition in zip(node.values, node.conditions, strict=True):
            if self.truth_of(condition):
                return value
        raise NoValue

    def truth_of(self, condition: t.Node) -> bool:
        if (holds := exact_truth(self.statement(condition), {})) is None:
            raise CannotLower("a condition of Piecewise beside matrices is not rational")
        return holds

    def _is_short(self, node: t.Ranged) -> bool:
        lo, hi = (ratios.whole_number(self.number(end)) for end in (node.lo, node.hi))
        return lo is not None and hi is not None and 0 <= hi - lo < MOST_MEMBERS

    def _is_empty(self, node: t.Ranged) -> bool:
        return self.number(node.lo) - self.number(node.hi) == ONE

    def _empty_sum(self, node: t.Sum) -> Matrix:
        try:
            return self.matrix(empty_sum(node, self._shapes_in(node)))
        except UnknownShape:
            raise CannotLower("the shape of an empty sum is not known") from None

    def _shapes_in(self, node: t.Node) -> Shapes:
        """Those of its symbols that are matrices."""
        sizes = {name: explicit.shape(self.values[name]) for name in t.free_names(node) & self.values.keys()}
        return {name: shape_from(tuple(map(t.number, own))) for name, own in sizes.items() if own != (1, 1)}

    def _each(self, node: t.Ranged) -> list["Lowering"]:
        lo, hi = self.whole(node.lo), self.whole(node.hi)
        if hi - lo >= MOST_MEMBERS:
            raise CannotLower(f"the range of '{node.var}' has more than {MOST_MEMBERS} terms")
        return [self.having({node.var: [[fmpq(index)]]}) for index in range(lo, hi + 1)]

    def entry_by_entry(self, node: t.Binder) -> Matrix:
        inside, names = self._inside(node)
        if not isinstance(node, t.Integral | t.Limit):
            self.numbers.discrete |= dict.fromkeys(names)
        try:
            with self.numbers.guarded() as guards:
                body = inside.matrix(node.body)
        except NoValue:
            raise CannotLower("a body is undefined, and its range may be empty") from None

        def outer(part: t.Node) -> t.Node:
            return t.map_children(part, self.tree) if isinstance(part, t.Items) else self.tree(part)

        def bound(i: int, j: int) -> Scalar:
            inner = self.numbers.with_guards(body[i][j], guards)
            return self.numbers.opaque(t.map_scopes(node, outer, inner, *names))

        return explicit.filled(*explicit.shape(body), bound)

    def _derivative(self, node: t.Derivative) -> Matrix:
        if not isinstance(node.by, t.Var):
            raise CannotLower("a derivative beside matrices is taken by a member of a family")
        numbers, name, point = self.numbers, node.by.name, self.matrix(node.by)
        step = self._fresh("h", node)

        numbers.typical_values[step] = ZERO

        def along(i: int, j: int) -> Matrix:
            moved = [list(row) for row in point]
            moved[i][j] += numbers.atom(t.Var(step))
            with numbers.guarded() as guards:
                value = self.having({name: moved}).finite(node.body)
            for part, nonzero in guards:
                at_point = numbers.at_zero(part, step)
                if nonzero:
                    numbers.nonzero(at_point)
                elif not numbers.moving(part, step):
                    numbers.guards.append((part, False))
            # A part that cancels must still have a value around the point, as 0*sqrt(h) has not.
            rough = [guard for guard in guards if not numbers.is_smooth(guard[0], step)]
            for guard in numbers.unmet(explicit.entries(value), rough):
                numbers.at_zero(numbers.atom(t.Derivative(numbers.zero_if_met(guard), t.Var(step))), step)
            for entry in filter(numbers.may_be_infinite, explicit.entries(value)):
                numbers.require_finite(numbers.at_zero(entry, step))
            for _ in range(node.order):
                value = [[numbers.derivative(entry, step) for entry in row] for row in value]
            return [[numbers.at_zero(entry, step) for entry in row] for row in value]

        if explicit.shape(point) == (1, 1):
            return along(0, 0)
        return explicit.filled(*explicit.shape(point), lambda i, j: along(i, j)[0][0])
