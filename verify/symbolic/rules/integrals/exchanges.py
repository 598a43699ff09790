"""An integral exchanged with a derivative in a parameter, or with the sum of a power series."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from verify.language import tree as t
from verify.language.expand import expand
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.analytic import is_analytic
from verify.symbolic.algebra.closed_forms import part_value, value_of
from verify.symbolic.algebra.normal import simplified
from verify.symbolic.core.derivation import Split, Stuck, Undefined
from verify.symbolic.core.registry import apply_rules
from verify.symbolic.evaluation.ranges.pieces import integral_over
from verify.symbolic.evaluation.ranges.segment import Span, moves
from verify.symbolic.facts import ge, gt, is_infinite, lt
from verify.symbolic.rules.integrals.integrand import DIFFERENTIATION, Integrand, integral_rule
from verify.symbolic.rules.integrals.kernel import Kernel, kernel_of
from verify.symbolic.rules.integrals.substitution import first_of, parts_of

_ALGEBRAIC_SLOPE = (ex.log, ex.atan, ex.atanh, ex.asin, ex.asinh, ex.erf)
_MOST_TRIED = 3


def _is_worth_a_search(f: Integrand) -> bool:
    """These searches are long. They are begun for an integral itself, or after one of two rules."""
    outer = [step.rule for step in f.context.trace.open[:-1] if isinstance(step.before, ex.Integral) and step.rule]
    moving = any(variable.kind != "index" and f.body.has(variable.symbol) for variable in f.context.bound)
    return (
        outer in ([], ["tangent substitution"], ["integration by parts"])
        and not moving
        and not f.body.has(ex.Accumulation)
    )


def _deformations(f: Integrand, s: ex.Symbol) -> Iterator[tuple[ex.Expr, ex.Expr, ex.Expr]]:
    """Functions of x and s, each with a value of s at which it is simple, and the one at which it is the integrand."""
    fixed = f.span.lo.free_symbols | f.span.hi.free_symbols | {f.x}
    parameters = sorted((a for a in f.body.free_symbols - fixed if not a.is_integer), key=str)
    hardest = [base for base in f.kernel.powers if base.has(*_ALGEBRAIC_SLOPE)] or [*f.kernel.exponent.values()]
    for a in parameters:
        if any(part.has(a) for part in hardest) and not any(part.has(a) for part in {*f.kernel.powers} - {*hardest}):
            for start in (ex.S.Zero, *(b for b in parameters if b != a and any(part.has(b) for part in hardest))):
                yield f.body.xreplace({a: s}), start, a
    for call in parts_of(f.body, f.x, *_ALGEBRAIC_SLOPE)[:1]:
        centre = int(isinstance(call, ex.log))
        if not centre or (call.args[0].is_Add and call.args[0].args[0] == 1):
            yield f.body.xreplace({call: call.func(centre + s * (call.args[0] - centre))}), ex.S.Zero, ex.S.One


def _hardness(body: ex.Expr, span: Span) -> tuple[int, int]:
    kernel = kernel_of(body, span)
    return len(parts_of(kernel.moving, span.x, *_ALGEBRAIC_SLOPE)), len(kernel.powers)


def _by_derivative(f: Integrand, family: ex.Expr, s: ex.Symbol, start: ex.Expr, stop: ex.Expr) -> ex.Expr:
    context, x = f.context, f.x
    if len(signs := context.signs(stop - start) - {0}) > 1 and start != 0 and not context.knows(gt(start * stop)):
        raise Stuck("the way from the start may pass 0")
    side = min(signs) if len(signs) == 1 else 1 if context.decide(ge(stop, start)) else -1
    lo, hi = (start, stop)[::side]
    across = Span.over("s", lo, hi, context)
    within = Span.over(x.name, *f.span.ends, across.inside)
    slope = family.diff(s).xreplace({s: across.x, x: within.x})
    if slope.has(ex.Derivative) or _hardness(slope, within) >= _hardness(f.body, f.span):
        raise Stuck("the derivative is no simpler")
    if not is_analytic(family, s, f.span.inside.having(s).assume(ge(s, lo), ge(hi, s))):
        raise Stuck("the integrand is not smooth in the parameter")
    kernel = kernel_of(slope, within)
    if kernel.unsigned or len(across.inside.signs(kernel.constant) - {0}) > 1:  # else Tonelli's theorem applies
        y = context.fresh("y")
        closed = context.having(s, y).assume(ge(s, lo), ge(hi, s), ge(y, f.span.lo), ge(f.span.hi, y))
        if not (f.span.bounded and is_analytic(family.xreplace({x: y}), y, closed)):
            raise Stuck("Fubini's theorem is not shown to apply")
    if not context.sign(hi - lo):
        return f.solve(family.xreplace({s: start}))
    double = ex.Integral(kernel.expr, (within.x, *within.ends), (across.x, lo, hi))
    node = expand(ex.to_tree(double))
    assert isinstance(node, t.Integral)
    rise = integral_over(node, context.names, across)
    if is_infinite(rise) or rise.has(ex.Accumulation, ex.appellf1):
        raise Stuck("the derivative's integral has no closed form")
    context.note_step("integral of the derivative", "DLMF 1.5(iv)", double, rise)
    context.trace.note_arguments(start=start, new_variable=across.x, derivative=kernel.expr.xreplace({within.x: x}))
    return f.solve(family.xreplace({s: start})) + side * rise


@integral_rule(DIFFERENTIATION, "DLMF 1.5(iv)", cost=57)
def in_a_parameter(f: Integrand) -> ex.Expr | None:
    """The integral of f(x, b) is that of f(x, a), plus the integral from a to b of that of ∂f/∂s, where ∂f/∂s keeps one
    sign or is continuous on the closed rectangle. A logarithm or an arctangent may be given a parameter for this."""
    if not _is_worth_a_search(f):
        return None
    s = f.span.inside.fresh("parameter")
    families = list(_deformations(f, s))[:_MOST_TRIED]
    return first_of(partial(_by_derivative, f, family, s, start, stop) for family, start, stop in families)


class _Expansion(NamedTuple):
    """The integrand is `front` times the sum of coefficient * u^k, where the coefficient is positive."""

    front: Kernel
    u: ex.Expr
    coefficient: ex.Expr
    entire: bool = False  # or else the radius is 1


def _expansions(f: Integrand, k: ex.Symbol) -> Iterator[_Expansion]:
    kernel = f.kernel
    for term, scale in kernel.exponent.items():
        if not term.is_rational_function(f.x):
            others = {key: value for key, value in kernel.exponent.items() if key != term}
            front = Kernel(kernel.constant, kernel.powers, others, kernel.unsigned)
            yield _Expansion(front, scale * term, 1 / ex.gamma(k + 1), entire=True)
    for base, power in kernel.powers.items():
        rest, (sign, call) = kernel.without(base), base.as_coeff_Mul()
        if base.is_Add and len(base.args) == 2 and power in (-1, -2):
            for large, small in (base.args, base.args[::-1]):
                yield _Expansion(rest * kernel_of(large**power, f.span), -small / large, (k + 1) ** (-power - 1))
        elif power == 1 and isinstance(call, ex.log | ex.atan | ex.atanh | ex.polylog):
            u = 1 - call.args[0] if isinstance(call, ex.log) else call.args[-1]
            front = rest * kernel_of((-sign if isinstance(call, ex.log) else sign) * u, f.span)
            if isinstance(call, ex.atan | ex.atanh):
                yield _Expansion(front, -(u**2) if isinstance(call, ex.atan) else u**2, 1 / (2 * k + 1))
            elif not any(part.has(f.x) for part in call.args[:-1]):
                yield _Expansion(front, u, (k + 1) ** -(call.args[0] if isinstance(call, ex.polylog) else 1))


def _integrated(f: Integrand, series: _Expansion, k: ex.Symbol, each: Span, closed: bool) -> ex.Expr:
    context, u = f.context, kernel_of(series.u, f.span)
    if series.front.unsigned or u.unsigned or not (series.entire or f.span.inside.proves(lt(series.u**2, 1))):
        raise Stuck("the series does not converge with terms of one sign")
    try:
        body = kernel_of((series.front.moving * (u**k).moving).xreplace({f.x: each.x}), each).expr
        size = series.coefficient * part_value(ex.Integral(body, (each.x, *each.ends)), each.context)
    except Split as split:
        raise (Stuck(split.fact) if k in split.fact.free_symbols else split) from None
    size = simplified(size, each.context)
    if not (side := context.sign(u.constant)):
        return series.front.constant * size.xreplace({k: 0})
    absolute = ex.Sum(size * (side * u.constant) ** k, (k, 0, ex.oo))
    if apply_rules("convergence", absolute, context) != absolute:
        raise Stuck("the terms' integrals do not converge absolutely")
    terms = ex.Sum(size * u.constant**k, (k, 0, ex.oo))
    context.trace.note_arguments(series=series.front.expr * ex.Sum(series.coefficient * series.u**k, (k, 0, ex.oo)))
    return series.front.constant * (part_value if closed else value_of)(terms, context)


def as_a_series(f: Integrand, closed: bool) -> ex.Expr | None:
    """The integral as the sum of its terms' integrals, which may be left as a series unless it is to be `closed`."""
    if not _is_worth_a_search(f) or not moves(f.kernel.expr, f.x, ex.Function):
        return None
    k, inside = f.context.inside(f.span.inside.unused("k"), ex.S.Zero, ex.oo, integer=True)
    each = Span.over(f.x.name, *f.span.ends, inside)
    try:
        return first_of(partial(_integrated, f, series, k, each, closed) for series in _expansions(f, k))
    except Undefined:
        return None


@integral_rule("term-by-term integration", "DLMF 1.9(vii)", cost=58)
def term_by_term(f: Integrand) -> ex.Expr | None:
    """A factor is expanded as an exponential, geometric, logarithmic or arctangent series. Its terms are integrated
    one by one, if each keeps its sign and their integrals converge absolutely."""
    return as_a_series(f, closed=True)
