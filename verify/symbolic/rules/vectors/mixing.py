"""The laws of Wishart's matrices, of Dirichlet's shares and of multinomial counts, and of their parts and sums."""

from verify.symbolic import expressions as ex
from verify.symbolic.core.context import Context
from verify.symbolic.core.registry import rule
from verify.symbolic.evaluation.vectors.known_laws import DIRICHLET_MULTINOMIAL, INVERSE_WISHART, WISHART, Known
from verify.symbolic.evaluation.vectors.means import entry_picked, inverse_law
from verify.symbolic.evaluation.vectors.outcome import Outcome
from verify.symbolic.evaluation.vectors.recognition import FAMILY, Subject
from verify.symbolic.evaluation.vectors.webs import COLUMN, ROW, webs, weight_in_trace
from verify.symbolic.facts import eq, gt, matrix_is, ne
from verify.symbolic.rules.vectors.normal import multiple_of


def _mixing_in(subject: Subject) -> list[ex.Symbol]:
    """Its random symbols, if none is normal. Given the mixing symbols, it would be a constant."""
    outcome = subject.outcome
    named = [symbol for symbol in outcome.letters if subject.value.has(symbol)]
    return named if set(named) <= outcome.mixing.keys() else []


@rule("law of the symbol", FAMILY, cost=5)
def own_law(subject: Subject, context: Context) -> Known | None:
    """A symbol has its declared law, or after observations the conjugate posterior."""
    if (outcome := subject.outcome).conditions:
        context.trace.note_arguments(because="by Bayes's rule, with a conjugate prior")
    return next((outcome.mixing[one] for one in _mixing_in(subject) if outcome.letters[one] == subject.value), None)


@rule("linear map of a Wishart matrix", FAMILY, cost=60)
def wishart_map(subject: Subject, context: Context) -> Known | None:
    """If W is Wishart(n, V) and A has full row rank, then A W A' is Wishart(n, A V A').

    The inverse of W is InverseWishart(n, inv(V)). For that law, the degrees of freedom fall with the size.
    """
    outcome, value = subject.outcome, subject.value
    if len(named := _mixing_in(subject)) != 1 or (law := outcome.mixing[named[0]]).name not in (
        WISHART,
        INVERSE_WISHART,
    ):
        return None
    if law.size == 1:
        factor, rest = value.value.as_independent(*named, as_Add=False) if value.is_number else (None, None)
        if rest not in (named[0], 1 / named[0]):
            return None
        law, border = law if rest == named[0] else inverse_law(law, outcome), ex.eye(1)
    else:
        if len(parts := webs(value, named)) != 1 or len(parts[0].sources) != 2 or not value.is_square:
            return None
        (web,), law = parts, inverse_law(law, outcome) if isinstance(parts[0].sources[0], ex.Inverse) else law
        sides = [
            strand if strand.last == end else strand.turned
            for end in (0, 1)
            for strand in web.strands
            if end in (strand.first, strand.last)
        ]
        border, other = (side.matrix for side in sides)
        others = [strand for strand in web.strands if not {strand.first, strand.last} & {0, 1}]
        if (
            {side.first for side in sides} not in ({ROW, COLUMN}, {None})
            or border != other
            or any(one.matrix != ex.eye(1) for one in others)
        ):
            return None
        factor = web.scale
    scale = border @ law.matrix("V") @ border.T
    context.require(gt(factor), matrix_is(scale, "positive definite"))
    fall = law.size - scale.rows if law.name == INVERSE_WISHART else 0
    return Known.of(law.name, law["n"] - fall, outcome.tidied(scale * factor))


@rule("sum of independent draws", FAMILY, cost=65)
def added_draws(subject: Subject, context: Context) -> Known | None:
    """Independent Wishart matrices with one scale add their degrees of freedom, and multinomial counts their trials."""
    outcome, value, named = subject.outcome, subject.value, _mixing_in(subject)
    if len(named) < 2 or any(
        (outcome.letters[one].rows, outcome.letters[one].columns) != (value.rows, value.columns) for one in named
    ):
        return None
    laws = [outcome.mixing[symbol] for symbol in named]
    if value != ex.sum_of((outcome.letters[one] for one in named), value.rows, value.columns) or any(
        law.has(*named) for law in laws
    ):
        return None
    if {law.name for law in laws} not in ({WISHART}, {"Multinomial"}):
        return None
    first, *rest = (law.matrix("V" if law.name == WISHART else "q") for law in laws)
    context.require(*(matrix_is(first - other, "zero") for other in rest))
    return Known.of(laws[0].name, ex.Add(*(law["n"] for law in laws)), first)


@rule("trace against a Wishart matrix", FAMILY, cost=62)
def wishart_trace(subject: Subject, context: Context) -> Known | None:
    """If W is Wishart(n, V) and M V M = M, then trace(M W) is chi-squared with n trace(M V) degrees of freedom."""
    if len(named := _mixing_in(subject)) != 1 or not subject.value.is_number:
        return None
    law = subject.outcome.mixing[named[0]]
    if law.name != WISHART or law.size == 1:
        return None
    letter, weight = weight_in_trace(subject.value.value, *named)
    square = weight @ law.matrix("V") @ weight
    if isinstance(letter, ex.Inverse) or (scale := multiple_of(square, weight, context)) is None:
        return None
    rank = ex.cancel(subject.outcome.tidied(ex.Trace(weight @ law.matrix("V"))).value / scale)
    context.require(gt(scale), gt(rank), matrix_is(square - weight * scale, "zero"))
    return Known.of(WISHART, law["n"] * rank, scale)


@rule("Hotelling's statistic", FAMILY, cost=63)
def hotelling(subject: Subject, context: Context) -> Known | None:
    """If W is Wishart(n, V) of size k, then d' inv(V) d/(d' inv(W) d) is ChiSquared(n - k + 1), whatever d is.

    So with d independent of W, and d' inv(V) d chi-squared, d' inv(W) d is a multiple of an F variable.
    """
    outcome = subject.outcome
    named = [symbol for symbol in outcome.mixing if subject.value.has(symbol)]
    if len(named) != 1 or not subject.value.is_number or subject.given_mixing:
        return None
    if (law := outcome.mixing[named[0]]).name not in (WISHART, INVERSE_WISHART) or law.size == 1:
        return None
    top, bottom = ex.fraction(subject.value.value)
    is_below = not top.has(*outcome.letters)
    if is_below:
        context.require(ne(top))
    letter, weight = weight_in_trace(bottom / top if is_below else subject.value.value, *named)
    law = inverse_law(law, outcome) if isinstance(letter, ex.Inverse) else law
    others: tuple[ex.Matrix | Known, ...] = (*outcome.mean.values(), *outcome.cov.values(), *outcome.mixing.values())
    if law.name != INVERSE_WISHART or law.has(*outcome.letters) or any(part.has(*named) for part in others):
        return None
    context.require(matrix_is(weight @ weight - weight * ex.Trace(weight), "zero"))  # so it is c*d*d.T
    form, df = outcome.tidied(ex.Trace(weight @ law.matrix("V"))).value, law["n"] - law.size + 1
    if not form.has(*outcome.letters):
        context.require(gt(form))
        return Known.of(WISHART, df, 1 / form) if is_below else Known.of(INVERSE_WISHART, df, form)
    if is_below or not (above := subject.part(form, given_mixing=False)):
        return None
    return Known.of("FisherF", above["n"], df, factor=above["V"] * above["n"] / df) if above.name == WISHART else None


@rule("counts with random chances", FAMILY, cost=68)
def compound_counts(subject: Subject, context: Context) -> Known | None:
    """Multinomial(n, p) counts, with p drawn from Dirichlet(a), are DirichletMultinomial(n, a)."""
    law = None if subject.given_mixing else own_law(subject, context)
    return law and _compounded(law, subject.outcome)


def _compounded(law: Known, outcome: Outcome) -> Known | None:
    for symbol, prior in outcome.mixing.items():
        if (law.name, prior.name) == ("Multinomial", "Dirichlet") and law.matrix("q") == outcome.letters[symbol]:
            return Known.of(DIRICHLET_MULTINOMIAL, law["n"], prior["a"])
    return None


@rule("pooled shares or counts", FAMILY, cost=70)
def pooled_entries(subject: Subject, context: Context) -> Known | None:
    """A sum of some entries of Dirichlet(a) is Beta, with their total in a and the rest; of counts, it is binomial."""
    outcome = subject.outcome
    if len(named := _mixing_in(subject)) != 1 or not subject.value.is_number:
        return None
    law = outcome.mixing[named[0]]
    units = [entry_picked(term, outcome.letters[named[0]]) for term in ex.Add.make_args(subject.value.value)]
    if None in units or law.name not in ("Dirichlet", "Multinomial", DIRICHLET_MULTINOMIAL):
        return None
    law = law if subject.given_mixing else _compounded(law, outcome) or law
    picked = ex.sum_of(filter(None, units), law.size, ex.S.One)
    context.require(eq(law.formula("u.T*u", context, u=picked), len(units)))
    if law.name == "Multinomial":
        return Known.of("Binomial", law["n"], law.formula("u.T*q", context, u=picked))
    context.require(gt(law.size, len(units)))
    weights = [law.formula(text, context, u=picked) for text in ("u.T*a", "ones(k).T*a - u.T*a")]
    outcome.context = outcome.context.assume(*map(gt, weights))  # each is a sum of some of the parameters
    return Known.of("Beta", *weights) if law.name == "Dirichlet" else Known.of("BetaBinomial", law["n"], *weights)
