import os
from dataclasses import replace
from pathlib import Path

import pytest
from command_line import CLAIMS, run_json

import verify
from verify.results import Result, Settings, Verdict
from verify.running import cache, runner

_BASE = {"id": "c", "statement": "f(x) > 0", "symbols": {"x": "(0, 1)"}, "define": {"f(u)": "u"}, "expect": "refuted"}
_RESULT = Result("c", Verdict.PROVED)


@pytest.fixture(autouse=True)
def claims_file(own_folder):
    Path("a.toml").write_text(CLAIMS)


def cached(capsys, *words):
    return [result["cached"] for result in run_json(capsys, "check", "a.toml", *words)[1].values()]


def test_editing_one_claim_checks_only_that_one_again(capsys):
    assert cached(capsys) == [False, False]
    assert cached(capsys) == [True, True]
    Path("a.toml").write_text(CLAIMS.replace("x^2 >= 0", "x^3 >= 0"))
    code, results = run_json(capsys, "check", "a.toml")
    assert (code, results["square"]["verdict"], results["strict"]["cached"]) == (1, "refuted", True)


def test_it_is_off_by_option_by_environment_and_with_a_users_rule(capsys, monkeypatch):
    cached(capsys, "--id", "square")
    assert cached(capsys, "--id", "square", "--no-cache") == [False]
    with monkeypatch.context() as patch:
        patch.setenv("VERIFY_NO_CACHE", "1")
        assert cached(capsys, "--id", "square") == [False]
    monkeypatch.setattr(runner, "user_rules", lambda: ["a rule"])
    assert cached(capsys, "--id", "square") == [False]


@pytest.mark.parametrize(
    "change",
    [
        {"statement": "f(x) >= 0"},
        {"symbols": {"x": "[0, 1)"}},
        {"define": {"f(u)": "-u"}},
        {"assume": "x < 1/2"},
        {"witness": {"x": "1/2"}},
        {"expect": None},
        {"title": "new"},
    ],
)
def test_each_part_of_a_claim_is_in_the_key(change):
    store = cache.Cache(Path("cache"))
    store.put(verify.claim(**_BASE), Settings(), _RESULT)
    assert store.get(verify.claim(**_BASE), Settings()) == replace(_RESULT, cached=True)
    assert store.get(verify.claim(**_BASE | change), Settings()) is None


def test_the_settings_the_source_and_the_libraries_are_in_the_key(monkeypatch):
    store, claim = cache.Cache(Path("cache")), verify.claim(**_BASE)
    store.put(claim, Settings(), _RESULT)
    assert not any(store.get(claim, other) for other in (Settings(seed=1), Settings(sharp=True), Settings(timeout=1)))
    Path("engine/rules").mkdir(parents=True)
    monkeypatch.setattr(verify, "__file__", "engine/__init__.py")
    digests = set()
    for source, library in ("a", "1"), ("b", "1"), ("b", "2"):
        Path("engine/rules/rule.py").write_text(source)
        monkeypatch.setattr(cache, "versions", {"sympy": library}.copy)
        digests.add(cache.engine_digest.__wrapped__())
    assert len(digests) == 3


def test_what_ran_out_of_time_or_calls_a_function_is_never_kept():
    store = cache.Cache(Path("cache"))
    store.put(verify.claim(**_BASE), Settings(), replace(_RESULT, timed_out=True))
    store.put(verify.Simulation(id="s", statement="", test="", run=bool), Settings(), _RESULT)
    assert not Path("cache").exists()


def test_a_crash_is_never_kept(capsys, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("verify.checking.trust.judge", lambda *_: os._exit(1))
        assert run_json(capsys, "check", "a.toml")[0] == 3
    assert cached(capsys) == [False, False]


@pytest.mark.parametrize(
    "damage", [lambda data: data[:200], lambda data: data.replace(b"proved", b"vacuous"), lambda _: b""]
)
def test_a_damaged_entry_is_a_miss(damage):
    store, claim = cache.Cache(Path("cache")), verify.claim(**_BASE)
    store.put(claim, Settings(), _RESULT)
    [path] = Path("cache").rglob("*.json")
    path.write_bytes(damage(path.read_bytes()))
    assert store.get(claim, Settings()) is None


def test_a_cache_that_cannot_be_written_costs_one_warning(capsys):
    Path("cache").write_text("a file")
    assert verify.check("a.toml", cache=True, jobs=1).ok
    assert capsys.readouterr().err.count("not cached") == 1


def test_only_old_engines_results_are_cleared_away():
    folders = [Path("cache", name) for name in ("engine-" + "0" * 32, "engine-" + "1" * 32, "engine-notes")]
    for folder in folders:
        folder.mkdir(parents=True)
    for folder in folders[::2]:
        os.utime(folder, (0, 0))
    cache.Cache(Path("cache")).put(verify.claim(**_BASE), Settings(), _RESULT)
    assert [folder.exists() for folder in folders] == [False, True, True]


def test_what_a_claim_remembers_is_no_part_of_its_name(tmp_path):
    store, claim = cache.Cache(tmp_path), verify.claim(**_BASE)
    store.put(claim, Settings(), _RESULT)
    claim.text(claim.core)
    assert claim.space.domains["x"].names == frozenset()
    assert store.get(claim, Settings()) is not None
