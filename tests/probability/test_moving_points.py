"""A limit lengthens every family, and a derivative keeps the point at which a condition is null left out."""

import pytest

import verify

SYMBOLS = {"n": "integer [1, oo)", "x[n]": "real", "c": "real", "s": "Gamma(2, rate=1)"}
SYMBOLS |= {"Z": "Normal(0, sd=1)", "X[n]": "Normal(Z, sd=1)"}


def verdict_on(statement):
    return verify.check(statement, symbols=SYMBOLS, timeout=5).verdict


@pytest.mark.parametrize(
    "statement",
    [
        "Limit(x[2]/n, n, oo) == 0",
        "Z/n + x[2] -> x[2] in probability as n -> oo",
        "Limit(x[2]*Var(Z | X == x), n, oo) == 0",
    ],
)
def test_a_member_that_only_longer_families_have_refutes_no_limit(statement):
    assert verdict_on(statement) == "undecided"


def test_a_posterior_still_concentrates():
    assert verdict_on("Limit(Var(Z | X == x), n, oo) == 0") == "proved"


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("Derivative(E(Z + s | s == c), c) == 1", "proved"),
        ("Derivative(E(Z + s | s == c), c) == 2", "refuted"),
        ("Derivative(E(Abs(c - 1) | s == c), c) != 2", "refuted"),
        ("Integral(E(Z + s | s == t), (t, -1, 1)) == 0", "refuted"),
    ],
)
def test_a_null_condition_under_a_derivative_leaves_its_point_out(statement, verdict):
    assert verdict_on(statement) == verdict


def test_a_condition_inside_a_law_refutes_nothing():
    symbols = SYMBOLS | {"Y": "Normal(E(s | s == c), sd=1)"}
    assert verify.check("E(Y) == c^2/c", symbols=symbols).verdict == "undecided"


def test_a_claim_about_vectors_whose_every_point_is_left_out_is_not_proved():
    symbols = SYMBOLS | {"z": "MultivariateNormal(0, cov=eye(2))"}
    statement = "E(z[1] | s == c) == 0"
    assert verify.check(statement, symbols=symbols, assume="c < 0", timeout=3).verdict in ("undecided", "vacuous")
    assert verify.check(statement, symbols=symbols).verdict == "proved"


def test_no_neighbourhood_of_a_limit_depends_on_an_inner_outcome():
    symbols = SYMBOLS | {"Y": "Normal(0, sd=1)"}
    assert verify.check("E(Z + Limit(exp(t^2)*E(Max(Y - t, 0)), t, oo)) == 0", symbols=symbols).verdict == "refuted"
