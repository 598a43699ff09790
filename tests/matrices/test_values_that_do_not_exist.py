"""The exact instances give no value to what has none, and let no such assumption admit a point."""

import re

import pytest

import verify
from verify.language.notation import Notation
from verify.matrices.numbers import Numbers
from verify.search.matrix_points import established_sign

SYMBOLS = {
    "x": "real",
    "c": "(0, oo)",
    "z": "MultivariateNormal(0, cov=eye(2))",
    "z2": "MultivariateNormal(0, cov=eye(2))",
    "s": "Gamma(2, rate=1)",
    "counts": "Multinomial(2, ones(2)/2)",
    "heavy": "Pareto(shape=1, scale=1)",
    "wide": "Cauchy(0, 1)",
    "flat": "Flat(2)",
    "loose": "Kernel(1/(1 + t), (t, 0, oo))",
    "free": "random",
}
ENDLESS, PLANE = "Integral(1/t, (t, 1, oo))", "(u, vector(2))"


def verdict_on(statement, *assume, law=""):
    names = set(re.findall(r"\w+", " ".join((statement, *assume, law))))
    symbols = {name: domain for name, domain in SYMBOLS.items() if name in names} | ({"y": law} if law else {})
    result = verify.check(statement, symbols=symbols, assume=list(assume), timeout=2)
    assert not result.faults
    return result.verdict


@pytest.mark.parametrize(
    "statement",
    [
        f"PositiveDefinite(Integral(eye(2), {PLANE}))",
        f"PositiveSemidefinite(Integral(ones(2, 2), {PLANE}))",
        f"not PositiveDefinite(Integral(ones(2, 2), {PLANE}))",
        "PositiveDefinite(E(eye(2)*exp(z.T*z)))",
        f"inv(inv({ENDLESS})) == oo",
        f"inv(inv(Integral(1/(1 + u.T*u), {PLANE}))) > 0",
    ],
)
def test_an_infinite_entry_is_not_taken_for_a_real_number(statement):
    assert verdict_on(statement) == "refuted"


def test_a_matrix_of_one_entry_may_be_infinite():
    assert verdict_on(f"inv({ENDLESS}) == 0") == "proved"


@pytest.mark.parametrize("statement", ["Var(y[1]) == oo", "Cov(y, y)[1, 1] > 0"])
def test_an_infinite_variance_is_not_multiplied_out(statement):
    assert verdict_on(statement, law="MultivariateNormal(ones(2)/(pi - 3), cov=heavy*eye(2))") == "supported"


@pytest.mark.parametrize("event", [f"z[1] + 1/(pi - 3) < {ENDLESS}", f"s*z[1] + 1/(pi - 3) > -{ENDLESS}"])
def test_an_infinite_bound_refutes_no_true_chance(event):
    assert verdict_on(f"P({event}) == 1") != "refuted"


def test_whatever_multiplies_out_an_infinite_value_is_doubted():
    numbers = Numbers(established_sign)
    endless, pi = map(numbers.atom, Notation({}).claim("c", f"{ENDLESS} == pi").core.sides)
    numbers.tree(endless * pi - 3)
    assert not numbers.doubted
    numbers.tree(endless * (pi - 3))
    assert numbers.doubted == {"undefined"}


@pytest.mark.parametrize(
    ("statement", "assumption", "law"),
    [
        ("c < 1/2", "E(z2[1]*exp(c*z.T*z)) == 0", ""),
        ("c < 1/2", "E((z2[1] + 1)*exp(c*z.T*z)) > 0", ""),
        ("c < 1/2", "PositiveDefinite(E(eye(2)*exp(c*z.T*z)))", ""),
        ("c > 1", "E(ones(2)*wide*sin(wide))[1] > 0 or c > 1", ""),
        ("x > 1", "E(y.T*y) < 10", "MultivariateNormal(0, cov=(x - sqrt(2))*eye(2))"),
        ("x > 1", "Independent(y[1], z[1])", "MultivariateNormal(0, cov=Matrix([[x, sqrt(2)], [sqrt(2), x]]))"),
        ("c > 1", "E(y[1]) < 1", "Dirichlet(Matrix([log(c), 5]))"),
        ("x >= 0", "E(y.T*y) < 10", "MultivariateNormal(0, cov=(z[1]^2 + x)*eye(2))"),
        ("c >= 1", "E(y[1]) > 0", "Multinomial(2, Matrix([counts[1]/2/c, 1 - counts[1]/2/c]))"),
        ("c > 1", "E(y*(counts[1] - 1)) == 0", "Pareto(shape=c, scale=1)"),
        ("c > 1", "E(y*(counts[1] - 1) + z[1]) == 0", "Pareto(shape=c, scale=1)"),
        ("x >= 0", "Derivative(E(y[1] | s == x), x) == 1", "MultivariateNormal(s*ones(2), cov=eye(2))"),
        ("x > 0", "pdf(y, ones(2)) > 0 or x > 1", "MultivariateNormal(flat, cov=eye(2))"),
    ],
)
def test_an_assumption_with_no_value_admits_no_point(statement, assumption, law):
    assert verdict_on(statement, assumption, law=law) != "refuted"


@pytest.mark.parametrize(
    "law",
    [
        "MultivariateNormal(0, cov=(x - sqrt(2))*eye(2))",
        "MultivariateNormal(x*s*ones(2), cov=eye(2))",
        "MultivariateT(3, x*ones(2), shape=eye(2))",
    ],
)
def test_an_assumption_on_a_mean_that_exists_admits_points(law):
    assert verdict_on("x > 3", "E(y[1]) < 10", law=law) == "refuted"


@pytest.mark.parametrize(
    ("statement", "law", "verdict"),
    [
        ("E(y.T*y) == 2 - 2*sqrt(2)", "MultivariateNormal(0, cov=(1 - sqrt(2))*eye(2))", "refuted"),
        ("E(exp(-loose) | y == ones(2)) == 0", "MultivariateNormal(ones(2)*exp(-loose), cov=eye(2))", "refuted"),
        ("E(z2[1]*exp(z.T*z)) == 0", "", "undecided"),
    ],
)
def test_a_mean_that_does_not_exist_is_not_supported(statement, law, verdict):
    assert verdict_on(statement, law=law) in (verdict, "undecided")


@pytest.mark.parametrize(
    "statement",
    [
        "Piecewise((1, log(E(free)) > 0 or exp(E(free)) > 0), (2, True)) == 1",
        "Piecewise((1, log(E(free)) > 0 and exp(E(free)) > 1), (1, True)) == 1",
    ],
)
def test_on_a_table_an_undefined_part_of_a_condition_refutes_nothing(statement):
    assert verdict_on(statement) != "refuted"
