"""What is known or bound in one mean, law or binder does not reach another that uses the same name."""

import re

import pytest

import verify

SYMBOLS = {
    "b": "(0, oo)",
    "c": "real",
    "v": "vector(2)",
    "Q": "positive definite matrix(2, 2)",
    "z": "MultivariateNormal(0, cov=eye(2))",
    "s": "Gamma(2, rate=1)",
    "K": "Bernoulli(1/2)",
    "U": "Uniform(0, 1)",
    "W": "Wishart(3, scale=eye(2))",
}


def verdict_on(statement, y=""):
    names = set(re.findall(r"\w+", f"{statement} {y}"))
    symbols = {name: domain for name, domain in (SYMBOLS | {"y": y}).items() if name in names}
    result = verify.check(statement, symbols=symbols, timeout=3)
    assert not result.faults
    return result.verdict


@pytest.mark.parametrize(
    "statement",
    [
        "E(Piecewise((1, z[1] == 0), (0, True)) + E(Piecewise((1, z[1] == 0), (0, True)) | z[1] == 0)) == 0",
        "E(sqrt(z[1]^2 - z[2]^2)*E(Abs(z[1]^2 - z[2]^2)) | z[2] == 0) == 0",
        "E(z[1]^2/z[1]*z[1] + E(z[1]/z[1] | z[1] == 0)) == 2",
        "z[1]^2/z[1] ~ (z[2] + z[1]/z[1] - 1 | z[1] == 0)",
        "KL(z[1]^2/z[1], (z[2] + sign(z[1]^2) - 1 | z[1] == 0)) == 0",
        "E(cdf((z[1] + 0*sqrt(z[1]^2 - z[2]^2) | z[2] == 0), sign(z[1]^2 - z[2]^2))) == Phi(1)",
        "E(Limit(E(Abs(z[1]*t)), t, z[1])) == 1",
    ],
)
def test_one_draw_says_nothing_of_another(statement):
    assert verdict_on(statement) != "proved"


def test_each_draw_has_its_own_sure_facts():
    assert verdict_on("E(z[1]/z[1] + E(z[1]/z[1] | z[2] == 0)) == 2") == "proved"


@pytest.mark.parametrize(
    ("statement", "y"),
    [
        ("Limit(E(z[1] + y | y == 1/2), b, 0) == 1/2", "Uniform(0, b)"),
        ("E(z[1] + y | y == 1/2) > 0 as c -> oo", "Uniform(c, c + 1)"),
        ("Sum(E(z[1] + y | K == i, y == 3/2), (i, 0, 1)) == 3", "Uniform(0, 1 + K)"),
        ("Integral(E(z[1] + y | U == t, y == 1/2), (t, 0, 1)) == 1/2", "Uniform(0, U)"),
        ("E(E(z[1] + y | s, y == 1/2)) == 1/2", "Uniform(0, s)"),
        ("E(E(z[1]*y | s == 1, y)) == 0", "Uniform(0, s)"),
        ("Derivative(E(z[1] + K | K == c), c) == 1", ""),
        ("Derivative(trace(E(W + z*z.T | W == Q)), Q) == eye(2)", ""),
    ],
)
def test_an_observation_that_becomes_impossible_gives_no_value(statement, y):
    assert verdict_on(statement, y) != "proved"


def test_a_limit_of_a_mean_given_a_moving_variable_is_refused():
    with pytest.raises(verify.InputError, match="its law moves"):
        verdict_on("E(Limit(E(z[1] + y | y), b, 0)) == b/2", "Uniform(0, b)")


@pytest.mark.parametrize(
    ("statement", "y"),
    [
        ("Limit(E(z[1] + y | y == 1/2), b, oo) == 1/2", "Uniform(0, b)"),
        ("Derivative(E(z[1] + s | s == b), b) == 1", ""),
        ("E(E(z[1] + s + y | s, y == 2)) == 4", "Gamma(2, rate=s)"),
    ],
)
def test_an_observation_that_stays_possible_gives_one(statement, y):
    assert verdict_on(statement, y) == "proved"


@pytest.mark.parametrize("statement", ["E(y*v) == c^2/c*v", "E(Abs(y - c)) == sqrt(2/pi)*sign(c)"])
def test_a_condition_in_a_law_leaves_points_out(statement):
    assert verdict_on(statement, "Normal(E(s + z[1] | s == c), sd=1)") != "refuted"


def test_a_vector_that_a_law_binds_captures_no_observed_one():
    y = "MultivariateNormal(ArgMin(norm(u - z)^2, (u, vector(2))), cov=eye(2))"
    assert verdict_on("ArgMin(norm(E(y | z == u) - v)^2, (u, vector(2))) == v", y) == "proved"
    assert verdict_on("ArgMin(norm(E(y | z == u) - v)^2, (u, vector(2))) == -v", y) == "refuted"
