"""Some training rows and some rows to predict, in each form that the ladder's models need."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.splitting import Rows, labels_at
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data.classes import targets_of
from bias_variance_lessons.your_data.encoding import Encoded, encode, most_levels, scale
from bias_variance_lessons.your_data.labels import (
    explains_as_labels,
    label_effects,
    repeating_whole_numbers,
    those_that_fit,
)
from bias_variance_lessons.your_data.models import ALPHAS, ridge
from bias_variance_lessons.your_data.tuning import Inner, inner_splits, tuned


class Job(NamedTuple):
    """What one fit trains on and predicts."""

    train: Rows
    seen: Rows  # the positions in `train` of the rows that measure the training error
    test: Rows
    labels: list[int]  # see `numbers_as_labels`

    @property
    def new(self) -> Rows:
        """Return the rows to predict: the seen ones, and then the held-out ones."""
        return np.append(self.train[self.seen], self.test)


@dataclass(frozen=True)
class TrainingSet:
    """All that a model is given. It holds no y but that of the training rows."""

    y: Array  # (n, K)
    are_classes: bool
    seen: Rows  # these training rows are the first of the rows to predict
    inner: Inner
    x: Array  # (n, d) as in the table, with gaps and codes
    x_new: Array
    is_category: list[bool]
    labels: list[int]  # the quantities that also act as labels, such as postcodes
    scaled: Encoded  # with every label of the categories and of the `labels`


def numbers_as_labels(data: Data, train: Rows, rng: np.random.Generator) -> list[int]:
    """Return the quantities that act as labels in these training rows, such as postcodes."""
    x = data.x[train]
    candidates = repeating_whole_numbers(x, data.is_category)
    if data.time is not None:  # the time's own values never come again
        candidates = [j for j in candidates if not np.array_equal(x[:, j], data.time[train])]
    if not candidates:
        return []
    residuals = _ridge_residuals(data, train, _inner(data, train, rng))
    if residuals.var() < 1e-6 * targets_of(data, train).var():  # slopes explain it all
        return []
    groups = labels_at(data.groups, train)
    return [j for j in candidates if explains_as_labels(x[:, j], residuals, groups)]


def prepare(data: Data, job: Job, rng: np.random.Generator) -> TrainingSet:
    """Encode and scale a job's rows, and decide how its models may tune themselves."""
    inner = _inner(data, job.train, rng)
    scaled = scale(_with_all_labels(data, job, inner))
    return TrainingSet(
        y=targets_of(data, job.train),
        are_classes=bool(data.y_labels),
        seen=job.seen,
        inner=inner,
        x=data.x[job.train],
        x_new=data.x[job.new],
        is_category=data.is_category,
        labels=job.labels,
        scaled=scaled,
    )


def _inner(data: Data, train: Rows, rng: np.random.Generator) -> Inner:
    return inner_splits(len(train), labels_at(data.groups, train), labels_at(data.time, train), rng)


def _spelled_out(data: Data, x: Array) -> list[int]:
    """Return the categories that have room for a 0/1 column for each of their labels."""
    return those_that_fit(x, np.flatnonzero(data.is_category).tolist(), most_levels(len(x)))


def _with_all_labels(data: Data, job: Job, inner: Inner) -> Encoded:
    """Give each column of labels its 0/1 columns while there is room, and else their effects."""
    x = data.x[job.train]
    x_new = data.x[job.new]
    spelled_out = _spelled_out(data, x)
    taken = sum(len(np.unique(x[:, j])) for j in spelled_out)
    spelled_out += those_that_fit(x, job.labels, most_levels(len(x)) - taken)
    crowded = [j for j in [*np.flatnonzero(data.is_category), *job.labels] if j not in spelled_out]

    is_category = data.is_category
    if crowded:
        residuals = _ridge_residuals(data, job.train, inner)
        groups = labels_at(data.groups, job.train)
        for j in crowded:
            effects, new_effects = label_effects(x[:, j], x_new[:, j], residuals, groups)
            residuals -= effects
            x = np.hstack([x, effects])
            x_new = np.hstack([x_new, new_effects])
            is_category = is_category + [False] * effects.shape[1]
    return encode(x, x_new, is_category, spelled_out)


def _ridge_residuals(data: Data, train: Rows, inner: Inner) -> Array:
    """Return what ridge leaves of y, given the quantities and the categories with 0/1 columns."""
    x = data.x[train]
    x = scale(encode(x, x[:1], data.is_category, _spelled_out(data, x))).x
    y = targets_of(data, train)
    return y - tuned(ridge, ALPHAS, x, y, x, inner).predictions
