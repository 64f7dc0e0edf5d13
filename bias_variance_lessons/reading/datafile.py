"""Read the inputs and the y of a lesson from a user's file. See docs/data-files.md."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.errors import InputError, Term
from bias_variance_lessons.output.text import explain, say, tr
from bias_variance_lessons.reading.choosing import Column as Column
from bias_variance_lessons.reading.choosing import (
    as_input,
    choose_pair,
    choose_y,
    find,
    is_counter,
    named,
    some,
    usable,
)
from bias_variance_lessons.reading.columns import Array, Cells, Table
from bias_variance_lessons.reading.formats import open_table
from bias_variance_lessons.reading.frames import as_numbers, named_columns

SPLITS = ("train", "validation", "test")
TOTAL = re.compile(
    r"(?i)((grand |sub)?totals?|sum|mean|average|[合总小]计|平均[值分数]?)( ?[(（].*)?:?"
)


@dataclass
class Data:
    """The usable rows of a file."""

    file: str  # empty for columns given in Python
    x: Array  # (n,), or (n, d) with nan for gaps if several inputs were asked for
    y: Array
    inputs: list[Column]
    y_name: str
    lines: NDArray[np.int64]  # each row's line in the file, or its position in X from 0
    groups: Array | None = None  # equal within a group
    group_name: str = ""
    time: Array | None = None
    time_name: str = ""
    split: Array | None = None  # each row's index in SPLITS, if the file says
    others: list[str] = field(default_factory=list)  # usable columns that are not used
    dropped: int = 0
    notes: list[str] = field(default_factory=list)  # how the file was understood
    y_labels: tuple[str, ...] = ()  # the classes' names, if y holds indexes into them

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.inputs]

    @property
    def is_category(self) -> list[bool]:
        return [column.kind == "category" for column in self.inputs]

    def take(self, rows: Any) -> "Data":
        """Return these rows, given as positions, a mask or a slice."""
        return replace(
            self,
            x=self.x[rows],
            y=self.y[rows],
            lines=self.lines[rows],
            groups=None if self.groups is None else self.groups[rows],
            time=None if self.time is None else self.time[rows],
            split=None if self.split is None else self.split[rows],
        )

    def row_name(self, row: int) -> str:
        """Say where the user finds a row: "line 7" of a file, or "row 5" of X."""
        if self.file:
            return tr("line {line}", line=self.lines[row])
        return tr("row {row}", row=self.lines[row])

    @property
    def x_name(self) -> str:
        return some([column.name for column in self.inputs])

    @property
    def x_is_date(self) -> bool:
        return [column.kind for column in self.inputs] == ["date"]

    def format_x(self, value: float) -> str:
        if not self.x_is_date:
            return f"{value:.10g}"
        moment = np.datetime64(round(value * 86400), "s")
        return str(moment.astype("datetime64[s]" if (self.x % 1).any() else "datetime64[D]"))

    def require_rows(self, fewest: int) -> None:
        if len(self.y) < fewest:
            raise InputError(
                "{file} has too few rows: {count} usable, {dropped} dropped. This lesson needs "
                "at least {fewest}.",
                file=self.file,
                count=len(self.y),
                dropped=self.dropped,
                fewest=fewest,
            )

    def describe(self) -> None:
        explain(
            "Data: {file}, with x = {x} and y = {y}. {read} rows read, {dropped} dropped for a "
            "missing value, {used} used.",
            file=self.file,
            x=self.x_name,
            y=self.y_name,
            read=len(self.y) + self.dropped,
            dropped=self.dropped,
            used=len(self.y),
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
    sheet: str | None = None,
    categories: str | Sequence[str] | None = (),
) -> Data:
    """Return the chosen columns, without the rows that lack a value. Errors name the file."""
    given = [x] if isinstance(x, str) else list(x or [])
    wanted = [*(given or ["x"]), y or "y", group or "split", time or "split"]
    try:
        table = open_table(path, encoding, several, wanted)
        names = [n for name in given for n in ([name] if named(table, name) else name.split(","))]
        xs = list(dict.fromkeys(find(table, name.strip()) for name in names if name.strip()))
        roles = [find(table, name.strip()) if name else None for name in (y, group, time)]
        return _gather(path.name, table, xs, *roles, use_split=use_split, several=several)
    except OSError as error:
        reason = tr(error.strerror or "")
        raise InputError("Cannot read {path}: {reason}.", path=path, reason=reason) from None
    except InputError as error:
        raise InputError("{file}: {problem}", file=path.name, problem=error) from None


def data_from_columns(
    X: Any, y: Any, groups: Any = None, time: Any = None, categories: Sequence[str] = ()
) -> Data:
    """Read arrays, lists of rows, dicts of columns or data frames."""
    values, is_text = as_numbers("y", y)
    keep = ~np.isnan(values)
    labels = np.unique(np.asarray(y).ravel()[keep].astype(str)).tolist() if is_text else []
    inputs = []
    columns = []
    for name, column in named_columns(X):
        numbers, is_category = as_numbers(name, column)
        inputs.append(Column(name, "category" if is_category else "number"))
        columns.append(numbers)
    data = Data("", np.column_stack(columns), values, inputs, "y", np.arange(len(values)))
    data.y_labels = tuple(labels)
    data.dropped = int((~keep).sum())
    if groups is not None:
        data.groups = np.unique(np.asarray(groups).astype(str), return_inverse=True)[1] * 1.0
    if time is not None:
        data.time = as_numbers("time", time)[0]
    return data.take(keep)


def _gather(
    file: str,
    table: Table,
    xs: list[Cells],
    y: Cells | None,
    group: Cells | None,
    time: Cells | None,
    *,
    use_split: bool,
    several: bool,
) -> Data:
    if len(xs) > 1 and not several:
        raise InputError("this lesson takes one --x. For several, run 08_your_data.py.")
    if y in xs:
        raise InputError("--x and --y are the same column. Choose two.")
    by_default = not xs or y is None
    if not several:
        *xs, y = choose_pair(table, xs[0] if xs else None, y, group, time)
    y = y or choose_y(table, [*xs, group, time])
    split = next((c for c in named(table, "split") if c.kind == "text" and c.sample), None)
    if split and not use_split:
        table.notes.append(tr("The file's own split is not used: this lesson takes all the rows."))

    inputs = {} if several else {xs[0]: as_input(xs[0])}
    y_labels: tuple[str, ...] = ()
    needed = {}
    if several and y.kind == "text":
        needed["y"], y_labels = y.codes()
    else:
        needed["y"] = y.numbers()
    if group:
        needed["groups"] = group.codes()[0]
    if time:
        needed["time"] = time.quantities()
    if split and use_split:
        needed["split"] = _splits(split)
    keep = ~np.isnan(sum([*needed.values(), *(values for _, values in inputs.values())]))
    inputs = inputs or usable(table, xs, y, [group, split], keep)
    x = np.column_stack([values for _, values in inputs.values()])
    _refuse_totals(table, x, needed["y"])

    unused = (c for c in table.columns if c not in (y, group, time) and c not in inputs)
    others = [c.name for c in unused if c.kind != "text" and not is_counter(c)]
    if others and by_default and not several:
        table.notes.append(tr("Other columns for --x or --y: {columns}.", columns=some(others)))
    kept = {role: values[keep] for role, values in needed.items()}
    return Data(
        file,
        x[keep] if several else x[keep, 0],
        kept["y"],
        inputs=[column for column, _ in inputs.values()],
        y_name=y.name,
        lines=table.lines[keep],
        split=kept.get("split"),
        groups=kept.get("groups"),
        group_name=group.name if group else "",
        time=kept.get("time"),
        time_name=time.name if time else "",
        others=others,
        dropped=int((~keep).sum()),
        notes=table.notes,
        y_labels=y_labels,
    )


def _splits(cells: Cells) -> Array:
    split = cells.convert(lambda word: SPLITS.index(word.lower()))
    if len(split) < len(cells.table.lines):
        message = Term("line {line}: split must be train, validation or test, not {cell!r}.")
        raise cells.error(len(split), message)
    return split


def _refuse_totals(table: Table, x: Array, y: Array) -> None:
    """Refuse a closing row that is labelled as a total, or that sums up the rows above it."""

    def is_sum(i: int) -> bool:
        stands_out = abs(y[i]) > np.nanmax(np.abs(y[:i]), initial=0)
        return stands_out and bool(np.isclose(y[i], np.nansum(y[:i]), rtol=1e-4, atol=0))

    tails = zip(*(c.text.rsplit("\n", 5)[:0:-1] for c in table.columns), strict=True)
    for i, row in zip(range(len(y) - 1, 0, -1), tails, strict=False):
        label, column = next(pair for pair in zip(row, table.columns, strict=True) if pair[0])
        # A label that comes up again is a category, and in a series that doubles every y is a sum.
        is_total = bool(TOTAL.fullmatch(label)) and column.text.split("\n").count(label) == 1
        if i >= 6 and is_sum(i) and not is_sum(i - 1):
            sums = np.nansum(x[:i], axis=0)
            is_total |= bool(np.isclose(x[i], [sums, sums / i], rtol=0.01, atol=0).any())
        if is_total:
            raise InputError("line {line} is a total, not data. Remove it.", line=table.lines[i])
