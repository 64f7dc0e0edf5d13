"""Tables: what a lesson asks of them, and how they print. A row maps column names to values."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.errors import Term
from bias_variance_lessons.numerics.estimate import clearly_below, tied_for_lowest
from bias_variance_lessons.output.digits import format_number, is_rough, keep_in_order
from bias_variance_lessons.output.handouts import as_latex, as_markdown
from bias_variance_lessons.output.text import MAX_WIDTH, as_text, display_width, emit, tr, wrap

Row: TypeAlias = Mapping[str, Any]
Rows: TypeAlias = Sequence[Row]

HEADS = {"lambda": "λ", "theta_norm": "‖θ‖"}
STYLES = ("text", "markdown", "latex")
ROUGH = Term("A rough value: the sample is too small to be sure of even its first digit.")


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
    style: str = "text",
) -> None:
    """Print rows in columns, over a footnote for each value that is infinite, missing or rough.

    `show` picks the columns, and as a dict it also heads them. A column `…_se` is headed ±.
    """
    are_rows = np.iterable(rows) and len(rows) and all(isinstance(row, Mapping) for row in rows)
    names = list(show or rows[0]) if are_rows else []
    if not names or any(name not in row for row in rows for name in names):
        raise ValueError("a table needs a list of one or more dicts, with the same keys in each")
    heads = show if isinstance(show, Mapping) else {name: _head(str(name)) for name in names}
    columns = [[heads[name], *_cells(rows, name, (digits or {}).get(name))] for name in names]
    is_text = [any(isinstance(row[name], str) for row in rows) for name in names]
    layout = {"text": _as_text, "markdown": as_markdown, "latex": as_latex}[style]
    noted = (row[name] for row in rows for name in names if _note(row[name]))
    marks = {_note(value): _mark(value) for value in noted}
    footnotes = [wrap(tr(note), first=f"{mark:<4}") for note, mark in marks.items()]
    emit("\n".join(["", layout(columns, is_text), *[""] * bool(footnotes), *footnotes, ""]))


def _note(value: Any) -> str:
    """Return the footnote that a value needs, if any."""
    return getattr(value, "note", "") or (ROUGH if is_rough(value) else "")


def _mark(value: float) -> str:
    """Return what a footnote is known by in the table."""
    text = format_number(value)
    return text if not np.isfinite(value) else "~" if text.startswith("~") else "*"


def _head(name: str) -> str:
    return "±" if name.endswith("_se") else HEADS.get(name, name).replace("bias2", "bias²")


def _cells(rows: Rows, name: str, digits: int | None) -> list[str]:
    is_se = str(name).endswith("_se")
    keep_in_order([row[name] for row in rows])

    def cell(value: object) -> str:
        if value is None:
            return ""
        if not isinstance(value, float | np.floating):
            return "".join(char if char.isprintable() else " " for char in as_text(value))
        if is_se and np.isnan(value):  # a value that does not exist has no standard error either
            return "-"
        number = value if isinstance(value, float) else float(value)
        return format_number(number, digits or 2 * is_se)

    return [cell(row[name]) for row in rows]


def _as_text(columns: list[list[str]], is_text: list[bool]) -> str:
    """Lay out the columns. Those that do not fit go into further blocks, which repeat the first."""
    first, *others = map(_aligned, columns, is_text)
    blocks = [[first]]
    for column in others:
        width = display_width("  ".join(cells[0] for cells in [*blocks[-1], column]))
        if width > MAX_WIDTH and len(blocks[-1]) > 1:
            blocks.append([first])
        blocks[-1].append(column)
    lines = (("  ".join(cells).rstrip() for cells in zip(*b, strict=True)) for b in blocks)
    return "\n\n".join(map("\n".join, lines))


def _aligned(column: list[str], is_text: bool) -> list[str]:
    """Pad a head and its cells to one width: text to the left, numbers on the decimal point."""
    head, *cells = column
    if not is_text:
        wholes = [len(re.split("[.e]", cell)[0]) for cell in cells]
        cells = [" " * (max(wholes) - w) + cell for w, cell in zip(wholes, cells, strict=True)]
        longest = max(map(len, cells))
        width = max(longest, display_width(head))
        cells = [cell.ljust(longest).rjust(width) for cell in cells]
        head = " " * max(min(max(wholes) - 1, width - display_width(head)), 0) + head
    width = max(map(display_width, [head, *cells]))
    return [cell + " " * (width - display_width(cell)) for cell in [head, *cells]]
