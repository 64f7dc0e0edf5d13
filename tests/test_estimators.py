"""The Monte Carlo estimator and the true values, against independently computed figures."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gen_tools as tools
from gen_tools import Problem, sine_target
from quadrature import project
from true_error import draw_gappy_inputs, true_by_degree, true_by_lambda

SINE = Problem(sine_target, 0.3, 30)
BIAS2 = [0.5, 0.1962, 0.1974, 0.00450, 0.00499, 2.19e-5, 4.55e-5]
TOTAL = [0.6097, 0.3087, 0.3371, 0.1113, 0.1258, 0.1475, 0.334, 2.06, 27.0, 607]


def rng(seed=0):
    return np.random.default_rng(seed)


def test_bias_variance_by_hand():
    assert tools.bias_variance([[1, 2], [3, 6]], [1, 1]) == (5, 2.5)
    assert_allclose(tools.bias_variance([[[1, 2], [3, 6]]] * 3, [1, 1]), [[5] * 3, [2.5] * 3])
    with pytest.raises(ValueError, match="f_test"):
        tools.bias_variance([[1, 2], [3, 6]], [[1], [1]])


def test_make_sine_has_the_stated_distribution():
    x, y = tools.make_sine(100_000, rng(), noise_std=0.5)
    assert_allclose(
        [x.mean(), x.var(), (y - np.sin(2 * np.pi * x)).std()], [0.5, 1 / 12, 0.5], 0.02
    )


def test_true_values_meet_their_tolerances_for_19_seeds_in_20():
    tolerances, good = [0.03] * 7 + [0.1, 0.1, 0.2], 0
    for seed in range(60):
        truths = true_by_degree(SINE, range(10), rng(seed))
        totals_ok = np.abs(np.divide([t.total for t in truths], TOTAL) - 1) <= tolerances
        good += totals_ok.all() and np.allclose([t.bias2 for t in truths[:7]], BIAS2, 0.1, 0)
    assert good >= 57


def test_standard_errors_describe_the_scatter_between_seeds():
    truths = np.array([true_by_degree(SINE, [7], rng(seed))[0][:6] for seed in range(40)])
    assert_allclose(truths[:, 1::2].mean(axis=0), truths[:, ::2].std(axis=0), 0.5)


def test_weights_undo_the_oversampling():
    x, weights = draw_gappy_inputs(Problem(sine_target, 0.3, 10), 100_000, 50, rng())
    narrow = np.ptp(x, axis=1) < 0.3
    assert narrow.mean() > 0.05
    assert weights @ narrow == pytest.approx(10 * 0.3**9 - 9 * 0.3**10, rel=0.05)


def test_true_ridge_values():
    truths = true_by_lambda(Problem(sine_target, 0.3, 15), 14, [0, 1e-6, 1e-4, 0.01, 10], rng())
    assert np.isnan(truths[0].bias2) and truths[0].variance == np.inf
    expected = [(0.00023, 22.3), (0.0015, 0.624), (0.0412, 0.0813), (0.479, 0.0384)]
    for true, (bias2, variance) in zip(truths[1:], expected, strict=True):
        assert true.bias2 == pytest.approx(bias2, abs=3.5 * true.bias2_se + 0.003 * bias2)
        assert true.variance == pytest.approx(variance, rel=0.1)
    assert truths[1].bias2 < 22.3 / 2000 / 20  # far below what sampling noise would give


def test_approximation_and_estimation():
    errors = project(sine_target).errors[[1, 3, 5, 7]]
    assert_allclose(errors, [0.19604, 0.0043901, 1.8489e-5, 2.4508e-8], 1e-4)
    for n, expected in {
        100: [0.00644, 0.00410, 0.00604, 0.00900],
        300: [0.00214, 0.00131, 0.00186, 0.00252],
        1000: [0.000635, 0.000388, 0.000545, 0.000730],
    }.items():
        truths = true_by_degree(Problem(sine_target, 0.3, n), [1, 3, 5, 7], rng())
        assert_allclose([t.estimation for t in truths], expected, 0.03)


def test_even_spacing():
    [true] = true_by_degree(Problem(sine_target, 0.3, 30, evenly_spaced=True), [9], rng())
    assert true.variance == pytest.approx(0.0269, abs=5e-5)


@pytest.mark.parametrize(
    ("target", "noise", "n", "expected"),
    [
        (sine_target, 0.3, 7, "inf"),
        (sine_target, 0.3, 8, "finite"),
        (sine_target, 0, 4, "finite"),
        (lambda x: x > 0.3, 0, 6, "inf"),
        (lambda x: x > 0.3, 0, 7, "finite"),
        (lambda x: abs(x - 0.3), 0, 5, "nan"),
    ],
)
def test_when_a_cubic_has_an_expected_error(target, noise, n, expected):
    [true] = true_by_degree(Problem(target, noise, n), [3], rng())
    assert ("finite" if np.isfinite(true.total) else str(true.total)) == expected


def test_rounding_error_is_never_reported_as_a_true_value():
    exact, wild = (true_by_degree(Problem(np.square, 0, 30), [k], rng())[0] for k in (2, 25))
    assert exact.total == 0
    assert np.isnan(wild.total)


@pytest.mark.parametrize("target", [lambda x: np.cos(5 * x), lambda x: x > 0.3])
def test_true_and_sampled_values_agree_where_tails_are_light(target):
    problem = Problem(target, 0.5, 40)
    true, drawn = (
        true_by_degree(problem, [2], rng())[0],
        tools.measure_degrees(problem, [2], 20_000, rng())[0],
    )
    assert_allclose([drawn.bias2, drawn.variance], [true.bias2, true.variance], 0.04)
    assert drawn.test_mean == pytest.approx(true.total, rel=0.02)


def test_batched_estimator_matches_a_plain_loop_over_the_same_sets():
    seen = []

    def cubic(x, y, x_new):
        seen.append(np.polyfit(x, y, 3))
        return np.polyval(seen[-1], x_new)

    [own] = tools.measure_models(SINE, {"cubic": cubic}, 700, rng())
    [batched] = tools.measure_degrees(SINE, [3], 700, rng())
    grid = (np.arange(4000) + 0.5) / 4000
    preds = np.array([np.polyval(fit, grid) for fit in seen])
    plain = [np.mean((preds.mean(axis=0) - sine_target(grid)) ** 2), preds.var(axis=0).mean()]
    assert_allclose([batched.bias2, batched.variance], plain, 1e-4)
    assert_allclose([own["bias2"], own["variance"], own["train"]], [*plain, batched.train], 1e-4)


def test_a_model_that_returns_nonsense_is_named():
    with pytest.raises(ValueError, match="broken"):
        tools.measure_models(SINE, {"broken": lambda x, y, x_new: y}, 2, rng())


def test_memory_does_not_hold_the_predictions():
    tracemalloc.start()
    tools.measure_degrees(SINE, range(10), 40_000, rng())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000 * 10 * 8 * 8  # eight numbers per fit; its predictions would be 20
