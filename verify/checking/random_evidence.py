"""The way from a formula about named laws to a plain one: the checks on it, and its place in the result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from verify.checking import write_up
from verify.checking.clock import CROSS_CHECK, Clock
from verify.checking.crosscheck import CrossCheck, Disagreement
from verify.checking.derived_sides import statement_of
from verify.checking.reduced import Part, Reduced
from verify.checking.simulated import opinion_on
from verify.checking.single_points import claim_at
from verify.checking.step_writer import StepWriter
from verify.language import tree as t
from verify.language.claim import Claim, Formula, Question
from verify.language.domains import Point, Space, parse_point, point_text
from verify.language.expand import expand
from verify.language.parser import parse_expression, parse_statement
from verify.language.scope import Scope
from verify.language.shapes import has_matrices
from verify.probability.consequences import consequences, premises
from verify.probability.lowering import has_random_parts
from verify.probability.model import parameters_of
from verify.results import Result, Settings, Side, Verdict
from verify.search import nearest_point
from verify.steps.claims import Hypotheses, Premise
from verify.steps.records import CaseRecord, StepRecord
from verify.symbolic.cases import Case, admissible_regions
from verify.symbolic.chance.statements import Comparison

_MOST_CASES_SIMULATED = 3
_PLAIN_VALUES = (1, 2)  # for every parameter, or as near as it may be
_SHARE_OF_A_POINT = 0.3  # of the time that is left


def _may_meet(case: Case, space: Space, when: Sequence[t.Node]) -> bool:
    domains = parameters_of(space)
    own = (one for one in when if t.free_names(one) <= domains.keys())
    return admissible_regions(Space(domains, (*space.assumptions, statement_of(*case.region.when), *own))) != []


class RandomEvidence:
    def __init__(self, formula: Formula, settings: Settings, clock: Clock) -> None:
        self.formula, self.settings, self.clock = formula, settings, clock
        self.reduced = Reduced(formula, clock, settings.derive)
        self.route = "in terms of the parameters"  # the rule by which the plain formula gives this one
        self._writers: dict[int, StepWriter] = {}
        self._disagreement: Disagreement | None = None
        self._simulated = 0

    def detours(self) -> Iterator[tuple[Reduced, Verdict, str]]:
        """Other claims that may be easier, each with the one verdict that it hands on to this one, and by what rule."""
        formula = self.formula
        if not (isinstance(formula, Claim) and self.settings.derive):
            return
        if any(not part.cases for part in self.reduced.parts.values()):
            yield from ((reduced, Verdict.REFUTED, "") for reduced in self._at_points(formula))
        if has_random_parts(self.reduced.core):
            for weaker in consequences(formula.core):
                reduced = Reduced(replace(formula, core=weaker, written=weaker), self.clock)
                if not has_random_parts(reduced.core):
                    yield reduced, Verdict.REFUTED, ""
        for name, stronger, bounded in premises(formula.core, formula.space):
            reduced = Reduced(replace(formula, core=stronger, written=stronger), self.clock, bounded=bounded)
            if not has_random_parts(reduced.core):
                yield reduced, Verdict.PROVED, name

    def _at_points(self, claim: Claim) -> Iterator[Reduced]:
        """With numbers for its parameters, a derivation that was too slow has few cases and simple integrals."""
        numbers = {name: one for name, one in parameters_of(claim.space).items() if not (one.count or one.matrix)}
        plain = (one for one in claim.space.assumptions if t.free_names(one) <= numbers.keys())
        space = Space(
            numbers, tuple(one for one in plain if not (has_random_parts(one) or has_matrices(one, Space({}))))
        )
        points = [nearest_point(space, Fraction(value)) for value in _PLAIN_VALUES]
        for point in (point for place, point in enumerate(points) if point and point not in points[:place]):
            reduced = Reduced(claim_at(claim, point), Clock(self.clock.left * _SHARE_OF_A_POINT))
            if not has_random_parts(reduced.core):
                yield reduced

    def veto(self, result: Result) -> str:
        """Why the verdict on the plain formula cannot stand; empty if it can."""
        witness = parse_point(result.witness) if result.witness else None
        for part in self.reduced.parts.values() if self.settings.cross_check else ():
            check = CrossCheck(part.space, self.settings.seed)
            self._writers[id(part)] = check.writer
            check.run(self.clock, [case.derivation for case in part.cases], witness)
            if found := check.disagreement:
                self._disagreement = found
                return f"the numerics disagree with the derivation on {found.where}"
            if found := self.clock.check(0.5, partial(self._simulate, part, witness), CROSS_CHECK):
                self._disagreement = found
                return f"a simulation of the model disagrees on {found.where}"
        return ""

    def _simulate(self, part: Part, witness: Point | None) -> Disagreement | None:
        has_value = isinstance(part.node, t.Functional) and part.node not in self.reduced.bounded
        stand_ins = [(part.plain, part.space)] if has_value else []
        if isinstance(part.node, t.Distributed):
            for case in part.cases[:_MOST_CASES_SIMULATED]:
                if isinstance(case.answer, Comparison):
                    space = replace(part.space, assumptions=(*part.space.assumptions, statement_of(*case.region.when)))
                    stand_ins.append((case.answer.law, space))
            stand_ins = stand_ins or [(part.node.body, part.space)]
        for stand_in, space in stand_ins:
            opinion = opinion_on(part.node, stand_in, space, self.settings.seed, witness)
            self._simulated += opinion.agreed
            if opinion.disagreement:
                return opinion.disagreement
        return None

    def record(self, result: Result) -> None:
        """Into the result of the plain formula."""
        if found := self._disagreement:
            result.evidence.suspect, result.sides = point_text(found.point), found.sides
        if self._simulated:
            result.evidence.test = f"a simulation of the model agreed on {self._simulated} of its values"
        parts = list(self.reduced.parts.values())
        roots = [case.derivation for part in parts for case in part.cases]
        result.user_rules = sorted({*result.user_rules, *write_up.users_rules(roots)})
        if result.verdict is Verdict.PROVED and isinstance(self.formula, Claim):
            self._record_proof(result, self.formula, parts)
        elif isinstance(self.formula, Question) and any(case.value for case in result.cases):
            result.cases = [self._answered(case, self.formula, parts) for case in result.cases]
        elif steps := self._steps(parts):
            cases = result.cases or [CaseRecord([], None)]
            result.cases = [replace(case, steps=[*steps, *case.steps]) for case in cases]
        if isinstance(self.formula, Claim) and isinstance(self.reduced.original, Claim):
            written = write_up.written_sides(self.reduced.original)
            labels = {str(plain): self.formula.text(written[side]) for side, plain in self._sides().items()}
            result.sides = [Side(labels.get(side.expression, side.expression), side.value) for side in result.sides]
        if result.verdict is Verdict.REFUTED:
            result.repair = self._truth(result.repair)

    def _steps(self, parts: list[Part], when: Sequence[t.Node] = ()) -> list[StepRecord]:
        """Of the cases that may meet these conditions."""
        steps = []
        for part in parts:
            writer = self._writers.get(id(part)) or StepWriter(part.space)
            cases = (case for case in part.cases if not when or _may_meet(case, part.space, when))
            steps += [step for case in cases for step in writer.records(case.derivation)]
        return steps

    def _answered(self, case: CaseRecord, question: Question, parts: list[Part]) -> CaseRecord:
        """With one outermost step, from the question as it was asked to this case's answer."""
        scope = Scope.of_heads(question.symbols, question.definitions, typed=False)
        when = [expand(parse_statement(text, scope)) for text in case.when]
        own = self._steps(parts, when)
        if case.value in (None, "undefined") or question.leading or question.laplace:
            return replace(case, steps=[*own, *case.steps])
        premises = map(Premise, (*question.space.assumptions, *when))
        statement = t.compare(question.core, "==", expand(parse_expression(case.value, scope)))
        stated = Hypotheses(question.space.domains, list(premises)).claim(statement)
        if len(own) == 1 and own[0].after == case.value and parts[0].node == question.core:
            return replace(case, steps=[replace(own[0], before=str(question.written), claim=stated)])
        whole = StepRecord("evaluation", "", str(question.written), case.value, steps=[*own, *case.steps], claim=stated)
        return replace(case, steps=[whole])

    def _sides(self) -> dict[t.Node, t.Node]:
        """Each side of a chain of relations, with what stands for it."""
        core, plain = self.reduced.original.core, self.reduced.core
        is_chain = isinstance(core, t.Compare) and isinstance(plain, t.Compare)
        return dict(zip(core.sides, plain.sides, strict=True)) if is_chain else {}  # type: ignore[attr-defined]

    def _record_proof(self, result: Result, claim: Claim, parts: list[Part]) -> None:
        """Each side leads to its plain form. Where more than the sides has changed, the statement is one step."""
        plain, space = self.reduced.formula, claim.space
        hypotheses = Hypotheses(space.domains, list(map(Premise, space.assumptions)))
        same_space = plain.space.assumptions == space.assumptions and plain.space.domains.keys() <= space.domains.keys()
        if not (self._sides() and same_space and claim is self.reduced.original and not has_random_parts(plain.core)):
            below = [*self._steps(parts), *(step for case in result.cases for step in case.steps)]
            whole = StepRecord(self.route, "", result.statement, "True", steps=below)
            result.cases = [CaseRecord([], "True", [replace(whole, claim=hypotheses.claim(claim.core))])]
            return
        steps, written = [], write_up.written_sides(claim)
        for side, value in self._sides().items():
            below = self._steps([part for part in parts if part.node in t.walk(side)])
            if side != value:
                stated = hypotheses.claim(t.compare(side, "==", value))
                step = StepRecord("evaluation", "", str(written[side]), str(value), steps=below, claim=stated)
                alone = len(below) == 1 and below[0].claim and below[0].claim.statement == stated.statement
                steps.append(replace(below[0], before=step.before) if alone else step)
        result.cases = [replace(case, steps=[*steps, *case.steps]) for case in result.cases]

    def _truth(self, plain_repair: str | None) -> str | None:
        """The derived law, or the derived value of the side that is random."""
        formula, parts = self.formula, list(self.reduced.parts.values())
        if self.reduced.original is not formula:
            return None
        if isinstance(formula.core, t.Distributed):
            laws = {case.answer.law if case.answer else None for part in parts for case in part.cases}
            (law, *others) = laws or [None]
            if not law or others or parts[0].node.body != formula.core.body:  # type: ignore[attr-defined]
                return None
            return formula.text(t.Distributed(getattr(formula.written, "body", formula.core.body), law))
        for side, value in self._sides().items():
            if side != value and not (has_random_parts(value) or t.contains(value, t.Integral, t.Piecewise)):
                return formula.text(t.compare(write_up.written_sides(formula)[side], "==", value))  # type: ignore[arg-type]
        return None
