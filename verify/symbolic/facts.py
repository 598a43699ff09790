"""Conditions on expressions. They never evaluate themselves: only a `Context` can tell whether one holds."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from verify.language import tree as t
from verify.memo import cached_property
from verify.symbolic import expressions as ex
from verify.symbolic.expressions import is_infinite as is_infinite
from verify.symbolic.expressions.signs import ANY_SIGN as ANY_SIGN
from verify.symbolic.expressions.signs import Signs as Signs

SIGNS: dict[str, Signs] = {">": frozenset({1}), ">=": frozenset({0, 1}), "==": frozenset({0}), "!=": frozenset({-1, 1})}
_OPPOSITE = {">": ">=", ">=": ">", "==": "!=", "!=": "==", "integer": "fraction", "fraction": "integer"}


@dataclass(frozen=True)
class Fact:
    """`expr op 0` for op in > >= == !=; or that `expr` is an "integer", or a "fraction" (any other real)."""

    expr: ex.Expr
    op: str

    @cached_property
    def negated(self) -> Fact:
        return Fact(-self.expr if self.op in (">", ">=") else self.expr, _OPPOSITE[self.op])

    @property
    def free_symbols(self) -> frozenset[ex.Symbol]:
        return self.expr.free_symbols

    @cached_property
    def about_matrix(self) -> ex.Is | None:
        """The statement that it affirms, with the relation ">", or denies."""
        if self.op not in (">", ">=") or not self.expr.has(ex.Is):
            return None
        said = self.expr if self.op == ">" else -self.expr
        return said if isinstance(said, ex.Is) else None

    def subs(self, values: dict[ex.Expr, ex.Expr]) -> Fact:
        return Fact(self.expr.xreplace(values), self.op)

    def tree(self) -> t.Node:
        """The condition as a person would write it: no minus sign in front, and the constant on the right."""
        if isinstance(self.expr, ex.All) and self.op == ">":
            return ex.statement_of_all(self.expr)
        if said := self.about_matrix:
            return ex.statement_of_matrix(said, denied=self.op != ">")
        if self.op not in SIGNS:
            value = ex.to_tree(self.expr)
            return t.compare(value, "==" if self.op == "integer" else "!=", t.Call("floor", (value,)))
        constant, rest = ex.primitive(self.expr)[1].as_coeff_Add() if self._linear else self.expr.as_coeff_Add()
        terms = ex.Add.make_args(rest)
        right = -ex.Add(*(term for term in terms if term.as_coeff_Mul()[0] < 0))
        left = rest + right
        if left == 0:
            return t.compare(ex.to_tree(right), self.op.replace(">", "<"), ex.to_tree(constant))
        return t.compare(ex.to_tree(left), self.op, ex.to_tree(right - constant))

    @property
    def _linear(self) -> bool:
        return all(term.as_coeff_Mul()[1].is_Atom for term in ex.Add.make_args(self.expr)) and not self.expr.is_Rational

    def __str__(self) -> str:
        return str(self.tree())


def gt(left: Any, right: Any = 0) -> Fact:
    return Fact(ex.S(left) - right, ">")


def ge(left: Any, right: Any = 0) -> Fact:
    return Fact(ex.S(left) - right, ">=")


def lt(left: Any, right: Any = 0) -> Fact:
    return gt(right, left)


def le(left: Any, right: Any = 0) -> Fact:
    return ge(right, left)


def eq(left: Any, right: Any = 0) -> Fact:
    return Fact(ex.S(left) - right, "==")


def ne(left: Any, right: Any = 0) -> Fact:
    return Fact(ex.S(left) - right, "!=")


def integer(value: Any) -> Fact:
    return Fact(ex.S(value), "integer")


def matrix_is(matrix: ex.Matrix, quality: str) -> Fact:
    """That it is "zero", "positive definite" or "positive semidefinite"."""
    if matrix.is_number:
        return {"zero": eq, "positive definite": gt, "positive semidefinite": ge}[quality](matrix.value)
    return gt(ex.Is(matrix, quality))


RELATIONS = {">": gt, ">=": ge, "<": lt, "<=": le, "==": eq, "!=": ne}


def integrality(left: t.Node, op: str, right: t.Node) -> t.Node | None:
    """The x of `x == floor(x)` or `x != floor(x)`, which is how the language says that x is an integer."""
    if op in ("==", "!="):
        for one, other in ((left, right), (right, left)):
            if other == t.Call("floor", (one,)):
                return one
    return None
