"""The numbers that make up a table and a point, how they are drawn, and a claim's truth at them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from random import Random

from flint import fmpq

from verify.language import tree as t
from verify.language.domains import Domain, Space
from verify.language.tables import MOST_OUTCOMES, Table, are_independent, member_name, symbol_of
from verify.matrices import explicit, ratios
from verify.matrices.lowering import Values
from verify.matrices.numbers import CannotLower, NoValue
from verify.matrices.ratios import ONE
from verify.numeric import Outcome
from verify.search.coordinates import complexity
from verify.search.intervals import Dice, Interval
from verify.search.matrix_points import outcome_of
from verify.search.small_matrices import Dealer
from verify.search.tables.layouts import Block, Layout, Layouts
from verify.search.tables.means import LeftOut, Link, Means, on_table

# A column's name and a row; for a weight, the number of its block and a row; for a parameter, its name and None.
Cell = tuple[str | int, int | None]

_WEIGHTS = (1, 2, 1, 3, 1, 4, 2, 9, 99, 999)
_CHOICES = (3, 5, 8, 60)  # how many of the simplest values one table may use: with few, values coincide
_WEIGHT_CHOICES = (1, 4, 8, 10)
_PERIOD = 9  # past so many joint outcomes a follower's values repeat; it is odd, so that they follow every block
_TRIES = 8  # at the parameters, until they meet the assumptions that are about them alone
_NOTHING = Table((), ((),), (ONE,))


@dataclass(frozen=True)
class Design:
    layout: Layout
    cells: Mapping[Cell, fmpq]
    matrices: Values

    def moved(self, cells: Mapping[Cell, fmpq]) -> Design:
        return replace(self, cells={**self.cells, **cells})

    @cached_property
    def point(self) -> Values:
        return {str(name): [[value]] for (name, row), value in self.cells.items() if row is None} | dict(self.matrices)

    def weights(self, block: int) -> list[fmpq]:
        raw = [self.cells.get((block, row), ONE) for row in range(self.layout.blocks[block].rows)]
        if min(raw) < 0 or not any(raw):
            raise LeftOut
        total = sum(raw)
        return [weight / total for weight in raw]

    @cached_property
    def copies(self) -> list[int]:
        """The number of the block that each independent copy is of."""
        return [number for number, block in enumerate(self.layout.blocks) for _ in block.copies]

    @cached_property
    def picks(self) -> dict[tuple[int, ...], fmpq]:
        """The chance of each choice of one row from every copy."""
        laws = [self.weights(number) for number in self.copies]
        picks = itertools.product(*(range(len(law)) for law in laws))
        chances = dict(zip(picks, map(math.prod, itertools.product(*laws)), strict=True))
        return _twisted(chances) if self.layout.twisted else chances

    @cached_property
    def table(self) -> Table:
        blocks, followers = self.layout.blocks, self.layout.followers
        rows = [[self._row(block, row) for row in range(block.rows)] for block in blocks]
        outcomes = [
            (*(x for number, row in zip(self.copies, pick, strict=True) for x in rows[number][row]), *following)
            for place, (pick, chance) in enumerate(self.picks.items())
            for following in ([[self.cells[name, place % _PERIOD] for name in followers]] if chance else [])
        ]
        names = (*(name for block in blocks for copy in block.copies for name in copy), *followers)
        return Table(names, tuple(outcomes), tuple(ONE * chance for chance in self.picks.values() if chance))

    def _row(self, block: Block, row: int) -> list[fmpq]:
        own = block.copies[0]
        if block.turns:
            return [self.cells[own[0], (row + step) % block.rows] for step in range(len(own))]
        return [self.cells[name, row] for name in own]


def _twisted(chances: dict[tuple[int, ...], fmpq]) -> dict[tuple[int, ...], fmpq]:
    """As much chance as can be is moved by the parity of the first three copies, which no two of them can see."""
    parities = {pick: (-1) ** sum(pick[:3]) for pick in chances if len(pick) >= 3 and max(pick[:3]) < 2}
    if len({pick[:3] for pick in parities}) < 8:
        return chances
    least = {pick[3:]: min(chances[one] for one in parities if one[3:] == pick[3:]) for pick in parities}
    return chances | {pick: chances[pick] + sign * least[pick[3:]] for pick, sign in parities.items()}


@lru_cache(maxsize=512)
def _palette(interval: Interval) -> list[fmpq]:
    """Closed ends and simple values first, and then some that lie far out or close to an end."""
    ends = [end for end in (interval.lo, interval.hi) if end is not None]
    simple = sorted(interval.simple_values, key=lambda value: (value != 0, complexity(value)))
    far = [interval.end(side, depth, inside=True) for depth in (2, 3) for side in (1, -1)]
    values = dict.fromkeys((*ends, *simple, *far, Fraction(1, 100)))
    return [ratios.exact(value) for value in values if isinstance(value, Fraction) and value in interval]


_interval = lru_cache(maxsize=512)(Interval.of)


@dataclass(frozen=True)
class Trial:
    """An admissible point and table, and what became of the statement there."""

    point: Values
    table: Table
    outcome: Outcome
    links: list[Link]

    @property
    def fails(self) -> bool:
        return self.outcome.holds is False and self.outcome.established


class Designs:
    """For a statement and its space, once the counts, indices and sizes have these values. Raises CannotLower."""

    def __init__(self, statement: t.Node, space: Space, sizes: Mapping[str, int]) -> None:
        self.statement, self.space = statement, space
        self.sizes = {name: [[fmpq(size)]] for name, size in sizes.items()}
        self.effort = 0  # in outcomes visited
        domains = {name: domain for name, domain in space.domains.items() if name not in sizes}
        if any(domain.law and not isinstance(domain.law, t.AnyLaw) for domain in domains.values()):
            raise CannotLower("a named law has no finite table")
        self.matrices = {name: domain.matrix for name, domain in domains.items() if domain.matrix and not domain.law}
        numbers = {name: self._names(name, domain) for name, domain in domains.items() if name not in self.matrices}
        self.parameters = [one for name, own in numbers.items() if not domains[name].law for one in own]
        self.columns = {name: own for name, own in numbers.items() if domains[name].law}
        self.layouts = Layouts(space, self.columns)

    def without_table(self, point: Values) -> Means:
        return on_table(_NOTHING, {**self.sizes, **point}, self.space.domains)

    def means(self, table: Table, point: Values) -> Means:
        in_order = [name for own in self.columns.values() for name in own]
        if any(domain.matrix and domain.law for domain in self.space.domains.values()):  # its entries go by their order
            table = Table(tuple(in_order), tuple(table.column(in_order)), table.chances)
        self.effort += len(table.rows) + 2
        return on_table(table, {**self.sizes, **point}, self.space.domains)

    def _names(self, name: str, domain: Domain) -> list[str]:
        count = domain.matrix.sizes[0] if domain.matrix else domain.count
        if count is None:
            return [name]
        lengths = map(self.without_table({}).whole, t.each_index(count))
        places = itertools.product(*(range(1, length + 1) for length in lengths))
        return [member_name(name, place) for place in places]

    def interval(self, name: str, point: Values) -> Interval:
        """The ends of a random symbol's range may name parameters."""
        domain = self.space.domains[symbol_of(name)]
        if t.free_names(domain.lo) or t.free_names(domain.hi):
            lo, hi = map(self.without_table(point).tree, (domain.lo, domain.hi))
            domain = replace(domain, lo=lo, hi=hi)
        return _interval(domain)

    def is_whole(self, name: str) -> bool:
        return self.space.domains[symbol_of(name)].integer

    def draw(self, dice: Dice) -> Design | None:
        layout, most = self.layouts.draw(dice), dice.choice(_CHOICES)
        point = next(filter(self._may_serve, (self._point(dice, most + tries) for tries in range(_TRIES))), None)
        if point is None or layout.outcomes > MOST_OUTCOMES:
            return None
        cells: dict[Cell, fmpq] = {(name, None): point[name][0][0] for name in self.parameters}
        weights, one_hot = _WEIGHTS[: dice.choice(_WEIGHT_CHOICES)], dice.pick(8) == 7
        for number, block in enumerate(layout.blocks):
            cells |= {(number, row): fmpq(dice.choice(weights)) for row in range(0 if block.turns else block.rows)}
        for place, (name, rows) in enumerate(_columns_of(layout)):
            if not (values := _palette(self.interval(name, point))[:most]):
                return None
            if layout.signs_only:
                values = [value for value in values if value and -value in values][:2] or values
            marked = one_hot and "[" in name and len(values) > 1  # events are then disjoint
            cells |= {(name, row): values[row == place] if marked else dice.choice(values) for row in range(rows)}
        return Design(layout, cells, {name: point[name] for name in self.matrices})

    def _point(self, dice: Dice, most: int) -> Values | None:
        palettes = {name: _palette(self.interval(name, {}))[: 2 * most] for name in self.parameters}
        if not all(palettes.values()):
            return None
        point = {name: [[dice.choice(values)]] for name, values in palettes.items()}
        dealer = Dealer(Random(f"{dice.pick(64)} {dice.pick(64)}"), min(most // 2, 5), False) if self.matrices else None
        for name, domain in self.matrices.items() if dealer else ():
            rows, columns, *_ = *map(self.without_table({}).size, domain.sizes), 1
            point[name] = dealer.matrix(rows, columns, domain, [], 0.2)  # type: ignore[union-attr]
        return point

    def _may_serve(self, point: Values | None) -> bool:
        if point is None or not all(explicit.is_in(point[name], domain) for name, domain in self.matrices.items()):
            return False
        plain = (part for part in self.space.assumptions if t.free_names(part).isdisjoint(self.columns))
        ordered = [part for part in plain if not any("==" in getattr(one, "ops", ()) for one in t.walk(part))]
        return all(_surely_holds(self.without_table(point), part) for part in ordered)

    def in_domains(self, table: Table, point: Values) -> bool:
        columns = dict(zip(table.names, zip(*table.rows, strict=True), strict=True))
        values = {name: [point[name][0][0]] for name in self.parameters} | columns
        return all(explicit.is_in(point[name], domain) for name, domain in self.matrices.items()) and all(
            ratios.as_fraction(value) in interval
            for name, column in values.items()
            for interval in [self.interval(name, point)]
            for value in set(column)
        )

    def _is_as_declared(self, table: Table) -> bool:
        for name, own in self.columns.items():
            kind = self.layouts.kinds.get(name, "")
            if kind in ("iid random", "independent random"):
                laws = {(part.rows, part.chances) for part in (table.marginal([one]) for one in own)}
                if not are_independent([table.column([one]) for one in own], table.chances):
                    return False
                if kind == "iid random" and len(laws) > 1:
                    return False
        return True

    def trial(self, table: Table, point: Values) -> Trial | None:
        """None if the claim does not speak of this table at this point."""
        with suppress(LeftOut, NoValue):
            means = self.means(table, point)
            if not (self.in_domains(table, point) and all(_surely_holds(means, a) for a in self.space.assumptions)):
                return None
            means.scene.links.clear()
            outcome = outcome_of(lowered := means.statement(self.statement))
            self.effort += means.scene.effort
            if outcome.holds is False:
                doubted = set(means.numbers.doubted)
                means.take_each_mean(t.Items((self.statement, *self.space.assumptions)))
                if means.numbers.doubted != doubted:  # a mean in an unused part may have no value
                    return None
                if not self._is_as_declared(table) or means.numbers.doubts(lowered, outcome.failure):
                    return None
            return Trial(point, table, outcome, means.scene.links)
        return None

    def tried(self, design: Design | None) -> Trial | None:
        with suppress(LeftOut):
            return self.trial(design.table, design.point) if design else None
        return None


def _columns_of(layout: Layout) -> Iterator[tuple[str, int]]:
    """Those that hold values of their own, each with the number of its rows."""
    for block in layout.blocks:
        yield from ((name, block.rows) for name in block.copies[0][: 1 if block.turns else None])
    yield from ((name, min(layout.outcomes, _PERIOD)) for name in layout.followers)


def _surely_holds(means: Means, statement: t.Node) -> bool:
    outcome = outcome_of(means.statement(statement))
    return bool(outcome.holds and outcome.established)
