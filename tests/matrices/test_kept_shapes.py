"""A vector or a matrix keeps its shape in an empty sum, in a covariance, and under a binder."""

import pytest

from verify.checking.judge import judge
from verify.checking.matrix_trials import MatrixTrials, with_sizes_from_one
from verify.checking.table_trials import TableTrials
from verify.language.notation import Notation
from verify.results import Settings
from verify.symbolic.proof import proved_by_cases

NOTATION = Notation(
    {
        "m": "integer [2, 3]",
        "k": "integer [0, oo)",
        "t": "real",
        "u[k]": "real",
        "d": "vector(m)",
        "M": "matrix(m, m)",
        "U": "random",
        "v": "random vector(1)",
        "w": "random vector(m)",
        "x": "random vector(m)",
        "coin": "Bernoulli(1/2)",
        "W": "Normal(0, sd=1)",
        "g": "MultivariateNormal(d, cov=eye(m))",
    }
)


def claim(statement, *assume):
    return with_sizes_from_one(NOTATION.claim("c", statement, assume=list(assume)))


def tables(statement, *assume, count=5):
    (trials := TableTrials(claim(statement, *assume), 0)).sample(count)
    return trials


@pytest.mark.parametrize(
    "statement",
    [
        "Sum(u[r]*d, (r, 1, k))[2] == 0",
        "Sum(u[r]*d, (r, 1, k)) + d == d",
        "trace(Sum(u[r]*M, (r, 1, k))^0) == m",
        "Matrix([Sum(u[r]*d, (r, 1, k)), d])[m + 1] == d[1]",
        "Infimum(norm(b + Sum(u[r]*b, (r, 1, k)))^2, (b, vector(m))) == 0",
    ],
)
def test_an_empty_sum_is_written_out_as_a_zero_matrix(statement):
    (trials := MatrixTrials(claim(statement, "k == 0"), 0)).glance()
    assert trials.decided and not trials.witness


@pytest.mark.parametrize(
    ("total", "right", "wrong"),
    [
        ("Sum(d[r], (r, 1, k))", "0", "d[1]"),
        ("Product(d[r], (r, 1, k))", "1", "d[1]"),
        ("trace(Sum(d[r]*M, (r, 1, k))^0)", "m", "1"),
        ("E(Sum(g[r]^2, (r, 1, k)))", "0", "1"),
        ("trace(Sum(Var(g)*d[r], (r, 1, k))^0)", "m", "1"),
    ],
)
def test_an_empty_total_over_entries_is_tried(total, right, wrong):
    true, false = (MatrixTrials(claim(f"{total} == {value}", "k == 0"), 0) for value in (right, wrong))
    true.run(24)
    false.run(24)
    assert true.decided and not true.witness
    assert false.witness


@pytest.mark.parametrize("empty", ["Sum(u[r]*M, (r, 1, k))", "Sum(M, (r, 1, k))", "Integral(M, (h, t, t))"])
def test_no_derivation_takes_an_empty_total_of_matrices_for_a_number(empty):
    false, true = (claim(f"trace({total}^0) == 1", "k == 0") for total in (empty, empty.replace("M", "det(M)", 1)))
    assert not proved_by_cases(false.core, false.space)
    assert proved_by_cases(true.core, true.space)


@pytest.mark.parametrize(
    "statement",
    [
        "E(Sum(w, (r, 1, 0)))[2] == 0",
        "E(U)*Sum(d, (r, 1, 0)) + d == d",
        "Cov(U + coin, w)[1, 2] == Cov(U, w[2])",
        "Var(w + coin*d) == Var(w) + d*d.T/4",
    ],
)
def test_a_table_keeps_the_shape(statement):
    trials = tables(statement)
    assert trials.decided and not trials.witness


def test_a_branch_is_not_cut_down_to_its_first_entry():
    assert not tables("Integral(E(U)*Piecewise((d, h < 1), (0*d, True)), (h, 0, 2))[2] == d[2]*E(U)").witness


@pytest.mark.parametrize(
    "statement",
    [
        "Integral(Cov(W, W*b)[1, 2]^2*exp(-b.T*b), (b, vector(2))) == pi/2",
        "Infimum(trace(Var(W*b)), (b, vector(m))) == 0",
        "Var(v) == E(v^2) - E(v)^2",
    ],
)
def test_covariances_of_bound_and_of_short_vectors_are_derived(statement):
    result = judge(claim(statement), Settings())
    assert (result.verdict, result.faults) == ("proved", [])


@pytest.mark.parametrize(
    ("statement", "assume"), [("rank(Var(w)) <= 1", []), ("Cov(w, x) == 0", ["Independent(M*w, x)"])]
)
def test_the_rules_decline_false_claims_about_any_vector(statement, assume):
    false = claim(statement, *assume)
    assert not proved_by_cases(false.core, false.space)


def test_vectors_are_drawn_together_when_only_their_parts_are_independent():
    assert tables("Cov(w, x) == 0", "Independent(w[1], x[1])", count=200).witness


def test_a_named_vector_beside_any_law_is_declined():
    result = judge(claim("Var(w + g) == Var(w)"), Settings())
    assert (result.verdict, result.faults) == ("undecided", []) and "beside a symbol with any law" in result.reason
