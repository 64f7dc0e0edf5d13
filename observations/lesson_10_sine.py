"""Lesson 10's tables and sentences on the sine: demos 2 and 3."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from bias_variance_lessons.numerics.cuts import Indices
from bias_variance_lessons.numerics.estimate import (
    Estimate,
    clearly_below,
    difference,
    mean_of,
    tied_for_lowest,
)
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.output import Term, explain, heading, say, show_code, tr
from bias_variance_lessons.output.digits import is_rough
from bias_variance_lessons.output.tables import Table
from bias_variance_lessons.runner import Lesson
from linear_models import Array
from observations.lesson_10_errors import Parts, Row, Sets, part_columns, part_heads
from plots import lesson_10 as plots

CLOSE = 1.1  # an error within this many times another is "about" the same


def counts_to_check(listed: Sequence[int]) -> list[int]:
    """Return the listed counts from 1 up, and enough between them to draw a smooth curve."""
    between = np.geomspace(1, max(1, *listed), 25).round().astype(int).tolist()
    return sorted({*between, *listed} - {0})


def rounds(
    lesson: Lesson,
    sets: Sets,
    counts: Sequence[int],
    train_fits: Array,
    stages: Sequence[Parts],
    rate: float,
    depth: int,
) -> None:
    """Follow boosting, given its fits at the training points, (counts, R, n), and its errors."""
    heading("2. Boosting")
    explain(
        "Boosting starts with a flat fit, the mean of y, and improves it in rounds. Each round "
        "finds the residuals, y − fit, which are what the fit still gets wrong. It fits a small "
        "tree to them, which cuts the points into at most {parts} parts. It then adds a "
        "fraction of that tree to the fit. The fraction is called the rate:",
        parts=2**depth,
    )
    show_code(tr("new fit = fit + {rate} × (a small tree fitted to y − fit)", rate=rate))
    explain(
        "Sections 2 and 3 use a problem with one input, so that we can draw the fits. The target "
        "is sin(2πx), the noise is σ² = {noise}, and there are {sets} training sets of {n} "
        "points. The training error is the mean squared residual at those points.",
        noise=float(sets.noise),
        sets=len(sets.y),
        n=sets.y.shape[1],
    )
    train_errors = without_rounding(np.mean((sets.y - train_fits) ** 2, axis=-1), sets.target)
    rows = []
    for count, errors, parts in zip(counts, train_errors, stages, strict=True):
        rows.append({"rounds": count, "train": mean_of(errors), **part_columns(parts, sets)})
    heads = {"rounds": tr("rounds"), "train": tr("training error"), **part_heads()}
    table = lesson.table("boosting_rounds", rows, heads)
    _judge_rounds(table, sets.noise)
    lesson.figure(
        "10_boosting",
        plots.stages,
        sets,
        counts,
        train_fits,
        [parts.fits for parts in stages],
        caption=tr(
            "Above: one training set, and its fit as the rounds go on. The next tree is fitted "
            "to the grey residuals. Below: the fits to many training sets. Bias is the gap "
            "between their mean and the target, and variance is their spread."
        ),
    )


def _judge_rounds(table: Table, noise: float) -> None:
    first = table.rows[0]
    last = table.rows[-1]
    if table.falls("bias2") and not is_rough(first["bias2"]):
        say(
            "Boosting lowers bias². Each small tree is a poor model by itself, but each corrects "
            "the ones before it, and together they can follow the target."
        )
    if table.rises("variance") and clearly_below(last["train"], noise):
        say(
            "Variance grows meanwhile, by {rise} in all. The training error ends below the "
            "noise, so the later trees are fitting the noise in their own training set.",
            rise=difference(last["variance"], first["variance"]),
        )


def rates(lesson: Lesson, counts: Sequence[int], by_rate: Mapping[float, Array]) -> None:
    """Compare the rates, given each one's test errors (counts, R)."""
    explain(
        "How does the rate matter? For each rate, we look for the number of rounds, up to {most}, "
        "with the lowest test error.",
        most=counts[-1],
    )
    curves = {rate: [mean_of(row) for row in errors] for rate, errors in by_rate.items()}
    rows: list[Row] = []
    for rate, curve in curves.items():
        rows.append({"rate": rate, "rounds": _best_count(counts, curve), "total": min(curve)})
    heads = {"rate": tr("rate"), "rounds": tr("best rounds, roughly"), "total": tr("test error")}
    lesson.table("boosting_rates", rows, heads)
    _judge_rates(rows, counts[-1])
    lesson.figure(
        "10_rates",
        plots.rates,
        counts,
        curves,
        caption=tr(
            "Test error at each rate, with the rounds on a log scale. A dot marks each curve's "
            "lowest point."
        ),
        notice=tr("Once a fit has no residuals left, its curve stays flat."),
    )


def _best_count(counts: Sequence[int], curve: Sequence[Estimate]) -> float:
    """Return the count with the lowest error, as uncertain as the range of those that tie."""
    tied = tied_for_lowest(curve)
    best = counts[tied[0]]
    if best == counts[-1]:  # the rounds ran out, at a number that we chose
        return best
    # The range reaches halfway to the next count on each side, and spans four standard errors.
    low, high = np.interp([min(tied) - 0.5, max(tied) + 0.5], range(len(counts)), counts)
    return Estimate(best, se=(high - low) / 4)


def _judge_rates(rows: Sequence[Row], most_rounds: int) -> None:
    slow = rows[0]
    fast = rows[-1]
    if slow["rounds"] > 1.5 * fast["rounds"] and slow["total"] < CLOSE * fast["total"]:
        say(
            "The rate and the rounds trade off. A smaller rate takes smaller steps, so it needs "
            "more rounds to get as far."
        )
    if slow["rounds"] == most_rounds > 1:
        say(
            "At a rate of {slow}, the test error is still falling when the rounds run out.",
            slow=slow["rate"],
        )
    elif clearly_below(slow["total"], fast["total"]):
        say(
            "Small steps pay. Going from a rate of {fast} to {slow} lowers the test error by "
            "{gain}. Each tree fits some noise, and a small rate adds only a little of it.",
            slow=slow["rate"],
            fast=fast["rate"],
            gain=difference(fast["total"], slow["total"]),
        )
        if rows[1] is not fast and rows[1]["total"] < 1.02 * slow["total"]:
            say("Going below a rate of {rate} gains next to nothing here.", rate=rows[1]["rate"])


def more_trees(
    lesson: Lesson,
    counts: Sequence[int],
    listed: Sequence[int],
    forest_errors: Array,
    boosting_errors: Array,
) -> None:
    """Follow both test errors, (counts, R), as trees are added. The table has `listed` counts."""
    heading("3. Can there be too many trees?")
    explain(
        "A model overfits when it follows the noise in its training set so closely that its test "
        "error rises. To see whether that happens, we add more and more trees to each ensemble. "
        "For boosting, each round adds one tree. The sine has only one input, so there is nothing "
        "to pick from, and a forest is just bagging."
    )
    forest = [mean_of(errors) for errors in forest_errors]
    boosted = [mean_of(errors) for errors in boosting_errors]
    rows = []
    for i, count in enumerate(counts):
        if count == 1 or count in listed:
            rows.append({"trees": count, "forest": forest[i], "boosting": boosted[i]})
    heads = {
        "trees": tr("trees"),
        "forest": tr("forest's test error"),
        "boosting": tr("boosting's test error"),
    }
    table = lesson.table("more_trees", rows, heads)

    steps = pairwise(row["forest"] for row in rows)
    if table.falls("forest") and not any(_is_well_below(old, new) for old, new in steps):
        say(
            "More trees do not make the forest overfit. Every tree is grown in the same way, so "
            "more of them only make the average steadier, and the error levels off."
        )
    best = int(np.argmin(boosted))
    if _is_well_below(boosted[best], boosted[-1]):
        say(
            "More rounds do make boosting overfit. Its test error is lowest near {best} rounds, "
            "and then rises. Each new tree chases what is left in the residuals, and by then "
            "that is mostly noise.",
            best=_best_count(counts, boosted),
        )
    elif len(counts) > 1 and boosted[-1] <= CLOSE * boosted[best]:
        say(
            "Boosting does not overfit here to speak of: after {most} rounds, its test error is "
            "at or near its lowest.",
            most=counts[-1],
        )
    lesson.figure(
        "10_more_trees",
        plots.more_trees,
        counts,
        forest,
        boosted,
        caption=tr(
            "The test error of both ensembles, with the trees on a log scale. The view is of the "
            "low errors, so a curve may start above it."
        ),
    )


def early_stopping(lesson: Lesson, errors: Array, stops: Indices, n_validation: int) -> None:
    """Judge stopping each set at its own row of the test errors (counts, R)."""
    explain(
        "With real data we do not know the target, so we cannot draw that curve. Early stopping "
        "estimates it from a validation set, which no tree is fitted to. Real data would have to "
        "spare those points; here each training set gets {n} extra. We watch their error as the "
        "rounds go on, and go back to the round where it was lowest.",
        n=n_validation,
    )
    best = int(errors.mean(axis=1).argmin())
    never = mean_of(errors[-1])
    early = mean_of(errors[stops, np.arange(len(stops))])
    ideal = mean_of(errors[best])
    rows = [
        {"rule": Term("after the last round"), "total": never},
        {"rule": Term("early, by the validation set"), "total": early},
        {"rule": Term("at the lowest test error"), "total": ideal},
    ]
    lesson.table("early_stopping", rows, {"rule": tr("when to stop"), "total": tr("test error")})
    if _is_well_below(early, never):
        say(
            "Early stopping lowers the test error by {gain}, without ever seeing the target.",
            gain=difference(never, early),
        )
        if early < CLOSE * ideal:
            say("That is about as good as knowing the best number of rounds in advance.")
    explain("The boosted trees that lesson 08 fits to your own data stop in this way.")


def _is_well_below(a: float, b: float) -> bool:
    return clearly_below(a, b) and CLOSE * a < b
