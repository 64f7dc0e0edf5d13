"""Give each column its type, and leave out those from which nothing can be learnt."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.output.text import join, tr
from bias_variance_lessons.reading.cells import kind
from bias_variance_lessons.reading.choosing import (
    Roles,
    has_id_name,
    is_counter,
    is_identifier,
    some,
)
from bias_variance_lessons.reading.columns import Array, Cells, Mask, Table
from bias_variance_lessons.reading.labels import (
    Labels,
    hardly_repeat,
    holds_codes,
    holds_labels,
    labels,
)
from bias_variance_lessons.reading.quantities import is_dated, numbers, numbers_or_days


@dataclass(frozen=True)
class Column:
    """A date is held as days since 1970-01-01, and a category as an index into `labels`."""

    name: str
    kind: Literal["number", "date", "category"] = "number"
    labels: tuple[str, ...] = ()


class Input(NamedTuple):
    """A column as it was given, its type, and its values."""

    cells: Cells
    column: Column
    values: Array


class Useless(Exception):
    """A column cannot serve as an input. The message is the reason, translated."""


def read_y(y: Cells, may_be_classes: bool) -> Input:
    """Read y as numbers, or as classes if it holds labels. A gap is nan."""
    if not y.sample and not labels(y).names:
        raise y.empty_error()
    if may_be_classes and (_is_plainly_labels(y) or holds_codes(y)):
        return _read_classes(y)
    try:
        return Input(y, Column(y.name), numbers(y))
    except InputError:
        if may_be_classes and holds_labels(y) and not hardly_repeat(labels(y).codes):
            return _read_classes(y)
        raise


def _read_classes(y: Cells) -> Input:
    classes = labels(y)
    if hardly_repeat(classes.codes) and not y.is_declared_category:
        raise InputError("{column} is {text}. Predict another.", column=y.name, text=_free_text(y))
    if len(classes.names) == 1:
        classes = classes.with_gap_label()  # in a column of "yes" and blanks, the other class
    return Input(y, Column(y.name, "category", classes.names), classes.codes)


def read_quantity(cells: Cells) -> Input:
    """Read a column as numbers or dates. A gap is nan."""
    if not cells.sample and not labels(cells).names:
        raise cells.empty_error()
    column = Column(cells.name, "date" if is_dated(cells) else "number")
    return Input(cells, column, numbers_or_days(cells))


def read_named_inputs(columns: list[Cells], rows: Mask) -> list[Input]:
    """Read these rows of the columns that the user named. Each is used, or refused."""
    inputs = []
    for cells in columns:
        try:
            inputs.append(_read_input(cells, rows))
        except Useless as reason:
            raise InputError(
                "{column} cannot be an input ({reason}). Take it out of --x.",
                column=cells.name,
                reason=reason,
            ) from None
    return inputs


def read_all_inputs(table: Table, roles: Roles, rows: Mask) -> list[Input]:
    """Read these rows of every column that can serve, and note why any other is left out."""
    inputs = []
    reasons = {}
    for cells in table.columns:
        is_padding = not cells.header and cells.is_blank  # as after a trailing comma
        if cells is roles.y or is_padding:
            continue
        if cells is roles.group:
            reasons[cells] = tr("groups the rows")
        elif cells is roles.split:
            reasons[cells] = tr("splits the rows")
        else:
            try:
                inputs.append(_read_input(cells, rows))
            except Useless as reason:
                reasons[cells] = str(reason)

    counters = [found.cells for found in inputs if _counts_rows(found)]
    if len(counters) < len(inputs):  # with no other input, 1, 2, 3, … must be meant as one
        inputs = [found for found in inputs if found.cells not in counters]
        reasons |= dict.fromkeys(counters, tr("labels the rows"))

    left_out = [f"{cells.name} ({reasons[cells]})" for cells in table.columns if cells in reasons]
    if not inputs:
        raise InputError("no input is usable among: {columns}.", columns=some(left_out or ["-"]))
    if left_out:
        table.notes.append(tr("Left out: {columns}.", columns=join(left_out)))
    return inputs


def _counts_rows(found: Input) -> bool:
    return found.column.kind != "category" and is_counter(found.cells)


def _is_plainly_labels(cells: Cells) -> bool:
    return cells.is_declared_category or cells.kind == "text"


def _read_input(cells: Cells, rows: Mask) -> Input:
    if _is_plainly_labels(cells):
        return _read_category(cells, rows)
    try:
        quantity = read_quantity(cells)
    except InputError:
        if holds_labels(cells):
            return _read_category(cells, rows)
        raise
    values = quantity.values[rows]
    if has_id_name(cells) and is_identifier(cells) and not hardly_repeat(values):
        return _read_category(cells, rows)  # a shop's number is a name, not an amount
    filled = values[~np.isnan(values)]
    if not filled.size or np.ptp(filled) == 0:
        # Only the gaps can vary, as in a column of ones and blanks.
        gaps_or_not = np.where(np.isnan(values), np.nan, 0)
        return _category(cells, Labels(gaps_or_not, (cells.sample[0],) if filled.size else ()))
    return quantity._replace(values=values)


def _read_category(cells: Cells, rows: Mask) -> Input:
    found = labels(cells).take(rows)
    if hardly_repeat(found.codes) and not cells.is_declared_category:
        raise Useless(_free_text(cells))
    return _category(cells, found)


def _category(cells: Cells, found: Labels) -> Input:
    if not found.names:
        raise Useless(tr("empty in the rows used") if cells.sample else cells.emptiness())
    found = found.with_gap_label()
    if len(found.names) == 1:
        raise Useless(tr("constant"))
    return Input(cells, Column(cells.name, "category", found.names), found.codes)


def _free_text(cells: Cells) -> str:
    words = (cell for cell in cells.filled() if kind(cell) == "text")
    example = next(words, cells.text.strip().partition("\n")[0])
    return tr("free text, such as {cell!r}", cell=example[:20])
