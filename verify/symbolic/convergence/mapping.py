"""From the formula in noises to the sequence's limit."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import product

from verify.language import tree as t
from verify.language.domains import Domain, Space
from verify.language.expand import expand
from verify.language.unroll import CannotUnroll
from verify.probability.building import ONE, TRUE, ZERO, both, by_cases, formula, minus
from verify.probability.statistics import Statistics
from verify.symbolic import asymptotics
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.normal import is_zero, simplified
from verify.symbolic.asymptotics.formulas import Remainder
from verify.symbolic.cases import Region
from verify.symbolic.convergence.moments import member_law, members_in, without_means
from verify.symbolic.convergence.noises import Noise, Noises, tree_of
from verify.symbolic.convergence.sums import Sums
from verify.symbolic.convergence.variables import order_statistic, variable
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Split, Step, Stuck, Undefined
from verify.symbolic.evaluation.values import evaluate
from verify.symbolic.facts import SIGNS, Fact, eq, gt, is_infinite, lt

Branch = tuple[tuple[Fact, ...], ex.Expr]  # conditions on the noises, and the limit under them

_MOST_SPLITS_DEEP = 3
_WAVES = ex.kinds_where(lambda record: bool(record.periodic or record.waves))


@dataclass(frozen=True)
class LimitLaw:
    value: t.Node | None  # in the random symbols of `domains`; None if the sequence is not bounded in probability
    domains: Mapping[str, Domain]
    normal: tuple[t.Node, t.Node] | None = None  # its mean and variance, if it is normal or constant
    cases: tuple[tuple[t.Node, t.Node], ...] = ()  # where it goes by cases: each value, and the event that gives it


def limit_law(node: t.Tends, sequence: t.Node, space: Space, region: Region) -> LimitLaw:
    """Of the sequence, along the node's approach. Raises Split or Stuck."""
    trace = region.context.trace
    for method in (partial(_limit_law, finely=False), partial(_limit_law, finely=True), _for_want_of_a_moment):
        noises = Noises(node, space, region)
        try:
            with trace.aside() as work:
                found = method(sequence, noises)
        except Split as split:
            if not split.fact.free_symbols & {*noises.all, noises.x}:
                raise
        except (Stuck, Undefined, CannotUnroll):
            continue
        else:
            trace.adopt(work)
            return found
    raise Stuck("no limit theorem applies")


def _in_statistics(sequence: t.Node, noises: Noises) -> tuple[t.Node, dict[str, t.Node]]:
    if not t.free_names(sequence) <= {*noises.names, *noises.random}:
        raise Stuck("the sequence names a family of numbers")
    lowered = without_means(sequence, noises)
    statistics = Statistics(noises.domains, noises.node.var, lowered)
    return statistics.formula(lowered), statistics.found


def _unbounded(rule: str, sequence: t.Node, noises: Noises, work: Step | None = None) -> LimitLaw:
    noises.record(rule, noises.tends(formula("1/(1 + Abs(x))", x=sequence), ZERO), work=work)
    return LimitLaw(None, noises.domains)


def _for_want_of_a_moment(sequence: t.Node, noises: Noises) -> LimitLaw:
    """For a linear function of one sum."""
    plain, statistics = _in_statistics(sequence, noises)
    (name, total), *others = statistics.items() or [("", sequence)]
    if isinstance(total, t.Sum) and not others and not noises.any_law:
        s = ex.Symbol(noises.declared("S", None))
        line = ex.linear_parts(evaluate(noises.as_numbers(plain), {**noises.names, name: s}, noises.far.having(s)), s)
        shift, at_one = (t.substitute(plain, {name: value}) for value in (ZERO, ONE))
        if line and Sums(noises, finely=True).diverges(total, minus(at_one, shift), shift):
            return _unbounded("a moment is infinite", sequence, noises)
    raise Stuck("the sequence is not shown to diverge")


def _limit_law(sequence: t.Node, noises: Noises, finely: bool) -> LimitLaw:
    (plain, statistics), sums = _in_statistics(sequence, noises), Sums(noises, finely)
    if finely:
        noises.require_copies({one.name for part in statistics.values() for one in members_in(part, noises)})
    values = {name: _in_noises(statistic, noises, sums) for name, statistic in statistics.items()}
    with noises.far.trace.aside() as work:
        branches = _branches(t.substitute(plain, values), noises, noises.far, ())
    if all(is_infinite(limit) for _, limit in branches):
        return _unbounded("continuous mapping", sequence, noises, work)
    found = _as_law(branches, noises)
    is_scaled = any(not noise.is_exact and not noise.vanishes for noise in noises.all.values())
    rule = "the delta method" if is_scaled and found.normal and found.normal[1] != ZERO else "continuous mapping"
    noises.record(
        rule, noises.tends(sequence, noises.normal(*found.normal) if found.normal else found.value or ZERO), work=work
    )
    return found


def _in_noises(statistic: t.Node, noises: Noises, sums: Sums) -> t.Node:
    if isinstance(statistic, t.Sum):
        return sums.formula(statistic)
    if isinstance(statistic, t.OrderStatistic):
        return order_statistic(statistic, noises)
    assert isinstance(statistic, t.Var | t.Indexed)
    origin, domain = noises.origin(statistic), noises.domains[statistic.name]
    if noises.is_fixed(statistic.name):
        return statistic
    if isinstance(statistic, t.Var):
        return variable(statistic, domain.law or ZERO, origin, noises)
    if not noises.has_members(statistic.name, statistic.index, statistic.index):
        raise Stuck(f"there is no {statistic}")
    return variable(statistic, member_law(statistic, noises), origin, noises)


def _branches(tree: t.Node, noises: Noises, far: Context, when: tuple[Fact, ...]) -> list[Branch]:
    """The limit as the noises tend to theirs, at almost every value of those."""
    try:
        return [(when, _limit(tree, noises, far))]
    except Split as split:
        fact = split.fact
        if not fact.free_symbols & noises.all.keys():
            raise
    if fact.op not in SIGNS or len(when) >= _MOST_SPLITS_DEEP or not fact.free_symbols <= far.parameters:
        raise Stuck(fact)
    sides = [gt(fact.expr), lt(fact.expr)]
    if not _is_never_zero(fact.expr, noises):
        if not all(noise.is_exact for noise in noises.within(fact.expr)):
            raise Stuck("the limit may lie where the formula jumps")
        sides.append(eq(fact.expr))
    possible = (side for side in sides if not far.knows(side.negated))
    return [branch for side in possible for branch in _branches(tree, noises, far.assume(side), (*when, side))]


def _limit(tree: t.Node, noises: Noises, far: Context) -> ex.Expr:
    body = evaluate(noises.as_numbers(tree), noises.names, far)
    if is_infinite(body):
        raise Stuck("the sequence is infinite")
    # An expansion holds uniformly near any values of the noises at which it makes the same choices. That cannot be
    # relied on where a function jumps or swings, nor at the single value 0, so there a noise is moved by o(1).
    waves = (part for part in body.atoms(*_WAVES) if part.has(*noises.all) and _swings(part, noises.x, far))
    rough = {w for part in (*body.atoms(*ex.JUMPS), *waves) for w in part.free_symbols}
    if any(part.has(*noises.all) for part in body.atoms(ex.Binder)):
        raise Stuck("a noise stands under an integral or a sum")
    moving = {
        w: (0 if noise.vanishes else w) + Remainder(1, 1, ex.Dummy() * noises.x)
        for w, noise in noises.all.items()
        if noise.vanishes or (w in rough and not noise.is_exact)
    }
    with far.trace.aside():  # its steps have remainders, which no claim can state
        limit = asymptotics.limit_at_infinity(body.xreplace(moving), noises.x, far)
    limit = simplified(limit, far)
    steady = body.xreplace({w: ex.S.Zero for w, noise in noises.all.items() if noise.vanishes})
    if steady.has(noises.x):
        far.note_step("the limit for given noises", "", ex.Lim(steady, noises.x), limit)
    return limit


def _swings(wave: ex.Expr, x: ex.Symbol, far: Context) -> bool:
    with far.trace.aside():
        return any(is_infinite(asymptotics.limit_at_infinity(part, x, far)) for part in wave.args)


def _is_never_zero(expr: ex.Expr, noises: Noises) -> bool:
    """Whether it is 0 with probability 0: given the other noises, it has at most two zeros in a continuous one."""
    present, far = noises.within(expr), noises.far
    if (normal := _as_normal(expr, present, noises)) is not None:
        return far.decide(gt(normal[1]))
    for noise in (one for one in present if one.is_continuous and _is_alone(one, present, noises)):
        slope = expr.diff(w := noise.symbol)
        smooth = not any(part.has(w) for part in expr.atoms(*ex.KINKS, ex.Binder))
        if smooth and any(far.knows(gt(sign * part)) for part in (slope, slope.diff(w)) for sign in (1, -1)):
            return noise.covariance is None or far.decide(gt(noise.covariance(noise)))
    return False


def _covariance(first: Noise, second: Noise) -> ex.Expr:
    together = first.origin.statistic == second.origin.statistic and second.covariance
    return first.covariance(second) if first.covariance and together else ex.S.Zero


def _is_alone(noise: Noise, present: list[Noise], noises: Noises) -> bool:
    return all(other is noise or is_zero(_covariance(noise, other), noises.far) for other in present)


def _as_normal(expr: ex.Expr, present: list[Noise], noises: Noises) -> tuple[ex.Expr, ex.Expr] | None:
    """Its mean and variance given the other noises, if it is linear in the normal ones."""
    slopes: dict[Noise, ex.Expr] = {}
    normal = [noise for noise in present if noise.covariance]
    for noise in normal:
        if (line := ex.linear_parts(expr, noise.symbol)) is None or line[0].has(*(one.symbol for one in normal)):
            return None
        slopes[noise], expr = line
    terms = (a * b * _covariance(first, second) for (first, a), (second, b) in product(slopes.items(), repeat=2))
    return simplified(expr, noises.far), simplified(ex.Add(*terms), noises.far)


def _as_law(branches: list[Branch], noises: Noises) -> LimitLaw:
    limits = list(dict.fromkeys(limit for _, limit in branches))
    if any(map(is_infinite, limits)):
        raise Stuck("the sequence is bounded for only some values of the noises")
    branches = [((), limits[0])] if len(limits) == 1 else branches
    gaps = list(dict.fromkeys(fact.expr for when, _ in branches for fact in when))
    present = noises.within(*limits, *gaps)
    if len(branches) == 1 and (normal := _as_normal(limits[0], present, noises)):
        mean, variance = map(tree_of, normal)
        is_plain = not any(part.has(*noises.all) for part in normal)
        return LimitLaw(noises.normal_value(mean, variance), noises.domains, (mean, variance) if is_plain else None)
    values: dict[str, t.Node] = {}
    one_event = gaps and set(gaps) <= {gaps[0], -gaps[0]} and not noises.within(*limits)
    if one_event and (normal := _as_normal(gaps[0], present, noises)):  # then correlated noises do no harm
        whole = ex.Symbol(noises.declared("D", None))
        values[whole.name] = noises.normal_value(*map(tree_of, normal))
        same = {gaps[0]: whole, -gaps[0]: -whole}
        branches, present = [(tuple(Fact(same[one.expr], one.op) for one in when), g) for when, g in branches], []
    for noise in present:
        if noise.covariance:
            if not _is_alone(noise, present, noises):
                raise Stuck("the limit is not linear in several correlated noises")
            values[noise.symbol.name] = noises.normal_value(ZERO, tree_of(noise.covariance(noise)))
    events = (both(*(expand(fact.tree()) for fact in when)) for when, _ in branches)
    cases = tuple(
        (t.substitute(tree_of(g), values), t.substitute(event, values))
        for (_, g), event in zip(branches, events, strict=True)
    )
    return LimitLaw(by_cases(*cases[:-1], (cases[-1][0], TRUE)), noises.domains, cases=cases)
