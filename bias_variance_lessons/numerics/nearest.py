"""Neighbours on several inputs, for a whole stack of training sets.

x   (S, n, d)      y   (S, n)      x_new   (S, m, d)      →   predictions (M, S, m), for M of k
"""

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.batching import batches
from bias_variance_lessons.numerics.local import Indices, share_tied_labels
from bias_variance_lessons.numerics.rounding import EPSILON


def neighbours_in_space(x: Array, y: Array, x_new: Array, ks: list[int]) -> Array:
    """Average the k nearest labels, by Euclidean distance."""
    sets, n, d = x.shape
    m = x_new.shape[1]
    counts = np.array(ks)
    is_counted = np.arange(max(ks)) < counts[:, None]  # (M, max k): each k takes the first k
    weights = is_counted.astype(float)

    rows, points = _distance_factors(x, x_new)
    # A squared distance is known to a few roundings of the squared lengths that make it.
    squared_lengths = points[..., -2:-1]
    rounding = 8 * (d + 2) * EPSILON * squared_lengths + 1e-300
    # Each batch reads all the rows, so with many rows it is worth up to 16 times the usual memory.
    floats_each = min(2 * n, max(8000, n // 16))

    predictions = np.empty((len(ks), sets, m))
    for s in range(sets):
        for batch in batches(m, floats_each):
            distances = points[s, batch] @ rows[s].T
            labels = _nearest_labels(distances, y[s], counts, rounding[s, batch])
            predictions[:, s, batch] = weights @ labels.T / counts[:, None]
    return predictions


def _distance_factors(x: Array, x_new: Array) -> tuple[Array, Array]:
    """Return (S, n, d + 2) and (S, m, d + 2), whose products are ‖a − b‖² = −2a·b + ‖a‖² + ‖b‖².

    A row a becomes (−2a, 1, ‖a‖²), and a new point b becomes (b, ‖b‖², 1).
    """
    # Short vectors round less, so they are measured from the median of a few rows.
    some = x[:, :: 1 + x.shape[1] // 16]
    middle = some.shape[1] // 2
    centre = np.sort(some, axis=1)[:, middle, None]
    # Dividing by a power of two is exact, and keeps the squares from overflowing.
    size = np.abs(x - centre).max(axis=(1, 2), keepdims=True)
    _, exponent = np.frexp(size)
    unit = 2.0**exponent

    rows = _factor(x, centre, unit, length_column=-1)
    rows[..., :-2] *= -2
    points = _factor(x_new, centre, unit, length_column=-2)
    return rows, points


def _factor(x: Array, centre: Array, unit: Array, length_column: int) -> Array:
    """Return (x − centre)/unit with two more columns: its squared length, and 1."""
    sets, count, d = x.shape
    factor = np.ones((sets, count, d + 2))
    scaled = np.subtract(x, centre, out=factor[..., :d])
    scaled /= unit
    factor[..., length_column] = np.einsum("sid,sid->si", scaled, scaled)
    return factor


def _nearest_labels(distances: Array, y: Array, ks: Indices, rounding: Array) -> Array:
    """Return the nearest labels in order, (m, max k), from squared distances (m, n) that it spoils.

    Positive floats sort as their bits do. With each row's number written over the last few bits,
    a plain sort does the work of `argsort`, several times faster.
    """
    n = len(y)
    most = int(ks.max())
    row_bits = 2 ** (n - 1).bit_length() - 1
    keys = distances.view(np.int64)
    keys &= ~row_bits
    keys |= np.arange(n)

    def reach(distance: Array) -> Array:
        """Return the largest distance that ties with this one."""
        return np.asarray(distance * (1 + 4 * (row_bits + 64) * EPSILON) + rounding)

    near = _smallest(keys, min(most + 1, n))
    ordered = near.view(float)
    first_left_out = ks[ks < n]
    ties_for_last_place = ordered[:, first_left_out] <= reach(ordered[:, first_left_out - 1])
    if not ties_for_last_place.any():
        return np.asarray(y.take(near[:, :most] & row_bits))

    # Find all the rows that share a last place.
    last_distance = ordered[:, most - 1 : most]
    within_reach = np.count_nonzero(distances <= reach(last_distance), axis=1)
    near = _smallest(keys, max(most, int(within_reach.max())))
    ordered = near.view(float)
    same_as_next = ordered[:, 1:] <= reach(ordered[:, :-1])
    labels = share_tied_labels(y.take(near & row_bits), same_as_next)
    return labels[:, :most]


def _smallest(keys: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    """Return the smallest few of each row, in order. It shuffles the rows in place."""
    if keys.shape[1] > max(2 * count, 128):
        keys.partition(count - 1, axis=1)
        keys = keys[:, :count]
    keys.sort(axis=1)
    return keys[:, :count]
