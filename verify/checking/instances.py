"""The formulas that one with families or matrices stands for: one for each choice of its counts, indices and sizes."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

from verify.language import tree as t
from verify.language.claim import Claim, Formula
from verify.language.domains import Domain, Point, Space
from verify.language.rational import exact_truth, rational_value
from verify.language.shapes import has_matrices, written_sizes
from verify.language.unroll import CannotUnroll, Unroller, has_families, sizing_names, whole
from verify.probability.lowering import without_chance
from verify.search import nearest_point
from verify.symbolic.cases import admissible_regions
from verify.symbolic.facts import ge, le

F = TypeVar("F", bound=Formula)
Sizes = Mapping[str, int]

_CANDIDATES = 4096  # choices that are tested against the assumptions, in about a tenth of a second
_VALUES_EACH = 24  # twice the most levels that are ever written out
_MOST_IF_ALL = 12  # instances that can each be proved within one claim's time
_MOST_ON_A_LEVEL = 3  # an index at the first, a middle and the last member


@dataclass(frozen=True)
class Instance(Generic[F]):
    sizes: Sizes
    formula: F
    missing: tuple[str, ...]  # members that it names and that do not exist

    @property
    def when(self) -> list[str]:
        return [f"{name} == {size}" for name, size in self.sizes.items()]

    def __str__(self) -> str:
        return ", ".join(f"{name} = {size}" for name, size in self.sizes.items())


def _values(domain: Domain, count: int) -> list[int]:
    """The integers of the domain that lie nearest to 0."""
    lo, hi = (rational_value(end) for end in (domain.lo, domain.hi))
    if (lo is None and domain.lo != t.MINUS_INFINITY) or (hi is None and domain.hi != t.INFINITY):
        raise CannotUnroll("a symbol that counts or indexes members has an irrational end")
    first = -math.inf if lo is None else math.ceil(lo) if domain.lo_closed else math.floor(lo) + 1
    last = math.inf if hi is None else math.floor(hi) if domain.hi_closed else math.ceil(hi) - 1
    centre = int(min(max(first, 0), last))
    return sorted((n for n in range(centre - count, centre + count) if first <= n <= last), key=abs)[:count]


def _allow(assumptions: tuple[t.Node, ...], sizes: Sizes) -> bool:
    values = {name: Fraction(size) for name, size in sizes.items()}
    return all(exact_truth(part, values) is not False for part in assumptions)


@lru_cache(maxsize=256)
def _admissible_rows(values: tuple[tuple[str, tuple[int, ...]], ...], assumptions: tuple[t.Node, ...]) -> list[tuple]:
    """By level. Every step of a derivation asks for the same ones."""
    columns = dict(values)
    choices = (dict(zip(columns, row, strict=True)) for row in itertools.product(*columns.values()))
    ranked = sorted((level_of(sizes), *sizes.values()) for sizes in choices if _allow(assumptions, sizes))
    return [row[1:] for row in ranked]


class Instances(Generic[F]):
    """Raises CannotUnroll. The choices come in levels, by the size of their largest number."""

    def __init__(self, formula: F) -> None:
        self.formula, space = formula, formula.space
        used = sizing_names(whole(formula.core, space))
        used = used.union(*(t.free_names(domain.count) for domain in space.domains.values() if domain.count))
        used = used.union(*map(t.free_names, written_sizes(formula.core, space)))
        domains = {
            name: domain
            for name, domain in space.domains.items()
            if name in used and not isinstance(domain.law, t.AnyLaw)
        }
        used = frozenset(domains)
        for name, domain in domains.items():
            if domain.count or not domain.integer:
                raise CannotUnroll(f"'{name}' counts or indexes members, so it must be a plain integer symbol")
        own = [part for part in space.assumptions if t.free_names(part) <= used and not has_families(part)]
        own = [part for part in own if not has_matrices(part, Space({}))]  # each instance still has those
        self._space = Space(domains, tuple(own))
        each = min(_VALUES_EACH, int(_CANDIDATES ** (1 / max(len(domains), 1))))
        self._values = {name: _values(domain, each) for name, domain in domains.items()}
        rows = _admissible_rows(tuple((name, tuple(values)) for name, values in self._values.items()), tuple(own))
        self.choices = [dict(zip(domains, row, strict=True)) for row in rows]

    @cached_property
    def complete(self) -> bool:
        return len(self.choices) <= _MOST_IF_ALL and self._has_no_others()

    def allows(self, sizes: Sizes) -> bool:
        return _allow(self._space.assumptions, sizes)

    def _has_no_others(self) -> bool:
        return all(
            values and region.context.knows(ge(x, min(values))) and region.context.knows(le(x, max(values)))
            for region in admissible_regions(self._space)
            for name, values in self._values.items()
            for x in [region.names[name]]
        )

    def levels(self) -> Iterator[list[Sizes]]:
        """Unless all choices can be covered, a level gives only its first, middle and last."""
        for _, group in itertools.groupby(self.choices, level_of):
            level: list[Sizes] = list(group)
            few = self.complete or len(level) <= _MOST_ON_A_LEVEL
            yield level if few else [level[0], level[len(level) // 2], level[-1]]

    def near(self, count: int) -> Sizes | None:
        """An admissible choice in which each count and index is as near to this one as it may be."""
        point = nearest_point(self._space, Fraction(count))
        return None if point is None else {name: int(value) for name, value in point.items()}

    def at(self, sizes: Sizes) -> Instance[F]:
        formula = self.formula
        unroller = Unroller(formula.space.domains, sizes)
        core, space = unroller.formula(formula.core, formula.space)
        written = without_chance(replace(formula, core=core, written=core, space=space, assume=space.assumptions))
        if isinstance(written, Claim):
            pinned = sizes == self.pinned_sizes()
            written = replace(written, witness=_members(written.witness, written.space) if pinned else None)
        return Instance(sizes, written, tuple(unroller.missing))

    def pinned_sizes(self) -> Sizes | None:
        """Those of the pinned witness, if they lie in their domains."""
        witness = self.formula.witness if isinstance(self.formula, Claim) else None
        return None if witness is None else self.sizes_in(witness)

    def sizes_in(self, witness: Point) -> Sizes | None:
        sizes = {}
        for name, domain in self._space.domains.items():
            value = witness.get(name)
            if not isinstance(value, Fraction) or value.denominator != 1:
                return None
            if not all(exact_truth(end, {name: value}) for end in domain.conditions(t.Var(name))):
                return None
            sizes[name] = int(value)
        return sizes


def level_of(sizes: Sizes) -> int:
    return max(map(abs, sizes.values()), default=0)


def _members(witness: Point | None, space: Space) -> Point:
    return {name: value for name, value in (witness or {}).items() if name in space.domains}
