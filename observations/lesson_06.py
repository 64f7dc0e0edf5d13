"""Lesson 06's four dials: their tables, and the sentences that are true of them."""

from collections.abc import Callable, Mapping, Sequence
from math import ceil, floor, inf, isfinite, isnan
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bias_variance_lessons.numerics.estimate import clearly_below, mean_of, tied_for_lowest, total
from bias_variance_lessons.numerics.lifting import Model
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.numerics.truth import Truth
from bias_variance_lessons.output import explain, heading, join, say, tr
from bias_variance_lessons.runner import Lesson, checks
from datasets import Problem, sine_target
from gen_tools import Measured
from linear_models import Array
from other_models import BUMPS
from plots import lesson_06 as plots
from plots.lesson_06 import DIALS, NAMES

Results: TypeAlias = dict[Any, Measured]  # one model's errors at each setting, simplest first
Row: TypeAlias = dict[str, Any]

NEW_MODELS = ("neighbours", "tree", "bumps", "descent")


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


def check_depth(name: str, depth: Any) -> Any:
    return inf if str(depth) == "inf" else checks.whole(0, 100)(name, depth)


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
    if len(tied) == 1:
        say("The test error is lowest at {best}.", best=best)
    else:
        others = join(plots.setting_text(name, setting) for setting in tied[1:])
        say(
            "The test error is lowest at {best}, but not clearly lower than at {others}.",
            best=best,
            others=others,
        )


def side_by_side(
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
            "The errors in the four tables. Each dial runs from simple, on the left, to flexible. "
            "An arrowhead marks a value beyond the top."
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
    if with_u:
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
    lesson: Lesson, results: Mapping[str, Results], counts: Mapping[str, Array], noise: float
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

    explain(
        "Effective parameters put the dials on one scale. They count the coefficients that a "
        "polynomial would need in order to follow the noise as closely. A tree has no fixed "
        "count. Here is each of the other models at its best setting:"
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
    if max(best_counts) < max(row["parameters"] for row in rows) / 2:
        say(
            "The dials look nothing alike, yet these models all do best with {few} to {many} "
            "effective parameters.",
            few=floor(min(best_counts)),
            many=max(ceil(max(best_counts)), floor(min(best_counts)) + 1),
        )
    lesson.figure(
        "06_parameters",
        plots.parameters,
        rows,
        noise,
        caption=tr("The test error at every setting, against the effective parameters."),
    )


def _rows(name: str, results: Results) -> list[Row]:
    rows = []
    for setting, measured in results.items():
        rows.append({"model": name, "setting": setting, **error_columns(measured)})
    return rows
