"""Lesson 05 against plain loops, the known formulas and its own figures."""

import random
import re
from math import inf

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Ridge

from .running import EDITS, Run, run_answer

SMALL = {
    "D": 8, "SIZES": [1, 3, 6, 7, 8, 9, 10, 14], "REPEATS": 31, "NOISE_STD": 0.5, "DECAY": 1,
    "N_TRAIN": 5, "FEATURE_COUNTS": [1, 2, 4, 5, 6, 8],
}  # fmt: skip


@pytest.fixture(scope="module")
def default():
    return Run(5, figures=True)


def coefficients(d, decay):
    beta = np.array([j**-decay for j in range(1, d + 1)], dtype=float)
    return beta / np.sqrt(sum(beta**2))


def small_sets(n):
    """Draw the sets of `SMALL` one at a time."""
    rng, beta = np.random.default_rng([0, n]), coefficients(8, 1)
    draws = [(rng.standard_normal((n, 8)), rng.standard_normal(n)) for _ in range(31)]
    return beta, [(X, X @ beta + 0.5 * noise) for X, noise in draws]


def true_risk(n, p, beta, sigma):
    """Belkin, Hsu and Xu's formula, in its two cases."""
    used, left_out = sum(beta[:p] ** 2), sum(beta[p:] ** 2)
    noise = sigma**2 + left_out
    if noise == 0:
        return max(1 - n / p, 0) * used
    if abs(n - p) <= 1:
        return inf
    if n > p:
        return left_out + noise * p / (n - p - 1)
    return left_out + (1 - n / p) * used + noise * n / (p - n - 1)


def test_tables_match_lstsq_and_scikit_learn():
    run = Run(5, **SMALL)
    for n in SMALL["SIZES"]:
        beta, sets = small_sets(n)
        fits = np.array([np.linalg.lstsq(X[:n], y[:n])[0] for X, y in sets])
        risk, row = np.mean([sum((fit - beta) ** 2) for fit in fits]), run["descent_sizes"].at(n=n)
        expected = sum((fits.mean(axis=0) - beta) ** 2), fits.var(axis=0).sum(), risk
        assert_allclose([row["bias2"], row["variance"], row["risk"]], expected, 1e-8)
        peer = Ridge(alpha=8 * 0.5**2, fit_intercept=False)
        ridge = np.mean([sum((peer.fit(X[:n], y[:n]).coef_ - beta) ** 2) for X, y in sets])
        assert_allclose(list(run["descent_ridge"].at(n=n).values()), [n, 2 / n, risk, ridge], 1e-8)

    beta, sets = small_sets(5)
    for p in SMALL["FEATURE_COUNTS"]:
        fits = [np.linalg.lstsq(X[:, :p], y)[0] for X, y in sets]
        same_inputs = np.random.default_rng([0, 0]).standard_normal((31, 5, 8))
        singular = np.linalg.svdvals(same_inputs[..., :p])
        risks = [sum((np.pad(fit, (0, 8 - p)) - beta) ** 2) for fit in fits]
        expected = [
            p, np.mean(risks), np.median(risks), true_risk(5, p, beta, 0.5),
            np.median([np.linalg.norm(fit) for fit in fits]), np.median([min(s) for s in singular]),
        ]  # fmt: skip
        assert_allclose(list(run["descent_features"].at(p=p).values()), expected, 1e-8)


def test_exports_keep_their_columns(default):
    assert {name: ",".join(table) for name, table in default.tables.items()} == {
        "descent_sizes": "n,bias2,variance,risk,exact_bias2,exact_variance,exact_risk",
        "descent_features": "p,risk,median_risk,exact_risk,theta_norm,smallest_singular",
        "descent_ridge": "n,lambda,risk,ridge_risk",
    }


def test_the_formulas_match_a_long_simulation():
    run = Run(5, D=20, SIZES=[4, 12, 30], N_TRAIN=10, FEATURE_COUNTS=[1, 3, 20], REPEATS=20_000)
    sizes, features = run["descent_sizes"], run["descent_features"]
    for column in ("bias2", "variance", "risk"):
        assert_allclose(sizes[column], sizes[f"exact_{column}"], rtol=0.02, atol=1e-4)
    assert_allclose(features["risk"], features["exact_risk"], rtol=0.02)


def test_only_the_threshold_has_no_mean_fit(default):
    table = default["descent_sizes"]
    assert table["n"][np.isnan(table["exact_bias2"])].tolist() == [40]
    assert table["n"][np.isinf(table["exact_variance"])].tolist() == [39, 40, 41]


def test_the_printed_tables_are_the_exports():
    run = Run(5, "--tables", "markdown", **SMALL)
    risks = {"exact risk": "exact_risk", "measured risk": "risk"}
    parts = {"rows n": "n", "exact bias²": "exact_bias2", "exact variance": "exact_variance"}
    causes = {"inputs p": "p", "median length of θ": "theta_norm"}
    ridge = {"λ": "lambda", "risk without a penalty": "risk", "risk with ridge": "ridge_risk"}
    run.assert_table_shows("descent_sizes", risks | parts)
    run.assert_table_shows("descent_features", risks | causes)
    run.assert_table_shows("descent_ridge", ridge)


def test_no_other_lambda_does_better():
    run = Run(5, D=8, NOISE_STD=0.5, SIZES=[8], REPEATS=2)
    singular = np.linalg.svdvals(np.random.default_rng(0).normal(size=(2000, 8, 8))) ** 2

    def risk(c):  # averaged over the noise and over β's direction, for the penalty c = nλ
        return np.mean((c**2 / 8 + 0.25 * singular) / (singular + c) ** 2)

    best = 8 * run["descent_ridge"]["lambda"][0]
    assert risk(best) < min(risk(0.9 * best), risk(1.1 * best))


def test_the_default_tells_the_whole_story(default):
    default.assert_tidy()
    for words in (
        "From n = 30 to n = 38, the exact risk rises from 0.383 to 1.57",
        "The exact risk falls to 0.659 at p = 8",
        "a second time, to 0.542 at p = 40",
        "where the bias² comes from",
        "At p = 20, a typical θ swells",
        "Ridge removes the peak.",
        "more data is never worse",
    ):
        assert words in default.text


@pytest.mark.parametrize("edit", [
    {"DECAY": 0},
    {"FEATURE_COUNTS": [12, 16, 20, 24, 40]},
    {"FEATURE_COUNTS": [1, 4, 8, 20]},
    {"FEATURE_COUNTS": [1, 4, 34, 40]},
    {"N_TRAIN": 60},
])  # fmt: skip
def test_double_descent_is_claimed_only_of_a_fall_a_rise_and_a_fall(edit):
    run = Run(5, "--demo", 2, REPEATS=5, **edit)
    run.assert_tidy()
    assert "second time" not in run.text


@pytest.mark.parametrize("edit", [{"NOISE_STD": 0}, {"SIZES": [5, 10, 20]}, {"SIZES": [45, 100]}])
def test_no_peak_is_claimed_or_removed_where_none_shows(edit):
    run = Run(5, REPEATS=20, **edit)
    assert not re.search("can be worse|The peak is|removes the peak", run.text)


def test_theta_is_not_said_to_swell_where_the_noise_is_too_faint_to_show():
    run = Run(5, "--demo", 2, NOISE_STD=1e-6, DECAY=10, REPEATS=20)
    assert run["descent_features"].at(p=20)["exact_risk"] == inf and "swells" not in run.text


def test_lines_match_the_tables(default):
    sizes, features, ridge = (default[f"descent_{name}"] for name in ("sizes", "features", "ridge"))
    lines = default.figures["05_sizes"].axes[0].lines
    for label, column in (("risk", "risk"), ("variance", "variance"), ("bias²", "bias2")):
        n, exact = default.line("05_sizes", label)
        assert_array_equal(exact[np.isin(n, sizes["n"])], sizes[f"exact_{column}"])
        [curve] = [line for line in lines if line.get_label() == label]
        points = lines[lines.index(curve) + 1]
        assert points.get_color() == curve.get_color()
        undefined = (abs(sizes["n"] - 40) <= 1) & (column == "bias2")
        expected = np.where(undefined, np.nan, sizes[column])
        assert_array_equal(points.get_data(), (sizes["n"], expected))
    for label, column, panel in (
        ("exact risk", "exact_risk", 0), ("measured risk", "risk", 0),
        ("length of θ", "theta_norm", 1),
    ):  # fmt: skip
        drawn = default.line("05_features", label, panel)
        assert_array_equal(drawn, (features["p"], features[column]))
    for label, column in (("no penalty", "risk"), ("ridge", "ridge_risk")):
        assert_array_equal(default.line("05_ridge", label), (ridge["n"], ridge[column]))


@pytest.mark.parametrize("decay", [0, 0.5])
def test_exercise_without_noise(decay):
    run = Run(5, NOISE_STD=0, DECAY=decay)
    sizes = run["descent_sizes"]
    assert (np.diff(sizes["risk"]) <= 0).all()
    for column in ("bias2", "variance", "risk"):
        assert not sizes[column][sizes["n"] >= 40].any()
    assert run["descent_features"].at(p=20)["exact_risk"] == inf
    assert "there is no peak" in run.text and "yet this peak stays" in run.text


def test_exercises_on_the_peak_and_the_best_model():
    assert "The peak is at n = 20," in Run(5, D=20, REPEATS=5).text
    assert "The lowest exact risk in the table is at p = 4." in Run(5, DECAY=2, REPEATS=5).text


def test_code_exercise():
    answer = run_answer(5)
    assert_allclose(answer["theta"], np.linalg.pinv(answer["X"]) @ answer["y"], atol=1e-9)
    assert [round(min(answer["risks"]), 3), round(answer["risks"][-1], 3)] == [0.335, 0.4]


def test_a_demo_alone_has_the_same_numbers(default):
    for demo, name in ((2, "descent_features"), (3, "descent_ridge")):
        np.testing.assert_equal(dict(Run(5, "--demo", demo)[name]), dict(default[name]))


@pytest.mark.parametrize("edit", [
    {"D": 1001}, {"SIZES": [0]}, {"DECAY": -1}, {"REPEATS": 100_001}, {"N_TRAIN": 10_001},
    {"FEATURE_COUNTS": []}, {"NOISE_STD": "lambda x: x"}, {"REPEATS": 100_000, "D": 1000},
])  # fmt: skip
def test_bad_constants_are_refused(edit):
    Run(5, **edit).assert_refused(next(iter(edit)))


def found(run, pattern):
    """Return the numbers that stand for # in a sentence, as a list of one match or none."""
    number = r"(∞|\d+(?:\.\d+)?(?:e-?\d+)?)"
    matches = re.finditer(re.escape(pattern).replace(r"\#", number), run.text)
    return [[float(cell.replace("∞", "inf")) for cell in match.groups()] for match in matches]


@pytest.mark.parametrize("seed", range(EDITS))
def test_sentences_stay_true_under_random_edits(seed):
    pick = random.Random(seed)
    d, sigma = pick.choice([1, 2, 5, 12, 30]), pick.choice([0, 1e-6, 0.05, 0.3, 0.3, 2, 1e6])
    decay, n = pick.choice([0, 0.5, 1, 2, 10]), pick.randint(1, d + 2)
    sizes, counts = (pick.choices(range(1, 2 * d + 3), k=pick.choice([1, 3, 20])) for _ in "ab")
    run = Run(
        5,
        figures=True,
        SEED=seed,
        D=d,
        NOISE_STD=sigma,
        DECAY=decay,
        SIZES=sizes,
        N_TRAIN=n,
        FEATURE_COUNTS=counts,
        REPEATS=pick.choice([2, 30, 200]),
    )
    run.assert_tidy()
    beta, counts = coefficients(d, decay), sorted({min(p, d) for p in counts})
    by_n = {size: true_risk(size, d, beta, sigma) for size in sorted(sizes)}
    by_p = {p: true_risk(n, p, beta, sigma) for p in counts}
    assert_allclose(run["descent_sizes"]["exact_risk"], list(by_n.values()), 1e-9)
    assert_allclose(run["descent_features"]["exact_risk"], list(by_p.values()), 1e-9)

    rises = found(run, "From n = # to n = #, the exact risk rises from # to #")
    for few, many, a, b in rises:
        assert few < many and a < b
        assert_allclose([a, b], [by_n[few], by_n[many]], 6e-3)
    assert rises or not any(a < b and 1.02 * by_n[a] < by_n[b] for a in by_n for b in by_n)
    story = "falls to # at p = #, climbs to a peak at p = n, and falls a second time, to # at p = #"
    for a, p, b, q in found(run, story):
        assert_allclose([a, b], [by_p[p], by_p[q]], 6e-3)
        assert any(c < p and by_p[c] > by_p[p] for c in counts)
        assert any(p < c < q and by_p[c] > max(by_p[p], by_p[q]) for c in counts)
    for q, p in found(run, "Yet p = # beats p = #"):
        assert n <= p < q and by_p[q] < by_p[p]
    for [p] in found(run, "risk in the table is at p = #"):
        assert by_p[p] <= 1.01 * min(by_p.values())
    assert rises or "removes the peak" not in run.text
    if "never worse" in run.text:
        assert (np.diff(run["descent_ridge"]["ridge_risk"]) <= 0).all()
