"""The judge's route for a question: its cases, and which of their answers may be shown."""

from __future__ import annotations

from dataclasses import replace

from verify.checking import write_up
from verify.checking.answers import Answer
from verify.checking.clock import Clock
from verify.checking.matrix_trials import with_sizes_from_one
from verify.checking.routes import Judges
from verify.language import tree as t
from verify.language.claim import Claim, Question
from verify.language.domains import Space
from verify.language.random_sorts import has_any_law, observations_unlike_atoms, with_possible_conditions
from verify.results import Result, Settings, Verdict
from verify.steps.records import CaseRecord
from verify.symbolic.cases import Case

_ANSWER = "the check of an answer"
_HEAVY_TAILS = "the rules cover only the laws that have all moments"


def judge_question(judges: Judges, question: Question, result: Result, settings: Settings, clock: Clock) -> None:
    if isinstance(question.written, t.Limit) and (question.leading or question.laplace):
        result.statement = question.text(question.written.body)
        result.approach = question.written.arrow
    space, any_law = question.space, has_any_law(question.space)
    possible = with_possible_conditions(question.core, space) if any_law else space
    answer = Answer(replace(question, space=possible), settings, clock)
    is_covered = not any_law or clock.run(0.3, answer.covers_every_law)
    if answer.regions == [] and is_covered:
        result.verdict, result.reason = Verdict.VACUOUS, "no point satisfies the assumptions"
        return
    if any_law and (reason := _doubt_about_atoms(judges, answer, space, settings, clock)):
        result.cases, result.reason = [CaseRecord([], None)], reason
        return
    doubts = []
    for place, case in enumerate(answer.cases):
        value = None
        if answer.cross_check.disagreement or not (case.undefined or case.answer is not None):
            doubts.append("no rule gives an answer" + (" in some of the cases" if len(answer.cases) > 1 else ""))
        elif doubt := _doubt_about(judges, answer, case, settings, clock, 1 / (len(answer.cases) - place)):
            doubts.append(doubt)
        else:
            value = answer.text(case)
        record = write_up.case_record(case, value, answer.cross_check)
        result.cases.append(
            record if value or (case.answer is None and not case.undefined) else replace(record, steps=[])
        )
    if not is_covered and (answer.regions == [] or (answer.cases and not doubts)):
        result.cases.append(CaseRecord([], None))
        doubts.append(_HEAVY_TAILS)
    result.user_rules = write_up.users_rules([case.derivation for case in answer.cases])
    if result.cases and not doubts:
        result.verdict = Verdict.PROVED
    else:
        result.cases, result.reason = (
            result.cases or [CaseRecord([], None)],
            next(iter(doubts), "no rule gives an answer"),
        )
        write_up.record_disagreement(result, answer.cross_check)


def _doubt_about_atoms(judges: Judges, answer: Answer, space: Space, settings: Settings, clock: Clock) -> str:
    """The rules take an observation to have a chance. Why their answer may fail for a density; empty if it cannot."""
    for event in observations_unlike_atoms(answer.everything_shown(), space):
        positive = t.compare(t.Functional("P", (event,)), ">", t.number(0))
        is_free = t.free_names(event) <= space.domains.keys()
        if not (is_free and judges.statement(positive, space, settings, clock, _ANSWER)[0] is Verdict.PROVED):
            return f"an observation may have only a density: an answer needs {positive} as an assumption"
    return ""


def _doubt_about(judges: Judges, answer: Answer, case: Case, settings: Settings, clock: Clock, share: float) -> str:
    """Why a case's value may not be shown; empty if it is proved or supported as a claim.

    For any law it must be proved: it was found as if every moment were finite, as each is on a table.
    """
    any_law = has_any_law(answer.question.space)
    if case.undefined and any_law and not clock.run(share, lambda: answer.is_undefined_for_every_law(case)):
        return _HEAVY_TAILS
    if case.undefined or not settings.cross_check:
        return ""
    found = clock.check(share, lambda: judges.statement(*answer.claim(case), settings, clock, _ANSWER), _ANSWER)
    verdict, reason = found or (Verdict.UNDECIDED, "")
    if verdict is Verdict.PROVED or (verdict is Verdict.SUPPORTED and not any_law):
        return ""
    return "; ".join(filter(None, [f"the rules gave an answer, but as a claim it is {verdict}", reason]))


def require_a_point(judges: Judges, question: Question, result: Result, settings: Settings, clock: Clock) -> None:
    """A value is judged as a claim, which needs an admissible point. An answer with no value at all needs one too."""
    if any(case.value != "undefined" for case in result.cases):
        return
    space = with_sizes_from_one(question).space
    if not space.assumptions:
        return
    statement, found = t.compare(t.number(0), "==", t.number(0)), Result("", Verdict.UNDECIDED)
    claim = Claim(id="", written=statement, assume=(), symbols={}, definitions={}, core=statement, space=space)
    judges.formula(claim, found, settings, clock, (), lambda _: None)
    if found.verdict is Verdict.VACUOUS:
        result.verdict, result.reason, result.cases = Verdict.VACUOUS, found.reason, []
    elif found.verdict not in (Verdict.PROVED, Verdict.SUPPORTED):
        result.verdict, result.reason = Verdict.UNDECIDED, "no admissible point was found"
        result.cases = [CaseRecord([], None)]
