"""Named laws beside symbols with any law. By the tower property the former are averaged out first, with the latter
held as parameters, and what is left is a formula about every law."""

from contextlib import suppress
from dataclasses import replace

from verify.language import tree as t
from verify.language.domains import Domain, Space
from verify.language.random_shapes import is_vector_law
from verify.language.random_sorts import behind, is_bare
from verify.language.shapes import Shapes, UnknownShape, declared_shapes, has_matrices, shapes_at, value_shape
from verify.language.sizes import NUMBER
from verify.probability import definitions
from verify.probability.building import ONE, ZERO, by_cases, times, where
from verify.probability.building import formula as written
from verify.probability.lowering import F, lowered
from verify.probability.model import CannotLower, Model, for_any_part, parameters_of
from verify.probability.ranges import Ranges


def _as_row(column: t.Node, shapes: Shapes) -> t.Node:
    with suppress(UnknownShape):
        if value_shape(column, shapes) == NUMBER:
            return column
    return t.matrix_call("transpose", column)


def _stand_in(mean: t.Functional, name: str) -> t.Node:
    """A symbol is finite, as a written moment is, and the chance of an event that has a truth value. Anything else
    stands as a limit, whose form shows neither that it is finite nor that it exists."""
    is_moment = mean.name in ("E", "Var", "Cov") or (mean.name == "P" and Ranges({}).is_defined(mean.args[0]))
    is_finite = is_moment and all(map(is_bare, mean.conditions))
    return t.Var(name) if is_finite else t.Limit(t.Var(name), "@mean", ZERO, "")


def _as_symbols(node: t.Node) -> t.Node:
    return node.body if isinstance(node, t.Limit) and node.var == "@mean" else t.map_children(node, _as_symbols)


def _is_plain(node: t.Node, random: set[str]) -> bool:
    return random.isdisjoint(t.free_names(node)) and not t.contains(node, t.Functional)


def averaged_out(formula: F) -> F:
    """Raises CannotLower."""
    space, model = formula.space, Model.of(formula.space)
    if not model.variables:
        return formula
    if any(is_vector_law(domain.law) for domain in space.domains.values()):
        raise CannotLower("a named law of vectors or matrices stands beside a symbol with any law")
    anywhere = Space(for_any_part(t.Items((formula.core, *space.assumptions)), space.domains))
    held = {name: replace(domain, law=None) for name, domain in parameters_of(anywhere).items()}
    any_law = {name for name in held if space.domains[name].law}
    is_scalar = not has_matrices(formula.core, space)

    def given_the_rest(name: str, body: t.Node) -> t.Node:
        """The means inside it are parameters too, and so are those in its laws that average over the held symbols."""
        taken = {*space.domains, *t.free_names(body)}.union(t.bound_within(body))
        inner: dict[str, t.Node] = {}

        def hidden(node: t.Node) -> t.Node:
            if isinstance(node, t.Functional):
                inner[stand_in := t.fresh_name("mean", taken.union(inner))] = node
                return _stand_in(node, stand_in)
            if isinstance(node, t.Operator) and t.contains(node, t.Functional):
                raise CannotLower("a mean stands under a binder or a derivative beside a named law")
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
        if not inner.keys() <= t.free_names(core):  # the claim speaks only of the laws under which it has a value
            raise CannotLower("a mean drops out when a named law is averaged")
        return t.substitute(_as_symbols(core), inner)

    def visit(whole: t.Node, shapes: Shapes) -> t.Node:
        node = t.map_children(whole, lambda part: visit(part, shapes_at(part, whole, shapes)))
        if not isinstance(node, t.Functional) or not model.random_in(*node.args, *node.conditions):
            return node
        if model.random_in(*node.conditions):
            raise CannotLower("beside a symbol with any law, no named law can be conditioned on")

        def mean(body: t.Node, name: str = "E") -> t.Node:
            match averaged := given_the_rest(name, body):
                case t.Piecewise((value,), (valid,)) if is_scalar and _is_plain(valid, any_law):
                    # Under a mean, a parameter outside its range would only leave out each law.
                    total = t.Functional("E", (where(valid, value),), node.conditions)
                    return times(by_cases((ONE, valid)), total)
            return t.Functional("E", (averaged,), node.conditions)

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
