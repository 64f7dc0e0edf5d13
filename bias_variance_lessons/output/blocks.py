"""What a lesson says, as a sequence of blocks. The terminal and every saved form are made from it.

All text in a block is final: translated, filled in, and free of any markup.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Drawing: TypeAlias = Callable[["Figure"], object]


@dataclass
class Title:
    """The lesson's question."""

    text: str


@dataclass
class Heading:
    text: str


@dataclass
class Paragraph:
    text: str


@dataclass
class Observation:
    """A result in words. Homework leaves these out."""

    text: str


@dataclass
class Bullets:
    """A list that explains, and so stays in homework."""

    items: list[str]


@dataclass
class Code:
    """A formula or lines of code, to be shown as they are."""

    text: str


@dataclass
class Column:
    head: str
    cells: list[str]
    is_text: bool  # text keeps to the left, and numbers line up on their decimal point


@dataclass
class Grid:
    """A table as it is shown."""

    columns: list[Column]
    footnotes: list[tuple[str, str]]  # a mark, such as ~, and what it means


@dataclass
class Picture:
    name: str
    drawing: Drawing
    label: str  # such as "Figure 00_fits.png."
    caption: str


@dataclass
class Exercises:
    items: list[str]


Block: TypeAlias = (
    Title | Heading | Paragraph | Observation | Bullets | Code | Grid | Picture | Exercises
)
