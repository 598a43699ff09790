import compileall
import gc
import pickle
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings
from sweeps import sweep

from verify.running import runner
from verify.running.pool import Ending

gc.set_threshold(100_000, 20, 100)  # many tests run the engine in this process

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _verdicts_without_workers(request, monkeypatch):
    """These folders ask for hundreds of single verdicts, and a fork of this large process costs as much as each.
    They get the judge's own verdict, which must be right even on a form where a user is not given it."""

    def run(jobs):
        return (Ending(job, pickle.loads(pickle.dumps(job.work(lambda _: None))), 0) for job in jobs)

    if request.path.parent.name in ("matrices", "probability"):
        monkeypatch.setattr(runner, "Pool", lambda *_: nullcontext(SimpleNamespace(run=run)))
        monkeypatch.setattr("verify.checking.trust.doubted_form", lambda _: "")


def pytest_configure(config):
    config.addinivalue_line("markers", "sweep: left out of a plain run of the whole suite; `VERIFY_SWEEP=2` has it")
    # Many tests start Python. Where it is told to write no bytecode, each would compile the engine again.
    if sys.dont_write_bytecode and not hasattr(config, "workerinput"):
        for package in "verify", "derivations":
            compileall.compile_dir(config.rootpath / package, quiet=2)


def pytest_collection_modifyitems(config, items):
    """Both papers take minutes, so a default run checks every fourth claim of them, and `VERIFY_SWEEP=2` all."""
    if sweep(1) > 1 or config.option.keyword:
        return
    claims = [item for item in items if item.get_closest_marker("claim") and item.path.name == "test_paper.py"]
    left_out = set(claims) - set(claims[::4])
    if config.args_source is not config.ArgsSource.ARGS:
        left_out |= {item for item in items if item.get_closest_marker("sweep")}
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]
