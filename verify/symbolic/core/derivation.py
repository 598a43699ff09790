"""A derivation as data, and the ways in which an attempt at one can end."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from verify.language import tree as t
from verify.language.domains import Domain
from verify.symbolic import expressions as ex
from verify.symbolic.expressions.nodes import Stuck as Stuck
from verify.symbolic.facts import Fact

if TYPE_CHECKING:
    from verify.symbolic.core.context import Context


class Undefined(Exception):
    """The expression has been shown to have no real value at any point of the context."""


class Split(Exception):
    """The answer depends on a condition that the context leaves open: the work is run again in each case."""

    def __init__(self, fact: Fact) -> None:
        self.fact = fact


class Exhausted(BaseException):
    """The counted effort is used up. Not an Exception, so that no rule catches it and tries something else."""


@dataclass(frozen=True)
class Origin:
    """What a large variable's growth stands for: `name` tends to `point`, from above (side 1) or below (side -1).

    No rule reads it. An explanation does, to speak of the user's own variable again.
    """

    name: str
    point: ex.Expr
    side: int


@dataclass(frozen=True)
class Bound:
    """A variable that an operator introduced."""

    symbol: ex.Symbol
    # "range" (an open interval), "index" (integers), "large" (tends to +oo), "near" (about `centre`), "outcome"
    # (a random symbol, under a mean), or "whole" (over all of its domain, as a matrix is)
    kind: str
    centre: ex.Expr | None = None
    width: ex.Expr | None = None  # of an index whose range may be empty: its last value less its first
    origin: Origin | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Relation:
    """A relation between two values, kept with both its sides."""

    left: ex.Expr
    op: str
    right: ex.Expr

    @property
    def free_symbols(self) -> frozenset[ex.Symbol]:
        return self.left.free_symbols | self.right.free_symbols

    def tree(self) -> t.Node:
        return t.compare(ex.to_tree(self.left), self.op, ex.to_tree(self.right))


@dataclass(frozen=True)
class Expansion:
    """`expr == terms + O(rest)` as x tends to +oo."""

    expr: ex.Expr
    terms: ex.Expr
    rest: ex.Expr
    x: ex.Symbol

    @property
    def free_symbols(self) -> frozenset[ex.Symbol]:
        return (self.expr.free_symbols | self.terms.free_symbols | self.rest.free_symbols) - {self.x}

    def tree(self) -> t.Node:
        right = t.Call("+", (ex.to_tree(self.terms), t.Order("O", ex.to_tree(self.rest))))
        side: t.Side = "integer" if self.x.is_integer else ""
        return t.Growth(t.Items((ex.to_tree(self.expr), right)), self.x.name, t.INFINITY, side, "==")


@dataclass(frozen=True)
class Random:
    """A mean, or a statement about laws, with the random symbols that it speaks of and the context of the others."""

    node: t.Node
    laws: tuple[tuple[str, Domain], ...]
    context: Context

    def tree(self) -> t.Node:
        return self.node


Statement = Fact | Relation | Expansion | Random
Argument = ex.Expr | ex.Matrix | Statement | t.Node | str


@dataclass
class Step:
    """It says that `before` equals `after`; that `before` is finite, if they are the same; or that a statement holds.

    A step holds throughout its `context`. One that has `when` instead is about the claim's own symbols, and holds
    where the claim's assumptions and those conditions do.
    """

    rule: str
    reference: str
    before: ex.Expr | Statement | t.Node
    context: Context | None
    after: ex.Expr | bool | None = None  # True or False for a statement; None where no value exists
    conditions: dict[tuple[Fact, Context], str] = field(default_factory=dict)  # each with how it was discharged
    steps: list[Step] = field(default_factory=list)
    by_user: bool = False
    arguments: dict[str, Argument] = field(default_factory=dict)  # the choices that the rule made
    remarks: list[dict[str, Argument]] = field(default_factory=list)  # what it found on the way, for a reader
    when: tuple[Fact, ...] | None = None
    max_cost: int = 100  # of the rules that were on trial, for a rule that passes its goal on

    def walk(self) -> Iterator[Step]:
        for step in self.steps:
            yield step
            yield from step.walk()


class Trace:
    """The steps being recorded for one piece of work, and the effort that it has left."""

    def __init__(self, effort: int) -> None:
        self.allowance = self.effort = effort
        self.open = [Step("", "", ex.S.Zero, None)]
        self.contexts: dict[tuple, Context] = {}  # those that many questions share, so that they share the answers

    def refill(self) -> None:
        """Start a new piece of work."""
        self.effort = self.allowance

    def spend(self, units: int = 1) -> None:
        self.effort -= units
        if self.effort < 0:
            raise Exhausted

    @contextmanager
    def collecting(self, step: Step) -> Iterator[Step]:
        """Conditions and steps recorded in the block go into `step`, which itself is not recorded."""
        self.open.append(step)
        try:
            yield step
        finally:
            self.open.pop()

    @contextmanager
    def aside(self) -> Iterator[Step]:
        """Collect into a new step, in place of the open one and not inside it: the limit on nesting is for rules."""
        outer, self.open[-1] = self.open[-1], Step("", "", ex.S.Zero, None)
        try:
            yield self.open[-1]
        finally:
            self.open[-1] = outer

    @contextmanager
    def afresh(self) -> Iterator[None]:
        """The rules that are open do not count towards the limit on nesting."""
        outer, self.open = self.open, self.open[-1:]
        try:
            yield
        finally:
            self.open = outer

    def record(self, step: Step) -> None:
        self.open[-1].steps.append(step)

    def adopt(self, attempt: Step) -> None:
        """Keep what was collected in an attempt that succeeded."""
        self.open[-1].steps += attempt.steps
        self.open[-1].conditions |= attempt.conditions
        self.open[-1].remarks += attempt.remarks

    def note(self, fact: Fact, how: str, context: Context) -> None:
        if not fact.expr.is_Rational:
            self.open[-1].conditions.setdefault((fact, context), how)

    def note_arguments(self, **arguments: Argument) -> None:
        """Keep the choices of the rule that is being tried. A later attempt's replace an earlier one's."""
        self.open[-1].arguments = arguments

    def add_arguments(self, **arguments: Argument) -> None:
        """Keep more of them, beside those that the attempt has noted."""
        self.open[-1].arguments |= arguments

    def remark(self, **arguments: Argument) -> None:
        """Keep one of several findings of a kind, each of which gets a sentence of its own."""
        self.open[-1].remarks.append(arguments)

    def note_facts_used(self, facts: Iterable[Statement]) -> None:
        """Keep the known results that the rule relies on, for a reader."""
        self.add_arguments(**{f"using_{number}": fact for number, fact in enumerate(facts, 1)})
