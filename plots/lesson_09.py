"""Lesson 09's figures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.output import style, tr
from linear_models import Array, fit_lasso, fit_ridge

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from observations.lesson_09 import Sweep

USEFUL = style.MODELS[0]
TWIN = style.MODELS[3]
IDLE = style.MODELS[4]


def paths(figure: Figure, Phi: Array, y: Array, beta: Array, lambdas: Sequence[float]) -> None:
    """Draw every coefficient against λ, over the table's range."""
    positive = [lam for lam in lambdas if lam > 0] or [1.0]
    grid = np.geomspace(positive[0] / 1.5, positive[-1] * 1.5, 60)
    grid = np.union1d(grid, positive)
    panels = style.panels(figure, 2, sharey=True)
    for axes, fit, name in zip(panels, (fit_ridge, fit_lasso), ("ridge", "lasso"), strict=True):
        theta = fit(Phi, y, grid)[:, 1:]
        for line in axes.plot(grid, theta[:, beta == 0], color=IDLE, linewidth=1)[:1]:
            line.set_label(tr("idle inputs"))
        axes.plot(grid, theta[:, beta != 0], color=USEFUL)[0].set_label(tr("useful inputs"))
        axes.axhline(
            beta[0], linestyle="--", color=style.TARGET, label=tr("true value of a useful input")
        )
        axes.set(title=tr(name), xscale="log", xlabel=tr("penalty λ"), ylabel=tr("coefficient"))
        axes.label_outer()
    style.legend_below(figure)


def corners(figure: Figure) -> None:
    """Draw the rings of equal training error against each penalty's region, for two inputs."""
    X = np.array([[1.5, 1.0], [-1.5, -1.0], [0.5, -1.0], [-0.5, 1.0]])
    best = np.array([1.7, 0.6])
    Phi = np.insert(X, 0, 1, axis=-1)
    ridge_axes, lasso_axes = style.panels(figure, 2, sharey=True)
    _draw_region(ridge_axes, X, best, fit_ridge(Phi, X @ best, 1.6)[1:], power=2)
    _draw_region(lasso_axes, X, best, fit_lasso(Phi, X @ best, 1.2)[1:], power=1)
    ridge_axes.set(title=tr("ridge: θ₁² + θ₂² is limited"), ylabel="θ₂")
    lasso_axes.set(title=tr("lasso: |θ₁| + |θ₂| is limited"))
    style.legend_below(figure)


def _draw_region(axes: Axes, X: Array, best: Array, fit: Array, power: int) -> None:
    angles = np.linspace(0, 2 * np.pi, 201)
    circle = np.array([np.cos(angles), np.sin(angles)])
    edge = circle / np.linalg.norm(circle, power, axis=0) * np.linalg.norm(fit, power)
    axes.fill(*edge, color=IDLE, alpha=0.6, label=tr("θ within the budget"))

    touching = circle / np.linalg.norm(X @ circle, axis=0) * np.linalg.norm(X @ (fit - best))
    for size in (1 / 3, 2 / 3, 1):
        ring = best[:, None] + size * touching
        axes.plot(*ring, color=style.TRAIN, linewidth=1.2, label=tr("equal training error"))
    axes.plot(*best, "o", color=style.TRAIN, label=tr("least squares"))
    axes.plot(*fit, "o", color=style.FIT, mec="black", ms=10, label=tr("fit"), zorder=3)
    axes.axhline(0, color=style.NOISE, linewidth=0.8)
    axes.axvline(0, color=style.NOISE, linewidth=0.8)
    axes.set(xlabel="θ₁", aspect="equal", xlim=(-1.2, 3), ylim=(-1.2, 2))


def risks(figure: Figure, lambdas: Sequence[float], results: Sequence[Sweep]) -> None:
    """Draw bias², variance and risk against λ: a row for each truth, a column for each penalty."""
    truths = {"sparse": tr("sparse truth"), "dense": tr("dense truth")}
    panels = style.panels(figure, 4, rows=2, sharex=True, sharey=True)
    for axes, result in zip(panels, results, strict=True):
        bias2 = [one.bias2 for one in result.errors]
        variance = [one.variance for one in result.errors]
        risk = [one.total for one in result.errors]
        axes.plot(lambdas, bias2, "D-", color=style.BIAS, linewidth=1.4, label=tr("bias²"))
        axes.plot(lambdas, variance, "s-", color=style.VARIANCE, lw=1.4, label=tr("variance"))
        axes.plot(lambdas, risk, "o-", color=style.HELD_OUT, label=tr("risk"))
        axes.plot(lambdas[result.best], result.lowest, "*", color=style.HELD_OUT, markersize=20)
        title = tr("{model}, {truth}", model=tr(result.model), truth=truths[result.truth])
        axes.set(title=title, xlabel=tr("penalty λ"), ylabel=tr("squared distance"))
        style.log_x(axes, lambdas)
        axes.label_outer()
    style.legend_below(figure)


def kept(
    figure: Figure,
    independent: NDArray[np.bool],
    with_twins: NDArray[np.bool],
    useful: int,
    twins: int,
) -> None:
    """Draw the share of the training sets in which each input is kept, from (sets, d)."""
    plain_axes, twin_axes = style.panels(figure, 2, sharey=True)
    _draw_bars(plain_axes, independent.mean(axis=0), useful, twins=0)
    _draw_bars(twin_axes, with_twins.mean(axis=0), useful, twins)
    plain_axes.set(title=tr("independent inputs"), ylabel=tr("share of fits that keep it"))
    twin_axes.set(title=tr("with twins"), ylim=(0, 1))
    style.legend_below(figure)


def _draw_bars(axes: Axes, shares: Array, useful: int, twins: int) -> None:
    inputs = np.arange(1, len(shares) + 1)
    for part, colour, label in (
        (slice(useful), USEFUL, tr("useful inputs")),
        (slice(useful, useful + twins), TWIN, tr("twins of useful inputs")),
        (slice(useful + twins, None), IDLE, tr("idle inputs")),
    ):
        if len(inputs[part]):
            axes.bar(inputs[part], shares[part], color=colour, label=label)
    axes.set_xlabel(tr("input"))
    style.whole_x(axes)
