"""Expected errors over all possible training sets, which plain sampling cannot reach.

Three ideas, explained in docs/true-values.md:

1. A fit is linear in y, so the noise is averaged out by formula. Only inputs are drawn.
2. Rare sets with a wide gap supply most of the error. They are drawn often, and weighted down.
3. With too few points for its degree, a fit has no average at all. That follows from theory.
"""

from collections.abc import Callable, Sequence
from math import hypot, inf, isfinite, nan
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.errors import InputError, Term
from bias_variance_lessons.numerics.arguments import amounts, count, counts, generator, instance
from bias_variance_lessons.numerics.batching import progress
from bias_variance_lessons.numerics.estimate import Estimate
from bias_variance_lessons.numerics.linear_fits import Fits, LeastSquares, noise_gains, ridge_fits
from bias_variance_lessons.numerics.projection import HIGHEST_DEGREE, Projection, has_jump
from bias_variance_lessons.numerics.sampling import (
    Plan,
    Weights,
    band_of,
    on_gappy_uniforms,
    piles_up,
    plan_for_degree,
    plan_for_ridge,
)
from datasets import Problem
from linear_models import Array, features, ridge

# The footnotes of the tables. Each fits on one line of 75 characters.
INFINITE = Estimate(
    inf, nan, note=Term("Too few points for this degree: rare wild fits make the average infinite.")
)
NO_MEAN_FIT = Estimate(
    nan, nan, note=Term("Too few points: the fits are too wild to average, so bias² is undefined.")
)
NOT_SMOOTH = Estimate(
    nan, nan, note=Term("Not known: with so few points, it depends on how smooth the target is.")
)
LOST_IN_ROUNDING = Estimate(
    nan, nan, note=Term("Not known: the computer's rounding errors hide the true value.")
)
LOST_IN_SCATTER = Estimate(
    nan, nan, note=Term("Not known: the fits vary too much to find their mean, which bias² needs.")
)
EXTREME_INPUTS = Estimate(
    nan, nan, note=Term("Not known: at this degree it depends on very rare, extreme inputs.")
)
ROUGH = Term("Only a rough estimate.")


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


UNKNOWN = Truth(*[EXTREME_INPUTS] * 5)


def true_by_degree(
    problem: Problem, degrees: Sequence[int], rng: np.random.Generator | None = None
) -> list[Truth]:
    """Return the expected errors of least squares at each degree.

    Without `rng` the draws are fixed, so a problem and a degree always get the same values.
    """
    instance("problem", problem, Problem)
    degrees = counts("degree", degrees)
    study = _Study(problem, max(degrees), rng)
    known = {k: study.from_theory(k) for k in degrees}
    bands = {band_of(problem.n, k) for k in degrees if not {"bias2", "total"} <= known[k].keys()}
    found: dict[int, Truth] = {}
    for band in progress(list(bands)):
        found |= zip(band, study.least_squares(band), strict=True)
    return [found.get(k, UNKNOWN)._replace(**known[k]) for k in degrees]


def true_by_lambda(
    problem: Problem, degree: int, lambdas: Sequence[float], rng: np.random.Generator | None = None
) -> list[Truth]:
    """Return the expected errors of ridge at each λ. Any λ > 0 keeps them finite."""
    instance("problem", problem, Problem)
    degree, wanted = count("degree", degree), amounts("lam", lambdas).ravel().tolist()
    found = {0.0: true_by_degree(problem, [degree], rng)[0]} if 0 in wanted else {}
    study = _Study(problem, degree, rng)
    if study.best.reaches(degree, problem.quantile):
        plans = {lam: plan_for_ridge(problem.n, degree, lam) for lam in wanted if lam > 0}
        for plan in progress(list(set(plans.values()))):
            group = [lam for lam in plans if plans[lam] == plan]
            found |= zip(group, study.ridge(degree, group, plan), strict=True)
    return [found.get(lam, UNKNOWN) for lam in wanted]


class _Study:
    """One problem, with what all its models share: its best polynomials, noise and seed."""

    def __init__(self, problem: Problem, top: int, rng: np.random.Generator | None) -> None:
        if top > HIGHEST_DEGREE:
            raise InputError("True values go up to degree {most}.", most=HIGHEST_DEGREE)
        self.problem, self.noise = problem, problem.noise
        self.best = Projection(problem.f, problem.test_points(HIGHEST_DEGREE + 20))
        self.seed = 0 if rng is None else int.from_bytes(generator(rng).bytes(8))

    def from_theory(self, k: int) -> dict[str, Estimate]:
        """Return those of degree k's values that need no draws, or that no draws can give.

        All n inputs crowd into a width w with a probability of about w^(n−1), and noise then
        makes the fit about w^(−k) large. So its mean exists from n = k + 2, and its square's from
        n = 2k + 2. With no noise a smooth target is harmless. A jump acts like noise, but the
        crowd must sit on it, which costs one more factor of w.
        """
        problem, n, noisy = self.problem, self.problem.n, self.noise > 0
        errors = ("variance", "total", "estimation")
        known = {"approximation": Estimate(self.best.errors[k])}
        if not self.best.reaches(k, problem.quantile):
            known = UNKNOWN._asdict()
        elif piles_up(problem.quantile, n, k):
            known |= dict.fromkeys(("bias2", *errors), EXTREME_INPUTS)

        can_crowd = k > 0 and n > 1 and problem.inputs != "even"
        enough = 2 * k + 2 if noisy else 0 if self.best.is_smooth else 2 * k + 1
        if can_crowd and n < enough:
            wild = noisy or has_jump(problem.f, *problem.grid(2))
            known |= dict.fromkeys(errors, INFINITE if wild else NOT_SMOOTH)
            if n < k + 2:
                known["bias2"] = NO_MEAN_FIT if noisy else NOT_SMOOTH
        return known

    def least_squares(self, band: range) -> list[Truth]:
        """Estimate the errors of a band of degrees. `from_theory` overrules the infinite."""
        problem, n, top = self.problem, self.problem.n, band[-1]
        # For uniform inputs and one σ, the noise's share has a more exact method of its own.
        noise_apart = problem.inputs == "uniform" and not callable(problem.noise_std) and top > 0
        plan = plan_for_degree(n, top, with_noise=not noise_apart)
        if top >= n:  # the shortest θ, which is ridge's at λ = 0
            return self.ridge(top, [0.0], plan)

        fit = LeastSquares(self.best, band, n, random_inputs=problem.inputs != "even")
        each, weights = self.draw_and_fit(
            lambda x: fit(x, None if noise_apart else problem.sigma(x)), top, plan
        )
        gains = (Estimate(0),) * (top + 1)
        if noise_apart and self.noise > 0 and n >= 2 * top + 2:
            gains = noise_gains(n, top, self.seed)
        return [self.summarise(k, each[i], weights, gains[k]) for i, k in enumerate(band)]

    def ridge(self, degree: int, lambdas: list[float], plan: Plan) -> list[Truth]:
        """Estimate the errors of ridge at several λ, on the same draws."""
        model, (nodes, _) = ridge(degree, lambdas), self.best.nodes(degree)
        Phi_new = features(nodes, degree)

        def fit(x: Array) -> Fits:
            preds = model(x, self.problem.f(x), nodes)
            Phi, sigma = features(x, degree), self.problem.sigma(x)
            return ridge_fits(self.best, preds, Phi, Phi_new, sigma, np.array(lambdas))

        each, weights = self.draw_and_fit(fit, degree, plan)
        return [self.summarise(degree, fits, weights, Estimate(0)) for fits in each]

    @np.errstate(all="ignore")  # what overflows is left out by `summarise`
    def draw_and_fit(
        self, fit: Callable[[Array], Fits], degree: int, plan: Plan
    ) -> tuple[list[Fits], Weights]:
        """Fit on many sets of inputs. Return each model's fits, and the sets' weights."""
        problem, rng = self.problem, np.random.default_rng([self.seed, degree])
        if problem.inputs == "even":  # there is only one set
            parts, weights = [fit(problem.draw_inputs(rng, 1))], Weights(np.ones((1, 1)))
        else:
            parts, weights = on_gappy_uniforms(
                lambda t: fit(problem.quantile(t)), problem.n, degree, plan, rng
            )
        return Fits.by_model(parts), weights

    @np.errstate(all="ignore")
    def summarise(self, k: int, fits: Fits, weights: Weights, gain: Estimate) -> Truth:
        """Add up one model's error. `gain` is any variance per unit of σ² that `fits` lack."""
        approximation = Estimate(self.best.errors[k])
        from_noise = Estimate(self.noise * gain, self.noise * gain.se, gain.samples)
        extra_bias2, variance, estimation, rounding = fits.average(weights)
        bias2 = self.judge(approximation, extra_bias2)
        variance, estimation = self.judge(variance, from_noise), self.judge(estimation, from_noise)
        if not bias2.se <= bias2 / 2:
            blurred = rounding > weights.each @ fits.squared / 30
            bias2 = LOST_IN_ROUNDING if blurred else LOST_IN_SCATTER
        if not self.best.settle(rounding) <= estimation / 30 < inf:
            variance = estimation = LOST_IN_ROUNDING
        total = _sum(approximation, estimation, Estimate(self.noise))
        return Truth(bias2, variance, total, approximation, estimation)

    def judge(self, *terms: Estimate) -> Estimate:
        """Return a sum, or 0 if it is mere rounding."""
        value = _sum(*terms)
        return value if self.best.settle(abs(value) + value.se) else Estimate(0)


def _sum(*terms: Estimate) -> Estimate:
    """Add independent estimates. The sum is rough beyond 10%, or 3% if that rests on few draws."""
    for term in terms:
        if not isfinite(term):
            return term
    value, se = sum(terms), hypot(*(term.se for term in terms))
    samples = max(terms, key=lambda term: term.se).samples
    rough = se > (0.1 if samples > 20 else 0.03) * value
    return Estimate(value, se, samples, rough, ROUGH if rough else "")
