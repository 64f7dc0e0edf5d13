"""Decide whether y is a quantity or classes, and put classes in a form that models can fit.

A model predicts each class's chance. Its squared miss is ½Σ(chance − truth)², where the truth is 1
for the row's class and 0 for the others. With two classes, that is the usual Brier score.
"""

from dataclasses import replace

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.held_out import squared_misses
from bias_variance_lessons.numerics.ridge_path import some_rows
from bias_variance_lessons.numerics.splitting import Rows
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data.encoding import encode, scale

MOST_CLASSES = 50
FEW_VALUES = 20  # more whole numbers than this are a quantity, unless the user says otherwise
COMMON = 5  # a value with this many rows is no stray


def read_y(data: Data, quantity: bool | None = None, classifier: bool = False) -> Data:
    """Return the data, with y as codes into `y_labels` if it holds classes.

    `quantity` overrules the reading: True for an amount, and False for classes. `classifier` says
    that the user's own model predicts classes.
    """
    if quantity and data.y_labels:
        return _as_quantity(data)
    if quantity is None:
        quantity = not (data.y_labels or classifier or _numbers_are_classes(data))
    if quantity:
        return data

    values, codes = np.unique(data.y, return_inverse=True)
    if len(values) > MOST_CLASSES:
        raise InputError(
            "{y} has {count:,} different values, and the limit for classes is {most}.",
            y=data.y_name,
            count=len(values),
            most=MOST_CLASSES,
        )
    if data.y_labels:
        labels = tuple(data.y_labels[int(value)] for value in values)
    else:
        labels = tuple(f"{value:.15g}" for value in values)
    return replace(data, y=codes.astype(float), y_labels=labels)


def _as_quantity(data: Data) -> Data:
    """Read classes as amounts, which needs their labels to be numbers, or true and false."""
    truth_values = {"false": "0", "true": "1"}
    labels = [truth_values.get(label.lower(), label) for label in data.y_labels]
    try:
        amounts = np.array(labels, dtype=float)
    except ValueError:
        raise InputError("{y} holds text, so it cannot be a quantity.", y=data.y_name) from None
    return replace(data, y=amounts[data.y.astype(int)], y_labels=())


def could_be_either(y: Array) -> bool:
    """Say whether y is two values, or a few whole numbers that repeat."""
    values = np.unique(y)
    are_few = len(values) <= min(FEW_VALUES, len(y) / COMMON)
    return len(values) == 2 or bool(are_few and np.all(values == values.round()))


def _numbers_are_classes(data: Data) -> bool:
    """Tell class codes from ratings and counts, which run without a break and have an order."""
    if not could_be_either(data.y):
        return False
    values, counts = np.unique(data.y, return_counts=True)
    if len(values) <= 3:
        return len(values) > 1
    is_common = counts >= COMMON
    skips_a_number = (np.diff(values) > 1) & is_common[:-1] & is_common[1:]
    return bool(skips_a_number.any()) or _order_means_little(
        data.take(some_rows(len(data.y), 2000))
    )


def _order_means_little(data: Data) -> bool:
    """Say whether the inputs tell y's values apart in ways that their order does not capture.

    Rows rated 2 lie between those rated 1 and 3. Rows of class 2 may lie anywhere.
    """
    x = scale(encode(data.x, data.x[:1], data.is_category)).x
    n = len(x)
    directions, strengths, _ = np.linalg.svd(x, full_matrices=False)
    directions = directions[:, strengths > 1e-8 * strengths[0]][:, : n // 4]
    by_luck = directions.shape[1] / n

    def explained(column: Array) -> float:
        """Return the share of a column's squared length that the inputs explain, less luck's."""
        return float(np.sum((column @ directions) ** 2) / (column @ column) - by_luck)

    values = np.unique(data.y)
    by_order = explained(data.y - data.y.mean())
    in_all = sum(explained(1.0 * (data.y == value)) for value in values) + by_luck
    standard_error = np.sqrt(2 * len(values) * by_luck / n)
    return bool(in_all - by_order > by_order / 2 + 3 * standard_error)


def targets_of(data: Data, rows: Rows) -> Array:
    """Return what the models fit, (n, K): y itself, or a 0/1 column for each of 3 or more classes.

    Two classes need only one column, y, which is 1 for the second of them.
    """
    if len(data.y_labels) <= 2:
        return data.y[rows, None]
    return np.equal.outer(data.y[rows], range(len(data.y_labels))).astype(float)


def misses_of(predictions: Array, targets: Array) -> Array:
    """Return each row's squared miss (..., m), from predictions (..., m, K) and targets (m, K)."""
    squares = squared_misses(predictions, targets).sum(axis=-1)
    return np.asarray(squares if targets.shape[1] == 1 else squares / 2)


def all_chances(predictions: Array) -> Array:
    """Return a column for every class, where two classes have only the second one's chance."""
    if predictions.shape[-1] > 1:
        return predictions
    return np.concatenate([1 - predictions, predictions], axis=-1)
