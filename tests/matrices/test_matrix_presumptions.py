"""What the exact instances take for granted: that what they multiply out is finite, and that a variance is not 0."""

import re

import pytest
from flint import fmpq

import verify
from verify.checking.matrix_trials import MatrixTrials
from verify.language.domains import parse_point
from verify.language.notation import Notation
from verify.matrices.lowering import Lowering
from verify.matrices.ratios import CannotLower

SYMBOLS = {
    "x": "vector(2)",
    "c": "(0, oo)",
    "n": "integer [1, oo)",
    "z": "MultivariateNormal(0, cov=eye(2))",
    "z2": "MultivariateNormal(0, cov=eye(2))",
    "y": "Normal(0, sd=1)",
    "v": "Uniform(0, 1)",
    "s": "Gamma(2, rate=1)",
    "wide": "Cauchy(0, 1)",
    "free": "random",
}
ENDLESS, TWO = "Integral(1/t, (t, 0, 1))", "Integral(1/sqrt(t), (t, 0, 1))"
PLANE = "(u, vector(2))"


def symbols_in(*texts):
    names = set(re.findall(r"\w+", " ".join(texts)))
    return {name: domain for name, domain in SYMBOLS.items() if name in names}


def verdict_on(statement, *assume):
    result = verify.check(statement, symbols=symbols_in(statement, *assume), assume=list(assume), timeout=3)
    assert not result.faults
    return result.verdict


def glance_at(statement):
    (trials := MatrixTrials(Notation(symbols_in(statement)).claim("c", statement), 0)).glance()
    return trials


@pytest.mark.parametrize(
    "statement",
    [
        f"Supremum(u.T*u + {ENDLESS}, {PLANE}) == oo",
        f"Infimum((u[1] - {ENDLESS})^2 + u[2]^2, {PLANE}) == oo",
        f"Integral(exp(u.T*u - {ENDLESS}), {PLANE}) == 0",
        f"Derivative(exp(-(x[1] - {ENDLESS})^2), x) == 0",
        f"Derivative(E(free)*exp(-(x[1] - {ENDLESS})^2), x) == 0",
        f"E((z[1] + 1 - {ENDLESS})^2) == oo",
        f"E((z[1] + 1 - {ENDLESS})^2)*ones(2) != 0",
    ],
)
def test_an_infinite_part_refutes_no_true_claim(statement):
    assert verdict_on(statement) != "refuted"


@pytest.mark.parametrize(
    "statement",
    [
        f"Integral({ENDLESS}*(1 + u[1])*exp(-u.T*u), {PLANE}) == oo",
        f"ArgMin((u[1] - {ENDLESS})^2 + u[2]^2, {PLANE})[1] == oo",
        f"det(Matrix([[{ENDLESS}, {ENDLESS}], [1, 2]])) == oo",
        f"E((z[1] + 1)*{ENDLESS}) == oo",
        f"Integral(sin(u.T*u)/(u.T*u), {PLANE}) == pi^2/2",
        f"Integral(sin(norm(u))/(u.T*u)*eye(2), {PLANE}) == pi^2*eye(2)",
    ],
)
def test_a_side_with_no_value_gets_none(statement):
    assert verdict_on(statement) in ("refuted", "undecided")


@pytest.mark.parametrize("power", ["1", "c"])
def test_an_assumption_with_an_infinite_part_loses_no_point(power):
    assumption = f"Supremum(u.T*u + Integral(1/t^{power}, (t, 0, 1)), {PLANE}) == oo"
    assert verdict_on("c < 1", assumption) not in ("proved", "vacuous")


def test_a_question_is_not_answered_undefined_for_an_infinite_part():
    result = verify.derive(f"Supremum(u.T*u + {ENDLESS}, {PLANE})", timeout=3)
    assert "undefined" not in [case.value for case in result.cases]


@pytest.mark.parametrize(
    ("side", "right", "wrong"),
    [
        (f"Infimum(norm(u - {TWO}*ones(2))^2, {PLANE})", "0", "1"),
        (f"det(Matrix([[{TWO}, 1], [1, 1]]))", "1", "2"),
        (f"E((z[1] + {TWO})^2)", "5", "4"),
        (f"Integral(sin(u.T*u)^2/(u.T*u)^2, {PLANE})", "pi^2/2", "pi"),
    ],
)
def test_a_finite_integral_is_still_multiplied_out(side, right, wrong):
    assert (verdict_on(f"{side} == {right}"), verdict_on(f"{side} == {wrong}")) == ("proved", "refuted")


@pytest.mark.parametrize(
    "statement",
    [
        "P((atan(1/(v - 1/3)) + atan(v - 1/3) + pi/2)*z[1] < 0) == 1/3",
        "P((exp(log((v - 1/3)^2)/2) + v - 1/3)*z[1] < 0) == 1/3",
        "Limit(P(sin(pi*2^n/4)*z[1] < 0), n, oo) == 0",
        f"Supremum(P(u.T*z <= 0), {PLANE}) == 1",
        "pi == 2 or z + wide*ones(2) ~ z2 + wide*ones(2)",
        "(z + ones(2)*0*atanh(1/(1 + (y - 1/3)^2)) | y) ~ MultivariateNormal(0, cov=eye(2)) or pi == 2",
    ],
)
def test_no_instance_fails_a_true_claim(statement):
    trials = glance_at(statement)
    assert trials.witness is None and trials.suspect is None


@pytest.mark.parametrize("scale", ["sqrt(1/s)", "log(2 + v)", "2^v", "atan(v)"])
def test_a_variance_that_is_analytic_throughout_is_almost_nowhere_zero(scale):
    assert glance_at(f"P({scale}*z[1] < 0) == 1/3").witness


@pytest.mark.parametrize(
    "part",
    [
        "E(z[1] | s == {}) == 1/(c - 2)",
        "log(c - 2)*E(z | s == {}) == 0",
        "x[c + 1] == pdf((z | s == {}), x)",
        "E(z[1]/(c - 2)) == E(z[1] | s == {})",
        "PositiveDefinite(inv(zeros(2, 2))*Var(z | s == {}))",
    ],
)
@pytest.mark.parametrize(("level", "is_witness"), [("1 - c", False), ("c", True)])
def test_a_null_condition_in_an_assumption_leaves_the_point_out_though_its_part_has_no_value(part, level, is_witness):
    statement, assumed = "c*x.T*x < 0", f"c == 2 or {part.format(level)}"
    claim = Notation(symbols_in(statement, assumed)).claim("c", statement, assume=[assumed])
    assert MatrixTrials(claim, 0).fails_at(parse_point({"c": "2", "x": "Matrix([1, 1])"})) is is_witness


def test_an_end_of_a_range_keeps_its_domain_though_a_part_cancels():
    statement = Notation(symbols_in("x c")).claim("c", "All(x[i] > 0, (i, 1, 2 + 0*sqrt(c - 2)))").core
    with pytest.raises(CannotLower, match="may be undefined"):
        Lowering({"x": [[fmpq(1)], [fmpq(1)]], "c": [[fmpq(1)]]}).statement(statement)
