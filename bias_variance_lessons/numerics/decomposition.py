"""From many fits to bias², variance and their total, each with its standard error.

    R   training sets drawn      m   test points      G   groups of training sets

The sets are cut into groups, and the differences between the groups give the standard errors. So
no fit has to be kept, and two models that were fitted to the same sets are compared in pairs.
"""

from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.errors import Term
from bias_variance_lessons.numerics.arguments import Array, shares
from bias_variance_lessons.numerics.batching import RunningSpread, batches
from bias_variance_lessons.numerics.estimate import Estimate, from_strays
from bias_variance_lessons.numerics.rounding import without_rounding

MOST_GROUPS = 100
TOO_SMALL = Term("Too small to measure with this many training sets.")


class Decomposition(NamedTuple):
    """One model's test error and its parts, over the training sets that were drawn."""

    bias2: Estimate  # if it is `rough`, the true bias² may be far smaller, or 0
    variance: Estimate
    total: Estimate  # bias² + variance + noise
    each_total: Array  # (R,) each fit's own test error. Their mean is `total`.
    target: Array  # (m,), like the next three
    mean_fit: Array
    bias2_along_x: Array
    variance_along_x: Array


def decompose(
    fits: Array, target: Array, weights: Array | None = None, noise: float = 0
) -> Decomposition:
    """Split the test error of fits (R, m), given the target (m,) at the same test points.

    `weights` (m,) say how much each test point counts, and `noise` is σ².
    """
    tally = Tally(len(fits), target, weights, noise)
    for batch in batches(len(fits), 3 * len(target)):
        tally.add(fits[batch])
    return tally.decomposition()


def mean_over_sets(values: Array) -> Estimate:
    """Return the mean of one value for each training set, (R,), in a form that pairs with bias²."""
    mean = values.mean()
    groups = _groups(len(values))
    sums = np.bincount(groups, values - mean)
    return from_strays(mean, sums * len(sums) / len(values))


def with_shared_error(estimate: Estimate, size: float) -> Estimate:
    """Add an error that every sample has alike, and which their scatter therefore cannot show.

    It goes into the strays as +, −, +, −, …, so it cancels between two estimates that share it.
    """
    if estimate.strays is None:
        return estimate
    count = len(estimate.strays)
    signs = np.resize([1.0, -1.0], count)
    return from_strays(estimate, estimate.strays + size * sqrt(count - 1) * signs)


class Tally:
    """`decompose` for fits that come a batch at a time. Add `sets` fits in all, in order."""

    def __init__(
        self, sets: int, target: Array, weights: Array | None = None, noise: float = 0
    ) -> None:
        self._target = target
        self._weights = shares("weights", weights, len(target))
        self._noise = noise
        self._groups = _groups(sets)
        self._misses = RunningSpread()  # of fit − target
        self._group_sums = np.zeros((min(sets, MOST_GROUPS), len(target)))  # (G, m), of the same
        self._squared_misses = np.zeros(sets)

    def add(self, fits: Array) -> None:
        """Take in the next fits, shaped (some sets, m)."""
        start = self._misses.count
        these_sets = slice(start, start + len(fits))
        misses = fits - self._target
        self._misses.add(misses)
        self._squared_misses[these_sets] = misses**2 @ self._weights

        groups = self._groups[these_sets]
        present = np.arange(groups[0], groups[-1] + 1)
        is_member = np.equal.outer(present, groups).astype(float)
        self._group_sums[present] += is_member @ misses

    def decomposition(self) -> Decomposition:
        bias = self._misses.mean
        bias2_along_x = without_rounding(bias**2, self._target)
        variance_along_x = without_rounding(self._misses.variance, self._target)
        squared_misses = without_rounding(self._squared_misses, self._target)
        bias2 = float(bias2_along_x @ self._weights)
        variance = float(variance_along_x @ self._weights)

        total_strays = np.asarray(mean_over_sets(squared_misses).strays)
        bias2_strays = self._bias2_strays()
        # The mean of R fits still wobbles, with a variance of variance/R. That passes for bias².
        wobble = variance / len(squared_misses)
        bias2_estimate = _estimate(bias2, bias2_strays, variance, wobble)
        if wobble > bias2 / 3 > 0:
            bias2_estimate.rough = True
            bias2_estimate.note = TOO_SMALL
        variance_estimate = _estimate(variance, total_strays - bias2_strays, variance, -wobble)
        variance_estimate.rough = _has_a_heavy_tail(squared_misses - bias2, variance)
        return Decomposition(
            bias2=bias2_estimate,
            variance=variance_estimate,
            total=_estimate(bias2 + variance + self._noise, total_strays, variance, 0),
            each_total=squared_misses + self._noise,
            target=self._target,
            mean_fit=self._target + bias,
            bias2_along_x=bias2_along_x,
            variance_along_x=variance_along_x,
        )

    def _bias2_strays(self) -> Array:
        """Return how far each group pulls bias². A pull d on the bias b is one of 2bd on b²."""
        bias = self._misses.mean
        sizes = np.bincount(self._groups)
        pulls = (self._group_sums - np.outer(sizes, bias)) / sizes.mean()
        return np.asarray(2 * pulls @ (bias * self._weights))


def _estimate(value: float, strays: Array, variance: float, wobble: float) -> Estimate:
    if variance == 0 and len(strays) > 1:  # every fit is the same, and any strays are rounding
        return Estimate(value)
    return with_shared_error(from_strays(value, strays), wobble)


def _has_a_heavy_tail(shares: Array, variance: float) -> bool:
    """Say whether 1 set in 100 supplies half the variance, which is the mean of `shares` (R,).

    Still worse sets are then likely to be missing, and no standard error can allow for them.
    """
    few = ceil(len(shares) / 100)
    worst = np.partition(shares, -few)[-few:]
    return variance > 0 and bool(worst.sum() > variance * len(shares) / 2)


def _groups(sets: int) -> np.ndarray:
    """Return the group of each training set: 0, 0, …, 1, 1, …"""
    groups = np.arange(sets) * min(sets, MOST_GROUPS) // sets
    return groups.astype(np.int16)
