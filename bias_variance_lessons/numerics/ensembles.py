"""Trees, forests and boosting that may cut between any two rows, for a stack of training sets.

x   (S, n, d), or (S, n) for one input      y   (S, n)      x_new   (S, m, d) or (S, m)
Each function but `random_trees` returns predictions (M, S, m), for M settings.
"""

from collections.abc import Sequence

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.batching import batches, progress
from bias_variance_lessons.numerics.cuts import MOST_ROWS, Indices
from bias_variance_lessons.numerics.trees import ColumnDraws, Sample, Trees, descend, grow


class RankedSets:
    """A stack's inputs as ranks, which is all that a tree needs to choose its cuts."""

    def __init__(self, x: Array, x_new: Array) -> None:
        self.count, self.n = x.shape[:2]
        if self.n > MOST_ROWS:
            raise InputError("A tree takes at most {most:,} rows.", most=MOST_ROWS)
        self.m = x_new.shape[1]
        columns = x.reshape(self.count, self.n, -1).transpose(2, 0, 1)  # (d, S, n)
        self.d = len(columns)
        self.x_new = np.ascontiguousarray(x_new.reshape(-1, self.d))

        order = columns.argsort(axis=2)
        self.in_order = np.take_along_axis(columns, order, axis=2)
        is_new_value = np.diff(self.in_order, prepend=-np.inf) > 0
        shared_ranks = np.maximum.accumulate(np.where(is_new_value, np.arange(self.n), 0), axis=2)
        ranks = np.empty(columns.shape, np.intp)
        np.put_along_axis(ranks, order, shared_ranks, axis=2)
        self.codes = ranks.reshape(self.d, -1)

    def sample(self, y: Array) -> Sample:
        """Return all the rows, for one tree to a set."""
        return Sample(self.codes, y.ravel(), np.arange(self.count).repeat(self.n))

    def new_leaves(self, trees: Trees, sets: Indices) -> Indices:
        """Return the leaves that x_new reaches, (trees, m), where tree t grew on set sets[t].

        A cut lies halfway between the two nearest training values in its node.
        """
        set_of_node = sets.take(trees.tree)
        low = self.in_order[trees.column, set_of_node, trees.below]
        high = self.in_order[trees.column, set_of_node, trees.above]
        rows = (sets[:, None] * self.m + np.arange(self.m)).ravel()
        roots = np.arange(len(sets)).repeat(self.m)
        leaves = descend(trees, low / 2 + high / 2, self.x_new, rows, roots)
        return leaves.reshape(len(sets), self.m)


def trees_in_space(x: Array, y: Array, x_new: Array, depths: Sequence[float]) -> Array:
    """Grow a tree of each depth on each set."""
    ranked = RankedSets(x, x_new)
    sample = ranked.sample(y)
    predictions = []
    for depth in depths:
        trees = grow(sample, ranked.count, depth)
        leaves = ranked.new_leaves(trees, np.arange(ranked.count))
        predictions.append(_leaf_means(trees, sample).take(leaves))
    return np.array(predictions)


def forests(
    x: Array, y: Array, x_new: Array, counts: Sequence[int], tried: int, rng: np.random.Generator
) -> Array:
    """Average so many full trees, each grown on a resample and trying `tried` inputs at a cut."""
    ranked = RankedSets(x, x_new)
    tried = min(tried, ranked.d)
    most = max(counts)
    sums = np.zeros((len(counts), ranked.count, ranked.m))
    for batch in batches(ranked.count * most, (tried + 2) * ranked.n + ranked.m):
        sets, numbers = np.divmod(np.arange(batch.start, batch.stop), most)
        resamples = rng.integers(ranked.n, size=(len(sets), ranked.n))
        predictions = _random_trees(ranked, y, sets, resamples, tried, rng)
        for one_set in range(sets[0], sets[-1] + 1):
            own = sets == one_set
            is_counted = numbers[own] < np.array(counts)[:, None]  # B trees are the first B
            sums[:, one_set] += is_counted.astype(float) @ predictions[own]
    return np.asarray(sums / np.array(counts)[:, None, None])


def random_trees(
    x: Array, y: Array, resamples: Indices, x_new: Array, tried: int, rng: np.random.Generator
) -> Array:
    """Grow a forest's trees on one set, x (n, d), and return each one's predictions, (T, m).

    Tree t grows on the rows resamples[t], and tries `tried` of the d inputs at each cut.
    """
    ranked = RankedSets(x[None], x_new[None])
    predictions = []
    for batch in batches(len(resamples), tried * ranked.n + ranked.m):
        sets = np.zeros(batch.stop - batch.start, np.intp)
        predictions.append(_random_trees(ranked, y, sets, resamples[batch], tried, rng))
    return np.concatenate(predictions)


def boost(
    x: Array, y: Array, x_new: Array, rounds: Sequence[int], rate: float, depth: float
) -> Array:
    """Start from the mean label, and in each round add `rate` times a tree fitted to the rest."""
    ranked = RankedSets(x, x_new)
    sets = np.arange(ranked.count)
    means = y.mean(axis=1, keepdims=True)
    residuals = ranked.sample(y - means)
    so_far = means.repeat(ranked.m, axis=1)
    predictions = np.tile(so_far, (len(rounds), 1, 1))
    wanted = np.array(rounds)
    for done in progress(range(1, max(rounds) + 1)):
        trees = grow(residuals, ranked.count, depth)
        steps = rate * _leaf_means(trees, residuals)
        residuals.y[:] -= steps.take(trees.leaf_of_row)
        so_far += steps.take(ranked.new_leaves(trees, sets))
        predictions[wanted == done] = so_far
    return predictions


def _random_trees(
    ranked: RankedSets,
    y: Array,
    sets: Indices,
    resamples: Indices,
    tried: int,
    rng: np.random.Generator,
) -> Array:
    """Return the predictions (T, m), where tree t grows on the rows resamples[t] of set sets[t]."""
    sample = _resampled(ranked, y, sets, resamples)
    trees = grow(sample, len(sets), np.inf, draws=ColumnDraws(len(sets), ranked.d, tried, rng))
    return _leaf_means(trees, sample).take(ranked.new_leaves(trees, sets))


def _resampled(ranked: RankedSets, y: Array, sets: Indices, resamples: Indices) -> Sample:
    """Gather each tree's rows. A row drawn twice is kept once, with weight 2."""
    n = ranked.n
    drawn = resamples + n * np.arange(len(sets))[:, None]
    times = np.bincount(drawn.ravel())
    kept = np.flatnonzero(times)
    tree = kept // n
    rows = kept + (sets.take(tree) - tree) * n
    return Sample(ranked.codes.take(rows, axis=1), y.take(rows), tree, times.take(kept))


def _leaf_means(trees: Trees, sample: Sample) -> Array:
    """Return the mean label in each leaf, and 0 in the other nodes."""
    weights = np.ones(len(sample.y)) * sample.weights
    sums = np.bincount(trees.leaf_of_row, sample.y * weights, len(trees.left))
    counts = np.bincount(trees.leaf_of_row, weights, len(trees.left))
    return np.asarray(sums / np.maximum(counts, 1))
