"""Sentences on the terminal: translated, filled in and wrapped."""

import errno
import gettext
import io
import locale
import os
import re
import shutil
import sys
import textwrap
import time
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from bias_variance_lessons.errors import InputError, Term
from bias_variance_lessons.numerics.arguments import instance
from bias_variance_lessons.output.digits import format_number

LANGUAGES = ("en", "zh")
MAX_WIDTH = 80

# A line may break at a space or between Chinese characters, but never within "k = 3",
# just inside a bracket, or before punctuation.
_HAN, _OPENING, _CLOSING = "\u4e00-\u9fff", "（“", "，。；：、？！）”"
_WORD = re.compile(
    rf"[{_OPENING}]*(?:[{_HAN}]|(?: [=±≥] |[^\s{_HAN}{_OPENING}{_CLOSING}])+)[{_CLOSING}]*|\s+|."
)

_catalogue = gettext.NullTranslations()
_shows_observations = True
_progress_due, _progress_shown = time.monotonic() + 1, ""


def use_language(language: str | None) -> None:
    """Switch to a language, or to the locale's if None."""
    global _catalogue
    if language is None:
        settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
        # Windows sets none of those, and calls its locale "Chinese (Simplified)_China".
        name = next(filter(None, settings), None) or locale.setlocale(locale.LC_CTYPE)
        language = "zh" if name.startswith(("zh", "Chinese")) else "en"
    folder = Path(__file__).parent / "locale"
    _catalogue = gettext.translation("lessons", folder, [language], fallback=True)


def current_language() -> str:
    return _catalogue.info().get("language", "en")[:2]


def use_utf8() -> None:
    """Keep σ, ² and − when output is redirected on a system with another default encoding."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "backslashreplace":
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def as_text(value: object) -> str:
    """Return a value as it reads in a sentence."""
    if isinstance(value, InputError):
        return tr(value.template, **value.values)
    if isinstance(value, Term):
        return tr(value)
    return format_number(value) if isinstance(value, float) else str(value)


class _Field:
    """A value that reads in a sentence as it does in a table, unless the template says how."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else as_text(self.value)

    def __repr__(self) -> str:
        return repr(self.value)


def tr(template: str, /, **values: object) -> str:
    """Translate a template and fill it in. One that is not in the catalogue stays as written."""
    text = _catalogue.gettext(template) if template else ""
    return text.format_map({name: _Field(v) for name, v in values.items()}) if values else text


def join(items: Iterable[object]) -> str:
    return tr(", ").join(map(as_text, items))


def report(error: InputError | OSError | KeyboardInterrupt) -> int:
    """Print one line on what ended the run, and return the exit status."""
    _write_progress("")
    if isinstance(error, KeyboardInterrupt):
        print(tr("Interrupted."), file=sys.stderr)
        return 130
    if isinstance(error, OSError):
        path, reason = error.filename or tr("the output"), tr(error.strerror or "")
        error = InputError("Cannot write to {path}: {reason}.", path=path, reason=reason)
    print(" ".join(as_text(error).splitlines()), file=sys.stderr)
    return 2


def display_width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def line_width() -> int:
    return max(20, min(shutil.get_terminal_size((MAX_WIDTH, 24)).columns, MAX_WIDTH) - 1)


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
    global _progress_due
    use_utf8()
    _write_progress("")
    _progress_due = time.monotonic() + 1
    try:
        print(text, flush=True)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows' word for it
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def print_header(text: str) -> None:
    """Print a heading with a rule under it."""
    instance("text", text, str)
    emit(f"\n{wrap(text)}\n{'=' * min(display_width(text), line_width())}")


def heading(template: str, /, **values: object) -> None:
    print_header(tr(template, **values))


def explain(template: str, /, **values: object) -> None:
    """Print a paragraph."""
    emit("\n" + wrap(tr(template, **values)))


def say(template: str, /, **values: object) -> None:
    """Print one observation."""
    if _shows_observations:
        emit(wrap(tr(template, **values), first="• "))


def show_observations(shown: bool) -> None:
    global _shows_observations
    _shows_observations = shown


def show_code(code: str) -> None:
    """Print a formula or lines of code as they are, set off from the text."""
    emit("\n" + textwrap.indent(code, "    ") + "\n")


def show_progress(share: float) -> None:
    """On a terminal that has been silent for a second, show how far along the work is."""
    global _progress_due
    if time.monotonic() > _progress_due and sys.stderr.isatty():
        _write_progress(tr("Working: {share:.0%}", share=share))
        _progress_due = time.monotonic() + 0.2


def _write_progress(text: str) -> None:
    global _progress_shown
    if text or _progress_shown:
        blank = " " * display_width(_progress_shown)
        print(f"\r{blank}\r{text}", end="", file=sys.stderr, flush=True)
    _progress_shown = text
