"""Lesson 01's tables of measured errors, and the sentences that are true of them."""

from collections.abc import Mapping
from functools import cache, partial
from math import inf
from typing import Any, NamedTuple, TypeAlias

import numpy as np

import linear_models
from bias_variance_lessons.numerics.decomposition import Decomposition, mean_over_sets
from bias_variance_lessons.numerics.estimate import (
    Estimate,
    clearly_below,
    difference,
    margin,
    median_of,
    plus_minus,
    quantile_of,
    tied_for_lowest,
)
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.output import Term, explain, heading, join, say, show_code, tr
from bias_variance_lessons.runner import Lesson, checks
from datasets import Problem, sine_target
from gen_tools import Measured
from linear_models import Array
from plots import lesson_01 as plots

Row: TypeAlias = dict[str, Any]  # one model's errors, under the names that are exported

MUCH_WORSE = 1.25  # an error this many times another is worth a name, such as "overfits"


class Errors(NamedTuple):
    """One polynomial's errors, over the R training sets that were drawn."""

    bias2: Any
    variance: Any
    total: Any  # bias² + variance + noise
    train_errors: Array  # (R,)
    test_errors: Array  # (R,) from the direct test
    details: Decomposition

    def row(self) -> Row:
        """Return the errors with their standard errors, and with mere rounding set to 0."""
        details = self.details
        return {
            "train": mean_over_sets(without_rounding(self.train_errors, details.target)),
            "bias2": _as_precise_as(details.bias2, self.bias2),
            "variance": _as_precise_as(details.variance, self.variance),
            "total": _as_precise_as(details.total, self.total),
            "test_mean": mean_over_sets(without_rounding(self.test_errors, details.target)),
            # The direct test has few values of y for each fit, which would blur these two.
            "test_median": median_of(details.each_total),
            "test_p90": quantile_of(details.each_total, 0.9),
        }


def _as_precise_as(estimate: Estimate, value: float) -> Estimate:
    if estimate == 0.0:
        return estimate
    precise = Estimate(value, estimate.se, estimate.samples, estimate.rough, estimate.note)
    precise.strays = estimate.strays
    return precise


def check_limits(problem: Problem, repeats: int, highest_degree: int, ridge_n: int) -> None:
    """Refuse constants that would take too long, or too much memory for the table of all fits."""
    checks.workload("REPEATS × (N_TRAIN + RIDGE_N)", repeats * (problem.n + ridge_n), 10**9)
    points = len(problem.test_points(highest_degree).x)
    checks.workload(Term("REPEATS × the number of test points"), repeats * points, 6 * 10**7)


def introduction(problem: Problem, k: int, errors: Errors) -> None:
    row = errors.row()
    explain(
        "We want to predict y from x. Here y follows the curve {target}, called the target, plus "
        "random noise. A fit depends on which points happened to be in its training set. To see "
        "how much, we draw {sets:,} training sets of {n} points, and fit a polynomial to each. "
        "The average of all those curves is the mean fit.",
        target="sin(2πx)" if problem.target is sine_target else "TARGET(x)",
        sets=len(errors.test_errors),
        n=problem.n,
    )
    explain("Test error, the average of (prediction − y)² on new points, then has three parts:")
    show_code(tr("test error = bias² + variance + noise"))
    explain(
        "Bias² is the squared distance from the mean fit to the target: the miss that all the "
        "fits share. Variance is the squared distance from a single fit to the mean fit, on "
        "average: the miss that comes from the luck of the draw. Noise is σ², the variance of y "
        "around the target. No model can remove it, so it is also called the irreducible error."
    )
    explain("For a polynomial of degree {k}, these are:", k=k)
    parts = {"bias2": row["bias2"], "variance": row["variance"], "noise": problem.noise}
    show_code(
        tr(
            "bias² {bias2} + variance {variance} + noise {noise} ≈ {total}",
            total=plus_minus(row["total"]),
            **parts,
        )
    )


def degree(
    lesson: Lesson,
    problem: Problem,
    errors: Mapping[int, Errors],
    mine: Mapping[str, Measured],
    my_models: Mapping[str, Any],
) -> None:
    rows = [{"k": k, **one.row()} for k, one in errors.items()]
    my_rows: list[Row] = [{"model": name, **one.columns()} for name, one in mine.items()]

    heading("1. Bias² and variance at each degree")
    explain(
        "Every degree is fitted to the same training sets. The sum is bias² + variance + noise. "
        "To check it, we also measure test error directly, by scoring each fit on new, noisy "
        "points. The median is the test error of a typical fit: half of the fits do worse. A "
        "number after ± is a standard error, the usual size of the luck in that result."
    )
    lesson.export("degree", rows)
    if my_rows:
        lesson.export("my_models", my_rows)
    _show_measured(lesson, rows + my_rows)

    best = _compare_degrees(rows, problem.noise)
    _check_the_sum(rows)
    _judge_my_models(my_rows, best)
    lesson.figure(
        "01_degree",
        plots.degree,
        rows,
        my_rows,
        problem.noise,
        caption=tr("The table's numbers. An arrowhead marks a value beyond the top."),
        notice=_notice_the_u(rows, best),
    )
    _show_degrees_fits(lesson, problem, errors, best["k"], my_models)


def _show_measured(lesson: Lesson, rows: list[Row]) -> None:
    shown = []
    for row in rows:
        name = row["model"] if "model" in row else str(row["k"])
        with_se = {column: plus_minus(row[column]) for column in ("total", "test_mean")}
        shown.append({**row, **with_se, "name": name})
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


def _compare_degrees(rows: list[Row], noise: float) -> Row:
    """Say which degree is best and why the others lose, and return its row."""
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
            "From degree {k} on, training error is below the noise, {noise}. No model can do that "
            "on new points, so these fits have learnt some of their training set's noise.",
            k=below[0],
            noise=noise,
        )
    return best


def _check_the_sum(rows: list[Row]) -> None:
    if all(_agree(row["test_mean"], row["total"]) for row in rows):
        say("The test error matches the sum, apart from luck. The three parts do add up.")
    if skewed := [row["k"] for row in rows if clearly_below(2 * row["test_median"], row["total"])]:
        say(
            "At degree {degrees}, the median is less than half the test error. Most fits are far "
            "better than the average, which a few wild fits drive up. Such an average is less "
            "certain than its ± suggests.",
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


def _show_degrees_fits(
    lesson: Lesson,
    problem: Problem,
    errors: Mapping[int, Errors],
    best: int,
    my_models: Mapping[str, Any],
) -> None:
    degrees = list(errors)
    highest = degrees[-1]
    simple = degrees[degrees.index(best) // 2]
    models = {f"k = {k}": linear_models.polynomial(k) for k in sorted({simple, best, highest})}
    models.update(my_models)

    sets = len(errors[best].test_errors)
    refit = cache(partial(plots.refit, problem, models, sets, partial(lesson.rng, 1)))
    lesson.figure(
        "01_fits",
        plots.fits,
        problem,
        refit,
        caption=tr(
            "A few of the fits at degree k, with the mean fit where it is steady enough to draw. "
            "Bias is the gap between the mean fit and the dashed target. Variance is the spread "
            "of the thin curves."
        ),
    )

    notice = ""
    along_x = errors[highest].details.variance_along_x
    if min(along_x[0], along_x[-1]) > 3 * np.median(along_x):
        notice = tr(
            "Degree {k} has most variance at the two ends, where training points hold a fit from "
            "one side only.",
            k=highest,
        )
    lesson.figure(
        "01_along_x",
        plots.along_x,
        problem,
        refit,
        caption=tr(
            "Bias² and variance at each x. Their averages over x are the numbers in the table. "
            "Bias² is left out where the fits vary too much to measure it."
        ),
        notice=notice,
    )


def lowest(rows: list[Row], column: str = "total") -> list[Row]:
    """Return the row with the lowest finite value, then any that tie with it."""
    return [rows[i] for i in tied_for_lowest([row[column] for row in rows])]


def loses_by(part: str, row: Row, best: Row) -> bool:
    """Say whether a model does worse than the best, mostly through this part of its error."""
    if part == "bias2" and row[part].rough:  # it may be no more than the mean fit's wobble
        return False
    if not clearly_below(best["total"], row["total"]) or not clearly_below(best[part], row[part]):
        return False
    return bool(row[part] == inf or row[part] - best[part] > (row["total"] - best["total"]) / 2)


def _is_much_worse(row: Row, best: Row) -> bool:
    return bool(row["total"] > MUCH_WORSE * best["total"])
