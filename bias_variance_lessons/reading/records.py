"""Cut a file's lines into records, as the csv module reads them, and those into columns."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from bias_variance_lessons.errors import InputError, Term
from bias_variance_lessons.reading.cells import count_values

BAD_QUOTE = Term("line {line} has a stray or unclosed quote. Remove it.")
COMMENT = re.compile(r"\s*(%|#(?!N/A|[A-Z/0]+[!?]))")  # but #N/A and #DIV/0! are cells
SPACED_COMMENT = re.compile(r"\s*[#%]+(\s|$)")  # for a file whose rows start like #ff0000
BLOCK = 200  # records at a time: a string for every cell in the file would take 10× the memory

csv.field_size_limit(2**31 - 1)  # the file's size is limited instead

Row = list[str]


class Dialect(NamedTuple):
    separator: str
    comment: re.Pattern[str] = COMMENT


class Body(NamedTuple):
    columns: list[str]  # each as text, with a cell on each line
    lines: list[int]  # the line on which each row starts
    comments: int  # how many lines were passed over


def records(
    lines: list[str], dialect: Dialect, start: int = 1, strict: bool = True
) -> Iterator[tuple[int, Row]]:
    """Yield the line number and cells of each record that is not blank. A comment has no cells."""
    separator = dialect.separator
    is_comment = dialect.comment.match
    opening = start  # the line that opens the next record

    def source() -> Iterator[str]:
        for number, line in enumerate(islice(lines, start - 1, None), start):
            if ("#" in line or "%" in line) and number == opening and is_comment(line):
                yield "\n"  # a quote in a comment must not open a cell
            elif separator == " ":
                yield line.strip().replace("\t", " ") + "\n"
            else:
                yield line

    reader = csv.reader(source(), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for row in reader:
            end = start + reader.line_num
            if end > opening + 1:  # a quoted cell holds a line break
                if strict and _swallows_rows(row, lines[opening - 1 : end - 1], separator):
                    raise InputError(BAD_QUOTE, line=opening)
                row = [" ".join(cell.split()) for cell in row]
            is_filled = (row and row[0].strip()) or "".join(row).strip()
            if is_filled or is_comment(lines[opening - 1]):
                yield opening, row
            opening = end
    except csv.Error:
        raise InputError(BAD_QUOTE, line=opening) from None


def _swallows_rows(row: Row, lines: list[str], separator: str) -> bool:
    """Say whether a record's lines are rows in their own right, as between two ditto marks."""
    values = count_values(row)
    parts = [line.split(separator) for line in lines]
    whole_rows = [part for part in parts if len(part) >= len(row) and count_values(part) >= values]
    return values > 0 and len(whole_rows) > 1


def read_columns(lines: list[str], dialect: Dialect, start: int, width: int) -> Body:
    pieces: list[list[str]] = [[] for _ in range(width)]  # for each column, a text for each block
    numbers = []
    comments = 0
    found = records(lines, dialect, start)
    while block := list(islice(found, BLOCK)):
        cells: Row = []
        for number, row in block:
            if row:
                numbers.append(number)
                cells += row if len(row) == width else _pad(row, width, number, dialect)
            else:
                comments += 1
        if cells:
            for j in range(width):
                pieces[j].append("\n".join(map(str.strip, cells[j::width])))
    return Body(["\n".join(column) for column in pieces], numbers, comments)


def _pad(row: Row, width: int, line: int, dialect: Dialect) -> Row:
    """Pad a short row, unless there is no telling which column a cell belongs to."""
    filled = max(i + 1 for i, cell in enumerate(row) if cell.strip())
    if filled > width or (dialect.separator == " " and filled > 1):
        raise InputError(
            "line {line} has {count} cells, not {width}. Write NA for a missing value, leave out "
            "thousands separators, and quote a cell that holds the separator.",
            line=line,
            count=filled,
            width=width,
        )
    return (row + [""] * width)[:width]
