"""What a derivation must show for all outcomes, all vectors or all coefficients at once."""

import re

import pytest

from verify.checking.matrix_trials import with_sizes_from_one
from verify.language.notation import Notation
from verify.symbolic.evaluation.vectors.space import prepared
from verify.symbolic.proof import proved_by_cases

SYMBOLS = {
    "n": "integer [1, oo)",
    "t": "(0, oo)",
    "c": "real",
    "d": "real",
    "a": "vector(n)",
    "v": "nonzero vector(2)",
    "w": "vector(2)",
    "y": "MultivariateNormal(0, cov=eye(n))",
    "s": "Exponential(rate=1)",
    "W": "Wishart(3, scale=eye(2))",
    "S": "InverseWishart(4, scale=eye(2))",
    "h": "MultivariateNormal(0, cov=S)",
    "r": "Kernel(1/r, (r, 0, oo))",
    "e": "Normal(0, var=r)",
}
ALL = "(u, vector(n))"


def is_derived(statement, *assume):
    names = set(re.findall(r"\w+", " ".join((statement, *assume)))) | {"n"} | ({"S"} if "h ==" in statement else set())
    notation = Notation({name: domain for name, domain in SYMBOLS.items() if name in names})
    claim = prepared(with_sizes_from_one(notation.claim("c", statement, assume=assume)))
    return bool(proved_by_cases(claim.core, claim.space))


@pytest.mark.parametrize(
    "statement",
    [
        "Limit(exp(t^2)*E(Max(y[1] - t, 0)), t, oo) == 0",
        "Limit(exp(t)*Var(Indicator(trace(W) > t)), t, oo) == 0",
        "Limit(E(sqrt(1 + c*y[1])^2), c, 0) == 1",
        "Limit(exp(t^2)*E(Max(y[1] - t, 0) | y[1] > 0), t, oo) == 0",
        "Limit(KL(Min(y[1], t), y[1]), t, oo) == 0",
        "Limit(Piecewise((1, Independent(Max(y[1], t), y[1])), (0, True)), t, oo) == 1",
        "E(Indicator(y.T*y > t)) == 0 as t -> oo",
        "E(y[1] + Limit(exp(t)*E(Indicator(y.T*y > t)), t, oo)) == 0",
        f"Limit(Supremum(Indicator(u.T*u > t), {ALL}), t, oo) == 0",
        f"Limit(Infimum(Indicator(u[1] < t), {ALL}), t, oo) == 1",
        f"Limit(Integral(Piecewise((exp(-u.T*u), u.T*u < t), (1, True)), {ALL}), t, oo) == pi^(n/2)",
        f"Limit(ArgMin(Piecewise((norm(u - a)^2, u.T*u < t), (-1, True)), {ALL}), t, oo) == a",
    ],
)
def test_a_limit_does_not_wait_for_each_outcome_or_vector(statement):
    assert not is_derived(statement)


@pytest.mark.parametrize(
    "statement",
    [
        "Derivative(E(sqrt(1 + c*y[1])^2), c) == 0",
        "Derivative(E(y[1]^2*Abs(s - c)), c, 2) == 0",
        f"Derivative(Supremum(Piecewise((-u.T*u, c*u.T*u < 1), (5, True)), {ALL}), c) == 0",
    ],
)
def test_nor_does_a_derivative(statement):
    assert not is_derived(statement, "c == 0")


@pytest.mark.parametrize(
    "statement",
    [
        "E(Limit(Max(y[1] - t, 0), t, oo)) == 0",
        "Limit(E(s*y.T*y/(t - 1)), t, oo) == 0",
        "Derivative(E(exp(a.T*y)), a) == a*exp(a.T*a/2)",
        "Derivative(E(E(c*s*y.T*y | s)), c) == n",
        f"Limit(Supremum(-u.T*u + 2*a.T*u/t, {ALL}), t, oo) == 0",
        f"Derivative(Infimum(u.T*u - 2*a.T*u, {ALL}), a) == -2*a",
    ],
)
def test_what_holds_for_all_at_once_is_derived(statement):
    assert is_derived(statement)


def test_a_posterior_is_proper_only_by_its_own_observations():
    statement = "(r | h == v, e == c) ~ InverseGamma(1/2, scale=c^2/2)"
    assert is_derived(statement, "c != 0") and not is_derived(statement)


def test_independence_divides_by_no_coefficient():
    statement = "Independent(c*y[1]^2*v + y[1]^2*w, d*y[{}])"
    assert is_derived(statement.format(2), "n >= 2") and not is_derived(statement.format(1), "c*d == 0")
