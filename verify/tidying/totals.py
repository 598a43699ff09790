"""The form in which a formula is tidied: a sum of rational multiples of products of powers."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from verify.language import tree as t
from verify.memo import cached_property

# Each base with its exponent. A base is a tidy tree: a symbol, a call, a prime, or a sum that is not multiplied out.
Monomial = frozenset[tuple[t.Node, "Total"]]

_LARGEST_COMMON_DENOMINATOR = 60  # past this the coefficients are decimals, which read better as they are


@dataclass(frozen=True)
class Total:
    terms: frozenset[tuple[Monomial, Fraction]] = frozenset()  # no coefficient is 0

    def __hash__(self) -> int:
        return hash(self.terms)  # which the set remembers

    @staticmethod
    def of(terms: Iterable[tuple[Monomial, Fraction]]) -> Total:
        """With like terms collected."""
        found: dict[Monomial, Fraction] = {}
        for monomial, coefficient in terms:
            found[monomial] = found[monomial] + coefficient if monomial in found else coefficient
        return Total(frozenset(term for term in found.items() if term[1]))

    def __add__(self, other: Total) -> Total:
        if not (self.terms and other.terms):
            return self if self.terms else other
        return Total.of((*self.terms, *other.terms))

    def __sub__(self, other: Total) -> Total:
        return self + other.times(-1)

    def times(self, factor: Fraction | int) -> Total:
        if factor == 1:
            return self
        return Total(frozenset((monomial, own * factor) for monomial, own in self.terms)) if factor else ZERO

    @cached_property
    def number(self) -> Fraction | None:
        """Its value, if it is a rational number."""
        if any(monomial for monomial, _ in self.terms):
            return None
        return sum((coefficient for _, coefficient in self.terms), Fraction(0))

    @cached_property
    def whole(self) -> int | None:
        return None if self.number is None or self.number.denominator != 1 else self.number.numerator

    @property
    def content(self) -> Fraction:
        """What to take out of a sum to leave small whole coefficients, not all of them negative."""
        coefficients = [coefficient for _, coefficient in self.terms]
        sign = -1 if max(coefficients) < 0 else 1
        below = math.lcm(*(coefficient.denominator for coefficient in coefficients))
        above = math.gcd(*(coefficient.numerator for coefficient in coefficients))
        return Fraction(sign * above, below) if below <= _LARGEST_COMMON_DENOMINATOR else Fraction(sign)

    def ratio_to(self, other: Total) -> Fraction | None:
        """The rational number that takes the other to this one, if there is one."""
        theirs = dict(other.terms)
        if len(theirs) != len(self.terms) or any(monomial not in theirs for monomial, _ in self.terms):
            return None
        ratios = {coefficient / theirs[monomial] for monomial, coefficient in self.terms}
        return ratios.pop() if len(ratios) == 1 else None


@lru_cache(maxsize=256)
def constant(value: Fraction | int) -> Total:
    return Total.of([(frozenset(), Fraction(value))])


ZERO, ONE, MINUS_ONE, HALF = constant(0), constant(1), constant(-1), constant(Fraction(1, 2))
EULER = t.Const("E")


def single(base: t.Node, exponent: Total = ONE) -> Total:
    return Total.of([(frozenset({(base, exponent)}), Fraction(1))])


def term(monomial: Iterable[tuple[t.Node, Total]], coefficient: Fraction | int = 1) -> Total:
    return Total.of([(frozenset(monomial), Fraction(coefficient))])
