"""Forecast a model's error on more rows, from its learning curve.

The held-out error at m rows is taken to be a + b·m^(−c): a part that stays, and one that rows
remove. docs/your-data.md gives the method and its backtest.
"""

from collections.abc import Sequence
from math import exp, hypot, log, nan
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.numerics.estimate import margin
from linear_models import Array

SLOWEST, FASTEST = 0.4, 1.5  # bounds on c, which is 1 for least squares


class Forecast(NamedTuple):
    """The mean squared error expected of a fit to so many rows, and its range.

    `gain` is the share of the present error that the added rows remove. Its range is narrower than
    the error's, as the luck of the sample moves the present and the future error together.
    """

    rows: int
    error: float
    low: float
    high: float
    gain: float
    gain_low: float
    gain_high: float


def forecast(
    sizes: Array, train: Array, held_out: Array, cv: float, rows: Sequence[int]
) -> list[Forecast]:
    """Extend the curves `train` and `held_out` over `sizes` to `rows`, the present size first.

    `cv` is the last held-out error, with its standard error. A size whose error is nan is skipped.
    """
    known = ~np.isnan(held_out)
    if cv == 0 or known.sum() < 2:
        return [Forecast(n, *[0.0 if cv == 0 else nan] * 6) for n in rows]
    # Least squares peaks where rows and columns are equally many. Only the fall after that counts.
    known[: np.nanargmax(held_out[:-1])] = False
    # In units of the last point, so that the curve passes through (1, 1).
    m, train, held_out = sizes[known] / sizes[-1], train[known] / cv, held_out[known] / cv
    # The held-out curve alone is too noisy to give both a and c. The gap has no a in it.
    c = min(max(rate_of_fall(m, held_out - train), SLOWEST), FASTEST)
    gap, train_rate = max(1 - train[-1], 0), max(rate_of_fall(m, train), 0) / 3
    removable = removable_share(m, held_out, c)

    def error_at(n: int) -> float:
        times = n / sizes[-1]
        # At best the gap closes like 1/m, and a training error that falls, as neighbours' does,
        # goes on at a third of its rate.
        at_best = (1 - gap) * times**-train_rate + gap / times
        return float(max(1 - removable * (1 - times**-c), at_best))

    luck, forecasts = margin(cv) / cv, []
    for n in rows:
        fall, reach = log(error_at(rows[0]) / error_at(n)), log(n / rows[0], 4)
        # Half-widths on a log scale. Their weights were set on the backtest's tuning problems.
        doubt = 0.4 * fall + reach * (0.1 * gap + 0.25 * luck)
        error, spread = cv * error_at(n), exp(hypot(doubt, 1.25 * luck))
        gains = (1 - exp(-max(fall + sign * doubt, 0)) for sign in (0, -1, 1))
        forecasts.append(Forecast(n, error, error / spread, error * spread, *gains))
    return forecasts


def rate_of_fall(m: Array, values: Array) -> float:
    """Return the c for which the values shrink like m^(−c)."""
    return float(-np.polyfit(np.log(m), np.log(np.maximum(values, 1e-9)), 1)[0])


def removable_share(m: Array, errors: Array, c: float) -> float:
    """Fit a + b·m^(−c) with a, b ≥ 0, and return b / (a + b).

    Misfits count as shares of the error, and for more at the larger sizes, which are steadier.
    """
    errors = errors.clip(1e-3, 1e3)  # a fit to very few rows can be perfect, or wild
    b, a = np.polyfit(m**-c, errors, 1, w=m**0.75 / errors)
    return 0.0 if b <= 0 else float(b / (max(a, 0) + b))
