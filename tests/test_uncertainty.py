"""The ± of lesson 08's errors: its parts, where it is shown, and that it holds on fresh rows."""

import numpy as np
import pytest
from scipy import stats

from benchmarks import tables
from bias_variance_lessons.numerics.estimate import clearly_below, difference, mean_of
from bias_variance_lessons.reading.datafile import data_from_columns, read_data
from bias_variance_lessons.your_data import comparison, curves, finding_tables, ladder, quoting
from bias_variance_lessons.your_data.classes import read_y
from bias_variance_lessons.your_data.uncertainty import fall_ahead, scatter_only, widened


def grow(data, rng, *names):
    rungs = [rung for rung in ladder.ON_Y if rung.name in names]
    splits = comparison.split(data, 5, rng)[:5]
    return curves.train_and_score(data, splits, [1 / 2, 1], rungs, {}, rng)


@pytest.mark.parametrize(("train", "factor"), [(0, 2), (1.5, 1.25), (2, 1), (9, 1)])
def test_the_three_parts(train, factor):
    cv = mean_of([1, 3] * 3)
    scatter = stats.sem([1, 3] * 3) * stats.t.ppf(stats.norm.cdf(2), 5) / 2
    expected = np.sqrt(factor * scatter**2 + 0.4**2)
    assert widened(cv, train, 0.4).se == pytest.approx(expected, rel=0.01)  # t is from a series


def test_a_power_law_falls_as_its_formula_says():
    sizes = np.array([20, 40, 80])
    assert fall_ahead(sizes, 6 / sizes**0.5, 100) == pytest.approx(6 / 80**0.5 - 0.6)


@pytest.mark.parametrize("errors", [[1, 2], [np.nan, 1], [1, 0], [1]])
def test_only_a_falling_curve_adds_a_fall(errors):
    assert fall_ahead(np.array([40, 80])[-len(errors) :], np.array(errors), 100) == 0


def test_pairs_keep_their_power():
    misses = np.random.default_rng(0).exponential(size=200)
    a = mean_of(misses)
    b = mean_of(1.05 * misses + 0.01)
    assert difference(widened(a, 0, 1), widened(b, 0, 1)).se == difference(a, b).se
    assert clearly_below(widened(a, 0, 1), widened(b, 0, 1))


@pytest.mark.parametrize("draw", [tables.friedman, tables.rings])
def test_every_table_shows_the_whole_standard_error(draw):
    rng = np.random.default_rng(0)
    grown = grow(read_y(data_from_columns(*draw(rng, 150))), rng, "kernel")
    (kernel,) = comparison.judge(grown)
    whole = widened(
        mean_of(kernel.misses), kernel.train, fall_ahead(kernel.sizes, kernel.cv_curve, 150)
    )
    assert whole.se > 1.2 * mean_of(kernel.misses).se
    assert finding_tables.comparison_rows([kernel])[0]["cv_se"] == pytest.approx(whole.se)
    shown = quoting.typical_error(kernel)
    assert shown.se == pytest.approx(whole.se / (2 * shown))
    assert quoting.noise_floor(kernel).se == shown.se
    if kernel.classes:
        shown = quoting.in_percent(kernel.classes.error_rate)
        assert shown.se > 110 * scatter_only(kernel.classes.error_rate).se


def test_the_line_on_horsepower_keeps_the_plain_standard_error():
    cars = read_data(tables.ROOT / "data/auto_mpg.csv", "horsepower", "mpg", several=True)
    (line,) = comparison.judge(grow(cars, np.random.default_rng([0, 1]), "linear"))
    assert f"{line.cv.se:.2g}" == f"{stats.sem(line.misses):.2g}"


def test_two_standard_errors_hold_for_least_squares_on_a_steep_curve():
    """With noise of 1 and no true slopes, a fit's error is exactly 1 + ‖coefficients‖²."""
    rng = np.random.default_rng(0)
    whole = []
    plain = []
    for _ in range(150):
        x = rng.normal(size=(100, 30))
        y = rng.normal(size=100)
        truth = 1 + np.sum(np.linalg.lstsq(np.c_[x, np.ones(100)], y)[0] ** 2)
        (line,) = comparison.judge(grow(data_from_columns(x, y), rng, "linear"))
        whole.append(abs(line.cv - truth) <= 2 * line.cv.se)
        plain.append(abs(line.cv - truth) <= 2 * stats.sem(line.misses))
    assert np.mean(plain) < 0.9 < np.mean(whole)
