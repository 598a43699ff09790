"""What a law says once it is known: its quantiles, its entropy and its divergence."""

from __future__ import annotations

from collections.abc import Callable

from verify.language import tree as t
from verify.probability import definitions as d
from verify.probability.building import ONE, TRUE, ZERO
from verify.symbolic import expressions as ex
from verify.symbolic.algebra import calls
from verify.symbolic.algebra.logarithms import logarithm
from verify.symbolic.algebra.normal import is_zero, simplified
from verify.symbolic.algebra.roots import proposed_roots
from verify.symbolic.chance.draws import Draw
from verify.symbolic.chance.laws import Curve, Image, Named, holding, tree_of
from verify.symbolic.chance.pieces import is_positive
from verify.symbolic.chance.posing import Posed
from verify.symbolic.chance.reading import read_law
from verify.symbolic.chance.reduction import mean
from verify.symbolic.core.context import Context
from verify.symbolic.core.definedness import is_defined
from verify.symbolic.core.derivation import Stuck, Undefined
from verify.symbolic.core.relations import finite, relate
from verify.symbolic.evaluation.values import Environment, evaluate
from verify.symbolic.facts import eq, ge, gt, is_infinite, le


def is_improper(law: t.Node, names: Environment, context: Context) -> bool:
    found = read_law(law, names, context)
    return isinstance(found, Curve) and found.scale is None


def indicator_law(problem: Posed, chance: Callable[[Posed, t.Node], ex.Expr]) -> Image:
    match problem.bodies[0]:
        case t.Piecewise((yes, no), (event, otherwise)) if (yes, no, otherwise) == (ONE, ZERO, TRUE):
            return Image(Named.of("Bernoulli", chance(problem, event)))
    raise Stuck("the law of an expression by cases")


def quantile(image: Image, q: ex.Expr, context: Context) -> ex.Expr:
    if not (context.decide(ge(finite(q))) and context.decide(le(q, 1))):
        raise Undefined("a probability outside [0, 1]")
    if context.decide(eq(q)):
        return -ex.oo
    law, way = image.law, context.sign(image.slope)
    if law.discrete and not (way > 0 and isinstance(law, Named) and law.record.quantile):
        raise Stuck("no quantile of this discrete law is known")
    if context.decide(eq(q, 1)):
        _with_full_support(image, context)
        if isinstance(law, Curve) and not is_positive(law.pieces[-(way > 0)], False, context):
            raise Stuck("the end of the support is not known")
        end = law.ends[way > 0]
        return ex.oo if is_infinite(end) else image.of(end)
    level = q if way > 0 else 1 - q
    if isinstance(law, Named) and law.record.quantile:
        return image.of(law.value(law.record.quantile, context, q=level))
    return image.of(_inverse(Image(law), level, context))


def _inverse(image: Image, q: ex.Expr, context: Context) -> ex.Expr:
    """A point at which the distribution function is q, and is rising."""
    for piece in image.curve(context).pieces:
        x, inside = holding("x", piece.lo, piece.hi, False, context)
        variable, draw = Draw((), (), inside).with_image("X", image)
        cdf = draw.integrated(d.cdf(tree_of(variable), tree_of(x)))
        for root in (*proposed_roots(cdf - q, x), *proposed_roots(ex.fraction(cdf - q)[0], x)):
            if is_defined(root, context) and not root.has(x) and is_positive(piece, False, context):
                within = all(context.establishes(relate(b, ">", a)) for a, b in ((piece.lo, root), (root, piece.hi)))
                if within and is_zero(cdf.xreplace({x: root}) - q, context):
                    return root
    raise Stuck("the distribution function is not inverted")


def _log_density(image: Image, x: ex.Expr, inside: Context) -> ex.Expr:
    """At a point of a support that is all of one piece."""
    curve = image.curve(inside)
    if len(curve.pieces) != 1:
        raise Stuck("a density in several pieces")
    body = evaluate(tree_of(curve.pieces[0].at(x)), inside.names, inside) * curve.scale
    if not inside.knows(gt(body)) and not inside.knows(gt(body := simplified(body, inside))):
        raise Stuck("a density is not shown to be positive")
    return logarithm(body, inside)


def _with_full_support(image: Image, context: Context) -> Image:
    if isinstance(image.law, Named) and not image.law.meets(image.law.record.positive, context):
        raise Stuck("some masses are 0")
    return image


def entropy(image: Image, context: Context) -> ex.Expr:
    law = Image(_with_full_support(image, context).law)
    x, draw = Draw((), (), context).with_image("X", law)
    stretch = ex.S.Zero if law.law.discrete else ex.log(context.sign(image.slope) * image.slope)
    return calls.add([mean(draw, -_log_density(law, x, draw.inside)), stretch])


def divergence(ours: Image, theirs: Image, context: Context) -> ex.Expr:
    if ours.law.discrete != theirs.law.discrete:
        return ex.oo
    ours, theirs = (Image(_with_full_support(one, context).whole(context)) for one in (ours, theirs))
    x, draw = Draw((), (), context).with_image("X", ours)
    own = _log_density(ours, x, draw.inside)
    (lo, hi), (low, high) = ours.law.ends, theirs.law.ends
    if not (context.decide(relate(lo, ">=", low)) and context.decide(relate(high, ">=", hi))):
        return ex.oo
    return mean(draw, own - _log_density(theirs, x, draw.inside))
