"""Splits, cross-validation and learning curves, against plain loops and scikit-learn."""

import tracemalloc

import numpy as np
import pytest
from numpy.polynomial import Polynomial
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from bias_variance_lessons.numerics.estimate import clearly_below
from bias_variance_lessons.numerics.held_out import (
    Scorer,
    curve_over_splits,
    mean_over_rows,
    misses_by_row,
    model_scorer,
)
from bias_variance_lessons.numerics.polynomials import leave_one_out, ridge_on_powers
from datasets import make_sine
from linear_models import features, polynomial, ridge
from resampling import (
    CrossValidation,
    cross_validate,
    learning_curve,
    make_splits,
    nested_cross_validate,
    partition,
)

DEGREES = [1, 3, 5]
SCORING = "neg_mean_squared_error"
rng = np.random.default_rng


def squared_misses(x, y, train, test, k):
    return (Polynomial.fit(x[train], y[train], k)(x[test]) - y[test]) ** 2


def refitted(x, y, units, k):
    misses = [squared_misses(x, y, units != u, units == u, k) for u in np.unique(units)]
    return np.concatenate(misses).mean()


@pytest.mark.parametrize(("n", "folds"), [(2, 2), (23, 5), (23, 23), (4, 10)])
def test_every_row_is_tested_once_and_trains_in_every_other_fold(n, folds):
    splits = make_splits(n, folds, rng(0))
    even = np.array_split(range(n), min(n, folds))
    assert [len(s.test) for s in splits] == [len(part) for part in even]
    assert sorted(np.concatenate([s.test for s in splits])) == list(range(n))
    assert all(sorted([*s.train, *s.test]) == list(range(n)) for s in splits)


def test_sorted_rows_are_shuffled():
    for groups in (None, np.arange(1000) // 5):
        assert np.ptp(make_splits(1000, 10, rng(0), groups)[0].test) > 500
        assert np.ptp(partition(1000, [9, 1], rng(0), groups)[1]) > 500


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("kind", ["groups", "time", "panel", "sessions"])
def test_no_split_leaks_a_group_or_the_future(kind, seed):
    draw, n = rng(seed), 400
    time = None if kind == "groups" else draw.integers(40, size=n) / 7
    groups = None if kind == "time" else draw.integers(12, size=n).astype(str)
    if kind == "sessions":
        groups = (time * 2).round()
    splits = make_splits(n, 2 + seed, draw, groups, time)
    first, second, third = partition(n, [60, 20, 20], draw, groups, time)
    for train, test in [*splits, (first, second), (second, third), (first, third)]:
        assert len(train) and len(test)
        assert groups is None or not set(groups[train]) & set(groups[test])
        assert time is None or time[train].max() < time[test].min()
    tested = sorted(np.concatenate([s.test for s in splits]))
    assert tested == list(range(n) if time is None else np.flatnonzero(time >= 20 / 7))
    used = len(first) + len(second) + len(third)
    assert used == n if kind in ("groups", "time") else used > {"panel": 120, "sessions": 300}[kind]


def test_time_splits_are_scikit_learns():
    theirs = model_selection.TimeSeriesSplit(10, test_size=6).split(range(120))
    assert_array_equal(
        np.concatenate([np.r_[s] for s in make_splits(120, 10, rng(0), time=np.arange(120))]),
        np.concatenate([np.r_[s] for s in theirs]),
    )


@pytest.mark.parametrize(("n", "sizes"), [(100, [60, 20, 20]), (3, [1, 1, 1]), (4, [2, 1, 1])])
def test_partition_follows_its_shares_and_leaves_no_part_empty(n, sizes):
    assert [len(part) for part in partition(n, [0.6, 0.2, 0.2], rng(0))] == sizes


@pytest.mark.parametrize(
    "labels",
    [
        {"groups": np.ones(9)},
        {"time": np.ones(9)},
        {"groups": np.arange(8)},
        {"groups": np.ones(9), "time": np.arange(9)},
    ],
)
def test_rows_that_cannot_be_split_are_refused(labels):
    with pytest.raises(ValueError, match="groups"):
        make_splits(9, 3, rng(0), **labels)
    with pytest.raises(ValueError, match="groups"):
        partition(9, [1, 1], rng(0), **labels)


def test_many_folds_take_little_memory():
    tracemalloc.start()
    splits = make_splits(100_000, 1000, rng(0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(splits) == 1000 and peak < 10e6


@pytest.mark.parametrize("folds", [2, 4, 24])
def test_kfold_matches_a_loop(folds):
    x, y = make_sine(24, rng(folds))
    splits = make_splits(24, folds, rng(0))
    cv = cross_validate(polynomial(DEGREES), x, y, splits)
    for i, k in enumerate(DEGREES):
        misses = np.array([squared_misses(x, y, *split, k) for split in splits])
        assert cv.mean[i] == pytest.approx(misses.mean())
        assert cv.se[i] == pytest.approx(misses.std(ddof=1) / 24**0.5)
        assert_allclose(cv.misses[i], misses.ravel(), 1e-6)


def test_any_model_on_several_columns_in_uneven_groups_matches_scikit_learn():
    x, groups = rng(0).random((2, 50, 3)), rng(1).integers(9, size=50)
    y, splits = np.sin(x.sum(axis=-1)), make_splits(50, 4, rng(2), groups)
    models = [LinearRegression(), KNeighborsRegressor(3)]
    cv = cross_validate(models, x, y, splits)
    for i, s in np.ndindex(2, 2):
        misses = (model_selection.cross_val_predict(models[i], x[s], y[s], cv=splits) - y[s]) ** 2
        assert_allclose(cv.misses[i, s], misses[cv.rows])
        assert cv.mean[i, s] == pytest.approx(misses.mean())


@pytest.mark.parametrize("spoil", [lambda y: y[:, None], lambda y: y[1:], lambda y: y * np.nan])
def test_labels_that_do_not_fit_are_refused(spoil):
    x, y = make_sine(9, rng(0))
    with pytest.raises(ValueError, match="must"):
        cross_validate(polynomial(1), x, spoil(y), make_splits(9, 3, rng(0)))
    with pytest.raises(ValueError, match="must"):
        learning_curve(polynomial(1), x, y, x, spoil(y), [2, 9])


def test_nested_matches_a_loop():
    xs, ys = make_sine((6, 14), rng(0))
    splits = make_splits(14, 14, rng(1))  # the inner folds are single rows, whatever their order
    nested = nested_cross_validate(polynomial(DEGREES), xs, ys, splits, rng(2))
    for x, y, found in zip(xs, ys, nested.mean, strict=True):
        misses = []
        for train, test in splits:
            inner = {k: refitted(x[train], y[train], train, k) for k in DEGREES}
            misses += list(squared_misses(x, y, train, test, min(inner, key=inner.get)))
        assert found == pytest.approx(np.mean(misses))


@pytest.mark.parametrize("kind", ["groups", "time"])
def test_the_inner_folds_respect_groups_and_time_too(kind):
    x, fits = np.arange(60.0) // 3, []

    def spy(x, y, x_new):
        fits.append((x, x_new))
        return 0 * x_new

    splits = make_splits(60, 4, rng(0), **{kind: x})
    nested_cross_validate(spy, x, x, splits, rng(1), **{kind: x})
    assert len(fits) == 4 + 16
    for seen, new in fits:
        assert not set(seen) & set(new) and (kind == "groups" or seen.max() < new.min())


def test_one_standard_error_rule():
    mean = np.array([9.0, 5.4, 6, 5])
    se = np.array([9, 0.1, 0.1, 0.5])
    misses = np.column_stack([mean - se, mean + se])
    cv = CrossValidation(mean, misses, np.arange(2), np.arange(2))
    assert_allclose(cv.se, se)
    assert (cv.best(), cv.simplest_close()) == (3, 1)
    assert type(cv.best()) is type(cv.simplest_close()) is int


@pytest.mark.parametrize("last", [0.5, 30, 1e4])
def test_leave_one_out_matches_a_loop_even_with_an_outlier(last):
    x, y = make_sine(20, rng(1))
    x[-1] = last
    assert_allclose(leave_one_out(x, y, [1, 2]), [refitted(x, y, x, k) for k in (1, 2)], 1e-6)
    x, y = np.repeat(x, np.arange(20) % 3 + 1), rng(2).normal(size=39)
    assert_allclose(leave_one_out(x, y, [1, 2], True), [refitted(x, y, x, k) for k in (1, 2)], 1e-6)


def test_leave_one_out_by_hand_and_with_leverage_one():
    [error] = leave_one_out(np.arange(4.0), np.array([0.0, 1, 1, 3]), [1])
    assert error == pytest.approx(0.742630, abs=1e-6)
    # Without its only x = 1, the line falls back on the constant 1, and misses by 4.
    assert leave_one_out(np.array([0.0, 0, 1]), np.array([0.0, 2, 5]), [1]) == pytest.approx(8)


def test_one_degrees_overflow_leaves_the_others_alone():
    x, y = make_sine(100, rng(2))
    x[0] = 1e9
    kfold = cross_validate(polynomial([1, 50]), x, y, make_splits(100, 100, rng(0))).mean
    for errors in (leave_one_out(x, y, [1, 50]), kfold):
        assert errors[0] == pytest.approx(refitted(x, y, x, 1), rel=1e-5)
        assert 1e147 < errors[1] <= 1e150


def test_curves_match_scikit_learn():
    x, y = make_sine(900, rng(0))
    Phi, sizes = features(x, 4), [3, 10, 25, 26, 200, 700]
    shared = {"cv": [(np.arange(700), np.arange(700, 900))], "scoring": SCORING}
    found = model_selection.learning_curve(Ridge(2), Phi[:, 1:], y, train_sizes=sizes, **shared)
    sets = Phi[:700], y[:700], Phi[700:], y[700:]
    assert_allclose(np.squeeze(learning_curve(Ridge(2), *sets, sizes)), -np.squeeze(found[1:]))


def test_a_stack_of_learning_curves_is_each_curve():
    (x, y), (x_val, y_val), sizes = make_sine((3, 40), rng(0)), make_sine(9, rng(1)), [1, 4, 40]
    stacked = np.array(learning_curve(ridge(2, 0.1), x, y, x_val, y_val, sizes))[:, 0]
    alone = learning_curve(ridge(2, 0.1), x[1], y[1], x_val, y_val, sizes)
    assert_allclose(np.squeeze(alone), stacked[..., 1])


def test_a_splitter_is_accepted_and_its_folds_give_the_standard_error():
    x, y = make_sine(30, rng(0))
    splitter = model_selection.KFold(3)
    theirs = -model_selection.cross_val_score(
        LinearRegression(), x[:, None], y, cv=splitter, scoring=SCORING
    )
    cv = cross_validate(polynomial(1), x, y, splitter)
    assert_allclose([*cv.mean, *cv.se], [theirs.mean(), theirs.std(ddof=1) / 3**0.5])
    nested = nested_cross_validate(polynomial([1]), x, y, splitter, rng(0))
    assert nested.mean == pytest.approx(theirs.mean())
    for wrong in (3, None, [], [([0], [30])], model_selection.GroupKFold(3)):
        with pytest.raises(ValueError, match="splits must be"):
            cross_validate(polynomial(1), x, y, wrong)


@pytest.mark.parametrize("seed", range(5))
def test_each_class_is_spread_over_the_folds(seed):
    classes = np.repeat(["common", "rare", "pair"], [178, 20, 2])
    for groups, slack in ((None, 1), (np.arange(200) // 2, 2)):
        for train, test in make_splits(200, 5, rng(seed), groups, classes=classes):
            assert abs(np.sum(classes[test] == "rare") - 4) <= slack
            assert abs(np.sum(classes[train[-80:]] == "rare") - 8) <= slack
            if groups is None:
                assert "pair" in classes[train]
            else:
                assert not set(groups[train]) & set(groups[test])
    first, _ = partition(200, [1, 1], rng(seed), classes=classes)
    assert abs(np.sum(classes[first] == "rare") - 10) <= 1


def test_a_curve_trains_on_the_most_recent_rows_oldest_first():
    time = rng(0).permutation(40)
    seen = []

    def spy(train, new):
        seen.extend(time[train].tolist())
        return np.zeros(new.shape)

    curve_over_splits(Scorer(spy, 40, 40), make_splits(40, 2, rng(1), time=time), [3, 0.5])
    assert seen == [[17, 18, 19], [27, 28, 29], list(range(10, 20)), list(range(15, 30))]


@pytest.mark.parametrize("scored", [None, np.array([17, 2, 5, 20, 11, 8, 3, 22])])
def test_the_curve_over_splits_matches_a_loop(scored):
    x, y = make_sine(23, rng(0))
    splits = make_splits(23, 2, rng(1)) + make_splits(23, 3, rng(2))
    curve = curve_over_splits(model_scorer(polynomial([1, 2]), x, y), splits, [6, 1.0], scored)
    rows = np.arange(23) if scored is None else scored
    assert_allclose(curve.sizes, [6, 69 / 5])
    for model, size in np.ndindex(2, 2):
        sides = np.ma.masked_all((2, len(splits), 23))
        for s, (train, test) in enumerate(splits):
            train = train[-6:] if size == 0 else train
            sides[0, s, train] = squared_misses(x, y, train, train, model + 1)
            sides[1, s, test] = squared_misses(x, y, train, test, model + 1)
        by_row = sides[..., rows].mean(axis=1).filled(np.nan)
        by_split = sides[..., rows].mean(axis=2).filled(np.nan)
        assert_allclose([curve.train[model, size], curve.held_out[model, size]], by_row)
        assert_allclose(curve.train_by_split[model, size], by_split[0])
        assert_allclose(curve.held_out_by_split[model, size], by_split[1])


@pytest.mark.parametrize("model", [polynomial(3), ridge_on_powers(5, [0.1])])
def test_spoiling_a_row_moves_no_other_miss_in_its_fold(model):
    x, y = make_sine(30, rng(0))
    splits = make_splits(30, 3, rng(1))
    spoilt, *others = splits[0].test
    before = misses_by_row(model_scorer(model, x, y), splits).held_out
    x[spoilt] = 50
    y[spoilt] = -999
    after = misses_by_row(model_scorer(model, x, y), splits).held_out
    assert_allclose(after[:, others], before[:, others])
    assert after[0, spoilt] > 1000


def test_the_standard_error_counts_groups_and_stretches_of_time_once():
    values = rng(0).normal(size=10)
    se = values.std(ddof=1) / 10**0.5
    misses = values.repeat(6)
    assert mean_over_rows(np.append(values, np.nan)).se == pytest.approx(se)
    assert mean_over_rows(misses, groups=misses).se == pytest.approx(se)
    order = rng(1).permutation(60)
    assert mean_over_rows(misses[order], time=order).se == pytest.approx(se)
    assert mean_over_rows(misses, groups=np.ones(60)).se == np.inf

    def zero(x, y, x_new):
        return 0 * x_new

    cv = cross_validate(zero, misses, misses, make_splits(60, 3, rng(2), groups=misses))
    assert cv.se[0] == pytest.approx(np.std(values**2, ddof=1) / 10**0.5)


def test_a_row_that_is_tested_twice_counts_once():
    x, y = make_sine(20, rng(0))
    splits = make_splits(20, 4, rng(1))
    once = cross_validate(polynomial(1), x, y, splits)
    splits += splits
    assert_allclose(cross_validate(polynomial(1), x, y, splits).se, once.se)


def test_the_standard_error_is_the_scatter_between_samples_of_groups():
    errors = []
    for draw in map(rng, range(300)):
        groups = draw.integers(40, size=300)
        x = draw.random(300)
        y = x + draw.normal(size=40)[groups] + draw.normal(0, 0.3, 300)
        errors += cross_validate(polynomial(1), x, y, make_splits(300, 5, draw, groups)).errors()
    assert np.mean([e.se for e in errors]) == pytest.approx(np.std(errors), rel=0.15)


def test_errors_on_the_same_rows_are_compared_in_pairs():
    misses = rng(0).exponential(size=100)
    better = mean_over_rows(misses)
    assert clearly_below(better, mean_over_rows(misses + 0.05))
    assert not clearly_below(better, mean_over_rows(misses[::-1] + 0.05))


@pytest.mark.parametrize(
    ("x", "degree"),
    [
        (rng(0).lognormal(size=60_000), 6),
        (rng(0).random(5), 12),
        (np.tile([0.1, 0.7], 9), 4),
        (np.full(4, 3.0), 2),
        (rng(0).random(9), 0),
    ],
    ids=["several batches", "few rows", "constant powers", "constant x", "degree 0"],
)
def test_ridge_on_powers_matches_scikit_learn(x, degree):
    n = len(x)
    y = 1e6 + np.sin(x) + rng(1).normal(size=n)
    lambdas = np.array([1e-7, 0.01, 10])
    centred = ridge_on_powers(degree, lambdas), x - x.mean(), lambdas * n
    as_the_course = (
        ridge_on_powers(degree, lambdas * n, False, 1, True),
        x,
        lambdas * n**2 / (n - 1),
    )
    for model, u, alphas in (centred, as_the_course):
        for alpha, found in zip(alphas, model(x, y, x[:4]), strict=True):
            steps = PolynomialFeatures(degree), StandardScaler(), Ridge(alpha, solver="svd")
            theirs = make_pipeline(*steps).fit(u[:, None], y).predict(u[:4, None])
            assert_allclose(found, theirs, 0, 1e-6)
