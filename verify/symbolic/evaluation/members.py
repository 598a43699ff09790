"""Members of families, statements about all of them, and sums, products and integrals over them."""

from collections.abc import Callable, Iterator
from typing import Any

from verify.language import tree as t
from verify.language.shorthand import negated
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.extremes import for_every_index
from verify.symbolic.algebra.totals import Indices, splitting_on_values
from verify.symbolic.bounds.members import lies_in
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Split, Stuck, Undefined
from verify.symbolic.core.registry import apply_rules
from verify.symbolic.core.relations import finite, relate
from verify.symbolic.evaluation.matrices import definite_fact
from verify.symbolic.evaluation.values import Environment, evaluate, evaluates, link_fact, truth
from verify.symbolic.facts import Fact, eq, ge, gt, integer, is_infinite, le, ne

_MOST_CASES_DEEP = 4  # of an index against the others that a body names


def whole_number(node: t.Node, names: Environment, context: Context) -> ex.Expr:
    """An index, or an end of a range of indices."""
    value = ex.expand(finite(evaluate(node, names, context)))
    moving = {variable.symbol for variable in context.bound if variable.kind != "index"}
    if value.has(ex.Collective, ex.Binder) or value.free_symbols & moving or not context.proves(integer(value)):
        raise Stuck("an index is not a plain whole number")
    return value


def _pairs(*pairs: ex.Node) -> Any:
    return ex.Tuple(*pairs)


def _moved(name: str) -> str:
    """Under this key an environment has the members that a derivative varies: pairs of an index and a variable."""
    return f"{name}[]"


def is_moved(name: str, names: Environment) -> bool:
    """Whether a derivative around this place varies a member of the family."""
    return _moved(name) in names


def with_member(names: Environment, member: t.Indexed, value: ex.Expr, context: Context) -> Environment:
    earlier: Any = names.get(_moved(member.name), ())
    return {
        **names,
        _moved(member.name): _pairs(ex.Tuple(whole_number(member.index, names, context), value), *earlier),
    }


def place_among(node: t.Node, count: ex.Expr, names: Environment, context: Context, member: t.Node) -> ex.Expr:
    """The value of an index. Raises Undefined if it lies outside 1, ..., count."""
    index = whole_number(node, names, context)
    if lies_in(index, ex.S.One, count, context) or (context.decide(ge(index, 1)) and context.decide(le(index, count))):
        return index
    raise Undefined(f"there is no {member}")


@evaluates(t.Indexed)
def member_value(node: t.Indexed, names: Environment, context: Context) -> ex.Expr:
    if (family := context.family(names[node.name])) is None:
        raise Stuck(f"{node.name} is not a family here")
    index, *column = (
        place_among(part, count, names, context, node)
        for part, count in zip(t.each_index(node.index), family.counts, strict=True)
    )
    if column:
        return ex.Cell(family.symbol, index, *column)
    moved: Any = names.get(_moved(node.name), ())
    for other, value in moved:
        if context.decide(eq(index, other)):
            return value
    return _as_assumed(ex.Member(family.symbol, index), context)


def _as_assumed(member: ex.Member, context: Context) -> ex.Expr:
    """The formula that an assumption All(x[i] == formula) gives the member; else the member itself."""
    for every in (fact.expr for fact in context.facts if isinstance(fact.expr, ex.All) and fact.op == ">"):
        if every.op == "==" and lies_in(member.index, every.ends[0], every.ends[1], context):
            line = ex.linear_parts(every.at(member.index), member)
            if line and line[0] == 1 and not line[1].has(member.family):
                return -line[1]
    return member


@evaluates(t.All)
def holds_for_all(node: t.All, names: Environment, context: Context) -> bool:
    """It is shown for an arbitrary index; failing that, it is a condition like any other."""
    lo, hi = (whole_number(end, names, context) for end in (node.lo, node.hi))
    i, inside = context.each(lo, hi, node.var)
    with splitting_on_values(context):
        if _shown_by_cases(node.body, {**names, node.var: i}, i, inside, _MOST_CASES_DEEP):
            return True
        return all(map(context.decide, list(_facts_of_all(node, names, context))))  # each part must be defined


@evaluates(t.Exists)
def holds_for_some(node: t.Exists, names: Environment, context: Context) -> bool:
    return not truth(negated(node), names, context)


def _shown_by_cases(statement: t.Node, names: Environment, i: ex.Symbol, context: Context, depth: int) -> bool:
    try:
        with context.trace.aside() as work:
            shown = truth(statement, names, context)
    except (Stuck, Undefined):
        return context.is_empty()
    except Split as split:
        if i not in split.fact.free_symbols and not split.fact.expr.has(ex.Collective):
            raise
        cases = (context.assume(fact) for fact in (split.fact, split.fact.negated))
        on_indices = depth > 0 and not split.fact.expr.has(ex.Collective)
        return on_indices and all(
            _shown_by_cases(statement, _solved(names, i, case), i, case, depth - 1) for case in cases
        )
    if shown:
        context.trace.adopt(work)
    return shown


def _solved(names: Environment, i: ex.Symbol, context: Context) -> Environment:
    """With the index replaced, if the context's last fact fixes it."""
    root = _root(context.facts[-1], i) if context.facts[-1].op == "==" else None
    return names if root is None else {name: value.xreplace({i: root}) for name, value in names.items()}


def _facts_of_all(node: t.All, names: Environment, context: Context) -> Iterator[Fact]:
    lo, hi = (whole_number(end, names, context) for end in (node.lo, node.hi))
    i, inside = context.each(lo, hi, node.var)
    try:
        for fact in conjuncts(node.body, {**names, node.var: i}, inside):
            Indices.of(lo, hi, context).require_steady_letters(fact.expr)
            yield gt(ex.All(fact.expr, i, lo, hi, fact.op))
    except Undefined as error:  # there may be no index
        raise Stuck(error) from None


def conjuncts(statement: t.Node, names: Environment, context: Context) -> Iterator[Fact]:
    """The facts whose conjunction it is. Each is worked out under those before it."""
    if isinstance(statement, t.All):
        yield from _facts_of_all(statement, names, context)
    elif isinstance(statement, t.Definite):
        yield definite_fact(statement, names, context)
    elif isinstance(statement, t.Compare | t.And):
        parts = statement.args if isinstance(statement, t.And) else [t.compare(*link) for link in statement.links]
        if isinstance(statement, t.Compare) and len(parts) == 1:
            yield link_fact(*statement.links[0], names, context)
            return
        for part in parts:
            for fact in conjuncts(part, names, context):
                yield fact
                context = context.assume(fact)
    else:
        raise Stuck("only a conjunction of relations is taken for all members at once")


def _root(fact: Fact, i: ex.Symbol) -> ex.Expr | None:
    """The index at which a condition on the index changes."""
    line = ex.linear_parts(fact.expr, i)
    root = ex.expand(-line[1] / line[0]) if line and line[0].is_Rational and line[0] != 0 else None
    return root if root is not None and root.is_integer and not root.has(ex.Collective) else None


def total_value(node: t.Sum | t.Product, names: Environment, context: Context) -> ex.Expr:
    """A sum or product whose variable is an index of members."""
    lo, hi = (whole_number(end, names, context) for end in (node.lo, node.hi))
    if not context.decide(ge(hi + 1, lo)):
        raise Stuck("a reversed range")
    with splitting_on_values(context):
        return _between(node, names, Indices.of(lo, hi, context), _MOST_CASES_DEEP)


def _between(node: t.Sum | t.Product, names: Environment, over: Indices, depth: int) -> ex.Expr:
    kind, context = ex.Sum if isinstance(node, t.Sum) else ex.Product, over.context

    def term(index: ex.Expr, where: Context) -> ex.Expr:
        return finite(evaluate(node.body, {**names, node.var: index}, where))

    if over.is_empty:
        return kind.operation()
    if over.count.is_Integer and over.count <= ex.FEW_TERMS and not over.apart:
        return kind.operation(*(term(over.lo + step, context) for step in range(over.count)))
    try:
        body = term(over.i, over.inside)
    except Undefined:
        if context.decide(gt(over.count)):
            raise
        return kind.operation()
    except Split as split:
        if over.i not in split.fact.free_symbols:
            raise
        if kind is ex.Product and (each := for_every_index(split.fact, over)):
            over.require_steady_letters(split.fact.expr)
            return _unless_a_factor_vanishes(each, split.fact, lambda where: term(over.i, where), over)
        root = _root(split.fact, over.i)
        if root is None or depth == 0 or not root.free_symbols <= context.symbols:
            raise Stuck(split.fact) from None
        inside = context.decide(ge(root, over.lo)) and context.decide(le(root, over.hi))
        if not (inside and all(context.decide(ne(root, other)) for other in over.apart)):
            raise Stuck(split.fact) from None
        if split.fact.op in ("==", "!="):
            pieces = [Indices.of(over.lo, over.hi, context, (*over.apart, root))]
        elif not over.apart:
            pieces = [Indices.of(over.lo, root - 1, context), Indices.of(root + 1, over.hi, context)]
        else:
            raise Stuck(split.fact) from None
        return kind.operation(term(root, context), *(_between(node, names, piece, depth - 1) for piece in pieces))
    over.require_steady_letters(body)
    total = kind(body, (over.i, over.lo, over.hi))
    if over.apart or not total.is_total:
        return over.total(kind, body)
    if (assumed := _total_as_assumed(total, context)) is not None:
        return assumed
    value = apply_rules("sum" if kind is ex.Sum else "product", total, context)
    return total.over(over.lo, over.hi) if value is None else value


def _total_as_assumed(total: ex.Series, context: Context) -> ex.Expr | None:
    """The number that an assumption on all the rows or columns of a table gives the total of one."""
    indices = {
        index for cell in total.atoms(ex.Cell) for index in cell.args[1:] if index.free_symbols <= context.symbols
    }
    for every in (fact.expr for fact in context.facts if isinstance(fact.expr, ex.All) and fact.op == ">"):
        for index in sorted(indices, key=ex.simplest_first) if every.op == "==" else ():
            lo, hi = every.ends[:2]
            line = ex.linear_parts(every.at(index), total) if lies_in(index, lo, hi, context) else None
            if line and line[0] == 1 and not line[1].has(ex.Cell):
                return -line[1]
    return None


def _unless_a_factor_vanishes(each: Fact, fact: Fact, factor: Callable[[Context], ex.Expr], over: Indices) -> ex.Expr:
    """A product whose factors are 0 where a fact fails, as a density is off its support. `each` says that none is."""
    if not over.context.decide(each):
        try:
            within, beyond = (factor(over.inside.assume(one)) for one in (fact, fact.negated))
        except Undefined as error:  # there may be no such factor
            raise Stuck(error) from None
        if beyond == 0 and not is_infinite(within):
            return beyond
    raise Stuck(fact)


def multiple_integral_value(node: t.Integral, names: Environment, context: Context) -> ex.Expr:
    """An integral over each member of a family."""
    assert node.count is not None
    count, (lo, hi) = (
        whole_number(node.count, names, context),
        (evaluate(end, names, context) for end in (node.lo, node.hi)),
    )
    context.require(ge(count), relate(hi, ">", lo))
    x, inside = context.members_inside(node.var, lo, hi, count)
    try:
        body = evaluate(node.body, {**names, node.var: x, _moved(node.var): _pairs()}, inside)
    except Split as split:
        raise (Stuck(split.fact) if x in split.fact.free_symbols else split) from None
    except Undefined as error:
        raise Stuck(error) from None
    problem = ex.MultipleIntegral(body, x, lo, hi, count)
    value = None if is_infinite(body) else apply_rules("multiple integral", problem, context)
    if value is None:
        raise Stuck("no rule evaluates this multiple integral")
    return value
