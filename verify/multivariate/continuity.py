"""Whether a value at one point speaks for those around it. Only the forms listed here are taken to be continuous."""

from collections.abc import Set

from verify.language import tree as t
from verify.language.rational import rational_value

_ELEMENTARY = ("+", "neg", "*", "/", "exp", "log", "sqrt", "Abs", "Min", "Max", "sin", "cos", "tan", "atan", "tanh")
_SPECIAL = ("sinh", "cosh", "gamma", "loggamma", "digamma", "erf", "erfc", "Phi", "phi", "logit", "expit")
_OF_MATRICES = ("transpose", "vec", "diag", "kron", "entry", "norm", "trace", "inv", "sqrtm", "det")
_OF_LAWS = ("E", "Var", "Cov", "Corr", "Entropy", "KL", "MutualInformation")  # a chance or a mass jumps at an atom
_HOLDERS = (t.Var, t.Blocks, t.Items, t.Law, t.Given, t.Distributed, t.And)


def is_continuous(node: t.Node, names: Set[str]) -> bool:
    """In these symbols, wherever it is defined."""
    if names.isdisjoint(t.free_names(node)):
        return True
    match node:
        case t.Call("^", (base, exponent)):  # 0^x jumps at 0
            is_listed = names.isdisjoint(t.free_names(exponent)) or bool(rational_value(base))
        case t.Call(name):
            is_listed = name in _ELEMENTARY or name in _SPECIAL
        case t.MatrixCall(name):
            is_listed = name in _OF_MATRICES
        case t.Functional(name):
            is_listed = name in _OF_LAWS
        case t.Compare(_, ops):  # an observation
            is_listed = ops == ("==",)
        case t.Sum(_, _, lo, hi) | t.Product(_, _, lo, hi):
            is_listed = lo != t.MINUS_INFINITY and hi != t.INFINITY
        case _:
            is_listed = isinstance(node, _HOLDERS)
    return is_listed and all(is_continuous(part, names) for part in t.children(node))
