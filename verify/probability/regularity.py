"""The levels at which the integral that `Joint.total` builds is the density of some observations.

That integral is a density at almost every level, but at a single one it may miss mass, as that of X^2 + Y^2 - Y^3 does
at 0, and nothing in its value shows the loss. So a level is doubted unless a theorem here applies. The main one:

Each observation is solved for one variable, its pivot, and the others are hidden. The integrand is the product of the
hidden variables' densities and of the pivots' weights: a pivot's density at its root, times the root's slope. Suppose:

1. For almost all hidden values, each factor is continuous at the level (`continuity`).
2. Each hidden law totals 1, at the level and near it.
3. Near the level, each weight is bounded by a function of the hidden values that has all moments (`domination`).

By 1 and 2, Scheffé's lemma makes the hidden variables' law continuous in total variation. By 1 and 3, dominated
convergence does the same for the integrand. So the density is continuous there, and so is the posterior. The proof is
the same for a series as for an integral.

One member may stand for a whole family, since a product of such bounds is one too. But then each member needs a pivot
of its own: a variable that they share can be solved for only once.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from verify.language import tree as t
from verify.laws import LAWS
from verify.probability.building import FALSE, ONE, TRUE, ZERO, both, either, is_finite, plus
from verify.probability.continuity import Continuity, possible
from verify.probability.densities import (
    centred,
    density_of,
    is_on_the_line,
    parameters,
)
from verify.probability.domination import Domination
from verify.probability.integration import Joint, Observation
from verify.probability.model import CannotLower
from verify.probability.solving import Root, Solver, Unsolved

_MOST_CHOICES = 8  # of pivots
_MOST_BRANCHES = 16  # each has one root of each observation


def with_doubt(
    joint: Joint, seen: Sequence[Observation], events: Sequence[t.Node] = (), body: t.Node = ONE
) -> tuple[Joint, t.Node]:
    """The joint law with its best pivots, and a condition on the parameters outside which the theorem applies.

    The `events` are factors of the integrand too. The `body` is what is to be averaged under the posterior.
    """
    if not seen:
        return joint, FALSE
    best: tuple[Joint, t.Node] = joint, TRUE
    for pivots in itertools.islice(_choices(joint, seen), _MOST_CHOICES):
        if (found := doubt(chosen := replace(joint, pivots=pivots), seen, events, body)) == FALSE:
            return chosen, FALSE
        best = (chosen, found) if best[1] == TRUE and found != TRUE else best
    # Beyond the range of a side there is no mass to miss.
    within = []
    for side, level in seen:
        ends = ((">=", (values := joint.ranges.of(side)).lo), ("<=", values.hi))
        within += [t.compare(level, op, t.number(end)) for op, end in ends if isinstance(end, Fraction)]
    return best[0], joint.ranges.settled(both(*within, best[1]))


def _choices(joint: Joint, seen: Sequence[Observation]) -> Iterator[dict[t.Node, str]]:
    """Other pivots may give another formula, so the test is of the very ones that will be used."""
    sides = [side for side, _ in seen]
    return (dict(zip(sides, names, strict=True)) for names in itertools.product(*map(joint.candidates, sides)))


def doubt(joint: Joint, seen: Sequence[Observation], events: Sequence[t.Node] = (), body: t.Node = ONE) -> t.Node:
    """For the joint law's own pivots."""
    found: t.Node = TRUE
    for one, sides in itertools.chain([(joint, seen)], _recentred(joint, seen, events)):
        with suppress(CannotLower, Unsolved):
            if (found := both(found, _Test(one, sides, t.Items(tuple(events)), body).doubt())) == FALSE:
                return FALSE
    if len(seen) == 1 and not events and _is_convolution(joint, seen[0][0]):
        found = both(found, t.compare(seen[0][1], "==", ZERO))
    return joint.ranges.settled(found)


def _is_convolution(joint: Joint, side: t.Node) -> bool:
    """A sum of independent terms, none negative, whose densities are locally bounded above 0; or the root of one.

    At a positive level some term is not small. So the density is a sum of convolutions of a bounded function with an
    integrable one, and those are continuous.
    """
    side = t.children(side)[0] if t.is_call(side, "sqrt") else side
    terms, names = t.children(side) if t.is_call(side, "+") else (), joint.variables_in(side)
    if not terms or sorted(map(joint.variables_in, terms)) != [[name] for name in sorted(names)]:
        return False
    ranges = joint.ranges.having("@level", ZERO, t.INFINITY, integer=False)
    for term in terms:
        (name,) = joint.variables_in(term)
        law = joint.densities[name]
        if law.discrete or joint.parents(name) or getattr(law.law, "name", "") not in LAWS or ranges.of(term).lo < 0:
            return False
        poles = (end for end in (law.lo, law.hi) if is_finite(end) and not ranges.is_defined(law.inside(end)))
        if not all(ranges.holds(t.compare(t.substitute(term, {name: end}), "==", ZERO)) for end in poles):
            return False
        try:
            if any(root.doubt != FALSE for root in Solver(name, ranges).roots(term, t.Var("@level"))):
                return False
        except Unsolved:
            return False
    return True


def _recentred(
    joint: Joint, seen: Sequence[Observation], events: Sequence[t.Node]
) -> Iterator[tuple[Joint, list[Observation]]]:
    """A variable whose centre is m + c, observed, as the sum of m + c and a noise, solved for m.

    The two integrals differ by a translation, so either may be tested. The second needs no bound on a small spread.
    """
    for place, (side, level) in enumerate(seen):
        law = joint.densities[side.name].law if isinstance(side, t.Var) else None
        others = [*seen[:place], *seen[place + 1 :]]
        if not is_on_the_line(law):
            continue
        name, centre = str(side), parameters(law)["m"]
        if centre == ZERO or _is_named(joint, name, *events, *(other for other, _ in others)):
            continue
        densities = {**joint.densities, name: density_of(centred(law), joint.ranges)}
        terms, whole = t.children(centre) if t.is_call(centre, "+") else [centre], plus(side, centre)
        for pivot in joint.candidates(centre):
            if t.Var(pivot) in terms and list(t.walk(centre)).count(t.Var(pivot)) == 1:
                moved = replace(joint, densities=densities, pivots={**joint.pivots, whole: pivot})
                yield moved, [*others, (whole, level)]


def _is_named(joint: Joint, name: str, *nodes: t.Node) -> bool:
    """By a law, or by one of these."""
    return name in joint.variables_in(*nodes) or any(name in joint.parents(other) for other in joint.densities)


@dataclass(frozen=True)
class _Test:
    """Raises CannotLower and Unsolved."""

    whole: Joint
    seen: Sequence[Observation]
    events: t.Node
    body: t.Node

    @cached_property
    def joint(self) -> Joint:
        return self.whole.only(self.events, *(side for side, _ in self.seen))

    @cached_property
    def solved(self) -> dict[str, Observation]:
        """By their pivots, each after those that its root names."""
        observed, after = self.joint.solved(self.seen)
        return {name: observed[name] for name in self.joint.in_order(after) if name in observed}

    def doubt(self) -> t.Node:
        joint, solved = self.joint, self.solved.items()
        if any(name not in joint.repeated and joint.repeated & t.free_names(side) for name, (side, _) in solved):
            return TRUE
        # The roots are wanted near the levels, so nothing may be known of those.
        levels = {f"@level of {name}": level for name, (_, level) in solved}
        roots = [
            Solver(name, joint.ranges).roots(side, t.Var(level))
            for (name, (side, _)), level in zip(solved, levels, strict=True)
        ]
        branches = list(itertools.islice(itertools.product(*roots), _MOST_BRANCHES + 1))
        if len(branches) > _MOST_BRANCHES:
            return TRUE
        doubts = [self._improper(name) for name in sorted(joint.improper) if name in joint.densities]
        alone = set(filter(self._is_alone, self.solved))
        ties = list(dict.fromkeys(Continuity(joint, self.solved).ties(self.events, alone)))
        for branch in branches:
            doubts += self._on_branch(dict(zip(self.solved, branch, strict=True)), ties, levels)
        return either(*doubts)

    def _on_branch(self, roots: Mapping[str, Root], ties: list[t.Node], levels: dict[str, t.Node]) -> Iterator[t.Node]:
        values = dict(levels)
        for name, root in roots.items():
            values[name] = t.substitute(root.value, values)
        whens = (t.substitute(root.when, values) for root in roots.values())
        exists = both(*(when for when in whens if not self.joint.variables_in(when)))
        for root in roots.values():
            yield possible(self.joint, t.substitute(root.doubt, values))
        for one in (*ties, Domination(self.joint, roots, levels.keys()).doubt()):
            yield both(exists, possible(self.joint, t.substitute(one, values)))

    def _improper(self, name: str) -> t.Node:
        """A kernel with a finite total is a law, up to a constant."""
        total = ONE if name in self.solved else self.joint.only(t.Var(name)).total(ONE)
        return t.compare(total, "==", t.INFINITY) if total != ONE else FALSE

    def _is_alone(self, name: str) -> bool:
        """Then its weight is a factor by itself, and `Joint.total` takes the limit at an end of its range."""
        sides = (side for other, (side, _) in self.solved.items() if other != name)
        is_simple = self.joint.variables_in(self.solved[name][0]) == [name] and not self.joint.parents(name)
        return is_simple and not _is_named(self.whole, name, self.events, self.body, *sides)
