"""`diagnose`: its arguments, the user's own model, and its result."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_friedman1
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

from bias_variance_lessons import diagnose
from bias_variance_lessons.reading.datafile import data_from_columns
from bias_variance_lessons.your_data import comparison, ladder
from bias_variance_lessons.your_data.subjects import find_subjects
from linear_models import polynomial

from .running import ROOT


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def plane(rng):
    x = rng.normal(size=(100, 2))
    return x, x @ [1, 2] + rng.normal(size=100)


@pytest.fixture(autouse=True)
def short_ladder(monkeypatch):
    """Save time on what these tests are not about. The `tree` fixture has the whole ladder."""
    rungs_for = ladder.rungs_for

    def a_few_rungs(*arguments):
        return [rung for rung in rungs_for(*arguments) if rung.name in ("mean", "linear", "ridge")]

    monkeypatch.setattr(ladder, "rungs_for", a_few_rungs)
    monkeypatch.setattr(comparison, "MOST_CUTS", 1)


@pytest.fixture(scope="module")
def tree():
    return diagnose(DecisionTreeRegressor(), *make_friedman1(200, 5, noise=1, random_state=0))


def finding(result, name):
    [found] = [one for one in result.findings if one.name == name]
    return found


def text_of(result):
    return " ".join(repr(result).split())


def test_an_estimator_scores_as_the_same_model_on_the_ladder_and_is_left_unfitted(plane):
    x, y = plane
    y[:9] = np.nan
    model = LinearRegression()
    result = diagnose(model, pd.DataFrame(x), y)
    line = finding(result, "linear")
    assert result.model.name == "LinearRegression"
    assert_allclose(result.model.cv_curve, line.cv_curve)
    assert_allclose([result.train, result.cv], [line.train, line.cv])
    assert result.train < result.cv
    assert not hasattr(model, "coef_")
    assert "Rows dropped for a missing value: 9." in result.notes


def test_the_model_may_be_left_out_or_named(plane):
    x, y = plane
    result = diagnose(x, y)
    assert result.model is result.recommended
    assert result.rows == diagnose(x, y=y).rows
    assert diagnose("mean", x, y).cv == result.findings[0].cv


def test_the_printed_result_gives_the_answer_first(tree):
    best = tree.recommended
    assert (tree.diagnosis, tree.train, tree.error_rate) == ("high variance", 0, None)
    assert repr(tree).startswith("• DecisionTreeRegressor: high variance.")
    [(before, after)] = re.findall(
        rf"from DecisionTreeRegressor to {best.name} takes the typical error from (\S+) ± \S+ "
        r"to (\S+)",
        text_of(tree),
    )
    assert_allclose([float(before), float(after)], np.sqrt([tree.cv, best.cv]), atol=0.05)
    [later] = re.findall(r"If you keep .*? to about (\d\.\d)", text_of(tree))
    assert float(later) == pytest.approx(tree.forecast[-1].error ** 0.5, abs=0.05)
    assert max(map(len, repr(tree).splitlines())) <= 80


def test_pandas_takes_the_rows(tree):
    frame = pd.DataFrame(tree.rows).set_index("model")
    assert list(frame) == ["train", "cv", "cv_se", "diagnosis", "recommended"]
    assert list(frame.iloc[-1]) == [0, tree.cv, tree.cv.se, "high variance", 0]
    assert list(frame.index[frame["recommended"] == 1]) == [tree.recommended.name]


def test_the_plot_shows_the_model_beside_the_recommended_one(tree):
    figure = tree.plot()
    pyplot.close(figure)
    for axes, shown in zip(figure.axes, [tree.model, tree.recommended], strict=True):
        lines = {line.get_label(): line.get_ydata() for line in axes.lines}
        assert_allclose(lines["training error"], shown.train_curve**0.5)
        assert_allclose(lines["cross-validated error"], shown.cv_curve**0.5)


def test_rows_for_a_goal_agree_with_the_forecast(tree):
    twice = tree.forecast[1]
    needed = tree.rows_for(twice.error**0.5)
    assert needed.answer == "within reach"
    assert needed.low <= needed.rows <= needed.high
    assert needed.rows == pytest.approx(twice.rows, rel=0.05)
    assert tree.rows_for(100).answer == "reached"
    assert tree.rows_for(0.01).answer in ("out of reach", "too far to tell")
    for goal in (0, -1, "2", np.nan):
        with pytest.raises(ValueError, match="above 0"):
            tree.rows_for(goal)


def test_users_text_stays_text_in_a_notebook(plane):
    x, y = plane
    result = diagnose({"<img src=x> $a$": 2 * y, "b": x[:, 1]}, pd.Series(y, name="<b>y"))
    html = result._repr_html_()
    assert html.count("<tr>") == 1 + len(result.findings)
    assert "&lt;img src=x&gt;" in html and "&lt;b&gt;y" in html
    assert "<img" not in html and "<b>" not in html and "$a$" not in html


def test_a_wild_cell_is_named_and_the_answer_is_given_without_it(rng):
    x = rng.uniform(0, 10, 200)
    y = 2 * x + rng.normal(size=200)
    x[17] = -999
    warning = diagnose("linear", x, y).notes[0]
    assert "typical error of mean is then 6." in diagnose("mean", x, y).notes[0]
    assert warning.startswith("Check row 17 (X = -999).")
    [error] = re.findall(r'Without row 17: Use the model "linear".*? off by (\S+)', warning)
    assert float(error) == pytest.approx(
        diagnose(np.delete(x, 17), np.delete(y, 17)).cv ** 0.5, abs=0.005
    )


def test_a_sum_is_named_and_the_answer_is_given_without_it(plane, rng):
    x, y = plane
    part = rng.normal(size=100)
    X = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "part": part, "rest": y - part})
    warning = diagnose(LinearRegression(), X, y).notes[0]
    assert warning.startswith("y is the sum part + rest.")
    [error] = re.findall(r"Without part, rest: Use the model .*? off by (\S+)", warning)
    assert float(error) == pytest.approx(1, abs=0.15)


def test_repeated_subjects_get_both_answers(rng):
    who = np.repeat(np.arange(40), 6)
    a, b = rng.normal(size=(2, 40))[:, who] + rng.normal(0, 0.05, (2, 240))
    y = rng.normal(0, 2.5, 40)[who] + rng.normal(0, 0.5, 240)
    result = diagnose(pd.DataFrame({"patient_id": who + 1001, "a": a, "b": b}), y)
    assert result.cv**0.5 < 0.8
    assert "add groups=X['patient_id']" in result.notes[0]
    [error] = re.findall(r"For new values of patient_id: .*? error is (\S+)", result.notes[0])
    assert float(error) == pytest.approx(y.std(), rel=0.1)


def test_subjects_are_not_mentioned_if_new_ones_are_as_easy(rng):
    who = np.repeat(np.arange(60), 4)
    age = rng.uniform(-1, 1, 60)[who]
    X = {"name": [f"p{i}" for i in who], "age": age, "dose": rng.normal(size=240)}
    y = 3 * age**2 + rng.normal(0, 0.5, 240)
    assert find_subjects(data_from_columns(X, y)).name == "name"

    def parabola(x, y, new):
        return np.polyval(np.polyfit(x[:, 0], y, 2), new[:, 0])

    assert "new values" not in text_of(diagnose(parabola, X, y))


def test_older_rows_hurt_where_the_pattern_drifts(rng):
    time = np.arange(400.0)
    x, noise = rng.normal(size=(2, 400))
    drifting = diagnose("linear", x, x * time / 50 + noise, time=time)
    assert "Older rows hurt" in text_of(drifting)
    assert "four times" not in text_of(drifting)
    assert drifting.rows_for(1).answer == "too far to tell"
    steady = text_of(diagnose("linear", x, 2 * x + noise, time=time))
    assert "Older rows hurt" not in steady and "a longer history" in steady


@pytest.mark.parametrize("by", ["groups", "time"])
def test_a_model_gets_whole_groups_or_the_latest_rows_oldest_first(rng, by):
    labels = rng.permutation(80) // 4 + 0.5
    calls = []

    def spy(x, y, new):
        calls.append((x[:, 0], new[~np.isin(new[:, 1], x[:, 1]), 0]))
        return 0 * new[:, 0]

    X = np.column_stack([labels, rng.normal(size=80)])
    diagnose(spy, X, rng.normal(size=80), **{by: labels})
    assert len(calls) >= 20
    for seen, tested in calls:
        assert not set(seen) & set(tested)
        if by == "time":
            assert list(seen) == sorted(seen) and seen[-1] + 1 == tested.min()


def test_a_pipeline_gets_the_frame_and_a_plain_estimator_gets_numbers(rng):
    town = rng.choice(["north", "south", "east"], 90)
    size = rng.normal(size=90)
    y = 5 * (town == "north") + size + rng.normal(0, 0.3, 90)
    X = pd.DataFrame({"town": town, "size": size}, index=rng.permutation(90))
    by_name = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["town"]))
    towns_alone = diagnose(make_pipeline(by_name, LinearRegression()), X, y)
    assert towns_alone.diagnosis == "high bias"
    assert towns_alone.cv == pytest.approx(size.var() + 0.09, rel=0.2)
    assert "cannot take X" not in text_of(towns_alone)
    plain = diagnose(LinearRegression(), X, y)
    assert plain.cv < 0.15
    assert "cannot take X as it is" in text_of(plain)


def test_a_list_of_rows_keeps_its_columns_where_they_are(plane):
    x, y = plane
    rows = [["ab"[i % 2], *row] for i, row in enumerate(x.tolist())]
    last_column = make_column_transformer((StandardScaler(), [2]))
    result = diagnose(make_pipeline(last_column, LinearRegression()), rows, y)
    assert result.cv == pytest.approx(np.var(y - 2 * x[:, 1]), rel=0.1)


def test_a_category_that_a_fold_has_not_seen_costs_only_its_rows(plane):
    x, y = plane
    X = pd.DataFrame({"kind": ["rare", *"ab" * 49, "a"], "a": x[:, 0], "b": x[:, 1]})
    encoder = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    result = diagnose(make_pipeline(encoder, LinearRegression()), X, y, folds=4)
    line = finding(result, "linear")
    usual = result.model.rows != 0
    assert_allclose(result.model.misses[usual], line.misses[usual], atol=1e-6)
    assert "could not predict a few rows" in text_of(result)


def test_a_search_that_needs_groups_is_given_them(plane):
    class CheckedGroupKFold(GroupKFold):
        def split(self, X, y=None, groups=None):
            assert len(set(zip(X[:, 0] // 0.2, groups, strict=True))) == len(set(groups))
            return super().split(X, y, groups)

    x, y = plane
    search = GridSearchCV(Ridge(), {"alpha": [1e-9]}, cv=CheckedGroupKFold(3))
    result = diagnose(search, x, y, groups=x[:, 0] // 0.2, folds=2)
    assert result.cv == pytest.approx(finding(result, "linear").cv)


def test_the_seed_settles_an_unseeded_estimator(plane):
    first, second = (diagnose(ExtraTreeRegressor(), *plane) for _ in range(2))
    assert first.rows == second.rows


class Hoarder:
    """Adds each fit's rows to those that it has, and predicts the y of the nearest."""

    def __init__(self):
        self.x = np.empty((0, 2))
        self.y = np.empty(0)

    def fit(self, x, y):
        self.x = np.vstack([self.x, x])
        self.y = np.append(self.y, y)
        return self

    def predict(self, x):
        return self.y[((x[:, None] - self.x) ** 2).sum(axis=2).argmin(axis=1)]


def test_a_model_that_has_seen_the_rows_is_refused(plane):
    for model in (FrozenEstimator(DecisionTreeRegressor().fit(*plane)), Hoarder().fit(*plane)):
        with pytest.raises(ValueError, match="keeps an earlier fit"):
            diagnose(model, *plane)


def test_a_function_of_one_input_gets_a_vector(plane):
    x, y = plane
    for model in (polynomial(1), lambda x, y, new: np.polyval(np.polyfit(x, y, 1), new)):
        result = diagnose(model, x[:, 1], y)
        assert result.cv == pytest.approx(finding(result, "linear").cv)


def test_a_model_that_needs_many_rows_still_gets_its_score(plane):
    result = diagnose(KNeighborsRegressor(60), *plane)
    assert result.cv > 0
    assert "no forecast for KNeighborsRegressor" in text_of(result)
    assert "nan" not in repr(result)


def test_the_reason_for_no_forecast_is_given_once(rng):
    x = rng.normal(size=(40, 20))
    result = diagnose("mean", x, 5 * x[:, 0] + rng.normal(size=40))
    assert result.model is not result.recommended
    assert " ".join(result.advice).count("The table is wide") == 1


def test_a_rare_class_is_counted_even_if_no_model_beats_the_commonest(rng):
    labels = np.repeat(["ill", "well"], [12, 188])
    result = diagnose(rng.normal(size=(200, 2)), labels)
    assert result.recommended.name == "mean"
    assert re.search(r"Class ill is rare.* Of its 12 held-out rows, \w+ finds 0", text_of(result))


def test_a_classifier_means_classes_and_a_regressor_an_amount(rng):
    codes = rng.integers(5, size=150)
    x = np.column_stack([codes + rng.normal(0, 0.3, 150), rng.normal(size=150)])
    result = diagnose(GaussianNB(), x, 10 * codes + 10)
    nearest_code = x[:, 0].round().clip(0, 4)
    assert result.error_rate == pytest.approx(np.mean(nearest_code != codes), abs=0.04)
    assert result.rows[-1]["error_rate"] == result.error_rate
    assert "y is read as 5 classes: 10, 20, 30, 40, 50." in result.notes
    with pytest.raises(ValueError, match="for 5%"):
        result.rows_for(5)
    assert diagnose(LinearRegression(), x, codes % 3).error_rate is None


def test_a_classifier_knows_the_classes_by_the_users_names(plane):
    x, y = plane
    labels = np.where(y > 2.5, "ill", "well")
    eager = diagnose(RidgeClassifier(class_weight={"ill": 1000, "well": 1}), x, labels)
    scores = eager.model.classes
    assert scores.found[0] > 0.9 * scores.members[0] and scores.named[0] > 2 * scores.members[0]
    [counts] = re.findall(
        r"Of its (\d+) held-out rows, \w+ finds (\d+)\. .*? to (\d+)", text_of(eager)
    )
    best = eager.recommended.classes
    expected = [np.sum(labels == "ill"), best.found[0], best.named[0] - best.found[0]]
    assert_allclose(np.array(counts, float), expected, atol=0.5)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"model": "forest"}, "one of mean, linear"),
        ({"model": LinearRegression}, "fit and predict"),
        ({"model": lambda x, y, new: None}, "one finite number"),
        ({"model": Ridge(alpha=-1)}, "Ridge failed"),
        ({"X": np.ones((99, 2))}, "99 rows"),
        ({"X": None}, "needs a table"),
        ({"X": np.random.default_rng(0).random((100, 1001))}, "limit"),
        ({"X": np.sqrt(np.arange(5)), "y": np.arange(5) / 3}, "at least 20"),
        ({"y": np.ones(100)}, "never changes"),
        ({"groups": [1] * 100}, "at least 2"),
        ({"time": [0] + [1] * 99}, "too few rows to train"),
        ({"time": [0] * 99 + [1]}, "too few rows to test on: 1 of 100"),
        ({"folds": 1}, "from 2 to 20"),
        ({"seed": -1}, "seed"),
        ({"quantity": True, "classes": True}, "Choose one"),
    ],
)
def test_bad_input_gets_one_line(plane, change, words):
    with pytest.raises(ValueError, match=words) as refusal:
        diagnose(**{"model": "linear", "X": plane[0], "y": plane[1]} | change)
    assert "\n" not in str(refusal.value)


def test_it_needs_no_other_library_and_nothing_from_the_top_level():
    script = (
        "import sys, numpy as np; from bias_variance_lessons import diagnose;"
        "x = np.sqrt(np.arange(30)); repr(diagnose(x, np.sin(x)));"
        "assert not {'pandas', 'sklearn', 'linear_models', 'other_models'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
