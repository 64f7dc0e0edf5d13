"""Regression trees on several inputs, many at a time, grown level by level.

The rows of all the trees lie end to end, and so do their nodes. Node t is the root of tree t.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.cuts import Codes, Indices, Level, best_cuts, tally

SHUFFLE_BITS = 10
SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # odd, so multiplying by it mixes bits and loses none


class Sample(NamedTuple):
    """The N rows that the trees grow on."""

    codes: Codes  # (d, N) whole numbers from 0, in the order of each column's values
    y: Array  # (N,)
    tree: Indices  # (N,) which tree the row belongs to, in rising order
    weights: Indices | int = 1  # how many times each row counts


class Trees(NamedTuple):
    """Every node of every tree. A leaf is its own left child, and has no cut."""

    tree: Indices  # which tree the node is in
    column: Indices  # the input that it cuts
    below: Indices  # the highest code that went left
    above: Indices  # the lowest code that went right
    left: Indices  # its left child; the right one is the next node
    depth: int  # of the deepest leaf
    leaf_of_row: Indices  # (N,) where each row of the sample ended


class ColumnDraws:
    """The random columns that each node of a forest tries.

    A node's luck comes from its parent's, not from the generator's next number. So the shape of
    one tree has no say in the draws of another.
    """

    def __init__(self, trees: int, columns: int, tried: int, rng: np.random.Generator) -> None:
        shuffles = rng.random((2**SHUFFLE_BITS, columns)).argsort(axis=1)
        self.shuffles = np.ascontiguousarray(shuffles[:, :tried].T)
        self.luck = rng.integers(2**64, size=trees, dtype=np.uint64)

    def columns(self, nodes: Indices) -> Indices:
        """Return the columns that these nodes try, (tried, nodes)."""
        picks = self.luck[nodes] >> np.uint64(64 - SHUFFLE_BITS)
        return self.shuffles.take(picks.astype(np.intp), axis=1)

    def add_children(self, parents: Indices) -> None:
        children = self.luck[parents].repeat(2)
        children[1::2] += SCRAMBLE
        self.luck = np.append(self.luck, children * SCRAMBLE)


def grow(
    sample: Sample,
    tree_count: int,
    depth: float,
    smallest_leaf: int = 1,
    draws: ColumnDraws | None = None,
) -> Trees:
    """Cut each tree's rows in two, then each part, `depth` times over or until no cut helps.

    A node tries all the columns, or else those that it `draws`.
    """
    row_count = len(sample.y)
    code_count = int(sample.codes.max(initial=0)) + 1
    tallies = tally(sample.y, sample.weights, sample.tree)

    most_nodes = tree_count + min(2 * row_count, tree_count * 2 ** int(min(depth, 30) + 1))
    tree, column, below, above = np.zeros((4, most_nodes), np.intp)
    tree[:tree_count] = np.arange(tree_count)
    left = np.arange(most_nodes)
    leaf_of_row = sample.tree.copy()

    first = 0  # this level's nodes run from `first` up to `end`
    end = tree_count
    rows = np.arange(row_count)  # those that may still move down
    reached = 0
    while reached < depth:
        # Go on with the nodes of this level that are large enough to cut, and with their rows.
        leaves = leaf_of_row.take(rows)
        sizes = np.bincount(leaves, minlength=end)
        sizes[:first] = 0
        is_open = sizes >= 2 * smallest_leaf
        nodes = np.flatnonzero(is_open)
        if not len(nodes):
            break
        if sizes[nodes].sum() < len(rows):
            kept = np.flatnonzero(is_open.take(leaves))
            rows = rows.take(kept)
            leaves = leaves.take(kept)
        place = (is_open.cumsum() - 1).take(leaves)  # of each row's node, in `nodes`

        tried = draws.columns(nodes) if draws else None
        level = Level(_codes(sample, rows, tried, place), tallies.take(rows), place, sizes[nodes])
        cuts = best_cuts(level, code_count, smallest_leaf)
        chosen = cuts.column if tried is None else tried[cuts.column, np.arange(len(nodes))]

        parents = nodes[cuts.found]
        if not len(parents):
            break
        first = end
        end += 2 * len(parents)
        column[nodes] = chosen
        below[nodes] = np.where(cuts.found, cuts.below, code_count)
        above[parents] = cuts.above[cuts.found]
        left[parents] = np.arange(first, end, 2)
        tree[first:end] = tree[parents].repeat(2)
        if draws:
            draws.add_children(parents)

        codes = sample.codes.take((chosen * row_count).take(place) + rows)
        leaf_of_row[rows] = left.take(leaves) + (codes > below.take(leaves))
        reached += 1

    is_leaf = left == np.arange(most_nodes)
    below[is_leaf] = 0
    return Trees(
        tree[:end], column[:end], below[:end], above[:end], left[:end], reached, leaf_of_row
    )


def _codes(sample: Sample, rows: Indices, tried: Indices | None, place: Indices) -> Codes:
    """Return the rows' codes in all columns, or in those that each one's node tries."""
    row_count = len(sample.y)
    if tried is None:
        return sample.codes if len(rows) == row_count else sample.codes.take(rows, axis=1)
    cells = (tried * row_count).take(place, axis=1)
    cells += rows
    return sample.codes.take(cells)


def descend(
    trees: Trees, thresholds: Array, x: NDArray[np.number], rows: Indices, roots: Indices
) -> Indices:
    """Return the leaves that the `rows` of x (R, d) reach from their `roots`.

    A row goes right where its value is above the node's threshold.
    """
    is_leaf = trees.left == np.arange(len(trees.left))
    never = np.inf if x.dtype.kind == "f" else np.iinfo(x.dtype.name).max
    limits = np.where(is_leaf, never, thresholds).astype(x.dtype)
    first_cell = rows * x.shape[1]
    node = roots
    for _ in range(trees.depth):
        cell = trees.column.take(node)
        cell += first_cell
        goes_right = x.take(cell) > limits.take(node)
        node = trees.left.take(node)
        node += goes_right
    return node
