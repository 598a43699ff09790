"""Which forms are doubted, and what a user is told of them."""

import re

import pytest
from corpus import labelled

import verify
from verify.checking.trusted_forms import doubted_form
from verify.language.notation import Notation

SYMBOLS = {
    "n": "integer [1, oo)", "k": "integer [0, 3]", "a": "(0, oo)", "c": "real",
    "X": "Normal(c, sd=1)", "Y": "Normal(X, sd=1)", "K": "Poisson(a)", "W": "Pareto(shape=a, scale=1)",
    "S[n]": "Exponential(rate=a)", "Own": "Density(a*x^(a - 1), (x, 0, 1))", "Centred": "Normal(E(X), sd=1)",
    "Signed": "Normal(sign(X), sd=1)", "Mixed": "Normal(Piecewise((0, K == 0), (1, True)), sd=1)",
    "U": "random", "V": "random", "I[n]": "iid random", "J": "random integer [1, n]",
    "A": "matrix(n, n)", "v": "vector(n)", "z": "MultivariateNormal(v, cov=eye(n))",
    "y": "MultivariateNormal(z, cov=eye(n))", "s": "Kernel(1/x, (x, 0, oo))",
    "w": "MultivariateNormal(0, cov=s*eye(n))",
}  # fmt: skip


def form_in(line):
    statement, *assumptions = line.split(" ; ")
    return doubted_form(Notation(SYMBOLS, {}).claim("test", statement, assume=assumptions))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("E(Centred) == c", "inside a law"),
        ("X ~ Normal(Integral(x, (x, 0, 1)), sd=1)", "inside a random expression or a law"),
        ("E(Signed) == 0", "cases, steps or waves"),
        ("E(X + oo) == 1", "oo as a number"),
        ("E(Limit(X/x, x, oo)) == 0", "inside a random expression"),
        ("E(airyai(X)) == 0", "'airyai'"),
        ("E(X*E(W)) == 0", "inside another"),
        ("E(X*E(K | K > 0)) == 0", "inside another"),
        ("E(pdf(Y, X)) == 1", "inside another"),
        ("E(X | Y/X == 1) == 0", "not linear"),
        ("E(S[1] | S[1] == c) == c", "at an end"),
        ("E(Own | Own == 1) == 1", "at an end"),
        ("E(W | W + K == 2) > 1", "at an end"),
        ("E(S[1] | Sum(S[i], (i, 1, n)) + 1 == a) > 0", "at an end"),
        ("Limit(Derivative(E(X), c), c, oo) == 1", "two kinds of operator"),
        ("Independent(X, K) as c -> oo", "statement about laws"),
        ("Limit(E(Own), a, oo) == 1", "law of your own"),
        ("Limit(P(U > x), x, oo) == 0", "any law under"),
        ("c > 0 or E(K | K > 0) > 1", "branch or an alternative"),
        ("c > 0 ; E(K | K > 0) > 2", "an assumption"),
        ("E(I[J]) == E(I[1])", "random index"),
        ("Var(U | X > 0) == Var(U)", "beside any law"),
        ("Derivative(Integral(exp(-a*u.T*u), (u, vector(n))), a) < 0", "two kinds of operator"),
        ("Sum(A/2^j, (j, 1, oo)) == A", "part of a matrix"),
        ("Piecewise((A, c > 0), (2*A, True)) == A", "Piecewise of matrices"),
        ("Piecewise((trace(eye(k)), k > 0), (0, True)) == k", "guards"),
        ("Sum(trace(A), (n, 1, 2)) == 2*trace(A)", "also a bound variable"),
        ("E(Own*z) == v", "law of your own beside matrices"),
        ("E(z | z[1] > 0) == v", "event as a condition"),
        ("Derivative(E(z[1] | y == c*v), c) == 0", "under a binder or a derivative"),
        ("Limit(E(z[1])/x, x, oo) == 0", "under a limit"),
        ("E(floor(z[1])) == 0", "'floor'"),
    ],
)
def test_an_unusual_nesting_is_named(line, words):
    assert words in form_in(line)


@pytest.mark.parametrize(
    "line",
    [
        "E((X - E(X))^3) == 0",
        "Var(Y) == E(Var(Y | X)) + Var(E(Y | X))",
        "E(Derivative(log(pdf(Normal(c, sd=1), X)), c)^2) == 1",
        "E(X | Y) ~ Normal(c, var=1/2)",
        "cdf(X, X) ~ Uniform(0, 1)",
        "Derivative(E(exp(a*X)), a) > 0",
        "Limit(E(X | Y == x)/x, x, oo) == 1/2",
        "E(S[1] | Sum(S[i], (i, 1, n)) == a) == a/n",
        "E(K | K^2 == 4) == 2",
        "E(S[1] | S[1] == c) == c ; c > 0",
        "E(Own | Own == 1/2) == 1/2",
        "E(Mixed) == 1 - exp(-a)",
        "P(W < oo) == 1",
        "P(Abs(U - E(U)) >= a) <= Var(U)/a^2 ; Independent(U, V)",
        "Limit(Var(Sum(I[i], (i, 1, n))/n), n, oo) == 0",
        "E(U + X) == E(U) + c",
        "E((z - E(z))*(z - E(z)).T) == eye(n)",
        "(s | w == v) ~ InverseGamma(n/2, scale=v.T*v/2)",
        "Integral(Integral(exp(-u.T*u - x), (u, vector(n))), (x, 0, oo)) == pi^(n/2)",
        "Limit(Derivative(Integral(airyai(a*x), (x, 0, 1)), a), a, oo) == 0",
    ],
)
def test_a_usual_one_is_trusted(line):
    assert form_in(line) == ""


def test_no_labelled_claim_is_doubted():
    assert [claim.id for claim, _ in labelled() if doubted_form(claim)] == []


def test_a_derivation_only_supports():
    result = verify.check("E(Centred) == c", symbols=SYMBOLS)
    assert (result.verdict, result.cases) == ("supported", [])
    assert re.match("the rules derive it, but .* inside a law", result.reason)


def test_a_failure_is_only_a_suspect():
    result = verify.check("E(Centred) == 2*c", symbols=SYMBOLS)
    assert (result.verdict, result.witness, result.repair) == ("undecided", None, None)
    assert result.evidence.suspect["c"] != "0"


def test_a_question_gets_no_answer():
    result = verify.derive("E(Centred)", symbols=SYMBOLS)
    assert (result.verdict, [case.value for case in result.cases]) == ("undecided", [None])


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("(X | Y/X == 1)", "not linear"),
        ("Integral(X*x, (x, 0, 1))", "inside a random expression"),
        ("X*E(W)", "inside another"),
        ("X + exp(-W*oo)", "oo as a number"),
    ],
)
def test_a_question_for_a_law_is_doubted_as_a_claim_is(expression, words):
    assert words in doubted_form(Notation(SYMBOLS, {}).question("test", expression))


@pytest.mark.parametrize("expression", ["X + Y", "(X | Y == 1)", "(K | K > 0)", "X - E(X)", "(s | w == v)"])
def test_a_usual_question_for_a_law_is_trusted(expression):
    assert doubted_form(Notation(SYMBOLS, {}).question("test", expression)) == ""


def test_a_doubted_law_is_not_shown():
    result = verify.derive("Integral(X*x, (x, 0, 1))", symbols=SYMBOLS)
    assert (result.verdict, [case.value for case in result.cases]) == ("undecided", [None])
