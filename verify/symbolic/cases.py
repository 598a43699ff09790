"""Work that is run again in each case, whenever it meets a condition that is neither provable nor refutable."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Any

from verify.language import tree as t
from verify.language.domains import Domain, Point, Space
from verify.language.rational import rational_value
from verify.language.shapes import has_matrices
from verify.language.unroll import has_families
from verify.probability.model import Model
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.roots import proposed_roots
from verify.symbolic.algebra.totals import splitting_on_values
from verify.symbolic.bounds.samples import context_span
from verify.symbolic.core.context import Context, Family
from verify.symbolic.core.definedness import is_defined
from verify.symbolic.core.derivation import Exhausted, Split, Step, Stuck, Undefined
from verify.symbolic.evaluation.any_law import with_chance
from verify.symbolic.evaluation.members import conjuncts
from verify.symbolic.evaluation.values import Environment, evaluate, link_fact, truth
from verify.symbolic.evaluation.vectors.space import VectorSpace
from verify.symbolic.facts import SIGNS, Fact, eq, ge, gt, integer, lt, ne
from verify.symbolic.matrices.assumptions import matrix_fixed_by

MAX_CASES = 64
MAX_SPLITS_DEEP = 12


@dataclass(frozen=True)
class Region:
    """Part of a claim's space. On a boundary, a symbol is replaced by its value in the others."""

    names: Environment
    context: Context
    when: tuple[Fact, ...] = ()

    @property
    def is_plainly_empty(self) -> bool:
        """Whether a boundary's value has turned a fact into a false one between numbers."""
        numeric = (fact for fact in self.context.facts if fact.expr.is_Rational and fact.op in SIGNS)
        return any(fact.expr.signs.isdisjoint(SIGNS[fact.op]) for fact in numeric)

    def narrowed(self, fact: Fact) -> Region:
        context = self.context.assume(fact)
        region = Region(self.names, context, (*self.when, fact))
        solution = _solve(fact.expr, context) if fact.op == "==" else _only_integer(fact, context)
        return region if solution is None else region.with_value(*solution)

    def with_value(self, symbol: ex.Symbol, value: Any) -> Region:
        """The symbol equals the value throughout. A matrix may be given as itself, with more properties declared."""
        context = self.context
        kept = (*context.facts, *([integer(symbol)] if symbol.is_integer else []))
        facts = tuple(known.subs({symbol: value}) for known in kept)
        if value.is_Pow and value.exp == ex.S.Half and value.free_symbols:  # the equation said that the root is real
            facts += (ge(value.base),)
        names = {name: old.xreplace({symbol: value}) for name, old in self.names.items()}
        if any(part.has(ex.nan) for part in (*names.values(), *(known.expr for known in facts))):
            return self
        families = tuple(one.subs({symbol: value}) for one in context.families)
        matrices = tuple(one.xreplace({symbol: value}) for one in context.matrices)
        parameters = context.parameters - ({symbol} - value.free_symbols)
        context = replace(context, parameters=parameters, facts=facts, families=families, matrices=matrices)
        context = replace(context, chance=context.chance.subs(symbol, value)) if context.chance else context
        return Region(names, context, self.when)

    def specialised(self, value: ex.Expr) -> ex.Expr:
        """A value found on a region that includes this one, in this one's symbols."""
        gone = {x: self.names[x.name] for x in value.free_symbols - self.context.parameters}
        result = value.xreplace(gone)
        if result.has(ex.nan):
            raise Stuck("there is no real form on this boundary")
        return result

    def example(self) -> Point | None:
        """A guess at one of its points."""
        values = self.context.example()
        if values is None:
            return None
        point = {name: value.xreplace(values) for name, value in self.names.items()}
        if any(value.has(ex.nan) for value in point.values()):
            return None
        return {name: Fraction(v.p, v.q) if v.is_Rational else ex.to_tree(v) for name, v in point.items()}


@dataclass
class Case:
    region: Region
    answer: Any = None  # what the work returned; None if it got stuck or found no value
    undefined: str = ""  # why no value exists, if that was shown
    derivation: Step = field(default_factory=lambda: Step("", "", ex.S.Zero, None))


def _solvable(expr: ex.Expr, context: Context) -> frozenset[ex.Symbol]:
    """A family is no number, and an index or a count must not come to depend on members."""
    if not expr.has(ex.Collective):
        return expr.free_symbols
    numbers = expr.free_symbols - ex.named_matrices(expr).keys() - {ex.LAW}
    return frozenset(x for x in numbers if not x.is_integer and context.family(x) is None)


def _solve(expr: ex.Expr, context: Context) -> tuple[ex.Symbol, ex.Expr] | None:
    """A symbol and the value that `expr == 0` forces on it. Reals go first, so that integers stay symbols."""
    symbols = sorted(_solvable(expr, context), key=lambda symbol: (bool(symbol.is_integer), symbol.name))
    numerator = ex.fraction(expr)[0]
    linear = [(x, slope) for x in symbols if numerator.is_polynomial(x) and not (slope := numerator.diff(x)).has(x)]
    linear.sort(key=lambda pair: (bool(pair[0].is_integer), not pair[1].is_Rational, pair[1] not in (1, -1)))

    def ties(x: ex.Symbol) -> int:
        return sum(x in fact.free_symbols for fact in context.facts)

    # A symbol that only names a root, as s does in s^2 == 1 - x, gives way to it. Else roots would pile up in roots.
    named = (x for x in symbols if linear and x.is_nonnegative and not x.is_integer and ties(x) < ties(linear[0][0]))
    for x in named:
        match ex.coefficients(numerator, x):
            case [c, 0, a] if a.is_Rational and context.knows(ge(-c / a)):
                return x, ex.sqrt(-c / a)
    for x, slope in linear:
        if context.knows(ne(slope)):
            return x, ex.expand_mul(-numerator.xreplace({x: 0}) / slope)
    for call in sorted(expr.atoms(ex.sin, ex.cos), key=ex.simplest_first):
        x, middle, hole = call.args[0], ex.pi / 2 * int(isinstance(call, ex.cos)), ex.Dummy()
        line = ex.linear_parts(marked := expr.xreplace({call: hole}), hole)
        if x in symbols and line and marked.free_symbols == {hole} and line[0].is_nonzero:
            root = (ex.asin if middle == 0 else ex.acos)(-line[1] / line[0])
            if is_defined(root, context) and all(context.knows(ge(ex.pi / 2, side * (x - middle))) for side in (1, -1)):
                return x, root
    for x in symbols if ex.count_ops(expr) < 20 and not expr.has(ex.Mean) else ():
        for root in (*proposed_roots(expr, x), *map(ex.S, (0, 1, -1))):
            if not root.has(x) and is_defined(root, context) and context.knows(eq(x, root)):
                return x, root
    return None


def _only_integer(fact: Fact, context: Context) -> tuple[ex.Symbol, ex.Expr] | None:
    """The fact's one symbol and its value, if it is an integer that is left with no other."""
    if len(fact.free_symbols) != 1 or not fact.expr.is_polynomial():
        return None
    (n,) = fact.free_symbols
    lo, hi = context_span(n, context)
    values = range(round(float(lo)), round(float(hi)) + 1) if n.is_integer and hi - lo < 3 else ()
    return next(((n, ex.S(value)) for value in values if context.knows(eq(n, value))), None)


def _branches(fact: Fact, context: Context, boundary_apart: bool) -> list[Fact]:
    if not boundary_apart or fact.op not in SIGNS or fact.expr.has(ex.All, ex.Is):
        return [fact, fact.negated]
    # A product changes sign where a factor does, and a factor makes the simpler condition.
    top, bottom = ex.fraction(fact.expr)
    product = ex.factor(top) * bottom if top.is_polynomial() and ex.count_ops(top) < 60 else top * bottom
    bases = [f.base if f.is_Pow and f.exp.is_Rational else f for f in ex.Mul.make_args(product)]
    unsettled = (
        base
        for base in bases
        if base.free_symbols
        and is_defined(base, context)
        and not any(context.knows(side(base)) for side in (gt, lt, eq))
        and not (fact.op in ("==", "!=") and context.knows(ne(base)))
    )
    expr = next(unsettled, fact.expr)
    expr = expr.args[0] - 1 if isinstance(expr, ex.log) else expr
    return [ne(expr), eq(expr)] if fact.op in ("==", "!=") else [gt(expr), eq(expr), lt(expr)]


def _is_plain(fact: Fact) -> bool:
    """Whether it is not random, and has no integral and no sum but those over members."""
    return not ex.is_random(fact) and all(ex.is_collective(part) for part in fact.expr.atoms(ex.Integral, ex.Sum))


def explore(work: Callable[[Region], Any], regions: list[Region], boundary_apart: bool = True) -> Iterator[Case]:
    """Disjoint cases that cover the regions, each with what the work gave there."""
    pending, count = regions[::-1], 0
    while pending:
        region = pending.pop()
        case, count = Case(region), count + 1
        try:
            try:
                with region.context.trace.collecting(case.derivation), splitting_on_values(region.context):
                    case.answer = work(region)
            except Split as split:
                fact = split.fact
                own = fact.free_symbols <= region.context.parameters and _is_plain(fact)
                if own and count + len(pending) < MAX_CASES and len(region.when) < MAX_SPLITS_DEEP:
                    branches = _branches(fact, region.context, boundary_apart)
                    if not any(branch in region.when for branch in branches):
                        possible = [branch for branch in branches if not region.context.knows(branch.negated)]
                        parts = map(region.narrowed, reversed(possible))
                        pending += [part for part in parts if not part.is_plainly_empty]
                        continue
        except Undefined as error:
            case.undefined = str(error) or "no value exists"
        except (Stuck, Exhausted):
            pass
        yield case


def symbol_for(name: str, domain: Domain) -> ex.Symbol:
    lo, hi = rational_value(domain.lo), rational_value(domain.hi)
    signs = {
        "nonnegative": lo is not None and lo >= 0,
        "positive": lo is not None and (lo > 0 or (lo == 0 and not domain.lo_closed)),
        "negative": hi is not None and (hi < 0 or (hi == 0 and not domain.hi_closed)),
    }
    signs["negative"] &= not signs["nonnegative"]
    if isinstance(domain.law, t.AnyLaw):
        return ex.RandomSymbol(name, integer=domain.integer, **signs)
    return Context().fresh(name, integer=domain.integer, **signs)


def admissible_regions(space: Space, subject: t.Node | None = None) -> list[Region]:
    """Disjoint regions that cover the admissible points; they cover more where an assumption cannot be worked out.

    Each moment that the subject writes of a symbol with any law is finite there.
    """
    names = {name: symbol_for(name, domain) for name, domain in space.domains.items()}
    model = Model.of(space) if isinstance(space, VectorSpace) else None
    context = Context(frozenset(names.values()), model=model, declared=frozenset(names))
    facts: list[Fact] = []
    families, matrices = [], {}
    for name, domain in space.domains.items():
        if domain.matrix:
            shape = [*(evaluate(size, names, context) for size in domain.matrix.sizes), ex.S.One][:2]
            matrices[name] = ex.Named.of(names[name], shape[0], shape[1], domain.matrix.declared)
            facts += [ge(size, 1) for size in shape if not (size.is_positive and size.is_integer)]
        ends = tuple(link_fact(*end.links[0], names, context) for end in domain.conditions(t.Var(name)))
        if domain.count:
            count, *columns = (evaluate(part, names, context) for part in t.each_index(domain.count))
            families.append(Family(names[name], count, ends, *columns))
        else:
            facts += ends
    context = replace(context, families=tuple(families), matrices=tuple(matrices.values()))
    random = {name for name, x in names.items() if isinstance(x, ex.RandomSymbol)}
    plain, on_laws = ex.sift(space.assumptions, lambda assumption: random.isdisjoint(t.free_names(assumption)))
    regions = _admitted(plain, space, [Region(names | matrices, context.assume(*facts))])
    if random:
        regions = [replace(one, context=with_chance(space, subject, one.names, one.context)) for one in regions]
        regions = _admitted(on_laws, space, regions)
    regions = [region for region in regions if not region.context.is_empty()]
    # What the claim itself assumes is not a case condition, unless it is what tells two regions apart.
    shared = set.intersection(*(set(region.when) for region in regions)) if regions else set()
    return [replace(region, when=tuple(fact for fact in region.when if fact not in shared)) for region in regions]


def _admitted(assumptions: Iterable[t.Node], space: Space, regions: list[Region]) -> list[Region]:
    # What is assumed of the sizes may be needed to work out the rest.
    on_matrices, others = ex.sift(assumptions, lambda part: _speaks_of_matrices(part, space))
    for assumption in (*others, *(link for part in on_matrices for link in _links(part))):
        if assumption not in others and isinstance(assumption, t.Compare | t.Definite):
            regions = [part for region in regions for part in _narrowed_by_matrices(assumption, region)]
            continue
        cases = explore(partial(_admits, assumption), regions, boundary_apart=False)
        regions = [case.region for case in cases if case.answer is not False and not case.undefined]
    return regions


def _speaks_of_matrices(condition: t.Node, space: Space) -> bool:
    return has_matrices(condition, Space({name: space.domains[name] for name in t.free_names(condition)}))


def _links(condition: t.Node) -> list[t.Node]:
    if isinstance(condition, t.And):
        return [link for part in condition.args for link in _links(part)]
    return [t.compare(*link) for link in condition.links] if isinstance(condition, t.Compare) else [condition]


def _narrowed_by_matrices(condition: t.Compare | t.Definite, whole: Region) -> Iterator[Region]:
    """The condition is not worked out again once it is assumed: that would only rewrite it by itself."""
    for case in explore(lambda part: next(conjuncts(condition, part.names, part.context)), [whole], False):
        region, fact = case.region, case.answer
        if fact is None:
            yield from [] if case.undefined else [region]
        elif solution := matrix_fixed_by(fact, condition, region.names):
            symbol, value, *owed = solution
            region = replace(region, context=region.context.assume(*owed), when=(*region.when, fact))
            yield region.with_value(symbol, value)
        else:
            yield region.narrowed(fact)


def _admits(condition: t.Node, region: Region) -> bool:
    context = region.context
    if not (has_families(condition) and isinstance(condition, t.All | t.Compare)):
        return truth(condition, region.names, context)
    for fact in conjuncts(condition, region.names, context):  # a search among the rules for these would be wasted
        if not context.proves(fact):
            if context.proves(fact.negated):
                return False
            raise Split(fact)
    return True


def region_at(point: Point) -> Region:
    context = Context()
    trees = {name: t.number(value) if isinstance(value, Fraction) else value for name, value in point.items()}
    return Region({name: evaluate(tree, {}, context) for name, tree in trees.items()}, context)
