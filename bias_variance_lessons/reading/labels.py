"""Read a column as labels, and say when that is the right reading."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from itertools import repeat
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.reading.cells import GAP, kind
from bias_variance_lessons.reading.columns import Array, Cells, Mask

FEW_LABELS = 20
GAP_LABEL = "NA"
CODE = re.compile(r"(?i)\d+([^\W\d_]|st|nd|rd|th)")  # 2A, or 4th
UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\xa0]")  # control codes, no-break spaces


class Labels(NamedTuple):
    codes: Array  # each row's index into `names`, or nan for a gap
    names: tuple[str, ...]

    def take(self, rows: Mask) -> "Labels":
        """Return these rows, and only the names that occur in them."""
        codes = self.codes[rows]
        filled = ~np.isnan(codes)
        used, renumbered = np.unique(codes[filled], return_inverse=True)
        codes[filled] = renumbered
        return Labels(codes, tuple(self.names[code] for code in used.astype(int).tolist()))

    def with_gap_label(self) -> "Labels":
        """Make the gaps one more label: a blank may mean "no", and NA North America."""
        gaps = np.isnan(self.codes)
        if not gaps.any():
            return self
        return Labels(np.where(gaps, len(self.names), self.codes), (*self.names, GAP_LABEL))


def hardly_repeat(values: Array) -> bool:
    """True of names and free text, from which a model can learn nothing about new rows."""
    filled = values[~np.isnan(values)]
    return len(np.unique(filled)) > max(2, len(filled) / 2)


def labels(column: Cells) -> Labels:
    text = unicodedata.normalize("NFC", column.text)
    cells = UNPRINTABLE.sub(" ", text).split("\n")
    name_of = {cell: _label(cell) for cell in dict.fromkeys(cells) if not GAP.fullmatch(cell)}
    names = _in_order(dict.fromkeys(name_of.values()))
    position = {name: i for i, name in enumerate(names)}
    code_of = {cell: position[name] for cell, name in name_of.items()}
    codes = np.fromiter(map(code_of.get, cells, repeat(np.nan)), float, len(cells))
    return Labels(codes, tuple(names))


def _label(cell: str) -> str:
    """Spreadsheets, R and Python each have their own spelling of true and false."""
    return cell.capitalize() if cell.lower() in ("true", "false") else cell


def _in_order(names: Collection[str]) -> list[str]:
    """Sort whole numbers by size, so that 9 precedes 10, and then the words."""
    whole = [name for name in names if name.isdecimal()]
    words = [name for name in names if not name.isdecimal()]
    return sorted(whole, key=float) + sorted(words)


def holds_labels(column: Cells) -> bool:
    """Tell a column of labels from a column of values with a slip in it.

    Words are labels if they fill over a tenth of the cells, or if the column repeats a few
    entries, such as 1, 2, 3 and 4+.
    """
    counts = Counter(column.text.split("\n"))
    filled = Counter({cell: count for cell, count in counts.items() if kind(cell) != "missing"})
    words = sum(count for cell, count in filled.items() if _is_word(cell, column))
    repeats_a_few = len(filled) <= min(FEW_LABELS, filled.total() / 2)
    return words > filled.total() / 10 or (words > 0 and repeats_a_few)


def holds_codes(column: Cells) -> bool:
    """Tell a few codes that repeat, such as 2A and 3A or 4th and 5th, from numbers with a unit."""
    if not column.unit:
        return False
    counts = Counter(column.filled())
    repeats_a_few = len(counts) <= min(FEW_LABELS, counts.total() / 2)
    return repeats_a_few and all(map(CODE.fullmatch, counts))


def _is_word(cell: str, column: Cells) -> bool:
    return kind(cell.replace(column.unit, "")) == "text"
