"""The evidence on a claim with matrices: its derivation for every size, and exact instances that check it."""

from dataclasses import replace

from verify.checking import write_up
from verify.checking.clock import SEARCH, Clock
from verify.checking.crosscheck import CrossCheck
from verify.checking.matrix_trials import MatrixTrials, with_sizes_from_one
from verify.checking.vector_reduction import plain_claims, with_derived_law
from verify.language import tree as t
from verify.language.claim import Claim
from verify.language.domains import Space
from verify.language.expand import expand
from verify.language.random_sorts import is_random
from verify.probability.improper import uncancelled
from verify.results import Result, Settings, Verdict
from verify.symbolic.cases import admissible_regions
from verify.symbolic.evaluation.vectors.space import prepared
from verify.symbolic.proof import Reduction, proved_by_cases

_FIRST_LOOK = 24  # points, at which most false claims fail
_THOROUGH = 600


class MatrixEvidence:
    """Raises CannotUnroll."""

    def __init__(self, claim: Claim, settings: Settings, clock: Clock) -> None:
        self.claim, self.settings, self.clock = with_sizes_from_one(claim), settings, clock
        self.trials = MatrixTrials(self.claim, settings.seed)
        self.proved = self.is_empty = self.pin_failed = False
        self.reductions: list[Reduction] = []
        self.is_random = is_random(claim)
        self.derived = prepared(self.claim) if self.is_random else self.claim  # as the derivation has it
        self.cross_check = CrossCheck(self.derived.space, settings.seed)

    def run(self) -> None:
        stage, trials, pin = self.clock.run, self.trials, self.claim.witness
        if pin is not None:
            self.pin_failed = not stage(0.3, lambda: trials.fails_at(pin), SEARCH)
        if trials.witness is None:
            stage(0.2, lambda: trials.run(_FIRST_LOOK), SEARCH)
        if trials.witness is None and self.settings.derive:
            self._derive()
        if trials.witness is None and not (self.proved and trials.admissible):
            stage(0.9, lambda: trials.run(_THOROUGH), SEARCH)
        if self.is_random and self.settings.derive and not (trials.witness or self.proved or trials.is_enough):
            stage(0.9, self._try_without_chance)
        if not self.trials.admissible:
            self.is_empty = stage(0.5, lambda: admissible_regions(self._numbers_alone())) == []

    def _derive(self) -> None:
        if self.is_random and uncancelled(self.derived):
            return
        self.reductions = (
            self.clock.run(0.6, lambda: proved_by_cases(self.derived.core, self.derived.space) or []) or []
        )
        self.proved = bool(self.reductions)
        if self.proved and self.settings.cross_check:
            roots = [case.derivation for reduction in self.reductions for case in (reduction.case, *reduction.proofs)]
            self.cross_check.run(self.clock, roots)

    def _try_without_chance(self) -> None:
        claims = list(plain_claims(self.claim))
        for claim in filter(None, claims):
            (trials := MatrixTrials(claim, self.settings.seed)).run(_THOROUGH)
            if trials.witness or (len(claims) == 1 and trials.is_enough):
                self.trials = trials
                return

    def _numbers_alone(self) -> Space:
        space = self.claim.space
        domains = {name: domain for name, domain in space.domains.items() if not domain.matrix}
        return Space(domains, tuple(part for part in space.assumptions if t.free_names(part) <= domains.keys()))

    def _repair(self) -> str | None:
        if (statement := with_derived_law(self.claim)) is None or not isinstance(self.claim.core, t.Distributed):
            return None
        core = replace(self.claim.core, law=expand(statement.law))
        (trials := MatrixTrials(replace(self.claim, core=core), self.settings.seed)).glance()
        return None if trials.witness else self.claim.text(statement)

    def record(self, result: Result) -> None:
        self.trials.record(result)
        self.cross_check.writer.written = write_up.written_sides(self.derived)
        result.cases = [
            write_up.case_record(case, "True", self.cross_check, reduction.case.derivation)
            for reduction in self.reductions
            for case in reduction.proofs
        ]
        write_up.record_disagreement(result, self.cross_check)
        result.pin_failed = self.pin_failed and result.verdict is Verdict.REFUTED
        if result.verdict is Verdict.REFUTED and self.is_random and self.settings.derive:
            result.repair = self.clock.run(0.3, self._repair)
        if result.verdict is Verdict.SUPPORTED:
            result.instance = " and ".join(filter(None, [result.instance, "; ".join(self.trials.held)]))
