"""An expression's value at a point, with the precision raised until it is accurate."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from flint import arb, ctx, fmpq

from verify import budget
from verify.functions.scalars import (
    Imprecise,
    Infinite,
    NoValue,
    Scalar,
    Undefined,
    Unknown,
    accuracy,
    ball,
    decimal,
    magnitude,
    precision,
    rational,
)
from verify.language import tree as t
from verify.language.domains import Point
from verify.language.errors import InputError
from verify.language.rational import rational_value
from verify.numeric.anchored import is_slow
from verify.numeric.real import REAL
from verify.numeric.run import RUN, Env, Evaluator, Exhausted, Run
from verify.numeric.sharing import FINISHED

_GUARD_BITS = 24  # the rounding of some thousands of operations, and mild cancellation
_ARITHMETIC = {"+", "neg", "*", "/", "^"}
_OFTEN_EXACT = _ARITHMETIC | {"sqrt", "Abs", "sign", "floor", "ceiling", "Min", "Max", "binomial", "rf"}
_QUICK_GUARD_BITS = 17  # so that 30 digits fit in two machine words
_QUICK_WORK = 200  # too little for any function's integral form, which the full pass tries
_CONSTANT_BITS = 4096  # for an irrational coordinate under an operator, which may raise the precision by itself
_LONGEST_POWER = 20_000  # bits, at which a special function already takes tenths of a second
_WORK = 40_000  # evaluations of a body for one value at 30 digits


def bits_for(digits: int) -> int:
    return int(digits * 3.322) + 4


def height(x: Fraction) -> int:
    return max(abs(x.numerator), x.denominator).bit_length()


def scale_of(node: t.Node) -> int:
    """The bits in its longest number. Powers such as 10^500 count too, unless an operator would multiply the cost."""
    heights = [height(part.value) for part in t.walk(node) if isinstance(part, t.Num)]
    powers = (part for part in t.walk(node) if t.is_call(part, "^") and not t.free_names(part))
    for power in () if t.nesting(node) else powers:
        with suppress(InputError):  # too long to be exact at any precision
            heights.append(min(height(rational_value(power) or Fraction(0)), _LONGEST_POWER))
    return max(heights, default=0)


@dataclass(slots=True)
class Value:
    status: str  # "finite", "oo", "-oo", "undefined" or "unknown"
    number: Scalar = None
    rigorous: bool = False  # the status and the ball rest on no error estimate
    make_table: Callable[[], list[list[str]]] = list
    bits: int = 0  # the precision at which it was computed
    vanishes: bool = False  # the ball holds 0, and shrinks as the precision rises: its terms cancel
    spent: bool = False  # the effort ran out before the accuracy was reached

    @property
    def ball(self) -> arb | None:
        with precision(max(self.bits, 53)):
            return ball(self.number) if self.status == "finite" else None

    @property
    def exact(self) -> Fraction | None:
        value = rational(self.number) if self.rigorous else None
        return None if value is None else Fraction(int(value.p), int(value.q))

    @property
    def table(self) -> list[list[str]]:
        """Rows of (argument, value) along a limit."""
        try:
            return self.make_table()
        except Exhausted:
            return []

    def text(self, digits: int = 20) -> str:
        return decimal(self.number, digits) if self.status == "finite" else self.status


class Expression:
    def __init__(self, core: t.Node) -> None:
        self.core = core
        self.evaluate = REAL.compile(core)
        self.names = sorted(t.free_names(core))
        self.nesting = t.nesting(core)
        names = {part.name for part in t.walk(core) if isinstance(part, t.Call)}
        self.transcendental = bool(names - _OFTEN_EXACT) and not t.contains(core, t.Operator)
        self.arithmetic = names <= _ARITHMETIC and not t.contains(core, t.Operator, t.Piecewise, t.Const)
        self.wants_exact = "hyper" in names  # Gauss's series is faster on exact parameters
        self.slow = is_slow(core)
        self.scale = scale_of(core)

    def at(self, point: Point, digits: int = 30, rigorous: bool = False) -> Value:
        return self.refine(point, bits_for(digits), rigorous)

    def exactly(self, point: Point) -> fmpq | None:
        """A short cut for plain arithmetic at a rational point. None says nothing of the value."""
        if not self.arithmetic:
            return None
        env: Env = {}
        for name in self.names:
            if type(x := point[name]) is not Fraction:
                return None
            env[name] = fmpq(*x.as_integer_ratio())
        try:
            value = self.evaluate(env)
        except NoValue:
            return None
        return value if type(value) is fmpq else None

    def _on_balls(self, point: Point, bits: int) -> Value | None:
        """One pass with the point rounded, which settles most values that could not be exact anyway."""
        env: Env = {RUN: (run := Run(bits, False, _QUICK_WORK))}
        outer = ctx.prec
        ctx.prec = working = bits + _QUICK_GUARD_BITS
        try:
            for name in self.names:
                x = point[name]
                if isinstance(x, t.Node):
                    return None
                top, bottom = x.as_integer_ratio()
                env[name] = fmpq(top, bottom) if self.wants_exact and bottom < 2**14 else arb(top) / bottom
            y = self.evaluate(env)
        except (NoValue, Exhausted):
            return None
        finally:
            ctx.prec = outer
        accurate = type(y) is arb and y.rel_accuracy_bits() >= bits and not run.estimated
        return Value("finite", y, True, list, working) if accurate else None

    def refine(self, point: Point, bits: int, rigorous: bool, near_zero: bool = False) -> Value:
        """The value to `bits` relative bits, or the best that the counted effort gives.

        With `near_zero` it is enough to find that an estimate vanishes.
        """
        if self.transcendental and not rigorous and bits < 320 and (value := self._on_balls(point, bits)):
            return value
        allowed = min(_WORK * (5 if self.nesting > 1 else 1) * max(1, bits / 120) ** 2, budget.effort_left())
        refined = _shared if self.nesting else Expression._refined
        value, work = refined(self, tuple(point[name] for name in self.names), bits, rigorous, near_zero, allowed)
        budget.spend(work)
        return value

    def _refined(
        self, coordinates: tuple[Fraction | t.Node, ...], bits: int, rigorous: bool, near_zero: bool, allowed: float
    ) -> tuple[Value, float]:
        """The value, and the effort that it took."""
        env: Env = {}
        trees = []
        scale = self.scale
        for name, x in zip(self.names, coordinates, strict=True):
            if isinstance(x, t.Node):
                trees.append((name, REAL.compile(x)))
            else:
                env[name] = exact = fmpq(x.numerator, x.denominator)
                scale = max(scale, exact.height_bits())
        run = env[RUN] = Run(bits, rigorous, allowed, scale)
        return self._raising_precision(env, trees, near_zero), allowed - run.work

    def _raising_precision(self, env: Env, trees: list[tuple[str, Evaluator]], near_zero: bool) -> Value:
        run = env[RUN]
        bits, rigorous, scale = run.bits, run.rigorous, run.scale
        working = bits + _GUARD_BITS + (scale if scale > 12 else 0)
        ceiling = max(2 * working, 8 * scale, 2048 if self.slow else 8192)
        best = Value("unknown")
        retries = 2
        outer = ctx.prec
        try:
            while working <= ceiling and retries >= 0:
                ctx.prec = working
                run.estimated, work = False, run.work
                try:
                    for name, coordinate in trees:
                        with precision(max(working, _CONSTANT_BITS) if self.nesting else working):
                            env[name] = coordinate(env)
                    x = self.evaluate(env)
                except Imprecise:
                    shortfall = working
                else:
                    if type(x) is Infinite:
                        return Value("oo" if x.sign > 0 else "-oo", x, not run.estimated, run.table)
                    value = Value("finite", x, not run.estimated, run.table, working)
                    if type(x) is fmpq or (shortfall := bits - x.rel_accuracy_bits()) <= 0:
                        return value
                    value.spent = bool(self.nesting) or run.estimated
                    if rigorous and value.spent and x != 0 and work - run.work > 5000:
                        return value
                    shortfall = min(shortfall + _GUARD_BITS, working) if x != 0 else working
                    shortfall = 32 if near_zero and run.estimated and best.number is None else shortfall
                    if best.number is not None and x.is_finite():
                        gain = magnitude(best.number.rad()) - magnitude(x.rad())
                        value.vanishes = x.contains(0) and gain > 16
                        if (run.estimated or self.nesting) and (
                            gain < 4 or (value.vanishes and near_zero and run.estimated)
                        ):
                            return value
                    best = value if x.is_finite() else best
                if run.estimated or (self.nesting and (rigorous or work - run.work > 6000)):
                    retries -= 1
                    run.bits += min(shortfall, run.bits)
                working += max(shortfall, math.ceil(working / 2))
        except Undefined:
            return Value("undefined", None, not run.estimated, run.table)
        except (Unknown, Exhausted):
            best.make_table = run.table
        finally:
            ctx.prec = outer
        return best


# Neighbouring steps of a derivation share their sides and points. A remembered value is charged its effort again, so
# no result depends on what came before it.
_remembered = lru_cache(maxsize=1024)(Expression._refined)


def _shared(
    expression: Expression, coordinates: tuple, bits: int, rigorous: bool, near_zero: bool, allowed: float
) -> tuple[Value, float]:
    finished, key = FINISHED.get(), (expression.core, coordinates, bits, rigorous, near_zero)
    if finished and (known := finished.get(key)) and known[1] <= allowed:
        return known
    value, work = _remembered(expression, coordinates, bits, rigorous, near_zero, allowed)
    if finished is not None and value.number is not None and not value.spent and accuracy(value.number) >= bits:
        finished[key] = value, work
    return value, work


@lru_cache(maxsize=1024)
def compile_expression(core: t.Node) -> Expression:
    return Expression(core)
