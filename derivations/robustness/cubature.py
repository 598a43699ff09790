"""Adaptive integration over every simplex and all of log sigma. Nothing is left out for being far away."""

from dataclasses import dataclass

import numpy as np

from .arrangement import Simplices
from .logdensity import log_total
from .results import Refusal
from .rule import ANCHOR, LOWER, SIMPLEX, UPPER, Integrand, apply_rule

EFFORT = 2e9  # evaluations of a density; under a minute
_WORST_ACCEPTED = 1e-2


@dataclass(frozen=True)
class Integrals:
    """By box and function: the log integral and the log of its error."""

    boxes: np.ndarray
    values: np.ndarray
    errors: np.ndarray

    @property
    def log_totals(self) -> np.ndarray:
        return log_total(self.values, axis=0)

    @property
    def relative_errors(self) -> np.ndarray:
        totals = self.log_totals
        rounding = 1e-15 * (50 + np.abs(totals))
        return np.exp(np.minimum(log_total(self.errors, axis=0) - totals, 50)) + rounding


def first_boxes(simplices: Simplices, panels: np.ndarray) -> np.ndarray:
    """Every simplex, whole, times every panel of log sigma; a panel is an anchor and the two ends of x."""
    count = len(simplices.signs)
    whole = np.tile([0.0, 1.0], (count * len(panels), simplices.dimension))
    return np.column_stack([np.repeat(np.arange(count), len(panels)), np.tile(panels, (count, 1)), whole])


def log_sigma_ends(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return boxes[:, ANCHOR] + np.sinh(boxes[:, LOWER][:, 0]), boxes[:, ANCHOR] + np.sinh(boxes[:, UPPER][:, 0])


def simplex_of(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, SIMPLEX].astype(int)


def integrate(simplices: Simplices, integrand: Integrand, boxes: np.ndarray, rtol: float) -> Integrals:
    """Splits boxes until each function's error is below `rtol`.

    Splitting is steered by predicted errors. Every box that matters is then integrated again by a higher rule, and the
    error reported for it is the whole difference between the two.
    """
    order, higher = (14, 19) if simplices.dimension < 2 else (12, 14) if rtol <= 1e-7 else (9, 11)
    cost = order ** (simplices.dimension + 1) * (simplices.signs.shape[1] + 5)
    values, predicted = apply_rule(simplices, integrand, boxes, order)
    errors, confirmed, effort = log_total(predicted, axis=2), np.zeros(len(boxes), bool), cost * len(boxes)
    while True:
        totals = log_total(values, axis=0)
        excess = (errors - totals - np.log(np.maximum(rtol, 1e-14 * np.abs(totals)))).max(axis=1)
        chosen = _worst(excess, 0.5) if log_total(excess) > 0 and effort < EFFORT else np.zeros(len(boxes), bool)
        if chosen.any():
            children = _halves(boxes[chosen], (predicted[chosen] - totals[:, None]).max(axis=1).argmax(axis=1))
            new_values, new_predicted = apply_rule(simplices, integrand, children, order)
            effort += cost * len(children) + 1e6
            boxes, values = np.vstack([boxes[~chosen], children]), np.vstack([values[~chosen], new_values])
            predicted = np.vstack([predicted[~chosen], new_predicted])
            errors = np.vstack([errors[~chosen], log_total(new_predicted, axis=2)])
            confirmed = np.concatenate([confirmed[~chosen], np.zeros(len(children), bool)])
            continue
        chosen = _worst((values - totals).max(axis=1) - np.log(rtol), 0.05) & ~confirmed
        # A box too small to matter is not integrated twice, and all of it counts as error.
        if not chosen.any():
            errors[~confirmed] = np.maximum(errors, values)[~confirmed]
            break
        better = apply_rule(simplices, integrand, boxes[chosen], higher)[0]
        difference = np.maximum(better, values[chosen]) + np.log(1e-16 - np.expm1(-np.abs(better - values[chosen])))
        values[chosen], errors[chosen] = better, np.maximum(difference, errors[chosen] - 3)
        confirmed |= chosen
    # Across a kink both rules converge slowly, so their difference understates the error of either.
    return Integrals(boxes, values, errors if integrand.smooth else errors + np.log(10))


def require_accuracy(integrals: Integrals) -> Integrals:
    if not integrals.relative_errors[0] < _WORST_ACCEPTED:
        raise Refusal(
            f"quadrature could not resolve this posterior in float64: its log mass is about "
            f"{integrals.log_totals[0]:.3g}, with a relative error of {integrals.relative_errors[0]:.1g}"
        )
    return integrals


def _worst(logs: np.ndarray, allowance: float) -> np.ndarray:
    """The largest entries, leaving out as many as sum to no more than `allowance`."""
    ranking = np.argsort(logs)
    chosen = np.empty(len(logs), bool)
    chosen[ranking] = np.logaddexp.accumulate(logs[ranking]) > np.log(allowance)
    return chosen


def _halves(boxes: np.ndarray, axes: np.ndarray) -> np.ndarray:
    each = np.arange(len(boxes))
    left, right = boxes.copy(), boxes.copy()
    middle = (boxes[:, LOWER][each, axes] + boxes[:, UPPER][each, axes]) / 2
    left[:, UPPER][each, axes] = right[:, LOWER][each, axes] = middle
    return np.vstack([left, right])
