"""Enclosures of a function on a whole tail x >= X, as a few terms in x, log x and log log x.

A coefficient that is a ball may stand for a different number at each x. Only exact ones cancel.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any

from flint import arb, fmpq

from verify.functions import arithmetic, exponential, gammas, incomplete, zetas
from verify.functions.scalars import ONE, UNIT_BALL, ZERO, Infinite, Scalar, Unknown, ball, finite, rational, sign

Monomial = tuple[Any, Any, Any]  # the exact powers of x, log x and log log x
Terms = dict[Monomial, Scalar]

CONSTANT: Monomial = (0, 0, 0)
X: Monomial = (1, 0, 0)
LOG: Monomial = (0, 1, 0)
LOG_LOG: Monomial = (0, 0, 1)
_TERMS = 5  # a product costs the square of this, and five give a tail from 1000 on some 12 digits
_LARGEST_POWER = 200  # past this, Arb's Hurwitz zeta function is slow
_UNDERFLOW = -(arb(2) ** 120)  # Arb takes no exponential much past this


def _plain(power: Any) -> Any:
    """A whole power as Python's own integer, since FLINT's rationals are slow to hash."""
    return int(power.p) if type(power) is fmpq and power.q == 1 else power


def _times(a: Monomial, b: Monomial) -> Monomial:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def _over(a: Monomial, b: Monomial) -> Monomial:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def _collect(pairs: Iterable[tuple[Monomial, Scalar]]) -> Terms:
    # Sorted and then merged, since FLINT's rationals are slow to hash.
    merged: list[list[Any]] = []
    for monomial, coefficient in sorted(pairs, key=itemgetter(0), reverse=True):
        if merged and merged[-1][0] == monomial:
            merged[-1][1] += coefficient
        else:
            merged.append([monomial, coefficient])
    return {monomial: total for monomial, total in merged if not total == 0}  # noqa: SIM201


def _up_to_exp(exponent: arb) -> arb:
    """The interval from 0 to exp(exponent)."""
    top = finite(finite(exponent).upper().max(_UNDERFLOW).exp()).upper()
    return top.union(ZERO)


class Tail:
    """The range x >= exp(start), with start > 1. With a stride, only the multiples of that integer."""

    def __init__(self, start: arb, stride: int = 0) -> None:
        self.start, self.stride = start, stride
        self.log_start = start.log()
        self.swings = False  # whether a coefficient has come from a wave, and so may have no limit
        self.ranges: dict[Monomial, Scalar] = {CONSTANT: ONE}

    def variable(self) -> Germ:
        return Germ(self, {X: ONE})

    def log_supremum(self, monomial: Monomial) -> arb:
        p, q, r = monomial
        if monomial > CONSTANT:
            raise Unknown
        factor = r * self.log_start.log()
        if r > 0:
            # log L <= log(L0) (L/L0)^(1/log L0) for every L.
            factor, q = factor - r, q + r / self.log_start
        if q <= 0:
            return factor + p * self.start + q * self.log_start
        if p == 0:
            raise Unknown
        peak = self.start.max(ball(q) / -p)
        return factor + p * peak + q * peak.log()

    def range(self, monomial: Monomial) -> Scalar:
        if (known := self.ranges.get(monomial)) is None:
            known = self.ranges[monomial] = _up_to_exp(self.log_supremum(monomial))
        return known

    def relative(self, terms: Terms, lead: Monomial) -> Scalar:
        """The range of the terms' sum over the monomial."""
        return sum((c * self.range(_over(monomial, lead)) for monomial, c in terms.items()), ZERO)

    def exp_range(self, exponent: Terms) -> Scalar:
        """The range of exp(the terms' sum), where that falls to 0."""
        if not exponent:
            return ONE
        lead = next(iter(exponent))
        rate = self.relative(exponent, lead)
        if not rate < 0:
            raise Unknown
        least = (-self.log_supremum(_over(CONSTANT, lead))).lower().min(-_UNDERFLOW).exp()
        return _up_to_exp(ball(rate).upper() * least)


def _logarithm(monomial: Monomial) -> Terms:
    if monomial[2]:
        raise Unknown
    return _collect([(LOG, fmpq(monomial[0])), (LOG_LOG, fmpq(monomial[1]))])


def _scaled(terms: Terms, factor: Scalar) -> Terms:
    return {monomial: c * factor for monomial, c in terms.items()}


def _sum(*parts: Terms) -> Terms:
    return _collect(pair for terms in parts for pair in terms.items())


class Germ:
    """exp(the sum of `growth`) times the sum of `terms`. Both run from the largest monomial down."""

    __slots__ = ("growth", "tail", "terms")

    def __init__(self, tail: Tail, terms: Terms, growth: Terms | None = None) -> None:
        self.tail, self.growth = tail, dict(growth or {}) if terms else {}
        # An exact power belongs in the terms, so that a germ with a growth never has a finite limit other than 0.
        for key, power in ((LOG, X), (LOG_LOG, LOG)) if self.growth else ():
            if (exact := rational(self.growth.get(key))) is not None:
                del self.growth[key]
                terms = {
                    _times(monomial, (_plain(power[0] * exact), _plain(power[1] * exact), 0)): c
                    for monomial, c in terms.items()
                }
        if len(terms) > _TERMS:
            pairs = list(terms.items())
            last = pairs[_TERMS - 1][0]
            terms = dict(pairs[: _TERMS - 1]) | {last: tail.relative(dict(pairs[_TERMS - 1 :]), last)}
        self.terms = terms

    def like(self, value: Any) -> Germ:
        if type(value) is Infinite:
            raise Unknown
        return value if type(value) is Germ else Germ(self.tail, _collect([(CONSTANT, value)]))

    @property
    def lead(self) -> Monomial:
        return next(iter(self.terms), CONSTANT)

    def order(self, monomial: Monomial = CONSTANT) -> Terms:
        """The logarithm of the leading behaviour, times a monomial."""
        return _sum(self.growth, _logarithm(_times(self.lead, monomial)))

    def trend(self, monomial: Monomial = CONSTANT) -> int:
        """Whether the leading behaviour, times a monomial, rises to infinity (1), stays (0) or falls to 0 (-1)."""
        if not self.growth:
            lead = _times(self.lead, monomial)
            return (lead > CONSTANT) - (lead < CONSTANT)
        return sign(next(iter(self.order(monomial).values()), ZERO))

    def sign(self) -> int:
        return sign(self.tail.relative(self.terms, self.lead))

    def range(self) -> Scalar:
        if not self.growth:
            return self.tail.relative(self.terms, CONSTANT)
        return self.tail.relative(self.terms, self.lead) * self.tail.exp_range(self.order())

    def limit(self) -> Scalar:
        """A ball that holds every limit point, or an infinity."""
        trend = self.trend()
        return Infinite(self.sign()) if trend > 0 else ZERO if trend < 0 else self.terms.get(CONSTANT, ZERO)

    def __gt__(self, other: object) -> bool:
        """Reached only from arithmetic with an infinity, which no germ holds."""
        raise Unknown

    def __neg__(self) -> Germ:
        return self * -ONE

    def __mul__(self, other: Any) -> Germ:
        other = self.like(other)
        terms = _collect((_times(a, b), c * d) for a, c in self.terms.items() for b, d in other.terms.items())
        return Germ(self.tail, terms, _sum(self.growth, other.growth) if other.growth else self.growth)

    def __add__(self, other: Any) -> Germ:
        other = self.like(other)
        if not (self.terms and other.terms):
            return self if self.terms else other
        ratio = Germ(self.tail, other.terms, _sum(other.growth, _scaled(self.growth, -ONE)))
        if not ratio.growth:
            return Germ(self.tail, _sum(self.terms, ratio.terms), self.growth)
        if ratio.trend(_over(CONSTANT, self.lead)) > 0:
            return other + self
        return Germ(self.tail, _sum(self.terms, ratio.as_terms_below(self.lead)), self.growth)

    def __sub__(self, other: Any) -> Germ:
        return self + -other

    def __rsub__(self, other: Any) -> Germ:
        return -self + other

    __radd__ = __add__
    __rmul__ = __mul__

    def as_terms_below(self, lead: Monomial) -> Terms:
        """One plain term that holds this germ, as far below the monomial as can be shown."""
        for drop in (6, 2, fmpq(1, 2), fmpq(1, 16)):
            monomial = _over(lead, (drop, 0, 0))
            try:
                return {monomial: (self * Germ(self.tail, {_over(CONSTANT, monomial): ONE})).range()}
            except Unknown:
                continue
        return {lead: (self * Germ(self.tail, {_over(CONSTANT, lead): ONE})).range()}

    def split(self) -> tuple[Terms, Scalar, Germ]:
        """Its unbounded terms, its constant, and the rest, which tends to 0."""
        if self.growth and self.trend() < 0:
            return {}, ZERO, self
        if self.growth:
            raise Unknown
        large = {monomial: c for monomial, c in self.terms.items() if monomial > CONSTANT}
        small = {monomial: c for monomial, c in self.terms.items() if monomial < CONSTANT}
        return large, self.terms.get(CONSTANT, ZERO), Germ(self.tail, small)

    def factor(self) -> tuple[Scalar, Germ]:
        """c and d, where the germ is c (1 + d) times its leading behaviour."""
        (lead, c), *rest = self.terms.items()
        return c, Germ(self.tail, {_over(monomial, lead): arithmetic.divide(d, c) for monomial, d in rest})

    def taylor(self, centre: Scalar, coefficient: Callable[[int, Scalar], Scalar], degree: int = 4) -> Germ:
        """g(centre + self), given g's Taylor coefficients at any point, with Lagrange's remainder."""
        if not self.terms:
            return self.like(coefficient(0, centre))
        reach = ball(centre + self.range()).union(ball(centre))
        coefficient(0, reach)
        total = self.like(coefficient(degree, reach))
        for order in reversed(range(degree)):
            total = total * self + coefficient(order, centre)
        return total

    def exp(self) -> Germ:
        if self.growth and self.trend() > 0:
            # Faster than any scale here: only a decay can be bounded, by that of exp(-c x).
            if self.sign() > 0:
                raise Unknown
            slowest = ball((self.tail.variable() * self.power(-ONE)).range()).abs_upper()
            return Germ(self.tail, {CONSTANT: arb(1).union(ZERO)}, {X: -1 / slowest.max(arb(1)).upper()})
        large, constant, small = self.split()
        series = small.taylor(ZERO, lambda j, x: exponential.exp(x) / gammas.gamma(ONE + j))
        return Germ(self.tail, _scaled(series.terms, exponential.exp(constant)), large)

    def log(self) -> Germ:
        if self.sign() <= 0:
            raise Unknown
        c, small = self.factor()
        series = small.taylor(ONE, lambda j, x: -arithmetic.power(-x, fmpq(-j)) / j if j else exponential.log(x))
        return Germ(self.tail, self.order()) + series + exponential.log(c)

    def power(self, exponent: Scalar) -> Germ:
        if type(exponent) is fmpq and exponent.q == 1 and 0 <= exponent <= 4:
            return self * self.power(exponent - 1) if exponent else self.like(ONE)
        if not self.terms:
            return self.like(arithmetic.power(ZERO, exponent))
        c, small = self.factor()
        if not (c > 0 or c < 0):
            if not (exponent > 0 and type(exponent) is fmpq and exponent.q == 1):
                raise Unknown
            series = self.like(arithmetic.power(self.tail.relative(self.terms, self.lead), exponent))
        elif self.sign() == sign(c):
            series = arithmetic.power(c, exponent) * small.taylor(
                ONE, lambda j, x: gammas.binomial(exponent, fmpq(j)) * arithmetic.power(x, exponent - j)
            )
        else:
            raise Unknown
        if type(exponent) is fmpq:
            p, q, r = (_plain(power * exponent) for power in self.lead)
            return series * Germ(self.tail, {(p, q, r): ONE}, _scaled(self.growth, exponent))
        return series * Germ(self.tail, {CONSTANT: ONE}, _scaled(self.order(), exponent))

    def parity(self) -> Scalar:
        """(-1) to this power, which must be an integer throughout."""
        natural = all(fmpq(p).q == 1 and p >= 0 and not q and not r for p, q, r in self.terms)
        whole = all(type(c) is fmpq and c.q == 1 for c in self.terms.values())
        if not (self.tail.stride and natural and whole and not self.growth):
            raise Unknown
        if any(c.p * self.tail.stride % 2 for monomial, c in self.terms.items() if monomial != CONSTANT):
            self.tail.swings = True
            return UNIT_BALL
        return arithmetic.power(-ONE, self.terms.get(CONSTANT, ZERO))

    def divergence(self) -> Infinite | None:
        """The integral or sum over the tail, if the germ is at least as large as 1/(x log x)."""
        return Infinite(self.sign()) if self.terms and self.trend((1, 1, 0)) >= 0 else None

    def total(self, first: int | None = None) -> Scalar:
        """The integral over the tail or, given the integer that it starts at, the sum."""
        if divergence := self.divergence():
            return divergence
        parts = (Germ(self.tail, {monomial: ONE}, self.growth)._total_of_term(first) for monomial in self.terms)
        return sum((c * part for c, part in zip(self.terms.values(), parts, strict=True)), ZERO)

    def partial_sum(self, first: int, last: int) -> Scalar:
        """The sum from the integer at which the tail starts to a later one. The stride must be 1."""
        parts = (Germ(self.tail, {monomial: ONE}, self.growth)._sum_of_term(first, last) for monomial in self.terms)
        return sum((c * part for c, part in zip(self.terms.values(), parts, strict=True)), ZERO)

    def _sum_of_term(self, first: int, last: int) -> Scalar:
        near, far = self.tail.start, arb(last + 1).log()
        if self.lead[2] or not self.growth.keys() <= {LOG, LOG_LOG}:
            return ball(self._total_of_term(first)).union(ZERO)
        order = self.order()
        a, b = order.get(LOG, ZERO), order.get(LOG_LOG, ZERO)
        if a == -1 and b != 0 and b < near:
            integral = (far / near).log() if b == -1 else (far ** (b + 1) - near ** (b + 1)) / (b + 1)
            # The term decreases, so the sum exceeds the integral by less than its first member.
            return finite(integral + _up_to_exp(b * self.tail.log_start - near))
        if not abs(a) < _LARGEST_POWER:
            raise Unknown
        ends = [arb(first), arb(last + 1)]
        before, after = (-x.digamma() if a == -1 else ball(-a).zeta(x) for x in ends)
        return finite((before - after) * near.union(far) ** b)

    def _total_of_term(self, first: int | None) -> Scalar:
        start, stride = self.tail.start, self.tail.stride
        if self.lead[2] or not self.growth.keys() <= {LOG, LOG_LOG}:
            for majorant in ((-2, 0, 0), (-1, -2, 0)):
                try:
                    bound = (self * Germ(self.tail, {_over(CONSTANT, majorant): ONE})).range()
                except Unknown:
                    continue
                return bound * Germ(self.tail, {majorant: ONE})._total_of_term(first)
            raise Unknown
        order = self.order()
        a, b = order.get(LOG, ZERO), order.get(LOG_LOG, ZERO)
        if first is not None and b == 0 and -_LARGEST_POWER < a < -1:
            return arithmetic.power(fmpq(stride), a) * zetas.zeta(-a, fmpq(first, stride))
        if a == -1 and b < -1:
            integral = start ** (b + 1) / -(b + 1)
        elif a < -1 and b == 0:
            integral = ((a + 1) * start).exp() / -(a + 1)
        elif a < -1:
            integral = ball(-a - 1) ** (-b - 1) * incomplete.uppergamma(b + 1, (-a - 1) * start)
        else:
            raise Unknown
        if first is None:
            return finite(integral)
        if not b < -a * start:
            raise Unknown
        # The term decreases, so the sum exceeds the integral by less than its first member.
        return finite(integral / stride + _up_to_exp(a * start + b * self.tail.log_start))
