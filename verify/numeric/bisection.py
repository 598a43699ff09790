"""Encloses an integral or a sum by cutting its range into spans, and halving whichever span is least well known."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import count
from typing import Protocol

from flint import arb

from verify.functions.scalars import Infinite, Scalar, Unknown, ball, power_of_two
from verify.numeric.run import Run

_MOST_STEPS = 2500  # enough to close in on a few kinks at 100 digits
_REVIEWS = (24, 48, 96, 192)  # the steps at which an estimate may be given up
_FAR_SHORT = 64  # bits; the first look at an inequality asks for fewer, and so gets all the effort
_DIVERGENT_BITS = 8  # beside an infinite span, the others need only be shown finite


class Span(Protocol):
    def enclose(self, bits: int, tolerance: arb) -> Scalar | None:
        """None if it must be cut first. Raises Undefined only if that is so for the whole integral or sum."""

    def halves(self) -> Sequence[Span]:
        """Empty if it cannot be cut."""


def tightest(methods: Iterable[Callable[[], Scalar]], bits: int, tolerance: arb) -> Scalar | None:
    """The best enclosure that the methods give, which are tried until one is good enough."""
    best = None
    for method in methods:
        try:
            value = method()
        except Unknown:
            continue
        if type(value) is not arb or value.rad() <= tolerance or value.rel_accuracy_bits() >= bits:
            return value
        if value.is_finite() and (best is None or value.rad() < best.rad()):
            best = value
    return best


class _Bisection:
    def __init__(self, bits: int) -> None:
        self.bits, self.serial = bits, count()
        self.unknown: list[Span] = []
        self.known: list[tuple[arb, int, Span, arb]] = []  # a heap, the widest first
        self.fixed: list[Scalar] = []  # of the spans that cannot be known better
        self.infinite: list[Infinite] = []
        self.best: Scalar | None = None  # the tightest total so far: halving can make a bound looser
        self.reviewed: Scalar | None = None  # that total at the last review
        self.tolerance = arb(0)  # for each span

    def enclose(self, spans: Sequence[Span]) -> list[tuple[Span, Scalar | None]]:
        return [(span, span.enclose(_DIVERGENT_BITS if self.infinite else self.bits, self.tolerance)) for span in spans]

    def file(self, enclosed: list[tuple[Span, Scalar | None]]) -> None:
        for span, value in enclosed:
            if value is None:
                self.unknown.append(span)
            elif type(value) is Infinite:
                self.infinite.append(value)
            elif type(value) is arb:
                heapq.heappush(self.known, (-value.rad(), next(self.serial), span, value))
            else:
                self.fixed.append(value)

    def values(self) -> list[Scalar]:
        return [*self.fixed, *(entry[3] for entry in self.known)]

    def take_stock(self) -> bool:
        """Sets the tolerance from what is known of the total, and tells whether the errors are within it."""
        size = sum((ball(value).abs_lower() for value in self.values()), arb(0))
        allowed = max([size * power_of_two(-self.bits - 1), *(ball(value).rad() for value in self.fixed)])
        self.tolerance = (allowed / (2 * len(self.known) + 2)).mid()
        if self.unknown:
            return False
        total = sum([*self.infinite, *self.values()], arb(0))
        if isinstance(total, Infinite) or self.best is None or total.rad() < self.best.rad():
            self.best = total
        return bool(self.infinite or -sum(entry[0] for entry in self.known) <= allowed)

    def is_hopeless(self) -> bool:
        """Whether doubling the steps gained so little that all the effort would add but a few bits to a loose bound."""
        earlier, best = self.reviewed, self.best
        self.reviewed = best
        if earlier is None or best is None or self.infinite:
            return False
        return 4 * best.rad() > earlier.rad() and max(best.rel_accuracy_bits(), 0) + _FAR_SHORT < self.bits

    def step(self) -> None:
        """A span stays until its halves are enclosed, so that none is missing from the total if that raises."""
        if self.unknown:
            if not (enclosed := self.enclose(self.unknown[-1].halves())):
                raise Unknown
            self.unknown.pop()
            self.file(enclosed)
            return
        enclosed = self.enclose(self.known[0][2].halves())
        value = heapq.heappop(self.known)[3]
        if enclosed:
            self.file(enclosed)
        else:
            self.fixed.append(value)


def enclose(spans: Sequence[Span], run: Run, effort: float | None = None) -> Scalar:
    """The best enclosure of the spans' total that the effort gives. By default a third of the run's is left over."""
    reserve = max(run.work / 3, run.work - effort if effort else 0)
    state = _Bisection(run.bits)
    state.file(state.enclose(spans))
    with suppress(Unknown):  # a span can be neither enclosed nor cut, but an earlier total may stand
        for step in range(_MOST_STEPS):
            # Taking stock is a pass over all the spans.
            if (step < 100 or step % 8 == 0 or not state.known) and state.take_stock() or run.work < reserve:
                break
            if step in _REVIEWS and not run.rigorous and state.is_hopeless():
                break
            state.step()
    state.take_stock()
    if state.best is None:
        raise Unknown
    return state.best
