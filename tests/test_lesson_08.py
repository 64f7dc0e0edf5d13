"""Lesson 08: its tables against scikit-learn, its figures against its tables, and its advice."""

import re

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.linear_model import LinearRegression

from resampling import make_splits
from tests.running import EDITS, ROOT, SHARED, Run, needs_shared, run_answer

LADDER = ["mean", "linear", "quadratic", "neighbours", "kernel"]
COPY = '{"copy": lambda x, y, new: y[((new[:, None] - x) ** 2).sum(axis=2).argmin(axis=1)]}'
NUMBER = r"(\d+(?:\.\d+)?(?:e-?\d+)?)"


@pytest.fixture(scope="module")
def default():
    return Run(8, figures=True)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def run_on(folder, columns, *options, **constants):
    cells = zip(*columns.values(), strict=True)
    rows = [",".join(map(str, row)).replace("nan", "") for row in cells]
    (folder / "table.csv").write_text("\n".join([",".join(columns), *rows]))
    return Run(8, "--data", folder / "table.csv", *options, **constants)


def cv(run, model):
    return run["comparison"].at(model=model)["cv"]


def test_default_run(default):
    default.assert_tidy()
    assert "y = mpg" in default.text
    assert len(default.out.splitlines()) <= 75
    assert list(default["comparison"]) == ["model", "train", "cv", "cv_se", "diagnosis"]
    assert list(default["comparison"]["model"]) == LADDER
    assert list(default["forecast"])[:5] == ["model", "rows", "error", "low", "high"]
    assert list(default["forecast"]["rows"]) == [392, 784, 1568] * 5
    assert list(default["comparison"]["diagnosis"][:2]) == ["high bias"] * 2
    assert "read almost exactly" not in default.text
    assert "--group" not in default.text
    assert "held out together" not in default.text


def test_linear_row_is_a_plain_loop(default):
    cars = np.loadtxt(ROOT / "data/auto_mpg.csv", delimiter=",", skiprows=1, usecols=range(8))
    x, y, rng = np.delete(cars, 1, axis=1), cars[:, 1], np.random.default_rng([0, 1])
    trained, held_out = np.zeros((2, 392))
    for train, test in make_splits(392, 5, rng) + make_splits(392, 5, rng):
        misses = (LinearRegression().fit(x[train], y[train]).predict(x) - y) ** 2
        trained[train] += misses[train] / 8
        held_out[test] += misses[test] / 2
    row = default["comparison"].at(model="linear")
    expected = trained.mean(), held_out.mean(), held_out.std(ddof=1) / 392**0.5
    assert (row["train"], row["cv"], row["cv_se"]) == pytest.approx(expected)
    # Leave-one-out, which trains on all the rows but one.
    present = default["forecast"].at(model="linear", rows=392)
    assert present["error"] == pytest.approx(11.371126, rel=0.02)


def test_the_means_curve_follows_its_formula(default):
    curves = default["curves"]
    m, errors = (curves[column][curves["model"] == "mean"] for column in ("rows", "cv"))
    np.testing.assert_allclose(m, 313.6 / np.array([8, 4, 2, 1]), atol=0.5)
    np.testing.assert_allclose(errors, 60.918 * (1 + 1 / m), rtol=0.02)


def test_figures_show_the_tables(default):
    curves, ahead = default["curves"], default["forecast"]
    for panel, model in enumerate(LADDER[1:]):
        measured, future = curves["model"] == model, ahead["model"] == model
        for label, column in [("training error", "train"), ("held-out error", "cv")]:
            expected = curves["rows"][measured], curves[column][measured]
            np.testing.assert_allclose(default.line("08_curves", label, panel), expected)
        expected = ahead["rows"][future], ahead["error"][future]
        np.testing.assert_allclose(default.line("08_curves", "forecast", panel), expected)
        np.testing.assert_allclose(np.array(default.line("08_forecast", model))[:, 1:], expected)
        solid = default.figures["08_forecast"].axes[0].lines[2 * panel + 2]
        np.testing.assert_allclose(solid.get_ydata(), curves["cv"][measured])
        band = default.figures["08_curves"].axes[panel].collections[0].get_paths()[0].vertices
        assert set(band[:, 1]) == {*ahead["low"][future], *ahead["high"][future]}


def check_sentences(run):
    """Every number and choice in the advice follows from the exported tables."""
    table = run["comparison"]
    [noise] = re.findall(f"lowest cv, {NUMBER}, is only an upper bound", run.text)
    assert float(noise) == pytest.approx(table["cv"].min(), rel=0.006)
    best = table.at(cv=table["cv"].min()) if table["cv"].min() else {"cv": 0, "cv_se": 0}
    advice = run.text.split("What to do next")[1].split("Figures saved")[0].split("Now try")[0]
    assert advice.count(". ") <= 3
    [(model, miss)] = re.findall(rf"(?:Use|beats the) (\w+)[:,].*? \(√cv\) is {NUMBER}", advice)
    assert float(miss) == pytest.approx(cv(run, model) ** 0.5, rel=0.006)
    assert cv(run, model) <= best["cv"] + best["cv_se"]
    for start, end, gain in re.findall(rf"from (\w+) to (\w+) takes {NUMBER}", run.text):
        assert end == model
        assert float(gain) == pytest.approx(cv(run, start) ** 0.5 - cv(run, end) ** 0.5, rel=0.05)
    now, _, later = run["forecast"]["error"][run["forecast"]["model"] == model] ** 0.5
    gains = re.findall(f"take {NUMBER} to {NUMBER} off its miss, most likely {NUMBER}", advice)
    assert len(gains) == (now > 0)
    for found in gains:
        low, high, gain = map(float, found)
        assert gain == pytest.approx(now - later, rel=0.05, abs=1e-9 * now)
        assert low <= gain <= high
    for rival, miss in re.findall(rf"(\w+) might then miss by only about {NUMBER}", run.text):
        theirs = run["forecast"]["error"][run["forecast"]["model"] == rival][-1] ** 0.5
        assert theirs < later
        assert float(miss) == pytest.approx(theirs, rel=0.05)
    return model


def test_default_advice(default):
    assert check_sentences(default) == "quadratic"
    assert "from linear to quadratic" in default.text
    assert "1,568 rows would take" in default.text
    assert "kernel might then miss by only about" in default.text


def test_five_columns_need_a_better_model(tmp_path):
    x, y = make_friedman1(600, 5, noise=1, random_state=0)
    run = run_on(tmp_path, dict(zip("abcde", x.T, strict=True)) | {"y": y})
    assert check_sentences(run) == "kernel"
    assert 0.9 < cv(run, "kernel") < 1.6
    assert "last numeric column" in run.text


def test_a_plane_gets_the_simplest_model_and_noise_gets_none(tmp_path, rng):
    a, b, noise = rng.normal(size=(3, 150))
    assert check_sentences(run_on(tmp_path, {"a": a, "b": b, "y": a - b + noise})) == "linear"
    assert check_sentences(run_on(tmp_path, {"a": a, "b": b, "y": noise})) == "mean"


@pytest.mark.parametrize("repeated", [100, 30])
def test_repeated_rows_do_not_leak(tmp_path, rng, repeated):
    rows = np.append(np.arange(100), np.arange(repeated).repeat(3))
    a, b, y = rng.normal(size=(3, 100))[:, rows]
    run = run_on(tmp_path, {"a": a, "b": b, "y": y}, MY_MODELS=COPY)
    assert run["comparison"]["cv"].min() > 0.9 * y.var()
    assert cv(run, "neighbours") < 1.4 * y.var()  # tuned on copies, it would score about 2
    assert "count as 100" in run.text


def test_groups_are_held_out_and_are_no_input(tmp_path, rng):
    a, y = rng.normal(size=(2, 25)).repeat(6, axis=1) + rng.normal(0, 0.001, (2, 150))
    columns = {"who": [f"p{i // 6}" for i in range(150)], "a": a, "y": y}
    shuffled = run_on(tmp_path, columns)
    assert shuffled["comparison"]["cv"].min() < 0.1 * y.var()
    assert "add --group who" in shuffled.text
    grouped = run_on(tmp_path, columns, "--group", "who")
    assert grouped["comparison"]["cv"].min() > 0.8 * y.var()
    assert "x = a and" in grouped.text
    assert "add --group" not in grouped.text


def test_categories_gaps_and_a_giveaway(tmp_path, rng):
    town, a = rng.choice(["x", "y", "z"], 120), rng.normal(size=120)
    y = 4 * (town == "y") + a + rng.normal(0, 0.5, 120)
    columns = {"town": town, "a": np.where(rng.random(120) < 0.05, np.nan, a), "y": y}
    assert cv(run_on(tmp_path, columns), "linear") < 0.45
    assert "read almost exactly from tax." in run_on(tmp_path, {"tax": np.exp(y)} | columns).text


def test_a_date_among_the_inputs_prompts_for_time(tmp_path, rng):
    days = np.datetime64("2020-01-01") + np.arange(120)
    columns = {"day": days, "y": rng.normal(size=120).cumsum()}
    shuffled, forward = run_on(tmp_path, columns), run_on(tmp_path, columns, "--time", "day")
    assert "add --time day" in shuffled.text
    assert "add --time" not in forward.text
    assert forward["comparison"]["cv"].min() > 2 * shuffled["comparison"]["cv"].min()


def test_the_time_is_no_giveaway(tmp_path):
    t = np.arange(100) + np.tile([0, 0.3], 50)
    columns = {"t": t, "y": np.sin(t / 20)}
    assert "exactly from t." in run_on(tmp_path, columns).text
    assert "exactly from" not in run_on(tmp_path, columns, "--time", "t").text


def test_a_slip_is_named_by_its_line(tmp_path, rng):
    a, y = rng.normal(size=(2, 200))
    y[40] = -999
    assert "lines of the file: 42." in run_on(tmp_path, {"a": a, "y": y}).text


def test_bad_input(tmp_path):
    Run(8, "--y", "origin").assert_refused("origin", "for quantities")
    Run(8, "--y", "name").assert_refused("name")
    Run(8, MY_MODELS='{"linear": lambda x, y, new: 0}').assert_refused("linear", "Rename")
    Run(8, MY_MODELS='{"bad": lambda x, y, new: 1 / 0}').assert_refused("bad", "ZeroDivision")
    Run(8, FOLDS=1).assert_refused("FOLDS")
    Run(8, QUANTITY='"no"').assert_refused("QUANTITY")
    run_on(tmp_path, {"a": [1, 5, 2], "y": [2.5, 1, 7]}).assert_refused("20")
    ratings = {"a": np.sin(np.arange(40)), "y": [1, 2, 3, 4, 5] * 8}
    run_on(tmp_path, ratings).assert_refused("QUANTITY")
    run_on(tmp_path, ratings, QUANTITY=True).assert_tidy()


@needs_shared
def test_the_original_auto_file_keeps_its_rows_with_gaps():
    run = Run(8, "--data", SHARED / "Auto.csv", "--y", "mpg")
    assert run["forecast"]["rows"][0] == 397
    assert cv(run, "linear") == pytest.approx(11.4, abs=0.5)


def test_exercises(default):
    alone = Run(8, "--x", "horsepower")
    assert alone["forecast"]["error"].min() > 2 * default["comparison"]["cv"].min()
    forward, shuffled = Run(8, "--time", "year")["comparison"]["cv"], default["comparison"]["cv"]
    assert (forward > shuffled).all()
    assert forward.min() / shuffled.min() == pytest.approx(2, abs=0.3)
    copied = Run(8, MY_MODELS=COPY)
    assert copied["comparison"].at(model="copy")["diagnosis"] == "high variance"
    assert cv(copied, "copy") > 2 * cv(copied, "neighbours")
    assert "from copy to" in copied.text
    answer = run_answer(8)
    assert answer["forecast"].low < answer["reached"] < answer["forecast"].high


@pytest.mark.parametrize("seed", range(EDITS))
def test_random_tables(tmp_path, seed):
    rng = np.random.default_rng(seed)
    n, d, sigma = map(rng.choice, ([20, 35, 80, 150], [1, 2, 6, 30], [0, 0.1, 1, 9]))
    x = getattr(rng, rng.choice(["normal", "uniform", "lognormal"]))(size=(d, n))
    signal = [x[0], x[0] * x[-1], np.sin(3 * x[0]), x.sum(axis=0)][rng.integers(4)]
    noise, unit = sigma * rng.normal(size=n), rng.choice([1e-9, 1, 1, 1e9])
    columns = {f"x{j}": column for j, column in enumerate(x)}
    columns |= {"g": rng.choice(list("abcdefg"), n), "t": rng.integers(9, size=n)}
    if rng.random() < 0.3:
        columns["x0"] = np.where(rng.random(n) < 0.2, np.nan, x[0])
    options = [[], [], ["--group", "g"], ["--time", "t"]][rng.integers(4)]
    run = run_on(
        tmp_path,
        columns | {"y": unit * (signal + noise)},
        *options,
        figures=seed % 4 == 0 or None,
        SEED=seed,
        FOLDS=rng.choice([2, 5, 5, 10]),
        MY_MODELS=rng.choice(["{}", COPY]),
    )
    if n == 20 and options and run.status:
        return run.assert_refused("too few rows")
    run.assert_tidy()
    check_sentences(run)
    ahead = {name: run["forecast"][name].reshape(-1, 3) for name in ("low", "error", "high")}
    assert (np.diff(ahead["error"]) <= 0).all()
    assert (ahead["low"] <= ahead["error"]).all()
    assert (ahead["error"] <= ahead["high"]).all()
    if "--time" not in options:  # no model predicts the noise
        assert run["comparison"]["cv"].min() >= 0.5 * (unit * noise).var()
