"""Some training rows and some rows to predict, in each form that the ladder's models need."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.splitting import Rows, labels_at
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data.classes import targets_of
from bias_variance_lessons.your_data.encoding import (
    Encoded,
    encode,
    explains_as_labels,
    repeating_whole_numbers,
    scale,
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
    full: Encoded  # the same, with 0/1 columns for the `labels` too


def prepare(data: Data, job: Job, rng: np.random.Generator) -> TrainingSet:
    """Encode and scale a job's rows, and decide how its models may tune themselves."""
    x = data.x[job.train]
    x_new = data.x[job.new]
    y = targets_of(data, job.train)
    groups = labels_at(data.groups, job.train)
    time = labels_at(data.time, job.train)
    inner = inner_splits(len(y), groups, time, rng)

    plain = scale(encode(x, x_new, data.is_category))
    labels = []
    if candidates := repeating_whole_numbers(x, data.is_category):
        # What ridge cannot explain with a slope, a column may still explain as labels.
        residuals = y - tuned(ridge, ALPHAS, plain.x, y, plain.x, inner).predictions
        labels = [j for j in candidates if explains_as_labels(x[:, j], residuals)]
    full = scale(encode(x, x_new, data.is_category, labels)) if labels else plain
    return TrainingSet(
        y, bool(data.y_labels), job.seen, inner, x, x_new, data.is_category, labels, plain, full
    )
