"""The noises of one sequence, and the context in which its index is large."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import combinations

from verify.language import tree as t
from verify.language.domains import Domain, Space
from verify.language.expand import expand
from verify.language.random_sorts import behind
from verify.probability.building import ONE, ZERO, condition, plus, times
from verify.probability.densities import density_of
from verify.probability.model import RANDOM_PARTS
from verify.probability.ranges import Ranges
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.normal import simplified
from verify.symbolic.cases import Region
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Bound, Step, Stuck
from verify.symbolic.evaluation.limits import limit_by_rules
from verify.symbolic.evaluation.values import evaluate, truth
from verify.symbolic.facts import ge, gt, is_infinite
from verify.symbolic.proof import record_outermost

STANDARD_NORMAL = t.Law("Normal", "m, var=", (ZERO, ONE))


@dataclass(frozen=True)
class Origin:
    """Noises of different origins are independent in the limit if their sources are disjoint."""

    statistic: t.Node  # for sums that are jointly normal, their range
    sources: frozenset[str] = frozenset()


@dataclass(frozen=True, eq=False)
class Noise:
    symbol: ex.Symbol
    origin: Origin
    law: t.Node | None = None  # of its limit, unless that is normal or is not known
    covariance: Callable[[Noise], ex.Expr] | None = None  # if its limit is normal: with one of the same origin
    is_exact: bool = False  # it equals its limit, with a probability that tends to 1
    is_continuous: bool = False
    vanishes: bool = False


def tree_of(value: ex.Expr) -> t.Node:
    return expand(ex.to_tree(value))


def _without(name: str, region: Region) -> Context:
    """The context without a symbol on which nothing else depends, so that the index can have its name."""
    context, n = region.context, region.names.get(name)
    if n is None or not n.is_Symbol or n.name != name:
        return context
    linked = [fact for fact in context.facts if n in fact.free_symbols]
    if any(value.has(n) for other, value in region.names.items() if other != name):
        raise Stuck("an assumption ties a parameter to the index")
    if any(fact.free_symbols != {n} for fact in linked):
        return context
    facts = tuple(fact for fact in context.facts if fact not in linked)
    return replace(context, parameters=context.parameters - {n}, facts=facts)


class Noises:
    """Its methods raise Split or Stuck. `domains` gains a random symbol for each noise and each helper."""

    def __init__(self, node: t.Tends, space: Space, region: Region) -> None:
        domains, self.assumptions = space.domains, space.assumptions
        self.node, self.domains, self.region = node, dict(domains), region
        self.random = frozenset(name for name, domain in domains.items() if domain.law)
        self.any_law = frozenset(name for name in self.random if isinstance(domains[name].law, t.AnyLaw))
        self.all: dict[ex.Symbol, Noise] = {}
        self._taken = {node.var}.union(t.bound_within(node))
        point = evaluate(node.point, region.names, region.context)
        if not is_infinite(point) and node.side not in ("+", "-"):
            raise Stuck("a point that is approached from both sides")
        self.x, self.far = _without(node.var, region).large(node.var, integer=node.side == "integer")
        path = ex.sign(point) * self.x if is_infinite(point) else point + (1 if node.side == "+" else -1) / self.x
        self.names = {**region.names, node.var: path}

    def value(self, tree: t.Node) -> ex.Expr:
        return evaluate(self.as_numbers(tree), self.names, self.far)

    def holds(self, condition: t.Node) -> bool:
        return truth(self.as_numbers(condition), self.names, self.far)

    def as_numbers(self, tree: t.Node) -> t.Node:
        """The tree, if it may be evaluated in `names`. There a named variable is a number, and no mean averages it."""
        averaged = t.Items(tuple(part for part in t.walk(tree) if isinstance(part, RANDOM_PARTS)))
        if t.free_names(averaged) & self.random - self.any_law:
            raise Stuck("a mean of a named law is not worked out")
        return tree

    def limit(self, tree: t.Node) -> ex.Expr:
        """Of a count or a parameter. The step that relies on it is the theorem's own."""
        with self.far.trace.aside():
            return limit_by_rules(ex.Lim(self.value(tree), self.x), self.far)

    def is_plain(self, tree: t.Node) -> bool:
        """Whether it has a value once the index, the fixed variables and the noises have."""
        return t.free_names(tree) <= self.names.keys() - self.any_law

    def has_members(self, family: str, first: t.Node, last: t.Node) -> bool:
        count = self.domains[family].count
        text = "1 <= a and a == floor(a) and b <= n and b == floor(b)"
        return count is not None and self.holds(condition(text, a=first, b=last, n=count))

    def require_copies(self, families: set[str]) -> None:
        """Of families with any law, the i-th members must be independent copies as a whole."""
        wild = families & self.any_law
        if any(self.domains[name].law != t.AnyLaw("iid random") for name in wild):
            raise Stuck("the members are not known to be copies")
        groups = ({str(part) for part in one.args} for one in self.assumptions if isinstance(one, t.Independent))
        if len(wild) > 1 and not any(wild <= group for group in groups):
            raise Stuck("two families with any law may depend on each other in any way")

    def moves(self, tree: t.Node) -> bool:
        return self.node.var in behind(t.free_names(tree), self.domains)

    def is_fixed(self, name: str) -> bool:
        """Whether it is a single random variable that keeps its law, as do those that the law names."""
        domains = [self.domains[one] for one in behind([name], self.domains) if one in self.domains]
        named = not any(domain.count or isinstance(domain.law, t.AnyLaw) for domain in domains)
        return named and self.domains[name].law is not None and not self.moves(t.Var(name))

    def origin(self, statistic: t.Node, ends: Iterable[str] = ("low", "high")) -> Origin:
        """A sample's least and largest members are independent in the limit, so its two ends are two sources."""
        names = [name for name in behind(t.free_names(statistic), self.domains) if name in self.domains]
        random = [name for name in names if self.domains[name].law]
        for name in filter(self.is_fixed, random):
            self.hold(name)
        return Origin(
            statistic, frozenset(f"{name} {end}" for name in random if not self.is_fixed(name) for end in ends)
        )

    def hold(self, name: str) -> None:
        """All the other noises are taken given the fixed variables."""
        if name not in self.names:
            law = self.domains[name].law
            assert law is not None
            for parent in sorted(t.free_names(law) - self.names.keys()):
                self.hold(parent)
            self.with_law(name, law, Origin(t.Var(name)), is_exact=True)

    def declared(self, stem: str, law: t.Node | None) -> str:
        name = t.fresh_name(stem, {*self._taken, *self.domains, *(x.name for x in self.far.symbols)})
        self._taken.add(name)
        self.domains |= {name: Domain(law=law)} if law else {}
        return name

    def with_law(self, name: str, law: t.Node, origin: Origin, is_exact: bool) -> t.Node:
        density = density_of(law, Ranges({}))
        if density.total is not None or not self.holds(density.valid):
            raise Stuck(f"{law} is not shown to be a law")
        lo, hi = self.value(density.lo), self.value(density.hi)
        above, from_zero = ge if density.discrete else gt, lo != -ex.oo and self.far.knows(ge(lo))
        w = ex.Symbol(
            name, integer=density.discrete, nonnegative=from_zero, positive=from_zero and not density.discrete
        )
        self.add(Noise(w, origin, law, is_exact=is_exact or density.discrete, is_continuous=not density.discrete))
        ends = ((lo, w), (w, hi))
        self.far = self.far.assume(*(above(high, low) for low, high in ends if not any(map(is_infinite, (low, high)))))
        return t.Var(name)

    def standard_normal(self, name: str, origin: Origin, is_exact: bool = False) -> t.Node:
        w = ex.Symbol(name)
        return self.add(
            Noise(w, origin, None, lambda other: ex.S(int(other.symbol == w)), is_exact, is_continuous=True)
        )

    def normal(self, mean: t.Node, variance: t.Node) -> t.Node:
        """The law; or, since none has the variance 0, a random expression with it."""
        if self.far.knows(gt(self.value(variance))):
            return t.Law("Normal", "m, var=", (mean, variance))
        return self.normal_value(mean, variance)

    def normal_value(self, mean: t.Node, variance: t.Node) -> t.Node:
        if variance == ZERO:
            return mean
        spread = tree_of(simplified(ex.sqrt(self.value(variance)), self.far))
        return plus(mean, times(spread, t.Var(self.declared("N", STANDARD_NORMAL))))

    def add(self, noise: Noise) -> t.Node:
        w = self.names[noise.symbol.name] = noise.symbol
        self.all[w] = noise
        near = (Bound(w, "near", ex.S.Zero), *self.far.bound)  # before the index, whose size may then depend on it
        self.far = replace(self.far, bound=near) if noise.vanishes else self.far.fixing(w)
        return t.Var(w.name)

    def within(self, *exprs: ex.Expr) -> list[Noise]:
        """Those in the expressions. Raises Stuck unless their joint limit is known."""
        found = [noise for w, noise in self.all.items() if any(expr.has(w) for expr in exprs)]
        if any(not (noise.law or noise.covariance) for noise in found):
            raise Stuck("a noise is bounded in probability, but its limit is not known")
        if any(
            a.statistic != b.statistic and a.sources & b.sources
            for a, b in combinations((one.origin for one in found), 2)
        ):
            raise Stuck("the joint limit of two statistics of one sample is not known")
        return found

    def tends(self, sequence: t.Node, limit: t.Node) -> t.Tends:
        is_random = isinstance(limit, t.LAW_NODES) or any(self._is_random(name) for name in t.free_names(limit))
        return replace(self.node, body=t.Items((sequence, limit)), mode="distribution" if is_random else "probability")

    def record_law(self, rule: str, subject: t.Node, value: t.Node, valid: t.Node) -> None:
        """The laws need exist only for large indices."""
        same = t.Distributed(subject, value)
        self.record(rule, same if Ranges.over(self.domains).holds(valid) else t.Implies(valid, same))

    def _is_random(self, name: str) -> bool:
        return name in self.domains and self.domains[name].law is not None

    def record(self, rule: str, before: t.Node, after: ex.Expr | bool = True, work: Step | None = None) -> None:
        """A step about the claim's own symbols and the helpers."""
        record_outermost(work or Step("", "", before, None), rule, before, after, self.region)
