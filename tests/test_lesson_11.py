"""Lesson 11, against the binomial distribution, brute force, and values computed elsewhere."""

import random
import re
from itertools import combinations_with_replacement

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import binom

from .running import EDITS, Run, run_answer, shows

GRID = (np.arange(100_000) + 0.5) / 100_000
CHANCE_OF_1 = np.where((GRID > 0.3) & (GRID < 0.7), 0.8, 0.2)


@pytest.fixture(scope="module")
def default():
    return Run(11, "--tables", "markdown", figures=True)


def true_error(low, high):
    return np.where((low < GRID) & (high > GRID), 1 - CHANCE_OF_1, CHANCE_OF_1).mean()


def test_one_rules_gap_is_binomial(default):
    error = true_error(0.2, 0.6)
    assert "its true error is 0.32." in default.text
    for n, gap in zip(default["hoeffding"]["n"], default["hoeffding"]["gap"], strict=True):
        gaps = np.abs(np.arange(n + 1) / n - error)
        chances = binom.pmf(np.arange(n + 1), n, error)
        assert chances[gaps > gap + 1e-9].sum() < 0.075
        assert chances[gaps > gap - 1e-9].sum() > 0.03


def test_bounds_and_winners_match_values_computed_elsewhere(default):
    for n, rules, error, bound in (
        (100, 1, 0.5, 0.1358),
        (100, 10, 0.4232, 0.1731),
        (100, 1000, 0.3393, 0.2302),
        (1000, 1000, 0.4488, 0.0728),
    ):
        row = default["union_bound"].at(n=n, rules=rules)
        assert row["winner_error"] == pytest.approx(error, abs=0.005)
        assert row["bound"] == pytest.approx(bound, abs=5e-5)
        # The lowest of M binomials is below a count with the chance 1 − (1 − cdf)^M.
        if rules > 1:
            lowest = binom.ppf(1 - 0.95 ** (1 / rules), n, 0.5)
            assert row["gap"] == pytest.approx(0.5 - lowest / n, rel=0.08)
    assert default["hoeffding"].at(n=100)["bound"] == pytest.approx(0.1358, abs=5e-5)
    bounds = [default.module.vc_bound(n, 3) for n in (100, 1000, 10_000)]
    assert_allclose(bounds, [1.274, 0.466, 0.165], atol=5e-4)
    by_hand = np.sqrt(0.08 * np.log(80 * 40_001))
    assert default["vc_bound"].at(n=100)["bound"] == pytest.approx(by_hand)


def test_labellings_follow_their_formulas(default):
    table = default["labellings"]
    assert_allclose(table["thresholds"], table["n"] + 1)
    assert_allclose(table["intervals"], table["n"] * (table["n"] + 1) / 2 + 1)
    assert "It is 1 for thresholds, and 2 for intervals" in default.text


def test_the_learnt_rule_matches_brute_force():
    run = Run(11, "--demo", 3, SIZES=[12], REPEATS=40, DELTA=0.25)
    rng = np.random.default_rng([0, 3, 12])
    gaps = []
    excess = []
    for _ in range(40):
        x, y = run.module.draw_training_set(12, rng)
        ends = combinations_with_replacement([*x, 1], 2)
        lowest = min(np.mean(((low <= x) & (x < high)) != y) for low, high in ends)
        rule = run.module.best_interval(x, y)
        assert np.mean(((rule.low <= x) & (x < rule.high)) != y) == lowest
        gaps.append(abs(true_error(*rule) - lowest))
        excess.append(true_error(*rule) - 0.2)
    row = run["vc_bound"].at(n=12)
    assert_allclose(
        [row["gap"], row["estimation"]], [np.quantile(gaps, 0.75), np.mean(excess)], 1e-3
    )


def test_the_printed_tables_and_sentences_are_the_exports(default):
    gap = {"rows n": "n", "measured gap": "gap"}
    default.assert_table_shows("hoeffding", gap | {"Hoeffding's bound": "bound"})
    default.assert_table_shows(
        "vc_bound", gap | {"VC bound": "bound", "mean estimation error": "estimation"}
    )
    default.assert_table_shows(
        "union_bound",
        gap | {"winner's training error, on average": "winner_error", "union bound": "bound"},
    )
    default.assert_table_shows(
        "labellings", {"by thresholds": "thresholds", "by intervals": "intervals"}
    )
    quoted = re.search(r"best of 1,000 guessers has a training error of (\S+)\. ", default.text)[1]
    assert shows(quoted, default["union_bound"].at(n=100, rules=1000)["winner_error"])
    for words in ("promise holds", "is loose", "right shape", "Up to n = 100 the", "by only 27%"):
        assert words in default.text


def test_figures_match_the_tables(default):
    for label, name in (("VC bound", "bound"), ("measured gap", "gap")):
        assert_allclose(default.line("11_vc_bound", label)[1], default["vc_bound"][name])
    table = default["union_bound"]
    for panel, rows in enumerate((slice(4), slice(4, 8))):
        drawn = default.line("11_winner", "measured gap", panel)[1]
        assert_allclose(drawn, table["gap"][rows])
        drawn = default.line("11_winner", "union bound", panel)[1]
        assert_allclose(drawn, table["bound"][rows])
    *_, upper, lower = default.figures["11_one_rule"].axes[0].lines
    assert_allclose(upper.get_ydata(), 0.32 + default["hoeffding"]["bound"])
    assert_allclose(lower.get_ydata(), 0.32 - default["hoeffding"]["bound"])


def test_answers(default):
    surer = Run(11, "--demo", 1, DELTA=0.005, REPEATS=10)["hoeffding"]["bound"]
    assert_allclose(surer / default["hoeffding"]["bound"], 1.27, atol=0.005)
    many = Run(11, "--demo", 2, RULE_COUNTS=[1, 100, 10_000], REPEATS=200)
    assert "best of 10,000 guessers has a training error of 0.31" in many.text
    clean = Run(11, "--demo", 3, LABEL_NOISE=0, REPEATS=200)
    assert "the gap shrinks much faster" in clean.text
    assert_allclose(clean["vc_bound"]["bound"], default["vc_bound"]["bound"])
    counts = run_answer(11)["counts"]
    assert (counts[4], counts[5]) == (16, 31)


@pytest.mark.parametrize("edit", [{"DELTA": 0}, {"TRUTH": 0.5}, {"FIXED_RULE": (0, 2)}])
def test_bad_constants_are_refused(edit):
    Run(11, **edit).assert_refused(next(iter(edit)))


@pytest.mark.parametrize("seed", range(EDITS))
def test_random_edit(seed):
    r = random.Random(seed)
    run = Run(
        11,
        figures=seed % 4 == 0,
        SEED=seed,
        DELTA=r.choice([1e-9, 0.05, 0.5]),
        LABEL_NOISE=r.choice([0, 0.01, 0.2, 0.5]),
        SIZES=r.choices([2, 5, 30, 300, 3000], k=r.choice([1, 4])),
        REPEATS=r.choice([2, 30, 200]),
        RULE_COUNTS=r.choices([1, 2, 30, 1000], k=r.choice([1, 3])),
        TEST_SIZES=r.choices([2, 10, 100, 5000], k=r.choice([1, 4])),
        TRUTH=r.choice([(0.3, 0.7), (0, 1), (0.5, 0.5)]),
        FIXED_RULE=r.choice([(0.3, 0.7), (0.9, 0.1)]),
    )
    run.assert_tidy()
    holding = [all(run[name]["gap"] <= run[name]["bound"]) for name in ("hoeffding", "vc_bound")]
    assert run.text.count("The promise holds") == sum(holding)
    for n, rules, error in re.findall(
        r"On (\S+) rows, the best of (\S+) guessers has a training error of (\S+)\. ", run.text
    ):
        row = run["union_bound"].at(n=int(n.replace(",", "")), rules=int(rules.replace(",", "")))
        assert shows(error, row["winner_error"]) and row["winner_error"] < 0.5
