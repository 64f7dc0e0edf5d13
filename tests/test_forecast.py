"""The forecast, against curves whose continuation is known."""

import csv
from math import inf

import numpy as np
import pytest

from bias_variance_lessons import extend_curve
from bias_variance_lessons.numerics.estimate import Estimate
from bias_variance_lessons.your_data.forecast import rows_needed

from .running import SHARED, needs_shared

SIZES = np.array([100.0, 200, 400, 800])


def least_squares(rows, columns=40):
    """Return the exact training and test error of least squares on Gaussian inputs, for σ = 1."""
    return 1 - columns / rows, 1 + columns / (rows - columns - 1)


@pytest.mark.parametrize("rows", [800, 1600, 3200, 12_800])
def test_least_squares_is_forecast_to_a_hundredth(rows):
    found = extend_curve(SIZES, *least_squares(SIZES), rows)
    truth = least_squares(rows)[1]
    assert found.rows == rows
    assert found.error == pytest.approx(truth, abs=0.01)
    assert found.gain == pytest.approx(1 - truth / least_squares(800)[1], abs=0.01)
    assert found.low <= truth <= found.high


def test_a_power_law_goes_on():
    def error(rows):
        return 0.05 + 3 / np.sqrt(rows)

    found = extend_curve(SIZES, np.full(4, 0.05), error(SIZES), 3200)
    assert found.error == pytest.approx(error(3200))


def test_a_flat_curve_gains_nothing_and_luck_widens_the_range():
    sure = extend_curve([10, 20], [2, 2], [2, 2], 80)
    unsure = extend_curve([10, 20], [2, 2], [2, 2], 80, se=0.2)
    assert (sure.error, sure.gain) == pytest.approx((2, 0))
    assert unsure.low < 1.6 < sure.low < 2 < sure.high < 2.4 < unsure.high


def test_a_noisy_curve_may_owe_all_of_its_fall_to_luck():
    def ahead(se):
        return extend_curve(SIZES, np.zeros(4), 20 / np.sqrt(SIZES), 3200, se)

    assert ahead(0).gain == ahead(0.2).gain == pytest.approx(0.5)
    assert ahead(0).gain_low > 0.3
    assert 0.1 < ahead(0.07).gain_low < 0.25
    assert -0.05 < ahead(0.2).gain_low < 0
    assert ahead(100).gain_low == ahead(0.2).gain_low


@pytest.mark.parametrize("seed", range(40))
def test_any_curve_gives_ordered_ranges_in_its_own_units(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(2, 8)
    sizes = np.cumsum(rng.integers(1, 100, count))
    train, held_out = rng.choice([0, 1e-9, 0.3, 1, 2, 1e9], (2, count))
    found = extend_curve(sizes, train, held_out, 5 * sizes[-1], se=rng.choice([0, 1]))
    assert 0 <= found.low <= found.error <= min(found.high, held_out[-1] * (1 + 1e-9))
    assert found.gain_low <= found.gain <= found.gain_high <= 1
    scaled = extend_curve(3 * sizes, 8 * train, 8 * held_out, 15 * sizes[-1])
    assert scaled.error == pytest.approx(8 * found.error)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([20, 10], [1, 1], [2, 2], 80), "rising"),
        (([10], [1], [2], 80), "two or more"),
        (([10, 20], [[1, 1], [1, 1]], [2, 2], 80), "Average"),
        (([10, 20], [-1, -1], [-2, -2], 80), "at least 0"),
        (([10, 20], [1, 1], [2, np.nan], 80), "finite"),
        (([10, 20], [1, 1], [2, 2], 15), "last size"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        extend_curve(*arguments)


def test_rows_for_a_goal():
    def needed(goal):
        train, held_out = least_squares(SIZES, columns=80)
        return rows_needed(SIZES, train, held_out, Estimate(held_out[-1], 0.005), goal, 800)

    found = needed(least_squares(2000, columns=80)[1])
    assert found.answer == "within reach"
    assert found.rows == pytest.approx(2000, rel=0.2)
    assert 800 < found.low < 2000 < found.high
    assert needed(1.2)[:2] == ("reached", 800)
    assert needed(0.5) == ("out of reach", inf, inf, inf)
    assert needed(0.97).answer == "too far to tell"


@pytest.mark.parametrize("goal", [1.02, 1.05, 1.08, 1.1])
def test_the_rows_for_a_goal_are_where_the_forecast_meets_it(goal):
    curve = (SIZES, *least_squares(SIZES, columns=80))
    needed = rows_needed(*curve, Estimate(curve[2][-1], 0.001), goal, 800)
    for rows, end in [(needed.low, "low"), (needed.rows, "error"), (needed.high, "high")]:
        too_few = max(800, 0.9 * min(rows, 12_800))
        assert getattr(extend_curve(*curve, too_few, se=0.001), end) > goal
        if rows < inf:
            assert getattr(extend_curve(*curve, rows, se=0.001), end) <= goal


@needs_shared
def test_the_learning_curves_database():
    results = []
    with (SHARED / "lcdb_half.csv").open() as file:
        for record in list(csv.reader(file))[1:]:
            rows, *errors, later = map(float, record[2:])
            se = np.sqrt(errors[-1] * (1 - errors[-1]) / (1.25 * rows))
            found = extend_curve(
                rows / np.array([8, 4, 2, 1]), errors[:4], errors[4:], 4 * rows, se
            )
            results.append((1 - later / errors[-1], found.gain, found.gain_low, found.gain_high))
    truth, gain, low, high = np.transpose(results)
    miss = np.abs(gain - truth)
    assert np.mean(truth > high) < 0.12
    assert np.mean(truth < low) < 0.12
    assert np.median(high - low) <= 0.2
    assert np.median(miss) <= 0.044
    assert np.median(miss[truth > 0.15]) < 0.1
