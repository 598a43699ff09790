"""Limits: by germs where they reach, which can be rigorous, else estimated from samples far out."""

from contextlib import suppress
from functools import partial
from itertools import accumulate

from flint import arb, ctx, fmpq

from verify.functions import kinked
from verify.functions.scalars import (
    ONE,
    ZERO,
    Imprecise,
    Infinite,
    NoValue,
    Scalar,
    Undefined,
    Unknown,
    accuracy,
    ball,
    decimal,
    difference,
    power_of_two,
    precision,
    sign,
    widened,
)
from verify.language import tree as t
from verify.numeric.acceleration import wynn
from verify.numeric.anchored import (
    LARGEST_EXTENT,
    ORIGIN,
    Anchor,
    Body,
    View,
    accurately,
    demanding,
    estimating,
    has_underflowed,
)
from verify.numeric.compiler import Algebra
from verify.numeric.germs import Germ, Tail
from verify.numeric.run import RUN, Env, Evaluator
from verify.numeric.swings import Envelope, Swings

_IRREGULAR = fmpq(1000003, 786433)  # keeps samples off integers and off the periods of a formula
_VANISHED = power_of_two(-1000)  # terms that cancel this far, at the highest precision, are taken to cancel exactly
_NEIGHBOURS = 7  # enough to meet each residue of a short period
_FEWEST_SAMPLES = 3
_MOST_SAMPLES = 8  # what three rounds of extrapolation need
_LARGEST_NESTED_SCALE = 150  # bits: past this, an inner integral at the samples would take the whole effort
_POWER_LAW = 0.97  # a trend that slows down more from one sample to the next may yet turn: (log x)^b gives 0.87
_STEADY = power_of_two(-10)  # a range that changes by less, over hundreds of bits of x, is taken to have settled
Row = tuple[Scalar, Scalar]


class Approach:
    """One side of a limit. As x grows, the variable is anchor + direction/x, or direction * x at infinity.

    With a stride, x runs through the integers that leave the residue.
    """

    def __init__(
        self, body: Body, swings: Swings, env: Env, point: Evaluator, direction: int, stride: int = 0, residue: int = 0
    ) -> None:
        place = point(env)
        self.outward = type(place) is Infinite
        self.direction = place.sign if self.outward else direction
        self.stride, self.residue, self.place = stride, residue, place
        self.body, self.swings, self.env, self.run = body, swings, env, env[RUN]
        self.anchor = ORIGIN if self.outward else Anchor(point)
        self.view = View(body, env, self.anchor)
        self.rows: list[Row] = []

    def offset_germ(self) -> Germ:
        """The variable's distance from the anchor, on a tail that starts past any number that a formula can set."""
        x = Tail(power_of_two(1 << (min(self.run.scale, LARGEST_EXTENT) + 12)), self.stride).variable()
        return (x + fmpq(self.residue) if self.outward else x.power(-ONE)) * fmpq(self.direction)

    def limit(self, upper: bool) -> Scalar:
        if self.run.rigorous:
            with suppress(NoValue):
                return self._by_germ(View(self.body, self.env, self.anchor, rigorous=True), upper)
        with estimating(self.run, _FEWEST_SAMPLES):
            try:
                return self._by_germ(self.view, upper)
            except NoValue:
                return self._sampled(upper)

    def table(self) -> list[list[str]]:
        if not self.rows and not self.body.nested:
            for power in (1, 2, 4, 8, 16, 32):
                try:
                    self._sample(fmpq(10) ** power, 40)
                except NoValue:
                    continue
        return [[self._label(x), decimal(y, 15)] for x, y in self.rows]

    def _label(self, x: Scalar) -> str:
        if self.outward:
            return decimal(self.direction * x, 4)
        return f"{decimal(self.place, 10)} {'+' if self.direction > 0 else '-'} {decimal(1 / x, 4)}"

    def _by_germ(self, view: View, upper: bool) -> Scalar:
        """Without waves, the functions that have germs are all eventually monotone, and so have limits."""
        offset = self.offset_germ()
        value = view.germ(offset).limit()
        if not upper and type(value) is arb:
            if accuracy(value) < self.run.bits:
                raise Imprecise
            self.run.estimated |= offset.tail.swings
        return value

    def _sample(self, x: fmpq, bits: int) -> Scalar:
        with demanding(self.run, bits, self.run.scale + x.height_bits()):
            y = accurately(self.body, self.view.value, self.direction * (x if self.outward else 1 / x), bits)
        self.rows.append((x, y))
        return y

    def _sampled(self, upper: bool) -> Scalar:
        """A constant such as exp(10^9) lies past every sample, so a trend among them then shows nothing."""
        extent = self.view.extent()
        if log_depth(self.body.node, self.body.var) > 1:
            raise Unknown  # log log x hardly moves among the samples, and can still overtake everything else
        if self.body.nested and self.run.scale > _LARGEST_NESTED_SCALE:
            raise Unknown
        if extent <= LARGEST_EXTENT:
            return self._by_samples(upper, extent)
        try:
            value = self._by_samples(upper, 0)
        except Undefined:
            raise Unknown from None
        if type(value) is not arb:
            raise Unknown
        return value

    def _place(self, x: fmpq) -> Scalar:
        return self.direction * x if self.outward else self.anchor.locate(self.env) + self.direction / x

    def _envelopes(self, first: fmpq, last: fmpq) -> tuple[Envelope, list[arb]]:
        """The body at two samples, with each wave that moves between them replaced by its whole range."""
        with precision(ctx.prec + 2 * last.height_bits()):
            places = [self._place(first), self._place(last)]
            envelope = self.swings.envelope(self.env, places[0], places[1], whole=bool(self.stride))
            return envelope, [envelope.at(self.env, place) for place in places] if envelope.waves else []

    def _unless_it_swings(self, limit: Scalar, values: list[Scalar], xs: list[fmpq], bits: int) -> Scalar:
        """Samples can miss a wave's poles, and the rare phases at which the body is quite different."""
        envelope, ranges = self._envelopes(*xs[-2:])
        if not self.body.swings:
            if type(limit) is Infinite and not self.body.nested:
                self._require_steady_growth(limit.sign, xs[-1], values[-1], bits)
            return limit
        before = ball(values[-2])
        if ball(values[-1]) == before:
            raise Unknown  # its next step may lie past every sample
        if type(limit) is Infinite:
            if ranges and not ranges[-1] * limit.sign > abs(before):
                raise Unknown
            return limit
        allowed = 4 * abs(before - limit).abs_upper()
        if ranges and abs(ranges[-1] - limit) < allowed:
            return limit
        # Waves can cancel one another. A polynomial in them has no rare phases, so a few neighbours speak for all.
        if not envelope.is_polynomial:
            raise Unknown
        for k in range(1, _NEIGHBOURS):
            neighbour = xs[-1] + k * max(self.stride, 1) if self.stride or k % 2 else xs[-1] * fmpq(k + 8, 7)
            if abs(ball(self._sample(neighbour, bits)) - limit) > allowed:
                raise Unknown
        return limit

    def _require_steady_growth(self, direction: int, x: fmpq, value: Scalar, bits: int) -> None:
        """A function can swing with no wave in its formula, as Airy's do. Its samples then grow by their size alone."""
        far = x / _NEIGHBOURS
        # The near steps show a swing that an exponential growth would hide from the far ones.
        steps = (self.stride, (far / self.stride).floor() * self.stride) if self.stride else (_IRREGULAR / 4, far)
        for place in accumulate(step for step in steps for _ in range(1, _NEIGHBOURS)):
            before, value = value, self._sample(x + place, bits)
            if Infinite not in (type(before), type(value)) and ball(value - before) * direction < 0:
                raise Unknown

    def _unsettled(self, values: list[arb], xs: list[fmpq], upper: bool) -> Scalar:
        """Values that keep swinging in a range that does not shrink have no limit. Their upper limit is in it."""
        steps = [y - x for x, y in zip(values, values[1:], strict=False)]
        turns = sum(a * b < 0 for a, b in zip(steps, steps[1:], strict=False))
        early, late = (max(abs(step.mid()) for step in part) for part in (steps[:3], steps[-3:]))
        _, ranges = self._envelopes(xs[0], xs[-1])
        if turns < 2 or not 20 * late > early or not ranges:
            raise Unknown
        first, last = (widened(span, span.rad() * _STEADY) for span in ranges)
        if not last.contains(ranges[0]):
            raise Unknown
        if not upper:
            raise Undefined
        if not first.contains(ranges[1]):
            raise Unknown
        return last

    def _by_samples(self, upper: bool, extent: int) -> Scalar:
        run = self.run
        # A drift as slow as x^(2^-scale) must show, or it would pass for convergence.
        visible = run.bits + run.scale + 4
        bits = visible + 12 if self.body.nested else 3 * visible + 30
        stride = visible + max(2 * run.scale, extent) + 8
        values: list[Scalar] = []
        xs: list[fmpq] = []
        undefined = 0
        for index in range(1, _MOST_SAMPLES + 1):
            whole = (3 << stride * index) + index * self.stride + self.residue
            x = fmpq(whole) if self.stride else _IRREGULAR * (1 << stride * index)
            try:
                values.append(self._sample(x, bits))
                xs.append(x)
            except Undefined:
                values, xs, undefined = [], [], undefined + 1
                if undefined == 3:
                    raise
            except Unknown:
                break
            with precision(2 * bits):
                scale = max(run.scale, extent)
                if len(values) >= _FEWEST_SAMPLES and (value := _settled(values, run.bits, visible, scale)) is not None:
                    return self._unless_it_swings(value, values, xs, bits)
        if len(values) < 5 or any(type(y) is Infinite for y in values):
            raise Unknown
        return self._unsettled(list(map(ball, values)), xs, upper)


def log_depth(node: t.Node, var: str) -> int:
    if var not in t.free_names(node):
        return 0
    return t.is_call(node, "log") + max((log_depth(part, var) for part in t.children(node)), default=0)


def _settled(samples: list[Scalar], bits: int, visible: int, scale: int) -> Scalar | None:
    """The limit of values at points whose logarithms are evenly spaced, if they show it."""
    if any(type(y) is Infinite for y in samples[-3:]):
        return samples[-1] if all(type(y) is Infinite and y == samples[-1] for y in samples[-3:]) else None
    values = [ball(y) for y in samples if type(y) is not Infinite]
    a, b, c = values[-3:]
    before, last = b - a, c - b
    if abs(last) <= abs(c) * power_of_two(-visible) and not abs(last) > abs(before) / 4 + abs(c) * power_of_two(
        -3 * visible
    ):
        return ZERO if c == 0 else widened(c, c * power_of_two(-bits - 2))
    if c.contains(0) and (has_underflowed(c) or all(y.contains(0) and abs(y) < _VANISHED for y in (a, b, c))):
        return ZERO
    if abs(c) * 2**12 < abs(b):
        return ZERO if abs(b) < abs(a) and (c == 0 or abs(b / c).log() > _POWER_LAW * abs(a / b).log()) else None
    if a * b > 0 and b * c > 0 and c / b > 2**12 and (c / b).log() > _POWER_LAW * (b / a).log() > 0:
        return Infinite(sign(c))
    if len(values) < 4:
        return None
    steps = [y - x for x, y in zip(values, values[1:], strict=False)]
    if not (all(step > 0 for step in steps[-3:]) or all(step < 0 for step in steps[-3:])):
        return None
    ratios = steps[-2] / steps[-3], steps[-1] / steps[-2]
    if not ratios[1] < 1:
        steady = abs(ratios[1] - ratios[0]) < power_of_two(-scale - 16) or (
            scale < 5 and len(values) == _MOST_SAMPLES and ratios[1] < 2
        )
        return Infinite(sign(last)) if steady and ratios[1] > 1 - power_of_two(-scale - 16) else None
    for rational in (False, True):
        for earlier, later in wynn(values[1:], rational):
            if abs(later - earlier) < abs(later) * power_of_two(-bits - 2):
                return widened(later, later * power_of_two(-bits - 2))
            if abs(later) + abs(earlier) < abs(c) * power_of_two(-visible):
                return ZERO
    return None


class Approaches:
    """The ways in which a limit's variable can near its point: from each side, or through even and odd integers."""

    def __init__(self, real: Algebra, node: t.Approach) -> None:
        self.body, self.swings = Body(real, node.body, node.var), Swings(real, node.body, node.var)
        self.point, self.side = real.compile(node.point), node.side

    def __call__(self, env: Env) -> list[Approach]:
        approach = partial(Approach, self.body, self.swings, env, self.point)
        first = approach(-1 if self.side == "-" else 1, int(self.side == "integer"))
        if self.side != "integer":
            return [first] if self.side or first.outward else [first, approach(-1)]
        if not first.outward:
            raise Unknown
        return [approach(1, 2, 0), approach(1, 2, 1)] if self.body.may_alternate and not self.body.nested else [first]


def _evaluate(ways: Approaches, upper: bool, env: Env) -> Scalar:
    approaches = ways(env)
    try:
        values = [approach.limit(upper) for approach in approaches]
    finally:
        env[RUN].table = partial(_table, approaches)
    if len(values) == 1 or upper:
        return kinked.maximum(*values)
    try:
        order = sign(difference(*values))
    except Imprecise:
        env[RUN].estimated = True  # that the two are equal is only an estimate
        return ball(values[0]).union(values[1])
    if order:
        raise Undefined
    return values[0]


def _table(approaches: list[Approach]) -> list[list[str]]:
    for approach in approaches:
        approach.run.work = 2000
    with precision(128):
        return [row for approach in approaches for row in approach.table()]


def compile_limit(real: Algebra, node: t.Limit) -> Evaluator:
    return partial(_evaluate, Approaches(real, node), node.upper)
