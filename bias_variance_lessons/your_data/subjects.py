"""Find a column that names subjects, such as patients, each of which has several rows.

Shuffled folds then test a model on subjects that it has met, which flatters it for new ones.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.splitting import Rows, codes_of
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data.rough_fit import (
    input_columns,
    inputs_as_numbers,
    rough_fit,
    sample_of,
    y_as_number,
)

FEWEST_SUBJECTS = 10
SHARED = 0.3  # the share of the unexplained variance that a subject's rows must have in common
ORDERLY = 0.4  # neighbouring numbers whose effects correlate this much are amounts, not names
MOST_ROWS = 20_000  # enough that many subjects keep several rows in the sample
MOST_CELLS = 4_000_000  # in that sample


class Subjects(NamedTuple):
    """A column's name, and each row's subject as a number from 0."""

    name: str
    codes: Rows


def find_subjects(data: Data) -> Subjects | None:
    """Return the column whose rows have most in common that the other inputs do not explain."""
    if data.group_name:
        return None
    sample = data.take(sample_of(len(data.y), min(MOST_ROWS, MOST_CELLS // len(data.inputs))))
    y = y_as_number(sample)
    x = inputs_as_numbers(sample, y)
    found = None
    most_shared = SHARED
    for j, codes in _repeating_columns(sample):
        if _shared_variance(y, codes) < SHARED / 3:  # a quick look, which most columns fail
            continue
        others = np.delete(x, j, axis=1)
        # A flexible fit could learn each subject by heart, and leave nothing to find.
        residuals = y - rough_fit(others, y, highest_degree=1).predict(others)
        is_number = not data.is_category[j]
        if is_number and (_is_an_amount(y, codes) or _is_an_amount(residuals, codes)):
            continue
        shared = _shared_variance(residuals, codes)
        if shared > most_shared:
            found = j
            most_shared = shared
    if found is None:
        return None
    return Subjects(data.names[found], codes_of(input_columns(data)[:, found]))


def _repeating_columns(data: Data) -> Iterator[tuple[int, Rows]]:
    """Yield the index and the codes of each column of labels or whole numbers that repeat."""
    for j, values in enumerate(input_columns(data).T):
        is_the_time = data.time is not None and np.array_equal(values, data.time)
        is_whole = np.array_equal(values, values.round(), equal_nan=True)
        if data.inputs[j].kind == "date" or is_the_time or not is_whole:
            continue
        codes = codes_of(values)
        sizes = np.bincount(codes)
        # A value that a quarter of the rows hold, such as 0 for "none", is no subject.
        if np.count_nonzero(sizes > 1) >= FEWEST_SUBJECTS and sizes.max() <= len(codes) / 4:
            yield j, codes


def _shared_variance(values: Array, codes: Rows) -> float:
    """Return the share of the variance that lies between subjects, less two standard errors."""
    sizes = np.bincount(codes)
    means = np.bincount(codes, values) / sizes
    freedom = len(values) - len(sizes)
    if values.var() == 0:
        return 0.0
    share_within = np.sum((values - means[codes]) ** 2) / freedom / values.var()
    return float(1 - share_within * (1 + 2 * np.sqrt(2 / freedom)))


def _is_an_amount(values: Array, codes: Rows) -> bool:
    """Say whether neighbouring numbers have like means, as hours and years do, and names do not."""
    means = np.bincount(codes, values) / np.bincount(codes)
    unlikeness = np.mean(np.diff(means) ** 2) / 2
    return bool(unlikeness < (1 - ORDERLY) * means.var())
