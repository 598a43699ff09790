"""A result's derivation as blocks of the document: explained for a reader, or as the full trace of its steps."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, zip_longest

from verify import explaining
from verify.language import tree as t
from verify.output.reports.formulas import Formulas
from verify.output.reports.model import (
    Argument,
    Block,
    Display,
    Fold,
    Line,
    Paragraph,
    Quiet,
    Reasoned,
    Steps,
    Strong,
    joined,
)
from verify.output.reports.typeset import RELATIONS
from verify.output.wording import counted, left_out_words
from verify.results import Result, Verdict
from verify.results.rereading import LONGEST
from verify.steps.records import CaseRecord, StepRecord
from verify.tidying import length

_DEEPEST_STEPS = 4  # LaTeX nests lists no deeper, and a phone has no room
_MOST_LINES = 30  # about a page
_APPENDIX, _A_LINE = 132_000, 40  # in characters of explanation: about 40 pages, and what a line costs by itself
_HEADLINE = 4  # a result that rests on others, or that several rest on, is worth so many times the room
_SHORT_SIDE = 40  # such a left side shares its line with the first equal sign


Shortened = tuple[Sequence[explaining.Line], int]  # with the number of lines that were left out


def shortened(result: Result) -> Shortened:
    return explaining.shortened(explaining.explanation(result), _MOST_LINES)


def explained(result: Result, explanation: Shortened, math: Formulas, rules: dict[str, str]) -> Iterator[Block]:
    """The statements of the rules that it names are added to `rules`."""
    lines, left_out = explanation
    if lines:
        rules |= explaining.statements_of_rules(lines)
        blocks: list[Block] = [Argument(list(_rows(lines, math, 0)))]
        blocks += [Paragraph([Quiet(left_out_words(left_out))])] if left_out else []
        is_whole = result.verdict in (Verdict.PROVED, Verdict.REFUTED)  # or the verdict does not rest on it
        yield Fold("Derivation" if is_whole else "Simplification", blocks, on_paper=is_whole)


def too_long_for_paper(results: Sequence[Result], explanation: Callable[[Result], Shortened]) -> set[int]:
    """The identities of the longest derivations, without which the others fill no more than an appendix."""
    sizes = {id(result): _room_for(explanation(result)[0]) for result in results}
    for result in results:  # one whose main formula cannot be shown is worth no room
        if any(len(step.before) > LONGEST for case in result.cases for step in case.steps):
            sizes[id(result)] += _HEADLINE * _APPENDIX
    users = Counter(step for result in results for step in result.depends)
    central = {id(one) for one in results if (one.depends or users[one.id] > 1) and not one.refutation}
    order = sorted(sizes, key=lambda one: sizes[one] / (_HEADLINE if one in central else 1))
    return {
        one for one, total in zip(order, accumulate(map(sizes.__getitem__, order)), strict=True) if total > _APPENDIX
    }


def _room_for(lines: Sequence[explaining.Line]) -> int:
    parts = ((line.formula or "", *line.words, *line.grounds) for line in explaining.every_line(lines))
    return sum(_A_LINE + sum(len(str(part)) for part in line) for line in parts)


def outlined(result: Result, rules: dict[str, str]) -> Iterator[tuple[str, Line]]:
    """In place of a derivation for which there is no room, the rules that it uses, from the inside out."""
    if used := explaining.statements_of(step.rule for step in _all_steps(result)):
        rules |= used
        yield "Derived by", [Quiet(f"{'; '.join(used)}. For the lines, see the HTML report, or one on this id alone.")]


def _all_steps(result: Result) -> Iterator[StepRecord]:
    def under(steps: Sequence[StepRecord]) -> Iterator[StepRecord]:
        return (one for step in steps for one in (*under(step.steps), step))

    return (step for case in result.cases for step in under(case.steps))


def _sentence(words: explaining.Words, math: Formulas) -> Line:
    return [math.of_tree(part) if isinstance(part, t.Node) else part for part in words]


def _rows(lines: Sequence[explaining.Line], math: Formulas, depth: int) -> Iterator[Reasoned]:
    waiting: Line = []
    for line, following in zip_longest(lines, lines[1:]):
        formula = [math.of_tree(line.formula, RELATIONS.get(line.relation, ""))] if line.formula else []
        if (
            line.formula
            and not line.relation
            and following
            and following.relation
            and length(line.formula) < _SHORT_SIDE
        ):
            waiting = formula
            continue
        where = [", ", *_sentence(line.where, math)] if line.where else []
        text = [*waiting, *formula, *[" "] * bool(formula and line.words), *_sentence(line.words, math), *where]
        text = [Strong(part) if line.case and part == "Case " else part for part in text]
        yield Reasoned(depth, bool(line.relation and not waiting), text, _sentence(line.grounds, math))
        yield from _rows(line.below, math, min(depth + (not line.case), _DEEPEST_STEPS))
        waiting = []


def when(case: CaseRecord, math: Formulas) -> Line:
    return joined([[math(condition)] for condition in case.when], " and ") or ["everywhere"]


def count_steps(steps: Sequence[StepRecord]) -> int:
    return sum(1 + count_steps(step.steps) for step in steps)


def traced(result: Result, math: Formulas) -> Iterator[Block]:
    cases = [case for case in result.cases if case.steps]
    blocks: list[Block] = []
    for case in cases:
        blocks += [Paragraph([Strong("Case "), *when(case, math)])] if case.when else []
        blocks.append(Steps(list(_steps(case.steps, math, 1))))
    if blocks:
        yield Fold(f"Full trace, {counted(sum(count_steps(case.steps) for case in cases), 'step')}", blocks)


def _steps(steps: Sequence[StepRecord], math: Formulas, depth: int) -> Iterator[list[Block]]:
    for step in steps:
        checked = {True: "checked numerically", False: "the numerics disagree", None: ""}[step.checked]
        blocks: list[Block] = [
            Paragraph([Strong(step.rule), *(Quiet(f" · {note}") for note in (step.reference, checked) if note)])
        ]
        if step.after not in ("True", "False"):
            blocks.append(Display(math.equation(step.before, step.after)))
        elif step.before != "True":
            blocks.append(Display([math.prose(step.before), *([" fails"] if step.after == "False" else [])]))
        if step.conditions:
            grounds: dict[str, list[Line]] = {}
            for condition in step.conditions:
                grounds.setdefault(condition.how, []).append([math.prose(condition.statement)])
            listed = [[*joined(statements), Quiet(f" [{how}]")] for how, statements in grounds.items()]
            blocks.append(Paragraph([Quiet("since "), *joined(listed, "; ")]))
        inner = list(_steps(step.steps, math, depth + 1))
        if inner and depth < _DEEPEST_STEPS:
            yield [*blocks, Steps(inner)]
        else:
            yield from (*inner, blocks)
