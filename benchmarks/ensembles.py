"""Forests and boosting beside scikit-learn's in a loop, on the same training sets."""

from functools import partial

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor

from other_models import boosting, forest

from .harness import HEADS, report, table, timed

TREES = 100
ROUNDS = 100
TEST_POINTS = 300


def friedman(x):
    wave = 10 * np.sin(np.pi * x[..., 0] * x[..., 1])
    return wave + 20 * (x[..., 2] - 0.5) ** 2 + 10 * x[..., 3] + 5 * x[..., 4]


def training_sets(sets, n, rng):
    """Return x, y and x_new. scikit-learn's trees round x to single precision, so x is made so."""
    x = rng.random((sets, n, 10), np.float32).astype(float)
    y = friedman(x) + rng.standard_normal((sets, n))
    return x, y, rng.random((TEST_POINTS, 10), np.float32).astype(float)


def in_a_loop(estimator, x, y, x_new):
    return np.array([estimator.fit(*rows).predict(x_new) for rows in zip(x, y, strict=True)])


def race(work, model, estimator, x, y, x_new, rtol):
    """Time both, and check that their test errors agree.

    The predictions themselves cannot: a forest is random, and scikit-learn also settles a tie
    between two inputs at random. tests/test_trees.py compares them where neither happens.
    """
    ours, our_time = timed(partial(model, x, y, x_new), budget=0.3)
    theirs, their_time = timed(partial(in_a_loop, estimator, x, y, x_new), budget=0.1)
    errors = [np.mean((fits - friedman(x_new)) ** 2) for fits in (ours, theirs)]
    np.testing.assert_allclose(*errors, rtol=rtol, err_msg=work)
    report(work, "scikit-learn in a loop", our_time, their_time, 10)


def main(_folder=None):
    table(*HEADS)
    rng = np.random.default_rng(0)
    for sets, n in ((20, 200), (5, 2000)):
        data = training_sets(sets, n, rng)
        size = f"{sets} sets of {n:,} rows"
        for tried in (1, 3, 10):
            peer = RandomForestRegressor(TREES, max_features=tried, random_state=rng.integers(99))
            work = f"Forest of {TREES} trying {tried} of 10 inputs, {size}"
            race(work, forest(TREES, tried, rng), peer, *data, rtol=0.1)
        peer = GradientBoostingRegressor(n_estimators=ROUNDS, max_depth=2, random_state=0)
        race(f"Boosting, {ROUNDS} rounds, {size}", boosting(ROUNDS), peer, *data, rtol=0.01)
