"""A user's SymPy expressions as trees."""

from collections import Counter
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from verify.functions import CONSTANTS, FUNCTIONS
from verify.language import sympy_laws
from verify.language import tree as t
from verify.language.errors import InputError
from verify.language.parser import parse_expression
from verify.language.scope import Scope, Sort
from verify.language.sizes import NUMBER, shape_from

_CONSTANTS = {getattr(sp, name): name for name in CONSTANTS}
_MATRIX_CALLS = {
    sp.Transpose: "transpose",
    sp.Adjoint: "transpose",  # since every matrix is real
    sp.Inverse: "inv",
    sp.Determinant: "det",
    sp.Trace: "trace",
    sp.Identity: "eye",
    sp.ZeroMatrix: "zeros",
    sp.OneMatrix: "ones",
}
_RANGED = {sp.Integral: t.Integral, sp.Sum: t.Sum, sp.Product: t.Product}


def _quotient(product: sp.Expr) -> t.Node:
    coefficient, rest = product.as_coeff_Mul(rational=True)
    top = [sp.Integer(abs(coefficient.p))] if abs(coefficient.p) != 1 else []
    bottom = [sp.Integer(coefficient.q)] if coefficient.q != 1 else []
    for factor in sp.Mul.make_args(rest):
        if factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
            bottom.append(factor.base if factor.exp == -1 else sp.Pow(factor.base, -factor.exp, evaluate=False))
        elif factor != 1:
            top.append(factor)
    above, below = [from_sympy(part) for part in top] or [t.number(1)], [from_sympy(part) for part in bottom]
    if coefficient < 0:
        above[0] = t.Call("neg", (above[0],))
    numerator = above[0] if len(above) == 1 else t.Call("*", tuple(above))
    if not below:
        return numerator
    return t.Call("/", (numerator, below[0] if len(below) == 1 else t.Call("*", tuple(below))))


def _is_negated(term: sp.Expr) -> bool:
    coefficient = term.as_coeff_Mul(rational=True)[0]
    return coefficient.is_Rational and coefficient.p < 0


def _sum(total: sp.Add) -> t.Node:
    first, *rest = sorted(total.args, key=lambda term: (_is_negated(term), term.is_Number))
    others = (t.Call("neg", (from_sympy(-term),)) if _is_negated(term) else from_sympy(term) for term in rest)
    return t.Call("+", (from_sympy(first), *others))


def _place(index: sp.Expr, size: sp.Expr) -> t.Node:
    """SymPy counts entries from 0, or back from -1."""
    forward, back = from_sympy(index + 1), from_sympy(index + 1 + size)
    if index.is_nonnegative or index.is_negative:
        return back if index.is_negative else forward
    return t.Piecewise((forward, back), (t.compare(from_sympy(index), ">=", t.number(0)), t.Truth(True)))


def _operator(expr: sp.Basic) -> t.Node | None:
    if type(expr) in _RANGED:
        node = from_sympy(expr.function)
        for limits in expr.limits:
            if len(limits) != 3:
                raise InputError(f"the range of {limits[0]} needs two ends")
            node = _RANGED[type(expr)](node, limits[0].name, from_sympy(limits[1]), from_sympy(limits[2]))
        return node
    if isinstance(expr, sp.Limit):
        body, x, point, direction = expr.args
        side: Any = ("integer" if x.is_integer else "") if point.is_infinite else str(direction)
        return t.Limit(from_sympy(body), x.name, from_sympy(point), side)
    if isinstance(expr, sp.Derivative):
        node = from_sympy(expr.expr)
        for x, order in expr.variable_count:
            if not (order.is_Integer and (x.is_Symbol or isinstance(x, sp.Indexed | sp.MatrixSymbol))):
                raise InputError(f"{expr} has no counterpart in the claims language")
            node = t.Derivative(node, from_sympy(x), int(order))
        return node
    if isinstance(expr, sp.Piecewise):
        values, conditions = zip(*expr.args, strict=True)
        return t.Piecewise(tuple(map(from_sympy, values)), tuple(map(from_sympy, conditions)))
    return None


def _function(expr: sp.Basic) -> t.Node | None:
    name = {"RisingFactorial": "rf"}.get(type(expr).__name__, type(expr).__name__)
    if isinstance(expr, sp.hyper):
        upper, lower = (t.Items(tuple(map(from_sympy, part))) for part in (expr.ap, expr.bq))
        return t.Call(name, (upper, lower, from_sympy(expr.argument)))
    if isinstance(expr, AppliedUndef):
        return t.Macro(name, tuple(map(from_sympy, expr.args)))
    if not type(expr).__module__.startswith("sympy."):
        return None  # a user's own class, whatever its name
    if isinstance(expr, sp.Min | sp.Max) and len(expr.args) > 2:
        return t.Call(name, (from_sympy(expr.args[0]), from_sympy(expr.func(*expr.args[1:], evaluate=False))))
    if (name, len(expr.args)) in FUNCTIONS:
        return t.Call(name, tuple(map(from_sympy, expr.args)))
    if expr == sp.GoldenRatio:
        return parse_expression("(1 + sqrt(5))/2")
    return None


def _matrix(expr: Any) -> t.Node | None:
    """A product's factors keep their order."""
    if isinstance(expr, sp.MatrixSymbol):
        return t.Var(expr.name)
    if isinstance(expr, sp.MatrixBase | sp.BlockMatrix):
        rows = (expr.blocks if isinstance(expr, sp.BlockMatrix) else expr).tolist()
        if not rows or not rows[0]:
            raise InputError("a matrix needs at least one entry")
        return t.Blocks(tuple(t.Items(tuple(map(from_sympy, row))) for row in rows))
    if isinstance(expr, MatrixElement):
        return t.matrix_call("entry", from_sympy(expr.parent), *map(_place, expr.indices, expr.parent.shape))
    if isinstance(expr, sp.KroneckerProduct):
        return reduce(partial(t.matrix_call, "kron"), map(from_sympy, expr.args))
    if name := _MATRIX_CALLS.get(type(expr)):
        return t.matrix_call(name, *map(from_sympy, expr.args[: 2 if name in ("zeros", "ones") else 1]))
    if isinstance(expr, sp.MatAdd | sp.MatMul):
        parts = tuple(map(from_sympy, expr.args))
        return parts[0] if len(parts) == 1 else t.Call("+" if isinstance(expr, sp.MatAdd) else "*", parts)
    if isinstance(expr, sp.MatPow):
        base = from_sympy(expr.base)
        return t.matrix_call("sqrtm", base) if expr.exp is sp.S.Half else t.Call("^", (base, from_sympy(expr.exp)))
    if isinstance(expr, sp.MatrixExpr):
        raise InputError(f"{type(expr).__name__} has no counterpart in the claims language")
    return None


def _free_symbols(expr: Any) -> set[Any]:
    """With those in the shapes of its matrices, and in the laws of its random symbols."""
    symbols = set(getattr(expr, "free_symbols", ()))
    for variable in list(filter(sympy_laws.is_random_symbol, symbols)):
        symbols = symbols.union(*map(_free_symbols, sympy_laws.symbols_in_law(variable)))
    shapes = (symbol.shape for symbol in symbols if isinstance(symbol, sp.MatrixSymbol))
    return symbols.union(*(size.free_symbols for shape in shapes for size in shape))


def _refuse_namesakes(expr: sp.Basic) -> None:
    """A tree knows a symbol only by its name, so two that share one would merge, or one would capture the other."""
    symbols = _free_symbols(expr)
    if type(expr) in _RANGED:
        symbols |= {*expr.function.free_symbols, *expr.variables}
    elif isinstance(expr, sp.Limit):
        symbols |= {*expr.args[0].free_symbols, expr.args[1]}
    elif isinstance(expr, sp.Derivative):
        symbols |= set(expr.variables)
    _refuse_shared_names(symbols)


def refuse_namesakes_among(exprs: list[Any]) -> None:
    """A statement and its assumptions have one domain for each name."""
    _refuse_shared_names(set().union(*map(_free_symbols, exprs)))


def _refuse_shared_names(symbols: set[Any]) -> None:
    names = Counter(symbol.name for symbol in symbols if isinstance(symbol, sp.Symbol | sp.MatrixSymbol))
    names.update(variable.symbol.name for variable in filter(sympy_laws.is_random_symbol, symbols))
    for name in sorted(name for name, count in names.items() if count > 1):
        raise InputError(f"different SymPy symbols are named '{name}'", "Use one symbol, or give each its own name.")


def refuse_other_shapes(expr: Any, scope: Scope) -> None:
    """SymPy has already simplified by its own shapes, and has let each plain symbol commute."""
    labels = {base.label for base in expr.atoms(sp.IndexedBase)} if isinstance(expr, sp.Basic) else set()
    for symbol in sorted(_free_symbols(expr) - labels, key=str):
        if isinstance(symbol, sp.Symbol | sp.MatrixSymbol) and (name := symbol.name) in scope.symbols:
            own = shape_from(tuple(map(from_sympy, symbol.shape))) if symbol.is_Matrix else NUMBER
            declared = shape_from(scope.sizes[name]) if name in scope.sizes else NUMBER
            is_parameter = scope.has(name, Sort.MATRIX) and name not in scope.sizes
            if own != declared and not is_parameter:
                advice = "Use one MatrixSymbol, with the declared shape."
                raise InputError(f"'{name}' is declared as {declared}, but to SymPy it is {own}", advice)


def from_sympy(expr: Any) -> t.Node:
    """The tree of an expression or relation as SymPy holds it. A float stands for the decimal that it prints as."""
    if isinstance(expr, bool | sp.logic.boolalg.BooleanAtom):
        return t.Truth(bool(expr))
    if isinstance(expr, int | Fraction):
        return t.number(expr)
    if isinstance(expr, float):
        expr = sp.Float(repr(expr))
    if isinstance(expr, sp.MatrixBase):
        expr = expr.as_immutable()
    if not isinstance(expr, sp.Basic):
        raise InputError(f"text or a SymPy expression is needed, not {type(expr).__name__}")
    _refuse_namesakes(expr)
    if special := _matrix(expr) or sympy_laws.random_part(expr, from_sympy):
        return special
    if expr.is_Rational:
        return t.number(Fraction(expr.p, expr.q))
    if expr.is_Float:
        return t.number(Fraction(str(expr)))
    if isinstance(expr, sp.Indexed) and len(expr.indices) == 1:
        return t.Indexed(expr.base.name, from_sympy(expr.indices[0]))
    if expr.is_Symbol:
        return t.Var(expr.name)
    if expr in _CONSTANTS:
        return t.Const(_CONSTANTS[expr])
    if expr == -sp.oo:
        return t.MINUS_INFINITY
    if expr.is_Add:
        return _sum(expr)
    if expr.is_Mul or (expr.is_Pow and expr.exp.is_Rational and expr.exp < 0):
        return _quotient(expr)
    if expr.is_Pow:
        base = from_sympy(expr.base)
        return t.Call("sqrt", (base,)) if expr.exp is sp.S.Half else t.Call("^", (base, from_sympy(expr.exp)))
    if expr.is_Relational:
        return t.compare(from_sympy(expr.lhs), expr.rel_op, from_sympy(expr.rhs))
    if isinstance(expr, sp.Not | sp.Implies):
        return (t.Not if isinstance(expr, sp.Not) else t.Implies)(*map(from_sympy, expr.args))
    if isinstance(expr, sp.And | sp.Or):
        return (t.And if isinstance(expr, sp.And) else t.Or)(tuple(map(from_sympy, expr.args)))
    node = _operator(expr) or _function(expr)
    if node is None:
        raise InputError(f"{type(expr).__name__} has no counterpart in the claims language")
    return node


def _is_range(symbol: sp.Symbol) -> bool:
    """Whether its sign and wholeness imply all else that it assumes. SymPy has already simplified with all of it."""
    signs = (f"extended_{sign}" for sign in ("positive", "negative", "nonnegative", "nonpositive"))
    stated = {fact: True for fact in (*signs, "integer") if symbol.assumptions0.get(fact)}
    implied = sp.Dummy(real=True, **stated).assumptions0
    return symbol.assumptions0.items() <= implied.items() and bool(symbol.is_real or not symbol.is_complex)


def implied_domains(expr: Any) -> dict[str, str]:
    """The domain that each free SymPy symbol's own assumptions give it."""
    domains, symbols = {}, _free_symbols(expr)
    matrices = sorted((symbol for symbol in symbols if isinstance(symbol, sp.MatrixSymbol)), key=str)
    sizes = {size for matrix in matrices for size in matrix.shape}
    for symbol in sorted(symbols, key=str):
        if sympy_laws.is_random_symbol(symbol):
            domains[symbol.symbol.name] = str(sympy_laws.law_of(symbol, from_sympy))
        if not isinstance(symbol, sp.Symbol):
            continue
        lo = "(0" if symbol.is_extended_positive else "[0" if symbol.is_extended_nonnegative else "(-oo"
        hi = "0)" if symbol.is_extended_negative else "0]" if symbol.is_extended_nonpositive else "oo)"
        if not _is_range(symbol):
            raise InputError(f"the assumptions on {symbol} are not a range", "State them under assume.")
        domains[symbol.name] = f"{'integer ' if symbol.is_integer else ''}{lo}, {hi}"
        if symbol in sizes and not symbol.is_nonpositive:
            domains[symbol.name] = "integer [1, oo)"
    return domains | {one.name: f"matrix({from_sympy(one.rows)}, {from_sympy(one.cols)})" for one in matrices}
