"""Choose among M models by their cross-validated errors, and score the choosing itself.

Data sets may stack on leading axes: y is (..., n), and x is (..., n) or (..., n, d).
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.batching import progress
from bias_variance_lessons.numerics.estimate import Estimate
from bias_variance_lessons.numerics.held_out import (
    held_out_misses,
    independent_units,
    mean_over_units,
    model_scorer,
    take,
)
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.numerics.splitting import Rows, Splits, labels_at, make_splits


class CrossValidation(NamedTuple):
    """What M models missed on held-out rows. To choose among them, put the simplest first."""

    mean: Array  # (M, ...) the cross-validated error, in which every tested row counts equally
    misses: Array  # (M, ..., t) each tested row's squared miss
    rows: Rows  # (t,) which rows those are, fold after fold
    units: Rows  # (t,) equal for rows whose misses are not independent

    def errors(self) -> list[Estimate]:
        """Return the means in a flat list, as estimates that are compared in pairs."""
        by_model = self.misses.reshape(-1, len(self.rows))
        return [mean_over_units(misses, self.units) for misses in by_model]

    @property
    def se(self) -> Array:
        """The standard error of each mean, (M, ...)."""
        return np.reshape([error.se for error in self.errors()], np.shape(self.mean))

    def best(self) -> Any:
        """Return the index of the lowest error: an int, or an array for a stack of data sets."""
        return _int_if_single(self.mean.argmin(axis=0))

    def simplest_close(self) -> Any:
        """Return the index of the simplest model within one standard error of the best."""
        limit = pick(self.mean + self.se, self.best())
        return _int_if_single((self.mean <= limit).argmax(axis=0))


def _int_if_single(indices: Any) -> Any:
    return indices if indices.ndim else int(indices)


def pick(values: Array, models: Any) -> Array:
    """From values (M, ...), take the model that `models` (...) names in each place."""
    return np.asarray(np.take_along_axis(values, np.asarray(models)[None], axis=0)[0])


def pool_folds(by_fold: Iterable[Array], y: Array, splits: Splits) -> CrossValidation:
    """Sum up the squared misses (M, ..., test) of each split."""
    misses = np.concatenate(list(by_fold), axis=-1)
    mean = without_rounding(misses.mean(axis=-1), y)
    misses[mean == 0] = 0

    every_row = np.arange(y.shape[-1])
    rows = np.concatenate([every_row[test] for _, test in splits])
    groups = labels_at(splits.groups, rows)
    time = labels_at(splits.time, rows)
    if groups is None and time is None:
        groups = rows  # a row that several splits test still counts once
    return CrossValidation(mean, misses, rows, independent_units(len(rows), groups, time))


def k_fold(model: Any, x: Array, y: Array, splits: Splits) -> CrossValidation:
    """Score every member of the model on the same splits."""
    return pool_folds(held_out_misses(model_scorer(model, x, y), splits), y, splits)


def nested_k_fold(
    model: Any,
    x: Array,
    y: Array,
    splits: Splits,
    rng: np.random.Generator,
    choose: Callable[[CrossValidation], Any] = CrossValidation.best,
) -> CrossValidation:
    """Choose a member anew from each split's training rows alone. The result has no axis M."""
    outer = list(held_out_misses(model_scorer(model, x, y), splits))
    folds = max(len(splits), 2)
    chosen = []
    for i in progress(range(len(splits))):
        train = splits[i].train
        groups = labels_at(splits.groups, train)
        time = labels_at(splits.time, train)
        try:
            inner = make_splits(len(train), folds, rng, groups, time)
        except InputError:  # too few rows to choose on, so the simplest member stands
            chosen.append(outer[i][0])
            continue
        winner = choose(k_fold(model, *take(x, y, train), inner))
        chosen.append(pick(outer[i], np.expand_dims(winner, -1)))
    return pool_folds(chosen, y, splits)
