"""Find the table among a file's lines, and cut it into cells. See docs/data-files.md."""

import csv
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from statistics import mode

from numerics.errors import InputError

from .cells import column_kind, kind

SEPARATORS = "\t;, "
SAMPLE_LINES, SAMPLE_CHARACTERS = 1000, 300_000
BLOCK = 200  # lines read at a time
VALUES = {"number", "date"}
YEAR = re.compile(r"(19|20)\d\d")
CUT_NUMBER = re.compile(r"(?<![\d.])\d+(,\d+(?![\d.])|[, ]\d{3}(?!\d))")  # 10,5 or 70 620
is_comment = re.compile(r"\s*(%|#(?!N/A|[A-Z/0]+[!?]))").match  # but #N/A and #DIV/0! are cells

Row = list[str]
Rows = dict[int, Row]  # by line number


@dataclass
class Layout:
    separator: str
    start: int  # the line of the first row of data
    width: int
    headers: list[Row]  # the rows that could name the columns, the likeliest first
    size: int  # how many of the first lines are rows
    merit: tuple[float, ...]  # how well the separator fits; the first entry counts most


def records(
    lines: Iterable[str], separator: str, first: int = 1, strict: bool = True
) -> Iterator[tuple[int, Row]]:
    """Yield each record's line number and cells. A quoted cell may run over several lines."""
    cut = separator.strip(" ") or None  # to str.split, None means any run of spaces
    numbered = enumerate(lines, first)
    for number, line in numbered:
        row = line.split(cut)
        if '"' in line and not is_comment(line):
            try:
                row = _quoted_record(chain([(number, line)], numbered), separator)
            except csv.Error:
                if strict:
                    raise InputError(
                        "line {line} has a stray or unclosed quote. Remove it.", line=number
                    ) from None
        yield number, row


def _reader(lines: Iterable[str], separator: str, end: str = "") -> Iterator[Row]:
    if separator == " ":
        lines = map(" ".join, map(str.split, lines))
    lines = (line + end for line in lines) if end else lines
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _quoted_record(numbered: Iterable[tuple[int, str]], separator: str) -> Row:
    row = next(_reader((line for _, line in numbered), separator, end="\n"))
    if "\n" not in "".join(row):
        return row
    text = separator.join(cell if "\n" in cell else cell.replace(separator, "") for cell in row)
    parts = [line.split(separator) for line in text.split("\n")]
    if sum(len(part) >= len(row) and _count_values(part) > 0 for part in parts) > 1:
        raise csv.Error("the quotes swallow whole rows, as a pair of ditto marks does")
    return [" ".join(cell.split()) for cell in row]


def find_layout(lines: list[str], separators: str) -> Layout | None:
    """Try each separator on the first lines. Of those that find many rows, take the best fit."""
    layouts = [layout for separator in separators if (layout := _layout(lines, separator))]
    most = max((layout.size for layout in layouts), default=0)
    return max(layouts, key=lambda layout: (2 * layout.size > most, layout.merit), default=None)


def _layout(lines: list[str], separator: str) -> Layout | None:
    """The table is as wide as most of the rows that hold values."""
    longest = max(map(len, lines[:SAMPLE_LINES]), default=0)
    size = min(SAMPLE_LINES, 20 + SAMPLE_CHARACTERS // (longest + 1))
    found = ((n, [cell.strip() for cell in row]) for n, row in records(lines, separator, 1, False))
    sample = dict(islice(((n, row) for n, row in found if any(row)), size))
    rows = {n: row for n, row in sample.items() if not is_comment(lines[n - 1])}
    fewest = 2 if separator == " " else 1  # any title has spaces, and many have a number
    body = {n: row for n, row in rows.items() if len(row) > 1 and _count_values(row) >= fewest}
    if not body:
        return None
    width = mode(map(len, body.values()))
    body = {n: row for n, row in body.items() if len(row) == width}
    columns = [i for i in range(width) if column_kind(row[i] for row in body.values()) in VALUES]
    start = _first_row(rows, body, columns, separator)

    comments = [n for n in sample if n < start and n not in rows]
    above = [n for n in rows if n < start][-2:] + comments[-1:]
    headers = _headers({n: sample[n] for n in above}, body, lines, separator, start)
    # A row with a blank line below it is a title, unless the rows of data have one too.
    close = [n for n in headers if n in rows and (lines[n].strip() or start + 1 not in sample)]
    is_named = any(len(headers[n]) == width and _is_tidy(headers[n]) for n in close)
    is_tabbed = separator == "\t" and (is_named or len(columns) > 1)
    in_values = sum(len(row[i]) for row in body.values() for i in columns) / len(body)
    merit = (is_named, all(map(_is_tidy, body.values())), is_tabbed, in_values)
    return Layout(separator, start, width, list(headers.values()), len(body), merit)


def _first_row(rows: Rows, body: Rows, columns: list[int], separator: str) -> int:
    """The data starts below the last row of words, so a flawed first row is never skipped."""

    def kinds(row: Row) -> set[str]:
        return {kind(row[i]) for i in columns if i < len(row) and row[i]}

    def is_words(row: Row) -> bool:
        if separator == " " and len(row) != len(rows[sound]):
            return _count_values(row) < min(2, len(row))
        return kinds(row).isdisjoint(VALUES) and kinds(row) != {"missing"}

    clean = (n for n, row in body.items() if "text" not in kinds(row) and _count_values(row) > 1)
    sound = next(clean, min(body))
    top = max((n for n in rows if n < sound and is_words(rows[n])), default=0)
    first, *later = (n for n in rows if n > top)
    has_header = any(rows.get(first - 1, [])[1:])
    is_header = later and not has_header and _are_names(rows[first], rows[later[0]])
    return later[0] if is_header else first


def _is_tidy(row: Row) -> bool:
    """The wrong separator cuts through quoted cells, and leaves their quotes behind."""
    return not any(cell.startswith('"') or cell.endswith('"') for cell in row)


def _count_values(row: Row) -> int:
    return sum(kind(cell.strip()) in VALUES for cell in row)


def _are_names(row: Row, below: Row) -> bool:
    """Recognise the two common headers made of numbers: a run of years, and pandas' 0, 1, …"""
    years, years_below = (sum(bool(YEAR.fullmatch(cell)) for cell in r) for r in (row, below))
    are_years = years == _count_values(row) > 1 and not years_below
    return are_years or row == ["", *map(str, range(len(row) - 1))]


def _headers(above: Rows, body: Rows, lines: list[str], separator: str, start: int) -> Rows:
    """Of the rows just above the data, return those that could name it, the likeliest first."""
    width, found = len(body[min(body)]), {}
    for n, row in above.items():
        row = [row[0].lstrip("#% "), *row[1:]]
        if separator == " " and (not row[0] or row[0].endswith(":")):  # "# x y" or "Data: y x"
            row = row[1:]
        if not any(row[1:]) or row[0].endswith(":"):
            continue
        is_plain = not is_comment(lines[n - 1])
        if len(row) == width or (is_plain and separator != " "):
            found[n] = row
        if len(row) == width - 1 and is_plain and lines[n].strip():
            if separator in ", " and all(_has_cut_number(lines[i - 1], separator) for i in body):
                found[n] = row  # the rows are then refused as too long
            elif _has_row_names(list(body.values())):
                found[n] = ["", *row]

    def rank(n: int) -> tuple[int, ...]:
        blanks_below = sum(not line.strip(separator + " ") for line in lines[n : start - 1])
        return blanks_below, len(found[n]) != width, -sum(map(bool, found[n]))

    return {n: found[n] for n in sorted(found, key=rank)}


def _has_cut_number(line: str, separator: str) -> bool:
    return not line.startswith('"') and any(separator in m[0] for m in CUT_NUMBER.finditer(line))


def _has_row_names(rows: list[Row]) -> bool:
    """Say whether each row starts with a label of its own, which R leaves out of the header."""
    labels = {row[0] for row in rows if row[0].isdecimal() or kind(row[0]) != "number"}
    return len(labels) == len(rows) and any(row[-1] for row in rows)


def read_columns(lines: list[str], layout: Layout, width: int) -> tuple[Sequence[int], list[Row]]:
    """Return each row's line number, and each column as blocks of text with a cell on each line."""
    numbers, blocks, first, separator = array("q"), [], layout.start, layout.separator
    while block := lines[first - 1 : first - 1 + BLOCK]:
        end = first + len(block)
        if rows := _regular_rows(block, separator, width):
            numbers.extend(range(first, end))
        else:
            rest = map(lines.__getitem__, range(first - 1, len(lines)))
            for number, row in records(chain(rest, [""]), separator, first):
                if number >= end:  # later than the block's end, if a quoted cell ran past it
                    break
                if "".join(row).strip() and not is_comment(lines[number - 1]):
                    numbers.append(number)
                    rows.append(row if len(row) == width else _fit(row, width, number, separator))
            end = number
        if rows:
            blocks.append(["\n".join(map(str.strip, cells)) for cells in zip(*rows, strict=True)])
        first = end
    return numbers, [list(column) for column in zip(*blocks, strict=True)]


def _regular_rows(block: list[str], separator: str, width: int) -> list[Row]:
    """Cut lines at speed if each is one full row of data. Otherwise return no rows."""
    try:
        rows = list(_reader(block, separator))
    except csv.Error:
        return []
    if len(rows) < len(block) or set(map(len, rows)) != {width}:
        return []
    return [] if re.search(r"\n\s*?[\n#%]", "\n".join(["", *(r[0] for r in rows), ""])) else rows


def _fit(row: Row, width: int, line: int, separator: str) -> Row:
    """Pad a short row, unless there is no telling which column a cell belongs to."""
    filled = max(i + 1 for i, cell in enumerate(row) if cell.strip())
    if filled > width or (separator == " " and filled > 1):
        raise InputError(
            "line {line} has {count} cells, not {width}. Write NA for a missing value, leave out "
            "thousands separators, and quote a cell that holds the separator.",
            line=line, count=filled, width=width,
        )
    return (row + [""] * width)[:width]
