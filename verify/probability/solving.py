"""Events and equations solved for one variable, so that an integral runs over a range and has no jump inside."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from verify.language import tree as t
from verify.language.rational import rational_value
from verify.language.shorthand import negated
from verify.probability.building import (
    FALSE,
    ONE,
    TRUE,
    UNKNOWN,
    ZERO,
    between,
    both,
    condition,
    either,
    formula,
    has_finite_value,
    is_finite,
    is_never_infinite,
    minus,
    negative,
    over,
    plus,
    times,
)
from verify.probability.gaps import without_value
from verify.probability.ranges import Ranges

FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}

_MOST_PARTS = 32  # of one event; each becomes an integral
# Rising functions: the inverse at c, and the ends of the range.
_INVERSES = {
    "exp": ("log(c)", "0", "oo"),
    "log": ("exp(c)", "-oo", "oo"),
    "atan": ("tan(c)", "-pi/2", "pi/2"),
    "tanh": ("atanh(c)", "-1", "1"),
    "sinh": ("asinh(c)", "-oo", "oo"),
    "erf": ("erfinv(c)", "-1", "1"),
    "erfinv": ("erf(c)", "-oo", "oo"),
}
_SLOPES = {  # of the inverse
    "exp": "1/c",
    "log": "exp(c)",
    "atan": "1/cos(c)^2",
    "tanh": "1/(1 - c^2)",
    "sinh": "1/sqrt(1 + c^2)",
    "erf": "sqrt(pi)*exp(erfinv(c)^2)/2",
    "erfinv": "2*exp(-c^2)/sqrt(pi)",
}


_ANGLE_SLOPES = {"tan": "1/(1 + c^2)", "sin": "1/sqrt(1 - c^2)", "cos": "1/sqrt(1 - c^2)"}
_WIDEST_ANGLE = 9  # a whole turn, where π is known only to lie below 4
_FARTHEST_ANGLE = 10**9  # up to here, floats count its half turns to well within one


class Unsolved(Exception):
    pass


@dataclass(frozen=True)
class Part:
    """The values of the variable that meet all the bounds, where a condition on the other symbols holds."""

    when: t.Node = TRUE
    bounds: tuple[tuple[str, t.Node], ...] = ()
    unsolved: t.Node = TRUE  # what they must meet besides


@dataclass(frozen=True)
class Root:
    value: t.Node
    when: t.Node = TRUE
    stretch: t.Node = ONE  # the size of its derivative by the right side of the equation
    doubt: t.Node = FALSE  # where the equation is singular, so that a density through it may be wrong


def _product(first: list[Part], second: list[Part]) -> list[Part]:
    parts = [
        Part(both(a.when, b.when), a.bounds + b.bounds, both(a.unsolved, b.unsolved)) for a in first for b in second
    ]
    if len(parts) > _MOST_PARTS:
        raise Unsolved
    return [part for part in parts if part.when != FALSE]


def _as_tangent(top: t.Node, bottom: t.Node) -> t.Node:
    """Of a quotient of a sine and a cosine."""
    match top, bottom:
        case t.Call("sin", (angle,)), t.Call("cos", (same,)) if angle == same:
            return formula("tan(u)", u=angle)
        case t.Call("cos", (angle,)), t.Call("sin", (same,)) if angle == same:
            return formula("tan(pi/2 - u)", u=angle)
    raise Unsolved


class Solver:
    """Its methods raise Unsolved. `ranges` holds the variable too."""

    def __init__(self, name: str, ranges: Ranges) -> None:
        self.x, self.ranges = t.Var(name), ranges
        self._finite: list[t.Node] = []  # the steady parts that are so in the case in hand

    def moves(self, node: t.Node) -> bool:
        return self.x.name in t.free_names(node)

    def is_linear(self, node: t.Node) -> bool:
        return self._as_line(node)[1] == self.x

    def parts(self, event: t.Node) -> list[Part]:
        """Disjoint parts that make up the event. Where it has no truth value, a part's condition has none."""
        return self._solved(event, as_written=True)

    def _solved(self, event: t.Node, as_written: bool = False) -> list[Part]:
        event = self.ranges.settled(event)
        if not self.moves(event):
            return [] if event == FALSE else [Part(event)]
        match event:
            case t.And((first, *rest)):
                return _product(self._solved(first, as_written), self._solved(both(*rest), as_written))
            case t.Or((first, *rest)):
                return self._solved(first, as_written) + self._solved(both(negated(first), either(*rest)), as_written)
            case t.Compare((left, right), (op,)):
                if doubtful := self.must_be_finite(*filter(self.moves, (left, right))):
                    return self._where_finite(doubtful, event, as_written)
                if self.moves(left) and self.moves(right):
                    left, right = minus(left, right), ZERO
                elif self.moves(right):
                    left, op, right = right, FLIPPED[op], left
                # Solving may drop a term, as it does in `exp(log(x)) > 0`. A finite linear inequality keeps them all.
                is_checked = as_written and (op == "==" or not (self.is_linear(left) and is_never_infinite(right)))
                gaps = self._solved(without_value(event, self.x.name, self.ranges)) if is_checked else []
                return self._at_any_level(left, op, right) + _product(gaps, [Part(UNKNOWN.conditions[0])])
        raise Unsolved

    def must_be_finite(self, *sides: t.Node) -> list[t.Node]:
        """The steady parts that may be infinite. Every step of solving takes a side to be finite throughout."""

        def within(node: t.Node) -> Iterator[t.Node]:
            if is_never_infinite(node, self._finite):
                return
            if is_finite(node) and not self.moves(node):
                yield node
            elif is_finite(node) and isinstance(node, t.Call | t.Piecewise):
                for part in node.args if isinstance(node, t.Call) else node.values:
                    yield from within(part)
            else:
                raise Unsolved

        return list(dict.fromkeys(part for side in sides for part in within(side)))

    def _where_finite(self, doubtful: list[t.Node], event: t.Node, as_written: bool) -> list[Part]:
        """Elsewhere the event stays as it is."""
        outer, self._finite = self._finite, [*self._finite, *doubtful]
        try:
            parts = self._solved(event, as_written)
        finally:
            self._finite = outer
        finite = both(*map(has_finite_value, doubtful))
        return [*_product([Part(finite)], parts), Part(negated(finite), unsolved=event)]

    def _at_any_level(self, side: t.Node, op: str, level: t.Node) -> list[Part]:
        """No formula takes an infinite level: a finite side lies wholly below it, or wholly above."""
        if is_never_infinite(level, self._finite):
            return self._related(side, op, level)
        beyond = [end for end, way in ((t.INFINITY, "<"), (t.MINUS_INFINITY, ">")) if way in op or op == "!="]
        if not is_finite(level):
            return [Part()] if level in beyond else []
        if side == self.x and not self.ranges.of(side).integer:  # the end of an integral may be infinite
            return self._related(side, op, level)
        self._finite.append(level)
        try:
            inside = _product([Part(has_finite_value(level))], self._related(side, op, level))
        finally:
            self._finite.pop()
        return inside + [Part(t.compare(level, "==", end)) for end in beyond]

    def _when(self, premise: t.Node, side: t.Node, op: str, level: t.Node) -> list[Part]:
        """The level is worked out only where the premise holds."""
        outer = self._solved(premise)
        return _product(outer, self._solved(t.compare(side, op, level))) if outer else []

    def _related(self, side: t.Node, op: str, level: t.Node) -> list[Part]:
        if op == "!=":
            return self._related(side, "<", level) + self._related(side, ">", level)
        if side == self.x:
            return [Part(bounds=((op, level),))]
        if line := self._line(side):
            return self._scaled(line[0], line[1], op, minus(level, line[2]))
        match side:
            case t.Call("/", (top, bottom)):
                if not is_never_infinite(level, self._finite):  # it cannot be multiplied out
                    raise Unsolved
                cleared = minus(top, times(level, bottom))
                signs = ((">", op), ("<", FLIPPED[op]))
                return [p for s, o in signs for p in self._when(t.compare(bottom, s, ZERO), cleared, o, ZERO)]
            case t.Call("Max" | "Min" as kind, args):
                if op == "==":
                    return self._solved(both(t.compare(side, "<=", level), t.compare(side, ">=", level)))
                joined = both if (kind == "Max") == ("<" in op) else either
                return self._solved(joined(*(t.compare(part, op, level) for part in args)))
            case t.Call("Abs", (inner,)):
                above = self._when(t.compare(inner, ">=", ZERO), inner, op, level)
                return above + self._when(t.compare(inner, "<", ZERO), inner, FLIPPED[op], negative(level))
            case t.Piecewise(values, conditions) if conditions[-1] == TRUE:
                reached = (both(*map(negated, conditions[:place]), when) for place, when in enumerate(conditions))
                return [
                    p for when, value in zip(reached, values, strict=True) for p in self._when(when, value, op, level)
                ]
            case t.Call("floor", (inner,)) if op != "==":
                bound = plus(t.Call("floor", (level,)), ONE) if op in ("<=", ">") else t.Call("ceiling", (level,))
                return self._related(inner, "<" if "<" in op else ">=", bound)
            case t.Call("floor" | "ceiling") if op == "==":
                return self._solved(both(t.compare(side, "<=", level), t.compare(side, ">=", level)))
            case t.Call("ceiling", (inner,)):
                return self._related(t.Call("floor", (negative(inner),)), FLIPPED[op], negative(level))
        inner, value, _, lo, hi, rising = self._peeled(side, level)
        found = self._when(between(lo, level, hi, closed=False), inner, op if rising else FLIPPED[op], value)
        is_power = t.is_call(side, "sqrt", "^") and self.moves(t.Items(tuple(t.children(side))[:1]))
        if is_power and rising and not self.ranges.of(side).positive:  # it is 0 with its base
            found += self._when(t.compare(level, "==", ZERO), inner, op, ZERO)
            return found + (self._solved(t.compare(level, "<", ZERO)) if ">" in op else [])
        end, beyond = (lo, "<=") if ">" in op else (hi, ">=")
        return found + (self._solved(t.compare(level, beyond, end)) if is_finite(end) and op != "==" else [])

    def _scaled(self, slope: t.Node, inner: t.Node, op: str, level: t.Node) -> list[Part]:
        """slope*inner op level."""
        value = over(level, slope) if level != ZERO else ZERO
        return [
            *self._when(t.compare(slope, ">", ZERO), inner, op, value),
            *self._when(t.compare(slope, "<", ZERO), inner, FLIPPED[op], value),
            *self._when(t.compare(slope, "==", ZERO), ZERO, op, level),
        ]

    def _line(self, node: t.Node) -> tuple[t.Node, t.Node, t.Node] | None:
        """The a, u and b of a*u + b, where u alone moves and is not the node itself."""
        slope, inner, shift = self._as_line(node)
        return None if inner == node else (slope, inner, shift)

    def _as_line(self, node: t.Node) -> tuple[t.Node, t.Node, t.Node]:
        match node:
            case t.Call("neg", (part,)):
                slope, inner, shift = self._as_line(part)
                return negative(slope), inner, negative(shift)
            case t.Call("+", terms):
                slopes, inners, shifts = zip(*(self._as_line(term) for term in terms if self.moves(term)), strict=True)
                if len(set(inners)) == 1:
                    return plus(*slopes), inners[0], plus(*shifts, *(term for term in terms if not self.moves(term)))
            case t.Call("*", factors) if len(moving := list(filter(self.moves, factors))) == 1:
                slope, inner, shift = self._as_line(moving[0])
                steady = [factor for factor in factors if not self.moves(factor)]
                return times(*steady, slope), inner, shift if shift == ZERO else times(*steady, shift)
            case t.Call("/", (top, bottom)) if not self.moves(bottom):
                slope, inner, shift = self._as_line(top)
                return over(slope, bottom), inner, shift if shift == ZERO else over(shift, bottom)
        return ONE, node, ZERO

    def _peeled(self, side: t.Node, level: t.Node) -> tuple[t.Node, t.Node, t.Node, t.Node, t.Node, bool]:
        """For a monotone function: its argument, its inverse at the level and that one's slope, its range, its way."""
        match side:
            case t.Call("log" | "sqrt", (inner,)) if self.ranges.of(inner).lo < 0:
                raise Unsolved  # it may be undefined
            case t.Call("erfinv", (inner,)) if self.ranges.of(inner).absolute().hi > 1:
                raise Unsolved
            case t.Call(name, (inner,)) if name in _INVERSES:
                value, lo, hi = (formula(text, c=level) for text in _INVERSES[name])
                return inner, value, formula(_SLOPES[name], c=level), lo, hi, True
            case t.Call("erfc", (inner,)):
                _, value, slope, *_ = self._peeled(t.Call("erf", (inner,)), minus(ONE, level))
                return inner, value, slope, ZERO, t.number(2), False
            case t.Call("sqrt", (inner,)):
                return inner, formula("c^2", c=level), formula("2*c", c=level), ZERO, t.INFINITY, True
            case t.Call("^", (base, power)) if not self.moves(power) and (way := self.ranges.of(power).sign):
                count = rational_value(power)
                if self.ranges.of(base).lo < 0:
                    if count is None or count % 2:
                        raise Unsolved
                    base = t.Call("Abs", (base,))
                value = formula("sqrt(c)" if count == 2 else "c^(1/p)", c=level, p=power)
                return base, value, formula("v/(c*Abs(p))", v=value, c=level, p=power), ZERO, t.INFINITY, way > 0
            case t.Call("^", (base, power)) if not self.moves(base) and self.ranges.of(base).positive:
                return self._peeled(t.Call("exp", (times(power, t.Call("log", (base,))),)), level)
        raise Unsolved

    def roots(self, side: t.Node, level: t.Node) -> list[Root]:
        """Of `side == level`, for a variable with a density."""
        if side == self.x:
            return [Root(level)]
        if line := self._line(side):
            slope, inner, shift = line
            size = slope if self.ranges.of(slope).positive else t.Call("Abs", (slope,))
            flat = t.compare(slope, "==", ZERO)
            return self._through(inner, over(minus(level, shift), slope), over(ONE, size), TRUE, flat)
        match side:
            case t.Call("/", (top, bottom)):
                c, inner, d = self._as_line(bottom)
                a, other, b = self._as_line(top) if self.moves(top) else (ZERO, inner, top)
                if other != inner:
                    if not b == d == ZERO:
                        raise Unsolved
                    return self.roots(times(over(a, c), _as_tangent(other, inner)), level)
                gap = minus(a, times(c, level))
                turn = t.Call(
                    "Abs", (minus(ZERO if ZERO in (a, d) else times(a, d), ZERO if b == ZERO else times(b, c)),)
                )
                singular = either(t.compare(gap, "==", ZERO), t.compare(turn, "==", ZERO))
                value = over(minus(ZERO if d == ZERO else times(d, level), b), gap)
                return self._through(inner, value, formula("w/g^2", w=turn, g=gap), TRUE, singular)
            case t.Call("Abs", (inner,)):
                above, at_zero = t.compare(level, ">", ZERO), t.compare(level, "==", ZERO)
                return [
                    r for value in (level, negative(level)) for r in self._through(inner, value, ONE, above, at_zero)
                ]
            case t.Call("sin" | "cos" | "tan" as name, (inner,)):
                return self._periodic(name, inner, level)
        inner, value, stretch, lo, hi, _ = self._peeled(side, level)
        inside = between(lo, level, hi, closed=False)
        at_end = either(*(t.compare(level, "==", end) for end in (lo, hi) if is_finite(end)))
        return self._through(inner, value, stretch, inside, at_end)

    def rests(self, side: t.Node) -> list[t.Compare] | None:
        """Equations in the other symbols, outside which it stays at no value as the variable moves; None if unknown."""
        level = t.Var("@level")
        try:
            doubts = list(t.walk(either(*(root.doubt for root in self.roots(side, level)))))
        except Unsolved:
            return None
        ties = (part for part in doubts if isinstance(part, t.Compare) and part.ops == ("==",))
        return None if TRUE in doubts else [tie for tie in ties if level.name not in t.free_names(tie)]

    def _periodic(self, name: str, angle: t.Node, level: t.Node) -> list[Root]:
        """Those in each half turn that a bounded angle may reach."""
        reach = self.ranges.of(angle)
        if reach.absolute().hi > _FARTHEST_ANGLE or reach.hi - reach.lo > _WIDEST_ANGLE:
            raise Unsolved
        inside = TRUE if name == "tan" else condition("-1 < c < 1", c=level)
        at_end = FALSE if name == "tan" else condition("c == -1 or c == 1", c=level)
        first, stretch = formula(f"a{name}(c)", c=level), formula(_ANGLE_SLOPES[name], c=level)
        roots = []
        for turn in range(math.floor(reach.lo / math.pi) - 1, math.ceil(reach.hi / math.pi) + 1):
            mirrored = turn % 2 == 1 and name != "tan"
            start = times(t.number(turn + (mirrored and name == "cos")), t.Const("pi"))
            roots += self._through(angle, (minus if mirrored else plus)(start, first), stretch, inside, at_end)
        return roots

    def _through(self, inner: t.Node, value: t.Node, stretch: t.Node, when: t.Node, doubt: t.Node) -> list[Root]:
        when, doubt = self.ranges.settled(when), self.ranges.settled(doubt)
        return [
            replace(
                root,
                when=both(when, root.when),
                stretch=times(stretch, root.stretch),
                doubt=either(doubt, both(when, root.doubt)),
            )
            for root in self.roots(inner, value)
        ]
