"""Cross-validation and the diagnosis rule, against plain loops and data with known answers."""

from functools import partial

import numpy as np
import pytest
from numpy.polynomial import Polynomial
from numpy.testing import assert_allclose

from diagnosis import Diagnosis, noise_floor
from gen_tools import make_sine
from resampling import (
    POINTS_PER_BATCH,
    CrossValidation,
    cross_validate,
    leave_one_out,
    nested_cross_validate,
    random_subsets,
)
from sweeps import fit_degrees

DEGREES = [1, 3, 5]
SWEEP = partial(fit_degrees, degrees=DEGREES)


def squared_misses(x, y, test, k):
    fit = Polynomial.fit(np.delete(x, test), np.delete(y, test), k)
    return (fit(x[test]) - y[test]) ** 2


def loop(x, y, folds, k):
    return [squared_misses(x, y, test, k) for test in np.array_split(range(len(x)), folds)]


@pytest.mark.parametrize("folds", [2, 5, 23])
def test_kfold_matches_a_loop(folds):
    x, y = make_sine(23, np.random.default_rng(folds))
    cv = cross_validate(SWEEP, x, y, folds)
    for i, k in enumerate(DEGREES):
        misses = loop(x, y, folds, k)
        assert cv.mean[i] == pytest.approx(np.concatenate(misses).mean())
        assert cv.se[i] == pytest.approx(np.std([m.mean() for m in misses], ddof=1) / folds**0.5)


def test_nested_matches_a_loop():
    xs, ys = make_sine((3, 22), np.random.default_rng(0))
    for x, y, found in zip(xs, ys, nested_cross_validate(SWEEP, xs, ys, 4), strict=True):
        misses = []
        for test in np.array_split(range(22), 4):
            rest = np.delete(x, test), np.delete(y, test)
            inner = {k: np.concatenate(loop(*rest, 4, k)).mean() for k in DEGREES}
            misses += list(squared_misses(x, y, test, min(inner, key=inner.get)))
        assert found == pytest.approx(np.mean(misses))


@pytest.mark.parametrize("last", [0.5, 30, 1e4])
def test_leave_one_out_matches_a_loop_even_with_an_outlier(last):
    x, y = make_sine(20, np.random.default_rng(1))
    x[-1] = last
    assert_allclose(leave_one_out(x, y, [1, 2]), [np.mean(loop(x, y, 20, k)) for k in (1, 2)], 1e-6)


def test_leave_one_out_by_hand_and_with_leverage_one():
    assert leave_one_out(np.arange(4.0), np.array([0.0, 1, 1, 3]), [1]) == pytest.approx(
        0.742630, abs=1e-6
    )
    # Without its only x = 1, the line falls back on the constant 1, and misses by 4.
    assert leave_one_out(np.array([0.0, 0, 1]), np.array([0.0, 2, 5]), [1]) == pytest.approx(8)


def test_one_degrees_overflow_leaves_the_others_alone():
    x, y = make_sine(100, np.random.default_rng(2))
    x[0] = 1e9
    errors = leave_one_out(x, y, [1, 50])
    assert errors[0] == pytest.approx(np.mean(loop(x, y, 100, 1)), rel=1e-5)
    assert errors[1] == 1e150


def test_random_subsets_come_in_small_batches():
    batches = list(random_subsets(7000, 6000, 21, np.random.default_rng(0)))
    assert max(batch.size for batch in batches) <= POINTS_PER_BATCH
    assert [len(set(subset)) for subset in np.vstack(batches)] == [6000] * 21


def test_one_standard_error_rule():
    cv = CrossValidation(np.array([9.0, 5.4, 6, 5]), np.array([9, 0.1, 0.1, 0.5]))
    assert (cv.best(), cv.simplest_close()) == (3, 1)


def verdicts(target, degree, m, noise=0.3, unit=1.0):
    """Return how often the rule finds high bias, and high variance."""
    found = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        x = rng.random(m + 21)
        y = unit * (target(x) + rng.normal(0, noise, len(x)))
        misses = (Polynomial.fit(x[:m], y[:m], degree)(x) - y) ** 2
        diagnosis = Diagnosis(misses[:m].mean(), misses[m:].mean(), noise_floor(x, y))
        found.append((diagnosis.high_bias, diagnosis.high_variance))
    return np.mean(found, axis=0)


@pytest.mark.parametrize("m", [12, 200])
@pytest.mark.parametrize("target", [np.zeros_like, lambda x: 5 * x])
def test_a_line_on_noise_or_on_a_line_is_not_high_bias(target, m):
    assert verdicts(target, 1, m)[0] <= 0.02


def test_an_exact_line_is_neither():
    assert not verdicts(lambda x: 5 * x + 1, 1, 12, noise=0).any()


def test_known_faults_are_found_in_any_units():
    def wave(x):
        return 2 * np.sin(2 * np.pi * x)

    assert verdicts(wave, 1, 60)[0] >= 0.95
    bias, variance = verdicts(wave, 9, 12)
    assert bias == 0 and variance >= 0.9
    for unit in (1e-9, 1e9):
        assert_allclose(verdicts(wave, 2, 12, unit=unit), verdicts(wave, 2, 12))
