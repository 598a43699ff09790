"""Whether a value at one point speaks for those around it. Only the forms listed here are taken to be continuous."""

from collections.abc import Set
from fractions import Fraction

from verify.language import tree as t
from verify.language.rational import exact_truth, rational_value

_ELEMENTARY = ("+", "neg", "*", "/", "exp", "log", "sqrt", "Abs", "Min", "Max", "sin", "cos", "tan", "atan", "tanh")
_SPECIAL = ("sinh", "cosh", "gamma", "beta", "loggamma", "digamma", "erf", "erfc")
_OF_MATRICES = ("entry", "transpose", "inv", "det", "trace", "norm", "kron", "vec", "diag", "sqrtm")


def is_continuous(node: t.Node, names: Set[str]) -> bool:
    """In these symbols, wherever it is defined. No integral, series or limit is listed, nor a relation."""
    if names.isdisjoint(t.free_names(node)):
        return True
    match node:
        case t.Call("^", (base, exponent)):  # 0^x jumps at 0
            is_listed = names.isdisjoint(t.free_names(exponent)) or bool(rational_value(base))
        case t.Call(name):
            is_listed = name in _ELEMENTARY or name in _SPECIAL
        case t.MatrixCall(name):
            is_listed = name in _OF_MATRICES
        case t.Piecewise((value,), _):  # its condition only narrows the domain
            return is_continuous(value, names)
        case t.Sum(_, _, lo, hi) | t.Product(_, _, lo, hi):
            is_listed = rational_value(lo) is not None and rational_value(hi) is not None
        case _:
            is_listed = isinstance(node, t.Var | t.Piecewise | t.Blocks | t.Items | t.Law | t.OwnLaw)
    return is_listed and all(is_continuous(part, names) for part in t.children(node))


def settled_near_zero(node: t.Node, name: str) -> t.Node:
    """With its truth in the place of each relation whose sides are continuous in the symbol, and apart at 0."""
    if name not in t.free_names(node):
        return node
    if isinstance(node, t.Compare) and all(is_continuous(side, {name}) for side in node.sides):
        origin = {name: Fraction(0)}
        if all(exact_truth(t.compare(left, "!=", right), origin) for left, _, right in node.links):
            return t.Truth(bool(exact_truth(node, origin)))
    return t.map_children(node, lambda part: settled_near_zero(part, name))
