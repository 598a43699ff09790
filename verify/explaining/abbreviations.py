"""Names for the long parts that an explanation repeats, as in "Write M for R + H*P*H.T"."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from verify.explaining.lines import Line, Words, every_line
from verify.explaining.notation import OwnNotation
from verify.language import tree as t
from verify.probability.improper import CONSTANT, is_constant

_LONG_LINE, _LONG_PART = 110, 12  # in characters
_LEAST_SAVED = 60
_LETTERS = "MSNTVW"
_MOST = 3


def abbreviated(lines: list[Line], notation: OwnNotation) -> list[Line]:
    """The claim's own sides stay as they were written."""
    statement = notation.tree(notation.result.statement)
    stated = set(t.walk(statement)) if statement else set()
    stated = {part for whole in stated if isinstance(whole, t.STATEMENTS) for part in (whole, *t.children(whole))}
    taken = {*notation.scope.symbols, *notation.scope.macros}
    for part in (part for formula in _formulas(lines, set()) for part in t.walk(formula)):
        taken |= t.free_names(part) | t.bound_by(part)
    own, heads = frozenset(notation.scope.symbols), list[Line]()
    for name in sorted(filter(is_constant, taken)):
        symbol = name.removeprefix(CONSTANT)
        short = t.Var(t.fresh_name(f"c_{symbol.rstrip('0123456789')}", taken))
        taken.add(short.name)
        heads.append(Line(words=("Write ", short, " for the arbitrary constant in the law of ", t.Var(symbol), ".")))
        lines = _changed(lines, _naming(t.Var(name), short, stated))
    for letter in [letter for letter in _LETTERS if letter not in taken][:_MOST]:
        formulas = list(_formulas(lines, stated))
        counts = Counter(part for formula in formulas for part in _candidates(formula, own))
        saved = {part: (count - 1) * len(str(part)) for part, count in counts.items()}
        best = max(saved, key=saved.__getitem__, default=None)
        if not best or saved[best] < _LEAST_SAVED or all(len(str(formula)) < _LONG_LINE for formula in formulas):
            break
        heads.append(Line(words=("Write ", t.Var(letter), " for ", best, ".")))
        lines = _changed(lines, _naming(best, t.Var(letter), stated))
        own |= {letter}
    return [*heads, *lines]


def _formulas(lines: Sequence[Line], stated: set[t.Node]) -> Iterator[t.Node]:
    for line in every_line(lines):
        parts = (line.formula, *line.words, *line.where, *line.grounds) if not line.case else ()
        yield from (part for part in parts if isinstance(part, t.Node) and part not in stated)


def _candidates(node: t.Node, own: frozenset[str]) -> Iterator[t.Node]:
    """The matrices that are inverted and the sums over members, where they have only the claim's own symbols."""
    part = node.args[0] if isinstance(node, t.MatrixCall) and node.name == "inv" else node
    is_total = isinstance(node, t.Sum) and t.contains(node, t.Indexed)
    if (part is not node or is_total) and t.free_names(part) <= own and len(str(part)) >= _LONG_PART:
        yield part
    if not isinstance(node, t.Derivative):
        yield from (inner for child in t.children(node) for inner in _candidates(child, own - t.bound_by(node)))


def _naming(old: t.Node, new: t.Node, stated: set[t.Node]) -> Callable[[t.Node], t.Node]:
    def named(node: t.Node) -> t.Node:
        if node == old:
            return new
        is_closed = isinstance(node, t.Derivative) or t.bound_by(node) & t.free_names(old)
        return node if is_closed else t.map_children(node, named)

    return lambda node: node if node in stated else named(node)


def _changed(lines: Sequence[Line], change: Callable[[t.Node], t.Node]) -> list[Line]:
    def words(parts: Words) -> Words:
        return tuple(change(part) if isinstance(part, t.Node) else part for part in parts)

    return [
        replace(
            line,
            formula=line.formula and change(line.formula),
            words=line.words if line.case else words(line.words),
            where=words(line.where),
            reason=words(line.reason),
            since=tuple(map(change, line.since)),
            put_in=tuple(map(change, line.put_in)),
            below=tuple(_changed(line.below, change)),
        )
        for line in lines
    ]
