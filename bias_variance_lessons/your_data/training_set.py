"""Some training rows and some rows to predict, in each form that the ladder's models need."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.splitting import Labels, Rows, labels_at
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
    """The rows of one fit."""

    train: Rows
    seen: Rows  # the positions in `train` of the rows that measure the training error
    test: Rows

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
    plain: Encoded  # scaled numbers, with 0/1 columns for gaps and categories
    full: Encoded  # the same, with every label of the categories and of the `labels`


def prepare(data: Data, job: Job, rng: np.random.Generator) -> TrainingSet:
    """Encode and scale a job's rows, and decide how its models may tune themselves."""
    x = data.x[job.train]
    x_new = data.x[job.new]
    y = targets_of(data, job.train)
    groups = labels_at(data.groups, job.train)
    time = labels_at(data.time, job.train)
    inner = inner_splits(len(y), groups, time, rng)

    plain = scale(encode(x, x_new, data.is_category))
    training = TrainingSet(
        y=y,
        are_classes=bool(data.y_labels),
        seen=job.seen,
        inner=inner,
        x=x,
        x_new=x_new,
        is_category=data.is_category,
        labels=[],
        plain=plain,
        full=plain,
    )
    return _with_all_labels(training, groups)


def _with_all_labels(training: TrainingSet, groups: Labels) -> TrainingSet:
    """Find the numbers that act as labels, and give the models every label of every column.

    A column gets a 0/1 column for each label while there is room, and else its labels' effects.
    """
    x = training.x
    categories = np.flatnonzero(training.is_category).tolist()
    candidates = repeating_whole_numbers(x, training.is_category)
    room = most_levels(len(x))
    spelled_out = those_that_fit(x, categories, room)
    if not candidates and len(spelled_out) == len(categories):
        return training

    residuals = _ridge_residuals(training, spelled_out)
    labels = [j for j in candidates if explains_as_labels(x[:, j], residuals, groups)]
    room -= sum(len(np.unique(x[:, j])) for j in spelled_out)
    spelled_out += those_that_fit(x, labels, room)

    columns = [x]
    new_columns = [training.x_new]
    for j in categories + labels:
        if j not in spelled_out:
            effects, new_effects = label_effects(x[:, j], training.x_new[:, j], residuals, groups)
            residuals = residuals - effects
            columns.append(effects)
            new_columns.append(new_effects)
    widened = np.hstack(columns)
    is_category = training.is_category + [False] * (widened.shape[1] - x.shape[1])
    full = scale(encode(widened, np.hstack(new_columns), is_category, spelled_out))
    return replace(training, labels=labels, full=full)


def _ridge_residuals(training: TrainingSet, spelled_out: list[int]) -> Array:
    """Return what ridge leaves of y, given the quantities and these categories."""
    x = scale(encode(training.x, training.x[:1], training.is_category, spelled_out)).x
    return training.y - tuned(ridge, ALPHAS, x, training.y, x, training.inner).predictions
