"""The verdict that a user gets: the judge's, unless the claim's form is doubted or an answer is not confirmed."""

from collections.abc import Sequence
from dataclasses import replace

from verify.checking.answers_as_claims import confirm_answers
from verify.checking.judge import judge
from verify.checking.routes import Report
from verify.checking.trusted_forms import doubted_form
from verify.language.claim import Entry, Formula, Question
from verify.language.domains import Point
from verify.results import Result, Settings, Verdict
from verify.steps.records import CaseRecord, checksum

_FINDINGS = {
    Verdict.PROVED: "the rules derive it",
    Verdict.REFUTED: "it seems to fail",
    Verdict.VACUOUS: "no point seems to be admissible",
}


def trusted_result(
    entry: Entry, settings: Settings, first: Sequence[Point] = (), report: Report = lambda _: None
) -> Result:
    if isinstance(entry, Formula) and (form := doubted_form(entry)):
        brief = replace(settings, sharp=False, repair=False, mend=False)
        return _withheld(judge(entry, brief, first, lambda so_far: report(_withheld(so_far, form))), form)
    result = judge(entry, settings, first, report)
    if isinstance(entry, Question):
        confirm_answers(entry, result, settings)
    return result


def _withheld(result: Result, form: str) -> Result:
    """What was found stays as evidence. No derivation or answer is shown."""
    cases = [CaseRecord([], None)] if result.kind == "question" else []
    shown = replace(result, cases=cases, checksum=checksum(cases), user_rules=[], repair=None, holds_when=None, hint="")
    if result.verdict not in _FINDINGS:
        return shown
    is_seen = result.verdict is Verdict.PROVED and result.kind == "claim" and result.evidence.decided > 0
    return replace(
        shown,
        verdict=Verdict.SUPPORTED if is_seen else Verdict.UNDECIDED,
        reason=f"{_FINDINGS[result.verdict]}, but that is not trusted where there is {form}",
        evidence=replace(result.evidence, suspect=result.witness),
        witness=None,
        failure=None,
        pin_failed=False,
    )
