"""Turns a tree into a closure, over any kind of number that has `+`, `-` and `*` and a table of functions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any

from flint import arb, fmpq

from verify.functions import FINITE_CONSTANTS
from verify.functions.scalars import OO, NoValue, Undefined, Unknown
from verify.language import tree as t
from verify.language.rational import rational_value
from verify.numeric.run import Env, Evaluator
from verify.numeric.slopes import guarded_slope

SIGNS = {"==": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}  # of left - right
_CONSTANTS = {name: getattr(arb, constant.method) for name, constant in FINITE_CONSTANTS.items()} | {"oo": lambda: OO}


def unknown(*_: Any) -> Any:
    raise Unknown


def extreme(order: Callable[[Any, Any], int], direction: int, *values: Any) -> Any:
    best = values[0]
    for x in values[1:]:
        best = x if order(x, best) == direction else best
    return best


def is_ratio(node: t.Node) -> bool:
    """Whether it is a number, perhaps negated or divided by another."""
    if isinstance(node, t.Call) and node.name in ("neg", "/"):
        return all(map(is_ratio, node.args)) and (node.name == "neg" or node.args[1] != t.number(0))
    return isinstance(node, t.Num)


def all_of(parts: list[Evaluator]) -> Evaluator:
    """The list of their values. A comprehension would cost more than a short list's parts do."""
    match parts:
        case [f]:
            return lambda env: [f(env)]
        case [f, g]:
            return lambda env: [f(env), g(env)]
        case [f, g, h]:
            return lambda env: [f(env), g(env), h(env)]
    return lambda env: [part(env) for part in parts]


def exact_ratio(node: t.Node) -> fmpq | None:
    value = rational_value(node) if is_ratio(node) else None
    return None if value is None else fmpq(value.numerator, value.denominator)


@dataclass(frozen=True, eq=False)
class Algebra:
    functions: Mapping[str, Callable[..., Any]]
    order: Callable[[Any, Any], int]  # the sign of a difference
    extension: Callable[[Algebra, t.Node], Evaluator | None] = lambda *_: None  # has the first say on each node

    @lru_cache(maxsize=20_000)  # noqa: B019 (each algebra lasts as long as its module)
    def compile(self, node: t.Node) -> Evaluator:
        """Remembered, since the same parts stand in step after step of a derivation."""
        if evaluator := self.extension(self, node):
            return evaluator
        if isinstance(node, t.Var):
            return itemgetter(node.name)
        if (number := exact_ratio(node)) is not None:
            return lambda _: number
        if isinstance(node, t.Call):
            return self.call(node.name, node.args)
        match node:
            case t.Const(name):
                constant = _CONSTANTS[name]
                return lambda _: constant()
            case t.Items(items):
                return all_of(list(map(self.compile, items)))
            case t.Piecewise(values, conditions):
                return partial(
                    _piecewise, list(zip(map(self.condition, conditions), map(self.compile, values), strict=True))
                )
        return unknown

    def call(self, name: str, args: tuple[t.Node, ...]) -> Evaluator:
        if name in ("+", "*") and len(args) > 3:
            half = len(args) // 2
            args = t.Call(name, args[:half]), t.Call(name, args[half:])
        match name, args:
            case "+", (left, t.Call("neg", (right,))):
                f, g = self.compile(left), self.compile(right)
                return lambda env: f(env) - g(env)
            case "+", (t.Var(a), t.Call("*", (t.Var(b), t.Var(c)))):  # how a body holds each linear sum
                return lambda env: env[a] + env[b] * env[c]
        parts = list(map(self.compile, args))
        function = self.functions.get(name, unknown)
        match name, parts:
            case "neg", [f]:
                return lambda env: -f(env)
            case "+", [f, g]:
                return lambda env: f(env) + g(env)
            case "+", [f, g, h]:
                return lambda env: f(env) + g(env) + h(env)
            case "*", [f, g]:
                return lambda env: f(env) * g(env)
            case "*", [f, g, h]:
                return lambda env: f(env) * g(env) * h(env)
            case _, [f]:
                return lambda env: function(f(env))
            case _, [f, g]:
                return lambda env: function(f(env), g(env))
        values = all_of(parts)
        return lambda env: function(*values(env))

    def condition(self, node: t.Node) -> Evaluator:
        match node:
            case t.Truth(value):
                return lambda _: value
            case t.Compare((left, right), (op,)):
                f, g, signs, order = self.compile(left), self.compile(right), SIGNS[op], self.order
                return lambda env: order(f(env), g(env)) in signs
            case t.Compare():
                return self.condition(t.And(tuple(t.compare(*link) for link in node.links)))
            case t.And(args) | t.Or(args):
                return partial(_connective, isinstance(node, t.Or), list(map(self.condition, args)))
        return unknown


def _connective(deciding: bool, parts: list[Evaluator], env: Env) -> bool:
    trouble = None
    for part in parts:
        try:
            if part(env) == deciding:
                return deciding
        except NoValue as error:
            trouble = error
    if trouble:
        raise trouble
    return not deciding


def _piecewise(branches: list[tuple[Evaluator, Evaluator]], env: Env) -> Any:
    for condition, value in branches:
        try:
            chosen = condition(env)
        except Undefined:
            raise Unknown from None  # the language does not say whether the next branch then applies
        if chosen:
            return value(env)
    raise Undefined


def smooth_derivative(algebra: Algebra, node: t.Node) -> Evaluator | None:
    """An extension that has a derivative's value only where the rules of calculus give it."""
    tree = guarded_slope(node) if isinstance(node, t.Derivative) else None
    return algebra.compile(tree) if tree else None
