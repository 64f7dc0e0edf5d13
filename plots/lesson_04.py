"""Lesson 04's figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from bias_variance_lessons.output import style
from bias_variance_lessons.output.tables import Table
from bias_variance_lessons.output.text import tr

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from bias_variance_lessons.errors import Term
    from bias_variance_lessons.numerics.lifting import Model
    from datasets import Problem
    from linear_models import Array


def running_mean(figure: Figure, errors: Array, true: float, degree: int, n: int) -> None:
    """Draw the mean and the median as sets are added, and the sets that make the mean jump."""
    axes = figure.subplots()
    records = np.flatnonzero(np.diff(np.maximum.accumulate(errors), prepend=-1)) + 1
    counts = np.geomspace(1, len(errors), 200).round().astype(int)
    counts = np.unique(np.concatenate([counts, records, records[1:] - 1]))
    means, medians = errors.cumsum()[counts - 1] / counts, [np.median(errors[:c]) for c in counts]
    axes.plot(counts, means, color=style.RED, label=tr("mean so far"))
    axes.plot(counts, medians, color=style.BLUE, label=tr("median so far"))
    worst = errors[records - 1]
    style.draw_points(axes, records, worst, color=style.GREY, label=tr("worst so far"))
    if np.isfinite(true):
        axes.axhline(true, linestyle="--", color=style.BLACK, linewidth=1.4, label=tr("true error"))
    axes.set(xscale="log", xlabel=tr("training sets drawn"))
    axes.set_title(tr("Test error of degree {k} on n = {n} points", k=degree, n=n))
    _error_axis(axes)
    style.label_lines(axes)


def worst_set(
    figure: Figure,
    problem: Problem,
    model: Model,
    x: Array,
    y: Array,
    gap: tuple[float, float],
    sets: int,
) -> None:
    """Draw the worst training set and its fit: at the data's scale, then at the fit's."""
    grid = problem.grid(1000)
    fit, f = model(x, y, grid), problem.f(grid)
    near, far = style.panels(figure, 2)
    for axes in (near, far):
        axes.axvspan(*gap, color="wheat", linewidth=0, label=tr("worst gap"))
        axes.plot(grid, f, "--", color=style.BLACK, label=tr("target"))
        axes.plot(grid, fit, color=style.RED, label=tr("fit"))
        style.draw_points(axes, x, y, markersize=4, label=tr("training points"))
        axes.set(xlabel="x", xlim=(0, 1))
    near.set(title=tr("Close up"), ylabel="y", ylim=style.around(f, y))
    far.set_title(tr("The whole fit"))
    figure.suptitle(tr("The worst of {sets:,} training sets", sets=sets))
    style.legend_below(figure)


def existence(figure: Figure, table: Table, degrees: Sequence[int], noise: float) -> None:
    """Draw each degree's true error against the number of points."""
    axes = figure.subplots()
    x_and_height = axes.get_xaxis_transform()
    for i, k in enumerate(degrees):
        colour = style.PALETTE[i % len(style.PALETTE)]
        axes.plot(table["n"], table[f"k={k}"], "o-", color=colour, label=f"k = {k}")
        height = 1.02 + 0.12 * i / len(degrees)  # above the axis, so that it reads as no number
        for n in table["n"][table[f"k={k}"] == np.inf]:
            axes.text(n, height, "∞", color=colour, ha="center", transform=x_and_height)
    named = list(axes.lines)[:: -(-len(degrees) // 12)]  # as many labels as there is room for
    named.append(axes.axhline(noise, linestyle=":", color=style.GREY, label=tr("noise")))
    axes.set(xscale="log", xlabel=tr("training points n"))
    axes.set_title(tr("The true test error"), y=1.14)
    axes.set_xlim(table["n"][0] / 1.1, table["n"][-1] * 1.1)
    _error_axis(axes)
    style.label_lines(axes, named)


def cures(
    figure: Figure, table: Table, errors: Mapping[Term, Array], degree: int, noise: float
) -> None:
    """Draw every training set's test error under each cure, with their median and true error."""
    axes, places = figure.subplots(), np.arange(len(errors))
    for place, some in zip(places, errors.values(), strict=True):
        if len(some) > style.MOST_POINTS:  # evenly spaced ranks, so that the worst is among them
            some = np.sort(some)[np.linspace(0, len(some) - 1, style.MOST_POINTS).astype(int)]
        spread = place + 0.4 * (np.arange(len(some)) * 0.618 % 1 - 0.5)
        style.draw_points(axes, spread, some, color=style.SKY, alpha=0.5, label=tr("single sets"))
    axes.plot(places - 0.3, table["median"], ">", color=style.BLUE, ms=10, label=tr("median"))
    axes.plot(places + 0.3, table["true"], "<", color=style.RED, ms=10, label=tr("true error"))
    axes.axhline(noise, linestyle=":", color=style.GREY, label=tr("noise"))
    axes.set_xticks(places, [tr(name) for name in errors])
    axes.set(title=tr("Cures for degree {k}", k=degree), xlim=(-0.6, len(errors) - 0.4))
    _error_axis(axes)
    style.legend_below(figure)
    style.mark_off_scale(axes)


def _error_axis(axes: Axes) -> None:
    """Label the y axis, and make it logarithmic if there is any error to show."""
    values = np.concatenate([np.asarray(line.get_ydata(), dtype=float) for line in axes.lines])
    drawable = values[np.isfinite(values) & (values > 0)]
    axes.set_ylabel(tr("test error"))
    if drawable.size:
        room = 1.2 * drawable.max() ** 0.08 / drawable.min() ** 0.08
        axes.set_ylim(drawable.min() / room, drawable.max() * room**2)
        axes.set_yscale("log")
