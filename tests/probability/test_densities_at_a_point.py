"""A density or a posterior at one level counts only by a theorem, a closed form, or at a generic level."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from scipy_laws import IN_SCIPY

import verify
from verify.checking.clock import Clock
from verify.checking.reduced import Reduced
from verify.language import tree as t
from verify.language.notation import Notation
from verify.laws import LAWS
from verify.laws.record import words
from verify.numeric import compile_expression, compile_statement
from verify.probability.building import UNKNOWN, parsed, parsed_condition
from verify.probability.lowering import without_chance

Z = "Normal(0, var=1)"
NORMALS = {"X": Z, "Y": Z, "Z": Z, "a": "real", "b": "real"}
CENTRE = {"m": Z, "s": "HalfCauchy(1)", "Y": "Normal(m, sd=s)", "W": "Normal(0, sd=s)", "a": "real"}
NON_CENTRED = {"m": Z, "s": "HalfNormal(sd=1)", "z": Z, "Y": "Normal(m + s*z, var=1)"}
POLES = {"X": "Weibull(1/2, scale=1)", "Y": "Beta(1/2, 1)", "V": "Beta(1/2, 1/2)", "Z": Z}
HALVING = {"N": "Geometric(1/2, start=0)", "X": "Gamma(2, scale=1/2^N)"}
RESTING = {"T": "Uniform(0, 2)", "X": "Uniform(0, Min(T, 1))", "Y": "Uniform(0, T)"}
ESCAPING = {"U": "Uniform(-1, 1)", "W": "Exponential(rate=U^2)", "Y": "Normal(1/(1 + W), var=1)"}
OWN_ESCAPING = ESCAPING | {"W": "Density(U^2*exp(-U^2*w), (w, 0, oo))"}
FLAT = {"m": "Kernel(1, (m, -oo, oo))", "Y": "Cauchy(m, 1)", "W": "Normal(m^2, var=1)"}
CUT = {"m": Z, "X": "Truncated(Normal(m, var=1), 0, oo)"}
CROWDING = {"S": "Uniform(0, 1)", "X": "Pareto(shape=2, scale=S)"}
COUNT = {"N": "Poisson(1)", "U": "Uniform(0, 1)"}
SHAPES = {"p": "Beta(2, 2)", "f": "Gamma(2, rate=1)", "Y": "Beta(p*f, (1 - p)*f)", "X": "Beta(f, 1)"}
THIN = {"v": "InverseGamma(2, scale=1)", "m": Z, "Y": "Normal(m^3, var=v)"}


def _reading(expression, symbols):
    """How the lowering takes it, where it has one level that is not settled by its form."""
    plain = without_chance(Notation(symbols).claim("c", f"{expression} == 7"))
    if plain.generic:
        return "generic"
    node = (plain.core.args[-1] if isinstance(plain.core, t.And) else plain.core).sides[0]
    while node != UNKNOWN and (isinstance(node, t.Piecewise) or t.is_call(node, "/")):
        if isinstance(node, t.Call):
            node = node.args[0]
        elif node.values[0] == UNKNOWN and not compile_statement(node.conditions[0]).at({}, 15).holds:
            node = node.values[1]
        else:
            node = node.values[0]
    return "doubted" if node == UNKNOWN else "trusted"


@pytest.mark.parametrize(
    ("expression", "symbols", "reading"),
    [
        ("pdf(X + Y^3, 0)", NORMALS, "trusted"),
        ("pdf(X^2 - Y^2, 0)", NORMALS, "doubted"),
        ("pdf(X*Y, 1)", NORMALS, "trusted"),
        ("pdf(X*Y, 0)", NORMALS, "doubted"),
        ("pdf(X/Y, 0)", NORMALS, "trusted"),
        ("pdf(sqrt(X^2 + 2*Y^2), 1)", NORMALS, "trusted"),
        ("pdf(X^2 + 2*Y^2, 0)", NORMALS, "doubted"),
        ("pdf(X^2 + cosh(Y), 1)", NORMALS, "doubted"),
        ("pdf(X^2 + cosh(Y), -1)", NORMALS, "trusted"),
        ("pdf(X^2 + cosh(Y), a)", NORMALS, "generic"),
        ("pdf(X^2 + cosh(Y), Max(a, 1))", NORMALS, "doubted"),
        ("pdf(X^2 - Y^2 + a, a)", NORMALS, "doubted"),
        ("pdf((X^2 - Y^2 + Z | Z == a), a)", NORMALS, "doubted"),
        ("pdf((X^2 - Y^2 + Z | Z == a), b)", NORMALS, "generic"),
        ("pdf(X + Y, 1/2)", POLES, "trusted"),
        ("pdf(X + V, 1)", POLES, "doubted"),
        ("pdf(Z + V, 1)", POLES, "trusted"),
        ("pdf(W, 1)", CENTRE, "trusted"),
        ("pdf(W, 0)", CENTRE, "doubted"),
        ("pdf(Y, 0)", CENTRE, "trusted"),
        ("pdf(Y, 0)", THIN, "trusted"),
        ("pdf(Y, 0)", THIN | {"v": "Gamma(1/2, rate=1)"}, "doubted"),
        ("pdf((m | Y == 1), 0)", NON_CENTRED, "trusted"),
        ("pdf(X, 1)", HALVING, "trusted"),
        ("pdf(X, 0)", HALVING, "doubted"),
        ("pdf(X, 1/2)", RESTING, "trusted"),
        ("pdf(X, 1)", RESTING, "doubted"),
        ("pdf(Y, 1)", RESTING, "trusted"),
        ("pdf((U | Y == 0), 1/2)", ESCAPING, "trusted"),
        ("pdf((U | Y == 0), 0)", ESCAPING, "doubted"),
        ("pdf((U | Y == 0), 0)", OWN_ESCAPING, "doubted"),
        ("P(m > 0 | Y == 0)", FLAT, "trusted"),
        ("P(m > 0 | W == 0)", FLAT, "doubted"),
        ("pdf(X, 0)", CROWDING, "doubted"),
        ("pdf(X, 1/2)", CROWDING, "trusted"),
        ("pdf(X, 1)", CUT, "trusted"),
        ("pdf(X, 0)", CUT, "doubted"),
        ("pdf(N + U, 3/2)", COUNT, "trusted"),
        ("pdf(N + U, 1)", COUNT, "doubted"),
        ("pdf(X, 1/3)", SHAPES, "trusted"),
        ("pdf(Y, 1/3)", SHAPES, "trusted"),
        ("pdf(Y, 1/3)", SHAPES | {"f": "HalfCauchy(1)"}, "doubted"),
    ],
)
def test_a_level_is_trusted_only_by_a_theorem(expression, symbols, reading):
    assert _reading(expression, symbols) == reading


@pytest.mark.parametrize("name", [name for name, law in LAWS.items() if not law.discrete])
def test_the_heights_bound_the_density(name):
    record, checked = LAWS[name], set()
    names = words(record.parameters)
    for values in itertools.product((Fraction(1, 3), Fraction(2), Fraction(40)), repeat=len(names)):
        if name == "Uniform" and values[0] >= values[1]:
            continue
        theirs = IN_SCIPY[name](*map(float, values))
        for x, text in itertools.product(theirs.ppf(np.array([0.01, 0.3, 0.55, 0.8])), record.heights):
            height, _, when = text.partition(" if ")
            point = dict(zip(names, values, strict=True)) | {"x": Fraction(float(x))}
            if compile_statement(parsed_condition(when or "True")).at(point, 12).holds:
                assert theirs.pdf(x) <= float(compile_expression(parsed(height)).at(point, 12).ball) * (1 + 1e-9)
                checked.add(text)
    assert checked and checked == set(record.heights)


GAMMAS = {"X": "Gamma(a, rate=1)", "Y": "Gamma(b, rate=1)", "a": "(0, oo)", "b": "(0, oo)"}
WAITS = {"L": "Gamma(2, rate=1)", "n": "integer [1, oo)", "X[n]": "Exponential(rate=L)", "x[n]": "[0, oo)"}
SPREAD = {"v": "Kernel(1/v, (v, 0, oo))", "m": "Kernel(1, (m, -oo, oo))"} | dict.fromkeys("ABC", "Normal(m, var=v)")


@pytest.mark.parametrize(
    ("statement", "symbols", "verdict"),
    [
        ("E(X | X + Y == 1) == a/(a + b)", GAMMAS, "proved"),
        ("E(m | A == 0, B == 1, C == 2) == 1", SPREAD, "proved"),
        ("E(L | X == x) == (2 + n)/(1 + Sum(x[i], (i, 1, n)))", WAITS, "proved"),
        ("E(L | X == 0) == 3", {"L": "Gamma(2, rate=1)", "X": "Exponential(rate=L)"}, "proved"),
        ("E(B | A*B == 0) == 1/log(2)", {"A": "Uniform(-1, 1)", "B": "Uniform(1, 2)"}, "proved"),
    ],
)
def test_verdict(statement, symbols, verdict):
    assert verify.check(statement, symbols=symbols).verdict == verdict


@pytest.mark.parametrize(
    ("statement", "symbols"),
    [
        ("pdf(X, x) > 0", {"T": "Uniform(0, 1)", "X[1]": "Gamma(2, scale=T)", "x[1]": "[0, oo)"}),
        ("P(T > 1 | X == x) == 1", {"T": "Uniform(0, 2)", "X[1]": "Uniform(0, Min(T, 1))", "x[1]": "[1, 1]"}),
        ("pdf(X^2 + cosh(Y), 1 + a^2) > 0", NORMALS),
    ],
)
def test_true_claim_is_neither_refuted_nor_vacuous(statement, symbols):
    assert verify.check(statement, symbols=symbols, timeout=2).verdict not in ("refuted", "vacuous")


BENT = {"U": "Uniform(-1, 1)", "V": "Uniform(-1, 1)", "a": "(0, 1/4)"}


def test_a_witness_at_a_generic_level_has_been_moved():
    result = verify.check("pdf(U^2 - cosh(V), a - 1) < 1/100", symbols=BENT)
    assert result.verdict == "refuted" and Fraction(result.witness["a"]).denominator > 10**12


def test_a_formula_for_almost_all_levels_proves_nothing():
    """At the level 1 the integral is 0, and the density is not."""
    statement = "pdf(X^2 + cosh(Y), a) == 0"
    assert verify.check(statement, symbols=NORMALS, assume=["1 <= a", "a <= 1"], timeout=2).verdict != "proved"


# The density of X at 0 is 0.82, of which the integral over T misses 1/2.
PINCHED = {"T": "Uniform(-1, 1)", "X": "Normal(T, sd=T^2)", "Z": Z, "a": "(0, 1)"}


@pytest.mark.parametrize(
    ("expression", "is_generic"),
    [
        ("E(pdf(X, a - Z) | Z == a)", False),
        ("E(pdf((X + Z | Z), a) | Z == a)", False),
        ("E(pdf(X, a - 2*Z) | 2*Z == a)", False),
        ("E(Z*pdf(X, a) | Z == a)", True),
        ("E(pdf(X, a - K) | K == floor(2*a))", True),
    ],
)
def test_no_symbol_sweeps_a_level_beside_an_observed_variable(expression, is_generic):
    claim = Notation(PINCHED | {"K": "Bernoulli(1/2)"}).claim("c", f"{expression} == 7")
    assert bool(without_chance(claim).generic) == is_generic


@pytest.mark.parametrize(
    ("statement", "wrong"),
    [
        ("E(pdf(X, a - Z) | Z == a) > 1/2", "refuted"),
        ("Integral(E(pdf(X, x - Z) | Z == x), (x, 0, 1)) < 1/2", "proved"),
    ],
)
def test_an_observation_may_hold_a_level_still(statement, wrong):
    assert verify.check(statement, symbols=PINCHED, timeout=2.5).verdict != wrong


def test_a_sample_cannot_be_solved_for_its_shared_centre():
    """Y[2] - Y[1] is pinched as X is, and the mass at T = 0 alone gives the density phi(0)/2."""
    symbols = {"m": Z, "T": "Uniform(-1, 1)", "Y[2]": "Normal(m + i*T, sd=T^2) for i", "y[2]": "[0, 0]"}
    assert verify.check("pdf(Y, y) > 19/100", symbols=symbols, timeout=2).verdict != "refuted"


def test_a_law_keeps_the_ancestors_behind_its_means():
    symbols = {"T": "Uniform(0, 1)", "X": "Normal(T, var=1)", "W": "Normal(E(X), var=1)"}
    reduced = Reduced(Notation(symbols).claim("c", "E(W) == 1/2"), Clock(5), derive=False)
    assert reduced.formula.space.domains.keys() == symbols.keys()
