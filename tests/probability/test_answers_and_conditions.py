"""An answer is held to what a claim is held to, and a posterior is judged under all of its conditions."""

from dataclasses import replace

import pytest

import verify
from verify.checking.blank import blank_result
from verify.results import Verdict
from verify.steps.records import CaseRecord

# The density of Y is infinite at 0, through the small values of t alone.
POLE = {"t": "Uniform(0, 1)", "Y": "Uniform(0, t)", "B": "Bernoulli(t)"}
ANY_LAW = {"X": "random", "Y": "random", "K": "random integer [0, oo)", "a": "real"}
FLAT = {"m": "Kernel(1, (x, -oo, oo))", "Y": "Normal(m, sd=1)", "y": "real"}


def answer(expression, symbols, assume=()):
    result = verify.derive(expression, symbols=symbols, assume=assume, timeout=10)
    assert not result.faults
    return result.verdict, [case.value for case in result.cases]


@pytest.mark.parametrize("statement", ["E(t | Y == 0, t > 1/2) == 1/(2*log(2))", "E(t | Y == 0, B > 0) == 1/2"])
def test_an_event_may_make_a_posterior_proper(statement):
    assert verify.check(statement, symbols=POLE, timeout=3).verdict not in ("refuted", "vacuous")


def test_a_posterior_that_stays_improper_has_no_value():
    assert answer("(t | Y == 0)", POLE) == ("proved", ["undefined"])
    assert "undefined" not in answer("(t | Y == 0, t > 1/2)", POLE)[1]
    assert verify.check("P(t > 1/2 | Y == 0, t < 3/4) == 0", symbols=POLE, timeout=3).verdict == "undecided"


@pytest.mark.parametrize(
    ("expression", "assume"),
    [("E(Y | X == a)", ()), ("Sum(E(X | X == k), (k, 1, 2))", ()), ("E(X | X == a)", "P(X == a) == 0")],
)
def test_an_answer_does_not_take_an_observation_for_an_atom(expression, assume):
    assert answer(expression, ANY_LAW, assume) == ("undecided", [None])


@pytest.mark.parametrize(
    ("expression", "assume", "value"),
    [
        ("E(Y | X == a)", "P(X == a) == 1/2", "E(Y*Indicator(X == a))/P(X == a)"),
        ("E(Y | K == 1)", (), "E(Y*Indicator(K == 1))/P(K == 1)"),
        ("E(Y | X == a)", "Independent(X, Y)", "E(Y)"),
    ],
)
def test_an_answer_stands_where_a_density_cannot_differ(expression, assume, value):
    assert answer(expression, ANY_LAW, assume) == ("proved", [value])


@pytest.mark.parametrize("expression", ["pdf(Y, y)", "sign(pdf(Y, y))", "pdf(Y, y) - pdf(Y, 0)"])
def test_an_answer_needs_the_constant_to_cancel(expression):
    assert answer(expression, FLAT) == ("undecided", [None])


def test_the_constant_cancels_in_a_ratio():
    assert answer("pdf(Y, y)/pdf(Y, 0)", FLAT) == ("proved", ["1"])


def test_a_law_is_undefined_only_at_admissible_points():
    symbols = {"a": "real", "W": "Exponential(rate=a)"}
    assert answer("2*W", symbols) == ("proved", ["Exponential(rate=a/2)", "undefined", "undefined"])
    assert answer("2*W", symbols, "E(W) < 1") == ("proved", ["Exponential(rate=a/2)"])
    assert answer("2*W", symbols, ["a < 0", "E(W) > 0"]) == ("vacuous", [])


def test_a_vector_has_no_law_where_its_variance_is_none():
    symbols = {"r": "real", "X": "MultivariateNormal(Matrix([0, 0]), cov=Matrix([[1, r], [r, 1]]))"}
    verdict, values = answer("X", symbols)
    assert (verdict, values[-1]) == ("proved", "undefined")


@pytest.mark.parametrize(
    ("expression", "when", "value", "shown"),
    [
        ("E(m | Y == y)", [], "y", ("proved", ["y"])),
        ("E(m | Y == y)", [], "2*y", ("undecided", [None])),
        ("E(m | Y == y)", [], "undefined", ("undecided", [None])),
        ("E(m | Y == y)", ["y^2 < 0"], "undefined", ("vacuous", [])),
    ],
)
def test_an_answer_is_judged_again_as_it_is_shown(monkeypatch, expression, when, value, shown):
    def answered(question, settings, *_):
        return replace(blank_result(question, settings), verdict=Verdict.PROVED, cases=[CaseRecord(when, value)])

    monkeypatch.setattr("verify.checking.trust.judge", answered)
    assert answer(expression, FLAT) == shown


# Z may have a mean given X and given Y, and none of its own. Then the means of those two may differ.
HEAVY = ANY_LAW | {"Z": "random"}
GAP = "(E(E(Z | X)) - E(E(Z | Y)))"


@pytest.mark.parametrize(
    ("expression", "assume"),
    [
        ("P(X > 0)", f"{GAP} == 1"),
        ("P(K >= 0)", "Sum(P(K > k), (k, 0, oo)) == oo"),
        (f"1/{GAP}", ()),
        ("P(X > 0)/a", f"{GAP} == a"),
        ("0*Sum(P(K > k), (k, 0, oo))", ()),
    ],
)
def test_an_answer_takes_no_unwritten_moment_to_be_finite(expression, assume):
    result = verify.derive(expression, symbols=HEAVY, assume=assume, timeout=2)
    assert (result.verdict, [case.value for case in result.cases], result.faults) == ("undecided", [None], [])


def test_the_written_moments_may_show_that_there_is_no_law_or_no_value():
    assert answer("P(X > 0)", HEAVY, [f"{GAP} == 1", "E(Z) == 0"]) == ("vacuous", [])
    assert answer(f"E(Z)/{GAP}", HEAVY) == ("proved", ["undefined"])
    assert answer("E(X + Y)", HEAVY) == ("proved", ["E(X) + E(Y)"])


def test_an_empty_sample_has_a_case_of_its_own():
    verdict, values = answer("Sum(P(X[i] > 0), (i, 1, n))", {"n": "integer [0, oo)", "X[n]": "iid random"})
    assert (verdict, sorted(values)) == ("proved", ["0", "n*P(X[1] > 0)"])


def test_a_leading_term_of_a_posterior_is_confirmed():
    result = verify.derive("E(m^2 | Y == y)", symbols=FLAT, leading="y -> oo")
    assert (result.verdict, [case.value for case in result.cases]) == ("proved", ["y^2"])
