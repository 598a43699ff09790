"""What the form of a mean shows about whether it exists, so that one iterated integral may stand for it."""

from collections.abc import Sequence, Set

from verify.functions import FAMILIES
from verify.language import tree as t
from verify.laws import LAWS
from verify.probability.building import is_finite
from verify.probability.densities import has_thin_tails
from verify.probability.integration import Joint, conjuncts
from verify.probability.model import Model, is_kernel
from verify.probability.ranges import Ranges

# A mean of a polynomial stays finite if such a law has polynomials in variables with all moments for its arguments.
_TAME_FORMS = {"m, sd=", "m, var=", "loc, scale=", "mean", "n, p", "lo, hi", "scale=", "shape, scale="}
_TAME_LAWS = {"Normal", "Laplace", "Poisson", "Binomial", "Uniform", "DiscreteUniform", "Exponential", "Gamma"}
# Nothing that is built from these alone oscillates: between finitely many points it is smooth and monotone.
_STEADY = {"+", "*", "/", "neg", "Abs", "sign", "Min", "Max", "asin", "acos", "atan", "acot", "asec", "acsc", "atan2"}
_STEADY |= {"erf", "erfc", "erfi", "erfinv", "Ei", "Phi", "phi", "Phi_inv", "logit", "expit", "xlogy"}
_STEADY |= {record.name for family in ("Exponential", "Hyperbolic") for record in FAMILIES[family]}
# And so with these, where no argument is negative.
_STEADY_FROM_ZERO = {"gamma", "factorial", "loggamma", "digamma", "trigamma", "beta", "rf", "harmonic"}
# And with these, if only the last argument moves.
_STEADY_AT_ONE_ORDER = {"polygamma", "lowergamma", "uppergamma", "betainc", "expint", "besseli", "besselk"}
_STEADY_AT_ONE_ORDER |= {"gammaincinv", "betaincinv"}
_POLYNOMIALS = {record.name for record in FAMILIES["Polynomials"]}


def equations_in(conditions: Sequence[t.Node]) -> list[t.Compare]:
    return [one for one in conjuncts(*conditions) if isinstance(one, t.Compare) and one.ops == ("==",)]


def integrals_removed(conditions: Sequence[t.Node], joint: Joint) -> int:
    """How many integrals and sums the conditions remove. An equation such as `floor(X) == 0` removes none."""
    sides = ([side for side in one.sides if joint.variables_in(side)] for one in equations_in(conditions))
    seen = {random[0] for random in sides if len(random) == 1}
    return sum(isinstance(side, t.Var) or not joint.is_discrete(side) for side in seen)


def settles(node: t.Node, moving: Set[str], ranges: Ranges) -> bool:
    """Whether it evidently changes its sign only finitely often, so that no integral or series of it can converge
    only conditionally."""
    if ranges.of(node).one_signed or _is_steady(node, moving, ranges):
        return True
    return t.is_call(node, "*", "/", "neg") and all(settles(part, moving, ranges) for part in t.children(node))


def _is_steady(node: t.Node, moving: Set[str], ranges: Ranges) -> bool:
    """A form that is not listed here may oscillate."""

    def is_fixed(*parts: t.Node) -> bool:
        return moving.isdisjoint(t.free_names(t.Items(parts)))

    def from_zero(*parts: t.Node) -> bool:
        return all(ranges.of(part).lo >= 0 for part in parts)

    if is_fixed(node):
        return True
    match node:
        case t.Var() | t.Compare() | t.And() | t.Or() | t.Piecewise():
            listed = True
        case t.Sum(body, var, lo, hi) | t.Product(body, var, lo, hi):
            return (
                is_fixed(lo, hi) and is_finite(lo) and is_finite(hi) and _is_steady(body, moving, ranges.without(var))
            )
        case t.Call("^", (base, exponent)):
            listed = is_fixed(exponent) or from_zero(base)
        case t.Call("binomial", (top, bottom)):
            whole = ranges.of(top).integer and ranges.of(bottom).integer
            listed = from_zero(top) and (whole or (from_zero(bottom) and ranges.holds(t.compare(top, ">=", bottom))))
        case t.Call(name, args) if name in _STEADY_AT_ONE_ORDER:
            listed = is_fixed(*args[:-1]) and from_zero(args[-1])
        case t.Call(name, args) if name in _POLYNOMIALS:
            listed = is_fixed(*args[:-1], args[0]) and ranges.of(args[0]).integer
        case t.Call(name, args):
            listed = name in _STEADY or (name in _STEADY_FROM_ZERO and from_zero(*args))
        case _:
            listed = False
    return listed and all(_is_steady(part, moving, ranges) for part in t.children(node))


def has_all_moments(node: t.Node, model: Model) -> bool:
    """Whether it is at most a polynomial in variables that evidently have them."""
    if not model.random_in(node):
        return True
    match node:
        case t.Var(name) | t.Indexed(name):
            law = model.law(name)
            law = law.body if isinstance(law, t.EachLaw) else law
            if not isinstance(law, t.Law) or law.name not in LAWS or is_kernel(law):
                return False
            if law.name in ("Beta", "Bernoulli") or not model.parents[name]:
                return has_thin_tails(law)
            tame = law.name in _TAME_LAWS and law.form in _TAME_FORMS
            return tame and all(has_all_moments(part, model) for part in law.args)
        case t.Call("sin" | "cos" | "atan" | "erf" | "erfc" | "tanh" | "sign"):
            return True
        case t.Call("+" | "*" | "neg" | "Abs" | "Max" | "Min" | "sqrt" | "floor" | "ceiling", parts) | t.Piecewise(
            parts
        ):
            return all(has_all_moments(part, model) for part in parts)
        case t.Call("/", (top, bottom)) if not model.random_in(bottom):
            return has_all_moments(top, model)
        case t.Call("^", (part, t.Num(power))) if power >= 0:
            return has_all_moments(part, model)
        case t.Sum(part, _, lo, hi) if is_finite(lo) and is_finite(hi) and not model.random_in(lo, hi):
            return has_all_moments(part, model)
    return False
