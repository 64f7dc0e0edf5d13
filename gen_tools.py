"""The Monte Carlo estimator that the lessons share, and the helpers' names in one place.

    R   training sets drawn      m   test points      M   models compared

A model is a function (x, y, x_new) → predictions, or an object with `fit` and `predict`.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bias_variance_lessons.errors import Term
from bias_variance_lessons.numerics.arguments import count, counts, finite, instance, shares
from bias_variance_lessons.numerics.batching import RunningSpread, batches
from bias_variance_lessons.numerics.estimate import Estimate, mean_of
from bias_variance_lessons.numerics.lifting import as_family, fit_and_score
from bias_variance_lessons.numerics.quadrature import Rule
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.output.tables import print_table
from bias_variance_lessons.output.text import print_header
from datasets import Problem, make_sine, sine_target
from linear_models import (
    Array,
    fit_least_squares,
    fit_ridge,
    poly_features,
    polynomial,
    ridge,
    to_unit_interval,
)

__all__ = [
    "Measured", "Problem", "bias_variance", "fit_least_squares", "fit_ridge", "make_sine",
    "measure", "measure_degrees", "measure_lambdas", "measure_models", "poly_features",
    "polynomial", "print_header", "print_table", "ridge", "sine_target", "to_unit_interval",
]  # fmt: skip

TEST_LABELS = 100_000
LUCK = Term("Largely luck, not bias: the mean of these fits still wobbles.")


def bias_variance(preds: ArrayLike, f_test: ArrayLike, weights: ArrayLike | None = None) -> Any:
    """Return bias² = mean (f̄ − f)² and variance = mean (pred − f̄)², where f̄ is the mean fit.

    Shapes: preds (R, m) and f_test (m,) give two numbers; preds (..., R, m) gives two arrays.
    `weights` (m,) say how much each test point counts.
    """
    preds, f_test = finite("preds", preds), finite("f_test", f_test)
    if preds.ndim < 2 or preds.size == 0 or f_test.shape[-1:] != preds.shape[-1:]:
        raise ValueError(f"need preds (R, m) and f_test (m,), not {preds.shape} and {f_test.shape}")
    weights = shares("weights", weights, preds.shape[-1])
    mean_fit = preds.mean(axis=-2)
    return (mean_fit - f_test) ** 2 @ weights, preds.var(axis=-2) @ weights


class Measured(NamedTuple):
    """One model's mean squared errors, over the training sets that were drawn."""

    train: float
    bias2: float
    variance: float
    total: float  # bias² + variance + noise
    test_errors: Array  # (R,) on fresh noisy labels, one per training set
    x: Array  # (m,) the test points, at which the last three are given
    mean_fit: Array
    bias2_along_x: Array
    variance_along_x: Array

    @property
    def expected(self) -> Estimate:
        """The total, with the standard error that so many training sets leave it."""
        return Estimate(self.total, self.test_mean.se, len(self.test_errors))

    @property
    def wobble(self) -> float:
        """How much of bias² is luck: a mean of R fits still has a variance, of variance/R."""
        return self.variance / len(self.test_errors)

    @property
    def bias2_or_luck(self) -> float:
        """Bias², marked as rough where the wobble makes up much of it."""
        is_luck = self.bias2 > 0 and self.wobble > self.bias2 / 3
        return Estimate(self.bias2, rough=True, note=LUCK) if is_luck else self.bias2

    @property
    def test_mean(self) -> Estimate:
        return mean_of(self.test_errors)

    @property
    def test_median(self) -> float:
        return float(np.median(self.test_errors))

    def columns(self) -> dict[str, float]:
        """Return the row of a bias–variance table."""
        names = ("train", "bias2", "variance", "total", "test_mean", "test_median")
        p90 = float(np.percentile(self.test_errors, 90))
        return {name: getattr(self, name) for name in names} | {"test_p90": p90}


def training_sets(
    problem: Problem, repeats: int, rng: np.random.Generator, test_points: int = 0
) -> Iterator[tuple[Array, Array]]:
    """Yield x and y, a stack at a time. The same seed gives the same sets, however stacked."""
    input_rng, noise_rng = rng.spawn(2)
    for batch in batches(count("repeats", repeats, least=1), 10 * (problem.n + test_points)):
        x = problem.draw_inputs(input_rng, batch.stop - batch.start)
        yield x, problem.labels(x, noise_rng)


def measure(
    problem: Problem, model: Any, repeats: int, rng: np.random.Generator, points: Rule | None = None
) -> list[Measured]:
    """Measure a model, or each of a family, list or dict of models, on the same training sets."""
    instance("problem", problem, Problem)
    x_test, weights = points or problem.test_points()
    labels = problem.labels(np.tile(x_test, (2 + TEST_LABELS // len(x_test), 1)), rng)
    # At one x, the mean of (prediction − label)² is (prediction − centre)² + scatter.
    centre, scatter = labels.mean(axis=0), labels.var(axis=0) @ weights
    family, fits, train, tests = as_family(model), RunningSpread(), np.zeros(1), []

    for x, y in training_sets(problem, repeats, rng, len(x_test)):  # draw: (R, n)
        preds, errors = fit_and_score(family, x, y, x_test)  # fit, and predict: (M, R, m)
        fits.add(preds)  # average
        train = train + errors.sum(axis=1) / repeats
        tests.append((preds - centre) ** 2 @ weights + scatter)

    parts = train, (fits.mean - problem.f(x_test)) ** 2, fits.variance, np.hstack(tests)
    train, bias2, variance, test = (without_rounding(part, labels[0]) for part in parts)
    b, v = bias2 @ weights, variance @ weights
    total = b + v + problem.noise
    return [
        Measured(train[i], b[i], v[i], total[i], test[i], x_test, fit, bias2[i], variance[i])
        for i, fit in enumerate(fits.mean)
    ]


def measure_degrees(
    problem: Problem, degrees: Sequence[int], repeats: int, rng: np.random.Generator
) -> list[Measured]:
    """Measure least squares at each degree."""
    return measure(problem, polynomial(degrees), repeats, rng, _points(problem, degrees))


def measure_lambdas(
    problem: Problem, degree: int, lambdas: Sequence[float], repeats: int, rng: np.random.Generator
) -> list[Measured]:
    """Measure ridge at each λ."""
    return measure(problem, ridge(degree, lambdas), repeats, rng, _points(problem, degree))


def measure_models(
    problem: Problem, models: Mapping[str, Any], repeats: int, rng: np.random.Generator
) -> list[dict[str, str | float]]:
    """Measure named models of your own, and return the rows of their table."""
    instance("models", models, Mapping)
    results = measure(problem, models, repeats, rng)
    return [{"model": name, **row.columns()} for name, row in zip(models, results, strict=True)]


def _points(problem: Problem, degrees: int | Sequence[int]) -> Rule:
    instance("problem", problem, Problem)
    return problem.test_points(max(counts("degree", degrees)))
