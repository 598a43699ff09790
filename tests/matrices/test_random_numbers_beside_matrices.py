"""A point that says nothing of a claim about random numbers says nothing where matrices stand beside them."""

from dataclasses import replace

import pytest

import verify
from verify.checking.matrix_trials import MatrixTrials
from verify.language.domains import parse_point
from verify.language.notation import Notation

SYMBOLS = {"A": "matrix(2, 2)", "Q": "positive definite matrix(2, 2)", "n": "integer [1, oo)", "k": "integer [0, 3]"}
SYMBOLS |= {"q": "[0, 1]", "p": "(0, oo)", "g": "Normal(0, sd=1)", "X": "Normal(trace(A), sd=Abs(g))"}
SYMBOLS |= {"U": "Uniform(0, 1)", "Y": "Bernoulli(q*U)", "V[n]": "Uniform(0, 1)", "W[n]": "Uniform(0, Abs(g))"}
SYMBOLS |= {"Z[k]": "Normal(0, sd=1)", "z": "MultivariateNormal(0, cov=eye(2))"}
POSTERIOR = "E(tanh(U^3) | Y == 1)"  # no rule works it out, and its condition is null at q = 0
SIMPLEX = "P(Sum(V[i], (i, 1, n)) < 1)"


def checked(statement):
    result = verify.check(statement, symbols=SYMBOLS, timeout=1.5)
    assert not result.faults
    return result


@pytest.mark.parametrize(
    "statement",
    [
        "(X | g) ~ Normal(trace(A), var=g^2)",
        "(Max(W[i], (i, 1, n))/Abs(g) | g) ~ Beta(trace(eye(n)), 1)",
        f"PositiveDefinite(q*eye(2)) and {POSTERIOR} <= 1",
        f"PositiveDefinite({POSTERIOR}*inv(q*Q))",
        f"{POSTERIOR} <= 1 and (q*p > 1 as p -> oo)",
        f"n > 1 and {SIMPLEX} < trace(eye(n - 1))",
        "Independent(Z, z)",
    ],
)
def test_a_true_claim_is_not_refuted(statement):
    assert checked(statement).verdict != "refuted"


@pytest.mark.parametrize(
    "statement",
    [
        "(X | g) ~ Normal(det(A), var=g^2)",
        f"PositiveDefinite((2*q - 1)*eye(2)) and {POSTERIOR} <= 1",
        f"n > 2 and {SIMPLEX} < trace(eye(n - 1))",
    ],
)
def test_a_false_one_is_refuted_at_a_point_that_counts(statement):
    result = checked(statement)
    assert result.verdict == "refuted" and result.witness.get("q") != "0" and result.witness.get("n") != "1"


def test_a_failure_at_one_level_is_no_witness():
    claim = Notation({"c": "real", "A": "matrix(1, 1)"}).claim("c", "c^2 + trace(A)^2 > 0")
    origin = parse_point({"c": "0", "A": "Matrix([[0]])"})
    assert MatrixTrials(claim, 0).fails_at(origin)
    assert MatrixTrials(replace(claim, almost_all=frozenset("c")), 0).fails_at(origin) is None
