"""The ladder's models and their tuning, against scikit-learn and against refitting."""

from functools import partial

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsRegressor

from bias_variance_lessons.numerics.splitting import make_splits
from bias_variance_lessons.your_data import models, tuning
from bias_variance_lessons.your_data.chances import PENALTY, calibrated
from bias_variance_lessons.your_data.encoding import Encoded, scale
from bias_variance_lessons.your_data.models import ALPHAS, GAMMAS, LASSO_SHARES, NEIGHBOURS

ONE_AT_A_TIME = tuning.Inner([], one_at_a_time=True)
EXACT_KERNEL = partial(models.gaussian, 0.7, 500)


def problem(n, d=3):
    """Return scaled x, two columns of y, and 7 new rows."""
    rng = np.random.default_rng(n)
    x = rng.normal(size=(n + 7, d))
    y = np.column_stack([50 + np.sin(x[:, 0]) + x[:, 1] * x[:, -1], 2 * x[:, 1]])
    y += rng.normal(0, 0.3, y.shape)
    scaled = scale(Encoded(x[:n], x[n:], d))
    return scaled.x, y[:n], scaled.x_new


@pytest.mark.parametrize(("n", "d"), [(40, 3), (20, 30), (9000, 70)])
def test_linear_is_least_squares(n, d):
    x, y, x_new = problem(n, d)
    expected = LinearRegression().fit(x, y).predict(x_new)
    np.testing.assert_allclose(models.least_squares(x, y, x_new), expected)


@pytest.mark.parametrize(("n", "d"), [(40, 3), (20, 30)], ids=["by features", "by kernel"])
def test_ridge_is_scikit_learns(n, d):
    x, y, x_new = problem(n, d)
    x = x + 0.3  # an inner fold is not centred
    expected = [Ridge(alpha, solver="svd").fit(x, y).predict(x_new) for alpha in ALPHAS]
    np.testing.assert_allclose(models.ridge(x, y).predict(ALPHAS, x_new), expected, rtol=1e-6)


def test_lasso_is_scikit_learns():
    x, y, x_new = problem(60, 8)
    strongest = np.abs(x.T @ (y - y.mean(axis=0))).max() / 60
    x = x + 0.3
    expected = [
        Lasso(share * strongest, tol=1e-10).fit(x, y).predict(x_new) for share in LASSO_SHARES
    ]
    np.testing.assert_allclose(models.lasso(x, y).predict(LASSO_SHARES, x_new), expected, atol=1e-4)


@pytest.mark.parametrize(("n", "d"), [(40, 3), (20, 8)], ids=["by features", "by kernel"])
def test_quadratic_is_ridge_on_squares_and_products(n, d):
    def features(x):
        products = [x[:, i] * x[:, j] for i in range(d) for j in range(i)]
        return np.column_stack([x, x**2 / 2**0.5, *products])

    x, y, x_new = problem(n, d)
    fits = [Ridge(alpha, solver="svd").fit(features(x), y) for alpha in ALPHAS]
    expected = [fit.predict(features(x_new)) for fit in fits]
    np.testing.assert_allclose(models.quadratic(x, y).predict(ALPHAS, x_new), expected, rtol=1e-6)


def test_kernel_solves_its_linear_system():
    x, y, x_new = problem(40)
    for alpha, fit in zip(ALPHAS, EXACT_KERNEL(x, y).predict(ALPHAS, x_new), strict=True):
        system = np.ones((41, 41))
        system[:40, :40] = rbf_kernel(x, gamma=0.7) + alpha * np.eye(40)
        system[40, 40] = 0
        solution = np.linalg.solve(system, np.vstack([y, [0, 0]]))
        expected = rbf_kernel(x_new, x, gamma=0.7) @ solution[:40] + solution[40]
        np.testing.assert_allclose(fit, expected, atol=1e-6)


def test_neighbours_is_scikit_learns():
    x, y, x_new = problem(60)
    expected = [KNeighborsRegressor(k).fit(x, y).predict(x_new) for k in NEIGHBOURS]
    np.testing.assert_allclose(models.neighbours(x, y).predict(NEIGHBOURS, x_new), expected)


@pytest.mark.parametrize(
    ("learner", "settings", "d"),
    [
        (models.ridge, ALPHAS, 3),
        (models.quadratic, ALPHAS, 3),
        (models.quadratic, ALPHAS, 12),
        (models.neighbours, NEIGHBOURS, 3),
        (EXACT_KERNEL, ALPHAS, 3),
    ],
)
def test_leave_one_out_is_what_refitting_gives(learner, settings, d):
    x, y, _ = problem(40, d)
    refitted = []
    for i in range(40):
        path = learner(np.delete(x, i, axis=0), np.delete(y, i, axis=0))
        refitted.append(path.predict(settings, x[[i]]))
    expected = np.concatenate(refitted, axis=1)
    np.testing.assert_allclose(learner(x, y).leave_one_out(settings), expected, atol=1e-4)


def test_landmarks_come_close_to_the_exact_kernel():
    x, y, x_new = problem(400)
    approximate = tuning.tuned(
        partial(models.gaussian, 0.25, 150), ALPHAS, x, y, x_new, ONE_AT_A_TIME
    )
    exact = tuning.tuned(partial(models.gaussian, 0.25, 400), ALPHAS, x, y, x_new, ONE_AT_A_TIME)
    np.testing.assert_allclose(approximate.predictions, exact.predictions, atol=0.02)


def test_tuning_on_splits_takes_the_best_setting_and_then_fits_all_the_rows():
    x, y, x_new = problem(60, 20)
    splits = make_splits(60, 4, np.random.default_rng(0))
    errors = np.zeros(len(ALPHAS))
    for i, alpha in enumerate(ALPHAS):
        for train, test in splits:
            errors[i] += np.sum(
                (Ridge(alpha).fit(x[train], y[train]).predict(x[test]) - y[test]) ** 2
            )
    fit = tuning.tuned(models.ridge, ALPHAS, x, y, x_new, tuning.Inner(splits, False))
    expected = Ridge(ALPHAS[errors.argmin()]).fit(x, y).predict(x_new)
    np.testing.assert_allclose(fit.predictions, expected)
    assert np.sum((fit.trial.predictions - y[fit.trial.rows]) ** 2) == pytest.approx(errors.min())
    lowest = tuning.lowest_error(models.ridge, ALPHAS, x, y, tuning.Inner(splits, False))
    assert lowest == pytest.approx(errors.min() / y.size)


def test_the_kernel_narrows_for_a_ripple_and_not_for_a_plane():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 1))
    noise = rng.normal(0, 0.1, (300, 1))
    assert models.best_gamma(x, np.sin(9 * x) + noise, ONE_AT_A_TIME) >= GAMMAS[3]
    assert models.best_gamma(x, x + noise, ONE_AT_A_TIME) <= GAMMAS[1]


def test_kernel_nears_the_noise_on_friedmans_problem():
    x, y = make_friedman1(3600, 5, noise=1, random_state=0)
    x, x_new, _ = scale(Encoded(x[:600], x[600:], 5))
    gamma = models.best_gamma(x, y[:600, None], ONE_AT_A_TIME)
    learner = partial(models.gaussian, gamma, models.LANDMARKS)
    fit = tuning.tuned(learner, ALPHAS, x, y[:600, None], x_new, ONE_AT_A_TIME)
    assert np.mean((fit.predictions[:, 0] - y[600:]) ** 2) < 1.35


def test_a_sample_of_the_rows_keeps_their_sides():
    splits = make_splits(100, 4, np.random.default_rng(0), time=np.arange(100))
    kept = np.arange(0, 100, 3)
    thin = tuning.thinned(tuning.Inner(splits, False), kept)
    assert not thin.one_at_a_time
    for small, whole in zip(thin.splits, splits, strict=True):
        assert set(kept[small.train]) == set(kept) & set(whole.train)
        assert set(kept[small.test]) == set(kept) & set(whole.test)


def test_chances_for_two_classes_are_a_logistic_regression_on_the_score():
    rng = np.random.default_rng(0)
    scores = rng.uniform(-0.2, 1, (500, 1))
    truth = 1.0 * (rng.random((500, 1)) < 1 / (1 + np.exp(5 - 7 * scores)))
    new = np.linspace(-0.5, 1.5, 9)[:, None]
    expected = LogisticRegression(C=4 / PENALTY).fit(scores, truth[:, 0]).predict_proba(new)
    np.testing.assert_allclose(calibrated(new, scores, truth), expected[:, 1:], atol=0.005)


def test_chances_find_a_middle_class_that_least_squares_never_names():
    rng = np.random.default_rng(0)
    codes = np.arange(300) % 3
    x = (codes - 1 + rng.normal(0, 0.1, 300))[:, None]
    truth = np.eye(3)[codes]
    scores = models.least_squares(x - x.mean(), truth, x - x.mean())
    chances = calibrated(scores, scores, truth)
    assert np.mean(scores.argmax(axis=1) == codes) < 0.8
    assert np.mean(chances.argmax(axis=1) == codes) > 0.99
    np.testing.assert_allclose(chances.sum(axis=1), 1)


def test_scores_that_work_backwards_are_ignored():
    truth = 1.0 * (np.arange(100) < 30)[:, None]
    left_out_means = (truth.sum() - truth) / 99
    chances = calibrated(np.array([[0.0], [1.0]]), left_out_means, truth)
    np.testing.assert_allclose(chances, 0.3, atol=0.01)
