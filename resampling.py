"""Estimate a model's error from one data set: splits, learning curves and cross-validation.

A model is any that `as_family` accepts, and M counts its members. Errors are mean squared errors.
Data sets stack on leading axes: y is (..., n), and x is (..., n) or, with d columns, (..., n, d).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import counts, finite, generator, instance
from bias_variance_lessons.numerics.batching import batches, progress
from bias_variance_lessons.numerics.lifting import as_family, fit_and_score
from bias_variance_lessons.numerics.orthonormal import fit_degrees, orthonormal_polynomials
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.numerics.solve import triangular_factor
from bias_variance_lessons.numerics.splitting import Labels, Rows
from bias_variance_lessons.numerics.splitting import Split as Split
from bias_variance_lessons.numerics.splitting import make_splits as make_splits
from bias_variance_lessons.numerics.splitting import partition as partition
from linear_models import Array, fit_least_squares, fit_ridge, mean_squared_error, predict

ERROR_CAP = 1e150  # predicting far outside the training rows can overflow; this can be squared
FLOATS_PER_POINT = 20  # roughly what a model holds for each number that it is given


def take(x: Array, y: Array, rows: Rows | slice) -> tuple[Array, Array]:
    """Return these rows of x and y."""
    return (x[..., rows, :] if x.ndim > y.ndim else x[..., rows]), y[..., rows]


def _require_labels(x: Array, y: Array, rows: int = 1) -> None:
    for name, values in (("x", x), ("y", y)):
        instance(name, values, np.ndarray)
    if not y.ndim or x.shape[: y.ndim] != y.shape or y.shape[-1] < rows:
        raise ValueError(f"x {x.shape} and y {y.shape} must share {rows} or more rows")
    finite("y", y)


def _as_splits(pairs: Iterable[Any], y: Array) -> list[Split]:
    """Accept any (train, test) pairs of row indices, such as scikit-learn's."""
    splits = [Split(np.asarray(train), np.asarray(test)) for train, test in pairs]
    parts, n = [rows for split in splits for rows in split], np.shape(y)[-1]
    if not parts or not all(r.size and r.dtype.kind in "iu" and r.max() < n for r in parts):
        raise ValueError(f"splits must be (train, test) pairs of row indices below {n}")
    return splits


@np.errstate(over="ignore", invalid="ignore")
def squared_misses(predictions: Array, y: Array) -> Array:
    """Return (prediction − y)², or ERROR_CAP where that overflows."""
    return np.asarray(np.fmin((predictions - y) ** 2, ERROR_CAP))


def held_out_misses(model: Any, x: Array, y: Array, splits: Iterable[Split]) -> list[Array]:
    """For each split, fit on its training rows and return the squared misses (M, ..., test)."""
    _require_labels(x, y)
    family, misses = as_family(model), []
    for _, run in groupby(splits, lambda split: (len(split.train), len(split.test))):
        alike = list(run)  # splits of one size are fitted as one stack
        for batch in batches(len(alike), FLOATS_PER_POINT * x.size):
            train, test = (np.array(rows) for rows in zip(*alike[batch], strict=True))
            x_test, y_test = take(x, y, test)
            with np.errstate(over="ignore", invalid="ignore"):
                predictions = family(*take(x, y, train), x_test)
            misses += list(np.moveaxis(squared_misses(predictions, y_test), -2, 0))
    return misses


class CrossValidation(NamedTuple):
    """What M models missed on held-out rows. To choose among them, put the simplest first."""

    mean: Array  # (M, ...) the k-fold error, in which every tested row counts equally
    se: Array  # (M, ...) its standard error, from the scatter of the folds
    misses: Array  # (M, ..., t) each tested row's squared miss, for paired comparisons
    rows: Rows  # (t,) which rows those are, fold after fold

    def best(self) -> Rows:
        """Return the index of the lowest error."""
        return np.asarray(self.mean.argmin(axis=0))

    def simplest_close(self) -> Rows:
        """Return the index of the simplest model within one standard error of the best."""
        limit = pick(self.mean + self.se, self.best())
        return np.asarray((self.mean <= limit).argmax(axis=0))

    def still_falling(self) -> bool:
        """Say whether the first or last model beats all the others by one standard error."""
        best = self.best()
        close = np.count_nonzero(self.mean <= self.mean[best] + self.se[best])
        return best in (0, len(self.mean) - 1) and bool(close == 1 < len(self.mean))


def pick(values: Array, models: Rows) -> Array:
    """From values (M, ...), take the model that `models` (...) names in each place."""
    return np.asarray(np.take_along_axis(values, models[None], axis=0)[0])


def average_folds(by_fold: Sequence[Array], y: Array, splits: Sequence[Split]) -> CrossValidation:
    """Sum up the squared misses (M, ..., test) of each split."""
    misses, sizes = np.concatenate(by_fold, axis=-1), np.array([len(s.test) for s in splits])
    errors = without_rounding(np.add.reduceat(misses, sizes.cumsum() - sizes, axis=-1) / sizes, y)
    shares, k = sizes / sizes.sum(), len(splits)
    mean = errors @ shares
    se = np.sqrt((errors - mean[..., None]) ** 2 @ shares**2 * k / max(k - 1, 1))
    return CrossValidation(mean, se, misses, np.concatenate([s.test for s in splits]))


def cross_validate(model: Any, x: Array, y: Array, splits: Sequence[Split]) -> CrossValidation:
    """Score every member of the model on the same splits."""
    splits = _as_splits(splits, y)
    return average_folds(held_out_misses(model, x, y, splits), y, splits)


def nested_cross_validate(
    model: Any,
    x: Array,
    y: Array,
    splits: Sequence[Split],
    rng: np.random.Generator,
    groups: Labels = None,
    time: Labels = None,
    choose: Callable[[CrossValidation], Rows] = CrossValidation.best,
) -> CrossValidation:
    """Score the whole procedure: choose a member anew from each split's training rows alone.

    Pass the `groups` and `time` that made the splits. The result has no axis M.
    """
    splits, rng = _as_splits(splits, y), generator(rng)
    if any(labels is not None and len(labels) != np.shape(y)[-1] for labels in (groups, time)):
        raise ValueError("groups and time need one entry for each row")
    outer, chosen = held_out_misses(model, x, y, splits), []
    for i in progress(range(len(splits))):
        train = splits[i].train
        labels = (None if column is None else np.take(column, train) for column in (groups, time))
        try:
            inner = make_splits(len(train), max(len(splits), 2), rng, *labels)
        except InputError:  # too few rows to choose on, so the simplest member stands
            chosen.append(outer[i][0])
            continue
        winner = choose(cross_validate(model, *take(x, y, train), inner))
        chosen.append(pick(outer[i], winner[..., None]))
    return average_folds(chosen, y, splits)


class Errors(NamedTuple):
    train: Array
    validation: Array


def validation_curve(model: Any, x: Array, y: Array, x_val: Array, y_val: Array) -> Errors:
    """Fit each member of the model, and return its training and validation errors (M, ...)."""
    with np.errstate(over="ignore", invalid="ignore"):
        predictions, train = fit_and_score(as_family(model), x, y, x_val)
        errors = np.fmin([train, mean_squared_error(predictions, y_val)], ERROR_CAP)
    return Errors(*without_rounding(errors, y))


def learning_curve(
    model: Any, x: Array, y: Array, x_val: Array, y_val: Array, sizes: Sequence[int]
) -> Errors:
    """Fit the model to the first m rows, for each size m. The errors are (M, sizes, ...)."""
    sizes = counts("sizes", sizes, least=1)
    _require_labels(x, y, max(sizes))
    _require_labels(x_val, y_val)
    curve = [validation_curve(model, *take(x, y, slice(m)), x_val, y_val) for m in progress(sizes)]
    return Errors(*np.stack(curve, axis=2))


def ridge_learning_curve(
    Phi: Array,
    y: Array,
    Phi_val: Array,
    y_val: Array,
    sizes: Sequence[int],
    lam: Callable[[int], Any],
) -> Errors:
    """Do the same, faster, for `fit_ridge` with penalty lam(m) on fixed features.

    A tall [Φ, y] has the same squared error as the few rows of its QR factor, so each row is read
    once for all the sizes. Phi (..., n, p) and rising sizes give errors (sizes, ...),
    or (sizes, M, ...) if lam(m) is an array of M penalties.
    """
    data = np.concatenate([Phi, y[..., None]], axis=-1)
    seen, done, train, thetas = data[..., :0, :], 0, [], []
    for m in progress(sizes):
        seen, done = np.concatenate([seen, data[..., done:m, :]], axis=-2), m
        if seen.shape[-2] > 4 * seen.shape[-1]:
            seen = triangular_factor(seen)
        share = seen.shape[-2] / m
        thetas.append(fit_ridge(seen[..., :-1], seen[..., -1:], lam(m) / share))
        train.append(share * mean_squared_error(predict(seen[..., :-1], thetas[-1]), seen[..., -1]))
    R = triangular_factor(np.column_stack([Phi_val, y_val]))
    validation = mean_squared_error(np.array(thetas) @ R[:, :-1].T, R[:, -1]) * len(R) / len(y_val)
    return Errors(*without_rounding(np.array([train, validation]), y))


def random_subsets(n: int, size: int, count: int, rng: np.random.Generator) -> Iterator[Rows]:
    """Yield `count` subsets, a batch at a time, each of `size` different rows below n."""
    for batch in batches(count, FLOATS_PER_POINT * size):
        yield np.array([rng.choice(n, size, replace=False) for _ in range(count)[batch]])


@np.errstate(over="ignore", invalid="ignore")
def leave_one_out(x: Array, y: Array, degrees: Sequence[int], whole_x: bool = False) -> Array:
    """Return the exact leave-one-out error (M,) of each degree of polynomial, from a single fit.

    Leaving out row i divides its residual by 1 − hᵢ, where the leverage hᵢ is the share of its
    fitted value that its own label supplies. With `whole_x`, rows that share an x leave together.
    """
    unit = np.unique(x, return_inverse=True)[1] if whole_x else np.arange(len(x))
    residuals, leverages, errors = y - y.mean(), np.zeros(len(x)), {}
    refitted: dict[int, Array] = {}
    for k, polynomial in enumerate(orthonormal_polynomials(x, x[:0], max(degrees))):
        residuals = residuals - (polynomial @ residuals) * polynomial
        leverages += polynomial**2
        if k not in degrees:
            continue
        pull, others = leverages * residuals, 1 - leverages
        if whole_x:
            pull = leverages * np.bincount(unit, residuals)[unit]
            others = 1 - leverages * np.bincount(unit)[unit]
        misses = residuals + pull / np.maximum(others, 1e-6)
        for left in set(unit[others < 1e-6].tolist()):  # too near 0 to divide by, so refit
            out = unit == left
            if left not in refitted:
                refitted[left] = fit_degrees(x[~out], y[~out], x[out][:1], degrees)
            misses[out] = y[out] - refitted[left][degrees.index(k)]
        errors[k] = misses @ misses / len(x)
    return without_rounding(np.fmin([errors[k] for k in degrees], ERROR_CAP), y)


def tied_groups(x: Array, y: Array) -> Rows | None:
    """Return a group for each distinct x if such rows must be held out together, or else None.

    They must if they share more than the curve, as copies and repeated readings do: a flexible
    model would then pass the test by memory. The sign is that the means at each x stray from the
    curve over three times as much as the scatter within each x explains, and not by chance.
    """
    filled = np.nan_to_num(x)
    distinct, groups = np.unique(filled, axis=0 if x.ndim > 1 else None, return_inverse=True)
    n, count, groups = len(y), len(distinct), groups.ravel()
    if not 3 <= count < n:
        return None
    if x.ndim > 1:
        Phi = np.column_stack([np.ones(n), filled - filled.mean(axis=0)])
        curve, parameters = Phi @ fit_least_squares(Phi, y), Phi.shape[1]
    else:
        degrees = range(min(count // 2, 10) + 1)  # a higher one could follow what the rows share
        k = int(leave_one_out(x, y, degrees, whole_x=True).argmin())
        curve, parameters = fit_degrees(x, y, x, [k])[0], k + 1
    means = (np.bincount(groups, y - curve) / np.bincount(groups))[groups]
    spare = max(count - parameters, 1)
    between = without_rounding(np.mean(means**2), y) / spare
    within = np.mean((y - curve - means) ** 2) / (n - count)
    if between <= 3 * within:
        return None
    from scipy.special import fdtri  # slow to import, and seldom needed

    return groups if between > fdtri(spare, n - count, 0.99) * within else None
