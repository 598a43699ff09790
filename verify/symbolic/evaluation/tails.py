"""Integrals, sums and limits of probabilities, such as those of a tail, as means."""

from dataclasses import replace

from verify.language import tree as t
from verify.language.random_sorts import random_names
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.means.normal import mean_of
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Stuck
from verify.symbolic.evaluation.events import at_an_outcome, random_among, require_no_capture
from verify.symbolic.evaluation.values import Environment, evaluate
from verify.symbolic.facts import ge


def is_over_chances(node: t.Ranged | t.Limit, context: Context) -> bool:
    return context.chance is not None and bool(_moving(node.body, node.var))


def _moving(node: t.Node, var: str) -> list[t.Functional]:
    found = (part for part in t.walk(node) if isinstance(part, t.Functional) and part.name in ("P", "cdf"))
    return [part for part in found if var in t.free_names(part)]


def _at_an_outcome(node: t.Node, var: str, random: list[str]) -> t.Node:
    """With its indicator for each probability that moves with the variable. It must be linear in those."""
    if not _moving(node, var):
        return node
    match node:
        case t.Functional("P", (event,), ()):
            return t.Piecewise((t.number(1), t.number(0)), (event, t.Truth(True)))
        case t.Functional("cdf", (t.Var() | t.Indexed() as body, point)) if t.free_names(point).isdisjoint(random):
            return _at_an_outcome(t.Functional("P", (t.compare(body, "<=", point),)), var, random)
        case t.Call(name, args):
            moving = [part for part in args if _moving(part, var)]
            if (
                name in ("+", "neg")
                or (name == "*" and len(moving) == 1)
                or (name == "/" and not _moving(args[1], var))
            ):
                return t.Call(name, tuple(_at_an_outcome(part, var, random) for part in args))
    raise Stuck("it is not linear in its probabilities")


def _body_at_an_outcome(node: t.Ranged | t.Limit, names: Environment) -> t.Node:
    if random_names(node, random := random_among(names)):  # the new mean would capture that outcome
        raise Stuck("a factor or an end is random")
    require_no_capture(node, names)
    return _at_an_outcome(node.body, node.var, random)


def under_the_mean(node: t.Integral | t.Sum, names: Environment, context: Context) -> ex.Expr:
    """The mean of the same integral or sum at each outcome, if no term is negative."""
    context, body = context.almost_surely, _body_at_an_outcome(node, names)
    lo, hi = (evaluate(end, names, context) for end in (node.lo, node.hi))
    x, inside = context.inside(node.var, lo, hi, integer=isinstance(node, t.Sum))
    if not (ex.is_infinite(lo) or ex.is_infinite(hi)):
        context.require(ge(hi, lo))
    with context.trace.aside():
        inside.require(ge(at_an_outcome(body, {**names, node.var: x}, inside)))
        each = at_an_outcome(replace(node, body=body), names, context, with_indicators=False)
    value = mean_of(each, context)
    context.note_step("Tonelli's theorem", "", _written(node, names), value, total_at_an_outcome=each)
    return value


def limit_under_the_mean(node: t.Limit, names: Environment, context: Context) -> ex.Expr:
    """The mean of the same limit at each outcome, if only the events move. Their indicators are bounded."""
    context, body = context.almost_surely, _body_at_an_outcome(node, names)
    if node.upper or _moves_beside_its_chances(node.body, node.var):
        raise Stuck("it is not shown to be bounded")
    with context.trace.aside():
        each = at_an_outcome(replace(node, body=body), names, context, with_indicators=False)
    value = mean_of(each, context)
    context.note_step("bounded convergence", "", _written(node, names), value, limit_at_an_outcome=each)
    return value


def _moves_beside_its_chances(node: t.Node, var: str) -> bool:
    if isinstance(node, t.Call):
        return any(_moves_beside_its_chances(part, var) for part in node.args)
    return var in t.free_names(node) and node not in _moving(node, var)


def _written(node: t.Node, names: Environment) -> t.Node:
    return t.substitute(node, {name: ex.to_tree(names[name]) for name in t.free_names(node)})
