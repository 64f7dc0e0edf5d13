"""Lesson 03: its tables against plain loops, its figures against its tables, and its advice."""

import contextlib
import re
import tracemalloc

import numpy as np
import pytest
from numpy.polynomial import Polynomial
from numpy.testing import assert_allclose
from scipy.stats import sem
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from bias_variance_lessons.your_data import own_file
from datasets import Problem, sine_target
from gen_tools import training_sets
from observations.lesson_03_repeats import MadeUpSets
from resampling import make_splits

from . import running
from .running import (
    EDITS,
    ROOT,
    SHARED,
    Run,
    needs_shared,
    printed_tables,
    run_answer,
    shows,
    shows_column,
    write_xy,
)

X, Y = np.loadtxt(ROOT / "data/auto_mpg.csv", delimiter=",", skiprows=1, usecols=(0, 1)).T
QUICK = {"REPEATS": 2, "SPLITS": 3}
rng = np.random.default_rng


@pytest.fixture(scope="module")
def default():
    return Run(3, "--tables", "markdown", figures=True)


def on_columns(folder, columns, *options, figures=None):
    path = folder / "rows.csv"
    rows = [columns, *zip(*columns.values(), strict=True)]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    run = Run(3, "--data", path, *options, figures=figures, **QUICK)
    run.assert_tidy()
    return run


def misses(x, y, train, test, k):
    return (Polynomial.fit(x[train], y[train], k)(x[test]) - y[test]) ** 2


def k_fold(x, y, splits, k):
    return np.concatenate([misses(x, y, *split, k) for split in splits]).mean()


def auto_folds():
    order = rng([0, 0]).permutation(392)
    return [(np.setdiff1d(order, test), test) for test in np.array_split(order, 10)]


def printed_fits(run, x):
    found = re.findall(r"u = (.*)\n    y = (.*(?:\n {9}.*)*)", run.out)
    return [eval(y, {"u": eval(u, {"x": x})}) for u, y in found]


def test_the_textbooks_leave_one_out_errors(default):
    printed = (
        "24.23151 19.24821 19.33498 19.42443 19.03321 18.97864 18.83305 18.96115 19.06863 19.49093"
    )
    assert [f"{value:.5f}" for value in default["degrees"]["loo"]] == printed.split()
    assert "24.23" not in default.text


def test_splits_match_a_loop():
    table, stream = Run(3, "--demo", 1, SPLITS=25)["splits"], rng([0, 1])
    halves = [np.split(stream.permutation(392), 2)[::-1] for _ in range(25)]
    errors = np.array([[misses(X, Y, *half, k).mean() for k in range(1, 11)] for half in halves])
    assert_allclose(table["wins"], (errors == errors.min(axis=1, keepdims=True)).mean(axis=0))
    spread = [table[name] for name in ("lowest", "median", "highest")]
    assert_allclose(spread, np.percentile(errors, [0, 50, 100], axis=0), 1e-6)


def test_degrees_match_a_loop(default):
    table = default["degrees"]
    assert list(table) == ["degree", "train", "kfold", "kfold_se", "loo", "choice"]
    for k in range(1, 11):
        row = table.at(degree=k)
        by_row = np.concatenate([misses(X, Y, *split, k) for split in auto_folds()])
        assert row["train"] == pytest.approx(misses(X, Y, ..., ..., k).mean())
        assert row["kfold"] == pytest.approx(k_fold(X, Y, auto_folds(), k))
        assert row["kfold_se"] == pytest.approx(np.std(by_row, ddof=1) / 392**0.5)
        assert row["choice"] == {2: "1-SE", 7: "best"}.get(k, "")


def test_lambdas_match_scikit_learn(default):
    for lam in default["lambdas"]["lambda"]:
        found = []
        for train, test in auto_folds():
            u = (X - X[train].mean())[:, None] / 100
            steps = PolynomialFeatures(10), StandardScaler(), Ridge(lam * len(train))
            found += list(make_pipeline(*steps).fit(u[train], Y[train]).predict(u[test]) - Y[test])
        row = default["lambdas"].at(**{"lambda": lam})
        assert row["kfold"] == pytest.approx(np.mean(np.square(found)))
        assert row["choice"] == {0.1: "1-SE", 1e-5: "best"}.get(lam, "")


def test_the_printed_tables_are_the_exports(default):
    spread = {"on its best split": "lowest", "median error": "median", "on its worst": "highest"}
    default.assert_table_shows("splits", {"degree": "degree"} | spread)
    cv = {"cross-validated error": "kfold"}
    default.assert_table_shows("degrees", {"training error": "train", "leave-one-out": "loo"} | cv)
    default.assert_table_shows("lambdas", {"λ": "lambda"} | cv)
    winner = {"winning degree": "degree", "winning score": "score", "true error": "true"}
    default.assert_table_shows("leakage", {"folds": "folds"} | winner)

    splits, degrees, _, _, selection, _, _ = printed_tables(default.out)
    assert_allclose(np.array(splits["splits won"], float), 200 * default["splits"]["wins"])
    assert degrees["cross-validated error"][0] == "24.2 ± 1.9"
    assert [degrees[""][k - 1] for k in (2, 7)] == ["chosen", "lowest"]
    too_low = default["selection"]["too_low"]
    assert selection["estimate"] == ["winning score", "nested error"]
    assert_allclose(np.array(selection["too low"], float), 500 * too_low[:2])
    assert_allclose(np.array(selection["too high"], float), 500 * (1 - too_low[:2]))


def test_the_sentences_quote_their_tables(default):
    wins = default["splits"]["wins"]
    assert f"{np.count_nonzero(wins)} different degrees win" in default.text
    assert f"degree 7, which wins most often, wins only {200 * wins[6]:.0f} of" in default.text
    best = default["degrees"].at(choice="best")
    limit = best["kfold"] + best["kfold_se"]
    assert f"degree 7: {best['kfold']:.3g} ± {best['kfold_se']:.2g}. So" in default.text
    assert f"limit is {limit:.3g}, and the simplest degree within it is 2." in default.text
    assert "barely beats the runner-up" in default.text
    assert "10 folds are enough" in default.text and "of the noise is 0.09," in default.text
    assert "lowest at λ = 1e-5, and the one-standard-error rule chooses λ = 0.1." in default.text
    quoted = re.search(r"winner scores (\S+), but its true error is (\S+)\.", default.text).groups()
    leak = default["leakage"]
    assert shows_column(quoted, [leak["score"][0], leak["true"][0]])
    assert shows(re.search(r"true error falls to (\S+)\.", default.text)[1], leak["true"][1])


def test_the_scripts_folds_are_the_helpers(default):
    own = default.module.make_folds(90, 7, rng(1))
    for mine, helpers in zip(own, make_splits(90, 7, rng(1)), strict=True):
        assert [set(side) for side in mine] == [set(side) for side in helpers]


def test_the_helper_repeats_the_scripts_steps(default):
    script = default.module
    made_up = MadeUpSets(sine_target, 0.3, 30, 8, rng(5))
    winners, nested = made_up.repeat_nesting(script.DEGREES, 10, rng(6))
    xs, ys = next(training_sets(made_up.problem, 8, rng(5)))
    assert_allclose(made_up.first_set(), [xs[0], ys[0]])
    for i, (x, y) in enumerate(zip(xs, ys, strict=True)):
        stream = rng(6)
        splits = script.make_folds(30, 10, stream)
        assert_allclose(script.pick_winner(x, y, splits), [winners.degree[i], winners.score[i]])
        assert script.nested_error(x, y, splits, stream) == pytest.approx(nested[i])


@pytest.mark.parametrize("seed", range(3))
def test_the_worked_tables_are_the_first_of_the_repeats(seed):
    run = Run(3, "--tables", "markdown", "--seed", seed, REPEATS=1, SPLITS=1)
    *_, nesting, _, leakage, _ = printed_tables(run.out)
    cells = [nesting[head][0] for head in ("winning score", "nested error", "true error")]
    assert shows_column(cells, run["selection"]["median"])
    heads = {"winning degree": "degree", "winning score": "score", "true error": "true"}
    for head, name in heads.items():
        assert shows_column(leakage[head], run["leakage"][name])


def test_a_special_file_takes_the_same_steps(default, monkeypatch):
    monkeypatch.setattr(own_file, "MOST_PLAIN_ROWS", 0)
    special = Run(3, REPEATS=2)
    for name in ("splits", "degrees", "lambdas"):
        for head, column in default[name].items():
            assert list(special[name][head]) == pytest.approx(list(column), rel=1e-6)


def test_rounding_does_not_choose_among_perfect_fits(tmp_path):
    x = rng(0).random(40)
    run = on_columns(tmp_path, {"x": x, "y": 3 * x**2 - x})
    assert run["splits"].at(degree=2)["wins"] == 1
    assert run["degrees"].at(degree=2)["choice"] == "best, 1-SE"


def test_an_outer_fold_has_no_say_in_its_winner(default):
    [split, *_] = default.module.make_folds(30, 30, rng(1))
    for x, y in zip(*Problem(sine_target, 0.3, 30).draw(rng(0), 40), strict=True):
        errors = []
        for label in (-50, 0, 50):  # if the prediction p stays, (p − label)² is a parabola
            y[split.test] = label
            errors.append(default.module.nested_error(x, y, [split], rng(2)))
        assert_allclose(errors[0] - 2 * errors[1] + errors[2], 2 * 50**2)


def test_homework_gives_no_equation(default):
    assert "u = " in default.out and "u = " not in Run(3, "--demo", 5, "--questions").out


def test_it_says_when_the_error_is_not_checked_by_nesting(default):
    assert "Nested cross-validation gives 4.4 ± 0.2" in default.text
    assert "unchecked" in Run(3, "--demo", 5, FOLDS=100).text and "unchecked" not in default.text


def test_the_recommendation_matches_a_loop(default):
    table = default["recommendation"]
    assert list(table)[:5] == ["x", "y", "rows", "degree", "miss"]
    row = table.at(x="horsepower", y="mpg", rows=392, degree=2)
    assert len(table["x"]) == 1 and "RMSE of 4.4 ± 0.2 on new rows" in default.text
    assert row["miss"] == pytest.approx(k_fold(X, Y, auto_folds(), 2) ** 0.5)
    assert row["nested_miss"] == pytest.approx(row["miss"])  # every fold chooses degree 2
    exported = eval(row["equation"][4:], {"u": (X - row["centre"]) / row["scale"]})
    fit = Polynomial.fit(X, Y, 2)(X)
    assert_allclose([*printed_fits(default, X), exported], [fit, fit], 0, 0.04)
    assert "about horsepower alone" in default.text
    assert f"fitted to, this curve has an RMSE of {np.std(Y - fit):.2g}." in default.text


def plain_choices(seed, copies, together, sets=7, n=12, degrees=(1, 3)):
    """Choose on made-up data with one row, or one row's copies, to a fold."""
    grid, found = (np.arange(20_000) + 0.5) / 20_000, []

    def choose(x, y, units):
        alone = [(units != u, units == u) for u in np.unique(units)]
        return min((k_fold(x, y, alone, k), k) for k in degrees)

    for x, y in zip(*next(training_sets(Problem(sine_target, 0.3, n), sets, seed)), strict=True):
        x, y = x.repeat(copies), y.repeat(copies)
        units = np.arange(len(x)) // (copies if together else 1)
        own, k = choose(x, y, units)
        nested = [
            misses(x, y, units != u, units == u, choose(*(v[units != u] for v in (x, y, units)))[1])
            for u in (units if copies == 1 else [])
        ]
        true = np.mean((Polynomial.fit(x, y, k)(grid) - sine_target(grid)) ** 2) + 0.09
        found.append([k, own, np.mean(nested or np.nan), true])
    return np.transpose(found)


def test_selection_and_leakage_match_loops():
    run = Run(
        3,
        "--tables",
        "markdown",
        SYNTHETIC_N=12,
        FOLDS=24,
        DEGREES=[1, 3],
        REPEATS=7,
        COPIES=2,
        SPLITS=1,
    )
    scores = plain_choices(rng([0, 3]), 1, False)[1:]
    assert_allclose(run["selection"]["median"], np.median(scores, axis=1), 1e-5)
    assert_allclose(run["selection"]["too_low"], np.mean(scores < scores[2], axis=1))
    shares = printed_tables(run.out)[4]["median of estimate ÷ true error"]
    assert shows_column(shares, np.median(scores[:2] / scores[2], axis=1))
    for name, together in (("rows shuffled", False), ("copies together", True)):
        row, medians = (
            run["leakage"].at(folds=name),
            np.median(plain_choices(rng([0, 4]), 2, together), axis=1),
        )
        assert_allclose([row["degree"], row["score"], row["true"]], medians[[0, 1, 3]], 1e-5)


def test_the_default_tells_its_story(default):
    own, nested, true = default["selection"]["median"]
    assert own < true < nested
    leak = default["leakage"]
    assert leak["score"][0] < 0.09 < leak["score"][1] and leak["true"][0] > 1.5 * leak["true"][1]
    for words in (
        "is a lottery",
        "score flatters the winner",
        "removes the flattery",
        "is leakage:",
    ):
        assert words in default.text
    for words in ("250, give or take 22", "beat the noise's 0.09", "the flattery of demo 3"):
        assert words in default.text
    for alarm in (
        "Check line",
        "wrong tool",
        "too alike",
        "look further",
        "may do better",
        "agree.",
    ):
        assert alarm not in default.text


def test_the_figures_show_the_tables(default):
    degrees, lambdas = default["degrees"], default["lambdas"]
    curves = {"training error": "train", "cross-validated error": "kfold"}
    for label, column in curves.items():
        assert_allclose(default.line("03_degrees", label), [degrees["degree"], degrees[column]])
    drawn = default.line("03_lambdas", "cross-validated error")
    assert_allclose(drawn, [lambdas["lambda"], lambdas["kfold"]])
    assert default.figures["03_lambdas"].axes[0].xaxis_inverted()
    best = degrees.at(choice="best")
    assert_allclose(
        default.line("03_degrees", "lowest + standard error")[1], best["kfold"] + best["kfold_se"]
    )
    band = default.figures["03_degrees"].axes[0].collections[0].get_paths()[0].vertices
    assert_allclose(np.ptp(band[band[:, 0] == 7, 1]), 2 * best["kfold_se"])
    for name, places in (("03_degrees", [7, 2]), ("03_lambdas", [1e-5, 0.1])):
        marks = {text.get_text(): text for text in default.figures[name].axes[0].texts}
        assert [marks[mark].xy[0] for mark in ("lowest", "chosen")] == places
    left, right = default.figures["03_splits"].axes
    assert_allclose([bar.get_height() for bar in right.patches], 200 * default["splits"]["wins"])
    for curve, dot in zip(left.lines[::2], left.lines[1::2], strict=True):
        assert dot.get_xydata().tolist() == [min(curve.get_xydata().tolist(), key=lambda p: p[1])]
    grid, fit = default.line("03_fit", "fit")
    assert_allclose(fit, Polynomial.fit(X, Y, 2)(grid))
    for name in ("03_data", "03_fit"):
        assert_allclose(default.line(name, "data rows"), [X, Y])


def bars(figure, label):
    """Return where each bar with this label starts and stops, as a share of the rows."""
    drawn = [bar for bar in figure.axes[0].collections if bar.get_label() == label]
    ends = [np.concatenate([path.vertices[:, 0] for path in bar.get_paths()]) for bar in drawn]
    return np.array([[x.min(), x.max()] for x in ends])


def test_the_pictures_of_folds_hold_out_each_row_once(default):
    edges = np.cumsum([0, 40, 40, *[39] * 8]) / 392
    assert_allclose(bars(default.figures["03_folds"], "held-out fold").T, [edges[:-1], edges[1:]])
    training = bars(default.figures["03_folds"], "rows to fit to")
    assert_allclose(training[[0, -1]], [[edges[1], 1], [0, edges[-2]]])
    *inner, outer = 30 * bars(default.figures["03_nesting"], "held-out fold")
    edges = np.linspace(3, 30, 11)
    assert_allclose(np.transpose(inner), [edges[:-1], edges[1:]])
    assert_allclose(outer, [0, 3])
    assert bars(default.figures["03_nesting"], "rows to fit to").min() == pytest.approx(0.1)


def test_a_demo_alone_prints_the_same_numbers(default):
    assert Run(3, "--demo", 5)["recommendation"]["miss"] == default["recommendation"]["miss"]


def test_the_exercises_answers(default):
    run = Run(3, "--demo", 2, FOLDS=392)
    assert_allclose(run["degrees"]["kfold"], run["degrees"]["loo"])
    assert "The two columns agree." in run.text
    run = Run(3, "--demo", 3, DEGREES=[3])
    own, nested, _ = run["selection"]["median"]
    assert own == pytest.approx(nested) and "nesting changes nothing" in run.text
    run = Run(3, "--demo", 3, SYNTHETIC_N=400)
    assert "hardly flatters the winner" in run.text and "hardly" not in default.text
    own, _, true = run["selection"]["median"]
    small = default["selection"]["median"]
    assert abs(1 - own / true) < 0.03 and 1 - small[0] / small[2] > 0.06
    with contextlib.chdir(ROOT):
        answer = run_answer(3)
    assert answer["simplest"] == {2: 100}
    assert len(answer["best"]) > 1 and answer["best"].most_common(1)[0][0] == 7


@needs_shared
@pytest.mark.parametrize(
    ("name", "degree", "rows", "certified"),
    [
        ("Filip", 10, 82, 0.795851382172941e-03),
        ("Pontius", 2, 40, 0.155761768796992e-05),
        ("Norris", 1, 36, 26.6173985294224),
        ("Wampler1", 5, 21, 0),
    ],
)
def test_nists_certified_residuals(name, degree, rows, certified):
    run = Run(3, "--data", SHARED / f"{name}.dat", "--x", "x", "--y", "y", **QUICK)
    assert_allclose(rows * run["degrees"].at(degree=degree)["train"], certified, rtol=1e-10)
    assert len(run["recommendation"]["miss"]) == 1


@needs_shared
def test_the_co2_file():
    train = Run(3, "--data", SHARED / "co2_annmean_mlo.txt", **QUICK)["degrees"]["train"]
    assert_allclose(train[[0, 1, 2, 4]], [8.318703, 0.416364, 0.408603, 0.245631], atol=1e-6)


def test_years_and_timestamps_fit_as_well_as_small_numbers(tmp_path):
    t = np.arange(60.0)
    y = np.sin(t / 10) + rng(0).normal(0, 0.1, 60)
    errors = []
    for x in (t - 70, t + 1960, 86400 * t + 4155915305):
        run = on_columns(tmp_path, {"x": x, "y": y})
        errors.append([*run["degrees"]["loo"], *run["lambdas"]["kfold"]])
        fit = Polynomial.fit(x, y, int(run["recommendation"]["degree"][0]))
        assert_allclose(printed_fits(run, x), [fit(x)], 0, 0.001)
    assert_allclose(errors[1:], [errors[0]] * 2, 1e-7)


@pytest.mark.parametrize("named", [False, True])
def test_a_subjects_rows_are_held_out_together(named, tmp_path):
    draw, who = rng(0), np.arange(10).repeat(8)
    x = draw.uniform(0, 10, 10)[who] + named * draw.normal(0, 0.01, 80)
    y = 2 * x + draw.normal(0, 5, 10)[who] + draw.normal(0, 0.5, 80)
    run = on_columns(tmp_path, {"who": who, "x": x, "y": y}, *["--group", "who"] * named)
    error = k_fold(x, y, [(who != i, who == i) for i in range(10)], 3)
    assert_allclose([run["degrees"].at(degree=3)[name] for name in ("kfold", "loo")], error)
    by_subject = [misses(x, y, who != i, who == i, 3).mean() for i in range(10)]
    assert run["degrees"].at(degree=3)["kfold_se"] == pytest.approx(sem(by_subject))
    shares = run["lambdas"]["kfold_se"] / run["lambdas"]["kfold"]
    assert shares.min() > 0.2  # 80 independent rows would give about 0.15
    assert run["splits"]["lowest"].min() > 4  # a leak would come near the readings' 0.25
    assert run["recommendation"]["degree"] == [1] and 3 < run["recommendation"]["miss"][0] < 9
    nested = []
    for i in range(10):
        inner = [((who != i) & (who != j), who == j) for j in range(10) if j != i]
        errors = np.array([[misses(x, y, *s, k).mean() for s in inner] for k in range(1, 8)])
        mean, se = errors.mean(axis=1), errors.std(axis=1, ddof=1) / 3
        k = 1 + np.argmax(mean <= (mean + se)[mean.argmin()])
        nested += list(misses(x, y, who != i, who == i, k))
    assert run["recommendation"]["nested_miss"][0] == pytest.approx(np.mean(nested) ** 0.5)
    assert ("same value of who" if named else "too alike") in run.text


def test_dates_give_the_forward_miss_and_print_and_plot_as_dates(tmp_path):
    dates = (np.datetime64("2010-01") + np.arange(120)).astype("datetime64[D]")
    x, y = dates.astype(float), rng(0).normal(size=120).cumsum()
    onward = [(np.arange(start), np.arange(start, start + 6)) for start in range(60, 120, 6)]
    run = on_columns(tmp_path, {"month": dates, "sales": y}, figures=True)
    between = run["recommendation"].at(x="month")
    forward = k_fold(x, y, onward, int(between["degree"])) ** 0.5
    assert between["forward_miss"] == pytest.approx(forward)
    assert shows(re.search(r"6 at a time, it is (\S+)", run.text)[1], forward)
    assert "higher degrees" not in run.text
    assert "from 2010-01-01 to 2019-12-01" in run.text
    origin, scale = re.search(r"days since (\S+)\) / (\S+)", run.out).groups()
    assert np.datetime64(origin).astype(float) == between["centre"]
    assert float(scale) == between["scale"]
    assert "2014" in [tick.get_text() for tick in run.figures["03_fit"].axes[0].get_xticklabels()]

    timed = on_columns(tmp_path, {"month": dates, "sales": y}, "--time", "month")
    assert "a fit to the rows before it" in timed.text and "fit to the others" not in timed.text
    ahead = timed["recommendation"].at(x="month")
    assert ahead["miss"] == pytest.approx(k_fold(x, y, onward, int(ahead["degree"])) ** 0.5)
    assert ahead["miss"] > 1.5 * between["miss"] and ahead["degree"] < between["degree"]
    quoted = re.search(r"ahead, the choice is degree (\d+), with an RMSE of (\S+)", run.text)
    assert shows_column(quoted.groups(), [ahead["degree"], ahead["miss"]])
    steps = [(np.arange(i), [i]) for i in range(60, 120)]
    assert timed["degrees"].at(degree=2)["loo"] == pytest.approx(k_fold(x, y, steps, 2))
    errors = [misses(x, y, *split, 1).mean() for split in onward[:3]]
    assert timed["splits"].at(degree=1)["highest"] == pytest.approx(max(errors))


def test_groups_and_time_work_together(tmp_path):
    who, week = np.divmod(np.arange(240), 30)
    x = rng(0).random(240)
    columns = {"who": who, "week": week, "x": x, "y": 9 * x + rng(1).normal(size=240)}
    row = on_columns(tmp_path, columns, "--group", "who", "--time", "week")["recommendation"]
    assert row["degree"] == [1] and row["miss"][0] == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("spoil", [lambda y: -999, lambda y: 10 * y])
def test_a_spoilt_line_is_named_beside_the_answer_without_it(spoil, tmp_path):
    x = np.linspace(0, 10, 60)
    y = x**2 + rng(0).normal(0, 0.5, 60)
    y[20] = spoil(y[20])
    run = on_columns(tmp_path, {"x": x, "y": y}, figures=True)
    table = run["recommendation"]
    assert "Check line 22 (" in run.text and table["without_lines"].tolist() == ["", "22"]
    assert table["rows"].tolist() == [60, 59] and table["degree"][1] == 2
    assert table["miss"][0] > 10 and table["miss"][1] == pytest.approx(0.5, abs=0.1)
    assert_allclose(printed_fits(run, x)[1], x**2, 0, 0.5)
    assert_allclose(run.figures["03_fit"].axes[0].lines[-1].get_xydata(), [[x[20], y[20]]])
    grid, fit = run.line("03_fit", "fit", panel=1)
    assert_allclose(fit, grid**2, 0, 0.5)


def test_a_polynomial_is_called_the_wrong_tool(tmp_path):
    x, noise = rng(0).lognormal(0, 2, 300), rng(1).normal(0, 0.2, 300)
    text = on_columns(tmp_path, {"x": x, "y": np.log(x) + noise}).text
    assert "There is a pattern, but a polynomial in x is the wrong tool" in text
    assert "no better than always" not in text and "other columns" not in text
    assert "only two values" in on_columns(tmp_path, {"x": x, "y": 1 * (x > 1)}).text


def test_a_useless_fit_is_set_beside_the_mean(tmp_path):
    x = np.arange(12.0)
    y = x % 3  # a zigzag, which no smooth curve can follow
    run = Run(3, "--demo", 5, "--data", write_xy(tmp_path, x, y), DEGREES=[4], FOLDS=12)
    quoted = re.search(r"the mean of y, which has an RMSE of (\S+)", run.text)[1]
    assert shows(quoted, y.std() * 12 / 11) and not shows(quoted, run["recommendation"]["miss"][0])


def test_a_lucky_choice_is_set_beside_the_nested_error(tmp_path):
    lucky = 0
    for seed in range(6):
        path = write_xy(tmp_path, *Problem(sine_target, 0.3, 12).draw(rng(seed)))
        run = Run(3, "--demo", 5, "--data", path)
        table = run["recommendation"]
        quoted = re.findall(r"nested cross-validation gives an RMSE of (\S+)", run.text)
        assert shows_column(
            quoted, table["nested_miss"][table["nested_miss"] > 1.1 * table["miss"]]
        )
        lucky += len(quoted)
    assert lucky > 0


def test_it_says_when_the_settings_tried_are_too_few(tmp_path):
    x = np.linspace(0, 1, 200)
    path = write_xy(tmp_path, x, np.sin(9 * x) + rng(0).normal(0, 0.3, 200))
    low, enough = (Run(3, "--data", path, DEGREES=range(top), **QUICK) for top in (6, 20))
    assert "A degree above 5 may do better" in low.text and "may do better" not in enough.text
    assert (
        "ridge fit is clearly better" in Run(3, DEGREES=[1], **QUICK).text
        and "ridge fit is clearly better" not in enough.text
    )


@pytest.mark.parametrize(
    ("lambdas", "best", "look"),
    [
        ([1, 10], 1, True),
        ([1e-5, 1e-4, 1], 1e-5, True),
        ([0, 1e-5], 1e-5, True),
        ([0, 1], 0, False),
    ],
)
def test_it_says_to_look_further_when_the_best_lambda_is_at_an_end(lambdas, best, look):
    run = Run(3, "--demo", 2, LAMBDAS=lambdas)
    assert run["lambdas"]["lambda"][run["lambdas"]["kfold"].argmin()] == best
    assert ("look further" in run.text) == look


def test_models_are_compared_row_by_row(default, tmp_path):
    # A slope that explains 0.5% of y is under one standard error, 1%, yet far beyond luck.
    x = rng(0).normal(size=20_000)
    path = write_xy(tmp_path, x, 0.07 * x + rng(1).normal(size=20_000))
    run = Run(3, "--demo", 2, "--data", path, DEGREES=[0, 1])
    assert "degree 1 does beat degree 0" in run.text and "does beat" not in default.text
    assert "tie: their lowest errors are 18.8 and 18.8." in default.text
    assert "best plain polynomial is clearly better" in Run(3, "--demo", 2, LAMBDAS=[10]).text


def test_without_copies_there_is_no_leak():
    run = Run(3, "--demo", 4, COPIES=1)
    assert "does not clearly flatter" in run.text and "leakage" not in run.text


def test_degrees_that_the_data_cannot_support_are_left_out(tmp_path):
    run = on_columns(tmp_path, {"x": [1, 1, 2, 2], "y": [0, 2, 2, 4]})
    assert list(run["degrees"]["degree"]) == [1] and "only 2 different values of x" in run.text


@pytest.mark.parametrize(
    ("x", "y", "words"),
    [
        ([1], [2], "too few rows"),
        ([3] * 9, range(9), "x is constant"),
        (range(9), [0.1] * 9, "y is constant"),
    ],
)
def test_data_with_nothing_to_learn_is_refused(x, y, words, tmp_path):
    Run(3, "--data", write_xy(tmp_path, x, y)).assert_refused(words)


def test_too_much_work_is_refused_at_once():
    Run(3, SYNTHETIC_N=100_000, FOLDS=100).assert_refused("the limit is")


def test_a_single_group_is_refused(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("who,x,y\n" + "".join(f"a,{i},{i % 5}\n" for i in range(20)))
    Run(3, "--data", path, "--group", "who").assert_refused("groups")


def test_many_degrees_on_a_kinked_target_take_little_memory():
    edits = {"TARGET": "lambda x: abs(x - 0.5)", "SYNTHETIC_N": 4, "DEGREES": range(51)}
    tracemalloc.start()
    run = Run(3, "--demo", 3, REPEATS=800, FOLDS=2, **edits)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "800 data sets" in run.text and peak < 50e6


@pytest.mark.parametrize("seed", range(EDITS))
def test_random_edit(seed, tmp_path):
    draw = rng(seed)

    def one(options):
        return options[draw.integers(len(options))]

    def some(options):
        return [one(options) for _ in range(one([1, 2, 6]))]

    n = one([3, 5, 12, 40, 300])
    x = one([draw.random(n), 2000 + np.arange(n), draw.lognormal(0, 2, n), np.arange(n) // 2])
    u = (x - x.min()) / np.ptp(x)
    y = one([u, np.sin(7 * u), 1.0 * (u > 0.5)]) + one([0, 0.1, 3]) * draw.normal(size=n)
    run = Run(
        3,
        "--data",
        write_xy(tmp_path, x, y),
        "--seed",
        seed,
        *one([[], [], ["--time", "x"]]),
        figures=seed % 4 == 0,
        DEGREES=[one([0, 1]), *some(running.DEGREES)],
        FOLDS=one([2, 5, 10]),
        LAMBDAS=some(running.LAMBDAS),
        RIDGE_DEGREE=one(running.DEGREES),
        SPLITS=one([1, 30]),
        TARGET=one(running.TARGETS),
        NOISE_STD=one(running.NOISES),
        COPIES=one([1, 2, 5]),
        SYNTHETIC_N=one([4, 15, 40]),
        REPEATS=one([1, 30]),
    )
    run.assert_tidy()
    degrees, wins, advised = run["degrees"], run["splits"]["wins"], run["recommendation"]
    lowest = degrees["kfold"].argmin()
    tied = degrees["degree"][degrees["kfold"] <= (degrees["kfold"] + degrees["kfold_se"])[lowest]]
    assert advised["degree"][0] == tied[0] and wins.sum() == pytest.approx(1)
    assert advised["miss"][0] ** 2 == pytest.approx(degrees.at(degree=tied[0])["kfold"])
    assert (np.diff(degrees["train"]) <= 1e-9 * y.var()).all()
    if found := re.search(r"lowest at degree (\d+): .* degree within it is (\d+)", run.text):
        assert list(map(int, found.groups())) == [degrees["degree"][lowest], tied[0]]
    if found := re.search(r"lottery: (\d+) different", run.text):
        assert int(found[1]) == np.count_nonzero(wins) > 1
    if (advised["nested_miss"] > 1.2 * advised["miss"]).any():
        assert "may be lucky" in run.text
    if "may be lucky" in run.text:
        assert (advised["nested_miss"] > advised["miss"]).any()
    if "ridge fit is clearly better" in run.text:
        assert run["lambdas"]["kfold"].min() < degrees["kfold"].min()
    (own, _, true), leak = run["selection"]["median"], run["leakage"]
    if "score flatters the winner" in run.text:
        assert own < true and run["selection"]["too_low"][0] > 0.5
    if "on the high side" in run.text:
        assert run["selection"]["too_low"][1] < 0.5
    if "This is leakage" in run.text:
        assert leak["score"][0] < min(leak["true"][0], leak["score"][1])
    if (k := int(tied[0])) <= 7 and np.ptp(np.diff(x)) == 0:
        fit = Polynomial.fit(x, y, k)(x)
        assert_allclose(printed_fits(run, x)[0], fit, 0, 0.01 * np.std(y - fit) + 1e-8)
