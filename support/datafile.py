"""Read x and y from a user's file: a text table or a MATLAB file. See docs/data-files.md."""

import csv
import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .layout import MISSING, Layout, find_layout, is_comment, split_cells
from .text import InputError, Term, explain, say, tr

MAX_BYTES = 100_000_000
MAX_LINES = 5_000_000
LARGEST, SMALLEST = 1e50, 1e-50  # leaves room to square and sum values without overflow
SPLIT_UNUSED = Term("The file's own split is not used: this lesson takes all the rows.")
SPLITS = ("train", "validation", "test")
TOTAL = re.compile(
    r'(?i)[\s",;]*((grand |sub)?totals?|sum|mean|average|[合总小]计|平均[值分数]?)'
    r':?"?([,;\t]| +[-\d])'
)
UP_TO_THOUSANDS = re.compile(r"\D*(0|[1-9]\d{0,2}([.,]\d{3})*)?\s*")
MAT_ARRAYS = (("X", "y"), ("Xval", "yval"), ("Xtest", "ytest"))


@dataclass
class Data:
    """The usable rows of a file. `split` holds each row's index in SPLITS, if the file says."""

    file: str
    x_name: str
    y_name: str
    x: NDArray[np.float64]
    y: NDArray[np.float64]
    split: NDArray[np.float64] | None
    notes: list[str] = field(default_factory=list)  # how the file was understood
    dropped: int = 0

    def require_rows(self, fewest: int) -> None:
        if len(self.x) < fewest:
            raise InputError(
                "{file} has too few rows: {count} usable, {dropped} dropped. This lesson needs "
                "at least {fewest}.",
                file=self.file, count=len(self.x), dropped=self.dropped, fewest=fewest,
            )

    def describe(self) -> None:
        explain(
            "Data: {file}, with x = {x} and y = {y}. {read} rows read, {dropped} dropped for a "
            "missing value, {used} used.",
            file=self.file, x=self.x_name, y=self.y_name,
            read=len(self.x) + self.dropped, dropped=self.dropped, used=len(self.x),
        )
        for note in self.notes:
            say(note)


def read_data(
    path: Path,
    x: str | None = None,
    y: str | None = None,
    encoding: str = "utf-8-sig",
    use_split: bool = True,
) -> Data:
    """Return the chosen columns, without the rows that lack a value. Errors name the file."""
    try:
        return _read(path, x, y, encoding, use_split)
    except OSError as error:
        reason = tr(error.strerror or "")
        raise InputError("Cannot read {path}: {reason}.", path=path, reason=reason) from None
    except InputError as error:
        raise InputError("{file}: {problem}", file=path.name, problem=error) from None


def _read(path: Path, x: str | None, y: str | None, encoding: str, use_split: bool) -> Data:
    if path.stat().st_size > MAX_BYTES:
        raise InputError("the file is over the limit of 100 MB. Save fewer rows or columns.")
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers"):
        raise InputError("this is a spreadsheet workbook. Save the sheet as CSV.")
    if path.suffix.lower() == ".mat":
        data = _read_mat(path, x, y)
        if data.split is not None and not use_split:
            data.notes.append(tr(SPLIT_UNUSED))
    else:
        data = _read_table(path, x, y, encoding, use_split)

    complete = ~np.isnan(data.x) & ~np.isnan(data.y)
    if data.split is not None:
        complete &= ~np.isnan(data.split)
        data.split = data.split[complete]
    data.x, data.y, data.dropped = data.x[complete], data.y[complete], int((~complete).sum())
    for name, values in ((data.x_name, data.x), (data.y_name, data.y)):
        if values.any() and not SMALLEST <= np.abs(values).max() <= LARGEST:
            raise InputError(
                "{column} is infinite, or outside the sizes 1e-50 to 1e50. Change its units.",
                column=name,
            )
    return data


def _read_mat(path: Path, x: str | None, y: str | None) -> Data:
    from scipy.io import loadmat

    if x or y:
        raise InputError("a .mat file is read from its arrays X and y. Leave out --x and --y.")
    try:
        arrays = {name.lower(): value for name, value in loadmat(path).items()}
    except NotImplementedError:
        raise InputError("this is a MATLAB v7.3 file. Save it again with -v7.") from None
    except Exception:  # scipy reports a damaged file in many ways
        raise InputError("this is not a readable MATLAB file. Save it again with -v7.") from None

    def vector(name: str) -> NDArray[np.float64]:
        if name.lower() not in arrays:
            raise InputError("there is no array {name}. Save X and y, or all six.", name=name)
        array = np.asarray(arrays[name.lower()])
        if array.dtype.kind not in "biuf" or array.squeeze().ndim > 1:
            raise InputError("{name} must be a single row or column of real numbers.", name=name)
        return array.astype(float).ravel()

    is_split = any(name.lower() in arrays for pair in MAT_ARRAYS[1:] for name in pair)
    parts = []
    for index, (x_name, y_name) in enumerate(MAT_ARRAYS if is_split else MAT_ARRAYS[:1]):
        xs, ys = vector(x_name), vector(y_name)
        if len(xs) != len(ys):
            raise InputError("{x} and {y} must have the same length.", x=x_name, y=y_name)
        parts.append([xs, ys, np.full(len(xs), index)])
    xs, ys, split = np.hstack(parts)
    return Data(path.name, "X", "y", xs, ys, split if is_split else None)


def _read_table(path: Path, x: str | None, y: str | None, encoding: str, use_split: bool) -> Data:
    lines = _read_lines(path, encoding)
    layout = find_layout(lines)
    columns = layout.choose_columns(x, y)
    split_column = layout.find("split")
    notes = layout.notes(columns, by_default=not (x and y))
    if split_column is not None and not use_split:
        notes.append(tr(SPLIT_UNUSED))
        split_column = None
    if comments := _blank_comments(lines, layout.start):
        notes.append(tr("Lines skipped as # comments: {count}.", count=comments))

    line_numbers, cells = _collect_cells(lines, layout, [*columns, split_column])
    if _has_decimal_commas(cells[:2], line_numbers, layout.delimiter):
        notes.append(tr("Commas in numbers are read as decimal commas."))
    names = [layout.name(column) for column in columns]
    xs, ys = (_to_numbers(cells[i], line_numbers, names[i]) for i in (0, 1))
    _refuse_totals(lines, line_numbers, xs, ys)
    split = None if split_column is None else _to_splits(cells[2], line_numbers)
    return Data(path.name, names[0], names[1], xs, ys, split, notes)


def _refuse_totals(
    lines: list[str], numbers: list[int], x: NDArray[np.float64], y: NDArray[np.float64]
) -> None:
    """Refuse a closing row that is labelled as a total, or holds the sums of those above."""
    closing = range(max(len(x) - 5, 1), len(x))
    is_category = any(TOTAL.match(lines[n - 1]) for n in numbers[: min(closing.start, 1000)])
    for i in closing:
        sums = np.nansum(x[:i]), np.nansum(y[:i])
        adds_up = i >= 6 and all(sums) and np.allclose((x[i], y[i]), sums, rtol=1e-6, atol=0)
        if adds_up or (TOTAL.match(lines[numbers[i] - 1]) and not is_category):
            raise InputError("line {line} is a total, not data. Remove it.", line=numbers[i])


def _read_lines(path: Path, encoding: str) -> list[str]:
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
    return text.removeprefix("\ufeff").replace("−", "-").split("\n")


def _blank_comments(lines: list[str], start: int) -> int:
    """Empty the comment lines among the data, and return how many there were."""
    found = [i for i, line in enumerate(lines) if "#" in line and i >= start and is_comment(line)]
    for i in found:
        lines[i] = ""
    return len(found)


def _collect_cells(
    lines: list[str], layout: Layout, columns: list[int | None]
) -> tuple[list[int], list[list[str]]]:
    """Return each data row's line number, and the cells of the x, y and split columns."""
    x_column, y_column, split_column = (column or 0 for column in columns)
    numbers, xs, ys, splits = [], [], [], []
    body = islice(lines, layout.start, None)
    reader, number = split_cells(body, layout.delimiter), layout.start
    try:
        for row in reader:
            number = layout.start + reader.line_num
            if len(row) != layout.width or not row[x_column].strip():
                if not "".join(row).strip():
                    continue
                row = layout.fit_to_width(row, number)
            numbers.append(number)
            xs.append(row[x_column])
            ys.append(row[y_column])
            if columns[2] is not None:
                splits.append(row[split_column])
    except csv.Error:
        raise InputError(
            "line {line} has a stray or unclosed quote. Remove it.", line=number + 1
        ) from None
    return numbers, [xs, ys, splits]


def _has_decimal_commas(columns: list[list[str]], lines: list[int], delimiter: str) -> bool:
    """Say whether numbers have decimal commas, and refuse marks that could group thousands."""
    texts = ["\n".join(column) for column in columns]
    text = "\n".join(texts)
    unlike_thousands = "," in text and re.search(r"(?m),(?!\d{3}(?:\s*$|,))|(?:\d{4}|\b0),", text)
    if "," in text and ("." in text or not (unlike_thousands or delimiter == ";")):
        rows = zip(lines, *columns, strict=True)
        suspects = ((line, cell) for line, *row in rows for cell in row if "," in cell)
        raise _ambiguous(*max(suspects, key=lambda suspect: "." in suspect[1]))
    for column, cells in zip(columns, texts, strict=True):
        # 950 beside 1.050, with no other kind of number in the column.
        fits = delimiter in ";\t" and all(map(UP_TO_THOUSANDS.fullmatch, column))
        if fits and re.search(r"(?m)^ *-?\d{3} *$", cells) and re.search("[.,]", cells):
            row = next(i for i, cell in enumerate(column) if re.search("[.,]", cell))
            raise _ambiguous(lines[row], column[row])
        if "," in cells:
            column[:] = [cell.replace(",", ".") for cell in column]
    return "," in text


def _ambiguous(line: int, cell: str) -> InputError:
    return InputError(
        "line {line}: the mark in {cell!r} could be for decimals or thousands. Save numbers "
        "with decimal points and no thousands separators.",
        line=line, cell=cell[:40],
    )


def _to_numbers(cells: list[str], lines: list[int], name: str) -> NDArray[np.float64]:
    """Convert a column, with nan for a missing value."""
    values = []
    for cell in cells:
        try:
            if "_" in cell:  # float() would read 2020_01 as 202001
                raise ValueError
            values.append(float(cell))
        except ValueError:
            if cell.strip().lower() not in MISSING:
                raise InputError(
                    "line {line}: {cell!r} in {column} is not a number. Correct it, or write NA.",
                    line=lines[len(values)], cell=cell[:40], column=name,
                ) from None
            values.append(np.nan)
    numbers = np.array(values)
    if (infinite := np.isinf(numbers)).any():
        raise InputError(
            "line {line}: the value in {column} is infinite. Correct it, or write NA.",
            line=lines[infinite.argmax()], column=name,
        )
    return numbers


def _to_splits(cells: list[str], lines: list[int]) -> NDArray[np.float64]:
    codes = dict.fromkeys(MISSING, np.nan) | {name: i for i, name in enumerate(SPLITS)}
    words = [cell.strip().lower() for cell in cells]
    for line, word in zip(lines, words, strict=True):
        if word not in codes:
            raise InputError(
                "line {line}: split must be train, validation or test, not {cell!r}.",
                line=line, cell=word[:40],
            )
    return np.array([codes[word] for word in words], dtype=float)
