"""The density of a variable whose ancestors are all observed: that of its own law, as it is written.

Bayes's rule would cut a user's density at each kink, which for a whole sample is a case for each member.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from verify.language import tree as t
from verify.probability.integration import conjuncts
from verify.probability.model import Model, fixed, is_kernel
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.normal import is_zero
from verify.symbolic.algebra.totals import Indices
from verify.symbolic.chance.heights import density_at
from verify.symbolic.chance.laws import Image, holding
from verify.symbolic.chance.reading import Reader, modelled, read_law
from verify.symbolic.chance.reduction import NullCondition
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Split, Stuck, Undefined
from verify.symbolic.core.relations import finite, relate
from verify.symbolic.evaluation.values import Environment, evaluate
from verify.symbolic.facts import gt


def density_given_parents(
    body: t.Node, level: t.Node, conditions: Sequence[t.Node], model: Model, names: Environment, context: Context
) -> ex.Expr:
    """Raises Stuck unless the conditions observe just such variables, and some law is a user's own."""
    seen, subject = _levels(conditions, model), body.symbol if isinstance(body, t.Family) else body
    if not isinstance(subject, t.Var) or subject.name not in model.variables or subject.name in seen:
        raise Stuck("no variable of the model")
    every = model.ordered([*seen, subject.name])
    laws = {name: modelled(fixed(model.law(name), seen), model) for name in every}
    if {*every} != {*seen, subject.name} or any(subject.name in model.parents[name] for name in seen):
        raise Stuck("an ancestor is not observed, or a descendant is")
    if any(map(is_kernel, laws.values())) or not any(t.contains(law, t.OwnLaw) for law in laws.values()):
        raise Stuck("Bayes's rule serves")
    Reader([body, *conditions], model, names, context)  # each law exists with probability 1
    try:
        for name in (name for name in every if name in seen):
            height = _density(laws[name], evaluate(seen[name], names, context), names, context)
            if not context.decide(gt(finite(height))):
                raise NullCondition
        if isinstance(body, t.Family):
            return _product(laws[subject.name], model.variables[subject.name].count, level, names, context)
        return _density(laws[subject.name], evaluate(level, names, context), names, context)
    except NullCondition:
        raise
    except Undefined as error:  # a law need not exist at just these values
        raise Stuck(error) from None


def _levels(conditions: Sequence[t.Node], model: Model) -> dict[str, t.Node]:
    seen: dict[str, t.Node] = {}
    for one in conjuncts(*conditions):
        match one:
            case t.Compare((t.Var(name), level), ("==",)) if name in model.variables and name not in seen:
                if not model.random_in(level):
                    seen[name] = modelled(level, model)
                    continue
        raise Stuck("a condition that observes no single variable")
    return seen


def _product(law: t.Node, count: t.Node | None, data: t.Node, names: Environment, context: Context) -> ex.Expr:
    known = context.family(names[str(data.symbol)]) if isinstance(data, t.Family) else None
    if count is None or known is None or not is_zero(known.count - evaluate(count, names, context), context):
        raise Stuck("two families may have different numbers of members")
    over = Indices.of(1, known.count, context)
    if isinstance(law, t.EachLaw):
        names, law = {**names, law.var: over.i}, law.body
    try:
        return over.product(finite(_density(law, ex.Member(known.symbol, over.i), names, over.inside)))
    except Split as split:
        raise (Stuck(split.fact) if over.i in split.fact.free_symbols else split) from None


def _density(law: t.Node, x: ex.Expr, names: Environment, context: Context) -> ex.Expr:
    found = read_law(law, names, context)
    if isinstance(law, t.OwnLaw) and law.kind == "Density":
        lo, hi = (evaluate(end, names, context) for end in (law.lo, law.hi))
        if context.knows(relate(finite(x), ">", lo)) and context.knows(relate(hi, ">", x)):
            y, inside = holding("x", lo, hi, False, context)
            with suppress(Split, Stuck, Undefined):  # one formula must serve throughout
                if not ex.may_jump(evaluate(law.body, {**names, law.var: y}, inside), y):
                    return evaluate(law.body, {**names, law.var: x}, context)
    return density_at(Image(found), x, context)
