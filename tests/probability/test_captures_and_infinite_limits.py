"""A parameter with the name of a member's index, limits that are infinite, and ranges at their edges."""

import pytest

import verify
from verify.language import tree as t
from verify.language.notation import Notation
from verify.probability.lowering import inside
from verify.probability.ranges import Ranges

SIZE = {"n": "integer [1, oo)"}
WAITS = SIZE | {"X[n]": "Exponential(rate=1)"}
UNIT = SIZE | {"X[n]": "Uniform(0, 1)"}
SCALED = SIZE | {"Y": "Exponential(rate=1)"}
COUNT = "Sum(Indicator(X[j] > i), (j, 1, n))"
TOTAL = "Sum(X[i], (i, 1, n))"


@pytest.mark.parametrize(
    ("statement", "symbols", "assume", "verdict"),
    [
        (f"E({COUNT}) == n*exp(-2)", WAITS | {"i": "real"}, "i == 2", "proved"),
        (f"E({COUNT}) == 0", UNIT | {"i": "real"}, "i == 1 - 1/10^9", "refuted"),
        ("P(All(X[j] < i, (j, 1, n))) == i^n", UNIT | {"i": "[0, 1]"}, (), "proved"),
        ("P(X < 1) == 0", {"X": "Truncated(Normal(0, sd=1), oo, oo)"}, (), "refuted"),
        ("P(X > 1) == 0", {"X": "Truncated(Normal(0, sd=1), -oo, -oo)"}, (), "refuted"),
    ],
)
def test_verdict(statement, symbols, assume, verdict):
    assert verify.check(statement, symbols=symbols, assume=assume).verdict == verdict


@pytest.mark.parametrize(
    ("statement", "symbols"),
    [
        (f"{TOTAL}/n -> E(X[1]) in probability", SIZE | {"X[n]": "Pareto(shape=1/2, scale=1)"}),
        (f"{TOTAL}/n^a -> Piecewise((oo, a < 1), (1, True)) in probability", WAITS | {"a": "(0, 1]"}),
        ("Y -> 2*oo in probability", SIZE | {"Y": "Truncated(Exponential(rate=1), n, oo)"}),
        ("n*Y -> Y*oo in probability", SCALED),
        ("n*Y ~ Y*oo", SCALED),
    ],
)
def test_a_true_infinite_limit_is_not_refuted(statement, symbols):
    assert verify.check(f"{statement} as n -> oo", symbols=symbols).verdict in ("proved", "undecided")


@pytest.mark.parametrize(
    ("statement", "symbols"),
    [
        (f"{TOTAL} -> E(X[1]) in probability", WAITS),
        (f"{TOTAL} -> E(X[1]) in probability", SIZE | {"X[n]": "iid random (0, oo)"}),
        (f"{TOTAL} -> Piecewise((oo, a < 1), (1, True)) in probability", WAITS | {"a": "(0, 2)"}),
        (f"{TOTAL}/n -> 2*oo in probability", WAITS),
        (f"{TOTAL}/n -> E(X[1]) in probability", SIZE | {"X[n]": "Cauchy(0, 1)"}),
        ("n*Y ~ Y/E(Y)", SCALED),
    ],
)
def test_a_false_limit_that_might_have_been_infinite_is_refuted(statement, symbols):
    assert verify.check(f"{statement} as n -> oo", symbols=symbols).verdict == "refuted"


def test_the_index_of_any_reaches_its_ends():
    some = Notation({}).claim("test", "Any(k > 0, (k, 0, 1))").core
    assert isinstance(some, t.Exists)
    assert not inside(some, Ranges({})).holds(some.body)
