"""How a goal is had from the instances of a classical inequality at the means that it and its assumptions have."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from verify.symbolic import expressions as ex
from verify.symbolic.algebra.means.dependence import Given, means_in
from verify.symbolic.algebra.means.normal import Averaging, mean_of
from verify.symbolic.algebra.means.positivity import averaged
from verify.symbolic.algebra.normal import simplified
from verify.symbolic.core.constants import with_fixed_values
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Argument, Split, Stuck
from verify.symbolic.facts import Fact, ge, gt
from verify.symbolic.rules.means.pointwise import on_means
from verify.symbolic.rules.members.classical import follows
from verify.symbolic.rules.members.sums import cost_allowed, plainly

_MOST_MEANS = 12  # some lemmas are tried on each three of them
_MOST_TOGETHER = 10  # lemmas that the solver gets at once
_CHEAP_RULES = 30


@dataclass(frozen=True)
class Moments:
    """The means in a goal and in the assumptions, all with the same conditions."""

    goal: Fact
    context: Context
    given: Given

    @cached_property
    def own(self) -> list[ex.Expr]:
        """What the goal's means are of."""
        return self._bodies_in(self.goal.expr)

    @cached_property
    def bodies(self) -> list[ex.Expr]:
        assumed = (fact.expr for fact in self.context.facts if not fact.expr.has(ex.All))
        return list(dict.fromkeys((*self.own, *self._bodies_in(*assumed))))[:_MOST_MEANS]

    def _bodies_in(self, *exprs: ex.Expr) -> list[ex.Expr]:
        totals = (part for part in ex.collectives(*exprs) if isinstance(part, ex.Sum) and not self.given)
        sums = [body for total in totals if (body := averaged(total, self.context)) is not None]
        return [*(mean.body for mean in means_in(*exprs) if mean.given == self.given), *sums]

    def mean(self, body: ex.Expr) -> ex.Expr:
        """Raises Stuck if it is not known to be finite."""
        with self.context.trace.aside():
            if body in self.bodies:
                return Averaging(self.context, self.given).of(body)
            return mean_of(body, self.context, self.given)

    def noting(self, lemma: Fact, **choices: Argument) -> Fact:
        """The lemma, with what a reader is told if it is used."""
        self.context.memo["choices", lemma] = choices
        return lemma

    def covariance(self, first: ex.Expr, second: ex.Expr) -> ex.Expr:
        return ex.expand_mul(self.mean(first * second) - self.mean(first) * self.mean(second))


Lemma = Callable[[], Fact]  # it raises Stuck if it needs a mean that may be infinite
Lemmas = Callable[[Moments], Iterator[Lemma]]

_KINDS: list[Lemmas] = []


def _instances(lemmas: Lemmas, moments: Moments) -> list[Fact]:
    if (key := (lemmas, moments.goal.expr)) not in moments.context.memo:
        found = []
        with suppress(Split, Stuck):
            for lemma in lemmas(moments):
                with suppress(Split, Stuck):
                    found.append(lemma())
        moments.context.memo[key] = [fact for fact in dict.fromkeys(found) if fact.expr.has(ex.Mean)]
    return moments.context.memo[key]


def _with_a_bound_put_in(goal: Fact, lemma: Fact, context: Context) -> Iterator[Fact]:
    """Stronger goals, in which a mean or a fixed positive power of it has given way to the lemma's bound on it."""
    for mean in reversed(means_in(lemma.expr)):
        line = ex.linear_parts(lemma.expr, mean)
        side = line and next((sign for sign in (1, -1) if context.knows(gt(sign * line[0]))), 0)
        if not (line and side and goal.expr.has(mean)):
            continue
        bound = simplified(-line[1] / line[0], context)
        powers = (one for one in goal.expr.atoms(ex.Pow) if one.base == mean and not one.exp.has(mean))
        for part in (mean, *sorted(powers, key=ex.simplest_first)):
            own = ex.linear_parts(goal.expr, part)
            rises = part == mean or all(map(context.knows, (ge(mean), ge(bound), gt(part.exp))))
            if own and rises and not ex.Tuple(*own).has(mean) and context.knows(ge(side * own[0])):
                yield Fact(own[0] * part.xreplace({mean: bound}) + own[1], goal.op)


def _used(lemmas: list[Fact], context: Context) -> bool:
    for lemma in lemmas:
        context.note_step("an instance of the inequality", "", lemma, True, **context.memo.get(("choices", lemma), {}))
    return True


def _by_one(goal: Fact, lemmas: list[Fact], context: Context) -> bool:
    for lemma in lemmas:
        mine, its = (Fact(with_fixed_values(fact.expr, context), fact.op) for fact in (goal, lemma))
        stronger = _with_a_bound_put_in(goal, lemma, context)
        if follows(mine, its, context) or any(plainly(one, context) for one in stronger):
            return _used([lemma], context)
    return any(context.assume(lemma).knows(goal) and _used([lemma], context) for lemma in lemmas)


def by_lemmas(name: str, cost: int) -> Callable[[Lemmas], Lemmas]:
    """Register a rule that shows a goal from one of these lemmas. Their docstring states it."""

    def register(lemmas: Lemmas) -> Lemmas:
        def apply(goal: Fact, context: Context, given: Given) -> bool:
            return _by_one(goal, _instances(lemmas, Moments(goal, context, given)), context)

        apply.__doc__ = lemmas.__doc__
        on_means(name, "inequality", cost)(apply)
        _KINDS.append(lemmas)
        return lemmas

    return register


def _together(goal: Fact, context: Context, given: Given) -> bool:
    moments = Moments(goal, context, given)
    lemmas = list(dict.fromkeys(fact for kind in _KINDS for fact in _instances(kind, moments)))
    known = {ex.Mean(body, given) for body in moments.bodies}
    chosen = sorted(lemmas, key=lambda fact: (len(set(means_in(fact.expr)) - known), fact.expr.size))[:_MOST_TOGETHER]
    if chosen and context.assume(*chosen).knows(goal):
        for lemma in list(chosen):
            fewer = [other for other in chosen if other != lemma]
            chosen = fewer if context.assume(*fewer).knows(goal) else chosen
        return _used(chosen, context)
    for lemma in lemmas if goal.op != "==" else ():
        for stronger in _with_a_bound_put_in(goal, lemma, context):
            fewer_means = len(means_in(stronger.expr)) < len(means_in(goal.expr))
            if fewer_means and context.establishes(stronger, min(cost_allowed(context), _CHEAP_RULES)):
                return _used([lemma], context)
    events = (body for body in moments.own if isinstance(body, ex.Indicator))
    for root in sorted({part for event in events for part in event.atoms(ex.Pow)}, key=ex.simplest_first):
        if root.exp == ex.S.Half and root.has(ex.Mean) and not ex.is_random(root):
            context.decide(gt(root.base))  # a level of so many standard deviations may be 0, which is a case apart
    return False


@on_means("classical inequalities together", "inequality", cost=24)
def inequality_from_several(goal: Fact, context: Context, given: Given) -> bool:
    """The inequality follows from several classical ones, or from one and a bound on what it gives."""
    return _together(goal, context, given)


@on_means("equality from classical inequalities", "identity", cost=24)
def identity_from_several(goal: Fact, context: Context, given: Given) -> bool:
    """Classical inequalities leave the two sides no room to differ, as when a variance is 0."""
    return _together(goal, context, given)
