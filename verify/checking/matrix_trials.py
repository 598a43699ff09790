"""A claim with matrices, tried on exact instances from the smallest sizes up. No verdict is reached here."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from random import Random

from verify.budget import effort_limit
from verify.checking.instances import F, Instance, Instances, Sizes, level_of
from verify.language import tree as t
from verify.language.claim import Claim, Formula
from verify.language.domains import Point
from verify.language.errors import MAX_MATRIX_SIZE, InputError
from verify.language.random_sorts import is_random
from verify.language.rational import rational_value
from verify.language.shapes import UnknownShape, declared_shapes, shape_of, written_sizes
from verify.language.side import Side
from verify.language.sizes import is_always_whole
from verify.language.unroll import CannotUnroll
from verify.matrices import explicit, ratios
from verify.matrices.lowering import Lowering, Values
from verify.matrices.numbers import NoValue
from verify.matrices.ratios import CannotLower
from verify.numeric import compile_statement
from verify.probability.building import is_whole
from verify.probability.model import parameters_of
from verify.results import Evidence, Result
from verify.search.matrix_descent import descended
from verify.search.matrix_points import DIGITS, MatrixPoints, TryNearby, lowering_at

_GLANCES = 3  # choices of sizes, of which the first usually has a point
_LEVELS = 6  # of sizes: 1 to 6, since some claims first fail at 4 or 5
_FAR_LEVELS = (9, 15, 23)  # places of those that get a brief look, for a constant that holds only in few dimensions
_NEAR_CONSTANTS = 6  # sizes next to the numbers in the statement, which get the same look
_CHOICES_A_LEVEL = 4
_SMALL_LEVEL = 8  # choices of sizes: up to so many are all tried, so that the witness is the smallest
_MOST_PROBED = 16  # choices on a level, in search of some at which the assumptions can be met
_PROBES = 3  # draws, after which a choice that gave no point is passed over
_REACHES = (3, 1, 2, 1, 5, 1, 2, 9)  # the largest entries of successive draws
_USUAL_EFFORT = 120  # of a draw; where they cost more, fewer are made
_MOST_EFFORT = 15_000  # for one draw
_DEAR = 2500  # the effort of a draw, past which no larger sizes are tried
_DESCENT_EFFORT = 3000
_THOROUGH = 200  # draws, from which on the far sizes and the descent are tried too
_LEAST_POINTS = 25  # for `supported`: an identity that fails does so at nearly every point
_MOST_SKIPPED = 3  # points for each decided one; past that, those decided may all be degenerate, as a zero vector is
_LEAST_SIZE = 3  # that `supported` needs, if the sizes go so far
_FEW_POINTS = 12  # distinct ones, where the assumptions leave hardly any choice


def with_sizes_from_one(claim: F) -> F:
    """Sizes at which a matrix would have no rows, or no whole number of them, are not admissible."""
    space = claim.space
    written = filter(t.free_names, dict.fromkeys(written_sizes(claim.core, space, guarded=False)))
    sizes = [size for size in written if t.free_names(size) <= space.domains.keys()]
    needed: list[t.Node] = [
        t.compare(size, ">=", t.number(1))
        for size in sizes
        if not (isinstance(size, t.Var) and (rational_value(space.domains[size.name].lo) or 0) >= 1)
    ]
    needed += [is_whole(size) for size in sizes if not is_always_whole(size)]
    extra = tuple(part for part in needed if part not in space.assumptions)
    return replace(claim, space=replace(space, assumptions=space.assumptions + extra))


def refuse_misfits(formula: Formula) -> None:
    """The lowering of named laws knows only numbers. Where it has taken a matrix for one, the shapes show it."""
    shapes = declared_shapes(formula.space.domains)
    for part in (formula.core, *formula.space.assumptions):
        try:
            with suppress(UnknownShape):
                shape_of(part, shapes)
        except InputError:
            raise CannotUnroll("an event or a sign is worked out only for numbers, not for matrices") from None


@dataclass
class Failure:
    instance: Instance[Claim]
    point: Values

    @property
    def text(self) -> dict[str, str]:
        domains = self.instance.formula.space.domains

        def written(name: str) -> t.Node:
            blocks = explicit.blocks_of(self.point[name], lambda entry: ratios.written(entry, []))
            return blocks if domains[name].matrix else blocks.rows[0].args[0]

        sizes = {name: str(size) for name, size in self.instance.sizes.items()}
        return sizes | {name: str(written(name)) for name in self.point}


class MatrixTrials:
    """Raises CannotUnroll."""

    def __init__(self, claim: Claim, seed: int) -> None:
        self.claim, self.seed = claim, seed
        self.instances = Instances(claim)
        self.witness: Failure | None = None
        self.suspect: Failure | None = None
        self.held: dict[str, int] = {}  # for each choice of sizes, the points at which the statement held
        self.largest = self.skipped = self.digits = 0
        self.admissible = False
        self.obstacle = ""
        self._points: dict[tuple, tuple[Instance[Claim], MatrixPoints]] = {}
        self._seen: set[str] = set()
        self._fertile: dict[tuple, Values] = {}  # the last point at each choice of sizes that has given one
        self._too_dear = (math.inf, math.inf)  # from this bulk on, no more points are drawn
        self._reaches = itertools.cycle(_REACHES)
        self._has_matrices = any(domain.matrix for domain in parameters_of(claim.space).values())

    @cached_property
    def _levels(self) -> list[list[Sizes]]:
        return list(self._ranked())

    @property
    def decided(self) -> int:
        return sum(self.held.values())

    @property
    def is_enough(self) -> bool:
        choices = self.instances.choices
        largest = max(map(level_of, choices), default=0)
        points = _LEAST_POINTS if self._has_matrices else min(_FEW_POINTS, len(choices))
        return self.decided >= max(points, self.skipped / _MOST_SKIPPED, 1) and self.largest >= min(
            largest, _LEAST_SIZE
        )

    def _ranked(self) -> Iterator[list[Sizes]]:
        """Each level. In a large one, those whose sizes differ most come first, so that n written for p shows."""
        dice = Random(self.seed)
        for _, group in itertools.groupby(self.instances.choices, level_of):
            level: list[Sizes] = sorted(group, key=lambda sizes: sum(sizes.values()))
            if len(level) > _SMALL_LEVEL:
                first, *rest = sorted(level[:-1], key=lambda sizes: (-len(set(sizes.values())), dice.random()))
                level = [first, level[-1], *rest]
            yield level

    def _fruitful(self, level: list[Sizes], count: int) -> Iterator[Sizes]:
        """Each choice is probed as it is reached, so that those at which no point is found give way to others."""
        wanted = len(level) if len(level) <= _SMALL_LEVEL else count
        for sizes in level[:_MOST_PROBED]:
            if not wanted or self.witness:
                return
            if (key := tuple(sizes.values())) not in self._points:
                for _ in range(_PROBES):
                    if key not in self._fertile:
                        self._try(sizes, 1)
            if key in self._fertile or len(level) <= _SMALL_LEVEL:
                wanted -= 1
                yield sizes

    def _at(self, sizes: Sizes) -> tuple[Instance[Claim], MatrixPoints]:
        if (key := tuple(sizes.values())) not in self._points:
            formula = (instance := self.instances.at(sizes)).formula
            self._points[key] = instance, MatrixPoints(formula.core, formula.space, self.seed, formula.almost_all)
        return self._points[key]

    def run(self, draws: int) -> None:
        """About so many more points, in two passes: a long stay at the small sizes must not starve the large."""
        thorough = draws >= _THOROUGH
        wanted = _CHOICES_A_LEVEL if thorough else 2
        choices = [sizes for level in self._levels[:_LEVELS] for sizes in self._fruitful(level, wanted)]
        for sizes in choices:
            self._try(sizes, draws // len(choices) - 1)
        if thorough:
            last = {level_of(sizes): sizes for sizes in choices if tuple(sizes.values()) in self._fertile}
            for sizes in last.values():
                self._descend(sizes)
            for sizes in self._larger():
                choices.append(sizes)
                self._try(sizes, len(_REACHES) * 4)
        if self.witness:
            self._minimise(choices)

    def _larger(self) -> Iterator[Sizes]:
        """With no matrix symbol, a choice of sizes may have only one point, so more choices are needed."""
        if not self._has_matrices:
            is_cheap = not is_random(self.claim)
            yield from (level[0] for level in self._levels[_LEVELS:] if is_cheap or not self.is_enough)
        far = [self._levels[place][0] for place in _FAR_LEVELS if place < len(self._levels)]
        constants = {int(abs(part.value)) for part in t.walk(self.claim.core) if isinstance(part, t.Num)}
        counts = sorted({c + step for c in constants for step in (-1, 0, 1) if _LEVELS < c + step <= MAX_MATRIX_SIZE})
        near = (self.instances.near(count) for count in counts[:_NEAR_CONSTANTS] if far)
        yield from sorted([*far, *(sizes for sizes in near if sizes and self.instances.allows(sizes))], key=_bulk)

    def glance(self) -> None:
        """A point or two, at sizes that are small but differ and are not 1."""

        def merit(sizes: Sizes) -> tuple[int, ...]:
            return list(sizes.values()).count(1), -len(set(sizes.values())), sum(sizes.values())

        def is_roomy(sizes: Sizes) -> bool:
            return len(sizes) > 2 and 2 * level_of(sizes) > sum(sizes.values())

        ranked = sorted(itertools.chain(*itertools.islice(self._ranked(), _LEVELS)), key=merit)
        choices, space = ranked[:_GLANCES], self.claim.space
        if any(space.domains[name].matrix for part in space.assumptions for name in t.free_names(part)):
            # Blocks that are to be orthogonal, or of full rank together, need more rows than they have columns in all.
            choices[:0] = itertools.islice(filter(is_roomy, ranked), 1)
        for sizes in choices:
            if self.witness is None and not self.decided:
                self._try(sizes, 2)

    def _try(self, sizes: Sizes, count: int) -> None:
        allowed: float = count * _USUAL_EFFORT
        for _ in range(count):
            if self.witness or allowed <= 0 or _bulk(sizes) >= self._too_dear:
                return
            with effort_limit(_MOST_EFFORT) as allowance:
                try:
                    instance, points = self._at(sizes)
                    if (point := points.draw(next(self._reaches))) is not None:
                        self._fertile[tuple(sizes.values())] = point
                        try:
                            self._fails(instance, point)
                        except TryNearby as doubt:
                            if not points.admits(doubt.point):
                                raise
                            self._fails(instance, doubt.point)
                except (CannotLower, CannotUnroll) as error:
                    self.skipped, self.obstacle = self.skipped + 1, str(error)
            allowed -= (spent := _MOST_EFFORT - allowance.left)
            if spent > _DEAR and level_of(sizes) > _LEAST_SIZE:
                self._too_dear = _bulk(sizes)

    def _descend(self, sizes: Sizes) -> None:
        if self.witness is None:
            instance, points = self._at(sizes)
            with effort_limit(_DESCENT_EFFORT):
                point = descended(points, self._fertile[tuple(sizes.values())])
            with suppress(CannotLower), effort_limit(_MOST_EFFORT):
                self._fails(instance, point)

    def _fails(self, instance: Instance[Claim], point: Values) -> bool:
        if (key := f"{instance.sizes}{point}") in self._seen:
            return False
        self._seen.add(key)
        points = self._at(instance.sizes)[1]
        self.admissible = self.admissible or points.is_spoken_of(point)
        outcome = points.outcome(point)
        if outcome.holds:
            self.admissible = True
            self.held[str(instance)] = self.held.get(str(instance), 0) + 1
            self.largest = max(self.largest, level_of(instance.sizes))
            self.digits = min(filter(None, (self.digits, outcome.digits, DIGITS))) if outcome.digits else self.digits
        elif outcome.holds is None:
            self.skipped += 1
        elif outcome.established:
            self.witness = Failure(instance, point)
        else:
            self.suspect = self.suspect or Failure(instance, point)
        return outcome.holds is False and outcome.established

    def _minimise(self, choices: list[Sizes]) -> None:
        found, self.witness = self.witness, None
        assert found
        try:
            for sizes in sorted(choices, key=_bulk):
                if _bulk(sizes) < _bulk(found.instance.sizes):
                    self._try(sizes, 8 * len(_REACHES))
        finally:  # the time may run out
            self.witness = found = self.witness or found
        with effort_limit(_MOST_EFFORT):
            found.point = self._at(found.instance.sizes)[1].shrunk(found.point)

    def fails_at(self, witness: Point) -> bool | None:
        """Whether this is an admissible point at which the statement fails; None if that cannot be told."""
        if (sizes := self.instances.sizes_in(witness)) is None or not self.instances.allows(sizes):
            return False
        with suppress(CannotLower, NoValue):
            instance, points = self._at(sizes)
            trees = {name: t.number(v) if isinstance(v, Fraction) else v for name, v in witness.items()}
            point = {name: lowering_at({}).matrix(trees[name]) for name in points.shapes if name in trees}
            if len(point) < len(points.shapes) or not all(map(explicit.is_rational, point.values())):
                return None
            if not points.admits(point) or (outcome := points.outcome(point)).holds:
                return False
            if outcome.established:
                self.witness = Failure(instance, point)
                return True
        return None

    def record(self, result: Result) -> None:
        result.evidence = Evidence(self.decided, self.skipped, self.digits)
        if failure := self.witness or self.suspect:
            result.sides = _sides(failure, self.claim, self._at(failure.instance.sizes)[1])
            if self.witness is None:
                result.evidence.suspect = failure.text
                return
            undefined = any(side.value == "undefined" for side in result.sides)
            result.witness, result.failure = failure.text, "undefined" if undefined else "values"


def _bulk(sizes: Sizes) -> tuple[int, int]:
    return level_of(sizes), sum(sizes.values())


def relations_in(core: t.Node, written: t.Node) -> Iterator[tuple[t.Node, list[tuple[t.Node, t.Node]]]]:
    """Each with its sides, and those as their author wrote them where they can be matched."""
    alike = type(core) is type(written) and len(list(t.children(core))) == len(list(t.children(written)))
    pairs = list(zip(t.children(core), t.children(written if alike else core), strict=True))
    if isinstance(core, t.And | t.Or):
        yield from (relation for pair in pairs for relation in relations_in(*pair))
    elif isinstance(core, t.Compare | t.Definite):
        yield core, pairs


def _sides(failure: Failure, claim: Claim, points: MatrixPoints) -> list[Side]:
    """Those of the first relation that fails."""
    for core, pairs in relations_in(failure.instance.formula.core, claim.written):
        if points.surely(False, core, failure.point):
            return [
                Side(str(shown), value_text(side, lowering_at(failure.point, points.model))) for side, shown in pairs
            ]
    return []


def value_text(node: t.Node, lowering: Lowering) -> str:
    def text(entry: ratios.Scalar) -> str:
        tree = lowering.numbers.with_guards(entry, lowering.numbers.guards)
        if rational_value(tree) is not None:
            return str(tree)
        sides = compile_statement(t.compare(tree, "==", t.number(0))).at({}, DIGITS).sides
        return sides[0].value if sides else "unknown"

    try:
        rows = [list(map(text, row)) for row in lowering.matrix(node)]
    except NoValue:
        return "undefined"
    except CannotLower:
        return "unknown"
    if explicit.shape(rows) == (1, 1) or "undefined" in rows[0]:
        return rows[0][0]
    return "Matrix([" + ", ".join(f"[{', '.join(row)}]" for row in rows) + "])"
