"""The look that all figures share, and a few touches that Matplotlib lacks.

Matplotlib is slow to import, so the files here name it only in annotations or inside functions.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from bias_variance_lessons.output.digits import format_number
from bias_variance_lessons.output.text import tr

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

# Okabe and Ito's palette, whose colours stay distinct for colour-blind readers.
BLUE, RED, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, BLACK, GREY = "#E69F00", "#56B4E9", "#000000", "#777777"
PALETTE = (BLUE, RED, GREEN, PURPLE, ORANGE, SKY, BLACK)

# A quantity keeps its colour in every figure.
TRAIN = "#0072B2"  # training points, and training error
HELD_OUT = "#D55E00"  # held-out points, and test, validation or cross-validated error
BIAS = "#009E73"
VARIANCE = "#CC79A7"
NOISE = "#777777"  # also the Bayes error, and any other floor
TARGET = "#000000"  # also a value known from theory
FIT = "#E69F00"
MEAN_FIT = "#7F4F00"
# For curves that differ by model or setting, and not by quantity. From Paul Tol's muted palette.
MODELS = ("#332288", "#44AA99", "#999933", "#882255", "#88CCEE", "#117733", "#AA4499", "#DDCC77")

STYLE: dict[Any, Any] = {
    "figure.figsize": (9, 5.2),
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.wspace": 0.05,
    "font.size": 13,
    "axes.titlesize": 14,
    "axes.titlepad": 12,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 2.2,
    "savefig.dpi": 130,
    "text.parse_math": False,  # a $ in a column name is a dollar
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
}
MOST_POINTS = 3000  # more would be a blot, and a huge SVG or PDF
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def panels(figure: Figure, count: int, rows: int = 1, **sharing: Any) -> list[Axes]:
    """Size the figure for `count` axes in so many rows, and return them."""
    columns = -(-count // rows)
    figure.set_size_inches(max(9, 1.5 + 3.8 * columns), 1.4 + 3.6 * rows)
    grid = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for spare in grid[count:]:
        spare.remove()
    return grid[:count]


def around(*values: ArrayLike, margin: float = 0.25) -> tuple[float, float]:
    """Return limits that leave room around some values, so that a wild fit cannot flatten them."""
    low, high = min(map(np.min, values)), max(map(np.max, values))
    room = margin * (high - low) or max(abs(high), 1)
    return float(low - room), float(high + room)


def draw_points(axes: Axes, x: ArrayLike, y: ArrayLike, **look: Any) -> None:
    """Draw data points: smaller if there are many, and thinned if there are very many."""
    x, y = np.asarray(x), np.asarray(y)
    step = max(1, -(-len(x) // MOST_POINTS))
    usual: dict[str, Any] = {"color": TRAIN, "marker": "o", "linestyle": "", "alpha": 0.8}
    usual["markersize"] = 6 if len(x) < 100 else 3
    axes.plot(x[::step], y[::step], **usual | look)


def draw_fits(
    axes: Axes, x: ArrayLike, fits: ArrayLike, mean: ArrayLike | None, f: ArrayLike
) -> None:
    """Draw single fits (R, m) faintly, under their mean, if there is one, and the target."""
    faint = axes.plot(x, np.transpose(fits), color=FIT, linewidth=0.9, alpha=0.35)
    faint[0].set_label(tr("single fits"))
    if mean is not None:
        axes.plot(x, mean, color=MEAN_FIT, label=tr("mean fit"))
    axes.plot(x, f, "--", color=TARGET, label=tr("target"))


def legend_below(figure: Figure) -> None:
    """Put one legend under all the axes, where it can never cover a curve."""
    found: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        found.update(zip(labels, handles, strict=True))
    place: Any = "outside lower center"
    legend = figure.legend(found.values(), found, loc=place, ncols=min(len(found), 5))
    for handle in legend.legend_handles:
        if handle:
            handle.set_alpha(1)


def label_lines(axes: Axes, lines: Sequence[Line2D] | None = None) -> None:
    """Write each line's label at the right, level with its end. Set the limits first."""
    lines = lines or [one for one in axes.lines if not str(one.get_label()).startswith("_child")]
    lines = [line for line in lines if not np.isnan(np.asarray(line.get_ydata(), float)).all()]
    (low, high), heights = sorted(axes.get_ylim()), []
    for line in lines:
        y = np.asarray(line.get_ydata(), dtype=float)
        end = np.clip(y[~np.isnan(y)][-1], low, high)
        heights.append((axes.transScale + axes.transLimits).transform((1, end))[1])
    order, gap = np.argsort(heights), min(0.07, 1 / max(len(lines), 1))
    ladder = gap * np.arange(len(lines))  # push the labels apart, and keep them beside the axes
    spread = np.maximum.accumulate(np.array(heights)[order] - ladder).clip(0.02, 1 - ladder[-1:])
    for i, height in zip(order, spread + ladder, strict=True):
        label, colour = str(lines[i].get_label()), lines[i].get_color()
        axes.text(1.015, height, label, color=colour, va="center", transform=axes.transAxes)


def mark_off_scale(axes: Axes) -> None:
    """Show marked points beyond the y limits as arrowheads, with the highest value at each x."""
    low, high = axes.get_ylim()
    axes.set_ylim(low, high)
    highest: dict[float, float] = {}
    for line in [line for line in axes.lines if line.get_marker() not in ("None", "")]:
        x, y = (np.asarray(values, dtype=float) for values in line.get_data())
        look: dict[str, Any] = {"color": line.get_color(), "mfc": "white", "clip_on": False}
        on_top = y > [highest.get(place, high) for place in x]  # so the colour goes with the value
        for outside, edge, marker in ((y < low, low, "v"), (on_top, high, "^")):
            if outside.any():
                axes.plot(x[outside], np.full(outside.sum(), edge), marker, **look)
        for place, value in zip(x[on_top], y[on_top], strict=True):
            highest[place] = value
    axes.get_xlim()  # settles any automatic limits
    across = [(axes.transScale + axes.transLimits).transform((x, high))[0] for x in sorted(highest)]
    have_room = (np.diff(across) > 0.5 / (axes.bbox.width / axes.figure.dpi)).all()  # half an inch
    for place, value in highest.items():
        if value == np.inf or (have_room and value > 1.5 * high):
            below: dict[str, Any] = {"xytext": (0, -18), "textcoords": "offset points"}
            axes.annotate(format_number(value, 2), (place, high), ha="center", size=11, **below)


def log_x(axes: Axes, values: ArrayLike) -> None:
    """Use a log x axis that keeps a place for 0, as λ needs."""
    x = np.asarray(values, dtype=float)
    if x.min() > 0:
        axes.set_xscale("log")
    elif x.max() > 0:
        first_decade = 10 ** np.floor(np.log10(x[x > 0].min()))
        axes.set_xscale("symlog", linthresh=first_decade)
        axes.set_xlim(-0.3 * first_decade, 2 * x.max())


def log_y(axes: Axes, values: ArrayLike) -> None:
    """Use a log y axis that keeps a place for 0, as the error of a perfect fit needs."""
    y = np.asarray(values, dtype=float)
    positive = y[(y > 0) & np.isfinite(y)]
    if not positive.size:
        return
    if (y == 0).any():
        first_decade = 10 ** np.floor(np.log10(positive.min()))
        axes.set_yscale("symlog", linthresh=first_decade)
        axes.set_ylim(-0.3 * first_decade, 3 * positive.max())
    else:
        axes.set_yscale("log")


def whole_x(axes: Axes) -> None:
    """Tick the x axis at whole numbers only."""
    from matplotlib.ticker import MaxNLocator

    axes.xaxis.set_major_locator(MaxNLocator(12, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))


def plain_log_ticks(figure: Figure) -> None:
    """Label log axes as 0.01 or 10⁻⁶, since the style turns off the slow maths typesetting."""
    from matplotlib import ticker

    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if axis.get_scale() in ("log", "symlog"):
            low, high = sorted(axis.get_view_interval())
            if isinstance(axis.get_major_locator(), ticker.LogLocator) and high < 100 * low:
                few = ticker.MaxNLocator(5) if high < 4 * low else ticker.LogLocator(subs=(1, 2, 5))
                axis.set_major_locator(few)
            if isinstance(axis.get_major_formatter(), ticker.LogFormatter):
                axis.set_major_formatter(_log_label)
            axis.set_minor_locator(ticker.NullLocator())


def _log_label(value: float, _position: float) -> str:
    if value == 0 or 1e-3 <= abs(value) <= 1e4:
        return f"{value:g}"
    mantissa, _, exponent = f"{value:.1e}".partition("e")
    power = "10" + str(int(exponent or 0)).translate(SUPERSCRIPTS)
    return power if mantissa == "1.0" else f"{float(mantissa):g}×{power}"
