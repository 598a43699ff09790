"""A tree with random symbols, worked out exactly on a finite table of outcomes, straight from the definitions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import Any

from flint import fmpq

from verify.language import tree as t
from verify.language.branches import NEVER, branches
from verify.language.domains import Domain
from verify.language.random_sorts import is_bare
from verify.language.shapes import Shapes, declared_shapes
from verify.language.tables import Table, are_independent, law_of, member_name, symbol_of
from verify.language.unroll import UNDEFINED, connected
from verify.matrices import explicit, ratios
from verify.matrices.explicit import Matrix
from verify.matrices.lowering import NO_TRUTH, Lowering, Values
from verify.matrices.numbers import CannotLower, Guard, NoValue, Numbers
from verify.matrices.ratios import ONE, ZERO, Scalar
from verify.numeric.compiler import SIGNS
from verify.search.coordinates import compiled
from verify.search.matrix_points import DIGITS, established_sign

_SIGN = lru_cache(maxsize=4096)(established_sign)
_OF_MASSES = ("pdf", "Entropy", "KL", "MutualInformation")

Link = tuple[Scalar, str, Scalar]


class LeftOut(Exception):
    """The claim does not speak of this law: a mean that it writes has no value, or a condition has no chance."""


class _NoChance(LeftOut):
    """Of a condition."""


@dataclass
class Scene:
    """What all the parts of one evaluation share. Only the outcomes that have a chance are in its table."""

    table: Table
    domains: Mapping[str, Domain]
    means: dict[tuple, list[Matrix | None]] = field(default_factory=dict)  # each at every outcome; None is undefined
    taken: set[tuple] = field(default_factory=set)  # the means whose inner ones have all been taken too
    integrands: list[list[Scalar]] = field(default_factory=list)  # of the plain means, with their values likewise
    links: list[Link] = field(default_factory=list)  # the relations that the statement itself came to
    thresholds: list[Scalar] = field(default_factory=list)  # the gap of each comparison inside a mean
    effort: int = 0

    def __post_init__(self) -> None:
        self.outcomes = [_values(self.table.names, row, self.domains) for row in self.table.rows]


def _values(names: Sequence[str], row: Sequence[fmpq], domains: Mapping[str, Domain]) -> dict[str, Matrix]:
    values: dict[str, Matrix] = {}
    for name, value in zip(names, row, strict=True):
        if domains[symbol := symbol_of(name)].matrix:
            values.setdefault(symbol, []).append([value])
        else:
            values[name] = [[value]]
    return values


def on_table(table: Table, point: Values, domains: Mapping[str, Domain]) -> Means:
    return Means(point, Numbers(_SIGN), Scene(table, domains))


class Means(Lowering):
    """Inside a mean it stands at one `outcome`. Its methods also raise LeftOut."""

    def __init__(
        self, values: Values, numbers: Numbers, scene: Scene, outcome: int | None = None, bound: Any = frozenset()
    ) -> None:
        super().__init__(values, numbers)
        self.scene, self.outcome, self.bound = scene, outcome, bound

    def having(self, values: Values) -> Means:
        return Means({**self.values, **values}, self.numbers, self.scene, self.outcome, self.bound.union(values))

    def at_each_outcome(self) -> list[Means]:
        self.scene.effort += len(self.scene.outcomes)
        return [
            Means({**self.values, **values}, self.numbers, self.scene, place, self.bound)
            for place, values in enumerate(self.scene.outcomes)
        ]

    def is_plain(self, node: t.Node) -> bool:
        if isinstance(node, t.Compare | t.Piecewise | t.Sum | t.Product | t.All):
            return False
        return not t.contains(node, t.Indexed, t.All, *t.LOWERED_NODES) and super().is_plain(node)

    def relation(self, left: Scalar, op: str, right: Scalar, guards: list[Guard]) -> t.Node:
        if self.outcome is None:
            self.scene.links.append((left, op, right))
        else:
            self.scene.thresholds.append(left - right)
        return super().relation(left, op, right, guards)

    def statement(self, node: t.Node) -> t.Node:
        match node:
            case t.Truth():
                return node
            case t.Or():
                return connected(list(map(self._alternative, node.args)), either=True)
            case t.Exists():
                return connected([inside.statement(node.body) for inside in self._each(node)], either=True)
            case t.Independent(parts):
                columns = [self._column(one) for part in parts for one in self._members(part, len(parts) == 1)]
                return t.Truth(are_independent(columns, self.scene.table.chances))
            case t.Distributed(left, right) if not t.contains(node, t.Given, *t.LAW_NODES):
                first, second = (law_of(self._column(side), self.scene.table.chances) for side in (left, right))
                return t.Truth(first == second)
        return super().statement(node)

    def _alternative(self, node: t.Node) -> t.Node:
        """Once it has failed, its later conditions need no chance."""
        parts = []
        for part, unused in branches(t.Or((node,))):
            try:
                parts.append(self.statement(part))
            except _NoChance:
                if not self._is_settled(unused):
                    raise
        return connected(parts, either=False) if isinstance(node, t.And) else parts[0]

    def matrix(self, node: t.Node) -> Matrix:
        match node:
            case t.Var(name) if name in self.values:
                return self.values[name]
            case t.Indexed(name, index):
                if (member := member_name(name, map(self.whole, t.each_index(index)))) not in self.values:
                    raise NoValue
                return self.values[member]
            case t.Family():
                return [self.matrix(member)[0] for member in self._members(node, True)]
            case t.Functional():
                if (value := self._at_outcomes(node)[self.outcome or 0]) is None:
                    raise NoValue
                return value
            case t.Extreme(kind=kind):
                if not (terms := [inside.number(node.body) for inside in self._each(node)]):
                    raise NoValue
                return [[reduce(lambda one, other: self.numbers.call(kind, one, other), terms)]]
            case t.OrderStatistic(family, rank):
                members = sorted(_rational(self.matrix(family)))
                if not 1 <= (place := self.whole(rank)) <= len(members):
                    raise NoValue
                return [[members[place - 1]]]
            case t.Sum() | t.Product() if self._is_empty(node):
                return self._empty_sum(node) if isinstance(node, t.Sum) else [[ONE]]
            case t.Law() | t.OwnLaw() | t.Given():
                raise CannotLower("a named law has no finite table")
        return super().matrix(node)

    def _is_backwards(self, node: t.Ranged) -> bool:
        return (ratios.whole_number(self.number(node.lo) - self.number(node.hi)) or 0) > 0

    def _shapes_in(self, node: t.Node) -> Shapes:
        bound = {name: shape for name, shape in super()._shapes_in(node).items() if name in self.bound}
        return bound | declared_shapes(self.scene.domains)

    def _members(self, node: t.Node, apart: bool) -> list[t.Node]:
        if not (apart and isinstance(node, t.Family)):
            return [node]
        count = self.scene.domains[str(node)].count
        if count is None or isinstance(count, t.TwoIndices):
            raise CannotLower("a family with two indices is taken as a whole")
        return [t.Indexed(str(node), t.number(place)) for place in range(1, self.whole(count) + 1)]

    def _piecewise(self, node: t.Piecewise) -> Matrix:
        for place, (value, condition) in enumerate(zip(node.values, node.conditions, strict=True)):
            if isinstance(holds := self._settled(condition), t.Truth):
                if holds.value:
                    return self.matrix(value)
            else:  # it turns on a bound variable
                rest = t.Piecewise(node.values[place + 1 :], node.conditions[place + 1 :])
                first, second = (self._tree_or_undefined(part) for part in (value, rest))
                return [[self.numbers.opaque(t.Piecewise((first, second), (holds, t.Truth(True))))]]
        raise NoValue

    def _tree_or_undefined(self, node: t.Node) -> t.Node:
        try:
            return self.tree(node)
        except NoValue:
            return UNDEFINED

    def _settled(self, condition: t.Node) -> t.Node:
        """Its truth, unless that turns on a bound variable."""
        core = self.statement(condition)
        if isinstance(core, t.Truth) or t.free_names(core):
            return core
        try:
            return t.Truth(_truth(core))
        except NoValue:
            if self.outcome is None:  # outside a mean it is no event, and the next branch may be meant
                raise CannotLower("a condition of Piecewise has an undefined side") from None
            raise

    def indicator(self, event: t.Node) -> Scalar:
        return self._piecewise(t.Piecewise((t.number(1), t.number(0)), (event, t.Truth(True))))[0][0]

    def integrand(self, node: t.Node) -> Matrix:
        """A value at this outcome, which must exist. An event is 1 or 0."""
        try:
            with self.numbers.guarded() as guards:
                value = [[self.indicator(node)]] if isinstance(node, t.STATEMENTS) else self.finite(node)
        except NoValue:
            raise LeftOut from None
        for part, nonzero in guards:
            if t.free_names(tree := self.numbers.tree(part)):
                self.numbers.guards.append((part, nonzero))
                self.numbers.doubted.add("undefined")  # a mean under a binder may have no value, and is then left out
            elif not _exists(tree) or (nonzero and not self.numbers.sign(part)):
                raise LeftOut
        return value

    def _column(self, node: t.Node) -> list[tuple[fmpq, ...]]:
        return [_rational(at.integrand(node)) for at in self.at_each_outcome()]

    def _key(self, node: t.Functional) -> tuple:
        moving = (explicit.entries(self.values[name]) for name in sorted(t.free_names(node) & self.bound))
        return (id(node), *map(tuple, moving))

    def _at_outcomes(self, node: t.Functional) -> list[Matrix | None]:
        if (key := self._key(node)) not in self.scene.means:
            self.scene.means[key] = self._in_groups(node)
        return self.scene.means[key]

    def _in_groups(self, node: t.Functional) -> list[Matrix | None]:
        """The outcomes at which the bare conditions agree make a group, within which the events choose."""
        args, conditions = node.args, node.conditions
        if node.name in _OF_MASSES and not all(self.scene.domains[name].integer for name in self._random_in(node)):
            raise CannotLower(f"'{node.name}' turns on whether a law is discrete")
        if isinstance(subject := args[0], t.Given) and node.name != "KL":
            args, conditions = (subject.body, *args[1:]), subject.conditions
        everywhere, chances = self.at_each_outcome(), self.scene.table.chances
        bare = [self._column(part) for part in conditions if is_bare(part)]
        event = t.all_of(tuple(part for part in conditions if not is_bare(part)))
        groups: dict[Any, list[int]] = defaultdict(list)
        for place in range(len(chances)):
            groups[tuple(column[place] for column in bare)].append(place)
        found: list[Matrix | None] = [None] * len(chances)
        for places in groups.values():
            weights = {
                k: chances[k] * everywhere[k].integrand(event)[0][0] if conditions else chances[k] for k in places
            }
            if not (total := sum(weights.values(), ZERO)):
                if bare or not t.free_names(event) & self.bound:
                    raise _NoChance
                continue
            self.numbers.nonzero(total)
            law = [(everywhere[k], weight / total) for k, weight in weights.items() if weight]
            with suppress(NoValue):
                value = self._functional(node.name, args, law)
                for place in places:
                    found[place] = value
        return found

    def _random_in(self, node: t.Node) -> list[str]:
        return [name for name in t.free_names(node) - self.bound if self.scene.domains[name].law]

    def _functional(self, name: str, args: Sequence[t.Node], law: list[tuple[Means, Scalar]]) -> Matrix:
        weights = [weight for _, weight in law]

        def values(node: t.Node) -> list[Matrix]:
            return [at.integrand(node) for at, _ in law]

        def mean(column: list[Matrix]) -> Matrix:
            entries = [list(one) for one in zip(*map(explicit.entries, column), strict=True)]
            self.scene.integrands += entries if len(law) == len(self.scene.outcomes) else []
            totals = (sum((x * weight for x, weight in zip(one, weights, strict=True)), ZERO) for one in entries)
            return explicit.filled(*explicit.shape(column[0]), lambda *_: next(totals))

        def covariance(first: list[Matrix], second: list[Matrix]) -> Matrix:
            if len(first[0][0]) > 1 or len(second[0][0]) > 1:
                raise CannotLower("only a number or a column has a covariance")
            product = mean([_outer(x, y) for x, y in zip(first, second, strict=True)])
            return explicit.plus(product, explicit.scaled(_outer(mean(first), mean(second)), -ONE))

        if name in ("E", "P"):
            return mean(values(args[0]))
        if name not in ("Var", "Cov", "Corr"):
            return [[self._of_law(name, args, law)]]
        first = values(args[0])
        second = values(args[1]) if args[1:] else first
        if name != "Corr":
            return covariance(first, second)
        if len(first[0]) > 1 or len(second[0]) > 1:
            raise CannotLower("only numbers have a correlation")
        spread = self.numbers.nonzero(covariance(first, first)[0][0] * covariance(second, second)[0][0])
        return explicit.scaled(covariance(first, second), ONE / self.numbers.call("sqrt", spread, defined=True))

    def _of_law(self, name: str, args: Sequence[t.Node], law: list[tuple[Means, Scalar]]) -> Scalar:
        def masses(*parts: t.Node) -> dict[Any, fmpq]:
            values = (tuple(x for part in parts for x in _rational(at.integrand(part))) for at, _ in law)
            return law_of(values, _rational([[weight for _, weight in law]]))

        def log(value: fmpq) -> Scalar:
            return ZERO if value == 1 else self.numbers.call("log", value, defined=True)

        def entropy(*parts: t.Node) -> Scalar:
            return -sum((mass * log(mass) for mass in masses(*parts).values()), ZERO)

        if name == "Entropy":
            return entropy(*args)
        if name == "MutualInformation":
            return entropy(args[0]) + entropy(args[1]) - entropy(*args)
        first = masses(args[0])
        if name == "KL":
            if not first.keys() <= (second := masses(args[1])).keys():
                return self.numbers.infinity(1)
            return sum((mass * log(mass / second[value]) for value, mass in first.items()), ZERO)
        if self._random_in(args[1]) or any(len(value) > 1 for value in first):
            raise CannotLower(f"'{name}' is taken at a random point, or of several numbers")
        if name != "quantile":
            event = t.compare(args[0], "==" if name == "pdf" else "<=", args[1])
            return self._functional("P", [event], law)[0][0]
        if not 0 < (level := _rational(self.matrix(args[1]))[0]) <= 1:
            raise CannotLower("a quantile's level is not in (0, 1]")
        return min(x for (x,) in first if sum(mass for (y,), mass in first.items() if y <= x) >= level)

    def take_each_mean(self, node: t.Node) -> None:
        """For the sake of LeftOut, since working out a value skips unused parts, and all after an undefined one."""
        if not t.contains(node, t.Functional):
            return
        if isinstance(node, t.Binder):
            for inside, part in self._parts(node):
                inside.take_each_mean(part)
        elif not isinstance(node, t.Functional):
            self._take_each_branch(node)
        elif (key := self._key(node)) not in self.scene.taken:
            with suppress(NoValue):
                self._at_outcomes(node)
            for at in self.at_each_outcome():
                at._take_each_branch(node)
            self.scene.taken.add(key)

    def _take_each_branch(self, node: t.Node) -> None:
        for part, unused in branches(node):
            try:
                self.take_each_mean(part)
            except _NoChance:
                if not self._is_settled(unused):
                    raise

    def _is_settled(self, condition: t.Node) -> bool:
        """Whether it surely holds."""
        with suppress(NoValue):
            return condition != NEVER and self._settled(condition) == t.Truth(True)
        return False

    def _parts(self, node: t.Binder) -> Iterator[tuple[Any, t.Node]]:
        """Its ends, and its body at each value of its variables. If they have none, the means that need none."""
        yield from ((self, part) for part in t.outside(node))
        if t.contains(node.body, t.Functional):
            if insides := self._at_each_value(node):
                yield from ((inside, node.body) for inside in insides)
            else:
                means = (part for part in t.walk(node.body) if isinstance(part, t.Functional))
                yield from ((self, mean) for mean in means if t.free_names(mean).isdisjoint(t.bound_within(node)))

    def _at_each_value(self, node: t.Binder) -> list[Any]:
        """Unless the values are few, a symbol stands for them all."""
        if isinstance(node, t.Sum | t.Product | t.All | t.Exists | t.Extreme):
            try:
                is_total = isinstance(node, t.Sum | t.Product)  # whose ends may also be reversed
                if self._is_short(node) or (self._is_empty(node) if is_total else self._is_backwards(node)):
                    return self._each(node)
            except NoValue:
                return []
        return [self.having({name: [[self.numbers.atom(t.Var(name))]] for name in node.variables})]


def _outer(first: Matrix, second: Matrix) -> Matrix:
    return [[x * y for (y,) in second] for (x,) in first]


def _rational(value: Matrix) -> tuple[fmpq, ...]:
    if not explicit.is_rational(value):
        raise CannotLower("irrational values cannot be told apart exactly")
    return tuple(explicit.entries(value))


@lru_cache(maxsize=4096)
def _exists(tree: t.Node) -> bool:
    value = compiled(tree).at({}, DIGITS)
    if value.status not in ("finite", "undefined"):
        raise CannotLower("it is not known whether a value exists")
    return value.status == "finite"


def _truth(core: t.Node) -> bool:
    """Of a condition on constants. One with an undefined side makes no event."""
    match core:
        case t.Truth(value):
            return value
        case t.And(parts):
            return all(map(_truth, parts))
        case t.Or(parts):
            for part in parts:
                with suppress(NoValue):  # one part may be undefined when another holds
                    if _truth(part):
                        return True
            return any(map(_truth, parts))
        case t.Compare((left, right), (op,)):
            if core == NO_TRUTH or not (_exists(left) and _exists(right)):
                raise NoValue
            if (sign := _SIGN(ratios.added([left, ratios.negative(right)]))) is not None:
                return sign in SIGNS[op]
    raise CannotLower("a condition on irrational numbers is too close to tell")
