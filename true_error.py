"""Expected errors over all possible training sets, which plain sampling cannot reach.

Three ideas, explained in docs/true-values.md:

1. A fit is linear in y, so the noise is averaged out by formula. Only inputs are drawn.
2. Rare sets with a wide gap supply most of the error. They are drawn often, and weighted down.
3. With too few points for its degree, a fit has no average at all. That follows from theory.
"""

from collections.abc import Callable, Sequence
from math import hypot, inf, nan
from typing import NamedTuple

import numpy as np

from datasets import Problem
from linear_models import Array, features, ridge
from numerics.arguments import amounts, count, counts
from numerics.batching import progress
from numerics.errors import InputError, Term
from numerics.estimate import Estimate
from numerics.linear_fits import Fits, LeastSquares, from_predictions, noise_gains
from numerics.projection import HIGHEST_DEGREE, NODES, Projection, has_jump
from numerics.sampling import (
    Plan,
    band_of,
    crowding,
    gappy_uniforms,
    plan_for_degree,
    plan_for_ridge,
    weighted_mean,
)

INFINITE = Estimate(inf, nan, note=Term(
    "With so few points for the degree, rare fits are so wild that the average error is infinite."
))
NO_MEAN_FIT = Estimate(nan, nan, note=Term(
    "With so few points for the degree, the fits have no average, so bias² is undefined."
))
NOT_SMOOTH = Estimate(nan, nan, note=Term(
    "With so few points and no noise, the true value hinges on how sharp the target's corners are."
))
LOST_IN_ROUNDING = Estimate(nan, nan, note=Term(
    "These fits magnify the computer's rounding so much that it hides the true value."
))
LOST_IN_SCATTER = Estimate(nan, nan, note=Term(
    "The fits vary too wildly to pin down their average, so the true bias² is left out."
))
EXTREME_INPUTS = Estimate(nan, nan, note=Term(
    "At this degree the true value hinges on the most extreme inputs, so it is left out."
))
ROUGH = Term("A few extreme training sets decide this true value, so it is only a rough one.")


class Truth(NamedTuple):
    """One model's expected errors. Where one is infinite, missing or rough, its `note` says why."""

    bias2: Estimate
    variance: Estimate
    total: Estimate  # bias² + variance + noise, which is also approximation + estimation + noise
    approximation: Estimate
    estimation: Estimate

    @property
    def bias2_se(self) -> float:
        return self.bias2.se

    @property
    def variance_se(self) -> float:
        return self.variance.se

    @property
    def total_se(self) -> float:
        return self.total.se

    @property
    def excess(self) -> Estimate:
        """The excess risk: test error above the noise."""
        return _sum(self.approximation, self.estimation)

    def columns(self) -> dict[str, float]:
        """Return the row of a table of true values."""
        names = ("bias2", "bias2_se", "variance", "variance_se", "total", "total_se")
        return {name: getattr(self, name) for name in (*names, "approximation", "estimation")}


def true_by_degree(
    problem: Problem, degrees: Sequence[int], rng: np.random.Generator | None = None
) -> list[Truth]:
    """Return the expected errors of least squares at each degree.

    Without `rng` the draws are fixed, so a problem and a degree always get the same values.
    """
    degrees, seed = counts("degree", degrees), _seed(rng)
    best = _project(problem, max(degrees))
    known = {k: _from_theory(problem, best, k) for k in set(degrees)}
    bands = {band_of(problem.n, k) for k in known if not {"bias2", "total"} <= known[k].keys()}
    found: dict[int, Truth] = {}
    for band in progress(list(bands)):
        found |= zip(band, _least_squares(problem, best, band, seed), strict=True)
    blank = Truth(*[EXTREME_INPUTS] * 5)
    return [
        found.get(k, blank)._replace(**{"approximation": Estimate(best.errors[k])} | known[k])
        for k in degrees
    ]


def true_by_lambda(
    problem: Problem, degree: int, lambdas: Sequence[float], rng: np.random.Generator | None = None
) -> list[Truth]:
    """Return the expected errors of ridge at each λ. Any λ > 0 keeps them finite."""
    degree, wanted = count("degree", degree), amounts("lam", lambdas).ravel().tolist()
    found = {0.0: true_by_degree(problem, [degree], rng)[0]} if 0 in wanted else {}
    best, seed = _project(problem, degree), _seed(rng)
    if _beyond_reach(problem, best, degree):
        return [found.get(lam, Truth(*[EXTREME_INPUTS] * 5)) for lam in wanted]
    plans = {lam: plan_for_ridge(problem.n, degree, lam) for lam in wanted if lam > 0}
    for plan in progress(list(set(plans.values()))):
        group = [lam for lam in plans if plans[lam] == plan]
        found |= zip(group, _ridge(problem, best, degree, group, plan, seed), strict=True)
    return [found[lam] for lam in wanted]


def _seed(rng: np.random.Generator | None) -> int:
    return 0 if rng is None else int(rng.integers(2**63))


def _project(problem: Problem, degree: int) -> Projection:
    if degree > HIGHEST_DEGREE:
        raise InputError("True values go up to degree {most}.", most=HIGHEST_DEGREE)
    return Projection(problem.f, problem.test_points(NODES - 8))


def _from_theory(problem: Problem, best: Projection, k: int) -> dict[str, Estimate]:
    """Return those of degree k's values that are infinite, undefined or out of reach.

    All n inputs crowd into a width w with a probability of about w^(n−1), and noise then makes
    the fit about w^(−k) large. So its mean exists from n = k + 2, and its square's from 2k + 2.
    With no noise a smooth target is harmless. A jump acts like noise, but the crowd must sit on
    it, which costs one more factor of w.
    """
    n, noisy = problem.n, problem.noise > 0
    errors = ("variance", "total", "estimation")
    known: dict[str, Estimate] = {}
    if _beyond_reach(problem, best, k):
        known = dict.fromkeys(("bias2", "approximation", *errors), EXTREME_INPUTS)
    elif (alpha := crowding(problem.quantile)) < 1 and alpha * n < 2 * k + 1:
        known = dict.fromkeys(("bias2", *errors), EXTREME_INPUTS)
    if k == 0 or problem.inputs == "even" or (not noisy and best.is_smooth):
        return known
    spare = n if noisy else n + 1
    if spare < 2 * k + 2:
        wild = noisy or has_jump(lambda t: problem.f(problem.quantile(t)))
        known |= dict.fromkeys(errors, INFINITE if wild else NOT_SMOOTH)
        if n < k + 2:
            known["bias2"] = NO_MEAN_FIT if noisy else NOT_SMOOTH
    return known


def _beyond_reach(problem: Problem, best: Projection, k: int) -> bool:
    """Say whether inputs rarer than 1 in 10¹³ count at degree k, as in a long-tailed distribution."""
    low, high = problem.quantile(np.array([1e-13, 1 - 1e-13]))
    extreme = (best.rule.x < low) | (best.rule.x > high)
    return bool(np.sum(best.rows[: k + 1, extreme] ** 2) > 1e-3)


def _least_squares(problem: Problem, best: Projection, band: range, seed: int) -> list[Truth]:
    """Estimate the errors of a band of degrees, as if all of them were finite."""
    n, top = problem.n, band[-1]
    by_span = problem.inputs == "uniform" and not callable(problem.noise_std) and top > 0
    plan = plan_for_degree(n, top, with_noise=not by_span)
    if top >= n:  # the shortest θ, which `ridge` gives at λ = 0
        return _ridge(problem, best, top, [0.0], plan, seed)

    fit = LeastSquares(best, band, n, random_inputs=problem.inputs != "even")
    fits, weights = _draw_and_fit(
        problem, top, plan, seed, lambda x: fit(x, None if by_span else problem.sigma(x))
    )
    noise = [Estimate(0)] * (top + 1)
    if by_span and problem.noise > 0 and n >= 2 * top + 2:
        noise = [
            Estimate(problem.noise * gain, problem.noise * gain.se, gain.samples)
            for gain in noise_gains(n, top, seed)
        ]
    return [
        _summarise(problem, best, k, Fits(*one), weights, noise[k])
        for k, *one in zip(band, *fits, strict=True)
    ]


def _ridge(
    problem: Problem, best: Projection, degree: int, lambdas: list[float], plan: Plan, seed: int
) -> list[Truth]:
    """Estimate the errors of ridge at several λ, on the same draws."""
    model, (nodes, _) = ridge(degree, lambdas), best.nodes(degree)

    def fit(x: Array) -> Fits:
        preds, Phi, Phi_new = model(x, problem.f(x), nodes), features(x, degree), features(nodes, degree)
        return from_predictions(best, preds, Phi, Phi_new, problem.sigma(x), np.array(lambdas))

    fits, weights = _draw_and_fit(problem, degree, plan, seed, fit)
    return [
        _summarise(problem, best, degree, Fits(*one), weights, Estimate(0))
        for one in zip(*fits, strict=True)
    ]


def _draw_and_fit(
    problem: Problem, degree: int, plan: Plan, seed: int, fit: Callable[[Array], Fits]
) -> tuple[Fits, Array]:
    """Fit on many sets of inputs, and return the fits with each set's weight."""
    rng = np.random.default_rng([seed, degree])
    if problem.inputs == "even":  # there is only one set
        return fit(problem.draw_inputs(rng, 1)), np.ones(1)
    parts, weights = [], []
    for t, weight in gappy_uniforms(problem.n, plan, rng, 3 * (problem.n + degree) * (degree + 1)):
        parts.append(fit(problem.quantile(t)))
        weights.append(weight)
    weight = np.concatenate(weights)
    return Fits(*(np.concatenate(part, axis=1) for part in zip(*parts))), weight / weight.sum()


def _summarise(
    problem: Problem, best: Projection, k: int, fits: Fits, weights: Array, noise: Estimate
) -> Truth:
    """Split one model's error. `noise` is any variance from the labels' noise that `fits` lacks."""
    approximation = Estimate(best.errors[k])
    errors, mean_miss = fits.squared + fits.noise, weights @ fits.miss
    estimation = _sum(weighted_mean(errors, weights), noise)

    # The square of an average holds that average's own variance, which is not bias.
    scatter = np.sum(weights**2 @ (fits.miss - mean_miss) ** 2)
    extra_bias2 = np.clip(mean_miss @ mean_miss - scatter, 0, max(estimation, 0))
    pull = 2 * fits.miss @ mean_miss  # each draw's effect on ‖mean_miss‖²
    of_bias2, of_variance = weighted_mean(pull, weights), weighted_mean(errors - pull, weights)
    doubt = hypot(of_bias2.se, scatter, weights**2 @ fits.rounding)
    bias2 = Estimate(approximation + extra_bias2, doubt, of_bias2.samples)
    variance = _sum(Estimate(estimation - noise - extra_bias2, of_variance.se, of_variance.samples), noise)

    bias2, variance, estimation = (_judge(best, value) for value in (bias2, variance, estimation))
    if bias2.se > bias2 / 2:
        bias2 = LOST_IN_SCATTER if len(weights) > 1 else LOST_IN_ROUNDING
    if best.settle(weights @ fits.rounding) > 0.01 * estimation:
        variance = estimation = LOST_IN_ROUNDING
    total = _sum(approximation, estimation, Estimate(problem.noise))
    return Truth(bias2, variance, total, approximation, estimation)


def _judge(best: Projection, value: Estimate) -> Estimate:
    """Turn mere rounding into 0, and mark as rough a value that is not known to 10%."""
    if not best.settle(max(value, value.se)):
        return Estimate(0)
    rough = value.se > 0.1 * value
    return Estimate(value, value.se, value.samples, rough, ROUGH if rough else "")


def _sum(*terms: Estimate) -> Estimate:
    """Add independent estimates."""
    for term in terms:
        if not np.isfinite(term):
            return term
    value, se = sum(terms), hypot(*(term.se for term in terms))
    loosest = max(terms, key=lambda term: term.se)
    rough = loosest.rough and se > 0.02 * value
    return Estimate(value, se, loosest.samples, rough, ROUGH if rough else "")
