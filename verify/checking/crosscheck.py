"""The numerics' check on a derivation before its verdict: each step at a point or two, within a counted effort."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from verify import budget
from verify.checking.clock import CROSS_CHECK, Clock
from verify.checking.single_points import points_nearby
from verify.checking.step_check import (
    Finding,
    check_at,
    check_on_instances,
    check_on_tables,
    outcome_at,
    points_of,
    small_instance,
)
from verify.checking.step_writer import CannotState, StepWriter
from verify.language import tree as t
from verify.language.claim import Claim
from verify.language.domains import Point, Space
from verify.language.errors import InputError
from verify.language.random_sorts import has_any_law
from verify.language.shapes import has_matrices
from verify.language.unroll import CannotUnroll, is_indexed
from verify.probability.lowering import dimension, has_named_laws, without_chance
from verify.results import Side
from verify.search import admissible
from verify.steps.claims import read_claim
from verify.symbolic.core.derivation import Step

_EFFORT = 150_000  # about two seconds of quadrature
_EFFORT_A_STEP = 1000  # for reading it and finding its point
_EFFORT_FOR_NO_POINT = 10_000  # a search that finds none is the longest
_EFFORT_AN_INNER_STEP = 12_000  # of those that the numerics decide at all, 49 in 50 take less
_OUTERMOST_POINTS = 2


@dataclass
class Disagreement:
    where: str
    point: Point
    sides: list[Side]


def _outermost_first(roots: Iterable[Step]) -> Iterator[Step]:
    pending = deque(step for root in roots for step in root.steps)
    while pending:
        yield (step := pending.popleft())
        pending += step.steps


class CrossCheck:
    def __init__(self, space: Space, seed: int) -> None:
        self.writer, self._seed = StepWriter(space), seed
        self.disagreement: Disagreement | None = None
        self._witness: Point | None = None
        self._findings: dict[tuple, Finding] = {}

    def run(self, clock: Clock, roots: Iterable[Step], witness: Point | None = None) -> None:
        self._witness = witness
        clock.check(0.8, lambda: self.steps(roots), CROSS_CHECK, _EFFORT)

    def steps(self, roots: Iterable[Step]) -> None:
        """The verdict rests on the outermost steps, so they get the effort first."""
        for step in _outermost_first(roots):
            if self.disagreement or budget.effort_left() <= 0:
                return
            if not (self.writer.is_idle(step) or id(step) in self.writer.checked):
                with budget.effort_limit(_EFFORT if step.when is not None else _EFFORT_AN_INNER_STEP):
                    self.writer.checked[id(step)] = self._heed(self._step(step), f"the step '{step.rule}'")

    def _heed(self, finding: Finding, where: str) -> bool | None:
        if finding.holds is False:
            self.disagreement = self.disagreement or Disagreement(where, finding.point, finding.sides)
        return finding.holds

    def _step(self, step: Step) -> Finding:
        denies = step.after is None or step.after is False
        try:
            stated = self.writer.denied(step) if denies else self.writer.claim(step)
            if (key := (stated.key, denies)) not in self._findings:
                budget.spend(_EFFORT_A_STEP)
                claim = read_claim(stated, self.writer.statements.get(id(stated)))
                if t.contains(claim.core, t.Tends):
                    return Finding(None)
                if has_any_law(claim.space) or has_matrices(claim.core, claim.space):
                    check = check_on_tables if has_any_law(claim.space) else check_on_instances
                    self._findings[key] = Finding(None) if denies else check(claim, self._seed)
                    return self._findings[key]
                random = has_named_laws(claim)
                if not is_indexed(claim):
                    claim = without_chance(claim)
                    points = self._points_for(claim.space, outermost=step.when is not None)
                elif found := small_instance(claim, self._seed):
                    claim, points = found[0].formula, [found[1]]
                else:
                    return self._findings.setdefault(key, Finding(None))
                if claim.generic:
                    near = (one for point in points for one in points_nearby(claim, point, claim.generic, self._seed))
                    points = [one for one in near if admissible(claim.space, one)][: len(points)]
                if random and dimension(claim.core) > 1:  # slow, and the simulation vouches for such a step
                    return self._findings.setdefault(key, Finding(None))
                self._findings[key] = _check_denial(claim, points) if denies else check_at(claim.core, points)
        except (CannotState, CannotUnroll, InputError):  # the last for a step past the limits on a claim's size
            return Finding(None)
        return self._findings[key]

    def _points_for(self, space: Space, outermost: bool) -> list[Point]:
        if (
            outermost
            and self._witness
            and space.domains.keys() <= self._witness.keys()
            and admissible(space, self._witness)
        ):
            return [{name: self._witness[name] for name in space.domains}]
        points = points_of(space, self._seed, _OUTERMOST_POINTS if outermost else 1)
        budget.spend(0 if points else _EFFORT_FOR_NO_POINT)
        return points


def _check_denial(claim: Claim, points: list[Point]) -> Finding:
    for point in points:
        outcome = outcome_at(claim.core, point)
        if outcome.holds is not None:
            return Finding(not outcome.holds, point, outcome.sides)
    return Finding(None)
