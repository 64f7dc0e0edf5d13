"""Find the table among a file's lines: its separator, first row and header.

A *value* is a number or a date. The *body* is the records that look like rows of data.
"""

import re
from dataclasses import dataclass
from itertools import islice
from statistics import mode

from bias_variance_lessons.reading.cells import column_kind, count_values, kind
from bias_variance_lessons.reading.records import COMMENT, SPACED_COMMENT, Dialect, Row, records

SEPARATORS = "\t;, "
YEAR = re.compile(r"(19|20)\d\d")
BARE_YEAR = re.compile(r"\s*(19|20)\d\d\b")
DECIMAL_COMMAS = re.compile(r"(?i)(^|\s)-?\d+,\d+(e[-+]\d+)?\s+-?\d")  # as in 1,5 2,5
CUT_NUMBER = {  # an unquoted row that may hold 10,500 or 10,5 or 70 620
    ",": re.compile(r'(?!").*(?<![\d.])[1-9]\d{0,2},\d{3}\b|(?!.*[".]).*\d,\d'),
    " ": re.compile(r'(?!").*(?<![\d.])[1-9]\d{0,2} \d{3}\b'),
}
MARK_IN_NAME = re.compile(r"\s*(% ?\w|# of )")  # as in "% urban" and "# of rooms"

Rows = dict[int, Row]  # by line number


@dataclass
class Layout:
    dialect: Dialect
    start: int  # the line of the first row of data
    headers: list[Row]  # several if there is a line of units, and empty names if there is none
    size: int  # how many of the first records are rows of data
    has_names: bool = False  # there is a header as wide as the rows, right above them
    has_pairs: bool = False  # two columns hold values


@dataclass
class Head:
    """The first records of a file, as one dialect cuts them."""

    lines: list[str]
    dialect: Dialect
    rows: Rows
    body: Rows
    width: int

    @property
    def is_spaced(self) -> bool:
        return self.dialect.separator == " "

    def body_matches(self, pattern: re.Pattern[str]) -> bool:
        return all(pattern.match(self.lines[n - 1]) for n in self.body)


def find_layout(lines: list[str], separators: str) -> Layout | None:
    """Of the separators that give many rows, take the first that fits best."""
    unquoted = re.sub(r'"[^"]*"', "", "".join(lines[:1000]))
    layouts = []
    for separator in separators:
        if separator in unquoted or separator == " ":  # tabs count as spaces too
            head = _read_head(lines, separator)
            layout = _layout_of_values(head) or _layout_of_words(head)
            if layout:
                layouts.append(layout)
    most = max((layout.size for layout in layouts), default=0)
    layouts = [layout for layout in layouts if layout.size > most / 2]
    return max(layouts, key=lambda layout: (layout.has_names, layout.has_pairs), default=None)


def _read_head(lines: list[str], separator: str) -> Head:
    """A # or % starts a comment, unless many rows start with a label such as #ff0000."""
    if any(COMMENT.match(line) for line in lines[:1000]):
        head = _cut(lines, Dialect(separator, SPACED_COMMENT))
        unmarked = [row[0] for n, row in head.body.items() if not COMMENT.match(lines[n - 1])]
        marks_are_common = len(unmarked) < 0.75 * len(head.body)
        if marks_are_common and column_kind(unmarked) == "text":
            return head
    return _cut(lines, Dialect(separator))


def _cut(lines: list[str], dialect: Dialect) -> Head:
    """The table is as wide as most of the records that hold values."""
    longest = max(map(len, lines[:1000]), default=0)
    count = min(1000, 20 + 300_000 // (1 + longest))  # fewer in a very wide file
    filled = (record for record in records(lines, dialect, strict=False) if record[1])
    rows = {n: [cell.strip() for cell in row] for n, row in islice(filled, count)}
    fewest = 2 if dialect.separator == " " else 1  # any title has spaces, and many have a number
    body = {n: row for n, row in rows.items() if len(row) > 1 and count_values(row) >= fewest}
    width = mode(map(len, body.values())) if body else 0
    body = {n: row for n, row in body.items() if len(row) == width}
    return Head(lines, dialect, rows, body, width)


def _layout_of_values(head: Head) -> Layout | None:
    if not head.body:
        return None
    columns = zip(*head.body.values(), strict=True)
    numeric = [j for j, column in enumerate(columns) if column_kind(column) != "text"]
    start = _first_row(head, numeric)
    headers = _headers(head, start)
    layout = Layout(head.dialect, start, [[""] * head.width], len(head.body))
    if headers:
        layout.headers = list(headers.values())
        line_below = head.lines[max(headers)]
        layout.has_names = bool(line_below.strip()) and len(layout.headers[-1]) == head.width
    cuts_numbers = head.dialect.separator == "," and all(
        DECIMAL_COMMAS.search(head.lines[n - 1]) for n in head.body
    )
    layout.has_pairs = len(numeric) > 1 and (layout.has_names or not cuts_numbers)
    return layout


def _layout_of_words(head: Head) -> Layout | None:
    """In a table with no values at all, the first full row is the header, unless it is data."""
    full = {n: row for n, row in head.rows.items() if len(row) - row.count("") > 1}
    if head.is_spaced or len(full) < 2:
        return None
    width = mode(map(len, full.values()))
    first = next(n for n, row in full.items() if len(row) == width)
    below = [n for n in head.rows if n > first]
    if not below or _recurs(head.rows[first], head.rows):
        return Layout(head.dialect, first, [[""] * width], len(full))
    # With digits in it, the line may as well be data that another separator cuts better.
    has_names = not re.search(r"\d", head.lines[first - 1])
    return Layout(head.dialect, below[0], [head.rows[first]], len(full) - 1, has_names)


def _recurs(row: Row, rows: Rows) -> bool:
    """Say whether most of a row's cells come up again in their columns, as labels do."""
    alike = [other for other in rows.values() if len(other) == len(row)]
    counts = [sum(other[j] == cell for other in alike) for j, cell in enumerate(row) if cell]
    recurring = [count for count in counts if count > 2]
    return len(counts) > 1 and len(recurring) > len(counts) / 2


def _first_row(head: Head, numeric: list[int]) -> int:
    """The data starts below the last row of words, so a flawed first row is never skipped."""
    rows = head.rows

    def kinds(row: Row) -> set[str]:
        return {kind(row[j]) for j in numeric if j < len(row) and row[j]}

    def is_clean(row: Row) -> bool:
        return "text" not in kinds(row) and count_values(row) > 1

    def is_words(row: Row) -> bool:
        if head.is_spaced and len(row) != head.width:  # its cells are in no column
            return count_values(row) < min(2, len(row))
        if row[0].endswith(":"):  # as in "Date:"
            return True
        has_values = bool(kinds(row) & {"number", "date"}) or kinds(row) == {"missing"}
        return not has_values and not (len(row) == head.width and _recurs(row, rows))

    first_clean = next((n for n, row in head.body.items() if is_clean(row)), min(head.body))
    above = [n for n in rows if n < first_clean]
    last_words = next((n for n in reversed(above) if is_words(rows[n])), 0)
    first, *later = (n for n in rows if n > last_words)
    has_header = any(rows.get(first - 1, [])[1:])
    if later and not has_header and _are_names(rows[first], rows[later[0]]):
        return later[0]
    return first


def _are_names(row: Row, below: Row) -> bool:
    """Recognise the two common headers made of numbers: a run of years, and pandas' 0, 1, …"""
    years = [cell for cell in row if YEAR.fullmatch(cell)]
    only_years = len(years) > 1 and len(years) == count_values(row)
    if only_years and not any(map(YEAR.fullmatch, below)):
        return True
    return row == ["", *map(str, range(len(row) - 1))]


def _headers(head: Head, start: int) -> Rows:
    """Return the last line of names above the data, and any that stand right above that one."""
    width = head.width
    # A bare year is likelier data than a row's name, and the short line above it a title.
    cut_number = CUT_NUMBER.get(head.dialect.separator)
    is_unsure = head.body_matches(BARE_YEAR) or bool(cut_number and head.body_matches(cut_number))

    found = {}
    for n, row in _lines_above(head, start).items():
        if row[0].endswith(":"):  # as in "Data: y x"
            row = row[1:]
        is_comment = n not in head.rows
        is_one_short = width > 2 and len(row) == width - 1 and n == start - 1 and not is_comment
        if is_one_short and not is_unsure and not count_values(row) and _has_row_names(head.body):
            row = ["", *row]
        may_be_title = is_comment or head.is_spaced
        # Rows that are longer than the header found here are refused when they are read.
        is_header = len(row) == width or not may_be_title or (is_one_short and is_unsure)
        if is_header and any(row[1:]):
            found[n] = row

    last = max(found, default=0)
    headers = {}
    for n, row in found.items():
        adjoins_last = all(line.strip() for line in head.lines[n:last])
        if n == last or (len(row) == width and adjoins_last):
            headers[n] = row
    return headers


def _lines_above(head: Head, start: int) -> Rows:
    """Return the last two records above the data, and a comment if one stands right above it."""
    numbers = [n for n in head.rows if n < start]
    above = {n: head.rows[n] for n in numbers[-2:]}
    last = max((n for n in range(1, start) if head.lines[n - 1].strip()), default=start)
    line = head.lines[last - 1]
    if head.dialect.comment.match(line):
        for _, row in records([line.lstrip("#% ")], head.dialect, strict=False):
            above[last] = [cell.strip() for cell in row] or [""]
            if MARK_IN_NAME.match(line) and not head.is_spaced:
                above[last][0] = line.split(head.dialect.separator)[0].strip()
    return above


def _has_row_names(body: Rows) -> bool:
    """Say whether each row starts with a label of its own, which R leaves out of the header."""
    names = {row[0] for row in body.values() if row[0].isdecimal() or kind(row[0]) != "number"}
    no_empty_column = all(any(column) for column in zip(*body.values(), strict=True))
    return len(names) == len(body) and no_empty_column
