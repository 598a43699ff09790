"""Exact scalars: rational numbers, and quotients of polynomials in atoms, which are parts that are not looked into."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cache
from typing import Any

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from verify.budget import effort_left, spend
from verify.language import tree as t

_RING_STEP = 16  # atoms by which a ring grows: its arithmetic slows with their number

_TERMS_A_UNIT = 8  # of effort: handling so many terms takes about as long as one value of an integrand

ZERO, ONE = fmpq(0), fmpq(1)


class CannotLower(Exception):
    """With the reason. It says nothing about the truth."""


def charge(terms: float) -> None:
    """Count the work on so many terms or entries against the limit on effort."""
    spend(terms / _TERMS_A_UNIT)
    if effort_left() < 0:
        raise CannotLower("the entries take too much work")


@cache
def _ring(atoms: int) -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("x", atoms), "deglex")


class Ratio:
    """In lowest terms, and never constant: `_reduced` gives a constant as an fmpq."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: fmpq_mpoly, bottom: fmpq_mpoly) -> None:
        self.top, self.bottom = top, bottom

    def _with(self, other: Ratio) -> tuple[fmpq_mpoly, ...]:
        parts, ring, theirs = (self.top, self.bottom, other.top, other.bottom), self.top.context(), other.top.context()
        if ring is theirs:
            return parts
        larger = ring if ring.nvars() > theirs.nvars() else theirs
        return tuple(part.project_to_context(larger) for part in parts)

    def __add__(self, other: Any) -> Scalar:
        if not isinstance(other, Ratio):
            return Ratio(self.top + self.bottom * other, self.bottom)
        a, b, c, d = self._with(other)
        charge(4 + len(a) + len(c) + len(b) * len(d))
        return _reduced(a + c, b) if b == d else _reduced(a * d + c * b, b * d)

    def __mul__(self, other: Any) -> Scalar:
        if not isinstance(other, Ratio):
            return Ratio(self.top * other, self.bottom) if other else ZERO
        a, b, c, d = self._with(other)
        charge(4 + len(a) * len(c) / 8 + len(b) * len(d))
        return _reduced(a * c, b * d)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: Any) -> Scalar:
        return self + -other

    def __rsub__(self, other: Any) -> Scalar:
        return -self + other

    def __truediv__(self, other: Any) -> Scalar:
        return self * (ONE / other)

    def __rtruediv__(self, other: Any) -> Scalar:
        return _reduced(self.bottom * other, self.top)

    def __pow__(self, exponent: int) -> Scalar:
        charge(math.comb(max(len(self.top), len(self.bottom)) + abs(exponent) - 1, abs(exponent)) // 8)
        return _reduced(self.top**exponent, self.bottom**exponent) if exponent >= 0 else ONE / self**-exponent

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Ratio):
            return False
        a, b, c, d = self._with(other)
        return a == c and b == d

    def __hash__(self) -> int:
        return hash((len(self.top), len(self.bottom), self.top.leading_coefficient()))


Scalar = Any  # an fmpq or a Ratio
Monomial = dict[int, int]  # the power of each atom, by its number


def _reduced(top: fmpq_mpoly, bottom: fmpq_mpoly) -> Scalar:
    if top.is_zero():
        return ZERO
    if not bottom.is_one():
        common = top.gcd(bottom) * bottom.leading_coefficient()
        top, bottom = top / common, bottom / common
    return top.leading_coefficient() if top.is_constant() and bottom.is_one() else Ratio(top, bottom)


def exact(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def as_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def whole_number(value: Scalar) -> int | None:
    return int(value.p) if isinstance(value, fmpq) and value.q == 1 else None


def rational_root(value: Scalar) -> fmpq | None:
    if not isinstance(value, fmpq) or value < 0:
        return None
    root = fmpq(math.isqrt(int(value.p)), math.isqrt(int(value.q)))
    return root if root * root == value else None


def atom_numbered(number: int) -> Ratio:
    ring = _ring((number // _RING_STEP + 1) * _RING_STEP)
    return Ratio(ring.gen(number), ring.constant(1))


def atoms_in(value: Scalar) -> list[int]:
    if not isinstance(value, Ratio):
        return []
    degrees = zip(value.top.degrees(), value.bottom.degrees(), strict=True)
    return [number for number, pair in enumerate(degrees) if max(pair) > 0]


def terms_with(value: Ratio, atom: int) -> int:
    """How many of the terms above and below have one of its atoms."""
    return len(value.top.derivative(atom)) + len(value.bottom.derivative(atom))


def _terms(polynomial: fmpq_mpoly) -> Iterator[tuple[Monomial, fmpq]]:
    charge(8 * len(polynomial))
    for powers, coefficient in polynomial.terms():
        yield {number: int(power) for number, power in enumerate(powers) if power}, coefficient


def _term(monomial: Monomial, coefficient: fmpq, values: Mapping[int, Scalar]) -> Scalar:
    powers = ((values[atom] if atom in values else atom_numbered(atom)) ** power for atom, power in monomial.items())
    return math.prod(powers, start=coefficient)


def denominator(value: Scalar) -> Scalar:
    return _reduced(value.bottom, value.bottom**0) if isinstance(value, Ratio) else ONE


def replaced(value: Scalar, values: Mapping[int, Scalar]) -> Scalar:
    """With values for some atoms. Raises ZeroDivisionError."""
    if values.keys().isdisjoint(atoms_in(value)):
        return value
    top, bottom = (sum((_term(*term, values) for term in _terms(part)), ZERO) for part in (value.top, value.bottom))
    return top / bottom


def slope(value: Scalar, atom: int) -> Scalar:
    """The derivative by one atom, with the others held."""
    if atom not in atoms_in(value):
        return ZERO
    top, bottom = value.top, value.bottom
    return _reduced(top.derivative(atom) * bottom - top * bottom.derivative(atom), bottom * bottom)


def coefficients(value: Scalar, atoms: list[int]) -> dict[tuple[int, ...], Scalar] | None:
    """The coefficient of each product of powers of these atoms; None unless it is a polynomial in them."""
    if not isinstance(value, Ratio):
        return {(0,) * len(atoms): value}
    if not set(atoms).isdisjoint(atoms_in(bottom := denominator(value))):
        return None
    found: dict[tuple[int, ...], Scalar] = {}
    for monomial, coefficient in _terms(value.top):
        powers = tuple(monomial.pop(atom, 0) for atom in atoms)
        found[powers] = found.get(powers, ZERO) + _term(monomial, coefficient, {})
    return {powers: total / bottom for powers, total in found.items()}


def added(terms: list[t.Node]) -> t.Node:
    return t.number(0) if not terms else terms[0] if len(terms) == 1 else t.Call("+", tuple(terms))


def multiplied(factors: list[t.Node]) -> t.Node:
    flat = [part for factor in factors for part in (t.children(factor) if t.is_call(factor, "*") else [factor])]
    return t.number(1) if not flat else flat[0] if len(flat) == 1 else t.Call("*", tuple(flat))


def negative(node: t.Node) -> t.Node:
    return node.args[0] if isinstance(node, t.Call) and node.name == "neg" else t.Call("neg", (node,))


def written(value: Scalar, atoms: list[t.Node]) -> t.Node:
    """The tree of a scalar, given the tree of each atom."""
    if not isinstance(value, Ratio):
        return t.number(as_fraction(value))

    def polynomial(part: fmpq_mpoly) -> t.Node:
        terms = []
        for monomial, number in sorted(_terms(part), key=lambda term: term[1] < 0):
            factors = [atoms[n] if k == 1 else t.Call("^", (atoms[n], t.number(k))) for n, k in monomial.items()]
            term = multiplied(factors if abs(number) == 1 else [t.number(as_fraction(abs(number))), *factors])
            terms.append(term if number > 0 else t.Call("neg", (term,)))
        return added(terms)

    if value.bottom.is_one():
        return polynomial(value.top)
    return t.Call("/", (polynomial(value.top), polynomial(value.bottom)))


class Atoms:
    """The trees that atoms stand for. An atom's number is its place here."""

    def __init__(self) -> None:
        self.trees: list[t.Node] = []
        self.numbers: dict[t.Node, int] = {}

    def atom(self, tree: t.Node) -> Ratio:
        if tree not in self.numbers:
            self.numbers[tree] = len(self.trees)
            self.trees.append(tree)
        return atom_numbered(self.numbers[tree])

    def tree(self, value: Scalar) -> t.Node:
        return written(value, self.trees)

    def moving(self, value: Scalar, *names: str) -> list[int]:
        """The atoms in it that depend on one of these variables."""
        return [atom for atom in atoms_in(value) if not t.free_names(self.trees[atom]).isdisjoint(names)]
