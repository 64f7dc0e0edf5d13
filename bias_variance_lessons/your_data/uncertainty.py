"""How far a model's cross-validated error may lie from its error on fresh rows.

The scatter of the held-out misses is only a part of that. docs/ladder.md gives the rule, and
measures how often it holds.
"""

from math import hypot, log, sqrt

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.estimate import Estimate, from_strays, margin


def widened(cv: Estimate, train: float, fall: float) -> Estimate:
    """Return the mean of the held-out misses, with all of its uncertainty.

    se² = (scatter · t/2)² · (1 + gap) + fall²

    Two models are still compared through their strays, which stay as they are. Their folds, and
    so the luck of their training rows, are the same.
    """
    # Student's t allows for a scatter that a few groups, or a few large misses, have measured.
    scatter = margin(cv) / 2
    # Row i helps to predict row j, and j to predict i, so their luck counts twice. That doubles
    # the variance at most, and matters as far as the model follows its own rows.
    gap = 1 - train / cv if train < cv else 0
    whole = Estimate(cv, hypot(scatter * sqrt(1 + gap), fall))
    whole.strays = cv.strays
    return whole


def fall_ahead(sizes: Array, errors: Array, rows: int) -> float:
    """Return how far a learning curve falls by so many rows, if it keeps its last log-log slope.

    It is 0 unless the last two errors are known, and falling.
    """
    if len(sizes) < 2 or not (0 < sizes[-2] < sizes[-1] and 0 < errors[-1] < errors[-2]):
        return 0
    slope = log(errors[-1] / errors[-2]) / log(sizes[-1] / sizes[-2])
    return float(errors[-1] * (1 - (rows / sizes[-1]) ** slope))


def scatter_only(error: Estimate) -> Estimate:
    """Undo `widened`, for a forecast, which makes its own allowance for the curve."""
    return error if error.strays is None else from_strays(error, error.strays)


def unpaired(error: Estimate) -> Estimate:
    """Drop the strays, so that a root or a percentage of the error keeps all its uncertainty."""
    return Estimate(error, error.se, error.samples)
