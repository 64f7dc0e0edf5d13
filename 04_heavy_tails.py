"""Why can thousands of training sets give the wrong average?

In lesson 01, degree 9's variance over 2,000 training sets is usually several times too low.
Its error has a heavy tail: sets so rare that they are seldom drawn, and so bad that they still
make up most of the average.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. DEGREE = 3. How many training sets does the average need now?
2. N_TRAIN = 19. What is the true error, and can the running average tell you so?
3. NOISE_STD = 0. Which entries of demo 2 are still infinite?
"""

from __future__ import annotations

from dataclasses import replace
from math import inf, isfinite, isnan
from typing import NamedTuple

import numpy as np

from datasets import Problem, evaluate, sine_target, widest_gap
from gen_tools import Measured, measure_degrees, measure_lambdas
from support import checks
from support.charts import BLACK, BLUE, GREEN, GREY, ORANGE, PALETTE, RED, Curve, Panel, around
from support.lesson import Lesson, run
from support.remarks import explain_missing_values
from support.text import Term, explain, heading, say, tr
from sweeps import degree_sweep
from true_error import Truth, true_by_degree, true_by_lambda

SEED = 0
TARGET = sine_target
NOISE_STD = 0.3
N_TRAIN = 30
DEGREE = 9
REPEATS = 50_000

TAIL_DEGREES = [1, 3, 5]
TAIL_SIZES = [3, 4, 6, 7, 8, 11, 12, 15, 20, 30, 60]

CURE_LAMBDA = 1e-3  # "a little ridge"
CURE_N = 100  # "more data"
CURE_REPEATS = 2000


class Cure(NamedTuple):
    name: Term
    drawn: Measured
    true: Truth


def demo_average(lesson: Lesson, problem: Problem, true: Truth) -> None:
    [drawn] = measure_degrees(problem, [DEGREE], REPEATS, lesson.rng(1))
    errors = drawn.test_errors
    heading("1. The average test error of degree {k} on n = {n} points", k=DEGREE, n=N_TRAIN)
    explain(
        "The mean and the median as more training sets are drawn, beside the true mean over all "
        "possible sets. worst_share is how much of the sum the single worst set supplies."
    )
    counts = [2 * 10**power for power in range(1, 6) if 2 * 10**power < REPEATS] + [REPEATS]
    lesson.table("running_mean", [
        {
            "sets": count,
            "mean": errors[:count].mean(),
            "median": np.median(errors[:count]),
            "true": true.total,
            "true_se": true.total_se,
            "worst_share": drawn._replace(test_errors=errors[:count]).worst_share(1),
        }
        for count in counts
    ])
    explain_missing_values(N_TRAIN, {DEGREE: true})
    observe_mean(drawn, true)
    observe_worst(drawn)
    lesson.figure("04_running_mean", lambda: [running_panel(drawn, true)])
    lesson.figure("04_worst_set", lambda: [worst_panel(drawn)])


def observe_mean(drawn: Measured, true: Truth) -> None:
    values = {"repeats": REPEATS, "mean": drawn.test_mean, "true": true.total}
    if true.total == inf:
        say("No sample can show that, as its mean is always finite: here, {mean}.", **values)
    elif abs(drawn.test_mean - true.total) <= 0.1 * true.total:
        say("After {repeats:,} sets the mean, {mean}, is within 10% of the true {true}.", **values)
    elif drawn.test_mean < true.total:
        say("After {repeats:,} sets the mean, {mean}, is still below the true {true}.", **values)
    elif drawn.test_mean > true.total > 0:
        say("After {repeats:,} sets the mean, {mean}, overshoots the true {true}.", **values)
    if drawn.test_mean > 2 * drawn.test_median > 0:
        say(
            "The median is far lower, {median}. It describes a typical training set and ignores "
            "how bad the worst are, so it answers a different question.",
            median=drawn.test_median,
        )


def observe_worst(drawn: Measured) -> None:
    few = max(1, REPEATS // 1000)
    if drawn.test_mean > 0:
        say(
            "{share:.1%} of the sum comes from the worst {few:,} of the {repeats:,} sets.",
            few=few, repeats=REPEATS, share=drawn.worst_share(few),
        )
    start, end = widest_gap(drawn.worst_set[0])
    say(
        "The very worst has a test error of {error}. Its widest gap, with no input in it, runs "
        "from x = {start:.2g} to {end:.2g}.",
        error=drawn.test_errors.max(), start=start, end=end,
    )


def demo_existence(lesson: Lesson, problem: Problem) -> None:
    degrees, sizes = sorted(set(map(int, TAIL_DEGREES))), sorted(set(map(int, TAIL_SIZES)))
    truths = {n: true_by_degree(replace(problem, n=n), degrees, lesson.rng(2, n)) for n in sizes}
    heading("2. Does the average exist at all?")
    explain("The true test error for n training points, by degree k.")
    rows = []
    for n, column in truths.items():
        row: dict[str, float] = {"n": n}
        for k, true in zip(degrees, column, strict=True):
            row |= {f"k={k}": true.total, f"k={k}_se": true.total_se}
        rows.append(row)
    lesson.table("true_by_size", rows)

    every = [true for column in truths.values() for true in column]
    if NOISE_STD > 0:
        say(
            "The chance that all n inputs land in a span of width w is about w^(n−1). A fit of "
            "degree k then magnifies the noise by about 1/w^k outside the span, which costs "
            "1/w^(2k) in squared error. As w shrinks, rarity beats cost only if n − 1 > 2k: "
            "the expected error is ∞ below n = 2k + 2."
        )
    elif any(true.total == inf for true in every):
        say("There is no noise, but a jump in the target does the same harm: ∞ below n = 2k + 1.")
    elif all(isfinite(true.total) for true in every):
        say("With no noise to magnify, every expected error here is finite.")
    if any(isnan(true.total) for true in every):
        say("n/a marks a value that hinges on rounding error or on how rough the target is.")
    if any(true.is_rough for true in every):
        say("Values with a large ± rest on a few extreme sets, and are more likely low than high.")
    lesson.figure("04_existence", lambda: [existence_panel(degrees, truths)])


def demo_cures(lesson: Lesson, problem: Problem, true: Truth) -> None:
    def plain(name: Term, changed: Problem, known: Truth | None = None) -> Cure:
        [drawn] = measure_degrees(changed, [DEGREE], CURE_REPEATS, lesson.rng(3))
        return Cure(name, drawn, known or true_by_degree(changed, [DEGREE], lesson.rng(3, 1))[0])

    [ridge] = measure_lambdas(problem, DEGREE, [CURE_LAMBDA], CURE_REPEATS, lesson.rng(3))
    [ridge_true] = true_by_lambda(problem, DEGREE, [CURE_LAMBDA], lesson.rng(3, 1))
    resized = Term("more data") if CURE_N > N_TRAIN else Term("other n")
    cures = [
        plain(Term("no change"), problem, true),
        plain(Term("even spacing"), replace(problem, evenly_spaced=True)),
        Cure(Term("ridge"), ridge, ridge_true),
        plain(resized, replace(problem, n=CURE_N)),
    ]
    heading("3. Three cures to try")
    explain(
        "Space the inputs evenly; or add ridge with λ = {lam}; or use n = {n} points. The mean, "
        "median and worst test error are over {repeats:,} sets. The other columns are true values.",
        lam=float(CURE_LAMBDA), n=CURE_N, repeats=CURE_REPEATS,
    )
    lesson.table("cures", [
        {
            "cure": name,
            "mean": drawn.test_mean,
            "median": drawn.test_median,
            "worst": drawn.test_errors.max(),
            "true": true.total,
            "true_se": true.total_se,
            "true_bias2": true.bias2,
            "true_variance": true.variance,
        }
        for name, drawn, true in cures
    ])
    observe_cures(*cures)
    lesson.figure("04_cures", lambda: [cure_panel(cures)])


def observe_cures(none: Cure, even: Cure, ridge: Cure, more: Cure) -> None:
    def helps(cure: Cure) -> bool:
        return cure.true.total < none.true.total / 2

    if helps(even):
        say("Even spacing leaves no gaps, and the true error falls to {e}.", e=even.true.total)
    if helps(ridge):
        say(
            "Ridge limits how far a fit can swing, and the true error falls to {e}, of which "
            "{bias2} is bias².",
            e=ridge.true.total, bias2=ridge.true.bias2,
        )
    if helps(more) and CURE_N > N_TRAIN:
        say("More data makes wide gaps rare, and the true error falls to {e}.", e=more.true.total)
    if (lowest := min(c.true.total for c in (ridge, even, more, none))) > 10 * NOISE_STD**2 > 0:
        say("Even the best here, {e}, is over ten times the noise σ².", e=lowest)
    if isfinite(none.true.total) and not any(map(helps, (even, ridge, more))):
        say("None of the three halves the true error.")
    if not all(isfinite(cure.true.total) for cure in (none, even, ridge, more)):
        say("∞ means that no average exists, and n/a that a value is undefined or out of reach.")


def running_panel(drawn: Measured, true: Truth) -> Panel:
    errors = drawn.test_errors
    counts = np.unique(np.geomspace(1, REPEATS, 300).round().astype(int))
    curves = [
        Curve(counts, errors.cumsum()[counts - 1] / counts, tr("mean so far"), RED, "line"),
        Curve(counts, [np.median(errors[:c]) for c in counts], tr("median so far"), BLUE, "dashed"),
        Curve([], true.total, tr("true mean"), BLACK, "level"),
    ]
    title = tr("Test error of degree {k} on n = {n} points", k=DEGREE, n=N_TRAIN)
    return Panel(title, tr("training sets drawn"), tr("test error"), curves, True, True)


def worst_panel(drawn: Measured) -> Panel:
    (x, y), grid = drawn.worst_set, np.linspace(0, 1, 1000)
    f = evaluate(TARGET, grid)
    curves = [
        Curve(x, y, tr("training"), BLUE, "points"),
        Curve(grid, degree_sweep([DEGREE])(x, y, grid).predictions[0], tr("fit"), RED, "line"),
        Curve(grid, f, tr("target"), BLACK, "dashed"),
        Curve(widest_gap(x), [], tr("widest gap"), ORANGE, "span"),
    ]
    title = tr("The worst of {count:,} training sets", count=REPEATS)
    limits = around(min(f.min(), y.min()), max(f.max(), y.max()))
    return Panel(title, "x", "y", curves, y_limits=limits)


def existence_panel(degrees: list[int], truths: dict[int, list[Truth]]) -> Panel:
    curves = [
        Curve(list(truths), [column[i].total for column in truths.values()], f"k = {k}",
              PALETTE[i % len(PALETTE)])
        for i, k in enumerate(degrees)
    ]
    curves.append(Curve([], NOISE_STD**2, tr("noise σ²"), GREY, "level"))
    title = tr("Expected test error against training size")
    return Panel(title, tr("training points n"), tr("test error"), curves, True, True)


def cure_panel(cures: list[Cure]) -> Panel:
    places = np.arange(len(cures))
    worst = [cure.drawn.test_errors.max() for cure in cures]
    curves = [
        Curve(places - 0.12, [c.drawn.test_median for c in cures], tr("median"), BLUE, "points"),
        Curve(places, [c.true.total for c in cures], tr("true mean"), RED, "points"),
        Curve(places + 0.12, worst, tr("worst of {count:,}", count=CURE_REPEATS), GREEN, "points"),
        Curve([], NOISE_STD**2, tr("noise σ²"), GREY, "level"),
    ]
    title, names = tr("Cures for degree {k}", k=DEGREE), [tr(cure.name) for cure in cures]
    return Panel(title, "", tr("test error"), curves, log_y=True, x_ticks=names)


def check_constants() -> None:
    checks.target("TARGET", TARGET)
    checks.amount("NOISE_STD", NOISE_STD)
    checks.size("N_TRAIN", N_TRAIN)
    checks.degree("DEGREE", DEGREE)
    checks.whole("REPEATS", REPEATS, 2, checks.MAX_REPEATS)
    checks.each("TAIL_DEGREES", TAIL_DEGREES, checks.degree)
    checks.each("TAIL_SIZES", TAIL_SIZES, checks.size)
    checks.amount("CURE_LAMBDA", CURE_LAMBDA, zero=False)
    checks.size("CURE_N", CURE_N)
    checks.whole("CURE_REPEATS", CURE_REPEATS, 2, checks.MAX_REPEATS)
    checks.workload("REPEATS × N_TRAIN", REPEATS * N_TRAIN, 10**9)
    checks.workload("CURE_REPEATS × (N_TRAIN + CURE_N)", CURE_REPEATS * (N_TRAIN + CURE_N), 10**9)


def main(lesson: Lesson) -> None:
    check_constants()
    lesson.begin()
    explain(
        "The data is that of lesson 01: inputs uniform on [0, 1], and noise with σ = {sigma}. An "
        "error has a heavy tail if rare, huge values make up much of its mean.",
        sigma=float(NOISE_STD),
    )
    problem = Problem(TARGET, NOISE_STD, N_TRAIN)
    [true] = true_by_degree(problem, [DEGREE], lesson.rng(0))
    demo_average(lesson, problem, true)
    demo_existence(lesson, problem)
    demo_cures(lesson, problem, true)


if __name__ == "__main__":
    run(main, __doc__, SEED)
