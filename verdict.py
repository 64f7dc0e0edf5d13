"""Tell high bias from high variance, from a model's squared misses row by row.

A model's error on held-out rows has three parts:

    floor           noise, which no model removes
    train − floor   the bias part, which a better model would remove
    held − train    the gap, of which twice the rows would remove about a quarter

A fault is high if its cure would remove over an eighth of the error: so if the bias part is over
an eighth, or the gap over a half. docs/diagnosis.md measures how often the rule is right.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from numerics.arguments import Array
from numerics.errors import Term
from numerics.estimate import Estimate

BIAS_LIMIT = 1 / 8
GAP_LIMIT = 1 / 2

HIGH_BIAS, HIGH_VARIANCE = Term("high bias"), Term("high variance")
BOTH, NEITHER, UNCLEAR = Term("both"), Term("neither"), Term("unclear")


class Verdict(NamedTuple):
    """Three mean errors, two parts as shares of the held-out error, and what they add up to."""

    train: float
    held_out: float
    floor: float
    bias: Estimate
    gap: Estimate
    diagnosis: Term


def judge(
    train: Array, held_out: Array, floor: Array, groups: NDArray[Any] | None = None
) -> Verdict:
    """Give the verdict from three squared misses per row, each shaped (n,).

    `train` is the row's miss when the model trains on it, `held_out` when it does not, and `floor`
    is the best model's. A row with a nan is left out. A share counts as over or under its limit
    only by more than its standard error.
    """
    known = ~np.isnan(train + held_out + floor)
    train, held_out, floor = train[known], held_out[known], floor[known]
    groups = None if groups is None else groups[known]
    bias = share(train - floor, held_out, groups)
    gap = share(held_out - train, held_out, groups)
    high_bias, high_variance = bias - bias.se > BIAS_LIMIT, gap - gap.se > GAP_LIMIT
    if high_bias or high_variance:
        diagnosis = BOTH if high_bias and high_variance else HIGH_BIAS if high_bias else HIGH_VARIANCE
    else:
        diagnosis = NEITHER if bias + bias.se < BIAS_LIMIT and gap + gap.se < GAP_LIMIT else UNCLEAR
    return Verdict(train.mean(), held_out.mean(), floor.mean(), bias, gap, diagnosis)


def share(part: Array, whole: Array, groups: NDArray[Any] | None = None) -> Estimate:
    """Return Σ part / Σ whole. Its standard error comes from leaving out each group in turn."""
    if groups is not None:
        codes = np.unique(groups, return_inverse=True)[1]
        part, whole = np.bincount(codes, part), np.bincount(codes, whole)
    n = len(whole)
    if not whole.any():
        return Estimate(0, 0, n)
    if np.count_nonzero(whole) < 2:
        return Estimate(part.sum() / whole.sum(), np.inf, n)
    without_each = _sums_of_the_others(part) / _sums_of_the_others(whole)
    return Estimate(part.sum() / whole.sum(), without_each.std() * (n - 1) ** 0.5, n)


def _sums_of_the_others(values: Array) -> Array:
    """Add those before to those after: taking one wild value from the total would leave rounding."""
    before, after = np.cumsum(values[:-1]), np.cumsum(values[:0:-1])[::-1]
    return np.append(0, before) + np.append(after, 0)
