"""Whether a case's outermost steps, if each is true, give the statement. No number is computed here.

Those steps say that each side equals a value, and that the values stand in the statement's relations.
"""

from collections.abc import Iterable, Mapping, Sequence

from verify.language import tree as t
from verify.language.claim import Claim
from verify.language.domains import Space

_REFLEXIVE = ("==", "<=", ">=")


def shape(node: t.Node, bound: Mapping[str, int] = {}, depth: int = 0) -> str:
    """Equal for trees that differ only in their bound names, and in the order of terms and factors."""
    if isinstance(node, t.Var):
        return f"#{bound[node.name]}" if node.name in bound else node.name
    if isinstance(node, t.Num):
        return f"{node.value.numerator:#x}/{node.value.denominator:#x}"  # Python refuses to write a long decimal
    if isinstance(node, t.Call) and node.name in ("+", "*"):
        return f"{node.name}({','.join(sorted(shape(part, bound, depth) for part in node.args))})"
    fields = vars(node)
    if isinstance(node, t.Binder):
        fields = fields | {"body": shape(node.body, {**bound, node.var: depth}, depth + 1), "var": ""}
    return f"{type(node).__name__}({','.join(_field_shape(value, bound, depth) for value in fields.values())})"


def _field_shape(value: object, bound: Mapping[str, int], depth: int) -> str:
    if isinstance(value, tuple):
        return f"[{','.join(_field_shape(item, bound, depth) for item in value)}]"
    return shape(value, bound, depth) if isinstance(value, t.Node) else str(value)


def extra_hypothesis(step: Claim, space: Space) -> str | None:
    """Something that the step assumes and the space does not grant."""
    for name, domain in step.space.domains.items():
        if str(domain) != str(space.domains.get(name)):
            return f"{name} in {domain}"
    granted = set(map(shape, space.assumptions))
    return next((str(part) for part in step.space.assumptions if shape(part) not in granted), None)


class Known:
    """What some statements give by substituting equals for equals, and nothing more."""

    def __init__(self, statements: Iterable[t.Node]) -> None:
        self._equals: dict[str, set[str]] = {}
        self._links: list[tuple[str, str, str]] = []
        self._others: set[str] = set()
        for statement in statements:
            if not isinstance(statement, t.Compare):
                self._others.add(shape(statement))
                continue
            for left, op, right in statement.links:
                self._links.append((first := shape(left), op, second := shape(right)))
                if op == "==":
                    joined = self._class(first) | self._class(second)
                    self._equals |= dict.fromkeys(joined, joined)

    def _class(self, side: str) -> set[str]:
        return self._equals.get(side, {side})

    def gap(self, statement: t.Node) -> t.Node | None:
        """A part of the statement that does not follow; None if it all does."""
        if isinstance(statement, t.And):
            return next(filter(None, map(self.gap, statement.args)), None)
        if isinstance(statement, t.Or):
            return statement if all(map(self.gap, statement.args)) else None
        if isinstance(statement, t.Compare):
            return next((t.compare(*link) for link in statement.links if not self._gives(*link)), None)
        return None if statement == t.Truth(True) or shape(statement) in self._others else statement

    def denies(self, statement: t.Node) -> bool:
        if isinstance(statement, t.And | t.Or):
            return (any if isinstance(statement, t.And) else all)(map(self.denies, statement.args))
        links = statement.links if isinstance(statement, t.Compare) else []
        return any(self._gives(left, t.OPPOSITE[op], right) for left, op, right in links)

    def _gives(self, left: t.Node, op: str, right: t.Node) -> bool:
        first, second = self._class(shape(left)), self._class(shape(right))
        # Even `a == a` needs a step, since it says that a is defined.
        if op in _REFLEXIVE and first == second and shape(left) in self._equals:
            return True
        return any(known == op and a in first and b in second for a, known, b in self._links)


def with_values(statement: t.Node, steps: Sequence[t.Node]) -> t.Node:
    """The statement, with each side that a step equates to a value replaced by that value."""
    equations = [step.sides for step in steps if isinstance(step, t.Compare) and step.ops == ("==",)]
    values = {shape(side): value for side, value in equations}

    def visit(node: t.Node) -> t.Node:
        if isinstance(node, t.Compare):
            return t.Compare(tuple(values.get(shape(side), side) for side in node.sides), node.ops)
        return t.map_children(node, visit) if isinstance(node, t.And | t.Or) else node

    return visit(statement)
