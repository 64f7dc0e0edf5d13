"""Lesson 09, against scikit-learn, values computed elsewhere, and its own figures."""

import random
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from .running import EDITS, LAMBDAS, Run, printed_tables, run_answer, shows, shows_column

SMALL = {"N_TRAIN": 12, "D": 6, "USEFUL": 2, "REPEATS": 9, "LAMBDAS": [0.05, 0.4], "NOISE_STD": 0.5}
QUICK_LEAK = {"LEAK_INPUTS": 300, "LEAK_KEPT": 10, "LEAK_REPEATS": 3}


@pytest.fixture(scope="module")
def default():
    return Run(9, "--tables", "markdown", figures=True)


def column(run, name, truth, model):
    table = run["penalties"]
    return table[name][(table["truth"] == truth) & (table["model"] == model)]


def oracle(model, lam, X, y):
    fit = Ridge(len(y) * lam) if model == "ridge" else Lasso(lam, tol=1e-12, max_iter=10**6)
    return fit.fit(X, y).coef_


def small_sets(beta, stream, sets):
    rng = np.random.default_rng([0, stream])
    draws = [(rng.standard_normal((12, 6)), rng.standard_normal(12)) for _ in range(sets)]
    return [(X, X @ beta + 0.5 * noise) for X, noise in draws]


def test_tables_match_scikit_learn():
    run = Run(9, **SMALL, **QUICK_LEAK)
    truths = {"sparse": np.array([1, 1, 0, 0, 0, 0]) * 2**0.5, "dense": np.full(6, 2 / 6**0.5)}
    for lam in SMALL["LAMBDAS"]:
        for model in ("ridge", "lasso"):
            theta = oracle(model, lam, *small_sets(truths["sparse"], 1, 1)[0])
            row = run["penalty_paths"].at(**{"lambda": lam})
            assert row[f"{model}_kept"] == np.count_nonzero(theta)
            assert row[f"{model}_first"] == pytest.approx(theta[0], abs=1e-4)
            for truth, beta in truths.items():
                fits = np.array([oracle(model, lam, X, y) for X, y in small_sets(beta, 2, 9)])
                row = run["penalties"].at(truth=truth, model=model, **{"lambda": lam})
                assert row["risk"] == pytest.approx(np.sum((fits - beta) ** 2) / 9)
                assert row["variance"] == pytest.approx(fits.var(axis=0).sum())

        kept = [oracle("lasso", lam, X, y) != 0 for X, y in small_sets(truths["sparse"], 2, 9)]
        row = run["chosen_inputs"].at(inputs="independent", **{"lambda": lam})
        assert row["useful_kept"] == pytest.approx(np.sum(kept, axis=0)[:2].sum() / 9)
        assert row["idle_kept"] == pytest.approx(np.sum(kept, axis=0)[2:].sum() / 9)
        exact = [list(one) == [1, 1, 0, 0, 0, 0] for one in kept]
        assert row["exactly_right"] == pytest.approx(np.mean(exact))


def test_the_leak_matches_scikit_learn():
    rng = np.random.default_rng([0, 4])
    labels = np.arange(50) % 2
    folds = PredefinedSplit(np.arange(50) // 2 % 5)
    scores = []
    for _ in range(3):
        X = rng.standard_normal((50, 300))
        chooser, nearest = SelectKBest(k=10), KNeighborsClassifier(1)
        leaky = cross_val_score(nearest, chooser.fit_transform(X, labels), labels, cv=folds)
        honest = cross_val_score(make_pipeline(chooser, nearest), X, labels, cv=folds)
        scores.append([leaky.mean(), honest.mean()])
    errors = Run(9, "--demo", 4, **QUICK_LEAK)["selection_leak"]["error_rate"]
    assert_allclose(errors, 1 - np.mean(scores, axis=0))


def test_twins_have_the_correlation_asked_for(default):
    rng = np.random.default_rng(0)
    X = np.array([default.module.draw_training_set(np.zeros(40), rng, True)[0] for _ in range(100)])
    expected = np.eye(40)
    expected[range(4), range(4, 8)] = expected[range(4, 8), range(4)] = 0.95
    assert_allclose(np.cov(X.reshape(-1, 40).T), expected, atol=0.07)


def test_the_default_matches_values_computed_elsewhere(default):
    ridge = [3.05, 2.07, 1.39, 1.31, 1.82]
    for truth, model, risks in (
        ("sparse", "lasso", [1.96, 0.92, 0.40, 0.67, 3.35]),
        ("dense", "lasso", [2.80, 2.26, 2.42, 3.17, 3.97]),
        ("sparse", "ridge", ridge),
        ("dense", "ridge", ridge),
    ):
        assert_allclose(column(default, "risk", truth, model)[[0, 1, 2, 3, 5]], risks, rtol=0.06)
    assert_allclose(default["selection_leak"]["error_rate"], [0.02, 0.5], atol=0.06)


def test_the_default_tells_the_whole_story(default):
    won = r"The lasso wins. Its lowest risk is (\S+), against (\S+) for.*"
    lost = r"Ridge wins. Its lowest risk is (\S+), against (\S+) for"
    quoted = re.search(won + lost, default.text).groups()
    order = [("sparse", "lasso"), ("sparse", "ridge"), ("dense", "ridge"), ("dense", "lasso")]
    assert shows_column(quoted, [column(default, "risk", *key).min() for key in order])
    leaky = re.search(r"error rate of (\S+), which is an illusion", default.text)[1]
    assert shows(leaky, default["selection_leak"]["error_rate"][0])
    for words in ("Each penalty wins once", "choice is best at λ = 0.5", "Twins make"):
        assert words in default.text
    assert "approximate" not in default.text and "look further" not in default.text


def test_the_printed_tables_are_the_exports(default):
    paths, sparse, dense, plain, twins, _ = printed_tables(default.out)
    assert shows_column(paths["lasso keeps"], default["penalty_paths"]["lasso_kept"])
    assert shows_column(paths["ridge's θ₁"], default["penalty_paths"]["ridge_first"])
    for truth, table in (("sparse", sparse), ("dense", dense)):
        for model in ("ridge", "lasso"):
            for head, name in (("bias²", "bias2"), ("variance", "variance"), ("risk", "risk")):
                assert shows_column(table[f"{model} {head}"], column(default, name, truth, model))
    for head, name in (("useful inputs kept", "useful_kept"), ("idle inputs kept", "idle_kept")):
        assert shows_column(plain[head] + twins[head], default["chosen_inputs"][name])
    default.assert_table_shows("selection_leak", {"cross-validated error rate": "error_rate"})


def test_figures_match_the_tables(default):
    keys = [(truth, model) for truth in ("sparse", "dense") for model in ("ridge", "lasso")]
    for panel, (truth, model) in enumerate(keys):
        assert default.figures["09_risks"].axes[panel].get_title() == f"{model}, {truth} truth"
        for label, name in (("bias²", "bias2"), ("variance", "variance"), ("risk", "risk")):
            drawn = default.line("09_risks", label, panel)[1]
            assert_allclose(drawn, column(default, name, truth, model))
    for panel, model in enumerate(("ridge", "lasso")):
        lambdas, first = default.line("09_paths", "useful inputs", panel)
        in_table = np.isin(lambdas, default["penalty_paths"]["lambda"])
        assert_allclose(first[in_table], default["penalty_paths"][f"{model}_first"], atol=1e-3)
    for axes, inputs in zip(
        default.figures["09_kept"].axes, ("independent", "correlated"), strict=True
    ):
        bars = [bar.get_height() for bar in axes.patches]
        row = default["chosen_inputs"].at(inputs=inputs, **{"lambda": 0.5})
        assert_allclose([sum(bars[:4]), sum(bars[4:])], [row["useful_kept"], row["idle_kept"]])
    assert default.line("09_corners", "fit", 0)[1] > 0.2
    assert default.line("09_corners", "fit", 1)[1] == 0


def test_answers():
    assert Run(9, "--demo", 2, USEFUL=30, REPEATS=100).text.count("Ridge wins") == 2
    many_rows = Run(9, "--demo", 3, N_TRAIN=500, REPEATS=100)
    assert "At λ = 0.3, most fits keep exactly the useful inputs" in many_rows.text
    assert "never keeps more than 49 inputs" in Run(9, "--demo", 1, D=200).text
    answer = run_answer(9)
    assert np.mean(answer["refitted_risks"]) < 0.6 * np.mean(answer["lasso_risks"])


@pytest.mark.parametrize("edit", [{"USEFUL": 41}, {"REPEATS": 10**6}, {"CORRELATION": 1}])
def test_bad_constants_are_refused(edit):
    Run(9, **edit).assert_refused(next(iter(edit)))


@pytest.mark.parametrize("seed", range(EDITS))
def test_random_edit(seed):
    r = random.Random(seed)
    d = r.choice([1, 2, 5, 12])
    run = Run(
        9,
        figures=seed % 4 == 0,
        SEED=seed,
        N_TRAIN=r.choice([2, 5, 20, 100]),
        D=d,
        USEFUL=r.randint(1, d),
        NOISE_STD=r.choice([0, 0.1, 1, 100]),
        LAMBDAS=r.choices(LAMBDAS, k=r.choice([1, 3, 6])),
        REPEATS=r.choice([2, 30, 100]),
        CORRELATION=r.choice([0, 0.5, 0.999]),
        LEAK_ROWS=r.choice([10, 33]),
        LEAK_INPUTS=r.choice([1, 500]),
        LEAK_KEPT=r.choice([1, 20, 1000]),
        LEAK_REPEATS=r.choice([2, 8]),
    )
    run.assert_tidy()
    outcomes = re.findall(r"The lasso wins|Ridge wins|penalties tie", run.text)
    for truth, outcome in zip(("sparse", "dense"), outcomes, strict=True):
        ridge, lasso = (column(run, "risk", truth, model).min() for model in ("ridge", "lasso"))
        assert outcome != "The lasso wins" or lasso < ridge
        assert outcome != "Ridge wins" or ridge < lasso
    if "about as well on either" in run.text:
        sparse, dense = (column(run, "risk", truth, "ridge").min() for truth in ("sparse", "dense"))
        assert sparse == pytest.approx(dense, rel=0.2)
    leaky, honest = run["selection_leak"]["error_rate"]
    assert "an illusion" not in run.text or leaky < honest
