"""Where a formula in a random variable has no value."""

from collections.abc import Sequence

from verify.functions import FUNCTIONS
from verify.language import tree as t
from verify.language.shorthand import negated
from verify.probability.building import FALSE, both, condition, either
from verify.probability.ranges import Ranges

_OUTSIDE = {"/": "y == 0", "^": "(x == 0 and y < 0) or (x < 0 and y != floor(y))"}
_TOTAL = ("+", "*", "neg", "Max", "Min")


def without_value(node: t.Node, name: str, ranges: Ranges) -> t.Node:
    """A condition that holds, or is itself undefined, wherever the node is."""

    def within(part: t.Node) -> t.Node:
        return without_value(part, name, ranges)

    if ranges.is_defined(node) or node in (t.INFINITY, t.MINUS_INFINITY):
        return FALSE
    match node:
        case t.And(parts):
            return either(*(both(*parts[:place], within(part)) for place, part in enumerate(parts)))
        case t.Or():
            return within(negated(node))
        case t.Compare(sides):
            return either(*map(within, sides))
        case t.Piecewise(values, conditions) if name in t.free_names(node):
            gaps = (either(within(when), both(when, within(one))) for one, when in zip(values, conditions, strict=True))
            reached = (both(*map(negated, conditions[:place]), gap) for place, gap in enumerate(gaps))
            return either(*reached, both(*map(negated, conditions)))
        case t.Call(function, args) if name in t.free_names(node):
            return either(*map(within, args), ranges.settled(outside_domain(function, args)))
    return t.compare(node, "<", t.MINUS_INFINITY)  # never true


def outside_domain(function: str, args: Sequence[t.Node]) -> t.Node:
    """That the arguments may not lie in its domain."""
    if function in _TOTAL:
        return FALSE
    if function in _OUTSIDE:
        return condition(_OUTSIDE[function], x=args[0], y=args[1])
    record = FUNCTIONS[function, len(args)]
    return negated(condition(record.domain, **dict(zip(record.parameters.split(), args, strict=True))))
