"""Lesson 10's figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from bias_variance_lessons.output import style, tr

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from linear_models import Array
    from observations.lesson_10_errors import Sets

SINGLE_FITS = 15


def forests(figure: Figure, rows: Sequence[Mapping[str, Any]], noise: float) -> None:
    """Draw each row's test error as a bar of noise, bias² and variance."""
    names = [str(row["setting"]) for row in rows]
    bias2 = np.array([row["bias2"] for row in rows])
    variance = np.array([row["variance"] for row in rows])

    axes = figure.subplots()
    axes.bar(names, noise, 0.6, color=style.NOISE, label=tr("noise σ²"))
    axes.bar(names, bias2, 0.6, bottom=noise, color=style.BIAS, label=tr("bias²"))
    axes.bar(names, variance, 0.6, bottom=noise + bias2, color=style.VARIANCE, label=tr("variance"))
    axes.set(xlabel=tr("inputs tried at each cut"), ylabel=tr("test error"))
    style.legend_below(figure)


def stages(
    figure: Figure, sets: Sets, counts: Sequence[int], train_fits: Array, test_fits: Sequence[Array]
) -> None:
    """Draw an early, a middle and the last stage: one fit above, and many below."""
    places = [place for place, count in enumerate(counts) if count > 0] or [0]
    shown = sorted({places[0], places[(len(places) - 1) // 2], places[-1]})
    panels = style.panels(figure, 2 * len(shown), rows=2, sharex=True, sharey=True)

    for place, above, below in zip(shown, panels, panels[len(shown) :], strict=False):
        fits = test_fits[place]
        above.vlines(sets.x[0], train_fits[place, 0], sets.y[0], "0.6", label=tr("residuals"))
        style.draw_points(above, sets.x[0], sets.y[0], label=tr("training points"), zorder=3)
        above.plot(sets.x_test, fits[0], color=style.FIT, label=tr("single fits"))
        above.plot(sets.x_test, sets.target, "--", color=style.TARGET, linewidth=1.5)
        above.set_title(tr("rounds: {count}", count=counts[place]))
        style.draw_fits(below, sets.x_test, fits[:SINGLE_FITS], fits.mean(axis=0), sets.target)
    for axes in panels:
        axes.set(xlabel="x", ylabel="y")
        axes.label_outer()
    style.legend_below(figure)


def rates(figure: Figure, counts: Sequence[int], curves: Mapping[float, Sequence[float]]) -> None:
    """Draw test error against the rounds, for each rate."""
    axes = figure.subplots()
    for (rate, curve), colour in zip(curves.items(), cycle(style.MODELS)):
        lowest = [int(np.argmin(curve))]
        label = tr("rate {rate}", rate=rate)
        axes.plot(counts, curve, "o-", markevery=lowest, markersize=9, color=colour, label=label)
    _label_errors(axes, counts, tr("rounds"))
    style.legend_below(figure)


def more_trees(
    figure: Figure, counts: Sequence[int], forest: Sequence[float], boosted: Sequence[float]
) -> None:
    """Draw both ensembles' test errors against the number of trees."""
    axes = figure.subplots()
    axes.plot(counts, forest, ".-", color=style.MODELS[3], label=tr("forest"))
    axes.plot(counts, boosted, ".-", color=style.MODELS[1], label=tr("boosting"))
    _label_errors(axes, counts, tr("trees"))
    # Boosting's first rounds are so poor that they would flatten everything after them.
    lowest = min(*forest, *boosted)
    highest = max(*forest, boosted[-1])
    room = 0.1 * highest
    axes.set_ylim(max(lowest - room, 0), highest + room)
    style.label_lines(axes)


def _label_errors(axes: Axes, counts: Sequence[int], xlabel: str) -> None:
    axes.set(xlabel=xlabel, ylabel=tr("test error"))
    style.log_x(axes, counts)
