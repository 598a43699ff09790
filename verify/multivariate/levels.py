"""Whether a posterior counts at the level that is observed.

Bayes's formula gives it at almost every level. At a single one, an integral over hidden variables may miss mass, as
that of U + U^2*Z does at 0. So a level counts only for one of these reasons: the hidden laws are proper, and near it
the likelihood has a bound with all moments, so that dominated convergence applies; the posterior has a closed form
along a line through it; or it is generic. A bare condition needs none while it is averaged or generic, which it may not
be under an outer observation. Whatever the reason, the level must also miss the ends and jumps of its own law.
"""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy

from flint import fmpq

from verify.language import tree as t
from verify.matrices import explicit, ratios
from verify.matrices.explicit import Matrix
from verify.matrices.numbers import NoValue
from verify.matrices.ratios import ONE, ZERO, CannotLower, Scalar
from verify.multivariate.continuity import is_continuous
from verify.multivariate.densities import along_a_line, ask_for_generic_levels, is_everywhere, new_step
from verify.multivariate.factors import Factor, Flat, Gaussian, Multinomial, OnTheLine
from verify.multivariate.gamma_factors import Dirichlet, Wishart
from verify.multivariate.joint import Impossible, Joint
from verify.multivariate.observing import Observation, Observing, member_by_member
from verify.probability.building import is_finite
from verify.probability.densities import has_thin_tails

_TRIAL_VALUES = (fmpq(5, 13), fmpq(29, 13))  # of a bound variable; any that puts a level inside its support will do


def levels_count(lowering: Observing) -> bool:
    """Of each observation that it has made. Some may count only once its `generic_levels` are met."""
    return all(_counts(at, links) for at, links in list(lowering.levels.values()))


def _counts(at: Observing, links: Sequence[tuple[t.Node, t.Node]]) -> bool:
    smooth = [(part, level) for part, level in links if not at.has_masses(part)]
    if not smooth:
        return True
    at = copy(at)
    at.weakened = []  # nothing here becomes a part of the statement
    if not _stays_inside(at, links):
        return False
    for reason in (_is_dominated, _has_closed_form) if _laws_follow(at, links) else ():
        with suppress(CannotLower, NoValue, Impossible), at.numbers.guarded():
            if reason(at, [(part, at.finite(level)) for part, level in links]):
                return True
    subject = links[0][0] if len(links) == 1 else t.Items(tuple(part for part, _ in links))
    return ask_for_generic_levels(at, subject, [one for _, level in smooth for one in t.members(level)])


def _stays_inside(at: Observing, links: Sequence[tuple[t.Node, t.Node]]) -> bool:
    """A constant level was tested as it was observed. One that moves counts only if it is analytic, under a named law.

    If such a level is inside the support at one point, it is at an end only at isolated ones, which no integral or
    limit sees. A derivative sees just the point where its step is 0. A sum or an optimum would see them all.
    """
    numbers = at.numbers

    def variables(level: Matrix) -> set[str]:
        return set().union(*(t.free_names(numbers.tree(entry)) for entry in explicit.entries(level)))

    def is_normal_or_discrete(part: t.Node) -> bool:
        return not isinstance(part, t.Var) or is_everywhere(at, part) or at.has_masses(part)

    def fixed(level: Matrix, value: Scalar) -> Matrix:
        point = {name: numbers.typical_values.get(name, value) for name in variables(level)}
        return [[numbers.at(entry, point) for entry in row] for row in level]

    with numbers.guarded():
        try:
            seen = [one for part, level in links for one in member_by_member(part, at.finite(level))]
        except (CannotLower, NoValue):
            return False
        moving = [(part, level) for part, level in seen if variables(level) and not is_normal_or_discrete(part)]
        if any(t.contains(at.model.law(str(part)), t.OwnLaw) for part, _ in moving):
            return False
        if any(numbers.is_uneven(numbers.tree(entry)) for _, level in moving for entry in explicit.entries(level)):
            return False
        for value in _TRIAL_VALUES if moving else ():
            with suppress(CannotLower, NoValue, Impossible):
                return at.observed((), [(part, fixed(level, value)) for part, level in seen], lambda _: True)
    return not moving


def _laws_follow(at: Observing, links: Sequence[tuple[t.Node, t.Node]]) -> bool:
    """Whether the laws behind the observations are continuous in those of their parents that are observed too."""
    parts = [one for part, _ in links for one in t.members(part)]
    names = {part.name for part in parts if isinstance(part, t.Var) and not at.has_masses(part)}
    return all(is_continuous(at.model.law(name), names) for name in at.model.behind(*parts))


def _integrated(factors: Sequence[Factor]) -> list[Factor]:
    """The hidden factors, less the normal and flat ones and those over which a mean is a finite sum."""
    kept = (one for one in factors if not isinstance(one, Gaussian | Flat))
    return [one for one in kept if not (isinstance(one, OnTheLine) and one.has_few_values)]


def _is_dominated(at: Observing, seen: Sequence[Observation]) -> bool:
    def is_bounded(joint: Joint) -> bool:
        if not (hidden := _integrated(joint.priors)):
            return True
        if at.model.has_kernel(at.model.behind(*(part for part, _ in seen))):
            return False
        smooth = (one for one in joint.observed if not _is_mass(one))
        if any(factor.moves(*one.parameters) for one in smooth for factor in hidden):
            return False
        return all(_is_bounded_normal(hidden, gap, spread) for gap, spread in joint.normal_gaps)

    return at.observed((), seen, is_bounded)


def _is_mass(factor: Factor) -> bool:
    return isinstance(factor, Multinomial) or (isinstance(factor, OnTheLine) and factor.density.discrete)


def _is_bounded_normal(hidden: list[Factor], gap: Matrix, spread: Matrix) -> bool:
    """Only its scale is hidden, and the level is off its centre; or 1/det is at most a polynomial with all moments."""

    def is_fixed(*values: Scalar) -> bool:
        return not any(factor.moves(*values) for factor in hidden)

    gaps, scale = explicit.entries(gap), spread[-1][-1]  # which is 0 if a flat variable borders it
    is_off_centre = is_fixed(*gaps) and any(type(entry) is fmpq and entry for entry in gaps)
    if scale and is_off_centre and is_fixed(*explicit.entries(explicit.scaled(spread, ONE / scale))):
        return True
    bottom = ratios.denominator(determinant := explicit.determinant(spread))
    if is_fixed(determinant):
        return True
    if not all(is_fixed(*one.parameters) and _has_all_moments(one) for one in hidden if one.moves(bottom)):
        return False
    atoms, owners = zip(*((atom, factor) for factor in hidden for atom in factor.atoms), strict=True)
    terms = ratios.coefficients(determinant * bottom, list(atoms)) or {}
    others = set(ratios.atoms_in(determinant)).difference(atoms)
    if (0,) * len(atoms) not in terms or not is_fixed(*map(ratios.atom_numbered, others)):
        return False
    return all(
        type(size) is fmpq and size > 0 and all(_is_positive(one) for one, k in zip(owners, ks, strict=True) if k % 2)
        for ks, size in terms.items()
    )


def _has_all_moments(factor: Factor) -> bool:
    """Of its atoms, which for an inverse gamma or Wishart law are those of the inverse."""
    if not isinstance(factor, OnTheLine):
        return True
    return (is_finite(factor.density.lo) and is_finite(factor.density.hi)) or has_thin_tails(factor.law)


def _is_positive(factor: Factor) -> bool:
    """Whether none of its atoms is ever negative."""
    if isinstance(factor, OnTheLine):
        return isinstance(lo := factor.density.lo, t.Num) and lo.value >= 0
    return isinstance(factor, Dirichlet | Multinomial) or (isinstance(factor, Wishart) and factor.size == 1)


def _has_closed_form(at: Observing, seen: Sequence[Observation]) -> bool:
    """Not at this level alone. Conjugate updates are continuous in the level wherever they are proper."""

    def is_closed(joint: Joint) -> bool:
        return not any(one.moves(joint.weight) or not one.is_proper for one in _integrated(joint.factors))

    _, h = new_step(at)
    moved = []
    for part, level in seen:
        point = at.shaped_like(part, level)
        if point == [[ZERO]]:  # of an expression, whose shape only its value shows
            point = at.observed([part], (), lambda _, value: explicit.scaled(value, ZERO))
        moved.append((part, along_a_line(at, part, point, h)))
    return at.observed((), moved, is_closed)
