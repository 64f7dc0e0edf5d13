"""Lesson 04's figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import cycle
from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np

from bias_variance_lessons.output import style, tr
from datasets import Problem
from linear_models import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from observations.lesson_04 import Drawn

Rows = Sequence[Mapping[str, Any]]

MEDIAN = style.MODELS[0]
MOST_LABELS = 12
GOLDEN_RATIO = 0.618  # its multiples spread evenly over [0, 1)


def running_mean(figure: Figure, errors: Array, means: Array, true: float) -> None:
    """Draw the mean and the median as sets are added, and the sets that make the mean jump."""
    worst_so_far = np.maximum.accumulate(errors)
    records = 1 + np.flatnonzero(np.diff(worst_so_far, prepend=-1))
    # A few hundred places are enough, if they include both sides of every jump.
    spaced = np.geomspace(1, len(errors), 200).round().astype(int)
    counts = np.unique(np.concatenate([spaced, records, records[1:] - 1]))
    medians = [np.median(errors[:count]) for count in counts]

    axes = figure.subplots()
    axes.plot(counts, means[counts - 1], color=style.HELD_OUT, label=tr("mean so far"))
    axes.plot(counts, medians, color=MEDIAN, label=tr("median so far"))
    worst = errors[records - 1]
    style.draw_points(axes, records, worst, color=style.MODELS[1], label=tr("worst so far"))
    if np.isfinite(true):
        axes.axhline(true, linestyle="--", color=style.TARGET, lw=1.4, label=tr("true error"))
    axes.set(xscale="log", xlabel=tr("training sets drawn"))
    _error_axis(axes)
    style.label_lines(axes)


def worst_set(
    figure: Figure,
    problem: Problem,
    drawn: Drawn,
    grid: Array,
    fit: Array,
    gap: tuple[float, float],
) -> None:
    """Draw the worst training set and its fit: at the data's scale, then at the fit's."""
    f = problem.f(grid)
    near, far = style.panels(figure, 2)
    for axes in (near, far):
        axes.axvspan(*gap, color="0.92", linewidth=0, label=tr("gap in x"))
        axes.plot(grid, f, "--", color=style.TARGET, label=tr("target"))
        axes.plot(grid, fit, color=style.FIT, label=tr("fit"))
        label = tr("training points")
        style.draw_points(axes, drawn.worst_x, drawn.worst_y, markersize=4, label=label)
        axes.set(xlabel="x", xlim=(0, 1))
    near.set(title=tr("Close up"), ylabel="y", ylim=style.around(f, drawn.worst_y))
    far.set_title(tr("The whole fit"))
    style.legend_below(figure)


def existence(figure: Figure, rows: Rows, degrees: Sequence[int], noise: float) -> None:
    """Draw each degree's true error against the number of points."""
    axes = figure.subplots()
    sizes = _column(rows, "n")
    x_and_height = axes.get_xaxis_transform()
    for i, (k, colour) in enumerate(zip(degrees, cycle(style.MODELS))):
        errors = _column(rows, f"k={k}")
        axes.plot(sizes, errors, "o-", color=colour, label=tr("degree {k}", k=k))
        height = 1.02 + 0.12 * i / len(degrees)  # above the axis, so that it reads as no number
        for n in sizes[errors == np.inf]:
            axes.text(n, height, "∞", color=colour, ha="center", transform=x_and_height)
    named = list(axes.lines)[:: ceil(len(degrees) / MOST_LABELS)]
    named.append(axes.axhline(noise, linestyle=":", color=style.NOISE, label=tr("noise σ²")))
    axes.set(xscale="log", xlabel=tr("training points n"))
    axes.set_xlim(sizes[0] / 1.1, sizes[-1] * 1.1)
    _error_axis(axes)
    axes.set_ylabel(tr("true error"))
    style.label_lines(axes, named)


def cures(figure: Figure, rows: Rows, errors: Sequence[Array], noise: float) -> None:
    """Draw every training set's test error under each cure, with their median and true error."""
    axes = figure.subplots()
    places = np.arange(len(rows))
    dots: dict[str, Any] = {"color": style.HELD_OUT, "alpha": 0.35, "label": tr("single sets")}
    for place, some in zip(places, errors, strict=True):
        if len(some) > style.MOST_POINTS:  # evenly spaced ranks, so that the worst is among them
            ranks = np.linspace(0, len(some) - 1, style.MOST_POINTS).astype(int)
            some = np.sort(some)[ranks]
        jitter = np.arange(len(some)) * GOLDEN_RATIO % 1 - 0.5
        style.draw_points(axes, place + 0.4 * jitter, some, **dots)
    medians = _column(rows, "median")
    true = _column(rows, "true")
    axes.plot(places - 0.3, medians, ">", color=MEDIAN, markersize=10, label=tr("median"))
    axes.plot(places + 0.3, true, "<", color=style.TARGET, markersize=10, label=tr("true error"))
    axes.axhline(noise, linestyle=":", color=style.NOISE, label=tr("noise σ²"))
    axes.set_xticks(places, [tr(row["cure"]) for row in rows])
    axes.set_xlim(-0.6, len(rows) - 0.4)
    _error_axis(axes)
    style.legend_below(figure)
    style.mark_off_scale(axes)


def _column(rows: Rows, name: str) -> Array:
    return np.array([row[name] for row in rows], dtype=float)


def _error_axis(axes: Axes) -> None:
    """Label the y axis, and make it logarithmic if there is any error to show."""
    values = np.concatenate([np.asarray(line.get_ydata(), dtype=float) for line in axes.lines])
    drawable = values[np.isfinite(values) & (values > 0)]
    axes.set_ylabel(tr("test error"))
    if drawable.size:
        room = 1.2 * drawable.max() ** 0.08 / drawable.min() ** 0.08
        axes.set_ylim(drawable.min() / room, drawable.max() * room**2)
        axes.set_yscale("log")
