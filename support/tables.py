"""Tables, on the terminal and as CSV. A row maps column names to values."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from .text import Term, display_width, emit, format_number, tr

Rows: TypeAlias = Sequence[Mapping[str, object]]

HEADS = {"lambda": "λ", "theta_norm": "‖θ‖"}


def print_table(rows: Rows, digits: int = 4, hide: Sequence[str] = ()) -> None:
    """Print rows in aligned columns. A column named `…_se` is a standard error, shown as ±."""
    columns = []
    for name in rows[0]:
        if name in hide:
            continue
        values = [row[name] for row in rows]
        title = HEADS.get(name, name).replace("bias2", "bias²")
        head, shown = ("±", 2) if name.endswith("_se") else (title, digits)
        cells = [head, *(_cell(value, shown) for value in values)]
        if head == "±":  # a value that does not exist has no standard error either
            cells = [cell.replace("n/a", "-") for cell in cells]
        width = max(map(display_width, cells))
        gaps = [" " * (width - display_width(cell)) for cell in cells]
        is_text = isinstance(values[0], str)
        columns.append([c + g if is_text else g + c for c, g in zip(cells, gaps, strict=True)])
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    emit("\n".join(["", *lines, ""]))


def _cell(value: object, digits: int) -> str:
    if isinstance(value, float):
        return format_number(value, digits)
    return tr(value) if isinstance(value, Term) else str(value)


def write_csv(path: Path, rows: Rows) -> None:
    """Write rows at full precision, with `inf` for infinite and `nan` for undefined."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(rows[0])
        writer.writerows([_defuse(value) for value in row.values()] for row in rows)


def _defuse(value: object) -> object:
    """Keep text that a spreadsheet would run as a formula as text."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
