"""Regression trees on several inputs, many at a time, grown level by level.

The rows of all the trees lie end to end, and so do their nodes. Node t is the root of tree t.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.cuts import Codes, Cuts, Indices, Level, best_cuts, tally

SHUFFLE_BITS = 10  # a forest's nodes pick from 2¹⁰ shuffles of the columns
SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # odd, so multiplying by it mixes bits and loses none


class Sample(NamedTuple):
    """The N rows that the trees grow on."""

    codes: Codes  # (d, N) whole numbers from 0, in the order of each column's values
    y: Array  # (N,)
    tree: Indices  # (N,) which tree the row belongs to, in rising order
    weights: Indices | int = 1  # how many times each row counts


class Frontier(NamedTuple):
    """The newest nodes that are large enough to cut, and the rows in them."""

    nodes: Indices
    sizes: Indices  # how many rows each node has
    rows: Indices
    place: Indices  # of each row's node, in `nodes`


class Trees:
    """Every node of every tree, level by level. A leaf is its own left child.

    tree          which tree the node is in
    column        the input that it cuts
    below, above  the highest code that went left, and the lowest that went right
    left          its left child; the right one is the next node
    leaf_of_row   where each row of the sample is
    """

    def __init__(self, sample: Sample, tree_count: int, most_depth: float) -> None:
        """Start with the roots alone, and with room for all the nodes that can follow."""
        most_leaves = min(len(sample.y), tree_count * 2 ** int(min(most_depth, 30)))
        room = tree_count + 2 * most_leaves
        self.tree = np.arange(room)
        self.column = np.zeros(room, np.intp)
        self.below = np.zeros(room, np.intp)
        self.above = np.zeros(room, np.intp)
        self.left = np.arange(room)
        self.leaf_of_row = sample.tree.copy()
        self.depth = 0
        self._newest = slice(0, tree_count)

    def frontier(self, rows: Indices, least_rows: int) -> Frontier:
        """Return the newest nodes that hold enough of these rows."""
        leaves = self.leaf_of_row.take(rows)
        sizes = np.bincount(leaves, minlength=self._newest.stop)
        is_open = sizes >= least_rows
        is_open[: self._newest.start] = False
        nodes = np.flatnonzero(is_open)
        if sizes[nodes].sum() < len(rows):
            kept = np.flatnonzero(is_open.take(leaves))
            rows = rows.take(kept)
            leaves = leaves.take(kept)
        places = np.empty(len(sizes), np.intp)
        places[nodes] = np.arange(len(nodes))
        return Frontier(nodes, sizes[nodes], rows, places.take(leaves))

    def add_level(self, nodes: Indices, cuts: Cuts, is_cut: NDArray[np.bool]) -> None:
        """Give each node that is cut two children."""
        parents = nodes[is_cut]
        first = self._newest.stop
        self._newest = slice(first, first + 2 * len(parents))
        self.tree[self._newest] = self.tree[parents].repeat(2)
        self.column[parents] = cuts.column[is_cut]
        self.below[parents] = cuts.below[is_cut]
        self.above[parents] = cuts.above[is_cut]
        self.left[parents] = first + 2 * np.arange(len(parents))
        self.depth += 1

    def trim(self) -> None:
        """Give up the room that was not needed."""
        used = slice(self._newest.stop)
        self.tree = self.tree[used]
        self.column = self.column[used]
        self.below = self.below[used]
        self.above = self.above[used]
        self.left = self.left[used]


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
    least_gain: float = 0,
    draws: ColumnDraws | None = None,
) -> Trees:
    """Cut each tree's rows in two, then each part, `depth` times over or until no cut helps.

    A cut must gain more than the share `least_gain` of what its tree's first cut gained.
    A node tries all the columns, or else those that it `draws`.
    """
    code_count = int(sample.codes.max(initial=0)) + 1
    tallies = tally(sample.y, sample.weights, sample.tree)
    trees = Trees(sample, tree_count, depth)
    gains_to_beat = np.zeros(tree_count)
    rows = np.arange(len(sample.y))
    while trees.depth < depth:
        nodes, sizes, rows, place = trees.frontier(rows, least_rows=2 * smallest_leaf)
        if not len(nodes):
            break
        tried = draws.columns(nodes) if draws else None
        level = Level(_codes(sample, rows, tried, place), tallies.take(rows), place, sizes)
        cuts = best_cuts(level, code_count, smallest_leaf)
        if tried is not None:
            cuts = cuts._replace(column=tried[cuts.column, np.arange(len(nodes))])
        if trees.depth == 0:
            gains_to_beat[nodes] = least_gain * cuts.gain

        is_cut = cuts.gain > gains_to_beat[trees.tree[nodes]]
        trees.add_level(nodes, cuts, is_cut)
        if draws:
            draws.add_children(nodes[is_cut])

        codes = sample.codes.take((cuts.column * len(sample.y)).take(place) + rows)
        goes_right = codes > np.where(is_cut, cuts.below, code_count).take(place)
        trees.leaf_of_row[rows] = trees.left[nodes].take(place) + goes_right
    trees.trim()
    return trees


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
