"""Lesson 01's tables of measured errors, and the sentences that are true of them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from math import floor, log10
from typing import Any, NamedTuple

import numpy as np

import linear_models
from bias_variance_lessons.numerics.decomposition import decompose, mean_over_sets
from bias_variance_lessons.numerics.estimate import (
    as_rough,
    as_sure_as,
    clearly_below,
    difference,
    margin,
    median_of,
    quantile_of,
)
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.numerics.two_cores import start_early
from bias_variance_lessons.output import explain, heading, join, say, show_code, tr
from bias_variance_lessons.runner import Lesson, checks
from datasets import Problem, sine_target
from gen_tools import Measured, measure_degrees
from linear_models import Array
from observations import lesson_01_true
from observations.lesson_01_true import Row, loses_by, lowest
from observations.lesson_01_true import approximation as approximation
from observations.lesson_01_true import ridge as ridge
from plots import lesson_01 as plots
from true_error import Truth, has_wild_fits, true_by_degree, true_by_lambda

LIMITS: dict[str, checks.Check] = {
    "FIRST_DEGREE": checks.degree,
    "RIDGE_N": checks.size,
    "RIDGE_DEGREE": checks.degree,
    "APPROX_DEGREES": checks.each(checks.degree),
    "APPROX_SIZES": checks.each(checks.size),
}
MUCH_WORSE = 1.25  # an error this many times another is worth a name, such as "overfits"


class Errors(NamedTuple):
    """One polynomial's errors, over the training sets that were drawn."""

    row: Row
    sets: int
    variance_along_x: Array


def record(
    problem: Problem,
    k: int,
    fits: Array,
    bias2: Any,
    variance: Any,
    total: Any,
    train_errors: Sequence[Array],
    test_errors: Sequence[Array],
) -> Errors:
    """Note how well the script's results are known, and set mere rounding to 0."""
    x, weights = problem.test_points(k)
    target = problem.f(x)
    parts = decompose(fits, target, weights, problem.noise)
    row = {
        "train": mean_over_sets(without_rounding(np.concatenate(train_errors), target)),
        "bias2": as_sure_as(bias2, parts.bias2),
        "variance": as_sure_as(variance, parts.variance),
        "total": as_sure_as(total, parts.total),
        "test_mean": mean_over_sets(without_rounding(np.concatenate(test_errors), target)),
        # The direct test has few values of y for each fit, which would blur these two.
        "test_median": median_of(parts.each_total),
        "test_p90": quantile_of(parts.each_total, 0.9),
    }
    return Errors(_mark_wild(row, problem, k), len(fits), parts.variance_along_x)


def measure_without_keeping(
    problem: Problem, k: int, repeats: int, rng: np.random.Generator
) -> Errors:
    """Run the script's experiment on the same training sets, in little memory."""
    [measured] = measure_degrees(problem, [k], repeats, rng)
    return Errors(_mark_wild(measured.columns(), problem, k), repeats, measured.variance_along_x)


def _mark_wild(row: dict[str, Any], problem: Problem, k: int) -> Row:
    if has_wild_fits(problem, k):
        for name in ("variance", "total", "test_mean"):
            row[name] = as_rough(row[name])
    return row


def check_limits(problem: Problem, repeats: int, ridge_n: int) -> None:
    """Refuse an unusable problem, and constants that would take too long."""
    checks.problem(problem)
    checks.workload("REPEATS × (N_TRAIN + RIDGE_N)", repeats * (problem.n + ridge_n), 10**9)


def start_true_values(lesson: Lesson, problem: Problem, script: Mapping[str, Any]) -> None:
    """Work out the demos' true values on the second core, while the script draws its own sets."""
    if lesson.options.demo is not None:
        return
    ridge_problem = replace(problem, n=script["RIDGE_N"])
    calls: list[partial[Any]] = [
        partial(true_by_degree, problem, list(script["DEGREES"])),
        partial(true_by_lambda, ridge_problem, script["RIDGE_DEGREE"], list(script["LAMBDAS"])),
    ]
    for n in script["APPROX_SIZES"]:
        sized = replace(problem, n=n)
        calls.append(partial(true_by_degree, sized, list(script["APPROX_DEGREES"])))
    start_early(calls)


def introduction(problem: Problem, k: int, errors: Errors) -> None:
    explain(
        "We want to predict y from x. Here y follows the curve {target}, called the target, plus "
        "random noise of typical size σ. A training set is {n} such points, {where}. Its fit is "
        "the polynomial with the lowest training error: the average of (prediction − y)² on those "
        "points. Test error is the same average on new points.",
        target="sin(2πx)" if problem.target is sine_target else "TARGET(x)",
        n=problem.n,
        where=_where(problem),
    )
    explain(
        "Another training set would give another fit. So we draw {sets:,} sets, and fit each one. "
        "The average of all those curves is the mean fit. Their average test error has three "
        "parts:",
        sets=errors.sets,
    )
    show_code(tr("test error = bias² + variance + noise"))
    explain("Bias² is (mean fit − target)², averaged over x. It is the miss that all fits share.")
    explain(
        "Variance is (fit − mean fit)², averaged over x and over the training sets. It is the "
        "miss that comes from the luck of the draw."
    )
    explain("Noise is (y − target)² on average, which is σ². No model can remove it.")
    explain("Why do they add up? A fit's miss at one point is the sum of three steps:")
    show_code(tr("(mean fit − target) + (fit − mean fit) + (target − y)"))
    explain(
        "Their squares give bias², variance and noise. Squaring the sum also gives products of two "
        "steps. But the last two steps average 0 and are unrelated, so the products average 0."
    )
    explain("For a polynomial of degree {k}, the parts are:", k=k)
    show_code(
        tr(
            "bias² {bias2} + variance {variance} + noise {noise} ≈ {total}",
            bias2=errors.row["bias2"],
            variance=errors.row["variance"],
            noise=problem.noise,
            total=errors.row["total"],
        )
    )


def _where(problem: Problem) -> str:
    if problem.inputs == "uniform":
        return tr("at random x from 0 to 1")
    if problem.inputs == "even":
        return tr("at evenly spaced x from 0 to 1")
    return tr("at random x drawn from INPUTS")


def degree(
    lesson: Lesson,
    problem: Problem,
    errors: Mapping[int, Errors],
    my_models: Mapping[str, Any],
    my_errors: Sequence[Measured],
) -> None:
    rows = [{"k": k, **one.row} for k, one in errors.items()]
    my_rows: list[Row] = []
    for name, one in zip(my_models, my_errors, strict=True):
        my_rows.append({"model": name, **one.columns()})
    best = lowest(rows)[0]
    simple = rows[rows.index(best) // 2]
    drawn = sorted({simple["k"], best["k"], rows[-1]["k"]})
    models = {tr("degree {k}", k=k): linear_models.polynomial(k) for k in drawn} | dict(my_models)
    sets = errors[best["k"]].sets
    refit = cache(partial(plots.refit, problem, models, sets, partial(lesson.rng, 1)))

    heading("1. Bias² and variance at each degree")
    lesson.figure(
        "01_fits",
        plots.fits,
        problem,
        refit,
        caption=tr(
            "Each thin curve is the fit to one training set. The dots are one of those sets, and "
            "the curve in their colour is its fit. Bias is the gap between the mean fit and the "
            "target. Variance is the spread of the thin curves. The mean fit is left out at any "
            "x where the fits are too wild to average."
        ),
        notice=_notice_the_fits(simple, best, rows[-1]),
    )
    explain(
        "Now in numbers. The sum is bias² + variance + noise, and the noise is {noise}. To check "
        "the sum, we also measure test error directly, by scoring each fit on new, noisy points. "
        "The median is the test error of a typical fit: half of the fits do worse.",
        noise=problem.noise,
    )
    lesson.export("degree", rows)
    if my_rows:
        lesson.export("my_models", my_rows)
    _show_measured(lesson, rows + my_rows)

    _compare_degrees(rows, problem.noise)
    _check_the_sum(rows)
    _judge_my_models(my_rows, best)
    lesson.figure(
        "01_degree",
        plots.degree,
        rows,
        my_rows,
        problem.noise,
        caption=tr("The table's numbers. A hollow arrowhead marks a value off the chart."),
        notice=_notice_the_u(rows, best),
    )
    lesson.figure(
        "01_along_x",
        plots.along_x,
        problem,
        refit,
        caption=tr(
            "Bias² and variance at each x, before they are averaged over x. Bias² is left out "
            "where the fits are too wild to average."
        ),
        notice=_notice_the_ends(errors),
    )


def true_degree(
    lesson: Lesson, problem: Problem, errors: Mapping[int, Errors], true: Sequence[Truth]
) -> None:
    measured = {k: one.row["total"] for k, one in errors.items()}
    lesson_01_true.degree(lesson, problem, measured, true)


def _show_measured(lesson: Lesson, rows: list[Row]) -> None:
    if any(row["bias2"].rough for row in rows):
        explain("Bias² is left blank where it is too small to measure beside the variance.")
    lowest_sum = min(row["total"] for row in rows)
    shown = []
    for row in rows:
        line = row | {"name": row["model"] if "model" in row else str(row["k"])}
        if row["bias2"].rough:
            line["bias2"] = None
        for name in ("total", "test_mean"):
            if 0 < row[name] < 2 * lowest_sum:
                line[name] = _with_two_digits(row[name])
        shown.append(line)
    heads = {
        "name": tr("model") if "model" in rows[-1] else tr("degree"),
        "train": tr("training error"),
        "bias2": tr("bias²"),
        "variance": tr("variance"),
        "total": tr("sum"),
        "test_mean": tr("test error"),
        "test_median": tr("median"),
    }
    lesson.show(shown, heads)


def _with_two_digits(error: Any) -> Any:
    """Show a near rival of the best as ~0.15, since 0.1 would seem to beat the best's 0.11."""
    second_place = floor(log10(error)) - 1
    if not error.rough and margin(error) <= 10.0**second_place:
        return error
    shown = as_rough(error)
    shown.last_place = second_place
    return shown


def _compare_degrees(rows: list[Row], noise: float) -> None:
    """Say which degree is best, and why the others lose."""
    tied = lowest(rows)
    best = tied[0]
    simplest = rows[0]
    highest = rows[-1]
    if len(tied) > 1:
        say(
            "Degrees {degrees} have the lowest sum. These training sets cannot tell them apart.",
            degrees=join(sorted(row["k"] for row in tied)),
        )
    elif len(rows) > 1:
        say("Degree {k} predicts best: it has the lowest sum.", k=best["k"])

    if loses_by("bias2", simplest, best) and _is_much_worse(simplest, best):
        say(
            "Degree {k} loses by its bias², {bias2}. It is too simple to follow the target, so "
            "its fits all miss in the same way. This is underfitting.",
            k=simplest["k"],
            bias2=simplest["bias2"],
        )
    if loses_by("variance", highest, best) and _is_much_worse(highest, best):
        say(
            "Degree {k} loses by its variance, {variance}. Each of its fits follows the accidents "
            "of one training set, so the fits differ widely. This is overfitting.",
            k=highest["k"],
            variance=highest["variance"],
        )
    elif highest is not best and loses_by("variance", highest, best):
        say(
            "Degree {k} is not far behind. Its variance is only {variance}, so it overfits little.",
            k=highest["k"],
            variance=highest["variance"],
        )
    if below := [row["k"] for row in rows if clearly_below(row["train"], noise)]:
        say(
            "From degree {k} on, training error is below the noise, {noise}, which no model can "
            "beat on new points. Every fit, even a good one, bends a little towards the noise in "
            "its own points. So training error flatters it.",
            k=below[0],
            noise=noise,
        )


def _check_the_sum(rows: list[Row]) -> None:
    if all(_agree(row["test_mean"], row["total"]) for row in rows):
        say("The test error matches the sum, apart from luck in the new points.")
    if skewed := [row["k"] for row in rows if clearly_below(2 * row["test_median"], row["total"])]:
        say(
            "At degree {degrees}, the median is less than half the test error. A few wild fits "
            "drive the average up, so it depends on which of them we happened to draw.",
            degrees=join(skewed),
        )


def _agree(a: float, b: float) -> bool:
    gap = difference(a, b)
    return abs(gap) <= 2 * margin(gap) + 1e-6 * b


def _judge_my_models(my_rows: list[Row], best: Row) -> None:
    for row in my_rows:
        name = row["model"]
        if clearly_below(row["variance"], row["bias2"]):
            say("Your model {name} has more bias² than variance.", name=name)
        elif clearly_below(row["bias2"], row["variance"]):
            say("Your model {name} has more variance than bias².", name=name)
        if clearly_below(row["total"], best["total"]):
            say("Your model {name} predicts better than degree {k}.", name=name, k=best["k"])
        elif clearly_below(best["total"], row["total"]):
            say("Your model {name} predicts worse than degree {k}.", name=name, k=best["k"])
        else:
            say("Your model {name} ties with degree {k}.", name=name, k=best["k"])


def _notice_the_u(rows: list[Row], best: Row) -> str:
    if not (loses_by("bias2", rows[0], best) and loses_by("variance", rows[-1], best)):
        return ""
    return tr(
        "The sum makes a U, with bias² on its left side and variance on its right. This is the "
        "bias–variance trade-off. Training error only falls, so it cannot find the bottom."
    )


def _notice_the_fits(simple: Row, best: Row, highest: Row) -> str:
    if not (loses_by("bias2", simple, best) and loses_by("variance", highest, best)):
        return ""
    return tr(
        "At degree {simple}, even the mean fit misses the target: high bias. At degree {highest}, "
        "each fit chases its own points, and they spread out: high variance.",
        simple=simple["k"],
        highest=highest["k"],
    )


def _notice_the_ends(errors: Mapping[int, Errors]) -> str:
    highest = max(errors)
    along_x = errors[highest].variance_along_x
    if min(along_x[0], along_x[-1]) <= 3 * np.median(along_x):
        return ""
    return tr(
        "Degree {k} has most variance at the two ends, where training points hold a fit from one "
        "side only.",
        k=highest,
    )


def _is_much_worse(row: Row, best: Row) -> bool:
    return bool(row["total"] > MUCH_WORSE * best["total"])
