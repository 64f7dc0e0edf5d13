"""Neighbours and trees on one input, for a whole stack of training sets at once.

x, y   (S, n)      x_new   (S, m)      →   predictions (M, S, m), for M settings
"""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.numerics.arguments import Array

Indices: TypeAlias = NDArray[np.intp]


def neighbours_on_a_line(x: Array, y: Array, x_new: Array, ks: list[int]) -> Array:
    """Average the k nearest labels, which form a window of adjacent rows once x is sorted."""
    x, y = _in_order(x, y)
    sets, n = y.shape
    base = y[:, :1]  # taken off, so that a large offset costs the sums no digits
    running_sums = np.zeros((sets, n + 1))
    np.cumsum(y - base, axis=1, out=running_sums[:, 1:])

    predictions = np.empty((len(ks), *x_new.shape))
    for i, k in enumerate(ks):
        window_sums = running_sums[:, k:] - running_sums[:, :-k]
        window_means = y if k == 1 else base + window_sums / k  # one neighbour, without rounding
        predictions[i] = window_means.take(_nearest_windows(x, x_new, k))
    return predictions


def trees_on_a_line(x: Array, y: Array, x_new: Array, depths: list[float]) -> Array:
    """Grow one tree per set, and read off its predictions at each depth."""
    x, y = _in_order(x, y)
    n = y.shape[1]
    predictions = np.empty((len(depths), *x_new.shape))
    levels = _levels(x, y, x_new)
    depth_reached = -1
    fitted = np.empty(0)
    for i in np.argsort(depths):
        if depths[i] >= n - 1:  # a leaf per row, however the cuts fall: the nearest label
            predictions[i] = y.take(_nearest_windows(x, x_new, 1))
            continue
        while depth_reached < depths[i]:
            fitted = next(levels, fitted)  # a tree that has stopped growing stays as it is
            depth_reached += 1
        predictions[i] = fitted
    return predictions


def share_tied_labels(labels: Array, same_as_next: NDArray[np.bool]) -> Array:
    """Replace the labels (S, n) in each run of tied rows by their mean. The ties are (S, n − 1)."""
    differs_from_next = labels[:, 1:] != labels[:, :-1]
    if not (same_as_next & differs_from_next).any():
        return labels
    starts_a_run = np.ones(labels.shape, bool)
    starts_a_run[:, 1:] = ~same_as_next
    starts = np.flatnonzero(starts_a_run)
    sizes = np.diff(starts, append=labels.size)
    means = np.add.reduceat(labels.ravel(), starts) / sizes
    return means.repeat(sizes).reshape(labels.shape)


def _levels(x: Array, y: Array, x_new: Array) -> Iterator[Array]:
    """Yield the predictions at depth 0, 1, …, until no cut helps.

    The sorted sets lie end to end, and leaf j holds the rows from bounds[j] up to bounds[j + 1].
    """
    sets, n = y.shape
    bounds = np.arange(sets + 1) * n
    leaf_of_point = np.broadcast_to(np.arange(sets)[:, None], x_new.shape)
    x = x.ravel()
    repeated_rows = np.flatnonzero(x[:-1] == x[1:])  # no cut can part these from the next row
    while True:
        starts = bounds[:-1]
        sizes = np.diff(bounds)
        means = np.add.reduceat(y.ravel(), starts) / sizes
        yield means.take(leaf_of_point)

        residuals = y - means.repeat(sizes).reshape(y.shape)
        gains = _gains(residuals, starts, sizes)
        gains[repeated_rows] = 0
        is_cut, cuts = _best_cuts(gains, starts, sizes)
        if not len(cuts):
            return

        thresholds = np.full(len(starts), np.inf)
        thresholds[is_cut] = (x[cuts - 1] + x[cuts]) / 2
        goes_right = x_new > thresholds.take(leaf_of_point)
        bounds = np.sort(np.concatenate([bounds, cuts]))
        left_child = bounds.searchsorted(starts)  # each old leaf's new number
        leaf_of_point = left_child.take(leaf_of_point) + goes_right


def _gains(residuals: Array, starts: Indices, sizes: Indices) -> Array:
    """Score a cut after each row by |L|/√(l·r), or by 0 at the end of a leaf.

    A cut with l rows of its leaf on the left and r on the right lowers the squared error by
    (l + r)·L²/(l·r), where L is the sum of the residuals on the left. A leaf's residuals sum to
    0, so one running sum gives L in every leaf. Working in place keeps the arrays in the cache.
    """
    left = np.arange(1.0, residuals.size + 1)
    left -= starts.astype(float).repeat(sizes)
    right = sizes.astype(float).repeat(sizes)
    right -= left
    last_rows = starts + sizes - 1
    right[last_rows] = np.inf

    divisors = np.multiply(left, right, out=left)
    np.sqrt(divisors, out=divisors)
    gains = residuals.cumsum(axis=1).ravel()
    gains /= divisors
    return np.asarray(np.abs(gains, out=gains))


def _best_cuts(gains: Array, starts: Indices, sizes: Indices) -> tuple[NDArray[np.bool], Indices]:
    """Return which leaves gain by a cut, and for each of those the first row right of its cut."""
    best = np.maximum.reduceat(gains, starts)
    enough = best * (1 - 1e-12)  # of cuts that are equal but for rounding, take the first
    is_cut = best > enough
    good_rows = np.flatnonzero(gains > enough.repeat(sizes))
    first_in_leaf = good_rows.searchsorted(starts[is_cut])
    return is_cut, good_rows[first_in_leaf] + 1


def _in_order(x: Array, y: Array) -> tuple[Array, Array]:
    """Sort each set by x, and give the rows that share an x their mean label."""
    sets, n = x.shape
    if (x[:, 1:] < x[:, :-1]).any():
        set_starts = n * np.arange(sets)[:, None]
        order = set_starts + x.argsort(axis=1)
        x = x.take(order)
        y = y.take(order)
    return x, share_tied_labels(y, x[:, 1:] == x[:, :-1])


def _nearest_windows(x: Array, x_new: Array, k: int) -> Indices:
    """Say which k sorted rows are nearest to each x_new, as a flat index into (S, n − k + 1).

    The window moves on by one row each time x_new passes the midpoint of x[i] and x[i + k]. This
    is a bisection of those midpoints in every set at once, which `np.searchsorted` cannot do.
    """
    sets, n = x.shape
    count = n - k + 1
    midpoints = np.empty((sets, count))  # where each window takes over from the one before
    midpoints[:, 1:] = (x[:, :-k] + x[:, k:]) / 2
    first_windows = count * np.arange(sets)[:, None]
    found: Indices = first_windows.repeat(x_new.shape[1], axis=1)
    while count > 1:
        half = count // 2
        ahead = midpoints.ravel()[half:].take(found)  # the midpoint `half` windows further on
        is_passed = ahead < x_new
        found += half * is_passed  # the same as np.where(is_passed, half, 0), but much faster
        count -= half
    return found
