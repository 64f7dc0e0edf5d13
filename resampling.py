"""Estimate a model's error from one data set: splits, cross-validation and learning curves.

A model is a function (x, y, x_new) → predictions, an object with `fit` and `predict`, or a list of
either. M counts the models. Errors are mean squared errors. y is (n,), and x is (n,) or, with d
columns, (n, d). Several data sets may stack on leading axes.

    splits = make_splits(len(y), 10, np.random.default_rng(0))
    cv = cross_validate(polynomial([1, 2, 3]), x, y, splits)
    cv.mean, cv.se        each model's cross-validated error, and its standard error
    cv.best()             the index of the lowest error
    cv.simplest_close()   the index of the first model within one standard error of it

Lesson 03 writes the same loops out in full.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.numerics.arguments import Array, counts, finite, generator, instance
from bias_variance_lessons.numerics.cross_validation import CrossValidation as CrossValidation
from bias_variance_lessons.numerics.cross_validation import k_fold, nested_k_fold
from bias_variance_lessons.numerics.held_out import misses_by_row, model_scorer
from bias_variance_lessons.numerics.splitting import Labels, Splits
from bias_variance_lessons.numerics.splitting import Split as Split
from bias_variance_lessons.numerics.splitting import make_splits as make_splits
from bias_variance_lessons.numerics.splitting import partition as partition


def cross_validate(model: Any, x: Array, y: Array, splits: Any) -> CrossValidation:
    """Fit every model to each split's training rows, and score it on the rows held out.

    `splits` comes from `make_splits`, or is any (train, test) pairs of row indices, or a splitter
    such as scikit-learn's `KFold(3)`.
    """
    _check_rows(x, y)
    return k_fold(model, x, y, _as_splits(splits, y))


def nested_cross_validate(
    model: Any,
    x: Array,
    y: Array,
    splits: Any,
    rng: np.random.Generator,
    groups: Labels = None,
    time: Labels = None,
) -> CrossValidation:
    """Score the whole procedure "choose the best model", by choosing anew in each split.

    Each choice cross-validates within the split's training rows, so the rows that score it have
    no say in it. The inner folds respect the `groups` and `time` that are given here, or else
    those that `make_splits` was given. The result has no axis M.
    """
    _check_rows(x, y)
    if groups is None and time is None and isinstance(splits, Splits):
        groups = splits.groups
        time = splits.time
    for labels in (groups, time):
        if labels is not None and len(labels) != y.shape[-1]:
            raise ValueError("groups and time need one entry for each row")
    return nested_k_fold(model, x, y, Splits(_as_splits(splits, y), groups, time), generator(rng))


class Errors(NamedTuple):
    train: Array
    validation: Array


def learning_curve(
    model: Any, x: Array, y: Array, x_val: Array, y_val: Array, sizes: Sequence[int]
) -> Errors:
    """Fit the models to the first m rows, for each size m. Both errors are (M, sizes, ...)."""
    sizes = counts("sizes", sizes, least=1)
    _check_rows(x, y, fewest=max(sizes))
    _check_rows(x_val, y_val)

    # Make one table, with the validation rows at its end.
    n = y.shape[-1]
    stack = y.shape[:-1]
    x_val = np.broadcast_to(x_val, stack + x_val.shape[y_val.ndim - 1 :])
    y_val = np.broadcast_to(y_val, stack + y_val.shape[-1:])
    all_x = np.concatenate([x, x_val], axis=len(stack))
    all_y = np.concatenate([y, y_val], axis=-1)
    validation_rows = np.arange(n, all_y.shape[-1])

    splits = [Split(np.arange(m), validation_rows) for m in sizes]
    misses = misses_by_row(model_scorer(model, all_x, all_y), splits)
    train = np.moveaxis(misses.train_by_split, -1, 1)
    validation = np.moveaxis(misses.held_out_by_split, -1, 1)
    return Errors(train, validation)


def _check_rows(x: Array, y: Array, fewest: int = 1) -> None:
    instance("x", x, np.ndarray)
    instance("y", y, np.ndarray)
    if not y.ndim or x.shape[: y.ndim] != y.shape or y.shape[-1] < fewest:
        raise ValueError(f"x {x.shape} and y {y.shape} must share {fewest} or more rows")
    finite("y", y)


def _as_splits(given: Any, y: Array) -> Splits:
    """Accept our own splits, any (train, test) pairs of row indices, or a splitter."""
    n = y.shape[-1]
    wrong = f"splits must be (train, test) pairs of row indices below {n}"
    if hasattr(given, "get_n_splits"):
        given = given.split(np.arange(n), y if y.ndim == 1 else None)
    try:
        pairs = [Split(np.asarray(train), np.asarray(test)) for train, test in given]
    except (TypeError, ValueError) as error:
        raise ValueError(f"{wrong}: {error}") from error
    if not pairs:
        raise ValueError(wrong)
    for pair in pairs:
        for rows in pair:
            if rows.ndim != 1 or rows.size == 0 or rows.dtype.kind not in "iu" or rows.max() >= n:
                raise ValueError(wrong)

    if isinstance(given, Splits):
        return Splits(pairs, given.groups, given.time)
    if len(pairs) == 1:
        return Splits(pairs)
    # These folds may each hold related rows, so the standard error counts a fold as one group.
    fold_of = np.zeros(n, int)
    for fold, pair in enumerate(pairs):
        fold_of[pair.test] = fold
    return Splits(pairs, groups=fold_of)
