"""What the form of a mean shows about whether it exists, so that one iterated integral may stand for it."""

from collections.abc import Sequence, Set

from verify.functions import FAMILIES, PRIMITIVES
from verify.language import tree as t
from verify.laws import LAWS
from verify.probability.building import is_finite
from verify.probability.integration import Joint, conjuncts
from verify.probability.model import Model, is_kernel
from verify.probability.ranges import Ranges

# A mean of a polynomial stays finite if such a law has polynomials in variables with all moments for its arguments.
_TAME_FORMS = {"m, sd=", "m, var=", "loc, scale=", "mean", "n, p", "lo, hi", "scale=", "shape, scale="}
_TAME_LAWS = {"Normal", "Laplace", "Poisson", "Binomial", "Uniform", "DiscreteUniform", "Exponential", "Gamma"}
_SWINGING = {record.name for record in PRIMITIVES if record.periodic or record.waves} | {"floor", "ceiling", "hyper"}
_OF_A_DEGREE = {record.name for record in FAMILIES["Polynomials"]}
_SWING_BELOW_ZERO = {"gamma", "beta", "binomial", "rf", "airyai", "airybi", "airyaiprime", "airybiprime", "zeta"}
_SWING_BELOW_ZERO |= {"polygamma", "harmonic", "fibonacci"}
_SWING_WITH_AN_ORDER = {"besseli", "hyperu", "appellf1", "polylog", "lerchphi", "stieltjes", "bernoulli"}


def equations_in(conditions: Sequence[t.Node]) -> list[t.Compare]:
    return [one for one in conjuncts(*conditions) if isinstance(one, t.Compare) and one.ops == ("==",)]


def integrals_removed(conditions: Sequence[t.Node], joint: Joint) -> int:
    """How many integrals and sums the conditions remove. An equation such as `floor(X) == 0` removes none."""
    sides = ([side for side in one.sides if joint.variables_in(side)] for one in equations_in(conditions))
    seen = {random[0] for random in sides if len(random) == 1}
    return sum(isinstance(side, t.Var) or not joint.is_discrete(side) for side in seen)


def swings(node: t.Node, joint: Joint) -> bool:
    """Whether it may change its sign for ever, so that an integral or a series may converge only conditionally."""

    def may_swing(part: t.Node) -> bool:
        if isinstance(part, t.Ranged) and joint.variables_in(part):
            if isinstance(part, t.Product) and joint.variables_in(part.lo, part.hi):
                return joint.ranges.without(part.var).of(part.body).lo < 0
            return any(_swings_with(call, {part.var}, joint.ranges) for call in t.walk(part.body))
        if not (isinstance(part, t.Call) and joint.variables_in(part)):
            return False
        if part.name in _SWING_WITH_AN_ORDER:
            return bool(joint.variables_in(*part.args[:-1] or part.args))
        if part.name == "binomial" and not joint.ranges.of(part.args[0]).integer:
            return not joint.ranges.holds(t.compare(part.args[0], ">=", part.args[1])) or may_be_negative(part.args[1])
        if part.name in _SWING_BELOW_ZERO:
            return any(map(may_be_negative, part.args[:1] if part.name == "binomial" else part.args))
        return _swings_with(part, joint.densities.keys(), joint.ranges)

    def may_be_negative(part: t.Node) -> bool:
        return joint.ranges.of(part).lo < 0

    if all(law.discrete and is_finite(law.lo) and is_finite(law.hi) for law in joint.densities.values()):
        return False
    return any(map(may_swing, t.walk(node)))


def _swings_with(call: t.Node, moving: Set[str], ranges: Ranges) -> bool:
    if not isinstance(call, t.Call) or moving.isdisjoint(t.free_names(call)):
        return False
    if call.name == "^":
        return ranges.of(call.args[0]).lo < 0 and not moving.isdisjoint(t.free_names(call.args[1]))
    if call.name in _OF_A_DEGREE:
        return not moving.isdisjoint(t.free_names(call.args[0]))
    return call.name in _SWINGING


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
                return LAWS[law.name].moments == "oo"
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
