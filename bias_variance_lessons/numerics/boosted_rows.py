"""The rows of several training sets, coded for trees and laid end to end."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.cuts import Indices
from bias_variance_lessons.numerics.table_codes import label_means, label_numbers, quantity_codes

Mask: TypeAlias = NDArray[np.bool]

WATCHED_SHARE = 0.2
MOST_WATCHED = 10_000
FEW_LABELS = 8  # a tree's own leaves can tell so many apart


class Task(NamedTuple):
    """One training set, and the rows to predict. A gap is nan, and a label is a whole number."""

    x: Array  # (n, d)
    y: Array  # (n,), or a 0/1 column for each class, (n, K)
    x_new: Array  # (m, d)
    watched: Mask | None = None  # (n,) the rows that decide when to stop; random ones by default


@dataclass
class Rows:
    """R rows: each task's training rows, and then its new rows."""

    codes: NDArray[np.int16]  # (R, d)
    labels: Indices  # (categories with many labels, R); no two tasks share a number, except 0
    y: Array  # (K, R), with K = 1 for a quantity, and 0 in the new rows
    scores: Array  # (K, R) the sum of the trees so far
    task: Indices
    set_size: Array  # how many training rows the row's task has
    luck: NDArray[np.uint32]  # a random number for each row
    learns: Mask
    is_watched: Mask
    has_classes: bool

    def predictions(self, rows: Indices | slice) -> Array:
        """Return the scores of these rows, or for classes their chances, e^score / Σ e^score."""
        scores = self.scores[:, rows]
        if not self.has_classes:
            return scores
        odds = np.exp(scores - scores.max(axis=0))
        return np.asarray(odds / sum(odds))

    def slopes(self) -> tuple[Array, Array]:
        """Return the residuals and the loss's curvatures, (K, R). Both are 0 unless a row learns.

        Over any group of rows, the ratio of their sums is the step that lowers the loss most.
        The loss is the squared error, or for classes −log(the chance given to the true class).
        """
        predictions = self.predictions(slice(None))
        weights = self.learns.astype(float)[None]
        residuals = (self.y - predictions) * weights
        if self.has_classes:
            return residuals, predictions * (1 - predictions) * weights
        return residuals, weights

    def learn_from_watched(self, task: int) -> None:
        joins = self.is_watched & (self.task == task)
        self.learns[joins] = True
        self.is_watched[joins] = False

    def new_predictions(self, task: int) -> Array:
        predictions = self.predictions(np.flatnonzero((self.task == task) & ~self.learns))
        return predictions.T if self.has_classes else predictions[0]

    def without(self, task: int) -> Rows:
        kept = np.flatnonzero(self.task != task)
        return Rows(
            self.codes.take(kept, axis=0),
            self.labels.take(kept, axis=1),
            self.y.take(kept, axis=1),
            self.scores.take(kept, axis=1),
            self.task[kept],
            self.set_size[kept],
            self.luck[kept],
            self.learns[kept],
            self.is_watched[kept],
            self.has_classes,
        )


def stack_rows(tasks: Sequence[Task], is_category: Sequence[bool], seed: int) -> Rows:
    """Code each task by itself, and join them."""
    parts = [_task_rows(task, is_category, np.random.default_rng(seed)) for task in tasks]
    labels_so_far = 0
    for part in parts:
        part.labels[part.labels > 0] += labels_so_far
        labels_so_far = part.labels.max(initial=labels_so_far)
    labels = np.hstack([part.labels for part in parts])
    return Rows(
        np.vstack([part.codes for part in parts]),
        labels[labels.any(axis=1)],
        np.hstack([part.y for part in parts]),
        np.hstack([part.scores for part in parts]),
        np.arange(len(parts)).repeat([len(part.task) for part in parts]),
        np.hstack([part.set_size for part in parts]),
        np.hstack([part.luck for part in parts]),
        np.hstack([part.learns for part in parts]),
        np.hstack([part.is_watched for part in parts]),
        parts[0].has_classes,
    )


def _task_rows(task: Task, is_category: Sequence[bool], rng: np.random.Generator) -> Rows:
    n = len(task.y)
    size = n + len(task.x_new)
    order = rng.permutation(n)
    if task.watched is None or task.watched.all() or not task.watched.any():
        learners = n - min(int(WATCHED_SHARE * n), MOST_WATCHED)
    else:
        order = order[task.watched[order].argsort(kind="stable")]  # the watched rows go last
        learners = n - int(task.watched.sum())
    y = task.y[order].reshape(n, -1).astype(float)

    codes = np.zeros((size, max(len(is_category), 1)), np.int16)
    many_labels = np.zeros((sum(is_category), size), np.intp)
    categories = iter(many_labels)
    for column, holds_labels in enumerate(is_category):
        values = np.append(task.x[:, column][order], task.x_new[:, column])
        if holds_labels:
            labels = label_numbers(values, n)
            values = label_means(labels, y[:learners])
            next(categories)[:] = labels if labels.max() > FEW_LABELS else 0
        codes[:, column] = quantity_codes(values, n)

    has_classes = task.y.ndim == 2
    start = np.log(y[:learners].sum(axis=0) + 0.5) if has_classes else y[:learners].mean(axis=0)
    place = np.arange(size)
    return Rows(
        codes,
        many_labels,
        np.pad(y.T, [(0, 0), (0, size - n)]),
        start[:, None].repeat(size, axis=1),
        np.zeros(size, np.intp),
        np.full(size, float(n)),
        rng.integers(2**32, size=size, dtype=np.uint32),
        place < learners,
        (place >= learners) & (place < n),
        has_classes,
    )
