"""What verdict each kind of evidence earns, and why not a better one."""

from verify.checking.any_law import AnyLawEvidence
from verify.checking.clock import CROSS_CHECK, SEARCH, Clock
from verify.checking.evidence import ClaimEvidence
from verify.checking.instance_results import InstanceResults
from verify.checking.matrix_evidence import MatrixEvidence
from verify.results import Result, Verdict


def verdict_on_evidence(evidence: ClaimEvidence) -> tuple[Verdict, str]:
    hunt = evidence.hunt
    if evidence.regions == []:
        if evidence.example is not None:
            return Verdict.UNDECIDED, "the solver finds no admissible point, but the search found one"
        return Verdict.VACUOUS, "no point satisfies the assumptions"
    if evidence.cross_check.disagreement:
        return Verdict.UNDECIDED, "the numerics disagree with the derivation"
    if hunt.witness is not None:
        if evidence.proved:
            return Verdict.UNDECIDED, "the search found a counterexample to a derived statement"
        return Verdict.REFUTED, ""
    if evidence.proved:
        if any(outcome.holds is False for _, outcome in hunt.suspects):
            return Verdict.UNDECIDED, "the numerics disagree with the derivation"
        if evidence.example is None:
            return Verdict.UNDECIDED, "derived, but no admissible point was found: the claim may be vacuous"
        return Verdict.PROVED, ""
    if hunt.suspects:
        return Verdict.UNDECIDED, "the claim seems to fail at a point, but that is not established"
    if hunt.complete:
        return Verdict.SUPPORTED, ""
    if evidence.example is None and not hunt.decided:
        return Verdict.UNDECIDED, "no admissible point was found"
    if hunt.unreached:
        return Verdict.UNDECIDED, f"no point could be evaluated at the edge {hunt.unreached[0]}"
    return Verdict.UNDECIDED, f"too few points could be evaluated ({hunt.decided} decided, {hunt.skipped} skipped)"


def verdict_on_instances(survey: InstanceResults) -> tuple[Verdict, str]:
    verdicts = {outcome.verdict for _, outcome in survey.judged}
    if Verdict.REFUTED in verdicts:
        return Verdict.REFUTED, ""
    if survey.obstacle:
        return Verdict.UNDECIDED, survey.obstacle
    if verdicts <= {Verdict.VACUOUS}:
        if survey.instances.complete:
            return Verdict.VACUOUS, "no point satisfies the assumptions" + survey.missing
        return Verdict.UNDECIDED, "no admissible point was found" + survey.missing
    if survey.instances.complete and Verdict.SUPPORTED not in verdicts:
        return Verdict.PROVED, ""
    return Verdict.SUPPORTED, ""


def verdict_on_exact_trials(evidence: MatrixEvidence | AnyLawEvidence) -> tuple[Verdict, str]:
    trials = evidence.trials
    if trials.witness is not None:
        if evidence.proved:
            return Verdict.UNDECIDED, "the search found a counterexample to a derived statement"
        return Verdict.REFUTED, ""
    if not trials.admissible:
        if evidence.is_empty:
            return Verdict.VACUOUS, "no point satisfies the assumptions"
        return Verdict.UNDECIDED, trials.obstacle or "no admissible point was found"
    if evidence.cross_check.disagreement:
        return Verdict.UNDECIDED, "the numerics disagree with the derivation"
    if trials.suspect is not None:
        return Verdict.UNDECIDED, "the claim seems to fail at a point, but that is not established"
    if evidence.proved:
        return Verdict.PROVED, ""
    if trials.is_enough:
        return Verdict.SUPPORTED, ""
    counts = f"too few points could be evaluated ({trials.decided} decided, {trials.skipped} skipped)"
    return Verdict.UNDECIDED, "; ".join(filter(None, [counts, trials.obstacle]))


def own_up(result: Result, clock: Clock) -> None:
    """Withdraw a verdict that a crashed stage was to vouch for, and name every crash and time-out that matters."""
    if result.verdict in (Verdict.PROVED, Verdict.SUPPORTED) and clock.crashed.keys() & {SEARCH, CROSS_CHECK}:
        result.verdict = Verdict.UNDECIDED
    if result.verdict in (Verdict.UNDECIDED, Verdict.SUPPORTED):
        late = ["out of time"] if clock.ran_out else []
    else:  # more time could not better the verdict, but it could finish a check on it
        late = [f"{name} ran out of time" for name in clock.unfinished]
    result.timed_out = bool(late)
    result.reason = "; ".join(filter(None, [*late, result.reason, *clock.crashed.values()]))
