"""The density of a random expression at a point.

Bayes's rule and integrating out give a formula that is the density at almost every point, and `pdf` is its limit at
every point. So the formula counts in three ways only: under a mean over that law; at a generic point, as those of
`probes` are; and where it is worked out along a line through the point, and is continuous there.
"""

from collections.abc import Sequence
from contextlib import suppress

from verify.language import tree as t
from verify.language.random_sorts import is_bare
from verify.matrices import explicit, ratios
from verify.matrices.explicit import Matrix
from verify.matrices.numbers import ANY_FAILURE, NoValue
from verify.matrices.ratios import ZERO, CannotLower, Scalar
from verify.multivariate.continuity import is_continuous, settled_near_zero
from verify.multivariate.joint import NullCondition
from verify.multivariate.observing import Observation, Observing, member_by_member
from verify.probability.model import conditioned

_EVERYWHERE = {"Normal", "MultivariateNormal", "MultivariateT"}
_ONE_SUPPORT = _EVERYWHERE | {"Wishart", "InverseWishart", "Dirichlet", "Gamma", "InverseGamma", "Exponential", "Beta"}


def is_everywhere(at: Observing, subject: t.Node) -> bool:
    return at.law_names(subject) <= _EVERYWHERE


def log_formula(at: Observing, subject: t.Node, point: Matrix) -> Scalar | None:
    """The logarithm of the density at almost every point; None where the formula is 0."""
    body, conditions = conditioned(subject)
    bottom = _log_of_conditions(at, seen := at.observations(conditions))
    top = log_evidence_at(at, seen, body, point, with_constants=True)
    return None if top is None else top - bottom


def log_pdf(at: Observing, subject: t.Node, level: t.Node, point: Matrix) -> Scalar | None:
    """At this very point, which is the value of the level."""
    body, conditions = conditioned(subject)
    is_own = level == body and (all(map(is_bare, conditions)) or _has_fixed_support(at, body))
    if not (is_own or explicit.is_rational(point) or is_everywhere(at, subject)):
        raise CannotLower("a point may lie outside a support")
    bottom = _log_of_conditions(at, seen := at.observations(conditions))
    top = log_evidence_at(at, seen, body, point, with_constants=True)
    if _is_its_formula(at, subject) or (top is None and _lies_outside(at, body, point)):
        return None if top is None else top - bottom
    if top is not None and (limit := _limit_along_a_line(at, seen, subject, point)) is not None:
        return limit - bottom
    at.weakened.append(subject)
    if not ask_for_generic_levels(at, subject, [level]):
        at.numbers.doubted |= ANY_FAILURE
    return None if top is None else top - bottom


def log_evidence_at(
    at: Observing, seen: Sequence[Observation], body: t.Node, point: Matrix, with_constants: bool = False
) -> Scalar | None:
    """With the body at a point of its density, whose limit there may exist though the likelihood has no value."""
    if not seen and not isinstance(body, t.Items):
        return at.log_evidence([(body, point)], with_constants)
    before = len(at.numbers.guards)
    try:
        found = at.log_evidence([*seen, (body, point)], with_constants)
    except NoValue:
        raise CannotLower("a likelihood has no value at a point, where its formula does not count") from None
    if len(at.numbers.guards) > before:
        at.numbers.doubted.add("undefined")
    return found


def _log_of_conditions(at: Observing, seen: Sequence[Observation]) -> Scalar:
    if (found := at.log_evidence(seen, with_constants=True) if seen else ZERO) is None:
        raise NullCondition
    return found


def _has_fixed_support(at: Observing, body: t.Node) -> bool:
    """So that observing the symbols that its law names leaves none of its outcomes outside."""
    names = at.model.random_in(body)
    return all(not at.model.parents[name] or at.law_names(t.Var(name)) <= _ONE_SUPPORT for name in names)


def _is_its_formula(at: Observing, subject: t.Node) -> bool:
    """A mass is; so is a named law's density inside its support, if just the symbols behind it are observed."""
    body, conditions = conditioned(subject)
    if at.has_masses(body):
        return True
    seen = [one for part, _ in at.observations(conditions) for one in t.members(part)]
    if not all(isinstance(one, t.Var) for one in (*t.members(body), *seen)):
        return False
    own, known = at.model.random_in(body), at.model.random_in(*seen)
    is_named = not any(t.contains(at.model.law(name), t.OwnLaw) for name in own)
    return is_named and all(at.model.parents[name] <= known for name in own) and own.isdisjoint(at.model.ordered(known))


def _lies_outside(at: Observing, body: t.Node, point: Matrix) -> bool:
    """Of the closed support of a named law, whose ends no random symbol moves."""
    names = at.model.random_in(body)
    if any(t.contains(at.model.law(name), t.OwnLaw) or at.model.parents[name] & names for name in names):
        return False
    return at.log_evidence([(body, point)]) is None


def _limit_along_a_line(at: Observing, seen: Sequence[Observation], subject: t.Node, point: Matrix) -> Scalar | None:
    """Of the logarithm of the joint density with the observations. None unless its form shows it to be continuous."""
    numbers, body = at.numbers, conditioned(subject)[0]
    step, h = new_step(at)
    with suppress(CannotLower, NoValue):
        with numbers.guarded():
            moved = along_a_line(at, subject, point, h)
            along = at.log_evidence([*seen, (body, moved)], with_constants=True)
            if along is None or not is_continuous(tree := settled_near_zero(numbers.tree(along), step), {step}):
                return None
            limit = numbers.at_zero(along, step)
        (own,) = ratios.atoms_in(h)
        if not set(numbers.moving(along, step)) <= {own} or ratios.coefficients(along, [own]) is None:
            numbers.opaque(t.substitute(tree, {step: t.number(0)}))  # it is continuous only where it has a value
            numbers.doubted.add("undefined")
        return limit
    return None


def new_step(at: Observing) -> tuple[str, Scalar]:
    """A variable near 0, by its name and as a number."""
    step = f"h#{len(at.numbers.trees)}"
    at.numbers.typical_values[step] = ZERO
    return step, at.numbers.atom(t.Var(step))


def along_a_line(at: Observing, subject: t.Node, point: Matrix, h: Scalar) -> Matrix:
    """A step h towards a generic point of the support. Its discrete members stay, and every other entry must move."""
    probes, way = at.probes(subject), []
    for member, near in member_by_member(conditioned(subject)[0], point):
        if at.has_masses(member):
            way += explicit.scaled(near, ZERO)
            continue
        if isinstance(member, t.Var):
            step = explicit.minus(at.points(member.name, probes)[0], near)
        else:  # only a normal expression has a density here, and its support is everything
            step = probes.near(explicit.scaled(near, ZERO))
        if not all(explicit.entries(step)):
            raise CannotLower("a line through a point leaves an entry where it is")
        way += step
    return explicit.plus(point, explicit.scaled(way, h))


def ask_for_generic_levels(at: Observing, subject: t.Node, levels: Sequence[t.Node]) -> bool:
    """Whether the levels are distinct symbols that can move while the law stays."""
    others, probes = at.symbols_behind(subject), at.probes(subject)
    names = [level.name for level in levels if isinstance(level, t.Var)]
    if len(set(names) - others) < len(levels) or not at.is_at_the_point((*names, *others)):
        return False
    for name in names:
        if (generic := probes.near(value := at.values[name])) != value:
            at.generic_levels[name] = generic
    return True
