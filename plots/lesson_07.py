"""Lesson 07's figures."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from bias_variance_lessons.output import style, tr
from bias_variance_lessons.output.tables import Table
from linear_models import Array
from other_models import neighbours

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

GRID = 120  # points along each side of a map of the votes
CLASS_0 = style.MODELS[0]
CLASS_1 = style.MODELS[2]


def error_rates(figure: Figure, table: Table) -> None:
    """Draw the training and test error against k."""
    axes = figure.subplots()
    axes.plot(table["k"], table["test"], "s-", color=style.HELD_OUT, label=tr("test error"))
    axes.plot(table["k"], table["train"], "o-", color=style.TRAIN, label=tr("training error"))
    axes.plot(table["k"], table["bayes"], ":", color=style.NOISE, label=tr("Bayes error"))
    axes.set_ylabel(tr("error rate"))
    _k_axis(axes, table["k"])
    style.label_lines(axes)


def boundaries(
    figure: Figure, x: Array, y: Array, ks: list[int], true_chance: Callable[[Array], Array]
) -> None:
    """Shade the plane by each k's vote, under one training set."""
    across = np.linspace(*style.around(x[:, 0], [-1, 1], margin=0.06), GRID)
    up = np.linspace(*style.around(x[:, 1], [-1, 1], margin=0.06), GRID)
    grid = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    all_shares = neighbours(ks)(x, y, grid).reshape(len(ks), GRID, GRID)
    # At each height, the Bayes boundary lies where the true chance passes ½.
    chances = true_chance(grid).reshape(GRID, GRID)
    boundary = [np.interp(0.5, row, across, left=np.nan, right=np.nan) for row in chances]

    panels = style.panels(figure, len(ks), sharex=True, sharey=True)
    for axes, k, shares in zip(panels, ks, all_shares, strict=True):
        winner = np.sign(shares - 0.5)
        shades = [CLASS_0, "white", CLASS_1]  # white for a tie
        axes.contourf(across, up, winner, [-2, -0.01, 0.01, 2], colors=shades, alpha=0.25)
        for label, colour, marker in ((0, CLASS_0, "o"), (1, CLASS_1, "^")):
            name = tr("class {label}", label=label)
            style.draw_points(axes, *x[y == label].T, color=colour, marker=marker, label=name)
        axes.plot(boundary, up, "--", color=style.TARGET, label=tr("Bayes boundary"))
        axes.set(title=f"k = {k}", xlabel=tr("first input"))
    panels[0].set_ylabel(tr("second input"))
    style.legend_below(figure)


def losses(figure: Figure, table: Table) -> None:
    """Draw both errors against k, with a ring round the k that tie for the lowest."""
    names = {"squared": tr("squared error"), "test": tr("test error rate")}
    for axes, (column, name) in zip(style.panels(figure, 2), names.items(), strict=True):
        lowest = Table(table.lowest(column))
        axes.plot(table["k"], table[column], "o-", color=style.HELD_OUT, label=f"_{column}")
        ring = tr("lowest, or tied with it")
        axes.plot(lowest["k"], lowest[column], "o", color="black", mfc="none", ms=14, label=ring)
        axes.set_ylabel(name)
        _k_axis(axes, table["k"])
    style.legend_below(figure)


def split(figure: Figure, table: Table, k: int, chance: Array, disagreeing: Array) -> None:
    """Draw the parts against k, and for one k, how the training sets vote at each test point."""
    parts, points = style.panels(figure, 2)
    ks = table["k"]
    parts.plot(ks, table["bias"], "D-", color=style.BIAS, label=tr("bias"))
    parts.plot(ks, table["costs"], "s-", color=style.VARIANCE, label=tr("variance that costs"))
    helps = tr("variance that helps")
    parts.plot(ks, table["helps"], "s--", color=style.VARIANCE, mfc="white", label=helps)
    parts.set(ylabel=tr("error rate"))
    _k_axis(parts, ks)

    says_one = np.where(chance > 0.5, 1 - disagreeing, disagreeing)
    style.draw_points(points, chance, says_one, color=style.MEAN_FIT, label=tr("test points"))
    for left, bottom, label_at in ((0, 0.5, (0.13, 0.92)), (0.5, 0, (0.87, 0.08))):
        points.fill_between([left, left + 0.5], bottom, bottom + 0.5, color=style.BIAS, alpha=0.15)
        points.text(*label_at, tr("bias"), color=style.BIAS, ha="center", va="center")
    points.set(title=f"k = {k}", xlabel=tr("true chance of class 1"))
    points.set_ylabel(tr("share of fits that predict 1"))
    style.legend_below(figure)


def dimensions(figure: Figure, table: Table) -> None:
    """Draw both models' test errors against the number of inputs."""
    axes = figure.subplots()
    d = table["d"]
    axes.plot(d, table["neighbours"], "o-", color=style.MODELS[0], label=tr("neighbours"))
    axes.plot(d, table["linear"], "s-", color=style.MODELS[1], label=tr("linear classifier"))
    axes.plot(d, table["bayes"], ":", color=style.NOISE, label=tr("Bayes error"))
    axes.set(xlabel=tr("inputs d"), xscale="log", ylabel=tr("error rate"))
    style.label_lines(axes)


def _k_axis(axes: Axes, ks: Array) -> None:
    """Use a log axis, with a tick at each k that has room for one."""
    axes.set(xscale="log", xlabel=tr("neighbours k"))
    room = np.log(ks[-1] / ks[0]) / 14
    ticks = [ks[0]]
    for k in ks[1:]:
        if np.log(k / ticks[-1]) > room:
            ticks.append(k)
    axes.set_xticks(ticks, [str(k) for k in ticks])
