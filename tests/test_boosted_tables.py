"""Boosted trees for tables: as good as scikit-learn's, and free of leaks."""

import numpy as np
import pytest
from numpy.random import default_rng as rng
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier

from bias_variance_lessons.numerics import boosted_tables
from bias_variance_lessons.numerics.boosted_tables import Task, boosted_trees
from bias_variance_lessons.numerics.table_codes import label_means


def fit(x, y, x_new, is_category=None, watched=None):
    is_category = [False] * x.shape[1] if is_category is None else is_category
    return boosted_trees([Task(x, y, x_new, watched)], is_category, rng(0))[0]


def mse(a, b):
    return np.mean((a - b) ** 2)


def mixed_table(n, classes):
    r = rng(1)
    x = np.column_stack([r.normal(size=(n, 2)), r.integers(3, size=n), r.integers(40, size=n)])
    y = 2 * x[:, 0] + x[:, 2] + 2 * np.sin(x[:, 3]) + r.normal(size=n)
    x[r.random(x.shape) < 0.05] = np.nan
    return x, np.eye(3)[np.digitize(y, [0, 2])] if classes else y, [False, False, True, True]


def test_idle_columns():
    x, y = make_friedman1(4000, 50, noise=1, random_state=0)
    assert mse(fit(x[:1000], y[:1000], x[1000:]), y[1000:]) < 1.65**2


@pytest.mark.parametrize("n", [300, 8000])
def test_a_sharp_step_is_placed_as_well_as_by_scikit_learn(n):
    r = rng(2)
    x = r.normal(size=(n + 4000, 4))
    y = 5 * (x[:, 0] > 0.3) + 3 * ((x[:, 1] > 0) & (x[:, 2] < 0.5)) + r.normal(0, 0.5, len(x))
    peer = HistGradientBoostingRegressor().fit(x[:n], y[:n]).predict(x[n:])
    assert mse(fit(x[:n], y[:n], x[n:]), y[n:]) < 1.1 * mse(peer, y[n:])


def test_ten_classes_get_better_chances_than_a_forest_gives():
    x, digits = load_digits(return_X_y=True)
    y = np.eye(11)[digits]  # the last class never occurs
    chances = fit(x[::2], y[::2], x[1::2])
    peer = RandomForestClassifier(random_state=0).fit(x[::2], digits[::2]).predict_proba(x[1::2])
    assert_allclose(chances.sum(axis=1), 1)
    assert 0 < chances[:, 10].max() < 0.02
    assert mse(chances[:, :10], y[1::2, :10]) < mse(peer, y[1::2, :10])


def test_many_labels_are_learnt_nearly_as_well_as_by_the_true_model():
    r = rng(3)
    store, price = r.integers(300, size=4000), r.normal(size=4000)
    y = r.normal(0, 3, 300)[store] + 2 * price + r.normal(size=4000)
    x = np.column_stack([store * 7 + 1000, price])
    true_model = np.column_stack([np.eye(300)[store], price])
    best = true_model[3000:] @ np.linalg.lstsq(true_model[:3000], y[:3000])[0]
    ours = fit(x[:3000], y[:3000], x[3000:], [True, False])
    assert mse(ours, y[3000:]) < 1.25 * mse(best, y[3000:])
    unseen = fit(x[:3000], y[:3000], np.array([[-5, 0], [1003, 0], [np.nan, 0]]), [True, False])
    assert unseen[0] == unseen[1] == unseen[2] == pytest.approx(y.mean(), abs=1)


def test_a_column_of_near_unique_labels_does_no_harm():
    r = rng(4)
    x = np.column_stack([r.normal(size=3000), r.integers(800, size=3000)])
    y = 2 * x[:, 0] + r.normal(size=3000)
    assert mse(fit(x[:1000], y[:1000], x[1000:], [False, True]), y[1000:]) < 1.2


def test_a_rare_labels_code_hides_its_own_y():
    labels, y = np.arange(400) // 4, rng(5).normal(size=(400, 1))
    before = label_means(labels, y)
    y[0] += 400  # which raises the overall mean by 1
    moved = label_means(labels, y) - before
    assert abs(moved[0]) < 1 < 50 < moved[1]


def test_a_gap_can_carry_information():
    x = rng(6).normal(size=(400, 1))
    y = x[:, 0].copy()
    x[:100], y[:100] = np.nan, 0.5
    new = np.array([[np.nan], [-1.5], [1.5]])
    assert_allclose(fit(x, y, new), [0.5, -1.5, 1.5], atol=0.15)
    assert fit(x[100:], y[100:], new)[0] == pytest.approx(0, abs=0.2)


def test_the_watched_rows_decide_when_to_stop():
    x = rng(7).normal(size=(600, 1))
    watched = np.arange(600) < 100
    slope = np.ptp(fit(x, x[:, 0], np.array([[-1.0], [1.0]]), watched=watched)) / 2
    assert slope == pytest.approx(1, abs=0.07)
    # If the watched rows disagree, no round ever helps them, and only ten are made.
    y = np.where(watched, -x[:, 0], x[:, 0])
    stopped = np.ptp(fit(x, y, np.array([[-1.0], [1.0]]), watched=watched)) / 2
    assert 0.5 < stopped < 1 - 0.86**10 + 0.05


def test_the_watched_rows_are_learnt_from_in_the_end():
    x = rng(8).random((600, 2))
    watched = x[:, 1] > 0.8
    y = 10 * x[:, 0] + watched
    early, late = fit(x, y, np.array([[0.5, 0.5], [0.5, 0.9]]), watched=watched)
    assert late - early > 0.5


@pytest.mark.parametrize("classes", [False, True])
def test_a_held_out_row_moves_no_other_prediction(classes):
    """Row 0 is held out of fold 0, and trains the other folds in the same stack."""
    x, y, is_category = mixed_table(400, classes)
    fold = np.arange(400) % 4

    def predict():
        tasks = [Task(x[fold != k], y[fold != k], x[fold == k]) for k in (1, 2, 0, 3)]
        return boosted_trees(tasks, is_category, rng(0))

    before = predict()
    x[0], y[0] = [-999, np.nan, 77, -3], np.roll(y[0], 1) if classes else 1e9
    after = predict()
    assert_array_equal(after[2][1:], before[2][1:])
    assert not np.allclose(after[0], before[0])


@pytest.mark.parametrize("classes", [False, True])
def test_a_task_is_fitted_just_as_if_alone(classes):
    x, y, is_category = mixed_table(700, classes)
    tasks = [Task(x[:n], y[:n], x[-20:]) for n in (90, 650, 200)]
    for task, stacked in zip(tasks, boosted_trees(tasks, is_category, rng(0)), strict=True):
        assert_array_equal(stacked, boosted_trees([task], is_category, rng(0))[0])


def test_tasks_of_any_sizes_come_back_in_order():
    x = rng(9).normal(size=(2500, 2))
    sizes = [2500, 1, 700, 3, 30]
    tasks = [Task(x[:n], np.full(n, float(n)), x[:m]) for m, n in enumerate(sizes)]
    for m, predicted in enumerate(boosted_trees(tasks, [False, False], rng(0))):
        assert_array_equal(predicted, np.full(m, sizes[m]))


def test_the_units_do_not_matter():
    x, y, is_category = mixed_table(300, classes=False)
    usual = fit(x, y, x, is_category)
    assert_allclose(fit(x * 2.0**40, y * 2.0**-60, x * 2.0**40, is_category), usual * 2.0**-60)


def test_labels_that_share_a_slope_are_grouped_by_their_mean():
    """No label has enough rows to show its own slope, but those with a high y rise."""
    r = rng(10)
    label, x = r.integers(200, size=4000), r.normal(size=4000)
    sign = r.choice([-1, 1], 200)[label]
    y = sign * (3 + x) + r.normal(0, 0.3, 4000)
    table = np.column_stack([label, x])
    assert mse(fit(table[:3000], y[:3000], table[3000:], [True, False]), y[3000:]) < 0.2


def test_labels_are_ordered_by_the_classes_in_which_they_differ():
    labels = np.arange(600) % 6
    classes = np.where(np.arange(600) % 120 < 60, 0, 1 + labels % 2)  # class 0 tells nothing
    means = label_means(labels, np.eye(3)[classes])[:6]
    assert abs(means[0]) > 0.3
    assert_allclose(means, means[0] * np.array([1, -1, 1, -1, 1, -1]))


def test_a_cut_parts_the_same_rows_when_predicting_as_when_it_was_chosen(monkeypatch):
    seen = {}

    def spy(name):
        function = getattr(boosted_tables, name)

        def record(*arguments):
            seen.setdefault(name, []).append(function(*arguments))
            return seen[name][-1]

        monkeypatch.setattr(boosted_tables, name, record)

    for name in ("_sample_rows", "grow", "descend"):
        spy(name)
    x, y = make_friedman1(500, 8, random_state=0)
    fit(x, y, x[:5])
    assert len(seen["grow"]) > 2 * boosted_tables.FINE_ROUNDS
    for sampled, trees, leaves in zip(*seen.values(), strict=True):
        assert_array_equal(leaves[sampled], trees.leaf_of_row)
