"""Seeded random edits of every lesson's constants. EDITS=200 runs the long version."""

import os
import random
import re

import numpy as np
import pytest

from .claims import check_claims
from .running import LESSONS, Run, write_xy

COUNT = int(os.environ.get("EDITS", 8))
TARGETS = [
    "sine_target",
    "sine_target",
    "lambda x: np.cos(2 * np.pi * x)",
    "lambda x: x > 0.5",
    "lambda x: np.where(x < 0.3, -1, 1)",
    "lambda x: abs(x - 0.5)",
    "lambda x: 3 * x - 1",
    "lambda x: 2",
    "lambda x: 0 * x",
    "np.exp",
    "np.sqrt",
    "lambda x: 1e6 * np.sin(9 * x)",
]
NOISES = [0, 0, 1e-6, 0.01, 0.3, 0.3, 1, 100]
DEGREES = [0, 1, 2, 3, 4, 5, 6, 7, 9, 14, 25, 50]
SIZES = [2, 3, 5, 8, 15, 30, 30, 60, 300]
LAMBDAS = [0, 0, 1e-15, 1e-9, 1e-6, 1e-3, 0.01, 0.3, 1, 10, 1e4, 1e15]


def random_file(r, folder):
    rng, n = np.random.default_rng(r.getrandbits(32)), r.choice([4, 5, 8, 20, 60, 400])
    u = r.choice(
        [rng.random(n), rng.integers(0, 4, n) / 3, rng.lognormal(0, 2, n), np.arange(n) / n]
    )
    x = r.choice([0, 0, 2000, 1.7e9]) + r.choice([1, 50, 1e4]) * u
    y = r.choice([0 * u, u, u**2, np.sin(6 * u)]) + r.choice([0, 0.1, 1]) * rng.normal(size=n)
    return repr(str(write_xy(folder, x, r.choice([1e-8, 1, 1e8]) * y)))


def random_edits(number, r, folder):
    def some(values):
        return r.choices(values, k=r.choice([1, 2, 4, 7]))

    problem = {"TARGET": r.choice(TARGETS), "NOISE_STD": r.choice(NOISES)}
    repeats, data = r.choice([2, 3, 50, 300]), {"DATA": random_file(r, folder)}
    edits = {
        1: problem
        | {
            "N_TRAIN": r.choice(SIZES),
            "DEGREES": some(DEGREES),
            "RIDGE_N": r.choice(SIZES),
            "RIDGE_DEGREE": r.choice(DEGREES),
            "LAMBDAS": some(LAMBDAS),
            "APPROX_DEGREES": some(DEGREES[:-2]),
            "APPROX_SIZES": some(SIZES),
        },
        2: data
        | {
            "DEGREE": r.choice(DEGREES[1:]),
            "LAMBDAS": some(LAMBDAS),
            "STD_DDOF": r.choice([0, 1]),
            "SUBSETS": r.choice([1, 2, 30]),
            "REMEDY_LAMBDA": r.choice(LAMBDAS[2:]),
        },
        3: data
        | problem
        | {
            "DEGREES": some(DEGREES),
            "FOLDS": r.choice([2, 3, 10, 25]),
            "SPLITS": r.choice([1, 40]),
            "RIDGE_DEGREE": r.choice(DEGREES),
            "LAMBDAS": some(LAMBDAS),
            "SYNTHETIC_N": r.choice([4, 8, 30, 60]),
        },
        4: problem
        | {
            "N_TRAIN": r.choice(SIZES),
            "DEGREE": r.choice(DEGREES),
            "CURE_N": r.choice(SIZES),
            "TAIL_DEGREES": some(DEGREES[:-2]),
            "TAIL_SIZES": some(SIZES),
            "CURE_LAMBDA": r.choice(LAMBDAS[2:]),
        },
        5: {
            "D": r.choice([1, 2, 5, 30, 60]),
            "NOISE_STD": r.choice(NOISES),
            "DECAY": r.choice([0, 0.5, 2, 10]),
            "SIZES": some([1, 4, 6, 29, 31, *SIZES]),
            "N_TRAIN": r.choice([1, *SIZES]),
            "FEATURE_COUNTS": some([1, 4, 6, 29, 31, *SIZES]),
        },
    }[number]
    kept = {name: value for name, value in edits.items() if r.random() < 0.75}
    quick = {2: {}, 4: {"REPEATS": repeats, "CURE_REPEATS": repeats}}.get(
        number, {"REPEATS": repeats}
    )
    return kept | quick | {"SEED": r.randrange(1000)}


def check_tables(run):
    """Columns stand apart, and each n/a or ∞ in a table has a sentence."""
    tables = [
        block.splitlines() for block in run.out.split("\n\n") if re.match(r".*\S  +\S", block)
    ]
    assert tables
    for head, *rows in tables:
        columns = len(re.split(r"  +", head.strip()))
        for row in rows:
            assert (
                columns - head.endswith("choice") <= len(re.split(r"  +", row.strip())) <= columns
            )
    cells, sentences = " ".join(map(" ".join, tables)), " ".join(run.bullets)
    for mark in ("n/a", "∞"):
        assert mark not in cells or mark in sentences
    assert not re.search(r"\b(nan|inf)\b|np\.float", run.out)


@pytest.mark.parametrize("number", LESSONS)
@pytest.mark.parametrize("seed", range(COUNT))
def test_random_edit_keeps_every_sentence_true(number, seed, tmp_path):
    edits = random_edits(number, random.Random(1000 * number + seed), tmp_path)
    run = Run(number, figures=tmp_path if seed % 4 == 3 else None, **edits)
    print(edits, run.out)
    if "DATA" in edits and re.search("constant|distinct x|far outside", run.err):
        run.assert_refused()
        return
    assert (run.status, run.err) == (0, "")
    check_tables(run)
    check_claims(run)


@pytest.mark.parametrize("number", LESSONS)
def test_default_sentences_are_true(number):
    run = Run(number)
    check_tables(run)
    assert len(check_claims(run)) >= 7


@pytest.mark.parametrize(
    "edits",
    [
        {"DEGREES": [4]},
        {"DEGREES": [1, 3, 5]},
        {"DEGREES": "np.array([9, 0, 3, 3])"},
        {"LAMBDAS": [0.1, 1e-3]},
        {"NOISE_STD": 0},
        {"NOISE_STD": 1},
        {"N_TRAIN": 2},
        {"N_TRAIN": 8},
        {"N_TRAIN": 300},
        {"TARGET": TARGETS[2]},
        {"TARGET": TARGETS[3]},
        {"REPEATS": 2},
    ],
    ids=str,
)
def test_likely_edits_of_lesson_01(edits):
    run = Run(1, **{"REPEATS": 300, **edits})
    check_tables(run)
    check_claims(run)


def test_a_false_sentence_is_caught():
    run = Run(1, REPEATS=50)
    run.out = run.out.replace("Best by expected error: k = 3", "Best by expected error: k = 4")
    with pytest.raises(AssertionError, match="false: Best by expected"):
        check_claims(run)


@pytest.mark.parametrize(
    ("number", "name", "value"),
    [
        (1, "NOISE_STD", -1),
        (1, "NOISE_STD", "np.nan"),
        (1, "DEGREES", []),
        (1, "DEGREES", 3),
        (1, "DEGREES", [51]),
        (1, "DEGREES", [1.5]),
        (1, "DEGREES", "range(10**10)"),
        (1, "DEGREES", "range(10**30)"),
        (1, "REPEATS", 0),
        (1, "REPEATS", 10**10),
        (1, "N_TRAIN", 10**9),
        (1, "LAMBDAS", [-1]),
        (1, "TARGET", 3),
        (1, "TARGET", "np.log"),
        (1, "TARGET", "__import__('math').sin"),
        (1, "APPROX_SIZES", [0]),
        (1, "SEED", -1),
        (1, "MY_MODELS", [1]),
        (2, "DEGREE", 51),
        (2, "STD_DDOF", 2),
        (2, "DATA", None),
        (2, "REMEDY_LAMBDA", 0),
        (3, "FOLDS", 1),
        (3, "SYNTHETIC_N", 10**9),
        (4, "CURE_N", "'a'"),
        (4, "REPEATS", 10**10),
        (5, "D", 0),
        (5, "SIZES", [10**9]),
        (5, "DECAY", 1000),
    ],
)
def test_senseless_constant_is_refused_by_name(number, name, value):
    run = Run(number, **{name: value})
    run.assert_refused(name)
    assert run.out == ""


def test_settings_too_large_together_are_refused():
    Run(1, REPEATS=10**6, N_TRAIN=10**5).assert_refused("REPEATS", "N_TRAIN", "limit")
