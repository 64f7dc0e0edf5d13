"""Lesson 01's figures."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bias_variance_lessons.output import style
from bias_variance_lessons.output.tables import Table
from bias_variance_lessons.output.text import tr

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from datasets import Problem
    from gen_tools import Measured
    from linear_models import Array


class Fits(NamedTuple):
    """One model: the first training set, its fits to the first few, and the average over all."""

    name: str
    x: Array
    y: Array
    some: Array  # (sets, m), at measured.x
    measured: Measured
    has_mean: bool


def fits(figure: Figure, problem: Problem, refit: Callable[[], Sequence[Fits]]) -> None:
    """Draw faint fits under their mean, and one training set with its own fit."""
    grid, models = problem.grid(), refit()
    limits = style.around(problem.f(grid), models[0].y)
    for axes, model in zip(_panels(figure, len(models)), models, strict=True):
        x, mean = model.measured.x, model.measured.mean_fit if model.has_mean else None
        style.draw_fits(axes, x, model.some, mean, problem.f(x))
        axes.plot(x, model.some[0], color=style.BLUE, linewidth=1.3)
        style.draw_points(axes, model.x, model.y, markersize=4, label=tr("one set, and its fit"))
        axes.set(title=model.name, xlabel="x", ylabel="y", xlim=grid[[0, -1]], ylim=limits)
        axes.label_outer()
    sets = len(models[0].measured.test_errors)
    figure.suptitle(tr("Fits to {sets:,} training sets, of which a few are shown", sets=sets))
    style.legend_below(figure)


def along_x(figure: Figure, problem: Problem, refit: Callable[[], Sequence[Fits]]) -> None:
    """Draw where along x the bias² and the variance arise."""
    grid, models = problem.grid(), refit()
    x = models[0].measured.x
    errors = [model.measured.bias2_along_x + model.measured.variance_along_x for model in models]
    noise = problem.sigma(x) ** 2
    top = 3 * max(np.median(errors, axis=1).max(), np.median(noise)) or 1
    for axes, model in zip(_panels(figure, len(models)), models, strict=True):
        variance, sets = model.measured.variance_along_x, len(model.measured.test_errors)
        steady = model.has_mean & (variance / sets < top / 100)  # elsewhere bias² is mostly luck
        bias2 = np.where(steady, model.measured.bias2_along_x, np.nan)
        axes.plot(x, bias2, color=style.BLUE, label=tr("bias²"))
        axes.plot(x, variance, color=style.RED, label=tr("variance"))
        axes.plot(x, noise, ":", color=style.GREY, label=tr("noise"))
        axes.set(title=model.name, xlabel="x", ylabel=tr("squared error"), xlim=grid[[0, -1]])
        axes.set_ylim(-0.02 * top, top)
        axes.label_outer()
    figure.suptitle(tr("Where the error arises (bias² is left out where the fits are too wild)"))
    style.legend_below(figure)


def degree(
    figure: Figure, problem: Problem, true: Table, train: Array, mine: Mapping[str, float]
) -> None:
    """Draw the U of test error against the degree, with your own models as levels."""
    axes = figure.subplots()
    axes.set(title=tr("Training sets of {n} points", n=problem.n), xlabel=tr("degree k"))
    for (name, error), colour in zip(mine.items(), cycle([style.PURPLE, style.ORANGE, style.SKY])):
        axes.axhline(error, linestyle="-.", linewidth=1.4, color=colour, label=name)
    style.whole_x(axes)
    _draw_u(axes, true["k"], true, train, problem.noise)


def ridge(figure: Figure, problem: Problem, table: Table) -> None:
    """Draw the U of test error against λ."""
    axes = figure.subplots()
    axes.set(title=tr("Training sets of {n} points", n=problem.n), xlabel=tr("penalty λ"))
    style.log_x(axes, table["lambda"])
    _draw_u(axes, table["lambda"], table, table["train"], problem.noise)


def excess_risk(figure: Figure, table: Table) -> None:
    """Draw each degree's excess risk, falling towards its approximation error."""
    axes = figure.subplots()
    for i, k in enumerate(np.unique(table["k"])):
        rows, colour = table["k"] == k, style.PALETTE[i % len(style.PALETTE)]
        axes.plot(table["n"][rows], table["excess"][rows], "o-", color=colour, label=f"k = {k}")
        axes.plot(table["n"][rows], table["approximation"][rows], ":", color=colour)
    drawable = table["excess"][np.isfinite(table["excess"]) & (table["excess"] > 0)]
    if drawable.size:
        axes.set(ylim=(drawable.min() / 3, drawable.max() * 3), yscale="log")
    axes.set(xscale="log", xlabel=tr("training points n"), ylabel=tr("excess risk"))
    axes.set_title(tr("Excess risk, and the approximation error (dotted) where it is on the scale"))
    style.label_lines(axes)
    style.mark_off_scale(axes)


def _panels(figure: Figure, count: int) -> list[Axes]:
    return style.panels(figure, count, 1 if count <= 4 else -(-count // 3), sharey=True)


def _draw_u(axes: Axes, x: Array, true: Table, train: Array, noise: float) -> None:
    levels = [float(np.max(line.get_ydata())) for line in axes.lines]
    axes.plot(x, true["total"], "o-", color=style.BLACK, label=tr("true test error"), zorder=3)
    axes.plot(x, true["variance"], "s-", color=style.RED, label=tr("true variance"), linewidth=1.4)
    axes.plot(x, true["bias2"], "D-", color=style.BLUE, label=tr("true bias²"), linewidth=1.4)
    axes.plot(x, train, "v--", color=style.GREEN, label=tr("training error"), linewidth=1.4)
    axes.axhline(noise, linestyle=":", color=style.GREY, label=tr("noise"))
    # Leave room for the simplest model, and let the wild ones run off the top.
    lowest = np.fmin.reduce(true["total"])
    top = 1.3 * max(train.max(), 2 * lowest if np.isfinite(lowest) else noise, *levels, 0) or 1
    axes.set(ylabel=tr("mean squared error"), ylim=(-0.02 * top, top))
    style.label_lines(axes)
    style.mark_off_scale(axes)
