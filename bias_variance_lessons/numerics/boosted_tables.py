"""Boosted trees for real tables: gaps, categories, classes, and no settings to tune.

Each round fits a small tree to what is still unexplained, and adds a fraction of it. Some of the
training rows are only watched at first. Once their error has stopped falling, they join the rest
for the last rounds.

Many training sets grow as one stack, since NumPy is quickest on long arrays. Every sum stays
within one set, and every set gets the same random draws, so a set is fitted just as if alone.
"""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.batching import progress
from bias_variance_lessons.numerics.boosted_rows import Rows, Task, stack_rows
from bias_variance_lessons.numerics.cuts import Indices
from bias_variance_lessons.numerics.table_codes import CODES
from bias_variance_lessons.numerics.trees import Sample, descend, grow

__all__ = ["Task", "boosted_trees"]


class Plan(NamedTuple):
    """How to boost on a training set of up to so many rows."""

    most_rows: float
    depth: int
    bins: int  # how many places a tree may cut a column at
    rate: float  # the fraction of each tree that is added


PLANS = [
    Plan(most_rows=600, depth=4, bins=32, rate=0.14),
    Plan(most_rows=2000, depth=5, bins=32, rate=0.14),
    Plan(most_rows=6000, depth=6, bins=64, rate=0.17),
    Plan(most_rows=np.inf, depth=8, bins=64, rate=0.2),
]
# The first trees find the large steps in y, which must be placed exactly.
FINE_ROUNDS = 18
FINE_BINS = 512

# Each tree chooses its cuts from some of the rows and columns, for speed and for variety.
ROW_SHARE = 0.8
SAMPLE_ROWS = 6000  # at most about so many, and a twentieth of the set
COLUMN_SHARE = 0.75
CLASS_COLUMN_SHARE = 0.5

SMALLEST_LEAF = 5
LEAST_GAIN = 0.25  # a cut that gains far less than its tree's first is probably fitting noise
PRIOR_ROWS = 8  # a leaf's step is pulled towards 0, as if by so many rows
CLASS_CURVATURE = 0.1  # a typical row's, where a quantity's is 1
LABEL_ROUNDS = 3  # the labels' own effects get a step once in so many rounds
LABEL_RATE = 0.5

PROGRESS = 0.002  # the share by which the watched rows' error must fall,
PATIENCE = 10  # within so many rounds
NEGLIGIBLE = 3e-5  # a fall of this share of the first error is no progress either
MOST_ROUNDS = 500
LAST_ROUNDS = 0.5  # with all the rows, as a share of the rounds that made progress
STACK_ROWS = 40_000


def boosted_trees(
    tasks: Sequence[Task], is_category: Sequence[bool], rng: np.random.Generator
) -> list[Array]:
    """Fit each task, and return its predictions: (m,), or the classes' chances (m, K)."""
    predictions: dict[int, Array] = {}
    rows_seed, rounds_seed = rng.integers(2**63, size=2).tolist()
    for plan, members in progress(list(_stacks(tasks))):
        rows = stack_rows([tasks[i] for i in members], is_category, rows_seed)
        rounds_rng = np.random.default_rng(rounds_seed)
        for member, predicted in _boost(rows, len(members), plan, rounds_rng):
            predictions[members[member]] = predicted
    return [predictions[i] for i in range(len(tasks))]


def _stacks(tasks: Sequence[Task]) -> Iterator[tuple[Plan, list[int]]]:
    """Group the tasks that share a plan, in stacks that are small enough for the cache."""
    plans = [next(plan for plan in PLANS if len(task.y) <= plan.most_rows) for task in tasks]
    for plan in PLANS:
        members = [i for i in range(len(tasks)) if plans[i] is plan]
        rows = sum(len(tasks[i].x) + len(tasks[i].x_new) for i in members)
        stack_count = min(ceil(rows / STACK_ROWS), len(members))
        for first in range(stack_count):
            yield plan, members[first::stack_count]


def _boost(
    rows: Rows, task_count: int, plan: Plan, rng: np.random.Generator
) -> Iterator[tuple[int, Array]]:
    """Yield each task's number and predictions, as soon as its last round is over."""
    lowest_errors = _watched_errors(rows, task_count)
    negligible = NEGLIGIBLE * lowest_errors
    best_round = np.zeros(task_count, int)
    last_round = np.full(task_count, -1)  # not known while some rows are only watched
    for this_round in progress(range(1, 2 * MOST_ROUNDS)):
        bins = FINE_BINS if this_round <= FINE_ROUNDS else plan.bins
        _add_trees(rows, task_count, plan._replace(bins=bins), rng)
        if this_round % LABEL_ROUNDS == 0:
            for labels in rows.labels:
                _add_label_effects(rows, labels, task_count)

        errors = _watched_errors(rows, task_count)
        has_improved = errors < (1 - PROGRESS) * lowest_errors - negligible
        lowest_errors[has_improved] = errors[has_improved]
        best_round[has_improved] = this_round
        has_stalled = (this_round - best_round >= PATIENCE) | (this_round >= MOST_ROUNDS)
        for task in np.flatnonzero(has_stalled & (last_round < 0)).tolist():
            last_round[task] = this_round + ceil(LAST_ROUNDS * best_round[task])
            rows.learn_from_watched(task)

        for task in np.flatnonzero(last_round == this_round).tolist():
            yield task, rows.new_predictions(task)
            rows = rows.without(task)
        if not len(rows.task):
            return


def _watched_errors(rows: Rows, task_count: int) -> Array:
    watched = np.flatnonzero(rows.is_watched)
    misses = rows.y.take(watched, axis=1) - rows.predictions(watched)
    return np.bincount(rows.task.take(watched), (misses**2).sum(axis=0), task_count).astype(float)


def _add_trees(rows: Rows, task_count: int, plan: Plan, rng: np.random.Generator) -> None:
    """Grow a tree for each task, and move every row's scores by a step for its leaf."""
    residuals, curvatures = rows.slopes()
    # One tree serves all classes. Its cuts follow a random mixture of their residuals.
    mixture = rng.standard_normal((len(residuals), 1))
    sampled = _sample_rows(rows, rng)
    y = (mixture * residuals.take(sampled, axis=1)).sum(axis=0)

    # Wide bins are quick. They shift from round to round, so a cut can still fall anywhere.
    width = CODES // plan.bins
    shift = int(rng.integers(width))
    columns = _sample_columns(rows, rng)
    bins = (rows.codes.take(sampled, axis=0).T[columns] + shift) // width
    sample = Sample(np.ascontiguousarray(bins), y, rows.task.take(sampled))
    trees = grow(sample, task_count, plan.depth, SMALLEST_LEAF, LEAST_GAIN)
    trees.column = columns[trees.column]
    # A threshold lies halfway between the two bins that it parts.
    thresholds = (trees.below + trees.above + 1) * (width / 2) - shift - 1
    leaf = descend(trees, thresholds, rows.codes, np.arange(len(rows.task)), rows.task)

    # The steps use all the rows, and those outside the sample expose a cut that was mere luck.
    prior = PRIOR_ROWS * (CLASS_CURVATURE if rows.has_classes else 1)
    for scores, residual, curvature in zip(rows.scores, residuals, curvatures, strict=True):
        steps = np.bincount(leaf, residual) / (np.bincount(leaf, curvature) + prior)
        scores += (plan.rate * steps).take(leaf)


def _sample_columns(rows: Rows, rng: np.random.Generator) -> Indices:
    columns = rng.permutation(rows.codes.shape[1])
    share = CLASS_COLUMN_SHARE if rows.has_classes else COLUMN_SHARE
    count = min(share * len(columns), 20 + len(columns) / 5)  # a wide table gets a smaller share
    return columns[: max(3, ceil(count))]


def _sample_rows(rows: Rows, rng: np.random.Generator) -> Indices:
    """Pick the rows that choose this round's cuts. It takes one draw, however many are left."""
    odd_number = rng.integers(2**32, dtype=np.uint32) | np.uint32(1)
    shares = np.minimum(ROW_SHARE, SAMPLE_ROWS / rows.set_size + 0.05)
    return np.flatnonzero((rows.luck * odd_number < shares * 2**32) & rows.learns)


def _add_label_effects(rows: Rows, labels: Indices, task_count: int) -> None:
    """Move the rows of each label towards its mean residual, as far as that is more than luck.

    A tree has too few leaves to do this for hundreds of labels. Suppose that a task's labels have
    true effects of variance τ², and its residuals have variance σ². Then the residuals of a label
    with c rows sum to about √(c²τ² + cσ²). That gives τ², and the share cτ²/(cτ² + σ²) to trust.
    """
    count = labels.max() + 1
    task_of_label = np.zeros(count, np.intp)
    task_of_label[labels] = rows.task
    sizes = np.bincount(labels, rows.learns, count)
    sizes[0] = 0  # new labels, and all rows of a task in which this category has few labels

    def task_sums(values: NDArray[np.number]) -> NDArray[np.number]:
        """Return, for each label, the sum of a value over all the labels of its task."""
        return np.bincount(task_of_label[1:], values[1:], task_count)[task_of_label]

    residuals, curvatures = rows.slopes()
    for scores, residual, curvature in zip(rows.scores, residuals, curvatures, strict=True):
        sums = np.bincount(labels, residual, count)
        squares = task_sums(np.bincount(labels, residual**2, count))
        noise = squares / task_sums(sizes).clip(1)
        effects = (task_sums(sums**2) - squares).clip(0) / task_sums(sizes**2).clip(1)
        trust = sizes * effects / (sizes * effects + noise).clip(1e-300)
        steps = sums / (np.bincount(labels, curvature, count) + CLASS_CURVATURE)
        scores += (LABEL_RATE * trust * steps).take(labels)
