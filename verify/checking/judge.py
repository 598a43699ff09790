"""Sends each kind of entry to the evidence that it needs, and writes the verdict into its result."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from verify import setbacks
from verify.budget import time_left
from verify.checking import edges, repair, write_up
from verify.checking.blank import blank_result
from verify.checking.chance_routes import (
    by_a_limit_theorem,
    judge_any_law,
    judge_convergence,
    judge_law_question,
    judge_named_laws,
)
from verify.checking.clock import SEARCH, Clock
from verify.checking.convergence import Convergence
from verify.checking.evidence import ClaimEvidence
from verify.checking.experiments import Trials, simulate
from verify.checking.general import General
from verify.checking.instance_results import InstanceResults
from verify.checking.matrix_routes import add_hint, judge_for_every_size, judge_matrices
from verify.checking.matrix_trials import with_sizes_from_one
from verify.checking.question_route import judge_question, require_a_point
from verify.checking.reach import beyond_reach
from verify.checking.routes import REPAIR, Judges, Report
from verify.checking.sharpness import drop_each_assumption
from verify.checking.single_points import claims_nearby
from verify.checking.verdicts import own_up, verdict_on_evidence, verdict_on_instances
from verify.language import tree as t
from verify.language.claim import Claim, Entry, Formula, Property, Question, Simulation
from verify.language.domains import Point, Space, parse_point, point_text
from verify.language.random_sorts import has_any_law, is_random
from verify.language.shapes import has_matrices, has_random_vectors
from verify.language.unroll import CannotUnroll, is_indexed, whole
from verify.memo import forget_built
from verify.numeric.sharing import sharing_values
from verify.probability.lowering import has_named_laws
from verify.results import Evidence, Result, Settings, Verdict
from verify.steps.records import checksum
from verify.symbolic.bounds import solver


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
            if isinstance(entry, Question) and result.verdict is Verdict.PROVED:
                require_a_point(_JUDGES, entry, result, settings, clock)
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
    result.mends = clock.check(0.8, lambda: list(edges.mends(claim, result, check)), REPAIR) or []


def _judge_formula(
    formula: Formula, result: Result, settings: Settings, clock: Clock, first: Sequence[Point], report: Report
) -> None:
    if has_matrices(formula.core, formula.space):
        formula = with_sizes_from_one(formula)
    if reason := beyond_reach(formula):
        result.reason = reason
    elif isinstance(formula, Question) and formula.asks_law:
        judge_law_question(_JUDGES, formula, result, settings, clock)
    elif isinstance(formula, Claim) and t.contains(whole(formula.core, formula.space), t.Tends):
        judge_convergence(_JUDGES, Convergence, formula, result, settings, clock)
    elif isinstance(formula, Claim) and by_a_limit_theorem(_JUDGES, formula, result, settings, clock):
        return
    elif has_any_law(formula.space):
        judge_any_law(_JUDGES, formula, result, settings, clock)
        if has_matrices(formula.core, formula.space):
            add_hint(_JUDGES, formula, result, settings, clock, report)
    elif has_named_laws(formula):
        judge_named_laws(_JUDGES, formula, result, settings, clock, first, report)
    elif has_random_vectors(formula.core, formula.space):
        judge_matrices(_JUDGES, formula, result, settings, clock, report)
    elif is_random(formula):
        result.reason = "no rule works with random variables"
    elif has_matrices(formula.core, formula.space):
        judge_matrices(_JUDGES, formula, result, settings, clock, report)
    elif is_indexed(formula):
        _judge_indexed(formula, result, settings, clock)
    elif isinstance(formula, Question):
        judge_question(_JUDGES, formula, result, settings, clock)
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
        return _verdict_on_statement(statement, space, settings, clock, REPAIR)[0] is Verdict.PROVED

    written = write_up.written_sides(claim)
    equation = clock.check(0.5, lambda: repair.right_value(evidence, written, is_proved), REPAIR)
    result.repair = None if equation is None else claim.text(equation)
    if not t.contains(claim.written, t.Proportional):  # a condition would speak of the second point
        condition = clock.check(0.5, lambda: repair.sufficient_condition(evidence, is_proved), REPAIR)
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
        (judge_any_law if has_any_law(space) else judge_for_every_size)(_JUDGES, claim, result, settings, own)
    else:
        evidence = ClaimEvidence(statement, space, settings, own)
        evidence.run((), None, lambda: None)
        result.verdict, result.reason = verdict_on_evidence(evidence)
    own_up(result, own)
    if result.timed_out:
        clock.note_unfinished(name)
    return result.verdict, result.reason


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


_JUDGES = Judges(judge, _judge_formula, _judge_indexed, _verdict_on_statement)
