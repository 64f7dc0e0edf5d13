"""Lesson 03's figures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from bias_variance_lessons.output import style
from bias_variance_lessons.output.tables import Table
from bias_variance_lessons.output.text import tr

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from bias_variance_lessons.numerics.splitting import Rows
    from bias_variance_lessons.reading.datafile import Data
    from bias_variance_lessons.your_data.advice import Advice
    from linear_models import Array


def splits(figure: Figure, table: Table, errors: Array) -> None:
    """Draw a few splits' errors (splits, degrees), and how often each degree wins."""
    left, right = style.panels(figure, 2)
    some, k = errors[:5], table["degree"]
    for i, row in enumerate(some):
        colour = style.PALETTE[i]
        left.plot(k, row, color=colour, linewidth=1.2)
        left.plot(k[row.argmin()], row.min(), "o", color=colour)
    left.set(xlabel=tr("degree"), ylabel=tr("mean squared error"))
    left.set_title(tr("{count} splits, and each one's winner", count=len(some)))
    typical = np.append(some[:, 0].max(), np.median(some, axis=0))
    _scale_y(left, some.min(), typical, some.min(axis=1).max())
    right.bar(k, table["wins"], color=style.BLUE)
    right.set(xlabel=tr("degree"), ylabel=tr("share of splits won"))
    right.set_title(tr("The winners of {count} splits", count=len(errors)))
    style.whole_x(left)
    style.whole_x(right)


def degrees(figure: Figure, table: Table) -> None:
    """Draw training, k-fold and leave-one-out error against the degree."""
    axes = figure.subplots()
    axes.plot(table["degree"], table["train"], "v--", color=style.GREEN, label=tr("training error"))
    if np.isfinite(table["loo"]).any():
        axes.plot(table["degree"], table["loo"], ":", color=style.BLACK, label=tr("leave-one-out"))
    axes.set(title=tr("Choosing the degree"), xlabel=tr("degree"))
    style.whole_x(axes)
    _draw_k_fold(axes, table["degree"], table, table["train"].min())


def lambdas(figure: Figure, table: Table, degree: int) -> None:
    """Draw ridge's k-fold error against λ."""
    axes, rising = figure.subplots(), Table(table.rows[::-1])
    axes.set(title=tr("Choosing λ at degree {k}", k=degree))
    axes.set_xlabel(tr("penalty λ (larger is simpler)"))
    style.log_x(axes, rising["lambda"])
    _draw_k_fold(axes, rising["lambda"], rising, rising["kfold"].min())


def fit(figure: Figure, data: Data, answers: Sequence[Advice], suspects: Rows) -> None:
    """Draw the data under the recommended fit, and beside it the same without the suspect rows."""
    titles = (
        tr("The 1-SE choice: degree {k}", k=answers[0].degree),
        tr("Without the ringed rows: degree {k}", k=answers[-1].degree),
    )
    panels = style.panels(figure, len(answers))
    for axes, answer, title in zip(panels, answers, titles, strict=False):
        x, y = answer.study.x, answer.study.y
        grid = np.linspace(x.min(), x.max(), 300)
        style.draw_points(axes, x, y, color=style.GREY, label=tr("data"))
        axes.plot(grid, answer.predict(grid), color=style.RED, label=tr("fit"))
        axes.set(title=title, xlabel=data.x_name, ylabel=data.y_name)
        axes.set_ylim(style.around(y, margin=0.1))
        if data.x_is_date:
            _show_dates(axes)
    if len(suspects):
        ring: dict[str, Any] = {"color": style.BLACK, "markersize": 13, "fillstyle": "none"}
        style.draw_points(panels[0], data.x[suspects], data.y[suspects], **ring)


def _draw_k_fold(axes: Axes, x: Array, table: Table, lowest: float) -> None:
    """Draw the k-fold error with its ±, and the level below which a model ties with the best."""
    mean, se = table["kfold"], table["kfold_se"]
    best, simple = (np.char.find(table["choice"], mark).argmax() for mark in ("best", "1-SE"))
    limit = mean[best] + se[best]
    axes.fill_between(x, mean - se, mean + se, color=style.RED, alpha=0.12, linewidth=0)
    axes.plot(x, mean, "o-", color=style.RED, label=tr("k-fold error"))
    axes.axhline(limit, color=style.GREY, linewidth=1, label=tr("best + one ±"))
    _scale_y(axes, min(lowest, mean[best] - min(se[best], mean[best] / 2)), mean, limit)
    axes.set_ylabel(tr("mean squared error"))
    style.label_lines(axes)
    style.mark_off_scale(axes)
    for i, label, height in ((best, "best", 0.95), (simple, "1-SE", 0.03)):
        axes.annotate(
            label,
            (x[i], mean[i]),
            (x[i], height),
            textcoords=("data", "axes fraction"),
            ha="center",
            arrowprops={"arrowstyle": "-", "linestyle": ":", "color": style.GREY},
        )


def _scale_y(axes: Axes, lowest: float, errors: Array, needed: float) -> None:
    """Show the errors that compete and the first model's, and let wild ones run off the top."""
    top = max(min(errors.max(), 100 * needed), min(errors[0], 1e4 * needed), needed)
    if top > 10 * needed and needed > 0:
        axes.set(yscale="log", ylim=(max(lowest, needed / 100) / 2, 2 * top))
    else:
        axes.set_ylim(style.around(lowest, top or errors.max(), margin=0.15))


def _show_dates(axes: Axes) -> None:
    """Tick x, which counts days from 1970-01-01 as Matplotlib does, with dates."""
    import matplotlib.dates

    dates: Any = matplotlib.dates  # which has no type annotations
    locator = dates.AutoDateLocator(minticks=3, maxticks=7)
    axes.xaxis.set(major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator))
