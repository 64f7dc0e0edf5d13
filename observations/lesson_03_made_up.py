"""Lesson 03's tables and sentences for demos 3 and 4, on made-up data."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.numerics.estimate import (
    Estimate,
    clearly_below,
    margin,
    mean_of,
    median_of,
    ratio,
)
from bias_variance_lessons.output import Term, explain, heading, say, tr
from bias_variance_lessons.runner import Lesson
from datasets import Problem, sine_target
from linear_models import Array
from observations.lesson_03_repeats import Leakage, MadeUpSets, Nesting
from plots import lesson_03 as plots

NEGLIGIBLE = 0.03  # an estimate within this share of the true error is as good as right
WAYS = [Term("rows shuffled"), Term("copies together")]  # of making the folds in demo 4


class Winner(NamedTuple):
    """The degree with the lowest cross-validated error, and that error."""

    degree: int
    score: float


def nesting_once(
    lesson: Lesson, made_up: MadeUpSets, folds: int, winner: Winner, nested: float
) -> None:
    """Set up demo 3, and give the numbers of the first data set."""
    heading("3. Can the winner's error be trusted?")
    explain(
        "To keep things simple, we now drop the rule. The degree with the lowest cross-validated "
        "error is the winner, and that error is its winning score. Is that what to expect on new "
        "rows? To find out, we need its true error: its mean squared miss on endless new rows."
    )
    _describe_made_up_data(made_up.problem)
    explain(
        "We also try a second estimate. Nested cross-validation tests the whole recipe: pick a "
        "winner, then fit it. It sets one fold aside, the outer fold, and picks a winner by an "
        "inner cross-validation on the other rows. Only then does it predict the outer fold. Each "
        "fold takes that turn, perhaps with another winner, and all the squared misses are "
        "averaged. So the rows that score a choice have no say in it."
    )
    caption = tr("The work for one outer fold.")
    lesson.figure("03_nesting", plots.nesting, made_up.problem.n, folds, caption=caption)

    explain("Here is one made-up data set.")
    row = _first_set_row(made_up, winner) | {"nested": float(made_up.without_rounding(nested))}
    heads = {
        "degree": tr("winning degree"),
        "score": tr("winning score"),
        "nested": tr("nested error"),
        "true": tr("true error"),
    }
    lesson.show([row], heads)


def _first_set_row(made_up: MadeUpSets, winner: Winner, copies: int = 1) -> dict[str, Any]:
    return {
        "degree": winner.degree,
        "score": float(made_up.without_rounding(winner.score)),
        "true": made_up.true_error_of_first(winner.degree, copies),
    }


def nesting_repeated(
    lesson: Lesson, made_up: MadeUpSets, degrees: Sequence[int], results: Nesting
) -> None:
    """Compare both estimates with the true error, over all the data sets."""
    winners, nested = results
    true = winners.true_error
    estimates = {
        Term("winner's own score"): winners.score,
        Term("nested score"): nested,
        Term("true error"): true,
    }
    rows: list[dict[str, Any]] = []
    for name, errors in estimates.items():
        rows.append(
            {"estimate": name, "median": median_of(errors), "too_low": mean_of(errors < true)}
        )
    own_row, nested_row, true_row = rows
    lesson.export("selection", rows)
    explain(
        "One data set proves little, so we try {repeats} data sets, and count how often each "
        "estimate is below the true error. A fair one is too low in about half: {half}, give or "
        "take {luck}.",
        repeats=made_up.repeats,
        half=made_up.repeats // 2,
        luck=round(made_up.repeats**0.5),  # two standard deviations of a count of heads
    )
    shown = {tr("winning score"): winners.score, tr("nested error"): nested}
    counts = []
    for label, errors in shown.items():
        # The counts describe the very data sets that were drawn, so they are exact.
        count = {"low": np.sum(errors < true), "high": np.sum(errors > true)}
        counts.append({"name": label, **count, "share": _median_share(errors, true)})
    heads = {
        "name": tr("estimate"),
        "low": tr("too low"),
        "high": tr("too high"),
        "share": tr("median of estimate ÷ true error"),
    }
    lesson.show(counts, heads)

    if len(degrees) == 1:
        say(
            "With one degree there is no choice, so nesting changes nothing. The two estimates "
            "are the same."
        )
    else:
        _judge_own_error(own_row, nested_row, true_row)


def _median_share(errors: Array, true: Array) -> float:
    if not true.all():
        return Estimate(np.nan, note=Term("A true error of 0 cannot be divided by."))
    return median_of(errors / true)


def _describe_made_up_data(problem: Problem) -> None:
    curve = "sin(2πx)" if problem.target is sine_target else "TARGET(x)"
    explain(
        "Only made-up data can give us that, so we draw {n} rows with y = {curve} + noise. The "
        "mean square of the noise is {noise}, so no fit can have a true error below that.",
        n=problem.n,
        curve=curve,
        noise=problem.noise,
    )


def _judge_own_error(own: dict[str, Any], nested: dict[str, Any], true: dict[str, Any]) -> None:
    if _is_as_good_as_right(own["median"], true["median"]):
        say(
            "Here the winning score hardly flatters the winner: its median is within {share:.0%} "
            "of the true error's. The steadier the errors, the less luck can help a winner.",
            share=NEGLIGIBLE,
        )
        return
    is_mostly_low = clearly_below(0.5, own["too_low"])
    if not (is_mostly_low and clearly_below(own["median"], true["median"])):
        say("Here the winning score is not clearly below the true error.")
        return
    say(
        "The winning score flatters the winner: it is too low more often than too high. "
        "Every cross-validated error is partly luck, and by taking the lowest we favour a lucky "
        "one. New rows do not share that luck."
    )
    if clearly_below(0.5, nested["too_low"]) or clearly_below(nested["median"], true["median"]):
        return
    say(
        "Nested cross-validation removes the flattery, so use it to check the error of a model "
        "that you chose. On any one data set, it can still be too low or too high by chance."
    )
    if clearly_below(nested["too_low"], 0.5):
        say("It errs on the high side, because its winners are fitted to only some of the rows.")


def _is_as_good_as_right(estimate: float, truth: float) -> bool:
    if truth == 0:
        return False
    times = ratio(estimate, truth)
    return abs(times - 1) + margin(times) < NEGLIGIBLE


def leakage_once(
    lesson: Lesson, made_up: MadeUpSets, copies: int, with_leak: Winner, with_cure: Winner
) -> None:
    """Set up demo 4, and give the numbers of the first data set."""
    heading("4. When rows are related")
    explain(
        "Shuffling is right only if the rows are unrelated. Real rows often are related, such as "
        "several visits by one patient. To mimic that, we make up a data set in which each row "
        "appears {often}. We make the folds in two ways: by shuffling all the rows, or by keeping "
        "the copies of a row in one fold.",
        often=tr("once") if copies == 1 else tr("{count} times", count=copies),
    )
    rows = []
    for name, winner in zip(WAYS, (with_leak, with_cure), strict=True):
        rows.append({"folds": name} | _first_set_row(made_up, winner, copies))
    lesson.show(rows, _leakage_heads())


def _leakage_heads() -> dict[str, str]:
    return {
        "folds": tr("folds"),
        "degree": tr("winning degree"),
        "score": tr("winning score"),
        "true": tr("true error"),
    }


def leakage_repeated(lesson: Lesson, made_up: MadeUpSets, copies: int, results: Leakage) -> None:
    """Compare the two ways of making folds, over all the data sets."""
    rows: list[dict[str, Any]] = []
    for name, winners in zip(WAYS, results, strict=True):
        rows.append(
            {
                "folds": name,
                "degree": median_of(winners.degree),
                "score": median_of(winners.score),
                "true": median_of(winners.true_error),
            }
        )
    explain(
        "Here are the medians over {repeats} such data sets. One alone proves little.",
        repeats=made_up.repeats,
    )
    lesson.table("leakage", rows, _leakage_heads())

    leaky, cured = rows
    looks_better = clearly_below(leaky["score"], cured["score"])
    if not (copies > 1 and looks_better and clearly_below(leaky["score"], leaky["true"])):
        say("Here shuffling does not clearly flatter the winner.")
        return
    say(
        "This is leakage: any way for the held-out answers to reach the fit. With the rows "
        "shuffled, a held-out row often has a copy among the training rows, so a fit can score "
        "well just by remembering it. The winner scores {score}, but its true error is {true}.",
        score=leaky["score"],
        true=leaky["true"],
    )
    if clearly_below(leaky["score"], made_up.problem.noise):
        say(
            "That score is too good to be true: no fit can beat the noise's {noise}.",
            noise=made_up.problem.noise,
        )
    if cured["degree"] < leaky["degree"] and clearly_below(cured["true"], leaky["true"]):
        say(
            "The leak also spoils the choice, since a high degree remembers best. With the copies "
            "together, a lower degree wins, and the true error falls to {true}.",
            true=cured["true"],
        )
    if clearly_below(cured["score"], cured["true"]) and np.ptp(results.with_cure.degree) > 0:
        say("With the copies together, the score is still low. That is the flattery of demo 3.")
    say(
        "On your own data, --group COLUMN keeps related rows together. Rows in time order leak "
        "too, as shuffling lets a fit see the future. For those, use --time COLUMN."
    )
