"""A user's own model: its mistakes, its randomness, and any fit that it already has."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import ExtraTreeRegressor

from bias_variance_lessons.numerics.lifting import as_family
from gen_tools import Problem, make_sine, measure, measure_degrees, polynomial, sine_target

SINE = Problem(sine_target, 0.3, 30)
X, Y = make_sine(40, np.random.default_rng(0))


def rng(seed=0):
    return np.random.default_rng(seed)


def misspelt(x, y, x_new):
    return np.full(len(x_new), why.mean())  # noqa: F821


def misuses_a_helper(x, y, x_new):
    return polynomial(-1)(x, y, x_new)


@pytest.mark.parametrize("model", [misspelt, misuses_a_helper])
def test_a_mistake_is_reported_with_its_file_and_line(model):
    line = model.__code__.co_firstlineno + 1
    with pytest.raises(ValueError, match=rf"failed in test_lifting.py, line {line}: \w+Error"):
        measure(SINE, model, 2, rng())
    with pytest.raises(ValueError, match=r"TARGET failed in test_lifting.py, line \d+: NameError"):
        Problem(lambda x: misspelt(x, x, x), 0.3, 5).draw(rng())


def test_a_models_own_randomness_counts_as_variance():
    fixed_rows = Problem(sine_target, 0, 30, "even")  # so that nothing else varies
    models = [ExtraTreeRegressor(max_depth=2, random_state=seed) for seed in (1, None)]
    seeded, unseeded = measure(fixed_rows, models, 60, rng())
    assert seeded.variance == unseeded.variance > 0.05


@pytest.mark.parametrize(
    "model",
    [
        ExtraTreeRegressor(),
        make_pipeline(StandardScaler(), ExtraTreeRegressor()),
        lambda x, y, x_new: np.random.normal(size=len(x_new)),  # noqa: NPY002
    ],
)
def test_the_same_seed_gives_the_same_result(model):
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    first, again, other = (as_family(model, seed)(X, Y, X + 0.01) for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)
    assert measure(SINE, model, 3, rng())[0].total == measure(SINE, model, 3, rng())[0].total
    assert_array_equal(np.random.get_state()[1], state)  # noqa: NPY002


def test_a_seed_of_the_users_is_kept_on_one_data_set():
    tree = ExtraTreeRegressor(max_depth=3, random_state=5)
    assert_array_equal(as_family(tree)(X, Y, X)[0], tree.fit(X[:, None], Y).predict(X[:, None]))


class Neighbours:
    def __init__(self, k, keeps_rows):
        self.k, self.keeps_rows = k, keeps_rows
        self.x, self.y = [], []

    def fit(self, X, y):
        self.x = np.append(self.x if self.keeps_rows else [], X)
        self.y = np.append(self.y if self.keeps_rows else [], y)
        return self

    def predict(self, X):
        return self.y[np.abs(X - self.x).argsort(axis=1, kind="stable")[:, : self.k]].mean(axis=1)


@pytest.mark.parametrize(
    "model",
    [
        FrozenEstimator(LinearRegression().fit(X[:, None], Y)),
        make_pipeline(FrozenEstimator(StandardScaler().fit(X[:, None])), LinearRegression()),
        Neighbours(1, keeps_rows=True).fit(X[:, None], Y),
        Neighbours(3, keeps_rows=True).fit(X[:, None], Y),
    ],
)
def test_a_model_that_has_seen_the_rows_is_refused(model):
    with pytest.raises(ValueError, match="keeps an earlier fit"):
        as_family(model)(X[:30], Y[:30], X[30:])


def test_a_model_that_forgets_or_has_seen_nothing_is_accepted():
    honest = Neighbours(3, keeps_rows=False).fit(X[:30, None], Y[:30]).predict(X[30:, None])
    fitted = Neighbours(3, keeps_rows=False).fit(X[:, None], Y)
    for model in (fitted, Neighbours(3, keeps_rows=True)):
        assert_array_equal(as_family(model)(X[:30], Y[:30], X[30:])[0], honest)


def test_a_random_state_serves_as_a_generator():
    first, again = (measure(SINE, polynomial(3), 500, np.random.RandomState(0)) for _ in range(2))
    assert first[0].total == again[0].total == pytest.approx(0.1113, rel=0.02)


@pytest.mark.skipif(not hasattr(stats, "Normal"), reason="SciPy has two kinds from 1.15")
def test_both_of_scipys_kinds_of_distribution_serve_as_inputs():
    new, old = (
        measure_degrees(Problem(np.sin, 0.3, 30, inputs), [1], 50, rng())[0]
        for inputs in (stats.Normal(), stats.norm())
    )
    assert_allclose(new[:4], old[:4])
    with pytest.raises(ValueError, match="continuous"):
        Problem(np.sin, 0.3, 30, stats.Binomial(n=5, p=0.5))
