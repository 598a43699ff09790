"""What each verdict promises, and what comes with it."""

import pytest
import sympy as sp

import verify
from verify.checking.judge import judge
from verify.language.notation import Notation
from verify.results import Settings
from verify.symbolic.core import registry

HYPER_G = Notation(
    {
        "n": "integer [3, oo)",
        "p": "integer [1, oo)",
        "p1": "integer [1, oo)",
        "p2": "integer [1, oo)",
        "a": "(2, 4]",
        "kappa": "(0, 1)",
    },
    {
        "kernel(g, q, r)": "(1 + g)^((n - 1 - q - a)/2)*(1 + g*(1 - r))^(-(n - 1)/2)",
        "mass(q, r)": "Integral(kernel(g, q, r), (g, 0, oo))",
        "shrinkage(r)": "Integral(g/(1 + g)*kernel(g, p, r), (g, 0, oo))/mass(p, r)",
        "ratio(e)": "mass(p1 + p2, 1 - e*(1 - kappa))/mass(p1, 1 - e)",
    },
)


def check(statement, settings=None, assume=(), **symbols):
    return judge(Notation(symbols).claim("test", statement, assume=assume), settings or Settings())


@pytest.mark.parametrize(
    ("statement", "witness"),
    [("(x - 1)/(x - 1) == 1", "1"), ("x/x^2 < oo", "0"), ("Derivative(Abs(x - 2), x)^2 == 1", "2")],
)
def test_a_removable_singularity_makes_a_claim_false(statement, witness):
    result = check(statement, x="[0, 3]")
    assert (result.verdict, result.witness, result.failure) == ("refuted", {"x": witness}, "undefined")


def test_the_sign_of_a_tiny_constant_is_not_left_to_sympy():
    tiny = "(log(1 + 10^(-30)) - 10^(-31))"
    assert check(f"sqrt({tiny}^2) == {tiny}", Settings(cross_check=False)).verdict == "proved"
    assert check(f"sqrt({tiny}^2) == -{tiny}", Settings(cross_check=False)).verdict != "proved"


def test_differing_values_are_preferred_to_an_undefined_side():
    assert check("sqrt(x) == x", x="real").failure == "values"


def test_an_undefined_assumption_admits_no_point():
    assert check("x > 0", assume="log(x) < 5", x="real").verdict == "proved"
    assert check("x > 0", assume="log(-x^2 - 1) < 5", x="real").verdict == "vacuous"


def test_or_and_piecewise_leave_unused_parts_undefined():
    assert check("x == 0 or 1/x != 0", x="real").verdict == "proved"
    assert check("Piecewise((1/x, x > 0), (1, True)) > 0", x="real").verdict == "proved"


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("log(1 + x) ~ x as x -> 0", "proved"),
        ("gamma(x + 1) ~ (x/E)^x as x -> oo", "refuted"),
        ("x*sin(x) == O(x) as x -> oo", "proved"),
        ("x*log(x) == O(x) as x -> oo", "refuted"),
        ("Bounded(x*log(x), (x, 0, 1))", "proved"),
        ("Bounded(log(x), (x, 0, 1))", "refuted"),
        ("Converges(Sum(1/(k*log(k)^2), (k, 2, oo)))", "proved"),
        ("Converges(Sum(1/(k*log(k)), (k, 2, oo)))", "refuted"),
        ("Limit(sin(pi*n), n, oo, 'integer') == 0", "proved"),
        ("Limit(sin(pi*n), n, oo) == 0", "refuted"),
        ("Limit((-1)^n/2 - 1/2, n, oo, 'integer') == 0", "refuted"),
    ],
)
def test_shorthand(statement, verdict):
    assert check(statement).verdict == verdict


def test_a_refuted_limit_comes_with_its_value_and_a_condition():
    result = check("Limit(r^u, u, oo) == 0", r="(0, 1]")
    assert (result.witness, result.holds_when) == ({"r": "1"}, "r < 1")
    assert check(result.repair, r="(0, 1]").verdict == "proved"


def test_a_dropped_constant_is_named():
    assert check("gamma(x + 2) == x*gamma(x)", x="(0, oo)").repair == "gamma(x + 2) == (x + 1)*(x*gamma(x))"


def test_a_pinned_witness_must_itself_fail():
    notation = Notation({"x": "real"})
    for pin, failed in (("1/2", False), ("2", True)):
        result = judge(notation.claim("test", "x^2 >= x", expect="refuted", witness={"x": pin}), Settings())
        assert (result.verdict, result.pin_failed) == ("refuted", failed)


def test_sharpness_tells_needed_assumptions_from_the_others():
    result = check("x^2 > x", Settings(sharp=True), ["x > 1", "y > 0"], x="real", y="real")
    assert [found.status for found in result.sharpness] == ["needed", "not needed"]
    assert 0 <= sp.S(result.sharpness[0].witness["x"]) <= 1


def test_an_assumption_is_dropped_at_the_second_point_too():
    result = check("Proportional(a*exp(x), exp(x), x)", Settings(sharp=True), ["x^2 < a"], x="real", a="real")
    assert [(found.status, found.witness["a"]) for found in result.sharpness] == [("needed", "0")]


def test_a_condition_keeps_a_constant_apart_from_the_symbol_of_its_name():
    assert check("pi*x > 4*pi*atan(1)", x="(0, 5)", pi="(0, 1)").holds_when == "x > verify.pi"


def test_an_answer_keeps_a_constant_apart_from_the_symbol_of_its_name():
    question = Notation({"pi": "(0, 1)"}).question("test", "Integral(pi/(1 + t^2), (t, 0, oo))")
    (case,) = judge(question, Settings()).cases
    assert check(f"{case.value} == 2*pi*atan(1)", pi="(0, 1)").verdict == "proved"


@pytest.fixture
def own_rules(monkeypatch):
    registry.all_rules()
    monkeypatch.setattr(registry, "_RULES", dict(registry._RULES))


def test_a_users_rule_is_named_and_a_wrong_one_is_caught(own_rules):
    statement = "Integral(t^(-t), (t, 0, 1)) == Sum(k^(-k), (k, 1, oo))"
    k = sp.Symbol("k", integer=True, positive=True)

    def register(value):
        @verify.rule("sophomore's dream", "integral", cost=1)
        def dream(integral, context):
            ((t, lo, hi),) = integral.limits
            return value if (integral.function, lo, hi) == (t**-t, 0, 1) else None

    register(sp.Sum(k**-k, (k, 1, sp.oo)))
    result = check(statement)
    assert (result.verdict, result.user_rules) == ("proved", ["sophomore's dream"])
    register(sp.Rational(13, 10))
    for claimed in (statement, "Integral(t^(-t), (t, 0, 1)) == 13/10"):
        result = check(claimed)
        assert result.verdict == "undecided" and "disagree" in result.reason
        assert {side.value[:4] for side in result.sides} >= {"1.29"}


def test_a_property_is_refuted_by_an_instance_and_a_simulation_never_is():
    def property_of(holds):
        return verify.Property(id="p", statement="", generate=lambda chance: {"n": chance.randrange(9)}, holds=holds)

    def simulation(p_value):
        return verify.Simulation(id="s", statement="", test="", run=lambda _: p_value)

    assert judge(property_of(lambda n: n < 9), Settings()).verdict == "supported"
    assert judge(property_of(lambda n: n != 4), Settings()).witness == {"n": "4"}
    assert judge(simulation(0.3), Settings()).verdict == "supported"
    rejected = judge(simulation(1e-9), Settings())
    assert (rejected.verdict, rejected.evidence.p_value) == ("undecided", 1e-9)


def answer(notation, expression, **options):
    result = judge(notation.question("test", expression, **options), Settings(timeout=60))
    assert result.verdict == "proved", result.reason
    return result.cases


def test_the_shrinkage_factor_is_found_by_cases():
    expression = "Limit(shrinkage(r), r, 1, '-')"
    cases = answer(HYPER_G, expression)
    assert [(case.when, case.value) for case in cases] == [
        (["n >= a + p - 1"], "1"),
        (["a + p > n + 1"], "2/(a + p + 1 - n)"),
    ]
    for case in cases:
        assert (
            judge(HYPER_G.claim("again", f"{expression} == {case.value}", assume=case.when), Settings()).verdict
            == "proved"
        )


def test_each_regime_of_the_paradox_is_found_and_holds_as_a_claim():
    standing = ["n >= a + p1 - 1"]
    cases = answer(HYPER_G, "ratio(e)", leading="e -> 0+", assume=standing)
    assert len(cases) == 4
    for case in cases:
        again = HYPER_G.claim("again", f"ratio(e) ~ {case.value} as e -> 0+", assume=standing + case.when)
        assert judge(again, Settings()).verdict == "proved", case.when


def test_laplaces_approximation_in_two_variables_has_its_correction():
    integral = "Integral(exp(-y*(u^2 + u*v + v^2 + u^4 + v^4)), (u, -oo, oo), (v, -oo, oo))"
    (case,) = answer(Notation(), integral, laplace="y")
    assert sp.simplify(sp.S(case.value) - sp.S("2*pi/(sqrt(3)*y)*(1 - 8/(3*y))")) == 0
    assert check(f"Limit(y*({integral}/({case.value}) - 1), y, oo) == 0").verdict == "proved"


@pytest.mark.parametrize(
    ("statement", "assume"),
    [
        ("x*y < 1/2", "x^2 + y^2 <= 1"),
        ("(x + y)^2 < 3/2", "x^2 + 2*y^2 <= 1"),
        ("(x + y)^2 < 4/3", "x^2 + 3*y^2 <= 1 and x < 0"),
    ],
)
def test_a_strict_bound_that_is_attained_only_at_square_roots_is_refuted(statement, assume):
    result = check(statement, assume=assume, x="real", y="real")
    assert result.verdict == "refuted" and "sqrt" in result.witness["x"]
    assert check(statement.replace("<", "<="), assume=assume, x="real", y="real").verdict == "proved"


def test_a_boundary_with_no_points_is_no_case():
    statement = "Sum(1/((k + a)*(k + a + 1)), (k, 1, n))*(a + 1)*(n + a + 1) == n"
    result = check(statement, Settings(repair=False, mend=False), n="integer [1, oo)", a="real")
    assert (result.verdict, result.failure, result.faults) == ("refuted", "undefined", [])
