"""Tables: what a lesson asks of them, and how they print. A row maps column names to values."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.errors import Term
from bias_variance_lessons.numerics.estimate import clearly_below, tied_for_lowest
from bias_variance_lessons.output.blocks import Column, Grid
from bias_variance_lessons.output.digits import format_number, is_rough, keep_in_order
from bias_variance_lessons.output.text import as_text, one_line, present, tr

Row: TypeAlias = Mapping[str, Any]
Rows: TypeAlias = Sequence[Row]

HEADS = {"lambda": "λ", "theta_norm": "‖θ‖"}
NUMBER = re.compile(r"[-+~<]?\d[\d,.]*(e-?\d+)?%?( ± .*)?")  # a number that came as text
ROUGH = Term("A rough value: with other random draws, even its first digit could change.")


class Table:
    """Rows, in order. Comparisons count only what is beyond the values' uncertainty."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.rows = list(rows)

    def __getitem__(self, column: str) -> NDArray[Any]:
        return np.array([row[column] for row in self.rows])

    def falls(self, column: str) -> bool:
        """Say whether the last row is below the first."""
        return clearly_below(self.rows[-1][column], self.rows[0][column])

    def rises(self, column: str) -> bool:
        """Say whether the last row is above the first."""
        return clearly_below(self.rows[0][column], self.rows[-1][column])

    def lowest(self, column: str) -> list[Row]:
        """Return the row with the lowest finite value, then any that tie with it."""
        return [self.rows[i] for i in tied_for_lowest([row[column] for row in self.rows])]


def print_table(
    rows: Rows,
    show: Sequence[str] | Mapping[str, str] | None = None,
    digits: Mapping[str, int] | None = None,
) -> None:
    """Show rows in columns, over a footnote for each value that is infinite, missing or rough.

    `show` picks the columns, and as a dict it also heads them. A column `…_se` is headed ±.
    """
    present(as_grid(rows, show, digits))


def as_grid(
    rows: Rows,
    show: Sequence[str] | Mapping[str, str] | None = None,
    digits: Mapping[str, int] | None = None,
) -> Grid:
    """Return the table that `print_table` shows."""
    columns = []
    marks = {}
    for name in _names(rows, show):
        values = [row[name] for row in rows]
        head = show[name] if isinstance(show, Mapping) else _head(str(name))
        cells = _cells(values, str(name), (digits or {}).get(name))
        columns.append(Column(one_line(as_text(head)), cells, any(map(_is_text, values))))
        for value in values:
            if _note(value):
                marks[_note(value)] = _mark(value)
    if list(marks.values()).count("~") > 1:  # a reader could not tell which reason is whose
        marks = {note: mark for note, mark in marks.items() if mark != "~"} | {ROUGH: "~"}
    footnotes = [(mark, one_line(tr(note))) for note, mark in marks.items()]
    return Grid(columns, footnotes)


def _names(rows: Rows, show: Iterable[str] | None) -> list[str]:
    """Return the columns to show, once every row is seen to have them."""
    are_rows = np.iterable(rows) and len(rows) and all(isinstance(row, Mapping) for row in rows)
    names = list(show or rows[0]) if are_rows else []
    if not names or any(name not in row for row in rows for name in names):
        raise ValueError("a table needs a list of one or more dicts, with the same keys in each")
    return names


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value != "" and not NUMBER.fullmatch(value)


def _note(value: Any) -> str:
    """Return the footnote that a value needs, if any."""
    return getattr(value, "note", "") or (ROUGH if is_rough(value) else "")


def _mark(value: float) -> str:
    """Return what a footnote is known by in the table."""
    text = format_number(value)
    if not np.isfinite(value):
        return text
    return "~" if text.startswith("~") else "*"


def _head(name: str) -> str:
    if name.endswith("_se"):
        return "±"
    return HEADS.get(name, name).replace("bias2", "bias²")


def _cells(values: list[Any], name: str, digits: int | None) -> list[str]:
    keep_in_order(values)
    if name.endswith("_se"):
        # A value that does not exist has no standard error either.
        return [_cell(value, digits or 2).replace("n/a", "-") for value in values]
    return [_cell(value, digits) for value in values]


def _cell(value: object, digits: int | None) -> str:
    if value is None:
        return ""
    if isinstance(value, float):  # as it is, since an Estimate knows its digits
        return format_number(value, digits)
    if isinstance(value, np.floating):
        return format_number(float(value), digits)
    return one_line(as_text(value))
