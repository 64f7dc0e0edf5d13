"""Lesson 06's four dials: their tables, and the sentences that are true of them."""

from collections.abc import Callable, Mapping, Sequence
from math import inf, isnan
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bias_variance_lessons.numerics.estimate import clearly_below, tied_for_lowest, total
from bias_variance_lessons.numerics.lifting import Model
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.numerics.truth import Truth
from bias_variance_lessons.output import explain, heading, join, say, tr
from bias_variance_lessons.runner import Lesson, checks
from datasets import Problem, sine_target
from gen_tools import Measured
from linear_models import Array
from other_models import BUMPS, MOST_STEPS
from plots import lesson_06 as plots
from plots.lesson_06 import DIALS

Results: TypeAlias = dict[Any, Measured]  # one model's errors at each setting, simplest first
Row: TypeAlias = dict[str, Any]


class Dial(NamedTuple):
    """A kind of model, and the settings to try it at."""

    model: Callable[[Any], Model]  # makes the model for a setting, or for a list of them
    settings: Sequence[Any]


class Cut(NamedTuple):
    """One way to cut x in two."""

    place: float
    left_mean: float
    right_mean: float
    train_error: float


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


def check_limits(repeats: int, n: int, largest_bag: int) -> None:
    """Refuse constants that would take too long."""
    checks.workload("REPEATS × N_TRAIN", repeats * n, 10**7)
    points = repeats * (n + 200) * largest_bag  # each fit is also read at the test points
    checks.workload("REPEATS × (N_TRAIN + 200) × max(BAG_SIZES)", points, 5 * 10**8)


def with_true_errors(results: Results, truths: Sequence[Truth]) -> Results:
    """Put the true bias², variance and test error in place of the measured ones."""
    changed = {}
    for (setting, measured), true in zip(results.items(), truths, strict=True):
        changed[setting] = measured._replace(
            bias2=true.bias2, variance=true.variance, total=true.total
        )
    return changed


def with_bias2_from(results: Results, exact: Results, noise: float) -> Results:
    """Take the mean fit and bias² from `exact` where it has them, and add up the error anew."""
    changed = dict(results)
    for setting, better in exact.items():
        measured = results[setting]
        # Noise that varies with x can call for other test points.
        changed[setting] = measured._replace(
            bias2=better.bias2,
            total=total(total(better.bias2, measured.variance), noise),
            mean_fit=np.interp(measured.x, better.x, better.mean_fit),
            bias2_along_x=np.interp(measured.x, better.x, better.bias2_along_x),
        )
    return changed


def best_setting(results: Results) -> Any:
    """Return the setting with the lowest test error. One whose error is unknown comes last."""
    return min(results, key=lambda setting: (isnan(results[setting].total), results[setting].total))


def error_columns(measured: Measured) -> Row:
    return {name: getattr(measured, name) for name in ("train", "bias2", "variance", "total")}


def error_heads() -> dict[str, str]:
    return {
        "train": tr("training error"),
        "bias2": tr("bias²"),
        "variance": tr("variance"),
        "total": tr("test error"),
    }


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
        "error is the same on new points, and it is the sum of three parts. Bias² is how far the "
        "average of all the fits, the mean fit, is from the target. Variance is how far single "
        "fits are from the mean fit. Noise, here {noise}, is the part that no model can remove.",
        noise=problem.noise,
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


def tree(lesson: Lesson, cuts: list[Cut], best: Cut, results: Results, n: int) -> None:
    heading("1b. Tree")
    explain(
        "A tree cuts the x axis in two, and predicts the mean y of each side. It picks the cut "
        "with the lowest training error, and then cuts each side again. The dial is the depth, "
        "the number of rounds of cuts. In the example, these are the choices for the first cut:"
    )
    rows = []
    for cut in cuts:
        means = np.array([cut.left_mean, cut.right_mean])
        error = float(without_rounding(cut.train_error, means))
        chosen = tr("yes") if cut is best else ""
        rows.append({**cut._asdict(), "train_error": error, "chosen": chosen})
    heads = {
        "place": tr("cut at x"),
        "left_mean": tr("left mean"),
        "right_mean": tr("right mean"),
        "train_error": tr("training error"),
        "chosen": tr("chosen"),
    }
    lesson.show(rows, heads)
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
        "Place {bumps} bell-shaped bumps evenly along x, give each a height, and add them to a "
        "constant. Ridge chooses the heights: it minimises the training error plus λ times the "
        "sum of their squares. The dial is λ (lambda), and a small λ is flexible.",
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
    _show_dial(lesson, "bumps", results)


def descent(
    lesson: Lesson, y: Array, path: Mapping[int, tuple[Array, Array]], results: Results
) -> None:
    heading("1d. Gradient descent")
    explain(
        "Take the same bumps with no penalty, and start with every height at 0. Each step of "
        "gradient descent moves the heights a little, in the direction that lowers the training "
        "error fastest. The dial is the number of steps, and using only a few is called early "
        "stopping. In the example:"
    )
    rows = []
    for steps, (heights, predictions) in path.items():
        squares = np.array([np.mean((predictions - y) ** 2), heights @ heights])
        train, size = without_rounding(squares, y)
        rows.append({"steps": steps, "train": train, "size": size})
    heads = {
        "steps": tr(DIALS["descent"]),
        "train": tr("training error"),
        "size": tr("sum of squared heights"),
    }
    lesson.show(rows, heads)
    if clearly_below(rows[1]["size"], rows[-1]["size"]):
        say("The heights grow with the steps. Stopping early keeps them small, as ridge does.")
    _show_dial(lesson, "descent", results)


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
