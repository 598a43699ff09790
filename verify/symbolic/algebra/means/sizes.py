"""Bounds on a random expression, and which of its moments are known to be finite."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from verify.symbolic import expressions as ex
from verify.symbolic.algebra.means.dependence import (
    Given,
    are_known,
    has_independent_terms,
    independent_parts,
    is_known,
    kind_of,
    masks_for,
    places_in,
    sources,
)
from verify.symbolic.algebra.totals import Terms, normalised, terms_of
from verify.symbolic.bounds.balls import as_fraction
from verify.symbolic.bounds.members import facts_about
from verify.symbolic.bounds.samples import context_span
from verify.symbolic.core.chance import Pattern, Source
from verify.symbolic.core.context import Context
from verify.symbolic.facts import Fact, ge, le, ne

Order = Fraction | float  # E|f|^order is finite; it is infinite where every order will do, and 0 where none is known

_FINEST_BOUND = 1000  # the largest denominator of a bound that interval arithmetic proposes


def random_terms(expr: ex.Expr, given: Given = ()) -> Terms:
    """Multiplied out, with all that the conditions fix in the coefficients."""
    masks = masks_for(given)
    masked, shown = expr.xreplace(masks) if masks else expr, {mask: part for part, mask in masks.items()}
    terms = terms_of(masked, *ex.random_symbols(masked))
    return {term.xreplace(shown): scale.xreplace(shown) for term, scale in terms.items()} if masks else terms


def sure_bounds(expr: ex.Expr, context: Context) -> list[tuple[int, ex.Expr, str]]:
    """Each sign, bound and relation with `sign*(expr - bound)` above 0 almost surely. No bound is random."""
    context = context.almost_surely
    if ("bounds", expr) not in context.memo:
        context.memo["bounds", expr] = list(dict.fromkeys(_sure_bounds(expr, context)))
    return context.memo["bounds", expr]


def _sure_bounds(expr: ex.Expr, context: Context) -> Iterator[tuple[int, ex.Expr, str]]:
    plain, mask = context.of_outcomes, ex.Dummy()
    for fact in (*context.facts, *(facts_about([expr], plain) if isinstance(expr, ex.Member) else ())):
        for part, signs in ((expr, (1,)), (ex.Abs(expr), (1, -1))) if fact.op in (">", ">=") else ():
            line = ex.linear_parts(fact.expr.xreplace({part: mask}), mask)
            if line and line[0].is_Rational and line[0] != 0 and not ex.is_random(line[1]):
                bound, side = -line[1] / line[0], 1 if line[0] > 0 else -1
                yield from ((side * sign, sign * bound, fact.op) for sign in signs if len(signs) == 1 or side < 0)
    for sign, end in zip((1, -1), context_span(expr, plain), strict=True):
        if end.is_finite():
            bound = ex.S(as_fraction(end.mid()).limit_denominator(_FINEST_BOUND))
            op = next((op for op in (">", ">=") if plain.knows(Fact(sign * (expr - bound), op))), None)
            yield from [(sign, bound, op)] if op else ()


def range_of(expr: ex.Expr, context: Context) -> tuple[ex.Expr, ex.Expr] | None:
    """A lower and an upper bound; those of the assumptions come before any that are worked out."""
    bounds = sure_bounds(expr, context)
    lower, upper = ([bound for side, bound, _ in bounds if side == sign] for sign in (1, -1))
    if not (lower and upper):
        return None
    lo = next((one for one in lower if all(context.knows(ge(one, other)) for other in lower)), lower[0])
    return lo, next((one for one in upper if all(context.knows(le(one, other)) for other in upper)), upper[0])


def is_finite(expr: ex.Expr, context: Context, given: Given = ()) -> bool:
    """Whether its mean is known to be."""
    return order_of(expr, context, given) >= 1


def order_of(expr: ex.Expr, context: Context, given: Given = ()) -> Order:
    if is_known(expr, given) or isinstance(expr, ex.Indicator):
        return math.inf
    if (key := ("order", expr, given)) not in context.memo:
        context.memo[key] = max(_as_written(expr, context, given), _from_its_parts(expr, context, given))
    return context.memo[key]


def _as_written(expr: ex.Expr, context: Context, given: Given) -> Order:
    assert context.chance
    best: Order = 0
    for pattern in context.chance.finite:
        if pattern.value > best and pattern.expr.kinds >= expr.kinds - {ex.Rational, ex.Add, ex.Mul, ex.Symbol}:
            for one in pattern.instances(places_in(expr)):
                if one.expr == expr and are_known(one.given, given) and all(map(context.knows, one.conditions)):
                    best = pattern.value
    return best


def _from_its_parts(expr: ex.Expr, context: Context, given: Given) -> Order:
    def least(*parts: ex.Expr) -> Order:
        return min(order_of(part, context, given) for part in parts)

    if expr.is_Add or isinstance(expr, ex.Abs | ex.Min | ex.Max | ex.floor):
        found = least(*expr.args)
    elif expr.is_Mul:
        found = _of_product(expr, context, given)
    elif expr.is_Pow and expr.exp.is_Rational and expr.exp > 0:
        found = least(expr.base) / Fraction(expr.exp.p, expr.exp.q)
    elif isinstance(expr, ex.Mean):  # by Jensen's inequality
        found = least(expr.body) if least(expr.body) >= 1 and are_known(given, expr.given) else 0
    elif isinstance(expr, ex.Trace) and (stand_ins := _random_ends(expr)):
        found = least(ex.Mul(*stand_ins))
    elif isinstance(expr, ex.exp) and (product := _as_product(expr, context)) is not None:
        found = least(product)
    elif isinstance(expr, ex.Series) and expr.is_total and _has_few_terms(expr, context, given):
        i, inside = context.each(*expr.ends)
        found = order_of(expr.at(i), inside, given)
        if isinstance(expr, ex.Product) and found < math.inf:
            found = found if not given and has_independent_terms(expr.at(i), i, inside) else 0
    else:
        found = 0
    return math.inf if found < math.inf and _is_bounded(expr, context) else found


def _has_few_terms(series: ex.Series, context: Context, given: Given = ()) -> bool:
    """Whether their number has a bound, which a random one need not have."""
    return all(is_known(end, given) or _is_bounded(end, context) for end in series.ends)


def _random_ends(form: ex.Expr) -> list[ex.Expr]:
    """What stands for each random vector of a form such as x.T*A*y, if nothing else in it is random."""
    random = [letter for letter in form.word if ex.is_random(letter)]
    plain = all(isinstance(letter, ex.Named | ex.Centre) for letter in random)
    return [letter.args[0] for letter in random] if plain else []


def _as_product(power: ex.Expr, context: Context) -> ex.Expr | None:
    """The exponential of a multiple of a sum over members."""
    rate, total = power.args[0].as_independent(*ex.random_symbols(power), as_Add=False)
    if not (isinstance(total, ex.Sum) and total.is_total):
        return None
    i, _ = context.each(*total.ends)
    return ex.Product(ex.exp(rate * total.at(i)), (i, *total.ends))


def _is_bounded(expr: ex.Expr, context: Context) -> bool:
    if not ex.is_random(expr):
        return True
    if expr.is_Add or expr.is_Mul or isinstance(expr, ex.exp | ex.Abs):
        if all(_is_bounded(part, context) for part in expr.args):
            return True
    elif isinstance(expr, ex.Sum) and expr.is_total and _has_few_terms(expr, context):
        i, inside = context.each(*expr.ends)
        return _is_bounded(expr.at(i), inside)
    return range_of(expr, context) is not None


def _of_product(product: ex.Expr, context: Context, given: Given) -> Order:
    """By Hölder's inequality; by independence; or as written, but for bounded factors."""
    orders = {factor: order_of(factor, context, given) for factor in product.args}
    if (holder := _by_holder(list(orders.values()))) == math.inf:
        return holder
    found = [holder]
    parts = independent_parts(filter(ex.is_random, orders), context) if not given else []
    if len(parts) > 1:
        found.append(min(order_of(ex.Mul(*part), context) for part in parts))
    for factor in orders:
        if is_known(factor, given) or _is_bounded(factor, context):
            found.append(order_of(ex.Mul(*(other for other in orders if other != factor)), context, given))
    return max(found)


def _by_holder(orders: list[Order]) -> Order:
    if 0 in orders:
        return 0
    total = sum(1 / Fraction(order) for order in orders if order < math.inf)
    return 1 / total if total else math.inf


def consequences(known: Pattern, context: Context) -> Iterator[Pattern]:
    """What else has finite moments, if this has. The context holds the pattern's indices and conditions."""
    expr, order, given = known.expr, known.value, known.given
    if isinstance(expr, ex.Abs):
        yield replace(known, expr=expr.args[0])
    elif expr.is_Pow and expr.exp.is_Rational and expr.exp > 0:
        yield replace(known, expr=expr.base, value=order * Fraction(expr.exp.p, expr.exp.q))
    elif isinstance(expr, ex.Mean) and order >= 1 and context.of_outcomes.knows(ge(expr.body)):
        yield from [replace(known, expr=expr.body, value=Fraction(1))] if are_known(given, expr.given) else ()
    elif isinstance(expr, ex.Trace) and len(ends := _random_ends(expr)) == len(expr.word) == 2 and len(set(ends)) == 1:
        yield replace(known, expr=ends[0], value=2 * order)
    fixed, moving = ex.sift(ex.Mul.make_args(expr), lambda factor: is_known(factor, given))
    if fixed and moving and context.knows(ne(ex.Mul(*fixed))):
        yield replace(known, expr=ex.Mul(*moving))
    parts = independent_parts(moving, context) if len(moving) > 1 and not (given or fixed) else []
    for part in parts if len(parts) > 1 else ():
        if context.of_outcomes.knows(ne(ex.Mul(*(factor for factor in moving if factor not in part)))):
            yield replace(known, expr=ex.Mul(*part))
    terms = {term: scale for term, scale in random_terms(expr, given).items() if order_of(term, context, given) < order}
    if len(terms) == 1 or (terms and not given and _do_not_cancel(terms, context)):
        yield from (replace(known, expr=term) for term, scale in terms.items() if context.knows(ne(scale)))


def order_of_each_copy(known: Pattern, context: Context) -> tuple[ex.Expr, Order] | None:
    """A member, and an order of its own, from a polynomial in the sums over an iid family.

    With the other members held, it is a polynomial in that one, and by Fubini's theorem so large a moment is finite.
    """
    symbol, *others = ex.random_symbols(known.expr)
    family, totals = context.family(symbol), known.expr.atoms(ex.Sum)
    if others or known.given or known.indices or not (totals and family) or kind_of(symbol, context) != "iid random":
        return None
    expr = normalised(known.expr, context)
    place, *elsewhere = [source.place for source in sources(expr) if source.place is not None] or [ex.S.One]
    totals = {part for part in ex.collectives(expr) if ex.is_random(part) and not isinstance(part, ex.Member)}
    i, member, x = context.each(ex.S.One, family.count)[0], ex.Member(symbol, place), ex.Dummy()
    if elsewhere or not context.knows(ge(family.count, 1)):
        return None
    if not all(isinstance(one, ex.Sum) and one.ends == (1, family.count) for one in totals):
        return None
    if any(sources(one.at(i)) != {Source(symbol, i)} for one in totals):
        return None
    held = {total: ex.Dummy() for total in totals}
    alone = expr.xreplace({total: total.at(place) + rest for total, rest in held.items()}).xreplace({member: x})
    *lower, leading = ex.coefficients(ex.expand(alone), x) or [ex.S.Zero]
    if not lower or leading.has(*held.values()) or ex.is_random(leading) or not context.knows(ne(leading)):
        return None
    return member, known.value * len(lower)


def _do_not_cancel(terms: Terms, context: Context) -> bool:
    if all(context.of_outcomes.knows(ge(term * scale)) for term, scale in terms.items()):
        return True
    return len(independent_parts(terms, context)) == len(terms)
