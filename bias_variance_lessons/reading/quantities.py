"""Read a column as numbers, or as dates in days since 1970-01-01. A gap becomes nan."""

import re
from array import array
from collections.abc import Callable
from functools import partial

import numpy as np

from bias_variance_lessons.errors import Term
from bias_variance_lessons.reading.cells import (
    DATE_ORDERS,
    OTHER_MARK,
    iso_to_days,
    kind,
    mark_shown_by,
    to_days,
)
from bias_variance_lessons.reading.columns import Array, Cells, Table

# These sizes leave room to square and sum values without overflow.
LARGEST = 1e50
SMALLEST = 1e-50

COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?")
MARKED_LINE = re.compile(r"(?m)^.*[.,]\d.*")
GROUPING = " '’\xa0\u202f"  # these never mark decimals, so they can only set off thousands

NOT_A_NUMBER = Term(
    "{row}: {cell!r} in {column} is not a number like the rest. Correct it, or write NA."
)
NOT_A_QUANTITY = Term(
    "{row}: {cell!r} in {column} is not a plain number. This column must hold quantities, not "
    "classes or text."
)
OUT_OF_RANGE = Term(
    "{row}: {cell} in {column} is infinite, or outside the sizes 1e-50 to 1e50. Change its units, "
    "or write NA."
)
UNCLEAR_MARK = Term(
    "{row}: the mark in {cell!r} could be for decimals or thousands. Write {column} without "
    "thousands separators, or use decimal points and commas between cells."
)
NOT_A_DATE = Term(
    "{row}: {cell!r} in {column} is not a date like the rest. Write dates as 2021-10-31."
)
UNCLEAR_DATE = Term("{row}: day, month or year could swap in {cell!r}. Write dates as 2021-10-31.")


def is_dated(column: Cells) -> bool:
    if column.kind == "date":
        return True
    return column.kind == "number" and all(map(COMPACT_DATE.fullmatch, column.filled()))


def numbers_or_days(column: Cells) -> Array:
    return days(column) if is_dated(column) else numbers(column)


def numbers(column: Cells) -> Array:
    if isinstance(column.content, str):
        values = _convert(column, _plain_numbers(column), float)
    else:
        values = column.content.astype(float)
    if len(values) < len(column.table.lines):
        raise column.error(len(values), NOT_A_NUMBER if column.kind == "number" else NOT_A_QUANTITY)
    sizes = np.where(np.isnan(values), 0, np.abs(values))
    if sizes.any() and not SMALLEST <= sizes.max() <= LARGEST:
        raise column.error(int(sizes.argmax()), OUT_OF_RANGE)
    return values


def days(column: Cells) -> Array:
    """One order of day, month and year must fit every cell. If two do, they must agree."""
    count = len(column.table.lines)
    as_iso = _convert(column, column.text, iso_to_days)
    if len(as_iso) == count:
        return as_iso
    readings = [_convert(column, column.text, partial(to_days, order)) for order in DATE_ORDERS]
    complete = [reading for reading in readings if len(reading) == count]
    if not complete:
        raise column.error(max(map(len, [as_iso, *readings])), NOT_A_DATE)
    disagree = np.ptp(complete, axis=0) > 0
    if disagree.any():
        raise column.error(int(disagree.argmax()), UNCLEAR_DATE)
    return complete[0]


def _convert(column: Cells, text: str, parse: Callable[[str], float]) -> Array:
    """Parse the lines of `text`, up to the first that fails and is not a gap in the column."""
    cells = text.split("\n")
    as_written = cells if text == column.text else column.text.split("\n")
    remaining = iter(cells)
    values = array("d")
    while len(values) < len(cells):
        try:
            values.extend(map(parse, remaining))  # keeps what it has read when a cell fails
        except ValueError:
            if kind(as_written[len(values)]) != "missing":
                break
            values.append(np.nan)
    return np.array(values)


def _plain_numbers(column: Cells) -> str:
    """Respell the column for float(). A "!" spoils what must not pass for a number."""
    text = column.text.replace("_", "!")  # float() would read 2020_01 as 202001
    text = text.replace("−", "-")
    if column.kind != "number":
        return text
    if column.unit:
        unit = column.unit
        cells = [cell.replace(unit, "") if unit in cell else "!" for cell in text.split("\n")]
        text = "\n".join(cells)
    mark = _decimal_mark(column)
    separators = OTHER_MARK[mark] + GROUPING
    if any(separator in text for separator in separators):
        grouped = rf"(?m)^[-+]?[1-9]\d{{0,2}}([{separators}]\d{{3}})+(?!\d)"
        without_separators = str.maketrans("", "", separators)
        text = re.sub(grouped, lambda number: number[0].translate(without_separators), text)
    return text.replace(OTHER_MARK[mark], "!").replace(mark, ".")


def _decimal_mark(column: Cells) -> str:
    """Return "." or ",", or refuse a column in which the mark could as well set off thousands."""
    text = column.text
    if "." not in text and "," not in text:
        return "."
    first = None
    for line in MARKED_LINE.finditer(text):
        shown = mark_shown_by(line[0])
        if shown:
            return shown
        first = first or line
    if not first:
        return "."

    # Every marked number looks like 1,200, so only its surroundings can tell.
    if column.unit.strip() in ("$", "£", "¥", "￥") and "," in first[0]:
        return "."
    mark = "," if "," in first[0] else "."
    if OTHER_MARK[mark] in text or not _is_decimal_in(column.table, mark, text):
        raise column.error(text.count("\n", 0, first.start()), UNCLEAR_MARK)
    return mark


def _is_decimal_in(table: Table, mark: str, text: str) -> bool:
    """Say whether the rest of the table makes `mark` the decimal mark in a column's text."""
    if table.decimal_marks:
        return table.decimal_marks == {mark}
    if table.separator in "\t;" and re.search(r"(?m)^-?\d{2,3}$", text):
        return False  # 950 beside 1.050
    return mark == ("," if table.separator == ";" else ".")
