"""E, Var and Cov: by the moments of the symbols' laws, or else by the law of the one statistic that they depend on."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from verify.language import tree as t
from verify.language.random_sorts import behind, is_inequality
from verify.laws import LAWS
from verify.probability.integration import conjuncts
from verify.probability.model import Model
from verify.symbolic import expressions as ex
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Stuck, Undefined
from verify.symbolic.evaluation.values import Environment, evaluate, value_of
from verify.symbolic.evaluation.vectors.known_laws import INVERSE_WISHART, WISHART, Known
from verify.symbolic.evaluation.vectors.means import mean_of
from verify.symbolic.evaluation.vectors.one_statistic import (
    integral_against,
    mean_by_one_statistic,
    mean_where_positive,
)
from verify.symbolic.evaluation.vectors.outcome import Outcome, outcome_given
from verify.symbolic.evaluation.vectors.recognition import Subject, law_of, sure_value
from verify.symbolic.facts import ge, gt


def moment(node: t.Functional, names: Environment, context: Context) -> Any:
    assert context.model
    total = node.args[0]
    if node.name == "E" and isinstance(total, t.Sum) and _lets_a_mean_in(total, context.model, node):
        with suppress(Stuck, Undefined):  # the sum may have a mean though a term has none
            # In an empty sum, no term would look at the laws and the conditions.
            if context.proves(ge(evaluate(total.hi, names, context), evaluate(total.lo, names, context))):
                return value_of(replace(total, body=replace(node, args=(total.body,))), names, context)
    conditions = list(conjuncts(*node.conditions))
    if len(events := [part for part in conditions if is_inequality(part)]) == 1:
        return _given_event(node, events[0], [part for part in conditions if part not in events], names, context)
    outcome = outcome_given(node.args, node.conditions, names, context)
    first = sure_value(node.args[0], outcome)
    last = sure_value(node.args[1], outcome) if node.name == "Cov" else first
    if node.conditions and first.columns == 1:
        with suppress(Stuck):  # for the record, the posterior from which the moment is read
            law_of(Subject(first, outcome))
    with outcome.almost_surely():
        with suppress(Stuck):
            return _by_means(node.name, first, last, outcome)
        if first == last and first.is_number:
            with suppress(Stuck):
                return _by_own_law(node.name, first, outcome)
        return _from_means(node.name, first, last, outcome, mean_by_one_statistic)


def _given_event(node: t.Functional, event: t.Node, seen: list[t.Node], names: Environment, context: Context) -> Any:
    assert isinstance(event, t.Compare)
    outcome = outcome_given((*node.args, *event.sides), seen, names, context)
    first, last, left, right = (sure_value(part, outcome) for part in (node.args[0], node.args[-1], *event.sides))
    gap = left - right if ">" in event.ops[0] else right - left
    with outcome.almost_surely():
        return _from_means(node.name, first, last, outcome, lambda value, _: mean_where_positive(value, gap, outcome))


def _lets_a_mean_in(total: t.Sum, model: Model, around: t.Node) -> bool:
    ends = t.Items((total.lo, total.hi))
    is_fixed = not model.random_in(ends) and total.var not in behind(t.free_names(around), model.variables)
    return is_fixed and t.INFINITY not in t.walk(ends)


def _by_means(name: str, first: ex.Matrix, last: ex.Matrix, outcome: Outcome) -> Any:
    if name != "E" and not outcome.mixing:
        with suppress(Stuck):
            return outcome.tidied(outcome.covariance(outcome.affine(first), outcome.affine(last))).value
    return _from_means(name, first, last, outcome, mean_of)


def _from_means(
    name: str, first: ex.Matrix, last: ex.Matrix, outcome: Outcome, mean: Callable[[ex.Matrix, Outcome], ex.Matrix]
) -> Any:
    if name == "E":
        return mean(first, outcome).value
    product, left, right = (mean(value, outcome) for value in (first @ last.T, first, last))
    return outcome.tidied(product - left @ right.T).value


def _by_own_law(name: str, value: ex.Matrix, outcome: Outcome) -> Any:
    """For a statistic with a named law, and for a function of one."""
    inner = (part.args[0] for part in value.value.atoms(ex.Pow, ex.log, ex.Abs))
    random = list(outcome.letters)
    for base in sorted({*inner, *value.value.atoms(ex.Trace)}, key=ex.simplest_first):
        if not base.free_symbols <= outcome.context.symbols:  # with an index in it, it is several statistics
            continue
        stand_in = outcome.context.fresh("u")
        if base.has(*random) and not (plain := value.value.xreplace({base: stand_in})).has(*random):
            with suppress(Stuck):
                if law := law_of(Subject(ex.as_matrix(base), outcome)):
                    return _of_function(name, plain, stand_in, law, outcome)
    if (law := law_of(Subject(value, outcome))) is None:
        raise Stuck("no rule gives this mean")
    law, order = law.on_the_line(outcome.context), 1 if name == "E" else 2
    record, context = LAWS[law.name], outcome.context
    if record.moments != "oo":
        context.require(gt(law.formula(record.moments, context), order))
    if not (text := record.mean if name == "E" else record.variance):
        raise Stuck("no rule gives this mean")
    return law.factor**order * law.formula(text, context)


def _of_function(name: str, body: ex.Expr, x: ex.Symbol, law: Known, outcome: Outcome) -> Any:
    """The mean or the variance of the body, where x has this law."""
    if law.name in (WISHART, INVERSE_WISHART):
        with suppress(Stuck):
            value = ex.as_matrix(body.xreplace({x: outcome.hidden(law)}))
            return _by_means(name, value, value, outcome)

    def raw(order: int) -> ex.Expr:
        return integral_against(body**order, x, law, outcome.context)

    return raw(1) if name == "E" else raw(2) - raw(1) ** 2
