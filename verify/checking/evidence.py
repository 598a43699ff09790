"""The evidence on one claim: its derivation, the search for a counterexample, and their check on each other."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from verify.checking.clock import SEARCH, Clock
from verify.checking.crosscheck import CrossCheck
from verify.checking.derived_sides import derived_side, is_slow_to_evaluate, statement_of, with_sides
from verify.checking.step_writer import space_at
from verify.language import tree as t
from verify.language.domains import Point, Space
from verify.numeric import Outcome, compile_statement
from verify.results import Settings
from verify.search import Hunt, admissible, sample_points
from verify.symbolic import expressions as ex
from verify.symbolic import proof
from verify.symbolic.cases import Region, admissible_regions, explore, region_at
from verify.symbolic.core.derivation import Step
from verify.symbolic.facts import SIGNS, Fact
from verify.symbolic.proof import Reduction

_QUICK_POINTS = 12
_EFFORT_WITH_NO_LEAD = 300  # for the rules, at a point where the numerics see nothing while they decide others


def quota(statement: t.Node) -> tuple[int, int]:
    """The points and digits that `supported` promises."""
    integrals = [part for part in t.walk(statement) if isinstance(part, t.Integral)]
    hard = t.contains(statement, t.Approach, t.Supremum, t.Optimiser) or any(
        t.contains(part.body, t.Integral) for part in integrals
    )
    return (20, 12) if hard else (100, 30)


class ClaimEvidence:
    def __init__(
        self, statement: t.Node, space: Space, settings: Settings, clock: Clock, as_named: t.Node | None = None
    ) -> None:
        self.as_named = as_named
        self.statement, self.space, self.settings, self.clock = statement, space, settings, clock
        self.regions: list[Region] | None = None
        self.reductions: list[Reduction] = []
        self.covered = False  # the reductions cover the whole space
        self.at_points: list[tuple[Point, Reduction]] = []
        self.derived: dict[t.Node, t.Node] = {}  # each side, with its derived values put in
        self.cross_check = CrossCheck(space, settings.seed)
        self.hunt = Hunt(statement, space, seed=settings.seed)
        self.example: Point | None = None
        self.pinned: Outcome | None = None

    @property
    def proved(self) -> bool:
        return self.covered and bool(self.reductions) and all(reduction.proved for reduction in self.reductions)

    @property
    def derivation(self) -> list[Reduction]:
        """What the verdict rests on: the derivation at the witness if there is one, else that by cases."""
        return [reduction for point, reduction in self.at_points if point == self.hunt.witness][:1] or self.reductions

    @property
    def roots(self) -> list[Step]:
        return [case.derivation for reduction in self.derivation for case in (reduction.case, *reduction.proofs)]

    def run(self, first: Sequence[Point], pin: Point | None, progress: Callable[[], None]) -> None:
        """Cheap evidence comes first, and each stage is skipped once its answer cannot matter."""
        stage = self.clock.run
        self.regions = stage(0.3, lambda: admissible_regions(self.space))
        if self.regions == []:
            self.example = stage(0.5, self._any_point, SEARCH)
            return
        if self.settings.derive:
            stage(0.45, self._reduce)
        statement = with_sides(self.statement, self.derived)
        hints = stage(0.1, self._hints) or []
        named = self.as_named if statement == self.statement else None
        self.hunt = Hunt(
            statement, self.space, self.settings.seed, [*first, *hints], self._boundaries(), self._confirm, named
        )
        if pin is not None:
            self.pinned = self.clock.check(0.5, lambda: self.hunt.examine(pin), "the check of the pinned witness")
        if self.hunt.witness is None and self.settings.cross_check:
            self.clock.check(
                0.35, lambda: self.hunt.run(_QUICK_POINTS, quota(self.statement)[1], thorough=False), SEARCH
            )
        progress()
        if self.hunt.witness is None:
            self._prove_or_search(progress)
        self.example = self.hunt.witness or self.hunt.example or stage(0.3, self._any_point, SEARCH)
        if self.hunt.witness is not None and self.derivation is not self.reductions:
            self.cross_check.writer.space = space_at(self.space, self.hunt.witness)
        if self.settings.cross_check:
            progress()
            self.cross_check.run(self.clock, self._roots_to_check(), self.hunt.witness)

    def _roots_to_check(self) -> Iterator[Step]:
        """A refutation rests only on the case that holds its witness."""
        witness = self.hunt.witness
        for reduction in self.derivation:
            for case in (reduction.case, *reduction.proofs):
                if witness is None or compile_statement(statement_of(*case.region.when)).at(witness).holds is not False:
                    yield case.derivation

    def _prove_or_search(self, progress: Callable[[], None]) -> None:
        def search() -> None:
            self.hunt.run(*quota(self.statement))

        stage = self.clock.run
        stage(0.2, lambda: self._prove(max_cost=30))
        if self.proved:
            return
        cheap = self.settings.cross_check and not is_slow_to_evaluate(with_sides(self.statement, self.derived))
        if cheap:
            stage(0.4, search, SEARCH)
            progress()
        if self.hunt.witness is None:
            stage(0.85 if self.hunt.complete else 0.4, self._prove)
        if not (self.proved or self.hunt.complete or self.hunt.witness is not None) and self.settings.cross_check:
            stage(0.9, search, SEARCH)

    def _any_point(self) -> Point | None:
        guesses = (region.example() for region in self.regions or ())
        found = next((point for point in guesses if point is not None and admissible(self.space, point)), None)
        return found if found is not None else next(iter(sample_points(self.space, self.settings.seed, 1)), None)

    def _reduce(self) -> None:
        try:
            for case in explore(lambda region: proof.side_values(self.statement, region), self.regions or []):
                self.reductions.append(Reduction(case))
            self.covered = self.regions is not None
        finally:
            sides = proof.sides_of(self.statement)
            self.derived = {side: derived_side(side, self.reductions, self.covered) for side in sides}

    def _prove(self, max_cost: int = 100) -> None:
        if self.covered:
            for reduction in self.reductions:
                if not reduction.proved:
                    reduction.case.region.context.trace.refill()
                    proof.prove(self.statement, reduction, max_cost)
                if not reduction.proved:
                    return

    def _hints(self) -> list[Point]:
        """A point of each case, and the solver's guess at a point where the statement fails there."""
        regions = []
        for reduction in self.reductions:
            region = reduction.case.region
            region.context.trace.refill()
            arithmetic = [fact for fact in proof.open_facts(self.statement, reduction) if _is_algebraic(fact)]
            regions += [replace(region, context=region.context.assume(fact.negated)) for fact in arithmetic]
            regions += [region] if region.when or self.space.assumptions else []
        return [point for region in regions if (point := region.example()) is not None]

    def _boundaries(self) -> list[t.Node]:
        facts = dict.fromkeys(fact for reduction in self.reductions for fact in reduction.case.region.when)
        return [statement_of(Fact(fact.expr, "==")) for fact in facts if fact.op in SIGNS]

    def _confirm(self, point: Point) -> Outcome | None:
        """What a derivation at this one point establishes."""
        return self.clock.run(0.4, lambda: self._derive_at(point))

    def _derive_at(self, point: Point) -> Outcome | None:
        region = region_at(point)
        reduction = Reduction(next(explore(lambda part: proof.side_values(self.statement, part, plain=True), [region])))
        sides = {side: derived_side(side, [reduction]) for side in proof.sides_of(self.statement)}
        reduced = compile_statement(reduced_statement := with_sides(self.statement, sides))
        outcome = reduced.at(point)
        if not outcome.established and outcome.holds is False and not t.contains(reduced_statement, t.Approach):
            outcome = self.clock.run(0.2, lambda: reduced.at(point, rigorous=True), SEARCH) or outcome
        if not outcome.established:
            if outcome.holds is None and not outcome.tie and self.hunt.decided:
                region.context.trace.effort = min(region.context.trace.effort, _EFFORT_WITH_NO_LEAD)
            with region.context.trace.collecting(reduction.case.derivation):
                if outcome.holds is not False and proof.holds(self.statement, reduction.values, region):
                    outcome = replace(outcome, holds=True, established=True)
                elif not (outcome.holds and point) and proof.fails(self.statement, reduction.values, region):
                    failure = "undefined" if None in reduction.values.values() else "values"
                    outcome = replace(outcome, holds=False, established=True, failure=failure)
        if not outcome.established:
            return None
        self.at_points.append((point, reduction))
        written = {derived: side for side, derived in sides.items()}
        return replace(outcome, values=tuple((written.get(node, node), value) for node, value in outcome.values))


def _is_algebraic(fact: Fact) -> bool:
    return all(type(part).__name__ in ("Abs", "Min", "Max", "floor") for part in fact.expr.atoms(ex.Function))
