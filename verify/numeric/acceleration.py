"""Estimates of where a slow or oscillating sequence is going."""

import math
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from operator import mul

from flint import arb, fmpq

from verify.functions.scalars import Unknown, power_of_two, precision, widened


@cache
def _gregory(order: int) -> fmpq:
    """The coefficients of x/log(1 + x)."""
    return -sum((_gregory(k) * fmpq((-1) ** (order - k), order - k + 1) for k in range(order)), fmpq(-(order == 0)))


def end_correction(terms: list[arb], tolerance: arb) -> arb | None:
    """Gregory's formula: by how much the sum from the first term on exceeds the integral."""
    total, small = arb(0), 0
    for order in range(1, len(terms) + 1):
        step = _gregory(order) * terms[0]
        total += step
        small = small + 1 if abs(step) <= tolerance else 0
        if small == 3:
            return total
        terms = [b - a for a, b in zip(terms, terms[1:], strict=False)]
    return None


@lru_cache(maxsize=32)
def _window(spread: int, bits: int) -> list[arb]:
    half = int(spread * math.sqrt(0.7 * (bits + 8))) + 1
    with precision(bits + 30):
        return [((arb(k) / spread).erfc() / 2).mid() for k in range(-half, half + 1)]


def windowed_sum(first_terms: Callable[[int], list[arb]], bits: int, most: int) -> arb:
    """A series whose terms oscillate about 0, cut off so smoothly that the oscillation leaves no trace."""
    spread = int(0.6 * math.sqrt(bits)) + 1
    while len(weights := _window(spread, bits)) < most:
        shifts = (4, 5 + spread, 7 + 3 * spread)
        terms = first_terms(len(weights) + shifts[-1])
        sums = [sum(terms[:shift], arb(0)) + sum(map(mul, weights, terms[shift:])) for shift in shifts]
        # Terms that still soar at the cut-off must not set the tolerance, or all that came before would pass for 0.
        counted = max(term.abs_upper() for term in (*terms[: shifts[0]], *map(mul, weights, terms[shifts[0] :])))
        size = min(max(term.abs_upper() for term in terms), (counted * power_of_two(bits // 2)).abs_upper())
        tolerance = size * power_of_two(-bits)
        if all(abs((total - sums[-1]).mid()) <= tolerance for total in sums):
            return widened(sums[-1], tolerance)
        spread *= 2
    raise Unknown


def levin_sum(terms: list[arb], bits: int) -> arb:
    """Levin's u transform, for terms with an expansion in powers of 1/k. It needs thrice the bits that it gives."""
    estimates = []
    for size in (len(terms) * 7 // 8, len(terms)):
        top = bottom = partial = arb(0)
        for k, term in enumerate(terms[:size]):
            partial += term
            if k >= size // 3:
                order, j = size - 1 - size // 3, k - size // 3
                weight = (-1) ** j * math.comb(order, j) * arb(k + 1) ** (order - 2) / term
                top, bottom = top + weight * partial, bottom + weight
        estimates.append(top / bottom)
    if not abs(estimates[0] - estimates[1]) < abs(estimates[1]) * power_of_two(-bits):
        raise Unknown
    return widened(estimates[1], estimates[1] * power_of_two(-bits))


def wynn(values: list[arb], rational: bool) -> Iterator[tuple[arb, arb]]:
    """Pairs of estimates of each order, by the epsilon algorithm (sums of geometric terms) or rho (rational ones)."""
    before, column = [arb(0)] * len(values), values
    for order in range(1, len(values) - 1):
        steps = zip(before[1:], column, column[1:], strict=False)
        before, column = column, [old + (order if rational else 1) / (b - a) for old, a, b in steps]
        if order % 2 == 0:
            yield column[-2], column[-1]
