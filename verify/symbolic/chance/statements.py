"""Statements about laws, as equivalent statements about their parameters or their densities."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, replace

from verify.language import tree as t
from verify.language.random_sorts import is_bare
from verify.language.shorthand import negated
from verify.probability import definitions as d
from verify.probability.building import TRUE, ZERO, between, both, by_cases, either, is_whole
from verify.probability.model import Model, conditioned
from verify.probability.ranges import Ranges
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.normal import simplified
from verify.symbolic.algebra.totals import normalised
from verify.symbolic.chance.draws import Draw
from verify.symbolic.chance.laws import Image, Named, narrowest, tree_of
from verify.symbolic.chance.posing import Posed, posed
from verify.symbolic.chance.reading import Reader
from verify.symbolic.chance.recognition import is_proportional
from verify.symbolic.chance.reduction import EXACT_RULES
from verify.symbolic.chance.values import Setting
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Stuck
from verify.symbolic.evaluation.values import Environment
from verify.symbolic.facts import is_infinite


@dataclass(frozen=True)
class Comparison:
    law: t.Node  # of the left side
    statement: t.Node  # for all values of the probe, it says that the two laws are the same
    discrete: bool = False  # the probe is an integer


def law_tree(image: Image, context: Context) -> t.Node:
    law = image.whole(context)
    return (narrowest(law, context) if isinstance(law, Named) else law).tree()


def compared(left: t.Node, right: t.Node, probe: str, model: Model, names: Environment, context: Context) -> Comparison:
    pair, model = d.with_variables(t.Items((left, right)), model, set(names))
    setting = Setting(model, names, context)
    with setting.unless_null(*(conditioned(side)[1] for side in t.children(pair))):
        ours, theirs = map(setting.law, t.children(pair))
    law = law_tree(ours, context)
    if ours.law.discrete != theirs.law.discrete:
        return Comparison(law, t.Truth(False))
    if statement := _same_parameters(ours, theirs, context):
        return Comparison(law, statement)
    first, second = ours.curve(context), theirs.curve(context)
    for image in (ours, theirs):
        if isinstance(image.law, Named):
            image.law.meets(image.law.record.positive, context)  # for the split
    if len(first.pieces) == len(second.pieces) == 1 and is_proportional(
        *first.pieces, *second.pieces, first.discrete, context
    ):
        return Comparison(law, TRUE)
    x, sides = t.Var(probe), []
    for curve in (first, second):
        lo, hi = map(tree_of, curve.ends)
        sides.append(by_cases((curve.density(probe), between(lo, x, hi, curve.discrete)), (ZERO, TRUE)))
    ends = {end for curve in (first, second) for piece in curve.pieces for end in (piece.lo, piece.hi)}
    cuts = sorted((end for end in ends if not (first.discrete or is_infinite(end))), key=ex.simplest_first)
    same = either(*(t.compare(x, "==", tree_of(cut)) for cut in cuts), t.compare(sides[0], "==", sides[1]))
    if first.discrete:  # another case may need the probe between the integers
        same = either(negated(is_whole(x)), same)
    return Comparison(law, same, first.discrete)


def _same_parameters(ours: Image, theirs: Image, context: Context) -> t.Node | None:
    """For two laws of one family, in which the parameters tell the law."""
    if not (isinstance(ours.law, Named) and isinstance(theirs.law, Named) and ours.is_plain and theirs.is_plain):
        return None
    if ours.law.name != theirs.law.name:
        ours, theirs = ours.law.general(context), theirs.law.general(context)
    first, second = ours.law, theirs.law
    assert isinstance(first, Named) and isinstance(second, Named)
    if first.name != second.name or ours.shift != theirs.shift:
        return None
    pairs = [pair for pair in zip(first.parameters, second.parameters, strict=True) if pair[0] != pair[1]]
    if pairs and not first.meets(first.record.identified, context):
        return None
    return both(*(t.compare(tree_of(a), "==", tree_of(b)) for a, b in pairs))


def independence(node: t.Independent, model: Model, names: Environment, context: Context) -> t.Node:
    """True where the rules leave no variable in common. Jointly normal values need only be uncorrelated."""
    bodies = [part if is_bare(part) else d.indicator(part) for part in node.args]
    if any(isinstance(part, t.Family) for part in node.args):
        groups = [set(model.behind(part)) for part in node.args]
        shared = any(a & b for a, b in itertools.combinations(groups, 2))
        if shared or (len(groups) == 1 and len(groups[0]) > 1):
            raise Stuck("they may share a variable")
        if any(variable.is_improper for variable in Reader(node.args, model, names, context).draw.variables):
            raise Stuck("an improper law")
        for part, body in zip(node.args, bodies, strict=True):
            if not isinstance(part, t.Family):
                _with_values([body], model, names, context)
        return TRUE
    problem = _with_values(bodies, model, names, context)
    if problem.is_plain and all(_is_gaussian(problem.draw, value) for value in problem.draw.values):
        setting = Setting(model, names, context)
        pairs = itertools.combinations(bodies, 2)
        return both(*(t.compare(tree_of(setting.covariance(a, b, ())), "==", ZERO) for a, b in pairs))
    if (draw := problem.draw).has_families:  # a variable may cancel once the sums are multiplied out
        values = (simplified(normalised(value, draw.inside), draw.inside) for value in draw.values)
        problem = replace(problem, draw=draw.of(*values))
    problem = problem.reduced(EXACT_RULES)
    groups = [set(problem.draw.model.behind(body)) for body in problem.filled(*problem.bodies)]
    if any(a & b for a, b in itertools.combinations(groups, 2)):
        raise Stuck("the values share a variable")
    return TRUE


def _with_values(bodies: list[t.Node], model: Model, names: Environment, context: Context) -> Posed:
    """Posing shows only that the holes have values, and no mean is taken here that would see to the rest."""
    problem = posed(bodies, [], model, names, context)
    if not all(map(Ranges({}).is_defined, problem.bodies)):
        raise Stuck("an expression by cases may have no value")
    return problem


def _is_gaussian(draw: Draw, value: ex.Expr) -> bool:
    """Whether it is linear in normal variables, each of whose means is so too and whose variance is not random."""
    if not draw.is_random(value):
        return True
    if value.is_Add or value.is_Mul:
        random = [part for part in value.args if draw.is_random(part)]
        return (value.is_Add or len(random) == 1) and all(_is_gaussian(draw, part) for part in random)
    if isinstance(value, ex.Sum):
        return value.is_total and not draw.is_random(ex.Tuple(*value.ends)) and _is_gaussian(draw, value.body)
    if not (value.is_Symbol or (isinstance(value, ex.Member) and not draw.is_random(value.index))):
        return False
    law = draw.named_in(value)[0].law
    if not (isinstance(law, Named) and law.name == "Normal"):
        return False
    return _is_gaussian(draw, law.parameters[0]) and not draw.is_random(law.parameters[1])
