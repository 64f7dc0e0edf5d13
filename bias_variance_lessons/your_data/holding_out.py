"""Which rows must be held out together, and the sentences that say how rows are held out."""

from dataclasses import replace
from math import prod

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.splitting import Rows, codes_of
from bias_variance_lessons.output.text import tr
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data.rough_fit import (
    input_columns,
    inputs_as_numbers,
    rough_fit,
    y_as_number,
)

FEWEST_TESTED = 10  # rows, or a quarter of a smaller table
STRAY_SHARE = 0.01  # a smaller share of repeated rows cannot sway a score
FEWEST_COPIED = 20  # distinct rows, to tell copies from rows that are alike by chance


def group_repeats(data: Data) -> Data:
    """Return the data with any repeated rows as its groups, unless the user gave groups or times.

    Such groups have no `group_name`. They are found afresh, so this also suits a part of the rows.
    """
    if data.group_name or data.time is not None:
        return data
    groups = repeated_rows(data)
    return replace(data, groups=None if groups is None else groups.astype(float))


def repeated_rows(data: Data) -> Rows | None:
    """Return a group for each row if some rows are too alike to test one another, or else None.

    A flexible model would pass such a test by memory. Rows with the same inputs are too alike if
    they share more than the pattern, as copies and repeated readings do.
    """
    same_inputs = _same_rows(input_columns(data))
    count = same_inputs.max() + 1
    most_distinct = (1 - STRAY_SHARE) * len(data.y)
    if count > most_distinct:
        return None
    if count >= 3 and not _repeat_by_design(data, count) and _share_noise(data, same_inputs):
        return same_inputs
    same_cells = _same_rows(np.column_stack([same_inputs, data.y]))
    count = same_cells.max() + 1
    if FEWEST_COPIED <= count <= most_distinct and _y_seldom_recurs(data.y, same_inputs, count):
        return same_cells  # rows that are alike in every cell are then copies
    return None


def _y_seldom_recurs(y: Array, same_inputs: Rows, distinct_rows: int) -> bool:
    """Say whether rows with different inputs hardly ever share a y, though they had the chance."""
    inputs_differ = np.bincount(same_inputs).max() <= len(y) / 2
    return bool(inputs_differ and len(np.unique(y)) > 0.9 * distinct_rows)


def _same_rows(x: Array) -> Rows:
    """Number the distinct rows of x (n, d) from 0."""
    codes = np.zeros(len(x), np.int64)
    for column in x.T:
        codes = codes_of(codes * len(x) + codes_of(column))
        if codes.max() + 1 == len(x):
            break
    return codes


def _repeat_by_design(data: Data, distinct_rows: int) -> bool:
    """Say whether the inputs are all categories, or cross in a grid. New rows repeat them too."""
    counts = [len(np.unique(column)) for column in input_columns(data).T]
    are_crossed = distinct_rows > max(counts)
    fill_half_the_grid = 2 * int(distinct_rows) >= prod(counts)
    return all(data.is_category) or (are_crossed and fill_half_the_grid)


def _share_noise(data: Data, groups: Rows) -> bool:
    """Say whether the groups' means stray from a fitted curve more than their scatter explains.

    The ratio of the two is the lack-of-fit F statistic. It must be over 3, and beyond chance.
    """
    y = y_as_number(data)
    _, first_rows, sizes = np.unique(groups, return_index=True, return_counts=True)
    x = inputs_as_numbers(data, y)[first_rows]
    means = np.bincount(groups, y) / sizes
    fit = rough_fit(x, means, sizes=sizes)

    between_freedom = max(len(sizes) - fit.terms.count(fit.best), 1)
    within_freedom = len(y) - len(sizes)
    between = sizes @ (means - fit.predict(x)) ** 2 / between_freedom
    within = np.sum((y - means[groups]) ** 2) / within_freedom
    fits_exactly = between <= 1e-18 * y.var()
    if fits_exactly or between <= 3 * within:
        return False
    from scipy.special import fdtri  # slow to import, and seldom needed

    return bool(between > fdtri(between_freedom, within_freedom, 0.99) * within)


def how_rows_are_held_out(data: Data) -> list[str]:
    """Return the sentences that say what every split of these rows respects."""
    if data.groups is None and data.time is None:
        return [tr("The rows are shuffled before they are split.")]
    sentences = []
    if data.time is not None:
        sentences.append(
            tr(
                "The rows are ordered by {time}. Each split trains on the past and tests on what "
                "follows.",
                time=data.time_name,
            )
        )
    if data.group_name:
        sentences.append(
            tr(
                "Rows with the same value of {group} are held out together, so the errors are for "
                "new values of it.",
                group=data.group_name,
            )
        )
    elif data.groups is not None:
        sentences.append(
            tr(
                "Some rows repeat the inputs of others, and are too alike to test one another. "
                "They are held out together, so the {rows:,} rows count as {count:,}.",
                rows=len(data.y),
                count=len(np.unique(data.groups)),
            )
        )
    return sentences


def require_rows_to_test(data: Data, tested: int) -> None:
    """Refuse splits that hold out only `tested` rows in all, if that is too few to judge by."""
    if tested < min(FEWEST_TESTED, len(data.y) // 4):
        raise InputError(
            "These groups or times leave too few rows to test on: {tested} of {rows:,}.",
            tested=tested,
            rows=len(data.y),
        )
