"""The nodes for vectors and matrices, and for optima. Sums, products and powers of matrices are ordinary calls."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

from verify.language import printer
from verify.language.printer import listed, operand
from verify.language.tree.binding import free_names
from verify.language.tree.nodes import Binder, Call, Items, Node, Num, Predicate, Ranged, Supremum


@dataclass(frozen=True)
class MatrixCall(Node):
    """A function that takes or gives a matrix. "entry" takes the matrix and then one index or two."""

    name: str
    args: tuple[Node, ...]

    def __str__(self) -> str:
        first, *rest = self.args
        if self.name == "transpose" and not isinstance(first, Num):
            return f"{operand(first, printer.ATOM)}.T"
        if self.name == "entry":
            return f"{operand(first, printer.ATOM)}[{listed(*rest)}]"
        return f"{self.name}({listed(*self.args)})"


@dataclass(frozen=True)
class Blocks(Node):
    """`Matrix([[A, B], [C, D]])`, of numbers or of matrices."""

    rows: tuple[Items, ...]

    def __str__(self) -> str:
        return f"Matrix([{listed(*self.rows)}])"


@dataclass(frozen=True)
class Definite(Predicate):
    """The matrix is symmetric, and positive definite or semidefinite."""

    body: Node
    strict: bool
    denied: bool = False  # it is defined, and is not so

    def __str__(self) -> str:
        text = f"Positive{'Definite' if self.strict else 'Semidefinite'}({self.body})"
        return f"Not({text})" if self.denied else text


@dataclass(frozen=True)
class Infimum(Ranged):
    """The greatest lower bound over the open range. A core tree has the supremum of the negative instead."""


@dataclass(frozen=True)
class OverVectors(Binder):
    """An integral, supremum or infimum over all vectors of a size."""

    size: Node
    operator: str

    def __str__(self) -> str:
        return f"{self.operator}({self.body}, ({self.var}, vector({self.size})))"


@dataclass(frozen=True)
class Optimiser(Binder):
    """The one point at which the body is largest or least: a column of the variables' values, in their order."""

    others: tuple[str, ...]  # the variables after the first
    ranges: tuple[Items, ...]  # for each variable its two ends, or the size of a vector
    operator: str  # ArgMax or ArgMin
    part: int = 0  # if not 0, it stands for this one of several scalar variables, counted from 1

    @property
    def variables(self) -> tuple[str, ...]:
        return (self.var, *self.others)

    def with_variables(self, *names: str) -> Self:
        return replace(self, var=names[0], others=names[1:])

    @property
    def over_numbers(self) -> bool:
        return all(len(span.args) == 2 for span in self.ranges)

    @property
    def is_number(self) -> bool:
        return self.over_numbers and (self.part > 0 or not self.others)

    def __str__(self) -> str:
        spans = (listed(*span.args) if len(span.args) == 2 else f"vector({span.args[0]})" for span in self.ranges)
        ranges = (f"({name}, {span})" for name, span in zip(self.variables, spans, strict=True))
        return f"{self.operator}({listed(self.body, *ranges)})" + (f"[{self.part}]" if self.part else "")


def as_optimiser(node: Supremum) -> Optimiser:
    """The ArgMax over its range, and over those of the suprema directly inside it whose ranges do not move with it."""
    body: Node = node
    ranges: dict[str, Items] = {}
    while True:
        match body:
            case Call("neg", (Call("neg", (inner,)),)):  # as between two infima
                body = inner
            case Supremum(inner, var, lo, hi) if not ranges.keys() & {var, *free_names(Items((lo, hi)))}:
                body, ranges = inner, {var: Items((lo, hi)), **ranges}
            case _:
                first, *others = ranges
                return Optimiser(body, first, tuple(others), tuple(ranges.values()), "ArgMax")


def bound_as_numbers(binder: Binder) -> tuple[str, ...]:
    if isinstance(binder, Optimiser):
        return tuple(name for name, span in zip(binder.variables, binder.ranges, strict=True) if len(span.args) == 2)
    return () if isinstance(binder, OverVectors) else binder.variables


def matrix_call(name: str, *args: Node) -> MatrixCall:
    return MatrixCall(name, args)


MATRIX_NODES = (MatrixCall, Blocks, Definite, OverVectors)


def is_matrix_form(node: Node) -> bool:
    """Whether the node itself is one that only the work on matrices understands."""
    if isinstance(node, Optimiser):
        return not node.is_number
    return isinstance(node, MATRIX_NODES)
