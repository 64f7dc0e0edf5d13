"""Lesson 05's figures."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.output.style import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    RED,
    label_lines,
    legend_below,
    mark_off_scale,
    panels,
    whole_x,
)
from bias_variance_lessons.output.tables import Table
from bias_variance_lessons.output.text import tr

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def sizes(figure: Figure, measured: Table, exact: Table, d: int) -> None:
    axes = figure.subplots()
    looks = {"risk": (tr("risk"), BLACK), "variance": (tr("variance"), RED)}
    for column, (label, colour) in (looks | {"bias2": (tr("bias²"), BLUE)}).items():
        width = 4 if column == "risk" else 2  # variance is often all of the risk, and lies on top
        axes.plot(exact["n"], exact[f"exact_{column}"], color=colour, linewidth=width, label=label)
        exists = ~np.isnan(measured[f"exact_{column}"])  # at n = d, measured bias² is only luck
        points = np.where(exists, measured[column], np.nan)
        axes.plot(measured["n"], points, "o", color=colour, markersize=4 + width)
    axes.set(title=tr("Exact (lines) and measured (points), d = {d}", d=d), xlabel=tr("rows n"))
    _risk_axis(axes, exact["exact_risk"])
    label_lines(axes)
    _threshold(axes, d, "n = d")


def features(figure: Figure, table: Table, n: int) -> None:
    risks, causes = panels(figure, 2)
    figure.set_figwidth(12)
    risks.plot(table["p"], table["exact_risk"], color=BLACK, label=tr("exact"))
    risks.plot(table["p"], table["risk"], "o", color=RED, label=tr("measured"))
    risks.set_title(tr("Risk with n = {n} rows", n=n))
    _risk_axis(risks, table["exact_risk"], log=True)  # or the peak would flatten the first fall
    causes.plot(table["p"], table["theta_norm"], "o-", color=BLUE, label="‖θ‖")
    singular = tr("smallest singular value")
    causes.plot(table["p"], table["smallest_singular"], "o-", color=GREEN, label=singular)
    causes.set(title=tr("What drives it"), ylabel=tr("median"), ylim=(0, None))
    for axes in (risks, causes):
        axes.set_xlabel(tr("features used p"))
        _threshold(axes, n, "p = n")
    legend_below(figure)


def ridge(figure: Figure, table: Table, d: int) -> None:
    axes = figure.subplots()
    axes.plot(table["n"], table["risk"], "o-", color=RED, label=tr("no penalty"))
    axes.plot(table["n"], table["ridge_risk"], "o-", color=BLUE, label=tr("ridge"))
    axes.set(title=tr("Measured risk with and without ridge"), xlabel=tr("rows n"))
    axes.set(ylabel=tr("risk"), yscale="log" if table["ridge_risk"].min() > 0 else "linear")
    label_lines(axes)
    _threshold(axes, d, "n = d")


def _risk_axis(axes: Axes, exact_risk: Array, log: bool = False) -> None:
    """Leave room for the finite exact risks alone: above them, no measured mean has settled."""
    finite = exact_risk[np.isfinite(exact_risk)]
    if log and finite.size and finite.min() > 0:
        axes.set(yscale="log", ylim=(0.8 * finite.min(), 1.5 * finite.max()))
    elif finite.any():
        axes.set_ylim(-0.03 * finite.max(), 1.2 * finite.max())
    axes.set_ylabel(tr("risk"))
    drawn = len(axes.lines)
    mark_off_scale(axes)
    if len(axes.lines) > drawn:
        key = tr("triangles: off the scale")
        axes.text(1, 0.96, key, color=GREY, transform=axes.transAxes, ha="right")


def _threshold(axes: Axes, place: int, name: str) -> None:
    whole_x(axes)
    low, high = axes.get_xlim()
    if low <= place <= high:
        axes.axvline(place, color=GREY, linestyle=":", linewidth=1.5)
        along = axes.get_xaxis_transform()
        axes.text(place, 1.03, name, color=GREY, transform=along, ha="center")
        axes.set_title(axes.get_title(), pad=26)
