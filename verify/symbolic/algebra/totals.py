"""Sums and products over members, in a normal form: what does not depend on the index stands outside."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from verify.symbolic import expressions as ex
from verify.symbolic.algebra.closed_forms import value_of
from verify.symbolic.algebra.normal import simplified
from verify.symbolic.bounds.members import cut, lies_in, starts_of
from verify.symbolic.core.context import Context
from verify.symbolic.core.definedness import is_defined, require_defined
from verify.symbolic.core.derivation import Split, Stuck
from verify.symbolic.facts import eq, ge, gt, le, ne

Terms = dict[ex.Expr, ex.Expr]  # monomial -> coefficient

# Past these, a summand that is multiplied out makes more sums than any rule could compare.
_MOST_TERMS = 200
_HIGHEST_POWER = 8


def terms_of(expr: ex.Expr, *moving: ex.Expr) -> Terms:
    """The expression multiplied out, as coefficients that have none of these times monomials that have, or are 1."""
    if not expr.has(*moving):
        return {ex.S.One: expr}
    if isinstance(expr, ex.exp):
        inner = terms_of(expr.args[0], *moving)
        steady = inner.pop(ex.S.One, ex.S.Zero)
        return {ex.exp(ex.Add(*(monomial * scale for monomial, scale in inner.items()))): ex.exp(steady)}
    found: Terms = defaultdict(lambda: ex.S.Zero)
    if expr.is_Add:
        for part in expr.args:
            for monomial, coefficient in terms_of(part, *moving).items():
                found[monomial] += coefficient
    elif expr.is_Mul or (expr.is_Pow and expr.base.is_Add and expr.exp.is_Integer and 1 < expr.exp <= _HIGHEST_POWER):
        found[ex.S.One] = ex.S.One
        for factor in expr.args if expr.is_Mul else [expr.base] * int(expr.exp):
            before, found = found, defaultdict(lambda: ex.S.Zero)
            for monomial, coefficient in terms_of(factor, *moving).items():
                for other, scale in before.items():
                    steady, product = (monomial * other).as_independent(*moving, as_Add=False)
                    found[product] += steady * coefficient * scale
            if len(found) > _MOST_TERMS:
                raise Stuck("too many terms")
    else:
        found[expr] = ex.S.One
    return {monomial: coefficient for monomial, coefficient in found.items() if coefficient != 0}


@dataclass(frozen=True)
class Indices:
    """The integers of [lo, hi] but those `apart`, with `i` for any one of them. There may be none."""

    i: ex.Symbol
    lo: ex.Expr
    hi: ex.Expr
    apart: tuple[ex.Expr, ...]
    context: Context
    inside: Context

    @staticmethod
    def of(lo: Any, hi: Any, context: Context, apart: Iterable[ex.Expr] = ()) -> Indices:
        """The range must not be reversed. Those apart must lie in it, and all be different."""
        lo, hi, left = ex.S(lo), ex.S(hi), list(apart)
        while found := [(j, end) for j in left for end in (lo, hi) if context.of_indices.knows(eq(j, end))]:
            left.remove(found[0][0])
            lo, hi = (lo + 1, hi) if found[0][1] is lo else (lo, hi - 1)
        i, inside = context.each(lo, hi)
        return Indices(i, lo, hi, tuple(left), context, inside.assume(*(ne(i, j) for j in left)) if left else inside)

    @staticmethod
    def under(total: ex.Binder, context: Context) -> Indices:
        """Those over which a sum or product runs."""
        return Indices.of(total.ends[0], total.ends[1], context)

    @property
    def count(self) -> ex.Expr:
        return ex.expand(self.hi - self.lo + 1 - len(self.apart))

    @property
    def is_empty(self) -> bool:
        return self.context.of_indices.knows(eq(self.count))

    def total(self, kind: type[ex.Sum] | type[ex.Product], body: ex.Expr) -> ex.Expr:
        return self.sum(body) if kind is ex.Sum else self.product(body)

    def sum(self, body: ex.Expr, swapping: bool = True) -> ex.Expr:
        if self.is_empty or self.apart:
            return self._from_whole_ranges(ex.Sum, body)
        self.require_steady_letters(body)
        parts = []
        for monomial, coefficient in self._terms(body):
            parts.append(self._outside(coefficient) * self._sum_of(monomial, swapping))
        return ex.Add(*parts)

    def product(self, body: ex.Expr) -> ex.Expr:
        if self.is_empty or self.apart:
            return self._from_whole_ranges(ex.Product, body)
        self.require_steady_letters(body)
        parts, sign = [], ex.S.One
        for factor in ex.Mul.make_args(simplified(body, self.inside)):
            base, exponent = factor.as_base_exp()
            if exponent.is_Integer and not self.inside.knows(ge(base)) and self.inside.knows(le(base)):
                base, sign = -base, sign * (-1) ** exponent
            parts.append(self._product_of_powers(base, exponent))
        return sign**self.count * ex.Mul(*parts)

    def _from_whole_ranges(self, kind: type[ex.Sum] | type[ex.Product], body: ex.Expr) -> ex.Expr:
        """The terms apart are taken away again, if they can be; else the range is cut at one."""
        if self.is_empty:
            return kind.operation()
        extra = [body.xreplace({self.i: j}) for j in self.apart]
        undone = [-term if kind is ex.Sum else 1 / term for term in extra]
        if all(is_defined_throughout(term, self.context) for term in (*extra, *undone)):
            ranges = [(self.lo, self.hi)]
        elif len(self.apart) == 1:
            ranges, undone = [(self.lo, self.apart[0] - 1), (self.apart[0] + 1, self.hi)], []
        else:
            raise Stuck("the terms that are left out have no value")
        pieces = (Indices.of(*ends, self.context) for ends in ranges)
        return kind.operation(*(piece.total(kind, body.xreplace({self.i: piece.i})) for piece in pieces), *undone)

    def require_steady_letters(self, body: ex.Expr) -> None:
        """A matrix with no index in it is in sight of the whole claim, even from inside a sum. So it must have a value
        where there is no index too, or there must be one. Raises Split or Stuck."""
        context = self.context
        steady = [letter for letter in body.atoms(ex.Letter) if letter.free_symbols <= context.symbols]
        if not steady or context.knows(gt(self.count)):
            return
        exist = all(context.about_matrices("a matrix has a value", letter.matrix) for letter in steady)
        if not (exist or context.decide(gt(self.count))):
            raise Stuck("there are no terms")

    def _outside(self, steady: ex.Expr) -> ex.Expr:
        """What has a value at each index need have none where there is no index."""
        if steady.is_Rational or self.context.knows(gt(self.count)):
            return steady
        defined = _has_only_totals(steady) and is_defined_throughout(steady, self.context)
        if not (defined or self.context.decide(gt(self.count))):
            raise Stuck("there are no terms")
        return steady

    def _terms(self, body: ex.Expr) -> list[tuple[ex.Expr, ex.Expr]]:
        def tidied(monomial: ex.Expr) -> ex.Expr:
            plain = all(
                isinstance(factor.as_base_exp()[0], ex.Member | ex.Cell) for factor in ex.Mul.make_args(monomial)
            )
            return monomial if plain else with_logarithms_summed(simplified(monomial, self.inside), self.inside)

        return [
            (monomial, self._outside(coefficient) * self._outside(scale))
            for rough, coefficient in terms_of(body, self.i).items()
            for monomial, scale in terms_of(tidied(rough), self.i).items()
        ]

    def _sum_of(self, monomial: ex.Expr, swapping: bool) -> ex.Expr:
        if monomial == 1:
            return self.count
        whole = self._one(ex.Sum, monomial)
        return min(whole, self._swapped(monomial) or whole, key=ex.simplest_first) if swapping else whole

    def _swapped(self, monomial: ex.Expr) -> ex.Expr | None:
        """A double sum whose indices do not part, in the other order."""
        inner = [part for part in ex.Mul.make_args(monomial) if isinstance(part, ex.Sum) and part.is_total]
        if len(inner) != 1 or any(end.has(self.i) for end in inner[0].ends):
            return None
        if not self.context.of_indices.knows(ge(inner[0].ends[1] + 1, inner[0].ends[0])):
            return None
        outer = Indices.under(inner[0], self.context)
        again, stranger = Indices.of(self.lo, self.hi, outer.inside), ex.Dummy("l", **outer.i.domain)
        body = (monomial / inner[0] * inner[0].at(stranger)).xreplace({self.i: again.i, stranger: outer.i})
        return outer.sum(again.sum(body, swapping=False), swapping=False)

    def _one(self, kind: type[ex.Sum] | type[ex.Product], body: ex.Expr) -> ex.Expr:
        """With the index moved so that the first member in the body is x[i]."""
        i, total = self.i, kind(body, (self.i, self.lo, self.hi))
        if not total.is_total:
            return value_of(total, self.context) if self.context.decide(gt(self.count)) else kind.operation()
        if (unsorted := self._in_any_order(body)) is not None:
            return self.total(kind, unsorted)
        places = [member.index for member in body.atoms(ex.Member) if member.index.has(i)]
        shifts = [
            place - i for place in places if not (place - i).has(i) and (place - i).free_symbols <= self.context.symbols
        ]
        if places and all(not (place + i).has(i) for place in places):
            return self.total(kind, body.xreplace({i: self.lo + self.hi - i}))
        if shift := min(
            [step for step in shifts if step.is_Integer] or sorted(shifts, key=ex.simplest_first)[:1] or [0]
        ):
            moved = Indices.of(self.lo + shift, self.hi + shift, self.context)
            return moved.total(kind, body.xreplace({i: moved.i - shift}))
        return total.over(self.lo, self.hi)

    def _in_any_order(self, body: ex.Expr) -> ex.Expr | None:
        """A term in the i-th least of all the members, and in nothing else that moves, with x[i] for that."""
        for ranked in (part for part in body.atoms(ex.Ranked) if part.place == self.i):
            family = self.context.family(ranked.family)
            if (
                family
                and (self.lo, self.hi) == (1, family.count)
                and not body.xreplace({ranked: ex.Dummy()}).has(self.i)
            ):
                return body.xreplace({ranked: ex.Member(ranked.family, self.i)})
        return None

    def _product_of_powers(self, base: ex.Expr, exponent: ex.Expr) -> ex.Expr:
        steady_base, steady_exponent = not base.has(self.i), not exponent.has(self.i)
        if steady_base and (base is ex.E or self.context.knows(gt(self._outside(base)))):
            return base ** self.sum_as_written(exponent)
        if steady_base and steady_exponent:
            return self._outside(base**exponent) ** self.count
        positive = self.inside.knows(gt(base))
        if steady_exponent and (
            positive or exponent.is_Integer or (self.inside.knows(ge(base)) and self.context.knows(gt(exponent)))
        ):
            return self._one(ex.Product, base) ** self._outside(exponent)
        if not positive:
            return self._one(ex.Product, base**exponent)
        parts = [(base**monomial, scale) for monomial, scale in self._terms(exponent)]
        return ex.Mul(*(self._one(ex.Product, power) ** scale for power, scale in parts))

    def sum_as_written(self, body: ex.Expr) -> ex.Expr:
        """In normal form, unless that would hide an evident sign, as it does that of a sum of squares."""
        normal = self.sum(body)
        steady, moving = body.as_independent(self.i, as_Add=False)
        if self.apart or self.is_empty or not moving.is_nonnegative or not moving.has(ex.Member, ex.Cell):
            return normal
        whole = ex.Sum(moving, (self.i, self.lo, self.hi))
        hidden = len({frozenset(term.signs - {0}) for term in ex.Add.make_args(normal)}) > 1 or len(normal.signs) == 3
        return self._outside(steady) * whole.over(self.lo, self.hi) if hidden and whole.is_total else normal


def _has_only_totals(expr: ex.Expr) -> bool:
    """Any other operator is known to have a value only where it was built."""
    return all(isinstance(part, ex.Series) and part.is_total for part in expr.atoms(ex.Binder))


def is_defined_throughout(expr: ex.Expr, context: Context) -> bool:
    """Whether it is shown defined, with each member and matrix in it, and each term of its sums and products."""
    for part in ex.collectives(expr):
        if isinstance(part, ex.Member | ex.Cell | ex.Ranked):
            if (family := context.family(part.family)) is None:
                return False
            if not all(lies_in(i, ex.S.One, n, context) for i, n in zip(part.args[1:], family.counts, strict=True)):
                return False
        elif isinstance(part, ex.Measure):
            if not context.about_matrices("a matrix has a value", part.matrix):
                return False
        elif isinstance(part, ex.Sum | ex.Product | ex.Extreme):
            i, inside = context.each(*part.ends)
            if not (
                context.of_indices.knows(ge(part.ends[1] + int(isinstance(part, ex.Series)), part.ends[0]))
                and is_defined_throughout(part.at(i), inside)
            ):
                return False
    return is_defined(expr, context)


@contextmanager
def splitting_on_values(context: Context) -> Iterator[None]:
    """Let a split out only if its fact has a value throughout the context; else split on what that turns on.

    It may come from a scope that knew more, and its branches would leave out the points at which it has no value.
    """
    try:
        yield
    except Split as split:
        expr = split.fact.expr
        if expr.free_symbols <= context.symbols and not ex.is_random(split.fact):
            with context.trace.aside():
                require_defined(expr, context)
                if expr.has(ex.Collective) and not is_defined_throughout(expr, context):
                    raise Stuck(split.fact) from None
        raise


def with_logarithms_summed(expr: ex.Expr, context: Context) -> ex.Expr:
    """The logarithm of a product of positive factors is the sum of theirs."""

    def summed(call: ex.Expr) -> ex.Expr:
        product = call.args[0]
        if not (isinstance(product, ex.Product) and product.is_total and product.free_symbols <= context.symbols):
            return call
        over = Indices.under(product, context)
        return over.sum(ex.log(product.at(over.i))) if over.inside.knows(gt(product.at(over.i))) else call

    def spread(call: ex.Expr) -> ex.Expr:
        judged = call.has(ex.Product) and call.has(ex.Member, ex.Cell, ex.Unit) and call.free_symbols <= context.symbols
        return simplified(call, context).replace(ex.log, summed) if judged else call

    return expr.replace(ex.log, spread)


def _with_products_for_exponentials(expr: ex.Expr, context: Context) -> ex.Expr:
    """The exponential of a sum of multiples of logarithms is a product of powers."""

    def as_product(call: ex.Expr) -> ex.Expr:
        sums = [part for part in ex.collectives(call) if isinstance(part, ex.Sum) and part.has(ex.log)]
        factors, rest = [], call.args[0]
        for total in sums if call.free_symbols <= context.symbols else ():
            logs = [factor for factor in ex.Mul.make_args(total.body) if isinstance(factor, ex.log)]
            if len(logs) == 1 and (line := ex.linear_parts(rest, total)):
                over, rest = Indices.under(total, context), line[1]
                factors.append(over.product(ex.exp(total.at(over.i))) ** line[0])
        return ex.Mul(*factors) * ex.exp(rest) if factors else call

    return expr.replace(ex.exp, as_product) if expr.has(ex.log) else expr


def normalised(expr: ex.Expr, context: Context) -> ex.Expr:
    """With each sum and product over members in normal form."""
    if not expr.has(ex.Collective):
        return expr
    if ("normalised", expr) not in context.memo:
        changes = {}
        for total in ex.collectives(expr):
            if isinstance(total, ex.Sum | ex.Product) and total.free_symbols <= context.symbols:
                over = Indices.under(total, context)
                changes[total] = over.total(type(total), normalised(total.at(over.i), over.inside))
        plain = with_logarithms_summed(expr.xreplace(changes) if changes else expr, context)
        context.memo["normalised", expr] = _with_products_for_exponentials(plain, context)
    return context.memo["normalised", expr]


def on_common_ranges(expr: Any, context: Context) -> Any:
    """With its sums and products cut wherever another's range begins or ends. It may split on which end comes first."""

    def is_own(total: ex.Expr) -> bool:
        return total.is_total and total.free_symbols <= context.symbols

    def in_pieces(total: ex.Expr) -> ex.Expr:
        if not is_own(total):
            return total
        lo, hi = total.ends
        for start in starts:
            if (start - lo).is_Integer and start - lo > 0:
                context.decide(le(start, hi + 1))
            elif (hi - start).is_Integer and hi - start >= 0:
                context.decide(ge(start, lo))
        return cut(total, starts, context)

    starts = starts_of(filter(is_own, expr.atoms(ex.Sum, ex.Product)))
    return expr.replace((ex.Sum, ex.Product), in_pieces) if len(starts) > 2 else expr


def ranges_of(kind: type[ex.Series], expr: Any, context: Context) -> list[Indices]:
    """Those over which the expression's sums, or its products, run."""
    ends = dict.fromkeys(part.ends for part in ex.collectives(expr) if isinstance(part, kind))
    return [Indices.of(lo, hi, context) for lo, hi in ends]


def totals_over(kind: type[ex.Series], over: Indices, *exprs: ex.Expr) -> list[ex.Expr]:
    return [part for part in ex.collectives(*exprs) if isinstance(part, kind) and part.ends == (over.lo, over.hi)]


def as_sum(expr: ex.Expr, over: Indices) -> tuple[ex.Expr, ex.Expr]:
    """The c and f of an expression that is c + Σ f over these indices. Raises Stuck."""
    masks = {total: ex.Dummy() for total in totals_over(ex.Sum, over, expr)}
    bodies = {mask: total.at(over.i) for total, mask in masks.items()}
    terms = terms_of(expr.xreplace(masks), *bodies) if masks else {ex.S.One: expr}
    constant = terms.pop(ex.S.One, ex.S.Zero)
    if not terms.keys() <= bodies.keys():
        raise Stuck("not linear in the sums")
    body = ex.Add(*(coefficient * bodies[mask] for mask, coefficient in terms.items()))
    k, steps = over.count.as_coeff_Add()[1], ex.Dummy()
    # A multiple of the count is a sum too. The members and the other totals keep their own k.
    others = {part: part for part in ex.collectives(constant)}
    if k.is_Symbol and (line := ex.linear_parts(constant.xreplace(others | {k: steps}), steps)):
        return line[1] + line[0] * (k - over.count), body + line[0]
    return constant, body


def as_product(expr: ex.Expr, over: Indices) -> tuple[ex.Expr, ex.Expr]:
    """The c and f of an expression that is c Π f over these indices. Raises Stuck."""
    constant = body = ex.S.One
    for factor in ex.Mul.make_args(expr):
        base, exponent = factor.as_base_exp()
        if base in totals_over(ex.Product, over, base):
            if not exponent.is_Integer:
                over.inside.require(ge(base.at(over.i)))
            body *= base.at(over.i) ** exponent
        elif not exponent.is_Rational and over.context.knows(gt(base)):
            steady, each = as_sum(exponent, over)
            constant, body = constant * base ** ex.expand(steady), body * base**each
        else:
            constant *= factor
    return constant, body
