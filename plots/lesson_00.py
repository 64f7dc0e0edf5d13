"""Lesson 00's figures."""

from __future__ import annotations

from typing import TYPE_CHECKING

from support.tables import Rows, Table
from support.text import tr

from numpy.typing import ArrayLike

from . import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def fits(figure: Figure, rows: Rows, grid: ArrayLike, f: ArrayLike) -> None:
    """Draw each fit through its training set, beside the target."""
    rows = rows if len(rows) <= 6 else [*rows[: -1 : -(-len(rows) // 5)], rows[-1]]
    lines = 1 if len(rows) <= 3 else 2
    for axes, row in zip(style.panels(figure, len(rows), lines, sharey=True), rows, strict=True):
        style.draw_points(axes, row["x"], row["y"], label=tr("training points"), zorder=3)
        axes.plot(grid, row["curve"], color=style.RED, label=tr("fit"))
        axes.plot(grid, f, "--", color=style.BLACK, linewidth=1.5, label=tr("target"))
        title = f"k = {row['k']}, n = {row['n']}" + f", λ = {row['lambda']:g}" * (row["lambda"] > 0)
        axes.set(title=title, xlabel="x", ylabel="y", ylim=style.around(f, *(r["y"] for r in rows)))
        axes.label_outer()
    style.legend_below(figure)


def errors(figure: Figure, rows: Rows) -> None:
    """Draw training and test error against the degree."""
    axes, table = figure.subplots(), Table(rows)
    axes.plot(table["k"], table["train"], "o-", color=style.BLUE, label=tr("training error"))
    axes.plot(table["k"], table["test"], "s-", color=style.RED, label=tr("test error"))
    top = 1.5 * max(table["train"][0], table["test"][0]) or 1
    axes.set(title=tr("One training set"), xlabel=tr("degree k"), ylabel=tr("mean squared error"))
    axes.set_ylim(-0.02 * top, top)
    style.whole_x(axes)
    style.label_lines(axes)
    style.mark_off_scale(axes)
