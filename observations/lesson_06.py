"""Lesson 06's four dials: their tables, and the sentences that are true of them.

The later sections have files of their own, and the script reaches them through this one.
"""

from collections.abc import Mapping
from math import inf
from typing import Any

import numpy as np

from bias_variance_lessons.numerics.estimate import clearly_below, tied_for_lowest
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.output import Term, explain, heading, join, say, tr
from bias_variance_lessons.runner import Lesson, checks
from datasets import Problem, sine_target
from linear_models import Array
from observations.lesson_06_bagging import bagging_errors, one_bag
from observations.lesson_06_columns import error_columns, error_heads
from observations.lesson_06_contest import contest
from observations.lesson_06_sampling import Results, best_setting
from observations.lesson_06_side_by_side import compare_dials, parameters
from other_models import BUMPS, MOST_STEPS
from plots import lesson_06 as plots
from plots.lesson_06 import DIALS

__all__ = ["bagging_errors", "compare_dials", "contest", "one_bag", "parameters"]


def _check_depth(name: str, depth: Any) -> Any:
    return inf if str(depth) == "inf" else checks.whole(0, 100)(name, depth)


LIMITS = {
    "EXAMPLE_N": checks.whole(2, 30),
    "NEIGHBOURS": checks.each(checks.whole(1, checks.MAX_POINTS)),
    "DEPTHS": checks.each(_check_depth),
    "BAG_DEPTH": _check_depth,
    "STEPS": checks.each(checks.whole(0, MOST_STEPS)),
    "BAG_SIZES": checks.each(checks.whole(1, 10_000)),
}


def check_limits(problem: Problem, repeats: int, largest_bag: int) -> None:
    """Refuse constants that make no problem, or that would take too long or too much memory."""
    n = problem.n
    checks.workload("REPEATS × N_TRAIN", repeats * n, 10**7)
    points = repeats * (n + 200) * largest_bag  # each fit is also read at the test points
    checks.workload("REPEATS × (N_TRAIN + 200) × max(BAG_SIZES)", points, 5 * 10**8)
    checks.problem(problem)
    fitted_values = repeats * len(problem.test_points().x)  # one setting's fits are held at once
    checks.workload(Term("REPEATS × the number of test points"), fitted_values, 6 * 10**7)


def introduction(problem: Problem, repeats: int) -> None:
    explain(
        "We predict y from x, where y follows the curve {target}, called the target, plus random "
        "noise. A model's dial is the setting that makes it simpler or more flexible. At each "
        "setting, we fit the model to the same {sets:,} training sets of {n} points, and average "
        "its errors.",
        target="sin(2πx)" if problem.target is sine_target else "TARGET(x)",
        sets=repeats,
        n=problem.n,
    )
    explain(
        "Training error is the mean of (prediction − y)² on the points that a fit has seen. Test "
        "error is the same on new points, and it is the sum of three parts. Bias² is the squared "
        "distance from the target to the mean fit, the average of all the fits. Variance is the "
        "mean squared distance from a single fit to the mean fit. Both are averaged over x. Noise "
        "is the mean square of the noise on y, here {noise}, and no model can remove it.",
        noise=problem.noise,
    )
    explain(
        "Averages over random training sets are not exact. Each shows only the digits that can "
        "be trusted, so some have fewer than others, and their sums can look a little off."
    )


def example(lesson: Lesson, x: Array, y: Array) -> None:
    heading("1. Four models, each with a dial")
    explain("To see how the models work, we will use this small example of {n} points:", n=len(x))
    lesson.show([{"x": x[i], "y": y[i]} for i in np.argsort(x)])


def neighbours(
    lesson: Lesson, x_new: float, predictions: Mapping[int, float], results: Results
) -> None:
    heading("1a. Neighbours")
    explain(
        "To predict y at a new x, find the k training points whose x is nearest, and average "
        "their y. The dial is k, and a small k is flexible. In the example, at x = {x}:",
        x=x_new,
    )
    rows = [{"k": k, "prediction": prediction} for k, prediction in predictions.items()]
    lesson.show(rows, {"k": tr(DIALS["neighbours"]), "prediction": tr("prediction")})
    _show_dial(lesson, "neighbours", results)
    if 1 in results and results[1].train == 0.0 < results[1].total:
        say("At k = 1 the training error is 0, because each point is its own nearest neighbour.")


def first_cut(lesson: Lesson, x: Array, y: Array, errors: Mapping[float, float]) -> None:
    heading("1b. Tree")
    explain(
        "A tree cuts the x axis in two, and predicts the mean y of each side. It picks the cut "
        "with the lowest training error. In the example, these are the choices:"
    )
    best = min(errors, key=lambda cut: errors[cut])
    rows = []
    for cut, error in errors.items():
        means = np.array([y[x <= cut].mean(), y[x > cut].mean()])
        rows.append(
            {
                "cut": cut,
                "left": means[0],
                "right": means[1],
                "train": float(without_rounding(error, means)),
                "chosen": tr("yes") if cut == best else "",
            }
        )
    heads = {
        "cut": tr("cut at x"),
        "left": tr("left mean"),
        "right": tr("right mean"),
        "train": tr("training error"),
        "chosen": tr("chosen"),
    }
    lesson.show(rows, heads)


def tree(
    lesson: Lesson, x_new: float, predictions: Mapping[int, float], results: Results, n: int
) -> None:
    explain(
        "Then it cuts each side in the same way. The dial is the depth, the number of rounds of "
        "cuts, and a deep tree is flexible. At depth 0 it makes no cut, and predicts the mean of "
        "all y. In the example, at x = {x}:",
        x=x_new,
    )
    rows = [{"depth": depth, "prediction": value} for depth, value in predictions.items()]
    lesson.show(rows, {"depth": tr(DIALS["tree"]), "prediction": tr("prediction")})
    _show_dial(lesson, "tree", results)
    if max(results) >= n - 1:
        say(
            "At depth {depth}, the cuts go on until each point stands alone. This full tree "
            "predicts the y of the nearest point, so it is the same model as one neighbour.",
            depth=max(results),
        )


def bumps(lesson: Lesson, problem: Problem, x: Array, y: Array, results: Results) -> None:
    heading("1c. Gaussian bumps")
    explain(
        "Spread {bumps} bell-shaped bumps evenly from the first training point to the last. Give "
        "each a height, and add them to a constant. Fitting means choosing the heights. "
        "We choose those that minimise training error + λ × (sum of squared heights). The second "
        "term is called a penalty, and this method is called ridge.",
        bumps=BUMPS,
    )
    lam = best_setting(results)
    lesson.figure(
        "06_bumps",
        plots.bumps,
        problem,
        x,
        y,
        lam,
        caption=tr(
            "On the left, the bumps. On the right, each bump times its height, for one training "
            "set. With a constant, they add up to the fit."
        ),
    )


def ridge(
    lesson: Lesson, bumps: Array, y: Array, heights: Mapping[Any, Array], results: Results
) -> None:
    explain(
        "The dial is λ (lambda). A large λ forces small heights, and so a flat, simple fit. A "
        "small λ is flexible. In the example:"
    )
    _show_heights(lesson, "bumps", bumps, y, heights)
    _show_dial(lesson, "bumps", results)


def descent(
    lesson: Lesson, bumps: Array, y: Array, heights: Mapping[Any, Array], results: Results
) -> None:
    heading("1d. Gradient descent")
    explain(
        "This is another way to choose the heights of the same bumps, with no penalty. Start with "
        "every height at 0. Each step moves the heights a little, in the direction that lowers "
        "the training error fastest. The dial is the number of steps, and using only a few is "
        "called early stopping. In the example:"
    )
    sizes = _show_heights(lesson, "descent", bumps, y, heights)
    if clearly_below(sizes[1], sizes[-1]):
        say(
            "The heights grow with the steps. Stopping early keeps them small and the fit "
            "simple, as ridge's penalty does."
        )
    _show_dial(lesson, "descent", results)


def _show_heights(
    lesson: Lesson, name: str, bumps: Array, y: Array, by_setting: Mapping[Any, Array]
) -> list[float]:
    """Show the example's fit at each setting, and return the sums of squared heights."""
    rows = []
    for setting, heights in by_setting.items():
        misses = y.mean() + bumps @ heights - y
        train, size = without_rounding(np.array([np.mean(misses**2), heights @ heights]), y)
        rows.append({"setting": setting, "train": train, "size": size})
    heads = {
        "setting": tr(DIALS[name]),
        "train": tr("training error"),
        "size": tr("sum of squared heights"),
    }
    lesson.show(rows, heads)
    return [row["size"] for row in rows]


def _show_dial(lesson: Lesson, name: str, results: Results) -> None:
    explain("On all the training sets, from the simplest setting to the most flexible:")
    rows = [{"setting": setting, **error_columns(one)} for setting, one in results.items()]
    lesson.show(rows, {"setting": tr(DIALS[name]), **error_heads()})

    tied = [rows[i]["setting"] for i in tied_for_lowest([row["total"] for row in rows])]
    if len(rows) == 1 or not tied:
        return
    best = plots.setting_text(name, tied[0])
    if len(tied) == len(rows):
        say("The test errors of these settings are too close to tell apart.")
    elif len(tied) == 1:
        say("The test error is lowest at {best}.", best=best)
    else:
        others = join(plots.setting_text(name, setting) for setting in tied[1:])
        say(
            "The test error is lowest at {best}, but not clearly lower than at {others}.",
            best=best,
            others=others,
        )
