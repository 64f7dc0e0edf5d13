"""Find the table in a text file: its delimiter, first row, column names and numeric columns."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from .text import InputError, join, tr

if TYPE_CHECKING:
    from _csv import Reader

MISSING = {"", "?", "na", "n/a", "#n/a", "nan"}
SAMPLE_LINES = 1000
# Commas and spaces also turn up inside cells, so they need better evidence.
DELIMITER_WEIGHTS = {"\t": 3, ";": 3, ",": 1, " ": 1}
# Generous on purpose: a column of 1,234.5 should be refused, not passed over as text.
_NUMBER = re.compile(
    r"(?i)[+-]?(?:(?:\d+(?:[.,\xa0\u202f]\d{3})*(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?|inf(?:inity)?)"
)
# A spreadsheet's #N/A or #DIV/0! is a cell, not a comment.
is_comment = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])").match


@dataclass
class Layout:
    delimiter: str
    start: int  # index of the first line of data
    width: int  # cells in a row
    numeric: list[int]  # the columns that hold numbers
    headers: list[list[str]]  # rows that may name the columns, the likeliest first

    def name(self, column: int) -> str:
        given = self.headers[0][column] if self.headers else ""
        printable = "".join(char if char.isprintable() else " " for char in given)
        return printable[:60] or tr("column {number}", number=column + 1)

    def find(self, name: str) -> int | None:
        """Return the column of that name, in any letter case."""
        for header in self.headers:
            matches = [i for i, cell in enumerate(header) if cell == name]
            matches = matches or [i for i, c in enumerate(header) if c.lower() == name.lower()]
            if len(matches) > 1:
                raise InputError("two columns are named {name}. Rename one.", name=name)
            if matches:
                self.headers = [header]
                return matches[0]
        return None

    def choose_columns(self, x: str | None, y: str | None) -> list[int]:
        """Return the columns asked for, and by default the first numeric ones."""
        chosen = [None if wanted is None else self._look_up(wanted.strip()) for wanted in (x, y)]
        if chosen[0] is not None and chosen[0] == chosen[1]:
            raise InputError("--x and --y are the same column. Choose two.")
        has_index = self.headers and self.headers[0][0] in ("", "Unnamed: 0")
        spare = [i for i in self.numeric if i not in chosen and (i > 0 or not has_index)]
        if len(spare) < chosen.count(None):
            raise InputError(
                "two numeric columns are needed. Choose with --x and --y among: {columns}.",
                columns=self._listing(),
            )
        return [spare.pop(0) if column is None else column for column in chosen]

    def notes(self, columns: list[int], by_default: bool) -> list[str]:
        """Return what a user should know of how the table was understood."""
        notes = []
        if not self.headers:
            notes.append(tr("No header was found, so line {line} is data.", line=self.start + 1))
        elif self.start > 1:
            notes.append(tr("The numbers start on line {line}.", line=self.start + 1))
        swapped = [self.name(column).lower() for column in columns] == ["y", "x"]
        unused = self.width - len(columns) - (self.find("split") is not None)
        if by_default and (unused or swapped):
            notes.append(tr("Numeric columns are taken in order; choose others with --x and --y."))
        return notes

    def fit_to_width(self, row: list[str], line: int) -> list[str]:
        """Pad a short row, unless there is no telling which column a cell belongs to."""
        filled = len(_trim(row))
        if filled > self.width or (self.delimiter == " " and 1 < filled < self.width):
            raise InputError(
                "line {line} has {count} cells, not {width}. Write NA for a missing value, and "
                "quote a cell that holds the separator.",
                line=line, count=filled, width=self.width,
            )
        return row + [""] * (self.width - len(row))

    def _look_up(self, wanted: str) -> int:
        if (column := self.find(wanted)) is not None:
            return column
        if wanted.isdecimal() and 1 <= int(wanted) <= self.width:
            return int(wanted) - 1
        raise InputError(
            "there is no column {name!r}. The columns are: {columns}.",
            name=wanted, columns=self._listing(),
        )

    def _listing(self) -> str:
        return join([f"{i + 1} ({self.name(i)})" for i in range(self.width)])


def split_cells(lines: Iterable[str], delimiter: str, strict: bool = True) -> Reader:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def find_layout(lines: list[str]) -> Layout:
    """Judge from the first lines. The table's rows are the commonest kind that hold numbers."""
    sample = dict(islice(((i, line) for i, line in enumerate(lines) if line.strip()), SAMPLE_LINES))
    comments = {i for i, line in sample.items() if is_comment(line)}
    delimiter = max(DELIMITER_WEIGHTS, key=lambda d: _evidence(sample, comments, d))
    rows = {i: _cells(line, delimiter) for i, line in sample.items()}
    full = {i: row for i, row in rows.items() if i not in comments and _count_numbers(row) >= 2}
    if not full:
        raise InputError(
            "no row holds two numbers. Save x and y as two columns of plain numbers, without "
            "dates, units or currency signs."
        )

    width = Counter(map(len, full.values())).most_common(1)[0][0]
    if delimiter == " ":
        full = {i: row for i, row in full.items() if len(row) == width}
    numeric = [column for column in range(width) if _is_numeric(column, full.values())]
    clean = (i for i, row in full.items() if not any(_is_text(row, c) for c in numeric))
    start = next(clean, min(full))
    if _are_numeric_names(rows, start, numeric):
        return Layout(delimiter, start + 1, width, numeric, [rows[start]])

    # A flawed first row is data all the same: it must be counted or refused, never skipped.
    above = [i for i in rows if i < start and any(rows[i])]
    for i in reversed([i for i in above if i not in comments]):
        if not _resembles_data(rows[i], numeric, delimiter, width):
            break
        start = i
    body = [row for i, row in rows.items() if i >= start and i not in comments]
    headers = _headers([i for i in above if i < start], rows, comments, body, delimiter, width)
    if headers:
        width = len(headers[0])
    elif delimiter != " ":
        width = max(map(len, body)) if not any(row[-1] for row in full.values()) else width
    numeric = [column for column in range(width) if _is_numeric(column, body)]
    return Layout(delimiter, start, width, numeric, headers)


def _are_numeric_names(rows: dict[int, list[str]], start: int, numeric: list[int]) -> bool:
    """Recognise the two common headers made of numbers: pandas' 0, 1, … and a run of years."""

    def holds_years(row: list[str]) -> bool:
        cells = [cell for column in numeric for cell in row[column : column + 1]]
        return len(cells) > 1 and all(re.fullmatch(r"(19|20)\d\d", cell) for cell in cells)

    if rows[start] == ["", *map(str, range(len(rows[start]) - 1))]:
        return True
    has_header = sum(map(bool, rows.get(start - 1, []))) > 1
    below = (row for i, row in rows.items() if i > start)
    years_below = any(re.fullmatch(r"(19|20)\d\d", c) for row in islice(below, 1) for c in row)
    return holds_years(rows[start]) and not has_header and not years_below


def _headers(
    above: list[int],
    rows: dict[int, list[str]],
    comments: set[int],
    body: list[list[str]],
    delimiter: str,
    width: int,
) -> list[list[str]]:
    """Return the rows just above the data that could name its columns, the likeliest first."""
    plain = [i for i in above if i not in comments]
    # Of two rows in a row, the upper holds names and the lower units. A comment comes last.
    nearest = [i for i in plain[-2:] if i >= plain[-1] - 1]
    nearest += [i for i in above[-1:] if i in comments]
    labels = [row[0] for row in body if row]
    first_is_index = len(set(labels)) == len(labels) and all(
        label.isdecimal() or not _NUMBER.fullmatch(label) for label in labels
    )
    found = []
    for i in nearest:
        row = [rows[i][0].lstrip("#% "), *rows[i][1:]]
        if delimiter == " " and (not row[0] or row[0].endswith(":")):  # "# x y" or "Data: y x"
            row = row[1:]
        if sum(map(bool, row)) < 2 - (row[:1] == [""]) or row[0].endswith(":"):
            continue
        if len(row) == width - 1 and first_is_index and i not in comments:  # as R writes it
            row = ["", *row]
        if len(row) == width or (delimiter != " " and i not in comments):
            found.append(row + [""] * (width - len(row)) * (not any(r[-1] for r in body if r)))
    most = max((sum(map(bool, row)) for row in found), default=0)
    return sorted(found, key=lambda row: (len(row) != width, sum(map(bool, row)) < most))


def _evidence(sample: dict[int, str], comments: set[int], delimiter: str) -> float:
    """Score a delimiter by how cleanly it cuts lines into two or more numbers."""
    lines = (line for i, line in sample.items() if i not in comments)
    rows = (_cells(line, delimiter) for line in lines if delimiter in line.replace("\t", "\t "))
    shares = (count / sum(map(bool, row)) for row in rows if (count := _count_numbers(row)) >= 2)
    return DELIMITER_WEIGHTS[delimiter] * sum(shares)


def _cells(line: str, delimiter: str) -> list[str]:
    cut = line[: csv.field_size_limit()]
    return [cell.strip() for cell in next(split_cells([cut], delimiter, strict=False))]


def _trim(row: list[str]) -> list[str]:
    while row and not row[-1].strip():
        row = row[:-1]
    return row


def _count_numbers(row: list[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in row)


def _is_text(row: list[str], column: int) -> bool:
    cell = row[column] if column < len(row) else ""
    return cell.lower() not in MISSING and not _NUMBER.fullmatch(cell)


def _is_numeric(column: int, rows: Iterable[list[str]]) -> bool:
    cells = [c for row in rows for c in row[column : column + 1] if c.lower() not in MISSING]
    return 0 < len(cells) <= 2 * _count_numbers(cells)


def _resembles_data(row: list[str], numeric: list[int], delimiter: str, width: int) -> bool:
    if len(row) < 2 or (delimiter == " " and len(row) != width and _count_numbers(row) < 2):
        return delimiter == " " and _count_numbers(row) == len(row)
    has_number = _count_numbers([row[column] for column in numeric if column < len(row)]) > 0
    return has_number or all(cell.lower() in MISSING for cell in row)
