"""A limit theorem must see what a mean inside a law depends on."""

import pytest

import verify

NORMALS = {"n": "integer [2, oo)", "X[n]": "Normal(0, sd=1)", "A[3]": "Normal(1, sd=1)"}
BESIDE_COPIES = {"n": "integer [1, oo)", "X[n]": "iid random", "T": "Uniform(0, 1)", "V": "Normal(E(T), var=1/n)"}
BESIDE_COPIES |= {"U": "Uniform(0, E(T))", "W[n]": "Uniform(0, E(T))", "Y[n]": "Normal(E(T), sd=1)"}


def average_tends_to(limit, centre):
    symbols = NORMALS | {"Y[n]": f"Normal({centre}, sd=1) for i"}
    return verify.check(f"Sum(Y[i], (i, 1, n))/n -> {limit} in probability as n -> oo", symbols=symbols).verdict


@pytest.mark.parametrize(
    ("centre", "limit"),
    [
        ("E(X[i]^2)", "1"),
        ("X[i]*(X[i] - E(X[1]))", "1"),
        ("1 + X[i] - E(X[i] | X[i])", "1"),
        ("X[i] + E(A[2])", "1"),
    ],
)
def test_a_mean_that_is_alike_in_all_terms(centre, limit):
    assert average_tends_to(limit, centre) == "proved"
    assert average_tends_to(f"{limit} + 1", centre) == "refuted"


@pytest.mark.parametrize(
    ("centre", "true", "false"),
    [
        ("X[i] + E(X[1] | X[1])", "X[1]", "0"),
        ("X[i]^2*cdf(X[i], X[1])", "Phi(X[1])", "1/2"),
        ("X[i] + E(X[i]*X[1])", "0", "1"),
        ("X[i] + Cov(X[i], X[1])", "0", "1"),
    ],
)
def test_the_first_term_does_not_stand_for_all(centre, true, false):
    assert average_tends_to(true, centre) != "refuted"
    assert average_tends_to(false, centre) in ("refuted", "undecided")


@pytest.mark.parametrize("centre", ["E(A[i])", "X[i] + E(A[4])", "1 + E(X[i + 1])", "Sum(E(A[j]), (j, 1, 4))/4"])
def test_an_averaged_member_must_exist(centre):
    assert average_tends_to("1", centre) in ("refuted", "undecided")


@pytest.mark.parametrize("sequence", ["V - T", "Indicator(U < T) - 1", "Max(W[i], (i, 1, n)) - T"])
def test_a_held_variable_is_not_its_own_mean(sequence):
    statement = f"{sequence} + E(X[1])/n -> 0 in probability as n -> oo"
    assert verify.check(statement, symbols=BESIDE_COPIES, timeout=3).verdict in ("refuted", "undecided")
