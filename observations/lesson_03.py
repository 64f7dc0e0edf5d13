"""Lesson 03's tables, and the sentences that are true of them, for demos 1 and 2."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bias_variance_lessons.numerics.cross_validation import CrossValidation, pool_folds
from bias_variance_lessons.numerics.estimate import (
    Estimate,
    clearly_below,
    plus_minus,
    tied_for_lowest,
)
from bias_variance_lessons.numerics.held_out import ERROR_CAP
from bias_variance_lessons.numerics.polynomials import training_errors
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.numerics.splitting import Split, Splits
from bias_variance_lessons.output import Term, explain, heading, join, say, tr
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.runner import Lesson
from bias_variance_lessons.your_data.holding_out import how_rows_are_held_out
from bias_variance_lessons.your_data.one_column import possible_degrees
from bias_variance_lessons.your_data.recommendation import leave_one_unit_out
from linear_models import Array
from plots import lesson_03 as plots

MOSTLY = 0.8  # a degree that wins this share of the splits does not owe that to luck
CV_DIGITS = {"kfold": 3}  # enough to check the choice. The ± beside them says how far they hold
TOO_MANY_FITS = Term("With so many groups or times, this would take too many fits.")


def introduction(data: Data, wanted: Sequence[int]) -> None:
    possible = possible_degrees(data.x, wanted)
    data.describe()
    explain(
        "We want to predict {y} from {x} with a polynomial, and must choose its degree. With real "
        "data, nobody knows the target, and there are no new points to test on. So we hold out "
        "some of our rows: we fit without them, and let them stand in for new points.",
        x=data.x_name,
        y=data.y_name,
    )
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


def one_split(lesson: Lesson, data: Data, degrees: list[int], errors: Array) -> None:
    """`errors` has a row for each split, and a column for each degree."""
    errors = without_rounding(errors, data.y)
    winners = errors.argmin(axis=1)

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
        "lowest": tr("lowest error"),
        "median": tr("median error"),
        "highest": tr("highest error"),
    }
    lesson.show(shown, heads)
    table = lesson.export("splits", rows)

    top = {"k": degrees[counts.argmax()], "wins": counts.max(), "splits": len(errors)}
    if counts.max() < MOSTLY * len(errors):
        say(
            "One split is a lottery. {count} different degrees win at least once. Even degree "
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
    )


def degrees(
    lesson: Lesson, data: Data, splits: list[Split], tried: list[int], misses: Array
) -> CrossValidation:
    """Report each degree's squared misses (degrees, held-out rows), and return them summed up."""
    cv = pool_folds([misses], data.y, Splits(splits, data.groups, data.time))
    heading("2. Cross-validation")
    _explain_folds(lesson, data, splits)

    train = training_errors(data.x, data.y, tried)
    one_out = leave_one_unit_out(data, tried, lesson.rng(2))
    marks = _marks(cv)
    rows = []
    for i, error in enumerate(cv.errors()):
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

    _discuss_degrees(cv, tried)
    _compare_with_leave_one_out(cv, one_out, len(splits))
    if cv.misses.max() >= ERROR_CAP / 2:
        say("Squared misses are capped at {cap}, so the largest errors are too low.", cap=ERROR_CAP)
    lesson.figure(
        "03_degrees",
        plots.degrees,
        table,
        caption=tr(
            "The same errors against the degree. The band is one standard error to each side. "
            "The choice is the first degree at or under the level line."
        ),
    )
    return cv


def _explain_folds(lesson: Lesson, data: Data, splits: list[Split]) -> None:
    if data.time is None:
        explain(
            "Cross-validation lets every row take a turn. Cut the rows into {folds} parts, called "
            "folds. Hold out one fold, fit to the others, and predict the fold. Do that for each "
            "fold. The mean of all the squared misses is the cross-validated error.",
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
    explain(
        "The ± in the table is the standard error: about how far the error would move with another "
        "sample of rows. Leave-one-out is cross-validation with the smallest possible folds: a "
        "single row, or a single group or time."
    )


def _discuss_degrees(cv: CrossValidation, tried: list[int]) -> None:
    if len(tried) == 1:
        return
    best = cv.best()
    chosen = cv.simplest_close()
    say("Training error never rises with the degree, so it cannot choose one.")
    if chosen == best:
        say(
            "Cross-validated error is lowest at degree {k}. No simpler degree comes within one "
            "standard error of it, so that is our choice.",
            k=tried[best],
        )
        return
    say(
        "Cross-validated error is lowest at degree {best}, but a small lead may be luck. So we "
        "choose the simplest model within one standard error of the lowest, here with an error of "
        "up to {limit}. That is degree {k}. This is called the one-standard-error rule.",
        best=tried[best],
        limit=float(cv.mean[best] + cv.se[best]),
        k=tried[chosen],
    )
    if chosen not in tied_for_lowest(cv.errors()):
        say(
            "Compared row by row, degree {best} does beat degree {k} by more than luck. Here the "
            "rule gives up some accuracy for a simpler model.",
            best=tried[best],
            k=tried[chosen],
        )


def _compare_with_leave_one_out(cv: CrossValidation, one_out: Array, folds: int) -> None:
    if folds == len(cv.rows) and np.allclose(cv.mean, one_out, rtol=1e-4, atol=0):
        say("With one row in each fold, cross-validation is leave-one-out. The two columns agree.")


def lambdas(
    lesson: Lesson,
    data: Data,
    splits: list[Split],
    degree: int,
    tried: list[float],
    misses: Array,
    by_degree: CrossValidation,
) -> None:
    """Report ridge's squared misses (λ, held-out rows). The largest λ comes first."""
    cv = pool_folds([misses], data.y, Splits(splits, data.groups, data.time))
    errors = cv.errors()
    explain(
        "The same folds can choose any other setting. Ridge keeps degree {k}, but penalises large "
        "coefficients with a strength λ. A larger λ gives a smoother fit, so it counts as simpler.",
        k=degree,
    )
    marks = _marks(cv)
    rows = []
    for i, error in enumerate(errors):
        columns = {"kfold": plus_minus(error), "kfold_se": error.se, "choice": marks[i]}
        rows.append({"lambda": tried[i], **columns})
    heads = {"lambda": "λ", "kfold": tr("cross-validated error"), "mark": ""}
    lesson.show(_with_marks_in_words(rows), heads, CV_DIGITS)
    table = lesson.export("lambdas", rows)

    best = cv.best()
    say(
        "The error is lowest at λ = {best}, and the one-standard-error rule chooses λ = {chosen}.",
        best=tried[best],
        chosen=tried[cv.simplest_close()],
    )
    if best in (0, len(tried) - 1) and tried[best] > 0:
        say(
            "λ = {best} is at an end of LAMBDAS, so look further: a λ beyond it may be better.",
            best=tried[best],
        )
    plain_error = min(by_degree.errors())
    if clearly_below(errors[best], plain_error):
        say("The best ridge fit is clearly better than every plain polynomial that we tried.")
    elif clearly_below(plain_error, errors[best]):
        say("The best plain polynomial is clearly better than every ridge fit that we tried.")
    else:
        say("Neither the best ridge fit nor the best plain polynomial is clearly the better.")
    lesson.figure(
        "03_lambdas",
        plots.lambdas,
        table,
        degree,
        caption=tr("The same errors against λ. This time the simpler models are on the right."),
    )


def _marks(cv: CrossValidation) -> list[str]:
    """Return how the exported table marks each model."""
    marks: list[list[str]] = [[] for _ in cv.mean]
    marks[cv.best()].append("best")
    marks[cv.simplest_close()].append("1-SE")
    return [", ".join(own) for own in marks]


def _with_marks_in_words(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    words = {
        "": "",
        "best": tr("lowest"),
        "1-SE": tr("chosen"),
        "best, 1-SE": tr("lowest, chosen"),
    }
    return [row | {"mark": words[row["choice"]]} for row in rows]
