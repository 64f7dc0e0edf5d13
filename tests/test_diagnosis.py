"""`diagnose`, and the forecast and the checks under it."""

import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_friedman1
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

from bias_variance_lessons.numerics.estimate import Estimate
from bias_variance_lessons.your_data import comparison
from bias_variance_lessons.your_data.diagnosis import diagnose
from bias_variance_lessons.your_data.examples import (
    from_columns,
    giveaways,
    holds_classes,
    repeated_rows,
)
from bias_variance_lessons.your_data.forecast import forecast
from linear_models import polynomial
from resampling import make_splits
from tests.running import ROOT

SIZES = np.array([40.0, 80, 160, 320])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def plane(rng):
    x = rng.normal(size=(60, 2))
    return x, x @ [1, 2] + rng.normal(size=60)


@pytest.fixture
def frame(rng):
    town = rng.choice(["north", "south", "east"], 90)
    size, day = rng.normal(size=90), rng.integers(300, size=90)
    y = 5 * (town == "north") + size + day / 100 + rng.normal(0, 0.3, 90)
    sold = pd.Timestamp("2021-01-01") + pd.to_timedelta(day, "D")
    return pd.DataFrame({"town": town, "size": size, "sold": sold}, rng.permutation(90)), y


@pytest.mark.parametrize("c", [0.5, 1])
def test_forecast_continues_a_power_law(c):
    def curve(m):
        return 2 + 10 * m**-c

    held_out, rows = curve(SIZES), [400, 800, 1600]
    ahead = forecast(SIZES, 4 - held_out, held_out, Estimate(held_out[-1], 0.1), rows)
    np.testing.assert_allclose([f.error for f in ahead], curve(np.array(rows, float)))
    assert ahead[-1].gain == pytest.approx(1 - curve(1600) / curve(400))
    assert all(f.low < f.error < f.high for f in ahead)
    assert 0 <= ahead[-1].gain_low < ahead[-1].gain < ahead[-1].gain_high
    assert ahead[0].high / ahead[0].error == pytest.approx(np.exp(0.25 / held_out[-1]))


@pytest.mark.parametrize(
    ("train", "held_out"),
    [([0, 0, 0, 0], [1, 2, 3, 4]), ([1, 1, 1, 1], [9, 5, 3, 1])],
    ids=["a rising curve", "no gap left"],
)
def test_forecast_promises_nothing_without_grounds(train, held_out):
    ahead = forecast(SIZES, np.array(train), np.array(held_out), held_out[-1], [400, 1600])
    assert [f.error for f in ahead] == [held_out[-1]] * 2


def test_forecast_starts_after_the_peak():
    train, after = np.array([0, 0, 0.5, 0.75]), [300, 2, 1.33]
    curves = np.array([[2, *after], [np.nan, *after]])
    first, second = (forecast(SIZES, train, curve, 1.33, [400, 1600]) for curve in curves)
    assert first == second
    assert first[-1].gain > 0.1


def test_forecasts_on_friedmans_problem_match_its_known_errors():
    known = {  # at 300 and 1,200 rows
        "linear": (6.63, 6.54),
        "quadratic": (2.86, 2.65),
        "5": (4.75, 2.99),
        "tree": (9.89, 7.09),
    }
    own = {"5": KNeighborsRegressor(5), "tree": DecisionTreeRegressor(random_state=0)}
    gains, covered = {name: [] for name in known}, []
    for seed in range(7):
        rng = np.random.default_rng(seed)
        examples = from_columns(*make_friedman1(300, 5, noise=1, random_state=seed))
        mine = {name: comparison.on_encoded_rows(name, own[name], examples) for name in own}
        curves = comparison.learning_curves(examples, mine, make_splits(300, 5, rng), rng)
        for f in comparison.read_curves(curves, 300):
            if f.name in known:
                gains[f.name].append(f.forecast[-1].gain)
                covered.append(f.forecast[-1].low < known[f.name][1] < f.forecast[-1].high)
    for name, (now, later) in known.items():
        assert np.median(gains[name]) == pytest.approx(1 - later / now, abs=0.1)
    assert np.mean(covered) >= 0.8


def test_an_estimator_scores_as_the_same_model_on_the_ladder_and_is_left_unfitted(plane):
    model = LinearRegression()
    result = diagnose(model, *plane)
    np.testing.assert_allclose(result.model.cv_curve, result.findings[1].cv_curve)
    assert result.cv == pytest.approx(diagnose("linear", *plane).cv)
    assert not hasattr(model, "coef_")


def test_verdicts_and_the_printed_result():
    x, y = make_friedman1(200, 5, noise=1, random_state=0)
    line, tree = diagnose("linear", x, y), diagnose(DecisionTreeRegressor(), x, y)
    assert (line.diagnosis, tree.diagnosis, tree.train) == ("high bias", "high variance", 0)
    text = repr(line)
    assert text.startswith(f"linear: high bias. Typical miss (√cv): {line.cv**0.5:.3g}.")
    assert f"kernel has {1 - line.findings[4].cv / line.cv:.0%} less error" in text
    assert f"800 rows: {line.forecast[2].gain:.0%} less error" in text
    assert "e+0" not in repr(diagnose("linear", x, 10 * y))
    assert "none of those tried" in repr(diagnose("kernel", x, y))
    assert max(map(len, repr(tree).splitlines())) <= 80


def test_a_pipeline_gets_the_frame_and_a_plain_estimator_gets_numbers(frame):
    X, y = frame
    by_name = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["town"]))
    towns_alone = diagnose(make_pipeline(by_name, LinearRegression()), X, y)
    assert (towns_alone.notes, towns_alone.diagnosis) == ([], "high bias")
    assert 1.2 < towns_alone.cv < 2.4  # size adds 1, the date 0.75 and the noise 0.09
    plain = diagnose(LinearRegression(), X, y)
    assert plain.cv < 0.15
    assert "cannot take X as it is" in repr(plain)


def test_rows_without_y_are_dropped_from_the_frame_too(plane):
    x, y = plane
    result = diagnose(LinearRegression(), pd.DataFrame(x), np.where(np.arange(60) < 9, np.nan, y))
    assert result.cv == pytest.approx(diagnose("linear", x[9:], y[9:]).cv)
    assert result.notes == ["Rows dropped for a missing y: 9."]


def test_every_kind_of_column_is_read():
    columns = {
        "gaps": pd.array([1, None, 3], "Int64"),
        "flags": pd.array([True, None, False], "boolean"),
        "codes": pd.Categorical([30, None, 10]),
        "words": ["b", None, "a"],
        "days": [date(1970, 1, 2), None, date(1970, 1, 4)],
        "zoned": pd.to_datetime(["1970-01-02", None, "1970-01-04"], utc=True),
        "stamps": pd.to_datetime(["1970-01-02", None, "1970-01-04"]),
        "written": ["1970-01-02", None, "1970-01-04T00:00"],
        "spans": pd.to_timedelta([timedelta(1), None, timedelta(3)]),
    }
    for X in (columns, pd.DataFrame(columns)):
        examples = from_columns(X, [[1], [2], [3]])
        expected = [[1] * 9, [np.nan] * 9, [3, 0, 0, 0, 3, 3, 3, 3, 3]]
        np.testing.assert_array_equal(examples.x, expected)
        assert examples.is_category == [False, False, True, True] + [False] * 5
    assert from_columns([[1, "a"], [2, "b"]], [1, 2]).is_category == [False, True]


def test_free_text_is_left_out(plane):
    x, y = plane
    result = diagnose("linear", {"a": x[:, 0], "b": x[:, 1], "id": [f"n{v}" for v in y]}, y)
    assert result.cv == pytest.approx(diagnose("linear", x, y).cv)
    assert "id is free text" in repr(result)


def test_a_function_of_one_input_gets_a_vector(rng):
    x = rng.random(50)
    y = x + rng.normal(size=50)
    for model in (polynomial(1), lambda x, y, new: np.polyval(np.polyfit(x, y, 1), new)):
        assert diagnose(model, x, y).cv == pytest.approx(diagnose("linear", x, y).cv)


def test_a_model_that_needs_many_rows_still_gets_its_score(plane):
    curve = diagnose(KNeighborsRegressor(10), *plane).model.cv_curve
    assert np.isnan(curve).tolist() == [True, False, False, False]
    result = diagnose(KNeighborsRegressor(40), *plane)
    assert result.cv > 0
    assert "no forecast" in repr(result)
    assert "nan" not in repr(result)


def test_units_and_offsets_change_nothing(plane):
    x, y = plane
    plain, moved = diagnose("mean", x, y), diagnose("mean", 1e9 + x * [1, 1e30], 1e9 + 100 * y)
    for a, b in zip(plain.findings, moved.findings, strict=True):
        assert b.forecast[-1].error == pytest.approx(1e4 * a.forecast[-1].error, rel=1e-4)


@pytest.mark.parametrize("by", ["groups", "time"])
def test_curves_grow_by_whole_groups_or_back_in_time(rng, by):
    labels, trained = np.arange(80) // 4, []

    def spy(x, y, new):
        trained.append((x[:, 0], new[~np.isin(new[:, 1], x[:, 1]), 0]))
        return 0 * new[:, 0]

    diagnose(spy, np.column_stack([labels, np.arange(80)]), rng.normal(size=80), **{by: labels})
    for seen, tested in trained[1:]:  # the first fit is a trial
        assert len(set(seen)) == -(-len(seen) // 4)
        assert not set(seen) & set(tested)
        assert by == "groups" or seen.max() + 1 == tested.min()


def test_copies_of_rows_do_not_shrink_the_standard_error(plane):
    x, y = plane
    once, five = diagnose("mean", x, y), diagnose("mean", x.repeat(5, axis=0), y.repeat(5))
    assert five.cv.se == pytest.approx(once.cv.se, rel=0.1)
    assert "in 60 groups" in repr(five)


def test_which_repeats_are_copies(rng):
    def groups(X, y):
        found = repeated_rows(from_columns(X, y))
        return found if found is None else len(set(found))

    grid = rng.integers(4, size=(300, 2))
    y = 3 * grid.prod(axis=1) + rng.normal(size=300)
    assert groups(grid, y) is None
    assert groups(grid, y.round()) is None
    assert groups(grid.repeat(2, axis=0), y.repeat(2)) == 300
    assert groups({"kind": list("abc") * 200}, np.tile(y, 2)) == 300
    subjects = rng.normal(size=(30, 3)).repeat(10, axis=0)
    assert groups(subjects, rng.normal(0, 5, 30).repeat(10) + rng.normal(size=300)) == 30


def test_giveaways_by_any_curve_and_no_others(rng):
    x = rng.normal(size=200)
    y = np.sort(np.exp(3 * x))  # sorted, so that the file's order would flatter a constant column
    columns = {
        "log": np.log(y),
        "cents": 100 * y,
        "helpful": np.log(y) + rng.normal(size=200),
        "constant": np.ones(200),
        "noise": x,
    }
    assert giveaways(from_columns(columns, y), rng) == ["log", "cents"]
    assert giveaways(from_columns({"x": x}, np.cos(2 * x)), rng) == ["x"]


def test_classes_are_told_from_quantities(rng):
    classes = [rng.random(200) < 0.05, rng.choice([2, 4, 9], 200), rng.integers(10, size=200)]
    amounts = [rng.poisson(2, 200), rng.integers(18, 25, 200), rng.choice([0.5, 1, 2.5], 200)]
    assert [holds_classes(y * 1.0) for y in classes + amounts] == [True] * 3 + [False] * 3


def test_a_large_table_is_scored_on_a_sample_that_pairs_its_errors(rng, monkeypatch):
    monkeypatch.setattr(comparison, "MOST_SCORED", 120)
    x = rng.normal(size=(400, 2))
    found = diagnose("linear", x, x @ [1, 2] + rng.normal(size=400)).model
    assert (len(found.rows), found.sizes[-1]) == (120, 320)
    assert 0.96 * found.cv < found.train < found.cv


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"model": "forest"}, "one of mean, linear"),
        ({"model": LinearRegression}, "fit and predict"),
        ({"model": lambda x, y, new: None}, "one finite number"),
        ({"X": np.ones((59, 2))}, "59 rows, but y has 60"),
        ({"X": np.ones((60, 2, 2))}, "dense table"),
        ({"X": None}, "dense table"),
        ({"X": np.ones((60, 0))}, "no columns"),
        ({"X": np.full(60, np.inf)}, "infinite"),
        ({"X": [*range(59), "?"]}, "mixes numbers with text"),
        ({"X": np.ones((60, 1001))}, "limit"),
        ({"X": np.ones(5), "y": np.arange(5) / 3}, "at least 20"),
        ({"X": [], "y": []}, "at least 20"),
        ({"y": np.ones((60, 2))}, "one column"),
        ({"y": np.ones(60)}, "never changes"),
        ({"y": ["a", "b"] * 30}, "for quantities"),
        ({"y": [0, 1] * 30}, "for quantities"),
        ({"groups": [1, 2]}, "groups has 2 rows"),
        ({"groups": [1] * 60}, "at least 2"),
        ({"time": ["a"] * 60}, "a number or a date"),
        ({"time": [0] + [1] * 59}, "too few rows"),
        ({"folds": 1}, "from 2 to 20"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_gets_one_line(plane, change, words):
    with pytest.raises(ValueError, match=words) as refusal:
        diagnose(**{"model": "linear", "X": plane[0], "y": plane[1]} | change)
    assert "\n" not in str(refusal.value)


def test_it_needs_neither_pandas_nor_scikit_learn():
    script = (
        "import sys, numpy as np; from diagnosis import diagnose; x = np.arange(30.0);"
        "diagnose('linear', x, np.sin(x)); assert not {'pandas', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
