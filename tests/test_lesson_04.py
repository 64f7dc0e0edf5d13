"""Lesson 04's tables, figures and sentences, against plain loops and known values."""

import random
import re
import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose

from datasets import Problem, sine_target
from gen_tools import training_sets
from true_error import true_by_degree

from .running import DEGREES, EDITS, NOISES, SIZES, TARGETS, Run, printed_tables, run_answer

QUICK = {"REPEATS": 300, "CURE_REPEATS": 100, "TAIL_SIZES": [4, 30]}
GRID = (np.arange(2000) + 0.5) / 2000


@pytest.fixture(scope="module")
def default():
    return Run(4, "--tables", "markdown", figures=True)


def plain_loop(problem, repeats, stream, k, lam=0):
    """Return the sets that the lesson draws, and each fit's test error."""
    batches = training_sets(problem, repeats, np.random.default_rng([0, stream]))
    sets = [one for x, y in batches for one in zip(x, y, strict=True)]
    fits = []
    for x, y in sets:
        penalty = np.sqrt(len(x) * lam) * np.eye(k, k + 1)
        Phi = np.vstack([np.vander(2 * x - 1, k + 1), penalty])
        fits.append(np.polyval(np.linalg.lstsq(Phi, np.r_[y, np.zeros(k)])[0], 2 * GRID - 1))
    return sets, np.mean((fits - sine_target(GRID)) ** 2, axis=1) + 0.09


def numbers(run, pattern):
    found = re.search(pattern.replace("#", r"(\d[\d.e-]*\d|\d)"), run.text)
    return [float(text) for text in found.groups()]


def gap_of_the_largest_miss(run):
    x, _ = run.line("04_worst_set", "training points")
    at, fit = run.line("04_worst_set", "fit", panel=1)
    place = at[np.abs(fit - sine_target(at)).argmax()]
    return next(ends for ends in pairwise(sorted([0, 1, *x])) if ends[0] <= place <= ends[1])


def test_the_gap_named_is_where_the_fit_strays_even_if_another_is_wider():
    run = Run(4, "--demo", 1, figures=True, N_TRAIN=19)
    x, _ = run.line("04_worst_set", "training points")
    start, end = gap_of_the_largest_miss(run)
    assert end - start < np.diff(np.sort(x)).max()
    assert_allclose(numbers(run, "gap from x = # to #"), [start, end], 0.03)


def test_demo_1_against_a_plain_loop():
    run = Run(4, "--demo", 1, figures=True, REPEATS=2500)  # several batches
    sets, errors = plain_loop(Problem(sine_target, 0.3, 30), 2500, 1, 9)
    table = run["running_mean"]
    assert list(table) == ["sets", "mean", "median", "true", "true_se", "worst_share"]
    assert list(table["sets"]) == [20, 200, 2000, 2500]
    for count in (20, 200, 2000, 2500):
        row, some = table.at(sets=count), errors[:count]
        expected = [some.mean(), np.median(some), some.max() / some.sum()]
        assert_allclose([row["mean"], row["median"], row["worst_share"]], expected, 1e-3)

    x, y = sets[errors.argmax()]
    assert_allclose(run.line("04_worst_set", "training points"), [x, y])
    at, fit = run.line("04_worst_set", "fit", panel=1)
    assert_allclose(fit, np.polynomial.Polynomial.fit(x, y, 9)(at), 1e-6, 1e-6)
    assert_allclose(run.line("04_worst_set", "target")[1], sine_target(at))
    told = numbers(run, "test error of #. It strays.*? x = # to #")
    assert_allclose(told, [errors.max(), *gap_of_the_largest_miss(run)], 0.03)

    for name, summary in (("mean", np.mean), ("median", np.median), ("worst", max)):
        counts, values = run.line("04_running_mean", f"{name} so far")
        assert_allclose(values, [summary(errors[: int(count)]) for count in counts], 1e-3)
    assert (run.line("04_running_mean", "true error")[1] == table["true"][0]).all()


def test_demo_3_against_a_plain_loop():
    run = Run(4, "--demo", 3, figures=True, CURE_REPEATS=300)
    table = run["cures"]
    for cure, n, inputs, lam in (
        ("no change", 30, "uniform", 0), ("even spacing", 30, "even", 0),
        ("ridge", 30, "uniform", 1e-3), ("more data", 100, "uniform", 0),
    ):  # fmt: skip
        errors = plain_loop(Problem(sine_target, 0.3, n, inputs), 300, 1, 9, lam)[1]
        row, expected = table.at(cure=cure), [errors.mean(), np.median(errors), errors.max()]
        assert_allclose([row["mean"], row["median"], row["worst"]], expected, 1e-3)
        assert row["true"] == pytest.approx(row["true_bias2"] + row["true_variance"] + 0.09)
        if cure != "no change":
            assert abs(row["true"] - errors.mean()) < 4 * errors.std() / 300**0.5
    assert table.at(cure="even spacing")["true_variance"] == pytest.approx(0.0269, abs=5e-5)
    assert_allclose(run.line("04_cures", "median")[1], table["median"])
    assert_allclose(run.line("04_cures", "true error")[1], table["true"])
    clouds = [line.get_ydata() for line in run.figures["04_cures"].axes[0].lines[:4]]
    assert_allclose(np.mean(clouds, axis=1), table["mean"])


def test_the_true_errors_by_size(default):
    table = default["true_by_size"]
    assert list(table) == ["n", "k=1", "k=1_se", "k=3", "k=3_se", "k=5", "k=5_se"]
    for k in (1, 3, 5):
        assert list(np.isinf(table[f"k={k}"])) == list(table["n"] < 2 * k + 2)
        assert_allclose(default.line("04_existence", f"degree {k}"), [table["n"], table[f"k={k}"]])
    for n, k, right in ((8, 3, 12.83), (12, 5, 3146), (30, 1, 0.3087), (30, 5, 0.1475)):
        row = table.at(n=n)
        assert abs(row[f"k={k}"] - right) < 3 * row[f"k={k}_se"] + 0.001 * right < 0.05 * right


def test_one_problem_has_one_true_value_whatever_the_seed(default):
    other = Run(4, "--seed", 11, TAIL_DEGREES=[5, 9, 14], **QUICK | {"TAIL_SIZES": [12, 30]})
    true = true_by_degree(Problem(sine_target, 0.3, 30), range(10))[9].total
    for run in (default, other):
        assert {*run["running_mean"]["true"], run["cures"]["true"][0]} == {true}
    assert other["true_by_size"].at(n=30)["k=9"] == true
    assert other["true_by_size"].at(n=12)["k=5"] == default["true_by_size"].at(n=12)["k=5"]


def test_the_default_story(default):
    for words in (
        "the mean is still below the true error",
        "That is a heavy tail",
        "make the mean jump",
        "from n = 2k + 2",
        "Degree 5 has a true error of 3100 on 12 points, against 0.101 on 60",
        "cut it short: even spacing, ridge, more data",
        "lowest with more data",
    ):
        assert words in default.text
    told = numbers(default, "Even spacing leaves.*? to #.*?Ridge.*? to #.*?More data.*? to #")
    assert_allclose(told, default["cures"]["true"][1:], 0.005)
    table = default["running_mean"]
    last = table.at(sets=50_000)
    told = numbers(default, "supplies #% of the sum.*?The median, #")
    assert_allclose(told, [100 * last["worst_share"], last["median"]], 0.02)
    running, _, cures = printed_tables(default.out)
    assert all(cell.startswith("~") for cell in running["running mean"])  # no standard error exists
    assert [cell.startswith("~") for cell in cures["mean error"]] == [True, False, False, False]
    assert "±" not in default.out
    assert default["cures"]["mean"][0] == pytest.approx(table.at(sets=2000)["mean"])


def test_the_printed_tables_are_the_exports(default):
    heads = {"median": "median", "true error": "true"}
    first = {"sets drawn": "sets", "running mean": "mean", "share of the worst": "worst_share"}
    default.assert_table_shows("running_mean", heads | first)
    default.assert_table_shows(
        "cures", heads | {"cure": "cure", "mean error": "mean", "worst": "worst"}
    )
    degrees = {f"degree {k}": f"k={k}" for k in (1, 3, 5)}
    default.assert_table_shows("true_by_size", degrees | {"points n": "n"})
    assert_allclose(default.line("04_existence", "noise σ²")[1], 0.09)
    assert_allclose(default.line("04_cures", "noise σ²")[1], 0.09)


def test_a_demo_alone_prints_the_same(default):
    assert_allclose(Run(4, "--demo", 3)["cures"]["mean"], default["cures"]["mean"])


def test_exercises():
    light = Run(4, DEGREE=3, **QUICK)
    assert_allclose(light["running_mean"]["mean"], 0.1113, 0.1)
    assert "From set number" in light.text and "far lower" not in light.text
    assert "do not clearly halve the true error: even spacing, ridge, more data" in light.text
    edge = Run(4, N_TRAIN=19, **QUICK)
    assert np.isinf(edge["running_mean"]["true"]).all() and "No sample can show" in edge.text
    assert np.isfinite(edge["running_mean"]["mean"]).all()
    clean = Run(4, "--demo", 2, NOISE_STD=0)
    assert np.isfinite(list(clean["true_by_size"].values())).all()
    assert "every true error here is finite" in clean.text
    errors = run_answer(4)["errors"]
    assert_allclose([errors.mean(), np.median(errors)], [0.19, 0.17], atol=0.01)
    assert errors.max() < 2


def test_the_set_from_which_the_mean_stays_near_is_the_first_such():
    run = Run(4, "--demo", 1, DEGREE=5, REPEATS=400)
    _, errors = plain_loop(Problem(sine_target, 0.3, 30), 400, 1, 5)
    misses = [
        abs(errors[:count].mean() / run["running_mean"]["true"][0] - 1) for count in range(1, 401)
    ]
    number = int(*numbers(run, "From set number #"))
    assert max(misses[number - 1 :]) <= 0.1 < misses[number - 2]


def test_many_degrees_by_many_sizes_take_bounded_memory():
    tracemalloc.start()
    run = Run(4, "--demo", 2, TAIL_DEGREES="range(0, 51, 5)", TAIL_SIZES=[2, 12, 44])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    run.assert_tidy()
    assert peak < 150e6


@pytest.mark.parametrize(("name", "value"), [
    ("DEGREE", 51), ("TAIL_SIZES", [1]), ("TAIL_DEGREES", []), ("CURE_LAMBDA", 0), ("CURE_N", 2.5),
    ("CURE_REPEATS", 1), ("N_TRAIN", 100_000), ("TARGET", "lambda x: 1 / (x - 0.5)"),
])  # fmt: skip
def test_bad_constants_are_refused(name, value):
    Run(4, **{name: value}).assert_refused(name)


@pytest.mark.parametrize("seed", range(EDITS))
def test_random_edit(seed):
    pick = random.Random(seed)
    run = Run(
        4,
        figures=seed % 4 == 0,
        SEED=seed,
        TARGET=pick.choice(TARGETS),
        NOISE_STD=pick.choice(NOISES),
        N_TRAIN=pick.choice(SIZES),
        DEGREE=pick.choice(DEGREES),
        REPEATS=pick.choice([2, 30, 900]),
        TAIL_DEGREES=pick.sample(DEGREES[:-2], 2),
        TAIL_SIZES=pick.sample(SIZES, 2),
        CURE_LAMBDA=pick.choice([1e-9, 1e-3, 10]),
        CURE_N=pick.choice(SIZES),
        CURE_REPEATS=50,
    )
    run.assert_tidy()
    last = {name: column[-1] for name, column in run["running_mean"].items()}
    sizes = run["true_by_size"]
    cures = dict(zip(run["cures"]["cure"], run["cures"]["true"], strict=True))
    cells = [(int(name[2:]), n, error) for name in list(sizes)[1::2]
             for n, error in zip(sizes["n"], sizes[name], strict=True)]  # fmt: skip
    ratio = last["mean"] / last["true"] if last["true"] else 1 if last["mean"] == 0 else np.inf
    claims = {
        "stays within 10%": 0.9 <= ratio <= 1.1,
        "still below": ratio < 1,
        "mean is above": ratio > 1,
        "No sample can show": last["true"] == np.inf,
        "is far lower than the mean": last["median"] < 0.6 * last["mean"],
        "from n = 2k + 2": all((error == np.inf) == (n < 2 * k + 2) for k, n, error in cells),
        "below n = 2k + 1": all((error == np.inf) == (n < 2 * k + 1) for k, n, error in cells),
        "every true error here is finite": np.isfinite(cells).all(),
        "Even spacing leaves": cures["even spacing"] < cures["no change"],
        "Ridge limits": cures["ridge"] < cures["no change"],
        "More data makes": cures.get("more data", np.inf) < cures["no change"],
        "cannot be ranked": np.isnan(list(cures.values())).any(),
    }
    claims |= {
        f"lowest with {name}": all(error < cures[other] for other in cures.keys() - {name})
        for name, error in cures.items()
    }
    assert [words for words, holds in claims.items() if words in run.text and not holds] == []


def test_a_cure_that_harms_is_said_to():
    run = Run(4, "--demo", 3, NOISE_STD=0)
    true = dict(zip(run["cures"]["cure"], run["cures"]["true"], strict=True))
    assert true["ridge"] > 1000 * true["no change"] and "true error worse: ridge." in run.text
