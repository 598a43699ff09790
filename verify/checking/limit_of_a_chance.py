"""The limit of a probability or of a cdf, from the limit in distribution of the event's indicator."""

from collections.abc import Iterator
from dataclasses import replace

from verify.checking.clock import Clock
from verify.checking.convergence import FINITE_FORMS, Convergence, Judge
from verify.language import tree as t
from verify.language.claim import Claim
from verify.probability import definitions as d
from verify.probability.building import ONE, ZERO, either
from verify.results import Settings
from verify.symbolic.cases import Region
from verify.symbolic.convergence.events import require_truth_value
from verify.symbolic.convergence.mapping import LimitLaw


def limits_of_chances(statement: t.Node) -> list[t.Limit]:
    """The sides of a relation that are such limits."""
    sides = statement.sides if isinstance(statement, t.Compare) else ()
    return [side for side in sides if isinstance(side, t.Limit) and any(_chances(side))]


class LimitOfAChance(Convergence):
    """For a claim that has one. Raises CannotUnroll."""

    def __init__(self, claim: Claim, settings: Settings, clock: Clock) -> None:
        self._whole, self._side = claim.core, (side := limits_of_chances(claim.core)[0])
        ((self._chance, self._event),) = _chances(side)
        self._beside = t.Items(tuple(part for part in t.children(claim.core) if part != side))
        node = t.Tends(t.Items((d.indicator(self._event), ZERO)), side.var, side.point, side.side, "probability")
        super().__init__(replace(claim, core=node), settings, clock)

    def run(self, judge: Judge) -> None:
        """Only if each case has a limit: the claim can also be taken as it stands."""
        if all(case.answer for case in self.cases):
            super().run(judge)

    def _limit_law(self, region: Region) -> LimitLaw:
        require_truth_value(self._event, self.node, self.claim.space, region)
        return super()._limit_law(region)

    def _about(self, found: LimitLaw) -> t.Node:
        events = (event for value, event in found.cases if value == ONE)
        limit = found.normal[0] if found.normal else d.chance(either(*events))

        def visit(node: t.Node) -> t.Node:
            return limit if node == self._chance else t.map_children(node, visit)

        return t.map_children(self._whole, lambda side: visit(self._side.body) if side == self._side else side)

    def _true_limit(self, found: LimitLaw) -> str:
        return ""


def _chances(limit: t.Limit) -> Iterator[tuple[t.Node, t.Node]]:
    """The probability of which the body is a continuous function, if nothing else in it moves; and its event."""
    node = limit.body
    while isinstance(node, t.Call) and node.name in ("+", "*", "neg", "Abs"):
        moving = [part for part in node.args if limit.var in t.free_names(part) or t.contains(part, t.Functional)]
        if len(moving) != 1:
            return
        if node.name == "*" and not all(_is_never_infinite(part) for part in node.args if part is not moving[0]):
            return
        node = moving[0]
    match node:
        case t.Functional("P", (event,), ()):
            yield node, event
        case t.Functional("cdf", (subject, x), ()) if not isinstance(subject, (t.Given, t.Family, *t.LAW_NODES)):
            yield node, t.compare(subject, "<=", x)


def _is_never_infinite(factor: t.Node) -> bool:
    return all(isinstance(part, FINITE_FORMS) and part != t.INFINITY for part in t.walk(factor))
