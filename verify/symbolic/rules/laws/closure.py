"""Functions of a few independent variables whose laws have names."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from verify.language import tree as t
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.normal import is_zero, simplified
from verify.symbolic.chance.draws import Change, Draw, Variable
from verify.symbolic.chance.laws import Image, Named, tidied, tree_of
from verify.symbolic.chance.reduction import law_by_density
from verify.symbolic.chance.sums import sum_of_two
from verify.symbolic.core.context import Context
from verify.symbolic.core.registry import rule
from verify.symbolic.facts import ne


def _leaves(draw: Draw, *names: str) -> list[Variable]:
    """The single variables that no law names; if `names` are given, those with such laws."""
    single = (one for one in draw.variables if one.count is None and draw.is_leaf(one))
    return [one for one in single if not names or (isinstance(one.law, Named) and one.law.name in names)]


def _sums(draw: Draw) -> Iterator[ex.Expr]:
    """The outermost first."""
    parts = (part for part in ex.Tuple(*draw.values).walk() if part.is_Add and draw.is_random(part))
    return (part for part in parts if part.free_symbols <= draw.inside.symbols)


def _rewritten(draw: Draw, change: Callable[[ex.Expr], ex.Expr | None], *gone: Variable) -> Draw | None:
    """With the values changed, if that removes these variables."""
    values = tuple(value.rewritten(change) for value in draw.values)
    symbols = [variable.symbol for variable in gone]
    return None if ex.Tuple(*values).has(*symbols) else replace(draw, values=values).without(*symbols)


def _replaced(draw: Draw, part: ex.Expr, image: Image, *gone: Variable) -> Change | None:
    """With a value of this law for the part, if the variables occur nowhere else."""
    new, wider = draw.with_image("T", image)
    changed = _rewritten(wider, {part: new}.get, *gone)
    return Change(changed, draw.has_law(part, image)) if changed else None


def _form(total: ex.Expr, x: ex.Symbol, y: ex.Symbol) -> tuple[ex.Expr, ex.Expr, ex.Expr] | None:
    """The a, b and c of a x + b y + c."""
    first = ex.linear_parts(total, x)
    second = ex.linear_parts(first[1], y) if first and not first[0].has(y) else None
    return (first[0], *second) if first and second else None


def _combinations(draw: Draw, one: Variable, other: Variable) -> Iterator[tuple[ex.Expr, ex.Expr]]:
    """The coefficients of each linear function of both that the values have."""
    for total in _sums(draw):
        form = _form(total, one.symbol, other.symbol) if total.has(one.symbol) and total.has(other.symbol) else None
        if form and not draw.is_random(ex.Tuple(*form[:2])):
            yield form[0], form[1]


def _with_sum(
    terms: tuple[ex.Expr, ex.Symbol, ex.Expr, ex.Symbol], inside: Context, new: ex.Expr, total: ex.Expr
) -> ex.Expr | None:
    """With `new` for a x + b y, if the total is a linear function of that. It is right only where a is not 0."""
    a, x, b, y = terms
    form = _form(total, x, y) if total.is_Add and total.has(x) else None
    return form[0] / a * new + form[2] if form and is_zero(form[0] * b - form[1] * a, inside) else None


@rule("sum of independent variables", "law", cost=10)
def sum_of_independent(draw: Draw, context: Context) -> Change | None:
    """Normal, Cauchy and Poisson laws are closed under sums, and so are gamma laws of one rate, (negative) binomial
    laws of one chance and noncentral chi-squared laws."""
    for one, other in itertools.combinations(_leaves(draw), 2):
        if not (isinstance(one.law, Named) and isinstance(other.law, Named)):
            continue
        x, y, held = one.symbol, other.symbol, draw.given_the_rest([one, other]).context
        for a, b in itertools.islice(_combinations(draw, one, other), 1):
            if _rewritten(draw, partial(_with_sum, (a, x, b, y), draw.inside, ex.Dummy("t")), one, other) is None:
                continue
            if image := sum_of_two(Image(one.law, a), Image(other.law, b), held):
                new, wider = draw.with_image("T", image)
                terms = (a, x, b, y) if held.decide(ne(a)) else (b, y, a, x)  # they are not both 0
                changed = _rewritten(wider, partial(_with_sum, terms, draw.inside, new), one, other)
                return Change(changed, draw.has_law(a * x + b * y, image)) if changed else None
    return None


@rule("normal noise", "law", cost=12)
def normal_noise(draw: Draw, context: Context) -> Change | None:
    """A normal variable whose mean is a linear function of other normal ones is that mean plus independent noise."""
    for variable in _leaves(draw, "Normal"):
        assert isinstance(variable.law, Named)
        centre, spread = variable.law.parameters
        parents = [one for one in draw.named_in(centre) if isinstance(one.law, Named) and one.law.name == "Normal"]
        if any(one.count is None and ex.linear_parts(centre, one.symbol) for one in parents):
            image = Image(Named.of("Normal", 0, spread), shift=centre)
            return _replaced(draw, variable.symbol, image, variable)
    return None


@rule("square of a normal variable", "law", cost=14)
def normal_square(draw: Draw, context: Context) -> Change | None:
    """If X is normal with mean m and variance v, X^2/v is chi-squared with 1 degree and noncentrality m^2/v."""
    for variable in _leaves(draw, "Normal"):
        assert isinstance(variable.law, Named)
        x, (centre, spread) = variable.symbol, variable.law.parameters
        for part in ex.Tuple(*draw.values).walk():
            own = (part.is_Add or part.is_Pow) and part.has(x) and part.free_symbols <= draw.inside.symbols
            if len(terms := (ex.coefficients(part, x) if own else None) or []) != 3:
                continue
            c, b, a = terms
            if draw.is_random(ex.Tuple(a, b)) or ex.Tuple(*draw.values).xreplace({part: 1}).has(x):
                continue
            if context.decide(ne(a)):
                offset = tidied((centre + b / (2 * a)) ** 2 / spread, draw.inside)
                law = Named.of("ChiSquared", 1) if offset == 0 else Named.of("NoncentralChiSquared", 1, offset)
                rest = ex.expand_mul(c - b**2 / (4 * a))
                new, wider = draw.with_image("Q", Image(law, a * spread))
                changed = _rewritten(wider, {part: new + rest}.get, variable)
                return Change(changed, draw.has_law((x + b / (2 * a)) ** 2, Image(law, spread))) if changed else None
    return None


def _tangles(draw: Draw, x: ex.Expr, y: ex.Expr) -> int:
    """How many of its values and sums have both."""
    return sum(part.has(x) and part.has(y) for part in {*draw.values, *_sums(draw)})


def _in_new_variables(draw: Draw, old: Mapping[Any, ex.Expr]) -> Draw:
    changed = draw.subs(old).without(*old)
    return replace(changed, values=tuple(simplified(value, changed.inside) for value in changed.values))


@rule("sum and proportion of gamma variables", "law", "Lukacs 1955", cost=18)
def gamma_proportion(draw: Draw, context: Context) -> Change | None:
    """For independent gamma variables of shapes a and b and rate 1, X + Y is Gamma(a + b), and X/(X + Y) is
    Beta(a, b) and independent of it."""
    for one, other in itertools.combinations(_leaves(draw, "Gamma", "Exponential", "ChiSquared"), 2):
        x, y, held = one.symbol, other.symbol, draw.given_the_rest([one, other]).context
        if not _tangles(draw, x, y):
            continue
        (a, r), (b, s) = (variable.law.general(held).law.parameters for variable in (one, other))  # type: ignore[union-attr]
        total, wider = draw.with_image("S", Image(Named.of("Gamma", a + b, 1)))
        share, wider = wider.with_image("B", proportion := Image(Named.of("Beta", a, b)))
        changed = _in_new_variables(wider, {x: total * share / r, y: total * (1 - share) / s})
        if not _tangles(changed, total, share):
            return Change(changed, draw.has_law(r * x / (r * x + s * y), proportion))
    return None


@rule("uncorrelated normal variables", "law", cost=20)
def normal_rotation(draw: Draw, context: Context) -> Change | None:
    """Two linear functions of independent normal variables are independent if they are uncorrelated."""
    for one, other in itertools.combinations(_leaves(draw, "Normal"), 2):
        x, y, (m, v), (n, w) = one.symbol, other.symbol, one.law.parameters, other.law.parameters  # type: ignore[union-attr]
        for a, b in _combinations(draw, one, other):
            if not context.knows(ne(a)):
                continue
            spread = a**2 * v + b**2 * w
            first, wider = draw.with_image("U", Image(Named.of("Normal", a * m + b * n, spread)))
            second, wider = wider.with_image("V", Image(Named.of("Normal", b * w * m - a * v * n, v * w * spread)))
            old = {x: (a * v * first + b * second) / spread, y: (b * w * first - a * second) / spread}
            changed = _in_new_variables(wider, old)
            if _tangles(changed, first, second) < _tangles(draw, x, y) - 1:
                pair = t.Independent((tree_of(a * x + b * y), tree_of(b * w * x - a * v * y)))
                return Change(changed, draw.given_the_rest([one, other]).about(pair))
    return None


@rule("polar coordinates", "law", cost=21)
def polar(draw: Draw, context: Context) -> Change | None:
    """The length and the angle of two independent standard normal variables are independent, the first with
    Rayleigh's law and the second uniform."""
    centred = [one for one in _leaves(draw, "Normal") if one.law.parameters[0] == 0]  # type: ignore[union-attr]
    for one, other in itertools.combinations(centred, 2) if len(draw.values) > 1 else ():
        x, y, (v, w) = one.symbol, other.symbol, (part.law.parameters[1] for part in (one, other))  # type: ignore[union-attr]
        if sum(value.has(x) and value.has(y) for value in draw.values) < 2:
            continue
        length, wider = draw.with_image("R", radial := Image(Named.of("Rayleigh", 1)))
        angle, wider = wider.with_image("A", Image(Named.of("Uniform", 0, 2 * ex.pi)))
        old = {x: ex.sqrt(v) * length * ex.cos(angle), y: ex.sqrt(w) * length * ex.sin(angle)}
        changed = _in_new_variables(wider, old)
        values = (value.xreplace({ex.sin(angle) ** 2: 1 - ex.cos(angle) ** 2}) for value in changed.values)
        changed = replace(changed, values=tuple(simplified(value, changed.inside) for value in values))
        if not _tangles(changed, length, angle):
            return Change(changed, draw.has_law(ex.sqrt(x**2 / v + y**2 / w), radial))
    return None


@rule("splitting a Poisson count", "law", cost=19)
def poisson_splitting(draw: Draw, context: Context) -> Change | None:
    """Of a Poisson number of trials with mean m, the successes and the failures are independent Poisson counts with
    means m p and m (1 - p)."""
    for kept in _leaves(draw, "Binomial"):
        trials, p = kept.law.parameters  # type: ignore[union-attr]
        whole = next((one for one in draw.variables if one.symbol == trials and one.count is None), None)
        if whole is None or not (isinstance(whole.law, Named) and whole.law.name == "Poisson"):
            continue
        if not (draw.without(kept.symbol).is_leaf(whole) and ex.Tuple(*draw.values).has(trials)) or p.has(trials):
            continue
        (m,) = whole.law.parameters
        successes, wider = draw.with_image("S", Image(Named.of("Poisson", m * p)))
        failures, wider = wider.with_image("F", lost := Image(Named.of("Poisson", m * (1 - p))))
        changed = _in_new_variables(wider, {kept.symbol: successes, trials: successes + failures})
        if not _tangles(changed, successes, failures):
            return Change(changed, draw.has_law(trials - kept.symbol, lost))
    return None


@rule("probability integral transform", "law", cost=16)
def integral_transform(draw: Draw, context: Context) -> Change | None:
    """A continuous distribution function, taken at its own variable, is uniform on (0, 1)."""
    kinds = (ex.lowergamma, ex.uppergamma, ex.betainc)  # the others can be solved for their argument
    for variable in _leaves(draw) if ex.Tuple(*draw.values).has(*kinds) else ():
        x, law = variable.symbol, variable.law
        if not (isinstance(law, Named) and law.record.cdf) or law.discrete or law.name == "StudentT":
            continue
        cdf, stand_in = law.value(law.record.cdf, draw.inside, x=x), ex.Dummy("c")
        for call in (part for part in cdf.atoms(*kinds) if part.has(x)):
            line = ex.linear_parts(cdf.xreplace({call: stand_in}), stand_in)
            if line and not ex.Tuple(*line).has(x):
                u, wider = draw.with_image("U", uniform := Image(Named.of("Uniform", 0, 1)))
                if changed := _rewritten(wider, {call: (u - line[1]) / line[0]}.get, variable):
                    return Change(changed, draw.has_law(cdf, uniform))
    return None


@rule("change of variable in a sum", "law", cost=25)
def named_term(draw: Draw, context: Context) -> Change | None:
    """A term that is a function of one variable, which occurs nowhere else, has the law that its density gives."""
    for total in _sums(draw):
        terms = [term for term in total.args if draw.is_random(term)]
        for term in terms if len(terms) > 1 else ():
            variable, *others = draw.named_in(term)
            if others or variable not in _leaves(draw) or ex.linear_parts(term, variable.symbol):
                continue
            if variable.law.discrete or ex.Tuple(*draw.values).xreplace({total: total - term}).has(variable.symbol):
                continue
            image = law_by_density(replace(draw.given_the_rest([variable]), values=(term,)))
            if isinstance(image.law, Named):
                new, wider = draw.with_image("T", image)
                changed = _rewritten(wider, {total: total - term + new}.get, variable)
                return Change(changed, draw.has_law(term, image)) if changed else None
    return None


@rule("law recognised from its density", "law", cost=60)
def named_by_density(draw: Draw, context: Context) -> Change | None:
    """The one function through which several variables enter has the law whose density integration gives it."""
    part = ex.Tuple(*draw.values)
    while len(inner := {one for one in part.args if draw.is_random(one)}) == 1 and not isinstance(part, ex.Binder):
        (part,) = inner
    if draw.has_families or isinstance(part, ex.Tuple) or len(draw.variables) < 2:
        return None
    steady, core = part.as_independent(*draw.symbols, as_Add=part.is_Add) if inner else (ex.S.One, part)
    image = law_by_density(draw.of(core))
    if not isinstance(image.law, Named):
        return None
    new, wider = draw.with_image("T", image)
    changed = _rewritten(wider, {part: steady + new if part.is_Add else steady * new}.get, *draw.variables)
    return Change(changed, draw.has_law(core, image)) if changed else None
