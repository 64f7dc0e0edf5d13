"""The checks on rows, each on many tables: with the fault, and without it."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.polynomial import Polynomial
from numpy.testing import assert_allclose

from bias_variance_lessons.reading.datafile import Column, Data, data_from_columns, read_data
from bias_variance_lessons.your_data.doubts import find_doubts
from bias_variance_lessons.your_data.holding_out import (
    group_repeats,
    how_rows_are_held_out,
    repeated_rows,
)
from bias_variance_lessons.your_data.leaks import find_leak
from bias_variance_lessons.your_data.rough_fit import rough_fit
from bias_variance_lessons.your_data.row_checks import check_rows
from bias_variance_lessons.your_data.subjects import find_subjects
from bias_variance_lessons.your_data.wild_rows import describe_wild_rows, wild_rows

from .running import SHARED, needs_shared


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def streams(count):
    return map(np.random.default_rng, range(count))


def table(x, y):
    """Return numbers as a table whose inputs are x0, x1, …, with x left as (n,) or (n, d)."""
    inputs = [Column(f"x{j}") for j in range(x[0].size)]
    return Data("", x, y, inputs, "y", np.arange(len(y)))


def test_the_rough_fit_is_polyfit_and_its_error_is_leave_one_out(rng):
    x = rng.uniform(1990, 2020, 30)
    y = np.sin(x / 4) + rng.normal(0, 0.1, 30)
    sizes = rng.integers(1, 5, 30)
    fit = rough_fit(x[:, None], y)
    weighted = rough_fit(x[:, None], y, sizes=sizes).predict_by_degree(x[:, None])
    for k in (0, 1, 4):
        fits = [Polynomial.fit(np.delete(x, i), np.delete(y, i), k)(x[i]) for i in range(30)]
        assert fit.errors[k] == pytest.approx(np.mean((fits - y) ** 2))
        assert_allclose(weighted[:, k], Polynomial.fit(x, y, k, w=sizes**0.5)(x), atol=1e-9)


@pytest.mark.parametrize("others", [0, 4])
@pytest.mark.parametrize(
    ("column", "count", "spoil"),
    [
        ("y", 1, lambda v: -999),
        ("y", 15, lambda v: -999),
        ("y", 1, lambda v: 10 * v),
        ("y", 3, lambda v: 10 * v),
        ("x", 2, lambda v: -999),
        ("x", 1, lambda v: 10 * v + 10),
    ],
)
def test_spoilt_rows_are_found_beside_any_number_of_inputs(column, count, spoil, others):
    found = 0
    for rng in streams(30):
        x = rng.uniform(1, 10, 60).round(1)
        z = rng.normal(size=(60, others))
        cells = {"x": x, "y": 0.3 * x**2 - x + 3 + 0.3 * z.sum(axis=1) + rng.normal(0, 0.5, 60)}
        rows = rng.choice(60, count, replace=False)
        before = cells[column][rows]
        cells[column][rows] = spoil(before)
        far = rows[abs(cells[column][rows] - before) > 5]  # ten times a y near 0 is still near 0
        inputs = np.column_stack([z, x]) if others else x
        found += set(far) <= set(wild_rows(table(inputs, cells["y"]))) <= set(rows)
    assert found >= 27


def test_a_y_within_the_usual_range_can_still_be_wild(rng):
    x = rng.uniform(0, 10, 5000)
    y = 10 * x + rng.normal(size=5000)
    y[7] = 10 * x[7] + (30 if x[7] < 5 else -30)
    assert list(wild_rows(table(x[:100], y[:100]))) == [7]
    assert not len(wild_rows(table(x, y)))  # among so many, it adds under a fifth to the error


def test_wild_rows_are_named_with_the_cell_at_fault(rng):
    x = rng.normal(size=(200, 2))
    y = x.sum(axis=1) + rng.normal(size=200)
    x[3, 1] = -999
    y[8] = 750
    data = replace(table(x, y), file="a.csv", lines=np.arange(200) + 2)
    sentence = describe_wild_rows(data, wild_rows(data))
    assert sentence.startswith("Check line 5 (x1 = -999), line 10 (y = 750). They")


@pytest.mark.parametrize(
    "label",
    [
        lambda x, noise: noise,
        lambda x, noise: x + noise,
        lambda x, noise: np.sin(x / 2),
        lambda x, noise: np.sin(x / 2) + noise / 10,
        lambda x, noise: x + x * noise / 2,
        lambda x, noise: np.exp(x / 2 + noise / 5),
        lambda x, noise: (x + noise).round(),
        lambda x, noise: (x > 5) + noise / 50,
    ],
)
def test_clean_tables_seldom_raise_an_alarm(label):
    alarms = np.zeros(3)
    for rng in streams(40):
        n = rng.choice([20, 60, 200])
        x = rng.uniform(0, 10, n).round(rng.choice([1, 9]))
        others = rng.integers(15, size=(n, rng.choice([0, 3])))
        data = table(np.column_stack([x, others]), label(x, rng.normal(size=n)))
        found = [len(wild_rows(data)), find_subjects(data), data.x.shape[1] > 1 and repeats(data)]
        alarms += list(map(bool, found))
    assert alarms.max() <= 2


def repeats(data):
    groups = repeated_rows(data)
    return None if groups is None else len(set(groups))


def test_readings_that_share_their_noise_are_grouped_and_independent_ones_are_not():
    alarms = 0
    for rng in streams(50):
        x = rng.uniform(0, 10, 15).repeat(4)
        shared = rng.normal(0, 5, 15).repeat(4)
        assert repeats(table(x, 2 * x + shared)) == 15
        assert repeats(table(x, 2 * x + shared + rng.normal(0, 0.5, 60))) == 15
        alarms += repeats(table(x, 2 * x + rng.normal(size=60))) is not None
    assert alarms <= 2


def test_a_slight_but_certain_lack_of_fit_groups_nothing(rng):
    x = np.arange(300.0).repeat(4)
    y = x + rng.normal(0, 0.5, 300).repeat(4) + rng.normal(size=1200)  # F is about 2
    assert repeats(table(x, y)) is None


def test_which_repeats_are_copies(rng):
    grid = rng.integers(4, size=(300, 2)).astype(float)
    y = 3 * grid.prod(axis=1) + rng.normal(size=300)
    assert repeats(table(grid, y)) is None
    assert repeats(table(grid, y.round())) is None
    assert repeats(table(grid.repeat(2, axis=0), y.repeat(2))) == 300
    assert repeats(data_from_columns({"kind": list("abc") * 200}, np.tile(y, 2))) == 300
    subjects = rng.normal(size=(30, 3)).repeat(10, axis=0)
    assert repeats(table(subjects, rng.normal(0, 5, 30).repeat(10) + y / 10)) == 30
    one_copy = np.append(np.arange(299), 0)
    assert repeats(table(rng.normal(size=(300, 2))[one_copy], y[one_copy])) is None


def test_the_sentences_say_how_rows_are_held_out(rng):
    data = table(rng.normal(size=30).repeat(2), rng.normal(size=30).repeat(2))
    assert "shuffled" in how_rows_are_held_out(data)[0]
    assert "60 rows count as 30" in how_rows_are_held_out(group_repeats(data))[0]
    given = replace(data, groups=np.arange(60) % 7, group_name="shop", time=data.y, time_name="day")
    by_time, by_group = how_rows_are_held_out(group_repeats(given))
    assert "ordered by day" in by_time
    assert "same value of shop" in by_group


def test_a_column_that_gives_y_away_by_any_curve(rng):
    x = rng.normal(size=200)
    y = np.sort(np.exp(3 * x))  # sorted, so that the table's order would flatter a coarse column
    helpful = np.log(y) + rng.normal(size=200)
    columns = np.column_stack([np.log(y), helpful, 100 * y, np.arange(200) == 0, x])
    assert find_leak(table(columns, y)).columns == [0, 2]
    assert find_leak(table(columns, np.cos(2 * x))).columns == [4]
    assert find_leak(replace(table(columns, np.cos(2 * x)), time=x)) is None
    classes = replace(table(columns, np.digitize(x, [-1, 1]) * 1.0), y_labels=("a", "b", "c"))
    assert find_leak(classes).columns == [4]
    assert find_leak(replace(classes, y=rng.permutation(classes.y))) is None


@pytest.mark.parametrize("columns", [6, 300])
def test_y_as_a_sum_or_a_product(rng, columns):
    x = rng.uniform(1, 9, (100, columns))
    x[:, 0] = x[:, 2] + x[:, 4] + rng.normal(size=100)  # closer to y than either part is
    total = x[:, 2] + x[:, 4]
    assert find_leak(table(x, total)) == ([2, 4], "y is the sum x2 + x4.")
    assert (
        "weighted sum of x1, x3, x5." in find_leak(table(x, x[:, 1::2][:, :3] @ [1, -2, 3])).cause
    )
    assert "from x1, x5, by multiplying" in find_leak(table(x, x[:, 1] / x[:, 5])).cause
    assert find_leak(table(x, total + rng.normal(0, 0.1, 100))) is None


def visits(rng, subjects=40, each=10, noise=0.5):
    who = np.repeat(rng.permutation(subjects), each)
    traits = rng.normal(size=(subjects, 3))[who] + rng.normal(0, 0.05, (len(who), 3))
    y = traits[:, 0] + rng.normal(0, 2, subjects)[who] + rng.normal(0, noise, len(who))
    return np.column_stack([traits, who + 1001]), y


def test_subjects_are_found_by_a_numeric_id_but_hours_are_no_subjects():
    found = 0
    for rng in streams(20):
        x, y = visits(rng)
        subjects = find_subjects(table(x, y))
        found += subjects is not None and subjects.name == "x3"
        hours = x[:, 3] - 1001
        assert find_subjects(table(x, np.sin(hours / 4) + rng.normal(0, 0.3, 400))) is None
    assert found >= 19


def test_a_subject_is_not_taken_for_a_leak_and_a_leak_hides_no_subjects(rng):
    x, y = visits(rng, subjects=20, each=100, noise=0.01)
    [doubt] = find_doubts(table(x, y))
    assert doubt.condition == "For new values of x3"
    x, y = visits(rng)
    doubts = find_doubts(table(np.column_stack([x, 2 * y]), y))
    assert [doubt.condition for doubt in doubts] == ["Without x4", "For new values of x3"]
    assert doubts[-1].data.names == ["x0", "x1", "x2"]


@needs_shared
@pytest.mark.parametrize(
    ("file", "y", "expected"),
    [
        ("Auto.csv", "mpg", []),
        ("bike_hour.csv", "cnt", ["cnt is the sum casual + registered."]),
        ("california_housing.csv", "median_house_value", []),
        ("concrete.xls", None, []),
        ("german_credit.csv", "default", []),
        ("glass_noheader.csv", None, []),
        # These two houses are among the largest, and were sold cheaply.
        ("kaggle_house_prices.csv", "SalePrice", ["line 525 (SalePrice = 184750), line 1300"]),
        ("medical_insurance.csv", "charges", []),
        ("penguins.csv", "species", []),
    ],
)
def test_real_tables_raise_no_false_alarm(file, y, expected):
    doubts = check_rows(read_data(SHARED / file, y=y, several=True)).doubts
    assert len(doubts) == len(expected)
    assert all(words in doubt.cause for words, doubt in zip(expected, doubts, strict=True))
