"""Lesson 02: its tables against plain algebra, its figures against its tables, and users' files."""

import re
import textwrap

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bias_variance_lessons.reading.datafile import read_data
from bias_variance_lessons.your_data.many_splits import ManySplits
from bias_variance_lessons.your_data.three_sets import three_sets
from tests import running
from tests.running import (
    EDITS,
    LAMBDAS,
    ROOT,
    SHARED,
    Run,
    needs_shared,
    printed_tables,
    run_answer,
    shows,
    write_xy,
)

X, Y = np.loadtxt(ROOT / "data/reservoir.csv", delimiter=",", skiprows=1, usecols=(0, 1)).T
TRAIN, VALIDATION, TEST = np.split(np.arange(54), [12, 33])
QUICK = {"SPLITS": 100, "SUBSETS": 5}
CURES = {
    "high bias": {"more features", "less λ"},
    "high variance": {"fewer features", "more λ"},
    "both": {"more features", "less λ", "fewer features", "more λ"},
}


def fit(k, lam, rows=TRAIN, scaled_on=None):
    """The course's model, by `lstsq`."""
    seen = X[rows if scaled_on is None else scaled_on, None] ** np.arange(1, k + 1)

    def features(x):
        powers = (x[:, None] ** np.arange(1, k + 1) - seen.mean(axis=0)) / seen.std(axis=0)
        return np.column_stack([np.ones(len(x)), powers])

    A = np.vstack([features(X[rows]), lam**0.5 * np.eye(k + 1)[1:]])
    theta = np.linalg.lstsq(A, np.append(Y[rows], np.zeros(k)))[0]
    return lambda x: features(x) @ theta


def misses(model, rows):
    return (model(X[rows]) - Y[rows]) ** 2 / 2


def both_errors(k, lam, rows):
    model = fit(k, lam, rows, scaled_on=TRAIN)
    return misses(model, rows).mean(), misses(model, VALIDATION).mean()


def write(folder, **columns):
    lines = [columns, *zip(*columns.values(), strict=True)]
    path = folder / "rows.csv"
    path.write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    return path


def endorsed(run, k):
    table = run["remedies"]
    return set(table["remedy"][(table["k"] == k) & (table["endorsed"] == 1)])


@pytest.fixture(scope="module")
def run():
    return Run(2, "--tables", "markdown", figures=True)


@pytest.fixture(scope="module")
def short_run():
    return Run(2, **QUICK)


@pytest.fixture(scope="module")
def medians():
    """The median errors on the splits of `short_run`, by a plain loop."""
    sets = three_sets(read_data(ROOT / "data/reservoir.csv"), None)
    many = ManySplits(sets, QUICK["SPLITS"], 6, [0], 0, np.random.default_rng([0, 2]))
    rows = many.data.lines - 2
    assert sorted(rows) == list(range(33))
    assert {(len(a), len(b), len({*a, *b})) for a, b in many.splits} == {(12, 21, 33)}

    def errors(k, lam, m=12):
        J = []
        for train, held in many.splits:
            model = fit(k, lam, rows[train[-m:]])
            J.append([misses(model, rows[train[-m:]]).mean(), misses(model, rows[held]).mean()])
        return np.median(J, axis=0)

    return errors


def test_the_story_comes_in_the_courses_order(run, short_run):
    short_run.assert_tidy()
    story = [
        "imaginary dam",
        "so the formulas are right",
        "Both ways find the same line",
        "ends at 12.8, well above the noise floor",
        "Scaling matters",
        "ends at only 0.887, but its validation error is 41.3",
        "Training error is 0 up to m = 7",
        "peaks at m = 7",
        "The mark of high variance is a wide gap",
        "lowest at λ = 1, where it is 3.44",
        "At λ = 0 it is 41.3",
        "At λ = 10 it is 7.06, and training error has risen",
        "test error is 1.5 ± 0.4",
        "lucky",
        "error came from degree 3 with λ = 0.",
        "Regularisation works",
        "Two questions",
        "The line: high bias",
        "The polynomial: high variance",
        "The tuned polynomial: only a slight bias",
        "training error was only 1.80, but",
        "λ = 0.3 does better than λ = 1",
        "clearly helps: more features.",
        "already too weak",
        "was 20 at λ = 0, and is already down to 9 at λ = 0.001",
        "clearly helps: more data, fewer features, a larger λ.",
        "The line is short of flexibility. The polynomial is short of data",
    ]
    places = [run.text.index(words) for words in story]
    assert places == sorted(places)
    for words in ("end of LAMBDAS", "sets differ", "happens to be lower", "course", "also means"):
        assert words not in run.text


def test_the_line(run):
    line = run["line"]
    miss = 1 + X[TRAIN] - Y[TRAIN]
    slopes = [miss.mean(), (miss @ X[TRAIN] + 1) / 12]
    assert_allclose([line["gradient"], line["numerical"]], [slopes, slopes])
    best = np.polyfit(X[TRAIN], Y[TRAIN], 1)[::-1]
    assert_allclose([line["fit_tnc"], line["fit_exact"]], [best, best], rtol=1e-6)
    assert f"the cost is {(miss @ miss + 1) / 24:.3g}," in run.text


def test_the_search_reaches_the_lowest_cost_only_on_scaled_features(run):
    raw, scaled = (run["scaling"].at(features=name) for name in ("raw", "standardised"))
    lowest = misses(fit(6, 0), TRAIN).mean()
    assert [scaled["train_tnc"], scaled["train_exact"]] == pytest.approx([lowest] * 2, rel=1e-5)
    assert raw["train_tnc"] > 2 * lowest
    assert raw["condition"] == pytest.approx(np.linalg.cond(np.vander(X[TRAIN], 7)), rel=1e-4)


@pytest.mark.parametrize(("name", "k"), [("learning_linear", 1), ("learning_polynomial", 6)])
def test_learning_curves(run, name, k):
    table = run[name]
    expected = [both_errors(k, 0, TRAIN[:m]) for m in range(1, 13)]
    if k == 1:  # the shortest unscaled θ through one point
        line = np.poly1d([X[0], 1]) * (Y[0] / (1 + X[0] ** 2))
        expected[0] = 0, misses(line, VALIDATION).mean()
    assert list(table["m"]) == list(range(1, 13))
    found = np.column_stack([table["train"], table["validation"]])
    assert_allclose(found, expected, rtol=1e-6, atol=1e-12)


def test_the_subsets_median_lies_mid_way_among_all_subsets(run):
    rng = np.random.default_rng(0)
    for k, lam, m in ((1, 0, 4), (6, 0, 9), (6, 1, 8)):
        errors = [both_errors(k, lam, rng.choice(12, m, replace=False))[1] for _ in range(500)]
        assert 0.4 < np.mean(errors < run["learning_subsets"].at(m=m)[f"k={k},λ={lam}"]) < 0.6
    band = run.figures["02_learning_subsets"].axes[2].collections[0].get_paths()[0].vertices
    edges = band[band[:, 0] == m, 1]
    assert 0.4 < np.mean((edges.min() < errors) & (errors < edges.max())) < 0.6


def test_lambda_and_the_test_error(run):
    table = run["lambda"]
    expected = [both_errors(6, lam, TRAIN) for lam in table["lambda"]]
    assert_allclose(np.column_stack([table["train"], table["validation"]]), expected)
    J = misses(fit(6, 1), TEST)
    final = {"degree": 6, "lambda": 1, "test": J.mean(), "test_se": J.std(ddof=1) / 21**0.5}
    assert run["final"].at(degree=6) == pytest.approx(final)


def test_the_diagnosis_matches_a_plain_loop(short_run, medians):
    table = short_run["diagnosis"]
    models = list(zip(table["degree"].astype(int), table["lambda"], strict=True))
    assert models == [(1, 0), (6, 0), (6, 1), (1, 0.001), (6, 0.001)]
    expected = [medians(*model) for model in models]
    assert_allclose(np.column_stack([table["train"], table["held_out"]]), expected, 1e-5)
    best = min((medians(k, 0) for k in range(1, 6)), key=lambda errors: errors[1])
    assert_allclose(table["best"], best[1])
    assert_allclose(table["floor"], best.mean())
    assert_allclose(table["gain"], 1 - best[1] / table["held_out"])
    assert_allclose(table["bias"], 1 - table["floor"] / table["train"])
    assert_allclose(table["gap"], 1 - table["train"] / table["held_out"])


def test_the_first_splits_match_a_plain_loop(run):
    sets = three_sets(read_data(ROOT / "data/reservoir.csv"), None)
    many = ManySplits(sets, 5, 6, [0], 0, np.random.default_rng([0, 2]))
    rows = many.data.lines - 2
    errors = [misses(fit(6, 0, rows[train]), rows[held]).mean() for train, held in many.splits]
    low, high = re.search(r"On 5 other splits .*? runs from (\S+) to (\S+)\. ", run.text).groups()
    assert shows(low, min(errors))
    assert shows(high, max(errors))


def test_the_medians_are_the_known_ones(run):
    table = run["diagnosis"]
    assert list(table["diagnosis"][:3]) == ["high bias", "high variance", "high bias"]
    assert_allclose(table["train"][:3], [14.2, 1.0, 2.2], rtol=0.06)
    assert_allclose(table["held_out"][:3], [21.0, 18.9, 4.3], rtol=0.12)
    assert table["floor"] == pytest.approx(2.0, rel=0.2)  # the dam's noise has σ = 2


def test_the_better_lambda_is_quoted_with_its_own_error(run):
    quoted = re.search(r"does better than λ = 1, with a validation error of (\S+)\. ", run.text)
    assert float(quoted[1]) == pytest.approx(3.5, abs=0.2)


def test_more_splits_do_not_make_few_rows_certain(run, short_run):
    assert run["diagnosis"]["gain_se"][2] > 0.6 * short_run["diagnosis"]["gain_se"][2]


def test_more_data_is_judged_apart_from_the_fault():
    stiff = Run(2, "--demo", 7, REMEDY_LAMBDA=10, SPLITS=500)
    assert "high variance." not in stiff.text
    assert "short of data:" not in stiff.text
    assert {"more data", "less λ"} <= endorsed(stiff, 6)


@pytest.mark.parametrize("k", [1, 6])
def test_the_remedies_match_a_plain_loop(short_run, medians, k):
    now = medians(k, 0.001)[1]
    for remedy, change, before, after in [
        ("more data", "m=8→12", medians(k, 0.001, m=8)[1], now),
        ("more features", f"k={k}→{k + 2}", now, medians(k + 2, 0.001)[1]),
        ("fewer features", f"k={k}→{k // 2}", now, medians(k // 2, 0.001)[1]),
        ("more λ", "λ=0.001→0.1", now, medians(k, 0.1)[1]),
        ("less λ", "λ=0.001→1e-05", now, medians(k, 1e-5)[1]),
    ]:
        row = short_run["remedies"].at(k=k, remedy=remedy, change=change)
        found = [row["before"], row["after"], row["gain"]]
        assert_allclose(found, [before, after, 1 - after / before], rtol=1e-5, atol=1e-9)


def test_the_gain_from_more_data_has_a_standard_error_that_covers():
    runs = [Run(2, "--demo", 7, SEED=seed, SPLITS=500) for seed in (1, 5, 6)]
    rows = [run["remedies"].at(k=6, remedy="more data") for run in runs]
    mean = np.mean([row["gain"] for row in rows])
    assert all(abs(row["gain"] - mean) < 2 * row["gain_se"] < 0.2 for row in rows)


def test_the_printed_tables_are_the_exports(run):
    errors = {"training error": "train", "validation error": "validation"}
    run.assert_table_shows("learning_linear", {"rows m": "m"} | errors)
    run.assert_table_shows("learning_polynomial", {"rows m": "m"} | errors)
    run.assert_table_shows("lambda", {"λ": "lambda"} | errors)
    run.assert_table_shows("line", {"slope by formula": "gradient"})
    run.assert_table_shows("line", {"found by algebra": "fit_exact"})
    heads = {"training error by search": "train_tnc", "lowest possible": "train_exact"}
    run.assert_table_shows("scaling", heads)

    *_, middle, line, polynomial = printed_tables(run.out)
    table = run["diagnosis"]
    assert list(table["slight"]) == [0, 0, 1, 0, 0]
    assert middle["model"] == ["line", "polynomial", "tuned polynomial", "best model"]
    best = table["best"][0]
    best_train = 2 * table["floor"][0] - best
    assert all(map(shows, middle["training error"], [*table["train"][:3], best_train]))
    assert all(map(shows, middle["validation error"], [*table["held_out"][:3], best]))
    said = re.findall(r"removes (\S+ ± \S+)% of its .*? error, (\S+), is", run.text)
    assert [train for _, train in said] == middle["training error"][:3]
    for column in ("before", "after"):
        cells = line[f"error {column}"] + polynomial[f"error {column}"]
        assert all(map(shows, cells, run["remedies"][column]))
    cells = [removed for removed, _ in said] + line["removed, %"] + polynomial["removed, %"]
    gains = np.append(table["gain"][:3], run["remedies"]["gain"])
    ses = np.append(table["gain_se"][:3], run["remedies"]["gain_se"])
    for cell, gain, se in zip(cells, gains, ses, strict=True):
        if gain < -0.15:
            assert cell == "worse"
        elif gain < 0.01:
            assert cell == "none"
        else:
            assert all(map(shows, cell.split(" ± "), [100 * gain, 100 * se]))

    openings = "floor is about|estimate it at about|two errors, at|the noise floor,"
    floors = re.findall(rf"(?:{openings}) ([\d.]+)[.,]", run.text)
    assert len(floors) == 6
    assert all(shows(floor, table["floor"][0]) for floor in floors)


def test_figures_draw_the_tables(run):
    for figure, name, x, model in [
        ("02_line", "learning_linear", "m", fit(1, 0)),
        ("02_polynomial", "learning_polynomial", "m", fit(6, 0)),
        ("02_lambda", "lambda", "lambda", fit(6, 1)),
    ]:
        grid, curve = run.line(figure, "fit")
        assert_allclose(curve, model(grid), atol=1e-6)
        low, high = run.figures[figure].axes[1].get_ylim()
        for label, column in {"training error": "train", "validation error": "validation"}.items():
            drawn = run.line(figure, label, 1)
            assert_allclose(drawn, [run[name][x], run[name][column]])
            assert low < drawn[1].min() <= drawn[1].max() < high
        assert run.line(figure, "noise floor", 1)[1] == pytest.approx(run["diagnosis"]["floor"][0])
    for panel, (k, lam) in enumerate([(1, 0), (6, 0), (6, 1)]):
        median = run["learning_subsets"][f"k={k},λ={lam}"]
        assert_allclose(run.line("02_learning_subsets", "validation error", panel)[1], median)
        train = run.line("02_learning_subsets", "training error", panel)[1]
        assert train[-1] == pytest.approx(both_errors(k, lam, TRAIN)[0])
    for label, rows in (("training", TRAIN), ("validation", VALIDATION), ("test", TEST)):
        assert_allclose(run.line("02_data", f"{label} set"), [X[rows], Y[rows]])


def test_spoiling_the_test_rows_moves_only_the_test_error(short_run, tmp_path):
    split = np.repeat(["train", "validation", "test"], [12, 21, 21])
    x = np.where(split == "test", X / 2, X)
    y = np.where(split == "test", Y[::-1], Y)
    spoilt = Run(2, "--data", write(tmp_path, x=x, y=y, split=split), **QUICK)
    for name in short_run.tables.keys() - {"final"}:
        np.testing.assert_equal(dict(spoilt[name]), dict(short_run[name]))
    assert spoilt["final"]["test"] > 10 * short_run["final"]["test"]


def test_a_demo_alone_gives_the_same(short_run):
    alone = Run(2, "--demo", 7, **QUICK)
    np.testing.assert_equal(dict(alone["remedies"]), dict(short_run["remedies"]))


def test_exercises():
    parabola = Run(2, DEGREE=2, **QUICK)
    assert "errors end at 1.51 and 3.00. No model that we tried clearly beats it" in parabola.text
    through = Run(2, "--demo", 4, DEGREE=11, **QUICK)
    assert through["learning_polynomial"].at(m=12)["validation"] > 1e6
    assert "0 up to m = 12, because 12 coefficients" in through.text
    flat = Run(2, LAMBDAS=[100, 1000], **QUICK)
    assert flat["final"]["lambda"] == 100
    assert "at the end of LAMBDAS" in flat.text
    assert "The tuned polynomial: high bias" in flat.text
    assert "Regularisation works" not in flat.text
    answer = run_answer(2)
    assert answer["steps"] == 80
    assert answer["Phi"] @ answer["theta"] == pytest.approx(fit(6, 1)(X[TRAIN]), abs=0.7)


def test_the_code_exercises_answer_runs_where_the_exercise_puts_it(monkeypatch):
    added = (ROOT / "docs/answers/lesson_02.py").read_text("utf-8").partition("at its end:\n")[2]
    end = "\n\ndef demo_polynomial"
    source = running.edited(2).replace(end, textwrap.indent(added, "    ") + end)
    monkeypatch.setattr(running, "edited", lambda *_, **__: source)
    assert "After 80 steps" in Run(2, "--demo", 3).text


def test_homework_differs_by_seed_and_gives_no_verdict_away():
    options = ["--questions", "--set", "NEW_RESERVOIR=True", "--seed"]
    first, second = (Run(2, *options, seed, figures=True, **QUICK) for seed in (1, 2))
    assert first["final"]["test"] != second["final"]["test"]
    again = Run(2, *options, 1, "--demo", 5, **QUICK)
    assert first["final"]["test"] == again["final"]["test"]
    for line in first.out.splitlines():
        assert not re.search(r"\d\s+(\w+ bias|high variance|good fit|both|unclear)$", line)
    assert "error came from" in first.text
    assert "the best removes, %" in first.text
    assert not re.search(r"(line|polynomial): (high|only a slight|a good|both|unclear)", first.text)
    assert not first.bullets
    Run(2, "--data", ROOT / "data/auto_mpg.csv", NEW_RESERVOIR=True).assert_refused("--data")


@needs_shared
def test_the_courses_file():
    course = Run(2, "--data", SHARED / "ex5data1.mat", DEGREE=8, STD_DDOF=1, **QUICK)
    for number in ("303.993192", "-15.303016", "598.25074", "3.859888", "λ = 3,", "53.88143"):
        assert number in course.text
    line = course["learning_linear"]["validation"]
    assert line[[1, -1]] == pytest.approx([110.300366, 29.433818])

    default = Run(2, "--data", SHARED / "ex5data1.mat")
    table = default["diagnosis"]
    assert list(table["diagnosis"][:3]) == ["high bias", "high variance", "high bias"]
    assert list(table["slight"][:3]) == [0, 0, 1]
    assert_allclose(table["held_out"][[0, 2]], [34.8, 8.3], rtol=0.06)
    # This median is rough: ± 0.8 here, and ± 1.1 in the known value, which had 1,000 splits.
    assert table["held_out"][1] == pytest.approx(18.4, abs=3 * np.hypot(0.8, 1.1))
    assert endorsed(default, 6) == {"more data", "fewer features", "more λ"}
    for words in ("4.397619", "Regularisation works", "happens to be lower at m = 8"):
        assert words in default.text


def test_auto_mpgs_verdict_is_about_one_column():
    cars = Run(2, "--data", ROOT / "data/auto_mpg.csv")
    assert cars["diagnosis"]["diagnosis"][0] == "high bias"
    assert "about horsepower alone" in cars.text
    assert "imaginary dam" not in cars.text
    assert list(cars["learning_linear"]["m"][[0, -1]]) == [1, 235]


def test_drift_does_not_turn_the_cars_line_into_high_variance():
    cars = Run(2, "--data", ROOT / "data/auto_mpg.csv", "--time", "year", "--demo", 6, **QUICK)
    assert cars["diagnosis"]["diagnosis"][0] == "high bias"


def test_skewed_x_has_a_true_floor_and_a_polynomial_is_the_wrong_tool(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.lognormal(0, 2, 300)
    path = write_xy(tmp_path, x, np.log(x) + rng.normal(0, 0.2, 300))
    skewed = Run(2, "--data", path, "--demo", 6, **QUICK)
    assert skewed["diagnosis"]["floor"][0] == pytest.approx(0.02, rel=0.25)
    assert skewed["diagnosis"]["diagnosis"][0] == "high bias"
    assert "wrong tool" in skewed.text


def test_an_adequate_cubic_is_left_alone(tmp_path):
    advised = 0
    for rng in map(np.random.default_rng, range(20)):
        x = rng.uniform(-1, 1, 50)
        path = write_xy(tmp_path, x, 4 * x**3 + rng.normal(0, 0.3, 50))
        advised += len(endorsed(Run(2, "--data", path, "--demo", 7, DEGREE=3, **QUICK), 3))
    assert advised <= 1


def test_sets_that_differ_are_remarked_on(tmp_path):
    rng = np.random.default_rng(0)
    split = np.repeat(["train", "validation", "test"], 40)
    x = rng.random(120)
    y = x + rng.normal(size=120) * np.where(split == "train", 1, 0.2)
    path = write(tmp_path, x=x, y=y, split=split)
    assert "sets differ" in Run(2, "--data", path, "--demo", 2, **QUICK).text


@pytest.mark.parametrize("named", [False, True])
def test_repeated_readings_are_held_out_together(tmp_path, named):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 30).repeat(8)
    offsets = rng.normal(0, 5, 30).repeat(8)
    columns = {"x": x + rng.normal(0, 1e-3, 240) if named else x}
    columns["y"] = x + offsets + rng.normal(0, 0.5, 240)
    columns |= {"who": np.arange(30).repeat(8), "split": ["train", "validation", "test"] * 80}
    group = ["--group", "who"] if named else []
    found = Run(2, "--data", write(tmp_path, **columns), *group, figures=True, **QUICK)
    for name, count in (("training", 18), ("validation", 6), ("test", 6)):
        drawn = found.line("02_data", f"{name} set")[0]
        assert len(set(columns["who"][np.isin(columns["x"], drawn)])) == count
    assert "file's own split" in found.text
    assert found["diagnosis"]["floor"][0] > 0.5 * offsets.var() / 2  # not the readings' own 0.125
    assert found["final"]["test_se"] > 0.2 * found["final"]["test"]  # 6 groups, not 48 rows


def test_dates_plot_as_dates_and_time_tests_on_the_future(tmp_path):
    months = (np.datetime64("2010-01") + np.arange(120)).astype("datetime64[D]")
    path = write(tmp_path, month=months, price=np.random.default_rng(0).normal(size=120).cumsum())
    mixed = Run(2, "--data", path, **QUICK)
    assert re.search(r"measured from 201\d-\d\d-\d\d", mixed.text)
    assert float(re.search(r"follows, its error is ~?(\S+?)[. ] ", mixed.text)[1]) > (
        2 * mixed["final"]["test"]
    )
    forward = Run(2, "--data", path, "--time", "month", figures=True, **QUICK)
    drawn = [line.get_xdata() for line in forward.figures["02_data"].axes[0].lines]
    assert list(np.concatenate(drawn)) == list(months)
    assert forward["diagnosis"]["best"][0] > 2 * mixed["diagnosis"]["best"][0]
    assert "drift" in forward.text


def test_the_answer_without_a_wild_row_calls_a_good_fit_by_that_name(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 200)
    y = 2 * x + rng.normal(size=200)
    x[57] = -999
    text = Run(2, "--data", write(tmp_path, x=x, y=y), "--demo", 6, **QUICK).text
    assert "other rows alone, the line's verdict is good fit" in text


@pytest.mark.parametrize("row", [7, 30, 55])
def test_a_code_for_a_missing_value_is_named_beside_the_answer_without_it(tmp_path, row):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 4, 60)
    y = x**2 + rng.normal(0, 0.5, 60)
    split = np.repeat(["train", "validation", "test"], [25, 20, 15])
    rest = np.arange(60) != row
    path = write(tmp_path, x=x[rest], y=y[rest], split=split[rest])
    clean = Run(2, "--data", path, "--demo", 5, **QUICK)["final"]
    path = write(tmp_path, x=x, y=np.where(rest, y, -999), split=split)
    text = Run(2, "--data", path, "--demo", 6, **QUICK).text
    assert f"line {row + 2} " in text
    assert "other rows alone, the line's verdict is high bias" in text
    lam, error = re.search(r"λ = (\S+) is chosen, with a test error of (\S+)", text).groups()
    assert float(lam) == clean["lambda"]
    assert shows(error, clean["test"][0])


def test_a_large_file_is_searched_and_judged_as_a_small_one(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 30_000)
    large = Run(2, "--data", write_xy(tmp_path, x, x**2 + rng.normal(0, 0.2, len(x))), SUBSETS=2)
    assert large["line"]["fit_tnc"] == pytest.approx(large["line"]["fit_exact"], abs=1e-5)
    assert list(large["diagnosis"]["diagnosis"][:2]) == ["high bias", "neither"]
    assert large["diagnosis"]["floor"] == pytest.approx(0.02, rel=0.03)


def test_a_perfect_line_has_no_error_and_no_fault(tmp_path):
    x = np.arange(2000.0, 2040)
    exact = Run(2, "--data", write_xy(tmp_path, x, 3 * x - 1), **QUICK)
    assert list(exact["diagnosis"]["diagnosis"][:2]) == ["neither", "neither"]
    assert not exact["learning_linear"]["validation"][1:].any()
    assert exact["final"]["test"] == 0


@pytest.mark.parametrize(
    ("x", "y", "words"),
    [
        ([1] * 6, range(6), "constant"),
        (range(6), [1] * 6, "constant"),
        ([1, 2, 3], [1, 2, 4], "too few rows"),
    ],
)
def test_files_with_nothing_to_learn_are_refused(tmp_path, x, y, words):
    Run(2, "--data", write_xy(tmp_path, x, y)).assert_refused(words)


@pytest.mark.parametrize("seed", range(EDITS))
def test_random_edit(seed, tmp_path):
    rng = np.random.default_rng(seed)
    n = rng.choice([5, 8, 20, 60, 300])
    u = rng.random(n)
    x = [u, 2000 + 20 * u, np.exp(9 * u), 1e-20 * u, np.arange(n) % 7, 1.7e9 + 1e3 * u][seed % 6]
    y = [u, np.sin(7 * u), np.abs(u - 0.5)][rng.integers(3)]
    y = y + rng.choice([0, 0.3]) * rng.normal(size=n)
    k = int(rng.choice([1, 2, 3, 6, 11, 25, 50]))
    start = float(rng.choice([1e-15, 0.01, 10, 1e15]))
    lambdas = rng.choice(LAMBDAS, rng.integers(1, 6)).tolist()
    data = ["--data", write_xy(tmp_path, x, y)] if rng.random() < 0.8 else []
    edit = Run(
        2,
        *data,
        figures=seed % 3 == 0,
        SEED=seed,
        NEW_RESERVOIR=not data,
        DEGREE=k,
        LAMBDAS=lambdas,
        REMEDY_LAMBDA=start,
        STD_DDOF=seed % 2,
        SUBSETS=int(rng.choice([1, 10])),
        SPLITS=int(rng.choice([10, 40])),
    )
    edit.assert_tidy()
    table = edit["lambda"]
    chosen = edit["final"]["lambda"][0]
    lowest = table.at(**{"lambda": chosen})["validation"]
    assert lowest == pytest.approx(table["validation"].min(), rel=1e-3, abs=1e-12)
    assert float(re.search(r"lowest at λ = (\S+), ", edit.text)[1]) == chosen
    if min(lambdas) < chosen < max(lambdas):
        assert "end of LAMBDAS" not in edit.text

    verdicts = edit["diagnosis"]
    has_fault = np.isin(verdicts["diagnosis"], list(CURES))
    assert (verdicts["best"] < 0.85 * verdicts["held_out"])[has_fault].all()
    assert (verdicts["best"] >= 0.85 * verdicts["held_out"])[
        verdicts["diagnosis"] == "neither"
    ].all()
    for degree in {1, k}:
        fault = verdicts.at(degree=degree, **{"lambda": start})["diagnosis"]
        assert endorsed(edit, degree) <= {"more data", *CURES.get(fault, [])}
        for remedy in endorsed(edit, degree):
            row = edit["remedies"].at(k=degree, remedy=remedy)
            assert row["after"] < 0.85 * row["before"]
