"""Section 5, Section 6 and Lemma A.2: the statements in probability."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

import mpmath
import numpy as np
import sympy as sp

from derivations.gpriors import BlockHyperG, BlockHyperGN, Prior, formulas
from derivations.gpriors.paper import sections
from derivations.gpriors.paper.sampling import (
    ALPHA,
    BETA,
    DRAWS,
    RAW_SIZES,
    SIGMA,
    TRUE_MODEL,
    HasLaw,
    Squares,
    TendsTo,
    Trial,
    limiting_total,
    signals,
    simulation,
)

PriorFor = Callable[[float], Prior]  # from the hyperparameter a
ANY_A = (3.0,)  # for statements in which a plays no part

NULL_MODEL = (0, 0, 0, 0)
LACKS_A_PREDICTOR = (1, 1, 0, 0)
LACKS_A_BLOCK = (2, 0, 1, 0)
IDLE_PREDICTORS = (4, 1, 0, 0)
IDLE_BLOCKS = (2, 1, 1, 3)
ONE_IDLE_BLOCK = (2, 1, 0, 3)
IDLE_BOTH = (4, 1, 1, 3)

# Model averaging is over every model of these leading predictors, and predicts where each predictor is 1.
CANDIDATES = list(product(range(4), range(2), range(2), [0]))
TRUE_PREDICTION = ALPHA + np.concatenate(BETA).sum()


def limiting_shares(model: Sequence[int], total: float) -> np.ndarray:
    """(βᵢᵀDᵢβᵢ - Vᵢ)/total for each block of the model."""
    return np.array([(signal[:size] ** 2).sum() / total for signal, size in zip(signals(), model, strict=True) if size])


def shares(trial: Trial, models: Sequence[Sequence[int]]) -> np.ndarray:
    squares = Squares.fitted(trial)
    return np.hstack([squares.shares(model) for model in models])


def scaled_idle_share(trial: Trial) -> np.ndarray:
    return trial.n * Squares.drawn(trial).shares(ONE_IDLE_BLOCK)[:, -1]


def log_residual_ratio(trial: Trial) -> np.ndarray:
    squares = Squares.drawn(trial, draws=4 * DRAWS)
    true, larger = (np.log1p(-squares.shares(model).sum(axis=1)) for model in (TRUE_MODEL, IDLE_BOTH))
    return trial.n * (true - larger)


def chi_squared(trial: Trial, degrees: int, scale: float = 1) -> np.ndarray:
    return scale * trial.rng.chisquare(degrees, 4 * DRAWS)


def _log_bf(prior: Prior, squares: Squares, model: Sequence[int]) -> np.ndarray:
    return prior.log_bf(*squares.arguments(model)) if any(model) else np.zeros_like(squares.total)


def bayes_factors(
    trial: Trial, models: Sequence[Sequence[int]], prior: PriorFor = BlockHyperG, truth: Sequence[int] = TRUE_MODEL
) -> np.ndarray:
    """Of each model against the true one."""
    log_bf = partial(_log_bf, prior(trial.a), Squares.drawn(trial, null=not any(truth)))
    return np.squeeze(np.exp(np.array([log_bf(model) for model in models]) - log_bf(truth))).T


def law_of_w(trial: Trial, sizes: Sequence[int]) -> np.ndarray:
    p, q = sp.symbols("p q")
    in_floats = [{"hyper": mpmath.fp.hyper}, "math"]
    factor = np.vectorize(sp.lambdify((p, q), formulas.idle_block_bf(p, q, trial.a), in_floats), otypes=[float])
    return np.prod([factor(size, trial.rng.chisquare(size, DRAWS)) for size in sizes], axis=0)


def true_blocks_shrinkage(trial: Trial, model: Sequence[int], prior: PriorFor = BlockHyperG) -> np.ndarray:
    return prior(trial.a).shrinkage(*Squares.drawn(trial).arguments(model))[:, :2]


def averaged_predictions(trial: Trial, prior: PriorFor = BlockHyperG, draws: int = 20) -> np.ndarray:
    squares, chosen = Squares.drawn(trial, draws=draws), prior(trial.a)
    log_bf = np.array([_log_bf(chosen, squares, model) for model in CANDIDATES])
    weights = np.exp(log_bf - log_bf.max(axis=0))
    slopes = sum(
        weight * (chosen.shrinkage(*squares.arguments(model)) * squares.coefficient_sums(model)).sum(axis=1)
        for weight, model in zip(weights, CANDIDATES, strict=True)
        if any(model) and weight.any()
    )
    return trial.rng.normal(ALPHA, SIGMA / np.sqrt(trial.n), draws) + slopes / weights.sum(axis=0)


SHARE_MODELS = (IDLE_BOTH, LACKS_A_PREDICTOR)

ENTRIES = [
    simulation(
        "lem-A.2-i-simulated",
        "With y centred, each R²ᵢ tends in probability to (βᵢᵀDᵢβᵢ − Vᵢ)/(σ² + Σ βⱼᵀDⱼβⱼ), or 0 if it is idle",
        TendsTo(
            partial(shares, models=SHARE_MODELS),
            np.concatenate([limiting_shares(model, limiting_total()) for model in SHARE_MODELS]),
            within=3,
            sizes=RAW_SIZES,
            every_a=ANY_A,
        ),
        title="The limits of R², on whole data sets with an intercept",
        source="Lemma A.2(i), (ii)",
        section=sections.LAPLACE,
        depends=("lem-A.2-i-fixed",),
    ),
    simulation(
        "lem-A.2-ii-iii",
        "For an idle block, nR²ᵢ tends in law to cχ² with pᵢ degrees of freedom, where c is the limit of 1 − R²",
        HasLaw(scaled_idle_share, partial(chi_squared, degrees=3, scale=SIGMA**2 / limiting_total()), every_a=ANY_A),
        title="An idle block's R² has the order 1/n",
        source="Lemma A.2(ii), (iii)",
        section=sections.LAPLACE,
    ),
    simulation(
        "lem-A.2-iv",
        "n log((1 − R²_T)/(1 − R²_γ)) tends in law to χ², with one degree of freedom for each idle predictor",
        HasLaw(log_residual_ratio, partial(chi_squared, degrees=sum(IDLE_BOTH) - sum(TRUE_MODEL)), every_a=ANY_A),
        title="The ratio of residuals, to the power n, is bounded in probability",
        source="Lemma A.2(iv)",
        section=sections.LAPLACE,
    ),
    simulation(
        "thm-5.2",
        "BF(γ : T) tends in probability to 0 if γ lacks a true predictor, or adds an idle one to a true block",
        TendsTo(
            partial(bayes_factors, models=(LACKS_A_PREDICTOR, LACKS_A_BLOCK, IDLE_PREDICTORS, IDLE_BOTH)),
            0,
            within=200,
        ),
        title="Block hyper-g rejects most wrong models",
        source="Theorem 5.2",
        note="The true model itself is not among the theorem's other models.",
        section=sections.CONSISTENCY,
        depends=("eq-13", "lem-A.2-i-fixed", "lem-A.3-interior", "A.7-laplace", "A.7-case-1", "A.7-case-2AB"),
    ),
    simulation(
        "thm-5.2-idle-blocks",
        "If γ only adds idle blocks, BF(γ : T) tends in law to W = Π (a − 2)/(a + pᵢ − 2) ₁F₁(1; (a + pᵢ)/2; Qᵢ/2), "
        "where the Qᵢ are independent and χ² with pᵢ degrees of freedom",
        HasLaw(partial(bayes_factors, models=[IDLE_BLOCKS]), partial(law_of_w, sizes=[1, 3])),
        title="It never rejects idle blocks",
        source="Theorem 5.2",
        note="The paper says only that W is not degenerate.",
        section=sections.CONSISTENCY,
        depends=("lem-A.2-ii-iii", "A.7-case-2C-null", "closed-d-limit"),
    ),
    simulation(
        "thm-5.2-null",
        "If the null model is true, BF(γ : T) tends in law to that W, taken over all the blocks of γ",
        HasLaw(
            partial(bayes_factors, models=[TRUE_MODEL], truth=NULL_MODEL),
            partial(law_of_w, sizes=[2, 1]),
        ),
        title="It never settles on a true null model",
        source="Theorem 5.2",
        section=sections.CONSISTENCY,
        depends=("lem-A.2-ii-iii", "A.7-case-2C-null", "closed-d-limit"),
    ),
    simulation(
        "lem-5.1-hyp-fixed",
        "Under Condition 5.1, each block's shrinkage factor in the true model tends in probability to 1",
        TendsTo(partial(true_blocks_shrinkage, model=TRUE_MODEL), 1, within=200, order=1),
        title="Lemma 5.1, with Condition 5.1 added",
        source="Lemma 5.1",
        section=sections.CONSISTENCY,
        depends=("lem-A.2-i-fixed", "A.4-lower", "lem-5.1-domain-fixed"),
        corrects="lem-5.1-hyp",
    ),
    simulation(
        "cor-5.1-fixed",
        "Under Condition 5.1, so does each true block's factor in a model that contains the true one",
        TendsTo(partial(true_blocks_shrinkage, model=IDLE_BOTH), 1, within=200, order=1),
        title="Corollary 5.1, with Condition 5.1 added",
        source="Corollary 5.1",
        section=sections.CONSISTENCY,
        depends=("lem-5.1-hyp-fixed",),
        corrects="lem-5.1-hyp",
    ),
    simulation(
        "thm-5.3",
        "The model-averaged prediction at x* tends in probability to α + x*ᵀβ",
        TendsTo(averaged_predictions, TRUE_PREDICTION, within=12),
        title="Model averaging predicts consistently",
        source="Theorem 5.3, Appendix A.8",
        section=sections.CONSISTENCY,
        depends=("thm-5.2", "cor-5.1-fixed", "eq-10"),
    ),
    simulation(
        "sec-6-consistency-selection",
        "Under block hyper-g/n, BF(γ : T) tends in probability to 0 for wrong models of every kind",
        TendsTo(
            partial(bayes_factors, prior=BlockHyperGN, models=(LACKS_A_BLOCK, IDLE_PREDICTORS, ONE_IDLE_BLOCK)),
            0,
            within=200,
        ),
        title="Block hyper-g/n selects the true model",
        source="Sections 5.3 and 6",
        section=sections.BLOCK_G_OVER_N,
        depends=("closed-f-rate-1", "closed-f-rate-2", "closed-f-rate-3"),
    ),
    simulation(
        "sec-6-consistency-prediction",
        "Under block hyper-g/n, the model-averaged prediction at x* tends in probability to α + x*ᵀβ",
        TendsTo(partial(averaged_predictions, prior=BlockHyperGN), TRUE_PREDICTION, within=12),
        title="Block hyper-g/n predicts consistently",
        source="Section 6",
        section=sections.BLOCK_G_OVER_N,
    ),
]
