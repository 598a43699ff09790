"""Whether the arbitrary constants of improper laws cancel in a formula. That is read from its form, since a worked-out
value can lose a constant that has not cancelled, as the answer to a test does."""

from fractions import Fraction
from math import prod
from typing import NamedTuple

from verify.language import tree as t
from verify.language.claim import Formula
from verify.language.rational import rational_value
from verify.language.unroll import whole
from verify.probability.model import Model
from verify.symbolic.core.derivation import Stuck
from verify.symbolic.evaluation.vectors.space import constants_in_density, is_constant


class Change(NamedTuple):
    """Where the constant is multiplied by k, a value x becomes k^power*x + shift*log(k). One of the two is 0."""

    power: Fraction = Fraction(0)
    shift: Fraction = Fraction(0)


_NONE = Change()


def constants_cancel(formula: Formula) -> bool:
    """For a prepared formula, with its assumptions and its laws."""
    model, everything = Model.of(formula.space), whole(formula.core, formula.space)
    try:
        return all(_change(everything, name, model) == _NONE for name in formula.space.domains if is_constant(name))
    except Stuck:
        return False


def _change(node: t.Node, constant: str, model: Model) -> Change:
    """Raises Stuck unless it is known."""
    parts = list(t.children(node))
    changes = [_change(part, constant, model) for part in parts]
    moving = [place for place, change in enumerate(changes) if change != _NONE]
    if not moving:
        return Change(Fraction(constants_in_density(node, model).count(constant)))
    if isinstance(node, t.Call) and (found := _of_call(node, changes)) is not None:
        return found
    if isinstance(node, t.Derivative | t.Sum | t.Integral | t.Limit) and [parts[at] for at in moving] == [node.body]:
        own = changes[moving[0]]
        if isinstance(node, t.Derivative) or not own.shift:
            return Change(own.power)
    raise Stuck("the constant of an improper law may not cancel")


def _of_call(node: t.Call, changes: list[Change]) -> Change | None:
    powers, shifts = zip(*changes, strict=True)
    numbers = [rational_value(part) for part in node.args]
    match node.name, numbers:
        case "neg", _:
            return Change(powers[0], -shifts[0])
        case "+", _ if len(set(powers)) == 1:
            return Change(powers[0], sum(shifts, Fraction(0)))
        case "*", _ if not any(shifts):
            return Change(sum(powers, Fraction(0)))
        case "*", _ if numbers.count(None) == 1 and 0 not in numbers:
            return Change(shift=sum(shifts, Fraction(0)) * prod(filter(None, numbers)))
        case "/", _ if not any(shifts):
            return Change(powers[0] - powers[1])
        case "/", [None, Fraction() as number] if number:
            return Change(shift=shifts[0] / number)
        case "^", [None, Fraction() as number] if number and not any(shifts):
            return Change(powers[0] * number)
        case "sqrt", _ if not any(shifts):
            return Change(powers[0] / 2)
        case "log", [_] if not any(shifts):
            return Change(shift=powers[0])
        case "exp", _ if not any(powers):
            return Change(shifts[0])
    return None
