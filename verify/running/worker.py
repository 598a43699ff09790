"""What runs inside a worker process: take a job, do it, and send back its progress and its value."""

import ctypes
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from verify.budget import OutOfTime
from verify.running import inherited

READY, PARTIAL, DONE, FAILED, LATE = "ready", "partial", "done", "failed", "late"
_PR_SET_PDEATHSIG = 1
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
# The engine makes many small objects and few cycles. At Python's usual pace, collecting takes a tenth of its time.
_OBJECTS_IN_A_LARGE_JOB = 700_000  # some 100 MB; a smaller job's garbage is collected once, at its end


def serve(
    connection: Connection,
    prepare: Callable[[], object],
    rules: bytes,
    settings: dict[inherited.Setting, object] | None,
) -> None:
    """Do jobs until the parent kills this process.

    `rules` are the user's own, for a worker that was spawned. `settings` are the caller's, or None for the defaults.
    """
    inherited.drop_signal_handlers()
    _die_with_parent()
    os.dup2(2, 1)  # standard output belongs to the results
    sys.stdout = sys.stderr
    sys.unraisablehook = _unless_out_of_time
    gc.set_threshold(_OBJECTS_IN_A_LARGE_JOB)
    _keep_freed_memory()
    try:
        if settings is None:
            inherited.restore_defaults()
        prepare()
        inherited.apply(settings or {})
        if theirs := pickle.loads(rules):
            from verify.symbolic.core.registry import add_rules

            add_rules(theirs)
        _send(connection, READY, None)
        while True:
            work = pickle.loads(connection.recv_bytes())
            _send(connection, DONE, work(lambda so_far: _send(connection, PARTIAL, so_far)))
            gc.collect()
            gc.freeze()  # what is left is mostly in caches. The pool retires a worker that grows too far
    except OutOfTime:
        _send(connection, LATE, None)
    except MemoryError:
        _send(connection, FAILED, "out of memory")
    except BaseException as error:
        _send(connection, FAILED, f"it failed with {type(error).__name__}: {error}"[:500])


def _keep_freed_memory() -> None:
    """z3 and NumPy free large blocks and ask for them again at once, and fresh pages cost more than their work does."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 64 << 20)


def _unless_out_of_time(unraisable: Any) -> None:
    """An alarm that lands in a destructor is lost and rings again, which is no news to the user."""
    if unraisable.exc_type is not OutOfTime:
        sys.__unraisablehook__(unraisable)


def _send(connection: Connection, kind: str, content: Any) -> None:
    message = pickle.dumps((kind, content))
    if not hasattr(signal, "SIGALRM"):
        connection.send_bytes(message)
        return
    # A time slice that ended here would leave half a message in the pipe. Its alarm repeats, so none is lost.
    handler = signal.signal(signal.SIGALRM, lambda *_: None)
    try:
        connection.send_bytes(message)
    finally:
        signal.signal(signal.SIGALRM, handler)


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    if sys.platform == "linux":  # the kernel's way works even while a C library holds the interpreter
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent.pid:
            os._exit(1)
        return

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
