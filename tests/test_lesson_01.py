"""Lesson 01, against a plain loop over the same training sets, and computed true values."""

import random
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from datasets import step_target
from gen_tools import Problem, sine_target, training_sets
from observations.lesson_01 import measure_without_keeping
from true_error import has_wild_fits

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

GRID = (np.arange(2000) + 0.5) / 2000
NEAREST = "{'nearest': lambda x, y, new: y[abs(new[:, None] - x).argmin(axis=1)]}"
MEASURED = ["train", "bias2", "variance", "total", "test_mean", "test_median", "test_p90"]
TRUE_HEADS = {"true bias²": "bias2", "true variance": "variance", "true test error": "total"}


@pytest.fixture(scope="module")
def small():
    return Run(1, figures=True, REPEATS=300, MY_MODELS=NEAREST)


@pytest.fixture(scope="module")
def default():
    return Run(1, "--tables", "markdown", figures=True)


def sets_of(stream, n):
    rng = np.random.default_rng([0, stream])
    stacks = training_sets(Problem(sine_target, 0.3, n), 300, rng)
    return [one for x, y in stacks for one in zip(x, y, strict=True)]


def plain_loop(model, sets):
    fits = np.array([model(x, y, GRID) for x, y in sets])
    errors = np.mean((fits - sine_target(GRID)) ** 2, axis=1) + 0.09
    return {
        "train": np.mean([(model(x, y, x) - y) ** 2 for x, y in sets]),
        "bias2": np.mean((fits.mean(axis=0) - sine_target(GRID)) ** 2),
        "variance": fits.var(axis=0).mean(),
        "total": errors.mean(),
        "test_median": np.median(errors),
        "test_p90": np.quantile(errors, 0.9),
    }


def assert_row(row, expected, tolerance):
    assert {name: row[name] for name in expected} == pytest.approx(expected, rel=tolerance)


def polyfit(k):
    return lambda x, y, new: np.polyval(np.polyfit(2 * x - 1, y, k), 2 * new - 1)


def ridge_solver(x, lam):
    Phi = np.vander(2 * x - 1, 15)
    return np.linalg.solve(Phi.T @ Phi + 15 * lam * np.diag([1] * 14 + [0]), Phi.T)


def ridge(lam):
    return lambda x, y, new: np.polyval(ridge_solver(x, lam) @ y, 2 * new - 1)


def quoted(run, pattern):
    """Return the numbers that stand where the pattern has #."""
    return re.search(pattern.replace("#", r"~?(\d[\d.e-]*\d|\d)"), run.text).groups()


def test_measured_tables_match_a_plain_loop(small):
    assert list(small["degree"]) == ["k", *MEASURED]
    sets = sets_of(1, 30)
    for k in (0, 1, 3, 6, 9):
        assert_row(small["degree"].at(k=k), plain_loop(polyfit(k), sets), 1e-3)
    assert list(small["my_models"]) == ["model", *MEASURED]
    nearest = plain_loop(eval(NEAREST)["nearest"], sets)
    assert_row(small["my_models"].at(model="nearest"), nearest, 0.03)


def test_the_direct_test_is_on_new_noisy_labels(default):
    table = default["degree"]
    assert_allclose(table["test_mean"], table["total"], 0.03)
    assert (np.abs(table["test_mean"] - table["total"]) > 1e-6).all()
    assert "The test error matches the sum" in default.text


def test_the_ridge_table_matches_a_plain_loop(small):
    table = small["ridge"]
    sets = sets_of(2, 15)
    assert list(table)[:10] == ["lambda", *MEASURED, "theta_norm", "parameters"]
    for lam in (1e-6, 0.01, 10):
        row = table.at(**{"lambda": lam})
        plain = plain_loop(ridge(lam), sets)
        scored = {"test_mean": plain["total"], "test_median": plain["test_median"]}
        assert_row(row, scored, 0.015)  # the fresh labels know σ² to 0.5%
        norms = [np.linalg.norm(ridge_solver(x, lam) @ y) for x, y in sets]
        traces = [np.trace(np.vander(2 * x - 1, 15) @ ridge_solver(x, lam)) for x, _ in sets]
        exact = {"theta_norm": np.median(norms), "parameters": np.mean(traces)}
        assert_row(row, exact | {"train": plain["train"]}, 1e-6)
    assert table["train"][0] == 0 and table["theta_norm"][0] > 1e6


def test_true_tables_match_computed_values(default):
    true = default["degree_true"]
    assert_allclose(true["bias2"][:5], [0.5, 0.1962, 0.1974, 0.00450, 0.00499], 0.02)
    totals = [0.6097, 0.3087, 0.3371, 0.1113, 0.1258, 0.1475, 0.334, 2.06, 27.0, 607]
    assert_allclose(true["total"], totals, 0.04)
    penalised = default["ridge"]
    assert_allclose(penalised["variance"][[0, 2, 5, 9]], [np.inf, 0.624, 0.0813, 0.0384], 0.06)
    assert_allclose(penalised["bias2"][[0, 5, 9]], [np.nan, 0.0412, 0.479], 0.06)
    table = default["approximation"]
    assert_allclose(table["approximation"][::4], [0.19604, 0.0043901, 1.8489e-5, 2.4508e-8], 1e-4)
    assert_allclose(table["estimation"][4:8], [0.0169, 0.00410, 0.00131, 0.000388], 0.03)
    assert table.at(k=3, n=100)["rule"] == pytest.approx(0.0036)
    assert_allclose(table["excess"], table["approximation"] + table["estimation"])
    assert table.at(k=7, n=30)["estimation"] == true["estimation"][7]

    _, by_degree, by_lambda, _ = printed_tables(default.out)
    assert by_degree["true test error"][2] == "0.337"
    assert shows(by_lambda["true variance"][5], 0.0813)


def test_the_printed_tables_are_the_exports(default):
    heads = {"training error": "train", "variance": "variance", "sum": "total"}
    default.assert_table_shows("degree", heads | {"test error": "test_mean"})
    default.assert_table_shows("degree", {"degree": "k", "median": "test_median"})
    default.assert_table_shows("degree_true", {"degree": "k"} | TRUE_HEADS)
    heads = {"λ": "lambda", "training error": "train"}
    default.assert_table_shows("ridge", heads | TRUE_HEADS)
    bias2 = printed_tables(default.out)[0]["bias²"]
    assert shows_column(bias2[:5], default["degree"]["bias2"][:5])
    assert list(bias2[5:]) == [""] * 5  # these are mostly the mean fit's wobble
    printed = printed_tables(default.out)[-1]
    table = default["approximation"]
    assert shows_column(printed["approximation error"], table["approximation"][::4])
    for n in (30, 100, 300, 1000):
        column = table["estimation"][table["n"] == n]
        assert shows_column(printed[f"estimation, n = {n}"], column)


def test_the_numbers_in_sentences_are_the_tables(default):
    degree = default["degree"]
    last = default["approximation"].at(k=7, n=1000)
    first = default["approximation"].at(k=7, n=30)
    cubic = [degree["bias2"][3], degree["variance"][3], 0.09, degree["total"][3]]
    for pattern, values in {
        r"bias² # \+ variance # \+ noise # ≈ #": cubic,
        "Degree 0 loses by its bias², #": [degree["bias2"][0]],
        "Degree 9 loses by its variance, #": [degree["variance"][9]],
        "From degree 3 on, training error is below the noise, #": [0.09],
        "degree 7 and n = 1000, the rule gives # and the table has #": [
            last["rule"],
            last["estimation"],
        ],
        "7 and n = 30, it gives #, far below the table's #": [first["rule"], first["estimation"]],
    }.items():
        assert shows_column(quoted(default, pattern), values), pattern


def test_the_default_story(default):
    for words in (
        "Degree 3 predicts best",
        "At degree 7, 8, 9, the median is less than half",
        "The sum makes a U",
        "At degree 1, even the mean fit misses the target: high bias. At degree 9,",
        "Degree 9 has most variance at the two ends",
        "At degree 8, 9, the true test error is over twice",
        "Degree 2, 4, 6, 8: no gain",
        "Only odd powers of (x − 0.5)",
        "lowest at λ = 0.01.",
        "λ = 0 loses by its variance",
        "passes through all 15 points",
        "degree 3 has less than degree 2",
        "λ = 10 loses by its bias²",
        "lowest at degree 3 for n = 30, but at degree 5 for n = 1000",
    ):
        assert words in default.text
    assert "look further" not in default.text


def test_every_plotted_line_is_its_table(small):
    is_blank = small["degree"]["k"] >= 5
    bias2 = np.where(is_blank, np.nan, small["degree"]["bias2"])
    assert_allclose(small.line("01_degree", "bias²"), [small["degree"]["k"], bias2])
    measured = {"variance": "variance", "sum": "total"}
    for figure, table, key, labels in (
        ("01_degree", small["degree"], "k", measured),
        ("01_ridge", small["ridge"], "lambda", TRUE_HEADS),
    ):
        for label, column in (labels | {"training error": "train"}).items():
            assert_allclose(small.line(figure, label), [table[key], table[column]])
        assert_allclose(small.line(figure, "noise σ²")[1], 0.09)
    assert_allclose(small.line("01_degree", "nearest")[1], small["my_models"]["total"][0])
    table = small["approximation"]
    drawn = small.line("01_excess_risk", "degree 5")
    assert_allclose(drawn, [table["n"][8:12], table["excess"][8:12]])
    dotted = small.figures["01_excess_risk"].axes[0].lines[3]
    assert_allclose(dotted.get_ydata(), table["approximation"][4:8])


def test_the_fits_drawn_are_those_of_the_table(small):
    titles = [axes.get_title() for axes in small.figures["01_fits"].axes]
    assert titles == ["degree 1", "degree 3", "degree 9", "nearest"]
    for figure, model, sets in (
        ("01_ridge_fits", ridge(0.01), sets_of(2, 15)),
        ("01_fits", polyfit(3), sets_of(1, 30)),
    ):
        x, mean = small.line(figure, "mean fit", 1)
        fits = np.array([model(*one, x) for one in sets])
        assert_allclose(mean, fits.mean(axis=0), atol=1e-9)
        assert_allclose(small.line(figure, "single fits", 1)[1], fits[0], atol=1e-9)
        assert_allclose(small.line(figure, "its fit", 1)[1], fits[0], atol=1e-9)
        assert_allclose(small.line(figure, "one training set", 1), sets[0])
        assert_allclose(small.line(figure, "target", 1)[1], np.sin(2 * np.pi * x))
    bias2 = (fits.mean(axis=0) - sine_target(x)) ** 2
    assert_allclose(small.line("01_along_x", "variance", 1)[1], fits.var(axis=0))
    assert_allclose(small.line("01_along_x", "bias²", 1)[1], bias2, 1e-6)
    assert_allclose(small.line("01_along_x", "noise σ²", 1)[1], 0.09)
    x, wild = small.line("01_fits", "mean fit", 2)
    assert np.isnan(wild[[0, -1]]).all()
    assert np.nanmax(np.abs(wild - sine_target(x))) < 0.25


def test_other_verdicts():
    def text(demo, **constants):
        return Run(1, "--demo", demo, REPEATS=200, **constants).text

    assert "lowest at λ = 0." in text(2, NOISE_STD=0)
    assert "look further" in text(2, LAMBDAS=[0.1, 1])
    oracle = "{'oracle': lambda x, y, new: sine_target(new)}"
    assert "oracle predicts better than degree 3" in text(1, MY_MODELS=oracle)
    assert "lowest at degree 3." in text(1, TARGET="lambda x: 1e12 + sine_target(x)")
    lopsided = text(1, TARGET="np.exp")
    assert "no gain" not in lopsided and "symmetry" not in lopsided
    assert "has no true value" in text(2, INPUTS="__import__('scipy.stats').stats.lognorm(1)")
    out = Run(1, "--demo", 1, TARGET="lambda x: 2 * x", DEGREES=[0, 9]).out  # degree 9 has no bias
    assert re.search(r"\n *9 +\S+( +~\S+){3} +\S+\n", out) and "Bias² is left blank" in out


@pytest.mark.parametrize("repeats", [20, 200])
def test_an_average_with_no_standard_error_is_marked_rough(repeats):
    def first_table(**constants):
        run = Run(1, "--demo", 1, "--tables", "markdown", REPEATS=repeats, **constants)
        assert "±" not in run.out
        return printed_tables(run.out)[0]

    table = first_table(DEGREES=[3, 6, 7, 8, 9])
    for head in ("variance", "sum", "test error"):
        assert all(cell.startswith("~") for cell in table[head][1:])
        assert float(table["sum"][0].strip("~")) < float(table["sum"][1].strip("~"))
    assert "~" not in first_table(DEGREES=[9], INPUTS="'even'")["sum"][0]


def test_which_problems_have_wild_fits():
    assert has_wild_fits(Problem(sine_target, 0.3, 37), 9)
    assert has_wild_fits(Problem(step_target, 0, 30), 9)
    assert not has_wild_fits(Problem(sine_target, 0, 30), 9)
    assert not has_wild_fits(Problem(sine_target, 0.3, 56), 9)
    assert not has_wild_fits(Problem(sine_target, 0.3, 2), 0)


def test_true_values_do_not_move_with_the_seed_or_the_other_rows(default):
    other = Run(1, "--seed", 5, REPEATS=20, DEGREES=[7], LAMBDAS=[0.01])
    assert default["degree_true"].at(k=7) == pytest.approx(other["degree_true"].at(k=7))
    assert default["ridge"]["total"][5] == pytest.approx(other["ridge"]["total"][0])


def test_too_many_fits_to_keep_give_the_same_errors(default):
    problem = Problem(sine_target, 0.3, 30)
    row = measure_without_keeping(problem, 3, 2000, np.random.default_rng([0, 1])).row
    for name in ("train", "bias2", "variance", "total"):
        assert row[name] == pytest.approx(default["degree"].at(k=3)[name])
    assert list(row) == list(default["degree"])[1:]


def test_answers():
    more = Run(1, "--demo", 1, N_TRAIN=300)
    assert round(more["degree_true"]["variance"][9], 3) == 0.003
    assert "Degree 5 predicts best" in more.text
    assert "Degree 9 is not far behind. Its variance is only 0.003" in more.text

    cosine = Run(1, "--demo", 1, TARGET="lambda x: np.cos(2 * np.pi * x)")
    assert "Degree 1, 3, 5, 7, 9: no gain" in cosine.text and "Only even powers" in cosine.text

    two = Run(1, "--demo", 1, N_TRAIN=2, NOISE_STD=0, FIRST_DEGREE=1, DEGREES=[0, 1])
    true = two["degree_true"]
    assert_allclose([true["bias2"], true["variance"]], [[0.5, 0.2067], [0.25, 1.676]], 0.05)
    assert "Degree 0 predicts best" in two.text and "Degree 1 loses by its variance" in two.text

    assert "degree 9 has a variance of 0.0269" in Run(1, "--demo", 1, INPUTS="'even'").text

    [row] = run_answer(1)["rows"]
    # A bin's mean keeps the share sinc²(π/5) of the sine's mean square, ½.
    assert row["bias2"] == pytest.approx((1 - np.sinc(0.2) ** 2) / 2, rel=0.02)
    assert row["variance"] == pytest.approx(0.032, abs=0.003)
    bins = "{'bins': __import__('docs.answers.lesson_01').answers.lesson_01.five_bins}"
    text = Run(1, "--demo", 1, MY_MODELS=bins, REPEATS=300).text
    assert "bins has more bias² than variance" in text and "bins predicts worse" in text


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

    measured = run["degree"]
    best = measured.at(k=measured["k"][measured["total"].argmin()])
    for k in re.findall(r"Degree (\d+) predicts best", run.text):
        assert int(k) == best["k"]
    for k in re.findall(r"Degree (\d+) loses by its bias²", run.text):
        assert int(k) < best["k"] and measured.at(k=int(k))["bias2"] > best["bias2"]
    for k in re.findall(r"Degree (\d+) loses by its variance", run.text):
        assert int(k) > best["k"] and measured.at(k=int(k))["variance"] > best["variance"]
    noise = best["total"] - best["bias2"] - best["variance"]
    for k in re.findall(r"From degree (\d+) on", run.text):
        assert (measured["train"][measured["k"] >= int(k)] < noise + 1e-9 * best["total"]).all()

    true = run["ridge"]
    for lam, part in re.findall(r"λ = (\S+) loses by its (bias|variance)", run.text):
        column = true["bias2" if part == "bias" else part]
        assert column[true["lambda"] == float(lam)][0] > np.nanmin(column)
    assert np.isnan(true["total"]).any() == bool(re.search("λ = .*has no true value", run.text))

    table = run["approximation"]
    few = table["n"] == table["n"].min()
    many = table["n"] == table["n"].max()
    if "More data cuts" in run.text:
        assert (table["estimation"][many] < table["estimation"][few]).all()
    if "afford a more flexible" in run.text:
        assert table["excess"][few].argmin() < table["excess"][many].argmin()
