"""The law of a random expression, by the rules of the family "vector law", and whether two laws are the same."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from verify.language import tree as t
from verify.language.errors import InputError
from verify.symbolic import expressions as ex
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Split, Stuck
from verify.symbolic.core.registry import all_rules, apply_rule
from verify.symbolic.core.relations import relate
from verify.symbolic.evaluation.matrices import matrix_value
from verify.symbolic.evaluation.vectors.known_laws import INVERSE_WISHART, NORMAL, STUDENT, WISHART, Known
from verify.symbolic.evaluation.vectors.outcome import Outcome
from verify.symbolic.facts import Fact, gt, matrix_is, ne

FAMILY = "vector law"
NONCENTRAL = "NoncentralChiSquared"

_MOST_SURE_FACTS = 6  # about the outcome, for one expression to have a value
# No two of these are the same law, and each has its own parameters.
_DISTINCT = {NORMAL, STUDENT, NONCENTRAL, INVERSE_WISHART, "FisherF", "Beta"}


@dataclass(frozen=True, eq=False)
class Subject:
    """With `given_mixing`, the law that is asked for may name the mixing symbols, and is conditional on them."""

    value: ex.Matrix
    outcome: Outcome
    given_mixing: bool = False

    def part(self, value: ex.Expr | ex.Matrix, given_mixing: bool = True) -> Known | None:
        return law_of(Subject(ex.as_matrix(value), self.outcome, given_mixing))


def law_of(subject: Subject) -> Known | None:
    outcome = subject.outcome
    trace = outcome.context.trace
    trace.spend()
    for rule in (rule for rule in all_rules() if rule.family == FAMILY):
        with trace.aside() as work, outcome.almost_surely():
            law = apply_rule(rule, subject, outcome.context)
        if law is not None and (subject.given_mixing or not law.has(*outcome.mixing)):
            (step,) = work.steps
            if statement := _statement(subject, law):
                trace.record(replace(step, before=statement, after=True))
            else:
                trace.adopt(step)
            return law
    return None


def _statement(subject: Subject, law: Known) -> t.Node | None:
    outcome = subject.outcome
    try:
        body, stated = ex.to_tree((subject.value / law.factor).value), law.tree(outcome.context)
    except (InputError, Stuck, Split):
        return None
    given = (*outcome.conditions, *(t.Var(symbol.name) for symbol in outcome.mixing if law.has(symbol)))
    statement = t.Distributed(t.Given(body, given) if given else body, stated)
    is_random = bool(outcome.model.random_in(body))
    return statement if is_random and outcome.can_state(statement) else None


def sure_value(node: t.Node, outcome: Outcome) -> ex.Matrix:
    """The value of a random expression, which need only exist with probability 1, as that of 1/(x.T*x) does."""
    for part in reversed(list(t.walk(node))):  # which spares the rules a search for what holds only almost surely
        inner = part.args[-1] if isinstance(part, t.Call) and part.name in ("/", "sqrt") else None
        if inner and outcome.model.random_in(inner) and t.free_names(inner) <= outcome.names.keys():
            with suppress(Stuck, Split), outcome.context.trace.aside():
                value = matrix_value(inner, outcome.names, outcome.context).value
                if value.has(*outcome.mean):
                    fact = _sure_fact(value, outcome)
                    outcome.context = outcome.context.assume(fact)
    for _ in range(_MOST_SURE_FACTS):
        try:
            with outcome.context.trace.aside() as work:
                value = matrix_value(node, outcome.names, outcome.context)
        except Split as split:
            if not split.fact.free_symbols & outcome.letters.keys():
                raise
            if not outcome.context.can_judge(split.fact):  # a null set for each value of a variable may add up to all
                raise Stuck(split.fact) from None
            fact = _sure_fact(split.fact.expr, outcome)
            outcome.context = outcome.context.assume(fact)
        else:
            outcome.context.trace.adopt(work)
            return value
    raise Stuck("a random expression may be undefined")


def _sure_fact(expr: ex.Expr, outcome: Outcome) -> Fact:
    """About the first of its random factors whose sign is open."""
    bases = (factor.base if factor.is_Pow else factor for factor in ex.Mul.make_args(expr))
    random = (base for base in bases if base.has(*outcome.letters) and not outcome.context.knows(ne(base)))
    expr = next(random, expr)
    for side in (expr, -expr):
        with outcome.context.trace.aside():
            law = law_of(Subject(ex.as_matrix(side), outcome, given_mixing=True))
        if law and law.name == NORMAL and outcome.context.establishes(gt(law["V"])):
            return ne(expr)
        if law and law.name in (WISHART, INVERSE_WISHART, NONCENTRAL, "FisherF", "Beta"):
            return gt(side)
    raise Stuck("a random expression may be undefined")


def _comparable(law: Known) -> Known:
    if law.name == WISHART and law.size == 1:
        return Known.of(NONCENTRAL, law["n"], ex.S.Zero, factor=law["V"])
    return law


def same_parameters(first: Known, second: Known) -> list[Fact] | None:
    """The facts under which they are the same law; None if they are of different kinds."""
    first, second = _comparable(first), _comparable(second)
    if first.name != second.name:
        return None
    pairs = ((first.factor, second.factor), *zip(first.values.values(), second.values.values(), strict=True))
    return [relate(ours, "==", theirs) for ours, theirs in pairs]


def are_told_apart(first: Known, second: Known, context: Context) -> bool:
    """Whether they are the same law only if their kinds and their parameters agree."""
    laws = (_comparable(first), _comparable(second))
    spreads = (matrix_is(law.matrix("V"), "positive definite") for law in laws if law.name == NORMAL)
    return {law.name for law in laws} <= _DISTINCT and all(map(context.establishes, spreads))
