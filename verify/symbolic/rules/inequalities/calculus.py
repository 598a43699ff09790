"""The sign of a derivative, with values or limits at some points."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from verify.symbolic import expressions as ex
from verify.symbolic.algebra.gammas import outer_atoms
from verify.symbolic.bounds.samples import fails_at, is_plausible, samples_of, value
from verify.symbolic.core.context import Context
from verify.symbolic.core.definedness import is_defined
from verify.symbolic.facts import Fact, ge, gt, is_infinite
from verify.symbolic.rules.inequalities.forms import core, forms, kernels, log_form, weight
from verify.symbolic.rules.inequalities.lines import (
    End,
    Line,
    holds_at_end,
    is_plausible_at_end,
    is_smooth,
    line_of,
    note_value_at,
    slope_in,
    slope_on,
    value_at,
)
from verify.symbolic.rules.inequalities.roots import observed_roots, roots
from verify.symbolic.rules.inequalities.search import (
    Attempts,
    effort_left,
    inequality,
    sampled_signs,
    shows,
    under,
    variables,
)

_MOST_TURNS = 3
_TRENDS = {1: "rising_slope", -1: "falling_slope", 0: "turning_slope"}  # by the side of the start that the range is on
_ENDLESS = (
    ex.besseli,
    ex.besselj,
    ex.besselk,
    ex.bessely,
    ex.hyper,
    ex.hyperu,
)  # each derivative is another of its kind
_ANALYTIC = ex.kinds_where(lambda record: record.analytic == (record.domain,))


def smooth_forms(expr: ex.Expr, context: Context) -> list[tuple[ex.Symbol, ex.Expr]]:
    """Each variable with each form of the expression that can be differentiated in it."""
    if ("smooth forms", expr) not in context.memo:
        found = []
        for x in variables(core(expr, context)):
            if is_smooth(expr, x, context):
                found += [(x, form) for form in forms(expr, x, context) if is_smooth(form, x, context)]
        context.trace.spend(sum(form.size for _, form in found) // 30)
        context.memo["smooth forms", expr] = found
    return context.memo["smooth forms", expr]


def _easiest_first(choices: list[tuple[ex.Symbol, ex.Expr]], context: Context) -> Iterator[tuple[ex.Symbol, ex.Expr]]:
    def hardness(choice: tuple[ex.Symbol, ex.Expr]) -> tuple[int, int]:
        slope = core(choice[1].diff(choice[0]), context)
        return weight(slope), slope.size

    # A variable's first form is its most promising, so where there are many the others wait.
    first = choices if len(choices) <= 4 else list({x: (x, form) for x, form in reversed(choices)}.values())[::-1]
    for batch in (first, [choice for choice in choices if choice not in first]):
        yield from sorted(batch, key=hardness) if len(batch) > 1 else batch


def _growth(start: End, form: ex.Expr, line: Line) -> ex.Expr | None:
    """The rate at which the form grows as x leaves `start`, if that is defined and may well be >= 0."""
    y, inside = line.ray(start)
    rate = start.side * slope_in(form, line.x, y)
    return rate if is_plausible(ge(rate), inside) and slope_on(form, line.x, y, inside) is not None else None


def _is_analytic(expr: ex.Expr, context: Context) -> bool:
    """For an expression that is defined throughout: no kink, and no argument can reach a branch point."""
    calls = outer_atoms(expr, ex.Function, ex.Min, ex.Max, ex.Integral)
    bases = [power.base for power in outer_atoms(expr, ex.Pow) if not power.exp.is_Integer]
    return all(isinstance(call, _ANALYTIC) for call in calls) and all(context.knows(gt(base)) for base in bases)


def _grows(rate: ex.Expr, op: str, start: End, line: Line, stalled: bool) -> bool:
    y, inside = line.ray(start)
    # An analytic function of one variable that never falls, and is not constant, rises strictly.
    if op == ">" and inside.symbols == {y} and _is_analytic(rate, inside) and sampled_signs(rate, inside) == {1}:
        op = ">="
        inside.trace.add_arguments(remark="It is analytic and not constant, so it is strictly monotone.")
    return shows(Fact(rate, op), inside, stalled)


def _ops(goal: Fact, start_included: bool) -> list[tuple[str, str]]:
    """What the value at the start and the slope must each satisfy, as alternatives."""
    return [(goal.op, ">="), *([(">=", ">")] if goal.op == ">" and not start_included else [])]


def _from_point(point: ex.Expr, form: ex.Expr, line: Line, goal: Fact, context: Context, stalled: bool) -> bool:
    if not is_defined(point, line.base) or (start := value_at(form, line.x, point, line.base)) is None:
        return False
    if not is_plausible(ge(start), line.base):
        return False
    ends = [End(point, side) for side in (1, -1) if not context.knows(ge(side * (point - line.x)))]
    rates = [rate for end in ends if (rate := _growth(end, form, line)) is not None]
    context.trace.note_arguments(function=form, variable=line.x, start=point, value_at_the_start=start)
    context.trace.add_arguments(**{_TRENDS[sum(end.side for end in ends)]: form.diff(line.x)})
    if len(rates) == len(ends):
        for at_start, op in _ops(goal, not context.knows(Fact(line.x - point, "!="))):
            if shows(Fact(start, at_start), line.base):
                return all(_grows(rate, op, end, line, stalled) for rate, end in zip(rates, ends, strict=True))
    return False


def _from_open_end(end: End, form: ex.Expr, line: Line, goal: Fact, stalled: bool) -> bool:
    y, _ = line.ray(end)
    moved, base = form.xreplace({line.x: y}), line.over(end)
    if not (is_infinite(end.value) or is_defined(end.value, base)) or not is_plausible_at_end(ge(moved), y, end, base):
        return False
    rate = _growth(end, form, line)
    base.trace.note_arguments(function=form, variable=line.x, start=end.value)
    base.trace.add_arguments(**{_TRENDS[end.side]: form.diff(line.x)})
    if rate is None:
        return False
    for at_end, op in _ops(goal, start_included=False):
        if holds_at_end(Fact(moved, at_end), y, end, base):
            return _grows(rate, op, end, line, stalled)
    return False


def _gain(parent: ex.Expr, slope: ex.Expr, x: ex.Symbol, context: Context) -> int:
    """1 if the slope is simpler than its parent, 0 if it is much the same, and -1 if it is far harder."""
    before, after = (weight(core(part, context), x) for part in (parent, slope))
    endless = any(call.has(x) for call in outer_atoms(core(slope, context), *_ENDLESS))
    return 1 if (after < before or not after) and not endless else 0 if after <= 1.3 * before + 15 else -1


def _from_ends(goal: Fact, context: Context, stalled: bool) -> Attempts:
    choices = smooth_forms(goal.expr, context)
    signs = {choice: sampled_signs(choice[1].diff(choice[0]), context) for choice in choices}
    for x, form in _easiest_first([choice for choice in choices if len(signs[choice]) < 2], context):
        if _gain(goal.expr, form.diff(x), x, context) != 1 - stalled:
            yield False
            continue
        line = line_of(x, context)
        for end in (end for side in sorted(signs[x, form]) or (1, -1) for end in line.on_side(side)):
            if end.op == ">":
                yield _from_open_end(end, form, line, goal, stalled)
            else:
                yield _from_point(end.value, form, line, goal, context, stalled)


@inequality("monotone from an end", "DLMF 1.4(iii)", cost=40)
def monotone(goal: Fact, context: Context) -> Attempts:
    """f >= 0 if f does not fall as a variable leaves an end of its range, and its value or limit there is >= 0."""
    return _from_ends(goal, context, stalled=False)


@inequality("repeated differentiation", "DLMF 1.4(iii)", cost=55)
def repeated_differentiation(goal: Fact, context: Context) -> Attempts:
    """As from an end, where only a later derivative is simpler than f."""
    return _from_ends(goal, context, stalled=True)


@inequality("least at a point", "DLMF 1.4(vii)", cost=42)
def stationary(goal: Fact, context: Context) -> Attempts:
    """f >= 0 if f(c) >= 0 and f does not fall as a variable leaves c either way, as when f is convex and f'(c) = 0."""
    choices = smooth_forms(goal.expr, context)
    turning = [(x, form) for x, form in choices if len(sampled_signs(form.diff(x), context)) == 2]
    observed = {(x, form): observed_roots(form.diff(x), x, context) for x, form in turning}
    for x, form in _easiest_first([choice for choice in turning if observed[choice]], context):
        gain = _gain(goal.expr, form.diff(x), x, context)
        for point in observed[x, form] if gain >= 0 else ():
            yield _from_point(point, form, line_of(x, context), goal, context, stalled=not gain)
    for x, form in _easiest_first(turning, context):
        for point in roots(form.diff(x), x, context):
            if point not in observed[x, form] and len(sampled_signs(x - point, context)) == 2:
                yield _from_point(point, form, line_of(x, context), goal, context, stalled=False)
                yield from _clipped(point, form, x, goal, context)
        yield False


def _clipped(point: ex.Expr, form: ex.Expr, x: ex.Symbol, goal: Fact, context: Context) -> Attempts:
    """A turning point that may lie past an end of the range: whether it does is a case of its own."""
    for end in line_of(x, context).ends if not kernels(point) and is_defined(point, context) else ():
        within = Fact(core(end.admits(point).expr, context), ">")
        if len(sampled_signs(within.expr, context)) == 2:
            inner, outer = under(context, within), under(context, within.negated)
            yield _from_point(point, form, line_of(x, inner), goal, inner, stalled=False) and (
                any(_from_ends(goal, outer, stalled=False))
            )


@inequality("rises then falls", "DLMF 1.4(vii)", cost=52)
def unimodal(goal: Fact, context: Context) -> Attempts:
    """f >= 0 if it is so at both ends of a variable's range and f' changes sign at most once, from + to -."""
    for x, form in smooth_forms(goal.expr, context):
        rate = form.diff(x)
        if len(sampled_signs(rate, context)) < 2:
            continue
        if _gain(goal.expr, rate, x, context) < 0 and log_form(rate, context) is None:
            continue
        line = line_of(x, context)
        for ends in product(line.on_side(1), line.on_side(-1)):
            y, inside = line.between(*ends)
            moved, base = form.xreplace({x: y}), line.over(ends[0])
            context.trace.note_arguments(function=form, variable=x, lower_end=ends[0].value, upper_end=ends[1].value)
            context.trace.add_arguments(derivative=rate)
            yield (
                all(is_plausible_at_end(ge(moved), y, end, base) for end in ends)
                and all(is_infinite(end.value) or is_defined(end.value, line.base) for end in ends)
                and (slope := slope_on(form, x, y, inside)) is not None
                and _falls_through_zero(slope, goal.op, y, ends, inside, base, _MOST_TURNS)
                and all(_meets_at(end, Fact(moved, goal.op), y, line) for end in ends)
            )


def _meets_at(end: End, goal: Fact, y: ex.Symbol, line: Line) -> bool:
    if end.op == ">":
        return holds_at_end(ge(goal.expr), y, end, line.over(end))
    start = value_at(goal.expr, y, end.value, line.base)
    if start is None:
        return False
    note_value_at(end, start, line.base)
    return shows(Fact(start, goal.op), line.base)


def _falls_through_zero(
    slope: ex.Expr, op: str, y: ex.Symbol, ends: tuple[End, ...], inside: Context, base: Context, turns: int
) -> bool:
    """Whether the slope is never positive after being negative; and, if op is ">", vanishes at most once."""
    if not turns or effort_left(inside) <= 0 or not samples_of(inside) or _is_seen_to_rise(slope, y, inside):
        return False
    logs, bends = log_form(slope, inside), []
    plain = slope if logs is None else logs
    for shapes in (lambda: [plain], lambda: [form for form in forms(plain, y, inside)[:2] if form != plain]):
        for shape in shapes():
            bend = slope_on(shape, y, y, inside) if is_smooth(shape, y, inside) else None
            if bend is not None:
                gain = _gain(shape, bend, y, inside)
                if (gain >= 0 or shape == plain) and shows(Fact(-bend, op), inside, stalled=gain < 0):
                    return True
                bends += [(shape, bend)] if gain >= 0 else []
    for shape, bend in bends:
        for end in ends if kernels(core(slope, inside)) else ():
            start = ge(end.side * shape)
            if (
                is_plausible_at_end(start, y, end, base)
                and _falls_through_zero(end.side * bend, op, y, ends, inside, base, turns - 1)
                and holds_at_end(start, y, end, base)
            ):
                return True
    return False


def _is_seen_to_rise(slope: ex.Expr, y: ex.Symbol, inside: Context) -> bool:

    samples = samples_of(inside)
    for sample in samples[:3]:
        others = {x: sample[x] for x in inside.symbols}
        points = [{**others, y: place} for place in sorted(other[y].mid() for other in samples)]
        points = [point for point in points if not any(fails_at(fact, point) for fact in inside.facts)]
        signs = [ball > 0 for point in points if (ball := value(slope, point)) != 0]
        if signs != sorted(signs, reverse=True):
            return True
    return False
