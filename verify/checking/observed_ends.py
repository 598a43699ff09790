"""Whether an observation may put a continuous variable at an end of its range, as far as its form shows."""

from verify.language import tree as t
from verify.language.domains import Space
from verify.laws import LAWS
from verify.probability.building import ZERO, is_finite, minus
from verify.probability.densities import density_of, is_on_the_line
from verify.probability.model import Model
from verify.probability.ranges import Ranges


def may_meet_an_end(equation: t.Compare, space: Space) -> bool:
    model, ranges = Model.of(space), Ranges.over(space.domains)
    for side in filter(model.random_in, equation.sides):
        ends = _ends(side, model, ranges)
        levels = [level for level in equation.sides if level is not side]
        if ends is None or not all(_misses(level, end, space, ranges) for level in levels for end in ends):
            return True
    return False


def _ends(side: t.Node, model: Model, ranges: Ranges) -> list[t.Node] | None:
    """The fixed levels at which it ties a continuous variable to an end. None if they are not evident."""
    match side:
        case t.Var(name) | t.Indexed(name) if name in model.variables:
            law = law.body if isinstance(law := model.law(name), t.EachLaw) else law
            if is_on_the_line(law) or (isinstance(law, t.Law) and law.name not in (*LAWS, "Truncated")):
                return []
            density = density_of(law, ranges)
            ends = () if density.discrete else (density.lo, density.hi)
            return [end for end in ends if is_finite(end) and not model.random_in(end)]
        case t.Family(inner) | t.OrderStatistic(inner) | t.Extreme(inner):
            return _ends(inner, model, ranges)
    own = [_ends(t.Var(name), model, ranges) for name in model.random_in(side)]
    if not any(own):
        return []
    terms = (term for part in t.walk(side) if t.is_call(part, "+") for term in t.children(part))
    return [ZERO] if all(ends == [ZERO] for ends in own) and all(map(model.random_in, terms)) else None


def _misses(level: t.Node, end: t.Node, space: Space, ranges: Ranges) -> bool:
    level = level.symbol if isinstance(level, t.Family) else level
    own = space.domains.get(level.name) if isinstance(level, t.Var | t.Indexed) else None
    if own and (end, False) in ((own.lo, own.lo_closed), (own.hi, own.hi_closed)):
        return True
    links = (link for one in space.assumptions if isinstance(one, t.Compare) for link in one.links)
    is_assumed = any(op in ("<", ">", "!=") and {left, right} == {level, end} for left, op, right in links)
    return is_assumed or ranges.of(minus(level, end)).sign != 0
