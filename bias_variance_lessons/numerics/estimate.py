"""A number that knows how well it is known, and comparisons that respect that.

Every sampled number in the lessons is an `Estimate`. That alone decides how many digits it prints
with, and whether it is "clearly below" another.
"""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from math import hypot, inf, isfinite, isnan, log, sqrt

import numpy as np
from numpy.typing import ArrayLike

from bias_variance_lessons.numerics.arguments import Array


class Estimate(float):
    """A float with a standard error.

    se       the standard error
    samples  how many samples that rests on, in effect
    rough    whether the value is only an order of magnitude
    note     why it is rough, infinite or missing
    strays   how far each sample pulls the value. Two estimates from the same samples, such as two
             models' errors on the same training sets, are compared through these, in pairs.
    """

    se: float
    samples: float
    rough: bool
    note: str
    strays: Array | None = None
    shows_se: bool = False  # see `plus_minus`
    last_place: int | None = None  # the power of ten that its table rounded it to, if any

    def __new__(
        cls, value: float, se: float = 0, samples: float = inf, rough: bool = False, note: str = ""
    ) -> Estimate:
        self = super().__new__(cls, value)
        self.se = float(se)
        self.samples = samples
        self.rough = rough
        self.note = note
        return self


def from_strays(value: float, strays: Array) -> Estimate:
    """Return an estimate whose error is the mean of independent `strays`, which average 0."""
    count = len(strays)
    largest = np.abs(strays).max()
    if count < 2:
        estimate = Estimate(value, inf, count)
    elif not 0 < largest < inf:
        estimate = Estimate(value, largest, count)
    else:
        squares = (strays / largest) ** 2  # scaled, since a wild fit's errors would overflow
        se = largest * sqrt(squares.sum() / (count - 1) / count)
        # A standard error that a few samples supply is as uncertain as if there were only those.
        samples = min(1 + 2 * squares.sum() ** 2 / (squares @ squares), count)
        estimate = Estimate(value, se, samples)
    estimate.strays = strays
    return estimate


def mean_of(samples: ArrayLike) -> Estimate:
    """Return the mean of independent samples. One sample alone has an infinite standard error."""
    values = np.ravel(samples).astype(float)
    mean = values.mean()
    with np.errstate(invalid="ignore"):  # an infinite sample
        return from_strays(mean, values - mean)


def quantile_of(samples: ArrayLike, share: float) -> Estimate:
    """Return the value below which this share of independent samples lie."""
    values = np.ravel(samples).astype(float)
    count = len(values)
    # The share of the samples below the true quantile is binomial, with this standard error.
    share_se = sqrt(share * (1 - share) / count)
    shares = np.clip([share - 2 * share_se, share, share + 2 * share_se], 0, 1)
    low, value, high = np.quantile(values, shares)
    slope = (high - low) / (4 * share_se)
    is_above = values > value
    return from_strays(value, slope * (is_above - is_above.mean()))


def median_of(samples: ArrayLike) -> Estimate:
    """Return the median of independent samples."""
    return quantile_of(samples, 0.5)


def difference(a: float, b: float) -> Estimate:
    """Return a − b. Where both come from the same samples, the luck that they share cancels."""
    return _derived(a - b, a, 1, b, -1)


def total(a: float, b: float) -> Estimate:
    """Return a + b."""
    return _derived(a + b, a, 1, b, 1)


def ratio(a: float, b: float) -> Estimate:
    """Return a / b, for a b that is well away from 0."""
    return _derived(a / b, a, 1 / b, b, -a / b / b)


def root(a: float) -> Estimate:
    """Return √a, as for a root mean squared error."""
    slope = 0.5 / sqrt(a) if a > 0 else 0
    return _derived(sqrt(a), a, slope, 0, 0)


def _log_ratio(a: float, b: float) -> Estimate:
    return _derived(log(a) - log(b), a, 1 / a, b, -1 / b)


def _derived(value: float, a: float, slope_a: float, b: float, slope_b: float) -> Estimate:
    """Return a function of a and b, given its value and its slope in each."""
    strays_a = getattr(a, "strays", None)
    strays_b = getattr(b, "strays", None)
    se_a = abs(slope_a) * _se(a)
    se_b = abs(slope_b) * _se(b)
    if strays_a is not None and se_b == 0:
        return from_strays(value, slope_a * strays_a)
    if strays_b is not None and se_a == 0:
        return from_strays(value, slope_b * strays_b)
    # Pairing is sound for independent samples too: their luck then simply does not cancel.
    if strays_a is not None and strays_b is not None and len(strays_a) == len(strays_b):
        return from_strays(value, slope_a * strays_a + slope_b * strays_b)
    less_certain = a if se_a > se_b else b
    return Estimate(value, hypot(se_a, se_b), getattr(less_certain, "samples", inf))


def as_sure_as(value: float, estimate: Estimate) -> Estimate:
    """Give a value that a lesson worked out the uncertainty of a helper's estimate of it."""
    if estimate == 0.0:  # the helper knows mere rounding when it sees it
        return estimate
    same = Estimate(value)
    vars(same).update(vars(estimate))
    return same


def plus_minus(estimate: Estimate) -> Estimate:
    """Return the same estimate, set to print with its standard error, as in 7.7 ± 0.9."""
    shown = copy(estimate)
    shown.shows_se = True
    return shown


def as_rough(estimate: Estimate) -> Estimate:
    """Return the same estimate, set to print as a rough value, as in ~80."""
    shown = copy(estimate)
    shown.rough = True
    return shown


def _se(value: float) -> float:
    """Return the standard error, which is 0 for a plain number."""
    se = getattr(value, "se", 0.0)
    return 0.0 if isnan(se) else se


def margin(value: float) -> float:
    """Return two standard errors, widened where the samples are few."""
    return _se(value) * _students_t(getattr(value, "samples", inf))


def _students_t(samples: float) -> float:
    """Return the t that is as rare as two standard errors of a normal, from its series."""
    freedom = max(samples - 1, 1)
    return 2 + 2.5 / freedom + 3.1 / freedom**2 + 6.4 / freedom**3


def clearly_below(a: float, b: float) -> bool:
    """Say whether a < b beyond chance, and visibly so in three digits."""
    if not a < b or f"{a:.3g}" == f"{b:.3g}":
        return False
    if not isfinite(a) or not isfinite(b):
        return True
    # Positive values are compared as a ratio, since 600 ± 400 is in no danger of being 0.1.
    gap = _log_ratio(b, a) if a > 0 else difference(b, a)
    # A few wild samples leave the size of a gap in doubt, but not its sign, so all of them count.
    samples = gap.samples if gap.strays is None else len(gap.strays)
    return bool(gap > gap.se * _students_t(samples))


def tied_for_lowest(values: Sequence[float]) -> list[int]:
    """Return the index of the lowest finite value, then of those that it does not clearly beat."""
    finite = [i for i, value in enumerate(values) if isfinite(value)]
    ranked = sorted(finite, key=lambda i: values[i])
    return [i for i in ranked if not clearly_below(values[ranked[0]], values[i])]
