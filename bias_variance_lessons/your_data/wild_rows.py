"""Find the few rows that decide an answer: a code such as −999, a slipped digit, a row of totals.

A row is odd if one of its cells lies beyond a wide gap, or if its y is far from what the other
rows predict. Odd rows are wild if they add half to the error. docs/your-data.md has the details.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.splitting import Rows
from bias_variance_lessons.output.text import join, tr
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data.rough_fit import (
    HIGHEST_DEGREE,
    RoughFit,
    input_columns,
    inputs_as_numbers,
    rough_fit,
    sample_of,
    y_as_number,
)

FEWEST_ROWS = 6  # fewer cannot show what is usual
DECISIVE = 1.5  # wild rows multiply the error by at least this
MOST_LISTED = 5

Mask = NDArray[np.bool]


def wild_rows(data: Data) -> Rows:
    """Return the positions of the few rows that lie far from the rest and decide the error."""
    y = y_as_number(data)
    if len(y) < FEWEST_ROWS:
        return np.arange(0)
    x = inputs_as_numbers(data, y)
    quantities = np.flatnonzero(np.logical_not(data.is_category))
    is_odd = _far_values(y)
    for j in quantities:
        is_odd |= _far_values(x[:, j])
    rest = np.flatnonzero(~is_odd)
    if len(rest) < FEWEST_ROWS or np.ptp(y[rest]) == 0:
        return np.arange(0)
    x = _in_the_form_that_fits(x, y, quantities, rest)
    if len(np.unique(y)) > 2:
        is_odd[rest] = _off_the_curve(x[rest], y[rest])
    if not 0 < is_odd.sum() <= len(y) / 3:
        return np.arange(0)
    return _deciding_rows(x, y, is_odd)


def describe_wild_rows(data: Data, rows: Rows) -> str:
    """Name these rows, each with its oddest cell. The answer without them should follow."""
    named = [_name_row(data, row) for row in rows[:MOST_LISTED]]
    if len(rows) > MOST_LISTED:
        named.append(tr("{count:,} more", count=len(rows) - MOST_LISTED))
    if len(rows) == 1:
        return tr(
            "Check {row}. It lies far from the other rows and decides the error, as a typing slip "
            "or a code for a missing value would.",
            row=named[0],
        )
    return tr(
        "Check {rows}. They lie far from the other rows and decide the error, as typing slips or "
        "codes for missing values would.",
        rows=join(named),
    )


def _name_row(data: Data, row: int) -> str:
    """Return such as "line 7 (age = -999)". The cell is y, unless an input is far from the rest."""
    name = data.y_name
    cell = f"{data.y[row]:.10g}"
    for column, values in zip(data.inputs, input_columns(data).T, strict=True):
        if column.kind != "category" and _far_values(values)[row]:
            name = column.name
            cell = _as_date(values[row]) if column.kind == "date" else f"{values[row]:.10g}"
            break
    return tr("{row} ({name} = {cell})", row=data.row_name(row), name=name, cell=cell)


def _as_date(days: float) -> str:
    return str(np.datetime64(int(np.floor(days)), "D"))


def _in_the_form_that_fits(x: Array, y: Array, quantities: Rows, rows: Rows) -> Array:
    """Return x as it is, or with its long tails drawn in, whichever predicts these rows better."""
    evened = x.copy(order="F")
    for j in quantities:
        evened[:, j] = _evened(x[:, j])
    rows = rows[sample_of(len(rows))]
    return min(x, evened, key=lambda form: rough_fit(form[rows], y[rows]).errors.min())


def _deciding_rows(x: Array, y: Array, is_odd: Mask) -> Rows:
    """Return the odd rows that the others' fit misses widely, if no degree escapes their cost."""
    fit = rough_fit(x[~is_odd], y[~is_odd])
    lowest_error = fit.errors.min()
    rows = np.flatnonzero(is_odd)
    squared_misses = (fit.predict_by_degree(x[rows]) - y[rows, None]) ** 2  # (rows, degrees)
    errors_with_them = (fit.errors * np.sum(~is_odd) + squared_misses.sum(axis=0)) / len(y)
    if errors_with_them.min() <= DECISIVE * lowest_error + 1e-12 * y[~is_odd].var():
        return rows[:0]
    return np.asarray(rows[squared_misses[:, fit.best] > 16 * lowest_error])


def _few(n: int) -> int:
    """Return a tenth of n, or in a small table a sixth, up to three."""
    return max(n // 10, min(n // 6, 3), 1)


def has_long_tail(values: Array) -> bool:
    """Say whether the top tenth starts over three times as far from the median as the bottom."""
    ordered = np.sort(values[sample_of(len(values))])
    few = _few(len(ordered))
    median = ordered[len(ordered) // 2]
    return bool(ordered[-1 - few] - median > 3 * (median - ordered[few]))


def _evened(values: Array) -> Array:
    """Draw in a long upper tail, as a logarithm does, so that it does not pass for an error."""
    if not has_long_tail(values):
        return values
    if values.min() > 0:
        return np.log(values)
    strays = values - np.median(values)
    strays /= np.median(np.abs(strays[strays != 0]))
    return np.minimum(strays, np.arcsinh(strays))


def _far_values(values: Array) -> Mask:
    """Mark the values at either end that a gap, wider than the range of the rest, sets apart."""
    is_known = ~np.isnan(values)
    is_far = np.zeros(len(values), bool)
    if is_known.sum() >= FEWEST_ROWS:
        known = _evened(values[is_known])
        distinct = np.unique(known)
        too_high = known >= _first_beyond_a_gap(distinct)
        too_low = -known >= _first_beyond_a_gap(-distinct[::-1])
        is_far[is_known] = too_high | too_low
    # A far value that many rows hold, such as 0 for "has no garage", is part of the pattern.
    return is_far if is_far.sum() <= len(values) / 3 else np.zeros(len(values), bool)


def _first_beyond_a_gap(distinct: Array) -> float:
    """Of distinct values in rising order, return the first of the few beyond a gap, or else ∞."""
    if len(distinct) < 4:
        return np.inf
    few = _few(len(distinct))
    before = distinct[-few - 1 : -1]
    after = distinct[-few:]
    range_before = before - distinct[few]
    # Among few values, wide gaps come by chance. One this wide comes about once in 100,000.
    by_chance = 1e5 ** (1 / (len(distinct) - 2 * few)) - 1
    is_wide = (after - before > max(by_chance, 1) * range_before) & (range_before > 0)
    return float(after[is_wide.argmax()]) if is_wide.any() else np.inf


def _off_the_curve(x: Array, y: Array) -> Mask:
    """Mark the few rows whose y is far from the other rows' fit."""
    is_off = _missed_widely(x, y)
    if is_off.any() and has_long_tail(y):  # noise that grows with y is no error
        is_off &= _missed_widely(x, _evened(y))
    return is_off if is_off.sum() <= _few(len(y)) else np.zeros(len(y), bool)


def _missed_widely(x: Array, y: Array) -> Mask:
    """Mark the rows that the others' fit misses far more widely than it misses rows like them."""
    fit = _fit_to_the_usual_rows(x, y)
    predictions = fit.predict(x)
    spare = max(len(y) - 4, 1)  # few rows tell little of the noise, as in Student's t
    times = max(36, spare * ((1000 * len(y)) ** (2 / spare) - 1))
    # Degree 0's error is the variance of y. A miss under 1% of that is no slip.
    is_wide = (y - predictions) ** 2 > max(times * fit.errors.min(), 0.01 * fit.errors[0])
    if is_wide.any():
        is_wide[is_wide] = _stand_out(y, predictions, np.flatnonzero(is_wide))
    return np.asarray(is_wide)


def _fit_to_the_usual_rows(x: Array, y: Array) -> RoughFit:
    """A wild y bends a fit towards itself. So start stiff, set the worst rows aside, and refit."""
    rows = sample_of(len(y))
    usual = rows
    for highest_degree in (1, 3, HIGHEST_DEGREE):
        fit = rough_fit(x[usual], y[usual], highest_degree)
        misses = np.abs(y[rows] - fit.predict(x[rows]))
        limit = max(5 * np.median(misses), np.quantile(misses, 0.85, method="higher"))
        usual = rows[misses <= limit]
    return fit


def _stand_out(y: Array, predictions: Array, rows: Rows) -> Mask:
    """Say which of these rows are unlike the rows with the nearest predictions.

    Where the noise is wider, or the curve jumps, those are missed widely too, or have a like y.
    """
    order = predictions.argsort(kind="stable")
    places = order.argsort()[rows]
    misses = np.abs(y - predictions)
    nearby_misses = np.percentile(_windows(misses[order], 10)[places], 80, axis=1)
    nearby_y = _windows(y[order], 3)[places]
    below = np.median(nearby_y[:, :3], axis=1)
    above = np.median(nearby_y[:, 4:], axis=1)
    to_nearer_side = np.minimum(np.abs(y[rows] - below), np.abs(y[rows] - above))
    return np.asarray((misses[rows] > 5 * nearby_misses) & (to_nearer_side > misses[rows] / 4))


def _windows(values: Array, reach: int) -> Array:
    """Return each value with the `reach` values on either side of it: (n, 2·reach + 1)."""
    return sliding_window_view(np.pad(values, reach, mode="reflect"), 2 * reach + 1)
