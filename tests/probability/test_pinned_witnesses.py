"""The witness that refutes a claim about named laws can be pinned as it is shown."""

import pytest

from verify import Notation
from verify.checking.judge import judge
from verify.results import Settings

NOTATION = Notation({"s": "(0, oo)", "U": "Uniform(0, s)", "V": "Uniform(0, 1)"})


@pytest.mark.parametrize("statement", ["E(U) == s", "U + V ~ Uniform(0, s + 1)", "(U*V | V) ~ Uniform(0, s)"])
def test_it_fails_there_again(statement):
    witness = judge(NOTATION.claim("c", statement), Settings()).witness
    result = judge(NOTATION.claim("c", statement, expect="refuted", witness=witness), Settings())
    assert result.verdict == "refuted" and not result.pin_failed
