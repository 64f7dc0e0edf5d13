"""Turn arrays, rows, dicts and data frames into the cells that a file of them would hold."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import shown
from bias_variance_lessons.reading.cells import DAY
from bias_variance_lessons.reading.choosing import Roles, find, find_split, named
from bias_variance_lessons.reading.columns import Array, Cells, Table, printable, spell_number


def open_frame(X: Any, y: Any, groups: Any, time: Any, categories: Any) -> tuple[Table, Roles]:
    """Return the table of X's columns, with y, the groups and the time in their roles."""
    columns = _columns_of(X)
    _refuse_reordered([y, groups, time, *(column for _, column in columns)])
    table = Table(np.arange(len(_one_column("y", y))), is_file=False)
    if not len(table.lines):
        raise InputError("y has no rows.")
    for key, column in columns:
        name = printable(key) if isinstance(key, str) else ""
        unnamed = "X" if len(columns) == 1 else f"X[:, {len(table.columns)}]"
        cells = _cells(table, name or unnamed, column, header=key if name else "")
        cells.place = len(table.columns) + 1
        table.columns.append(cells)
    if isinstance(categories, str | int):
        categories = [categories]
    for key in () if categories is None else categories:
        _declared(table, key).is_declared_category = True

    roles = Roles([], _outside_x(table, "y", y), split=find_split(table))
    if time is not None:
        roles.time = _outside_x(table, "time", time)
    if groups is not None:
        given = _outside_x(table, "groups", groups)
        # X may hold the same column, which is then no input, as in a file.
        twins = (column for column in named(table, given.name) if column.text == given.text)
        roles.group = next(twins, given)
    return table, roles


def take_rows(X: Any, rows: Any) -> Any:
    """Return the rows of X at these positions, in X's own form."""
    if hasattr(X, "iloc"):  # pandas
        return X.iloc[rows]
    if hasattr(X, "column_names") or hasattr(X, "to_pylist"):  # pyarrow
        return X.take(rows)
    if isinstance(X, Mapping):
        return {name: take_rows(column, rows) for name, column in X.items()}
    if isinstance(X, Sequence):
        return [X[row] for row in rows]
    return X[rows]


def _columns_of(X: Any) -> list[tuple[Any, Any]]:
    """Return each column of X with its name, or with None if it has none."""
    is_lazy = hasattr(X, "collect") and not hasattr(X, "shape")
    if is_lazy or hasattr(X, "toarray"):  # the second is a sparse matrix
        raise _not_a_table(X)
    if hasattr(X, "iloc") and X.ndim == 2:  # by position, as pandas lets names repeat
        columns = [(name, X.iloc[:, j]) for j, name in enumerate(X.columns)]
    elif hasattr(X, "column_names"):  # pyarrow
        columns = list(zip(X.column_names, X.columns, strict=True))
    elif hasattr(X, "columns"):  # polars
        columns = [(name, X[name]) for name in X.columns]
    elif isinstance(X, Mapping):
        columns = list(X.items())
    elif isinstance(X, np.ndarray) and X.dtype.names:
        columns = [(name, X[name]) for name in X.dtype.names]
    else:
        array = _as_array(X)
        if array.ndim == 2:
            columns = [(None, column) for column in array.T]
        elif array.ndim == 1 and not any(isinstance(row, list | tuple | dict) for row in array):
            columns = [(getattr(X, "name", None), X)]
        else:
            raise _not_a_table(X)
    if not columns:
        raise InputError("X has no columns.")
    return columns


def _not_a_table(X: Any) -> InputError:
    example = " ".join(shown(X).split())
    return InputError("X must be a dense table with one row per example, not {X}.", X=example)


def _refuse_reordered(columns: list[Any]) -> None:
    """Rows are matched by position, which is surely wrong if pandas would match them otherwise."""
    indexes = [column.index for column in columns if hasattr(column, "iloc")]
    for index in indexes[1:]:
        if not index.equals(indexes[0]) and set(index) == set(indexes[0]):
            raise InputError(
                "The pandas indexes list the rows in different orders. Put them in one order, as "
                "with y.loc[X.index], or pass y.to_numpy() to match the rows by position."
            )


def _declared(table: Table, key: str | int) -> Cells:
    if not isinstance(key, str) and 0 <= key < len(table.columns):
        return table.columns[key]
    if not isinstance(key, str):
        raise InputError("X has no column at position {position}.", position=key)
    return find(table, key)


def _outside_x(table: Table, role: str, column: Any) -> Cells:
    cells = _cells(table, role, column, header=role)
    own_name = getattr(column, "name", None)
    if isinstance(own_name, str) and own_name:
        cells.name = printable(own_name)
    return cells


def _cells(table: Table, name: str, column: Any, header: str) -> Cells:
    values = _one_column(name, column)
    if len(values) != len(table.lines):
        raise InputError(
            "{name} has {count} rows, but y has {n}.",
            name=name,
            count=len(values),
            n=len(table.lines),
        )
    cells = Cells(table, header, _content(values))
    cells.name = name
    cells.is_declared_category = _type_name(column).startswith(("categor", "enum", "dictionary"))
    return cells


def _type_name(column: Any) -> str:
    """pandas and polars call a column's type dtype, and pyarrow calls it type."""
    declared = column.dtype if hasattr(column, "dtype") else getattr(column, "type", "")
    return str(declared).lower()


def _as_array(values: Any) -> NDArray[Any]:
    if np.ma.is_masked(values):
        return np.array(values.tolist(), dtype=object)  # None where it is masked
    # pyarrow's own conversion fills the gaps in a category.
    if hasattr(values, "to_pylist") and _type_name(values).startswith("dictionary"):
        return np.array(values.to_pylist(), dtype=object)
    # Without dtype=object, one word in a list would turn all its numbers into text.
    return np.asarray(values, dtype=None if hasattr(values, "__array__") else object)


def _one_column(name: str, column: Any) -> NDArray[Any]:
    values = _as_array(column)
    if values.shape[1:] == (1,):
        values = values[:, 0]
    if values.ndim != 1 or values.dtype.kind == "c":
        raise InputError("{name} must be one column of real values.", name=name)
    return values


def _content(values: NDArray[Any]) -> str | NDArray[Any]:
    """Return numbers as they are, and anything else as text with a cell on each line."""
    if values.dtype.kind in "iuf":
        return values
    if values.dtype.kind == "m":
        days: Array = values.astype("timedelta64[us]") / np.timedelta64(1, "D")
        return days
    if values.dtype.kind == "M":
        moments = np.datetime_as_string(values.astype("datetime64[us]"))
        return "\n".join(moments.tolist()).replace("NaT", "")
    cells = values.tolist()
    if set(map(type, cells)) <= {int, float, np.int64, np.float64}:
        numbers = np.array(cells)
        if numbers.dtype != object:  # as it is if a whole number has more than 64 bits
            return numbers
    return "\n".join(map(spell, cells))


def spell(value: Any) -> str:
    """Return a value as a file would hold it. A duration is a number of days."""
    if isinstance(value, timedelta | np.timedelta64):
        value = value / DAY
    value = getattr(value, "start_time", value)  # a pandas Period stands for its first moment
    if isinstance(value, float | np.floating):
        return spell_number(value)
    text = str(value)
    if value is None or text in ("<NA>", "NaT"):
        return ""
    return " ".join(text.splitlines()).strip()
