"""Where an integrand may have a kink, a jump, a singularity or a narrow peak, read from its formula."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from flint import arb, ctx

from verify.functions import FUNCTIONS, PRIMITIVES, arithmetic, exponential
from verify.functions.scalars import ZERO, Infinite, NoValue, Scalar, ball, difference, power_of_two, precision, sign
from verify.language import tree as t
from verify.language.degrees import degree
from verify.numeric.anchored import Anchor, is_linear, is_low_polynomial
from verify.numeric.compiler import Algebra
from verify.numeric.roots import bracketed_root
from verify.numeric.run import RUN, Env, Evaluator
from verify.numeric.slopes import minus, places, slope

_MOST_CROSSINGS = 80  # each makes a piece, and this many take the effort for one value
_SAMPLES = 97  # a prime, so that they keep in step with no period
_OSCILLATORS = {record.name for record in PRIMITIVES if record.waves}
_STEPPED = {record.name for record in PRIMITIVES if record.steps}


@dataclass(frozen=True)
class Landmark:
    place: Scalar
    anchor: Anchor


def _parts(node: t.Node, var: str) -> Iterator[t.Node]:
    """The subtrees that depend on the variable, and on no inner bound variable."""
    if var in t.free_names(node):
        yield node
        for child in t.children(node):
            for part in _parts(child, var):
                if not t.bound_by(node) & t.free_names(part):
                    yield part


def _switches(node: t.Node, var: str, all_poles: bool) -> list[t.Node]:
    """Trees at whose zeros the node itself changes formula or may be singular."""
    match node:
        case t.Call(name, args) if (record := FUNCTIONS.get((name, len(args)))) and not record.steps:
            equations = record.kinks + (record.poles if all_poles or record.periodic else ())
            return [minus(*sides) for sides in places(equations, record.named(args))]
        case t.Compare():
            return [minus(a, b) for a, _, b in node.links]
        case t.Call("/", (_, t.Call("log", (inner,)))) | t.Call("^", (t.Call("log", (inner,)), _)):
            return [minus(inner, t.number(1))] if degree(inner, var) else []
    return []


def _is_exponential(node: t.Node, var: str) -> bool:
    """Whether it is a product of polynomials and their exponentials."""
    match node:
        case _ if degree(node, var) is not None:
            return True
        case t.Call("*" | "neg", args):
            return all(_is_exponential(arg, var) for arg in args)
        case t.Call("/", (top, bottom)):
            return _is_exponential(top, var) and degree(bottom, var) == 0
        case t.Call("exp", (inner,)):
            return degree(inner, var) is not None
    return False


def _divisors(node: t.Node, var: str) -> Iterator[t.Node]:
    """The factors of a divisor that may change sign, and whose zeros no formula gives."""
    match node:
        case t.Call("*" | "neg", args):
            for arg in args:
                yield from _divisors(arg, var)
        case t.Call("/" | "^", (first, _)):
            yield from _divisors(first, var)
        case t.Call() if var in t.free_names(node) and not (is_low_polynomial(node, var) or _is_positive(node)):
            yield node


def _is_positive(node: t.Node) -> bool:
    """Plainly not negative, wherever it has a value."""
    match node:
        case t.Call("+" | "*" | "/", args):
            return all(map(_is_positive, args))
        case t.Call("^", (base, exponent)):
            return _is_positive(base) or (isinstance(exponent, t.Num) and exponent.value % 2 != 1)
        case t.Call(name, args) if record := FUNCTIONS.get((name, len(args))):
            return bool(record.signs) and set(record.signs.values()) <= {"> 0", ">= 0", "!= 0"}
    return isinstance(node, t.Num | t.Const)


def _has_peak(term: t.Node, var: str) -> bool:
    parts = list(_parts(term, var))
    steep = any(isinstance(part, t.Call) and part.name in ("exp", "^") and degree(part, var) is None for part in parts)
    return steep and parts.count(t.Var(var)) > 1


def _replaced(node: t.Node, old: t.Node, new: t.Node) -> t.Node:
    return new if node == old else t.map_children(node, lambda part: _replaced(part, old, new))


class Landmarks:
    def __init__(self, real: Algebra, node: t.Node, var: str, all_poles: bool = False) -> None:
        self.var = var
        parts = list(dict.fromkeys(_parts(node, var)))
        calls = [part for part in parts if isinstance(part, t.Call)]
        sums = [call for call in calls if call.name == "+"]
        switches = [
            switch for part in parts for switch in _switches(part, var, all_poles) if var in t.free_names(switch)
        ]
        forms = [form for form in dict.fromkeys([t.Var(var), *sums, *switches]) if is_low_polynomial(form, var)]
        self.polynomials = [(form, [real.compile(slope(form, var, order)) for order in range(3)]) for form in forms]
        self.curves = [(real.compile(switch), False) for switch in dict.fromkeys(switches) if switch not in forms]
        steps = [call.args[0] for call in calls if call.name in _STEPPED]
        self.curves += [(real.compile(step), True) for step in steps]
        below = [call.args[1] for call in calls if call.name == "/"]
        below += [call.args[0] for call in calls if call.name == "^" and not _is_positive(call.args[1])]
        # A narrow peak exp(-g^2) stands at a zero of g.
        exponents = (part for call in calls if call.name == "exp" for part in _parts(call, var))
        below += [part.args[0] for part in exponents if isinstance(part, t.Call) and part.name == "^"]
        divisors = dict.fromkeys(part for base in below for part in _divisors(base, var) if not t.nesting(part))
        self.curves += [(real.compile(divisor), False) for divisor in divisors if divisor not in switches]
        self.may_hide_poles = bool(divisors or self.curves)
        self.has_steps = bool(steps)
        self.is_exponential = _is_exponential(node, var)
        phases = [call.args[-1] for call in calls if call.name in _OSCILLATORS]
        self.frequencies = [real.compile(slope(phase, var)) for phase in phases if is_linear(phase, var)]
        # One term of a sum can hide another's peak from a search for the highest point.
        self.components = [
            _replaced(node, whole, term) for whole in sums for term in whole.args if _has_peak(term, var)
        ]

    def _root(self, coefficients: list[Evaluator], branch: int, env: Env) -> Scalar:
        """A root of a polynomial or, for branch 0, the vertex of a quadratic."""
        c, b, twice_a = (coefficient(env | {self.var: ZERO}) for coefficient in coefficients)
        if twice_a == 0:
            return arithmetic.divide(-c, b)
        spread = branch * exponential.sqrt(b * b - 2 * twice_a * c) if branch else ZERO
        return arithmetic.divide(spread - b, twice_a)

    def of_polynomials(self, env: Env) -> Iterator[Landmark]:
        for form, coefficients in self.polynomials:
            for branch in (1, -1, 0):
                locate = partial(self._root, coefficients, branch)
                try:
                    place = locate(env)
                except NoValue:
                    continue
                if type(place) is not Infinite:
                    yield Landmark(place, Anchor(locate, frozenset({form} if branch else ())))
                if branch == -1 or coefficients[2](env | {self.var: ZERO}) == 0:
                    break

    def _crossings(self, env: Env, lo: Scalar, hi: Scalar) -> Iterator[Landmark]:
        samples = _samples(lo, hi, env[RUN].scale)
        for curve, stepped in self.curves:
            height = partial(self._height, curve, env)
            known = [(x, y) for x in samples if (y := height(x)) is not None]
            found = 0
            for (a, ya), (b, yb) in zip(known, known[1:], strict=False):
                low, high = (ya, yb) if ya < yb else (yb, ya)
                level = low.floor() + 1 if stepped else arb(0)
                while low < level <= high and found < _MOST_CROSSINGS:
                    root = bracketed_root(partial(self._height, curve, env, level=level), a, ya - level, b, yb - level)
                    yield Landmark(root, Anchor(lambda _, root=root: root))  # type: ignore[misc]
                    found, level = found + 1, level + 1 if stepped else high + 1

    def _height(self, curve: Evaluator, env: Env, x: arb, level: Scalar = ZERO) -> arb | None:
        env[RUN].spend(1)
        try:
            y = ball(curve(env | {self.var: x}))
        except NoValue:
            return None
        return y.mid() - level if y.rad() < 1 or y != 0 else None

    def between(self, env: Env, lo: Scalar, hi: Scalar, approximate: bool) -> list[Landmark]:
        """Those strictly inside, in order. Zeros found by search are `approximate`."""
        found = list(self.of_polynomials(env))
        if approximate and self.curves:
            with precision(2 * ctx.prec):
                found += self._crossings(env, lo, hi)
        inside = [mark for mark in found if is_below(lo, mark.place) and is_below(mark.place, hi)]
        marks: list[Landmark] = []
        for mark in sorted(inside, key=lambda mark: ball(mark.place).mid()):
            if not marks or is_below(marks[-1].place, mark.place):
                marks.append(mark)
        return marks


def is_below(x: Scalar, y: Scalar) -> bool:
    gap = difference(y, x)
    return sign(gap) > 0 if type(gap) is Infinite else gap > 0


def _samples(lo: Scalar, hi: Scalar, scale: int) -> list[arb]:
    """Evenly spaced points, and points at every scale from the ends."""
    reach = 2 * scale + 12
    distances = [power_of_two(k) / 3 for k in range(-reach, reach, 1 + reach // 24)]
    bounded = [end for end in (lo, hi) if type(end) is not Infinite]
    start, span = (lo, hi - lo) if len(bounded) == 2 else ((bounded or [ZERO])[0] - 32, 64)
    points = [start + span * (arb(k) + 0.41) / _SAMPLES for k in range(_SAMPLES)]
    points += [end + side * distance for end in bounded or [ZERO] for side in (1, -1) for distance in distances]
    return sorted(x.mid() for x in points if is_below(lo, x) and is_below(x, hi))
