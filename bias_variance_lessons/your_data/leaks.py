"""Find the inputs that give y away: one that y follows by any curve, or a few that add up to it."""

from typing import NamedTuple

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.splitting import codes_of
from bias_variance_lessons.output.text import join, tr
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data.rough_fit import input_columns, sample_of

FEWEST_ROWS = 20
GIVEAWAY = 0.02  # one column gives y away if it leaves less than this share of y's variance
EXACT = 1e-6  # a formula must leave less than this share: no more than rounding would
MOST_PARTS = 12  # columns in a formula


class Leak(NamedTuple):
    """Inputs that give y away, and a sentence that says how."""

    columns: list[int]
    cause: str


def find_leak(data: Data) -> Leak | None:
    """Return the inputs from which y can be read off, if there are any."""
    rows = sample_of(len(data.y))
    if len(rows) < FEWEST_ROWS or len(data.inputs) < 2:
        return None
    sample = data.take(rows)
    formula = None if data.y_labels else _formula(sample)
    columns = _giveaways(sample)
    if formula:
        return Leak(sorted({*formula.columns, *columns}), formula.cause)
    if not columns:
        return None
    cause = tr(
        "{y} can be read almost exactly from {columns}.",
        y=data.y_name,
        columns=join(data.names[j] for j in columns),
    )
    return Leak(columns, cause)


def _giveaways(data: Data) -> list[int]:
    """Return the columns by which rows can be sorted so that y hardly changes from row to row.

    The time is spared: it is always known, and a y that drifts slowly follows it by nature.
    """
    if data.groups is not None:  # rows of one group would be neighbours, and alike in y
        first_of_each_group = np.unique(data.groups, return_index=True)[1]
        data = data.take(np.sort(first_of_each_group))
    if len(data.y) < FEWEST_ROWS:
        return []
    found = []
    for j, column in enumerate(input_columns(data).T):
        is_the_time = data.time is not None and np.array_equal(column, data.time)
        y = data.y[column.argsort(kind="stable")]
        if not is_the_time and _hardly_changes(y, bool(data.y_labels)):
            found.append(j)
    return found


def _hardly_changes(y: Array, is_classes: bool) -> bool:
    """Say whether the steps between neighbours are tiny, beside those of rows in random order."""
    if is_classes:
        shares = np.bincount(codes_of(y)) / len(y)
        changes_by_chance = len(y) * (1 - shares @ shares)
        needless_changes = np.count_nonzero(np.diff(y)) - (len(shares) - 1)
        return bool(changes_by_chance >= 10 and needless_changes < GIVEAWAY * changes_by_chance)
    ranks = np.searchsorted(np.sort(y), y)  # a few huge values of y would hide the pattern
    return any(np.mean(np.diff(form) ** 2) / 2 < GIVEAWAY * form.var() for form in (y, ranks))


def _formula(data: Data) -> Leak | None:
    """Find y as an exact sum of a few inputs, or as their product, which is a sum of logarithms."""
    x = input_columns(data)
    is_mostly_known = np.isnan(x).mean(axis=0) <= 0.1
    quantities = np.flatnonzero(is_mostly_known & np.logical_not(data.is_category))
    parts = quantities[_parts_of_a_sum(x[:, quantities], data.y)].tolist()
    if len(parts) > 1:
        return Leak(parts, _describe_sum(data, parts))

    is_positive = data.y > 0
    if is_positive.mean() < 0.5:
        return None
    x = x[is_positive]
    positive = quantities[~np.any(x[:, quantities] <= 0, axis=0)]
    parts = positive[_parts_of_a_sum(np.log(x[:, positive]), np.log(data.y[is_positive]))].tolist()
    if len(parts) > 1:
        cause = tr(
            "{y} can be computed exactly from {columns}, by multiplying or dividing.",
            y=data.y_name,
            columns=join(data.names[j] for j in parts),
        )
        return Leak(parts, cause)
    return None


def _describe_sum(data: Data, parts: list[int]) -> str:
    names = [data.names[j] for j in parts]
    misses = input_columns(data)[:, parts].sum(axis=1) - data.y
    if np.nanmean(misses**2) <= EXACT * data.y.var():
        return tr("{y} is the sum {formula}.", y=data.y_name, formula=" + ".join(names))
    return tr("{y} is an exact weighted sum of {columns}.", y=data.y_name, columns=join(names))


def _parts_of_a_sum(x: Array, y: Array) -> list[int]:
    """Return a few columns that, weighted and added to a constant, make y. There may be none.

    Columns join one at a time, each the one that removes the most of what is left of y.
    """
    is_complete = ~np.isnan(x).any(axis=1)
    if is_complete.sum() < FEWEST_ROWS or not x.size or np.ptp(y[is_complete]) == 0:
        return []
    x = _standardised(x[is_complete])
    y = _standardised(y[is_complete])
    unexplained_x = x.copy()
    unexplained_y = y.copy()
    parts = []
    for _ in range(min(MOST_PARTS, x.shape[1], len(y) // 4)):
        lengths = np.maximum(np.linalg.norm(unexplained_x, axis=0), 1e-6)
        best = int(np.argmax(np.abs(unexplained_y @ unexplained_x) / lengths))
        parts.append(best)
        direction = unexplained_x[:, best] / lengths[best]
        unexplained_y -= direction * (direction @ unexplained_y)
        unexplained_x -= np.outer(direction, direction @ unexplained_x)
        if unexplained_y @ unexplained_y < EXACT:
            # An early choice may have been made needless by the later ones.
            weights = np.linalg.lstsq(x[:, parts], y)[0]
            return sorted(j for j, weight in zip(parts, weights, strict=True) if weight**2 > EXACT)
    return []


def _standardised(values: Array) -> Array:
    """Give each column a mean of 0 and a length of 1. A constant column becomes 0."""
    centred = values - values.mean(axis=0)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-100))
