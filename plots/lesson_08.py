"""Lesson 08's figures."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from bias_variance_lessons.output import style
from bias_variance_lessons.output.text import as_text, tr

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from bias_variance_lessons.your_data.comparison import Finding


def forecasts(figure: Figure, findings: Sequence[Finding], y_name: str) -> None:
    """Draw every model's learning curve, carried on as a dashed forecast."""
    axes, ends = figure.subplots(), []
    for finding, colour in zip(findings, cycle([style.GREY, *style.PALETTE])):
        axes.plot(finding.sizes, finding.cv_curve, "o-", color=colour)
        rows = [finding.sizes[-1], *(ahead.rows for ahead in finding.forecast)]
        errors = [finding.cv, *(ahead.error for ahead in finding.forecast)]
        if np.isnan(errors[-1]):
            rows, errors = rows[:1], errors[:1]
        ends += axes.plot(rows, errors, "--", color=colour, label=as_text(finding.name))
    axes.set(
        title=tr("Predicting {y}: measured (solid) and forecast (dashed)", y=y_name),
        xlabel=tr("training rows"),
        ylabel=tr("held-out error"),
    )
    _set_scales(axes, findings)
    style.label_lines(axes, ends)
    style.mark_off_scale(axes)


def curves(figure: Figure, findings: Sequence[Finding]) -> None:
    """Draw each model's two errors and its forecast's range, but for the mean's."""
    shown = findings[1:]
    top = 2.5 * np.median([finding.cv for finding in shown]) or 1
    grid = style.panels(figure, len(shown), -(-len(shown) // (2 if len(shown) == 4 else 3)))
    for axes, finding in zip(grid, shown, strict=True):
        rows, error, low, high, *_ = np.transpose(finding.forecast)
        m, train, cv = finding.sizes, finding.train_curve, finding.cv_curve
        axes.plot(m, train, "o-", color=style.BLUE, label=tr("training error"))
        axes.plot(m, cv, "s-", color=style.RED, label=tr("held-out error"))
        axes.plot(rows, error, "--", color=style.RED, label=tr("forecast"))
        axes.fill_between(rows, low, high, color="#F7DFCC", linewidth=0, label=tr("its range"))
        axes.set(
            title=f"{as_text(finding.name)}: {as_text(finding.verdict.diagnosis)}",
            xlabel=tr("training rows"),
            ylabel=tr("mean squared error"),
            xscale="log",
            ylim=(0, max(top, 1.5 * finding.cv)),
        )
        style.mark_off_scale(axes)
    style.legend_below(figure)


def _set_scales(axes: Axes, findings: Sequence[Finding]) -> None:
    """Reach from the lowest error to a little above the mean's. Only a perfect fit needs 0."""
    top = 1.5 * findings[0].cv or 1
    bottom = np.nanmin([[*f.cv_curve, f.forecast[-1].error] for f in findings])
    axes.set(xscale="log", ylim=(-0.02 * top, top))
    if bottom > 1e-6 * top:
        axes.set(ylim=(0.8 * bottom, top), yscale="log")
