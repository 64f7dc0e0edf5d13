"""Draw, save and show figures. This is the only module that imports matplotlib."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import matplotlib
import numpy as np
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from .charts import GREY, PALETTE, PURPLE, Curve, Panel
from .text import Term, current_language, emit, explain, tr, use_language

Array: TypeAlias = NDArray[np.float64]

BASE_FONT = "DejaVu Sans"
# Matched by name: asking which font has a glyph finds matplotlib's Last Resort, all boxes.
CJK_FONTS = (
    "Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "Source Han Sans CN",
    "Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "Heiti SC", "SimHei",
    "WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Noto Sans CJK JP", "Arial Unicode MS",
)

STYLE: dict[Any, Any] = {
    "font.size": 13,
    "axes.titlesize": 14,
    "axes.titlepad": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 2.2,
    "savefig.dpi": 130,
    "text.parse_math": False,  # a $ in a column name is a dollar
    "text.usetex": False,
}
MARKERS = dict(zip(PALETTE, "os^DvPX", strict=True))  # so that colour is never the only cue
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
OFF_SCALE = Term("off the scale")
MOST_POINTS = 3000


def save_figures(
    figures: Mapping[str, Callable[[], list[Panel]]], folder: Path, file_type: str, show: bool
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    fonts = [BASE_FONT, *installed_cjk_fonts()[:1]]
    described = _describe(figures, fonts)

    new_figure: Callable[..., Figure] = Figure
    if show:
        from matplotlib import pyplot

        new_figure = pyplot.figure
    emit("\n" + tr("Figures saved in {path}", path=folder.resolve()))
    with matplotlib.rc_context({**STYLE, "font.family": fonts}):
        for name, panels in described.items():
            size = (6.6 + 2.6 * len(panels), 5.2)
            figure = new_figure(figsize=size, layout="constrained")
            draw(figure, panels, OFF_SCALE if fonts == [BASE_FONT] else tr(OFF_SCALE))
            figure.savefig(folder / f"{name}.{file_type}")
            emit(f"  {name}.{file_type}")
        if show and matplotlib.get_backend().lower() == "agg":
            explain("No window can open here, so the figures were only saved.")
        elif show:
            pyplot.show()


def installed_cjk_fonts() -> list[str]:
    manager = font_manager.fontManager
    if not any(font.name in CJK_FONTS for font in manager.ttflist):
        # matplotlib caches its list, and would overlook a font installed since.
        for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
            with suppress(OSError, RuntimeError):
                manager.addfont(path)
    installed = {font.name for font in manager.ttflist}
    return [name for name in CJK_FONTS if name in installed]


def _describe(
    figures: Mapping[str, Callable[[], list[Panel]]], fonts: list[str]
) -> dict[str, list[Panel]]:
    """Build the panels, with no label that the fonts would draw as boxes."""
    language = current_language()
    lacks_font = language == "zh" and fonts == [BASE_FONT]
    use_language("en" if lacks_font else language)
    described = {name: describe() for name, describe in figures.items()}
    use_language(language)

    faces = [font_manager.get_font(font_manager.findfont(name)) for name in fonts]
    for panel in (panel for panels in described.values() for panel in panels):
        for field, plain in (("x_label", "x"), ("y_label", "y")):  # where column names go
            label = getattr(panel, field)
            if not all(any(face.get_char_index(ord(c)) for face in faces) for c in label):
                setattr(panel, field, plain)
                lacks_font = True
    if lacks_font:
        explain(
            "No installed font can draw some labels, so the figures use English ones. For "
            "Chinese, install a font such as Noto Sans CJK SC."
        )
    return described


def draw(figure: Figure, panels: list[Panel], off_scale: str) -> None:
    """Draw panels side by side, over one legend, which can then never cover a curve."""
    legend: dict[str, Any] = {}
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        _draw_panel(axes, panel)
        handles, labels = axes.get_legend_handles_labels()
        legend.update(zip(labels, handles, strict=True))
    if OFF_SCALE in legend:  # goes last
        legend[off_scale] = legend.pop(OFF_SCALE)
    if legend:
        fit_in_a_row = int(figure.get_figwidth() * 9.5 / (max(map(len, legend)) + 7))
        rows = -(-len(legend) // max(fit_in_a_row, 1))
        columns = -(-len(legend) // rows)
        place: Any = "outside lower center"
        figure.legend(list(legend.values()), list(legend), loc=place, ncols=columns)


def _draw_panel(axes: Axes, panel: Panel) -> None:
    axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label)
    log_y = _scale_y(axes, panel)
    _scale_x(axes, panel)
    for curve in panel.curves:
        _draw_curve(axes, curve, log_y)
    _mark_infinities(axes, panel.curves)


def _scale_y(axes: Axes, panel: Panel) -> bool:
    """Set the y axis, and say whether it is a log axis, which needs a positive value to show."""
    ys = np.concatenate([np.ravel(curve.y) for curve in panel.curves])
    ys = ys[np.isfinite(ys) & (ys > 0)]
    low, high = panel.y_limits
    if not (panel.log_y and ys.size):
        if low is not None and high is not None:
            axes.set_ylim(low, high)
        return False
    if not (low and high):
        low, high = max(ys.min(), low or 0), min(ys.max(), high or np.inf)
        room = max(abs(np.log(high / low)) / 25, 0.05)
        low, high = min(low, high) / np.exp(room), max(low, high) * np.exp(room)
    axes.set_yscale("log", nonpositive="clip")
    axes.set_ylim(low, high)
    _label_log_axis(axes.yaxis, low, high)
    return True


def _mark_infinities(axes: Axes, curves: list[Curve]) -> None:
    """Put infinite values in a strip above the axes, a row for each curve."""
    infinite = [c for c in curves if np.ndim(c.y) == 1 and np.inf in np.asarray(c.y)]
    for row, curve in enumerate(infinite):
        x = np.asarray(curve.x, dtype=float)[np.asarray(curve.y) == np.inf]
        marker = "_" if curve.style == "line" else MARKERS.get(curve.colour, "o")
        axes.plot(
            x, np.full(len(x), 1.03 + 0.03 * row), marker, markeredgewidth=2,
            color=curve.colour, transform=axes.get_xaxis_transform(), clip_on=False, scaley=False,
        )
        axes.update_datalim(np.column_stack([x, x]), updatey=False)
    if infinite:
        axes.autoscale_view()
        middle = 1.015 + 0.015 * len(infinite)
        axes.text(-0.01, middle, "∞", size=18, ha="right", va="center", transform=axes.transAxes)
        axes.set_title(axes.get_title(), y=1.03 + 0.03 * len(infinite))


def _mark_off_scale(axes: Axes, x: Array, y: Array, colour: str) -> None:
    """Show points that a log axis crops, or cannot hold, as hollow arrowheads at its edge."""
    low, high = axes.get_ylim()
    for outside, edge, marker in ((y < low, low, "v"), ((high < y) & (y < np.inf), high, "^")):
        if outside.any():
            heights = np.full(outside.sum(), edge)
            axes.plot(x[outside], heights, marker, color=colour, mfc="white", clip_on=False)
            axes.plot([], [], "^", color=GREY, mfc="white", label=OFF_SCALE)


def _scale_x(axes: Axes, panel: Panel) -> None:
    xs = np.concatenate([np.ravel(curve.x) for curve in panel.curves])
    positive = xs[xs > 0]
    if panel.x_ticks:
        axes.set_xticks(range(len(panel.x_ticks)), panel.x_ticks)
        axes.set_xlim(-0.5, len(panel.x_ticks) - 0.5)
    elif panel.log_x and positive.size and xs.min() > 0:
        axes.set_xscale("log")
        _label_log_axis(axes.xaxis, xs.min(), xs.max())
    elif panel.log_x and positive.size:
        first_decade = 10 ** np.floor(np.log10(positive.min()))
        axes.set_xscale("symlog", linthresh=first_decade)
        axes.set_xlim(-0.3 * first_decade, 2 * xs.max())
        axes.xaxis.set_major_formatter(_log_label)
    elif np.all(xs == np.round(xs)):
        bins = 12 if np.abs(xs).max() < 1000 else 5
        locator = ticker.MaxNLocator(bins, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        axes.xaxis.set_major_locator(locator)


def _label_log_axis(axis: Any, low: float, high: float) -> None:
    if high < 4 * low:
        axis.set_major_locator(ticker.MaxNLocator(5))
    elif high < 100 * low:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(_log_label)
    axis.set_minor_locator(ticker.NullLocator())


def _log_label(value: float, _position: float) -> str:
    """Write 0.01 or 10⁻⁶ in plain Unicode, which needs no slow maths typesetting."""
    if value == 0 or 1e-3 <= value <= 1e4:
        return f"{value:g}"
    mantissa, exponent = f"{value:.1e}".split("e")
    power = "10" + str(int(exponent)).translate(SUPERSCRIPTS)
    return power if mantissa == "1.0" else f"{float(mantissa):g}×{power}"


def _draw_curve(axes: Axes, curve: Curve, log_y: bool) -> None:
    x, y = np.asarray(curve.x, dtype=float), np.asarray(curve.y, dtype=float)
    look: dict[str, Any] = {"color": curve.colour, "label": curve.label}
    marker = MARKERS.get(curve.colour, "o")
    if log_y and curve.style in ("joined", "points"):
        _mark_off_scale(axes, x, y, curve.colour)
    if curve.style in ("line", "dashed", "joined", "points"):
        y = np.where(np.isfinite(y) & ((y > 0) | (not log_y)), y, np.nan)
    match curve.style:
        case "line":
            axes.plot(x, y, **look)
        case "dashed":
            axes.plot(x, y, "--", **look)
        case "joined":
            axes.plot(x, y, marker=marker, markersize=6, **look)
        case "points":
            step = -(-len(x) // MOST_POINTS)  # more would be a blot, and a huge SVG or PDF
            size = 11 if len(x) < 5 else 6 if len(x) < 100 else 3
            axes.plot(x[::step], y[::step], marker, markersize=size, alpha=0.8, zorder=1.9, **look)
        case "faint":
            axes.plot(x, y.T, color=curve.colour, linewidth=0.9, alpha=0.3)
            axes.plot([], [], linewidth=0.9, alpha=0.6, **look)
        case "band":
            axes.fill_between(x, y[0], y[1], alpha=0.2, linewidth=0, **look)
        case "bars":
            axes.bar(x, y, **look)
        case "level" if np.isfinite(y) and (y > 0 or not log_y):
            axes.axhline(float(y), linestyle=":", linewidth=1.8, **look)
        case "mark":
            dashes = "-" if curve.colour == PURPLE else "-."
            axes.axvline(float(x), linestyle=dashes, linewidth=1.4, zorder=1, **look)
        case "span":
            axes.axvspan(x[0], x[1], alpha=0.15, linewidth=0, **look)
