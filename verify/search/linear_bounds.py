"""The bounds that a linear assumption puts on one symbol, whatever the others are."""

from collections.abc import Mapping
from fractions import Fraction

from flint import fmpq

from verify.functions.scalars import rational
from verify.language import tree as t
from verify.language.degrees import is_affine
from verify.language.domains import Point
from verify.numeric import Expression
from verify.numeric.slopes import minus
from verify.search.coordinates import compiled
from verify.search.intervals import Interval

_ZERO, _ONE = Fraction(0), Fraction(1)


def _exact_value(gap: Expression, point: Point) -> fmpq | None:
    if (quick := gap.exactly(point)) is not None:
        return quick
    value = gap.at(point)
    return rational(value.number) if value.rigorous else None


def clipped(whole: Interval, gap: Expression, op: str, name: str, point: Point) -> Interval | None:
    """The part of an interval where `gap op 0`, for a gap that is linear in the symbol; None unless that is exact."""
    at_zero, at_one = (_exact_value(gap, {**point, name: x}) for x in (_ZERO, _ONE))
    if at_zero is None or at_one is None or at_zero == at_one:
        return None
    ratio = at_zero / (at_zero - at_one)
    root, closed = Fraction(int(ratio.p), int(ratio.q)), "=" in op
    rising = at_one > at_zero
    lo, lo_closed, hi, hi_closed = whole.lo, whole.lo_closed, whole.hi, whole.hi_closed
    if (op == "==" or (">" in op) == rising) and (whole.low is None or root >= whole.low):
        lo, lo_closed = root, closed and (lo_closed or root != whole.low)
    if (op == "==" or ("<" in op) == rising) and (whole.high is None or root <= whole.high):
        hi, hi_closed = root, closed and (hi_closed or root != whole.high)
    part = Interval(lo, hi, lo_closed, hi_closed)
    return part.integers() if whole.integer else part


def narrowed(node: t.Node, name: str, point: Point, intervals: Mapping[str, Interval]) -> Interval:
    """A closed range that holds every value of the symbol at which the comparison can be true, given `point`."""
    whole = intervals[name]
    if (
        not isinstance(node, t.Compare)
        or node.ops == ("!=",)
        or not is_affine(gap := minus(*node.sides), t.free_names(node))
    ):
        return whole
    origin = {other: Fraction(0) for other in t.free_names(gap)} | dict(point)
    constant = compiled(gap).at(origin).exact
    heights = {other: compiled(gap).at({**origin, other: Fraction(1)}).exact for other in origin if other not in point}
    if constant is None or None in heights.values():
        return whole
    slopes = {
        other: height - constant for other, height in heights.items() if height is not None and height != constant
    }
    low, high = whole.low, whole.high
    for sign in {"<": (1,), ">": (-1,), "=": (1, -1)}[node.ops[0][0]] if name in slopes else ():
        # sign*gap <= 0 is easiest to meet with each other symbol at the end that lowers it.
        ends = {n: intervals[n].lo if sign * slope > 0 else intervals[n].hi for n, slope in slopes.items() if n != name}
        terms = [slopes[other] * end for other, end in ends.items() if isinstance(end, Fraction)]
        if len(terms) == len(ends):
            bound = -(constant + sum(terms)) / slopes[name]
            if sign * slopes[name] > 0:
                high = bound if high is None else min(high, bound)
            else:
                low = bound if low is None else max(low, bound)
    return Interval(low, high, True, True).integers()
