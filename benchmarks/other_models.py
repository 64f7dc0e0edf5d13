"""Neighbours, trees and bagging beside scikit-learn, on the same training sets."""

from functools import partial

import numpy as np
from sklearn.ensemble import BaggingRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from datasets import Problem, sine_target
from other_models import bagged, neighbours, tree

from .harness import HEADS, compare, report, table, timed

NEIGHBOURS = [1, 2, 3, 5, 10, 20, 30]
DEPTHS = [1, 2, 3, 4, 5, 6, 8]
TREES = 25


class Replay(np.random.Generator):
    """A generator whose resamples are these rows, (fits, n), for every training set."""

    def __init__(self, rows):
        super().__init__(np.random.PCG64())
        self.rows = rows

    def integers(self, n, size=None, dtype=None):
        return 0 if size is None else np.broadcast_to(self.rows, size)


def training_sets(sets, n):
    """Return x, y and x_new. scikit-learn's trees round x to single precision, so x is made so."""
    rng = np.random.default_rng(0)
    problem = Problem(sine_target, 0.3, n)
    x = np.array([rng.choice(2**20, n, replace=False) for _ in range(sets)]) / 2**20
    x_new = (np.floor(problem.test_points().x * 2**20) + 0.25) / 2**20  # never at a midpoint
    return x, problem.labels(x, rng), x_new


def in_a_loop(estimators, x, y, x_new):
    """Fit each estimator to each training set: (estimators, sets, m)."""
    predictions = np.empty((len(estimators), len(x), len(x_new)))
    for i, estimator in enumerate(estimators):
        for s in range(len(x)):
            estimator.fit(x[s, :, None], y[s])
            predictions[i, s] = estimator.predict(x_new[:, None])
    return predictions


def compare_bagging(n, depth, sets=40):
    """Time each with its own random draws. For the answers, ours replays the peer's resamples."""
    x, y, x_new = training_sets(sets, n)
    order = x.argsort(axis=1)  # `bagged` numbers the rows in this order
    x_sorted = np.take_along_axis(x, order, axis=1)
    y_sorted = np.take_along_axis(y, order, axis=1)
    peer = BaggingRegressor(DecisionTreeRegressor(max_depth=depth), TREES, random_state=0)
    member = tree(depth) if depth else tree()
    their_answer, their_time = timed(partial(in_a_loop, [peer], x_sorted, y_sorted, x_new))
    replay = Replay(peer.estimators_samples_)
    np.testing.assert_allclose(bagged(member, [TREES], replay)(x, y, x_new), their_answer, 1e-6)
    _, our_time = timed(partial(bagged(member, TREES, np.random.default_rng(0)), x, y, x_new))
    kind = f"trees of depth {depth}" if depth else "full trees"
    work = f"{TREES} bagged {kind}, {sets} sets of {n} rows"
    report(work, "`BaggingRegressor`", our_time, their_time, 100)


def main(folder):
    table(*HEADS)
    for n in (30, 300):
        data = training_sets(200, n)
        compare(
            f"Trees of {len(DEPTHS)} depths, 200 sets of {n} rows",
            "`DecisionTreeRegressor`",
            partial(tree(DEPTHS), *data),
            partial(in_a_loop, [DecisionTreeRegressor(max_depth=d) for d in DEPTHS], *data),
            target=30,
        )
        compare_bagging(n, depth=None)
        compare_bagging(n, depth=3)
        compare(
            f"Neighbours at {len(NEIGHBOURS)} k, 200 sets of {n} rows",
            "`KNeighborsRegressor`",
            partial(neighbours(NEIGHBOURS), *data),
            partial(in_a_loop, [KNeighborsRegressor(k) for k in NEIGHBOURS], *data),
            target=20,
        )
