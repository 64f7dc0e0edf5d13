"""The diagnosis rule, the noise floor, and how often lesson 02's verdict is right."""

import numpy as np
import pytest

from benchmarks.verdicts import CASES, score
from bias_variance_lessons.numerics.estimate import Estimate
from bias_variance_lessons.your_data.row_verdict import (
    average,
    is_worthwhile,
    judge,
    misses_by_row,
    noise_floor,
    share,
)
from linear_models import polynomial
from resampling import Split, make_splits

NOISE = np.random.default_rng(0).normal(size=200) ** 2


@pytest.mark.parametrize(
    ("train", "held_out", "expected"),
    [
        (1.0, 1.1, "neither"),
        (1.17, 2.3, "neither"),
        (1.18, 1.3, "high bias"),
        (0.5, 1.01, "high variance"),
        (0.0, 2.0, "high variance"),
        (2.0, 4.1, "both"),
    ],
)
@pytest.mark.parametrize("unit", [1e-30, 1, 1e140])
def test_the_limits_are_15_percent_and_a_half_in_any_units(train, held_out, expected, unit):
    assert judge(train * NOISE * unit, held_out * NOISE * unit, NOISE * unit).diagnosis == expected


@pytest.mark.parametrize("part", [0.1, 0.2])
def test_a_share_within_its_error_of_the_limit_is_unclear_until_rows_suffice(part):
    def diagnosis(pairs):
        ones = np.ones(2 * pairs)
        return judge(ones, ones, 1 - part + np.tile([-0.7, 0.7], pairs)).diagnosis

    assert diagnosis(10) == "unclear"
    assert diagnosis(1000) == ("high bias" if part > 0.15 else "neither")


@pytest.mark.parametrize("rest", [1.0, 1.9])
def test_one_bad_miss_leaves_the_gap_unclear(rest):
    ones = np.ones(20)
    assert judge(ones, np.append(rest * ones[1:], 19 / rest**2), ones).diagnosis == "unclear"


def test_perfect_fits_have_neither_fault_and_no_rows_tell_nothing():
    assert judge(*np.zeros((3, 9))).diagnosis == "neither"
    assert judge(*np.full((3, 9), np.nan)).diagnosis == "unclear"


def test_a_row_with_a_nan_is_left_out_of_all_three():
    found = judge(np.array([1, 3, 90.0]), np.array([2, 6, np.nan]), np.array([1, 1, 50.0]))
    assert found[:5] == (2, 4, 1, 0.5, 0.5)


def test_a_share_is_the_plain_jackknife_over_groups():
    rng = np.random.default_rng(1)
    part, whole, groups = rng.normal(size=40), rng.random(40), rng.integers(7, size=40)
    left = np.array([part[groups != g].sum() / whole[groups != g].sum() for g in range(7)])
    found = share(part, whole, groups)
    assert found == pytest.approx(part.sum() / whole.sum())
    assert found.se == pytest.approx(np.sqrt(6 / 7 * np.sum((left - left.mean()) ** 2)))


def test_copies_of_a_row_add_no_certainty():
    plain = NOISE.std(ddof=1) / np.sqrt(200)
    assert average(NOISE).se == pytest.approx(plain)
    assert average(NOISE.repeat(5), np.arange(200).repeat(5)).se == pytest.approx(plain)
    three = np.array([NOISE + 1, NOISE + 2, NOISE])
    copied = judge(*three.repeat(5, axis=1), np.arange(200).repeat(5))
    assert copied.bias.se == pytest.approx(judge(*three).bias.se)


def test_a_gain_must_be_both_large_and_sure():
    assert is_worthwhile(Estimate(0.3, 0.1))
    assert not is_worthwhile(Estimate(0.3, 0.2))
    assert not is_worthwhile(Estimate(0.1, 0.001))


def test_misses_by_row_match_a_plain_loop():
    x, y = np.random.default_rng(2).random((2, 7))
    splits = [
        Split(np.array(a), np.array(b))
        for a, b in [
            ([0, 1, 2, 3], [4, 5]),
            ([5, 2, 0], [1, 4]),
            ([0, 4, 1, 3], [2, 5]),
        ]
    ]
    seen = [[[] for _ in x] for _ in "ab"]
    for split in splits:
        line = np.poly1d(np.polyfit(x[split.train], y[split.train], 1))
        for side, rows in enumerate(split):
            for i in rows:
                seen[side][i].append((line(x[i]) - y[i]) ** 2)
    expected = [[np.mean(row) if row else np.nan for row in side] for side in seen]
    np.testing.assert_allclose(misses_by_row(polynomial(1), x, y, splits)[:, 0], expected)


@pytest.mark.parametrize("target", [np.sin, np.sign, np.log1p, lambda x: np.sin(40 * x)])
def test_the_floor_finds_the_noise_whether_or_not_a_polynomial_can_follow(target):
    rng = np.random.default_rng(3)
    x, noise = rng.uniform(-0.99, 2, 3000), rng.normal(0, 0.3, 3000)
    floor = noise_floor(x, target(x) + noise, make_splits(3000, 10, rng))
    assert floor.mean() == pytest.approx(np.mean(noise**2), rel=0.06)


def test_the_floor_is_not_raised_by_having_few_rows():
    rng, floors = np.random.default_rng(4), []
    for x in rng.random((200, 30)):
        y = np.sin(2 * np.pi * x) + rng.normal(0, 0.3, 30)
        floors.append(noise_floor(x, y, make_splits(30, 10, rng)).mean())
    assert np.mean(floors) == pytest.approx(0.09, rel=0.1)


def test_forward_in_time_the_floor_is_an_error_that_some_model_reaches():
    rng = np.random.default_rng(5)
    time, walk = np.arange(400.0), rng.normal(size=400).cumsum()
    folds = make_splits(400, 200, rng, time=time)  # a step ahead, where the last value is best
    floor = noise_floor(time, walk, folds, forward=True)
    assert np.nanmean(floor) == pytest.approx(np.mean(np.diff(walk)[199:] ** 2))


@pytest.mark.parametrize("case", CASES)
def test_the_verdict_on_simulated_files(case, tmp_path):
    right, _, wrong = score(tmp_path, case, 50, range(500, 520))
    assert right >= 10
    assert wrong <= 3
    if 200 in CASES[case][3]:
        assert score(tmp_path, case, 200, range(500, 510))[0] >= 9
        assert score(tmp_path, case, 2000, range(500, 502))[0] == 2
