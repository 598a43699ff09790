"""The number of rows or columns of a matrix: a polynomial in integer symbols, so that `p + (n - p)` is `n`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import product
from math import prod
from operator import add, mul, or_
from typing import NamedTuple

from verify.language import tree as t
from verify.language.errors import InputError
from verify.language.rational import rational_value

Term = tuple[tuple[t.Node, ...], Fraction]  # its factors and its coefficient

_HIGHEST_POWER = 4  # a higher one stays as it is written
_LONGEST_QUOTE = 60
_MOST_POINTS = 256  # at which a size is tested for being whole


@dataclass(frozen=True)
class Size:
    terms: tuple[Term, ...]

    @staticmethod
    def collected(terms: Iterable[Term]) -> Size:
        totals: dict[tuple[t.Node, ...], Fraction] = defaultdict(Fraction)
        for factors, coefficient in terms:
            totals[tuple(sorted(factors, key=str))] += coefficient
        kept = (term for term in totals.items() if term[1])
        return Size(tuple(sorted(kept, key=lambda term: (term[1] < 0, not term[0], list(map(str, term[0]))))))

    def __add__(self, other: Size) -> Size:
        return Size.collected(self.terms + other.terms)

    def __mul__(self, other: Size) -> Size:
        return Size.collected((a + b, x * y) for a, x in self.terms for b, y in other.terms)

    @property
    def tree(self) -> t.Node:
        def written(factors: tuple[t.Node, ...], coefficient: Fraction) -> t.Node:
            parts = factors if abs(coefficient) == 1 and factors else (t.number(abs(coefficient)), *factors)
            term = parts[0] if len(parts) == 1 else t.Call("*", parts)
            return term if coefficient > 0 else t.Call("neg", (term,))

        terms = tuple(written(*term) for term in self.terms) or (t.number(0),)
        return terms[0] if len(terms) == 1 else t.Call("+", terms)

    def __str__(self) -> str:
        return str(self.tree)


@lru_cache(maxsize=1024)
def size_of(node: t.Node) -> Size:
    if (value := rational_value(node)) is not None:
        return Size.collected([((), value)])
    match node:
        case t.Call("+" | "*" as name, args):
            return reduce(add if name == "+" else mul, map(size_of, args))
        case t.Call("neg", (part,)):
            return size_of(part) * size_of(t.number(-1))
        case t.Call("/", (top, t.Num(bottom))) if bottom:
            return size_of(top) * size_of(t.number(1 / bottom))
        case t.Call("^", (t.Var() as base, t.Num(exponent))) if exponent in range(1, _HIGHEST_POWER + 1):
            return reduce(mul, [size_of(base)] * int(exponent))
    return Size((((node,), Fraction(1)),))


ONE = size_of(t.number(1))


def is_always_whole(node: t.Node) -> bool:
    """Whether its form shows that, for whole values of its symbols. So n*(n + 1)/2 is, and n/2 is not."""

    def is_whole_factor(factor: t.Node) -> bool:
        match factor:
            case t.Call("Min" | "Max" | "Abs", parts):
                return all(map(is_always_whole, parts))
            case t.Call("floor" | "ceiling") | t.Var():
                return True
        return False

    terms = size_of(node).terms
    if not all(is_whole_factor(factor) for factors, _ in terms for factor in factors):
        return False
    # A polynomial is whole everywhere if it is so from 0 up to its degree in each variable.
    fractional = [(Counter(factors), coefficient) for factors, coefficient in terms if coefficient.denominator != 1]
    degrees = reduce(or_, (powers for powers, _ in fractional), Counter[t.Node]())
    if prod(degree + 1 for degree in degrees.values()) > _MOST_POINTS:
        return False
    grid = product(*(range(degree + 1) for degree in degrees.values()))
    return all(
        sum(c * prod(x ** powers[name] for name, x in zip(degrees, point, strict=True)) for powers, c in fractional) % 1
        == 0
        for point in grid
    )


class Shape(NamedTuple):
    rows: Size
    columns: Size

    @property
    def transposed(self) -> Shape:
        return Shape(self.columns, self.rows)

    @property
    def is_square(self) -> bool:
        return self.rows == self.columns

    def __str__(self) -> str:
        if self == NUMBER:
            return "a number"
        return " × ".join(f"({size})" if len(size.terms) > 1 else str(size) for size in self)


NUMBER = Shape(ONE, ONE)


def shape_from(sizes: tuple[t.Node, ...]) -> Shape:
    """One size gives a column."""
    return Shape(size_of(sizes[0]), size_of(sizes[1]) if len(sizes) > 1 else ONE)


def _described(node: t.Node, shape: Shape) -> str:
    text = str(node)
    return f"'{text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + '...'}' is {shape}"


def misfit(action: str, *operands: tuple[t.Node, Shape], advice: str = "") -> InputError:
    return InputError(f"{action}: {' and '.join(_described(*operand) for operand in operands)}", advice)
