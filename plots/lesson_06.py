"""Lesson 06's figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from bias_variance_lessons.output import Term, style, tr
from bias_variance_lessons.output.text import as_text
from linear_models import Array, fit_ridge
from other_models import gaussian_features, tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from datasets import Problem
    from observations.lesson_06_columns import Row
    from observations.lesson_06_sampling import Dial, Errors, Results

# Each model's name and its dial's name, by the short name that the exports use.
NAMES = {
    "neighbours": Term("neighbours"),
    "bumps": Term("Gaussian bumps"),
    "tree": Term("tree"),
    "descent": Term("gradient descent"),
    "polynomial": Term("polynomial"),
}
DIALS = {
    "neighbours": "k",
    "bumps": "λ",
    "tree": Term("depth"),
    "descent": Term("steps"),
    "polynomial": Term("degree"),
}
COLOURS = dict(zip(NAMES, style.MODELS, strict=False))
MOST_FITS = 20


def setting_text(model: str, setting: float) -> str:
    return f"{tr(DIALS[model])} = {as_text(setting)}"


def bumps(figure: Figure, problem: Problem, x: Array, y: Array, lam: float) -> None:
    """Draw the bumps, and then each times its height, under the fit that they add up to."""
    grid = problem.grid()
    Phi = gaussian_features(grid, x)
    theta = fit_ridge(gaussian_features(x, x), y, lam)
    look: dict[str, Any] = {"color": COLOURS["bumps"], "linewidth": 1.2}

    left, right = style.panels(figure, 2)
    left.plot(grid, Phi[:, 1:], **look)
    left.set(title=tr("the bumps, each of height 1"), xlabel="x", ylabel="y")

    scaled = right.plot(grid, Phi[:, 1:] * theta[1:], **look)
    scaled[0].set_label(tr("single bumps"))
    right.plot(grid, Phi @ theta, color=style.FIT, label=tr("fit"), zorder=3)
    _draw_problem(right, problem, x, y)
    right.set_title(tr("their fitted heights, at {setting}", setting=setting_text("bumps", lam)))
    style.legend_below(figure)


def dials(figure: Figure, results: Mapping[str, Results], noise: float) -> None:
    """Draw each model's errors, with its settings evenly spaced from simple to flexible."""
    top = max(_top([one.total for one in errors.values()]) for errors in results.values())
    panels = style.panels(figure, len(results), rows=2, sharey=True)
    for axes, (name, by_setting) in zip(panels, results.items(), strict=True):
        places = np.arange(len(by_setting))
        for column, line, colour, label in (
            ("train", "v--", style.TRAIN, tr("training error")),
            ("bias2", "D-", style.BIAS, tr("bias²")),
            ("variance", "s-", style.VARIANCE, tr("variance")),
            ("total", "o-", style.HELD_OUT, tr("test error")),
        ):
            errors = [getattr(one, column) for one in by_setting.values()]
            axes.plot(places, errors, line, color=colour, label=label)
        axes.axhline(noise, linestyle=":", color=style.NOISE, label=tr("noise"))

        step = 1 + len(places) // 8
        ticks = [as_text(setting) for setting in by_setting]
        axes.set_xticks(places[::step], ticks[::step], size="small")
        axes.set(title=tr(NAMES[name]), xlabel=tr(DIALS[name]), ylim=(-0.02 * top, top))
        style.mark_off_scale(axes)
    for axes in panels[::2]:
        axes.set_ylabel(tr("mean squared error"))
    style.legend_below(figure)


def fits(
    figure: Figure,
    problem: Problem,
    every_dial: Mapping[str, Dial],
    results: Mapping[str, Results],
    best: Mapping[str, Any],
    x_sets: Array,
    y_sets: Array,
) -> None:
    """Draw faint fits under their mean: a column for each model, from simple down to flexible."""
    figure.set_size_inches(15, 10)
    cells = figure.subplots(3, len(results), sharex=True, sharey=True)
    grid = problem.grid()
    limits = style.around(problem.f(grid), y_sets[0], margin=0.15)
    for column, name in zip(cells.T, results, strict=True):
        settings = list(results[name])
        simple = settings[settings.index(best[name]) // 3]
        for axes, setting in zip(column, (simple, best[name], settings[-1]), strict=True):
            measured = results[name][setting]
            model = every_dial[name].make_model(setting)
            some = model(x_sets[:MOST_FITS], y_sets[:MOST_FITS], measured.x)
            style.draw_fits(axes, measured.x, some, measured.mean_fit, problem.f(measured.x))
            title = tr(NAMES[name]) + "\n" + setting_text(name, setting)
            axes.set(title=title, xlabel="x", ylabel="y", xlim=grid[[0, -1]], ylim=limits)
            axes.locator_params(axis="x", nbins=4, prune="upper")
            axes.label_outer()
    style.legend_below(figure)


def parameters(figure: Figure, rows: Sequence[Row], noise: float) -> None:
    """Draw the test errors of the models that have a count of parameters, on one axis."""
    axes = figure.subplots()
    for name in NAMES:
        counts = [row["parameters"] for row in rows if row["model"] == name]
        errors = [row["total"] for row in rows if row["model"] == name]
        if counts:
            axes.plot(counts, errors, "o-", color=COLOURS[name], label=tr(NAMES[name]))
    axes.axhline(noise, linestyle=":", color=style.NOISE, label=tr("noise"))
    axes.set(xscale="log", xlabel=tr("effective parameters"), ylabel=tr("test error"))
    axes.set_ylim(0, _top([row["total"] for row in rows]))
    style.mark_off_scale(axes)
    style.legend_below(figure)


def bagged_fit(
    figure: Figure, problem: Problem, x: Array, y: Array, depth: float, average: Array, fits: Array
) -> None:
    """Draw one set's plain tree, beside the trees of its resamples (trees, grid) and their mean."""
    grid = problem.grid()
    left, right = style.panels(figure, 2, sharey=True)
    left.plot(grid, tree(depth)(x, y, grid), color=style.FIT, label=tr("fit"))
    left.set_title(tr("one plain tree"))

    some = fits[:MOST_FITS].T
    faint = right.plot(grid, some, color=COLOURS["tree"], linewidth=0.8, alpha=0.5)
    faint[0].set_label(tr("trees fitted to resamples"))
    right.plot(grid, average, color=style.FIT, label=tr("fit"))
    right.set_title(tr("a bag of {size} trees", size=len(fits)))

    for axes in (left, right):
        _draw_problem(axes, problem, x, y)
        axes.label_outer()
    style.legend_below(figure)


def bagging(figure: Figure, plain: Errors, bags: Results, floor: float | None) -> None:
    """Draw the variance falling to its floor as the bag grows."""
    sizes = list(bags)
    variances = [bag.variance for bag in bags.values()]
    biases = [bag.bias2 for bag in bags.values()]

    axes = figure.subplots()
    axes.plot(sizes, variances, "s-", color=style.VARIANCE, label=tr("variance"))
    axes.plot(sizes, biases, "D-", color=style.BIAS, label=tr("bias²"))
    axes.axhline(plain.variance, ls="--", color=style.VARIANCE, label=tr("plain tree's variance"))
    if floor is not None:
        axes.axhline(floor, linestyle=":", color=style.NOISE, label=tr("floor"))
    top = 1.15 * max(plain.variance, *variances, *biases)
    axes.set(xlabel=tr("trees in the bag"), ylabel=tr("squared error"), ylim=(0, top or 1))
    style.whole_x(axes)
    style.label_lines(axes)


def along_x(figure: Figure, problem: Problem, plain: Errors, bag: Errors, size: int) -> None:
    """Draw where along x the error arises, for one tree and for the bag."""
    titles = [tr("one plain tree"), tr("a bag of {size} trees", size=size)]
    panels = style.panels(figure, 2, sharey=True)
    for axes, measured, title in zip(panels, (plain, bag), titles, strict=True):
        x = measured.x
        axes.plot(x, measured.bias2_along_x, color=style.BIAS, label=tr("bias²"))
        axes.plot(x, measured.variance_along_x, color=style.VARIANCE, label=tr("variance"))
        axes.plot(x, problem.sigma(x) ** 2, ":", color=style.NOISE, label=tr("noise"))
        axes.set(title=title, xlabel="x", ylabel=tr("squared error"), xlim=problem.grid(2))
        axes.label_outer()
    style.legend_below(figure)


def contest(
    figure: Figure,
    problems: Mapping[str, Problem],
    every_dial: Mapping[str, Dial],
    entries: Mapping[str, Sequence[Row]],
    winners: Mapping[str, Row],
    rng: np.random.Generator,
) -> None:
    """Draw each target with one fit by the model of lowest error, over every model's error."""
    count = len(problems)
    panels = style.panels(figure, 2 * count, rows=2)
    for above, below, target in zip(panels[:count], panels[count:], problems, strict=True):
        problem = problems[target]
        name = winners[target]["model"]
        setting = winners[target]["setting"]
        grid = problem.grid()
        x, y = problem.draw(rng)
        model = every_dial[name].make_model(setting)
        above.plot(grid, model(x, y, grid), color=style.FIT, label=tr("fit"))
        _draw_problem(above, problem, x, y)
        label = as_text(winners[target]["target"])
        above.set_title(f"{label}\n{tr(NAMES[name])}, {setting_text(name, setting)}")

        _draw_bars(below, entries[target], problem.noise)
        below.tick_params(labelleft=below is panels[count])
    style.legend_below(figure)


def _draw_bars(axes: Axes, rows: Sequence[Row], noise: float) -> None:
    errors = np.array([row["total"] for row in rows])
    longest = min(np.nanmax(errors), 4 * np.nanmedian(errors))  # a wild one is cut short
    widths = np.nan_to_num(errors).clip(0, longest)
    names = [tr(NAMES[row["model"]]) for row in rows]
    bars = axes.barh(names, widths, color=[COLOURS[row["model"]] for row in rows])
    axes.bar_label(bars, [as_text(row["total"]) for row in rows], padding=3)
    axes.axvline(noise, linestyle=":", color=style.NOISE, label=tr("noise"))
    axes.set(xlabel=tr("test error"), xlim=(0, 1.3 * longest or 1))
    axes.invert_yaxis()


def _draw_problem(axes: Axes, problem: Problem, x: Array, y: Array) -> None:
    """Draw the target and one training set, and frame them."""
    grid = problem.grid()
    target = problem.f(grid)
    axes.plot(grid, target, "--", color=style.TARGET, linewidth=1.5, label=tr("target"))
    style.draw_points(axes, x, y, markersize=4, label=tr("training points"), zorder=4)
    axes.set(xlabel="x", ylabel="y", ylim=style.around(target, y, margin=0.1))


def _top(errors: Sequence[float]) -> float:
    """Return a top for the axes that shows the simplest setting and the bottom of the U."""
    return 1.1 * max(errors[0], 2 * float(np.nanmin(errors))) or 1
