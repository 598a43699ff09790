"""Bessel's functions, and Airy's."""

import math
from collections.abc import Callable
from typing import Any

from flint import acb, arb, ctx

from verify.functions.evaluating import (
    by_series,
    constants,
    moderate,
    off_axis,
    on_right,
    right,
)
from verify.functions.record import FALLS, RISES, Form, Function, Piece, Series, applied
from verify.functions.scalars import (
    UNIT_BALL,
    ZERO,
    Scalar,
    Undefined,
    Unknown,
    ball,
    finite,
    is_integer,
    precision,
    sign,
)

_MOST_QUADRATURE_BITS = 400  # past this, one of Arb's quadratures for K takes from a tenth of a second to minutes
_LARGEST_ARGUMENT = 2500  # of the power series, which then takes a hundredth of a second


def _bessel(method: str, regular: bool) -> Callable[[Scalar, Scalar], Scalar]:
    def function(n: Scalar, x: Scalar) -> Scalar:
        if not ball(x) > 0 and not (regular and is_integer(n)):
            if sign(x) == 0 and regular and sign(n) > 0:
                return ZERO
            # Left of 0 it is a complex multiple of its value on the right, which may be 0.
            raise Undefined if x == 0 or (regular and function(n, -x) != 0) else Unknown
        if not x > n * n:
            moderate(ZERO if regular and n > 0 and x * x < 100 * n else 2 * n)
        if method == "bessel_k" and ctx.prec > _MOST_QUADRATURE_BITS:
            with precision(2 * ctx.prec):  # for the digits that its series lose at an order near an integer
                return finite(off_axis(x).bessel_k(ball(n)).real)
        if method == "bessel_j" and max(ctx.prec, 128) < 2 * x < 2 * _LARGEST_ARGUMENT and 10 * n > 9 * x:
            return _power_series_j(n, x)
        return by_series(method, x, n)

    return function


def _power_series_j(n: Scalar, x: Scalar) -> arb:
    """DLMF 10.2.2, with Arb's bound on the rest. Arb itself would take the expansion in 1/x, whose terms grow here."""
    square, order = float(x) ** 2 / 4, min(float(n), 1e15)
    count, risen, fallen = 0, 0.0, 0.0  # in bits, to the largest term and from it
    while fallen < ctx.prec + 2 * risen:
        count += 8
        step = 8 * math.log2((count - 4) * (order + count - 4) / square)
        risen, fallen = risen + max(0, -step), fallen + max(0, step)
    with precision(ctx.prec + int(2 * risen)):  # the terms cancel: their sum lies about as far below the first
        n, x = ball(n), ball(x)
        series = acb(-x * x / 4).hypgeom([], [n + 1], n=count + 2).real
        return finite(series * (x / 2) ** n * (n + 1).rgamma())


def _complex_besselk(n: Any, z: Any) -> acb:
    """On a wide ball Arb's own value is useless, and |K(z)| <= K(Re z) does better."""
    (order,) = constants(n)
    bound = finite(acb(right(z).real.lower()).bessel_k(order)).abs_upper() * UNIT_BALL
    value = z.bessel_k(order)
    return value if value.rad() < bound.rad() else acb(bound, bound)


def _airy(method: str, order: int) -> dict[str, Any]:
    """The evaluators of Ai or Bi, or of a derivative."""
    return {
        "ball": lambda x: finite(getattr(ball(x), method)(order)),
        "complex": lambda z: getattr(z, method)(order),
        "mpmath": lambda mp, x: getattr(mp, method.replace("_", ""))(x, order),
    }


_REGULAR = "x > 0 or n == floor(n) or (x == 0 and n > 0)"

# Airy's functions far out are in terms of 2/3 |x|^(3/2). On the left, the series splits into its even and odd terms.
_RIGHT, _LEFT = "(2/3*x^(3/2))", "(2/3*(-x)^(3/2))"
_COSINE, _SINE = f"cos({_LEFT} - pi/4)", f"sin({_LEFT} - pi/4)"
_EVEN = f"hyper([1/12, 5/12, 7/12, 11/12], [1/2], -1/{_LEFT}^2)"
_ODD = f"5/(72*{_LEFT})*hyper([7/12, 11/12, 13/12, 17/12], [3/2], -1/{_LEFT}^2)"
_EVEN_PRIME = f"hyper([-1/12, 5/12, 7/12, 13/12], [1/2], -1/{_LEFT}^2)"
_ODD_PRIME = f"(-7)/(72*{_LEFT})*hyper([5/12, 11/12, 13/12, 19/12], [3/2], -1/{_LEFT}^2)"
_AI, _AI_PRIME = f"exp(-{_RIGHT})/(2*sqrt(pi)*x^(1/4))", f"-x^(1/4)*exp(-{_RIGHT})/(2*sqrt(pi))"
_AIRY_ENVELOPE = Form("-oo", "(2*part - 1)/(sqrt(pi)*(-x)^(1/4))", swings=True)
_AIRY_SOURCE = "Airy function at infinity", "DLMF 9.7(ii)"

RECORDS = (
    Function(
        "besselj",
        "n x",
        cases={"x == 0 and n != 0": "0"},
        meromorphic=("x > 0", "n == floor(n)"),
        equation=("x^2 - n^2", "x", "x^2"),
        recurrence=("-1", "2*n/x"),
        latex=applied("J_{#}", 1),
        domain=_REGULAR,
        exact=False,
        values={"0, 0": "1"},
        at_infinity=("", "0"),
        derivatives=("", "(besselj(n - 1, x) - besselj(n + 1, x))/2"),
        analytic="x > 0",
        ends=("x == 0",),
        waves=True,
        forms=(Form("0", "(x/2)^n/gamma(n + 1)*hyper([], [n + 1], -x^2/4)", "x > 0"),),
        far_in_order=("(-1)^n*besselj(-n, x)", "(x/2)^n/gamma(n + 1)*(1 - part*x^2/(4*(n + 1)))"),  # from DLMF 10.9.4
        ball=_bessel("bessel_j", True),
        complex=on_right("bessel_j"),
        cost="slow",
    ),
    Function(
        "bessely",
        "n x",
        meromorphic=("x > 0", "False"),
        equation=("x^2 - n^2", "x", "x^2"),
        recurrence=("-1", "2*n/x"),
        latex=applied("Y_{#}", 1),
        domain="x > 0",
        exact=False,
        at_infinity=("", "0"),
        derivatives=("", "(bessely(n - 1, x) - bessely(n + 1, x))/2"),
        analytic="x > 0",
        poles=("x == 0",),
        waves=True,
        ball=_bessel("bessel_y", False),
        complex=on_right("bessel_y"),
        cost="slowest",
    ),
    Function(
        "besseli",
        "n x",
        cases={"x == 0 and n != 0": "0"},
        meromorphic=("x > 0", "n == floor(n)"),
        equation=("-x^2 - n^2", "x", "x^2"),
        recurrence=("1", "-2*n/x"),
        latex=applied("I_{#}", 1),
        domain=_REGULAR,
        exact=False,
        values={"0, 0": "1"},
        at_infinity=("", "oo"),
        signs={
            "n == 0 or (n > -1 and x > 0)": "> 0",
            "(n > -1 and x >= 0) or n/2 == floor(n/2)": ">= 0",
            "(n + 1)/2 == floor((n + 1)/2)": "x",
        },
        pieces=(Piece(RISES, "0", lo=0, when="n >= 0"),),
        derivatives=("", "(besseli(n - 1, x) + besseli(n + 1, x))/2"),
        analytic="x > 0",
        ends=("x == 0",),
        forms=(Form("0", "(x/2)^n/gamma(n + 1)*hyper([], [n + 1], x^2/4)", "x > 0"),),
        far_in_order=("besseli(-n, x)", "(x/2)^n/gamma(n + 1)*exp(part*x^2/(4*(n + 1)))"),  # from DLMF 10.25.2
        ball=_bessel("bessel_i", True),
        complex=on_right("bessel_i"),
        integrals={
            "0 < x < oo and n > -1/2": "(x/2)^n/(sqrt(pi)*gamma(n + 1/2))"
            "*Integral((1 - t^2)^(n - 1/2)*exp(x*t), (t, -1, 1))"
        },
        cost="slow",
    ),
    Function(
        "besselk",
        "n x",
        meromorphic=("x > 0", "False"),
        equation=("-x^2 - n^2", "x", "x^2"),
        recurrence=("1", "2*n/x"),
        latex=applied("K_{#}", 1),
        domain="x > 0",
        exact=False,
        at_infinity=("", "0"),
        signs={"x >= 0": "> 0"},
        pieces=(Piece(FALLS, "0", lo=0),),
        derivatives=("", "-(besselk(n - 1, x) + besselk(n + 1, x))/2"),
        analytic="x > 0",
        poles=("x == 0",),
        forms=(
            Form(
                "oo", "sqrt(pi/(2*x))*exp(-x)*(1 + (2*part - 1)*(n^2 - 1/4)/x*exp(Abs(n^2 - 1/4)/x))"
            ),  # DLMF 10.40(iii)
            Form("0", "pi/(2*sin(pi*n))*(besseli(-n, x) - besseli(n, x))", "x > 0 and n != floor(n)"),
        ),
        ball=_bessel("bessel_k", False),
        complex=_complex_besselk,
        integrals={"0 < x < oo": "Integral(t^(n - 1)*exp(-x*(t + 1/t)/2), (t, 0, oo))/2"},
        cost="slowest",
    ),
    Function(
        "airyai",
        "x",
        meromorphic="True",
        latex=applied(r"\mathrm{Ai}"),
        values={"0": "1/(3^(2/3)*gamma(2/3))"},
        at_infinity=("0", "0"),
        signs={"x > -2": "> 0"},
        pieces=(Piece(0, "-0.42", "0.54", hi=-1), Piece(FALLS, "0", "0.54", lo=-1)),
        derivatives=("airyaiprime(x)",),
        analytic="True",
        forms=(
            Form("oo", f"{_AI}*(1 - 5*part/(72*{_RIGHT}))"),
            _AIRY_ENVELOPE,
        ),  # DLMF 9.7(iii), 9.8
        series=(
            Series("oo", f"{_AI}*hyper([1/6, 5/6], [], -1/(2*{_RIGHT}))", *_AIRY_SOURCE),
            Series("-oo", f"({_COSINE}*{_EVEN} + {_SINE}*{_ODD})/(sqrt(pi)*(-x)^(1/4))", *_AIRY_SOURCE),
        ),
        cost="slow",
        **_airy("airy_ai", 0),
    ),
    Function(
        "airyaiprime",
        "x",
        meromorphic="True",
        latex=applied(r"\mathrm{Ai}'"),
        values={"0": "-1/(3^(1/3)*gamma(1/3))"},
        at_infinity=("", "0"),
        signs={"x >= -1": "< 0"},
        pieces=(Piece(RISES, "-oo", "0", lo=0),),
        derivatives=("x*airyai(x)",),
        analytic="True",
        forms=(Form("oo", f"{_AI_PRIME}*(1 + 7*part/(72*{_RIGHT}))"),),
        series=(
            Series("oo", f"{_AI_PRIME}*hyper([-1/6, 7/6], [], -1/(2*{_RIGHT}))", *_AIRY_SOURCE),
            Series("-oo", f"({_SINE}*{_EVEN_PRIME} - {_COSINE}*{_ODD_PRIME})*(-x)^(1/4)/sqrt(pi)", *_AIRY_SOURCE),
        ),
        cost="slow",
        **_airy("airy_ai", 1),
    ),
    Function(
        "airybi",
        "x",
        meromorphic="True",
        latex=applied(r"\mathrm{Bi}"),
        values={"0": "1/(3^(1/6)*gamma(2/3))"},
        at_infinity=("0", "oo"),
        signs={"x >= -1": "> 0"},
        pieces=(Piece(0, "-0.46", "0.46", hi=-2), Piece(RISES, "-0.46", lo=-2)),
        derivatives=("airybiprime(x)",),
        analytic="True",
        forms=(_AIRY_ENVELOPE,),
        series=(
            Series("oo", f"exp({_RIGHT})/(sqrt(pi)*x^(1/4))*hyper([1/6, 5/6], [], 1/(2*{_RIGHT}))", *_AIRY_SOURCE),
            Series("-oo", f"({_COSINE}*{_ODD} - {_SINE}*{_EVEN})/(sqrt(pi)*(-x)^(1/4))", *_AIRY_SOURCE),
        ),
        cost="slow",
        **_airy("airy_bi", 0),
    ),
    Function(
        "airybiprime",
        "x",
        meromorphic="True",
        latex=applied(r"\mathrm{Bi}'"),
        values={"0": "3^(1/6)/gamma(1/3)"},
        at_infinity=("", "oo"),
        signs={"x >= -2": "> 0"},
        pieces=(Piece(RISES, "0", lo=0),),
        derivatives=("x*airybi(x)",),
        analytic="True",
        series=(
            Series("oo", f"x^(1/4)*exp({_RIGHT})/sqrt(pi)*hyper([-1/6, 7/6], [], 1/(2*{_RIGHT}))", *_AIRY_SOURCE),
            Series("-oo", f"({_COSINE}*{_EVEN_PRIME} + {_SINE}*{_ODD_PRIME})*(-x)^(1/4)/sqrt(pi)", *_AIRY_SOURCE),
        ),
        cost="slow",
        **_airy("airy_bi", 1),
    ),
)
