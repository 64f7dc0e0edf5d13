"""Lesson 04's tables, and the sentences that are true of them."""

from collections.abc import Mapping, Sequence
from math import inf, isfinite, isnan
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.numerics.estimate import (
    Estimate,
    clearly_below,
    mean_of,
    median_of,
    plus_minus,
    tied_for_lowest,
)
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.output import Term, explain, heading, join, say, tr
from bias_variance_lessons.runner import Lesson
from datasets import Problem, sine_target
from linear_models import Array, polynomial
from plots import lesson_04 as plots
from true_error import Truth

ROW_COUNTS = (20, 200, 2000, 20_000, 200_000)  # the running mean is shown after so many sets


class Drawn(NamedTuple):
    """Each training set's test error, in the order drawn, and the worst of the sets."""

    errors: Array
    worst_x: Array
    worst_y: Array


class Cure(NamedTuple):
    """A problem and a penalty, with the test errors that were drawn and the true ones."""

    problem: Problem
    lam: float
    errors: Array
    true: Truth


def introduction(problem: Problem) -> None:
    explain(
        "As in lesson 01, we draw many training sets from y = {target} + noise, and fit a "
        "polynomial to each. Every fit has its own test error, the average of (prediction − y)² "
        "on new points. The true error is the mean of these over all possible training sets.",
        target="sin(2πx)" if problem.target is sine_target else "TARGET(x)",
    )
    explain(
        "The obvious way to find the true error is to average over many sets. To check that way, "
        "we also use a better one: draw bad sets on purpose, and count each only as much as its "
        "real chance deserves. If rare, huge errors make up much of the mean, the errors are said "
        "to have a heavy tail."
    )


def average(
    lesson: Lesson, problem: Problem, k: int, drawn: Drawn, running_mean: Array, true: Estimate
) -> None:
    errors = _without_rounding(drawn.errors, problem)
    running_mean = _without_rounding(running_mean, problem)
    counts = [count for count in ROW_COUNTS if count < len(errors)] + [len(errors)]
    rows = [_row_after(errors[:count], running_mean[count - 1], true) for count in counts]

    heading("1. The running mean of degree {k}'s test error, on {n} points", k=k, n=problem.n)
    explain(
        "Each row describes the test errors of the training sets drawn so far. The median is the "
        "middle one. A number after ± is a standard error, the usual size of the luck in that "
        "result. The last column is the largest error divided by the sum of all."
    )
    heads = {
        "sets": tr("sets drawn"),
        "mean": tr("mean error"),
        "median": tr("median"),
        "true": tr("true error"),
        "worst_share": tr("share of the worst"),
    }
    lesson.table("running_mean", rows, heads)
    _judge_the_mean(rows[-1], running_mean)
    _judge_the_standard_error(rows, true)

    jumps = np.diff(running_mean) / np.where(running_mean[:-1] > 0, running_mean[:-1], inf)
    notice = ""
    if jumps[100:].max(initial=0) > 0.5:
        notice = tr(
            "Even after a hundred sets, a single bad one can make the mean jump. Between jumps it "
            "sinks again."
        )
    lesson.figure(
        "04_running_mean",
        plots.running_mean,
        errors,
        running_mean,
        true,
        caption=tr(
            "The mean and the median as sets are added, on logarithmic scales. A dot marks each "
            "set that is worse than all before it."
        ),
        notice=notice,
    )
    _show_the_worst_set(lesson, problem, k, drawn, errors)


def _row_after(errors: Array, mean: float, true: Estimate) -> dict[str, Any]:
    spread = mean_of(errors)
    return {
        "sets": len(errors),
        "mean": plus_minus(Estimate(mean, spread.se, spread.samples)),
        "median": plus_minus(median_of(errors)),
        "true": true,
        "true_se": true.se,
        "worst_share": errors.max() / (errors.sum() or 1),
    }


def _judge_the_mean(last: Mapping[str, Any], running_mean: Array) -> None:
    mean = last["mean"]
    true = last["true"]
    is_near = np.abs(running_mean - true) <= 0.1 * true
    if true == inf:
        say("The true error is infinite. No sample can show that, since its mean is always finite.")
    elif is_near[-1] and not true.rough:
        last_stray = np.flatnonzero(~is_near).max(initial=-1)
        say(
            "From set number {number:,} on, the mean stays within 10% of the true error.",
            number=int(last_stray) + 2,
        )
    elif clearly_below(float(mean), true):
        say(
            "After {sets:,} sets, the mean is still below the true error. The rare sets that "
            "would make up the difference have not turned up yet.",
            sets=last["sets"],
        )
    elif clearly_below(true, float(mean)):
        say(
            "After {sets:,} sets, the mean is above the true error. This sample has more than its "
            "share of bad sets.",
            sets=last["sets"],
        )
    if last["worst_share"] > max(0.05, 50 / last["sets"]):
        say(
            "One set of the {sets:,} supplies {share:.0%} of the sum. That is a heavy tail.",
            sets=last["sets"],
            share=last["worst_share"],
        )
    if clearly_below(2 * last["median"], float(mean)):
        say(
            "The median, {median}, is far lower than the mean. It describes a typical training "
            "set, and ignores how bad the worst are.",
            median=last["median"],
        )


def _judge_the_standard_error(rows: Sequence[Mapping[str, Any]], true: Estimate) -> None:
    misled = [row for row in rows if clearly_below(row["mean"] + 5 * row["mean"].se, true)]
    if misled and isfinite(true):
        say(
            "The standard error can mislead, since it too knows only the sets drawn. After "
            "{sets:,} sets the mean was {mean}, nowhere near the true {true}.",
            sets=misled[-1]["sets"],
            mean=misled[-1]["mean"],
            true=true,
        )


def _show_the_worst_set(
    lesson: Lesson, problem: Problem, k: int, drawn: Drawn, errors: Array
) -> None:
    x = drawn.worst_x
    grid = problem.grid(1000)
    fit = polynomial(k)(x, drawn.worst_y, grid)
    place = grid[np.abs(fit - problem.f(grid)).argmax()]
    start = float(x[x < place].max(initial=0))
    end = float(x[x >= place].min(initial=1))

    notice = ""
    if errors.max() > 10 * np.median(errors):
        notice = tr(
            "This fit has a test error of {error}. It strays furthest in the gap from x = {start} "
            "to {end}, where no training point holds it in place.",
            error=errors.max(),
            start=start,
            end=end,
        )
    lesson.figure(
        "04_worst_set",
        plots.worst_set,
        problem,
        drawn,
        grid,
        fit,
        (start, end),
        caption=tr(
            "The worst of the {sets:,} training sets, and its fit. The shaded gap between inputs "
            "is where the fit is furthest from the target.",
            sets=len(errors),
        ),
        notice=notice,
    )


def existence(
    lesson: Lesson, degrees: Sequence[int], true: Mapping[int, Sequence[Truth]], noise: float
) -> None:
    """Show the true error of each degree, given for each size n of training set."""
    rows = []
    for n, truths in true.items():
        row: dict[str, float] = {"n": n}
        for k, truth in zip(degrees, truths, strict=True):
            row[f"k={k}"] = truth.total
            row[f"k={k}_se"] = truth.total_se
        rows.append(row)

    heading("2. Is the true error even finite?")
    explain("The table gives the true error of each degree k, for training sets of n points.")
    heads = {f"k={k}": tr("degree {k}", k=k) for k in degrees}
    lesson.table("true_by_size", rows, {"n": tr("points n"), **heads})

    errors = [row[column] for row in rows for column in heads]
    if noise > 0:
        say("With noise, degree k has a finite true error only from n = 2k + 2 points on.")
        say(
            "Here is why. By bad luck, all n inputs may crowd into a tiny width w. The chance of "
            "that is about w^(n − 1). The fit then magnifies the noise, and its test error is "
            "about 1/w^(2k). What such sets add to the mean is chance × error, and that shrinks "
            "with w only if n − 1 > 2k."
        )
    elif inf in errors:
        say(
            "There is no noise, but a jump in the target does the same harm. Degree k has an "
            "infinite true error below n = 2k + 1 points."
        )
    elif all(isfinite(error) for error in errors):
        say("With no noise for a fit to magnify, every true error here is finite.")
    _point_out_a_large_error(rows, degrees[-1])
    lesson.figure(
        "04_existence",
        plots.existence,
        rows,
        degrees,
        noise,
        caption=tr("The table's true errors, on logarithmic scales. Any ∞ is written on top."),
    )


def _point_out_a_large_error(rows: Sequence[Mapping[str, float]], k: int) -> None:
    column = f"k={k}"
    finite = [row for row in rows if isfinite(row[column])]
    if finite and clearly_below(10 * finite[-1][column], finite[0][column]):
        say(
            "Finite need not mean small. Degree {k} has a true error of {error} on {n} points, "
            "against {later} on {most}.",
            k=k,
            n=finite[0]["n"],
            error=finite[0][column],
            later=finite[-1][column],
            most=finite[-1]["n"],
        )


def cures(lesson: Lesson, k: int, no_change: Cure, even: Cure, ridge: Cure, resized: Cure) -> None:
    has_more_data = resized.problem.n > no_change.problem.n
    named = {
        Term("no change"): no_change,
        Term("even spacing"): even,
        Term("ridge"): ridge,
        Term("more data") if has_more_data else Term("other n"): resized,
    }
    errors = [_without_rounding(cure.errors, cure.problem) for cure in named.values()]
    rows = []
    for (name, cure), each in zip(named.items(), errors, strict=True):
        rows.append(
            {
                "cure": name,
                "mean": plus_minus(mean_of(each)),
                "median": median_of(each),
                "worst": each.max(),
                "true": cure.true.total,
                "true_se": cure.true.total_se,
                "true_bias2": cure.true.bias2,
                "true_variance": cure.true.variance,
            }
        )

    heading("3. Three cures, tried on degree {k}", k=k)
    explain(
        "The first cure spaces the inputs evenly. The second is ridge, a penalty on large "
        "coefficients, with λ = {lam}. The third uses {n} points in place of {usual}. The mean, "
        "median and worst test error are over {sets:,} training sets.",
        lam=ridge.lam,
        n=resized.problem.n,
        usual=no_change.problem.n,
        sets=len(no_change.errors),
    )
    heads = {
        "cure": tr("cure"),
        "mean": tr("mean error"),
        "median": tr("median"),
        "worst": tr("worst"),
        "true": tr("true error"),
    }
    lesson.table("cures", rows, heads)
    _judge_cures({name: cure.true.total for name, cure in named.items()}, has_more_data)

    light = [row["cure"] for row in rows[1:] if row["worst"] < 100 * row["median"]]
    notice = ""
    if light and rows[0]["worst"] > 1000 * rows[0]["median"]:
        notice = tr(
            "With no change, a long tail of dots rises far above the median. These cures cut it "
            "short: {names}.",
            names=join(light),
        )
    lesson.figure(
        "04_cures",
        plots.cures,
        rows,
        errors,
        no_change.problem.noise,
        caption=tr("Each dot is one training set's test error, on a logarithmic scale."),
        notice=notice,
    )


def _judge_cures(errors: Mapping[Term, Estimate], has_more_data: bool) -> None:
    names = list(errors)
    none, even, ridge, resized = names
    if unknown := [name for name in names if isnan(errors[name])]:
        say("With no true error for {names}, the cures cannot be ranked.", names=join(unknown))
        return
    helps = [name for name in names if clearly_below(2 * errors[name], errors[none])]
    if even in helps:
        say("Even spacing leaves no wide gaps. The true error falls to {e}.", e=errors[even])
    if ridge in helps:
        say("Ridge limits a fit's swings in a gap. The true error falls to {e}.", e=errors[ridge])
    if resized in helps and has_more_data:
        say("More data makes wide gaps rare. The true error falls to {e}.", e=errors[resized])
    harms = [name for name in names if clearly_below(errors[none], errors[name])]
    if harms:
        say("These make the true error worse: {names}.", names=join(harms))
    if others := [name for name in names if name not in (none, *helps, *harms)]:
        say("These do not clearly halve the true error: {names}.", names=join(others))
    tied = [names[i] for i in tied_for_lowest(list(errors.values()))]
    if len(tied) > 1:
        say("These tie for the lowest true error: {names}.", names=join(tied))
    elif tied:
        say("Of the four, the true error is lowest with {name}.", name=tied[0])


def _without_rounding(errors: Array, problem: Problem) -> Array:
    """Let a perfect fit show an error of 0, and not 1e-25."""
    return without_rounding(errors, problem.f(problem.grid()))
