"""Estimates against repeated sampling, where the truth is known."""

import numpy as np
import pytest
from scipy import stats

from bias_variance_lessons.numerics.estimate import (
    Estimate,
    clearly_below,
    difference,
    mean_of,
    median_of,
    quantile_of,
    ratio,
    root,
    tied_for_lowest,
)
from bias_variance_lessons.output.digits import format_number, keep_in_order

from .running import last_unit

STATISTICS = {
    "mean": lambda a, b: mean_of(a),
    "median": lambda a, b: median_of(a),
    "quantile": lambda a, b: quantile_of(a, 0.9),
    "difference": lambda a, b: difference(mean_of(a), mean_of(b)),
    "difference of medians": lambda a, b: difference(median_of(a), median_of(b)),
    "ratio": lambda a, b: ratio(mean_of(a), mean_of(b)),
    "root": lambda a, b: root(mean_of(a)),
}


@pytest.mark.parametrize("name", STATISTICS)
def test_a_standard_error_is_the_scatter_of_repeats(name):
    rng = np.random.default_rng(0)
    shared = rng.gamma(4, size=(1500, 500))
    others = shared + rng.gamma(1, size=(1500, 500))
    found = [STATISTICS[name](a, b) for a, b in zip(shared, others, strict=True)]
    assert np.mean([one.se for one in found]) == pytest.approx(np.std(found), rel=0.12)


@pytest.mark.parametrize("se", np.geomspace(1e-3, 1e-2, 9))
def test_the_last_digit_is_within_one_unit_nine_times_in_ten(se):
    rng = np.random.default_rng(0)
    hits = []
    for truth in rng.uniform(0.3, 0.6, 1000):
        cell = format_number(Estimate(rng.normal(truth, se), se))
        hits.append(abs(float(cell) - truth) <= last_unit(cell))
        assert last_unit(cell) < 20.001 * se  # and no known digit is withheld
    assert np.mean(hits) > 0.9


def test_a_mean_that_one_sample_decides_is_rough():
    assert format_number(mean_of([*[0.1] * 1999, 1e5])) == "~50"


def test_a_column_never_shows_two_values_in_the_wrong_order():
    column = [Estimate(0.1959, 0.002), Estimate(0.1972, 0.0002), Estimate(0.1512, 0.0002)]
    assert list(map(format_number, column)) == ["0.20", "0.197", "0.151"]
    keep_in_order(column)
    assert list(map(format_number, column)) == ["0.20", "0.20", "0.151"]


def test_models_on_the_same_samples_are_compared_in_pairs():
    rng = np.random.default_rng(0)
    shared = rng.gamma(2, size=200)
    worse = shared + rng.normal(0.05, 0.05, 200)
    assert stats.ttest_ind(shared, worse).pvalue > 0.5
    assert tied_for_lowest([mean_of(worse), mean_of(shared)]) == [1]
    assert tied_for_lowest([mean_of(rng.permutation(worse)), mean_of(shared)]) == [1, 0]


@pytest.mark.parametrize("count", [3, 10, 300])
def test_equal_models_are_seldom_told_apart(count):
    samples = np.random.default_rng(0).normal(10, 1, (2000, 2, count))
    told_apart = [clearly_below(mean_of(a), mean_of(b)) for a, b in samples]
    assert 0.01 < np.mean(told_apart) < 0.04
