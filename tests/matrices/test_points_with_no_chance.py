"""What happens at one point, or holds only in part, refutes no true claim about random vectors."""

import re

import pytest

import verify
from verify.checking.matrix_trials import MatrixTrials
from verify.language import tree as t
from verify.language.notation import Notation
from verify.matrices.numbers import Numbers
from verify.multivariate.probes import Probes
from verify.search.matrix_points import established_sign

STANDARD = "MultivariateNormal(0, cov=eye(2))"
SYMBOLS = {"z": STANDARD, "g": "Normal(0, sd=1)", "s": "Gamma(2, rate=1)", "K": "Bernoulli(1/2)", "U": "Uniform(0, 1)"}


def verdict_on(statement, law=""):
    names = set(re.findall(r"\w+", f"{statement} {law}"))
    symbols = {name: domain for name, domain in SYMBOLS.items() if name in names} | ({"y": law} if law else {})
    result = verify.check(statement, symbols=symbols, timeout=2)
    assert not result.faults
    return result.verdict


def centred_at(number):
    return f"MultivariateNormal(ones(2)*({number}), cov=eye(2))"


@pytest.mark.parametrize(
    "almost_zero",
    ["pdf(K, 3*s)", "P(g*(3*s - 1) <= 0 | s) - 1/2", "besselj((3*s - 1)^2, 0)", "Indicator(s == 1/3)"],
)
def test_a_jump_at_one_value_of_a_bare_condition_refutes_nothing(almost_zero):
    assert verdict_on(f"(z + ones(2)*({almost_zero}) | s) ~ {STANDARD}") != "refuted"
    assert verdict_on(f"(y | s) ~ {STANDARD}", centred_at(almost_zero)) != "refuted"


@pytest.mark.parametrize(
    ("statement", "law"),
    [
        ("(s | y == zeros(2)) ~ Gamma(2, rate=1)", centred_at("sign(3*s - 1)")),
        ("(s | z + ones(2)*sign(3*s - 1) == zeros(2)) ~ Gamma(2, rate=1)", ""),
        ("pdf((U | y == zeros(2)), 1/2) == 1", centred_at("sign(2*U - 1)")),
        ("pdf((U | y == zeros(2)), 1/2) > 1", centred_at("floor(2*U)")),
        ("pdf((U | y == 0), 1/2) == 1", "Normal(sign(2*U - 1), sd=1)"),
        ("pdf((U | y == 1), 1/2) == 3/2", "Bernoulli(1/4 + Indicator(U > 1/2)/2)"),
    ],
)
def test_a_posterior_is_not_read_where_its_likelihood_jumps(statement, law):
    assert verdict_on(statement, law) != "refuted"


@pytest.mark.parametrize(
    "condition", [f"z*g ~ {STANDARD}", "Independent(z[1], z[1]*z[2]*g + 0*s + 0*U)", "E(z[1] + K/K) == 1"]
)
def test_no_branch_is_taken_on_a_condition_that_holds_only_in_part(condition):
    assert verdict_on(f"Piecewise((1, {condition}), (2, True)) == 2") != "refuted"


@pytest.mark.parametrize(
    "statement",
    [
        "Supremum(E(z[1] + Indicator(t == 0) + 0/(K + t)), (t, -1/2, 1/2)) == 0",
        "Supremum(Indicator(t == 0) + E(z[1] | s == t^2), (t, -1/2, 1/2)) == 0",
        "ArgMax(Indicator(t == 0) - (t - 1/4)^2 + E(z[1] + 0/(K + t)), (t, -1/2, 1/2)) == 1/4",
    ],
)
def test_an_optimum_does_not_count_a_point_where_a_mean_has_no_value(statement):
    assert verdict_on(statement) != "refuted"


@pytest.mark.parametrize(("law", "mean"), [("Uniform(0, K + 1)", "3/4"), ("Binomial(K + 1, 1/2)", "7/16")])
def test_an_observation_may_put_an_outcome_outside_the_support(law, mean):
    assert verdict_on(f"E(pdf((y | K == 0), y) + z[1]) == {mean}", law) != "refuted"


def test_an_observed_normal_variable_may_make_a_variance_vanish():
    assert verdict_on("E(P(g*z[1] <= 0 | z) | z[1] == 0) == 1") != "refuted"


def test_the_cdf_of_a_row_is_not_that_of_its_first_entry():
    assert verdict_on("cdf(z.T, zeros(1, 2)) == 1/4") != "refuted"
    assert verdict_on("cdf(z.T, zeros(1, 2)) == 1/2") in ("refuted", "undecided")


@pytest.mark.parametrize(
    ("statement", "law"),
    [
        (f"(y | s) ~ {centred_at('exp(s)')}", centred_at("s")),
        ("(s | y == ones(2)) ~ Gamma(3, rate=1)", "MultivariateNormal(0, precision=s*eye(2))"),
        ("pdf((K | y == zeros(2)), 1) > 1/2", centred_at("sign(K)")),
        ("Piecewise((1, Independent(z[1], z[2])), (2, True)) == 2", ""),
        ("Piecewise((1, Independent(z[1], z[1]*g)), (2, True)) == 1", ""),
        ("Supremum(log(pdf(MultivariateNormal(0, cov=t*eye(2)), ones(2))), (t, 0, oo)) == 0", ""),
        ("E(log(pdf((y | s == 1), y))) == 0", "MultivariateNormal(0, cov=s*eye(2))"),
    ],
)
def test_their_false_neighbours_are_refuted(statement, law):
    assert verdict_on(statement, law) == "refuted"


@pytest.mark.parametrize(
    ("statement", "law"),
    [
        ("pdf((U | y == zeros(2)), 1/2) > 0", centred_at("sin(2*U - 1)/(2*U - 1)")),
        ("pdf((U | y == zeros(2)), 1/2) > 0", centred_at("(2*U - 1)*log(Abs(2*U - 1)*pi)")),
        ("pdf((U | y == zeros(2)), 1/2) > 0", centred_at("sin(2*U - 1)/sin(4*U - 2)")),
        ("pdf((U | y == 1), 1/2) == E(z[1]*z[2])", "Exponential(rate=(2*U - 1)^2)"),
        ("(U | y[1] == 1) ~ Uniform(0, 1)", "MultivariateNormal(Matrix([0, 1/(3*U - 1)]), cov=eye(2))"),
    ],
)
def test_a_posterior_has_a_value_where_its_likelihood_has_a_gap(statement, law):
    assert verdict_on(statement, law) != "refuted"


@pytest.mark.parametrize(
    ("law", "end"),
    [
        ("Density(3/2, (t, 0, 2*(1/3)))", "2/3"),
        ("Truncated(Normal(0, sd=1), 0, 2*1)", "2"),
        ("Pareto(shape=2, scale=1 + log(1))", "1"),
        ("Uniform(K^2, 2)", "0"),
        ("Uniform(0, Min(s, 1))", "1"),
    ],
)
def test_a_density_is_not_0_at_an_end_however_that_is_written(law, end):
    assert verdict_on(f"pdf(y, {end}) > E(z[1]*z[2])", law) != "refuted"


def test_a_density_is_still_0_beyond_an_end():
    assert verdict_on("pdf(y, 3) > E(z[1]*z[2])", "Truncated(Normal(0, sd=1), 0, 2*1)") == "refuted"


@pytest.mark.parametrize("law", ["NegativeBinomial(s, 1)", "Bernoulli(log(1)*U)", "Poisson(log(1)*s)"])
def test_a_mass_that_is_0_for_every_outcome_has_a_value(law):
    assert verdict_on("pdf(y, 1) == E(z[1]*z[2])", law) != "refuted"


def test_a_mass_with_a_random_argument_still_refutes():
    assert verdict_on("pdf(y, 1) == 1/3 + E(z[1]*z[2])", "Bernoulli(U)") == "refuted"


@pytest.mark.parametrize("law", ["Normal(sin(u)/u, sd=1)", "Bernoulli(sin(u)/u)", "Poisson(u/u)"])
def test_a_posterior_of_numbers_has_a_value_where_its_likelihood_has_a_gap(law):
    result = verify.check("pdf((u | y == 1), 0) > 0", symbols={"u": "Uniform(-1, 1)", "y": law}, timeout=5)
    assert result.verdict == "proved"


@pytest.mark.parametrize("scale", ["1 - (-1)^n", "n^n - (-n)^n", "pi^n - (-pi)^n"])
def test_a_variance_may_vanish_at_every_other_integer(scale):
    statement = f"Limit(P(z[1]*({scale}) <= 0) - (-1)^n/4, n, oo) == 3/4"
    assert verify.check(statement, symbols={"z": STANDARD, "n": "integer [1, oo)"}, timeout=2).verdict != "refuted"


def test_a_power_of_0_is_not_analytic():
    assert verdict_on("P(z[1]*log(1)^((2*U - 1)^2) <= 0) == 1") != "refuted"
    assert verdict_on("P(z[1]*pi^U <= 0) == 1") == "refuted"


@pytest.mark.parametrize(
    "almost_zero",
    ["(3*s - 1)*(1 - K)/(3*s - 1 + K) + K - 1", "(3*s - 1)*(1 - K)*gamma(3*s - 1 + K)/gamma(3*s) + K - 1"],
)
def test_a_gap_for_some_outcomes_at_one_value_refutes_nothing(almost_zero):
    assert verdict_on(f"(z + ones(2)*({almost_zero}) | s) ~ {STANDARD}") != "refuted"
    assert verdict_on("(s | y == zeros(2)) ~ Gamma(2, rate=1)", centred_at(almost_zero)) != "refuted"


def test_a_mean_may_jump_at_one_value_of_its_condition():
    statement = f"(z + ones(2)*(E((3*s - 1)^2/y | s) - 1) | s) ~ {STANDARD}"
    assert verdict_on(statement, "Gamma(1 + (3*s - 1)^2, rate=1)") != "refuted"


def test_a_likelihood_may_jump_once_a_hidden_variable_is_integrated_out():
    symbols = {"s": SYMBOLS["s"], "r": "Gamma(1 + (3*s - 1)^2, rate=1)"}
    symbols["y"] = "MultivariateNormal(0, precision=eye(2)*(1 + (3*s - 1)^2/r))"
    assert verify.check("(s | y == zeros(2)) ~ Gamma(2, rate=1)", symbols=symbols, timeout=2).verdict != "refuted"


@pytest.mark.parametrize("subject", ["s", "g"])
def test_a_posterior_density_is_still_read_beside_a_hidden_centre_or_variance(subject):
    law = "MultivariateNormal(ones(2)*g, precision=s*eye(2))"
    assert verdict_on(f"pdf(({subject} | y == ones(2)), 1) == 5", law) == "refuted"


@pytest.mark.parametrize(
    "almost_one",
    [
        "1 + 0^((2*t - 1)^2)",
        "1 + besselj((2*t - 1)^2, 0)",
        "1 + Limit(exp(-u*(2*t - 1)^2), u, oo)",
        "2 - Integral((2*t - 1)^2*exp(-u*(2*t - 1)^2), (u, 0, oo))",
        "Sum((2*t - 1)^2/(1 + (2*t - 1)^2)^j, (j, 1, oo))",
    ],
)
@pytest.mark.parametrize("one", ["1", "1 + E(z[1]*z[2])"])
def test_a_density_of_your_own_may_jump_with_no_step_function(almost_one, one):
    assert verdict_on(f"pdf(y, 1/2) == {one}", f"Density({almost_one}, (t, 0, 1))") != "refuted"


# As U falls to 0 the law shrinks to the line through (1, U), so the density jumps by 0.24 at (1, 0).
TURNING = "MultivariateNormal(0, cov=Matrix([[1, U], [U, U^2 + U^8]]))"


def test_a_mixture_with_no_closed_form_is_not_read_at_a_given_point():
    assert verdict_on("pdf(y, Matrix([1, 0])) > 1/5", TURNING) != "refuted"


def test_a_mixture_with_no_closed_form_is_refuted_at_a_generic_point():
    symbols = {"U": SYMBOLS["U"], "y": "MultivariateNormal(0, cov=(1 + U)*eye(2))", "w": "vector(2)"}
    result = verify.check(statement := "pdf(y, w) == exp(-w.T*w/3)/(3*pi)", symbols=symbols)
    assert result.verdict == "refuted" and re.search(r"/\d{9}", result.witness["w"])
    claim = Notation(symbols).claim("c", statement, expect="refuted", witness=result.witness)
    assert MatrixTrials(claim, 0).fails_at(claim.witness)


def test_a_claim_cannot_name_the_points_at_which_it_is_tried():
    law = t.Law("Normal", "m, sd=", ())
    first, again, other = (Probes(seed).points_for(law, 1) for seed in ("a claim", "a claim", "another"))
    assert first == again and not any(point in first for point in other)


def test_a_variance_with_gamma_functions_may_vanish_again_and_again():
    numbers = Numbers(established_sign)
    n = numbers.atom(t.Var("n"))
    assert numbers.may_vanish(numbers.call("gamma", (1 - 2 * n) / 2) * numbers.call("gamma", (1 + 2 * n) / 2) - 3)
