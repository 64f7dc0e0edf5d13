"""The lasso, against scikit-learn and against the conditions that define its minimum."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso

from linear_models import features, fit_lasso, fit_least_squares

LAMBDAS = [1, 0.3, 0.03, 0.001]


def with_intercept(X):
    return np.concatenate([np.ones((*X.shape[:-1], 1)), X], axis=-1)


def assert_minimum(Phi, y, lam, theta):
    """The cost's slope is 0 for the intercept, ∓λ for a coefficient in use, and within ±λ."""
    slope = Phi.T @ (y - Phi @ theta) / len(y)
    rounding = 1e-6 * lam + 1e-11 * np.abs(Phi).max(axis=0) * np.abs(Phi * theta).sum(axis=1).max()
    wanted = np.where(theta != 0, lam * np.sign(theta), slope.clip(-lam, lam))
    wanted[0] = 0
    assert np.all(np.abs(slope - wanted) <= rounding)


@pytest.mark.parametrize(("n", "d"), [(50, 40), (15, 30), (200, 3)])
def test_a_stack_matches_scikit_learn(n, d):
    rng = np.random.default_rng(n)
    X = rng.normal(2, 1, (3, n, d))
    y = 5 + X[..., :2].sum(axis=-1) + rng.normal(size=(3, n))
    theta = fit_lasso(with_intercept(X), y, LAMBDAS)
    assert theta.shape == (4, 3, d + 1)
    for i, lam in enumerate(LAMBDAS):
        oracle = Lasso(lam, tol=1e-13, max_iter=10**6).fit(X[1], y[1])
        assert_allclose(theta[i, 1], [oracle.intercept_, *oracle.coef_], atol=1e-7)
        assert list(theta[i, 1, 1:] == 0) == list(oracle.coef_ == 0)


@pytest.mark.parametrize("seed", range(60))
def test_awkward_columns_reach_the_minimum(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([1, 2, 5, 30])
    X = rng.normal(size=(n, 8))
    Phi = [
        features(rng.random(n), 14),
        with_intercept(np.hstack([X, X, np.ones((n, 1)), np.zeros((n, 1))])),
        with_intercept(X * 10.0 ** rng.integers(-4, 5, 8)),
        with_intercept(np.eye(4)[rng.integers(4, size=n)]),
        with_intercept(X[:, :1] + 1e-3 * X),
        X,
    ][seed % 6]
    y = rng.normal(size=n)
    lambdas = [1e-6, 1e-3, 0.1, 1e6]
    for lam, theta in zip(lambdas, fit_lasso(Phi, y, lambdas), strict=True):
        assert_minimum(Phi, y, lam, theta)


def test_one_input_is_shrunk_by_the_soft_threshold():
    Phi = with_intercept(np.array([[-1.0], [0], [1]]))
    assert_allclose(fit_lasso(Phi, [9, 10, 11], 0.5), [10, 0.25])
    assert_allclose(fit_lasso(Phi, [[9], [10], [11]], 0.7), [10, 0])
    assert_allclose(fit_lasso(Phi[:, :1], [9, 10, 11], 0.7), [10])


def test_no_penalty_is_least_squares():
    rng = np.random.default_rng(0)
    Phi = features(rng.random(20), 4)
    y = rng.normal(size=20)
    assert_allclose(fit_lasso(Phi, y, [0.1, 0])[1], fit_least_squares(Phi, y))


@pytest.mark.parametrize("arguments", [([[1, 2]], [1], -1), ([[1, np.nan]], [1], 1), ([1], [1], 1)])
def test_bad_input_is_refused(arguments):
    with pytest.raises(ValueError, match="must"):
        fit_lasso(*arguments)
