"""The levels at which an integral over other variables may not give a density.

That integral is right at almost every level. At a single one it misses the mass that crowds at a singular point, as
that of X^2 + Y^2 - Y^3 does at 0, and nothing in its value shows the loss. So the form must show that there is none.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from verify.language import tree as t
from verify.probability.building import FALSE, ONE, TRUE, ZERO, either, is_finite, negative, plus, times
from verify.probability.existence import equations_in
from verify.probability.integration import Joint

_MOST_LEVELS = 16
_WITH_CASES = ("Max", "Min", "Abs", "floor", "ceiling", "sign")
_BOTH_UNITS = (ONE, negative(ONE))
# The values at which each function is flat or has a kink, or to which it tends.
_FLAT_AT: dict[str, tuple[t.Node, ...]] = {
    **dict.fromkeys(("neg", "log", "sinh", "erfinv"), ()),
    **dict.fromkeys(("sqrt", "exp", "Abs"), (ZERO,)),
    **dict.fromkeys(("sin", "cos", "tanh", "erf"), _BOTH_UNITS),
    "cosh": (ONE,),
    "erfc": (ZERO, t.number(2)),
    "atan": tuple(t.Call("/", (times(unit, t.Const("pi")), t.number(2))) for unit in _BOTH_UNITS),
}


class _Anywhere(Exception):
    """The form does not show where the singular points lie."""


def singular(joint: Joint, conditions: Sequence[t.Node], is_generic: Callable[[t.Node, t.Node], bool]) -> t.Node:
    """That an observation among these may lie at such a level. `is_generic` excuses a side and its level."""
    pairs = [sorted(one.sides, key=lambda part: not joint.variables_in(part)) for one in equations_in(conditions)]
    pairs = [pair for pair in pairs if not (joint.is_discrete(pair[0]) or joint.variables_in(pair[1]))]
    seen = {side.name: level for side, level in pairs if isinstance(side, t.Var)}
    forms = _Forms(joint, frozenset(x for x, law in joint.densities.items() if not (law.discrete or x in seen)))
    ties = []
    for side, level in (pair for pair in pairs if not is_generic(*pair)):
        others = t.Items(tuple(other for other, _ in pairs if other != side))
        try:
            forms.require_plain_mixtures(side)
            points = forms.levels(t.substitute(side, seen), others)
        except _Anywhere:
            return TRUE
        if joint.variables_in(*points):
            return TRUE
        ties += [t.compare(level, "==", point) for point in points]
    return joint.ranges.settled(either(*ties)) if ties else FALSE


@dataclass(frozen=True)
class _Forms:
    joint: Joint
    smooth: frozenset[str]  # the variables that have a density and are not observed

    def _moving(self, node: t.Node) -> frozenset[str]:
        return self.smooth & t.free_names(node)

    def _is_linear(self, node: t.Node) -> bool:
        match node:
            case t.Call("+" | "neg", parts):
                return all(map(self._is_linear, parts))
            case t.Call("*", parts) if sum(bool(self._moving(part)) for part in parts) == 1:
                return all(map(self._is_linear, parts))
            case t.Call("/", (top, bottom)) if not self._moving(bottom):
                return self._is_linear(top)
        return isinstance(node, t.Var) or not self._moving(node)

    def require_plain_mixtures(self, side: t.Node) -> None:
        """A law may shrink to a point for some values of its parents, or keep an end still for a range of them."""
        for name, law in self.joint.only(side).densities.items():
            if law.discrete:
                continue
            ends = [end for end in (law.lo, law.hi) if self._moving(end)]
            may_rest = law.is_own or len(ends) == 2 or any(map(self._has_cases, ends))
            is_linked = any(
                self._moving(first) & self.joint.only(second).densities.keys()
                for first, second in itertools.combinations(law.arguments, 2)
            )
            if not all(map(self._is_straight, (*ends * may_rest, *law.arguments * is_linked))):
                raise _Anywhere
            parents = replace(self, smooth=self.smooth - {name})
            if law.is_own and any(parents._entangles(part, name) for part in t.walk(law.inside(t.Var(name)))):
                raise _Anywhere

    def _has_cases(self, node: t.Node) -> bool:
        """A count among its variables makes cases too."""
        kinked = (part for part in t.walk(node) if isinstance(part, t.Piecewise) or t.is_call(part, *_WITH_CASES))
        counts = (name for name in self.joint.variables_in(node) if self.joint.densities[name].discrete)
        return any(map(self._moving, kinked)) or any(counts)

    def _is_straight(self, node: t.Node) -> bool:
        return not self._moving(node) or (self._is_linear(node) and not self._has_cases(node))

    def _entangles(self, part: t.Node, name: str) -> bool:
        """Whether this part of a variable's own density may move its place with its scale, or join two kinds of law."""
        if isinstance(part, t.Compare):
            return bool(self._moving(part)) and name not in t.free_names(part)
        if not (t.is_call(part, "+") and self._moving(part) and name in t.free_names(part)):
            return False
        every = replace(self, smooth=self.smooth | {name})
        if sum(bool(every._moving(term)) for term in t.children(part)) < 2 or every._is_linear(part):
            return False
        return not (self._is_linear(part) and all(self.joint.ranges.of(t.Var(x)).bounded for x in self._moving(part)))

    def levels(self, side: t.Node, others: t.Node) -> list[t.Node]:
        """Of one observation, beside the sides of the others."""
        if len(self._moving(side)) < 2:
            return []
        match side:
            case t.Call("/", parts) if self._moving(parts[1]) and all(map(self._is_linear, parts)):
                return []  # each level is a plane
        if not self._is_linear(side):
            if self._moving(side) & self._moving(others):
                raise _Anywhere
            return self._poles(side)
        values = self.joint.ranges.of(side)  # at its ends the integral is 0, which is doubted anyway
        ends = [t.number(end) for end in (values.lo, values.hi) if isinstance(end, Fraction)]
        return [point for point in self._poles(side) if point not in ends]

    def _poles(self, node: t.Node) -> list[t.Node]:
        """The values near which its density may have no bound. A steady value is its own."""
        points = list(dict.fromkeys(map(self._folded, self._found(node))))
        if len(points) > _MOST_LEVELS:
            raise _Anywhere
        return points

    def _folded(self, point: t.Node) -> t.Node:
        values = self.joint.ranges.of(point)
        return t.number(values.lo) if values.lo == values.hi and isinstance(values.lo, Fraction) else point

    def _found(self, node: t.Node) -> list[t.Node]:
        if not self._moving(node):
            return [node]
        if isinstance(node, t.Var):
            law = self.joint.densities[node.name]
            if law.is_own and any(self.joint.gaps(law.inside(node), node.name)):
                raise _Anywhere
            return [x for x in (law.lo, law.hi) if is_finite(x) and not self.joint.ranges.is_defined(law.inside(x))]
        if not isinstance(node, t.Call):
            raise _Anywhere
        if node.name == "+" and self._is_smoothed(node.args):
            return []
        moving = [names for part in node.args if (names := self._moving(part))]
        if sum(map(len, moving)) > len(self._moving(node)):  # a variable occurs twice
            if self._is_linear(node) and not any(self._poles(t.Var(name)) for name in self._moving(node)):
                return []
            raise _Anywhere
        flat: tuple[t.Node, ...]
        if node.name in ("+", "*", "/", "^") and (node.name != "^" or len(moving) == 1):
            is_scaled = len(moving) == 1 and (node.name == "*" or (node.name == "/" and not self._moving(node.args[1])))
            flat = () if node.name == "+" or is_scaled else (ZERO,)
        elif node.name in _FLAT_AT:
            flat = _FLAT_AT[node.name]
        else:
            raise _Anywhere
        found: list[t.Node] = [ZERO] if node.name == "+" else [ONE] if node.name == "*" else []
        if found:  # two at a time, so that equal values merge
            join = plus if node.name == "+" else times
            for poles in map(self._poles, node.args):
                found = list(dict.fromkeys(self._folded(join(a, b)) for a in found for b in poles))
                if len(found) > _MOST_LEVELS:
                    raise _Anywhere
        else:
            choices = itertools.product(*map(self._poles, node.args))
            found = [t.Call(node.name, args) for args in choices if not self._is_lost(node, args)]
        return [*found, *flat]

    def _is_lost(self, node: t.Call, args: Sequence[t.Node]) -> bool:
        """Whether an argument 0 sends the value to infinity, or to 0, which is listed anyway."""
        if node.name == "^":
            return args[0] == ZERO and bool(self._moving(node.args[0]))
        return node.name in ("/", "log") and args[-1] == ZERO

    def _is_smoothed(self, terms: Sequence[t.Node]) -> bool:
        """A term of its own whose density is continuous on the whole line makes that of the sum so."""
        for place, term in enumerate(terms):
            if len(names := self._moving(term)) == 1 and self._is_linear(term):
                (name,) = names
                law, rest = self.joint.densities[name], (*terms[:place], *terms[place + 1 :])
                on_the_line = not (law.is_own or is_finite(law.lo) or is_finite(law.hi))
                if on_the_line and name not in self.joint.only(*rest).densities:
                    return True
        return False
