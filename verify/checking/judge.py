"""Sends each kind of entry to the evidence that it needs, and writes the verdict into its result."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from verify import setbacks
from verify.budget import time_left
from verify.checking import edges, repair, write_up
from verify.checking.answers import Answer
from verify.checking.any_law import AnyLawEvidence
from verify.checking.beyond_tables import failing_laws
from verify.checking.blank import blank_result
from verify.checking.clock import SEARCH, Clock
from verify.checking.convergence import Convergence
from verify.checking.evidence import ClaimEvidence
from verify.checking.experiments import Trials, simulate
from verify.checking.general import General
from verify.checking.instance_results import InstanceResults
from verify.checking.instances import Instances
from verify.checking.kernels import keeps_a_constant
from verify.checking.law_answers import law_cases
from verify.checking.law_hints import other_parameter
from verify.checking.limit_of_a_chance import LimitOfAChance, limits_of_chances
from verify.checking.matrix_entries import EntryResults
from verify.checking.matrix_evidence import MatrixEvidence
from verify.checking.matrix_hints import hint_for
from verify.checking.matrix_trials import refuse_misfits, with_sizes_from_one
from verify.checking.random_evidence import RandomEvidence
from verify.checking.reach import beyond_reach
from verify.checking.reduced import Reduced
from verify.checking.sharpness import drop_each_assumption
from verify.checking.single_points import claim_at, claims_nearby
from verify.checking.verdicts import own_up, verdict_on_evidence, verdict_on_exact_trials, verdict_on_instances
from verify.language import tree as t
from verify.language.claim import Claim, Entry, Formula, Property, Question, Simulation
from verify.language.domains import Point, Space, parse_point, point_text
from verify.language.random_sorts import has_any_law, is_random, with_possible_conditions
from verify.language.shapes import has_matrices, has_random_vectors
from verify.language.unroll import CannotUnroll, is_indexed, whole
from verify.memo import forget_built
from verify.numeric.sharing import sharing_values
from verify.probability.lowering import has_named_laws, without_chance
from verify.probability.mixed import averaged_out
from verify.probability.model import parameters_of
from verify.results import Evidence, Result, Settings, Verdict
from verify.steps.records import CaseRecord, checksum
from verify.symbolic.bounds import solver
from verify.symbolic.cases import Case
from verify.symbolic.evaluation.vectors.space import prepared

Report = Callable[[Result], None]

_REPAIR, _ANSWER = "the repair", "the check of an answer"
_DETOUR = 0.25  # of the time that is left, for a claim that is stronger or weaker than the one to be judged


@contextmanager
def _long_integers() -> Iterator[None]:
    """Python refuses to write an integer of over 4300 digits. A claim may hold one, and has a limit of its own."""
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(limit)


def judge(entry: Entry, settings: Settings, first: Sequence[Point] = (), report: Report = lambda _: None) -> Result:
    """Check a claim or answer a question. `first` are points to try first; `report` hears the evidence so far."""
    solver.reset()
    started, clock = time.monotonic(), Clock(settings.timeout)
    result = blank_result(entry, settings)
    with setbacks.recording() as met, _long_integers(), sharing_values():
        if isinstance(entry, Formula):
            _judge_formula(entry, result, replace(settings, mend=False), clock, first, report)
            if settings.mend and isinstance(entry, Claim) and result.failure == "undefined":
                _seek_mends(entry, result, settings, clock, report)
        elif isinstance(entry, Property):
            _judge_property(entry, result, settings, clock)
        elif isinstance(entry, Simulation):
            _judge_simulation(entry, result, settings, clock)
        clock.ran_out |= met.solver_timed_out
        own_up(result, clock)
        result.checksum = checksum(result.cases)
        if settings.sharp and isinstance(entry, Claim) and result.verdict in (Verdict.PROVED, Verdict.SUPPORTED):
            drop_each_assumption(entry, result, settings, clock, judge, report)
    forget_built()
    result.faults, result.seconds = met.faults, time.monotonic() - started
    return result


def _seek_mends(claim: Claim, result: Result, settings: Settings, clock: Clock, report: Report) -> None:
    def check(mended: Claim) -> Result:
        seconds = min(clock.left, time_left()) / 2
        return judge(mended, replace(settings, timeout=max(seconds, 1e-3), sharp=False, mend=False))

    report(replace(result, checksum=checksum(result.cases)))
    result.mends = clock.check(0.8, lambda: list(edges.mends(claim, result, check)), _REPAIR) or []


def _judge_formula(
    formula: Formula, result: Result, settings: Settings, clock: Clock, first: Sequence[Point], report: Report
) -> None:
    if reason := beyond_reach(formula):
        result.reason = reason
    elif isinstance(formula, Question) and formula.asks_law:
        _judge_law_question(formula, result, settings, clock)
    elif isinstance(formula, Claim) and t.contains(whole(formula.core, formula.space), t.Tends):
        _judge_convergence(Convergence, formula, result, settings, clock)
    elif isinstance(formula, Claim) and _by_a_limit_theorem(formula, result, settings, clock):
        return
    elif has_any_law(formula.space):
        _judge_any_law(formula, result, settings, clock)
        if has_matrices(formula.core, formula.space):
            _add_hint(formula, result, settings, clock, report)
    elif has_named_laws(formula):
        _judge_named_laws(formula, result, settings, clock, first, report)
    elif has_random_vectors(formula.core, formula.space):
        _judge_matrices(formula, result, settings, clock, report)
    elif is_random(formula):
        result.reason = "no rule works with random variables"
    elif has_matrices(formula.core, formula.space):
        _judge_matrices(formula, result, settings, clock, report)
    elif is_indexed(formula):
        _judge_indexed(formula, result, settings, clock)
    elif isinstance(formula, Question):
        _judge_question(formula, result, settings, clock)
    elif isinstance(formula, Claim) and (formula.almost_all or formula.generic):
        _judge_almost_surely(formula, result, settings, clock, first)
    elif isinstance(formula, Claim):
        _judge_claim(formula, result, settings, clock, first, report)


def _judge_claim(
    claim: Claim, result: Result, settings: Settings, clock: Clock, first: Sequence[Point], report: Report
) -> None:
    evidence = clock.run(1, lambda: ClaimEvidence(claim.core, claim.space, settings, clock, claim.as_named), SEARCH)
    if evidence is None:
        return

    def evidence_so_far() -> None:
        write_up.record_search(result, evidence, claim)
        report(replace(result))

    evidence.run(first, claim.witness, evidence_so_far)
    result.verdict, result.reason = verdict_on_evidence(evidence)
    clock.ran_out |= evidence.hunt.hurried
    write_up.record_search(result, evidence, claim)
    write_up.record_derivation(result, evidence, claim)
    write_up.record_disagreement(result, evidence.cross_check)
    if result.verdict is not Verdict.REFUTED or evidence.hunt.witness is None or evidence.hunt.outcome is None:
        return
    result.witness, result.failure = point_text(evidence.hunt.witness), evidence.hunt.outcome.failure
    pinned = evidence.pinned
    result.pin_failed = claim.witness is not None and not (pinned and pinned.holds is False and pinned.established)
    report(replace(result, checksum=checksum(result.cases)))
    if not (settings.derive and settings.repair):
        return

    def is_proved(statement: t.Node, space: Space) -> bool:
        return _verdict_on_statement(statement, space, settings, clock, _REPAIR)[0] is Verdict.PROVED

    written = write_up.written_sides(claim)
    equation = clock.check(0.5, lambda: repair.right_value(evidence, written, is_proved), _REPAIR)
    result.repair = None if equation is None else claim.text(equation)
    if not t.contains(claim.written, t.Proportional):  # a condition would speak of the second point
        condition = clock.check(0.5, lambda: repair.sufficient_condition(evidence, is_proved), _REPAIR)
        result.holds_when = None if condition is None else claim.text(condition)


def _judge_almost_surely(
    claim: Claim, result: Result, settings: Settings, clock: Clock, first: Sequence[Point]
) -> None:
    """A witness must survive a small move: a law given a random variable need hold only with probability 1, and a
    formula for a density may be right only at almost every level. Such a formula proves nothing."""
    _judge_claim(claim, result, replace(settings, repair=False), clock, first, lambda _: None)
    if claim.generic and result.verdict in (Verdict.PROVED, Verdict.VACUOUS):
        is_seen = result.verdict is Verdict.PROVED and result.evidence.decided > 0
        result.verdict, result.cases = Verdict.SUPPORTED if is_seen else Verdict.UNDECIDED, []
        result.reason = "" if is_seen else "a density is known only at almost every level"
    if result.verdict is not Verdict.REFUTED:
        return
    for nearby, is_same_witness in claims_nearby(claim, parse_point(result.witness or {}), settings.seed):
        outcome, brief = Result("", Verdict.UNDECIDED), replace(settings, repair=False)
        _judge_claim(nearby, outcome, brief, Clock(clock.left / 2), (), lambda _: None)
        if outcome.verdict is Verdict.REFUTED:
            if not is_same_witness:
                result.witness, result.failure, result.sides = outcome.witness, outcome.failure, outcome.sides
            return
    result.verdict, result.witness, result.failure, result.cases = Verdict.UNDECIDED, None, None, []
    result.reason = "the claim may fail only at values of a condition that have probability 0"
    if claim.generic:
        result.reason = "the claim fails only at single levels, where the formula for a density may be wrong"


def _verdict_on_statement(
    statement: t.Node, space: Space, settings: Settings, clock: Clock, name: str
) -> tuple[Verdict, str]:
    """The verdict on something that the engine itself would like to show, reached as for any claim."""
    own = Clock(min(clock.left, time_left()))
    result = Result("", Verdict.UNDECIDED)
    if has_any_law(space) or has_matrices(statement, space):
        claim = Claim(id="", written=statement, assume=(), symbols={}, definitions={}, core=statement, space=space)
        (_judge_any_law if has_any_law(space) else _judge_for_every_size)(claim, result, settings, own)
    else:
        evidence = ClaimEvidence(statement, space, settings, own)
        evidence.run((), None, lambda: None)
        result.verdict, result.reason = verdict_on_evidence(evidence)
    own_up(result, own)
    if result.timed_out:
        clock.note_unfinished(name)
    return result.verdict, result.reason


def _judge_question(question: Question, result: Result, settings: Settings, clock: Clock) -> None:
    if isinstance(question.written, t.Limit) and (question.leading or question.laplace):
        result.statement = question.text(question.written.body)
        result.approach = question.written.arrow
    answer = Answer(question, settings, clock)
    if answer.regions == []:
        result.verdict, result.reason = Verdict.VACUOUS, "no point satisfies the assumptions"
        return
    doubts = []
    for place, case in enumerate(answer.cases):
        value = None
        if answer.cross_check.disagreement or not (case.undefined or case.answer is not None):
            doubts.append("no rule gives an answer" + (" in some of the cases" if len(answer.cases) > 1 else ""))
        elif doubt := _doubt_about(answer, case, settings, clock, 1 / (len(answer.cases) - place)):
            doubts.append(doubt)
        else:
            value = answer.text(case)
        record = write_up.case_record(case, value, answer.cross_check)
        result.cases.append(record if value or case.answer is None else replace(record, steps=[]))
    result.user_rules = write_up.users_rules([case.derivation for case in answer.cases])
    if result.cases and not doubts:
        result.verdict = Verdict.PROVED
    else:
        result.cases, result.reason = (
            result.cases or [CaseRecord([], None)],
            next(iter(doubts), "no rule gives an answer"),
        )
        write_up.record_disagreement(result, answer.cross_check)


def _judge_law_question(question: Question, result: Result, settings: Settings, clock: Clock) -> None:
    def check(claim: Claim, seconds: float) -> Result:
        found = judge(claim, replace(settings, timeout=max(seconds, 1e-3), sharp=False, mend=False, repair=False))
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


def _doubt_about(answer: Answer, case: Case, settings: Settings, clock: Clock, share: float) -> str:
    """Why a case's value may not be shown; empty if it is proved or supported as a claim."""
    if case.undefined or not settings.cross_check:
        return ""
    found = clock.check(share, lambda: _verdict_on_statement(*answer.claim(case), settings, clock, _ANSWER), _ANSWER)
    verdict, reason = found or (Verdict.UNDECIDED, "")
    if verdict in (Verdict.PROVED, Verdict.SUPPORTED):
        return ""
    return "; ".join(filter(None, [f"the rules gave an answer, but as a claim it is {verdict}", reason]))


def _judge_indexed(formula: Formula, result: Result, settings: Settings, clock: Clock) -> None:
    general = General(formula, settings, clock)
    try:
        survey = InstanceResults(formula, settings, clock)
        if not (survey.instances.complete and isinstance(formula, Question)):
            general.run(survey)
        if not general.derived and (reduced := general.with_limits_derived()) != formula:
            survey = InstanceResults(reduced, settings, clock)
    except CannotUnroll as error:
        result.reason = str(error)
        return
    if general.cross_check.disagreement:
        write_up.record_disagreement(result, general.cross_check)
        return
    if not general.derived:
        survey.run(judge)
        result.verdict, result.reason = verdict_on_instances(survey)
        survey.record(result)
    elif general.example is not None:
        result.verdict = Verdict.PROVED
    else:
        result.reason = "derived, but no admissible point was found: the claim may be vacuous"
    general.record(result)


def _judge_named_laws(
    formula: Formula, result: Result, settings: Settings, clock: Clock, first: Sequence[Point], report: Report
) -> None:
    """The verdict is that of an equivalent plain formula, unless a check on the way there vetoes it."""
    evidence = RandomEvidence(formula, settings, clock)
    # A stronger claim can only prove it, and a weaker one only refute it.
    for reduced, wanted, route in evidence.detours():
        outcome = blank_result(formula, settings)
        brief = replace(settings, repair=False)
        _judge_plain(reduced.formula, outcome, brief, Clock(clock.left * _DETOUR), (), lambda _: None)
        if outcome.verdict is wanted and outcome.failure != "undefined":
            vars(result).update(vars(outcome))
            evidence.reduced, evidence.route = reduced, route
            break
    else:
        _judge_plain(evidence.reduced.formula, result, settings, clock, first, lambda _: None)
    if (
        result.verdict is Verdict.PROVED
        and isinstance(formula, Claim)
        and keeps_a_constant(formula, settings, clock, judge)
    ):
        result.verdict, result.cases = Verdict.UNDECIDED, []
        result.reason = "the arbitrary constant of an improper law may not cancel"
    if result.verdict is not Verdict.UNDECIDED and (veto := evidence.veto(result)):
        result.verdict, result.reason, result.witness, result.failure = Verdict.UNDECIDED, veto, None, None
    evidence.record(result)
    if result.verdict is Verdict.REFUTED and isinstance(formula, Claim) and settings.derive:
        report(replace(result, checksum=checksum(result.cases)))
        verdict_on = partial(_verdict_with_other_laws, settings, parse_point(result.witness or {}))
        result.hint = clock.run(0.5, lambda: other_parameter(formula, verdict_on), _REPAIR) or ""


def _judge_plain(
    formula: Formula, result: Result, settings: Settings, clock: Clock, first: Sequence[Point], report: Report
) -> None:
    """What is still random in it is lowered; with families, in each instance."""
    if has_named_laws(formula) and is_indexed(formula):
        _judge_indexed(formula, result, settings, clock)
        return
    try:
        plain = clock.writing_out(0.5, lambda: without_chance(formula)) if has_named_laws(formula) else formula
    except CannotUnroll as error:
        result.reason = str(error)
        return
    _judge_formula(plain, result, settings, clock, first, report)


def _verdict_with_other_laws(settings: Settings, witness: Point, claim: Claim) -> Verdict:
    """Most other laws fail at the same witness, where a derivation has only numbers to work with."""
    numbers = {name: one for name, one in parameters_of(claim.space).items() if not (one.count or one.matrix)}
    point = {name: witness[name] for name in numbers if name in witness}
    if point and _verdict_on_laws(settings, claim_at(claim, point)) is Verdict.REFUTED:
        return Verdict.REFUTED
    return _verdict_on_laws(settings, claim)


def _verdict_on_laws(settings: Settings, claim: Claim) -> Verdict:
    result, clock = Result("", Verdict.UNDECIDED), Clock(min(settings.timeout, time_left()) / 2)
    reduced = Reduced(claim, clock).formula
    if not has_named_laws(reduced):
        _judge_formula(reduced, result, replace(settings, repair=False), clock, (), lambda _: None)
    return result.verdict


def _by_a_limit_theorem(claim: Claim, result: Result, settings: Settings, clock: Clock) -> bool:
    """Whether that settles a claim about the limit of a probability. If not, the result is left as it was."""
    if not (settings.derive and limits_of_chances(claim.core)):
        return False
    _judge_convergence(LimitOfAChance, claim, attempt := replace(result, cases=[]), settings, clock)
    if attempt.verdict is not Verdict.UNDECIDED:
        vars(result).update(vars(attempt))
    return attempt.verdict is not Verdict.UNDECIDED


def _judge_convergence(kind: type[Convergence], claim: Claim, result: Result, settings: Settings, clock: Clock) -> None:
    try:
        convergence = kind(claim, settings, clock)
        convergence.run(judge)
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


def _judge_any_law(formula: Formula, result: Result, settings: Settings, clock: Clock) -> None:
    try:
        formula = with_sizes_from_one(averaged_out(formula))
        if has_matrices(formula.core, formula.space):
            refuse_misfits(formula)
        if isinstance(formula, Question):
            space = with_possible_conditions(formula.core, formula.space)
            _judge_question(replace(formula, space=space), result, settings, clock)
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
        _judge_named_laws(named, outcome, brief, Clock(clock.left / 3), (), lambda _: None)
        return outcome.verdict is Verdict.REFUTED

    if result.verdict is Verdict.SUPPORTED and (laws := failing_laws(formula, is_refuted)):
        result.verdict, result.reason = (
            Verdict.UNDECIDED,
            f"it held on every finite table, but seems to fail for {laws}",
        )
    evidence.record(result)


def _judge_matrices(formula: Formula, result: Result, settings: Settings, clock: Clock, report: Report) -> None:
    """Where the only unknowns are numbers, their search is the better one, so the entries come first."""
    stages = [_judge_for_every_size, _judge_entries]
    if is_random(formula):
        stages.pop()
    elif not any(domain.matrix for domain in formula.space.domains.values()):
        stages.reverse()
    try:
        refuse_misfits(formula)
        for stage in stages:
            if result.verdict in (Verdict.UNDECIDED, Verdict.SUPPORTED) and result.evidence.suspect is None:
                stage(formula, result, settings, clock)
    except CannotUnroll as error:
        result.reason = str(error)
    _add_hint(formula, result, settings, clock, report)


def _add_hint(formula: Formula, result: Result, settings: Settings, clock: Clock, report: Report) -> None:
    if result.verdict is Verdict.REFUTED and isinstance(formula, Claim) and settings.derive:
        report(replace(result, checksum=checksum(result.cases)))
        result.hint = clock.check(0.5, lambda: hint_for(formula, partial(_verdict_if_mended, settings)), _REPAIR) or ""


def _verdict_if_mended(settings: Settings, claim: Claim) -> Verdict:
    result = Result("", Verdict.UNDECIDED)
    stage = _judge_any_law if has_any_law(claim.space) else _judge_for_every_size
    stage(claim, result, settings, clock := Clock(min(settings.timeout, time_left())))
    # A search that was cut short may have stopped before the very witness that refuted the claim.
    return Verdict.UNDECIDED if clock.ran_out and result.verdict is Verdict.SUPPORTED else result.verdict


def _judge_for_every_size(formula: Formula, result: Result, settings: Settings, clock: Clock) -> None:
    if not isinstance(formula, Claim):
        assert isinstance(formula, Question)
        result.cases, question = [], with_sizes_from_one(formula)
        _judge_question(prepared(question) if is_random(question) else question, result, settings, clock)
        return
    evidence = MatrixEvidence(formula, settings, clock)
    evidence.run()
    verdict, reason = verdict_on_exact_trials(evidence)
    doubted = evidence.trials.suspect or evidence.cross_check.disagreement
    if verdict is not Verdict.UNDECIDED or result.verdict is Verdict.UNDECIDED or doubted:
        result.verdict, result.reason, result.cases = verdict, reason, []
        evidence.record(result)


def _judge_entries(formula: Formula, result: Result, settings: Settings, clock: Clock) -> None:
    entries = EntryResults(Instances(with_sizes_from_one(formula)), settings, clock, judge)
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


def _judge_property(entry: Property, result: Result, settings: Settings, clock: Clock) -> None:
    trials = Trials()
    clock.run(1, lambda: trials.run(entry, settings.seed), SEARCH)
    result.evidence = Evidence(trials.held, trials.skipped, test=f"decided on {trials.count} generated instances")
    if trials.failing is not None:
        result.verdict, result.failure = Verdict.REFUTED, "values"
        result.witness = trials.witness
    elif trials.finished and trials.held > trials.skipped:
        result.verdict = Verdict.SUPPORTED
    else:
        result.reason = f"only {trials.held} of {entry.trials} instances were decided"


def _judge_simulation(entry: Simulation, result: Result, settings: Settings, clock: Clock) -> None:
    answer = clock.run(1, lambda: simulate(entry, settings.seed), "the experiment")
    result.evidence = Evidence(test=entry.test)
    if isinstance(answer, float):
        result.evidence = Evidence(test=f"{entry.test}, at level {entry.level:g}", p_value=answer)
        passed, failure = answer >= entry.level, f"the test rejects the statement, with p = {answer:.2g}"
    else:
        passed, failure = bool(answer), "" if answer is None else "the experiment did not meet its criterion"
    result.verdict, result.reason = (Verdict.SUPPORTED, "") if passed else (Verdict.UNDECIDED, failure)
