"""Integrals, sums and products that are posed to the rules."""

import math
from collections.abc import Callable
from functools import wraps

from verify.memo import built_once
from verify.symbolic import expressions as ex
from verify.symbolic.algebra import calls
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Split, Step, Stuck, Undefined
from verify.symbolic.core.registry import apply_rules, rule
from verify.symbolic.facts import Fact, is_infinite

Limits = tuple[ex.Symbol, ex.Expr, ex.Expr]

TABLE_RULES = 19  # those up to this cost do not search


def closed_form(problem: ex.Expr, context: Context, max_cost: int = 100) -> ex.Expr | None:
    """What the rules of its own family make of an integral, sum or product over one variable."""
    family = {ex.Integral: "integral", ex.Sum: "sum", ex.Product: "product"}[type(problem)]
    value = apply_rules(family, problem, context, max_cost)
    return None if value is None else calls.without_kinks(value, context)


def part_value(problem: ex.Expr, context: Context) -> ex.Expr:
    """The finite closed form of a part of a larger problem, of which the part's divergence says nothing."""
    try:
        value = closed_form(problem, context)
    except Undefined as error:
        raise Stuck(error) from None
    if value is None or is_infinite(value):
        raise Stuck("no closed form")
    return value


def range_rule(family: str, name: str, reference: str, cost: int, uses: int, parse: Callable) -> Callable:
    """Register a rule that takes `parse(problem, context)`, and has so many `uses` in one chain of steps.

    It cannot claim that no value exists: that is left to the convergence rules.
    """

    def register(apply: Callable) -> Callable:
        @rule(name, family, reference, cost)
        @wraps(apply)
        def on_problem(problem: ex.Expr, context: Context) -> ex.Expr | None:
            if sum(step.rule == name for step in context.trace.open) > uses:
                return None
            try:
                return apply(parse(problem, context))
            except Undefined:
                return None

        return apply

    return register


def diverges(problem: ex.Expr, context: Context) -> bool:
    """Whether a search for a closed form is shown to be in vain. Nothing is recorded, and it never splits."""
    if ("diverges", problem) not in context.memo:
        try:
            with context.trace.collecting(Step("", "", ex.S.Zero, None)):
                context.memo["diverges", problem] = is_infinite(apply_rules("convergence", problem, context))
        except (Split, Undefined) as obstacle:
            context.memo["diverges", problem] = isinstance(obstacle, Undefined)
    return context.memo["diverges", problem]


def value_of(problem: ex.Expr, context: Context) -> ex.Expr:
    """A closed form; failing that, the problem itself if it is shown to converge, or oo or -oo."""
    if isinstance(problem, ex.Sum) and problem.limits[-1][1] == -ex.oo:
        return _from_minus_infinity(problem, context)
    value = closed_form(problem, context, TABLE_RULES)
    if value is None and not diverges(problem, context):
        value = _searched(problem, context)
    if value is None:
        value = apply_rules("convergence", problem, context)
    if value is None:
        raise Stuck(f"no rule evaluates {problem}")
    return value


@built_once
def _failed_at_depth() -> dict[tuple, int]:
    """One table for each claim, since its cases, its witness and its hints pose the same problems."""
    return {}


def _searched(problem: ex.Expr, context: Context) -> ex.Expr | None:
    """A search that failed is not repeated under the same facts, unless it now has more room to nest.

    One within another problem has used some rules up, so its failure says less.
    """
    linked, facts = problem.free_symbols, frozenset[Fact]()
    while more := {fact for fact in context.facts if fact.free_symbols & linked} - facts:
        linked, facts = linked.union(*(fact.free_symbols for fact in more)), facts | more
    bound = tuple(variable for variable in context.bound if variable.symbol in linked)
    key, depth = (problem, facts, bound, context.families, context.matrices, context.chance), len(context.trace.open)
    if _failed_at_depth().get(key, math.inf) <= depth:
        return None
    within_another = any(isinstance(step.before, ex.Accumulation) for step in context.trace.open)
    if (value := closed_form(problem, context)) is None and not within_another:
        _failed_at_depth()[key] = depth
    return value


def _from_minus_infinity(series: ex.Sum, context: Context) -> ex.Expr:
    """The rules take sums that have a first term, so this one is read backwards; from the middle, if it has no last."""
    ((k, _, last),) = series.limits
    halves = []
    for direction, first in [(-1, ex.S.One), (1, ex.S.Zero)] if last == ex.oo else [(-1, -last)]:
        index, _ = context.inside(k.name, first, ex.oo, integer=True)
        halves.append(
            value_of(ex.Sum(series.function.xreplace({k: direction * index}), (index, first, ex.oo)), context)
        )
    return calls.add(halves)


def integrate(integrand: ex.Expr, limits: Limits, context: Context) -> ex.Expr:
    """The integral of a function that is real, finite and smooth on (lo, hi), where lo < hi.

    The context is the one outside the integral. Raises Undefined, Split or Stuck.
    """
    integrand = ex.S(integrand)
    return ex.S.Zero if integrand == 0 else value_of(ex.Integral(integrand, limits), context)
