"""Limits on a piece of work: counted effort, which is the same on every machine, and a clock as its backstop.

The clock is the thread's CPU time, so that other work on the machine takes nothing from a check.
"""

import math
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from types import FrameType
from typing import Any

_RETRY_SECONDS = 0.05

cpu_seconds = time.thread_time

_deadlines: list[float] = []


@dataclass
class Allowance:
    left: float


_allowances: ContextVar[tuple[Allowance, ...]] = ContextVar("allowances", default=())


@contextmanager
def effort_limit(units: float) -> Iterator[Allowance]:
    """Give the numerics so many evaluations of an integrand or term in the block; then they answer "unknown"."""
    token = _allowances.set((*_allowances.get(), allowance := Allowance(units)))
    try:
        yield allowance
    finally:
        _allowances.reset(token)


def effort_left() -> float:
    return min((allowance.left for allowance in _allowances.get()), default=math.inf)


def spend(units: float) -> None:
    for allowance in _allowances.get():
        allowance.left -= units


class OutOfTime(BaseException):
    """Not an Exception, so that no library's broad `except` swallows it."""


def _interrupt(_: int, frame: FrameType | None) -> None:
    # Never inside this module's own bookkeeping, nor while ctypes converts an argument for z3, which would turn the
    # exception into an ArgumentError. The timer fires again shortly.
    shielded = frame and (frame.f_globals is globals() or frame.f_code.co_name == "from_param")
    if _deadlines and cpu_seconds() >= _deadlines[-1] and not (shielded or _builds_for_z3(frame)):
        raise OutOfTime


def _builds_for_z3(frame: FrameType | None) -> bool:
    """The destructor of an object that z3 left half built prints a traceback."""
    while frame and frame.f_globals.get("__name__", "").startswith("z3."):
        if frame.f_code.co_name == "__init__":
            return True
        frame = frame.f_back
    return False


def _set_timer() -> None:
    # It runs on real time, so on a busy machine it is early. It repeats for that reason, and because an exception
    # raised inside a destructor or a C callback is lost.
    delay = max(_deadlines[-1] - cpu_seconds(), 0) + 1e-4 if _deadlines else 0
    signal.setitimer(signal.ITIMER_REAL, delay, _RETRY_SECONDS)


def time_left() -> float:
    """Seconds until the innermost slice ends."""
    return _deadlines[-1] - cpu_seconds() if _deadlines else math.inf


@contextmanager
def uninterrupted() -> Iterator[None]:
    """For work that would leave the process broken if it were cut short, such as an import."""
    _deadlines.append(math.inf)
    try:
        yield
    finally:
        _deadlines.pop()


class time_slice:
    """Raise OutOfTime in the block once it has had `seconds` of CPU time. Slices nest, and the earlier end wins.

    Without interval timers (Windows, or a thread) the block runs on, and only the runner's hard limit stops it.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._active = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()

    def __enter__(self) -> None:
        if not self._active:
            return
        self._depth = len(_deadlines)
        if not _deadlines:
            self._handler, self._hook = signal.signal(signal.SIGALRM, _interrupt), sys.unraisablehook
            sys.unraisablehook = self._report_lost_exception
        _deadlines.append(min([cpu_seconds() + self._seconds, *_deadlines[-1:]]))
        _set_timer()

    def __exit__(self, *_: object) -> None:
        if not self._active:
            return
        del _deadlines[self._depth :]
        _set_timer()
        if not _deadlines:
            signal.signal(signal.SIGALRM, self._handler)
            sys.unraisablehook = self._hook

    def _report_lost_exception(self, lost: Any) -> None:
        if lost.exc_type is not OutOfTime:
            self._hook(lost)
