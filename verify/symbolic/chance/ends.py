"""Values are read as if each continuous variable lay strictly inside its range, but an observation can put one at an
end. What was simplified inside carries over to the end only if it is continuous there: sign(X) and X/X are not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from verify.language import tree as t
from verify.language.random_sorts import UNBROKEN
from verify.probability.building import is_finite
from verify.probability.densities import in_range
from verify.symbolic import expressions as ex
from verify.symbolic.chance.draws import Draw, Variable
from verify.symbolic.chance.reading import Reader
from verify.symbolic.chance.reduction import law_of
from verify.symbolic.core.derivation import Stuck
from verify.symbolic.core.relations import relate
from verify.symbolic.facts import gt, is_infinite


def rough_variables(reader: Reader, trees: Sequence[t.Node], sides: Sequence[t.Node]) -> list[Variable]:
    """Those in the observed sides, at an end of whose range a tree may jump or have no value, or a law not exist."""

    def symbols(*parts: t.Node) -> set[ex.Expr | None]:
        return {reader.names.get(name) for name in t.free_names(t.Items(parts))}

    seen = symbols(*sides)
    bounded = [
        one
        for one in reader.draw.variables
        if one.symbol in seen and not (one.law.discrete or all(map(is_infinite, one.law.ends)))
    ]
    laws = (reader.at_outcome(reader.model.law(name)) for name in reader.held if bounded)
    others = sides if len(sides) > 1 else ()  # one observation may fix a variable of another
    rough = symbols(*_rough_parts(t.Items((*trees, *laws, *others))))
    return [one for one in bounded if one.symbol in rough]


def _rough_parts(node: t.Node) -> Iterator[t.Node]:
    """The outermost parts that are not known to be continuous."""
    smooth: Sequence[t.Node] = t.children(node)
    match node:
        case t.Call("/", (top, bottom)):
            smooth = [top]
            yield bottom
        case t.Call("^", (base, t.Num(power))) if power >= 0 and power.denominator == 1:
            smooth = [base]
        case t.Call(name) if name in UNBROKEN:
            pass
        case t.Law(name) if name != "Truncated":  # a parameter may reach an edge that is not in its range
            ranges = (one for one in t.walk(in_range(node)) if isinstance(one, t.Compare))
            yield from (t.Items((a, b)) for one in ranges for a, op, b in one.links if op not in ("<=", ">="))
        case t.Sum(_, _, lo, hi) | t.Product(_, _, lo, hi) | t.Extreme(_, _, lo, hi) if is_finite(lo) and is_finite(hi):
            pass
        case t.Var() | t.Indexed() | t.Family() | t.OrderStatistic() | t.Items() | t.Piecewise() | t.EachLaw():
            pass
        case _:
            smooth = []
            yield node
    yield from (part for child in smooth for part in _rough_parts(child))


def away_from_ends(draw: Draw, rough: Sequence[Variable], seen: Sequence[ex.Expr], levels: Sequence[ex.Expr]) -> Draw:
    """With it as a fact that each single variable lies inside: such a fact is shown again after the observation."""
    if any(one.count is not None for one in rough):
        _require_inner_level(draw, seen, levels)
    singles = (one for one in rough if one.count is None)
    pairs = (pair for one in singles for pair in ((one.law.ends[0], one.symbol), (one.symbol, one.law.ends[1])))
    inside = (gt(high, low) for low, high in pairs if not (is_infinite(low) or is_infinite(high)))
    return replace(draw, sure=tuple(dict.fromkeys((*draw.sure, *inside))))


def _require_inner_level(draw: Draw, seen: Sequence[ex.Expr], levels: Sequence[ex.Expr]) -> None:
    """One function of continuous variables ties no member to an end, unless it is at an end of its own range."""
    (side, *others), (level, *_) = seen, levels
    variables = draw.named_in(side)
    if (
        others
        or side.is_Symbol
        or any(one.law.discrete or draw.is_random(ex.Tuple(*one.law.ends)) for one in variables)
    ):
        raise Stuck("an observation may put a member at an end of its range")
    image = law_of(draw.of(side))
    for end in (end for end in image.law.ends if not is_infinite(end)):
        if not draw.context.decide(relate(level, "!=", image.of(end))):
            raise Stuck("an observation at an end of its range")
