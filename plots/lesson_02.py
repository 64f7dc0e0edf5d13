"""Lesson 02's figures. A model is named by its degree and λ."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from bias_variance_lessons.output import style
from bias_variance_lessons.output.tables import Table
from bias_variance_lessons.output.text import tr

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from bias_variance_lessons.reading.datafile import Data
    from bias_variance_lessons.your_data.three_sets import Sets
    from linear_models import Array

ByModel: TypeAlias = "Mapping[tuple[int, float], Array]"

PALE_ORANGE = "#FBF0D9"  # opaque, so that the legend shows the same shade


def three_sets(figure: Figure, data: Data, sets: Sets) -> None:
    """Draw the rows of each set."""
    axes = figure.subplots()
    _draw_rows(axes, data, sets)
    x, y = _shown_x(data, data.x[sets.test]), data.y[sets.test]
    style.draw_points(axes, x, y, color=style.GREEN, marker="^", label=tr("test"))
    axes.set_title(tr("The three sets"))
    style.legend_below(figure)


def fits(figure: Figure, data: Data, sets: Sets, models: Sequence[tuple[int, float]]) -> None:
    """Draw each model's fit among the rows."""
    grid = np.linspace(data.x.min(), data.x.max(), 300)
    for axes, model in zip(style.panels(figure, len(models), sharey=True), models, strict=True):
        _draw_rows(axes, data, sets)
        fit = sets.model(*model, sets.m)(data.x[sets.train], data.y[sets.train], grid)
        axes.plot(_shown_x(data, grid), fit, color=style.BLACK, label=tr("fit"))
        axes.set(title=_title(*model), ylim=style.around(data.y, margin=0.2))
        axes.label_outer()
    style.legend_below(figure)


def learning_curves(figure: Figure, sizes: Sequence[int], curves: ByModel, sets: Sets) -> None:
    """Draw both errors (2, sizes) of each model, and the gap between them."""
    for axes, (model, J) in zip(style.panels(figure, len(curves)), curves.items(), strict=True):
        axes.fill_between(sizes, *J, color=PALE_ORANGE, linewidth=0, label=tr("gap"))
        _draw_learning(axes, model, sizes, J, sets)
    figure.suptitle(tr("Learning curves on the first m rows, each on its own scale"))
    style.legend_below(figure)


def learning_subsets(figure: Figure, sizes: Sequence[int], bands: ByModel, sets: Sets) -> None:
    """Draw the median errors inside bands between their quartiles (3, 2, sizes)."""
    for axes, (model, J) in zip(style.panels(figure, len(bands)), bands.items(), strict=True):
        for low, high, colour in zip(J[0], J[2], (style.BLUE, style.RED), strict=True):
            axes.fill_between(sizes, low, high, color=colour, alpha=0.15, linewidth=0)
        _draw_learning(axes, model, sizes, J[1], sets)
    figure.suptitle(tr("Learning curves on random subsets: the median and the middle half"))
    style.legend_below(figure)


def validation_curve(figure: Figure, table: Table, chosen: float, k: int, sets: Sets) -> None:
    """Draw both errors against λ, and ring the chosen one."""
    axes = figure.subplots()
    style.log_x(axes, table["lambda"])
    J = np.array([table["train"], table["validation"]])
    _draw_errors(axes, table["lambda"], J, sets, span=15)
    axes.set(title=tr("Validation curve, degree {k}", k=k), xlabel=tr("penalty λ"))
    style.label_lines(axes)
    lowest = table["validation"].min()
    axes.plot(chosen, lowest, "o", color=style.BLACK, markersize=15, fillstyle="none")
    axes.annotate(tr("chosen"), (chosen, lowest), (0, 14), textcoords="offset points", ha="center")


def _title(k: int, lam: float) -> str:
    return tr("Degree {k}, λ = {lam}", k=k, lam=lam)


def _shown_x(data: Data, x: Array) -> Any:
    return (x * 86_400).astype("datetime64[s]") if data.x_is_date else x


def _draw_rows(axes: Axes, data: Data, sets: Sets) -> None:
    for rows, look in (
        (sets.train, {"label": tr("training")}),
        (sets.validation, {"label": tr("validation"), "color": style.RED, "marker": "x"}),
    ):
        style.draw_points(axes, _shown_x(data, data.x[rows]), data.y[rows], **look)
    axes.set(xlabel=data.x_name, ylabel=data.y_name)
    if data.x_is_date:
        axes.tick_params("x", labelrotation=45)


def _draw_learning(
    axes: Axes, model: tuple[int, float], sizes: Sequence[int], J: Array, sets: Sets
) -> None:
    _draw_errors(axes, sizes, J, sets, span=5)
    axes.set(title=_title(*model), xlabel=tr("training rows m"))
    if sizes[-1] > 30:
        axes.set_xscale("log")
    else:
        style.whole_x(axes)


def _draw_errors(axes: Axes, x: Any, J: Array, sets: Sets, span: float) -> None:
    """Draw both errors. Beyond a ratio of `span`, use a log axis that keeps a place for 0."""
    floor = float(np.nanmean(sets.floor))
    axes.plot(x, J[1], "o-", color=style.RED, markersize=5, label=tr("validation"))
    axes.plot(x, J[0], "s-", color=style.BLUE, markersize=5, label=tr("training"))
    axes.axhline(floor, linestyle=":", color=style.GREY, label=tr("noise floor"))
    axes.set_ylabel(tr("error J"))
    low, high = max(J[1].min(), floor), max(J.max(), floor)
    if high > span * low > 0:
        linear_up_to = 10 ** np.floor(np.log10(max(floor, low / 1e6)))
        axes.set_yscale("symlog", linthresh=linear_up_to)
        axes.set_ylim(-0.1 * linear_up_to, 2 * min(high, 1e8 * max(J[1, -1], low)))
        style.mark_off_scale(axes)
    elif high > 0:
        axes.set_ylim(-0.02 * high, 1.1 * high)
