"""Claims that a missing side condition once decided wrongly."""

import pytest

from verify import InputError, Notation
from verify.checking.beyond_tables import failing_laws
from verify.checking.clock import Clock
from verify.checking.judge import judge
from verify.checking.random_evidence import RandomEvidence
from verify.checking.reduced import Reduced
from verify.language.random_sorts import with_possible_conditions
from verify.probability.lowering import has_random_parts
from verify.results import Settings
from verify.symbolic import expressions as ex
from verify.symbolic.core.derivation import Stuck
from verify.symbolic.proof import proved_by_cases

Z, COIN, UNIT = "Normal(0, sd=1)", "Bernoulli(1/2)", "Uniform(0, 1)"
SIZE = {"n": "integer [2, oo)"}
TOTAL, IN_THE_LIMIT = "Sum(X[i], (i, 1, n))", "in probability as n -> oo"
LATENT = SIZE | {"Y[n]": COIN, "X[n]": "Bernoulli(Y[i]) for i"}
EXPONENTIAL, FLAT, FROM_ONE = "Exponential(rate=1)", "Kernel(1, (u, 0, oo))", {"n": "integer [1, oo)"}
STEPS = {"X": "Density(2^(-floor(x) - 1), (x, 0, oo))"}
ANY = {"X": "random"}
CHOSEN = SIZE | {"X[n]": "random", "Y": "random", "K": "random integer [1, n]"}
ZIPF = {"K": "Mass(6/(pi*k)^2, (k, 1, oo))"}


def verdict(symbols, statement, assume=(), numerics=False):
    """Without the numerics, no veto hides a wrong derivation."""
    result = judge(
        Notation(symbols).claim("test", statement, assume=assume), Settings(cross_check=numerics, repair=False)
    )
    assert not result.faults
    return result.verdict


@pytest.mark.parametrize(
    ("symbols", "statement"),
    [
        (SIZE | {"X[n]": "Geometric(1 - 1/n, start=1)"}, f"{TOTAL}/n -> 1 {IN_THE_LIMIT}"),
        (SIZE | {"X[n]": "InverseGaussian(1, shape=n^2)"}, f"{TOTAL} - n -> 0 {IN_THE_LIMIT}"),
        ({"K": COIN, "X": "Uniform(K, K + 1)"}, "pdf(X, 1) == 1/2"),
        ({"U": "Uniform(300, 301)"}, "pdf(cos(U), 1/2) == 2/sqrt(3)"),
        ({"B": COIN, "X": Z}, "KL(B, X) == oo"),
        ({"B": COIN, "X": Z}, "KL(B, exp(X)) == oo"),
        ({"s": "real", "K": "Poisson(2)"}, "E(s^K) == exp(2*(s - 1))"),
        # A binder has the name of a parameter of some other law, or of a law's own index.
        (SIZE | {"i": "integer", "W": "Normal(i, sd=1)", "X[n]": UNIT}, f"{TOTAL}/n + W/n -> 1/2 {IN_THE_LIMIT}"),
        ({"k": "integer [3, 5]", "K": COIN, "W": "Poisson(k)"}, "Sum(P(K == k), (k, 0, 2*k - 3)) == E(W)/k"),
        (
            SIZE | {"y[n]": "(0, 1)", "V": EXPONENTIAL, "Y[n]": "Density(V*x^(V - 1), (x, 0, 1)) for i"},
            "Sum(pdf((Y | V == i), y), (i, 1, 1)) == 1",
        ),
        (FROM_ONE | {"X": "Uniform(0, n)"}, "Sum(Limit(P(X <= j), n, oo), (j, n, n)) == 0"),
        # A law given a random variable holds with probability 1.
        ({"X": Z, "Y": Z}, "(X*Y | Y) ~ Normal(0, var=Y^2)"),
        ({"m": "real", "X": Z, "Y": Z}, "(X*(Y - m) | Y) ~ Normal(0, var=(Y - m)^2)"),
        ({"X": Z, "Y": Z, "V": Z}, "(X + Y | Y, V) ~ (Y - X | Y)"),
        # A point at which a condition is null is left out, whatever else is undefined there.
        ({"a": "[0, 1]", "X": UNIT}, "E(X/a | X < a) == 1/2"),
        ({"y": "integer [-1, 3]", "s": FLAT, "K": "Poisson(s)"}, "E(s | K == y) == y + 1"),
        ({"m": "(0, oo)", "X": "Uniform(0, m)"}, "E(Derivative(log(pdf(X, X)), m)) == -1/m"),
        (ANY, "Limit(P(X > t), t, oo) == 0"),
        (ANY | {"a": "real"}, "Limit(cdf(X, t), t, a, '-') == P(X < a)"),
        (ANY | {"t": "real"}, "Derivative(E((X - t)^2), t) == 2*t - 2*E(X)"),
        # An outcome with no chance does not count.
        ({"p": "[0, 1]", "K": "Bernoulli(p)", "X": "HalfCauchy(1)"}, "E(K*X) == Piecewise((0, p == 0), (oo, True))"),
    ],
)
def test_the_right_value_is_proved(symbols, statement):
    assert verdict(symbols, statement) == "proved"


@pytest.mark.parametrize(
    ("symbols", "statement", "assume"),
    [
        (LATENT, "Cov(Sum(Indicator(X[i] == 1), (i, 1, n)), Sum(Y[i], (i, 1, n))) == 0", ()),
        (LATENT, "P(All(X[i] == 1, (i, 1, n)) | Y[1] == 1) == 2^(-n)", ()),
        (SIZE | {"Y[n]": Z, "X[n]": "Normal(Y[i], sd=1) for i"}, f"P(Y[1]*{TOTAL} > 0) == 0", ()),
        (SIZE | {"k": "[1, 2]", "X[n]": UNIT}, "E(OrderStatistic(X, k)) == k/(n + 1)", ()),
        ({"X": UNIT, "Y": UNIT}, "E((X - Y)/(X + Y)^3 | floor(X) == 0) < 1", ()),
        ({"p": "[0, 1]", "K": "Bernoulli(p)", "X": "Normal(K, sd=1)"}, "E(X*Sum(E(X | K == k), (k, 0, 1))) == p", ()),
        ({"t": "(0, oo)", "X": Z}, "P(X > t) <= exp(-t^2/2)*Min(1, (t/2)^40)", ["P(X > t) <= 1/10"]),
        ({"X": Z, "Y": COIN}, "(X*Y | Y) ~ Normal(0, var=Y^2)", ()),
        ({"X": Z, "Y": Z}, "(X*Y | Y) ~ Normal(0, var=2*Y^2)", ()),
        ({"X": Z, "Y": Z}, "X + Y ~ (X + Y | Y)", ()),
        (SIZE | {"X[n]": "iid random", "Y[n]": "iid random"}, "E(X[1]*Y[1]) == E(X[2]*Y[2])", ()),
        ({"X": Z, "Y": Z}, "Independent(X > 0, Y > 0, X*Y > 0)", ()),
        (SIZE | {"X[n]": Z, "Y[n]": Z}, "(X[1]*Y[1] | Y) ~ Normal(0, var=n)", ()),
    ],
)
def test_the_false_claim_is_refuted(symbols, statement, assume):
    assert verdict(symbols, statement, assume, numerics=True) == "refuted"


@pytest.mark.parametrize(
    ("symbols", "statement"),
    [
        ({"B": COIN, "X": Z}, "KL(B, Max(0, Min(1, X))) == oo"),
        ({"B": COIN, "X": Z}, "KL(B - B, B*X) == oo"),
        ({"B": COIN, "X": Z}, "MutualInformation(X, X + B) < oo"),
        ({"X": "Exponential(rate=1)"}, "P(X > 0 | X == 0) == 1"),
        ({"X": Z, "Y": Z}, "E(X^2 | X == Y) == 7"),
        (ZIPF, "E((1 - 2)^K*K) == -6*log(2)/pi^2"),
        (STEPS, "pdf(X, 1) == 1/4"),
        (dict.fromkeys("XV", "MultivariateNormal(zeros(2, 1), cov=eye(2))"), "X + V ~ (X + V | V)"),
        ({"X": Z}, "P(Max(1, log(X)) > 0) == 1"),
        ({"K": "Poisson(1)"}, "P(Max(1, 1/K) > 0) == 0"),
        (SIZE | {"X[n]": "Geometric(1 - 1/n, start=2)"}, f"{TOTAL}/n -> 2 {IN_THE_LIMIT}"),
        (SIZE | {"X[n]": "Normal(0, sd=-n)"}, f"{TOTAL}/n^2 -> 0 {IN_THE_LIMIT}"),
    ],
)
def test_the_false_claim_is_not_believed(symbols, statement):
    assert verdict(symbols, statement) in ("refuted", "undecided")


@pytest.mark.parametrize(
    ("symbols", "statement"),
    [
        (STEPS, "pdf(X, 1) == 1/2"),
        (
            {"n": "integer [1, 2]", "x[n]": "real", "X": "Uniform(0, n)"},
            "Sum(x[j]*Limit(P(X^3 + X <= 2*j), n, oo), (j, 1, n)) == 0",
        ),
        ({"X": Z, "Y": Z}, "(X*sign(Y) | Y) ~ Normal(0, sd=1)"),
        ({"a": "[0, 1]", "K": "Bernoulli(a)"}, "E(log(a*K) | K > 0) == log(a)"),
        (FROM_ONE | {"X[n]": UNIT}, "E(Piecewise((OrderStatistic(X, 2), n >= 2), (1, True))) == 2/(n + 1)"),
    ],
)
def test_the_true_claim_is_not_refuted(symbols, statement):
    assert verdict(symbols, statement) != "refuted"


@pytest.mark.parametrize(
    ("symbols", "statement"),
    [
        ({"X": "Density(Piecewise((1/4, x <= 1), (3/4, True)), (x, 0, 2))"}, "pdf(X, 1) == 3/4"),
        ({"X": "Density(1/(4*sqrt(Abs(x))), (x, -1, 1))"}, "pdf(X, 0) == oo"),
        ({"X": UNIT}, "pdf((X | X > 1/2), 1/2) == 2"),
        ({"X": UNIT, "Y": UNIT}, "pdf((X | X + Y == 1/2), 1/2) == 2"),
        ({"X": Z}, "MutualInformation(X, sign(X)) == log(2)"),
    ],
)
def test_the_lowered_density_does_not_contradict_the_larger_limit(symbols, statement):
    assert verdict(symbols, statement, numerics=True) == "proved"


@pytest.mark.parametrize(("other", "follows"), [("X[2] - X[1]", True), ("OrderStatistic(X, 2)", False)])
def test_a_family_is_not_removed_while_an_order_statistic_names_it(other, follows):
    claim = Notation({"n": "integer [3, oo)", "X[n]": Z}).claim("test", f"Independent({other}, {TOTAL})")
    assert has_random_parts(Reduced(claim, Clock(30)).core) != follows


def test_a_mean_whose_derivation_did_not_finish_is_derived_at_a_point():
    model = {"s": "(0, oo)", "y": "real", "L": "HalfCauchy(1)", "M": "Normal(0, sd=s*L)", "Y": "Normal(M, sd=1)"}
    claim = Notation(model).claim("test", "E(M | Y == y) == y*E(1/(1 + s^2*L^2) | Y == y)")
    evidence = RandomEvidence(claim, Settings(), Clock(0))
    evidence.clock = Clock(600)
    reduced, wanted, _ = next(evidence.detours())
    result = judge(reduced.formula, Settings(repair=False))
    assert (result.verdict, result.witness) == (wanted, {"s": "1", "y": "1"}) and wanted == "refuted"


@pytest.mark.parametrize(("member", "follows"), [("X[1]", True), ("X[N]", False)])
def test_a_member_at_a_random_index_does_not_stand_for_its_family(member, follows):
    notation = Notation(SIZE | {"X[n]": "random", "N": "random integer [1, 2]", "Y": "random"})
    claim = notation.claim("test", "Cov(X[1], Y) == 0", assume=[f"Independent({member}, Y)"])
    assert bool(proved_by_cases(claim.core, claim.space)) == follows


@pytest.mark.parametrize(
    ("symbols", "statement", "assume"),
    [
        # A neighbourhood may not depend on the outcome.
        (ANY, "P(X > t) == 0 as t -> oo", ()),
        (ANY, "Limit(t*P(Abs(X) > t), t, oo) == 0", ()),
        (ANY, "E(Abs(X + t)) == E(X) + t as t -> oo", ()),
        ({"X": "random (0, oo)"}, "Limit(P(X < t)/t, t, 0, '+') == 0", ()),
        (ANY | {"t": "real"}, "Derivative(E(Max(X - t, 0)), t, 2) == 0", ["P(X == t) == 0"]),
        (SIZE | {"X[n]": "iid random"}, "P(X[1] > t) == 0 as t -> oo", ()),
        ({"X": "random vector(2)"}, "P(X.T*X > t) == 0 as t -> oo", ()),
        # A probability is a number at each outcome.
        ({"X": "random [0, 1]"}, "E(Integral(X*P(X > t), (t, 0, 1))) == E(X^2)", ()),
        (ANY | {"Y": "random"}, "E(Limit(Y*P(X > 1/t), t, oo)) == E(Y*Indicator(X > 0))", ()),
        # An observation may have a density.
        (ANY | {"Y": "random", "a": "real"}, "E(Y | X == a) == E(Y*Indicator(X == a))/P(X == a)", ()),
        (ANY | {"Y": "random", "a": "real"}, "E(Y | X == a) == 0", ["E(Y*Indicator(X == a)) == 0"]),
        (ANY | {"Y": "random"}, "0*E(Y | X == 0) + E(0^Abs(X)) > 0", ()),
        (ANY | {"Y": "random", "Z": "random"}, "0*E(Y | X == 0) + P(Z == 0) > 0", ["E((X - Z)^2) == 0"]),
        # That density may be positive at an open end.
        ({"X": "random (0, oo)", "a": "[0, oo)"}, "E(X | X == a) > 0", ()),
        ({"X": "random (0, 1)", "a": "[0, 1]"}, "P(X < 1 | X == a) == 1", ()),
        # A mean at a random index is not the mean of the member there.
        (CHOSEN, "E(X[K]*Y) == 0", ["All(P(E(X[i] | Y) == 0) == 1, (i, 1, n))"]),
        (CHOSEN, "E(Sum(E(X[i]), (i, K, K))) == E(X[K])", ()),
        (CHOSEN, "E(Max(P(Y > i), (i, K, K))) == P(Y > K)", ()),
        (CHOSEN, "E(Sum(Integral(i*P(Y^2 > t), (t, 0, oo)), (i, K, K))) == E(K*Y^2)", ()),
    ],
)
def test_what_fails_for_some_law_is_not_derived(symbols, statement, assume):
    claim = Notation(symbols).claim("test", statement, assume=assume)
    assert not proved_by_cases(claim.core, with_possible_conditions(claim.core, claim.space))


def test_an_observation_at_an_open_end_is_not_vacuous():
    assert verdict({"X": "random (0, oo)", "Y": "random"}, "E(Y | X == 0) == 5") == "undecided"


def test_an_observation_inside_an_open_range_keeps_its_proof():
    assert verdict({"X": "random (0, oo)", "a": "(0, oo)"}, "E(X | X == a) > 0") == "proved"


def test_an_observation_of_an_integer_has_a_chance():
    symbols = {"X": "random integer", "Y": "random", "a": "integer"}
    assert verdict(symbols, "E(Y | X == a) == E(Y*Indicator(X == a))/P(X == a)") == "proved"


def test_a_claim_that_only_a_tail_breaks_is_not_supported():
    result = judge(Notation(ANY).claim("test", "P(X > t) == 0 as t -> oo"), Settings())
    assert result.verdict == "undecided" and "X ~ Laplace" in result.reason


def test_a_law_without_a_written_moment_raises_no_doubt():
    claim = Notation(ANY).claim("test", "Limit(t*P(Abs(X) > t), t, oo) == 0*E(X)")
    assert failing_laws(claim, lambda named: "Cauchy" in str(named.space.domains["X"].law)) == ""


@pytest.mark.parametrize("last", ["Y > 0 | X > 0", "(Y > 0 | X > 0)"])
def test_a_bar_in_an_independence_is_not_read_as_or(last):
    with pytest.raises(InputError, match="condition"):
        Notation({"X": Z, "Y": Z}).claim("test", f"Independent(X > 1, {last})")


def test_a_constant_law_is_simulated():
    symbols = FROM_ONE | {"X": "Bernoulli(1/n)"}
    assert verdict(symbols, "X ~ DiscreteUniform(0, 0) as n -> oo", numerics=True) == "proved"


def test_the_lowering_stops_with_the_clock():
    claim = Notation({"n": "integer [50, oo)", "X[n]": UNIT}).claim("test", "P(OrderStatistic(X, 2) < X[1]) == 1/2")
    result = judge(claim, Settings(timeout=0.3))
    assert result.verdict == "undecided" and result.timed_out


COUNT, COPIES = {"X": "Poisson(1)"}, FROM_ONE | {"X[n]": "iid random"}


@pytest.mark.parametrize(
    ("symbols", "statement"),
    [
        (COUNT, "P(log(X) > 0) == 1 - 2/E"),
        (COUNT, "P(X^(-1) > 2/3) == 2/E"),
        (COUNT, "P(X == 2 | log(X) > 0) == 1/(2*E - 4)"),
        ({"X": Z}, "P(erfinv(X) > 0) == 1/2"),
        ({"X": Z}, "pdf(erfinv(X), 0) == sqrt(2)/pi"),
        ({"X": Z}, "P(exp(asin(X)) > 0) == 1"),
        ({"X": Z, "a": "real"}, "P(exp(X + log(a)) > 0) == 1"),
        ({"X": Z, "a": "real"}, "P(X == log(a)) == 0"),
        ({"X": EXPONENTIAL}, "P(Max(1, 1/floor(X)) > 0) == 1"),
        ({"X": "Cauchy(0, 1)"}, "P(Max(1, X - E(X)) > 0) == 1"),
        ({"B": COIN, "X": EXPONENTIAL}, "P(log(B*X) > 0) == 1/(2*E)"),
    ],
)
def test_an_event_without_a_truth_value_has_no_chance(symbols, statement):
    assert verdict(symbols, statement) in ("refuted", "undecided")


@pytest.mark.parametrize(
    ("symbols", "statement"),
    [
        (COUNT, "P(X > 0 and log(X) > 0) == 1 - 2/E"),
        (COUNT, "P(log(X) > 0 | X > 0) == (1 - 2/E)/(1 - 1/E)"),
        (COUNT, "P(Piecewise((log(X), X > 0), (0, True)) > 0) == 1 - 2/E"),
        ({"X": Z}, "cdf(tanh(X), oo) == 1"),
        ({"X": Z}, "cdf(exp(X), -oo) == 0"),
        ({"X": UNIT}, "pdf(X, oo) == 0"),
    ],
)
def test_a_guarded_event_and_an_infinite_level_have_values(symbols, statement):
    assert verdict(symbols, statement) == "proved"


@pytest.mark.parametrize(("limit", "expected"), [("/n^3 -> Var(X[1])/3", "proved"), ("/n -> Var(X[1])", "refuted")])
def test_a_weight_in_a_mean_of_copies_keeps_its_index(limit, expected):
    assert verdict(COPIES, f"Var(Sum(i*X[i], (i, 1, n))){limit} {IN_THE_LIMIT}") == expected


@pytest.mark.parametrize(
    ("symbols", "statement"),
    [
        (COPIES, "Sum(E(X[i]), (i, 0, 2*n))/n -> 2*E(X[1])"),
        (FROM_ONE | {"X[n]": Z}, "Product(E(X[i]^2), (i, 1, n + 1)) -> 1"),
        (FROM_ONE | {"X[n]": Z}, "Integral(E(X[u]^2), (u, 1, 2)) + 1/n -> 1"),
        (FROM_ONE | {"Y": Z}, "Sum(Y, (i, n, 1))/n -> -Y"),
        (FROM_ONE | {"Y": Z}, "Sum(Y, (i, 1, n/2)) - n*Y/2 -> 0"),
        (COPIES | {"Y[n]": "Normal(i, sd=1) for i"}, "Sum(E(X[i]*Y[i]), (i, 1, n))/n -> E(X[1])"),
    ],
)
def test_a_sequence_has_only_the_terms_that_exist(symbols, statement):
    assert verdict(symbols, f"{statement} {IN_THE_LIMIT}") in ("refuted", "undecided")


def test_a_jump_in_the_condition_of_an_inner_mean_is_no_fault():
    assert verdict({"X": UNIT, "Y": UNIT}, "MutualInformation(X, X + Indicator(Y < 1/2)) < 5") != "proved"


ANY_COUNT = {"n": "integer [0, oo)", "t": "(0, oo)"}


@pytest.mark.parametrize(
    ("symbols", "statement"),
    [
        (ANY_COUNT | {"X[n]": Z}, "P(Max(X[i], (i, 1, n)) > t) <= n*exp(-t^2/2)"),
        (SIZE | {"X[n]": Z}, "P(Max(Max(X[i] - X[j], (j, i + 1, n)), (i, 1, n)) > 1) <= n^2"),
        (ANY_COUNT | {"X[n]": Z, "Y": "Normal(0, sd=n)"}, "P(Any(X[i] + Y > t, (i, 1, n))) <= n"),
        (FROM_ONE | {"X[n]": UNIT}, "P(Sum(X[i], (i, 1, n + 1)) > 0) <= 1"),
        (SIZE | {"X[n]": "Uniform(0, n - 2)"}, f"P({TOTAL} > 0) <= 1"),
        (FROM_ONE | {"X[n]": Z, "K": "DiscreteUniform(1, n)"}, "P(Any(X[i] > 1, (i, 1, K))) <= 1/6"),
    ],
)
def test_a_bound_on_a_tail_needs_the_probability_to_exist(symbols, statement):
    assert verdict(symbols, statement) in ("refuted", "undecided")


@pytest.mark.parametrize(
    ("symbols", "statement"),
    [
        (ANY_COUNT | {"X[n]": Z}, "P(Any(X[i] > t, (i, 1, n))) <= n*exp(-t^2/2)"),
        (
            SIZE | {"m": "integer [1, oo)", "X[n]": "DiscreteUniform(1, m)"},
            "P(Any(Any(X[i] == X[j], (j, i + 1, n)), (i, 1, n))) <= n*(n - 1)/(2*m)",
        ),
        (
            SIZE | {"t": "real", "X[n]": UNIT},
            f"P(Abs({TOTAL} - n/2) > t) <= Piecewise((n/(12*t^2), t > 0), (1, True))",
        ),
    ],
)
def test_a_bound_on_a_tail_holds_of_no_events_and_at_any_level(symbols, statement):
    assert verdict(symbols, statement, numerics=True) == "proved"


UP_TO_B = {"b": "(0, oo)", "X": "random [0, b]"}


@pytest.mark.parametrize(
    ("symbols", "statement", "assume", "follows"),
    [
        (UP_TO_B, "b*E(log(1 + X^2)) <= E(X)*log(1 + b^2)", ["P(X <= 1) == 1"], False),
        (UP_TO_B, "b*E(exp(X)) <= b - E(X) + E(X)*exp(b)", ["P(X <= 1) == 1"], True),
        ({"X": "random [1, oo)"}, "E(X^2)^(1/(10^40 + E(X^2))) >= (E(X)^2)^(1/(10^40 + E(X)^2))", [], False),
        ({"p": "(0, oo)", "X": "random [1, oo)"}, "E(X^2)^p >= (E(X)^2)^p", [], True),
    ],
)
def test_a_lemma_is_used_only_where_the_function_keeps_its_shape(symbols, statement, assume, follows):
    claim = Notation(symbols).claim("test", statement, assume=assume)
    assert bool(proved_by_cases(claim.core, claim.space)) == follows


def test_no_substitution_puts_an_outcome_inside_a_mean():
    a, x, k = ex.Symbol("a"), ex.RandomSymbol("X"), ex.RandomSymbol("K")
    assert ex.Mean(ex.exp(a * x)).xreplace({a: ex.S(2)}) == ex.Mean(ex.exp(2 * x))
    with pytest.raises(Stuck):
        ex.Mean(ex.exp(a * x)).xreplace({a: k})


@pytest.mark.parametrize("assumption", ["Independent(X + W, Y)", "Independent(Abs(X), Abs(Y))"])
def test_independent_functions_leave_their_arguments_free(assumption):
    assert verdict(ANY | {"Y": "random", "W": "random"}, "Cov(X, Y) == 0", [assumption]) == "refuted"
