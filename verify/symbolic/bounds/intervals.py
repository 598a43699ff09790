"""Interval arithmetic by end points, which may be infinite: for ranges too wide for a ball.

A span holds the values at those points of a box where the expression is defined. It does not show definedness.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any, NamedTuple

from flint import arb, ctx

from verify.functions.record import Function, Piece
from verify.symbolic import expressions as ex
from verify.symbolic.bounds.balls import NAN, enclose, enclose_with, on_balls
from verify.symbolic.bounds.conditions import holds
from verify.symbolic.facts import SIGNS, Fact

OO, ZERO, ONE = arb.pos_inf(), arb(0), arb(1)


class Span(NamedTuple):
    """A closed interval with exact ends."""

    lo: arb
    hi: arb

    @property
    def ball(self) -> arb:
        return self.lo.union(self.hi) if self.lo.is_finite() and self.hi.is_finite() else NAN

    @property
    def signs(self) -> set[int]:
        return {sign for sign, fits in ((-1, self.lo < 0), (0, self.lo <= 0 <= self.hi), (1, self.hi > 0)) if fits}

    def meet(self, other: Span) -> Span:
        return Span(max(self.lo, other.lo), min(self.hi, other.hi))


Box = dict[Any, Span]
WHOLE_LINE = Span(-OO, OO)
_HALF_LINE = Span(ZERO, OO)
_ARGUMENT = ex.Dummy("x")


def around(ball: arb) -> Span:
    return Span(ball.lower(), ball.upper()) if ball.is_finite() else WHOLE_LINE


def add(x: Span, y: Span) -> Span:
    lo, hi = x.lo + y.lo, x.hi + y.hi
    return Span(lo.lower() if lo.is_finite() else -OO, hi.upper() if hi.is_finite() else OO)


def _corner(a: arb, b: arb) -> tuple[arb, arb]:
    if (product := a * b).is_finite():
        return product.lower(), product.upper()
    if a.is_zero() or b.is_zero():
        return ZERO, ZERO
    return (OO, OO) if (a > 0) == (b > 0) else (-OO, -OO)


def multiply(x: Span, y: Span) -> Span:
    if x.lo >= 0 and y.lo >= 0:
        return Span(_corner(x.lo, y.lo)[0], _corner(x.hi, y.hi)[1])
    lows, highs = zip(*[_corner(a, b) for a in x for b in y], strict=True)
    return Span(min(lows), max(highs))


def _negated(x: Span) -> Span:
    return Span(x.hi.neg(exact=True), x.lo.neg(exact=True))


def _absolute(x: Span) -> Span:
    return x if x.lo >= 0 else _negated(x) if x.hi <= 0 else Span(ZERO, max(_negated(x).hi, x.hi))


def _monotone(function: Callable[[arb], arb], x: Span, rising: bool, values: Span) -> Span:
    """The image under a monotone function; `values` bounds it wherever an end cannot be evaluated."""
    low, high = (around(function(end)) if end.is_finite() else values for end in (x if rising else x[::-1]))
    return Span(low.lo, high.hi).meet(values)


def _reciprocal(x: Span) -> Span:
    if x.lo >= 0:
        return _monotone(lambda end: 1 / end, x, False, _HALF_LINE)
    return _negated(_reciprocal(_negated(x))) if x.hi <= 0 else WHOLE_LINE


def _power(x: Span, y: Span, exponent: ex.Expr) -> Span:
    if exponent.is_Integer:
        n = abs(exponent.p)
        if n > 1:
            x, values = (x, WHOLE_LINE) if n % 2 else (_absolute(x), _HALF_LINE)
            x = _monotone(lambda end: end**n, x, True, values)
        return x if exponent.p > 0 else _reciprocal(x)
    if x.lo < 0 and not exponent.is_Rational:
        return WHOLE_LINE  # the exponent may be an integer
    logarithm = _monotone(arb.log, x.meet(_HALF_LINE), True, WHOLE_LINE)
    return _monotone(arb.exp, multiply(y, logarithm), True, _HALF_LINE)


@cache
def _extent(piece: Piece) -> tuple[Span, Span]:
    """Its range, and bounds on the values there."""
    with ctx.workprec(64):
        least, greatest = (around(enclose(ex.formula(text, {}), {})) for text in (piece.least, piece.greatest))
    return Span(arb(piece.lo), arb(piece.hi)), Span(least.lo, greatest.hi)


@cache
def _slope(record: Function) -> ex.Expr:
    return ex.formula(record.derivatives[0], record.named([_ARGUMENT])) if record.arity == 1 else ex.nan


def _on_piece(record: Function, function: Callable[[arb], arb], piece: Piece, x: Span) -> Span:
    values, trend = _extent(piece)[1], piece.trend
    if not trend:
        slope = around(enclose(_slope(record), {_ARGUMENT: x.ball}))
        trend = 1 if slope.lo >= 0 else -1 if slope.hi <= 0 else 0
    return _monotone(function, x, trend > 0, values) if trend else around(function(x.ball)).meet(values)


def _holds_throughout(box: Box, fact: Fact) -> bool:
    x = span(fact.expr, box)
    if fact.op in SIGNS:
        return x.signs <= SIGNS[fact.op]
    return fact.op == "integer" and x.lo == x.hi and x.lo.is_integer()


def _call_span(record: Function, call: ex.Function, args: list[Span], box: Box) -> Span:
    """By the record's pieces, if they cover the last argument's span; else as one ball."""
    others, x = [part.ball for part in args[:-1]], args[-1]

    def function(last: arb) -> arb:
        return on_balls(record, *others, last) if all(map(arb.is_finite, (*others, last))) else NAN

    images, reached = [], x.lo
    for piece in record.pieces:
        lo, hi = _extent(piece)[0]
        if lo <= reached <= hi and holds(piece.when, record.named(call.args), partial(_holds_throughout, box)):
            if reached < hi or x.hi == hi:
                images.append(_on_piece(record, function, piece, Span(reached, min(hi, x.hi))))
            if x.hi <= hi:
                return Span(min(image.lo for image in images), max(image.hi for image in images))
            reached = hi
    return around(function(x.ball))


def span(expr: ex.Expr, box: Box) -> Span:
    """Bounds on the expression over the box, which also keeps the spans of its parts. An absent symbol is free."""
    found = box.get(expr)
    if found is None:
        found = box[expr] = _span(expr, box)
    return found


def _span(expr: ex.Expr, box: Box) -> Span:
    if expr.is_Rational:
        return around(enclose_with(expr, {}))
    if expr.is_Add or expr.is_Mul:
        return reduce(add if expr.is_Add else multiply, [span(part, box) for part in expr.args])
    if expr.is_Pow:
        return _power(span(expr.base, box), span(expr.exp, box), expr.exp)
    if isinstance(expr, ex.Member | ex.Cell | ex.Ranked):
        return box.get(expr.family, WHOLE_LINE)
    if isinstance(expr, ex.Extreme):
        return span(expr.body, box)
    if isinstance(expr, ex.Indicator | ex.Mean):  # a box may hold facts about one outcome, which bound no mean
        return Span(ZERO, ONE) if isinstance(expr, ex.Indicator) else WHOLE_LINE
    if isinstance(expr, ex.Min | ex.Max):
        ends = zip(*(span(part, box) for part in expr.args), strict=True)
        return Span(*map(min if isinstance(expr, ex.Min) else max, ends))
    if isinstance(expr, ex.Function) and expr.record and not isinstance(expr, ex.hyper):
        return _call_span(expr.record, expr, [span(part, box) for part in expr.args], box)
    return around(enclose_with(expr, {symbol: box.get(symbol, WHOLE_LINE).ball for symbol in expr.free_symbols}))
