"""Twenty questions about named laws that `sympy.stats` answers rightly. Both get the same SymPy expression."""

import gc
import multiprocessing
import resource
import time
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from typing import Any

import sympy as sp
from sympy import stats
from sympy.stats import Covariance, Expectation, Probability, Variance

from verify.checking.trust import trusted_result
from verify.language.notation import Notation
from verify.output.sympy_writer import answer_in_sympy
from verify.results import Settings

a, b, s, t = sp.symbols("a b s t", positive=True)
m = sp.Symbol("m", real=True)
_MOST_SECONDS = 8  # for one answer; past it the benchmark fails
_POINT = {a: sp.Rational(7, 3), b: sp.Rational(5, 4), s: sp.Rational(3, 2), t: sp.Rational(2, 5), m: -sp.S.Half}


def _problems() -> dict[str, Any]:
    normal, other = stats.Normal("X", m, s), stats.Normal("Y", 0, t)
    gamma, wait, second = stats.Gamma("G", a, s), stats.Exponential("T", a), stats.Exponential("W", b)
    count = stats.Poisson("K", a)
    return {
        "Normal: fourth moment": Expectation(normal**4),
        "Normal: generating function": Expectation(sp.exp(t * normal)),
        "Normal: tail": Probability(normal > t),
        "Normal: mean size": Expectation(sp.Abs(other)),
        "Normal: variance of a sum": Variance(normal + 2 * other),
        "Normal: variance of a product": Variance(normal * other),
        "Normal: covariance with its square": Covariance(normal, normal**2),
        "Gamma: variance": Variance(gamma),
        "Gamma: Laplace transform": Expectation(sp.exp(-t * gamma)),
        "Beta: variance": Variance(stats.Beta("B", a, b)),
        "Exponential: mean past a level": Expectation(wait, wait > 2),
        "Exponential: lack of memory": Probability(wait > 5, wait > 2),
        "Exponential: second moment of a sum": Expectation((wait + second) ** 2),
        "Geometric: mean": Expectation(stats.Geometric("N", 1 / (1 + a))),
        "Weibull: mean": Expectation(stats.Weibull("V", s, a)),
        "Rayleigh: variance": Variance(stats.Rayleigh("R", s)),
        "Chi-squared: third moment": Expectation(stats.ChiSquared("Q", 5) ** 3),
        "Uniform: variance": Variance(stats.Uniform("U", 0, s)),
        "Poisson: variance": Variance(count),
        "Poisson: third moment": Expectation(count**3),
    }


def _ours(problem: Any, checked: bool = True) -> Any:
    return trusted_result(Notation().question("q", problem), Settings(cross_check=checked))


def _theirs(problem: Any) -> Any:
    operators = {Expectation: stats.E, Probability: stats.P, Variance: stats.variance, Covariance: stats.covariance}
    return operators[type(problem)](*problem.args)


def _first_time(work: Callable[[], Any]) -> tuple[float, Any]:
    """CPU time and answer, in a copy of this process, so that no problem finds another's work in a cache."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def timed() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (_MOST_SECONDS, _MOST_SECONDS))
        start = time.process_time()
        answer = work()
        sender.send((time.process_time() - start, answer))

    child = multiprocessing.get_context("fork").Process(target=timed)
    child.start()
    sender.close()
    found: tuple[float, Any] = receiver.recv()
    child.join()
    return found


def _row(name: str, problem: Any) -> tuple[str, float, float]:
    (ours, result), (theirs, value) = _first_time(lambda: _ours(problem)), _first_time(lambda: _theirs(problem))
    if value.has(sp.Integral, sp.Sum):
        raise AssertionError(f"{name}: SymPy leaves {value}")
    if abs(answer_in_sympy(result, _POINT).subs(_POINT).n() / value.subs(_POINT).n() - 1) > 1e-9:
        raise AssertionError(f"{name}: {result.cases[0].value} is not {value}")
    return name, ours, theirs


def run() -> list[tuple[str, float, float]]:
    warming = Expectation(sp.sqrt(stats.Exponential("Z", 2)))  # so that both have imported what they need
    _ours(warming), _theirs(warming)
    gc.freeze()  # or each copy would pay to copy every page that the collector visits
    rows = [_row(name, problem) for name, problem in _problems().items()]
    _, ours, theirs = zip(*rows, strict=True)
    alone = [_first_time(partial(_ours, problem, checked=False))[0] for problem in _problems().values()]
    return [
        *rows,
        ("All", sum(ours), sum(theirs)),
        ("Geometric mean", geometric_mean(ours), geometric_mean(theirs)),
        ("All, with no numerical check or simulation", sum(alone), sum(theirs)),
        ("Geometric mean, likewise", geometric_mean(alone), geometric_mean(theirs)),
    ]
