"""Compiles a SymPy density on the positive half-line to its logarithm in float64, free of overflow."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import sympy as sp

X = sp.Symbol("x", positive=True)
NEAR = math.log(1e15)  # below this log x, polynomials in x are evaluated as they stand
_LARGEST = 700  # times such an x, a share that underflows is still below the rounding of 1

_U = sp.Symbol("u", real=True)
_LOG_SUM = sp.Function("log_sum")
_MINIMUM = sp.Function("minimum", real=True)
_LOG_NORMAL_CDF = sp.Function("log_ndtr")


def log_sum(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """np.logaddexp, in a form that vectorises."""
    return np.maximum(a, b) + np.log(1 + np.exp(np.fmax(-np.abs(a - b), -50.0)))


def log_total(logs: np.ndarray, axis: int = 0) -> np.ndarray:
    """SciPy's logsumexp, whose own overhead is most of its time on a few hundred terms."""
    top = logs.max(axis=axis, keepdims=True)
    top[~np.isfinite(top)] = 0
    with np.errstate(divide="ignore", over="ignore"):
        return np.log(np.exp(logs - top).sum(axis=axis)) + top.squeeze(axis)


def _logarithm(expression: sp.Expr, near: bool) -> sp.Expr:
    """log(expression), pushed as far inside as positivity allows."""
    if isinstance(expression, sp.Piecewise):
        return sp.Piecewise(*((_logarithm(piece, near), condition) for piece, condition in expression.args))
    if not expression.has(X):
        return sp.log(expression.evalf(30)).evalf(20) if expression != 0 else -sp.oo
    if isinstance(expression, sp.exp):
        return _value(expression.exp, near)
    if isinstance(expression, sp.cosh):
        return _logarithm(expression.rewrite(sp.exp), near)
    if isinstance(expression, sp.sech):
        return -_logarithm(sp.cosh(*expression.args), near)
    if isinstance(expression, sp.erfc):
        return sp.log(2) + _LOG_NORMAL_CDF(-sp.sqrt(2) * _value(expression.args[0], near))
    if expression.is_Pow and _is_positive(expression.base):
        return _value(expression.exp, near) * _logarithm(expression.base, near)
    if expression.is_Mul and all(map(_is_positive, expression.args)):
        return sp.Add(*(_logarithm(factor, near) for factor in expression.args))
    if expression.is_Add and (parts := expression.primitive())[0] > 1:  # so that 2 + 2x and 1 + x share a logarithm
        return _logarithm(parts[0], near) + _logarithm(parts[1], near)
    if expression.is_Add and all(map(_is_positive, expression.args)) and _may_overflow(expression, near):
        first, rest = expression.as_two_terms()
        return _LOG_SUM(_logarithm(first, near), _logarithm(rest, near))
    return sp.log(_value(expression, near))


def _is_positive(expression: sp.Expr) -> bool:
    if not expression.has(X):
        return bool(expression.evalf(30) > 0)
    if isinstance(expression, sp.Piecewise):
        return all(piece == 0 or _is_positive(piece) for piece, _ in expression.args)
    if expression.is_Add or expression.is_Mul:
        return all(map(_is_positive, expression.args)) or bool(expression.is_nonnegative)
    return isinstance(expression, sp.erfc | sp.sech | sp.cosh) or bool(expression.is_nonnegative)


def _may_overflow(expression: sp.Expr, near: bool) -> bool:
    if near:
        steep = any(not power.exp.is_number or abs(power.exp) > 8 for power in expression.atoms(sp.Pow))
        return steep or expression.has(sp.exp, sp.cosh)
    return expression.xreplace({logarithm: sp.Dummy() for logarithm in expression.atoms(sp.log)}).has(X)


def _value(expression: sp.Expr, near: bool) -> sp.Expr:
    if isinstance(expression, sp.log):
        return _logarithm(expression.args[0], near)
    if not expression.has(sp.log):
        return expression
    return expression.func(*(_value(argument, near) for argument in expression.args))


def _compile(variable: sp.Symbol, expression: sp.Expr) -> Callable[[np.ndarray], np.ndarray]:
    function = sp.lambdify(variable, expression, [{"log_sum": log_sum}, "scipy", "numpy"], cse=True)

    def evaluate(argument: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.asarray(function(argument), dtype=float)

    return evaluate


@dataclass(frozen=True)
class Tail:
    """A density behaves as a constant times t^-(1 + index) (log t)^-log_power as t grows.

    t is |z| for errors and 1/sigma for a prior. The index is infinite for a tail lighter than every power.
    """

    index: sp.Expr
    log_power: sp.Expr = sp.S.Zero


@dataclass(frozen=True)
class LogDensity:
    """The logarithm of `density`, an expression in the positive symbol X."""

    density: sp.Expr

    @cached_property
    def at(self) -> Callable[[np.ndarray], np.ndarray]:
        """As a function of x, for log x below `reach`."""
        return _compile(X, _logarithm(self.density, near=True))

    @cached_property
    def at_log(self) -> Callable[[np.ndarray], np.ndarray]:
        """As a function of log x."""
        logarithm = _logarithm(self.density, near=False).xreplace({sp.log(X): _U, X: sp.exp(_U)})
        # A log density of -1e307 is as good as minus infinity, and unlike it can be subtracted from another.
        return _compile(_U, logarithm.replace(sp.exp, lambda power: sp.exp(_MINIMUM(power, 707))))

    @cached_property
    def reach(self) -> float:
        """The log x up to which nothing overflows in `at`, which is several times as fast as `at_log`."""
        grid = np.arange(NEAR, _LARGEST)
        agrees = np.isclose(self.at(np.exp(grid)), self.at_log(grid), rtol=1e-13, atol=0)
        return float(grid[np.logical_and.accumulate(agrees)].max(initial=NEAR)) if self.is_smooth else NEAR

    @cached_property
    def is_smooth(self) -> bool:
        return not self.density.has(sp.Piecewise, sp.Abs, sp.Min, sp.Max, sp.sign, sp.Heaviside)

    def mass(self) -> float:
        """The integral over the half-line."""
        from scipy.integrate import quad

        def integrand(v: float) -> float:
            log_x = np.sinh(v)
            return float(np.exp(self.at_log(log_x) + log_x) * np.cosh(v))

        # log x = sinh v reaches 1e9. What lies beyond follows from the last rate of decay, as for a power of log x.
        reach = 21.0
        breaks = np.union1d(np.linspace(-reach, reach, 85)[1:-1], np.arcsinh([self.mode, *self.breaks]))
        total = quad(integrand, -reach, reach, points=breaks, limit=2000, full_output=True)[0]
        for end in (-reach, reach):
            last, before = integrand(end), integrand(end - math.copysign(1, end))
            if last > 1e-14:
                total += last / math.log(before / last) if before > last else math.inf
        return total

    @cached_property
    def mode(self) -> float:
        """Where the density of log x peaks."""
        best = 0.0
        for width in (720, 1, 1e-3):
            grid = best + np.linspace(-width, width, 2881)
            best = grid[np.argmax(np.fmax(self.at_log(grid) + grid, -np.inf))]
        return float(best)

    @cached_property
    def breaks(self) -> list[float]:
        """The values of log x at which a Piecewise density changes its formula."""
        conditions = self.density.atoms(sp.core.relational.Relational)
        return sorted(float(sp.log(root)) for c in conditions for root in sp.solve(c.lhs - c.rhs, X))

    def tail(self) -> Tail | None:
        """SymPy proposes the tail and float64 far out must agree; None if either fails."""
        density = self.density.replace(
            lambda e: isinstance(e, sp.Piecewise),
            lambda e: next((piece for piece, where in e.args if where.subs(X, sp.Integer(10) ** 400)), sp.S.Zero),
        )
        if density == 0:
            return Tail(sp.oo)
        u = np.array([1e6, 1e7])
        logs = self.at_log(u)
        try:
            index = -1 - sp.limit(sp.log(density) / sp.log(X), X, sp.oo)
            if index == sp.oo:
                return Tail(sp.oo) if logs[0] < -1e4 * u[0] else None
            slow = density * X ** (1 + index)
            log_power = -sp.limit(sp.log(slow) / sp.log(sp.log(X)), X, sp.oo)
            if not (index.is_number and index.is_real and log_power.is_number and log_power.is_real):
                return None
            constant = float(sp.log(sp.limit(slow * sp.log(X) ** log_power, X, sp.oo)))
        except (NotImplementedError, TypeError, ValueError, RecursionError, sp.PoleError):
            return None
        expected = constant - float(1 + index) * u - float(log_power) * np.log(u)
        return Tail(index, log_power) if np.allclose(logs, expected, rtol=0, atol=1e-2) else None
