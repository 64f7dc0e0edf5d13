"""Turn what a notebook holds (arrays, data frames, dicts of columns) into plain arrays."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array, shown

LARGEST = 1e50  # as in files: squares of squared misses must not overflow


def named_columns(X: Any) -> list[tuple[str, Any]]:
    """Return each column of X with its name. An array's columns are named by their index."""
    if hasattr(X, "iloc") and X.ndim == 2:
        return [(str(name), X.iloc[:, j]) for j, name in enumerate(X.columns)]
    if isinstance(X, Mapping) or hasattr(X, "columns"):
        return [(str(name), X[name]) for name in getattr(X, "columns", X)]
    array = X if isinstance(X, np.ndarray) or hasattr(X, "iloc") else np.asarray(X, dtype=object)
    if array.dtype.names if isinstance(array, np.ndarray) else False:
        return [(name, array[name]) for name in array.dtype.names or ()]
    if array.ndim not in (1, 2):
        raise InputError("X must be a dense table with one row per example, not {X}.", X=shown(X))
    return [("X", array)] if array.ndim == 1 else [(f"X[:, {j}]", c) for j, c in enumerate(array.T)]


def as_numbers(name: str, column: Any) -> tuple[Array, bool]:
    """Return a column as floats, with nan for gaps, and whether those are codes of categories.

    Dates become days since 1970.
    """
    values = np.asarray(column, dtype=None if hasattr(column, "dtype") else object)
    values = values[:, 0] if values.shape[1:] == (1,) else values
    if values.ndim != 1 or values.dtype.kind == "c":
        raise InputError("{name} must be one column of real values.", name=name)
    is_category = str(getattr(column, "dtype", "")) == "category"
    if values.dtype.kind in "mM":
        origin = np.zeros((), values.dtype)
        numbers = (values - origin) / np.timedelta64(1, "D")
    elif values.dtype.kind in "biuf" and not is_category:
        numbers = values.astype(float)
    else:
        numbers, is_category = _read_cells(name, [_cell(v) for v in values.tolist()], is_category)
    if np.ma.is_masked(column):
        numbers[np.ma.getmaskarray(column).ravel()] = np.nan
    if (np.abs(numbers) > LARGEST).any():
        raise InputError("{name} holds a value that is infinite, or beyond 1e50.", name=name)
    return numbers, is_category


def _cell(value: Any) -> float | str:
    if value is None or str(value).strip() in ("", "<NA>", "NaT"):
        return np.nan
    if isinstance(value, date):
        stamp = value.timestamp() / 86400 if hasattr(value, "timestamp") else None
        return (value - date(1970, 1, 1)).days if stamp is None else float(stamp)
    try:
        return float(value)
    except (TypeError, ValueError):
        with suppress(ValueError):  # pandas.read_csv leaves a date such as 2021-03-09 as text
            moment = datetime.fromisoformat(str(value))
            return _cell(moment.replace(tzinfo=moment.tzinfo or UTC))
        return str(value)


def _read_cells(name: str, cells: list[float | str], is_category: bool) -> tuple[Array, bool]:
    words = {cell for cell in cells if isinstance(cell, str)}
    if not words and not is_category:
        return np.array(cells, float), False
    labels = sorted({cell for cell in cells if cell == cell}, key=str)
    if not is_category and len(labels) > 10 * len(words):
        raise InputError(
            "{name} mixes numbers with text, such as {text}. Make it nan if it marks a gap.",
            name=name,
            text=shown(min(words)),
        )
    codes = {label: code for code, label in enumerate(labels)}
    return np.array([codes.get(cell, np.nan) for cell in cells], float), True


def take_rows(X: Any, rows: Any) -> Any:
    """Return these rows of X, in X's own form."""
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]
