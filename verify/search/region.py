"""The admissible points of a space: whether a point is one, and which lie on a line through a point."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property

from verify.functions.scalars import sign
from verify.language import tree as t
from verify.language.degrees import is_affine
from verify.language.domains import Point, Space
from verify.numeric import Expression, compile_statement
from verify.numeric.compiler import SIGNS
from verify.numeric.slopes import minus
from verify.numeric.statement import Statement
from verify.search import special_places
from verify.search.coordinates import Coordinate, approximate, compiled, coordinate, usable
from verify.search.intervals import Interval
from verify.search.linear_bounds import clipped
from verify.search.surfaces import Surface
from verify.search.ties import identical

_INFINITE = (t.INFINITY, t.MINUS_INFINITY)


def conjuncts(node: t.Node) -> Iterator[t.Node]:
    if isinstance(node, t.And):
        for part in node.args:
            yield from conjuncts(part)
    elif isinstance(node, t.Compare):
        yield from (t.compare(*link) for link in node.links)
    else:
        yield node


class Constraint:
    """One comparison, or one `or`, that admissible points satisfy."""

    def __init__(self, node: t.Node) -> None:
        self.node = node
        self.names = sorted(t.free_names(node))
        self.has_equality = any(op == "==" for _, op, _ in special_places.links(node))
        self._last: tuple[list, bool | None] = [], None
        self._alternatives = (
            [[Constraint(part) for part in conjuncts(option)] for option in node.args] if isinstance(node, t.Or) else []
        )

    @cached_property
    def _statement(self) -> Statement:
        return compile_statement(self.node)

    @cached_property
    def _gap(self) -> tuple[Expression, str] | None:
        if not isinstance(self.node, t.Compare) or len(self.node.ops) > 1:
            return None
        return compiled(minus(*self.node.sides)), self.node.ops[0]

    @cached_property
    def equality_cases(self) -> list[Surface]:
        return special_places.equality_cases(self.node)

    @cached_property
    def surfaces(self) -> list[Surface]:
        """Where its truth may change."""
        return self.equality_cases + special_places.jumps(self.node)

    @cached_property
    def _linear(self) -> tuple[Expression, str, frozenset[str]] | None:
        if self._gap is None or self._gap[1] == "!=":
            return None
        return *self._gap, frozenset(n for n in self.names if is_affine(self._gap[0].core, frozenset({n})))

    def clip(self, whole: Interval, name: str, point: Point) -> Interval | None:
        """The part of the interval where it holds, if that is quick to find."""
        if self._linear is None or name not in self._linear[2]:
            return None
        return clipped(whole, self._linear[0], self._linear[1], name, point)

    def holds(self, point: Point) -> bool | None:
        """True and False are both established. A repair asks again after each move, most of which concern others."""
        values = [point.get(name) for name in self.names]
        if self._last[1] is None or self._last[0] != values:
            self._last = values, self._decided(point)
        return self._last[1]

    def _decided(self, point: Point) -> bool | None:
        if self._alternatives:
            options = [_all(part.holds(point) for part in option) for option in self._alternatives]
            return True if True in options else None if None in options else False
        if self._gap and (gap := self._gap[0].exactly(point)) is not None:
            return sign(gap.p) in SIGNS[self._gap[1]]
        outcome = self._statement.at(point, 30, rigorous=True)
        if outcome.established:
            return outcome.holds
        if not isinstance(self.node, t.Compare):
            return None
        left, op, right = self.node.links[0]
        if (outcome.tie or outcome.holds) and identical(left, right, point):
            return op in ("==", "<=", ">=")
        return None


def _all(answers: Iterable[bool | None]) -> bool | None:
    verdict: bool | None = True
    for answer in answers:
        if answer is False:
            return False
        verdict = verdict and answer
    return verdict


def _is_rounded(value: Coordinate) -> bool:
    """Whether it is an integer by its form, however large."""
    match value:
        case t.Call("neg", (operand,)):
            return _is_rounded(operand)
    return isinstance(value, t.Node) and t.is_call(value, "floor", "ceiling")


class Region:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.names = list(space.domains)
        self.intervals = {name: Interval.of(domain) for name, domain in space.domains.items()}
        self.constraints = [Constraint(part) for node in space.assumptions for part in conjuncts(node)]
        self._ends = {
            name: [Constraint(bound) for bound in domain.conditions(t.Var(name))]
            for name, domain in space.domains.items()
        }
        self._rational_ends = {
            name: all(
                isinstance(coordinate(end, {}), Fraction) for end in (domain.lo, domain.hi) if end not in _INFINITE
            )
            for name, domain in space.domains.items()
        }

    def in_domain(self, name: str, value: Coordinate) -> bool | None:
        if isinstance(value, Fraction) and self._rational_ends[name]:
            return value in self.intervals[name]
        answers = [end.holds({name: value}) for end in self._ends[name]]
        if not isinstance(value, Fraction):
            answers.append(Constraint(t.Compare((t.MINUS_INFINITY, value, t.INFINITY), ("<", "<"))).holds({}))
        if self.intervals[name].integer and not _is_rounded(value):
            exact = value if isinstance(value, Fraction) else compiled(value).at({}, 30).exact
            answers.append(None if exact is None else exact.denominator == 1)
        return _all(answers)

    def admits(self, point: Point) -> bool | None:
        if any(name not in point for name in self.names):
            return False
        in_domains = (self.in_domain(name, point[name]) for name in self.names)
        return _all(itertools.chain(in_domains, (constraint.holds(point) for constraint in self.constraints)))

    def line(self, point: Point, name: str, constraints: Sequence[Constraint]) -> list[Interval]:
        """The values of one symbol that satisfy the constraints, with the other symbols held."""
        whole = self.intervals[name]
        curved = []
        for constraint in constraints:
            if name in constraint.names and not whole.empty:
                part = constraint.clip(whole, name, point)
                curved += [] if part else [constraint]
                whole = part or whole
        if whole.empty:
            return []
        return self._pieces(whole, point, name, curved) if curved else [whole]

    def _pieces(self, whole: Interval, point: Point, name: str, constraints: Sequence[Constraint]) -> list[Interval]:
        """The interval is cut wherever a constraint may change, and one value of each piece is tested."""
        cuts: dict[Fraction, Coordinate] = {}
        # An irrational cut that moves with other symbols is slow to test, and only an equality needs it.
        rough = set()
        for constraint in constraints:
            for surface in (surface for surface in constraint.surfaces if name in surface.names):
                for root in filter(usable, surface.roots(point, name, whole)):
                    x = approximate(root)
                    if (whole.low is None or x > whole.low) and (whole.high is None or x < whole.high):
                        cuts.setdefault(x, root)
                        if isinstance(root, t.Node) and len(surface.names) > 1 and not constraint.has_equality:
                            rough.add(root)

        def allowed(value: Coordinate | None) -> bool:
            if value is None or value not in whole or (rough and value in rough):
                return False
            moved = {**point, name: value}
            return all(constraint.holds(moved) for constraint in constraints)

        ends = [whole.lo, *(cuts[x] for x in sorted(cuts)), *([] if whole.width == 0 else [whole.hi])]
        closed = [allowed(end) for end in ends]
        pieces, covered = [], set()
        for i in range(len(ends) - 1):
            inside = Interval(ends[i], ends[i + 1])
            inside = inside.integers() if whole.integer else inside
            if not inside.empty and allowed(inside.middle):
                piece = Interval(ends[i], ends[i + 1], closed[i], closed[i + 1])
                pieces.append(piece.integers() if whole.integer else piece)
                covered |= {i, i + 1}
        lone = [end for i, end in enumerate(ends) if closed[i] and i not in covered]
        return pieces + [Interval(end, end, True, True, whole.integer) for end in lone]


def admissible(space: Space, point: Point) -> bool | None:
    """Whether the point lies in the domains and satisfies the assumptions; None where that cannot be established."""
    return Region(space).admits(point)
