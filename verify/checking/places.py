"""Each part of a formula, with what it stands in."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import filterfalse
from typing import Literal

from verify.language import tree as t
from verify.language.claim import Formula, Question
from verify.language.domains import Domain
from verify.language.random_sorts import behind, is_bare, random_names
from verify.language.shapes import Shapes, UnknownShape, declared_shapes, shapes_at, value_shape
from verify.language.sizes import NUMBER
from verify.memo import cached_property
from verify.probability.building import is_never_infinite

Origin = Literal["statement", "assumption", "law"]
Operator = Literal["", "limit", "derivative", "integral", "series", "optimum"]


def operator_of(node: t.Node) -> Operator:
    """The kind of an operator whose value depends on its body at infinitely many points."""
    match node:
        case t.Tends() | t.OwnLaw():
            return ""
        case t.Approach() | t.Converges():
            return "limit"
        case t.Derivative():
            return "derivative"
        case t.Integral() | t.OverVectors(operator="Integral"):
            return "integral"
        case t.Supremum() | t.Optimiser() | t.OverVectors() | t.Bounded():
            return "optimum"
        case t.Ranged(lo=lo, hi=hi) if not (is_never_infinite(lo) and is_never_infinite(hi)):
            return "series"
    return ""


@dataclass(frozen=True, eq=False)
class Place:
    node: t.Node
    parent: Place | None
    origin: Origin
    domains: Mapping[str, Domain]
    shapes: Shapes

    def above(self) -> Iterator[Place]:
        """From the parent outwards."""
        place = self.parent
        while place:
            yield place
            place = place.parent

    def is_under(self, *kinds: type[t.Node]) -> bool:
        return any(isinstance(place.node, kinds) for place in self.above())

    @cached_property
    def is_chance(self) -> bool:
        """Whether it is a mean, or speaks of a law. The pdf, cdf or quantile of a given law is only a formula."""
        match self.node:
            case t.Functional("pdf" | "cdf" | "quantile", (t.Law() as law, _)):
                return t.contains(law, t.OwnLaw)
            case t.Functional("pdf" | "cdf" | "quantile", (t.Var(name), _)) if name in self.domains:
                own = self.domains[name].law
                return not isinstance(own, t.Law) or t.contains(own, t.OwnLaw) or bool(self.random_in(own))
        return isinstance(self.node, t.LOWERED_NODES)

    @property
    def chances_above(self) -> list[Place]:
        return [place for place in self.above() if place.is_chance]

    @property
    def operators_above(self) -> list[t.Node]:
        return [place.node for place in self.above() if operator_of(place.node)]

    @property
    def is_in_a_law(self) -> bool:
        return self.origin == "law" or self.is_under(*t.LAW_NODES)

    @property
    def is_matrix(self) -> bool:
        try:
            return not isinstance(self.node, t.STATEMENTS) and value_shape(self.node, self.shapes) != NUMBER
        except UnknownShape:
            return True

    @property
    def conditions(self) -> tuple[t.Node, ...]:
        """Its own, and those of the expressions whose laws it takes."""
        parts = t.children(self.node.body if isinstance(self.node, t.Tends) else self.node)
        own = self.node.conditions if isinstance(self.node, t.Functional) else ()
        return (*own, *(one for part in parts if isinstance(part, t.Given) for one in part.conditions))

    @property
    def events(self) -> tuple[t.Node, ...]:
        """The conditions that are events or observations."""
        return tuple(filterfalse(is_bare, self.conditions))

    @property
    def varied(self) -> set[str]:
        """The names that the binders and derivatives above it move."""
        nodes = [place.node for place in self.above()]
        by = (t.free_names(node.by) for node in nodes if isinstance(node, t.Derivative))
        return set().union(*map(t.bound_by, nodes), *by)

    def random_in(self, node: t.Node) -> frozenset[str]:
        return random_names(node, (name for name, domain in self.domains.items() if domain.law))

    def laws_behind(self, node: t.Node) -> list[t.Node]:
        """Those that are written in it, and those of its symbols and their ancestors."""
        declared = (self.domains[name].law for name in behind(t.free_names(node), self.domains) & self.domains.keys())
        parts = t.walk(t.Items((node, *filter(None, declared))))
        return [part for part in parts if isinstance(part, (*t.LAW_NODES, t.AnyLaw))]


def places_in(formula: Formula) -> Iterator[Place]:
    domains = formula.space.domains
    roots: list[tuple[t.Node, Origin]] = [(domain.law, "law") for domain in domains.values() if domain.law]
    roots += [(assumption, "assumption") for assumption in formula.space.assumptions]
    shapes = declared_shapes(domains)
    # What a law is asked of stands as it would in any operator that takes one.
    asks_law = isinstance(formula, Question) and formula.asks_law
    roots.append((t.Functional("Entropy", (formula.core,)) if asks_law else formula.core, "statement"))
    pending = [Place(node, None, origin, domains, shapes) for node, origin in roots]
    while pending:
        yield (place := pending.pop())
        for part in t.children(place.node):
            pending.append(Place(part, place, place.origin, domains, shapes_at(part, place.node, place.shapes)))
