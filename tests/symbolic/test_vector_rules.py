"""The rules for the laws of random vectors: each inside its conditions, and silent outside them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pytest
from rule_checks import Example, Outside, rule_named
from scipy import stats

from verify.checking.matrix_trials import with_sizes_from_one
from verify.checking.step_check import check_on_instances
from verify.language.notation import Notation
from verify.symbolic.cases import admissible_regions
from verify.symbolic.evaluation.vectors.outcome import Outcome
from verify.symbolic.evaluation.vectors.recognition import Subject, sure_value
from verify.symbolic.evaluation.vectors.space import prepared

SYMBOLS = {
    "n": "integer [2, oo)",
    "k": "integer [1, oo)",
    "df": "(n + 1, oo)",
    "mu": "vector(n)",
    "a": "nonzero vector(n)",
    "al[k]": "(0, oo)",
    "A": "matrix(n, n)",
    "Q": "projection matrix(n, n)",
    "S": "positive definite matrix(n, n)",
    "T": "positive semidefinite matrix(n, n)",
    "x": "MultivariateNormal(mu, cov=S)",
    "z": "MultivariateNormal(0, cov=eye(n))",
    "z2": "MultivariateNormal(0, cov=eye(n))",
    "u": "MultivariateNormal(0, cov=Q)",
    "s": "InverseGamma(df, scale=3)",
    "y": "MultivariateNormal(mu, cov=s*S)",
    "yt": "MultivariateNormal(mu, cov=s*T)",
    "W": "Wishart(df, scale=S)",
    "W2": "Wishart(n, scale=S)",
    "W3": "Wishart(n, scale=2*S)",
    "W4": "Wishart(df, scale=eye(n))",
    "zw": "MultivariateNormal(0, cov=W4)",
    "th": "Dirichlet(al)",
    "Y": "Multinomial(n, th)",
}


@dataclass(unsafe_hash=True)
class VectorExample(Example):
    """`inside` says what law an expression has. Exact instances judge it, or else `truth`, given a generator.

    An outside problem is the expression alone, written as its mean.
    """

    @cached_property
    def claim(self):
        return Notation(self.symbols).claim("test", self.inside, assume=self.assume)

    @cached_property
    def entry(self):
        return prepared(with_sizes_from_one(self.claim))

    def opinions(self, seed):
        if self.truth:
            return [(seed, bool(self.truth(np.random.default_rng(seed)) > 1e-3))]
        return [(seed, check_on_instances(self.claim, seed).holds)]

    def posed(self, problem):
        problem = prepared(with_sizes_from_one(problem))
        (region, *_), (body,) = admissible_regions(problem.space), problem.core.args
        outcome = Outcome([body], (), region.names, region.context)
        return rule_named(self.rule), Subject(sure_value(body, outcome), outcome), outcome.context


def example(rule, inside, *outside, assume=(), truth=None):
    problems = [Outside(f"E({text})") if isinstance(text, str) else text for text in outside]
    return VectorExample(rule, inside, SYMBOLS, problems, assume, truth)


def fits(statistic, law):
    """The p-value for a statistic of two standard normal vectors of size 4."""
    return lambda dice: stats.kstest(statistic(*dice.normal(size=(2, 4, 20_000))), law.cdf).pvalue


def squares(z):
    return (z * z).sum(axis=0)


def inverse_wisharts(dice):
    return np.linalg.inv(stats.wishart(7, np.eye(3)).rvs(5000, dice))


def hotelling(dice):
    z = dice.normal(size=(5000, 3))
    return np.einsum("si,sij,sj->s", z, inverse_wisharts(dice), z) * 5 / 3


def reciprocal_fits(dice):
    return stats.kstest(1 / inverse_wisharts(dice)[:, 0, 0], stats.chi2(5).cdf).pvalue


EXAMPLES = [
    example("law of the symbol", "W ~ Wishart(df, scale=S)", "2*W"),
    example("affine map of a normal vector", "A*x + a ~ MultivariateNormal(A*mu + a, cov=A*S*A.T)", "x.T*x", "s"),
    example("normal vector with a random scale", "y ~ MultivariateT(2*df, mu, shape=3*S/df)", "yt", "y + s*a", "y + x"),
    example(
        "quadratic form in a normal vector",
        "x.T*inv(S)*x ~ NoncentralChiSquared(n, mu.T*inv(S)*mu)",
        *("x.T*x", "-z.T*z", "z.T*z + 1", "z.T*Q*z", "u.T*z"),
        Outside("E(z.T*Q*z + 2*a.T*z + a.T*a)", assume="trace(Q) > 0"),
        Outside("E(z.T*(eye(n) + Q)*z + z.T*Q*z)", assume="trace(Q) > 0"),
    ),
    example("quadratic form in a normal vector", "u.T*u ~ ChiSquared(trace(Q))", assume="trace(Q) > 0"),
    example(
        "Student's statistic",
        "z2[1]/sqrt(z.T*z/n) ~ StudentT(n)",
        *("z[1]/sqrt(z.T*z)", "(z2[1] + 1)/sqrt(z.T*z)", "mu.T*z2/sqrt(z.T*z)"),
        truth=fits(lambda z, z2: z2[0] / np.sqrt(squares(z) / 4), stats.t(4)),
    ),
    example(
        "ratio of quadratic forms",
        "z2[1]^2/(z.T*z/n) ~ FisherF(1, n)",
        *("-1/(z.T*z)", "(z[1] + z2[1])^2/(z.T*z)"),
        truth=fits(lambda z, z2: z2[0] ** 2 / (squares(z) / 4), stats.f(1, 4)),
    ),
    example(
        "ratio of quadratic forms",
        "z[1]^2/(z.T*z) ~ Beta(1/2, (n - 1)/2)",
        truth=fits(lambda z, _: z[0] ** 2 / squares(z), stats.beta(1 / 2, 3 / 2)),
    ),
    example(
        "chi-squared with a random scale",
        "s*z.T*z*df/(3*n) ~ FisherF(n, 2*df)",
        "(s + 1)*z.T*z",
        truth=fits(lambda z, _: stats.invgamma(7, scale=3).rvs(20_000, 1) * squares(z) * 7 / 12, stats.f(4, 14)),
    ),
    example("linear map of a Wishart matrix", "a.T*W*a/(a.T*S*a) ~ ChiSquared(df)", "A*W*A.T", "-W", "S*W", "W*W"),
    example("linear map of a Wishart matrix", "a.T*inv(W)*a ~ InverseGamma((df - n + 1)/2, scale=a.T*inv(S)*a/2)"),
    example("sum of independent draws", "W + W2 ~ Wishart(df + n, scale=S)", "W + W3", "W - W2"),
    example(
        "trace against a Wishart matrix",
        "trace(inv(S)*W) ~ ChiSquared(n*df)",
        *("trace(W)", "-trace(inv(S)*W)", "trace(S*inv(W))", "trace(Q*W4)", "trace(W4) + 2*trace(Q*W4)"),
    ),
    example(
        "Hotelling's statistic",
        "(df - n + 1)/n*z.T*inv(W4)*z ~ FisherF(n, df - n + 1)",
        *("trace(inv(W))", "mu.T*inv(W)*mu", "x.T*inv(W4)*x", "zw.T*inv(W4)*zw", "z.T*W4*z"),
        truth=lambda dice: stats.kstest(hotelling(dice), stats.f(3, 5).cdf).pvalue,
    ),
    example(
        "Hotelling's statistic",
        "a.T*inv(S)*a/(a.T*inv(W)*a) ~ ChiSquared(df - n + 1)",
        Outside("E(c/(a.T*inv(W)*a))", c="[0, oo)"),
        truth=reciprocal_fits,
    ),
    example("counts with random chances", "Y ~ DirichletMultinomial(n, al)", "th"),
    example(
        "pooled shares or counts",
        "th[1] + th[2] ~ Beta(al[1] + al[2], Sum(al[i], (i, 1, k)) - al[1] - al[2])",
        "th[1]",
        Outside("E(th[1] + th[k - j])", assume="k >= 3", j="integer [0, k - 1]"),
        assume="k >= 3",
    ),
]


@pytest.mark.parametrize("example", EXAMPLES, ids=str)
def test_rule(example):
    example.check()
