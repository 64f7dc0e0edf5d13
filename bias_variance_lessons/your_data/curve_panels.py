"""The picture of a few models' learning curves, for lesson 08 and for `diagnose`."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from bias_variance_lessons.output import style
from bias_variance_lessons.output.text import as_text, tr

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from bias_variance_lessons.your_data.findings import Finding

RANGE = "#F7DFCC"  # a pale shade of style.HELD_OUT


def draw_curves(figure: Figure, findings: Sequence[Finding]) -> None:
    """Give each model a panel with its two errors and its forecast, all on one scale."""
    top = 2 * max(finding.cv for finding in findings) or 1
    panels = style.panels(figure, len(findings), rows=ceil(len(findings) / 3))
    for axes, finding in zip(panels, findings, strict=True):
        _draw_one(axes, finding)
        axes.set_ylim(-0.02 * top, top)
        style.mark_off_scale(axes)
    style.legend_below(figure)


def _draw_one(axes: Axes, finding: Finding) -> None:
    sizes = finding.sizes
    axes.plot(sizes, finding.train_curve, "o-", color=style.TRAIN, label=tr("training error"))
    axes.plot(
        sizes, finding.cv_curve, "s-", color=style.HELD_OUT, label=tr("cross-validated error")
    )
    rows = [forecast.rows for forecast in finding.forecast]
    errors = [forecast.error for forecast in finding.forecast]
    if not np.isnan(errors).any():
        low = [forecast.low for forecast in finding.forecast]
        high = [forecast.high for forecast in finding.forecast]
        axes.plot(rows, errors, "--", color=style.HELD_OUT, label=tr("forecast"))
        axes.fill_between(rows, low, high, color=RANGE, linewidth=0, label=tr("its range"))
    diagnosis = tr("diagnosis: {verdict}", verdict=finding.verdict.diagnosis)
    axes.set(
        title=f"{as_text(finding.name)}\n{diagnosis}",
        xlabel=tr("training rows"),
        ylabel=tr("mean squared error"),
        xscale="log",
    )
