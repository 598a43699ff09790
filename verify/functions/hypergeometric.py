"""The hypergeometric functions pFq, Tricomi's U and Appell's F1."""

import math
from typing import Any

from flint import acb, arb, ctx, fmpq

from verify.functions.arithmetic import affordable, divide, power
from verify.functions.evaluating import as_complex, by_series, constants, moderate, off_axis, on_right, require
from verify.functions.gammas import gamma, reciprocal_gamma
from verify.functions.gauss_series import positive_gauss_series
from verify.functions.record import Function, applied, no_pole
from verify.functions.scalars import (
    ONE,
    ZERO,
    Infinite,
    Scalar,
    Undefined,
    Unknown,
    ball,
    finite,
    integer,
    is_pole,
    magnitude,
    precision,
    sign,
)

_NEAR_ONE = fmpq(1, 200)  # nearer than this to 1, a connection formula loses the digits that the short cut has to spare
_DIRECT_SERIES = fmpq(7, 10)  # up to here Arb sums the series as it stands
_ROUNDING_BITS = 15  # a larger loss is from a connection formula whose terms cancel
_LONGEST_POLYNOMIAL = 400  # past this, Arb's own sum is quicker than a loop here


def _hyperu(a: Scalar, b: Scalar, x: Scalar) -> Scalar:
    if sign(x) <= 0:
        raise Unknown
    moderate(2 * a, 2 * b)
    return by_series("hypgeom_u", x, a, b)


def _degree(parameters: list[Scalar]) -> int | None:
    """The least m for which one of them is -m."""
    return min((-whole for a in parameters if (whole := integer(a)) is not None and whole <= 0), default=None)


def _polynomial(upper: list[Scalar], lower: list[Scalar], z: Scalar, degree: int) -> Scalar:
    term = total = ONE if affordable(degree * 40) else arb(1)
    for k in range(degree):
        term = divide(term * z * math.prod(a + k for a in upper), math.prod((b + k for b in lower), start=ONE + k))
        total += term
    return total


def _gauss(a: Scalar, b: Scalar, c: Scalar, z: Scalar) -> arb:
    # Arb takes a limit where these differences are integers, which it cannot see from rounded parameters.
    flags = {
        name: integer(gap) is not None
        for name, gap in (("ab", a - b), ("ac", a - c), ("bc", b - c), ("abc", a + b - c))
    }
    value = (off_axis(z) if z < 1 else acb(z)).hypgeom_2f1(acb(a), acb(b), acb(c), **flags)
    if z > 1 and _degree([a, b]) is None:
        raise Undefined if value.imag != 0 else Unknown
    if not value.is_finite() and abs(z) < fmpq(49, 50) and all(abs(p) < 300 for p in (a, b, c)):
        # The connection formulas have a pole inside the parameters' balls. The plain series has none.
        value = acb(z).hypgeom([a, b], [c], n=int(ctx.prec / (1 - float(ball(z).abs_upper()))))
    return value.real


def _is_blurred_integer(x: arb) -> bool:
    return x.contains_integer() and not x.is_exact()


def _ordinary_gauss(a: Scalar, b: Scalar, c: Scalar, z: Scalar) -> arb | None:
    """A short cut for moderate positive parameters, which need none of the care below."""
    exact = type(a) is type(b) is type(c) is type(z) is fmpq
    if exact and (total := positive_gauss_series(a, b, c, z)) is not None:
        return total
    if (
        type(z) is Infinite
        or ctx.prec >= 200
        or z == 0
        or not (-4 < z < 1 - _NEAR_ONE and 0 < a < 100 and 0 < b < 100 and 0 < c < 100)
    ):
        return None
    if not -2 < z < _DIRECT_SERIES and any(map(_is_blurred_integer, (arb(a) - b, arb(c) - a - b))):
        return None  # a connection formula would have a pole inside the balls, and Arb would turn to its quadrature
    value = acb(z).hypgeom_2f1(a, b, c).real
    lost = ctx.prec - value.rel_accuracy_bits()
    if exact and _ROUNDING_BITS < lost < ctx.prec // 2:  # or the whole formula would be evaluated again
        with precision(ctx.prec + lost):
            return acb(z).hypgeom_2f1(a, b, c).real
    return value if lost < ctx.prec // 2 else None


def hyper(upper: list[Scalar], lower: list[Scalar], z: Scalar) -> Scalar:
    if len(upper) == 2 and len(lower) == 1 and (value := _ordinary_gauss(upper[0], upper[1], lower[0], z)) is not None:
        return value
    if len(upper) == len(lower) == 1 and type(z) is arb and z != 0 and 0 < upper[0] < 100 and 0 < lower[0] < 100:
        return _series(upper, lower, z)  # an integrand's usual case, which needs none of the care below
    degree, pole = _degree(upper), _degree(lower)
    if pole is not None and (degree is None or degree > pole):
        raise Unknown if degree is not None or ball(z).contains(0) or any(map(is_pole, upper)) else Undefined
    if degree is not None and degree <= _LONGEST_POLYNOMIAL:
        return _polynomial(upper, lower, z, degree)
    if pole is not None or any(map(is_pole, lower)):
        raise Unknown
    if z == 0:
        return ONE
    shape = len(upper), len(lower)
    if degree is None and shape[0] > shape[1] + 1:
        raise Unknown
    if shape == (1, 0) and sign(1 - z) > 0:
        return power(1 - z, -upper[0])
    if degree is None and shape[0] > shape[1] and (side := sign(z - 1)) >= 0:
        excess = sum(lower, ZERO) - sum(upper, ZERO)
        if shape != (2, 1) or (side == 0 and sign(excess) <= 0):
            raise Unknown
        if side == 0:
            (a, b), (c,) = upper, lower
            return gamma(c) * gamma(excess) * reciprocal_gamma(c - a) * reciprocal_gamma(c - b)
    moderate(*upper, *lower)
    if shape == (2, 1):
        nearness = -magnitude(1 - z) if type(z) is fmpq else 0
        with precision(ctx.prec + max(nearness, 0)):
            return finite(_gauss(upper[0], upper[1], lower[0], z))
    if shape[0] > shape[1] and degree is None and not abs(z) < fmpq(9, 10):
        raise Unknown
    return _series(upper, lower, z)


def _series(upper: list[Scalar], lower: list[Scalar], z: Scalar) -> arb:
    return finite(as_complex(z).hypgeom(list(map(ball, upper)), list(map(ball, lower))).real)


def _appell(a: Scalar, b: Scalar, c: Scalar, d: Scalar, x: Scalar, y: Scalar) -> Scalar:
    """The cases that reduce to 2F1. The others are integrals."""
    if sign(1 - x) <= 0 or sign(1 - y) <= 0 or is_pole(d):
        raise Unknown
    if y == 0 or c == 0:
        return hyper([a, b], [d], x)
    if x == 0 or b == 0:
        return hyper([a, c], [d], y)
    if x == y:
        return hyper([a, b + c], [d], x)
    raise Unknown


def _complex_hyper(upper: list[Any], lower: list[Any], z: Any) -> acb:
    a, b = constants(*upper), constants(*lower)
    if any(map(is_pole, lower)) or (len(a) > len(b) and (len(a), len(b)) != (2, 1)):
        raise Unknown
    require(len(a) <= len(b) or z.real < 1)
    return z.hypgeom(a, b)


def _mpmath_hyper(mp: Any, upper: list[Any], lower: list[Any], z: Any) -> Any:
    if len(upper) > len(lower) + (1 - z > 1e-40):
        raise NotImplementedError  # it would sum a divergent series, or take minutes at 1
    return mp.hyper(upper, lower, z, maxterms=20_000, maxprec=6000)


def _mpmath_appell(mp: Any, *args: Any) -> Any:
    if max(map(abs, args[-2:])) > 0.5:
        raise NotImplementedError  # its double series is too slow
    return mp.appellf1(*args)


def euler_integral(a: str, b: str, factor: str) -> str:
    """The mean of a factor in t under the beta law whose shapes are a and b - a."""
    return f"Integral(t^({a} - 1)*(1 - t)^({b} - {a} - 1)*{factor}, (t, 0, 1))/beta({a}, {b} - {a})"


_TERM = "rf(a0, k)*rf(a1, k)*rf(a2, k)/(rf(b0, k)*rf(b1, k))*z^k/factorial(k)"
_GAUSS_TERM = "rf(a0, k)*rf(a1, k)/rf(b0, k)*z^k/factorial(k)"

# The `integrals` of hyper([a0, ...], [b0, ...], z), by the lengths of its lists (DLMF 13.4, 15.6, 16.5).
HYPER_INTEGRALS = {
    (1, 1): {
        "b0 > a0 > 0": euler_integral("a0", "b0", "exp(z*t)"),
        "a0 > 0 and b0 > 0 and z > 0": "Sum(rf(a0, k)/rf(b0, k)*z^k/factorial(k), (k, 0, oo))",
        "a0 < 0 and b0 > 0 and z < 0": "exp(z)*hyper([b0 - a0], [b0], -z)",
    },
    (2, 1): {
        "b0 > a1 > 0 and z < 1": euler_integral("a1", "b0", "(1 - z*t)^(-a0)"),
        "b0 > a0 > 0 and z < 1": euler_integral("a0", "b0", "(1 - z*t)^(-a1)"),
        "a0 > 0 and a1 > 0 and b0 > 0 and 0 < z < 1": f"Sum({_GAUSS_TERM}, (k, 0, oo))",
        "a0 < 0 and a1 < 0 and b0 > 0 and z < 1": "(1 - z)^(b0 - a0 - a1)*hyper([b0 - a0, b0 - a1], [b0], z)",
    },
    (3, 2): {
        "Abs(z) == 1 and b0 + b1 > a0 + a1 + a2": f"Sum({_TERM}, (k, 0, oo))",
        **{
            f"{b} > {a} > 0 and z < 1": euler_integral(a, b, f"hyper([{rest}], [{other}], z*t)")
            for a, rest in (("a0", "a1, a2"), ("a1", "a0, a2"), ("a2", "a0, a1"))
            for b, other in (("b0", "b1"), ("b1", "b0"))
        },
    },
}

RECORDS = (
    # Its domain, signs and derivative depend on the lengths of the two lists, so the engines work them out by cases.
    Function(
        "hyper",
        "upper lower z",
        latex=r"F\left({0}; {1}; {2}\right)",
        note="`hyper` is pFq, as `hyper([a, b], [c], z)` is ₂F₁: continued for z < 1, and its sum at 1 if finite",
        domain="False",
        exact=False,
        ends=("z == 1",),
        ball=hyper,
        complex=_complex_hyper,
        mpmath=_mpmath_hyper,
        cost="slow",
    ),
    Function(
        "hyperu",
        "a b x",
        meromorphic=("x > 0", "x > 0", "False"),
        equation=("-a", "b - x", "x"),
        latex=applied("U", 0, 1, 2),
        domain="x > 0",
        exact=False,
        signs={"x > 0 and (a >= 0 or a - b + 1 >= 0)": "> 0"},
        derivatives=("", "", "-a*hyperu(a + 1, b + 1, x)"),
        analytic="x > 0",
        poles=("x == 0",),
        ball=_hyperu,
        complex=on_right("hypgeom_u"),
        integrals={"a > 0 and x > 0": "Integral(exp(-x*t)*t^(a - 1)*(1 + t)^(b - a - 1), (t, 0, oo))/gamma(a)"},
        cost="slowest",
    ),
    Function(
        "appellf1",
        "a b c d x y",
        latex=r"F_1\left({0}; {1}, {2}; {3}; {4}, {5}\right)",
        domain=f"x < 1 and y < 1 and {no_pole('d')}",
        exact=False,
        signs={"d > a > 0": "> 0"},
        derivatives=(
            "",
            "",
            "",
            "",
            "a*b/d*appellf1(a + 1, b + 1, c, d + 1, x, y)",
            "a*c/d*appellf1(a + 1, b, c + 1, d + 1, x, y)",
        ),
        analytic=f"x < 1 and y < 1 and {no_pole('d')}",
        ball=_appell,
        integrals={
            "d > a > 0 and x < 1 and y < 1": euler_integral("a", "d", "(1 - x*t)^(-b)*(1 - y*t)^(-c)"),
            "Abs(x) < 0.9 and y < 1 and d > 0": "Sum(rf(a, k)*rf(b, k)/rf(d, k)*x^k/factorial(k)"
            "*hyper([a + k, c], [d + k], y), (k, 0, oo))",
        },
        mpmath=_mpmath_appell,
        cost="slowest",
    ),
)
