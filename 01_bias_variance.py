"""Why do both simple and flexible models predict badly?

Fit one model to many training sets, and its test error splits in three:

    bias²      how far the mean fit is from the target
    variance   how far single fits stray from that mean
    noise      σ², the irreducible error, which no model can remove

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. N_TRAIN = 300. Which degree is best now, and what becomes of degree 9's variance?
2. TARGET = lambda x: np.cos(2 * np.pi * x). Which degrees are wasted now?
3. N_TRAIN = 2, NOISE_STD = 0, FIRST_DEGREE = 1 and DEGREES = [0, 1]. Does a constant or a line win?
4. INPUTS = "even". What becomes of degree 9's variance when the inputs leave no gaps?
5. In five to ten lines, write a model (x, y, x_new) that cuts [0, 1] into five equal bins and
   predicts each bin's mean y, or y.mean() for an empty bin. Put it in MY_MODELS. Is its error
   more bias² or more variance?
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from math import inf, isnan
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

import gen_tools as tools
import linear_models as linear
from bias_variance_lessons.numerics.batching import progress
from bias_variance_lessons.numerics.estimate import clearly_below, tied_for_lowest
from bias_variance_lessons.numerics.lifting import as_family
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.output.text import as_text, explain, heading, join, say
from bias_variance_lessons.runner import checks
from bias_variance_lessons.runner.lesson import Lesson, run
from datasets import Problem, sine_target
from gen_tools import Measured, bias_variance, measure
from linear_models import fit_least_squares, fit_ridge, poly_features, to_unit_interval
from plots import lesson_01 as plots
from true_error import Truth, true_by_degree, true_by_lambda

SEED = 0
TARGET = sine_target  # any function of x
NOISE_STD = 0.3  # σ: a number, or a function of x
INPUTS = "uniform"  # on [0, 1]; or "even"; or a distribution, such as scipy.stats.beta(2, 2)
N_TRAIN = 30  # points in each training set
REPEATS = 2000  # training sets drawn
FIRST_DEGREE = 3  # of the opening experiment
DEGREES: Sequence[int] = range(10)
MY_MODELS: dict[str, Any] = {}  # name: a function (x, y, x_new), or a scikit-learn estimator

RIDGE_N = 15
RIDGE_DEGREE = 14
LAMBDAS = [0, 1e-6, 1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 1, 10]

APPROX_DEGREES = [1, 3, 5, 7]
APPROX_SIZES = [30, 100, 300, 1000]


def one_experiment(problem: Problem, k: int, sets: int, rng: Generator) -> Any:
    """Return degree k's bias² and variance. This is the whole idea, with nothing hidden."""
    x_test, weights = problem.test_points(k)  # m points to test at, and how much each counts
    Phi_test = poly_features(to_unit_interval(x_test), k)

    x, y = problem.draw(rng, sets)  # draw many training sets: (sets, n)
    Phi = poly_features(to_unit_interval(x), k)
    theta = fit_least_squares(Phi, y)  # fit each one: (sets, k + 1)
    preds = theta @ Phi_test.T  # predict with each fit: (sets, m)
    return bias_variance(preds, problem.f(x_test), weights)  # average over the sets


def introduce(lesson: Lesson) -> Problem:
    checks.workload("REPEATS × (N_TRAIN + RIDGE_N)", REPEATS * (N_TRAIN + RIDGE_N), 10**9)
    problem = checks.problem(Problem(TARGET, NOISE_STD, N_TRAIN, INPUTS))
    sets = max(2, min(1000, 100_000 // N_TRAIN))  # few enough to hold in memory at once
    split = one_experiment(problem, FIRST_DEGREE, sets, lesson.rng(0))
    bias2, variance = without_rounding(split, problem.f(problem.grid()))
    explain(
        "Draw {sets:,} training sets of {n} points, with y = {target} + noise, and fit a "
        "polynomial of degree {k} to each. The mean squared error on new points has three parts:",
        sets=sets,
        n=N_TRAIN,
        k=FIRST_DEGREE,
        target="sin(2πx)" if TARGET is sine_target else "TARGET(x)",
    )
    say("Bias², {bias2}: how far the mean of all the fits is from the target.", bias2=bias2)
    say("Variance, {variance}: how far single fits stray from that mean.", variance=variance)
    say("Noise σ², {noise}: the irreducible error, which no model removes.", noise=problem.noise)
    return problem


class Result(NamedTuple):
    """One model's errors over the sets drawn and, for a polynomial, over all possible sets."""

    name: str
    model: Any
    drawn: Measured
    true: Truth | None = None

    @property
    def error(self) -> float:
        return self.true.total if self.true else self.drawn.expected


def demo_degree(lesson: Lesson, problem: Problem) -> None:
    drawn = tools.measure_degrees(problem, DEGREES, REPEATS, lesson.rng(1))
    rows = list(zip(DEGREES, drawn, true_by_degree(problem, DEGREES), strict=True))
    results = [Result(f"k = {k}", tools.polynomial(k), d, t) for k, d, t in rows]
    # The same random stream gives your models the same training sets.
    drawn = measure(problem, MY_MODELS, REPEATS, lesson.rng(1)) if MY_MODELS else []
    mine = [Result(*named, d) for named, d in zip(MY_MODELS.items(), drawn, strict=True)]

    heading("1. The same for each degree k, on {repeats:,} training sets", repeats=REPEATS)
    explain(
        "train is a fit's error on its own points. total is the test error on the sets drawn: "
        "bias² + variance + noise. true_total is the test error over all possible sets."
    )
    measured = lesson.export("degree", [{"k": k} | d.columns() for k, d, _ in rows])
    true = lesson.export("degree_true", [{"k": k} | t.columns() for k, _, t in rows])
    if mine:
        lesson.export("my_models", [{"model": r.name} | r.drawn.columns() for r in mine])
    lesson.show(
        [
            {"model": name, "train": d.train, "bias2": d.bias2_or_luck, "variance": d.variance}
            | {"total": d.total, "true_total": t and t.total}
            for name, _, d, t in results + mine
        ]
    )
    name_the_best(results + mine)
    simple, best, flexible = results[0], best_of(results), results[-1]
    if loses_by("bias2", simple, best):
        say("{a} has more bias² than {b}. Too simple, it underfits.", a=simple.name, b=best.name)
    if loses_by("variance", flexible, best):
        say(
            "{a} has more variance than {b}. It follows the accidents of its training set: it "
            "overfits. Training error cannot show that.",
            a=flexible.name,
            b=best.name,
        )
    if low := [k for k, d, t in rows if clearly_below(2 * d.total, t.total)]:
        say("At k = {k}, true_total is over twice the total. Lesson 04 says why.", k=join(low))

    shown = [results[results.index(best) // 2], best, flexible, *mine]
    fits = cache(lambda: refit(problem, shown, lambda: lesson.rng(1)))
    lesson.figure("01_fits", plots.fits, problem, fits)
    lesson.figure("01_along_x", plots.along_x, problem, fits)
    levels = {r.name: r.error for r in mine}
    lesson.figure("01_degree", plots.degree, problem, true, measured["train"], levels)


def demo_ridge(lesson: Lesson, problem: Problem) -> None:
    problem = replace(problem, n=RIDGE_N)
    drawn = tools.measure_lambdas(problem, RIDGE_DEGREE, LAMBDAS, REPEATS, lesson.rng(2))
    rows = list(zip(LAMBDAS, drawn, true_by_lambda(problem, RIDGE_DEGREE, LAMBDAS), strict=True))
    model = partial(tools.ridge, RIDGE_DEGREE)
    results = [Result(f"λ = {as_text(lam)}", model(lam), d, t) for lam, d, t in rows]
    x, y = next(tools.training_sets(problem, min(REPEATS, 500), lesson.rng(2)))  # enough for ‖θ‖
    Phi = linear.features(x, RIDGE_DEGREE)
    norms = np.median(np.linalg.norm(fit_ridge(Phi, y, LAMBDAS), axis=-1), axis=1)
    parameters = linear.effective_parameters(Phi, LAMBDAS).mean(axis=1)

    heading("2. Regularisation: ridge at degree {k}, on {n} points", k=RIDGE_DEGREE, n=RIDGE_N)
    explain("Ridge puts a penalty of strength λ on large coefficients θ. ‖θ‖ is their usual size.")
    columns = {"lambda": "λ", "theta_norm": "‖θ‖", "train": "train"}
    table = lesson.table(
        "ridge",
        [
            {"lambda": lam} | d.columns() | {"theta_norm": norm, "parameters": free} | t.columns()
            for (lam, d, t), norm, free in zip(rows, norms, parameters, strict=True)
        ],
        columns | {"bias2": "true_bias²", "variance": "true_variance", "total": "true_total"},
    )
    tied = name_the_best(results)
    weak, best, strong = results[0], best_of(results), results[-1]
    if loses_by("variance", weak, best):
        say("{a} has more variance: too weak a penalty lets the fit swing.", a=weak.name)
    if loses_by("bias2", strong, best):
        say("{a} has more bias²: too strong a penalty flattens the fit.", a=strong.name)
    if len(results) > len(tied) == 1 and (best is strong or (best is weak and LAMBDAS[0] > 0)):
        say("The best λ is at the end of LAMBDAS, so look further.")

    shown = [results[results.index(best) // 3], best, strong]
    fits = partial(refit, problem, shown, lambda: lesson.rng(2))
    lesson.figure("01_ridge_fits", plots.fits, problem, fits)
    lesson.figure("01_ridge", plots.ridge, problem, table)


def demo_approximation(lesson: Lesson, problem: Problem) -> None:
    degrees, sizes, noise = APPROX_DEGREES, APPROX_SIZES, problem.noise
    true = {n: true_by_degree(replace(problem, n=n), degrees) for n in progress(sizes)}
    few, many = true[sizes[0]], true[sizes[-1]]

    heading("3. Approximation error and estimation error")
    explain(
        "Test error above the noise is called excess risk. Approximation error is the part that "
        "even the best polynomial of degree k has. Estimation error, in the columns for each n, "
        "is the cost of having only n points to find that polynomial."
    )
    table = lesson.export(
        "approximation",
        [
            {"k": k, "n": n, "approximation": (t := true[n][i]).approximation}
            | {"estimation": t.estimation, "estimation_se": t.total_se}
            | {"rule": (k + 1) * noise / n, "excess": t.excess}
            for i, k in enumerate(degrees)
            for n in sizes
        ],
    )
    lesson.show(
        [
            {"k": k, "approximation": few[i].approximation}
            | {f"n={n}": true[n][i].estimation for n in sizes}
            for i, k in enumerate(degrees)
        ]
    )
    if all(clearly_below(b.estimation, a.estimation) for a, b in zip(few, many, strict=True)):
        say("More data cuts estimation error. Only another model cuts approximation error.")
    first, last = (tied_for_lowest([t.excess for t in column]) for column in (few, many))
    if first and last and max(first) < min(last) and not any(isnan(t.excess) for t in few + many):
        say(
            "More data pays for a more flexible model: excess risk is lowest at k = {low} for "
            "n = {few}, and at k = {high} for n = {many}.",
            low=join(degrees[i] for i in first),
            few=sizes[0],
            high=join(degrees[i] for i in last),
            many=sizes[-1],
        )
    say(
        "The two simply add, since they never overlap: one is the part of the target that no "
        "polynomial of degree k can draw, and the other is itself such a polynomial."
    )
    if last and abs((t := many[last[0]]).variance - t.estimation) < 0.1 * t.estimation:
        say(
            "With many points the mean fit nears the best polynomial, so the two match bias² and "
            "variance. At k = {k}, n = {n} those are {bias2} and {variance}; excess risk is {e}.",
            k=degrees[last[0]],
            n=sizes[-1],
            bias2=t.bias2,
            variance=t.variance,
            e=t.excess,
        )
    lesson.figure("01_excess_risk", plots.excess_risk, table)


def name_the_best(results: list[Result]) -> list[Result]:
    """Say which model has the lowest test error, and return it with any that tie."""
    tied = [results[i] for i in tied_for_lowest([result.error for result in results])]
    if len(tied) > 1:
        say("A tie for the lowest test error: {names}.", names=join(r.name for r in tied))
    elif tied and len(results) > 1:
        say("{name} is best, with a test error of {error}.", name=tied[0].name, error=tied[0].error)
    if unknown := [result.name for result in results if isnan(result.error)]:
        say("Not ranked, for want of a true value: {names}.", names=join(unknown))
    return tied


def best_of(results: list[Result]) -> Result:
    return min(results, key=lambda r: (inf if isnan(r.error) else r.error, r.drawn.test_median))


def loses_by(part: str, loser: Result, best: Result) -> bool:
    """Say whether a model does worse than the best, with more of this part of the error."""
    pairs = [(best.drawn, loser.drawn), (best.true, loser.true)]
    has_more = all(clearly_below(getattr(a, part), getattr(b, part)) for a, b in pairs)
    return has_more and clearly_below(best.error, loser.error)


def refit(problem: Problem, shown: list[Result], rng: Callable[[], Generator]) -> list[plots.Fits]:
    """For the figures, fit a few models to the same training sets again, and predict at many x."""
    unique = list({id(result): result for result in shown}.values())
    models = [result.model for result in unique]
    dense = measure(problem, models, REPEATS, rng())
    x, y = next(tools.training_sets(problem, min(REPEATS, 30), rng()))
    return [
        plots.Fits(r.name, x[0], y[0], some, d, has_mean=not (r.true and isnan(r.true.bias2)))
        for r, some, d in zip(unique, as_family(models)(x, y, dense[0].x), dense, strict=True)
    ]


if __name__ == "__main__":
    run(
        globals(),
        introduce,
        [demo_degree, demo_ridge, demo_approximation],
        FIRST_DEGREE=checks.degree,
        RIDGE_N=checks.size,
        RIDGE_DEGREE=checks.degree,
        APPROX_DEGREES=checks.each(checks.degree),
        APPROX_SIZES=checks.each(checks.size),
    )
