"""A table's columns as codes for trees.

x holds the n training rows and then the new rows. Only the training rows decide any code.
"""

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.cuts import Indices

CODES = 1024  # a column's codes run from 0 up to this
LOWEST = 64  # the code of the lowest value; gaps get 0, so that one cut can set them apart
FOLDS = 5
PRIOR_ROWS = 3  # a label's mean is pulled towards the overall mean, as if by so many rows
COMMON_ROWS = 10  # a label is common if it has so many rows,
COMMON_SHARE = 0.02  # and this share of them


def quantity_codes(values: Array, n: int) -> NDArray[np.int16]:
    """Code a column in the order of its values.

    Half of the codes are shared out by rows and half by distinct values, so that a rare value
    keeps its distance from a common one.
    """
    is_gap = np.isnan(values)
    distinct, counts = np.unique(values[:n][~is_gap[:n]], return_counts=True)
    if not len(distinct):
        return np.zeros(len(values), np.int16)
    shares = (counts / counts.sum() + 1 / len(distinct)) / 2
    middles = shares.cumsum() - shares / 2
    codes = np.interp(values, distinct, LOWEST + (CODES - LOWEST) * middles)
    # With no gaps to learn from, a gap is taken for a middling value.
    codes[is_gap] = 0 if is_gap[:n].any() else (LOWEST + CODES) / 2
    return np.asarray(codes, np.int16)


def label_numbers(values: Array, n: int) -> Indices:
    """Number a category's labels from 1, a gap among them. One that is new to training gets 0."""
    values = np.where(np.isnan(values), -np.inf, values)
    labels = np.unique(values[:n])
    places = labels.searchsorted(values).clip(max=len(labels) - 1)
    return np.where(labels[places] == values, places + 1, 0)


def label_means(labels: Indices, y: Array) -> Array:
    """Turn a category into a quantity: how far the mean y of each row's label is above average.

    It learns from the first rows, those of y (n, K), which must be in a random order. The mean of
    a rare label would give away its rows' own y, so each of these gets it from the other folds.
    A common label keeps one mean, and so the trees can tell it from all others.
    """
    n = len(y)
    count = labels.max() + 1
    strays = _main_direction(labels[:n], y - y.mean(axis=0))
    cells = np.arange(n) % FOLDS * count + labels[:n]
    fold_sums = np.bincount(cells, strays, FOLDS * count).reshape(FOLDS, count)
    fold_rows = np.bincount(cells, minlength=FOLDS * count).reshape(FOLDS, count)
    sums = fold_sums.sum(axis=0)
    rows = fold_rows.sum(axis=0)

    means = (sums / (rows + PRIOR_ROWS))[labels]
    from_other_folds = (sums - fold_sums) / (rows - fold_rows + PRIOR_ROWS)
    is_rare = rows < max(COMMON_ROWS, COMMON_SHARE * n)
    np.copyto(means[:n], from_other_folds.take(cells), where=is_rare[labels[:n]])
    return np.asarray(means)


def _main_direction(labels: Indices, strays: Array) -> Array:
    """Reduce K centred columns to the one mixture of them in which the labels differ most."""
    if strays.shape[1] <= 2:
        return strays[:, 0]
    sums = np.array([np.bincount(labels, column) for column in strays.T])
    between = sums / (np.bincount(labels) + PRIOR_ROWS) @ sums.T
    return np.asarray(strays @ np.linalg.eigh(between).eigenvectors[:, -1])
