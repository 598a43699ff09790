"""`Proportional(f, g, x)` spelled out: f/g is not 0, and is the same at a second admissible value of x.

The space gains a symbol for that value, `x_other`, with the domain and the assumptions of x. A random symbol whose law
leads to x gets a twin too, whose law has the second value.
"""

from collections.abc import Iterator
from dataclasses import replace

from verify.language import tree as t
from verify.language.domains import Domain, Space
from verify.language.random_sorts import behind


class SecondPoints:
    """What cannot be spelled out stays as it is: under `as`, in an assumption, or where a size would vary."""

    def __init__(self, core: t.Node, space: Space) -> None:
        self._domains, self._assumptions = space.domains, space.assumptions
        self._taken = set(space.domains).union(t.bound_within(t.Items((core, *space.assumptions))))
        self._twins: dict[tuple[t.Node, ...], dict[str, t.Node]] = {}

    def spelled_out(self, node: t.Node) -> t.Node:
        if isinstance(node, t.And | t.Or):
            return t.map_children(node, self.spelled_out)
        if isinstance(node, t.All):
            return replace(node, body=self.spelled_out(node.body))
        if not isinstance(node, t.Proportional) or not (twins := self._twins_of(node.symbols)):
            return node
        ratio = t.Call("/", (node.left, node.right))
        parts = [t.compare(ratio, "==", t.substitute(ratio, twins)), t.compare(ratio, "!=", t.number(0))]
        if t.contains(ratio, t.Operator, t.Functional) or t.INFINITY in t.walk(ratio):
            parts.append(t.Compare((t.MINUS_INFINITY, ratio, t.INFINITY), ("<", "<")))
        return t.And(tuple(parts))

    @property
    def space(self) -> Space:
        """With the second points of all that has been spelled out."""
        domains, assumptions = dict(self._domains), list(self._assumptions)
        for twins in self._twins.values():
            domains |= {str(twin): _moved(self._domains[name], twins) for name, twin in twins.items()}
            assumptions += [t.substitute(one, twins) for one in self._assumptions if t.free_names(one) & twins.keys()]
        return Space(domains, tuple(assumptions))

    def _twins_of(self, symbols: tuple[t.Node, ...]) -> dict[str, t.Node]:
        varied, domains = t.free_names(t.Items(symbols)), self._domains
        if symbols not in self._twins and varied <= domains.keys():
            moving = [name for name in domains if varied & behind([name], domains)]
            unrelated = any(isinstance(domains[name].law, t.AnyLaw) for name in moving)  # a twin would have any law
            if not unrelated and not any(replace(domain, law=None).names & varied for domain in domains.values()):
                self._twins[symbols] = dict(zip(moving, self._new_names(moving), strict=True))
        return self._twins.get(symbols, {})

    def _new_names(self, names: list[str]) -> Iterator[t.Node]:
        for name in names:
            self._taken.add(twin := t.fresh_name(f"{name}_other", self._taken))
            yield t.Var(twin)


def _moved(domain: Domain, twins: dict[str, t.Node]) -> Domain:
    return replace(domain, law=t.substitute(domain.law, twins)) if domain.law else domain
