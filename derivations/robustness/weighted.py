"""Weighted draws from the posterior: their means and quantiles, and whether their standard errors can be trusted."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from scipy.special import logsumexp, softmax

from .chart import Chart
from .results import Estimate


@dataclass(frozen=True)
class Draws:
    """Weighted points in one component's chart."""

    chart: Chart
    points: np.ndarray
    log_weights: np.ndarray


class Sample:
    """The draws of all components together."""

    def __init__(self, draws: list[Draws]) -> None:
        self.draws = draws
        self.log_weights = np.concatenate([own.log_weights for own in draws])
        self.log_total = logsumexp(self.log_weights)
        self._log_shares = self.log_weights - self.log_total
        self.shares = np.exp(self._log_shares)

    def __len__(self) -> int:
        return len(self.log_weights)

    def offsets(self, k: int | None, at: Fraction | float = 0) -> np.ndarray:
        """Each draw's beta[k], or with no k its log sigma, less `at`."""
        if k is None:
            return np.concatenate([own.points[:, -1] for own in self.draws]) - float(at)
        offsets = [
            float(own.chart.origin[k] - Fraction(at)) + np.exp(np.minimum(own.points[:, -1], 705)) * own.points[:, k]
            for own in self.draws
        ]
        return np.clip(np.concatenate(offsets), -1e307, 1e307)

    def sigmas(self) -> np.ndarray:
        return np.exp(np.minimum(self.offsets(None), 709))

    def mean(self, values: np.ndarray) -> Estimate:
        def weighted(values: np.ndarray) -> np.ndarray:
            return np.sign(values) * np.exp(self._log_shares + np.log(np.abs(values)))

        mean = weighted(values.astype(float)).sum()
        return Estimate(mean, np.hypot.reduce(weighted(values - mean)) + 1e-13 * abs(mean))

    def level(self, values: np.ndarray, probability: float) -> float:
        return float(np.interp(probability, self.shares[np.argsort(values)].cumsum(), np.sort(values)))

    @cached_property
    def log_influences(self) -> np.ndarray:
        """Each draw's largest part in the mean absolute deviation of a coefficient or of sigma.

        These are the weights that decide a mean's error. A light mode far from a sharp one hardly shows in the plain
        weights, and yet accounts for nearly all of that error.
        """
        model = self.draws[0].chart.model
        columns = [self.sigmas(), *(self.offsets(k) for k in range(model.p) if model.informs(k))]
        largest = np.full(len(self), -np.inf)
        for values in columns:
            mean = self.mean(values)
            # No deviation counts as less than its rounding.
            parts = self._log_shares + np.log(np.abs(values - mean) + 1e-13 * abs(mean))
            largest = np.fmax(largest, parts - logsumexp(parts))
        return largest

    def parts(self, log_weights: np.ndarray) -> np.ndarray:
        """Each component's share of these weights."""
        each = np.split(log_weights, np.cumsum([len(own.points) for own in self.draws])[:-1])
        return softmax([logsumexp(np.append(own, -1e300)) for own in each])


def effective_size(log_weights: np.ndarray) -> float:
    return float(np.nan_to_num(1 / np.square(softmax(log_weights)).sum()))


def tail_shape(log_weights: np.ndarray) -> float:
    """Hill's estimate of the Pareto shape of the largest weights: their variance is finite below 1/2."""
    largest = np.sort(log_weights)[-1 - math.isqrt(len(log_weights)) :]
    return float(np.mean(largest[1:] - largest[0]))
