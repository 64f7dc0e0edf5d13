"""Open a text file, a workbook or a MATLAB file as a table of named columns."""

import re
from itertools import islice
from pathlib import Path

import numpy as np

from bias_variance_lessons.errors import InputError, Term
from bias_variance_lessons.output.text import tr
from bias_variance_lessons.reading.columns import Table, plain
from bias_variance_lessons.reading.layout import SEPARATORS, find_layout
from bias_variance_lessons.reading.matlab import open_matlab
from bias_variance_lessons.reading.records import Row, read_columns
from bias_variance_lessons.reading.workbooks import WORKBOOKS, read_sheet

MAX_BYTES = 100_000_000
MAX_LINES = 5_000_000
MAX_LINE_LENGTH = 2_000_000
JSON = re.compile(r'\s*(\{\s*"|\[\s*[\[{])')
OTHER_FORMAT = Term(
    "this format cannot be read. Use a text table (such as CSV), a workbook (.xlsx, .xlsm, .xlsb, "
    ".xls, .ods) or a MATLAB file (.mat). For UTF-16 text, add --encoding utf-16."
)


def open_table(
    path: Path, encoding: str, sheet: str | None, several: bool, wanted: list[str]
) -> Table:
    """Of two lines that could be the header, the one that holds the `wanted` names is meant."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError("the file is over the limit of 100 MB. Save fewer rows or columns.")
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        found = read_sheet(path, sheet)
        table = _table_in(found.lines, ",", wanted)
        table.is_workbook = True
        table.notes.insert(0, found.note)
        return table
    if sheet:
        raise InputError("--sheet is for workbooks, and this file is not one.")
    if suffix == ".mat":
        return open_matlab(path, several)
    return _table_in(_text_lines(path, encoding), SEPARATORS, wanted)


def _table_in(lines: list[str], separators: str, wanted: list[str]) -> Table:
    layout = find_layout(lines, separators)
    if not layout:
        raise InputError("no table was found. It needs at least two columns, and a row of data.")
    header = _best_header(layout.headers, wanted)
    body = read_columns(lines, layout.dialect, layout.start, len(header))
    table = Table(np.array(body.lines), separator=layout.dialect.separator)
    for name, text in zip(header, body.columns, strict=True):
        table.add(name, text)
    if not any(header):
        table.notes.append(tr("No header was found, so line {line} is data.", line=layout.start))
    elif layout.start > 2:
        table.notes.append(tr("The numbers start on line {line}.", line=layout.start))
    if body.comments:
        table.notes.append(tr("Lines skipped as comments: {count}.", count=body.comments))
    return table


def _best_header(headers: list[Row], wanted: list[str]) -> Row:
    """Return the header with the most wanted names, or else the fullest, or else the upper."""
    names = set(map(plain, wanted))
    return max(headers, key=lambda row: (len(names & set(map(plain, row))), -row.count("")))


def _text_lines(path: Path, encoding: str) -> list[str]:
    try:
        with path.open(encoding=encoding) as file:
            first = file.readline().removeprefix("\ufeff")
            lines = [first, *islice(file, MAX_LINES)]
    except LookupError:
        raise InputError("--encoding {name} is not a known encoding.", name=encoding) from None
    except UnicodeError:
        if b"\0" in path.read_bytes():  # as in gzip and Parquet, and in no text but UTF-16
            raise InputError(OTHER_FORMAT) from None
        raise InputError(
            "this is not {name} text. Name its encoding, as in --encoding gbk, cp1252 or utf-16.",
            name=encoding.removesuffix("-sig"),
        ) from None
    if JSON.match("".join(lines[:2])) or any("\0" in line for line in lines):
        raise InputError(OTHER_FORMAT)
    if len(lines) > MAX_LINES:
        raise InputError("the file is over the limit of {most:,} lines.", most=MAX_LINES)
    if max(map(len, lines)) > MAX_LINE_LENGTH:
        raise InputError("a line is over the limit of {most:,} characters.", most=MAX_LINE_LENGTH)
    return lines
