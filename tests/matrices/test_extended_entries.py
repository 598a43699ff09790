"""Entries that are infinite, and parts that cancel though they have no value."""

import pytest

import verify
from verify.checking.judge import judge
from verify.language.notation import Notation
from verify.results import Settings

NOTATION = Notation(
    {
        "c": "real",
        "q": "[0, 1]",
        "r": "(0, oo)",
        "u": "vector(2)",
        "v": "nonzero vector(2)",
        "S": "positive definite matrix(2, 2)",
        "g": "MultivariateNormal(0, cov=eye(2))",
    },
    {
        "endless": "Integral(1 + u.T*u, (t, 0, oo))",
        "branch": "Piecewise((oo, r > 0), (1, True))",
        "far": "Limit(Matrix([t, 1/t]), t, oo)",
    },
)


def verdict(statement, *assume):
    return judge(NOTATION.claim("c", statement, assume=assume), Settings(mend=False, repair=False)).verdict


@pytest.mark.parametrize(
    "statement",
    [
        "far[2] == 0",
        "far == far",
        "kron(far, Matrix([[1, 2], [-3, 4]]))[2, 1] == -oo",
        "Sum(v/j, (j, 1, oo)) != 0",
        "trace(Limit(t*S, t, oo)) == oo",
        "Sum(1/j, (j, 1, oo))*v.T*v == oo",
        "u/endless + u == u",
        "inv(eye(2) + eye(2)/endless) == eye(2)",
        "(endless*ones(2)).T*(endless*ones(2) - ones(2)) == oo",
        "Derivative(u.T*u + u[1]/endless, u) == 2*u",
        "1/branch + u.T*u == u.T*u",
        "exp(-branch)*u == 0",
        "Derivative(Matrix([sin(c), c])[2], c) == 1",
    ],
)
def test_an_infinite_entry_is_a_value(statement):
    assert verdict(statement) == "proved"


@pytest.mark.parametrize(
    "statement",
    [
        "far - far == 0",
        "Sum((-1)^j*far, (j, 1, 2)) == 0",
        "Limit(Matrix([sin(t), 1/t]), t, oo)[2] == 0",
        "Derivative(Matrix([sqrt(q), q])[2], q) == 1",
        "0*u[q + 1] == 0",
        "kron(Matrix([endless, 1]), Matrix([0, 1]))[1] == 0",
        "inv(Matrix([[endless, endless], [0, 1]]))[1, 2] == -1",
        "(Matrix([[endless, 1], [0, -endless]])^2)[1, 2] == 0",
        "PositiveSemidefinite(endless*ones(2, 2))",
    ],
)
def test_what_cancels_must_be_finite_and_defined(statement):
    assert verdict(statement) == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        ("0*(-Integral(ones(2)*exp(b.T*b), (b, vector(2)))) == 0",),
        ("det(Matrix([[endless, endless], [1, 1]])) == 0",),
        ("Derivative(c + endless, c)*v == v",),
        ("Integral(endless*b[1]*exp(-b.T*b), (b, vector(2))) == 0",),
        ("E(Sum(1/j, (j, 1, oo))*g[1]) == 0",),
        ("Var(Sum(1/j, (j, 1, oo)) + g[1]) == 1",),
        ("Derivative(u[1] + 0*sqrt(-u.T*u), u)[1] == 1", "u == 0"),
        ("Derivative(u[1] + 0*asin(u[1]), u)[1] == 1", "u[1] == 1"),
    ],
)
def test_a_side_with_no_value_is_not_confirmed(claim):
    assert verdict(*claim) in ("refuted", "undecided")


def test_a_denied_definiteness_is_a_statement_and_no_file():
    assert verify.check("not PositiveDefinite(u*u.T)", symbols={"u": "vector(2)"}).verdict == "proved"
