import ctypes
import signal
import time
from types import FunctionType

import pytest
import z3

from verify.budget import OutOfTime, effort_limit, time_left, time_slice
from verify.language.parser import parse_expression
from verify.numeric import compile_expression

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")


def spin():
    for _ in range(10**9):
        pass


def test_time_that_other_processes_take_is_not_counted():
    with time_slice(0.05):
        time.sleep(0.15)
        assert time_left() > 0


def test_the_numerics_stop_when_their_effort_is_spent():
    integral = compile_expression(parse_expression("Integral(exp(-t^2)*sin(t), (t, 0, oo))"))
    with effort_limit(10**6) as whole:
        assert integral.at({}).status == "finite"
        with effort_limit((10**6 - whole.left) / 100):
            assert integral.at({}).status == "unknown"


def test_the_earlier_of_two_nested_ends_wins_and_no_timer_is_left():
    with pytest.raises(OutOfTime), time_slice(0.01), time_slice(60):
        spin()
    with time_slice(60), pytest.raises(OutOfTime), time_slice(0.01):
        spin()
    assert signal.getitimer(signal.ITIMER_REAL)[0] == 0


@pytest.mark.filterwarnings("error")
def test_an_interrupt_that_a_destructor_loses_is_silent_and_comes_again():
    class Slow:
        def __del__(self):
            spin()

    with pytest.raises(OutOfTime), time_slice(0.01):
        Slow()
        spin()


def test_time_that_runs_out_while_ctypes_converts_an_argument_is_no_fault():
    class Slow(ctypes.c_int):
        @classmethod
        def from_param(cls, value):
            end = time.thread_time() + 0.02
            while time.thread_time() < end:
                pass
            return value

    call = ctypes.pythonapi["PyBool_FromLong"]
    call.argtypes = [Slow]
    with pytest.raises(OutOfTime), time_slice(0.005):
        call(1)
        while True:
            pass


def test_a_slice_leaves_no_object_of_z3_half_built(monkeypatch):
    def slow_config():
        end = time.process_time() + 0.1
        while time.process_time() < end:
            pass
        return config()

    config, built = z3.z3.Z3_mk_config, []
    in_z3 = {"__name__": "z3.z3core", "time": time}
    monkeypatch.setattr(
        z3.z3, "Z3_mk_config", FunctionType(slow_config.__code__, in_z3, closure=slow_config.__closure__)
    )
    with pytest.raises(OutOfTime), time_slice(0.01):
        built.append(z3.Context())
        spin()
    assert built
