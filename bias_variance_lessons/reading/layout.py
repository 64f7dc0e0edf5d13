"""Find the table among a file's lines: its separator, first row and header."""

import re
from dataclasses import dataclass
from itertools import islice
from statistics import mode

from bias_variance_lessons.reading.cells import column_kind, count_values, kind
from bias_variance_lessons.reading.records import Row, is_comment, records

SEPARATORS = "\t;, "
YEAR = re.compile(r"(19|20)\d\d")
BARE_YEAR = re.compile(r"\s*(19|20)\d\d\b")
DECIMAL_COMMAS = re.compile(r"(^|\s)-?\d+,\d+(e[-+]\d+)?\s+-?\d", re.I)  # as in 1,5 2,5
CUT_NUMBER = {  # an unquoted row that may hold 10,500 or 10,5 or 70 620
    ",": re.compile(r'(?!").*(?<![\d.])[1-9]\d{0,2},\d{3}\b|(?!.*[".]).*\d,\d'),
    " ": re.compile(r'(?!").*(?<![\d.])[1-9]\d{0,2} \d{3}\b'),
}

Rows = dict[int, Row]  # by line number


@dataclass
class Layout:
    separator: str
    start: int  # the line of the first row of data
    headers: list[Row]  # several if there is a line of units, and empty names if there is none
    size: int  # how many of the first records are rows of data
    fit: int  # 2 for a header as wide as the rows, plus 1 for two columns of numbers or dates


def find_layout(lines: list[str], separators: str) -> Layout | None:
    """Of the separators that give many rows, take the first that fits best."""
    unquoted = re.sub(r'"[^"]*"', "", "".join(lines[:1000])) + " "  # tabs count as spaces too
    layouts = [layout for s in separators if s in unquoted and (layout := _layout(lines, s))]
    most = max((layout.size for layout in layouts), default=0)
    layouts = [layout for layout in layouts if 2 * layout.size > most]
    return max(layouts, key=lambda layout: layout.fit, default=None)


def _layout(lines: list[str], separator: str) -> Layout | None:
    """The table is as wide as most of the records that hold values."""
    size = min(1000, 20 + 300_000 // (1 + max(map(len, lines[:1000]))))
    found = ((n, row) for n, row in records(lines, separator, strict=False) if row)
    rows = {n: [cell.strip() for cell in row] for n, row in islice(found, size)}
    fewest = 2 if separator == " " else 1  # any title has spaces, and many have a number
    body = {n: row for n, row in rows.items() if len(row) > 1 and count_values(row) >= fewest}
    if not body:
        return None
    width = mode(map(len, body.values()))
    body = {n: row for n, row in body.items() if len(row) == width}
    numeric = [i for i in range(width) if column_kind(row[i] for row in body.values()) != "text"]
    start = _first_row(rows, body, numeric, separator)
    headers = _headers(lines, rows, body, start, separator)
    names = list(headers.values()) or [[""] * width]
    is_named = bool(headers and lines[max(headers)].strip()) and len(names[-1]) == width
    cuts_numbers = separator == "," and all(DECIMAL_COMMAS.search(lines[n - 1]) for n in body)
    has_pairs = len(numeric) > 1 and (is_named or not cuts_numbers)
    return Layout(separator, start, names, len(body), 2 * is_named + has_pairs)


def _first_row(rows: Rows, body: Rows, numeric: list[int], separator: str) -> int:
    """The data starts below the last row of words, so a flawed first row is never skipped."""

    def kinds(row: Row) -> set[str]:
        return {kind(row[i]) for i in numeric if i < len(row) and row[i]}

    def is_words(row: Row) -> bool:
        if separator == " " and len(row) != len(rows[sound]):  # its cells are in no column
            return count_values(row) < min(2, len(row))
        has_values = not kinds(row).isdisjoint(["number", "date"]) or kinds(row) == {"missing"}
        return not has_values or row[0].endswith(":")

    clean = (n for n, row in body.items() if "text" not in kinds(row) and count_values(row) > 1)
    sound = next(clean, min(body))
    top = max((n for n in rows if n < sound and is_words(rows[n])), default=0)
    first, *later = (n for n in rows if n > top)
    has_header = any(rows.get(first - 1, [])[1:])
    is_header = later and not has_header and _are_names(rows[first], rows[later[0]])
    return later[0] if is_header else first


def _are_names(row: Row, below: Row) -> bool:
    """Recognise the two common headers made of numbers: a run of years, and pandas' 0, 1, …"""
    years, years_below = (sum(bool(YEAR.fullmatch(cell)) for cell in r) for r in (row, below))
    are_years = years == count_values(row) > 1 and not years_below
    return are_years or row == ["", *map(str, range(len(row) - 1))]


def _headers(lines: list[str], rows: Rows, body: Rows, start: int, separator: str) -> Rows:
    """Return the last line of names above the data, and any that stand right above that one."""
    width, found = len(body[min(body)]), {}
    above = dict([(n, row) for n, row in rows.items() if n < start][-2:])
    last = max((n for n in range(1, start) if lines[n - 1].strip()), default=start)
    if is_comment(lines[last - 1]):
        for _, row in records([lines[last - 1].lstrip("#% ")], separator, strict=False):
            above[last] = [cell.strip() for cell in row] or [""]
    # A bare year is likelier data than a row's name, and the short line above it a title.
    patterns = filter(None, [CUT_NUMBER.get(separator), BARE_YEAR])
    is_unsure = any(all(pattern.match(lines[n - 1]) for n in body) for pattern in patterns)
    for n, row in above.items():
        row = row[1:] if row[0].endswith(":") else row  # as in "Data: y x"
        is_short = len(row) == width - 1 > 1 and n in rows and n == start - 1
        if is_short and not is_unsure and not count_values(row) and _has_row_names(body):
            row = ["", *row]
        any_width = n in rows and separator != " "  # comments and spaced words may be titles
        if any(row[1:]) and (len(row) == width or any_width or (is_short and is_unsure)):
            found[n] = row  # rows that are longer than their header are then refused
    last = max(found, default=0)
    close = [n for n in found if len(found[n]) == width and all(map(str.strip, lines[n:last]))]
    return {n: row for n, row in found.items() if n in close or n == last}


def _has_row_names(body: Rows) -> bool:
    """Say whether each row starts with a label of its own, which R leaves out of the header."""
    labels = {row[0] for row in body.values() if row[0].isdecimal() or kind(row[0]) != "number"}
    return len(labels) == len(body) and all(map(any, zip(*body.values(), strict=True)))
