"""Refuse a row of totals at the foot of a table: as data, it would outweigh all the others."""

import re

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.reading.columns import Array, Table
from bias_variance_lessons.reading.inputs import Input
from bias_variance_lessons.reading.quantities import numbers

TOTAL = re.compile(
    r"(?i)((grand |sub)?totals?|sum|mean|average|[合总小]计|平均[值分数]?)( ?[(（].*)?:?"
)
LAST_ROWS = 5
FEWEST_SUMMED = 6  # with fewer rows, one may equal their sum by chance


def refuse_labelled_total(table: Table) -> None:
    """Refuse a closing row whose first filled cell is a label such as Total."""
    count = min(LAST_ROWS, len(table.lines) - 1)
    unlabelled = set(range(-count, 0))
    for column in table.columns:
        last = column.last(LAST_ROWS)
        for row in sorted(unlabelled):
            label = last[row]
            # A label that comes up again is a category.
            if TOTAL.fullmatch(label) and column.text.split("\n").count(label) == 1:
                raise _refusal(table, row)
        unlabelled = {row for row in unlabelled if not last[row]}


def refuse_sum(table: Table, inputs: list[Input], y: Array) -> None:
    """Refuse a closing row whose y is the sum of those above, with an input's sum or mean."""
    for i in range(max(FEWEST_SUMMED, len(y) - LAST_ROWS), len(y)):
        if not _is_sum(y, i) or _is_sum(y, i - 1):  # in a series that doubles, every y is a sum
            continue
        for found in inputs:
            if found.column.kind == "number":
                x = numbers(found.cells)  # a total counts the dropped rows too
                total = np.nansum(x[:i])
                if np.isclose(x[i], [total, total / i], rtol=0.01, atol=0).any():
                    raise _refusal(table, i)


def _is_sum(y: Array, i: int) -> bool:
    stands_out = abs(y[i]) > np.nanmax(np.abs(y[:i]), initial=0)
    return bool(stands_out and np.isclose(y[i], np.nansum(y[:i]), rtol=1e-4, atol=0))


def _refusal(table: Table, row: int) -> InputError:
    return InputError("{row} is a total, not data. Remove it.", row=table.row_name(row))
