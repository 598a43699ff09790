"""A density or a mass that is given as a tree, cut into pieces on each of which it is one positive formula."""

from verify.language import tree as t
from verify.symbolic import expressions as ex
from verify.symbolic.algebra import calls
from verify.symbolic.algebra.closed_forms import integrate, value_of
from verify.symbolic.algebra.normal import is_zero, simplified
from verify.symbolic.chance.laws import Piece, holding
from verify.symbolic.core.context import Context
from verify.symbolic.core.definedness import is_defined
from verify.symbolic.core.derivation import Split, Stuck, Undefined
from verify.symbolic.evaluation.ranges.pieces import smooth_pieces
from verify.symbolic.evaluation.ranges.segment import Span
from verify.symbolic.evaluation.values import Environment, evaluate
from verify.symbolic.facts import SIGNS, eq, ge, gt, integer, is_infinite

_MOST_CUTS_DEEP = 6


def all_pieces(
    body: t.Node, name: str, ends: tuple[ex.Expr, ex.Expr], discrete: bool, names: Environment, context: Context
) -> list[Piece]:
    """Those on which it is 0 too. Neighbours with one formula are joined."""
    if discrete:
        found = _runs(body, name, *ends, names, context, 0)
    else:
        parts = smooth_pieces(t.Integral(body, name, body, body), names, Span.over(name, *ends, context))
        found = [Piece.of(span.x, span.lo, span.hi, value) for value, span in parts]
    if any(is_infinite(piece.body) for piece in found):
        raise Stuck("a density is infinite")
    joined: list[Piece] = []
    for piece in found:
        both = _joined(joined[-1], piece, discrete, context) if joined else None
        joined[len(joined) - bool(both) :] = [both or piece]
    return joined


def pieces_of(
    body: t.Node, name: str, ends: tuple[ex.Expr, ex.Expr], discrete: bool, context: Context
) -> tuple[Piece, ...]:
    """Of a tree in the context's own symbols that is never negative."""
    try:
        found = all_pieces(body, name, ends, discrete, context.names, context)
    except Undefined as error:  # perhaps only where another factor is 0
        raise Stuck(error) from None
    return tuple(piece for piece in found if piece.body != 0)


def _runs(
    body: t.Node, name: str, lo: ex.Expr, hi: ex.Expr, names: Environment, context: Context, depth: int
) -> list[Piece]:
    if not (is_infinite(lo) or is_infinite(hi)):
        if not context.decide(ge(hi, lo)):
            return []
        if context.knows(eq(hi, lo)):
            return [Piece(ex.Dummy(name, integer=True), lo, lo, evaluate(body, {**names, name: lo}, context))]
    k, inside = context.inside(name, lo, hi, integer=True)
    try:
        return [Piece.of(k, lo, hi, evaluate(body, {**names, name: k}, inside))]
    except Split as split:
        fact = split.fact
        if k not in fact.free_symbols:
            raise
        line = ex.linear_parts(fact.expr, k)
        if not (line and line[0].is_Rational and line[0] and fact.op in SIGNS) or depth > _MOST_CUTS_DEEP:
            raise Stuck(fact) from None
    root = ex.expand(-line[1] / line[0])
    if not (root.free_symbols <= context.symbols and context.proves(integer(root))):
        raise Stuck("a mass changes its form between integers")
    starts = [root, root + 1] if fact.op in ("==", "!=") else [root + int((line[0] > 0) == (fact.op == ">"))]
    above = [start for start in starts if is_infinite(lo) or context.decide(gt(start, lo))]
    within = [start for start in above if is_infinite(hi) or context.decide(ge(hi, start))]
    if not within:
        raise Stuck(fact)
    bounds = zip([lo, *within], [*(start - 1 for start in within), hi], strict=True)
    return [piece for first, last in bounds for piece in _runs(body, name, first, last, names, context, depth + 1)]


def _joined(left: Piece, right: Piece, discrete: bool, context: Context) -> Piece | None:
    """One piece, if the formula of either serves for both."""
    if (left.body == 0) != (right.body == 0):
        return None
    x, inside = holding("x", left.lo, right.hi, discrete, context)
    for kept, other in ((right, left), (left, right)):
        body = kept.at(x)
        if kept.lo == kept.hi or body.has(ex.nan) or not is_defined(body, inside):
            continue
        y, there = (other.lo, context) if other.lo == other.hi else holding("x", other.lo, other.hi, discrete, context)
        if not body.has(*ex.KINKS) and is_zero(body.xreplace({x: y}) - other.at(y), there):
            return Piece.of(x, left.lo, right.hi, body)
    return None


def total_of(pieces: tuple[Piece, ...], discrete: bool, context: Context) -> ex.Expr:
    """It may be infinite."""
    totals: list[ex.Expr] = []
    for piece in pieces:
        if discrete and (width := piece.hi - piece.lo).is_Integer and width < ex.FEW_TERMS:
            totals += (piece.at(piece.lo + step) for step in range(width + 1))
            continue
        x, _ = context.inside("x", piece.lo, piece.hi, discrete)
        body, limits = piece.at(x), (x, piece.lo, piece.hi)
        totals.append(value_of(ex.Sum(body, limits), context) if discrete else integrate(body, limits, context))
    return calls.add(totals)


def is_positive(piece: Piece, discrete: bool, context: Context) -> bool:
    """Whether it is shown to be so throughout, as a true piece is. It may split."""
    if piece.lo == piece.hi:
        return context.decide(gt(piece.body))
    x, inside = holding("x", piece.lo, piece.hi, discrete, context)
    return inside.knows(gt(piece.at(x))) or inside.knows(gt(simplified(piece.at(x), inside)))
