"""A verdict on random vectors rests on no condition, continuity or convergence that has not been shown."""

import re

import pytest

import verify

SYMBOLS = {
    "c": "real",
    "b": "(0, oo)",
    "n": "integer [1, oo)",
    "k": "integer [0, 3]",
    "v": "vector(2)",
    "z": "MultivariateNormal(0, cov=eye(2))",
    "w": "MultivariateNormal(0, cov=eye(n))",
    "s": "Gamma(2, rate=1)",
    "K": "Bernoulli(1/2)",
    "y": "Poisson(exp(z[1]))",
    "U": "Uniform(0, 1)",
    "V": "MultivariateNormal(U*ones(1), cov=U^4*eye(1))",
}


def verdict_on(statement):
    names = set(re.findall(r"\w+", statement))
    names |= {name for own in names for name in re.findall(r"\w+", SYMBOLS.get(own, ""))}
    result = verify.check(statement, symbols={name: SYMBOLS[name] for name in SYMBOLS if name in names}, timeout=3)
    assert not result.faults
    return result.verdict


@pytest.mark.parametrize(
    "statement",
    [
        "v != 0 and (1/(v.T*v))*E(v.T*z | v.T*z > 0) > 0",
        "0 < c^2 <= c^2 + (1/c^2)*E(z[1]^2 | s < c^2)",
        "c != 0 and (1/c)*E(z[1] | s == c^2) == 0",
        "Derivative(E(z[1] + s | s == c), c)*sign(c) == 1",
        "E(Sum(z[1], (i, 1, 0)) | c*z[1] > 0) + sign(c)^2 == 1",
        "E(Sum(z[2], (i, 1, k)) | v.T*z > 0)*0 + sign(norm(v)) == 1",
    ],
)
def test_a_point_at_which_a_condition_has_no_chance_is_no_witness(statement):
    assert verdict_on(statement) != "refuted"


@pytest.mark.parametrize(
    "statement",
    [
        "c > 1 and E(z[1] | s == c) == 0",
        "Derivative(E(z[1] + s | s == c), c) == 2",
        "E(z[1] | z[1] > c) == 1",
        "Piecewise((E(z[1]^2 | s == c), c > 0), (2, True)) == 1",
        "(z | y == 1) ~ MultivariateNormal(0, cov=eye(2))",
        "(K | z, y == 1) ~ Bernoulli(1/3)",
    ],
)
def test_a_point_at_which_each_condition_has_a_chance_still_is(statement):
    assert verdict_on(statement) == "refuted"


@pytest.mark.parametrize("subject", ["((1 - K)*V | K == 0)", "(Max(s - 1, 0)*V | s == 2)"])
def test_a_density_is_followed_along_a_line_that_moves(subject):
    """The formula gives 1 - Phi(1) at 0, and the limit from above is larger by 1."""
    assert verdict_on(f"pdf({subject}, 0) > 1/2") != "refuted"


def test_a_density_of_an_expression_is_still_read_where_it_is_continuous():
    assert verdict_on("pdf(((1 - K)*z[1] | K == 0), 0) > 1/2") == "refuted"


@pytest.mark.parametrize(
    "statement",
    [
        "E(exp(z[1]^2/2)*airyai(z[1])) == 1/sqrt(2*pi)",
        "E(exp(z.T*z/2)*airyai(-z.T*z)) == 1/3",
        "E(exp(z.T*z/2)*Ci(z.T*z)) == 0",
        "E(Sum(z[1], (i, 1, 0)) | z[1] == 1/(n - 70)) == 0",
        "E(w[1]/norm(w)^(n + 1)) == 0",
    ],
)
def test_a_mean_with_no_value_is_not_derived(statement):
    assert verdict_on(statement) != "proved"


@pytest.mark.parametrize(
    "statement",
    [
        "E(erf(z[1])) == 0",
        "E(Max(z[1], 0)) == 1/sqrt(2*pi)",
        "E(b^z[1]) == exp(log(b)^2/2)",
        "E(Sum(w[i]^2, (i, 1, n))) == n",
        "E(Sum(z[1]^2, (i, 1, k))) == k",
    ],
)
def test_a_mean_that_exists_still_is(statement):
    assert verdict_on(statement) == "proved"
