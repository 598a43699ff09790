"""Results as a document: the counts, the errata, the paper section by section, and what rests on what."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from verify.output.reports.cards import Cards
from verify.output.reports.derivations import Shortened, too_long_for_paper
from verify.output.reports.formulas import Formulas
from verify.output.reports.model import (
    Badge,
    Block,
    Code,
    Display,
    Document,
    Facts,
    Heading,
    Line,
    Link,
    Paragraph,
    Quiet,
    Strong,
    Table,
    joined,
)
from verify.output.wording import counted, remark, tally_words
from verify.results import Refutation, Result, Results, Verdict

_FEW_ERRATA = 3  # more than these are listed before they are shown
_HEADINGS = {
    Refutation.ERRATUM: "Errata",
    Refutation.EDGE: "Undefined only at an edge",
    Refutation.REMARK: "Readings and remarks",
}
_PREFACES = {
    Refutation.EDGE: [
        ["These have no wrong value: each lacks a value at an edge of its range, and is mended as shown."]
    ],
    Refutation.REMARK: [["These are no errors: each is false only on one reading, or was not meant as a theorem."]],
}
_MEANINGS = {
    Verdict.PROVED: "Named rules derive it on the whole domain, with every side condition discharged.",
    Verdict.SUPPORTED: "A search or a stated test found no counterexample. This is evidence, not proof.",
    Verdict.REFUTED: "It fails at an exact witness, as shown by algebra, a derivation or rigorous bounds.",
    Verdict.VACUOUS: "No point satisfies its assumptions.",
    Verdict.UNDECIDED: "The check could not tell, and gives its reason.",
}


@dataclass
class Part:
    """The results of one target, and the pictures and explanations that have been made for them."""

    target: str
    title: str
    results: list[Result] = field(default_factory=list)
    plots: dict[int, list[Block]] = field(default_factory=dict)  # by the identity of the result
    explanations: dict[int, Shortened] = field(default_factory=dict)  # likewise
    figures: dict[str, list[Block]] = field(default_factory=dict)  # by section
    graph: list[Block] = field(default_factory=list)


def parts_of(results: Results) -> list[Part]:
    parts: dict[tuple[str, str], Part] = {}
    for result in results:
        key = result.target, result.paper
        parts.setdefault(key, Part(*key)).results.append(result)
    return list(parts.values())


@dataclass(frozen=True)
class Contents:
    """What a report is asked to hold."""

    title: str = ""
    only_errata: bool = False
    trace: bool = False  # every recorded step, beside each explanation
    on_paper: bool = False  # then nothing can be folded away, and a long report must save room


def compose(results: Results, parts: Sequence[Part], asked: Contents = Contents()) -> Document:
    chapters = [_Chapter(part, f"p{number}", len(parts) == 1, asked) for number, part in enumerate(parts, 1)]
    title = asked.title or (chapters[0].name if len(parts) == 1 else "") or "Checked claims"
    errata: list[Block] = []
    for kind in Refutation:
        if cards := [block for chapter in chapters for block in chapter.errata(kind)]:
            errata += [Heading(1, _HEADINGS[kind], kind.name.lower()), *map(Paragraph, _PREFACES.get(kind, [])), *cards]
    method: list[Block] = [Heading(1, "How this was checked", "method"), Facts(list(_provenance(results)))]
    if asked.only_errata:
        opening = Paragraph([f"Of {counted(len(results), 'result')}: {tally_words(results)}."])
        return Document(title, "Errata", [opening, *(errata or [Paragraph(["No statement was refuted."])]), *method])
    blocks = [*_summary(results, chapters), *errata, *(block for chapter in chapters for block in chapter.body())]
    if rules := {name: statement for chapter in chapters for name, statement in chapter.cards.rules.items()}:
        blocks += [Heading(1, "The rules that are used", "rules"), table_of_rules(rules)]
    blocks += method
    contents = [[Link(block.text, block.anchor)] for block in blocks if isinstance(block, Heading) and block.anchor]
    first = next(position for position, block in enumerate(blocks) if isinstance(block, Heading))
    blocks.insert(first, Paragraph([Strong("Contents: "), *joined(contents, " · ")]))
    return Document(title, f"Verification report on {counted(len(results), 'result')}", blocks)


def table_of_rules(rules: Mapping[str, str]) -> Table:
    rows: list[list[Line]] = [[[name], [Quiet(rules[name])]] for name in sorted(rules, key=str.casefold)]
    return Table(["Rule", "What it says, in letters of its own"], rows, [1, 3])


def _summary(results: Results, chapters: Sequence["_Chapter"]) -> Iterator[Block]:
    if results.interrupted:
        yield Paragraph([Strong("The run was interrupted, so these results are incomplete.")])
    rows: list[list[Line]] = [
        [[Badge(verdict, f"{count:,} {verdict}")], [_MEANINGS[verdict]]] for verdict, count in results.counts.items()
    ]
    yield Table(["Verdict", "What it means"], rows, [1, 4])
    doubts: dict[str, list[Line]] = {}
    for chapter in chapters:
        for result in chapter.part.results:
            if not result.ok and (result.verdict != Verdict.REFUTED or result.expect):
                doubts.setdefault(remark(result) or result.verdict, []).append([chapter.cards.link(result)])
    for kind, links in doubts.items():
        yield Paragraph([Strong(f"{kind.capitalize()}: "), *joined(links)])


def _provenance(results: Results) -> Iterator[tuple[str, Line]]:
    yield (
        "Scope",
        ["Each verdict is on the statement as it is typeset here, for all the values that are listed with it."],
    )
    if replay := next((result.replay for result in results if result.replay), ""):
        yield "Replay", [Code(replay), ", and likewise for each id"]
    if results.versions:
        yield "Software", [", ".join(f"{name} {version}" for name, version in results.versions.items())]
    yield "Seed", [", ".join(map(str, sorted({result.seed for result in results})))]
    yield "Time", [f"{sum(result.seconds for result in results):,.1f} seconds in all"]


class _Chapter:
    def __init__(self, part: Part, anchor: str, alone: bool, asked: Contents) -> None:
        self.part, self._anchor, self._alone, self._only_errata = part, anchor, alone, asked.only_errata
        self.name = part.title or part.target
        meanings: dict[str, dict[tuple[str, str], list[Result]]] = {}
        for result in part.results:
            for head, body in result.definitions.items():
                meanings.setdefault(head.partition("(")[0], {}).setdefault((head, body), []).append(result)
        # Of a name's meanings only the usual one is listed, if it has one. The others are given at each use.
        self._notation = {
            key: users[0]
            for uses in meanings.values()
            for key, users in uses.items()
            if 2 * len(users) > sum(map(len, uses.values()))
        }
        self._has_exceptions = any(len(meanings[head.partition("(")[0]]) > 1 for head, _ in self._notation)
        self.cards = Cards(part.results, anchor, self._notation.keys(), asked.trace, part.explanations)
        is_cut = asked.on_paper and not asked.only_errata
        self._outlined = too_long_for_paper(part.results, self.cards.explanation) if is_cut else set()

    def errata(self, kind: Refutation) -> Iterator[Block]:
        refuted = [result for result in self.part.results if result.refutation == kind]
        if refuted and not self._alone:
            yield Heading(2, self.name or "Claims")
        if len(refuted) > _FEW_ERRATA:
            rows: list[list[Line]] = [
                [
                    [self.cards.erratum_link(result)],
                    [Quiet(result.source or result.id)],
                    [Quiet(result.erratum or remark(result) or "not expected")],
                ]
                for result in refuted
            ]
            yield Table(["False as stated", "Where", "Kind"], rows, [9, 4, 4])
        for result in refuted:
            yield self.cards.erratum(result, self.part.plots.get(id(result), ()), self._only_errata)

    def body(self) -> Iterator[Block]:
        part, level = self.part, 1 if self._alone else 2
        if not self._alone:
            yield Heading(1, self.name or "Claims", self._anchor)
        if self._notation:
            yield Heading(level, "Notation", f"{self._anchor}-notation" if self._alone else "")
            if self._has_exceptions:
                yield Paragraph(["Where a result gives a name another meaning, that holds throughout the result."])
            for (head, body), result in self._notation.items():
                yield Display(Formulas(result).equation(head, body))
        sections: dict[str, list[Result]] = {}
        for result in part.results:
            sections.setdefault(result.section, []).append(result)
        for number, section in enumerate(dict.fromkeys([*sections, *part.figures]), 1):
            yield Heading(level, section or "Results", f"{self._anchor}-s{number}" if section or self._alone else "")
            yield from part.figures.get(section, ())
            for result in sections.get(section, ()):
                if result.refutation:
                    yield self.cards.pointer(result, id(result) in self._outlined)
                else:
                    yield self.cards.full(result, part.plots.get(id(result), ()), id(result) in self._outlined)
        if part.graph:
            yield Heading(level, "What rests on what", f"{self._anchor}-graph" if self._alone else "")
            yield Paragraph(
                [
                    "Each result stands above the steps that it rests on. It has a verdict of its own: ",
                    "true steps do not prove it, and a false step does not refute it.",
                ]
            )
            yield from part.graph
