"""A statement under the hypotheses of a derivation, written as a claim that stands alone, and read back."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

from verify.language import tree as t
from verify.language.claim import Claim
from verify.language.domains import Domain
from verify.language.notation import Notation
from verify.language.random_sorts import random_names
from verify.language.rational import rational_value
from verify.language.scope import Scope
from verify.language.spellings import hides_built_ins, text_in
from verify.steps.records import StepClaim

_Pairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Premise:
    """One hypothesis. Many steps share it, so its names and its text are worked out once."""

    tree: t.Node

    @cached_property
    def names(self) -> frozenset[str]:
        return t.free_names(self.tree)

    @cached_property
    def text(self) -> str:
        return str(self.tree)


@dataclass(frozen=True)
class Neighbourhood:
    """A variable about which a step speaks only near a point."""

    var: str
    point: t.Node
    side: t.Side = ""


@dataclass(frozen=True)
class Hypotheses:
    domains: Mapping[str, Domain]
    premises: Sequence[Premise] = ()
    neighbourhoods: Sequence[Neighbourhood] = ()  # outermost first

    def tightened(self) -> "Hypotheses":
        """The same, with each premise that only bounds one symbol, or makes it an integer, put into its domain."""
        domains, kept = dict(self.domains), []
        near = {one.var for one in self.neighbourhoods if one.point != t.INFINITY}
        for premise in self.premises:
            name = min(premise.names) if len(premise.names) == 1 else ""
            if name in domains and name not in near and (narrower := _narrowed(domains[name], name, premise.tree)):
                domains[name] = narrower
            else:
                kept.append(premise)
        return replace(self, domains=domains, premises=kept)

    def claim(self, statement: t.Node) -> StepClaim:
        """The statement with the hypotheses that bear on it: those linked to it through shared symbols."""
        return self.claim_and_tree(statement)[0]

    def claim_and_tree(self, statement: t.Node) -> tuple[StepClaim, t.Node]:
        """With the tree that its statement's text parses to."""
        names, premises = self._linked(t.free_names(statement))
        for near in reversed(self.neighbourhoods):
            if near.var in names:
                # A premise on the moving variable cannot stand outside `as`, so it goes inside.
                inside = tuple(premise.tree for premise in premises if near.var in premise.names)
                premises = [premise for premise in premises if near.var not in premise.names]
                body = t.Implies(t.all_of(inside), statement) if inside else statement
                statement = t.Eventually(body, near.var, near.point, near.side)
                names -= {near.var}
        if random := [name for name in names if isinstance(self.domains[name].law, t.AnyLaw)]:
            statement = _almost_surely(statement, random)
            premises = [Premise(_almost_surely(premise.tree, random)) for premise in premises]
        if spelled := plain_names(names):
            values = {name: t.Var(plain) for name, plain in spelled.items()}
            statement = t.substitute(statement, values)
            premises = [Premise(t.substitute(premise.tree, values)) for premise in premises]
        symbols = {self._head(spelled.get(name, name), name): str(self.domains[name]) for name in sorted(names)}
        scope = Scope.of_heads(symbols)
        assumed = (text_in(premise.tree, scope) if hides_built_ins(scope) else premise.text for premise in premises)
        return StepClaim(symbols, {}, list(dict.fromkeys(assumed)), text_in(statement, scope)), statement

    def _head(self, spelled: str, name: str) -> str:
        count = self.domains[name].count
        return f"{spelled}[{count}]" if count else spelled

    def _linked(self, names: frozenset[str]) -> tuple[frozenset[str], list[Premise]]:
        while True:
            premises = [premise for premise in self.premises if premise.names & names]
            points = (t.free_names(near.point) for near in self.neighbourhoods if near.var in names)
            counts = (self.domains[name].names for name in names if name in self.domains)
            more = names.union(*(premise.names for premise in premises), *points, *counts)
            if more == names:
                return names, premises
            names = more


def _almost_surely(statement: t.Node, random: list[str]) -> t.Node:
    """A statement about the outcome is one that holds with probability 1."""
    if not random_names(statement, random):
        return statement
    return t.compare(t.Functional("P", (statement,)), "==", t.number(1))


def _narrowed(domain: Domain, name: str, premise: t.Node) -> Domain | None:
    """The part of a domain with rational ends where the premise holds, if that is again such a domain."""
    if domain.matrix:  # a 1 × 1 matrix may be compared with a number, but its domain has no ends
        return None
    symbol = t.Var(name)
    match premise:
        case t.Compare((t.Var(), t.Call("floor", (t.Var(),))), ("==",)):
            return replace(domain, integer=True)
        case t.Compare((left, right), (op,)) if op not in ("==", "!=") and (end := rational_value(right)) is not None:
            match left:
                case t.Call("*", (t.Num(factor), t.Var())) if factor:
                    return _with_end(domain, op, end / factor)
            return _with_end(domain, op, end) if left == symbol else None
    return None


def _with_end(domain: Domain, op: str, end: Fraction) -> Domain | None:
    lo, hi, closed = rational_value(domain.lo), rational_value(domain.hi), "=" in op
    if (lo is not None and "<" in op and end < lo) or (hi is not None and ">" in op and end > hi):
        return None  # the language has no empty range
    if ">" in op and (lo is None or end > lo or (end == lo and not closed)):
        return replace(domain, lo=t.number(end), lo_closed=closed)
    if "<" in op and (hi is None or end < hi or (end == hi and not closed)):
        return replace(domain, hi=t.number(end), hi_closed=closed)
    return domain


def plain_names(names: Iterable[str]) -> dict[str, str]:
    """New names for symbols that cannot be declared under their own, such as the member `x[1]` of a family."""
    taken = set(names)
    spelled: dict[str, str] = {}
    for name in sorted(name for name in taken if not name.isidentifier()):
        plain = re.sub(r"\W+", "_", name).strip("_")
        spelled[name] = t.fresh_name(plain if plain.isidentifier() else f"v_{plain}", {*taken, *spelled.values()})
    return spelled


def read_claim(claim: StepClaim, tree: t.Node | None = None) -> Claim:
    """As a claims file would be read. The statement's `tree`, if it is at hand, spares the parse. Raises InputError."""
    # Only the parser tells what may be negated.
    statement = claim.statement if tree is None or t.contains(tree, t.Implies, t.Not) else tree
    return _read(tuple(claim.symbols.items()), tuple(claim.define.items()), tuple(claim.assume), statement)


@lru_cache(maxsize=1024)
def _read(symbols: _Pairs, define: _Pairs, assume: tuple[str, ...], statement: str | t.Node) -> Claim:
    return _notation(symbols, define).claim("step", statement, assume=assume)


@lru_cache(maxsize=256)
def _notation(symbols: _Pairs, define: _Pairs) -> Notation:
    return Notation(dict(symbols), dict(define))


def answer_statement(asked: t.Node, value: t.Node, asymptotic: bool) -> t.Node:
    """What an answer to a question claims. An `asymptotic` one is a leading term of the body of the limit `asked`."""
    if not (asymptotic and isinstance(asked, t.Limit)):
        return t.compare(asked, "==", value)
    if value in (t.number(0), t.INFINITY, t.MINUS_INFINITY):
        return t.Eventually(t.compare(asked.body, "==", value), asked.var, asked.point, asked.side)
    return t.Growth(t.Items((asked.body, value)), asked.var, asked.point, asked.side)
