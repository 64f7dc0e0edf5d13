"""Expected errors over all possible training sets, which plain sampling cannot reach.

Three ideas, explained in docs/true-values.md:

1. A fit is linear in y, so the noise is averaged out by formula. Only inputs are drawn.
2. Rare sets with a wide gap supply most of the error. They are drawn often, and weighted down.
3. For large n most of the remaining scatter has a known mean, so it is subtracted.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import inf, nan
from typing import NamedTuple

import numpy as np

from datasets import Problem, evaluate
from linear_models import Array
from quadrature import fine_rule, gauss_rule, has_jump, legendre_features, project
from sweeps import Sweep, degree_sweep, ridge_sweep

POINTS_PER_BATCH = 12_000  # keeps the working arrays in the processor's cache


class Truth(NamedTuple):
    """One model's expected errors. `inf` is infinite, `nan` undefined, `_se` a standard error."""

    bias2: float
    bias2_se: float
    variance: float
    variance_se: float
    total: float  # bias² + variance + σ², which is also approximation + estimation + σ²
    total_se: float
    approximation: float
    estimation: float

    @property
    def excess(self) -> float:
        """The excess risk: test error above the noise."""
        return self.approximation + self.estimation

    @property
    def is_rough(self) -> bool:
        """Whether so few draws carry the estimate that even its standard error is doubtful."""
        return self.total_se > 0.1 * self.excess


def true_by_degree(
    problem: Problem, degrees: Sequence[int], rng: np.random.Generator
) -> list[Truth]:
    """Return the expected errors of least squares at each degree."""
    limits = {k: _without_expectation(problem, k) for k in degrees}
    finite = [k for k, limit in limits.items() if limit is None]
    found: dict[int, Truth] = {}
    if finite:
        stretch = _widest_stretch(problem.n, max(finite))
        if problem.n < 2 * max(finite) + 2 and project(problem.target).is_smooth:
            stretch = 2  # finite only for want of noise: wider gaps would magnify rounding
        draws = int(max(8000 * min(1, 30 / problem.n) ** 1.5, min(180 * stretch, 20_000), 60))
        x, weights = draw_gappy_inputs(problem, draws, stretch, rng)
        truths = _expect(problem, degree_sweep(finite), finite, x, weights, unpenalised=True)
        found = dict(zip(finite, truths, strict=True))
    return [limits[k] or found[k] for k in degrees]


def true_by_lambda(
    problem: Problem, degree: int, lambdas: Sequence[float], rng: np.random.Generator
) -> list[Truth]:
    """Return the expected errors of ridge at each λ. Any λ > 0 keeps them finite."""
    positive = [lam for lam in lambdas if lam > 0]
    found = {0.0: true_by_degree(problem, [degree], rng)[0]} if 0 in lambdas else {}
    if positive:
        # A penalty caps the error, and the stronger it is, the less the widest gaps matter.
        stretch = min(_widest_stretch(problem.n, degree), 2 * min(positive) ** -0.15)
        draws = int(np.clip(1500 * (15 / problem.n) ** 1.5, 200, 1500))
        x, weights = draw_gappy_inputs(problem, draws, stretch, rng)
        sweep = ridge_sweep(degree, positive)
        truths = _expect(problem, sweep, [degree] * len(positive), x, weights, unpenalised=False)
        found.update(zip(positive, truths, strict=True))
    return [found[lam] for lam in lambdas]


def _without_expectation(problem: Problem, k: int) -> Truth | None:
    """Return the row for a degree whose expected error is infinite or unknown, else None.

    All n inputs crowd into a width w with probability about w^(n−1), and noise then causes an
    error of about w^(−2k), so the mean is finite only for n ≥ 2k + 2. With no noise, a smooth
    target is harmless; a jump acts like noise, but the crowd must sit on it, at one more w.
    """
    if problem.evenly_spaced or problem.n >= 2 * k + 2:
        return None
    if problem.noise_std == 0 and (project(problem.target).is_smooth or problem.n == 2 * k + 1):
        return None
    return _no_value(problem, k, inf if problem.noise_std > 0 or has_jump(problem.target) else nan)


def _no_value(problem: Problem, k: int, error: float) -> Truth:
    approximation = float(project(problem.target).errors[k])
    return Truth(nan, nan, error, nan, error, nan, approximation, error)


def _widest_stretch(n: int, k: int) -> float:
    """Return how far an end gap must stretch to reach the sets that matter at degree k."""
    k = min(k, (n - 1) // 2)
    margin = max(n - 2 * k - 1, 1)  # spans below w supply a share w^margin of the error
    return float(3 * k**2 / margin * 1000 ** (1 / margin))


def draw_gappy_inputs(
    problem: Problem, draws: int, stretch: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Draw inputs (draws, n) that often have wide gaps, and weights that undo that favour.

    The n + 1 gaps between uniform inputs are exponential draws, divided by their sum.
    Multiplying gap i by sᵢ first makes a pattern g likelier by 1 / (Πsᵢ · (Σgᵢ/sᵢ)ⁿ⁺¹).
    """
    n = problem.n
    if problem.evenly_spaced:
        return problem.inputs(rng, 1), np.ones(1)
    rungs = np.geomspace(min(stretch / 8, 1), stretch, 6) if stretch else np.zeros(1)
    left = rungs[:, None] / np.arange(1, n + 2) ** 3  # widens the first gap most
    right = left[:, ::-1]
    scales = 1 + np.concatenate([0 * left[:3], left, right, (left + right)[2::2]])
    recipes = np.arange(draws) % len(scales)

    gaps = rng.exponential(size=(draws, n + 1)) * scales[recipes]
    gaps /= gaps.sum(axis=1, keepdims=True)
    log_favour = -np.log(scales).sum(axis=1) - (n + 1) * np.log(gaps @ (1 / scales).T)
    weights = 1 / (np.exp(log_favour) @ np.bincount(recipes))
    return np.cumsum(gaps[:, :-1], axis=1), weights / weights.sum()


def _expect(
    problem: Problem, sweep: Sweep, degrees: list[int], x: Array, weights: Array, unpenalised: bool
) -> list[Truth]:
    """Average the sweep's errors over the weighted inputs.

    Polynomials are held as Legendre coefficients, so a mean square over x is a sum of squares.
    """
    top, projection = max(degrees), project(problem.target)
    included = np.arange(top + 1) <= np.array(degrees)[:, None]
    best = included * projection.coefficients[: top + 1]  # (M, top + 1)
    nodes = gauss_rule(top + 1)
    to_coefficients = nodes.weights[:, None] * legendre_features(nodes.x, top)

    misses, gains, guesses = [], [], []
    for batch in np.array_split(x, min(len(x), 1 + x.size // POINTS_PER_BATCH)):
        f = evaluate(problem.target, batch)
        fits = sweep(batch, f, nodes.x)
        assert fits.noise_gain is not None
        misses.append(fits.predictions @ to_coefficients - best[:, None])
        gains.append(fits.noise_gain @ nodes.weights)
        if unpenalised:
            guesses.append(included[:, None] * _first_order_miss(batch, f, best))
    miss, gain = np.concatenate(misses, axis=1), np.concatenate(gains, axis=1)

    squared = np.vecdot(miss, miss) + problem.noise_std**2 * gain
    if unpenalised and not problem.evenly_spaced:
        guess = np.concatenate(guesses, axis=1)
        expected = (included * _first_order_variance(problem, best)).sum(axis=1, keepdims=True)
        miss, squared = miss - guess, squared - np.vecdot(guess, guess) + expected
    # Labels hold 16 digits. With no other noise, a wild fit shows that rounding and nothing else.
    rounding = 1e-6 * projection.rounding * gain @ weights
    drowned = rounding > np.maximum(squared @ weights, projection.rounding)
    return [
        _no_value(problem, k, nan)
        if drowned[i]
        else _summarise(problem, k, miss[i], squared[i], weights)
        for i, k in enumerate(degrees)
    ]


def _first_order_miss(x: Array, f: Array, best: Array) -> Array:
    """Return Φᵀ(f − best)/n, which is how far the fit would miss if ΦᵀΦ/n were exactly I."""
    features = legendre_features(x, best.shape[1] - 1)
    residuals = f[:, None] - best @ features.mT
    return np.asarray(np.moveaxis(residuals @ features, 1, 0) / x.shape[1])


def _first_order_variance(problem: Problem, best: Array) -> Array:
    """Return the exact variance of `_first_order_miss`, whose mean is 0."""
    x, weights = fine_rule()
    features = legendre_features(x, best.shape[1] - 1)
    residuals = evaluate(problem.target, x) - best @ features.T
    return np.asarray((residuals**2 * weights) @ features**2 / problem.n)


def _summarise(problem: Problem, k: int, miss: Array, squared: Array, weights: Array) -> Truth:
    """Split one model's error, given each draw's miss of the best polynomial and its square."""

    def standard_error(values: Array) -> float:
        varies = np.ptp(values) > 1e-12 * np.abs(values).max()
        return float(np.linalg.norm(weights * (values - weights @ values))) if varies else 0.0

    def settle(error: float | Array) -> float:
        return float(error) if error > projection.rounding else 0.0

    projection = project(problem.target)
    approximation, estimation = float(projection.errors[k]), settle(weights @ squared)
    mean_miss = weights @ miss
    # The square of an average holds that average's own variance, which is not bias.
    scatter = float(np.sum(weights**2 @ (miss - mean_miss) ** 2))
    extra_bias2 = min(settle(mean_miss @ mean_miss - scatter), estimation)
    pull = 2 * miss @ mean_miss  # each draw's effect on ‖mean_miss‖²
    return Truth(
        bias2=approximation + extra_bias2,
        bias2_se=settle(np.hypot(standard_error(pull), scatter)),
        variance=settle(estimation - extra_bias2),
        variance_se=settle(standard_error(squared - pull)),
        total=approximation + estimation + problem.noise_std**2,
        total_se=settle(standard_error(squared)),
        approximation=approximation,
        estimation=estimation,
    )
