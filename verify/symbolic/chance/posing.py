"""Random trees under conditions, as a draw in which the observations are already taken into account."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from verify.language import tree as t
from verify.language.random_sorts import is_bare
from verify.probability.building import ZERO, minus
from verify.probability.integration import conjuncts
from verify.probability.model import Model
from verify.symbolic import expressions as ex
from verify.symbolic.chance.draws import Draw
from verify.symbolic.chance.ends import away_from_ends, rough_variables
from verify.symbolic.chance.laws import tree_of
from verify.symbolic.chance.posterior import observed
from verify.symbolic.chance.reading import Modelled, Reader
from verify.symbolic.chance.reduction import reduced
from verify.symbolic.chance.statistics import Statistics
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Stuck, Undefined
from verify.symbolic.evaluation.values import Environment, evaluate
from verify.symbolic.facts import is_infinite


def hole(place: int) -> t.Node:
    return t.Var(f"@{place}")


@dataclass(frozen=True)
class Posed:
    """Expressions have no jumps, so events and cases stay trees, with a hole for each of the draw's values."""

    draw: Draw
    bodies: tuple[t.Node, ...]
    events: tuple[t.Node, ...]  # the conditions that are no observations
    evidence: ex.Expr = ex.S.One  # the density of the observations

    @property
    def is_plain(self) -> bool:
        """Whether the bodies are just the values."""
        return not self.events and self.bodies == tuple(map(hole, range(len(self.draw.values))))

    def reduced(self, max_cost: int = 100) -> Posed:
        return replace(self, draw=reduced(self.draw, max_cost))

    def filled(self, *trees: t.Node) -> tuple[t.Node, ...]:
        values = {str(hole(place)): tree_of(value) for place, value in enumerate(self.draw.values)}
        return tuple(t.substitute(tree, values) for tree in trees)


def posed(
    bodies: Sequence[t.Node],
    conditions: Sequence[t.Node],
    model: Model,
    names: Environment,
    context: Context,
    eager: bool = False,
    proper: bool = True,
) -> Posed:
    """Raises NullCondition. If the posterior need not be `proper`, the evidence may be infinite."""
    if any(map(is_bare, conditions)):
        raise Stuck("it is still random")
    reader = Reader([*bodies, *conditions], model, names, context)
    events, sides, levels = [], [], []
    for one in conjuncts(*map(reader.at_outcome, conditions)):
        is_equation = isinstance(one, t.Compare) and one.ops == ("==",)
        level, side = sorted(t.children(one), key=reader.is_random) if is_equation else (one, one)
        if is_equation and reader.is_random(level) and not _is_discrete(one, reader):
            raise Stuck("an observation has two random sides, and so no one meaning")
        if reader.is_random(level) or not is_equation:
            events.append(one)
        else:
            sides.append(side)
            levels.append(_level(level, reader))
    trees: t.Node = t.Items((*map(reader.at_outcome, bodies), *events, *sides))
    written, values, own = trees, list[ex.Expr](), len(bodies) + len(events)
    statistics = Statistics(reader, t.Items(tuple(side for side in sides if isinstance(side, t.Family))), eager)
    trees = statistics.with_rows(trees) if reader.draw.has_families else trees
    try:
        parts = list(t.children(statistics.with_ranks(trees) if reader.draw.has_families else trees))
        shaped = [_with_holes(part, reader, values) for part in parts[:own]]
        seen = [_level(one, reader) if isinstance(one, t.Family) else reader.value(one) for one in parts[own:]]
    except Undefined as error:
        # A guarded term may have a value where the family that stands for it has no member, and any part may have one
        # at just the end of a range where it is observed.
        is_sure = trees == written and not rough_variables(reader, list(t.children(trees))[:own], sides)
        raise (error if is_sure else Stuck(error)) from None
    if rough := rough_variables(reader, parts[:own], parts[own:]):
        reader.draw = away_from_ends(reader.draw, rough, seen, levels)
    draw, evidence = reader.draw.of(*values, *seen), ex.S.One
    if levels:  # a variable that has cancelled may yet leave a value undefined at the observation
        doubts = (fact.expr for fact in reader.draw.sure if fact.free_symbols & ex.Tuple(*seen).free_symbols)
        posterior = observed(replace(reader.draw.of(*draw.values, *doubts), values=draw.values), levels)
        draw, evidence = posterior.draw, posterior.evidence
        if events and is_infinite(evidence):
            raise Stuck("an event may cut off the part of a posterior that has an infinite total")
        if proper and is_infinite(evidence):
            raise Undefined("the posterior is improper")
    elif any(variable.is_improper for variable in draw.variables):
        raise Stuck("an improper law, and nothing observed")
    return Posed(draw, tuple(shaped[: len(bodies)]), tuple(shaped[len(bodies) :]), evidence)


def _is_discrete(node: t.Node, reader: Reader) -> bool:
    named = {reader.names.get(name) for name in t.free_names(node)}
    return all(one.law.discrete for one in reader.draw.variables if one.symbol in named)


def _level(node: t.Node, reader: Reader) -> ex.Expr:
    if isinstance(node, t.Family):
        return reader.names[str(node.symbol)]
    value = evaluate(node, reader.names, reader.draw.context)
    if is_infinite(value):
        raise Stuck("an infinite observation")
    return value


def _has_jumps(node: t.Node, reader: Reader) -> bool:
    cases = (part for part in t.walk(node) if isinstance(part, t.Piecewise))
    return any(reader.is_random(t.Items(part.conditions)) for part in cases)


def _with_holes(node: t.Node, reader: Reader, values: list[ex.Expr], sure: bool = True) -> t.Node:
    """Unless it is `sure` to be reached, a part may be undefined without harm."""

    def inner(part: t.Node) -> t.Node:
        return _with_holes(part, reader, values, sure=False)

    if not t.free_names(node) and not sure:
        return node
    if isinstance(node, t.Compare):
        links = [
            t.compare(minus(a, b), op, ZERO) if reader.is_random(a) and reader.is_random(b) else t.compare(a, op, b)
            for a, op, b in node.links
        ]
        return t.all_of(tuple(t.map_children(link, inner) for link in links))
    if isinstance(node, t.STATEMENTS) or _has_jumps(node, reader):
        if isinstance(node, t.Operator | Modelled):
            raise Stuck("an event about many members, or one inside a mean")
        return t.map_children(node, inner)
    if t.contains(node, t.Family) and not t.contains(node, t.OrderStatistic, t.Functional):
        raise Stuck("a whole family")
    try:
        values.append(reader.value(node))
    except Undefined as error:
        raise (error if sure else Stuck(error)) from None
    return hole(len(values) - 1)
