"""Annealed importance sampling from a mixture of multivariate t laws, one pair for each mode.

Particles never interact, so their weights are independent: the estimate of the mass is unbiased and the usual standard
errors apply. With no annealing steps this is plain importance sampling.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import gammaln, softmax

from .chart import Chart
from .modes import Mode
from .weighted import Draws, Sample, effective_size

_CORE_DF, _WIDE_DF, _WIDE_SCALE, _WIDE_SHARE = 8.0, 2.0, 1.8, 0.3
_CHUNK = 2000


@dataclass(frozen=True)
class Component:
    chart: Chart
    centre: np.ndarray
    root: np.ndarray
    share: float

    @cached_property
    def _whitening(self) -> np.ndarray:
        return np.linalg.inv(self.root).T

    def log_densities(self, points: np.ndarray) -> np.ndarray:
        """The core's and the wide law's, each times its share of the mixture."""
        size, squares = len(self.centre), np.square((points - self.centre) @ self._whitening).sum(axis=1)
        return np.array(
            [
                math.log(self.share * part)
                + gammaln((df + size) / 2)
                - gammaln(df / 2)
                - size / 2 * math.log(df * math.pi * scale**2)
                - np.linalg.slogdet(self.root)[1]
                - (df + size) / 2 * np.log1p(squares / (df * scale**2))
                for df, scale, part in [(_CORE_DF, 1, 1 - _WIDE_SHARE), (_WIDE_DF, _WIDE_SCALE, _WIDE_SHARE)]
            ]
        )


@dataclass(frozen=True)
class Mixture:
    components: list[Component]

    @classmethod
    def around(cls, modes: list[Mode]) -> "Mixture":
        return cls([Component(mode.chart, mode.point, mode.root, 1 / len(modes)) for mode in modes])

    def draw(self, count: int, steps: int, random: np.random.Generator) -> Sample:
        counts = random.multinomial(count, [component.share for component in self.components])
        result = []
        for component, total in zip(self.components, counts, strict=True):
            sizes = [min(_CHUNK, total - start) for start in range(0, max(total, 1), _CHUNK)]
            points, log_weights = zip(*(self._anneal(component, size, steps, random) for size in sizes), strict=True)
            result.append(Draws(component.chart, np.vstack(points), np.concatenate(log_weights)))
        return Sample(result)

    def refitted(self, sample: Sample) -> "Mixture":
        """Each component moves towards its own draws, and its share towards their part in the mass and the errors."""
        draws = sample.draws
        shares = 0.5 * sample.parts(sample.log_weights) + 0.4 * sample.parts(sample.log_influences) + 0.1 / len(draws)
        return Mixture([_refit(*entry) for entry in zip(self.components, draws, shares / shares.sum(), strict=True)])

    def _log_ratio(self, chart: Chart, points: np.ndarray) -> np.ndarray:
        parts = np.vstack([other.log_densities(chart.convert(points, other.chart)) for other in self.components])
        return np.fmax(chart.log_density(points) - np.logaddexp.reduce(np.fmax(parts, -np.inf)), -np.inf)

    def _anneal(
        self, component: Component, count: int, steps: int, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        size, wide = len(component.centre), random.random((count, 1)) < _WIDE_SHARE
        df, scale = np.where(wide, _WIDE_DF, _CORE_DF), np.where(wide, _WIDE_SCALE, 1)
        white = random.standard_normal((count, size)) * np.sqrt(df / random.chisquare(df))

        def place(white: np.ndarray) -> np.ndarray:
            return component.centre + (scale * white) @ component.root.T

        ratio = self._log_ratio(component.chart, place(white))
        log_weights = ratio / (steps + 1)
        for step in range(1, steps + 1):
            # A Crank-Nicolson move, given the t law's hidden scale, is reversible for that law.
            spread = np.sqrt((df + np.square(white).sum(axis=1, keepdims=True)) / random.chisquare(df + size))
            stride = np.minimum(np.exp(random.uniform(-2, 0.3, (count, 1))), 1)
            proposed = np.sqrt(1 - stride**2) * white + stride * spread * random.standard_normal((count, size))
            proposed_ratio = self._log_ratio(component.chart, place(proposed))
            accepted = -random.exponential(size=count) < step / (steps + 1) * (proposed_ratio - ratio)
            white[accepted], ratio[accepted] = proposed[accepted], proposed_ratio[accepted]
            log_weights += ratio / (steps + 1)
        return place(white), log_weights


def _refit(component: Component, draws: Draws, share: float) -> Component:
    usable, size = np.isfinite(draws.log_weights), len(component.centre)
    if usable.sum() < 10 * size:
        return replace(component, share=share)
    # Flattened weights give a biased but stable fit; later rounds remove the bias.
    log_weights = draws.log_weights[usable]
    while effective_size(log_weights) < min(15 * size, len(log_weights) / 3):
        log_weights = log_weights / 1.5
    weights = softmax(log_weights)
    white = np.linalg.solve(component.root, (draws.points[usable] - component.centre).T).T
    centre, covariance = np.zeros(size), np.eye(size)
    for _ in range(6):  # the EM algorithm for a multivariate t
        squares = np.sum((white - centre) @ np.linalg.inv(covariance) * (white - centre), axis=1)
        pull = weights * (_CORE_DF + size) / (_CORE_DF + squares)
        centre = pull @ white / pull.sum()
        covariance = 0.97 * ((white - centre).T * pull) @ (white - centre) / pull.sum() + 0.03 * np.eye(size)
    root = component.root @ np.linalg.cholesky(covariance)
    return Component(component.chart, component.centre + component.root @ centre, root, share)
