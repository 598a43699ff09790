"""Integrals, suprema and optimisers whose variable ranges over all vectors of a size."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from verify.language import tree as t
from verify.language.expand import expand
from verify.symbolic import expressions as ex
from verify.symbolic.core.context import Context
from verify.symbolic.core.definedness import require_defined
from verify.symbolic.core.derivation import Split, Stuck, Undefined
from verify.symbolic.core.relations import finite, relate
from verify.symbolic.evaluation.matrices import as_a_step
from verify.symbolic.evaluation.values import Environment, evaluate, evaluates, value_of
from verify.symbolic.facts import is_infinite, matrix_is
from verify.symbolic.matrices import operations
from verify.symbolic.matrices.determinants import determinant
from verify.symbolic.matrices.differentials import coefficient_matrix
from verify.symbolic.matrices.gaussians import centre_of, gaussian_integral
from verify.symbolic.matrices.optima import composition, largest_quotient, summit

_WHOLE_LINE = t.Items((t.MINUS_INFINITY, t.INFINITY))


@contextmanager
def _for_every_vector(context: Context) -> Iterator[None]:
    """Work on the body, which must have a value everywhere: the vectors are not cut into cases."""
    try:
        yield
    except Split as split:
        raise (split if split.fact.free_symbols <= context.symbols else Stuck(split.fact)) from None
    except Undefined as error:
        raise Stuck(error) from None


@evaluates(t.OverVectors)
def value_over_vectors(node: t.OverVectors, names: Environment, context: Context) -> Any:
    if node.operator != "Integral" and (exchanged := _vectors_first(node)) is not None:
        return evaluate(exchanged, names, context)
    size = operations.size(evaluate(node.size, names, context), context)
    vector, inside = context.with_matrix(node.var, size, ex.S.One)
    inner: Environment = {**names, node.var: vector}

    def by(rule: str, method: Callable[[Any, ex.Matrix, Context], Any], where: Context) -> Any:
        def work() -> Any:
            with _for_every_vector(context):
                body = finite(value_of(node.body, inner, where))
                return -method(-body, vector, where) if node.operator == "Infimum" else method(body, vector, where)

        return as_a_step(rule, node, work, names, context)

    if node.operator == "Integral":
        with suppress(Stuck):
            return by("Gaussian integral over all vectors", _gaussian_integral, inside)
        return by("integrating over ellipsoids", _radial_integral, inside)
    try:
        return by("the square is least at 0", lambda *args: summit(*args).level, inside)
    except Stuck:
        if _has_value(node.body, {**names, node.var: ex.zeros(size, 1)}, context):
            raise
    return by("Rayleigh quotient", largest_quotient, inside.assume(matrix_is(vector, "zero").negated))


def _vectors_first(node: t.OverVectors) -> t.Node | None:
    """Two suprema may be taken in either order. An infimum over numbers is the negative of a supremum."""
    is_infimum = node.operator == "Infimum"
    inner = node.body.args[0] if is_infimum and isinstance(node.body, t.Call) and node.body.name == "neg" else node.body
    if not isinstance(inner, t.Supremum) or is_infimum == (inner is node.body):
        return None
    if node.var in t.free_names(t.Items((inner.lo, inner.hi))) or inner.var in (node.var, *t.free_names(node.size)):
        return None
    exchanged = replace(inner, body=replace(node, body=inner.body, operator="Supremum"))
    return t.Call("neg", (exchanged,)) if is_infimum else exchanged


def _has_value(node: t.Node, names: Environment, context: Context) -> bool:
    """An isolated point with none is skipped."""
    try:
        with context.trace.aside():
            evaluate(node, names, context)
    except Undefined:
        return False
    return True


def _gaussian_integral(body: Any, vector: ex.Matrix, context: Context) -> Any:
    """That of a matrix is read off that of its inner product with any other."""
    if not isinstance(body, ex.Matrix):
        return gaussian_integral(body, vector, context)
    other, wider = context.with_matrix("other", body.rows, body.columns)
    return coefficient_matrix(gaussian_integral(ex.Trace(body.T @ other), vector, wider), other)


def _radial_integral(body: Any, vector: ex.Matrix, context: Context) -> ex.Expr:
    """The ellipsoid on which a quadratic exceeds its least value by r holds a volume proportional to r^(p/2)."""
    if isinstance(body, ex.Matrix):
        raise Stuck("no rule integrates this matrix")
    found = composition(body, vector, context)
    last = [ex.S.One, *found.quadratic.curvature.terms.values()][-1]
    side = -1 if last.could_extract_minus_sign() else 1
    vertex, curvature = centre_of(found.quadratic.times(side), vector, context)
    (r, inside), half = context.inside("r", ex.S.Zero, ex.oo), vector.rows / 2
    profile = found.at(side * (vertex.level + r))
    if {1, -1} <= inside.signs(profile):
        raise Stuck("the integral may converge only in some orders")
    integrand = expand(ex.to_tree(profile * r ** (half - 1)))
    radial = evaluate(t.Integral(integrand, r.name, t.number(0), t.INFINITY), context.names, context)
    if is_infinite(radial):
        return radial
    return radial * ex.pi**half / ex.gamma(half) / ex.sqrt(determinant(curvature, context))


def vector_optimiser(node: t.Optimiser, names: Environment, context: Context) -> Any:
    return as_a_step("the square is least at 0", node, partial(_optimiser, node, names, context), names, context)


def _optimiser(node: t.Optimiser, names: Environment, context: Context) -> Any:
    """The vectors, and with them the numbers that range over the whole line, are taken as one vector. Its optimum must
    not move with the other numbers, which are then optimised with it put in."""
    ranges = dict(zip(node.variables, node.ranges, strict=True))
    sizes = {
        name: ex.S.One if span == _WHOLE_LINE else operations.size(evaluate(span.args[0], names, context), context)
        for name, span in ranges.items()
        if len(span.args) == 1 or span == _WHOLE_LINE
    }
    others = tuple(name for name in ranges if name not in sizes)
    found = _best_vectors(node, sizes, names, context) if sizes else {}
    if others:
        rest = replace(node.with_variables(*others), ranges=tuple(ranges[name] for name in others))
        for part, name in enumerate(others, 1):
            found[name] = ex.as_matrix(evaluate(replace(rest, part=part), {**names, **found}, context))
    return ex.of_blocks([[found[name]] for name in ranges]).value


def _best_vectors(node: t.Optimiser, sizes: dict[str, ex.Expr], names: Environment, context: Context) -> dict[str, Any]:
    inner, inside = dict(names), context
    for name, span in zip(node.variables, node.ranges, strict=True):
        if name not in sizes:
            lo, hi = (evaluate(end, names, context) for end in span.args)
            context.require(relate(hi, ">", lo))
            inner[name], inside = inside.inside(name, lo, hi)
    vector, inside = inside.with_matrix(node.var, ex.Add(*sizes.values()), ex.S.One)
    slots = dict(zip(sizes, ex.slots(list(sizes.values())), strict=True))
    inner |= {name: slot.T @ vector for name, slot in slots.items()}
    with _for_every_vector(context):
        body = finite(evaluate(node.body, inner, inside))
        vertex = summit(body if node.operator == "ArgMax" else -body, vector, inside)
    if not (vertex.is_unique and vertex.place.free_symbols <= context.symbols):
        raise Stuck("the optimum is not known to be attained at one point")
    for scale in vertex.place.terms.values():
        require_defined(scale, context)
    return {name: slot.T @ vertex.place for name, slot in slots.items()}
