"""Verdicts on claims with families, and the numerics of their multiple integrals."""

from fractions import Fraction

import mpmath
import pytest

from verify import Notation
from verify.checking.instances import Instances
from verify.checking.judge import judge
from verify.numeric import compile_expression
from verify.numeric.mixture import gamma_mixture
from verify.results import Settings
from verify.symbolic import proof
from verify.symbolic.algebra.totals import Indices

_NOTATION = Notation(
    {"k": "integer [1, oo)", "j": "integer [1, k]", "n": "integer [0, oo)", "x[k]": "[0, 1]", "m": "(0, 4)"}
    | {"a": "(0, 1/2)", "b": "(0, 1/2)", "z": "real"},
    {
        "S": "Sum(x[i], (i, 1, k))",
        "in_t": "Integral(Product(1 - t[i], (i, 1, k))*(1 - Sum(t[i]*x[i], (i, 1, k)))^(-m), (t[k], 0, 1))",
        "in_g": "Integral(Product((1 + g[i])^(-3), (i, 1, k))/(1 - Sum(g[i]/(1 + g[i])*x[i], (i, 1, k)))^m,"
        " (g[k], 0, oo))",
    },
)
TRIMMED = "Sum(Piecewise((x[i], x[i] > 1/2), (0, True)), (i, 1, k)) <= S"  # no rule takes it for every k


def judged(statement, **about):
    return judge(_NOTATION.claim("test", statement, **about), Settings(timeout=120))


def test_a_derivation_for_every_k_proves_and_is_cross_checked():
    result = judged("S^2 <= k*Sum(x[i]^2, (i, 1, k))")
    assert (result.verdict, result.instance) == ("proved", "")
    assert all(step.checked for step in result.cases[0].steps if step.rule != "side conditions")


def test_instances_support_and_are_named():
    result = judged(TRIMMED)
    assert result.verdict == "supported"
    assert result.instance.startswith("k = 1; k = 2; k = 3")


def test_instances_prove_only_if_they_are_all():
    assert judged(TRIMMED, assume="k <= 3").verdict == "proved"
    assert judged(TRIMMED, assume="k <= 40").verdict == "supported"
    assert judged("S <= 2000", assume="k != 7").verdict == "supported"


@pytest.mark.parametrize(
    ("statement", "assume", "k"),
    [
        ("S <= 20", "k != 7", 21),
        ("S^2 <= 11*Sum(x[i]^2, (i, 1, k))", (), 12),
        ("x[j] <= 15*S/k", (), 16),
        ("Sum(x[i]^2, (i, 1, k)) >= 1/30", "S == 1", 31),
        ("9*Sum((x[l] - S/k)^2, (l, 1, k)) >= 10*(x[1] - S/k)^2", (), 11),
    ],
)
def test_many_members_are_tried_equal_and_with_one_outlier(statement, assume, k):
    result = judged(statement, assume=assume)
    assert (result.verdict, result.witness["k"], result.timed_out) == ("refuted", str(k), False)


def test_a_witness_gives_the_count_and_the_members():
    result = judged("S <= 2")
    assert (result.verdict, result.witness["k"]) == ("refuted", "3")
    assert sum(Fraction(result.witness[f"x[{i}]"]) for i in (1, 2, 3)) > 2


@pytest.mark.parametrize(("k", "last", "met"), [(8, 1, True), (8, 0, False), (0, 1, False)])
def test_a_pinned_witness(k, last, met):
    witness = {"k": k, "x[1]": 1, "x[8]": last} | {f"x[{i}]": 0 for i in range(2, 8)}
    assert judged("S <= 1", expect="refuted", witness=witness).ok is met


def test_a_member_that_does_not_exist_is_undefined():
    result = judged("0*x[k + 1] == 0")
    assert (result.verdict, result.failure, result.reason) == ("refuted", "undefined", "there is no x[2]")
    assumed = judged("S < 0", assume="All(x[i] <= x[i + 1], (i, 1, k))")
    assert assumed.verdict == "undecided"
    assert "there is no x[2] when k = 1" in assumed.reason


@pytest.mark.parametrize("statement", ["x[z] >= 0", "x[k/2] >= 0", "Sum(x[i], (i, 1, oo)) >= 0"])
def test_an_index_that_is_no_whole_number_gives_no_verdict(statement):
    result = judged(statement)
    assert result.verdict == "undecided"
    assert "counts or indexes" in result.reason


def test_all_needs_no_family():
    assert judged("All(i*(n - i) <= n^2/4, (i, 0, n))").verdict == "proved"
    assert judged("All(i^2 <= 3*n, (i, 0, n))").witness == {"n": "4"}
    assert judged("z >= 3", assume="All(z >= i, (i, 1, 3))").verdict == "proved"


def test_questions():
    def cases(expression, **about):
        result = judge(_NOTATION.question("test", expression, **about), Settings(timeout=120))
        return [(case.when, case.value) for case in result.cases]

    assert cases("Integral(Product(t[i]^n, (i, 1, k)), (t[k], 0, 1))*(n + 1)^k") == [([], "1")]
    assert cases("S", assume="k <= 2") == [(["k == 1"], "x[1]"), (["k == 2"], "x[1] + x[2]")]
    assert cases("in_t", assume="S < 1") == [([], None)]


def test_a_wrong_derivation_is_caught(monkeypatch):
    monkeypatch.setattr(proof, "holds", lambda *args: True)
    assert judged("S <= 1").verdict != "proved"
    late = judged("S <= 40")
    assert (late.verdict, late.evidence.suspect["k"]) == ("undecided", "41")
    monkeypatch.undo()
    right = Indices.sum_as_written
    monkeypatch.setattr(Indices, "sum_as_written", lambda *args: 2 * right(*args))
    result = judged("S >= 0")
    assert result.verdict == "undecided"
    assert "the numerics disagree" in result.reason


def test_a_false_limit_is_refuted_through_its_derived_value():
    result = judged("Limit(Integral((1 + Sum(x[i]*t[i], (i, 1, k))/N)^(-m), (t[k], 0, 1))*k, N, oo) == 1")
    assert (result.verdict, result.witness["k"]) == ("refuted", "2")


def test_nested_integrals_are_served_too():
    result = judged(
        "Integral((1 - a*u - b*v)^(-m), (u, 0, 1), (v, 0, 1)) >= hyper([m, 1], [2], a)*hyper([m, 1], [2], b)"
    )
    assert result.verdict == "proved"


def value(expression, k, **point):
    core = Instances(_NOTATION.question("test", expression)).at({"k": k}).formula.core
    return core, compile_expression(core).at(point, 12)


@pytest.mark.parametrize("expression", ["in_t", "in_g"])
@pytest.mark.parametrize(("x", "m"), [((1 / 2, 1 / 4), 5 / 2), ((0, 1 / 2), 1), ((1 / 8, 1 / 4, 1 / 8), 3 / 2)])
def test_the_mixture_agrees_with_the_multiple_integral(expression, x, m):
    point = {f"x[{i}]": Fraction(share) for i, share in enumerate(x, 1)}
    core, found = value(expression, len(x), m=Fraction(m), **point)
    assert gamma_mixture(core)

    def body(*t):
        return mpmath.fprod(1 - one for one in t) * (1 - mpmath.fdot(t, x)) ** -m

    expected = mpmath.quad(body, *[[0, 1]] * len(x), method="gauss-legendre", maxdegree=3)
    assert float(found.ball) == pytest.approx(expected, rel=1e-10)


def test_the_mixture_takes_a_root_of_a_product_of_weights():
    point = {"x[1]": Fraction(1, 2), "x[2]": Fraction(1, 4), "m": Fraction(3)}
    integral = "Integral(sqrt(Product({}, (i, 1, k)))/(1 - Sum(t[i]*x[i], (i, 1, k)))^m, (t[k], 0, 1))"
    core, found = value(integral.format("(1 - t[i])^(m - 1)"), 2, **point)
    assert gamma_mixture(core)
    assert float(found.ball) == pytest.approx(float(value("in_t", 2, **point)[1].ball), rel=1e-10)
    negative = Instances(_NOTATION.question("test", integral.format("(t[i] - 1)^3"))).at({"k": 2})
    assert gamma_mixture(negative.formula.core) is None


def test_the_mixture_reaches_twenty_members():
    _, found = value("in_t", 20, m=Fraction(2), **{f"x[{i}]": Fraction(i == 7, 2) for i in range(1, 21)})
    assert float(found.ball) == pytest.approx(float(mpmath.hyp2f1(2, 1, 3, 0.5)) / 2**20, rel=1e-10)


def test_outside_its_conditions_the_integral_is_taken_as_written():
    point = {"x[1]": Fraction(1), "x[2]": Fraction(1)}
    assert float(value("in_t", 2, m=Fraction(-1), **point)[1].ball) == pytest.approx(1 / 12)
    assert value("in_t", 2, m=Fraction(1, 2), **point)[1].status in ("undefined", "unknown")
