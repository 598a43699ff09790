"""What follows from a statement about laws, and so may refute it; and what a bound on a tail follows from."""

import itertools
from collections.abc import Iterator

from verify.language import tree as t
from verify.language.domains import Space
from verify.language.random_sorts import is_bare
from verify.language.shorthand import negated
from verify.probability.building import ONE, ZERO, both, formula, minus, negative, over, times, where
from verify.probability.definitions import chance, mean
from verify.probability.model import Model, conditioned, parameters_of
from verify.probability.ranges import Ranges


def _power(value: t.Node, count: int) -> t.Node:
    return value if count == 1 else formula("x^k", x=value, k=t.number(count))


def consequences(statement: t.Node) -> Iterator[t.Node]:
    """Each follows from the statement, wherever its sides have values."""
    match statement:
        case t.Distributed(left, right):
            (body, given), (other, also) = conditioned(left), conditioned(right)
            if any(map(is_bare, (*given, *also))) or t.contains(t.Items((body, other)), t.Family):
                return
            if isinstance(other, t.LAW_NODES):
                yield t.compare(mean(body, *given), "==", mean(other))
                yield t.compare(t.Functional("Var", (body,), given), "==", t.Functional("Var", (other,)))
            else:
                for count in (1, 2, 3, 4):
                    yield t.compare(mean(_power(body, count), *given), "==", mean(_power(other, count), *also))
        case t.Independent(parts) if all(is_bare(part) and not isinstance(part, t.Family) for part in parts):
            for (j, k), (first, second) in itertools.product(
                ((1, 1), (2, 1), (1, 2), (2, 2)), itertools.combinations(parts, 2)
            ):
                x, y = _power(first, j), _power(second, k)
                yield t.compare(mean(times(x, y)), "==", times(mean(x), mean(y)))


def premises(statement: t.Node, space: Space) -> Iterator[tuple[str, t.Node, list[t.Node]]]:
    """For a bound on a probability: a rule's name, a statement that implies the bound by that rule, and the
    probabilities in it that may give way to anything larger.

    The bound also says that the probability has a value, so each statement must imply that as well.
    """
    if not (isinstance(statement, t.Compare) and statement.ops in (("<",), ("<=",), (">",), (">=",))):
        return
    (smaller, larger), op = statement.sides[:: 1 if "<" in statement.ops[0] else -1], statement.ops[0].replace(">", "<")
    match smaller, larger:
        case t.Functional("P", (event,), ()), bound:
            pass
        case bound, t.Functional("P", (event,), ()):
            event, bound = negated(event), _complement(bound)
        case _:
            return
    model, ranges = Model.of(space), Ranges.over(parameters_of(space))
    is_exponential = any(t.is_call(part, "exp", "^") and _has_moving_exponent(part) for part in t.walk(bound))

    def is_plain(level: t.Node) -> bool:
        return not (is_exponential or model.random_in(level))

    def markov(size: t.Node, level: t.Node, count: int) -> t.Node:
        moment, positive = mean(_power(size, count)), t.compare(level, ">", ZERO)
        within = t.compare(where(positive, over(moment, _power(level, count)), ONE), op, bound)
        return within if ranges.holds(positive) else both(within, t.compare(moment, ">=", ZERO))

    match event:
        case t.Compare((t.Call("Abs", (value,)), level), (">" | ">=",)) if is_plain(level):
            yield "Chebyshev's inequality", markov(value, level, 2), []
        case t.Compare((value, level), (">" | ">=",)) if is_plain(level):
            yield "Markov's inequality", markov(t.Call("Abs", (value,)), level, 1), []
    tails, needs = _union(event, model, ranges)
    for bounded in (False, True)[len(tails) == 1 and isinstance(tails[0], t.Functional) : 1 + is_exponential]:
        shares = (t.compare(times(t.number(len(tails)), tail), op, bound) for tail in tails)
        chances: list[t.Node] = [
            part for tail in tails for part in t.walk(tail) if isinstance(part, t.Functional) and part.name == "P"
        ]
        ends = [end for tail in tails for part in t.walk(tail) if isinstance(part, t.Sum) for end in (part.lo, part.hi)]
        if not set(chances).isdisjoint(t.walk(t.Items((bound, *ends)))):  # it must not grow there too
            return
        if bounded and not set(chances).isdisjoint(t.walk(t.Items(space.assumptions))):  # nor in an assumption
            return
        if bounded or any(isinstance(tail, t.Sum) for tail in tails):
            yield "Chernoff's bound" if bounded else "union bound", both(*shares, *needs), chances * bounded


def _has_moving_exponent(power: t.Node) -> bool:
    return bool(t.free_names(list(t.children(power))[-1])) or t.contains(power, t.Functional)


def _complement(bound: t.Node) -> t.Node:
    match bound:
        case t.Call("+", (first, t.Call("neg", (rest,)))) if first == ONE:
            return rest
    return minus(ONE, bound)


def _union(event: t.Node, model: Model, ranges: Ranges) -> tuple[list[t.Node], list[t.Node]]:
    """Probabilities whose sum is at least that of the event, and what else must hold for it to have one."""
    match event:
        case t.Or(parts):
            found = [_union(part, model, ranges) for part in parts]
            return [tail for tails, _ in found for tail in tails], [need for _, needs in found for need in needs]
        case t.Exists(body, index, lo, hi) if not model.random_in(lo, hi):
            tails, inner = _union(body, model, ranges.having(index, lo, hi, integer=True))
            needs: list[t.Node] = [
                t.All(need, index, lo, hi) if index in t.free_names(need) else need for need in inner
            ]
            if not ranges.holds(t.compare(lo, "<=", hi)):  # with no terms, nothing else would speak of the laws
                needs += (_has_its_law(name, model) for name in sorted(model.random_in(body)))
            return [t.Sum(tail, index, lo, hi) for tail in tails], needs
        case t.Compare((t.Extreme(body, index, lo, hi, "Max"), level), (">" | ">=" as op,)) if not (
            index in t.free_names(level) or model.random_in(lo, hi)
        ):
            tails, needs = _union(t.Exists(t.compare(body, op, level), index, lo, hi), model, ranges)
            has_terms = t.compare(lo, "<=", hi)
            return tails, needs if ranges.holds(has_terms) else [*needs, has_terms]
        case t.Compare((t.Call("Abs", (value,)), level), (">" | ">=" as op,)):
            return [chance(t.compare(side, op, level)) for side in (value, negative(value))], []
    return [chance(event)], []


def _has_its_law(name: str, model: Model) -> t.Node:
    """A statement that has a value, and then is true, just where the law's parameters lie in their ranges."""
    return t.Independent((t.Family(t.Var(name)) if model.variables[name].count else t.Var(name), ONE))
