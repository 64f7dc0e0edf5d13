"""Which columns a lesson uses: those that the user names, or the defaults."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.output.text import join, tr
from bias_variance_lessons.reading.cells import column_kind, kind
from bias_variance_lessons.reading.columns import Array, Cells, Table, plain

MAX_LABELS = 100
IDENTIFIER = re.compile(r"(?i)(.*[_ ])?id|编号")
CLOCK = re.compile(r"(?i)([txy]|time|second|minute|hour|day|week|month|year|step|epoch|age)s?\b")


@dataclass(frozen=True)
class Column:
    """A date is held as days since 1970-01-01, and a category as an index into `labels`."""

    name: str
    kind: Literal["number", "date", "category"] = "number"
    labels: tuple[str, ...] = ()


def named(table: Table, name: str) -> list[Cells]:
    """Return the columns of exactly that name, or else of that name in any letter case."""
    exact = [c for c in table.columns if c.header == name]
    return exact or [c for c in table.columns if plain(c.header) == plain(name)]


def find(table: Table, name: str) -> Cells:
    """Return the column that a user means by a name, or by a number from 1."""
    matches = named(table, name) or [c for c in table.columns if str(c.place) == name]
    if len(matches) > 1:
        raise InputError("two columns are named {name}. Rename one.", name=name)
    if not matches:
        by_name = {plain(c.header) or str(c.place): c for c in table.columns}
        nearest = [by_name[near] for near in get_close_matches(plain(name), by_name, 10, 0)]
        raise InputError(
            "there is no column {name!r}. Choose among: {columns}.",
            name=name[:60],
            columns=_listing(nearest if len(by_name) > 20 else table.columns),
        )
    return matches[0]


def _listing(columns: list[Cells]) -> str:
    return some([f"{c.place} ({c.name})" for c in columns])


def some(names: list[str]) -> str:
    return join(names if len(names) <= 20 else [*names[:20], "…"])


def _whole_numbers(c: Cells) -> list[int]:
    """Return a column's first numbers if they are all whole, and otherwise none."""
    cells = [cell.removesuffix(".0") for cell in c.sample if kind(cell) == c.kind]
    return list(map(int, cells)) if all(n.isdecimal() and len(n) < 50 for n in cells) else []


def is_identifier(c: Cells) -> bool:
    is_unnamed = c.place == 1 and c.header in ("", "Unnamed: 0")
    is_index = is_unnamed and any(other.header for other in c.table.columns)
    return bool((is_index or IDENTIFIER.fullmatch(c.header)) and _whole_numbers(c))


def is_counter(c: Cells) -> bool:
    """Say whether a column only labels the rows: by its name, or by counting 1, 2, 3, …"""
    values = _whole_numbers(c)
    counts = values[:1] in ([0], [1]) and values == list(range(values[0], values[0] + len(values)))
    return is_identifier(c) or (counts and bool(c.header) and not CLOCK.match(c.header))


def choose_pair(
    table: Table, x: Cells | None, y: Cells | None, group: Cells | None, time: Cells | None
) -> list[Cells]:
    """Fill in x and y: the columns so named, or else numbers, then a date, then a counter."""
    numbers, dates = ([c for c in table.columns if c.kind == k] for k in ("number", "date"))
    y = y or next((c for c in named(table, "y") if c.kind == "number" and c != x), None)
    x = x or next((c for c in named(table, "x") if c.kind != "text" and y and c != y), None)
    only_for_x = [*dates, time]
    free = [c for c in numbers + dates[:1] if c not in (x, y, group, *(only_for_x if x else []))]
    free.sort(key=lambda c: (is_identifier(c), is_counter(c)))
    if len(free) < (needed := [x, y].count(None)):
        raise InputError(
            "two columns of plain numbers are needed. Choose with --x and --y among: {columns}.",
            columns=_listing(table.columns),
        )
    spare = sorted(free[:needed], key=lambda c: (c not in only_for_x, c.place))
    return [column or spare.pop(0) for column in (x, y)]


def choose_y(table: Table, taken: list[Cells | None]) -> Cells:
    """Beside several inputs, y is the column so named, or else the last numeric one."""
    free = [c for c in table.columns if c.kind == "number" and c not in taken and not is_counter(c)]
    if not free:
        raise InputError("no column of numbers is left to predict. Name one with --y.")
    y = next((c for c in named(table, "y") if c in free), free[-1])
    if y is free[-1]:
        table.notes.append(tr("The last numeric column is predicted. Choose another with --y."))
    return y


def as_input(c: Cells, may_be_labels: bool = False) -> tuple[Column, Array]:
    """A few words among numbers are slips, and many make the column a category."""
    if may_be_labels and column_kind(c.sample, share=0.9) == "text":
        codes, labels = c.codes()
        return Column(c.name, "category", labels), codes
    return Column(c.name, "date" if c.is_dated() else "number"), c.quantities()


def usable(
    table: Table, asked: list[Cells], y: Cells, taken: list[Cells | None], rows: NDArray[np.bool_]
) -> dict[Cells, tuple[Column, Array]]:
    """Read the inputs asked for, or else all that are not taken. Note why any is left out."""
    inputs, left_out = {}, []
    for c in asked or [c for c in table.columns if c != y and c.sample]:
        if not asked and (c in taken or is_counter(c)):
            reason = tr("groups the rows") if c in taken else tr("labels the rows")
        else:
            column, values = as_input(c, may_be_labels=True)
            filled = values[rows & ~np.isnan(values)]
            is_free = len(column.labels) > min(MAX_LABELS, max(2, len(filled) / 2))
            if filled.size and np.ptp(filled) and not is_free:
                inputs[c] = column, values
                continue
            example = column.labels[0][:20] if is_free else ""
            reason = tr("free text, such as {cell!r}", cell=example) if is_free else tr("constant")
        left_out.append(f"{c.name} ({reason})")
    if not inputs:
        raise InputError("no input is usable among: {columns}.", columns=some(left_out or ["-"]))
    if left_out:
        table.notes.append(tr("Left out: {columns}.", columns=some(left_out)))
    return inputs
