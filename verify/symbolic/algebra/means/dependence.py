"""Which random expressions are independent, and which are known once others are given."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from verify.symbolic import expressions as ex
from verify.symbolic.core.chance import Source
from verify.symbolic.core.context import Context
from verify.symbolic.facts import ne

Sources = frozenset[Source]
Given = tuple[ex.Expr, ...]

APART = ("iid random", "independent random", "independent event")  # the kinds of family whose members are independent


def sources(*exprs: ex.Expr) -> Sources:
    """What their outcome depends on. A sum over members counts as the whole family."""

    def within(part: ex.Expr, free: frozenset[ex.Symbol]) -> Iterator[Source]:
        if isinstance(part, ex.RandomSymbol):
            yield Source(part)
        elif isinstance(part, ex.Member) and part.index.free_symbols <= free and not ex.is_random(part.index):
            yield from [Source(part.family, part.index)] if ex.is_random(part) else ()
        elif ex.is_random(part):
            yield from (source for inner in part.args for source in within(inner, free))

    return frozenset(source for expr in exprs for source in within(expr, expr.free_symbols))


def places_in(expr: ex.Expr) -> list[ex.Expr]:
    """The fixed indices of the members that it names, those inside its means included.

    What holds of each member's means need not hold of one that is chosen at random.
    """
    found = {member.index for member in expr.atoms(ex.Member) if member.index.free_symbols <= expr.free_symbols}
    return sorted((index for index in found if not ex.is_random(index)), key=ex.simplest_first)


def differ(one: ex.Expr, other: ex.Expr, context: Context) -> bool:
    indices = context.of_indices
    return one != other and (ne(other, one) in indices.facts or indices.knows(ne(one, other)))


def kind_of(symbol: ex.Expr, context: Context) -> str:
    return context.chance.kinds.get(symbol, "") if context.chance else ""


def are_independent(first: Sources, second: Sources, context: Context) -> bool:
    return context.chance is not None and _independent(first, second, context.chance.independent, context)


def _independent(first: Sources, second: Sources, stated: Sequence[Sequence[Sources]], context: Context) -> bool:
    """Within one family, by their indices; else by an assumption that covers both, and then within each group."""
    if not (first and second):
        return True
    symbol, *others = {source.symbol for source in first | second}
    if not others and kind_of(symbol, context) in APART:
        pairs = [(one.place, other.place) for one in first for other in second]
        if all(one is not None and other is not None and differ(one, other, context) for one, other in pairs):
            return True
    for groups in stated:
        shares = [(_within(first, group), _within(second, group)) for group in groups]
        if frozenset().union(*(part for share in shares for part in share)) == first | second:
            rest = [other for other in stated if other is not groups]
            if all(_independent(*share, rest, context) for share in shares):
                return True
    return False


def _within(some: Sources, group: Sources) -> Sources:
    return frozenset(source for source in some if source in group or Source(source.symbol) in group)


def independent_parts(factors: Iterable[ex.Expr], context: Context) -> list[list[ex.Expr]]:
    """The factors, in groups that are mutually independent."""
    groups: list[list[ex.Expr]] = []
    for factor in factors:
        free, tied = ex.sift(groups, lambda group: are_independent(sources(*group), sources(factor), context))  # noqa: B023
        groups = [*free, [*(one for group in tied for one in group), factor]]
    found = []
    for group in list(groups):  # independence in pairs is not enough
        rest = sources(*(one for other in groups if other is not group for one in other))
        if rest and are_independent(sources(*group), rest, context):
            found.append(group)
            groups = [other for other in groups if other is not group]
    return [*found, [one for group in groups for one in group]]


def has_independent_terms(term: ex.Expr, i: ex.Symbol, context: Context) -> bool:
    """Whether its values at different indices are mutually independent."""
    own = sources(term)
    if not own or any(source.place != i for source in own):
        return False
    beside = frozenset(Source(source.symbol, i + 1) for source in own)  # stands for all the other indices
    by_families = (
        [groups for groups in context.chance.independent if _of_whole_families(groups)] if context.chance else []
    )
    return _independent(own, beside, by_families, context)


def _of_whole_families(groups: Sequence[Sources]) -> bool:
    return all(source.place is None for group in groups for source in group)


def masks_for(given: Given) -> dict[ex.Expr, ex.Symbol]:
    """A symbol that is not random for each condition."""
    return {part: ex.Dummy("given", **(part.domain if part.is_Symbol else {})) for part in given}


def is_known(expr: ex.Node, given: Given) -> bool:
    """Whether it is a function of the conditions."""
    return not ex.is_random(expr) or (bool(given) and not ex.is_random(expr.xreplace(masks_for(given))))


def are_known(exprs: Iterable[ex.Expr], given: Given) -> bool:
    return all(is_known(expr, given) for expr in exprs)


def means_in(*exprs: ex.Expr) -> list[ex.Expr]:
    """The outermost ones, outside sums over members."""
    return [part for part in ex.collectives(*exprs) if isinstance(part, ex.Mean)]


def finer_conditions(expr: ex.Expr, given: Given) -> list[Given]:
    """Those of its conditional means that tell more than these do. The longest come first."""
    levels = dict.fromkeys(mean.given for mean in means_in(expr) if not are_known(mean.given, given))
    return sorted((level for level in levels if are_known(given, level)), key=len, reverse=True)
