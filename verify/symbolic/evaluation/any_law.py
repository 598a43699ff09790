"""From a claim's declarations, assumptions and written moments to what a context knows of its random symbols."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from verify.language import tree as t
from verify.language.domains import Space
from verify.language.random_sorts import random_names
from verify.language.shorthand import negated
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.means.dependence import kind_of, means_in, places_in, sources
from verify.symbolic.algebra.means.normal import mean_of
from verify.symbolic.algebra.means.positivity import tangent
from verify.symbolic.algebra.means.sizes import order_of_each_copy
from verify.symbolic.algebra.normal import is_zero, simplified
from verify.symbolic.algebra.totals import Indices, normalised
from verify.symbolic.core.chance import Chance, Pattern, Source
from verify.symbolic.core.context import Context
from verify.symbolic.core.definedness import is_defined
from verify.symbolic.core.derivation import Split, Stuck, Undefined
from verify.symbolic.evaluation.events import at_an_outcome, facts_at_an_outcome, random_among
from verify.symbolic.evaluation.means import MOMENTS, Moment, knowing_finite
from verify.symbolic.evaluation.members import conjuncts
from verify.symbolic.evaluation.values import Environment, evaluate, link_fact
from verify.symbolic.facts import ANY_SIGN, Fact, eq, le

_UNUSABLE = (Split, Stuck, Undefined)  # what cannot be worked out is only knowledge forgone


@dataclass(frozen=True)
class _Place:
    """Under the binders of some indices."""

    names: Environment
    outer: Context
    context: Context
    indices: tuple[ex.Symbol, ...] = ()

    def under(self, node: t.Ranged) -> "_Place":
        lo, hi = (evaluate(end, self.names, self.context) for end in (node.lo, node.hi))
        if not all(end.is_integer and not ex.is_random(end) for end in (lo, hi)):
            raise Stuck("the range is not one of fixed whole numbers")
        i, inside = self.context.each(lo, hi, node.var)
        return _Place({**self.names, node.var: i}, self.outer, inside, (*self.indices, i))

    def assuming(self, *facts: Fact) -> "_Place":
        return replace(self, context=self.context.assume(*facts))

    def pattern(self, plain: Pattern) -> Pattern:
        conditions = tuple(fact for fact in self.context.facts if fact not in self.outer.facts)
        return replace(plain, indices=self.indices, conditions=conditions)


def with_chance(space: Space, subject: t.Node | None, names: Environment, context: Context) -> Context:
    """The context must hold the ends of the random symbols' ranges, and no other fact about them."""
    random = random_among(names)
    symbols = (x for name in random for x in ex.random_symbols(names[name]))
    kinds: dict[ex.Expr, str] = {x: str(space.domains[x.name].law) for x in symbols}
    assumed = [one for part in space.assumptions if t.free_names(part) & set(random) for one in _parts_of(part)]
    chance = Chance(kinds, sure=tuple(filter(ex.is_random, context.facts)))
    if subject is not None and not isinstance(subject, t.STATEMENTS):
        # An answer speaks of the laws under which its own moments are finite too, and is then checked as a claim.
        i = ex.Dummy("i", integer=True)
        each = (Pattern(ex.Member(x, i), math.inf, (i,)) if context.family(x) else Pattern(x, math.inf) for x in kinds)
        chance = replace(chance, finite=tuple(each))
    context, written = replace(context.having(ex.LAW), chance=chance), t.Items((*assumed, *filter(None, [subject])))
    with context.trace.aside():
        context = _with_finite_moments(written, names, _with_independence(assumed, names, context))
        informed = _with_assumptions(assumed, names, context)
        if informed is not context or any(map(_is_nested, t.walk(written))):
            informed = _with_finite_moments(written, names, informed)  # inner means may now have other forms
    return informed


def _parts_of(assumption: t.Node) -> Iterator[t.Node]:
    for part in assumption.args if isinstance(assumption, t.And) else ():
        yield from _parts_of(part)
    yield from () if isinstance(assumption, t.And) else [assumption]


def _is_nested(node: t.Node) -> bool:
    return isinstance(node, t.Functional) and t.contains(t.Items(node.args), t.Functional)


def _with_independence(assumed: list[t.Node], names: Environment, context: Context) -> Context:
    assert context.chance
    kinds, stated = dict(context.chance.kinds), [part for part in assumed if isinstance(part, t.Independent)]
    found = []
    for independent in stated:
        groups = [group for part in independent.args if (group := _plain_sources(part, names, context))]
        if len(groups) > 1:
            found.append(tuple(groups))
        elif len(independent.args) == 1 and kinds[family := names[str(independent.args[0])]] != "iid random":
            kinds[family] = "independent event" if kinds[family] == "event" else "independent random"
    return replace(context, chance=replace(context.chance, kinds=kinds, independent=tuple(found), stated=tuple(stated)))


def _plain_sources(node: t.Node, names: Environment, context: Context) -> frozenset[Source]:
    """Those of a symbol, a member, a family or an event's symbol. Any other expression tells less than its parts."""
    if isinstance(node, t.Family | t.Var) and ex.is_random(names[str(node)]):
        return sources(names[str(node)])
    with suppress(*_UNUSABLE):
        if isinstance(value := at_an_outcome(node, names, context), ex.Matrix):
            return frozenset()
        value = 1 - value if isinstance(1 - value, ex.Occurrence) else value
        if isinstance(value, ex.RandomSymbol | ex.Member | ex.Occurrence):
            chosen = any(ex.is_random(member.index) for member in value.atoms(ex.Member))  # as X[N] is
            return frozenset() if chosen else sources(value)
    return frozenset()


def _with_finite_moments(written: t.Node, names: Environment, context: Context) -> Context:
    known = []
    for node, place in _moments_in(written, _Place(names, context, context)):
        with suppress(*_UNUSABLE):
            for plain in Moment(node, place.names, place.context).finite():
                known += _for_each_copy(place.pattern(plain), place.context)
                if found := order_of_each_copy(place.pattern(plain), place.context):
                    known += _for_each_copy(Pattern(*found), place.context)
    return knowing_finite(known, context)


def _for_each_copy(known: Pattern, context: Context) -> list[tuple[Pattern, Context]]:
    """What one member of an iid family has, each has. Outside binders it is sure that the member exists."""
    (symbol, place), *others = sources(known.expr)
    family = context.family(symbol)
    if (
        others
        or known.given
        or known.indices
        or place is None
        or not family
        or kind_of(symbol, context) != "iid random"
    ):
        return [(known, context)]
    i, inside = context.each(ex.S.One, family.count)
    each = known.expr.xreplace({ex.Member(symbol, place): ex.Member(symbol, i)})
    return [(known, context), (Pattern(each, known.value, (i,)), inside)]


def _moments_in(node: t.Node, place: _Place) -> Iterator[tuple[t.Functional, _Place]]:
    """The inner ones first. One in a branch, or under an integral or a limit, need not be finite everywhere."""
    if isinstance(node, t.Sum | t.Product | t.All | t.Exists | t.Extreme):
        with suppress(*_UNUSABLE):
            yield from _moments_in(node.body, place.under(node))
    elif not isinstance(node, t.Operator | t.Piecewise):
        yield from (found for part in t.children(node) for found in _moments_in(part, place))
    if isinstance(node, t.Functional) and node.name in MOMENTS and node.name != "P":
        yield node, place


def _informed(
    context: Context, source: Iterable[t.Node], sure: Sequence[Fact], equal: Sequence[Pattern] = ()
) -> Context:
    chance = context.chance
    assert chance
    if not (sure or equal):
        return context
    stated = tuple(dict.fromkeys((*chance.stated, *source)))
    chance = replace(chance, sure=(*chance.sure, *sure), equal=(*chance.equal, *equal), stated=stated)
    return replace(context.assume(*sure), chance=chance)


def _with_assumptions(assumed: list[t.Node], names: Environment, context: Context) -> Context:
    """With what they say of the means of all members, and of every outcome. The rest become facts, later."""
    for assumption in assumed:
        context = _informed(context, [assumption], (), list(_equal_means(assumption, _Place(names, context, context))))
    context = _informed(context, (), list(_disjoint_families(context)))
    for assumption in assumed:
        with suppress(*_UNUSABLE):
            context = _informed(context, [assumption], list(filter(ex.is_random, _sure(assumption, names, context))))
    return context


def _disjoint_families(context: Context) -> Iterator[Fact]:
    """If the number of a family's events that occur has the mean of its square, at most one does."""
    for family in context.families if context.chance and context.chance.equal else ():
        if kind_of(family.symbol, context) == "event" and family.columns is None:
            with suppress(*_UNUSABLE):
                over = Indices.of(1, family.count, context)
                count = over.sum(ex.Occurrence(ex.Member(family.symbol, over.i), ">"))
                if is_zero(normalised(mean_of(count**2 - count, context), context), context):
                    yield le(count, 1)


def _sure(assumption: t.Node, names: Environment, context: Context) -> list[Fact]:
    """What has one sign and the mean 0 is 0."""
    if event := _almost_sure(assumption):
        return facts_at_an_outcome(event, names, context)
    if isinstance(assumption, t.Compare) and assumption.ops == ("==",):
        gap = link_fact(*assumption.links[0], names, context).expr
        if not gap.has(ex.Measure) and is_defined(each := simplified(tangent(gap, context), context), context):
            return [eq(each)] if context.signs(each) != ANY_SIGN else []
    return []


def _almost_sure(statement: t.Node) -> t.Node | None:
    """The event of `P(event) == 1`, also for all members at once."""
    match statement:
        case t.Compare((t.Functional("P", (event,), ()), t.Num(chance)), ("==",)) if chance in (0, 1):
            return event if chance else negated(event)
        case t.All(body) if each := _almost_sure(body):
            return replace(statement, body=each)
    return None


def _equal_means(statement: t.Node, place: _Place) -> Iterator[Pattern]:
    with suppress(*_UNUSABLE):
        match statement:
            case t.All(body):
                yield from _equal_means(body, place.under(statement))
            case t.And(parts):
                yield from (found for part in parts for found in _equal_means(part, place))
            case t.Or(parts):  # as `i != j => ...` is
                of_chance, plain = ex.sift(parts, lambda part: t.contains(part, *t.LOWERED_NODES))
                if len(of_chance) == 1:
                    facts = conjuncts(negated(t.Or(tuple(plain))), place.names, place.context)
                    yield from _equal_means(of_chance[0], place.assuming(*facts))
            case t.Compare() if (event := _almost_sure(statement)) and t.contains(event, t.Functional):
                yield from _equal_means(event, place)
            case t.Compare((left, right), ("==",)):
                yield from _solved(left, right, place)


def _solved(left: t.Node, right: t.Node, place: _Place, depth: int = 2) -> Iterator[Pattern]:
    """For the largest mean that can be had from the equation, if that is conditional or of members."""
    if not (place.indices or random_names(t.Items((left, right)), random_among(place.names))):
        return
    try:
        gap = link_fact(left, "==", right, place.names, place.context).expr
    except Split as split:
        if depth and split.fact.free_symbols <= set(place.indices):
            for case in (split.fact, split.fact.negated):
                yield from _solved(left, right, _in_case(place, case), depth - 1)
        return
    for mean in reversed(means_in(gap)):
        line = ex.linear_parts(gap, mean)
        if line and line[0].is_Rational and line[0] != 0 and (mean.given or not ex.is_random(gap)):
            if set(place.indices) & gap.free_symbols <= set(places_in(mean)):
                yield place.pattern(Pattern(mean, -line[1] / line[0]))
            return


def _in_case(place: _Place, fact: Fact) -> _Place:
    """Where two indices are equal, the later one is the earlier."""
    first, second = place.indices[0], place.indices[-1]
    if fact.op == "==" and fact.expr in (first - second, second - first):
        place = replace(place, names={name: first if value == second else value for name, value in place.names.items()})
    return place.assuming(fact)
