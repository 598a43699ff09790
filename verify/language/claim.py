"""The things that can be checked or asked: claims, questions, and claims that only a program can test."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from verify.language import tree as t
from verify.language.domains import Point, Space
from verify.language.expand import expand
from verify.language.scope import Scope
from verify.language.spellings import text_in

if TYPE_CHECKING:
    import random

    import numpy as np
    from hypothesis.strategies import SearchStrategy


@dataclass(frozen=True, kw_only=True)
class Entry:
    """What every kind carries: its name, its place in the paper and what is expected of it."""

    id: str
    title: str = ""
    source: str = ""
    section: str = ""
    note: str = ""
    depends: tuple[str, ...] = ()  # ids of the results that it rests on
    expect: str | None = None  # "refuted", for a statement known to be false
    corrects: str | None = None  # the id of the false statement that this one repairs
    require: str | None = None  # "proved", where `supported` is not enough
    erratum: str = ""  # for a false statement: misprint, missing hypothesis, gap in a proof, informal remark
    instance: str = ""  # the special case that is checked, where that is less than the paper states
    reconstructed: bool = False  # the statement is inferred from its use, not quoted

    def __post_init__(self) -> None:
        for watcher in _watchers:
            watcher(self)


_watchers: list[Callable[[Entry], None]] = []


@contextmanager
def watching_entries(watcher: Callable[[Entry], None]) -> Iterator[None]:
    """Tell the watcher of each entry that is made meanwhile."""
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.pop()


@dataclass(frozen=True, kw_only=True)
class Formula(Entry):
    written: t.Node  # as parsed, macros unexpanded
    assume: tuple[t.Node, ...]  # as parsed
    symbols: Mapping[str, str]  # the declarations that it uses
    definitions: Mapping[str, str]  # the macros that it uses: head and body
    core: t.Node
    space: Space
    varied: Mapping[str, list[str]] = field(default_factory=dict)  # for a macro, its symbols that the statement binds
    held: Mapping[str, list[str]] = field(default_factory=dict)  # and those left free under another macro's binder
    named: t.Node | None = None  # the core with its functions as written, if any has a meaning
    almost_all: frozenset[str] = frozenset()  # symbols for whose values it need hold only outside a null set
    generic: frozenset[str] = frozenset()  # symbols for which it is what the user wrote only outside a null set
    latex: bool = False  # it was typed in LaTeX, so that its author must be shown how it was read

    @property
    def as_named(self) -> t.Node:
        """The core with `acsch` still `acsch`, for mpmath. A copy that was given another core has only that."""
        return self.named if self.named is not None and expand(self.named) == self.core else self.core

    def text(self, node: t.Node) -> str:
        """The tree as text that means the same when it is typed beside these declarations."""
        return text_in(node, self._scope)

    @cached_property
    def _scope(self) -> Scope:
        return Scope.of_heads(self.symbols, self.definitions)


@dataclass(frozen=True, kw_only=True)
class Claim(Formula):
    """A statement said to hold at every point of its space."""

    witness: Point | None = None  # where it is expected to fail


@dataclass(frozen=True, kw_only=True)
class Question(Formula):
    """An expression whose value is asked for, by cases."""

    leading: str = ""  # "x -> oo" or "z -> 1-": ask for the leading term there instead
    laplace: str = ""  # a large parameter: ask for Laplace's approximation of the integral instead
    asks_law: bool = False  # the expression is random, so its law is asked for


@dataclass(frozen=True, kw_only=True)
class Property(Entry):
    """A statement about objects that the language lacks, such as matrices, tested on generated instances.

    `holds` must decide exactly, or with rigorous bounds: its False refutes the claim, and None means "cannot tell".
    """

    statement: str  # in words
    generate: Callable[[random.Random], Mapping[str, Any]] | SearchStrategy[Mapping[str, Any]]
    holds: Callable[..., bool | None]
    trials: int = 100


@dataclass(frozen=True, kw_only=True)
class Simulation(Entry):
    """A statement tested by a seeded experiment. It is at best `supported`, and a rejection is `undecided`."""

    statement: str  # in words
    test: str  # the statistical test, or the float64 criterion, in words
    run: Callable[[np.random.Generator], float | bool]  # a p-value, or whether the criterion was met
    level: float = 1e-4  # the chance of rejecting a true statement
