"""Forecast a model's error on more rows, from its learning curve.

The held-out error at m rows is taken to be a + b·m^(−c): a part that stays, and one that rows
remove. docs/forecast.md gives the method, and the backtests on which its weights were set.

A "fall" is the logarithm of the error before, over the error after. Falls add up; gains do not.
"""

from collections.abc import Sequence
from math import exp, hypot, inf, log, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bias_variance_lessons.errors import InputError, Term
from bias_variance_lessons.numerics.arguments import Array, amounts, finite
from bias_variance_lessons.numerics.estimate import Estimate

SLOWEST = 0.2  # bounds on c, which is 1 for least squares
FASTEST = 1.5
FARTHEST = 16  # times the present rows; a curve says too little about what lies beyond

REACHED = Term("reached")
WITHIN_REACH = Term("within reach")
TOO_FAR = Term("too far to tell")
OUT_OF_REACH = Term("out of reach")


class Forecast(NamedTuple):
    """The error expected of a fit to so many rows, and its range.

    `gain` is the share of the present error that the added rows remove. Its range is narrower than
    the error's, as the luck of the sample moves the present and the future error together.
    `gain_low` is below 0 where the error may just as well stay, or rise a little.
    """

    rows: int
    error: float
    low: float
    high: float
    gain: float
    gain_low: float
    gain_high: float


class RowsNeeded(NamedTuple):
    """How many rows reach a goal: most likely, at best and at worst.

    `answer` is "reached", "within reach", "too far to tell" or "out of reach". A count is inf if
    it lies beyond FARTHEST times the present rows.
    """

    answer: str
    rows: float
    low: float
    high: float


class _Trend(NamedTuple):
    """The shape of a learning curve. All but `size` and `error` are relative to its last point."""

    size: float  # the last size
    error: float  # the last held-out error
    luck: float  # its standard error
    c: float
    removable: float  # b / (a + b)
    gap: float  # between the held-out and the training error
    train_rate: float  # the training error falls like m^(−train_rate)
    train_drop: float  # how much it fell since half the size
    bump: float  # how much the held-out error rose since half the size, on a log scale
    floor: float  # an error that the curve is not expected to pass

    def fall(self, rows: float) -> float:
        """Return the fall from the last size to so many rows."""
        to_floor = -log(self.floor) if self.floor > 0 else inf
        return min(self.free_fall(rows), to_floor)

    def free_fall(self, rows: float) -> float:
        """Return the fall that the curve's shape suggests, with no floor."""
        times = rows / self.size
        fitted = 1 - self.removable * (1 - times**-self.c)
        # At best the gap closes like 1/m, while a falling training error goes on more slowly.
        at_best = self.gap / times + (1 - self.gap) * times ** (-0.75 * self.train_rate)
        # A bump tends to pass, and a model that fits its own rows ever better has more to give.
        extra = (self.bump + 0.3 * self.train_drop) * (1 - 1 / times) / 0.75
        return extra - log(max(fitted, at_best))

    def forecast(self, now: float, rows: int) -> Forecast:
        """Return the forecast for so many rows, with the gain counted from `now` rows."""
        fall = self.fall(rows) - self.fall(now)
        reach = log(rows / now, 4)
        # Curves turn out better than forecast by more than they turn out worse.
        better = 0.7 * fall + reach * (0.03 + 0.04 * self.gap + 0.2 * self.luck + 3 * self.bump)
        better += self.free_fall(rows) - self.fall(rows)  # the floor is a guess, and may be passed
        # The noisier the curve, the more of its fall may be luck.
        doubtful_share = min(0.35 + 3 * self.luck, 1)
        worse = doubtful_share * fall + reach * (0.015 + 1.2 * self.bump)
        luck = 3 * self.luck  # generous, as a standard error leaves out the training rows' luck
        error = self.error * exp(-self.fall(rows))
        return Forecast(
            rows=rows,
            error=error,
            low=error / exp(hypot(better, luck)),
            high=error * exp(hypot(worse, luck)),
            gain=1 - exp(-fall),
            gain_low=1 - exp(worse - fall),
            gain_high=1 - exp(-better - fall),
        )


def extend_curve(
    sizes: ArrayLike, train: ArrayLike, held_out: ArrayLike, rows: int, se: float = 0
) -> Forecast:
    """Forecast the error at so many rows, from a learning curve that you already have.

    sizes     two or more rising numbers of training rows
    train     the training error at each: a mean squared error or an error rate, not a score
    held_out  the held-out error at each
    rows      the size to forecast for. The gain is counted from the last of `sizes`.
    se        the standard error of the last held-out error, which widens the ranges
    """
    sizes = finite("sizes", sizes)
    if sizes.ndim != 1 or len(sizes) < 2 or sizes[0] <= 0 or np.any(np.diff(sizes) <= 0):
        raise InputError("sizes must be two or more rising numbers above 0.")
    if not np.shape(train) == np.shape(held_out) == sizes.shape:
        raise InputError("train and held_out need one error for each size. Average any folds.")
    train = amounts("train", train)
    held_out = amounts("held_out", held_out)
    if np.ndim(rows) or np.ndim(se) or finite("rows", rows) < sizes[-1]:
        raise InputError("rows must be one number, no less than the last size, and se one number.")
    cv = Estimate(held_out[-1], float(amounts("se", se)))
    return forecast(sizes, train, held_out, cv, [sizes[-1], rows])[-1]


def forecast(
    sizes: Array, train: Array, held_out: Array, cv: float, rows: Sequence[int], floor: float = 0
) -> list[Forecast]:
    """Extend the curves `train` and `held_out` over `sizes` to `rows`, the present size first.

    `cv` is the last held-out error, with its standard error. A size whose error is nan is skipped,
    and the forecasts are nan unless two sizes remain. The best guess stops falling at `floor`.
    """
    if cv == 0:
        return [Forecast(n, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0) for n in rows]
    if np.count_nonzero(~np.isnan(held_out)) < 2:
        return [Forecast(n, nan, nan, nan, nan, nan, nan) for n in rows]
    trend = _read_trend(sizes, train, held_out, cv, floor)
    return [trend.forecast(rows[0], n) for n in rows]


def rows_needed(
    sizes: Array, train: Array, held_out: Array, cv: float, goal: float, now: int, floor: float = 0
) -> RowsNeeded:
    """Say how many rows bring the error down to `goal`, for a table that has `now` rows."""
    ladder = np.geomspace(now, FARTHEST * now, 200)
    counts = [now, *(max(_two_digits(rows), now) for rows in ladder)]
    forecasts = forecast(sizes, train, held_out, cv, counts, floor)
    likely = min((one.rows for one in forecasts if one.error <= goal), default=inf)
    at_best = min((one.rows for one in forecasts if one.low <= goal), default=inf)
    at_worst = min((one.rows for one in forecasts if one.high <= goal), default=inf)
    with_endless_rows = forecast(sizes, train, held_out, cv, [now, 10**6 * now], floor)[-1].error

    if likely == now:
        answer = REACHED
    elif likely < inf:
        answer = WITHIN_REACH
    elif at_best == inf and with_endless_rows > goal:
        answer = OUT_OF_REACH
    else:
        answer = TOO_FAR
    return RowsNeeded(answer, likely, at_best, at_worst)


def _two_digits(rows: float) -> int:
    return int(float(f"{rows:.2g}"))


def _read_trend(sizes: Array, train: Array, held_out: Array, cv: float, floor: float) -> _Trend:
    known = ~np.isnan(held_out)
    m = sizes[known] / sizes[-1]
    train = train[known] / cv
    held_out = (held_out[known] / cv).clip(1e-3, 1e3)  # a fit to very few rows can be anything
    train_at_half = np.interp(log(0.5), np.log(m), train)
    held_out_at_half = np.interp(log(0.5), np.log(m), held_out)

    # Least squares peaks where rows and columns are equally many. Only the fall after that counts.
    after_peak = slice(held_out[:-1].argmax(), None)
    m = m[after_peak]
    train = train[after_peak]
    held_out = held_out[after_peak]
    # The held-out curve alone is too noisy to give both a and c. The gap has no a in it.
    c = float(np.clip(_rate_of_fall(m, held_out - train), SLOWEST, FASTEST))
    return _Trend(
        size=sizes[-1],
        error=float(cv),
        luck=min(getattr(cv, "se", 0) / cv, 4),
        c=c,
        removable=_removable_share(m, held_out, c),
        gap=max(1 - train[-1], 0),
        train_rate=float(np.clip(_rate_of_fall(m, train), 0, FASTEST)),
        train_drop=float(np.clip(train_at_half - train[-1], 0, 1)),
        bump=float(np.clip(-log(held_out_at_half), 0, 0.5)),
        floor=min(float(floor / cv), 1),
    )


def _rate_of_fall(m: Array, values: Array) -> float:
    """Return the c for which the values shrink like m^(−c)."""
    slope = np.polyfit(np.log(m), np.log(np.maximum(values, 1e-9)), 1)[0]
    return float(-slope)


def _removable_share(m: Array, errors: Array, c: float) -> float:
    """Fit a + b·m^(−c) with a, b ≥ 0, and return b / (a + b).

    Misfits count as shares of the error, and for more at the larger sizes, which are steadier.
    """
    b, a = np.polyfit(m**-c, errors, 1, w=m**1.25 / errors)
    if b <= 0:
        return 0.0
    return float(b / (max(a, 0) + b))
