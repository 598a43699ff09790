"""The judge's routes for random variables: named laws, limit theorems, and symbols with any law."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from verify.budget import time_left
from verify.checking.any_law import AnyLawEvidence
from verify.checking.beyond_tables import failing_laws
from verify.checking.blank import blank_result
from verify.checking.clock import Clock
from verify.checking.convergence import Convergence
from verify.checking.kernels import keeps_a_constant
from verify.checking.law_answers import law_cases
from verify.checking.law_hints import other_parameter
from verify.checking.limit_of_a_chance import LimitOfAChance, limits_of_chances
from verify.checking.matrix_trials import refuse_misfits, with_sizes_from_one
from verify.checking.question_route import judge_question
from verify.checking.random_evidence import RandomEvidence
from verify.checking.reduced import Reduced
from verify.checking.routes import REPAIR, Judges, Report
from verify.checking.single_points import claim_at
from verify.checking.verdicts import verdict_on_exact_trials
from verify.language.claim import Claim, Formula, Question
from verify.language.domains import Point, parse_point
from verify.language.random_sorts import has_any_law
from verify.language.shapes import has_matrices
from verify.language.unroll import CannotUnroll, is_indexed
from verify.probability.lowering import has_named_laws, without_chance
from verify.probability.mixed import averaged_out
from verify.probability.model import parameters_of
from verify.results import Result, Settings, Verdict
from verify.steps.records import CaseRecord, checksum

_DETOUR = 0.25  # of the time that is left, for a claim that is stronger or weaker than the one to be judged
_UNCANCELLED = "the arbitrary constant of an improper law may not cancel"


def judge_named_laws(
    judges: Judges,
    formula: Formula,
    result: Result,
    settings: Settings,
    clock: Clock,
    first: Sequence[Point],
    report: Report,
) -> None:
    """The verdict is that of an equivalent plain formula, unless a check on the way there vetoes it."""
    if isinstance(formula, Question) and keeps_a_constant(formula, settings, clock, judges.entry):
        result.cases, result.reason = [CaseRecord([], None)], _UNCANCELLED
        return
    evidence = RandomEvidence(formula, settings, clock)
    # A stronger claim can only prove it, and a weaker one only refute it.
    for reduced, wanted, route in evidence.detours():
        outcome = blank_result(formula, settings)
        brief = replace(settings, repair=False)
        _judge_plain(judges, reduced.formula, outcome, brief, Clock(clock.left * _DETOUR), (), lambda _: None)
        if outcome.verdict is wanted and outcome.failure != "undefined":
            vars(result).update(vars(outcome))
            evidence.reduced, evidence.route = reduced, route
            break
    else:
        _judge_plain(judges, evidence.reduced.formula, result, settings, clock, first, lambda _: None)
    if (
        result.verdict is Verdict.PROVED
        and isinstance(formula, Claim)
        and keeps_a_constant(formula, settings, clock, judges.entry)
    ):
        result.verdict, result.cases, result.reason = Verdict.UNDECIDED, [], _UNCANCELLED
    if result.verdict is not Verdict.UNDECIDED and (veto := evidence.veto(result)):
        result.verdict, result.reason, result.witness, result.failure = Verdict.UNDECIDED, veto, None, None
    evidence.record(result)
    if result.verdict is Verdict.REFUTED and isinstance(formula, Claim) and settings.derive:
        report(replace(result, checksum=checksum(result.cases)))
        verdict_on = partial(_verdict_with_other_laws, judges, settings, parse_point(result.witness or {}))
        result.hint = clock.run(0.5, lambda: other_parameter(formula, verdict_on), REPAIR) or ""


def _judge_plain(
    judges: Judges,
    formula: Formula,
    result: Result,
    settings: Settings,
    clock: Clock,
    first: Sequence[Point],
    report: Report,
) -> None:
    """What is still random in it is lowered; with families, in each instance."""
    if has_named_laws(formula) and is_indexed(formula):
        judges.indexed(formula, result, settings, clock)
        return
    try:
        plain = clock.writing_out(0.5, lambda: without_chance(formula)) if has_named_laws(formula) else formula
    except CannotUnroll as error:
        result.reason = str(error)
        return
    judges.formula(plain, result, settings, clock, first, report)


def _verdict_with_other_laws(judges: Judges, settings: Settings, witness: Point, claim: Claim) -> Verdict:
    """Most other laws fail at the same witness, where a derivation has only numbers to work with."""
    numbers = {name: one for name, one in parameters_of(claim.space).items() if not (one.count or one.matrix)}
    point = {name: witness[name] for name in numbers if name in witness}
    if point and _verdict_on_laws(judges, settings, claim_at(claim, point)) is Verdict.REFUTED:
        return Verdict.REFUTED
    return _verdict_on_laws(judges, settings, claim)


def _verdict_on_laws(judges: Judges, settings: Settings, claim: Claim) -> Verdict:
    result, clock = Result("", Verdict.UNDECIDED), Clock(min(settings.timeout, time_left()) / 2)
    reduced = Reduced(claim, clock).formula
    if not has_named_laws(reduced):
        judges.formula(reduced, result, replace(settings, repair=False), clock, (), lambda _: None)
    return result.verdict


def judge_law_question(judges: Judges, question: Question, result: Result, settings: Settings, clock: Clock) -> None:
    def check(claim: Claim, seconds: float) -> Result:
        brief = replace(settings, timeout=max(seconds, 1e-3), sharp=False, mend=False, repair=False)
        found = judges.entry(claim, brief)
        clock.ran_out |= found.timed_out
        result.user_rules = sorted({*result.user_rules, *found.user_rules})
        return found

    result.cases = [CaseRecord([], None)] if has_any_law(question.space) else law_cases(question, clock, check)
    if not result.cases:
        result.verdict, result.reason = Verdict.VACUOUS, "no point satisfies the assumptions and the conditions"
    elif all(case.value for case in result.cases):
        result.verdict = Verdict.PROVED
    else:
        result.reason = "no rule gives this law" + (" in some of the cases" if len(result.cases) > 1 else "")


def by_a_limit_theorem(judges: Judges, claim: Claim, result: Result, settings: Settings, clock: Clock) -> bool:
    """Whether that settles a claim about the limit of a probability. If not, the result is left as it was."""
    if not (settings.derive and limits_of_chances(claim.core)):
        return False
    judge_convergence(judges, LimitOfAChance, claim, attempt := replace(result, cases=[]), settings, clock)
    if attempt.verdict is not Verdict.UNDECIDED:
        vars(result).update(vars(attempt))
    return attempt.verdict is not Verdict.UNDECIDED


def judge_convergence(
    judges: Judges, kind: type[Convergence], claim: Claim, result: Result, settings: Settings, clock: Clock
) -> None:
    try:
        convergence = kind(claim, settings, clock)
        convergence.run(judges.entry)
    except CannotUnroll as error:
        result.reason = str(error)
        return
    verdicts = {part.result.verdict for part in convergence.parts}
    if any(part.cross_check.disagreement for part in convergence.parts) or not verdicts:
        result.reason = "no limit theorem applies"
    elif Verdict.REFUTED in verdicts:
        result.verdict = Verdict.REFUTED
    elif Verdict.UNDECIDED in verdicts:
        part = next(part for part in convergence.parts if part.result.verdict is Verdict.UNDECIDED)
        stage = (
            "the limit is derived, but not compared with the claimed one"
            if part.case.answer
            else "no limit theorem applies"
        )
        result.reason = ": ".join(filter(None, [stage, part.result.reason.removeprefix("out of time; ")]))
    else:
        result.verdict = next(one for one in (Verdict.SUPPORTED, Verdict.PROVED, Verdict.VACUOUS) if one in verdicts)
    convergence.record(result)


def judge_any_law(judges: Judges, formula: Formula, result: Result, settings: Settings, clock: Clock) -> None:
    try:
        formula = with_sizes_from_one(averaged_out(formula))
        if has_matrices(formula.core, formula.space):
            refuse_misfits(formula)
        if isinstance(formula, Question):
            judge_question(judges, formula, result, settings, clock)
            return
        assert isinstance(formula, Claim)
        evidence = AnyLawEvidence(formula, settings, clock)
    except CannotUnroll as error:
        result.reason = str(error)
        return
    evidence.run()
    result.verdict, result.reason = verdict_on_exact_trials(evidence)

    def is_refuted(named: Claim) -> bool:
        outcome, brief = blank_result(named, settings), replace(settings, repair=False)
        judge_named_laws(judges, named, outcome, brief, Clock(clock.left / 3), (), lambda _: None)
        return outcome.verdict is Verdict.REFUTED

    if result.verdict is Verdict.SUPPORTED and (laws := failing_laws(formula, is_refuted)):
        result.verdict, result.reason = (
            Verdict.UNDECIDED,
            f"it held on every finite table, but seems to fail for {laws}",
        )
    evidence.record(result)
