"""How often lesson 02's diagnosis is right, on simulated files whose right verdict is known."""

import runpy
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.harness import ROOT, row, table
from bias_variance_lessons.reading.datafile import Column, Data
from bias_variance_lessons.your_data.many_splits import ManySplits, Polynomial
from bias_variance_lessons.your_data.three_sets import three_sets

SIZES = (50, 200, 2000)
FIRST_SEED = 10_000  # the rule was tuned on seeds below this
SPLITS = 200  # fewer than the lesson's, to save time

LESSON = runpy.run_path(str(ROOT / "02_learning_curves.py"))


def uniform(target, noise_std):
    def draw(rng, n):
        x = rng.random(n)
        return x, target(x) + rng.normal(0, noise_std, n)

    return draw


def sine(noise_std):
    return uniform(lambda x: np.sin(2 * np.pi * x), noise_std)


def logarithm(rng, n):
    x = rng.lognormal(0, 2, n)
    return x, np.log(x) + rng.normal(0, 0.2, n)


class Case(NamedTuple):
    draw: Callable
    degree: int | None  # None for the lesson's own polynomial, at the λ that it chooses
    right: str
    sizes: tuple = SIZES  # those at which that verdict is right


CASES = {
    "A line on sin(2πx), σ = 0.5": Case(sine(0.5), 1, "high bias"),
    "A line on sin(2πx), σ = 0.3": Case(sine(0.3), 1, "high bias"),
    "A line on sin(2πx), σ = 0.1": Case(sine(0.1), 1, "high bias"),
    "A line on log x, x lognormal(0, 2), σ = 0.2": Case(logarithm, 1, "high bias"),
    "A line on 2x, σ = 0.3": Case(uniform(lambda x: 2 * x, 0.3), 1, "neither"),
    "A line on pure noise": Case(uniform(np.zeros_like, 1), 1, "neither"),
    "A cubic on sin(2πx), σ = 0.3": Case(sine(0.3), 3, "neither"),
    "Degree 15 on sin(2πx), σ = 0.3": Case(sine(0.3), 15, "high variance", SIZES[:1]),
    "Degree 6 at its tuned λ on sin(2πx), σ = 0.3": Case(sine(0.3), None, "neither"),
}


def diagnosis(x, y, degree):
    """Split these rows as the lesson does, and return its verdict on this degree."""
    data = Data("", x, y, [Column("x")], "y", np.arange(len(y)))
    sets = three_sets(data, np.random.default_rng([0, 1]))
    if degree is None:
        model = Polynomial(LESSON["DEGREE"], LESSON["tune"](sets).chosen.lam)
        lambdas = LESSON["LAMBDAS"]
    else:
        model = Polynomial(degree, 0)
        lambdas = [0]
    splits = ManySplits(sets, SPLITS, model.degree, lambdas, 0, np.random.default_rng([0, 2]))
    return splits.diagnose(model).diagnosis


def score(name, n, seeds):
    """Count the right, unclear and wrong verdicts on one file of n rows for each seed."""
    case = CASES[name]
    found = Counter()
    for seed in seeds:
        x, y = case.draw(np.random.default_rng([seed, n]), n)
        found[diagnosis(x, y, case.degree)] += 1
    wrong = len(seeds) - found[case.right] - found["unclear"]
    return found[case.right], found["unclear"], wrong


def main(folder):
    seeds = range(FIRST_SEED, FIRST_SEED + 100)
    table("Case", "Right verdict", *(f"{n:,} rows" for n in SIZES))
    for name, case in CASES.items():
        scores = [score(name, n, seeds) if n in case.sizes else () for n in SIZES]
        row(name, case.right, *(" / ".join(map(str, counts)) for counts in scores))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
