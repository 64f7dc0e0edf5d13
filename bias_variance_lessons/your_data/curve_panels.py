"""The picture of a few models' learning curves, for lesson 08 and for `diagnose`."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from bias_variance_lessons.output import style
from bias_variance_lessons.output.text import as_text, tr
from bias_variance_lessons.your_data.quoting import as_shown, axis_label, forecast_of
from bias_variance_lessons.your_data.verdict import NEITHER

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from bias_variance_lessons.your_data.findings import Finding

RANGE = "#F7DFCC"  # a pale shade of style.HELD_OUT


def draw_curves(figure: Figure, findings: Sequence[Finding]) -> None:
    """Give each model a panel with its two errors and its forecast, all on one scale."""
    last_errors = [as_shown(one, (one.classes or one).cv_curve[-1]) for one in findings]
    top = 1.5 * float(np.max(last_errors)) or 1
    panels = style.panels(figure, len(findings), rows=ceil(len(findings) / 3))
    for axes, finding in zip(panels, findings, strict=True):
        _draw_one(axes, finding)
        axes.set_ylim(-0.02 * top, top)
        style.mark_off_scale(axes)
    style.legend_below(figure)


def _draw_one(axes: Axes, finding: Finding) -> None:
    sizes = finding.sizes
    curves = finding.classes or finding
    train = as_shown(finding, curves.train_curve)
    held_out = as_shown(finding, curves.cv_curve)
    axes.plot(sizes, train, "o-", color=style.TRAIN, label=tr("training error"))
    axes.plot(sizes, held_out, "s-", color=style.HELD_OUT, label=tr("cross-validated error"))
    ahead = forecast_of(finding)
    rows = [forecast.rows for forecast in ahead]
    errors = as_shown(finding, [forecast.error for forecast in ahead])
    if not np.isnan(errors).any():
        low = as_shown(finding, [forecast.low for forecast in ahead])
        high = as_shown(finding, [forecast.high for forecast in ahead])
        axes.plot(rows, errors, "--", color=style.HELD_OUT, label=tr("forecast"))
        axes.fill_between(rows, low, high, color=RANGE, linewidth=0, label=tr("its range"))
    diagnosis = tr("diagnosis: {verdict}", verdict=finding.verdict.diagnosis)
    if finding.verdict.diagnosis == NEITHER:
        diagnosis = tr("a good fit")
    axes.set(
        title=f"{as_text(finding.name)}\n{diagnosis}",
        xlabel=tr("training rows"),
        ylabel=axis_label(finding),
        xscale="log",
    )
