"""Measure and wrap text by its width on a screen, which `textwrap` cannot do for Chinese."""

import re
import shutil
import unicodedata

MAX_WIDTH = 80

# A line may break at a space or between Chinese characters, but never within "k = 3",
# just inside a bracket, or before punctuation.
_HAN = "\u4e00-\u9fff"
_OPENING = "（“"
_CLOSING = "，。；：、？！）”"
_OTHER_WORD = rf"(?: [=±≥] |[^\s{_HAN}{_OPENING}{_CLOSING}])+"
_PIECE = re.compile(rf"[{_OPENING}]*(?:[{_HAN}]|{_OTHER_WORD})[{_CLOSING}]*|\s+|.")


def display_width(text: str) -> int:
    """Count the columns that a text fills: two for a Chinese character, and none for an accent."""
    if text.isascii():
        return len(text)
    letters = [char for char in text if not unicodedata.combining(char)]
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in letters)


def line_width() -> int:
    """Return the width to wrap to: the terminal's, within reason."""
    columns = shutil.get_terminal_size((MAX_WIDTH, 24)).columns
    return max(20, min(columns, MAX_WIDTH) - 1)


def wrapped_lines(text: str, width: int, first: str = "") -> list[str]:
    """Break a text into lines. `first` starts the first, and the others are indented to match."""
    lines = [first]
    used = display_width(first)
    for piece in _PIECE.findall(text):
        needed = display_width(piece)
        if used + needed > width and piece.strip() and lines[-1].strip():
            lines.append(" " * len(first))
            used = len(first)
        lines[-1] += piece
        used += needed
    return [line.rstrip() for line in lines]


def wrap(text: str, first: str = "") -> str:
    """Wrap a text for the terminal."""
    return "\n".join(wrapped_lines(text, line_width(), first))


def balanced_lines(text: str, most: int) -> list[str]:
    """Break a short text into at most so many lines, each as narrow as can be."""
    width = display_width(text) // most
    while len(wrapped_lines(text, width)) > most:
        width += 1
    return wrapped_lines(text, width)
