"""What lessons 02 and 03 say about a user's rows. advice.py finds what there is to say."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from math import floor
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.estimate import clearly_below
from bias_variance_lessons.output.text import emit, join, say, tr
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.runner.checks import MAX_DEGREE

if TYPE_CHECKING:
    from bias_variance_lessons.your_data.advice import Advice, Equation, Forward, WrongTool

MOST_LISTED = 8


def refuse_constant_columns(data: Data) -> None:
    for name, column in ((data.x_name, data.x), (data.y_name, data.y)):
        if np.ptp(column) == 0:
            raise InputError("{column} is constant, so there is nothing to learn.", column=name)


def describe_splits(data: Data, tied: bool) -> None:
    """Say how rows are held out. `tied` means that rows which share an x are a group."""
    if data.time is not None:
        say(
            "Each split trains on the past and tests on what follows, by {time}.",
            time=data.time_name,
        )
    if data.groups is not None:
        say("Rows with the same {group} stay on one side of every split.", group=data.group_name)
    elif tied:
        say(
            "Rows that share an x are too alike to test one another, so they are held out "
            "together. The {rows} rows count as {count} inputs.",
            rows=len(data.y),
            count=len(np.unique(np.nan_to_num(data.x), axis=0)),
        )
    elif data.time is None:
        say("The rows are shuffled by the seed before any split.")
    if data.x.ndim == 1 and np.isin(data.x, [data.x.min(), data.x.max()]).all():
        say("{x} has only two values, so nothing tests a prediction between them.", x=data.x_name)


def describe_degrees(data: Data, wanted: Sequence[int], possible: Sequence[int]) -> None:
    """Say where there are too few distinct x for the degrees."""
    distinct = len(np.unique(data.x))
    if left_out := wanted[len(possible) :]:
        say(
            "Only {count} distinct x exist, and degree k needs k + 1. Left out: k = {degrees}.",
            count=distinct,
            degrees=join(left_out),
        )
    if distinct <= 2 * possible[-1] + 1:
        say("A split with too few training x for a degree fits the highest that it can.")


def how_folds_work(data: Data, tied: bool, folds: int) -> str:
    """Return the sentences that say what kfold and loo are, for these rows."""
    if data.time is not None:
        return tr(
            "Cut the later rows into {folds} folds, and predict each from the past: kfold is the "
            "mean error. loo, leave-one-out, looks only one step ahead.",
            folds=folds,
        )
    return tr(
        "Cut the rows into {folds} folds, and predict each from the others: kfold is the mean "
        "error. loo, leave-one-out, has one {unit} per fold.",
        folds=folds,
        unit="x" if tied else tr("row") if data.groups is None else tr("group"),
    )


def recommend(
    data: Data,
    answers: Sequence[Advice],
    suspects: NDArray[np.int64],
    wrong_tool: WrongTool | None,
    degrees: Sequence[int],
) -> None:
    """Give the answer on all the rows, then any without the suspect rows, and what to try next."""
    if wrong_tool:
        warn_of_wrong_tool(data, wrong_tool)
    _give_answer(data, answers[0])
    if len(suspects):
        name_suspects(data, suspects)
        _give_answer(data, answers[1])
    if not wrong_tool:
        _say_what_next(answers[-1], degrees)
    mention_other_columns(data)


def _give_answer(data: Data, answer: Advice) -> None:
    say(
        "Degree {k} is the 1-SE choice on {rows} rows. Expect it to miss {y} by about {miss:.3g}, "
        "the square root of its kfold, {where}.",
        k=answer.degree,
        rows=len(answer.study.y),
        y=data.y_name,
        miss=answer.miss,
        where=_where_it_holds(data, answer.study.x),
    )
    if clearly_below(1.1 * answer.miss, answer.nested_miss):
        say("That may be lucky: nested cross-validation gives {e:.3g}.", e=answer.nested_miss)
    _print_equation(data, answer.equation)
    if answer.forward:
        _give_forward_miss(data, answer.degree, answer.forward)


def _say_what_next(answer: Advice, degrees: Sequence[int]) -> None:
    highest_possible = min(len(np.unique(answer.study.x)) - 1, MAX_DEGREE)
    # An even or odd target gains only at every second degree, so look at the top two.
    if answer.degree in degrees[2:][-2:] and answer.miss > 0 and degrees[-1] < highest_possible:
        say("A degree above {top} may do better. Add some to DEGREES.", top=degrees[-1])
    if answer.degree > 0 and answer.miss > 0.975 * answer.mean_miss:
        say(
            "The fit is little or no better than the mean of y, which misses by {miss:.3g}.",
            miss=answer.mean_miss,
        )
    elif answer.miss > 0 and answer.study.time is None:
        say(
            "Even on its training rows it misses by {miss:.3g}. More rows alone are unlikely to "
            "take it much below that.",
            miss=answer.train_miss,
        )


def name_suspects(data: Data, rows: NDArray[np.int64]) -> None:
    """Name the lines of the rows that decide the answer. The answer without them should follow."""
    lines = [
        tr(
            "line {line} (x = {x}, y = {y})",
            line=str(data.lines[i]),
            x=data.format_x(data.x[i]),
            y=f"{data.y[i]:.10g}",
        )
        for i in rows[:MOST_LISTED]
    ]
    if len(rows) > MOST_LISTED:
        lines.append(tr("{count} more", count=len(rows) - MOST_LISTED))
    say(
        "Check {lines}. Such rows lie far from the rest and decide the answer, as a typing slip "
        "or a code for a missing value would. The answer without them follows.",
        lines=join(lines),
    )


def warn_of_wrong_tool(data: Data, found: WrongTool) -> None:
    """Say why a polynomial in x does not suit these rows."""
    if found.reason == "classes":
        say(
            "{y} has only two values, so a polynomial is the wrong tool: it predicts values "
            "between and beyond them. Use a classifier, as in lesson 07.",
            y=data.y_name,
        )
    elif found.reason == "skewed":
        say(
            "There is a pattern, but a polynomial in {x} is the wrong tool: {x} is skewed, and a "
            "few far values steer the fit. Averaging nearby rows misses by only {miss:.3g}. Try a "
            "logarithm of x, or lesson 08.",
            x=data.x_name,
            miss=found.miss,
        )
    elif data.time is not None:
        say(
            "These polynomials are the wrong tool for looking ahead: averaging the nearest past "
            "rows misses by only {miss:.3g}.",
            miss=found.miss,
        )
    elif data.x_is_date:
        say(
            "These polynomials cannot follow {y} from date to date: averaging nearby rows misses "
            "by only {miss:.3g}. Only --time tests a forecast.",
            y=data.y_name,
            miss=found.miss,
        )
    else:
        say(
            "There is a pattern that these polynomials cannot follow: averaging nearby rows "
            "misses by only {miss:.3g}. Try higher degrees or lesson 08, or --time if x is a time.",
            miss=found.miss,
        )


def _where_it_holds(data: Data, x: NDArray[np.float64]) -> str:
    """Return the words for the new rows that a held-out miss speaks of."""
    if data.time is not None:
        return tr("on rows that soon follow")
    ends = {"low": data.format_x(x.min()), "high": data.format_x(x.max())}
    return tr("for {x} from {low} to {high}", x=data.x_name, **ends)


def _give_forward_miss(data: Data, degree: int, forward: Forward) -> None:
    """Where x is a date, say how a fit to earlier rows does on later ones."""
    say(
        "That is for dates in between. Fitted to the past and tested on the next rows, {rows} at a "
        "time, it has a forward miss of {miss:.3g}.",
        rows=forward.rows,
        miss=forward.miss,
    )
    if forward.degree != degree:
        say(
            "To look ahead, degree {k} is the choice, and misses by {miss:.3g}. Run with "
            "--time {x} for that fit.",
            k=forward.degree,
            miss=forward.degree_miss,
            x=f'"{data.x_name}"' if " " in data.x_name else data.x_name,
        )


def _print_equation(data: Data, equation: Equation | None) -> None:
    """Print a fit as Python reads it, but for a date."""
    if equation is None:
        say("No sum of powers gives this fit accurately in 16 digits, so none is printed.")
        return
    x, centre = "x", equation.centre
    if data.x_is_date:
        x = tr("days since {date}", date=np.datetime64(floor(centre), "D"))
        centre = round(centre % 1, 9)
    if centre or data.x_is_date:
        x = f"({x} - {centre})".replace("- -", "+ ") if centre else f"({x})"
    lines = textwrap.wrap(str(equation), 70, subsequent_indent=" " * 9, break_on_hyphens=False)
    terms = lines[0] if len(lines) == 1 else "(" + "\n".join(lines) + ")"
    emit(f"\n    u = {x} / {equation.scale}\n    y = {terms}\n")


def mention_other_columns(data: Data) -> None:
    """Say that a verdict on one column leaves the file's other columns untried."""
    if data.others:
        say("This is about {x} alone. Lesson 08 uses the other columns too.", x=data.x_name)
