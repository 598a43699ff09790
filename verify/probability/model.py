"""The graph of named laws: which random symbols each one's law names, and where a symbol is random at all."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from verify.language import tree as t
from verify.language.domains import Domain, Space
from verify.language.random_sorts import TAKE_LAWS, is_bare, random_names
from verify.language.unroll import CannotUnroll
from verify.laws import LAWS

RANDOM_PARTS = (t.Functional, t.Distributed, t.Independent)


class CannotLower(CannotUnroll):
    """With the reason."""


def has_named_law(domain: Domain) -> bool:
    return domain.law is not None and not isinstance(domain.law, t.AnyLaw)


def parameters_of(space: Space) -> dict[str, Domain]:
    return {name: domain for name, domain in space.domains.items() if not has_named_law(domain)}


def varied_in(node: t.Node, domains: Mapping[str, Domain]) -> frozenset[str]:
    """The symbols that may leave their ranges somewhere in it or in a law. A derivative stays in an open range."""
    found = set()
    for part in t.walk(t.Items((node, *(domain.law for domain in domains.values() if domain.law)))):
        match part:
            case t.Approach(_, name):
                found.add(name)
            case t.Derivative(_, t.Var(name) | t.Indexed(name)) if own := domains.get(name):
                found |= {name} if own.lo_closed or own.hi_closed or own.integer else set()
    return frozenset(found.intersection(domains))


def for_any_part(node: t.Node, domains: Mapping[str, Domain]) -> dict[str, Domain]:
    """Domains that hold at every place in it, so that a mean may be taken out of its place and lowered alone."""
    varied = varied_in(node, domains)
    return {
        name: Domain(count=one.count, matrix=one.matrix) if name in varied else one for name, one in domains.items()
    }


@dataclass(frozen=True, eq=False)
class Model:
    """Each law is conditional on its parents, the random symbols that it names."""

    variables: Mapping[str, Domain]

    @staticmethod
    def of(space: Space) -> Model:
        return Model({name: domain for name, domain in space.domains.items() if has_named_law(domain)})

    def law(self, name: str) -> t.Node:
        law = self.variables[name].law
        assert law is not None
        return law

    def random_in(self, *nodes: t.Node) -> frozenset[str]:
        """The symbols on whose outcome these depend."""
        return random_names(t.Items(nodes), self.variables)

    @cached_property
    def parents(self) -> dict[str, frozenset[str]]:
        return {name: self.random_in(self.law(name)) for name in self.variables}

    def ordered(self, names: Iterable[str]) -> list[str]:
        """These symbols and their ancestors, each after its parents, and otherwise as they were declared."""
        found: dict[str, None] = {}

        def add(some: Iterable[str]) -> None:
            for name in sorted(some, key=list(self.variables).index):
                if name not in found:
                    add(self.parents[name])
                    found[name] = None

        add(names)
        return list(found)

    def behind(self, *nodes: t.Node) -> list[str]:
        return self.ordered(self.random_in(*nodes))

    def with_variable(self, name: str, law: t.Node, count: t.Node | None = None) -> Model:
        return Model({**self.variables, name: Domain(law=law, count=count)})

    def is_discrete(self, name: str) -> bool:
        law = self.law(name)
        law = law.body if isinstance(law, t.EachLaw) else law
        while isinstance(law, t.Law) and law.name == "Truncated":
            law = law.args[0]
        return LAWS[law.name].discrete if isinstance(law, t.Law) else getattr(law, "kind", "") == "Mass"

    def has_kernel(self, names: Iterable[str]) -> bool:
        """Whether one of them has a law that may be improper."""
        return any(is_kernel(self.law(name)) and not self.parents[name] for name in names)


def is_kernel(law: t.Node) -> bool:
    law = law.body if isinstance(law, t.EachLaw) else law
    return isinstance(law, t.OwnLaw) and law.kind == "Kernel"


def conditioned(subject: t.Node) -> tuple[t.Node, tuple[t.Node, ...]]:
    """What has a law, and its conditions."""
    return (subject.body, subject.conditions) if isinstance(subject, t.Given) else (subject, ())


def fixed(node: t.Node, values: Mapping[str, t.Node]) -> t.Node:
    """The node at one outcome: the symbols get these values where they are random, and so not in `E(X)`.

    A bare condition becomes an observation: `E(X | Y)` is `E(X | Y == y)`.
    """
    if not random_names(node, values):
        return node

    def observed(conditions: tuple[t.Node, ...]) -> tuple[t.Node, ...]:
        return tuple(t.compare(one, "==", fixed(one, values)) if is_bare(one) else one for one in conditions)

    def subject(part: t.Node) -> t.Node:
        return fixed(part, values) if isinstance(part, (t.Given, *t.LAW_NODES)) else part

    match node:
        case t.Binder():
            node = t.named_apart(node, t.free_names(t.Items(tuple(values.values()))))
        case t.Var(name):
            return values[name]
        case t.Indexed(name, index) if name in values:
            return t.Indexed(str(values[name]), fixed(index, values))
        case t.Given(_, conditions):
            return replace(node, conditions=observed(conditions))
        case t.Functional(name, args, conditions) if name in TAKE_LAWS:
            laws = TAKE_LAWS[name]
            return t.Functional(name, (*map(subject, args[:laws]), *(fixed(part, values) for part in args[laws:])))
        case t.Functional(_, _, conditions):
            return replace(node, conditions=observed(conditions))
    return t.map_children(node, lambda part: fixed(part, values))
