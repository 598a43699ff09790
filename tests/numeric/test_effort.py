"""Savings of effort: remembered values, hopeless nested estimates, and Arb's slow fallback far out."""

from fractions import Fraction

import mpmath
import pytest

from verify.budget import effort_limit
from verify.language.expand import expand
from verify.language.parser import parse
from verify.numeric import compile_expression
from verify.numeric.sharing import sharing_values


def _value_and_effort(text, effort):
    with effort_limit(effort) as allowance:
        value = compile_expression(expand(parse(text))).at({"a": Fraction(7, 3)}, 10)
    return value, effort - allowance.left


def test_a_remembered_value_is_charged_again_and_never_outlives_its_effort():
    integral = "Integral(t^(a - 3)*exp(-t)/(1 + t), (t, 0, oo))"
    assert _value_and_effort(integral, 20)[0].status == "unknown"
    (first, cost), (again, cost_again) = (_value_and_effort(integral, 10_000) for _ in range(2))
    assert first.status == "finite" and again is first
    assert cost_again == cost > 20
    assert _value_and_effort(integral, 20)[0].status == "unknown"


def test_a_shared_value_serves_under_any_effort_that_covers_it_and_only_within_the_block():
    integral = "Integral(t^(a - 3)*exp(-t)/(2 + t), (t, 0, oo))"
    with sharing_values():
        assert _value_and_effort(integral, 20)[0].status == "unknown"
        (first, cost), (again, cost_again) = (_value_and_effort(integral, effort) for effort in (10_000, 9000))
        assert first.status == "finite" and again is first and cost_again == cost
        assert _value_and_effort(integral, 20)[0].status == "unknown"
    assert _value_and_effort(integral, 9000)[0] is not first


def test_an_integral_is_shared_however_it_is_spelled_and_with_no_other():
    def number(text):
        return _value_and_effort(text, 10_000)[0].number

    with sharing_values():
        first = number("Integral(t^(a - 3)*exp(-t)/(3 + t), (t, 0, oo))")
        assert number("Integral(exp(-u)*u^(-2/3)/(u + 3), (u, 0, oo))") is first
        for other in (
            "Integral(t^(a - 3)*exp(-t)/(3 + t), (t, 1, oo))",
            "Integral(t^(a - 3)*exp(-t)/(3 + t + t), (t, 0, oo))",
            "Integral((3 + t)/(t^(3 - a)*exp(t)), (t, 0, oo))",
            "Integral(t^(a - 3)*exp(-t)/(3 + 10^-8 + t), (t, 0, oo))",
        ):
            assert not number(other).overlaps(first)


def test_nested_estimates_that_cannot_finish_are_not_begun():
    body = "exp(-a*x - y - z)*(1 + x*y + y*z)^(-a)/sqrt(x*y*z)"
    value, cost = _value_and_effort(f"Integral(Integral(Integral({body}, (x, 0, oo)), (y, 0, oo)), (z, 0, oo))", 4000)
    assert value.status == "unknown" and cost < 2000


def test_a_normalising_constant_counts_only_once_among_nested_estimates():
    weight = "{0}^(a - 3)*exp(-{0} - {0}/n)"
    mean = f"Integral(x*{weight.format('x')}/Integral({weight.format('y')}, (y, 0, oo)), (x, 0, oo))"
    assert float(_value_and_effort(f"Limit({mean}, n, oo)", 15_000)[0].ball) == pytest.approx(1 / 3)


@pytest.mark.parametrize("x", [Fraction(2**21, 3), Fraction(10**16, 3)])
@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("uppergamma(5/2, x)", lambda x: mpmath.gammainc(2.5, x)),
        ("besselk(5/2, x)", lambda x: mpmath.besselk(2.5, x)),
        ("hyper([1], [21/4], x)", lambda x: mpmath.hyp1f1(1, 5.25, x)),
    ],
)
def test_values_far_out(text, function, x):
    value = compile_expression(expand(parse(text))).at({"x": x}, 20)
    with mpmath.workdps(50):
        exact = mpmath.log(function(mpmath.mpf(x.numerator) / x.denominator))
        assert abs(mpmath.log(mpmath.mpf(value.text(25))) - exact) < 1e-18
