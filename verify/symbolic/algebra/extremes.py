"""The largest and the least of a term over a range of indices, with what does not depend on the index outside."""

from verify.symbolic import expressions as ex
from verify.symbolic.algebra.totals import Indices, terms_of
from verify.symbolic.core.context import Context
from verify.symbolic.core.definedness import must_be_smooth
from verify.symbolic.core.derivation import Stuck
from verify.symbolic.facts import Fact, ge, gt, le


def extreme_value(term: ex.Expr, over: Indices, direction: int) -> ex.Expr:
    """The largest for direction 1, and the least for -1. There must be an index."""
    steady, moving = term.as_independent(over.i, as_Add=True)
    terms = terms_of(term, over.i)
    if len(terms.keys() - {ex.S.One}) == 1 and len(terms) > 1:
        steady, moving = terms.pop(ex.S.One), ex.Mul(*terms.popitem())
    scale, moving = moving.as_independent(over.i, as_Add=False)
    if not term.has(over.i) or not (side := _weak_sign(scale, over.context)):
        return steady
    if must_be_smooth(moving, over.context):
        raise Stuck("the largest term changes with a variable")
    return steady + scale * (ex.Greatest if side == direction else ex.Least)(moving, over.i, over.lo, over.hi)


def _weak_sign(expr: ex.Expr, context: Context) -> int:
    return 1 if context.proves(ge(expr)) else -1 if context.proves(le(expr)) else context.sign(expr)


def at_its_index(extreme: ex.Extreme, context: Context) -> tuple[ex.Expr, Context]:
    """The term at a new index where the extreme is reached, and the context that knows so."""
    lo, hi = extreme.ends
    i, (j, inside) = ex.Dummy("i", integer=True, positive=lo.is_positive), context.each(lo, hi, "j")
    bounds_all = gt(ex.All(extreme.direction * (extreme.at(j) - extreme.at(i)), i, lo, hi, ">="))
    about_it = (fact.subs({extreme: extreme.at(j)}) for fact in context.facts if fact.expr.has(extreme))
    return extreme.at(j), inside.assume(bounds_all, *about_it)


def with_witnesses(context: Context) -> Context:
    """With an index for each extreme term that its facts mention, and for each exception that they say there is."""
    for part in ex.collectives(*(fact.expr for fact in context.facts)):
        if isinstance(part, ex.Extreme):
            context = at_its_index(part, context)[1]
        elif isinstance(part, ex.All) and le(part) in context.facts:
            j, inside = context.each(part.ends[0], part.ends[1], "j")
            context = inside.assume(Fact(part.at(j), part.op).negated)
    return context


def for_every_index(fact: Fact, over: Indices) -> Fact | None:
    """That an inequality on a member holds at every index, as one on the least of its values."""
    if fact.op in (">", ">=") and fact.expr.has(ex.Member) and not over.apart and over.context.decide(gt(over.count)):
        return Fact(extreme_value(fact.expr, over, -1), fact.op)
    return None
