"""A mean in normal form: a polynomial in means that linearity, independence and the tower property cannot reduce.

No mean is ever built that is not known to be finite. Terms that may have none stay together under one.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

from verify.symbolic import expressions as ex
from verify.symbolic.algebra.means.dependence import (
    APART,
    Given,
    are_independent,
    are_known,
    differ,
    finer_conditions,
    has_independent_terms,
    independent_parts,
    is_known,
    kind_of,
    means_in,
    places_in,
    sources,
)
from verify.symbolic.algebra.means.sizes import is_finite, random_terms
from verify.symbolic.algebra.totals import Indices, as_sum, ranges_of
from verify.symbolic.core.chance import Pattern, Source
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Split, Stuck
from verify.symbolic.core.registry import service
from verify.symbolic.facts import eq, ge, gt, le

Reduced = tuple[str, ex.Expr]  # the law that was used, and the value


def mean_of(body: ex.Expr, context: Context, given: Given = ()) -> ex.Expr:
    """Raises Stuck if it is not known to be finite. It may split on whether two indices are equal."""
    averaging = Averaging(context.almost_surely, given)
    if not (averaging.is_finite(body) or all(map(averaging.is_finite, random_terms(body, given)))):
        raise Stuck("a mean is not known to be finite")
    return averaging.of(body)


@dataclass(frozen=True)
class Averaging:
    """The mean given these conditions, of what is known to have one."""

    context: Context
    given: Given = ()

    def is_finite(self, expr: ex.Expr) -> bool:
        return is_finite(expr, self.context, self.given)

    def terms(self, body: ex.Expr) -> list[tuple[ex.Expr, ex.Expr]]:
        """By linearity: what each mean is of, with its coefficient."""
        terms = random_terms(body, self.given)
        finite, unsure = ex.sift(terms.items(), lambda term: self.is_finite(term[0]))
        if not unsure:
            return list(finite)
        scale, rest = ex.primitive(ex.Add(*(monomial * coefficient for monomial, coefficient in unsure)))
        return [*finite, (-rest, -scale) if rest.could_extract_minus_sign() else (rest, scale)]

    def of(self, body: ex.Expr) -> ex.Expr:
        if is_known(body, self.given):
            return body
        return ex.Add(*(coefficient * self.reduced(monomial)[1] for monomial, coefficient in self.terms(body)))

    def reduced(self, monomial: ex.Expr) -> Reduced:
        if is_known(monomial, self.given):
            return "", monomial
        if (key := ("mean", monomial, self.given)) not in self.context.memo:
            self.context.memo[key] = plain = "", ex.Mean(monomial, self.given)  # for assumptions that lead back here
            try:
                ways = self._as_a_whole(monomial) if monomial.is_Add else self._reductions(monomial)
                self.context.memo[key] = next(ways, plain)
            except BaseException:
                del self.context.memo[key]
                raise
        return self.context.memo[key]

    def _as_a_whole(self, total: ex.Expr) -> Iterator[Reduced]:
        """Terms that may have no mean of their own may yet have one given more."""
        for level in finer_conditions(total, self.given):
            inner = replace(self, given=level)
            if not is_known(total, level) and all(map(inner.is_finite, random_terms(total, level))):
                yield "the tower property", self.of(inner.of(total))

    def _reductions(self, monomial: ex.Expr) -> Iterator[Reduced]:
        if any(map(ex.is_random, monomial.atoms(ex.Trace))):
            with suppress(Stuck):
                yield "linearity of expectation", service("mean of a matrix")(ex.as_matrix(monomial), self).value
        yield from self._over_a_sum(monomial)
        yield from self._with_equal_members_joined(monomial)
        yield from self._as_assumed(monomial)
        yield from self._by_the_tower(monomial)
        yield from self._without_idle_conditions(monomial)
        if self.given:
            yield from self._by_symmetry(monomial)
            return
        yield from self._as_a_product(monomial)
        yield from self._by_symmetry(monomial)
        (symbol, place), *others = sources(monomial)
        alone = not (others or any(map(ex.is_random, monomial.atoms(ex.Mean))))
        if alone and place not in (None, 1) and kind_of(symbol, self.context) == "iid random":
            first = monomial.xreplace({ex.Member(symbol, place): ex.Member(symbol, 1)})
            yield "identical laws", self.of(first)

    def _over_a_sum(self, monomial: ex.Expr) -> Iterator[Reduced]:
        for factor in ex.Mul.make_args(monomial):
            total, power = factor.as_base_exp()
            if not (isinstance(total, ex.Sum) and total.is_total and power.is_Integer and power > 0):
                continue
            if (monomial / factor).has(total):
                continue
            if not are_known(total.ends, self.given):
                counts = tuple(x for end in total.ends for x in ex.random_symbols(end))
                inner = replace(self, given=(*self.given, *counts))
                if not (value := inner.of(monomial)).has(ex.Mean(monomial, inner.given)) and not _has_counted(value):
                    yield "conditioning on the number of terms", self.of(value)
            elif (summed := self._term_by_term(total, monomial / total)) is not None:
                yield "linearity of expectation", summed

    def _term_by_term(self, total: ex.Expr, rest: ex.Expr) -> ex.Expr | None:
        """The terms at the members that the rest names are taken apart, where that can matter."""
        context, (lo, hi) = self.context, total.ends
        apart: list[ex.Expr] = []
        if self._tells_members_apart(total):
            for place in places_in(total * rest):
                inside = context.decide(ge(place, lo)) and context.decide(le(place, hi))
                if inside and not any(not differ(place, j, context) and context.decide(eq(place, j)) for j in apart):
                    apart.append(place)
        over = Indices.of(lo, hi, context, apart)
        general, each = total.at(over.i) * rest, replace(self, context=over.inside)
        if not (each.is_finite(general) or all(map(each.is_finite, random_terms(general, self.given)))):
            return None
        try:
            others = ex.S.Zero if over.is_empty else over.sum(each.of(general))
        except Split as split:
            if over.i in split.fact.free_symbols:
                return None
            raise
        return others + ex.Add(*(self.of(total.at(place) * rest) for place in apart))

    def _tells_members_apart(self, expr: ex.Expr) -> bool:
        chance = self.context.chance
        assert chance
        paired = any(len(pattern.indices) > 1 for pattern in chance.equal)
        return paired or any(kind_of(source.symbol, self.context) in APART for source in sources(expr))

    def _with_equal_members_joined(self, monomial: ex.Expr) -> Iterator[Reduced]:
        places = sorted({place for _, place in sources(monomial) if place is not None}, key=ex.simplest_first)
        for one, other in combinations(places, 2) if self._tells_members_apart(monomial) else ():
            if not differ(one, other, self.context) and self.context.decide(eq(one, other)):
                same = {ex.Member(x, other): ex.Member(x, one) for x in ex.random_symbols(monomial)}
                yield "equal indices", self.of(monomial.xreplace(same))

    def _as_assumed(self, monomial: ex.Expr) -> Iterator[Reduced]:
        assert self.context.chance
        places, itself = places_in(monomial), ex.Mean(monomial, self.given)
        known = [one for pattern in self.context.chance.equal for one in pattern.instances(places)]
        matching = [one for one in known if one.expr == itself]
        for one in matching:
            if self._one_applies([other for other in matching if other.value == one.value]):
                yield "by assumption", one.value
        for one in known:
            if isinstance(one.expr, ex.Mean) and one.expr.given and _divides(one.expr.body, monomial):
                rest = monomial / one.expr.body
                if are_known((*self.given, rest), one.expr.given) and self._one_applies([one]):
                    yield "the tower property, and an assumption", self.of(rest * one.value)

    def _one_applies(self, patterns: list[Pattern]) -> bool:
        """Of two, as for i < j and for j < i, it need not be known which."""
        first, *others = patterns
        unsure = [fact for fact in first.conditions if not self.context.knows(fact)]
        return all(
            any(all(map(self.context.of_indices.assume(fact.negated).knows, other.conditions)) for other in others)
            for fact in unsure
        )

    def _by_the_tower(self, monomial: ex.Expr) -> Iterator[Reduced]:
        """A conditional mean that stands alone among its conditions' functions is opened. If it does not stand so,
        the other factors are conditioned likewise, so that E(X E(Y | Z)) and E(Y E(X | Z)) come to the same."""
        means, levels = means_in(monomial), finer_conditions(monomial, self.given)
        for level in (one for one in levels if all(are_known(other, one) for other in levels)):
            known, unknown = ex.sift(ex.Mul.make_args(monomial), lambda factor: is_known(factor, level))  # noqa: B023
            finest = [mean for mean in means if are_known(level, mean.given)]
            if unknown:
                inner = replace(self, given=level)
                if inner.is_finite(ex.Mul(*unknown)) and self.is_finite(monomial):
                    yield "the tower property", self.of(ex.Mul(*known) * inner.of(ex.Mul(*unknown)))
            elif len(finest) == 1 and finest[0] in known and not (monomial / finest[0]).has(finest[0]):
                opened = monomial / finest[0] * finest[0].body
                yield from [("the tower property", self.of(opened))] if self.is_finite(opened) else ()

    def _without_idle_conditions(self, monomial: ex.Expr) -> Iterator[Reduced]:
        """One that is independent of the body and of the other conditions together."""
        for idle in (self.given, *((one,) for one in self.given)) if self.given else ():
            coarser = replace(self, given=tuple(one for one in self.given if one not in idle))
            if are_independent(sources(monomial, *coarser.given), sources(*idle), self.context):
                yield from [("independence", coarser.of(monomial))] if coarser.is_finite(monomial) else ()

    def _as_a_product(self, monomial: ex.Expr) -> Iterator[Reduced]:
        factors = [part for factor in ex.Mul.make_args(monomial) for part in _multiplicative_parts(factor)]
        parts = [ex.Mul(*part) for part in independent_parts(factors, self.context)]
        if len(parts) > 1 and all(map(self.is_finite, parts)):
            yield "independence", ex.Mul(*map(self.of, parts))
        for over in ranges_of(ex.Series, _opened(monomial), self.context) if len(factors) == 1 else ():
            with suppress(Stuck):
                offset, sign, factor = _as_product_over(monomial, over)
                each = replace(self, context=over.inside)
                if has_independent_terms(factor, over.i, over.inside) and each.is_finite(factor):
                    yield "independence", offset + sign * over.product(each.of(factor))

    def _by_symmetry(self, monomial: ex.Expr) -> Iterator[Reduced]:
        """Beside symmetric functions of an iid family, one member's term has the mean of the average of all."""
        totals = sorted(ex.Tuple(monomial, *self.given).atoms(ex.Sum), key=ex.simplest_first)
        for symbol, place in sources(monomial):
            family = self.context.family(symbol)
            if place is None or family is None or kind_of(symbol, self.context) != "iid random":
                continue
            i, _ = self.context.each(ex.S.One, family.count)
            whole = [one for one in totals if one.ends == (1, family.count) and _is_one_function(one.at(i), symbol, i)]
            for total in whole:
                rest = monomial / total.at(place)
                masked = ex.Tuple(rest, *self.given).xreplace({one: ex.Dummy() for one in whole})
                if not ex.is_random(masked) and is_known(average := rest * total / family.count, self.given):
                    yield "symmetry among identical laws", average


def _has_counted(value: ex.Expr) -> bool:
    """Whether a sum with a random number of terms is left in it."""
    return any(ex.is_random(end) for total in value.atoms(ex.Sum) for end in total.ends)


def _divides(factor: ex.Expr, product: ex.Expr) -> bool:
    return set(ex.Mul.make_args(factor)) <= set(ex.Mul.make_args(product))


def _is_one_function(term: ex.Expr, family: ex.Symbol, i: ex.Symbol) -> bool:
    """Whether it is the same function of X[i] at every index, and of nothing else that is random."""
    return sources(term) == {Source(family, i)} and not term.xreplace({ex.Member(family, i): ex.Dummy()}).has(i)


def _multiplicative_parts(factor: ex.Expr) -> list[ex.Expr]:
    """exp(X + Y) as exp(X) and exp(Y), and |X Y| as |X| and |Y|."""
    base, exponent = factor.as_base_exp()
    if base.is_positive and not ex.is_random(base):
        return [base ** (term * scale) for term, scale in random_terms(exponent).items()]
    return [ex.Abs(part) for part in ex.Mul.make_args(factor.args[0])] if isinstance(factor, ex.Abs) else [factor]


def _opened(monomial: ex.Expr) -> ex.Expr:
    return monomial.expr if isinstance(monomial, ex.Indicator) else monomial


def _as_product_over(monomial: ex.Expr, over: Indices) -> tuple[int, int, ex.Expr]:
    """The a, b and f of a + b Π f: for a product, for a power of a sum, and for `Any` and `All`. Raises Stuck."""
    if any(map(ex.is_random, (over.lo, over.hi))):
        raise Stuck("the number of factors is random")
    if isinstance(monomial, ex.Product):
        return 0, 1, monomial.at(over.i)
    if isinstance(monomial, ex.Indicator):
        constant, term = as_sum(monomial.expr, over)
        count = term if monomial.op == ">" else -term  # of the events that occur, or that do not
        if ex.expand(constant) == 0 and monomial.op != "==" and count.is_integer:
            over.inside.require(ge(count), le(count, 1))
            return (1, -1, 1 - count) if monomial.op == ">" else (0, 1, 1 - count)
    base, exponent = monomial.as_base_exp()
    if not ex.is_random(base) and over.context.knows(gt(base)):
        constant, term = as_sum(exponent, over)
        if ex.expand(constant) == 0:
            return 0, 1, base**term
    raise Stuck("it is no product over members")
