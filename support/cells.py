"""What a column's text means: numbers, dates or categories. See docs/data-files.md."""

import re
import unicodedata
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from numerics.errors import InputError, Term

Array = NDArray[np.float64]

LARGEST, SMALLEST = 1e50, 1e-50  # leaves room to square and sum values without overflow
NO_LABEL = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
NO_VALUE = re.compile(r"(?i)[-–—*.?]*|#?n/a|na|nan|nat|null|none")
# Generous on purpose: a column of 1,234.5 should be refused, not passed over as text.
NUMBER = re.compile(r"(?i)[-+−]?((\d+([.,'\s]\d{3})*(\.\d*|,\d+)?|[.,]\d+)(e[-+−]?\d+)?|inf)")
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,]\d{3})+")
COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?")
DATE = re.compile(
    r"""(?ix) (?P<day> \d{1,4} [-/.年] \d\d? [-/.月] \d{1,4} 日? | \d{4} [-/年] \d\d? 月?
    | (\d\d? [-/\ ])? (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) [a-z]* \.? [-/\ ]
      (\d\d? ,? \ )? \d{2,4} | \d\d? / \d{4} )
    ([T,\ ]+ (?P<clock> \d\d?:\d\d (:\d\d (\.\d+)?)? ) \ ? ((?P<half>[ap])m | Z | UTC
    | (?P<zone> [-+]\d\d:?\d\d ))? )?"""
)
DATE_ORDERS = ("Ymd", "dmY", "mdY", "dbY", "bdY", "Ym", "mY", "bY", "ymd", "dmy", "mdy", "dby")
EPOCH, EPOCH_UTC, DAY = datetime(1970, 1, 1), datetime(1970, 1, 1, tzinfo=UTC), timedelta(1)


@lru_cache(10_000)
def kind(cell: str) -> str:
    if NO_VALUE.fullmatch(cell):
        return "missing"
    return "number" if NUMBER.fullmatch(cell) else "date" if DATE.fullmatch(cell) else "text"


def column_kind(cells: Iterable[str], share: float = 0.5) -> str:
    """Return "number" or "date" if that share of the filled cells is one, and otherwise "text"."""
    kinds = [found for found in map(kind, cells) if found != "missing"]
    return next((k for k in ("number", "date") if 0 < share * len(kinds) <= kinds.count(k)), "text")


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """Return the marks that stand in some number where they cannot be grouping thousands."""
    sure = (cell for cell in cells if kind(cell) == "number" and not THOUSANDS.fullmatch(cell))
    return set("".join(sure)) & set(".,")


@dataclass
class Cells:
    """One column as written. Each conversion gives nan for a missing value."""

    name: str
    blocks: Sequence[str]  # a cell on each line: a string apiece would take ten times the memory
    lines: Sequence[int]

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(block.split("\n") for block in self.blocks)

    def error(self, row: int, message: Term) -> InputError:
        cell = next(islice(self, row, None))[:40]
        return InputError(message, line=self.lines[row], cell=cell, column=self.name)

    def convert(self, parse: Callable[[str], float]) -> Array:
        """Return the values up to the first cell that is neither readable nor missing."""
        values = array("d")
        for cell in self:
            try:
                values.append(parse(cell))
            except ValueError:
                if kind(cell) != "missing":
                    break
                values.append(np.nan)
        return np.array(values)

    def numbers(self, separator: str, file_marks: set[str]) -> Array:
        if self._could_be_thousands(separator, file_marks):
            marked = [("," in cell) + ("." in cell) / 2 for cell in self]
            raise self.error(marked.index(max(marked)), Term(
                "line {line}: the mark in {cell!r} could be for decimals or thousands. Save the "
                "file with commas between cells, decimal points and no thousands separators."
            ))
        # The underscore is spoilt because float() would read 2020_01 as 202001.
        plain = [b.replace(",", ".").replace("−", "-").replace("_", "!") for b in self.blocks]
        values = replace(self, blocks=plain).convert(float)
        if len(values) < len(self.lines):
            raise self.error(len(values), Term(
                "line {line}: {cell!r} in {column} is not a number. Correct it, or write NA."
            ))
        sizes = np.where(np.isnan(values), 0, np.abs(values))
        if sizes.any() and not SMALLEST <= sizes.max() <= LARGEST:
            raise self.error(int(sizes.argmax()), Term(
                "line {line}: {cell} in {column} is infinite, or outside the sizes 1e-50 to 1e50. "
                "Change its units, or write NA."
            ))
        return values

    def _could_be_thousands(self, separator: str, file_marks: set[str]) -> bool:
        text = "\n".join(self.blocks)
        marks = {mark for mark in ".," if mark in text and re.search(rf"\{mark}\d", text)}
        marked = (cell for cell in self if "." in cell.strip(".") or "," in cell)
        if len(marks) != 1 or not all(map(THOUSANDS.fullmatch, marked)):
            return len(marks) > 1
        if file_marks:
            return marks != file_marks
        beside_whole = separator in "\t;" and re.search(r"(?m)^-?\d{2,3}$", text)  # 950 and 1.050
        return bool(beside_whole) or marks != {"," if separator == ";" else "."}

    def are_compact_dates(self) -> bool:
        return all(COMPACT_DATE.fullmatch(cell) or kind(cell) == "missing" for cell in self)

    def days(self) -> Array:
        """Return days since 1970-01-01. One order of day, month and year must fit every cell."""
        readings = [self.convert(_iso_days)]
        if len(readings[0]) < len(self.lines):
            readings += [self.convert(partial(_days, order)) for order in DATE_ORDERS]
        whole = [days for days in readings if len(days) == len(self.lines)]
        if not whole:
            raise self.error(max(map(len, readings)), Term(
                "line {line}: {cell!r} in {column} is not a date like the rest. Write dates as "
                "2021-10-31."
            ))
        if (differs := np.ptp(whole, axis=0) > 0).any():
            raise self.error(int(differs.argmax()), Term(
                "line {line}: day, month or year could swap in {cell!r}. Write dates as 2021-10-31."
            ))
        return whole[0]

    def codes(self) -> tuple[Array, tuple[str, ...]]:
        """Return each cell's index among the column's sorted labels, and the labels."""
        cells = replace(self, blocks=[unicodedata.normalize("NFC", b) for b in self.blocks])
        labels = tuple(sorted(cell for cell in set(cells) if cell.lower() not in NO_LABEL))
        code = {label: i for i, label in enumerate(labels)}
        return np.array([code.get(cell, np.nan) for cell in cells], float), labels


def _iso_days(cell: str) -> float:
    moment = datetime.fromisoformat(cell + "01" if len(cell) == 6 else cell)  # 202110 is a month
    return (moment - (EPOCH_UTC if moment.tzinfo else EPOCH)) / DAY


def _days(order: str, cell: str) -> float:
    if not (match := DATE.fullmatch(cell)) or match["zone"]:
        raise ValueError(cell)
    hours, minutes, seconds = map(float, f"{match['clock'] or '0:0'}:0".split(":")[:3])
    if match["half"]:
        hours = hours % 12 + 12 * (match["half"] in "pP")
    return _whole_days(order, match["day"]) + (3600 * hours + 60 * minutes + seconds) / 86400


@lru_cache(100_000)
def _whole_days(order: str, day: str) -> int:
    parts = re.findall(r"\d+|(?<![A-Za-z])[A-Za-z]{3}", day)
    return (datetime.strptime(" ".join(parts), "%" + " %".join(order)) - EPOCH).days
