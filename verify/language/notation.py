"""Declared symbols and macros, and the claims and questions written with them."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from verify.language import tree as t
from verify.language.approaches import Approaches
from verify.language.claim import Claim, Question
from verify.language.domains import Domain, Point, Space, parse_domain, parse_point
from verify.language.errors import InputError, nearest
from verify.language.expand import Definition, Expander, expand
from verify.language.grammar import KEYWORDS, NAME, plain_name
from verify.language.parser import parse_claim, parse_expression, parse_statement
from verify.language.proportional import SecondPoints
from verify.language.random_calls import is_random
from verify.language.random_domains import UNREAD, UNREAD_FAMILY, any_law_domain, names_law, read_law
from verify.language.random_shapes import refuse_family_of_vectors
from verify.language.random_sorts import RandomSorts, behind, has_any_law, parents_first, refuse_lost_limits
from verify.language.scope import Scope, Sort, counts_in
from verify.language.shapes import check_shapes, with_shape_of_law
from verify.language.spellings import text_in
from verify.language.tables import symbol_of, tables_in, without_outcomes

_SYMBOL_HEAD = re.compile(rf"\s*({NAME})\s*(?:\[(.+)\]\s*)?")
_MACRO_HEAD = re.compile(rf"\s*({NAME})\s*(?:\(\s*({NAME}\s*(?:,\s*{NAME}\s*)*)\)\s*)?")
_APPROACH = re.compile(rf"\s*(?:(?:integer|real)\s+)?{NAME}\s*(?:->|→).+", re.DOTALL)


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.key = error.key or key
        raise


def _parsed(parse: Callable[[str, Scope], t.Node], source: Any, scope: Scope) -> t.Node:
    """Text, a SymPy expression, or a tree that the engine itself has written."""
    if isinstance(source, t.Node):
        return source
    if isinstance(source, str):
        return parse(source, scope)
    from verify.language.bridge import from_sympy, refuse_other_shapes  # SymPy is slow to import

    tree = from_sympy(source)
    refuse_other_shapes(source, scope)
    return parse(text_in(tree, scope), replace(scope, typed=False))


def _split_head(shape: re.Pattern[str], head: str, example: str) -> tuple[str, str | None]:
    found = shape.fullmatch(head)
    if not found or found[1] in KEYWORDS:
        raise InputError(f"'{head}' cannot be declared", f"Write a name such as {example}.")
    return plain_name(found[1]), found[2]


def _parse_count(head: str, scope: Scope) -> t.Node:
    first, *others = (parse_expression(text, scope) for text in counts_in(head))
    if len(others) > 1:
        raise InputError("a family takes one index or two", 'Declare it as "p[k]" or "w[k, m]".')
    return t.TwoIndices(first, *others) if others else first


def _parse_approach(text: str, scope: Scope) -> t.Approach:
    """The variable, the point and the side in "z -> 1-"."""
    lead = "True as "
    try:
        approach = parse_statement(lead + text, scope) if _APPROACH.fullmatch(text) else None
    except InputError as error:
        raise replace(error, text=text, column=max(0, error.column - len(lead))) from None
    if not (isinstance(approach, t.Eventually) and approach.body == t.Truth(True)):
        raise InputError("this names no variable and point", 'Write "x -> oo" or "z -> 1-".', text)
    return approach


class Notation:
    """A paper's symbols and macros. Wherever text is taken, a SymPy expression serves too."""

    _typed = True  # by a person, and not printed in a result
    _macros_vary = True

    def __init__(self, symbols: Mapping[Any, str] | None = None, define: Mapping[str, Any] | None = None) -> None:
        self._domains: dict[str, Domain] = {}
        self._macros: dict[str, Definition] = {}
        self._with_core_laws: dict[str, Domain] = {}  # the random symbols
        self._random_macros: frozenset[str] = frozenset()
        self._declare(symbols or {}, define or {})

    def claim(
        self,
        id: str,
        statement: Any,
        *,
        assume: Any = (),
        symbols: Mapping[Any, str] | None = None,
        define: Mapping[str, Any] | None = None,
        witness: Mapping[Any, Any] | None = None,
        **about: Any,
    ) -> Claim:
        """A claim. `symbols` and `define` hold for this claim only; `about` takes the fields of `Entry`."""
        notation = self._with(symbols, define, statement, assume)
        with _blaming("statement"):
            parts = notation._formula(_parsed(parse_claim, statement, notation._scope()), assume)
        with _blaming("witness"):
            pinned = (
                None if witness is None else _pinned_point(witness, parts["core"], parts["space"], about.get("expect"))
            )
        return Claim(id=id, witness=pinned, latex=_has_latex(statement, assume), **parts, **_checked(about))

    def question(
        self,
        id: str,
        expression: Any,
        *,
        assume: Any = (),
        symbols: Mapping[Any, str] | None = None,
        define: Mapping[str, Any] | None = None,
        leading: str = "",
        laplace: str = "",
        **about: Any,
    ) -> Question:
        """A request for an expression's value, its leading term (`leading="x -> oo"`) or Laplace's approximation.

        A random expression is asked for its law.
        """
        notation = self._with(symbols, define, expression, assume)
        if leading and laplace:
            raise InputError("ask for either 'leading' or 'laplace', not both", key="laplace")
        approach = None
        if leading or laplace:
            with _blaming("leading" if leading else "laplace"):
                approach = _parse_approach(leading or f"{laplace} -> oo", notation._scope())
        with _blaming("expression"):
            written = _parsed(parse_expression, expression, notation._scope(*approach.variables if approach else ()))
            if approach:
                written = t.Limit(written, approach.var, approach.point, approach.side)
            asks_law = not approach and (isinstance(written, t.Given) or is_random(written, notation._scope()))
            parts = notation._subject(written, assume) if asks_law else notation._formula(written, assume)
        parts["latex"] = _has_latex(expression, assume)
        question = Question(id=id, leading=leading, laplace=laplace, **parts, **_checked(about))
        return _in_own_variable(question, approach.var) if approach else question

    def space(self, assume: Any = ()) -> Space:
        """The admissible points of all the declared symbols."""
        return self._formula(t.Items(tuple(map(t.Var, self._domains))), assume)["space"]

    def _scope(self, *bound: str) -> Scope:
        sorts = {name: domain.sort for name, domain in self._domains.items()}
        macros = {name: len(macro.parameters) for name, macro in self._macros.items()}
        lengths = {name: domain.count for name, domain in self._domains.items() if domain.count}
        uses = {name: macro.uses for name, macro in self._macros.items()}
        symbols = sorts | dict.fromkeys(bound, Sort.NUMBER)
        sizes = {name: domain.matrix.sizes for name, domain in self._domains.items() if domain.matrix}
        bodies = {name: (macro.parameters, macro.body) for name, macro in self._macros.items()}
        return Scope(symbols, macros, self._typed, lengths, uses, self._random_macros, sizes, bodies)

    def _declare(self, symbols: Mapping[Any, str], define: Mapping[str, Any] = {}) -> None:
        """The laws are read last, since they may use the macros."""
        heads, laws = {}, {}
        macros = {*self._macros, *(plain_name(head.partition("(")[0].strip()) for head in define)}
        for head in map(str, symbols):
            with _blaming(head):
                name, count = _split_head(_SYMBOL_HEAD, head, "x or p[k]")
                if name in self._macros or name in heads:
                    raise InputError(f"'{name}' is declared twice")
                heads[name] = head, count
        scope = Scope(typed=self._typed).with_symbols(*heads, *self._domains)
        for (name, (head, count)), text in zip(heads.items(), symbols.values(), strict=True):
            with _blaming(head):
                if not isinstance(text, str):
                    raise InputError(f"the domain of '{name}' must be text", 'Write it in quotes: "(0, 1]".')
                size = _parse_count(head, scope) if count else None
                if names_law(text, macros):
                    laws[name], domain = text, UNREAD_FAMILY if size else UNREAD
                else:
                    domain = any_law_domain(text, scope, bool(size)) or parse_domain(text, scope)
                self._domains[name] = replace(domain, count=size)
                if size and self._domains[name].matrix:
                    raise InputError("a family's members are numbers", "Make the vectors the rows of one matrix.")
        for head, body in define.items():
            with _blaming(head):
                self._define(head, body)
        for name, text in laws.items():
            with _blaming(heads[name][0]):
                domain = self._domains[name]
                self._domains[name] = replace(domain, law=(law := read_law(text, self._scope(), bool(domain.count))))
                if isinstance(law, t.EachLaw) and isinstance(domain.count, t.TwoIndices):
                    advice = "Give all the members one law, and add their means in the statement."
                    raise InputError("'for' names one index, and this family has two", advice, text)
            if domain.matrix:
                with suppress(InputError):  # LaTeX is read by the shapes so far; `_expand_laws` has the last word
                    core = Expander(self._macros, self._scope()).core(law, frozenset(self._domains))
                    self._domains[name] = with_shape_of_law(self._domains[name], core, self._domains)
        if any(domain.law for domain in self._domains.values()):
            self._expand_laws({name: head for name, (head, _) in heads.items()})

    def _expand_laws(self, heads: Mapping[str, str]) -> None:
        domains, expander = dict(self._domains), Expander(self._macros, self._scope())
        sorts, limits = RandomSorts(self._domains), {}
        for name, domain in self._domains.items():
            with _blaming(heads.get(name, name)):
                if random := replace(domain, law=None).names & sorts.random:
                    raise InputError(f"the range or the length of '{name}' names '{min(random)}', which is random")
                if domain.law:
                    domains[name] = replace(domain, law=sorts.law(expander.core(domain.law, frozenset(domains))))
                    limits[name], expander.renamed_limits = expander.renamed_limits, []
        for name in parents_first(domains):
            with _blaming(heads.get(name, name)):
                refuse_lost_limits(limits[name], domains)
                if (law := domains[name].law) and not isinstance(law, t.AnyLaw):
                    if domains[name].count:
                        refuse_family_of_vectors(law)
                    domains[name] = with_shape_of_law(domains[name], law, domains)
                    self._domains[name] = replace(self._domains[name], matrix=domains[name].matrix)
        self._with_core_laws = {name: domain for name, domain in domains.items() if domain.law}

    def _define(self, head: str, body: Any) -> None:
        name, listed = _split_head(_MACRO_HEAD, head, 'm or "f(x, y)"')
        parameters = tuple(plain_name(word.strip()) for word in listed.split(",")) if listed else ()
        if name in self._macros or (name in self._domains and not parameters):
            raise InputError(f"'{name}' is declared twice")
        if len(set(parameters)) < len(parameters):
            raise InputError(f"'{head}' repeats a parameter")
        scope = self._scope().with_symbols(*parameters, sort=Sort.MATRIX)
        tree = _parsed(parse_expression, body, scope)
        inner = (self._macros[part.name].uses for part in t.walk(tree) if isinstance(part, t.Macro))
        self._macros[name] = Definition(parameters, tree, t.free_names(tree).difference(parameters).union(*inner))
        if is_random(tree, scope):
            self._random_macros |= {name}

    def _with(
        self, symbols: Mapping[Any, str] | None, define: Mapping[str, Any] | None, source: Any, assume: Any
    ) -> Notation:
        """This notation, with one claim's own domains and macros, and the domains that its SymPy symbols carry."""
        extended = copy.copy(self)
        extended._domains, extended._macros = dict(self._domains), dict(self._macros)
        extended._declare(symbols or {}, define or {})
        if objects := [item for item in (source, *_each(assume)) if not isinstance(item, str | t.Node)]:
            from verify.language.bridge import implied_domains, refuse_namesakes_among

            refuse_namesakes_among(objects)
            for item in objects:
                known = {*extended._domains, *extended._macros}
                extended._declare({name: text for name, text in implied_domains(item).items() if name not in known})
        return extended

    def _formula(self, written: t.Node, assume: Any) -> dict[str, Any]:
        """The fields of a `Formula`."""
        with _blaming("assume"):
            assumed = tuple(_parsed(parse_statement, item, self._scope()) for item in _each(assume))
        laws = [self._domains[name].law for name in self._in_laws([written, *assumed]) & self._with_core_laws.keys()]
        macros = self._macros_behind([written, *assumed, *filter(None, laws)])
        parts = self._expanded(written, assumed, macros, frozenset(self._domains))
        texts = t.Items((written, *assumed, *(macro.body for macro in macros.values())))
        if self._domains.keys() & t.bound_within(texts):
            if self._typed:
                expander, nothing = Expander(macros, self._scope()), frozenset[str]()
                inside = Approaches(self._domains, parts["space"].assumptions, lambda one: expander.core(one, nothing))
                written, assumed = inside.written_out(written), tuple(map(inside.written_out, assumed))
                macros = {name: replace(one, body=inside.written_out(one.body)) for name, one in macros.items()}
                if any(one.parameters and t.contains(one.body, t.Approach) for one in macros.values()):
                    checker = Expander(macros, self._scope())
                    checker.on_limit = inside.refuse_open_side
                    for part in written, *assumed:
                        checker.core(part, nothing)
            # A bound variable keeps its name unless the symbol of that name is in use too.
            parts = self._expanded(written, assumed, macros, frozenset(parts["space"].domains))
        check_shapes(parts["core"], parts["space"])
        needed = {*parts["space"].domains, *(name for names in parts["varied"].values() for name in names)}
        symbols = self._declarations(needed)
        heads = {str(t.Macro(name, tuple(map(t.Var, macro.parameters)))): macro for name, macro in macros.items()}
        scope = Scope.of_heads(symbols, heads)
        definitions = {
            head: text_in(macro.body, scope.with_symbols(*macro.parameters)) for head, macro in heads.items()
        }
        if t.contains(parts["core"], t.Proportional):
            second = SecondPoints(parts["core"], parts["space"])
            parts |= {key: parts[key] and second.spelled_out(parts[key]) for key in ("core", "named")}
            parts["space"] = second.space
        return parts | {"written": written, "assume": assumed, "symbols": symbols, "definitions": definitions}

    def _subject(self, written: t.Node, assume: Any) -> dict[str, Any]:
        """The fields of a question for a law. It is read as the argument of an operator that takes one."""
        parts = self._formula(t.Functional("Entropy", (written,)), assume)
        if has_any_law(parts["space"]):
            raise InputError("this may have any law, so there is none to name", "Ask for its E, Var or Cov.")
        return parts | {key: parts[key].args[0] for key in ("written", "core")} | {"named": None, "asks_law": True}

    def _expanded(
        self, written: t.Node, assumed: Sequence[t.Node], macros: Mapping[str, Definition], taken: frozenset[str]
    ) -> dict[str, Any]:
        expander = Expander(macros, self._scope() if self._macros_vary else Scope())
        expander.in_laws = self._in_laws([written, *assumed])
        core = self._sorted(expander.core(written, taken), taken)
        named = Expander(macros, expander.scope, True).core(written, taken) if expander.used_meaning else None
        with _blaming("assume"):
            space = self._space(core, [self._sorted(expander.core(item, taken), taken) for item in assumed])
        refuse_lost_limits(expander.renamed_limits, self._with_core_laws)
        varied, held = ({name: sorted(found[name]) for name in found} for found in (expander.varied, expander.held))
        return {"core": core, "named": named, "space": space, "varied": varied, "held": held}

    def _in_laws(self, texts: list[t.Node]) -> frozenset[str]:
        """The random symbols that these texts lead to, and the symbols that their laws name."""
        if not self._with_core_laws:
            return frozenset()
        whole = t.Items((*texts, *(macro.body for macro in self._macros_behind(list(texts)).values())))
        names = t.free_names(whole).union(t.bound_within(whole))
        return frozenset(behind(names & self._with_core_laws.keys(), self._with_core_laws))

    def _sorted(self, core: t.Node, taken: frozenset[str]) -> t.Node:
        if not (self._with_core_laws or t.contains(core, *t.LAW_NODES, *t.LOWERED_NODES, t.Given)):
            return core
        return _unshadowed(RandomSorts(self._with_core_laws).whole(core), taken)

    def _declarations(self, names: set[str]) -> dict[str, str]:
        """Of these symbols, and of those that their declarations name."""
        domains = self._domains
        while more := {one for name in names for one in domains[name].names} - names:
            names = names | more
        return {
            f"{name}[{d.count}]" if d.count else name: self._text(d) for name, d in domains.items() if name in names
        }

    def _text(self, domain: Domain) -> str:
        is_named = domain.law and not isinstance(domain.law, t.AnyLaw)
        return text_in(domain.law, self._scope()) if domain.law and is_named else str(domain)

    def _space(self, core: t.Node, assumptions: list[t.Node]) -> Space:
        """The space of the symbols in use. An end that names other symbols becomes an assumption."""
        pending = set(t.free_names(core)).union(*map(t.free_names, assumptions))
        domains: dict[str, Domain] = {}
        while pending:
            name = min(pending)
            declared = self._with_core_laws.get(name) or self._domains[name]
            domain = _with_core_ends(declared)
            if t.free_names(t.Items((domain.lo, domain.hi))) and not domain.law:
                if domain.count:
                    raise InputError(f"the ends of '{name}' must be numbers", "Use All(...) under assume.")
                assumptions = [*assumptions, *(c for c in domain.conditions(t.Var(name)) if t.free_names(c.sides[1]))]
                if t.free_names(domain.lo):
                    domain = replace(domain, lo=t.MINUS_INFINITY, lo_closed=False)
                if t.free_names(domain.hi):
                    domain = replace(domain, hi=t.INFINITY, hi_closed=False)
            domains[name] = domain
            pending = (pending | declared.names) - set(domains)
        return Space({name: domains[name] for name in self._domains if name in domains}, tuple(assumptions))

    def _macros_behind(self, pending: list[t.Node]) -> dict[str, Definition]:
        used: set[str] = set()
        while pending:
            found = {part.name for part in t.walk(pending.pop()) if isinstance(part, t.Macro)} - used
            used |= found
            pending += [self._macros[name].body for name in found]
        return {name: macro for name, macro in self._macros.items() if name in used}


class RecordedNotation(Notation):
    """Reads a result's texts with the meaning that they were checked with, whichever release checked them.

    A result writes out the side of each limit, and says whether its macros varied with the bound symbols.
    """

    _typed = False

    def __init__(self, symbols: Mapping[str, str], define: Mapping[str, str], varied: bool) -> None:
        super().__init__(symbols, define)
        self._macros_vary = varied


def _unshadowed(node: t.Node, taken: frozenset[str]) -> t.Node:
    """A binder kept the name of a law's parameter to be checked. Only a limit, which varies the law, needs it still."""
    if not t.contains(node, t.Binder):
        return node
    if isinstance(node, t.Binder) and not isinstance(node, t.Approach):
        node = t.named_apart(node, taken)
    inside = taken | t.bound_by(node)
    if isinstance(node, t.Binder):
        return t.map_scopes(
            node, lambda part: _unshadowed(part, taken), _unshadowed(node.body, inside), *node.variables
        )
    return t.map_children(node, lambda part: _unshadowed(part, taken))


def _in_own_variable(question: Question, name: str) -> Question:
    """The answer is in the limit's variable, so where only assumptions use that symbol, they yield the name."""
    core, space = question.core, question.space
    counts = t.Items(tuple(domain.count for domain in space.domains.values() if domain.count))
    if not isinstance(core, t.Limit) or core.var == name or name in t.free_names(core) | t.free_names(counts):
        return question
    other = t.fresh_name(name, set(space.domains).union(t.bound_within(t.Items((core, *space.assumptions)))))
    domains = {other if symbol == name else symbol: domain for symbol, domain in space.domains.items()}
    assumptions = tuple(t.substitute(part, {name: t.Var(other)}) for part in space.assumptions)
    core = replace(core, var=name, body=t.substitute(core.body, {core.var: t.Var(name)}))
    return replace(question, core=core, space=Space(domains, assumptions))


@lru_cache(maxsize=1024)
def _with_core_ends(domain: Domain) -> Domain:
    return replace(domain, lo=expand(domain.lo), hi=expand(domain.hi))


def _each(assume: Any) -> tuple[Any, ...]:
    return tuple(assume) if isinstance(assume, list | tuple) else (assume,)


def _has_latex(source: Any, assume: Any) -> bool:
    return any(isinstance(text, str) and "$" in text for text in (source, *_each(assume)))


def _checked(about: dict[str, Any]) -> dict[str, Any]:
    for key, allowed in ("expect", "refuted"), ("require", "proved"):
        if about.get(key) not in (None, allowed):
            raise InputError(f"'{key}' cannot be {about[key]!r}", f"Did you mean '{allowed}'?", key=key)
    if about.get("expect") and about.get("require"):
        raise InputError("a claim cannot both expect 'refuted' and require 'proved'", key="require")
    return about | {"depends": _each(about.get("depends", ()))}


def _pinned_point(witness: Mapping[Any, Any], core: t.Node, space: Space, expect: str | None) -> Point:
    if not expect:
        raise InputError("only a claim that is known to be false pins a witness", 'Add expect = "refuted".')
    point = parse_point({plain_name(str(name)): str(value) for name, value in witness.items()})
    in_tables = (name for table in tables_in(point) for name in table.names)
    named = set(map(symbol_of, (*without_outcomes(point), *in_tables)))
    has_levels = t.contains(core, t.Distributed, t.Independent, t.Tends)  # its witness names where two laws differ
    for name in () if has_levels else sorted(named - set(space.domains)):
        raise InputError(f"the witness names '{name}', which this claim does not use", nearest(name, space.domains))
    drawn = {name for name, domain in space.domains.items() if not isinstance(domain.law, t.AnyLaw | None)}
    for name in sorted(set(space.domains) - named - drawn):
        raise InputError(f"the witness gives no value for '{name}'")
    return point
