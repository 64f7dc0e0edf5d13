"""The ladder's models and their tuning, against scikit-learn and against refitting."""

from functools import partial

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.linear_model import LinearRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsRegressor

from bias_variance_lessons.numerics import ridge_path
from bias_variance_lessons.your_data import ladder
from linear_models import fit_ridge
from resampling import make_splits

nan = np.nan


def problem(n, d=3):
    rng = np.random.default_rng(n)
    x = rng.normal(size=(n + 7, d))
    y = 50 + np.sin(x[:, 0]) + x[:, 1] * x[:, -1] + rng.normal(0, 0.3, n + 7)
    z, z_new = ladder.scale(x[:n], x[n:], d)
    return z, y[:n], z_new


def predictions(settings, x_new):
    return np.array([settings.predict(i, x_new) for i in range(len(settings.leave_one_out()))])


def test_gaps_and_categories_are_learnt_from_the_training_rows():
    x = np.array([[0, 1, 5], [2, nan, 5], [2, 3, 6], [nan, 11, 7]])
    x_new = np.array([[1, nan, nan], [2, 1000, 0]])
    numbers, new, quantities = ladder.encode(x, x_new, [True, False, False])
    # Two quantities; the first one's gap; the categories gap, 0 and 2. Category 1 is unseen.
    assert quantities == 2
    assert numbers.tolist() == [
        [1, 5, 0, 0, 1, 0],
        [3, 5, 1, 0, 0, 1],
        [3, 6, 0, 0, 0, 1],
        [11, 7, 0, 1, 0, 0],
    ]
    assert new.tolist() == [[3, 5.5, 1, 0, 0, 0], [1000, 0, 0, 0, 0, 1]]


def test_only_the_commonest_categories_get_columns(monkeypatch):
    monkeypatch.setattr(ladder, "MOST_LEVELS", 2)
    x = np.array([[0.0], [1], [1], [2], [3], [3], [3]])
    assert ladder.encode(x, x, [True])[0].sum(axis=0).tolist() == [2, 3]


def test_scaling_uses_the_training_rows_and_spares_indicators():
    x = np.array([[0.0, 7, 0], [10, 7, 0], [20, 7, 0], [30, 7, 1]])
    z, z_new = ladder.scale(x, np.array([[1e6, 8, 1]]), 2)
    total = (1 + 3 / 16) ** 0.5
    np.testing.assert_allclose(z.std(axis=0) * total, [1, (3 / 16) ** 0.5])
    np.testing.assert_allclose(z_new[0] * total, [(1e6 - 15) / 125**0.5, 0.75])
    assert x[3, 0] == 30


def test_linear_is_least_squares():
    x, y, x_new = problem(40)
    expected = LinearRegression().fit(x, y).predict(x_new)
    np.testing.assert_allclose(ladder.linear(x, y, x_new), expected)


@pytest.mark.parametrize(("n", "d"), [(40, 3), (20, 8)], ids=["by features", "by kernel"])
def test_quadratic_is_ridge_on_squares_and_products(n, d):
    def features(x):
        products = [x[:, i] * x[:, j] for i in range(d) for j in range(i)]
        return np.column_stack([np.ones(len(x)), x, x**2 / 2**0.5, *products])

    x, y, x_new = problem(n, d)
    expected = fit_ridge(features(x), y, ladder.ALPHAS / n) @ features(x_new).T
    np.testing.assert_allclose(predictions(ladder.quadratic(x, y), x_new), expected, rtol=1e-7)


def test_kernel_solves_its_linear_system():
    x, y, x_new = problem(40)
    fits = predictions(ladder.gaussian(0.7, x, y), x_new)
    for alpha, fit in zip(ladder.ALPHAS, fits, strict=True):
        system = np.ones((41, 41))
        system[:40, :40], system[40, 40] = rbf_kernel(x, gamma=0.7) + alpha * np.eye(40), 0
        *weights, intercept = np.linalg.solve(system, np.append(y, 0))
        expected = rbf_kernel(x_new, x, gamma=0.7) @ weights + intercept
        np.testing.assert_allclose(fit, expected, rtol=1e-7)


def test_nearest_is_scikit_learns():
    x, y, x_new = problem(60)
    expected = [KNeighborsRegressor(k).fit(x, y).predict(x_new) for k in ladder.NEIGHBOURS]
    np.testing.assert_allclose(predictions(ladder.nearest(x, y), x_new), expected)


@pytest.mark.parametrize(
    ("stage", "d"),
    [
        (ladder.quadratic, 3),
        (ladder.quadratic, 12),
        (ladder.nearest, 3),
        (partial(ladder.gaussian, 0.7), 3),
    ],
)
def test_scores_are_what_refitting_gives(stage, d):
    x, y, x_new = problem(60, d)
    misses = [
        predictions(stage(np.delete(x, i, axis=0), np.delete(y, i)), x[[i]])[:, 0] - y[i]
        for i in range(60)
    ]
    settings = stage(x, y)
    expected = np.mean(np.square(misses), axis=0)
    np.testing.assert_allclose(settings.leave_one_out(), expected, rtol=1e-5)
    expected = np.mean((predictions(settings, x_new) - y[:7]) ** 2, axis=1)
    np.testing.assert_allclose(settings.held_out(x_new, y[:7]), expected, rtol=1e-7)


def test_landmarks_come_close_to_the_exact_kernel(monkeypatch):
    x, y, x_new = problem(700)
    approximate = ladder.gaussian(0.25, x, y)
    monkeypatch.setattr(ridge_path, "LANDMARKS", 700)
    exact = ladder.gaussian(0.25, x, y)
    best = exact.leave_one_out().argmin()
    assert approximate.leave_one_out().argmin() == best
    expected = exact.predict(best, x_new)
    np.testing.assert_allclose(approximate.predict(best, x_new), expected, atol=0.01)


def test_tuning_takes_the_setting_with_the_lowest_held_out_error():
    x, y, x_new = problem(80)
    stages = [ladder.gaussian(gamma, x, y) for gamma in ladder.GAMMAS]
    fits = np.concatenate([predictions(settings, x_new) for settings in stages])
    errors = np.concatenate([settings.leave_one_out() for settings in stages])
    np.testing.assert_allclose(ladder.ladder()["kernel"](x, y, x_new), fits[errors.argmin()])


def test_inner_folds_keep_copies_from_tuning_one_another():
    rng, spreads = np.random.default_rng(0), []
    for _ in range(20):  # y is pure noise, so the less the predictions vary, the better
        x, y = rng.normal(size=(60, 3)).repeat(3, axis=0), rng.normal(size=60).repeat(3)
        inner = make_splits(180, 3, rng, groups=np.arange(60).repeat(3))
        x_new = rng.normal(size=(200, 3))
        spreads.append([ladder.ladder(s)["neighbours"](x, y, x_new).var() for s in ((), inner)])
    one_at_a_time, by_group = np.mean(spreads, axis=0)
    assert one_at_a_time > 0.5
    assert by_group < 0.25


def test_kernel_nears_the_noise_on_friedmans_problem():
    x, y = make_friedman1(3600, 5, noise=1, random_state=0)
    z, z_new = ladder.scale(x[:600], x[600:], 5)
    assert np.mean((ladder.ladder()["kernel"](z, y[:600], z_new) - y[600:]) ** 2) < 1.35
