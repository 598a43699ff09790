"""Estimates of an integral over a chart: the trapezoid rule about a single peak, else adaptive panels."""

import heapq
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import count
from operator import mul

from flint import arb, ctx, fmpq

from verify.functions.scalars import (
    ZERO,
    Infinite,
    NoValue,
    Scalar,
    Unknown,
    magnitude,
    power_of_two,
    precision,
    sign,
    widened,
)
from verify.numeric.peaks import Peak, Survey
from verify.numeric.pieces import Diverges, bits_to_resolve

_LONGEST_REACH = 44  # in first steps of the trapezoid rule
_MOST_PANELS = 600  # at up to 65 nodes each, the effort for one value


@lru_cache(maxsize=1 << 15)
def _node(index: int, level: int, stretched: tuple[bool, bool], bits: int) -> tuple[arb, arb]:
    """u(s) and u'(s), where u is linear in s on a side that decays fast, and exponential on the others."""
    with precision(bits):
        s = arb((index, -level))
        left, right = ((side * s).exp() / 2 if on else arb(0) for side, on in zip((-1, 1), stretched, strict=True))
        share = arb(0.5 if all(stretched) else 1)
        return (share * s + right - left + (stretched[0] - stretched[1]) / 2).mid(), (share + right + left).mid()


def _has_converged(gaps: list[arb], size: arb, bits: int, forecast: bool) -> bool:
    """From the differences between rules, each with twice the nodes of the last, and so about twice the digits."""
    if gaps[-1] <= size * power_of_two(-bits):
        return True
    if not forecast:
        return False
    last, before = (magnitude(size) - magnitude(gap) for gap in (gaps[-1], gaps[-2]))
    gain = min(2 * last / 3, 1.6 * (last - before))  # short of doubling, since the last gap can be small by luck
    return gaps[-2] > 0 and before > 4 and last > 1.5 * before and last + gain > bits + 8


def trapezoid(survey: Survey, peak: Peak, floor: arb) -> arb | None:
    """None if it does not converge soon."""
    chart, bits = survey.chart, survey.chart.run.bits
    # Over a whole range a forecast can miss a faint feature, so it serves only where nesting multiplies the cost.
    forecast = chart.body.nested or chart.run.depth > 1
    width = min(peak.width, arb(1.5)) if chart.arms else peak.width
    small = (max(peak.height, floor / width) * power_of_two(-bits - 8)).mid()
    visible = [u for u, size in survey.samples if size > small]
    far = 3 + 1.3 * bits**0.5
    below, above = (abs(chart.value(peak.centre + side * far * width, 4, small)) > small for side in (-1, 1))
    if not (below and above):
        width = min(width, arb(1)) if chart.arms else width
    stretched, prec = (below, above), (ctx.prec | 63) + 1

    def term(index: int, level: int) -> tuple[arb, arb]:
        shift, rate = _node(index, level, stretched, prec)
        u = (peak.centre + width * shift).mid()
        return u, chart.value(u, bits + 4, small) * rate

    terms, ends = [term(0, 1)[1]], []
    for side in (-1, 1):
        for index in count(side, side):
            u, y = term(index, 1)
            terms.append(y)
            if abs(y) < small and all((u - seen) * side > 0 for seen in visible):
                break
            if abs(index) > _LONGEST_REACH * (2 - stretched[side > 0]) // 2 + bits // 16:
                return None
        ends.append(index)
    total, size = sum(terms, arb(0)) / 2, max((sum(map(abs, terms), arb(0)) / 2).mid(), (floor / width).mid())
    gaps = [abs((total - sum(terms[0:1] + terms[2 : 1 - ends[0] : 2] + terms[2 - ends[0] :: 2])).mid())]
    finest = max(bits.bit_length() - 2, 4) + 1
    for level in range(2, finest + 1 - forecast):
        lo, hi = (end << (level - 1) for end in ends)
        finer = total / 2 + sum(term(index, level)[1] for index in range(lo + 1, hi, 2)) * power_of_two(-level)
        gaps.append(abs((finer - total).mid()))
        total = finer
        if _has_converged(gaps, size, bits, forecast):
            return widened(total, size * power_of_two(-bits - 2)) * width
        if gaps[-1] > size * power_of_two(2 - (bits >> finest - level)):
            break  # each level only doubles the digits, and the last costs as much as all the others
    return None


@cache
def _clenshaw_curtis(intervals: int, bits: int) -> tuple[list[arb], list[arb]]:
    with precision(bits + 20):
        cosines = [arb.cos_pi_fmpq(fmpq(k, intervals)) for k in range(2 * intervals)]
        half = intervals // 2
        factors = [arb(1 if j == half else 2) / (4 * j * j - 1) for j in range(1, half + 1)]
        weights = [
            (arb(1) - sum(factor * cosines[2 * j * k % (2 * intervals)] for j, factor in enumerate(factors, 1)))
            * (2 if k else 1)
            / intervals
            for k in range(half + 1)
        ]
        return [x.mid() for x in cosines[: intervals + 1]], [w.mid() for w in weights + weights[-2::-1]]


def panel(f: Callable[[arb], arb], a: arb, b: arb, tolerance: arb, bits: int) -> tuple[arb, arb, arb]:
    """The integral, its error and the integral of |f|. The nodes include both ends, so no edge goes unseen."""
    middle, half = (a + b) / 2, (b - a) / 2
    prec = (ctx.prec | 63) + 1
    values: list[arb] = []
    gaps, total, intervals = [], arb(0), 4
    while True:
        nodes, weights = _clenshaw_curtis(intervals, prec)
        values = [
            values[k // 2] if values and k % 2 == 0 else f((middle + half * x).mid()) for k, x in enumerate(nodes)
        ]
        previous, total = total, sum(map(mul, weights, values)) * half
        size = (sum(map(mul, weights, map(abs, values))) * half).abs_upper()
        gaps.append(abs((total - previous).mid()) if intervals > 4 else size)
        goal = max(tolerance, size * power_of_two(-bits - 4))
        if intervals > 4 and gaps[-1] <= max(goal, 4 * total.rad()):
            return total, arb(0), size
        if intervals > 8 and _has_converged(gaps, size, magnitude(size) - magnitude(goal) + 8, forecast=True):
            return total, arb(0), size
        if intervals >= max(64, bits // 2) or (intervals >= 16 and not 64 * gaps[-1] < gaps[-2]):
            return total, gaps[-1], size
        intervals *= 2


class Panels:
    """Adaptive panels in s = asinh(u), which grow outwards until each tail is negligible or known."""

    def __init__(self, survey: Survey, peaks: list[Peak], floor: arb) -> None:
        self.chart, self.bits, self.survey = survey.chart, survey.chart.run.bits, survey
        self.peaks, self.floor = peaks, floor
        self.size = arb(0)
        self._grow(self.size)
        self.total = arb(0)
        self.pending: list[tuple[arb, int, arb, arb, arb, arb]] = []
        self.serial = count()

    def _grow(self, size: arb) -> None:
        self.size += size
        self.tolerance = (max(self.size.mid(), self.floor) * power_of_two(-self.bits - 6)).mid()

    def integrand(self, s: arb) -> arb:
        if abs(s) < 32:
            return self._integrand(s)
        with precision(ctx.prec + 64 * int(abs(float(s)) / 32)):
            return self._integrand(s)

    def _integrand(self, s: arb) -> arb:
        u, rate = s.sinh_cosh()
        return self.chart.value(u.mid(), self.bits + 4, self.tolerance / rate) * rate

    def add(self, a: arb, b: arb) -> None:
        value, error, size = panel(self.integrand, a, b, self.tolerance, self.bits)
        self._grow(size)
        if error > 0:
            heapq.heappush(self.pending, (-error, next(self.serial), a, b, value, size))
        else:
            self.total += value

    def settle(self) -> None:
        while self.pending:
            error, serial, a, b, value, size = heapq.heappop(self.pending)
            if -error <= self.tolerance:
                self.total += value
                continue
            if serial > _MOST_PANELS or bits_to_resolve(abs(a) + 1, b - a) > ctx.prec - 8:
                raise Unknown
            self._grow(-size)
            middle = ((a + b) / 2).mid()
            self.add(a, middle)
            self.add(middle, b)

    def breaks(self) -> list[arb]:
        edges = [self.survey.samples[0][0], self.survey.samples[-1][0]]
        lo, hi = (float(u.asinh()) for u in edges)
        points = [arb(s) for s in (-12, -8, -6, -4.5, -3, -1.5, 0, 1.5, 3, 4.5, 6, 8, 12) if lo < s < hi]
        points += [u.asinh().mid() for u in edges]
        for peak in self.peaks:
            distance = 3 * peak.width
            points.append(peak.centre.asinh().mid())
            while distance < (1 + abs(peak.centre)) / 2:
                sides = [(peak.centre + side * distance).mid() for side in (-1, 1)]
                points += [u.asinh().mid() for u in sides if edges[0] < u < edges[1]]
                if all(abs(self.chart.value(u, 4, self.tolerance)) * distance < self.tolerance for u in sides):
                    break
                distance *= 3
        points.sort()
        return [s for s, before in zip(points, [None, *points], strict=False) if before is None or s > before]

    def integrate(self) -> arb:
        points = self.breaks()
        for a, b in zip(points, points[1:], strict=False):
            self.add(a, b)
        self.settle()
        for side, edge in ((-1, points[0]), (1, points[-1])):
            self.finish(side, abs(edge))
        return widened(self.total, 16 * self.tolerance)

    def finish(self, side: int, s: arb) -> None:
        while s < 2 * self.bits + self.chart.run.scale:
            rest = self.remainder(side, s)
            if rest is not None:
                self.total += rest
                return
            further = (s + max(arb(1), (s - 4).mid())).mid()
            self.add(*sorted((side * s, side * further)))
            self.settle()
            s = further
        raise Unknown

    def remainder(self, side: int, s: arb) -> Scalar | None:
        """The integral past s, if it can be told."""
        here = self.integrand(side * s)
        if abs(here) < self.tolerance and not abs(here) > abs(self.integrand(side * (s - 0.25))):
            return ZERO
        with precision(ctx.prec + int(2 * float(s))):
            v = s.sinh()
            try:
                rest = self.chart.arms[side > 0].tail(v).total()
            except NoValue:
                return self.extrapolated(side, v.mid()) if v > 60 else None
        if type(rest) is Infinite:
            raise Diverges(rest)
        rest = arb(rest)
        return rest if rest.rad() < max(self.tolerance, (abs(rest) * power_of_two(-self.bits - 4)).mid()) else None

    def extrapolated(self, side: int, v: arb) -> Scalar | None:
        """For a tail that follows a power of the variable to all digits."""
        bits = self.bits + self.chart.run.scale + 16
        a, b, c = (self.chart.value((side * v * (1 + k / 4)).mid(), bits) for k in range(3))
        if not (a * b > 0 and b * c > 0):
            return None
        first, second = (a / b).log(), (b / c).log()
        if first > 0 and abs(first - second) < first * power_of_two(-self.bits):
            return a * v / (4 * first)
        if not second > 0 and abs(second) * power_of_two(-20) + power_of_two(8 - bits) > abs(first - second):
            raise Diverges(Infinite(sign(c)))
        return None
