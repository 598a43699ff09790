"""A formula with families, derived for every number of members, and the numerics' check on that at some instances."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from verify.checking import write_up
from verify.checking.clock import BRIEF_EFFORT, CROSS_CHECK, Clock
from verify.checking.crosscheck import CrossCheck, Disagreement
from verify.checking.derived_sides import core_of, derived_side, statement_of
from verify.checking.instance_results import DIGITS_OF_A_LOOK, InstanceResults
from verify.checking.instances import Instance
from verify.checking.repair import tidy
from verify.checking.step_check import small_instance
from verify.language import tree as t
from verify.language.claim import Claim, Formula, Question
from verify.language.domains import Point, Space
from verify.language.shapes import has_matrices
from verify.language.unroll import CannotUnroll, has_families
from verify.numeric import compile_statement
from verify.probability.lowering import has_named_laws
from verify.results import Evidence, Result, Settings
from verify.symbolic import expressions as ex
from verify.symbolic import proof
from verify.symbolic.cases import Case, Region, admissible_regions, explore
from verify.symbolic.proof import Reduction


class General:
    def __init__(self, formula: Formula, settings: Settings, clock: Clock) -> None:
        self.formula, self.settings, self.clock = formula, settings, clock
        self.derived = False
        # Its points and its checks know only numbers. With matrices, each instance is judged on its own.
        self._applies = not has_matrices(formula.core, formula.space)
        self.cases: list[tuple[Case, ...]] = []  # each case of the proof, after that of the sides' values
        self.cross_check = CrossCheck(formula.space, settings.seed)
        self.example: Point | None = None
        self.evidence = Evidence()

    def run(self, survey: InstanceResults) -> None:
        """No derivation is sought for a claim that a first look finds false."""
        if not self._applies:
            return
        formula, found = self.formula, None
        if isinstance(formula, Question):
            if not (formula.leading or formula.laplace):
                found = self.clock.run(0.7, self._answers)
        elif getattr(formula, "witness", None) is None:
            self.clock.briefly(0.15, lambda: self._glance(survey))
            if not self.cross_check.disagreement:
                found = self.clock.run(0.6, self._proofs)
        self.derived = bool(found)
        if found:
            self.cases = found
            self._check([(self._statement(cases[-1]), cases[-1]) for cases in found])
            if self.settings.cross_check and isinstance(formula, Claim) and not has_named_laws(formula):
                self.clock.briefly(0.3, lambda: self._test_many_members(survey))
        else:
            self.cross_check = CrossCheck(formula.space, self.settings.seed)

    def _proofs(self) -> list[tuple[Case, ...]]:
        reductions = proof.proved_by_cases(self.formula.core, self.formula.space)
        return [(reduction.case, case) for reduction in reductions or [] for case in reduction.proofs]

    def _answers(self) -> list[tuple[Case, ...]] | None:
        def value(region: Region) -> ex.Expr:
            found = proof.recorded_value(self.formula.core, region, plain=True)
            return tidy(found, Case(region))

        cases = list(explore(value, admissible_regions(self.formula.space)))
        closed = all(case.answer is not None and _is_closed(case.answer) for case in cases)
        return [(case,) for case in cases] if closed else None

    def _statement(self, case: Case) -> t.Node:
        return self.formula.core if case.answer is True else t.compare(self.formula.core, "==", core_of(case.answer))

    def with_limits_derived(self) -> Formula:
        """The formula with the values of its limits put in, since the numerics can only ever estimate a limit."""
        space = self.formula.space
        seen: dict[t.Node, t.Node] = {}
        statements: list[tuple[t.Node, Case]] = []

        def cases_of(limit: t.Node) -> list[Case]:
            return list(explore(lambda region: {limit: proof.recorded_value(limit, region)}, admissible_regions(space)))

        def visit(node: t.Node) -> t.Node:
            if node in seen:
                return seen[node]
            if isinstance(node, t.Limit) and has_families(node) and t.free_names(node) <= space.domains.keys():
                known = [case for case in self.clock.run(0.4, lambda: cases_of(node)) or [] if case.answer]
                self.cases += [(case,) for case in known]
                statements.extend((t.compare(node, "==", core_of(case.answer[node])), case) for case in known)
                return seen.setdefault(node, derived_side(node, list(map(Reduction, known))))
            return node if isinstance(node, t.Operator) else t.map_children(node, visit)

        if isinstance(self.formula, Question) or not self._applies:
            return self.formula
        core = visit(self.formula.core)
        self._check(statements)
        return replace(self.formula, core=core)

    def _check(self, statements: list[tuple[t.Node, Case]]) -> None:
        """Each statement at a point of its case, and then the steps."""

        def located() -> list[tuple[Instance, Point]]:
            found, space = [], self.formula.space
            for statement, case in statements:
                within = Space(space.domains, (*space.assumptions, *map(statement_of, case.region.when)))
                if one := small_instance(replace(self.formula, core=statement, space=within), self.settings.seed):
                    found.append(one)
                    self.example = one[1]
            return found

        def test_all() -> None:
            for instance, point in points:
                self._test(instance, point)

        points = self.clock.run(0.4, located) or []
        if self.settings.cross_check and statements:
            self.clock.check(0.6, test_all, CROSS_CHECK, BRIEF_EFFORT)
            self.cross_check.run(self.clock, [case.derivation for cases in self.cases for case in cases])

    def _glance(self, survey: InstanceResults) -> None:
        with suppress(CannotUnroll):
            for instance, point in survey.looks():
                self.example = point
                if self.settings.cross_check and not self.cross_check.disagreement:
                    self._test(instance, point)

    def _test_many_members(self, survey: InstanceResults) -> None:
        """A fault in a rule may show only once the count is large."""
        with suppress(CannotUnroll):
            if not self.cross_check.disagreement and (found := survey.failure_among_many()):
                self._test(*found)

    def _test(self, instance: Instance, point: Point) -> None:
        outcome = compile_statement(instance.formula.core).at(point, DIGITS_OF_A_LOOK)
        self.evidence.decided += outcome.holds is True
        self.evidence.skipped += outcome.holds is None
        self.evidence.table = self.evidence.table or outcome.table
        if outcome.holds is False:
            sizes = {name: Fraction(size) for name, size in instance.sizes.items()}
            found = Disagreement("the statement", sizes | dict(point), outcome.sides)
            self.cross_check.disagreement = self.cross_check.disagreement or found

    def record(self, result: Result) -> None:
        """The derivations go before whatever the instances gave."""
        records = []
        if isinstance(self.formula, Claim):
            self.cross_check.writer.written = write_up.written_sides(self.formula)
        for *earlier, case in self.cases:
            value = None if not self.derived else "True" if case.answer is True else str(case.answer)
            records.append(write_up.case_record(case, value, self.cross_check, *(one.derivation for one in earlier)))
        if isinstance(self.formula, Question) and len({record.value for record in records}) == 1:
            records = [replace(records[0], when=[], steps=[step for record in records for step in record.steps])]
        result.cases[:0] = records
        result.evidence = self.evidence if self.derived else result.evidence
        rules = write_up.users_rules([case.derivation for cases in self.cases for case in cases])
        result.user_rules = sorted({*result.user_rules, *rules})


def _is_closed(value: ex.Expr) -> bool:
    """Whether its only operators are sums and products over members."""
    return all(isinstance(part, ex.Series) and part.is_total for part in value.atoms(ex.Binder))
