"""The one gate to SymPy.

SymPy is given polynomials in plain symbols, which it cannot get wrong, or is asked for a proposal that a rule then
checks. A user's own rule also sees its problem as SymPy's. Few claims need any of this, so SymPy is imported late.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from verify.budget import uninterrupted
from verify.symbolic.expressions.arithmetic import LATER, Add, Dummy, Mul, Pow, Rational, Symbol, minus_oo, nan
from verify.symbolic.expressions.binders import Accumulation, Binder, Bound, Integral, Product, Sum
from verify.symbolic.expressions.calls import CONSTANTS, FUNCTIONS
from verify.symbolic.expressions.nodes import Tuple
from verify.symbolic.expressions.polynomials import cancel

_OURS = FUNCTIONS | {kind.__name__: kind for kind in (Add, Mul, Pow, Integral, Sum, Product)}
_OURS |= {"RisingFactorial": FUNCTIONS["rf"], "exp_polar": FUNCTIONS["exp"]}
_LARGEST_PARAMETER = 100  # SymPy takes a step, or writes a term, for each unit of a parameter
_SYMBOLS: dict[Any, Symbol] = {}  # ours for each of SymPy's dummies that stands for one


@cache
def _sympy() -> Any:
    with uninterrupted():
        return import_module("sympy")


@cache
def _dummy_for(symbol: Symbol) -> Any:
    dummy = _sympy().Dummy(symbol.name, **_assumptions(symbol))
    _SYMBOLS[dummy] = symbol
    return dummy


def _assumptions(symbol: Symbol) -> dict[str, bool]:
    return {"real": True} | {name: True for name, holds in symbol.domain.items() if holds}


def to_sympy(expr: Any) -> Any:
    sp = _sympy()
    if expr.is_Symbol:
        return _dummy_for(expr) if isinstance(expr, Dummy | Bound) else sp.Symbol(expr.name, **_assumptions(expr))
    if expr.is_Atom:
        return (
            sp.Rational(expr.p, expr.q) if expr.is_Rational else -sp.oo if expr is minus_oo else getattr(sp, expr.name)
        )
    name, parts = type(expr).__name__, [to_sympy(part) for part in expr.args]
    if isinstance(expr, Tuple):
        return parts
    if isinstance(expr, Accumulation):
        return getattr(sp, name)(parts[0], tuple(parts[1:]))
    if not hasattr(sp, name) or isinstance(expr, Binder):
        _OURS[name] = type(expr)
        return sp.Function(name)(*parts)
    # Unevaluated, because SymPy simplifies a call by its own assumptions and floating point.
    return getattr(sp, name)(*parts, evaluate=not expr.is_Function)


def from_sympy(expr: Any) -> Any:
    """nan where SymPy's expression has a part that is not real, or that the language lacks."""
    sp = _sympy()
    if not isinstance(expr, sp.Basic) or expr.is_Float:
        raise TypeError(f"an exact expression is needed, not {expr!r}")
    if expr.is_Rational:
        return Rational(int(expr.p), int(expr.q))
    if expr.is_Symbol:
        domain = {name: bool(expr.assumptions0.get(name)) for name in Symbol("").domain}
        if expr.is_Dummy:
            return _SYMBOLS.setdefault(expr, Dummy(expr.name, **domain))
        return Symbol(expr.name, **domain)
    if isinstance(expr, sp.Tuple):
        return [from_sympy(part) for part in expr.args]
    if expr.is_Atom:
        return minus_oo if expr == -sp.oo else CONSTANTS.get(str(expr), nan)
    kind = _OURS.get(type(expr).__name__)
    return kind(*map(from_sympy, expr.args)) if kind else nan


LATER.update(to_sympy=to_sympy, from_sympy=from_sympy)


class _Masks:
    """Rational functions in which each other part, and each symbol, is a symbol that SymPy knows nothing about."""

    def __init__(self) -> None:
        self.masks: dict[Any, Any] = {}

    def hidden(self, expr: Any) -> Any:
        sp = _sympy()
        if expr.is_Rational:
            return sp.Rational(expr.p, expr.q)
        if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
            return getattr(sp, type(expr).__name__)(*map(self.hidden, expr.args))
        return self.masks.setdefault(expr, sp.Symbol(f"_{len(self.masks)}"))

    def shown(self, expr: Any) -> Any:
        return from_sympy(expr).xreplace({Symbol(mask.name): part for part, mask in self.masks.items()})


@lru_cache(maxsize=256)
def apart(rational: Any, x: Symbol) -> Any:
    """Partial fractions, or else the function itself. The caller must show their coefficients to be defined."""
    masks = _Masks()
    fractions = masks.shown(_sympy().apart(masks.hidden(rational), masks.hidden(x)))
    return fractions if cancel(fractions - rational) == 0 else rational


def proposed_solutions(equations: Iterable[Any], unknowns: list[Symbol], linear: bool = False) -> Iterator[dict]:
    """Guesses at the common zeros of polynomials. An unknown that is left free is missing, or stands for itself."""
    masks, sp = _Masks(), _sympy()
    system, sought = [masks.hidden(equation) for equation in equations], [masks.hidden(x) for x in unknowns]
    found = [dict(zip(sought, row, strict=True)) for row in sp.linsolve(system, sought)] if linear else None
    for solution in sp.solve(system, sought, dict=True) if found is None else found:
        yield {masks.shown(x): masks.shown(value) for x, value in solution.items()}


def proposed_closed_form(series: Any) -> Any:
    """A guess at a hypergeometric function in simpler ones."""
    if any(abs(part.as_coeff_Add()[0]) > _LARGEST_PARAMETER for part in (*series.ap, *series.bq)):
        return series
    return from_sympy(_sympy().hyperexpand(to_sympy(series)))
