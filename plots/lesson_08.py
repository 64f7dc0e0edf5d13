"""Lesson 08's figures."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from bias_variance_lessons.output import style, tr
from bias_variance_lessons.output.text import as_text
from bias_variance_lessons.your_data.curve_panels import draw_curves

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from bias_variance_lessons.your_data.findings import Finding

curves = draw_curves  # the same picture as a diagnosis draws in a notebook


def forecasts(figure: Figure, findings: Sequence[Finding], y_name: str) -> None:
    """Draw every model's learning curve, carried on as a dashed forecast."""
    axes = figure.subplots()
    colours = cycle([style.NOISE, *style.MODELS])  # the mean, which learns nothing, is grey
    dashed_lines = []
    for finding, colour in zip(findings, colours, strict=False):
        axes.plot(finding.sizes, finding.cv_curve, "o-", color=colour)
        rows = [finding.sizes[-1]]
        errors: list[float] = [finding.cv]
        if not finding.no_forecast:
            rows += [forecast.rows for forecast in finding.forecast]
            errors += [forecast.error for forecast in finding.forecast]
        dashed_lines += axes.plot(rows, errors, "--", color=colour, label=as_text(finding.name))
    axes.set(
        title=tr("Predicting {y}: measured (solid) and forecast (dashed)", y=y_name),
        xlabel=tr("training rows"),
        ylabel=tr("cross-validated error"),
    )
    _set_scales(axes, findings)
    style.label_lines(axes, dashed_lines)
    style.mark_off_scale(axes)


def _set_scales(axes: Axes, findings: Sequence[Finding]) -> None:
    """Reach from the lowest error to the highest of a model that is no worse than the mean."""
    highest = np.nanmax([finding.cv_curve for finding in findings[1:]])
    top = 1.5 * min(highest, findings[0].cv) or 1
    errors = [[*finding.cv_curve, finding.forecast[-1].error] for finding in findings]
    bottom = np.nanmin(errors)
    axes.set(xscale="log", ylim=(-0.02 * top, top))
    if bottom > 1e-6 * top:  # only a perfect fit needs a place for 0
        axes.set(ylim=(0.8 * bottom, top), yscale="log")
