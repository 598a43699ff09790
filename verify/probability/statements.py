"""`a ~ b` and `Independent` as equations between probabilities, claimed for every value of some new symbols."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from verify.language import tree as t
from verify.language.domains import Domain
from verify.language.random_sorts import is_bare
from verify.probability import definitions as d
from verify.probability.building import ONE, ZERO, both, times
from verify.probability.existence import equations_in
from verify.probability.model import CannotLower, conditioned, fixed

if TYPE_CHECKING:
    from verify.probability.lowering import Lowering


def observed_anywhere(lowering: Lowering, node: t.Distributed) -> tuple[t.Node, t.Node]:
    """Its two sides, with each bare condition observed at a new symbol."""
    sides = [conditioned(side) for side in (node.body, node.law)]
    fewer, more = sorted((list(filter(is_bare, conditions)) for _, conditions in sides), key=len)
    if not set(fewer) <= set(more):
        raise CannotLower("each of two laws is given something that the other is not")
    levels = {one: _like(lowering, one) for one in more}
    _note_levels(lowering, levels, [one for _, conditions in sides for one in conditions])
    left, law = (
        t.Given(body, tuple(t.compare(one, "==", levels[one]) if one in levels else one for one in conditions))
        if conditions
        else body
        for body, conditions in sides
    )
    if isinstance(law, t.LAW_NODES):
        named = {str(a): b for one, at in levels.items() for a, b in zip(t.members(one), t.members(at), strict=True)}
        if not lowering.model.random_in(law) <= named.keys():
            raise CannotLower("a law names a random symbol that is given only as part of an expression")
        law = fixed(law, named)
    return left, law


def _note_levels(lowering: Lowering, levels: dict[t.Node, t.Node], conditions: Sequence[t.Node]) -> None:
    pairs = [pair for one, at in levels.items() for pair in zip(t.members(one), t.members(at), strict=True)]
    joint, values = lowering.joint([one for one, _ in pairs], lowering.ranges)
    smooth = {str(at): value for (_, at), value in zip(pairs, values, strict=True) if not joint.is_discrete(value)}
    are_variables = len({value for value in smooth.values() if isinstance(value, t.Var)}) == len(smooth)
    has_density = are_variables or (len(smooth) == 1 and all(map(joint.has_density, smooth.values())))
    lowering.levels |= dict.fromkeys(smooth, has_density and not equations_in(conditions))
    lowering.sweeps.averaged |= {name for name in smooth if lowering.levels[name]}


def _like(lowering: Lowering, value: t.Node) -> t.Node:
    """A new symbol that ranges over the values of a random expression, and perhaps further."""
    if isinstance(value, t.Items):
        return t.map_children(value, partial(_like, lowering))
    joint, (at,) = lowering.joint([value], lowering.ranges)
    lo, hi = (values := joint.ranges.of(at)).written_ends
    stem = value.name if isinstance(value, t.Var) else "x"
    return lowering.symbol(stem, Domain(lo, hi, not values.lo_open, not values.hi_open, values.integer))


def same_cdfs(lowering: Lowering, node: t.Distributed) -> t.Node:
    left, right = observed_anywhere(lowering, node)
    pair, _ = lowering.with_variables(t.Items((left, right)))
    joint, values = lowering.joint([conditioned(side)[0] for side in t.children(pair)], lowering.ranges)
    x = lowering.symbol("x", Domain(integer=all(joint.ranges.of(value).integer for value in values)))
    if isinstance(body := conditioned(left)[0], t.Items):
        x = t.map_children(body, lambda _: lowering.symbol("x"))
    return t.compare(d.cdf(left, x), "==", d.cdf(right, x))


def factorised(lowering: Lowering, node: t.Independent) -> t.Node:
    """One family is independent member by member."""
    parts = t.members(node.args[0]) if len(node.args) == 1 else node.args
    events = [
        both(*(d.at_most(one, lowering.symbol("x")) for one in t.members(part)))
        if is_bare(part)
        else d.at_most(d.indicator(part), lowering.symbol("x", Domain(ZERO, ONE, True, True, integer=True)))
        for part in parts
    ]
    return t.compare(d.chance(both(*events)), "==", times(*map(d.chance, events)))
