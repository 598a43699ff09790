"""A claim at one point, and at the points near a witness."""

import random
from collections.abc import Iterator, Set
from dataclasses import replace
from fractions import Fraction

from verify.language import tree as t
from verify.language.claim import Claim
from verify.language.domains import Point
from verify.probability.building import plus

_PRIME = 10**12 + 39
_STEPS = 10**7, 2 * 10**7  # the least and the largest, in units of its reciprocal


def claim_at(claim: Claim, point: Point) -> Claim:
    """Its domains and assumptions still hold, so it is vacuous unless the point is admissible."""
    values = (t.number(value) if isinstance(value, Fraction) else value for value in point.values())
    pins = (t.compare(t.Var(name), "==", value) for name, value in zip(point, values, strict=True))
    return replace(claim, space=replace(claim.space, assumptions=(*claim.space.assumptions, *pins)), witness=None)


def points_nearby(claim: Claim, point: Point, moving: Set[str], seed: int) -> Iterator[Point]:
    """One on each side. The steps are drawn from the claim's own text, so that it cannot name where they lead."""
    chance = random.Random(f"{seed} {claim.core} {[*map(str, claim.space.assumptions)]}")
    for way in (1, -1):
        moved = dict(point)
        for name in sorted(moving & point.keys()):
            value, step = point[name], Fraction(way * chance.randint(*_STEPS), _PRIME)
            moved[name] = value + step if isinstance(value, Fraction) else plus(value, t.number(step))
        yield moved


def claims_nearby(claim: Claim, witness: Point, seed: int) -> Iterator[tuple[Claim, bool]]:
    """The claim where its `almost_all` and `generic` symbols have moved a little, and whether the witness stands."""
    reals = {name for name, domain in claim.space.domains.items() if not (domain.integer or domain.matrix)}
    needed = claim.almost_all | claim.generic
    for moving in (needed, needed | reals):
        for point in points_nearby(claim, witness, moving, seed):
            yield claim_at(claim, point), moving == needed and not claim.generic
