"""The Monte Carlo estimator that the lessons share, and the helpers' names in one place.

    R   training sets drawn      m   test points      M   models compared
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from datasets import Problem, evaluate, make_sine, sine_target
from linear_models import (
    Array,
    fit_least_squares,
    fit_ridge,
    mean_squared_error,
    poly_features,
    to_unit_interval,
)
from quadrature import Rule, gauss_rule, scoring_rule
from support.tables import print_table
from support.text import InputError, print_header, progress
from sweeps import Fits, Sweep, degree_sweep, ridge_sweep

__all__ = [
    "Measured",
    "Model",
    "Problem",
    "bias_variance",
    "fit_least_squares",
    "fit_ridge",
    "make_sine",
    "measure_degrees",
    "measure_lambdas",
    "measure_models",
    "poly_features",
    "print_header",
    "print_table",
    "sine_target",
    "to_unit_interval",
]

Model: TypeAlias = Callable[[Array, Array, Array], ArrayLike]  # (x, y, x_new) → predictions

TEST_LABELS = 100_000
POINTS_PER_BATCH = 16_000  # bounds memory, and keeps the working arrays in the processor's cache


def bias_variance(preds: ArrayLike, f_test: ArrayLike) -> tuple[float | Array, float | Array]:
    """Return bias² = mean (f̄ − f)² and variance = mean (pred − f̄)², where f̄ is the mean fit.

    Shapes: preds (R, m) and f_test (m,) give two numbers; preds (..., R, m) gives two arrays.
    """
    preds, f_test = np.asarray(preds, dtype=float), np.asarray(f_test, dtype=float)
    if preds.ndim < 2 or f_test.shape[-1:] != preds.shape[-1:]:
        raise ValueError(f"need preds (R, m) and f_test (m,), not {preds.shape} and {f_test.shape}")
    mean_fit = preds.mean(axis=-2)
    variance = mean_squared_error(preds, mean_fit[..., None, :]).mean(axis=-1)
    return mean_squared_error(mean_fit, f_test)[()], variance


class Measured(NamedTuple):
    """One model's errors on the training sets that were drawn."""

    train: float
    bias2: float
    variance: float
    total: float  # bias² + variance + σ²
    test_errors: Array  # (R,) on fresh noisy labels, one per training set
    worst_set: Array  # (2, n): the x and y that gave the highest test error
    theta_norm: float  # median ‖θ‖; ridge only
    parameters: float  # mean effective number of parameters; ridge only

    @property
    def test_mean(self) -> float:
        return float(self.test_errors.mean())

    @property
    def test_median(self) -> float:
        return float(np.median(self.test_errors))

    def worst_share(self, sets: int) -> float:
        """Return the share of all test error that the worst few training sets supply."""
        total = self.test_errors.sum()
        return float(np.sort(self.test_errors)[-sets:].sum() / total) if total else 0.0

    def columns(self) -> dict[str, float]:
        """Return the row of a bias–variance table."""
        return {
            "train": self.train,
            "bias2": self.bias2,
            "variance": self.variance,
            "total": self.total,
            "test_mean": self.test_mean,
            "test_median": self.test_median,
            "test_p90": float(np.percentile(self.test_errors, 90)),
        }


def measure_degrees(
    problem: Problem, degrees: Sequence[int], repeats: int, rng: np.random.Generator
) -> list[Measured]:
    """Measure least squares at each degree, all on the same training sets."""
    rule = scoring_rule(problem.target, max(degrees))
    return _measure(problem, degree_sweep(degrees), rule, repeats, rng)


def measure_lambdas(
    problem: Problem, degree: int, lambdas: Sequence[float], repeats: int, rng: np.random.Generator
) -> list[Measured]:
    """Measure ridge at each λ, all on the same training sets."""
    rule = scoring_rule(problem.target, degree)
    return _measure(problem, ridge_sweep(degree, lambdas), rule, repeats, rng)


def measure_models(
    problem: Problem, models: Mapping[str, Model], repeats: int, rng: np.random.Generator
) -> list[dict[str, str | float]]:
    """Measure models of your own, and return the rows of their table.

    A model is a function (x, y, x_new) that fits one training set and predicts at x_new.
    """
    rule = gauss_rule(200)

    def sweep(xs: Array, ys: Array, x_new: Array) -> Fits:
        preds = np.empty((len(models), len(xs), len(x_new) + problem.n))
        for i, (name, model) in enumerate(models.items()):
            for r, (x, y) in enumerate(zip(xs, ys, strict=True)):
                # Copies, in case the model sorts or overwrites what it is given.
                answer = np.ravel(model(x.copy(), y.copy(), np.concatenate([x_new, x])))
                if answer.size not in (1, preds.shape[-1]) or not np.isfinite(answer).all():
                    raise InputError(
                        "The model {name} must return one finite number per point of x_new.",
                        name=name,
                    )
                preds[i, r] = answer
        return Fits(preds[..., : len(x_new)], mean_squared_error(preds[..., len(x_new) :], ys))

    results = _measure(problem, sweep, rule, repeats, rng)
    return [{"model": name, **row.columns()} for name, row in zip(models, results, strict=True)]


def _measure(
    problem: Problem, sweep: Sweep, rule: Rule, repeats: int, rng: np.random.Generator
) -> list[Measured]:
    """Fit every model to `repeats` training sets, a batch at a time."""
    if repeats < 1:
        raise ValueError(f"repeats must be at least 1, not {repeats}")
    input_rng, noise_rng, test_rng = rng.spawn(3)
    score = _test_scorer(problem, rule, test_rng)
    # After this scaling, a plain mean over the nodes is the rule's weighted mean.
    scale = np.sqrt(len(rule.x) * rule.weights)

    spread, worst = _Spread(), _WorstSets()
    per_set: dict[str, list[Array]] = {"test": [], "train": [], "norm": [], "parameters": []}
    for size in _batch_sizes(repeats, problem.n + len(rule.x)):
        x = problem.inputs(input_rng, size)
        y = problem.labels(x, noise_rng)
        fits = sweep(x, y, rule.x)
        errors = score(fits.predictions)
        spread.add(fits.predictions * scale)
        worst.add(errors, x, y)
        found = (errors, fits.train, fits.theta_norm, fits.parameters)
        for batches, values in zip(per_set.values(), found, strict=True):
            batches.append(np.full((len(errors), 1), np.nan) if values is None else values)

    test, train, norm, parameters = (np.hstack(per_set.pop(name)) for name in list(per_set))
    bias2 = mean_squared_error(spread.mean_fit, evaluate(problem.target, rule.x) * scale)
    return [
        Measured(
            train=float(train[i].mean()),
            bias2=float(bias2[i]),
            variance=float(spread.variance[i]),
            total=float(bias2[i] + spread.variance[i] + problem.noise_std**2),
            test_errors=test[i],
            worst_set=worst.sets[i],
            theta_norm=float(np.median(norm[i])),
            parameters=float(parameters[i].mean()),
        )
        for i in range(len(test))
    ]


def _batch_sizes(repeats: int, points_per_set: int) -> Iterator[int]:
    size = max(1, POINTS_PER_BATCH // points_per_set)
    for done in progress(range(0, repeats, size)):
        yield min(size, repeats - done)


def _test_scorer(
    problem: Problem, rule: Rule, rng: np.random.Generator
) -> Callable[[Array], Array]:
    """Draw fresh noisy labels, many at each node, and return predictions → their error on them."""
    labels = problem.labels(np.broadcast_to(rule.x, (TEST_LABELS // len(rule.x), len(rule.x))), rng)
    centre, scatter = labels.mean(axis=0), labels.var(axis=0) @ rule.weights
    # At one node, the mean of (prediction − label)² is (prediction − centre)² + scatter.
    return lambda predictions: (predictions - centre) ** 2 @ rule.weights + scatter


class _Spread:
    """Each model's mean fit (M, m) and variance (M,), updated without keeping the fits."""

    def __init__(self) -> None:
        self.count = 0
        self.mean_fit: Array = np.zeros(1)
        self.variance: Array = np.zeros(1)

    def add(self, preds: Array) -> None:
        """Pool in a batch (M, R, m): the variance within each group, plus that between them."""
        self.count += preds.shape[1]
        new = preds.shape[1] / self.count
        old_mean = np.broadcast_to(self.mean_fit, preds[:, 0].shape)
        between, within = bias_variance(preds, old_mean)
        self.variance = (1 - new) * self.variance + new * within + new * (1 - new) * between
        self.mean_fit = (1 - new) * old_mean + new * preds.mean(axis=1)


class _WorstSets:
    """Each model's worst training set so far, shaped (M, 2, n)."""

    def __init__(self) -> None:
        self.errors: Array = np.full(1, -np.inf)
        self.sets: Array = np.zeros(1)

    def add(self, errors: Array, x: Array, y: Array) -> None:
        rows, highest = errors.argmax(axis=1), errors.max(axis=1)
        candidates = np.stack([x[rows], y[rows]], axis=1)
        self.sets = np.where((highest > self.errors)[:, None, None], candidates, self.sets)
        self.errors = np.maximum(highest, self.errors)
