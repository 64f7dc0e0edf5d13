"""Lesson 03's figures."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np

from bias_variance_lessons.output import style, tr
from bias_variance_lessons.output.tables import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from bias_variance_lessons.numerics.splitting import Rows, Split
    from bias_variance_lessons.reading.datafile import Data
    from bias_variance_lessons.your_data.recommendation import Recommendation
    from linear_models import Array

MOST_CURVES = 5
MOST_ROUNDS = 10  # in a picture of folds
MOST_PLACES = 1000  # rows across a picture of folds. A larger table is thinned


def rows(figure: Figure, data: Data) -> None:
    """Draw the file's rows."""
    _draw_data(figure.subplots(), data)


def splits(figure: Figure, table: Table, errors: Array) -> None:
    """Draw a few splits' errors (splits, degrees), and how often each degree wins."""
    left, right = style.panels(figure, 2)
    degrees = table["degree"]
    shown = errors[:MOST_CURVES]
    for curve, colour in zip(shown, style.MODELS, strict=False):
        left.plot(degrees, curve, color=colour, linewidth=1.2)
        left.plot(degrees[curve.argmin()], curve.min(), "o", color=colour)
    left.set(xlabel=tr("degree"), ylabel=tr("validation error"))
    left.set_title(tr("The first {count} splits", count=len(shown)))
    typical = np.append(shown[:, 0].max(), np.median(shown, axis=0))
    _scale_y(left, shown.min(), typical, needed=shown.min(axis=1).max())

    right.bar(degrees, table["wins"] * len(errors), color=style.HELD_OUT)
    right.set(xlabel=tr("degree"), ylabel=tr("splits won"))
    right.set_title(tr("The winners of {count} splits", count=len(errors)))
    style.whole_x(left)
    style.whole_x(right)


def folds(figure: Figure, every_split: Sequence[Split], data: Data) -> None:
    """Draw a bar for each of the first rounds, coloured by the part that each row plays."""
    n = len(data.y)
    fold_of = np.zeros(n)
    for fold, split in enumerate(every_split):
        fold_of[split.test] = fold
    by_time = () if data.time is None else (data.time,)
    order = np.lexsort((fold_of, *by_time))
    order = order[:: -(-n // MOST_PLACES)]

    axes = figure.subplots()
    shown = every_split[:MOST_ROUNDS]
    for height, split in enumerate(shown):
        _draw_rows(axes, height, _mask(split.train, n)[order], style.TRAIN, tr("rows to fit to"))
        _draw_rows(axes, height, _mask(split.test, n)[order], style.HELD_OUT, tr("held-out fold"))
    _name_bars(axes, [tr("round {i}", i=i + 1) for i in range(len(shown))])
    if data.time is None:
        axes.set_xlabel(tr("all the rows, sorted by fold"))
    else:
        axes.set_xlabel(tr("all the rows, from oldest to newest"))
    if len(shown) < len(every_split):
        title = tr("The first {shown} of {count} rounds", shown=len(shown), count=len(every_split))
        axes.set_title(title)
    style.legend_below(figure)


def nesting(figure: Figure, n: int, folds: int) -> None:
    """Draw one outer round on n rows: hold out a fold, choose on the rest, and score the choice."""
    outer_count = min(folds, n)
    inner_count = min(folds, n - ceil(n / outer_count))
    # This is a sketch, so take a number of rows that both cuts divide evenly.
    n = outer_count * inner_count
    outer_fold = np.arange(n) < inner_count
    inner_folds = np.split(np.flatnonzero(~outer_fold), inner_count)[:MOST_ROUNDS]
    last = len(inner_folds) + 1

    axes = figure.subplots()
    for height, fold in enumerate(inner_folds):
        inner_fold = _mask(fold, n)
        _draw_rows(axes, height, ~outer_fold & ~inner_fold, style.TRAIN, tr("rows to fit to"))
        _draw_rows(axes, height, inner_fold, style.HELD_OUT, tr("held-out fold"))
        _draw_rows(axes, height, outer_fold, "lightgrey", tr("outer fold, set aside"))
    _draw_rows(axes, last, ~outer_fold, style.TRAIN, tr("rows to fit to"))
    _draw_rows(axes, last, outer_fold, style.HELD_OUT, tr("held-out fold"))
    names = [tr("inner round {i}", i=i + 1) for i in range(len(inner_folds))]
    _name_bars(axes, [*names, "", tr("outer round")])

    axes.set_title(tr("First, the inner rounds choose a degree."), loc="left")
    step = tr("Then that degree is fitted again, and scored on the outer fold.")
    axes.text(0, last - 0.55, step, va="bottom")
    axes.set_xlabel(tr("all the rows, sorted by fold"))
    style.legend_below(figure)


def _mask(rows: Any, n: int) -> Any:
    mask = np.zeros(n, bool)
    mask[rows] = True
    return mask


def _draw_rows(axes: Axes, height: int, mask: Any, colour: str, label: str) -> None:
    """Fill the stretches of one bar where the mask is true. The whole bar runs from 0 to 1."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)) / len(mask)
    starts = edges[::2]
    widths = edges[1::2] - starts
    stretches = list(zip(starts, widths, strict=True))
    axes.broken_barh(stretches, (height - 0.38, 0.76), color=colour, linewidth=0, label=label)


def _name_bars(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set(xticks=[], xlim=(0, 1), ylim=(len(names) - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def degrees(figure: Figure, table: Table) -> None:
    """Draw training and cross-validated error against the degree."""
    axes = figure.subplots()
    tried = table["degree"]
    axes.plot(tried, table["train"], "v-", color=style.TRAIN, label=tr("training error"))
    axes.set_xlabel(tr("degree"))
    style.whole_x(axes)
    _draw_choice(axes, tried, table, lowest=table["train"].min())


def lambdas(figure: Figure, table: Table, degree: int) -> None:
    """Draw ridge's cross-validated error against λ."""
    axes = figure.subplots()
    axes.set(title=tr("Ridge at degree {k}", k=degree), xlabel=tr("penalty λ (larger is simpler)"))
    style.log_x(axes, table["lambda"])
    axes.invert_xaxis()  # simplest first, as in the table
    _draw_choice(axes, table["lambda"], table, lowest=table["kfold"].min())


def _draw_choice(axes: Axes, x: Array, table: Table, lowest: float) -> None:
    """Draw the cross-validated error with its ±, and the one-standard-error rule."""
    mean = table["kfold"]
    se = table["kfold_se"]
    se = np.where(np.isfinite(se), se, 0)
    best = np.char.find(table["choice"], "best").argmax()
    chosen = np.char.find(table["choice"], "1-SE").argmax()
    limit = mean[best] + se[best]

    axes.fill_between(x, mean - se, mean + se, color=style.HELD_OUT, alpha=0.12, linewidth=0)
    axes.plot(x, mean, "o-", color=style.HELD_OUT, label=tr("cross-validated error"))
    axes.axhline(limit, color=style.NOISE, linewidth=1, label=tr("lowest + standard error"))
    bottom = min(lowest, max(mean[best] - se[best], mean[best] / 2))
    _scale_y(axes, bottom, mean + se, needed=limit)
    axes.set_ylabel(tr("mean squared error"))
    style.label_lines(axes)
    style.mark_off_scale(axes)
    _point_at(axes, x[best], mean[best], tr("lowest"), height=0.95)
    height = 0.03 if chosen == best else 0.85  # two labels of one dot go to opposite sides
    _point_at(axes, x[chosen], mean[chosen], tr("chosen"), height)


def _point_at(axes: Axes, x: float, y: float, label: str, height: float) -> None:
    line = {"arrowstyle": "-", "linestyle": ":", "color": style.NOISE}
    place = ("data", "axes fraction")
    axes.annotate(label, (x, y), (x, height), textcoords=place, ha="center", arrowprops=line)


def _scale_y(axes: Axes, lowest: float, errors: Array, needed: float) -> None:
    """Show up to `needed`, the errors near it and the first model's. Wild ones run off the top."""
    competing = min(errors.max(), 100 * needed)
    first = min(errors[0], 1e4 * needed)
    top = max(competing, first, needed)
    if top > 10 * needed > 0:
        axes.set(yscale="log", ylim=(max(lowest, needed / 100) / 2, 2 * top))
    else:
        axes.set_ylim(style.around(lowest, top or errors.max(), margin=0.15))


def fit(figure: Figure, answers: Sequence[Recommendation], wild: Rows) -> None:
    """Draw the rows under the chosen fit, and beside it the same without any wild rows."""
    panels = style.panels(figure, len(answers))
    for axes, answer in zip(panels, answers, strict=True):
        _draw_fit(axes, answer)
    panels[0].set_title(tr("degree {k}", k=answers[0].degree))
    if len(wild):
        data = answers[0].data
        ring: dict[str, Any] = {"color": "black", "markersize": 13, "fillstyle": "none"}
        style.draw_points(panels[0], data.x[wild], data.y[wild], **ring)
        panels[1].set_title(tr("Without the ringed rows: degree {k}", k=answers[1].degree))


def _draw_fit(axes: Axes, answer: Recommendation) -> None:
    data = answer.data
    grid = np.linspace(data.x.min(), data.x.max(), 300)
    _draw_data(axes, data)
    axes.plot(grid, answer.predict(grid), color=style.FIT, label=tr("fit"))


def _draw_data(axes: Axes, data: Data) -> None:
    style.draw_points(axes, data.x, data.y, label=tr("data rows"))
    axes.set(xlabel=data.x_name, ylabel=data.y_name, ylim=style.around(data.y, margin=0.1))
    if data.x_is_date:
        _show_dates(axes)


def _show_dates(axes: Axes) -> None:
    """Tick x, which counts days from 1970-01-01 as Matplotlib does, with dates."""
    import matplotlib.dates

    dates: Any = matplotlib.dates  # which has no type annotations
    locator = dates.AutoDateLocator(minticks=3, maxticks=7)
    axes.xaxis.set(major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator))
