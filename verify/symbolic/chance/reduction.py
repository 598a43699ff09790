"""The law of a random value and its mean, by the rules."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from verify.language import tree as t
from verify.probability import definitions as d
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.normal import is_zero, simplified
from verify.symbolic.chance.draws import Draw, by_rules
from verify.symbolic.chance.laws import Curve, Image, Piece, holding, tree_of
from verify.symbolic.chance.pieces import all_pieces, pieces_of
from verify.symbolic.chance.recognition import in_words, recognised
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Stuck, Undefined
from verify.symbolic.evaluation.ranges.segment import Span
from verify.symbolic.facts import eq, ge, gt, le, lt, ne

EXACT_RULES = 30  # the greatest cost of a rule that needs no integral

_MOST_CHANGES = 40


def reduced(draw: Draw, max_cost: int = 100) -> Draw:
    """With as few variables as the rules can leave."""
    draw = draw.of(*draw.values)
    for _ in range(_MOST_CHANGES):
        if (change := by_rules("law", draw, max_cost)) is None:
            break
        draw = change.draw.of(*change.draw.values)
    return draw


def as_image(draw: Draw) -> Image | None:
    """Its law, if the value is a linear function of its only variable."""
    if len(draw.variables) != 1 or draw.has_families:
        return None
    (variable,) = draw.variables
    line = ex.linear_parts(draw.value, variable.symbol)
    if not line or not draw.context.decide(ne(line[0])):
        return None
    return Image(variable.law, *line)


def law_of(draw: Draw, *events: t.Node) -> Image:
    """Of its first value, given some events in its variables."""
    if any(variable.is_improper for variable in draw.variables):
        raise Undefined("an improper law")
    if not events:
        draw = reduced(draw, EXACT_RULES)
        if image := as_image(draw):
            return image.absorbed(draw.context)
    image = law_by_density(draw, *events)
    if not events:
        draw.context.note_step(_route(draw), "", draw.has_law(draw.value, image), True)
    return image


def _route(draw: Draw) -> str:
    if len(draw.variables) == 1:
        return "change of variable"
    return "marginal density" if draw.value.is_Symbol else "density of a function of several variables"


def law_by_density(draw: Draw, *events: t.Node) -> Image:
    """A steady factor and a steady term are put back afterwards, so that no integral carries them."""
    value, context = draw.values[0], draw.context
    shift, moving = value.as_independent(*draw.symbols, as_Add=True)
    slope, moving = ex.factor_terms(moving).as_independent(*draw.symbols, as_Add=False)
    if moving == value or moving.is_integer or not (draw.is_random(value) and context.decide(ne(slope))):
        return _by_integration(draw, *events)
    return _by_integration(replace(draw, values=(moving,)), *events).then(slope, shift).absorbed(context)


def _by_integration(draw: Draw, *events: t.Node) -> Image:
    value, context = draw.values[0], draw.context
    own = draw.named_in(value)
    if draw.has_families or not own:
        raise Stuck("no rule gives the law of this function of a family")
    discrete = bool(value.is_integer)
    if not discrete and all(variable.law.discrete for variable in own):
        raise Stuck("a discrete law that is not on the integers")
    name = draw.inside.unused("k" if discrete else "x")
    ends = own[0].law.ends if value.is_Symbol and not draw.is_random(ex.Tuple(*own[0].law.ends)) else _reach(draw)
    lo, hi = ends
    x, inside = holding(name, lo, hi, discrete, context)
    wider = Draw(draw.values, draw.variables, inside, draw.sure)
    try:
        body = wider.weight(t.compare(tree_of(value), "==", t.Var(x.name)), *events)
    except Stuck:
        if discrete or events:
            raise
        pieces = slopes_of(wider.lowered(d.cdf(tree_of(value), t.Var(x.name))), x.name, (lo, hi), context)
    else:
        pieces = pieces_of(body, x.name, (lo, hi), discrete, context)
    scale = ex.S.One
    if events:
        chance = draw.integrated(d.chance(t.all_of(events)))
        if not context.decide(gt(chance)):
            raise NullCondition
        scale = 1 / chance
    image = named_if_possible(Curve(pieces, discrete, scale), context)
    if len(pieces) == 1:
        context.trace.remark(random_value=value, point=x, **in_words(pieces[0], x, image))
    return image


def named_if_possible(curve: Curve, context: Context) -> Image:
    if not curve.pieces:
        raise Stuck("no density is left")
    found = recognised(curve.pieces, curve.discrete, context)
    return found[0] if found else Image(curve)


def _reach(draw: Draw) -> tuple[ex.Expr, ex.Expr]:
    """Ends between which the first value lies."""
    value, inside = draw.values[0], draw.inside
    lo = next((ex.S(end) for end in (1, 0) if inside.knows(ge(value, end))), -ex.oo)
    hi = next((ex.S(end) for end in (0, 1) if inside.knows(le(value, end))), ex.oo)
    return lo, hi


def slopes_of(cdf: t.Node, name: str, ends: tuple[ex.Expr, ex.Expr], context: Context) -> tuple[Piece, ...]:
    """The density that goes with a distribution function, if that is shown to have no jump."""
    try:
        parts = all_pieces(cdf, name, ends, False, context.names, context)
    except Undefined as error:
        raise Stuck(error) from None
    pieces, level = [], ex.S.Zero
    for part in parts:
        span = Span.over(name, part.lo, part.hi, context)
        body = part.at(span.x)
        if body.has(ex.Integral) or not is_zero(span.limit(body, part.lo) - level, context):
            raise Stuck("a distribution function may jump")
        level = span.limit(body, part.hi)
        if body.has(span.x):
            pieces.append(Piece.of(span.x, part.lo, part.hi, simplified(body.diff(span.x), span.inside)))
    if not is_zero(level - 1, context):
        raise Stuck("a distribution function may jump")
    return tuple(pieces)


def mean(draw: Draw, value: ex.Expr | None = None) -> ex.Expr:
    """Of its one value, or of this one. It may be infinite. Raises Undefined where there is none."""
    draw = draw.of(draw.value if value is None else value)
    if not draw.variables:
        return draw.value
    if any(variable.is_improper for variable in draw.variables):
        raise Undefined("an improper law")
    key = ("mean", draw.values, draw.variables, draw.sure)
    if key not in draw.context.memo:
        if (answer := by_rules("mean", draw)) is None:
            raise Stuck("no rule gives this mean")
        draw.context.memo[key] = answer
    return draw.context.memo[key]


class NullCondition(Undefined):
    """The condition has probability or density 0."""

    def __init__(self) -> None:
        super().__init__(NULL_CONDITION)


NULL_CONDITION = "the condition has probability or density 0"


def is_sure(draw: Draw, expr: ex.Expr, strict_side: int) -> bool:
    """Whether the expression has this sign with probability 1; for 0, whether it is then not 0."""
    inside = draw.inside
    fact = (ne, gt, lt)[strict_side](expr)
    if inside.knows(fact):
        return True
    if (strict_side == 0 or inside.knows(ge(strict_side * expr))) and _has_no_atom_at_zero(draw, expr):
        return True
    with suppress(Stuck):
        fewer = reduced(draw.of(expr), EXACT_RULES)
        return fewer.values != (expr,) and is_sure(fewer, fewer.value, strict_side)
    return False


def _has_no_atom_at_zero(draw: Draw, expr: ex.Expr) -> bool:
    """A polynomial in a variable that has a density is 0 only on a null set, and so is a monotone function of one."""
    if not draw.is_random(expr):
        return not draw.context.decide(eq(expr))
    if draw.inside.knows(ne(expr)):
        return True
    if expr.is_Mul or expr.is_Pow or isinstance(expr, ex.Abs):
        return all(_has_no_atom_at_zero(draw, part) for part in (expr.args if expr.is_Mul else expr.args[:1]))
    smooth = [variable.symbol for variable in draw.named_in(expr) if not variable.law.discrete]
    members = [part for part in ex.collectives(expr) if isinstance(part, ex.Member) and part.family in smooth]
    for x in [x for x in smooth if draw.inside.family(x) is None] + members * (ex.collectives(expr) == members[:1]):
        y = x if x.is_Symbol else ex.Dummy("y")
        if (polynomial := ex.coefficients(expr.xreplace({x: y}), y)) and len(polynomial) > 1:
            if _has_no_atom_at_zero(draw, polynomial[-1]):
                return True
        elif (
            isinstance(x, ex.Symbol)
            and not (expr.has(*ex.KINKS) or ex.may_jump(expr, x))
            and draw.inside.knows(ne(expr.diff(x)))
        ):
            return True
    return False
