"""Reading vectors and matrices: domains, shapes, limits on sizes, and SymPy's matrices."""

import pytest
import sympy as sp

import verify
from verify.language.notation import Notation
from verify.language.shapes import declared_shapes, shape_of

SYMBOLS = {
    "n": "integer [1, oo)",
    "p": "integer [1, n]",
    "c": "real",
    "A": "matrix(n, n)",
    "X": "full rank matrix(n, p)",
    "K": "matrix(n, n - p)",
    "y": "vector(n)",
}
NOTATION = Notation(SYMBOLS, {"hat(Z)": "Z*inv(Z.T*Z)*Z.T"})


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("X.T*y", "p × 1"),
        ("y.T*y*X", "n × p"),
        ("hat(X)", "n × n"),
        ("hat(X)[1, 1]", "a number"),
        ("inv(Matrix([[X, K]]))", "n × n"),
        ("Matrix([[A, X], [X.T, 0]])", "(n + p) × (n + p)"),
        ("Matrix([c, y])", "(n + 1) × 1"),
        ("kron(X, y.T)", "n × n*p"),
        ("vec(X)", "n*p × 1"),
        ("diag(y)^(-2)", "n × n"),
        ("Derivative(trace(X.T*A*X), X)", "n × p"),
        ("Derivative(c*X, c)", "n × p"),
        ("Integral(exp(-b.T*b)*b*b.T, (b, vector(p)))", "p × p"),
        ("ArgMin(norm(y - X*b), (b, vector(p)))", "p × 1"),
    ],
)
def test_an_expression_has_its_shape_and_reads_back(text, shape):
    question = NOTATION.question("q", text)
    assert str(shape_of(question.core, declared_shapes(question.space.domains))) == shape
    assert NOTATION.question("q", question.text(question.written)).core == question.core


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("X*y == y", ["cannot be multiplied", "'X' is n × p", "'y' is n × 1", "transpose"]),
        ("A + X == A", ["cannot be added", "'A' is n × n", "'X' is n × p"]),
        ("A + 1 == A", ["'1' is a number", "eye(n)"]),
        ("X == X.T", ["cannot be compared", "transpose"]),
        ("A >= A.T", ["PositiveSemidefinite"]),
        ("det(X) == 1", ["needs a square matrix"]),
        ("1/A == A", ["inv("]),
        ("A^(1/2) == A", ["sqrtm"]),
        ("exp(A) == A", ["'exp' takes numbers"]),
        ("y[0] == 1", ["Indices start at 1"]),
        ("A[1] == 1", ["two indices"]),
        ("Derivative(A*y, y) == A", ["only a number has a gradient"]),
        ("Matrix([[A, X.T]]) == 0", ["one row"]),
        ("Matrix([[1, 2], [3]]) == 0", ["this row has 1"]),
        ("Limit(y.T*y, y, 1) == 1", ["'y' is declared as a vector"]),
        ("Integral(exp(-y.T*y), (y, -oo, oo)) == sqrt(pi)", ["(y, vector(n))"]),
        ("ArgMin(norm(y - 1), (y, -oo, oo)) == 1", ["range over numbers"]),
        ("Limit(A^-1*X*A, A, 0) == X", ["'A' is declared"]),
        ("eye(c) == 0", ["integer symbol"]),
        ("eye(10^6) == 0", ["limit of"]),
    ],
)
def test_a_misfit_is_an_error_that_names_its_operands(statement, words):
    with pytest.raises(verify.InputError) as error:
        NOTATION.claim("c", statement)
    assert [word for word in words if word not in str(error.value)] == []


def test_the_name_of_a_vector_may_be_bound_as_a_number_where_there_is_no_matrix():
    assert verify.check("Integral(y^2, (y, 0, 1)) == 1/3", symbols=SYMBOLS).verdict == "proved"


@pytest.mark.parametrize(
    ("domain", "words"),
    [
        ("symetric matrix(n, n)", "symmetric"),
        ("orthogonal matrix(n, p)", "M.T*M == eye(p)"),
        ("matrix(n)", "a matrix two"),
        ("vector(0)", "from 1 up"),
        ("matrix(100000, 2)", "limit of"),
    ],
)
def test_a_bad_domain_is_an_error(domain, words):
    with pytest.raises(verify.InputError) as error:
        NOTATION.claim("c", "M == M", symbols={"M": domain})
    assert words in str(error.value)


n, p, c = sp.symbols("n p c")
A, B, X = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n), sp.MatrixSymbol("X", n, p)


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (B * A.T, "B*A.T"),
        (sp.Inverse(X.T * X), "inv(X.T*X)"),
        (sp.Trace(A**2) * c, "c*trace(A^2)"),
        (A[0, 1], "A[1, 2]"),
        (sp.Matrix([[1, c], [0, 2]]), "Matrix([[1, c], [0, 2]])"),
        (sp.BlockMatrix([[A, X], [X.T, sp.ZeroMatrix(p, p)]]), "Matrix([[A, X], [X.T, zeros(p, p)]])"),
        (sp.KroneckerProduct(B, A), "kron(B, A)"),
    ],
)
def test_sympys_matrices_are_read(expression, text):
    assert str(Notation().question("q", expression).written) == text


def test_a_sympy_matrix_declares_itself_and_its_sizes():
    symbols = verify.claim("c", sp.Eq(A * X, X)).symbols
    assert symbols == {"n": "integer [1, oo)", "p": "integer [1, oo)", "A": "matrix(n, n)", "X": "matrix(n, p)"}


@pytest.mark.parametrize("expression", [sp.HadamardProduct(A, B), A * sp.Symbol("A")])
def test_what_the_language_cannot_say_of_sympys_matrices_is_refused(expression):
    with pytest.raises(verify.InputError):
        Notation().question("q", expression)


@pytest.mark.parametrize(
    ("expression", "declared"),
    [(A * B, "matrix(1, 1)"), (A * B, "symmetric matrix(2, 2)"), (A * B, "real"), (2 * sp.Symbol("A"), "matrix(2, 2)")],
)
def test_a_declaration_cannot_change_the_shape_that_sympy_simplified_with(expression, declared):
    with pytest.raises(verify.InputError, match="but to SymPy it is"):
        Notation({"A": declared}).question("q", expression)


def test_a_declaration_may_add_properties_to_sympys_matrix():
    notation = Notation({"n": "integer [1, oo)", "A": "symmetric matrix(n, n)"})
    assert notation.question("q", A.T).symbols["A"] == "symmetric matrix(n, n)"


def test_a_sympy_index_of_known_sign_needs_no_cases():
    i = sp.Symbol("i", integer=True, nonnegative=True)
    assert str(Notation().question("q", A[-1, i]).written) == "A[n, i + 1]"


I, K = sp.symbols("i k", integer=True)  # noqa: E741
C, F = sp.MatrixSymbol("C", 3, 3), sp.Function("f")
COLUMN = C[0, 0] + C[1, 0] + C[2, 0]


@pytest.mark.parametrize(
    ("left", "right", "verdict"),
    [
        (sp.Sum(C[I - K, 0], (K, 0, 2)), COLUMN, "proved"),
        (sp.Sum(C[-K, 0], (K, 1, 3)), COLUMN, "proved"),
        (sp.Piecewise((C[I - 1, 0], I < 1), (C[2, 0], True)), C[2, 0], "proved"),
        (F(-1), C[2, 0], "proved"),
        (C[I, 0], C[I - 3, 0], "proved"),
        (C[I, 0], C[-I, 0], "refuted"),
        (C[I - 4, 0], C[I - 1, 0], "refuted"),  # there is no entry -4
    ],
)
def test_a_sympy_index_of_unknown_sign_counts_from_either_end(left, right, verdict):
    symbols = {"i": "integer [0, 2]", "C": "matrix(3, 3)"}
    claim = sp.Eq(left, right, evaluate=False)
    assert verify.check(claim, symbols=symbols, define={"f(k)": C[K, 0]}).verdict == verdict


def test_an_assumption_may_keep_a_sympy_index_in_range():
    assert verify.check(A[I, I] ** 2 > -1, assume=[I >= 0, A.rows > I]).verdict == "proved"


@pytest.mark.parametrize("text", ["trace(Sum(eye(k), (k, 1, n)))", "Limit(ones(k)/k, k, oo)"])
def test_a_shape_cannot_change_with_a_bound_variable(text):
    with pytest.raises(verify.InputError, match="a shape cannot change with 'k'"):
        NOTATION.question("q", text)


@pytest.mark.parametrize("text", ["Derivative(n*trace(A), n)", "Derivative(trace(eye(p)), p)"])
def test_a_derivative_by_a_size_is_refused(text):
    with pytest.raises(verify.InputError, match="which is in the size"):
        Notation(SYMBOLS).question("q", text)
