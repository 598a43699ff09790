"""Whether the weight of each observed variable has a bound near a level, whatever the hidden values are.

A function of the hidden values that has all moments serves as a bound, since sums and products of such have them too.
Each answer is a doubt: a condition outside which there is a bound. It names only what is steady, or has few values.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Set
from fractions import Fraction

from verify.language import tree as t
from verify.language.rational import rational_value
from verify.language.shorthand import negated
from verify.laws import LAWS
from verify.probability.building import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    both,
    condition,
    either,
    formula,
    is_finite,
    plus,
    tidied,
    times,
)
from verify.probability.densities import centred, has_thin_tails, is_on_the_line, parameters
from verify.probability.gaps import outside_domain
from verify.probability.integration import Joint
from verify.probability.solving import Root

_THIN_AT_ZERO = ("InverseGamma", "LogNormal", "InverseGaussian")  # the reciprocal has all moments


class Domination:
    """What is steady is continuous wherever it has a value, so it is bounded near there. No pivot is at an end."""

    def __init__(self, joint: Joint, roots: Mapping[str, Root], levels: Set[str]) -> None:
        """Each root is in terms of the `levels`, and comes after those that it names."""
        self.joint, self.roots, self.moving = joint, roots, roots.keys() | levels
        hidden = {name: law for name, law in joint.densities.items() if name not in roots}
        self.varying = {
            name for name, law in hidden.items() if not law.has_few_values or joint.variables_in(law.lo, law.hi)
        }
        self.moved: dict[str, t.Node] = {}  # the pivots that vary, in terms of the hidden variables
        for name, root in roots.items():
            if self._varies(value := t.substitute(root.value, self.moved)):
                self.moved[name] = value
                self.varying.add(name)

    def _varies(self, *nodes: t.Node) -> bool:
        return not self.varying.isdisjoint(t.free_names(t.Items(nodes)))

    def doubt(self) -> t.Node:
        return either(*map(self._of_weight, self.roots))

    def _of_weight(self, name: str) -> t.Node:
        """With the pivot as a variable its range is known; with its root in its place, a scale may cancel."""
        density, doubts = self.joint.densities[name], []
        if not self._varies(t.Var(name), density.body, self.roots[name].stretch):
            return FALSE
        for height, when in [(density.inside(t.Var(name)), TRUE), *self._heights(name, density.law)]:
            unmet, weight = self.joint.ranges.settled(negated(when)), times(height, self.roots[name].stretch)
            for form in dict.fromkeys((weight, t.substitute(weight, self.moved))) if not self._varies(unmet) else ():
                doubts.append(either(unmet, self._of_power(tidied(form), Fraction(1))))
        return both(*doubts)

    def _heights(self, name: str, law: t.Node | None) -> Iterator[tuple[t.Node, t.Node]]:
        """Bounds on its density, up to a steady factor, each with its condition."""
        if isinstance(law, t.Law) and law.name == "Truncated":
            whole, *ends = law.args
            if not self._varies(law):
                yield from self._heights(name, whole)
            elif is_on_the_line(whole) and not self._varies(*ends, centred(whole)):
                # With its one mode beyond an end it is monotone, and otherwise it keeps some fixed mass.
                gaps = (formula("1/Abs(x - c)", x=t.Var(name), c=end) for end in ends if is_finite(end))
                yield plus(ONE, *gaps), TRUE
        elif isinstance(law, t.Law):
            values = parameters(law) | {"x": t.Var(name)}
            for height, _, when in (text.partition(" if ") for text in LAWS[law.name].heights):
                # A condition that an observed variable meets at the level may fail just beside it.
                if self.roots.keys().isdisjoint(t.free_names(needed := condition(when or "True", **values))):
                    yield formula(height, **values), needed

    def _of_power(self, node: t.Node, power: Fraction) -> t.Node:
        powers: Counter[t.Node] = Counter()
        for base, own in _factors(node, power):
            powers[base] += own  # type: ignore[assignment]
        return either(*(self._of_factor(base, own > 0) for base, own in powers.items() if own))

    def _of_factor(self, node: t.Node, above: bool) -> t.Node:
        """Of its size if `above`, and otherwise of the reciprocal of that."""
        ranges, way = self.joint.ranges, Fraction(1 if above else -1)
        size = ranges.of(node).absolute()
        if not self._varies(node):
            calls = (part for part in t.walk(node) if isinstance(part, t.Call) and self.moving & t.free_names(part))
            poles = either(*(outside_domain(call.name, call.args) for call in calls))
            return ranges.settled(poles if above else t.compare(node, "==", ZERO))
        if size.bounded if above else size.lo > 0:
            return FALSE
        match node:
            case t.Var(name):
                return self._of_variable(name, above)
            case t.Call("+" | "Max" | "Min", parts) | t.Piecewise(parts) if above:
                return either(*(self._of_power(part, way) for part in parts))
            case t.Call("+" | "Max", parts) if all(ranges.of(part).lo >= 0 for part in parts):
                return both(*(self._of_power(part, way) for part in parts))
        return TRUE

    def _of_variable(self, name: str, above: bool) -> t.Node:
        density = self.joint.densities[name]
        is_thin = has_thin_tails(density.law) if above else getattr(density.law, "name", "") in _THIN_AT_ZERO
        is_fixed = name not in self.roots and not self.joint.parents(name)
        if is_thin and is_fixed:
            return FALSE
        if above and is_finite(density.lo) and is_finite(density.hi):
            return either(*(self._of_power(end, Fraction(1)) for end in (density.lo, density.hi)))
        if not above and self.joint.ranges.of(density.lo).lo >= 0:
            return self._of_power(density.lo, Fraction(-1))
        return TRUE


def _factors(node: t.Node, power: Fraction) -> Iterator[tuple[t.Node, Fraction]]:
    """The size of a power of the node is the product of these powers of these sizes."""
    match node:
        case t.Call("*" | "neg" | "Abs", parts):
            for part in parts:
                yield from _factors(part, power)
        case t.Call("/", (top, bottom)):
            yield from (*_factors(top, power), *_factors(bottom, -power))
        case t.Call("sqrt", (inner,)):
            yield from _factors(inner, power / 2)
        case t.Call("^", (base, exponent)) if (own := rational_value(exponent)) is not None:
            yield from _factors(base, power * own)
        case _:
            yield node, power
