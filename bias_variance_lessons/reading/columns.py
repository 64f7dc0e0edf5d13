"""A file's named column, and its values as numbers, dates or categories. Missing ones are nan."""

import re
import unicodedata
from array import array
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.errors import InputError, Term
from bias_variance_lessons.output.text import tr
from bias_variance_lessons.reading.cells import (
    DATE_ORDERS,
    column_kind,
    iso_to_days,
    kind,
    to_days,
    to_number,
)
from bias_variance_lessons.reading.records import Row

Array = NDArray[np.float64]

LARGEST, SMALLEST = 1e50, 1e-50  # leaves room to square and sum values without overflow
NO_LABEL = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,]\d{3})+$")
COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?")
SLIP = Term("line {line}: {cell!r} in {column} is not a number. Correct it, or write NA.")


class Cells:
    """One column as written. It is converted when used, so a flaw in another one does no harm."""

    def __init__(self, place: int, header: str, text: str, table: "Table") -> None:
        self.place, self.header, self.text, self.table = place, header, text, table
        printable = "".join(char if char.isprintable() else " " for char in header)
        self.name = printable[:60] or tr("column {number}", number=place)
        self.sample = list(islice(self.filled(), table.sample_size))
        self.kind = column_kind(self.sample)

    def filled(self) -> Iterator[str]:
        return (found[0] for found in re.finditer(".+", self.text) if kind(found[0]) != "missing")

    def error(self, row: int, message: Term) -> InputError:
        cell = self.text.split("\n")[row][:40]
        return InputError(message, line=self.table.lines[row], cell=cell, column=self.name)

    def convert(self, parse: Callable[[str], float]) -> Array:
        """Return the values up to the first cell that is neither readable nor missing."""
        cells, values = self.text.split("\n"), array("d")
        rest = iter(cells)
        while len(values) < len(cells):
            try:
                values.extend(map(parse, rest))
            except ValueError:
                if kind(cells[len(values)]) != "missing":
                    break
                values.append(np.nan)
        return np.array(values)

    def numbers(self) -> Array:
        if self.kind == "number" and self._could_be_thousands():
            marked = [2 * ("," in cell) + ("." in cell) for cell in self.text.split("\n")]
            raise self.error(
                marked.index(max(marked)),
                Term(
                    "line {line}: the mark in {cell!r} could be for decimals or thousands. Save the "
                    "file with commas between cells, decimal points and no thousands separators."
                ),
            )
        values = self.convert(to_number if any(sign in self.text for sign in ",−_") else float)
        if len(values) < len(self.table.lines):
            raise self.error(
                len(values),
                SLIP
                if self.kind == "number"
                else Term(
                    "line {line}: {cell!r} in {column} is not a plain number. This lesson is for "
                    "quantities, not for classes or text."
                ),
            )
        sizes = np.where(np.isnan(values), 0, np.abs(values))
        if sizes.any() and not SMALLEST <= sizes.max() <= LARGEST:
            raise self.error(
                int(sizes.argmax()),
                Term(
                    "line {line}: {cell} in {column} is infinite, or outside the sizes 1e-50 to 1e50. "
                    "Change its units, or write NA."
                ),
            )
        return values

    def _could_be_thousands(self) -> bool:
        text, separator = self.text, self.table.separator
        marks = {mark for mark in ".," if mark in text and re.search(rf"\{mark}\d", text)}
        marked = (found[0] for found in re.finditer(r"(?m)^.*[.,]\d.*", text))
        if len(marks) != 1 or not all(map(THOUSANDS.match, marked)):
            return len(marks) > 1
        if self.table.decimal_marks:
            return marks != self.table.decimal_marks
        beside_whole = separator in "\t;" and re.search(r"(?m)^-?\d{2,3}$", text)  # 950 and 1.050
        return bool(beside_whole) or marks != {"," if separator == ";" else "."}

    def is_dated(self) -> bool:
        return self.kind == "date" or all(map(COMPACT_DATE.fullmatch, self.filled()))

    def quantities(self) -> Array:
        """Return numbers, or days since 1970. One order of day, month and year must fit all."""
        if not self.is_dated():
            return self.numbers()
        readings, count = [self.convert(iso_to_days)], len(self.table.lines)
        if len(readings[0]) < count:
            readings += [self.convert(partial(to_days, order)) for order in DATE_ORDERS]
        if not (whole := [days for days in readings if len(days) == count]):
            raise self.error(
                max(map(len, readings)),
                Term(
                    "line {line}: {cell!r} in {column} is not a date like the rest. Write dates as "
                    "2021-10-31."
                ),
            )
        if (differs := np.ptp(whole, axis=0) > 0).any():
            raise self.error(
                int(differs.argmax()),
                Term(
                    "line {line}: day, month or year could swap in {cell!r}. Write dates as 2021-10-31."
                ),
            )
        return whole[0]

    def codes(self) -> tuple[Array, tuple[str, ...]]:
        """Return each cell's index among the column's sorted labels, and the labels."""
        cells = unicodedata.normalize("NFC", self.text).replace("\xa0", " ").split("\n")
        labels = tuple(sorted(cell for cell in set(cells) if cell.lower() not in NO_LABEL))
        code = {label: i for i, label in enumerate(labels)}
        return np.array([code.get(cell, np.nan) for cell in cells], float), labels


class Table:
    """A file's columns, and the line on which each row starts."""

    def __init__(self, header: Row, texts: list[str], lines: list[int], separator: str) -> None:
        self.lines, self.separator = np.array(lines), separator
        self.notes: list[str] = []  # how the file was understood
        self.sample_size = min(1000, 20 + 50_000 // len(header))
        named = enumerate(zip(header, texts, strict=True), 1)
        self.columns = [Cells(place, name, text, self) for place, (name, text) in named]
        numbers = (cell for c in self.columns if c.kind == "number" for cell in c.sample)
        sure = (cell for cell in numbers if kind(cell) == "number" and not THOUSANDS.match(cell))
        self.decimal_marks = set("".join(sure)) & set(".,")  # as 0,5 shows and 1,200 does not


def plain(name: str) -> str:
    """Return a name in the form in which it is compared."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
