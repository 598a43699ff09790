"""The points and weights at which two laws are compared."""

from collections.abc import Iterator, Mapping
from random import Random

from flint import fmpq

from verify.language import tree as t
from verify.laws import LAWS
from verify.matrices import explicit
from verify.matrices.explicit import Matrix
from verify.matrices.ratios import ZERO, Scalar

_NUMBERS = (fmpq(1, 3), fmpq(7, 5), fmpq(-2, 3), fmpq(3, 4), fmpq(13, 4), fmpq(-5, 2), fmpq(2, 7))
_POINTS = 4
_CELL = fmpq(1, 10)  # the side of the cube in which a generic point is drawn
_DENOMINATORS = range(2**31, 2**32)


def _number(place: int) -> fmpq:
    return _NUMBERS[place % len(_NUMBERS)] + place // len(_NUMBERS)


def mixtures(entries: list[Scalar]) -> list[Scalar]:
    """Linear combinations, whose moments stand for those of all the entries."""
    if len(entries) == 1:
        return entries
    return [sum((_number(start + k) * entry for k, entry in enumerate(entries)), ZERO) for start in (0, 3)]


def counts(size: int, trials: int) -> list[Matrix]:
    """The trials spread evenly, and all in each one class."""
    splits = [
        [(trials + k) // size for k in range(size)],
        *([trials * (k == i) for k in range(size)] for i in range(size)),
    ]
    return [explicit.column(map(fmpq, split)) for split in splits]


class Probes:
    """Generic points: a null set that was fixed before the seed holds none of them, but by a negligible chance."""

    def __init__(self, seed: str) -> None:
        self._dice = Random(seed)

    def near(self, point: Matrix) -> Matrix:
        """From the same seed, every point of a cell gives the same one."""
        return [[((entry / _CELL).floor() + share) * _CELL for entry, share in self._paired(row)] for row in point]

    def _paired(self, row: list[Scalar]) -> Iterator[tuple[Scalar, fmpq]]:
        bottom = self._dice.choice(_DENOMINATORS)
        return ((entry, fmpq(self._dice.randrange(1, bottom), bottom)) for entry in row)

    def points_for(self, law: t.Node, size: int) -> list[Matrix]:
        """Mostly in its support."""
        while isinstance(law, t.Law) and law.name == "Truncated":
            law = law.args[0]
        name = getattr(law, "name", getattr(law, "kind", ""))
        if name == "Mass" or (name in LAWS and LAWS[name].discrete):
            return [[[fmpq(k)]] for k in (1, 0, 2, 3)]
        rows = [self.near([[_number(start + 2 * k) for k in range(size)]]) for start in range(_POINTS)]
        if name in ("Wishart", "InverseWishart"):
            roots = (self.near([*row, *explicit.identity(size)]) for row in rows)
            return [explicit.product(explicit.transposed(root), root) for root in roots]
        if name == "Dirichlet":
            return [explicit.column(abs(x) / sum(map(abs, row)) for x in row) for (row,) in rows]
        return list(map(explicit.transposed, rows))


def one_at_a_time(points: Mapping[str, list[Matrix]]) -> Iterator[dict[str, Matrix]]:
    """Each symbol at its first point, and then each in turn at its others."""
    first = {name: own[0] for name, own in points.items()}
    yield first
    for name, own in points.items():
        yield from (first | {name: point} for point in own[1:_POINTS])
