"""The lowering counts a quantile of integers from a whole number."""

import pytest

from verify import Notation
from verify.checking.judge import judge
from verify.results import Settings


@pytest.mark.parametrize(("value", "verdict"), [(1, "supported"), (2, "refuted")])
def test_the_bound_on_a_lower_end_may_be_a_fraction(value, verdict):
    notation = Notation({"n": "integer [1, 2]", "D": "DiscreteUniform(n/2, 2)"})
    claim = notation.claim("c", f"quantile(D + 0, 1/4) == {value}", assume="n > 1")
    assert judge(claim, Settings(derive=False)).verdict == verdict
