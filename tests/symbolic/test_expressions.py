"""What building an expression simplifies, against mpmath on the form as written."""

import itertools
import random
from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from sweeps import sweep

from verify.symbolic import expressions as ex
from verify.symbolic.bounds.separation import is_algebraic_zero
from verify.symbolic.core.context import Context
from verify.symbolic.facts import ge

x, p, z = ex.Symbol("x"), ex.Symbol("p", positive=True), ex.Symbol("z", nonnegative=True)
n, k = ex.Symbol("n", integer=True), ex.Symbol("k", integer=True, nonnegative=True)
VALUES = {
    x: ["-2", "-1/2", "0", "1", "7/3"],
    p: ["1/3", "1", "2"],
    z: ["0", "3/2"],
    n: ["-3", "0", "2"],
    k: ["0", "1", "4"],
}
LEAVES = [
    *VALUES,
    ex.pi,
    ex.E,
    *(ex.S(Fraction(text)) for text in ("-2", "-1", "0", "1", "2", "12", "1/2", "-3/2", "1/3")),
]
ORACLES = {
    "Add": mpmath.fsum,
    "Mul": mpmath.fprod,
    "Abs": abs,
    "ceiling": mpmath.ceil,
    "Min": min,
    "Max": max,
    "besseli": lambda order, at: mpmath.besseli(abs(order) if order == int(order) else order, at),
    "polygamma": lambda order, at: mpmath.psi(int(order), at),
    "lowergamma": lambda s, at: mpmath.gammainc(s, 0, at),
    "uppergamma": lambda s, at: mpmath.gammainc(s, at),
}
UNARY = [
    "exp",
    "log",
    "sqrt",
    "Abs",
    "sign",
    "floor",
    "ceiling",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "sinh",
    "cosh",
    "tanh",
    "asinh",
    "erfc",
    "gamma",
]


class NoValue(Exception):
    pass


def apply(name, args):
    if name == "Pow" and args[0] <= 0 and (args[1] != int(args[1]) if args[0] else args[1] < 0):
        raise NoValue
    function = mpmath.power if name == "Pow" else ORACLES.get(name) or getattr(mpmath, name)
    try:
        value = function(args) if name in ("Add", "Mul") else function(*args)
    except (ValueError, ZeroDivisionError):
        raise NoValue from None
    if isinstance(value, mpmath.mpc) or not abs(value) < 1e12:
        raise NoValue
    # Rounding must not move a value off a whole number, where signs, floors and powers change.
    return mpmath.nint(value) if abs(value - mpmath.nint(value)) < 1e-40 else mpmath.mpf(value)


def value(expr, point):
    if isinstance(expr, tuple):
        result = apply(expr[0], args := [value(part, point) for part in expr[1:]])
        if result == 0 and expr[0] in ("exp", "erfc", "Pow") and args[0]:  # so small that it was taken for rounding
            raise NoValue
        return result
    if expr.is_Atom:
        number = point.get(expr, expr)
        if number is ex.nan:
            raise NoValue
        return (
            mpmath.mpf(number.p) / number.q
            if number.is_Rational
            else +getattr(mpmath, number.name.lower().replace("gamma", ""))
        )
    return apply(type(expr).__name__, [value(part, point) for part in expr.args])


def written(chance, depth):
    if depth == 0 or chance.random() < 0.15:
        return chance.choice(LEAVES)
    name = chance.choice(["Add", "Mul", "Mul", "Pow", "Pow", "Max", "Min", *chance.sample(UNARY, 3)])
    return (name, *(written(chance, depth - 1) for _ in range(1 if name in UNARY else 2)))


def built(form):
    return getattr(ex, form[0])(*map(built, form[1:])) if isinstance(form, tuple) else form


FORMS = [ex.S, ex.expand, ex.expand_mul, ex.factor, ex.cancel, ex.together, ex.factor_terms, ex.merged_powers]


@pytest.mark.parametrize("seed", range(4))
def test_every_form_keeps_the_value_the_signs_and_the_integrality(seed):
    chance, compared = random.Random(seed), 0
    for _ in range(sweep(400)):
        form = written(chance, 3)
        point = {symbol: ex.S(Fraction(chance.choice(texts))) for symbol, texts in VALUES.items()}
        with mpmath.workdps(60):
            try:
                truth = value(form, point)
            except NoValue:
                continue
            expr = built(form)
            assert int(mpmath.sign(truth)) in expr.signs and (not expr.is_integer or truth == int(truth)), form
            for other in (*(change(expr) for change in FORMS), expr.xreplace(point)):
                if not any(part.is_Pow and not part.free_symbols and part.size > 9 for part in other.walk()):
                    assert abs(value(other, point) - truth) < 1e-18 * (1 + abs(truth)), (form, other, point)
            compared += 1
    assert compared > sweep(200)


HALVES = [Fraction(top, 2) for top in range(-7, 8)]
EXACT_ARGUMENTS = {
    **dict.fromkeys(["gamma", "loggamma", "zeta"], [HALVES]),
    **dict.fromkeys(["sin", "cos", "tan"], [[ex.pi * Fraction(top, 120) for top in range(-260, 260)]]),
    **dict.fromkeys(["binomial", "rf", "lowergamma", "uppergamma", "expint"], [HALVES, [0, 1, 3, Fraction(5, 2), -2]]),
    **dict.fromkeys(["besselj", "besseli", "besselk", "bessely"], [[-3, -2, 0, 1, Fraction(1, 2)], [-2, 0, 3]]),
    "polygamma": [range(4), HALVES],
}


@pytest.mark.parametrize("name", EXACT_ARGUMENTS)
def test_exact_values_agree_with_mpmath(name):
    simplified = 0
    for args in itertools.product(*EXACT_ARGUMENTS[name]):
        call, args = getattr(ex, name)(*args), [*map(ex.S, args)]
        if call is not ex.nan and call != getattr(ex, name).as_written(*args):
            simplified += 1
            with mpmath.workdps(60):
                assert abs(value(call, {}) - value((name, *args), {})) < 1e-25, args
    assert simplified >= 2


@pytest.mark.parametrize(
    "call", [ex.log(x), 1 / ex.sin(x), ex.gamma(x), ex.besselk(p, x), ex.tan(x + ex.pi / 2), ex.sqrt(x - 1)]
)
def test_a_factor_zero_does_not_hide_an_undefined_part(call):
    assert (x * call).xreplace({x: 0}) is ex.nan


def test_nothing_is_rounded():
    tiny = ex.log(1 + ex.S(Fraction(1, 10**30))) - Fraction(1, 10**31)
    assert ex.sqrt(tiny**2) in (ex.Abs(tiny), ex.Abs(-tiny)) and isinstance(ex.floor(ex.erf(100)), ex.floor)
    assert not (2**k / 6).is_integer and len(ex.gamma(2 * n + Fraction(3, 2)).signs) > 1
    with pytest.raises(TypeError):
        x + 0.5


def test_binders_that_differ_in_a_name_are_equal():
    y = ex.Symbol("y")
    assert ex.Integral(p * x, (x, 0, 1)) == ex.Integral(p * y, (y, 0, 1)) != ex.Integral(p * x, (y, 0, 1))


@pytest.mark.parametrize("kind", [ex.Integral, ex.Sum, ex.Product, ex.Sup, ex.Lim, ex.LimSup])
def test_no_binder_captures_or_loses_its_variable(kind):
    y, ends = ex.Symbol("y"), () if issubclass(kind, ex.Lim) else (0, 1)
    binder = kind(x * ex.exp(y), x, *ends)
    assert binder.xreplace({x: 3}) == binder == binder.xreplace({x * ex.exp(y): 3})
    moved = binder.xreplace({y: x})
    assert moved.free_symbols == {x} and moved.at(2) == 2 * ex.exp(x)
    inner = ex.Integral(x + p, (x, 0, 1))
    assert binder.xreplace({y: inner}).at(2) == 2 * ex.exp(inner)
    assert str(moved).count("exp(x)") == 1 and "x*exp(x)" not in str(moved)


def test_a_context_knows_nothing_of_a_variable_that_is_bound_inside():
    context = Context(frozenset({k})).assume(ge(k, 5))
    (kink,) = ex.Sum(ex.Abs(k - 5), (k, 0, 9)).atoms(ex.Abs)
    assert context.knows(ge(k - 5)) and not context.knows(ge(kink.args[0])) and not context.knows(ge(p))


def test_sympy_sees_the_same_expression_and_gives_it_back():
    expr = ex.Sum(ex.hyperu(p, k, 2) * ex.rf(x, k) / ex.sqrt(p), (k, 0, ex.oo)) + ex.hyper([1], [p], ex.pi * x)
    assert isinstance(theirs := sp.sympify(expr), sp.Add) and ex.S(theirs) == expr
    assert ex.S(sp.sqrt(-2)) is ex.nan


def test_the_zero_test_for_algebraic_numbers_tells_zero_from_tiny():
    nested = ex.sqrt(5 + 2 * ex.sqrt(6)) - ex.sqrt(2) - ex.sqrt(3)
    heptagon = ex.cos(ex.pi / 7) - ex.cos(2 * ex.pi / 7) + ex.cos(3 * ex.pi / 7) - Fraction(1, 2)
    for zero in (nested, heptagon):
        assert is_algebraic_zero(zero) and not is_algebraic_zero(zero + Fraction(1, 10**400))


def test_a_slope_by_an_integer_holds_between_the_integers_or_has_no_formula():
    assert (n * ex.sin(ex.pi * n / 2)).diff(n).xreplace({n: x}) == (x * ex.sin(ex.pi * x / 2)).diff(x)
    for moving in (ex.Si(ex.pi * n), ex.Integral(ex.exp(ex.sin(x)), (x, 0, ex.pi * n))):
        assert moving.diff(n) == ex.Derivative(moving, n, 1)
