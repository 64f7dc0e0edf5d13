"""Lesson 11's figures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from bias_variance_lessons.output import style, tr
from bias_variance_lessons.output.tables import Rows, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from observations.lesson_11 import Gaps

DOTS = 100  # for each size
MOST_PANELS = 3


def one_rule(figure: Figure, results: Sequence[Gaps]) -> None:
    """Draw training errors around the true error, between Hoeffding's limits."""
    axes = figure.subplots()
    for result in results:
        errors = result.training_errors[:DOTS]
        spread = np.geomspace(0.87, 1.15, len(errors))  # sideways, so that equal errors show
        style.draw_points(axes, result.n * spread, errors, markersize=3, label=tr("training error"))
    sizes = [result.n for result in results]
    bounds = np.array([result.bound for result in results])
    true_error = results[0].true_errors[0]
    axes.axhline(true_error, color=style.HELD_OUT, label=tr("true error"))
    for limit in (true_error + bounds, true_error - bounds):
        axes.plot(sizes, limit, "x--", color=style.TARGET, label=tr("true error ± bound"))
    axes.set(xscale="log", xlabel=tr("rows n"), ylabel=tr("error rate"))
    if len(sizes) < 9:
        axes.set_xticks(sizes, [f"{n:,}" for n in sizes])
    style.legend_below(figure)


def winners(figure: Figure, rows: Rows) -> None:
    """Draw the winner's gap and its bound against the number of rules, with a panel for each n."""
    sizes = sorted({row["n"] for row in rows})[:MOST_PANELS]
    for axes, n in zip(style.panels(figure, len(sizes), sharey=True), sizes, strict=True):
        table = Table(row for row in rows if row["n"] == n)
        rules = table["rules"]
        axes.plot(rules, table["bound"], "x--", color=style.TARGET, label=tr("union bound"))
        axes.plot(rules, table["gap"], "o-", color=style.MODELS[0], label=tr("measured gap"))
        axes.set(title=f"n = {n:,}", xscale="log", xlabel=tr("rules M"), ylabel=tr("gap"))
        axes.label_outer()
    style.legend_below(figure)


def vc_bound(figure: Figure, rows: Rows) -> None:
    """Draw the bound, the measured gap and the estimation error against n."""
    axes = figure.subplots()
    table = Table(rows)
    n = table["n"]
    axes.plot(n, table["bound"], "x--", color=style.TARGET, label=tr("VC bound"))
    axes.plot(n, table["gap"], "o-", color=style.MODELS[0], label=tr("measured gap"))
    axes.plot(n, table["estimation"], "s-", color=style.VARIANCE, label=tr("estimation error"))
    axes.set(xscale="log", xlabel=tr("rows n"), ylabel=tr("difference in error rate"))
    style.log_y(axes, [table["bound"], table["gap"], table["estimation"]])
    style.label_lines(axes)
