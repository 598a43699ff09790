"""Exact equality of constants, for irrational points that lie on a boundary or a pole.

Both sides are multiplied out into one normal form, by laws that hold for all real numbers of the signs that
enclosures establish. Equal forms are equal numbers. Different forms show nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from flint import fmpz

from verify.language import tree as t
from verify.language.domains import Point
from verify.search.coordinates import compiled, with_values

_LARGEST_EXPONENT = 100  # with the next, this keeps a tie cheaper than the search that found it
_MOST_PRODUCTS = 2000
_TRIAL_BITS = 16  # a factor with no prime this small stays whole, which can only hide a tie
_UNDONE = {"sin": "asin", "cos": "acos", "tan": "atan", "sinh": "asinh", "cosh": "acosh", "tanh": "atanh"}
_UNDONE |= {"asinh": "sinh", "atanh": "tanh"}


class _Atom(NamedTuple):
    """A number that is not taken apart. Only one that is positive gets a fractional exponent."""

    kind: str  # "integer", "exp" of a monomial, "log" of an atom, "sum" of a form, or "other"
    of: Any
    positive: bool


Monomial = frozenset[tuple[_Atom, Fraction]]  # atoms with their exponents
Form = frozenset[tuple[Monomial, Fraction]]  # monomials with their coefficients

_ONE = Fraction(1)


class _NoForm(Exception):
    pass


def _collected(pairs: Iterable[tuple[Any, Fraction]]) -> frozenset:
    totals: dict[Any, Fraction] = defaultdict(Fraction)
    for key, amount in pairs:
        totals[key] += amount
    return frozenset(pair for pair in totals.items() if pair[1])


def _constant(value: Fraction) -> Form:
    return _collected([(frozenset(), value)])


def _term(coefficient: Fraction, powers: Iterable[tuple[_Atom, Fraction]]) -> Form:
    """Whole powers of integers join the coefficient, and those of sums are multiplied out."""
    kept: list[tuple[_Atom, Fraction]] = []
    sums: list[Form] = []
    for atom, exponent in _collected(powers):
        whole = exponent // 1 if atom.kind == "integer" or (atom.kind == "sum" and exponent > 0) else 0
        if abs(whole) > _LARGEST_EXPONENT**2:
            raise _NoForm
        if atom.kind == "integer":
            coefficient *= Fraction(atom.of) ** whole
        else:
            sums += [atom.of] * whole
        kept.append((atom, exponent - whole))
    return reduce(_product, sums, _collected([(_collected(kept), coefficient)]))


def _product(left: Form, right: Form) -> Form:
    if len(left) * len(right) > _MOST_PRODUCTS:
        raise _NoForm
    return _collected(pair for m, a in left for n, b in right for pair in _term(a * b, [*m, *n]))


def _factors(form: Form, positive: bool) -> list[tuple[_Atom, Fraction]]:
    """A number that is not 0 as a product of powers, of positive atoms if it is positive itself."""
    if len(form) == 1:
        [(monomial, coefficient)] = form
        if coefficient > 0 and all(atom.positive for atom, _ in monomial):
            return [
                (_Atom("integer", int(factor), True), Fraction(int(count) * side))
                for number, side in zip(coefficient.as_integer_ratio(), (1, -1), strict=True)
                for factor, count in fmpz(number).factor_smooth(_TRIAL_BITS)
            ] + list(monomial)
    return [(_Atom("sum", form, positive), _ONE)]


def _exp(form: Form) -> Form:
    def factor(monomial: Monomial) -> _Atom:
        match list(monomial):
            case [(_Atom("log", atom), 1)]:
                return atom
        return _Atom("exp", monomial, True)

    return _term(_ONE, [(factor(monomial), coefficient) for monomial, coefficient in form])


def _log(form: Form) -> Form:
    def term(atom: _Atom) -> Monomial:
        return atom.of if atom.kind == "exp" else frozenset({(_Atom("log", atom, atom.kind == "integer"), _ONE)})

    return _collected((term(atom), exponent) for atom, exponent in _factors(form, True))


def _sign(node: t.Node) -> int:
    """1 or -1 where an enclosure shows it, else 0."""
    value = compiled(node).at({}, 30)
    if value.ball is None or not value.rigorous:
        raise _NoForm
    return (value.ball > 0) - (value.ball < 0)


def _power(base: t.Node, exponent: t.Node) -> Form:
    form, sign = _form(base), _sign(base)
    if sign > 0:
        return _exp(_product(_form(exponent), _log(form)))
    whole = compiled(exponent).at({}, 30).exact
    if whole is None or whole.denominator != 1 or abs(whole) > _LARGEST_EXPONENT or (whole <= 0 and not sign):
        raise _NoForm
    if sign:
        return _product(_constant(Fraction(-1) ** whole.numerator), _power(t.Call("neg", (base,)), exponent))
    return reduce(_product, [form] * int(whole))


@lru_cache(maxsize=1024)
def _form(node: t.Node) -> Form:
    sign = _sign(node)  # every part must be a finite real number
    if (exact := compiled(node).at({}, 30).exact) is not None:
        return _constant(exact)
    match node:
        case t.Const("E"):
            return _exp(_constant(_ONE))
        case t.Call("+", args):
            return _collected(pair for arg in args for pair in _form(arg))
        case t.Call("*", args):
            return reduce(_product, map(_form, args))
        case t.Call("neg", (operand,)):
            return _product(_constant(-_ONE), _form(operand))
        case t.Call("/", (top, bottom)):
            return _product(_form(top), _power(bottom, t.number(-1)))
        case t.Call("^", (base, exponent)):
            return _power(base, exponent)
        case t.Call("sqrt", (operand,)):
            return _power(operand, t.number(Fraction(1, 2))) if _form(operand) else _form(operand)
        case t.Call("exp", (operand,)):
            return _exp(_form(operand))
        case t.Call("log", (operand,)):
            return _log(_form(operand))
        case t.Call("Abs", (operand,)) if (side := _sign(operand)) or not _form(operand):
            return _product(_constant(Fraction(side)), _form(operand))
        case t.Call("Min" | "Max" as name, (a, b)) if (side := _sign(_gap(a, b))) or _form(a) == _form(b):
            return _form(a if (side > 0) == (name == "Max") else b)
        case t.Call(name, (t.Call(inverse, (operand,)),)) if _UNDONE.get(name) == inverse:
            return _form(operand)
        case t.Call(name, args) if not any(isinstance(arg, t.Items) for arg in args):
            return _term(_ONE, [(_Atom("other", (name, *map(_form, args)), sign > 0), _ONE)])
    return _term(_ONE, [(_Atom("other", node, sign > 0), _ONE)])


def _gap(left: t.Node, right: t.Node) -> t.Node:
    return t.Call("+", (left, t.Call("neg", (right,))))


def identical(left: t.Node, right: t.Node, point: Point) -> bool:
    """Whether both sides are finite at the point, and exact algebra shows them to be one number."""
    if t.contains(t.Items((left, right)), t.Operator):
        return False
    left, right = with_values(left, point), with_values(right, point)
    try:
        _sign(left)
        return left == right or _form(left) == _form(right)
    except _NoForm:
        return False


def _coincide(left: t.Node, right: t.Node, point: Point) -> bool:
    gap = compiled(t.Call("+", (left, t.Call("neg", (right,))))).at(point, 30).ball
    return gap is not None and gap.contains(0) and identical(left, right, point)


def _strict_links(node: t.Node) -> Iterator[tuple[t.Node, t.Node]]:
    if isinstance(node, t.Compare):
        yield from ((left, right) for left, op, right in node.links if op in ("<", ">", "!="))
    elif isinstance(node, t.And):
        for part in node.args:
            yield from _strict_links(part)


def exact_failure(statement: t.Node, point: Point) -> str | None:
    """How a statement with no operator fails at an exact tie or pole: "values", "undefined", or None if not shown."""
    if any(_coincide(left, right, point) for left, right in _strict_links(statement)):
        return "values"
    return "undefined" if any(_coincide(part, t.number(0), point) for part in t.vital_parts(statement)) else None
