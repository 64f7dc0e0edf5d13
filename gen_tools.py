"""The Monte Carlo estimator that the lessons share, and the helpers' names in one place.

    R   training sets drawn      m   test points      M   models compared

A model is a function (x, y, x_new) → predictions, or an object with `fit` and `predict`.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bias_variance_lessons.numerics.arguments import (
    count,
    counts,
    finite,
    instance,
    shares,
    spawning_generator,
)
from bias_variance_lessons.numerics.batching import batches, progress
from bias_variance_lessons.numerics.decomposition import Tally, decompose
from bias_variance_lessons.numerics.lifting import as_family, fit_and_score
from bias_variance_lessons.numerics.measured import FreshLabels, Measured
from bias_variance_lessons.numerics.quadrature import Rule
from bias_variance_lessons.output.tables import print_table
from bias_variance_lessons.output.text import print_header
from datasets import Problem, make_sine, sine_target
from linear_models import (
    Array,
    fit_lasso,
    fit_least_squares,
    fit_ridge,
    poly_features,
    polynomial,
    ridge,
    to_unit_interval,
)

__all__ = [
    "Measured",
    "Problem",
    "batches",
    "bias_variance",
    "decompose",
    "fit_and_score",
    "fit_lasso",
    "fit_least_squares",
    "fit_ridge",
    "make_sine",
    "measure",
    "measure_degrees",
    "measure_lambdas",
    "measure_models",
    "poly_features",
    "polynomial",
    "print_header",
    "print_table",
    "progress",
    "ridge",
    "sine_target",
    "to_unit_interval",
    "training_sets",
]  # fmt: skip

TEST_LABELS = 100_000


def bias_variance(preds: ArrayLike, f_test: ArrayLike, weights: ArrayLike | None = None) -> Any:
    """Return bias² = mean (f̄ − f)² and variance = mean (pred − f̄)², where f̄ is the mean fit.

    Shapes: preds (R, m) and f_test (m,) give two numbers; preds (..., R, m) gives two arrays.
    `weights` (m,) say how much each test point counts.
    """
    preds = finite("preds", preds)
    f_test = finite("f_test", f_test)
    if preds.ndim < 2 or preds.size == 0 or f_test.shape[-1:] != preds.shape[-1:]:
        raise ValueError(f"need preds (R, m) and f_test (m,), not {preds.shape} and {f_test.shape}")
    weights = shares("weights", weights, preds.shape[-1])
    mean_fit = preds.mean(axis=-2)
    bias2 = (mean_fit - f_test) ** 2 @ weights
    variance = preds.var(axis=-2) @ weights
    return bias2, variance


def training_sets(
    problem: Problem, repeats: int, rng: np.random.Generator, test_points: int = 20
) -> Iterator[tuple[Array, Array]]:
    """Yield x and y, each (some sets, n), until `repeats` training sets have been drawn.

    The stacks are small enough to predict at so many `test_points` in little memory. The same
    seed gives the same sets, however they are stacked.
    """
    input_rng, noise_rng = spawning_generator(rng).spawn(2)
    repeats = count("repeats", repeats, least=1)
    floats_per_set = 10 * (problem.n + test_points)  # about what ten models need to work in
    for batch in batches(repeats, floats_per_set):
        x = problem.draw_inputs(input_rng, batch.stop - batch.start)
        yield x, problem.labels(x, noise_rng)


def measure(
    problem: Problem, model: Any, repeats: int, rng: np.random.Generator, points: Rule | None = None
) -> list[Measured]:
    """Measure a model, or each of a family, list or dict of models, on the same training sets."""
    instance("problem", problem, Problem)
    repeats = count("repeats", repeats, least=1)
    rng = spawning_generator(rng)
    x_test, weights = points or problem.test_points()
    target = problem.f(x_test)
    noise = problem.noise
    copies = 2 + TEST_LABELS // len(x_test)
    fresh = FreshLabels(x_test, weights, problem.labels(np.tile(x_test, (copies, 1)), rng))
    # Each fit gets a new seed, so that a model's own randomness counts as variance.
    family = as_family(model, seed=int(rng.integers(2**32)), keep_seeds=False)

    # A tally keeps what bias² and variance need, so that the fits themselves can be thrown away.
    tallies: list[Tally] = []
    train_errors = []
    test_errors = []
    for x, y in training_sets(problem, repeats, rng, len(x_test)):
        fits, train_error = fit_and_score(family, x, y, x_test)  # (M, sets, m) and (M, sets)
        if not tallies:
            tallies = [Tally(repeats, target, weights, noise) for _ in fits]
        for tally, fits_of_one_model in zip(tallies, fits, strict=True):
            tally.add(fits_of_one_model)
        train_errors.append(train_error)
        test_errors.append(fresh.score(fits))

    results = []
    for i, tally in enumerate(tallies):
        train = np.concatenate([stack[i] for stack in train_errors])
        test = np.concatenate([stack[i] for stack in test_errors])
        results.append(fresh.summarise(tally.decomposition(), train, test))
    return results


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
