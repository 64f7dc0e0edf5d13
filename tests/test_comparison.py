"""Lesson 08's engine as a whole: no leaks, true curves, and the right model recommended."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import brier_score_loss, confusion_matrix

from benchmarks import tables
from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.estimate import mean_of
from bias_variance_lessons.numerics.ridge_path import some_rows
from bias_variance_lessons.reading.datafile import data_from_columns
from bias_variance_lessons.your_data import (
    comparison,
    curves,
    encoding,
    ladder,
    ladder_notes,
    models,
)
from bias_variance_lessons.your_data.classes import read_y
from bias_variance_lessons.your_data.forecast import Forecast, forecast
from bias_variance_lessons.your_data.goals import rows_for_goal
from bias_variance_lessons.your_data.own_models import on_encoded_rows
from bias_variance_lessons.your_data.training_set import Job, prepare
from bias_variance_lessons.your_data.uncertainty import scatter_only


def rng(seed=0):
    return np.random.default_rng(seed)


def table(draw, n, seed=0):
    return read_y(data_from_columns(*draw(rng(seed), n)))


def by_name(findings):
    return {finding.name: finding for finding in findings}


def scores(data, *only, own=None):
    """Score the mean and these models, or else the whole ladder, on one cut and at full size."""
    rungs = ladder.rungs_for(data, only)
    if only:
        rungs = [rung for rung in rungs if rung.name in ("mean", *only)]
    draws = rng()
    splits = comparison.split(data, 5, draws)[:5]
    found = curves.train_and_score(data, splits, [1], rungs, own or {}, draws)
    return by_name(comparison.judge(found))


def awkward_table(kind):
    """Return 120 rows with gaps, a category, postcodes, many labels and a skewed y."""
    random = rng()
    size = random.normal(size=120)
    postcode = random.integers(6, size=120)
    town = random.integers(20, size=120)
    y = np.exp(size + 2 * (postcode % 2) + town % 2 + random.normal(0, 0.2, 120))
    columns = {
        "size": np.where(random.random(120) < 0.2, np.nan, size),
        "postcode": 100 + postcode,
        "colour": random.choice(["red", "green", "blue"], 120),
        "town": np.char.add("t", town.astype(str)),
    }
    if kind == "classes":
        y = np.array(["low", "middle", "high"])[np.digitize(y, [2, 10])]
    groups = np.arange(120) // 4 if kind == "groups" else None
    time = np.arange(120) if kind == "time" else None
    return read_y(data_from_columns(columns, y, groups, time))


@pytest.mark.parametrize("kind", ["plain", "classes", "groups", "time"])
def test_spoiling_a_held_out_row_moves_no_other_rows_miss(kind, monkeypatch):
    monkeypatch.setattr(encoding, "MOST_LEVELS", 12)  # so that the towns get effects
    data = awkward_table(kind)
    splits = comparison.split(data, 5, rng())[:1]
    row = splits[0].test[0]
    spoilt = replace(data, x=data.x.copy(), y=data.y.copy())
    spoilt.x[row] = [1e4, 0.5, 99, 99]
    spoilt.y[row] = (data.y[row] + 1) % 3 if kind == "classes" else 1e5

    def grow(data):
        own = (
            {} if kind == "classes" else {"mine": on_encoded_rows("mine", LinearRegression(), data)}
        )
        wanted = [] if kind == "classes" else ladder.NAMES
        return comparison.grow_curves(data, splits, rng(), own, wanted)

    before = grow(data)
    after = grow(spoilt)
    others = before.rows != row
    np.testing.assert_allclose(after.squared.train, before.squared.train, atol=1e-9)
    np.testing.assert_allclose(
        after.squared.held_out[..., others], before.squared.held_out[..., others], atol=1e-9
    )
    assert np.all(after.squared.held_out[:, -1, ~others] != before.squared.held_out[:, -1, ~others])


def training_set(data):
    rows = np.arange(len(data.y))
    return prepare(data, Job(rows, rows[:5], rows[:0], []), rng())


def test_tuning_holds_out_whole_groups_and_later_times():
    grouped = awkward_table("groups")
    inner = training_set(grouped).inner
    assert not inner.one_at_a_time
    for train, test in inner.splits:
        assert not set(grouped.groups[train]) & set(grouped.groups[test])
    inner = training_set(awkward_table("time")).inner
    assert not inner.one_at_a_time
    for train, test in inner.splits:
        assert train.max() < test.min()


@pytest.mark.parametrize("kind", ["groups", "time"])
def test_rows_that_are_alike_do_not_tune_one_another(kind):
    """y is noise, shared by near copies. Tuned on those, a model would learn it by heart."""
    random = rng()
    x = random.normal(size=(100, 3)).repeat(4, axis=0) + random.normal(0, 0.01, (400, 3))
    y = random.normal(size=100).repeat(4)
    data = data_from_columns(x, y, **{kind: np.arange(400) // 4})
    found = scores(data, "neighbours", "kernel", "boosting")
    by_heart = scores(data_from_columns(x, y), "neighbours", "kernel", "boosting")
    for name in ("neighbours", "kernel", "boosting"):
        assert by_heart[name].train < 0.1 * by_heart["mean"].train, name
        assert found[name].train > 0.3 * found["mean"].train, name


def test_models_get_the_most_recent_rows_oldest_first():
    time = rng().permutation(80)
    data = data_from_columns(rng().normal(size=(80, 2)), rng(1).normal(size=80), time=time)
    given = []

    def spy(train, new):
        given.append(time[train].tolist())
        return np.zeros(len(new))

    splits = comparison.split(data, 5, rng())[:1]
    curves.train_and_score(data, splits, curves.SHARES, [], {"spy": spy}, rng())
    first_tested = time[splits[0].test].min()
    sizes = [round(share * first_tested) for share in curves.SHARES]
    assert given == [list(range(first_tested - size, first_tested)) for size in sizes]


@pytest.fixture(scope="module")
def friedman():
    data = table(tables.friedman, 200)
    splits = comparison.split(data, 5, rng())
    findings = comparison.judge(comparison.grow_curves(data, splits, rng()))
    return data, splits, comparison.forecast(findings, data)


def test_curves_are_what_a_plain_loop_gives(friedman):
    data, splits, findings = friedman
    linear = by_name(findings)["linear"]
    assert len(splits) == 10
    assert linear.sizes.tolist() == [20, 40, 80, 160]
    for size, train_error, cv in zip(
        [20, 40, 80, 160], linear.train_curve, linear.cv_curve, strict=True
    ):
        seen = []
        misses = np.zeros(200)
        for train, test in splits:
            fit = LinearRegression().fit(data.x[train[-size:]], data.y[train[-size:]])
            squares = (fit.predict(data.x) - data.y) ** 2
            seen.append(squares[train[-size:]].mean())
            misses[test] += squares[test] / 2
        assert train_error == pytest.approx(np.mean(seen))
        assert cv == pytest.approx(misses.mean())
    np.testing.assert_allclose(linear.misses, misses[linear.rows])
    assert linear.train == pytest.approx(np.mean(seen))
    assert linear.cv == pytest.approx(misses.mean())
    assert scatter_only(linear.cv).se == pytest.approx(misses.std(ddof=1) / 200**0.5)
    assert linear.cv_on_half == pytest.approx(linear.cv_curve[2])


def test_friedmans_problem_needs_the_kernel(friedman):
    findings = friedman[2]
    found = by_name(findings)
    assert list(found) == ladder.NAMES[:8]
    best = comparison.recommend(findings)
    assert best.name == "kernel"
    assert best.verdict.diagnosis == "neither"
    assert found["linear"].verdict.diagnosis == "high bias"
    assert best.beats(found["linear"])
    assert not found["linear"].beats(best)
    assert best.forecast == forecast(
        best.sizes, best.train_curve, best.cv_curve, scatter_only(best.cv), [200, 400, 800]
    )


def test_a_model_scores_the_same_whichever_others_are_tried():
    data = table(tables.thresholds, 100)
    assert scores(data, "boosting")["boosting"].cv == scores(data)["boosting"].cv


def test_the_standard_error_counts_groups_not_rows():
    data = table(tables.subjects, 160)
    mean = scores(data, "mean")["mean"]
    by_group = mean.misses.reshape(20, 8).mean(axis=1)
    assert scatter_only(mean.cv).se == pytest.approx(by_group.std(ddof=1) / 20**0.5)


@pytest.mark.parametrize("draw", [tables.two_classes, tables.rings])
def test_class_scores_are_scikit_learns(draw):
    data = table(draw, 400)
    splits = comparison.split(data, 5, rng())
    own = {"logistic": on_encoded_rows("logistic", LogisticRegression(), data)}
    grown = curves.train_and_score(data, splits, [0.5, 1], ladder.ON_Y[:1], own, rng())
    mean, found = comparison.forecast(comparison.judge(grown), data)

    chances = np.zeros((400, len(data.y_labels)))
    wrong_in_training = []
    for train, test in splits:
        fit = LogisticRegression().fit(data.x[train], data.y[train])
        chances[test] = fit.predict_proba(data.x[test])
        wrong_in_training.append(1 - fit.score(data.x[train], data.y[train]))
        shares = np.bincount(data.y.astype(int)) / 5
        assert np.abs(np.bincount(data.y[test].astype(int)) - shares).max() <= 1
    confusion = confusion_matrix(data.y, chances.argmax(axis=1))
    assert found.cv == pytest.approx(brier_score_loss(data.y, chances, scale_by_half=True))
    assert found.classes.error_rate == pytest.approx(1 - confusion.trace() / 400)
    assert found.classes.cv_curve[-1] == pytest.approx(found.classes.error_rate)
    assert found.classes.train_curve[-1] == pytest.approx(np.mean(wrong_in_training))
    assert found.classes.forecast[0].error == pytest.approx(found.classes.error_rate, rel=0.1)
    np.testing.assert_allclose(found.classes.members, confusion.sum(axis=1))
    np.testing.assert_allclose(found.classes.named, confusion.sum(axis=0))
    np.testing.assert_allclose(found.classes.found, confusion.diagonal())
    assert mean.classes.error_rate == pytest.approx(1 - confusion.sum(axis=1).max() / 400)


def test_the_ladder_gives_chances_as_good_as_logistic_regression():
    data = table(tables.two_classes, 400)
    own = {"logistic": on_encoded_rows("logistic", LogisticRegression(), data)}
    found = scores(data, own=own)
    for name in ("linear", "ridge", "lasso", "quadratic", "kernel"):
        assert found[name].cv < 1.1 * found["logistic"].cv, name
    assert found["boosting"].beats(found["mean"])


@pytest.mark.parametrize(
    ("draw", "n", "expected", "error"),
    [
        (tables.sparse, 150, "lasso", 1.7),
        (tables.idle_columns, 1000, "boosting", 1.7**2),
        (tables.postcodes, 600, "ridge", 1.25),
        (tables.many_stores, 3000, "ridge", 1.4),
    ],
)
def test_the_right_model_comes_near_the_noise_of_1(draw, n, expected, error):
    found = scores(table(draw, n), "linear", "ridge", expected)
    best = comparison.recommend(list(found.values()))
    assert best.name == expected
    assert 0.8 < best.cv < error


def test_log_y_is_tried_on_skewed_positive_y_and_scored_in_its_units():
    data = table(tables.prices, 250)
    assert [rung.name for rung in ladder.rungs_for(data)] == ladder.NAMES
    for y in (data.y - data.y.min(), np.log(data.y)):
        assert ladder.rungs_for(replace(data, y=y)) == ladder.ON_Y
    with pytest.raises(InputError, match="always above 0"):
        ladder.rungs_for(replace(data, y=-data.y), ["ridge on log y"])

    found = scores(data, "ridge", "ridge on log y")
    truth = 100 * np.exp(data.x[:, :4] @ [0.6, 0.4, -0.3, 0.2] + 0.25**2 / 2)
    assert found["ridge on log y"].cv == pytest.approx(np.mean((data.y - truth) ** 2), rel=0.25)
    assert found["ridge on log y"].beats(found["ridge"])


def test_log_y_predicts_the_mean_not_the_median():
    data = data_from_columns(rng().normal(size=(900, 1)), np.exp(rng(1).normal(size=900)))
    [fit] = ladder.ON_LOG_Y[0].fit([training_set(data)], rng())
    assert fit.predictions.mean() == pytest.approx(data.y.mean(), rel=0.1)


def with_misses(template, name, misses, train=1.0):
    return template._replace(name=name, cv=mean_of(misses), train=train)


def test_a_simpler_model_is_recommended_only_if_it_all_but_ties(friedman):
    template = friedman[2][0]
    luck = rng().exponential(size=200)  # which every model shares
    wobble = np.tile([-1, 1], 100)

    def choice(simple, train=1.0):
        findings = [
            with_misses(template, "mean", 3 * luck),
            with_misses(template, "linear", simple, train),
            with_misses(template, "kernel", luck),
        ]
        return comparison.recommend(findings).name

    assert choice(luck + 0.01 + 0.5 * wobble) == "linear"
    assert choice(luck + 0.002) == "linear"
    assert choice(luck + 0.01) == "kernel"  # slightly worse, but on every row
    assert choice(luck + 0.05 + wobble) == "kernel"  # within chance, but not slight
    assert choice(0.9 * luck, train=0.1) == "kernel"  # least squares near its peak


def test_a_rival_must_overtake_even_if_its_forecast_is_lucky(friedman):
    luck = rng().exponential(size=200)

    def model(name, error, gain_low, gain, gain_high):
        now = Forecast(200, error, error, error, 0, 0, 0)
        later = Forecast(800, error * (1 - gain), 0, 9, gain, gain_low, gain_high)
        return with_misses(friedman[2][0], name, error * luck)._replace(forecast=[now, later])

    def best_later(*gains, at_most=0.2):
        rival = model("boosting", 1.2, *gains)
        findings = [model("mean", 5, 0, 0, 0), model("ridge", 1, 0, 0.02, at_most), rival]
        return comparison.best_with_more_rows(findings).name

    assert best_later(0.25, 0.4, 0.5) == "boosting"
    assert best_later(0.1, 0.4, 0.5) == "ridge"
    assert best_later(0.25, 0.3, 0.5) == "ridge"
    assert best_later(0.24, 0.25, 0.26, at_most=0.03) == "ridge"  # surely ahead, but by only 8%


def test_a_model_that_is_catching_up_is_not_forecast_to_beat_the_noise():
    for seed in range(3):
        draws = rng(seed)
        codes = draws.integers(7, size=200)
        x = draws.normal(size=200)
        y = 3 * draws.normal(size=7)[codes] + x + draws.normal(size=200) / 2
        data = data_from_columns({"shop": np.array(list("abcdefg"))[codes], "x": x}, y)
        findings = comparison.compare(data, 5, draws).findings
        noise = by_name(findings)["linear"].cv  # the line is the true model
        assert min(finding.forecast[-1].error for finding in findings) > 0.8 * noise
        assert comparison.best_with_more_rows(findings) is comparison.recommend(findings)
        assert rows_for_goal(by_name(findings)["boosting"], 0.35, 200).rows == np.inf


def test_noise_is_left_to_the_mean():
    choices = []
    for seed in range(10):
        data = data_from_columns(rng(seed).normal(size=(60, 4)), rng(seed + 50).normal(size=60))
        found = scores(data, "linear", "ridge", "quadratic", "neighbours", "kernel")
        choices.append(comparison.recommend(list(found.values())).name)
    assert choices.count("mean") >= 9


def linear_curves(data, own=None):
    splits = comparison.split(data, 5, rng())
    grown = curves.train_and_score(data, splits, curves.SHARES, ladder.ON_Y[:3], own or {}, rng())
    return comparison.forecast(comparison.judge(grown), data)


def test_a_wide_table_gets_a_penalised_model_and_no_forecast():
    findings = linear_curves(table(tables.dense, 100))
    assert comparison.recommend(findings).name == "ridge"
    for finding in findings:
        assert "wide" in finding.no_forecast
        assert np.isnan([ahead.error for ahead in finding.forecast]).all()


def test_drift_is_caught_and_a_steady_pattern_is_not():
    def alarms(draw):
        found = [linear_curves(table(draw, 800, seed))[1] for seed in range(5)]
        return ["Older rows hurt" in finding.no_forecast for finding in found]

    assert sum(alarms(tables.drifting)) >= 4
    assert not any(alarms(tables.steady_in_time))


def test_under_time_the_floor_is_halfway_between_the_best_models_errors():
    data = table(tables.steady_in_time, 200)
    found = scores(data, "linear", "kernel")
    best = found["kernel"]
    assert found["linear"].verdict.floor == pytest.approx((best.train + best.cv) / 2)
    found = scores(replace(data, time=None), "linear", "kernel")
    assert found["linear"].verdict.floor == found["kernel"].cv


def test_the_mean_never_has_high_variance():
    x = rng().normal(size=(300, 1))
    time = np.arange(300)
    data = data_from_columns(x, x[:, 0] * (time / 100) ** 2, time=time)
    assert scores(data, "linear")["mean"].verdict.diagnosis == "high bias"


@pytest.mark.parametrize(("fewest", "has_forecast"), [(30, True), (60, False)])
def test_a_model_of_ones_own_may_refuse_the_smaller_sizes(fewest, has_forecast):
    def fussy(train, new):
        if len(train) < fewest:
            raise InputError("Too few rows.")
        return np.zeros(len(new))

    data = table(tables.friedman, 100)
    found = linear_curves(data, {"fussy": fussy})[-1]
    assert np.isnan(found.cv_curve).tolist() == (found.sizes < fewest).tolist()
    assert found.cv == pytest.approx(np.mean(data.y**2))
    assert bool(found.no_forecast) != has_forecast
    with pytest.raises(InputError, match="Too few rows"):
        linear_curves(data.take(slice(30)), {"fussy": fussy})


def test_a_large_table_uses_as_few_folds_as_measure_its_error():
    x = rng().normal(size=(30_000, 1))
    rows = np.arange(30_000)

    def folds(**labels):
        return len(comparison.split(data_from_columns(x, x[:, 0] ** 2, **labels), 5, rng()))

    assert folds() == 2
    assert folds(groups=rows // 10) == 2
    assert folds(groups=rows // 1000) == 5
    assert folds(time=rows) == 2


def test_groups_with_time_take_about_as_many_fits_as_plain_folds():
    data = replace(table(tables.subjects, 400), time=np.arange(400.0))
    assert len(comparison.split(data, 5, rng())) == 6


def test_shortcuts_are_stated(monkeypatch):
    data = table(tables.friedman, 100)
    splits = comparison.split(data, 5, rng())[:2]
    assert comparison.grow_curves(data, splits, rng()).notes == []

    data = awkward_table("plain")
    monkeypatch.setattr(comparison, "MOST_CUTS", 1)
    monkeypatch.setattr(ladder, "LONG", 100)
    monkeypatch.setattr(encoding, "MOST_LEVELS", 12)
    for module in (models, ladder_notes):
        monkeypatch.setattr(module, "LANDMARKS", 50)
    for module in (curves, comparison, ladder_notes):
        monkeypatch.setattr(module, "MOST_SCORED", 30)
    data = replace(data, y=np.log(data.y))
    grown = comparison.grow_curves(data, comparison.split(data, 5, rng()), rng())
    notes = " ".join(grown.notes)
    assert len(grown.rows) == 30
    assert "neighbours" not in grown.names
    for words in ("postcode", "sample of 30", "Folds used: 2", "neighbours", "from 50", "over 12"):
        assert words in notes
    assert "neighbours" in scores(data, "neighbours")


@pytest.mark.parametrize("slip", [0, 1])
def test_a_long_table_of_totals_needs_no_flexible_model(slip, monkeypatch):
    monkeypatch.setattr(ladder, "LONG", 50)
    x = rng().normal(size=(200, 4)) * [1e6, 1e-6, 1, 0]
    y = x @ [1e-6, 1e6, 0, 0] + 7
    x[3, 2] = np.nan
    y[np.setdiff1d(np.arange(200), some_rows(200, 50))[0]] += slip  # outside the fitted sample
    data = data_from_columns(x, y)
    grown = comparison.grow_curves(data, comparison.split(data, 5, rng())[:2], rng())
    assert ("boosting" in grown.names) == bool(slip)
    assert ("weighted sum" in " ".join(grown.notes)) != bool(slip)
    assert "kernel" in [rung.name for rung in ladder.rungs_for(data, ["kernel"])]


def test_the_largest_tables_train_on_their_latest_rows_and_say_so(monkeypatch):
    monkeypatch.setattr(encoding, "MOST_FIT_CELLS", 700)  # the table takes 500, and a row 5
    data = table(tables.steady_in_time, 200)
    splits = comparison.split(data, 5, rng())
    for train, test in splits:
        assert train.tolist() == list(range(test.min() - 40, test.min()))
    assert "more than 40 rows" in " ".join(comparison.grow_curves(data, splits, rng()).notes)


def test_width_counts_the_encoded_columns():
    data = awkward_table("plain")
    encoded = encoding.encode(data.x, data.x[:1], data.is_category)
    assert encoding.width(data.x, data.is_category) == encoded.x.shape[1] > data.x.shape[1]


def test_a_brief_comparison_gives_the_full_ones_numbers():
    data = table(tables.thresholds, 300)
    full = comparison.compare(data, 5, rng()).findings
    brief = comparison.compare_briefly(data, 5, rng(), {}, ["lasso"])
    assert comparison.recommend(brief).name == "boosting"
    for ours, theirs in zip(brief, full, strict=True):
        assert ours.cv == theirs.cv
        if ours.name in ("boosting", "lasso"):
            assert ours.cv.se == theirs.cv.se
            assert ours.forecast == theirs.forecast
        else:
            assert np.isnan(ours.cv_curve[:-1]).all()


def test_bad_requests_are_refused():
    data = table(tables.friedman, 40)
    with pytest.raises(InputError, match="from 2 to 20 folds"):
        comparison.split(data, 21, rng())
    with pytest.raises(InputError, match="Rename yours"):
        comparison.compare(data, 5, rng(), {"ridge": lambda train, new: 0 * new})
    with pytest.raises(InputError, match="too few rows to train on"):
        comparison.compare(data.take(slice(9)), 5, rng())
