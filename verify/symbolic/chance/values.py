"""The value of each operator on random variables."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from verify.language import tree as t
from verify.language.shorthand import negated
from verify.probability import definitions as d
from verify.probability.building import ONE, known_if_finite, minus, times
from verify.probability.model import CannotLower, Model, conditioned
from verify.symbolic import expressions as ex
from verify.symbolic.algebra import calls
from verify.symbolic.chance import bilinear, descriptions
from verify.symbolic.chance.given_parents import density_given_parents
from verify.symbolic.chance.heights import density_at
from verify.symbolic.chance.laws import Image, tidied
from verify.symbolic.chance.posing import Posed, posed
from verify.symbolic.chance.reading import Modelled, Reader, modelled
from verify.symbolic.chance.reduction import EXACT_RULES, NullCondition, law_of, mean
from verify.symbolic.chance.studentising import studentised
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Stuck, Undefined
from verify.symbolic.core.relations import finite
from verify.symbolic.evaluation.values import Environment, evaluate, evaluates
from verify.symbolic.facts import eq, gt, is_infinite

T = TypeVar("T")

_NO_DENSITY = 24  # the greatest cost of a rule that works from records alone, and so keeps a normal variable normal
CONSTANT = "constant of {}"  # in an environment, the arbitrary constant of a symbol's improper law


class _InnerNullCondition(NullCondition):
    """That of a mean inside another, which says nothing of the outer one's own observations."""


@evaluates(Modelled)
def modelled_value(node: Modelled, names: Environment, context: Context) -> ex.Expr:
    try:
        return random_value(node.body, node.model, names, context)
    except NullCondition as error:
        raise (Stuck(error) if node.moves else _InnerNullCondition()) from None


def random_value(node: t.Node, model: Model, names: Environment, context: Context) -> ex.Expr:
    """Of a `Functional`. Raises NullCondition where its condition has probability or density 0."""
    node, model = d.with_variables(node, model, set(names))
    assert isinstance(node, t.Functional)
    setting = Setting(model, names, context)
    try:
        with setting.unless_null(node.conditions, *(conditioned(part)[1] for part in node.args)):
            value = setting.value(node)
    except CannotLower as error:
        raise Stuck(error) from None
    return value if is_infinite(value) or value.has(ex.Integral) else tidied(value, context)


@dataclass(frozen=True)
class Setting:
    model: Model
    names: Environment
    context: Context

    def plain(self, node: t.Node) -> ex.Expr:
        """Of a tree that is no longer random."""
        return evaluate(modelled(node, self.model), self.names, self.context)

    @contextmanager
    def unless_null(self, *conditions: Sequence[t.Node]) -> Iterator[None]:
        """What has no value is undefined only where these can be met: elsewhere the point is left out."""
        try:
            yield
        except NullCondition:
            raise
        except Undefined:
            for given in filter(None, conditions):
                try:
                    with self.context.trace.aside():
                        problem = posed([], given, self.model, self.names, self.context, proper=False)
                        _condition(_without_families(problem.reduced()) if problem.events else problem)
                except NullCondition:
                    raise
                except Undefined:
                    continue
            raise

    def value(self, node: t.Functional) -> ex.Expr:
        (first, *rest), conditions = node.args, node.conditions
        body, given = conditioned(first)
        match node.name:
            case "E":
                return self.mean(first, conditions)
            case "P":
                return self.chance(first, conditions)
            case "Var" | "Cov":
                return self.covariance(first, node.args[-1], conditions)
            case "Corr":
                spreads = [self.covariance(part, part, conditions) for part in node.args]
                if any(map(is_infinite, spreads)):
                    raise Undefined("an infinite variance")
                scale = calls.power(ex.Mul(*spreads), -ex.S.Half, self.context)
                return calls.multiply([self.covariance(first, rest[0], conditions), scale], self.context)
            case "cdf":
                return self.chance(d.at_most(body, rest[0]), given)
            case "pdf":
                return self.density(first, rest[0])
            case "quantile":
                return descriptions.quantile(self.law(first), self.plain(rest[0]), self.context)
            case "Entropy" | "KL" if isinstance(body, t.Family):
                return self._of_families(node)
            case "Entropy":
                return descriptions.entropy(self.law(first), self.context)
            case "KL":
                return descriptions.divergence(self.law(first), self.law(rest[0]), self.context)
        return self._mutual_information(first, rest[0])

    def _either_way(self, work: Callable[[Posed], T], bodies: Sequence[t.Node], conditions: Sequence[t.Node]) -> T:
        """With the sums over members multiplied out; failing that, with their terms as variables."""
        trace, families = self.context.trace, any(self.model.variables[x].count for x in self.model.behind(*bodies))
        for eager in (False, True)[: 1 + families]:
            try:
                with trace.aside() as step:
                    answer = work(posed(bodies, conditions, self.model, self.names, self.context, eager))
            except Stuck:
                continue
            except Undefined:
                trace.adopt(step)
                raise
            trace.adopt(step)
            return answer
        raise Stuck("no rule applies")

    def law(self, subject: t.Node) -> Image:
        def work(problem: Posed) -> Image:
            if not isinstance(problem.bodies[0], t.Var):
                return descriptions.indicator_law(problem, _chance)
            if problem.events:
                problem = problem.reduced(EXACT_RULES)
            return law_of(problem.draw, *problem.filled(*problem.events))

        body, conditions = conditioned(subject)
        return self._either_way(work, [body], conditions)

    def mean(self, body: t.Node, conditions: Sequence[t.Node]) -> ex.Expr:
        try:
            return self._either_way(lambda problem: _mean(problem, problem.bodies[0]), [body], conditions)
        except Stuck:
            return self._term_by_term(body, tuple(conditions))

    def _term_by_term(self, body: t.Node, conditions: tuple[t.Node, ...]) -> ex.Expr:
        """Linearity, for a tree that cannot be read as one expression."""

        def spread(node: t.Node) -> t.Node:
            is_random = self.model.random_in
            match node:
                case t.Call("+" | "neg"):
                    return t.map_children(node, spread)
                case t.Call("*", factors) if sum(bool(is_random(part)) for part in factors) == 1:
                    return t.map_children(node, lambda part: spread(part) if is_random(part) else known_if_finite(part))
                case t.Call("/", (top, bottom)) if not is_random(bottom):
                    return t.Call("/", (spread(top), bottom))
                case t.Sum(term, _, lo, hi) if not is_random(lo, hi) and not {t.INFINITY, t.MINUS_INFINITY} & {lo, hi}:
                    return replace(node, body=spread(term))
            return d.mean(node, *conditions)

        if isinstance(parted := spread(body), t.Functional):
            raise Stuck("no rule gives this mean")
        Reader([body, *conditions], self.model, self.names, self.context)  # each law exists, even with no term
        try:
            return self.plain(parted)
        except NullCondition:
            raise
        except Undefined as error:  # terms may have no mean where their sum has one
            raise Stuck(error) from None

    def covariance(self, first: t.Node, second: t.Node, conditions: Sequence[t.Node]) -> ex.Expr:
        def work(problem: Posed) -> ex.Expr:
            ours, theirs = problem.bodies[0], problem.bodies[-1]
            if problem.is_plain:  # constants would only cancel
                own = (value.as_independent(*problem.draw.symbols, as_Add=True)[1] for value in problem.draw.values)
                problem = replace(problem, draw=problem.draw.of(*own))
            means = [_mean(problem, part) for part in dict.fromkeys((ours, theirs))]
            if any(map(is_infinite, means)):
                raise Undefined("an infinite mean")
            product = _mean(problem, times(ours, theirs))
            if is_infinite(product) and ours != theirs:
                raise Stuck("an infinite covariance")
            return calls.add([product, -means[0] * means[-1]])

        try:
            return self._either_way(work, list(dict.fromkeys((first, second))), conditions)
        except Stuck:
            if conditions:
                raise
        Reader([first, second], self.model, self.names, self.context)  # each law exists, even with no term
        try:
            return finite(self.plain(bilinear.term_by_term(first, second, self.model, set(self.names))))
        except Undefined as error:  # terms may have no covariance where their sums have one
            raise Stuck(error) from None

    def chance(self, event: t.Node, conditions: Sequence[t.Node]) -> ex.Expr:
        match event:
            case t.Compare((t.Extreme(body, index, lo, hi, kind), level), (op,)) if op not in ("==", "!="):
                if not self.model.random_in(level, lo, hi) and self.context.decide(gt(self.plain(minus(hi, lo)) + 1)):
                    joined = t.All if (kind == "Max") == ("<" in op) else t.Exists
                    with suppress(Stuck):
                        return self.chance(joined(t.compare(body, op, level), index, lo, hi), conditions)
            case t.Exists():
                return 1 - self.chance(negated(event), conditions)
            case t.All(body, index, lo, hi):
                return self.mean(t.Product(d.indicator(body), index, lo, hi), conditions)
            case t.Compare((left, right), ("==",)) if self._is_discrete(event) and not self.model.random_in(right):
                with suppress(Stuck):
                    return self._evidence(left, right, conditions)
            case t.Compare((t.Family(), t.Family()), ("==",)):
                raise Stuck("two families are equal")
        return self._either_way(lambda problem: _chance(problem, problem.bodies[0]), [event], conditions)

    def _is_discrete(self, node: t.Node) -> bool:
        return all(self.model.is_discrete(name) for name in self.model.random_in(node))

    def density(self, subject: t.Node, x: t.Node) -> ex.Expr:
        body, conditions = conditioned(subject)
        with suppress(Stuck):
            return density_given_parents(body, x, conditions, self.model, self.names, self.context)
        improper = self.model.has_kernel(self.model.behind(body)) and not conditions
        is_mixture = isinstance(body, t.Var) and bool(self.model.parents[body.name])
        ways = (
            lambda: density_at(self.law(subject), self.plain(x), self.context),
            lambda: self._evidence(body, x, conditions),
        )
        first, second = ways[::-1] if is_mixture or improper or isinstance(body, t.Family) else ways
        with suppress(Stuck):
            return first()
        return second()

    def _evidence(self, body: t.Node, level: t.Node, conditions: Sequence[t.Node]) -> ex.Expr:
        """The density or the mass at one level, by Bayes's rule."""

        def of(*observations: t.Node) -> ex.Expr:
            problem = posed([], observations, self.model, self.names, self.context, proper=False)
            if problem.events or is_infinite(problem.evidence):
                raise Stuck("an event, or a pole of the density")
            return problem.evidence

        kernels = [name for name in self.model.behind(body, *conditions) if self.model.has_kernel([name])]
        scale = ex.S.One
        if conditions:
            if not set(kernels) <= set(self.model.behind(*conditions)):
                raise Stuck("a prior that may be improper is not updated")
            scale = 1 / of(*conditions)
        for name in () if conditions else kernels:
            if descriptions.is_improper(self.model.law(name), self.names, self.context):
                if CONSTANT.format(name) not in self.names:
                    raise Stuck("the density has an arbitrary constant")
                scale *= self.names[CONSTANT.format(name)]
        try:
            return scale * of(*conditions, t.compare(body, "==", level))
        except _InnerNullCondition:
            raise
        except NullCondition:
            if self._is_discrete(body):
                return ex.S.Zero
            raise Stuck("the density may jump here") from None

    def _of_families(self, node: t.Functional) -> ex.Expr:
        """Entropies and divergences add up over independent members."""
        names = [str(part) for part in node.args if isinstance(part, t.Family)]
        if len(names) < len(node.args) or any(self.model.parents[name] for name in names):
            raise Stuck("the members may depend on each other")
        Reader(node.args, self.model, self.names, self.context)  # each law exists, even with no member
        count, *others = (self.model.variables[name].count for name in names)
        assert count is not None
        self.context.require(*(eq(self.plain(other), self.plain(count)) for other in others if other))
        i = t.fresh_name("i", self.names)
        term = t.Functional(node.name, tuple(t.Indexed(name, t.Var(i)) for name in names))
        return self.plain(t.Sum(term, i, ONE, count))

    def _mutual_information(self, first: t.Node, second: t.Node) -> ex.Expr:
        """The entropy of one, less its mean entropy given the other."""
        if any(isinstance(part, t.Given | t.Family) for part in (first, second)):
            raise Stuck("a conditioned expression, or a family")
        pair = sorted((first, second), key=lambda part: len(self.model.behind(part)))
        for known, other in (pair, pair[::-1]):
            own, seen = self.model.random_in(other), self.model.random_in(known)
            kinds = set(map(self.model.is_discrete, own))
            # Given X + K, the variable X has masses for its density, and those two entropies have no difference.
            if len(kinds | set(map(self.model.is_discrete, seen if own & seen and False in kinds else ()))) == 1:
                with suppress(Stuck, Undefined):
                    left = self.mean(t.Functional("Entropy", (t.Given(other, (known,)),)), ())
                    whole = self.value(t.Functional("Entropy", (other,)))
                    if not (is_infinite(left) or is_infinite(whole)):
                        return whole - left
        raise Stuck("no entropy is found")


def _condition(problem: Posed) -> tuple[t.Node, ...]:
    """The events that are given, once they are shown to have a positive probability."""
    events = problem.filled(*problem.events)
    if events and not problem.draw.context.decide(gt(problem.draw.integrated(d.chance(t.all_of(events))))):
        raise NullCondition
    return events


def _mean(problem: Posed, body: t.Node) -> ex.Expr:
    if problem.is_plain:
        holes = {f"@{place}": value for place, value in enumerate(problem.draw.values)}
        return mean(problem.draw, ex.from_tree(body, holes))
    problem = _without_families(problem.reduced())
    return problem.draw.integrated(d.mean(*problem.filled(body), *_condition(problem)))


def _chance(problem: Posed, event: t.Node) -> ex.Expr:
    problem = _without_families(studentised(replace(problem, bodies=(event,)).reduced(_NO_DENSITY)).reduced())
    return problem.draw.integrated(d.chance(*problem.filled(*problem.bodies), *_condition(problem)))


def _without_families(problem: Posed) -> Posed:
    if problem.draw.has_families:
        raise Stuck("no rule gives the law of this function of a family")
    return problem
