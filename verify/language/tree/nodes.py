"""The kinds of node. Each prints as text that parses back to the same tree."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import ClassVar, Literal, Self

from verify.language import printer
from verify.language.printer import listed, operand

# "" is both sides. So is "+-", which says so whatever the symbol's domain, and which a core tree does not have.
Side = Literal["", "+", "-", "+-", "integer"]

_ARITHMETIC = {"+": printer.SUM, "*": printer.PRODUCT, "/": printer.PRODUCT, "neg": printer.SIGNED, "^": printer.POWER}
_LONGEST_KEPT = 400  # characters, or a deep tree would keep its text many times over


@dataclass(frozen=True)
class Node:
    # Slots, so that what is remembered about a node is no part of `vars(node)`, a copy or a pickle.
    __slots__ = ("known_free_names", "known_hash", "known_kinds", "known_text")
    own_kind: ClassVar[frozenset[type]]

    def __init_subclass__(cls) -> None:
        cls.own_kind = frozenset({cls})
        cls.__hash__ = Node.__hash__  # type: ignore[method-assign]  # or `dataclass` would write its own

    def __hash__(self) -> int:
        known = getattr(self, "known_hash", None)
        if known is None:
            fields = (self.name, self.args) if type(self) is Call else tuple(vars(self).values())  # `vars` makes a dict
            object.__setattr__(self, "known_hash", known := hash(fields))
        return known

    def __getstate__(self) -> dict[str, object]:
        return vars(self)

    @property
    def precedence(self) -> int:
        return _LOOSE.get(type(self), printer.ATOM)


@dataclass(frozen=True)
class Num(Node):
    """A non-negative terminating decimal; `number` builds any other rational."""

    value: Fraction

    def __str__(self) -> str:
        return printer.decimal_text(self.value)


@dataclass(frozen=True)
class Const(Node):
    name: str  # pi, E, EulerGamma or oo

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Var(Node):
    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Indexed(Node):
    """`p[i]`: one member of a family of symbols."""

    name: str
    index: Node

    def __str__(self) -> str:
        return f"{self.name}[{self.index}]"


@dataclass(frozen=True)
class TwoIndices(Node):
    """The index of `w[i, j]`, and the count of its family."""

    row: Node
    column: Node

    def __str__(self) -> str:
        return listed(self.row, self.column)


@dataclass(frozen=True)
class Call(Node):
    """A function of the table, or arithmetic: `+` and `*` on two or more terms, `neg`, `/` and `^`."""

    name: str
    args: tuple[Node, ...]

    @property
    def precedence(self) -> int:
        return _ARITHMETIC.get(self.name, printer.ATOM)

    def __str__(self) -> str:
        text = getattr(self, "known_text", "")
        if not text and len(text := self._text()) < _LONGEST_KEPT:
            object.__setattr__(self, "known_text", text)
        return text

    def _text(self) -> str:
        match self.name, self.args:
            case "+", (first, *rest):
                return operand(first, printer.PRODUCT) + "".join(map(_term, rest))
            case "*", (first, *rest):
                lead = operand(first, printer.PRODUCT if is_call(first, "/") else printer.SIGNED)
                return "*".join([lead, *(operand(factor, printer.POWER) for factor in rest)])
            case "/", (top, bottom):
                return f"{operand(top, printer.PRODUCT)}/{operand(bottom, printer.POWER)}"
            case "neg", (negated,):
                return "-" + operand(negated, printer.POWER)
            case "^", (base, exponent):
                return f"{operand(base, printer.ATOM)}^{operand(exponent, printer.ATOM)}"
        return f"{self.name}({listed(*self.args)})"


def _term(node: Node) -> str:
    if isinstance(node, Call) and node.name == "neg":
        return " - " + operand(node.args[0], printer.PRODUCT)
    return " + " + operand(node, printer.PRODUCT)


@dataclass(frozen=True)
class Items(Node):
    """A list, such as the parameters of `hyper`."""

    args: tuple[Node, ...]

    def __str__(self) -> str:
        return f"[{listed(*self.args)}]"


@dataclass(frozen=True)
class Macro(Node):
    name: str
    args: tuple[Node, ...] = ()

    def __str__(self) -> str:
        return f"{self.name}({listed(*self.args)})" if self.args else self.name


@dataclass(frozen=True)
class Operator(Node):
    """A binder or a derivative: its value at a point depends on its body at other points."""

    body: Node


@dataclass(frozen=True)
class Binder(Operator):
    """A node whose variables are bound in its body, and in none of its other parts.

    A variable stands for a number, or for a whole family whose members the body indexes. A binder of several
    variables overrides `variables` and `with_variables`, and `binding` then serves it like any other.
    """

    var: str

    @property
    def variables(self) -> tuple[str, ...]:
        return (self.var,)

    def with_variables(self, *names: str) -> Self:
        """The body is left as it is."""
        (name,) = names
        return replace(self, var=name)

    @property
    def binds_families(self) -> bool:
        return False


@dataclass(frozen=True)
class Ranged(Binder):
    lo: Node
    hi: Node

    def __str__(self) -> str:
        return f"{type(self).__name__}({self.body}, ({self.var}, {self.lo}, {self.hi}))"


@dataclass(frozen=True)
class Integral(Ranged):
    """With a `count` k, the k-fold integral over var[1], ..., var[k]."""

    count: Node | None = None

    @property
    def binds_families(self) -> bool:
        return self.count is not None

    def __str__(self) -> str:
        variable = self.var if self.count is None else Indexed(self.var, self.count)
        return f"Integral({self.body}, ({variable}, {self.lo}, {self.hi}))"


@dataclass(frozen=True)
class Sum(Ranged):
    pass


@dataclass(frozen=True)
class Product(Ranged):
    pass


@dataclass(frozen=True)
class Supremum(Ranged):
    """The least upper bound over the open range."""


@dataclass(frozen=True)
class Approach(Binder):
    """A binder whose variable tends to a point: from both sides, from one, or to infinity through the integers."""

    point: Node
    side: Side = ""

    @property
    def arrow(self) -> str:
        """As it is written after `as`."""
        arrow = f"{self.var} -> {self.point}"
        return {"integer": f"integer {arrow}", "+-": f"real {arrow}"}.get(self.side, arrow + self.side)


@dataclass(frozen=True)
class Limit(Approach):
    upper: bool = False  # the limit superior

    def __str__(self) -> str:
        parts = listed(self.body, self.var, self.point, *([repr(self.side)] if self.side else []))
        return f"{'LimSup' if self.upper else 'Limit'}({parts})"


@dataclass(frozen=True)
class Derivative(Operator):
    by: Node  # a Var or an Indexed, which stays free
    order: int = 1

    def __str__(self) -> str:
        return f"Derivative({listed(self.body, self.by, *([self.order] if self.order > 1 else []))})"


@dataclass(frozen=True)
class Piecewise(Node):
    values: tuple[Node, ...]
    conditions: tuple[Node, ...]

    def __str__(self) -> str:
        branches = (f"({value}, {when})" for value, when in zip(self.values, self.conditions, strict=True))
        return f"Piecewise({listed(*branches)})"


@dataclass(frozen=True)
class Truth(Node):
    value: bool

    def __str__(self) -> str:
        return str(self.value)


@dataclass(frozen=True)
class Compare(Node):
    """A chain: `sides[i] ops[i] sides[i + 1]` for every i."""

    sides: tuple[Node, ...]
    ops: tuple[str, ...]

    @property
    def links(self) -> list[tuple[Node, str, Node]]:
        return list(zip(self.sides, self.ops, self.sides[1:], strict=False))

    def __str__(self) -> str:
        return str(self.sides[0]) + "".join(f" {op} {right}" for _, op, right in self.links)


@dataclass(frozen=True)
class And(Node):
    args: tuple[Node, ...]

    def __str__(self) -> str:
        return " and ".join(map(_clause, self.args))


@dataclass(frozen=True)
class Or(Node):
    """True where one part is true, even if another is undefined there."""

    args: tuple[Node, ...]

    def __str__(self) -> str:
        return " or ".join(str(part) if isinstance(part, And) else _clause(part) for part in self.args)


def _clause(node: Node) -> str:
    """Brackets show how far back an `as` reaches."""
    return f"({node})" if isinstance(node, Approach) else operand(node, printer.RELATION)


@dataclass(frozen=True)
class Not(Node):
    """True where the body is defined and false."""

    body: Node

    def __str__(self) -> str:
        return f"not ({self.body})"


@dataclass(frozen=True)
class Implies(Node):
    """`not premise or conclusion`."""

    premise: Node
    conclusion: Node

    def __str__(self) -> str:
        parts = (self.premise, self.conclusion)
        return " => ".join(str(part) if isinstance(part, And | Or) else _clause(part) for part in parts)


@dataclass(frozen=True)
class All(Ranged):
    """The body holds for each integer of the range."""


@dataclass(frozen=True)
class Eventually(Approach):
    """`statement as x -> a`: the body holds for all x near enough to the point, which is itself left out."""

    def __str__(self) -> str:
        return f"{self.body if isinstance(self.body, Compare) else operand(self.body, printer.ATOM)} as {self.arrow}"


@dataclass(frozen=True)
class Growth(Approach):
    """`f ~ g`, or `f == g` with `Order` terms in g, as the variable tends to a point."""

    body: Items  # f and g
    relation: Literal["~", "=="] = "~"

    def __str__(self) -> str:
        return f" {self.relation} ".join(map(str, self.body.args)) + f" as {self.arrow}"


@dataclass(frozen=True)
class Order(Node):
    """`O(body)` or `o(body)`, on the right of a `Growth`."""

    letter: str
    body: Node

    def __str__(self) -> str:
        return f"{self.letter}({self.body})"


@dataclass(frozen=True)
class Bounded(Ranged):
    pass


@dataclass(frozen=True)
class Converges(Node):
    body: Node

    def __str__(self) -> str:
        return f"Converges({self.body})"


@dataclass(frozen=True)
class Predicate(Node):
    """A statement that another module defines."""


_LOOSE: dict[type, int] = {Implies: printer.IMPLIES, Or: printer.OR, And: printer.AND}
_LOOSE |= dict.fromkeys((Compare, Not, Eventually, Growth), printer.RELATION)

STATEMENTS = (Truth, Compare, And, Or, Not, Implies, All, Eventually, Growth, Bounded, Converges, Predicate)
OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
INFINITY = Const("oo")
MINUS_INFINITY = Call("neg", (INFINITY,))


@lru_cache(maxsize=1024)
def number(value: Fraction | int) -> Node:
    value = Fraction(value)
    top: Node = Num(Fraction(abs(value.numerator)))
    top = Call("neg", (top,)) if value < 0 else top
    return top if value.denominator == 1 else Call("/", (top, Num(Fraction(value.denominator))))


def compare(left: Node, op: str, right: Node) -> Compare:
    return Compare((left, right), (op,))


def each_index(index: Node) -> tuple[Node, ...]:
    """The one or two parts of a member's index, or of a family's count."""
    return (index.row, index.column) if isinstance(index, TwoIndices) else (index,)


def members(node: Node) -> tuple[Node, ...]:
    """Those of a list; anything else is its own one member."""
    return node.args if isinstance(node, Items) else (node,)


def all_of(parts: tuple[Node, ...]) -> Node:
    return Truth(True) if not parts else parts[0] if len(parts) == 1 else And(parts)


def is_call(node: Node, *names: str) -> bool:
    return isinstance(node, Call) and node.name in names
