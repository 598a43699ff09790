"""That a function of X is independent of Y says less than that X is."""

import pytest

import verify


@pytest.mark.parametrize("assumed", ["Independent(X^2, Y)", "Independent(Abs(X), Y)", "Independent(X^2, Y^2)"])
def test_an_even_function_leaves_the_sign_free(assumed):
    result = verify.check("E(X*Y) == E(X)*E(Y)", symbols={"X": "random", "Y": "random"}, assume=assumed, cache=False)
    assert result.verdict == "refuted"
