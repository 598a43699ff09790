"""Matrices inside the work on numbers: named laws, derivatives, and integrals over a radius."""

import pytest

from verify.checking.judge import judge
from verify.language.notation import Notation
from verify.language.parser import parse_expression
from verify.results import Settings
from verify.symbolic.cases import admissible_regions
from verify.symbolic.core.derivation import Stuck
from verify.symbolic.evaluation.values import evaluate

NOTATION = Notation(
    {
        "n": "integer [1, oo)",
        "c": "real",
        "q": "[0, 1]",
        "r": "(0, oo)",
        "x": "vector(n)",
        "y": "vector(n)",
        "w": "nonzero vector(n)",
        "A": "matrix(n, n)",
        "S": "positive definite matrix(n, n)",
        "O": "orthogonal matrix(n, n)",
        "U": "Uniform(0, 1)",
        "Z": "Normal(0, var=1)",
        "K": "Binomial(3, 1/2)",
        "W": "Wishart(n + 4, scale=S)",
        "g": "MultivariateNormal(0, cov=eye(n))",
        "moved": "MultivariateNormal(c*ones(n), cov=eye(n))",
        "twins": "MultivariateNormal(0, cov=ones(2, 2))",
        "pair": "MultivariateNormal(0, cov=eye(2))",
    }
)


def verdict(statement, *assume):
    result = judge(NOTATION.claim("c", statement, assume=assume), Settings(mend=False, repair=False))
    assert not result.faults
    return result.verdict


@pytest.mark.parametrize(
    ("side", "right", "wrong"),
    [
        ("P(U*trace(S) < trace(S)/3)", "1/3", "2/3"),
        ("P(Z < trace(A))", "(1 + erf(trace(A)/sqrt(2)))/2", "P(Z < det(A))"),
        ("E(U^trace(S))", "1/(1 + trace(S))", "E(U^det(S))"),
        ("Infimum(E((Z*u[1] - 1)^2 + (u[2] - 1)^2), (u, vector(2)))", "1", "2"),
        ("ArgMin(E(Z^2*u.T*u) - x.T*u, (u, vector(n)))", "x/2", "x"),
        ("Derivative(E(U*y.T*S*x), S)", "y*x.T/2", "x*y.T/2"),
        ("Derivative(E(U*trace(O.T*O)), O)", "O", "0"),
        ("Derivative(Integral(exp(-r*u.T*u), (u, vector(2))), r)", "-pi/r^2", "-2*pi/r^2"),
        ("Derivative(Integral(1/(r + u.T*u)^2, (u, vector(2))), r)", "-pi/r^2", "-2*pi/r^2"),
    ],
)
def test_the_right_value_is_proved_and_the_wrong_one_refuted(side, right, wrong):
    assert (verdict(f"{side} == {right}"), verdict(f"{side} == {wrong}")) == ("proved", "refuted")


@pytest.mark.parametrize(
    "statement",
    [
        "P(U*w != 0) == 1",
        "P(K*w == 0) == 1/8",
        "E(g | W == 0) == 0",
        "Integral(exp(-q*u.T*u - u[1]), (u, vector(2))) > 0",
        "(twins[1] + Z | twins[1]) ~ Normal(twins[2], var=1)",
        "(g[1] + Z | g[1] + 0*U) ~ Normal(g[1] + Abs(U) - U, var=1)",
    ],
)
def test_a_true_statement_is_not_refuted(statement):
    assert verdict(statement) != "refuted"


def test_a_law_given_an_expression_is_still_refuted_inside_the_support():
    assert verdict("(pair[1] + Z | pair[1]) ~ Normal(pair[2], var=1)") == "refuted"


def test_a_zero_that_is_not_rational_keeps_a_mean_finite():
    assert verdict("E(log(r)*exp(g.T*g)) == 0", "r == 1") == "proved"
    assert verdict("E(log(r)*exp(g.T*g)) == 0", "r == 2") == "refuted"


def test_the_symbol_of_a_matrix_is_never_evaluated_as_a_number():
    (region,) = admissible_regions(NOTATION.claim("c", "trace(A) > 0").space)
    with pytest.raises(Stuck, match="read as a number"):
        evaluate(parse_expression("A"), {x.name: x for x in region.context.symbols}, region.context)


def test_a_limit_captures_nothing_in_an_observed_value():
    assert verdict("Limit(E(Limit(g[1]*c, c, 2) | g == c*ones(n)) + E(moved[1]), c, 1) == 3") == "proved"


def test_a_table_still_works_out_a_piecewise_that_turns_on_a_bound_variable():
    statement = "E(Integral(Piecewise((X[1], u < 1), (0, True)), (u, 0, 2))) == 2*E(X[1])"
    claim = Notation({"X": "random vector(2)"}).claim("c", statement)
    assert judge(claim, Settings(derive=False)).verdict == "refuted"
