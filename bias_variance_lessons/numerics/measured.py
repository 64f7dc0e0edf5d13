"""What `measure` finds out about one model, and the labels that it tests the fits on."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.decomposition import (
    Decomposition,
    mean_over_sets,
    with_shared_error,
)
from bias_variance_lessons.numerics.estimate import Estimate, median_of, quantile_of
from bias_variance_lessons.numerics.rounding import without_rounding


class Measured(NamedTuple):
    """One model's mean squared errors, over the R training sets that were drawn."""

    train: Estimate
    bias2: Estimate
    variance: Estimate
    total: Estimate  # bias² + variance + noise
    test_errors: Array  # (R,) on fresh noisy labels, one for each training set
    x: Array  # (m,) the test points, at which the next three are given
    mean_fit: Array
    bias2_along_x: Array
    variance_along_x: Array
    label_luck: float  # the standard error that all `test_errors` share, from their labels

    @property
    def test_mean(self) -> Estimate:
        return with_shared_error(mean_over_sets(self.test_errors), self.label_luck)

    @property
    def test_median(self) -> Estimate:
        return with_shared_error(median_of(self.test_errors), self.label_luck)

    @property
    def test_p90(self) -> Estimate:
        return with_shared_error(quantile_of(self.test_errors, 0.9), self.label_luck)

    def columns(self) -> dict[str, float]:
        """Return the row of a bias–variance table."""
        names = ("train", "bias2", "variance", "total", "test_mean", "test_median", "test_p90")
        return {name: getattr(self, name) for name in names}


class FreshLabels:
    """Many noisy labels (L, m) at each of the test points x (m,), to score fits on."""

    def __init__(self, x: Array, weights: Array, labels: Array) -> None:
        self._x = x
        self._weights = weights
        self._labels = labels
        self._centre = labels.mean(axis=0)
        self._spread = labels.var(axis=0)

    def score(self, fits: Array) -> Array:
        """Return the mean of (prediction − label)² for each fit: (..., m) → (...)."""
        # At one x, that mean is (prediction − the labels' centre)² + the labels' variance.
        errors = (fits - self._centre) ** 2 @ self._weights
        return np.asarray(errors + self._spread @ self._weights)

    def summarise(self, parts: Decomposition, train_errors: Array, test_errors: Array) -> Measured:
        """Gather one model's results, given each fit's training error and `score`, both (R,)."""
        train_errors = without_rounding(train_errors, self._labels[0])
        test_errors = without_rounding(test_errors, self._labels[0])
        luck = self._luck(parts) if test_errors.any() else 0
        return Measured(
            train=mean_over_sets(train_errors),
            bias2=parts.bias2,
            variance=parts.variance,
            total=parts.total,
            test_errors=test_errors,
            x=self._x,
            mean_fit=parts.mean_fit,
            bias2_along_x=parts.bias2_along_x,
            variance_along_x=parts.variance_along_x,
            label_luck=luck,
        )

    def _luck(self, parts: Decomposition) -> float:
        """Return the standard error that comes from scoring every fit on these same labels.

        For normal noise ε, (bias − ε)² has a variance of 2σ⁴ + 4σ² bias². A wild mean fit would
        inflate that, so the bias is capped at the size of the labels.
        """
        bias2 = np.minimum(parts.bias2_along_x, self._labels.var())
        variance = 2 * self._spread**2 + 4 * self._spread * bias2
        return sqrt(variance @ self._weights**2 / len(self._labels))
