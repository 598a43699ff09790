"""Sums over a sample are rearranged for every size, and what fails at one size or index is not proved."""

import pytest
from family_claims import claim

from verify.symbolic import proof


def rules_used(text):
    entry = claim(text)
    reductions = proof.proved_by_cases(entry.core, entry.space) or []
    cases = [case for reduction in reductions for case in (reduction.case, *reduction.proofs)]
    return {step.rule for case in cases for step in case.derivation.walk()}


@pytest.mark.parametrize(
    "text",
    [
        "S{(y[i] - S{y[i]}/k)^2} == S{y[i]^2} - k*(S{y[i]}/k)^2",
        "sqrt(S{(y[i] - z)^2}) >= 0",
        "S{Sum((y[i] - y[l])^2, (l, 1, k))} == 2*k*S{y[i]^2} - 2*S{y[i]}^2",
        "log(P{exp(-(y[i] - z)^2/(2*c))/sqrt(2*pi*c)}) == -k/2*log(2*pi*c) - S{(y[i] - z)^2}/(2*c)",
        "P{m*exp(-m*x[i])} == m^k*exp(-m*S{x[i]})",
        "exp(S{s[i]*log(x[i])}) == P{x[i]^s[i]}",
        "Derivative(log(P{m^s[i]*exp(-m)/factorial(s[i])}), m) == S{s[i]}/m - k",
        "Derivative(S{(y[i] - z - c*x[i])^2}, c) == -2*(S{x[i]*y[i]} - z*S{x[i]} - c*S{x[i]^2})",
        "S{x[i]*(y[i] - x[i]*S{x[i]*y[i]}/S{x[i]^2})} == 0",
        "A{Derivative(S{y[i]^2}, y[i]) == 2*y[i]}",
        "Sum(y[i + 1] - y[i], (i, 1, k - 1)) == y[k] - y[1]",
        "S{y[k + 1 - i]} == S{y[i]}",
        "Sum(y[i], (i, 1, j)) + Sum(y[i], (i, j + 1, k)) == S{y[i]}",
        "S{Sum(exp(x[i]*y[l]), (l, 1, k))} == S{Sum(exp(x[l]*y[i]), (l, 1, k))}",
        "S{Sum(Piecewise((0, i == l), (y[i]*y[l], True)), (l, 1, k))} == S{y[i]}^2 - S{y[i]^2}",
        "y[2] > y[1]; k >= 2; All(y[i + 1] > y[i], (i, 1, k - 1))",
        "Integral(P{v*exp(-v*x[i])}, (v, 0, oo)) == factorial(k)/S{x[i]}^(k + 1)",
        "Integral(exp(-S{(y[i] - v)^2}/2), (v, -oo, oo)) == sqrt(2*pi/k)*exp(-S{(y[i] - S{y[i]}/k)^2}/2)",
        "Limit((S{y[i]} + N*z)/(k + N), N, oo) == z",
        "Derivative(P{1 + x[i]^2}, x[j]) >= 0",
        "S{y[i]} == k*z/2; A{y[i] == z/2}",
        "k*S{y[i]^2} > S{y[i]}^2; y[1] != y[j]",
        "k*S{y[i]^2} > S{y[i]}^2; Max(y[i], (i, 1, k)) > Min(y[i], (i, 1, k))",
        "k*S{y[i]^2} > S{y[i]}^2; Any(y[i] != y[1], (i, 1, k))",
        "S{y[i]*Sum(tab[i, l], (l, 1, n))} == S{y[i]}; A{Sum(tab[i, l], (l, 1, n)) == 1}",
        "Min(c - m*y[i], (i, 1, k)) == c - m*Max(y[i], (i, 1, k))",
        "OrderStatistic(y, 1) <= OrderStatistic(y, j) <= Max(y[i], (i, 1, k))",
        "S{exp(OrderStatistic(y, i))} == S{exp(y[i])}",
        "Max(x[i], (i, 1, k)) < c; A{x[i] < c}",
        "P{Piecewise((1/c, x[i] <= c), (0, True))} == Piecewise((c^-k, Max(x[i], (i, 1, k)) <= c), (0, True))",
        "Sum((tab[i, l] - Sum(tab[i, r], (r, 1, n))/n)^2, (l, 1, n), (i, 1, k))"
        " == Sum(tab[i, l]^2, (i, 1, k), (l, 1, n)) - S{Sum(tab[i, l], (l, 1, n))^2}/n",
        "Max(Min(tab[i, l], (l, 1, n)), (i, 1, k)) <= Min(Max(tab[i, l], (i, 1, k)), (l, 1, n))",
    ],
)
def test_the_algebra_of_a_sample(text):
    assert rules_used(text)


@pytest.mark.parametrize(
    "text",
    [
        "Sum(x[i], (i, 2, k)) > 0",
        "Max(x[i], (i, 2, k)) > 0",
        "Max(z*y[i], (i, 1, k)) == z*Max(y[i], (i, 1, k))",
        "Max(x[i], (i, 1, k)) < c; All(x[i] < c, (i, 2, k))",
        "S{i*OrderStatistic(y, i)} == S{i*y[i]}",
        "Sum(OrderStatistic(y, i), (i, 1, j)) == Sum(y[i], (i, 1, j))",
        "OrderStatistic(y, j) < Max(y[i], (i, 1, k))",
        "Derivative(OrderStatistic(y, j), y[1]) == 0",
        "P{Piecewise((1/c, x[i] <= c), (1, True))} == Piecewise((c^-k, Max(x[i], (i, 1, k)) <= c), (0, True))",
        "k*S{y[i]^2} > S{y[i]}^2; Any(y[i] != z, (i, 1, k))",
        "S{Sum(tab[i, l], (l, 1, n))} == k; All(Sum(tab[i, l], (l, 1, n)) == 1, (i, 2, k))",
        "tab[1, j] == tab[1, j]",
        "tab[j, 1] == tab[1, 1]",
        "S{tab[i, 1]} >= 0; All(tab[1, l] >= 0, (l, 1, n))",
        "P{u[i]} > 0",
        "P{y[i]^2}^(1/2) == P{y[i]}",
        "x[j] < S{x[i]}",
        "Derivative(S{sqrt(u[i])}, u[j]) > 0",
        "S{y[i]} == k*z/2; All(y[i] == z/2, (i, 2, k))",
        "P{-x[i]} < 0",
        "S{u[i]} < k",
        "S{1/u[i]} >= k",
        "S{x[i]/(k - 1)} > 0",
        "x[2] > 0",
        "x[1] + x[j] <= S{x[i]}",
        "x[1] != x[j]",
        "Sum(x[i]/(k - 1), (i, 2, k)) == Sum(x[i], (i, 2, k))/(k - 1)",
        "Sum((x[i] + 1)/(k - 1) - x[i]/(k - 1), (i, 2, k)) == 1",
        "z > 0; All(z > x[i], (i, 2, k))",
        "y[k] > y[1]; All(y[i + 1] > y[i], (i, 1, k - 1))",
        "S{y[i + 1] - y[i]} == y[k + 1] - y[1]",
        "S{i*y[k + 1 - i]} == S{i*y[i]}",
        "S{Sum(exp(x[i]*y[l]), (l, 1, i))} == S{Sum(exp(x[l]*y[i]), (l, 1, i))}",
        "Derivative(y[1]*y[j], y[1]) == y[j]",
        "Derivative(P{y[i]}, y[j]) == P{y[i]}/y[j]",
        "S{u[i]} <= 8",
        "P{w[i]} <= w[j]*w[1]",
        "P{Piecewise((1, i == j), (u[i], True))} > 0",
        "Sum(Piecewise((0, i == j), (0, i == 1), (1 + 0*x[i], True)), (i, 1, k)) == k - 2",
        "Product(sqrt(z)*x[i], (i, 2, k)) >= 0",
        "Limit(P{u[i]^N}, N, oo) == 0",
        "Derivative(y[1], z) == 1; A{y[i] == z}",
        "A{x[i + 1] > 0}",
        "x[1] <= x[j]; All(x[i] >= x[1], (i, 3, k))",
        "Sum(y[i], (i, 1, k - 1)) + y[1] == S{y[i]}",
        "S{Sum(Piecewise((0, i == l), (y[i]*y[l], True)), (l, 1, k))} == S{y[i]}^2",
        "Derivative(S{Abs(y[i])}, y[j])^2 == 1",
        "I{t[1]*t[j]} == 1/4",
        "I{exp(S{2*log(t[i] - 2)})} > 0",
        "S{Integral(exp(-x[i]*L)*Product(lowergamma(1, x[l]*L)/(x[l]*L), (l, 1, k)), (L, 0, oo))}"
        " == S{1/x[i]}*I{1/(1 + S{t[i]})}",
    ],
)
def test_what_fails_for_some_k_or_index_is_not_proved(text):
    assert not rules_used(text)
