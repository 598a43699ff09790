"""Null conditions in branches that are not taken, and means that converge only conditionally."""

import pytest

import verify
from verify.language.notation import Notation
from verify.probability.lowering import lowered
from verify.symbolic import expressions as ex
from verify.symbolic.chance.draws import Draw, Variable
from verify.symbolic.chance.laws import Named
from verify.symbolic.core.context import Context
from verify.symbolic.facts import gt

EVENTS = {"A": "event", "B": "event"}
COIN = {"K": "Bernoulli(p)", "p": "[0, 1]"}
LEVEL = {"U": "Uniform(0, 1)", "a": "real"}
WAIT = {"K": "Geometric(1/2, start=1)"}
PAIR = {"X": "random", "Y": "random", "a": "real"}


@pytest.mark.parametrize(
    ("statement", "symbols", "assume", "verdict"),
    [
        ("Piecewise((P(B | A)*P(A), P(A) > 0), (0, True)) == P(A and B)", EVENTS, (), "proved"),
        ("Piecewise((P(B | A)*P(A), P(A) > 0), (1, True)) == P(A and B)", EVENTS, (), "refuted"),
        ("Piecewise((P(A | A), P(B) > 0), (1, True)) == 1", EVENTS, (), "proved"),
        ("Piecewise((P(A | A) == 1, P(A) > 0), (P(A) == 1, True))", EVENTS, (), "refuted"),
        ("P(A) > 0", EVENTS, "Piecewise((P(A | A), P(A) > 0), (1, True)) == 1", "refuted"),
        ("Piecewise((0, p == 0), (E(K | K > 0), True)) == 1", COIN, (), "refuted"),
        ("Piecewise((1, p == 0), (E(K | K > 0), True)) == 1", COIN, (), "proved"),
        ("Piecewise((E(K | K > 0), p < 1/2), (1, True)) == 1", COIN, (), "proved"),
        ("Piecewise((E(K | K > 0) == 1, p > 0), (p == 1, True))", COIN, (), "refuted"),
        ("p > 0", COIN, "Piecewise((P(K == 1 | K == 1), p > 0), (1, True)) == 1", "refuted"),
        ("Piecewise((E(U | U > a), a < 1), (0, True)) >= 1/2", LEVEL, (), "refuted"),
        ("Piecewise((E(U | U > a), a < 1), (0, True)) + E(U | U > a) >= 1", LEVEL, (), "proved"),
        ("E(X*Y) == E(X)*E(Y)", PAIR, "Independent(X, Y) or a > 0", "refuted"),
    ],
)
def test_verdict(statement, symbols, assume, verdict):
    assert verify.check(statement, symbols=symbols, assume=assume).verdict == verdict


def test_lowering_keeps_the_point_of_an_unused_branch():
    claim = Notation(COIN).claim("test", "Piecewise((0, p == 0), (E(K | K > 0), True)) == 1")
    assert verify.check(str(lowered(claim.core, claim.space)[0]), symbols={"p": "[0, 0]"}).verdict == "refuted"


def test_independence_as_an_alternative_is_no_fault():
    result = verify.check("E(X + Y) == E(X) + E(Y)", symbols=PAIR, assume="Independent(X, Y) or a > 0")
    assert not result.faults and result.verdict in ("proved", "supported")


@pytest.mark.parametrize(
    ("statement", "symbols"),
    [
        ("E(X + 0/(T*U + U^3) | U == 0) == 0", dict.fromkeys("XTU", "Normal(0, sd=1)")),
        ("E(binomial(0, K + 1/2)*2^K) == 1/2 - 2/pi", WAIT),
        ("E(polygamma(K, 1)/factorial(K)/zeta(K + 1)*2^K/K) == log(2)", WAIT),
        ("E(Sum(gamma(1/2 - j)*gamma(1/2 + j), (j, K, K))*2^K/K) == -pi*log(2)", WAIT),
    ],
)
def test_false_claim_is_not_accepted(statement, symbols):
    assert verify.check(statement, symbols=symbols, timeout=2).verdict in ("refuted", "undecided")


def test_an_almost_sure_fact_leaves_with_its_variable():
    x = ex.Symbol("T")
    draw = Draw((x,), (Variable(x, Named.of("Uniform", 1, 2)),), Context(frozenset()), (gt(x, 1),))
    renamed = draw.of(ex.S.One).having(Variable(x, Named.of("Normal", 0, 1)))
    assert draw.inside.knows(gt(x, 1)) and not renamed.inside.knows(gt(x, 1))
