"""Gauss's series for short positive rationals, in integer arithmetic: a few times as fast as Arb's general sum."""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

from flint import arb, ctx, fmpq

_SHORT_BITS = 14
_LARGEST_PARAMETER = 100
_LARGEST_ARGUMENT = 0.87
_MOST_TERMS = 1200
_LOG_2 = math.log(2)


def _terms_needed(a: float, b: float, c: float, z: float, bits: int) -> int | None:
    """A count after which the rest of the series is below 2^-bits. Rounding here is far within the 2 bits spared."""
    log_z = math.log(z)
    count = int(bits * _LOG_2 / -log_z) + 2
    while count < _MOST_TERMS:
        # This bounds every later ratio of terms.
        ratio = z * ((a + count) / (c + count) if a > c else 1) * ((b + count) / (1 + count) if b > 1 else 1)
        if ratio > 0.97:
            count += count // 2 + 1
            continue
        constant = math.lgamma(c) - math.lgamma(a) - math.lgamma(b) + (bits + 2) * _LOG_2
        term = math.lgamma(a + count) + math.lgamma(b + count) - math.lgamma(c + count) - math.lgamma(1 + count)
        excess = constant + term + count * log_z - math.log(1 - ratio)
        # From here on each term is at most `ratio` times the one before.
        return count + (int(excess / -math.log(ratio)) + 1 if excess > 0 else 0)
    return None


def _descending(first: int, step: int, count: int) -> Iterable[int]:
    """first + k*step, for k from count - 1 down to 0."""
    return range(first + (count - 1) * step, first - 1, -step)


def _descending_products(p: int, q: int, r: int, s: int, count: int) -> Iterable[int]:
    """(p + k*q)*(r + k*s) for the same k, by adding up their differences."""
    last, rise = count - 1, p * s + q * r + q * s  # the rise is from k = 0 to 1
    falls = range(-rise - 2 * q * s * (last - 1), 1 - rise, 2 * q * s)
    return accumulate(falls, initial=(p + last * q) * (r + last * s))


def positive_gauss_series(a: fmpq, b: fmpq, c: fmpq, z: fmpq) -> arb | None:
    """An enclosure of 2F1(a, b; c; z); None unless all are short and positive, and the series converges fast."""
    ap, aq, bp, bq, cp, cq, zp, zq = int(a.p), int(a.q), int(b.p), int(b.q), int(c.p), int(c.q), int(z.p), int(z.q)
    positive = ap > 0 and bp > 0 and cp > 0 and zp > 0
    if not positive or (aq | bq | cq | zq) >> _SHORT_BITS or max(ap // aq, bp // bq, cp // cq) >= _LARGEST_PARAMETER:
        return None
    bits = ctx.prec
    count = _terms_needed(ap / aq, bp / bq, cp / cq, zp / zq, bits - 12) if zp < _LARGEST_ARGUMENT * zq else None
    if count is None:
        return None

    common = math.gcd(zp * cq, aq * bq * zq)  # Python divides fastest by a number below 2^30
    up, down = zp * cq // common, aq * bq * zq // common
    if ap == aq or bp == bq:  # a parameter of 1 cancels the factorial, as in the incomplete beta function
        above = _descending(ap * bp * up, aq * bq * up, count)
        below = _descending(cp * down, cq * down, count)
    else:
        above = _descending_products(ap * up, aq * up, bp, bq, count)
        below = _descending_products(cp, cq, down, down, count)
    total = one = 1 << bits
    # Horner's rule keeps the total at least 1, so each step loses at most 2^-bits of it.
    for top, bottom in zip(above, below, strict=True):
        total = one + total * top // bottom
    return _unit(bits, count.bit_length()) * total


@lru_cache(maxsize=256)
def _unit(bits: int, count_bits: int) -> arb:
    """2^-bits, with the relative error of the steps and of the rest of the series. A ball is slow to build."""
    return arb((1, -bits), ((2 << count_bits) + (1 << 12), -2 * bits + 1))
