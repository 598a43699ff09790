"""Members of families, and the expressions that speak of all the members at once.

A family is a symbol whose signs and integrality are those of each member. It stands only inside a `Member`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from verify.memo import built_once, cached_property
from verify.symbolic.expressions.arithmetic import Constant, Dummy, Symbol, exact, nan
from verify.symbolic.expressions.binders import FEW_TERMS, Binder, Bound, Collective
from verify.symbolic.expressions.forms import expand
from verify.symbolic.expressions.nodes import Node, Tuple, simplest_first
from verify.symbolic.expressions.polynomials import cancel
from verify.symbolic.expressions.signs import NONNEGATIVE, POSITIVE

_RELATIONS = {op: Constant(op) for op in (">", ">=", "==", "!=", "integer", "fraction")}


class Member(Collective):
    """Member(x, i) is x[i]. Two members whose indices are written differently may still be the same one."""

    rank = 2

    def __new__(cls, family: Any, index: Any) -> Any:
        index = expand(index)
        return cls.as_written(family, index) if family.is_Symbol and index is not nan else nan

    family = property(lambda self: self.args[0])
    index = property(lambda self: self.args[1])
    signs = cached_property(lambda self: self.family.signs)
    is_integer = cached_property(lambda self: self.family.is_integer)


class Cell(Collective):
    """Cell(w, i, j) is w[i, j], a member of a family with two indices."""

    rank = 2

    def __new__(cls, family: Any, *indices: Any) -> Any:
        indices = tuple(map(expand, indices))
        return cls.as_written(family, *indices) if family.is_Symbol and nan not in indices else nan

    family = property(lambda self: self.args[0])
    signs = cached_property(lambda self: self.family.signs)
    is_integer = cached_property(lambda self: self.family.is_integer)


class Ranked(Collective):
    """Ranked(x, k) is the k-th least member of x. Whoever builds one has shown that there is one."""

    def __new__(cls, family: Any, place: Any) -> Any:
        place = expand(place)
        return cls.as_written(family, place) if family.is_Symbol and place is not nan else nan

    family = property(lambda self: self.args[0])
    place = property(lambda self: self.args[1])
    signs = cached_property(lambda self: self.family.signs)
    is_integer = cached_property(lambda self: self.family.is_integer)


class Extreme(Binder, Collective):
    """The largest or the least value of the body over the integers of [lo, hi], of which there is at least one."""

    direction: ClassVar[int]
    signs = cached_property(lambda self: self.body.signs)
    is_integer = cached_property(lambda self: self.body.is_integer)

    def closed(self, body: Any, variable: Symbol, ends: Sequence[Any]) -> Any:
        return body.xreplace({variable: ends[0]}) if ends[0] == ends[1] else super().closed(body, variable, ends)


class Greatest(Extreme):
    direction = 1


class Least(Extreme):
    direction = -1


class All(Binder, Collective):
    """All(f, i, lo, hi, op) is 1 if `Fact(f, op)` holds for each integer i of [lo, hi], and else 0."""

    signs = NONNEGATIVE

    def __new__(cls, body: Any, index: Symbol, lo: Any, hi: Any, op: str) -> Any:
        return Binder.__new__(cls, body, index, lo, hi, _RELATIONS[op])

    op = property(lambda self: self.args[-1].name)


class MultipleIntegral(Binder, Collective):
    """MultipleIntegral(f, t, lo, hi, k): over t[1], ..., t[k], each from lo to hi. A problem, and never a value."""


class BetaTerm(NamedTuple):
    """slope*U, where U has the density u^(alpha - 1) (1 - u)^(beta - 1)/B(alpha, beta)."""

    alpha: Any
    beta: Any
    slope: Any

    @property
    def mean(self) -> Any:
        return self.alpha / (self.alpha + self.beta)

    def at(self, variable: Symbol, index: Any) -> BetaTerm:
        return BetaTerm(*(part.xreplace({variable: index}) for part in self)).tidied()

    def tidied(self) -> BetaTerm:
        return BetaTerm(expand(self.alpha), expand(self.beta), cancel(self.slope))


NO_TERM = BetaTerm(exact(1), exact(1), exact(0))


class BetaMoment(Binder, Collective):
    """The mean of (1 + c[1] U[1] + ... + c[k] U[k])^-power for independent Beta variables: Lauricella's function F_A.

    One `BetaTerm` in the index gives each term, but for the exceptions, whose indices are all different. Whoever
    builds one has shown that each alpha and beta is positive, and no slope negative.
    """

    signs = POSITIVE

    def __new__(cls, power: Any, count: Any, i: Symbol, general: BetaTerm, exceptions: Mapping[Any, BetaTerm]) -> Any:
        if count.is_Integer and count <= FEW_TERMS and all(index.is_Integer for index in exceptions):
            every = {exact(place): general.at(i, place) for place in range(1, count + 1)}
            general, exceptions = NO_TERM, every | dict(exceptions)
        general = general.tidied()
        tidied = {expand(index): term.tidied() for index, term in exceptions.items()}
        kept = sorted((index for index, term in tidied.items() if term != general.at(i, index)), key=simplest_first)
        rows = Tuple(*(Tuple(index, *tidied[index]) for index in kept))
        if rows.has(nan) or nan in general:
            return nan
        return Binder.__new__(cls, Tuple(*general), i, expand(power), count, rows)

    power = property(lambda self: self.args[2])
    count = property(lambda self: self.args[3])

    @property
    def exceptions(self) -> dict[Any, BetaTerm]:
        return {index: BetaTerm(*term) for index, *term in self.args[4]}

    def general(self, index: Any) -> BetaTerm:
        """The term at an index that is no exception."""
        return BetaTerm(*self.at(index)).tidied()

    def changed(self, power: Any, exceptions: Mapping[Any, BetaTerm]) -> Any:
        """With another power, and with these terms in place of its own."""
        i = Dummy(self.variable.name, **self.variable.domain)
        return BetaMoment(power, self.count, i, self.general(i), self.exceptions | dict(exceptions))

    def closed(self, body: Any, variable: Symbol, ends: Sequence[Any]) -> Any:
        power, count, rows = ends
        return BetaMoment(power, count, variable, BetaTerm(*body), {index: BetaTerm(*term) for index, *term in rows})


class TiltedMean(Collective):
    """TiltedMean(moment, j): the mean of U[j] when the variables are weighted by the moment's power of their sum."""

    signs = POSITIVE

    def __new__(cls, moment: Any, index: Any) -> Any:
        return nan if moment is nan else cls.as_written(moment, exact(index))

    moment = property(lambda self: self.args[0])
    index = property(lambda self: self.args[1])


def is_collective(expr: Node) -> bool:
    """Whether it is a member, a sum or product over members, or one of the other expressions here."""
    return isinstance(expr, Collective) or getattr(expr, "is_total", False)


def collectives(*exprs: Node) -> list[Any]:
    """The largest such parts that use no variable bound around them, in a fixed order."""
    return sorted({found for expr in exprs for found in _collectives(expr)}, key=simplest_first)


@built_once
def _collectives(part: Node) -> list[Node]:
    if is_collective(part) and not any(isinstance(x, Bound) for x in part.free_symbols):
        return [part]
    return [found for inner in part.args for found in _collectives(inner)] if part.has(Collective) else []
