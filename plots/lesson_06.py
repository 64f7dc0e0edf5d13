"""Lesson 06's figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bias_variance_lessons.output import style
from bias_variance_lessons.output.tables import Table
from bias_variance_lessons.output.text import as_text, tr

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from bias_variance_lessons.numerics.lifting import Model
    from datasets import Problem
    from gen_tools import Measured
    from linear_models import Array

COLOURS = {
    "neighbours": style.BLUE,
    "bumps": style.GREEN,
    "tree": style.RED,
    "descent": style.PURPLE,
    "polynomial": style.ORANGE,
}


class Fits(NamedTuple):
    """One setting: the first training set, the fits to the first few, and the average over all."""

    model: str
    setting: float
    x: Array
    y: Array
    some: Array  # (sets, m), at measured.x
    measured: Measured


class Contest(NamedTuple):
    """One target: each model at its lowest error, and the lowest of them all."""

    problem: Problem
    entries: Table
    leader: Model


def fits(figure: Figure, problem: Problem, panels: Sequence[Fits]) -> None:
    """Draw faint fits under their mean: a column for each model, from simple down to flexible."""
    figure.set_size_inches(16, 9)
    grid, cells = problem.grid(), figure.subplots(3, len(panels) // 3, sharex=True, sharey=True)
    limits = style.around(problem.f(grid), panels[0].y, margin=0.15)
    for axes, panel in zip(cells.T.flat, panels, strict=True):
        x = panel.measured.x
        style.draw_fits(axes, x, panel.some, panel.measured.mean_fit, problem.f(x))
        axes.plot(x, panel.some[0], color=style.BLUE, linewidth=1.3)
        style.draw_points(axes, panel.x, panel.y, markersize=3, label=tr("one set, and its fit"))
        axes.set(title=_title(panel.model, panel.setting), xlabel="x", ylabel="y")
        axes.set(xlim=grid[[0, -1]], ylim=limits)
        axes.locator_params(axis="x", nbins=4, prune="upper")
        axes.label_outer()
    figure.suptitle(tr("From simple, at the top, to flexible. The middle row has the lowest error"))
    style.legend_below(figure)


def dials(figure: Figure, tables: Mapping[str, Table], noise: float) -> None:
    """Draw each dial's U, with its settings evenly spaced from simple to flexible."""
    top = 1.1 * max(max(t["total"][0], 2 * t["total"].min()) for t in tables.values()) or 1
    panels = style.panels(figure, len(tables), sharey=True)
    for axes, (model, table) in zip(panels, tables.items(), strict=True):
        x, thin = np.arange(len(table.rows)), 1 + len(table.rows) // 8
        axes.plot(x, table["total"], "o-", color=style.BLACK, label=tr("test error"), zorder=3)
        axes.plot(x, table["variance"], "s-", color=style.RED, label=tr("variance"), linewidth=1.4)
        axes.plot(x, table["bias2"], "D-", color=style.BLUE, label=tr("bias²"), linewidth=1.4)
        axes.plot(x, table["train"], "v--", color=style.GREEN, label=tr("training error"), lw=1.4)
        axes.axhline(noise, linestyle=":", color=style.GREY, label=tr("noise"))
        axes.set_xticks(x[::thin], [as_text(row["setting"]) for row in table.rows[::thin]])
        axes.set(title=tr(model), xlabel=_dial(model), ylim=(-0.02 * top, top))
        axes.set_ylabel(tr("mean squared error"))
        axes.label_outer()
        style.mark_off_scale(axes)
    figure.suptitle(tr("Each dial runs from simple, on the left, to flexible"))
    style.legend_below(figure)


def parameters(figure: Figure, table: Table, noise: float) -> None:
    """Draw the linear models' test errors on one axis."""
    axes = figure.subplots()
    for model in dict.fromkeys(table["model"].tolist()):
        rows = table["model"] == model
        x, total = table["parameters"][rows], table["total"][rows]
        axes.plot(x, total, "o-", color=COLOURS[model], label=tr(model))
    axes.axhline(noise, linestyle=":", color=style.GREY, label=tr("noise"))
    top = 1.1 * max(table["total"][0], 2 * np.nanmin(table["total"])) or 1
    axes.set(xscale="log", xlabel=tr("effective parameters"), ylabel=tr("test error"))
    axes.set(title=tr("Different dials on one scale"), ylim=(0, top))
    style.label_lines(axes)
    style.mark_off_scale(axes)


def bagging(figure: Figure, table: Table, floor: float | None) -> None:
    """Draw the variance falling to its floor as the bag grows."""
    axes, rows = figure.subplots(), table["model"] == "bagged trees"
    x, plain = table["fits"][rows], table.rows[0]
    axes.plot(x, table["variance"][rows], "s-", color=style.RED, label=tr("variance"))
    axes.plot(x, table["bias2"][rows], "D-", color=style.BLUE, label=tr("bias²"))
    if floor is not None:
        axes.axhline(floor, linestyle=":", color=style.BLACK, label=tr("floor"))
    axes.axhline(plain["variance"], ls="--", color=style.GREY, label=tr("plain tree's variance"))
    top = 1.15 * max(plain["variance"], table["variance"][rows].max(), table["bias2"][rows].max())
    axes.set(xlabel=tr("trees in the bag"), ylabel=tr("squared error"), ylim=(0, top or 1))
    axes.set_title(tr("Bagging"))
    style.whole_x(axes)
    style.label_lines(axes)


def along_x(figure: Figure, problem: Problem, alone: Measured, bag: Measured, size: int) -> None:
    """Draw where along x the error arises, for one tree and for the bag."""
    titles = tr("one plain tree"), tr("a bag of {size} trees", size=size)
    panels = style.panels(figure, 2, sharey=True)
    for axes, fits, title in zip(panels, (alone, bag), titles, strict=True):
        axes.plot(fits.x, fits.bias2_along_x, color=style.BLUE, label=tr("bias²"))
        axes.plot(fits.x, fits.variance_along_x, color=style.RED, label=tr("variance"))
        axes.plot(fits.x, problem.sigma(fits.x) ** 2, ":", color=style.GREY, label=tr("noise"))
        axes.set(title=title, xlabel="x", ylabel=tr("squared error"), xlim=problem.grid()[[0, -1]])
        axes.label_outer()
    style.legend_below(figure)


def contest(figure: Figure, contests: Sequence[Contest], rng: np.random.Generator) -> None:
    """Draw each target with one fit by the model of lowest error, over every model's error."""
    panels = style.panels(figure, 2 * len(contests), 2)
    for i, (problem, table, leader) in enumerate(contests):
        above, below = panels[i], panels[len(contests) + i]
        row, grid, (x, y) = table.lowest("total")[0], problem.grid(), problem.draw(rng)
        style.draw_points(above, x, y, color=style.GREY, markersize=4)
        above.plot(grid, problem.f(grid), "--", color=style.BLACK, label=tr("target"))
        above.plot(grid, leader(x, y, grid), color=COLOURS[row["model"]])
        above.set_title(as_text(row["target"]) + "\n" + _title(row["model"], row["setting"]))
        above.set(xlabel="x", ylabel="y", ylim=style.around(problem.f(grid), y, margin=0.1))

        models, totals = table["model"].tolist(), table["total"]
        right = 1.3 * min(np.nanmax(totals), 4 * np.nanmedian(totals)) or 1
        widths = np.nan_to_num(totals).clip(0, right / 1.3)  # a wild one is cut short
        bars = below.barh([tr(m) for m in models], widths, color=[COLOURS[m] for m in models])
        below.bar_label(bars, [as_text(row["total"]) for row in table.rows], padding=3)
        below.axvline(problem.noise, linestyle=":", color=style.BLACK, label=tr("noise"))
        below.set(xlabel=tr("lowest test error"), xlim=(0, right))
        below.invert_yaxis()
    figure.suptitle(tr("Each target, with one fit by the model of lowest error"))
    style.legend_below(figure)


def _dial(model: str) -> str:
    names = {"tree": tr("depth"), "descent": tr("steps"), "polynomial": tr("degree"), "bumps": "λ"}
    return names.get(model, "k")


def _title(model: str, setting: float) -> str:
    return f"{tr(model)}, {_dial(model)} = {as_text(setting)}"
