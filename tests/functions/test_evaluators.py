"""Each function's evaluators, its meaning and its domain, against mpmath's own function of that name."""

from dataclasses import replace
from fractions import Fraction

import mpmath
import pytest
from flint import acb, arb, ctx, fmpq
from function_checks import call_of, dice_for, each, encloses, holds, last_of, number, points, read, theirs
from sweeps import sweep

from verify.checking.judge import judge
from verify.functions import FINITE_CONSTANTS, FUNCTIONS
from verify.functions.scalars import NoValue
from verify.language.expand import expand
from verify.language.notation import Notation
from verify.numeric import compile_expression
from verify.numeric.analytic import ANALYTIC
from verify.numeric.calls import SCALARS, compiled
from verify.results import Settings, Verdict


def compare_with_mpmath(record):
    text, dice, compared = call_of(record), dice_for(record.name), 0
    function = compile_expression(expand(read(text)))
    count = 4 if record.is_slow else 10
    for point in (*points(record, count=count), *points(record, record.domain, count=count)):
        digits = dice.randint(5, 40 if record.is_slow else 120)
        value, inside = function.at(point, digits), holds(record.domain, point)
        if not record.meaning and inside:
            assert value.status == "finite" or (value.status == "unknown" and not record.exact), point
        elif not record.meaning and record.exact:
            assert value.status == "undefined", point
        if value.status == "unknown" or (expected := theirs(text, point, digits + 5)) is None:
            continue
        assert mpmath.isnan(expected) == (value.status == "undefined"), point
        if value.status == "finite":
            assert encloses(value.ball, expected, digits + 5), (point, digits)
            assert value.ball.rel_accuracy_bits() > 3 * digits or abs(value.ball) < 1e-30, (point, digits)
            compared += 1
    assert compared


@each()
def test_values_at_random_precisions(record):
    compare_with_mpmath(record)


def test_a_wrong_meaning_is_caught(monkeypatch):
    wrong = replace(FUNCTIONS["acsch", 1], meaning="sinh(x)")
    monkeypatch.setitem(FUNCTIONS, ("acsch", 1), wrong)
    with pytest.raises(AssertionError):
        compare_with_mpmath(wrong)


@pytest.mark.parametrize("name", FINITE_CONSTANTS)
def test_constant(name):
    assert encloses(compile_expression(read(name)).at({}, 50).ball, theirs(name, {}, 50), 50)


def on_balls(algebra, record, point, name, ball):
    """The value with a ball for one argument, or None."""
    exact = {key: fmpq(x.numerator, x.denominator) for key, x in point.items()}
    try:
        return compiled(algebra, call_of(record))(exact | {name: ball(exact[name])})
    except NoValue:
        return None


@each(lambda record: not record.meaning)
def test_a_value_on_a_wide_ball_holds_throughout(record):
    dice = dice_for(record.name)
    for point in points(record, record.domain, count=3):
        name, radius = dice.choice([*point, last_of(record)]), Fraction(1, dice.choice([1, 4, 64]))
        value = on_balls(SCALARS, record, point, name, lambda x, radius=radius: x + arb(0, float(radius)))
        for offset in (-radius, radius * Fraction(dice.randint(-9, 9), 9), radius) if value is not None else ():
            moved = point | {name: point[name] + offset}
            assert holds(record.domain, moved) or not record.exact, moved
            if (expected := theirs(call_of(record), moved)) is not None:
                assert encloses(value, expected), (point, moved)


@each(lambda record: not record.meaning and (record.complex or record.polynomial or record.identity))
def test_the_complex_evaluator_continues_the_real_function(record):
    """A function that is analytic on a disc is the mean of its values around the rim, which a cut would spoil."""
    compared = 0
    moving = [name for name, where in record.named(record.analytic).items() if where != "False"][-1]
    for point in points(record, record.domain, record.named(record.analytic)[moving]):
        with ctx.workprec(100):
            turns = [acb(fmpq(2 * k + 1, 6)).exp_pi_i() / 10**4 for k in range(6)]
            rim = [on_balls(ANALYTIC, record, point, moving, lambda x, turn=turn: x + turn) for turn in turns]
            if None not in rim and (expected := theirs(call_of(record), point)) is not None:
                mean = acb(sum(rim) / 6)
                assert abs(mean - float(expected)) < 1e-12 * max(abs(acb(z)).upper() for z in [*rim, 1e-9]), point
                compared += 1
    assert compared


@each(lambda record: not record.meaning and (record.kinks or record.ends or record.poles))
def test_no_complex_value_on_a_ball_around_a_singular_point(record):
    for equation in record.kinks + record.ends + record.poles:
        name, _, place = equation.partition(" == ")
        if name in record.parameters.split():
            for point in points(record, count=2):
                centre = compiled(SCALARS, place)({key: fmpq(int(x)) for key, x in point.items()})
                whole = {key: Fraction(int(x)) for key, x in point.items()}
                around = acb(centre) + acb(arb(0, 1e-3), arb(0, 1e-3))
                assert on_balls(ANALYTIC, record, whole, name, lambda _, around=around: around) is None, equation


@pytest.mark.parametrize("shape", [(0, 0), (1, 0), (0, 1), (1, 1), (2, 1), (1, 2), (3, 2)], ids=str)
def test_hyper(shape):
    upper, lower = ([f"{letter}{i}" for i in range(count)] for letter, count in zip("ab", shape, strict=True))
    text, dice = f"hyper([{', '.join(upper)}], [{', '.join(lower)}], z)", dice_for(shape)
    function = compile_expression(read(text))
    for _ in range(sweep(12)):
        point = {name: number(dice) for name in upper} | {name: Fraction(dice.randint(1, 45), 5) for name in lower}
        point["z"], digits = Fraction(dice.randint(-16, 16), 20), dice.randint(5, 60)
        value = function.at(point, digits)
        assert value.status == "finite"
        if (expected := theirs(text, point, digits + 5)) is not None:
            assert encloses(value.ball, expected, digits + 5), point


def test_a_wrong_meaning_refutes_no_true_claim(monkeypatch):
    monkeypatch.setitem(FUNCTIONS, ("acsch", 1), replace(FUNCTIONS["acsch", 1], meaning="sinh(x)"))
    claim = Notation({"x": "[1, 2]"}).claim("true", "acsch(x) < 1")
    assert judge(claim, Settings()).verdict is Verdict.UNDECIDED


def test_a_name_of_the_users_wins():
    notation = Notation({"phi": "[1, 2]", "Catalan": "[3, 4]"}, {"Phi(x)": "2*x", "harmonic(a, b, c)": "a + b + c"})
    assert str(notation.claim("own", "Phi(phi) < harmonic(Catalan, 1, 2)").core) == "2*phi < Catalan + 1 + 2"


@pytest.mark.parametrize("name", ["chebyshevt", "chebyshevu", "legendre"])
def test_a_degree_past_the_recurrence(name):
    text = f"{name}(-1203, 2/7)"
    assert encloses(compile_expression(read(text)).at({}, 20).ball, theirs(text, {}))


@pytest.mark.parametrize(
    ("integral", "value"), [("airyai(t), (t, 0, oo)", "1/3"), ("airyaiprime(t), (t, -2, 1)", "airyai(1) - airyai(-2)")]
)
def test_airy_is_enclosed_inside_an_integral(integral, value):
    found = compile_expression(read(f"Integral({integral})")).at({}, 10, rigorous=True)
    assert found.rigorous and found.ball.rad() < 1e-6 and encloses(found.ball, theirs(value, {}))


@pytest.mark.parametrize(("order", "x"), [("100", "104"), ("1021/3", "2416/7"), ("870", "879"), ("600", "150")])
def test_bessels_function_where_its_order_is_about_its_argument(order, x):
    value = compile_expression(expand(read(f"besselj({order}, {x})"))).at({}, 30)
    with mpmath.workdps(50):
        expected = mpmath.besselj(*(mpmath.mpf(q.numerator) / q.denominator for q in map(Fraction, (order, x))))
        assert value.rigorous and abs(mpmath.mpf(value.text(35)) / expected - 1) < 1e-29
