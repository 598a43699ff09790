"""The arbitrary constants of improper laws, and whether they cancel in a formula. That is read from its form, since a
worked-out value can lose a constant that has not cancelled, as the answer to a test does."""

from dataclasses import replace
from fractions import Fraction
from math import prod
from typing import NamedTuple

from verify.language import tree as t
from verify.language.claim import Formula
from verify.language.rational import rational_value
from verify.language.unroll import whole
from verify.probability.model import Model, conditioned, is_kernel

CONSTANT = "kernel_constant_of_"


class Change(NamedTuple):
    """Where the constant is multiplied by k, a value x becomes k^power*x + shift*log(k). One of the two is 0."""

    power: Fraction = Fraction(0)
    shift: Fraction = Fraction(0)


_NONE = Change()


class _Unknown(Exception):
    pass


def constant_of(name: str, model: Model) -> str:
    """The symbol for the arbitrary constant of a symbol's improper law. Laws that are written alike share one."""

    def spelling(law: t.Node) -> t.Node:
        if not isinstance(law, t.OwnLaw):
            return law
        return t.substitute(t.Items((law.body, law.lo, law.hi)), {law.var: t.Var(CONSTANT)})

    return CONSTANT + next(one for one in model.variables if spelling(model.law(one)) == spelling(model.law(name)))


def is_constant(name: str) -> bool:
    return name.startswith(CONSTANT)


def is_improper(law: t.Node) -> bool:
    """Whether it may be."""
    return is_kernel(law) or getattr(law, "name", "") == "Flat"


def _has_constant(name: str, model: Model) -> bool:
    """A kernel that names a random symbol is normalised."""
    return is_improper(model.law(name)) and not model.parents[name]


def constants_in_density(node: t.Node, model: Model) -> list[str]:
    """The arbitrary constants that are factors of its value, if it is a marginal density."""
    if not (isinstance(node, t.Functional) and node.name == "pdf"):
        return []
    body, conditions = conditioned(node.args[0])
    if conditions or isinstance(body, t.LAW_NODES):
        return []
    return sorted(constant_of(name, model) for name in model.behind(body) if _has_constant(name, model))


def uncancelled(formula: Formula) -> list[str]:
    """The symbols whose laws may be improper, and whose constants may not cancel in it, its assumptions or its laws."""
    model, everything = Model.of(formula.space), whole(formula.core, formula.space)

    def cancels(name: str) -> bool:
        try:
            return _change(everything, constant_of(name, model), model) == _NONE
        except _Unknown:
            return False

    return [name for name in model.variables if _has_constant(name, model) and not cancels(name)]


def _change(node: t.Node, constant: str, model: Model) -> Change:
    """Raises _Unknown."""
    parts = list(t.children(node))
    changes = [_change(part, constant, model) for part in parts]
    moving = [place for place, change in enumerate(changes) if change != _NONE]
    if not moving:
        is_mass = isinstance(node, t.Functional) and node.name in ("P", "cdf") and not node.conditions
        density = replace(node, name="pdf") if is_mass else node  # type: ignore[call-arg]
        return Change(Fraction(constants_in_density(density, model).count(constant)))
    if isinstance(node, t.Call) and (found := _of_call(node, changes)) is not None:
        return found
    if isinstance(node, t.Derivative | t.Sum | t.Integral | t.Limit) and [parts[at] for at in moving] == [node.body]:
        own = changes[moving[0]]
        if isinstance(node, t.Derivative) or not own.shift:
            return Change(own.power)
    raise _Unknown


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
