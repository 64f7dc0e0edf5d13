"""Why can thousands of training sets give the wrong average?

In lesson 01, degree 9's test error over 2,000 training sets is usually several times too low.
That error has a heavy tail: a few sets are so rare that they are seldom drawn, and so bad that
they still make up most of the average.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. DEGREE = 3. How many training sets does the average need now?
2. N_TRAIN = 19. What is the true error, and can the running average tell you so?
3. NOISE_STD = 0. Which entries of demo 2 are still infinite?
4. In five to ten lines, write a model (x, y, x_new) that fits degree 9, then clips its predictions
   to the range of its labels. Give it to `measure` from gen_tools. Is the heavy tail gone?
"""

from collections.abc import Sequence
from dataclasses import replace
from math import inf, isfinite, isnan
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.errors import Term
from bias_variance_lessons.numerics.batching import RunningSpread, progress
from bias_variance_lessons.numerics.estimate import Estimate, clearly_below, tied_for_lowest
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.output.text import explain, heading, join, say
from bias_variance_lessons.runner import checks
from bias_variance_lessons.runner.lesson import Lesson, run
from datasets import Problem, sine_target
from gen_tools import measure_lambdas, training_sets
from linear_models import Array, polynomial
from plots import lesson_04 as plots
from true_error import true_by_degree, true_by_lambda

SEED = 0
TARGET = sine_target  # any function of x
NOISE_STD = 0.3  # σ: a number, or a function of x
N_TRAIN = 30
DEGREE = 9
REPEATS = 50_000

TAIL_DEGREES: Sequence[int] = [1, 3, 5]
TAIL_SIZES: Sequence[int] = [3, 4, 6, 7, 8, 11, 12, 15, 20, 30, 60]

CURE_LAMBDA = 1e-3  # a little ridge
CURE_N = 100  # more data
CURE_REPEATS = 2000


class Drawn(NamedTuple):
    errors: Array  # (REPEATS,) each training set's test error, in the order drawn
    worst_set: tuple[Array, Array]
    bias2: float
    variance: float


def experiment(problem: Problem, rng: np.random.Generator) -> Drawn:
    """Fit DEGREE to many training sets, and keep every test error, not just their mean."""
    x_test, weights = problem.test_points(DEGREE)
    f, noise = problem.f(x_test), problem.noise
    errors, record = [], -inf
    fits = RunningSpread()  # keeps the fits' mean and variance, without storing the fits
    for x, y in training_sets(problem, REPEATS, rng, len(x_test)):  # draw a batch: (sets, n)
        preds = polynomial(DEGREE)(x, y, x_test)  # fit, and predict: (sets, m)
        squared_miss = (preds - f) ** 2 @ weights  # averaged over the m test points: (sets,)
        batch = without_rounding(squared_miss, f) + noise  # each set's test error
        errors.append(batch)
        fits.add(preds)
        worst = batch.argmax()
        if batch[worst] > record:
            record, worst_set = batch[worst], (x[worst], y[worst])
    bias2, variance = without_rounding(np.array([(fits.mean - f) ** 2, fits.variance]) @ weights, f)
    return Drawn(np.concatenate(errors), worst_set, bias2, variance)


def introduce(lesson: Lesson) -> Problem:
    checks.workload("REPEATS × N_TRAIN", REPEATS * N_TRAIN, 10**9)
    checks.workload("CURE_REPEATS × (N_TRAIN + CURE_N)", CURE_REPEATS * (N_TRAIN + CURE_N), 10**9)
    problem = checks.problem(Problem(TARGET, NOISE_STD, N_TRAIN))
    explain(
        "Each training set gives a fit with its own test error. The true error is their mean over "
        "all possible sets. Rare, huge errors that make up much of it are called a heavy tail. To "
        "find the true error, we draw bad sets on purpose, and weight each by its real chance."
    )
    return problem


def demo_average(lesson: Lesson, problem: Problem) -> None:
    drawn, [true] = experiment(problem, lesson.rng(1)), true_by_degree(problem, [DEGREE])
    heading("1. The average test error of degree {k} on n = {n} points", k=DEGREE, n=N_TRAIN)
    explain(
        "The mean and the median (the middle value) as more training sets are drawn. worst_share "
        "is the largest error divided by the sum of all: a large share shows a heavy tail."
    )
    counts = [2 * 10**power for power in range(1, 6) if 2 * 10**power < REPEATS] + [REPEATS]
    table = lesson.table(
        "running_mean",
        [
            {"sets": len(errors), "mean": errors.mean(), "median": np.median(errors)}
            | {"true": true.total, "true_se": true.total_se}
            | {"worst_share": errors.max() / (errors.sum() or 1)}
            for errors in (drawn.errors[:count] for count in counts)
        ],
        ["sets", "mean", "median", "true", "worst_share"],
    )

    mean, median = table["mean"][-1], table["median"][-1]
    facts = {"sets": REPEATS, "mean": mean, "true": true.total}
    if true.total == inf:
        say("The true error is ∞. No sample can show that: its mean is always finite.")
    elif abs(mean - true.total) <= 0.1 * true.total and not true.total.rough:
        say("After {sets:,} sets the mean, {mean}, is within 10% of the true {true}.", **facts)
    elif clearly_below(mean, true.total):
        say("After {sets:,} sets the mean, {mean}, falls short of the true {true}.", **facts)
    elif clearly_below(true.total, mean):
        say("After {sets:,} sets the mean, {mean}, overshoots the true {true}.", **facts)
    if mean > 2 * median:
        say(
            "The median is far lower, {median}. It describes a typical training set, and ignores "
            "how bad the worst are.",
            median=median,
        )
    x, y = drawn.worst_set
    gap = worst_gap(problem, x, y)
    if drawn.errors.max() > 10 * median:
        say(
            "The worst set has a test error of {error}. Its fit strays furthest in the gap from "
            "x = {start:.2g} to {end:.2g}, where no training point holds it in place.",
            error=drawn.errors.max(),
            start=gap[0],
            end=gap[1],
        )
    wobble = drawn.variance / REPEATS  # the variance of a mean of so many fits
    if clearly_below(2 * true.bias2, drawn.bias2) and true.bias2 < wobble:
        say(
            "Bias² comes out too high: {bias2}, against the true {true}. The mean of these fits "
            "is still off by chance, which tends to add about variance/sets = {wobble}.",
            bias2=drawn.bias2,
            true=true.bias2,
            wobble=wobble,
        )
    lesson.figure("04_running_mean", plots.running_mean, drawn.errors, true.total, DEGREE, N_TRAIN)
    lesson.figure("04_worst_set", plots.worst_set, problem, polynomial(DEGREE), x, y, gap, REPEATS)


def worst_gap(problem: Problem, x: Array, y: Array) -> tuple[float, float]:
    """Return the inputs, or ends of [0, 1], on either side of the fit's largest miss."""
    x_test, _ = problem.test_points()
    misses = np.abs(polynomial(DEGREE)(x, y, x_test) - problem.f(x_test))
    place = x_test[misses.argmax()]
    return x[x < place].max(initial=0), x[x >= place].min(initial=1)


def demo_existence(lesson: Lesson, problem: Problem) -> None:
    heading("2. Does the average exist at all?")
    explain("The true error for n training points, by degree k.")
    rows, cells = [], {}
    for n in progress(TAIL_SIZES):
        row: dict[str, float] = {"n": n}
        truths = true_by_degree(replace(problem, n=n), TAIL_DEGREES)
        for k, true in zip(TAIL_DEGREES, truths, strict=True):
            row |= {f"k={k}": true.total, f"k={k}_se": true.total_se}
            cells[k, n] = true.total
        rows.append(row)
    table = lesson.table("true_by_size", rows, ["n", *(f"k={k}" for k in TAIL_DEGREES)])

    if problem.noise > 0:
        say("With noise, the true error of degree k is finite only from n = 2k + 2 points on.")
        say(
            "The reason: all n inputs may crowd into a tiny width w. The chance is about w^(n−1), "
            "and the error is then about 1/w^(2k). Chance × error shrinks with w only if "
            "n − 1 > 2k."
        )
    elif inf in cells.values():
        say("There is no noise, but a jump in the target does the same harm: ∞ below n = 2k + 1.")
    elif all(map(isfinite, cells.values())):
        say("With no noise to magnify, every true error here is finite.")
    if finite := [cell for cell, error in cells.items() if isfinite(error)]:
        (k, n), most = max(finite, key=cells.__getitem__), TAIL_SIZES[-1]
        if clearly_below(10 * cells[k, most], cells[k, n]):
            say(
                "Finite need not mean small: degree {k} has {error} on {n} points, against {later} "
                "on {most}.",
                k=k,
                n=n,
                error=cells[k, n],
                later=cells[k, most],
                most=most,
            )
    lesson.figure("04_existence", plots.existence, table, TAIL_DEGREES, problem.noise)


def demo_cures(lesson: Lesson, problem: Problem) -> None:
    resized = Term("more data") if CURE_N > N_TRAIN else Term("other n")
    cures = {  # each is a problem and a λ
        Term("no change"): (problem, 0.0),
        Term("even spacing"): (replace(problem, inputs="even"), 0.0),
        Term("ridge"): (problem, CURE_LAMBDA),
        resized: (replace(problem, n=CURE_N), 0.0),
    }
    errors, truths = {}, {}
    for name, (changed, lam) in cures.items():
        [drawn] = measure_lambdas(changed, DEGREE, [lam], CURE_REPEATS, lesson.rng(3))
        errors[name], [truths[name]] = drawn.test_errors, true_by_lambda(changed, DEGREE, [lam])

    heading("3. Three cures to try")
    explain(
        "Back to degree {k}: space the inputs evenly, or add ridge with λ = {lam}, or use n = {n} "
        "points. The mean, median and worst test error are over {sets:,} new sets.",
        k=DEGREE,
        lam=CURE_LAMBDA,
        n=CURE_N,
        sets=CURE_REPEATS,
    )
    table = lesson.table(
        "cures",
        [
            {"cure": name, "mean": e.mean(), "median": np.median(e), "worst": e.max()}
            | {"true": true.total, "true_se": true.total_se}
            | {"true_bias2": true.bias2, "true_variance": true.variance}
            for (name, e), true in zip(errors.items(), truths.values(), strict=True)
        ],
        ["cure", "mean", "median", "worst", "true"],
    )
    observe_cures({name: true.total for name, true in truths.items()})
    lesson.figure("04_cures", plots.cures, table, errors, DEGREE, problem.noise)


def observe_cures(errors: dict[Term, Estimate]) -> None:
    names = list(errors)
    none, even, ridge, resized = names
    if unknown := [name for name in names if isnan(errors[name])]:
        say("With no true error for {names}, the cures cannot be ranked.", names=join(unknown))
        return
    helps = [name for name in names if clearly_below(2 * errors[name], errors[none])]
    if even in helps:
        say("Even spacing leaves no wide gaps: the true error falls to {e}.", e=errors[even])
    if ridge in helps:
        say("Ridge limits a fit's swings: the true error falls to {e}.", e=errors[ridge])
    if resized in helps and CURE_N > N_TRAIN:
        say("More data makes wide gaps rare: the true error falls to {e}.", e=errors[resized])
    if harms := [name for name in names if clearly_below(errors[none], errors[name])]:
        say("These make the true error worse: {names}.", names=join(harms))
    if others := [name for name in names if name not in (none, *helps, *harms)]:
        say("These do not clearly halve the true error: {names}.", names=join(others))
    tied = [names[i] for i in tied_for_lowest(list(errors.values()))]
    if len(tied) > 1:
        say("A tie for the lowest true error: {names}.", names=join(tied))
    elif tied:
        say("The lowest true error of the four: {name}.", name=tied[0])


if __name__ == "__main__":
    run(
        globals(),
        introduce,
        [demo_average, demo_existence, demo_cures],
        DEGREE=checks.degree,
        TAIL_DEGREES=checks.each(checks.degree),
        TAIL_SIZES=checks.each(checks.size),
        CURE_LAMBDA=checks.positive,
        CURE_N=checks.size,
        CURE_REPEATS=checks.repeats,
    )
