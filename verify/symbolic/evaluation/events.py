"""Random expressions and events at one outcome. An event is its indicator, and a choice by cases a sum of such."""

from collections.abc import Callable

from verify.language import tree as t
from verify.language.random_sorts import random_names
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.means.dependence import kind_of
from verify.symbolic.algebra.normal import is_zero
from verify.symbolic.algebra.totals import is_defined_throughout
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Split, Stuck, Undefined
from verify.symbolic.core.relations import finite
from verify.symbolic.evaluation.members import conjuncts
from verify.symbolic.evaluation.values import Environment, evaluate, evaluates, link_fact, truth, value_of
from verify.symbolic.facts import SIGNS, Fact, eq, gt, le

_MOST_CASES_DEEP = 3


def random_among(names: Environment) -> list[str]:
    return [name for name, value in names.items() if name in (x.name for x in ex.random_symbols(value))]


def require_no_capture(node: t.Node, names: Environment) -> None:
    """Before a mean is taken of it. It would average a bound name's random value too, which must stay as it is."""
    borrowed = (t.free_names(node) & names.keys()).difference(random_among(names))
    if any(ex.is_random(names[name]) for name in borrowed):
        raise Stuck("a mean is taken at a random value of a bound variable")


def at_an_outcome(node: t.Node, names: Environment, context: Context, with_indicators: bool = True) -> ex.Expr:
    """The value of a random expression, or the indicator of an event. Raises Stuck unless it surely has one."""
    tree = t.Indicator(node) if isinstance(node, t.STATEMENTS) else node
    tree = _with_indicators(tree, random_among(names)) if with_indicators else tree
    try:
        value = _by_cases(lambda where: finite(value_of(tree, names, where)), context, _MOST_CASES_DEEP)
    except Undefined as error:
        raise Stuck(error) from None
    return _with_occurrences(value, context)


def facts_at_an_outcome(event: t.Node, names: Environment, context: Context) -> list[Fact]:
    """Those whose conjunction it is; failing that, that its indicator is 1."""
    try:
        facts = list(conjuncts(_with_indicators(event, random_among(names)), names, context))
    except (Split, Stuck):
        return [] if isinstance(event, t.All) else [eq(at_an_outcome(event, names, context), 1)]
    return [Fact(_with_occurrences(fact.expr, context), fact.op) for fact in facts]


def _with_occurrences(value: ex.Expr, context: Context) -> ex.Expr:
    """An event that is written as a number is its indicator too."""
    events = {x for x in ex.random_symbols(value) if kind_of(x, context).endswith("event")}

    def changed(part: ex.Expr) -> ex.Expr | None:
        if isinstance(part, ex.Occurrence | ex.Mean) or events.isdisjoint(part.free_symbols):
            return part
        return ex.Occurrence(part, ">") if part.is_Symbol or isinstance(part, ex.Member) else None

    return value.rewritten(changed) if events else value


def _by_cases(work: Callable[[Context], ex.Expr], context: Context, depth: int) -> ex.Expr:
    """Where the work turns on the outcome, the value of each case times its indicator."""
    try:
        return work(context)
    except Split as split:
        if not ex.is_random(fact := split.fact):
            raise
        if depth == 0 or fact.op not in SIGNS or not fact.free_symbols <= context.symbols:
            raise Stuck(fact) from None
    inside, outside = (_by_cases(work, context.assume(case), depth - 1) for case in (fact, fact.negated))
    if isinstance(inside, ex.Matrix):
        raise Stuck("a matrix goes by cases")
    for value, other, case in ((inside, outside, fact.negated), (outside, inside, fact)):
        if is_defined_throughout(value, context) and context.assume(case).knows(eq(value, other)):
            return value
    if not (is_defined_throughout(inside, context) and is_defined_throughout(outside, context)):
        raise Stuck("the value of one case has no meaning in another")
    return outside + indicator_of(fact, context) * (inside - outside)


def _with_indicators(node: t.Node, random: list[str]) -> t.Node:
    if isinstance(node, t.Functional):
        return node
    node = t.map_children(node, lambda part: _with_indicators(part, random))
    if isinstance(node, t.Piecewise) and node.conditions[-1] == t.Truth(True):
        if not (random_names(t.Items(node.conditions), random) and all(map(_is_polynomial, node.values))):
            return node
        value = node.values[-1]
        for branch, condition in reversed(list(zip(node.values, node.conditions, strict=True))[:-1]):
            occurs = t.Indicator(condition)
            value = t.Call("+", (t.Call("*", (occurs, branch)), t.Call("*", (_complement(occurs), value))))
        return value
    return node


def _is_polynomial(node: t.Node) -> bool:
    """So that it has a value outside its branch too."""
    return all(not isinstance(part, t.Call) or part.name in ("+", "*", "neg") for part in t.walk(node))


def _complement(chance: t.Node) -> t.Node:
    return t.Call("+", (t.number(1), t.Call("neg", (chance,))))


def _spread(left: t.Node, op: str, right: t.Node) -> t.Node | None:
    """A bound on the largest or least of several, as bounds on each."""
    for side, other, order in ((left, right, op), (right, left, op.translate(str.maketrans("<>", "><")))):
        if order in ("==", "!="):
            break
        if isinstance(side, t.Extreme) and side.var not in t.free_names(other):
            kind = t.All if (side.kind == "Max") == (order[0] == "<") else t.Exists
            return kind(t.compare(side.body, order, other), side.var, side.lo, side.hi)
        if isinstance(side, t.Call) and side.name in ("Max", "Min"):
            each = tuple(t.compare(part, order, other) for part in side.args)
            return t.And(each) if (side.name == "Max") == (order[0] == "<") else t.Or(each)
    return None


@evaluates(t.Indicator)
def indicator_value(node: t.Indicator, names: Environment, context: Context) -> ex.Expr:
    def of(event: t.Node) -> ex.Expr:
        return indicator_value(t.Indicator(event), names, context)

    event = node.body
    if not random_names(event, random_among(names)):
        return ex.S(int(truth(event, names, context)))
    match event:
        case t.And(parts):
            return ex.Mul(*map(of, parts))
        case t.Or(parts):
            return 1 - ex.Mul(*(1 - of(part) for part in parts))
        case t.All(body, var, lo, hi) | t.Exists(body, var, lo, hi):
            every = isinstance(event, t.All)
            term = _complement(t.Indicator(body)) if every else t.Indicator(body)
            some = indicator_of(gt(evaluate(t.Sum(term, var, lo, hi), names, context)), context)
            return 1 - some if every else some
        case t.Compare((left, right), (op,)):
            if spread := _spread(left, op, right):
                if isinstance(spread, t.Ranged) and not truth(t.compare(spread.lo, "<=", spread.hi), names, context):
                    raise Undefined("there is no largest or least of none")
                return of(spread)
            return indicator_of(link_fact(left, op, right, names, context), context)
        case t.Compare():
            return ex.Mul(*(of(t.compare(*link)) for link in event.links))
    raise Stuck("no rule gives the indicator of this event")


def indicator_of(fact: Fact, context: Context) -> ex.Expr:
    """Of an event and its complement, only one has an indicator of its own."""
    if fact.op not in SIGNS:
        raise Stuck(fact)
    if fact.about_matrix:
        raise Stuck("an event is a relation between matrices")
    if not ex.is_random(fact):
        return ex.S(int(context.decide(fact)))
    fixed, moving = ex.primitive(ex.expand_mul(fact.expr))[1].as_independent(*ex.random_symbols(fact), as_Add=True)
    if fact.op in ("==", "!=") and moving.could_extract_minus_sign():
        fixed, moving = -fixed, -moving
    fact = Fact(moving + fixed, fact.op)
    if fact.op == "!=" or moving.could_extract_minus_sign():
        return 1 - indicator_of(fact.negated, context)
    family = moving.family if isinstance(moving, ex.Member) else moving
    if family.is_Symbol and kind_of(family, context).endswith("event") and fixed.is_Rational:
        no, yes = (ex.Indicator(value + fixed, fact.op) for value in (ex.S.Zero, ex.S.One))
        return no + (yes - no) * ex.Occurrence(moving, ">")
    if is_zero(fact.expr, context):
        return ex.S(int(0 in SIGNS[fact.op]))
    if (
        fact.op == ">"
        and moving.has(ex.Sum)
        and fact.expr.is_integer
        and le(fact.expr, 1) in context.almost_surely.facts
        and fact.expr.is_nonnegative
    ):
        return fact.expr  # of disjoint events
    for holds, known in ((1, fact), (0, fact.negated)):
        if context.almost_surely.knows(known):
            return ex.S(holds)
    return ex.Indicator(fact.expr, fact.op)
