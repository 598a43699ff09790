"""A density under an improper law has a value only where its constant cancels."""

import pytest

import verify


def verdict_on(statement, kernel):
    symbols = {"K": f"Kernel({kernel}, (t, -oo, oo))", "Y": "Normal(K, sd=1)", "Z": "Normal(0, sd=1)", "c": "real"}
    return verify.check(statement, symbols=symbols, timeout=5).verdict


@pytest.mark.parametrize(
    "statement", ["P(Z*pdf(Y, c) > 0) == 1/2", "Independent(Z*pdf(Y, 0), c)", "Z*pdf(Y, 0) ~ Normal(0, sd=pdf(Y, 0))"]
)
def test_an_event_or_a_law_does_not_hide_the_constant(statement):
    assert verdict_on(statement, "1") == "undecided"
    assert verdict_on(statement, "exp(-t^2/2)") == "proved"


def test_it_cancels_in_a_ratio():
    assert verdict_on("pdf(Y, c)/pdf(Y, 0) == 1", "1") == "proved"


@pytest.mark.parametrize(("factor", "verdict"), [("1/2", "proved"), ("2", "refuted")])
def test_two_models_with_one_improper_prior_have_a_bayes_factor(factor, verdict):
    symbols = dict.fromkeys("KL", "Kernel(1, (t, -oo, oo))") | {"Y": "Normal(2*K, sd=1)", "V": "Normal(L, sd=1)"}
    assert verify.check(f"pdf(Y, 1)/pdf(V, 1) == {factor}", symbols=symbols, timeout=5).verdict == verdict
