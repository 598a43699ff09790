"""Expressions as trees of the claims language, in the order in which a person would write them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from verify.language import tree as t
from verify.language.errors import InputError
from verify.symbolic.expressions.arithmetic import LATER, Add, Derivative, Mul, Pow, exact, minus_oo
from verify.symbolic.expressions.binders import Binder, Collective, Integral, Lim, LimSup, Product, Sum, Sup
from verify.symbolic.expressions.calls import CONSTANTS, Function, Max, Min, hyper
from verify.symbolic.expressions.chance import Indicator, Mean, Occurrence
from verify.symbolic.expressions.matrices import Matrix, Measure
from verify.symbolic.expressions.matrix_trees import MatrixWriter
from verify.symbolic.expressions.members import (
    NO_TERM,
    All,
    BetaMoment,
    BetaTerm,
    Cell,
    Extreme,
    Member,
    Ranked,
    TiltedMean,
)

_RANGED = {Integral: t.Integral, Sum: t.Sum, Product: t.Product, Sup: t.Supremum}

Names = Mapping[Any, str]


def to_tree(expr: Any, names: Names | None = None) -> t.Node:
    """Raises InputError where the language cannot say it. `names` are those of the variables bound around it."""
    expr = exact(expr)
    if names and not expr.free_symbols.isdisjoint(names):
        return _written(expr, names)
    if expr.known_tree is None:  # neighbouring steps share most parts, and so share what is known of their trees
        expr.known_tree = _written(expr, {})
    return expr.known_tree


def _written(expr: Any, names: Names) -> t.Node:
    if expr.is_Rational:
        return t.number(Fraction(expr.p, expr.q))
    if expr.is_Symbol:
        return t.Var(names.get(expr, expr.name))
    if isinstance(expr, Matrix | Measure):
        return MatrixWriter(lambda part: to_tree(part, names)).tree(expr)
    if expr is minus_oo:
        return t.MINUS_INFINITY
    if expr in CONSTANTS.values():
        return t.Const(expr.name)
    if expr.is_Add:
        return _sum(expr, names)
    if expr.is_Mul or _is_reciprocal(expr):
        return _quotient(expr, names)
    if isinstance(expr, Collective):
        return _collective(expr, names)
    if isinstance(expr, Binder):
        return _binder(expr, names)
    parts = tuple(to_tree(part, names) for part in expr.args) if not isinstance(expr, hyper) else ()
    if expr.is_Pow:
        return t.Call("sqrt", parts[:1]) if 2 * expr.exp == 1 else t.Call("^", parts)
    if isinstance(expr, Derivative) and expr.args[1].is_Symbol:
        return t.Derivative(parts[0], parts[1], int(expr.args[2]))
    if isinstance(expr, hyper):
        upper, lower = (t.Items(tuple(to_tree(part, names) for part in row)) for row in (expr.ap, expr.bq))
        return t.Call("hyper", (upper, lower, to_tree(expr.argument, names)))
    if isinstance(expr, Min | Max) and len(parts) > 2:
        return t.Call(type(expr).__name__, (parts[0], to_tree(expr.as_written(*expr.args[1:]), names)))
    if isinstance(expr, Function) and expr.record:
        return t.Call(expr.record.name, parts)
    raise InputError(f"{getattr(expr, 'name', type(expr).__name__)} has no counterpart in the claims language")


def _is_reciprocal(factor: Any) -> bool:
    return factor.is_Pow and factor.exp.is_Rational and factor.exp < 0


def _place_in_product(factor: Any) -> tuple:
    """Constants come first, then symbols and their powers, then sums, then functions."""
    base = factor.base if factor.is_Pow else factor
    return bool(factor.free_symbols), base.key


def _with_roots_merged(factors: list[Any]) -> list[Any]:
    """sqrt(2)*sqrt(3) is written sqrt(6)."""
    radicands: dict[Any, Any] = {}
    others = []
    for factor in factors:
        if factor.is_Pow and factor.base.is_Integer and factor.base > 0 and factor.exp.is_Rational:
            radicands[factor.exp] = radicands.get(factor.exp, 1) * factor.base
        else:
            others.append(factor)
    return [*(Pow.as_written(base, exponent) for exponent, base in radicands.items()), *others]


def _quotient(product: Any, names: Names) -> t.Node:
    coefficient, rest = product.as_coeff_Mul()
    top, bottom = [exact(abs(coefficient.p))], [exact(coefficient.q)]
    for factor in _with_roots_merged(sorted(Mul.make_args(rest), key=_place_in_product)):
        if _is_reciprocal(factor):
            bottom.append(factor.base if factor.exp == -1 else Pow.as_written(factor.base, -factor.exp))
        else:
            top.append(factor)
    above, below = ([to_tree(part, names) for part in row if part != 1] for row in (top, bottom))
    above = above or [t.number(1)]
    if coefficient < 0:
        above[0] = t.Call("neg", (above[0],))
    numerator, *denominator = (row[0] if len(row) == 1 else t.Call("*", tuple(row)) for row in (above, below) if row)
    return t.Call("/", (numerator, *denominator)) if denominator else numerator


def _is_negated(term: Any) -> bool:
    return term.as_coeff_Mul()[0] < 0


def _sum(total: Add, names: Names) -> t.Node:
    first, *rest = sorted(total.args, key=lambda term: (_is_negated(term), term.is_Rational))
    others = (t.Call("neg", (to_tree(-term, names),)) if _is_negated(term) else to_tree(term, names) for term in rest)
    return t.Call("+", (to_tree(first, names), *others))


def _unused(name: str, expr: Any, names: Names, *others: str) -> str:
    return t.fresh_name(name, {*others, *(names.get(other, other.name) for other in expr.free_symbols)})


def _binder(binder: Binder, names: Names) -> t.Node:
    x = binder.variable
    name = _unused(x.name, binder, names)
    body = to_tree(binder.body, {**names, x: name})
    if isinstance(binder, Lim):
        return t.Limit(body, name, t.INFINITY, "integer" if x.is_integer else "", isinstance(binder, LimSup))
    return _RANGED[type(binder)](body, name, *(to_tree(end, names) for end in binder.ends))


def _collective(expr: Any, names: Names) -> t.Node:
    if isinstance(expr, Member):
        return t.Indexed(names.get(expr.family, expr.family.name), to_tree(expr.index, names))
    if isinstance(expr, Cell | Ranked):
        family, *places = (to_tree(part, names) for part in expr.args)
        if isinstance(expr, Ranked):
            return t.OrderStatistic(t.Family(family), *places)
        return t.Indexed(str(family), t.TwoIndices(*places))
    if isinstance(expr, Indicator):
        return t.Indicator(_event(expr, names))
    if isinstance(expr, Mean):
        if len(centred := _centred_factors(expr)) == 2:
            return functional("Cov" if len(set(centred)) > 1 else "Var", [*dict.fromkeys(centred)], expr.given, names)
        return functional("E", [expr.args[0]], expr.given, names)
    if isinstance(expr, TiltedMean):
        return t.Call("/", (_moment(expr.moment, names, expr, expr.index), _moment(expr.moment, names, expr)))
    if isinstance(expr, BetaMoment):
        return _moment(expr, names, expr)
    if isinstance(expr, All):
        return t.Piecewise((t.number(1), t.number(0)), (statement_of_all(expr, names), t.Truth(True)))
    name = _unused(expr.variable.name, expr, names)
    body, ends = to_tree(expr.body, {**names, expr.variable: name}), [to_tree(end, names) for end in expr.ends]
    if isinstance(expr, Extreme):
        return t.Extreme(body, name, ends[0], ends[1], "Max" if expr.direction > 0 else "Min")
    return t.Integral(body, name, *ends)


def _centred_factors(mean: Mean) -> list[Any]:
    """Each f, if the body is a product of whole powers of such differences as f - E(f)."""
    found = []
    for base, power in (factor.as_base_exp() for factor in Mul.make_args(mean.body)):
        own = [term for term in Add.make_args(base) if base == term - Mean(term, mean.given)]
        if not (own and power.is_Integer and 0 < power <= 2):
            return []
        found += own[:1] * int(power)
    return found


def _event(indicator: Indicator, names: Names) -> t.Node:
    if isinstance(indicator, Occurrence):
        return t.Occurs(to_tree(indicator.expr, names))
    terms = Add.make_args(indicator.expr)
    right = -Add(*(term for term in terms if _is_negated(term) or term.is_Rational))
    return t.compare(to_tree(indicator.expr + right, names), indicator.op, to_tree(right, names))


def functional(name: str, args: Sequence[Any], given: Sequence[Any] = (), names: Names | None = None) -> t.Node:
    """E, Var or Cov of these. The mean of a product of indicators is a probability."""
    factors, names = Mul.make_args(args[0]), names or {}
    conditions = tuple(to_tree(part, names) for part in given)
    if name == "E" and all(isinstance(factor, Indicator) for factor in factors):
        return t.Functional("P", (t.all_of(tuple(_event(factor, names) for factor in factors)),), conditions)
    return t.Functional(name, tuple(to_tree(part, names) for part in args), conditions)


def statement_of_all(every: All, names: Names | None = None) -> t.Node:
    names = {**(names or {}), every.variable: (name := _unused(every.variable.name, every, names or {}))}
    if isinstance(every.body, All) and every.op == ">":
        body = statement_of_all(every.body, names)
    elif every.op in ("integer", "fraction"):
        value = to_tree(every.body, names)
        body = t.compare(value, "==" if every.op == "integer" else "!=", t.Call("floor", (value,)))
    else:
        body = t.compare(to_tree(every.body, names), every.op, t.number(0))
    return t.All(body, name, *(to_tree(end, names) for end in every.ends[:2]))


def statement_of_matrix(said: Any, denied: bool) -> t.Node:
    return MatrixWriter(to_tree).statement(said, denied)


def _moment(moment: BetaMoment, names: Names, whole: Any, observed: Any = None) -> t.Node:
    """The integral that defines it; with the variable at the `observed` index as a factor, if there is one."""
    zero, one, unit = t.number(0), t.number(1), _unused("u", whole, names)
    i = _unused("i", whole, names, unit)
    names = {**names, moment.variable: i}

    def density(term: BetaTerm, u: t.Node) -> t.Node:
        sides = ((u, term.alpha), (t.Call("+", (one, t.Call("neg", (u,)))), term.beta))
        powers = [t.Call("^", (side, to_tree(shape - 1, names))) for side, shape in sides if shape != 1]
        scale = t.Call("/", (one, t.Call("beta", (to_tree(term.alpha, names), to_tree(term.beta, names)))))
        return t.Call("*", (*powers, scale)) if powers else one

    def multiple(term: BetaTerm, u: t.Node) -> t.Node:
        return t.Call("*", (to_tree(term.slope, names), u))

    exceptions, general = moment.exceptions, BetaTerm(*moment.body)
    written_out = general == NO_TERM and all(j is None or j.is_Integer for j in (moment.count, observed, *exceptions))
    if written_out:
        places = dict.fromkeys((*exceptions, *([] if observed is None else [observed])))
        variables = {place: t.Var(_unused(f"{unit}_{place}", whole, names)) for place in places}
        weights, terms = ([part(term, variables[j]) for j, term in exceptions.items()] for part in (density, multiple))
        weights += [] if observed is None else [variables[observed]]
    else:
        u, count = t.Indexed(unit, t.Var(i)), to_tree(moment.count, names)
        when = (*(t.compare(t.Var(i), "==", to_tree(index, names)) for index in exceptions), t.Truth(True))
        rows = (tuple(part(term, u) for term in (*exceptions.values(), general)) for part in (density, multiple))
        weight, term = (t.Piecewise(row, when) if exceptions else row[0] for row in rows)
        weights, terms = [t.Product(weight, i, one, count)], [t.Sum(term, i, one, count)]
        weights += [] if observed is None else [t.Indexed(unit, to_tree(observed, names))]
    power = t.Call("^", (t.Call("+", (one, *terms)) if terms else one, to_tree(-moment.power, names)))
    node: t.Node = t.Call("*", (*weights, power)) if weights else power
    if not written_out:
        return t.Integral(node, unit, zero, one, count)
    for variable in variables.values():
        node = t.Integral(node, variable.name, zero, one)
    return node


def to_text(expr: Any) -> str:
    try:
        return str(to_tree(expr))
    except InputError:
        return expr.name if expr.is_Atom else f"{type(expr).__name__}{tuple(expr.args)}"


LATER["to_text"] = to_text
