"""What the form of a tree shows of its values, given the ranges of its symbols. It spares needless cases."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce

from verify.language import tree as t
from verify.language.domains import Domain
from verify.probability.building import FALSE, TRUE, both, either, is_never_infinite

End = Fraction | float  # a float is infinite

_HIGHEST_POWER = 16  # past it only the sign is kept, so that ends stay short


@dataclass(frozen=True)
class Range:
    """It holds every value that is defined."""

    lo: End = -math.inf
    hi: End = math.inf
    lo_open: bool = True
    hi_open: bool = True
    integer: bool = False

    @staticmethod
    def at(value: End) -> Range:
        return Range(value, value, False, False, isinstance(value, Fraction) and value.denominator == 1)

    @property
    def positive(self) -> bool:
        return self.lo > 0 or (self.lo == 0 and self.lo_open)

    @property
    def sign(self) -> int:
        """The one strict sign of its values, else 0."""
        return 1 if self.positive else -1 if (-self).positive else 0

    @property
    def one_signed(self) -> bool:
        return self.lo >= 0 or self.hi <= 0

    @property
    def bounded(self) -> bool:
        return -math.inf < self.lo and self.hi < math.inf

    @property
    def written_ends(self) -> tuple[t.Node, t.Node]:
        """Those of a range of integers are rounded outwards, since a sum may start at one."""
        lo, hi = self.lo, self.hi
        return (
            t.MINUS_INFINITY if isinstance(lo, float) else t.number(math.floor(lo) if self.integer else lo),
            t.INFINITY if isinstance(hi, float) else t.number(math.ceil(hi) if self.integer else hi),
        )

    def __neg__(self) -> Range:
        return Range(-self.hi, -self.lo, self.hi_open, self.lo_open, self.integer)

    def __add__(self, other: Range) -> Range:
        lo = -math.inf if -math.inf in (self.lo, other.lo) else self.lo + other.lo
        hi = math.inf if math.inf in (self.hi, other.hi) else self.hi + other.hi
        return Range(lo, hi, self.lo_open or other.lo_open, self.hi_open or other.hi_open, self.integer & other.integer)

    def __mul__(self, other: Range) -> Range:
        corners = [
            (a * b, a_open or b_open) if a and b else (Fraction(0), (a_open or a != 0) and (b_open or b != 0))
            for a, a_open in self._ends
            for b, b_open in other._ends
        ]
        return _hull(corners, self.integer and other.integer)

    def __or__(self, other: Range) -> Range:
        return _hull([*self._ends, *other._ends], self.integer and other.integer)

    @property
    def _ends(self) -> list[tuple[End, bool]]:
        return [(self.lo, self.lo_open), (self.hi, self.hi_open)]

    def inverse(self) -> Range:
        if self.lo < 0:
            return -(-self).inverse() if self.hi <= 0 else ANY
        lo, hi = (math.inf if x == 0 else Fraction(0) if x == math.inf else 1 / x for x in (self.hi, self.lo))
        return Range(lo, hi, self.hi_open or lo == 0, self.lo_open or hi == math.inf)

    def closure(self) -> Range:
        """At an infinite argument a function takes its limit, as `exp(-oo)` and `1/oo` do."""
        return replace(self, lo_open=self.lo == -math.inf, hi_open=self.hi == math.inf)

    def absolute(self) -> Range:
        if self.one_signed:
            return self if self.lo >= 0 else -self
        return replace(self | -self, lo=Fraction(0), lo_open=False)


def _hull(ends: list[tuple[End, bool]], integer: bool) -> Range:
    (lo, lo_open), (hi, hi_open) = min(ends), min((-end, is_open) for end, is_open in ends)
    return Range(lo, -hi, lo_open, hi_open, integer)


ANY, POSITIVE, NONNEGATIVE = Range(), Range(Fraction(0)), Range(Fraction(0), lo_open=False)
_UNIT = Range(Fraction(0), Fraction(1))
_WAVE = Range(Fraction(-1), Fraction(1), False, False)
_CONSTANTS = {
    "pi": Range(Fraction(3), Fraction(4)),
    "E": Range(Fraction(2), Fraction(3)),
    "oo": Range.at(math.inf),
}
_ALWAYS = {
    "erfc": Range(Fraction(0), Fraction(2)),
    "sin": _WAVE,
    "cos": _WAVE,
    "erf": _WAVE,
    "tanh": _WAVE,
    "sign": replace(_WAVE, integer=True),
    "atan": Range(Fraction(-2), Fraction(2)),
    "cosh": POSITIVE,
}
# These reach no finite end of their range by way of an infinite argument.
_KEEP_INFINITY = {"+", "*", "neg", "Abs", "Max", "Min"}
# These have a value at all real arguments.
_EVERYWHERE = {*_ALWAYS, "+", "*", "neg", "exp", "Abs", "Max", "Min", "floor", "ceiling", "sinh"}


def _exponential(x: Range) -> Range:
    if x.one_signed:
        return Range(Fraction(1), lo_open=x.positive) if x.lo >= 0 else replace(_UNIT, hi_open=x.sign < 0)
    return POSITIVE


def _logarithm(x: Range) -> Range:
    above_one = x + Range.at(Fraction(-1))
    size = POSITIVE if above_one.sign else NONNEGATIVE
    return size if above_one.lo >= 0 else -size if above_one.hi <= 0 else ANY


def _power(base: Range, exponent: Range) -> Range:
    if exponent.integer and exponent.lo == exponent.hi and 0 < abs(count := int(exponent.lo)) <= _HIGHEST_POWER:
        whole = reduce(Range.__mul__, [base if count % 2 else base.absolute()] * abs(count))
        return whole if count > 0 else whole.inverse()
    if base.lo < 0:
        return _WAVE if exponent.lo >= 0 and base.absolute().hi <= 1 else ANY
    size = _exponential(exponent * _logarithm(base))
    if base.positive:
        return size
    return size | Range.at(Fraction(0)) | (size if exponent.positive else Range.at(Fraction(1)))


def _call(name: str, parts: list[Range]) -> Range:
    match name, parts:
        case "+" | "*", _:
            return reduce(Range.__add__ if name == "+" else Range.__mul__, parts)
        case "neg", [x]:
            return -x
        case "/", [top, bottom]:
            return top * bottom.inverse()
        case "^", [base, exponent]:
            return _power(base, exponent)
        case "sqrt", [x]:
            return _power(x, Range.at(Fraction(1, 2))) if x.lo >= 0 else NONNEGATIVE
        case "exp" | "log" | "Abs", [x]:
            return {"exp": _exponential, "log": _logarithm, "Abs": Range.absolute}[name](x)
        case "Max", _:
            lo, lo_open = max((part.lo, part.lo_open) for part in parts)
            return replace(reduce(Range.__or__, parts), lo=lo, lo_open=lo_open)
        case "Min", _:
            return -_call("Max", [-part for part in parts])
        case "floor" | "ceiling", [x]:
            whole = math.floor if name == "floor" else math.ceil
            lo, hi = (end if isinstance(end, float) else Fraction(whole(end)) for end in (x.lo, x.hi))
            return Range(lo, hi, isinstance(lo, float), isinstance(hi, float), True)
        case "gamma" | "beta", _ if all(part.positive for part in parts):
            return POSITIVE
        case "factorial", [x] if x.lo >= 0:
            return POSITIVE
    return _ALWAYS.get(name, ANY)


@dataclass(frozen=True)
class Ranges:
    symbols: Mapping[str, Range]

    @staticmethod
    def over(domains: Mapping[str, Domain]) -> Ranges:
        found = Ranges({})
        for name, one in domains.items():
            found = found.having(name, one.lo, one.hi, one.integer, (one.lo_closed, one.hi_closed))
        return found

    def having(
        self, name: str, lo: t.Node, hi: t.Node, integer: bool, closed: tuple[bool, bool] | None = None
    ) -> Ranges:
        """With a symbol between these ends. Unless `closed` says otherwise, only an integer reaches them."""
        lo_closed, hi_closed = closed or (integer, integer)
        below, above = self.of(lo), self.of(hi)
        lo_open = below.lo_open or not lo_closed or below.lo == -math.inf
        hi_open = above.hi_open or not hi_closed or above.hi == math.inf
        return Ranges({**self.symbols, name: Range(below.lo, above.hi, lo_open, hi_open, integer)})

    def with_ends(self, names: Collection[str]) -> Ranges:
        return Ranges({name: known.closure() if name in names else known for name, known in self.symbols.items()})

    def without(self, *names: str) -> Ranges:
        return Ranges({name: known for name, known in self.symbols.items() if name not in names})

    def of(self, node: t.Node) -> Range:
        match node:
            case t.Num(value):
                return Range.at(value)
            case t.Const(name):
                return _CONSTANTS.get(name, POSITIVE)
            case t.Var(name) | t.Indexed(name):
                return self.symbols.get(name, ANY)
            case t.Call(name, args):
                found = _call(name, list(map(self.of, args)))
                return found if name in _KEEP_INFINITY or is_never_infinite(node) else found.closure()
            case t.Piecewise(values):
                return reduce(Range.__or__, map(self.of, values))
        return ANY

    def is_defined(self, node: t.Node) -> bool:
        """Whether it evidently has a finite value throughout."""
        if isinstance(node, t.Call):
            return self.takes_its_arguments(node) and all(map(self.is_defined, node.args))
        if isinstance(node, t.Piecewise | t.Compare | t.And | t.Or):
            complete = not isinstance(node, t.Piecewise) or node.conditions[-1] == TRUE
            return complete and all(map(self.is_defined, t.children(node)))
        return isinstance(node, t.Num | t.Var | t.Const | t.Truth) and node != t.INFINITY

    def takes_its_arguments(self, node: t.Call) -> bool:
        """Whether it evidently has a finite value wherever they have."""
        last = self.of(node.args[-1])
        fine = {
            "/": bool(last.sign),
            "sqrt": last.lo >= 0,
            "factorial": last.lo >= 0,
            **dict.fromkeys(("log", "gamma", "beta"), last.positive and self.of(node.args[0]).positive),
            "^": self.of(node.args[0]).positive or (last.lo >= 0 and (last.integer or self.of(node.args[0]).lo >= 0)),
        }
        return fine.get(node.name, node.name in _EVERYWHERE)

    def settled(self, condition: t.Node) -> t.Node:
        """The condition, with each evident part as True or False."""
        match condition:
            case t.And(parts) | t.Or(parts):
                return (both if isinstance(condition, t.And) else either)(*map(self.settled, parts))
            case t.Compare(ops=ops) if len(ops) > 1:
                return both(*(self.settled(t.compare(*link)) for link in condition.links))
            case t.Compare((left, right), (op,)) if self.is_defined(condition):
                for relation, answer in ((op, TRUE), (t.OPPOSITE[op], FALSE)):
                    if self._shows(left, relation, right):
                        return answer
        return condition

    def holds(self, condition: t.Node) -> bool:
        return self.settled(condition) == TRUE

    def _shows(self, left: t.Node, op: str, right: t.Node) -> bool:
        if left == right or (right == t.Call("floor", (left,)) and self.of(left).integer):
            return op in ("==", "<=", ">=")
        gap = self.of(left) + -self.of(right)
        gap = -gap if "<" in op else gap
        if op in ("==", "!="):
            return gap.lo == gap.hi == 0 if op == "==" else bool(gap.sign)
        return gap.lo >= 0 if "=" in op else gap.positive
