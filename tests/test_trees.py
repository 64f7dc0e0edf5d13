"""Trees on several inputs, forests and boosting, against scikit-learn and plain loops."""

from itertools import pairwise
from math import inf

import numpy as np
import pytest
from numpy.random import default_rng as rng
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import qmc
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from benchmarks.ensembles import friedman, in_a_loop, training_sets
from bias_variance_lessons.numerics import batching, cuts
from bias_variance_lessons.numerics.ensembles import trees_in_space
from bias_variance_lessons.numerics.halton import spread_points
from bias_variance_lessons.numerics.trees import Sample, grow
from other_models import boosting, forest, tree


def plain_best_cut(codes, y, weights, smallest_leaf):
    """Return the (column, below, above) with the least squared error, by trying every cut."""

    def error(rows):
        return weights[rows] @ (y[rows] - np.average(y[rows], weights=weights[rows])) ** 2

    lowest, best = error(slice(None)), None
    for column, values in enumerate(codes):
        distinct = np.unique(values)
        for below, above in pairwise(distinct):
            left = values <= below
            is_allowed = min(weights[left].sum(), weights[~left].sum()) >= smallest_leaf
            if is_allowed and error(left) + error(~left) < lowest - 1e-9:
                lowest, best = error(left) + error(~left), (column, below, above)
    return best


@pytest.mark.parametrize("search", [cuts.cuts_by_histogram, cuts.cuts_by_sorting])
@pytest.mark.parametrize("smallest_leaf", [1, 7])
def test_both_searches_find_the_best_cut(search, smallest_leaf):
    r = rng(0)
    node = r.permutation(np.arange(12).repeat(np.arange(14, 26)))
    codes = r.choice([0, 1, 4, 5, 9], (3, len(node)))
    codes[:, node == 2] = 4  # no cut can part equal inputs
    y = r.normal(size=len(node))
    y[node == 3] = 1.7  # and none helps equal labels
    weights = r.integers(1, 4, len(node))
    level = cuts.Level(codes, cuts.tally(y, weights, 0 * node), node, np.bincount(node))
    found = search(level, 10, smallest_leaf)
    for i in range(12):
        own = node == i
        ours = (found.column[i], found.below[i], found.above[i]) if found.gain[i] else None
        assert ours == plain_best_cut(codes[:, own], y[own], weights[own], smallest_leaf)


def test_a_cut_that_gains_little_beside_the_first_is_dropped():
    codes = np.array([[0, 0, 1, 1], [0, 1, 0, 1]])
    # The first cut lowers the squared error by 100, and the next two by 2 and by 8.
    sample = Sample(codes, np.array([-1.0, 1, 8, 12]), np.zeros(4, int))
    leaves = [len(set(grow(sample, 1, 2, least_gain=g).leaf_of_row)) for g in (0.019, 0.021, 0.081)]
    assert leaves == [4, 3, 2]


def test_trees_match_scikit_learn():
    x, y, x_new = training_sets(3, 300, rng(1))
    shallow, deep, full = tree([2, 6, inf])(x, y, x)
    assert_allclose(full, y)
    # In small nodes two inputs can tie, which matters only away from the training points.
    for i in range(3):
        assert_allclose(deep[i], DecisionTreeRegressor(max_depth=6).fit(x[i], y[i]).predict(x[i]))
    assert_allclose(
        tree(2)(x, y, x_new), in_a_loop(DecisionTreeRegressor(max_depth=2), x, y, x_new)
    )
    assert_allclose(tree(2)(x[1], y[1] + 1e9, x[1]) - 1e9, shallow[1], atol=1e-5)


def test_one_input_gives_the_trees_of_lesson_06():
    r = rng(2)
    x, y, x_new = r.random((5, 40)).round(2), r.normal(size=(5, 40)), r.random((5, 60))
    depths = [0, 1, 3, inf]
    assert_allclose(trees_in_space(x, y, x_new, depths), tree(depths)(x, y, x_new))


@pytest.mark.parametrize(("rate", "depth"), [(0.1, 2), (0.7, 1)])
def test_boosting_matches_scikit_learn(rate, depth):
    x, y, x_new = training_sets(2, 150, rng(3))
    points = np.concatenate([x, [x_new, x_new]], axis=1)
    late, start, early = boosting([60, 0, 5], rate, depth)(x, y, points)
    for i in range(2):
        peer = GradientBoostingRegressor(n_estimators=60, learning_rate=rate, max_depth=depth)
        stages = list(peer.fit(x[i], y[i]).staged_predict(points[i]))
        assert_allclose(start[i], y[i].mean())
        assert_allclose(early[i], stages[4])
        assert_allclose(late[i, :150], stages[59][:150])


@pytest.mark.parametrize("tried", [1, 3, 10])
def test_a_forest_comes_to_scikit_learns(tried):
    x, y, x_new = training_sets(1, 60, rng(4))
    one, ours = forest([1, 600], tried, rng(5))(x[0], y[0], x_new)
    theirs = in_a_loop(RandomForestRegressor(200, max_features=tried, random_state=0), x, y, x_new)
    chance = np.mean((one - ours) ** 2) * (1 / 600 + 1 / 200)  # from the trees' randomness alone
    assert np.mean((ours - theirs) ** 2) < 2 * chance
    errors = [np.mean((fit - friedman(x_new)) ** 2) for fit in (ours, theirs)]
    assert errors[0] == pytest.approx(errors[1], rel=0.07)


def test_ties_favour_no_input_in_a_forest():
    """Either input parts the two rows. The point (0, 1) goes with the row of the input chosen."""
    share = forest(4000, 2, rng(0))([[0, 0], [1, 1]], [0, 1], [[0, 1]])
    assert share == pytest.approx(0.5, abs=0.03)


def test_a_row_drawn_twice_counts_twice():
    """With equal x a tree is its resample's mean, whose variance is y's divided by n."""
    y = np.tile([0.0, 0, 0, 1, 5], (4000, 1))
    means = forest(1, 1, rng(0))(0 * y, y, [0])
    assert means.var() == pytest.approx(y.var() / 5, rel=0.07)


def test_a_forests_batches_do_not_mix_the_sets(monkeypatch):
    monkeypatch.setattr(batching, "FLOATS_PER_BATCH", 500)
    levels = np.arange(5.0)[:, None]
    fits = forest([2, 7], 1, rng(0))(rng(1).random((5, 6, 2)), levels + np.zeros(6), [[0, 0]])
    assert_allclose(fits, [levels, levels])


@pytest.mark.parametrize("make", [lambda: forest(8, 2, rng(0)), lambda: boosting(20, depth=4)])
def test_one_set_has_no_say_in_anothers_fit(make):
    x, y, x_new = training_sets(3, 30, rng(6))
    before = make()(x, y, x_new)
    x[0, 3], y[0, 3] = -999, 1e12
    after = make()(x, y, x_new)
    assert_array_equal(after[1:], before[1:])
    assert not np.allclose(after[0], before[0])


@pytest.mark.parametrize("model", [forest(3, 5, rng(0)), boosting(3), tree(2)])
def test_one_row_or_constant_columns_give_the_mean(model):
    assert_allclose(model([[1, 2]], [7], [[0, 0]]), 7)
    assert_allclose(model(np.ones((4, 2)), [7] * 4, [[0, 5]]), 7)


@pytest.mark.parametrize(
    "call",
    [
        lambda: forest(0, 1, rng(0)),
        lambda: forest(5, 0.5, rng(0)),
        lambda: forest(5, 1, 0),
        lambda: boosting(-1),
        lambda: boosting(5, rate=0),
        lambda: boosting(5, rate=np.nan),
        lambda: boosting(5, rate="slow"),
        lambda: boosting(5, depth=1.5),
        lambda: boosting(5)([[0, np.nan], [1, 1]], [0, 1], [[0, 0]]),
    ],
)
def test_bad_input_is_refused_in_one_line(call):
    with pytest.raises(ValueError, match=r"\A.*must.*\Z"):
        call()


def test_spread_points_are_haltons():
    assert_allclose(spread_points(256, 12), qmc.Halton(12, scramble=False).random(257)[1:])
