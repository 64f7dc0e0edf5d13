"""Telling an error from the rounding of 16-digit numbers."""

import numpy as np
from numpy.typing import ArrayLike

from bias_variance_lessons.numerics.arguments import Array

EPSILON = float(np.finfo(float).eps)


def without_rounding(errors: ArrayLike, y: Array) -> Array:
    """Set to 0 the squared errors that are mere rounding of y, so that perfect fits tie."""
    rounding = 1e-24 * y.var() + (8 * EPSILON * np.abs(y).max()) ** 2
    return np.where(np.less_equal(errors, rounding), 0.0, errors)
