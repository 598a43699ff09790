"""Means, probabilities and densities as the integrals and sums that they are, with nothing worked out.

Families must have been written out. Where a value cannot be told at some points, such as that of a density at a jump,
the tree is `UNKNOWN` there, so that nothing is ever concluded from it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from verify.language import tree as t
from verify.language.branches import any_of
from verify.language.claim import Claim, Formula
from verify.language.domains import Domain, Space
from verify.language.shapes import has_matrices, has_random_vectors
from verify.probability import definitions as d
from verify.probability import regularity
from verify.probability.building import (
    ONE,
    TRUE,
    UNKNOWN,
    ZERO,
    between,
    both,
    by_cases,
    condition,
    formula,
    minus,
    over,
    plus,
    times,
    where,
)
from verify.probability.densities import Density, density_of, derived_density
from verify.probability.existence import equations_in, has_all_moments, integrals_removed, settles
from verify.probability.generic import Sweeps
from verify.probability.integration import Joint
from verify.probability.model import RANDOM_PARTS, CannotLower, Model, conditioned, fixed, parameters_of, varied_in
from verify.probability.ranges import Ranges
from verify.probability.statements import factorised, same_cdfs
from verify.probability.totals import Totals

F = TypeVar("F", bound=Formula)

_MOST_VARIABLES = 60  # each is an integral or a sum inside the last, and a walk of the tree must reach them all


def has_random_parts(node: t.Node) -> bool:
    return t.contains(node, *RANDOM_PARTS, t.Tends)


def dimension(node: t.Node) -> int:
    """How many integrals and series lie inside one another."""
    own = isinstance(node, t.Integral) or (isinstance(node, t.Sum) and node.hi == t.INFINITY)
    return own + max(map(dimension, t.children(node)), default=0)


def without_chance(formula: F) -> F:
    """The formula lowered, if it speaks of named laws. Raises CannotLower."""
    if not has_named_laws(formula):
        return formula
    may_move = isinstance(formula, Claim) and not has_matrices(formula.core, formula.space)
    core, space, lowering = _lowered(formula.core, formula.space, may_move)
    plain = replace(formula, core=core, written=core, named=None, space=space, assume=space.assumptions)
    levels = formula.almost_all.union(lowering.levels)
    return replace(plain, almost_all=levels, generic=frozenset(lowering.sweeps.generic - levels))


def has_named_laws(formula: Formula) -> bool:
    """Whether it speaks of chance, and of no random vector, and of no symbol with any law at all."""
    if has_random_vectors(formula.core, formula.space):
        return False
    laws = [domain.law for domain in formula.space.domains.values() if domain.law]
    random = bool(laws) or has_random_parts(t.Items((formula.core, *formula.space.assumptions)))
    return random and not any(isinstance(law, t.AnyLaw) for law in laws)


def lowered(core: t.Node, space: Space) -> tuple[t.Node, Space]:
    """An equivalent statement or expression with no random symbol. Its space may have further symbols."""
    return _lowered(core, space)[:2]


def _lowered(core: t.Node, space: Space, may_move: bool = False) -> tuple[t.Node, Space, Lowering]:
    lowering = Lowering(Model.of(space), parameters_of(space), t.Items((core, *space.assumptions)))
    pinned = t.free_names(t.Items(tuple(equations_in(space.assumptions))))
    reals = (name for name, one in lowering.domains.items() if not (one.integer or one.lo == one.hi))
    lowering.sweeps.free = frozenset(reals if may_move else ()) - pinned
    with lowering.totals.excusable():
        assumptions = tuple(map(lowering.value, space.assumptions))
    plain = lowering.totals.added_to(lowering.unless_null(lowering.statement(core)))
    return plain, Space(lowering.domains, assumptions), lowering


class Lowering:
    """Its methods raise CannotLower. A model that is `derived` is known to exist, and its conditions not to be null."""

    def __init__(self, model: Model, domains: dict[str, Domain], whole: t.Node, derived: bool = False) -> None:
        self.model, self.domains, self.derived = model, dict(domains), derived
        self.ranges = Ranges.over(domains)
        trees = t.Items((whole, *map(model.law, model.variables)))
        self._taken = {*domains, *model.variables, *t.free_names(trees)}.union(t.bound_within(trees))
        # The symbols at which bare conditions that are not discrete were observed, and whether those have a density.
        self.levels: dict[str, bool] = {}
        self.sweeps = Sweeps()
        self._constants: dict[t.Node, t.Node] = {}
        self._under_binder = derived
        self.totals = Totals(self.domains, varied_in(trees, domains))
        self._possible: dict[t.Node, set[t.Node]] = {}  # that a condition is not null, and the values that ask it

    def unless_null(self, node: t.Node, alone: bool = True) -> t.Node:
        """Where a condition is null, no other part of a statement may make it fail."""
        if isinstance(node, t.And | t.Or):
            return t.map_children(node, lambda part: self.unless_null(part, alone=False))
        if not isinstance(node, t.Compare):
            # Each of these alternatives is false, or else unknown.
            excuses = [t.compare(where(possible, ZERO, UNKNOWN), "!=", ZERO) for possible in self._possible]
            return t.Or((*excuses, node)) if excuses and isinstance(node, t.STATEMENTS) and node != TRUE else node

        def guarded(side: t.Node) -> t.Node:
            for possible, values in self._possible.items():
                asked = alone and len(node.ops) == 1 and not values.isdisjoint(t.walk(node))
                if side not in values and not (asked and self.ranges.is_defined(_blanked(side, values))):
                    side = where(possible, side, UNKNOWN)
            return side

        return t.map_children(node, guarded)

    def fresh(self, stem: str) -> str:
        name = t.fresh_name(stem.lower().replace("[", "_").replace("]", "").replace(", ", "_"), self._taken)
        self._taken.add(name)
        return name

    def symbol(self, stem: str, domain: Domain | None = None) -> t.Node:
        """A new one, for every value of which the statement is claimed."""
        self.domains[name := self.fresh(stem)] = domain = domain or Domain()
        self.ranges = Ranges({**self.ranges.symbols, **Ranges.over({name: domain}).symbols})
        return t.Var(name)

    def statement(self, node: t.Node) -> t.Node:
        match node:
            case t.And():
                return self.totals.by_branches(node, self.statement)
            case t.Or():
                return self.totals.by_branches(node, lambda part: self.totals.alternative(part, self.statement))
            case t.Distributed():
                return self.value(same_cdfs(self, node))
            case t.Independent():
                return self.value(factorised(self, node))
        return self.value(node)

    def value(self, node: t.Node, ranges: Ranges | None = None) -> t.Node:
        """The node must not be random any more."""
        known = ranges or self.ranges
        if not has_random_parts(node):
            return node
        if isinstance(node, t.Functional):
            return self._functional(node, known)
        if isinstance(node, (*RANDOM_PARTS, t.Tends)):
            raise CannotLower(f"'{node}' can be claimed, but not assumed or used as a condition")
        if isinstance(node, t.Binder):
            with self.sweeps.inside(node), self.totals.excusable(not _needs_its_body(node, known)):
                body = self._bound(node.body, inside(node, known))
            return t.map_scopes(node, lambda part: self.value(part, known), body, *node.variables)
        if isinstance(node, t.Derivative):
            return replace(node, body=self.value(node.body, inside(node, known)))
        with self.totals.excusable(isinstance(node, t.Or | t.And)):
            plain = self.totals.by_branches(node, lambda part: self.value(part, known))
        if isinstance(plain, t.Piecewise):
            return by_cases(*zip(plain.values, map(known.settled, plain.conditions), strict=True))
        return plain

    def _bound(self, node: t.Node, ranges: Ranges) -> t.Node:
        outer, self._under_binder = self._under_binder, True
        try:
            return self.value(node, ranges)
        finally:
            self._under_binder = outer

    def with_variables(self, node: t.Node) -> tuple[t.Node, Model]:
        node, self.model = d.with_variables(node, self.model, self._taken)
        return node, self.model

    def _functional(self, node: t.Node, ranges: Ranges) -> t.Node:
        node, _ = self.with_variables(node)
        assert isinstance(node, t.Functional)
        (first, *rest), conditions = node.args, node.conditions
        body, given = conditioned(first)
        match node.name:
            case "E":
                return self._mean(first, conditions, ranges)
            case "P":
                return self._chance(first, conditions, ranges)
            case "cdf":
                return self._chance(d.at_most(body, rest[0]), given, ranges)
            case "pdf":
                return self._chance(t.compare(body, "==", rest[0]), given, ranges, density=True)
            case "quantile":
                return self._quantile(first, self.value(rest[0], ranges), ranges)
            case "Var":
                square, centre = (self._mean(part, conditions, ranges) for part in (formula("x^2", x=first), first))
                return formula("s - m^2", s=square, m=centre)
            case "Cov":
                product, *means = (self._mean(part, conditions, ranges) for part in (times(*node.args), *node.args))
                return by_cases((minus(product, times(*means)), self._finite(node.args, conditions, ranges)))
            case "Corr":
                squares = [formula("x^2", x=part) for part in node.args]
                return by_cases((self.value(d.correlation(node), ranges), self._finite(squares, conditions, ranges)))
            case "KL" if len({self._is_discrete(part, ranges) for part in node.args}) > 1:
                subjects = [part for one in node.args for part in (conditioned(one)[0], *conditioned(one)[1])]
                return by_cases((t.INFINITY, self.totals.checked(self.joint(subjects, ranges)[0])[1]))
        return self.value(d.information(node), ranges)

    def _is_discrete(self, subject: t.Node, ranges: Ranges) -> bool:
        """Otherwise it has a density."""
        body, conditions = conditioned(subject)
        joint, (value, *given) = self.joint([body, *conditions], ranges)
        if joint.is_discrete(value):
            return True
        members, seen = t.members(value), joint.variables_in(*equations_in(given))
        if set(seen) & set(joint.variables_in(value)) or not any(map(joint.has_density, members)):
            raise CannotLower(f"'{subject}' is not shown to have either masses or a density")
        return False

    def joint(self, parts: Sequence[t.Node], ranges: Ranges) -> tuple[Joint, list[t.Node]]:
        """The variables behind some random expressions, and those expressions in them."""
        if len(names := self.model.behind(*parts)) > _MOST_VARIABLES:
            raise CannotLower(f"a mean is over more than {_MOST_VARIABLES} variables")
        values = {name: t.Var(self.fresh(name)) for name in names}
        seen = self.model.random_in(*equations_in(parts))
        smooth = {x.name for name, x in values.items() if not self.model.is_discrete(name)}
        observed = smooth.intersection(values[name].name for name in seen)

        def at_outcome(part: t.Node) -> t.Node:
            with self.sweeps.at_outcome(smooth - observed, observed):  # an observation may lie at an end
                return self._bound(fixed(part, values), ranges.with_ends(observed))

        densities: dict[str, Density] = {}
        for name, x in values.items():
            if self.model.variables[name].count:
                raise CannotLower(f"the family '{name}' has not been written out")
            law = at_outcome(self.model.law(name))
            proper = bool(self.model.parents[name])
            density = derived_density(law, ranges) if self.derived else density_of(law, ranges, proper)
            densities[x.name] = density
            ranges = ranges.having(x.name, density.lo, density.hi, density.discrete)
        improper = frozenset(values[name].name for name in names if self.model.has_kernel([name]))
        return Joint(densities, ranges, self.derived, improper), list(map(at_outcome, parts))

    def _ratio(
        self, top: t.Node, joint: Joint, conditions: Sequence[t.Node], doubt: t.Node, constant: bool = False
    ) -> t.Node:
        """A total under conditions, divided by theirs. With `constant`, an improper law has an arbitrary one."""
        if not (conditions or joint.improper):
            return top
        if not conditions:
            for name in sorted(joint.improper):
                total = joint.only(t.Var(name)).total(ONE)
                is_improper = t.compare(total, "==", t.INFINITY)
                improper = [(self._constant(joint.densities[name]), is_improper)] if constant else []
                top = times(top, by_cases((over(ONE, total), condition("0 < z < oo", z=total)), *improper))
            return top
        bottom = joint.only(*conditions, *map(t.Var, joint.improper)).total(ONE, conditions)
        top, bottom = (where(doubt, UNKNOWN, part) for part in (top, bottom))
        ratio = by_cases((over(top, bottom), t.compare(bottom, "<", t.INFINITY) if joint.improper else TRUE))
        if self._under_binder or joint.ranges.of(bottom).positive:
            return ratio
        value = where(possible := t.compare(bottom, ">", ZERO), ratio, UNKNOWN)  # such a point is left out
        self._possible.setdefault(any_of(self.totals.unused, possible), set()).add(value)
        return value

    def _constant(self, density: Density) -> t.Node:
        key = t.Items((density.body, density.lo, density.hi))
        if key not in self._constants:
            self._constants[key] = self.symbol("constant", Domain(ZERO))
        return self._constants[key]

    def _chance(self, event: t.Node, conditions: Sequence[t.Node], ranges: Ranges, density: bool = False) -> t.Node:
        joint, (event, *given) = self.joint([event, *conditions], ranges)
        joint, valid = self.totals.checked(joint)
        posterior, doubt = self.sweeps.read(joint, given, event)
        if density:
            joint, at_point = self.sweeps.read(joint, [*given, event])
            top = where(at_point, UNKNOWN, joint.total(ONE, [*given, event]))
        else:
            top = posterior.total(ONE, given, event)
        return by_cases((self._ratio(top, posterior, given, doubt, constant=True), valid))

    def doubt(self, conditions: Sequence[t.Node], pivots: Sequence[str], members: Sequence[str] = ()) -> t.Node:
        """That the weight of these equations, each solved for its variable, may not be their density.

        Each of the `members` stands for all those of its family.
        """
        lists = (t.Items(tuple(map(t.Var, names))) for names in (pivots, members))
        joint, (*given, names, repeated) = self.joint([*conditions, *lists], self.ranges)
        chosen = {t.children(one)[0]: str(name) for one, name in zip(given, t.children(names), strict=True)}
        joint = replace(joint, pivots=chosen, repeated=t.free_names(repeated))
        return regularity.doubt(joint, *joint.parted(given))

    def weight(self, conditions: Sequence[t.Node]) -> t.Node:
        """The chance of some events, times a density of some observations. The model must be derived."""
        joint, given = self.joint(conditions, self.ranges)
        return joint.total(ONE, given)

    def _mean(self, body: t.Node, conditions: Sequence[t.Node], ranges: Ranges) -> t.Node:
        """Integrals inside one another can have a value where the mean has none, so each sign is taken apart."""
        joint, (value, *given) = self.joint([body, *conditions], ranges)
        joint, valid = self.totals.checked(joint)
        joint, doubt = self.sweeps.read(joint, given, value)
        values, single = joint.ranges.of(value), len(joint.densities) - integrals_removed(given, joint) < 2
        is_finite_sum = all(law.has_few_values for law in joint.densities.values())
        is_settled = single and (is_finite_sum or settles(value, joint.densities.keys(), joint.ranges))
        if is_settled or values.one_signed or self._is_tame(body, conditions, values.bounded):
            top = joint.total(value, given)
        else:
            top = plus(*(joint.total(value, given, t.compare(value, op, ZERO)) for op in "><"))
            if single:
                size = joint.total(t.Call("Abs", (value,)), given)
                top = where(t.compare(size, "<", t.INFINITY), joint.total(value, given), top)
        return by_cases((self._ratio(top, joint, given, doubt), valid))

    def _finite(self, bodies: Sequence[t.Node], conditions: Sequence[t.Node], ranges: Ranges) -> t.Node:
        wild = (body for body in bodies if not self._is_tame(body, conditions))
        return both(*(condition("-oo < m < oo", m=self._mean(body, conditions, ranges)) for body in wild))

    def _is_tame(self, body: t.Node, conditions: Sequence[t.Node], bounded: bool = False) -> bool:
        """Whether its mean evidently exists."""
        if self.model.has_kernel(self.model.behind(body, *conditions)):
            return False
        return bounded or has_all_moments(body, self.model)

    def _quantile(self, subject: t.Node, q: t.Node, ranges: Ranges) -> t.Node:
        joint, (value,) = self.joint([conditioned(subject)[0]], ranges)
        law = joint.densities.get(value.name) if isinstance(value, t.Var) and len(joint.densities) == 1 else None
        at_zero, inside_unit = (t.MINUS_INFINITY, condition("q == 0", q=q)), condition("0 < q < 1", q=q)
        if law and not isinstance(subject, t.Given) and (closed := law.quantile_at(q)):
            cases = (closed, inside_unit), at_zero, (where(law.positive, law.hi, UNKNOWN), condition("q == 1", q=q))
            return by_cases((by_cases(*((one, ranges.settled(when)) for one, when in cases)), law.valid))
        x, whole = self.fresh("x"), joint.ranges.of(value).integer
        below = self._bound(d.cdf(subject, t.Var(x)), ranges.having(x, t.MINUS_INFINITY, t.INFINITY, whole))
        kind, values = t.Sum if whole else t.Integral, joint.ranges.of(value)
        lo, hi = values.written_ends
        start = ZERO if lo == t.MINUS_INFINITY else lo
        found = plus(start, kind(d.indicator(t.compare(below, "<", q)), x, start, hi if values.hi > 0 else t.INFINITY))
        if lo == t.MINUS_INFINITY:
            found = minus(found, kind(d.indicator(t.compare(below, ">=", q)), x, lo, t.number(-whole)))
        return by_cases((found, ranges.settled(condition("0 < q <= 1", q=q))), at_zero)


def inside(node: t.Operator, ranges: Ranges) -> Ranges:
    """What is known in the body of a binder or a derivative."""
    if isinstance(node, t.Derivative):
        name = getattr(node.by, "name", "")
        known = ranges.symbols.get(name)
        return ranges if known and known.lo_open and known.hi_open and not known.integer else ranges.without(name)
    assert isinstance(node, t.Binder)
    if isinstance(node, t.Approach) and node.point == t.INFINITY:
        return ranges.having(node.var, ONE, t.INFINITY, node.side == "integer")
    if isinstance(node, t.Sum | t.Product | t.All | t.Exists | t.Extreme):
        return ranges.having(node.var, node.lo, node.hi, integer=True)
    if isinstance(node, t.Supremum) or (isinstance(node, t.Integral) and ranges.holds(_ordered(node))):
        return ranges.having(node.var, node.lo, node.hi, integer=False)
    return ranges.without(*node.variables)


def _needs_its_body(node: t.Binder, ranges: Ranges) -> bool:
    """Whether it evidently has no value, or fails, unless its body has one."""
    if isinstance(node, t.Sum | t.Product | t.All | t.Extreme | t.Integral):
        return ranges.holds(between(node.lo, node.hi, t.INFINITY, closed=not isinstance(node, t.Integral)))
    return isinstance(node, t.Approach | t.Supremum | t.Optimiser | t.OwnLaw)


def _blanked(node: t.Node, parts: set[t.Node]) -> t.Node:
    return t.Var("@value") if node in parts else t.map_children(node, lambda part: _blanked(part, parts))


def _ordered(node: t.Ranged) -> t.Node:
    unbounded = node.lo == t.MINUS_INFINITY or node.hi == t.INFINITY
    return TRUE if unbounded else t.compare(node.lo, "<=", node.hi)
