"""Positivity on a box, by bisection with interval arithmetic and Taylor forms."""

from __future__ import annotations

from collections.abc import Sequence

import flint
from flint import arb

from verify.symbolic import expressions as ex
from verify.symbolic.bounds.balls import enclose_with
from verify.symbolic.bounds.intervals import ONE, WHOLE_LINE, Span, around, span
from verify.symbolic.core.context import Context
from verify.symbolic.facts import Fact
from verify.symbolic.rules.inequalities.lines import is_smooth
from verify.symbolic.rules.inequalities.search import effort_left

BITS = 96
_NODES_A_UNIT = 500
_DEEPEST = 44
_FARTHEST = arb(2) ** 24

Ranges = dict[ex.Symbol, Span]


def cut(side: Span) -> arb | None:
    """A point inside: in the middle, or in the middle of the orders of magnitude where there are many."""
    lo, hi = side
    if lo < 0 < hi and not (lo.is_finite() and hi.is_finite()):
        return arb(0)
    if not lo.is_finite():
        return None if hi < -_FARTHEST else (2 * hi - ONE).mid()
    if not hi.is_finite():
        return None if lo > _FARTHEST else (2 * lo + ONE).mid()
    point = ((lo * hi).sqrt() if lo > 0 and hi > 16 * lo else (lo + hi) / 2).mid()
    return point if lo < point < hi else None


def taylor_form(expr: ex.Expr, ranges: Ranges) -> tuple[arb, list[arb]]:
    """An enclosure of a smooth expression about the box's centre, and one of each partial derivative."""
    whole: dict[ex.Expr, arb] = {x: side.ball for x, side in ranges.items()}
    centre: dict[ex.Expr, arb] = {x: ball.mid() for x, ball in whole.items()}
    steps = [arb(0, whole[x].rad()) for x in ranges]
    slopes = [enclose_with(expr.diff(x), whole) for x in ranges]
    if not enclose_with(expr, whole).is_finite():
        return arb.nan(), [arb.nan() for _ in ranges]
    if len(ranges) == 1:
        (x,), (step,) = ranges, steps
        first = expr.diff(x)
        at_centre, bend = enclose_with(first, centre), enclose_with(first.diff(x), whole)
        if bend.is_finite() and slopes[0].is_finite():
            return enclose_with(expr, centre) + (at_centre + bend * step / 2) * step, [at_centre + bend * step]
    return enclose_with(expr, centre) + sum(slope * step for slope, step in zip(slopes, steps, strict=True)), slopes


def _is_outside(ranges: Ranges, facts: Sequence[Fact]) -> bool:
    box = dict(ranges)
    return any(span(fact.expr, box).hi < 0 for fact in facts)


def is_positive_on(shapes: Sequence[ex.Expr], ranges: Ranges, context: Context) -> bool:
    """Whether expressions that share one sign are shown positive at the context's points in the box."""
    facts = [fact for fact in context.facts if fact.op in (">", ">=", "==") and fact.free_symbols <= ranges.keys()]
    smooth = [shape for shape in shapes if all(is_smooth(shape, x, context) for x in ranges)][-1:]
    work, cost = 0, sum(shape.size for shape in shapes) + 3 * sum(shape.size for shape in smooth)
    pending = [(ranges, 0)]
    with flint.ctx.workprec(BITS):
        while pending:
            units, work = divmod(work + cost, _NODES_A_UNIT)
            context.trace.spend(units)
            box, depth = pending.pop()
            if depth > _DEEPEST * len(ranges) or effort_left(context) <= 0:
                return False
            bounded = all(side.ball.is_finite() for side in box.values())
            ball, slopes = taylor_form(smooth[0], box) if smooth and bounded else (arb.nan(), [])
            if ball > 0 or _is_positive_at_corner(smooth, box, slopes):
                continue
            spans = dict(box)  # the shapes have parts in common
            if any(span(shape, spans).lo > 0 for shape in shapes) or _is_outside(box, facts):
                continue
            x = _widest(box, slopes, depth)
            point = cut(box[x])
            if ball < 0 or point is None:
                return False
            halves = Span(box[x].lo, point), Span(point, box[x].hi)
            pending += [({**box, x: half}, depth + 1) for half in (halves[::-1] if point < 0 else halves)]
    return True


def _is_positive_at_corner(smooth: list[ex.Expr], box: Ranges, slopes: list[arb]) -> bool:
    """Where it is monotone in every variable, the least value is at a corner."""
    if not slopes or not all(slope > 0 or slope < 0 for slope in slopes):
        return False
    corner = {x: side.lo if slope > 0 else side.hi for (x, side), slope in zip(box.items(), slopes, strict=True)}
    return enclose_with(smooth[0], corner) > 0


def _widest(box: Ranges, slopes: list[arb], depth: int) -> ex.Symbol:
    if slopes and all(map(arb.is_finite, slopes)):
        spreads = {x: (abs(slope) * box[x].ball.rad()).upper() for x, slope in zip(box, slopes, strict=True)}
        return max(spreads, key=spreads.__getitem__)
    return list(box)[depth % len(box)]


def integral_span(body: ex.Expr, t: ex.Symbol, side: Span, smooth: bool) -> Span:
    """Bounds on the integral over one finite panel: the midpoint rule with its remainder, or the plain range."""
    width, ball = side.hi - side.lo, side.ball
    bounds = span(body, {t: side})
    plain = Span(around(bounds.lo * width).lo, around(bounds.hi * width).hi)
    whole: dict[ex.Expr, arb] = {t: ball}
    if not smooth or not all(enclose_with(part, whole).is_finite() for part in (body, body.diff(t))):
        return plain
    bend = enclose_with(body.diff(t).diff(t), whole)
    midpoint = width * enclose_with(body, {t: (side.lo + side.hi) / 2}) + bend * width**3 / 24
    return plain.meet(around(midpoint) if midpoint.is_finite() else WHOLE_LINE)
