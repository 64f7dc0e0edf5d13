"""Open a text file, a workbook or a MATLAB file, and return its lines. See docs/data-files.md."""

import sys
from pathlib import Path

import numpy as np

from numerics.errors import InputError

from .records import find_layout

MAX_LINES, MAX_LINE_LENGTH, MAX_SHEET_CELLS = 5_000_000, 2_000_000, 20_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAT_ARRAYS = {"train": ("X", "y"), "validation": ("Xval", "yval"), "test": ("Xtest", "ytest")}


def text_lines(path: Path, encoding: str) -> list[str]:
    try:
        text = path.read_text(encoding)
    except LookupError:
        raise InputError("--encoding {name} is not a known encoding.", name=encoding) from None
    except UnicodeError:
        raise InputError(
            "this is not {name} text. Name its encoding, as in --encoding gbk, cp1252 or utf-16.",
            name=encoding.removesuffix("-sig"),
        ) from None
    if text.count("\n") > MAX_LINES:
        raise InputError("the file is over the limit of {most:,} lines.", most=MAX_LINES)
    lines = text.removeprefix("\ufeff").split("\n")
    if max(map(len, lines)) > MAX_LINE_LENGTH:
        raise InputError("a line is over the limit of {most:,} characters.", most=MAX_LINE_LENGTH)
    return lines


def sheet_lines(path: Path) -> tuple[str, list[str]]:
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
            if sheet.total_height * sheet.total_width > MAX_SHEET_CELLS:
                raise InputError("a sheet has over {most:,} cells.", most=MAX_SHEET_CELLS)
            lines = [",".join(map(_written, row)) for row in sheet.to_python(False)]
            if (layout := find_layout(lines, ",")) and layout.size > 1:
                return name, lines
    except CalamineError:
        raise InputError("this workbook is damaged or locked. Save the sheet as CSV.") from None
    return "", []


def _written(cell: object) -> str:
    if isinstance(cell, str) and cell:
        return '"' + " ".join(cell.replace('"', '""').split()) + '"'
    return str(cell).removesuffix(".0")


def mat_lines(path: Path, several: bool) -> list[str]:
    """Return X, y and the split, if there is one, as lines of CSV under a header."""
    from scipy.io import loadmat

    try:
        arrays = loadmat(path)
    except NotImplementedError:
        raise InputError("this is a MATLAB v7.3 file. Save it again with -v7.") from None
    except Exception:  # scipy reports a damaged file in many ways
        raise InputError("this is not a readable MATLAB file. Save it again with -v7.") from None
    any_case = {name.lower(): array for name, array in arrays.items()}

    def rows(name: str, is_matrix: bool) -> list[list[float]]:
        if name.lower() not in any_case:
            raise InputError("there is no array {name}. Save X and y, or all six.", name=name)
        array = np.atleast_1d(np.squeeze(np.asarray(arrays.get(name, any_case[name.lower()]))))
        if array.dtype.kind not in "biuf" or array.ndim > 1 + is_matrix or not array.size:
            raise InputError("{name} must be a single row or column of real numbers.", name=name)
        return list(array.astype(float).reshape(len(array), -1).tolist())

    is_split = not any_case.keys().isdisjoint(["xval", "yval", "xtest", "ytest"])
    lines, width = [], len(rows("X", several)[0])
    for split, (x_name, y_name) in list(MAT_ARRAYS.items())[: 3 if is_split else 1]:
        xs, ys, label = rows(x_name, several), rows(y_name, False), [split] * is_split
        if (len(xs), len(xs[0])) != (len(ys), width):
            raise InputError(
                "{x} must have the same length as {y}, and the same width as X.", x=x_name, y=y_name
            )
        lines += [",".join(map(str, [*x, *y, *label])) for x, y in zip(xs, ys, strict=True)]
    names = [f"X{i + 1}" for i in range(width)] if width > 1 else ["X"]
    return [",".join([*names, "y"] + ["split"] * is_split), *lines]
