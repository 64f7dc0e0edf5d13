"""Cut a file's lines into records, as the csv module reads them, and those into columns."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from bias_variance_lessons.errors import InputError, Term
from bias_variance_lessons.reading.cells import count_values

BAD_QUOTE = Term("line {line} has a stray or unclosed quote. Remove it.")
is_comment = re.compile(r"\s*(%|#(?!N/A|[A-Z/0]+[!?]))").match  # but #N/A and #DIV/0! are cells
csv.field_size_limit(2**31 - 1)  # the file's size is limited instead

Row = list[str]


def records(
    lines: list[str], separator: str, start: int = 1, strict: bool = True
) -> Iterator[tuple[int, Row]]:
    """Yield the line number and cells of each record that is not blank. A comment has no cells."""
    number, is_spaced = start, separator == " "  # `number` is the line that opens the next record

    def source() -> Iterator[str]:
        for n, line in enumerate(islice(lines, start - 1, None), start):
            if ("#" in line or "%" in line) and n == number and is_comment(line):
                line = "\n"  # a quote in a comment must not open a cell
            yield line.strip().replace("\t", " ") + "\n" if is_spaced else line

    reader = csv.reader(source(), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for row in reader:
            end = start + reader.line_num
            if end > number + 1:
                if strict and _swallows_rows(row, lines[number - 1 : end - 1], separator):
                    raise InputError(BAD_QUOTE, line=number)
                row = [" ".join(cell.split()) for cell in row]
            if (row and row[0].strip()) or "".join(row).strip() or is_comment(lines[number - 1]):
                yield number, row
            number = end
    except csv.Error:
        raise InputError(BAD_QUOTE, line=number) from None


def _swallows_rows(row: Row, lines: list[str], separator: str) -> bool:
    """Say whether a record's lines are rows in their own right, as between two ditto marks."""
    parts, values = [line.split(separator) for line in lines], count_values(row)
    return sum(len(part) >= len(row) and count_values(part) >= values > 0 for part in parts) > 1


def read_columns(
    lines: list[str], separator: str, start: int, width: int
) -> tuple[list[str], list[int], int]:
    """Return each column as text with a cell on each line, the rows' lines, and comments passed."""
    blocks, numbers, comments = [], [], 0
    found = records(lines, separator, start)
    while block := list(islice(found, 200)):  # a string for every cell would take 10× the memory
        cells: Row = []
        for number, row in block:
            if row:
                numbers.append(number)
                cells += row if len(row) == width else _fit(row, width, number, separator)
        comments += len(block) - len(cells) // width
        if cells:
            blocks.append(["\n".join(map(str.strip, cells[i::width])) for i in range(width)])
    return ["\n".join(column) for column in zip(*blocks, strict=True)], numbers, comments


def _fit(row: Row, width: int, line: int, separator: str) -> Row:
    """Pad a short row, unless there is no telling which column a cell belongs to."""
    filled = max(i + 1 for i, cell in enumerate(row) if cell.strip())
    if filled > width or (separator == " " and filled > 1):
        raise InputError(
            "line {line} has {count} cells, not {width}. Write NA for a missing value, leave out "
            "thousands separators, and quote a cell that holds the separator.",
            line=line,
            count=filled,
            width=width,
        )
    return (row + [""] * width)[:width]
