"""Which columns a lesson uses: those that the user names, or the defaults."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.output.text import join, tr
from bias_variance_lessons.reading.cells import kind
from bias_variance_lessons.reading.columns import Cells, Table, plain
from bias_variance_lessons.reading.labels import FEW_LABELS, hardly_repeat, labels

SPLITS = ("train", "validation", "test")
MOST_LISTED = 20
ID_NAME = re.compile(r"(?i)(.*[_ ])?id|编号")
TIME_NAME = re.compile(
    r"(?i)([txy]|time|second|minute|hour|day|week|month|year|step|epoch|age)s?\b"
)
OUTCOME_NAME = re.compile(
    r"(?i)(.*[_ .])?(label|class|outcome|response|species|diagnosis|default|churn|survived"
    r"|price|value|cost|sales)"
)


@dataclass
class Roles:
    """The columns that have a part to play. With no `inputs`, every other column is one."""

    inputs: list[Cells]
    y: Cells
    group: Cells | None = None
    time: Cells | None = None
    split: Cells | None = None


def named(table: Table, name: str) -> list[Cells]:
    """Return the columns of exactly that name, or else of that name in any letter case."""
    exact = [column for column in table.columns if column.header == name]
    return exact or [column for column in table.columns if plain(column.header) == plain(name)]


def find(table: Table, name: str) -> Cells:
    """Return the column that a user means by a name, or by a number from 1."""
    name = name.strip()
    numbered = [column for column in table.columns if str(column.place) == name]
    matches = named(table, name) or numbered
    if len(matches) > 1:
        raise InputError("two columns are named {name}. Rename one.", name=name)
    if matches:
        return matches[0]
    choices = table.columns
    if len(choices) > MOST_LISTED:
        by_name = {plain(column.name): column for column in choices}
        choices = [by_name[near] for near in get_close_matches(plain(name), by_name, 10, 0)]
    raise InputError(
        "there is no column {name!r}. Choose among: {columns}.",
        name=name[:60],
        columns=_listing(choices),
    )


def find_all(table: Table, lists: Sequence[str]) -> list[Cells]:
    """Return the columns in lists such as "a,b,c", each once. A name may hold a comma itself."""
    names = []
    for text in lists:
        names += [text] if named(table, text) else text.split(",")
    columns = [find(table, name) for name in names if name.strip()]
    return list(dict.fromkeys(columns))


def find_split(table: Table) -> Cells | None:
    for column in named(table, "split"):
        if any(cell.lower() in SPLITS for cell in column.sample):
            return column
    return None


def _listing(columns: list[Cells]) -> str:
    return some([f"{column.place} ({column.name})" for column in columns])


def some(names: list[str]) -> str:
    if len(names) > MOST_LISTED:
        names = [*names[:MOST_LISTED], "…"]
    return join(names)


def _whole_numbers(column: Cells) -> list[int]:
    """Return a column's first numbers if they are all whole, and otherwise none."""
    cells = [cell.removesuffix(".0") for cell in column.sample if kind(cell) == column.kind]
    if all(cell.isdecimal() and len(cell) < 50 for cell in cells):
        return [int(cell) for cell in cells]
    return []


def has_id_name(column: Cells) -> bool:
    return bool(ID_NAME.fullmatch(column.header))


def is_identifier(column: Cells) -> bool:
    """Say whether a column holds whole numbers under a name like id, or is a saved row index."""
    is_unnamed = column.place == 1 and column.header in ("", "Unnamed: 0")
    is_index = is_unnamed and any(other.header for other in column.table.columns)
    return (is_index or has_id_name(column)) and bool(_whole_numbers(column))


def is_counter(column: Cells) -> bool:
    """Say whether a column only labels the rows: by its name, or by counting 1, 2, 3, …"""
    if is_identifier(column):
        return True
    if not column.header or TIME_NAME.match(plain(column.header)):
        return False
    values = _whole_numbers(column)
    rises = bool(values) and all(before < after for before, after in pairwise(values))
    return rises and len(values) >= 0.9 * values[-1]  # a few rows may have been deleted


def choose_pair(
    table: Table, x: Cells | None, y: Cells | None, group: Cells | None, time: Cells | None
) -> tuple[Cells, Cells]:
    """Fill in x and y: the columns so named, or else numbers, then a date, then a counter."""
    numeric = [column for column in table.columns if column.kind == "number"]
    dates = [column for column in table.columns if column.kind == "date"]
    if not y:
        y = _first_named(table, "y", [column for column in numeric if column is not x])
    if y and not x:
        x = _first_named(table, "x", [column for column in numeric + dates if column is not y])

    only_for_x = [*dates, time]
    taken = [x, y, group, *only_for_x] if x else [y, group]
    free = [column for column in numeric + dates[:1] if column not in taken]
    free.sort(key=lambda column: (is_identifier(column), is_counter(column)))
    needed = [x, y].count(None)
    if len(free) < needed:
        for column in table.columns:
            if column.header and column.is_blank and table.is_workbook:
                raise column.empty_error()
        raise InputError(
            "two columns of plain numbers are needed. Choose with --x and --y among: {columns}.",
            columns=_listing(table.columns),
        )
    chosen = sorted(free[:needed], key=lambda column: (column not in only_for_x, column.place))
    return x or chosen[0], y or chosen[-1]


def _first_named(table: Table, name: str, among: list[Cells]) -> Cells | None:
    return next((column for column in named(table, name) if column in among), None)


def choose_y(table: Table, taken: list[Cells | None]) -> Cells:
    """Beside several inputs, y is the column so named, or else the last of numbers or classes.

    Tables also end in categories that are only inputs. So if the last column holds classes, a
    column with a name like "price" or "outcome" comes first.
    """
    free = [column for column in table.columns if column not in taken]
    y = _last_that_could_be_y([column for column in named(table, "y") if column in free])
    if y:
        return y
    y = _last_that_could_be_y([column for column in named(table, "target") if column in free])
    if not y:
        y = _last_that_could_be_y(free)
        if y and y.kind == "text":
            outcomes = [column for column in free if OUTCOME_NAME.fullmatch(column.header)]
            y = _last_that_could_be_y(outcomes) or y
    if not y:
        raise InputError("no column of numbers or classes is left to predict. Name one with --y.")
    table.notes.append(tr("{y} is predicted. Choose another column with --y.", y=y.name))
    return y


def _last_that_could_be_y(columns: list[Cells]) -> Cells | None:
    return next(filter(_could_be_y, reversed(columns)), None)


def _could_be_y(column: Cells) -> bool:
    is_named_y = plain(column.header) == "y"
    if column.kind == "text":
        classes = labels(column)
        few_enough = 2 <= len(classes.names) <= FEW_LABELS
        return (few_enough or is_named_y) and not hardly_repeat(classes.codes)
    varies = any(cell != column.sample[0] for cell in column.filled())
    return column.kind == "number" and (varies or is_named_y) and not is_counter(column)
