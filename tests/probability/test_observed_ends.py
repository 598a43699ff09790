"""What holds inside a variable's range need not hold where an observation puts it at an end."""

import pytest

import verify

MODEL = {"U": "Uniform(0, 1)", "W": "Exponential(rate=1)", "X": "Normal(0, sd=1)", "B": "Bernoulli(1/2)"}
MODEL |= {"Y": "Normal(W/W, sd=1)", "G": "Gamma(1/2, rate=1)", "H": "Gamma(1/2, rate=1)"}
MODEL |= {"T": "Gamma(W, rate=1)", "V": "Normal(0, sd=W)", "K": "Poisson(W)", "D": "Truncated(Poisson(U), 1, oo)"}
SAMPLE = {"n": "integer [2, oo)", "S[n]": "Exponential(rate=1)"}
TOTAL = "Sum(S[i], (i, 1, n))"


def verdict(statement, symbols=MODEL, timeout=1):
    result = verify.check(statement, symbols=symbols, timeout=timeout)
    assert not result.faults
    return result.verdict


@pytest.mark.parametrize(
    "statement",
    [
        "E(floor(U) | U == 1) == 0",
        "E(U/U | U == 0) == 1",
        "E(0^W | W == 0) == 0",
        "E(sign(W) | W + B == 1) == 1",
        "E(Y | W == 0) == 1",
        "E(G/(G + H) | G + H == 0) == 1/2",
        "pdf((X + sign(W) | W == 0), 1) == 1/sqrt(2*pi)",
        "E(sign(T) | W == 0) == 1",
        "P(T > 0 | W + B == 1) == 1",
        "E(V/V | W + B == 1) == 1",
        "E(sign(D) | U == 0) == 1",
        "E(cdf(B, U) | U == 1) == 1/2",
        "E(pdf(Uniform(0, 1), -W) | W == 0) == 0",
        "E(quantile(Bernoulli(U), 1) | U == 0) == 1",
        "E(cdf(Exponential(rate=W), 0) | W == 0) == 0",
    ],
)
def test_a_value_from_inside_is_not_proved_at_an_end(statement):
    assert verdict(statement) in ("undecided", "refuted")


@pytest.mark.parametrize(
    "statement", ["E(sign(U) | U == 0) == 0", "E(cdf(B, U) | U == 1) == 1", "E(sqrt(-W) | W == 0) == 0"]
)
def test_the_value_at_an_end_is_not_refuted(statement):
    assert verdict(statement) not in ("refuted", "vacuous")


@pytest.mark.parametrize("condition", ["S == x", "S[1] == 0"])
def test_nor_is_it_proved_at_the_end_of_a_member(condition):
    assert verdict(f"E(sign(S[1]) | {condition}) == 1", SAMPLE | {"x[n]": "[0, oo)"}) in ("undecided", "refuted")


def test_an_inner_level_keeps_its_proof():
    level = {"s": "(0, oo)"}
    assert verdict("E(G/(G + H) | G + H == s) == 1/2", MODEL | level, timeout=10) == "proved"
    assert verdict(f"E(S[1]/{TOTAL} | {TOTAL} == s) == 1/n", SAMPLE | level, timeout=10) == "proved"


@pytest.mark.parametrize(
    "statement", ["E(K | W + B == 1) == 1/(1 + exp(1))", "E(V^2 | W == 2) == 4", "E(cdf(B, U) | U == 1/2) == 1/2"]
)
def test_a_law_that_exists_at_the_observation_keeps_its_proof(statement):
    assert verdict(statement, timeout=10) == "proved"


def test_an_answer_leaves_out_the_ends():
    result = verify.derive("E(floor(U) | U == u)", symbols=MODEL | {"u": "[0, 1]"}, timeout=10)
    assert [(case.when, case.value) for case in result.cases if case.value] == [(["u > 0", "u < 1"], "0")]


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("E(pdf(U, 1 + B)) == 1/2", "proved"),
        ("E(pdf(W, -B)) == 0", "refuted"),
        ("E(pdf(U, X^2 + 1) | X == 0) == 0", "refuted"),
        ("pdf(U, x) == Piecewise((1, x == 1), (0, True))", "proved"),
    ],
)
def test_a_level_whose_range_only_touches_the_support_has_the_density_at_that_end(statement, expected):
    assert verdict(statement, MODEL | {"x": "[1, 2]"}, timeout=10) == expected


def test_a_childs_range_does_not_show_that_its_law_exists():
    assert verdict("P(R > 0 | U + B == 0) == 1", MODEL | {"R": "Uniform(0, U)"}) in ("undecided", "refuted")
