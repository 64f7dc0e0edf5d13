"""The look that all figures share, and a few touches that Matplotlib lacks.

Matplotlib is slow to import, so the files here name it only in annotations or inside functions.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bias_variance_lessons.output.digits import format_number
from bias_variance_lessons.output.text import tr

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

# A quantity keeps its colour in every figure. Most are from Okabe and Ito's palette, whose colours
# stay distinct for colour-blind readers.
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

FONT_SIZE = 13  # the figures are sized for this, and make room for a larger one
STYLE: dict[Any, Any] = {
    "figure.figsize": (9, 5.2),
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.wspace": 0.05,
    "figure.constrained_layout.hspace": 0.05,
    "font.size": FONT_SIZE,
    "axes.titlesize": "medium",
    "axes.titlepad": 12,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.columnspacing": 1.3,
    "legend.handletextpad": 0.5,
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
    columns = ceil(count / rows)
    figure.set_size_inches(max(9, 1.5 + 3.8 * columns), 1.4 + 3.6 * rows)
    grid = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for spare in grid[count:]:
        spare.remove()
    return grid[:count]


def around(*values: ArrayLike, margin: float = 0.25) -> tuple[float, float]:
    """Return limits that leave room around some values, so that a wild fit cannot flatten them."""
    low = min(map(np.min, values))
    high = max(map(np.max, values))
    room = margin * (high - low) or max(abs(high), 1)
    return float(low - room), float(high + room)


def draw_points(axes: Axes, x: ArrayLike, y: ArrayLike, **look: Any) -> None:
    """Draw data points: smaller if there are many, and thinned if there are very many."""
    x = np.asarray(x)
    y = np.asarray(y)
    step = max(1, ceil(len(x) / MOST_POINTS))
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
    # The layout leaves no room for a pad under the legend, which would push it into the labels.
    place: dict[str, Any] = {"loc": "outside lower center", "borderaxespad": 0}
    for rows in range(1, len(found) + 1):
        legend = figure.legend(found.values(), found, ncols=ceil(len(found) / rows), **place)
        for handle in legend.legend_handles:
            if handle:
                handle.set_alpha(1)
        if rows == len(found) or legend.get_window_extent().width < 0.98 * figure.bbox.width:
            return
        legend.remove()


def label_lines(axes: Axes, lines: Sequence[Line2D] | None = None) -> None:
    """Write each line's label at the right, level with its end. Set the limits first."""
    from matplotlib import rcParams

    lines = lines or [line for line in axes.lines if not str(line.get_label()).startswith("_child")]
    lines = [line for line in lines if _values(line).size]
    if not lines:
        return
    low, high = sorted(axes.get_ylim())
    ends = [np.clip(_values(line)[-1], low, high) for line in lines]
    heights = [_share_of_axes(axes, 1, end)[1] for end in ends]
    line_height = 1.35 * rcParams["font.size"] / 72 * axes.figure.dpi / axes.bbox.height
    for line, height in zip(lines, _spread(heights, line_height), strict=True):
        label = str(line.get_label())
        colour = line.get_color()
        axes.text(1.015, height, label, color=colour, va="center", transform=axes.transAxes)


def _values(line: Line2D) -> NDArray[np.float64]:
    y = np.asarray(line.get_ydata(), dtype=float)
    return np.extract(~np.isnan(y), y)


def _share_of_axes(axes: Axes, x: float, y: float) -> NDArray[np.float64]:
    """Return how far across and how far up a point lies, each from 0 to 1."""
    return np.asarray((axes.transScale + axes.transLimits).transform((x, y)))


def _spread(heights: Sequence[float], gap: float) -> NDArray[np.float64]:
    """Push heights at least `gap` apart, in their order, and keep them between 0 and 1."""
    order = np.argsort(heights)
    steps = min(gap, 1 / len(heights)) * np.arange(len(heights))
    # Less the steps, heights that are far enough apart never fall from one to the next.
    levels = np.maximum.accumulate(np.array(heights)[order] - steps)
    spread = np.empty(len(heights))
    spread[order] = levels.clip(0.02, 1 - steps[-1]) + steps
    return spread


def mark_off_scale(axes: Axes, estimates: Sequence[float] = ()) -> None:
    """Show marked points beyond the y limits as arrowheads, with the highest value at each x.

    A value that is among `estimates` is written as its table has it, and any other to two digits.
    """
    low, high = axes.get_ylim()
    axes.set_ylim(low, high)
    highest: dict[float, float] = {}
    marked = [line for line in axes.lines if line.get_marker() not in ("None", "")]
    for line in marked:
        x = np.asarray(line.get_xdata(), dtype=float)
        y = np.asarray(line.get_ydata(), dtype=float)
        look: dict[str, Any] = {"color": line.get_color(), "mfc": "white", "clip_on": False}
        on_top = y > [highest.get(place, high) for place in x]  # so the colour goes with the value
        for outside, edge, marker in ((y < low, low, "v"), (on_top, high, "^")):
            if outside.any():
                axes.plot(x[outside], np.full(outside.sum(), edge), marker, **look)
        highest.update(zip(x[on_top], y[on_top], strict=True))
    _write_values(axes, highest, high, estimates)


def _write_values(
    axes: Axes, values: dict[float, float], top: float, estimates: Sequence[float]
) -> None:
    """Write the values that lie far above the top, under their arrowheads, if there is room."""
    from matplotlib import rcParams

    axes.get_xlim()  # settles any automatic limits
    size = rcParams["font.size"]
    shares = [_share_of_axes(axes, x, top)[0] for x in sorted(values)]
    points_apart = np.diff(shares) * axes.bbox.width * 72 / axes.figure.dpi
    have_room = (points_apart > 2.8 * size).all()
    below: dict[str, Any] = {"xytext": (0, -1.4 * size), "textcoords": "offset points"}
    written = {float(estimate): format_number(estimate) for estimate in estimates}
    for x, value in values.items():
        if value == np.inf or (have_room and value > 1.5 * top):
            number = written.get(value, format_number(value, 2)).partition(" ±")[0]
            axes.annotate(number, (x, top), ha="center", size="small", **below)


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
    from matplotlib import rcParams
    from matplotlib.ticker import MaxNLocator

    most = max(3, round(12 * FONT_SIZE / rcParams["font.size"]))
    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
    axes.xaxis.set_major_locator(locator)


def plain_log_ticks(figure: Figure) -> None:
    """Label log axes as 0.01 or 10⁻⁶, since the style turns off the slow maths typesetting."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if axis.get_scale() in ("log", "symlog"):
                _tick_plainly(axis)


def _tick_plainly(axis: Axis) -> None:
    from matplotlib import ticker

    low, high = sorted(axis.get_view_interval())
    if isinstance(axis.get_major_locator(), ticker.LogLocator):
        # Powers of ten alone would give a short axis one tick, or none.
        if high < 4 * low:
            axis.set_major_locator(ticker.MaxNLocator(5))
        elif high < 100 * low:
            axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    if isinstance(axis.get_major_formatter(), ticker.LogFormatter):
        axis.set_major_formatter(_log_label)
    axis.set_minor_locator(ticker.NullLocator())


def _log_label(value: float, _position: float) -> str:
    if value == 0 or 1e-3 <= abs(value) <= 1e4:
        return f"{value:g}"
    mantissa, _, exponent = f"{value:.1e}".partition("e")
    power = "10" + str(int(exponent or 0)).translate(SUPERSCRIPTS)
    return power if mantissa == "1.0" else f"{float(mantissa):g}×{power}"
