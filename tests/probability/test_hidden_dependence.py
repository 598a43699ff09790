"""What a law, an inner mean or a sign hides from the step that reads the expression around it."""

import pytest

import verify

NORMAL, UNIT, COIN = "Normal(0, sd=1)", "Exponential(rate=1)", "Bernoulli(1/2)"
SIZE = {"n": "integer [1, oo)"}
AVERAGE = "Sum(X[i], (i, 1, n))/n -> {} in probability as n -> oo"
CENTRED = SIZE | {"T": "Normal(1, sd=1)", "X[n]": "Normal(T - E(T), sd=1)"}
BESIDE_ANY = {"U": "random", "X": "Normal(E(U), var=1 + Var(U))"}
COINS = {"K": COIN, "J": COIN, "a": "[0, 2]"}
TWO_KINDS = {"a": "real", "X": "Uniform(0, 1)", "Y": "Beta(2, 2)", "K": "Binomial(2, 1/2)"}
TWO_KINDS |= {"J": "Mass(Piecewise((1/2, k == 1), (1/4, True)), (k, 0, 2))"}
NORMALS = SIZE | {"X[n]": NORMAL, "Y[n]": NORMAL, "Z": NORMAL, "W": NORMAL}
WAIT = {"K": "Geometric(1/2, start=1)"}


@pytest.mark.parametrize(
    ("statement", "symbols", "verdict"),
    [
        (AVERAGE.format("T - 1"), CENTRED, "proved"),
        (AVERAGE.format("0"), CENTRED, "refuted"),
        ("Var(X) == 1 + Var(U)", BESIDE_ANY, "proved"),
        ("Cov(X, U) == Var(U)", BESIDE_ANY, "refuted"),
        ("Independent(X, Z^2)", NORMALS, "proved"),
        ("Independent(X, Y[n + 1])", NORMALS, "refuted"),
        ("cdf(X/(X + 1), oo) == 1", {"X": UNIT}, "proved"),
        ("pdf(X, 0) == log(2)", {"S": "Uniform(0, 1)", "X": "Uniform(S, 2*S)"}, "proved"),
        ("P(K == E(J | J > a)) == 1/2", COINS, "proved"),
        ("Piecewise((X, a > 0), (K, True)) ~ Piecewise((Y, a > 0), (J, True))", TWO_KINDS, "refuted"),
    ],
)
def test_verdict(statement, symbols, verdict):
    assert verify.check(statement, symbols=symbols).verdict == verdict


@pytest.mark.parametrize(
    ("statement", "symbols"),
    [
        (
            "Sum(Y[i]^2, (i, 1, n))/n -> 2 in probability as n -> oo",
            SIZE | {"X[n]": NORMAL, "Y[n]": "Normal(Sum(X[i], (i, 1, n))/n, sd=1)"},
        ),
        ("Independent(X, log(Z))", NORMALS),
        ("Independent(W, 1/Indicator(Z > 0))", NORMALS),
        ("E(binomial(1/2, K)*2^K*K) == sqrt(2)/4", WAIT),
        ("E(Product(-1, (j, 1, K))*2^K/K) == -log(2)", WAIT),
        ("E((2*Sum((-1)^j, (j, 0, K)) - 1)*2^K/K) == -log(2)", WAIT),
        ("Entropy(X) == 0", {"m": "integer [0, 0]", "X[m]": "Normal(0, sd=-1)"}),
    ],
)
def test_false_claim_is_not_accepted(statement, symbols):
    assert verify.check(statement, symbols=symbols, timeout=3).verdict in ("refuted", "undecided")
