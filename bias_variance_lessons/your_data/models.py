"""The ladder's models that work on scaled numbers, each at all of its settings.

x (n, d), with centred columns whose variances add up to 1        y (n, K)
"""

from functools import partial

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.batching import batches
from bias_variance_lessons.numerics.lasso import lasso_slopes
from bias_variance_lessons.numerics.ridge_path import (
    PROBES,
    Rotated,
    rotate_features,
    rotate_kernel,
    some_rows,
)
from bias_variance_lessons.numerics.solve import triangular_factor
from bias_variance_lessons.numerics.splitting import Rows
from bias_variance_lessons.your_data.tuning import Inner, Path, lowest_error, thinned

ALPHAS = np.logspace(-6, 4, 21)  # ridge's penalties, nλ
LASSO_SHARES = np.logspace(0, -3, 16)  # of the penalty that leaves every slope at 0
LASSO_STEPS = 80
NEIGHBOURS = np.array([1, 2, 3, 5, 8, 12, 20, 30, 50])
GAMMAS = [0.05, 0.25, 1.25, 6.25, 31.25]  # of the Gaussian kernel exp(−γ·distance²), widest first
LANDMARKS = 500  # past this many rows, a kernel is approximated from this many of them
SKETCH_LANDMARKS = 150  # the width is chosen on a rougher approximation
SKETCH_ROWS = 1000


def least_squares(x: Array, y: Array, x_new: Array) -> Array:
    """Predict by the shortest slopes that fit best, with no penalty."""
    x_few, y_few = _condensed(x, y - y.mean(axis=0))
    slopes = np.linalg.lstsq(x_few, y_few, rcond=1e-11)[0]
    return np.asarray(y.mean(axis=0) + x_new @ slopes)


def _condensed(x: Array, y: Array) -> tuple[Array, Array]:
    """Return at most d + K rows with the same xᵀx and xᵀy as all n, and so the same linear fits."""
    d = x.shape[1]
    R: Array = np.zeros((0, d + y.shape[1]))
    for rows in batches(len(y), min(d, 60)):
        block = np.hstack([x[rows], y[rows]])
        R = triangular_factor(np.vstack([R, block]))
    return R[:, :d], R[:, d:]


def _ridge_path(rotated: Rotated) -> Path:
    return Path(rotated.predict, rotated.leave_one_out)


def ridge(x: Array, y: Array) -> Path:
    """Ridge on the columns. Its settings are ALPHAS."""
    if x.shape[1] > len(y):  # the same fit, from the rows' inner products
        return _ridge_path(rotate_kernel(lambda a, b: a @ b.T, x, y, landmarks=len(y)))
    return _ridge_path(rotate_features(lambda rows: rows, x, y))


def lasso(x: Array, y: Array) -> Path:
    """The lasso on the columns, for each column of y. Its settings are LASSO_SHARES."""
    x_mean = x.mean(axis=0)
    y_mean = y.mean(axis=0)
    x_few, y_few = _condensed(x - x_mean, y - y_mean)
    strongest = np.abs(x_few.T @ y_few).max() / len(y_few) or 1
    x_for_each = np.broadcast_to(x_few, (y.shape[1], *x_few.shape))

    def predict(shares: Array, x_new: Array) -> Array:
        slopes = lasso_slopes(x_for_each, y_few.T, shares * strongest, LASSO_STEPS)  # (M, K, d)
        return np.asarray(y_mean + (slopes @ (x_new - x_mean).T).mT)

    return Path(predict)


def quadratic(x: Array, y: Array) -> Path:
    """Ridge on the columns, their squares and their products. Its settings are ALPHAS."""
    d = x.shape[1]
    if d + d * (d + 1) // 2 > min(len(y), LANDMARKS):  # the same fit, from the inner products
        return _ridge_path(rotate_kernel(lambda a, b: (1 + a @ b.T) ** 2 / 2, x, y, LANDMARKS))
    i, j = np.triu_indices(d)
    weights = np.where(i == j, 0.5**0.5, 1)

    def features(rows: Array) -> Array:
        return np.hstack([rows, rows[:, i] * rows[:, j] * weights])

    return _ridge_path(rotate_features(features, x, y))


def neighbours(x: Array, y: Array) -> Path:
    """Average the y of the k nearest rows. Its settings are NEIGHBOURS."""

    def mean_of_nearest(counts: Array, x_new: Array, itself: Rows | None = None) -> Array:
        others = len(y) if itself is None else len(y) - 1
        ks = np.minimum(counts, others).astype(int)
        sums = y[_nearest(x, x_new, ks.max(), itself)].cumsum(axis=1)  # (m, max k, K)
        return np.asarray(sums[:, ks - 1].swapaxes(0, 1) / ks[:, None, None])

    def leave_one_out(ks: Array) -> Array:
        probes = some_rows(len(y), PROBES)
        return mean_of_nearest(ks, x[probes], probes)

    return Path(mean_of_nearest, leave_one_out)


def _nearest(x: Array, x_new: Array, k: int, itself: Rows | None) -> Rows:
    """Return the k rows of x nearest to each new row, in order: (m, k). A row skips `itself`."""
    half_lengths = np.vecdot(x, x) / 2
    nearest = np.empty((len(x_new), k), int)
    for rows in batches(len(x_new), min(len(x), 10_000)):
        remoteness = half_lengths - x_new[rows] @ x.T  # in the same order as the distances
        if itself is not None:
            np.put_along_axis(remoteness, itself[rows, None], np.inf, axis=1)
        closest = remoteness.argpartition(k - 1, axis=1)[:, :k]
        order = np.take_along_axis(remoteness, closest, axis=1).argsort(axis=1)
        nearest[rows] = np.take_along_axis(closest, order, axis=1)
    return nearest


def gaussian(gamma: float, landmarks: int, x: Array, y: Array) -> Path:
    """Ridge on one bump exp(−γ·distance²) around each training row. Its settings are ALPHAS."""

    def kernel(a: Array, b: Array) -> Array:
        exponent = a @ (2 * gamma * b.T)
        exponent -= gamma * np.vecdot(a, a)[:, None]
        exponent -= gamma * np.vecdot(b, b)
        exponent.clip(-100, 0, out=exponent)  # numbers as small as e⁻⁷⁰⁰ are slow to work with
        return np.exp(exponent, out=exponent)

    return _ridge_path(rotate_kernel(kernel, x, y, landmarks))


def best_gamma(x: Array, y: Array, inner: Inner) -> float:
    """Choose the kernel's width on a quick sketch, narrowing it until the error clearly rises."""
    rows = some_rows(len(y), SKETCH_ROWS)
    inner = thinned(inner, rows)
    errors: list[float] = []
    for gamma in GAMMAS:
        sketch = partial(gaussian, gamma, SKETCH_LANDMARKS)
        errors.append(lowest_error(sketch, ALPHAS, x[rows], y[rows], inner))
        if errors[-1] > 1.05 * min(errors):
            break
    return GAMMAS[int(np.argmin(errors))]
