"""The values of E, Var, pdf and the like, and the truth of `~` and `Independent`, beside random vectors."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from verify.language import tree as t
from verify.language.random_sorts import behind
from verify.laws import LAWS, VECTOR_LAWS
from verify.probability import definitions
from verify.probability.building import parsed_condition, parsed_list
from verify.probability.improper import constants_in_density, is_constant, is_improper
from verify.probability.model import conditioned
from verify.symbolic import expressions as ex
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Step, Stuck
from verify.symbolic.core.registry import SERVICES
from verify.symbolic.evaluation.matrices import matrix_value
from verify.symbolic.evaluation.values import Environment, evaluate, truth, value_of
from verify.symbolic.evaluation.vectors.independence import independence_facts
from verify.symbolic.evaluation.vectors.known_laws import (
    DIRICHLET_MULTINOMIAL,
    NORMAL,
    Known,
    continuous,
    known_law,
    record_of,
    with_consequences,
)
from verify.symbolic.evaluation.vectors.moments import moment
from verify.symbolic.evaluation.vectors.outcome import Outcome, observations, outcome_given, stands_for_itself
from verify.symbolic.evaluation.vectors.recognition import Subject, law_of, same_parameters, sure_value
from verify.symbolic.facts import Fact, gt, matrix_is
from verify.symbolic.matrices.operations import refuse_ranges_inside

_REASONS = {
    "E": "moments of the laws",
    "Var": "moments of the laws",
    "Cov": "moments of the laws",
    "pdf": "density of the law",
    "Entropy": "entropy of the law",
    "KL": "divergence between the laws",
    "MutualInformation": "entropy less conditional entropy",
}


def subject_law(node: t.Node, names: Environment, context: Context, checked: bool = True) -> tuple[Known, Context]:
    """Of a law, or of a random expression, perhaps conditioned; and a context in which its parameters have values."""
    if isinstance(node, t.LAW_NODES):
        if is_improper(node):
            raise Stuck("a law is improper")
        law = known_law(node, names, context, checked)
        return law, with_consequences(law, context) if checked else context
    body, conditions = conditioned(node)
    outcome = outcome_given([body], conditions, names, context)
    if (found := law_of(Subject(sure_value(body, outcome), outcome))) is None:
        raise Stuck("no rule gives this law")
    return found, outcome.outside


def _on_support(law: Known, which: str, x: ex.Expr, context: Context) -> ex.Expr:
    """Its cdf or its density, at a point inside its support."""
    record, x = LAWS[law.name], x / law.factor
    lo, hi = (evaluate(end, law.values, context) for end in parsed_list(record.support))
    context.require(*(gt(b, a) for a, b in ((lo, x), (x, hi)) if ex.oo not in (-a, b)))
    if not (text := getattr(record, which)):
        raise Stuck(f"no {which} is known")
    return law.formula(text, context, x=x) / (law.factor if which == "density" else 1)


def _cdf(node: t.Functional, names: Environment, context: Context) -> ex.Expr:
    law, context = subject_law(node.args[0], names, context)
    return _on_support(continuous(law, context), "cdf", evaluate(node.args[1], names, context), context)


def _chance(node: t.Functional, names: Environment, context: Context) -> ex.Expr:
    (event,), model = node.args, context.model
    if not (model and isinstance(event, t.Compare) and len(event.ops) == 1 and event.ops[0] != "!="):
        raise Stuck("no rule gives this probability")
    ((left, op, right),) = event.links
    if model.random_in(right):
        left, right = t.Call("+", (left, t.Call("neg", (right,)))), t.number(0)
    subject = t.Given(left, node.conditions) if node.conditions else left
    if op != "==":
        below = _cdf(definitions.cdf(subject, right), names, context)
        return below if "<" in op else 1 - below
    law, context = subject_law(subject, names, context)
    if law.name not in ("Multinomial", DIRICHLET_MULTINOMIAL):
        raise Stuck("no rule gives this probability")
    return _density_of(law, matrix_value(right, names, context), context)


def _density_of(law: Known, x: ex.Matrix, context: Context) -> ex.Expr:
    if law.size == 1:
        return _on_support(continuous(law, context), "density", x.value, context)
    record, values = VECTOR_LAWS[law.name], {"k": law.size, "x": x.value, **law.values}
    if not all(truth(parsed_condition(text), values, context) for text in record.support):
        raise Stuck("the point lies outside the support")
    return law.formula(record.density, context, x=x.value)


def _density(node: t.Functional, names: Environment, context: Context) -> ex.Expr:
    model = context.model
    assert model
    x = matrix_value(node.args[1], names, context)
    if not (constants := constants_in_density(node, model)):
        law, context = subject_law(node.args[0], names, context)
        return _density_of(law, x, context)
    outcome = Outcome((), [(conditioned(node.args[0])[0], x)], names, context)
    if outcome.evidence is None:
        raise Stuck("no rule gives this density")
    return outcome.evidence() * ex.Mul(*(names[name] for name in constants))


def _quantile(node: t.Functional, names: Environment, context: Context) -> ex.Expr:
    (law, context), q = subject_law(node.args[0], names, context), evaluate(node.args[1], names, context)
    law = continuous(law, context)
    context.require(gt(q), gt(1, q))
    if not LAWS[law.name].quantile:
        raise Stuck("no quantile is known")
    return law.factor * law.formula(LAWS[law.name].quantile, context, q=q)


def _information(node: t.Functional, names: Environment, context: Context) -> ex.Expr:
    law, context = subject_law(node.args[0], names, context)
    other, context = subject_law(node.args[1], names, context) if node.name == "KL" else (law, context)
    text = getattr(record_of(law.name), "entropy" if node.name == "Entropy" else "divergence", "")
    if not text or law.name != other.name or (law.factor, other.factor) != (1, 1):
        raise Stuck(f"no rule gives this {node.name}")
    if law.name == NORMAL:
        context.require(*(matrix_is(one.matrix("V"), "positive definite") for one in (law, other)))
    return law.formula(text, context, **{f"{key}2": value for key, value in other.values.items()})


def _mutual_information(node: t.Functional, names: Environment, context: Context) -> ex.Expr:
    """Conditioning on the earlier one is the easier way."""
    assert context.model
    model = context.model
    if t.contains(node, t.Given) or Outcome(node.args, (), names, context).mixing:
        raise Stuck("no rule gives this mutual information")
    first, second = sorted(node.args, key=lambda part: len(model.behind(part)))
    whole, rest = (
        value_of(t.Functional("Entropy", (part,)), names, context) for part in (second, t.Given(second, (first,)))
    )
    return whole - rest


def _correlation(node: t.Functional, names: Environment, context: Context) -> ex.Expr:
    return evaluate(definitions.correlation(node), names, context)


_FUNCTIONALS: dict[str, Callable[[t.Functional, Environment, Context], Any]] = {
    **dict.fromkeys(("E", "Var", "Cov"), moment),
    **dict.fromkeys(("Entropy", "KL"), _information),
    "Corr": _correlation,
    "P": _chance,
    "cdf": _cdf,
    "pdf": _density,
    "quantile": _quantile,
    "MutualInformation": _mutual_information,
}


def both_laws(node: t.Distributed, names: Environment, context: Context) -> tuple[Known, Known, Context]:
    """A law on the right that has the parameters of the one on the left exists, unless its form hides a sign."""
    left, context = subject_law(node.body, names, context)
    law = node.law
    checked = isinstance(law, t.Law) and (law.name in ("Normal", "StudentT", "Cauchy") or "sd=" in dict(law.keyed))
    right, context = subject_law(node.law, names, context, checked)
    return left, right, context


def _require(facts: list[Fact] | None, context: Context) -> bool:
    if facts is None or not all(context.proves(fact) or context.derives(fact) for fact in facts):
        raise Stuck("it is not shown")
    return True


def _is_distributed(node: t.Distributed, names: Environment, context: Context) -> bool:
    left, right, context = both_laws(node, names, context)
    return _require(same_parameters(left, right), context)


def _are_independent(node: t.Independent, names: Environment, context: Context) -> bool:
    if len(node.args) < 2 or any(isinstance(part, (t.Given, t.Family, *t.STATEMENTS)) for part in node.args):
        raise Stuck("no rule shows this independence")
    outcome = Outcome(node.args, observations((), names, context), names, context)
    values = [sure_value(part, outcome) for part in node.args]
    with outcome.almost_surely():
        return _require(independence_facts(values, outcome), outcome.context)


def _value(node: t.Node, names: Environment, context: Context) -> Any:
    assert context.model
    if isinstance(node, t.Distributed):
        return _is_distributed(node, names, context)
    if isinstance(node, t.Independent):
        return _are_independent(node, names, context)
    assert isinstance(node, t.Functional)
    with context.trace.aside() as work:
        value = _FUNCTIONALS[node.name](node, names, context)
    refuse_ranges_inside(value, context)
    named = behind(t.free_names(node), context.model.variables)
    if not context.model.random_in(node) and all(stands_for_itself(name, names, context) for name in named):
        step = Step(_REASONS.get(node.name, "distribution function of the law"), "", node, context, value)
        if constants := sorted(x.name for x in value.free_symbols if is_constant(x.name)):
            step.rule = "integrating out the parameters, by completing the square"
            step.arguments = dict.fromkeys(constants, "the arbitrary constant of that improper law")
        context.trace.record(replace(step, conditions=work.conditions, steps=work.steps, remarks=work.remarks))
    else:
        context.trace.adopt(work)
    return value


SERVICES["random vectors"] = _value
