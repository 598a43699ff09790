"""Independence of expressions in normal vectors: each is a function of linear forms, and those are uncorrelated."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, product

from verify.symbolic import expressions as ex
from verify.symbolic.core.derivation import Stuck
from verify.symbolic.evaluation.vectors.outcome import Outcome
from verify.symbolic.evaluation.vectors.webs import Affine, quadratic
from verify.symbolic.facts import Fact, matrix_is


def _linear_forms(value: ex.Matrix, outcome: Outcome) -> Iterator[Affine]:
    """Some on which alone it depends, given the mixing symbols. A quadratic x.T*A*x is a function of A*x."""
    if not (outcome.mean and value.has(*outcome.mean)):
        return
    with suppress(Stuck):
        yield outcome.affine(value if value.columns == 1 else value.T)
        return
    if not value.is_number:
        yield from _of_parts(value, outcome)
        return
    with suppress(Stuck):
        form = quadratic(value.value, outcome.mean)
        for a in dict.fromkeys(a for a, _ in form.curvature):
            row = {b: block for (own, b), block in form.curvature.items() if own == a}
            yield Affine(ex.zeros(outcome.letters[a].rows, 1), row)
        yield Affine(ex.zeros(1, 1), {a: slope.T for a, slope in form.slopes.items()})
        return
    if isinstance(value.value, ex.Collective | ex.Binder):
        raise Stuck("it is no function of linear forms that can be told")
    for part in value.value.args:
        yield from _linear_forms(ex.as_matrix(part), outcome)


def _of_parts(value: ex.Matrix, outcome: Outcome) -> Iterator[Affine]:
    """A sum of columns, each times a random number, such as the residuals over their norm. Nothing is divided out,
    since it may be 0."""
    if value.columns != 1:
        raise Stuck("it is no function of linear forms that can be told")
    columns: dict[ex.Expr, list[tuple[ex.Word, ex.Expr]]] = {}
    for word, coefficient in value.terms.items():
        steady, random = coefficient.as_independent(*outcome.mean, as_Add=False)
        columns.setdefault(random, []).append((word, steady))
    for random, terms in columns.items():
        yield outcome.affine(value.with_terms(terms))
        yield from _linear_forms(ex.as_matrix(random), outcome)


def uncorrelated(first: ex.Matrix, second: ex.Matrix, outcome: Outcome) -> list[Fact]:
    """The facts under which they are independent, given the mixing symbols."""
    pairs = product(_linear_forms(first, outcome), list(_linear_forms(second, outcome)))
    return [matrix_is(outcome.covariance(one, other), "zero") for one, other in pairs]


def independence_facts(values: list[ex.Matrix], outcome: Outcome) -> list[Fact]:
    """The facts under which they are mutually independent."""

    def mixing_behind(value: ex.Matrix) -> set[ex.Symbol]:
        normal = [a for a in outcome.mean if value.has(a)]
        parts = (value, *(outcome.mean[a] for a in normal), *(outcome.cov[a, b] for a in normal for b in normal))
        return {symbol for symbol in outcome.mixing if any(part.has(symbol) for part in parts)}

    if any(law.has(*outcome.mixing) for law in outcome.mixing.values()):
        raise Stuck("a mixing symbol has random parameters")
    if any(a & b for a, b in combinations(map(mixing_behind, values), 2)):
        raise Stuck("they share a mixing symbol")
    return [fact for pair in combinations(values, 2) for fact in uncorrelated(*pair, outcome)]
