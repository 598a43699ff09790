"""Named laws beside symbols with any law. By the tower property the former are averaged out first, with the latter
held as parameters, and what is left is a formula about every law."""

from contextlib import suppress
from dataclasses import replace

from verify.language import tree as t
from verify.language.domains import Domain, Space
from verify.language.random_shapes import is_vector_law
from verify.language.random_sorts import behind
from verify.language.shapes import Shapes, UnknownShape, declared_shapes, shapes_at, value_shape
from verify.language.sizes import NUMBER
from verify.probability import definitions
from verify.probability.building import formula as written
from verify.probability.lowering import F, lowered
from verify.probability.model import CannotLower, Model, parameters_of


def _as_row(column: t.Node, shapes: Shapes) -> t.Node:
    with suppress(UnknownShape):
        if value_shape(column, shapes) == NUMBER:
            return column
    return t.matrix_call("transpose", column)


def averaged_out(formula: F) -> F:
    """Raises CannotLower."""
    space, model = formula.space, Model.of(formula.space)
    if not model.variables:
        return formula
    if any(is_vector_law(domain.law) for domain in space.domains.values()):
        raise CannotLower("a named law of vectors or matrices stands beside a symbol with any law")
    held = {name: replace(domain, law=None) for name, domain in parameters_of(space).items()}
    any_law = {name for name in held if space.domains[name].law}

    def given_the_rest(name: str, body: t.Node) -> t.Node:
        """The means inside it are parameters too, and so are those in its laws that average over the held symbols."""
        taken = {*space.domains, *t.free_names(body)}.union(t.bound_within(body))
        inner: dict[str, t.Node] = {}

        def hidden(node: t.Node) -> t.Node:
            if isinstance(node, t.Functional):
                inner[stand_in := t.fresh_name("mean", taken.union(inner))] = node
                return t.Var(stand_in)
            if isinstance(node, t.Binder) and t.contains(node, t.Functional):
                raise CannotLower("a mean stands under a binder beside a named law")
            return t.map_children(node, hidden)

        plain = t.Functional(name, (hidden(body),))
        laws = {one: model.law(one) for one in model.behind(plain.args[0])}
        for one, law in laws.items():
            means = t.free_names(t.Items(tuple(part for part in t.walk(law) if isinstance(part, t.Functional))))
            if not behind(means, space.domains).isdisjoint(any_law):
                if not means.isdisjoint(model.variables):
                    raise CannotLower("a mean in a law mixes a named law with a symbol that has any law")
                laws[one] = hidden(law)
        own = {one: replace(space.domains[one], law=law) for one, law in laws.items()}
        domains = {**dict.fromkeys((*t.free_names(plain), *inner), Domain()), **space.domains, **held, **own}
        core, _ = lowered(plain, Space(domains))
        if not t.free_names(core) <= domains.keys():
            raise CannotLower("an improper law stands beside a symbol with any law")
        return t.substitute(core, inner)

    def visit(whole: t.Node, shapes: Shapes) -> t.Node:
        node = t.map_children(whole, lambda part: visit(part, shapes_at(part, whole, shapes)))
        if not isinstance(node, t.Functional) or not model.random_in(*node.args, *node.conditions):
            return node
        if model.random_in(*node.conditions):
            raise CannotLower("beside a symbol with any law, no named law can be conditioned on")

        def mean(body: t.Node, name: str = "E") -> t.Node:
            return t.Functional("E", (given_the_rest(name, body),), node.conditions)

        first, last = node.args[0], node.args[-1]
        if node.name in ("E", "P"):
            return mean(first, node.name)
        if node.name in ("Var", "Cov"):
            row = _as_row(last, shapes)
            return written("p - a*b", p=mean(t.Call("*", (first, row))), a=mean(first), b=mean(row))
        if node.name == "Corr":
            return visit(definitions.correlation(node), shapes)
        raise CannotLower(f"'{node.name}' mixes a named law with a symbol that has any law")

    core, *assumptions = (visit(part, declared_shapes(space.domains)) for part in (formula.core, *space.assumptions))
    if not t.free_names(t.Items((core, *assumptions))).isdisjoint(model.variables):
        raise CannotLower("only means and probabilities may mix a named law with a symbol that has any law")
    return replace(formula, core=core, named=None, space=Space(parameters_of(space), tuple(assumptions)))
