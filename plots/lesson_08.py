"""Lesson 08's figures."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from bias_variance_lessons.output import style, tr
from bias_variance_lessons.output.text import as_text
from bias_variance_lessons.your_data.curve_panels import draw_curves
from bias_variance_lessons.your_data.quoting import as_shown, axis_label, forecast_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from bias_variance_lessons.your_data.findings import Finding

curves = draw_curves  # the same picture as a diagnosis draws in a notebook


def forecasts(figure: Figure, findings: Sequence[Finding], y_name: str) -> None:
    """Draw each learning curve but the mean's, carried on as a dashed forecast."""
    axes = figure.subplots()
    dashed_lines = []
    looks = zip(cycle(style.MODELS), cycle("osD^vPX"))
    for finding, (colour, marker) in zip(findings[1:], looks, strict=False):
        curve = as_shown(finding, (finding.classes or finding).cv_curve)
        axes.plot(finding.sizes, curve, marker=marker, color=colour)
        rows = [finding.sizes[-1]]
        errors = [curve[-1]]
        if not finding.no_forecast:
            ahead = forecast_of(finding)
            rows += [forecast.rows for forecast in ahead]
            errors += list(as_shown(finding, [forecast.error for forecast in ahead]))
        dashed_lines += axes.plot(rows, errors, "--", color=colour, label=as_text(finding.name))
    axes.set(
        title=tr("Predicting {y}: measured (solid) and forecast (dashed)", y=y_name),
        xlabel=tr("training rows"),
        ylabel=axis_label(findings[0]),
        xscale="log",
    )
    _set_limits(axes, findings[0])
    style.label_lines(axes, dashed_lines)
    style.mark_off_scale(axes)


def _set_limits(axes: Axes, mean: Finding) -> None:
    """Reach from the lowest error drawn to the highest, unless that is far above the mean's."""
    errors = np.concatenate([np.asarray(line.get_ydata(), dtype=float) for line in axes.lines])
    useless = 1.5 * as_shown(mean, (mean.classes or mean).cv_curve[-1])
    errors = np.minimum(errors[~np.isnan(errors)], useless)
    axes.set_ylim(style.around(errors, margin=0.06))
