"""Comparison under integrals and sums, including those that represent special functions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

from verify.symbolic import expressions as ex
from verify.symbolic.algebra.gammas import outer_atoms
from verify.symbolic.bounds.samples import is_plausible
from verify.symbolic.core.context import Context
from verify.symbolic.core.definedness import is_defined
from verify.symbolic.core.derivation import Split, Stuck, Undefined
from verify.symbolic.evaluation.values import evaluate
from verify.symbolic.facts import Fact, ge, gt, is_infinite, lt
from verify.symbolic.rules.inequalities.forms import core, groups, ordered
from verify.symbolic.rules.inequalities.lines import value_at
from verify.symbolic.rules.inequalities.search import Attempts, inequality, shown_sign, shows, under

_REPRESENTED = (
    ex.Integral,
    ex.Sum,
    ex.hyper,
    ex.appellf1,
    ex.hyperu,
    ex.besselk,
    ex.besseli,
    ex.expint,
    ex.uppergamma,
    ex.lowergamma,
    ex.zeta,
)
_T = ex.Dummy("t")
_MOST_CHOICES = 4


@dataclass(frozen=True)
class Representation:
    """A convergent integral or sum of `body`, in _T. If `unit` is given, that too is a body, whose total is 1."""

    body: ex.Expr
    lo: ex.Expr
    hi: ex.Expr
    discrete: bool = False
    unit: ex.Expr | None = None


def _under_beta(b: ex.Expr, c: ex.Expr, factor: ex.Expr) -> Representation:
    density = ex.gamma(c) / (ex.gamma(b) * ex.gamma(c - b)) * _T ** (b - 1) * (1 - _T) ** (c - b - 1)
    return Representation(density * factor, ex.S.Zero, ex.S.One, unit=density)


def representations(call: ex.Expr, context: Context) -> Iterator[Representation]:
    """DLMF 15.6.1, 16.2.1, 16.15.1, 13.4.1, 13.4.4, 10.32.2, 10.32.9, 8.19.3, 8.2.1, 8.2.2 and 25.2.1."""
    zero, one, args = ex.S.Zero, ex.S.One, call.args
    if isinstance(call, ex.Integral | ex.Sum):
        t, lo, hi = call.limits[0]
        if len(call.limits) == 1:
            unit = None if is_infinite(lo) or is_infinite(hi) else 1 / (hi - lo + int(isinstance(call, ex.Sum)))
            if unit is None or context.knows(gt(1 / unit)):
                yield Representation(call.function.xreplace({t: _T}), lo, hi, isinstance(call, ex.Sum), unit)
    elif isinstance(call, ex.hyper):
        upper, z = list(call.ap), call.argument
        if len(call.bq) == 1 and (len(upper) == 1 or (len(upper) == 2 and context.knows(lt(z, 1)))):
            for b, other in zip(upper, upper[::-1], strict=True):
                if context.knows(gt(b)) and context.knows(gt(call.bq[0], b)):
                    yield _under_beta(b, call.bq[0], ex.exp(z * _T) if len(upper) == 1 else (1 - z * _T) ** -other)
        converges = len(upper) <= len(call.bq) or (len(upper) == len(call.bq) + 1 and context.knows(lt(z, 1)))
        if converges and all(context.knows(gt(part)) for part in (*upper, *call.bq, z)):
            above, below = (ex.Mul(*(ex.gamma(a + _T) / ex.gamma(a) for a in row)) for row in (upper, (*call.bq, one)))
            yield Representation(above / below * z**_T, zero, ex.oo, discrete=True)
    elif isinstance(call, ex.appellf1):
        a, first, second, c, x, y = args
        if all(map(context.knows, (gt(a), gt(c, a), lt(x, 1), lt(y, 1)))):
            yield _under_beta(a, c, (1 - x * _T) ** -first * (1 - y * _T) ** -second)
    elif isinstance(call, ex.zeta):
        if len(args) == 1 and context.knows(gt(args[0], 1)):
            yield Representation(_T ** -args[0], one, ex.oo, discrete=True)
    elif context.knows(gt(args[-1])):
        a, z = args[0], args[-1]
        if isinstance(call, ex.hyperu) and context.knows(gt(a)):
            density = z**a * _T ** (a - 1) * ex.exp(-z * _T) / ex.gamma(a)
            yield Representation(density * z**-a * (1 + _T) ** (args[1] - a - 1), zero, ex.oo, unit=density)
        elif isinstance(call, ex.besselk):
            yield Representation(ex.exp(-z * ex.cosh(_T)) * ex.cosh(a * _T), zero, ex.oo)
        elif isinstance(call, ex.besseli) and context.knows(gt(a, -ex.S.Half)):
            density = 2 * ex.gamma(a + 1) / (ex.sqrt(ex.pi) * ex.gamma(a + ex.S.Half)) * (1 - _T**2) ** (a - ex.S.Half)
            yield Representation(density * (z / 2) ** a / ex.gamma(a + 1) * ex.cosh(z * _T), zero, one, unit=density)
        elif isinstance(call, ex.expint):
            yield Representation(ex.exp(-z * _T) * _T**-a, one, ex.oo, unit=z * ex.exp(z - z * _T))
        elif isinstance(call, ex.uppergamma):
            yield Representation(z**a * ex.exp(-z * _T) * _T ** (a - 1), one, ex.oo, unit=z * ex.exp(z - z * _T))
        elif isinstance(call, ex.lowergamma) and context.knows(gt(a)):
            yield _under_beta(a, a + 1, z**a * ex.exp(-z * _T) / a)


def _polynomial(expr: ex.Expr) -> dict[tuple[ex.Expr, ...], ex.Expr] | None:
    """{the represented calls that a term multiplies: its coefficient}, for a polynomial of degree 1 or 2 in them."""
    found = {}
    for monomial, coefficient in groups(expr, lambda f: isinstance(f.base if f.is_Pow else f, _REPRESENTED)).items():
        powers = [factor.as_base_exp() for factor in ex.Mul.make_args(monomial) if factor != 1]
        if not all(n in (1, 2) for _, n in powers):
            return None
        found[tuple(call for call, n in powers for _ in range(n))] = coefficient
    return found if max(map(len, found)) in (1, 2) else None


def _choices(calls: list[ex.Expr], context: Context) -> Iterator[dict[ex.Expr, Representation]]:
    """Ways to represent all the calls over one range, those first whose bodies have most in common."""

    def variety(choice: tuple[Representation, ...]) -> int:
        return len({factor for one in choice for factor in ex.Mul.make_args(one.body) if factor.has(_T)})

    options = product(*(list(representations(call, context)) for call in calls))
    aligned = [choice for choice in islice(options, 81) if len({(one.lo, one.hi, one.discrete) for one in choice}) == 1]
    for choice in sorted(aligned, key=variety)[:_MOST_CHOICES]:
        yield dict(zip(calls, choice, strict=True))


def _has_points(one: Representation, context: Context) -> bool:
    if is_infinite(one.lo) or is_infinite(one.hi):
        return one.lo != ex.oo and one.hi != -ex.oo
    return context.proves((ge if one.discrete else gt)(one.hi, one.lo))


def _comparisons(goal: Fact, context: Context, degree: int) -> Attempts:
    terms = _polynomial(core(goal.expr, context)) if goal.expr.has(*_REPRESENTED) else None
    if terms is None or max(map(len, terms)) != degree:
        return
    for choice in _choices(ordered({call for calls in terms for call in calls}), context):
        first = next(iter(choice.values()))
        if not _has_points(first, context):
            continue
        t, inside = context.inside("t", first.lo, first.hi, first.discrete)
        s, inside = inside.inside("s", first.lo, t, first.discrete) if degree == 2 else (t, inside)
        units = list(dict.fromkeys(one.unit for one in choice.values() if one.unit is not None))
        lower = {calls: coefficient for calls, coefficient in terms.items() if len(calls) < degree}
        # A term of lower degree is either put under the integral, through a density, or shown on its own.
        for unit in (*units[:2], None) if lower else (None,):
            folded = []
            for calls, coefficient in terms.items():
                bodies: list[Any] = [choice[call].body for call in calls] + [unit] * (degree - len(calls))
                if None not in bodies:
                    for order in dict.fromkeys([(s, t), (t, s)]):
                        folded.append(
                            coefficient * ex.Mul(*(b.xreplace({_T: at}) for b, at in zip(bodies, order, strict=False)))
                        )
            apart = ex.Add(*(c * ex.Mul(*calls) for calls, c in lower.items() if unit is None))
            body = ex.Add(*folded)
            yield (
                is_plausible(ge(body), inside)
                and shows(ge(apart), context)
                and _has_total(body, goal.op, first, (s, t), inside)
            )


def _has_total(body: ex.Expr, op: str, over: Representation, pair: tuple[ex.Symbol, ...], inside: Context) -> bool:
    if op == ">=" or not over.discrete:
        return shows(Fact(body, op), inside)
    s, t = pair
    if over.hi != ex.oo or is_infinite(over.lo):
        return shows(gt(body), inside)
    return shows(ge(body), inside) and shows(gt(body), under(inside, gt(t, over.lo if s == t else s)))


@inequality("compare integrands", "DLMF 1.4(v)", cost=43)
def compare_integrands(goal: Fact, context: Context) -> Attempts:
    """A linear combination of integrals or sums over one range is >= 0 if that of their bodies is."""
    return _comparisons(goal, context, 1)


@inequality("symmetrised double integral", "DLMF 1.7", cost=37)
def symmetrised_double_integral(goal: Fact, context: Context) -> Attempts:
    """A quadratic form in integrals or sums is >= 0 if its symmetrised body is: Chebyshev, Cauchy-Schwarz and Turan."""
    return _comparisons(goal, context, 2)


@inequality("bound a factor", "DLMF 1.4(v)", cost=59)
def bound_a_factor(goal: Fact, context: Context) -> Attempts:
    """A factor of a body is replaced by its value at an end, where that bounds it and the rest has a closed form."""
    reduced = core(goal.expr, context)
    for call in outer_atoms(reduced, ex.Integral, ex.Sum):
        parts = ex.linear_parts(reduced, call)
        if not parts or len(call.limits) > 1 or not (side := shown_sign(parts[0], context)):
            continue
        over = next(representations(call, context), None)
        if over is None or not _has_points(over, context):
            continue
        t, inside = context.inside(call.limits[0][0].name, over.lo, over.hi, over.discrete)
        body = over.body.xreplace({_T: t})
        for bound in _simpler_bodies(body, t, over, context):
            if is_defined(bound, inside) and is_plausible(ge(side * (body - bound)), inside):
                total = _closed_form(call.func(bound, (t, over.lo, over.hi)), context)
                weaker = None if total is None else parts[0] * total + parts[1]
                for at_total, at_body in [(">=", goal.op), (">", ">=")][: 1 + (goal.op == ">")]:
                    yield (
                        weaker is not None
                        and shows(Fact(weaker, at_total), context)
                        and _has_total(side * (body - bound), at_body, over, (t, t), inside)
                    )


def _simpler_bodies(body: ex.Expr, t: ex.Symbol, over: Representation, context: Context) -> Iterator[ex.Expr]:
    for factor in (factor for factor in ex.Mul.make_args(body) if factor.has(t)):
        levels = [value_at(factor, t, end, context) for end in (over.lo, over.hi) if not is_infinite(end)]
        if factor.is_Pow and factor.base.is_Add:
            levels += [term**factor.exp for term in factor.base.args if term.has(t)]
        levels += [ex.S.One, ex.S.NegativeOne] if isinstance(factor, ex.sin | ex.cos) else []
        yield from (body / factor * level for level in dict.fromkeys(levels) if level is not None and level != 0)


def _closed_form(problem: ex.Expr, context: Context) -> ex.Expr | None:
    try:
        total = evaluate(ex.to_tree(problem), context.names, context)
    except (Split, Stuck, Undefined):
        return None
    return None if is_infinite(total) or total.has(ex.Integral, ex.Sum) else total
