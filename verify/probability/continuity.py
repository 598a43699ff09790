"""Where the factors of a joint density may jump as the observed variables move, and whether that has a chance."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from verify.language import tree as t
from verify.probability.building import TRUE, both, either, is_finite, is_whole, minus
from verify.probability.densities import in_range, passes_to_a_limit, ties_in
from verify.probability.gaps import outside_domain
from verify.probability.integration import Joint, Observation
from verify.probability.model import is_kernel
from verify.probability.solving import Solver, Unsolved

_PLAIN = (t.Var, t.Call, t.Piecewise, t.Compare, t.And, t.Or, t.Items, t.Sum, t.Product)


@dataclass(frozen=True)
class Continuity:
    joint: Joint
    solved: Mapping[str, Observation]  # by their pivots

    def ties(self, events: t.Node, alone: Set[str]) -> Iterator[t.Node]:
        """Outside these conditions, every factor is continuous in the pivots. One that is `alone` has no ends."""
        yield from self._breaks(t.Items((events, *(side for side, _ in self.solved.values()))))
        for name, density in self.joint.densities.items():
            yield from self._breaks(t.Items((density.lo, density.hi)))
            yield from self._breaks_of_law(name, density.law)
            if name in self.solved and name not in alone:
                # Ends that move may crowd at an end of its whole range, though each lies there with no chance.
                values = self.joint.ranges.of(x := t.Var(name))
                outer = (t.number(end) for end in (values.lo, values.hi) if isinstance(end, Fraction))
                yield from (t.compare(x, "==", end) for end in (density.lo, density.hi, *outer) if is_finite(end))

    def _breaks_of_law(self, name: str, law: t.Node | None, is_cut: bool = False) -> Iterator[t.Node]:
        """A named density is continuous in all its arguments, and totals 1, while those stay in their ranges."""
        density = self.joint.densities[name]
        is_moved = not self.solved.keys().isdisjoint(self.joint.parents(name))
        if isinstance(law, t.OwnLaw):
            # Its total is known to be 1, or to be continuous, only at almost all values of its parents.
            needs_total = is_cut or is_kernel(law) or not (name in self.solved or density.has_few_values)
            yield t.Truth(is_moved and needs_total)
            yield from self._breaks(t.substitute(law.body, {law.var: t.Var(name)}))
        elif isinstance(law, t.Law) and law.name == "Truncated":
            yield from self._breaks_of_law(name, law.args[0], is_cut=True)
            if is_moved:  # the part that is kept may have no mass
                yield TRUE if density.discrete else self.joint.ranges.settled(t.compare(density.lo, ">=", density.hi))
        elif isinstance(law, t.Law):
            yield from self._breaks(t.Items(law.args))
            for part in t.walk(self.joint.ranges.settled(in_range(law))) if is_moved else ():
                if isinstance(part, t.Compare) and not self.solved.keys().isdisjoint(t.free_names(part)):
                    yield from (t.compare(a, "==", b) for a, op, b in part.links if op in "<>")
        else:
            yield TRUE

    def _breaks(self, node: t.Node) -> Iterator[t.Node]:
        """Where a formula changes, and the edges of its functions' domains."""
        ranges = self.joint.ranges
        for name in sorted(self.solved.keys() & t.free_names(node)):
            moving = [part for part in t.walk(node) if name in t.free_names(part)]
            yield t.Truth(passes_to_a_limit(node, name) or not all(isinstance(part, _PLAIN) for part in moving))
            calls = (part for part in moving if isinstance(part, t.Call))
            edges = (ranges.settled(outside_domain(call.name, call.args)) for call in calls)
            for tie in ties_in(t.Items((node, *edges)), name):
                if not t.bound_within(node).isdisjoint(t.free_names(tie)):
                    yield TRUE
                elif not (isinstance(tie, t.Compare) and ranges.of(minus(*tie.sides)).integer):
                    yield tie  # a relation between integers changes only where a side jumps


def possible(joint: Joint, event: t.Node) -> t.Node:
    """A condition on the parameters outside which an event in the hidden variables is null, by Fubini's theorem."""
    names = joint.variables_in(event := joint.ranges.settled(event))
    if not names:
        return event
    if isinstance(event, t.Or):
        return either(*(possible(joint, part) for part in event.args))
    for name in sorted(names, key=lambda name: joint.densities[name].discrete):
        with suppress(Unsolved):
            law, found = joint.densities[name], []
            for part in Solver(name, joint.ranges).parts(event):
                points = [
                    point for op, point in part.bounds if op == "==" or (op == "<=" and (">=", point) in part.bounds)
                ][:1]
                moves = joint.variables_in(law.lo, law.hi)
                taken = (is_whole(x) if moves else law.contains(x, joint.ranges) for x in points)
                found += [possible(joint, both(part.when, *taken))] if law.discrete or not points else []
            return either(*found)
    return TRUE
