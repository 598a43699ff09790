"""A derivation gives no value to a density with an arbitrary constant, and leaves out no family without members."""

import pytest

import verify

IMPROPER = {
    "n": "integer [1, oo)",
    "t": "(0, oo)",
    "v": "vector(2)",
    "w": "vector(2)",
    "b": "Flat(2)",
    "y": "MultivariateNormal(b, cov=eye(2))",
    "z": "MultivariateNormal(0, cov=eye(2))",
    "scaled": "MultivariateNormal(0, cov=pdf(y, ones(2))*eye(2))",
}
FAMILY = {"m": "integer [0, oo)", "u[m]": "real", "c": "real"}
DENSITY = "pdf(MultivariateNormal(0, cov=eye(m)), u)"


@pytest.mark.parametrize(
    "statement",
    [
        "PositiveDefinite(pdf(y, v)*eye(2))",
        "All(pdf(y, v*i) > 0, (i, 1, n))",
        "pdf(y, v*t) > 0 as t -> oo",
        "pdf(y, v)*z ~ MultivariateNormal(0, cov=pdf(y, v)^2*eye(2))",
        "Piecewise((1, pdf(y, v) > 0), (0, True)) == 1",
        "P(pdf(y, v)*z[1] > 0) == 1/2",
        "Independent(pdf(y, v)*z[1], z[2])",
        "E(z[2] | z[1] == pdf(y, v)) == 0",
        "E(scaled) == 0",
        "sign(pdf(y, v)) == 1",
        "Limit(pdf(y, v)/t, t, oo) == 0",
        "pdf(y, v) - pdf(y, w) == 0",
        "2*log(pdf(y, v)) - log(pdf(y, w)) < oo",
        "pdf(y, v*pdf(y, w))/pdf(y, w) == 1",
        "All(pdf(y, v*i)/pdf(z, w) > 0, (i, 1, n))",
    ],
)
def test_a_constant_that_does_not_cancel_is_not_hidden(statement):
    assert verify.check(statement, symbols=IMPROPER, timeout=1).verdict != "proved"


@pytest.mark.parametrize(
    "statement",
    [
        "pdf(y, v)/pdf(y, w) == 1",
        "log(pdf(y, v)) - log(pdf(y, w)) == 0",
        "2*log(pdf(y, v)) - log(pdf(y, w)^2) == 0",
        "pdf(y, v)/(pdf(y, v) + pdf(y, w)) == 1/2",
        "Derivative(log(pdf(y, v*t)), t) == 0",
        "All(pdf(y, v*i)/pdf(y, w) == 1, (i, 1, n))",
    ],
)
def test_a_constant_that_cancels_is_no_obstacle(statement):
    assert verify.check(statement, symbols=IMPROPER).verdict == "proved"


def test_a_family_that_stands_as_a_column_may_still_be_empty():
    statement = f"Piecewise(({DENSITY}, m > 0), (Abs(exp(c) + c - 7/3), True)) > 0"
    assert verify.check(statement, symbols=FAMILY, timeout=1).verdict != "proved"


@pytest.mark.parametrize("count", ["integer [0, oo)", "integer [1, oo)"])
def test_a_family_whose_count_is_a_size_is_a_vector(count):
    assert verify.check(f"{DENSITY} > 0", symbols=FAMILY | {"m": count}).verdict == "proved"
