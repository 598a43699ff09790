"""Symbols with any law, their means, and the indicators of events.

A point of a context that holds these also fixes a law and one outcome, outside a set of no chance. So a random symbol
is a number like any other, and a fact about it holds almost surely. Inside a `Mean` it is bound: it gives way there to
a twin that no context holds, so that neither a substitution nor a fact about one outcome can reach in.
"""

from __future__ import annotations

from typing import Any

from verify.memo import cached_property
from verify.symbolic.expressions.arithmetic import Constant, Dummy, Symbol, exact, nan
from verify.symbolic.expressions.binders import Collective
from verify.symbolic.expressions.nodes import Node, Stuck, Tuple, simplest_first
from verify.symbolic.expressions.signs import ANY_SIGN, NONNEGATIVE, Signs

LAW = Symbol("the law")  # every mean depends on it, so that none passes for a constant

_RELATIONS = {op: Constant(op) for op in (">", ">=", "==")}


class RandomSymbol(Symbol):
    def __new__(cls, name: str, **domain: bool) -> Any:
        return cls.identified((name, -1), name, **domain)


class Averaged(Symbol):
    """The twin."""

    def __new__(cls, name: str, **domain: bool) -> Any:
        return cls.identified((name, -2), name, **domain)


def random_symbols(expr: Any) -> list[Any]:
    """Those on whose outcome an expression or a fact depends."""
    return sorted((x for x in expr.free_symbols if isinstance(x, RandomSymbol)), key=simplest_first)


def is_random(expr: Any) -> bool:
    return any(isinstance(x, RandomSymbol) for x in expr.free_symbols)


def _as_kind(expr: Node, old: type[Symbol], new: type[Symbol]) -> Any:
    return expr.xreplace({x: new(x.name, **x.domain) for x in expr.free_symbols if isinstance(x, old)})


class Mean(Collective):
    """E(body | given), which is finite. The conditions are bare expressions, or the symbols of whole families.

    Its parts are the body and the conditions, both in twins, and then the values at which the conditions are taken.
    """

    rank = 7

    def __new__(cls, body: Any, given: Any = ()) -> Any:
        conditions = Tuple(*sorted(set(given), key=simplest_first))
        averaged, among = (_as_kind(part, RandomSymbol, Averaged) for part in (exact(body), conditions))
        return cls._of(averaged, among, conditions)

    @classmethod
    def _of(cls, body: Any, conditions: Any, taken_at: Any) -> Any:
        if body.has(nan) or conditions.has(nan):
            return nan
        varies = any(isinstance(x, Averaged) for x in body.free_symbols)
        return cls.as_written(body, conditions, taken_at) if varies else body

    body = cached_property(lambda self: _as_kind(self.args[0], Averaged, RandomSymbol))
    given = cached_property(lambda self: _as_kind(self.args[1], Averaged, RandomSymbol).args)

    @cached_property
    def free_symbols(self) -> frozenset[Any]:
        inside = (x for part in self.args[:2] for x in part.free_symbols if not isinstance(x, Averaged))
        return self.args[2].free_symbols.union(inside, [LAW])

    @cached_property
    def signs(self) -> Signs:  # type: ignore[override]
        return ANY_SIGN if {1, -1} <= self.args[0].signs else self.args[0].signs

    def with_parts(self, change: Any) -> Any:
        """The twins of an enclosing mean are not its own, so its own go by other names meanwhile."""
        hidden = {x: Dummy(x.name, **x.domain) for x in Tuple(*self.args[:2]).free_symbols if isinstance(x, Averaged)}
        shown = {dummy: x for x, dummy in hidden.items()}
        inside = (change(part.xreplace(hidden)).xreplace(shown) for part in self.args[:2])
        parts = (*inside, change(self.args[2]))
        if any(map(is_random, parts[:2])):  # E(X[i]) at i = K is not E(X[K])
            raise Stuck("a mean is taken at a random value of a parameter")
        return self if parts == self.args else self._of(*parts)


class Indicator(Collective):
    """1 where `expr op 0` holds, and otherwise 0. `op` is one of > >= ==."""

    rank, signs, is_integer = 5, NONNEGATIVE, True

    def __new__(cls, expr: Any, op: Any) -> Any:
        relation = _RELATIONS.get(op, op) if isinstance(op, str) else op
        holding = {">": {1}, ">=": {0, 1}, "==": {0}}[relation.name]
        if expr.has(nan) or expr.signs <= holding or expr.signs.isdisjoint(holding):
            return nan if expr.has(nan) else exact(int(expr.signs <= holding))
        return cls.as_written(expr, relation)

    expr = property(lambda self: self.args[0])
    op = property(lambda self: self.args[1].name)

    def raised(self, exponent: Any) -> Any:
        return self if exponent.is_positive else None


class Occurrence(Indicator):
    """That of a symbol that is an event: Occurrence(A, ">")."""
