"""The formula that a result is about, read again from its text, to test its witness, to plot it or to explain it."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from verify.language import tree as t
from verify.language.claim import Formula
from verify.language.errors import InputError
from verify.language.notation import Notation, RecordedNotation
from verify.language.parser import parse_printed
from verify.language.random_calls import LAW_NAMES
from verify.language.scope import Scope
from verify.results import LANGUAGE, Result

LONGEST = 2000  # characters; nobody reads a formula that is longer, and TeX cannot measure one
_parse_open = lru_cache(maxsize=4096)(parse_printed)


def notation_of(result: Result) -> Notation:
    """In which the result's texts keep the meaning that they were checked with."""
    return RecordedNotation(result.symbols, result.definitions, varied=bool(result.varied))


def formula_of(result: Result) -> Formula | None:
    """None where the text cannot be read, or is in a later edition of the language."""
    if result.language > LANGUAGE:
        return None
    try:
        notation = notation_of(result)
        if result.kind == "question":
            return notation.question(result.id, result.statement, assume=result.assume, leading=result.approach)
        return notation.claim(result.id, result.statement, assume=result.assume)
    except InputError:
        return None


def scope_of(result: Result) -> Scope:
    """In which its texts are parsed."""
    scope = Scope.of_heads(result.symbols, result.definitions, typed=False)
    laws = (head.partition("(")[0] for head, body in result.definitions.items() if body.partition("(")[0] in LAW_NAMES)
    return replace(scope, random_macros=frozenset(laws))


def tree_of(text: str, scope: Scope) -> t.Node | None:
    """None for no formula. A declared name wins over a built-in one, but a derivation has names of its own too."""
    if len(text) > LONGEST:
        return None
    with suppress(InputError):
        return parse_printed(text, scope)
    try:
        node = _parse_open(text)
    except InputError:
        return None
    own = t.free_names(node) - {*scope.symbols, *scope.macros}
    with suppress(InputError):
        return parse_printed(text, scope.with_symbols(*own))
    return node
