"""Moving a drawn table onto the equations that a claim assumes, one at a time and in exact numbers.

Each move is a line of designs. A gap that is linear or quadratic along it has its root found from three values, and
that root is kept only if it closes the gap exactly and opens none that was closed before.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from flint import fmpq, fmpq_mat

from verify.language import tree as t
from verify.language.tables import symbol_of
from verify.matrices import explicit, ratios
from verify.matrices.numbers import CannotLower, NoValue
from verify.matrices.ratios import ONE, ZERO, Scalar
from verify.search.matrix_points import outcome_of
from verify.search.region import conjuncts
from verify.search.tables.designs import Cell, Design, Designs
from verify.search.tables.means import LeftOut, Means

Line = Callable[[fmpq], Design]  # the design itself is at 0

_MOST_MOVES = 14  # for one gap
_MOST_GAPS = 24  # that are closed in one design
_SMALL_STEP = fmpq(1, 10**6)  # along which no weight turns negative


@dataclass(frozen=True)
class Equation:
    left: t.Node
    right: t.Node
    at_each_outcome: bool = False  # it comes from P(left == right) == 1

    def gaps(self, means: Means) -> list[Scalar]:
        places = means.at_each_outcome() if self.at_each_outcome else [means]
        return [a - b for at in places for a, _, b in at.entry_links(self.left, "==", self.right)[0]]

    def names(self, column: str) -> bool:
        """Whether it may depend on this parameter, member or entry."""
        parts = list(t.walk(t.Items((self.left, self.right))))
        members = [part for part in parts if isinstance(part, t.Indexed) and part.name == symbol_of(column)]
        if members and all(isinstance(part.index, t.Num) for part in members):
            return column in map(str, members)
        return symbol_of(column) in t.free_names(self.left) | t.free_names(self.right)


def equations_in(statement: t.Node, means: Means, op: str = "==") -> Iterator[Equation]:
    """Those that it asserts; or with "!=", those without which it would hold at once, such as a premise."""
    for part in statement.args if isinstance(statement, t.Or) and op == "!=" else conjuncts(statement):
        match part:
            case t.All(body, var, lo, hi):
                with suppress(CannotLower):
                    for index in range(means.whole(lo), means.whole(hi) + 1):
                        yield from equations_in(t.substitute(body, {var: t.number(index)}), means, op)
            case t.Or(options) if op == "==":  # as `i != j => ...` is
                if not any(outcome_of(means.statement(one)).holds for one in options if not t.free_names(one)):
                    yield from equations_in(next(filter(t.free_names, options), options[0]), means)
            case t.Compare((t.Functional("P", (event,), ()), t.Num(1)), ("==",)) if op == "==":
                yield from (replace(one, at_each_outcome=True) for one in equations_in(event, means))
            case t.Compare((left, right), (own,)) if own == op:
                yield Equation(left, right)


def root_along(line: Line, gap: Callable[[Design], Scalar], start: Scalar, step: fmpq = ONE) -> Iterator[Design]:
    """The designs at the rational roots of the parabola through three values of the gap."""
    with suppress(LeftOut, NoValue, CannotLower, IndexError):
        if (first := gap(line(step))) == start:
            return
        second = gap(line(2 * step))
        curve = (second - 2 * first + start) / 2
        slope = first - start - curve
        if not explicit.is_rational([[start, slope, curve]]):
            return
        if not curve:
            yield line(-step * start / slope)
        elif (root := ratios.rational_root(slope**2 - 4 * curve * start)) is not None:
            yield from (line(step * (sign * root - slope) / (2 * curve)) for sign in (1, -1))


def along(design: Design, direction: dict[Cell, fmpq]) -> Line:
    return lambda size: design.moved({cell: design.cells[cell] + size * rate for cell, rate in direction.items()})


class Solver:
    def __init__(self, designs: Designs, equations: list[Equation]) -> None:
        self.designs, self.equations = designs, equations

    def solved(self, design: Design) -> Design | None:
        left = _MOST_GAPS
        with suppress(LeftOut, NoValue):
            for count, equation in enumerate(self.equations, 1):
                design = self._assigned(design, count)
                while open_gaps := [k for k, gap in enumerate(equation.gaps(self._means(design))) if gap]:
                    left -= 1
                    if left < 0 or (closed := self._closed(design, count, open_gaps[0])) is None:
                        return None
                    design = closed
            return design
        return None

    def _means(self, design: Design) -> Means:
        return self.designs.means(design.table, design.point)

    def _assigned(self, design: Design, count: int) -> Design:
        """A matrix that stands alone on one side, and that no earlier equation names, gets the other's value."""
        *earlier, equation = self.equations[:count]
        for own, other in ((equation.left, equation.right), (equation.right, equation.left)):
            if str(own) in design.matrices and not (
                equation.at_each_outcome or any(e.names(str(own)) for e in earlier)
            ):
                value = self._means(design).matrix(other)
                if explicit.is_rational(value) and explicit.shape(value) == explicit.shape(design.matrices[str(own)]):
                    return replace(design, matrices={**design.matrices, str(own): value})
        return design

    def _closed(self, design: Design, count: int, place: int) -> Design | None:
        *earlier, equation = self.equations[:count]

        def gap(moved: Design) -> Scalar:
            return equation.gaps(self._means(moved))[place]

        def closes(moved: Design) -> bool:
            with suppress(LeftOut, NoValue):
                means = self._means(moved)
                gaps = [*equation.gaps(means)[: place + 1], *(gap for one in earlier for gap in one.gaps(means))]
                return not any(gaps) and self.designs.in_domains(moved.table, moved.point)
            return False

        start = gap(design)
        for _, (line, step) in zip(range(_MOST_MOVES), self._lines(design, count), strict=False):
            if found := next(filter(closes, root_along(line, gap, start, step)), None):
                return found
        return None

    def _lines(self, design: Design, count: int) -> Iterator[tuple[Line, fmpq]]:
        *earlier, equation = self.equations[:count]
        columns: dict[str, list[Cell]] = {}
        for name, row in design.cells:
            if isinstance(name, str) and any(map(equation.names, _namesakes(design, name))):
                columns.setdefault(name, []).append((name, row))
        free = {name: cells for name, cells in columns.items() if not any(one.names(name) for one in earlier)}
        continuous = {name: cells for name, cells in columns.items() if not self.designs.is_whole(name)}
        for cells in sorted(free.values(), key=len):
            yield along(design, dict.fromkeys(cells, ONE)), ONE
        for name, cells in continuous.items() if not equation.at_each_outcome else ():
            if cells[0][1] is not None:  # a stretch about the mean
                table = design.table
                mean = sum(x * chance for (x,), chance in zip(table.column([name]), table.chances, strict=True))
                yield along(design, {cell: design.cells[cell] - mean for cell in cells}), ONE
        yield from ((line, _SMALL_STEP) for line in self._reweightings(design, count))
        for cells in reversed(continuous.values()):
            yield from ((along(design, {cell: ONE}), ONE) for cell in cells if len(cells) > 1)

    def _reweightings(self, design: Design, count: int) -> Iterator[Line]:
        """Shifts of weight that change one mean of the last equation and no other, so that its gap is linear."""
        means = self._means(design)
        for equation in self.equations[: count - 1]:
            equation.gaps(means)
        earlier = len(means.scene.integrands)
        self.equations[count - 1].gaps(means)
        integrands = means.scene.integrands
        if not explicit.is_rational(integrands):
            return
        for copy, number in enumerate(design.copies):
            if (number, 0) not in design.cells or number in design.copies[:copy]:
                continue
            weights = design.weights(number)
            rates = [_by_row(design, copy, values) for values in integrands]
            start = design.moved({(number, row): weight for row, weight in enumerate(weights)})
            for own in dict.fromkeys(rates[earlier:]):
                held = [[ONE] * len(weights), *(rate for rate in rates if rate != own)]
                if own not in rates[:earlier] and (shift := _solution(held, own)):
                    yield along(start, {(number, row): rate for row, rate in enumerate(shift)})


def _namesakes(design: Design, name: str) -> list[str]:
    """The symbols whose values a column holds."""
    for block in design.layout.blocks:
        if name in (first := block.copies[0]):
            return list(first) if block.turns else [copy[first.index(name)] for copy in block.copies]
    return [name]


def _by_row(design: Design, copy: int, values: list[fmpq]) -> tuple[fmpq, ...]:
    """The mean of the values, given each row of one copy."""
    weights = design.weights(design.copies[copy])
    totals = [ZERO] * len(weights)
    possible = ((pick[copy], chance) for pick, chance in design.picks.items() if chance)
    for (row, chance), value in zip(possible, values, strict=True):
        totals[row] += chance * value / weights[row]
    return tuple(totals)


def _solution(held: list, moved: tuple[fmpq, ...]) -> list[fmpq] | None:
    """A vector whose product with each of `held` is 0, and with `moved` 1."""
    size = len(moved)
    reduced, rank = fmpq_mat([*([*row, ZERO] for row in held), [*moved, ONE]]).rref()
    solution = [ZERO] * size
    for row in range(rank):
        if (pivot := next(k for k in range(size + 1) if reduced[row, k])) == size:
            return None
        solution[pivot] = reduced[row, size]
    return solution
