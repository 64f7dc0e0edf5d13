"""Lesson 03's tables, and the sentences that are true of them, for demos 1 and 2."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bias_variance_lessons.numerics.cross_validation import pool_folds
from bias_variance_lessons.numerics.estimate import (
    Estimate,
    clearly_below,
    plus_minus,
    tied_for_lowest,
)
from bias_variance_lessons.numerics.held_out import ERROR_CAP
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.numerics.splitting import Rows, Split, Splits
from bias_variance_lessons.output import Term, explain, heading, join, say, tr
from bias_variance_lessons.output.digits import format_number
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.runner import Lesson, checks
from bias_variance_lessons.your_data.holding_out import how_rows_are_held_out
from bias_variance_lessons.your_data.own_file import Choice, Setup
from datasets import Problem
from linear_models import Array
from observations.lesson_03_made_up import (
    Winner,
    leakage_once,
    leakage_repeated,
    nesting_once,
    nesting_repeated,
)
from observations.lesson_03_recommendation import recommendation
from plots import lesson_03 as plots

# What the script takes from here, besides the functions below.
__all__ = ["Choice", "Data", "Setup", "Split", "Winner"]
__all__ += ["leakage_once", "leakage_repeated", "nesting_once", "nesting_repeated"]
__all__ += ["recommendation"]

LIMITS: dict[str, checks.Check] = {
    "FOLDS": checks.size,
    "SPLITS": checks.whole(1, 10_000),
    "RIDGE_DEGREE": checks.degree,
    "SYNTHETIC_N": checks.whole(4, checks.MAX_POINTS),
    "COPIES": checks.whole(1, 5),
    "REPEATS": checks.whole(1, checks.MAX_REPEATS),
}
MOSTLY = 0.8  # a degree that wins this share of the splits does not owe that to luck
CV_DIGITS = {"kfold": 3}  # enough to check the choice. The ± beside them says how far they hold
TOO_MANY_FITS = Term("With so many groups or times, this would take too many fits.")


def check_constants(
    target: Callable[..., Any], noise_std: Any, n: int, repeats: int, folds: int
) -> None:
    """Refuse made-up data that cannot be drawn, or that would take too long."""
    problem = Problem(target, noise_std, n)
    work = repeats * problem.n * min(folds, problem.n) ** 2
    checks.workload("REPEATS × SYNTHETIC_N × FOLDS²", work, 10**9)
    checks.problem(problem)


def introduction(lesson: Lesson, setup: Setup, wanted: Sequence[int]) -> None:
    data, possible = setup
    explain(
        "We want to predict {y} from {x} with a polynomial, and must choose its degree. The best "
        "degree is the one that misses least on new rows. But we have no new rows, and nobody "
        "knows the true curve behind the ones that we have. So we hold out some rows to stand "
        "in for new ones, and fit to the rest, the training rows.",
        x=data.x_name,
        y=data.y_name,
    )
    data.describe()
    caption = tr("Each dot is one row of the file.")
    if data.file == "auto_mpg.csv":
        caption = tr("Each dot is one row of the file: a car. mpg is its miles per gallon of fuel.")
    lesson.figure("03_data", plots.rows, data, caption=caption)
    if data.groups is not None or data.time is not None:
        for sentence in how_rows_are_held_out(data):
            explain(sentence)

    distinct = len(np.unique(data.x))
    if distinct == 2:
        explain(
            "{x} has only two values, so nothing tests a prediction between them.", x=data.x_name
        )
    if len(possible) < len(wanted):
        explain(
            "There are only {count} different values of x, and degree k needs k + 1. So these "
            "degrees are left out: {degrees}.",
            count=distinct,
            degrees=join(wanted[len(possible) :]),
        )
    if distinct <= 2 * possible[-1] + 1:
        explain("Where a split has too few values of x for a degree, it fits the highest it can.")


def one_split(lesson: Lesson, data: Data, degrees: list[int], errors: Array, winners: Rows) -> None:
    """`errors` has a row for each split, and a column for each degree."""
    heading("1. Choosing from one split")
    if data.time is None:
        explain(
            "The simplest way is to split the rows at random into two halves. We fit each degree "
            "to one half. Its mean squared error on the other half is its validation error, and "
            "the lowest wins. Would another split choose the same degree? We try {count}.",
            count=len(errors),
        )
    else:
        explain(
            "The simplest way is to split the rows at one moment. We fit each degree to the rows "
            "before it. Its mean squared error on the next rows is its validation error, and the "
            "lowest wins. Would another split choose the same degree? We try {count}.",
            count=len(errors),
        )
    # These numbers describe the very splits that were tried, so they are exact.
    rows: list[dict[str, Any]] = []
    for i, degree in enumerate(degrees):
        rows.append(
            {
                "degree": degree,
                "wins": np.mean(winners == i),
                "lowest": errors[:, i].min(),
                "median": np.median(errors[:, i]),
                "highest": errors[:, i].max(),
            }
        )
    counts = np.bincount(winners, minlength=len(degrees))
    shown = [row | {"count": count} for row, count in zip(rows, counts, strict=True)]
    heads = {
        "degree": tr("degree"),
        "count": tr("splits won"),
        "median": tr("median error"),
        "lowest": tr("on its best split"),
        "highest": tr("on its worst"),
    }
    lesson.show(shown, heads)
    table = lesson.export("splits", rows)

    top = {"k": degrees[counts.argmax()], "wins": counts.max(), "splits": len(errors)}
    if counts.max() < MOSTLY * len(errors):
        say(
            "One split is a lottery: {count} different degrees win at least once. Even degree "
            "{k}, which wins most often, wins only {wins} of the {splits} splits.",
            count=np.count_nonzero(counts),
            **top,
        )
    elif len(errors) >= 10 and np.ptp(errors, axis=1).all():
        say("Here one split would mostly do: degree {k} wins {wins} of the {splits} splits.", **top)
    if degrees[-1] > 1 and rows[-1]["highest"] > 10 * rows[-1]["median"] > 0:
        say(
            "On its worst split, degree {k} has an error of {error}. A high degree can swing far "
            "off where a held-out row has no training rows near it.",
            k=degrees[-1],
            error=rows[-1]["highest"],
        )
    lesson.figure(
        "03_splits",
        plots.splits,
        table,
        errors,
        caption=tr(
            "On the left, each curve is one split, with a dot on its winner. On the right is how "
            "often each degree wins."
        ),
        notice=_notice_of_splits(errors),
    )


def _notice_of_splits(errors: Array) -> str:
    """Say so if the curves that are drawn lie further apart than a winner is from the next best."""
    drawn = np.sort(errors[: plots.MOST_CURVES], axis=1)
    if drawn.shape[1] < 2 or np.ptp(drawn[:, 0]) <= 5 * np.max(drawn[:, 1] - drawn[:, 0]):
        return ""
    return tr("The curves lie far apart, but within each, the winner barely beats the runner-up.")


def degrees(
    lesson: Lesson,
    data: Data,
    tried: list[int],
    choice: Choice,
    train: Array,
    one_out: Array,
) -> None:
    """Report each degree's training, cross-validated and leave-one-out error."""
    heading("2. Cross-validation")
    _explain_folds(lesson, data, choice.splits)
    _explain_columns(data)

    train = without_rounding(train, data.y)
    errors = _estimates(choice, data)
    marks = _marks(choice)
    rows = []
    for i, error in enumerate(errors):
        rows.append(
            {
                "degree": tried[i],
                "train": train[i],
                "kfold": plus_minus(error),
                "kfold_se": error.se,
                "loo": Estimate(np.nan, note=TOO_MANY_FITS) if np.isnan(one_out[i]) else one_out[i],
                "choice": marks[i],
            }
        )
    heads = {
        "degree": tr("degree"),
        "train": tr("training error"),
        "kfold": tr("cross-validated error"),
        "loo": tr("leave-one-out"),
        "mark": "",
    }
    lesson.show(_with_marks_in_words(rows), heads, CV_DIGITS)
    table = lesson.export("degrees", rows)

    _discuss_degrees(choice, errors, tried)
    _compare_with_leave_one_out(choice, one_out, len(choice.splits))
    if choice.misses.max() >= ERROR_CAP / 2:
        say("Squared misses are capped at {cap}, so the largest errors are too low.", cap=ERROR_CAP)
    lesson.figure(
        "03_degrees",
        plots.degrees,
        table,
        caption=tr(
            "Training and cross-validated error against the degree. The band is one standard "
            "error to each side. The rule chooses the first dot at or under the grey line."
        ),
    )


def _estimates(choice: Choice, data: Data) -> list[Estimate]:
    """Return the choice's errors and standard errors, ready to be compared row by row."""
    splits = Splits(choice.splits, data.groups, data.time)
    by_row = pool_folds([choice.misses], data.y, splits).errors()
    estimates = []
    for i, paired in enumerate(by_row):
        estimate = Estimate(choice.errors[i], choice.standard_errors[i], paired.samples)
        estimate.strays = paired.strays
        estimates.append(estimate)
    return estimates


def _explain_folds(lesson: Lesson, data: Data, splits: list[Split]) -> None:
    if data.time is None:
        explain(
            "k-fold cross-validation lets every row take a turn. Shuffle the rows, and cut them "
            "into k parts, called folds. Here k = {folds}. Hold out one fold, fit to the others, "
            "and predict the fold. Do that for each fold. The mean of all the squared misses is "
            "the cross-validated error.",
            folds=len(splits),
        )
    else:
        explain(
            "Cross-validation lets many rows take a turn. Cut the later rows into {folds} parts, "
            "called folds. Predict each fold from a fit to the rows before it. The mean of all "
            "the squared misses is the cross-validated error.",
            folds=len(splits),
        )
    lesson.figure(
        "03_folds",
        plots.folds,
        splits,
        data,
        caption=tr("Each bar is one round, and shows which rows it fits to and holds out."),
    )


def _explain_columns(data: Data) -> None:
    if data.groups is None and data.time is None:
        explain(
            "The ± in the table is the standard error: about how far the error would move with "
            "a fresh set of rows. It is the standard deviation of the squared misses, divided "
            "by √{rows}, as there are {rows} of them.",
            rows=len(data.y),
        )
        smallest = tr("Leave-one-out is cross-validation in which each fold is one row.")
    else:
        explain(
            "The ± in the table is the standard error: about how far the error would move with "
            "a fresh set of rows. Related rows count for less in it than separate ones."
        )
        smallest = tr("Leave-one-out is cross-validation in which each fold is one group or time.")
    explain(
        "A lead of less than one standard error may be luck, and a lower degree is simpler and "
        "less likely to swing far off. So we follow the one-standard-error rule: find the lowest "
        "error, add its standard error, and choose the simplest model within that limit."
    )
    explain(
        "Two more columns are there for comparison. Training error scores a fit on the very rows "
        "that it was fitted to. {leave_one_out}",
        leave_one_out=smallest,
    )


def _discuss_degrees(choice: Choice, errors: list[Estimate], tried: list[int]) -> None:
    if len(tried) == 1:
        return
    best = choice.lowest
    say(
        "Cross-validated error is lowest at degree {best}: {error}. So the limit is {limit}, and "
        "the simplest degree within it is {k}. That is our choice.",
        best=tried[best],
        error=format_number(plus_minus(errors[best]), CV_DIGITS["kfold"]),
        limit=float(choice.errors[best] + choice.standard_errors[best]),
        k=tried[choice.chosen],
    )
    if choice.chosen not in tied_for_lowest(errors):
        say(
            "Compared row by row, degree {best} does beat degree {k} by more than luck. Here the "
            "rule gives up some accuracy for a simpler model.",
            best=tried[best],
            k=tried[choice.chosen],
        )
    say("Training error is no guide. It never rises with the degree, so it favours the highest.")


def _compare_with_leave_one_out(choice: Choice, one_out: Array, folds: int) -> None:
    rows = choice.misses.shape[1]
    if folds == rows and np.allclose(choice.errors, one_out, rtol=1e-4, atol=0):
        say("With one row in each fold, cross-validation is leave-one-out. The two columns agree.")
    elif np.all(np.abs(one_out - choice.errors) < choice.standard_errors):
        say(
            "More folds leave more rows to fit to, but take longer. Leave-one-out moves no error "
            "by as much as its standard error, so {folds} folds are enough here.",
            folds=folds,
        )


def lambdas(
    lesson: Lesson,
    data: Data,
    degree: int,
    tried: list[float],
    choice: Choice,
    by_degree: Choice,
) -> None:
    """Report ridge's error at each λ. The largest λ comes first."""
    errors = _estimates(choice, data)
    explain(
        "The same folds and rule can choose any other setting, such as λ in ridge, from lesson 00. "
        "Ridge keeps degree {k}, but makes mean squared error + λ × (sum of squared coefficients) "
        "as small as it can, with x centred and each power scaled to a standard deviation of 1. "
        "Small coefficients cannot make big wiggles, so a larger λ is simpler.",
        k=degree,
    )
    marks = _marks(choice)
    rows = []
    for i, error in enumerate(errors):
        columns = {"kfold": plus_minus(error), "kfold_se": error.se, "choice": marks[i]}
        rows.append({"lambda": tried[i], **columns})
    heads = {"lambda": "λ", "kfold": tr("cross-validated error"), "mark": ""}
    lesson.show(_with_marks_in_words(rows), heads, CV_DIGITS)
    table = lesson.export("lambdas", rows)

    best = choice.lowest
    say(
        "The error is lowest at λ = {best}, and the one-standard-error rule chooses λ = {chosen}.",
        best=tried[best],
        chosen=tried[choice.chosen],
    )
    if best in (0, len(tried) - 1) and tried[best] > 0:
        say(
            "λ = {best} is at an end of LAMBDAS, so look further: a λ beyond it may be better.",
            best=tried[best],
        )
    plain_error = min(_estimates(by_degree, data))
    if clearly_below(errors[best], plain_error):
        say("The best ridge fit is clearly better than every plain polynomial that we tried.")
    elif clearly_below(plain_error, errors[best]):
        say("The best plain polynomial is clearly better than every ridge fit that we tried.")
    else:
        say(
            "Ridge and the plain polynomials tie: their lowest errors are {ridge} and {plain}.",
            ridge=float(errors[best]),
            plain=float(plain_error),
        )
    lesson.figure(
        "03_lambdas",
        plots.lambdas,
        table,
        degree,
        caption=tr(
            "The same errors against λ, with the simplest model on the left. Again "
            "the rule chooses the first dot at or under the grey line."
        ),
    )


def _marks(choice: Choice) -> list[str]:
    """Return how the exported table marks each model."""
    marks: list[list[str]] = [[] for _ in choice.errors]
    marks[choice.lowest].append("best")
    marks[choice.chosen].append("1-SE")
    return [", ".join(own) for own in marks]


def _with_marks_in_words(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    words = {
        "": "",
        "best": tr("lowest"),
        "1-SE": tr("chosen"),
        "best, 1-SE": tr("lowest, chosen"),
    }
    return [row | {"mark": words[row["choice"]]} for row in rows]
