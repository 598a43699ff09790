"""One result as blocks of the document."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from verify.explaining import tidy_repair
from verify.language.side import Side
from verify.output.reports.derivations import Shortened, explained, outlined, shortened, traced, when
from verify.output.reports.formulas import Formulas
from verify.output.reports.model import (
    Badge,
    Block,
    Card,
    Code,
    Display,
    Facts,
    Fold,
    Inline,
    Line,
    Link,
    Paragraph,
    Quiet,
    Strong,
    Table,
    joined,
)
from verify.output.wording import APPROXIMATIONS, CASE_WORDS, evidence_words, macro_words, remark
from verify.results import Mend, Result, Verdict

Row = tuple[str, Line]
Definition = tuple[str, str]  # a macro's head and its body

_SPELLED_OUT = 300  # a formula that is longer than its claim by so many characters has had its macros written out


class Cards:
    """The cards of one paper, which link to each other. `listed` macros are defined once for the whole paper."""

    def __init__(
        self,
        results: Sequence[Result],
        prefix: str,
        listed: Collection[Definition] = (),
        trace: bool = False,
        explanations: Mapping[int, Shortened] = {},
    ) -> None:
        self._results, self._listed, self._trace = results, listed, trace
        self.rules: dict[str, str] = {}  # those that the cards so far have named, with their statements
        # Results from several runs may share an id.
        self._anchors = {id(result): f"{prefix}-{number}" for number, result in enumerate(results, 1)}
        self._explanations = dict(explanations)  # by the identity of the result
        self._named = {result.id: result for result in results}

    def explanation(self, result: Result) -> Shortened:
        if id(result) not in self._explanations:
            self._explanations[id(result)] = shortened(result)
        return self._explanations[id(result)]

    def link(self, to: Result | str) -> Inline:
        found = self._named.get(to, to) if isinstance(to, str) else to
        return found if isinstance(found, str) else Link(found.id, self._anchors[id(found)])

    def full(self, result: Result, pictures: Sequence[Block] = (), in_outline: bool = False) -> Card:
        math = Formulas(result)
        rows = [*_setting(result, math, self._listed), *_finding(result, math), *self._relations(result)]
        rows += outlined(result, self.rules) if in_outline else ()
        blocks = [*_statement(result, math), Facts(rows), *_cases(result, math), *_sharpness(result, math)]
        blocks += [Paragraph([result.note])] if result.note else []
        return self._card(result, [*blocks, *pictures, *self._folds(result, math, in_outline)])

    def pointer(self, result: Result, in_outline: bool = False) -> Card:
        """For a refuted statement, whose witness is with the errata."""
        math = Formulas(result)
        rows = [
            ("Refuted in", [replace(self.erratum_link(result), text="its own entry above")]),
            *self._relations(result),
        ]
        return self._card(result, [Facts(rows), *self._folds(result, math, in_outline)])

    def _card(self, result: Result, blocks: Sequence[Block]) -> Card:
        return Card(result.verdict, result.title or result.id, self._anchors[id(result)], _byline(result), blocks)

    def _folds(self, result: Result, math: Formulas, in_outline: bool) -> Iterator[Block]:
        yield from () if in_outline else explained(result, self.explanation(result), math, self.rules)
        yield from traced(result, math) if self._trace else ()
        yield _evidence(result, math)

    def erratum_link(self, result: Result) -> Link:
        return Link(result.title or result.id, f"{self._anchors[id(result)]}-erratum")

    def erratum(self, result: Result, pictures: Sequence[Block] = (), alone: bool = False) -> Card:
        """If it stands `alone`, there are no other cards to link to, and no list of macros."""
        math, listed = Formulas(result), () if alone else self._listed
        blocks = [*_statement(result, math), Facts([*_setting(result, math, listed), *_finding(result, math)])]
        blocks += [Paragraph([result.note])] if result.note else []
        blocks += pictures
        for fix in (other for other in self._results if other.corrects == result.id):
            lead: Line = [
                Strong("Correction "),
                Badge(fix.verdict, fix.verdict),
                f" {fix.title} (",
                fix.id if alone else self.link(fix),
                ")",
            ]
            # A listed meaning that the erratum has just overridden must be given again.
            known = {*result.definitions.items(), *(one for one in listed if one[0] not in result.definitions)}
            own = Formulas(fix)
            blocks += [Paragraph(lead), *_statement(fix, own), Facts(list(_setting(fix, own, known)))]
        anchor = self.erratum_link(result).anchor
        return Card(
            result.verdict,
            result.title or result.id,
            anchor,
            _byline(result, None if alone else self.link(result)),
            blocks,
        )

    def _relations(self, result: Result) -> Iterator[Row]:
        verdicts = {step: result.rests_on.get(step, "not checked") for step in result.depends}
        if verdicts:
            yield "Rests on", joined([[self.link(step), " ", Badge(v, v)] for step, v in verdicts.items()])
        if result.corrects:
            yield "Corrects", [self.link(result.corrects)]
        if result.expect and (fixes := [[self.link(fix)] for fix in self._results if fix.corrects == result.id]):
            yield "Corrected by", joined(fixes)


def _byline(result: Result, name: Inline | None = None) -> Line:
    inferred = "reconstructed from its use" if result.reconstructed else ""
    notes = filter(None, (result.source, result.erratum, inferred, remark(result)))
    return joined([[part] for part in (name or Quiet(result.id), *map(Quiet, notes))], " · ")


def _statement(result: Result, math: Formulas) -> Iterator[Block]:
    if result.approach and result.asks in APPROXIMATIONS:
        yield Paragraph([f"{APPROXIMATIONS[result.asks]} this, as ", *math.approach(result.approach), ":"])
    if result.kind in ("claim", "question"):
        yield Display([math(result.statement)])
    else:
        yield Paragraph([result.statement])


def _labelled(label: str, lines: Sequence[Line]) -> Iterator[Row]:
    return (("" if number else label, line) for number, line in enumerate(lines))


def _setting(result: Result, math: Formulas, listed: Collection[Definition] = ()) -> Iterator[Row]:
    if result.symbols:
        yield "For", joined([math.domain(head, domain) for head, domain in result.symbols.items()])
    if result.assume:
        yield "Assuming", joined([[math(assumption)] for assumption in result.assume])
    own = [math.equation(*one) for one in result.definitions.items() if one not in listed]
    yield from _labelled("Where", own)
    yield from _labelled("Read as", [[words] for words in macro_words(result)])
    if result.instance:
        yield "Checked for", [result.instance]


def _point(result: Result, math: Formulas, point: Mapping[str, str]) -> Line:
    if result.kind == "claim":
        return math.point(point)
    return joined([[Code(f"{name} = {value}")] for name, value in point.items()])


def _is_unwieldy_ratio(text: str, result: Result) -> bool:
    """Whether it is about the ratio that defines a statement with O, o or ~, and far longer than that statement."""
    is_a_limit = text.startswith("Lim") and " as " in result.statement
    return is_a_limit and len(text) > len(result.statement) + _SPELLED_OUT


def _value(side: Side, result: Result, math: Formulas) -> Line:
    if _is_unwieldy_ratio(side.expression, result):
        kind = "upper limit" if side.expression.startswith("LimSup") else "limit"
        return [f"the ratio that the statement is about has the {kind} ", math.prose(side.value)]
    return math.equation(side.expression, side.value, r"\approx" if "." in side.value else "=")


def _finding(result: Result, math: Formulas) -> Iterator[Row]:
    if result.witness:
        yield "Fails at", _point(result, math, result.witness)
    elif result.evidence.suspect:
        yield "Suspect at", _point(result, math, result.evidence.suspect)
    values = [_value(side, result, math) for side in result.sides if side.expression != side.value]
    yield from _labelled("There", values)
    if result.repair and not _is_unwieldy_ratio(result.repair, result):
        yield "Repair", [math.of_tree(tidy) if (tidy := tidy_repair(result)) else math.prose(result.repair)]
    if result.holds_when and not result.mends:
        yield "Holds if", [math.prose(result.holds_when)]
    if result.hint:
        yield "Hint", [result.hint]
    yield from _labelled("Mended", [_mend(mend, math) for mend in result.mends])
    if result.reason and result.verdict not in (Verdict.PROVED, Verdict.SUPPORTED):
        yield "Reason", [result.reason]
    if result.verdict == Verdict.SUPPORTED and (words := evidence_words(result.evidence)):
        yield "Evidence", [words]
    if result.user_rules:
        yield "Trusts", [f"rules that are not verify's own: {', '.join(result.user_rules)}"]


def _mend(mend: Mend, math: Formulas) -> Line:
    change: Line = (
        ["by assuming ", math.prose(mend.condition)] if mend.condition else ["by writing ", Code(mend.spelling)]
    )
    return [*change, ": it is then ", Badge(mend.verdict, mend.verdict)]


def _cases(result: Result, math: Formulas) -> Iterator[Block]:
    asked = result.kind == "question"
    # Where a claim holds in every case, its derivation names them.
    if result.cases if asked else len({case.value for case in result.cases}) > 1:
        rows = [[when(case, math), [CASE_WORDS.get(case.value) or math(case.value or "")]] for case in result.cases]
        yield Table(["When", "Answer" if asked else "The statement"], rows, [2, 3] if asked else [3, 1])


def _sharpness(result: Result, math: Formulas) -> Iterator[Block]:
    if result.sharpness:
        rows: list[list[Line]] = [
            [[math(item.assumption)], [item.status], math.point(item.witness or {})] for item in result.sharpness
        ]
        yield Table(["Assumption", "Status", "Without it, fails at"], rows, [2, 1, 2])


def _evidence(result: Result, math: Formulas) -> Fold:
    rows: list[Row] = []
    if result.reason and result.verdict in (Verdict.PROVED, Verdict.SUPPORTED):
        rows.append(("Reason", [result.reason]))
    if result.verdict != Verdict.SUPPORTED and (words := evidence_words(result.evidence)):
        rows.append(("Numerics", [words]))
    if result.kind in ("claim", "question"):
        rows.append(("As text", [Code(result.statement)]))
    rows.append(("Run", [f"seed {result.seed}, {result.seconds:.2f} s{', out of time' if result.timed_out else ''}"]))
    if result.replay:
        rows.append(("Replay", [Code(result.replay)]))
    table = [[[math.prose(cell)] for cell in row] for row in result.evidence.table if len(row) == 2]
    blocks: list[Block] = [Facts(rows), *([Table(["Along the limit", "Value"], table, [1, 1])] if table else [])]
    return Fold("Evidence and replay", blocks, on_paper=False)
