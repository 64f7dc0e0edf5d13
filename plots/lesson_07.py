"""Lesson 07's figures."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.lifting import Model
from bias_variance_lessons.output.style import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    PURPLE,
    RED,
    around,
    draw_points,
    label_lines,
    legend_below,
    panels,
)
from bias_variance_lessons.output.tables import Table
from bias_variance_lessons.output.text import tr

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

GRID = 120  # points along each side of a decision map


def boundaries(
    figure: Figure, x: Array, y: Array, ks: list[int], model: Model, vote: Callable[[Array], Array]
) -> None:
    """Shade the plane by each k's vote, under one training set of two equally common classes."""
    across, up = (np.linspace(*around(column, margin=0.06), GRID) for column in x.T)
    grid = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    votes = vote(model(x, y, grid)).reshape(len(ks), GRID, GRID)
    all_axes = panels(figure, len(ks), sharex=True, sharey=True)
    for axes, k, classes in zip(all_axes, ks, votes, strict=True):
        shades = [BLUE, GREY, RED]  # class 0, a tied vote, class 1
        axes.contourf(across, up, classes, [-1, 0.49, 0.51, 2], colors=shades, alpha=0.2)
        for label, colour, marker in ((0, BLUE, "o"), (1, RED, "^")):
            name = tr("class {label}", label=label)
            draw_points(axes, *x[y == label].T, color=colour, marker=marker, label=name)
        axes.axvline(0, color=BLACK, linestyle="--", label=tr("Bayes boundary"))
        axes.set(title=f"k = {k}", xlabel=tr("first feature"))
    all_axes[0].set_ylabel(tr("second feature"))
    figure.suptitle(tr("The vote on one training set, with two features"))
    legend_below(figure)


def error_rates(figure: Figure, table: Table) -> None:
    axes = figure.subplots()
    axes.plot(table["k"], table["test"], "o-", color=RED, label=tr("test"))
    axes.plot(table["k"], table["train"], "o-", color=BLUE, label=tr("training"))
    axes.plot(table["k"], table["bayes"], "--", color=BLACK, label=tr("Bayes error"))
    axes.set(title=tr("Error rate against the number of neighbours"), ylabel=tr("error rate"))
    _k_axis(axes)
    label_lines(axes)


def split(figure: Figure, table: Table, k: int, feature: Array, p: Array, wrong: Array) -> None:
    """Draw the parts against k. For one k, join each point's error to that of its usual vote."""
    parts, points = panels(figure, 2)
    figure.set_figwidth(12)
    parts.plot(table["k"], table["bias"], "o-", color=PURPLE, label=tr("bias"))
    parts.plot(table["k"], table["costs"], "o-", color=RED, label=tr("variance costs"))
    parts.plot(table["k"], table["helps"], "o-", color=GREEN, label=tr("variance helps"))
    parts.set(title=tr("The error above the Bayes error"), ylabel=tr("error rate"))
    _k_axis(parts)

    floor, stake, usually_wrong = np.minimum(p, 1 - p), np.abs(2 * p - 1), wrong > 0.5
    usual, mean = floor + stake * usually_wrong, floor + stake * wrong
    for chosen, colour in ((~usually_wrong, RED), (usually_wrong, GREEN)):
        points.vlines(feature[chosen], usual[chosen], mean[chosen], color=colour, linewidth=0.8)
    draw_points(points, feature, usual, color=BLACK, markersize=2, label=tr("usual vote"))
    key = tr("Strokes run from the\nusual vote to the mean\nof all training sets.")
    place, side = (0.02, "left") if p.mean() < 0.5 else (0.98, "right")  # over the commoner class
    points.text(place, 0.97, key, color=GREY, transform=points.transAxes, ha=side, va="top")
    points.set(title=tr("Point by point, at k = {k}", k=k), xlabel=tr("first feature"))
    points.set_ylabel(tr("chance of a mistake"))
    legend_below(figure)


def losses(figure: Figure, table: Table) -> None:
    """Draw both losses against k, with a ring round the k that tie for the lowest."""
    titles = {"squared": tr("squared error"), "test": tr("error rate")}
    for axes, (column, title) in zip(panels(figure, 2), titles.items(), strict=True):
        lowest = Table(table.lowest(column))
        axes.plot(table["k"], table[column], "o-", color=BLUE, label=f"_{column}")
        ring = tr("lowest, or tied with it")
        axes.plot(lowest["k"], lowest[column], "o", color=RED, mfc="none", ms=14, label=ring)
        axes.set_title(title)
        _k_axis(axes)
    legend_below(figure)


def dimensions(figure: Figure, table: Table) -> None:
    axes = figure.subplots()
    axes.plot(table["d"], table["neighbours"], "o-", color=RED, label=tr("neighbours"))
    axes.plot(table["d"], table["linear"], "o-", color=BLUE, label=tr("linear"))
    axes.plot(table["d"], table["bayes"], "--", color=BLACK, label=tr("Bayes error"))
    axes.set(title=tr("One useful feature among d"), xlabel=tr("features d"), xscale="log")
    axes.set_ylabel(tr("error rate"))
    label_lines(axes)


def _k_axis(axes: Axes) -> None:
    axes.set(xscale="log", xlabel=tr("neighbours k"))
