"""How often lesson 02's diagnosis is right: each simulated file goes through the lesson itself."""

import contextlib
import csv
import io
import runpy
import sys
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.harness import ROOT, row, table

SIZES = (50, 200, 2000)
FIRST_SEED = 10_000  # the rule was tuned on seeds below this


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


# name: how to draw a file, the degree, the right verdict, and the sizes at which it is right
CASES = {
    "A line on sin(2πx), σ = 0.5": (sine(0.5), 1, "high bias", SIZES),
    "A line on sin(2πx), σ = 0.3": (sine(0.3), 1, "high bias", SIZES),
    "A line on sin(2πx), σ = 0.1": (sine(0.1), 1, "high bias", SIZES),
    "A line on log x, x lognormal(0, 2), σ = 0.2": (logarithm, 1, "high bias", SIZES),
    "A line on 2x, σ = 0.3": (uniform(lambda x: 2 * x, 0.3), 1, "neither", SIZES),
    "A line on pure noise": (uniform(np.zeros_like, 1), 1, "neither", SIZES),
    "A cubic on sin(2πx), σ = 0.3": (sine(0.3), 3, "neither", SIZES),
    "Degree 15 on sin(2πx), σ = 0.3": (sine(0.3), 15, "high variance", SIZES[:1]),
}


def diagnosis(folder, x, y, degree):
    """Run the lesson on these rows, and return its verdict on this degree at λ = 0."""
    path = folder / "rows.csv"
    np.savetxt(path, np.column_stack([x, y]), "%.17g", ",", header="x,y", comments="")
    options = f"--demo 3 --no-figures --set DEGREE={degree} --set LAMBDAS=[0]".split()
    argv = ["lesson", "--data", str(path), "--csv", str(folder), *options]
    with mock.patch.object(sys, "argv", argv), contextlib.redirect_stdout(io.StringIO()):
        runpy.run_path(str(ROOT / "02_learning_curves.py"), run_name="__main__")
    with (folder / "diagnosis.csv").open(encoding="utf-8-sig") as file:
        return next(r["diagnosis"] for r in csv.DictReader(file) if r["degree"] == str(degree))


def score(folder, case, n, seeds):
    """Count the right, unclear and wrong verdicts on one file of n rows for each seed."""
    draw, degree, right, _ = CASES[case]
    files = (draw(np.random.default_rng([seed, n]), n) for seed in seeds)
    found = Counter(diagnosis(folder, x, y, degree) for x, y in files)
    return found[right], found["unclear"], len(seeds) - found[right] - found["unclear"]


def main(folder):
    seeds = range(FIRST_SEED, FIRST_SEED + 100)
    table("Case", "Right verdict", *(f"{n:,} rows" for n in SIZES))
    for case, (_, _, right, sizes) in CASES.items():
        scores = [score(folder, case, n, seeds) if n in sizes else () for n in SIZES]
        row(case, right, *(" / ".join(map(str, counts)) for counts in scores))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
