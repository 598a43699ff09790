"""Claims built to slip past a side condition. The rules alone, with no numerics, must not give the wrong answer."""

from fractions import Fraction

import pytest
import z3
from deriving import cases_of

from verify.language.expand import expand
from verify.language.notation import Notation
from verify.language.parser import parse
from verify.numeric import compile_expression
from verify.symbolic import expressions as ex
from verify.symbolic import proof
from verify.symbolic.algebra import calls
from verify.symbolic.bounds import solver
from verify.symbolic.cases import admissible_regions, explore
from verify.symbolic.core.context import Context
from verify.symbolic.proof import proved_by_cases
from verify.symbolic.rules.inequalities.lines import End, is_smooth
from verify.symbolic.rules.inequalities.subdivision import _cuts

SYMBOLS = {"x": "real", "u": "(0, 1)", "y": "(-1, oo)", "m": "integer", "n": "integer [0, oo)"}
CHEAP_RULES = 30

FALSE = [
    "sqrt(1 + cos(x)) == sqrt(2)*cos(x/2)",
    "sqrt(2 + 2*cos(2*x)) == 2*cos(x)",
    "binomial(y, 1/2) != 0",
    "Abs(binomial(m, 2*n + 1)) == -binomial(m, 2*n + 1)",
    "Max(binomial(m, 2*n + 1), 0) == 0",
    "besselj(m + 2, 0)*(1 + besselj(m, 0)) == besselj(m + 1, 0)*(1 + besselj(m, 0))",
    "besseli(1/3, 1 - u) < 0",
    "Limit(Sum(1/(k^2 + 1), (k, -j, j)), j, oo, 'integer') == 0",
    "Integral(sign(cos(5/2*atan(tan(t)))), (t, 7/2, 4)) == 1/2",
    "Limit(Sum(exp(-N^2/floor(z)), (N, 1, oo)), z, oo) < oo",
    "Limit(j*Integral(exp(-X^3 - X*j)/(1 + X), (X, 0, oo)), j, oo, 'integer') == oo",
    "Converges(Sum(sin(k + pi*(1 - sign(sin(k)))/2)/k, (k, 1, oo)))",
    "Limit(Sum((1 + sign(k - z))*(1 + sign(2*z - k))/k, (k, 1, oo)), z, oo) == 0",
    "Limit(Sum(exp(-k)*exp(k/(k - j - 1/2)), (k, 1, 2*j)), j, oo, 'integer') == 1/(E - 1)",
    "Limit(assoc_laguerre(2^n - 1, -2^n, z), z, -oo) == 0",
    "Derivative(Supremum(Abs(x), (t, -1, 1)), x, 2) == 0",
    "Derivative(Supremum(Abs(x*exp(-t^2)), (t, -1, 1)), x) < 2",
    "x*(1 - u)^y*sqrt((1 - u)^y) != (1 - u)^y or x == 1",
    "Integral(exp(-sqrt(t^4 + 2*t^2 + 1))*cos(t), (t, -oo, oo)) == sqrt(pi)*exp(-1/4)",
    "Sum((k^70 + 2)/factorial(k), (k, 0, oo)) == 0",
    "Sum((k^70 + 2)*binomial(n, k), (k, 0, n)) == 0",
]
FAMILY = {"k": "integer [1, oo)", "x[k]": "(0, oo)"}
# The two differ, but would agree if a bound variable captured another.
CAPTURES = [
    (
        "Integral(Integral(exp(sin(s*u))*Sum(x[i]*s*u, (i, 1, k)), (s, 0, 1)), (u, 0, 1))",
        "Sum(x[i], (i, 1, k))*Integral(s^2*exp(sin(s^2)), (s, 0, 1))",
    ),
    (
        "Integral(Sum(x[i]*u, (i, 1, k))*Integral(exp(sin(v*u)), (v, 0, 1)), (u, 0, 1))",
        "Sum(x[i], (i, 1, k))*Integral(exp(sin(s^2)), (s, 0, 1))/2",
    ),
    (
        "Sum(Sum(x[j]*sin(x[l] + Sum(exp(-i^2*l), (i, 1, oo))), (l, 1, k)), (j, 1, k))",
        "Sum(Sum(x[j]*sin(x[l] + Sum(exp(-i^3), (i, 1, oo))), (l, 1, k)), (j, 1, k))",
    ),
    (
        "Sum(Sum(x[j]*sin(x[l] + Integral(exp(sin(i)*cos(l)), (i, 0, 1))), (l, 1, k)), (j, 1, k))",
        "Sum(Sum(x[j]*sin(x[l] + Integral(exp(sin(l)*cos(i)), (i, 0, 1))), (l, 1, k)), (j, 1, k))",
    ),
]
DEFINED = [
    "Limit(Integral(sin(z*t)^2/(2 + t^3 + exp(t)), (t, 0, 1)), z, oo)",
    "Limit(Integral(sin(z*t^2)/(2 + t^3 + exp(t)), (t, 0, 1)), z, oo)",
    "Piecewise((1, 1/x > 0), (0, True))",
]
PROVED = [
    "Integral(exp(-sqrt(t^4 + 2*t^2 + 1))*cos(t), (t, -oo, oo)) == sqrt(pi)*exp(-5/4)",
    "Limit(Sum(1/(k^2 + 1), (k, -j, j)), j, oo, 'integer') == pi/tanh(pi)",
    "besselj(n, -x) == (-1)^n*besselj(n, x)",
    "Derivative(Supremum(Abs(u*t), (t, 0, 1)), u) == 1",
    "Integral(Supremum(Abs(s), (t, 0, 1)), (s, -1, 1)) == 1",
]
ENCLOSED = {
    "Sum(floor(1000/k), (k, 1, oo))": sum(1000 // k for k in range(1, 1001)),
    "Integral(floor(10/t), (t, 1, oo))": sum(Fraction(10, k) - 1 for k in range(1, 11)),
}

# An assumption with a part that has a value only for some members, and a claim that fails at a point which it admits.
ADMITTING = [
    ("Product(Piecewise((log(a - 5), x[i] > a), (0, True)), (i, 1, k)) >= 0", "a > 4"),
    ("Product(Piecewise((Piecewise((1, asin(a) > 1/2), (2, True)), x[i] > a), (0, True)), (i, 1, k)) >= 0", "a < 4"),
    ("Sum(Piecewise((0, i == j), (x[i], asin(2/k) > 1/2), (2*x[i], True)), (i, 1, k)) >= 0", "k > 1"),
    ("Sum(Piecewise((0, i == j), (x[i], Sum(x[l], (l, 2, k - 1)) > 1), (2*x[i], True)), (i, 1, k)) >= 0", "k > 1"),
]


def reductions_of(statement):
    claim = Notation(SYMBOLS).claim("test", statement)
    cases = explore(lambda region: proof.side_values(claim.core, region), admissible_regions(claim.space))
    return claim.core, [proof.Reduction(case) for case in cases]


def is_proved(statement):
    core, reductions = reductions_of(statement)
    for reduction in reductions:
        proof.prove(core, reduction, CHEAP_RULES)
    return all(reduction.proved for reduction in reductions)


@pytest.mark.parametrize("statement", FALSE)
def test_a_false_claim_is_not_proved(statement):
    assert not is_proved(statement)


@pytest.mark.parametrize(("left", "right"), CAPTURES)
def test_no_bound_variable_captures_another_among_families(left, right):
    claim = Notation(FAMILY).claim("test", f"{left} == {right}")
    assert not proved_by_cases(claim.core, claim.space)


@pytest.mark.parametrize(("assumption", "statement"), ADMITTING)
def test_no_point_is_lost_where_an_unused_part_has_no_value(assumption, statement):
    symbols = {"k": "integer [1, oo)", "j": "integer [1, k]", "x[k]": "(0, 1)", "a": "[0, oo)"}
    claim = Notation(symbols).claim("test", statement, assume=assumption)
    assert proved_by_cases(claim.core, claim.space) is None


@pytest.mark.parametrize("rate", [3, 300_000, 10**7])
def test_a_remainder_of_a_high_order_is_not_taken_for_zero(rate):
    small = f"exp(-{rate}*z)"
    rest = f"exp(1/z + {small}) - exp(1/z)*(1 + {small}) + {small}^2/(1 + exp(z))"
    assert is_proved(f"Limit(exp(exp(z))*({rest}), z, oo) == oo")


@pytest.mark.parametrize(("factor", "weight", "end"), [("sin(t)", "1", "pi/2"), ("sqrt(1 + t^2)", "1/(1 + t^2)", "oo")])
def test_an_inner_integral_does_not_capture_a_substituted_variable(factor, weight, end):
    double = f"Integral({weight}*Integral(exp(sin(u*{factor})), (u, 0, 1)), (t, 0, {end}))"
    claim = Notation({}).claim("test", f"{double} > 0")
    (case,) = explore(lambda region: proof.side_values(claim.core, region), admissible_regions(claim.space))
    value = case.answer.get(claim.core.sides[0])
    assert value is None or len({part.variable for part in value.atoms(ex.Integral)}) == 2


@pytest.mark.parametrize("statement", PROVED)
def test_a_true_neighbour_is_proved(statement):
    assert is_proved(statement)


@pytest.mark.parametrize("expression", DEFINED)
def test_what_may_have_a_value_is_not_called_undefined(expression):
    _, reductions = reductions_of(f"{expression} < oo")
    assert not any(None in reduction.values.values() for reduction in reductions)


@pytest.mark.parametrize(("expression", "exact"), ENCLOSED.items())
def test_an_enclosure_holds_the_value(expression, exact):
    value = compile_expression(expand(parse(expression))).at({}, 6, rigorous=True)
    assert value.rigorous and abs(value.ball * exact.denominator - exact.numerator) < 1e-4 * exact.denominator


def test_a_product_of_many_sums_is_never_handed_to_the_solver(monkeypatch):
    asked, run = [], solver._run
    monkeypatch.setattr(solver, "_run", lambda query, *rest: asked.append(query.text) or run(query, *rest))
    names = [f"x{place}" for place in range(10)]
    statement = f"log(1 + {' + '.join(names)}) <= {' + '.join(f'log(1 + {name})' for name in names)}"
    claim = Notation(dict.fromkeys(names, "(0, 1)")).claim("test", statement)
    (case,) = explore(lambda region: proof.side_values(claim.core, region), admissible_regions(claim.space))
    proof.prove(claim.core, reduction := proof.Reduction(case))
    products = [line for text in asked for line in text.splitlines() if "(* (+" in line]
    assert reduction.proved and not products


@pytest.mark.parametrize("form", [ex.together, ex.factor_terms])
def test_a_power_and_its_root_are_both_kept(form):
    x, y, z = map(ex.Symbol, "xyz")
    assert form(z * x**y * ex.sqrt(x**y) + z).xreplace({x: 2, y: 2, z: 1}) == 9


def test_an_extreme_counts_every_argument():
    assert calls.call("Max", [ex.S(1), ex.S(2), ex.oo], Context()) == ex.oo


def test_an_oscillating_part_of_an_or_is_declined():
    claim = Notation().claim("c", "(sin(x) > 0 or sin(x) < 0) as x -> oo")
    assert proved_by_cases(claim.core, claim.space) is None


def test_the_tree_series_is_not_read_into_a_term_that_holds_its_power_twice():
    series = "Sum(k^(k - 1)/(factorial(k)*4^k)*exp(-k^(k - 1)), (k, 1, oo))"
    claim = Notation({}).claim("test", f"{series} == -LambertW(-1/4)/E")
    assert not proved_by_cases(claim.core, claim.space)


@pytest.mark.parametrize(
    ("name", "domain", "statement"),
    [("_g0", "(0, oo)", "exp(x) == _g0"), ("_F0_0", "real", "hyper([1/3], [3/7], x) == _F0_0")],
)
def test_no_symbol_of_a_claim_is_taken_for_a_rules_own(name, domain, statement):
    claim = Notation({"x": "(0, 1/2)", name: domain}).claim("test", statement)
    assert not proved_by_cases(claim.core, claim.space)


def test_subdivision_makes_no_cut_near_an_end_with_no_enclosure():
    t = ex.Symbol("t")
    assert _cuts(End(ex.Sup(ex.sin(t), t, 0, ex.oo), 1), ex.S(5)) == []


def test_an_angle_in_a_branch_that_is_never_taken_leaves_a_periodic_integral_defined():
    (case,) = cases_of("Integral(Piecewise((sin(t/0), 1 < 0), (Abs(sin(t)), True)), (t, 0, 1000*pi))")
    assert not case.undefined


@pytest.mark.parametrize(
    ("statement", "true_twin"),
    [
        ("Si(2*pi*n) + 1000/n^(101/100) > pi/2", "Si(2*pi*n) + 1000/n^(101/100) > 0"),
        ("elliptic_f(pi*n, 1/2) <= pi*n + 10^9", "elliptic_f(pi*n, 1/2) >= pi*n"),
        (
            "Integral(sin(t)^2/(1 + t^3), (t, pi*n, oo)) <= 1/n^3",
            "Integral(sin(t)^2/(1 + t^3), (t, pi*n, oo)) <= 1/n^2",
        ),
        (
            "acosh(sqrt(1 + x^2)) - acosh(sqrt(1 + a^2)) >= (x - a)/sqrt(1 + a^2) - (x - a)^2",
            "asinh(x) - asinh(a) >= (x - a)/sqrt(1 + a^2) - (x - a)^2",
        ),
    ],
)
def test_a_slope_is_not_simplified_for_a_domain_that_its_variable_leaves(statement, true_twin):
    notation = Notation({"n": "integer [1, oo)", "x": "(0, oo)", "a": "real"})
    false, true = (notation.claim("test", text) for text in (statement, true_twin))
    assert proved_by_cases(false.core, false.space) is None
    assert proved_by_cases(true.core, true.space)


def test_subdivision_takes_no_slope_that_holds_only_at_the_integers():
    statement = "Si(2*pi*n) + (n - 300)^2/10^5 > 15704/10000"
    claim = Notation({"n": "integer [100, 1000]"}).claim("test", statement)
    assert proved_by_cases(claim.core, claim.space) is None


def test_a_quotient_of_gammas_is_not_smooth_where_two_poles_may_meet():
    n = ex.Symbol("n", integer=True, nonnegative=True)
    context = Context(frozenset({n}))
    assert not is_smooth(ex.rf(n, n), n, context)  # it is 1 at 0, and tends to 1/2
    assert not is_smooth(ex.binomial(2 * n - 1, n), n, context)
    assert is_smooth(ex.binomial(2 * n, n), n, context)


@pytest.mark.parametrize(("bound", "holds"), [("1 - 1/10^30", False), ("1", True)])
def test_a_fractional_part_comes_near_to_1_and_never_reaches_it(bound, holds):
    claim = Notation().claim("test", f"x - floor(x) < {bound} as x -> oo")
    (region,) = admissible_regions(claim.space)
    assert proof.holds(claim.core, {}, region) == (holds is True)
    assert proof.fails(claim.core, {}, region) == (holds is False)


MEMBERS = {"k": "integer [1, oo)", "u[k]": "(0, 1)", "y[k]": "real", "p[k]": "integer [1, oo)", "X": "random"}


def is_derived(statement, assume=()):
    claim = Notation(MEMBERS).claim("test", statement, assume=assume)
    return proved_by_cases(claim.core, claim.space) is not None


@pytest.mark.parametrize(
    ("value", "op", "holds"),
    [
        ("Sum(u[i], (i, 1, k))/1000", "!=", False),
        ("60*Sum(p[i], (i, 1, k))/k", "==", False),
        ("60*Max(p[i], (i, 1, k))/k", "==", False),
        ("pi*u[1]*u[k]", "!=", False),
        ("u[1] + 3 - Supremum(t*cos(t), (t, 0, 1))", "!=", False),
        ("u[1] + Supremum(t*cos(t), (t, 0, 1))", "!=", False),
        ("pi*E(X^2 + 1)*E(X^4 + 1)", "!=", False),
        ("Sum(p[i] + 1/2, (i, 1, k)) - k/2", "==", True),
        ("Product(p[i], (i, 1, k)) + 1/3", "!=", True),
    ],
)
def test_a_sign_says_nothing_of_being_an_integer(value, op, holds):
    assert is_derived(f"{value} {op} floor({value})") is holds


@pytest.mark.parametrize(("weight", "bound"), [("sign(i)", "y[1]"), ("Abs(i)", "-y[1]")])
def test_the_other_terms_of_an_extreme_may_have_indices_below_1(weight, bound):
    largest = f"Max({weight}*y[i + 2], (i, -1, k - 2))"
    assert is_derived(f"{largest} >= -({bound})")
    assert not is_derived(f"{largest} >= {bound}", assume="k > 30")


def test_a_problem_that_the_solver_cannot_read_leaves_nothing_behind():
    with pytest.raises(z3.Z3Exception):
        solver._run(solver._Query("false)) (assert (and (unknown v0)", 1, False, solver.STEPS))
    assert solver._run(solver._Query("(> v0 0.0)", 1, False, solver.STEPS))[0] == z3.sat


def test_no_random_symbol_is_taken_for_a_rules_own():
    assert ex.RandomSymbol("_w") != ex.Placeholder("_w")
