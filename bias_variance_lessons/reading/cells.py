"""What the text of one cell means: a number, a date, a gap or a word."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Literal

Kind = Literal["number", "date", "missing", "text"]

# A gap in any column. The spellings that start with # are a spreadsheet's errors.
GAP = re.compile(r"(?i)|\?|#?n/a|na|nan|null|#(div/0|value|ref|num|null|spill|calc)!|#name\?")
# A gap among numbers and dates. Among words, "None" or "***" is a label like any other.
GAP_AMONG_VALUES = re.compile(rf"{GAP.pattern}|[-–—*.?]+|nat|none")

CURRENCY = "[$€£¥￥₹₩₽]"
# Generous on purpose: a badly written number should be refused, not passed over as a word.
DIGITS = r"(?:\d+(?:[.,'’\s]\d{3})*(?:\.\d*|,\d+)?|[.,]\d+)(?:[eE][-+−]?\d+)?"
NUMBER = re.compile(rf"(?i)[-+−]?({CURRENCY}\s?-?)?({DIGITS}|inf)(\s?(%|{CURRENCY}))?")
WITH_UNIT = re.compile(
    rf"""(?x) [-+−]? (?P<before> {CURRENCY} \s? )? -? {DIGITS}
    (?P<after> \s? (% | {CURRENCY} | °? [^\W\d]+ (/ [^\W\d]+)? ) )?"""
)
MARK = re.compile(r"[.,](?=\d)")
OTHER_MARK = {".": ",", ",": "."}
EITHER_MARK = re.compile(r"[^\d.,]*[1-9]\d{0,2}[.,]\d{3}\D*")  # 1,200 may be 1.2 or 1200

DATE = re.compile(
    r"""(?ix)
    (?P<day>
        \d{1,4} [-/.年] \d\d? [-/.月] \d{1,4} 日?       # 2021-10-31, 31.10.2021
      | \d{4} [-/年] (0?[1-9] | 1[0-2]) 月?             # 2021-10, but not the season 2013-14
      | \d\d? / \d{4}                                   # 10/2021
      | (\d\d? [-/\ ])?                                 # 31 Oct 2021, October 31, 2021
        (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) [a-z]* \.? [-/\ ]
        (\d\d? ,? \ )? \d{2,4}
    )
    (
        [T,\ ]+ (?P<clock> \d\d?:\d\d (:\d\d (\.\d+)?)? ) \ ?
        ( (?P<half>[ap])m | Z | UTC | (?P<zone> [-+]\d\d:?\d\d ) )?
    )?"""
)
# The orders in which a date's parts are written, in strptime's letters.
DATE_ORDERS = ("Ymd", "dmY", "mdY", "dbY", "bdY", "Ym", "mY", "bY", "ymd", "dmy", "mdy", "dby")
EPOCH = datetime(1970, 1, 1)
DAY = timedelta(days=1)


@lru_cache(10_000)
def kind(cell: str) -> Kind:
    if GAP_AMONG_VALUES.fullmatch(cell):
        return "missing"
    if NUMBER.fullmatch(cell):
        return "number"
    if DATE.fullmatch(cell):
        return "date"
    return "text"


def count_values(row: Iterable[str]) -> int:
    """Count the cells that hold a number or a date."""
    return sum(kind(cell.strip()) in ("number", "date") for cell in row)


def column_kind(cells: Iterable[str]) -> Kind:
    """Return "number" or "date" if half of the filled cells are one, and otherwise "text"."""
    counts = Counter(map(kind, cells))
    filled = counts.total() - counts["missing"]
    enough = max(1, filled / 2)
    if counts["number"] >= enough:
        return "number"
    if counts["date"] >= enough:
        return "date"
    return "text"


def unit_of(cell: str) -> str:
    """Return what is written beside a number, such as "$", "%" or " kg"."""
    if cell[0].isdecimal() and cell[-1].isdecimal():
        return ""
    match = WITH_UNIT.fullmatch(cell)
    if not match:
        return ""
    return match["before"] or match["after"] or ""


def mark_shown_by(cell: str) -> str:
    """Return the decimal mark that a number gives away, as 0,5 and 1.200.000 do, or else ""."""
    if EITHER_MARK.fullmatch(cell):
        return ""
    marks: list[str] = MARK.findall(cell)
    if not marks:
        return ""
    last = marks[-1]
    return last if marks.count(last) == 1 else OTHER_MARK[last]


def iso_to_days(cell: str) -> float:
    """Return days since 1970-01-01. A time with a zone is taken to UTC."""
    if len(cell) == 6:
        cell += "01"  # 202110 is a month
    moment = datetime.fromisoformat(cell)
    epoch = EPOCH.replace(tzinfo=UTC) if moment.tzinfo else EPOCH
    return (moment - epoch) / DAY


def to_days(order: str, cell: str) -> float:
    """Return days since 1970-01-01, for a date whose parts are in one of DATE_ORDERS."""
    match = DATE.fullmatch(cell)
    if not match or match["zone"]:
        raise ValueError(cell)
    clock = (match["clock"] or "0:0") + ":0"  # the seconds may be left out
    hours, minutes, seconds = map(float, clock.split(":")[:3])
    if match["half"]:
        hours %= 12
        if match["half"] in "pP":
            hours += 12
    return _whole_days(order, match["day"]) + (3600 * hours + 60 * minutes + seconds) / 86400


@lru_cache(100_000)
def _whole_days(order: str, day: str) -> int:
    parts = re.findall(r"\d+|(?<![A-Za-z])[A-Za-z]{3}", day)  # a month's first three letters
    moment = datetime.strptime(" ".join(parts), "%" + " %".join(order))
    return (moment - EPOCH).days
