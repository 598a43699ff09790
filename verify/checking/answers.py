"""The answer to a question, by cases."""

from dataclasses import replace

from verify.checking.clock import Clock
from verify.checking.crosscheck import CrossCheck
from verify.checking.derived_sides import core_of, has_operator, statement_of
from verify.checking.repair import tidy
from verify.language import tree as t
from verify.language.claim import Question
from verify.language.domains import Space
from verify.language.expand import expand
from verify.language.shorthand import negated
from verify.results import Settings
from verify.steps.claims import answer_statement
from verify.symbolic import expressions as ex
from verify.symbolic import proof
from verify.symbolic.algebra.means.central import in_central_moments
from verify.symbolic.approximations import approximation
from verify.symbolic.cases import Case, Region, admissible_regions, explore
from verify.symbolic.core.derivation import Step, Stuck, Undefined
from verify.symbolic.merging import first_copies_exist, merged
from verify.tidying import length, tidier


class Answer:
    def __init__(self, question: Question, settings: Settings, clock: Clock) -> None:
        self.question = question
        self._asymptotic = bool(question.leading or question.laplace)
        self.cross_check = CrossCheck(question.space, settings.seed)
        self.cross_check.writer.written = {question.core: question.written}
        self.cross_check.writer.spell = question.text
        self.regions = clock.run(0.3, lambda: admissible_regions(question.space, question.core))
        found = clock.run(0.7, lambda: list(explore(self._value, self.regions or []))) or []
        cases = clock.run(0.3, lambda: merged([self._tidied(case) for case in found], self.regions or [])) or found
        for case in cases:
            self._write_tidily(case.answer)
        self.cases = [self._concluded(case) for case in cases]
        if settings.cross_check:
            self.cross_check.run(clock, [case.derivation for case in self.cases])

    def text(self, case: Case) -> str:
        """An asymptotic answer is in the variable that was asked about, whatever that is called in the core."""
        if case.answer is None:
            return "undefined"
        tree, core, written = self.cross_check.writer.tree(case.answer), self.question.core, self.question.written
        if self._asymptotic and isinstance(core, t.Limit) and isinstance(written, t.Limit):
            tree = t.substitute(tree, {core.var: t.Var(written.var)})
        return self.question.text(tree)

    def claim(self, case: Case) -> tuple[t.Node, Space]:
        """What a case with a value claims, and where."""
        space = self.question.space
        conditions = map(statement_of, case.region.when)
        statement = answer_statement(self.question.core, ex.to_tree(case.answer), self._asymptotic)
        return expand(statement), replace(space, assumptions=(*space.assumptions, *conditions))

    def everything_shown(self) -> t.Node:
        """The question, with the conditions and the values of all its cases."""
        conditions = (statement_of(fact) for case in self.cases for fact in case.region.when)
        values = (ex.to_tree(case.answer) for case in self.cases if case.answer is not None)
        return t.Items((self.question.core, *conditions, *map(expand, values)))

    def is_undefined_for_every_law(self, case: Case) -> bool:
        """The cases are found as if every moment were finite. Here only the written ones are."""
        regions = self._regions_as_written(*map(statement_of, case.region.when))
        return all(found.undefined for found in explore(self._value, regions))

    def covers_every_law(self) -> bool:
        """Whether a law that lacks a moment, and so was not thought of, also falls in some case."""
        conditions = [case.region.when for case in self.cases]
        return not (all(conditions) and self._regions_as_written(*(negated(statement_of(*one)) for one in conditions)))

    def _regions_as_written(self, *conditions: t.Node) -> list[Region]:
        core, space = self.question.core, self.question.space
        narrowed = replace(space, assumptions=(*space.assumptions, *conditions))
        return admissible_regions(narrowed, t.compare(core, "==", core))

    def _statement(self, value: ex.Expr) -> t.Node:
        return answer_statement(self.question.core, self.cross_check.writer.tree(value), self._asymptotic)

    def _write_tidily(self, answer: ex.Expr | None) -> None:
        """The steps then end in this form of it, so the cross-check and an audit test the tidying too."""
        if isinstance(answer, ex.Expr) and not answer.has(ex.Measure):
            positive = frozenset(symbol.name for symbol in answer.free_symbols if symbol.is_positive)
            plain = ex.to_tree(answer)
            self.cross_check.writer.write_as(answer, min(plain, tidier(positive)(plain), key=length))

    def _value(self, region: Region) -> ex.Expr:
        core = self.question.core
        if not (self._asymptotic and isinstance(core, t.Limit)):
            value = proof.recorded_value(core, region)
            if has_operator(core_of(value)) and not _is_closed_in_entries(value):
                raise Stuck("no closed form")
            if region.context.chance and ex.to_tree(value := _in_its_shortest_moments(value, region)) == core:
                raise Stuck("it is its own simplest form")
            if not all(map(region.context.decide, first_copies_exist(value, region.context))):
                raise Stuck("an empty family has no first member")
            return value
        try:
            with region.context.trace.aside() as work:
                value = approximation(core, region, corrected=bool(self.question.laplace))
        except Undefined:
            proof.record_outermost(work, "expansion", core, None, region)
            raise
        proof.record_outermost(work, "expansion", self._statement(value), True, region)
        return value

    @staticmethod
    def _tidied(case: Case) -> Case:
        with case.region.context.trace.aside():
            case.region.context.trace.refill()
            return case if case.answer is None else replace(case, answer=tidy(case.answer, case))

    def _concluded(self, case: Case) -> Case:
        """The case with one outermost step that gives its answer, after the tidying and joining."""
        if case.answer is None:
            return case
        before, after = (self._statement(case.answer), True) if self._asymptotic else (self.question.core, case.answer)
        steps, when = case.derivation.steps, case.region.when
        if [(step.before, step.after, step.when) for step in steps] == [(before, after, when)]:
            return case
        rule = "joined cases" if len(steps) > 1 else "simplification"
        conclusion = Step(rule, "", before, None, after, steps=steps, when=when)
        return replace(case, derivation=replace(case.derivation, steps=[conclusion]))


def _is_closed_in_entries(value: ex.Expr) -> bool:
    """Whether its only operators are sums and products over the entries of matrices, or over means of members."""
    return all(
        ex.is_collective(part) and (ex.has_matrices(part) or value.has(ex.Mean)) for part in value.atoms(ex.Binder)
    )


def _in_its_shortest_moments(value: ex.Expr, region: Region) -> ex.Expr:
    if not isinstance(value, ex.Expr) or value.has(ex.Measure):
        return value
    with region.context.trace.aside():
        forms = (value, in_central_moments(value, region.context))
    return min((form for one in forms for form in (one, ex.factor(one))), key=lambda form: length(ex.to_tree(form)))
