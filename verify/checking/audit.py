"""A saved result, checked again with the numerics alone: each step as a claim, and the way from them to the verdict."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from verify.budget import OutOfTime, effort_limit, time_slice
from verify.checking.matrix_trials import MatrixTrials, with_sizes_from_one
from verify.checking.single_points import claims_nearby
from verify.checking.step_check import DIGITS, check_on_tables, hunt, outcome_at, small_instance
from verify.checking.step_writer import space_at
from verify.checking.table_trials import TableTrials
from verify.language import tree as t
from verify.language.claim import Claim
from verify.language.domains import Point, Space, parse_point, point_text
from verify.language.errors import InputError
from verify.language.notation import Notation
from verify.language.parser import parse_expression
from verify.language.random_sorts import has_any_law, with_possible_conditions
from verify.language.shapes import has_matrices
from verify.language.unroll import CannotUnroll, Unroller, is_indexed, sizing_names, whole
from verify.probability.lowering import has_named_laws, without_chance
from verify.probability.mixed import averaged_out
from verify.probability.model import parameters_of
from verify.results import Result, Verdict
from verify.results.audit import Ruling
from verify.results.rereading import notation_of, scope_of
from verify.search import Hunt, admissible
from verify.steps.chain import Known, extra_hypothesis, with_values
from verify.steps.claims import answer_statement, read_claim
from verify.steps.records import CaseRecord, StepClaim, checksum

_EFFORT = 400_000  # for one claim: a few seconds of quadrature
_POINTS = 3
_OF_A_LIMIT_LAW = "no finite computation decides convergence in distribution or in probability"
_TABLES = 40
_COVER_POINTS = 60
_MATRIX_POINTS = 30


def ruling_within(seconds: float, check: Callable[[], Ruling]) -> Ruling:
    try:
        with time_slice(seconds), effort_limit(_EFFORT):
            return check()
    except OutOfTime:
        return Ruling(None, "out of time")
    except InputError as error:
        return Ruling(False, f"it cannot be read: {error.cause}")


def rule_on_step(stated: StepClaim, seed: int) -> Ruling:
    claim = read_claim(stated)
    if t.contains(claim.core, t.Tends):
        return Ruling(None, _OF_A_LIMIT_LAW)
    if has_any_law(claim.space):
        return _rule_on_tables(claim, seed)
    if has_matrices(claim.core, claim.space):
        return _rule_on_matrices(claim, seed)
    if is_indexed(claim):
        if (small := small_instance(claim, seed)) is None:
            return Ruling(None, "no small instance of it was found")
        claim = small[0].formula
    try:
        found = hunt(plain := without_chance(claim), seed, _POINTS)
    except CannotUnroll as error:
        return Ruling(None, str(error))
    nearby = (hunt(one, seed, _POINTS).holds is False for one, _ in claims_nearby(plain, found.point, seed))
    if found.holds is False and (plain.almost_all or plain.generic) and not any(nearby):
        return Ruling(None, "it fails only at values of a condition that may have probability 0")
    if found.holds is False:
        return Ruling(False, f"{stated.statement} fails", point_text(found.point), found.sides)
    return Ruling(found.holds, "" if found.holds else "the numerics could not tell")


def _rule_on_tables(claim: Claim, seed: int, witness: Point | None = None) -> Ruling:
    """On the claim at finite tables of outcomes or, given a witness, on its failure there."""
    try:
        if witness is not None:
            return _on_failure(TableTrials(claim, seed).fails_at(witness))
        found = check_on_tables(claim, seed, _TABLES)
    except CannotUnroll as error:
        return Ruling(None, str(error))
    if found.holds is False:
        return Ruling(False, f"{claim.written} fails", point_text(found.point), found.sides)
    return Ruling(found.holds, "" if found.holds else "no table of outcomes could be evaluated")


def _on_failure(fails: bool | None) -> Ruling:
    doubt = "the witness cannot be tested" if fails is None else "the witness is no counterexample"
    return Ruling(fails, "" if fails else doubt)


def _rule_on_matrices(claim: Claim, seed: int, witness: Point | None = None) -> Ruling:
    """On the claim at exact instances or, given a witness, on its failure there."""
    try:
        trials = MatrixTrials(with_sizes_from_one(claim), seed)
        if witness is not None:
            return _on_failure(trials.fails_at(witness))
        trials.run(_MATRIX_POINTS)
    except CannotUnroll as error:
        return Ruling(None, str(error))
    if trials.witness:
        return Ruling(False, f"{claim.written} fails", trials.witness.text)
    return Ruling(True) if trials.decided else Ruling(None, "no instance of it could be evaluated")


def _rests_on_a_limit_law(result: Result, notation: Notation) -> bool:
    steps = (step.claim for case in result.cases for step in case.steps if step.claim and " as " in step.before)
    stated = [notation.claim("audit", result.statement)] if result.kind == "claim" else []
    return any(t.contains(claim.core, t.Tends) for claim in (*stated, *map(read_claim, steps)))


def has_conclusion(result: Result) -> bool:
    """Whether its verdict is one that steps lead to."""
    return result.kind in ("claim", "question") and result.verdict in (Verdict.PROVED, Verdict.REFUTED)


def rule_on_conclusion(result: Result, seed: int) -> Ruling:
    """Whether the outermost steps, if they are true, give the verdict."""
    notation = notation_of(result)
    if _rests_on_a_limit_law(result, notation):
        return Ruling(None, _OF_A_LIMIT_LAW)
    if result.verdict is Verdict.REFUTED:
        return _rule_on_witness(result, notation.claim("audit", result.statement, assume=result.assume))
    if not result.cases:
        return Ruling(False, "it has no derivation")
    rulings = []
    for number, case in enumerate(result.cases, 1):
        ruling = _rule_on_case(result, case, notation)
        rulings.append(replace(ruling, why=f"in case {number}, {ruling.why}") if len(result.cases) > 1 else ruling)
    if all(ruling.holds for ruling in rulings):
        return _rule_on_cover(result, notation, seed)
    return min(rulings, key=lambda ruling: (ruling.holds is not False, ruling.holds is True))


def is_edited(result: Result) -> bool:
    return result.checksum != checksum(result.cases) and bool(result.checksum or result.cases)


def _target(result: Result, case: CaseRecord) -> str:
    """The statement that a case concludes."""
    if result.kind == "claim":
        return result.statement
    if result.asks == "law":
        return f"{result.statement} ~ {case.value}"
    if not result.approach:
        return f"{result.statement} == {case.value}"
    asked = notation_of(result).question("audit", result.statement, leading=result.approach)
    scope = scope_of(result).with_symbols(*t.bound_by(asked.written))
    return asked.text(answer_statement(asked.written, parse_expression(case.value or "", scope), asymptotic=True))


def _outermost(case: CaseRecord) -> Iterator[tuple[int, Claim]]:
    return ((number, read_claim(step.claim)) for number, step in enumerate(case.steps, 1) if step.claim)


def _rule_on_case(result: Result, case: CaseRecord, notation: Notation) -> Ruling:
    if case.value is None or (result.kind == "claim" and case.value != "True"):
        return Ruling(False, "nothing is concluded")
    if case.value == "undefined":
        return Ruling(None, "the language cannot say that no value exists")
    if is_indexed(concluded := notation.claim("audit", _target(result, case), assume=result.assume)):
        return Ruling(None, "it speaks of a family")
    if has_matrices(concluded.core, concluded.space):
        return Ruling(None, "it speaks of matrices")
    if unstated := next((step for step in case.steps if step.claim is None and step.after != "undefined"), None):
        return Ruling(None, f"a step has no claim: {unstated.reason}")
    target = notation.claim("audit", _target(result, case), assume=[*result.assume, *case.when])
    if has_any_law(target.space):
        target = averaged_out(target)
        target = replace(target, space=with_possible_conditions(target.core, target.space))
    steps = list(_outermost(case))
    for number, step in steps:
        if extra := extra_hypothesis(step, target.space):
            return Ruling(False, f"step {number} assumes {extra}, which is not given")
    if gap := Known(step.core for _, step in steps).gap(target.core):
        return Ruling(False, f"the steps do not give {gap}")
    return Ruling(True)


def _rule_on_cover(result: Result, notation: Notation, seed: int) -> Ruling:
    """Whether every admissible point lies in a case."""
    if any(not case.when for case in result.cases):
        return Ruling(True)
    either = " or ".join(f"({' and '.join(case.when)})" for case in result.cases)
    cover = notation.claim("audit", either, assume=result.assume)
    if has_any_law(cover.space):  # a condition of the statement that has no chance leaves a point out
        stated = notation.claim("audit", _target(result, result.cases[0]), assume=result.assume)
        possible = with_possible_conditions(stated.core, stated.space)
        return _rule_on_tables(replace(cover, space=possible), seed)
    relations = (part for part in t.walk(cover.core) if isinstance(part, t.Compare))
    boundaries = list(dict.fromkeys(t.compare(part.sides[0], "==", part.sides[1]) for part in relations))
    search = Hunt(cover.core, cover.space, seed, boundaries=boundaries)
    search.run(_COVER_POINTS, DIGITS)
    if search.witness is not None:
        return Ruling(False, "no case covers a point", point_text(search.witness))
    return Ruling(True) if search.decided else Ruling(None, "no point could be placed in a case")


def _rule_on_witness(result: Result, claim: Claim) -> Ruling:
    """Whether the statement fails at the witness, with the values that the steps give its sides there."""
    point = parse_point(result.witness or {})
    if has_any_law(claim.space):
        return _rule_on_tables(claim, result.seed, point)
    if has_matrices(claim.core, claim.space):
        return _rule_on_matrices(claim, result.seed, point)
    try:
        core, space = written_out_at(claim, point)
    except CannotUnroll as error:
        return Ruling(None, str(error))
    if is_indexed(claim) and not parameters_of(space).keys() <= point.keys():
        return Ruling(None, "the witness leaves out a member")
    if has_named_laws(claim):
        return _rule_on_random_witness(replace(claim, core=core, space=space), point, result.seed)
    if (inside := admissible(space, point)) is False:
        return Ruling(False, "the witness is not an admissible point", result.witness)
    steps = [step.core for case in result.cases for _, step in _outermost(case) if admissible(step.space, point)]
    outcome = outcome_at(with_values(core, steps), point)
    if outcome.holds and outcome.established:
        return Ruling(False, "the statement holds at its witness", result.witness, outcome.sides)
    if inside and (outcome.holds is False or Known(steps).denies(core)):
        return Ruling(True)
    return Ruling(None, "the numerics could not tell at the witness")


def _rule_on_random_witness(claim: Claim, point: Point, seed: int) -> Ruling:
    """By the lowering alone. Two laws need differ only at some value, which is sought afresh."""
    parameters = Space(parameters_of(claim.space))
    at_witness = space_at(parameters, {name: point[name] for name in parameters.domains})
    try:
        plain = without_chance(claim)
    except CannotUnroll as error:
        return Ruling(None, str(error))
    if plain.space.domains.keys() <= parameters.domains.keys():
        if admissible(plain.space, point) is False:
            return Ruling(False, "the witness is not an admissible point", point_text(point))
        outcome = outcome_at(plain.core, point)
        if outcome.holds and outcome.established:
            return Ruling(False, "the statement holds at its witness", point_text(point), outcome.sides)
        fails = outcome.holds is False
    else:
        space = Space({**plain.space.domains, **at_witness.domains}, plain.space.assumptions)
        fails = hunt(replace(plain, space=space), seed, _POINTS).holds is False
    return Ruling(True) if fails else Ruling(None, "the numerics could not tell at the witness")


def written_out_at(claim: Claim, point: Point) -> tuple[t.Node, Space]:
    """With each family as the members that it has at the point."""
    if not is_indexed(claim):
        return claim.core, claim.space
    counts = (t.free_names(domain.count) for domain in claim.space.domains.values() if domain.count)
    names = sizing_names(whole(claim.core, claim.space)).union(*counts)
    sizes = {
        name: int(size) for name in names if isinstance(size := point.get(name), Fraction) and size.denominator == 1
    }
    return Unroller(claim.space.domains, sizes).formula(claim.core, claim.space)
