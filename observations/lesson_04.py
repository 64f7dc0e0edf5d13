"""Lesson 04's tables, and the sentences that are true of them."""

from collections.abc import Mapping, Sequence
from math import inf, isfinite, isnan
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.numerics.estimate import (
    Estimate,
    as_rough,
    as_sure_as,
    clearly_below,
    mean_of,
    median_of,
    tied_for_lowest,
)
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.output import Term, explain, heading, join, say, tr
from bias_variance_lessons.output.digits import format_number, is_rough
from bias_variance_lessons.runner import Lesson, checks
from datasets import Problem, sine_target
from linear_models import Array, polynomial
from plots import lesson_04 as plots
from true_error import Truth, has_wild_fits

LIMITS: dict[str, checks.Check] = {
    "DEGREE": checks.degree,
    "TAIL_DEGREES": checks.each(checks.degree),
    "TAIL_SIZES": checks.each(checks.size),
    "CURE_LAMBDA": checks.positive,
    "CURE_N": checks.size,
    "CURE_REPEATS": checks.repeats,
}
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


def check_limits(problem: Problem, repeats: int, cure_n: int, cure_repeats: int) -> None:
    """Refuse an unusable problem, and constants that would take too long."""
    checks.workload("REPEATS × N_TRAIN", repeats * problem.n, 10**9)
    checks.workload("CURE_REPEATS × (N_TRAIN + CURE_N)", cure_repeats * (problem.n + cure_n), 10**9)
    checks.problem(problem)


def introduction(problem: Problem) -> None:
    explain(
        "A training set is {n} points, with random inputs x from 0 to 1, and y = {target} + "
        "random noise of typical size σ. The curve without the noise is the target. As in lesson "
        "01, we draw many such sets, and fit a polynomial to each by least squares. Every fit has "
        "its own test error, the average of (prediction − y)² on new points. Even a perfect fit "
        "is left with σ², which is {noise} here.",
        n=problem.n,
        target="sin(2πx)" if problem.target is sine_target else "TARGET(x)",
        noise=problem.noise,
    )
    explain(
        "The true error is the mean test error over all possible training sets. The obvious way "
        "to find it is to draw many sets, and take their mean. Does that work?"
    )
    explain(
        "To check, we also find it in a surer way. We draw bad sets on purpose, and then correct "
        "for that: a kind of set that we made 1,000 times too common counts 1/1,000 as much."
    )


def average(
    lesson: Lesson, problem: Problem, k: int, drawn: Drawn, running_mean: Array, true: Estimate
) -> None:
    errors = _without_rounding(drawn.errors, problem)
    running_mean = _without_rounding(running_mean, problem)
    counts = [count for count in ROW_COUNTS if count < len(errors)] + [len(errors)]
    is_wild = has_wild_fits(problem, k)
    rows = [_row_after(errors[:count], running_mean[count - 1], true, is_wild) for count in counts]

    heading("1. The running mean of degree {k}'s test error, on {n} points", k=k, n=problem.n)
    explain(
        "The running mean is the mean test error of the sets drawn so far. Their median is the "
        "middle one: half of the sets do worse. The last column is the worst set's error divided "
        "by the sum of all, so 0.5 means that one set weighs as much as all the others."
    )
    heads = {
        "sets": tr("sets drawn"),
        "mean": tr("running mean"),
        "true": tr("true error"),
        "median": tr("median"),
        "worst_share": tr("share of the worst"),
    }
    lesson.export("running_mean", rows)
    lesson.show([_with_median_as_text(row) for row in rows], heads)
    _judge_the_mean(rows[-1], running_mean)

    jumps = np.diff(running_mean) / np.where(running_mean[:-1] > 0, running_mean[:-1], inf)
    notice = ""
    if jumps[100:].max(initial=0) > 0.5:
        notice = tr(
            "Even after a hundred sets, a single bad one can make the mean jump. Then ordinary "
            "sets pull it slowly down, until the next bad one comes."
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


def _row_after(errors: Array, mean: float, true: Estimate, is_wild: bool) -> dict[str, Any]:
    return {
        "sets": len(errors),
        "mean": as_sure_as(mean, _mean(errors, is_wild)),
        "median": median_of(errors),
        "true": true,
        "true_se": true.se,
        "worst_share": errors.max() / (errors.sum() or 1),
    }


def _with_median_as_text(row: dict[str, Any]) -> dict[str, Any]:
    """Let the median gain digits down the table, and not be rounded to match the first rows."""
    if is_rough(row["median"]):  # which must stay a number, to get its footnote
        return row
    return row | {"median": format_number(row["median"])}


def _mean(errors: Array, is_wild: bool) -> Estimate:
    mean = mean_of(errors)
    return as_rough(mean) if is_wild else mean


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
            "After {sets:,} sets, the mean is still below the true error. This sample has had "
            "less than its share of very bad sets.",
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
            "One set of the {sets:,} supplies {share:.0%} of the sum. That is a heavy tail: a few "
            "rare, huge errors make up much of the mean.",
            sets=last["sets"],
            share=last["worst_share"],
        )
    if clearly_below(2 * last["median"], float(mean)):
        say(
            "The median, {median}, is far lower than the mean. A huge error counts as just one "
            "more above the middle, so the median settles quickly. But it describes a typical "
            "set, and says nothing of how bad the worst are.",
            median=last["median"],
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
            "The worst of the {sets:,} training sets, and its fit. The shaded gap, which has no "
            "training point, is where the fit is furthest from the target.",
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
    explain(
        "The table gives the true error of each degree k, for training sets of n points. Each "
        "single fit has a finite error. But if worse and worse sets turn up often enough, the "
        "running mean climbs for ever. The true error is then infinite, ∞."
    )
    heads = {f"k={k}": tr("degree {k}", k=k) for k in degrees}
    lesson.table("true_by_size", rows, {"n": tr("points n"), **heads})

    errors = [row[column] for row in rows for column in heads]
    if noise > 0:
        say("With noise, degree k has a finite true error only from n = 2k + 2 points on.")
        say(
            "To see why, take a line (k = 1) and n = 3. By bad luck, the inputs may crowd into a "
            "narrow strip. Halve its width, and the noise tilts the line twice as much, so the "
            "squared error is 4 times larger. Such a set is also 4 times rarer, since two more "
            "inputs must land near the first. So every halving adds as much to the mean as the "
            "last, without end."
        )
        say(
            "In general, a halving makes the error 2^(2k) times larger, and the set 2^(n−1) "
            "times rarer. The mean is finite only if rarity wins: n − 1 > 2k."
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
        caption=tr(
            "The table's true errors, on logarithmic scales. Any ∞ is written on top, in its "
            "degree's colour. Follow each curve leftwards, as the points get fewer."
        ),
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
        is_wild = cure.lam == 0 and has_wild_fits(cure.problem, k)
        rows.append(
            {
                "cure": name,
                "mean": _mean(each, is_wild),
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
        "The first cure spaces the inputs evenly. The second is ridge, which adds a penalty for "
        "large coefficients to what the fit minimises, since wild swings need large ones. Its "
        "strength is λ = {lam}. The third uses {n} points in place of {usual}. The mean, median "
        "and worst test error are over {sets:,} training sets.",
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
