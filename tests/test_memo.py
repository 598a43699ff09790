"""Expressions are shared by the identity of their parts."""

from verify.memo import forget_built
from verify.symbolic import expressions as ex


def test_the_same_parts_give_the_same_expression_until_it_is_forgotten():
    x, y = ex.Symbol("x"), ex.Symbol("y")
    first = (x + y) ** 3 * x
    assert (x + y) ** 3 * x is first
    forget_built()
    assert (x + y) ** 3 * x is not first and (x + y) ** 3 * x == first


def test_equal_expressions_keep_their_own_spelling():
    over_t, over_u = (ex.Integral(ex.exp(x**2), (x, 0, 1)) for x in map(ex.Symbol, "tu"))
    assert over_t == over_u
    assert "(t, 0, 1)" in str(over_t + 1) and "(u, 0, 1)" in str(over_u + 1)
