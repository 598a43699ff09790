"""The float64 forms of a density, and sums of logarithms."""

import numpy as np
import pytest
import sympy as sp
from scipy.special import logsumexp

from derivations.robustness.logdensity import NEAR, LogDensity, X, log_total


@pytest.mark.parametrize(
    ("density", "least", "most"),
    [
        (1 / (1 + X) ** 2, 690, 700),
        (1 / (1 + X**2), 350, 355),
        (sp.exp(-(X**2)), 350, 355),
        (1 / (1 + X**8), 85, 89),
        (sp.Piecewise((1, X < 1), (1 / X**2, True)), NEAR, NEAR),
    ],
)
def test_the_plain_form_is_used_only_until_it_would_overflow(density, least, most):
    compiled = LogDensity(density)
    assert least <= compiled.reach <= most
    exact = float(sp.log(density.subs(X, sp.exp(sp.Float(compiled.reach, 30)))))
    assert compiled.at(np.exp([compiled.reach]))[0] == pytest.approx(exact, rel=1e-12)


@pytest.mark.parametrize("axis", [0, 1])
def test_a_total_of_logarithms_is_scipys(axis):
    logs = np.array([[1000.0, 999.0, -np.inf], [-1e200, -2000.0, -np.inf], [-np.inf] * 3, [0.0, np.inf, -np.inf]])
    np.testing.assert_allclose(log_total(logs, axis), logsumexp(logs, axis=axis), rtol=1e-15)
