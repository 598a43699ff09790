"""An integral or an optimum over vectors of a known size: exactly if it is quadratic, else as one over a line."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from verify.language import tree as t
from verify.matrices import explicit, ratios
from verify.matrices.explicit import Matrix
from verify.matrices.quadratics import Landscape
from verify.matrices.ratios import CannotLower

if TYPE_CHECKING:
    from verify.matrices.lowering import Lowering

_LINE = (t.MINUS_INFINITY, t.INFINITY)
# What is built from these changes its sign only finitely often, so its integral converges absolutely if at all.
_STEADY = ("+", "neg", "*", "/", "^", "sqrt", "exp", "log", "Abs", "Max", "Min", "erf", "erfc", "atan", "cosh", "tanh")


def over_vectors(lowering: Lowering, node: t.OverVectors | t.Optimiser) -> Matrix:
    if isinstance(node, t.Optimiser) and any(len(span.args) == 2 for span in node.ranges):
        return _over_numbers(lowering, node)
    sizes = [span.args[0] for span in node.ranges] if isinstance(node, t.Optimiser) else [node.size]
    numbers, columns, names = lowering.numbers, {}, []
    held = lowering.held_names()
    for variable, size in zip(node.variables, sizes, strict=True):
        own = [f"{variable}[{place}]" for place in range(1, lowering.size(size) + 1)]
        while not held.isdisjoint(own):
            own = [f"{name}#" for name in own]
        columns[variable] = explicit.column(numbers.atom(t.Var(name)) for name in own)
        names += own
    numbers.typical_values |= dict.fromkeys(names, ratios.ONE)
    if node.operator != "Integral":
        numbers.discrete |= dict.fromkeys(names)
    inside, landscape = lowering.having(columns), Landscape(numbers, names)
    try:
        return _completing_the_square(inside, landscape, node)
    except CannotLower:
        if isinstance(node, t.Optimiser) and len(names) == len(sizes):
            return _over_numbers(lowering, replace(node, ranges=(t.Items(_LINE),) * len(sizes)))
        if isinstance(node, t.Optimiser):
            raise
        if len(names) == 1:
            return lowering.matrix(_ranged(node.operator, node.body, node.var, *_LINE))
        if node.operator != "Integral":
            raise
        return _by_radius(inside, landscape, node)


def _over_numbers(lowering: Lowering, node: t.Optimiser) -> Matrix:
    if not node.over_numbers:
        raise CannotLower("an optimiser ranges over both vectors and numbers")
    parts = [node] if node.is_number else [replace(node, part=k + 1) for k in range(len(node.ranges))]
    return [(lowering.matrix if lowering.is_plain(part) else lowering.entry_by_entry)(part)[0] for part in parts]


def _ranged(operator: str, body: t.Node, variable: str, lo: t.Node, hi: t.Node) -> t.Node:
    if operator == "Infimum":
        return ratios.negative(t.Supremum(ratios.negative(body), variable, lo, hi))
    return (t.Integral if operator == "Integral" else t.Supremum)(body, variable, lo, hi)


def _completing_the_square(inside: Lowering, landscape: Landscape, node: t.OverVectors | t.Optimiser) -> Matrix:
    numbers = inside.numbers
    with numbers.guarded() as guards:
        body = inside.finite(node.body)
        numbers.presume_finite(explicit.entries(body))
    for part, nonzero in guards:
        if not numbers.moving(part, *landscape.names):
            numbers.guards.append((part, nonzero))
        elif not (nonzero and node.operator in ("Supremum", "Infimum") and landscape.is_definite_form(part)):
            raise CannotLower("a body over vectors may be undefined")
    sign = 1 if node.operator in ("ArgMin", "Infimum") else -1
    if node.operator == "Integral":
        return [[landscape.integral(entry) for entry in row] for row in body]
    if isinstance(node, t.Optimiser):
        return landscape.optimiser(body[0][0], sign)
    return [[landscape.optimum(body[0][0], sign)]]


def _by_radius(inside: Lowering, landscape: Landscape, node: t.OverVectors) -> Matrix:
    """The body must depend on the vector through one definite quadratic form alone, whose value is then r^2."""
    numbers, size = inside.numbers, len(landscape.names)
    radius = t.fresh_name("r", set(inside.values).union(t.free_names(node), t.bound_within(node)))
    forms: list[Matrix] = []
    held: dict[str, Matrix] = {}

    def standing_for(value: ratios.Scalar) -> t.Node:
        """Its own tree would be lowered again, and its atoms be taken for the symbols whose values they are."""
        held[name := f"{radius}#{len(held)}"] = [[value]]
        return t.Var(name)

    def radial(part: t.Node) -> t.Node:
        if node.var not in t.free_names(part):
            return part
        with suppress(CannotLower), numbers.guarded() as guards:
            value = inside.finite(part)
            if explicit.shape(value) == (1, 1) and not guards and not numbers.may_be_infinite(value[0][0]):
                factor, form, least = landscape.about_centre(value[0][0])
                forms.append(form)
                square = t.Call("*", (standing_for(factor), t.Call("^", (t.Var(radius), t.number(2)))))
                return t.Call("+", (square, standing_for(least)))
        if isinstance(part, t.MatrixCall) and part.name == "norm":
            flat = t.matrix_call("vec", *part.args)
            return t.Call("sqrt", (radial(t.Call("*", (t.matrix_call("transpose", flat), flat))),))
        return t.map_children(part, radial) if isinstance(part, t.Call) else part

    body = radial(node.body)
    if node.var in t.free_names(body) or not forms or any(form != forms[0] for form in forms):
        raise CannotLower("over vectors, only a function of one quadratic form can be integrated")
    shell = t.Call("*", (body, t.Call("^", (t.Var(radius), t.number(size - 1)))))
    determinant = explicit.determinant([row[:-1] for row in forms[0][:-1]])
    root = numbers.call("sqrt", numbers.atom(t.Const("pi")) ** size / determinant, defined=True)
    area = 2 * root / numbers.call("gamma", ratios.ONE * size / 2, defined=True)
    on_the_line = inside.having(held)
    value = on_the_line.matrix(t.Integral(shell, radius, t.number(0), t.INFINITY))
    calls = (part for part in t.walk(body) if isinstance(part, t.Call) and radius in t.free_names(part))
    if not all(part.name in _STEADY for part in calls):
        length = t.Call("Abs", (shell,)) if explicit.shape(value) == (1, 1) else t.matrix_call("norm", shell)
        numbers.presume_finite([on_the_line.number(t.Integral(length, radius, t.number(0), t.INFINITY))])
    return explicit.scaled(value, area)
