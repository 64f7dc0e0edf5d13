"""Lesson 00's figures."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from bias_variance_lessons.output import style, tr
from datasets import sine_target
from linear_models import Array, features

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from observations.lesson_00 import Fit

GRID = np.linspace(0, 1, 600)
MOST_FITS = 5


def fits(figure: Figure, every_fit: Sequence[Fit]) -> None:
    """Draw each fit through its training set, and the last once more if it leaves the frame."""
    highest = every_fit[-1]
    step = ceil(len(every_fit) / (MOST_FITS - 1))
    shown = [*every_fit[:-1:step], highest]
    zooms_out = leaves_the_frame(highest, every_fit)
    count = len(shown) + zooms_out
    panels = style.panels(figure, count, rows=1 if count <= 3 else 2)

    for axes, fit in zip(panels, shown, strict=False):
        _draw_fit(axes, fit)
        axes.set(title=tr("degree {k}", k=fit.degree), ylim=_frame(every_fit))
    if zooms_out:
        _draw_fit(panels[-1], highest)
        panels[-1].set_title(tr("degree {k}, zoomed out", k=highest.degree))
    style.legend_below(figure)


def cures(figure: Figure, cured: Sequence[Fit], names: Sequence[str]) -> None:
    """Draw the fit without a cure, and with each."""
    panels = style.panels(figure, len(cured), sharey=True)
    for axes, fit, name in zip(panels, cured, names, strict=True):
        _draw_fit(axes, fit)
        axes.set(title=tr("cure: {name}", name=name), ylim=_frame(cured))
        axes.label_outer()
    style.legend_below(figure)


def errors(figure: Figure, every_fit: Sequence[Fit], noise: float) -> None:
    """Draw training and test error against the degree."""
    degrees = [fit.degree for fit in every_fit]
    train = np.array([fit.train_error for fit in every_fit])
    test = np.array([fit.test_error for fit in every_fit])

    axes = figure.subplots()
    axes.plot(degrees, train, "o-", color=style.TRAIN, label=tr("training error"))
    axes.plot(degrees, test, "s-", color=style.HELD_OUT, label=tr("test error"))
    if noise > 0:
        axes.axhline(noise, linestyle=":", color=style.NOISE, label=tr("noise σ²"))
    axes.set(xlabel=tr("degree k"), ylabel=tr("mean squared error"))
    style.log_y(axes, np.append(train, test))
    style.whole_x(axes)
    style.label_lines(axes)


def leaves_the_frame(fit: Fit, every_fit: Sequence[Fit]) -> bool:
    """Say whether a fit swings so far that the frame around the data cannot show its shape."""
    low, high = _frame(every_fit)
    return bool(np.ptp(_curve(fit)) > 2 * (high - low))


def _frame(every_fit: Sequence[Fit]) -> tuple[float, float]:
    return style.around(sine_target(GRID), *(fit.y for fit in every_fit), margin=0.6)


def _curve(fit: Fit) -> Array:
    return features(GRID, fit.degree) @ fit.theta


def _draw_fit(axes: Axes, fit: Fit) -> None:
    style.draw_points(axes, fit.x, fit.y, label=tr("training points"), zorder=3)
    axes.plot(GRID, _curve(fit), color=style.FIT, label=tr("fit"))
    axes.plot(GRID, sine_target(GRID), "--", color=style.TARGET, linewidth=1.5, label=tr("target"))
    axes.set(xlabel="x", ylabel="y")
