"""Some random values, with the variables that they are functions of. The rules for laws work on these."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Any

from verify.language import tree as t
from verify.language.domains import Domain
from verify.probability.lowering import Lowering
from verify.probability.model import CannotLower, Model
from verify.symbolic import expressions as ex
from verify.symbolic.chance.laws import Curve, Image, Law, Named, Substitution, holding, tree_of
from verify.symbolic.chance.pieces import is_positive
from verify.symbolic.core import registry
from verify.symbolic.core.context import Context, Family
from verify.symbolic.core.derivation import Random, Split, Step, Stuck, Undefined
from verify.symbolic.evaluation.values import evaluate
from verify.symbolic.facts import Fact, ge, gt, is_infinite

INDEX = ex.Dummy("i", integer=True, positive=True)  # in the law of a family's member, its own index


@dataclass(frozen=True)
class Variable:
    """With a `count`, a family whose members are independent, given the variables that their law names."""

    symbol: ex.Symbol
    law: Law
    count: ex.Expr | None = None

    @property
    def is_improper(self) -> bool:
        return isinstance(self.law, Curve) and self.law.scale is None

    @property
    def is_identical(self) -> bool:
        return INDEX not in self.law.free_symbols

    @property
    def size(self) -> ex.Expr:
        """The number of a family's members."""
        assert self.count is not None
        return self.count

    def held(self, context: Context) -> Context:
        """The context with it, anywhere in its support."""
        x, (lo, hi), above = self.symbol, self.law.ends, ge if self.law.discrete else gt
        ends = [above(high, low) for low, high in ((lo, x), (x, hi)) if not (is_infinite(low) or is_infinite(high))]
        if self.count is None:
            return context.having(x).assume(*ends)
        steady, moving = ex.sift(ends, lambda end: end.free_symbols == {x})
        each = (gt(ex.All(end.expr.xreplace({x: ex.Member(x, INDEX)}), INDEX, 1, self.count, end.op)) for end in moving)
        families = (*context.families, Family(x, self.count, tuple(steady)))
        return replace(context.having(x), families=families).assume(*each)

    def domain(self) -> Domain:
        if self.count is None or self.is_identical:
            return Domain(law=self.law.tree(), count=None if self.count is None else tree_of(self.count))
        name = t.fresh_name("i", {symbol.name for symbol in self.law.free_symbols - {INDEX}})
        law = self.law.subs({INDEX: ex.Symbol(name, integer=True)}).tree()
        return Domain(law=t.EachLaw(law, name), count=tree_of(self.count))


@dataclass(frozen=True)
class Draw:
    values: tuple[ex.Expr, ...]
    variables: tuple[Variable, ...]  # each after those that its law names
    context: Context  # of the parameters
    sure: tuple[Fact, ...] = ()  # these hold with probability 1

    def __post_init__(self) -> None:
        """A fact leaves with its variable, since a new one may take the name."""
        if self.sure:
            known = self.symbols | self.context.symbols
            object.__setattr__(self, "sure", tuple(fact for fact in self.sure if fact.free_symbols <= known))

    @cached_property
    def symbols(self) -> frozenset[ex.Symbol]:
        return frozenset(variable.symbol for variable in self.variables)

    @cached_property
    def inside(self) -> Context:
        """The context of the values."""
        context = self.context
        for variable in self.variables:
            context = variable.held(context)
        return context.assume(*self.sure)

    @property
    def value(self) -> ex.Expr:
        (value,) = self.values
        return value

    @property
    def has_families(self) -> bool:
        return any(variable.count is not None for variable in self.variables)

    def is_random(self, part: Any) -> bool:
        return not self.symbols.isdisjoint(part.free_symbols)

    def named_in(self, part: Any) -> list[Variable]:
        return [variable for variable in self.variables if variable.symbol in part.free_symbols]

    def behind(self, *parts: Any) -> list[Variable]:
        """The variables that these name, and their ancestors."""
        needed = set().union(*(part.free_symbols for part in parts))
        for variable in reversed(self.variables):
            needed |= variable.law.free_symbols if variable.symbol in needed else set()
        return [variable for variable in self.variables if variable.symbol in needed]

    def stated(self, answer: Change | ex.Expr | None) -> tuple[Random, ex.Expr | bool | None]:
        """The step that a rule took on it, as what it was applied to and what came of that."""
        if isinstance(answer, Change):
            return answer.because, True
        return self.about(t.Functional("E", (tree_of(self.value),))), answer

    def is_leaf(self, variable: Variable) -> bool:
        return not any(variable.symbol in other.law.free_symbols for other in self.variables)

    def of(self, *values: ex.Expr) -> Draw:
        """Other values, without the variables that they do not need."""
        return replace(self, values=values, variables=tuple(self.behind(*values)))

    def given_the_rest(self, own: Iterable[Variable]) -> Draw:
        """With all other variables held as parameters. None of those may be a child of these."""
        own = tuple(own)
        others = replace(self, variables=tuple(variable for variable in self.variables if variable not in own))
        return replace(self, variables=own, context=others.inside)

    def new_variable(self, name: str, law: Law, count: ex.Expr | None = None) -> Variable:
        lo, hi = (edge if end.has(INDEX) else end for end, edge in zip(law.ends, (-ex.oo, ex.oo), strict=True))
        return Variable(holding(name, lo, hi, law.discrete, self.inside)[0], law, count)

    def having(self, *variables: Variable) -> Draw:
        """With further variables, which those that it has may name."""
        every = {variable.symbol: variable for variable in (*self.variables, *variables)}
        parents = {x: [other for other in every if other in one.law.free_symbols] for x, one in every.items()}
        return replace(self, variables=tuple(map(every.__getitem__, TopologicalSorter(parents).static_order())))

    def without(self, *symbols: ex.Expr) -> Draw:
        return replace(self, variables=tuple(one for one in self.variables if one.symbol not in symbols))

    def subs(self, values: Substitution) -> Draw:
        variables = tuple(replace(variable, law=variable.law.subs(values)) for variable in self.variables)
        return replace(self, values=tuple(value.xreplace(values) for value in self.values), variables=variables)

    def with_image(self, name: str, image: Image) -> tuple[ex.Expr, Draw]:
        """A new value that has this law."""
        variable = self.new_variable(name, image.law)
        return image.of(variable.symbol), self.having(variable)

    def row(self, lo: ex.Expr, hi: ex.Expr, *bodies: ex.Expr) -> tuple[ex.Symbol, Draw]:
        """An index of a range, and these expressions in INDEX there, with each member as a variable of its own.

        The variables that are no families are held as parameters.
        """
        families = [variable for variable in self.behind(*bodies) if variable.count is not None]
        scalars = replace(self, variables=tuple(variable for variable in self.variables if variable.count is None))
        if any(parent.count is not None for one in scalars.variables for parent in self.named_in(one.law)):
            raise Stuck("a variable depends on a family")
        i, each = scalars.inside.each(lo, hi)
        return i, _members_as_variables(families, i, bodies, each)

    @cached_property
    def model(self) -> Model:
        return Model({variable.symbol.name: variable.domain() for variable in self.variables})

    def about(self, node: t.Node) -> Random:
        """A tree in its variables, as a step can state it."""
        needed = self.model.ordered(t.free_names(node) & self.model.variables.keys())
        return Random(node, tuple((name, self.model.variables[name]) for name in needed), self.context)

    def has_law(self, value: ex.Expr, image: Image) -> Random:
        """That the value has this law, given the variables that the law names."""
        held = self.behind(image.law, image.slope, image.shift)
        own = self.given_the_rest(variable for variable in self.variables if variable not in held)
        return own.about(t.Distributed(tree_of((value - image.shift) / image.slope), image.law.tree()))

    def lowering(self, node: t.Node) -> Lowering:
        domains = {x.name: _domain_of(x) for x in self.context.symbols}
        return Lowering(self.model, domains, node, derived=True)

    def lowered(self, node: t.Node) -> t.Node:
        """A mean or a probability as an integral or a sum."""
        try:
            return self.lowering(node).value(node)
        except CannotLower as error:
            raise Stuck(error) from None

    def weight(self, *conditions: t.Node) -> t.Node:
        """The chance of some events, or the density of some observations, as an integral or a sum."""
        try:
            return self.lowering(t.Items(conditions)).weight(conditions)
        except CannotLower as error:
            raise Stuck(error) from None

    def integrated(self, node: t.Node) -> ex.Expr:
        tree = self.lowered(node)
        with self.context.trace.afresh():
            try:
                return evaluate(tree, self.context.names, self.context)
            except Undefined as error:  # perhaps only at an outcome that has no chance
                raise (error if all(map(self._has_every_mass, self.variables)) else Stuck(error)) from None

    def _has_every_mass(self, variable: Variable) -> bool:
        """Whether no integer between the ends of its law has the chance 0."""
        law, inside = variable.law, self.inside
        try:
            if isinstance(law, Named):
                return law.meets(law.record.positive, inside)
            return not law.discrete or all(is_positive(piece, True, inside) for piece in law.pieces)
        except Split as split:
            if split.fact.free_symbols <= self.context.symbols:
                raise
            return False


def _members_as_variables(families: Sequence[Variable], i: ex.Symbol, bodies: Sequence[ex.Expr], each: Context) -> Draw:
    own = {ex.Member(variable.symbol, INDEX): variable.symbol for variable in families}
    marked = {member: ex.Dummy(x.name) for member, x in own.items()}
    for part in (*bodies, *(variable.law for variable in families)):
        rest = part.subs(marked) if isinstance(part, Named | Curve) else part.xreplace(marked)
        if not rest.free_symbols.isdisjoint(own.values()):
            raise Stuck("a term names other members than its own")
    variables = tuple(Variable(one.symbol, one.law) for one in families)
    return Draw(tuple(bodies), variables, each).subs(own).subs({INDEX: i})


def _domain_of(x: ex.Symbol) -> Domain:
    lo = t.number(0) if x.is_nonnegative else t.MINUS_INFINITY
    hi = t.number(0) if x.is_negative else t.INFINITY
    return Domain(lo, hi, bool(x.is_nonnegative and not x.is_positive), False, bool(x.is_integer))


@dataclass(frozen=True)
class Change:
    """A rule's answer: a draw whose values have the same joint law, and the reason as a statement."""

    draw: Draw
    because: Random

    def __post_init__(self) -> None:
        draw = self.draw
        parts = (*draw.values, *(variable.law for variable in draw.behind(*draw.values)))
        if not all(part.free_symbols <= {INDEX, *draw.symbols, *draw.context.symbols} for part in parts):
            raise Stuck("a variable that was removed is still in use")


def by_rules(family: str, draw: Draw, max_cost: int = 100) -> Any:
    """The answer of the first rule for laws, or for means, that has one."""
    draw.context.trace.spend()
    for known in registry.all_rules():
        suited = known.family == family and known.cost <= max_cost
        if suited and (answer := registry.apply_rule(known, draw, draw.context)) is not None:
            if isinstance(answer, Change) and len(answer.draw.values) == 1:
                _note_what_is_left(answer.draw.of(answer.draw.value), draw.context.trace.open[-1].steps[-1])
            return answer
    return None


def _note_what_is_left(draw: Draw, step: Step) -> None:
    """For a reader: the value in the new variables, unless it is just one of them."""
    if not draw.value.is_Symbol:
        with suppress(Stuck):
            laws = (f"{one.symbol}{'[i]' * (one.count is not None)} ~ {one.domain().law}" for one in draw.variables)
            step.arguments |= {"new_value": draw.value, "new_laws": ", ".join(laws)}
