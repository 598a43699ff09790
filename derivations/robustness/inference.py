"""The posterior of a linear regression with heavy-tailed errors."""

import math
import numbers
import warnings
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from derivations.table import suggestion

from .exact import log_abs, read_number
from .laplace import Laplace, normal_approximation
from .model import Model
from .propriety import Propriety, check_near, check_propriety
from .quadrature import Quadrature
from .results import Estimate, ProprietyWarning, Refusal
from .sampler import Sampler
from .weighted import Draws

Parameter = Hashable  # a column's name or position, "sigma" or "log_sigma"

MOST_COEFFICIENTS, MOST_ROWS = 10, 5000
QUADRATURE_ROWS = {1: 600, 2: 30}  # beyond these, quadrature takes more than a minute


def posterior(
    X: Any,
    y: Any,
    *,
    errors: Any = None,
    nu: Any = 1,
    sigma_prior: Any = None,
    method: Literal["auto", "quadrature", "sampler"] = "auto",
    rtol: float | None = None,
    seed: int = 0,
    draws: int = 400_000,
) -> "Posterior":
    """The posterior of y = X beta + sigma z, with the prior (3.2) of tail index `nu` on beta given sigma.

    `X` is an array, a DataFrame or a mapping of columns, with no implicit intercept; `y` is a column, or the name of
    one in `X`. All entries are read exactly. `errors` defaults to LogPareto(1) and `sigma_prior` to HalfCauchy(1);
    either may be a SymPy expression in one symbol. `rtol` is for quadrature; `seed` and `draws` are for the sampler.
    Raises ImproperPosterior if the marginal likelihood is infinite, and Refusal if the method fails.
    """
    model = Model.read(X, y, errors, nu, sigma_prior)
    if model.p > MOST_COEFFICIENTS or model.n > MOST_ROWS:
        raise ValueError(
            f"X is {model.n} by {model.p}; the limits are {MOST_ROWS} rows and {MOST_COEFFICIENTS} columns"
        )
    if method not in ("auto", "quadrature", "sampler"):
        raise ValueError(f"method must be 'auto', 'quadrature' or 'sampler', not {method!r}")
    within_reach = model.n <= QUADRATURE_ROWS.get(model.p, 0)
    if method == "quadrature" and not within_reach:
        limits = " or ".join(f"{rows} by {p}" for p, rows in QUADRATURE_ROWS.items())
        raise ValueError(f"X is {model.n} by {model.p}, and quadrature takes up to {limits}; use method='sampler'")
    if rtol is not None and not 1e-13 <= read_number(rtol, "rtol") <= 1e-2:
        raise ValueError(f"rtol must lie between 1e-13 and 1e-2, not {rtol!r}")
    for name, value, least, most in [("seed", seed, 0, 2**64), ("draws", draws, 1000, 10**7)]:
        if not isinstance(value, numbers.Integral) or not least <= value <= most:
            raise ValueError(f"{name} must be an integer from {least} to {most}, not {value!r}")

    with np.errstate(all="ignore"):
        propriety = check_propriety(model)
        engine: Quadrature | Sampler
        if method != "sampler" and within_reach:
            engine = Quadrature(
                model, propriety.spikes, float(rtol or (1e-9 if model.p == 1 else 1e-8 if model.n <= 15 else 1e-6))
            )
        else:
            engine = Sampler(model, propriety.spikes, seed, draws)
            if propriety.doubt:
                check_near(model, _nearest_bases(engine.sample.draws), propriety)
    if propriety.doubt:
        warnings.warn(propriety.doubt, ProprietyWarning, stacklevel=2)
    return Posterior(model, engine, propriety, seed)


def _nearest_bases(draws: list[Draws]) -> list[list[int]]:
    """Where a full search is out of reach, the rows closest to the draws are the likeliest to share a plane."""
    sizes = np.vstack([np.abs(own.chart.standardised(own.points[:300])) for own in draws])
    return np.argsort(sizes, axis=1)[:, : draws[0].chart.model.p].tolist()


class Posterior:
    """Every number is an Estimate. A `parameter` is a column's name or position, "sigma" or "log_sigma"."""

    def __init__(self, model: Model, engine: Quadrature | Sampler, propriety: Propriety, seed: int) -> None:
        self._model, self._engine, self._seed = model, engine, seed
        self.method = "quadrature" if isinstance(engine, Quadrature) else "sampler"
        self.doubt = propriety.doubt  # empty if the marginal likelihood is known to be finite
        self.log_marginal, self.mean_sigma = engine.log_marginal, engine.mean_sigma
        self.mean_log_sigma = _absent_log_moment(model, propriety, 1, engine.mean_log_sigma)
        self.mean_log_sigma_squared = _absent_log_moment(model, propriety, 2, engine.mean_log_sigma_squared)
        self.mean_beta = tuple(
            mean
            if model.informs(k) or model.coefficient_prior.nu > 1
            else Estimate.missing(f"column {model.names[k]!r} is zero, and the prior has no mean for nu <= 1")
            for k, mean in enumerate(engine.mean_beta)
        )
        self.posterior_mean = dict(zip(model.names, self.mean_beta, strict=True))

    def cdf(self, parameter: Parameter, at: Any) -> Estimate:
        """The posterior probability that the parameter is at most `at`."""
        return self._marginal(self._engine.cdf, parameter, read_number(at, "at"))

    def density(self, parameter: Parameter, at: Any) -> Estimate:
        """The parameter's marginal posterior density."""
        point = read_number(at, "at")
        density = self._marginal(self._engine.density, parameter, point)
        return Estimate(density / point, density.error / point) if parameter == "sigma" and point > 0 else density

    def quantile(self, parameter: Parameter, probability: Any) -> Estimate:
        level = float(read_number(probability, "probability"))
        if not 1e-6 <= level <= 1 - 1e-6:
            raise ValueError(f"probability must lie between 1e-6 and 1 - 1e-6, not {probability!r}")
        with np.errstate(all="ignore"):
            found = self._engine.quantile(self._column(parameter), level)
            return Estimate(np.exp(found), np.exp(found) * np.expm1(found.error)) if parameter == "sigma" else found

    def distance(self, other: "Posterior") -> Estimate:
        """The total variation distance between two joint posteriors of (beta, sigma)."""
        if not isinstance(other, Posterior) or other._model.p != self._model.p:
            raise ValueError(f"other must be a posterior with {self._model.p} coefficients, as this one has")
        mine, theirs = self._model.names, other._model.names
        if any(name in theirs and theirs[k] != name for k, name in enumerate(mine)):
            raise ValueError(f"the posteriors have their columns in different orders: {mine} and {theirs}")
        if (self.method, other.method) == ("quadrature", "sampler"):
            return other.distance(self)
        with np.errstate(all="ignore"):
            return self._engine.distance(other._model, other.log_marginal, other._engine.mean_log_sigma)

    def laplace(self) -> Laplace:
        """Laplace's approximation, with its error against this posterior. Raises Refusal if the mode is on a kink."""
        with np.errstate(all="ignore"):
            log_marginal, mode, covariance = normal_approximation(self._model, self._seed)
        pairs = zip([log_marginal, *mode], [self.log_marginal, *self.mean_beta, self.mean_log_sigma], strict=True)
        first, *betas, last = (Estimate(value, abs(value - truth) + truth.error) for value, truth in pairs)
        return Laplace(first, last, tuple(betas), covariance)

    def __repr__(self) -> str:
        model = self._model
        means = [(f"mean of {name!r}", mean) for name, mean in self.posterior_mean.items()]
        means += [("mean_log_sigma", self.mean_log_sigma), ("mean_sigma", self.mean_sigma)]
        width = max(len(name) for name, _ in means)
        lines = [f"  {name:{width}}  {value!r}" for name, value in [("log_marginal", self.log_marginal), *means]]
        priors = f"nu={model.coefficient_prior.nu}, {model.sigma_prior}"
        title = f"Posterior by {self.method}: n={model.n}, {model.errors}, {priors}"
        lines.append("  Each ± is numerical error, not the posterior's spread: see quantile()")
        return "\n".join([title, *lines, *([f"  Warning: {self.doubt}"] if self.doubt else [])])

    def _marginal(
        self, summary: Callable[[int | None, Fraction | float], Estimate], parameter: Parameter, at: Fraction
    ) -> Estimate:
        column = self._column(parameter)
        if parameter == "sigma" and at <= 0:
            return Estimate(0)
        with np.errstate(all="ignore"):
            result = summary(column, log_abs(at) if parameter == "sigma" else at)
        if math.isnan(result):
            raise Refusal(f"float64 cannot resolve the posterior of {parameter!r} at {float(at)}")
        return result

    def _column(self, parameter: Parameter) -> int | None:
        """The position of the parameter's column, or None for sigma."""
        names = self._model.names
        readings: set[int | None] = {k for k, name in enumerate(names) if name == parameter}
        if parameter in ("sigma", "log_sigma"):
            readings.add(None)
        elif isinstance(parameter, numbers.Integral) and 0 <= int(parameter) < len(names):
            readings.add(int(parameter))
        if len(readings) > 1:
            raise ValueError(f"{parameter!r} is a column's name, and also stands for another parameter; rename it")
        if not readings:
            raise ValueError(
                f"parameter must be 'sigma', 'log_sigma', a column's name or a position from 0 to {len(names) - 1}, "
                f"not {parameter!r}{suggestion(parameter, names)}"
            )
        return readings.pop()


def _absent_log_moment(model: Model, propriety: Propriety, order: int, mean: Estimate) -> Estimate:
    for spike in propriety.spikes:
        if not spike.has_moment(order):
            cause = f"the exact fit of {model.describe(spike.rows)} leaves log sigma too heavy a lower tail"
            return Estimate.missing(cause if spike.certain else f"not established: perhaps {cause}")
    return mean
