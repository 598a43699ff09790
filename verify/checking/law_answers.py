"""The law of a random expression, by cases. A law is shown only once it is proved as a claim, and `undefined` once
a claim is refuted for that reason."""

from collections.abc import Callable, Iterable
from dataclasses import fields, replace

from verify.checking.clock import Clock
from verify.checking.derived_sides import statement_of
from verify.checking.reduced import parameter_regions
from verify.checking.vector_reduction import vector_laws
from verify.language import tree as t
from verify.language.claim import Claim, Formula, Question
from verify.language.domains import Space
from verify.language.expand import expand
from verify.probability import definitions as d
from verify.probability.lowering import has_named_laws, has_random_parts
from verify.probability.model import CannotLower, Model, conditioned, parameters_of
from verify.results import Result, Verdict
from verify.steps.records import CaseRecord
from verify.symbolic.cases import Case, Region, explore
from verify.symbolic.chance.reduction import NULL_CONDITION
from verify.symbolic.chance.statements import law_tree
from verify.symbolic.chance.values import Setting
from verify.symbolic.core.derivation import Stuck
from verify.tidying import length, tidier

Judge = Callable[[Claim, float], Result]  # within so many seconds


def law_cases(question: Question, clock: Clock, judge: Judge) -> list[CaseRecord]:
    """Empty where no point is admissible. A point at which a condition is null lies in no case."""
    found = clock.run(0.4, lambda: list(_laws(question) if has_named_laws(question) else vector_laws(question)))
    if found is None:
        return [CaseRecord([], None)]
    cases = [case for case in found if case.undefined != NULL_CONDITION]
    # A law that one case gives often covers the others, which may have a narrower name for it.
    for law in dict.fromkeys(case.answer for case in cases) if len(cases) > 1 else ():
        if all(case.answer for case in cases) and (record := _checked(question, law, [], judge, clock.left / 4)).value:
            return [record]
    records = (_record(question, case, judge, clock.left / (len(cases) - at)) for at, case in enumerate(cases))
    return [record for record in records if record is not None]


def _laws(question: Question) -> Iterable[Case]:
    assumptions = tuple(one for one in question.space.assumptions if not has_random_parts(one))
    space = Space(parameters_of(question.space), assumptions)
    return explore(lambda region: _law(question, region), parameter_regions(space))


def _law(question: Question, region: Region) -> t.Node:
    context = region.context
    context.trace.refill()
    subject, model = d.with_variables(t.Items((question.core,)), Model.of(question.space), set(region.names))
    setting = Setting(model, region.names, context)
    try:
        with setting.unless_null(conditioned(question.core)[1]):
            law = law_tree(setting.law(*t.children(subject)), context)
    except CannotLower as error:
        raise Stuck(error) from None
    tidy = tidier(frozenset(symbol.name for symbol in context.symbols if symbol.is_positive))
    return t.map_children(law, lambda part: min(tidy(part), part, key=length))


def _record(question: Question, case: Case, judge: Judge, seconds: float) -> CaseRecord | None:
    """None if no point of the case is admissible: the cases are cut without the assumptions about chance."""
    when = [statement_of(fact) for fact in case.region.when]
    conditions = list(map(question.text, when))
    if case.answer is None and not case.undefined:
        return CaseRecord(conditions, None)
    if case.answer is not None:
        return _checked(question, case.answer, when, judge, seconds)
    # Whatever has a law has its own, so this claim can fail only for want of a value.
    result = judge(_claim(question, question.written, question.core, when), seconds)
    if result.verdict is Verdict.VACUOUS:
        return None
    return CaseRecord(conditions, "undefined" if result.verdict is Verdict.REFUTED else None)


def _claim(question: Question, written: t.Node, core: t.Node, when: list[t.Node]) -> Claim:
    """That it has this law under these conditions."""
    return replace(
        Claim(**{field.name: getattr(question, field.name) for field in fields(Formula)}),
        written=t.Distributed(question.written, written),
        core=t.Distributed(question.core, core),
        assume=(*question.assume, *when),
        space=replace(question.space, assumptions=(*question.space.assumptions, *when)),
    )


def _checked(question: Question, law: t.Node, when: list[t.Node], judge: Judge, seconds: float) -> CaseRecord:
    result, conditions = judge(_claim(question, law, expand(law), when), seconds), list(map(question.text, when))
    if result.verdict is not Verdict.PROVED:
        return CaseRecord(conditions, None)
    return CaseRecord(conditions, question.text(law), [step for case in result.cases for step in case.steps])
