"""The classical inequalities between means: Cauchy-Schwarz, Hölder, Minkowski, Jensen, and those of a bounded range."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, permutations

from verify.symbolic import expressions as ex
from verify.symbolic.algebra.means.dependence import is_known
from verify.symbolic.algebra.means.sizes import order_of, random_terms, range_of, sure_bounds
from verify.symbolic.algebra.normal import is_zero, simplified
from verify.symbolic.core.context import Context
from verify.symbolic.core.definedness import is_defined
from verify.symbolic.core.derivation import Bound, Stuck
from verify.symbolic.facts import Fact, ge, gt, le, lt, ne
from verify.symbolic.rules.means.lemmas import Lemma, Moments, by_lemmas

_MOST_VECTORS = 5  # of which each two and each three make a Gram matrix
_CHEAP_RULES = 30

Powers = dict[ex.Expr, ex.Expr]


def _powers(body: ex.Expr) -> Powers:
    """The e of each b in |body| = Π |b|^e."""
    found: Powers = {}
    for factor in ex.Mul.make_args(body) if body != 1 else ():
        base, exponent = factor.as_base_exp()
        if ex.is_random(exponent):
            inner = {base**term: scale for term, scale in random_terms(exponent).items()}
        elif isinstance(base, ex.Abs):
            inner = {part: power * exponent for part, power in _powers(base.args[0]).items()}
        else:
            inner = {base: exponent}
        found |= {part: found.get(part, 0) + power for part, power in inner.items()}
    return found


def _vectors(moments: Moments) -> list[ex.Expr]:
    """What has a finite square among the bodies, their factors and their roots."""
    found = []
    for body in moments.bodies:
        pairs = [factor.as_base_exp() for factor in ex.Mul.make_args(body)]
        if all(exponent.is_Integer and exponent.is_even for _, exponent in pairs):
            found.append(ex.Mul(*(base ** (exponent / 2) for base, exponent in pairs)))
    found += [base for body in moments.bodies for base in (body, *ex.Mul.make_args(body))]
    usable = (one for one in dict.fromkeys(found) if not is_known(one, moments.given))
    return [one for one in usable if order_of(one, moments.context, moments.given) >= 2][:_MOST_VECTORS]


@by_lemmas("Cauchy-Schwarz for means", cost=7)
def cauchy_schwarz(moments: Moments) -> Iterator[Lemma]:
    """E(f g)² ≤ E(f²) E(g²) and Cov(f, g)² ≤ Var(f) Var(g): no Gram determinant is negative."""

    def product(first: ex.Expr, second: ex.Expr) -> ex.Expr:
        return moments.mean(first * second)

    def determinant(inner: Callable[[ex.Expr, ex.Expr], ex.Expr], vectors: tuple[ex.Expr, ...]) -> Fact:
        rows = [[inner(first, second) for second in vectors] for first in vectors]
        if len(rows) < 3:
            return ge(rows[0][0] if len(rows) == 1 else rows[0][0] * rows[1][1] - rows[0][1] ** 2)
        (a, b, c), (_, d, e), (_, _, f) = rows
        return ge(a * d * f + 2 * b * c * e - a * e**2 - d * c**2 - f * b**2)

    vectors = _vectors(moments)
    for size in (2, 1, 3):
        for chosen in combinations(vectors, size):
            yield from [partial(determinant, product, chosen)] if size == 2 else ()
            yield partial(determinant, moments.covariance, chosen)


def _share(first: Powers, second: Powers, between: Powers, context: Context) -> ex.Expr | None:
    """The s in (0, 1) for which |between| is first^s second^(1 - s)."""
    rows = [[powers.get(base, ex.S.Zero) for powers in (first, second, between)] for base in first | second | between]
    for a, b, c in (row for row in rows if context.knows(ne(row[0], row[1]))):
        share = simplified((c - b) / (a - b), context)
        fits = all(is_zero(share * f + (1 - share) * g - h, context) for f, g, h in rows)
        return share if fits and context.proves(gt(share), lt(share, 1)) else None
    return None


@by_lemmas("Hölder's inequality", cost=8)
def holder(moments: Moments) -> Iterator[Lemma]:
    """|E h| ≤ E(f)^s E(g)^(1 - s) if |h| = f^s g^(1 - s) and 0 < s < 1. With g = 1 it is Lyapunov's."""
    context, mean = moments.context, moments.mean
    bodies = [*moments.bodies, ex.S.One]
    for first, second in combinations([body for body in bodies if context.knows(ge(body))], 2):
        for between in (body for body in bodies if body not in (first, second)):
            if (share := _share(_powers(first), _powers(second), _powers(between), context)) is None:
                continue
            left, right, middle = mean(first), mean(second), mean(between)
            if share.is_Rational:
                yield partial(ge, left**share.p * right ** (share.q - share.p), middle**share.q)
            bound = left**share * right ** (1 - share)
            yield from (partial(ge, bound, sign * middle) for sign in ((1,) if middle.is_nonnegative else (1, -1)))
            if middle.is_nonnegative and not share.is_Rational and second == 1:
                yield partial(ge, left, middle ** (1 / share))


@by_lemmas("Minkowski's inequality", cost=9)
def minkowski(moments: Moments) -> Iterator[Lemma]:
    """E(|f + g|^p)^(1/p) ≤ E(|f|^p)^(1/p) + E(|g|^p)^(1/p), for p ≥ 1."""

    def norm(part: ex.Expr, power: ex.Expr) -> ex.Expr:
        size = part if moments.context.knows(ge(part)) else ex.Abs(part)
        return moments.mean(size**power) ** (1 / power)

    def triangle(total: ex.Expr, power: ex.Expr) -> Fact:
        return ge(ex.Add(*(norm(part, power) for part in total.args)), norm(total, power))

    for body in moments.own:
        base, power = body.as_base_exp()
        total = base.args[0] if isinstance(base, ex.Abs) else base
        if total.is_Add and not ex.is_random(power) and moments.context.proves(ge(power, 1)):
            yield partial(triangle, total, power)


class _Curve:
    """A body as a function of one random expression in it, on an interval that holds that expression's values.

    That is the closed one between the `ends`, if they are given. All that it tells is of that interval alone.
    """

    def __init__(
        self, body: ex.Expr, inner: ex.Expr, moments: Moments, ends: tuple[ex.Expr, ex.Expr] | None = None
    ) -> None:
        context = moments.context
        bounds = [(1, ends[0], ">="), (-1, ends[1], ">=")] if ends else sure_bounds(inner, context)
        self.x = x = context.fresh("x")
        self.values = body.xreplace({inner: x})
        within = (Fact(sign * (x - bound), op) for sign, bound, op in bounds)
        self.interval = context.binding(Bound(x, "index")).assume(*within)
        self.is_whole = (
            is_known(self.values, moments.given) and self.values.has(x) and is_defined(self.values, self.interval)
        )

    def at(self, point: ex.Expr) -> ex.Expr:
        return self.values.xreplace({self.x: point})

    def sign_of_slope(self, order: int) -> int:
        """1 or -1 where the derivative keeps a sign inside the interval, and otherwise 0. The curve is continuous."""
        part = self.values
        if part.has(*ex.KINKS, *ex.JUMPS, ex.Indicator):
            return self._by_its_form(part) if order == 2 else self._of_a_step(part)
        inside = self.interval.only([Fact(f.expr, ">") if f.expr.has(self.x) else f for f in self.interval.facts])
        slopes = [part.diff(self.x, k) for k in range(1, order + 1)]
        if any(slope.has(ex.Derivative) or not is_defined(slope, inside) for slope in slopes):
            return 0
        known = next((sign for sign in (1, -1) if inside.proves(ge(sign * simplified(slopes[-1], inside)))), 0)
        return known or next((sign for sign in (1, -1) if inside.establishes(ge(sign * slopes[-1]), _CHEAP_RULES)), 0)

    def _of_a_step(self, part: ex.Expr) -> int:
        """The indicator of a half-line is monotone, as is the larger or the less of x and a constant."""
        if isinstance(part, ex.Max | ex.Min):
            return int(all(one == self.x or not one.has(self.x) for one in part.args))
        line = ex.linear_parts(part.expr, self.x) if isinstance(part, ex.Indicator) and part.op != "==" else None
        return next((sign for sign in (1, -1) if line and self.interval.knows(ge(sign * line[0]))), 0)

    def _by_its_form(self, part: ex.Expr) -> int:
        """|a x + b|^p for p ≥ 1 is convex, as is the largest of several lines; the least is concave."""
        base, power = part.as_base_exp()
        if not (isinstance(base, ex.Abs | ex.Max | ex.Min) and all(ex.linear_parts(one, self.x) for one in base.args)):
            return 0
        if power == 1:
            return -1 if isinstance(base, ex.Min) else 1
        convex = not isinstance(base, ex.Min) and not power.has(self.x)
        return int(convex and self.interval.proves(ge(base), ge(power, 1)))


def _curves(body: ex.Expr, moments: Moments) -> Iterator[tuple[ex.Expr, _Curve]]:
    """With the inner expression of each."""
    pending = list(body.args if not ex.is_collective(body) else ())
    seen = set()
    while pending:
        inner = pending.pop()
        if ex.is_random(inner) and not is_known(inner, moments.given) and inner not in seen:
            seen.add(inner)
            pending += () if ex.is_collective(inner) else inner.args
            if (curve := _Curve(body, inner, moments)).is_whole:
                yield inner, curve


@by_lemmas("Jensen's inequality for means", cost=5)
def jensen(moments: Moments) -> Iterator[Lemma]:
    """E f(X) ≥ f(E X) if f is convex on an interval that holds X's values, and the reverse if it is concave."""

    def instance(body: ex.Expr, inner: ex.Expr, curve: _Curve) -> Fact:
        centre = moments.mean(inner)
        if not (sign := curve.sign_of_slope(2)):
            raise Stuck("it is neither convex nor concave")
        shape = {"convex" if sign > 0 else "concave": body}
        return moments.noting(ge(sign * (moments.mean(body) - curve.at(centre))), **shape, function_of=inner)

    for body in moments.bodies:
        yield from (partial(instance, body, *pair) for pair in _curves(body, moments))


@by_lemmas("the chord over a bounded range", cost=9)
def below_the_chord(moments: Moments) -> Iterator[Lemma]:
    """For X in [a, b] and a convex f, (b - a) E f(X) ≤ (b - E X) f(a) + (E X - a) f(b). So E(X²) ≤ (a + b) E X - a b,
    and by Hoeffding's lemma E exp(s X) ≤ exp(s E X + s² (b - a)²/8)."""
    context, mean = moments.context, moments.mean

    def chord(body: ex.Expr, inner: ex.Expr, lo: ex.Expr, hi: ex.Expr) -> Fact:
        curve = _Curve(body, inner, moments, (lo, hi))
        if not (curve.is_whole and (sign := curve.sign_of_slope(2))):
            raise Stuck("it is neither convex nor concave from end to end")
        if body == inner**2:  # which has no factor b - a
            return ge(mean((hi - inner) * (inner - lo)))
        centre = mean(inner)
        return ge(sign * ((hi - centre) * curve.at(lo) + (centre - lo) * curve.at(hi) - (hi - lo) * mean(body)))

    for body in moments.bodies:
        for inner, curve in _curves(body, moments):
            if (ends := range_of(inner, context)) is None:
                continue
            lo, hi = ends
            yield partial(chord, body, inner, lo, hi)
            if isinstance(body, ex.exp) and (line := ex.linear_parts(curve.values.args[0], curve.x)):
                bound = curve.at(mean(inner)) * ex.exp((line[0] * (hi - lo)) ** 2 / 8)
                yield partial(ge, bound, mean(body))


@by_lemmas("Chebyshev's association inequality", cost=10)
def association(moments: Moments) -> Iterator[Lemma]:
    """Cov(f(X), g(X)) ≥ 0 if f and g both rise, or both fall."""

    def trend(body: ex.Expr, inner: ex.Expr) -> int:
        curve = _Curve(body, inner, moments)
        return curve.sign_of_slope(1) if curve.is_whole else 0

    def instance(first: ex.Expr, second: ex.Expr, inner: ex.Expr) -> Fact:
        if not (sign := trend(first, inner) * trend(second, inner)):
            raise Stuck("one is not monotone")
        return ge(sign * moments.covariance(first, second))

    for first, second in combinations(moments.own, 2):
        if first * second in moments.own and len(symbols := ex.random_symbols(first * second)) == 1:
            yield from [] if moments.context.family(symbols[0]) else [partial(instance, first, second, symbols[0])]


@by_lemmas("means keep order", cost=11)
def order(moments: Moments) -> Iterator[Lemma]:
    """E f ≤ E g if f ≤ g at each outcome."""
    for first, second in permutations(moments.bodies, 2):
        if ex.random_symbols(first * second) and moments.context.knows(le(first, second)):
            yield partial(le, moments.mean(first), moments.mean(second))
