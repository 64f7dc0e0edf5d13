"""Labels that need more than 0/1 columns: those written as numbers, and those that are very many.

Residuals (n, K) are what is left of y once ridge has fitted the other columns.
"""

from collections.abc import Sequence

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.splitting import Labels, Rows, codes_of

ROWS_PER_LABEL = 1.5  # whole numbers may be labels if they repeat this often, on average
WORTH_LABELS = 0.02  # and if as labels they explain this share of the residuals


def repeating_whole_numbers(x: Array, is_category: Sequence[bool]) -> list[int]:
    """Return the quantities that could be labels, such as postcodes or hours."""
    found = []
    for j in np.flatnonzero(np.logical_not(is_category)):
        values = np.unique(x[:, j])
        has_fractions = np.any(np.abs(values - np.rint(values)) > 0)  # a gap is not one
        if not has_fractions and 3 <= len(values) <= len(x) / ROWS_PER_LABEL:
            found.append(int(j))
    return found


def explains_as_labels(column: Array, residuals: Array, groups: Labels) -> bool:
    """Say whether rows that share a value have like residuals, beyond a smooth curve and chance.

    If they do not, the products of two such rows' residuals add up to about 0. Only pairs count,
    so one wild row with a value of its own decides nothing.
    """
    codes = codes_of(column)
    if groups is not None:  # the rows of one group are alike anyway, so one speaks for them all
        firsts = np.unique(_pairs(groups, codes), return_index=True)[1]
        codes = codes[firsts]
        residuals = residuals[firsts]
    counts = np.bincount(codes)
    degree = 1 if len(counts) < 10 else 3
    powers = np.vander(codes / len(counts), degree + 1)
    rough = residuals - powers @ np.linalg.lstsq(powers, residuals)[0]

    squares = np.sum(rough**2, axis=1)
    square_sums = np.bincount(codes, squares)
    products = np.sum(_sums(codes, rough) ** 2, axis=1) - square_sums
    squared_products = np.abs(square_sums**2 - np.bincount(codes, squares**2))
    explained = np.sum(products / counts)
    standard_error = np.sqrt(2 * np.sum(squared_products / counts**2))
    return bool(explained > max(3 * standard_error, WORTH_LABELS * np.sum(residuals**2)))


def those_that_fit(x: Array, columns: Sequence[int], room: int) -> list[int]:
    """Return as many of the columns as can have a 0/1 column for every label, smallest first."""
    label_counts = {j: len(np.unique(x[:, j])) for j in columns}
    fitting = []
    for j in sorted(columns, key=lambda j: label_counts[j]):
        room -= label_counts[j]
        if room >= 0:
            fitting.append(j)
    return fitting


def label_effects(
    column: Array, new_column: Array, residuals: Array, groups: Labels
) -> tuple[Array, Array]:
    """Replace each label by its mean residual, for the training rows (n, K) and the new (m, K).

    The mean is shrunk towards 0 as far as it could be luck, and a new label gets 0. A training
    row's mean leaves out the row, or its whole group, as a new row's will. Otherwise the effects
    would seem to predict far better than they do.
    """
    n = len(column)
    all_codes = codes_of(np.append(column, new_column))
    codes = all_codes[:n]
    new_codes = all_codes[n:]
    counts = np.bincount(codes, minlength=all_codes.max() + 1)
    sums = _sums(codes, residuals, len(counts))

    own = np.arange(n) if groups is None else _pairs(groups, codes)
    other_counts = counts[codes] - np.bincount(own)[own]
    other_sums = sums[codes] - _sums(own, residuals)[own]

    # Two rows with one label share its effect, so their mean product is the effects' variance.
    shared = np.vdot(residuals, other_sums) / max(other_counts.sum(), 1)
    if shared <= 0 or not other_counts.any():
        return np.zeros(residuals.shape), np.zeros((len(new_codes), residuals.shape[1]))
    prior_rows = max(np.vdot(residuals, residuals) / n / shared - 1, 0.01)  # noise over effects
    return (
        other_sums / (other_counts[:, None] + prior_rows),
        sums[new_codes] / (counts[new_codes, None] + prior_rows),
    )


def _sums(codes: Rows, values: Array, count: int = 0) -> Array:
    """Add up the rows of values (n, K) that share a code."""
    return np.column_stack([np.bincount(codes, column, count) for column in values.T])


def _pairs(groups: Array, codes: Rows) -> Rows:
    """Number the distinct pairs of a group and a label."""
    return codes_of(codes_of(groups) * (codes.max() + 1) + codes)
