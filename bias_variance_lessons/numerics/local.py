"""Models that average nearby labels, for a whole stack at once: neighbours and trees.

x, y   (S, n)      x_new   (S, m)      →   predictions (M, S, m), for M settings
"""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.batching import batches
from bias_variance_lessons.numerics.rounding import EPSILON

Indices: TypeAlias = NDArray[np.intp]


def neighbours_on_a_line(x: Array, y: Array, x_new: Array, ks: list[int]) -> Array:
    """Average the k nearest labels, which lie side by side once the rows are sorted.

    That window moves on by one row each time x_new passes the midpoint of x[i] and x[i + k].
    """
    x, y = _in_order(x, y)
    base = y[:, :1]  # taken off, so that a large offset costs the sums no digits
    sums = np.zeros((len(y), y.shape[1] + 1))
    np.cumsum(y - base, axis=1, out=sums[:, 1:])
    preds = np.empty((len(ks), *x_new.shape))
    for i, k in enumerate(ks):
        means = y if k == 1 else base + (sums[:, k:] - sums[:, :-k]) / k
        preds[i] = means.take(_windows(x, x_new, k))
    return preds


def neighbours_in_space(x: Array, y: Array, x_new: Array, ks: list[int]) -> Array:
    """Average the k nearest labels, for x (S, n, d) and x_new (S, m, d)."""
    (n, d), places = x.shape[1:], np.array(ks)
    counted = (np.arange(max(ks)) < places[:, None]).astype(float)
    preds = np.empty((len(ks), *x_new.shape[:2]))
    # Each batch reads all the rows, so with many rows it is worth up to 16 times the usual memory.
    floats_each = min(2 * n, max(8000, n // 16))
    rows, points = _distance_factors(x, x_new)
    # A squared distance is known to a few roundings of the squared lengths that make it.
    rounding = 8 * (d + 2) * EPSILON * points[..., -2:-1] + 1e-300
    for s in range(len(x)):
        for batch in batches(x_new.shape[1], floats_each):
            labels = _nearest_labels(points[s, batch] @ rows[s].T, y[s], places, rounding[s, batch])
            preds[:, s, batch] = counted @ labels.T / places[:, None]
    return preds


def trees_on_a_line(x: Array, y: Array, x_new: Array, depths: list[float]) -> Array:
    """Grow one tree per set, and read off its predictions at each depth."""
    x, y = _in_order(x, y)
    preds = np.empty((len(depths), *x_new.shape))
    levels, grown, fitted = _levels(x, y, x_new), -1, np.empty(0)
    for i in np.argsort(depths):
        if depths[i] >= y.shape[1] - 1:  # a leaf per row, however the cuts fall: the nearest label
            grown, fitted = depths[i], y.take(_windows(x, x_new, 1))
        while grown < depths[i]:
            grown, fitted = grown + 1, next(levels, fitted)
        preds[i] = fitted
    return preds


def _levels(x: Array, y: Array, x_new: Array) -> Iterator[Array]:
    """Yield the predictions at depth 0, 1, …, until no cut helps.

    The sorted sets lie end to end, and leaf j holds the rows from bounds[j] up to bounds[j + 1].
    """
    bounds = np.arange(0, y.size + 1, y.shape[1])
    leaf = np.arange(len(y)).repeat(x_new.shape[1]).reshape(x_new.shape)  # of each new point
    x = x.ravel()
    can_cut = np.append(x[:-1] < x[1:], False).astype(float)  # after this row
    while True:
        starts, sizes = bounds[:-1], bounds[1:] - bounds[:-1]
        means = np.add.reduceat(y.ravel(), starts) / sizes
        yield means.take(leaf)

        gain = _gains(y - means.repeat(sizes).reshape(y.shape), starts, sizes)
        gain *= can_cut
        best = np.maximum.reduceat(gain, starts)
        enough = best * (1 - 1e-12)  # of cuts that are equal but for rounding, take the first
        good, is_cut = np.flatnonzero(gain > enough.repeat(sizes)), best > enough
        if not len(good):
            return
        cuts = good[good.searchsorted(starts[is_cut])] + 1
        edges = np.full(len(starts), np.inf)
        edges[is_cut] = (x[cuts - 1] + x[cuts]) / 2
        bounds = np.sort(np.concatenate([bounds, cuts]))
        leaf = bounds.searchsorted(starts).take(leaf) + (x_new > edges.take(leaf))


def _gains(residuals: Array, starts: Indices, sizes: Indices) -> Array:
    """Score a cut after each row by |L|/√(l·r), or by 0 at the end of a leaf.

    A cut with l rows of its leaf on the left and r on the right lowers the squared error by
    (l + r)·L²/(l·r), where L is the sum of the residuals on the left. A leaf's residuals sum to
    0, so one running sum gives L in every leaf. Working in place keeps the arrays in the cache.
    """
    left, right = np.arange(1.0, residuals.size + 1), sizes.astype(float).repeat(sizes)
    left -= starts.astype(float).repeat(sizes)
    right -= left
    right[starts + sizes - 1] = np.inf
    left *= right
    gain = residuals.cumsum(axis=1).ravel()
    gain /= np.sqrt(left, out=left)
    return np.asarray(np.abs(gain, out=gain))


def _in_order(x: Array, y: Array) -> tuple[Array, Array]:
    """Sort each set by x, and give the rows that share an x their mean label."""
    if (x[:, 1:] < x[:, :-1]).any():
        order = x.argsort(axis=1) + np.arange(0, x.size, x.shape[1])[:, None]
        x, y = x.take(order), y.take(order)
    return x, _shared(y, x[:, 1:] == x[:, :-1])


def _shared(labels: Array, same_as_next: NDArray[np.bool]) -> Array:
    """Replace the labels in each run of tied rows by their mean."""
    if not (same_as_next & (labels[:, 1:] != labels[:, :-1])).any():
        return labels
    is_start = np.ones(labels.shape, bool)
    is_start[:, 1:] = ~same_as_next
    starts = np.flatnonzero(is_start)
    sizes = np.diff(starts, append=labels.size)
    return (np.add.reduceat(labels.ravel(), starts) / sizes).repeat(sizes).reshape(labels.shape)


def _windows(x: Array, x_new: Array, k: int) -> Indices:
    """Say which k sorted rows are nearest to each x_new, as a flat index into (S, n − k + 1).

    It is a bisection of every set at once, which `np.searchsorted` cannot do.
    """
    count = x.shape[1] - k + 1
    edges = np.empty((len(x), count))  # where each window takes over from the one before
    np.add(x[:, :-k], x[:, k:], out=edges[:, 1:])
    doubled = 2 * x_new
    found = np.arange(0, edges.size, count).repeat(x_new.shape[1]).reshape(x_new.shape)
    while count > 1:
        half = count // 2
        found += half * (edges.ravel()[half:].take(found) < doubled)
        count -= half
    return found


def _distance_factors(x: Array, x_new: Array) -> tuple[Array, Array]:
    """Return (S, n, d + 2) and (S, m, d + 2), whose products are ‖a − b‖² = −2a·b + ‖a‖² + ‖b‖²."""
    some = x[:, :: 1 + x.shape[1] // 16]
    centre = np.sort(some, axis=1)[:, some.shape[1] // 2, None]  # short vectors round less
    size = np.abs(x - centre).max(axis=(1, 2), keepdims=True)
    unit = 2.0 ** np.frexp(size)[1]  # and their squares do not overflow
    rows, points = (np.ones((*a.shape[:2], a.shape[2] + 2)) for a in (x, x_new))
    for factor, a, column in ((rows, x, -1), (points, x_new, -2)):
        scaled = np.subtract(a, centre, out=factor[..., :-2])
        scaled /= unit
        factor[..., column] = np.einsum("sid,sid->si", scaled, scaled)
    rows[..., :-2] *= -2
    return rows, points


def _nearest_labels(distances: Array, y: Array, ks: Indices, rounding: Array) -> Array:
    """Return the nearest labels in order, (m, max k), from squared distances (m, n) that it spoils.

    Positive floats sort as their bits do. With each row's number written over the last few bits,
    a plain sort does the work of `argsort`, several times faster.
    """
    n, most = len(y), int(ks.max())
    mask = 2 ** (n - 1).bit_length() - 1
    keys = distances.view(np.int64)
    keys &= ~mask
    keys |= np.arange(n)

    def reach(distance: Array) -> Array:  # the largest that ties with it
        return np.asarray(distance * (1 + 4 * (mask + 64) * EPSILON) + rounding)

    near, ends = _smallest(keys, min(most + 1, n)), ks[ks < n]
    ordered = near.view(float)
    if not (ordered[:, ends] <= reach(ordered[:, ends - 1])).any():
        return np.asarray(y.take(near[:, :most] & mask))
    # Rows tie for a last place, so find all that share it.
    tied = np.count_nonzero(distances <= reach(ordered[:, most - 1 : most]), axis=1)
    near = _smallest(keys, max(most, int(tied.max())))
    ordered = near.view(float)
    return _shared(y.take(near & mask), ordered[:, 1:] <= reach(ordered[:, :-1]))[:, :most]


def _smallest(keys: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    """Return the smallest few of each row, in order. It shuffles the rows in place."""
    if keys.shape[1] > max(2 * count, 128):
        keys.partition(count - 1, axis=1)
        keys = keys[:, :count]
    keys.sort(axis=1)
    return keys[:, :count]
