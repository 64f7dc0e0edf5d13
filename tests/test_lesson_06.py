"""Lesson 06: tables against scikit-learn in a loop, figures against tables, and its sentences."""

import random
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from benchmarks.other_models import Replay
from datasets import Problem, sine_target, spike_target, step_target
from gen_tools import training_sets
from observations import lesson_06_sampling as sampling
from other_models import bagged, gaussian_basis, gradient_descent, neighbours, tree

from .running import (
    DEGREES,
    EDITS,
    INPUTS,
    LAMBDAS,
    NOISES,
    SIZES,
    TARGETS,
    Run,
    printed_tables,
    run_answer,
    shows,
    shows_column,
)
from .test_other_models import bumps

PROBLEM = Problem(sine_target, 0.3, 30)
FOUR = ["neighbours", "tree", "bumps", "descent"]
NAMES = {
    "neighbours": "neighbours",
    "tree": "tree",
    "bumps": "Gaussian bumps",
    "descent": "gradient descent",
    "polynomial": "polynomial",
}
KEYS = {name: key for key, name in NAMES.items()}
HEADS = {"training error": "train", "bias²": "bias2", "variance": "variance", "test error": "total"}
ERRORS = ["train", "bias2", "variance", "total"]
FEW = 12


@pytest.fixture(scope="module")
def default():
    return Run(6, "--tables", "markdown")


@pytest.fixture(scope="module")
def small():
    return Run(6, figures=True, REPEATS=FEW, STEPS=[1, 10, 200])


def part(table, **keys):
    [(key, value)] = keys.items()
    return {name: column[table[key] == value] for name, column in table.items()}


def drawn(problem, repeats, demo):
    return next(training_sets(problem, repeats, np.random.default_rng([0, demo])))


def predictions(model, setting, x, y, x_new):
    """Fit one set with scikit-learn, or with a plain loop."""
    if model == "descent":
        means, theta = bumps(x, x).mean(axis=0), np.zeros(12)
        Phi = bumps(x, x) - means
        for _ in range(int(setting)):
            theta -= Phi.T @ (Phi @ theta + y.mean() - y) / len(x)
        return y.mean() + (bumps(x_new, x) - means) @ theta
    if model == "bumps":
        return Ridge(len(x) * setting).fit(bumps(x, x), y).predict(bumps(x_new, x))
    if setting == 0:
        return np.full(len(x_new), y.mean())
    setting = min(setting, len(x))  # no tree grows deeper
    peer = {
        "neighbours": KNeighborsRegressor(int(setting)),
        "tree": DecisionTreeRegressor(max_depth=int(setting)),
        "line": LinearRegression(),
    }[model]
    return peer.fit(x[:, None], y).predict(x_new[:, None])


def by_loop(model, setting, problem, repeats, demo):
    x_test, weights = problem.test_points()
    fits, train = [], []
    for x, y in zip(*drawn(problem, repeats, demo), strict=True):
        both = predictions(model, setting, x, y, np.append(x, x_test))
        train.append(np.mean((both[: len(x)] - y) ** 2))
        fits.append(both[len(x) :])
    bias2 = (np.mean(fits, axis=0) - problem.f(x_test)) ** 2 @ weights
    variance = np.var(fits, axis=0) @ weights
    return [np.mean(train), bias2, variance, bias2 + variance + 0.09]


def number(text):
    return float(text.replace("∞", "inf"))


def with_exact_bias(model, setting):
    """Return a row of demo 1, where a model that is linear in y has the bias² of clean labels."""
    train, bias2, variance, _ = by_loop(model, setting, PROBLEM, FEW, 1)
    if model != "tree" or setting in (0, np.inf):
        bias2 = by_loop(model, setting, replace(PROBLEM, noise_std=0), FEW, 1)[1]
    return [train, bias2, variance, bias2 + variance + 0.09]


def printed(run, *heads):
    return [table for table in printed_tables(run.out) if set(heads) <= set(table)]


def errors(row):
    return [row[name] for name in ERRORS]


def test_the_default_run(default):
    assert list(default["dials"]) == ["model", "setting", *ERRORS]
    assert list(default["parameters"]) == ["model", "setting", *ERRORS, "parameters"]
    assert list(default["bagging"]) == ["model", "fits", *ERRORS]
    assert list(default["contest"]) == ["target", "model", "setting", *ERRORS]
    for sentence in (
        "All four dials trade bias for variance.",
        "Training error cannot find the bottom",
        "lowest at depth = 3.",
        "has 4 to 10 effective parameters",
        "Bagging helps: a bag of 25 trees",
        "straight line does next to nothing",
        "No model is best everywhere",
        "step target, the tree model wins.",
        "smooth target, it is nearly a tie: gradient descent first, and polynomial just",
    ):
        assert sentence in default.text
    for sentence in ("no clear U", "without noise", "more bias² than variance"):
        assert sentence not in default.text


def test_the_printed_tables_are_the_exports(default):
    *dials, _ = printed(default, *HEADS)
    for model, table in zip(FOUR, dials, strict=True):
        rows = part(default["dials"], model=model)
        assert shows_column(next(iter(table.values())), rows["setting"])
        for head, column in HEADS.items():
            assert shows_column(table[head], rows[column])
    default.assert_table_shows("bagging", {"model": "model", "fits averaged": "fits"} | HEADS)

    [best] = printed(default, "effective parameters")
    for name, setting, count, error in zip(*best.values(), strict=True):
        row = default["parameters"].at(model=KEYS[name], setting=float(setting.split()[-1]))
        assert row["total"] == part(default["dials"], model=KEYS[name])["total"].min()
        assert shows(count, row["parameters"]) and shows(error, row["total"])

    [contest] = printed(default, "spike")
    for target in ("smooth", "step", "spike"):
        rows = part(default["contest"], target=target)
        assert contest["model"] == [NAMES[model] for model in rows["model"]]
        assert shows_column(contest[target], rows["total"])


def test_the_code_on_the_page_agrees_with_the_helpers(small):
    page = small.module
    for x, y in zip(*drawn(PROBLEM, 5, 9), strict=True):
        for k in (1, 4, 30):
            assert_allclose(page.neighbours(x, y, 0.3, k), neighbours(k)(x, y, [0.3]))

        x_new = np.array([0.1, 0.45, 0.8])
        for depth in (0, 1, 3, np.inf):
            ours = [page.tree(x, y, point, depth) for point in x_new]
            assert_allclose(ours, tree(depth)(x, y, x_new))
        assert_allclose(min(page.try_cuts(x, y).values()), np.mean((tree(1)(x, y, x) - y) ** 2))

        Phi = page.make_bumps(x)
        for lam in (1e-4, 0.1):
            assert_allclose(y.mean() + Phi @ page.ridge(Phi, y, lam), gaussian_basis(lam)(x, y, x))
        for steps in (0, 1, 300):
            ours = y.mean() + Phi @ page.gradient_descent(Phi, y, steps)
            assert_allclose(ours, gradient_descent(steps)(x, y, x))


def test_settings_that_are_fitted_in_groups_get_the_same_sets(small, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_FLOATS", 1)
    grouped = Run(6, "--demo", 1, REPEATS=FEW, STEPS=[1, 10, 200])
    for column in ERRORS:
        assert_allclose(grouped["dials"][column], small["dials"][column], 1e-6, 1e-12)


def test_the_bootstrap_on_the_page_agrees_with_the_helper(small):
    x, y = drawn(PROBLEM, 3, 9)
    order = x.argsort(axis=1)  # `bagged` numbers the rows in this order
    x = np.take_along_axis(x, order, axis=1)
    y = np.take_along_axis(y, order, axis=1)
    resamples = np.random.default_rng(0).integers(30, size=(7, 30))
    expected = bagged(tree(3), 7, Replay(resamples))(x, y, PROBLEM.grid())
    for i in range(3):
        in_turn = iter(resamples)
        rng = SimpleNamespace(integers=lambda n, size, in_turn=in_turn: next(in_turn))
        ours, _ = small.module.bagging(tree(3), x[i], y[i], PROBLEM.grid(), 7, rng)
        assert_allclose(ours, expected[i])


def test_a_resample_draws_each_point_once_on_average(small):
    def count_draws(x, y, x_new):
        assert (y == -x).all()
        return np.bincount(x, minlength=5)

    x = np.arange(5)
    average, counts = small.module.bagging(count_draws, x, -x, x, 4000, np.random.default_rng(0))
    assert_allclose(average, np.ones(5), atol=0.06)
    assert_allclose(np.mean(counts == 0), 0.8**5, atol=0.02)


def test_the_small_example_can_be_checked_by_hand(default):
    x, y = replace(PROBLEM, n=6).draw(np.random.default_rng([0, 4]))
    [points] = printed(default, "x", "y")
    assert shows_column(points["x"], np.sort(x)) and shows_column(points["y"], y[x.argsort()])

    assert "at x = 0.25:" in default.text
    for model, table in zip(FOUR[:2], printed(default, "prediction"), strict=True):
        for setting, cell in zip(*table.values(), strict=True):
            assert shows(cell, predictions(model, int(setting), x, y, np.array([0.25]))[0])

    [table] = printed(default, "chosen")
    place, left, right, error, _ = (cells[table["chosen"].index("yes")] for cells in table.values())
    peer = DecisionTreeRegressor(max_depth=1).fit(x[:, None], y)
    assert shows(place, peer.tree_.threshold[0])
    assert shows_column([left, right], peer.predict([[0], [1]]))
    assert shows(error, np.mean((peer.predict(x[:, None]) - y) ** 2))

    ridge, table = printed(default, "sum of squared heights")
    for lam, error, size in zip(*ridge.values(), strict=True):
        peer = Ridge(6 * float(lam)).fit(bumps(x, x), y)
        assert shows(error, np.mean((peer.predict(bumps(x, x)) - y) ** 2))
        assert shows(size, peer.coef_ @ peer.coef_)
    for steps, error, _ in zip(*table.values(), strict=True):
        assert shows(error, np.mean((predictions("descent", int(steps), x, y, x) - y) ** 2))
    first_step = bumps(x, x).T @ (y - y.mean()) / 6
    assert shows(table["sum of squared heights"][1], first_step @ first_step)


def test_a_small_bias_is_measured_and_not_called_luck(default):
    for model, setting in (("bumps", 1e-5), ("descent", 100_000)):
        row = default["dials"].at(model=model, setting=setting)
        assert row["bias2"] == pytest.approx(0.00016, rel=0.2)
    assert "Too small to measure" not in default.text


def test_the_full_tree_has_one_bias(default):
    one_neighbour, full_tree, *_, bagging = printed(default, *HEADS)
    cells = {one_neighbour["bias²"][-1], full_tree["bias²"][-1], bagging["bias²"][0]}
    assert cells == {"0.0010"}


def test_the_spike_is_won_in_pairs(default):
    pattern = r"spike target, the neighbours model wins. Its test error is ~?(\S+) .*?, tree\."
    totals = part(default["contest"], target="spike")["total"]
    assert shows(re.search(pattern, default.text)[1], totals[1] - totals[0])


@pytest.mark.parametrize(
    ("table", "keys", "expected"),
    [
        ("dials", {"model": "neighbours", "setting": 1}, [0.00098, 0.1005, 0.1914]),
        ("dials", {"model": "neighbours", "setting": 10}, [0.0513, 0.0253, 0.1666]),
        ("dials", {"model": "tree", "setting": 1}, [0.068, 0.052, 0.210]),
        ("dials", {"model": "tree", "setting": 3}, [0.0032, 0.068, 0.161]),
        ("dials", {"model": "polynomial", "setting": 3}, [0.0045, 0.01681, 0.1113]),
        ("dials", {"model": "polynomial", "setting": 7}, [0, 1.97, 2.06]),
        ("bagging", {"model": "bagged trees", "fits": 25}, [0.0032, 0.052, 0.145]),
        ("bagging", {"model": "plain line"}, [0.1962, 0.0225, 0.3087]),
    ],
)
def test_errors_match_independent_values(default, table, keys, expected):
    assert_allclose(errors(default[table].at(**keys))[1:], expected, rtol=0.05, atol=3e-4)


@pytest.mark.parametrize("model", FOUR)
def test_dials_match_a_plain_loop(small, model):
    for setting in part(small["dials"], model=model)["setting"]:
        row = small["dials"].at(model=model, setting=setting)
        assert_allclose(errors(row), with_exact_bias(model, setting), 1e-6, 1e-12)


def test_effective_parameters_add_up_each_label_s_pull_on_its_own_fit(small):
    x = np.repeat(drawn(PROBLEM, FEW, 1)[0][:, None], 30, axis=1)
    one_label_each = np.broadcast_to(np.eye(30), x.shape)
    makers = {"neighbours": neighbours, "bumps": gaussian_basis, "descent": gradient_descent}
    for name, make in makers.items():
        rows = part(small["parameters"], model=name)
        settings = rows["setting"] if name == "bumps" else rows["setting"].astype(int)
        pulls = make(settings)(x, one_label_each, x).trace(0, -2, -1).mean(axis=1)
        assert_allclose(rows["parameters"], pulls, 1e-6)
        assert_allclose(rows["total"], part(small["dials"], model=name)["total"])
    assert list(part(small["parameters"], model="polynomial")["parameters"]) == [*range(1, 9)]
    assert "tree" not in small["parameters"]["model"]


def test_the_plain_rows_of_bagging_match_a_plain_loop(small):
    plain_tree = small["bagging"].at(model="plain tree")
    assert_allclose(errors(plain_tree), with_exact_bias("tree", np.inf), 1e-6, 1e-12)
    plain_line = small["bagging"].at(model="plain line")
    assert_allclose(errors(plain_line), by_loop("line", 1, PROBLEM, FEW, 1), 1e-6)


def test_the_gain_from_bagging_is_read_off_the_table(default):
    plain = default["bagging"].at(model="plain tree")
    bag = default["bagging"].at(model="bagged trees", fits=25)
    said = re.search(
        r"test error (\S+) below the plain .* falls by (\S+)\. ", default.text
    ).groups()
    assert shows_column(said, [plain[name] - bag[name] for name in ("total", "variance")])
    assert shows(re.search(r"by only (\S+)\. ", default.text)[1], bag["bias2"] - plain["bias2"])


def test_a_bag_of_lines_adds_only_the_luck_of_its_resamples(default):
    """A line varies between resamples about as it does between sets, and 25 are averaged."""
    plain = default["bagging"].at(model="plain line")
    bag = default["bagging"].at(model="bagged lines")
    assert bag["variance"] / plain["variance"] == pytest.approx(1 + 1 / 25, abs=0.02)
    assert bag["bias2"] == pytest.approx(plain["bias2"], rel=0.01)


def test_bias_at_the_edge_is_noticed_only_where_it_peaks_there():
    edits = {"figures": True, "REPEATS": 400, "BAG_SIZES": [5]}
    assert "peaks at an end" in Run(6, "--demo", 2, **edits).text
    assert "peaks at an end" not in Run(6, "--demo", 2, TARGET="spike_target", **edits).text


def test_the_figures_notices_hold_only_where_they_are_true(small):
    assert "polynomial's error shoots up" in small.text
    assert "The plain tree hits every point" in small.text
    other = Run(6, figures=True, REPEATS=FEW, DEGREES=[1, 3, 4], BAG_DEPTH=2).text
    assert "shoots up" not in other and "hits every point" not in other


def test_the_floor_is_the_covariance_of_two_trees_on_one_training_set(default):
    rng, x_new = np.random.default_rng(5), np.linspace(0.01, 0.99, 50)
    pairs = np.empty((3000, 2, 50))
    for pair, x, y in zip(pairs, *PROBLEM.draw(rng, len(pairs)), strict=True):
        for i, rows in enumerate(rng.integers(30, size=(2, 30))):  # a full tree copies the nearest
            pair[i] = y[rows][abs(x_new[:, None] - x[rows]).argmin(axis=1)]
    pairs -= pairs.mean(axis=0)
    covariance, variance = np.mean(pairs[:, 0] * pairs[:, 1]), np.mean(pairs**2)
    floor = re.search(r"floor of about (\S+)\. ", default.text)[1]
    assert_allclose(float(floor), covariance, rtol=0.04)
    bags = part(default["bagging"], model="bagged trees")
    assert_allclose(bags["variance"], covariance + (variance - covariance) / bags["fits"], 0.04)


@pytest.mark.parametrize(
    ("name", "target"), [("smooth", sine_target), ("step", step_target), ("spike", spike_target)]
)
def test_the_contest_holds_each_model_s_lowest_error(small, name, target):
    for model in FOUR:
        settings = part(small["dials"], model=model)["setting"]
        rows = [by_loop(model, s, Problem(target, 0.3, 30), 30, 3) for s in settings]
        best = np.argmin([row[-1] for row in rows])
        entry = small["contest"].at(target=name, model=model)
        assert entry["setting"] == settings[best]
        assert_allclose(errors(entry), rows[best], 1e-6, 1e-12)


def test_the_dials_figures_show_their_tables(small):
    labels = ["training error", "bias²", "variance", "test error"]
    for panel, model in enumerate(FOUR):
        rows, axes = part(small["dials"], model=model), small.figures["06_dials"].axes[panel]
        assert axes.get_title() == NAMES[model]
        assert_allclose([number(t.get_text()) for t in axes.get_xticklabels()], rows["setting"])
        for label, column in zip(labels, ERRORS, strict=True):
            assert_allclose(small.line("06_dials", label, panel)[1], rows[column])
    for model in set(small["parameters"]["model"]):
        rows = part(small["parameters"], model=model)
        line = small.line("06_parameters", NAMES[model])
        assert_allclose(line, [rows["parameters"], rows["total"]])


def test_the_fits_figure_shows_the_settings_in_its_titles(small):
    x, y = drawn(PROBLEM, FEW, 1)
    for panel, axes in enumerate(small.figures["06_fits"].axes):
        name, setting = re.fullmatch(r"(.+)\n\w+ = (\S+)", axes.get_title()).groups()
        model = FOUR[panel % 4]
        assert name == NAMES[model]
        rows = part(small["dials"], model=model)
        grid, mean = small.line("06_fits", "mean fit", panel)
        bias2 = (mean - sine_target(grid)) ** 2 @ PROBLEM.test_points().weights
        assert_allclose(bias2, part(rows, setting=number(setting))["bias2"])
        first = predictions(model, number(setting), x[0], y[0], grid)
        assert_allclose(small.line("06_fits", "single fits", panel)[1], first, atol=1e-7)
        if panel // 4 == 1:
            assert number(setting) == rows["setting"][rows["total"].argmin()]


def test_the_bumps_in_the_figure_add_up_to_the_fit(small):
    x, y = small.line("06_bumps", "training points", 1)
    grid, fit = small.line("06_bumps", "fit", 1)
    left, right = small.figures["06_bumps"].axes
    lam = float(right.get_title().split()[-1])
    assert_allclose(fit, predictions("bumps", lam, x, y, grid), atol=1e-7)
    assert_allclose([line.get_ydata() for line in left.lines], bumps(grid, x).T)
    constant = fit - sum(line.get_ydata() for line in right.lines[:12])
    assert np.ptp(constant) < 1e-9


def test_the_bagged_fit_in_the_figure_is_the_mean_of_its_trees():
    run = Run(6, "--demo", 2, figures=True, REPEATS=2, BAG_SIZES=[5], BAG_DEPTH=2)
    x, y = run.line("06_bagged_fit", "training points")
    grid, plain = run.line("06_bagged_fit", "fit")
    assert_allclose(plain, predictions("tree", 2, x, y, grid))
    trees = [line.get_ydata() for line in run.figures["06_bagged_fit"].axes[1].lines[:5]]
    assert len(np.unique(trees, axis=0)) == 5
    assert_allclose(run.line("06_bagged_fit", "fit", 1)[1], np.mean(trees, axis=0))


def test_the_bagging_figures_show_their_table(small):
    bags, weights = part(small["bagging"], model="bagged trees"), PROBLEM.test_points().weights
    plain, bag = small["bagging"].at(model="plain tree"), part(bags, fits=25)
    for label, column in (("bias²", "bias2"), ("variance", "variance")):
        assert_allclose(small.line("06_bagging", label), [bags["fits"], bags[column]])
        for panel, row in enumerate((plain, bag)):
            _, along_x = small.line("06_bagging_along_x", label, panel)
            assert_allclose(along_x @ weights, row[column])
    assert_allclose(small.line("06_bagging", "plain tree's variance")[1], plain["variance"])
    floor = small.line("06_bagging", "floor")[1]
    assert_allclose(floor + (bags["variance"][0] - floor) / 25, bag["variance"][0])


def test_the_figures_draw_the_noise_as_a_variance(small):
    for figure, panel in (("06_dials", 0), ("06_parameters", 0), ("06_bagging_along_x", 1)):
        assert_allclose(small.line(figure, "noise", panel)[1], 0.09)
    assert_allclose(small.line("06_contest", "noise", 3)[0], 0.09)


def test_the_contest_figure_shows_its_table(small):
    panels = small.figures["06_contest"].axes
    for i, name in enumerate(["smooth", "step", "spike"]):
        rows = part(small["contest"], target=name)
        winner = NAMES[rows["model"][rows["total"].argmin()]]
        assert panels[i].get_title().startswith(f"{name}\n{winner},")
        assert_allclose([bar.get_width() for bar in panels[3 + i].patches], rows["total"])
    labels = [KEYS[label.get_text()] for label in panels[3].get_yticklabels()]
    assert labels == list(rows["model"])


def test_a_demo_alone_prints_the_same_numbers(small):
    alone = Run(6, "--demo", 2, REPEATS=FEW)
    assert_allclose(alone["bagging"]["total"], small["bagging"]["total"], rtol=0)


def lowest_setting(run, model):
    rows = part(run["dials"], model=model)
    return rows["setting"][rows["total"].argmin()]


def test_exercise_1(default):
    run = Run(6, "--demo", 1, N_TRAIN=300, REPEATS=400)
    assert lowest_setting(run, "neighbours") == 30 > lowest_setting(default, "neighbours")
    assert lowest_setting(run, "bumps") < lowest_setting(default, "bumps")
    assert "The test error is lowest at k = 30." in run.text


def test_exercise_2():
    run = Run(6, "--demo", 1, NOISE_STD=0)
    assert "like a U, for these models: gradient descent." in run.text
    assert "no clear U for these models: neighbours, tree, Gaussian bumps." in run.text
    assert "Even without noise there is variance" in run.text
    assert_allclose(part(run["dials"], model="descent")["total"][-2:], [54e-5, 70e-5], rtol=0.2)
    assert_allclose(run["dials"].at(model="neighbours", setting=1)["variance"], 0.010, rtol=0.1)


def test_exercise_3():
    run = Run(6, "--demo", 2, BAG_DEPTH=1)
    assert "These trees have more bias² than variance" in run.text
    table = run["bagging"]
    plain, bag = table.at(model="plain tree"), table.at(model="bagged trees", fits=25)
    assert_allclose(errors(plain)[1:], [0.068, 0.052, 0.21], rtol=0.04)
    assert_allclose(errors(bag)[1:], [0.066, 0.029, 0.185], rtol=0.04)


def test_exercise_4():
    answer = run_answer(6)
    weights = np.exp([0, -0.5, -2])
    fit = answer["kernel_smoother"](1)(np.arange(3.0), np.array([1, 5, 2]), np.zeros(1))
    assert_allclose(fit, weights @ [1, 5, 2] / weights.sum())
    totals = {row["h"]: row["total"] for row in answer["rows"]}
    assert min(totals, key=totals.get) == 0.05
    assert_allclose([totals[h] for h in (0.3, 0.05, 0.003)], [0.32, 0.12, 0.19], rtol=0.04)


def test_there_are_no_more_neighbours_than_points():
    run = Run(6, "--demo", 1, N_TRAIN=4, REPEATS=20)
    assert list(part(run["dials"], model="neighbours")["setting"]) == [4, 3, 2, 1]


def test_a_wild_polynomial_cannot_win_on_a_few_lucky_sets():
    edits = {"TARGET": "np.sqrt", "NOISE_STD": 0, "N_TRAIN": 15, "DEGREES": [1, 9], "REPEATS": 30}
    run = Run(6, "--demo", 3, SEED=42, figures=True, **edits)
    assert run["contest"].at(target="TARGET", model="polynomial")["setting"] == 1


def test_two_training_sets_that_happen_to_agree_do_not_pick_a_winner():
    edits = {"NOISE_STD": 0.01, "N_TRAIN": 300, "NEIGHBOURS": [3], "DEPTHS": [8], "REPEATS": 2}
    run = Run(6, "--demo", 3, SEED=115, **edits)  # on the spike, the tree is truly a little better
    assert "spike target, the neighbours model wins" not in run.text
    assert "spike target, it is nearly a tie: neighbours" not in run.text


def test_wild_bagged_lines_get_their_reason():
    run = Run(6, "--demo", 2, N_TRAIN=5)
    *_, line, lines = run["bagging"]["total"]
    assert lines > 2 * line
    assert "A resample of only 5 points" in run.text and "very steep" in run.text


def test_bagging_two_points_does_change_a_line():
    assert "next to nothing" not in Run(6, "--demo", 2, N_TRAIN=2, REPEATS=200).text


@pytest.mark.parametrize(
    "edit",
    [
        {"NEIGHBOURS": [0]},
        {"DEPTHS": [1.5]},
        {"STEPS": [10**10]},
        {"BAG_DEPTH": -1},
        {"BAG_SIZES": [10_000]},
        {"N_TRAIN": 100_000},
    ],
)
def test_bad_constants_are_refused_at_once(edit):
    Run(6, **edit).assert_refused(*edit)


def test_more_fits_than_memory_holds_are_refused_at_once():
    Run(6, REPEATS=1_000_000, N_TRAIN=5, BAG_SIZES=[1]).assert_refused("REPEATS", "test points")


def named(pattern, text):
    found = re.search(pattern, text)
    return [KEYS.get(name, name) for name in found[1].split(", ")] if found else []


@pytest.mark.parametrize("seed", range(EDITS))
def test_random_edit(seed):
    pick = random.Random(seed)

    def some(values):
        return pick.sample(values, pick.choice([1, 3, 5, 5]))

    edits = {
        "TARGET": pick.choice(TARGETS),
        "NOISE_STD": pick.choice(NOISES),
        "INPUTS": pick.choice(INPUTS),
        "N_TRAIN": pick.choice(SIZES),
        "NEIGHBOURS": some([1, 2, 3, 8, 20, 500]),
        "LAMBDAS": some(LAMBDAS),
        "DEPTHS": some([0, 1, 2, 4, 8, 100, "inf"]),
        "STEPS": some([0, 1, 10, 300, 10**5, 10**9]),
        "DEGREES": some(DEGREES[:9]),
        "BAG_SIZES": some([1, 3, 8, 20, 30]),
        "BAG_DEPTH": pick.choice([0, 1, 3, "inf"]),
        "EXAMPLE_N": pick.choice([2, 6, 30]),
    }
    run = Run(6, figures=seed % 4 == 0, SEED=seed, REPEATS=pick.choice([2, 30, 200]), **edits)
    run.assert_tidy()
    other = Run(6, SEED=seed + 1000, REPEATS=400, **edits)  # what is said must hold there too

    with_u = named(r"like a U, for these models: (.*?)\.", run.text)
    if "All four dials" in run.text:
        with_u = FOUR
    assert sorted(with_u + named(r"no clear U for these models: (.*?)\.", run.text)) == sorted(FOUR)
    for model in with_u:
        rows, again = (part(r["dials"], model=model) for r in (run, other))
        low = rows["total"].argmin()
        assert 0 < low < len(rows["total"]) - 1
        assert again["total"][low] < min(again["total"][[0, -1]])
        assert rows["bias2"][0] > rows["bias2"][low]
        assert again["variance"][-1] > again["variance"][low]
        if "cannot find the bottom" in run.text:
            assert rows["train"][-1] == rows["train"].min()

    for few, many in re.findall(r"has (\d+) to (\d+) effective", run.text):
        for model in set(run["parameters"]["model"]):
            rows = part(run["parameters"], model=model)
            if np.isfinite(rows["total"]).any():
                assert int(few) <= rows["parameters"][np.nanargmin(rows["total"])] <= int(many)

    plain, *_, bag, line, lines = other["bagging"]["total"]
    if "Bagging helps" in run.text:
        assert bag < plain
    if "next to nothing" in run.text:
        assert lines == pytest.approx(line, rel=0.1)
    for floor in named(r"floor of about (\S+)\. ", run.text):
        assert (
            0
            < float(floor.lstrip("~"))
            < part(run["bagging"], model="bagged trees")["variance"][0] * 1.5
        )

    leaders = []
    for name in dict.fromkeys(run["contest"]["target"]):
        rows, again = (part(r["contest"], target=name) for r in (run, other))
        word = name.replace("TARGET", "edited")
        won = (
            named(rf"{word} target, the ([\w ]+) model wins", run.text)
            or named(rf"{word} target, it is nearly a tie: (.*?) first", run.text)
            or named(rf"{word} target, these .*? apart: (.*?)\.", run.text)
        )
        assert won[0] == rows["model"][np.nanargmin(rows["total"])]
        if len(won) == 1:
            assert part(again, model=won[0])["total"] <= 1.05 * np.nanmin(again["total"])
        leaders.append(set(won))
    assert ("No model is best everywhere" in run.text) == (not set.intersection(*leaders))
