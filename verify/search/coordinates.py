"""The exact value of one symbol: a fraction, or a tree for an irrational number."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from flint import arb

from verify.language import tree as t
from verify.language.domains import Point
from verify.language.errors import InputError
from verify.language.rational import rational_value
from verify.numeric import Value, compile_expression

Coordinate = Fraction | t.Node
Key = tuple[Coordinate | tuple[int, int], ...]

DIGITS = 70  # of a stand-in for an irrational number, well past the 1e-30 to which ends are approached
_MAX_BITS = 12_000  # of a computed value; arithmetic on longer fractions would dominate the search
_BITS_PER_NODE = 6  # so sqrt(2) counts as about as plain as 100/7
_ARITHMETIC = ("+", "*", "/", "neg", "^")

compiled = lru_cache(maxsize=4096)(compile_expression)


def as_tree(value: Coordinate) -> t.Node:
    return t.number(value) if isinstance(value, Fraction) else value


def with_values(node: t.Node, point: Point) -> t.Node:
    return t.substitute(node, {name: as_tree(value) for name, value in point.items()})


def midpoint(value: Value) -> Fraction | None:
    """The value or a close stand-in; None if it is not finite, or too large or small to write out."""
    if (exact := value.exact) is not None:
        return exact if bits(exact) <= _MAX_BITS else None
    if value.ball is None or not value.ball.is_finite():
        return None
    return middle_of(value.ball) if abs(value.ball.mid().man_exp()[1]) <= _MAX_BITS else None


def middle_of(ball: arb) -> Fraction:
    mantissa, exponent = map(int, ball.mid().man_exp())
    return mantissa * Fraction(2) ** exponent


def coordinate(node: t.Node, point: Point) -> Coordinate | None:
    """The exact value of an expression at a point, if it is a usable finite number."""
    if (exact := compiled(node).exactly(point)) is not None and 2 * exact.height_bits() <= _MAX_BITS:
        return Fraction(int(exact.p), int(exact.q))
    value = compiled(node).at(point, DIGITS)
    middle = midpoint(value)
    if middle is None and not point:
        with suppress(InputError):
            return rational_value(node)  # a number that is written out is used, however long
    if middle is None or value.exact is not None:
        return middle
    tree = _folded(with_values(node, point))
    return tree if _stand_in(tree) is not None else None


def _folded(node: t.Node) -> t.Node:
    """The constant with its plain arithmetic done."""
    if not isinstance(node, t.Call):
        return node
    if all(not isinstance(part, t.Call) or part.name in _ARITHMETIC for part in t.walk(node)):
        exact = compile_expression(node).at({}).exact
        if exact is not None and bits(exact) <= _MAX_BITS:
            return t.number(exact)
    return t.map_children(node, _folded)


@lru_cache(maxsize=4096)
def _stand_in(node: t.Node) -> Fraction | None:
    return midpoint(compiled(node).at({}, DIGITS))


def usable(value: Coordinate) -> bool:
    return isinstance(value, Fraction) or _stand_in(value) is not None


def approximate(value: Coordinate) -> Fraction:
    middle = value if isinstance(value, Fraction) else _stand_in(value)
    if middle is None:
        raise ValueError(f"{value} is not a finite number of a size that can be searched")
    return middle


def key_of(point: Point) -> Key:
    # Hashing a Fraction takes a modular inverse, and a pair of integers does not.
    values = (point[name] for name in sorted(point))
    return tuple(value.as_integer_ratio() if isinstance(value, Fraction) else value for value in values)


def bits(value: Fraction) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length()


def log_size(value: Fraction) -> float:
    """The natural logarithm of a non-zero magnitude, which may lie beyond float64."""
    return math.log(abs(value.numerator)) - math.log(value.denominator)


def _integer_cost(number: int) -> float:
    """Bits, with a discount for trailing decimal zeros: 1000 reads more easily than 613."""
    if number.bit_length() > _MAX_BITS:
        return number.bit_length()
    zeros = 0
    while number and number % 10 == 0:
        number, zeros = number // 10, zeros + 1
    return math.log2(1 + number) + 2.5 * zeros


def complexity(value: Coordinate) -> float:
    if isinstance(value, Fraction):
        return _integer_cost(abs(value.numerator)) + 1.2 * (_integer_cost(value.denominator) - 1) + 0.7 * (value < 0)
    return sum(_BITS_PER_NODE + (complexity(part.value) if isinstance(part, t.Num) else 0) for part in t.walk(value))


def total_complexity(point: Point) -> float:
    return sum(map(complexity, point.values()))


def decade(value: Fraction) -> Fraction:
    """The largest power of ten that does not exceed a non-zero magnitude."""
    return Fraction(10) ** math.floor(log_size(value) / math.log(10) + 1e-12)


def rounded(value: Fraction, step: Fraction) -> Fraction:
    return round(value / step) * step


def convergents(value: Fraction) -> Iterator[Fraction]:
    """The best rational approximations, simplest first."""
    top, bottom = value.as_integer_ratio()
    earlier, latest = (0, 1), (1, 0)
    while bottom:
        whole, rest = divmod(top, bottom)
        earlier, latest = latest, (whole * latest[0] + earlier[0], whole * latest[1] + earlier[1])
        top, bottom = bottom, rest
        yield Fraction(*latest)
