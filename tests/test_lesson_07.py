"""Lesson 07 against scikit-learn, plain counting, known error rates and its own figures."""

import random
import re
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

from observations.lesson_07_split import spread_points

from .running import EDITS, Run, printed_tables, run_answer

SMALL = {
    "D": 3, "SEPARATION": 1.5, "N_TRAIN": 24, "N_TEST": 30, "NEIGHBOURS": [1, 4, 9, 24],
    "REPEATS": 11, "SHARE": 0.3, "DIMENSIONS": [1, 6],
}  # fmt: skip


@pytest.fixture(scope="module")
def default():
    return Run(7, "--tables", "markdown", figures=True)


@pytest.fixture(scope="module")
def small():
    return Run(7, **SMALL)


def densities(first, share, separation):
    """Return the density of feature 0 together with class 0, and with class 1."""
    zeros, ones = (stats.norm.pdf(first, side * separation / 2) for side in (-1, 1))
    return (1 - share) * zeros, share * ones


def chance(x, share, separation):
    zeros, ones = densities(x[:, 0], share, separation)
    return ones / (zeros + ones)


def bayes_error(share, separation):
    first = np.linspace(-12, 12, 200_001)
    return integrate.trapezoid(np.minimum(*densities(first, share, separation)), first)


def peer_share(k, x, y, x_new):
    peer = KNeighborsClassifier(k).fit(x, y)
    return peer.predict_proba(x_new) @ peer.classes_


def said(shares, coins):
    pairs = zip(shares, coins, strict=True)
    return np.array([coin if share == 0.5 else share > 0.5 for share, coin in pairs], dtype=float)


def mistakes(says_one, p):
    return says_one * (1 - p) + (1 - says_one) * p


def plain_errors(lesson, d, model):
    """Return the training error, test error and squared error of a model on `SMALL`'s sets."""
    rng = np.random.default_rng([0, 1])
    rows = []
    for _ in range(11):
        x, y = lesson.draw(24, d, rng)
        x_test, y_test = lesson.draw(30, d, rng)
        shares = model(x, y, x_test)
        coins = rng.random(30) > 0.5
        test = said(shares, coins) != y_test
        train = said(model(x, y, x), coins[:24]) != y
        rows.append([train.mean(), test.mean(), np.mean((shares - chance(x_test, 0.5, 1.5)) ** 2)])
    return np.mean(rows, axis=0)


def test_errors_match_scikit_learn(small):
    assert list(small["classification"]) == ["k", "train", "test", "bayes"]
    for k in SMALL["NEIGHBOURS"]:
        train, test, squared = plain_errors(small.module, 3, partial(peer_share, k))
        row, losses = small["classification"].at(k=k), small["classification_losses"].at(k=k)
        assert_allclose(list(row.values()), [k, train, test, bayes_error(0.5, 1.5)], 1e-7)
        assert_allclose([losses["test"], losses["squared"]], [test, squared], 1e-7)


def test_dimensions_match_scikit_learn(small):
    def centroids(x, y, x_new):
        return NearestCentroid().fit(x, y).predict(x_new)

    for d in SMALL["DIMENSIONS"]:
        rate, k = min(
            (plain_errors(small.module, d, partial(peer_share, k))[1], k)
            for k in SMALL["NEIGHBOURS"]
        )
        linear = plain_errors(small.module, d, centroids)[1]
        row = small["classification_dimensions"].at(d=d)
        assert_allclose(list(row.values()), [d, k, rate, linear, bayes_error(0.5, 1.5)], 1e-7)


def test_the_split_matches_counting_votes_point_by_point(small):
    lesson = small.module
    x_test = spread_points(
        lesson.draw, lesson.true_chance, 90, 3, 0.3, np.random.default_rng([0, 3])
    )
    p = chance(x_test, 0.3, 1.5)
    rng = np.random.default_rng([0, 2])
    sets = [(*small.module.draw(24, 3, rng, 0.3), rng.random(90) > 0.5) for _ in range(11)]
    for k in SMALL["NEIGHBOURS"]:
        votes = np.array([said(peer_share(k, x, y, x_test), coins) for x, y, coins in sets])
        usual = mistakes(votes.mean(axis=0) > 0.5, p)
        floor, actual = np.minimum(p, 1 - p), mistakes(votes, p).mean(axis=0)
        row = small["classification_split"].at(k=k)
        parts = usual - floor, np.maximum(actual - usual, 0), np.maximum(usual - actual, 0)
        assert_allclose([row["bias"], row["costs"], row["helps"]], np.mean(parts, 1), atol=1e-12)
        assert row["test"] == pytest.approx(bayes_error(0.3, 1.5) + np.mean(actual - floor))


def test_the_true_chance_and_bayes_error_hold_on_a_curved_boundary():
    lesson = Run(7, "--demo", 1, CURVE=1.5, REPEATS=2).module
    x, y = lesson.draw(200_000, 2, np.random.default_rng(0), 0.3)
    p = lesson.true_chance(x, 0.3)
    assert np.mean((p > 0.5) != y) == pytest.approx(bayes_error(0.3, 2), abs=0.003)
    assert y[np.abs(p - 0.7) < 0.05].mean() == pytest.approx(0.7, abs=0.015)
    assert np.corrcoef(x[:, 0], x[:, 1] ** 2)[0, 1] > 0.7


def test_error_rates_match_counting_mistakes_on_drawn_labels():
    """With even k, real coin tosses, and rows drawn without the lesson's help."""
    run = Run(7, N_TRAIN=20, NEIGHBOURS=[2, 8], REPEATS=3000, N_TEST=100, DIMENSIONS=[1])
    rng = np.random.default_rng(1)
    for name, share in (("classification", 0.5), ("classification_split", 0.25)):
        y = rng.random((4000, 60)) < share
        x = rng.normal(size=(4000, 60)) + 1j * rng.normal(size=(4000, 60)) + np.where(y, 1, -1)
        order = np.abs(x[:, 20:, None] - x[:, None, :20]).argsort(axis=-1)
        for k in (2, 8):
            ones = np.take_along_axis(y[:, None], order[..., :k], axis=-1).sum(axis=-1)
            said = ones + rng.uniform(-0.1, 0.1, ones.shape) > k / 2
            assert run[name].at(k=k)["test"] == pytest.approx(np.mean(said != y[:, 20:]), abs=0.005)


@pytest.mark.parametrize(("d", "rates"), [
    (2, [0.229, 0.184, 0.171, 0.170]),
    (10, [0.285, 0.230, 0.205, 0.210]),
])  # fmt: skip
def test_known_error_rates(d, rates):
    table = Run(7, "--demo", 1, D=d)["classification"]
    assert_allclose([table.at(k=k)["test"] for k in (1, 5, 15, 51)], rates, atol=0.005)
    assert_allclose(table["bayes"], 0.158655, atol=1e-6)


def test_a_k_beyond_the_rows_is_cut_and_only_guesses():
    run = Run(7, N_TRAIN=10, NEIGHBOURS=[3, 10, 11, 99], DIMENSIONS=[2])
    assert run["classification"]["k"].tolist() == [3, 10] and "only 10 rows" in run.text
    assert run["classification"].at(k=10)["test"] == pytest.approx(0.5, abs=0.005)
    assert run["classification_split"].at(k=10)["bias"] == pytest.approx(0.25 - 0.127, abs=0.002)


def test_a_part_that_hardly_any_set_shows_is_marked(default):
    [table] = [table for table in printed_tables(default.out) if "bias" in table]
    at_75 = table["neighbours k"].index("75")
    assert table["variance that costs"][at_75] == "<0.005"
    assert table["variance that helps"][at_75] == "<0.005"


def test_the_printed_tables_are_the_exports(default):
    for export, heads in {
        "classification": {"training error": "train", "test error": "test"},
        "classification_losses": {"squared error": "squared", "test error rate": "test"},
        "classification_split": {
            "bias": "bias",
            "variance that costs": "costs",
            "variance that helps": "helps",
        },
        "classification_dimensions": {
            "neighbours' error": "neighbours",
            "linear classifier's error": "linear",
        },
    }.items():
        default.assert_table_shows(export, heads)


def test_the_linear_classifier_never_names_a_class_that_it_has_not_seen(small):
    x, x_new = np.array([[5.0], [6.0]]), np.array([[0.0], [9.0]])
    for label in (0, 1):
        assert_array_equal(small.module.nearest_mean(x, np.full(2, label), x_new), label)


def test_the_default_tells_the_whole_story(default):
    for words in (
        "too closely. At k = 1 ",
        "the test error is 0.23.",
        "follow the boundary. At k = 99",
        "costs most at k = 1, where it adds 0.06",
        "squared error. At k = 51",
        "squared error is lowest at k = 15,",
        "forgives a larger k",
        "would then count as variance",
        "At d = 100 the linear classifier is ahead",
        "classifier gets worse too",
        "neighbours get worse",
    ):
        assert words in default.text
    assert "look further" not in default.text
    assert default["classification_dimensions"].at(d=2)["neighbours"] == min(
        default["classification"]["test"]
    )


@pytest.mark.parametrize(("figure", "label", "panel", "name", "column"), [
    ("07_neighbours", "test error", 0, "classification", "test"),
    ("07_neighbours", "training error", 0, "classification", "train"),
    ("07_neighbours", "Bayes error", 0, "classification", "bayes"),
    ("07_split", "bias", 0, "classification_split", "bias"),
    ("07_split", "variance that costs", 0, "classification_split", "costs"),
    ("07_split", "variance that helps", 0, "classification_split", "helps"),
    ("07_losses", "_squared", 0, "classification_losses", "squared"),
    ("07_losses", "_test", 1, "classification_losses", "test"),
    ("07_dimensions", "neighbours", 0, "classification_dimensions", "neighbours"),
    ("07_dimensions", "linear classifier", 0, "classification_dimensions", "linear"),
    ("07_dimensions", "Bayes error", 0, "classification_dimensions", "bayes"),
])  # fmt: skip
def test_lines_match_the_tables(default, figure, label, panel, name, column):
    first, *_ = default[name].values()
    assert_array_equal(default.line(figure, label, panel), (first, default[name][column]))


def test_the_dots_in_the_shaded_corners_make_up_the_bias(default):
    k = int(default.figures["07_split"].axes[1].get_title().split()[-1])
    p, says_one = default.line("07_split", "test points", 1)
    is_shaded = np.where(p > 0.5, says_one < 0.5, says_one > 0.5)
    bias = np.mean(is_shaded * np.abs(2 * p - 1))
    assert bias == pytest.approx(default["classification_split"].at(k=k)["bias"])


def test_the_shading_is_the_vote_of_the_rows_shown(default):
    from plots.lesson_07 import CLASS_0, CLASS_1

    probes = np.array([[-2, 0], [2, 0], [-1.5, 1], [1.5, -1], [-0.7, 0.5], [0.7, 0.2]])
    for panel, axes in enumerate(default.figures["07_boundaries"].axes):
        rows = [np.transpose(default.line("07_boundaries", f"class {c}", panel)) for c in (0, 1)]
        y = np.repeat([0, 1], list(map(len, rows)))
        peer = KNeighborsClassifier(int(axes.get_title().split()[-1])).fit(np.vstack(rows), y)
        [shading] = axes.collections
        assert (shading.colors[0], shading.colors[-1], len(y)) == (CLASS_0, CLASS_1, 100)
        loops = shading.get_paths()[-1].to_polygons()  # a hole is a loop inside a loop
        inside = sum(type(shading.get_paths()[-1])(loop).contains_points(probes) for loop in loops)
        assert_array_equal(inside % 2, peer.predict(probes))
        assert_allclose(default.line("07_boundaries", "Bayes boundary", panel)[0], 0, atol=1e-4)


def test_exercise_with_more_rows():
    run = Run(7, "--demo", 1, N_TRAIN=1000, NEIGHBOURS=[1, 99])

    def both_differ(first):  # the limit for one neighbour: 2p(1 − p), averaged over x
        zeros, ones = densities(first, 0.5, 2)
        return 2 * zeros * ones / (zeros + ones)

    limit, _ = integrate.quad(both_differ, -10, 10)
    assert limit == pytest.approx(0.225, abs=5e-4)
    assert run["classification"].at(k=1)["test"] == pytest.approx(limit, abs=0.003)
    assert run["classification"].at(k=99)["test"] < 0.162 and "Even with endless data" in run.text


def test_exercise_with_even_k():
    run = Run(7, "--demo", 1, NEIGHBOURS=[1, 2, 3, 4], REPEATS=2000)
    assert "k = 2 does no better than k = 1" in run.text
    one, two, three, four = run["classification"]["test"]
    assert_allclose([two, four], [one, three], atol=0.003)
    assert three < one - 0.02


@pytest.mark.parametrize("seed", range(3))
def test_exercise_with_equal_classes(seed):
    """By symmetry the usual vote is right everywhere, so any bias is luck."""
    run = Run(7, "--demo", 2, SHARE=0.5, SEED=seed)
    assert run["classification_split"]["bias"][:-1].max() < 0.001
    assert "Variance can help" not in run.text and "hardly any bias" in run.text
    assert "underfitting need not show as bias" in run.text


def test_exercise_with_a_curved_boundary():
    run = Run(7, "--demo", 3, CURVE=1, DIMENSIONS=[1, 2], REPEATS=100)
    assert "At d = 2 the neighbours beat the linear classifier" in run.text


def test_code_exercise():
    answer = run_answer(7)
    assert np.mean(answer["by_all"]) > 0.3 and np.mean(answer["by_best"]) < 0.175


def test_a_demo_alone_has_the_same_numbers(small):
    for demo, name in ((2, "classification_split"), (3, "classification_dimensions")):
        np.testing.assert_equal(dict(Run(7, "--demo", demo, **SMALL)[name]), dict(small[name]))


@pytest.mark.parametrize("edit", [
    {"D": 0}, {"NEIGHBOURS": [0]}, {"NEIGHBOURS": [1.5]}, {"SHARE": 1}, {"SHARE": "'half'"},
    {"SEPARATION": 0}, {"SEPARATION": "float('nan')"}, {"DIMENSIONS": []}, {"N_TEST": 1},
    {"N_TRAIN": 100_000, "D": 1000, "REPEATS": 2}, {"REPEATS": 100_000, "N_TRAIN": 1000},
    {"DIMENSIONS": "range(990, 1000)", "REPEATS": 10_000},
])  # fmt: skip
def test_bad_constants_are_refused(edit):
    Run(7, **edit).assert_refused(next(iter(edit)))


def ks_in(run, pattern):
    match = re.search(pattern.replace("#", r"(\d+(?:, \d+)*)"), run.text)
    return [int(k) for k in match[1].split(", ")] if match else []


@pytest.mark.parametrize("seed", range(EDITS))
def test_sentences_stay_true_under_random_edits(seed):
    """Each claim is held against a second, longer run on other training sets."""
    pick = random.Random(seed)
    edits = {
        "D": pick.choice([1, 2, 7]), "SEPARATION": pick.choice([0.1, 1, 2, 2, 4, 6]),
        "N_TRAIN": pick.choice([2, 3, 10, 40, 80]), "SHARE": pick.choice([0.01, 0.2, 0.5, 0.7]),
        "NEIGHBOURS": pick.sample([1, 2, 3, 6, 9, 20, 39, 75, 500], pick.choice([1, 2, 6])),
        "DIMENSIONS": pick.sample([1, 2, 5, 30], pick.choice([1, 3])),
    }  # fmt: skip
    sampling = {"REPEATS": pick.choice([2, 20, 200]), "N_TEST": pick.choice([20, 200])}
    run = Run(7, figures=True, SEED=seed, **edits, **sampling)
    run.assert_tidy()
    split = run["classification_split"]
    assert_allclose(split["bayes"] + split["bias"] + split["costs"] - split["helps"], split["test"])
    assert_allclose(split["bayes"], bayes_error(edits["SHARE"], edits["SEPARATION"]), 1e-5)

    truth = Run(7, SEED=seed + 1000, REPEATS=600, N_TEST=200, **edits)
    rates, losses = truth["classification"], truth["classification_losses"]
    tied = ks_in(run, "test error is lowest at k = #") + ks_in(run, "luck could put k = #")
    if len(rates["k"]) > 1:
        assert min(rates.at(k=k)["test"] for k in tied) < 1.03 * rates["test"].min()
    own = run["classification_losses"]
    assert ks_in(run, "squared error is lowest at k = #") == [own["k"][own["squared"].argmin()]]
    assert ks_in(run, "the error rate at k = #") == [own["k"][own["test"].argmin()]]
    for k in ks_in(run, "too closely. At k = #"):
        assert rates.at(k=k)["train"] < rates["bayes"][0]
        assert rates.at(k=k)["test"] > rates["test"][rates["k"] > k].min()
    for k in ks_in(run, "follow the boundary. At k = #"):
        assert rates.at(k=k)["test"] > rates["test"][rates["k"] < k].min()
    for low, high in re.findall(r"From k = (\d+) to (\d+) the squared", run.text):
        assert losses.at(k=int(high))["squared"] > 1.8 * losses.at(k=int(low))["squared"]
        assert own.at(k=int(high))["test"] < 1.15 * own.at(k=int(low))["test"]
    for k in ks_in(run, "squared error. At k = #"):
        assert truth["classification_split"].at(k=k)["helps"] > 0 and edits["SHARE"] != 0.5
    by_d = truth["classification_dimensions"]
    assert "neighbours get worse" not in run.text or by_d["neighbours"][-1] > by_d["neighbours"][0]
    assert "classifier is ahead" not in run.text or by_d["linear"][-1] < by_d["neighbours"][-1]
    assert "gets worse too" not in run.text or by_d["linear"][-1] > by_d["linear"][0]
