"""Arithmetic on entries that may be infinite. It is not multiplied out: 1 + 1/x is not (x + 1)/x at oo."""

from functools import partial, reduce
from math import prod

from verify.matrices import explicit
from verify.matrices.explicit import Matrix
from verify.matrices.numbers import Numbers
from verify.matrices.ratios import ONE, ZERO, Scalar


def as_written(name: str, args: list[Matrix], numbers: Numbers) -> Matrix | None:
    """A sum, product, quotient or power. None where it must be multiplied out, to be taken apart by a variable."""
    if any(numbers.moving(entry, *numbers.typical_values) for part in args for entry in explicit.entries(part)):
        return None
    first, last = args[0], args[-1][0][0]
    if name == "+":
        return explicit.filled(*explicit.shape(first), lambda i, j: _combined("+", [a[i][j] for a in args], numbers))
    if name == "*":
        # An infinite number comes last, so that oo*x.T*x is oo though x has an entry 0.
        factors = sorted(args, key=lambda a: explicit.shape(a) == (1, 1) and numbers.may_be_infinite(a[0][0]))
        return reduce(partial(_times, numbers=numbers), factors)
    if name == "/" and not numbers.may_be_infinite(last):
        return _times(first, [[ONE / numbers.nonzero(last)]], numbers)
    return [[numbers.call(name, entry, last) for entry in row] for row in first]


def _combined(name: str, values: list[Scalar], numbers: Numbers) -> Scalar:
    """A sum or a product, in which only the finite values are gathered."""
    unsure = list(filter(numbers.may_be_infinite, values))
    finite = [value for value in values if value not in unsure]
    neutral, rest = (ZERO, sum(finite, ZERO)) if name == "+" else (ONE, prod(finite, start=ONE))
    parts = unsure if unsure and rest == neutral else [rest, *unsure]
    return parts[0] if len(parts) == 1 else numbers.call(name, *parts)


def _times(left: Matrix, right: Matrix, numbers: Numbers) -> Matrix:
    for factor, matrix in ((left, right), (right, left)):
        if explicit.shape(factor) == (1, 1):
            return [[_combined("*", [factor[0][0], entry], numbers) for entry in row] for row in matrix]

    def entry(i: int, j: int) -> Scalar:
        return _combined("+", [_combined("*", [a, right[k][j]], numbers) for k, a in enumerate(left[i])], numbers)

    return explicit.filled(len(left), len(right[0]), entry)
