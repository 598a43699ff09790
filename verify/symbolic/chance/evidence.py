"""Whether the total that Bayes's rule found is the density of the observations at just their levels.

It is so at almost all levels. If it falls short at one, mass has been missed, and the posterior there is wrong too.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from verify.language import tree as t
from verify.probability.model import CannotLower
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.normal import is_zero
from verify.symbolic.chance.draws import INDEX, Draw
from verify.symbolic.chance.heights import density_at, is_closed_form
from verify.symbolic.chance.laws import holding, tree_of
from verify.symbolic.chance.reduction import law_of
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Split, Stuck, Undefined
from verify.symbolic.evaluation.values import truth
from verify.symbolic.facts import SIGNS, Fact, gt, is_infinite

TotalAt = Callable[[Context, Sequence[ex.Expr]], ex.Expr]

_MOST_SIGNS = 8  # that mark out the neighbourhood of the levels


@dataclass(frozen=True)
class Evidence:
    draw: Draw  # its values are those observed; a whole family stands as its symbol
    levels: tuple[ex.Expr, ...]
    pivots: tuple[ex.Symbol, ...]
    total: ex.Expr

    @property
    def _smooth(self) -> list[int]:
        """The places of the values that are not discrete. A mass is exact."""
        named = (self.draw.named_in(value) for value in self.draw.values)
        return [place for place, own in enumerate(named) if not all(one.law.discrete for one in own)]

    def require_density(self, total_at: TotalAt) -> None:
        """By Fatou's lemma no total exceeds the density, so an infinite one is right."""
        if is_infinite(self.total) or not self._smooth or self._is_closed_throughout():
            return
        failure: Exception = Stuck("an observation may lie at a singular point of its density")
        for reason in (self._is_regular, lambda: self._is_closed_nearby(total_at), self._is_the_larger_limit):
            try:
                with suppress(Stuck, Undefined, CannotLower), self.draw.context.trace.aside():
                    if reason():
                        return
            except Split as split:  # a later reason may spare the cases
                is_first = isinstance(failure, Stuck) and split.fact.free_symbols <= self.draw.context.symbols
                failure = split if is_first else failure
        raise failure

    def _is_closed_throughout(self) -> bool:
        """A closed form for all the levels of an open set is a continuous density there."""
        symbols = {self.levels[place] for place in self._smooth}
        is_open = len(symbols) == len(self._smooth) and all(map(self._is_open, self._smooth))
        return is_open and is_closed_form(self.total, symbols)

    def _is_open(self, place: int) -> bool:
        """Whether the level is a symbol that can move a little, and alone. Past an end of the support it need not."""
        draw, x = self.draw, self.levels[place]
        others = (*draw.values, *(one.law for one in draw.variables), *self.levels[:place], *self.levels[place + 1 :])
        if not x.is_Symbol or x.is_integer or any(x in part.free_symbols for part in others):
            return False
        facts = [fact for fact in draw.context.facts if x in fact.free_symbols]
        if (family := draw.context.family(x)) is not None:
            ((lo, hi),) = (one.law.ends for one in draw.named_in(draw.values[place]))
            gaps = [gap for gap, end in ((x - lo, lo), (hi - x, hi)) if end.is_Rational]
            facts += [fact for fact in family.ends if not (fact.op == ">=" and fact.expr in gaps)]
            if x in gaps:
                return all(_is_open_fact(fact, x) for fact in facts)
        is_closed = x.is_nonnegative and not x.is_positive and not draw.context.knows(gt(x))
        return not is_closed and all(_is_open_fact(fact, x) for fact in facts)

    def _is_closed_nearby(self, total_at: TotalAt) -> bool:
        """The same, with new symbols for the levels. Each strict sign that holds at these holds around them too."""
        outer, near, back = self.draw.context, list(self.levels), {}
        context = outer
        for place in self._smooth:
            if outer.family(level := near[place]) is None:
                lo = ex.S.Zero if outer.knows(gt(level)) else -ex.oo
                name = context.having(*self.draw.symbols).unused("level")
                near[place], context = holding(name, lo, ex.oo, False, context)
                back[near[place]] = level
            elif not self._is_open(place):
                return False
        symbols = {near[place] for place in self._smooth}
        for _ in range(_MOST_SIGNS if back else 0):
            try:
                return is_closed_form(total := total_at(context, near), symbols) and not is_infinite(total)
            except Split as split:
                expr = split.fact.expr
                if expr.free_symbols.isdisjoint(back):
                    raise
                if not (split.fact.op in SIGNS and is_closed_form(expr, symbols)):
                    return False
                if not (sign := outer.sign(expr.xreplace(back))):
                    return False
                context = context.assume(gt(sign * expr))
        return False

    def _is_the_larger_limit(self) -> bool:
        """At an end or a kink, the value's own law tells its density."""
        draw, (level, *others) = self.draw, self.levels
        if others or draw.context.family(level) is not None:
            return False
        height = density_at(law_of(draw), level, draw.context)
        return not is_infinite(height) and is_zero(height - self.total, draw.context)

    def _is_regular(self) -> bool:
        """By the theorem in `verify.probability.regularity`. A bound for each member gives one for their product."""
        draw, levels = self.draw, self.levels
        members = [one.symbol.name for one in draw.variables if one.count is not None]
        if len(self.pivots) < len(levels):
            return False
        if draw.has_families:
            count, *others = {one.size for one in draw.variables if one.count is not None}
            is_whole = [draw.context.family(level) is not None for level in levels]
            if others or any(
                draw.of(value).has_families for value, whole in zip(draw.values, is_whole, strict=True) if not whole
            ):
                return False
            bodies = (ex.Member(x, INDEX) if whole else x for x, whole in zip(draw.values, is_whole, strict=True))
            i, row = draw.row(ex.S.One, count, *bodies)
            scalars = tuple(one for one in draw.variables if one.count is None)
            context = draw.context.each(ex.S.One, count, i.name)[1]
            draw = Draw(row.values, (*scalars, *row.variables), context)
            levels = tuple(
                ex.Member(level, i) if whole else level for level, whole in zip(levels, is_whole, strict=True)
            )
        seen = tuple(t.compare(tree_of(x), "==", tree_of(level)) for x, level in zip(draw.values, levels, strict=True))
        doubt = draw.lowering(t.Items(seen)).doubt(seen, [x.name for x in self.pivots], members)
        return not truth(doubt, draw.context.names, draw.context)


def _is_open_fact(fact: Fact, x: ex.Expr) -> bool:
    """That all the members meet a strict relation is an open condition too."""
    if isinstance(every := fact.expr, ex.All) and fact.op == ">":
        fact = Fact(every.body, every.op)
    return fact.op in (">", "!=") and is_closed_form(fact.expr, {x})
