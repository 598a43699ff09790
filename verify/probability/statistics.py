"""A random expression as a plain formula in a few statistics: sums over a sample, order statistics, single variables.

Sums are multiplied out until no term names another statistic, so Σ (X[i] - mean)² becomes Σ X[i]² and Σ X[i].
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

from verify.language import tree as t
from verify.language.domains import Domain
from verify.language.random_sorts import random_names
from verify.probability.building import ONE, known_if_finite, negative, over, plus, times
from verify.probability.model import CannotLower

Term = tuple[t.Node, tuple[t.Node, ...]]  # a coefficient, and the factors that depend on the index

_MOST_TERMS = 300
_HIGHEST_POWER = 4  # enough for a kurtosis


class Statistics:
    """`found` has each statistic under the name that stands for it. Raises CannotLower."""

    def __init__(self, domains: Mapping[str, Domain], large: str, whole: t.Node) -> None:
        self.domains, self.large = domains, large
        self.random = frozenset(name for name, domain in domains.items() if domain.law)
        self.found: dict[str, t.Node] = {}
        bound = t.bound_within(whole)
        self.index = t.fresh_name("i", {large, *domains})  # of every sum, so that equal ones are seen to be
        self._taken = {large, self.index, *domains, *bound}

    def formula(self, node: t.Node) -> t.Node:
        if not random_names(node, self.random):
            return node
        match node:
            case t.Var() | t.Indexed():
                return node if self._is_left(node) else self._named(node)
            case t.Sum():
                return self._sum(node)
            case t.Product(body, var, lo, hi):  # its logarithm has a mean only if each factor is positive
                base, power = body.args if isinstance(body, t.Call) and body.name == "^" else (body, ONE)
                return t.Call("exp", (self._sum(t.Sum(times(power, t.Call("log", (base,))), var, lo, hi)),))
            case t.Extreme(t.Indexed(name, t.Var(index)), var, t.Num(1), hi, kind) if index == var:
                if hi == self.domains[name].count:
                    return self._named(t.OrderStatistic(t.Family(t.Var(name)), hi if kind == "Max" else ONE))
            case t.OrderStatistic(_, rank) if t.free_names(rank) <= {self.large, *self.domains} - self.random:
                return self._named(node)
            case t.Call() | t.Piecewise() | t.Compare() | t.And() | t.Or():
                return t.map_children(node, self.formula)
        raise CannotLower(f"no limit theorem takes '{node}'")

    def _is_left(self, node: t.Node) -> bool:
        """Whether it is a member whose index a sum around it binds."""
        return isinstance(node, t.Indexed) and not t.free_names(node.index) <= {self.large, *self.domains}

    def _named(self, statistic: t.Node) -> t.Node:
        known = next((name for name, other in self.found.items() if other == statistic), None)
        name = known or t.fresh_name("@S", self.found)
        self.found[name] = statistic
        return t.Var(name)

    def _sum(self, node: t.Sum) -> t.Node:
        if random_names(t.Items((node.lo, node.hi)), self.random):
            raise CannotLower("a sum has a random number of terms")
        parts = []
        for scale, factors in self._terms(self.formula(node.body), node.var):
            body = self._with_variables(times(*sorted(factors, key=str)))
            total = replace(node, body=t.substitute(body, {node.var: t.Var(self.index)}), var=self.index)
            if not t.free_names(total) <= {self.large, *self.domains}:
                raise CannotLower(f"the terms of '{node}' are not independent")
            is_random = any(self.domains[name].count for name in random_names(body, self.random))
            plain = replace(node, body=times(*factors))
            parts.append(times(scale, self._named(total) if is_random else plain))
        return plus(*parts)

    def _with_variables(self, node: t.Node) -> t.Node:
        """A term may name single random variables, but no other statistic."""
        return t.substitute(node, {name: one for name, one in self.found.items() if isinstance(one, t.Var)})

    def _is_plain(self, node: t.Node, index: str) -> bool:
        """Whether it can stay whole in a term: it names no other statistic or index, and does not move."""
        return t.free_names(node) <= self.domains.keys() - {self.large} | {index}

    def _terms(self, node: t.Node, index: str) -> list[Term]:
        if index not in t.free_names(node):
            return [(known_if_finite(node), ())]
        match node:
            case t.Call("neg", (part,)):
                return [(negative(scale), factors) for scale, factors in self._terms(part, index)]
            case t.Call("/", (top, bottom)) if index not in t.free_names(bottom):
                return [(over(scale, bottom), factors) for scale, factors in self._terms(top, index)]
            case t.Call("*", parts):
                return _multiplied([self._terms(part, index) for part in parts])
            case t.Call("+", parts) if not self._is_plain(node, index):
                return [term for part in parts for term in self._terms(part, index)]
            case t.Call("^", (base, t.Num(power))) if power in range(1, _HIGHEST_POWER + 1):
                if not self._is_plain(node, index):
                    return _multiplied([self._terms(base, index)] * int(power))
        return [(ONE, (node,))]


def _multiplied(sums: list[list[Term]]) -> list[Term]:
    terms: list[Term] = [(ONE, ())]
    for other in sums:
        terms = [(times(a, b), (*f, *g)) for (a, f), (b, g) in product(terms, other)]
        if len(terms) > _MOST_TERMS:
            raise CannotLower(f"multiplied out, a sum has more than {_MOST_TERMS} terms")
    return terms
