"""A check gives the same result wherever it is called from, and whatever its caller has set."""

import multiprocessing
import os
import signal
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack

import flint
import mpmath
import pytest
import sympy
from command_line import start

import verify
from verify.checking import judge, trust
from verify.running import engine

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these fork")

_STATEMENTS = ["exp(1) > 2", "pi < 3", "sqrt(2)^2 == 2", "log(2) > 1"]
_VERDICTS = ["proved", "refuted", "proved", "refuted"]


@pytest.mark.parametrize("pool", [multiprocessing.get_context("fork").Pool, ProcessPoolExecutor, ThreadPoolExecutor])
def test_inside_a_pool(pool):
    engine.warm_up()
    with pool(2) as workers:
        assert [result.verdict for result in workers.map(verify.check, _STATEMENTS)] == _VERDICTS


def test_after_flint_starts_threads_and_under_a_start_method_like_joblibs():
    script = """import flint, mpmath, multiprocessing.context as context, verify
class Theirs(context.SpawnContext): _name = "theirs"
context._concrete_contexts["theirs"] = Theirs()
context._default_context.set_start_method("theirs")
flint.ctx.threads, mpmath.mp.dps = 2, 50
own = verify.Simulation(id="own", statement="", test="", run=lambda rng: mpmath.mp.dps == 50)
results = verify.check(verify.claim("c", "Integral(exp(-t^2), (t, 0, 1)) > 1"), own, timeout=20, jobs=1)
print(*(result.verdict for result in results), flint.ctx.threads)
"""
    assert start("-c", script).communicate(timeout=120) == ("refuted supported 2\n", "")


def state():
    return {
        "flint": flint.ctx.prec,
        "mpmath": mpmath.mp.prec,
        "sympy": str(sympy.Integer(1) + sympy.Add(1, 1)),
        "digits": sys.get_int_max_str_digits(),
        "deep": sys.getrecursionlimit() > 5000,
        "strict": warnings.filters[0][0] == "error",
    }


@pytest.fixture
def unusual_caller(monkeypatch):
    def spy(entry, settings, *_):
        result = judge.blank_result(entry, settings)
        result.note = state()
        return result

    engine.warm_up()
    monkeypatch.setattr(trust, "judge", spy)
    with ExitStack() as stack:
        stack.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        stack.callback(sys.set_int_max_str_digits, sys.get_int_max_str_digits())
        sys.setrecursionlimit(10_000)
        sys.set_int_max_str_digits(640)
        for change in flint.ctx.workprec(7), mpmath.workprec(9), warnings.catch_warnings(action="error"):
            stack.enter_context(change)
        stack.enter_context(sympy.evaluate(False))
        yield state()


def test_a_formula_gets_the_defaults_and_a_users_function_the_callers_settings(unusual_caller):
    own = verify.Simulation(id="own", statement="", test="", run=bool)
    theirs, ours = verify.check(own, verify.claim("c", "1 < 2"), jobs=1)
    assert ours.note == {"flint": 53, "mpmath": 53, "sympy": "3", "digits": 4300, "deep": False, "strict": False}
    assert theirs.note == state() == unusual_caller


def test_a_users_function_cannot_change_what_a_formula_sees():
    spoiler = verify.Simulation(id="s", statement="", test="", run=lambda rng: setattr(trust, "judge", None) or True)
    results = verify.check(spoiler, verify.claim("c", "1 < 2"), jobs=1)
    assert [result.verdict for result in results] == ["supported", "proved"]


def test_a_worker_has_neither_the_callers_signal_handlers_nor_its_mask():
    def untouched(_):
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [])
        return not blocked and signal.getsignal(signal.SIGUSR1) == signal.SIG_DFL and signal.set_wakeup_fd(-1) == -1

    with ExitStack() as stack:
        for end in (pipe := os.pipe2(os.O_NONBLOCK)):
            stack.callback(os.close, end)
        stack.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(pipe[1]))
        stack.callback(signal.signal, signal.SIGUSR1, signal.signal(signal.SIGUSR1, print))
        stack.callback(
            signal.pthread_sigmask, signal.SIG_SETMASK, signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
        )
        assert verify.check(verify.Simulation(id="s", statement="", test="", run=untouched)).verdict == "supported"
