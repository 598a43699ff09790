"""Numbers, symbols, sums, products and powers, and the few laws that building one of them applies.

Every law holds among the reals wherever the expression as given has a value, and needs nothing but exact rational
arithmetic and what is *evident*: the signs and integrality that follow from the form and from the symbols' own domains.
An `is_positive` or `is_integer` that is False means only that this is not evident. Ask the `Context` for more.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from operator import attrgetter
from typing import Any, SupportsIndex

from verify.language.errors import MAX_DIGITS
from verify.memo import built_once, cached_property
from verify.symbolic.expressions.integers import factors_of
from verify.symbolic.expressions.nodes import Node, steady_hash
from verify.symbolic.expressions.signs import (
    ANY_SIGN,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO,
    Signs,
    product_signs,
    sum_signs,
    whole_power_signs,
)

# The layers above fill this in: the function classes by name, and the ways to and from text and SymPy.
LATER: dict[str, Any] = {}

_MAX_BITS = 4 * MAX_DIGITS
_key = attrgetter("key")


def exact(value: Any) -> Any:
    """A number of Python's as an expression. A float is refused: nothing here may be rounded."""
    if isinstance(value, Node):
        return value
    if isinstance(value, (int, Fraction)):
        return _rational(value.numerator, value.denominator)
    return LATER["from_sympy"](value)


class Expr(Node):
    coerced = staticmethod(exact)
    signs: Signs = ANY_SIGN  # the signs that are not evidently ruled out
    is_integer = False

    def __add__(self, other: Any) -> Any:
        return Add(self, other)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        other = exact(other)
        return self._as_sum if other is _ZERO else Add(self, -other)

    def __rsub__(self, other: Any) -> Any:
        return Add(other, -self)

    def __mul__(self, other: Any) -> Any:
        return Mul(self, other)

    def __rmul__(self, other: Any) -> Any:
        return NotImplemented if isinstance(other, list | tuple) else Mul(other, self)  # a whole number repeats a list

    def __neg__(self) -> Any:
        return self._negative

    # Every relation is a difference, most often from 0, and is asked about with both signs.
    _as_sum = cached_property(lambda self: Add(self))
    _negative = cached_property(lambda self: Mul(-1, self))

    def __truediv__(self, other: Any) -> Any:
        return Mul(self, Pow(other, _MINUS_ONE))

    def __rtruediv__(self, other: Any) -> Any:
        return Mul(other, Pow(self, _MINUS_ONE))

    def __pow__(self, other: Any) -> Any:
        return Pow(self, other)

    def __rpow__(self, other: Any) -> Any:
        return Pow(other, self)

    def __repr__(self) -> str:
        return LATER["to_text"](self)

    def _sympy_(self) -> Any:
        return LATER["to_sympy"](self)

    is_positive = property(lambda self: self.signs == POSITIVE)
    is_negative = property(lambda self: self.signs == NEGATIVE)
    is_nonnegative = property(lambda self: self.signs <= NONNEGATIVE)
    is_nonpositive = property(lambda self: self.signs <= NONPOSITIVE)
    is_nonzero = property(lambda self: 0 not in self.signs)
    is_even = property(lambda self: (self / 2).is_integer)
    is_odd = property(lambda self: (self + 1).is_even)

    def as_coeff_Add(self) -> tuple[Any, Any]:
        """Its rational term, and the rest."""
        return _ZERO, self

    def as_coeff_Mul(self) -> tuple[Any, Any]:
        """Its rational factor, and the rest."""
        return _ONE, self

    def as_base_exp(self) -> tuple[Any, Any]:
        return self, _ONE

    def as_independent(self, *moving: Any, as_Add: bool) -> tuple[Any, Any]:
        """The terms, or the factors, that have none of these; and those that have."""
        kind: Any = Add if as_Add else Mul
        parts = kind.make_args(self)
        return kind(*(p for p in parts if not p.has(*moving))), kind(*(p for p in parts if p.has(*moving)))

    def could_extract_minus_sign(self) -> bool:
        """True of exactly one of e and -e, unless it is 0."""
        return self.as_coeff_Mul()[0].p < 0

    def is_polynomial(self, *symbols: Symbol) -> bool:
        """In these symbols, or in all of its own."""
        return _is_rational(self, frozenset(symbols) or self.free_symbols, 0)

    def is_rational_function(self, *symbols: Symbol) -> bool:
        return _is_rational(self, frozenset(symbols) or self.free_symbols, -math.inf)

    def diff(self, x: Symbol, order: SupportsIndex = 1) -> Any:
        """The derivative wherever the expression is smooth. A part with no formula stays as a `Derivative`."""
        result = self
        for _ in range(order):
            result = _slope(result, x) if x in result.free_symbols else _ZERO
        return result

    def slope(self, x: Symbol) -> Any:
        return Derivative.as_written(self, x, _ONE)

    def raised(self, exponent: Any) -> Any:
        """The power, where a law of this kind of base gives it another form; else None."""
        return None


@lru_cache(maxsize=8192)
def _slope(expr: Expr, x: Symbol) -> Any:
    if not x.is_integer or expr.is_polynomial(x):
        return expr.slope(x)
    # A slope is used between the integers too. So one that holds only at them, as 0 does for Si(πn), is no formula.
    real = x.as_real()
    slope = expr.xreplace({x: real}).diff(real)
    at_integers = slope.xreplace({real: x})
    return at_integers if at_integers.xreplace({x: real}) == slope else Derivative(expr, x, 1)


def _is_rational(expr: Any, symbols: frozenset[Symbol], lowest_power: float) -> bool:
    if expr.is_Symbol or symbols.isdisjoint(expr.free_symbols):
        return True
    if expr.is_Pow:
        return expr.exp.is_Integer and expr.exp.p >= lowest_power and _is_rational(expr.base, symbols, lowest_power)
    return (expr.is_Add or expr.is_Mul) and all(_is_rational(part, symbols, lowest_power) for part in expr.args)


class Derivative(Expr):
    """Derivative(f, x, order), left as it is."""

    def __new__(cls, *args: Any) -> Any:
        return cls.as_written(*map(exact, args))


def _compared(holds: Callable[[Any, Any], bool]) -> Callable[[Rational, Any], bool]:
    def compare(self: Rational, other: Any) -> bool:
        if not isinstance(other, Rational | int | Fraction):
            return holds(Fraction(self.p, self.q), other) if isinstance(other, float) else NotImplemented
        return holds(self.p * other.denominator, other.numerator * self.q)

    return compare


class Rational(Expr):
    """p/q in lowest terms. Only rationals have an order here: any other comparison is a question for the `Context`."""

    is_Atom = is_Rational = True
    free_symbols: frozenset[Any] = frozenset()
    p: int
    q: int

    def __new__(cls, p: Any, q: Any = 1) -> Any:
        return _rational(p.numerator * q.denominator, p.denominator * q.numerator)

    numerator = property(lambda self: self.p)
    denominator = property(lambda self: self.q)
    key = cached_property(lambda self: (0, "", (self.q, abs(self.p), self.p < 0)))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: Any) -> bool:
        if isinstance(other, Node):
            return isinstance(other, Rational) and self.p == other.p and self.q == other.q
        return isinstance(other, int | Fraction) and self.p == other.numerator and self.q == other.denominator

    __lt__, __le__ = _compared(lambda a, b: a < b), _compared(lambda a, b: a <= b)
    __gt__, __ge__ = _compared(lambda a, b: a > b), _compared(lambda a, b: a >= b)

    def __add__(self, other: Any) -> Any:
        if isinstance(other, Rational):
            return _rational(self.p * other.q + other.p * self.q, self.q * other.q)
        return Add(self, other)

    def __mul__(self, other: Any) -> Any:
        return _rational(self.p * other.p, self.q * other.q) if isinstance(other, Rational) else Mul(self, other)

    def __neg__(self) -> Any:
        return _rational(-self.p, self.q)

    def __abs__(self) -> Any:
        return _rational(abs(self.p), self.q)

    def __floor__(self) -> int:
        return self.p // self.q

    def __ceil__(self) -> int:
        return -(-self.p // self.q)

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        whole = exact(math.floor(self / other))
        return whole, self - whole * other

    def __floordiv__(self, other: Any) -> Any:
        return divmod(self, other)[0]

    def __mod__(self, other: Any) -> Any:
        return divmod(self, other)[1]

    def __bool__(self) -> bool:
        return self.p != 0

    def __float__(self) -> float:
        return self.p / self.q

    def __index__(self) -> int:
        if self.q != 1:
            raise TypeError(f"{self} is not a whole number")
        return self.p

    def as_coeff_Add(self) -> tuple[Any, Any]:
        return self, _ZERO

    def as_coeff_Mul(self) -> tuple[Any, Any]:
        return self, _ONE

    def raised(self, exponent: Any) -> Any:
        p, q = self.p, self.q
        if p == 0:
            return _ZERO if exponent.is_positive else nan if exponent.is_negative else None
        if not exponent.is_Rational:
            if (p, q) == (-1, 1):
                kept = [term for term in Add.make_args(exponent) if not term.is_even]
                return Pow(self, Add(*kept)) if exponent.is_integer and Add(*kept) != exponent else None
            return Pow(q, -exponent) if p == 1 else None
        if abs(exponent.p) * (max(abs(p), q).bit_length() - 1) > _MAX_BITS * exponent.q:
            return None
        if exponent.q == 1:
            return (
                _rational(p**exponent.p, q**exponent.p) if exponent.p > 0 else _rational(q**-exponent.p, p**-exponent.p)
            )
        if p < 0:
            return nan
        # A root is a rational times roots of primes, each below its first power, so that equal roots look the same.
        scale, roots = _ONE, []
        for base, count in (*factors_of(p), *((base, -count) for base, count in factors_of(q))):
            whole, part = divmod(count * exponent, 1)
            scale *= Pow(base, whole)
            roots += [Pow.as_written(exact(base), part)] if part else []
        return _product(scale, roots)


@lru_cache(maxsize=4096)
def _new_rational(p: int, q: int) -> Any:
    number = object.__new__(Rational)
    number.p, number.q, number._hash = p, q, hash(p) if q == 1 else hash((p, q))
    number.is_Integer = number.is_integer = q == 1
    number.signs = POSITIVE if p > 0 else NEGATIVE if p else ZERO
    return number


_SMALL = {p: _new_rational(p, 1) for p in range(-64, 257)}
_ZERO, _ONE, _MINUS_ONE = _SMALL[0], _SMALL[1], _SMALL[-1]


def _rational(p: int, q: int) -> Any:
    if q != 1:
        if q == 0:
            return nan
        common = math.gcd(p, q) if q > 0 else -math.gcd(p, q)
        p, q = p // common, q // common
    return _SMALL[p] if q == 1 and p in _SMALL else _new_rational(p, q)


class Constant(Expr):
    """A named number, which is never evaluated here. Each exists once."""

    is_Atom = True
    name: str

    def __new__(cls, name: str, signs: Signs = POSITIVE) -> Any:
        constant = object.__new__(cls)
        constant.name, constant.signs, constant._hash = name, signs, steady_hash(name)
        constant.key = (1, name, ())
        return constant

    __eq__, __hash__ = object.__eq__, Node.__hash__

    def raised(self, exponent: Any) -> Any:
        if self is I and exponent.is_Integer:
            return (_ONE, I, _MINUS_ONE, _product(_MINUS_ONE, [I]))[exponent.p % 4]
        return LATER["exp"](exponent) if self is E else None


class Improper(Constant):
    """oo, -oo, or nan: what has no value, or none that these laws can tell. Anything built from nan is nan."""

    def __neg__(self) -> Any:
        return minus_oo if self is oo else oo if self is minus_oo else nan


pi, E = Constant("pi"), Constant("E")
I = Constant("I", ANY_SIGN)  # noqa: E741 (only inside the normal form, for circular functions)
oo, minus_oo, nan = Improper("oo"), Improper("-oo", NEGATIVE), Improper("nan", ANY_SIGN)


class Symbol(Expr):
    """A real variable, with a domain of its own: some signs, and perhaps only the integers."""

    is_Atom = is_Symbol = True
    name: str

    def __new__(cls, name: str, **domain: bool) -> Any:
        return cls.identified((name, 0), name, **domain)

    @classmethod
    @lru_cache(maxsize=4096)
    def identified(
        cls,
        identity: tuple[str, int],
        name: str,
        integer: bool = False,
        positive: bool = False,
        nonnegative: bool = False,
        negative: bool = False,
    ) -> Any:
        symbol = object.__new__(cls)
        symbol.name, symbol.is_integer = name, bool(integer)
        symbol.signs = POSITIVE if positive else NONNEGATIVE if nonnegative else NEGATIVE if negative else ANY_SIGN
        rest = (identity[1], symbol.is_integer, *sorted(symbol.signs))
        symbol.key, symbol._hash = (2, identity[0], rest), hash((steady_hash(identity[0]), rest))
        symbol.free_symbols = frozenset({symbol})
        return symbol

    def __eq__(self, other: Any) -> bool:
        return self is other or (isinstance(other, Symbol) and self.key == other.key)

    __hash__ = Node.__hash__

    @property
    def domain(self) -> dict[str, bool]:
        """The keywords that give another symbol the same domain."""
        signs = {"positive": self.is_positive, "nonnegative": self.is_nonnegative, "negative": self.is_negative}
        return {"integer": self.is_integer, **signs}

    def as_real(self) -> Any:
        """A symbol with the same signs that also takes the values between the integers."""
        return Placeholder("_real", **self.domain | {"integer": False}) if self.is_integer else self

    def slope(self, x: Symbol) -> Any:
        return _ONE


class Dummy(Symbol):
    """A symbol that equals no other."""

    _serials = itertools.count(1)

    def __new__(cls, name: str = "_", **domain: bool) -> Any:
        return cls.identified((name, next(cls._serials)), name, **domain)


class Placeholder(Dummy):
    """A rule's own symbol. It equals a placeholder of the same name and domain, and never a symbol of the claim."""

    def __new__(cls, name: str, **domain: bool) -> Any:
        return cls.identified((name, -3), name, **domain)  # -1 and -2 are a random symbol's and its twin's


class Add(Expr):
    """The rational term comes first, and like terms are collected."""

    is_Add, rank = True, 5

    @built_once
    def __new__(cls, *terms: Any) -> Any:
        constant, counts, improper = _ZERO, {}, set()  # type: ignore[var-annotated]
        for term in _flattened(terms, Add):
            if term.is_Rational:
                constant = term if constant is _ZERO else constant + term
            elif isinstance(term, Improper):
                improper.add(term)
            else:
                count, rest = term.as_coeff_Mul()
                if rest.is_Add:  # a factored sum, such as 2*(x + 1), is multiplied out again
                    return Add(*(Mul(*p.args) if p.is_Mul else p for p in _flattened(terms, Add)))
                if (earlier := counts.setdefault(rest, own := (count, term))) is not own:
                    counts[rest] = earlier[0] + count, None
        if improper:
            return improper.pop() if len(improper) == 1 else nan
        kept = [constant] if constant.p else []
        for rest in sorted(counts, key=_key):
            count, term = counts[rest]
            if count.p:
                kept.append(_scaled(count, Mul.make_args(rest)) if term is None else term)
        return cls.as_written(*kept) if len(kept) > 1 else kept[0] if kept else _ZERO

    @staticmethod
    def make_args(expr: Any) -> tuple[Any, ...]:
        return expr.args if expr.is_Add else (expr,)

    signs = cached_property(lambda self: sum_signs([term.signs for term in self.args]))
    is_integer = cached_property(lambda self: all(term.is_integer for term in self.args))

    def as_coeff_Add(self) -> tuple[Any, Any]:
        first, *rest = self.args
        return (first, Add.as_written(*rest) if rest[1:] else rest[0]) if first.is_Rational else (_ZERO, self)

    def could_extract_minus_sign(self) -> bool:
        negated = [term.could_extract_minus_sign() for term in self.args]
        return (
            negated[self.args[0].is_Rational] if 2 * sum(negated) == len(negated) else 2 * sum(negated) > len(negated)
        )

    def slope(self, x: Symbol) -> Any:
        return Add(*(term.diff(x) for term in self.args))


class Mul(Expr):
    """The rational factor comes first. Powers of one base merge where their exponents are like terms."""

    is_Mul, rank = True, 4

    @built_once
    def __new__(cls, *factors: Any) -> Any:
        scale, powers, others = _ONE, {}, _flattened(factors, Mul)  # type: ignore[var-annotated]
        for factor in others:
            if factor.is_Rational:
                scale = factor if scale is _ONE else scale * factor
            elif isinstance(factor, Improper):
                signs = product_signs(part.signs for part in others) if nan not in others else ANY_SIGN
                return oo if signs == POSITIVE else minus_oo if signs == NEGATIVE else nan
            else:
                base, exponent = factor.as_base_exp()
                count, unit = exponent.as_coeff_Mul()
                if (earlier := powers.setdefault((base, unit), own := (count, factor))) is not own:
                    powers[base, unit] = earlier[0] + count, None
        if not scale.p:
            return _ZERO
        kept, settled = [], True
        for (base, unit), (count, factor) in powers.items():
            if factor is None:
                factor = Pow(base, count * unit)
                settled &= not (factor.is_Rational or factor.is_Mul or factor is nan) and _like(factor) == (base, unit)
            kept.append(factor)
        return _product(scale, kept) if settled else Mul(scale, *kept)

    @staticmethod
    def make_args(expr: Any) -> tuple[Any, ...]:
        return expr.args if expr.is_Mul else (expr,)

    signs = cached_property(lambda self: product_signs(factor.signs for factor in self.args))
    is_integer = cached_property(lambda self: all(factor.is_integer for factor in self.args))

    @cached_property
    def _coefficient_and_rest(self) -> tuple[Any, Any]:
        return self.args[0], _scaled(_ONE, self.args[1:])

    def as_coeff_Mul(self) -> tuple[Any, Any]:
        return self._coefficient_and_rest if self.args[0].is_Rational else (_ONE, self)

    def slope(self, x: Symbol) -> Any:
        args = self.args
        return Add(*(Mul(*args[:n], f.diff(x), *args[n + 1 :]) for n, f in enumerate(args) if x in f.free_symbols))

    def raised(self, exponent: Any) -> Any:
        if exponent.is_Integer or (exponent.is_Rational and all(factor.is_nonnegative for factor in self.args)):
            return Mul(*(Pow(factor, exponent) for factor in self.args))
        scale, rest = self.as_coeff_Mul()
        outside = [factor for factor in (abs(scale), *Mul.make_args(rest)) if factor.is_positive and factor != 1]
        if not exponent.is_Rational or not outside:
            return None
        inside = Mul(min(scale.signs), *(factor for factor in Mul.make_args(rest) if not factor.is_positive))
        return Mul(*(Pow(factor, exponent) for factor in (*outside, inside)))


class Pow(Expr):
    """A negative base has only whole powers, and 0^0 is 1."""

    is_Pow, rank = True, 3

    @built_once
    def __new__(cls, base: Any, exponent: Any) -> Any:
        base, exponent = exact(base), exact(exponent)
        if isinstance(exponent, Improper) or base is nan:
            return nan
        if isinstance(base, Improper):
            if exponent.is_negative and (base is oo or exponent.is_Integer):
                return _ZERO
            rises = exponent.is_positive and (base is oo or exponent.is_Integer)
            return nan if not rises else oo if base is oo or exponent.is_even else base
        if exponent is _ZERO or base is _ONE:
            return _ONE
        simpler = base if exponent is _ONE else base.raised(exponent)
        return cls.as_written(base, exponent) if simpler is None else simpler

    base = property(lambda self: self.args[0])
    exp = property(lambda self: self.args[1])

    @cached_property
    def signs(self) -> Signs:  # type: ignore[override]
        if self.exp.is_Integer:
            return whole_power_signs(self.base.signs, self.exp.p) if not self.base.has(I) else ANY_SIGN
        if self.base.is_nonnegative or (self.exp.is_Rational and not self.base.has(I)):
            return POSITIVE if self.base.is_nonzero or self.exp.is_negative else NONNEGATIVE
        return ANY_SIGN - ZERO if self.base.is_nonzero else ANY_SIGN

    @cached_property
    def is_integer(self) -> bool:  # type: ignore[override]
        return self.base.is_integer and self.exp.is_integer and (self.exp.is_nonnegative or self.base is _MINUS_ONE)

    def as_base_exp(self) -> tuple[Any, Any]:
        return self.args

    def slope(self, x: Symbol) -> Any:
        base, exponent = self.args
        if x not in exponent.free_symbols:
            return Mul(exponent, Pow(base, exponent - 1), base.diff(x))
        through_base = exponent * base.diff(x) / base if x in base.free_symbols else _ZERO
        return self * (exponent.diff(x) * LATER["log"](base) + through_base)

    def raised(self, exponent: Any) -> Any:
        base, inner = self.args
        if exponent.is_integer or base.is_nonnegative or (inner.is_Rational and inner.q > 1):
            return Pow(base, inner * exponent)
        if inner.is_Integer and inner.p % 2 == 0:
            return Pow(LATER["Abs"](base), inner * exponent)
        # A root needs a base that is not negative, and an odd power has the sign of its own base.
        return Pow(base, inner * exponent) if inner.is_Integer and exponent.is_Rational else None


def _like(factor: Any) -> tuple[Any, Any]:
    base, exponent = factor.as_base_exp()
    return base, exponent.as_coeff_Mul()[1]


def _flattened(parts: Iterable[Any], kind: Any) -> list[Any]:
    flat: list[Any] = []
    for part in parts:
        if type(part) is kind:
            flat += part.args
        else:
            flat.append(part if isinstance(part, Node) else exact(part))
    return flat


def _scaled(scale: Any, factors: Iterable[Any]) -> Any:
    """A product of factors that are already in order."""
    args = (*factors,) if scale is _ONE else (scale, *factors)
    return Mul.as_written(*args) if len(args) > 1 else args[0] if args else _ONE


def _product(scale: Any, factors: list[Any]) -> Any:
    if len(factors) == 1 and factors[0].is_Add and scale is not _ONE:
        return Add.as_written(*(scale * term for term in factors[0].args))
    return _scaled(scale, sorted(factors, key=_key))


def with_coefficient(scale: Any, rest: Any) -> Any:
    """The product, where a rational is not multiplied into a sum."""
    return _scaled(scale, [rest]) if rest.is_Add and scale != 0 else scale * rest
