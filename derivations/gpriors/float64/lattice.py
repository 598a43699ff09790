"""The trapezoid rule for many single-peaked integrands at once."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

# The step and the cut tails each leave a relative error near 1e-13.
NATS = 28.0
TAIL = 1e-13
TAIL_NODES = 8
NODES_A_PASS = 16384

# glibc hands freed memory back to the system until it has seen a large block freed. Without this one, faulting the
# temporaries in again on every pass nearly doubles the time.
np.empty(2**20)


class Posterior(NamedTuple):
    """The log of an integral, and under its integrand the means of t = g/(1 + g) and u = 1 - t.

    The last axis is the integrand. `t` and `u` have one row a block, or no rows if they were not asked for.
    Each is kept, because forming one from the other would lose its digits.
    """

    log_mass: np.ndarray
    t: np.ndarray
    u: np.ndarray

    @staticmethod
    def without_moments(log_mass: np.ndarray) -> "Posterior":
        nothing = np.empty((0, *log_mass.shape))
        return Posterior(log_mass, nothing, nothing)


class Sums:
    """Running sums of `size` integrands, and of each times `blocks` rows of t and u.

    `integrand(which, x)` gives the log integrand, t and u at the nodes `x`, one column for each index in `which`.
    """

    def __init__(self, integrand: Callable[[np.ndarray, np.ndarray], Posterior], size: int, blocks: int) -> None:
        self._integrand = integrand
        self._peak, self._mass = np.full(size, -np.inf), np.zeros(size)
        self._t, self._u = np.zeros((blocks, size)), np.zeros((blocks, size))

    def add(self, x: np.ndarray, log_weights: np.ndarray) -> None:
        """Add weighted nodes, one column an integrand."""
        which = np.arange(len(self._mass))
        nodes = self._integrand(which, x)
        self._accumulate(which, nodes._replace(log_mass=nodes.log_mass + log_weights))

    def walk(self, start: np.ndarray, step: np.ndarray, cost: int = 1) -> None:
        """Add the nodes start + step, start + 2 step and so on, until the rest is negligible.

        Where each node is as dear as `cost` plain ones, shorter passes waste less beyond the last that matters.
        """
        which, first = np.arange(len(start)), 1
        while which.size:
            width = min(max(NODES_A_PASS // (cost * which.size), 6), 64)
            x = step[which] * np.arange(first, first + width, dtype=float)[:, None]
            x += start[which]
            which, first = which[~self._accumulate(which, self._integrand(which, x))], first + width

    def result(self, step: np.ndarray) -> Posterior:
        return Posterior(self._peak + np.log(self._mass * step), self._t / self._mass, self._u / self._mass)

    def _accumulate(self, which: np.ndarray, nodes: Posterior) -> np.ndarray:
        """Also tells which integrands have died out at the last node."""
        earlier = self._peak[which]
        self._peak[which] = peak = np.maximum(earlier, nodes.log_mass.max(axis=0))
        if not np.isfinite(peak).all():
            raise FloatingPointError("an integrand left the range of float64; ask for digits instead")
        weights, rescale = nodes.log_mass - peak, np.exp(earlier - peak)
        np.exp(weights, out=weights)
        self._mass[which] = total = self._mass[which] * rescale + weights.sum(axis=0)
        done = _is_spent(weights[-2:], total)
        for sums, factor in ((self._t, nodes.t), (self._u, nodes.u)) if len(self._t) else ():
            sums[:, which] = total = sums[:, which] * rescale + np.einsum("bji,ji->bi", factor, weights)
            done &= _is_spent(factor[:, -2:] * weights[-2:], total).all(axis=0)
        return done


def _is_spent(ends: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Whether the geometric series that continues the last two terms is negligible."""
    before, last = ends[..., 0, :] / total, ends[..., 1, :] / total
    return (last * before <= TAIL * (before - last)) | (last + before < 1e-30)


@functools.lru_cache(maxsize=4096)
def tail_rule(s: float, step: float) -> tuple[np.ndarray, np.ndarray]:
    """A few offsets and log weights that stand for all the nodes 0, step, 2 step, ... of a tail exp(-s x) H(exp(-x)).

    It is Gauss's rule for the masses z^s at z = exp(-j step), whose orthogonal polynomials are the little q-Jacobi
    ones (DLMF 18.27(iv)) with b = 1, so it is exact when H is a polynomial of degree below 2 TAIL_NODES.
    """

    def gap(power: np.ndarray | float) -> np.ndarray:
        return -np.expm1(-step * power)

    j = np.arange(TAIL_NODES, dtype=float)
    up = np.exp(-step * j) * gap(s + j) ** 2 / (gap(s + 2 * j) * gap(s + 2 * j + 1))
    j = j[1:]
    down = np.exp(-step * (s + j - 1)) * gap(j) ** 2 / (gap(s + 2 * j - 1) * gap(s + 2 * j))
    z, vectors = np.linalg.eigh(np.diag(up + np.append(0, down)) + np.diag(np.sqrt(up[:-1] * down), -1))
    return -np.log(z), np.log(np.maximum(vectors[0] ** 2, 1e-300) / gap(s)) - s * np.log(z)
