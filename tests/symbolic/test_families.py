"""Each rule for families: it proves what mpmath confirms on instances, and declines what breaks a condition."""

import random

import mpmath
import pytest
from family_claims import SYMBOLS, spelled
from rule_checks import FamilyExample, Outside

from verify.language.expand import expand
from verify.numeric import mpmath_value
from verify.symbolic import expressions as ex


def test_a_moment_counts_a_named_term_once_when_the_count_becomes_a_number():
    k, j, i = (ex.Symbol(name, integer=True, positive=True) for name in "kji")
    uniform = ex.BetaTerm(ex.S.One, ex.S.One, ex.S.One)
    moment = ex.BetaMoment(ex.S.One, k, i, uniform, {j: ex.NO_TERM})
    value = mpmath_value(expand(ex.to_tree(moment.xreplace({k: 2}).xreplace({j: 1}))), {}, 10)
    assert close(value, mpmath.log(2))


def quadrature(f):
    return mpmath.quad(f, [0, 1], [0, 1], method="gauss-legendre", maxdegree=4)


def moment(v, m=None, c=None, observed=lambda t1, t2: 1):
    """The integral that M stands for, with two members."""
    m, c = v["m"] if m is None else m, v["c"] if c is None else c
    return quadrature(
        lambda t1, t2: (
            observed(t1, t2) * t1 ** (v["s1"] - 1) * t2 ** (v["s2"] - 1) * (c + v["x1"] * t1 + v["x2"] * t2) ** -m
        )
    )


def alone(v, i, c, power=0):
    return mpmath.quad(lambda t: t ** (v[f"s{i}"] - 1 + power) * (c + v[f"x{i}"] * t) ** -v["m"], [0, 1])


def mean(v):
    return moment(v, observed=lambda t1, _: t1) / moment(v)


def large(v, m, size):
    """With size*t1 for x1*t1, where t1 = exp(-r) spreads the peak out."""
    return mpmath.quad(
        lambda r, t2: mpmath.exp(-r * v["s1"]) * t2 ** (v["s2"] - 1) * (1 + size * mpmath.exp(-r) + v["x2"] * t2) ** -m,
        list(range(0, 49, 3)),
        [0, 1],
        method="gauss-legendre",
        maxdegree=3,
    )


def close(left, right, tolerance=1e-6):
    return abs(left - right) <= tolerance * abs(right)


WEIGHT = "P{t[i]^(s[i] - 1)}"
M = f"I{{{WEIGHT}*(c + S{{x[i]*t[i]}})^(-m)}}"
MEAN = f"I{{t[1]*{WEIGHT}*(c + S{{x[i]*t[i]}})^(-m)}}/{M}"
ONE = "I{{{0}P{{t[i]^(s[i] - 1)}}*({1} + x[1]*t[1])^(-m)}}"
GROWING = f"I{{{WEIGHT}*(1 + N*t[1] + Sum(x[i]*t[i], (i, 2, k)))^(-{{0}})}}"
LEFT = "I{Product(t[i]^(s[i] - 1), (i, 2, k))*(1 + Sum(x[i]*t[i], (i, 2, k)))^(-2)}"
GAMMAS = "P{gamma(s[i])}*gamma(m + 1)/gamma(m + 1 + S{s[i]})"
LIOUVILLE = "Integral(P{t[i]^(s[i] - 1)}*(1 + S{t[i]})^(-POWER), (t[k], 0, oo))"
TRANSFORMS = "Integral(L^(m - 1)*exp(-c*L)*P{lowergamma(s[i], x[i]*L)/(x[i]*L)^s[i]}, (L, 0, oo))/gamma(m)"

PLAIN = "I{(1 + S{x[i]*t[i]})^(-m)}"


def mixed(transforms):
    return f"Integral(exp(-9*L)*{transforms}, (L, 0, oo))"


def below_half(power="m", slope="x"):
    tilt = f"(1 + S{{{slope}[i]*t[i]}})^(-{power})"
    return f"I{{t[1]*{tilt}}}/I{{{tilt}}} < 1/2"


def values_for_two(seed):
    draw = random.Random(seed)
    sizes = {name: draw.uniform(0.1, 3) for name in ("x1", "x2", "m")}
    return {**sizes, "s1": draw.randint(1, 3), "s2": draw.randint(1, 3), "c": draw.uniform(1, 3)}


def example(rule, inside, outside, truth=None, **options):
    """Assumptions follow a semicolon. `truth` is the same statement for k = 2, by mpmath."""
    statement, *assume = spelled(inside).split(";")
    outsides = [Outside(text, given) for text, *given in (spelled(one).split(";") for one in outside)]
    at_seed = truth and (lambda seed: truth(values_for_two(seed)))
    return FamilyExample(rule, statement, SYMBOLS, outsides, assume, at_seed, **options)


EXAMPLES = [
    example(
        "factors of a finite product", "P{c^y[i]*x[i]^2} == c^S{y[i]}*x[1]^2*Product(x[i], (i, 2, k))^2", ["P{y[i]^m}"]
    ),
    example(
        "linearity of a finite sum",
        "S{Sum(y[i]*(y[i] - y[l]), (l, 1, k))} == k*S{y[i]^2} - S{y[i]}^2",
        ["S{exp(c*x[i])}"],
    ),
    example(
        "sums and products in normal form",
        "log(P{c*x[i]}) == k*log(c) + S{log(x[i])}",
        [
            "log(P{y[i]^2}) == 2*S{log(y[i])}",
        ],
        own_work=True,
    ),
    example(
        "compare term by term",
        "S{exp(y[i])} >= k + S{y[i]}",
        [
            "S{exp(y[i])} > k + S{y[i]}",
            "Sum(x[i], (i, 2, k)) > 0",
            "S{x[i]*y[i]^2}/S{y[i]} >= 0; S{y[i]} != 0",
        ],
    ),
    example("compare term by term", "S{w[i]*log(w[i]/x[i])} >= 0; S{x[i]} <= S{w[i]}", ["S{w[i]*log(w[i]/x[i])} >= 0"]),
    example(
        "factor by factor",
        "P{1 + x[i]} <= exp(S{x[i]})",
        ["P{1 + y[i]} <= exp(S{y[i]})", "Product(1 + x[i], (i, 2, k)) > Product(x[i], (i, 2, k))"],
    ),
    example("induction on the number of terms", "P{1 + x[i]} >= 1 + S{x[i]}", ["P{1 + y[i]} >= 1 + S{y[i]}"]),
    example(
        "the Cauchy-Schwarz inequality",
        "S{y[i]^2/x[i]} >= S{y[i]}^2/S{x[i]}",
        [
            "S{y[i]}*S{1/y[i]} >= k^2; A{y[i] != 0}",
            "S{x[i]^2}*S{w[i]^2} >= S{x[i]}^2",
            "S{y[i]^2/x[i]} <= S{y[i]}^2/S{x[i]}",
            "k*S{y[i]^2} > S{y[i]}^2; y[1] >= y[j]",
        ],
    ),
    example(
        "signs of factors with sums",
        "m*(S{log(x[i])} - k*log(m)) != 0; A{x[i] > m}",
        ["k/S{y[i]} < 0", "z*S{x[i]} > 0", "S{x[i]}*S{-w[i]} > 0", "S{y[i]} != 0"],
    ),
    example(
        "a bound on an extreme term",
        "S{x[i]*y[i]} <= Max(y[i], (i, 1, k))*S{x[i]}",
        ["S{x[i]*y[i]} <= Min(y[i], (i, 1, k))*S{x[i]}", "Max(y[i], (i, 1, k)) > Min(y[i], (i, 1, k))"],
    ),
    example(
        "the value of an extreme term",
        "Max(exp(y[i]), (i, 1, k)) == exp(Max(y[i], (i, 1, k)))",
        ["Max(y[i]^2, (i, 1, k)) == Max(y[i], (i, 1, k))^2"],
    ),
    example(
        "arithmetic and geometric means",
        "P{x[i]} <= (S{x[i]}/k)^k",
        [
            "P{y[i]} <= (S{y[i]}/k)^k",
            "P{x[i]} >= (S{x[i]}/k)^k",
            "Product(x[i], (i, 2, k)) <= (Sum(x[i], (i, 2, k))/(k - 1))^(k - 1)",
        ],
    ),
    example(
        "Jensen's inequality",
        "log(S{x[i]}/k) >= S{log(x[i])}/k",
        [
            "S{y[i]^3} >= k*(S{y[i]}/k)^3",
            "S{1/y[i]^2} >= k^3/S{y[i]}^2; A{y[i] != 0}",
            "Sum(exp(y[i]), (i, 2, k)) >= (k - 1)*exp(Sum(y[i], (i, 2, k))/(k - 1))",
        ],
    ),
    example(
        "compare in normal form",
        "S{(y[i] - z)^2} >= S{(y[i] - S{y[i]}/k)^2}",
        ["S{(y[i] - z)^2} > S{(y[i] - S{y[i]}/k)^2}"],
        own_work=True,
    ),
    example("equal terms", "S{sin(y[i])^2} + S{cos(y[i])^2} == k", ["S{Abs(y[i])} == S{y[i]}"]),
    example(
        "means, factor by factor",
        "P{2*x[i]} <= (1 + S{x[i]^2}/k)^k",
        [
            "P{2*x[i]} < (1 + S{x[i]^2}/k)^k",
            "z*P{2*x[i]} <= z*(1 + S{x[i]^2}/k)^k",
            "Product(x[i], (i, 2, k)) <= (1 + Sum(x[i], (i, 2, k)))^k",
            "P{y[i]}^2 <= (1 + S{y[i]^2}/k)^k; A{y[i] != 0}",
            "P{c + x[i]}^(-m) <= (c + S{x[i]}/k)^(-m*k)",
            "P{x[i]} <= z^(2*k)*(1 + S{x[i]}/k)^k; z < -1",
        ],
    ),
    example(
        "an identity for one more term",
        "2*S{y[i]*Sum(y[l], (l, 1, i))} == S{y[i]}^2 + S{y[i]^2}",
        ["2*S{y[i]*Sum(y[l], (l, 1, i))} == S{y[i]}^2 + k*y[1]^2"],
    ),
    example(
        "integral of a finite sum",
        "Integral(S{exp(-x[i]*v)}, (v, 0, oo)) == S{1/x[i]}",
        ["Integral(S{exp(-y[i]*v)}, (v, 0, oo)); A{y[i] != 0}"],
    ),
    example(
        "Fubini's theorem",
        "I{S{t[i]}*P{t[i]^(s[i] - 1)}} == P{1/s[i]}*S{s[i]/(s[i] + 1)}",
        [
            "I{P{t[i]^y[i]}}",
            "I{z^S{t[i]}}",
            "I{S{t[i]}*P{t[i] - 1/2}}",
            "I{t[1]*t[j]}",
            "I{P{2*t[i] - 1}^(-s[1])}",
        ],
        truth=(
            lambda v: close(
                moment(v, m=0, observed=lambda t1, t2: t1 + t2),
                (v["s1"] / (v["s1"] + 1) + v["s2"] / (v["s2"] + 1)) / (v["s1"] * v["s2"]),
            )
        ),
    ),
    example(
        "gamma mixture of Beta transforms",
        f"{M} == {TRANSFORMS}",
        [
            mixed("exp((9 + z)*L)*P{hyper([1], [2], -x[i]*L)}"),
            mixed("L^z*P{hyper([1], [2], -x[i]*L)}"),
            mixed("P{hyper([y[i]], [3], -L)}"),
            mixed("P{hyper([1], [x[i]], -L)}"),
            mixed("P{hyper([1], [2], y[i]*L)}*exp(-S{y[i]}*L - 2*k*L)"),
            mixed("P{hyper([1], [2], -x[i]*L)}/hyper([1], [2], -x[j - 1]*L)"),
            mixed("P{hyper([1], [2], -x[i]*L)}/hyper([1], [2], -x[j + 1]*L)"),
            mixed("P{hyper([1], [2], -x[i]*L)}/hyper([1], [2], -x[j]*L)/hyper([1], [2], -x[1]*L)"),
        ],
        truth=(
            lambda v: close(
                moment(v, m=2),
                mpmath.quad(
                    lambda r: (
                        r
                        * mpmath.exp(-v["c"] * r)
                        * mpmath.fprod(
                            mpmath.hyp1f1(v[f"s{i}"], v[f"s{i}"] + 1, -v[f"x{i}"] * r) / v[f"s{i}"] for i in "12"
                        )
                    ),
                    [0, 2, 6, 15, 40],
                    method="gauss-legendre",
                    maxdegree=3,
                ),
                1e-4,
            )
        ),
    ),
    example(
        "gamma mixture",
        LIOUVILLE.replace("POWER", "(m + 1 + S{s[i]})") + f" == {GAMMAS}",
        [
            "Integral((1 + S{t[i]})^(1/2), (t[k], 0, oo))",
            "Integral((S{t[i]} - 1)^(-2*k), (t[k], 0, oo))",
            "Integral(Integral((a - 1)*(1 + a + b)^(-5), (a, 0, oo)), (b, 0, oo))",
        ],
        truth=(
            lambda v: close(
                quadrature(  # in the coordinates t = (r w, r (1 - w)), with r = (1 - q)/q
                    lambda q, w: (
                        w ** (v["s1"] - 1) * (1 - w) ** (v["s2"] - 1) * (1 - q) ** (v["s1"] + v["s2"] - 1) * q**2
                    )
                ),
                mpmath.gamma(v["s1"]) * mpmath.gamma(v["s2"]) * 2 / mpmath.gamma(3 + v["s1"] + v["s2"]),
            )
        ),
    ),
    example(
        "Beta weights and a power of a linear form",
        f"Integral(P{{(1 + g[i])^(-s[i] - 1)}}*(c + S{{x[i]/(1 + g[i])}})^(-m), (g[k], 0, oo)) == {M}",
        [
            "I{(1 - S{u[i]*t[i]})^(-m)}",
            "I{(1 + S{y[i]*t[i]})^(-m)}",
            "I{P{t[i]^z}*(1 + S{t[i]})^(-m)}",
            "I{P{(t[i] - 1)^m}*(1 + S{t[i]})^(-m)}",
            "I{(1 + S{t[i]})^(-m)*(z + z*S{t[i]})^(-c)}",
        ],
        truth=(
            lambda v: close(
                mpmath.quad(
                    lambda g1, g2: (
                        (1 + g1) ** (-v["s1"] - 1)
                        * (1 + g2) ** (-v["s2"] - 1)
                        * (v["c"] + v["x1"] / (1 + g1) + v["x2"] / (1 + g2)) ** -v["m"]
                    ),
                    [0, mpmath.inf],
                    [0, mpmath.inf],
                    method="gauss-legendre",
                    maxdegree=4,
                ),
                moment(v),
            )
        ),
    ),
    example(
        "Euler's integral for one Beta variable",
        ONE.format("", "c") + " == P{1/s[i]}*(c + x[1])^(-m)*hyper([m, 1], [s[1] + 1], x[1]/(c + x[1]))",
        [PLAIN],
        truth=(
            lambda v: close(
                alone(v, 1, v["c"]) * v["s1"] * (v["c"] + v["x1"]) ** v["m"],
                mpmath.hyp2f1(v["m"], 1, v["s1"] + 1, v["x1"] / (v["c"] + v["x1"])),
            )
        ),
    ),
    example(
        "compare through tilted means",
        f"{M.replace('(-m)', '(1 - m)')} <= (c + S{{x[i]}})*{M}",
        [f"{M.replace('(-m)', '(1 - m)')} <= c*{M}"],
        truth=(lambda v: moment(v, m=v["m"] - 1) <= (v["c"] + v["x1"] + v["x2"]) * moment(v)),
    ),
    example(
        "Chebyshev's covariance inequality",
        f"{ONE.format('t[1]*', 'c')}/{ONE.format('', 'c')} <= {MEAN} < s[1]/(s[1] + 1)",
        [
            f"{MEAN.replace('(-m)', '(-z)')} <= s[1]/(s[1] + 1)",
            below_half(power="u[1]"),
            below_half(slope="u"),
            f"u[1]*({below_half().replace('<', '-')}) < 0",
            f"{ONE.format('t[1]*', 'c')}/{ONE.format('', 'c')} < {MEAN}",
        ],
        truth=(lambda v: alone(v, 1, v["c"], 1) / alone(v, 1, v["c"]) <= mean(v) < v["s1"] / (v["s1"] + 1)),
        through="compare through tilted means",
    ),
    example(
        "comparison under the integral",
        f"{M} >= P{{1/s[i]}}*(c + S{{x[i]}})^(-m)",
        ["I{(1 + S{x[i]*t[i]})^(-z)} >= (1 + S{x[i]})^(-z)", PLAIN + " <= (1 + S{x[i]})^(-m)", f"z*{PLAIN} >= z"],
        truth=(lambda v: moment(v) * v["s1"] * v["s2"] >= (v["c"] + v["x1"] + v["x2"]) ** -v["m"]),
    ),
    example(
        "a corner of the box",
        f"{M} >= P{{eta^s[i]/s[i]}}*(c + eta*S{{x[i]}})^(-m)",
        [
            PLAIN + " >= c^k*(1 + c*S{x[i]})^(-m)",
            PLAIN + " >= z^k*(1 + z*S{x[i]})^(-m); z < 1",
            "I{P{(1 - t[i])^(-1/2)}*(1 + S{x[i]*t[i]})^(-m)} >= 2^k*eta^k*(1 + eta*S{x[i]})^(-m)",
        ],
        truth=(
            lambda v: (
                moment(v) * v["s1"] * v["s2"]
                >= 0.9 ** (v["s1"] + v["s2"]) * (v["c"] + 0.9 * (v["x1"] + v["x2"])) ** -v["m"]
            )
        ),
    ),
    example(
        "Weierstrass's product inequality under the integral",
        "I{(1 - S{w[i]*t[i]})^(-m)} >= P{hyper([m, 1], [2], w[i])}; S{w[i]} < 1",
        ["I{(1 - S{w[i]*t[i]})^(-m)} >= 2*P{hyper([m, 1], [2], w[i])}; S{w[i]} < 1"],
        truth=(
            lambda v: (
                quadrature(lambda t1, t2: (1 - (v["x1"] * t1 + v["x2"] * t2) / 7) ** -v["m"])
                >= mpmath.hyp2f1(v["m"], 1, 2, v["x1"] / 7) * mpmath.hyp2f1(v["m"], 1, 2, v["x2"] / 7)
            )
        ),
    ),
    example(
        "rescaling for one large coefficient",
        f"Limit(N^s[1]*{GROWING.replace('{0}', '(s[1] + 2)')}, N, oo) == beta(s[1], 2)*{LEFT}",
        ["Limit(I{(1 + N*t[1] + Sum(x[i]*t[i], (i, 2, k)))^(-m)}, N, oo)"],
        truth=(
            lambda v: close(
                1e6 ** v["s1"] * large(v, v["s1"] + 2, 1e6),
                mpmath.beta(v["s1"], 2) * alone(v | {"m": 2}, 2, 1),
                1e-3,
            )
        ),
    ),
    example(
        "rescaling for one large coefficient",
        f"Limit(N^s[1]/log(N)*{GROWING.replace('{0}', 's[1]')}, N, oo) == s[1]*P{{1/s[i]}}",
        ["Limit(I{(1 + N*S{x[i]*t[i]})^(-m)}, N, oo)"],
        truth=(
            lambda v: close(
                1e8 ** v["s1"] * large(v, v["s1"], 1e8) - 1e6 ** v["s1"] * large(v, v["s1"], 1e6),
                mpmath.log(100) / v["s2"],
                1e-2,
            )
        ),
    ),
    example(
        "dominated convergence over a box",
        f"Limit({M.replace('x[i]', 'x[i]*N/(N + 1)')}, N, oo) == {M}",
        ["Limit(I{(1 + N*S{x[i]*t[i]})^(-m)}, N, oo)"],
        truth=(lambda v: close(moment(v | {name: v[name] * (1 - 1e-9) for name in ("x1", "x2")}), moment(v))),
    ),
    example(
        "leading terms of a finite sum or product",
        "Limit(P{N + x[i]}/N^k, N, oo) == 1",
        ["Limit(P{N*u[i] + x[i]}, N, oo)", "Limit(S{N*y[i] + 1}, N, oo); A{y[i] != 0}"],
        truth=(lambda v: close((1e9 + v["x1"]) * (1e9 + v["x2"]) / 1e18, 1)),
    ),
    example(
        "a limit term by term",
        "Limit(P{(1 + x[i]/N)^N}, N, oo) == exp(S{x[i]})",
        ["Limit(S{exp(N*y[i])}, N, oo)"],
        truth=(
            lambda v: close(((1 + v["x1"] / 1e7) * (1 + v["x2"] / 1e7)) ** 1e7, mpmath.exp(v["x1"] + v["x2"]), 1e-5)
        ),
    ),
    example(
        "contiguous Beta weights",
        f"{M.replace('(-m)', '(1 - m)')} == c*{M} + Sum(x[l]*I{{t[l]*{WEIGHT}*(c + S{{x[i]*t[i]}})^(-m)}}, (l, 1, k))",
        [f"{M.replace('(-m)', '(1 - m)')} == c*{M} + x[1]*{MEAN}*{M}"],
        truth=(
            lambda v: close(
                moment(v, m=v["m"] - 1),
                v["c"] * moment(v)
                + v["x1"] * moment(v, observed=lambda t1, _: t1)
                + v["x2"] * moment(v, observed=lambda _, t2: t2),
            )
        ),
    ),
    example(
        "leading terms with members",
        "Limit(S{N*x[i]/(N + x[i])}, N, oo) == S{x[i]}",
        ["Limit(S{N*u[i]/(N*u[i] + 1)}, N, oo)"],
        truth=(lambda v: close(sum(1e9 * v[x] / (1e9 + v[x]) for x in ("x1", "x2")), v["x1"] + v["x2"])),
    ),
    example(
        "above a bound that diverges",
        "Limit(N^(k + m)*I{(1 + N*S{u[i]*t[i]})^(-m)}, N, oo) == oo; S{u[i]} > 0",
        ["Limit(N^m*I{(1 + N*S{x[i]*t[i]})^(-m)}, N, oo)", "Limit(N^(k + 3)*I{(1 + N*S{x[i]*t[i]})^(-z)}, N, oo)"],
        truth=(lambda v: 1e6 ** (2 + v["m"]) * quadrature(lambda t1, t2: (1 + 1e6 * (t1 + t2 / 2)) ** -v["m"]) > 1e9),
    ),
    example(
        "a gamma mixture with a large shape",
        "Limit(N^k*I{(1 + S{x[i]*t[i]})^(-N)}, N, oo) == 1/P{x[i]}",
        ["Limit(I{(1 + S{u[i]*t[i]})^(-N)}, N, oo)"],
        truth=(
            lambda v: close(
                mpmath.quad(
                    lambda r1, r2: (1 + (v["x1"] * r1 + v["x2"] * r2) / 1e6) ** -1e6,
                    [0, 20 / v["x1"]],
                    [0, 20 / v["x2"]],
                    method="gauss-legendre",
                    maxdegree=3,
                ),
                1 / (v["x1"] * v["x2"]),
                1e-3,
            )
        ),
    ),
    example(
        "the worst corner of a box",
        "Limit(I{(1 - S{(w[i] + y[i]/N)*t[i]})^(-m)}, N, oo) >= 1; S{w[i]} < 1",
        ["I{(1 - S{w[i]*t[i]})^(-m)}"],
        through="gamma mixture",
        truth=(lambda v: quadrature(lambda t1, t2: (1 - (v["x1"] * t1 + v["x2"] * t2) / 7) ** -v["m"]) >= 1),
    ),
    example(
        "Tonelli's theorem",
        "Sum(Sum(1/factorial(b), (b, a, oo)), (a, 1, oo)) == E",
        ["Integral(Integral((r^2 - v^2)/(r^2 + v^2)^2, (v, 0, 1)), (r, 0, 1))"],
        truth=(lambda _: close(sum(1 / mpmath.fac(b) for a in range(1, 30) for b in range(a, 30)), mpmath.e)),
    ),
]


@pytest.mark.parametrize("example", EXAMPLES, ids=str)
def test_rule(example):
    example.check()
