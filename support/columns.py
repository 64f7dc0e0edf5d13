"""A file as a table of named columns. See docs/data-files.md."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Literal

from numerics.errors import InputError, Term

from . import formats
from .cells import Array, Cells, column_kind, decimal_marks, kind
from .records import SEPARATORS, Layout, find_layout, is_comment, read_columns
from .text import join, tr

MAX_BYTES = 100_000_000
TOTAL = re.compile(
    r'(?i)[\s",;]*((grand |sub)?totals?|sum|mean|average|[合总小]计|平均[值分数]?)'
    r'( ?[(（].*?[)）])?:?"?( *[,;\t]| +(?=[-\d]))'
)
IS_TOTAL = Term("line {line} is a total, not data. Remove it.")


@dataclass(frozen=True)
class Column:
    """A date is held as days since 1970-01-01, and a category as an index into `labels`."""

    name: str
    kind: Literal["number", "date", "category"] = "number"
    labels: tuple[str, ...] = ()


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


class Table:
    """Columns are converted when they are used, so a flaw in another one does no harm."""

    def __init__(
        self, lines: list[str], layout: Layout, wanted: Sequence[str], notes: list[str]
    ) -> None:
        # Of two header rows, the one that holds the wanted names is meant.
        headers, names = layout.headers or [[""] * layout.width], set(map(_plain, wanted))
        self.header = max(headers, key=lambda row: len(names.intersection(map(_plain, row))))
        self.lines, self._blocks = read_columns(lines, layout, len(self.header))
        self.notes = notes  # how the file was understood
        self.samples = [self._sample(column) for column in range(len(self.header))]
        self.kinds = [column_kind(sample) for sample in self.samples]
        self._separator = layout.separator
        self._marks = decimal_marks(c for i in self.of_kind("number") for c in self.samples[i])

    def _sample(self, column: int) -> list[str]:
        filled = (cell for cell in self.cells(column) if kind(cell) != "missing")
        return list(islice(filled, min(1000, 20 + 50_000 // len(self.header))))

    def of_kind(self, *kinds: str) -> list[int]:
        return [i for i, found in enumerate(self.kinds) if found in kinds]

    def name(self, column: int) -> str:
        printable = "".join(char if char.isprintable() else " " for char in self.header[column])
        return printable[:60] or tr("column {number}", number=column + 1)

    def cells(self, column: int) -> Cells:
        return Cells(self.name(column), self._blocks[column], self.lines)

    def named(self, name: str) -> list[int]:
        """Return the columns of exactly that name, or else of that name in any letter case."""
        exact = [i for i, cell in enumerate(self.header) if cell == name]
        return exact or [i for i, cell in enumerate(self.header) if _plain(cell) == _plain(name)]

    def find(self, name: str) -> int:
        """Return the column that a user means by a name, or by a number from 1."""
        if len(matches := self.named(name)) > 1:
            raise InputError("two columns are named {name}. Rename one.", name=name)
        if matches or (name.isdecimal() and 1 <= int(name[:9]) <= len(self.header)):
            return matches[0] if matches else int(name) - 1
        raise InputError(
            "there is no column {name!r}. Choose among: {columns}.",
            name=name[:60], columns=self.listing(name),
        )

    def listing(self, near: str = "") -> str:
        """List the columns, or the ten whose names are nearest."""
        index = {_plain(cell): i for i, cell in enumerate(self.header)}
        shown = list(range(len(self.header)))
        if len(shown) > 10:
            nearest = [index[name] for name in get_close_matches(_plain(near), index, 10, 0)]
            shown = nearest if near and len(index) > 1 else shown[:10]
        more = ["…"] * (len(shown) < len(self.header))
        return join([f"{i + 1} ({self.name(i)})" for i in shown] + more)

    def numbers(self, column: int) -> Array:
        cells = self.cells(column)
        if self.kinds[column] != "number" and self.samples[column]:
            word = next(cell for cell in self.samples[column] if kind(cell) != "number")
            raise cells.error(list(cells).index(word), Term(
                "line {line}: {cell!r} in {column} is not a plain number. This lesson is for "
                "quantities, not for classes or text."
            ))
        return cells.numbers(self._separator, self._marks)

    def numbers_or_dates(self, column: int) -> tuple[Column, Array]:
        cells, found = self.cells(column), self.kinds[column]
        if found == "date" or (found == "number" and cells.are_compact_dates()):
            return Column(cells.name, "date"), cells.days()
        return Column(cells.name), self.numbers(column)

    def values(self, column: int) -> tuple[Column, Array]:
        """Read a column of any kind. A few words among numbers are slips, and many are labels."""
        if column_kind(self.samples[column], share=0.9) != "text":
            return self.numbers_or_dates(column)
        codes, labels = self.cells(column).codes()
        return Column(self.name(column), "category", labels), codes


def open_table(path: Path, encoding: str, several: bool, wanted: Sequence[str]) -> Table:
    if path.stat().st_size > MAX_BYTES:
        raise InputError("the file is over the limit of 100 MB. Save fewer rows or columns.")
    notes, separators, suffix = [], ",", path.suffix.lower()
    if suffix == ".mat":
        lines = formats.mat_lines(path, several)
    elif suffix in formats.WORKBOOKS:
        sheet, lines = formats.sheet_lines(path)
        notes.append(tr("The table is on the sheet {name}.", name=sheet))
    else:
        lines, separators = formats.text_lines(path, encoding), SEPARATORS
    if not (layout := find_layout(lines, separators)):
        raise InputError(
            "no row holds two numbers. Save x and y as two columns of plain numbers, without "
            "units or currency signs."
        )
    if not layout.headers:
        notes.append(tr("No header was found, so line {line} is data.", line=layout.start))
    elif layout.start > 2:
        notes.append(tr("The numbers start on line {line}.", line=layout.start))
    if comments := len(list(filter(is_comment, lines[layout.start :]))):
        notes.append(tr("Lines skipped as comments: {count}.", count=comments))

    table = Table(lines, layout, wanted, notes)
    for number in table.lines[1:][-5:]:  # a label that comes up again is a category, not a total
        label = TOTAL.match(lines[number - 1])
        if label and sum(line.startswith(label[0]) for line in lines[layout.start - 1 :]) == 1:
            raise InputError(IS_TOTAL, line=number)
    if suffix == ".mat":  # it has rows, and no header line above them
        table.lines = range(1, len(table.lines) + 1)
    return table
