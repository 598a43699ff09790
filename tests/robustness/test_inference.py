import math
import pickle

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import quad

from derivations.robustness import (
    ErrorLaw,
    Gamma,
    HalfCauchy,
    InverseGamma,
    LogPareto,
    Normal,
    Refusal,
    SigmaPrior,
    StudentT,
    influence_curve,
    posterior,
    sampler,
)

X, Y = [[1], [2], ["-1.5"], ["0.5"], ["1.25"]], ["1.1", "1.7", -2, "0.9", "0.3"]
z = sp.Symbol("z")


def agree(a, b):
    return abs(a - b) < 4 * math.hypot(a.error, b.error)


@pytest.mark.parametrize("parameter", [0, "sigma"])
def test_density_cdf_and_quantile_are_consistent(parameter):
    post, sampled = posterior(X, Y), posterior(X, Y, method="sampler", draws=20_000)
    at = post.quantile(parameter, "0.9")
    assert post.cdf(parameter, at) == pytest.approx(0.9, abs=1e-8)
    slope = (post.cdf(parameter, at + 1e-4) - post.cdf(parameter, at - 1e-4)) / 2e-4
    assert post.density(parameter, at) == pytest.approx(slope, rel=1e-5)
    assert agree(at, sampled.quantile(parameter, "0.9"))
    assert agree(post.density(parameter, at), sampled.density(parameter, at))


def test_quantile_in_a_mode_beyond_float_resolution():
    post = posterior([[1]] * 7, [1, 2, *(10**30 + k for k in range(5))])
    assert post.quantile(0, 0.5) == pytest.approx(1e30, rel=1e-10)


def test_two_coefficients_follow_outliers_to_1e300():
    design = [[1, 0], [1, 0], [0, 1], [0, 1], [0, 1], [0, 1], [0, 1]]
    y = [1, 2, 1, *(10**300 + k for k in (0, 1, 3, 7))]
    exact, sampled = posterior(design, y, rtol=1e-3), posterior(design, y, method="sampler", draws=20_000)
    assert exact.mean_beta[1] == pytest.approx(1e300, rel=1e-3)
    assert agree(exact.log_marginal, sampled.log_marginal)
    assert agree(exact.density(0, "1.4"), sampled.density(0, "1.4"))


@pytest.mark.parametrize(
    ("design", "y", "options"),
    [
        (X[:4], [0, *Y[1:4]], {}),  # an exact fit leaves a tail that is only a power of log sigma
        ([*X, [1]], [*Y[:4], "1e300", "-2e300"], {"errors": StudentT("2.5")}),  # log sigma is flat over 690 units
    ],
)
def test_sampler_covers_long_tails_of_log_sigma(design, y, options):
    exact, sampled = posterior(design, y, **options), posterior(design, y, method="sampler", draws=20_000, **options)
    assert agree(exact.log_marginal, sampled.log_marginal)
    assert agree(exact.mean_log_sigma, sampled.mean_log_sigma)


def test_sampler_in_four_dimensions_where_three_columns_are_zero():
    options = {"nu": 3, "sigma_prior": InverseGamma(2, 1)}
    wide = posterior([[*row, 0, 0, 0] for row in X], Y, draws=20_000, **options)
    narrow = posterior(X, Y, **options)
    assert wide.method == "sampler"
    assert agree(wide.log_marginal, narrow.log_marginal)
    assert agree(wide.mean_beta[0], narrow.mean_beta[0])


def test_sampler_is_seeded():
    first, second = (posterior(X, Y, method="sampler", draws=2000, seed=3).log_marginal for _ in range(2))
    assert first == second


def test_collapsed_weights_are_refused(monkeypatch):
    monkeypatch.setattr(sampler, "_ATTEMPTS", [(0, 0.7)])  # so rough a posterior is out of reach without annealing
    data = np.random.default_rng(0).standard_cauchy(size=(9, 8))
    with pytest.raises(Refusal, match="collapsed"):
        posterior(data[:, 1:], data[:, 0], sigma_prior=InverseGamma(1, "0.01"), draws=5000)


def test_a_posterior_beyond_float64_is_refused():
    with pytest.raises(Refusal, match="float64"):
        posterior(X, [*Y[:4], "1e30"], errors=Normal(), sigma_prior=Gamma(1, 1))


def test_means_that_do_not_exist():
    assert not posterior([[0], [0]], [1, 2]).mean_beta[0].exists
    assert posterior([[0], [0]], [1, 2], nu=2).mean_beta[0] == 0
    mean = posterior([[1], [2]], [0, 1]).mean_log_sigma
    assert math.isnan(mean) and "row 0" in pickle.loads(pickle.dumps(mean)).reason


def test_distance_reduces_to_one_dimension_without_information_on_beta():
    first, second = (posterior([[0]], [y], errors=Normal(), sigma_prior=Gamma(2, 1)) for y in (1, 3))

    def density(post, y, sigma):
        return math.exp(-sigma - (y / sigma) ** 2 / 2 - post.log_marginal) / math.sqrt(2 * math.pi)

    truth = quad(lambda sigma: abs(density(first, 1, sigma) - density(second, 3, sigma)) / 2, 0, 60, limit=200)[0]
    found = first.distance(second)
    assert abs(found - truth) < found.error < 1e-4
    assert agree(
        posterior([[0]], [1], errors=Normal(), sigma_prior=Gamma(2, 1), method="sampler", draws=20_000).distance(
            second
        ),
        found,
    )
    assert first.distance(first) < 1e-7


def test_laplace_error_shrinks_with_n_and_kinks_are_refused():
    noise = np.random.default_rng(0).normal(size=40)
    small, large = (posterior([[1]] * n, 3 + noise[:n], errors=StudentT(4), rtol=1e-5).laplace() for n in (8, 40))
    assert large.log_marginal.error < min(small.log_marginal.error, 0.05)
    with pytest.raises(Refusal, match="kink.*row"):
        posterior(X, Y).laplace()
    with pytest.raises(Refusal, match=r"kink.*beta\[0\] = 0"):
        posterior([[1]] * 4, [-2, -1, 1, "2.1"], errors=Normal()).laplace()


def test_influence_vanishes_persists_or_grows_by_law():
    pareto, student, normal = influence_curve(X, Y, [4], ["1e300"])
    assert pareto.distance * math.log(1e300) == pytest.approx(0.5407, abs=1e-3)
    assert student.posterior.mean_log_sigma == pytest.approx(0.4212337448876, abs=1e-9)
    assert normal.posterior.mean_beta[0] / 1e300 == pytest.approx(0.0998105, abs=1e-7)


@pytest.mark.parametrize("law", [LogPareto("1/2"), StudentT(3), Normal()], ids=repr)
def test_stated_tails_are_the_derived_ones(law):
    assert ErrorLaw(law.density).tails == law.tails


@pytest.mark.parametrize("prior", [HalfCauchy(2), Gamma("1/2", 3), InverseGamma(2, 3)], ids=repr)
def test_stated_prior_tails_are_the_derived_ones(prior):
    derived = SigmaPrior(prior.density)
    assert (derived.tail_at_zero, derived.tail_at_infinity) == (prior.tail_at_zero, prior.tail_at_infinity)


def test_asymmetric_errors_and_a_bounded_prior_as_expressions():
    errors = sp.Piecewise((2 * sp.exp(-z) / 3, z > 0), (2 * sp.exp(2 * z) / 3, True))
    post = posterior([[0], [0]], [1, -3], errors=errors, sigma_prior=sp.Piecewise((sp.S.Half, z < 2), (0, True)))
    assert post.log_marginal == pytest.approx(math.log(2 / 63) - 3.5, abs=1e-9)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"y": [1, 2]}, "y has 2 rows, but X has 5"),
        ({"y": [1, 2, math.nan, 3, 4]}, "row 2 .* of y must be a finite number"),
        ({"y": [1, 2, "1e999999999", 3, 4]}, "row 2 .* of y is outside"),
        ({"X": 5}, "X must have one row an observation"),
        ({"X": [[1] * 11] * 5}, "10 columns"),
        ({"nu": 0}, "nu must be positive"),
        ({"errors": "normal"}, "SymPy expression"),
        ({"errors": sp.exp(-(z**2))}, "integrates to 1.77"),
        ({"sigma_prior": 1 / z}, "must integrate to 1"),
        ({"method": "mcmc"}, "method must be"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        posterior(**{"X": X, "y": Y, **changes})


@pytest.mark.parametrize("omega", [1e4, 10**11.5])
def test_the_distance_finds_the_mass_of_two_posteriors_on_far_scales(omega):
    X, y = [[1], [2], [-1.5], [0.5], [1.25]], [1.1, 1.7, -2, 0.9, 0.3 + omega]
    assert posterior(X, y, errors=Normal()).distance(posterior(X[:4], y[:4], errors=Normal())) > 0.9999
