"""Worker processes under limits on time and memory. Whatever befalls a worker costs one job, and no more."""

from __future__ import annotations

import math
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, Self

import cloudpickle
import psutil

from verify.running import starting, worker

DEFAULT_MEGABYTES = 2048
OUT_OF_TIME = "out of time"
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_POLL_SECONDS = 0.1
_START_SECONDS = 120
_LEAST_SHARE = 1 / 20  # of a core: a worker that gets less is waiting for something, not slowed by other work


@dataclass(frozen=True, eq=False)
class Job:
    work: Callable[[Callable[[Any], None]], Any]  # is given a function that hears its progress
    seconds: float  # of CPU time, after which its worker is killed
    runs_users_code: bool = False  # and so keeps the caller's global settings, and shares no worker with the engine


@dataclass(frozen=True)
class Ending:
    job: Job
    value: Any  # after a fault, the last progress that was heard, or None
    seconds: float
    fault: str = ""


def user_rules() -> list[Any]:
    """No rule can have been registered unless the registry was imported, which is slow."""
    registry = sys.modules.get("verify.symbolic.core.registry")
    return list(registry.user_rules()) if registry else []


def _cores() -> int:
    """Those that this process may use. More workers than a container's quota would only run out of time."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        quota, period = map(int, _CPU_QUOTA.read_text().split())
    except (OSError, ValueError):  # no such file, or the quota is "max"
        return cores
    return min(cores, math.ceil(quota / period))


class _Worker:
    def __init__(self, prepare: Callable[[], object], runs_users_code: bool) -> None:
        self.rules, self.runs_users_code = user_rules(), runs_users_code
        self.process, self.connection = starting.start(prepare, self.rules, runs_users_code)
        self.usage = psutil.Process(self.process.pid)
        self.bytes_at_start: int | None = None  # known once it is ready
        self.job: Job | None = None
        self.payload = b""
        self.partial: Any = None
        self.since, self.cpu_before = time.monotonic(), 0.0

    def take(self, job: Job, payload: bytes) -> None:
        self.job, self.payload, self.partial = job, payload, None
        if self.bytes_at_start is not None:
            self._begin()

    def _begin(self) -> None:
        self.since, self.cpu_before = time.monotonic(), self._cpu_seconds()
        with suppress(OSError):  # a death shows at the next read
            self.connection.send_bytes(self.payload)

    def can_take(self, job: Job) -> bool:
        return self.process.is_alive() and self.rules == user_rules() and self.runs_users_code == job.runs_users_code

    def resident_bytes(self) -> int:
        try:
            return self.usage.memory_info().rss
        except psutil.NoSuchProcess:
            return 0

    def grown_megabytes(self) -> float:
        return 0 if self.bytes_at_start is None else (self.resident_bytes() - self.bytes_at_start) / 2**20

    def poll(self, megabytes: int) -> Ending | None:
        """The ending of its job, if that has ended in any way."""
        assert self.job is not None
        try:
            while self.connection.poll():
                kind, content = self.connection.recv()
                if kind == worker.READY:
                    self.bytes_at_start = self.resident_bytes()
                    self._begin()
                elif kind == worker.PARTIAL:
                    self.partial = content
                elif kind == worker.DONE:
                    return Ending(self.job, content, self._elapsed())
                else:
                    return self._cut_short(OUT_OF_TIME if kind == worker.LATE else content)
        except (EOFError, OSError):
            return self._cut_short(self._cause_of_death())
        if self.bytes_at_start is None:
            return self._cut_short("the worker did not start") if self._elapsed() > _START_SECONDS else None
        if self._is_overdue(self.job.seconds):
            return self._cut_short(OUT_OF_TIME)
        if self.grown_megabytes() > megabytes:
            return self._cut_short(f"out of memory: past the limit of {megabytes} MB")
        return None

    def _is_overdue(self, seconds: float) -> bool:
        if self._elapsed() <= seconds:
            return False
        used = self._cpu_seconds() - self.cpu_before
        return used > seconds or used < _LEAST_SHARE * self._elapsed()

    def _cpu_seconds(self) -> float:
        try:
            return sum(self.usage.cpu_times()[:2])
        except psutil.NoSuchProcess:
            return 0

    def _elapsed(self) -> float:
        return round(time.monotonic() - self.since, 3)

    def _cause_of_death(self) -> str:
        self.process.join(1)
        code = self.process.exitcode or 0
        how = f"signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exit code {code}"
        return f"the worker died with {how}"

    def _cut_short(self, fault: str) -> Ending:
        assert self.job is not None
        return Ending(self.job, self.partial, self._elapsed(), fault)

    def kill(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


class Pool:
    """Starts workers as jobs need them, and keeps them until it is closed. `prepare` imports what the jobs use."""

    def __init__(
        self, prepare: Callable[[], object], size: int | None = None, megabytes: int = DEFAULT_MEGABYTES
    ) -> None:
        self._prepare, self._size, self._megabytes = prepare, size or _cores(), megabytes
        self._workers: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for member in list(self._workers):
            self._retire(member)

    def run(self, jobs: Iterable[Job]) -> Iterator[Ending]:
        """Each job's ending, as it ends."""
        try:
            yield from self._endings(list(jobs))
        finally:
            for member in self._busy():
                self._retire(member)

    def _endings(self, jobs: list[Job]) -> Iterator[Ending]:
        engines, users = (deque(job for job in jobs if job.runs_users_code == kind) for kind in (False, True))
        while True:
            while (engines or users) and len(self._busy()) < self._size:
                # Beside the engine's workers, one runs all the users' code, so that its imports are made only once.
                only_engines = {member.runs_users_code for member in self._busy()} == {False}
                yield from self._assign(((users or engines) if only_engines else (engines or users)).popleft())
            if not (busy := self._busy()):
                return
            wait([member.connection for member in busy], _POLL_SECONDS)
            for member in busy:
                if ending := member.poll(self._megabytes):
                    member.job = None
                    # Work that was cut short may have left a library in any state.
                    stopped_itself = getattr(ending.value, "timed_out", False)
                    if ending.fault or stopped_itself or member.grown_megabytes() > self._megabytes / 8:
                        self._retire(member)
                    yield ending

    def _busy(self) -> list[_Worker]:
        return [member for member in self._workers if member.job]

    def _retire(self, member: _Worker) -> None:
        member.kill()
        self._workers.remove(member)

    def _assign(self, job: Job) -> Iterator[Ending]:
        """Hand the job to a worker. It has an ending at once only if that cannot be done."""
        idle = [member for member in self._workers if not member.job]
        taker = next((member for member in idle if member.can_take(job)), None)
        for member in [] if taker else idle:
            self._retire(member)
        try:
            payload = cloudpickle.dumps(job.work)
            if taker is None:
                self._workers.append(taker := _Worker(self._prepare, job.runs_users_code))
        except Exception as error:
            yield Ending(job, None, 0, f"it could not be given to a worker: {type(error).__name__}: {error}")
        else:
            taker.take(job, payload)
