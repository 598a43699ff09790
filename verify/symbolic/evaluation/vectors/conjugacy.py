"""What observations do to the laws of the mixing symbols, where those are conjugate priors."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from verify.symbolic import expressions as ex
from verify.symbolic.core.derivation import Stuck
from verify.symbolic.evaluation.vectors.known_laws import (
    INVERSE_WISHART,
    NORMAL,
    POWER,
    WISHART,
    Known,
    with_consequences,
)
from verify.symbolic.facts import ge, gt, matrix_is
from verify.symbolic.matrices import operations
from verify.symbolic.matrices.known import ratio

if TYPE_CHECKING:
    from verify.symbolic.evaluation.vectors.outcome import Outcome


class Spread:
    """A mixing symbol or its inverse, as a variance whose law is InverseWishart(df, scale)."""

    def __init__(self, outcome: Outcome, symbol: ex.Symbol, inverted: bool) -> None:
        self.outcome, self.symbol, self.inverted = outcome, symbol, inverted
        law, letter = outcome.mixing[symbol], outcome.letters[symbol]
        self.value = ex.Inverse.of(letter) if inverted else letter
        if law.name == POWER:
            self.df, self.scale = (2 * law["power"] + 2) * (1 if inverted else -1), ex.zeros(1, 1)
        elif law.name == (WISHART if inverted else INVERSE_WISHART):
            self.df, self.scale = law["n"], outcome.inverse(law.matrix("V")) if inverted else law.matrix("V")
        else:
            raise Stuck("a prior is not conjugate")

    @staticmethod
    def in_variance(outcome: Outcome, variance: ex.Matrix) -> tuple[Spread, ex.Matrix]:
        """The one mixing symbol in it, and the variance over that: a number, unless the symbol is one."""
        named = [symbol for symbol in outcome.mixing if variance.has(symbol)]
        for inverted in (False, True) if len(named) == 1 else ():
            letter = outcome.letters[named[0]]
            own = ex.Inverse.of(letter) if inverted else letter
            if own.is_number:
                rest = (variance / own.value).value
            else:
                rest = ratio(variance, own) if variance.rows == own.rows else None
            if isinstance(rest, ex.Expr):
                rest = ex.cancel(rest)
            if rest is not None and not rest.has(*named):
                return Spread(outcome, named[0], inverted), ex.as_matrix(rest)
        raise Stuck("a variance is no multiple of one mixing symbol")

    def add(self, count: ex.Expr, squares: ex.Matrix, rigid: ex.Expr | None = None) -> None:
        """For the likelihood det(value)^(-count/2) exp(-trace(inv(value) squares)/2).

        The squares are positive wherever `rigid` is, which is the shorter of the two, and so the cheaper to try.
        """
        outcome, was_improper = self.outcome, self.scale.is_zero
        if squares.rows != self.scale.rows:
            raise Stuck("a prior is not conjugate")
        self.df, self.scale = self.df + count, outcome.tidied(self.scale + squares)
        if was_improper:
            proper = gt(squares.value if rigid is None else rigid)
            if not (outcome.context.proves(proper) or outcome.context.establishes(gt(squares.value))):
                outcome.context.require(proper)
        # The squares are positive semidefinite. Where they are not 0, the observations outnumber the flat symbols.
        known = matrix_is(self.scale, "positive definite"), ge(count, int(was_improper))
        outcome.context = outcome.context.assume(*known[: 1 + bool(count.is_integer)])
        outcome.context.require(gt(self.df + 1, self.scale.rows))
        scale = outcome.inverse(self.scale) if self.inverted else self.scale
        outcome.mixing[self.symbol] = Known.of(WISHART if self.inverted else INVERSE_WISHART, self.df, scale)

    @property
    def constant(self) -> ex.Expr:
        """The integral of its kernel, for a number; an improper law's is left to the caller."""
        return ex.S.One if self.scale.is_zero else ex.gamma(self.df / 2) * (self.scale.value / 2) ** (-self.df / 2)


def common_scale(outcome: Outcome, laws: Mapping[ex.Symbol, Known]) -> ex.Expr:
    """A mixing number, or its inverse, of which each variance is a multiple; else 1."""
    normal = [law for law in laws.values() if law.name == NORMAL]
    for symbol in (symbol for symbol in outcome.mixing if symbol.is_positive and normal):
        for scale in (symbol, 1 / symbol):
            if not any(law["m"].has(symbol) or (law.matrix("V") / scale).has(symbol) for law in normal):
                return scale
    return ex.S.One


def _require_no_parents(outcome: Outcome, symbol: ex.Symbol) -> None:
    """Their laws would change too."""
    if outcome.mixing[symbol].has(*outcome.letters):
        raise Stuck("a prior has random parameters")


def observe_whole(outcome: Outcome, law: Known, value: ex.Matrix) -> None:
    """That a symbol with this law, which is not normal, has this value. Where it cannot, nothing is claimed."""
    parents = [symbol for symbol in outcome.letters if law.has(symbol)]
    if not value.free_symbols.isdisjoint(outcome.letters):
        raise Stuck("an observed value depends on what is not observed")
    if not parents:
        return
    prior = outcome.mixing.get(parents[0])
    if len(parents) > 1 or prior is None:
        raise Stuck("a prior is not conjugate")
    _require_no_parents(outcome, parents[0])
    if (law.name, prior.name) == ("Multinomial", "Dirichlet") and law.matrix("q") == outcome.letters[parents[0]]:
        if not law["n"].has(*parents):
            outcome.mixing[parents[0]] = posterior = Known.of("Dirichlet", prior.matrix("a") + value)
            outcome.context = with_consequences(posterior, outcome.context)  # where the observation is possible
            return
    elif law.name == WISHART and not law["n"].has(*parents) and law.size == outcome.letters[parents[0]].rows:
        spread, factor = Spread.in_variance(outcome, law.matrix("V"))
        outcome.context.require(matrix_is(value, "positive definite"))
        spread.add(law["n"], value / factor.value)
        return
    raise Stuck("a prior is not conjugate")


def observe_normal(outcome: Outcome, scale: ex.Expr) -> Callable[[], ex.Expr] | None:
    """After the normal observations. If it can be told, this gives their density, with each kernel as it stands."""
    found = outcome.likelihood
    named = [symbol for symbol in outcome.mixing if any(part.has(symbol) for part in (found.square, *found.spreads))]
    if named and scale == 1 and outcome.letters[named[0]].rows != 1 and len(found.gaps) == len(found.spreads):
        for gap, variance in found.gaps:
            spread, factor = Spread.in_variance(outcome, variance)
            _require_no_parents(outcome, spread.symbol)
            if gap.has(*outcome.mixing) or not factor.is_number:
                raise Stuck("a prior is not conjugate")
            spread.add(ex.S.One, gap @ gap.T / factor.value)
        return None
    if named:
        raise Stuck("a prior is not conjugate")
    tail = ex.exp(-found.square / 2)
    if scale != 1:
        spread, _ = Spread.in_variance(outcome, ex.as_matrix(scale))
        _require_no_parents(outcome, spread.symbol)
        before = spread.constant
        spread.add(found.count, ex.as_matrix(found.square), found.rigid)
        tail = spread.constant / before

    def density() -> ex.Expr:
        sizes = (one.value if one.is_number else operations.det(one, outcome.context) for one in found.spreads)
        return (2 * ex.pi) ** (-found.count / 2) * ex.Mul(*(1 / ex.sqrt(size) for size in sizes)) * tail

    return density
