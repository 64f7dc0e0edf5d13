"""The models of other_models.py, against scikit-learn, plain loops and known answers."""

import tracemalloc
from math import inf

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import BaggingRegressor
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from benchmarks.other_models import Replay
from bias_variance_lessons.numerics import batching
from datasets import Problem, sine_target
from gen_tools import measure
from linear_models import polynomial
from other_models import (
    bagged,
    descent_parameters,
    gaussian_basis,
    gaussian_features,
    gradient_descent,
    neighbours,
    tree,
)

rng = np.random.default_rng
X_NEW = (np.arange(-10, 90) * 205 + 0.25) / 2**14  # beyond both ends, and never at a midpoint
FAMILIES = [
    (neighbours, [4, 1, 9]),
    (tree, [3, 0, inf, 1]),
    (gaussian_basis, [0.1, 1e-3]),
    (gradient_descent, [50, 0, 3]),
]


def draw(n, sets=6, values=2**14, repeats=False):
    """Return a stack whose x survive scikit-learn's rounding to single precision."""
    random = rng(n)
    x = np.array([random.choice(values, n, replace=repeats) for _ in range(sets)]) / values
    return x, sine_target(x) + random.normal(0, 0.3, x.shape)


def fit_each(estimator, x, y, x_new):
    x, x_new = x.reshape(*y.shape, -1), x_new.reshape(len(x_new), -1)
    return np.array([estimator.fit(a, b).predict(x_new) for a, b in zip(x, y, strict=True)])


def bumps(x_new, x, count=12):
    centres, spacing = np.linspace(x.min(), x.max(), count, retstep=True)
    return np.exp(-((x_new[:, None] - centres) ** 2) / (2 * spacing**2))


@pytest.mark.parametrize("n", [1, 2, 7, 30, 300])
def test_neighbours_match_scikit_learn(n):
    x, y = draw(n)
    ks = [k for k in (5, 1, 2, 29, n) if k <= n]
    expected = [fit_each(KNeighborsRegressor(k), x, y, X_NEW) for k in ks]
    assert_allclose(neighbours(ks)(x, y, X_NEW), expected, atol=1e-12)


@pytest.mark.parametrize(("n", "d"), [(16, 1), (16, 2), (100, 50), (256, 3), (1000, 20)])
def test_neighbours_match_scikit_learn_in_several_columns(n, d):
    random = rng(n)
    x, y, x_new = random.normal(size=(2, n, d)), random.normal(size=(2, n)), random.random((300, d))
    for ks in ([1, 15, 4], [n, 2]):
        expected = [fit_each(KNeighborsRegressor(k), x, y, x_new) for k in ks]
        assert_allclose(neighbours(ks)(x, y, x_new), expected, atol=1e-12)
    labels = (y > 0).astype(int)
    votes = neighbours(6)(x, labels, x_new)
    assert_array_equal(votes > 0.5, fit_each(KNeighborsClassifier(6), x, labels, x_new))
    assert (votes[abs(votes - 0.5) < 0.01] == 0.5).all()  # a split vote is exactly ½


@pytest.mark.parametrize("n", [40, 400])
def test_rows_that_tie_share_the_last_place(n):
    random = rng(0)
    x, x_new = random.integers(4, size=(n, 3)), random.integers(4, size=(30, 3))
    y = random.random(n)
    ks = [1, 2, 7, 25]
    expected = np.empty((len(ks), len(x_new)))
    for i, k in enumerate(ks):
        for j, point in enumerate(x_new):
            distance = ((x - point) ** 2).sum(axis=1)
            last = np.sort(distance)[k - 1]
            sure = y[distance < last]
            expected[i, j] = (sure.sum() + (k - len(sure)) * y[distance == last].mean()) / k
    assert_allclose(neighbours(ks)(x, y, x_new), expected)
    assert_allclose(neighbours(ks)(x / 0.7 + 1, y, x_new / 0.7 + 1), expected)


def test_ties_on_a_line():
    x, y = [1, 3, 1, 1], [0, 9, 3, 0]
    assert_allclose(neighbours([1, 2, 4])(x, y, [1, 2, 3]), [[1, 1, 9], [1, 1, 5], [3, 3, 3]])


def test_more_neighbours_than_rows_means_all_of_them():
    assert_allclose(neighbours(9)([0, 1], [2, 4], [0.1]), [3])
    assert_allclose(neighbours(9)([[0, 0], [1, 1]], [2, 4], [[0.1, 0]]), [3])


@pytest.mark.parametrize(("scale", "shift"), [(1, 1e9), (1e-200, 0), (1e200, 0)])
def test_neighbours_in_several_columns_ignore_the_units(scale, shift):
    x, y, x_new = rng(0).random((50, 2)), rng(1).random(50), rng(2).random((20, 2))
    moved = neighbours(3)(x * scale + shift, y, x_new * scale + shift)
    assert_allclose(moved, neighbours(3)(x, y, x_new))


def test_one_wild_row_does_not_blur_the_others():
    x, y, x_new = rng(0).random((50, 2)), rng(1).random(50), rng(2).random((20, 2))
    x[0] = 1e12
    assert_allclose(neighbours(3)(x, y, x_new), neighbours(3)(x[1:], y[1:], x_new))


@pytest.mark.parametrize(
    ("n", "repeats"), [(1, False), (2, False), (5, False), (30, False), (300, False), (60, True)]
)
def test_trees_match_scikit_learn(n, repeats):
    x, y = draw(n, values=16 if repeats else 2**14, repeats=repeats)
    depths = [3, 1, 2, 4, 7, 25, None]
    expected = [fit_each(DecisionTreeRegressor(max_depth=d), x, y, X_NEW) for d in depths]
    assert_allclose(tree([d or inf for d in depths])(x, y, X_NEW), expected, atol=1e-12)


def test_a_tree_makes_the_first_of_equal_cuts_and_no_other():
    x, y = [0, 1, 2, 3], [0.1, 0.7, 0.7, 0.1]
    assert_allclose(tree([0, 1, 2])(x, y, x), [[0.4] * 4, [0.1, 0.5, 0.5, 0.5], y])


@pytest.mark.parametrize("count", [2, 12, 25])
def test_gaussian_basis_matches_scikit_learn(count):
    for x, y in zip(*draw(20), strict=True):
        for lam in (1e-6, 0.01, 3):
            peer = Ridge(alpha=20 * lam).fit(bumps(x, x, count), y)
            ours = gaussian_basis(lam, count)(x, y, X_NEW)
            assert_allclose(ours, peer.predict(bumps(X_NEW, x, count)), atol=1e-7)


@pytest.mark.parametrize("n", [2, 8, 30])
def test_gradient_descent_matches_the_steps_taken_one_by_one(n):
    steps = [0, 1, 2, 30, 1000]
    for x, y in zip(*draw(n, sets=3), strict=True):
        means = bumps(x, x).mean(axis=0)
        Phi, Phi_new = (np.c_[np.ones(len(at)), bumps(at, x) - means] for at in (x, X_NEW))
        theta, path = np.r_[y.mean(), np.zeros(12)], []
        for _ in range(1001):
            path.append(Phi_new @ theta)
            theta = theta - Phi.T @ (Phi @ theta - y) / n
        assert_allclose(gradient_descent(steps)(x, y, X_NEW), np.array(path)[steps], atol=1e-9)


def test_descent_parameters_add_up_how_far_each_label_pulls_its_own_fit():
    x, steps = draw(15)[0][0], [0, 5, 5000]
    pulls = gradient_descent(steps)(np.tile(x, (15, 1)), np.eye(15), x)
    assert_allclose(descent_parameters(gaussian_features(x, x), steps), pulls.trace(0, 1, 2))


@pytest.mark.parametrize("depth", [2, None])
def test_bagged_trees_match_scikit_learn_on_its_resamples(depth):
    x, y = draw(30)
    order = x.argsort(axis=1)
    peer = BaggingRegressor(DecisionTreeRegressor(max_depth=depth), 9, random_state=0)
    expected = fit_each(peer, *(np.take_along_axis(a, order, 1) for a in (x, y)), X_NEW)
    first = peer.estimators_[0].predict(X_NEW[:, None])
    replay = Replay(peer.estimators_samples_)
    ours = bagged(tree(depth or inf), [9, 1], replay)(x, y, X_NEW)
    assert_allclose(ours[0], expected, atol=1e-12)
    assert_allclose(ours[1, -1], first, atol=1e-12)


def test_a_large_bag_of_nearest_neighbours_has_the_known_weights():
    """The j-th nearest row is a resample's nearest if it is drawn and no nearer one is."""
    x, j = np.array([[3.0, 0], [1, 0], [4, 0], [2, 0]]), np.array([3, 1, 4, 2])
    bag = bagged(neighbours(1), 5000, rng(0))(np.tile(x, (4, 1, 1)), np.eye(4), [[0, 0]])
    assert_allclose(bag[:, 0], (1 - (j - 1) / 4) ** 4 - (1 - j / 4) ** 4, atol=0.025)


def test_bags_hold_the_right_number_of_fits_across_batches(monkeypatch):
    monkeypatch.setattr(batching, "FLOATS_PER_BATCH", 50)
    numbers = iter(range(1, 100))
    bag = bagged(lambda x, y, x_new: next(numbers), [1, 20, 7], rng(0))
    assert_allclose(bag([0, 1, 2], [0, 0, 0], [1]), [[1], [10.5], [4]])


def test_any_model_can_be_bagged():
    x, y = draw(12, sets=2)
    ours = bagged(tree(2), 4, rng(0))(x, y, X_NEW)
    assert_allclose(bagged(DecisionTreeRegressor(max_depth=2), 4, rng(0))(x, y, X_NEW), ours)
    assert_allclose(bagged(polynomial(1), 4, rng(0))(x, 2 * x, X_NEW), [2 * X_NEW] * 2, atol=1e-12)


@pytest.mark.parametrize(("make", "settings"), FAMILIES)
def test_a_family_on_a_stack_is_its_models_one_set_at_a_time(make, settings, monkeypatch):
    monkeypatch.setattr(batching, "FLOATS_PER_BATCH", 700)
    x, y = (a.reshape(2, 3, 12) for a in draw(12))
    x_new = rng(0).random((2, 3, 5))
    given = [a.copy() for a in (x, y, x_new)]
    preds = make(settings)(x, y, x_new)
    assert preds.shape == (len(settings), 2, 3, 5)
    for i, *s in np.ndindex(preds.shape[:-1]):
        alone = make(settings[i])(x[*s], y[*s], x_new[*s])
        assert alone.shape == (5,)
        assert_allclose(preds[i, *s], alone, atol=1e-10)
    assert make(settings[:1])(x, y, X_NEW).shape == (1, 2, 3, 100)
    assert make(settings)(x, y, []).shape == (len(settings), 2, 3, 0)
    assert_allclose(make(settings)(x[..., None], y, x_new[..., None]), preds)
    for before, after in zip(given, (x, y, x_new), strict=True):
        assert_array_equal(before, after)


@pytest.mark.parametrize(("make", "settings"), FAMILIES)
def test_years_and_large_labels_change_nothing(make, settings):
    x, y = draw(30)
    moved = make(settings)(2000 + 64 * x, y + 1e6, 2000 + 64 * X_NEW)
    assert_allclose(moved - 1e6, make(settings)(x, y, X_NEW), atol=1e-7)


@pytest.mark.parametrize(("make", "settings"), FAMILIES)
def test_one_row_or_one_x_gives_the_mean(make, settings):
    family = make(settings)
    assert_allclose(family([[2], [3]], [[5], [6]], [0, 9])[..., 0], [[5, 6]] * len(settings))
    assert_allclose(family([2, 2, 2], [1, 2, 6], [0, 2, 9]), 3)


def test_errors_on_the_sine_problem_match_independent_values():
    models = [neighbours([1, 3, 10, 30]), tree([inf, 1, 3]), bagged(tree(), 25, rng(1))]
    results = measure(Problem(sine_target, 0.3, 30), models, 4000, rng(0))
    bias2 = [0.00098, 0.0062, 0.0513, 0.5, 0.00098, 0.068, 0.0032, 0.0032]
    variance = [0.1005, 0.0423, 0.0253, 0.0197, 0.1005, 0.052, 0.068, 0.052]
    assert_allclose([r.bias2 for r in results], bias2, rtol=0.04, atol=3e-4)
    assert_allclose([r.variance for r in results], variance, rtol=0.05)


@pytest.mark.parametrize(
    "call",
    [
        lambda: neighbours(0),
        lambda: neighbours(2.5),
        lambda: neighbours([]),
        lambda: tree(-1),
        lambda: tree([]),
        lambda: tree([1, np.nan]),
        lambda: gaussian_basis(-1),
        lambda: gaussian_basis(np.nan),
        lambda: gaussian_basis(1, bumps=1),
        lambda: gradient_descent(-1),
        lambda: gradient_descent(10**10),
        lambda: bagged(tree(), 0, rng(0)),
        lambda: bagged(tree, 5, rng(0))([0, 1], [0, 1], [0]),
        lambda: bagged("tree", 5, rng(0)),
        lambda: bagged(tree(), 5, 0),
        lambda: bagged(tree([1, 2]), 5, rng(0))([0, 1], [0, 1], [0]),
        lambda: gaussian_basis(1)([[0, 1], [1, 0]], [0, 1], [[0, 0]]),
        lambda: neighbours(1)([[0, 1], [1, 0]], [0, 1], [[0, 0, 0]]),
        lambda: neighbours(1)([[0, 1], [1, 0]], [0, 1], [0, 0]),
        lambda: neighbours(1)([0, 1, 2], [[0], [1], [2]], [0]),
        lambda: neighbours(1)([0, 1, 2], [0, 1], [0]),
        lambda: neighbours(1)([], [], [0]),
        lambda: neighbours(1)([0, 1], [0, 1], 0.5),
        lambda: neighbours(1)([[0, 1]] * 2, [[0, 1]] * 2, [[0]] * 3),
        lambda: neighbours(1)([0, np.nan], [0, 1], [0]),
        lambda: neighbours(1)([0, 1], [0, inf], [0]),
        lambda: neighbours(1)([0, 1], [0, 1], ["a"]),
    ],
)
def test_bad_input_is_refused_in_one_line(call):
    with pytest.raises(ValueError, match=r"\A.*(must|model|shapes|failed).*\Z"):
        call()


@pytest.mark.parametrize(
    ("model", "x_shape", "y_shape"),
    [
        (neighbours([1, 50]), (5000, 3), (5000,)),
        (bagged(tree(), 3000, rng(0)), (3000,), (3000,)),
        (gaussian_basis(0.1), (3000, 100), (3000, 100)),
    ],
)
def test_memory_is_bounded(model, x_shape, y_shape):
    """Done at one go, each of these would take over 70 MB."""
    x, y = rng(0).random(x_shape), rng(1).random(y_shape)
    tracemalloc.start()
    model(x, y, x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 25e6
