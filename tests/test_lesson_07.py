"""Lesson 07 against scikit-learn, plain counting, known error rates and its own figures."""

import random
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

from .running import EDITS, Run, run_answer

SMALL = {
    "D": 3, "SEPARATION": 1.5, "N_TRAIN": 24, "N_TEST": 30, "NEIGHBOURS": [1, 4, 9, 24],
    "REPEATS": 11, "SHARE": 0.3, "DIMENSIONS": [1, 6],
}  # fmt: skip


@pytest.fixture(scope="module")
def default():
    return Run(7, figures=True)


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


def chance_of_saying_one(shares):
    return np.array([0.5 if share == 0.5 else float(share > 0.5) for share in shares])


def mistakes(says_one, p):
    return says_one * (1 - p) + (1 - says_one) * p


def small_sets(lesson, d):
    rng, classes = np.random.default_rng([0, 1]), lesson.Classes(d)
    x_test, _ = classes.draw(rng.spawn(1)[0], 11, 30)
    return list(zip(*classes.draw(rng, 11, 24), x_test, strict=True))


def plain_errors(sets, model):
    """Return the training error, test error and squared error of model(x, y, x_new)."""
    rows = []
    for x, y, x_test in sets:
        shares, p = model(x, y, x_test), chance(x_test, 0.5, 1.5)
        extra = mistakes(chance_of_saying_one(shares), p) - np.minimum(p, 1 - p)
        train = mistakes(chance_of_saying_one(model(x, y, x)), y)
        rows.append([train.mean(), extra.mean(), np.mean((shares - p) ** 2)])
    return np.mean(rows, axis=0) + np.array([0, bayes_error(0.5, 1.5), 0])


def test_errors_match_scikit_learn(small):
    sets = small_sets(small.module, 3)
    assert list(small["classification"]) == ["k", "train", "test", "bayes"]
    for k in SMALL["NEIGHBOURS"]:
        train, test, squared = plain_errors(sets, lambda *data, k=k: peer_share(k, *data))
        row, losses = small["classification"].at(k=k), small["classification_losses"].at(k=k)
        assert_allclose(list(row.values()), [k, train, test, bayes_error(0.5, 1.5)], 1e-7)
        assert_allclose([losses["test"], losses["squared"]], [test, squared], 1e-7)


def test_dimensions_match_scikit_learn(small):
    for d in SMALL["DIMENSIONS"]:
        sets = small_sets(small.module, d)
        rate, k = min(
            (plain_errors(sets, lambda *data, k=k: peer_share(k, *data))[1], k)
            for k in SMALL["NEIGHBOURS"]
        )
        linear = plain_errors(sets, lambda x, y, new: NearestCentroid().fit(x, y).predict(new))[1]
        row = small["classification_dimensions"].at(d=d)
        assert_allclose(list(row.values()), [d, k, rate, linear, bayes_error(0.5, 1.5)], 1e-7)


def test_the_split_matches_counting_votes_point_by_point(small):
    rng, classes = np.random.default_rng([0, 2]), small.module.Classes(3, 0.3)
    x_test = small.module.spread_points(classes, rng)
    sets, p = list(zip(*classes.draw(rng, 11, 24), strict=True)), chance(x_test, 0.3, 1.5)
    for k in SMALL["NEIGHBOURS"]:
        votes = np.array([chance_of_saying_one(peer_share(k, x, y, x_test)) for x, y in sets])
        ones = votes.mean(axis=0)
        usual = mistakes(np.where(ones == 0.5, p > 0.5, ones > 0.5), p)
        floor, actual = np.minimum(p, 1 - p), mistakes(votes, p).mean(axis=0)
        row = small["classification_split"].at(k=k)
        parts = usual - floor, np.maximum(actual - usual, 0), np.maximum(usual - actual, 0)
        assert_allclose([row["bias"], row["costs"], row["helps"]], np.mean(parts, 1), atol=1e-12)
        assert row["test"] == pytest.approx(bayes_error(0.3, 1.5) + np.mean(actual - floor))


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


def test_the_split_is_as_uncertain_as_its_training_sets_make_it(small):
    """With all 24 rows voting, a set says one class everywhere, so test points settle nothing."""
    lesson, rng = small.module, np.random.default_rng(0)
    classes = lesson.Classes(3, 0.45)
    x_test = lesson.spread_points(classes, rng)
    p, model = classes.chance(x_test), lesson.neighbours([24])
    runs = [lesson.how_often_wrong(classes, model, x_test, rng) for _ in range(200)]
    scatter = np.std([np.mean(q[0] * np.abs(2 * p - 1)) for q, _ in runs])
    assert np.mean([se for _, se in runs]) == pytest.approx(scatter, rel=0.2)
    assert lesson.split_error(runs[0][0][0], 0.3, p, 0.1)["test"].se >= 0.3


def test_a_tied_vote_stays_tied_through_rounding(small):
    shares = np.array([0.1 + 0.7 - 0.3, 0.499995, 0.500005])
    assert shares[0] != 0.5 and small.module.vote(shares).tolist() == [0.5, 0, 1]


def test_the_linear_classifier_never_names_a_class_that_it_has_not_seen(small):
    x, x_new = np.array([[5.0], [6.0]]), np.array([[0.0], [9.0]])
    for label in (0, 1):
        assert_array_equal(small.module.nearest_mean(x, np.full(2, label), x_new), label)


def test_the_default_tells_the_whole_story(default):
    default.assert_tidy()
    for words in (
        "overfits. At k = 1 ", "underfits. At k = 99", "variance costs: 0.0",
        "variance helps: at k = 51", "squared error is lowest at k = 15,", "prefers a larger k",
        "At d = 100 the linear classifier does better", "Even the linear", "neighbours get worse",
    ):  # fmt: skip
        assert words in default.text
    assert "look further" not in default.text
    assert default["classification_dimensions"].at(d=2)["neighbours"] == min(
        default["classification"]["test"]
    )


@pytest.mark.parametrize(("figure", "label", "panel", "name", "column"), [
    ("07_neighbours", "test", 0, "classification", "test"),
    ("07_neighbours", "training", 0, "classification", "train"),
    ("07_neighbours", "Bayes error", 0, "classification", "bayes"),
    ("07_split", "bias", 0, "classification_split", "bias"),
    ("07_split", "variance costs", 0, "classification_split", "costs"),
    ("07_split", "variance helps", 0, "classification_split", "helps"),
    ("07_losses", "_squared", 0, "classification_losses", "squared"),
    ("07_losses", "_test", 1, "classification_losses", "test"),
    ("07_dimensions", "neighbours", 0, "classification_dimensions", "neighbours"),
    ("07_dimensions", "linear", 0, "classification_dimensions", "linear"),
    ("07_dimensions", "Bayes error", 0, "classification_dimensions", "bayes"),
])  # fmt: skip
def test_lines_match_the_tables(default, figure, label, panel, name, column):
    first, *_ = default[name].values()
    assert_array_equal(default.line(figure, label, panel), (first, default[name][column]))


def test_the_strokes_at_each_point_add_up_to_the_table(default):
    axes = default.figures["07_split"].axes[1]
    row = default["classification_split"].at(k=int(axes.get_title().split()[-1]))
    points = len(default.line("07_split", "usual vote", 1)[0])
    moves = [np.diff(np.array(c.get_segments())[..., 1]).sum() / points for c in axes.collections]
    assert_allclose(moves, [row["costs"], -row["helps"]])


def test_the_shading_is_the_vote_of_the_rows_shown(default):
    from bias_variance_lessons.output.style import BLUE, RED

    probes = np.array([[-2, 0], [2, 0], [-1.5, 1], [1.5, -1], [-0.7, 0.5], [0.7, 0.2]])
    for panel, axes in enumerate(default.figures["07_boundaries"].axes):
        rows = [np.transpose(default.line("07_boundaries", f"class {c}", panel)) for c in (0, 1)]
        y = np.repeat([0, 1], list(map(len, rows)))
        peer = KNeighborsClassifier(int(axes.get_title().split()[-1])).fit(np.vstack(rows), y)
        [shading] = axes.collections
        assert (shading.colors[0], shading.colors[-1], len(y)) == (BLUE, RED, 100)
        loops = shading.get_paths()[-1].to_polygons()  # a hole is a loop inside a loop
        inside = sum(type(shading.get_paths()[-1])(loop).contains_points(probes) for loop in loops)
        assert_array_equal(inside % 2, peer.predict(probes))
        assert_array_equal(default.line("07_boundaries", "Bayes boundary", panel)[0], 0)


def test_exercise_with_more_rows():
    run = Run(7, "--demo", 1, N_TRAIN=1000)

    def both_differ(first):  # the limit for one neighbour: 2p(1 − p), averaged over x
        zeros, ones = densities(first, 0.5, 2)
        return 2 * zeros * ones / (zeros + ones)

    limit, _ = integrate.quad(both_differ, -10, 10)
    assert limit == pytest.approx(0.225, abs=5e-4)
    assert run["classification"].at(k=1)["test"] == pytest.approx(limit, abs=0.003)
    assert run["classification"].at(k=99)["test"] < 0.162 and "look further" in run.text


def test_exercise_with_even_k():
    one, two, three, four = Run(7, "--demo", 1, NEIGHBOURS=[1, 2, 3, 4])["classification"]["test"]
    assert_allclose([two, four], [one, three], atol=0.003)
    assert three < one - 0.02


@pytest.mark.parametrize("seed", range(3))
def test_exercise_with_equal_classes(seed):
    """By symmetry the usual vote is right everywhere, so any bias is luck."""
    run = Run(7, "--demo", 2, SHARE=0.5, SEED=seed)
    assert run["classification_split"]["bias"][:-1].max() < 0.001
    assert "variance helps" not in run.text and "luck decides" in run.text


def test_a_few_training_sets_give_no_stray_footnote_and_no_preference_for_a_larger_k():
    run = Run(7, "--demo", 2, REPEATS=5)
    assert "~ Where the training sets" in run.text and "prefers" not in run.text


def test_code_exercise():
    answer = run_answer(7)
    assert answer["plain"]["test"] > 0.3 and answer["picked"]["test"] < 0.175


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

    truth = Run(7, SEED=seed + 1000, REPEATS=1500, N_TEST=60, **edits)
    rates, losses = truth["classification"], truth["classification_losses"]
    for column, pattern in (
        ("test", "test error is lowest at k = #"), ("test", "the error rate at k = #"),
        ("squared", "squared error is lowest at k = #"),
    ):  # fmt: skip
        ks = ks_in(run, pattern)
        assert min(losses.at(k=k)[column] for k in ks) < 1.03 * losses[column].min()
    for k in ks_in(run, "overfits. At k = #"):
        assert rates.at(k=k)["train"] < rates["bayes"][0]
        assert rates.at(k=k)["test"] > rates["test"][rates["k"] > k].min()
    for k in ks_in(run, "underfits. At k = #"):
        assert rates.at(k=k)["test"] > rates["test"][rates["k"] < k].min()
    if "prefers a larger k" in run.text:
        assert min(ks_in(run, "error rate at k = #")) > losses["k"][losses["squared"].argmin()]
    for k in ks_in(run, "variance helps: at k = #"):
        assert truth["classification_split"].at(k=k)["helps"] > 0 and edits["SHARE"] != 0.5
    by_d = truth["classification_dimensions"]
    assert "neighbours get worse" not in run.text or by_d["neighbours"][-1] > by_d["neighbours"][0]
    assert "classifier does better" not in run.text or by_d["linear"][-1] < by_d["neighbours"][-1]
    assert "Even the linear" not in run.text or by_d["linear"][-1] > by_d["linear"][0]
