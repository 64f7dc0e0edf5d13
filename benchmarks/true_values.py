"""Print the tables of docs/true-values.md: `python -m benchmarks.true_values [streams]`.

Every true value in the default tables of lessons 01 and 04 is worked out on many fresh streams,
and each result is compared with the mean of them all.
"""

import sys
from dataclasses import replace

import numpy as np

from datasets import Problem, sine_target
from true_error import true_by_degree, true_by_lambda

from .harness import duration, row, table, timed

SINE = Problem(sine_target, 0.3, 30)
LAMBDAS = [1e-6, 1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 1, 10]
SIZES = [3, 4, 6, 7, 8, 11, 12, 15, 20, 30, 60]


def cell(estimates):
    """Return the mean, the 95th percentile of the miss, and how often 2 standard errors cover."""
    values, errors = np.array([(estimate, estimate.se) for estimate in estimates]).T
    if np.isinf(values).all():
        return "∞"
    is_claimed = np.isfinite(values)
    values = values[is_claimed]
    errors = errors[is_claimed]
    mean = values.mean()
    misses = np.abs(values - mean)
    shown = f"{mean:.4g}"
    if misses.max() < 1e-12 * mean:
        return f"{shown}, exact"
    is_mostly_rough = np.mean([estimate.rough for estimate in estimates]) > 0.5
    rough = "~" if is_mostly_rough else ""
    miss = np.percentile(misses, 95) / mean
    size = f"{miss:.1%}" if miss >= 0.0005 else "<0.1%"
    return f"{rough}{shown} ({size}, {np.mean(misses <= 2 * errors):.0%})"


def main(_folder=None, streams=80):
    rng = np.random.default_rng()

    def repeated(true_by, *arguments):
        return list(zip(*(true_by(*arguments, rng) for _ in range(streams)), strict=True))

    def by_model(head, names, models):
        table(head, "Bias²", "Variance", "Test error")
        for name, truths in zip(names, models, strict=True):
            row(name, *(cell([true[i] for true in truths]) for i in range(3)))

    def by_size(sizes, degrees, field):
        table("n", *(f"k = {k}" for k in degrees))
        for n in sizes:
            models = repeated(true_by_degree, replace(SINE, n=n), degrees)
            row(n, *(cell([getattr(true, field) for true in truths]) for truths in models))

    def lesson_01():
        true_by_degree(SINE, range(10), rng)
        true_by_lambda(replace(SINE, n=15), 14, [0, *LAMBDAS], rng)
        for n in (30, 100, 300, 1000):
            true_by_degree(replace(SINE, n=n), [1, 3, 5, 7], rng)

    by_model("k", range(10), repeated(true_by_degree, SINE, range(10)))
    by_model("λ", LAMBDAS, repeated(true_by_lambda, replace(SINE, n=15), 14, LAMBDAS))
    by_size([30, 100, 300, 1000], [1, 3, 5, 7], "estimation")
    by_size(SIZES, [1, 3, 5], "total")
    by_model(
        "Cure",
        ["even spacing", "ridge", "more data"],
        [
            *repeated(true_by_degree, replace(SINE, inputs="even"), [9]),
            *repeated(true_by_lambda, SINE, 9, [1e-3]),
            *repeated(true_by_degree, replace(SINE, n=100), [9]),
        ],
    )
    print(f"\nAll of lesson 01's true values take {duration(timed(lesson_01)[1])}.")


if __name__ == "__main__":
    main(None, *map(int, sys.argv[1:]))
