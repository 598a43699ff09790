"""A law with given arguments as trees: its support, its density, and the condition under which it exists."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeGuard

from verify.language import tree as t
from verify.language.rational import rational_value
from verify.laws import LAWS
from verify.laws.record import words
from verify.probability.building import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    between,
    both,
    by_cases,
    is_finite,
    is_never_infinite,
    is_whole,
    minus,
    over,
    parsed,
    parsed_condition,
    parsed_list,
    times,
    where,
)
from verify.probability.ranges import Ranges

_X = "@x"  # the variable of each formula here; no name in the language has an @


@dataclass(frozen=True)
class Density:
    """Of a discrete law, the mass."""

    lo: t.Node
    hi: t.Node
    discrete: bool
    body: t.Node
    valid: t.Node = TRUE  # the arguments lie in their ranges
    positive: t.Node = FALSE  # the body is positive on the whole support
    cdf: t.Node | None = None  # on the support
    quantile: t.Node | None = None  # between 0 and 1
    total: t.Node | None = None  # of a user's own law, which must be 1
    jumps: tuple[t.Node, ...] | None = None  # of a user's own density: the equations at which its formula may jump
    law: t.Node | None = None  # as it is written

    @property
    def has_few_values(self) -> bool:
        """Finitely many."""
        return self.discrete and is_finite(self.lo) and is_finite(self.hi)

    def inside(self, x: t.Node) -> t.Node:
        """At a point of the support."""
        return t.substitute(self.body, {_X: x})

    def contains(self, x: t.Node, ranges: Ranges) -> t.Node:
        whole = is_whole(x) if self.discrete else TRUE
        return ranges.settled(both(whole, between(self.lo, x, self.hi, closed=self.discrete)))

    def at_ends(self, x: t.Node, ranges: Ranges) -> list[tuple[t.Node, t.Node]]:
        """At each end of a density's support that x may be: the limit from inside, and the condition."""
        name = t.fresh_name("x", t.free_names(self.body) | t.free_names(x))
        found = []
        sides: tuple[tuple[t.Node, t.Side], ...] = () if self.discrete else ((self.lo, "+"), (self.hi, "-"))
        for end, side in sides:
            if is_finite(end):
                plain = ranges.is_defined(self.inside(end)) or _X not in t.free_names(self.body)
                limit = self.inside(end) if plain else t.Limit(self.inside(t.Var(name)), name, end, side)
                found.append((limit, ranges.settled(t.compare(x, "==", end))))
        return found

    def jumps_at(self, x: t.Node) -> list[t.Node]:
        return [t.substitute(tie, {_X: x}) for tie in self.jumps or ()]

    def accumulated(self, body: t.Node, name: str, lo: t.Node, hi: t.Node) -> t.Node:
        return (t.Sum if self.discrete else t.Integral)(body, name, lo, hi)

    def mass(self, lo: t.Node, hi: t.Node, name: str, by_cdf: bool = True) -> t.Node:
        """Of a part of the support that is not empty."""
        if self.cdf is None or not by_cdf:
            return self.accumulated(self.inside(t.Var(name)), name, lo, hi)
        below = ZERO
        if lo != self.lo and self.discrete:
            below = where(t.compare(lo, ">", self.lo), t.substitute(self.cdf, {_X: minus(lo, ONE)}))
        elif lo != self.lo:
            below = self._cdf_from_end(lo)
        return minus(ONE if hi == self.hi else self._cdf_from_end(hi), below)

    def _cdf_from_end(self, x: t.Node) -> t.Node:
        """A formula need have no value at the ends of the support, which Max, Min and an infinite value may give."""
        assert self.cdf is not None
        value = t.substitute(self.cdf, {_X: x})
        reached = {True: t.is_call(x, "Max", "Min"), False: not is_never_infinite(x)}  # by whether the end is finite
        ends = () if self.discrete else ((ZERO, "<=", self.lo), (ONE, ">=", self.hi))
        return by_cases(
            *((at, t.compare(x, op, end)) for at, op, end in ends if reached[is_finite(end)]), (value, TRUE)
        )

    def quantile_at(self, q: t.Node) -> t.Node | None:
        return self.quantile and t.substitute(self.quantile, {_X: q})

    def vanishes_at(self, x: t.Node, ranges: Ranges) -> t.Node:
        """The condition that the density is 0 at a point of the support."""
        value = self.inside(x)
        if ranges.holds(self.positive) or ranges.of(value).positive:
            return FALSE
        return t.compare(value, "==", ZERO)


def derived_density(law: t.Node, ranges: Ranges) -> Density:
    """Of a law that a derivation has shown to exist, and on whose support it has shown all to be defined."""
    if isinstance(law, t.OwnLaw):
        body = t.substitute(law.body, {law.var: t.Var(_X)})
        return Density(law.lo, law.hi, law.kind == "Mass", body, positive=TRUE, law=law)
    return replace(density_of(law, ranges), valid=TRUE, positive=TRUE)


def parameters(law: t.Law) -> dict[str, t.Node]:
    """Those of its record, from the arguments as they are written."""
    record, written = LAWS[law.name], dict(zip(words(law.form), law.args, strict=True))
    values = (t.substitute(value, written) for value in parsed_list(record.forms[law.form]))
    return dict(zip(words(record.parameters), values, strict=True))


def is_on_the_line(law: t.Node | None) -> TypeGuard[t.Law]:
    """Each such named law has one mode, and a parameter m that shifts it."""
    return isinstance(law, t.Law) and law.name in LAWS and LAWS[law.name].support == "-oo, oo"


def has_thin_tails(law: t.Node | None) -> TypeGuard[t.Law]:
    """Whether it is a named law that has all moments at any fixed arguments."""
    return isinstance(law, t.Law) and law.name in LAWS and LAWS[law.name].moments == "oo"


def centred(law: t.Law) -> t.Law:
    """A law on the line, with 0 for its m."""
    is_centre = (word in ("m", "loc") for word in words(law.form))
    return replace(law, args=tuple(ZERO if one else part for one, part in zip(is_centre, law.args, strict=True)))


def in_range(law: t.Law) -> t.Node:
    written = dict(zip(words(law.form), law.args, strict=True))
    conditions = map(parsed_condition, LAWS[law.name].ranges)
    return both(*(t.substitute(one, written) for one in conditions if t.free_names(one) <= written.keys()))


def density_of(law: t.Node, ranges: Ranges, normalised: bool = True) -> Density:
    """The law's parts are core trees. Unless it is `normalised`, a kernel stays as it is."""
    if isinstance(law, t.OwnLaw):
        return _own(law, ranges, normalised)
    assert isinstance(law, t.Law)
    if law.name == "Truncated":
        whole = density_of(law.args[0], ranges, normalised=False)
        return replace(_truncated(whole, law.args[1], law.args[2], ranges), law=law)
    record, values = LAWS[law.name], parameters(law) | {"x": t.Var(_X), "q": t.Var(_X)}
    lo, hi = (t.substitute(end, values) for end in parsed_list(record.support))
    body, cdf, quantile = (
        t.substitute(parsed(text), values) if text else None for text in (record.density, record.cdf, record.quantile)
    )
    assert body is not None
    positive = t.substitute(parsed_condition(record.positive), values)
    valid = ranges.settled(in_range(law))
    return Density(lo, hi, record.discrete, body, valid, positive, cdf, quantile, law=law)


def ties_in(node: t.Node, name: str) -> Iterator[t.Node]:
    """Outside these conditions a formula does not jump, and an event does not change, as the symbol moves."""
    if name not in t.free_names(node) or isinstance(node, t.Integral):
        return
    match node:
        case t.Compare():
            yield from (t.compare(left, "==", right) for left, _, right in node.links)
        case t.Call("floor" | "ceiling", (part,)):
            yield is_whole(part)
        case t.Call("sign", (part,)):
            yield t.compare(part, "==", ZERO)
        case t.Call("^", (base, order)) | t.Call("besselj" | "besseli", (order, base)) if name in t.free_names(order):
            if not rational_value(base):  # 0^x jumps at 0
                yield both(t.compare(base, "==", ZERO), t.compare(order, "==", ZERO))
    for tie in (tie for part in t.children(node) for tie in ties_in(part, name)):
        yield tie if t.bound_by(node).isdisjoint(t.free_names(tie)) else TRUE


def _total(density: Density, lo: t.Node, hi: t.Node) -> t.Node:
    return density.mass(lo, hi, t.fresh_name("u", t.free_names(t.Items((density.body, lo, hi)))))


def _has_room(lo: t.Node, hi: t.Node, discrete: bool) -> t.Node:
    return FALSE if lo == t.INFINITY or hi == t.MINUS_INFINITY else between(lo, hi, t.INFINITY, closed=discrete)


def passes_to_a_limit(body: t.Node, name: str) -> bool:
    """A limit, a series or an integral of continuous functions may jump anywhere."""
    binders = (part for part in t.walk(body) if isinstance(part, t.Operator) and name in t.free_names(part))
    return not all(isinstance(one, t.Sum | t.Product) and is_finite(one.lo) and is_finite(one.hi) for one in binders)


def _own(law: t.OwnLaw, ranges: Ranges, normalised: bool) -> Density:
    discrete = law.kind == "Mass"
    body = t.substitute(law.body, {law.var: t.Var(_X)})
    values = ranges.having(_X, law.lo, law.hi, discrete).of(body)
    jumps = None if discrete else (TRUE,) if passes_to_a_limit(body, _X) else tuple(ties_in(body, _X))
    body = body if values.lo >= 0 else by_cases((body, t.compare(body, ">=", ZERO)))
    whole = (is_whole(end) for end in (law.lo, law.hi) if discrete and is_finite(end))
    valid = ranges.settled(both(_has_room(law.lo, law.hi, discrete), *whole))
    density = Density(law.lo, law.hi, discrete, body, valid, t.Truth(values.positive), jumps=jumps, law=law)
    total = _total(density, law.lo, law.hi)
    if law.kind != "Kernel":
        return replace(density, total=total)
    return _scaled(density, total) if normalised else density


def _scaled(density: Density, total: t.Node) -> Density:
    proper = t.Compare((ZERO, total, t.INFINITY), ("<", "<"))
    return replace(density, body=times(density.body, over(ONE, total)), valid=both(density.valid, proper))


def extreme(kind: str, ends: list[t.Node], ranges: Ranges) -> t.Node:
    """The largest or the least of some ends, without those that evidently do not matter."""
    op, idle = (">=", t.MINUS_INFINITY) if kind == "Max" else ("<=", t.INFINITY)
    best, *others = [end for end in ends if end != idle] or [idle]
    for end in others:
        if not ranges.holds(t.compare(best, op, end)):
            best = end if ranges.holds(t.compare(end, op, best)) else t.Call(kind, (best, end))
    return best


def rounded(name: str, value: t.Node, ranges: Ranges) -> t.Node:
    return value if not is_finite(value) or ranges.of(value).integer else t.Call(name, (value,))


def _truncated(whole: Density, lo: t.Node, hi: t.Node, ranges: Ranges) -> Density:
    if whole.discrete:
        lo, hi = rounded("ceiling", lo, ranges), rounded("floor", hi, ranges)
    lo, hi = extreme("Max", [whole.lo, lo], ranges), extreme("Min", [whole.hi, hi], ranges)
    has_room = _has_room(lo, hi, whole.discrete)
    part = Density(lo, hi, whole.discrete, whole.body, ranges.settled(both(whole.valid, has_room)), whole.positive)
    part = replace(part, total=whole.total, jumps=whole.jumps)
    total = _total(whole, lo, hi)
    if whole.cdf is not None and ranges.holds(whole.positive):
        return replace(part, body=over(part.body, total))
    return _scaled(part, total)
