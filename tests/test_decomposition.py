"""Bias² and variance with standard errors, on fits whose true values are known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bias_variance_lessons.numerics.decomposition import Tally, decompose
from bias_variance_lessons.numerics.estimate import clearly_below, difference

TARGET = np.linspace(-1, 1, 12)
WEIGHTS = np.arange(1, 13) / 78


def draw_fits(rng, bias, sets=450):
    """Return fits with this bias and a variance of 0.25 + 0.04."""
    return TARGET + bias + rng.normal(0, 0.5, (sets, 1)) + rng.normal(0, 0.2, (sets, 12))


def test_batches_of_any_size_give_the_textbook_values():
    fits = draw_fits(np.random.default_rng(0), 0.3)
    tally = Tally(450, TARGET, WEIGHTS, noise=0.5)
    for batch in np.split(fits, [1, 7, 300]):
        tally.add(batch)
    found = tally.decomposition()
    assert found.bias2 == pytest.approx((fits.mean(axis=0) - TARGET) ** 2 @ WEIGHTS)
    assert found.variance == pytest.approx(fits.var(axis=0) @ WEIGHTS)
    assert_allclose(found.each_total, (fits - TARGET) ** 2 @ WEIGHTS + 0.5)
    assert found.total == pytest.approx(found.each_total.mean())
    assert_allclose(found.bias2.strays, decompose(fits, TARGET, WEIGHTS).bias2.strays)


def test_standard_errors_match_the_scatter_between_runs():
    rng = np.random.default_rng(1)
    runs = [decompose(draw_fits(rng, 0.3), TARGET, WEIGHTS, 0.5) for _ in range(300)]
    for name, truth in {"bias2": 0.09, "variance": 0.29, "total": 0.88}.items():
        estimates = [getattr(run, name) for run in runs]
        scatter = np.sqrt(np.mean((np.array(estimates) - truth) ** 2))
        assert np.mean([e.se for e in estimates]) == pytest.approx(scatter, rel=0.12)


def test_models_on_the_same_sets_are_paired():
    fits = draw_fits(np.random.default_rng(2), 0.3)
    better = decompose(fits, TARGET)
    worse = decompose(fits + 0.005, TARGET)
    assert worse.total - better.total < better.total.se / 3
    assert clearly_below(better.total, worse.total)
    assert difference(worse.bias2, better.bias2).se < better.bias2.se / 20


def test_the_wobble_of_the_mean_fit_is_not_taken_for_bias():
    rng = np.random.default_rng(3)
    wild = decompose(TARGET.repeat(20) + rng.normal(0, 1.0, (400, 240)), TARGET.repeat(20))
    assert wild.bias2.rough and "Too small to measure" in wild.bias2.note
    assert wild.bias2 < 1.5 * wild.bias2.se  # the truth is 0
    assert not decompose(draw_fits(rng, 0.3), TARGET).bias2.rough


def test_a_variance_that_a_few_fits_supply_is_rough():
    fits = draw_fits(np.random.default_rng(5), 0.3, sets=1000)
    assert not decompose(fits, TARGET).variance.rough
    fits[::100] += 8
    assert decompose(fits, TARGET).variance.rough


def test_perfect_fits_have_no_error():
    fits = TARGET + np.random.default_rng(4).normal(0, 1e-16, (50, 12))
    found = decompose(fits, TARGET)
    assert (found.bias2, found.variance, found.total, found.total.se) == (0, 0, 0, 0)
