"""Observations whose levels a symbol sweeps, so that a density need be right only at almost every level.

The theorem in `regularity` is then asked only of the other observations, with these left hidden. It makes the joint
density continuous in the mean over the swept levels. So at almost all of them the formula is the limit along some
sequence from each side, and a limit that exists there is that value.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field

from verify.language import tree as t
from verify.probability.building import FALSE, ZERO
from verify.probability.integration import Joint, Observation
from verify.probability.regularity import with_doubt
from verify.probability.solving import Solver


@dataclass
class Sweeps:
    """The symbols that may sweep a level, at the place in a tree that is in hand."""

    free: frozenset[str] = frozenset()  # the real symbols that a witness can move
    averaged: frozenset[str] = frozenset()  # those of which a null set of values does not matter
    generic: set[str] = field(default_factory=set)  # the free ones that were used: a tree is right at almost all values
    # Each observed variable of an outer mean, with the symbols that its value may follow and so cancel.
    followed: dict[str, frozenset[str]] = field(default_factory=dict)

    @contextmanager
    def _with(self, free: frozenset[str], averaged: frozenset[str]) -> Iterator[None]:
        outer, self.free, self.averaged = (self.free, self.averaged), free, averaged
        try:
            yield
        finally:
            self.free, self.averaged = outer

    def averaging(self, names: Set[str]) -> AbstractContextManager[None]:
        return self._with(self.free - names, self.averaged | names)

    def at_outcome(self, hidden: Set[str], observed: Set[str]) -> AbstractContextManager[None]:
        """Inside a mean, whose variables with a density have these new names."""
        self.followed |= dict.fromkeys(observed, self.free | self.averaged)
        return self.averaging(hidden)

    def inside(self, node: t.Binder) -> AbstractContextManager[None]:
        """An integral ignores a null set, and so does a limit that exists. A search for an extreme may land in one."""
        own = t.bound_by(node)
        if isinstance(node, t.Integral) or (isinstance(node, t.Limit) and not (node.upper or node.side == "integer")):
            return self.averaging(own)
        if isinstance(node, t.Sum | t.Product | t.All | t.Exists | t.Extreme):
            return self._with(self.free - own, self.averaged - own)
        return self._with(frozenset(), frozenset())

    def read(self, joint: Joint, conditions: Sequence[t.Node], body: t.Node | None = None) -> tuple[Joint, t.Node]:
        """With the pivots for these conditions, and the condition under which a total there is not to be trusted.

        A posterior, under which a `body` is averaged, is found first and then given the events. With no body it is a
        density, which may jump with them. A free symbol is the last resort, since it rules out a proof.
        """
        seen, events = joint.parted(conditions)

        def sweeping(names: frozenset[str]) -> tuple[Joint, t.Node, set[str]]:
            swept = self._swept(joint, seen, events, names)
            factors = [*(side for side, _ in swept), *(events if body is None else ())]
            rest = [one for one in seen if one not in swept]
            return *with_doubt(joint, rest, factors, t.Items((body or ZERO, *events))), set(swept.values())

        best = sweeping(self.averaged)
        if self.free and not _is_thin(best[1]) and _is_thin((other := sweeping(self.averaged | self.free))[1]):
            best = other
            self.generic |= best[2] - self.averaged
        return best[:2]

    def _swept(
        self, joint: Joint, seen: Sequence[Observation], events: Sequence[t.Node], names: frozenset[str]
    ) -> dict[Observation, str]:
        """Each with a symbol that moves its level, and neither the model nor a level that is yet to be taken.

        By Fubini's theorem, a null set of those levels is then met by a null set of values of the symbols. That needs
        every other name to stay as a symbol moves, or to have countably many values.
        """
        laws = (part for law in joint.densities.values() for part in (law.body, law.lo, law.hi))
        in_model = t.free_names(t.Items((*laws, *events, *(side for side, _ in seen))))
        outer = in_model.union(*(t.free_names(level) for _, level in seen)).difference(joint.densities)
        names = names.difference(in_model, *(self.followed.get(name, ()) for name in outer))
        found: dict[Observation, str] = {}
        for one in (one for one in [*seen] * len(seen) if one not in found):
            others = t.free_names(t.Items(tuple(other[1] for other in seen if other != one and other not in found)))
            own = sorted(t.free_names(one[1]) & names - others, key=lambda name: (name not in self.averaged, name))
            if name := next((name for name in own if self._sweeps(name, one[1], joint)), None):
                found[one] = name
        return found

    def _sweeps(self, name: str, level: t.Node, joint: Joint) -> bool:
        """It may stay still only where a factor is 0 that is itself averaged over."""
        rests = Solver(name, joint.ranges).rests(level)
        return rests is not None and set(rests) <= {t.compare(t.Var(other), "==", ZERO) for other in self.averaged}


def _is_thin(doubt: t.Node) -> bool:
    """Whether it holds only where some equation does."""
    if isinstance(doubt, t.And | t.Or):
        return (any if isinstance(doubt, t.And) else all)(map(_is_thin, doubt.args))
    return doubt == FALSE or (isinstance(doubt, t.Compare) and doubt.ops == ("==",))
