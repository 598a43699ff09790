"""E, P, Var, Cov, Corr and cdf of symbols with any law."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import Any

from verify.language import tree as t
from verify.language.random_sorts import is_bare
from verify.symbolic import expressions as ex
from verify.symbolic.algebra import calls
from verify.symbolic.algebra.means import positivity, vectors  # noqa: F401  (it serves the core)
from verify.symbolic.algebra.means.dependence import APART, Given, are_independent, kind_of, sources
from verify.symbolic.algebra.means.normal import Averaging
from verify.symbolic.algebra.means.sizes import consequences, order_of
from verify.symbolic.core.chance import Chance, Pattern
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Split, Stuck, Undefined
from verify.symbolic.evaluation.events import at_an_outcome, require_no_capture
from verify.symbolic.evaluation.values import Environment, evaluates
from verify.symbolic.facts import eq, gt

MOMENTS = ("E", "P", "Var", "Cov", "Corr")

_ROUNDS = 4  # of drawing consequences from what is finite: each peels off one operation


class Moment:
    """The parts of a written mean, variance or covariance, each at one outcome."""

    def __init__(self, node: t.Functional, names: Environment, context: Context) -> None:
        require_no_capture(node, names)
        self.name = "E" if node.name == "P" else node.name
        self.args = [at_an_outcome(part, names, context) for part in node.args]
        self.given: Given = tuple(_condition(part, names, context) for part in node.conditions if is_bare(part))
        self.given = tuple(sorted(set(filter(ex.is_random, self.given)), key=ex.simplest_first))
        self.events = tuple(part for part in node.conditions if not is_bare(part))
        self.event = at_an_outcome(t.all_of(self.events), names, context)

    def finite(self) -> list[Pattern]:
        """What is finite because it is written."""
        if any(isinstance(part, ex.Matrix) for part in self.args):
            return list(vectors.finite_as_written(self.name, self.args, self.given)) if self.event == 1 else []
        first, second = self.args[0], self.args[-1]
        if self.name == "Cov" and first != second:
            powers = [(first, 1), (second, 1), (first * second, 1)]
        else:
            powers = [(part, 1 if self.name == "E" else 2) for part in self.args]
        if self.event != 1:
            powers = [(part**k * self.event, 1) for part, order in powers for k in range(1, order + 1)]
        return [Pattern(part, Fraction(order), given=self.given) for part, order in powers if ex.is_random(part)]


def _condition(node: t.Node, names: Environment, context: Context) -> ex.Expr:
    """A linear function of one expression tells as much as that does, so a mean and a sum are one condition."""
    if isinstance(node, t.Family):
        return names[str(node)]
    value = at_an_outcome(node, names, context)
    if isinstance(value, ex.Matrix):
        return vectors.symbol_in(value)
    moving = value.as_independent(*ex.random_symbols(value), as_Add=True)[1]
    scale, rest = moving.as_independent(*ex.random_symbols(value), as_Add=False)
    return rest if context.knows(gt(scale**2)) else value


def knowing_finite(known: list[tuple[Pattern, Context]], context: Context) -> Context:
    """With these finite, and what follows. Each comes with a context that holds its indices and conditions."""
    assert context.chance
    chance, seen = context.chance, dict(known)
    for _ in range(_ROUNDS):
        new = [one for one, where in seen.items() if order_of(one.expr, _under(chance, where), one.given) < one.value]
        if not (new := [one for one in new if one not in chance.finite]) and len(seen) > len(known):
            break
        chance = replace(chance, finite=(*chance.finite, *new)) if new else chance
        seen |= {more: where for one, where in seen.items() for more in consequences(one, _under(chance, where))}
    return _under(chance, context)


def _under(chance: Chance, context: Context) -> Context:
    if context.chance is chance:
        return context
    return context.memo.setdefault(("under", chance), replace(context, chance=chance))


@evaluates(t.Functional)
def functional_value(node: t.Functional, names: Environment, context: Context) -> ex.Expr:
    if context.chance is None:
        raise Stuck("no symbol has any law here")
    if node.name == "cdf" and not isinstance(node.args[0], (t.Given, t.Family, *t.LAW_NODES)):
        if ex.is_random(at_an_outcome(node.args[1], names, context)):
            raise Stuck("a cdf is taken at a random point")
        node = t.Functional("P", (t.compare(node.args[0], "<=", node.args[1]),))
    if node.name not in MOMENTS:
        raise Stuck(f"no rule gives {node.name} for every law")
    context = context.almost_surely
    try:
        moment = Moment(node, names, context)
        context = knowing_finite([(one, context) for one in moment.finite()], context)
        value = _value(moment, Averaging(context, moment.given))
    except Split as split:
        raise (Stuck(split.fact) if ex.is_random(split.fact) else split) from None
    moving = [variable.symbol for variable in context.bound if variable.kind not in ("index", "outcome")]
    if any(mean.has(*moving) for mean in value.atoms(ex.Mean)):
        raise Stuck("a mean moves with the variable of a limit, an integral or a derivative")
    return value


@evaluates(t.Independent)
def independence(node: t.Independent, names: Environment, context: Context) -> bool:
    """Functions of independent symbols are independent, and so are events whose chances multiply."""
    context = context.almost_surely
    if context.chance is None:
        raise Stuck("no symbol has any law here")
    parts = [names[str(one)] if isinstance(one, t.Family) else at_an_outcome(one, names, context) for one in node.args]
    if len(parts) == 1 and kind_of(parts[0], context) in APART:
        return True
    if len(parts) > 1 and all(
        are_independent(sources(part), sources(*parts[:place]), context) for place, part in enumerate(parts)
    ):
        return True
    if len(parts) == 1 or not all(isinstance(one, t.STATEMENTS) for one in node.args):
        raise Stuck("nothing shows these to be independent")
    mean = Averaging(context).of
    for some in (some for size in range(2, len(parts) + 1) for some in combinations(parts, size)):
        context.require(eq(mean(ex.Mul(*some)), ex.Mul(*map(mean, some))))
    return True


def _value(moment: Moment, averaging: Averaging) -> ex.Expr:
    context, event = averaging.context, moment.event
    if any(isinstance(part, ex.Matrix) for part in moment.args):
        return _of_vectors(moment, averaging)
    chance = averaging.of(event)
    if not context.decide(gt(chance)):
        raise Undefined("a condition has no chance")
    if are_independent(sources(*moment.args, *moment.given), sources(event), context):
        event = chance = ex.S.One

    def mean(body: ex.Expr) -> ex.Expr:
        return _recorded_mean(body * event, averaging) / chance

    def covariance(first: ex.Expr, second: ex.Expr) -> ex.Expr:
        if event == 1:
            written = ex.functional(*(("Var", [first]) if first == second else ("Cov", [first, second])), moment.given)
            means = (ex.Mean(part, moment.given) for part in (first * second, first, second))
            context.note_step("by definition", "", written, next(means) - ex.Mul(*means))
        return mean(first * second) - mean(first) * mean(second)

    first, second = moment.args[0], moment.args[-1]
    if moment.name == "E":
        return mean(first)
    if moment.name != "Corr":
        return ex.expand_mul(covariance(first, second))
    spreads = (calls.power(ex.expand_mul(covariance(one, one)), -ex.S.Half, context) for one in (first, second))
    return ex.Mul(ex.expand_mul(covariance(first, second)), *spreads)


def _of_vectors(moment: Moment, averaging: Averaging) -> Any:
    if moment.events or moment.name == "Corr":
        raise Stuck("a vector is conditioned on an event")
    mean = partial(vectors.mean_of_matrix, averaging=averaging)
    first, second = map(ex.as_matrix, (moment.args[0], moment.args[-1]))
    return (mean(first) if moment.name == "E" else mean(first @ second.T) - mean(first) @ mean(second).T).value


def _recorded_mean(body: ex.Expr, averaging: Averaging) -> ex.Expr:
    """With one step for linearity, and one for each term that then changes."""
    context, given = averaging.context, averaging.given
    if not ex.is_random(body):
        return body
    terms = averaging.terms(body)
    linear = ex.Add(*(scale * ex.Mean(monomial, given) for monomial, scale in terms))
    if linear != (whole := ex.Mean(body, given)):
        known = any(ex.is_random(scale) for _, scale in terms)
        context.note_step("taking out what is known" if known else "linearity of expectation", "", whole, linear)
    values = []
    for monomial, scale in terms:
        with context.trace.aside():  # the work on sums has steps for indices that the reader has not met
            law, value = averaging.reduced(monomial)
        if law:
            context.note_step(law, "", ex.Mean(monomial, given), value)
        values.append(scale * value)
    return ex.Add(*values)
