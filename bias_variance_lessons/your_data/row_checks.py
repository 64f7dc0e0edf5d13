"""Check a table before any model is scored on it. Lesson 08 and `diagnose` both start here."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.splitting import make_splits
from bias_variance_lessons.output.text import join, tr
from bias_variance_lessons.reading.cells import unit_of
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data.classes import could_be_either, read_y
from bias_variance_lessons.your_data.doubts import Doubt, as_option, find_doubts
from bias_variance_lessons.your_data.goals import check_goal
from bias_variance_lessons.your_data.holding_out import (
    group_repeats,
    how_rows_are_held_out,
    require_rows_to_test,
)

FEWEST_ROWS = 20
MOST_COLUMNS = 1000
MOST_CELLS = 25_000_000
MOST_CLASSES_LISTED = 10


class CheckedRows(NamedTuple):
    """A table that is ready to be split, and what the checks found."""

    data: Data
    notes: list[str]  # how y was read, and how rows will be held out
    doubts: list[Doubt]  # what could spoil the scores


def check_rows(
    data: Data, quantity: bool = False, classes: bool = False, goal: float | None = None
) -> CheckedRows:
    """Decide what kind of y this is, group repeated rows, and look for what could spoil a score.

    `quantity` or `classes` overrules the reading of y. A `goal` must suit that reading.
    """
    _refuse_unusable(data)
    if quantity and classes:
        raise InputError("y cannot be read both as a quantity and as classes. Choose one.")
    is_overruled = quantity or classes
    unit = _shared_unit(data.y_labels)
    if quantity and unit:
        data = replace(data, y_labels=tuple(label.replace(unit, "") for label in data.y_labels))
    looks_like_either = bool(unit) if data.y_labels else could_be_either(data.y)
    was_ambiguous = looks_like_either and not is_overruled
    data = read_y(data, quantity if is_overruled else None)
    if goal is not None:
        check_goal(goal, is_rate=bool(data.y_labels))
    data = group_repeats(data)
    if data.time is not None:
        splits = make_splits(len(data.y), 2, np.random.default_rng(0), time=data.time)
        require_rows_to_test(data, sum(len(split.test) for split in splits))

    notes = _describe_y(data, was_ambiguous) + how_rows_are_held_out(data) + _mention_dates(data)
    return CheckedRows(data, notes, find_doubts(data))


def _shared_unit(labels: tuple[str, ...]) -> str:
    """Return the "m" of classes such as 5m and 10m, which could be amounts, or else ""."""
    units = {unit_of(label) if label else "" for label in labels}
    return units.pop() if len(units) == 1 else ""


def _refuse_unusable(data: Data) -> None:
    if len(data.y) < FEWEST_ROWS:
        raise InputError(
            "Learning curves need at least {fewest} rows, not {n}.",
            fewest=FEWEST_ROWS,
            n=len(data.y),
        )
    if len(data.inputs) > MOST_COLUMNS or data.x.size > MOST_CELLS:
        raise InputError(
            "The limit is {columns:,} input columns and {cells:,} cells. Use fewer columns or "
            "rows.",
            columns=MOST_COLUMNS,
            cells=MOST_CELLS,
        )
    if np.ptp(data.y) == 0:
        raise InputError("{y} never changes, so there is nothing to predict.", y=data.y_name)


def _describe_y(data: Data, was_ambiguous: bool) -> list[str]:
    """Say which reading of y was taken, and if it could be either, how to take the other."""
    if data.y_labels:
        listed = list(data.y_labels[:MOST_CLASSES_LISTED])
        if len(listed) < len(data.y_labels):
            listed.append("…")
        reading = tr(
            "{y} is read as {count} classes: {labels}.",
            y=data.y_name,
            count=len(data.y_labels),
            labels=join(listed),
        )
        if not was_ambiguous:
            return [reading]
        switch = "--set QUANTITY=True" if data.file else "quantity=True"
        return [tr("{reading} If these are amounts, add {switch}.", reading=reading, switch=switch)]
    if not was_ambiguous:
        return []
    return [
        tr(
            "{y} is read as a quantity, such as a rating or a count. If its {count} values are "
            "codes for classes, add {switch}.",
            y=data.y_name,
            count=len(np.unique(data.y)),
            switch="--set CLASSES=True" if data.file else "classes=True",
        )
    ]


def _mention_dates(data: Data) -> list[str]:
    dates = [column.name for column in data.inputs if column.kind == "date"]
    if data.time is not None or not dates:
        return []
    return [
        tr(
            "The errors are for dates among the known ones. To score predictions of later dates, "
            "add {option}.",
            option=as_option(data, "--time", "time", dates[0]),
        )
    ]
