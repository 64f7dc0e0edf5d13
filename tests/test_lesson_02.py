"""Lesson 02: its tables against plain algebra, its figures against its tables, and users' files."""

import re
import textwrap

import numpy as np
import pytest

from bias_variance_lessons.your_data.advice import Study
from bias_variance_lessons.your_data.three_sets import Sets
from tests import running
from tests.running import EDITS, LAMBDAS, ROOT, SHARED, Run, needs_shared, run_answer, write_xy

X, Y = np.loadtxt(ROOT / "data/reservoir.csv", delimiter=",", skiprows=1, usecols=(0, 1)).T
TRAIN, VALIDATION, TEST = np.split(np.arange(54), [12, 33])
CURES = {
    "high bias": {"more features", "less λ"},
    "high variance": {"more data", "fewer features", "more λ"},
}
CURES["both"] = CURES["high bias"] | CURES["high variance"]


def fit(k, lam, x=X[TRAIN], y=Y[TRAIN], scaled_on=None):
    """The course's model, by `lstsq`."""
    seen = (x if scaled_on is None else scaled_on)[:, None] ** np.arange(1, k + 1)

    def features(x):
        powers = (x[:, None] ** np.arange(1, k + 1) - seen.mean(axis=0)) / seen.std(axis=0)
        return np.column_stack([np.ones(len(x)), powers])

    A = np.vstack([features(x), lam**0.5 * np.eye(k + 1)[1:]])
    theta = np.linalg.lstsq(A, np.append(y, np.zeros(k)))[0]
    return lambda x: features(x) @ theta


def misses(model, rows):
    return (model(X[rows]) - Y[rows]) ** 2 / 2


def both_errors(k, lam, rows):
    model = fit(k, lam, X[rows], Y[rows], X[TRAIN])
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
    return Run(2, figures=True)


@pytest.fixture(scope="module")
def over_deals():
    """Each row's mean J, trained on and held out, on the lesson's own deals, by a plain loop."""
    marks = np.repeat([0, 1, 2], [12, 21, 21])
    sets = Sets(Study(X, Y), marks, 0, np.random.default_rng([0, 1]))
    assert sorted(sets.judged) == list(range(33))
    assert {(len(a), len(b), len({*a, *b})) for a, b in sets.deals} == {(12, 21, 33)}

    def errors(k, lam, m=12):
        J = np.full((2, len(sets.deals), 33), np.nan)
        for i, (a, b) in enumerate(sets.deals):
            train, held = sets.judged[a[-m:]], sets.judged[b]
            model = fit(k, lam, X[train], Y[train])
            J[0, i, train], J[1, i, held] = misses(model, train), misses(model, held)
        return np.nanmean(J, axis=1).mean(axis=1)

    return errors


def test_the_output_is_short_and_names_its_ideas(run):
    run.assert_tidy()
    assert len(run.out.splitlines()) < 105
    for words in ("regularisation", "underfitting", "overfitting", "Read the gap", "symptom"):
        assert words in run.text
    assert "high bias more features, less λ" in run.text
    assert "high variance more data, fewer features, more λ" in run.text


def test_the_line(run):
    line, miss = run["line"], 1 + X[TRAIN] - Y[TRAIN]
    slopes = [miss.mean(), (miss @ X[TRAIN] + 1) / 12]
    np.testing.assert_allclose([line["gradient"], line["numerical"]], [slopes, slopes])
    best = np.polyfit(X[TRAIN], Y[TRAIN], 1)[::-1]
    np.testing.assert_allclose([line["fit_tnc"], line["fit_exact"]], [best, best], rtol=1e-6)
    assert f"{(miss @ miss + 1) / 24:.9g}" in run.text


def test_the_search_reaches_the_lowest_cost_only_on_scaled_features(run):
    raw, scaled = (run["scaling"].at(features=name) for name in ("raw", "standardised"))
    lowest = misses(fit(6, 0), TRAIN).mean()
    assert [scaled["train_tnc"], scaled["train_exact"]] == pytest.approx([lowest] * 2, rel=1e-5)
    assert raw["train_tnc"] > 2 * lowest
    assert raw["condition"] == pytest.approx(np.linalg.cond(np.vander(X[TRAIN], 7)), rel=1e-4)
    assert "TNC reaches 0.8873" in run.text
    assert "Scaling matters" in run.text


@pytest.mark.parametrize(("name", "k"), [("learning_linear", 1), ("learning_polynomial", 6)])
def test_learning_curves(run, name, k):
    table = run[name]
    expected = [both_errors(k, 0, TRAIN[:m]) for m in range(1, 13)]
    if k == 1:  # the shortest unscaled θ through one point
        line = np.poly1d([X[0], 1]) * (Y[0] / (1 + X[0] ** 2))
        expected[0] = 0, misses(line, VALIDATION).mean()
    assert list(table["m"]) == list(range(1, 13))
    found = np.column_stack([table["train"], table["validation"]])
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-12)


def test_the_subsets_median_lies_mid_way_among_all_subsets(run):
    rng = np.random.default_rng(0)
    for m in (4, 8):
        errors = [both_errors(6, 1, rng.choice(12, m, replace=False))[1] for _ in range(1000)]
        assert 0.4 < np.mean(errors < run["learning_subsets"].at(m=m)["k=6,λ=1"]) < 0.6


def test_lambda_and_the_test_error(run):
    table, J = run["lambda"], misses(fit(6, 1), TEST)
    expected = [both_errors(6, lam, TRAIN) for lam in table["lambda"]]
    np.testing.assert_allclose(np.column_stack([table["train"], table["validation"]]), expected)
    final = {"degree": 6, "lambda": 1, "test": J.mean(), "test_se": J.std(ddof=1) / 21**0.5}
    assert run["final"].at(degree=6) == pytest.approx(final)
    assert "1.464243 ± 0.42" in run.text
    assert "tie with it: 0.01, 0.03, 0.1, 0.3, 3." in run.text
    assert "look further" not in run.text


def test_the_diagnosis(run, over_deals):
    table = run["diagnosis"]
    assert list(table["diagnosis"][:2]) == ["high bias", "high variance"]
    assert (table["degree"][0], table["lambda"][0]) == (1, 0)
    assert table["floor"] == pytest.approx(2.0, rel=0.15)  # the dam's noise has σ = 2
    expected = list(map(over_deals, table["degree"].astype(int), table["lambda"]))
    np.testing.assert_allclose(np.column_stack([table["train"], table["held_out"]]), expected, 1e-5)
    np.testing.assert_allclose(table["bias"], 1 - table["floor"] / table["train"])
    np.testing.assert_allclose(table["gap"], 1 - table["train"] / table["held_out"])


@pytest.mark.parametrize("k", [1, 6])
def test_the_remedies(run, over_deals, k):
    now, held_out = both_errors(k, 0.01, TRAIN)[1], over_deals(k, 0.01)[1]
    for remedy, change, model in [
        ("more features", f"k={k}→{k + 2}", (k + 2, 0.01)),
        ("fewer features", f"k={k}→{k // 2}", (k // 2, 0.01)),
        ("more λ", "λ=0.01→1", (k, 1)),
        ("less λ", "λ=0.01→0.0001", (k, 1e-4)),
    ]:
        row = run["remedies"].at(k=k, remedy=remedy, change=change)
        expected = now, both_errors(*model, TRAIN)[1], 1 - over_deals(*model)[1] / held_out
        assert (row["before"], row["after"], row["gain"]) == pytest.approx(expected, rel=1e-5)
    row, rng = run["remedies"].at(k=k, remedy="more data"), np.random.default_rng(0)
    fewer = [both_errors(k, 0.01, rng.choice(12, 8, replace=False))[1] for _ in range(1000)]
    assert 0.4 < np.mean(fewer < row["before"]) < 0.6
    expected = now, 1 - held_out / over_deals(k, 0.01, m=8)[1]
    assert (row["after"], row["gain"]) == pytest.approx(expected)
    assert endorsed(run, k) == ({"more features"} if k == 1 else CURES["high variance"])


def test_figures_draw_the_tables(run):
    floor, names = run["diagnosis"]["floor"][0], {"training": "train", "validation": "validation"}
    for figure, panel, name, x in [
        ("02_learning_curves", 0, "learning_linear", "m"),
        ("02_learning_curves", 1, "learning_polynomial", "m"),
        ("02_lambda", 0, "lambda", "lambda"),
    ]:
        low, high = run.figures[figure].axes[panel].get_ylim()
        for label, column in names.items():
            drawn = run.line(figure, label, panel)
            np.testing.assert_allclose(drawn, [run[name][x], run[name][column]])
            assert low < drawn[1].min() <= drawn[1].max() < high
        assert run.line(figure, "noise floor", panel)[1] == pytest.approx(floor)
    for panel, (k, lam) in enumerate([(1, 0), (6, 0), (6, 1)]):
        median = run["learning_subsets"][f"k={k},λ={lam}"]
        np.testing.assert_allclose(run.line("02_learning_subsets", "validation", panel)[1], median)
        x, y = run.line("02_fits", "fit", panel)
        np.testing.assert_allclose(y, fit(k, lam)(x), atol=1e-6)
    for label, rows in (("training", TRAIN), ("validation", VALIDATION), ("test", TEST)):
        np.testing.assert_allclose(run.line("02_data", label), [X[rows], Y[rows]])


def test_the_overfitted_curves_gap_is_visible(run):
    axes, last = run.figures["02_learning_curves"].axes[1], run["learning_polynomial"].at(m=12)
    to_axes = axes.transScale + axes.transLimits
    ends = to_axes.transform([(12, last["train"]), (12, last["validation"])])
    assert ends[1, 1] - ends[0, 1] > 0.15


def test_a_demo_alone_prints_the_same(run):
    np.testing.assert_equal(dict(Run(2, "--demo", 4)["remedies"]), dict(run["remedies"]))


def test_exercises():
    parabola = Run(2, DEGREE=2)["learning_polynomial"].at(m=12)
    assert (parabola["train"], parabola["validation"]) == pytest.approx((1.5, 3.0), abs=0.05)
    through = Run(2, DEGREE=11)["learning_polynomial"].at(m=12)
    assert through["train"] == 0
    assert through["validation"] > 1e6
    flat = Run(2, LAMBDAS=[100, 1000])
    assert flat["diagnosis"].at(degree=6, **{"lambda": 100})["diagnosis"] == "high bias"
    assert flat["final"]["lambda"] == 100
    assert "look further" in flat.text
    answer = run_answer(2)
    assert answer["steps"] == 80
    assert answer["Phi"] @ answer["theta"] == pytest.approx(fit(6, 1)(X[TRAIN]), abs=0.7)


def test_the_code_exercises_answer_runs_where_the_exercise_puts_it(monkeypatch):
    added = (ROOT / "docs/answers/lesson_02.py").read_text("utf-8").partition("at its end:\n")[2]
    end = "\n\nif __name__"
    source = running.edited(2).replace(end, textwrap.indent(added, "    ") + end)
    monkeypatch.setattr(running, "edited", lambda _: source)
    assert "After 80 steps" in Run(2, "--demo", 5).text


def test_curves_come_first_and_surprising_numbers_are_explained(run):
    order = [run.text.index(word) for word in ("Read the gap", "λ", "held_out", "gradient")]
    assert order == sorted(order)
    free, ridge = (both_errors(6, lam, TRAIN)[1] for lam in (0, 1))
    assert f"kinder to degree 6: only {free:.3g} (λ = 0), {ridge:.3g} (λ = 1)." in run.text
    assert misses(fit(6, 1), TEST).mean() < 2  # the dam's noise
    assert "lucky test rows" in run.text
    parabola = Run(2, DEGREE=2).text
    assert "kinder" not in parabola
    assert "lucky" not in parabola


def test_the_printed_gains_are_the_exported_ones(run):
    for remedy in CURES["both"]:
        cells = re.search(rf"^{remedy} .*", run.out, re.M)[0].split()[2:]
        for k, (change, gain, se) in zip((1, 6), (cells[:3], cells[3:]), strict=True):
            row = run["remedies"].at(k=k, remedy=remedy)
            assert row["change"].endswith("=" + change)
            assert float(gain) == pytest.approx(row["gain"], rel=0.05, abs=0.005)
            assert float(se) == pytest.approx(row["gain_se"], rel=0.05)


@needs_shared
def test_the_courses_numbers_keep_their_digits():
    course = Run(2, "--data", SHARED / "ex5data1.mat", DEGREE=8, STD_DDOF=1)
    for number in ("303.993192", "-15.303016", "598.25074", "3.859888", "λ = 3.", "53.88143"):
        assert number in course.text
    line = course["learning_linear"]["validation"]
    assert line[[1, -1]] == pytest.approx([110.300366, 29.433818])
    assert list(course["diagnosis"]["diagnosis"][:2]) == ["high bias", "high variance"]
    default = Run(2, "--data", SHARED / "ex5data1.mat").text
    assert "4.397619" in default
    assert "none on our first split: more data." in default


@pytest.mark.parametrize("seed", range(3))
def test_auto_mpgs_line_has_high_bias_and_the_verdict_is_about_one_column(seed):
    cars = Run(2, "--data", ROOT / "data/auto_mpg.csv", SEED=seed)
    assert cars["diagnosis"]["diagnosis"][0] == "high bias"
    assert "about horsepower alone" in cars.text
    sizes = cars["learning_linear"]["m"]
    assert (sizes[0], sizes[-1]) == (1, 235)
    assert re.search(r"^235 ", cars.out, re.M)


def test_skewed_x_has_a_true_floor_and_a_polynomial_is_the_wrong_tool(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.lognormal(0, 2, 300)
    skewed = Run(2, "--data", write_xy(tmp_path, x, np.log(x) + rng.normal(0, 0.2, 300)))
    assert skewed["diagnosis"]["floor"][0] == pytest.approx(0.02, rel=0.25)
    assert skewed["diagnosis"]["diagnosis"][0] == "high bias"
    assert "wrong tool" in skewed.text


def test_an_adequate_cubic_is_left_alone(tmp_path):
    advised = 0
    for rng in map(np.random.default_rng, range(20)):
        x = rng.random(50)
        y = 30 * (x - 0.5) ** 3 + rng.normal(0, 0.3, 50)
        path = write_xy(tmp_path, 2 * x - 1, y)
        advised += len(endorsed(Run(2, "--data", path, "--demo", 4, DEGREE=3, SUBSETS=5), 3))
    assert advised <= 1


def test_sets_that_differ_are_remarked_on(run, tmp_path):
    rng, split = np.random.default_rng(0), np.repeat(["train", "validation", "test"], 40)
    x = rng.random(120)
    y = x + rng.normal(size=120) * np.where(split == "train", 1, 0.2)
    assert "sets differ" in Run(2, "--data", write(tmp_path, x=x, y=y, split=split)).text
    assert "sets differ" not in run.text


@pytest.mark.parametrize("named", [False, True])
def test_repeated_readings_are_held_out_together(tmp_path, named):
    rng = np.random.default_rng(0)
    x, offsets = rng.uniform(0, 10, 30).repeat(8), rng.normal(0, 5, 30).repeat(8)
    columns = {"x": x + named * rng.normal(0, 1e-3, 240)}
    columns["y"] = x + offsets + rng.normal(0, 0.5, 240)
    columns |= {"who": np.arange(30).repeat(8), "split": ["train", "validation", "test"] * 80}
    found = Run(2, "--data", write(tmp_path, **columns), *["--group", "who"] * named, figures=True)
    parts = [set(found.line("02_data", name)[0]) for name in ("training", "validation", "test")]
    owners = [set(columns["who"][np.isin(columns["x"], list(part))]) for part in parts]
    assert [len(own) for own in owners] == [18, 6, 6]
    assert "file's own split" in found.text
    assert found["diagnosis"]["floor"][0] > 0.5 * offsets.var() / 2  # not the readings' own 0.125
    assert found["final"]["test_se"] > 0.2 * found["final"]["test"]  # 6 groups, not 48 rows


@pytest.mark.parametrize("timed", [False, True])
def test_no_deal_splits_a_group_or_trains_on_the_future_or_the_test_set(timed):
    rng = np.random.default_rng(0)
    (x, y, time), groups = rng.random((3, 300)), rng.integers(25, size=300)
    sets = Sets(Study(x, y, groups, time if timed else None), None, 0, rng)
    assert not set(sets.judged) & set(sets.test)
    for train, held in ((sets.judged[a], sets.judged[b]) for a, b in sets.deals):
        assert not set(groups[train]) & set(groups[held])
        assert (time[train].max() < time[held].min()) == timed


def test_dates_plot_as_dates_and_time_tests_on_the_future(tmp_path):
    months = (np.datetime64("2010-01") + np.arange(120)).astype("datetime64[D]")
    path = write(tmp_path, month=months, price=np.random.default_rng(0).normal(size=120).cumsum())
    mixed, forward = (Run(2, "--data", path, *t, figures=True) for t in ([], ["--time", "month"]))
    assert re.search(r"measured from 201\d-\d\d-\d\d", mixed.text)
    assert float(re.search(r"its error is (\S+)\. ", mixed.text)[1]) > 2 * mixed["final"]["test"]
    drawn = [line.get_xdata() for line in forward.figures["02_data"].axes[0].lines]
    assert list(np.concatenate(drawn)) == list(months)
    assert forward["diagnosis"]["floor"][0] > 2 * mixed["diagnosis"]["floor"][0]
    assert "drift" in forward.text
    assert f"about {forward['diagnosis']['floor'][0]:.3g}." in forward.text


@pytest.mark.parametrize("row", [7, 30, 55])
def test_a_code_for_a_missing_value_is_named_beside_the_answer_without_it(tmp_path, row):
    rng = np.random.default_rng(0)
    x, split = rng.uniform(0, 4, 60), np.repeat(["train", "validation", "test"], [25, 20, 15])
    y, rest = x**2 + rng.normal(0, 0.5, 60), np.arange(60) != row
    clean = Run(2, "--data", write(tmp_path, x=x[rest], y=y[rest], split=split[rest]))
    text = Run(2, "--data", write(tmp_path, x=x, y=np.where(rest, y, -999), split=split)).text
    assert f"line {row + 2} " in text
    assert "Without them, the line's diagnosis is high bias" in text
    lam, error = re.search(r"λ = (\S+) is chosen, with a test error of (\S+)", text).groups()
    assert float(lam) == clean["final"]["lambda"]
    assert abs(float(error) - clean["final"]["test"]) < clean["final"]["test_se"]


def test_a_large_file_is_searched_and_judged_as_a_small_one(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 30_000)
    large = Run(2, "--data", write_xy(tmp_path, x, x**2 + rng.normal(0, 0.2, len(x))), SUBSETS=2)
    assert large["line"]["fit_tnc"] == pytest.approx(large["line"]["fit_exact"], abs=1e-5)
    assert list(large["diagnosis"]["diagnosis"][:2]) == ["high bias", "neither"]
    assert large["diagnosis"]["floor"] == pytest.approx(0.02, rel=0.03)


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
def test_random_edits(seed, tmp_path):
    rng = np.random.default_rng(seed)
    n = rng.choice([5, 8, 20, 60, 300])
    u = rng.random(n)
    x = [u, 2000 + 20 * u, np.exp(9 * u), 1e-20 * u, np.arange(n) % 7, 1.7e9 + 1e3 * u][seed % 6]
    y = [u, np.sin(7 * u), np.abs(u - 0.5)][rng.integers(3)]
    y = y + rng.choice([0, 0.3]) * rng.normal(size=n)
    k, start = int(rng.choice([1, 2, 3, 6, 11, 25, 50])), float(rng.choice([1e-15, 0.01, 10, 1e15]))
    lambdas = rng.choice(LAMBDAS, rng.integers(1, 6)).tolist()
    data = ["--data", write_xy(tmp_path, x, y)] if rng.random() < 0.8 else []
    edit = Run(
        2,
        *data,
        figures=True,
        SEED=seed,
        DEGREE=k,
        LAMBDAS=lambdas,
        REMEDY_LAMBDA=start,
        STD_DDOF=seed % 2,
        SUBSETS=int(rng.choice([1, 30])),
    )
    edit.assert_tidy()
    table, chosen = edit["lambda"], edit["final"]["lambda"][0]
    lowest = table.at(**{"lambda": chosen})["validation"]
    assert lowest == pytest.approx(table["validation"].min(), rel=1e-3, abs=1e-12)
    assert float(re.search(r"lowest at λ = (\S+)\. ", edit.text)[1]) == chosen
    if min(lambdas) < chosen < max(lambdas):
        assert "look further" not in edit.text
    for degree in {1, k}:
        fault = edit["diagnosis"].at(degree=degree, **{"lambda": start})["diagnosis"]
        [sentence] = [b for b in edit.bullets if b.startswith(f"Degree {degree}, λ")]
        assert f": {fault}." in sentence
        advised = set(sentence.partition("Try ")[2].rstrip(".").split(", ")) - {""}
        assert advised <= CURES.get(fault, set())
        for remedy in advised:
            row = edit["remedies"].at(k=degree, remedy=remedy)
            assert row["after"] < row["before"]
            assert row["gain"] > 2 * row["gain_se"]
        for remedy in CURES.get(fault, set()) - advised:  # no large gain is passed over in silence
            row = edit["remedies"].at(k=degree, remedy=remedy)
            if row["gain"] > max(0.15, 14 * row["gain_se"]):
                assert any(b.startswith("In doubt") and remedy in b for b in edit.bullets)
