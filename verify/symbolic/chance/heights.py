"""A known law's density at one point. Its pieces are right almost everywhere, and so wherever they are continuous."""

from __future__ import annotations

from collections.abc import Set
from functools import reduce

from verify.symbolic import expressions as ex
from verify.symbolic.algebra import calls
from verify.symbolic.chance.laws import Image, Named, Piece
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Stuck
from verify.symbolic.core.relations import finite, relate
from verify.symbolic.evaluation.ranges.segment import Span
from verify.symbolic.facts import eq, integer, is_infinite


def is_closed_form(expr: ex.Expr, symbols: Set[ex.Expr]) -> bool:
    """Whether its form shows it to be continuous in these symbols, wherever it is defined."""
    limits = (part for part in expr.atoms(ex.Binder) if not _is_finite_total(part))
    bodies = (part.body if isinstance(part, ex.Integral) else part for part in limits)
    steps = (part for part in expr.atoms(ex.Collective) if part.jumps)
    return all(symbols.isdisjoint(part.free_symbols) for part in (*bodies, *steps, *expr.atoms(*ex.JUMPS)))


def _is_finite_total(part: ex.Expr) -> bool:
    return isinstance(part, ex.Sum | ex.Product) and not any(map(is_infinite, part.ends))


def density_at(image: Image, x: ex.Expr, context: Context) -> ex.Expr:
    """Where it jumps, the larger limit."""
    law = image.whole(context)
    if law.discrete and not context.decide(integer(finite(x))):
        return ex.S.Zero
    if isinstance(law, Named) and _lies_in(x, *law.ends, law.discrete, context):
        return law.value(law.record.density, context, x=finite(x))
    curve, limits = image.curve(context), [ex.S.Zero]
    for piece in curve.pieces:
        if _lies_in(x, piece.lo, piece.hi, curve.discrete, context):
            if not (curve.discrete or is_closed_form(piece.body, {piece.x})):
                raise Stuck("a density may jump here")
            return _resolved(piece.at(x), context) * curve.scale
        ends = [end for end in (piece.lo, piece.hi) if not (curve.discrete or is_infinite(end))]
        limits += [_limit(piece, end, context) for end in ends if context.decide(eq(x, end))]
    assert curve.scale is not None
    return calls.multiply([reduce(lambda a, b: calls.call("Max", [a, b], context), limits), curve.scale], context)


def _lies_in(x: ex.Expr, lo: ex.Expr, hi: ex.Expr, closed: bool, context: Context) -> bool:
    op = ">=" if closed else ">"
    return context.decide(relate(x, op, lo)) and context.decide(relate(hi, op, x))


def _resolved(value: ex.Expr, context: Context) -> ex.Expr:
    if value.has(ex.nan):
        raise Stuck("a density has no real form here")
    return calls.smoothed(value, context)


def _limit(piece: Piece, end: ex.Expr, context: Context) -> ex.Expr:
    span = Span.over("x", piece.lo, piece.hi, context)
    return span.limit(calls.smoothed(piece.at(span.x), span.inside), end)
