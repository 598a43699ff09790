"""Calls of the language's functions: one class for each name in `verify.functions`, built from its records.

A call stays as it is, but for its record's exact values and parity and the identities in `exact_values`. One that is
evidently outside its domain is nan, so that a factor 0 cannot hide it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any, ClassVar, cast

from verify import functions
from verify.language import tree as t
from verify.language.parser import parse, parse_expression
from verify.memo import cached_property
from verify.symbolic.expressions.arithmetic import (
    LATER,
    Add,
    Constant,
    Derivative,
    E,
    Expr,
    I,
    Improper,
    Mul,
    Pow,
    Rational,
    Symbol,
    exact,
    nan,
    oo,
    pi,
)
from verify.symbolic.expressions.nodes import Tuple
from verify.symbolic.expressions.signs import ANY_SIGN, NONNEGATIVE, POSITIVE, Signs

CONSTANTS = {name: Constant(name) for name in functions.CONSTANTS} | {"pi": pi, "E": E, "oo": oo}

_HOLDS_AT_SIGNS = {">": {1}, ">=": {0, 1}, "==": {0}, "!=": {-1, 1}, "<=": {-1, 0}, "<": {-1}}
_parsed = cache(parse)


class Function(Expr):
    is_Function, rank = True, 6
    identity: ClassVar[Callable[..., Any] | None] = None  # gives an equal expression for some arguments, else None

    def __new__(cls, *args: Any, evaluate: bool = True) -> Any:
        args = tuple(map(exact, args))
        return _built(cast(Any, cls), args) if evaluate else cls.as_written(*args)

    @property
    def record(self) -> functions.Function | None:
        return functions.FUNCTIONS.get((type(self).__name__, len(self.args)))

    def slope(self, x: Symbol) -> Any:
        moving = [place for place, part in enumerate(self.args) if x in part.free_symbols]
        record = self.record
        # A step function's 0 would hide its jumps from a rule that takes it for a sign of monotony or linearity.
        if record is None or record.jumps or not all(record.derivatives[place] for place in moving):
            return Derivative(self, x, 1)
        values = dict(zip(record.parameters.split(), self.args, strict=True))
        return Add(*(formula(record.derivatives[place], values) * self.args[place].diff(x) for place in moving))


@lru_cache(maxsize=20_000)
def _built(kind: Any, args: tuple[Any, ...]) -> Any:
    if nan in args or (kind not in (Abs, sign, Min, Max) and any(isinstance(part, Improper) for part in args)):
        return nan
    if record := functions.FUNCTIONS.get((kind.__name__, len(args))):
        values = dict(zip(record.parameters.split(), args, strict=True))
        if record.meaning:
            return formula(record.meaning, values)
        if record.domain != "True" and _evidently_fails(_parsed(record.domain), values):
            return nan
        if record.parity and args[-1].could_extract_minus_sign():
            return (-1 if record.parity == "odd" else 1) * kind(*args[:-1], -args[-1])
        inner = args[0].record if isinstance(args[0], Function) and len(args) == 1 else None
        if inner and inner.inverse == record.name and not args[0].has(I):
            return args[0].args[0]
        if not any(part.free_symbols for part in args) and (known := _known_values(record).get(args)):
            return formula(known, {})
    simpler = kind.identity(*args) if kind.identity else None
    return kind.as_written(*args) if simpler is None else exact(simpler)


_VALUE_TABLES: dict[functions.Function, dict[tuple[Any, ...], str]] = {}


def _known_values(record: functions.Function) -> dict[tuple[Any, ...], str]:
    if record not in _VALUE_TABLES:
        _VALUE_TABLES[record] = {}  # an argument in the table may call this very function
        for arguments, value in record.values.items():
            _VALUE_TABLES[record][tuple(formula(part, {}) for part in arguments.split(","))] = value
    return _VALUE_TABLES[record]


def _evidently_fails(condition: t.Node, values: Mapping[str, Expr]) -> bool:
    if isinstance(condition, t.And | t.Or):
        return (any if isinstance(condition, t.And) else all)(_evidently_fails(p, values) for p in condition.args)
    return isinstance(condition, t.Compare) and any(
        (from_tree(left, values) - from_tree(right, values)).signs.isdisjoint(_HOLDS_AT_SIGNS[op])
        for left, op, right in condition.links
    )


@cache
def _parsed_formula(text: str) -> t.Node:
    return parse_expression(text)


def formula(text: str, values: Mapping[str, Expr]) -> Any:
    """A formula of a record, at these values. Nothing is shown to be defined."""
    return from_tree(_parsed_formula(text), values)


def from_tree(node: t.Node, values: Mapping[str, Expr]) -> Any:
    match node:
        case t.Num(value):
            return exact(value)
        case t.Const(name):
            return CONSTANTS[name]
        case t.Var(name):
            return values[name]
        case t.Items(items):
            return [from_tree(item, values) for item in items]
        case t.Call(name, args):
            return BUILDERS[name](*(from_tree(part, values) for part in args))
    return nan


class exp(Function):
    base = E
    exp = property(lambda self: self.args[0])
    signs = cached_property(lambda self: ANY_SIGN if self.has(I) else POSITIVE)

    def as_base_exp(self) -> tuple[Any, Any]:
        return E, self.args[0]

    def raised(self, exponent: Any) -> Any:
        return exp(self.args[0] * exponent) if exponent.is_integer or not self.has(I) else None


class Abs(Function):
    signs = cached_property(lambda self: POSITIVE if self.args[0].is_nonzero else NONNEGATIVE)
    is_integer = cached_property(lambda self: self.args[0].is_integer)

    def raised(self, exponent: Any) -> Any:
        return Pow(self.args[0], exponent) if exponent.is_Integer and exponent.is_even else None


class sign(Function):
    signs = cached_property(lambda self: self.args[0].signs)
    is_integer = True


class _Rounded(Function):
    is_integer = True


class floor(_Rounded):
    signs = cached_property(lambda self: NONNEGATIVE if self.args[0].is_nonnegative else ANY_SIGN)


class ceiling(_Rounded):
    signs = cached_property(lambda self: self.args[0].signs if self.args[0].is_nonnegative else ANY_SIGN)


class _Extreme(Function):
    """Of any number of arguments."""

    pick: ClassVar[Callable[..., int]]
    is_integer = cached_property(lambda self: all(part.is_integer for part in self.args))

    @cached_property
    def signs(self) -> Signs:  # type: ignore[override]
        lowest, highest = (type(self).pick(end(part.signs) for part in self.args) for end in (min, max))
        return frozenset(range(lowest, highest + 1))

    def slope(self, x: Symbol) -> Any:
        return Derivative(self, x, 1)


class Min(_Extreme):
    pick = min


class Max(_Extreme):
    pick = max


class hyper(Function):
    """hyper(upper, lower, z). A parameter that stands both above and below cancels, unless it is plainly a pole."""

    def __new__(cls, upper: Any, lower: Any, z: Any) -> Any:
        upper, lower, z = [*map(exact, upper)], [*map(exact, lower)], exact(z)
        if any(isinstance(part, Improper) for part in (*upper, *lower, z)):
            return nan
        for shared in tuple(upper):
            if shared in lower and not (shared.is_integer and shared.is_nonpositive):
                upper.remove(shared)
                lower.remove(shared)
        if (z == 0 or 0 in upper) and not any(b.is_integer and b.is_nonpositive for b in lower):
            return exact(1)
        return cls.as_written(*(Tuple(*sorted(row, key=_rationals_rising)) for row in (upper, lower)), z)

    ap = property(lambda self: self.args[0].args)
    bq = property(lambda self: self.args[1].args)
    argument = property(lambda self: self.args[2])

    def slope(self, x: Symbol) -> Any:
        if self.args[0].has(x) or self.args[1].has(x):
            return Derivative(self, x, 1)
        shifted = hyper([a + 1 for a in self.ap], [b + 1 for b in self.bq], self.argument)
        return Mul(*self.ap) / Mul(*self.bq) * shifted * self.argument.diff(x)


def _rationals_rising(value: Any) -> tuple:
    return (0, value) if value.is_Rational else (value.size, value.key)


def sqrt(value: Any) -> Any:
    return Pow(value, Rational(1, 2))


_WRITTEN_OUT = {kind.__name__: kind for kind in (exp, Abs, sign, floor, ceiling, Min, Max, hyper, sqrt)}
FUNCTIONS: dict[str, Any] = {
    name: _WRITTEN_OUT.get(name) or type(name, (Function,), {}) for name in sorted(functions.FUNCTION_NAMES)
}
BUILDERS: dict[str, Any] = FUNCTIONS | {"+": Add, "*": Mul, "^": Pow, "neg": lambda x: -x, "/": lambda x, y: x / y}


def kinds_where(test: Callable[[functions.Function], Any]) -> tuple[Any, ...]:
    """The classes of the functions whose records all pass the test."""
    failed = {record.name for record in functions.PRIMITIVES if not test(record)}
    names = dict.fromkeys(record.name for record in functions.PRIMITIVES if record.name not in failed)
    return tuple(FUNCTIONS[name] for name in names if isinstance(FUNCTIONS[name], type))


KINKS = kinds_where(lambda record: record.kinks)
JUMPS = kinds_where(lambda record: record.jumps)
LATER.update({name: FUNCTIONS[name] for name in ("exp", "log", "Abs")})
