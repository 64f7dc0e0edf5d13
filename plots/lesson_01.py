"""Lesson 01's figures."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from math import ceil
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bias_variance_lessons.numerics.lifting import as_family
from bias_variance_lessons.output import style, tr
from datasets import Problem
from gen_tools import Measured, measure, training_sets
from linear_models import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Rows = Sequence[Mapping[str, Any]]

FITS_SHOWN = 25
MOST_TICKS = 6


class Fits(NamedTuple):
    """A model's fits to the first few training sets, and its averages over all of them."""

    title: str
    some: Array  # (sets, m), at measured.x
    measured: Measured
    first_set: tuple[Array, Array]  # its x and y


def refit(
    problem: Problem, models: Mapping[str, Any], sets: int, rng: Callable[[], np.random.Generator]
) -> list[Fits]:
    """Fit a few models to the table's training sets again, and predict at enough x to draw."""
    measured = measure(problem, models, sets, rng())
    x, y = next(training_sets(problem, min(sets, FITS_SHOWN), rng()))
    some = as_family(models, keep_seeds=False)(x, y, measured[0].x)
    return [Fits(*parts, (x[0], y[0])) for parts in zip(models, some, measured, strict=True)]


def fits(figure: Figure, problem: Problem, refitted: Callable[[], Sequence[Fits]]) -> None:
    """Draw faint fits under their mean and the target, and one training set with its fit."""
    models = refitted()
    grid = problem.grid()
    f = problem.f(grid)
    sigma = problem.sigma(grid)
    frame = style.around(f - 2 * sigma, f + 2 * sigma)
    for axes, model in zip(_panels(figure, len(models)), models, strict=True):
        x = model.measured.x
        wobble = model.measured.variance_along_x / len(model.measured.test_errors)  # of the mean
        is_steady = wobble <= (f.var() + problem.noise) / 100
        mean_fit = np.where(is_steady, model.measured.mean_fit, np.nan)
        style.draw_fits(axes, x, model.some, mean_fit, problem.f(x))
        style.draw_points(axes, *model.first_set, markersize=3, label=tr("one training set"))
        axes.plot(x, model.some[0], color=style.TRAIN, linewidth=1, label=tr("its fit"))
        axes.set(title=model.title, xlabel="x", ylabel="y", xlim=grid[[0, -1]], ylim=frame)
        axes.label_outer()
    style.legend_below(figure)


def along_x(figure: Figure, problem: Problem, refitted: Callable[[], Sequence[Fits]]) -> None:
    """Draw where along x the bias² and the variance arise."""
    models = refitted()
    grid = problem.grid()
    x = models[0].measured.x
    noise = problem.sigma(x) ** 2
    typical = [np.median(noise)]
    for model in models:
        typical.append(np.median(model.measured.bias2_along_x + model.measured.variance_along_x))
    top = 3 * max(typical) or 1

    for axes, model in zip(_panels(figure, len(models)), models, strict=True):
        variance = model.measured.variance_along_x
        wobble = variance / len(model.measured.test_errors)  # of the mean fit
        bias2 = np.where(wobble < top / 100, model.measured.bias2_along_x, np.nan)
        axes.plot(x, bias2, color=style.BIAS, label=tr("bias²"))
        axes.plot(x, variance, color=style.VARIANCE, label=tr("variance"))
        axes.plot(x, noise, ":", color=style.NOISE, label=tr("noise σ²"))
        axes.set(title=model.title, xlabel="x", ylabel=tr("squared error"))
        axes.set(xlim=grid[[0, -1]], ylim=(-0.02 * top, top))
        axes.label_outer()
    style.legend_below(figure)


def degree(figure: Figure, rows: Rows, my_rows: Rows, noise: float) -> None:
    """Draw the errors against the degree, with the sums of your own models as levels."""
    axes = figure.subplots()
    axes.set_xlabel(tr("degree k"))
    style.whole_x(axes)
    for row, colour in zip(my_rows, cycle(style.MODELS)):
        axes.axhline(row["total"], linestyle="-.", linewidth=1.4, color=colour, label=row["model"])
    labels = {"total": tr("sum"), "bias2": tr("bias²"), "variance": tr("variance")}
    shown = [{**row, "bias2": np.nan} if row["bias2"].rough else row for row in rows]
    _draw_errors(axes, _column(rows, "k"), shown, labels, noise, _column(my_rows, "total"))
    style.mark_off_scale(axes, [row["total"] for row in rows])


def ridge(figure: Figure, rows: Rows, noise: float) -> None:
    """Draw the errors against λ."""
    axes = figure.subplots()
    axes.set_xlabel(tr("penalty λ"))
    lambdas = _column(rows, "lambda")
    style.log_x(axes, lambdas)
    labels = {
        "total": tr("true test error"),
        "bias2": tr("true bias²"),
        "variance": tr("true variance"),
    }
    _draw_errors(axes, lambdas, rows, labels, noise, np.zeros(0))
    style.mark_off_scale(axes, [row["total"] for row in rows])


def excess_risk(figure: Figure, rows: Rows) -> None:
    """Draw each degree's excess risk, falling towards its approximation error."""
    axes = figure.subplots()
    for k, colour in zip(sorted({row["k"] for row in rows}), cycle(style.MODELS)):
        own = [row for row in rows if row["k"] == k]
        sizes = _column(own, "n")
        axes.plot(sizes, _column(own, "excess"), "o-", color=colour, label=tr("degree {k}", k=k))
        axes.plot(sizes, _column(own, "approximation"), ":", color=colour)
    excess = _column(rows, "excess")
    drawable = excess[np.isfinite(excess) & (excess > 0)]
    if drawable.size:
        axes.set(ylim=(drawable.min() / 3, drawable.max() * 3), yscale="log")
    axes.set(xscale="log", xlabel=tr("training points n"), ylabel=tr("excess risk"))
    all_sizes = sorted({row["n"] for row in rows})
    if len(all_sizes) <= MOST_TICKS:
        axes.set_xticks(all_sizes, map(str, all_sizes))
        axes.set_xticks([], minor=True)
    style.label_lines(axes)
    style.mark_off_scale(axes)


def _column(rows: Rows, name: str) -> Array:
    return np.array([row[name] for row in rows], dtype=float)


def _panels(figure: Figure, count: int) -> list[Axes]:
    rows = 1 if count <= 4 else ceil(count / 3)
    return style.panels(figure, count, rows, sharey=True)


def _draw_errors(
    axes: Axes, x: Array, rows: Rows, labels: Mapping[str, str], noise: float, levels: Array
) -> None:
    total = _column(rows, "total")
    train = _column(rows, "train")
    thin: dict[str, Any] = {"linewidth": 1.4, "markersize": 5}
    axes.plot(x, total, "o-", color=style.HELD_OUT, label=labels["total"], zorder=3)
    for part, colour, marks in (("variance", style.VARIANCE, "s-"), ("bias2", style.BIAS, "D-")):
        axes.plot(x, _column(rows, part), marks, color=colour, label=labels[part], **thin)
    axes.plot(x, train, "o--", color=style.TRAIN, label=tr("training error"), **thin)
    axes.axhline(noise, linestyle=":", color=style.NOISE, label=tr("noise σ²"))

    # Leave room for the simplest model, and let the wild ones run off the top.
    lowest = min(total[np.isfinite(total)], default=0)
    top = 1.3 * max(train.max(), 2 * lowest, noise, *levels) or 1
    axes.set(ylabel=tr("mean squared error"), ylim=(-0.02 * top, top))
    style.label_lines(axes)
