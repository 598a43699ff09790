"""The value of a core tree, worked out from the leaves up, with each part shown to be defined."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from typing import Any

from verify.language import tree as t
from verify.language.domains import Space
from verify.language.expand import expand
from verify.language.parser import parse_expression
from verify.language.shapes import UnknownShape, value_shape, written_sizes
from verify.language.sizes import NUMBER, shape_from
from verify.probability.model import RANDOM_PARTS
from verify.symbolic import expressions as ex
from verify.symbolic.algebra import calls
from verify.symbolic.bounds.balls import rational_value
from verify.symbolic.bounds.conditions import holds
from verify.symbolic.core.context import Context
from verify.symbolic.core.definedness import check_hyper
from verify.symbolic.core.derivation import Split, Step, Stuck, Undefined
from verify.symbolic.core.registry import service
from verify.symbolic.core.relations import decided, fact_of, finite
from verify.symbolic.facts import Fact
from verify.symbolic.matrices import operations

Environment = Mapping[str, Any]  # each name's value: an expression, or a matrix

_EVALUATORS: dict[type[t.Node], Callable[[Any, Environment, Context], Any]] = {}


def evaluates(*kinds: type[t.Node]) -> Callable[[Callable], Callable]:
    """Register what gives an operator's value, or a statement's truth, from `(node, names, context)`."""

    def register(evaluator: Callable) -> Callable:
        _EVALUATORS.update(dict.fromkeys(kinds, evaluator))
        return evaluator

    return register


def evaluate(node: t.Node, names: Environment, context: Context) -> ex.Expr:
    """A value that holds throughout the context: real and finite, or oo or -oo. Raises Undefined, Split or Stuck.

    An integral or sum stays in the value only if it has been shown to converge.
    """
    if isinstance(value := value_of(node, names, context), ex.Matrix):
        raise Stuck("no rule takes a matrix here")
    return value


def value_of(node: t.Node, names: Environment, context: Context) -> Any:
    """The same, where the value may also be a matrix. One that is 1 × 1 is a number."""
    match node:
        case t.Num(value):
            return ex.Rational(value.numerator, value.denominator)
        case t.Const(name):
            return ex.CONSTANTS[name]
        case t.Var(name):
            if context.matrices and names[name] in context.letters:
                raise Stuck(f"the matrix {name} would be read as a number")
            return names[name].value if isinstance(names[name], ex.Matrix) else names[name]
        case t.Call("hyper", (t.Items(upper), t.Items(lower), argument)):
            rows = (upper, lower, [argument])
            above, below, (z,) = ([finite(evaluate(part, names, context)) for part in row] for row in rows)
            check_hyper(above, below, z, context)
            return ex.hyper(above, below, z)
        case t.Call(name, args):
            parts = [value_of(part, names, context) for part in args]
            if not any(isinstance(part, ex.Matrix) for part in parts):
                return _apply(name, parts, context)
            operations.refuse_ranges_inside(value := operations.arithmetic(name, parts, context), context)
            return value
        case t.Piecewise(values, conditions):
            for value_node, condition in zip(values, conditions, strict=True):
                try:
                    applies = truth(condition, names, context)
                except Undefined as error:
                    raise Stuck(error) from None  # the language does not say whether the next branch then applies
                if applies:
                    return value_of(value_node, names, context)
            raise Undefined("no branch of Piecewise applies")
    if context.model and isinstance(node, RANDOM_PARTS):
        return service("random vectors")(node, names, context)
    if type(node) not in _EVALUATORS:
        raise Stuck(f"no rule evaluates {type(node).__name__}")
    answer = _EVALUATORS[type(node)](node, names, context)
    if isinstance(node, t.Sum | t.Integral) and answer == 0 and not _is_a_number(node, names):
        raise Stuck("no rule sums or integrates a matrix")  # over an empty range, its body was never looked at
    if isinstance(answer, ex.Node) and context.bound and ex.has_matrices(answer):
        operations.refuse_ranges_inside(answer, context)
    return calls.smoothed(answer, context) if isinstance(answer, ex.Expr) else answer


def _is_a_number(node: t.Node, names: Environment) -> bool:
    values = {name: names[name] for name in t.free_names(node) & names.keys()}
    matrices = {name: value for name, value in values.items() if isinstance(value, ex.Matrix)}
    shapes = {name: shape_from((ex.to_tree(one.rows), ex.to_tree(one.columns))) for name, one in matrices.items()}
    sizes = t.free_names(t.Items(tuple(written_sizes(node, Space({}))))) & values.keys()
    try:
        return value_shape(t.substitute(node, {name: ex.to_tree(values[name]) for name in sizes}), shapes) == NUMBER
    except UnknownShape:
        return False


def _apply(name: str, args: list[ex.Expr], context: Context) -> ex.Expr:
    match name:
        case "+":
            return calls.add(args)
        case "neg":
            return -args[0]
        case "*":
            return calls.multiply(args, context)
        case "/":
            return calls.multiply([args[0], calls.power(args[1], ex.S.NegativeOne, context)], context)
        case "^":
            return calls.power(args[0], args[1], context)
    value = calls.call(name, args, context)
    return simplest(value, context) if type(value).__name__ == name else value


@cache
def _formula(text: str) -> t.Node:
    return expand(parse_expression(text))


def simplest(call: ex.Expr, context: Context) -> ex.Expr:
    """A call that is defined, in the simplest form that its record gives it here."""
    record = call.record
    if record is None:
        return call
    if (number := rational_value(call)) is not None:
        return number
    values = record.named(call.args)
    cases = (formula for when, formula in record.cases.items() if holds(when, values, context.proves))
    for formula in chain(cases, [record.identity] if record.unfolds else []):
        # A formula need not have a value wherever the function has. A polynomial is simpler than its formula's cases.
        with suppress(Stuck, Undefined, *([Split] if record.polynomial else [])):
            value = evaluate(_formula(formula), values, context)
            context.trace.record(Step(f"{record.name} in simpler functions", "", call, context, value))
            return value
    return call


def link_fact(left: t.Node, op: str, right: t.Node, names: Environment, context: Context) -> Fact:
    return fact_of(left, op, right, partial(value_of, names=names, context=context))


def truth(node: t.Node, names: Environment, context: Context) -> bool:
    """Whether a condition holds throughout the context or fails throughout. Raises Undefined, Split or Stuck."""
    return decided(node, partial(value_of, names=names, context=context), context)
