"""The shape of each part of a core tree, and the errors for shapes that do not fit. A 1 × 1 matrix is a number."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from operator import add

from verify.language import tree as t
from verify.language.domains import Domain, Space
from verify.language.errors import MAX_MATRIX_SIZE, InputError
from verify.language.matrix_domains import OF_ANY_SHAPE, MatrixDomain
from verify.language.random_shapes import is_vector_law, shape_of_chance
from verify.language.rational import rational_value
from verify.language.sizes import NUMBER, ONE, Shape, Size, misfit, shape_from
from verify.laws import VECTOR_LAWS

Shapes = Mapping[str, Shape]  # of the symbols that are not numbers

ZERO = t.number(0)  # which stands for the zero matrix of any shape, as a side of == or != and as a block

_OF_NUMBERS = (t.Num, t.Const, t.Indexed, t.TwoIndices, t.Call, t.Items, t.Binder, t.Truth, t.And, t.Or)


class UnknownShape(Exception):
    """The tree has a kind of node whose shape is not worked out here."""


def has_matrices(core: t.Node, space: Space) -> bool:
    if any(domain.matrix for domain in space.domains.values()):
        return True
    whole = _with_laws(core, space)
    if not t.contains(whole, *t.MATRIX_NODES, t.Optimiser, t.Law):
        return False
    return any(t.is_matrix_form(part) or is_vector_law(part) for part in t.walk(whole))


def has_random_vectors(core: t.Node, space: Space) -> bool:
    """Whether it has a law of vectors, or a mean or a law of more than a number, and all its laws are named."""
    if not has_matrices(core, space) or any(isinstance(domain.law, t.AnyLaw) for domain in space.domains.values()):
        return False
    for part, shapes in _with_shapes(_with_laws(core, space), declared_shapes(space.domains)):
        if is_vector_law(part):
            return True
        if isinstance(part, t.Functional | t.Distributed | t.Independent):
            with suppress(InputError, UnknownShape):
                if any(shape_of(one, shapes) != NUMBER for one in t.children(part) if not isinstance(one, t.Family)):
                    return True
    return False


def _with_shapes(node: t.Node, shapes: Shapes) -> Iterator[tuple[t.Node, Shapes]]:
    """Each part, with the shapes of the symbols and of the vectors that are bound around it."""
    pending = [(node, shapes)]
    while pending:
        yield (found := pending.pop())
        pending += [(part, shapes_at(part, *found)) for part in t.children(found[0])]


def shapes_at(part: t.Node, parent: t.Node, shapes: Shapes) -> Shapes:
    return shapes_inside(parent, shapes) if isinstance(parent, t.Binder) and part is parent.body else shapes


def value_shape(node: t.Node, shapes: Shapes) -> Shape:
    """For a part of a tree whose shapes have been checked. Raises UnknownShape only if it has matrices in it."""
    if shapes.keys().isdisjoint(t.free_names(node)) and not any(map(t.is_matrix_form, t.walk(node))):
        return NUMBER
    try:
        return shape_of(node, shapes)
    except InputError:
        raise UnknownShape from None


def empty_sum(node: t.Sum, shapes: Shapes) -> t.Node:
    """Its value where it has no term, which has the shape of a term. Raises UnknownShape."""
    if (shape := value_shape(node, shapes)) == NUMBER:
        return ZERO
    return t.matrix_call("zeros", shape.rows.tree, shape.columns.tree)


def _with_laws(core: t.Node, space: Space) -> t.Node:
    return t.Items((core, *space.assumptions, *(domain.law for domain in space.domains.values() if domain.law)))


def declared_shapes(domains: Mapping[str, Domain]) -> dict[str, Shape]:
    """A whole family, where it may stand, is a column. It is listed as `p[]`."""
    families = {f"{name}[]": shape_from(t.each_index(one.count)) for name, one in domains.items() if one.count}
    return families | {name: shape_from(domain.matrix.sizes) for name, domain in domains.items() if domain.matrix}


def with_shape_of_law(domain: Domain, law: t.Node, domains: Mapping[str, Domain]) -> Domain:
    """The domain of a symbol that has this core law. The random symbols that it names must have their shapes."""
    shape = NUMBER
    with suppress(UnknownShape):
        shape = shape_of(law, declared_shapes(domains))
    if not isinstance(law, t.Law) or not is_vector_law(law):
        return replace(domain, matrix=None)
    if VECTOR_LAWS[law.name].value == "square":
        return replace(domain, matrix=MatrixDomain((shape.rows.tree, shape.rows.tree), ("positive definite",)))
    return replace(domain, matrix=MatrixDomain((shape.rows.tree,)))


def written_sizes(core: t.Node, space: Space, guarded: bool = True) -> Iterator[t.Node]:
    """`guarded` ones stand in a branch of a Piecewise whose conditions speak of them, so they may go unused."""
    for domain in space.domains.values():
        yield from domain.matrix.sizes if domain.matrix else ()
    yield from _sizes_in(_with_laws(core, space), guarded)


def _sizes_in(node: t.Node, guarded: bool) -> Iterator[t.Node]:
    match node:
        case t.MatrixCall("eye" | "ones" | "zeros", sizes) | t.Law("Flat", _, sizes):
            yield from sizes
        case t.OverVectors(size=size) | t.MatrixCall("unit_vector", (size, _)):
            yield size
        case t.Optimiser(ranges=ranges):
            yield from (span.args[0] for span in ranges if len(span.args) == 1)
        case t.Piecewise(values, conditions) if not guarded:
            for place, (value, condition) in enumerate(zip(values, conditions, strict=True)):
                for part, tests in ((condition, conditions[:place]), (value, conditions[: place + 1])):
                    tested = t.free_names(t.Items(tests))
                    yield from (size for size in _sizes_in(part, guarded) if tested.isdisjoint(t.free_names(size)))
            return
    for part in t.children(node):
        yield from _sizes_in(part, guarded)


def check_shapes(core: t.Node, space: Space) -> None:
    if not has_matrices(core, space):
        return
    for size in written_sizes(core, space):
        _check_size(size, space.domains)
    _refuse_derivative_by_size(core, space)
    shapes = declared_shapes(space.domains)
    for name, domain in space.domains.items():
        if domain.matrix:
            _check_properties(name, domain.matrix, shapes[name])
    for key, part in (("", core), *(("assume", assumption) for assumption in space.assumptions)):
        try:
            with suppress(UnknownShape):
                shape_of(part, shapes)
        except InputError as error:
            error.key = key
            raise


def _check_size(size: t.Node, domains: Mapping[str, Domain]) -> None:
    for name in sorted(t.free_names(size) & domains.keys()):
        if domains[name].law:
            raise InputError(f"a size names '{name}', which is random")
        if not domains[name].integer or domains[name].count:
            raise InputError(f"'{name}' is in a size, so it must be an integer symbol", 'Declare it "integer [1, oo)".')
    if t.free_names(size):
        return
    if (value := rational_value(size)) is None or value.denominator != 1 or value < 1:
        raise InputError(f"the size {size} is not a whole number from 1 up")
    if value > MAX_MATRIX_SIZE:
        advice = "Use an integer symbol for the size."
        raise InputError(f"the size {size} passes the limit of {MAX_MATRIX_SIZE} rows or columns", advice)


def _refuse_derivative_by_size(core: t.Node, space: Space) -> None:
    sizes = t.free_names(t.Items(tuple(written_sizes(core, space))))
    for part in t.walk(_with_laws(core, space)):
        if isinstance(part, t.Derivative) and isinstance(part.by, t.Var) and part.by.name in sizes:
            cause = f"a derivative is taken by '{part.by}', which is in the size of a vector or a matrix"
            raise InputError(cause, "Give the number that varies a symbol of its own.")


def _check_properties(name: str, domain: MatrixDomain, shape: Shape) -> None:
    for word in domain.declared:
        if word not in OF_ANY_SHAPE and not shape.is_square:
            advice = f"Assume {name}.T*{name} == eye({shape.columns})." if word == "orthogonal" else ""
            raise InputError(f"'{name}' is {shape}, and only a square matrix can be {word}", advice, key=name)


def _alike(action: str, parts: tuple[t.Node, ...], shapes: Shapes) -> Shape:
    first, *others = ((part, shape_of(part, shapes)) for part in parts)
    for other in others:
        if other[1] != first[1]:
            advice = "Is a transpose missing?" if other[1] == first[1].transposed else ""
            advice = "Multiply the number by eye(n) or ones(n)." if NUMBER in (first[1], other[1]) else advice
            raise misfit(f"these shapes cannot be {action}", first, other, advice=advice)
    return first[1]


def _number(node: t.Node, shapes: Shapes, action: str, advice: str = "") -> Shape:
    if (shape := shape_of(node, shapes)) != NUMBER:
        raise misfit(action, (node, shape), advice=advice)
    return NUMBER


def _square(node: t.Node, shapes: Shapes, name: str) -> Shape:
    if not (shape := shape_of(node, shapes)).is_square:
        raise misfit(f"{name} needs a square matrix", (node, shape))
    return shape


def shapes_inside(binder: t.Binder, shapes: Shapes) -> Shapes:
    inside = {name: shape for name, shape in shapes.items() if name not in binder.variables}
    if isinstance(binder, t.OverVectors):
        inside[binder.var] = shape_from((binder.size,))
    elif isinstance(binder, t.Optimiser):
        spans = zip(binder.variables, binder.ranges, strict=True)
        inside |= {name: shape_from(span.args) for name, span in spans if len(span.args) == 1}
    return inside


def shape_of(node: t.Node, shapes: Shapes) -> Shape:
    """A statement counts as a number. Raises InputError or UnknownShape."""
    match node:
        case t.Var(name):
            return shapes.get(name, NUMBER)
        case t.Family(symbol) if f"{symbol}[]" in shapes:
            return shapes[f"{symbol}[]"]
        case t.Call("+" | "neg", parts):
            return _alike("added", parts, shapes)
        case t.Call("*", factors):
            return _product(factors, shapes)
        case t.Call("/", (top, bottom)):
            _number(bottom, shapes, "only a number can divide", "Multiply by inv(...) on the side that you mean.")
            return shape_of(top, shapes)
        case t.Call("^", (base, exponent)):
            _number(exponent, shapes, "an exponent must be a number")
            shape, value = _square(base, shapes, "a power"), rational_value(exponent)
            if shape != NUMBER and value is not None and value.denominator != 1:
                raise misfit("a matrix has only whole powers", (base, shape), advice="Write sqrtm(A) for the root.")
            return shape
        case t.MatrixCall():
            return _call(node, shapes)
        case t.Blocks():
            heights, widths = block_sizes(node, shapes)
            return Shape(reduce(add, heights), reduce(add, widths))
        case t.Definite(body):
            _square(body, shapes, "definiteness")
            return NUMBER
        case t.Compare():
            for link in node.links:
                _check_link(*link, shapes)
            return NUMBER
        case t.Derivative(body, by, order):
            if (shape := shape_of(by, shapes)) == NUMBER:
                return shape_of(body, shapes)
            if order > 1:
                raise misfit("only a first derivative can be taken by a matrix", (by, shape))
            if (inner := shape_of(body, shapes)) != NUMBER:
                raise misfit("only a number has a gradient", (body, inner), (by, shape))
            return shape
        case t.Piecewise(values, conditions):
            shape_of(t.And(conditions), shapes)
            return _alike("branches of one Piecewise", values, shapes)
        case t.Binder() if not isinstance(node, t.Tends):
            return _binder(node, shapes)
    if of_chance := shape_of_chance(node, partial(shape_of, shapes=shapes)):
        return of_chance
    if not isinstance(node, _OF_NUMBERS):
        raise UnknownShape
    action = f"'{node.name}' takes numbers" if isinstance(node, t.Call) else "a number is needed"
    for part in t.children(node):
        _number(part, shapes, action)
    return NUMBER


def _check_link(left: t.Node, op: str, right: t.Node, shapes: Shapes) -> None:
    if op in ("==", "!="):
        _alike("compared", tuple(side for side in (left, right) if side != ZERO) or (ZERO,), shapes)
        return
    sides = [(side, shape_of(side, shapes)) for side in (left, right)]
    if any(shape != NUMBER for _, shape in sides):
        advice = "Write PositiveDefinite(A - B) or PositiveSemidefinite(A - B), or compare entries."
        raise misfit(f"'{op}' compares numbers", *sides, advice=advice)


def _product(factors: tuple[t.Node, ...], shapes: Shapes) -> Shape:
    so_far = shape_of(factors[0], shapes)
    for place, factor in enumerate(factors[1:], 1):
        shape = shape_of(factor, shapes)
        if NUMBER in (so_far, shape):
            so_far = shape if so_far == NUMBER else so_far
        elif so_far.columns == shape.rows:
            so_far = Shape(so_far.rows, shape.columns)
        else:
            left = factors[0] if place == 1 else t.Call("*", factors[:place])
            turned = so_far.rows == shape.rows or so_far.columns == shape.columns
            advice = "Is a transpose missing?" if turned else ""
            raise misfit("these shapes cannot be multiplied", (left, so_far), (factor, shape), advice=advice)
    return so_far


def _binder(node: t.Binder, shapes: Shapes) -> Shape:
    for part in t.outside(node):
        _number(part, shapes, "a range is given by numbers")
    inside = shapes_inside(node, shapes)
    if isinstance(node, t.Sum | t.Integral | t.Limit) or getattr(node, "operator", "") == "Integral":
        shape = shape_of(node.body, inside)
        if node.var in t.free_names(t.Items(tuple(size.tree for size in shape))):
            raise misfit(f"a shape cannot change with '{node.var}'", (node.body, shape))
        return shape
    _number(node.body, inside, f"the body of {getattr(node, 'operator', type(node).__name__)} must be a number")
    if isinstance(node, t.Optimiser) and not node.is_number:
        return Shape(reduce(add, (inside.get(name, NUMBER).rows for name in node.variables)), ONE)
    return NUMBER


def _call(node: t.MatrixCall, shapes: Shapes) -> Shape:
    name, (first, *rest) = node.name, node.args
    if name in ("eye", "ones", "zeros"):
        shape_of(t.Items(node.args), shapes)
        return shape_from((first, first) if name == "eye" else node.args)
    if name == "unit_vector":
        _number(first, shapes, "a size must be a number")
        _check_indices(node, shape := shape_from((first,)), rest, shapes)
        return shape
    if name in ("inv", "sqrtm", "det", "trace"):
        shape = _square(first, shapes, f"'{name}'")
        return shape if name in ("inv", "sqrtm") else NUMBER
    shape = shape_of(first, shapes)
    match name:
        case "transpose":
            return shape.transposed
        case "vec":
            return Shape(shape.rows * shape.columns, ONE)
        case "kron":
            other = shape_of(rest[0], shapes)
            return Shape(shape.rows * other.rows, shape.columns * other.columns)
        case "diag" if shape.columns != ONE:
            raise misfit("'diag' takes a column", (first, shape), advice="Write A[i, i] for a diagonal entry.")
        case "diag":
            return Shape(shape.rows, shape.rows)
        case "entry":
            _check_indices(first, shape, rest, shapes)
    return NUMBER


def _check_indices(matrix: t.Node, shape: Shape, indices: list[t.Node], shapes: Shapes) -> None:
    if len(indices) == 1 and ONE not in shape:
        raise misfit("a matrix takes two indices", (matrix, shape))
    for index, size in zip(indices, shape if len(indices) == 2 else [shape.rows * shape.columns], strict=True):
        _number(index, shapes, "an index must be a number")
        value, most = rational_value(index), rational_value(size.tree)
        if value is not None and (value.denominator != 1 or value < 1 or (most is not None and value > most)):
            raise misfit(f"there is no index {index}", (matrix, shape), advice="Indices start at 1.")


def block_sizes(node: t.Blocks, shapes: Shapes) -> tuple[list[Size], list[Size]]:
    """The height of each row of blocks, and the width of each column."""
    grid = [[None if part == ZERO else (part, shape_of(part, shapes)) for part in row.args] for row in node.rows]

    def common(line: list[tuple[t.Node, Shape]], axis: int) -> Size:
        for other in line[1:]:
            if other[1][axis] != line[0][1][axis]:
                raise misfit(f"these blocks cannot stand in one {'column' if axis else 'row'}", line[0], other)
        return line[0][1][axis] if line else ONE

    heights = [common([block for block in row if block], 0) for row in grid]
    return heights, [common([block for block in column if block], 1) for column in zip(*grid, strict=True)]
