"""Lesson 01, against a plain loop over the same training sets, and computed true values."""

import random
import re
from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gen_tools import Problem, sine_target, training_sets

from .running import DEGREES, EDITS, INPUTS, LAMBDAS, NOISES, SIZES, TARGETS, Run, run_answer

GRID = (np.arange(4000) + 0.5) / 4000
NEAREST = "{'nearest': lambda x, y, new: y[abs(new[:, None] - x).argmin(axis=1)]}"
MEASURED = ["train", "bias2", "variance", "total", "test_mean", "test_median", "test_p90"]


@pytest.fixture(scope="module")
def run():
    return Run(1, "--lang", "en", figures=True, REPEATS=300, MY_MODELS=NEAREST)


def sets_of(demo, n):
    batches = training_sets(Problem(sine_target, 0.3, n), 300, np.random.default_rng([0, demo]))
    return [one for x, y in batches for one in zip(x, y, strict=True)]


def plain_loop(model, sets):
    preds = np.array([model(x, y, GRID) for x, y in sets])
    errors = np.mean((preds - sine_target(GRID)) ** 2, axis=1) + 0.09
    return [
        np.mean([(model(x, y, x) - y) ** 2 for x, y in sets]),
        np.mean((preds.mean(axis=0) - sine_target(GRID)) ** 2),
        preds.var(axis=0).mean(),
        errors.mean(),
        errors.mean(),
        np.sort(errors)[149:151].mean(),
        np.quantile(errors, 0.9),
    ]


def polyfit(k):
    return lambda x, y, new: np.polynomial.Polynomial.fit(x, y, k)(new)


def ridge_solver(x, lam):
    Phi = np.vander(2 * x - 1, 15)
    return Phi, np.linalg.solve(Phi.T @ Phi + 15 * lam * np.diag([1] * 14 + [0]), Phi.T)


def ridge(lam):
    return lambda x, y, new: np.polyval(ridge_solver(x, lam)[1] @ y, 2 * new - 1)


def test_measured_tables_match_a_plain_loop(run):
    assert list(run["degree"]) == ["k", *MEASURED]
    for k in range(10):
        found, plain = (
            list(run["degree"].at(k=k).values())[1:],
            plain_loop(polyfit(k), sets_of(1, 30)),
        )
        assert_allclose(found[:4], plain[:4], 1e-3)
        assert_allclose(found[4:], plain[4:], 0.015)  # the fresh labels know σ² to 0.5%
    nearest = plain_loop(eval(NEAREST)["nearest"], sets_of(1, 30))
    assert_allclose([run["my_models"][name][0] for name in MEASURED], nearest, 0.03)


def test_the_ridge_table_matches_a_plain_loop(run):
    table, sets = run["ridge"], sets_of(2, 15)
    assert list(table)[:10] == ["lambda", *MEASURED, "theta_norm", "parameters"]
    for lam in table["lambda"][1:]:
        row, plain = table.at(**{"lambda": lam}), plain_loop(ridge(lam), sets)
        assert_allclose([row[name] for name in MEASURED[4:]], plain[4:], 0.015)
        solved = [(*ridge_solver(x, lam), y) for x, y in sets]
        norm = np.median([np.linalg.norm(solver @ y) for _, solver, y in solved])
        free = np.mean([np.trace(Phi @ solver) for Phi, solver, _ in solved])
        assert_allclose(
            [row["train"], row["theta_norm"], row["parameters"]], [plain[0], norm, free], 1e-6
        )
    assert table["train"][0] == 0 and table["theta_norm"][0] > 1e6 and table["test_median"][0] > 1e8


def test_true_tables_match_computed_values(run):
    true = run["degree_true"]
    assert_allclose(true["bias2"][:5], [0.5, 0.1962, 0.1974, 0.00450, 0.00499], 0.02)
    totals = [0.6097, 0.3087, 0.3371, 0.1113, 0.1258, 0.1475, 0.334, 2.06, 27.0, 607]
    assert_allclose(true["total"], totals, 0.04)
    assert_allclose(run["ridge"]["variance"][[0, 2, 5, 9]], [np.inf, 0.624, 0.0813, 0.0384], 0.06)
    assert_allclose(run["ridge"]["bias2"][[0, 5, 9]], [np.nan, 0.0412, 0.479], 0.06)
    table = run["approximation"]
    assert_allclose(table["approximation"][::4], [0.19604, 0.0043901, 1.8489e-5, 2.4508e-8], 1e-4)
    assert_allclose(table["estimation"][4:8], [0.0169, 0.00410, 0.00131, 0.000388], 0.03)
    assert table.at(k=3, n=100)["rule"] == pytest.approx(0.0036)
    assert_allclose(table["excess"], table["approximation"] + table["estimation"])
    assert table.at(k=7, n=30)["estimation"] == true["estimation"][7]


def test_the_screen_shows_the_exported_values(run):
    blocks = run.out.replace("~", "").replace("n/a", "nan").replace("∞", "inf").split("\n\n")
    tables = [b.replace("k = ", "").splitlines() for b in blocks if re.match(r".*\S  +\S", b)]
    degree, ridge, sizes = (np.loadtxt(lines[1:11]).T for lines in tables)

    def assert_rounded(shown, exported):  # to one digit at the least, and mostly to three
        assert_allclose(shown, exported, 0.34)
        assert (
            np.nanmedian(np.abs(np.log(shown[:, 1:] / np.array(exported)[:, 1:])), 1).max() < 0.04
        )

    measured = [run["degree"][name] for name in MEASURED[:4]]
    assert_rounded(degree[1:], [*measured, run["degree_true"]["total"]])
    assert_rounded(ridge[1:], [run["ridge"][name] for name in ["theta_norm", *MEASURED[:4]]])
    table = run["approximation"]
    assert_rounded(sizes[1:], [table["approximation"][::4], *table["estimation"].reshape(4, 4).T])


def test_the_first_experiment_prints_degree_threes_split(run):
    found = re.search(r"Bias², (\S+):.*Variance, (\S+):.*Noise σ², (\S+):", run.text).groups()
    assert_allclose(np.array(found, dtype=float), [0.0045, 0.01681, 0.09], 0.1)


def test_every_plotted_line_is_its_table(run):
    for figure, x, true, train in (
        ("01_degree", run["degree"]["k"], run["degree_true"], run["degree"]["train"]),
        ("01_ridge", run["ridge"]["lambda"], run["ridge"], run["ridge"]["train"]),
    ):
        for label, column in (
            ("bias²", "bias2"),
            ("variance", "variance"),
            ("test error", "total"),
        ):
            assert_allclose(run.line(figure, f"true {label}"), [x, true[column]])
        assert_allclose(run.line(figure, "training error"), [x, train])
        assert_allclose(run.line(figure, "noise")[1], 0.09)
        assert run.figures[figure].axes[0].get_yscale() == "linear"
    assert_allclose(run.line("01_degree", "nearest")[1], run["my_models"]["total"][0])
    table = run["approximation"]
    assert_allclose(run.line("01_excess_risk", "k = 5"), [table["n"][8:12], table["excess"][8:12]])


def test_the_fits_drawn_are_those_of_the_table(run):
    titles = [axes.get_title() for axes in run.figures["01_fits"].axes]
    assert titles == ["k = 1", "k = 3", "k = 9", "nearest"]
    for figure, model, sets in (
        ("01_fits", polyfit(3), sets_of(1, 30)),
        ("01_ridge_fits", ridge(0.01), sets_of(2, 15)),
    ):
        x, mean = run.line(figure, "mean fit", 1)
        preds = np.array([model(*one, x) for one in sets])
        assert_allclose(mean, preds.mean(axis=0), atol=1e-9)
        assert_allclose(run.line(figure, "single fits", 1)[1], preds[0], atol=1e-9)
        assert_allclose(run.line(figure, "one set, and its fit", 1), sets[0])
    x, variance = run.line("01_along_x", "variance", 1)
    preds = np.array([polyfit(3)(*one, x) for one in sets_of(1, 30)])
    assert_allclose(variance, preds.var(axis=0))
    bias2 = (preds.mean(axis=0) - sine_target(x)) ** 2
    assert_allclose(run.line("01_along_x", "bias²", 1)[1], bias2, 1e-6)


def test_no_mean_fit_is_drawn_where_none_exists():
    figure = Run(1, "--demo", 1, figures=True, N_TRAIN=10, REPEATS=20).figures["01_fits"]
    drawn = [any(line.get_label() == "mean fit" for line in axes.lines) for axes in figure.axes]
    assert drawn[0] and not drawn[-1]


@pytest.mark.parametrize(
    "helper", ["fit_ridge", "fit_least_squares", "poly_features", "bias_variance"]
)
def test_the_documented_helpers_are_the_ones_that_run(helper):
    module = "gen_tools" if helper == "bias_variance" else "linear_models"
    with mock.patch(f"{module}.{helper}", side_effect=SystemExit(7)):
        assert Run(1, REPEATS=5).status == 7


def test_verdicts():
    text = Run(1).text
    for words in (
        "k = 3 is best",
        "k = 0 has more bias²",
        "k = 9 has more variance",
        "Lesson 04",
        "λ = 0 has more variance",
        "λ = 10 has more bias²",
        "irreducible",
        "excess risk",
    ):
        assert words in text
    assert "λ = 0 is best" in Run(1, "--demo", 2, NOISE_STD=0).text
    assert re.search("A tie.*λ = 10?, λ = 10?", Run(1, "--demo", 2, NOISE_STD=3).text)
    assert "look further" in Run(1, "--demo", 2, LAMBDAS=[0.1, 1]).text
    assert "look further" not in text
    oracle = "{'oracle': lambda x, y, new: sine_target(new)}"
    assert (
        "oracle is best, with a test error of 0.09." in Run(1, "--demo", 1, MY_MODELS=oracle).text
    )
    assert "k = 3 is best" in Run(1, "--demo", 1, TARGET="lambda x: 1e12 + sine_target(x)").text


def test_luck_is_not_shown_as_bias_and_a_missing_truth_is_not_ranked():
    out = Run(1, "--demo", 1, TARGET="lambda x: 2 * x", DEGREES=[0, 9]).out  # degree 9 has no bias
    assert re.search(r"k = 9 +\S+ +~", out) and re.search(r"k = 0 +\S+ +0.333", out)
    text = Run(1, "--demo", 2, INPUTS="__import__('scipy.stats').stats.lognorm(1)", REPEATS=9).text
    assert "Not ranked" in text and "is best" not in text


def test_true_values_do_not_move_with_the_seed_or_the_other_rows():
    before, after = Run(1, REPEATS=20), Run(1, "--seed", 5, REPEATS=20, DEGREES=[7], LAMBDAS=[0.01])
    assert before["degree_true"].at(k=7) == pytest.approx(after["degree_true"].at(k=7))
    assert before["ridge"]["total"][5] == pytest.approx(after["ridge"]["total"][0])


def test_answers():
    true = Run(1, "--demo", 1, N_TRAIN=300)["degree_true"]
    assert true["total"].argmin() == 5 and round(true["variance"][9], 3) == 0.003
    total = Run(1, "--demo", 1, TARGET="lambda x: np.cos(2 * np.pi * x)")["degree_true"]["total"]
    assert (total[1::2] > total[::2]).all()
    true = Run(1, "--demo", 1, N_TRAIN=2, NOISE_STD=0, DEGREES=[0, 1])["degree_true"]
    assert_allclose([true["bias2"], true["variance"]], [[0.5, 0.2067], [0.25, 1.676]], 0.05)
    true = Run(1, "--demo", 1, INPUTS="'even'")["degree_true"]
    assert true["variance"][9] == pytest.approx(0.0269, abs=5e-5)
    [row] = run_answer(1)["rows"]
    # A bin's mean keeps the share sinc²(π/5) of the sine's mean square, ½.
    assert row["bias2"] == pytest.approx((1 - np.sinc(0.2) ** 2) / 2, rel=0.02)
    assert row["variance"] == pytest.approx(0.032, abs=0.003)


@pytest.mark.parametrize("seed", range(EDITS))
def test_random_edit(seed):
    r = random.Random(seed)

    def some(values):
        return r.choices(values, k=r.choice([1, 2, 4, 7]))

    edits = {
        "TARGET": r.choice(TARGETS),
        "NOISE_STD": r.choice(NOISES),
        "INPUTS": r.choice(INPUTS),
        "N_TRAIN": r.choice(SIZES),
        "DEGREES": some(DEGREES),
        "FIRST_DEGREE": r.choice(DEGREES),
        "RIDGE_N": r.choice(SIZES),
        "RIDGE_DEGREE": r.choice(DEGREES),
        "LAMBDAS": some(LAMBDAS),
        "APPROX_DEGREES": some(DEGREES[:-2]),
        "APPROX_SIZES": some(SIZES),
    }
    edits = {name: value for name, value in edits.items() if r.random() < 0.7}
    run = Run(1, figures=seed % 4 == 0, SEED=seed, REPEATS=r.choice([2, 50, 300]), **edits)
    print(edits, run.out)
    run.assert_tidy()
    for symbol, key, true in (("k", "k", run["degree_true"]), ("λ", "lambda", run["ridge"])):
        known = ~np.isnan(true["total"])
        for setting, error in re.findall(rf"{symbol} = (\S+) is best, .*? of ~?(\S+)\.", run.text):
            row = true.at(**{key: float(setting)})
            assert row["total"] == true["total"][known].min()
            assert float(error) == pytest.approx(row["total"], rel=0.34)  # as few as one digit
        assert known.all() or re.search(f"Not ranked.*: {symbol} =", run.text)
        for setting, part in re.findall(rf"{symbol} = (\S+) has more (bias|variance)", run.text):
            column = true[{"bias": "bias2"}.get(part, part)]
            assert column[true[key] == float(setting)][0] > np.nanmin(column)
    table = run["approximation"]
    few, many = (table["n"] == n for n in (table["n"].min(), table["n"].max()))
    if "More data cuts" in run.text:
        assert (table["estimation"][many] < table["estimation"][few]).all()
    if "More data pays" in run.text:
        assert table["excess"][few].argmin() < table["excess"][many].argmin()
    for k, n, bias2 in re.findall(r"At k = (\d+), n = (\d+) those are ~?(\S+)", run.text):
        row = table.at(k=int(k), n=int(n))
        assert abs(float(bias2) - row["approximation"]) < 0.1 * row["excess"]
