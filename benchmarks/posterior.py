"""The robust posterior against SciPy's nested quadrature, and as the rows grow.

Run as a program, it measures whether the sampler finds the dominant mode among bad leverage points.
"""

import argparse
import math
import time
import warnings
from collections import Counter
from fractions import Fraction
from functools import partial

import numpy as np
from scipy.integrate import nquad

from benchmarks.timing import best_time
from derivations.robustness import Estimate, InverseGamma, ProprietyWarning, Refusal, modes, posterior
from derivations.robustness.model import Model
from derivations.robustness.sampler import Sampler

X, Y = [1, 2, -1.5, 0.5, 1.25], [1.1, 1.7, -2, 0.9, 100.3]
LEVERAGE_SETS, TIMED_SETS = range(100), range(0, 100, 20)
LEVERAGE_DRAWS = 20_000  # the search for modes is the same for any number of draws


def _log_pareto(z: float) -> float:
    return 0.5 / (1 + abs(z)) / (1 + math.log1p(abs(z))) ** 2


def nquad_log_marginal() -> float:
    """The marginal likelihood alone, rescaled by the outlier's density so that the integral is not tiny."""
    scale = _log_pareto(Y[-1])

    def kernel(beta: float, sigma: float) -> float:
        value = 2 / (math.pi * (1 + sigma**2)) * 0.5 / sigma / (1 + abs(beta) / sigma) ** 2 / scale
        for x, y in zip(X, Y, strict=True):
            value *= _log_pareto((y - x * beta) / sigma) / sigma
        return value

    options = {"epsabs": 0, "epsrel": 1e-8, "limit": 200}
    return math.log(nquad(kernel, [(-math.inf, math.inf), (0, math.inf)], opts=options)[0] * scale)


def _data(n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    """Normal data with one row in ten, and at least one, a million away."""
    random = np.random.default_rng(0)
    design = random.normal(size=(n, p))
    y = design.sum(axis=1) + random.normal(size=n)
    y[: max(n // 10, 1)] += 1e6
    return design, y


def run() -> list[tuple[str, float, float | None]]:
    ours, theirs = partial(posterior, [[x] for x in X], Y, rtol=1e-8), []
    baseline = best_time(lambda: theirs.append(nquad_log_marginal()), repeats=1)
    if abs(ours().log_marginal - theirs[0]) > 1e-8:
        raise AssertionError("the posterior and nquad disagree, so their times cannot be compared")
    rows: list[tuple[str, float, float | None]] = [
        ("posterior, p=1, n=5, to 1e-8 (scipy nquad)", best_time(ours), baseline)
    ]
    for n, p, options in [
        (50, 1, {"rtol": 1e-8}),
        (500, 1, {"rtol": 1e-8}),
        (5, 2, {"rtol": 1e-8}),
        (50, 2, {}),
        (20, 4, {"sigma_prior": InverseGamma(2, 1)}),
        (200, 4, {"sigma_prior": InverseGamma(2, 1)}),
        (50, 10, {"sigma_prior": InverseGamma(2, 1)}),
    ]:
        method = "to 1e-8" if "rtol" in options else "sampler"
        seconds = best_time(partial(posterior, *_data(n, p), **options), repeats=1)
        rows.append((f"posterior, p={p}, n={n}, {method}", seconds, None))
    return rows


def bad_leverage(seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """X, y and the planted coefficients, where 20% to 45% of the rows are shifted in X and lie off the plane."""
    random = np.random.default_rng(seed)

    def log_uniform(low: float, high: float) -> float:
        return math.exp(random.uniform(math.log(low), math.log(high)))

    p = min(random.integers(3, 14), 10)
    n = round(log_uniform(60, 400))
    bad = random.permutation(n)[: int(n * min(random.uniform(0.2, 0.52), 0.45))]
    design = np.column_stack([np.ones(n), random.normal(size=(n, p - 1))])
    shifted = 1 + random.permutation(p - 1)[: random.choice([1, random.integers(1, p)])]
    shift = log_uniform(3, 30)
    design[np.ix_(bad, shifted)] += shift * random.choice([-1, 1], len(shifted))
    beta, noise = random.choice([-1, 1], p) * random.uniform(0.5, 2, p), log_uniform(0.003, 0.2)
    y = design @ beta + noise * random.normal(size=n)
    offset = random.choice([-1, 1]) * log_uniform(3, 30) * shift * math.sqrt(len(shifted))
    y[bad] += offset + noise * log_uniform(2, 20) * random.normal(size=len(bad))
    return design, y, beta


def _planted_mode(model: Model, beta: np.ndarray) -> modes.Mode:
    return max(modes.climbs_from(model, [tuple(map(Fraction, beta))]), key=lambda mode: mode.log_mass)


def _gaps(ours: list[Estimate], theirs: list[Estimate]) -> list[float]:
    return [(a - b) / math.hypot(a.error, b.error) for a, b in zip(ours, theirs, strict=False)]


def _outcome(gap: float, tolerance: float) -> str:
    return "missed" if gap < -tolerance else "heavier" if gap > tolerance else "same"


@np.errstate(all="ignore")
def judge_search() -> None:
    """Prints how the log mass of the heaviest mode found compares with that of a climb from the planted plane."""
    outcomes = []
    for seed in LEVERAGE_SETS:
        design, y, beta = bad_leverage(seed)
        model = Model.read(design, y, None, 1, None)
        try:
            found = modes.find_modes(model, np.random.default_rng(0))[0].log_mass  # as `posterior` does by default
        except Refusal as error:
            outcomes.append("refused")
            print(seed, design.shape, "refused:", error, flush=True)
            continue
        gap = found - _planted_mode(model, beta).log_mass
        outcomes.append(_outcome(gap, 1))
        print(seed, design.shape, outcomes[-1], f"{gap:+.1f}", flush=True)
    print(dict(Counter(outcomes)))


def _planted_run(model: Model, beta: np.ndarray) -> list[Estimate]:
    """The log marginal likelihood and the means, from a sampler that starts at `beta` and searches nowhere else."""
    start = _planted_mode(model, beta)
    try:
        run = Sampler(model, [], 1, LEVERAGE_DRAWS, [start])
    except Refusal:
        # Its weights collapse when a few draws stray into a heavier mode. A normal approximation is left.
        print("The planted run collapsed; its mass is approximated")
        return [Estimate(start.log_mass + (model.p + 1) / 2 * math.log(2 * math.pi), 1)]
    return [run.log_marginal, *run.mean_beta]


@np.errstate(all="ignore")
def judge_sampler() -> None:
    """Prints how each posterior compares with the run from the planted plane, in standard errors."""
    outcomes = []
    for seed in LEVERAGE_SETS:
        design, y, beta = bad_leverage(seed)
        model = Model.read(design, y, None, 1, None)
        found = Sampler(model, [], 0, LEVERAGE_DRAWS)  # `posterior`, without its search for ties: there are none
        planted = _planted_run(model, beta)
        gaps = _gaps([found.log_marginal, *found.mean_beta], planted)
        outcomes.append(_outcome(gaps[0], 4))
        summary = f"{found.log_marginal!r} against {planted[0]!r}; largest gap {max(map(abs, gaps)):.1f}"
        print(seed, design.shape, outcomes[-1], summary, flush=True)
    print(dict(Counter(outcomes)))


def judge_errors() -> None:
    """Prints how far two seeds' results lie apart at the default settings, in their standard errors."""
    gaps: list[float] = []
    for seed in LEVERAGE_SETS:
        try:
            runs = [posterior(*bad_leverage(seed)[:2], seed=own) for own in (0, 1)]
        except Refusal as error:
            print(seed, "refused:", error, flush=True)
            continue
        found = _gaps(*([run.log_marginal, run.mean_log_sigma, run.mean_sigma, *run.mean_beta] for run in runs))
        print(seed, f"largest gap {max(map(abs, found)):.1f}", flush=True)
        gaps += found
    spread = math.sqrt(np.mean(np.square(gaps)))
    print(f"{len(gaps)} gaps: root mean square {spread:.2f}, largest {max(map(abs, gaps)):.1f}")


def time_leverage() -> None:
    """Prints the CPU time at the default settings."""
    total = 0.0
    for seed in TIMED_SETS:
        start = time.process_time()
        log_marginal = posterior(*bad_leverage(seed)[:2]).log_marginal
        total += (seconds := time.process_time() - start)
        print(seed, f"{seconds:.1f} s; log marginal {log_marginal!r}", flush=True)
    print(f"{total:.1f} s in all")


if __name__ == "__main__":
    measures = {"search": judge_search, "sampler": judge_sampler, "errors": judge_errors, "time": time_leverage}
    parser = argparse.ArgumentParser(description="The posterior on generated data with bad leverage points.")
    parser.add_argument("measure", choices=measures)
    warnings.simplefilter("ignore", ProprietyWarning)
    measures[parser.parse_args().measure]()
