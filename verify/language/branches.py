"""Where a part of a choice by cases goes unused. A null condition in it then leaves out no point."""

from collections.abc import Callable

from verify.language import tree as t
from verify.language.shorthand import negated

NEVER = t.Truth(False)


def map_branches(node: t.Node, change: Callable[[t.Node, t.Node], t.Node], unused: t.Node = NEVER) -> t.Node:
    """Each child is changed, and comes with a statement that holds only where it is unused, as the node may be too.

    That statement is made of the changed conditions. A `Piecewise` of statements is an `or` of conjunctions.
    """
    if isinstance(node, t.Piecewise):
        values, conditions = [], []
        for value, condition in zip(node.values, node.conditions, strict=True):
            conditions.append(test := change(condition, unused))
            values.append(change(value, any_of(unused, negated(test)) if _is_test(condition) else unused))
            unused = any_of(unused, test) if _is_test(condition) else unused
        return t.Piecewise(tuple(values), tuple(conditions))

    def alternative(case: t.Node) -> t.Node:
        if not isinstance(case, t.And):
            return change(case, unused)
        parts, failed = [], unused
        for part in case.args:
            parts.append(change(part, failed))
            failed = any_of(failed, negated(parts[-1])) if _is_test(part) else failed
        return t.And(tuple(parts))

    return t.map_children(node, alternative if isinstance(node, t.Or) else lambda part: change(part, unused))


def branches(node: t.Node, unused: t.Node = NEVER) -> list[tuple[t.Node, t.Node]]:
    """The parts that `map_branches` changes, each with its statement."""
    found = []

    def note(part: t.Node, when: t.Node) -> t.Node:
        found.append((part, when))
        return part

    map_branches(node, note, unused)
    return found


def any_of(*statements: t.Node) -> t.Node:
    flat = (one for part in statements for one in (part.args if isinstance(part, t.Or) else [part]))
    kept = tuple(dict.fromkeys(part for part in flat if part != NEVER))
    return NEVER if not kept else kept[0] if len(kept) == 1 else t.Or(kept)


def _is_test(node: t.Node) -> bool:
    """Whether it has a negation, and keeps one when its means are worked out."""
    if isinstance(node, t.And | t.Or):
        return all(map(_is_test, node.args))
    return isinstance(node, t.Compare | t.Definite | t.Truth)
