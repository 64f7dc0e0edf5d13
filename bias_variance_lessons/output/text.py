"""Sentences: translated, filled in, and handed to whoever is listening, by default the terminal."""

import gettext
import locale
import os
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bias_variance_lessons.errors import InputError, Term
from bias_variance_lessons.numerics.arguments import instance
from bias_variance_lessons.output import terminal
from bias_variance_lessons.output.blocks import (
    Block,
    Bullets,
    Code,
    Heading,
    Observation,
    Paragraph,
)
from bias_variance_lessons.output.digits import format_number

LANGUAGES = ("en", "zh")
LOCALE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
CONTROLS = ("Cc", "Cs", "Zl", "Zp")  # Unicode's classes for line breaks, escapes and stray bytes

_catalogue = gettext.NullTranslations()
_listeners: list[Callable[[Block], None]] = [terminal.Terminal()]


def use_language(language: str | None) -> None:
    """Switch to a language, or to the locale's if None."""
    global _catalogue
    folder = Path(__file__).parent / "locale"
    languages = [language or _locale_language()]
    _catalogue = gettext.translation("lessons", folder, languages, fallback=True)


def _locale_language() -> str:
    names = [os.environ[variable] for variable in LOCALE_VARIABLES if os.environ.get(variable)]
    # Windows sets none of those, and calls its locale "Chinese (Simplified)_China".
    name = names[0] if names else locale.setlocale(locale.LC_CTYPE)
    return "zh" if name.startswith(("zh", "Chinese")) else "en"


def current_language() -> str:
    return _catalogue.info().get("language", "en")[:2]


def as_text(value: object) -> str:
    """Return a value as it reads in a sentence."""
    if isinstance(value, InputError):
        return tr(value.template, **value.values)
    if isinstance(value, Term):
        return tr(value)
    if isinstance(value, float):
        return format_number(value)
    return str(value)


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
    if not values:
        return text
    return text.format_map({name: _Field(value) for name, value in values.items()})


def join(items: Iterable[object]) -> str:
    return tr(", ").join(map(as_text, items))


def one_line(text: str) -> str:
    """Put a space for each line break or control character, as a user's column name may hold."""
    return "".join(" " if unicodedata.category(char) in CONTROLS else char for char in text)


def present(block: Block) -> None:
    """Add a block to what is being said."""
    _listeners[-1](block)


@contextmanager
def presenting_to(listener: Callable[[Block], None]) -> Iterator[None]:
    """Send every block to `listener` for a while, in place of the terminal."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.pop()


def print_header(text: str) -> None:
    """Print a heading with a rule under it."""
    instance("text", text, str)
    present(Heading(one_line(text)))


def heading(template: str, /, **values: object) -> None:
    print_header(tr(template, **values))


def explain(template: str, /, **values: object) -> None:
    """Show a paragraph that sets things up, and gives no result away."""
    present(Paragraph(one_line(tr(template, **values))))


def say(template: str, /, **values: object) -> None:
    """Show one observation."""
    present(Observation(one_line(tr(template, **values))))


def show_list(items: Iterable[str]) -> None:
    """Show a list of finished texts. Like a paragraph, it gives no result away."""
    present(Bullets([one_line(item) for item in items]))


def show_code(code: str) -> None:
    """Show a formula or lines of code as they are, set off from the text."""
    present(Code("\n".join(map(one_line, code.splitlines()))))


def show_progress(share: float) -> None:
    """On a terminal that has been silent for a second, show how far along the work is."""
    if terminal.is_progress_due():
        terminal.write_progress(tr("Working: {share:.0%}", share=share))


def report(error: InputError | OSError | KeyboardInterrupt) -> int:
    """Print one line on what ended the run, and return the exit status."""
    terminal.write_progress("")
    if isinstance(error, KeyboardInterrupt):
        print(tr("Interrupted."), file=sys.stderr)
        return 130
    if isinstance(error, OSError):
        path = error.filename or tr("the output")
        reason = tr(error.strerror or "")
        error = InputError("Cannot write to {path}: {reason}.", path=path, reason=reason)
    print(one_line(as_text(error)), file=sys.stderr)
    return 2
