"""The simulation's opinion on what stands for a random part. It can veto a verdict, and never gives one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from verify.budget import effort_limit, uninterrupted
from verify.checking.crosscheck import Disagreement
from verify.checking.instances import Instances
from verify.language import tree as t
from verify.language.claim import Claim
from verify.language.domains import Point, Space
from verify.language.random_sorts import behind
from verify.language.shapes import has_matrices
from verify.language.unroll import CannotUnroll, Unroller, has_families, whole
from verify.numeric import compile_expression
from verify.probability import definitions as d
from verify.probability.lowering import dimension, lowered
from verify.probability.model import Model, parameters_of
from verify.results import Side
from verify.search import admissible, sample_points

if TYPE_CHECKING:
    from verify.probability.simulation import Estimate

_POINTS = 2
_MEMBERS = 3
_DIGITS = 5  # a simulation has fewer
_EFFORT = 15_000  # for one value
_MODERATE = 40  # past this size, or below its inverse, a parameter may hide a law's mass from any sample


@dataclass(frozen=True)
class Opinion:
    agreed: int = 0  # values that lay in their simulated ranges
    disagreement: Disagreement | None = None


def estimate(node: t.Node, model: Model, point: dict[str, float], seed: int) -> Estimate | None:
    with uninterrupted():
        from verify.probability import simulation  # NumPy is slow to import, and most claims never need it

    return simulation.estimate(node, model, point, seed)


def opinion_on(node: t.Node, stand_in: t.Node, space: Space, seed: int, witness: Point | None) -> Opinion:
    """Whether a mean or the like has the value of a tree; or whether the left of a `~` has the law on its right."""
    agreed = 0
    with suppress(CannotUnroll):
        for pair, small, point, sizes in _instances(t.Items((node, stand_in)), space, seed, witness):
            numbers = {name: float(value) for name, value in point.items() if isinstance(value, Fraction)}
            written, value_written = t.children(pair)
            for asked, claimed in _questions(written, value_written, Model.of(small), numbers, seed):
                found = estimate(asked, Model.of(small), numbers, seed)
                if found is None or (value := _value(claimed, small, point)) is None:
                    continue
                if not found[0] <= value <= found[1]:
                    sides = [
                        Side(f"{asked}, simulated", f"{found[0]:.4g} to {found[1]:.4g}"),
                        Side(str(claimed), f"{value:.6g}"),
                    ]
                    return Opinion(agreed, Disagreement(str(node), {**sizes, **point}, sides))
                agreed += 1
    return Opinion(agreed)


def _is_moderate(point: Point) -> bool:
    return all(isinstance(x, Fraction) and (x == 0 or 1 / _MODERATE < abs(x) < _MODERATE) for x in point.values())


def _names_matrices(node: t.Node, space: Space) -> bool:
    used = behind(t.free_names(node), space.domains) & space.domains.keys()
    return has_matrices(node, Space({name: space.domains[name] for name in used}))


def _without_matrices(space: Space) -> Space | None:
    """The sampler knows only numbers. None if an assumption ties one of them to matrices."""
    numbers = {name: domain for name, domain in space.domains.items() if not _names_matrices(t.Var(name), space)}
    plain = tuple(one for one in space.assumptions if not _names_matrices(one, space))
    if any(not t.free_names(one).isdisjoint(numbers) for one in space.assumptions if one not in plain):
        return None
    return Space(numbers, plain)


def _instances(
    pair: t.Node, space: Space, seed: int, witness: Point | None
) -> Iterator[tuple[t.Node, Space, Point, Point]]:
    """With the families written out: the trees, their space, a point of it, and the numbers of members."""
    if (of_numbers := _without_matrices(space)) is None or _names_matrices(pair, space):
        return
    space, sizes = of_numbers, dict[str, int]()
    if has_families(whole(pair, space)):
        claim = Claim(id="", written=pair, assume=(), symbols={}, definitions={}, core=pair, space=space)
        if not (choices := Instances(claim).choices):
            return
        sizes = dict(min(choices, key=lambda one: sum(abs(size - _MEMBERS) for size in one.values())))
        pair, space = Unroller(space.domains, sizes).formula(pair, space)
    plain = Space(parameters_of(space), space.assumptions)
    points = sample_points(plain, seed, 2 * _POINTS)[::-1]  # the later ones are the less special
    if witness and not sizes and plain.domains.keys() <= witness.keys() and admissible(plain, witness):
        points.insert(0, {name: witness[name] for name in plain.domains})
    for point in list(filter(_is_moderate, points))[:_POINTS]:
        yield pair, space, point, {name: Fraction(size) for name, size in sizes.items()}


def _questions(
    node: t.Node, stand_in: t.Node, model: Model, point: dict[str, float], seed: int
) -> Iterator[tuple[t.Node, t.Node]]:
    """Each thing to simulate, with the tree that must have its value. Laws are compared at two simulated quantiles."""
    if isinstance(node, t.Functional):
        yield node, stand_in
    elif isinstance(node, t.Distributed):
        for share in (Fraction(1, 4), Fraction(3, 4)):
            if ends := estimate(t.Functional("quantile", (node.body, t.number(share))), model, point, seed):
                x = t.number(Fraction(f"{sum(ends) / 2:.3g}"))
                yield d.cdf(node.body, x), d.cdf(stand_in, x)


def _value(node: t.Node, space: Space, point: Point) -> float | None:
    core, plain = lowered(node, space)
    if not t.free_names(core) <= point.keys() or dimension(core) > 2:
        return None
    with effort_limit(_EFFORT):
        ball = compile_expression(core).at(point, _DIGITS).ball
    return float(ball) if ball is not None and ball.rad() < 10**-3 * abs(ball.mid()) + 10**-9 else None
