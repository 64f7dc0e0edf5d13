"""A file or a data frame becomes `Data`, by one set of rules. See docs/data-files.md."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.errors import InputError, Term
from bias_variance_lessons.output.text import explain, say, tr
from bias_variance_lessons.reading.cells import kind
from bias_variance_lessons.reading.choosing import SPLITS as SPLITS
from bias_variance_lessons.reading.choosing import (
    Roles,
    choose_pair,
    choose_y,
    find,
    find_all,
    find_split,
    is_counter,
    some,
)
from bias_variance_lessons.reading.columns import Array, Cells, Mask, Table, name_row
from bias_variance_lessons.reading.formats import open_table
from bias_variance_lessons.reading.frames import open_frame
from bias_variance_lessons.reading.inputs import Column as Column
from bias_variance_lessons.reading.inputs import (
    read_all_inputs,
    read_named_inputs,
    read_quantity,
    read_y,
)
from bias_variance_lessons.reading.labels import Labels, labels
from bias_variance_lessons.reading.totals import refuse_labelled_total, refuse_sum

Names = str | Sequence[str] | None  # "a,b" or ["a", "b"]


@dataclass
class Data:
    """The usable rows of a file or a data frame, in typed columns."""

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
    notes: list[str] = field(default_factory=list)  # how the table was understood, translated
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
        return name_row(self.lines[row], is_file=bool(self.file))

    @property
    def x_name(self) -> str:
        return some(self.names)

    @property
    def x_is_date(self) -> bool:
        return [column.kind for column in self.inputs] == ["date"]

    def format_x(self, value: float) -> str:
        if not self.x_is_date:
            return f"{value:.10g}"
        moment = np.datetime64(round(value * 86400), "s")
        has_times_of_day = (self.x % 1).any()
        return str(moment if has_times_of_day else moment.astype("datetime64[D]"))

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
    x: Names = None,
    y: str | None = None,
    encoding: str = "utf-8-sig",
    group: str | None = None,
    time: str | None = None,
    use_split: bool = True,
    several: bool = False,
    sheet: str | None = None,
    categories: Names = (),
) -> Data:
    """Return the chosen columns, without the rows that lack a value. Errors name the file.

    With `several`, x is (n, d) and may hold gaps and categories, and y may hold classes.
    """
    wanted = [*(_as_list(x) or ["x"]), y or "y", group or "split", time or "split"]
    try:
        table = open_table(path, encoding, sheet, several, wanted)
        for column in find_all(table, _as_list(categories)):
            column.is_declared_category = True
        roles = _choose_roles(table, _as_list(x), y, group, time, several)
        if roles.split and not use_split:
            note = tr("The file's own split is not used: this lesson takes all the rows.")
            table.notes.append(note)
        data = _gather(table, roles, use_split, several)
    except OSError as error:
        reason = tr(error.strerror or "")
        raise InputError("Cannot read {path}: {reason}.", path=path, reason=reason) from None
    except InputError as error:
        raise InputError("{file}: {problem}", file=path.name, problem=error) from None
    if data.others and not several and not (x and y):
        data.notes.append(tr("Other columns for --x or --y: {columns}.", columns=some(data.others)))
    return replace(data, file=path.name)


def data_from_columns(
    X: Any, y: Any, groups: Any = None, time: Any = None, categories: Sequence[str | int] = ()
) -> Data:
    """Read an array, a list of rows, a dict of columns or a data frame, as a file of it is read.

    `categories` are the names, or the positions from 0, of columns to take as labels.
    """
    table, roles = open_frame(X, y, groups, time, categories)
    return _gather(table, roles, use_split=False, several=True)


def _as_list(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or [])


def _choose_roles(
    table: Table,
    x_names: list[str],
    y_name: str | None,
    group_name: str | None,
    time_name: str | None,
    several: bool,
) -> Roles:
    inputs = find_all(table, x_names)
    y = find(table, y_name) if y_name else None
    group = find(table, group_name) if group_name else None
    time = find(table, time_name) if time_name else None
    split = find_split(table)
    if y in inputs:
        raise InputError("--x and --y are the same column. Choose two.")
    if several:
        y = y or choose_y(table, taken=[*inputs, group, time, split])
        return Roles(inputs, y, group, time, split)
    if len(inputs) > 1:
        raise InputError("this lesson takes one --x. For several, run 08_your_data.py.")
    x, y = choose_pair(table, inputs[0] if inputs else None, y, group, time)
    if x.is_declared_category or y.is_declared_category:
        raise InputError("this lesson takes no categories. For those, run 08_your_data.py.")
    return Roles([x], y, group, time, split)


def _gather(table: Table, roles: Roles, use_split: bool, several: bool) -> Data:
    """Read the columns in their roles, and drop the rows that lack a value which is needed."""
    refuse_labelled_total(table)
    y = read_y(roles.y, may_be_classes=several)
    groups = labels(roles.group).codes if roles.group else None
    time = read_quantity(roles.time).values if roles.time else None
    split = _read_split(roles.split) if roles.split and use_split else None
    needed = [values for values in (y.values, groups, time, split) if values is not None]
    keep: Mask = ~np.isnan(np.sum(needed, axis=0))

    if not several:
        only = read_quantity(roles.inputs[0])
        keep &= ~np.isnan(only.values)
        inputs = [only._replace(values=only.values[keep])]
    elif roles.inputs:
        inputs = read_named_inputs(roles.inputs, keep)
    else:
        inputs = read_all_inputs(table, roles, keep)
    x = np.column_stack([found.values for found in inputs])

    if y.column.labels:
        y_values, y_labels = Labels(y.values, y.column.labels).take(keep)
    else:
        refuse_sum(table, inputs, y.values)
        y_values = y.values[keep]
        y_labels = ()

    used = {roles.y, roles.group, roles.time, *(found.cells for found in inputs)}
    unused = [column for column in table.columns if column not in used]
    return Data(
        file="",
        x=x if several else x[:, 0],
        y=y_values,
        inputs=[found.column for found in inputs],
        y_name=roles.y.name,
        lines=table.lines[keep],
        groups=None if groups is None else groups[keep],
        group_name=roles.group.name if roles.group else "",
        time=None if time is None else time[keep],
        time_name=roles.time.name if roles.time else "",
        split=None if split is None else split[keep],
        others=[cells.name for cells in unused if cells.kind != "text" and not is_counter(cells)],
        dropped=int(np.sum(~keep)),
        notes=table.notes,
        y_labels=y_labels,
    )


def _read_split(column: Cells) -> Array:
    """Return each row's index in SPLITS."""
    found = labels(column)
    split = np.full(len(found.codes), np.nan)
    for code, name in enumerate(found.names):
        rows = found.codes == code
        if name.lower() in SPLITS:
            split[rows] = SPLITS.index(name.lower())
        elif kind(name) != "missing":
            message = Term("{row}: split must be train, validation or test, not {cell!r}.")
            raise column.error(int(rows.argmax()), message)
    return split
