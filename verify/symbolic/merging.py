"""Cases as a person would state them: neighbours with one answer joined, and no needless condition."""

from dataclasses import replace
from itertools import permutations

from verify.language.expand import expand
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.normal import is_zero
from verify.symbolic.cases import Case, Region
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Exhausted, Split, Step, Stuck, Undefined
from verify.symbolic.evaluation.values import evaluate
from verify.symbolic.facts import SIGNS, Fact, ge, is_infinite

_OPS = {signs: op for op, signs in SIGNS.items()}


def _union(first: Fact, second: Fact) -> tuple[Fact, ...] | None:
    """The conditions that mean "first or second", if they speak of one quantity."""
    if first.negated == second:
        return ()
    if first.op not in SIGNS or second.op not in SIGNS or second.expr not in (first.expr, -first.expr):
        return None
    signs = SIGNS[first.op] | {sign if second.expr == first.expr else -sign for sign in SIGNS[second.op]}
    if len(signs) == 3:
        return ()
    return (Fact(first.expr, _OPS[signs]),) if signs in _OPS else None


def first_copies_exist(value: ex.Expr, context: Context) -> list[Fact]:
    """What a value needs of the families' lengths: in a mean, the first copy stands for all."""
    members = value.atoms(ex.Member) if context.chance and isinstance(value, ex.Expr) else ()
    names = {one.family.name for one in members if one.index == 1}  # a mean binds a symbol of its own with that name
    return [ge(family.count, 1) for family in context.families if family.symbol.name in names]


def _serves(case: Case, other: Case) -> bool:
    """Whether one case's answer, read as written, is also the other's."""
    if not isinstance(case.answer, ex.Expr) or not isinstance(other.answer, ex.Expr):
        return case.answer is other.answer and bool(case.undefined) == bool(other.undefined)
    if case.answer == other.answer:
        return True
    if is_infinite(case.answer) or is_infinite(other.answer) or case.answer.has(ex.Integral, ex.Sum):
        return False
    context = other.region.context
    if not all(map(context.knows, first_copies_exist(case.answer, context))):
        return False
    try:
        with context.trace.collecting(Step("", "", case.answer, None)):
            names = other.region.names
            if {x.name for x in case.answer.free_symbols} <= names.keys():
                there = evaluate(expand(ex.to_tree(case.answer)), names, context)
            else:  # an asymptotic form, whose own variable has no range; a pole shows as nan or zoo
                there = case.answer.xreplace({x: names.get(x.name, x) for x in case.answer.free_symbols})
                return not there.has(ex.nan) and ex.expand(there - other.answer) == 0
            return is_zero(there - other.answer, context)
    except (Split, Stuck, Undefined, Exhausted):
        return False


def _joined(case: Case, other: Case, parts: list[Case]) -> Case | None:
    ours, theirs = case.region.when, other.region.when
    if not ours or len(ours) != len(theirs):
        return None
    differing = [index for index, fact in enumerate(ours) if fact != theirs[index]]
    if len(differing) != 1 or (union := _union(ours[differing[0]], theirs[differing[0]])) is None:
        return None
    if not all(_serves(case, part) for part in parts):
        return None
    when = (*ours[: differing[0]], *union, *ours[differing[0] + 1 :])
    steps = [*case.derivation.steps, *other.derivation.steps]
    return replace(case, region=replace(case.region, when=when), derivation=replace(case.derivation, steps=steps))


def _essential(when: tuple[Fact, ...], whole: Region) -> tuple[Fact, ...]:
    kept = list(when)
    for fact in when:
        others = [other for other in kept if other != fact]
        # A condition with a quotient or a logarithm needs those before it to have a meaning.
        if all(other.expr.is_polynomial() for other in kept) and whole.context.assume(*others).knows(fact):
            kept = others
    return tuple(kept)


def merged(cases: list[Case], regions: list[Region]) -> list[Case]:
    """Fewer cases that say the same. Only the `when` of their regions is still meaningful."""
    # A boundary that two answers fit goes to the simpler one.
    groups = [(case, [case]) for case in sorted(cases, key=lambda case: len(str(case.answer)))]
    joining = True
    while joining:
        joining = False
        for first, second in permutations(range(len(groups)), 2):
            if joined := _joined(groups[first][0], *groups[second]):
                groups[first] = joined, groups[first][1] + groups[second][1]
                del groups[second]
                joining = True
                break
    result = [case for case, _ in groups]
    if len(regions) > 1:
        return result
    return [
        replace(case, region=replace(case.region, when=_essential(case.region.when, regions[0]))) for case in result
    ]
