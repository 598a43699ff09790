"""An answer about chance or matrices is judged again, as the claim that its reader would write.

A claim meets checks that a question does not: for null conditions, densities at one level, improper constants and
admissible points. So an answer that any of them could touch stands only if that claim is proved.
"""

from dataclasses import replace

from verify.checking.judge import judge
from verify.checking.places import places_in
from verify.language import tree as t
from verify.language.claim import Question
from verify.language.errors import InputError
from verify.language.random_sorts import TAKE_LAWS, is_random
from verify.language.shapes import has_matrices
from verify.results import Result, Settings, Verdict
from verify.results.rereading import notation_of
from verify.steps.records import CaseRecord, checksum


def confirm_answers(question: Question, result: Result, settings: Settings) -> None:
    """Withdraws each case that is not confirmed, and drops each that has no admissible point."""
    is_of_numbers = not (is_random(question) or has_matrices(question.core, question.space))
    if is_of_numbers or question.asks_law or not settings.cross_check:
        return
    is_delicate, kept = _is_delicate(question), []
    for case in result.cases:
        if case.value == "undefined" or (case.value and is_delicate):
            found = _as_a_claim(result, case, settings)
            result.seconds += found.seconds
            if found.verdict is Verdict.VACUOUS:
                continue
            if found.verdict is not (Verdict.REFUTED if case.value == "undefined" else Verdict.PROVED):
                case = CaseRecord(case.when, None)
                result.verdict, result.timed_out = Verdict.UNDECIDED, result.timed_out or found.timed_out
                doubt = f"the rules gave an answer, but as a claim it is {found.verdict}"
                result.reason = "; ".join(filter(None, [doubt, found.reason]))
        kept.append(case)
    if result.cases and not kept:
        result.verdict, result.reason = Verdict.VACUOUS, "no point satisfies the assumptions and the conditions"
    result.cases, result.checksum = kept, checksum(kept)


def _is_delicate(question: Question) -> bool:
    """Whether it has more than plain means of named or any laws."""
    return any(
        isinstance(node := place.node, t.OwnLaw)
        or (place.is_chance and (place.conditions or place.origin == "assumption"))
        or (place.is_chance and isinstance(node, t.Functional) and node.name in TAKE_LAWS)
        for place in places_in(question)
    )


def _as_a_claim(result: Result, case: CaseRecord, settings: Settings) -> Result:
    """Whatever has a value equals itself, so that claim can fail only for want of one."""
    value = result.statement if case.value == "undefined" else case.value
    link = "~" if result.approach and case.value not in ("undefined", "0", "oo", "-oo") else "=="
    statement = f"({result.statement}) {link} ({value})" + (result.approach and f" as {result.approach}")
    try:
        claim = notation_of(result).claim("", statement, assume=[*result.assume, *case.when])
    except InputError as error:
        return Result("", Verdict.UNDECIDED, reason=str(error))
    seconds = max(settings.timeout - result.seconds, 1e-3)
    return judge(claim, replace(settings, timeout=seconds, sharp=False, repair=False, mend=False))
