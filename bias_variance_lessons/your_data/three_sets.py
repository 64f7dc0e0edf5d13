"""One column's rows, split into a training set, a validation set and a test set."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.splitting import Rows, partition
from bias_variance_lessons.reading.datafile import SPLITS, Column, Data
from bias_variance_lessons.your_data.holding_out import group_repeats, require_rows_to_test

SHARES = (60, 20, 20)
FEWEST_ROWS = (2, 1, 1)
MOST_SIZES = 30  # up to this many training rows, a learning curve tries every size
SPACED_SIZES = 20
LARGEST_POWER = 60  # as a power of ten: the square of a wild prediction must still fit in a float


class Sets(NamedTuple):
    """The data, and the row numbers of each set."""

    data: Data
    train: Rows
    validation: Rows
    test: Rows

    @property
    def x(self) -> Array:
        return self.data.x

    @property
    def y(self) -> Array:
        return self.data.y

    @property
    def is_course_file(self) -> bool:
        """Whether the rows come from a MATLAB file, as the course's do."""
        return self.data.file.lower().endswith(".mat")

    @property
    def sizes(self) -> list[int]:
        """The numbers of training rows that a learning curve tries, from 1 to all of them."""
        m = len(self.train)
        if m <= MOST_SIZES:
            return list(range(1, m + 1))
        return sorted({round(size) for size in np.geomspace(1, m, SPACED_SIZES)})

    def origin(self, degree: int) -> float:
        """Return where to measure x from: 0, unless the powers of x would then be too alike."""
        x = self.x[self.train]
        is_far_from_zero = np.abs(x).min() > np.ptp(x)
        keeps_one_sign = x.min() * x.max() >= 0
        if is_far_from_zero or (keeps_one_sign and degree > 10):
            return float(x.mean())
        return 0.0

    def has_raw_powers(self, degree: int) -> bool:
        """Say whether the powers of the training x, in its own unit, stay within 1e±100."""
        largest = np.abs(self.x[self.train]).max()
        return bool(degree * abs(np.log10(largest)) < 100)

    def x_for_powers(self, degree: int) -> Array:
        """Return every x, from its origin, in a unit in which its powers cannot overflow.

        Scaling the powers undoes the choice of unit.
        """
        x = self.x - self.origin(degree)
        x = x / np.abs(x[self.train]).max()
        if degree * np.log10(np.abs(x).max()) > LARGEST_POWER:
            raise InputError(
                "Some x lie so far outside the training rows that their powers would overflow. "
                "Remove those rows, or lower DEGREE."
            )
        return np.asarray(x)


def three_sets(data: Data, rng: np.random.Generator) -> Sets:
    """Split the rows as their file says, or else 60/20/20. Groups and times overrule the file."""
    data = group_repeats(data)
    if data.split is not None and data.groups is None and data.time is None:
        parts = [np.flatnonzero(data.split == mark) for mark in range(len(SPLITS))]
    else:
        parts = partition(len(data.y), SHARES, rng, data.groups, data.time)
        require_rows_to_test(data, len(parts[1]) + len(parts[2]))
    sets = Sets(data, *parts)

    if any(len(rows) < fewest for rows, fewest in zip(parts, FEWEST_ROWS, strict=True)):
        raise InputError("Too few rows in a split: it needs 2 train, 1 validation and 1 test.")
    if np.ptp(sets.x[sets.train]) == 0 or np.ptp(sets.y[sets.train]) == 0:
        raise InputError("x or y is constant in the training rows: there is nothing to learn.")
    return sets


def without_rows(sets: Sets, unwanted: Rows, rng: np.random.Generator) -> Sets:
    """Return the same three sets, less these rows. If that empties one, split afresh."""
    marks = np.full(len(sets.y), -1)
    for mark, rows in enumerate([sets.train, sets.validation, sets.test]):
        marks[rows] = mark
    marks[unwanted] = -1

    rest = sets.data.take(marks >= 0)
    parts = [np.flatnonzero(marks[marks >= 0] == mark) for mark in range(len(SPLITS))]
    has_rows_enough = np.all([len(rows) for rows in parts] >= np.array(FEWEST_ROWS))
    if has_rows_enough and np.ptp(rest.x[parts[0]]) > 0:
        return Sets(rest, *parts)
    return three_sets(replace(rest, split=None), rng)


def reservoir_data(rows: list[tuple[float, float, str]]) -> Data:
    """Return rows of (x, y, split) as if they had been read from data/reservoir.csv."""
    x, y, names = zip(*rows, strict=True)
    split = np.array([SPLITS.index(name) for name in names], dtype=float)
    inputs = [Column("level_change")]
    return Data("", np.array(x), np.array(y), inputs, "outflow", np.arange(len(y)), split=split)
