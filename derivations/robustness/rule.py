"""One Gauss-Lobatto rule on many boxes at once, in the log domain.

A box is a range of x, where log sigma = anchor + sinh x, times a range of each of a simplex's coordinates. Those are
linear within sigma of the vertex or edge and doubly logarithmic beyond, so the integrand is tame in them at any sigma.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce

import numpy as np
from numpy.polynomial import legendre

from .arrangement import Simplices
from .laws import ErrorLaw
from .logdensity import log_sum

FLOOR = -1e200  # stands for log 0, so that differences are never NaN
_BLOCK = 40_000  # numbers evaluated at a time, to stay in the processor's cache

# A box is a row of floats: its simplex, its anchor, then the two ends of each axis.
SIMPLEX, ANCHOR, LOWER, UPPER = 0, 1, slice(2, None, 2), slice(3, None, 2)


@dataclass(frozen=True)
class Integrand:
    """Positive functions to integrate over beta and log sigma."""

    laws: Sequence[tuple[ErrorLaw, slice]]
    # From log sigma, each law's log likelihood and the first rows' log residuals, to each function's logarithm.
    combine: Callable[[np.ndarray, list[np.ndarray], np.ndarray], list[np.ndarray]]
    wanted_residuals: int = 0
    # Logs of functions of log sigma, each of which multiplies the first function to give one more.
    tilts: Sequence[Callable[[np.ndarray], np.ndarray]] = ()
    smooth: bool = True


@cache
def _lobatto(order: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Nodes and weights on [0, 1], and the map from weighted values to Legendre coefficients."""
    last = legendre.Legendre.basis(order - 1)
    nodes = np.concatenate([[-1], last.deriv().roots().real, [1]])
    weights = 1 / (order * (order - 1) * last(nodes) ** 2)
    to_coefficients = np.linalg.inv(legendre.legvander(nodes, order - 1)) / weights
    return (1 + nodes * (1 - 1e-13)) / 2, weights, to_coefficients.T


def _log_expm1(x: np.ndarray) -> np.ndarray:
    return x + np.log(-np.expm1(-x))


def _coordinate(t: np.ndarray, log_span: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """log a, log da/dt and log(1 + a span), where a runs over [0, 1] with t and span is in units of sigma."""
    log_span = np.maximum(log_span, -1.0)
    length = np.log1p(np.logaddexp(0, log_span))
    distance = np.expm1(t * length)
    log_a = np.minimum(_log_expm1(distance) - log_span, 0)
    return log_a, distance - log_span + t * length + np.log(length), distance


class _Mixtures:
    """Standardised residuals as mixtures of their values at the corners, for each box and node of log sigma."""

    def __init__(self, log_corners: np.ndarray, log_factors: list[np.ndarray]) -> None:
        """A corner's share is the product of one factor for each axis; each is given by line, corner and node."""
        tops = [factor.max(axis=2, keepdims=True) for factor in log_factors]
        self.log_corners = np.maximum(log_corners + np.sum(tops, axis=0).swapaxes(1, 2), FLOOR)
        self.log_factors = [factor - top for factor, top in zip(log_factors, tops, strict=True)]
        self.shares = reduce(partial(_outer, np.multiply), map(np.exp, self.log_factors))

    def logs(self, row: int) -> np.ndarray:
        corners = self.log_corners[:, row]
        top = corners.max(axis=1, keepdims=True)
        mixed = (np.exp(corners - top)[:, None] @ self.shares)[:, 0]
        return self._logs(mixed, top, np.arange(len(corners)), corners)

    def _logs(self, mixed: np.ndarray, top: np.ndarray, lines: np.ndarray, corners: np.ndarray) -> np.ndarray:
        """Of mixtures that were scaled by exp(-top). One that then underflows is summed again, as logarithms."""
        logs = top + np.log(mixed)
        lost = np.flatnonzero((mixed < 1e-280).any(axis=1))
        if len(lost):
            log_shares = reduce(partial(_outer, np.add), (factor[lines[lost]] for factor in self.log_factors))
            logs[lost] = reduce(log_sum, (corners[lost, :, None] + log_shares).swapaxes(0, 1))
        return logs

    def log_likelihood(self, law: ErrorLaw, rows: slice, signs: np.ndarray) -> np.ndarray:
        corners, signs = self.log_corners[:, rows], signs[:, rows, None]
        total = np.empty((len(corners), self.shares.shape[2]))
        tops = reduce(np.maximum, np.moveaxis(corners, 2, 0))[..., None]
        is_far = tops[..., 0] > min(half.reach for half in law.halves)
        sizes = np.exp(corners - tops * is_far[..., None])
        step = 1 + _BLOCK // (corners.shape[1] * total.shape[1])
        for start in range(0, len(corners), step):
            block = slice(start, start + step)
            terms, far, sign = sizes[block] @ self.shares[block], is_far[block], signs[block]
            if far.any():
                logs = self._logs(terms[far], tops[block][far], start + np.nonzero(far)[0], corners[block][far])
                terms[far] = law.log_density(sign[far], logs, logarithmic=True)
                terms[~far] = law.log_density(sign[~far], terms[~far])
            else:
                terms = law.log_density(sign, terms)
            total[block] = terms.sum(axis=1)
        return total


def apply_rule(
    simplices: Simplices, integrand: Integrand, boxes: np.ndarray, order: int
) -> tuple[np.ndarray, np.ndarray]:
    """The log integrals by box and function, and the logs of their predicted errors by box, function and axis.

    A box with no width in log sigma gives the integral over beta alone.
    """
    step = 1 + _BLOCK // order ** (simplices.dimension + 1)
    with np.errstate(all="ignore"):
        parts = [_apply(simplices, integrand, boxes[i : i + step], order) for i in range(0, len(boxes), step)]
    return np.concatenate([values for values, _ in parts]), np.concatenate([errors for _, errors in parts])


def _apply(simplices: Simplices, integrand: Integrand, boxes: np.ndarray, order: int) -> tuple[np.ndarray, np.ndarray]:
    nodes, weights, _ = _lobatto(order)
    count, dimension, which = len(boxes), simplices.dimension, boxes[:, SIMPLEX].astype(int)
    widths = boxes[:, UPPER] - boxes[:, LOWER]
    points = boxes[:, LOWER, None] + widths[..., None] * nodes
    s = boxes[:, ANCHOR, None] + np.sinh(points[:, 0])
    s_weights = np.where(widths[:, :1] > 0, widths[:, :1] * np.cosh(points[:, 0]), 1) * weights

    axes = [
        _coordinate(points[:, None, 1 + k], (simplices.log_spans[which, k, None] - s)[..., None])
        for k in range(dimension)
    ]
    log_jacobian = (simplices.log_volumes[which] + np.log(widths[:, 1:]).sum(axis=1))[:, None, None]
    lines, corner = count * order, np.arange(dimension + 1)[:, None]
    log_factors, beta_weights = [np.zeros((lines, dimension + 1, 1))], np.ones((count, order, 1))
    for k, (log_a, log_derivative, _) in enumerate(axes):
        # Each new coordinate moves from the points so far towards the next corner.
        remainder = np.maximum(-np.expm1(log_a), 1e-300)
        stay, move = np.log(remainder).reshape(lines, 1, order), log_a.reshape(lines, 1, order)
        log_factors.append(np.where(corner <= k, stay, np.where(corner == k + 1, move, 0)))
        log_jacobian = _outer(np.add, log_jacobian, log_derivative)
        beta_weights = _outer(np.multiply, beta_weights, weights * remainder**k)

    corners = simplices.log_residuals[which, None] - s[..., None, None]
    mixtures = _Mixtures(corners.reshape(lines, *corners.shape[2:]), log_factors)
    signs, column = np.repeat(simplices.signs[which], order, axis=0), s.reshape(lines, 1)
    likelihoods = [
        mixtures.log_likelihood(law, rows, signs) - (rows.stop - rows.start) * column for law, rows in integrand.laws
    ]
    wanted = [mixtures.logs(k) + column for k in range(integrand.wanted_residuals)]
    logs = np.stack(integrand.combine(column, likelihoods, np.array(wanted))).reshape(
        -1, count, order, order**dimension
    )
    logs = np.fmax(logs + log_jacobian, FLOOR)

    top = logs.max(axis=(2, 3))
    masses = np.exp(np.maximum(logs - top[..., None, None], -200)) * (beta_weights * s_weights[..., None])
    marginals = _reduce_to_axes(masses, dimension, order, np.add)
    values = top + np.log(marginals[0].sum(axis=-1))
    profiles = _reduce_to_axes(logs[0], dimension, order, np.maximum)
    best = profiles[0].argmax(axis=-1)
    positions = [s, *(distance[np.arange(count), best] for _, _, distance in axes)]
    steepest = simplices.signs.shape[1] + 2
    slack = np.stack([_slack(*pair, steepest) for pair in zip(profiles, positions, strict=True)], axis=-1)
    errors = np.stack([_log_relative_error(marginal, integrand.smooth) for marginal in marginals], axis=-1)
    errors = np.where(slack > 1, np.maximum(errors, slack), errors)

    for tilt in integrand.tilts:
        tilted = np.log(marginals[0][0]) + tilt(s)
        total = np.logaddexp.reduce(tilted, axis=-1)
        error = errors[0].copy()
        error[:, 0] = np.maximum(error[:, 0], _log_relative_error(np.exp(tilted - total[:, None]), integrand.smooth))
        values, errors = np.vstack([values, total + top[0]]), np.vstack([errors, error[None]])
    errors += values[..., None]
    errors[:, widths[:, 0] == 0, 0] = FLOOR
    return values.T, errors.swapaxes(0, 1)


def _outer(operation: np.ufunc, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    product = operation(left[..., :, None], right[..., None, :])
    return product.reshape(*product.shape[:-2], -1)


def _reduce_to_axes(values: np.ndarray, dimension: int, order: int, operation: np.ufunc) -> list[np.ndarray]:
    """For each axis of the boxes, the reduction of `values` over all the others."""
    over_sigma = operation.reduce(values, axis=-2)
    if dimension < 2:
        return [operation.reduce(values, axis=-1), over_sigma][: dimension + 1]
    square = over_sigma.reshape(*over_sigma.shape[:-1], order, order)
    return [operation.reduce(values, axis=-1), operation.reduce(square, axis=-1), operation.reduce(square, axis=-2)]


def _log_relative_error(marginal: np.ndarray, smooth: bool) -> np.ndarray:
    """The rule is exact to twice the degree that the nodes resolve, so a smooth function's last terms overstate it."""
    coefficients = np.abs(marginal @ _lobatto(marginal.shape[-1])[2])
    ratio = np.clip(coefficients[..., -2:].sum(axis=-1) / coefficients[..., 0], 1e-300, 1)
    return (1.5 if smooth else 1) * np.log(ratio) - 5 * (1 - ratio) ** 2


def _slack(profile: np.ndarray, positions: np.ndarray, steepest: float) -> np.ndarray:
    """How far the log integrand could rise between nodes above its best node, if it is concave there."""
    gaps = np.maximum(np.diff(positions), 1e-300)
    slopes = np.clip(np.diff(profile) / gaps, -steepest, steepest)
    unknown = np.full((len(profile), 1), steepest)
    from_left = profile[:, :-1] + gaps * np.maximum(np.hstack([unknown, slopes[:, :-1]]), 0)
    from_right = profile[:, 1:] + gaps * np.maximum(np.hstack([-slopes[:, 1:], unknown]), 0)
    return np.minimum(from_left, from_right).max(axis=1) - profile.max(axis=1)
