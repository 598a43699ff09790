"""Exact admissible points of a claim whose matrices have known sizes, the claim's truth there, and simpler points."""

import math
from collections import Counter
from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from random import Random

from flint import fmpq, fmpq_mat

from verify.budget import spend
from verify.language import tree as t
from verify.language.domains import Domain, Space
from verify.language.random_sorts import behind
from verify.language.rational import rational_value
from verify.language.unroll import whole
from verify.matrices import explicit, ratios
from verify.matrices.explicit import Matrix
from verify.matrices.lowering import Lowering, Values
from verify.matrices.numbers import NoValue, Numbers
from verify.matrices.ratios import ONE, ZERO, CannotLower
from verify.multivariate.levels import levels_count
from verify.multivariate.lowering import RandomLowering
from verify.multivariate.probes import Probes
from verify.numeric import Outcome, compile_statement
from verify.probability.model import Model, parameters_of
from verify.search.hunt import Hunt
from verify.search.region import admissible
from verify.search.sampler import sample_points
from verify.search.small_matrices import Dealer

DIGITS = 30

_SIMPLE_TEXT = "1 2 0 -1 1/2 3 -2 4 -1/2 5 1/3 3/2 6 1/10 9/10 -9/10 10 1/100 100 -10"
_SIMPLE_NUMBERS = tuple(map(Fraction, _SIMPLE_TEXT.split()))
_DIGITS_WITH_OPERATORS = 12
_PATIENCE = 4  # failures of Newton's method for each success, after which an equation counts as not linear
_TRIES = 12  # for one symbol, before the whole point is given up
_MOST_UNKNOWNS = 64  # of a linear system, each of which costs one evaluation
_MOST_SHRINKS = 300
_FAR = (1000, 10**40)  # a constant between these, or its reciprocal, is past the dealer's scales and still cheap
_NO_CHANCE = Model({})


class TryNearby(CannotLower):
    """The statement fails, but a density in it may be wrong at just this point. It is right at the other."""

    def __init__(self, point: Values) -> None:
        super().__init__("a density may jump at a point, where its formula does not count")
        self.point = point


def established_sign(tree: t.Node) -> int | None:
    for sign, op in ((1, ">"), (-1, "<"), (0, "==")):
        outcome = compile_statement(t.compare(tree, op, t.number(0))).at({}, DIGITS, rigorous=True)
        if outcome.holds and outcome.established:
            return sign
    return None


def lowering_at(point: Values, model: Model = _NO_CHANCE) -> RandomLowering:
    return RandomLowering(point, Numbers(established_sign), model)


def outcome_of(core: t.Node) -> Outcome:
    """Of a statement with no free symbol."""
    if isinstance(core, t.Truth):
        return Outcome(core.value, established=True)
    spend(sum(1 for _ in t.walk(core)))
    outcome = compile_statement(core).at({}, _DIGITS_WITH_OPERATORS if t.nesting(core) else DIGITS)
    if outcome.holds is False:
        hunt = Hunt(core, Space({}), 0)  # which seeks enclosures, and asks mpmath too
        outcome = hunt.examine({}) or Outcome(None)
        outcome.established &= hunt.witness is not None
    return outcome


def outcome_at(statement: t.Node, point: Values, model: Model = _NO_CHANCE, is_assumed: bool = False) -> Outcome:
    """Raises CannotLower. A point that is left out neither fails a statement nor meets an assumption."""
    try:
        core = (lowering := lowering_at(point, model)).statement(statement)
    except NoValue:
        raise CannotLower("the end of a range is undefined") from None
    outcome = outcome_of(core)
    if (is_assumed or outcome.holds is False) and lowering.may_leave_out(statement):
        raise CannotLower("a condition may have density 0")
    if outcome.holds is False and lowering.numbers.doubts(core, outcome.failure):
        raise CannotLower("a part may be infinite, or a law may differ only where a condition has no chance")
    if (is_assumed or outcome.holds is False) and not levels_count(lowering):
        raise CannotLower("a posterior may jump at the observed level, where its formula does not count")
    if (is_assumed or outcome.holds is False) and lowering.generic_levels:
        raise TryNearby({**point, **lowering.generic_levels})
    outcome.established &= not (outcome.holds and lowering.weakened)
    return outcome


@lru_cache(maxsize=256)
def _numbers_in(domain: Domain, seed: int) -> tuple[fmpq, ...]:
    """Simple ones first, and then closed ends and what the search for scalars draws."""
    space = Space({"x": domain})
    ends = (rational_value(domain.lo), rational_value(domain.hi))
    drawn = (point["x"] for point in sample_points(space, seed, 6))
    values = (value for value in dict.fromkeys((*_SIMPLE_NUMBERS, *ends, *drawn)) if isinstance(value, Fraction))
    return tuple(ratios.exact(value) for value in values if admissible(space, {"x": value}))


def _links(statement: t.Node, op: str) -> Iterator[t.Compare]:
    if isinstance(statement, t.And) or (isinstance(statement, t.Or) and op == "!="):
        yield from (link for part in statement.args for link in _links(part, op))
    elif isinstance(statement, t.Compare):
        links = (t.compare(left, "==", right) for left, own, right in statement.links if own == op)
        yield from (link for link in links if not _calls(link, "rank"))


def _calls(node: t.Node, name: str) -> bool:
    return any(isinstance(part, t.MatrixCall) and part.name == name for part in t.walk(node))


def _far_scales(formula: t.Node) -> list[fmpq]:
    """Just past its very large and very small constants, which a matrix of small entries would never come near."""
    values = (abs(value) for part in t.walk(formula) if (value := rational_value(part)))
    sizes = sorted({size for value in values if _FAR[0] <= (size := math.ceil(max(value, 1 / value))) <= _FAR[1]})
    return [scale for size in sizes for scale in (fmpq(10 * size), fmpq(1, 10 * size))]


def _definite_blocks(statement: t.Node) -> Iterator[tuple[str, str]]:
    """The symbols that it makes definite or semidefinite, alone or as diagonal blocks, each with that word."""
    if isinstance(statement, t.And):
        yield from (found for part in statement.args for found in _definite_blocks(part))
    elif isinstance(statement, t.Definite) and not statement.denied:
        rows = [row.args for row in statement.body.rows] if isinstance(statement.body, t.Blocks) else [[statement.body]]
        for block in (row[place] for place, row in enumerate(rows) if len(row) == len(rows)):
            if isinstance(block, t.Var):
                yield block.name, "positive definite" if statement.strict else "positive semidefinite"


class MatrixPoints:
    """Of a space whose sizes are numbers. The statement may fail on a null set of the `levels`. Raises CannotLower."""

    def __init__(self, statement: t.Node, space: Space, seed: int, levels: Set[str] = frozenset()) -> None:
        self.statement, self.space, self.seed, self.levels = statement, space, seed, levels
        sized = Lowering({})
        self.shapes = {
            name: (*map(sized.size, domain.matrix.sizes), 1)[:2] if domain.matrix else (1, 1)
            for name, domain in parameters_of(space).items()
        }
        self.model = Model.of(space)
        self.dice = Random(f"{seed} {self.shapes}")
        self.equations = [link for part in space.assumptions for link in _links(part, "==")]
        self.premises = list(_links(statement, "!="))  # the statement can fail only where such an equation holds
        self.with_roots = _calls(whole(statement, space), "sqrtm")
        # A root is guessed in floats, which such scales would defeat.
        self._scales = [] if self.with_roots else _far_scales(whole(statement, space))
        self._definite = dict(found for part in space.assumptions for found in _definite_blocks(part))
        self._misses = Counter[str]()  # of Newton's method, for each symbol

    def surely(self, truth: bool, statement: t.Node, point: Values) -> bool:
        with suppress(CannotLower):
            outcome = outcome_at(statement, point, self.model, is_assumed=truth)
            return outcome.holds is truth and outcome.established
        return False

    def outcome(self, point: Values) -> Outcome:
        """Of the statement. A failure counts only if it is one at generic levels nearby too."""
        outcome = outcome_at(self.statement, point, self.model)
        if outcome.holds is False and (levels := sorted(self.levels & point.keys())):
            probes = Probes(f"{self.seed} {self.statement} {point}")
            nearby = {**point, **{name: probes.near(point[name]) for name in levels}}
            if not (self.admits(nearby) and self.surely(False, self.statement, nearby)):
                raise CannotLower("the claim may fail only at values of a condition that have probability 0")
        return outcome

    def is_spoken_of(self, point: Values) -> bool:
        """Whether the statement's observations are shown to be possible there, even if it cannot be worked out."""
        return not lowering_at(point, self.model).may_leave_out(self.statement, is_derived=True)

    def _is_witness(self, point: Values) -> bool:
        with suppress(CannotLower):
            return self.admits(point) and (outcome := self.outcome(point)).holds is False and outcome.established
        return False

    def _needs(self, statement: t.Node) -> set[str]:
        """The symbols that must have values before it has one."""
        return behind(t.free_names(statement), self.space.domains) & self.shapes.keys()

    def admits(self, point: Values) -> bool:
        inside = all(self._in_domain(name, point[name]) for name in self.shapes)
        return inside and all(self.surely(True, part, point) for part in self.space.assumptions)

    def _in_domain(self, name: str, value: Matrix) -> bool:
        domain = self.space.domains[name]
        if explicit.shape(value) != self.shapes[name]:
            return False
        if domain.matrix:
            return explicit.is_in(value, domain.matrix)
        if value[0][0] in _numbers_in(domain, self.seed):
            return True
        return bool(admissible(Space({"x": domain}), {"x": ratios.as_fraction(value[0][0])}))

    def draw(self, reach: int) -> Values | None:
        """One symbol after another, each moved onto the equations that it completes. None if that fails."""
        dealer, point = Dealer(self.dice, reach, self.with_roots), dict[str, Matrix]()
        equations = self.equations + [part for part in self.premises if self.dice.random() < 0.7]
        if not all(self.surely(True, part, {}) for part in self.space.assumptions if not self._needs(part)):
            return None
        for name in self._order(equations):
            known = {*point, name}
            due = [part for part in self.space.assumptions if {name} <= self._needs(part) <= known]
            own = [part for part in equations if {name} <= self._needs(part) <= known]
            for attempt in range(_TRIES):
                value = self._guess(name, dealer, point, attempt)
                solving = bool(value and own) and self._misses[name] < 2 * _PATIENCE
                moved = self._solved(name, {**point, name: value}, own) if value and solving else None
                self._misses[name] += solving
                for one in filter(None, (moved, value)):
                    if self._in_domain(name, one) and all(self.surely(True, part, point | {name: one}) for part in due):
                        self._misses[name] -= _PATIENCE if solving and one != value else solving
                        point[name] = one
                        break
                if name in point:
                    break
            else:
                return None
        return {name: point[name] for name in self.shapes}

    def _order(self, equations: list[t.Compare]) -> list[str]:
        """Mostly, the symbols that are freest to be solved for come last."""
        names = self.dice.sample(list(self.shapes), len(self.shapes))
        alone = {side.name for equation in equations for side in equation.sides if isinstance(side, t.Var)}

        def freedom(name: str) -> tuple[bool, bool]:
            matrix = self.space.domains[name].matrix
            return name in alone, bool(matrix and not matrix.declared)

        return sorted(names, key=freedom) if self.dice.random() < 0.7 else names

    def _guess(self, name: str, dealer: Dealer, point: Values, attempt: int) -> Matrix | None:
        domain = self.space.domains[name]
        if domain.matrix:
            odd = 0.8 if attempt > 1 else 0.25
            rows, columns = self.shapes[name]
            implied = [self._definite[name]] if name in self._definite and rows == columns else []
            narrowed = replace(domain.matrix, declared=(*domain.matrix.declared, *implied))
            found = dealer.matrix(rows, columns, narrowed, list(point.values()), odd)
            is_far = self._scales and self.dice.random() < 0.2
            return explicit.scaled(found, self.dice.choice(self._scales)) if is_far else found
        numbers = _numbers_in(domain, self.seed)
        return [[self.dice.choice(numbers[: 4 if dealer.reach == 1 and not attempt else None])]] if numbers else None

    def directions(self, name: str) -> list[set[tuple[int, int]]]:
        """The groups of entries that may move together."""
        (rows, columns), domain = self.shapes[name], self.space.domains[name].matrix
        places = [(i, j) for i in range(rows) for j in range(columns)]
        if domain and domain.has("symmetric"):
            return [{(i, j), (j, i)} for i, j in places if i == j or (i > j and not domain.has("lower triangular"))]
        return [{(i, j)} for i, j in places if i >= j or not (domain and domain.has("lower triangular"))]

    def _solved(self, name: str, point: Values, equations: list[t.Compare]) -> Matrix | None:
        """The value after one step of Newton's method with differences, which is exact if the equations are linear."""

        def gaps(value: Matrix) -> list[fmpq]:
            lowering, found = lowering_at({**point, name: value}, self.model), []
            for equation in equations:
                found += [left - right for left, _, right in lowering.entry_links(*equation.links[0])[0]]
            if not explicit.is_rational([found]):
                raise CannotLower("an equation is irrational")
            return found

        directions, value = self.directions(name), point[name]
        directions = self.dice.sample(directions, min(len(directions), _MOST_UNKNOWNS))
        try:
            if not any(start := gaps(value)):
                return value
            slopes = [[a - b for a, b in zip(gaps(shifted(value, way, ONE)), start, strict=True)] for way in directions]
        except (NoValue, CannotLower):
            return None
        reduced, rank = fmpq_mat(explicit.transposed([*slopes, start])).rref()
        for row in reduced.tolist()[:rank]:
            if (pivot := next(place for place, entry in enumerate(row) if entry)) == len(directions):
                return None
            value = shifted(value, directions[pivot], -row[-1])
        return value

    def shrunk(self, witness: Values) -> Values:
        """With as many entries as may be at 0, 1 or -1."""
        moves = [(name, way) for name in self.shapes for way in self.directions(name)]
        for name, way in (moves * 2)[:_MOST_SHRINKS]:
            i, j = min(way)
            entry = witness[name][i][j]
            for simpler in (ZERO, ONE, -ONE, fmpq(2), fmpq(entry.round())):
                if simpler == entry:
                    break
                point = {**witness, name: shifted(witness[name], way, simpler - entry)}
                if self._is_witness(point):
                    witness = point
                    break
        return witness


def shifted(matrix: Matrix, places: set[tuple[int, int]], step: fmpq) -> Matrix:
    return explicit.filled(*explicit.shape(matrix), lambda i, j: matrix[i][j] + (step if (i, j) in places else 0))
