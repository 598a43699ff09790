"""A formula about named laws, as an equivalent plain one: each random part gives way to its derived value.

A part that no rule works out stays as it is, to be lowered.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic

from verify.checking.clock import Clock
from verify.checking.derived_sides import UNDEFINED, core_of, statement_of
from verify.checking.instances import F
from verify.language import tree as t
from verify.language.branches import NEVER, any_of, map_branches
from verify.language.domains import Domain, Space
from verify.language.errors import InputError
from verify.language.matrix_domains import MatrixDomain
from verify.language.random_sorts import behind
from verify.language.shorthand import negated
from verify.probability.building import ONE, TRUE, ZERO, both, by_cases, either
from verify.probability.densities import passes_to_a_limit
from verify.probability.improper import constant_of
from verify.probability.lowering import Lowering, has_random_parts
from verify.probability.model import RANDOM_PARTS, CannotLower, Model, conditioned, parameters_of
from verify.probability.ranges import Ranges
from verify.probability.statements import observed_anywhere
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.totals import normalised
from verify.symbolic.cases import Case, Region, admissible_regions, explore
from verify.symbolic.chance.reduction import NULL_CONDITION
from verify.symbolic.chance.statements import Comparison, compared, independence
from verify.symbolic.chance.tails import chernoff_bound
from verify.symbolic.chance.values import CONSTANT, Setting, random_value
from verify.symbolic.core.derivation import Undefined
from verify.symbolic.facts import Fact
from verify.symbolic.proof import record_outermost

_SHARE = 0.35  # of the time that is left, for one part


@dataclass
class Part:
    """A mean, a probability or a statement about laws, in the space of its own symbols and those bound around it."""

    node: t.Node
    space: Space
    cases: list[Case]
    plain: t.Node
    possible: list[t.Node] = field(default_factory=list)  # that none of its conditions is null

    @property
    def is_derived(self) -> bool:
        return not has_random_parts(self.plain)


class Reduced(Generic[F]):
    def __init__(self, formula: F, clock: Clock, derive: bool = True, bounded: Sequence[t.Node] = ()) -> None:
        """The probabilities that are to be `bounded` give way to upper bounds, and then it is no longer equivalent."""
        self.bounded = bounded
        self.original, self.clock, self.derive = formula, clock, derive
        self.model = Model.of(formula.space)
        self.parts: dict[tuple, Part] = {}
        self.left_out: list[t.Node] = []  # that no condition is null
        self._under_binder = False  # a derivative is none: its symbol is still that of the point
        whole = t.Items((formula.core, *formula.space.assumptions))
        self._symbols = Lowering(self.model, parameters_of(formula.space), whole)
        stems = {name: constant_of(name, self.model) for name in self._kernels(whole)}
        shared = {stem: self._symbols.symbol(stem, Domain(ZERO)) for stem in dict.fromkeys(stems.values())}
        self._constants = {CONSTANT.format(name): shared[stem] for name, stem in stems.items()}
        plain, random = ex.sift(formula.space.assumptions, lambda one: not has_random_parts(one))
        self._assumptions: list[t.Node] = plain
        for one in random:
            self._assumptions = [*self._assumptions, self._visit(one, {}, claimed=False)]
        self.core = self._visit(formula.core, {}, claimed=True)

    @property
    def formula(self) -> F:
        """Without the laws and the families that it no longer speaks of."""
        space, assumptions = self.original.space, (*self._assumptions, *self.left_out)
        whole = t.Items((self.core, *assumptions))
        used = behind(t.free_names(whole), space.domains)
        own = {name: one for name, one in space.domains.items() if name in used or not (one.law or one.count)}
        domains = own | {name: one for name, one in self._symbols.domains.items() if name in used}
        space = Space(domains, assumptions)
        plain = replace(self.original, core=self.core, written=self.core, named=None, space=space, assume=assumptions)
        return replace(plain, almost_all=plain.almost_all | used.intersection(self._symbols.levels))

    def _kernels(self, whole: t.Node) -> list[str]:
        """Those whose arbitrary constants may show."""
        parts = (part for part in t.walk(whole) if isinstance(part, t.Functional) and part.name in ("P", "pdf"))
        bodies = (part.args[0] for part in parts if not (part.conditions or conditioned(part.args[0])[1]))
        return [name for name in self.model.behind(*bodies) if self.model.has_kernel([name])]

    def _visit(self, node: t.Node, bound: dict[str, Domain], claimed: bool, unused: t.Node = NEVER) -> t.Node:
        """Only a statement that is `claimed` may have a further symbol, for all of whose values it is to hold."""
        if not has_random_parts(node):
            return node
        if isinstance(node, RANDOM_PARTS):
            if not (claimed or isinstance(node, t.Functional)):
                return node
            if (key := (node, self._under_binder, *bound.items())) not in self.parts:
                self.parts[key] = self._part(node, bound)
            kept = (any_of(unused, possible) for possible in self.parts[key].possible)
            self.left_out = list(dict.fromkeys((*self.left_out, *kept)))
            return self.parts[key].plain
        if isinstance(node, t.Operator):
            own = self._bound_by(node, bound)
            around = {name: _not_naming(own.keys(), domain) for name, domain in (bound | own).items()}
            outer, self._under_binder = self._under_binder, self._under_binder or isinstance(node, t.Binder)
            inner, self._under_binder = self._visit(node.body, around, False, unused), outer
            if isinstance(node, t.Binder):
                return t.map_scopes(node, lambda part: self._visit(part, bound, False, unused), inner, *node.variables)
            return replace(node, body=inner)
        claimed &= isinstance(node, t.And | t.Or)
        return map_branches(node, lambda part, when: self._visit(part, bound, claimed, when), unused)

    def _bound_by(self, node: t.Operator, bound: dict[str, Domain]) -> dict[str, Domain]:
        """Domains that hold all the values at which the body matters."""
        known = self._symbols.domains | bound
        match node:
            case t.Derivative(_, t.Var(name) | t.Indexed(name)):
                own = known[name]
                if own.matrix:  # its entries vary independently, so it keeps no property
                    return {name: _over_matrices(*own.matrix.sizes)}
                is_open = not (own.lo_closed or own.hi_closed or own.integer)
                return {name: own if is_open else Domain(count=own.count)}
            case t.Approach(_, name, t.INFINITY, side):
                own = known.get(name, Domain())
                start = own.lo if own.hi == t.INFINITY and Ranges({}).of(own.lo).positive else ONE
                return {name: Domain(start, lo_closed=side == "integer", integer=side == "integer")}
            case t.Integral(count=t.Node() as count):
                return {node.var: Domain(count=count)}
            case t.Integral(_, name, lo, hi) if not _is_ordered(lo, hi, known):
                return {name: Domain()}
            case t.Integral(_, name, lo, hi) | t.Supremum(_, name, lo, hi):
                return {name: Domain(lo, hi)}
            case t.Ranged(_, name, lo, hi):
                return {name: Domain(lo, hi, lo != t.MINUS_INFINITY, hi != t.INFINITY, integer=True)}
            case t.OverVectors():
                return {node.var: _over_matrices(node.size)}
            case t.Optimiser():
                return {
                    name: Domain(span.args[0], span.args[1]) if len(span.args) == 2 else _over_matrices(*span.args)
                    for name, span in zip(node.variables, node.ranges, strict=True)
                }
        return dict.fromkeys(t.bound_by(node), Domain())

    def _space(self, bound: dict[str, Domain]) -> Space:
        """Of the parameters. What is assumed of a symbol says nothing of it where it is bound or varied."""
        domains = self._symbols.domains | bound
        assumptions = [
            one for one in self._assumptions if t.free_names(one).isdisjoint(bound) and not has_random_parts(one)
        ]
        for name, domain in bound.items():
            if t.free_names(t.Items((domain.lo, domain.hi))):
                assumptions += (end for end in domain.conditions(t.Var(name)) if not has_random_parts(end))
                lo = Domain() if t.free_names(domain.lo) else domain
                domains[name] = Domain(lo.lo, lo_closed=lo.lo_closed, integer=domain.integer)
        return Space(domains, tuple(assumptions))

    def _part(self, node: t.Node, bound: dict[str, Domain]) -> Part:
        work: Callable[[Region], Any]
        if isinstance(node, t.Distributed):
            try:
                node = t.Distributed(*observed_anywhere(self._symbols, node))
            except CannotLower:
                return Part(node, self.original.space, [], node)
            probe = self._symbols.fresh("x")
            work = partial(self._comparison, node, probe)
        else:
            work = partial(self._bound if node in self.bounded else self._value, node)
        space = self._space(bound)
        cases = self.clock.run(_SHARE, lambda: list(explore(work, parameter_regions(space)))) if self.derive else None
        part = Part(node, Space({**space.domains, **self.model.variables}, space.assumptions), cases or [], node)
        branches = [] if not cases else list(self._branches(part, is_varied=bool(bound)))
        if branches and isinstance(node, t.Functional):
            same = len({value for value, _ in branches}) == 1
            part.plain = by_cases(*(() if same else branches[:-1]), (branches[-1][0], TRUE))
        elif branches:
            part.plain = both(*(either(negated(when), value) for value, when in branches))
            if isinstance(node, t.Distributed) and probe in t.free_names(part.plain):
                probed = (case.answer for case in part.cases if case.answer)
                discrete = all(one.discrete for one in probed if probe in t.free_names(one.statement))
                self._symbols.domains[probe] = Domain(integer=discrete)
                if not discrete and passes_to_a_limit(part.plain, probe):  # densities need agree only almost everywhere
                    self._symbols.levels[probe] = False
        return part

    def _branches(self, part: Part, is_varied: bool) -> Iterator[tuple[t.Node, t.Node]]:
        """What stands for the part in each case, and the condition of that case."""
        undefined = UNDEFINED if isinstance(part.node, t.Functional) else t.compare(UNDEFINED, "==", ZERO)
        for case in part.cases:
            when, answer = statement_of(*case.region.when), case.answer
            if any(self._is_negligible(fact) for fact in case.region.when):
                continue
            if case.undefined == NULL_CONDITION and not self._under_binder:
                part.possible.append(negated(when))
                if when == TRUE or is_varied:  # a derivative needs values around the point too
                    yield undefined, when
            elif answer is None:
                yield undefined if case.undefined else part.node, when
            elif isinstance(answer, ex.Expr):
                try:
                    yield core_of(answer), when
                except InputError:  # a value that is only shown to be finite has no tree
                    yield part.node, when
            else:
                yield answer.statement if isinstance(answer, Comparison) else answer, when

    def _is_negligible(self, fact: Fact) -> bool:
        """Whether it holds for only a null set of the values of some bare conditions."""
        levels = (x for x in fact.free_symbols if fact.op == "==" and self._symbols.levels.get(x.name))
        return any(len(terms := ex.coefficients(fact.expr, x) or []) > 1 and terms[-1].is_Rational for x in levels)

    def _names(self, region: Region) -> dict[str, ex.Expr]:
        return {**region.names, **{key: region.names[str(symbol)] for key, symbol in self._constants.items()}}

    def _value(self, node: t.Node, region: Region) -> ex.Expr | t.Node:
        region.context.trace.refill()
        work = random_value if isinstance(node, t.Functional) else independence
        try:
            with region.context.trace.aside() as steps:
                answer = work(node, self.model, self._names(region), region.context)  # type: ignore[arg-type]
        except Undefined as error:
            if str(error) != NULL_CONDITION and isinstance(node, t.Functional):
                record_outermost(steps, "evaluation", node, None, region)
            raise
        if isinstance(answer, ex.Expr):
            record_outermost(steps, "evaluation", node, answer, region)
        elif answer == TRUE:
            record_outermost(steps, "no variable in common", node, True, region)
        return answer

    def _bound(self, node: t.Node, region: Region) -> ex.Expr:
        assert isinstance(node, t.Functional)
        region.context.trace.refill()
        with region.context.trace.aside() as steps:
            bound = chernoff_bound(node.args[0], Setting(self.model, self._names(region), region.context))
        record_outermost(steps, "Chernoff's bound", t.compare(node, "<=", ex.to_tree(bound)), True, region)
        return bound

    def _comparison(self, node: t.Distributed, probe: str, region: Region) -> Comparison:
        region.context.trace.refill()
        with region.context.trace.aside() as steps:
            found = compared(node.body, node.law, probe, self.model, self._names(region), region.context)
        record_outermost(steps, "law", t.Distributed(node.body, found.law), True, region)
        return found


def parameter_regions(space: Space) -> list[Region]:
    """What is assumed of a sum over members is known of its normal form too, in which a likelihood has it."""
    regions = []
    for region in admissible_regions(space):
        context = region.context
        sums = (fact for fact in context.facts if fact.expr.has(ex.Sum) and not fact.expr.has(ex.All))
        facts = [Fact(normalised(fact.expr, context), fact.op) for fact in sums]
        regions.append(replace(region, context=context.assume(*facts)))
    return regions


def _over_matrices(*sizes: t.Node) -> Domain:
    return Domain(matrix=MatrixDomain(sizes))


def _not_naming(varied: Set[str], domain: Domain) -> Domain:
    """An end of a range keeps the value that a symbol had before it was varied, and so says nothing of it now."""
    if not varied.isdisjoint(t.free_names(domain.lo)):
        domain = replace(domain, lo=t.MINUS_INFINITY, lo_closed=False)
    if not varied.isdisjoint(t.free_names(domain.hi)):
        domain = replace(domain, hi=t.INFINITY, hi_closed=False)
    return domain


def _is_ordered(lo: t.Node, hi: t.Node, known: dict[str, Domain]) -> bool:
    return lo == t.MINUS_INFINITY or hi == t.INFINITY or Ranges.over(known).holds(t.compare(lo, "<=", hi))
