"""Free and bound variables: the one substitution, which never captures, and the one source of fresh names."""

import itertools
from collections.abc import Callable, Collection, Container, Mapping
from dataclasses import replace
from functools import lru_cache

from verify.language.tree.nodes import Binder, Call, Derivative, Indexed, Node, Sum, Var, number
from verify.language.tree.walking import children, contains, map_children
from verify.memo import NOTHING, joined


def fresh_name(stem: str, taken: Container[str]) -> str:
    """The first of x, x1, x2, ... that is not taken."""
    return next(name for n in itertools.count() if (name := f"{stem}{n or ''}") not in taken)


def bound_by(node: Node) -> frozenset[str]:
    """The variables that the node itself binds in its body."""
    return frozenset(node.variables) if isinstance(node, Binder) else NOTHING


def bound_within(node: Node) -> frozenset[str]:
    """The variables that it or any of its parts binds."""
    return joined(map(bound_within, children(node)), bound_by(node)) if contains(node, Binder) else NOTHING


def outside(node: Binder) -> list[Node]:
    """The parts in which a binder's variables are not bound, such as the ends of its range."""
    return list(children(node))[1:]


def map_scopes(node: Binder, outer: Callable[[Node], Node], body: Node, *variables: str) -> Node:
    """The binder with a new body and variables, and `outer` applied to the parts outside its scope."""
    bodies = [body]  # the body is the first child
    return map_children(node.with_variables(*variables), lambda part: bodies.pop() if bodies else outer(part))


def free_names(node: Node) -> frozenset[str]:
    if type(node) is Var:
        return _only(node.name)
    names = getattr(node, "known_free_names", None)
    if names is None:
        object.__setattr__(node, "known_free_names", names := _free_names(node))
    return names


@lru_cache(maxsize=1024)
def _only(name: str) -> frozenset[str]:
    return frozenset({name})


def _free_names(node: Node) -> frozenset[str]:
    if type(node) is Call:
        return joined(map(free_names, node.args))
    if isinstance(node, Binder):
        return joined(map(free_names, outside(node)), free_names(node.body).difference(node.variables))
    return joined(map(free_names, children(node)), _only(node.name) if isinstance(node, Indexed) else NOTHING)


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    """The node with its free variables replaced, all at once. A family is renamed by giving it a `Var`.

    A bound variable that would capture part of a value is renamed, and a derivative is taken before the values go in.
    """
    if isinstance(node, Var):
        return values.get(node.name, node)
    if free_names(node).isdisjoint(values):
        return node
    if isinstance(node, Indexed) and isinstance(family := values.get(node.name), Var):
        return Indexed(family.name, substitute(node.index, values))
    if isinstance(node, Binder):
        return _under_binder(node, values)
    if isinstance(node, Derivative) and isinstance(node.by, Var | Indexed):
        moved = substitute(node.by, values)
        others = _names_after(free_names(node.body) - {node.by.name}, values)
        if not isinstance(moved, Var | Indexed) or moved.name in others:
            return _derivative_at(node, moved, values, others)
    return map_children(node, lambda part: substitute(part, values))


def named_apart(node: Binder, names: Collection[str]) -> Node:
    """The same binder, with another name for each of its variables that is among these."""
    clashing = bound_by(node).intersection(names)
    if not clashing:
        return node
    taken = {*names, *free_names(node), *bound_within(node)}
    new: dict[str, str] = {}
    for name in sorted(clashing):
        taken.add(new.setdefault(name, fresh_name(name, taken)))
    body = substitute(node.body, {old: Var(name) for old, name in new.items()})
    return map_scopes(node, lambda part: part, body, *(new.get(name, name) for name in node.variables))


def _names_after(names: frozenset[str], values: Mapping[str, Node]) -> frozenset[str]:
    """The free names that these become."""
    return names.difference(values).union(*(free_names(values[name]) for name in names if name in values))


def _under_binder(node: Binder, values: Mapping[str, Node]) -> Node:
    in_use = _names_after(free_names(node.body).difference(node.variables), values)
    names: dict[str, str] = {}
    for name in node.variables:
        names[name] = fresh_name(name, in_use.union(node.variables, names.values())) if name in in_use else name
    body = substitute(node.body, {**values, **{old: Var(new) for old, new in names.items()}})
    return map_scopes(node, lambda part: substitute(part, values), body, *names.values())


def _derivative_at(node: Derivative, point: Node, values: Mapping[str, Node], others: frozenset[str]) -> Node:
    """f'(a) as the derivative of f(a + h) by h. A sum of one term is the language's way to say "at h = 0"."""
    if not isinstance(node.by, Var):
        raise ValueError(f"the derivative by {node.by} would capture a member of its family")
    step = fresh_name("h", others | free_names(point))
    body = substitute(node.body, {**values, node.by.name: Call("+", (point, Var(step)))})
    return Sum(replace(node, body=body, by=Var(step)), step, number(0), number(0))
