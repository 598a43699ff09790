"""The rules for laws and for means: each agrees with a simulation inside its conditions, and is silent outside them."""

from dataclasses import dataclass

import pytest
from rule_checks import Example, Outside, rule_named
from side_conditions import Watch

from verify.checking.clock import Clock
from verify.checking.reduced import Reduced
from verify.checking.simulated import opinion_on
from verify.language import tree as t
from verify.language.domains import Space
from verify.language.notation import Notation
from verify.probability.model import Model, parameters_of
from verify.symbolic.cases import admissible_regions
from verify.symbolic.chance.posing import posed


@dataclass(unsafe_hash=True)
class LawExample(Example):
    """`inside` is a mean or a statement about laws. An outside problem is `E(values)`, whose draw the rule is given."""

    def check_inside(self, off=(None, None)):
        with Watch(self.rule, off).watching() as watch:
            (part,) = Reduced(self.entry, Clock(60)).parts.values()
        assert self.rule in {step.rule for case in part.cases for step in case.derivation.walk()}
        assert all(case.answer is not None for case in part.cases)
        stand_in = part.cases[0].answer.law if isinstance(part.node, t.Distributed) else part.plain
        opinion = opinion_on(part.node, stand_in, part.space, 0, None)
        assert opinion.agreed and not opinion.disagreement, opinion
        return watch.switches

    @property
    def entry(self):
        notation = Notation(self.symbols)
        return (notation.claim if "~" in self.inside else notation.question)("test", self.inside, assume=self.assume)

    def posed(self, problem):
        space = problem.space
        (region,) = admissible_regions(Space(parameters_of(space), space.assumptions))
        draw = posed(problem.core.args, (), Model.of(space), region.names, region.context).draw
        return rule_named(self.rule), draw, region.context

    def problem(self, one):
        return Notation(self.symbols | one.symbols).question("test", one.text, assume=one.assume)


R, PLUS, COUNT = "real", "(0, oo)", "integer [1, oo)"
NORMALS = {"a": R, "c": R, "s": PLUS, "X": "Normal(a, sd=s)", "Y": "Normal(1, sd=2)", "Z": "Normal(0, sd=1)"}
GAMMAS = {"a": PLUS, "b": PLUS, "c": R, "r": PLUS, "X": "Gamma(a, rate=r)", "Y": "Gamma(b, rate=r)"}
SAMPLE = {"n": "integer [2, oo)", "j": "integer [1, n]", "k": "integer [1, n]", "a": PLUS, "c": R, "X[n]": "Poisson(a)"}
NORMAL_SAMPLE = SAMPLE | {"X[n]": "Normal(c, sd=a)", "w[n]": R}
HEAVY = {"c": R, "X": "Cauchy(0, 1)", "Y": "Cauchy(1, 2)", "H": "HalfCauchy(1)", "U": "Uniform(-1, 1)"}
TOTAL = "Sum(X[i], (i, 1, n))"
SQUARES = "Sum((X[i] - Sum(X[l], (l, 1, n))/n)^2, (i, 1, n))"
ANY_COUNT = {"n": "integer [0, oo)"}

EXAMPLES = [
    LawExample(
        "sum of independent variables",
        "X + Y ~ Gamma(a + b, rate=r)",
        GAMMAS,
        [
            "E(X + 2*Y)",
            "E(X - Y)",
            Outside("E((X + Y)/(X + 2*Y))", **NORMALS),
            Outside("E(X + Y)", Y="Gamma(b, rate=X)"),
        ],
    ),
    LawExample(
        "sum of independent variables",
        "P((log(6) - log(2) - log(3))*X + Y > 2 and (log(6) - log(2) - log(3))*X - Y > -3)",
        NORMALS,
    ),
    LawExample(
        "normal noise",
        "Y ~ Normal(a, var=s^2 + 4)",
        NORMALS | {"Y": "Normal(X, sd=2)"},
        [Outside("E(Y)", Y="Normal(X^2, sd=2)"), Outside("E(Y)", Y="Laplace(X, scale=2)")],
    ),
    LawExample(
        "square of a normal variable",
        "X^2/s^2 ~ NoncentralChiSquared(1, a^2/s^2)",
        NORMALS,
        ["E(c*X^2 + X)", "E(X^2*exp(X))", "E(X^3)"],
    ),
    LawExample(
        "sum and proportion of gamma variables",
        "X/(X + Y) ~ Beta(a, b)",
        GAMMAS,
        ["E(X/(1 + Y))", "E((X + Y)*exp(X))"],
    ),
    LawExample(
        "uncorrelated normal variables",
        "(X + Z)/Abs(X - Z) ~ Cauchy(0, 1)",
        NORMALS | {"X": "Normal(0, sd=1)"},
        ["E((X + Y)*(X - Y))", "E(sin(c*X + c*Z)*cos(c*X - c*Z))"],
    ),
    LawExample(
        "polar coordinates",
        "E(Indicator(X^2 + Z^2 > 1)*(1 + X*Z/(X^2 + Z^2)))",
        NORMALS | {"X": "Normal(0, sd=1)"},
        ["E((X^2 + 2*Z^2)*X/Z)"],
    ),
    LawExample(
        "splitting a Poisson count",
        "N - K ~ Poisson(2*a/3)",
        {"a": PLUS, "N": "Poisson(a)", "K": "Binomial(N, 1/3)"},
        ["E(N + K)", Outside("E(N - K)", K="Binomial(N, 1/(1 + N))"), Outside("E(N - K)", N="Binomial(9, 1/2)")],
    ),
    LawExample(
        "probability integral transform",
        "P(lowergamma(a, r*X)/gamma(a) < 1/3)",
        GAMMAS,
        ["E(lowergamma(a, 2*r*X))", "E(X*lowergamma(a, r*X))"],
    ),
    LawExample(
        "exchangeability",
        f"E(X[1]/{TOTAL})",
        SAMPLE | {"X[n]": "Weibull(2, scale=a)"},
        [
            Outside(f"E(X[1]/{TOTAL})", **{"X[n]": "Cauchy(0, 1)"}),
            Outside(f"E(X[1]/{TOTAL})", **{"X[n]": "Weibull(2, scale=i) for i"}),
            "E(X[1]/Sum(i*X[i], (i, 1, n)))",
        ],
    ),
    LawExample(
        "change of variable in a sum",
        "-log(U) - log(V) ~ Gamma(2, rate=1)",
        {"U": "Uniform(0, 1)", "V": "Uniform(0, 1)"},
        ["E(log(U) + log(U)^2)", "E((log(U) + log(V))*U*V)"],
    ),
    LawExample("law recognised from its density", "P(Z/sqrt(X) < 1)", GAMMAS | {"Z": NORMALS["Z"]}, ["E(X^2)"]),
    LawExample("members of a family", "X[1] + X[2] ~ Poisson(2*a)", SAMPLE, ["E(X[j] + X[k])", f"E(X[1] + {TOTAL})"]),
    LawExample(
        "sum of an independent sample",
        f"{TOTAL} ~ Poisson(n*a)",
        SAMPLE,
        [
            Outside(f"E({TOTAL})", **ANY_COUNT),
            Outside(f"E({TOTAL})", **{"X[n]": "Gamma(a, rate=i) for i"}),
            Outside(f"E({TOTAL})", **{"X[n]": "Uniform(0, a)"}),
            f"E(X[1]*{TOTAL})",
        ],
    ),
    LawExample(
        "normal sample",
        f"{SQUARES}/a^2 ~ ChiSquared(n - 1)",
        NORMAL_SAMPLE,
        [
            Outside("E(Sum((X[i] - c)^2, (i, 1, n)))", **ANY_COUNT),
            Outside(f"E({SQUARES})", n=COUNT),
            Outside(f"E({SQUARES})", **{"X[n]": "Normal(c, var=i) for i"}),
            "E(Sum(w[i]*X[i], (i, 1, n)))",
            f"E(X[j]*X[k]*{TOTAL})",
        ],
    ),
    LawExample(
        "one member and the rest",
        f"(X[1] | {TOTAL} == 4) ~ Binomial(4, 1/n)",
        SAMPLE,
        [Outside(f"E(X[1]/(1 + {TOTAL}))", n=COUNT), "E(X[1]*Sum(i*X[i], (i, 1, n)))"],
    ),
    LawExample(
        "linearity of expectation", "E(X + 2*Y)", GAMMAS, [Outside("E(X - Y)", **HEAVY), Outside("E(c*X + U)", **HEAVY)]
    ),
    LawExample(
        "mean of a product of independent variables",
        "E(X*Y)",
        GAMMAS,
        [Outside("E(X*Y)", Y="Gamma(X, rate=1)"), Outside("E(H*U)", **HEAVY)],
    ),
    LawExample(
        "moments of a named law",
        "E(X^3*exp(-X))",
        GAMMAS,
        [
            Outside("E(T^2)", T="StudentT(a)"),
            "E(exp(c*X))",
            Outside("E(c^K)", K="Poisson(a)"),
            Outside("E(X*exp(X/2))", X="InverseGaussian(1, shape=1)"),
        ],
    ),
    LawExample(
        "mean of a product over members",
        "E(Product(X[i] + 1, (i, 1, n)))",
        SAMPLE,
        [f"E(c^{TOTAL})", "E(Product(X[i] + X[1], (i, 1, n)))"],
    ),
    LawExample(
        "cumulants of sums over members",
        f"Cov(X[1], {SQUARES})",
        SAMPLE,
        [
            "E(X[j]*Sum(X[i], (i, 2, n)))",
            "E(X[j]*Sum(X[i], (i, 1, n - 1)))",
            f"E(X[j]*X[k]*{TOTAL})",
            Outside(f"E({TOTAL}^2)", **{"X[n]": "StudentT(2)"}),
        ],
    ),
    LawExample("mean under an equal law", "E(Abs(X + Y))", NORMALS, ["E(Abs(X))"]),
    LawExample(
        "tower property",
        "E(K^2)",
        GAMMAS | {"K": "Poisson(X)"},
        [Outside("E(W)", **HEAVY, W="Normal(0, sd=H)")],
    ),
    LawExample(
        "mean under a recognised law",
        "E(atan(Z/X)^2)",
        {"X": "HalfNormal(sd=1)", "Z": "Normal(0, sd=1)"},
        ["E(sqrt(X))"],
    ),
    LawExample(
        "mean as an integral",
        "E(log(X))",
        GAMMAS,
        [Outside("E(sqrt(Sum(K[i], (i, 1, 30))))", **{"K[30]": "Poisson(a)"})],
    ),
]


@pytest.mark.parametrize("example", EXAMPLES, ids=str)
def test_rule(example):
    example.check()
