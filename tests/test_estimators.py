"""The Monte Carlo estimator, against plain loops and independently computed figures."""

import math
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsRegressor

import gen_tools as tools
import resampling
import true_error
from bias_variance_lessons.numerics.estimate import (
    Estimate,
    clearly_below,
    margin,
    mean_of,
    tied_for_lowest,
)
from gen_tools import Problem, sine_target

SINE = Problem(sine_target, 0.3, 30)
X = np.linspace(0, 1, 9)
GAP = np.where(X == 0.5, np.nan, X)
GRID = (np.arange(4000) + 0.5) / 4000


def rng(seed=0):
    return np.random.default_rng(seed)


def mean_model(x, y, x_new):
    return y.mean()


def test_bias_variance_by_hand():
    assert tools.bias_variance([[1, 2], [3, 6]], [1, 1]) == (5, 2.5)
    assert tools.bias_variance([[1, 2], [3, 6]], [1, 1], [3, 1]) == (3, 1.75)
    assert_allclose(tools.bias_variance([[[1, 2], [3, 6]]] * 3, [1, 1]), [[5] * 3, [2.5] * 3])


def test_bias_variance_over_many_batches():
    preds = 1e6 + rng().normal(size=(3000, 500)) + np.arange(3000)[:, None] / 1000
    plain = np.mean((preds.mean(axis=0) - 1e6) ** 2), preds.var(axis=0).mean()
    assert_allclose(tools.bias_variance(preds, np.full(500, 1e6)), plain, 1e-8)


def test_make_sine_has_the_stated_distribution():
    x, y = tools.make_sine(100_000, rng(), noise_std=0.5)
    assert_allclose(
        [x.mean(), x.var(), (y - np.sin(2 * np.pi * x)).std()], [0.5, 1 / 12, 0.5], 0.02
    )


def test_the_estimator_matches_a_plain_loop_over_the_same_sets():
    fits, train = [], []

    def cubic(x, y, x_new):
        fits.append(np.polyfit(x, y, 3))
        train.append(np.mean((np.polyval(fits[-1], x) - y) ** 2))
        return np.polyval(fits[-1], x_new)

    [own] = tools.measure(SINE, cubic, 1200, rng())
    [batched] = tools.measure_degrees(SINE, [3], 1200, rng())
    preds = np.array([np.polyval(fit, GRID) for fit in fits])
    bias2, variance = (
        np.mean((preds.mean(axis=0) - sine_target(GRID)) ** 2),
        preds.var(axis=0).mean(),
    )
    errors = np.mean((preds - sine_target(GRID)) ** 2, axis=1) + 0.09
    for found in (own, batched):
        assert_allclose(found[:4], [np.mean(train), bias2, variance, errors.mean()], 1e-4)
        assert_allclose(found.test_errors, errors, 0.02)  # 100,000 labels know σ² to 0.5%
        group_means = errors.reshape(100, -1).mean(axis=1)
        assert found.total.se == pytest.approx(stats.sem(group_means), rel=0.02)
        at_x = np.array([np.polyval(fit, found.x) for fit in fits])
        assert_allclose(found.mean_fit, at_x.mean(axis=0), atol=1e-10)
        assert_allclose(found.variance_along_x, at_x.var(axis=0))
        assert_allclose(found.bias2_along_x, (at_x.mean(axis=0) - sine_target(found.x)) ** 2, 1e-6)


@pytest.mark.parametrize(
    ("problem", "expected"),
    [
        (Problem(sine_target, 0.3, 60, stats.beta(2, 2)), [0.00223, 0.0078, 0.09]),
        (Problem(sine_target, lambda x: 0.1 + x, 30), [0.0045, 0.083, 0.4433]),
    ],
)
def test_other_inputs_and_other_noise(problem, expected):
    [found] = tools.measure_degrees(problem, [3], 40_000, rng())
    assert_allclose([found.bias2, found.variance, problem.noise], expected, 0.04)
    assert found.test_mean == pytest.approx(found.total, rel=0.02)


def test_an_interpolating_fit_has_no_training_error():
    results = tools.measure_degrees(Problem(sine_target, 0.3, 8), [7, 8, 9, 30], 2000, rng())
    assert [result.train for result in results] == [0] * 4


def test_test_points_reach_into_a_distributions_tails():
    x, weights = Problem(sine_target, 0.3, 30, stats.norm()).test_points(5)
    assert_allclose([x**2 @ weights, x**10 @ weights], [1, 945], 1e-4)


@pytest.mark.parametrize(
    ("target", "bias2"),
    [
        (lambda x: 10 * np.exp(-(((x - 0.5) / 0.002) ** 2)), 0.2494),
        (lambda x: x > 0.3, 0.21),
        (lambda x: 1 if x > 0.5 else 0, 0.25),
        (lambda x: math.sin(2 * math.pi * x), 0.5),
        (np.poly1d([1, 0, -1]), 4 / 45),
        (lambda x: 1e12 + np.sin(2 * np.pi * x), 0.5),
    ],
)
def test_any_target_is_resolved_for_every_kind_of_model(target, bias2):
    problem = Problem(target, 0.3, 30)
    [built_in] = tools.measure_degrees(problem, [0], 500, rng())
    [own] = tools.measure_models(problem, {"mean": mean_model}, 500, rng())
    assert_allclose([built_in.bias2, own["bias2"]], bias2, 0.003)
    assert built_in.variance == pytest.approx(own["variance"], rel=1e-3) and own["variance"] > 0.002


def test_a_scikit_learn_estimator_goes_in_as_it_is_and_stays_unfitted():
    def by_hand(x, y, x_new):
        return y[np.abs(x_new[:, None] - x).argsort(axis=1)[:, :3]].mean(axis=1)

    estimator = KNeighborsRegressor(3)
    theirs, ours = tools.measure(SINE, [estimator, by_hand], 40, rng())
    assert_allclose(theirs[:4], ours[:4])
    assert not hasattr(estimator, "n_features_in_")


def test_scikit_learns_splits_go_in_as_they_are():
    (x, y), model = SINE.draw(rng()), KNeighborsRegressor(3)
    theirs = cross_val_score(model, x[:, None], y, cv=5, scoring="neg_mean_squared_error")
    assert_allclose(resampling.cross_validate(model, x, y, KFold(5).split(x)).mean, -theirs.mean())


def test_an_earlier_fit_does_not_leak_into_the_copies():
    def booster():
        return GradientBoostingRegressor(n_estimators=3, warm_start=True, random_state=0)

    used = booster().fit(GRID[:, None], 100 * GRID)
    first, second = tools.measure(SINE, [used, booster()], 3, rng())
    assert first.total == second.total


def test_a_model_that_overwrites_its_arguments_harms_no_other():
    def vandal(x, y, x_new):
        x[:], y[:], x_new[:] = 0, 0, 0
        return 0

    [alone] = tools.measure(SINE, tools.polynomial(3), 20, rng())
    assert tools.measure(SINE, [vandal, tools.polynomial(3)], 20, rng())[1].total == pytest.approx(
        alone.total
    )


@pytest.mark.parametrize(
    "model",
    [
        lambda x, y, x_new: y,
        lambda x, y, x_new: None,
        lambda x, y, x_new: x_new * np.nan,
        lambda x, y, x_new: "a",
        lambda x, y: y,
        KNeighborsRegressor,
        KNeighborsRegressor(500),
        tools.polynomial([1, 2]),
        3,
    ],
)
def test_a_broken_model_is_named(model):
    with pytest.raises(ValueError, match="broken"):
        tools.measure_models(SINE, {"broken": model}, 2, rng())


@pytest.mark.parametrize(
    "call",
    [
        "measure_degrees(SINE, [-1], 5, rng())",
        "measure_degrees(SINE, [1.5], 5, rng())",
        "measure_degrees(SINE, [], 5, rng())",
        "measure_degrees(SINE, [1], 0, rng())",
        "measure_degrees(SINE, [1], 5, 0)",
        "measure_lambdas(SINE, 3, [-1], 5, rng())",
        "measure_lambdas(SINE, 3, [np.nan], 5, rng())",
        "measure_lambdas(SINE, -1, [1], 5, rng())",
        "measure_models(SINE, {}, 5, rng())",
        "measure_models(SINE, [polynomial(1)], 5, rng())",
        "measure_degrees(Problem(lambda x: np.log(x - 0.1), 0.3, 9), [1], 5, rng())",
        "measure_degrees(Problem(lambda x: 1 / (x - 0.5), 0.3, 9), [1], 5, rng())",
        "measure_degrees(Problem(lambda x: np.tan(np.pi * x), 0.3, 9), [1], 5, rng())",
        "measure_degrees(Problem(sine_target, lambda x: x - 1, 9), [1], 5, rng())",
        "measure_degrees(Problem(3, 0.3, 9), [1], 5, rng())",
        "Problem(sine_target, -1, 9)",
        "Problem(sine_target, 0.3, 0)",
        "Problem(sine_target, 0.3, 9, 'normal')",
        "Problem(sine_target, 0.3, 9, stats.cauchy())",
        "Problem(sine_target, 0.3, 9, stats.poisson(3))",
        "Problem(sine_target, 0.3, 9, stats.beta)",
        "bias_variance([[1, np.nan]], [1, 1])",
        "bias_variance([[1, 2], [3, 6]], [[1], [1]])",
        "bias_variance([[1, 2]], [1, 2], [1])",
        "bias_variance([[1, 2]], [1, 2], [0, 0])",
        "bias_variance([1, 2], [1, 2])",
        "make_sine(-1, rng())",
        "make_sine(5, None)",
        "make_sine(5, rng(), np.nan)",
        "poly_features([1, np.inf], 2)",
        "poly_features([1], -1)",
        "sine_target('a')",
        "to_unit_interval([None])",
        "fit_least_squares([[1j]], [1])",
        "fit_ridge([[1]], [1], [[1]])",
        "fit_ridge([[1]], [1], 1, free=2)",
        "measure(3, polynomial(1), 5, rng())",
        "measure_degrees(3, [1], 5, rng())",
        "measure_lambdas(3, 1, [1], 5, rng())",
        "true_by_degree(3, [1])",
        "true_by_lambda(3, 1, [1])",
        "polynomial(2)(GAP, X, X)",
        "polynomial(2)(X, GAP, X)",
        "polynomial(2)(X[:, None], X, X)",
        "ridge(2, 0)(X, X, GAP)",
        "make_splits(9, 2.5, rng())",
        "make_splits(9, 2, 0)",
        "make_splits(9, 2, rng(), time=GAP)",
        "cross_validate(polynomial(2), GAP, X, make_splits(9, 3, rng()))",
        "cross_validate(polynomial(2), X, X, make_splits(20, 3, rng()))",
        "cross_validate(polynomial(2), X, X, [])",
        "cross_validate(polynomial(2), list(X), X, make_splits(9, 3, rng()))",
        "nested_cross_validate(polynomial(2), X, X, make_splits(9, 3, rng()), 0)",
        "nested_cross_validate(polynomial(2), X, X, make_splits(9, 3, rng()), rng(), [1])",
        "learning_curve(polynomial(2), X, X, GAP, X, [5])",
        "learning_curve(polynomial(2), X, X, X, X, [0])",
        "print_header(None)",
        "print_table({'a': [1]})",
        "print_table([1, 2])",
        "print_table([])",
        "print_table([{'a': 1}, {'b': 2}])",
    ],
)
def test_bad_input_raises_value_error(call):
    with pytest.raises(ValueError):
        eval(call, vars(tools) | vars(resampling) | vars(true_error) | globals())


def test_memory_does_not_hold_the_predictions():
    tracemalloc.start()
    tools.measure_degrees(SINE, range(10), 40_000, rng())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000 * 10 * 8 * 8  # eight numbers per fit; its predictions would be 20


@pytest.mark.parametrize("samples", [2, 3, 5, 10, 1000])
def test_a_margin_is_students_t(samples):
    values = rng().normal(size=samples)
    t = stats.t.ppf(stats.norm.cdf(2), samples - 1)
    assert margin(mean_of(values)) == pytest.approx(t * stats.sem(values), rel=0.08)


def test_a_lead_counts_only_beyond_the_uncertainty_and_the_printed_digits():
    assert clearly_below(Estimate(1, 0.01), Estimate(1.1, 0.01))
    assert not clearly_below(Estimate(1, 0.05), Estimate(1.1, 0.05))
    assert not clearly_below(9.801, 9.804)
    assert clearly_below(0.1, Estimate(600, 400)) and clearly_below(5, np.inf)
    assert tied_for_lowest([np.nan, Estimate(1.1, 0.1), np.inf, 1.0, 2.0]) == [3, 1]
