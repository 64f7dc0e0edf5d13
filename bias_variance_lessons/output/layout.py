"""Lay a table out in 80 columns: numbers in line, heads wrapped, and what is left over below."""

import re
from typing import NamedTuple

from bias_variance_lessons.output.blocks import Column
from bias_variance_lessons.output.wrapping import MAX_WIDTH, balanced_lines, display_width

GAP = "  "
MOST_HEAD_LINES = 3


class Laid(NamedTuple):
    """A column, ready to be set beside others."""

    head: list[str]  # its lines
    cells: list[str]  # padded to one width
    is_text: bool

    @property
    def width(self) -> int:
        return max(map(display_width, self.head + self.cells))


def lay_out(columns: list[Column]) -> list[list[Laid]]:
    """Split a table into as few parts as fit the width. Each part repeats the first column."""
    layouts = []
    for head_lines in range(1, MOST_HEAD_LINES + 1):
        layouts.append(_in_parts([_laid(column, head_lines) for column in columns]))
    return min(layouts, key=len)  # of equals the first, which has the fewest lines


def aligned_cells(column: Column) -> list[str]:
    """Pad the cells to one width: text to the left, and numbers on the decimal point."""
    if column.is_text:
        return _padded(column.cells)
    parts = [cell.partition(" ± ") for cell in column.cells]
    values = _on_the_point([value for value, _, _ in parts])
    errors = _on_the_point([error for _, _, error in parts])
    cells = []
    for value, error in zip(values, errors, strict=True):
        cells.append(f"{value} ± {error}" if error.strip() else value)
    return _padded(cells)


def as_plain_text(columns: list[Column]) -> str:
    parts = []
    for part in lay_out(columns):
        head_lines = max(len(column.head) for column in part)
        rows = zip(*(_lines(column, head_lines) for column in part), strict=True)
        parts.append("\n".join(GAP.join(row).rstrip() for row in rows))
    return "\n\n".join(parts)


def _laid(column: Column, head_lines: int) -> Laid:
    """Break the head into up to so many lines, but no more than its cells' width calls for."""
    cells = aligned_cells(column)
    choices = []
    for lines in range(1, head_lines + 1):
        choices.append(Laid(balanced_lines(column.head, lines), cells, column.is_text))
    return min(choices, key=lambda laid: laid.width)


def _in_parts(columns: list[Laid]) -> list[list[Laid]]:
    first, *others = columns
    parts = [[first]]
    for column in others:
        width = sum(laid.width + len(GAP) for laid in parts[-1]) + column.width
        if width > MAX_WIDTH and len(parts[-1]) > 1:
            parts.append([first])
        parts[-1].append(column)
    return parts


def _lines(column: Laid, head_lines: int) -> list[str]:
    """Return a column's lines, all of one width. A short head stands just above its cells."""
    blanks = [""] * (head_lines - len(column.head))
    lines = blanks + column.head + column.cells
    if column.is_text:
        return _padded(lines)
    return [" " * (column.width - display_width(line)) + line for line in lines]


def _on_the_point(numbers: list[str]) -> list[str]:
    """Pad numbers so that their units stand one above the other."""
    wholes = [len(re.split("[.e%]", number)[0]) for number in numbers]
    shifted = []
    for number, whole in zip(numbers, wholes, strict=True):
        shifted.append(" " * (max(wholes) - whole) + number)
    return _padded(shifted)


def _padded(texts: list[str]) -> list[str]:
    width = max(map(display_width, texts))
    return [text + " " * (width - display_width(text)) for text in texts]
