"""Whether an event has a probability at each large index. Its indicator can have a limit though it has none."""

from collections.abc import Set
from dataclasses import replace

from verify.language import tree as t
from verify.language.domains import Space
from verify.language.random_sorts import random_names
from verify.probability.building import FALSE, ONE, TRUE, ZERO, times
from verify.probability.gaps import outside_domain
from verify.probability.model import Model
from verify.probability.ranges import Ranges
from verify.symbolic.cases import Region
from verify.symbolic.chance.reading import Reader
from verify.symbolic.convergence.noises import Noises
from verify.symbolic.core.derivation import Split, Stuck, Undefined
from verify.symbolic.facts import ge

_LARGE = 10  # past the few members that a statistic needs to have a value


def require_truth_value(event: t.Node, node: t.Tends, space: Space, region: Region) -> None:
    """With probability 1. Raises Split or Stuck."""
    noises, ranges = Noises(node, space, region), Ranges.over(space.domains).without(node.var, *t.bound_within(event))
    ranges = ranges.having(node.var, ONE, t.INFINITY, integer=False) if node.point == t.INFINITY else ranges

    model = Model.of(space)
    smooth = (
        {name for name in model.variables if not model.is_discrete(name)} if isinstance(event, t.Compare) else set()
    )

    def without_null_sets(gap: t.Node) -> t.Node:
        """A polynomial in variables with a density is 0 always or almost never, and a limit rules out the first."""
        match gap:
            case t.Compare((part, t.Num(0)), ("==" | "<=" as op,)) if random_names(part, noises.random) <= smooth:
                if _has_zeros_of_a_polynomial(part, smooth) and not t.contains(event, t.Piecewise):
                    return FALSE if op == "==" else t.compare(part, "<", ZERO)
            case t.And() | t.Or():
                return t.map_children(gap, without_null_sets)
        return gap

    def may_lack_a_value(side: t.Node) -> bool:
        calls = (part for part in t.walk(_like(side, node.var)) if isinstance(part, t.Call))
        gaps = (ranges.settled(without_null_sets(outside_domain(call.name, call.args))) for call in calls)
        cases = (part for part in t.walk(side) if isinstance(part, t.Piecewise) and part.conditions[-1] != TRUE)
        return bool(random_names(t.Items((*gaps, *cases)), noises.random))

    far = noises.far
    if node.side == "integer":  # only a plain symbol can count members
        far = replace(far, bound=region.context.bound).having(noises.x).assume(ge(noises.x, _LARGE))
    sides = [side for part in t.walk(event) if isinstance(part, t.Compare) for side in part.sides]
    for side in filter(may_lack_a_value, sides):
        if random_names(side, noises.any_law) or not t.free_names(side) <= {node.var, *space.domains}:
            raise Stuck("the event may have no truth value")
        try:
            with far.trace.aside():
                reader = Reader([side], model, noises.names, far)
                reader.value(reader.at_outcome(side))
        except Undefined as error:
            raise Stuck(error) from None
        except Split as split:
            raise (
                split if split.fact.free_symbols <= region.context.symbols - {noises.x} else Stuck(split.fact)
            ) from None


def _has_zeros_of_a_polynomial(node: t.Node, names: Set[str]) -> bool:
    if t.is_call(node, "sqrt", "Abs", "*"):
        return all(_has_zeros_of_a_polynomial(part, names) for part in t.children(node))
    return _is_rational(node, names)


def _is_rational(node: t.Node, names: Set[str]) -> bool:
    match node:
        case t.Call("+" | "*" | "neg" | "/", parts):
            return all(_is_rational(part, names) for part in parts)
        case t.Call("^", (base, t.Num(power))) if power.denominator == 1:
            return _is_rational(base, names)
    return isinstance(node, t.Var) or names.isdisjoint(t.free_names(node))


def _like(node: t.Node, index: str) -> t.Node:
    """A tree whose range holds the node's, with a multiple of one member for a sum over them all."""
    node = t.map_children(node, lambda part: _like(part, index))
    if isinstance(node, t.Sum | t.Extreme) and (node.lo, node.hi) == (ONE, t.Var(index)):
        return times(node.hi, node.body) if isinstance(node, t.Sum) else t.Call(node.kind, (node.body, node.body))
    return t.Var(node.name) if isinstance(node, t.Indexed) else node
