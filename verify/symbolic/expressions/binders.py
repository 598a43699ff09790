"""Integrals, sums, products, suprema and limits: the one protocol for expressions that bind a variable.

A binder's variable is a `Bound`, which equals no symbol that a `Context` can hold, so a part taken out of a body is
never mistaken for a constant. It is numbered by how deeply binders are nested in the body, so that two binders that
differ only in a name are equal. Every change to a body opens it on a new symbol first, so nothing is ever captured.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from verify.memo import cached_property
from verify.symbolic.expressions.arithmetic import Add, Derivative, Dummy, Expr, Improper, Mul, Symbol, exact, nan
from verify.symbolic.expressions.signs import ANY_SIGN, NONNEGATIVE, ZERO, Signs

FEW_TERMS = 24  # a sum or product with no more than these is written out


class Collective(Expr):
    """A member of a family, or something built on all the members: see `members`."""

    jumps: ClassVar[bool] = False  # it need not be continuous in the numbers inside it


class Bound(Symbol):
    """Its name is only for show."""

    level: int

    def __new__(cls, level: int, like: Symbol) -> Any:
        bound = cls.identified(("", -level), like.name, **like.domain)
        bound.level = level
        return bound


class Binder(Expr):
    """Its parts are the body, the variable, and the ends of the range, which lie outside the variable's scope."""

    def __new__(cls, body: Any, variable: Symbol, *ends: Any) -> Any:
        body, ends = exact(body), tuple(map(exact, ends))
        if nan in (body, *ends):
            return nan
        bound = cls.own_variable(body, variable)
        return cls.as_written(body if bound == variable else body.xreplace({variable: bound}), bound, *ends)

    @staticmethod
    def own_variable(body: Expr, variable: Symbol) -> Symbol:
        level = body.height + 1
        while Bound(level, variable) in body.free_symbols - {variable}:
            level += 1
        return Bound(level, variable)

    body = property(lambda self: self.args[0])
    variable = property(lambda self: self.args[1])
    ends = property(lambda self: self.args[2:])

    @cached_property
    def free_symbols(self) -> frozenset[Any]:
        return (self.body.free_symbols - {self.variable}).union(*(end.free_symbols for end in self.ends))

    @cached_property
    def height(self) -> int:
        return max(getattr(self.variable, "level", 0), *(part.height for part in self.args))

    def at(self, value: Any) -> Any:
        """The body, with this for the variable."""
        return self.body.xreplace({self.variable: value})

    def with_parts(self, change: Callable[[Any], Any]) -> Any:
        stranger = Dummy(self.variable.name, **self.variable.domain)
        old = (self.at(stranger), *self.ends)
        body, *ends = new = tuple(map(change, old))
        return self if new == old else self.closed(body, stranger, ends)

    def closed(self, body: Expr, variable: Symbol, ends: Sequence[Any]) -> Any:
        return Binder.__new__(type(self), body, variable, *ends)


class Accumulation(Binder):
    """Built as Integral(f, (x, lo, hi), ...), the innermost range first."""

    def __new__(cls, body: Any, *ranges: Any) -> Any:
        for limits in [ranges] if ranges and isinstance(ranges[0], Symbol) else ranges:
            body = Binder.__new__(cls, body, *limits)
        return body

    @property
    def ends(self) -> tuple[Any, Any]:
        return self.args[2], self.args[3]

    @property
    def function(self) -> Any:
        """The body inside all the directly nested operators of this kind."""
        return self.body.function if type(self.body) is type(self) else self.body

    @property
    def limits(self) -> tuple[tuple[Any, ...], ...]:
        """The (variable, lo, hi) of each of those, the innermost first."""
        return (*(self.body.limits if type(self.body) is type(self) else ()), self.args[1:])

    def moving_body(self, x: Symbol) -> Any:
        """The operator on the body's derivative. Whoever uses this must show that the two may be exchanged."""
        stranger = Dummy(self.variable.name, **self.variable.domain)
        slope = self.at(stranger).diff(x)
        return slope if slope == 0 else self.closed(slope, stranger, self.ends)


class Integral(Accumulation):
    def slope(self, x: Symbol) -> Any:
        moving = [(side, end) for side, end in zip((-1, 1), self.ends, strict=True) if x in end.free_symbols]
        return Add(self.moving_body(x), *(side * self.at(end) * end.diff(x) for side, end in moving))


class Series(Accumulation):
    """A sum or a product. One over members is a *total*: it is finite, and its range is not reversed."""

    operation: ClassVar[Any]

    @cached_property
    def is_total(self) -> bool:
        parts = (part for part in self.body.atoms(Collective, Series) if getattr(part, "is_total", True))
        over_members = self.has(Collective) and any(self.variable in part.free_symbols for part in parts)
        return over_members and not any(isinstance(end, Improper) for end in self.ends)

    @cached_property
    def is_integer(self) -> bool:  # type: ignore[override]
        return self.is_total and self.body.is_integer

    def over(self, lo: Any, hi: Any) -> Any:
        """The total of the same body over another range, written out if that is short."""
        count = hi - lo + 1
        if count.is_Integer and 0 <= count <= FEW_TERMS:
            return self.operation(*(self.at(lo + step) for step in range(count)))
        i = Dummy("i", integer=True, positive=lo.is_positive)
        return type(self)(self.at(i), (i, lo, hi))

    def closed(self, body: Expr, variable: Symbol, ends: Sequence[Any]) -> Any:
        built = super().closed(body, variable, ends)
        return built.over(*ends) if built is not nan and built.is_total and tuple(ends) != self.ends else built


class Sum(Series):
    operation = Add

    @cached_property
    def signs(self) -> Signs:  # type: ignore[override]
        if not self.is_total or {1, -1} <= self.body.signs:
            return ANY_SIGN
        return self.body.signs if (self.ends[1] - self.ends[0] + 1).is_positive else self.body.signs | ZERO

    def slope(self, x: Symbol) -> Any:
        return Derivative(self, x, 1) if any(end.has(x) for end in self.ends) else self.moving_body(x)


class Product(Series):
    operation = Mul

    @cached_property
    def signs(self) -> Signs:  # type: ignore[override]
        return self.body.signs | {1} if self.is_total and self.body.signs <= NONNEGATIVE else ANY_SIGN

    def slope(self, x: Symbol) -> Any:
        """That of a total has a value only where no factor is 0."""
        if not self.is_total or any(end.has(x) for end in self.ends):
            return Derivative(self, x, 1)
        i = Dummy(self.variable.name, **self.variable.domain)
        return self * Sum(self.at(i).diff(x) / self.at(i), (i, *self.ends))


class Sup(Binder):
    """Sup(body, x, lo, hi): the least upper bound for lo < x < hi."""


class Lim(Binder):
    """Lim(body, x): the limit as x -> +oo, through the integers if x is an integer symbol.

    As a problem for a rule it keeps the large variable of its context. To serve as a value it is `sealed`.
    """

    @staticmethod
    def own_variable(body: Expr, variable: Symbol) -> Symbol:
        return Binder.own_variable(body, variable) if isinstance(variable, Bound) else variable

    def sealed(self) -> Any:
        return self.as_written(self.at(bound := Binder.own_variable(self.body, self.variable)), bound)

    def closed(self, body: Expr, variable: Symbol, ends: Sequence[Any]) -> Any:
        if isinstance(self.variable, Bound):
            return body if body is nan else self.as_written(body, variable).sealed()
        kept = variable if self.variable in body.free_symbols else self.variable
        return type(self)(body.xreplace({variable: kept}), kept)


class LimSup(Lim):
    """LimSup(body, x): the limit superior as x -> +oo."""


def is_infinite(value: Any) -> bool:
    return isinstance(value, Improper) and value is not nan
