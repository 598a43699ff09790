"""The judge's routes for matrices and random vectors: for every size, and entry by entry."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from verify.budget import time_left
from verify.checking.chance_routes import judge_any_law
from verify.checking.clock import Clock
from verify.checking.instances import Instances
from verify.checking.matrix_entries import EntryResults
from verify.checking.matrix_evidence import MatrixEvidence
from verify.checking.matrix_hints import hint_for
from verify.checking.matrix_trials import refuse_misfits, with_sizes_from_one
from verify.checking.question_route import judge_question
from verify.checking.routes import REPAIR, Judges, Report
from verify.checking.verdicts import verdict_on_exact_trials
from verify.language.claim import Claim, Formula, Question
from verify.language.random_sorts import has_any_law, is_random
from verify.language.unroll import CannotUnroll
from verify.results import Result, Settings, Verdict
from verify.steps.records import checksum
from verify.symbolic.evaluation.vectors.space import prepared


def judge_matrices(
    judges: Judges, formula: Formula, result: Result, settings: Settings, clock: Clock, report: Report
) -> None:
    """Where the only unknowns are numbers, their search is the better one, so the entries come first."""
    stages = [judge_for_every_size, _judge_entries]
    if is_random(formula):
        stages.pop()
    elif not any(domain.matrix for domain in formula.space.domains.values()):
        stages.reverse()
    try:
        refuse_misfits(formula)
        for stage in stages:
            if result.verdict in (Verdict.UNDECIDED, Verdict.SUPPORTED) and result.evidence.suspect is None:
                stage(judges, formula, result, settings, clock)
    except CannotUnroll as error:
        result.reason = str(error)
    add_hint(judges, formula, result, settings, clock, report)


def add_hint(
    judges: Judges, formula: Formula, result: Result, settings: Settings, clock: Clock, report: Report
) -> None:
    if result.verdict is Verdict.REFUTED and isinstance(formula, Claim) and settings.derive:
        report(replace(result, checksum=checksum(result.cases)))
        verdict_on = partial(_verdict_if_mended, judges, settings)
        result.hint = clock.check(0.5, lambda: hint_for(formula, verdict_on), REPAIR) or ""


def _verdict_if_mended(judges: Judges, settings: Settings, claim: Claim) -> Verdict:
    result = Result("", Verdict.UNDECIDED)
    stage = judge_any_law if has_any_law(claim.space) else judge_for_every_size
    stage(judges, claim, result, settings, clock := Clock(min(settings.timeout, time_left())))
    # A search that was cut short may have stopped before the very witness that refuted the claim.
    return Verdict.UNDECIDED if clock.ran_out and result.verdict is Verdict.SUPPORTED else result.verdict


def judge_for_every_size(judges: Judges, formula: Formula, result: Result, settings: Settings, clock: Clock) -> None:
    if not isinstance(formula, Claim):
        assert isinstance(formula, Question)
        result.cases, question = [], with_sizes_from_one(formula)
        judge_question(judges, prepared(question) if is_random(question) else question, result, settings, clock)
        return
    evidence = MatrixEvidence(formula, settings, clock)
    evidence.run()
    verdict, reason = verdict_on_exact_trials(evidence)
    doubted = evidence.trials.suspect or evidence.cross_check.disagreement
    if verdict is not Verdict.UNDECIDED or result.verdict is Verdict.UNDECIDED or doubted:
        result.verdict, result.reason, result.cases = verdict, reason, []
        evidence.record(result)


def _judge_entries(judges: Judges, formula: Formula, result: Result, settings: Settings, clock: Clock) -> None:
    entries = EntryResults(Instances(with_sizes_from_one(formula)), settings, clock, judges.entry)
    # Each verdict here outweighs those after it.
    order = (Verdict.REFUTED, Verdict.UNDECIDED, Verdict.SUPPORTED, Verdict.PROVED, Verdict.VACUOUS)
    verdict = next((one for one in order if one in entries.verdicts), None)
    if verdict is None or (isinstance(formula, Question) and not entries.cases_agree):
        return
    if verdict in (Verdict.UNDECIDED, Verdict.SUPPORTED) and result.verdict is Verdict.SUPPORTED:
        return
    if verdict is not Verdict.SUPPORTED or entries.is_whole:
        result.verdict, result.reason, result.instance = verdict, entries.reason, formula.instance
        entries.record(result)
