"""An error bar contains the truth, and no status is asserted without grounds."""

import random
import re
from fractions import Fraction

import pytest
from flint import arb
from sweeps import sweep

from verify.functions.scalars import decimal
from verify.language import tree as t
from verify.language.expand import expand
from verify.language.parser import parse
from verify.numeric import compile_expression, compile_statement
from verify.numeric.slopes import slope


def tree(text):
    return expand(parse(text))


def value(text, digits=12, rigorous=False, **point):
    core = tree(text) if isinstance(text, str) else text
    return compile_expression(core).at({name: Fraction(x) for name, x in point.items()}, digits, rigorous)


def holds_truth(found, truth):
    return found.status == truth.status and (found.ball is None or found.ball.overlaps(truth.ball))


# Each pair is an antiderivative or a partial sum in `#`, and its limit at oo where it has one.
ANTIDERIVATIVES = [
    ("atan(A*(# - C))", "pi/2"),
    ("erf(A*(# - C))", "1"),
    ("exp(-A*#)*sin(B*#)", "0"),
    ("#^A*exp(-B*#)", "0"),
    ("(# + A)^(-B)", "0"),
    ("1/log(2 + A*#)^B", "0"),
    ("Abs(# - C)*(# - C)/(1 + #^2)", "1"),
    ("tanh(A*(#^3 - C))", "1"),
    ("sin(B*#)/(A + #)^2", "0"),
    ("log(A + #)^B", "oo"),
]
PARTIAL_SUMS = [
    ("(# + A)^(-B)", "0"),
    ("log(# + A)", "oo"),
    ("(-1)^#/(# + A)^B", "0"),
    ("sin(A*# + B)/(# + 1)", "0"),
    ("atan((# - C)/A)", "pi/2"),
    ("(B/(B + 1))^#*(# + A)", "0"),
    ("gamma(# + A)/gamma(# + A + B)", "0"),
    ("exp(-(# - 20*C)^2/A)", "0"),
    ("Abs(# - 30*C)/(# + 1)", "1"),
]


SIZES = {"A": (1, 1, 30), "B": (1,), "C": (1, 1, 30)}


def draw(dice, table):
    formula, limit = dice.choice(table)
    numbers = {
        name: f"({dice.randint(1, 40) * dice.choice(sizes)}/{dice.randint(3, 13)})" for name, sizes in SIZES.items()
    }
    return re.sub(r"\b[ABC]\b", lambda name: numbers[name[0]], formula).replace("#", "({0})"), limit


def cases(seed, count):
    dice = random.Random(seed)
    for index in range(count):
        formula, limit = draw(dice, PARTIAL_SUMS if index % 2 else ANTIDERIVATIVES)
        lo = dice.randint(0, 3)
        n = dice.choice((None, None, lo + dice.randint(1, 9), 3000, 10 ** dice.randint(5, 40)))
        hi, truth = "n" if n else "oo", f"{formula.format('n') if n else limit} - ({formula.format(lo)})"
        if index % 2:
            yield f"Sum({formula.format('k')} - ({formula.format('k - 1')}), (k, {lo + 1}, {hi}))", truth, n or 0
        else:
            yield t.Integral(slope(tree(formula.format("x")), "x"), "x", t.number(lo), tree(hi)), truth, n or 0


@pytest.mark.parametrize("rigorous", [False, True])
def test_random_sums_and_integrals_hold_their_known_values(rigorous):
    count, found = sweep(16), 0
    for text, truth, n in cases(int(rigorous), count):
        if (result := value(text, 5 if rigorous else 10, rigorous, n=n)).status != "unknown":
            assert holds_truth(result, value(truth, 60, n=n)), (str(text), n)
            found += 1
    assert found > 0.8 * count


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("Sum(1/j, (j, 1, 10^500))", "digamma(10^500 + 1) + EulerGamma"),
        ("Sum(log(j), (j, 1, 10^50))", "loggamma(10^50 + 1)"),
        ("Sum(j*j, (j, -5, 10^12))", "10^12*(10^12 + 1)*(2*10^12 + 1)/6 + 55"),
        ("Sum((-1)^j*j, (j, 1, 10^50))", "10^50/2"),
        ("Sum(sin(j), (j, 1, 10^9))", "sin(10^9/2)*sin((10^9 + 1)/2)/sin(1/2)"),
        ("Sum(1/(10^30 + j), (j, 1, 10^30))", "digamma(2*10^30 + 1) - digamma(10^30 + 1)"),
        ("Sum(binomial(10^5, k)/2^(10^5), (k, 0, 10^5))", "1"),
        ("Product(1 + 1/j, (j, 1, 10^40))", "10^40 + 1"),
        ("Sum(sin(k)/k, (k, 1, oo))", "(pi - 1)/2"),
        ("Sum(pi*(-1)^k/sqrt(k), (k, 1, oo))", "pi*(sqrt(2) - 1)*zeta(1/2)"),
        ("Sum((k - 1)^4*2^(k/2)*besseli(k, 2*sqrt(2)), (k, -oo, oo))", "30*exp(3)"),
        ("Sum(besselj(k, 3)/2^k, (k, -oo, oo))", "exp(-9/4)"),
        ("Integral(sin(x)/x, (x, 0, oo))", "pi/2"),
        ("Integral(cos(3*x - 1)/(1 + x^2), (x, -oo, oo))", "pi*cos(1)*exp(-3)"),
        ("Integral(cos(x)/sqrt(-x), (x, -oo, 0))", "sqrt(pi/2)"),
        ("Integral(ceiling(-2*x)*exp(x), (x, -oo, 0))", "1/(1 - exp(-1/2))"),
        ("Integral((x - floor(x))/x^7, (x, 1, oo))", "1/5 - zeta(6)/6"),
        ("Integral(floor(x)*exp(-x/100), (x, 0, 200))", "100*(Sum(exp(-k/100), (k, 1, 200)) - 200*exp(-2))"),
        ("Integral(Integral(exp(x + 2*y), (x, 0, y)), (y, 0, 1))", "(exp(3) - 1)/3 - (exp(2) - 1)/2"),
        ("Integral(Integral(1/(1 + x*y), (x, 0, 1)), (y, 0, 1))", "pi^2/12"),
        ("Limit(x^(0*pi - 1)*(x + 1), x, oo)", "1"),
        ("Limit(Min(x, oo)/x, x, oo)", "1"),
        ("Limit((-1)^n, n, oo, 'integer')", "0/0"),
        ("Sum(0*log(-1)*k, (k, 1, 3))", "0/0"),
    ],
)
def test_enclosed(text, truth):
    found = value(text, 8, rigorous=True)
    assert found.rigorous and holds_truth(found, value(truth, 60))
    assert found.ball is None or found.ball.rel_accuracy_bits() > 24


@pytest.mark.parametrize("digits", [4, 12])
def test_a_function_of_a_wave_gets_more_nodes_than_the_wave(digits):
    found = value("Integral(sin(x)/(x*(1 + 4*sin(x)^2)), (x, 0, oo))", digits)
    assert holds_truth(found, value("pi/(2*sqrt(5))", 60))


def test_a_wave_too_sharp_to_follow_gets_no_wrong_value():
    found = value("Integral(sin(x)/(x*(1 + 10000*sin(x)^2)), (x, 0, oo))", 6)
    assert found.status == "unknown" or holds_truth(found, value("pi/(2*sqrt(10001))", 60))


@pytest.mark.parametrize("n", [601, 2024])
def test_a_finite_sum_that_cancels(n):
    found = value("Sum((-1)^k*binomial(2*n, k)^3, (k, 0, 2*n))", 30, n=n)
    assert holds_truth(found, value("(-1)^n*factorial(3*n)/factorial(n)^3", 60, n=n)) and found.ball != 0


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("Sum(2^-k/(k - 5000), (k, 0, oo))", "0/0"),
        ("Sum(2^-k + exp(-99*(k - 5000)^2), (k, 0, oo))", "3 + 2*exp(-99)"),
        ("Sum(Piecewise((1, k == 5000), (0, True)), (k, 0, oo))", "1"),
        ("Integral(exp(-10^20*(u^3 - 8)^2)*10^10*3*u^2 + exp(-u), (u, 0, oo))", "1 + sqrt(pi)"),
        ("Integral(48/5/((2 + 12*x/5)*log(2 + 12*x/5)^5), (x, 0, 1e12))", "log(2)^-4 - log(2 + 2.4e12)^-4"),
        ("Integral(exp(-x), (x, 0, exp(1000)))", "1"),
        ("Integral(exp(-exp(1000)*x), (x, 0, oo))", "exp(-1000)"),
        ("Supremum(sin(50*u)^2 - (u - pi*49/100)^2, (u, 0, 3))", "1"),
        ("Supremum(exp(-10^6*(u^3 - 2)^2), (u, 0, 3))", "1"),
        ("Limit(sin(pi*sqrt(n^2 + n))^2, n, oo, 'integer')", "1"),
        ("Limit(Sum(Abs(j - 2*n/3), (j, 1, n))/n^2, n, oo, 'integer')", "5/18"),
        ("hyper([-10, 11, -10], [1, -10], 1)", "1"),
    ],
)
def test_estimated(text, truth):
    assert holds_truth(value(text), value(truth, 60))


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("Integral(x^-3/(exp(x) - 3), (x, 0, oo))", "0/0"),
        ("Integral(exp(-x^2)/(exp(x) - 10^9), (x, 0, oo))", "0/0"),
        ("Integral(oo*exp(x), (x, 0, 1))", "oo"),
        ("Sum(k*oo + 1, (k, 1, 3))", "oo"),
        ("Sum(1 + 2*(-1)^k, (k, 0, oo))", "oo"),
        ("Limit(x*sin(1/x)/sin(1/x), x, 0)", "0/0"),
        ("Limit((1 - sin(x)^2/2)^x, x, oo)", "0/0"),
        ("Limit(gamma(-x), x, oo)", "0/0"),
        ("Limit(x*airyai(-x), x, oo)", "0/0"),
        ("Limit(x*airyai(-x)^2, x, oo)", "0/0"),
        ("Limit(x*hyper([], [1], -x)^2, x, oo)", "0/0"),
        ("Limit(x*fibonacci(-x), x, oo)", "0/0"),
        ("Limit(fibonacci(-x)^2, x, oo)", "0/0"),
        ("Integral(LimSup(sin(x)/t, x, oo), (t, 0, 1))", "oo"),
        ("LimSup(1/sin(x), x, oo)", "0/0"),
        ("Limit(exp(x)*(exp(1/x - exp(-x)) - exp(1/x)), x, oo)", "-1"),
        ("Limit(exp(sqrt(log(x))*exp(sqrt(log(log(x)))*log(log(log(x)))^3))/sqrt(x), x, oo)", "0"),
        ("Limit(log(x)^200*besseli(0, x)/(exp(x)*x^(-49/100)), x, oo)", "0"),
        ("Derivative(y + oo, y)", "0/0"),
        ("Sum(1/k, (k, 1, floor(exp(exp(11)))))", "exp(11) + EulerGamma"),
        ("Integral(x*exp(x), (x, 1/10^5000, 1))", "1"),
        ("Limit(x^(1/10^5000), x, oo)", "oo"),
    ],
)
def test_right_or_unknown(text, truth):
    found = value(text, y=1)
    assert found.status == "unknown" or holds_truth(found, value(truth, 60))


@pytest.mark.parametrize(
    "text", ["exp(1/10^5000) > 1", "floor(exp(exp(11))) > 10^26003", "Sum(1/j, (j, 1, 10^500)) > 1000"]
)
def test_long_numbers(text):
    outcome = compile_statement(tree(text)).at({}, rigorous=True)
    assert outcome.holds and outcome.established and outcome.sides


def test_a_vast_ball_about_zero_is_not_shown_as_a_number():
    assert decimal(arb(0, 1) * arb(2) ** 2**70).startswith("0 ± exp(")


@pytest.mark.parametrize("digits", range(14, 19))
def test_a_nested_integral_is_not_forecast_from_a_lucky_gap(digits):
    found = value("Limit(Integral(4*y*exp(-2*y), (y, 0, oo)), x, 2, '+')", digits)
    assert holds_truth(found, value("1"))
