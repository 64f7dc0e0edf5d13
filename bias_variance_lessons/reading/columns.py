"""A table as it was given: named columns of cells, from a file, a workbook or a data frame."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from statistics import mode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.errors import InputError, Term
from bias_variance_lessons.output.text import tr
from bias_variance_lessons.reading.cells import Kind, column_kind, kind, mark_shown_by, unit_of

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass
class Table:
    """The columns, and where each row is to be found."""

    lines: NDArray[np.int64]  # each row's line in the file, or its position in X
    is_file: bool = True
    is_workbook: bool = False
    separator: str = ","
    columns: list["Cells"] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # how the table was understood

    def add(self, header: str, content: str | NDArray[Any]) -> None:
        self.columns.append(Cells(self, header, content, place=len(self.columns) + 1))

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The decimal marks that the first numbers of the columns give away."""
        marks = set()
        for column in self.columns:
            if column.kind == "number" and isinstance(column.content, str):
                marks |= {mark_shown_by(cell) for cell in column.sample if kind(cell) == "number"}
        return marks - {""}

    def row_name(self, row: int) -> str:
        return name_row(self.lines[row], self.is_file)


class Cells:
    """One column. It is converted when used, so a flaw in another column does no harm.

    `content` is text with a cell on each line, or an array of numbers with nan for gaps. An array
    stands for the text that spells its numbers, and only saves writing that out.
    """

    def __init__(
        self, table: Table, header: str, content: str | NDArray[Any], place: int = 0
    ) -> None:
        self.table = table
        self.header = header
        self.content = content
        self.place = place  # from 1
        self.name = printable(header) or tr("column {number}", number=place)
        self.is_declared_category = False

    @cached_property
    def text(self) -> str:
        if isinstance(self.content, str):
            return self.content
        return "\n".join(map(spell_number, self.content.tolist()))

    def last(self, count: int) -> list[str]:
        """Return the cells of the last rows."""
        if isinstance(self.content, str):
            return self.content.rsplit("\n", count)[-count:]
        return [spell_number(number) for number in self.content[-count:]]

    def filled(self) -> Iterator[str]:
        """Yield the cells that would not be gaps among numbers."""
        if isinstance(self.content, str):
            cells = (line[0] for line in re.finditer(".+", self.content))
        else:
            cells = (spell_number(number) for number in self.content)
        return (cell for cell in cells if kind(cell) != "missing")

    @cached_property
    def sample(self) -> list[str]:
        """The first filled cells, which decide the kind. A wide table gets fewer, to save time."""
        size = min(1000, 20 + 50_000 // len(self.table.columns))
        return list(islice(self.filled(), size))

    @cached_property
    def unit(self) -> str:
        """What most of the cells have beside their number, such as "%"."""
        return mode(map(unit_of, self.sample)) if self.sample else ""

    @cached_property
    def kind(self) -> Kind:
        if self.unit and all(unit_of(cell) == self.unit for cell in self.sample):
            return "number"
        return column_kind(self.sample)

    @property
    def is_blank(self) -> bool:
        return not self.sample and not self.text.strip()

    def emptiness(self) -> str:
        """Say what a column without values is. A workbook does not show us its formulas."""
        if self.table.is_workbook:
            return tr("empty, or formulas with no saved value: open the workbook and save it")
        return tr("empty")

    def empty_error(self) -> InputError:
        return InputError("{column} is {empty}.", column=self.name, empty=self.emptiness())

    def error(self, row: int, message: Term) -> InputError:
        """Fill in a message's {row}, {cell} and {column}."""
        cell = self.text.split("\n")[row][:40]
        return InputError(message, row=self.table.row_name(row), cell=cell, column=self.name)


def name_row(line: int, is_file: bool) -> str:
    if is_file:
        return tr("line {line}", line=line)
    return tr("row {row}", row=line)


def spell_number(number: object) -> str:
    return str(number).removesuffix(".0")


def printable(header: str) -> str:
    return "".join(char if char.isprintable() else " " for char in header)[:60]


def plain(name: str) -> str:
    """Return a name in the form in which it is compared: no case, and no comment mark."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return " ".join(folded.lstrip("#% ").split())
