"""Tell high bias from high variance, by one rule that does not depend on y's units."""

from typing import NamedTuple

from linear_models import Array
from resampling import leave_one_out

FACTOR = 2
NOISE_DEGREES = range(31)


def noise_floor(x: Array, y: Array) -> float:
    """Estimate the error that no model avoids: the best leave-one-out MSE of any polynomial.

    It is never taken below 1e-12 of y's variance, so that rounding error decides nothing.
    """
    degrees = NOISE_DEGREES[: len(x) - 1]
    return float(max(leave_one_out(x, y, degrees).min(), 1e-12 * y.var()))


class Diagnosis(NamedTuple):
    """A model's two errors and the noise floor, all in the same units."""

    train: float
    validation: float
    floor: float

    @property
    def high_bias(self) -> bool:
        """The model misses even its training data, by far more than the noise."""
        return self.train > FACTOR * self.floor

    @property
    def high_variance(self) -> bool:
        """The model does far worse on new data than its training error or the noise explains."""
        return self.validation > FACTOR * max(self.train, self.floor)
