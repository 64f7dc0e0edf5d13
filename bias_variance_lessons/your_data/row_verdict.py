"""Tell high bias from high variance, from a model's squared misses row by row.

Three errors are compared: the noise floor, the training error and the held-out error.

    bias = 1 − floor/train       the share of the training error that a better model would remove
    gap  = 1 − train/held_out    twice the rows would remove about a quarter of this share

The bias is high above 15%, and the variance is high if the gap is above a half: either cure then
removes a like share of the error. docs/diagnosis.md measures how often the rule is right.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.errors import Term
from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.estimate import Estimate, margin
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.numerics.splitting import Labels
from bias_variance_lessons.your_data.advice import plain_polynomials
from other_models import neighbours
from resampling import Split, held_out_misses

BIAS_LIMIT = 0.15
GAP_LIMIT = 0.5

HIGH_BIAS, HIGH_VARIANCE = Term("high bias"), Term("high variance")
BOTH, NEITHER, UNCLEAR = Term("both"), Term("neither"), Term("unclear")


class Verdict(NamedTuple):
    """Three mean errors, the two shares that compare them, and what those say."""

    train: float
    held_out: float
    floor: float
    bias: Estimate
    gap: Estimate
    diagnosis: Term


def judge(train: Array, held_out: Array, floor: Array, groups: Labels = None) -> Verdict:
    """Give the verdict from three squared misses per row, each shaped (n,).

    `train` is the row's miss when the model trains on it, `held_out` when it does not, and `floor`
    is the best model's. A row with a nan is left out. A share counts as over or under its limit
    only by more than its standard error.
    """
    known = ~np.isnan(train + held_out + floor)
    if not known.any():
        nothing = Estimate(np.nan, np.inf, note=Term("Too few rows to both train on and hold out."))
        return Verdict(nothing, nothing, nothing, nothing, nothing, UNCLEAR)
    train, held_out, floor = train[known], held_out[known], floor[known]
    groups = None if groups is None else groups[known]
    bias, gap = share(train - floor, train, groups), share(held_out - train, held_out, groups)
    if bias - bias.se > BIAS_LIMIT:
        diagnosis = BOTH if gap - gap.se > GAP_LIMIT else HIGH_BIAS
    elif gap - gap.se > GAP_LIMIT:
        diagnosis = HIGH_VARIANCE
    else:
        diagnosis = NEITHER if bias + bias.se < BIAS_LIMIT and gap + gap.se < GAP_LIMIT else UNCLEAR
    return Verdict(train.mean(), average(held_out, groups), floor.mean(), bias, gap, diagnosis)


def average(values: Array, groups: Labels = None) -> Estimate:
    """Return the mean over rows, with a standard error that allows for their groups."""
    return share(values, np.ones(len(values)), groups)


def share(part: Array, whole: Array, groups: Labels = None) -> Estimate:
    """Return Σ part / Σ whole. Its standard error comes from leaving out each group in turn."""
    known = ~np.isnan(part + whole)
    part, whole = part[known], whole[known]
    if groups is not None:
        codes = np.unique(groups[known], return_inverse=True)[1]
        part, whole = (np.bincount(codes, values).astype(float) for values in (part, whole))
    n = len(whole)
    if not whole.any():
        return Estimate(-np.inf if part.sum() < 0 else 0, 0, n)
    if np.count_nonzero(whole) < 2:
        return Estimate(part.sum() / whole.sum(), np.inf, n)
    without_each = _sums_of_the_others(part) / _sums_of_the_others(whole)
    scale = np.abs(without_each).max() or 1  # squares of a wild fit's errors would overflow
    se = scale * (without_each / scale).std() * (n - 1) ** 0.5
    return Estimate(part.sum() / whole.sum(), se, n)


def _sums_of_the_others(values: Array) -> Array:
    """Add those before to those after, since the total less one wild value is mere rounding."""
    before, after = np.cumsum(values[:-1]), np.cumsum(values[:0:-1])[::-1]
    return np.asarray(np.append(0, before) + np.append(after, 0))


def is_worthwhile(gain: Estimate) -> bool:
    """Say whether a share of the error is over 15%, and over two standard errors."""
    return gain > max(BIAS_LIMIT, margin(gain))


def misses_by_row(model: Any, x: Array, y: Array, splits: Sequence[Split]) -> Array:
    """Return each row's squared miss when it is trained on, and when it is held out: (2, M, n).

    Each is a mean over the splits that put the row on that side, or nan if none does.
    """
    on_both_sides = [Split(train, np.append(train, test)) for train, test in splits]
    by_split = held_out_misses(model, x, y, on_both_sides)
    sums, counts = np.zeros((2, len(y), len(by_split[0]))), np.zeros((2, len(y), 1))
    for (train, rows), misses in zip(on_both_sides, by_split, strict=True):
        side = (np.arange(len(rows)) >= len(train)).astype(int)
        sums[side, rows] += misses.T
        counts[side, rows] += 1
    return without_rounding((sums / np.where(counts > 0, counts, np.nan)).mT, y)


def noise_floor(x: Array, y: Array, folds: Sequence[Split], forward: bool = False) -> Array:
    """Estimate each row's squared noise (n,), for one input column.

    Cross-validation picks the best of many flexible models: means of neighbours, which follow any
    curve given rows enough, and polynomials, which need fewer rows if the curve is smooth. Its
    training error lies below the noise by about as much as its held-out error lies above, so the
    floor is halfway. `forward` in time, drift upsets that balance, and the held-out error is used.
    """
    models = [plain_polynomials(range(11)), neighbours([2**i for i in range(9)])]
    train, held_out = misses_by_row(models, x, y, folds)
    best = np.nanmean(held_out, axis=-1).argmin()
    return np.asarray(held_out[best] if forward else (train[best] + held_out[best]) / 2)
