"""A 1 × 1 matrix keeps its bounds in a step, and the search follows a formula's far constants."""

import pytest

import verify

SYMBOLS = {"n": "integer [1, oo)", "x": "vector(n)", "A": "invertible matrix(n, n)"}


@pytest.mark.parametrize("domain", ["vector(1)", "matrix(1, 1)"])
def test_a_step_keeps_a_bound_on_a_one_by_one_matrix(domain):
    result = verify.derive("Derivative(Abs(H), H)", symbols={"H": domain})
    assert result.verdict == "proved"
    assert {case.value for case in result.cases} == {"1", "-1", "undefined"}


@pytest.mark.parametrize(
    "statement",
    [
        "x.T*x < 10^12",
        "trace(A.T*A) > 10^-12",
        "norm(inv(A)) < 10^9",
        "Derivative(Abs(x[1] - 10^9), x)[1] == -1",
    ],
)
def test_a_failure_past_a_far_constant_is_found(statement):
    assert verify.check(statement, symbols=SYMBOLS).verdict == "refuted"


def test_a_far_scale_leaves_no_domain():
    symbols = {"n": "integer [1, 100]", "U": "orthogonal matrix(n, n)"}
    assert verify.check("Abs(U[1, 1]) < 10^9", symbols=symbols).verdict in ("proved", "supported")
