"""Lesson 03's tables and sentences for demos 3 and 4, on made-up data."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.numerics.estimate import (
    clearly_below,
    margin,
    mean_of,
    median_of,
    plus_minus,
    ratio,
)
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.output import Term, explain, heading, say, tr
from bias_variance_lessons.runner import Lesson
from datasets import Problem, sine_target
from linear_models import Array
from plots import lesson_03 as plots

NEGLIGIBLE = 0.03  # an estimate within this share of the true error is as good as right


class Winners(NamedTuple):
    """For each made-up data set, the degree with the lowest cross-validated error."""

    degree: Array
    own_error: Array  # that lowest cross-validated error
    true_error: Array  # on new points, of that degree's fit to all the rows


def nesting(
    lesson: Lesson,
    problem: Problem,
    degrees: Sequence[int],
    folds: int,
    stacks: list[Winners],
    nested_stacks: list[Array],
) -> None:
    winners = _joined(stacks, problem)
    nested = _without_rounding(np.concatenate(nested_stacks), problem)
    true = winners.true_error

    heading("3. Can the winner's error be trusted?")
    explain(
        "Call the degree with the lowest cross-validated error the winner. May we report that "
        "same number, its own error, as what to expect on new rows? To find out, we need its true "
        "error: its mean squared miss on endless new rows. Only made-up data can give us that."
    )
    _describe_made_up_data(problem, len(true))
    explain(
        "We also try a second estimate, nested cross-validation. It sets one fold aside, the outer "
        "fold, and picks a winner by an inner cross-validation on the other rows. Only then does "
        "it score that winner on the outer fold. So the rows that score a choice have no say in it."
    )
    lesson.figure(
        "03_nesting",
        plots.nesting,
        problem.n,
        folds,
        caption=tr("The work for one outer fold. Each fold takes its turn as the outer one."),
    )
    estimates = {
        Term("winner's own score"): winners.own_error,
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
        "The table counts the data sets in which each estimate is below the true error, and "
        "above it. A fair estimate is too low about as often as it is too high."
    )
    # These counts describe the very data sets that were drawn, so they are exact.
    shown = {tr("the winner's own error"): winners.own_error, tr("nested cross-validation"): nested}
    counts = []
    for label, errors in shown.items():
        counts.append({"name": label, "low": np.sum(errors < true), "high": np.sum(errors > true)})
    lesson.show(counts, {"name": tr("estimate"), "low": tr("too low"), "high": tr("too high")})

    if len(degrees) == 1:
        say(
            "With one degree there is no choice, so nesting changes nothing. The two estimates "
            "are the same."
        )
    else:
        _judge_own_error(own_row, nested_row, true_row)


def _describe_made_up_data(problem: Problem, repeats: int) -> None:
    curve = "sin(2πx)" if problem.target is sine_target else "TARGET(x)"
    explain(
        "So we make up {repeats} data sets of {n} rows, with y = {curve} + noise. Because of the "
        "noise, even the true curve has an error of {noise}, and no fit can truly do better.",
        repeats=repeats,
        n=problem.n,
        curve=curve,
        noise=problem.noise,
    )


def _judge_own_error(own: dict[str, Any], nested: dict[str, Any], true: dict[str, Any]) -> None:
    if _is_as_good_as_right(own["median"], true["median"]):
        say(
            "Here the winner's own error hardly flatters it: its median is within {share:.0%} of "
            "the true error's. The steadier the errors, the less luck can help a winner.",
            share=NEGLIGIBLE,
        )
        return
    is_mostly_low = clearly_below(0.5, own["too_low"])
    if not (is_mostly_low and clearly_below(own["median"], true["median"])):
        say("Here the winner's own error is not clearly below its true error.")
        return
    say(
        "The winner's own error flatters it: it is too low more often than too high. "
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


def leakage(
    lesson: Lesson, problem: Problem, copies: int, shuffled: list[Winners], together: list[Winners]
) -> None:
    ways = {Term("rows shuffled"): shuffled, Term("copies together"): together}
    rows: list[dict[str, Any]] = []
    for name, stacks in ways.items():
        winners = _joined(stacks, problem)
        rows.append(
            {
                "folds": name,
                "degree": median_of(winners.degree),
                "score": plus_minus(median_of(winners.own_error)),
                "true": plus_minus(median_of(winners.true_error)),
            }
        )

    heading("4. When rows are related")
    explain(
        "Shuffling is right only if the rows are unrelated. Real rows often are related, such as "
        "several visits by one patient. To mimic that, we write each made-up row "
        "{often}. We make the folds in two ways: by shuffling all the rows, or by keeping "
        "the copies of a row in one fold. The table has the medians over {repeats} data sets.",
        often=tr("once") if copies == 1 else tr("{count} times", count=copies),
        repeats=len(winners.degree),
    )
    heads = {
        "folds": tr("folds"),
        "degree": tr("winning degree"),
        "score": tr("its own error"),
        "true": tr("its true error"),
    }
    lesson.table("leakage", rows, heads)

    leaky, sound = rows
    looks_better = clearly_below(leaky["score"], sound["score"])
    if not (copies > 1 and looks_better and clearly_below(leaky["score"], leaky["true"])):
        say("Here shuffling does not clearly flatter the winner.")
        return
    say(
        "With the rows shuffled, the winner seems to have an error of {own}, but its true error "
        "is {true}. A held-out row often has a copy among the training rows, so a fit can score "
        "well just by remembering it. This is leakage: any way for the held-out answers to reach "
        "the fit.",
        own=leaky["score"],
        true=leaky["true"],
    )
    if sound["degree"] < leaky["degree"] and clearly_below(sound["true"], leaky["true"]):
        say(
            "The leak also spoils the choice, since a high degree remembers best. With the copies "
            "together, a lower degree wins, and the true error falls to {true}.",
            true=sound["true"],
        )
    say(
        "On your own data, --group COLUMN keeps related rows together. Rows in time order leak "
        "too, as shuffling lets a fit see the future. For those, use --time COLUMN."
    )


def _joined(stacks: list[Winners], problem: Problem) -> Winners:
    degree, own_error, true_error = np.hstack(stacks)
    return Winners(
        degree, _without_rounding(own_error, problem), _without_rounding(true_error, problem)
    )


def _without_rounding(errors: Array, problem: Problem) -> Array:
    return without_rounding(errors, problem.f(problem.grid()))
