"""A piece of an integral as a function on the whole line, in a coordinate u that is logarithmic near each end."""

from typing import Any

from flint import arb, ctx

from verify.functions.scalars import (
    ONE,
    ZERO,
    Infinite,
    NoValue,
    Scalar,
    Undefined,
    Unknown,
    ball,
    magnitude,
    power_of_two,
    precision,
)
from verify.numeric.anchored import Body, View, accurately, demanding
from verify.numeric.germs import Germ, Tail
from verify.numeric.landmarks import Landmark
from verify.numeric.run import RUN, Env, Run

_FARTHEST_NESTED = 1500  # in u: inner integrals need precision in proportion
_SPARE_BITS = 14  # past an integral's own accuracy, so that its rules' gaps are not rounding
_ROUNDING_BITS = 24
_WORTH_SAVING = 40  # bits
_COST_OF_A_MISS = 4  # in what a value at the lower precision saves


class Diverges(Exception):
    def __init__(self, value: Infinite) -> None:
        self.value = value


class Arm:
    """Half of a piece. As X runs from 1 to infinity, the variable nears the anchor or, if `outward`, leaves it."""

    def __init__(self, view: View, direction: int, outward: bool = False, other: View | None = None) -> None:
        self.view, self.direction, self.outward, self.other = view, direction, outward, other
        self.widths: dict[int, Scalar] = {}

    def place(self, x: Any, reciprocal: Any) -> tuple[Any, Any]:
        """The offset from the anchor, and its rate of change in log X."""
        if self.outward:
            distance = rate = x
        elif self.other is None:
            distance = rate = reciprocal(x)
        else:
            share = reciprocal(x + ONE)
            distance = self._width(self.other) * share
            rate = distance * x * share
        return (distance if self.direction > 0 else -distance), rate

    def _width(self, other: View) -> Scalar:
        if (width := self.widths.get(ctx.prec)) is None:
            env = self.view.env
            width = self.widths[ctx.prec] = (other.anchor.locate(env) - self.view.anchor.locate(env)) * self.direction
        return width

    def value(self, v: arb) -> Scalar:
        offset, rate = self.place(v.exp(), _reciprocal)
        return self.view.value(offset) * rate

    def complex(self, v: Any) -> Any:
        offset, rate = self.place(v.exp(), _reciprocal)
        return self.view.complex(offset) * rate

    def tail(self, v: arb) -> Germ:
        """The integrand past v, as a function of X."""
        x = Tail(v).variable()
        offset, rate = self.place(x, lambda germ: germ.power(-ONE))
        return self.view.germ(offset) * rate * x.power(-ONE)


def _reciprocal(x: Any) -> Any:
    return 1 / x


class Chart:
    body: Body
    run: Run
    arms: tuple[Arm, ...] = ()  # for negative and positive u
    centres: tuple[arb, ...] = (arb(0),)  # where a survey starts
    _lean_credit = 3 * _COST_OF_A_MISS  # once it is spent, every value is taken at the working precision

    def raw(self, u: arb) -> Scalar:
        raise NotImplementedError

    def extent(self) -> int:
        """The bits by which the constants lie from 1. Inner operators are too costly to follow so far."""
        return self.arms[0].view.extent() if self.arms and not self.body.nested else 0

    def value(self, u: arb, bits: int, tolerance: Scalar = ZERO) -> arb:
        if not self.body.nested:
            y = self._lean_value(u, max(bits, self.run.bits) + _SPARE_BITS)
            return self._value(u, bits, tolerance) if y is None else y
        if not abs(u) < _FARTHEST_NESTED:
            raise Unknown
        with demanding(self.run, bits + 2, self.run.scale + int(1.5 * abs(float(u)))):
            return self._value(u, bits, tolerance)

    def _lean_value(self, u: arb, bits: int) -> arb | None:
        """The working precision allows for the problem's longest number, though few integrands lose so many bits."""
        outer = ctx.prec
        if outer < bits + _ROUNDING_BITS + _WORTH_SAVING or self._lean_credit <= 0:
            return None
        ctx.prec = bits + _ROUNDING_BITS
        try:
            y = self.raw(u)
        except NoValue:
            y = None
        finally:
            ctx.prec = outer
        accurate = type(y) is arb and y.rel_accuracy_bits() >= bits
        self._lean_credit += 1 if accurate else -_COST_OF_A_MISS
        return y if accurate else None

    def _value(self, u: arb, bits: int, tolerance: Scalar) -> arb:
        """The integrand may be undefined or infinite at isolated points, so one such value is stepped over."""
        try:
            y = accurately(self.body, self.raw, u, bits, tolerance)
            if type(y) is arb:
                return y
        except Undefined:
            pass
        with precision(2 * ctx.prec):
            y = accurately(self.body, self.raw, (u + power_of_two(-ctx.prec // 2) / 3).mid(), bits, tolerance)
        if type(y) is Infinite:
            raise Diverges(y)
        return y


class Piece(Chart):
    """Between two landmarks, of which one at most is infinite."""

    def __init__(self, body: Body, env: Env, lo: Landmark, hi: Landmark, rigorous: bool = False) -> None:
        self.body, self.run = body, env[RUN]
        left, right = (View(body, env, mark.anchor, rigorous) for mark in (lo, hi))
        if type(hi.place) is Infinite:
            self.arms = Arm(left, 1), Arm(left, 1, outward=True)
        elif type(lo.place) is Infinite:
            self.arms = Arm(right, -1), Arm(right, -1, outward=True)
        else:
            self.arms = Arm(left, 1, other=right), Arm(right, -1, other=left)

    def raw(self, u: arb) -> Scalar:
        return self.arms[1].value(u) if u > 0 else self.arms[0].value(-u)


class Line(Chart):
    """The whole line as it is, for an integrand that is smooth and falls off like a normal density."""

    def __init__(self, body: Body, env: Env, marks: list[Landmark]) -> None:
        self.body, self.run, self.view = body, env[RUN], View(body, env)
        self.centres = tuple(ball(mark.place).mid() for mark in marks)

    def raw(self, u: arb) -> Scalar:
        y = self.view.value(u)
        return y if type(y) is Infinite else ball(y)


def bits_to_resolve(centre: arb, width: arb) -> int:
    return max(0, magnitude(centre) - magnitude(width))
