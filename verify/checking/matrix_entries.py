"""A formula whose matrices have explicit sizes, judged as one about their entries. No verdict is reached here."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from verify.budget import effort_limit
from verify.checking.clock import Clock
from verify.checking.instances import Instance, Instances
from verify.language import tree as t
from verify.language.claim import Claim, Formula, Question
from verify.language.domains import Domain, Space, parse_point
from verify.language.matrix_domains import MatrixDomain
from verify.language.shapes import has_matrices
from verify.language.unroll import whole
from verify.matrices import explicit
from verify.matrices.explicit import Matrix
from verify.matrices.lowering import Lowering
from verify.matrices.numbers import NoValue, Numbers
from verify.matrices.ratios import ZERO, CannotLower
from verify.results import Result, Settings, Verdict
from verify.steps.claims import Hypotheses, Premise
from verify.steps.records import CaseRecord, StepRecord

Judge = Callable[[Formula, Settings], Result]

MOST_UNKNOWN_ENTRIES = 32  # two 4 × 4 matrices
_EFFORT = 60_000  # of writing it out; past that, the scalar rules would choke on the polynomials


@dataclass
class Entries:
    """An instance with a symbol for each entry of its matrices."""

    instance: Instance
    matrices: dict[str, t.Blocks]
    space: Space
    parts: list[list[t.Node]]  # a claim's statement, or each entry of a question's value
    numbers: Numbers

    def doubts(self, formula: Formula, outcome: Result) -> bool:
        """Whether the result on one of its formulas may hold only of the entries as they were written out."""
        if outcome.verdict is Verdict.REFUTED:
            return self.numbers.doubts(formula.core, outcome.failure)
        return bool(self.numbers.doubted) and any(case.value == "undefined" for case in outcome.cases)

    @property
    def formulas(self) -> list[Formula]:
        pinned = {"witness": None} if self.matrices and isinstance(self.instance.formula, Claim) else {}
        plain = replace(self.instance.formula, space=self.space, named=None, **pinned)  # type: ignore[arg-type]
        return [replace(plain, core=part, written=part) for row in self.parts for part in row]

    def step(self) -> StepRecord:
        """It says that the statement follows from the one about the entries."""
        formula, (statement,) = self.instance.formula, self.parts[0]
        equations = [t.compare(t.Var(name), "==", value) for name, value in self.matrices.items()]
        premises = [Premise(part) for part in (*formula.space.assumptions, *equations, statement)]
        step = StepRecord("entry by entry", "", str(formula.core), str(statement))
        step.claim = Hypotheses({**formula.space.domains, **self.space.domains}, premises).claim(formula.core)
        step.arguments = {name: str(value) for name, value in self.matrices.items()}
        return step

    def as_indexed(self, text: str) -> str:
        """With `A[1, 2]` for the symbol of that entry, which the reader has not declared."""
        indexed: dict[str, str] = {}
        for name, value in self.matrices.items():
            domain = self.instance.formula.space.domains[name].matrix
            is_vector = domain is not None and len(domain.sizes) == 1  # a matrix may have one column at just this size
            for i, row in enumerate(value.rows, 1):
                for j, entry in enumerate(row.args, 1):
                    if isinstance(entry, t.Var):
                        indexed.setdefault(entry.name, f"{name}[{i}]" if is_vector else f"{name}[{i}, {j}]")
        return re.sub(r"\w+", lambda word: indexed.get(word[0], word[0]), text)

    def witness(self, found: dict[str, str]) -> dict[str, str]:
        point = {name: t.number(v) if isinstance(v, Fraction) else v for name, v in parse_point(found).items()}
        own = {name: found[name] for name in found if name in self.instance.formula.space.domains or "[" in name}
        matrices = {name: str(t.substitute(value, point)) for name, value in self.matrices.items()}
        return {name: str(size) for name, size in self.instance.sizes.items()} | matrices | own


def entries_of(instance: Instance, declared: Iterable[str]) -> Entries | None:
    """None if it cannot be written out, or would be too large. The `declared` names include sizes and families."""
    formula, lowering, matrices = instance.formula, Lowering({}), {}
    domains = {name: domain for name, domain in formula.space.domains.items() if not domain.matrix}
    taken = {*formula.space.domains, *declared}.union(t.bound_within(whole(formula.core, formula.space)))
    assumed = list(formula.space.assumptions)
    try:
        with effort_limit(_EFFORT):
            for name, domain in formula.space.domains.items():
                if domain.matrix:
                    rows, columns, *_ = *map(lowering.size, domain.matrix.sizes), 1
                    value = _unknown(name, rows, columns, domain.matrix, lowering, taken)
                    matrices[name] = explicit.blocks_of(value, lowering.numbers.tree)
                    domains |= dict.fromkeys(sorted(t.free_names(matrices[name])), Domain())
                    assumed[:0] = _properties(t.Var(name), rows, columns, domain.matrix)
                    lowering = lowering.having({name: value})
            if len(domains.keys() - formula.space.domains.keys()) > MOST_UNKNOWN_ENTRIES:
                return None
            conjuncts = (part for item in map(lowering.statement, assumed) for part in _conjuncts(item))
            space = Space(domains, tuple(dict.fromkeys(conjuncts)))
            if lowering.numbers.doubted:  # an assumption would leave out points at which it holds
                return None
            parts = _parts(formula, lowering)
    except (CannotLower, NoValue):
        return None
    lowered = t.Items(tuple(part for row in parts for part in row))
    return None if has_matrices(lowered, space) else Entries(instance, matrices, space, parts, lowering.numbers)


def _conjuncts(statement: t.Node) -> tuple[t.Node, ...]:
    return statement.args if isinstance(statement, t.And) else () if statement == t.Truth(True) else (statement,)


def _parts(formula: Formula, lowering: Lowering) -> list[list[t.Node]]:
    if isinstance(formula, Claim):
        return [[lowering.statement(formula.core)]]
    if isinstance(formula, Question) and (formula.leading or formula.laplace):
        raise CannotLower("an approximation is asked for")
    with lowering.numbers.guarded() as guards:
        return [[lowering.numbers.with_guards(entry, guards) for entry in row] for row in lowering.matrix(formula.core)]


def _unknown(name: str, rows: int, columns: int, domain: MatrixDomain, lowering: Lowering, taken: set[str]) -> Matrix:
    if rows * columns > MOST_UNKNOWN_ENTRIES**2:
        raise CannotLower("too many entries")
    found = explicit.filled(rows, columns, lambda *_: ZERO)
    for i in range(rows):
        for j in range(columns):
            if j < i and domain.has("symmetric"):
                found[i][j] = found[j][i]
            elif j <= i or not domain.has("lower triangular"):
                taken.add(entry := t.fresh_name(f"{name}_{i + 1}" + f"_{j + 1}" * (columns > 1), taken))
                found[i][j] = lowering.numbers.atom(t.Var(entry))
    return found


def _properties(matrix: t.Node, rows: int, columns: int, domain: MatrixDomain) -> Iterator[t.Node]:
    """Those that the pattern of its entries does not already give."""
    zero, turned = t.number(0), t.matrix_call("transpose", matrix)
    gram = t.Call("*", (turned, matrix) if rows >= columns else (matrix, turned))
    regular = t.compare(t.matrix_call("det", matrix if rows == columns else gram), "!=", zero)
    statements = {
        "invertible": regular,
        "full rank": regular,
        "orthogonal": t.compare(gram, "==", t.matrix_call("eye", t.number(rows))),
        "projection": t.compare(gram, "==", matrix),
        "positive definite": t.Definite(matrix, True),
        "positive semidefinite": t.Definite(matrix, False),
        "nonzero": t.compare(matrix, "!=", zero),
    }
    return (statements[name] for name in domain.declared if name in statements)


class EntryResults:
    """The results on the entries at every choice of sizes. `judged` stays empty unless all can be written out."""

    def __init__(self, instances: Instances, settings: Settings, clock: Clock, judge: Judge) -> None:
        self.judged: list[tuple[Entries, list[Result]]] = []
        self.is_whole = len(instances.choices) == 1  # so that no choice is left out when one is only supported
        choices = instances.choices if instances.complete else []
        declared = instances.formula.space.domains
        written = clock.run(0.3, lambda: [entries_of(instances.at(sizes), declared) for sizes in choices])
        every = [entries for entries in written or () if entries]
        if len(every) < len(instances.choices):
            return
        waiting = sum(len(entries.formulas) for entries in every)
        for entries in every:
            self.judged.append((entries, []))
            for formula in entries.formulas:
                outcome = judge(formula, replace(settings, sharp=False, timeout=clock.left * min(1, 3 / waiting)))
                clock.inherit(outcome)
                if entries.doubts(formula, outcome):
                    self.judged = []
                    return
                self.judged[-1][1].append(outcome)
                waiting -= 1
                if outcome.verdict not in (Verdict.PROVED, Verdict.VACUOUS):
                    return

    @property
    def verdicts(self) -> set[Verdict]:
        return {outcome.verdict for _, outcomes in self.judged for outcome in outcomes}

    def record(self, result: Result) -> None:
        """Into a result that has its verdict."""
        judged = self.judged[-1:] if result.verdict is Verdict.REFUTED else self.judged
        result.cases, last = [], judged[-1][1][-1]
        for entries, outcomes in judged:
            if (asked := isinstance(entries.instance.formula, Question)) and result.verdict is not Verdict.PROVED:
                break
            cases = _assembled(entries, outcomes) if asked else outcomes[0].cases
            first = [] if asked else [entries.step()]
            when = entries.instance.when
            result.cases += [replace(case, when=when + case.when, steps=first + case.steps) for case in cases]
        result.user_rules = sorted({rule for _, outcomes in judged for one in outcomes for rule in one.user_rules})
        result.evidence, result.sides = last.evidence, last.sides
        if last.witness is not None:
            entries = judged[-1][0]
            result.witness, result.failure = entries.witness(last.witness), last.failure
            result.pin_failed = last.pin_failed
            result.holds_when = None if entries.matrices or entries.instance.sizes else last.holds_when

    @property
    def cases_agree(self) -> bool:
        """Whether the entries of a question's value all split in the same way."""
        splits = ({str([case.when for case in one.cases]) for one in outcomes} for _, outcomes in self.judged)
        return all(len(ways) == 1 for ways in splits)

    @property
    def reason(self) -> str:
        return self.judged[-1][1][-1].reason.removeprefix("out of time").removeprefix("; ")


def _assembled(entries: Entries, outcomes: list[Result]) -> Iterator[CaseRecord]:
    width = len(entries.parts[0])
    for cases in zip(*(outcome.cases for outcome in outcomes), strict=True):
        values = [str(case.value) for case in cases]
        rows = ", ".join(f"[{', '.join(values[k : k + width])}]" for k in range(0, len(values), width))
        value = "undefined" if "undefined" in values else values[0] if len(values) == 1 else f"Matrix([{rows}])"
        when = list(map(entries.as_indexed, cases[0].when))
        yield CaseRecord(when, entries.as_indexed(value), [step for case in cases for step in case.steps])
