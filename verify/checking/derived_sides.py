"""The values that a derivation found for a statement's sides, as trees that the numerics can evaluate."""

from collections.abc import Mapping, Sequence

from verify.language import tree as t
from verify.language.errors import InputError
from verify.language.expand import expand
from verify.symbolic import expressions as ex
from verify.symbolic.facts import Fact
from verify.symbolic.proof import Reduction

UNDEFINED = t.Call("log", (t.number(0),))


def core_of(expr: ex.Expr) -> t.Node:
    return expand(ex.to_tree(expr))


def statement_of(*facts: Fact) -> t.Node:
    return t.all_of(tuple(expand(fact.tree()) for fact in facts))


def has_operator(node: t.Node) -> bool:
    return t.contains(node, t.Operator)


def is_slow_to_evaluate(node: t.Node) -> bool:
    return has_operator(node) or any(map(_stands_for_an_operator, t.walk(node)))


def _stands_for_an_operator(node: t.Node) -> bool:
    """Appell's function is evaluated as an integral, and a series beyond 2F1 as a sum once its parameters are large."""
    match node:
        case t.Call("hyper", (t.Items(upper), *_)):
            return len(upper) > 2
    return t.is_call(node, "appellf1")


def _has_series(node: t.Node) -> bool:
    return any(isinstance(part, t.Call) and part.name == "hyper" for part in t.walk(node))


def derived_side(side: t.Node, reductions: Sequence[Reduction], covering: bool = False) -> t.Node:
    """The side, with its derived value in each case that has one. `covering` cases leave no admissible point out."""
    values, conditions = [], []
    for reduction in reductions:
        if side in reduction.values and (has_operator(side) or _has_series(side)):
            value = reduction.values[side]
            try:
                values.append(UNDEFINED if value is None else core_of(value))
            except InputError:  # a value only shown to be finite has no tree
                continue
            conditions.append(statement_of(*reduction.case.region.when))
    if not values or t.Truth(True) in conditions:
        return values[0] if values else side
    if covering and len(values) == len(reductions):
        return t.Piecewise(tuple(values), (*conditions[:-1], t.Truth(True)))
    return t.Piecewise((*values, side), (*conditions, t.Truth(True)))


def with_sides(statement: t.Node, sides: Mapping[t.Node, t.Node]) -> t.Node:
    if isinstance(statement, t.Compare):
        return t.Compare(tuple(sides.get(side, side) for side in statement.sides), statement.ops)
    if isinstance(statement, t.And | t.Or):
        return t.map_children(statement, lambda part: with_sides(part, sides))
    return statement
