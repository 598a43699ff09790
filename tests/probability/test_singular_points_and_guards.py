"""Guarded members, infinite levels, singular points of a density, and sums of no terms."""

import pytest

import verify

WAITS = {"n": "integer [1, oo)", "X[n]": "Exponential(rate=1)"}
NORMALS = {"X": "Normal(0, var=1)", "Y": "Normal(0, var=1)"}
RATIO = {"X": "Exponential(rate=1)", "U": "Uniform(0, 1)"}
UPPER = "X[i]*Indicator(X[i] > 1/2)"


@pytest.mark.parametrize(
    ("statement", "symbols", "verdict"),
    [
        ("E(Sum(Piecewise((X[i], i <= n), (0, True)), (i, 1, 2*n))) == n", WAITS, "proved"),
        ("E(Sum(Piecewise((X[i], i >= 1), (1, True)), (i, 0, n))) == n + 1", WAITS, "proved"),
        ("P(X/(X + 1) < E(1/U)) == 1", RATIO, "proved"),
        ("P(X/(X + 1) < Limit(1/t^2, t, 0)) == 1", RATIO, "proved"),
        ("P(X/(X + 1) < Integral(t, (t, 0, 1))) == 1 - exp(-1)", RATIO, "proved"),
        ("P(2*X + Y < oo) == 1", {"X": "BetaPrime(3, 4)", "Y": "BetaPrime(3, 4)"}, "proved"),
        ("cdf(exp(X), oo) == 1", {"X": "StudentT(3)"}, "proved"),
        ("P(X < 1) == 1/2", {"X": "Truncated(BetaPrime(1, 1), 0, Limit(1/t^2, t, 0))"}, "proved"),
        ("pdf(X^2 + Y^2 + a, a) == 1/2", NORMALS | {"a": "real"}, "proved"),
        ("E(X | X + Y == s) == s/2", {"s": "real", "X": "Exponential(rate=1)", "Y": "Exponential(rate=1)"}, "proved"),
        (f"Var(Sum({UPPER}, (i, 1, n))/n) >= 0", {"n": "integer [0, oo)", "X[n]": "Uniform(0, 1)"}, "refuted"),
    ],
)
def test_verdict(statement, symbols, verdict):
    assert verify.check(statement, symbols=symbols).verdict == verdict


@pytest.mark.parametrize(
    ("statement", "symbols"),
    [
        ("P(Any(i <= n and X[i] > 1, (i, 1, n + 1))) == 1 - (1 - exp(-1))^n", WAITS),
        ("pdf(X^2 + cosh(Y), 1) > 0", NORMALS),
        ("pdf(X^2 + Y^2 + Y^4 + pi, pi) > 0", NORMALS),
        ("pdf(X*Y + 1, 1) > 0", {"Y": "Logistic(0, 1)", "X": "Density(3*x^2/2, (x, -1, 1))"}),
        ("pdf(X, a) > 0", {"a": "real", "T": "Beta(1, 3/2)", "X": "Uniform(a + T, a + 2*T + T^5)"}),
        ("P(X > 0 | X^2 + Y^2 + a == a) == 7 or a > 0", NORMALS | {"a": "(0, 1)"}),
    ],
)
def test_true_claim_is_neither_refuted_nor_vacuous(statement, symbols):
    assert verify.check(statement, symbols=symbols, timeout=2).verdict not in ("refuted", "vacuous")


def test_factor_of_an_empty_sum_needs_a_value():
    symbols = {"n": "integer [1, oo)", "m": "integer [0, oo)", "X[n]": "Uniform(0, 1)"}
    statement = f"Var(Sum({UPPER}, (i, 1, Min(1, Abs(m - 77))))/(m - 77)) >= 0"
    assert verify.check(statement, symbols=symbols, timeout=2).verdict != "proved"


DIP = {"U": "Uniform(-1, 1)", "V": "Uniform(-1, 3)"}
SHRINKING = {
    "T": "Uniform(0, 2)",
    "X": "Uniform(Piecewise((T, T < 1), (-1, True)), Piecewise((2*T, T < 1), (1, True)))",
}
INNER_POLE = {"Q": "ChiSquared(1)", "V": "Density(Piecewise((1/2, v < 0), (1/(4*sqrt(v)), True)), (v, -1, 1))"}
SHIFTED = {"Q": "ChiSquared(1)", "K": "Bernoulli(1/2)", "V": "Beta(1/2, 1)"}
SWITCHED = {"K": "Bernoulli(1/2)", "T": "Uniform(0, 1)", "X": "Uniform(K*T - 1 + K, 2*K*T + 1 - K)"}
BOTH_KINDS = "x^2*exp(-Abs(x)/T)/(8*T^3) + exp(-Abs(x))/4"
TWO_KINDS = "Piecewise((x^2*exp(-Abs(x)/T)/(4*T^3), T < 1), (exp(-Abs(x))/2, True))"


@pytest.mark.parametrize(
    ("statement", "symbols"),
    [
        ("pdf(X^2 + Y^2 - Y^3, 0) < 1/2", NORMALS),
        ("pdf(U^2 + Min(V^2, 2 - V), 0) == 1/4", DIP),
        ("P(V < 1 | U^2 + Min(V^2, 2 - V) == 0) == 0", DIP),
        ("pdf(X, 0) == 1/4", SHRINKING),
        ("P(T < 1 | X == 0) == 0", SHRINKING),
        ("P(V < 0 | Q + V == 0) == 1", INNER_POLE),
        ("P(K == 0 | Q + V - K == 0) == 0", SHIFTED),
        ("pdf(X, 0) == 1/4", {"T": "Uniform(0, 2)", "X": f"Density({TWO_KINDS}, (x, -oo, oo))"}),
        ("pdf(X, 1) != 3/4", {"T": "Uniform(0, 1)", "X": "Uniform(0, 1 + Indicator(T > 1/2))"}),
        ("pdf(X, 0) <= 1/2", {"T": "Uniform(0, 2)", "X": "Normal(T*(1 - T), sd=T^2)"}),
        ("P(T < 1/2 | X == 0) == 1/2", {"T": "Uniform(0, 1)", "X": f"Density({BOTH_KINDS}, (x, -oo, oo))"}),
        ("P(K == 1 | X == 0) == 0", SWITCHED),
        ("Integral(pdf(U^2 + Min(V^2, 2 - V), s - Abs(s)), (s, 0, 1)) == 1/4", DIP),
        ("Integral(pdf(U^2 + Min(V^2, 2 - V), 0*s), (s, 0, 1)) == 1/4", DIP),
        ("P(X > 0 | X^2 + Y^2 + Y^4 + 1 == 1, W == 0) == 7", NORMALS | {"W": "Normal(0, var=1)"}),
    ],
)
def test_mass_at_a_singular_point_is_not_missed(statement, symbols):
    assert verify.check(statement, symbols=symbols, timeout=2).verdict in ("refuted", "undecided")


def test_a_likelihood_that_loses_mass_at_one_value_refutes_nothing():
    """The likelihood is twice as large at every other value of U as at 1/2, so the posterior is uniform."""
    symbols = {
        "U": "Uniform(0, 1)",
        "r": "Gamma(1 + (2*U - 1)^2, rate=1)",
        "y": "Normal(0, sd=r/(r + (2*U - 1)^2))",
    }
    assert verify.check("pdf((U | y == 0), 1/2) == 1", symbols=symbols, timeout=10).verdict != "refuted"
