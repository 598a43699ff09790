"""Cheap views of a context: a box that holds it, and a few of its points."""

from __future__ import annotations

import random
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import flint
from flint import arb

from verify.symbolic import expressions as ex
from verify.symbolic.bounds.balls import NAN, enclose_with
from verify.symbolic.bounds.intervals import ONE, OO, ZERO, Box, Span, span
from verify.symbolic.facts import SIGNS, Fact

if TYPE_CHECKING:
    from verify.symbolic.core.context import Context

Sample = dict[Any, arb]  # the ball of each symbol, and of each part that has been evaluated
BITS = 160
_COUNT = 20
_TRIES = 4  # for each sample that is wanted
_SHARE_OF_SPECIAL = 0.2
_SIZE = ex.Dummy("size")


def _own_span(x: ex.Symbol) -> Span:
    gap = arb(1 if x.is_integer and x.is_nonzero else 0)
    return Span(gap if x.is_nonnegative else -OO, -gap if x.is_nonpositive else OO)


def box_of(context: Context) -> Box:
    """Constant bounds on each symbol, from the facts that are linear in it."""
    if "box" not in context.memo:
        ends = {x: _own_span(x) for x in context.symbols}
        stated = (*context.facts, *(end for family in context.families for end in family.ends))
        ordered = [fact for fact in stated if fact.op in (">", ">=", "==")]
        coupled = [fact for fact in ordered if len(fact.free_symbols) > 1]
        with flint.ctx.workprec(64):
            for fact in (*(fact for fact in ordered if fact not in coupled), *coupled, *coupled):
                for x in sorted(fact.free_symbols & ends.keys(), key=lambda symbol: symbol.name):
                    ends[x] = ends[x].meet(_allowed(fact, x, dict(ends)))
        context.memo["box"] = ends
    return context.memo["box"]


def _allowed(fact: Fact, x: ex.Symbol, box: Box) -> Span:
    if parts := ex.linear_parts(fact.expr, x):
        slope = span(parts[0], box)
        if slope.lo > ZERO or slope.hi < ZERO:
            root = span(-parts[1] / parts[0], box)
            return root if fact.op == "==" else Span(root.lo, OO) if slope.lo > 0 else Span(-OO, root.hi)
    return Span(-OO, OO)


def context_span(expr: ex.Expr, context: Context) -> Span:
    with flint.ctx.workprec(64):
        return span(expr, box_of(context))


def value(expr: ex.Expr, sample: Sample) -> arb:
    with flint.ctx.workprec(BITS):
        return enclose_with(expr, sample)


def fails_at(fact: Fact, sample: Sample) -> bool:
    ball = value(fact.expr, sample)
    if fact.op not in SIGNS:
        return ball.is_integer() if fact.op == "fraction" else not ball.contains_integer()
    sign = 1 if ball > 0 else -1 if ball < 0 else 0 if ball.is_zero() else None
    return sign is not None and sign not in SIGNS[fact.op]


def _holds_at(fact: Fact, sample: Sample) -> bool:
    if fact.op in ("==", "integer"):  # rounding hides the truth of these
        return value(fact.expr, sample).is_finite() and not fails_at(fact, sample)
    return fails_at(fact.negated, sample)


def is_plausible(fact: Fact, context: Context, count: int = _COUNT) -> bool:
    """Whether the fact survives the context's samples. It only ever chooses a route."""
    return not any(fails_at(fact, sample) for sample in samples_of(context, count))


def samples_of(context: Context, count: int = _COUNT) -> list[Sample]:
    """Points at which the facts appear to hold, some of them close to the edges. There may be none."""
    if (key := ("samples", count)) not in context.memo:
        has_none = context.families or context.speaks_of_members or context.chance
        context.memo[key] = [] if has_none else _drawn(_Points(context), count)
    return context.memo[key]


class _Points:
    """A context as a key. Rules build the same one again and again, and its samples are slow to draw."""

    def __init__(self, context: Context) -> None:
        self.context, self.key = context, (context.parameters, context.facts, context.bound)

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Points) and self.key == other.key


@lru_cache(maxsize=256)
def _drawn(points: _Points, count: int) -> list[Sample]:
    context = points.context
    del points.context  # or the cache would keep its whole derivation
    chance, found = random.Random(0), []
    bound = {variable.symbol: variable for variable in context.bound}
    free = sorted(context.symbols - bound.keys(), key=lambda symbol: symbol.name)
    facts = {x: [fact for fact in context.facts if x in fact.free_symbols] for x in context.symbols}
    for _ in range(_TRIES * count if context.symbols else 1):
        sample: Sample = {}
        size, drawn = arb(2) ** 30, frozenset[ex.Symbol]()
        for x in (*chance.sample(free, len(free)), *bound):
            drawn |= x.free_symbols
            settled = [fact for fact in facts[x] if fact.free_symbols <= drawn]
            if x in bound and bound[x].kind in ("large", "near"):
                centre = bound[x].centre
                sample[x], size = (
                    size if centre is None else value(centre + 1 / _SIZE, {**sample, _SIZE: size}),
                    size**2,
                )
            else:
                sample[x] = _draw(x, settled, sample, box_of(context)[x], chance)
            if not sample[x].is_finite() or (x.is_integer and not sample[x].contains_integer()):
                break
        else:
            if all(_holds_at(fact, sample) for fact in context.facts):
                found.append(sample)
        if len(found) == count:
            break
    return found


def _draw(x: ex.Symbol, facts: list[Fact], sample: Sample, ends: Span, chance: random.Random) -> arb:
    lo, hi = ends
    with flint.ctx.workprec(BITS):
        for fact in facts:
            if fact.op in (">", ">=", "==") and (parts := ex.linear_parts(fact.expr, x)):
                slope = enclose_with(parts[0], sample)
                root = -enclose_with(parts[1], sample) / slope
                if root.is_finite():
                    if fact.op == "==":
                        return root if ends.lo <= root <= ends.hi and not (x.is_nonzero and root.contains(0)) else NAN
                    lo, hi = (max(lo, root.mid()), hi) if slope > 0 else (lo, min(hi, root.mid()))
        if chance.random() < _SHARE_OF_SPECIAL:
            point = chance.choice([lo, hi, ZERO, ONE, *(sample[y] for y in list(sample)[:1] if y.is_Symbol)])
            if point.is_finite() and lo <= point <= hi and point.is_exact() and not (x.is_nonzero and point.is_zero()):
                return point
        distance = arb(2 ** chance.gauss(0, chance.choice((1.5, 1.5, 5))))
        if lo.is_finite() and hi.is_finite():
            point = lo + (hi - lo) / (1 + distance)
        elif lo.is_finite() or hi.is_finite():
            point = lo + distance if lo.is_finite() else hi - distance
        else:
            point = chance.choice((1, -1)) * distance
        return (point.mid() + 0.5).floor().mid() if x.is_integer else point.mid()
