import json
import multiprocessing
import os
import signal
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import psutil
import pytest
from command_line import CLAIMS, is_gone, start, wait_until

import verify
from verify.checking import trust
from verify.checking.blank import blank_result
from verify.results import Evidence, Settings, Verdict
from verify.running import engine, pool, runner
from verify.running.cache import Cache

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these send POSIX signals, and patch before a fork")


def experiment(name, run):
    return verify.Simulation(id=name, statement=name, test="a test", run=run)


def deaf_sleep(*_):
    signal.signal(signal.SIGALRM, signal.SIG_IGN)
    time.sleep(600)


def hoard(_):
    kept = b"x" * 300_000_000
    time.sleep(600)
    return bool(kept)


@pytest.fixture(autouse=True)
def no_process_is_left(monkeypatch):
    monkeypatch.setattr(runner, "_GRACE_SECONDS", 0)
    before = set(psutil.Process().children())
    yield
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("run", "options", "reason"),
    [
        (lambda _: os.kill(os.getpid(), signal.SIGKILL), {}, "the worker died with signal 9"),
        (lambda _: os._exit(7), {}, "exit code 7"),
        (lambda _: sys.exit("stop"), {}, "SystemExit"),
        (deaf_sleep, {"timeout": 1}, "out of time after 1 s"),
        (hoard, {"memory": 100}, "out of memory: past the limit of 100 MB"),
        (threading.Lock().acquire, {}, "could not be given to a worker"),
    ],
)
def test_a_fault_costs_its_own_claim_and_no_other(run, options, reason):
    fine = [experiment(name, lambda _: True) for name in ("before", "after")]
    results = verify.check([fine[0], experiment("faulty", run), fine[1]], jobs=1, **options)
    assert [result.verdict for result in results] == ["supported", "undecided", "supported"]
    assert reason in results["faulty"].reason
    assert results["faulty"].timed_out == ("out of time" in reason)


@pytest.mark.parametrize("verdict", [Verdict.UNDECIDED, Verdict.REFUTED])
def test_a_killed_check_keeps_what_it_had_found(monkeypatch, verdict):
    def stuck(entry, settings, first, report):
        result = blank_result(entry, settings)
        result.verdict, result.evidence = verdict, Evidence(decided=41)
        report(result)
        deaf_sleep()

    monkeypatch.setattr(trust, "judge", stuck)
    result = verify.check("1 < 2", timeout=0.5)
    assert (result.verdict, result.evidence.decided, result.timed_out) == (verdict, 41, True)


_HANGS = """import os, pathlib, verify
def hang(rng):
    pathlib.Path("pid.tmp").write_text(str(os.getpid()))
    os.rename("pid.tmp", "pid")
    return sum(range(10**15))  # in C, holding the interpreter
claims = [verify.claim("quick", "1 < 2"), verify.Simulation(id="hangs", statement="", test="", run=hang)]
"""


@pytest.mark.parametrize("stop", ["Ctrl-C", "SIGTERM", "SIGKILL"])
def test_stopping_a_run_prints_what_is_finished_and_leaves_no_worker(stop):
    Path("hangs.py").write_text(_HANGS)
    arguments = "-m", "verify", "check", "hangs.py", "--json", "--jobs", "1"
    # A shell that runs the tests in the background has them ignore Ctrl-C.
    process = start(*arguments, start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until(Path("pid").exists)
    if stop == "Ctrl-C":
        os.killpg(process.pid, signal.SIGINT)
    else:
        process.send_signal(getattr(signal, stop))
    out, errors = process.communicate(timeout=60)
    wait_until(lambda: is_gone(int(Path("pid").read_text())))
    assert not errors and len(list(Path("cache").rglob("*.json"))) == 1
    if stop != "SIGKILL":
        printed = json.loads(out)
        assert (process.returncode, printed["interrupted"]) == (130, True)
        assert [result["id"] for result in printed["results"]] == ["quick"]


def test_an_interrupt_in_python_carries_the_finished_results():
    def interrupt(_):
        os.kill(os.getppid(), signal.SIGINT)
        time.sleep(600)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt) as caught:
        verify.check([experiment("done", lambda _: True), experiment("cut", interrupt)], jobs=1)
    signal.signal(signal.SIGINT, previous)
    assert [result.id for result in caught.value.results] == ["done"]


def test_two_checks_at_once_share_the_cache(capfd):
    Path("a.toml").write_text(CLAIMS)
    engine.warm_up()
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as callers:
        for results in callers.map(partial(verify.check, cache=True, jobs=1), ["a.toml"] * 2):
            assert [result.verdict for result in results] == ["proved", "refuted"]
    assert not capfd.readouterr().err
    assert sorted(path.suffix for path in Path("cache").glob("*/*")) == [".json", ".json"]


def test_a_kill_during_a_write_leaves_the_earlier_entry():
    claim = verify.claim("c", "1 < 2")
    store, result = Cache(Path("cache")), blank_result(claim, Settings())
    store.put(claim, Settings(), result)

    def die_while_writing(_):
        def half(path, data):
            with path.open("wb") as stream:
                stream.write(data[:100])
            os.kill(os.getpid(), signal.SIGKILL)

        Path.write_bytes = half
        store.put(claim, Settings(), result)

    assert "signal 9" in verify.check(experiment("writer", die_while_writing)).reason
    assert store.get(claim, Settings()).id == "c"


_UNGUARDED = """import multiprocessing, sympy, verify
multiprocessing.set_start_method("spawn")
print("the script ran")

@verify.rule("my area", "integral", cost=0)
def my_area(integral, context):
    "The integral of t over (0, 2) is 2."
    t, lo, hi = integral.limits[0]
    return sympy.Integer(2) if (integral.function, lo, hi) == (t, 0, 2) else None

bound = 5
small = verify.Property(id="small", statement="", generate=lambda r: {"k": r.randrange(5)}, holds=lambda k: k < bound)
results = verify.check([verify.claim("area", "Integral(t, (t, 0, 2)) == 2"), small], jobs=1, cache=True)
print(*(result.verdict for result in results), results["area"].user_rules)
"""


def test_spawned_workers_get_rules_and_lambdas_and_do_not_run_the_script_again():
    # As in a notebook, other threads are running.
    thread = "import threading, time; threading.Thread(target=time.sleep, args=[600], daemon=True).start()\n"
    Path("script.py").write_text(thread + _UNGUARDED)
    out, errors = start("script.py").communicate(timeout=120)
    assert (out.splitlines(), errors) == (["the script ran", "proved supported ['my area']"], "")
    assert not Path("cache").exists()


@pytest.mark.parametrize(("quota", "workers"), [("50000 100000", 1), ("max 100000", 3), ("900000 100000", 3)])
def test_a_containers_quota_limits_the_workers(monkeypatch, quota, workers):
    Path("cpu.max").write_text(quota)
    monkeypatch.setattr(pool, "_CPU_QUOTA", Path("cpu.max"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2})
    with pool.Pool(int) as running:
        assert (
            len({ending.value for ending in running.run(pool.Job(lambda _: os.getpid(), 60) for _ in range(6))})
            == workers
        )


def test_one_worker_runs_the_users_code_while_the_others_have_work(tmp_path):
    def engines(_):
        wait_until((tmp_path / "done").exists)
        return os.getpid()

    def users(is_last, _):
        if is_last:
            (tmp_path / "done").touch()
        return os.getpid()

    jobs = [pool.Job(engines, 600) for _ in range(2)]
    jobs += [pool.Job(partial(users, place == 3), 600, runs_users_code=True) for place in range(4)]
    with pool.Pool(lambda: None, 2) as workers:
        endings = list(workers.run(jobs))
    assert not any(ending.fault for ending in endings)
    ours, theirs = ({one.value for one in endings if one.job.runs_users_code == kind} for kind in (False, True))
    assert len(theirs) == 1 and ours.isdisjoint(theirs)
