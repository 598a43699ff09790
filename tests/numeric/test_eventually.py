"""Relations that hold for all x near enough to a point."""

from fractions import Fraction

import pytest

from verify.language.expand import expand
from verify.language.parser import parse
from verify.numeric import compile_statement


def outcome(text):
    return compile_statement(expand(parse(text))).at({"a": Fraction(1, 1000), "b": expand(parse("sqrt(2)"))})


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("log(x) < x^a as x -> oo", True),
        ("log(log(x)) < 10 as x -> oo", False),
        ("sin(x) < x as x -> 0+", True),
        ("sin(x) < x as x -> 0", False),
        ("x^2 > a^2 as x -> a-", False),
        ("(-1)^n/n < a as integer n -> oo", True),
        ("(-1)^n*n < 5 as integer n -> oo", False),
        ("-oo < b/x < oo as x -> 0", True),
        ("sqrt(x^2) == x as x -> -oo", False),
        ("(log(x) > 0 or x < 0) as x -> -oo", True),
    ],
)
def test_a_germ_establishes_it(text, holds):
    found = outcome(text)
    assert (found.holds, found.established) == (holds, True)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("gamma(x + 1) == x*gamma(x) as x -> oo", True),
        ("Abs(sin(1/x))*x <= x as x -> 0+", True),
        ("sin(x) < 0.99999 as x -> oo", False),
        ("tan(x) < x^2 as x -> oo", False),
        ("tan(x)*cos(x) <= 2 as x -> oo", False),
        ("sin(2*x)/sin(x) < 3 as x -> oo", False),
        ("sin(2/x)*cos(1/x)^(-1) < 3 as x -> 0+", False),
        ("sin(2*x)/(2 + sin(x)) < 0.99 as x -> oo", True),
        ("airyai(-x) < 0 as x -> oo", False),
        ("airyai(-x)*airybi(-2*x) > 0 as x -> oo", False),
        ("airyai(-x)/airyai(-x) < 2 as x -> oo", False),
        ("1/airyai(-x)^2 > 0 as x -> oo", False),
        ("1/(x*Abs(besselj(0, x))) > 0 as x -> oo", False),
        ("1/(x - floor(x)) > 0 as x -> oo", False),
        ("1/(1/x - floor(1/x)) > 0 as x -> 0+", False),
        ("n - floor(sqrt(n))^2 > 0 as integer n -> oo", False),
        ("Mod(n, 1009) > 0 as integer n -> oo", False),
        ("Mod(n, 1009) >= 0 as integer n -> oo", True),
        ("floor(x) < x + 1/x as x -> oo", True),
        ("log(1 + 1/x + sin(x)) < 1 as x -> oo", True),
        ("log(log(log(log(x)))) < x as x -> oo", True),
        ("log(x) < 0 as x -> 0", False),
        ("x < b as x -> b-", True),
        ("exp(x - exp(-x)) < exp(x) as x -> oo", True),
        ("Integral(exp(-x*t)/(1 + t), (t, 0, oo)) < 1/x as x -> oo", True),
        ("Sum(1/k, (k, 1, n)) < log(n) as integer n -> oo", False),
        ("(x*y > 1 as y -> oo) as x -> 0+", True),
        ("(x*y < 1 as y -> oo) as x -> 0+", False),
    ],
)
def test_samples_estimate_it(text, holds):
    found = outcome(text)
    assert (found.holds, found.established) == (holds, False)


@pytest.mark.parametrize("text", ["sin(x) < 1 as x -> oo", "exp(x - exp(-x)) >= exp(x) as x -> oo"])
def test_a_failure_that_samples_only_graze_is_not_passed(text):
    assert not outcome(text).holds


@pytest.mark.parametrize(
    "text",
    [
        "log(1 + sin(x)) < 1 as x -> oo",
        "1/(1 - cos(1/x)) > 0 as x -> 0+",
        "log(log(log(log(x)))) < 10 as x -> oo",
    ],
)
def test_a_failure_between_or_beyond_the_samples_is_not_passed(text):
    assert not outcome(text).holds
