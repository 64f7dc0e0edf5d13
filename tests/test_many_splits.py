"""Medians over many splits, their two standard errors, the noise floor, and leaks."""

import numpy as np
import pytest

from bias_variance_lessons.reading.datafile import Column, Data
from bias_variance_lessons.your_data.many_splits import ManySplits, Polynomial, _medians
from bias_variance_lessons.your_data.three_sets import three_sets
from bias_variance_lessons.your_data.verdict import share_removed


def many_splits(x, y, count=100, seed=0, **labels):
    data = Data("", x, y, [Column("x")], "y", np.arange(len(y)), **labels)
    sets = three_sets(data, np.random.default_rng(0))
    return ManySplits(sets, count, 3, [0, 1], 0, np.random.default_rng(seed))


def sine(rng, n):
    x = rng.random(n)
    return x, np.sin(2 * np.pi * x) + rng.normal(0, 0.3, n)


@pytest.mark.parametrize("target", [np.sin, np.sign, np.log1p, lambda x: np.sin(40 * x)])
def test_the_floor_finds_the_noise_whether_or_not_a_polynomial_can_follow(target):
    rng = np.random.default_rng(3)
    x = rng.uniform(-0.99, 2, 5000)
    found = many_splits(x, target(x) + rng.normal(0, 0.3, len(x)))
    assert found.floor.on_these_rows == pytest.approx(0.09 / 2, rel=0.08)


def test_the_standard_errors_match_the_scatter_over_rows_and_over_seeds():
    gains = []
    for rng in map(np.random.default_rng, range(60)):
        found = many_splits(*sine(rng, 100))
        line, cubic = found.errors([Polynomial(1, 0), Polynomial(3, 0)])
        gains.append(share_removed(line.held_out.on_such_rows, cubic.held_out.on_such_rows))
    assert np.mean([gain.se for gain in gains]) == pytest.approx(np.std(gains), rel=0.3)

    rows = sine(np.random.default_rng(0), 100)
    medians = []
    for seed in range(60):
        [line] = many_splits(*rows, seed=seed).errors([Polynomial(1, 0)])
        medians.append(line.held_out.on_these_rows)
    assert np.mean([median.se for median in medians]) == pytest.approx(np.std(medians), rel=0.3)


def test_wild_fits_above_the_median_cast_no_doubt_below_it():
    errors = np.append(np.linspace(9, 11, 102), np.geomspace(100, 1e6, 98))
    [median] = _medians([np.array([[2 * e]]) for e in errors], [np.array([0])] * 200, np.array([0]))
    assert median.on_such_rows.se < median.on_such_rows < median.on_these_rows.se


def test_copies_of_a_row_add_no_certainty():
    x, y = sine(np.random.default_rng(1), 100)
    copied = many_splits(
        x.repeat(5), y.repeat(5), groups=np.arange(100.0).repeat(5), group_name="g"
    )
    [once], [five_times] = (s.errors([Polynomial(1, 0)]) for s in (many_splits(x, y), copied))
    assert five_times.held_out.on_such_rows.se == pytest.approx(
        once.held_out.on_such_rows.se, rel=0.3
    )


@pytest.mark.parametrize("timed", [False, True])
def test_no_split_parts_a_group_or_trains_on_the_future_or_the_test_set(timed):
    rng = np.random.default_rng(0)
    x, y, time = rng.random((3, 300))
    groups = rng.integers(25, size=300) * 1.0
    found = many_splits(x, y, groups=groups, group_name="g", time=time if timed else None)
    rows = found.data.lines
    assert set(rows) == {*found.sets.train, *found.sets.validation}
    for train, held in found.splits:
        assert not set(groups[rows[train]]) & set(groups[rows[held]])
        assert (time[rows[train]].max() < time[rows[held]].min()) == timed
