"""Convergence in distribution and in probability: the verdicts, the theorems' hypotheses, and the table of limits."""

from functools import cache

import numpy as np
import pytest
from scipy import stats
from scipy_laws import IN_SCIPY
from sweeps import sweep

from verify import Notation, check
from verify.checking.audit import rule_on_conclusion, rule_on_step
from verify.checking.judge import judge
from verify.checking.saved_witness import contradiction_at_witness
from verify.language.parser import parse_law
from verify.language.scope import Scope
from verify.laws import LAWS
from verify.laws.limits import REPRESENTATIONS
from verify.laws.record import words
from verify.probability.densities import parameters
from verify.results import Settings

SYMBOLS = {
    "n": "integer [1, oo)",
    "a": "(0, oo)",
    "b": "(0, oo)",
    "m": "real",
    "p": "(0, 1)",
    "X[n]": "Exponential(rate=b)",
    "N[n]": "Normal(m, sd=b)",
    "U[n]": "Uniform(0, b)",
    "C[n]": "Cauchy(0, 1)",
    "H[n]": "Pareto(shape=a, scale=1)",
    "R[n]": "Bernoulli(1/i) for i",
    "S[n]": "Normal(0, var=4^i) for i",
    "theta": "Beta(a, b)",
    "V[n]": "Bernoulli(theta)",
    "K": "Binomial(n, p)",
    "Y": "Binomial(n, b/(n + b))",
    "B": "Bernoulli(1/n)",
    "T": "StudentT(n)",
    "Z": "Normal(0, sd=1)",
    "A[n]": "iid random",
    "J[n]": "independent random",
}
MEANS = {f"{name}bar": f"Sum({name}[i], (i, 1, n))/n" for name in "XNUCHVAJ"}
NOTATION = Notation(SYMBOLS, MEANS | {"S2": "Sum((X[i] - Xbar)^2, (i, 1, n))/(n - 1)"})


@cache
def result_of(text, cross_check=False):
    statement, *assume = text.split(";")
    claim = NOTATION.claim("test", f"{statement} as n -> oo", assume=assume)
    return judge(claim, Settings(cross_check=cross_check))


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(n)*(1/Xbar - b) ~ Normal(0, sd=b)",
        "sqrt(n)*(Xbar - 1/b)/sqrt(S2) ~ Z",
        "sqrt(n)*(S2 - 1/b^2) ~ Normal(0, var=8/b^4)",
        "(Xbar - E(Xbar))/sqrt(Var(Xbar)) ~ Normal(0, sd=1)",
        "2*sqrt(n)*(asin(sqrt(K/n)) - asin(sqrt(p))) ~ Normal(0, sd=1)",
        "2*(K*log(K/(n*p)) + (n - K)*log((n - K)/(n*(1 - p)))) ~ ChiSquared(1)",
        "Product(U[i], (i, 1, n))^(1/n) -> b/E in probability",
        "Hbar -> a/(a - 1) in probability; a > 1",
        "Vbar -> theta in probability",
        "Sum((N[i + 1] - N[i])^2 - 2*b^2, (i, 1, n - 1))/sqrt(n) ~ Normal(0, var=12*b^4)",
        "n*B -> 0 in probability",
        "K -> oo in probability",
        "Y ~ Poisson(b)",
        "T ~ Normal(0, sd=1)",
        "Cbar ~ Cauchy(0, 1)",
        "b*Max(X[i], (i, 1, n)) - log(n) ~ Gumbel(0, 1)",
        "sqrt(n)*(OrderStatistic(U, floor(n/2) + 1) - b/2) ~ Normal(0, sd=b/2)",
        "(Sum(R[i], (i, 1, n)) - log(n))/sqrt(log(n)) ~ Normal(0, sd=1)",
    ][:: max(1, 3 - sweep(1))],
)
def test_proved(text):
    assert result_of(text).verdict == "proved"


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("sqrt(n)*(1/Xbar - b) ~ Normal(0, sd=1/b)", "Normal(0, var=b^2)"),
        ("sqrt(n)*(K/n)*(1 - K/n) - sqrt(n)*p*(1 - p) ~ Normal(0, var=p*(1 - p)*(1 - 2*p)^2)", "Normal(0"),
        ("n*(Nbar - m) ~ Normal(0, sd=b)", "not bounded in probability"),
        ("Nbar ~ Normal(m, sd=b)", "tends to m"),
        *[("Cbar -> 0 in probability", "Cauchy(0, 1)")] * (sweep(1) > 1),
        ("Vbar -> a/(a + b) in probability", "theta"),
        ("T - Z -> 0 in probability", "tends to"),
        ("Hbar -> a/(a - 1) in probability", "not bounded"),
        ("sqrt(n)*(Hbar - a/(a - 1)) ~ Normal(0, sd=1); 1 < a <= 2", "not bounded"),
        ("n*(b - Max(U[i], (i, 1, n))) ~ Exponential(rate=b)", "tends to"),
    ],
)
def test_refuted_with_the_true_limit(text, hint):
    result = result_of(text, cross_check=True)
    assert result.verdict == "refuted" and hint in result.hint
    assert not contradiction_at_witness(result, Settings())
    assert rule_on_conclusion(result, 0).holds is not False


@pytest.mark.parametrize(
    "text",
    [
        "(-1)^n*Z ~ -Abs(Z)",
        "Sum(X[i]*X[1], (i, 1, n))/n -> 1/b^2 in probability",  # the terms share a member
        "sqrt(n)*(Sum(N[i]*N[n + 1 - i], (i, 1, n))/n - m^2) ~ Normal(0, var=b^4 + 2*m^2*b^2)",
        "Sum(X[i], (i, 1, 2*n))/n -> 2/b in probability",  # there are only n members
        "sqrt(n)*(Nbar - Sum(N[i], (i, 2, n))/n) ~ Normal(0, var=2*b^2)",  # two ranges are not independent
        "n*(Max(U[i], (i, 1, n)) - OrderStatistic(U, n - 1)) ~ Laplace(0, scale=b)",
        "Indicator(Nbar > m) -> 0 in probability",  # the limit is at the jump
        "floor(Nbar - m) -> 0 in probability",
        "sin(pi*n*(Nbar - m)) -> 0 in probability",
        "Sum(Indicator(S[i] > 0)*2^i, (i, 1, n))/2^n ~ Normal(1, var=1/3)",  # the last terms outweigh the rest
        "Nbar ~ Normal(m, var=b^2/n)",
    ],
)
def test_not_confirmed_where_a_hypothesis_fails(text):
    assert result_of(text, cross_check=True).verdict in ("undecided", "refuted")


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Abar -> E(A[1]) in probability", "proved"),
        ("Sum(Indicator(A[i] <= m), (i, 1, n))/n -> P(A[1] <= m) in probability", "proved"),
        ("sqrt(n)*(exp(Abar) - exp(m)) ~ Normal(0, sd=b*exp(m)); E(A[1]) == m; Var(A[1]) == b^2", "proved"),
        ("sqrt(n)*(Abar - m) ~ Normal(0, var=b); E(A[1]) == m; Var(A[1]) == b^2", "refuted"),
        # Each of these is false, but only for a law that no finite table is.
        ("Abar/sqrt(n) -> 0 in probability", "undecided"),
        ("n^(1/4)*(Abar - E(A[1])) -> 0 in probability", "undecided"),
        ("Abar/sqrt(n) -> 0 in probability; E(A[1] | A[1] > 0) == 1", "undecided"),
        ("Abar/sqrt(n) -> 0*Piecewise((E(A[1]), m > 0), (0, True)) in probability", "undecided"),
        ("Jbar -> E(J[1]) in probability", "undecided"),
    ],
)
def test_copies_with_any_law_have_only_the_moments_that_are_written(text, verdict):
    result = result_of(text, cross_check=True)
    assert result.verdict == verdict and not result.faults
    claims = [step.claim for case in result.cases for step in case.steps if step.claim]
    assert all(rule_on_step(claim, 0).holds is not False for claim in claims)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Limit(P(K <= n*p + m*sqrt(n*p*(1 - p))), n, oo) == Phi(m)", "proved"),
        ("Limit(1 - cdf(n*Min(U[i], (i, 1, n)), a), n, oo) == exp(-a/b)", "proved"),
        ("Limit(P(sqrt(n)*Abs(Nbar - m) > a*b), n, oo) == 1 - Phi(a)", "refuted"),
    ],
)
def test_the_limit_of_a_probability(text, verdict):
    result = judge(NOTATION.claim("test", text), Settings())
    assert result.verdict == verdict and rule_on_conclusion(result, 0).holds is None


MEAN = "Sum(X[i], (i, 1, n))/n"


@pytest.mark.parametrize(
    ("event", "law", "has_a_chance"),
    [
        (f"log({MEAN}) > -1", "Normal(1, sd=1)", False),
        (f"log({MEAN}) > -1", "Exponential(rate=1)", True),
        (f"1/({MEAN}) > 0", "Poisson(1)", False),
        (f"1/({MEAN}) > 0", "Normal(1, sd=1)", True),
        (f"({MEAN})/sqrt(Sum(X[i]^2, (i, 1, n))/n) > 0", "Uniform(-1, 2)", True),
    ],
)
def test_the_event_under_a_limit_needs_a_truth_value(event, law, has_a_chance):
    claim = Notation({"n": "integer [1, oo)", "X[n]": law}).claim("test", f"Limit(P({event}), n, oo) == 1")
    assert (judge(claim, Settings(timeout=5)).verdict == "proved") == has_a_chance


def test_the_steps_are_claims_that_the_audit_reads():
    result = result_of("sqrt(n)*(1/Xbar - b) ~ Normal(0, sd=b)", cross_check=True)
    steps = {step.rule: step for step in result.cases[0].steps}
    assert result.verdict == "proved" and {"the central limit theorem", "the delta method"} <= steps.keys()
    all_steps = (*steps.values(), *steps["the delta method"].steps)
    rulings = [rule_on_step(step.claim, 0).holds for step in all_steps if step.claim]
    assert False not in rulings and rulings.count(True) >= 2
    assert rule_on_conclusion(result, 0).holds is None


# For each row of the table in turn: the law's parameters, far along a sequence to which the row applies.
FAR = {
    "Gamma": ["1e6, 2", "3.001, 2"],
    "StudentT": ["3, 1, 2"],
    "NoncentralChiSquared": ["1e5, 2e5"],
    "InverseGaussian": ["2, 1e5"],
    "VonMises": ["1, 1e4"],
    "Uniform": ["2, 5"],
    "Bernoulli": ["1e-4", "1 - 1e-4"],
    "Binomial": ["10**7, 0.3", "10**5, 3e-5", "10**5, 1 - 3e-5", "100, 1e-6", "100, 1 - 1e-6"],
    "Poisson": ["1e6", "1e-4"],
    "Geometric": ["1e-4, 1", "1 - 1e-4, 1"],
    "NegativeBinomial": ["1e6, 0.3", "1e5, 1 - 3e-5", "2.5, 1e-4", "2, 1 - 1e-4"],
    "Hypergeometric": ["10**6, 4*10**5, 3*10**5", "10**5, 3*10**4, 5", "10**6, 2000, 1000"],
    "BetaBinomial": ["10**5, 2, 3", "5, 2e5, 3e5"],
    "DiscreteUniform": ["3, 10**5"],
}
ROWS = [(name, place) for name, rows in REPRESENTATIONS.items() for place in range(len(rows))]
DRAWS = 4000


def _number(formula, values):
    return eval(str(formula).replace("^", "**"), {"sqrt": np.sqrt, "exp": np.exp}, values)


@pytest.mark.parametrize(("name", "place"), ROWS)
def test_a_representation_has_the_law_that_scipy_draws_from(name, place):
    row, names, rng = REPRESENTATIONS[name][place], words(LAWS[name].parameters), np.random.default_rng(0)
    values = dict(zip(names, eval(FAR[name][place] + ",") if name in FAR else (3, 5), strict=False))
    true = IN_SCIPY[name](*values.values()).rvs(DRAWS, random_state=rng)
    for formula, limit in row.limits.items():
        value = values[limit] = _number(formula, values)
        assert value > 1e3 if limit == "oo" else value < 1e-2 if limit == "0" else 0.1 < value < 10
    for part, text in row.parts.items():
        law = parse_law(text, Scope(typed=False).with_symbols(*values))
        arguments = (_number(value, values) for value in parameters(law).values())
        values[part] = IN_SCIPY[law.name](*arguments).rvs(DRAWS, random_state=rng)
    built = np.broadcast_to(_number(row.value, values), DRAWS)
    assert stats.ks_2samp(true, built, method="asymp").statistic < 0.045


GROWING = {"n": "integer [1, oo)", "k": "integer [1, oo)", "X[n]": "Exponential(rate=1)"}
LIKELY = f"Limit(P({MEAN} > 1/2), n, oo)"


def _verdict(text, symbols, *assume):
    return check(text, symbols=GROWING | symbols, assume=list(assume), cache=False).verdict


@pytest.mark.parametrize(
    ("text", "symbols", "verdict"),
    [
        (f"{MEAN} -> E(X[k]) in probability as n -> oo", {}, "proved"),
        (f"{MEAN} -> E(X[k + 1]) in probability as n -> oo", {"k": "integer [1, n]"}, "proved"),
        (f"{MEAN} -> Sum(E(X[j]), (j, 1, 3))/3 in probability as n -> oo", {}, "proved"),
        (f"{MEAN} -> 2*E(X[k]) in probability as n -> oo", {}, "refuted"),
        (f"{MEAN} -> E(X[k - 1]) in probability as n -> oo", {}, "refuted"),
        (f"{LIKELY} == Piecewise((E(X[5]), n >= 5), (0, True))", {}, "refuted"),
    ],
)
def test_a_limit_lengthens_the_families_and_the_other_side_does_not(text, symbols, verdict):
    assert _verdict(text, symbols) == verdict


@pytest.mark.parametrize(
    ("limit", "symbols", "assume"),
    [
        ("E(Y[1])*Min(m, 1)", {"m": "integer [0, oo)", "Y[n*m]": "Exponential(rate=1)"}, ()),
        ("2*E(X[5])", {"n": "integer [1, 3]"}, ()),
        ("E(X[3]) + Max(0, 3 - k)", {}, ("k >= n",)),
        ("E(X[3]) + Max(0, 3 - k)", {"k": "integer [n, oo)"}, ()),
    ],
)
def test_that_a_member_exists_is_not_assumed_where_it_would_hide_a_failure(limit, symbols, assume):
    assert _verdict(f"{MEAN} -> {limit} in probability as n -> oo", symbols, *assume) in ("refuted", "undecided")


def test_an_infinite_multiple_of_a_chance_is_not_continuous_in_it():
    assert _verdict("Limit(oo*P(Y == 0), n, oo) == oo", {"Y": "Poisson(n)"}) == "proved"


@pytest.mark.parametrize("sequence", ["Sum(OrderStatistic(X, j), (j, 1, 2))", "x[1]*X[1]/n"])
def test_what_no_limit_theorem_takes_is_no_failure(sequence):
    result = check(f"{sequence} -> 0 in probability as n -> oo", symbols=GROWING | {"x[n]": "real"}, cache=False)
    assert result.reason == "no limit theorem applies"
