"""The true values, against independently computed figures, closed forms and plain simulation."""

import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from bias_variance_lessons.numerics import batching
from bias_variance_lessons.numerics import truth as footnotes
from bias_variance_lessons.numerics.estimate import Estimate, tied_for_lowest
from bias_variance_lessons.numerics.linear_fits import Fits, span_points
from bias_variance_lessons.numerics.sampling import Plan, Weights, on_gappy_uniforms
from datasets import Problem, sine_target
from gen_tools import measure, measure_degrees
from true_error import true_by_degree, true_by_lambda

from .running import ROOT

rng = np.random.default_rng
SINE = Problem(sine_target, 0.3, 30)
BIAS2 = [0.5, 0.1962, 0.1974, 0.00450, 0.00499, 2.19e-5, 4.55e-5, 3.5e-8, 3.3e-7, 1e-10]
VARIANCE = [0.01967, 0.02248, 0.0497, 0.01681, 0.03085, 0.0575, 0.244, 1.97, 26.9, 607]
TOTAL = [0.6097, 0.3087, 0.3371, 0.1113, 0.1258, 0.1475, 0.334, 2.06, 27.0, 607]
RIDGE = {  # n = 15 and degree 14: λ → bias², variance
    1e-6: (0.00023, 22.3), 1e-4: (0.0015, 0.624), 1e-3: (0.0124, 0.164), 3e-3: (0.0210, 0.109),
    1e-2: (0.0412, 0.0813), 3e-2: (0.0854, 0.0649), 0.1: (0.168, 0.0474), 1: (0.367, 0.0354),
    10: (0.479, 0.0384),
}  # fmt: skip


def truth(k, n=30, noise=0.3, target=sine_target, inputs="uniform"):
    return true_by_degree(Problem(target, noise, n, inputs), [k])[0]


def assert_near(estimate, right, rounding=0.005):
    """Within 3.5 standard errors, or the last digit of the right value."""
    assert abs(estimate - right) <= 3.5 * estimate.se + rounding * abs(right)


def test_the_sine_table():
    for true, bias2, variance in zip(true_by_degree(SINE, range(10)), BIAS2, VARIANCE, strict=True):
        assert_near(true.bias2, bias2, 0.015)
        assert_near(true.variance, variance)
        assert true.total == pytest.approx(true.bias2 + true.variance + 0.09)
        assert true.excess == pytest.approx(true.total - 0.09)


def test_19_streams_in_20_land_within_2_percent_and_standard_errors_are_honest():
    runs = [true_by_degree(SINE, range(10), rng(seed)) for seed in range(60)]
    totals = np.array([[true.total for true in run] for run in runs])
    assert ((np.abs(totals / TOTAL - 1) < 0.02).sum(axis=0) >= 57).all()
    for name in ("bias2", "variance", "total"):
        values, errors = np.array(
            [
                [(getattr(true, name), getattr(true, name + "_se")) for true in run[1:]]
                for run in runs
            ]
        ).T
        assert_allclose(errors.mean(axis=1), values.std(axis=1), 0.4)
        assert np.mean(np.abs(values - values.mean(axis=1, keepdims=True)) < 2 * errors) > 0.9


def test_the_ridge_table():
    free, *truths = true_by_lambda(Problem(sine_target, 0.3, 15), 14, [0, *RIDGE])
    assert np.isnan(free.bias2) and free.variance == np.inf
    for true, (bias2, variance) in zip(truths, RIDGE.values(), strict=True):
        assert_near(true.bias2, bias2)
        assert_near(true.variance, variance)
        assert true.total_se < 0.03 * true.total


@pytest.mark.parametrize(("n", "estimation"), [
    (100, [0.00644, 0.00410, 0.00604, 0.00900]),
    (300, [0.00214, 0.00131, 0.00186, 0.00252]),
    (1000, [0.000635, 0.000388, 0.000545, 0.000730]),
])  # fmt: skip
def test_approximation_and_estimation(n, estimation):
    truths = true_by_degree(Problem(sine_target, 0.3, n), [1, 3, 5, 7])
    approximation = [0.19604, 0.0043901, 1.8489e-5, 2.4508e-8]
    assert_allclose([true.approximation for true in truths], approximation, 1e-4)
    assert_allclose([true.estimation for true in truths], estimation, 0.02)


@pytest.mark.parametrize(("n", "k", "total"), [(8, 3, 12.83), (12, 5, 3146)])
def test_at_the_edge_of_existence(n, k, total):
    runs = [true_by_degree(Problem(sine_target, 0.3, n), [k], rng(s))[0].total for s in range(40)]
    assert np.mean(runs) == pytest.approx(total, rel=0.01)
    assert sum(abs(run - total) < 2 * run.se for run in runs) >= 34  # 9 in 10, less chance
    assert truth(k, n).total == pytest.approx(total, rel=0.04)


def test_bias_exists_from_k_plus_2_points_even_where_variance_is_infinite():
    for n, k, bias2 in ((3, 1, 0.1964), (15, 7, 3.3e-6)):
        true = truth(k, n)
        assert_near(true.bias2, bias2, 0.0005)
        assert true.variance == true.total == true.estimation == true.excess == np.inf
    assert np.isfinite(truth(3, 5).bias2)
    assert np.isnan(truth(3, 4).bias2)
    assert "undefined" in truth(3, 4).bias2.note and "infinite" in truth(3, 4).total.note


def test_the_two_point_example():
    constant, line = true_by_degree(Problem(sine_target, 0, 2), [0, 1])
    assert_allclose([constant.bias2, constant.variance], [0.5, 0.25], 1e-9)
    assert_allclose([line.bias2, line.variance], [0.2067, 1.676], 0.01)


def test_other_inputs_and_other_noise():
    beta, sloped = truth(3, 60, inputs=stats.beta(2, 2)), truth(3, noise=lambda x: 0.1 + x)
    assert_allclose([beta.bias2, beta.variance], [0.00223, 0.0078], 0.015)
    assert_allclose([sloped.bias2, sloped.variance], [0.0045, 0.083], 0.015)
    assert sloped.total - sloped.excess == pytest.approx(0.4433, abs=1e-4)
    assert truth(9, inputs="even").variance == pytest.approx(0.0269, abs=5e-5)
    assert_near(truth(9, noise=lambda x: 0.3).total, 607)  # by the method for any σ(x)


def solve(x, k, lam):
    """Return the matrices that map labels to θ, by the textbook formula."""
    Phi = np.polynomial.polynomial.polyvander(2 * x - 1, k)
    if lam == 0:
        return np.linalg.pinv(Phi)
    return np.linalg.solve(Phi.mT @ Phi + x.shape[-1] * lam * np.diag([0] + [1] * k), Phi.mT)


@pytest.mark.parametrize(("target", "noise", "n", "inputs", "k", "lam"), [
    (lambda x: np.cos(5 * x), 0.5, 40, "uniform", 2, 0),
    (lambda x: x > 0.3, 0.5, 40, "uniform", 2, 0),
    (lambda x: abs(x - 0.3), 0, 200, "uniform", 3, 0),
    (np.exp, 0, 3, "uniform", 5, 0),
    (np.exp, 0.3, 1, "uniform", 2, 0),
    (sine_target, lambda x: 3 * x**4, 12, "uniform", 4, 0.03),
    (sine_target, 0.3, 12, "uniform", 0, 0.03),
    (sine_target, lambda x: x * x, 7, "even", 4, 0),
    (sine_target, lambda x: x * x, 7, "even", 9, 0),
    (sine_target, lambda x: x * x, 7, "even", 9, 0.01),
    (sine_target, lambda x: 1 - x, 20, stats.beta(2, 5), 3, 0.01),
    (sine_target, 0.3, 60, stats.beta(0.5, 0.5), 3, 0),
    (sine_target, 0.3, 60, stats.norm(0.5, 0.2), 2, 0),
    (np.sqrt, 0.3, 60, stats.expon(), 1, 0),
    (np.log, 0.3, 40, stats.uniform(1, 9), 2, 0),
])  # fmt: skip
def test_light_tails_agree_with_plain_simulation(target, noise, n, inputs, k, lam):
    problem, sets = Problem(target, noise, n, inputs), 20_000
    x, y = problem.draw(rng(0), sets)
    theta = (solve(x, k, lam) @ y[..., None])[..., 0]
    grid = problem.quantile((np.arange(100_000) + 0.5) / 100_000)
    Phi = np.polynomial.polynomial.polyvander(2 * grid - 1, k)
    strays = theta - theta.mean(axis=0)
    spread = np.vecdot(strays @ (Phi.T @ Phi), strays) / len(grid)
    bias2 = np.mean((Phi @ theta.mean(axis=0) - problem.f(grid)) ** 2)

    [true] = true_by_lambda(problem, k, [lam])
    se = math.hypot(true.variance_se, spread.std() / sets**0.5)
    assert abs(true.variance - spread.mean()) < 4 * se
    assert true.variance_se < 0.05 * true.variance
    wobble = 2 * (bias2 * spread.mean() / sets) ** 0.5
    assert abs(true.bias2 - bias2) < 4 * math.hypot(true.bias2_se, wobble) + 0.002 * bias2


def test_a_value_does_not_depend_on_what_else_is_asked():
    problem = Problem(sine_target, 0.3, 22)
    degrees, lambdas = [12, 0, 3, 10, 3], [1, 1e-12, 0, 1e-4]
    for k, true in zip(degrees, true_by_degree(problem, degrees), strict=True):
        np.testing.assert_equal(true_by_degree(problem, [k])[0].columns(), true.columns())
    for lam, true in zip(lambdas, true_by_lambda(problem, 6, lambdas), strict=True):
        assert true_by_lambda(problem, 6, [lam])[0].columns() == pytest.approx(true.columns(), 1e-6)
    assert true_by_lambda(problem, 6, [0, 1])[0] == true_by_degree(problem, [6])[0]


def test_a_value_does_not_depend_on_the_size_of_the_batches(monkeypatch):
    usual = truth(3, noise=np.sqrt).columns()
    monkeypatch.setattr(batching, "FLOATS_PER_BATCH", 30_000)
    assert truth(3, noise=np.sqrt).columns() == pytest.approx(usual, 1e-6)


def test_values_never_go_stale():
    size = [1]
    problem = Problem(lambda x: size[0] * np.sin(2 * np.pi * x), 0.3, 30)
    assert true_by_degree(problem, [0])[0].bias2 == pytest.approx(0.5)
    size[0] = 5
    assert true_by_degree(problem, [0])[0].bias2 == pytest.approx(12.5)
    assert truth(5, noise=3).variance == pytest.approx(100 * truth(5).variance, rel=0.01)


def test_any_callable_is_a_target():
    assert truth(1, target=np.poly1d([1, 0, -1])).approximation == pytest.approx(1 / 180)
    assert truth(0, target=lambda x: math.sin(2 * math.pi * x)).bias2 == pytest.approx(0.5)


def interpolation_error(n, draws=40_000):
    """The error of the polynomial through n points of sin(2πx), free of rounding.

    At u it misses by f[u₁ … uₙ, u]·Π(u − uᵢ). The divided difference comes from the Taylor series,
    and each uᵢ is drawn in proportion to (u − uᵢ)².
    """
    u = np.linspace(-1, 1, draws)
    low, high = (-1 - u) ** 3, (1 - u) ** 3
    others = u + np.cbrt(low + (high - low) * rng(0).random((n, draws)))
    sums = np.zeros((20, draws))  # of all products of j of the points
    sums[0] = 1
    for point in (u, *others):
        for j in range(1, 20):
            sums[j] += point * sums[j - 1]
    taylor = [math.sin(j * np.pi / 2) * np.pi**j / math.factorial(j) for j in range(n, n + 20)]
    return np.mean((taylor @ sums) ** 2 * ((high - low) / 6) ** n)


def test_without_noise_no_penalty_is_best():
    truths = true_by_lambda(Problem(sine_target, 0, 15), 14, [0, *RIDGE])
    assert tied_for_lowest([true.total for true in truths]) == [0]
    assert truths[0].total < 1.6e-9
    assert_near(truths[0].total, interpolation_error(15), 0.03)
    assert_near(truth(5, 6, noise=0).total, interpolation_error(6), 0.03)


def test_a_bias_that_the_draws_cannot_pin_down_is_not_claimed():
    true = truth(9, 12, noise=0, target=lambda x: 1 / (1 + 25 * (2 * x - 1) ** 2))
    assert np.isnan(true.bias2) and true.bias2.note
    assert true.total.rough and true.total.note


def test_a_large_offset_changes_nothing():
    truths = true_by_degree(Problem(lambda x: 1e12 + sine_target(x), 0.3, 30), range(10))
    assert_allclose([true.total for true in truths], TOTAL, 0.03)


def test_a_narrow_spike_is_resolved():
    problem = Problem(lambda x: 10 * np.exp(-(((x - 0.5) / 0.002) ** 2)), 0.3, 30)
    [true] = true_by_degree(problem, [0])
    bias2 = 0.2 * (np.pi / 2) ** 0.5 - 0.02**2 * np.pi
    assert_allclose([true.bias2, true.variance], [bias2, (bias2 + 0.09) / 30], 1e-4)
    [built_in] = measure_degrees(problem, [0], 500, rng(0))
    [own] = measure(problem, lambda x, y, x_new: y.mean(), 500, rng(0))
    assert_allclose([built_in.bias2, own.bias2], bias2, 0.005)


@pytest.mark.parametrize("target", [
    lambda x: 1 / (x - 0.5), lambda x: np.tan(np.pi * x), lambda x: np.log(x - 0.1),
    lambda x: 1 / x,
])  # fmt: skip
def test_a_target_that_cannot_be_resolved_is_refused(target):
    with pytest.raises(ValueError, match="TARGET"):
        truth(3, target=target)
    with pytest.raises(ValueError, match="TARGET"):
        true_by_lambda(Problem(target, 0.3, 30), 3, [0.1])


@pytest.mark.parametrize(("target", "noise", "n", "expected"), [
    (sine_target, 0.3, 7, "inf"),
    (sine_target, lambda x: 1.0 * (x > 0.9), 7, "inf"),
    (sine_target, 0.3, 8, "finite"),
    (sine_target, 0, 4, "finite"),
    (lambda x: x > 0.3, 0, 6, "inf"),
    (lambda x: x > 0.3, 0, 7, "finite"),
    (lambda x: abs(x - 0.3), 0, 5, "nan"),
])  # fmt: skip
def test_when_a_cubic_has_an_expected_error(target, noise, n, expected):
    total = truth(3, n, noise, target).total
    assert ("finite" if np.isfinite(total) else str(total)) == expected
    assert np.isfinite(total) or total.note


@pytest.mark.parametrize(("inputs", "k"), [(stats.t(5), 3), (stats.beta(0.2, 0.2), 5)])
def test_where_the_method_fails_there_is_a_reason_and_no_number(inputs, k):
    true = truth(k, inputs=inputs)
    assert np.isnan([true.bias2, true.variance, true.total, true.excess]).all()
    assert "extreme inputs" in true.total.note
    assert np.isfinite(truth(1, inputs=inputs).total)


def test_ridge_on_long_tailed_inputs_has_no_number():
    assert np.isnan(true_by_lambda(Problem(sine_target, 0.3, 30, stats.t(5)), 3, [1])[0]).all()


def test_rounding_is_never_reported_as_a_true_value():
    assert [truth(k, noise=0, target=np.square).total for k in (2, 25)] == [0, 0]
    for wild in (truth(25, noise=0), truth(50, 45, inputs="even")):
        assert np.isnan(wild.total) and "rounding" in wild.total.note


def test_the_highest_degree_at_its_edge_does_not_overflow():
    total = truth(50, 102).total
    assert total.rough and truth(50, 110).total < total < 1e80


def test_scatter_does_not_pass_for_bias():
    miss, zeros = rng(0).normal(size=(50, 400)), np.zeros(50)  # the square of its mean is about 8
    fits = Fits(miss, np.vecdot(miss, miss), zeros, zeros)
    bias2, variance, *_ = fits.average(Weights(np.ones((50, 1))))
    assert bias2 < 2
    assert variance == pytest.approx(400, rel=0.03)


def test_weights_undo_the_oversampling():
    plan = Plan(draws=100_000, stretch=50)
    spans, weights = on_gappy_uniforms(lambda x: np.ptp(x, axis=1), 10, 0, plan, rng(0))
    narrow = np.concatenate(spans) < 0.3
    assert narrow.mean() > 0.05
    assert weights.mean(1.0 * narrow) == pytest.approx(10 * 0.3**9 - 9 * 0.3**10, rel=0.05)


@pytest.mark.parametrize(("n", "k"), [(4, 1), (30, 9), (30, 14), (102, 50), (400, 50), (10**5, 9)])
def test_the_span_points_have_the_exact_moment(n, k):
    """The mean of s^2k, as the sum of its three parts: below 0, inside the span, and above 1."""
    below = Fraction(1, (n - 1) * math.comb(n - 2, 2 * k))
    exact = (below + Fraction(1, 2 * k + 1) + Fraction(1, n - 2 * k - 1)) * (n - 1) / (n + 1)
    s, roots = span_points(n, k)
    assert np.sum((roots * s**k) ** 2) == pytest.approx(float(exact), rel=1e-6)


@pytest.mark.parametrize("bad", [-1, np.nan, np.inf, "1", None])
def test_bad_degrees_and_penalties_raise(bad):
    for call in (
        lambda: true_by_degree(SINE, [2, bad]),
        lambda: true_by_degree(SINE, []),
        lambda: true_by_degree(SINE, [101]),
        lambda: true_by_lambda(SINE, bad, [0.1]),
        lambda: true_by_lambda(SINE, 3, [0.1, "λ" if bad == "1" else bad]),
        lambda: true_by_lambda(SINE, 3, []),
    ):
        with pytest.raises(ValueError, match=r"degree|lam"):
            call()


def test_scipy_is_not_imported():
    code = (
        "import sys, datasets as d, true_error as t;"
        "t.true_by_lambda(d.Problem(d.sine_target, 0.3, 30), 9, [0, 1]);"
        "assert 'scipy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)


def test_every_footnote_fits_on_one_line():
    notes = [value.note for value in vars(footnotes).values() if isinstance(value, Estimate)]
    assert len(notes) == 6 and max(map(len, [*notes, footnotes.ROUGH])) <= 75


@pytest.mark.parametrize(("n", "k"), [(60, 25), (60, 29), (102, 50)])
def test_the_widest_stretches_do_not_overflow_the_weights(n, k):
    [true] = true_by_degree(Problem(sine_target, lambda x: 0.1 + x, n), [k])
    assert 1 < true.total < math.inf or (np.isnan(true.total) and "rounding" in true.total.note)
