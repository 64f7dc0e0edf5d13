"""Let a model choose its own setting, by its error on rows held out of its training rows.

x (n, d)    y (n, K)    M settings
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.ridge_path import PROBES, some_rows
from bias_variance_lessons.numerics.splitting import Labels, Rows, Split, make_splits

INNER_FOLDS = 4
ENOUGH_TO_TUNE = 200  # once so many rows have been held out, the other inner folds are skipped


class Path(NamedTuple):
    """One model on one training set, at each of its settings."""

    predict: Callable[[Array, Array], Array]  # settings (M,) and x_new (m, d) → (M, m, K)
    leave_one_out: Callable[[Array], Array] | None = None  # for the rows `some_rows(n, PROBES)`


Learner: TypeAlias = Callable[[Array, Array], Path]  # from training rows, x and y


class Trial(NamedTuple):
    """Predictions (t, K) for some of the training rows, each made without that row."""

    rows: Rows
    predictions: Array


class Fit(NamedTuple):
    """A model's predictions (m, K) for new rows, and the trial of the setting that it chose."""

    predictions: Array
    trial: Trial


class Inner(NamedTuple):
    """How training rows may be held out from one another."""

    splits: list[Split]
    one_at_a_time: bool  # whether leaving out a single row is a fair test too


def inner_splits(n: int, groups: Labels, time: Labels, rng: np.random.Generator) -> Inner:
    """Split n training rows as the table was split: by groups, or forward in time."""
    # A stray copy of a row cannot sway the choice of a setting.
    is_plain = time is None and (groups is None or len(np.unique(groups)) > 0.98 * n)
    try:
        splits = make_splits(n, INNER_FOLDS if time is None else 2, rng, groups, time)
    except InputError:  # a single group or time
        return inner_splits(n, None, None, rng)
    splits.reverse()  # the latest rows are most like those to come
    held_out = np.cumsum([len(split.test) for split in splits])
    return Inner(splits[: np.searchsorted(held_out, ENOUGH_TO_TUNE) + 1], is_plain)


def tuned(learner: Learner, settings: Array, x: Array, y: Array, x_new: Array, inner: Inner) -> Fit:
    """Fit all the training rows, with the setting that predicts held-out ones best."""
    path = learner(x, y)
    if inner.one_at_a_time and path.leave_one_out:
        rows = some_rows(len(y), PROBES)
        tried = path.leave_one_out(settings)
    else:
        rows, tried = _try_on_splits(learner, settings, x, y, inner.splits)
    best = _errors(tried, y[rows]).argmin()
    return Fit(path.predict(settings[[best]], x_new)[0], Trial(rows, tried[best]))


def lowest_error(learner: Learner, settings: Array, x: Array, y: Array, inner: Inner) -> float:
    """Return the held-out error of the best setting. With splits, all rows need not be fitted."""
    leave_one_out = learner(x, y).leave_one_out if inner.one_at_a_time else None
    if leave_one_out:
        return float(_errors(leave_one_out(settings), y[some_rows(len(y), PROBES)]).min())
    rows, tried = _try_on_splits(learner, settings, x, y, inner.splits)
    return float(_errors(tried, y[rows]).min())


def _try_on_splits(
    learner: Learner, settings: Array, x: Array, y: Array, splits: Sequence[Split]
) -> tuple[Rows, Array]:
    """Return the held-out rows (t,), and each setting's predictions for them, (M, t, K)."""
    rows = []
    predictions = []
    for split in splits:
        tested = split.test[some_rows(len(split.test), PROBES)]
        path = learner(x[split.train], y[split.train])
        rows.append(tested)
        predictions.append(path.predict(settings, x[tested]))
    return np.concatenate(rows), np.concatenate(predictions, axis=1)


def _errors(predictions: Array, y: Array) -> Array:
    return np.asarray(np.mean((predictions - y) ** 2, axis=(1, 2)))


def thinned(inner: Inner, kept: Rows) -> Inner:
    """Return the splits of a sample of the rows, which are renumbered from 0."""
    splits = []
    for split in inner.splits:
        train = np.flatnonzero(np.isin(kept, split.train))
        test = np.flatnonzero(np.isin(kept, split.test))
        if len(train) and len(test):
            splits.append(Split(train, test))
    return Inner(splits, inner.one_at_a_time or not splits)
