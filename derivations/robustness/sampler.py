"""The posterior's summaries, with standard errors, from weighted draws."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from .annealing import Mixture
from .chart import Chart
from .model import Model
from .modes import Mode, find_modes, find_shoulders
from .propriety import Spike
from .results import Estimate, Refusal
from .weighted import Sample, effective_size, tail_shape

_WARM_UP = (4, 8, 8, 8)
_HEAVIEST_TAIL = 0.7  # of the weights, as a Pareto shape; past this, standard errors mislead
# The annealing steps of each attempt, and the tail that it must stay below.
_ATTEMPTS = ((0, 0.4), (8, 0.4), (32, 0.4), (128, 0.5), (128, 0.5), (512, 0.6), (512, _HEAVIEST_TAIL))
_LEAST_EFFECTIVE = 200
_INFLUENTIAL = 0.05  # a component with this part in the errors has its own weights judged


class Sampler:
    def __init__(
        self, model: Model, spikes: Sequence[Spike], seed: int, draws: int, modes: list[Mode] | None = None
    ) -> None:
        """Samples around `modes`, the heaviest first, or else around those that a search finds."""
        self.model, random = model, np.random.default_rng(seed)
        hints = [spike.beta for spike in spikes]
        modes = modes or find_modes(model, random, hints)
        mixture = Mixture.around(modes + find_shoulders(modes, hints))
        self.sample = sample = _trusted_sample(mixture, draws, random)
        self.effective_size = effective_size(sample.log_weights)
        error = math.sqrt(1 / self.effective_size - 1 / len(sample)) + 1e-15 * abs(sample.log_total)
        self.log_marginal = Estimate(sample.log_total - math.log(len(sample)), error)
        log_sigmas = sample.offsets(None)
        self.mean_log_sigma, self.mean_log_sigma_squared = sample.mean(log_sigmas), sample.mean(log_sigmas**2)
        self.mean_sigma = sample.mean(sample.sigmas())
        self.mean_beta = [sample.mean(sample.offsets(k)) if model.informs(k) else Estimate(0) for k in range(model.p)]

    def cdf(self, k: int | None, at: Fraction | float) -> Estimate:
        share = self.sample.mean(self.sample.offsets(k, at) <= 0)
        # No draw on one side does not make that side impossible.
        return Estimate(share, max(share.error, 1 / len(self.sample)))

    def density(self, k: int | None, at: Fraction | float) -> Estimate:
        """A window's share of the draws; the error includes the change when the window doubles."""
        distances = np.abs(self.sample.offsets(k, at))
        width = self.sample.level(distances, 0.5 * self.effective_size ** (-1 / 3))
        narrow, wide = (self.sample.mean((distances <= w) / (2 * w)) for w in (width, 2 * width))
        return Estimate(narrow, math.hypot(narrow.error, wide - narrow))

    def quantile(self, k: int | None, probability: float) -> Estimate:
        if min(probability, 1 - probability) * self.effective_size < 10:
            raise Refusal(f"{self.effective_size:.0f} effective draws are too few for the {probability} quantile")
        values = self.sample.offsets(k)
        at = self.sample.level(values, probability)
        spread = 2 * self.sample.mean(values <= at).error
        low, high = self.sample.level(values, probability - spread), self.sample.level(values, probability + spread)
        return Estimate(at, (high - low) / 4 + math.ulp(at))

    def distance(self, other: Model, other_log_marginal: Estimate, _other_log_sigma: float) -> Estimate:
        """Total variation, as this posterior's mean of max(0, 1 - theirs/mine), which is bounded."""
        gaps = [
            Chart(other, own.chart.origin).log_density(own.points) - own.chart.log_density(own.points)
            for own in self.sample.draws
        ]
        ratios = np.exp(np.fmin(np.concatenate(gaps) + self.log_marginal - other_log_marginal, 0))
        distance = self.sample.mean(1 - ratios)
        sensitivity = self.sample.shares @ np.where(ratios < 1, ratios, 0)
        scaling = sensitivity * math.hypot(self.log_marginal.error, other_log_marginal.error)
        return Estimate(distance, distance.error + scaling)


def _trusted_sample(mixture: Mixture, draws: int, random: np.random.Generator) -> Sample:
    """Anneals for longer, and refits the mixture to each failed attempt, until the weights give honest errors."""
    for steps in _WARM_UP:
        mixture = mixture.refitted(mixture.draw(3000, steps, random))
    for steps, wanted_tail in _ATTEMPTS:
        sample = mixture.draw(2000 if steps else 20_000, steps, random)
        if _worth(sample) >= 0.15 * len(sample) or wanted_tail == _HEAVIEST_TAIL:
            sample = mixture.draw(max(draws // (1 + steps), min(draws, 4000)), steps, random)
            enough = _worth(sample) >= max(_LEAST_EFFECTIVE, 0.05 * len(sample))
            # Annealing evens the weights, but the influences keep the tails of the posterior itself.
            if enough and _weights_tail(sample) < wanted_tail and tail_shape(sample.log_influences) < _HEAVIEST_TAIL:
                return sample
        if steps:
            mixture = mixture.refitted(sample)
    raise Refusal(
        f"the sampler's weights collapsed: {len(sample)} draws are worth {_worth(sample):.0f} "
        f"(at least {_LEAST_EFFECTIVE}, and one in twenty, are needed) and their Pareto tail shape is "
        f"{max(_weights_tail(sample), tail_shape(sample.log_influences)):.2f} (at most {_HEAVIEST_TAIL})"
    )


def _worth(sample: Sample) -> float:
    return min(effective_size(sample.log_weights), effective_size(sample.log_influences))


def _weights_tail(sample: Sample) -> float:
    """The heaviest tail among all the weights, and among those of each component that matters to the errors."""
    parts = zip(sample.draws, sample.parts(sample.log_influences), strict=True)
    influential = [own.log_weights for own, part in parts if part >= _INFLUENTIAL]
    return max(map(tail_shape, [sample.log_weights, *influential]))
