"""Lesson 10, against scikit-learn on the sets that it draws."""

import random
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.tree import DecisionTreeRegressor

from benchmarks.ensembles import friedman
from bias_variance_lessons.numerics.ensembles import random_trees
from observations.lesson_10_errors import Parts, Sets, part_columns

from .running import EDITS, Run, printed_tables, run_answer, shows_column

ONE_TREE = "one tree's variance"
QUICK = {"TREES": 30, "ROUNDS": [10, 100], "SINE_REPEATS": 4, "SINE_ROUNDS": [5], "RATES": [1]}


@pytest.fixture(scope="module")
def run():
    return Run(10, "--tables", "markdown", figures=True)


def seeded(stream):
    return np.random.default_rng([0, stream])


def peer_stages(x, y, x_new, rounds, rate):
    """Return scikit-learn's fits after 1, 2, … rounds, shaped (rounds, sets, points)."""
    peer = GradientBoostingRegressor(n_estimators=rounds, learning_rate=rate, max_depth=2)
    x_new = np.broadcast_to(x_new, (len(x), x_new.shape[-1]))
    fits = [
        list(peer.fit(inputs[:, None], labels).staged_predict(points[:, None]))
        for inputs, labels, points in zip(x, y, x_new, strict=True)
    ]
    return np.swapaxes(fits, 0, 1)


def test_the_export_matches_scikit_learns_values(run):
    """These came from 40 other training sets and other test points, and are good to about 10%."""
    table = run["ensembles"]
    assert list(table) == ["model", "setting", "bias2", "variance", "total"]
    assert list(table["model"]) == ["forest"] * 3 + ["boosting"] * 3
    assert list(table["setting"]) == [1, 3, 10, 10, 100, 1000]
    assert_allclose(table["bias2"], [8.6, 4.9, 3.7, 11.0, 2.0, 1.3], rtol=0.15)
    assert_allclose(table["variance"], [0.72, 0.84, 1.34, 0.64, 1.18, 1.49], rtol=0.15)
    assert_allclose(table["total"], table["bias2"] + table["variance"] + 1)


def test_the_sets_follow_the_printed_formula():
    sets = Run(10, "--demo", 3, **QUICK, NOISE_STD=3).module.main_sets(seeded(1))
    assert_allclose(sets.target, friedman(sets.x_test))
    assert np.var(sets.y - friedman(sets.x)) == pytest.approx(9, rel=0.1)
    assert sets.noise == 9


def test_the_sine_tables_match_scikit_learn():
    small = {"SINE_REPEATS": 7, "SINE_ROUNDS": [2, 6], "RATE": 0.5, "RATES": [0.9]}
    run = Run(10, **QUICK | small | {"TREES": 2, "ROUNDS": [1], "N_VALIDATION": 4}, figures=True)
    sine = run.module.sine_sets(seeded(2))
    target = np.sin(2 * np.pi * sine.x_test)
    fits = peer_stages(sine.x, sine.y, sine.x_test, 6, 0.5)
    errors = np.mean((fits - target) ** 2, axis=2) + 0.09

    table = run["boosting_rounds"]
    train = np.mean((peer_stages(sine.x, sine.y, sine.x, 6, 0.5) - sine.y) ** 2, axis=(1, 2))
    assert_allclose(table["train"], train[[1, 5]])
    assert_allclose(table["total"], errors.mean(axis=1)[[1, 5]])
    assert table["variance"][0] == pytest.approx(fits[1].var(axis=0, ddof=1).mean())
    assert_allclose(table["bias2"] + table["variance"] + 0.09, table["total"])
    [residuals] = [
        c for c in run.figures["10_boosting"].axes[0].collections if c.get_label() == "residuals"
    ]
    ends = np.array(residuals.get_segments())[:, :, 1].T
    assert_allclose(ends, [peer_stages(sine.x, sine.y, sine.x, 2, 0.5)[1, 0], sine.y[0]])
    assert_allclose(run["more_trees"]["boosting"], errors.mean(axis=1)[[0, 1, 5]])
    assert_allclose(run.line("10_more_trees", "boosting")[1], errors.mean(axis=1))
    assert_allclose(run.line("10_boosting", "single fits", 1)[1], fits[5, 0])
    assert_allclose(run.line("10_boosting", "mean fit", 2)[1], fits[1].mean(axis=0))

    fast = np.mean((peer_stages(sine.x, sine.y, sine.x_test, 6, 0.9) - target) ** 2, (1, 2)) + 0.09
    assert_allclose(run.line("10_rates", "rate 0.9"), [range(1, 7), fast])
    assert run["boosting_rates"].at(rate=0.9)["rounds"] == fast.argmin() + 1
    assert run["boosting_rates"].at(rate=0.9)["total"] == pytest.approx(fast.min())

    x_valid, y_valid = run.module.make_sine((7, 4), seeded(5))
    stops = ((peer_stages(sine.x, sine.y, x_valid, 6, 0.5) - y_valid) ** 2).sum(axis=2).argmin(0)
    expected = [errors[-1].mean(), errors[stops, range(7)].mean(), errors.mean(axis=1).min()]
    assert_allclose(run["early_stopping"]["total"], expected)


def test_the_printed_tables_and_figures_are_the_exports(run):
    parts = {"bias²": "bias2", "variance": "variance", "test error": "total"}
    run.assert_table_shows("boosting_rounds", {"training error": "train"} | parts)
    run.assert_table_shows("boosting_rates", {"rate": "rate", "best rounds, roughly": "rounds"})
    run.assert_table_shows("early_stopping", {"when to stop": "rule", "test error": "total"})
    errors = {"forest's test error": "forest", "boosting's test error": "boosting"}
    run.assert_table_shows("more_trees", errors)
    forests, *_, boosted = printed_tables(run.out)
    table = run["ensembles"]
    for head, name in parts.items():
        assert shows_column(forests[f"forest's {head}"], table[name][:3])
        assert shows_column(boosted[head], table[name][3:])

    noise, bias2, variance = run.figures["10_forest"].axes[0].containers
    assert [bars.get_label() for bars in (bias2, variance)] == ["bias²", "variance"]
    assert_allclose(noise.datavalues, 1)
    assert_allclose(bias2.datavalues, table["bias2"][:3])
    assert_allclose([bar.get_y() + bar.get_height() for bar in variance], table["total"][:3])
    counts, drawn = run.line("10_more_trees", "forest")
    assert_allclose(drawn[np.isin(counts, run["more_trees"]["trees"])], run["more_trees"]["forest"])
    assert run["more_trees"].at(trees=20)["forest"] == pytest.approx(0.145, rel=0.05)


def test_each_tree_grows_on_its_own_resample():
    rng = seeded(0)
    x, y, x_new = rng.random((40, 1)), rng.random(40), rng.random((25, 1))
    resamples = rng.integers(40, size=(5, 40))
    expected = [DecisionTreeRegressor().fit(x[rows], y[rows]).predict(x_new) for rows in resamples]
    assert_allclose(random_trees(x, y, resamples, x_new, 1, rng), expected)


def test_the_correlation_is_that_of_two_trees_of_one_forest():
    module = Run(10, "--demo", 1, TREES=2, TRIED=[1], REPEATS=6, N_TRAIN=30).module
    trees = seeded(7).normal(size=(6, 2, 300)) + seeded(8).normal(size=(6, 1, 300))
    each_set = iter(trees)
    module.random_trees = lambda *_: next(each_set)
    forest = module.grow_forests(module.main_sets(seeded(1)), 1, seeded(3))
    assert forest.tree_variance == pytest.approx(2, rel=0.1)
    assert forest.correlation == pytest.approx(0.5, abs=0.05)


def test_the_correlation_explains_the_forests_variance(run):
    main = run.module.main_sets(seeded(1))
    forest = run.module.grow_forests(main, 1, seeded(3))
    cells = printed_tables(run.out)[0]
    assert shows_column(cells[ONE_TREE][:1], [forest.tree_variance])
    assert shows_column(cells["correlation"][:1], [forest.correlation])
    shared = forest.tree_variance * forest.correlation
    expected = shared + (forest.tree_variance - shared) / 100
    assert run["ensembles"]["variance"][0] == pytest.approx(expected)
    assert shows_column(re.findall(r"part is (\S+), and it stays", run.text), [shared])
    assert shows_column(re.findall(r"leaves (\S+)\. Together", run.text), [expected - shared])


@pytest.mark.parametrize("bias", [0.3, 2])
def test_the_standard_errors_cover_the_luck_of_sets_and_test_points(run, bias):
    rng = seeded(0)
    sets = Sets(None, None, np.zeros((300, 2)), np.zeros(300), 1)
    rows = []
    for _ in range(300):
        wiggles = rng.normal(size=(15, 10)).repeat(30, axis=1)[:, rng.permutation(300)]
        fits = bias * rng.normal(size=300) + wiggles
        parts = run.module.bias_and_variance(fits, sets)
        rows.append(part_columns(parts, sets))
    for name, truth in {"variance": 1, "total": bias**2 + 2}.items():
        misses = [row[name] - truth for row in rows]
        claimed = np.mean([row[name].se ** 2 for row in rows])
        assert claimed == pytest.approx(np.mean(np.square(misses)), rel=0.3)


def test_a_bias2_below_zero_is_too_small_to_measure():
    fits = np.array([[1.0], [-1.0], [0.0]])
    sets = Sets(None, None, np.zeros(1), np.zeros(1), 0)
    bias2 = part_columns(Parts(-1 / 3, 1, fits), sets)["bias2"]
    assert bias2 == 0.0 and bias2.rough


def test_the_default_run_makes_its_points(run):
    forests, *_, boosted = printed_tables(run.out)
    table, rates = run["ensembles"], run["boosting_rates"]
    for words, value in {
        "meanwhile, by": np.ptp(run["boosting_rounds"]["variance"][[0, -1]]),
        "rate of 1 to 0.03 lowers the test error by": rates["total"][2] - rates["total"][0],
        "lowest near": rates.at(rate=0.1)["rounds"],
        "Early stopping lowers the test error by": -np.diff(run["early_stopping"]["total"])[0],
        "Before rounding, its test error is": table["total"][4] - table["total"][5],
        "Boosting beats the best forest of section 1, by": table["total"][2] - table["total"][5],
    }.items():
        assert shows_column(re.findall(words + r" ([~\d.]*\d)", run.text), [value]), words
    variance, bias2 = forests["forest's variance"], forests["forest's bias²"]
    for words in (
        f"one tree's variance is {forests[ONE_TREE][0]}.",
        f"make the forest's {variance[0]}.",
        "variance is lower in the first row than in the last",
        "has a price, which is more bias²",
        "Plain bagging wins",
        "Boosting lowers bias².",
        "The rate and the rounds trade off.",
        "below a rate of 0.1 gains next to nothing",
        f"here to {boosted['bias²'][2]}, against the forest's {bias2[2]}.",
        "do not make the forest overfit",
        "do make boosting overfit",
        "about as good as knowing",
    ):
        assert words in run.text
    assert "±" not in run.text


def test_answers():
    noisy = Run(10, **QUICK | {"TREES": 100, "ROUNDS": [10, 100, 300]}, NOISE_STD=10).text
    assert "A random forest beats plain bagging" in noisy and "lowest after 10 rounds." in noisy
    assert "so boosting overfits" in noisy and "best to try 3 of the inputs" in noisy
    idle = Run(10, "--demo", 1, **QUICK, IDLE_INPUTS=25, TRIED=[1, 30])
    assert "25 times in 30 it draws a useless one" in idle.text
    assert idle["ensembles"]["bias2"][0] > 15 > 6 > idle["ensembles"]["bias2"][1]
    stumps = Run(10, "--demo", 4, **QUICK | {"ROUNDS": [1000]}, DEPTH=1)
    assert "stays for good" in stumps.text and stumps["ensembles"]["bias2"][0] > 1.6
    assert "Boosting does not overfit here" in Run(10, "--demo", 3, SINE_NOISE_STD=0).text
    one, averaged = run_answer(10)["rows"]
    assert averaged["variance"] < 0.8 * one["variance"]
    assert averaged["test error"] < one["test error"]


def test_too_much_work_is_refused():
    Run(10, N_TRAIN=20_000).assert_refused("N_TRAIN", "limit")
    Run(10, SINE_N=20_000).assert_refused("SINE_N", "limit")
    Run(10, REPEATS=2).assert_refused("REPEATS")
    Run(10, RATE=0).assert_refused("RATE")


@pytest.mark.parametrize("seed", range(EDITS))
def test_random_edit(seed):
    r = random.Random(seed)
    run = Run(
        10,
        figures=seed % 4 == 0,
        SEED=seed,
        N_TRAIN=r.choice([2, 3, 10, 100]),
        IDLE_INPUTS=r.choice([0, 5, 45]),
        NOISE_STD=r.choice([0, 1e-9, 1, 20, 1e15]),
        REPEATS=r.choice([3, 4, 10]),
        TREES=r.choice([2, 10]),
        TRIED=r.choices([1, 2, 5, 50], k=r.choice([1, 3])),
        DEPTH=r.choice([1, 2, 8]),
        RATE=r.choice([0.001, 0.1, 1]),
        ROUNDS=r.choices([0, 1, 5, 30], k=r.choice([1, 3])),
        SINE_N=r.choice([2, 5, 30]),
        SINE_NOISE_STD=r.choice([0, 0.3, 100]),
        SINE_REPEATS=r.choice([3, 20]),
        SINE_ROUNDS=r.choices([0, 1, 4, 40], k=r.choice([1, 3])),
        RATES=r.choices([0.001, 0.2, 1], k=2),
        N_VALIDATION=r.choice([1, 30]),
    )
    run.assert_tidy()
    table, curves = run["ensembles"], run["more_trees"]
    assert (table["bias2"] >= 0).all()
    is_forest = table["model"] == "forest"
    forest, boosted = table["total"][is_forest], table["total"][~is_forest]
    assert "Boosting beats" not in run.text or boosted.min() < forest.min()
    assert "beats boosting" not in run.text or forest.min() < boosted.min()
    assert "Plain bagging wins" not in run.text or forest[-1] == forest.min()
    assert "forest overfit" not in run.text or curves["forest"][-1] < curves["forest"][0]
    for rounds in re.findall(r"lowest after (\d+) rounds", run.text):
        assert table.at(model="boosting", setting=int(rounds))["total"] == boosted.min()
    assert "the last is best" not in run.text or boosted[-1] == boosted.min()
    variance, bias2 = table["variance"][is_forest], table["bias2"][is_forest]
    assert "lower in the first row" not in run.text or variance[0] < variance[-1]
    assert "which is more bias²" not in run.text or bias2[0] > bias2[-1]
    never, early, ideal = run["early_stopping"]["total"]
    assert "Early stopping lowers" not in run.text or early < never
    assert "do make boosting overfit" not in run.text or ideal < never
