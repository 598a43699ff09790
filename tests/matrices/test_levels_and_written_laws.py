"""Exact instances of posteriors at one level, and of laws that are written in a statement."""

import re

import pytest

from verify.checking.matrix_trials import MatrixTrials
from verify.language.domains import parse_point
from verify.language.notation import Notation

SYMBOLS = {
    "c": "[0, 1]",
    "z": "MultivariateNormal(0, cov=eye(2))",
    "y": "MultivariateNormal(z, cov=eye(2))",
    "K": "Bernoulli(1/2)",
    "U": "Uniform(0, 1)",
    "V": "Uniform(-1, 1)",
    "s": "Gamma(2, rate=1)",
    "flat": "Kernel(1, (t, 0, oo))",
    "r": "MultivariateNormal(0, precision=s*eye(2))",
    "Pa": "Pareto(shape=1, scale=1)",
    "L": "Laplace(U, scale=U^2)",
    "N": "Normal(U, sd=U^2)",
}


def trials_of(statement, **more):
    declared = SYMBOLS | more
    names = set(re.findall(r"\w+", statement))
    names |= {word for name in names & declared.keys() for word in re.findall(r"\w+", declared[name])}
    return MatrixTrials(Notation({n: d for n, d in declared.items() if n in names}).claim("c", statement), 0)


def fails(statement, **more):
    return trials_of(statement, **more).fails_at({})


@pytest.mark.parametrize(
    ("statement", "is_false"),
    [
        ("(y | z) ~ MultivariateNormal(z - E(z), cov=Var(z))", False),
        ("(y | z) ~ MultivariateNormal(2*z*P(z[1] < 0), cov=eye(2))", False),
        ("(y | z) ~ MultivariateNormal(E(y | z), cov=Var(y | z))", False),
        ("E(KL((y | z), MultivariateNormal(z - E(z), cov=eye(2)))) == 0", False),
        ("(y | z) ~ MultivariateNormal(z, cov=eye(2) + Var(z))", True),
        ("(y | z) ~ MultivariateNormal(2*z - E(z), cov=eye(2))", True),
    ],
)
def test_a_mean_in_a_written_law_draws_the_parent_again(statement, is_false):
    assert fails(statement) is is_false


@pytest.mark.parametrize("constant", ["1", "2", "1/3"])
def test_the_constant_of_a_kernel_does_not_change_a_posterior(constant):
    model = {"w": "MultivariateNormal(0, cov=(s + K)*eye(3))", "s": f"Kernel({constant}, (t, 0, oo))"}
    statement = "(K | w == Matrix([1, 0, 0])) ~ Bernoulli(erf(1/sqrt(2))/(1 + erf(1/sqrt(2))))"
    assert fails(statement, **model) is False


@pytest.mark.parametrize(
    "statement",
    [
        "E(V^2 | V + V^2*z[1] == 0) < 1/4",
        "E(U | U + U^2*z[1] == 0) < 1/2",
        "Sum(E(U | U + U^2*z[1] == j), (j, 0, 0)) < 1/2",
        "E(E(U | U + U^2*z[1] == 0)*z[2]^2) < 1/2",
        "E(1/Pa | 1/Pa + z[1]/Pa^2 == 0) < 1/2",
        "E(z[1]^2*U | L == 0) < 1/2",
        "E(z[1]^2*U | N == 0) < 1/2",
        "E(z[1]^2/flat | flat + flat^(3/2)*z[2] == 0) > 100",
    ],
)
def test_a_level_at_which_the_formula_misses_mass_is_no_witness(statement):
    assert fails(statement) is None


@pytest.mark.parametrize(
    "statement",
    [
        "E(U | U + z[1] == 0) > 1",
        "E(U | U + (1 + U)*z[1] == 0) > 1",
        "E(U | (1 + U)*z == ones(2)) > 1",
        "E(K | (1 + K)*z == 0) > 1",
        "E(s | r == 0) < 1",
        "E(U | U + z[1]/(1 + U) == 0) > 1",
    ],
)
def test_a_bounded_likelihood_or_a_closed_form_counts_at_any_level(statement):
    assert fails(statement) is True


def test_a_level_that_is_a_symbol_counts_once_it_is_generic():
    trials = trials_of("E(U | U + U^2*z[1] == c) > 1")
    assert trials.fails_at(parse_point({"c": "1/2"})) is None
    trials.run(24)
    assert trials.witness.point["c"][0][0].q > 2**30


SHAPE = "Gamma(1 + K, rate=1)"  # at 0, only K = 0 has a density
SPIKE = "Density(exp(-x^2/2 + Piecewise((K, x == 0), (0, True)))/sqrt(2*pi), (x, -oo, oo))"
GAP = "Density(exp(2 - 1/(x - K)^2 - (x - K)^2)/sqrt(pi), (x, -oo, oo))"  # its limit at K is 0


@pytest.mark.parametrize(
    ("statement", "law"),
    [
        ("Sum(E(K*z[1]^2 | G == i), (i, 0, 300)) < 301", SHAPE),
        ("Product(1 + E(K*z[1]^2 | G == i)/2^i, (i, 0, oo)) < 9", SHAPE),
        ("Sum(E(K*z[1]^2 | G == i/300), (i, 0, 299)) < 301", "Beta(1 + K, 1)"),
        ("Sum(E(K | G == Matrix([i/300, 1 - i/300])), (i, 0, 299)) < 301", "Dirichlet(Matrix([1 + K, 1]))"),
        ("Sum(E(K | G == Matrix([[i, 0], [0, 1]])), (i, 0, 300)) < 301", "Wishart(3 + 2*K, scale=eye(2))"),
        ("Sum(E(K*z[1]^2 | G == i), (i, 0, 300)) == 301/2", SPIKE),
        ("E(K*z[1]^2 | G == 1) == 0", GAP),
        ("P(z[1] < K | G == 1) == 1/2", GAP),
    ],
)
def test_a_level_that_may_meet_an_end_or_a_gap_is_no_witness(statement, law):
    assert fails(statement, G=law) is None


@pytest.mark.parametrize(
    "statement",
    [
        "E(E(V^2 | V + V^2*z[1]) | V == 0) < 1/4",
        "E(P(z[2] < V^2 | V + V^2*z[1]) | V == 0) < 6/10",
        "E(E(U | z[2] + U + U^2*z[1] == 1, z[2]) | z[2] == 1) < 1/2",
        "E(T*z[1]^2 | N == 0, U == 1/2) < 1/2",
    ],
)
def test_a_bare_condition_that_an_outer_mean_fixes_needs_a_reason(statement):
    assert fails(statement, T="Normal(E(U | N), sd=1)") is None


@pytest.mark.parametrize(
    "statement",
    [
        "Integral(E(U*z[1]^2 | U == u), (u, 0, 1)) == 1",
        "Limit(E(s*z[1]^2 | G == u), u, 1) == 7",
        "Sum(E(z[1] | z[1] + z[2] == i), (i, 0, 300)) == 0",
        "E(E(z[1] | z[1] + z[2]) | z[1] == 1) == 1",
        "E(E(s | r) | r == 0) == 7",
    ],
)
def test_a_level_with_a_reason_still_refutes(statement):
    assert fails(statement, G="Exponential(rate=s)") is True


@pytest.mark.parametrize(
    ("centre", "is_false"), [("K*(1 - sign(y[1])^2)", None), ("K*(1 - rank(y))", None), ("K*(1 + norm(y))", True)]
)
def test_a_likelihood_must_be_continuous_in_an_observed_parent(centre, is_false):
    assert fails("E(K*z[1]^0 | y == 0, H == 0) == 1/2", H=f"Normal({centre}, sd=1)") is is_false
