"""Nothing is proved until a point is found that meets the assumptions, and at which each observation is possible."""

import pytest

import verify

SYMBOLS = {
    "n": "integer [1, oo)",
    "c": "real",
    "v": "vector(2)",
    "A": "matrix(2, 2)",
    "M": "matrix(n, n)",
    "s": "Gamma(2, rate=1)",
    "R": "Beta(2, 2)",
    "W": "Wishart(5, scale=eye(2))",
    "z": "MultivariateNormal(0, cov=eye(2))",
    "Y": "MultivariateNormal(s*v, cov=eye(2))",
    "X": "MultivariateNormal(0, cov=W)",
    "T": "MultivariateT(-1, v, shape=eye(2))",
}
BEYOND_THE_INSTANCES = "E(Abs(z[1])) == sqrt(2/pi)"


@pytest.mark.parametrize(
    ("statement", "null", "possible"),
    [
        ("E(Y | s == {0}) == {0}*v", "0", "1"),
        ("E(z | R == {0}) == 0", "1", "1/2"),
        ("E(X | W == {0}) == 0", "0", "eye(2)"),
        ("(z | s == {0}) ~ MultivariateNormal(0, cov=eye(2))", "0", "2"),
        (BEYOND_THE_INSTANCES + " and E(z | s == {0}) == 0", "-1", "1"),
        (BEYOND_THE_INSTANCES + " and E(z | s == {0}) == 0", "-c^2", "c"),
    ],
)
def test_a_proof_needs_a_possible_observation(statement, null, possible):
    assert verify.check(statement.format(null), symbols=SYMBOLS, timeout=2).verdict == "undecided"
    assert verify.check(statement.format(possible), symbols=SYMBOLS).verdict == "proved"


@pytest.mark.parametrize("question", ["E(Y | s == {})", "(Y | s == {})"])
def test_so_does_an_answer(question):
    assert verify.derive(question.format(0), symbols=SYMBOLS, timeout=2).verdict == "undecided"
    assert verify.derive(question.format(1), symbols=SYMBOLS).verdict == "proved"


@pytest.mark.parametrize(
    ("question", "never", "sometimes"),
    [
        ("inv(A - A)", "A*A.T == -eye(2)", "A*A.T == eye(2)"),
        ("inv(M - M)", "M*M.T == -eye(n)", "M*M.T == eye(n)"),
        ("1/(c - c)", "besselj(0, c) < -1/2", "besselj(0, c) > 1/2"),
        ("2*T", "v*v.T == eye(2)", "v.T*v == 1"),
    ],
)
def test_an_answer_with_no_value_needs_an_admissible_point(question, never, sometimes):
    empty = verify.derive(question, symbols=SYMBOLS, assume=[never], timeout=2)
    assert empty.verdict in ("undecided", "vacuous") and not any(case.value for case in empty.cases)
    answered = verify.derive(question, symbols=SYMBOLS, assume=[sometimes])
    assert answered.verdict == "proved" and {case.value for case in answered.cases} == {"undefined"}
