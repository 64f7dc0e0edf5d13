"""A table of examples to learn from, and what to check before trusting a score on it."""

from math import prod
from typing import Any, NamedTuple

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.splitting import Labels, Rows
from bias_variance_lessons.reading.frames import as_numbers, named_columns
from bias_variance_lessons.your_data.ladder import MOST_LEVELS
from linear_models import Array
from resampling import tied_groups

FEWEST_ROWS = 20
MOST_COLUMNS = 1000
MOST_CELLS = 25_000_000  # once categories and gaps have their 0/1 columns
GIVEAWAY = 0.02  # a column that leaves less than this share of y's variance all but gives y away


class Examples(NamedTuple):
    """x is (n, d), with nan for a gap and a whole number for a category. y is (n,)."""

    x: Array
    y: Array
    names: list[str]
    is_category: list[bool]
    groups: Labels = None
    time: Labels = None

    def take(self, rows: Rows) -> "Examples":
        groups, time = (None if by is None else by[rows] for by in (self.groups, self.time))
        return self._replace(x=self.x[rows], y=self.y[rows], groups=groups, time=time)


def from_columns(X: Any, y: Any, groups: Any = None, time: Any = None) -> Examples:
    """Read arrays or data frames. y may hold nan."""
    labels, is_text = as_numbers("y", y)
    if is_text:
        raise InputError("y holds classes, and this diagnosis is for quantities.")

    def read(name: str, column: Any) -> tuple[Array, bool]:
        numbers, is_category = as_numbers(name, column)
        if len(numbers) != len(labels):
            raise InputError(
                "{name} has {count} rows, but y has {n}.",
                name=name,
                count=len(numbers),
                n=len(labels),
            )
        return numbers, is_category

    if not (columns := named_columns(X)):
        raise InputError("X has no columns.")
    x, is_category = zip(*(read(*column) for column in columns), strict=True)
    if groups is not None:  # as text, since names may mix with numbers, or be too long for a float
        groups = np.unique(np.asarray(groups).astype(str), return_inverse=True)[1]
        groups = read("groups", groups)[0]
    if time is not None:
        time, is_text = read("time", time)
        if is_text or np.isnan(time).any():
            raise InputError("time must hold a number or a date for every row.")
    names = [name for name, _ in columns]
    return Examples(np.column_stack(x), labels, names, list(is_category), groups, time)


def without_free_text(examples: Examples) -> tuple[Examples, list[str]]:
    """Leave out, and name, the text columns in which most rows have a label of their own."""
    free = np.array(
        [
            is_category and len(np.unique(column)) > len(column) / 2
            for column, is_category in zip(examples.x.T, examples.is_category, strict=True)
        ]
    )
    if free.all():
        raise InputError("X holds only free text, such as names.")
    names, is_category = np.array(examples.names), np.array(examples.is_category)
    return examples._replace(
        x=examples.x[:, ~free], names=names[~free].tolist(), is_category=is_category[~free].tolist()
    ), names[free].tolist()


def check(examples: Examples, y_name: str, quantity: bool) -> None:
    """Refuse a table that is too small or too large, or whose y is not a quantity that varies."""
    x, y = examples.x, examples.y
    if len(y) < FEWEST_ROWS:
        raise InputError(
            "Learning curves need at least {fewest} rows, not {n}.", fewest=FEWEST_ROWS, n=len(y)
        )
    levels = sum(len(np.unique(column)) for column in x.T[examples.is_category])
    width = x.shape[1] + np.isnan(x).any(axis=0).sum() + min(levels, MOST_LEVELS)
    if x.shape[1] > MOST_COLUMNS or len(y) * width > MOST_CELLS:
        raise InputError(
            "The limit is {columns:,} input columns and {cells:,} cells, counting a column for "
            "each category. Use fewer columns or rows.",
            columns=MOST_COLUMNS,
            cells=MOST_CELLS,
        )
    if np.ptp(y) == 0:
        raise InputError("{y} never changes, so there is nothing to predict.", y=y_name)
    if not quantity and holds_classes(y):
        raise InputError(
            "{y} seems to hold {count} classes, and this lesson is for quantities. If it is an "
            "amount, set QUANTITY = True (in diagnose, quantity=True).",
            y=y_name,
            count=len(np.unique(y)),
        )


def holds_classes(y: Array) -> bool:
    """Say whether y looks like codes: two values, three whole ones, or up to ten numbered in turn.

    Counts are numbered in turn too, but their largest values are rare.
    """
    values, counts = np.unique(y, return_counts=True)
    whole = (values == values.round()).all()
    in_turn = values[0] in (0, 1) and np.ptp(values) == len(values) - 1
    codes = len(values) <= 10 and in_turn and counts[-1] >= counts.max() / 5
    return bool(len(values) == 2 or (whole and (len(values) == 3 or codes)))


def repeated_rows(examples: Examples) -> Labels:
    """Return groups of rows that must be held out together, unless groups or times are given."""
    if examples.groups is not None or examples.time is not None:
        return None
    x, y = examples.x, examples.y
    filled = np.nan_to_num(x, nan=1e99)
    distinct = len(np.unique(filled, axis=0))
    if distinct == len(y):
        return None
    # Categories, and columns crossed in a grid, repeat by design: new rows will repeat them too.
    counts = [len(np.unique(column)) for column in filled.T]
    if not (all(examples.is_category) or max(counts) < distinct >= prod(counts) / 2):
        groups = tied_groups(np.nan_to_num(x[:, 0] if x.shape[1] == 1 else x), y)
        if groups is not None:
            return groups
    # Where y's values hardly ever recur by chance, rows that are alike in every cell are copies.
    rows, copies = np.unique(np.column_stack([filled, y]), axis=0, return_inverse=True)
    are_copies = FEWEST_ROWS <= len(rows) < len(y) and len(np.unique(y)) > 0.9 * len(rows)
    return copies.ravel() if are_copies else None


def giveaways(examples: Examples, rng: np.random.Generator) -> list[str]:
    """Name the columns that all but give y away, by any curve.

    With the rows sorted by such a column, y hardly changes from one row to the next. The ranks of
    y are tried too, as a few huge values would hide that. The time is spared: it is always known,
    and a y that drifts slowly follows it by nature.
    """
    rows = rng.permutation(len(examples.y))  # so that the file's order cannot settle ties
    if examples.groups is not None:
        rows = rows[np.sort(np.unique(examples.groups[rows], return_index=True)[1])]
    y = examples.y[rows]
    if len(y) < FEWEST_ROWS:
        return []
    forms = np.array([y, np.searchsorted(np.sort(y), y)])

    def gives_away(column: Array) -> bool:
        steps = np.diff(forms[:, column.argsort(kind="stable")])
        return bool((np.mean(steps**2, axis=1) / 2 < GIVEAWAY * forms.var(axis=1)).any())

    return [
        name
        for name, column in zip(examples.names, examples.x.T, strict=True)
        if gives_away(column[rows]) and not (column == examples.time).all()
    ]
