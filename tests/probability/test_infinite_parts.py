"""An infinite value inside a random expression, such as a mean that diverges."""

import pytest

import verify
from verify.probability.building import parsed
from verify.probability.ranges import Ranges

MODEL = {"X": "Normal(1, sd=1)", "K": "Poisson(1)", "W": "Pareto(shape=1, scale=1)"}
ANY_SHAPE = {"a": "(0, oo)", "W": "Pareto(shape=a, scale=1)"}
SAMPLE = {"n": "integer [1, oo)", "X[n]": MODEL["X"], "W": MODEL["W"]}
LIMIT = " in probability as n -> oo"


def verdict(statement, symbols):
    return verify.check(statement, symbols=symbols, timeout=3).verdict


@pytest.mark.parametrize(
    ("statement", "symbols"),
    [
        ("P(X + oo >= oo) == 1", MODEL),
        ("P((X + 1)*E(W) > 0) == Phi(2)", MODEL),
        ("P(K == 0 | X + E(W) == oo) == exp(-1)", MODEL),
        ("P(W + E(W) >= E(W)) == 1", ANY_SHAPE),
        ("P(exp(X - E(V | U)) > 0) == 1/2", MODEL | {"U": "Uniform(0, 1)", "V": "Pareto(shape=2*U, scale=1)"}),
    ],
)
def test_a_true_claim_is_not_refuted(statement, symbols):
    assert verdict(statement, symbols) != "refuted"


@pytest.mark.parametrize(
    ("statement", "symbols"),
    [
        ("P(tanh(X + oo) < 1 and X + oo > 0) == 1", MODEL),
        ("P(exp(W - E(W)) > 0 or W + E(W) < 0) == 1", ANY_SHAPE),
        ("E(X*E(W)) == oo", MODEL),
        ("E(K*E(W)) == oo", MODEL),
        ("atan(Sum(X[i]*E(W), (i, 1, n))) -> pi/2" + LIMIT, SAMPLE),
        ("atan(E(oo*Sum(X[i], (i, 1, n)))) + X[1]/n -> pi/2" + LIMIT, SAMPLE),
    ],
)
def test_a_false_claim_is_not_proved(statement, symbols):
    assert verdict(statement, symbols) != "proved"


@pytest.mark.parametrize(
    ("statement", "symbols"),
    [
        ("P(X - E(K) > 0) == 1/2", MODEL),
        ("P(W - E(W) < 0) == 1", MODEL),
        ("cdf(X + E(W), oo) == 1", MODEL),
        ("Sum(E(X[1])*X[i], (i, 1, n))/n -> 1" + LIMIT, SAMPLE),
        ("atan(oo*Sum(X[i], (i, 1, n))) -> pi/2" + LIMIT, SAMPLE),
    ],
)
def test_a_true_claim_is_proved(statement, symbols):
    assert verify.check(statement, symbols=symbols).verdict == "proved"


@pytest.mark.parametrize("text", ["exp(x - oo)", "1/oo", "exp(-Integral(1/x, (x, 0, 1)))"])
def test_a_range_holds_the_value_at_an_infinite_argument(text):
    assert not Ranges({}).of(parsed(text)).positive
