"""Find the few rows that decide an answer: a code such as −999, a slipped digit, a row of totals.

x and y are (n,), in any units. docs/advice.md states the rule and its limits.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from bias_variance_lessons.numerics.orthonormal import fit_degrees, orthonormal_polynomials
from bias_variance_lessons.numerics.splitting import Rows
from linear_models import Array
from resampling import leave_one_out


def suspect_rows(x: Array, y: Array) -> Rows:
    """Return the few rows that lie far from the rest and add half to the error."""
    points, copy_of = np.unique(x + 1j * y, return_inverse=True)  # a copy is no new evidence
    if len(points) < 6 or len(np.unique(y)) <= 2:
        return np.arange(0)
    suspect = _far_from_the_rest(points.real, points.imag)[copy_of]
    if not 0 < suspect.sum() <= len(y) / 3 or np.ptp(x[~suspect]) == 0 or np.ptp(y[~suspect]) == 0:
        return np.arange(0)
    x = _evened(x)
    decisive = any(  # two rows at x = −999 would vouch for one another, unless they leave together
        _best_degree(x, y, whole_x)[1] > 1.5 * _best_degree(x[~suspect], y[~suspect], whole_x)[1]
        for whole_x in (False, True)
    )
    return np.flatnonzero(suspect & decisive)


def _far_from_the_rest(x: Array, y: Array) -> NDArray[np.bool]:
    x = _evened(x)
    suspect = _beyond_a_gap(x) | _beyond_a_gap(_evened(y))
    rest = np.flatnonzero(~suspect)
    if len(rest) < 6:
        return suspect
    off = _off_the_curve(x[rest], y[rest])
    if off.any() and has_long_tail(y[rest]):  # noise that grows with y is no error
        off &= _off_the_curve(x[rest], _evened(y[rest]))
    suspect[rest] = off & (off.sum() <= _few(len(y)))
    return suspect


def _few(n: int) -> int:
    """Return a tenth of n, or in a small file a sixth, up to three."""
    return max(n // 10, min(n // 6, 3), 1)


def has_long_tail(values: Array) -> bool:
    """Say whether the top tenth starts over three times as far from the median as the bottom."""
    few = _few(len(values))
    below, above = np.diff(np.sort(values)[[few, len(values) // 2, -1 - few]])
    return bool(above > 3 * below)


def _evened(values: Array) -> Array:
    """Draw in a long tail, as a logarithm does, so that it does not pass for an error."""
    if not has_long_tail(values):
        return values
    if values.min() > 0:
        return np.log(values)
    strays = values - np.median(values)
    strays /= np.median(np.abs(strays[strays != 0]))
    return np.minimum(strays, np.arcsinh(strays))


def _beyond_a_gap(values: Array) -> NDArray[np.bool]:
    """Mark the few distinct values at either end that a gap wider than the rest sets apart."""
    ordered, far = np.unique(values), np.zeros(len(values), bool)
    few = _few(len(ordered))
    if len(ordered) < 4:
        return far
    wider = max(1, 1e5 ** (1 / (len(ordered) - 2 * few)) - 1)  # few values leave gaps by chance
    for sign, run in ((1, ordered), (-1, -ordered[::-1])):
        rest, gaps = run[-few - 1 : -1] - run[few], np.diff(run[-few - 1 :])
        if (cuts := (gaps > wider * rest) & (rest > 0)).any():
            far |= sign * values >= run[-few:][cuts.argmax()]
    return far


def _off_the_curve(x: Array, y: Array) -> NDArray[np.bool]:
    """Mark rows that stand out from their neighbours, and that the others' curve misses widely."""
    order = x.argsort(kind="stable")
    x, y = x[order], y[order]
    others = x[2:-2], np.median(_windows(y, 2)[2:-2], axis=1)  # no single row can bend this curve
    for _ in range(2):
        odd = _stand_out(y, fit_degrees(*others, x, [_best_degree(*others)[0]])[0])
        if not 0 < len(odd) <= len(y) / 3:
            return np.zeros(len(y), bool)
        others = np.delete(x, odd), np.delete(y, odd)
    k, error = _best_degree(*others)
    misses = (y[odd] - fit_degrees(*others, x[odd], [k])[0]) ** 2
    leverages = (orthonormal_polynomials(others[0], x[odd], k)[:, -len(odd) :] ** 2).sum(axis=0)
    spare = max(len(others[0]) - 4, 1)  # few rows tell little of the noise, as in Student's t
    limit = max(36, spare * ((1000 * len(y)) ** (2 / spare) - 1)) * error
    wide = misses > np.maximum(limit * (1 + leverages), 0.01 * others[1].var())
    return np.isin(np.arange(len(y)), order[odd[wide]])


def _stand_out(y: Array, curve: Array) -> Rows:
    """Of rows in the order of x, return those whose residual is unlike the residuals nearby."""
    strays = np.abs(y - curve - np.median(_windows(y - curve, 3), axis=1))
    odd = np.flatnonzero(strays > 8 * np.median(strays))
    odd = odd[strays[odd] > 5 * np.percentile(_windows(strays, 10)[odd], 70, axis=1)]
    left, own, right = np.hsplit(_windows(y, 3)[odd], [3, 4])
    nearer = np.minimum(*(np.abs(np.median(side - own, axis=1)) for side in (left, right)))
    return np.asarray(odd[nearer > strays[odd] / 4])  # a row beside a jump agrees with one side


def _windows(values: Array, reach: int) -> Array:
    return sliding_window_view(np.pad(values, reach, mode="reflect"), 2 * reach + 1)


def _best_degree(x: Array, y: Array, whole_x: bool = False) -> tuple[int, float]:
    """Return the degree up to 10 with the lowest leave-one-out error, and that error."""
    errors = leave_one_out(x, y, range(11), whole_x)
    return int(errors.argmin()), float(errors.min())
