"""A statement in two stages: first the values of its sides, by cases; then the relations between those values."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from verify.language import tree as t
from verify.language.domains import Space
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.rewriting import rewritten
from verify.symbolic.algebra.totals import normalised, on_common_ranges
from verify.symbolic.cases import Case, Region, admissible_regions, explore
from verify.symbolic.core.derivation import Relation, Split, Step, Stuck, Undefined
from verify.symbolic.core.registry import in_closed_forms
from verify.symbolic.core.relations import relate
from verify.symbolic.evaluation.matrices import try_claimed_inverses
from verify.symbolic.evaluation.values import truth, value_of
from verify.symbolic.facts import Fact, integer, integrality

_QUICK_REWRITES = 20  # the greatest cost
_CHEAP_RULES = 30
# The statements that have no sides, each with the reason that its step gives.
_AS_A_WHOLE = {
    t.All: "for each index",
    t.Definite: "definiteness",
    t.Eventually: "on a neighbourhood",
    t.Distributed: "the parameters agree",
    t.Independent: "uncorrelated normal forms are independent",
}

# A side with no value maps to None, and one that no rule works out is missing.
SideValues = Mapping[t.Node, ex.Expr | None]


@dataclass
class Reduction:
    """One case of a statement: its sides' values and, once tried, the cases of its proof."""

    case: Case
    proofs: list[Case] = field(default_factory=list)

    @property
    def values(self) -> SideValues:
        return self.case.answer or {}

    @property
    def proved(self) -> bool:
        return bool(self.proofs) and all(proof.answer is True for proof in self.proofs)


def comparisons(statement: t.Node) -> list[t.Compare]:
    if isinstance(statement, t.And | t.Or):
        return [found for part in statement.args for found in comparisons(part)]
    return [statement] if isinstance(statement, t.Compare) else []


def sides_of(statement: t.Node) -> list[t.Node]:
    return list(dict.fromkeys(side for chain in comparisons(statement) for side in chain.sides))


def recorded_value(node: t.Node, region: Region, plain: bool = False) -> ex.Expr:
    """The value of one of the claim's own trees, recorded as one step with all that it took below it.

    If `plain`, hypergeometric functions are put in closed form where a rule has one.
    """
    trace = region.context.trace
    try:
        with trace.aside() as work:
            value = value_of(node, region.names, region.context)
            if plain and value.has(ex.Collective) and not ex.has_matrices(value):
                value = in_closed_forms(value, region.context)
                value = min(
                    value, normalised(on_common_ranges(value, region.context), region.context), key=ex.count_ops
                )
            if plain and value.has(ex.hyper):
                value = rewritten(value, region.context, _QUICK_REWRITES)
    except Undefined:
        record_outermost(work, "evaluation", node, None, region)
        raise
    record_outermost(work, "evaluation", node, value, region)
    return value


def record_outermost(
    work: Step, rule: str, before: t.Node | Relation, after: ex.Expr | bool | None, region: Region
) -> None:
    """Record some work as a step about the claim's own symbols."""
    region.context.trace.record(replace(work, rule=rule, before=before, after=after, when=region.when))


def side_values(statement: t.Node, region: Region, plain: bool = False) -> SideValues:
    try:
        return _side_values(statement, region, plain)
    except Split:
        checked = [try_claimed_inverses(chain, region.names, region.context) for chain in comparisons(statement)]
        if not any(checked):
            raise
    return _side_values(statement, region, plain)


def _side_values(statement: t.Node, region: Region, plain: bool) -> SideValues:
    values: dict[t.Node, ex.Expr | None] = {}
    for side in sides_of(statement):
        try:
            values[side] = recorded_value(side, region, plain)
        except Undefined:
            values[side] = None
        except Stuck:
            continue
    return values


def _links(chain: t.Compare, values: SideValues, region: Region) -> list[tuple[Relation, Fact]]:
    """Each link between values, with the fact that decides it. Raises Undefined or Stuck if a side has no value."""
    if any(side in values and values[side] is None for side in chain.sides):
        raise Undefined("a side is undefined")
    found = {side: value for side in chain.sides if (value := values.get(side)) is not None}
    known = {side: region.specialised(value) for side, value in found.items()}
    if any(side not in known for side in chain.sides):
        raise Stuck("a side has no derived value")
    links = []
    for left, op, right in chain.links:
        if whole := integrality(left, op, right):
            fact = integer(known[whole]) if op == "==" else integer(known[whole]).negated
        else:
            fact = relate(known[left], op, known[right])
        links.append((Relation(found[left], op, found[right]), fact))
    return links


def _shown(link: Relation, fact: Fact, region: Region, method: Callable[[Fact], bool]) -> bool:
    """Whether the method shows the link's fact. If so, the link is recorded."""
    with region.context.trace.aside() as work:
        if not method(fact):
            return False
    record_outermost(work, "comparison" if work.steps else "arithmetic", link, True, region)
    return True


def _truth_as_a_whole(statement: t.Node, region: Region) -> bool | None:
    try:
        with region.context.trace.aside() as work:
            answer = truth(statement, region.names, region.context)
    except Undefined:
        answer = False
    except Stuck:
        return None
    for_every_law = region.context.chance and isinstance(statement, t.Independent)
    record_outermost(work, "independence" if for_every_law else _AS_A_WHOLE[type(statement)], statement, answer, region)
    return answer


def holds(statement: t.Node, values: SideValues, region: Region, max_cost: int = 100) -> bool:
    """Whether the statement is shown true throughout the region. It may raise Split."""
    context = region.context

    def derives(fact: Fact) -> bool:
        if ex.has_matrices(fact.expr) and fact not in context.facts:  # their own rules are quicker, and say more
            return context.derives(fact, max_cost)
        return context.proves(fact) or (not context.knows(fact.negated) and context.derives(fact, max_cost))

    if type(statement) in _AS_A_WHOLE:
        return _truth_as_a_whole(statement, region) is True
    if isinstance(statement, t.And):
        return all(holds(part, values, region, max_cost) for part in statement.args)
    if isinstance(statement, t.Or):
        if any(holds(part, values, region, max_cost) for part in statement.args):
            return True
        # Failing that, split on each part but the last: where one is false, another may be shown.
        return any(_decided(part, values, region) for part in statement.args[:-1])
    if isinstance(statement, t.Compare):
        try:
            return all(_shown(*link, region, derives) for link in _links(statement, values, region))
        except (Stuck, Undefined):
            return False
    return statement == t.Truth(True)


def _decided(statement: t.Node, values: SideValues, region: Region) -> bool:
    if isinstance(statement, t.And | t.Or):
        parts = (_decided(part, values, region) for part in statement.args)
        return all(parts) if isinstance(statement, t.And) else any(parts)
    if not isinstance(statement, t.Compare):
        return holds(statement, values, region)
    try:
        return all(_shown(*link, region, region.context.decide) for link in _links(statement, values, region))
    except (Stuck, Undefined):
        return False


def fails(statement: t.Node, values: SideValues, region: Region) -> bool:
    """Whether the statement is shown false throughout the region."""
    if isinstance(statement, t.Eventually):
        with suppress(Split):
            return _truth_as_a_whole(statement, region) is False
    if isinstance(statement, t.And | t.Or):
        parts = (fails(part, values, region) for part in statement.args)
        return any(parts) if isinstance(statement, t.And) else all(parts)
    if not isinstance(statement, t.Compare):
        return statement == t.Truth(False)
    try:
        return any(
            _shown(replace(link, op=t.OPPOSITE[link.op]), fact.negated, region, region.context.establishes)
            for link, fact in _links(statement, values, region)
        )
    except Undefined:
        return True
    except Stuck:
        return False


def prove(statement: t.Node, reduction: Reduction, max_cost: int = 100) -> None:
    region = reduction.case.region
    reduction.proofs = list(explore(lambda part: holds(statement, reduction.values, part, max_cost), [region]))


def proved_by_cases(statement: t.Node, space: Space) -> list[Reduction] | None:
    """Cases that cover the space, in each of which the statement is shown; None if there is one in which it is not."""
    regions = admissible_regions(space, statement)
    reductions = [Reduction(case) for case in explore(partial(side_values, statement), regions)]
    for max_cost in (_CHEAP_RULES, 100):
        for reduction in (reduction for reduction in reductions if not reduction.proved):
            reduction.case.region.context.trace.refill()
            prove(statement, reduction, max_cost)
            if not reduction.proved:
                break
    return reductions if all(reduction.proved for reduction in reductions) else None


def cases_of_truth(statement: t.Node, reduction: Reduction) -> list[Case]:
    """The case cut along the statement itself, so that the parts where it is true can be read off."""
    return list(explore(lambda part: _decided(statement, reduction.values, part), [reduction.case.region]))


def open_facts(statement: t.Node, reduction: Reduction) -> list[Fact]:
    """The links whose two sides have values."""
    facts = []
    for chain in comparisons(statement):
        with suppress(Stuck, Undefined):
            facts += [fact for _, fact in _links(chain, reduction.values, reduction.case.region)]
    return facts
