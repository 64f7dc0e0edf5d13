"""Working out one problem's true errors: what theory settles, and what the draws estimate."""

from collections import defaultdict
from collections.abc import Callable
from math import isfinite
from typing import Any, Protocol

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics import sampling, truth
from bias_variance_lessons.numerics.arguments import Array, generator
from bias_variance_lessons.numerics.batching import progress
from bias_variance_lessons.numerics.estimate import Estimate
from bias_variance_lessons.numerics.lifting import Model
from bias_variance_lessons.numerics.linear_fits import Fits, LeastSquares, noise_gains, ridge_fits
from bias_variance_lessons.numerics.projection import HIGHEST_DEGREE, Projection, has_jump
from bias_variance_lessons.numerics.quadrature import Rule
from bias_variance_lessons.numerics.sampling import Plan, Weights
from bias_variance_lessons.numerics.truth import Truth

ZERO = Estimate(0)
NEGLIGIBLE = 1 / 30  # rounding may be this share of a value, before it is said to hide the value


class Problem(Protocol):
    """What a study needs of `datasets.Problem`."""

    @property
    def n(self) -> int: ...
    @property
    def inputs(self) -> Any: ...
    @property
    def noise_std(self) -> Any: ...
    @property
    def noise(self) -> float: ...
    def f(self, x: Array) -> Array: ...
    def sigma(self, x: Array) -> Array: ...
    def quantile(self, t: Array) -> Array: ...
    def grid(self, points: int) -> Array: ...
    def test_points(self, degree: int) -> Rule: ...
    def draw_inputs(self, rng: np.random.Generator, *stack: int) -> Array: ...


class Study:
    """One problem, with what all its models share: its best polynomials, noise and seed.

    `features(x, degree)` and `ridge(degree, lambdas)` are those of linear_models.py.
    """

    def __init__(
        self,
        problem: Problem,
        features: Callable[[Array, int], Array],
        ridge: Callable[[int, list[float]], Model],
        rng: np.random.Generator | None,
    ) -> None:
        self._problem = problem
        self._features = features
        self._ridge = ridge
        self._noise = problem.noise
        self._best = Projection(problem.f, problem.test_points(HIGHEST_DEGREE + 20))
        self._seed = 0 if rng is None else int.from_bytes(generator(rng).bytes(8))

    def least_squares(self, degrees: list[int]) -> list[Truth]:
        """Return the true errors of each degree. Theory overrules the draws."""
        _check_degree(max(degrees))
        known = {k: self._from_theory(k) for k in degrees}
        bands: dict[range, list[int]] = defaultdict(list)
        for k in degrees:
            if "bias2" not in known[k] or "total" not in known[k]:
                bands[sampling.band_of(self._problem.n, k)].append(k)
        drawn: dict[int, Truth] = {}
        for band, wanted in progress(list(bands.items())):
            drawn.update(zip(wanted, self._draw_least_squares(band, wanted), strict=True))
        return [drawn.get(k, truth.UNKNOWN)._replace(**known[k]) for k in degrees]

    def ridge(self, degree: int, lambdas: list[float]) -> list[Truth]:
        """Return the true errors of each λ. Those with the same plan share their draws."""
        _check_degree(degree)
        found = {}
        groups: dict[Plan, list[float]] = defaultdict(list)
        for lam in dict.fromkeys(lambdas):
            if lam == 0:
                [found[lam]] = self.least_squares([degree])
            else:
                groups[sampling.plan_for_ridge(self._problem.n, degree, lam)].append(lam)
        if self._best.reaches(degree, self._problem.quantile):
            for plan, group in progress(list(groups.items())):
                found.update(zip(group, self._draw_ridge(degree, group, plan), strict=True))
        return [found.get(lam, truth.UNKNOWN) for lam in lambdas]

    def _from_theory(self, k: int) -> dict[str, Estimate]:
        """Return those of degree k's values that need no draws, or that no draws can give.

        All n inputs crowd into a width w with a probability of about w^(n−1), and noise then
        makes the fit about w^(−k) large. So its mean exists from n = k + 2, and its square's from
        n = 2k + 2. With no noise a smooth target is harmless. A jump acts like noise, but the
        crowd must sit on it, which costs one more factor of w.
        """
        problem = self._problem
        squares = ("variance", "total", "estimation")
        known = {"approximation": Estimate(self._best.errors[k])}
        if not self._best.reaches(k, problem.quantile):
            known = truth.UNKNOWN._asdict()
        elif sampling.piles_up(problem.quantile, problem.n, k):
            known |= dict.fromkeys(("bias2", *squares), truth.EXTREME_INPUTS)

        can_crowd = k > 0 and problem.n > 1 and problem.inputs != "even"
        if not can_crowd:
            return known
        if self._noise > 0:
            if problem.n < 2 * k + 2:
                known |= dict.fromkeys(squares, truth.INFINITE)
            if problem.n < k + 2:
                known["bias2"] = truth.NO_MEAN_FIT
        elif problem.n < 2 * k + 1 and not self._best.is_smooth:
            jumps = has_jump(problem.f, *problem.grid(2))
            known |= dict.fromkeys(squares, truth.INFINITE if jumps else truth.NOT_SMOOTH)
            if problem.n < k + 2:
                known["bias2"] = truth.NOT_SMOOTH
        return known

    def _draw_least_squares(self, band: range, wanted: list[int]) -> list[Truth]:
        """Fit a whole band of degrees, and return the true errors of those that are wanted."""
        problem = self._problem
        top = band[-1]
        # For uniform inputs and one σ, the noise's share has a more exact method of its own.
        noise_apart = problem.inputs == "uniform" and not callable(problem.noise_std) and top > 0
        plan = sampling.plan_for_degree(problem.n, top, with_noise=not noise_apart)
        if top >= problem.n:  # the shortest θ, which is ridge's at λ = 0
            return self._draw_ridge(top, [0.0], plan) * len(wanted)

        model = LeastSquares(self._best, band, problem.n, random_inputs=problem.inputs != "even")

        def fit(x: Array) -> Fits:
            return model(x, None if noise_apart else problem.sigma(x))

        by_degree, weights = self._draw_and_fit(fit, top, plan)
        gains = (ZERO,) * (top + 1)
        if noise_apart and self._noise > 0 and problem.n >= 2 * top + 2:
            gains = noise_gains(problem.n, top, self._seed)
        return [self._summarise(k, by_degree[band.index(k)], weights, gains[k]) for k in wanted]

    def _draw_ridge(self, degree: int, lambdas: list[float], plan: Plan) -> list[Truth]:
        model = self._ridge(degree, lambdas)
        nodes = self._best.nodes(degree).x
        Phi_new = self._features(nodes, degree)

        def fit(x: Array) -> Fits:
            predictions = model(x, self._problem.f(x), nodes)
            Phi = self._features(x, degree)
            sigma = self._problem.sigma(x)
            return ridge_fits(self._best, predictions, Phi, Phi_new, sigma, np.array(lambdas))

        by_lambda, weights = self._draw_and_fit(fit, degree, plan)
        return [self._summarise(degree, fits, weights, ZERO) for fits in by_lambda]

    @np.errstate(all="ignore")  # what overflows is left out by `_summarise`
    def _draw_and_fit(
        self, fit: Callable[[Array], Fits], degree: int, plan: Plan
    ) -> tuple[list[Fits], Weights]:
        """Fit on many sets of inputs. Return each model's fits, and the sets' weights."""
        problem = self._problem
        rng = np.random.default_rng([self._seed, degree])
        if problem.inputs == "even":  # there is only one set
            batches = [fit(problem.draw_inputs(rng, 1))]
            weights = Weights(np.ones((1, 1)))
        else:
            batches, weights = sampling.on_gappy_uniforms(
                lambda t: fit(problem.quantile(t)), problem.n, degree, plan, rng
            )
        return Fits.by_model(batches), weights

    @np.errstate(all="ignore")
    def _summarise(self, k: int, fits: Fits, weights: Weights, gain: Estimate) -> Truth:
        """Add up one model's error. `gain` is any variance per unit of σ² that `fits` lack."""
        average = fits.average(weights)
        approximation = Estimate(self._best.errors[k])
        from_noise = Estimate(self._noise * gain, self._noise * gain.se, gain.samples)
        bias2 = self._add(approximation, average.extra_bias2)
        variance = self._add(average.variance, from_noise)
        estimation = self._add(average.estimation, from_noise)

        is_pinned_down = bias2.se <= bias2 / 2  # false for nan, like the next test
        if not is_pinned_down:
            is_blurred = average.rounding > NEGLIGIBLE * (weights.each @ fits.squared)
            bias2 = truth.LOST_IN_ROUNDING if is_blurred else truth.LOST_IN_SCATTER
        is_clear = self._best.settle(average.rounding) <= NEGLIGIBLE * estimation
        if not (is_clear and isfinite(estimation)):
            variance = truth.LOST_IN_ROUNDING
            estimation = truth.LOST_IN_ROUNDING
        total = truth.add(approximation, estimation, Estimate(self._noise))
        return Truth(bias2, variance, total, approximation, estimation)

    def _add(self, *terms: Estimate) -> Estimate:
        """Return a sum, or 0 if it is mere rounding."""
        value = truth.add(*terms)
        return value if self._best.settle(abs(value) + value.se) else Estimate(0)


def _check_degree(degree: int) -> None:
    if degree > HIGHEST_DEGREE:
        raise InputError("True values go up to degree {most}.", most=HIGHEST_DEGREE)
