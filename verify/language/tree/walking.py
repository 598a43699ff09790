"""Visiting and rebuilding the parts of a tree, with no regard to what is bound where."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from operator import is_

from verify.language.tree.nodes import And, Binder, Call, Compare, Const, Node, Num, Var
from verify.memo import joined

_LEAVES = frozenset({Num, Const, Var})


def children(node: Node) -> tuple[Node, ...]:
    if type(node) is Call:  # this and the next are nearly all nodes
        return node.args
    if type(node) in _LEAVES:
        return ()
    parts: list[Node] = []
    for value in vars(node).values():
        if isinstance(value, Node):
            parts.append(value)
        elif isinstance(value, tuple):
            parts += [item for item in value if isinstance(item, Node)]
    return tuple(parts)


def map_children(node: Node, change: Callable[[Node], Node]) -> Node:
    """Where nothing changes the node itself is kept, and with it all that is remembered about it."""
    if type(node) is Call:
        args = tuple(map(change, node.args))
        return node if all(map(is_, args, node.args)) else Call(node.name, args)
    if type(node) in _LEAVES:
        return node
    fields = tuple(vars(node).values())
    changed = _changed(fields, change)
    return node if changed is fields else type(node)(*changed)


def _changed(values: tuple, change: Callable[[Node], Node]) -> tuple:
    """Not nested in its caller: a nested function that calls itself is a cycle, which only the collector frees."""
    new = [change(x) if isinstance(x, Node) else _changed(x, change) if isinstance(x, tuple) else x for x in values]
    return values if all(map(is_, new, values)) else tuple(new)


def walk(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (current := pending.pop())
        if type(current) not in _LEAVES:
            pending += current.args if type(current) is Call else children(current)


def contains(node: Node, *kinds: type[Node]) -> bool:
    return _includes(_kinds_in(node), kinds)  # type: ignore[arg-type]  # mypy takes a Node's class to be unhashable


@lru_cache(maxsize=4096)
def _includes(kinds: frozenset[type], sought: tuple[type, ...]) -> bool:
    return any(issubclass(kind, sought) for kind in kinds)


def _kinds_in(node: Node) -> frozenset[type]:
    if type(node) in _LEAVES:
        return node.own_kind
    kinds = getattr(node, "known_kinds", None)
    if kinds is None:
        object.__setattr__(node, "known_kinds", kinds := joined(map(_kinds_in, children(node)), node.own_kind))
    return kinds


def nesting(node: Node) -> int:
    """How deeply integrals, sums and other binders lie inside one another."""
    return isinstance(node, Binder) + max(map(nesting, children(node))) if contains(node, Binder) else 0


def vital_parts(node: Node) -> Iterator[Node]:
    """Parts whose vanishing leaves the statement undefined, whatever else happens."""
    match node:
        case Call("/", (_, part)) | Call("log", (part,)):
            yield part
        case Call("^", (part, Call("neg", (Num(size),)))) if size:
            yield part
        case Call("tan", args):
            yield Call("cos", args)
    if isinstance(node, Call | Compare | And):
        for part in children(node):
            yield from vital_parts(part)
