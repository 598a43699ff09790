"""One variable of a context as a moving point, with the others held still."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from verify.symbolic import asymptotics
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.gammas import outer_atoms
from verify.symbolic.algebra.totals import splitting_on_values
from verify.symbolic.bounds.samples import samples_of, value
from verify.symbolic.bounds.solver import is_integer_polynomial
from verify.symbolic.cases import Region
from verify.symbolic.core.context import Context
from verify.symbolic.core.definedness import is_defined
from verify.symbolic.core.derivation import Origin, Split, Stuck, Undefined
from verify.symbolic.facts import SIGNS, Fact, eq, ge, gt, is_infinite, lt, ne
from verify.symbolic.rules.inequalities.roots import roots
from verify.symbolic.rules.inequalities.search import shows, under

_MOST_SPLITS = 3
_FAR = ex.S(2) ** 40


@dataclass(frozen=True)
class End:
    """A bound on the variable: from below if `side` is 1, and from above if it is -1."""

    value: ex.Expr
    side: int
    op: str = ">"

    def admits(self, x: ex.Expr, op: str | None = None) -> Fact:
        return Fact(self.side * (x - self.value), op or self.op)


@dataclass
class Line:
    """Every point of the context lies over a point of `base`, with x within all the `ends`."""

    x: ex.Symbol
    base: Context
    ends: list[End]
    exact: bool  # whether the converse holds too, so that what is defined on the context is defined on the line
    _opened: dict = field(default_factory=dict)

    def on_side(self, side: int) -> list[End]:
        """The bounds on one side, or the infinite end there."""
        return [end for end in self.ends if end.side == side] or [End(-side * ex.oo, side)]

    def between(self, *ends: End, closed: bool = False) -> tuple[ex.Symbol, Context]:
        """A variable strictly between some ends, and its context. If `closed`, it is x, as the ends admit it."""
        if (ends, closed) not in self._opened:
            finite = [end for end in ends if not is_infinite(end.value)]
            signed = {end.side for end in finite if self.base.knows(ge(end.side * end.value))}
            y = self.x if closed else self.base.fresh(self.x.name, positive=1 in signed, negative=signed == {-1})
            facts = (end.admits(y, None if closed else ">") for end in finite)
            inside = Context(self.base.parameters | {y}, (*self.base.facts, *facts), (), self.base.trace)
            self._opened[ends, closed] = y, inside
        return self._opened[ends, closed]

    def ray(self, start: End) -> tuple[ex.Symbol, Context]:
        """The open segment from `start` into the line, as far as that reaches."""
        return self.between(start, *self.on_side(-start.side))

    def over(self, start: End) -> Context:
        """The part of the base over which the ray from `start` has points."""
        if is_infinite(start.value):
            return self.base
        facts = [start.admits(end.value, ">") for end in self.ends if end.side != start.side]
        return under(self.base, *(fact for fact in facts if not self.base.knows(fact)))


def line_of(x: ex.Symbol, context: Context) -> Line:
    if ("line", x) not in context.memo:
        context.memo["line", x] = _line(x, context)
    return context.memo["line", x]


def own_signs(x: ex.Symbol) -> list[Fact]:
    """What the symbol's own assumptions say of its sign."""
    return [Fact(side * x, ">" if x.is_nonzero else ">=") for side in (1, -1) if (side * x).is_nonnegative]


def _line(x: ex.Symbol, context: Context) -> Line:
    kept, ends, exact = [], [], not context.bound
    for fact in (*context.facts, *own_signs(x)):
        if fact.op == ">" and is_integer_polynomial(fact.expr):
            fact = ge(fact.expr, 1)
        if x not in fact.free_symbols:
            kept.append(fact)
            continue
        parts = ex.linear_parts(fact.expr, x) if fact.op in (">", ">=") else None
        if parts and (side := next((side for side in (1, -1) if context.knows(gt(side * parts[0]))), 0)):
            kept += [] if not parts[0].free_symbols else [gt(side * parts[0])]
            ends.append(End(-parts[1] / parts[0], side, fact.op))
        else:
            exact = False
            ends += _implied_ends(fact, x, context)
    free = Context(context.symbols - {x}, tuple(kept), (), context.trace)
    ends = _tightest(ends, free)
    pairs = [(lo, hi) for lo in ends if lo.side == 1 for hi in ends if hi.side == -1]
    gaps = [Fact(hi.value - lo.value, ">" if ">" in (lo.op, hi.op) else ">=") for lo, hi in pairs]
    return Line(x, free.assume(*(gap for gap in gaps if gap.free_symbols)), ends, exact)


def _implied_ends(fact: Fact, x: ex.Symbol, context: Context) -> list[End]:
    found = []
    for root in roots(fact.expr, x, context) if fact.op in (">", ">=", "!=") and fact.expr.size < 40 else ():
        if is_defined(root, context):
            candidates = (End(root, side, op) for op in (">", ">=") for side in (1, -1))
            found += [end for end in candidates if context.knows(end.admits(x))][:1]
    return found


def _tightest(ends: list[End], base: Context) -> list[End]:
    def implies(one: End, other: End) -> bool:
        return one.side == other.side and base.knows(other.admits(one.value, ">=" if one.op == ">" else other.op))

    kept: list[End] = []
    for end in ends:
        if not any(implies(other, end) for other in kept):
            kept = [other for other in kept if not implies(end, other)] + [end]
    return kept


def is_smooth(expr: ex.Expr, x: ex.Symbol, context: Context) -> bool:
    """Whether it is continuous in x wherever it is defined, with a formula for its derivative."""
    for part in outer_atoms(expr, *ex.KINKS, ex.Accumulation, ex.Pow):
        if x not in part.free_symbols:
            continue
        if part.is_Pow:
            if part.exp.has(x) and not context.knows(gt(part.base)):
                return False
        elif (
            not isinstance(part, ex.Integral)
            or len(part.limits) > 1
            or part.function.has(x, *ex.KINKS, ex.Accumulation)
        ):
            return False
    for call in outer_atoms(expr, ex.binomial, ex.rf):  # where two poles meet, the value need not be the limit
        if all(part.has(x) for part in call.args) and not context.knows(
            gt(call.args[0], -isinstance(call, ex.binomial))
        ):
            return False
    return not slope_in(expr, x, x.as_real()).has(ex.Derivative, ex.nan)


def slope_in(expr: ex.Expr, x: ex.Symbol, y: ex.Symbol) -> ex.Expr:
    """The derivative with y for x. One taken in x would be simplified for x's own domain, which y may leave."""
    return expr.xreplace({x: y}).diff(y)


def slope_on(expr: ex.Expr, x: ex.Symbol, y: ex.Symbol, inside: Context) -> ex.Expr | None:
    """The derivative of a smooth expression with y for x, if both are shown to be defined on the open context."""
    moved, slope = expr.xreplace({x: y}), slope_in(expr, x, y)
    integrands = [part.diff(y) for part in outer_atoms(moved, ex.Integral)]
    return slope if all(is_defined(part, inside) for part in (moved, slope, *integrands)) else None


def value_at(expr: ex.Expr, x: ex.Symbol, point: ex.Expr, context: Context) -> ex.Expr | None:
    """The value at x = point, if each part is shown to be defined there: then a smooth expression is continuous."""
    if x not in expr.free_symbols:
        return expr if is_defined(expr, context) else None
    if expr == x:
        return point
    if isinstance(expr, ex.Accumulation):
        fixed, moving = sorted(expr.limits[0][1:], key=lambda end: end.has(x))
        closes = isinstance(expr, ex.Integral) and not fixed.has(x) and value_at(moving, x, point, context) == fixed
        return ex.S.Zero if closes else None
    if isinstance(expr, ex.hyper):
        z = value_at(expr.argument, x, point, context)
        moved = None if z is None else ex.S.One if z == 0 else ex.hyper(expr.ap, expr.bq, z)
        return moved if moved is not None and not moved.has(x) and is_defined(moved, context) else None
    if isinstance(expr, ex.binomial | ex.rf) and expr.args[1].has(x):
        return None  # where two poles meet, the value need not be the limit: rf(x, x) tends to 1/2
    args: list[Any] = [value_at(part, x, point, context) for part in expr.args]
    if any(arg is None for arg in args):
        return None
    if expr.is_Add or expr.is_Mul:
        return expr.func(*args)
    base, exponent = args[0], args[-1]
    if expr.is_Pow and not (exponent.is_Integer and exponent > 0):
        if base == 0:
            return ex.S.Zero if context.knows(gt(exponent)) else None
        if not context.knows(ne(base)) and not context.knows(gt(exponent)):
            return None
    if not is_defined(expr.as_written(*args), context):
        return None
    moved = ex.S.Zero if isinstance(expr, ex.betainc) and args[2] == args[3] else expr.func(*args)
    return None if moved.has(ex.nan, ex.oo, -ex.oo) else moved


def approaching(expr: ex.Expr, x: ex.Symbol, end: End, context: Context) -> tuple[ex.Expr, ex.Symbol, Context]:
    """The expression in a variable that tends to +oo as x tends to the end, and the context of that variable."""
    far, eventually = context.large(x.name, bool(x.is_integer), Origin(x.name, end.value, end.side))
    point = -end.side * far if is_infinite(end.value) else end.value + end.side / far
    return expr.xreplace({x: point}), far, eventually


def holds_at_end(goal: Fact, x: ex.Symbol, end: End, context: Context, splits: int = _MOST_SPLITS) -> bool:
    """Whether the limit at the end meets the goal. The expression must be smooth, and defined next to that end."""
    limit = None if is_infinite(end.value) else value_at(goal.expr, x, end.value, context)
    if limit is None:
        try:
            with splitting_on_values(context):
                limit = _limit(goal.expr, x, end, context)
        except (Stuck, Undefined):
            return False
        except Split as split:
            if not splits or not split.fact.free_symbols <= context.symbols or split.fact.op not in SIGNS:
                return False
            return all(
                holds_at_end(
                    Fact(part.names["goal"], goal.op), x, End(part.names["end"], end.side), part.context, splits - 1
                )
                for side in (eq, gt, lt)
                if not context.knows(side(split.fact.expr).negated)
                for part in [Region({"goal": goal.expr, "end": end.value}, context).narrowed(side(split.fact.expr))]
            )
    if splits == _MOST_SPLITS:  # or it would be the limit in one case only
        note_value_at(end, limit, context)
    return shows(Fact(limit, goal.op), context)


def note_value_at(end: End, value: ex.Expr, context: Context) -> None:
    context.trace.add_arguments(**{"value_at_the_lower_end" if end.side == 1 else "value_at_the_upper_end": value})


def _limit(expr: ex.Expr, x: ex.Symbol, end: End, context: Context) -> ex.Expr:
    if ("limit", expr, x, end) not in context.memo:
        context.trace.spend(4 + expr.size // 8)
        context.memo["limit", expr, x, end] = None
        try:
            context.memo["limit", expr, x, end] = asymptotics.limit_at_infinity(
                *approaching(_without_tails(expr, x, end), x, end, context)
            )
        except Split:
            del context.memo["limit", expr, x, end]
            raise
    if context.memo["limit", expr, x, end] is None:
        raise Stuck("no limit")
    return context.memo["limit", expr, x, end]


def _without_tails(expr: ex.Expr, x: ex.Symbol, end: End) -> ex.Expr:
    """Terms that are a fixed multiple of a convergent integral over a vanishing range tend to 0."""
    for integral in outer_atoms(expr, ex.Integral):
        parts = ex.linear_parts(expr, integral)
        ends = {x, end.value}
        if parts and not parts[0].has(x) and set(integral.limits[0][1:]) == ends and not integral.function.has(x):
            expr = parts[1]
    return expr


def is_plausible_at_end(goal: Fact, x: ex.Symbol, end: End, context: Context) -> bool:
    """A cheap look at the sign close to the end, with some slack for a limit of 0."""
    close = -end.side * _FAR if is_infinite(end.value) else end.value + end.side / _FAR
    points = ({**{y: at[y] for y in context.symbols}, x: value(close, at)} for at in samples_of(context)[:6])
    return not any(
        value(goal.expr, point) < -0.01
        for point in points
        if all(1e-2 < abs(at) < 1e2 for y, at in point.items() if y != x)
    )
