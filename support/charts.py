"""What a figure shows, as plain data. `figures.py` draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from numpy.typing import ArrayLike

# Okabe and Ito's palette, whose colours stay distinct for colour-blind readers.
BLUE, RED, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, BLACK, GREY = "#E69F00", "#56B4E9", "#000000", "#777777"
PALETTE = (BLUE, RED, GREEN, PURPLE, ORANGE, SKY, BLACK)


@dataclass
class Curve:
    """y against x.

    "joined" is points on a line. "faint" takes many curves, y shaped (curves, len(x)).
    "band" takes y = (low, high). "level" uses y alone, "mark" x alone, and "span" x = (from, to).
    An infinite y is shown in a strip marked ∞, above the axes.
    """

    x: ArrayLike
    y: ArrayLike
    label: str = ""
    colour: str = BLUE
    style: Literal[
        "line", "dashed", "joined", "points", "faint", "band", "bars", "level", "mark", "span"
    ] = "joined"


@dataclass
class Panel:
    """One pair of axes.

    A log x axis keeps a place for 0, as λ needs. Two y limits are exact; one alone
    crops a log axis.
    """

    title: str
    x_label: str
    y_label: str
    curves: list[Curve]
    log_x: bool = False
    log_y: bool = False
    y_limits: tuple[float | None, float | None] = (None, None)
    x_ticks: Sequence[str] = ()  # names for x = 0, 1, 2, …


def around(low: float, high: float, margin: float = 0.4) -> tuple[float, float]:
    """Return limits that leave room around a range, so that one wild fit cannot flatten it."""
    room = margin * (high - low) or max(abs(high), 1)
    return low - room, high + room
