"""A mean is worked out with what holds at its own place in the claim, and an inner one keeps all that it says."""

import pytest

import verify
from verify.language.errors import InputError

NARROW = {"a": "[1, 2]", "W": "Uniform(0, a)", "X": "random [0, 1]", "n": "integer [1, oo)", "Y": "Binomial(n, 1/2)"}
ANY_LAW = {"U": "Uniform(0, 1)", "X": "random", "K": "random integer [0, 3]", "J": "random integer [0, 3]", "a": "real"}
# Each totals 1 only for a >= 1, and no rule shows that of the second.
OWN = {"a": "(0, oo)", "U": "Density(Min(a, 1), (x, 0, 1))"}
OWN |= {"V": "Density(Min(a, 1)*x^x/Integral(u^u, (u, 0, 1)), (x, 0, 1))"}
LIMIT = " in probability as n -> oo"


def verdict(statement, symbols, **more):
    return verify.check(statement, symbols=symbols, **{"timeout": 1.5, **more}).verdict


@pytest.mark.parametrize(
    ("statement", "symbols"),
    [
        ("Limit(P(W < 3), a, oo) + E(X) == E(X)", NARROW),
        ("Limit(P(W < 1/2), a, 1/4) + E(X) == 1 + E(X)", NARROW),
        ("Y/n + Limit(P(W < 3), a, oo) -> 1/2" + LIMIT, NARROW),
        ("E(U*P(X > 0)) == P(X > 0)/2", ANY_LAW),
        ("P(U < P(X > 0)) == P(X > 0)", ANY_LAW),
        ("a < 1 or E(U) == 1/2", OWN),
    ],
)
def test_a_true_claim_is_proved(statement, symbols):
    assert verdict(statement, symbols, timeout=10) == "proved"


@pytest.mark.parametrize(
    ("statement", "symbols"),
    [
        ("Y/n + Limit(P(W < 3), a, oo) -> 3/2" + LIMIT, NARROW),
        ("Limit(P(U < 2), a, 1/2) == 1", OWN | {"a": "[1, 2]"}),
        ("P(W <= a) + E(X) == 1 + E(X)", NARROW | {"a": "real"}),
        ("a < 1/2 or P(V < 2) == 1", OWN),
        ("Piecewise((P(V < 2), a >= 1/2), (1, True)) == 1", OWN),
    ],
)
def test_a_false_claim_is_refuted(statement, symbols):
    assert verdict(statement, symbols, timeout=10) == "refuted"


@pytest.mark.parametrize(
    ("statement", "symbols"),
    [
        ("P(U < 2 + E(1/X)^2) == P(X != 0)", ANY_LAW),
        ("P(U < 2 + E(X | X > 0)^2)*P(X > 0) > 0", ANY_LAW),
        ("E(U*Derivative(E(a*X), a)) == E(X)/2", ANY_LAW),
        ("Limit(P(V < 2), a, oo) == 1", OWN),
        ("Piecewise((P(V < 2), a >= 1), (1, True)) == 1", OWN),
        ("Sum(P(V < 2), (k, 1, floor(a))) == floor(a)", OWN),
    ],
)
def test_a_true_claim_is_not_refuted(statement, symbols):
    assert verdict(statement, symbols) != "refuted"


@pytest.mark.parametrize(
    ("statement", "symbols"),
    [
        ("Limit(P(W < 3), a, oo) + E(X) == 1 + E(X)", NARROW),
        ("Derivative(P(W < 1), a) + E(X) == E(X) - 1/a^2", NARROW),
        ("P(U < 2 + quantile(X, 2)^2) == 1", ANY_LAW),
        ("P(exp(-KL(K, J))*(U + 1) > 0) == 1", ANY_LAW),
        ("E(U*Derivative(E(a*X), a)) == 0", ANY_LAW),
    ],
)
def test_a_false_claim_is_not_proved(statement, symbols):
    assert verdict(statement, symbols) in ("refuted", "undecided")


def test_a_total_in_an_assumption_is_not_claimed():
    assert verdict("a > 0", OWN, assume="a < 1 or P(V < 2) > 0") != "refuted"


@pytest.mark.parametrize(
    ("symbols", "define"),
    [({}, {"L": "Limit(E(W), a, 5)"}), ({"V": "Normal(Limit(E(W), a, 5), sd=1)"}, {"L": "E(V)"})],
)
def test_a_limit_that_cannot_vary_a_law_is_refused(symbols, define):
    with pytest.raises(InputError, match="cannot vary 'a', on which 'W' depends"):
        verify.check("L == 5/2", symbols=NARROW | symbols, define=define)


MOVING = {"n": "integer [1, oo)", "T": "StudentT(n)", "H": "Normal(T, sd=1)", "S[n]": "Normal(0, var=n)"}


@pytest.mark.parametrize("body", ["T", "H", "S[1]/sqrt(n)", "E(H | T)"])
def test_a_variable_whose_law_moves_has_no_limit_at_an_outcome(body):
    with pytest.raises(InputError, match="its law moves with 'n'"):
        verify.derive(f"Limit({body}, n, oo)", symbols=MOVING)
    with pytest.raises(InputError, match="its law moves with 'n'"):
        verify.check(f"P(Limit({body}, n, oo) > 0) == 1/2", symbols=MOVING)


def test_a_variable_whose_law_stays_has_a_limit_at_an_outcome():
    symbols = {"n": "integer [1, oo)", "Z": "Normal(0, sd=1)", "Y": "Normal(0, var=n)"}
    assert verdict("Limit(Z + Var(Y)/n, n, oo) ~ Normal(1, sd=1)", symbols, timeout=10) == "proved"


def test_a_macro_may_hold_a_limit_in_another_symbol():
    assert verdict("L == 0", NARROW, define={"L": "Limit(P(W > x), x, oo)"}, timeout=10) == "proved"
