"""Errors on held-out rows: the loop over splits, the learning curve, and the standard error.

A miss is one row's loss, such as (prediction − y)². M counts the models and S the splits.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.batching import batches, progress
from bias_variance_lessons.numerics.estimate import Estimate, from_strays
from bias_variance_lessons.numerics.lifting import as_family
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.numerics.splitting import Labels, Rows, Split, codes_of, labels_at

ERROR_CAP = 1e150  # predicting far outside the training rows can overflow; this can be squared
FLOATS_PER_POINT = 20  # roughly what a model holds for each number that it is given
STRETCHES = 10  # rows in time order are taken to miss alike within each of so many stretches


class Scorer(NamedTuple):
    """Models and a table of n rows, ready to be trained on some rows and scored on others."""

    misses: Callable[[Rows, Rows], Array]  # rows to train on (S, a), to score (S, b) → (..., S, b)
    n: int
    floats: int  # the working memory of one split


def model_scorer(model: Any, x: Array, y: Array) -> Scorer:
    """Score a model, or a list or family of M, by its squared misses (M, ..., rows).

    Data sets may stack on leading axes: y is (..., n), and x is (..., n) or (..., n, d).
    """
    family = as_family(model)

    def misses(train: Rows, new: Rows) -> Array:
        x_train, y_train = take(x, y, train)
        x_new, y_new = take(x, y, new)
        with np.errstate(over="ignore", invalid="ignore"):
            predictions = family(x_train, y_train, x_new)
        return squared_misses(predictions, y_new)

    return Scorer(misses, y.shape[-1], FLOATS_PER_POINT * x.size)


def take(x: Array, y: Array, rows: Rows | slice) -> tuple[Array, Array]:
    """Return these rows of x and y."""
    has_columns = x.ndim > y.ndim
    return (x[..., rows, :] if has_columns else x[..., rows]), y[..., rows]


@np.errstate(over="ignore", invalid="ignore")
def squared_misses(predictions: Array, y: Array) -> Array:
    """Return (prediction − y)²: ERROR_CAP where that overflows, and 0 where it is mere rounding."""
    misses = np.fmin((predictions - y) ** 2, ERROR_CAP)
    return without_rounding(misses, y) if y.size else misses


def held_out_misses(scorer: Scorer, splits: Iterable[Split]) -> Iterator[Array]:
    """For each split, train on its training rows and yield the misses (..., test) on the others."""
    for _, run in groupby(splits, lambda split: (len(split.train), len(split.test))):
        alike = list(run)  # splits of one size are fitted as one stack
        for batch in batches(len(alike), scorer.floats):
            train = np.array([split.train for split in alike[batch]])
            test = np.array([split.test for split in alike[batch]])
            yield from np.moveaxis(scorer.misses(train, test), -2, 0)


class Misses(NamedTuple):
    """What the models missed on the rows that they trained on, and on those held out."""

    train: Array  # (..., rows) each row's mean miss over the splits that train on it, or nan
    held_out: Array  # (..., rows) the same, over the splits that hold it out
    train_by_split: Array  # (..., S) each split's training error
    held_out_by_split: Array  # (..., S) each split's held-out error


def misses_by_row(scorer: Scorer, splits: Sequence[Split], scored: Rows | None = None) -> Misses:
    """Score each split on both of its sides.

    To save time on a large table, name the rows to be `scored`. Every row is still trained on,
    and the result has an entry for each scored row, in the order given.
    """
    if scored is None:
        scored = np.arange(scorer.n)
    column = np.full(scorer.n, -1)  # where each scored row goes in the result
    column[scored] = np.arange(len(scored))

    both_sides = []
    for train, test in splits:
        rows = np.append(test, train)
        both_sides.append(Split(train, rows[column[rows] >= 0]))

    trained = _Tally(len(scored))
    held = _Tally(len(scored))
    for (train, rows), misses in zip(both_sides, held_out_misses(scorer, both_sides), strict=True):
        unseen = len(rows) - np.count_nonzero(column[train] >= 0)
        held.add(column[rows[:unseen]], misses[..., :unseen])
        trained.add(column[rows[unseen:]], misses[..., unseen:])
    return Misses(trained.by_row(), held.by_row(), trained.by_split(), held.by_split())


class _Tally:
    """The misses on one side of the splits, added up as they come."""

    def __init__(self, rows: int) -> None:
        self.counts = np.zeros(rows)
        self.sums = np.zeros(0)
        self.errors: list[Array] = []

    def add(self, rows: Rows, misses: Array) -> None:
        if not self.errors:
            self.sums = np.zeros((*misses.shape[:-1], len(self.counts)))
        self.sums[..., rows] += misses
        self.counts[rows] += 1
        self.errors.append(misses.sum(axis=-1) / (len(rows) or np.nan))

    def by_row(self) -> Array:
        return self.sums / np.where(self.counts > 0, self.counts, np.nan)

    def by_split(self) -> Array:
        return np.stack(self.errors, axis=-1)


class Curve(NamedTuple):
    """The fields of `Misses` at each of Z training sizes."""

    sizes: Array  # (Z,) the mean number of training rows
    train: Array  # (..., Z, rows)
    held_out: Array  # (..., Z, rows)
    train_by_split: Array  # (..., Z, S)
    held_out_by_split: Array  # (..., Z, S)


def curve_over_splits(
    scorer: Scorer, splits: Sequence[Split], sizes: Sequence[float], scored: Rows | None = None
) -> Curve:
    """Return the learning curve: train on the last rows of each split, at each of these sizes.

    A whole number is a count of rows. A float, such as 0.5 or 1.0, is a share of the split's.
    """
    mean_sizes = []
    points = []
    for size in progress(sizes):
        smaller = [Split(_last_rows(train, size), test) for train, test in splits]
        mean_sizes.append(np.mean([len(split.train) for split in smaller]))
        points.append(misses_by_row(scorer, smaller, scored))
    fields = [np.stack(field, axis=-2) for field in zip(*points, strict=True)]
    return Curve(np.array(mean_sizes), *fields)


def _last_rows(rows: Rows, size: float) -> Rows:
    kept = max(round(size * len(rows)), 2) if isinstance(size, float) else int(size)
    return rows[-kept:]


def mean_over_rows(misses: Array, groups: Labels = None, time: Labels = None) -> Estimate:
    """Return the mean of the misses (n,), with its standard error. A nan is left out.

    Two means over the same rows are compared in pairs by `difference`, `ratio`, `clearly_below`
    and `tied_for_lowest`.
    """
    known = ~np.isnan(misses)
    if not known.any():
        return Estimate(np.nan, np.inf)
    values = misses[known]
    units = independent_units(len(values), labels_at(groups, known), labels_at(time, known))
    return mean_over_units(values, units)


def mean_over_units(misses: Array, units: Rows) -> Estimate:
    """Return the mean of the misses (n,), where only the units, numbered from 0, are independent.

    With U units, and dᵤ the sum of (miss − mean) over unit u, se² = U/(U − 1) · Σ dᵤ² / n².
    If each row is a unit, that is the familiar s²/n.
    """
    mean = misses.mean()
    sums = np.bincount(units, misses - mean)
    rows_per_unit = len(misses) / len(sums)
    return from_strays(mean, np.asarray(sums / rows_per_unit))


def independent_units(n: int, groups: Labels = None, time: Labels = None) -> Rows:
    """Number what misses independently: each group, else each stretch of time, else each row."""
    if groups is not None:
        return codes_of(groups)
    if time is None:
        return np.arange(n)
    moments = codes_of(time)
    distinct = moments.max() + 1
    return np.asarray(moments * min(STRETCHES, distinct) // distinct)
