"""Open a text file, a workbook or a MATLAB file as a table of named columns."""

import sys
from itertools import islice
from pathlib import Path

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.output.text import tr
from bias_variance_lessons.reading.columns import Array, Table, plain
from bias_variance_lessons.reading.layout import SEPARATORS, find_layout
from bias_variance_lessons.reading.records import read_columns

MAX_BYTES, MAX_LINES, MAX_LINE_LENGTH, MAX_CELLS = 100_000_000, 5_000_000, 2_000_000, 20_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAT_ARRAYS = {"train": ("X", "y"), "validation": ("Xval", "yval"), "test": ("Xtest", "ytest")}


def open_table(path: Path, encoding: str, several: bool, wanted: list[str]) -> Table:
    """Of two lines that could be the header, the one that holds the `wanted` names is meant."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError("the file is over the limit of 100 MB. Save fewer rows or columns.")
    if path.suffix.lower() == ".mat":
        return _mat_table(path, several)
    is_book = path.suffix.lower() in WORKBOOKS
    sheet, lines = _sheet_lines(path) if is_book else ("", _text_lines(path, encoding))
    if not (layout := find_layout(lines, "," if is_book else SEPARATORS)):
        raise InputError(
            "no row holds two numbers. Save x and y as two columns of plain numbers, without "
            "units or currency signs."
        )
    names = set(map(plain, wanted))
    header = max(layout.headers, key=lambda r: (len(names & set(map(plain, r))), -r.count("")))
    texts, numbers, comments = read_columns(lines, layout.separator, layout.start, len(header))
    table = Table(header, texts, numbers, layout.separator)
    if is_book:
        table.notes.append(tr("The table is on the sheet {name}.", name=sheet))
    if not any(header):
        table.notes.append(tr("No header was found, so line {line} is data.", line=layout.start))
    elif layout.start > 2:
        table.notes.append(tr("The numbers start on line {line}.", line=layout.start))
    if comments:
        table.notes.append(tr("Lines skipped as comments: {count}.", count=comments))
    return table


def _text_lines(path: Path, encoding: str) -> list[str]:
    try:
        with path.open(encoding=encoding) as file:
            lines = [file.readline().removeprefix("\ufeff"), *islice(file, MAX_LINES)]
    except LookupError:
        raise InputError("--encoding {name} is not a known encoding.", name=encoding) from None
    except UnicodeError:
        raise InputError(
            "this is not {name} text. Name its encoding, as in --encoding gbk, cp1252 or utf-16.",
            name=encoding.removesuffix("-sig"),
        ) from None
    if len(lines) > MAX_LINES:
        raise InputError("the file is over the limit of {most:,} lines.", most=MAX_LINES)
    if max(map(len, lines)) > MAX_LINE_LENGTH:
        raise InputError("a line is over the limit of {most:,} characters.", most=MAX_LINE_LENGTH)
    return lines


def _sheet_lines(path: Path) -> tuple[str, list[str]]:
    """Return the name of the first sheet that holds a table, and its rows as lines of CSV."""
    try:
        from python_calamine import CalamineError, CalamineWorkbook
    except ImportError:
        raise InputError(
            "save the sheet as CSV, or to read workbooks, run: {python} -m pip install "
            "python-calamine",
            python=sys.executable,
        ) from None
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.total_height * sheet.total_width > MAX_CELLS:
                raise InputError("a sheet has over {most:,} cells.", most=MAX_CELLS)
            lines = [",".join(map(_written, row)) + "\n" for row in sheet.to_python(False)]
            if (layout := find_layout(lines, ",")) and layout.size > 1:
                return name, lines
    except CalamineError:
        raise InputError("this workbook is damaged or locked. Save the sheet as CSV.") from None
    return "", []


def _written(cell: object) -> str:
    if isinstance(cell, str) and cell:
        return '"' + " ".join(cell.replace('"', '""').split()) + '"'
    return str(cell).removesuffix(".0")


def _mat_table(path: Path, several: bool) -> Table:
    """Return the columns X, y and, if the file has validation and test sets, split."""
    from scipy.io import loadmat

    try:
        arrays = loadmat(path)
    except Exception:  # scipy reports a damaged file in many ways
        raise InputError("this is not a readable MATLAB file, or is v7.3. Save with -v7.") from None
    any_case = {name.lower(): array for name, array in arrays.items()}

    def matrix(name: str, is_wide: bool) -> Array:
        if name.lower() not in any_case:
            raise InputError("there is no array {name}. Save X and y, or all six.", name=name)
        array = np.atleast_1d(np.squeeze(np.asarray(arrays.get(name, any_case[name.lower()]))))
        if array.dtype.kind not in "biuf" or array.ndim > 1 + is_wide or not array.size:
            raise InputError("{name} must be a single row or column of real numbers.", name=name)
        return array.astype(float).reshape(len(array), -1)

    is_split = not any_case.keys().isdisjoint(["xval", "yval", "xtest", "ytest"])
    parts, splits, width = [], [], matrix("X", several).shape[1]
    for split, (x_name, y_name) in islice(MAT_ARRAYS.items(), 3 if is_split else 1):
        x, y = matrix(x_name, several), matrix(y_name, False)
        if x.shape != (len(y), width):
            raise InputError(
                "{x} must have the same length as {y}, and the same width as X.", x=x_name, y=y_name
            )
        parts.append(np.hstack([x, y]))
        splits += [split] * len(y)
    names = [f"X{i + 1}" for i in range(width)] if width > 1 else ["X"]
    columns = dict(zip([*names, "y"], np.vstack(parts).T, strict=True))
    columns |= {"split": splits} if is_split else {}
    texts = ["\n".join(map(str, column)) for column in columns.values()]
    return Table(list(columns), texts, list(range(1, len(splits) + 1)), ",")
