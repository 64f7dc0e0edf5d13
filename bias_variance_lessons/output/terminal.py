"""Blocks on the terminal, and a line that shows progress."""

import errno
import io
import os
import sys
import textwrap
import time

from bias_variance_lessons.output import latex, layout, markdown
from bias_variance_lessons.output.blocks import (
    Block,
    Bullets,
    Code,
    Exercises,
    Grid,
    Heading,
    Observation,
    Paragraph,
    Picture,
    Title,
)
from bias_variance_lessons.output.wrapping import display_width, line_width, wrap

TABLE_STYLES = {"text": layout.as_plain_text, "markdown": markdown.table, "latex": latex.tabular}
QUIET_SECONDS = 1.0  # progress shows after a silence this long
SECONDS_BETWEEN_UPDATES = 0.2

_progress_due = time.monotonic() + QUIET_SECONDS
_progress_shown = ""


class Terminal:
    """Prints blocks with a blank line between them, except before an observation on a text."""

    def __init__(self, table_style: str = "text") -> None:
        self.table_style = table_style
        self._follows_text = True

    def __call__(self, block: Block) -> None:
        text = plain_text(block, self.table_style)
        goes_on = isinstance(block, Observation) and self._follows_text
        emit(text if goes_on else "\n" + text)
        self._follows_text = not isinstance(block, Grid | Code | Bullets)


def plain_text(block: Block, table_style: str = "text") -> str:
    match block:
        case Title(text) | Heading(text):
            return wrap(text) + "\n" + "=" * min(display_width(text), line_width())
        case Paragraph(text):
            return wrap(text)
        case Observation(text):
            return wrap(text, first="• ")
        case Bullets(items):
            return "\n".join(wrap(item, first="- ") for item in items)
        case Code(text):
            return textwrap.indent(text, "    ")
        case Grid(columns, footnotes):
            table = TABLE_STYLES[table_style](columns)
            notes = "\n".join(wrap(note, first=f"{mark:<4}") for mark, note in footnotes)
            return f"{table}\n\n{notes}" if notes else table
        case Picture(label=label, caption=caption):
            return wrap(f"{label} {caption}")
        case Exercises(items):
            return "\n".join(wrap(item, first=f"{i}. ") for i, item in enumerate(items, start=1))


def use_utf8() -> None:
    """Keep σ, ² and − when output is redirected on a system with another default encoding."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "backslashreplace":
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def emit(text: str = "") -> None:
    """Print. If the reader has left, as `head` does, carry on quietly and still save the files."""
    use_utf8()
    write_progress("")
    try:
        print(text, flush=True)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows' word for it
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def is_progress_due() -> bool:
    return time.monotonic() > _progress_due and sys.stderr.isatty()


def write_progress(text: str) -> None:
    """Write over the line of progress. An empty text clears it."""
    global _progress_due, _progress_shown
    if text or _progress_shown:
        blank = " " * display_width(_progress_shown)
        print(f"\r{blank}\r{text}", end="", file=sys.stderr, flush=True)
    _progress_shown = text
    _progress_due = time.monotonic() + (SECONDS_BETWEEN_UPDATES if text else QUIET_SECONDS)
