"""Integrals over all vectors of a polynomial times the exponential of a concave quadratic."""

from __future__ import annotations

from collections import defaultdict

from verify.symbolic import expressions as ex
from verify.symbolic.algebra.normal import simplified
from verify.symbolic.algebra.totals import terms_of
from verify.symbolic.core.context import Context
from verify.symbolic.core.derivation import Stuck
from verify.symbolic.matrices.determinants import determinant
from verify.symbolic.matrices.inverses import inverse_of
from verify.symbolic.matrices.optima import Vertex, lowest_point
from verify.symbolic.matrices.quadratics import Quadratic, quadratic_in
from verify.symbolic.matrices.relations import shortened


def centre_of(quadratic: Quadratic, vector: ex.Matrix, context: Context) -> tuple[Vertex, ex.Matrix]:
    """Its lowest point, and its curvature, which must be definite."""
    if not (vertex := lowest_point(quadratic, vector, context)).is_unique:
        raise Stuck("the quadratic is not known to be definite")
    return vertex, shortened(quadratic.curvature, context)


def _as_form(factor: ex.Expr, z: ex.Named) -> ex.Word:
    """The word a.T*z or z.T*A*z of which the factor is a whole positive power. Raises Stuck for any other factor."""
    atom, count = factor.as_base_exp()
    is_power = isinstance(atom, ex.Trace) and count.is_Integer and count > 0
    for word in (atom.word, ex.transposed(atom.word)) if is_power else ():
        if word[-1] == z and not any(letter.has(z.symbol) for letter in word[word[0] == z.T : -1]):
            return word
    raise Stuck("this is no polynomial in the vector")


def centred_mean(polynomial: ex.Expr, vector: ex.Matrix, covariance: ex.Matrix) -> ex.Expr:
    """For a normal vector z of mean 0, by Stein's identity: E(a.T*z*f(z)) is the mean of f's derivative along S*a.

    That needs f to have a mean, even where the derivative is 0, so every factor must be a polynomial.
    """
    ((symbol, z),) = ex.named_matrices(vector).items()
    parts, h = [], ex.Dummy("h")
    for monomial, scale in terms_of(polynomial, symbol).items():
        if monomial == 1:
            parts.append(scale)
            continue
        factors = ex.Mul.make_args(monomial)
        word, *_ = [_as_form(factor, z) for factor in factors]
        rest = monomial / factors[0].as_base_exp()[0]
        moved = rest.xreplace({symbol: vector + covariance @ ex.product_of(word[:-1]).T * h})
        lower = moved.diff(h).xreplace({h: 0})
        if len(word) > 1 and word[0] == z.T:
            lower += ex.Trace(ex.product_of(word[1:-1], z.rows) @ covariance) * rest
        parts.append(scale * centred_mean(lower, vector, covariance))
    return ex.Add(*parts)


def gaussian_integral(body: ex.Expr, vector: ex.Matrix, context: Context) -> ex.Expr:
    (symbol,) = ex.named_matrices(vector)
    if any(part.has(symbol) and part.args[0].has(ex.exp) for part in body.atoms(ex.log, ex.Pow)):
        body = simplified(body, context)
    polynomials: dict[ex.Expr, list[ex.Expr]] = defaultdict(list)
    for monomial, scale in terms_of(body, symbol).items():
        kernel, others = ex.sift(ex.Mul.make_args(monomial), lambda factor: isinstance(factor, ex.exp))
        polynomials[ex.Add(*(factor.exp for factor in kernel))].append(ex.Mul(scale, *others))
    parts = []
    for exponent, terms in polynomials.items():
        if (quadratic := quadratic_in(vector, -exponent)) is None:
            raise Stuck("an exponent is not quadratic in the vector")
        vertex, curvature = centre_of(quadratic, vector, context)
        centred = ex.Add(*terms).xreplace({symbol: vector + vertex.place})
        mean = centred_mean(centred, vector, inverse_of(curvature, context) / 2)
        volume = ex.pi ** (vector.rows / 2) / ex.sqrt(determinant(curvature, context))
        parts.append(volume * ex.exp(-vertex.level) * shortened(mean, context))
    return ex.Add(*parts)
