"""The integral of a function of some variables against their joint density, with observations put in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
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
    is_finite,
    minus,
    plus,
    times,
    where,
)
from verify.probability.densities import Density, extreme, rounded, ties_in
from verify.probability.model import CannotLower
from verify.probability.ranges import Ranges
from verify.probability.solving import Part, Root, Solver, Unsolved

Term = tuple[t.Node, t.Node]  # a value, and the event outside which 0 stands in its place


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


def _products(node: t.Node) -> Iterator[t.Node]:
    return (part for part in t.walk(node) if t.is_call(part, "*", "/"))


@dataclass(frozen=True)
class Joint:
    """Variables, each after those that its density names. `ranges` holds them all."""

    densities: Mapping[str, Density]
    ranges: Ranges
    by_cdf: bool  # a law's distribution function is used even where a single integral would do
    improper: frozenset[str] = frozenset()  # the variables whose densities need not total 1
    seen: frozenset[str] = frozenset()  # those that observations fix
    is_density: bool = False  # what is sought is the larger limit, and so not the value on the edge of an event
    subject: frozenset[str] = frozenset()  # the variables whose density that is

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
        level = t.Var("@level")
        for name in (name for name in self.variables_in(value) if not self.densities[name].discrete):
            with suppress(Unsolved):
                doubts = either(*(root.doubt for root in Solver(name, self.ranges).roots(value, level)))
                ties = [part for part in t.walk(doubts) if isinstance(part, t.Compare) and part.ops == ("==",)]
                if TRUE not in t.walk(doubts) and all(self._fixes_one_level(tie, level) for tie in ties):
                    return True
        return False

    def _fixes_one_level(self, tie: t.Node, level: t.Var) -> bool:
        return level.name in t.free_names(tie) and not self.variables_in(tie)

    def density(self, conditions: Sequence[t.Node], point: t.Node) -> t.Node:
        subject = frozenset(self.variables_in(point))
        if conditions and self._likelihood_may_jump(subject):
            return UNKNOWN
        return replace(self, is_density=True, subject=subject).total(ONE, [*conditions, point])

    def _likelihood_may_jump(self, subject: frozenset[str]) -> bool:
        """An integral over a hidden r can lose mass at one value of c, where a scale such as r/(r + c) mingles them."""
        smooth = {name for name, law in self.densities.items() if not law.discrete}
        hidden = smooth - subject

        def mingles(node: t.Node) -> bool:
            sides = [(names & subject & smooth, names & hidden) for names in map(t.free_names, t.children(node))]
            is_joined = any(all(pair) for pair in sides) and sum(any(pair) for pair in sides) > 1
            return is_joined or any(map(mingles, t.children(node)))

        laws = (self.densities[name] for name in hidden)
        return any(mingles(part) for law in laws for part in ([law.body] if law.is_own else law.arguments))

    def total(self, body: t.Node, conditions: Sequence[t.Node] = (), event: t.Node = TRUE) -> t.Node:
        """An equation among the `conditions` whose sides have a density is an observation; the others are events."""
        events, after = [event], {name: set(self.parents(name)) for name in self.densities}
        observed: dict[str, tuple[t.Node, t.Node]] = {}
        for one in conjuncts(*conditions):
            if isinstance(one, t.Compare) and one.ops == ("==",) and not self.is_discrete(minus(*one.sides)):
                side, level = sorted(one.sides, key=lambda part: not self.variables_in(part))
                if self.variables_in(level):
                    raise CannotLower(f"the observation '{one}' has two random sides, and so no one meaning")
                observed[self._pivot(side, level, observed, after)] = side, level
            elif is_bare(one):
                raise CannotLower(f"the condition '{one}' is still random")
            else:
                events.append(one)
        on_an_edge = self._on_an_edge(observed, events)
        event = self.ranges.settled(both(*conjuncts(*events)))
        if event == FALSE:
            return where(on_an_edge, UNKNOWN, ZERO)
        self._put_last(event, body, observed, after)
        term: Term = body, event
        seen = (name for name, (side, _) in observed.items() if observed.keys() >= set(self.variables_in(side)))
        joint = replace(self, seen=frozenset(seen))
        for name in reversed(self._in_order(after)):
            term = joint._observed(name, *observed[name], term) if name in observed else joint._integrated(name, term)
        return where(on_an_edge, UNKNOWN, where(self.ranges.settled(term[1]), term[0]))

    def _in_order(self, after: Mapping[str, set[str]]) -> list[str]:
        return list(TopologicalSorter({name: sorted(earlier) for name, earlier in after.items()}).static_order())

    def _follows(self, name: str, others: Sequence[str], after: dict[str, set[str]]) -> bool:
        """Whether the variable can be taken after the others. If so, it will be."""
        wanted = after[name] | set(others) - {name}
        try:
            self._in_order(after | {name: wanted})
        except CycleError:
            return False
        after[name] = wanted
        return True

    def _pivot(self, side: t.Node, level: t.Node, taken: Mapping[str, object], after: dict[str, set[str]]) -> str:
        """The variable that an observation fixes."""
        names = self.variables_in(side)
        for name in sorted(names, key=lambda name: Solver(name, self.ranges).is_linear(side))[::-1]:
            with suppress(Unsolved):
                if name not in taken and not self.densities[name].discrete:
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

    def _on_an_edge(self, observed: Mapping[str, tuple[t.Node, t.Node]], events: Sequence[t.Node]) -> t.Node:
        """At 0 or an end of its range, a function of several variables may have a density that no integral gives.

        Nor is an event about an observed variable known at an end, since it is settled for the open range.
        """
        edges = []
        for side, level in observed.values():
            values, names = self.ranges.of(side), self.variables_in(side)
            if len(names) > 1 or set(names) & set(self.variables_in(*events)):
                ends = [end for end in (values.lo, values.hi) if isinstance(end, Fraction)]
                ends += [Fraction(0)] * any(len(self.variables_in(part)) > 1 for part in _products(side))
                edges += [t.compare(level, "==", t.number(end)) for end in ends]
            elif self.is_density and any(map(self._has_a_moving_end, names)):
                ends = [end for end in (values.lo, values.hi) if isinstance(end, Fraction)]
                edges += [t.compare(level, "==", t.number(end)) for end in ends]
        return self.ranges.settled(either(*edges))

    def _has_a_moving_end(self, name: str) -> bool:
        """Then ever narrower supports may crowd at an end of its range, though none holds that end."""
        return bool(self.variables_in(self.densities[name].lo, self.densities[name].hi))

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
        roots = Solver(name, self.ranges).roots(side, level)
        terms = [self._at_root(name, root, (term[0], own), alone=len(roots) == 1) for root in roots]
        doubt = either(*(root.doubt for root in roots))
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
            if (
                plain and isinstance(tie, t.Compare) and not isinstance(limit, t.Limit)
            ):  # the formula holds at that end too
                sides = set(t.children(tie))
                steady = [
                    t.Compare(tuple(t.children(one)), ("<=",)) if set(t.children(one)) == sides else one
                    for one in steady
                ]
            elif not self._moves_smoothly(tie):
                ends.append(
                    (times(limit, term[0], root.stretch) if plain and not self.variables_in(limit) else UNKNOWN, tie)
                )
        if density.jumps is not None:  # where the formula has no value, as sin(x)/x at 0, its limit is not known
            defined = self.ranges.settled(t.compare(density.inside(root.value), ">=", ZERO))
            value = where(self._steady_among(density.jumps_at(root.value)), UNKNOWN, by_cases((value, defined)))
        if name in self.subject:  # nor where the likelihood has none
            tests = (t.substitute(t.compare(part, "==", part), at) for part in self.gaps(term[0], name))
            value = by_cases((value, both(*dict.fromkeys(tests))))
        value = by_cases((value, both(*steady)), *ends, (ZERO, TRUE))
        # A posterior jumps also where its likelihood does.
        ties = ties_in(t.Items(term) if name in self.subject else term[1], name) if self.is_density else ()
        edge = self._steady_among(t.substitute(tie, at) for tie in ties if not self._is_between_integers(tie))
        return where(edge, UNKNOWN, value), both(root.when, *moving, either(edge, event))

    def gaps(self, node: t.Node, name: str) -> Iterator[t.Node]:
        """The parts that may have no value at some values of the variable."""
        if name in t.free_names(node) and not isinstance(node, t.Binder):
            if isinstance(node, t.Call) and not self.ranges.takes_its_arguments(node):
                yield node
            yield from (gap for part in t.children(node) for gap in self.gaps(part, name))

    def _is_between_integers(self, tie: t.Node) -> bool:
        """Then the relation changes only where a side jumps."""
        return isinstance(tie, t.Compare) and self.ranges.of(minus(*tie.sides)).integer

    def _steady_among(self, ties: Iterable[t.Node]) -> t.Node:
        """That one of those holds which are not null events."""
        return self.ranges.settled(either(*(tie for tie in ties if not self._moves_smoothly(tie))))

    def _moves_smoothly(self, condition: t.Node) -> bool:
        return any(not (self.densities[name].discrete or name in self.seen) for name in self.variables_in(condition))

    def _integrated(self, name: str, term: Term) -> Term:
        value, (own, outer) = term[0], self._sorted_out(name, term[1])
        try:
            parts = Solver(name, self.ranges).parts(own)
        except Unsolved:
            parts, value = [Part()], where(own, value)
        return self._joined(name, [self._over(name, part, value) for part in parts], outer)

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
