"""What a cell's text means: a number, a date, a missing value or a word."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import lru_cache

NO_VALUE = re.compile(r"(?i)[-–—*.?]*|#?n/a|na|nan|nat|null|none")
# Generous on purpose: a column of 1,234.5 should be refused, not passed over as text.
NUMBER = re.compile(r"(?i)[-+−]?((\d+([.,'\s]\d{3})*(\.\d*|,\d+)?|[.,]\d+)(e[-+−]?\d+)?|inf)")
DATE = re.compile(
    r"""(?ix) (?P<day> \d{1,4} [-/.年] \d\d? [-/.月] \d{1,4} 日? | \d{4} [-/年] \d\d? 月?
    | (\d\d? [-/\ ])? (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) [a-z]* \.? [-/\ ]
      (\d\d? ,? \ )? \d{2,4} | \d\d? / \d{4} )
    ([T,\ ]+ (?P<clock> \d\d?:\d\d (:\d\d (\.\d+)?)? ) \ ? ((?P<half>[ap])m | Z | UTC
    | (?P<zone> [-+]\d\d:?\d\d ))? )?"""
)
DATE_ORDERS = ("Ymd", "dmY", "mdY", "dbY", "bdY", "Ym", "mY", "bY", "ymd", "dmy", "mdy", "dby")
EPOCH, EPOCH_UTC, DAY = datetime(1970, 1, 1), datetime(1970, 1, 1, tzinfo=UTC), timedelta(1)


@lru_cache(10_000)
def kind(cell: str) -> str:
    if NO_VALUE.fullmatch(cell):
        return "missing"
    return "number" if NUMBER.fullmatch(cell) else "date" if DATE.fullmatch(cell) else "text"


def count_values(row: Iterable[str]) -> int:
    return sum(kind(cell.strip()) in ("number", "date") for cell in row)


def column_kind(cells: Iterable[str], share: float = 0.5) -> str:
    """Return "number" or "date" if that share of the filled cells is one, and otherwise "text"."""
    kinds = [found for found in map(kind, cells) if found != "missing"]
    return next((k for k in ("number", "date") if 0 < share * len(kinds) <= kinds.count(k)), "text")


def to_number(cell: str) -> float:
    # The underscore is spoilt because float() would read 2020_01 as 202001.
    return float(cell.replace(",", ".").replace("−", "-").replace("_", "!"))


def iso_to_days(cell: str) -> float:
    moment = datetime.fromisoformat(cell + "01" if len(cell) == 6 else cell)  # 202110 is a month
    return (moment - (EPOCH_UTC if moment.tzinfo else EPOCH)) / DAY


def to_days(order: str, cell: str) -> float:
    """Return days since 1970-01-01. `order` holds strptime's letters for the date's parts."""
    if not (match := DATE.fullmatch(cell)) or match["zone"]:
        raise ValueError(cell)
    hours, minutes, seconds = map(float, f"{match['clock'] or '0:0'}:0".split(":")[:3])
    if match["half"]:
        hours = hours % 12 + 12 * (match["half"] in "pP")
    return _whole_days(order, match["day"]) + (3600 * hours + 60 * minutes + seconds) / 86400


@lru_cache(100_000)
def _whole_days(order: str, day: str) -> int:
    parts = re.findall(r"\d+|(?<![A-Za-z])[A-Za-z]{3}", day)
    return (datetime.strptime(" ".join(parts), "%" + " %".join(order)) - EPOCH).days
