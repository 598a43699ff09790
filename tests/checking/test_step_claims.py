"""Each step and side condition is a claim that stands alone, and nothing is shown before it is checked."""

import json
from dataclasses import replace
from fractions import Fraction

import pytest

from verify.checking import answers, crosscheck, repair
from verify.checking.judge import judge
from verify.checking.step_check import check_at, check_on_instances
from verify.language.domains import Domain
from verify.language.files import load_text
from verify.language.notation import Notation
from verify.language.parser import parse_statement
from verify.language.tree import INFINITY
from verify.output.terminal import describe
from verify.results import Settings
from verify.steps.claims import Hypotheses, Neighbourhood, Premise, read_claim
from verify.steps.records import StepRecord, parts
from verify.symbolic import proof
from verify.symbolic.cases import admissible_regions
from verify.symbolic.facts import gt

NOTATION = Notation(
    {"p": "(0, 1)", "q": "(0, 1)", "a": "real", "x": "real", "n": "integer [1, oo)"},
    {"kl": "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"},
)


def checked(statement, settings=None, **about):
    return judge(NOTATION.claim("test", statement, **about), settings or Settings())


def derived(expression, **about):
    return judge(NOTATION.question("test", expression, **about), Settings())


def all_parts(result):
    return [part for case in result.cases for _, part in parts(case.steps)]


def as_entry(claim):
    """The claim's own keys, with an id, read as an entry of a claims file."""
    symbols, define = (
        ", ".join(f"{json.dumps(key)} = {json.dumps(text)}" for key, text in table.items())
        for table in (claim.symbols, claim.define)
    )
    entry = f'id = "step"\nassume = {json.dumps(claim.assume)}\nstatement = {json.dumps(claim.statement)}'
    return load_text(f"[[claim]]\nsymbols = {{{symbols}}}\ndefine = {{{define}}}\n{entry}").entries[0]


@pytest.mark.parametrize(
    "statement",
    ["Integral(Abs(t - a), (t, 0, 1)) >= 1/4", "Limit(x*Derivative(log(1 + p*x), x), x, oo) == 1"],
)
def test_each_step_and_condition_is_proved_on_its_own(statement):
    claims = {part.claim.key: part.claim for part in all_parts(checked(statement))}
    assert len(claims) > 4
    for claim in claims.values():
        assert judge(as_entry(claim), Settings(cross_check=False)).verdict == "proved", claim


def test_pinskers_conditions_come_with_their_ranges_and_its_step_with_its_point():
    result = checked("kl >= 2*(p - q)^2")
    step = result.cases[0].steps[-1]
    assert step.rule == "least at a point" and {step.arguments["variable"], step.arguments["start"]} == {"p", "q"}
    slopes = [condition for condition in step.conditions if "4*" in condition.statement]
    assert sorted(condition.claim.assume for condition in slopes) == [["p > q"], ["q > p"]]
    lines = [line for line in describe(result, trace=True).plain.splitlines() if "since 4*" in line]
    assert len(lines) == 2 and all("for p in (0, 1)" in line and "given" in line for line in lines)


def test_evaluations_own_rewrite_is_a_step_with_only_the_facts_that_bear_on_it():
    (step,) = checked("p*(1/p) == 1", assume=["a > x", "p < q"]).cases[0].steps
    assert (step.claim.statement, step.claim.assume, step.checked) == ("p*(1/p) == 1", ["p < q"], True)
    assert step.claim.symbols == {"p": "(0, 1)", "q": "(0, 1)"}


def test_a_condition_under_a_limit_is_claimed_only_far_out():
    conditions = [part.claim.statement for part in all_parts(checked("Limit(log(y - a)/y, y, oo) == 0"))]
    assert "y > a as y -> oo" in conditions


def test_a_range_that_moves_with_a_large_variable_goes_inside_the_neighbourhood():
    within = Hypotheses(
        {"s": Domain(), "y": Domain()}, [Premise(parse_statement("s < y"))], [Neighbourhood("y", INFINITY)]
    )
    claim = within.claim(parse_statement("s^3 < y^3"))
    assert (list(claim.symbols), claim.statement) == (["s"], "(s < y => s^3 < y^3) as y -> oo")
    assert judge(as_entry(claim), Settings()).verdict == "proved"


def test_a_substitution_is_kept():
    steps = all_parts(checked("Integral(cos(t)*exp(sin(t)), (t, 0, 1)) == exp(sin(1)) - 1"))
    assert "sin(t)" in [step.arguments.get("stands for") for step in steps if isinstance(step, StepRecord)]


def test_no_step_carries_a_claim_that_is_too_long_to_read_back(monkeypatch):
    monkeypatch.setattr("verify.checking.step_writer.MAX_EXPRESSION_CHARACTERS", 30)
    result = judge(NOTATION.claim("test", "Integral(t^2*exp(-p*t), (t, 0, oo)) == 2/p^3"), Settings())
    step = result.cases[0].steps[0]
    assert (result.verdict, step.claim, step.reason) == ("proved", None, "it is longer than a claim may be")


def test_a_step_that_cannot_be_stated_says_why():
    step = checked("Limit(sin(y), y, oo) == 0").cases[0].steps[0]
    assert (step.after, step.claim, step.reason) == ("undefined", None, "the language cannot say that no value exists")


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("log(y) < y^p as y -> oo", "proved"),
        ("log(log(y)) > 1000 as y -> oo", "proved"),
        ("log(log(y)) < 1000 as y -> oo", "refuted"),
        ("exp(a*y) > y as y -> oo", "refuted"),
        ("sin(y) < y as y -> 0+", "proved"),
        ("sin(y) < y as y -> 0", "refuted"),
        ("sqrt(y) > y as y -> 0", "refuted"),
        ("y^2 > 0 as y -> 0", "proved"),
        ("sin(y) > -1/2 as y -> oo", "refuted"),
        ("sin(y) > -2 as y -> oo", "proved"),
        ("(-1)^k > 0 as integer k -> oo", "refuted"),
    ],
)
def test_a_relation_near_a_point(statement, verdict):
    assert checked(statement).verdict == verdict


def test_a_relation_near_a_point_serves_as_an_assumption():
    (region,) = admissible_regions(NOTATION.claim("test", "True", assume="exp(a*y) > y as y -> oo").space)
    assert region.context.knows(gt(region.names["a"]))


@pytest.mark.parametrize(
    "statement",
    [
        "exp(p) == exp(p) + 10^(-45)",
        "exp(p)*exp(-p) > 1",
        "Integral(exp(-t^2), (t, 0, oo)) == sqrt(pi)/2 + 10^(-9)",
        "Integral(sin(t), (t, -p, p)) == 10^(-9)",
    ],
)
def test_a_tie_or_a_tiny_difference_does_not_count_as_checked(statement):
    assert check_at(NOTATION.claim("test", statement).core, [{"p": Fraction(1, 2)}]).holds is not True


def test_a_step_that_the_numerics_did_not_see_is_not_marked():
    result = checked("p*(1/p) == 1", Settings(cross_check=False))
    assert [step.checked for step in result.cases[0].steps] == [None]


def test_a_wrong_evaluation_is_caught(monkeypatch):
    evaluate = proof.value_of
    monkeypatch.setattr(proof, "value_of", lambda *args: 2 * evaluate(*args))
    result = checked("Integral(t, (t, 0, p)) > 0")
    assert result.verdict == "undecided" and result.cases[0].steps[0].checked is False


def test_a_false_repair_or_condition_is_not_shown(monkeypatch):
    statement = "Limit(r^u, u, oo) == 0"
    result = checked(statement, symbols={"r": "(0, 1]"})
    assert result.repair and result.holds_when
    monkeypatch.setattr(repair, "_all_of", lambda _: NOTATION.claim("", "r > 1/2", symbols={"r": "real"}).core)
    result = checked(statement, symbols={"r": "(0, 1]"})
    assert (result.verdict, result.repair, result.holds_when) == ("refuted", None, None)


def test_a_claim_is_not_repaired_to_itself():
    result = checked("floor(2^n/6) == 2^n/6")
    assert (result.verdict, result.repair) == ("refuted", None)


def test_an_answer_that_fails_at_one_point_is_not_shown(monkeypatch):
    # Without its case a == 22/7, the answer agrees with the integral everywhere else.
    def one_case(cases, _):
        case = next(case for case in cases if case.answer.free_symbols)
        return [replace(case, region=replace(case.region, when=()))]

    monkeypatch.setattr(answers, "merged", one_case)
    result = derived("Integral(exp((7*a - 22)*t), (t, 0, 1))")
    assert (result.verdict, [case.value for case in result.cases]) == ("undecided", [None])
    assert "as a claim it is refuted" in result.reason


def test_a_leading_term_is_in_the_variable_that_was_asked_about():
    assert [case.value for case in derived("gamma(x + p)/gamma(x)", leading="x -> oo").cases] == ["x^p"]


def test_a_step_about_two_orthogonal_blocks_is_tried_with_rows_for_both():
    sizes = dict.fromkeys("npq", "integer [1, oo)")
    notation = Notation(sizes | {"A": "full rank matrix(n, p)", "B": "full rank matrix(n, q)"})
    assume = ["A.T*B == 0", "A.T*ones(n) == 0", "B.T*ones(n) == 0", "n > p", "n > q"]
    for factor, holds in (1, True), (2, False):
        claim = notation.claim("step", f"(A*A.T + B*B.T)*A == {factor}*A*A.T*A", assume=assume)
        assert check_on_instances(claim, 0).holds is holds


def test_the_cross_check_reads_a_tree_as_an_audit_reads_its_text(monkeypatch):
    read = []

    def both_ways(claim, tree):
        read.append((read_claim(claim, tree), read_claim(claim), tree))
        return read[-1][0]

    monkeypatch.setattr(crosscheck, "read_claim", both_ways)
    families = Notation(
        {"k": "integer [1, oo)", "r[k]": "(0, 1)", "pi": "(0, 1)", "A": "positive definite matrix(k, k)"}
    )
    results = [
        checked("Limit(Integral(exp(-x*t)*t^(n - 1), (t, 0, 1))*x^n, x, oo) == gamma(n)"),
        checked("kl >= 0"),
        judge(families.claim("test", "Product(r[i]^pi, (i, 1, k)) == Product(r[i], (i, 1, k))^pi"), Settings()),
        judge(families.claim("test", "det(inv(A))*det(A) == 1"), Settings()),
    ]
    assert [result.verdict for result in results] == ["proved"] * 4
    assert sum(tree is not None for *_, tree in read) > 10
    assert [(one.core, one.space) for one, _, _ in read] == [(other.core, other.space) for _, other, _ in read]
