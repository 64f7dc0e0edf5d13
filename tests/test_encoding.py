"""Columns as numbers, labels, and the reading of y as a quantity or as classes."""

import numpy as np
import pytest
from sklearn import datasets

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.reading.datafile import data_from_columns, read_data
from bias_variance_lessons.your_data import classes, encoding, labels
from tests.running import SHARED, needs_shared

nan = np.nan


def test_gaps_and_categories_are_learnt_from_the_training_rows():
    x = np.array([[0, 1, 5], [2, nan, 5], [2, 3, 6], [nan, 11, 7]])
    x_new = np.array([[1, nan, nan], [2, 1000, 0]])
    encoded = encoding.encode(x, x_new, [True, False, False])
    # Two quantities; the first one's gap; the categories 0, 2 and gap. Category 1 is unseen.
    assert encoded.quantities == 2
    assert encoded.x.tolist() == [
        [1, 5, 0, 1, 0, 0],
        [3, 5, 1, 0, 1, 0],
        [3, 6, 0, 0, 1, 0],
        [11, 7, 0, 0, 0, 1],
    ]
    assert encoded.x_new.tolist() == [[3, 5.5, 1, 0, 0, 0], [1000, 0, 0, 0, 1, 0]]
    assert encoding.width(x, [True, False, False]) == 6
    assert np.isnan(x[1, 1])


def test_only_the_commonest_categories_get_columns(monkeypatch):
    monkeypatch.setattr(encoding, "MOST_LEVELS", 2)
    x = np.array([[0.0], [1], [1], [2], [3], [3], [3]])
    assert encoding.encode(x, x, [True]).x.sum(axis=0).tolist() == [2, 3]


def test_scaling_uses_the_training_rows_and_spares_indicators():
    x = np.array([[0.0, 7, 0], [10, 7, 0], [20, 7, 0], [30, 7, 1]])
    scaled = encoding.scale(encoding.Encoded(x, np.array([[1e6, 8, 1]]), 2))
    total = (1 + 3 / 16) ** 0.5
    np.testing.assert_allclose(scaled.x.std(axis=0) * total, [1, (3 / 16) ** 0.5])
    np.testing.assert_allclose(scaled.x_new[0] * total, [(1e6 - 15) / 125**0.5, 0.75])
    assert x[3, 0] == 30


def test_only_whole_numbers_that_repeat_could_be_labels():
    rows = np.arange(60)
    with_gap = np.where(rows == 0, nan, rows % 7)
    x = np.column_stack([rows % 7, rows % 7 + 0.5, rows, rows % 2, rows % 7, with_gap])
    is_category = [False, False, False, False, True, False]
    assert labels.repeating_whole_numbers(x, is_category) == [0, 5]


def test_labels_are_told_from_curves_luck_and_subjects():
    rng = np.random.default_rng(0)
    column = np.arange(400) % 40
    noise = rng.normal(size=(400, 1))
    rough = rng.normal(size=(40, 1))[column] + noise
    smooth = (column[:, None] / 10 - 2) ** 2 + noise
    assert labels.explains_as_labels(column, rough, None)
    assert not labels.explains_as_labels(column, smooth, None)
    assert not labels.explains_as_labels(column, noise, None)
    wild = np.vstack([noise, [[30]]])
    assert not labels.explains_as_labels(np.append(2 * column, 41), wild, None)
    assert not labels.explains_as_labels(column // 2, rough, groups=column)


def test_a_labels_effect_is_its_shrunken_mean_without_the_row_itself():
    rng = np.random.default_rng(0)
    column = np.arange(20_000) % 5000
    residuals = (rng.normal(0, 1, 5000)[column] + rng.normal(0, 2, 20_000))[:, None]
    effects, new = labels.label_effects(column, np.array([7, 9999]), residuals, None)
    same_label = residuals[column == 7, 0]
    # The noise has four times the effects' variance, which is worth four rows at 0.
    assert effects[7, 0] == pytest.approx(same_label[1:].sum() / (3 + 4), rel=0.1)
    assert new[:, 0] == pytest.approx([same_label.sum() / (4 + 4), 0], rel=0.1)


def test_a_group_does_not_lend_its_own_rows_an_effect():
    column = np.arange(200) % 20
    residuals = np.random.default_rng(0).normal(size=(20, 1))[column]
    assert not labels.label_effects(column, column, residuals, groups=column)[0].any()


def read(y, x=None, **choices):
    if x is None:
        x = np.random.default_rng(0).normal(size=(len(y), 2))
    return classes.read_y(data_from_columns(x, y), **choices)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["b", "a", "c"], ("a", "b", "c")),
        ([2.5, 0.5], ("0.5", "2.5")),
        ([2, 0, 1], ("0", "1", "2")),
        ([50, 10, 20, 30, 40], ("10", "20", "30", "40", "50")),
        ([7, 1, 2, 3, 5, 6], ("1", "2", "3", "5", "6", "7")),
    ],
)
def test_text_two_values_and_codes_are_classes(values, expected):
    data = read(np.array(values * 20))
    assert sorted(data.y_labels) == list(expected)
    assert [data.y_labels[int(code)] for code in data.y] == [str(value) for value in values] * 20


@pytest.mark.parametrize("seed", range(10))
def test_ratings_and_counts_are_quantities(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(300, 4))
    liking = x[:, 0] + 0.5 * x[:, 1] + rng.normal(0, 0.5, 300)
    ratings = np.clip(np.round(3 + liking), 1, 5)
    counts = rng.poisson(np.exp(0.5 + 0.5 * x[:, 0]))
    for y in (ratings, counts, rng.integers(1, 6, 300)):
        assert classes.could_be_either(y)
        assert read(y, x).y_labels == ()


def test_digits_are_classes_though_they_run_without_a_break():
    x, y = datasets.load_digits(return_X_y=True)
    assert len(read(y, x).y_labels) == 10


@needs_shared
def test_glass_types_are_classes():
    data = read_data(SHARED / "glass_noheader.csv", y="10", several=True)
    assert classes.read_y(data).y_labels == ("1", "2", "3", "5", "6", "7")


def test_the_reading_can_be_overruled_both_ways():
    twelve = np.arange(240) % 12
    assert read(twelve).y_labels == ()
    assert len(read(twelve, classifier=True).y_labels) == 12
    assert len(read(twelve, quantity=False).y_labels) == 12
    amounts = read(np.array([10, 30] * 20), quantity=True)
    assert amounts.y_labels == ()
    assert amounts.y[:2].tolist() == [10, 30]
    assert read(np.array([True, False] * 20), quantity=True).y[:2].tolist() == [1, 0]


def test_impossible_readings_are_refused():
    with pytest.raises(InputError, match="cannot be a quantity"):
        read(np.array(["a", "b"] * 20), quantity=True)
    with pytest.raises(InputError, match="limit for classes is 50"):
        read(np.arange(200) % 51, classifier=True)
