"""A verdict never hides a fault or a time-out, and a result that met one is not cached."""

import pytest

import verify
from verify.budget import OutOfTime
from verify.checking.crosscheck import CrossCheck
from verify.checking.judge import judge
from verify.language.notation import Notation
from verify.results import Settings
from verify.running.cache import Cache
from verify.search import Hunt
from verify.symbolic import proof
from verify.symbolic.bounds import solver
from verify.symbolic.core import registry

NOTATION = Notation({"x": "(0, 1)"})


@pytest.fixture
def uncached(tmp_path):
    def judged(statement, **about):
        claim, cache = NOTATION.claim("test", statement, **about), Cache(tmp_path)
        result = judge(claim, Settings())
        cache.put(claim, Settings(), result)
        assert cache.get(claim, Settings()) is None
        return result

    return judged


def raising(error):
    def stage(*_, **__):
        raise error

    return stage


@pytest.mark.parametrize("derivable", [True, False])
def test_a_search_that_crashes_at_its_very_end_vouches_for_nothing(monkeypatch, uncached, derivable):
    search = Hunt.run

    def crashing(*args, **options):
        search(*args, **options)
        raise ValueError("broken")

    monkeypatch.setattr(Hunt, "run", crashing)
    if not derivable:
        monkeypatch.setattr(proof, "holds", lambda *_: False)
    result = uncached("x^2 < x")
    assert (result.verdict, result.reason) == ("undecided", "the search failed with ValueError: broken")


def test_a_crashed_cross_check_withdraws_the_proof(monkeypatch, uncached):
    monkeypatch.setattr(CrossCheck, "steps", raising(KeyError("broken")))
    result = uncached("x^2 < x")
    assert result.verdict == "undecided" and "the cross-check failed" in result.reason


def test_a_crashed_derivation_is_named_beside_the_verdict(monkeypatch, uncached):
    monkeypatch.setattr(proof, "holds", raising(ValueError("broken")))
    result = uncached("x^2 < x")
    assert (result.verdict, result.reason) == ("supported", "the derivation failed with ValueError: broken")


def test_a_cross_check_that_is_cut_short_is_marked(monkeypatch, uncached):
    monkeypatch.setattr(CrossCheck, "steps", raising(OutOfTime()))
    result = uncached("x^2 < x")
    assert (result.verdict, result.timed_out, result.reason) == ("proved", True, "the cross-check ran out of time")


def test_a_pinned_witness_that_runs_out_of_time_is_marked(monkeypatch, uncached):
    monkeypatch.setattr(Hunt, "examine", raising(OutOfTime()))
    result = uncached("x^2 > x", expect="refuted", witness={"x": "1/2"})
    assert result.timed_out and "the pinned witness ran out of time" in result.reason


def test_the_solvers_backstop_is_marked(monkeypatch, uncached):
    def hard_problem(*_):
        names, text = [f"v{place}" for place in range(7)], ""
        for x, y, z in zip(names, names[1:] + names[:1], names[3:] + names[:3], strict=True):
            total = 97 + names.index(x)
            text += f"(= (+ (* {x} {x} {x} {y}) (* 3 {y} {y} {z}) (* {z} {z} {z} {z} {x}) {y}) {total})"
        return solver._run(solver._Query(text, len(names), True, 10**9))[0] == "never"

    monkeypatch.setattr(solver, "_BACKSTOP_SECONDS", 0.02)
    monkeypatch.setattr(proof, "holds", hard_problem)
    result = uncached("x^2 < x")
    assert (result.verdict, result.timed_out) == ("supported", True)


def test_an_exception_in_a_rule_is_listed(monkeypatch, uncached):
    registry.all_rules()
    monkeypatch.setattr(registry, "_RULES", dict(registry._RULES))
    verify.rule("faulty", "integral", cost=0)(raising(TypeError("broken")))
    result = uncached("Integral(t, (t, 0, x)) == x^2/2")
    assert (result.verdict, result.faults) == ("proved", ["the rule 'faulty' failed with TypeError: broken"])
