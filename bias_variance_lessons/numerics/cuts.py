"""The best cut of every node at once: the one that most lowers the squared error.

Inputs come as codes, small whole numbers in the order of the values. There are two ways to the
same answer. Sorting the rows suits many small nodes, and a histogram suits a few large ones.

Labels come as tallies. A tally is one whole number, with a sum of labels in its high bits and a
count of rows in its low bits, so one addition keeps track of both. It is also exact. With floats,
the rounding in one tree could settle a tie in the next, and so leak a held-out row into a fit.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.numerics.arguments import Array

Indices: TypeAlias = NDArray[np.intp]
Codes: TypeAlias = NDArray[np.integer]
Tallies: TypeAlias = NDArray[np.int64]

COUNT_BITS = 24
SUM_BITS = 38
MOST_ROWS = 2**COUNT_BITS - 1  # in one tree


class Level(NamedTuple):
    """The N rows in the nodes that are to be cut."""

    codes: Codes  # (k, N), in each of the k columns that the row's node tries
    tallies: Tallies  # (N,)
    node: Indices  # (N,) which node the row is in, counted from 0
    sizes: Indices  # (nodes,) how many of the rows each has


class Cuts(NamedTuple):
    """Each node's best cut. Where none helps, its gain is 0 and the rest means nothing."""

    gain: Array  # how much it lowers the squared error, in units of its tree's own
    column: Indices  # among the k tried
    below: Indices  # the highest code that goes left
    above: Indices  # the lowest code that goes right


def tally(y: Array, weights: Indices | int, tree: Indices) -> Tallies:
    """Return each row's tally. A tree's labels are centred, and stretched to fill their bits."""
    sizes = np.bincount(tree)
    sizes = sizes[sizes > 0]
    starts = sizes.cumsum() - sizes
    centred = y - (np.add.reduceat(y, starts) / sizes).repeat(sizes)
    spans = np.add.reduceat(np.abs(centred) * weights, starts)
    centred /= np.where(spans > 0, spans, 1).repeat(sizes)
    labels = np.rint(centred * 2.0**SUM_BITS).astype(np.int64)
    return np.asarray(((labels << COUNT_BITS) + 1) * weights)


def best_cuts(level: Level, code_count: int, smallest_leaf: int) -> Cuts:
    """Find the cuts in the quicker way. Ties go to the first column, then to the lowest code."""
    if len(level.sizes) * code_count <= 2 * len(level.node):
        return cuts_by_histogram(level, code_count, smallest_leaf)
    return cuts_by_sorting(level, code_count, smallest_leaf)


def cuts_by_histogram(level: Level, code_count: int, smallest_leaf: int) -> Cuts:
    """Add up the tallies for each code in each node, and try a cut after every code."""
    nodes = np.arange(len(level.sizes))
    by_column = np.zeros((len(level.codes), len(nodes) * code_count), np.int64)
    first_cell = level.node * code_count
    for cells, codes in zip(by_column, level.codes, strict=True):
        np.add.at(cells, first_cell + codes, level.tallies)
    histogram = by_column.reshape(-1, len(nodes), code_count)

    left = histogram.cumsum(axis=2)
    totals = left[0, :, -1].copy()
    gains = _gains(left.reshape(len(left), -1), totals, code_count, smallest_leaf)
    gains = gains.reshape(left.shape)

    best_codes = gains.argmax(axis=2)
    best_gains = gains[np.arange(len(gains))[:, None], nodes, best_codes]
    column = best_gains.argmax(axis=0)
    below = best_codes[column, nodes]
    is_above = (histogram[column, nodes] != 0) & (np.arange(code_count) > below[:, None])
    gain = best_gains[column, nodes] * (totals & MOST_ROWS)
    return Cuts(gain, column, below, is_above.argmax(axis=1))


def cuts_by_sorting(level: Level, code_count: int, smallest_leaf: int) -> Cuts:
    """Sort the rows by node and then by code, and try a cut after every row."""
    sizes = level.sizes
    starts = sizes.cumsum() - sizes
    order, keys = _sorted_rows(level, code_count)

    left = level.tallies.take(order)
    totals = np.add.reduceat(left[0], starts)
    left[:, starts[1:]] -= totals[:-1]  # so that the running sum begins afresh in each node
    left.cumsum(axis=1, out=left)
    gains = _gains(left, totals, sizes, smallest_leaf)
    gains[:, :-1] *= keys[:, :-1] != keys[:, 1:]  # no cut can part two equal codes

    best_gains = np.maximum.reduceat(gains.max(axis=0), starts)
    winners = np.flatnonzero(gains == best_gains.repeat(sizes))
    place = np.full(len(sizes), gains.size)  # of each node's first winner
    np.minimum.at(place, level.node.take(order.take(winners)), winners)
    below = keys.take(place) % code_count
    above = keys.take(place + 1, mode="clip") % code_count
    return Cuts(best_gains * (totals & MOST_ROWS), place // len(level.node), below, above)


def _sorted_rows(level: Level, code_count: int) -> tuple[Indices, Indices]:
    """Return each column's order of the rows, and their keys node × code_count + code, (k, N).

    With a row's number in the last bits of its key, a plain sort does the work of `argsort`,
    several times faster.
    """
    row_bits = len(level.node).bit_length()
    keys = np.left_shift(level.codes, row_bits, dtype=np.int64)
    keys += (level.node * code_count << row_bits) + np.arange(len(level.node))
    keys.sort(axis=1)
    order = keys & (2**row_bits - 1)
    keys >>= row_bits
    return order, keys


def _gains(left: Tallies, totals: Tallies, cuts_each: Indices | int, smallest_leaf: int) -> Array:
    """Score each cut by (L − l·mean)²/(l·r), or by 0 if it leaves a side too small.

    It has l rows on the left, whose labels sum to L, and r rows on the right. It lowers the
    squared error by l + r times that score. Working in place keeps the arrays in the cache.
    """
    node_counts = (totals & MOST_ROWS).astype(float)
    means = ((totals >> COUNT_BITS) / node_counts).repeat(cuts_each)
    counts = node_counts.repeat(cuts_each)
    left_counts = (left & MOST_ROWS).astype(float)
    left >>= COUNT_BITS
    gains = left.astype(float)
    products = counts - left_counts
    products *= left_counts
    left_counts *= means
    gains -= left_counts
    gains *= gains
    least_product = smallest_leaf * (counts - smallest_leaf)  # l·r grows with the smaller side
    np.copyto(products, np.inf, where=products < least_product)
    gains /= products
    return gains
