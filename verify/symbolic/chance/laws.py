"""Laws whose parameters are expressions: one that has a record, one that has only a density, and a linear image."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from verify import laws
from verify.language import tree as t
from verify.language.errors import InputError
from verify.language.expand import expand
from verify.language.parser import parse_law
from verify.language.scope import Scope
from verify.laws.record import words
from verify.probability.building import TRUE, UNKNOWN, ZERO, between, by_cases, parsed, parsed_condition, parsed_list
from verify.probability.densities import in_range, parameters
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.normal import is_zero, simplified
from verify.symbolic.core.context import Context
from verify.symbolic.core.definedness import is_defined
from verify.symbolic.core.derivation import Stuck
from verify.symbolic.evaluation.values import evaluate, truth
from verify.symbolic.facts import eq, gt, is_infinite

Substitution = Mapping[ex.Expr, ex.Expr]


def tree_of(expr: ex.Expr) -> t.Node:
    try:
        return expand(ex.to_tree(expr))
    except InputError as error:
        raise Stuck(error) from None


def tidied(expr: ex.Expr, context: Context) -> ex.Expr:
    return min(expr, simplified(expr, context), key=ex.count_ops)


@dataclass(frozen=True)
class Piece:
    """A density that is positive and smooth between its ends, or a mass on the integers from one to the other."""

    x: ex.Symbol
    lo: ex.Expr
    hi: ex.Expr
    body: ex.Expr

    @staticmethod
    def of(x: ex.Symbol, lo: ex.Expr, hi: ex.Expr, body: ex.Expr) -> Piece:
        own = ex.Dummy(x.name, **x.domain)
        return Piece(own, lo, hi, body.xreplace({x: own}))

    def at(self, x: ex.Expr) -> ex.Expr:
        return self.body.xreplace({self.x: x})

    def subs(self, values: Substitution) -> Piece:
        return Piece(self.x, *(part.xreplace(values) for part in (self.lo, self.hi, self.body)))


@dataclass(frozen=True)
class Curve:
    """Its density is `scale` times that of its pieces, which run from left to right. An improper one has no scale."""

    pieces: tuple[Piece, ...]
    discrete: bool
    scale: ex.Expr | None = ex.S.One
    joints: tuple[tuple[ex.Expr, ex.Expr | None], ...] = ()  # inner ends of its pieces, each with its value if known

    @property
    def ends(self) -> tuple[ex.Expr, ex.Expr]:
        return self.pieces[0].lo, self.pieces[-1].hi

    @property
    def free_symbols(self) -> frozenset[ex.Symbol]:
        own = (ex.Tuple(one.lo, one.hi, one.body).free_symbols - {one.x} for one in self.pieces)
        return frozenset().union(*own, () if self.scale is None else self.scale.free_symbols)

    @property
    def collectives(self) -> list[ex.Expr]:
        return ex.collectives(*(ex.Tuple(one.lo, one.hi, one.body) for one in self.pieces), self.scale or ex.S.One)

    def subs(self, values: Substitution) -> Curve:
        scale = None if self.scale is None else self.scale.xreplace(values)
        return Curve(tuple(piece.subs(values) for piece in self.pieces), self.discrete, scale)

    def with_joints(self, context: Context) -> Curve:
        """For an observation, which may fall just where two pieces meet."""
        joints: list[tuple[ex.Expr, ex.Expr | None]] = []
        for left, right in () if self.discrete else pairwise(self.pieces):
            values = [left.at(left.hi), right.at(right.lo)]
            meet = left.hi == right.lo and all(not one.has(ex.nan) and is_defined(one, context) for one in values)
            value = values[0] if meet and is_zero(values[0] - values[1], context) else None
            joints += [(end, value) for end in dict.fromkeys((left.hi, right.lo))]
        return replace(self, joints=tuple(joints))

    def density(self, name: str) -> t.Node:
        """Between its outermost ends, and at an inner one only if it has its `joints`."""
        branches: list[tuple[t.Node, t.Node]] = [
            (
                UNKNOWN if value is None else tree_of(value * (self.scale or 1)),
                t.compare(t.Var(name), "==", tree_of(at)),
            )
            for at, value in self.joints
        ]
        for piece in self.pieces:
            body = piece.at(ex.Symbol(name, **piece.x.domain)) * (self.scale or 1)
            branches.append((tree_of(body), between(tree_of(piece.lo), t.Var(name), tree_of(piece.hi), self.discrete)))
        return branches[0][0] if len(branches) == 1 else by_cases(*branches, (ZERO, TRUE))

    def tree(self) -> t.Node:
        name = t.fresh_name("k" if self.discrete else "x", {symbol.name for symbol in self.free_symbols})
        kind = "Mass" if self.discrete else "Kernel" if self.scale is None else "Density"
        return t.OwnLaw(self.density(name), name, tree_of(self.ends[0]), tree_of(self.ends[1]), kind)


@cache
def _plain_form(record: laws.Law) -> str:
    """The form whose arguments are the parameters themselves."""
    return next(form for form, values in record.forms.items() if words(form) == words(values))


@cache
def _general_law(record: laws.Law) -> t.Law:
    law = parse_law(record.case_of, Scope().with_symbols(*words(record.parameters)))
    assert isinstance(law, t.Law)
    return law


@dataclass(frozen=True)
class Named:
    """Its parameters are those of the record, and lie in their ranges."""

    name: str
    parameters: tuple[ex.Expr, ...]

    @staticmethod
    def of(name: str, *values: ex.Expr | int) -> Named:
        return Named(name, tuple(map(ex.S, values)))

    @staticmethod
    def read(law: t.Law, names: Mapping[str, ex.Expr], context: Context) -> Named:
        return Named(law.name, tuple(evaluate(part, names, context) for part in parameters(law).values()))

    @property
    def record(self) -> laws.Law:
        return laws.LAWS[self.name]

    @property
    def discrete(self) -> bool:
        return self.record.discrete

    @property
    def values(self) -> dict[str, ex.Expr]:
        return dict(zip(words(self.record.parameters), self.parameters, strict=True))

    @property
    def ends(self) -> tuple[ex.Expr, ex.Expr]:
        lo, hi = (ex.from_tree(end, self.values) for end in parsed_list(self.record.support))
        return lo, hi

    @property
    def free_symbols(self) -> frozenset[ex.Symbol]:
        return ex.Tuple(*self.parameters).free_symbols

    @property
    def collectives(self) -> list[ex.Expr]:
        return ex.collectives(*self.parameters)

    def subs(self, values: Substitution) -> Named:
        return Named(self.name, tuple(part.xreplace(values) for part in self.parameters))

    def tree(self) -> t.Law:
        return t.Law(self.name, _plain_form(self.record), tuple(map(tree_of, self.parameters)))

    def value(self, text: str, context: Context, **others: ex.Expr) -> ex.Expr:
        """Of one of its record's formulas."""
        return evaluate(parsed(text), self.values | others, context)

    def meets(self, text: str, context: Context, **others: ex.Expr) -> bool:
        return truth(parsed_condition(text), self.values | others, context)

    def exists(self, context: Context) -> bool:
        general = t.Law(self.name, _plain_form(self.record), tuple(map(t.Var, self.values)))
        return truth(in_range(general), self.values, context)

    def changed(self, text: str, context: Context, **others: ex.Expr) -> Named:
        parts = (evaluate(part, self.values | others, context) for part in parsed_list(text))
        return Named(self.name, tuple(tidied(part, context) for part in parts))

    def piece(self, context: Context) -> Piece:
        """It may have a kink, and a mass may be 0."""
        x, inside = holding("x", *self.ends, self.discrete, context)
        return Piece.of(x, *self.ends, self.value(self.record.density, inside, x=x))

    def general(self, context: Context) -> Image:
        """As a case of the widest family that holds it."""
        if not self.record.case_of:
            return Image(self)
        shift = self.ends[0] if self.discrete else ex.S.Zero
        return Image(Named.read(_general_law(self.record), self.values, context), shift=shift)


Law = Named | Curve


def holding(name: str, lo: ex.Expr, hi: ex.Expr, discrete: bool, context: Context) -> tuple[ex.Symbol, Context]:
    """A new variable between these ends. It is held as a parameter is, so that a kink in it need not be resolved."""
    x, inside = context.inside(name, lo, hi, discrete)
    return x, replace(inside, bound=context.bound).having(x)


@dataclass(frozen=True)
class Image:
    """The law of slope*X + shift, for a slope that is not 0."""

    law: Law
    slope: ex.Expr = ex.S.One
    shift: ex.Expr = ex.S.Zero

    @property
    def is_plain(self) -> bool:
        return self.slope == 1 and self.shift == 0

    def of(self, x: ex.Expr) -> ex.Expr:
        return self.slope * x + self.shift

    def then(self, slope: ex.Expr, shift: ex.Expr = ex.S.Zero) -> Image:
        return Image(self.law, slope * self.slope, slope * self.shift + shift)

    def absorbed(self, context: Context) -> Image:
        """As a named law itself, if its family has it."""
        image = Image(self.law, tidied(self.slope, context), tidied(self.shift, context))
        if image.is_plain or not isinstance(self.law, Named):
            return image
        general = self.law.general(context).then(image.slope, image.shift)
        for one in (image, general):
            if isinstance(one.law, Named) and (law := _moved(one.law, one.slope, one.shift, context)):
                return Image(law)
        return image

    def curve(self, context: Context) -> Curve:
        law = self.law
        curve = law if isinstance(law, Curve) else Curve((law.piece(context),), law.discrete)
        if self.is_plain:
            return curve
        way = context.sign(self.slope)
        if curve.discrete and not (self.slope == way and self.shift.is_integer):
            raise Stuck("the values are not consecutive integers")
        pieces = []
        for piece in curve.pieces[::way]:
            lo, hi = (way * end if is_infinite(end) else self.of(end) for end in (piece.lo, piece.hi)[::way])
            x, _ = holding("x", lo, hi, curve.discrete, context)
            pieces.append(Piece.of(x, lo, hi, piece.at((x - self.shift) / self.slope) * way / self.slope))
        return replace(curve, pieces=tuple(pieces))

    def whole(self, context: Context) -> Law:
        image = self.absorbed(context)
        return image.law if image.is_plain else image.curve(context)


def _moved(law: Named, slope: ex.Expr, shift: ex.Expr, context: Context) -> Named | None:
    """The law of slope*X + shift, if it has a name."""
    record, values = law.record, law.parameters
    if record.affine:
        return law.changed(record.affine, context, c=slope, d=shift)
    if shift == 0 and record.scaled and context.knows(gt(slope)):
        return law.changed(record.scaled, context, c=slope)
    if law.name == "Uniform" or (law.name == "DiscreteUniform" and slope in (1, -1) and shift.is_integer):
        return Named(law.name, tuple(slope * end + shift for end in values[:: context.sign(slope)]))
    match law.name, values:
        case "Gumbel", (loc, scale) if context.knows(gt(slope)):
            return Named.of("Gumbel", slope * loc + shift, slope * scale)
        case "Beta", (a, b) if (slope, shift) == (-1, 1):
            return Named.of("Beta", b, a)
        case "Binomial", (n, p) if slope == -1 and is_zero(shift - n, context):
            return Named.of("Binomial", n, 1 - p)
        case "NegativeBinomial", (r, p) if r == slope == 1 and shift in (0, 1):
            return Named.of("Geometric", p, shift)
        case "BetaPrime", (a, b) if shift == 0 and is_zero(slope * a - b, context):
            return Named.of("FisherF", 2 * a, 2 * b)
    return None


def narrowest(law: Named, context: Context) -> Named:
    """Under the name that a person would give it."""
    match law.name, law.parameters:
        case "Gamma", (shape, rate) if 2 * rate == 1 and shape != 1:
            return Named.of("ChiSquared", ex.expand_mul(2 * shape))
        case "Gamma", (shape, rate) if shape == 1:
            return Named.of("Exponential", rate)
        case "Binomial", (n, p) if n == 1:
            return Named.of("Bernoulli", p)
        case "NegativeBinomial", (r, p) if r == 1:
            return Named.of("Geometric", p, 0)
        case "StudentT", (df, loc, scale) if df == 1:
            return Named.of("Cauchy", loc, scale)
        case "NoncentralChiSquared", (df, nc) if context.knows(eq(nc)):
            return Named.of("ChiSquared", df)
    return law
