"""Whether a value at one point speaks for those around it. Only the forms listed here are taken to be continuous."""

from collections.abc import Sequence, Set

from verify.language import tree as t
from verify.language.rational import rational_value
from verify.probability.model import Model

_ELEMENTARY = ("+", "neg", "*", "/", "exp", "log", "sqrt", "Abs", "Min", "Max", "sin", "cos", "tan", "atan", "tanh")
_SPECIAL = ("sinh", "cosh", "gamma", "loggamma", "digamma", "erf", "erfc", "Phi", "phi", "logit", "expit")
_OF_MATRICES = ("transpose", "vec", "diag", "kron", "entry", "norm", "trace", "inv", "sqrtm", "det")
_HOLDERS = (t.Var, t.Blocks, t.Items, t.Law, t.Given, t.Distributed, t.And)
_NORMAL = ("Normal", "MultivariateNormal", "Flat")
_CENTRES = {"Normal": 0, "MultivariateNormal": 0, "MultivariateT": 1}  # the place of that argument
_OF_FEW_VALUES = ("Bernoulli", "Binomial", "BetaBinomial", "DiscreteUniform", "Hypergeometric", "Multinomial")


def is_continuous(node: t.Node, names: Set[str]) -> bool:
    """In these symbols, wherever it is defined. No mean is listed: that of c/y, for y ~ Gamma(1 + c), jumps at 0."""
    if names.isdisjoint(t.free_names(node)):
        return True
    match node:
        case t.Call("^", (base, exponent)):  # 0^x jumps at 0
            is_listed = names.isdisjoint(t.free_names(exponent)) or bool(rational_value(base))
        case t.Call(name):
            is_listed = name in _ELEMENTARY or name in _SPECIAL
        case t.MatrixCall(name):
            is_listed = name in _OF_MATRICES
        case t.Compare(_, ops):  # an observation
            is_listed = ops == ("==",)
        case t.Sum(_, _, lo, hi) | t.Product(_, _, lo, hi):
            is_listed = lo != t.MINUS_INFINITY and hi != t.INFINITY
        case _:
            is_listed = isinstance(node, _HOLDERS)
    return is_listed and all(is_continuous(part, names) for part in t.children(node))


def integrates_steadily(model: Model, seen: Sequence[t.Node], names: Set[str]) -> bool:
    """Whether the density of what is seen stays continuous in these symbols when the hidden ones are integrated out.

    It does if those are normal and move only centres, or if these move only centres that none of those moves.
    """
    laws = {name: model.law(name) for name in model.behind(*seen)}
    kinds = {name: "Flat" if _is_flat(law) else getattr(law, "name", "") for name, law in laws.items()}
    whole = {part.name for part in seen if isinstance(part, t.Var)}
    hidden = {name for name in laws if name not in whole and kinds[name] not in _OF_FEW_VALUES}
    centres, elsewhere = dict[str, Set[str]](), set[str]()
    for name, law in laws.items():
        parts = list(t.children(law))
        if kinds[name] in _CENTRES:
            centres[name] = t.free_names(parts.pop(_CENTRES[kinds[name]]))
        elsewhere.update(*map(t.free_names, parts))
    if all(kinds[name] in _NORMAL for name in hidden) and hidden.isdisjoint(elsewhere):
        return True
    elsewhere.update(*(t.free_names(part) for part in seen if not isinstance(part, t.Var)))
    moved = ({name, *used} for name, used in centres.items() if not names.isdisjoint(used))
    return names.isdisjoint(elsewhere) and all(map(hidden.isdisjoint, moved))


def _is_flat(law: t.Node) -> bool:
    """A constant kernel on the whole line, however it is written."""
    if not (isinstance(law, t.OwnLaw) and law.kind == "Kernel"):
        return False
    return (law.lo, law.hi) == (t.MINUS_INFINITY, t.INFINITY) and not t.free_names(law.body)
