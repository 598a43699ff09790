"""The waves and steps in a formula, and the formula's range when those that samples cannot follow take any value."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from flint import arb

from verify.functions import FUNCTIONS
from verify.functions.record import Function
from verify.functions.scalars import UNIT_BALL, NoValue, Scalar, Unknown, ball, finite
from verify.language import tree as t
from verify.language.degrees import degree
from verify.numeric.compiler import Algebra
from verify.numeric.run import RUN, Env, Evaluator
from verify.numeric.slopes import plus, times

_FAST = 8  # radians: a smaller phase may be settling, and need not pass its extremes
_SECANT_STEPS = 8  # from so near a start, each about doubles the digits
_ANY = t.Var("any phase")  # from -1 to 1. No claim can use this name


@dataclass(frozen=True)
class Envelope:
    waves: frozenset[t.Node]
    is_polynomial: bool  # in the waves
    var: str
    evaluate: Evaluator

    def at(self, env: Env, x: Scalar) -> arb:
        """Raises Unknown if some phase may leave the formula without a value."""
        env[RUN].spend(1)
        try:
            return finite(ball(self.evaluate(env | {self.var: x, _ANY.name: UNIT_BALL})))
        except NoValue:
            raise Unknown from None


def _calls(node: t.Node, var: str) -> Iterator[tuple[t.Call, Function]]:
    if isinstance(node, t.Operator) or var not in t.free_names(node):
        return
    record = FUNCTIONS.get((node.name, len(node.args))) if isinstance(node, t.Call) else None
    if isinstance(node, t.Call) and record and (_swings(record) or len(record.poles) > 1):
        yield node, record
    for child in t.children(node):
        yield from _calls(child, var)


def _swings(record: Function) -> bool:
    return record.periodic or record.steps or record.waves


class Swings:
    def __init__(self, real: Algebra, node: t.Node, var: str) -> None:
        self.real, self.node, self.var = real, node, var
        self._envelopes: dict[frozenset[t.Node], Envelope] = {}

    @cached_property
    def _phases(self) -> list[tuple[t.Call, Function, Evaluator]]:
        return [(call, record, self.real.compile(call.args[-1])) for call, record in _calls(self.node, self.var)]

    def quarter_turns(self, env: Env, x: arb, step: arb) -> Iterator[arb]:
        """Points near x at which a periodic function is at each of its zeros and extremes, by the secant method."""
        for _, record, phase in self._phases:
            if not record.periodic:
                continue
            start = ball(phase(env | {self.var: x}))
            for turn in range(4) if abs(start) > _FAST else ():
                goal = ((2 * start / arb.pi()).mid().floor() + turn) * arb.pi() / 2
                a, b, before = x, x + step, start
                for _ in range(_SECANT_STEPS):
                    if (value := ball(phase(env | {self.var: b}))).overlaps(before):
                        break
                    a, b, before = b, (b - (value - goal) * (b - a) / (value - before)).mid(), value
                yield b

    def envelope(self, env: Env, a: Scalar, b: Scalar, least: float = 0.01, whole: bool = False) -> Envelope:
        """For the waves whose phase moves by `least` from a to b. With `whole`, only integers lie between."""
        waves = set()
        for call, record, phase in self._phases:
            try:
                first, last = (ball(phase(env | {self.var: x})) for x in (a, b))
            except NoValue:
                raise Unknown from None
            if abs(last - first) < least:
                continue
            if _swings(record):
                waves.add(call)
            elif last < -1 and not whole:
                raise Unknown  # the row of poles that the gamma function and its kin have
        key = frozenset[t.Node](waves)
        if key not in self._envelopes:
            tree = _ranged(self.node, key)
            polynomial = degree(_without_abs(tree), _ANY.name) is not None
            self._envelopes[key] = Envelope(key, polynomial, self.var, self.real.compile(tree))
        return self._envelopes[key]


def _ranged(node: t.Node, waves: frozenset[t.Node]) -> t.Node:
    if isinstance(node, t.Operator):
        return node
    if not (isinstance(node, t.Call) and node in waves):
        return t.map_children(node, lambda part: _ranged(part, waves))
    record, (*others, phase) = FUNCTIONS[node.name, len(node.args)], node.args
    if record.steps:
        return plus(_ranged(phase, waves), _ANY)
    if record.periodic:
        return t.Call("/", (t.number(1), _ANY)) if record.poles else t.Call("last", (_ranged(phase, waves), _ANY))
    # Two values a quarter of a period apart add up to at least the amplitude.
    later = t.Call(node.name, (*others, plus(phase, t.Call("/", (t.Const("pi"), t.number(2))))))
    return times(_ANY, plus(t.Call("Abs", (node,)), t.Call("Abs", (later,))))


def _without_abs(node: t.Node) -> t.Node:
    """A kink makes no phase rare."""
    if isinstance(node, t.Call) and node.name in ("Abs", "last"):
        return _without_abs(node.args[-1])
    return t.map_children(node, _without_abs)
