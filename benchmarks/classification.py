"""The votes of `neighbours` beside scikit-learn, on lesson 07's training sets and test points."""

from functools import partial
from importlib import import_module

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from other_models import neighbours

from .harness import HEADS, report, table, timed

lesson = import_module("07_classification")
SETS = 40


def ours(x, y, x_new):
    return neighbours(lesson.NEIGHBOURS)(x, y, x_new) > 0.5


def in_a_loop(algorithm, x, y, x_new):
    return np.array(
        [
            [peer.fit(a, b).predict(c) for a, b, c in zip(x, y, x_new, strict=True)]
            for peer in (KNeighborsClassifier(k, algorithm=algorithm) for k in lesson.NEIGHBOURS)
        ]
    )


def main(folder):
    """The peer gets the faster of its two searches, and both sides get one thread."""
    table(*HEADS)
    rng = np.random.default_rng(0)
    for n in (lesson.N_TRAIN, 10 * lesson.N_TRAIN):
        x, y = lesson.draw(SETS * n, 2, rng)
        x_new, _ = lesson.draw(SETS * lesson.N_TEST, 2, rng)
        data = x.reshape(SETS, n, 2), y.reshape(SETS, n), x_new.reshape(SETS, -1, 2)
        with threadpool_limits(1):
            answer, our_time = timed(partial(ours, *data))
            peers = [timed(partial(in_a_loop, search, *data)) for search in ("kd_tree", "brute")]
        for their_answer, _ in peers:
            np.testing.assert_array_equal(answer, their_answer)
        work = f"Votes at {len(lesson.NEIGHBOURS)} k, {SETS} sets of {n:,} rows, two features"
        report(work, "`KNeighborsClassifier`", our_time, min(time for _, time in peers), 20)
