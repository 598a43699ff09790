"""Core trees built from text or from parts. Only neutral parts are dropped, so what is undefined stays undefined."""

from collections.abc import Collection
from functools import cache
from typing import Any

from verify.language import tree as t
from verify.language.expand import expand
from verify.language.parser import parse_expression, parse_statement
from verify.language.unroll import UNDEFINED, connected

ZERO, ONE = t.number(0), t.number(1)
TRUE, FALSE = t.Truth(True), t.Truth(False)
# Where a condition is undefined, neither the numerics nor the rules say anything of the value.
UNKNOWN = t.Piecewise((ZERO,), (t.compare(UNDEFINED, ">", ZERO),))


@cache
def parsed(text: str) -> t.Node:
    return expand(parse_expression(text))


@cache
def parsed_condition(text: str) -> t.Node:
    return expand(parse_statement(text))


@cache
def parsed_list(text: str) -> tuple[t.Node, ...]:
    """The formulas between the outermost commas."""
    parts, depth = [""], 0
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        parts[-1:] = [parts[-1], ""] if letter == "," and not depth else [parts[-1] + letter]
    return tuple(map(parsed, parts))


def formula(text: str, /, **values: t.Node) -> t.Node:
    return t.substitute(parsed(text), values)


def condition(text: str, /, **values: t.Node) -> t.Node:
    return t.substitute(parsed_condition(text), values)


def _joined(name: str, neutral: t.Node, parts: tuple[t.Node, ...]) -> t.Node:
    kept = tuple(part for part in parts if part != neutral)
    return t.Call(name, kept) if len(kept) > 1 else kept[0] if kept else neutral


def plus(*terms: t.Node) -> t.Node:
    return _joined("+", ZERO, terms)


def times(*factors: t.Node) -> t.Node:
    return _joined("*", ONE, factors)


def negative(node: t.Node) -> t.Node:
    if isinstance(node, t.Call) and node.name == "neg":
        return node.args[0]
    return node if node == ZERO else t.Call("neg", (node,))


def minus(left: t.Node, right: t.Node) -> t.Node:
    return plus(left, negative(right))


def over(top: t.Node, bottom: t.Node) -> t.Node:
    return top if bottom == ONE else negative(top) if bottom == negative(ONE) else t.Call("/", (top, bottom))


def tidied(node: t.Node) -> t.Node:
    """Without terms that are 0, and factors and divisors that are 1."""
    node = t.map_children(node, tidied)
    join: Any = {"+": plus, "*": times, "/": over, "neg": negative}.get(node.name) if isinstance(node, t.Call) else None
    return join(*t.children(node)) if join else node


def both(*parts: t.Node) -> t.Node:
    flat = [one for part in parts for one in (part.args if isinstance(part, t.And) else [part])]
    return FALSE if FALSE in flat else connected(list(dict.fromkeys(flat)), either=False)


def either(*parts: t.Node) -> t.Node:
    return connected(list(dict.fromkeys(parts)), either=True)


def by_cases(*branches: tuple[t.Node, t.Node]) -> t.Node:
    """The first value whose condition holds, and undefined if there is none."""
    kept = [branch for branch in branches if branch[1] != FALSE]
    conditions = [when for _, when in kept]
    kept = kept[: conditions.index(TRUE) + 1] if TRUE in conditions else kept
    if not kept or kept[0][1] == TRUE:
        return kept[0][0] if kept else UNDEFINED
    return t.Piecewise(*map(tuple, zip(*kept, strict=True)))


def where(when: t.Node, value: t.Node, otherwise: t.Node = ZERO) -> t.Node:
    return value if value == otherwise else by_cases((value, when), (otherwise, TRUE))


def is_finite(end: t.Node) -> bool:
    return end not in (t.INFINITY, t.MINUS_INFINITY)


def is_never_infinite(node: t.Node, finite: Collection[t.Node] = ()) -> bool:
    """Whether its form shows that, once the `finite` parts are so. It may still be undefined."""
    match node:
        case _ if node in finite:
            return True
        case t.Num() | t.Var() | t.Indexed() | t.Const():
            return is_finite(node)
        case t.Call(_, parts) | t.Piecewise(parts):
            return all(is_never_infinite(part, finite) for part in parts)
        case t.Sum() | t.Product() | t.Extreme():
            return all(is_never_infinite(part, finite) for part in (node.body, node.lo, node.hi))
    return False


def known_if_finite(node: t.Node) -> t.Node:
    """Unknown where a part of it is infinite. Only a finite factor may leave a sum or a mean, whose terms may be 0 or
    differ in sign."""
    if is_never_infinite(node):
        return node
    if isinstance(node, t.Call):
        return t.map_children(node, known_if_finite)
    return where(has_finite_value(node), node, UNKNOWN)


def has_finite_value(node: t.Node) -> t.Node:
    return condition("-oo < c and c < oo", c=node)


def is_whole(value: t.Node) -> t.Node:
    return t.compare(value, "==", t.Call("floor", (value,)))


def between(lo: t.Node, x: t.Node, hi: t.Node, closed: bool) -> t.Node:
    """A range without an end on one side holds the infinite value there."""
    op = "<=" if closed else "<"
    return both(*(t.compare(a, op, b) for a, b in ((lo, x), (x, hi)) if a != t.MINUS_INFINITY and b != t.INFINITY))
