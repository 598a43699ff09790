"""The gamma function, its logarithm's derivatives, and its quotients."""

import math
from typing import Any

from flint import acb, fmpq, fmpz

from verify.functions.arithmetic import affordable, divide, power
from verify.functions.evaluating import constants, moderate, on_right, right, whole
from verify.functions.record import FALLS, RISES, Form, Function, Piece, applied, no_pole
from verify.functions.scalars import (
    ONE,
    OO,
    ZERO,
    Infinite,
    Scalar,
    Undefined,
    Unknown,
    ball,
    finite,
    integer,
    is_integer,
    is_pole,
    sign,
)


def gamma(x: Scalar) -> Scalar:
    if type(x) is Infinite:
        if x.sign < 0:
            raise Unknown
        return OO
    if is_pole(x):
        raise Undefined
    if type(x) is fmpq and x.q == 1 and affordable(2 * x.p * x.p.bit_length()):
        return fmpq(fmpz.fac_ui(int(x.p) - 1))
    return finite(ball(x).gamma())


def reciprocal_gamma(x: Scalar) -> Scalar:
    return ZERO if type(x) is fmpq and is_pole(x) else finite(ball(x).rgamma())


def _loggamma(x: Scalar) -> Scalar:
    if sign(x) <= 0:
        raise Undefined
    return x if type(x) is Infinite else finite(ball(x).lgamma())


def rising(x: Scalar, k: Scalar) -> Scalar:
    count = integer(k)
    if count is None:
        if is_pole(x + k) and not is_pole(x):
            raise Undefined
        return finite(ball(x + k).gamma()) * reciprocal_gamma(x)
    if count < 0:
        return divide(ONE, rising(x + k, -k))
    if type(x) is fmpq and affordable(count * (x.height_bits() + count.bit_length())):
        if x.q == 1:
            return fmpq(x.p.rising(count))
        top, bottom = int(x.p), int(x.q)
        return fmpq(math.prod(range(top, top + count * bottom, bottom)), bottom**count)
    if count > 50 and is_pole(x):
        return ZERO if sign(x + k) > 0 else power(-ONE, k) * rising(1 - x - k, k)
    return finite(ball(x).rising(ball(k)))


def binomial(n: Scalar, k: Scalar) -> Scalar:
    count, top = integer(k), integer(n)
    if count is not None and count >= 0:
        if top is not None and top >= 0:
            if count > top:
                return ZERO
            if affordable(top // 8):
                return fmpq(fmpz.bin_uiui(top, count))
            k = fmpq(min(count, top - count))
        return rising(n - k + 1, k) / gamma(k + 1)
    if is_pole(n + 1):
        raise Unknown if is_integer(k) else Undefined
    return gamma(n + 1) * reciprocal_gamma(k + 1) * reciprocal_gamma(n - k + 1)


def beta(a: Scalar, b: Scalar) -> Scalar:
    if (is_pole(a) or is_pole(b)) and is_pole(a + b):
        raise Unknown
    top = gamma(a) * gamma(b)
    return top / gamma(a + b) if a + b > 0 else top * reciprocal_gamma(a + b)


def _polygamma(n: Scalar, x: Scalar) -> Scalar:
    order = integer(n)
    if order is None or order < 0:
        raise Unknown
    if is_pole(x):
        raise Undefined
    if order == 0:
        return finite(ball(x).digamma())
    moderate(n, ZERO if x > 0 else x)
    return finite((-1) ** (order + 1) * gamma(n + 1) * acb(order + 1).zeta(acb(x)).real)


def _complex_polygamma(n: Any, z: Any) -> acb:
    (order,) = constants(n)
    if integer(n) is None or n < 0:
        raise Unknown
    return right(z).polygamma(order)


def _with_one_minimum(least: str, greatest: str) -> tuple[Piece, ...]:
    """Right of 0. The minimum is where digamma vanishes, and the two bounds hold close around it."""
    return (
        Piece(FALLS, least, lo=0, hi=1.46163),
        Piece(0, least, greatest, 1.46163, 1.46164),
        Piece(RISES, least, lo=1.46164),
    )


_STIRLING = "(x - 1/2)*log(x) - x + log(2*pi)/2 + 1/(12*x) - part/(360*x^3)"  # DLMF 5.11(ii)

RECORDS = (
    Function(
        "gamma",
        "x",
        meromorphic="True",
        latex=applied(r"\Gamma"),
        domain=no_pole("x"),
        values={"1": "1", "1/2": "sqrt(pi)"},
        at_infinity=("", "oo"),
        signs={"x > 0": "> 0", "-1 < x < 0": "< 0", "True": "!= 0"},
        pieces=_with_one_minimum("0.8856", "0.8857"),
        derivatives=("gamma(x)*polygamma(0, x)",),
        analytic=no_pole("x"),
        poles=("x == 0", "x == -1"),
        forms=(Form("oo", f"exp({_STIRLING})"), Form("0", "gamma(1 + x)/x")),
        method="gamma",
        ball=gamma,
        complex=acb.gamma,
        cost="quick",
    ),
    Function("factorial", "x", latex=r"\left({0}\right)!", meaning="gamma(x + 1)", cost="quick"),
    Function(
        "loggamma",
        "x",
        latex=applied(r"\log\Gamma"),
        domain="x > 0",
        exact=False,
        values={"1": "0", "2": "0", "1/2": "log(pi)/2"},
        at_infinity=("", "oo"),
        signs={"True": "(x - 1)*(x - 2)"},
        pieces=_with_one_minimum("-0.12149", "-0.12148"),
        derivatives=("polygamma(0, x)",),
        analytic="x > 0",
        poles=("x == 0",),
        forms=(Form("oo", _STIRLING), Form("0", "loggamma(1 + x) - log(x)")),
        ball=_loggamma,
        complex=on_right("lgamma"),
        cost="quick",
    ),
    Function("digamma", "x", latex=applied(r"\psi"), meaning="polygamma(0, x)", cost="quick"),
    Function(
        "trigamma",
        "x",
        latex=applied(r"\psi'"),
        meaning="polygamma(1, x)",
        mpmath=lambda mp, x: mp.psi(1, x),
        cost="slow",
    ),
    Function(
        "polygamma",
        "n x",
        meromorphic=("False", "True"),
        latex=applied(r"\psi^{(#)}", 1),
        domain=f"n >= 0 and n == floor(n) and {no_pole('x')}",
        exact=False,
        values={"0, 1": "-EulerGamma", "0, 1/2": "-EulerGamma - 2*log(2)", "1, 1": "pi^2/6", "1, 1/2": "pi^2/2"},
        signs={"n > 0 and (n + 1)/2 == floor((n + 1)/2)": "> 0", "n > 0 and n/2 == floor(n/2) and x > 0": "< 0"},
        pieces=(
            Piece(RISES, lo=0, when="n == 0"),
            Piece(FALLS, "0", lo=0, when="(n + 1)/2 == floor((n + 1)/2)"),
            Piece(RISES, "-oo", "0", lo=0, when="n > 0 and n/2 == floor(n/2)"),
        ),
        derivatives=("", "polygamma(n + 1, x)"),
        analytic=("False", no_pole("x")),
        poles=("x == 0", "x == -1"),
        forms=(
            Form("oo", "log(x) - 1/(2*x) - 1/(12*x^2) + part/(120*x^4)", "n == 0"),
            Form("oo", "(-1)^(n + 1)*gamma(n)/x^n*(1 + n/(2*x) + part*n*(n + 1)/(12*x^2))", "n > 0 and n == floor(n)"),
        ),
        ball=_polygamma,
        complex=_complex_polygamma,
        mpmath=lambda mp, n, x: mp.psi(whole(mp, n), x),
        cost="slow",
    ),
    Function(
        "beta",
        "a b",
        meromorphic="True",
        latex=applied(r"\mathrm{B}", 0, 1),
        domain=f"{no_pole('a')} and {no_pole('b')}",
        exact=False,
        identity="gamma(a)*gamma(b)/gamma(a + b)",
        signs={"a > 0 and b > 0": "> 0"},
        derivatives=(
            "beta(a, b)*(polygamma(0, a) - polygamma(0, a + b))",
            "beta(a, b)*(polygamma(0, b) - polygamma(0, a + b))",
        ),
        analytic=f"{no_pole('a')} and {no_pole('b')}",
        poles=("a == 0", "a == -1", "b == 0", "b == -1"),
        ball=beta,
        complex=lambda a, b: acb(a).gamma() * acb(b).gamma() * acb(a + b).rgamma(),
        cost="quick",
    ),
    Function(
        "binomial",
        "n k",
        meromorphic=("True", "False"),
        latex=r"\binom{{{0}}}{{{1}}}",
        note="`binomial(n, k)` is 0 for integers 0 ≤ n < k",
        domain=f"{no_pole('n + 1')} or (k >= 0 and k == floor(k))",
        exact=False,
        identity="gamma(n + 1)/(gamma(k + 1)*gamma(n - k + 1))",
        signs={"0 <= k <= n": "> 0", "n >= 0 and n == floor(n) and k == floor(k)": ">= 0"},
        derivatives=(
            "binomial(n, k)*(polygamma(0, n + 1) - polygamma(0, n - k + 1))",
            "binomial(n, k)*(polygamma(0, n - k + 1) - polygamma(0, k + 1))",
        ),
        analytic=no_pole("n + 1"),
        ball=binomial,
        complex=lambda n, k: acb(n + 1).gamma() * acb(k + 1).rgamma() * acb(n - k + 1).rgamma(),
        cost="quick",
    ),
    Function(
        "rf",
        "x k",
        meromorphic=("True", "False"),
        latex=r"\left({0}\right)_{{{1}}}",
        note="`rf` is the rising factorial",
        domain=f"({no_pole('x')} and {no_pole('x + k')}) or (k >= 0 and k == floor(k))",
        exact=False,
        identity="gamma(x + k)/gamma(x)",
        signs={"x > 0 and x + k > 0": "> 0"},
        derivatives=("rf(x, k)*(polygamma(0, x + k) - polygamma(0, x))", "rf(x, k)*polygamma(0, x + k)"),
        analytic=f"{no_pole('x')} and {no_pole('x + k')}",
        ball=rising,
        complex=lambda x, k: acb(x + k).gamma() * acb(x).rgamma(),
        cost="quick",
    ),
)
