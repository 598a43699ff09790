"""Whether a statement holds for all x near enough to a point.

It is established where germs give each comparison one sign on a whole tail, and is otherwise estimated from samples.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from flint import arb, fmpq

from verify import budget
from verify.functions import FUNCTIONS
from verify.functions.scalars import NoValue, power_of_two, precision, rational
from verify.language import tree as t
from verify.language.domains import Point
from verify.numeric.anchored import LARGEST_EXTENT, View
from verify.numeric.expression import Expression, height, scale_of
from verify.numeric.limits import Approaches, log_depth
from verify.numeric.outcome import Decider, Outcome, combine
from verify.numeric.real import REAL
from verify.numeric.run import RUN, Env, Exhausted, Run

_GERM_BITS = 192  # of the coefficients: a sign that needs more is usually that of an exact 0
_GERM_WORK = 20_000  # nearly all for the constants, which may be integrals
_IRREGULAR = Fraction(1000003, 786433)  # keeps samples off integers and off the periods of a formula
_PHASES = 12  # samples at one distance, since a function may swing with no wave in its formula, as Airy's do
_GRAZING = 1e-30  # a margin this far below its neighbours' is that of a quarter turn's rounding
_HARDLY_SLOWER = 0.5  # each time that log x is tripled, log(log(x)) gains as much again, and 1/log(x) a third as much
_LONGEST_PERIOD = 32  # bits
_NEAR_BITS = (8, 4)  # distances for formulas such as exp(exp(x)), which have no value far out


def _changes_sign(values: list[arb]) -> bool:
    return any(value > 0 for value in values) and any(value < 0 for value in values)


def _factors(node: t.Node) -> Iterator[t.Node]:
    """Parts whose zeros are its own. They change sign there even where it only touches 0, as a square does."""
    match node:
        case t.Call("*" | "neg" | "Abs" | "sqrt", parts):
            for part in parts:
                yield from _factors(part)
        case t.Call("^", (base, t.Num(power))) if power > 0:
            yield from _factors(base)
        case _:
            yield node


def _round_number(node: t.Node) -> int:
    """A multiple of the short numbers in it, and of the commonest periods."""
    numbers = (part.value for part in t.walk(node) if isinstance(part, t.Num) and part.value)
    return math.lcm(60, *(x.numerator * x.denominator for x in numbers if height(x) <= _LONGEST_PERIOD))


def _placed(x: Fraction, anchor: Fraction | t.Node | None, side: int) -> Fraction | t.Node:
    if anchor is None:
        return side * x
    return t.Call("+", (anchor, t.number(side / x))) if isinstance(anchor, t.Node) else anchor + side / x


class Eventually:
    def __init__(self, node: t.Eventually, body: Decider) -> None:
        self.node, self.body = node, body
        self.approaches, self.place = Approaches(REAL, node), Expression(node.point)
        self.names, self.scale = sorted(t.free_names(node)), scale_of(node)
        self.is_strict = any(
            op in ("<", ">", "!=") for part in t.walk(node) if isinstance(part, t.Compare) for op in part.ops
        )
        calls = (FUNCTIONS.get((part.name, len(part.args))) for part in t.walk(node.body) if isinstance(part, t.Call))
        jumps = any(record and record.jumps for record in calls) or t.contains(node.body, t.Piecewise, t.Operator)
        self.is_continuous = node.side != "integer" and not jumps
        self.is_costly = t.contains(node.body, t.Integral, t.Sum, t.Product, t.Limit, t.Supremum, t.Optimiser)
        self.is_sluggish = log_depth(node.body, node.var) > 1
        self.round = _round_number(node.body)
        vital = [factor for part in t.vital_parts(node.body) for factor in _factors(part)] if self.is_continuous else []
        self.divisors = [Expression(part) for part in dict.fromkeys(vital) if node.var in t.free_names(part)]

    def __call__(self, point: Point, digits: int, rigorous: bool) -> Outcome:
        scale = max([self.scale, *(height(x) for name in self.names if isinstance(x := point[name], Fraction))])
        holds, established, extent = self._by_germs(point, scale, rigorous)
        if holds:
            return Outcome(True, established)
        sampled = self._by_samples(point, digits, max(scale, min(extent, LARGEST_EXTENT)))
        if holds is None:
            return sampled
        # The sides at a sample are shown only if they show the failure.
        return Outcome(False, established, "values", values=sampled.values if sampled.holds is False else ())

    def _env(self, point: Point, run: Run) -> Env:
        env: Env = {RUN: run}
        for name in self.names:
            x = point[name]
            env[name] = REAL.compile(x)(env) if isinstance(x, t.Node) else fmpq(x.numerator, x.denominator)
        return env

    def _by_germs(self, point: Point, scale: int, rigorous: bool) -> tuple[bool | None, bool, int]:
        """The truth value, whether it is established, and the bits by which the body's constants lie from 1."""
        run = Run(_GERM_BITS // 4, rigorous, allowed := min(_GERM_WORK, budget.effort_left()), scale)
        truths: list[bool | None] = []
        extent = 0
        with precision(_GERM_BITS + 2 * scale), suppress(NoValue, Exhausted):
            env = self._env(point, run)
            approaches = self.approaches(env)
            truths = [None] * len(approaches)
            for place, approach in enumerate(approaches):
                view = View(approach.body, env, approach.anchor, rigorous=True)
                with suppress(NoValue):
                    truths[place] = view.holds_on(approach.offset_germ())
            extent = approaches[0].view.extent() if None in truths and not approaches[0].body.nested else 0
        budget.spend(allowed - run.work)
        holds = False if False in truths else True if truths and all(truths) else None
        return holds, not run.estimated, extent

    def _by_samples(self, point: Point, digits: int, scale: int) -> Outcome:
        place = self.place.at(point)
        if place.number is None or (self.node.side == "integer" and place.status == "finite"):
            return Outcome(None)
        two_sided = place.status == "finite" and not self.node.side
        directions = (1, -1) if two_sided else (-1,) if self.node.side == "-" or place.status == "-oo" else (1,)
        anchor: Fraction | t.Node | None = place.exact
        if anchor is None and place.status == "finite":
            values = {name: x if isinstance(x := point[name], t.Node) else t.number(x) for name in self.place.names}
            anchor = t.substitute(self.node.point, values)
        outcome = combine([self._on_side(point, digits, scale, anchor, side) for side in directions], False)
        outcome.established = outcome.tie = False
        return outcome

    def _on_side(self, point: Point, digits: int, scale: int, anchor: Fraction | t.Node | None, side: int) -> Outcome:
        """The farthest distance that gives an answer decides, but a failure counts only far out and if it persists."""
        base = 2 * scale + 12
        far = (2 * base, base) if self.is_costly or base > LARGEST_EXTENT else (9 * base, 3 * base, base)
        tied: Outcome | None = None
        failed: Outcome | None = None
        for bits in (*far, *_NEAR_BITS):
            count = 2 if self.is_costly else _PHASES
            samples = [self._sample(bits, k, anchor, side) for k in range(count)]
            if count > 2 and not self.is_continuous and bits in far:  # where a floor or a remainder is at its step
                samples.append(_placed(Fraction(self.round << bits // 2) ** 2, anchor, side))
            turns: list[Fraction] = []
            if count > 2 and self.node.side != "integer" and isinstance(samples[0], Fraction):
                turns = self._quarter_turns(point, samples[0], bits, scale)
            outcome = self._at_all(point, digits, samples + turns)
            if outcome.holds and any(self._is_singular(point, x, x + Fraction(1, 8**bits)) for x in turns):
                return Outcome(None)
            if outcome.holds is False and failed and not tied:
                return Outcome(None) if self._keeps_closing(point, digits, base, anchor, side) else failed
            if outcome.holds is False and bits == far[0]:
                failed = outcome
            elif outcome.holds is False or (outcome.holds and failed):
                return Outcome(None, values=outcome.values)
            elif outcome.holds and outcome.margin == 0 and not outcome.established:
                tied = tied or outcome  # the gap may be too small to see here
            elif outcome.holds:
                may_turn = self.is_sluggish and self._keeps_closing(point, digits, base, anchor, side)
                return Outcome(None) if may_turn else outcome
        return tied or Outcome(None)

    def _keeps_closing(self, point: Point, digits: int, base: int, anchor: Fraction | t.Node | None, side: int) -> bool:
        """Whether one side gains on the other at a pace that hardly slows, as log(log(x)) does on 10^30."""
        if self.is_costly or base > LARGEST_EXTENT:
            return False
        places = (self._sample(times * base, 0, anchor, side) for times in (1, 3, 9))
        rows = [self._sides(self.body({**point, self.node.var: x}, digits, False)) for x in places]
        if not all(rows):
            return False
        with precision(_GERM_BITS):
            first, second = ((b[0] - a[0]) - (b[1] - a[1]) for a, b in pairwise(rows))
            return bool(first * (rows[0][0] - rows[0][1]) < 0 and second / first > _HARDLY_SLOWER)

    def _sides(self, outcome: Outcome) -> list[arb]:
        """The two sides of a body that is one relation, if both are known."""
        balls = [ball for _, value in outcome.values if (ball := value.ball) is not None]
        return balls if isinstance(self.node.body, t.Compare) and len(self.node.body.sides) == len(balls) == 2 else []

    def _quarter_turns(self, point: Point, x: Fraction, bits: int, scale: int) -> list[Fraction]:
        """A relation between waves that fails at all is likeliest to fail where one is 0 or extreme."""
        with precision(4 * bits + _GERM_BITS), suppress(NoValue, Exhausted):
            env = self._env(point, Run(_GERM_BITS // 4, False, _GERM_WORK, scale))
            turns = self.approaches.swings.quarter_turns(env, arb(x.numerator) / x.denominator, power_of_two(-3 * bits))
            return [Fraction(int(turn.p), int(turn.q)) for turn in map(rational, turns) if turn is not None]
        return []

    def _is_singular(self, point: Point, x: Fraction, beside: Fraction) -> bool:
        """Whether a divisor is 0 there but for the rounding of x. One that only touches 0 shows no change of sign."""
        for divisor in self.divisors:
            here, there = (divisor.at({**point, self.node.var: place}, 3).ball for place in (x, beside))
            if here is not None and there is not None and abs(here) < abs(there) * _GRAZING:
                return True
        return False

    def _sample(self, bits: int, k: int, anchor: Fraction | t.Node | None, side: int) -> Fraction | t.Node:
        x = (
            Fraction((3 << bits - 1) + k)
            if self.node.side == "integer"
            else _IRREGULAR * (1 << bits) * (127 + k * k) / 127
        )
        return _placed(x, anchor, side)

    def _at_all(self, point: Point, digits: int, samples: list[Fraction | t.Node]) -> Outcome:
        outcomes = []
        for x in samples:
            outcomes.append(outcome := self.body({**point, self.node.var: x}, digits, False))
            if not outcome.holds:
                break
        gaps = [sides[0] - sides[1] for sides in map(self._sides, outcomes) if sides]
        if self.is_continuous and _changes_sign(gaps):
            return Outcome(False, failure="values")  # the sides meet between two samples
        for divisor in self.divisors if outcome.holds else ():
            values = (divisor.at({**point, self.node.var: x}, digits).ball for x in samples)
            if _changes_sign([value for value in values if value is not None]):
                return Outcome(False, failure="undefined")  # a pole lies between two samples
        margins = [outcome.margin for outcome in outcomes if outcome.margin is not None]
        if outcome.holds and margins and self.is_strict and 0 <= min(margins) < max(margins) * _GRAZING:
            return Outcome(None)  # a sample only nears the point at which the sides may touch
        return combine(outcomes, False)
