"""The values of the trees that take or give matrices, and the truth of statements about them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from verify.language import tree as t
from verify.language.shapes import ZERO
from verify.symbolic import expressions as ex
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Split, Stuck, Undefined
from verify.symbolic.core.relations import finite
from verify.symbolic.evaluation.values import Environment, evaluate, evaluates, value_of
from verify.symbolic.facts import Fact, matrix_is
from verify.symbolic.matrices import existence, measures, operations  # noqa: F401 (the first two register services)

_OF_A_MATRIX: dict[str, Callable[[ex.Matrix, Context], Any]] = {
    "transpose": lambda matrix, _: matrix.T,
    "vec": lambda matrix, _: ex.Vec.of(matrix),
    "diag": lambda matrix, _: ex.Diagonal.of(matrix),
    "trace": lambda matrix, context: operations.tidied(ex.Trace(matrix), context),
    "inv": operations.inverse,
    "sqrtm": operations.root,
    "det": operations.det,
    "rank": operations.rank_of,
    "norm": operations.norm,
}


def matrix_value(node: t.Node, names: Environment, context: Context) -> ex.Matrix:
    """A number is a 1 × 1 matrix."""
    return ex.as_matrix(finite(value_of(node, names, context)))


def speaks_of_matrices(node: t.Node, names: Environment) -> bool:
    values = map(names.get, t.free_names(node))  # a random symbol under a mean has no value
    return any(isinstance(value, ex.Matrix) for value in values) or any(map(t.is_matrix_form, t.walk(node)))


def indexes_entries(node: t.Binder) -> bool:
    entries = (part for part in t.walk(node.body) if isinstance(part, t.MatrixCall) and part.name == "entry")
    return any(node.var in t.free_names(t.Items(entry.args[1:])) for entry in entries)


def as_a_step(rule: str, node: t.Node, work: Callable[[], Any], names: Environment, context: Context) -> Any:
    """An operator's value, recorded with the work below it, if its names stand for symbols of the context."""
    with context.trace.aside() as below:
        value = work()
    own = context.names
    if all(names[name] == own.get(name) for name in t.free_names(node)):
        context.trace.record(replace(below, rule=rule, before=node, context=context, after=value))
    else:
        context.trace.adopt(below)
    return value


def _call(node: t.MatrixCall, names: Environment, context: Context) -> Any:
    first, *rest = node.args
    if node.name in ("eye", "ones", "zeros"):
        rows, columns, *_ = (*(operations.size(evaluate(one, names, context), context) for one in node.args), ex.S.One)
        if node.name == "ones":
            return ex.Ones.of(rows) @ ex.Ones.of(columns).T
        return ex.eye(rows) if node.name == "eye" else ex.zeros(rows, columns)
    if node.name == "unit_vector":
        column = ex.Ones.of(operations.size(evaluate(first, names, context), context))
        return operations.units_at(column, [evaluate(rest[0], names, context)], context)[0]
    if node.name in ("inv", "det") and isinstance(first, t.Call) and first.name == "*":
        factors = [matrix_value(factor, names, context) for factor in first.args]
        if all(factor.is_square for factor in factors):
            return _factor_by_factor(node.name, factors, context)
        matrix = ex.as_matrix(operations.product(factors, context))
    else:
        matrix = matrix_value(first, names, context)
    if node.name == "entry":
        return operations.entry(matrix, [evaluate(index, names, context) for index in rest], context)
    if node.name == "kron":
        return ex.Kron.of(matrix, matrix_value(rest[0], names, context))
    return _OF_A_MATRIX[node.name](matrix, context)


def _factor_by_factor(name: str, factors: list[ex.Matrix], context: Context) -> Any:
    """Before they are multiplied out, which would hide them."""
    if name == "inv":
        return operations.product([operations.inverse(factor, context) for factor in reversed(factors)], context)
    size = next((factor.rows for factor in factors if not factor.is_number), ex.S.One)
    return ex.Mul(*(one.value**size if one.is_number else operations.det(one, context) for one in factors))


def call_value(node: t.MatrixCall, names: Environment, context: Context) -> Any:
    return ex.as_matrix(_call(node, names, context)).value


@evaluates(t.Blocks)
def blocks_value(node: t.Blocks, names: Environment, context: Context) -> Any:
    grid = [[None if part == ZERO else matrix_value(part, names, context) for part in row.args] for row in node.rows]
    heights = [next((block.rows for block in row if block), 1) for row in grid]
    widths = [next((block.columns for block in column if block), 1) for column in zip(*grid, strict=True)]
    filled = [
        [block or ex.zeros(height, width) for block, width in zip(row, widths, strict=True)]
        for row, height in zip(grid, heights, strict=True)
    ]
    return ex.of_blocks(filled).value


def try_claimed_inverses(statement: t.Compare, names: Environment, context: Context) -> bool:
    """Whether a link `inv(A) == B` has been checked by multiplying, which shows the inverse to exist."""
    pairs = [pair for left, op, right in statement.links if op == "==" for pair in ((left, right), (right, left))]
    for side, other in pairs:
        if isinstance(side, t.MatrixCall) and side.name == "inv":
            with suppress(Split, Stuck, Undefined), context.trace.aside():
                matrix, offered = (matrix_value(node, names, context) for node in (side.args[0], other))
                if operations.accepts_inverse(matrix, offered, context):
                    return True
    return False


def definite_fact(node: t.Definite, names: Environment, context: Context) -> Fact:
    quality = "positive definite" if node.strict else "positive semidefinite"
    fact = matrix_is(matrix_value(node.body, names, context), quality)
    return fact.negated if node.denied else fact


@evaluates(t.Definite)
def is_definite(node: t.Definite, names: Environment, context: Context) -> bool:
    fact = definite_fact(node, names, context)
    return context.proves(fact) or context.derives(fact) or context.decide(fact)
