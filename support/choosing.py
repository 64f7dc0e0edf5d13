"""Which columns a lesson uses when the user has not named them. See docs/data-files.md."""

import re

import numpy as np
from numpy.typing import NDArray

from numerics.errors import InputError

from .cells import Array
from .columns import Column, Table
from .text import join, tr

MAX_LABELS = 100
IDENTIFIER = re.compile(r"(?i)(.*[_ ])?id|编号")
CLOCK = re.compile(r"(?i)([tx]|time|second|minute|hour|day|week|month|year|step|epoch|age)s?\b")


def _whole_numbers(table: Table, column: int) -> list[int]:
    """Return a column's first values if they are all whole numbers, and otherwise none."""
    cells = [cell.removesuffix(".0") for cell in table.samples[column]]
    return list(map(int, cells)) if all(c.isdecimal() and len(c) < 50 for c in cells) else []


def is_identifier(table: Table, column: int) -> bool:
    name = table.header[column]
    is_index = column == 0 and name in ("", "Unnamed: 0") and any(table.header)
    return bool((is_index or IDENTIFIER.fullmatch(name)) and _whole_numbers(table, column))


def is_counter(table: Table, column: int) -> bool:
    """Say whether a column only labels the rows: by its name, or by counting 1, 2, 3, …"""
    name, values = table.header[column], _whole_numbers(table, column)
    counts = values[:1] in ([0], [1]) and values == list(range(values[0], values[0] + len(values)))
    return is_identifier(table, column) or (counts and bool(name) and not CLOCK.match(name))


def choose_pair(
    table: Table, x: int | None, y: int | None, group: int | None, time: int | None
) -> list[int]:
    """Fill in x and y: the columns so named, or else numbers, then a date, then a counter."""
    numbers, dates = table.of_kind("number"), table.of_kind("date")
    if y is None:
        y = next((i for i in table.named("y") if i in numbers and i != x), None)
    if x is None and y is not None:
        x = next((i for i in table.named("x") if i in numbers + dates and i != y), None)
    free = [i for i in numbers + dates[:1] if i not in (x, y, group)]
    only_for_x = [*dates, time]
    free = [i for i in free if x is None or i not in only_for_x]
    free.sort(key=lambda i: (is_identifier(table, i), is_counter(table, i)))
    if len(free) < (needed := [x, y].count(None)):
        raise InputError(
            "two columns of plain numbers are needed. Choose with --x and --y among: {columns}.",
            columns=table.listing(),
        )
    spare = sorted(free[:needed], key=lambda i: (i not in only_for_x, i))
    return [spare.pop(0) if column is None else column for column in (x, y)]


def last_number(table: Table, taken: list[int | None]) -> int:
    free = [i for i in table.of_kind("number") if i not in taken and not is_counter(table, i)]
    if not free:
        raise InputError("no column of numbers is left to predict. Name one with --y.")
    table.notes.append(tr("The last numeric column is predicted. Choose another with --y."))
    return free[-1]


def usable_inputs(
    table: Table, asked: list[int], y: int, taken: list[int | None], rows: NDArray[np.bool_]
) -> dict[int, tuple[Column, Array]]:
    """Read the columns asked for, or else all that are not taken. Note why any is left out."""
    inputs, left_out = {}, []
    for i in asked or [i for i, sample in enumerate(table.samples) if i != y and sample]:
        if not asked and (i in taken or is_counter(table, i)):
            reason = tr("groups the rows") if i in taken else tr("labels the rows")
        else:
            column, values = table.values(i)
            filled = values[rows & ~np.isnan(values)]
            is_free = len(column.labels) > min(MAX_LABELS, max(2, len(filled) / 2))
            if filled.size and np.ptp(filled) and not is_free:
                inputs[i] = column, values
                continue
            example = column.labels[0][:20] if is_free else ""
            reason = tr("free text, such as {cell!r}", cell=example) if is_free else tr("constant")
        left_out.append(f"{table.name(i)} ({reason})")
    if not inputs:
        raise InputError("no input is usable among: {columns}.", columns=some(left_out or ["-"]))
    if left_out:
        table.notes.append(tr("Left out: {columns}.", columns=some(left_out)))
    return inputs


def some(names: list[str]) -> str:
    return join(names if len(names) <= 20 else [*names[:20], "…"])
