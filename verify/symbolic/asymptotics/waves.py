"""Bounded factors that have no limit. Each becomes a symbol, and what is claimed must hold for all of its values.

A coefficient is continuous in these symbols, and they range over compact sets (an angle, up to a period). So a
coefficient is bounded, and one that never vanishes is bounded away from zero.
"""

from dataclasses import dataclass

from verify.symbolic import expressions as ex
from verify.symbolic.algebra.waves import single_waves
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Stuck
from verify.symbolic.facts import Fact, eq, ge, le

_ANGLES = tuple(ex.pi * ex.Rational(k, 4) for k in (0, 2, 4, 6, 1, 3))
_LARGEST_MULTIPLIED = 150
_FRACTIONS = (ex.S.Zero, ex.S.Half, ex.Rational(1, 4), ex.S.One)


def in_harmonics(expr: ex.Expr) -> ex.Expr:
    """With products of sines and cosines as sums of them, unless the expression is large."""
    return ex.expand(single_waves(ex.expand(expr))) if ex.count_ops(expr) < _LARGEST_MULTIPLIED else expr


class Oscillates(Stuck):
    """The answer depends on the value of an oscillating factor."""


@dataclass(frozen=True)
class Wave:
    meaning: ex.Expr  # in x
    samples: tuple[ex.Expr, ...] = ()  # values that it comes back to for ever
    exactly: bool = True  # or else it only comes arbitrarily near to them

    def reaches(self, sample: ex.Expr) -> bool:
        """A fractional part only ever comes near to 1."""
        return self.exactly and sample != 1


class Waves:
    def __init__(self, context: Context) -> None:
        self._plain = self._boxed = context
        self.known: dict[ex.Symbol, Wave] = {}

    def within(self, expr: ex.Node) -> frozenset[ex.Symbol]:
        return expr.free_symbols.intersection(self.known)

    def recurs(self, symbol: ex.Symbol) -> bool:
        """Whether it is an angle that comes arbitrarily near to every value, for ever."""
        return self.known[symbol].samples == _ANGLES

    def context_for(self, expr: ex.Node) -> Context:
        return self._boxed if self.within(expr) else self._plain

    def decide(self, fact: Fact) -> bool:
        if not self.within(fact.expr):
            return self._plain.decide(fact)
        for candidate in (fact, fact.negated):
            if self._boxed.knows(candidate):
                return candidate is fact
        steady = fact.expr.as_independent(*self.known, as_Add=False)[0]
        self._plain.sign(steady)  # a split on the steady factor may settle it
        raise Oscillates(fact)

    def harmonics(self, expr: ex.Expr) -> ex.Expr:
        """The coefficient as a sum in which products of oscillating factors are multiplied out."""
        for symbol in self.within(expr):
            if symbol.name == "parity":
                even, odd = (expr.xreplace({symbol: ex.S(sign)}) for sign in (1, -1))
                expr = (even + odd) / 2 + symbol * (even - odd) / 2
        return in_harmonics(expr)

    def spelled_out(self, expr: ex.Expr) -> ex.Expr:
        return expr.xreplace({symbol: wave.meaning for symbol, wave in self.known.items()})

    def angle(self, phase: ex.Expr, recurs: bool, exactly: bool) -> ex.Expr:
        """What stands for an unbounded phase, inside sin and cos only."""
        for symbol, wave in self.known.items():
            if symbol.name == "angle" and (ratio := ex.cancel(phase / wave.meaning)).is_Rational:
                return ratio * symbol
        return self._symbol("angle", Wave(phase, _ANGLES if recurs else (), exactly))

    def fractional_part(self, value: ex.Expr, recurs: bool) -> ex.Symbol:
        symbol = self._symbol("fraction", Wave(value - ex.floor(value), _FRACTIONS if recurs else ()))
        self._boxed = self._boxed.assume(ge(symbol), le(symbol, 1))
        return symbol

    def alternation(self, exponent: ex.Expr) -> ex.Symbol:
        symbol = self._symbol("parity", Wave((-1) ** exponent))
        self._boxed = self._boxed.assume(eq(symbol**2, 1))
        return symbol

    def _symbol(self, name: str, wave: Wave) -> ex.Symbol:
        symbol = next((symbol for symbol, old in self.known.items() if old == wave and symbol.name == name), None)
        if symbol is None:
            symbol = ex.Dummy(name)
            self.known[symbol] = wave
            self._boxed = self._boxed.having(symbol)
        return symbol
