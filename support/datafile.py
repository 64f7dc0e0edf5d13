"""Read a user's file, and choose its inputs and its y. See docs/data-files.md."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from numerics.errors import InputError

from .text import explain, say

SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Column:
    """A date is held as days since 1970-01-01, and a category as an index into `labels`."""

    name: str
    kind: Literal["number", "date", "category"] = "number"
    labels: tuple[str, ...] = ()


@dataclass
class Data:
    """The usable rows of a file."""

    file: str
    x: NDArray[np.float64]  # (n,), or (n, d) with nan for gaps if several inputs were asked for
    y: NDArray[np.float64]
    inputs: list[Column]
    y_name: str
    lines: NDArray[np.int64]  # each row's line in the file
    groups: NDArray[np.float64] | None = None  # equal within a group
    group_name: str = ""
    time: NDArray[np.float64] | None = None
    time_name: str = ""
    split: NDArray[np.float64] | None = None  # each row's index in SPLITS, if the file says
    others: list[str] = field(default_factory=list)  # usable columns that are not used
    dropped: int = 0
    notes: list[str] = field(default_factory=list)  # how the file was understood

    @property
    def x_name(self) -> str:
        return ", ".join(column.name for column in self.inputs)

    @property
    def x_is_date(self) -> bool:
        return [column.kind for column in self.inputs] == ["date"]

    def format_x(self, value: float) -> str:
        return str(np.datetime64(round(value), "D")) if self.x_is_date else f"{value:.10g}"

    def require_rows(self, fewest: int) -> None:
        if len(self.y) < fewest:
            raise InputError(
                "{file} has too few rows: {count} usable, {dropped} dropped. This lesson needs "
                "at least {fewest}.",
                file=self.file, count=len(self.y), dropped=self.dropped, fewest=fewest,
            )

    def describe(self) -> None:
        explain(
            "Data: {file}, with x = {x} and y = {y}. {read} rows read, {dropped} dropped for a "
            "missing value, {used} used.",
            file=self.file, x=self.x_name, y=self.y_name,
            read=len(self.y) + self.dropped, dropped=self.dropped, used=len(self.y),
        )
        for note in self.notes:
            say(note)


def read_data(
    path: Path,
    x: str | Sequence[str] | None = None,
    y: str | None = None,
    encoding: str = "utf-8-sig",
    group: str | None = None,
    time: str | None = None,
    use_split: bool = True,
    several: bool = False,
) -> Data:
    """Return the chosen columns of a plain comma-separated file with a header."""
    with path.open(encoding=encoding, newline="") as file:
        names, *rows = csv.reader(file)
    values, columns = {}, {}
    for name, cells in zip(names, zip(*rows, strict=True), strict=True):
        try:
            values[name] = np.array([float(cell or "nan") for cell in cells])
            columns[name] = Column(name)
        except ValueError:
            labels = SPLITS if name == "split" else tuple(sorted(set(cells)))
            values[name] = np.array([labels.index(cell) for cell in cells], float)
            columns[name] = Column(name, "category", labels)
    wanted = [name for given in ([x] if isinstance(x, str) else x or []) for name in given.split(",")]
    free = [name for name in names if name not in (*wanted, y, group, "split")]
    numeric = [name for name in free if columns[name].kind == "number"]
    if several:
        y = y or numeric.pop()
        wanted = wanted or [name for name in free if name != y and len(columns[name].labels) < 30]
        xs = np.column_stack([values[name] for name in wanted])
    else:
        wanted = wanted or [numeric.pop(0)]
        y, xs = y or numeric.pop(0), values[wanted[0]]
    return Data(
        path.name, xs, values[y], [columns[name] for name in wanted], y, np.arange(len(rows)) + 2,
        values.get(group or ""), group or "", values.get(time or ""), time or "",
        values.get("split") if use_split else None,
        [name for name in numeric if name not in wanted],
    )
