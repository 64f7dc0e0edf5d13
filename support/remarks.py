"""What lessons 02 and 03 both say about a user's rows. advice.py finds what there is to say."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from .datafile import Data
from .text import join, say, tr

MOST_LISTED = 8


class WrongTool(Protocol):
    @property
    def reason(self) -> str: ...
    @property
    def miss(self) -> float: ...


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
            rows=len(data.y), count=len(np.unique(data.x)),
        )
    elif data.time is None:
        say("The rows are shuffled by the seed before any split.")


def name_suspects(data: Data, rows: NDArray[np.int64]) -> None:
    """Name the lines of the rows that decide the answer. The answer without them should follow."""
    lines = [
        tr("line {line} (x = {x}, y = {y})", line=str(data.lines[i]), x=data.format_x(data.x[i]),
           y=f"{data.y[i]:.10g}")
        for i in rows[:MOST_LISTED]
    ]
    say(
        "Check {lines}. Such rows lie far from the rest and decide the answer, as a typing slip "
        "or a code for a missing value would. They have not been dropped.",
        lines=_listed(lines, len(rows)),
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
    else:
        say(
            "There is a pattern that these polynomials cannot follow: averaging nearby rows "
            "misses by only {miss:.3g}. Try higher degrees, or lesson 08.",
            miss=found.miss,
        )


def mention_other_columns(data: Data) -> None:
    """Say that a verdict on one column leaves the file's other columns untried."""
    if data.others:
        say(
            "All this is about {x} alone. Lesson 08 can also use {others}.",
            x=data.x_name, others=_listed(data.others[:MOST_LISTED], len(data.others)),
        )


def _listed(shown: Sequence[str], count: int) -> str:
    more = [tr("{count} more", count=count - len(shown))] if count > len(shown) else []
    return join([*shown, *more])
