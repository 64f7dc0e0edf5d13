"""Lesson 06's dials side by side, and the sentences that are true of them."""

from collections.abc import Mapping
from math import ceil, floor, isfinite

import numpy as np

from bias_variance_lessons.numerics.estimate import clearly_below, mean_of
from bias_variance_lessons.output import explain, heading, join, say, tr
from bias_variance_lessons.runner import Lesson
from datasets import Problem
from linear_models import Array
from observations.lesson_06_columns import Row, error_columns
from observations.lesson_06_sampling import Dial, Results, best_setting
from plots import lesson_06 as plots
from plots.lesson_06 import NAMES

NEW_MODELS = ("neighbours", "tree", "bumps", "descent")


def compare_dials(
    lesson: Lesson,
    problem: Problem,
    dials: Mapping[str, Dial],
    results: Mapping[str, Results],
    x_sets: Array,
    y_sets: Array,
) -> None:
    lesson.export("dials", [row for name in results for row in _rows(name, results[name])])
    new = {name: results[name] for name in NEW_MODELS}

    heading("1e. The dials side by side")
    explain("Compare the four tables. Do the errors follow one pattern as the dials turn?")
    _judge_the_dials(new, problem.noise)
    lesson.figure(
        "06_dials",
        plots.dials,
        new,
        problem.noise,
        caption=tr(
            "The errors in the four tables. Each dial runs from simple, on the left, to flexible."
        ),
    )
    lesson.figure(
        "06_fits",
        plots.fits,
        problem,
        dials,
        new,
        {name: best_setting(new[name]) for name in new},
        x_sets,
        y_sets,
        caption=tr(
            "Fits to several training sets. The top row is simple, the middle row has the lowest "
            "test error, and the bottom row is the most flexible. Bias shows as a gap between the "
            "mean fit and the target, and variance as the spread of the single fits."
        ),
    )


def _judge_the_dials(results: Mapping[str, Results], noise: float) -> None:
    with_u = [name for name in results if _has_a_u(results[name])]
    without_u = [name for name in results if name not in with_u]
    if not without_u:
        say(
            "All four dials trade bias for variance. The test error falls and then rises, like a "
            "lopsided U. Too simple a setting has more bias², and too flexible a setting has more "
            "variance."
        )
    elif with_u:
        say(
            "The test error falls and then rises, like a U, for these models: {models}. Too "
            "simple a setting has more bias², and too flexible a setting has more variance.",
            models=join(NAMES[name] for name in with_u),
        )
    if with_u and all(_trains_best_when_flexible(results[name]) for name in with_u):
        say("Training error cannot find the bottom of the U. It is lowest at the flexible end.")
    if without_u:
        say(
            "Over the settings tried, there is no clear U for these models: {models}.",
            models=join(NAMES[name] for name in without_u),
        )
    if noise == 0 and any(list(one.values())[-1].variance > 0 for one in results.values()):
        say(
            "Even without noise there is variance, because each training set has other values of "
            "x. A flexible fit can swing widely where a set leaves a gap."
        )


def _has_a_u(results: Results) -> bool:
    """Say whether both ends do worse than a setting between them, each for its own reason."""
    in_order = list(results.values())
    simplest = in_order[0]
    most_flexible = in_order[-1]
    best = results[best_setting(results)]
    return (
        clearly_below(best.total, simplest.total)
        and clearly_below(best.bias2, simplest.bias2)
        and clearly_below(best.total, most_flexible.total)
        and clearly_below(best.variance, most_flexible.variance)
    )


def _trains_best_when_flexible(results: Results) -> bool:
    errors = [one.train for one in results.values()]
    return errors[-1] == min(errors)


def parameters(
    lesson: Lesson, problem: Problem, results: Mapping[str, Results], counts: Mapping[str, Array]
) -> None:
    """`counts` has a number for each setting, or else a row of them, one for each training set."""
    rows = []
    best_rows = []
    for name in counts:
        for row, count in zip(_rows(name, results[name]), counts[name], strict=True):
            row["parameters"] = mean_of(count) if np.ndim(count) else float(count)
            rows.append(row)
            if row["setting"] == best_setting(results[name]) and isfinite(row["total"]):
                best_rows.append(row)
    lesson.export("parameters", rows)

    heading("1f. One scale for the dials")
    explain(
        "A flexible fit follows each y closely. To measure that, raise one training y by 1, and "
        "see how far the fit rises at that point. Add this up over the {n} points. The sum is "
        "called the number of effective parameters. With k neighbours, each rise is 1/k, so the "
        "sum is {n}/k.",
        n=problem.n,
    )
    explain(
        "To compare, we add polynomials, whose dial is the degree. Lesson 04 shows how their "
        "errors are calculated. For them, the sum is the number of coefficients: degree 3 has 4. "
        "We leave out the tree, because its cuts move when y moves. Here is each model at its "
        "best setting:"
    )
    shown = []
    for row in best_rows:
        setting = plots.setting_text(row["model"], row["setting"])
        shown.append({**row, "model": NAMES[row["model"]], "setting": setting})
    heads = {
        "model": tr("model"),
        "setting": tr("setting"),
        "parameters": tr("effective parameters"),
        "total": tr("test error"),
    }
    lesson.show(shown, heads)

    best_counts = [row["parameters"] for row in best_rows]
    is_narrow = max(best_counts) < max(row["parameters"] for row in rows) / 2
    if is_narrow and any(_has_a_u(one) for one in results.values()):
        say(
            "The dials look nothing alike, yet the best setting tried for each has {few} to "
            "{many} effective parameters.",
            few=floor(min(best_counts)),
            many=max(ceil(max(best_counts)), floor(min(best_counts)) + 1),
        )
    lesson.figure(
        "06_parameters",
        plots.parameters,
        rows,
        problem.noise,
        caption=tr("The test error at every setting, against the effective parameters."),
        notice=_notice_wild_polynomials(results["polynomial"]),
    )


def _notice_wild_polynomials(results: Results) -> str:
    highest = results[max(results)]
    lowest_error = results[best_setting(results)].total
    if highest.variance > 5 * lowest_error > 0 and max(results) > 1:
        return tr(
            "The count is not the whole story. The polynomial's error shoots up, because a high "
            "degree can swing wildly where a training set has no points."
        )
    return ""


def _rows(name: str, results: Results) -> list[Row]:
    rows = []
    for setting, measured in results.items():
        rows.append({"model": name, "setting": setting, **error_columns(measured)})
    return rows
