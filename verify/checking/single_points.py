"""A claim at one point, and at the points near a witness."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from verify.language import tree as t
from verify.language.claim import Claim
from verify.language.domains import Point
from verify.probability.building import plus

_NUDGE = Fraction(13, 100_003)  # no formula singles it out


def claim_at(claim: Claim, point: Point) -> Claim:
    """Its domains and assumptions still hold, so it is vacuous unless the point is admissible."""
    values = (t.number(value) if isinstance(value, Fraction) else value for value in point.values())
    pins = (t.compare(t.Var(name), "==", value) for name, value in zip(point, values, strict=True))
    return replace(claim, space=replace(claim.space, assumptions=(*claim.space.assumptions, *pins)), witness=None)


def claims_nearby(claim: Claim, witness: Point) -> Iterator[tuple[Claim, bool]]:
    """The claim where its `almost_all` symbols have moved a little, and whether all the others have stayed."""
    reals = {name for name, domain in claim.space.domains.items() if not (domain.integer or domain.matrix)}
    for moving in (claim.almost_all, claim.almost_all | reals):
        for way in (1, -1):
            point = dict(witness)
            for place, name in enumerate(sorted(moving & point.keys())):
                value, step = point[name], way * _NUDGE / (place**2 + 7)
                point[name] = value + step if isinstance(value, Fraction) else plus(value, t.number(step))
            yield claim_at(claim, point), moving == claim.almost_all
