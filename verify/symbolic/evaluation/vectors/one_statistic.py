"""Means that are polynomial in the normal symbols but for one affine statistic: first given it, and then over it."""

from __future__ import annotations

from contextlib import suppress
from copy import copy
from functools import cache
from typing import Any

from verify.language import tree as t
from verify.language.expand import expand
from verify.laws import LAWS
from verify.probability.building import parsed_list
from verify.probability.existence import settles
from verify.probability.ranges import POSITIVE, Ranges
from verify.symbolic import expressions as ex
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Stuck, Undefined
from verify.symbolic.core.relations import finite
from verify.symbolic.evaluation.values import evaluate
from verify.symbolic.evaluation.vectors.known_laws import NORMAL, Known, continuous
from verify.symbolic.evaluation.vectors.means import mean_of
from verify.symbolic.evaluation.vectors.outcome import Outcome
from verify.symbolic.evaluation.vectors.webs import Affine, monomials, webs
from verify.symbolic.facts import eq, gt


def integral_against(body: ex.Expr, x: ex.Symbol, law: Known, context: Context, start: Any = None) -> ex.Expr:
    """Of the body times the law's density in x, over its support or from a point of it."""
    law = continuous(law, context)
    record = LAWS[law.name]
    values = {key: expand(ex.to_tree(value)) for key, value in law.values.items()} | {"x": t.Var(x.name)}
    density, lo, hi = (t.substitute(part, values) for part in parsed_list(f"{record.density}, {record.support}"))
    lo = lo if start is None else expand(ex.to_tree(start))
    scaled = expand(ex.to_tree(body.xreplace({x: law.factor * x})))
    ranges = Ranges({one.name: POSITIVE for one in body.free_symbols if one.is_positive})
    if not settles(scaled, {x.name}, ranges.having(x.name, lo, hi, integer=False)):
        raise Stuck("an integral may converge only conditionally")
    integrand = t.Call("*", (scaled, density))
    return finite(evaluate(t.Integral(integrand, x.name, lo, hi), context.names, context))


class _Line:
    """A statistic as its mean plus its deviation times a standard normal number. Raises Split or Stuck."""

    def __init__(self, form: Affine, outcome: Outcome) -> None:
        if outcome.mixing:
            raise Stuck("the statistic may not be normal")
        self._form, self._outcome = form, outcome
        self.context, self.x = outcome.context, outcome.context.fresh("z")
        self.centre = outcome.tidied(outcome.centre(form)).value
        self.variance = outcome.tidied(outcome.covariance(form, form)).value
        self.varies = self.context.decide(gt(self.variance))
        self.given = given = copy(outcome)
        if self.varies:
            given.context = self.context.drawing(self.x)
            across = {a: outcome.covariance(outcome.affine(outcome.letters[a]), form) for a in outcome.mean}
            given.mean = {a: mean + across[a] * (self.x / ex.sqrt(self.variance)) for a, mean in outcome.mean.items()}
            given.cov = {(a, b): c - across[a] @ across[b].T / self.variance for (a, b), c in outcome.cov.items()}

    def fixed(self, form: Affine) -> ex.Expr:
        """The value of another statistic, which must be a function of this one."""
        given, outcome = self.given, self._outcome
        left = ex.cancel(given.tidied(given.covariance(form, form)).value)
        if left != 0 and not self.context.knows(eq(left)):
            raise Stuck("a function of two statistics")
        level = outcome.tidied(outcome.centre(form)).value
        if not self.varies:
            return level
        share = ex.cancel(outcome.tidied(outcome.covariance(form, self._form)).value / self.variance)
        return level + share * ex.sqrt(self.variance) * self.x

    def integral(self, value: ex.Matrix, start: ex.Expr | None = None) -> ex.Matrix:
        """Over the standard number, of the mean given it."""
        standard = Known.of(NORMAL, ex.S.Zero, ex.S.One)

        @cache
        def total(factor: ex.Expr) -> ex.Expr:
            try:
                return integral_against(factor, self.x, standard, self.context, start)
            except Undefined as error:  # of one term, which says nothing of the whole
                raise Stuck(error) from None

        # A term may vanish in the mean given the statistic, though it has no mean: z[2]/z[1] does.
        for term in monomials(value, [self.x]):
            rest = ex.product_of(term.word, value.rows) * term.scale
            degree = max((len(web.sources) for web in webs(rest, self.given.mean)), default=0)
            for power in {0, degree} if term.factor != 1 else ():
                total(term.factor * self.x**power)
        terms = monomials(mean_of(value, self.given), [self.x])
        parts = (ex.product_of(word, value.rows) * (scale * total(factor)) for scale, factor, word in terms)
        return ex.sum_of(parts, value.rows, value.columns)


def _is_polynomial(part: Any) -> bool:
    return part.is_Add or part.is_Mul or (part.is_Pow and part.exp.is_Integer and part.exp > 0)


def _with_statistics(value: ex.Matrix, outcome: Outcome, line: _Line | None) -> tuple[ex.Matrix, _Line]:
    """With the line's number in every argument of a function. Without a line, the first such argument gives it."""

    def in_argument(part: Any) -> Any:
        nonlocal line
        if not part.has(*outcome.mean):
            return part
        if isinstance(part, ex.Expr):
            try:
                form = outcome.affine(ex.as_matrix(part))
            except Stuck:
                if not (isinstance(part, ex.Binder) or ex.is_collective(part)):  # an index must not get out
                    return None
            else:
                line = line or _Line(form, outcome)
                return line.fixed(form)
        raise Stuck("a function of a statistic that is not affine")

    def in_polynomial(part: Any) -> Any:
        if not part.has(*outcome.mean) or isinstance(part, ex.Trace | ex.Symbol):
            return part
        if isinstance(part, ex.Max | ex.Min) and len(part.args) == 2:
            (a, b), sign = part.args, 1 if isinstance(part, ex.Max) else -1
            return ((a + b + sign * ex.Abs(ex.multiplied_out(a - b))) / 2).rewritten(in_polynomial)
        return None if _is_polynomial(part) else part.rewritten(in_argument)

    value = value.with_terms([(word, scale.rewritten(in_polynomial)) for word, scale in value.terms.items()])
    if line is None:
        raise Stuck("no rule gives this mean")
    return value, line


def mean_by_one_statistic(value: ex.Matrix, outcome: Outcome) -> ex.Matrix:
    with suppress(Stuck):
        return mean_of(value, outcome)
    value, line = _with_statistics(value, outcome, None)
    return outcome.tidied(line.integral(value))


def mean_where_positive(value: ex.Matrix, statistic: ex.Matrix, outcome: Outcome) -> ex.Matrix:
    """Given that the statistic is above 0."""
    if not (line := _Line(outcome.affine(statistic), outcome)).varies:
        raise Stuck("the condition is not random")
    start = -line.centre / ex.sqrt(line.variance)
    above = line.integral(_with_statistics(value, outcome, line)[0], start)
    return outcome.tidied(above / line.integral(ex.eye(1), start).value)
