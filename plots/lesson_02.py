"""Lesson 02's figures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from bias_variance_lessons.output import style, tr
from bias_variance_lessons.your_data.three_sets import MOST_SIZES

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from bias_variance_lessons.your_data.many_splits import ManySplits, Polynomial
    from bias_variance_lessons.your_data.three_sets import Sets
    from linear_models import Array
    from observations.lesson_02_curves import Trial

SECONDS_PER_DAY = 86_400
HEADROOM = 10  # shared axes stop this far above the last errors, or a peak would squash the rest
WIDEST_LINEAR_AXIS = 15  # the ratio of errors beyond which an axis turns logarithmic


def three_sets(figure: Figure, sets: Sets) -> None:
    """Draw the rows of each set."""
    axes = figure.subplots()
    _draw_rows(axes, sets)
    x = _shown_x(sets, sets.x[sets.test])
    look: dict[str, Any] = {"color": style.TARGET, "marker": "^", "fillstyle": "none"}
    style.draw_points(axes, x, sets.y[sets.test], label=tr("test set"), **look)
    style.legend_below(figure)


def fit_and_learning_curve(
    figure: Figure, many_splits: ManySplits, model: Polynomial, fits: Sequence[Trial]
) -> None:
    """Draw a model among the rows, and beside it both errors against the training rows."""
    left, right = style.panels(figure, 2)
    _draw_fit(left, many_splits, model)
    sizes = [fit.m for fit in fits]
    _draw_errors(right, sizes, fits, many_splits.floor.on_these_rows)
    _size_axis(right, sizes)
    right.set_title(tr("learning curve"))
    style.mark_off_scale(right)
    _legend(figure)


def fit_and_validation_curve(
    figure: Figure, many_splits: ManySplits, tuned: Polynomial, fits: Sequence[Trial]
) -> None:
    """Draw the tuned model among the rows, and beside it both errors against λ."""
    left, right = style.panels(figure, 2)
    _draw_fit(left, many_splits, tuned)
    lambdas = [fit.lam for fit in fits]
    style.log_x(right, lambdas)
    _draw_errors(right, lambdas, fits, many_splits.floor.on_these_rows)
    right.set(title=tr("errors at each λ"), xlabel=tr("penalty λ"))
    style.mark_off_scale(right)

    chosen = (tuned.lam, fits[lambdas.index(tuned.lam)].validation_error)
    right.plot(*chosen, "o", color=style.TARGET, markersize=15, fillstyle="none")
    right.annotate(tr("chosen"), chosen, (0, 14), textcoords="offset points", ha="center")
    _legend(figure)


def learning_subsets(
    figure: Figure,
    sizes: Sequence[int],
    names: Sequence[str],
    train: Array,
    validation: Array,
    floor: float,
) -> None:
    """Draw each model's median errors, and their middle half. Both are (models, sizes, subsets)."""
    panels = style.panels(figure, len(names), sharey=True)
    for i, axes in enumerate(panels):
        for errors, look in ((validation[i], _validation_look()), (train[i], _train_look())):
            low, median, high = np.percentile(errors, [25, 50, 75], axis=-1)
            axes.fill_between(sizes, low, high, color=look["color"], alpha=0.15, linewidth=0)
            axes.plot(sizes, median, **look)
        _draw_floor(axes, floor)
        _size_axis(axes, sizes)
        axes.set_title(names[i])
    medians = np.median(validation, axis=-1)
    highest = HEADROOM * medians[:, -1].max()
    _error_axis(panels[0], np.minimum(medians, highest), floor, np.median(train, axis=-1).max())
    for axes in panels:
        style.mark_off_scale(axes)
    style.legend_below(figure)


def _title(model: Polynomial) -> str:
    return tr("degree {k}, λ = {lam}", k=model.degree, lam=model.lam)


def _legend(figure: Figure) -> None:
    """Put each panel's legend under it: the rows and the fit, then the errors."""
    handles = []
    for axes in figure.axes:
        handles += axes.get_legend_handles_labels()[0]
    place: Any = "outside lower center"
    figure.legend(handles=handles, loc=place, ncols=2, columnspacing=10)


def _shown_x(sets: Sets, x: Array) -> Any:
    if sets.data.x_is_date:
        return (x * SECONDS_PER_DAY).astype("datetime64[s]")
    return x


def _draw_rows(axes: Axes, sets: Sets) -> None:
    x = _shown_x(sets, sets.x)
    style.draw_points(axes, x[sets.train], sets.y[sets.train], label=tr("training set"))
    look: dict[str, Any] = {"color": style.HELD_OUT, "marker": "x", "label": tr("validation set")}
    style.draw_points(axes, x[sets.validation], sets.y[sets.validation], **look)
    axes.set(xlabel=sets.data.x_name, ylabel=sets.data.y_name)
    if sets.data.x_is_date:
        axes.tick_params("x", labelrotation=45)


def _draw_fit(axes: Axes, many_splits: ManySplits, model: Polynomial) -> None:
    sets = many_splits.sets
    grid = np.linspace(sets.x.min(), sets.x.max(), 300)
    ridge = many_splits.ridge(model.degree, [model.lam])
    [curve] = ridge(sets.x[sets.train], sets.y[sets.train], grid)
    _draw_rows(axes, sets)
    axes.plot(_shown_x(sets, grid), curve, color=style.FIT, label=tr("fit"))
    axes.set(title=_title(model), ylim=style.around(sets.y, margin=0.2))


def _train_look() -> dict[str, Any]:
    return {"color": style.TRAIN, "marker": "o", "markersize": 5, "label": tr("training error")}


def _validation_look() -> dict[str, Any]:
    label = tr("validation error")
    return {"color": style.HELD_OUT, "marker": "s", "markersize": 5, "label": label}


def _draw_errors(axes: Axes, x: Sequence[float], fits: Sequence[Trial], floor: float) -> None:
    train = np.array([fit.train_error for fit in fits])
    validation = np.array([fit.validation_error for fit in fits])
    axes.plot(x, train, **_train_look())
    axes.plot(x, validation, **_validation_look())
    _draw_floor(axes, floor)
    _error_axis(axes, validation, floor, train.max())


def _draw_floor(axes: Axes, floor: float) -> None:
    axes.axhline(floor, linestyle=":", color=style.NOISE, label=tr("noise floor"))


def _error_axis(axes: Axes, validation: Array, floor: float, highest_train: float) -> None:
    """Show 0 and the floor. Where the errors span decades, go on logarithmically from there."""
    low = max(validation.min(), floor)
    high = max(validation.max(), highest_train, floor)
    axes.set_ylabel(tr("error J"))
    if high > WIDEST_LINEAR_AXIS * floor and low > 0:
        linear_up_to = 10 ** np.floor(np.log10(max(floor, low / 1e6)))
        axes.set_yscale("symlog", linthresh=linear_up_to, linscale=0.4)
        axes.set_ylabel(tr("error J (log scale above {level})", level=linear_up_to))
        top = 2 * min(high, 1e8 * low)
        if top < 300 * linear_up_to:  # few decades leave room for more ticks
            ticks = linear_up_to * np.array([0, 1, 3, 10, 30, 100])
            axes.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.set_ylim(-0.1 * linear_up_to, top)
    elif high > 0:
        axes.set_ylim(-0.02 * high, 1.1 * high)


def _size_axis(axes: Axes, sizes: Sequence[int]) -> None:
    axes.set_xlabel(tr("training rows m"))
    if sizes[-1] > MOST_SIZES:
        axes.set_xscale("log")
    else:
        style.whole_x(axes)
