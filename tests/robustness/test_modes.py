"""The search for modes, on data whose dominant mode exact fits of a few random rows seldom reach."""

import itertools

import numpy as np
import pytest

from benchmarks import posterior as generated
from derivations.robustness import InverseGamma, Refusal, modes, posterior
from derivations.robustness.model import Model


@pytest.fixture(autouse=True)
def overflow_is_expected():
    with np.errstate(all="ignore"):
        yield


def bad_leverage(n, p, bad, shifted, noise=0.02):
    """Every coefficient is 1, but the last rows are shifted in some columns and lie far below the plane."""
    random = np.random.default_rng(0)
    X = np.column_stack([np.ones(n), random.normal(size=(n, p - 1))])
    y = X.sum(axis=1) + noise * random.normal(size=n)
    X[-bad:, shifted] += 10
    y[-bad:] = X[-bad:].sum(axis=1) - 30 * len(shifted) + random.normal(size=bad)
    return X, y


def heaviest(X, y):
    return modes.find_modes(Model.read(X, y, None, 1, None), np.random.default_rng(0))[0]


def test_bad_leverage_points_do_not_turn_a_slope():
    found = posterior(*bad_leverage(300, 10, 99, [1], 0.1), sigma_prior=InverseGamma(1, "0.01"), draws=4000)
    assert found.mean_beta == pytest.approx([1] * 10, abs=0.03)


@pytest.mark.filterwarnings("ignore::derivations.robustness.ProprietyWarning")
def test_a_light_broad_mode_beside_a_sharp_one_gets_its_mass():
    """The share is from two runs of 25,000 draws and 512 annealing steps, each with an error of 0.001."""
    X, y, _ = generated.bad_leverage(73)
    sharp = posterior(X, y, seed=2).cdf("sigma", 1)
    assert sharp.error < 0.01
    assert 1 - sharp == pytest.approx(0.076, abs=3 * sharp.error)


def test_the_search_does_not_depend_on_the_columns_units_or_origins():
    X, y = bad_leverage(100, 10, 45, [2, 3, 7])
    units = 10.0 ** np.array([0, 3, 8, 0, 5, 1, 0, 2, 0, 6])
    beta = np.array(heaviest((X + 1000 * (np.arange(10) == 4)) * units, y + 1000).chart.origin, float)
    assert (beta * units)[1:] == pytest.approx(1, abs=0.02)


def test_a_climb_stays_on_the_peak_of_a_tight_minority():
    random = np.random.default_rng(0)
    X, planes = random.normal(size=(150, 5)), 2 * random.normal(size=(3, 5))
    y = (X * np.tile(planes, (50, 1))).sum(axis=1) + 0.01 * random.normal(size=150)
    found = np.array(heaviest(X, y).chart.origin, float)
    assert np.abs(planes - found).max(axis=1).min() < 0.02


def test_a_mode_that_no_other_search_reaches_is_refused(monkeypatch):
    search, calls = modes.concentrated_planes, itertools.count()
    monkeypatch.setattr(modes, "concentrated_planes", lambda *given: [] if next(calls) else search(*given))
    monkeypatch.setattr(modes, "_FITS", 20)  # too few for a lucky exact fit
    with pytest.raises(Refusal, match="cannot be trusted"):
        heaviest(*bad_leverage(100, 10, 40, [1]))
