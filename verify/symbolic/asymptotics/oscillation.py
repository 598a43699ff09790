"""Limits along sequences on which the one oscillating factor keeps one value."""

from collections.abc import Iterator
from itertools import combinations

from verify.symbolic import expressions as ex
from verify.symbolic.algebra import calls
from verify.symbolic.asymptotics.expander import Expander
from verify.symbolic.asymptotics.reading import TooCoarse
from verify.symbolic.asymptotics.series import Series
from verify.symbolic.asymptotics.waves import in_harmonics
from verify.symbolic.core.derivation import Stuck, Undefined
from verify.symbolic.facts import is_infinite, ne


def cluster_values(e: Expander, expr: ex.Expr) -> Iterator[ex.Expr]:
    """Values to which the expression tends along some sequence."""
    for order in (1, 3):
        series = e.series(expr, order)
        lasting = {monomial: value for monomial, value in series.terms.items() if not e.ordering.is_below(monomial)}
        symbols = set().union(*map(e.waves.within, lasting.values()))
        if len(symbols) != 1:
            continue
        (symbol,) = symbols
        wave = e.waves.known[symbol]
        for sample in wave.samples:
            terms = {monomial: value.xreplace({symbol: sample}) for monomial, value in lasting.items()}
            try:
                # A sequence that only approaches the sample tells nothing of an unbounded term that vanishes there.
                robust = (e.ordering.is_within(m) or e.context.knows(ne(c)) for m, c in terms.items())
                if wave.reaches(sample) or all(robust):
                    yield e.reader.limit(Series(terms, series.errors))
            except (TooCoarse, Stuck):
                continue


def refute_limit(e: Expander, expr: ex.Expr) -> None:
    """Raise Undefined if two sequences give different limits, or Split if that depends on a condition."""
    values = list(dict.fromkeys(cluster_values(e, expr)))
    for first, second in combinations(values, 2):
        if is_infinite(first) or is_infinite(second) or e.context.proves(ne(first, second)):
            raise Undefined(f"the limit is {first} along one sequence and {second} along another")
    # For a plain sinusoid, the squares of values a quarter turn apart add up to that of the amplitude.
    gaps = [first - second for first, second in zip(values[:2], values[2:4], strict=False)]
    spread = in_harmonics(ex.Add(*(gap**2 for gap in gaps)))
    for gap in sorted([spread, *(value - values[0] for value in values[1:3])], key=ex.count_ops):
        if not e.reader.vanishes(gap):
            raise Undefined("the limit is not the same along two sequences")


def crest_of(e: Expander, value: ex.Expr) -> ex.Expr:
    """The greatest value of a coefficient that is linear in the sine and cosine of one recurring angle."""
    symbols, value = e.waves.within(value), in_harmonics(value)
    angles = {call.args[0] for call in value.atoms(ex.sin, ex.cos) if e.waves.within(call)}
    if len(symbols) != 1 or len(angles) != 1:
        raise Stuck("not one sinusoid")
    (symbol,), (angle,) = symbols, angles
    rate = ex.linear_parts(angle, symbol)
    sine, cosine = ex.Dummy("sine"), ex.Dummy("cosine")
    plane = ex.expand_mul(value.xreplace({ex.sin(angle): sine, ex.cos(angle): cosine}))
    a, b = plane.diff(sine), plane.diff(cosine)
    if (
        not (e.waves.recurs(symbol) and rate and rate[0].is_Rational)
        or plane.has(symbol)
        or (a + b * symbol).has(sine, cosine)
    ):
        raise Stuck("not one sinusoid")
    return plane.xreplace({sine: 0, cosine: 0}) + calls.power(a**2 + b**2, ex.S.Half, e.context)
