"""No variable is solved for if its coefficient is 0, however that is written."""

import pytest

import verify

SYMBOLS = {"X": "Normal(0, sd=1)", "Y": "Normal(0, sd=1)", "K": "Poisson(1)", "J": "Poisson(2)"}
DEFINE = {"c": "log(6) - log(2) - log(3)"}


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("P(c*X + Y > 5 and c*X - Y > 5) == 0", "proved"),
        ("P(c*X + Y > 5 and c*X - Y > 5) > 0", "refuted"),
        ("c*K + J ~ Poisson(2)", "proved"),
        ("E(K + J | K + c*J == 12) == 14", "proved"),
        ("E(K + J | K + c*J == 12) == 12", "refuted"),
    ],
)
def test_verdict(statement, verdict):
    assert verify.check(statement, symbols=SYMBOLS, define=DEFINE).verdict == verdict
