"""An inverse exists only where it was shown to, an integrand must have an integral, and an observed 0 has a shape."""

import re

import pytest

from verify.checking.matrix_trials import with_sizes_from_one
from verify.language.notation import Notation
from verify.language.random_sorts import is_random
from verify.symbolic import expressions as ex
from verify.symbolic.algebra.totals import is_defined_throughout
from verify.symbolic.core.context import Context
from verify.symbolic.evaluation.vectors.space import prepared
from verify.symbolic.facts import ge, matrix_is
from verify.symbolic.matrices.relations import is_plainly_zero
from verify.symbolic.proof import proved_by_cases

SYMBOLS = {
    "n": "integer [2, oo)",
    "k": "integer [0, n]",
    "x": "vector(n)",
    "M": "matrix(n, n)",
    "N": "matrix(n, n)",
    "f": "Flat(n)",
    "K": "Multinomial(0, ones(n)/n)",
    "g": "Normal(0, sd=1)",
}
RIDGE = "(k*eye(n) + M.T*M)"  # singular only where k is 0


def is_derived(statement, *assume):
    names = {"n", *re.findall(r"\w+", " ".join((statement, *assume)))}
    notation = Notation({name: domain for name, domain in SYMBOLS.items() if name in names})
    claim = with_sizes_from_one(notation.claim("c", statement, assume=assume))
    claim = prepared(claim) if is_random(claim) else claim
    return bool(proved_by_cases(claim.core, claim.space))


@pytest.mark.parametrize(
    "total",
    [
        f"Sum(inv{RIDGE}[i, i], (i, 1, k))",
        f"Product(inv{RIDGE}[i, i], (i, 1, k))",
        f"Sum(x[i]*trace(inv{RIDGE}), (i, 1, k))",
        f"Sum(Sum(inv{RIDGE}[i, j], (i, 1, k)), (j, 1, n))",
        "Sum(Piecewise((0, i == 2), (x[i]*trace(inv(((i - 2)^2 + k)*eye(n) + M.T*M)), True)), (i, 1, n))",
    ],
)
def test_an_inverse_in_an_empty_total_says_nothing_of_its_matrix(total):
    assert not is_derived(f"{total}*N + N == 0", f"{RIDGE}*N == 0")


def test_nor_does_one_in_an_assumption():
    assert not is_derived("N == 0", f"{RIDGE}*N == 0", f"Sum(inv{RIDGE}[i, i], (i, 1, k)) == trace(M)")


@pytest.mark.parametrize(
    "statement", [f"Sum(inv{RIDGE}[i, i], (i, 1, k)) >= 0", f"All(inv{RIDGE}[i, i] > 0, (i, 1, k))"]
)
def test_a_total_that_may_be_empty_is_taken_by_cases(statement):
    assert is_derived(statement)


K = ex.Symbol("k", integer=True)
A = ex.Named.of(ex.Symbol("A"), ex.S(3), ex.S(3))


@pytest.mark.parametrize(
    "value",
    [
        ex.Trace(ex.Inverse.of(ex.eye(3) * K + A.T @ A)),
        ex.Trace(ex.Root.of(ex.eye(3) * (K - 1) + A.T @ A)),
        (ex.Unit.of(ex.S(3), K).T @ A @ ex.Ones.of(ex.S(3))).value,
        ex.Det(ex.eye(3) / K + A),
        ex.Rank(ex.Ones.of(K)),
    ],
    ids=["inverse", "root", "entry", "coefficient", "size"],
)
def test_a_measure_is_defined_only_with_its_matrix(value):
    context = Context(frozenset({K, *ex.named_matrices(A)}), (ge(K), ge(3, K)), matrices=(A,))
    assert not is_defined_throughout(value, context)
    assert is_defined_throughout(value, context.assume(ge(K, 1)))


def test_only_a_letter_outside_every_operator_lends_its_relations():
    ridge, other = ex.eye(3) * K + A.T @ A, ex.Named.of(ex.Symbol("B"), ex.S(3), ex.S(3))
    symbols = frozenset({K, *ex.named_matrices(A, other)})
    context = Context(symbols, (matrix_is(ridge @ other, "zero"),), matrices=(A, other))
    unit = ex.Unit.of(ex.S(3), i := ex.Symbol("i", integer=True, positive=True))
    total = ex.Product((unit.T @ ex.Inverse.of(ridge) @ unit).value, (i, 1, K))
    assert is_plainly_zero(other * ex.Trace(ex.Inverse.of(ridge)), context)
    assert not is_plainly_zero(other * total, context)


@pytest.mark.parametrize(
    ("factor", "has_integral"),
    [
        ("trace(inv(eye(n)/cosh(b[2]^4) + M.T*M))", False),
        ("Sum(cosh(i*b[2]^4), (i, 1, n))", False),
        ("Max(cosh(x[i]*b[2]^4), (i, 1, n))", False),
        ("b[2]^4", True),
    ],
)
def test_an_odd_integrand_gives_zero_only_if_it_is_integrable(factor, has_integral):
    assert is_derived(f"Integral(b[1]*{factor}*exp(-b.T*b), (b, vector(2))) == 0") == has_integral


@pytest.mark.parametrize(
    ("mean", "right", "wrong"),
    [
        ("E(trace((f*f.T)^0) | f == 0)", "n", "1"),
        ("E(trace((K*K.T)^0) | 0 == K)", "n", "1"),
        ("E(trace((Matrix([f, g])*Matrix([f, g]).T)^0) | f == 0)", "n + 1", "2"),
    ],
)
def test_a_vector_observed_to_be_zero_keeps_its_shape(mean, right, wrong):
    assert is_derived(f"{mean} == {right}")
    assert not is_derived(f"{mean} == {wrong}")
