"""An improper integral: cut at its landmarks, then estimated or enclosed piece by piece."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial

from flint import arb, ctx, fmpq

from verify.functions.scalars import (
    ZERO,
    Imprecise,
    Infinite,
    NoValue,
    Scalar,
    Unknown,
    accuracy,
    ball,
    difference,
    magnitude,
    power_of_two,
    precision,
    sign,
    widened,
)
from verify.language import tree as t
from verify.language.degrees import degree
from verify.numeric import bisection, verified
from verify.numeric.acceleration import levin_sum, windowed_sum
from verify.numeric.anchored import Anchor, Body, View, accurately, demanding, estimating, has_underflowed
from verify.numeric.compiler import Algebra
from verify.numeric.factors import as_wave
from verify.numeric.landmarks import Landmark, Landmarks, is_below
from verify.numeric.peaks import Peak, Survey
from verify.numeric.pieces import Chart, Diverges, Line, Piece, bits_to_resolve
from verify.numeric.quadrature import Panels, trapezoid
from verify.numeric.run import RUN, Env, Evaluator, Exhausted
from verify.numeric.sharing import shared_integral
from verify.numeric.slopes import over_pi, times
from verify.numeric.stepped import by_cells, stepped
from verify.numeric.wave_tails import WaveForms, WaveTail

_MOST_COMPONENTS = 6  # each costs a survey of its own
_HIGHEST_DEGREE = 80  # past this, a polynomial has peaks that are quicker to find than to cover with nodes
_FEWEST_SAMPLES = 10  # of a survey; a rule then takes more than one node for each bit
_TRIAL_EFFORT = 400  # for an enclosure that an estimate can replace: about an estimate's own cost
_CHECK_EFFORT = 8000  # for an enclosure that must confirm a divergence
_LEAST_PRECISION = 120  # of an enclosure: panels must close in on a kink whatever accuracy is asked for
_LARGEST_SCALE = 1 << 17  # bits: a range longer than this cannot be searched for peaks
_FARTHEST_WAVE = 20  # bits: panels cannot follow a wave to a tail that starts further out
_FINEST_CELLS = 8  # times the nodes that a half period of a plain wave needs
_SIGN_SAMPLES = [arb(k / 8 + 0.03).sinh().mid() for k in range(-32, 32)]  # in u


def mark(locate: Evaluator, env: Env) -> Landmark:
    return Landmark(locate(env), Anchor(locate))


def fixed(place: Scalar) -> Landmark:
    return Landmark(place, Anchor(lambda _: place))


class Integrator:
    def __init__(self, real: Algebra, node: t.Node, var: str) -> None:
        self.body = Body(real, node, var)
        self.degree = degree(node, var)
        self.landmarks = Landmarks(real, node, var)
        self.components = [Body(real, part, var) for part in self.landmarks.components[:_MOST_COMPONENTS]]

    def __call__(self, env: Env, lo: Landmark, hi: Landmark) -> Scalar:
        if (
            self.degree is not None
            and self.degree < _HIGHEST_DEGREE
            and Infinite not in map(type, (lo.place, hi.place))
        ):
            return self._polynomial(env, lo, hi.place - lo.place, self.degree)
        order = sign(difference(hi.place, lo.place))
        if order == 0:
            return ZERO
        if order < 0:
            return -self(env, hi, lo)
        run = env[RUN]
        # Where no end is singular, Gauss's rule with its bound is also the quickest estimate.
        if not (run.rigorous or self.body.nested or self.body.slow or self.landmarks.has_steps):
            with suppress(Unknown):
                value = self._bisected(env, [self._segment(env, lo, hi)], _TRIAL_EFFORT)
                if accuracy(value) >= run.bits:
                    run.estimated = True
                    return value
        if run.rigorous:
            with suppress(Unknown):
                return self.enclose(env, lo, hi)
        return self.estimate(env, lo, hi)

    def _segment(self, env: Env, lo: Landmark, hi: Landmark) -> verified.Panel:
        with precision(max(ctx.prec, _LEAST_PRECISION)):
            width = ball(difference(hi.anchor.locate(env), lo.anchor.locate(env)))
        segment = verified.Segment(View(self.body, env, lo.anchor, rigorous=True), width)
        if not segment.is_regular():
            raise Unknown
        return verified.Panel(segment, arb(0), arb(1))

    def _bisected(self, env: Env, spans: Sequence[bisection.Span], effort: float | None) -> Scalar:
        with precision(max(ctx.prec, _LEAST_PRECISION)):
            return bisection.enclose(spans, env[RUN], effort)

    @cached_property
    def _wave(self) -> WaveForms | None:
        wave = None if self.body.nested else as_wave(self.body.node, self.body.var, whole=False)
        return WaveForms(self.body.real, self.body, wave) if wave else None

    def _wave_tail(self, env: Env, near: Landmark, side: int) -> WaveTail | None:
        """Where the integrand oscillates and falls off slowly, a bound on its size alone is loose or infinite."""
        if not self._wave or magnitude(near.place) > _FARTHEST_WAVE:
            return None
        tail = WaveTail(self._wave, env, side, fmpq(2) ** max(4, magnitude(near.place) + 1))
        return tail if tail.enclose(1, arb(0)) is not None else None

    def enclose(self, env: Env, lo: Landmark, hi: Landmark, effort: float | None = None) -> Scalar:
        spans: list[bisection.Span] = []
        pieces = self.cut(env, lo, hi, False)
        for place, side in ((0, -1), (-1, 1)):
            near, far = pieces[place][::side]
            if type(far.place) is Infinite and (tail := self._wave_tail(env, near, side)):
                spans.append(tail)
                pieces[place] = (near, fixed(tail.start)) if side > 0 else (fixed(-tail.start), near)
        for ends in pieces:
            try:
                spans.append(self._segment(env, *ends))
            except Unknown:
                if self.body.nested:
                    raise
                spans += verified.spans_of(Piece(self.body, env, *ends, rigorous=True).arms)
        return self._bisected(env, spans, effort)

    def _polynomial(self, env: Env, lo: Landmark, width: Scalar, degree: int) -> Scalar:
        """Gauss's rule is exact for it."""
        if ball(width).contains(0) and sign(width) == 0:
            return ZERO
        view = View(self.body, env, lo.anchor, rigorous=True)
        rule = verified.gauss_legendre(degree // 2 + 1, (ctx.prec | 63) + 1)
        return sum(weight * ball(view.value(width * (x + 1) / 2)) for x, weight in rule) * width / 2

    def cut(self, env: Env, lo: Landmark, hi: Landmark, approximate: bool) -> list[tuple[Landmark, Landmark]]:
        marks = [lo, *self.landmarks.between(env, lo.place, hi.place, approximate), hi]
        return list(zip(marks, marks[1:], strict=False))

    def estimate(self, env: Env, lo: Landmark, hi: Landmark) -> Scalar:
        run = env[RUN]
        # The outermost may be seen to diverge from a survey alone. A deep one that cannot finish is not begun.
        values = _FEWEST_SAMPLES + (run.bits if run.depth else 0)
        if run.depth > 1 and values * self.body.cost > run.share:
            raise Exhausted
        with estimating(run, values), demanding(run, run.bits + 3):
            spans = self.cut(env, lo, hi, True)
            places = [ball(end.place) for ends in spans for end in ends if type(end.place) is not Infinite]
            scale = max([run.scale, *(abs(magnitude(place)) for place in places if place != 0)])
            value = self._at_scale(env, spans, scale)
            # A value too small for Arb is also what samples give that have missed a narrow peak.
            if type(value) is arb and has_underflowed(value) and (extent := View(self.body, env).extent()) > scale:
                value = self._at_scale(env, spans, extent)
            if type(value) is Infinite and self.landmarks.may_hide_poles and not self._keeps_sign(env, spans, value):
                with demanding(run, 1):
                    return self.enclose(env, lo, hi, _CHECK_EFFORT)
            return value

    def _at_scale(self, env: Env, spans: list[tuple[Landmark, Landmark]], scale: int) -> Scalar:
        if scale > _LARGEST_SCALE:
            raise Unknown
        with demanding(env[RUN], env[RUN].bits, scale):
            if self.landmarks.is_exponential and type(spans[0][0].place) is type(spans[-1][1].place) is Infinite:
                line = Survey(Line(self.body, env, [end for _, end in spans[:-1]]))
                if (value := _on_line(line)) is not None:
                    return value
            return self._pieces(env, spans)

    def _keeps_sign(self, env: Env, spans: list[tuple[Landmark, Landmark]], divergence: Infinite) -> bool:
        """If the integrand takes the other sign as well, an unseen pole may diverge the other way."""
        samples = _SIGN_SAMPLES[:: 8 if self.body.nested else 1]
        try:
            pieces = [Piece(self.body, env, *ends) for ends in spans]
            return not any(piece.value(u, 4) * divergence.sign < 0 for piece in pieces for u in samples)
        except Diverges as other:
            return other.value == divergence
        except Unknown:
            return False

    def _pieces(self, env: Env, spans: list[tuple[Landmark, Landmark]]) -> Scalar:
        total: Scalar = ZERO
        surveyed = []
        for lo, hi in spans:
            try:
                if self.landmarks.frequencies and Infinite in (type(lo.place), type(hi.place)):
                    lo, hi, rest = self._without_oscillating_tail(env, lo, hi)
                    total += rest
                survey = Survey(Piece(self.body, env, lo, hi))
                _follow_slow_sides(survey)
                surveyed.append((survey, survey.peaks() + self._hidden_peaks(env, lo, hi)))
            except Diverges as divergence:
                total += divergence.value
        if type(total) is Infinite and all(all(survey.falls) for survey, _ in surveyed):
            return total
        floor = max((_mass(peak) for _, peaks in surveyed for peak in peaks), default=arb(0))
        for survey, peaks in surveyed:
            try:
                total += _integrate(survey, peaks, floor)
            except Diverges as divergence:
                total += divergence.value
        return total

    def _hidden_peaks(self, env: Env, lo: Landmark, hi: Landmark) -> list[Peak]:
        peaks = []
        for component in self.components:
            try:
                peaks += [peak for peak in Survey(Piece(component, env, lo, hi)).peaks() if peak.width < 0.25]
            except (NoValue, Diverges):
                continue
        whole = Piece(self.body, env, lo, hi) if peaks else None
        return [Peak(peak.centre, peak.width, abs(whole.value(peak.centre, 8).mid())) for peak in peaks if whole]

    def _without_oscillating_tail(self, env: Env, lo: Landmark, hi: Landmark) -> tuple[Landmark, Landmark, Scalar]:
        """A bounded piece, and the integral over the rest as a series of half periods."""
        run = env[RUN]
        start, direction = (lo, 1) if type(hi.place) is Infinite else (hi, -1)
        rates = [abs(ball(frequency(env))).mid() for frequency in self.landmarks.frequencies]
        if not max(rates) > 0:
            return lo, hi, ZERO
        view = View(self.body, env, start.anchor)

        def step() -> arb:
            return direction * arb.pi() / abs(self.landmarks.frequencies[rates.index(max(rates))](env))

        def height(cells: arb, bits: int) -> arb:
            return ball(accurately(self.body, lambda k: view.value(k * step()), cells, bits, smallest))

        def amplitude(cells: arb) -> arb:
            return max(height(cells + phase, 4).abs_upper() for phase in (0.13, 0.41, 0.77, 1.29))

        smallest = arb(0)
        near, damped = amplitude(arb(0)), amplitude(arb(run.bits // 2))
        smallest = near * power_of_two(-4 * run.bits)
        with precision(ctx.prec + 3 * run.scale + 64):
            far, farther = (amplitude(power_of_two(k * (run.scale + 20))) for k in (1, 2))
        # An oscillation that soon dies out needs no method of its own.
        if max(damped, far, farther) <= near * power_of_two(-run.bits - 16):
            return lo, hi, ZERO
        if not (farther <= smallest or 4 * farther < far):
            raise Unknown
        cells: list[arb] = []

        def cell(k: int, size: int, bits: int) -> arb:
            rule = verified.gauss_legendre(size, (ctx.prec | 63) + 1)
            return sum(w * height((x + 1) / 2 + k + 3, bits) for x, w in rule) * abs(step()) / 2

        def first_cells(count: int, bits: int = run.bits) -> list[arb]:
            cells.extend(cell(k, fineness * (bits // 6 + 4), bits) for k in range(len(cells), count))
            return cells[:count]

        def is_resolved(k: int, size: int) -> bool:
            gap = (cell(k, size, run.bits + 4) - cell(k, size + size // 2, run.bits + 4)).mid()
            return abs(gap) <= amplitude(arb(k + 3)) * abs(step()) * power_of_two(-run.bits)

        # A function of a wave, such as 1/(1 + 100 sin(x)^2), needs more nodes than the wave does.
        fineness = 1
        while not all(is_resolved(k, fineness * (run.bits // 6 + 4)) for k in (0, 1)):
            if (fineness := 2 * fineness) > _FINEST_CELLS:
                raise Unknown
        try:
            rest = windowed_sum(first_cells, run.bits, run.bits * (3 if len(rates) == 1 else 7))
        except Unknown:
            cells.clear()
            with demanding(run, 3 * run.bits):
                halves = first_cells(run.bits // 3 // 2 * 2 + 16, run.bits)
                periods = [a + b for a, b in zip(halves[::2], halves[1::2], strict=True)]
                middle = len(periods) // 2
                # Levin's transform would also give a value to a steady part that diverges.
                if not abs(periods[-1]) * (len(periods) + 2) < abs(periods[middle - 1]) * (middle + 1):
                    raise Unknown from None
                rest = levin_sum(periods, run.bits // 3)
        end = mark(lambda env: start.anchor.locate(env) + 3 * step(), env)
        return (start, end, rest) if is_below(start.place, end.place) else (end, start, rest)


def _mass(peak: Peak) -> arb:
    return (peak.height * min(peak.width, arb(1))).mid()


def _follow_slow_sides(survey: Survey) -> None:
    """Where the integrand was not seen to decay, find that it diverges, or else where it turns."""
    chart = survey.chart
    infinite = []
    for place, side in enumerate((-1, 1)):
        if survey.falls[place]:
            continue
        if len(survey.samples) < 2:  # too few to show a trend
            raise Unknown
        try:
            rest = chart.arms[place].tail(power_of_two(2 * chart.run.scale + 12)).divergence()
        except NoValue:
            if not _grows_for_good(survey, side):
                continue
            rest = Infinite(sign(chart.value(survey.samples[-place][0], 8)))
        if rest:
            infinite.append(rest)
        elif survey.samples[-place][1] > survey.samples[1 - 3 * place][1]:
            survey.extend(side, 2.0 ** min(chart.run.scale + 12, 1000))
    if infinite:
        raise Diverges(sum(infinite[1:], infinite[0]))


def _grows_for_good(survey: Survey, side: int) -> bool:
    """Whether it rises past every scale, at least as a power of the variable, and with one sign."""
    survey.extend(side, 4 * survey.reach)
    (a, low), (b, middle), (c, high) = (survey.samples[::side] * 3)[-3:]
    if not (0 < low < middle < high and abs(c) > survey.reach / 3):
        return False
    first, second = (middle / low).log() / abs(b - a), (high / middle).log() / abs(c - b)
    signs = {sign(survey.chart.value(u + shift, 8)) for u in (a, b, c) for shift in (0, 0.3)}
    return len(signs) == 1 and second > 0.9 * first and second * abs(c) > 30


def _prepared(chart: Chart, peaks: list[Peak]) -> precision:
    extra = max((bits_to_resolve(abs(peak.centre) + 1, peak.width) for peak in peaks), default=0)
    return precision(max(ctx.prec, chart.run.bits + 20 + 2 * extra))


def _on_line(survey: Survey) -> arb | None:
    peaks = survey.peaks() if all(survey.falls) else []
    if not peaks:
        return None
    with _prepared(survey.chart, peaks):
        return trapezoid(survey, peaks[0], arb(0))


def _integrate(survey: Survey, peaks: list[Peak], floor: arb) -> Scalar:
    small = floor * survey.negligible
    peaks = sorted((peak for peak in peaks if peak.height * peak.width > small), key=_mass, reverse=True)
    if all(survey.falls) and not peaks and survey.top <= small:
        if survey.noise > small and survey.noise > survey.negligible:
            raise Imprecise  # more than rounding: between the samples, and past them, the integrand may be anything
        return widened(ZERO, survey.noise) if survey.noise > 0 else ZERO
    with _prepared(survey.chart, peaks):
        alone = peaks and all(abs(peak.centre - peaks[0].centre) < 3 * peak.width for peak in peaks)
        if alone:
            try:
                if (value := trapezoid(survey, peaks[0], floor)) is not None:
                    return value
            except Unknown:
                pass
        return Panels(survey, peaks, floor).integrate()


def _evaluate(integrator: Integrator, lo: Evaluator, hi: Evaluator, env: Env) -> Scalar:
    return integrator(env, mark(lo, env), mark(hi, env))


def _in_half_turns(node: t.Integral) -> t.Node | None:
    """With pi*t for t, so that ends such as pi/2, where sines and cosines vanish, become exact."""
    lo, hi = (end if end == t.number(0) else over_pi(end) for end in (node.lo, node.hi))
    if not (lo and hi) or (lo, hi) == (node.lo, node.hi) or t.contains(node.body, t.Derivative):
        return None
    body = t.substitute(node.body, {node.var: times(t.Const("pi"), t.Var(node.var))})
    return times(t.Const("pi"), t.Integral(body, node.var, lo, hi))


def compile_integral(real: Algebra, node: t.Integral) -> Evaluator:
    if turned := _in_half_turns(node):
        return real.compile(turned)
    integrator = Integrator(real, node.body, node.var)
    whole = partial(_evaluate, integrator, real.compile(node.lo), real.compile(node.hi))
    if cells := stepped(real, node):
        return partial(by_cells, cells, whole)
    is_exact = integrator.degree is not None
    return whole if is_exact else shared_integral(real, node, whole, integrator.body.cost)
