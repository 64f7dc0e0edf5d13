"""Lesson 05's figures."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from bias_variance_lessons.output import style, tr
from bias_variance_lessons.output.tables import Table
from linear_models import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def sizes(figure: Figure, measured: Table, exact: Table, d: int) -> None:
    """Draw the risk and its two parts against n: exact as lines, and measured as dots."""
    axes = figure.subplots()
    for column, label, colour, width in (
        ("risk", tr("risk"), style.HELD_OUT, 5),  # wide, as the variance often lies on top of it
        ("variance", tr("variance"), style.VARIANCE, 2),
        ("bias2", tr("bias²"), style.BIAS, 2),
    ):
        axes.plot(exact["n"], exact[f"exact_{column}"], color=colour, linewidth=width, label=label)
        exists = np.isfinite(measured["exact_risk"]) | (column != "bias2")  # or it is only luck
        dots = np.where(exists, measured[column], np.nan)
        axes.plot(measured["n"], dots, "o", color=colour, markersize=4 + width)
    axes.set(xlabel=tr("rows n"), ylabel=tr("squared distance"))
    _limit_to_finite(axes, exact["exact_risk"], log=False)
    _mark_threshold(axes, d, "n = d")
    style.legend_below(figure)


def features(figure: Figure, table: Table, n: int) -> None:
    """Draw the risk against p, beside the length of θ."""
    risks, causes = style.panels(figure, 2)
    p = table["p"]
    risks.plot(p, table["exact_risk"], color=style.HELD_OUT, label=tr("exact risk"))
    risks.plot(p, table["risk"], "o", color=style.HELD_OUT, label=tr("measured risk"))
    risks.set_ylabel(tr("risk"))
    _limit_to_finite(risks, table["exact_risk"], log=True)  # or the peak would hide the first fall

    causes.plot(p, table["theta_norm"], "o-", color=style.MODELS[0], label=tr("length of θ"))
    causes.set(ylabel=tr("median length of θ"), ylim=(0, None))
    for axes in (risks, causes):
        axes.set_xlabel(tr("inputs p"))
        _mark_threshold(axes, n, "p = n")
    style.legend_below(figure)


def ridge(figure: Figure, table: Table, d: int) -> None:
    """Draw the measured risk against n, with and without the penalty."""
    axes = figure.subplots()
    axes.plot(table["n"], table["risk"], "o-", color=style.HELD_OUT, label=tr("no penalty"))
    axes.plot(table["n"], table["ridge_risk"], "s-", color=style.MODELS[0], label=tr("ridge"))
    axes.set(xlabel=tr("rows n"), ylabel=tr("risk"))
    style.log_y(axes, [table["risk"], table["ridge_risk"]])
    style.label_lines(axes)
    _mark_threshold(axes, d, "n = d")


def _limit_to_finite(axes: Axes, exact_risk: Array, log: bool) -> None:
    """Leave room for the finite exact risks alone: above them, no measured mean has settled."""
    finite = exact_risk[np.isfinite(exact_risk)]
    if log and finite.size and finite.min() > 0:
        axes.set(yscale="log", ylim=(0.8 * finite.min(), 1.5 * finite.max()))
    elif finite.any():
        axes.set_ylim(-0.03 * finite.max(), 1.2 * finite.max())
    style.mark_off_scale(axes)


def _mark_threshold(axes: Axes, place: int, name: str) -> None:
    style.whole_x(axes)
    low, high = axes.get_xlim()
    if low <= place <= high:
        axes.axvline(place, color=style.NOISE, linestyle=":", linewidth=1.5)
        along_x = axes.get_xaxis_transform()
        axes.text(place, 1.03, name, color=style.NOISE, transform=along_x, ha="center")
