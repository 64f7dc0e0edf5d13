"""Sentences on the terminal: translated, filled in and wrapped."""

import gettext
import io
import math
import os
import re
import shutil
import sys
import time
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

LANGUAGES = ("en", "zh")
MAX_WIDTH = 88

# A line may break at a space or between Chinese characters, but never within "k = 3",
# just inside a bracket, or before punctuation.
_HAN, _OPENING, _CLOSING = "\u4e00-\u9fff", "（“", "，。；：、？！）”"
_WORD = re.compile(
    rf"[{_OPENING}]*(?:[{_HAN}]|(?: [=±≥] |[^\s{_HAN}{_OPENING}{_CLOSING}])+)[{_CLOSING}]*|\s+|."
)

_catalogue = gettext.NullTranslations()


def use_language(language: str | None) -> None:
    """Switch to a language, or to the locale's if None."""
    global _catalogue
    if language is None:
        settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
        language = next(filter(None, settings), "en")[:2]
    folder = Path(__file__).parent / "locale"
    _catalogue = gettext.translation("lessons", folder, [language], fallback=True)


def current_language() -> str:
    return _catalogue.info().get("language", "en")[:2]


def use_utf8() -> None:
    """Keep σ, ² and − when output is redirected on a system with another default encoding."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def format_number(value: float, digits: int = 4) -> str:
    if math.isnan(value):
        return "n/a"
    return f"{value:.{digits}g}".replace("inf", "∞")


class _Number(float):
    """A float that reads in a sentence as it does in a table, unless the template says how."""

    def __format__(self, spec: str) -> str:
        return super().__format__(spec) if spec else format_number(self)


def tr(template: str, /, **values: object) -> str:
    """Translate a template and fill it in. One that is not in the catalogue stays as written."""
    text = _catalogue.gettext(template) if template else ""
    if not values:
        return text
    shown = {name: _Number(v) if isinstance(v, float) else v for name, v in values.items()}
    return text.format_map(shown)


class Term(str):
    """A table cell that is translated on the screen, and stays English in exported files."""


def join(items: Sequence[object]) -> str:
    return ", ".join(format_number(i) if isinstance(i, float) else str(i) for i in items)


class InputError(ValueError):
    """A mistake in a constant, option or file. The message is one line that names the cause."""

    def __init__(self, template: str, /, **values: object) -> None:
        super().__init__(" ".join(tr(template, **values).splitlines()))


def report(error: InputError | OSError | KeyboardInterrupt) -> int:
    """Print one line on what ended the run, and return the exit status."""
    if isinstance(error, KeyboardInterrupt):
        print(tr("Interrupted."), file=sys.stderr)
        return 130
    if isinstance(error, OSError):
        path, reason = error.filename or tr("the output"), tr(error.strerror or "")
        error = InputError("Cannot write to {path}: {reason}.", path=path, reason=reason)
    print(error, file=sys.stderr)
    return 2


def display_width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def line_width() -> int:
    return max(20, min(shutil.get_terminal_size((MAX_WIDTH, 24)).columns - 1, MAX_WIDTH))


def wrap(text: str, first: str = "") -> str:
    """Wrap by display width, which `textwrap` cannot do for Chinese."""
    lines, width = [first], line_width()
    for word in _WORD.findall(text):
        if not word.isspace() and lines[-1].strip() and display_width(lines[-1] + word) > width:
            lines.append(" " * len(first))
        lines[-1] += word
    return "\n".join(line.rstrip() for line in lines)


def emit(text: str = "") -> None:
    """Print. If the reader has left, as `head` does, carry on quietly and still save the files."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def print_header(text: str) -> None:
    """Print a heading with a rule under it."""
    emit(f"\n{wrap(text)}\n{'=' * min(display_width(text), line_width())}")


def heading(template: str, /, **values: object) -> None:
    print_header(tr(template, **values))


def explain(template: str, /, **values: object) -> None:
    """Print a paragraph."""
    emit("\n" + wrap(tr(template, **values)))


def say(template: str, /, **values: object) -> None:
    """Print one observation."""
    emit(wrap(tr(template, **values), first="• "))


def progress(steps: Sequence[T]) -> Iterator[T]:
    """Yield the steps. On a terminal, show how far along they are once a second has passed."""
    due, shown = time.monotonic() + 1, ""
    try:
        for done, step in enumerate(steps):
            if time.monotonic() > due and sys.stderr.isatty():
                shown = tr("Working: {share:.0%}", share=done / len(steps))
                print(f"\r{shown}", end="", file=sys.stderr, flush=True)
                due = time.monotonic() + 0.2
            yield step
    finally:
        if shown:
            print(f"\r{' ' * display_width(shown)}\r", end="", file=sys.stderr, flush=True)
