"""Writing files so that nothing is lost: not a user's own file, nor an old one if a write fails."""

import csv
import io
import os
import re
from pathlib import Path

from bias_variance_lessons.output.tables import Rows


def write_whole(path: Path, content: bytes) -> None:
    """Write beside the file, and put the result in its place only when it is complete."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def write_csv(path: Path, rows: Rows) -> None:
    """Write rows at full precision, with `inf` for infinite and `nan` for undefined."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_cell, r) for r in [rows[0], *(r.values() for r in rows)])
    content = text.getvalue()
    # Excel reads λ only after a byte-order mark, which other programs are spared where possible.
    write_whole(path, content.encode("utf-8" if content.isascii() else "utf-8-sig"))


def is_replaceable(path: Path, rows: Rows) -> bool:
    """Say whether the path is free, or holds an earlier export of this table, by its header.

    Numbers in a name, as in k=3, follow the constants. A release may have added columns.
    """
    if not path.exists():
        return True
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        header = next(csv.reader([file.readline(10_000)]), [])
    old, new = (
        list(dict.fromkeys(re.sub(r"(?<==)[\d.e+-]+", "", name) for name in names))
        for names in (header, rows[0])
    )
    return old == new or (len(old) >= 3 and old == new[: len(old)])


def _as_cell(value: object) -> object:
    """Keep text that a spreadsheet would run as a formula as text."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
