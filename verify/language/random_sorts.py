"""The check that each part of an expanded tree is random, a law or a number just where it may be."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import filterfalse

from verify.language import tree as t
from verify.language.branches import NEVER, any_of, branches
from verify.language.claim import Formula
from verify.language.domains import Domain, Space
from verify.language.errors import InputError
from verify.language.random_calls import forms_of

# What `Beta(a, b)` and `Binomial(n, p)` were read as in a macro, where nothing showed that a law was meant.
_LAWS_READ_AS_FUNCTIONS = {"beta": ("Beta", "a, b"), "binomial": ("Binomial", "n, p")}
_MOMENTS = ("E", "Var", "Cov")
# These are continuous at all real arguments.
UNBROKEN = ("+", "*", "neg", "Abs", "Max", "Min", "exp", "sin", "cos", "atan", "sinh", "cosh", "tanh", "erf", "erfc")
TAKE_LAWS = {"pdf": 1, "cdf": 1, "quantile": 1, "Entropy": 1, "KL": 2}  # in so many of their first arguments


def is_random(formula: Formula) -> bool:
    """Whether it has a random symbol, or an operator that only the lowering of random symbols knows."""
    whole = t.Items((formula.core, *formula.space.assumptions))
    return any(domain.law for domain in formula.space.domains.values()) or t.contains(whole, *t.LOWERED_NODES)


def has_any_law(space: Space) -> bool:
    return any(isinstance(domain.law, t.AnyLaw) for domain in space.domains.values())


def with_possible_conditions(statement: t.Node, space: Space) -> Space:
    """Without the points at which an event that is conditioned on has no chance, unless a binder varies that event or
    its branch is unused. A density may be positive at an open end, so the ranges that are observed are closed."""
    random = [name for name, domain in space.domains.items() if domain.law]

    def events_in(node: t.Node, bound: frozenset[str], unused: t.Node) -> Iterator[tuple[t.Node, t.Node]]:
        for part, when in branches(node, unused):
            yield from events_in(part, bound | t.bound_by(node), when)
        events = tuple(filterfalse(is_bare, node.conditions)) if isinstance(node, t.Functional) else ()
        if events and bound.isdisjoint(t.free_names(t.Items((*events, unused)))) and not random_names(unused, random):
            yield t.all_of(events), unused

    whole = t.Items((*space.assumptions, statement))
    possible, domains = [], dict(space.domains)
    for event, unused in dict.fromkeys(events_in(whole, frozenset(), NEVER)):
        observed = _observed_by(event, whole, space)
        if not _shows_a_density(whole, event, observed):
            possible.append(any_of(unused, t.compare(t.Functional("P", (event,)), ">", t.number(0))))
            domains |= {name: _closed(domains[name]) for name in observed}
    return Space(domains, tuple(dict.fromkeys((*possible, *space.assumptions))))


def observations_unlike_atoms(node: t.Node, space: Space) -> list[t.Node]:
    """Its conditions that may have a density and no chance, where it or an assumption can tell the two apart."""
    whole = t.Items((*space.assumptions, node))
    means = (part for part in t.walk(whole) if isinstance(part, t.Functional))
    events = (t.all_of(own) for mean in means if (own := tuple(filterfalse(is_bare, mean.conditions))))
    return [one for one in dict.fromkeys(events) if _shows_a_density(whole, one, _observed_by(one, whole, space))]


def _closed(domain: Domain) -> Domain:
    return replace(domain, lo_closed=domain.lo != t.MINUS_INFINITY, hi_closed=domain.hi != t.INFINITY)


def _is_given(node: t.Node, event: t.Node) -> bool:
    return isinstance(node, t.Functional) and t.all_of(tuple(filterfalse(is_bare, node.conditions))) == event


def equations_within(event: t.Node) -> tuple[t.Compare, ...]:
    """At any depth, and in any link of a chain."""
    return tuple(part for part in t.walk(event) if isinstance(part, t.Compare) and "==" in part.ops)


def _observed_by(event: t.Node, whole: t.Node, space: Space) -> frozenset[str]:
    """The symbols in its equations that may have a density, and those that another mean or a law may tie to them."""
    smooth = {name for name, domain in space.domains.items() if domain.law and not domain.integer}
    observed = random_names(t.Items(equations_within(event)), smooth)
    ties = (part for part in t.walk(whole) if isinstance(part, t.Functional | t.Distributed))
    groups = [t.free_names(tie) & smooth for tie in ties if not _is_given(tie, event)]
    while (wider := observed.union(*(group for group in groups if group & observed))) != observed:
        observed = wider
    return observed


def _shows_a_density(whole: t.Node, event: t.Node, observed: frozenset[str]) -> bool:
    """Whether an observation may have a density and no chance, and the claim can tell that from a small chance.

    It can if it has another event, a jump or a pole in the observed symbols, other than given that observation.
    """

    def may_break(node: t.Node) -> bool:
        match node:
            case t.Call("/", (_, bottom)):
                return bool(random_names(bottom, observed))
            case t.Call("^", (_, t.Num(power))) if power.denominator == 1 and power >= 0:
                return False
            case t.Call() | t.Compare():
                return not t.is_call(node, *UNBROKEN) and bool(random_names(node, observed))
        return False

    def tells(node: t.Node) -> bool:
        if isinstance(node, t.Functional) and _is_given(node, event):
            return any(tells(part) for part in t.walk(t.Items(node.args)) if isinstance(part, t.Functional))
        if isinstance(node, t.Functional) and node.name in TAKE_LAWS:
            return not observed.isdisjoint(t.free_names(node))
        return may_break(node) or any(map(tells, t.children(node)))

    return bool(observed) and tells(whole)


def is_inequality(node: t.Node) -> bool:
    return isinstance(node, t.Compare) and node.ops in (("<",), ("<=",), (">",), (">=",))


def is_bare(condition: t.Node) -> bool:
    """Whether a condition is a random expression, and neither an event nor an observation."""
    return not isinstance(condition, t.STATEMENTS)


def random_names(node: t.Node, random: Iterable[str]) -> frozenset[str]:
    """Those of these symbols on whose outcome the value depends."""
    names = t.free_names(node).intersection(random)
    if not names or isinstance(node, t.Distributed | t.Tends | t.Independent):
        return frozenset()
    if isinstance(node, t.Var | t.Indexed):
        return names
    parts: Iterable[t.Node] = t.children(node)
    if isinstance(node, t.Given):
        parts = filter(is_bare, node.conditions)
    elif isinstance(node, t.Functional):
        laws = node.args[: TAKE_LAWS.get(node.name, 0)]
        parts = [*filter(is_bare, node.conditions), *(law for law in laws if isinstance(law, (t.Given, *t.LAW_NODES)))]
        parts += node.args[len(laws) :] if laws else ()
    return frozenset().union(*(random_names(part, names) for part in parts))


def behind(names: Iterable[str], domains: Mapping[str, Domain]) -> set[str]:
    """These symbols, and all that the declarations of the random ones lead to."""
    found, pending = set(), list(names)
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += domains[name].names if name in domains and domains[name].law else ()
    return found


def refuse_lost_limits(renamed: Iterable[tuple[str, t.Node]], domains: Mapping[str, Domain]) -> None:
    """A limit varies the laws under it by its variable's name, which it keeps only in a statement's own text."""
    for name, body in renamed:
        for symbol in sorted(t.free_names(body) & domains.keys()):
            if domains[symbol].law and name in behind([symbol], domains):
                cause = f"a limit in a macro or in a law cannot vary '{name}', on which '{symbol}' depends"
                raise InputError(cause, "Write the limit in the statement or in an assumption.")


def parents_first(domains: Mapping[str, Domain]) -> list[str]:
    """The random symbols, each after those that its law names. Raises InputError."""
    graph = {name: sorted(domain.names) for name, domain in domains.items() if domain.law}
    try:
        return [name for name in TopologicalSorter(graph).static_order() if name in graph]
    except CycleError as error:
        cycle = error.args[1][::-1]
        cause = f"the laws form a cycle: {' names '.join(cycle)}"
        raise InputError(
            cause, "Each law is conditional on those that it names, so one must come first.", key=cycle[0]
        ) from None


class RandomSorts:
    """Its methods raise InputError, and otherwise return the tree with each law as a law."""

    def __init__(self, domains: Mapping[str, Domain]) -> None:
        self.domains = domains
        self.random = frozenset(name for name, domain in domains.items() if domain.law)

    def whole(self, node: t.Node) -> t.Node:
        """A statement, an assumption or a question."""
        node = self.visit(node)
        if names := random_names(node, self.random):
            if isinstance(node, t.STATEMENTS):
                advice = "Write P(...) == 1 for a statement that holds almost surely."
                raise InputError(f"this statement is still random, through {min(names)}", advice)
            raise InputError(f"this is still random, through {min(names)}", "Ask for its E, Var, pdf or cdf.")
        return node

    def law(self, node: t.Node) -> t.Node:
        match node:
            case t.AnyLaw():
                return node
            case t.EachLaw(body):
                return replace(node, body=self.law(body))
            case t.Law("Truncated", _, (law, lo, hi)):
                return replace(node, args=(self.law(law), self.visit(lo), self.visit(hi)))
            case t.Law() | t.OwnLaw():
                return t.map_children(node, self.visit)
            case t.Call(name, args) if name in _LAWS_READ_AS_FUNCTIONS:
                return self.law(t.Law(*_LAWS_READ_AS_FUNCTIONS[name], args))
            case t.Call("uppergamma"):
                cause = "books disagree on the parameters of 'Gamma', so they must be named"
                raise InputError(cause, f"Write {forms_of('Gamma')}.")
        raise InputError(f"a law is needed here, not '{node}'", "Write one such as Normal(0, sd=1).")

    def subject(self, node: t.Node) -> t.Node:
        """A law, or what has one."""
        if isinstance(node, t.Given):
            return t.Given(self.visit(node.body), self.conditions(node.conditions))
        fixed = not random_names(node, self.random)
        if isinstance(node, t.LAW_NODES) or (fixed and t.is_call(node, "uppergamma", *_LAWS_READ_AS_FUNCTIONS)):
            return self.law(node)
        return self.visit(node)

    def conditions(self, conditions: tuple[t.Node, ...]) -> tuple[t.Node, ...]:
        for condition in conditions:
            if not random_names(condition, self.random):
                cause = f"conditioning on '{condition}' has no meaning, since it is not random"
                raise InputError(cause, "Put a condition on the parameters under 'assume'.")
        return tuple(map(self.visit, conditions))

    def visit(self, node: t.Node) -> t.Node:
        if isinstance(node, t.Binder):
            self._check_binder(node)
        match node:
            case t.Law() | t.OwnLaw():
                raise InputError(f"'{node}' is a law, and a number is needed here", "Declare a symbol with that law.")
            case t.Given():
                raise InputError(f"'{node}' has a law and no value", "Put it before ~, or in pdf, cdf, Entropy or KL.")
            case t.Derivative(_, t.Var(name) | t.Indexed(name)) if name in self.random:
                raise InputError(f"a derivative is taken by '{name}', which is random")
            case t.Proportional(symbols=symbols) if names := random_names(t.Items(symbols), self.random):
                raise InputError(f"Proportional varies '{min(names)}', which is random", "Use pdf at a plain symbol.")
            case t.Functional(name, args, conditions):
                laws = TAKE_LAWS.get(name, 0)
                parts = (*map(self.subject, args[:laws]), *map(self.visit, args[laws:]))
                return t.Functional(name, parts, self.conditions(conditions))
            case t.Distributed(body, law):
                return self._no_longer_random(t.Distributed(self.subject(body), self.subject(law)))
            case t.Tends(t.Items(pair), mode="distribution"):
                return replace(node, body=t.Items(tuple(map(self.subject, pair))))
            case t.Compare(sides) if {t.INFINITY, t.MINUS_INFINITY} & set(sides):
                for side in filter(self._is_moment_of_any_law, sides):
                    cause = f"'{side}' is taken to be finite, as is each moment written of a symbol with any law"
                    raise InputError(cause, "Give the symbol a named law to ask whether a moment exists.")
        return t.map_children(node, self.visit)

    def _no_longer_random(self, node: t.Distributed) -> t.Node:
        """`(X | Y) ~ Normal(Y, sd=1)` holds for each Y, but `X ~ Normal(Y, sd=1)` says nothing."""
        fixed = random_names(node.body, self.random) if isinstance(node.body, t.Given) else frozenset()
        if isinstance(node.law, t.LAW_NODES) and (names := random_names(node.law, self.random) - fixed):
            advice = f"Condition on it: (... | {min(names)}) ~ ..."
            raise InputError(f"this statement is still random, through {min(names)}", advice)
        return node

    def _is_moment_of_any_law(self, node: t.Node) -> bool:
        laws = (self.domains[name].law for name in t.free_names(node) & self.random)
        return isinstance(node, t.Functional) and node.name in _MOMENTS and any(isinstance(x, t.AnyLaw) for x in laws)

    def _check_binder(self, node: t.Binder) -> None:
        for name in node.variables:
            if name in self.random:
                raise InputError(f"'{name}' is random, so it cannot be a bound variable", "Use another name.")
            for symbol in () if isinstance(node, t.Approach) else sorted(t.free_names(node.body) & self.random):
                if name in behind([symbol], self.domains):
                    cause = f"'{name}' cannot be bound here, because the law of '{symbol}' names it"
                    raise InputError(cause, f"Use another name, or give '{name}' a law of its own.")
        if isinstance(node, t.Approach) and not isinstance(node, t.Tends):
            self._check_limit(node)

    def _check_limit(self, node: t.Approach) -> None:
        """A variable whose law moves is a new one at each index, so its outcomes form no sequence."""
        for symbol in sorted(random_names(node.body, self.random)):
            laws = (self.domains[name].law for name in behind([symbol], self.domains) & self.random)
            if node.var in t.free_names(t.Items(tuple(filter(None, laws)))):
                cause = f"'{symbol}' has no limit at one outcome, because its law moves with '{node.var}'"
                advice = f"Write '... ~ law as {node.arrow}', or take the limit of a mean or a probability."
                raise InputError(cause, advice)
