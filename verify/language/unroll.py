"""A formula with families of symbols, written out for given numbers of members."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product
from math import comb, prod

from verify.language import tree as t
from verify.language.claim import Formula
from verify.language.domains import Domain, Space
from verify.language.errors import MAX_EXPANDED_NODES
from verify.language.random_sorts import behind
from verify.language.rational import exact_truth, rational_value
from verify.language.shapes import Shapes, UnknownShape, declared_shapes, empty_sum, shapes_inside

MOST_MEMBERS = 200
MOST_FOLDS = 24

_OVER_INDICES = (t.All, t.Exists, t.Extreme)  # always written out, whether or not they name a member
UNDEFINED = t.Call("log", (t.number(0),))
_TRUE, _FALSE = t.Truth(True), t.Truth(False)


class CannotUnroll(Exception):
    """With the reason."""


def has_families(node: t.Node) -> bool:
    return any(
        isinstance(part, (t.Indexed, t.Family, *_OVER_INDICES)) or (isinstance(part, t.Binder) and part.binds_families)
        for part in t.walk(node)
    )


def whole(core: t.Node, space: Space) -> t.Node:
    return t.Items((core, *space.assumptions, *(domain.law for domain in space.domains.values() if domain.law)))


def is_indexed(formula: Formula) -> bool:
    return has_families(whole(formula.core, formula.space))


def sizing_names(node: t.Node) -> frozenset[str]:
    """The free symbols that must have values before the tree can be written out."""
    if isinstance(node, t.Indexed):
        return t.free_names(node.index)
    if isinstance(node, t.OrderStatistic):
        return t.free_names(node.rank)
    if not isinstance(node, t.Binder):
        return frozenset().union(*map(sizing_names, t.children(node)))
    inner = sizing_names(node.body)
    found = inner.difference(node.variables).union(*map(sizing_names, t.outside(node)))
    if isinstance(node, t.Integral) and node.count:
        return found | t.free_names(node.count)
    if isinstance(node, _OVER_INDICES) or (isinstance(node, t.Sum | t.Product) and node.var in inner):
        return found | t.free_names(node.lo) | t.free_names(node.hi)
    return found


def connected(parts: list[t.Node], either: bool) -> t.Node:
    """A false part does not decide a conjunction alone: an earlier one may be undefined."""
    kept = [part for part in parts if part != t.Truth(not either)]
    if kept and (kept[0] == t.Truth(either) or (either and _TRUE in kept)):
        return t.Truth(either)
    return t.Truth(not either) if not kept else kept[0] if len(kept) == 1 else (t.Or if either else t.And)(tuple(kept))


def _extreme(kind: str, parts: Sequence[t.Node]) -> t.Node:
    """Halved at each level, so that many members nest no deeper than a few."""
    if len(parts) < 2:
        return parts[0] if parts else UNDEFINED
    half = (len(parts) + 1) // 2
    return t.Call(kind, (_extreme(kind, parts[:half]), _extreme(kind, parts[half:])))


class Unroller:
    """Each member becomes a symbol named as it is written, such as `p[2]`. One that does not exist is undefined."""

    def __init__(self, domains: Mapping[str, Domain], sizes: Mapping[str, int]) -> None:
        self.domains = domains
        self.sizes = {name: Fraction(size) for name, size in sizes.items()}
        self.missing: list[str] = []  # members that were named and do not exist
        self._nodes = 0
        self._shapes: Shapes = declared_shapes(domains)  # with those of the vectors bound around the part in hand
        self._taken: set[str] = set()

    def formula(self, core: t.Node, space: Space) -> tuple[t.Node, Space]:
        self._taken = set(space.domains).union(t.bound_within(whole(core, space)))
        families = {name: self._members(name, domain.count) for name, domain in self.domains.items() if domain.count}
        written, *assumed = (self._visit(part, self.sizes, families) for part in (core, *space.assumptions))
        assumptions = [part for item in assumed for part in (item.args if isinstance(item, t.And) else [item])]
        assumptions = [part for part in assumptions if part != _TRUE]
        # One that names a missing member may empty the space at once, so it comes first.
        assumptions.sort(key=lambda part: UNDEFINED not in t.children(part))
        used, laws = set(t.free_names(t.Items((written, *assumptions)))), self._laws(families)
        while more := set().union(*(t.free_names(laws[name]) for name in used & laws.keys())) - used:
            used |= more
        domains: dict[str, Domain] = {}
        for name, domain in self.domains.items():
            if domain.matrix:
                sizes = tuple(self._visit(size, self.sizes, families) for size in domain.matrix.sizes)
                domain = replace(domain, matrix=replace(domain.matrix, sizes=sizes))
            members = [] if name in self.sizes else families.get(name, [name])
            # One member stays even if none is used, since an empty domain makes the claim vacuous.
            for one in [one for one in members if one in used] or members[:1]:
                domains[one] = replace(domain, count=None, law=laws.get(one))
        return written, Space(domains, tuple(assumptions))

    def _laws(self, families: Mapping[str, list[str]]) -> dict[str, t.Node]:
        """Of each random symbol and member."""
        laws = {}
        for name, domain in self.domains.items():
            for place, one in enumerate(families.get(name, [name]) if domain.law else (), 1):
                law, values = domain.law, self.sizes
                if isinstance(law, t.EachLaw):
                    values, law = {**values, law.var: Fraction(place)}, law.body
                assert law is not None
                laws[one] = self._visit(law, values, families)
        return laws

    def _members(self, name: str, count: t.Node) -> list[str]:
        """With two indices, row after row."""
        counts = [self._count(part, self.sizes) for part in t.each_index(count)]
        if prod(counts) > MOST_MEMBERS:
            raise CannotUnroll(f"'{name}' has more than {MOST_MEMBERS} members")
        return [f"{name}{list(place)}" for place in product(*(range(1, count + 1) for count in counts))]

    @staticmethod
    def _integer(node: t.Node, values: Mapping[str, Fraction]) -> int:
        value = rational_value(node, values)
        if value is None or value.denominator != 1:
            raise CannotUnroll(f"'{node}' counts or indexes members, but is not a fixed whole number")
        return int(value)

    def _count(self, node: t.Node, values: Mapping[str, Fraction], most: int = MOST_MEMBERS) -> int:
        count = self._integer(node, values)
        if not 0 <= count <= most:
            raise CannotUnroll(f"'{node}' is {count}, and a count must lie between 0 and {most}")
        return count

    def _visit(self, node: t.Node, values: Mapping[str, Fraction], families: Mapping[str, list[str]]) -> t.Node:
        def same_scope(part: t.Node) -> t.Node:
            return self._visit(part, values, families)

        self._charge(1)
        match node:
            case t.Var(name) if name in values:
                return t.number(values[name])
            case t.Indexed(name, t.TwoIndices(row, column)):
                member = f"{name}{[self._integer(row, values), self._integer(column, values)]}"
                if member in families[name]:
                    return t.Var(member)
                self.missing.append(member)
                return UNDEFINED
            case t.Indexed(name, index):
                place = self._integer(index, values)
                if 1 <= place <= len(families[name]):
                    return t.Var(families[name][place - 1])
                self.missing.append(f"{name}[{place}]")
                return UNDEFINED
            case t.Integral(count=t.Node() as count):
                members: list[str] = []
                for place in range(1, self._count(count, values, MOST_FOLDS) + 1):
                    members.append(t.fresh_name(f"{node.var}_{place}", self._taken.union(members)))
                nest = self._visit(node.body, _without(values, node), {**families, node.var: members})
                for member in members:
                    nest = t.Integral(nest, member, same_scope(node.lo), same_scope(node.hi))
                return nest
            case t.Compare((t.Family(t.Var(first)), t.Family(t.Var(second))), ("==",)):
                if families[first] != [first + one.removeprefix(second) for one in families[second]]:
                    raise CannotUnroll(f"'{first}' and '{second}' have different numbers of members")
                pairs = zip(families[first], families[second], strict=True)
                return t.all_of(tuple(t.compare(t.Var(one), "==", t.Var(other)) for one, other in pairs))
            case t.Family(t.Var(name)):
                return t.Items(tuple(map(t.Var, families[name])))
            case t.OrderStatistic(t.Family(t.Var(name)), rank):
                if (exact := rational_value(rank, values)) is not None and exact.denominator != 1:
                    return UNDEFINED  # as (n + 1)/2 is for the even n that an assumption leaves out
                return self._ranked(list(map(t.Var, families[name])), self._integer(rank, values))
            case t.All() | t.Exists() | t.Extreme():
                return self._written_out(node, values, families)
            case t.Sum() | t.Product() if node.var in sizing_names(node.body):
                return self._written_out(node, values, families)
            case t.Approach(body, name) if name in self.sizes and name in behind(self._random_in(body), self.domains):
                raise CannotUnroll(f"a limit varies '{name}' in a law, and '{name}' counts or indexes members")
            case t.Binder():
                outer, self._shapes = self._shapes, shapes_inside(node, self._shapes)
                body = self._visit(node.body, _without(values, node), families)
                self._shapes = outer
                return t.map_scopes(node, same_scope, body, *node.variables)
            case t.Piecewise():
                return self._branches(node, same_scope)
            case t.And(parts) | t.Or(parts):
                return connected([_settled(same_scope(part)) for part in parts], isinstance(node, t.Or))
        written = t.map_children(node, same_scope)
        if isinstance(written, t.Derivative) and not isinstance(written.by, t.Var):
            if written.by == UNDEFINED:
                return UNDEFINED
            raise CannotUnroll("a derivative is taken by a symbol that counts members")
        return written

    def _random_in(self, node: t.Node) -> list[str]:
        return [name for name in t.free_names(node) if name in self.domains and self.domains[name].law]

    def _written_out(self, node: t.Ranged, values: Mapping[str, Fraction], families: Mapping[str, list[str]]) -> t.Node:
        lo, hi = self._integer(node.lo, values), self._integer(node.hi, values)
        if hi - lo >= MOST_MEMBERS:
            raise CannotUnroll(f"the range of '{node.var}' has more than {MOST_MEMBERS} terms")
        if hi < lo - 1 and not isinstance(node, _OVER_INDICES):
            raise CannotUnroll(f"the range of '{node.var}' is reversed, from {lo} to {hi}")
        parts = [self._visit(node.body, {**values, node.var: Fraction(n)}, families) for n in range(lo, hi + 1)]
        if isinstance(node, t.All | t.Exists):
            return connected(parts, either=isinstance(node, t.Exists))
        if isinstance(node, t.Extreme):
            return _extreme(node.kind, parts)
        if isinstance(node, t.Sum) and not parts:
            try:
                return self._visit(empty_sum(node, self._shapes), values, families)
            except UnknownShape:
                raise CannotUnroll("the shape of an empty sum is not known") from None
        name, neutral = ("+", t.number(0)) if isinstance(node, t.Sum) else ("*", t.number(1))
        parts = [part for part in parts if part != neutral] or [neutral]
        return parts[0] if len(parts) == 1 else t.Call(name, tuple(parts))

    def _ranked(self, members: Sequence[t.Node], rank: int) -> t.Node:
        """The k-th least is the least of the largest members of all sets of k. From the top, the sets are smaller."""
        if not 1 <= rank <= len(members):
            return UNDEFINED
        size, inner, outer = min((rank, "Max", "Min"), (len(members) + 1 - rank, "Min", "Max"))
        self._charge(2 * size * comb(len(members), size))
        return _extreme(outer, [_extreme(inner, some) for some in combinations(members, size)])

    def _charge(self, nodes: int) -> None:
        self._nodes += nodes
        if self._nodes > MAX_EXPANDED_NODES:
            raise CannotUnroll(f"written out, this passes the limit of {MAX_EXPANDED_NODES:,} terms")

    @staticmethod
    def _branches(node: t.Piecewise, visit: Callable[[t.Node], t.Node]) -> t.Node:
        values, conditions = [], []
        for value, condition in zip(node.values, node.conditions, strict=True):
            if (written := _settled(visit(condition))) != _FALSE:
                values.append(visit(value))
                conditions.append(written)
            if written == _TRUE:
                break
        if not values or conditions[0] == _TRUE:
            return values[0] if values else UNDEFINED
        return t.Piecewise(tuple(values), tuple(conditions))


def _without(values: Mapping[str, Fraction], binder: t.Binder) -> dict[str, Fraction]:
    return {name: value for name, value in values.items() if name not in binder.variables}


def _settled(condition: t.Node) -> t.Node:
    holds = exact_truth(condition, {})
    return condition if holds is None else t.Truth(holds)
