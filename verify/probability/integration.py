"""The integral of a function of some variables against their joint density, with observations put in."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter

from verify.language import tree as t
from verify.language.random_sorts import is_bare
from verify.language.shorthand import negated
from verify.probability.building import (
    FALSE,
    ONE,
    TRUE,
    UNKNOWN,
    ZERO,
    both,
    by_cases,
    either,
    has_finite_value,
    is_finite,
    minus,
    plus,
    times,
    where,
)
from verify.probability.densities import Density, extreme, rounded
from verify.probability.model import CannotLower
from verify.probability.ranges import Ranges
from verify.probability.solving import Part, Root, Solver, Unsolved

Term = tuple[t.Node, t.Node]  # a value, and the event outside which 0 stands in its place
Observation = tuple[t.Node, t.Node]  # a random side that is not discrete, and its level


def conjuncts(*events: t.Node) -> Iterator[t.Node]:
    """Two lists are equal member by member."""
    for event in events:
        match event:
            case t.And(parts):
                yield from conjuncts(*parts)
            case t.Compare((t.Items(left), t.Items(right)), ("==",)):
                if len(left) != len(right):
                    raise CannotLower("two families that are to be equal have different numbers of members")
                yield from conjuncts(*(t.compare(a, "==", b) for a, b in zip(left, right, strict=True)))
            case t.Compare():
                yield from (t.compare(*link) for link in event.links)
            case _ if event != TRUE:
                yield event


@dataclass(frozen=True)
class Joint:
    """Variables, each after those that its density names. `ranges` holds them all."""

    densities: Mapping[str, Density]
    ranges: Ranges
    by_cdf: bool  # a law's distribution function is used even where a single integral would do
    improper: frozenset[str] = frozenset()  # the variables whose densities need not total 1
    pivots: Mapping[t.Node, str] = field(default_factory=dict)  # the variables for which some sides are to be solved
    repeated: frozenset[str] = frozenset()  # the variables of which each stands for all the members of a family

    def variables_in(self, *nodes: t.Node) -> list[str]:
        names = t.free_names(t.Items(nodes))
        return [name for name in self.densities if name in names]

    def parents(self, name: str) -> list[str]:
        density = self.densities[name]
        return self.variables_in(density.body, density.lo, density.hi, density.valid)

    def is_discrete(self, value: t.Node) -> bool:
        return self.ranges.of(value).integer or all(self.densities[x].discrete for x in self.variables_in(value))

    def has_density(self, value: t.Node) -> bool:
        """Whether it evidently has no atom: it can be solved for a variable, whatever values the others have."""
        smooth = (name for name in self.variables_in(value) if not self.densities[name].discrete)
        return any(Solver(name, self.ranges).rests(value) == [] for name in smooth)

    def parted(self, conditions: Sequence[t.Node]) -> tuple[list[Observation], list[t.Node]]:
        """An equation whose sides have a density is an observation; the other conditions are events."""
        seen, events = [], []
        for one in conjuncts(*conditions):
            if isinstance(one, t.Compare) and one.ops == ("==",) and not self.is_discrete(minus(*one.sides)):
                side, level = sorted(one.sides, key=lambda part: not self.variables_in(part))
                if self.variables_in(level):
                    raise CannotLower(f"the observation '{one}' has two random sides, and so no one meaning")
                seen.append((side, level))
            elif is_bare(one):
                raise CannotLower(f"the condition '{one}' is still random")
            else:
                events.append(one)
        return seen, events

    def solved(self, seen: Sequence[Observation]) -> tuple[dict[str, Observation], dict[str, set[str]]]:
        """The observations by the variables that they fix, and the variables that each must come after."""
        observed: dict[str, Observation] = {}
        after = {name: set(self.parents(name)) for name in self.densities}
        for side, level in sorted(seen, key=lambda one: one[0] not in self.pivots):
            observed[self._pivot(side, level, observed, after)] = side, level
        return observed, after

    def total(self, body: t.Node, conditions: Sequence[t.Node] = (), event: t.Node = TRUE) -> t.Node:
        """It is right at almost all levels of the observations. `regularity` tells at which."""
        seen, events = self.parted(conditions)
        observed, after = self.solved(seen)
        event = self.ranges.settled(both(*conjuncts(event, *events)))
        if event == FALSE:
            return ZERO
        self._put_last(event, body, observed, after)
        term: Term = body, event
        for name in reversed(self.in_order(after)):
            term = self._observed(name, *observed[name], term) if name in observed else self._integrated(name, term)
        return where(self.ranges.settled(term[1]), term[0])

    def in_order(self, after: Mapping[str, set[str]]) -> list[str]:
        return list(TopologicalSorter({name: sorted(earlier) for name, earlier in after.items()}).static_order())

    def _follows(self, name: str, others: Sequence[str], after: dict[str, set[str]]) -> bool:
        """Whether the variable can be taken after the others. If so, it will be."""
        wanted = after[name] | set(others) - {name}
        try:
            self.in_order(after | {name: wanted})
        except CycleError:
            return False
        after[name] = wanted
        return True

    def candidates(self, side: t.Node) -> list[str]:
        """The variables for which it may be solved, the best first."""
        if side in self.pivots:
            return [self.pivots[side]]
        names = (name for name in self.variables_in(side) if not self.densities[name].discrete)
        return sorted(names, key=lambda name: Solver(name, self.ranges).is_linear(side))[::-1]

    def _pivot(self, side: t.Node, level: t.Node, taken: Mapping[str, object], after: dict[str, set[str]]) -> str:
        """The variable that an observation fixes."""
        names = self.variables_in(side)
        for name in self.candidates(side):
            with suppress(Unsolved):
                if name not in taken:
                    Solver(name, self.ranges).must_be_finite(side)
                    Solver(name, self.ranges).roots(side, level)
                    if self._follows(name, names, after):
                        return name
        raise CannotLower("no density is found for an expression that cannot be solved for any of its variables")

    def _put_last(self, event: t.Node, body: t.Node, taken: Mapping[str, object], after: dict[str, set[str]]) -> None:
        """A variable for which the event can be solved goes inside the others, best one that needs no integral."""
        names = self.variables_in(event)
        closed = [name for name in names if self.densities[name].cdf and name not in t.free_names(body)]
        for name in dict.fromkeys([*closed[::-1], *names[::-1]]) if len(names) > 1 else ():
            with suppress(Unsolved):
                Solver(name, self.ranges).parts(event)
                if name not in taken and self._follows(name, names, after):
                    return

    def _weighted(self, name: str, value: t.Node) -> t.Node:
        """Where the density is 0 the value does not count, even if it is undefined."""
        density, x = self.densities[name], t.Var(name)
        product = times(density.inside(x), value)
        if self.ranges.is_defined(value) or (vanishes := density.vanishes_at(x, self.ranges)) == FALSE:
            return product
        return where(both(self.ranges.settled(negated(density.positive)), vanishes), ZERO, product)

    def _sorted_out(self, name: str, event: t.Node) -> tuple[t.Node, t.Node]:
        """What the event says of the variable, and the rest."""
        parts = list(conjuncts(event))
        own = [part for part in parts if name in t.free_names(part)]
        return both(*own), both(*(part for part in parts if part not in own))

    def _joined(self, name: str, terms: list[Term], outer: t.Node) -> Term:
        terms = [(value, when) for value, event in terms if (when := self.ranges.settled(event)) != FALSE]
        value, event = terms[0] if len(terms) == 1 else (plus(*(where(when, one) for one, when in terms)), TRUE)
        return by_cases((value, self.densities[name].valid)), both(outer, event)

    def _observed(self, name: str, side: t.Node, level: t.Node, term: Term) -> Term:
        own, outer = self._sorted_out(name, term[1])
        solver = Solver(name, self.ranges)
        roots, finite = solver.roots(side, level), both(*map(has_finite_value, solver.must_be_finite(side)))
        terms = [self._at_root(name, root, (term[0], own), alone=len(roots) == 1) for root in roots]
        doubt = either(negated(finite), *(root.doubt for root in roots))
        value, event = self._joined(name, terms, TRUE)
        if doubt == FALSE or self.variables_in(doubt):
            return where(doubt, UNKNOWN, value), both(outer, event)
        return where(doubt, UNKNOWN, where(event, value)), outer

    def _at_root(self, name: str, root: Root, term: Term, alone: bool) -> Term:
        density, at = self.densities[name], {name: root.value}
        value, event = t.substitute(times(self._weighted(name, term[0]), root.stretch), at), t.substitute(term[1], at)
        inside = list(conjuncts(density.contains(root.value, self.ranges)))
        # A tie is a null event where a variable with a density moves it, so that condition may go into a range.
        moving = list(filter(self._moves_smoothly, inside))
        ends, steady = [], [one for one in inside if one not in moving]
        for limit, tie in density.at_ends(root.value, self.ranges):
            plain = alone and not self.variables_in(tie) and name not in t.free_names(t.Items(term))
            sides = set(t.children(tie)) if isinstance(tie, t.Compare) else None
            strict = [one for one in steady if set(t.children(one)) == sides]  # none, if it is known to fail
            if plain and strict and not isinstance(limit, t.Limit):  # the formula holds at that end too
                steady = [t.Compare(tuple(t.children(one)), ("<=",)) if one in strict else one for one in steady]
            elif not self._moves_smoothly(tie):
                ends.append(
                    (times(limit, term[0], root.stretch) if plain and not self.variables_in(limit) else UNKNOWN, tie)
                )
        return by_cases((value, both(*steady)), *ends, (ZERO, TRUE)), both(root.when, *moving, event)

    def _moves_smoothly(self, condition: t.Node) -> bool:
        return any(not self.densities[name].discrete for name in self.variables_in(condition))

    def _integrated(self, name: str, term: Term) -> Term:
        value, (own, outer) = term[0], self._sorted_out(name, term[1])
        try:
            parts = Solver(name, self.ranges).parts(own)
        except Unsolved:
            parts, value = [Part()], where(own, value)
        return self._joined(name, [self._over(name, part, where(part.unsolved, value)) for part in parts], outer)

    def _over(self, name: str, part: Part, value: t.Node) -> Term:
        density = self.densities[name]
        if points := [level for op, level in part.bounds if op == "=="]:
            if not density.discrete:
                return ZERO, FALSE
            others = (t.compare(points[0], *bound) for bound in part.bounds if bound != ("==", points[0]))
            there = t.substitute(self._weighted(name, value), {name: points[0]})
            return there, both(part.when, density.contains(points[0], self.ranges), *others)
        lower = [density.lo, *(self._end(density, *bound) for bound in part.bounds if ">" in bound[0])]
        upper = [density.hi, *(self._end(density, *bound) for bound in part.bounds if "<" in bound[0])]
        pairs = [(a, b) for a in lower for b in upper if is_finite(a) and is_finite(b)]
        op, whole = "<=" if density.discrete else "<", (density.lo, density.hi)
        when = both(part.when, *(t.compare(a, op, b) for a, b in pairs if (a, b) != whole))
        lo, hi = extreme("Max", lower, self.ranges), extreme("Min", upper, self.ranges)
        if lo == t.INFINITY or hi == t.MINUS_INFINITY:
            return ZERO, FALSE
        if name in t.free_names(value) or name in self.improper:
            return density.accumulated(self._weighted(name, value), name, lo, hi), when
        if (lo, hi) == whole:
            return value, when
        return times(value, density.mass(lo, hi, name, self.by_cdf or len(self.densities) > 1)), when

    def _end(self, density: Density, op: str, level: t.Node) -> t.Node:
        if not (density.discrete and is_finite(level)):
            return level
        whole = rounded("floor" if op in ("<=", ">") else "ceiling", level, self.ranges)
        return whole if "=" in op else plus(whole, ONE) if op == ">" else minus(whole, ONE)

    def only(self, *nodes: t.Node) -> Joint:
        """Without the variables that these do not depend on."""
        kept = set(self.variables_in(*nodes))
        for name in reversed(list(self.densities)):
            kept.update(self.parents(name) if name in kept else ())
        return replace(self, densities={name: one for name, one in self.densities.items() if name in kept})
