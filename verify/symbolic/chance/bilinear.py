"""The covariance of two sums over the same independent members is the sum of their terms' covariances."""

from dataclasses import replace

from verify.language import tree as t
from verify.probability.building import ONE, times
from verify.probability.model import Model
from verify.symbolic.core.derivation import Stuck


def term_by_term(first: t.Node, second: t.Node, model: Model, taken: set[str]) -> t.Node:
    """It holds where each of those covariances is finite. Raises Stuck for other expressions."""
    i = t.fresh_name("i", taken.union(t.bound_within(t.Items((first, second)))))
    (scale, ours), (factor, theirs) = (_as_sum(part, i, model) for part in (first, second))
    if (ours.lo, ours.hi) != (theirs.lo, theirs.hi) or {ours.lo, ours.hi} & {t.INFINITY, t.MINUS_INFINITY}:
        raise Stuck("two ranges, or one without end")
    for part in t.walk(t.Items((ours.body, theirs.body))):
        name = part.name if isinstance(part, t.Var | t.Indexed) else ""
        if name in model.variables and (part != t.Indexed(name, t.Var(i)) or model.parents[name]):
            raise Stuck("the terms may depend on each other")
    return times(scale, factor, replace(ours, body=t.Functional("Cov", (ours.body, theirs.body))))


def _as_sum(node: t.Node, i: str, model: Model) -> tuple[t.Node, t.Sum]:
    """A steady factor and a sum. The factor stays outside, since it needs a value even if there is no term."""
    match node:
        case t.Sum(body, var, lo, hi) if not model.random_in(lo, hi):
            return ONE, t.Sum(t.substitute(body, {var: t.Var(i)}), i, lo, hi)
        case t.Call("*" | "/" as name, parts) if len(random := [one for one in parts if model.random_in(one)]) == 1:
            if name == "*" or random[0] is parts[0]:
                scale, inner = _as_sum(random[0], i, model)
                return t.Call(name, tuple(scale if one is random[0] else one for one in parts)), inner
    raise Stuck("no sum over members")
