"""Estimate errors from one data set: learning curves, splits and cross-validation.

Errors are mean squared errors, and λ is that of `fit_ridge`. M is the number of models.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linear_models import EPSILON, Array, fit_ridge, mean_squared_error, predict, triangular_factor
from sweeps import Sweep, fit_degrees, fit_lambdas, orthonormal_polynomials

POINTS_PER_BATCH = 50_000  # bounds memory, however large the data
ERROR_CAP = 1e150  # predicting far outside the training rows can overflow; this can be squared


class Errors(NamedTuple):
    train: Array
    validation: Array


def without_rounding(errors: Array, y: Array) -> Array:
    """Set to 0 the errors that are mere rounding of y, so that perfect fits tie."""
    rounding = 1e-24 * y.var() + (8 * EPSILON * np.abs(y).max()) ** 2
    return np.where(errors > rounding, errors, 0)


def learning_curve(
    Phi: Array,
    y: Array,
    Phi_val: Array,
    y_val: Array,
    sizes: Sequence[int],
    lam: Callable[[int], float] = lambda m: 0,
) -> Errors:
    """Fit ridge with penalty lam(m) to the first m rows, for each size m.

    Shapes: Phi (..., n, p) and y (..., n) give errors (sizes, ...).
    """
    R = triangular_factor(np.column_stack([Phi_val, y_val]))  # stands in for all validation rows
    train, thetas = [], []
    for m in sizes:
        thetas.append(fit_ridge(Phi[..., :m, :], y[..., :m], lam(m)))
        train.append(mean_squared_error(predict(Phi[..., :m, :], thetas[-1]), y[..., :m]))
    validation = mean_squared_error(np.array(thetas) @ R[:, :-1].T, R[:, -1]) * len(R) / len(y_val)
    return Errors(*without_rounding(np.array([train, validation]), y))


def validation_curve(
    Phi: Array, y: Array, Phi_val: Array, y_val: Array, lambdas: Sequence[float]
) -> Errors:
    """Fit ridge with each λ, and return its errors (M,)."""
    fits = fit_lambdas(Phi, y, Phi_val, lambdas)
    errors = np.array([fits.train, mean_squared_error(fits.predictions, y_val)])
    return Errors(*without_rounding(errors, y))


def random_subsets(
    n: int, size: int, count: int, rng: np.random.Generator
) -> Iterator[NDArray[np.int64]]:
    """Yield `count` rows, a batch at a time, each of `size` different indices below n."""
    step = max(1, POINTS_PER_BATCH // size)
    for done in range(0, count, step):
        yield np.array([rng.choice(n, size, replace=False) for _ in range(min(step, count - done))])


def holdout_errors(
    sweep: Sweep, x: Array, y: Array, orders: NDArray[np.int64], held_out: int
) -> Array:
    """For each row of `orders`, test on its first `held_out` points and train on the rest.

    Shapes: x and y (..., n), with orders (S, n), give (M, ..., S).
    """
    errors, step = [], max(1, POINTS_PER_BATCH // x.size)
    for start in range(0, len(orders), step):
        test, train = np.hsplit(orders[start : start + step], [held_out])
        with np.errstate(over="ignore", invalid="ignore"):
            fits = sweep(x[..., train], y[..., train], x[..., test])
            errors.append(mean_squared_error(fits.predictions, y[..., test]))
    return without_rounding(np.fmin(np.concatenate(errors, axis=-1), ERROR_CAP), y)


class CrossValidation(NamedTuple):
    """Each model's k-fold error and its standard error, (M, ...). Simpler models come first."""

    mean: Array
    se: Array

    def best(self) -> NDArray[np.int64]:
        """Return the index of the lowest error."""
        return np.asarray(self.mean.argmin(axis=0))

    def simplest_close(self) -> NDArray[np.int64]:
        """Return the index of the simplest model within one standard error of the best."""
        limit = pick(self.mean + self.se, self.best())
        return np.asarray((self.mean <= limit).argmax(axis=0))


def pick(values: Array, models: NDArray[np.int64]) -> Array:
    """From values (M, ...), take the model that `models` (...) names in each place."""
    return np.asarray(np.take_along_axis(values, models[None], axis=0)[0])


def fold_errors(sweep: Sweep, x: Array, y: Array, folds: int) -> Array:
    """Hold out each of `folds` runs of rows in turn: (..., n) → (M, ..., folds).

    Shuffle the rows first. Every model then sees the same folds.
    """
    n, edges, errors = x.shape[-1], _fold_edges(x.shape[-1], folds), []
    step = max(1, POINTS_PER_BATCH // x.size)
    for size in sorted(set(np.diff(edges)), reverse=True):  # folds of one size are fitted together
        starts = edges[:-1][np.diff(edges) == size]
        for i in range(0, len(starts), step):
            orders = (starts[i : i + step, None] + np.arange(n)) % n
            errors.append(holdout_errors(sweep, x, y, orders, size))
    return np.concatenate(errors, axis=-1)


def _fold_edges(n: int, folds: int) -> NDArray[np.int64]:
    if not 2 <= folds <= n:
        raise ValueError(f"folds must be from 2 to the number of rows ({n}), not {folds}")
    index = np.arange(folds + 1)
    return index * (n // folds) + np.minimum(index, n % folds)  # the longer folds come first


def cross_validate(sweep: Sweep, x: Array, y: Array, folds: int) -> CrossValidation:
    """Return the k-fold error, in which every row counts equally, and its standard error."""
    errors = fold_errors(sweep, x, y, folds)
    shares = np.diff(_fold_edges(x.shape[-1], folds)) / x.shape[-1]
    return CrossValidation(errors @ shares, errors.std(axis=-1, ddof=1) / np.sqrt(folds))


def nested_cross_validate(
    sweep: Sweep,
    x: Array,
    y: Array,
    folds: int,
    choose: Callable[[CrossValidation], NDArray[np.int64]] = CrossValidation.best,
) -> Array:
    """Score the whole procedure: choose a model anew inside each fold. (..., n) → (...)."""
    n, edges = x.shape[-1], _fold_edges(x.shape[-1], folds)
    outer = fold_errors(sweep, x, y, folds)
    total = np.zeros(x.shape[:-1])
    for fold in range(folds):
        rest = np.r_[: edges[fold], edges[fold + 1] : n]
        inner = cross_validate(sweep, x[..., rest], y[..., rest], min(folds, len(rest)))
        total += pick(outer[..., fold], choose(inner)) * (n - len(rest)) / n
    return total


@np.errstate(over="ignore", invalid="ignore")
def leave_one_out(x: Array, y: Array, degrees: Sequence[int]) -> Array:
    """Return each degree's exact leave-one-out error (M,), from a single fit.

    Leaving out point i divides its residual by 1 − hᵢ, where the leverage hᵢ is the share of
    its fitted value that its own label supplies. Where hᵢ is near 1, the point is refitted.
    """
    residuals, leverages, errors = y - y.mean(), np.zeros(len(x)), {}
    refitted: dict[int, Array] = {}
    for k, polynomial in enumerate(orthonormal_polynomials(x, x[:0], max(degrees))):
        residuals = residuals - (polynomial @ residuals) * polynomial
        leverages += polynomial**2
        if k not in degrees:
            continue
        misses = residuals / np.maximum(1 - leverages, 1e-6)
        for i in np.flatnonzero(leverages > 1 - 1e-6).tolist():
            if i not in refitted:
                fits = fit_degrees(np.delete(x, i), np.delete(y, i), x[[i]], degrees)
                refitted[i] = fits.predictions[:, 0]
            misses[i] = y[i] - refitted[i][degrees.index(k)]
        errors[k] = misses @ misses / len(x)
    return without_rounding(np.fmin([errors[k] for k in degrees], ERROR_CAP), y)
