"""What lessons 02 and 03 say about a user's rows. advice.py finds what there is to say."""

from __future__ import annotations

import textwrap
from math import floor
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .datafile import Data
from .text import emit, join, say, tr

if TYPE_CHECKING:
    from advice import Equation, Forward, WrongTool

MOST_LISTED = 8


def describe_splits(data: Data, tied: bool) -> None:
    """Say how rows are held out. `tied` means that rows which share an x are a group."""
    if data.time is not None:
        say("Each split trains on the past and tests on what follows, by {time}.",
            time=data.time_name)
    if data.groups is not None:
        say("Rows with the same {group} stay on one side of every split.", group=data.group_name)
    elif tied:
        say(
            "Rows that share an x are too alike to test one another, so they are held out "
            "together. The {rows} rows count as {count} inputs.",
            rows=len(data.y), count=len(np.unique(np.nan_to_num(data.x), axis=0)),
        )
    elif data.time is None:
        say("The rows are shuffled by the seed before any split.")
    if data.x.ndim == 1 and np.isin(data.x, [data.x.min(), data.x.max()]).all():
        say("{x} has only two values, so nothing tests a prediction between them.", x=data.x_name)


def name_suspects(data: Data, rows: NDArray[np.int64]) -> None:
    """Name the lines of the rows that decide the answer. The answer without them should follow."""
    lines = [
        tr("line {line} (x = {x}, y = {y})", line=str(data.lines[i]), x=data.format_x(data.x[i]),
           y=f"{data.y[i]:.10g}")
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
            x=data.x_name, miss=found.miss,
        )
    elif data.time is not None:
        say(
            "These polynomials are the wrong tool for looking ahead: averaging the nearest past "
            "rows misses by only {miss:.3g}.",
            miss=found.miss,
        )
    else:
        say(
            "There is a pattern that these polynomials cannot follow: averaging nearby rows "
            "misses by only {miss:.3g}. Try higher degrees or lesson 08, or --time if x is a time.",
            miss=found.miss,
        )


def where_it_holds(data: Data, x: NDArray[np.float64]) -> str:
    """Return the words for the new rows that a held-out miss speaks of."""
    if data.time is not None:
        return tr("on rows that soon follow")
    ends = {"low": data.format_x(x.min()), "high": data.format_x(x.max())}
    return tr("for {x} from {low} to {high}", x=data.x_name, **ends)


def give_forward_miss(data: Data, degree: int, forward: Forward) -> None:
    """Where x is a date, say how a fit to earlier rows does on later ones."""
    say(
        "That is for dates in between. Fitted to the past and tested on the next dates, it has a "
        "forward miss of {miss:.3g}.",
        miss=forward.miss,
    )
    if forward.degree != degree:
        say(
            "To look ahead, degree {k} is the choice, and misses by {miss:.3g}. Run with "
            "--time {x} for that fit.",
            k=forward.degree, miss=forward.degree_miss, x=data.x_name,
        )


def print_equation(data: Data, equation: Equation | None) -> None:
    """Print a fit as Python reads it, but for a date."""
    if equation is None:
        say("No sum of powers gives this fit accurately in 16 digits, so none is printed.")
        return
    x, centre = "x", equation.centre
    if data.x_is_date:
        x = tr("days since {date}", date=np.datetime64(floor(centre), "D"))
        centre = round(centre % 1, 9)
    shift = f" - {centre}".replace("- -", "+ ") if centre else ""
    lines = textwrap.wrap(str(equation), 70, subsequent_indent=" " * 9, break_on_hyphens=False)
    terms = lines[0] if len(lines) == 1 else "(" + "\n".join(lines) + ")"
    emit(f"\n    u = ({x}{shift}) / {equation.scale}\n    y = {terms}\n")


def mention_other_columns(data: Data) -> None:
    """Say that a verdict on one column leaves the file's other columns untried."""
    if data.others:
        say("This is about {x} alone. Lesson 08 uses the other columns too.", x=data.x_name)
