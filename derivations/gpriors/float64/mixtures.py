"""From a law of g to the posterior quantities. `placement` explains the notation."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from derivations.gpriors.arguments import Models
from derivations.gpriors.float64.lattice import NATS, Posterior, Sums, tail_rule
from derivations.gpriors.float64.special import log1p, log_gamma_density
from derivations.gpriors.placement import mixing_mode, trapezoid_step

_TRANSFORM_COST = 32  # in nodes of a plain integrand


def total_theta(models: Models) -> np.ndarray:
    return models.theta[0] if len(models.theta) == 1 else models.theta.sum(axis=0)


class Law(ABC):
    quadrature_error = 2e-13  # in log_bf, as measured

    @abstractmethod
    def posterior(self, models: Models, moments: bool) -> Posterior:
        """Its mass is the Bayes factor times (1 - R²)^m."""

    @abstractmethod
    def sigma2_density(self, models: Models) -> np.ndarray: ...

    def log_bf(self, models: Models, posterior: Posterior | None = None) -> np.ndarray:
        log_mass = (posterior or self.posterior(models, moments=False)).log_mass
        return (models.n - 1) / 2 * log1p(total_theta(models)) + log_mass

    def log_bf_error(self, models: Models) -> np.ndarray:
        """About the largest absolute error of `log_bf` near its zero, where its two terms cancel."""
        return self.quadrature_error + 1e-15 * models.n * log1p(total_theta(models))

    def shrinkage(self, models: Models) -> np.ndarray:
        return np.minimum(self.posterior(models, moments=True).t, 1)

    def sigma2_mean(self, models: Models) -> np.ndarray:
        return sigma2_mean(models, self.posterior(models, moments=True))


def unexplained(models: Models, u: np.ndarray) -> np.ndarray:
    """1 - Σ tᵢ R²ᵢ."""
    return (1 + (models.theta * u).sum(axis=0)) / (1 + total_theta(models))


def sigma2_mean(models: Models, posterior: Posterior) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return unexplained(models, posterior.u) / (models.n - 3)


def inverse_gamma_log_density(models: Models, scale: np.ndarray) -> np.ndarray:
    """At `models.sigma2`, with shape m."""
    assert models.sigma2 is not None
    m = (models.n - 1) / 2
    with np.errstate(divide="ignore"):
        return log_gamma_density(m, np.log(scale / m / models.sigma2)) - np.log(models.sigma2)


class Mixture(Law):
    """Each block's g has the same density, whose tail is g^-(1 + tail)."""

    tail: float
    u_power = 0.0

    @abstractmethod
    def log_shape(self, n: np.ndarray, p: np.ndarray, x: np.ndarray, g: np.ndarray) -> np.ndarray:
        """The log density of x = log g, less its constant and its factor u^u_power."""

    @abstractmethod
    def log_constant(self, n: np.ndarray, p: np.ndarray) -> np.ndarray | float: ...

    def reach(self, n: np.ndarray) -> np.ndarray | float:
        """The g past which the shape is nearly a power: c for exp(-c/g), and (k + 2) c for (1 + c/g)^-k."""
        return n / 2

    def posterior(self, models: Models, moments: bool) -> Posterior:
        if len(models.p) == 1:
            return self.one_block(models.n, models.p[0], models.theta[0], moments)
        m = (models.n - 1) / 2

        def integrand(which: np.ndarray, y: np.ndarray) -> Posterior:
            blocks = self._given_mixing(models[which], m[which] * np.exp(y), moments)
            return blocks._replace(log_mass=blocks.log_mass + log_gamma_density(m[which], y))

        start, step = mixing_mode(m, models.p / 2 + self.tail, models.theta), trapezoid_step(m, NATS + 3)
        sums = Sums(integrand, len(m), len(models.p) * moments)
        sums.walk(start - step, step, _TRANSFORM_COST * len(models.p))
        sums.walk(start, -step, _TRANSFORM_COST * len(models.p))
        return sums.result(step)

    def sigma2_density(self, models: Models) -> np.ndarray:
        # L is RSS/(2σ²), so the integrand over L is the posterior of σ².
        scale = 0.5 / (1 + total_theta(models))
        blocks = self._given_mixing(models, (scale / models.sigma2)[None], moments=False)
        log_ratio = blocks.log_mass[0] - self.posterior(models, moments=False).log_mass
        return np.exp(inverse_gamma_log_density(models, scale) + log_ratio)

    def one_block(self, n: np.ndarray, p: np.ndarray, theta: np.ndarray, moments: bool) -> Posterior:
        m = (n - 1) / 2
        return self._over_log_g(n, p, lambda which, u: m[which] * log1p(theta[which] * u), (m + 2) * theta, moments)

    def transform(self, n: np.ndarray, p: np.ndarray, x: np.ndarray, moments: bool) -> Posterior:
        """Its mass is ψ(x)."""
        return self._over_log_g(n, p, lambda which, u: x[which] * u, x, moments)

    def _given_mixing(self, models: Models, mixing: np.ndarray, moments: bool) -> Posterior:
        """Π ψᵢ(θᵢ L) and each block's means, for L = `mixing`, which has one row a node."""
        n, p, x = np.broadcast_arrays(models.n, models.p[:, None], models.theta[:, None] * mixing)
        present = p > 0
        found = self.transform(n[present], p[present], x[present], moments)
        log_mass = np.zeros(x.shape)
        log_mass[present] = found.log_mass
        if not moments:
            return Posterior.without_moments(log_mass.sum(axis=0))
        t, u = np.ones(x.shape), np.ones(x.shape)  # an empty block's means multiply nothing
        t[present], u[present] = found.t[0], found.u[0]
        return Posterior(log_mass.sum(axis=0), t, u)

    def _over_log_g(
        self,
        n: np.ndarray,
        p: np.ndarray,
        penalty: Callable[[np.ndarray, np.ndarray], np.ndarray],
        pull: np.ndarray,
        moments: bool,
    ) -> Posterior:
        """E u^(p/2) exp(-penalty(u)), where `pull` is the penalty's `reach`."""

        def integrand(which: np.ndarray, x: np.ndarray) -> Posterior:
            g = np.exp(x)
            # In place, because fresh arrays cost about as much as the arithmetic.
            u = 1 + g
            log_mass = np.log(np.reciprocal(u, out=u))
            log_mass *= power[which]
            log_mass += self.log_shape(n[which], p[which], x, g)
            log_mass -= penalty(which, u)
            return Posterior(log_mass, (g * u)[None], u[None]) if moments else Posterior.without_moments(log_mass)

        power = p / 2 + self.u_power
        sizes, index = np.unique(p, return_inverse=True)
        s = sizes / 2 + self.tail
        steps = trapezoid_step(s + moments, NATS)
        offsets, log_weights = np.array([tail_rule(*pair) for pair in zip(s, steps, strict=True)]).transpose(1, 2, 0)
        # Past this point the integrand is g^-s times a function of 1/g that a short polynomial matches to rounding.
        start = np.log((pull + power + 3 + self.reach(n)) / 2)
        sums = Sums(integrand, len(n), int(moments))
        sums.add(start + offsets.take(index, axis=1), log_weights.take(index, axis=1))
        sums.walk(start, -steps[index])
        found = sums.result(steps[index])
        return found._replace(log_mass=found.log_mass + self.log_constant(n, p))
