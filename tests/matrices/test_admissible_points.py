"""A point is admissible only if its sizes are whole, and only if matrices, not numbers, meet the assumptions."""

import pytest

from verify.checking.judge import judge
from verify.checking.matrix_trials import MatrixTrials, with_sizes_from_one
from verify.language.errors import InputError
from verify.language.notation import Notation
from verify.language.shapes import written_sizes
from verify.language.sizes import is_always_whole
from verify.results import Settings

NOTATION = Notation(
    {
        "n": "integer [1, oo)",
        "p": "integer [1, oo)",
        "m": "integer [1, 2]",
        "q": "(0, 1)",
        "a[n]": "real",
        "A": "matrix(2, 2)",
        "M": "matrix(n, n)",
        "Q": "positive definite matrix(1, 1)",
        "g": "Normal(0, sd=1)",
        "X[m]": "Uniform(0, 1)",
        "N": "random integer [0, 3]",
    }
)
NOT_REDUCED = "E(sqrt(Sum(X[i]^3, (i, 1, m))))"


def claim(statement, *assume):
    return NOTATION.claim("c", statement, assume=list(assume))


def judged(statement, *assume):
    result = judge(claim(statement, *assume), Settings(repair=False))
    assert not result.faults
    return result


@pytest.mark.parametrize(
    ("size", "whole"),
    [
        ("n - p", True),
        ("n*(n + 1)/2", True),
        ("n*(n + 1)*(n + 2)/6", True),
        ("floor(n/2) + Min(n, p)", True),
        ("n/2", False),
        ("n*(p + 1)/2", False),
        ("n*(n - 1)*(n - 2)/12", False),
        ("n + 1/2", False),
        ("Min(n, p/2)", False),
        ("6/n", False),
        ("2^(n - p)", False),
    ],
)
def test_a_size_is_whole_by_its_form(size, whole):
    own = claim(f"trace(eye({size})) > 0")
    assert [is_always_whole(one) for one in written_sizes(own.core, own.space)] == [whole]


@pytest.mark.parametrize(
    "statement",
    [
        "n != 3 and det(2*eye(n/2)) == 2^(n/2)",
        "n != 2 and trace(eye(sqrt(n))) >= 1",
        "Sum(a[i]*trace(eye(n/2)), (i, 2, 1)) + (-1)^n == 1",
        "Piecewise((trace(eye(n/2)), q > q), (0, True)) + (-1)^n == 1",
    ],
)
def test_a_size_that_is_not_whole_is_no_witness(statement):
    (trials := MatrixTrials(with_sizes_from_one(claim(statement)), 0)).run(24)
    assert trials.decided and not trials.witness


def test_a_derivation_knows_that_a_size_is_whole():
    assert judged("E(g^2*trace(eye(n/2))) == floor(n/2)").verdict == "proved"


@pytest.mark.parametrize(
    ("statement", "n"),
    [("trace(eye(n/2)) == 1", "4"), ("trace(eye(floor(n/2))) == n/2", "3"), ("trace(eye(ceiling(n/2))) == n/2", "1")],
)
def test_a_witness_has_whole_sizes(statement, n):
    assert judged(statement).witness == {"n": n}


def test_a_random_size_is_refused():
    with pytest.raises(InputError, match="a size names 'N', which is random"):
        claim("E(trace(eye(N))) >= 1")


def test_a_number_is_no_example_of_a_matrix():
    statement = f"Q + Q == 2*Q and Sum({NOT_REDUCED}, (j, 1, 0)) == 0"
    assert judged(statement, "Q*Q == -Q").verdict == "vacuous"
    assert judged(statement, "Q*Q == Q").verdict == "proved"


@pytest.mark.parametrize(
    ("statement", "assumption", "verdict"),
    [
        (f"PositiveDefinite({NOT_REDUCED}*A.T*A)", "q > 0", "refuted"),
        (f"{NOT_REDUCED} <= 1/4", "PositiveDefinite(A)", "refuted"),
        ("E(g^2) == 1", "PositiveDefinite(M)", "proved"),
        ("E(q*g^2) == q", "PositiveDefinite(q*eye(2) - A)", "proved"),
        ("trace(M) <= 30*n", "PositiveDefinite((n - 1)*eye(n))", "refuted"),
    ],
)
def test_definiteness_never_reaches_the_numerics_for_numbers(statement, assumption, verdict):
    assert judged(statement, assumption).verdict == verdict


def test_a_mean_is_still_simulated_beside_an_assumption_on_matrices():
    assert "simulation" in judged("E(g^2) == 1", "PositiveDefinite(M)").evidence.test
