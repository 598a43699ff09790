"""A table is a witness only if each mean that the claim writes has a value on it, wherever that mean stands."""

import pytest

import verify
from verify.checking.table_trials import TableTrials
from verify.language.notation import Notation

COUNT = Notation({"N": "random integer [0, oo)"}, {"M": "E(1/(N - 1)^2)", "q": "P(N != 1)"})
FAMILY = {"n": "integer [2, oo)", "X[n]": "random"}


def fails_where_n_is_one(statement):
    claim = COUNT.claim("test", statement, expect="refuted", witness={"P(N == 1)": "1"})
    return TableTrials(claim, 0).fails_at(claim.witness)


@pytest.mark.parametrize(
    "statement",
    [
        "1/q + Integral(x, (x, 0, {})) > 0",
        "1/q + Limit(x^2, x, {}) > 0",
        "1/q + Supremum(x, (x, 0, {})) > 0",
        "1/q + ArgMax(-(x - 1)^2, (x, 0, 2 + {})) > 0",
        "Sum({}, (i, 1, ceiling(1/q))) > 0",
        "Sum({}, (i, 1, q)) + q > 0",
        "E(Piecewise(({}, N > 5), (q, True))) > 0",
        "Sum(E({}*N | N + i > 2), (i, 1, 1)) >= 0",
        "Piecewise((Integral(x, (x, 0, {})), q > 0), (q, True)) > 0",
    ],
)
def test_law_without_a_written_mean_is_left_out(statement):
    assert fails_where_n_is_one(statement.format("M")) is False
    assert fails_where_n_is_one(statement.format("E(N)")) is True


def test_null_condition_in_an_end_leaves_the_law_out():
    assert fails_where_n_is_one("1/q + Integral(x, (x, 0, P(N > 0 | N != 1))) > 0") is False


def test_mean_in_an_unused_series_may_have_no_value():
    assert not fails_where_n_is_one("Piecewise((Sum(E(1/(N - i)^2), (i, 1, oo)), q > 0), (q, True)) > 0")


@pytest.mark.parametrize(
    ("statement", "assume"),
    [
        (
            "Var(Sum(X[i], (i, 1, n))) == Sum(Var(X[i]) + Sum(Cov(X[i], X[j]), (j, i + 1, n)), (i, 1, n))",
            (),
        ),
        ("E(X[1]) == 0", "All(All(Cov(X[i], X[j]) == 0, (j, i + 1, n)), (i, 1, n))"),
        ("E(X[1]) == 0", "All(All(Cov(X[i], X[j]) == 0, (j, i + 2, n)), (i, 1, n))"),
        ("E(X[2]) == 0", "All(Mod(i, 2) == 0 or E(X[i]) == 0, (i, 1, n))"),
    ],
)
def test_means_that_are_never_taken_hide_no_witness(statement, assume):
    assert verify.check(statement, symbols=FAMILY, assume=assume).verdict == "refuted"
