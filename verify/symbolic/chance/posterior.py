"""Bayes's rule: the variables' laws once some values are observed, and the density of that observation.

The unobserved variables are taken one at a time, from the last. Each one's density times the factors of the likelihood
that name it is its law given those before it, and the total of that is a factor for them.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from verify.language import tree as t
from verify.probability.building import ONE, both, times, where
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.normal import is_zero
from verify.symbolic.algebra.totals import Indices
from verify.symbolic.chance.draws import INDEX, Draw, Variable
from verify.symbolic.chance.evidence import Evidence
from verify.symbolic.chance.laws import Curve, Image, tree_of
from verify.symbolic.chance.pieces import is_positive, pieces_of, total_of
from verify.symbolic.chance.recognition import in_words, recognised
from verify.symbolic.chance.reduction import EXACT_RULES, NullCondition, is_sure, reduced
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Split, Stuck, Undefined
from verify.symbolic.core.relations import finite, relate
from verify.symbolic.evaluation.values import evaluate
from verify.symbolic.facts import Fact, gt, is_infinite, ne


@dataclass(frozen=True)
class Posterior:
    draw: Draw
    evidence: ex.Expr  # the density or the probability of what was observed; infinite if the posterior is improper
    pivots: tuple[ex.Symbol, ...] = ()  # the variables for which the observations were solved


def observed(draw: Draw, levels: Sequence[ex.Expr]) -> Posterior:
    """The last values are observed at these levels. A whole family stands as its symbol. Raises NullCondition."""
    draw, levels = _with_one_member_apart(draw, levels)
    count = len(draw.values) - len(levels)
    # What holds with probability 1 may fail just where the observation lies, so it is shown again afterwards.
    seen = ex.Tuple(*draw.values[count:]).free_symbols & draw.symbols
    doubts = [fact for fact in draw.sure if fact.free_symbols & seen]
    if any(fact.expr.has(ex.All) for fact in doubts):
        raise Stuck("a value may be undefined at the observation")
    draw = replace(draw, values=(*draw.values[:count], *(fact.expr for fact in doubts), *draw.values[count:]))
    own = count + len(doubts)
    if not all(value.is_Symbol for value in draw.values[own:]):
        draw = reduced(draw, EXACT_RULES)
    posterior = _by_bayes(draw, levels)
    Evidence(draw.of(*draw.values[own:]), tuple(levels), posterior.pivots, posterior.evidence).require_density(
        lambda moved, near: _by_bayes(replace(draw, context=moved), near).evidence
    )
    if posterior.evidence == 0:
        raise NullCondition
    draw = posterior.draw
    for fact, expr in zip(doubts, draw.values[count:], strict=True):
        # Without the children, whose ranges presume the fact: 0 < V < U would show that U > 0.
        if not is_sure(draw.of(expr), expr, int(fact.op == ">")):
            raise Stuck("a value may be undefined at the observation")
    sure = (Fact(expr, fact.op) for fact, expr in zip(doubts, draw.values[count:], strict=True))
    return replace(posterior, draw=replace(draw, values=draw.values[:count], sure=(*draw.sure, *sure)))


def _by_bayes(draw: Draw, levels: Sequence[ex.Expr]) -> Posterior:
    """It is right at almost all levels. Where the evidence is 0, the draw means nothing."""
    own, factors, pivots = len(draw.values) - len(levels), list[t.Node](), list[ex.Symbol]()
    try:
        for level in levels:
            factor, draw = _with_value(draw, own, level, factors, pivots)
            factors.append(factor)
        return replace(_eliminated(draw, factors), pivots=tuple(pivots))
    except NullCondition:
        return Posterior(draw, ex.S.Zero, tuple(pivots))
    except Split as split:
        raise (split if split.fact.free_symbols <= draw.context.symbols else Stuck(split.fact)) from None


def _with_one_member_apart(draw: Draw, levels: Sequence[ex.Expr]) -> tuple[Draw, Sequence[ex.Expr]]:
    """A latent family's member depends on the other observations only through the variables that are no families.

    So with none of those, its own observation is all that counts, once the others are shown to be possible.
    """
    *own, seen = draw.values
    members = {part for part in ex.collectives(*own) if draw.is_random(part)}
    if len(levels) != 1 or not members or not all(variable.count is not None for variable in draw.variables):
        return draw, levels
    if not (seen.is_Symbol and all(isinstance(part, ex.Member) and part.family != seen for part in members)):
        return draw, levels
    index, *others = {part.index for part in members}
    if (
        others
        or draw.is_random(index)
        or not {part.family for part in members} <= {one.symbol for one in draw.behind(seen)}
    ):
        return draw, levels
    observed(draw.of(seen), levels)
    return replace(draw, values=(*own, ex.Member(seen, index))), [ex.Member(levels[0], index)]


def _with_value(
    draw: Draw, place: int, level: ex.Expr, factors: list[t.Node], pivots: list[ex.Symbol]
) -> tuple[t.Node, Draw]:
    """The likelihood of one observation, and the draw without it. Earlier factors get the observed value too."""
    value = draw.values[place]
    rest = replace(draw, values=(*draw.values[:place], *draw.values[place + 1 :]))
    used = ex.Tuple(*rest.values).free_symbols.union(*(variable.law.free_symbols for variable in draw.variables))
    names = t.free_names(t.Items(tuple(factors)))
    used |= {x for x in draw.symbols if x.name in names}
    latest_first = draw.named_in(value)[::-1]
    for pivot in sorted(latest_first, key=lambda one: one.symbol in used):
        x = pivot.symbol
        if pivot.is_improper or (pivot.count is not None and value != x):
            continue
        if pivot.law.discrete and not all(one.law.discrete for one in draw.named_in(value)):
            continue
        if pivot.count is not None:
            if x in used and not (pivot.law.discrete or all(map(is_infinite, pivot.law.ends))):
                raise Stuck("an observation may lie at an end of its range")
            pivots.append(x)
            factor, root = _likelihood(draw, pivot, level), level
        else:
            line = ex.linear_parts(value, x)
            if x in used and not (line and not draw.is_random(line[0])):
                continue
            if x in used and any(pivot in draw.behind(other.law) for other in draw.named_in(value)):
                continue
            if x in used and line and not draw.context.decide(ne(line[0])):
                continue
            pivots.append(x)
            factor = _alone(draw, pivot).weight(t.compare(tree_of(value), "==", tree_of(level)))
            root = (level - line[1]) / line[0] if line and x in used else x
            if x in used and not draw.is_random(root):
                _require_in_support(draw, pivot, root)
        factors[:] = [t.substitute(one, {x.name: tree_of(root)}) for one in factors]
        return factor, rest.without(x).subs({x: root}).having()
    raise Stuck("an observation cannot be solved for a variable")


def _alone(draw: Draw, variable: Variable) -> Draw:
    """With every other variable as a parameter, for a tree that is evaluated later."""
    if isinstance(variable.law, Curve):
        variable = replace(variable, law=variable.law.with_joints(draw.inside))
    return Draw((), (variable,), draw.context.having(*(draw.symbols - {variable.symbol})))


def _require_in_support(draw: Draw, variable: Variable, root: ex.Expr) -> None:
    """What was built on the variable has a value only there."""
    lo, hi = variable.law.ends
    for low, high in ((lo, root), (root, hi)):
        if not draw.is_random(ex.Tuple(low, high)):
            if not draw.context.decide(relate(high, ">=", low)):
                raise NullCondition
            if not (variable.law.discrete or draw.context.decide(relate(high, ">", low))):
                raise Stuck("an observation at an end of its range")


def _likelihood(draw: Draw, family: Variable, data: ex.Expr) -> t.Node:
    """Of a whole family. A latent family that only its members' laws name is integrated out, member by member."""
    count, known = family.count, draw.context.family(data)
    if count is None or known is None or not is_zero(known.count - count, draw.context):
        raise Stuck("two families may have different numbers of members")
    latent = [one for one in draw.behind(family.law) if one.count is not None]
    others = [one.law for one in draw.variables if one not in (family, *latent)]
    if any(one.symbol in part.free_symbols for one in latent for part in (*draw.values, *others)):
        raise Stuck("a family that is not observed")
    i, row = draw.row(ex.S.One, count, ex.Member(family.symbol, INDEX))
    each, guards = row.context, []
    for end, kind, op in zip(family.law.ends, ("Min", "Max"), (">=", "<="), strict=True):
        smooth = not any(one.law.discrete for one in (family, *draw.named_in(end)))
        if draw.is_random(end) and not end.has(INDEX) and smooth:  # a tie is a null event
            each = each.assume(relate(ex.Member(data, i), op[0], end))
            extreme = t.Extreme(t.Indexed(data.name, t.Var(i.name)), i.name, ONE, tree_of(count), kind)
            guards.append(t.compare(extreme, op[0], tree_of(end)))
    term = replace(row, context=each).weight(t.compare(tree_of(row.value), "==", tree_of(ex.Member(data, i))))
    try:
        value = finite(evaluate(term, each.names, each))
    except Undefined as error:
        raise Stuck(error) from None
    if value == 0:
        raise Stuck("the data may lie outside the support")
    scalars = draw.given_the_rest(one for one in draw.variables if one.count is not None).context
    over = Indices.of(1, count, scalars)
    return where(both(*guards), tree_of(over.product(value.xreplace({i: over.i}))))


def _eliminated(draw: Draw, factors: list[t.Node]) -> Posterior:
    def touched(variable: Variable) -> bool:
        return variable.is_improper or any(variable.symbol.name in t.free_names(factor) for factor in factors)

    named = ex.Tuple(*(variable.symbol for variable in draw.variables if touched(variable)))
    latent, context = draw.behind(named), draw.context
    if any(variable.count is not None for variable in latent):
        raise Stuck("a family that is not observed")
    found: list[tuple[Variable, Image]] = []
    evidence, is_proper = None, True
    while latent:
        rest = replace(draw, variables=tuple(latent))
        variable = max(filter(rest.is_leaf, reversed(latent)), key=lambda one: is_infinite(one.law.ends[0]))
        latent.remove(variable)
        if not touched(variable):
            continue
        own, factors = ex.sift(factors, lambda factor, name=variable.symbol.name: name in t.free_names(factor))
        image, total = _updated(variable, times(*own), rest.given_the_rest([variable]).context)
        if image is None:  # the other factors may yet be 0
            is_proper = False
            continue
        found.append((variable, image))
        if latent:
            factors.append(tree_of(total))
            context.trace.remark(integrated_out=variable.symbol, leaving=total)
        else:
            evidence = total
    steady = evaluate(times(*factors), context.names, context)
    if is_infinite(steady):
        raise Stuck("an observation at a pole of its density")
    if not context.decide(gt(steady)):
        raise NullCondition
    if not is_proper:
        return Posterior(draw, ex.oo)
    return Posterior(_with_laws(draw, found), steady * (ex.S.One if evidence is None else evidence))


def _updated(variable: Variable, likelihood: t.Node, context: Context) -> tuple[Image | None, ex.Expr]:
    """The law of a variable whose density is multiplied by a likelihood, and the total of that product."""
    law, name = variable.law, variable.symbol.name
    curve = Image(law).curve(context)
    pieces = pieces_of(times(curve.density(name), likelihood), name, curve.ends, law.discrete, context)
    if not pieces:
        raise NullCondition
    named = recognised(pieces, law.discrete, context)
    if len(pieces) == 1:
        context.trace.remark(updated=variable.symbol, **in_words(pieces[0], variable.symbol, named and named[0]))
    if named:
        return named
    if not any(is_positive(piece, law.discrete, context) for piece in pieces):
        raise Stuck("the observation may have density 0")
    total = total_of(pieces, law.discrete, context)
    return None if is_infinite(total) else Image(Curve(pieces, law.discrete, 1 / total)), total


def _with_laws(draw: Draw, found: list[tuple[Variable, Image]]) -> Draw:
    """A law may name the variables that were taken after its own."""
    changes: dict[ex.Expr, ex.Expr] = {}
    new = Draw((), (), draw.context.having(*draw.symbols))  # so that no name is used twice
    for old, image in reversed(found):
        law = image.law.subs(changes)
        variable = Variable(old.symbol, law) if image.is_plain else new.new_variable("T", law)
        new = new.having(variable)
        changes[old.symbol] = image.slope.xreplace(changes) * variable.symbol + image.shift.xreplace(changes)
    return draw.without(*changes).subs(changes).having(*new.variables)
