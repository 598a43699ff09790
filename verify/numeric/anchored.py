"""The body of an integral, sum or limit, as a function of the distance from an anchor.

Near an anchor such as 1, forming `1 - t` would lose the distance. So each linear or quadratic sum is rewritten in it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flint import arb, ctx

from verify.functions import PRIMITIVES
from verify.functions.scalars import ZERO, Imprecise, Infinite, NoValue, Scalar, Unknown, magnitude, precision
from verify.language import tree as t
from verify.language.degrees import degree
from verify.numeric.compiler import Algebra
from verify.numeric.germ_algebra import GERMS
from verify.numeric.germs import Germ
from verify.numeric.inner_integrals import ANALYTIC_WITH_INTEGRALS
from verify.numeric.run import RUN, Env, Evaluator, Run
from verify.numeric.slopes import in_half_turns, minus, plus, slope, times

_UNDERFLOW = -(1 << 120)  # log2 of the bound that Arb gives for an exponential too small for it
LARGEST_EXTENT = 600  # bits: samples past a constant larger than this would need too high a precision
_GERM_COST = 100  # a germ takes about as long as this many values
_SWINGING = {record.name for record in PRIMITIVES if record.steps or record.periodic or record.waves}
_SLOW_FUNCTIONS = {record.name for record in PRIMITIVES if record.is_slow}


def is_slow(node: t.Node) -> bool:
    return any(isinstance(part, t.Call) and part.name in _SLOW_FUNCTIONS for part in t.walk(node))


def is_low_polynomial(node: t.Node, var: str) -> bool:
    """Linear or quadratic, by plain arithmetic on the variable."""
    operators = (part for part in t.walk(node) if isinstance(part, t.Binder))
    return degree(node, var) in (1, 2) and not any(var in t.free_names(part) for part in operators)


def is_linear(node: t.Node, var: str) -> bool:
    return is_low_polynomial(node, var) and degree(node, var) == 1


@dataclass(frozen=True)
class Anchor:
    locate: Evaluator  # asked again at each precision
    root_of: frozenset[t.Node] = frozenset()  # sums known to be exactly 0 there


ORIGIN = Anchor(lambda _: ZERO)


class _Scope(dict[str, Any]):
    """A constant with no value is at fault only when it is used."""

    errors: dict[str, NoValue]

    def __missing__(self, name: str) -> Any:
        raise self.errors[name].with_traceback(None)


class Body:
    def __init__(self, real: Algebra, node: t.Node, var: str) -> None:
        self.real, self.node, self.var = real, node, var
        self.offset = f"@{var}"
        self.names: dict[tuple[t.Node, bool], t.Var] = {}
        self.rates: set[str] = set()  # the names of the rewritten sums' coefficients
        self.tree = self._rewrite(node)
        self.constants = [
            (name.name, real.compile(part), part if is_sum else None) for (part, is_sum), name in self.names.items()
        ]
        self.evaluate = real.compile(self.tree)
        self.nested = t.contains(self.tree, t.Binder)
        self.slow = is_slow(self.tree)
        self.swings = any(
            isinstance(part, t.Call) and part.name in _SWINGING and var in t.free_names(part) for part in t.walk(node)
        )
        powers = (part.args for part in t.walk(node) if isinstance(part, t.Call) and part.name == "^")
        self.may_alternate = any(
            var in t.free_names(power) and not isinstance(base, t.Num | t.Const) for base, power in powers
        )
        self.cost = max(1, sum(1 for _ in t.walk(self.tree)) / 30) + 6 * self.slow

    @cached_property
    def on_germs(self) -> Evaluator:
        return GERMS.compile(self.tree)

    @cached_property
    def on_complex(self) -> Evaluator:
        return ANALYTIC_WITH_INTEGRALS.compile(self.tree)

    def _constant(self, node: t.Node, is_sum: bool = False) -> t.Var:
        """A name for the node's value at the anchor."""
        return self.names.setdefault((node, is_sum), t.Var(f"@{self.var} {len(self.names)}"))

    def _rate(self, node: t.Node) -> t.Node:
        self.rates.add((name := self._constant(node)).name)
        return name

    def _shifted(self, polynomial: t.Node) -> t.Node:
        offset, rate = t.Var(self.offset), self._rate(slope(polynomial, self.var))
        if degree(polynomial, self.var) == 2:
            curvature = t.Call("/", (slope(polynomial, self.var, 2), t.number(2)))
            rate = plus(rate, times(self._rate(curvature), offset))
        return plus(self._constant(polynomial, True), times(rate, offset))

    def _rewrite_within(self, node: t.Node, bound: frozenset[str]) -> t.Node:
        """Inside an inner operator, only the part of a sum that its variable does not touch."""
        if isinstance(node, t.Derivative) or self.var not in t.free_names(node):
            return node
        inner = bound | t.bound_by(node)
        if isinstance(node, t.Call) and node.name == "+":
            outer = plus(*(term for term in node.args if not t.free_names(term) & bound))
            if is_low_polynomial(outer, self.var) and isinstance(outer, t.Call) and outer.name == "+":
                rest = (self._rewrite_within(term, bound) for term in node.args if t.free_names(term) & bound)
                return plus(self._shifted(outer), *rest)
        return t.map_children(node, lambda part: self._rewrite_within(part, inner))

    def _rewrite(self, node: t.Node) -> t.Node:
        var = self.var
        if isinstance(node, t.Compare):
            gaps = (t.compare(self._rewrite(minus(a, b)), op, t.number(0)) for a, op, b in node.links)
            return node if t.INFINITY in t.walk(node) else t.And(tuple(gaps))
        if isinstance(node, t.Var | t.Num | t.Truth) or node == t.Const("E"):
            return node
        if var not in t.free_names(node) and not isinstance(node, t.Items | t.And | t.Or):
            return self._constant(node)
        if isinstance(node, t.Operator):
            return self._rewrite_within(node, frozenset())
        if turned := in_half_turns(node):
            return self._rewrite(turned)
        match node:
            case t.Call("+", terms) if is_low_polynomial(node, var) and not _is_one_plus(terms):
                return self._shifted(node)
            case t.Call("log", (t.Call("+", (t.Num(1), rest) | (rest, t.Num(1))),)):
                return t.Call("log", (t.Call("+", (t.number(1), self._rewrite(rest))),))
            case t.Call("*", factors) if sum(var not in t.free_names(factor) for factor in factors) > 1:
                fixed = self._constant(t.Call("*", tuple(part for part in factors if var not in t.free_names(part))))
                return times(fixed, *(self._rewrite(factor) for factor in factors if var in t.free_names(factor)))
        return t.map_children(node, self._rewrite)


def _is_one_plus(terms: tuple[t.Node, ...]) -> bool:
    """1 + x^2 is never near 0, and is quicker as it stands."""
    match terms:
        case (t.Num(1), t.Call("^", (t.Var(), t.Num(2)))):
            return True
    return False


class View:
    """A body at given values of the other variables, seen from an anchor."""

    def __init__(self, body: Body, env: Env, anchor: Anchor = ORIGIN, rigorous: bool = False) -> None:
        self.body, self.env, self.anchor, self.rigorous = body, env, anchor, rigorous
        self.run: Run = env[RUN]
        self.scopes: dict[int, tuple[_Scope, Scalar]] = {}
        self.least_precision = ctx.prec  # of the constants, even where the values need less

    def _bind(self) -> tuple[_Scope, Scalar]:
        scope = _Scope(self.env)
        scope.errors = {}
        origin = scope[self.body.var] = self.anchor.locate(self.env)
        for name, constant, form in self.body.constants:
            share, self.run.share = self.run.share, math.inf  # a constant is needed only once
            try:
                value = constant(scope)
            except NoValue as error:
                if self.body.nested:
                    raise error if isinstance(error, Unknown) else Unknown from None
                scope.pop(name, None)
                scope.errors[name] = error
                continue
            finally:
                self.run.share = share
            if type(value) is Infinite and name in self.body.rates:
                raise Unknown  # a sum with an infinite coefficient cannot be regrouped
            if form and type(value) is arb and value.contains(0) and (not self.rigorous or form in self.anchor.root_of):
                value = ZERO
            scope[name] = value
        return scope, origin

    def _scope(self, offset: Any) -> _Scope:
        if (bound := self.scopes.get(ctx.prec)) is None:
            with precision(bits := max(ctx.prec, self.least_precision)):
                bound = self.scopes.get(bits) or self.scopes.setdefault(bits, self._bind())
            self.scopes[ctx.prec] = bound
        scope, origin = bound
        scope[self.body.offset] = offset
        scope[self.body.var] = offset if origin is ZERO else origin + offset
        return scope

    def value(self, offset: Scalar) -> Scalar:
        body, bits = self.body, ctx.prec
        self.run.spend(body.cost * (1 + ((bits >> 8) ** 2 if body.slow else bits >> 9)))
        return body.evaluate(self._scope(offset))

    def extent(self) -> int:
        """The bits by which the body's constants lie from 1."""
        scope = self._scope(ZERO)
        constants = (scope.get(name) for name, *_ in self.body.constants)
        return max((abs(magnitude(x)) for x in constants if type(x) is arb and x != 0), default=0)

    def complex(self, offset: Any) -> Any:
        self.run.spend(3 * self.body.cost)
        return self.body.on_complex(self._scope(offset))

    def germ(self, offset: Germ) -> Germ:
        if self.body.nested:
            raise Unknown
        self.run.spend(_GERM_COST)
        return offset.like(self.body.on_germs(self._scope(offset)))

    def holds_on(self, offset: Germ) -> bool:
        """For a body that is a statement: its one truth value on the germ's whole tail."""
        if self.body.nested:
            raise Unknown
        self.run.spend(_GERM_COST)
        return GERMS.condition(self.body.tree)(self._scope(offset))


def has_underflowed(y: arb) -> bool:
    return magnitude(y) < _UNDERFLOW


def accurately(body: Body, compute: Callable[[Any], Scalar], at: Any, bits: int, tolerance: Scalar = ZERO) -> Scalar:
    """Raises the precision until the value has `bits` relative bits or an error within the tolerance, if it can."""
    outer = working = ctx.prec
    earlier = None
    try:
        while True:
            last = working > outer and working > (1200 if body.slow or body.nested else 5000)
            try:
                y = compute(at)
                if type(y) is not arb or y.rel_accuracy_bits() >= bits or y.rad() <= tolerance:
                    return y
                stuck = earlier is not None and y != 0 and 4 * y.rad() > earlier  # on the error of another variable
                if y.is_finite() and (last or stuck or body.nested or has_underflowed(y)):
                    return y
                earlier = y.rad()
                raise Imprecise
            except Imprecise:
                if last:
                    raise
            ctx.prec = working = 2 * working
    finally:
        if working != outer:
            ctx.prec = outer


@contextmanager
def demanding(run: Run, bits: int, scale: int | None = None) -> Iterator[None]:
    """Ask inner integrals, sums and limits for another accuracy, and work at a precision to match."""
    outer = run.bits, run.scale, ctx.prec
    run.bits, run.scale = bits, run.scale if scale is None else scale
    ctx.prec = max(ctx.prec, bits + 24 + run.scale)
    try:
        yield
    finally:
        run.bits, run.scale, ctx.prec = outer


@contextmanager
def estimating(run: Run, values: int = 1) -> Iterator[None]:
    """Mark the result as an estimate, and spare the operators within it the cost of enclosures.

    It will take at least so many values of its body.
    """
    outer = run.rigorous, run.depth, run.share
    run.estimated, run.rigorous, run.depth = True, False, run.depth + 1
    run.share = (run.work if run.share == math.inf else run.share) / values
    try:
        yield
    finally:
        run.rigorous, run.depth, run.share = outer
