"""Iterated integrals and sums of one sign, whose order may be changed."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from verify.language import tree as t
from verify.language.expand import expand
from verify.language.unroll import sizing_names
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.closed_forms import Limits
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Split, Step, Stuck, Undefined
from verify.symbolic.core.registry import all_rules, apply_rule, rule
from verify.symbolic.evaluation.values import Environment, evaluate
from verify.symbolic.facts import ge, gt, integer, is_infinite, ne

Evaluator = Callable[[Any, Environment, Context], ex.Expr]

_CHEAP_RULES = 30
_MOMENT, _MIXTURE, _TONELLI = "Beta weights and a power of a linear form", "gamma mixture", "Tonelli's theorem"


@dataclass(frozen=True)
class _Nest:
    """The innermost body, the ranges from the outside in, and the context inside them all."""

    body: ex.Expr
    levels: list[tuple[Any, Limits]]
    inside: Context

    @staticmethod
    def of(node: Any, names: Environment, context: Context) -> _Nest:
        levels = []
        while _is_additive(node):
            lo, hi = evaluate(node.lo, names, context), evaluate(node.hi, names, context)
            discrete, finite = isinstance(node, t.Sum), [end for end in (lo, hi) if not is_infinite(end)]
            if lo == ex.oo or hi == -ex.oo:
                raise Stuck("a reversed range")
            context.require(*(integer(end) for end in finite if discrete))
            if len(finite) == 2:
                context.require(ge(hi, lo) if discrete else gt(hi, lo))
            x, context = context.inside(node.var, lo, hi, integer=discrete)
            levels.append((ex.Sum if discrete else ex.Integral, (x, lo, hi)))
            names, node = {**names, node.var: x}, node.body
        body = evaluate(node, names, context)
        if is_infinite(body):
            raise Stuck("an infinite integrand")
        return _Nest(body, levels, context)

    @property
    def expr(self) -> ex.Expr:
        whole = self.body
        for kind, limits in reversed(self.levels):
            whole = kind(whole, limits)
        return whole

    def require_one_sign(self) -> None:
        moving = self.body.as_independent(*(limits[0] for _, limits in self.levels), as_Add=False)[1]
        if not any(self.inside.establishes(ge(sign * moving), _CHEAP_RULES) for sign in (1, -1)):
            raise Stuck("the integrand may change sign")


def _is_additive(node: t.Node) -> bool:
    if isinstance(node, t.Sum):
        return node.var not in sizing_names(node.body)
    return isinstance(node, t.Integral) and node.count is None


def in_best_order(node: Any, names: Environment, context: Context, as_written: Evaluator) -> ex.Expr:
    """The first closed form that an order of integration gives; failing that, the first value."""
    if not _is_additive(node) or ("swapping", node) in context.memo:
        return as_written(node, names, context)
    if not _is_additive(node.body):
        inner = _with_factors_inside(node.body)
        return _with_factors(node, inner, names, context, as_written) if inner else as_written(node, names, context)
    best: Step | None = None
    for route in (partial(_by_rule, _MOMENT), partial(_by_rule, _MIXTURE), as_written, partial(_by_rule, _TONELLI)):
        try:
            with context.trace.aside() as step:
                value = step.after = route(node, names, context)
        except Split as split:
            if best is None and split.fact.free_symbols <= context.symbols:
                raise
        except Undefined:
            if route is as_written:
                context.trace.adopt(step)
                raise
        except Stuck:
            continue
        else:
            closed = not value.has(ex.Accumulation, ex.BetaMoment)
            best = step if closed or best is None else best
            if (
                closed
                or _has_symbolic_weights(value)
                or (_is_additive(node.body.body) and not value.has(ex.BetaMoment))
            ):
                break
    if best is None:
        raise Stuck("no order of integration gives a value")
    context.trace.adopt(best)
    return ex.S(best.after)


def _has_symbolic_weights(value: ex.Expr) -> bool:
    """Then no other order gives a closed form."""
    terms = (term for moment in value.atoms(ex.BetaMoment) for term in moment.exceptions.values())
    return any(term.alpha.free_symbols or term.beta.free_symbols for term in terms)


def _with_factors_inside(body: t.Node) -> t.Node | None:
    """A product with one integral or sum among its factors, as that integral or sum."""
    if _is_additive(body):
        return body
    if not isinstance(body, t.Call) or body.name not in ("*", "/"):
        return None
    for place, factor in enumerate(body.args if body.name == "*" else body.args[:1]):
        if isinstance(inner := _with_factors_inside(factor), t.Ranged) and inner.var not in t.free_names(body):
            return replace(inner, body=t.Call(body.name, (*body.args[:place], inner.body, *body.args[place + 1 :])))
    return None


def _with_factors(node: Any, inner: t.Node, names: Environment, context: Context, as_written: Evaluator) -> ex.Expr:
    """As written; where that gives no closed form, with the factors taken inside and the order changed."""
    value, nested = None, replace(node, body=inner)
    with suppress(Stuck):
        value = as_written(node, names, context)
    with suppress(Split, Stuck, Undefined), context.trace.aside() as step:
        if value is None or value.has(ex.Accumulation):
            nest = _Nest.of(nested, names, context)
            if value is None:  # the inner value may be infinite, so no factor may vanish
                nest.inside.require(ne(nest.body))
            step.after = _by_rule(_TONELLI, nested, names, context)
    if step.after is not None and (value is None or not ex.S(step.after).has(ex.Accumulation)):
        context.trace.adopt(step)
        return ex.S(step.after)
    if value is None:
        raise Stuck("no order of integration gives a value")
    return value


def _by_rule(name: str, node: Any, names: Environment, context: Context) -> ex.Expr:
    (chosen,) = (known for known in all_rules() if known.name == name)
    if (value := apply_rule(chosen, _Nest.of(node, names, context).expr, context)) is None:
        raise Stuck(f"{name} does not apply")
    return value


@rule(_TONELLI, "multiple integral", "DLMF 1.5(v)", cost=40, members=True)
def in_the_other_order(problem: ex.Expr, context: Context) -> ex.Expr | None:
    """Two integrals or sums of a function of one sign, over a rectangle or a triangle, may be taken in either order."""
    if not isinstance(problem, ex.Integral | ex.Sum):
        return None
    node, names = expand(ex.to_tree(problem)), context.names
    swapped = _swapped(node)
    _Nest.of(node, names, context).require_one_sign()
    context.memo["swapping", swapped] = True
    try:
        return evaluate(swapped, names, context)
    finally:
        del context.memo["swapping", swapped]


def _swapped(outer: Any) -> t.Ranged:
    """The two outermost levels in the other order, over a rectangle or a triangle."""
    inner = outer.body
    x, y = t.Var(outer.var), t.Var(inner.var)
    outer_names, inner_names = (t.free_names(level.lo) | t.free_names(level.hi) for level in (outer, inner))
    if x == y or inner.var in inner_names | outer_names or outer.var in outer_names:
        raise Stuck("a variable is shadowed")
    if outer.var not in inner_names:
        return replace(inner, body=replace(outer, body=inner.body))
    if type(inner) is not type(outer) or (inner.lo, inner.hi) not in ((outer.lo, x), (x, outer.hi)):
        raise Stuck("neither a rectangle nor a triangle")
    lo, hi = (y, outer.hi) if inner.hi == x else (outer.lo, y)
    return replace(outer, var=inner.var, body=replace(outer, body=inner.body, lo=lo, hi=hi))
