"""An answer speaks only of declared symbols, and two moments do not make a law."""

import pytest

import verify

SYMBOLS = {
    "A": "matrix(2, 2)",
    "v": "vector(2)",
    "w": "vector(2)",
    "g": "Normal(0, sd=1)",
    "K": "Bernoulli(1/2)",
    "L": "Bernoulli(1/2)",
    "z": "MultivariateNormal(0, cov=eye(2))",
    "T": "MultivariateT(3, zeros(2, 1), shape=eye(2))",
}
STANDARD = "MultivariateNormal(0, cov=eye(2))"


@pytest.mark.parametrize("others", [{}, {"A_1_1": "real"}])
def test_an_answer_names_entries_by_their_indices(others):
    (case,) = verify.derive("Derivative(det(A), A)", symbols=SYMBOLS | others).cases
    assert case.value == "Matrix([[A[2, 2], -A[2, 1]], [-A[1, 2], A[1, 1]]])"


@pytest.mark.parametrize(
    "question",
    [
        "Derivative(det(A), A)*trace(eye(A_1_1))",
        "Derivative(det(A), A)*A_1[1]",
        "Supremum(-norm(v - c*w)^2, (c, -oo, oo))",
    ],
)
def test_each_case_can_be_claimed(question):
    symbols = SYMBOLS | {"A_1_1": "integer [1, 2]", "A_1": "vector(2)"}
    result = verify.derive(question, symbols=symbols)
    assert result.verdict == "proved"
    for case in result.cases:
        assert verify.check(f"{question} == {case.value}", symbols=symbols, assume=case.when).verdict == "proved"


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        (f"Matrix([g, (2*K - 1)*g]) ~ {STANDARD}", "refuted"),
        (f"sqrt(2*K)*z ~ {STANDARD}", "refuted"),
        (f"Matrix([z[1], (2*K - 1)*z[2]]) ~ {STANDARD}", "supported"),
        ("(2*K - 1)*T ~ T", "supported"),
        ("Independent(2*K - 1, 2*L - 1, (2*K - 1)*(2*L - 1)*ones(2))", "refuted"),
        ("Independent((2*K - 1)*z[1], z[2], K)", "supported"),
    ],
)
def test_laws_are_compared_beyond_pairs_of_entries(statement, verdict):
    assert verify.check(statement, symbols=SYMBOLS).verdict == verdict


def test_a_family_named_like_an_entry_keeps_its_members():
    symbols = SYMBOLS | {"A_1_1[2]": "real"}
    (case,) = verify.derive("Derivative(det(A), A)*A_1_1[2]", symbols=symbols).cases
    assert verify.check(f"({case.value})[2, 2] == A[1, 1]*A_1_1[2]", symbols=symbols).verdict == "proved"


def test_a_matrix_has_two_indices_at_every_size():
    result = verify.derive("Derivative(det(D)*trace(D), D)", symbols={"m": "integer [1, 2]", "D": "matrix(m, m)"})
    assert (result.cases[0].when, result.cases[0].value) == (["m == 1"], "2*D[1, 1]")


@pytest.mark.parametrize(
    ("statement", "law", "is_true"),
    [
        ("E(inv(N*eye(2))*N) == eye(2)", "Binomial(3, 1/2)", False),
        ("E(z[1]^2*N/N) == 1", "Binomial(L + 1, 1/2)", False),
        ("E(z*sqrt(N - 1)^0) == 0", "Bernoulli(1/2)", False),
        ("E(inv(N*eye(2))*N) == eye(2)", "Binomial(3, 1)", True),
        ("E(inv((N + 1)*eye(2))*(N + 1)) == eye(2)", "Binomial(3, 1/2)", True),
        ("E(z[1]^2*(N - K + 1)/(N - K + 1)) == 1", "Bernoulli(K)", True),
        ("E(z[1]^2*K/K | N == 1) == 1", "Bernoulli(K/2)", True),
    ],
)
def test_a_part_that_cancels_needs_a_value_at_each_possible_outcome(statement, law, is_true):
    verdict = verify.check(statement, symbols=SYMBOLS | {"N": law}).verdict
    assert verdict != "refuted" if is_true else verdict == "refuted"
