"""Lesson 08: its tables against scikit-learn, its figures against its tables, and its advice."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression

from bias_variance_lessons import diagnose
from bias_variance_lessons.reading.datafile import data_from_columns, read_data
from bias_variance_lessons.your_data import comparison, goals
from bias_variance_lessons.your_data.forecast import WITHIN_REACH, RowsNeeded
from bias_variance_lessons.your_data.row_checks import check_rows

from .running import EDITS, ROOT, Run, edited, printed_tables, run_answer, shows, shows_column

CARS = ROOT / "data/auto_mpg.csv"
COPY = '{"copy": copy_nearest_row}'
NUMBER = r"(\d+(?:\.\d+)?(?:e-?\d+)?)"
MODEL = r"([a-z]+(?: on log y)?)"


@pytest.fixture(scope="module")
def default():
    return Run(8, "--tables", "markdown", "--goal", 2.5, figures=True)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def one_cut(monkeypatch):
    """Cut a small table into folds once, and not several times over, to save time."""
    monkeypatch.setattr(comparison, "MOST_CUTS", 1)


def run_on(folder, columns, *options, **constants):
    pd.DataFrame(columns).to_csv(folder / "table.csv", index=False)
    return Run(8, "--data", folder / "table.csv", *options, **constants)


def cv(run, model):
    return run["comparison"].at(model=model)["cv"]


def recommended(run):
    return run["comparison"].at(recommended=1)["model"]


def of_model(table, model, column):
    return table[column][table["model"] == model]


def check_sentences(run):
    """Every number and choice in the advice on a quantity follows from the exported tables."""
    advice = run.text.split("What to do next")[1].split("All this is for")[0]
    model = recommended(run)
    if model == "mean":
        [error] = re.findall(f"predicting the mean of .*?, whose typical error is {NUMBER}", advice)
        assert shows(error, cv(run, "mean") ** 0.5)
        return
    [(named, error, baseline)] = re.findall(
        rf"Use {MODEL}\. On new rows, .*? is {NUMBER}.*? the mean gives {NUMBER}", advice
    )
    assert named == model
    assert re.search(f': Use the model "{model}". Its .*? typically off by {error}', run.text)
    assert shows(error, cv(run, model) ** 0.5) and shows(baseline, cv(run, "mean") ** 0.5)
    changes = re.findall(rf"from {MODEL} to {MODEL} takes .*? from {NUMBER}.*? to {NUMBER}", advice)
    for start, end, before, after in changes:
        assert end == model and cv(run, end) < cv(run, start)
        assert shows(before, cv(run, start) ** 0.5) and after == error

    now, _, later = of_model(run["forecast"], model, "error") ** 0.5
    expected = re.findall(f"four times as many, expect .*?about {NUMBER}", advice)
    assert [shows(cell, later) for cell in expected] == [True] * int(now > 0)
    for cell in re.findall(rf"(?:to go from|should bring its typical error to) {NUMBER}", advice):
        assert shows(cell, now)
    gain = of_model(run["forecast"], model, "gain")[-1]
    if now > 0:
        assert ("would help little" in advice) == (gain < 0.15)
    for share in re.findall(r"four times the rows remove (\d+)%", run.text):
        assert int(share) == int(100 * gain)
    ends = [of_model(run["forecast"], model, end)[-1] ** 0.5 for end in ("low", "high")]
    for cells in re.findall(f"The likely range is {NUMBER} to {NUMBER}", advice):
        assert shows_column(cells, ends)
    for rival, cell in re.findall(f"{MODEL} may become the better .*? about {NUMBER}", advice):
        theirs = of_model(run["forecast"], rival, "error")[-1] ** 0.5
        assert theirs < later and shows(cell, theirs)


def check_verdicts(run):
    """The printed rule, applied to the roots of the exported errors, gives each fault."""
    table = run["comparison"]
    best = table["cv"].min()
    floor = best**0.5
    if "later rows from earlier ones" in run.text:
        halfway = (best + table["train"][table["cv"].argmin()]) / 2
        floor = min(best, halfway) ** 0.5
        stated = re.findall(f"we use a lower mark, {NUMBER}", run.text)
        assert shows_column(stated, [floor] if halfway < best else [])
    for model in table["model"][1:]:
        row = table.at(model=model)
        train = row["train"] ** 0.5
        said = "".join(line for line in run.bullets if line.startswith(f"{model}: "))
        placed = re.findall(f"training error, {NUMBER}, .*? (?:error|rows), {NUMBER}", said)
        assert len(placed) == said.count("Its training error")
        for cells in placed:
            assert shows_column(cells, [train, floor])
            assert ("well below" in said) == (train < 0.8**0.5 * floor)
            assert ("over 5% below" in said) == (0.8**0.5 * floor < train < 0.9**0.5 * floor)
            assert ("is above" in said) == (train > 1.1**0.5 * floor)
        for cell in re.findall(f"removes (?:only )?{NUMBER}", said):
            assert abs(float(cell) - 100 * (1 - best / row["cv"])) <= 0.55
        if row["diagnosis"] in ("high variance", "both") and train > 0.95 * floor:
            assert row["cv"] ** 0.5 > 1.7 * train and "over 1.7 times the training" in run.text
        if row["diagnosis"] == "high bias":
            assert train > 0.948 * floor
    assert "noise floor" not in run.text
    assert ("can be unclear" in run.text) == ("unclear" in table["diagnosis"])


def test_default_run(default):
    columns = ["model", "train", "cv", "cv_se", "diagnosis", "recommended"]
    assert list(default["comparison"]) == columns
    assert list(default["forecast"])[:5] == ["model", "rows", "error", "low", "high"]
    assert list(of_model(default["forecast"], "linear", "rows")) == [392, 784, 1568]
    assert list(default["comparison"]["diagnosis"][:2]) == ["high bias"] * 2
    assert "Beware" not in default.text and "held out together" not in default.text
    assert "A better model helps. Changing from linear" in default.text
    assert "More rows cannot cure high bias" in default.text
    [gain] = re.findall(f"linear: high bias.*? The best model removes {NUMBER}", default.text)
    assert shows(gain, 100 * (1 - default["comparison"]["cv"].min() / cv(default, "linear")))
    assert "The likely range is" in default.text and "times the rows remove" in default.text
    assert "differs" not in default.text
    [(low, high, share)] = re.findall(
        rf"1 − \({NUMBER}/{NUMBER}\)², or about {NUMBER}%", default.text
    )
    assert shows(low, default["comparison"]["cv"].min() ** 0.5) and share == gain
    assert shows(high, cv(default, "linear") ** 0.5)
    check_sentences(default)
    check_verdicts(default)


def test_each_verdict_follows_from_the_printed_table(default):
    table = printed_tables(default.out)[0]
    errors = [float(cell.split()[0]) for cell in table["cross-validated error"]]
    columns = table["training error"], table["best model removes, %"], table["diagnosis"]
    for train, removed, diagnosis in zip(*columns, strict=True):
        share, _, se = removed.partition("±")
        if float(share) - float(se or 0) <= 15:
            assert diagnosis == "good fit"
        else:
            has_learnt_noise = float(train) < 0.95 * min(errors)
            assert diagnosis == ("high variance" if has_learnt_noise else "high bias")


@pytest.mark.parametrize("options", [[], ["--time", "year"], ["--set", "FOLDS=2"]])
def test_the_scripts_own_loop_gives_the_linear_row(options):
    run = Run(8, "--x", "weight,horsepower", "--tables", "markdown", *options)
    cars = read_data(CARS, "weight,horsepower", "mpg", time="year", several=True)
    if "--time" not in options:
        cars = replace(cars, time=None)
    splits = comparison.split(cars, run.module.FOLDS, np.random.default_rng([0, 1]))
    curve = [run.module.cross_validate(cars.x, cars.y, splits, 2.0**-k) for k in (3, 2, 1, 0)]
    rows, train, held_out = np.transpose(curve)
    assert_allclose(rows, of_model(run["curves"], "linear", "rows"), atol=0.5)
    assert_allclose(train, of_model(run["curves"], "linear", "train"))
    assert_allclose(held_out, of_model(run["curves"], "linear", "cv"))

    models, by_hand, _ = printed_tables(run.out)
    assert shows_column(by_hand["training error"], train**0.5)
    assert by_hand["training error"][-1] == models["training error"][1]
    assert shows_column(by_hand["cross-validated error"], held_out**0.5)


def test_the_scripts_own_forecast(default):
    rows = np.array([10, 20, 40, 80])
    assert_allclose(default.module.fit_forecast(rows, 3 + 50 / rows), [3, 50])
    curve = [of_model(default["curves"], "linear", column) for column in ("rows", "cv")]
    a, b = default.module.fit_forecast(*curve)
    [cells] = re.findall(rf"about {NUMBER} \+ {NUMBER} / rows.*? sum is {NUMBER}", default.text)
    assert shows(cells[0], a) and float(cells[1]) == round(b, -1)
    assert shows(cells[2], (a + b / 1568) ** 0.5)
    assert cells[2] == printed_tables(default.out)[2]["1,568 rows"][1]


def test_edits_of_the_scripts_loop_and_rule_are_shown_and_said_to_differ(monkeypatch):
    source = edited(8).replace("[1 / 8, 1 / 4, 1 / 2, 1]", "[0.3, 1]")
    source = source.replace("(0.15 + luck)", "(0.99 + luck)")
    monkeypatch.setattr("tests.running.edited", lambda number: source)
    run = Run(8, "--x", "weight", "--tables", "markdown")
    assert "It differs from that of linear" in run.text
    assert len(printed_tables(run.out)[1]["training error"]) == 2
    assert "`judge` differs on: mean (unclear)" in run.text


def test_the_linear_row_is_a_plain_loop(default):
    cars = read_data(CARS, y="mpg", several=True)
    trained = []
    held_out = np.zeros(392)
    splits = comparison.split(cars, 5, np.random.default_rng([0, 1]))
    for train, test in splits:
        line = LinearRegression().fit(cars.x[train], cars.y[train])
        misses = (line.predict(cars.x) - cars.y) ** 2
        trained.append(misses[train].mean())
        held_out[test] += misses[test] * 5 / len(splits)
    row = default["comparison"].at(model="linear")
    assert row["train"] == pytest.approx(np.mean(trained), rel=1e-3)
    assert_allclose(row["cv"], held_out.mean())
    scatter = held_out.std(ddof=1) / 392**0.5
    assert scatter < row["cv_se"] < 1.1 * scatter  # a stiff model's flat curve adds little
    last = [of_model(default["curves"], "linear", column)[-1] for column in ("train", "cv")]
    assert_allclose(last, [row["train"], row["cv"]])
    leave_one_out = 11.371126  # which trains on all the rows but one
    present = default["forecast"].at(model="linear", rows=392)
    assert present["error"] == pytest.approx(leave_one_out, rel=0.03)


def test_the_printed_tables_are_the_exports(default):
    table = default["comparison"]
    models, _, ahead = printed_tables(default.out)
    assert models["diagnosis"] == [one.replace("neither", "good fit") for one in table["diagnosis"]]
    assert shows_column(models["training error"], table["train"] ** 0.5)
    assert shows_column(models["cross-validated error"], table["cv"] ** 0.5)
    shares = [float(cell.split()[0]) for cell in models["best model removes, %"]]
    assert_allclose(shares, 100 * (1 - table["cv"].min() / table["cv"]), atol=0.55)
    for rows in (392, 1568):
        values = default["forecast"]["error"][default["forecast"]["rows"] == rows]
        assert shows_column(ahead[f"{rows:,} rows"], values**0.5)
    last = default["forecast"]["rows"] == 1568
    low, high = zip(*(cell.split(" to ") for cell in ahead["range at 1,568 rows"]), strict=True)
    assert shows_column(low, default["forecast"]["low"][last] ** 0.5)
    assert shows_column(high, default["forecast"]["high"][last] ** 0.5)


def test_figures_show_the_tables(default):
    curves = default["curves"]
    ahead = default["forecast"]
    for panel, model in enumerate(["linear", recommended(default)]):
        for label, column in [("training error", "train"), ("cross-validated error", "cv")]:
            expected = of_model(curves, model, "rows"), of_model(curves, model, column) ** 0.5
            assert_allclose(default.line("08_curves", label, panel), expected)
        expected = of_model(ahead, model, "rows"), of_model(ahead, model, "error") ** 0.5
        assert_allclose(default.line("08_curves", "forecast", panel), expected)
        band = default.figures["08_curves"].axes[panel].collections[0].get_paths()[0].vertices
        ends = [*of_model(ahead, model, "low"), *of_model(ahead, model, "high")]
        assert set(band[:, 1]) == set(np.sqrt(ends))
    solid_lines = default.figures["08_forecast"].axes[0].lines[::2]
    for model, solid in zip(default["comparison"]["model"][1:], solid_lines, strict=True):
        assert_allclose(solid.get_ydata(), of_model(curves, model, "cv") ** 0.5)
        dashed = default.line("08_forecast", model)[1][1:]
        assert_allclose(dashed, of_model(ahead, model, "error") ** 0.5)


@pytest.mark.parametrize("y", ["price", "sold"])
@pytest.mark.usefixtures("one_cut")
def test_a_file_and_its_data_frame_give_the_same_answer(tmp_path, rng, y):
    town = rng.choice(["north", "south", "east"], 100)
    size = rng.normal(size=100).round(3)
    price = (4 * (town == "east") + 2 * size + rng.normal(0, 0.5, 100)).round(3)
    size[rng.random(100) < 0.05] = np.nan
    size[40] = -999
    frame = pd.DataFrame({"town": town, "size": size, "pool": rng.choice(["yes", None], 100)})
    frame[y] = price if y == "price" else np.where(price > 1, "yes", "no")
    result = diagnose(frame.drop(columns=y), frame[y], seed=3)
    classes = result.model.classes
    later = classes.forecast[-1].error if classes else result.forecast[-1].error ** 0.5
    run = run_on(tmp_path, frame, "--y", y, "--seed", 3)
    [expected] = re.findall(f"four times as many, expect .*?about {NUMBER}", run.text)
    assert shows(expected, 100 * later if classes else later)

    table = pd.DataFrame(result.rows)
    assert list(table) == list(run["comparison"])
    assert list(table["diagnosis"]) == list(run["comparison"]["diagnosis"])
    for column in table.select_dtypes("number"):
        assert_allclose(table[column], run["comparison"][column], atol=1e-12)
    assert result.notes[0].startswith("Check row 40 (size = -999)")
    lesson_text = run.text.replace("• ", "").replace("line 42", "row 40")
    for sentence in result.advice + result.notes:
        assert sentence in lesson_text


@pytest.mark.usefixtures("one_cut")
def test_a_plane_needs_no_better_model_and_noise_gets_none(tmp_path, rng):
    a, b, noise = rng.normal(size=(3, 300))
    plane = run_on(tmp_path, {"a": a, "b": b, "y": a - b + noise})
    assert "A better model helps" not in plane.text
    assert "would help little" in plane.text and "look for new inputs" in plane.text
    assert "No model is clearly better" in run_on(tmp_path, {"a": a, "y": noise}).text


@pytest.mark.usefixtures("one_cut")
def test_repeated_rows_do_not_leak(tmp_path, rng):
    rows = np.append(np.arange(100), np.arange(30).repeat(3))
    a, b, y = rng.normal(size=(3, 100))[:, rows]
    run = run_on(tmp_path, {"a": a, "b": b, "y": y}, MY_MODELS=COPY)
    assert cv(run, "copy") > y.var()
    assert "190 rows count as 100" in run.text


@pytest.mark.usefixtures("one_cut")
def test_the_second_answer_is_what_the_suggested_option_gives(tmp_path, rng):
    a, y = rng.normal(size=(2, 25)).repeat(6, axis=1) + rng.normal(0, 0.01, (2, 150))
    columns = {"the patient": [f"p{i // 6}" for i in range(150)], "a": a, "y": y}
    shuffled = run_on(tmp_path, columns)
    assert shuffled["comparison"]["cv"].min() < 0.1 * y.var()
    assert 'add --group "the patient"' in shuffled.text
    grouped = run_on(tmp_path, columns, "--group", "the patient")
    assert grouped["comparison"]["cv"].min() > 0.8 * y.var()
    assert "Beware" not in grouped.text
    [answer] = [line for line in grouped.bullets if line.startswith("In short")]
    assert shuffled.text.count(answer.replace("In short", "For new values of the patient")) == 2


@pytest.mark.usefixtures("one_cut")
def test_a_date_among_the_inputs_prompts_for_time(tmp_path, rng):
    columns = {"day": pd.date_range("2020-01-01", periods=120), "y": rng.normal(size=120).cumsum()}
    assert "add --time day" in run_on(tmp_path, columns).text
    assert "add --time" not in run_on(tmp_path, columns, "--time", "day").text


@pytest.mark.usefixtures("one_cut")
def test_the_first_lines_say_how_y_was_read(tmp_path, rng):
    a = rng.normal(size=150)
    ratings = {"a": a, "stars": (a + rng.normal(0, 0.5, 150)).round().clip(-2, 2) + 3}
    amounts = run_on(tmp_path, ratings)
    assert "stars is read as a quantity" in amounts.text and "CLASSES=True" in amounts.text
    assert "error_rate" not in amounts["comparison"]
    assert "read as 5 classes" in run_on(tmp_path, ratings, "--set", "CLASSES=True").text
    yes_or_no = {"a": a, "y": 1 * (ratings["stars"] > 3)}
    assert "typical error in y" in run_on(tmp_path, yes_or_no, QUANTITY=True).text


@pytest.mark.parametrize(
    "labels",
    [["1st", "2nd", "3rd"], ["4th", "5th", "6th", "7th"], ["2A", "3A"], ["0z", "1z", "2z"]],
)
def test_codes_with_a_letter_are_classes(labels):
    data = data_from_columns(np.arange(24) % 5, labels * (24 // len(labels)))
    assert data.y_labels == tuple(labels)


def test_amounts_with_a_unit_stay_amounts():
    x = np.arange(60) % 7
    for y in (["5kg", "10kg", "20kg"] * 20, ["5 m", "10 m"] * 30, [f"{i}m" for i in range(60)]):
        assert data_from_columns(x, y).y_labels == ()
    lengths = data_from_columns(x, ["5m", "10m", "20m"] * 20)
    assert "add quantity=True" in check_rows(lengths).notes[0]
    assert list(check_rows(lengths, quantity=True).data.y[:3]) == [5, 10, 20]


def test_homework_gives_no_answer_away():
    text = Run(8, "--questions", "--x", "weight").text
    assert "gives each input a slope" in text
    assert not re.search(r"Use \w+|More rows would", text)


def test_bad_input(tmp_path):
    Run(8, MY_MODELS='{"linear": lambda x, y, new: 0}').assert_refused("linear", "Rename")
    Run(8, MY_MODELS='{"bad": lambda x, y, new: 1 / 0}').assert_refused("bad", "ZeroDivision")
    Run(8, FOLDS=1).assert_refused("FOLDS")
    Run(8, QUANTITY='"no"').assert_refused("QUANTITY")
    Run(8, "--y", "origin", "--goal", 5).assert_refused("for 5%")
    run_on(tmp_path, {"a": [1, 5, 2], "y": [2.5, 1, 7]}).assert_refused("20")


def test_exercise_on_one_column(default):
    alone = Run(8, "--x", "horsepower")
    alone.assert_tidy()
    with_more_rows = of_model(alone["forecast"], recommended(alone), "error")[-1]
    assert with_more_rows > 2 * default["comparison"]["cv"].min()
    assert "A new input can remove error that no number of rows would" in alone.text


def test_exercise_on_time(default):
    forward = Run(8, "--time", "year")
    assert all(cv(forward, model) > cv(default, model) for model in default["comparison"]["model"])
    assert "harder than filling in" in forward.text
    check_verdicts(forward)


def test_exercise_on_copying_and_goals(default):
    copied = Run(8, "--goal", 1, MY_MODELS=COPY)
    assert cv(copied, "copy") > 2 * cv(copied, "neighbours")
    for words in ("copy: high variance", "drowns the others", "from copy to", "out of reach"):
        assert words in copied.text
    [rows] = re.findall(r"error of 2\.5\. To reach it, .*? needs about ([\d,]+) rows", default.text)
    ahead = default["forecast"]
    errors = of_model(ahead, recommended(default), "error")
    at_those_rows = np.interp(np.log(int(rows.replace(",", ""))), np.log([392, 784, 1568]), errors)
    assert at_those_rows == pytest.approx(2.5**2, rel=0.03)


def test_a_goal_is_told_with_its_range(monkeypatch):
    monkeypatch.setattr(goals, "rows_for_goal", lambda *_: RowsNeeded(WITHIN_REACH, 900, 500, 2000))
    text = Run(8, "--x", "weight", "--goal", 4).text
    assert "needs about 900 rows in all. The range is from 500 to 2,000." in text


def test_exercise_on_classes():
    run = Run(8, "--y", "origin", "--tables", "markdown", figures=True)
    table = run["comparison"]
    assert "origin is read as 3 classes: 1, 2, 3" in run.text
    assert table.at(model="mean")["error_rate"] == pytest.approx(1 - 245 / 392)
    assert shows_column(printed_tables(run.out)[0]["error rate, %"], 100 * table["error_rate"])
    [(rate, baseline)] = re.findall(f"wrong class for {NUMBER}.*? is wrong for {NUMBER}", run.text)
    assert shows(rate, 100 * table.at(recommended=1)["error_rate"]) and baseline == "38"
    _, ahead = printed_tables(run.out)
    drawn = [line.get_ydata()[-1] for line in run.figures["08_forecast"].axes[0].lines[::2]]
    assert_allclose(drawn, 100 * table["error_rate"][1:])
    in_panel = run.line("08_curves", "cross-validated error")[1]
    assert_allclose(in_panel, run.figures["08_forecast"].axes[0].lines[0].get_ydata())
    assert shows(ahead["1,568 rows"][1], run.line("08_forecast", "linear")[1][-1])


def test_exercise_on_the_forecast():
    answer = run_answer(8)
    assert answer["forecast"].low < answer["reached"] < answer["forecast"].high


@pytest.mark.parametrize("seed", range(EDITS))
@pytest.mark.usefixtures("one_cut")
def test_random_edit(tmp_path, seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([20, 35, 80, 150])
    x = getattr(rng, rng.choice(["normal", "uniform", "lognormal"]))(
        size=(rng.choice([1, 6, 30]), n)
    )
    signal = [x[0], x[0] * x[-1], np.sin(3 * x[0]), x.sum(axis=0)][rng.integers(4)]
    y = rng.choice([1e-9, 1, 1, 1e9]) * (signal + rng.choice([0, 0.1, 1, 9]) * rng.normal(size=n))
    columns = {f"x{j}": column for j, column in enumerate(x)}
    columns |= {"g": rng.choice(list("abcdefg"), n), "t": rng.integers(9, size=n)}
    if rng.random() < 0.3:
        columns["x0"] = np.where(rng.random(n) < 0.2, np.nan, x[0])
    has_classes = rng.random() < 0.25
    columns["y"] = np.where(y > np.quantile(y, 0.85), "high", "low") if has_classes else y
    options = [[], [], ["--group", "g"], ["--time", "t"]][rng.integers(4)]
    run = run_on(
        tmp_path,
        columns,
        *options,
        figures=seed % 4 == 0 or None,
        SEED=seed,
        FOLDS=rng.choice([2, 5, 5, 10]),
        GOAL=rng.choice([None, 0.01, 0.5]),
        MY_MODELS=rng.choice(["{}", COPY]),
    )
    if n == 20 and options and run.status:
        return run.assert_refused("too few rows")
    run.assert_tidy()
    check_verdicts(run)
    assert "It differs from that of linear" not in run.text
    if not has_classes:
        check_sentences(run)
