"""Reading a tree as a `Total`, and choosing the shortest of its equal forms."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import permutations

import flint

from verify.language import tree as t
from verify.tidying.fractions import Factors, Quotient, TooLarge
from verify.tidying.signs import is_positive
from verify.tidying.totals import EULER, HALF, ONE, ZERO, Total, constant, single, term
from verify.tidying.writing import length, negated, written

_ARITHMETIC = ("+", "*", "/", "neg", "^", "sqrt", "exp", "log")
_MOST_BITS = 64  # of a number that is worked out or taken into primes
_LONGEST_RECURRENCE = 3  # gamma(x + 4)/gamma(x) is shorter than its four factors


class _LeftAlone(Exception):
    """The laws of numbers do not hold for a part: it is infinite, an order term or a matrix, or it has no value."""


@dataclass
class _Product:
    number: Fraction
    powers: dict[t.Node, Total]

    def include(self, base: t.Node, exponent: Total) -> None:
        self.powers[base] = self.powers.get(base, ZERO) + exponent


@lru_cache(maxsize=64)
def tidier(positive: frozenset[str] = frozenset(), numbers: frozenset[str] | None = None) -> Tidier:
    """For symbols that are known to be `positive`. Where there are matrices, `numbers` are the symbols that are not."""
    return Tidier(positive, numbers)


class Tidier:
    def __init__(self, positive: frozenset[str], numbers: frozenset[str] | None) -> None:
        self._positive, self._numbers = positive, numbers
        self._totals: dict[t.Node, Total] = {}
        self._trees: dict[t.Node, t.Node] = {}
        self._forms: dict[Total, Total] = {}
        self._products: dict[tuple, Total] = {}
        self._sums: dict[t.Node, Total] = {}  # the bases that are sums

    def __call__(self, node: t.Node) -> t.Node:
        if (known := self._trees.get(node)) is None:
            known = self._trees[node] = self._tidy(node)
        return known

    def _tidy(self, node: t.Node) -> t.Node:
        if t.is_call(node, *_ARITHMETIC) or isinstance(node, t.Integral | t.Sum):
            with suppress(_LeftAlone):
                return written(self._total(node))
        return self._with_tidy_parts(node)

    def equal(self, first: t.Node, second: t.Node) -> bool:
        """Whether tidying shows them to be equal."""
        return first == second or self(first) == self(second) or self.difference(first, second) == t.number(0)

    def difference(self, first: t.Node, second: t.Node) -> t.Node:
        return self(t.Call("+", (first, t.Call("neg", (second,)))))

    def quotient(self, first: t.Node, second: t.Node) -> t.Node:
        return self(t.Call("/", (first, second)))

    def without_constant(self, first: t.Node, second: t.Node) -> tuple[t.Node, Fraction]:
        """A positive multiple of their difference, as a part with small whole coefficients and a number to add."""
        difference = t.Call("+", (first, t.Call("neg", (second,))))
        with suppress(_LeftAlone):
            total = self._total(difference)
            part = Total.of(one for one in total.terms if one[0])
            scale = 1 / abs(part.content) if part.terms else 1
            return written(part.times(scale)), scale * ((total - part).number or Fraction(0))
        return difference, Fraction(0)

    def factored(self, node: t.Node) -> t.Node:
        """Over one denominator and in factors, even where that is longer."""
        with suppress(_LeftAlone, TooLarge):
            return written(self._quotient(self._total(node)).factored())
        return self(node)

    def is_positive(self, node: t.Node) -> bool:
        return is_positive(node, self._positive)

    def _with_tidy_parts(self, node: t.Node) -> t.Node:
        if not isinstance(node, t.Binder):
            match tidy := t.map_children(node, self):
                case t.Call("+", (t.Call("+", terms), *rest)):
                    return t.Call("+", (*terms, *map(_with_sign_outside, rest)))
                case t.Call("+", (first, *rest)):
                    return t.Call("+", (first, *map(_with_sign_outside, rest)))
                case t.Call("neg", (t.Call("*") as product,)):
                    return negated(product)
                case t.Call("polygamma", (t.Num(order), z)) if order == 0:
                    return t.Call("digamma", (z,))
                case t.Call("hyper", (t.Items(upper), t.Items(lower), z)):
                    rows = (t.Items(tuple(sorted(row, key=str))) for row in (upper, lower))
                    return t.Call("hyper", (*rows, z))
            return tidy
        return t.map_scopes(node, self, self._under(node)(node.body), *node.variables)

    def _under(self, binder: t.Binder) -> Tidier:
        """For the body. An integrand may change at the end of its range, so there a variable above 0 is positive."""
        own = frozenset(binder.variables)
        if not isinstance(binder, t.Integral | t.Sum | t.Product) or self._numbers is not None:
            return tidier(self._positive - own, self._numbers and self._numbers - own)
        from_zero = isinstance(binder, t.Integral) and binder.lo == t.number(0)
        above_zero = (from_zero or self.is_positive(binder.lo)) and self.is_positive(binder.hi)
        return tidier(self._positive | own if above_zero else self._positive - own)

    def _total(self, node: t.Node) -> Total:
        if node not in self._totals:
            self._totals[node] = self._shortest(self._read(node))
        return self._totals[node]

    def _read(self, node: t.Node) -> Total:
        match node:
            case t.Num(value):
                return constant(value)
            case t.Call("+", args):
                return sum(map(self._total, args), ZERO)
            case t.Call("neg", (operand,)):
                return self._total(operand).times(-1)
            case t.Call("*" | "/" | "^" | "sqrt" | "exp"):
                return self._product(list(self._factors(node)))
            case t.Const("oo") | t.Order():
                raise _LeftAlone
        if not self._is_number(node):
            raise _LeftAlone
        if isinstance(node, t.Call) and node.name == "log" and len(node.args) == 1:
            return self._logarithm(node.args[0])
        if isinstance(node, t.Integral | t.Sum):
            return self._with_constants_outside(node)
        return single(self._with_tidy_parts(node))

    def _is_number(self, node: t.Node) -> bool:
        match node:
            case _ if self._numbers is None:
                return True
            case t.MatrixCall("trace" | "det" | "rank" | "norm"):
                return True
            case t.Call(_, args):
                return all(map(self._is_number, args))
        hides_matrix = t.contains(node, t.Macro, t.MatrixCall, t.Blocks, t.Law)
        return self._numbers is not None and t.free_names(node) <= self._numbers and not hides_matrix

    def _factors(self, node: t.Node, sign: int = 1) -> Iterator[tuple[Total, Total]]:
        match node:
            case t.Call("*", args):
                yield from (factor for part in args for factor in self._factors(part, sign))
            case t.Call("/", (above, below)):
                yield from (*self._factors(above, sign), *self._factors(below, -sign))
            case t.Call("^", (base, exponent)):
                yield self._total(base), self._total(exponent).times(sign)
            case t.Call("sqrt", (base,)):
                yield self._total(base), HALF.times(sign)
            case t.Call("exp", (exponent,)):
                yield single(EULER), self._total(exponent).times(sign)
            case _:
                yield self._total(node), constant(sign)

    def _base(self, total: Total) -> t.Node:
        node = written(total)
        if len(total.terms) > 1:
            self._sums[node] = total
        return node

    def _product(self, factors: Factors) -> Total:
        if (known := self._products.get(key := tuple(factors))) is None:
            known = self._products[key] = self._multiplied(factors)
        return known

    def _multiplied(self, factors: Factors) -> Total:
        product = _Product(Fraction(1), {})
        for factor in factors:
            self._raise(product, *factor)
        self._merge_proportional_sums(product)
        powers = {}
        for base, exponent in product.powers.items():
            exponent = self._shortest(exponent)
            if (
                isinstance(base, t.Num)
                and base.value
                and exponent.number is not None
                and _is_small(base.value, exponent)
            ):
                product.number *= base.value ** math.floor(exponent.number)
                exponent = constant(exponent.number % 1)
            if exponent != ZERO:
                powers[base] = exponent
        if len(powers) == 1 and (base := next(iter(powers))) in self._sums and powers[base] == ONE:
            return self._sums[base].times(product.number)
        return self._without_minus(product.number, powers)

    def _raise(self, product: _Product, base: Total, exponent: Total) -> None:
        """Multiply the product by a power."""
        whole = exponent.whole
        if base == ZERO:
            if exponent.number is None or exponent.number <= 0:
                raise _LeftAlone
            product.number = Fraction(0)
        elif len(base.terms) > 1:
            content = base.content if whole is not None else abs(base.content)
            is_shared = len({coefficient.denominator for _, coefficient in base.terms}) == 1
            content = content if whole is not None or (exponent.number and is_shared) else Fraction(1)
            self._raise(product, constant(content), exponent)
            product.include(self._base(base.times(1 / content)), exponent)
        elif whole in (1, -1) or (whole is not None and _is_small(next(iter(base.terms))[1], exponent)):
            ((monomial, coefficient),) = base.terms
            assert whole is not None
            product.number *= coefficient**whole
            for part, power in monomial:
                product.include(part, power.times(whole))
        elif base != ONE:
            self._raise_term(product, base, exponent)

    def _raise_term(self, product: _Product, base: Total, exponent: Total) -> None:
        """A root parts over positive factors. Any other power stays whole, unless it is a power of a power."""
        ((monomial, coefficient),) = base.terms
        rest = dict(monomial)
        if exponent.number is not None and exponent.whole is None and _is_small(coefficient, ONE):
            for prime, count in _primes(coefficient):
                product.include(prime, exponent.times(count))
            for part in [part for part in rest if self.is_positive(part)]:
                product.include(part, rest.pop(part).times(exponent.number))
            coefficient /= abs(coefficient)
        if coefficient == 1 and len(rest) == 1:
            ((part, power),) = rest.items()
            # An even power hides its base's sign, and a symbol might stand for one.
            if self.is_positive(part) or (power.number is not None and power.number.numerator % 2):
                return product.include(part, self._product([(power, ONE), (exponent, ONE)]))
        if rest or coefficient != 1:
            product.include(written(term(rest.items(), coefficient)), exponent)
        return None

    def _merge_proportional_sums(self, product: _Product) -> None:
        for first, second in permutations(sorted(product.powers.keys() & self._sums.keys(), key=str), 2):
            if first in product.powers and second in product.powers and (whole := product.powers[first].whole):
                ratio = self._sums[first].ratio_to(self._sums[second])
                if ratio and _is_small(ratio, constant(whole)):
                    product.number *= ratio**whole
                    product.include(second, product.powers.pop(first))

    def _without_minus(self, number: Fraction, powers: dict[t.Node, Total]) -> Total:
        """A minus sign in front goes into a difference: -1/(z - 1) is 1/(1 - z)."""
        for base in sorted(powers.keys() & self._sums.keys(), key=str) if number < 0 else ():
            turned = self._sums[base].times(-1)
            if (powers[base].whole or 0) % 2 and turned.content > 0 and self._base(turned) not in powers:
                others = [factor for factor in powers.items() if factor[0] != base]
                return term([*others, (self._base(turned), powers[base])], -number)
        return term(powers.items(), number)

    def _quotient(self, total: Total) -> Quotient:
        return Quotient(total, self._sums, self.is_positive, self._product)

    def _shortest(self, total: Total) -> Total:
        """The form as it was given, unless another is shorter."""
        if total not in self._forms:
            forms = self._equal_forms(total)
            self._forms[total] = min(forms, key=lambda form: length(written(form))) if len(forms) > 1 else total
        return self._forms[total]

    def _equal_forms(self, total: Total) -> list[Total]:
        forms = [total, *self._by_recurrence(total), *self._with_logarithms_spread(total)]
        sums = [base for monomial, _ in total.terms for base, power in monomial if base in self._sums and power.whole]
        bases = [base for monomial, _ in total.terms for base, _ in monomial]
        if len(set(bases)) < len(bases) or (sums and len(bases) > 1):  # or nothing can cancel or be taken out
            with suppress(TooLarge):
                quotient = self._quotient(forms[-1])
                forms += filter(None, (quotient.factored(), quotient.multiplied_out(), quotient.collected()))
        return forms

    def _by_recurrence(self, total: Total) -> Iterator[Total]:
        """gamma(x + 1)/gamma(x) is x."""
        for monomial, coefficient in total.terms if len(total.terms) == 1 else ():
            calls = sorted((pair for pair in monomial if t.is_call(pair[0], "gamma") and pair[1].whole), key=str)
            for (high, above), (low, below) in permutations(calls, 2):
                start = self._total(*t.children(low))
                gap = (self._total(*t.children(high)) - start).whole
                if gap and 0 < gap <= _LONGEST_RECURRENCE and above == below.times(-1):
                    others = term([factor for factor in monomial if factor[0] not in (high, low)], coefficient)
                    yield (
                        shorter := self._product([(others, ONE), *((start + constant(j), above) for j in range(gap))])
                    )
                    yield from self._by_recurrence(shorter)
                    return

    def _logarithm(self, argument: t.Node) -> Total:
        inside = self._total(argument)
        forms = (single(t.Call("log", (written(inside),))), self._shortest(self._spread(inside)))
        is_power = inside.number is not None and len(forms[1].terms) < 2  # log(4) is to cancel against 2*log(2)
        return forms[1] if is_power else min(forms, key=lambda form: length(written(form)))

    def _with_logarithms_spread(self, total: Total) -> Iterator[Total]:
        """Where a sum has several, parts of them may cancel."""
        spread, count = ZERO, 0
        for monomial, coefficient in total.terms:
            match list(monomial):
                case [(t.Call("log", (argument,)), power)] if power == ONE:
                    spread, count = spread + self._spread(self._total(argument)).times(coefficient), count + 1
                case _:
                    spread += term(monomial, coefficient)
        if count > 1:
            yield spread

    def _spread(self, inside: Total) -> Total:
        """The logarithm as a sum, with a term for each exponential, root, and power of a positive base."""
        spread, kept = ZERO, inside
        for monomial, coefficient in inside.terms if len(inside.terms) == 1 else ():
            taken = {(base, power) for base, power in monomial if self.is_positive(base) or _is_root(power)}
            for base, power in taken:
                logarithm = ONE if base == EULER else single(t.Call("log", (base,)))
                logarithm = self._spread(self._total(base)) if t.is_call(base, "*", "/") else logarithm
                spread += self._product([(power, ONE), (logarithm, ONE)])
            kept = self._product([(term(monomial - taken, coefficient), ONE)])
        if kept.number is not None and kept.number > 0 and _is_small(kept.number, ONE):
            return sum((single(t.Call("log", (p,))).times(count) for p, count in _primes(kept.number)), spread)
        return spread + single(t.Call("log", (written(kept),)))

    def _with_constants_outside(self, node: t.Integral | t.Sum) -> Total:
        tidy = self._with_tidy_parts(node)
        assert isinstance(tidy, t.Integral | t.Sum)
        inner = self._under(node)
        with suppress(_LeftAlone):
            for monomial, coefficient in body.terms if len((body := inner._total(node.body)).terms) == 1 else ():
                outside = {factor for factor in monomial if self._may_leave(written(term([factor])), tidy)}
                rest = replace(tidy, body=written(inner._product([(term(monomial - outside), ONE)])))
                return self._product([(self._total(written(term(outside, coefficient))), ONE), (single(rest), ONE)])
        return single(tidy)

    def _may_leave(self, factor: t.Node, binder: t.Integral | t.Sum) -> bool:
        """A macro may hide the variable, and a factor may have no value where the range is empty."""
        if binder.var in t.free_names(factor) or t.contains(factor, t.Macro):
            return False
        has_points = binder.hi == t.INFINITY or not t.free_names(t.Items((binder.lo, binder.hi)))
        return has_points or isinstance(factor, t.Var) or self.is_positive(factor)


def _is_small(number: Fraction, exponent: Total) -> bool:
    bits = max(number.numerator.bit_length(), number.denominator.bit_length())
    return abs(number) == 1 or bits * abs(exponent.number or Fraction(0)) <= _MOST_BITS


def _with_sign_outside(later_term: t.Node) -> t.Node:
    """So that it is written a - b*c, and not a + -b*c."""
    match later_term:
        case t.Call("*", (t.Call("neg", (first,)), *rest)):
            return t.Call("neg", (t.Call("*", (first, *rest)),))
        case t.Call("/", (t.Call("neg", (top,)), under)):
            return t.Call("neg", (t.Call("/", (top, under)),))
    return later_term


def _is_root(exponent: Total) -> bool:
    """Then the base is not negative."""
    return exponent.number is not None and exponent.whole is None


def _primes(number: Fraction) -> Iterator[tuple[t.Node, int]]:
    for whole, sign in ((abs(number.numerator), 1), (number.denominator, -1)):
        yield from ((t.number(int(prime)), sign * count) for prime, count in flint.fmpz(whole).factor())
