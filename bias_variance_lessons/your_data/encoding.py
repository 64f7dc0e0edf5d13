"""Turn a table's columns into plain numbers, learning how from the training rows alone.

x is (n, d), with nan for a gap and a whole number for a category.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.numerics.arguments import Array

MOST_LEVELS = 200  # the most 0/1 columns that the categories get between them
MOST_LEVEL_CELLS = 10_000_000  # on a very long table they get fewer, to bound the memory
MOST_FIT_CELLS = 21_000_000  # see `most_training_rows`


class Encoded(NamedTuple):
    """Training rows and new rows, as the same columns of numbers."""

    x: Array
    x_new: Array
    quantities: int  # so many columns come first, and the rest hold 0 or 1


class Level(NamedTuple):
    """One label of one column. A gap is a label too, with the code ∞."""

    column: int
    code: float


def encode(
    x: Array, x_new: Array, is_category: Sequence[bool], spelled_out: Sequence[int] | None = None
) -> Encoded:
    """Return x and x_new as plain numbers.

    The quantities come first, in their own units, with x's median in each gap. Then comes a 0/1
    column for each quantity that has gaps in x, and one for each label that x holds in the
    columns `spelled_out`, which are the categories unless others are given.
    """
    quantities = np.flatnonzero(np.logical_not(is_category))
    has_gaps = _has_gaps(x)[quantities]
    needs_fill = has_gaps | _has_gaps(x_new)[quantities]
    fills = np.zeros(len(quantities))
    for i in np.flatnonzero(needs_fill):
        fills[i] = _median(x[:, quantities[i]])
    if spelled_out is None:
        spelled_out = np.flatnonzero(is_category).tolist()
    levels = _commonest_levels(x, spelled_out)

    def numbers(rows: Array) -> Array:
        filled = rows.take(quantities, axis=1)
        is_gap = np.isnan(filled)
        np.copyto(filled, fills, where=is_gap)
        if not levels and not has_gaps.any():
            return filled
        return np.hstack([filled, is_gap[:, has_gaps], _indicators(rows, levels)])

    return Encoded(numbers(x), numbers(x_new), len(quantities))


def _has_gaps(x: Array) -> NDArray[np.bool]:
    return np.asarray(np.isnan(x).any(axis=0))


def _median(column: Array) -> float:
    known = column[~np.isnan(column)]
    return float(np.median(known)) if len(known) else 0.0


def _codes(column: Array) -> Array:
    return np.where(np.isnan(column), np.inf, column)


def most_levels(rows: int) -> int:
    """Return how many labels get a 0/1 column, with so many training rows."""
    return min(MOST_LEVELS, MOST_LEVEL_CELLS // rows)


def _commonest_levels(x: Array, columns: Sequence[int]) -> list[Level]:
    """Return the labels that get a 0/1 column, in the order of their columns and codes."""
    rows_with: dict[Level, int] = {}
    for j in columns:
        codes, counts = np.unique(_codes(x[:, j]), return_counts=True)
        for code, count in zip(codes.tolist(), counts.tolist(), strict=True):
            rows_with[Level(j, code)] = count
    commonest_first = sorted(rows_with, key=lambda level: -rows_with[level])
    return sorted(commonest_first[: most_levels(len(x))])


def _indicators(rows: Array, levels: Sequence[Level]) -> NDArray[np.bool]:
    codes = {j: _codes(rows[:, j]) for j in {level.column for level in levels}}
    has_level = np.empty((len(levels), len(rows)), bool)
    for i, level in enumerate(levels):
        has_level[i] = codes[level.column] == level.code
    return has_level.T


def scale(encoded: Encoded) -> Encoded:
    """Centre the columns, give the quantities equal spread, and make the total variance 1.

    The 0/1 columns are not stretched, or a rare category would outweigh everything else. A column
    that is constant in the training rows is left out. `encoded` may be overwritten, as a large
    table's copies add up.
    """
    varies = np.ptp(encoded.x, axis=0) > 0
    if not varies.any():
        return Encoded(np.zeros((len(encoded.x), 1)), np.zeros((len(encoded.x_new), 1)), 0)
    quantities = int(varies[: encoded.quantities].sum())
    x = encoded.x
    x_new = encoded.x_new
    if not varies.all():
        x = x.compress(varies, axis=1)
        x_new = x_new.compress(varies, axis=1)
    centre = x.mean(axis=0)
    x -= centre
    spread = np.sqrt(np.einsum("ij,ij->j", x, x) / len(x))
    unit = np.ones(len(spread))
    unit[:quantities] = spread[:quantities]
    unit *= np.linalg.norm(spread / unit)
    x /= unit
    x_new -= centre
    x_new /= unit
    return Encoded(x, x_new, quantities)


def width(x: Array, is_category: Sequence[bool]) -> int:
    """Return how many columns `encode` makes of x."""
    is_quantity = np.logical_not(is_category)
    levels = _commonest_levels(x, np.flatnonzero(is_category).tolist())
    return int(is_quantity.sum() + _has_gaps(x)[is_quantity].sum() + len(levels))


def most_training_rows(x: Array, is_category: Sequence[bool]) -> int:
    """Return how many of this table's rows one fit may use, to bound the memory.

    A fit holds about four copies of its rows. The table is held twice if it gets a second answer.
    """
    return (MOST_FIT_CELLS - x.size // 2) // width(x, is_category)
