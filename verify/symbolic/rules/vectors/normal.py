"""The laws of affine maps, quadratic forms and their ratios, in normal vectors."""

from verify.symbolic import expressions as ex
from verify.symbolic.core.context import Context
from verify.symbolic.core.definedness import is_defined
from verify.symbolic.core.registry import rule
from verify.symbolic.evaluation.vectors.conjugacy import Spread
from verify.symbolic.evaluation.vectors.independence import uncorrelated
from verify.symbolic.evaluation.vectors.known_laws import INVERSE_WISHART, NORMAL, STUDENT, WISHART, Known
from verify.symbolic.evaluation.vectors.means import centred_form
from verify.symbolic.evaluation.vectors.recognition import FAMILY, NONCENTRAL, Subject
from verify.symbolic.facts import Fact, eq, gt, matrix_is
from verify.symbolic.matrices.definiteness import is_definite
from verify.symbolic.matrices.ranks import rank
from verify.symbolic.matrices.relations import is_plainly_zero, normal

_INDEPENDENT = "Top and bottom are independent, being functions of linear forms whose covariance multiplies out to 0."


@rule("affine map of a normal vector", FAMILY, cost=10)
def affine_map(subject: Subject, context: Context) -> Known | None:
    """If x is normal with mean m and variance V, then A x + b is normal with mean A m + b and variance A V A'. Given
    that a jointly normal z is z0, x has mean m + C W⁻¹ (z0 - E z) and variance V - C W⁻¹ C', for C = Cov(x, z) and
    W = Var(z)."""
    outcome = subject.outcome
    if subject.value.columns != 1 or (subject.value.has(*outcome.mixing) and not subject.value.has(*outcome.mean)):
        return None
    form = outcome.affine(subject.value)
    if outcome.conditions:
        context.trace.note_arguments(because="given linear observations, normal vectors stay normal")
    return Known.of(NORMAL, outcome.tidied(outcome.centre(form)), outcome.tidied(outcome.covariance(form, form)))


@rule("normal vector with a random scale", FAMILY, cost=20)
def scale_mixture(subject: Subject, context: Context) -> Known | None:
    """Given s ~ InverseGamma(a, b), let x be normal with variance s V. Then x is Student's, with 2a and V b/a.

    With s a matrix of size k that is InverseWishart(n, S), and the variance c s, it has n - k + 1 and c S/(n - k + 1).
    """
    outcome = subject.outcome
    law = None if subject.given_mixing or not outcome.mixing else subject.part(subject.value)
    if law is None or law.name != NORMAL or law["m"].has(*outcome.mixing):
        return None
    spread, rest = Spread.in_variance(outcome, law.matrix("V"))
    df = spread.df + 1 - spread.scale.rows
    context.require(matrix_is(rest, "positive definite"))
    return (
        None
        if outcome.mixing[spread.symbol].has(*outcome.mixing)
        else Known.of(STUDENT, df, law["m"], rest @ spread.scale / df)
    )


@rule("quadratic form in a normal vector", FAMILY, "Ogasawara and Takahashi", cost=30)
def chi_squared(subject: Subject, context: Context) -> Known | None:
    """For x normal with mean m and variance S, and A S A = A, x'A x is chi-squared with trace(A S) and m'A m."""
    if not subject.value.is_number:
        return None
    curvature, slope, level, spread = centred_form(subject.value.value, subject.outcome)
    if curvature.is_zero:
        return None
    own, square = curvature, curvature @ spread @ curvature
    if (scale := multiple_of(square, own, context)) is None:  # a singular variance asks for less
        own, square = spread @ own @ spread, spread @ square @ spread
        scale = multiple_of(square, own, context)
    if scale is None:
        return None
    context.require(gt(scale))
    df = ex.cancel(subject.outcome.tidied(ex.Trace(curvature @ spread)).value / scale)
    context.require(
        matrix_is(square - own * scale, "zero"),
        matrix_is(spread @ (curvature @ spread @ slope - slope * scale), "zero"),
        eq((slope.T @ spread @ slope).value, scale * level),
    )
    context.trace.note_arguments(form_matrix=curvature.value, form_variance=spread.value, degrees=df)
    context.trace.add_arguments(**{"factor": scale} if scale != 1 else {})
    # It is the rank of a projection, which is 0 only with the form.
    plain = curvature if is_definite(spread, context) else spread @ curvature @ spread
    if not any(map(context.establishes, (gt(df), matrix_is(plain, "zero").negated))):
        return None
    subject.outcome.context = subject.outcome.context.assume(gt(df))
    if ex.has_matrices(df):
        subject.outcome.context = subject.outcome.context.assume(eq(df, rank(plain, context)))
    if is_plainly_zero(ex.as_matrix(level), context):
        return Known.of(WISHART, df, scale)
    return Known.of(NONCENTRAL, df, ex.cancel(level / scale), factor=scale)


def multiple_of(matrix: ex.Matrix, other: ex.Matrix, context: Context) -> ex.Expr | None:
    """A guess at the number that takes one to the other."""
    matrix, other = (ex.as_matrix(normal(one, context)) for one in (matrix, other))
    if matrix.is_zero or matrix.terms.keys() != other.terms.keys():
        return None
    word = next(iter(other.terms))
    return scale if is_defined(scale := ex.cancel(matrix.terms[word] / other.terms[word]), context) else None


def _factors(subject: Subject) -> tuple[ex.Expr, dict[ex.Expr, ex.Expr]]:
    """Its factor that is not random, and the power of each of the others."""
    steady, powers = ex.S.One, dict[ex.Expr, ex.Expr]()
    top, bottom = ex.fraction(subject.value.value) if subject.value.is_number else (steady, steady)
    for part, sign in ((top, 1), (bottom, -1)):
        for factor in ex.Mul.make_args(part):
            base, power = factor.as_base_exp()
            if subject.outcome.mean and base.has(*subject.outcome.mean):
                powers[base] = powers.get(base, ex.S.Zero) + sign * power
            else:
                steady *= factor**sign
    return steady, powers


def _top_and_bottom(subject: Subject, power: ex.Expr) -> tuple[ex.Expr, ex.Expr, Known] | None:
    """u, q and the law of q, if the value is u q^power for a multiple q of a chi-squared variable."""
    steady, powers = _factors(subject)
    below = [base for base in powers if powers[base].is_negative]
    if len(below) != 1 or powers.pop(below[0]) != power:
        return None
    law = subject.part(below[0])
    top = steady * ex.Mul(*(base**own for base, own in powers.items()))
    return (top, below[0], law) if law and law.name == WISHART else None


def _facts_of_independence(subject: Subject, first: ex.Expr, second: ex.Expr) -> list[Fact]:
    return uncorrelated(ex.as_matrix(first), ex.as_matrix(second), subject.outcome)


@rule("Student's statistic", FAMILY, cost=40)
def t_statistic(subject: Subject, context: Context) -> Known | None:
    """For a standard normal z and an independent u ~ ChiSquared(n), z/sqrt(u/n) is StudentT(n)."""
    if not (found := _top_and_bottom(subject, -ex.S.Half)):
        return None
    top, bottom, squares = found
    if not ((law := subject.part(top)) and law.name == NORMAL):
        return None
    context.require(eq(law["m"]), gt(law["V"]), *_facts_of_independence(subject, top, bottom))
    context.trace.note_arguments(remark=_INDEPENDENT)
    return Known.of(STUDENT, squares["n"], ex.S.Zero, ex.cancel(law["V"] / (squares["n"] * squares["V"])))


@rule("ratio of quadratic forms", FAMILY, cost=45)
def f_statistic(subject: Subject, context: Context) -> Known | None:
    """For independent chi-squared u and v with m and n degrees of freedom, (u/m)/(v/n) is FisherF(m, n).

    And u/(u + v) is Beta(m/2, n/2), and 1/v is InverseGamma(n/2, 1/2).
    """
    if not (found := _top_and_bottom(subject, -ex.S.One)):
        return None
    top, bottom, below = found
    if not top.has(*subject.outcome.mean):
        context.require(gt(top))
        return Known.of(INVERSE_WISHART, below["n"], top / below["V"])
    if not ((above := subject.part(top)) and above.name == WISHART):
        return None
    factor = ex.cancel(above["V"] / below["V"])
    if all(map(context.establishes, _facts_of_independence(subject, top, bottom))):
        context.trace.note_arguments(remark=_INDEPENDENT)
        return Known.of("FisherF", above["n"], below["n"], factor=ex.cancel(factor * above["n"] / below["n"]))
    rest = ex.multiplied_out(bottom - top / factor)
    if not ((other := subject.part(rest)) and other.name == WISHART and rest.has(*subject.outcome.mean)):
        return None
    # By Hogg and Craig: where one projection less another is positive semidefinite, the two parts are orthogonal.
    return Known.of("Beta", above["n"] / 2, other["n"] / 2, factor=factor)


@rule("chi-squared with a random scale", FAMILY, cost=50)
def mixed_chi_squared(subject: Subject, context: Context) -> Known | None:
    """If u is chi-squared with m degrees of freedom, and s is InverseGamma(n/2, n/2), then s u/m is FisherF(m, n)."""
    outcome = subject.outcome
    law = None if subject.given_mixing or not outcome.mixing else subject.part(subject.value)
    if law is None or law.name != WISHART or law.size != 1 or law["n"].has(*outcome.mixing):
        return None
    spread, rest = Spread.in_variance(outcome, law.matrix("V"))
    if outcome.mixing[spread.symbol].has(*outcome.mixing):
        return None
    factor = ex.cancel(rest.value * spread.scale.value * law["n"] / spread.df)
    return Known.of("FisherF", law["n"], spread.df, factor=factor)
