"""A ladder of models for any table, from the simplest to the most flexible.

Whatever is learnt from data (fills for gaps, categories, scales, settings) is learnt from the
training rows alone. x is (n, d), with nan for a gap and a whole number for a category.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from bias_variance_lessons.errors import Term
from bias_variance_lessons.numerics.batching import batches
from bias_variance_lessons.numerics.lifting import Model
from bias_variance_lessons.numerics.ridge_path import (
    LANDMARKS,
    PROBES,
    Rotated,
    rotate_features,
    rotate_kernel,
    spaced,
)
from linear_models import Array, fit_least_squares, fit_ridge, predict
from other_models import neighbours
from resampling import Split, squared_misses

ALPHAS = np.logspace(-6, 4, 21)  # ridge's penalties, nλ
NEIGHBOURS = [1, 2, 3, 5, 8, 12, 20, 30, 50]
GAMMAS = [0.05, 0.25, 1.25, 6.25, 31.25]  # of the Gaussian kernel exp(−γ·distance²), widest first
MOST_LEVELS = 200  # the most 0/1 columns that the categories get between them


class Settings(NamedTuple):
    """One model on one training set: the mean squared errors (M,) of its settings, and its fit."""

    leave_one_out: Callable[[], Array]
    held_out: Callable[[Array, Array], Array]  # on other rows, x and y
    predict: Callable[[int, Array], Array]  # with the setting at this index, for x_new


Stage: TypeAlias = Callable[[Array, Array], Settings]  # from training rows, x and y


def encode(x: Array, x_new: Array, is_category: Sequence[bool]) -> tuple[Array, Array, int]:
    """Return x and x_new as plain numbers, and how many of the columns are quantities.

    The quantities come first, in their own units, with x's median in each gap. Then comes a 0/1
    column for each quantity that has gaps in x, and one for each category that x holds.
    """
    quantities = np.flatnonzero(np.logical_not(is_category))
    gaps = np.isnan(x[:, quantities])
    fills = np.zeros(len(quantities))
    for j in np.flatnonzero(gaps.any(axis=0) | np.isnan(x_new[:, quantities]).any(axis=0)):
        known = x[~gaps[:, j], quantities[j]]
        fills[j] = np.median(known) if len(known) else 0
    columns, levels = _commonest_levels(x, is_category)

    def numbers(rows: Array) -> Array:
        missing = np.isnan(rows[:, quantities])
        filled = np.where(missing, fills, rows[:, quantities])
        is_level = np.nan_to_num(rows[:, columns], nan=-1, copy=False) == levels
        return np.hstack([filled, missing[:, gaps.any(axis=0)], is_level])

    return numbers(x), numbers(x_new), len(quantities)


def _commonest_levels(x: Array, is_category: Sequence[bool]) -> tuple[list[int], list[float]]:
    """Return the column and the code of each category worth a 0/1 column. A gap has code −1."""
    found = [
        (-count, int(j), level)
        for j in np.flatnonzero(is_category)
        for level, count in zip(
            *np.unique(np.nan_to_num(x[:, j], nan=-1), return_counts=True), strict=True
        )
    ]
    kept = sorted((j, level) for _, j, level in sorted(found)[:MOST_LEVELS])
    return [j for j, _ in kept], [level for _, level in kept]


def scale(x: Array, x_new: Array, quantities: int) -> tuple[Array, Array]:
    """Centre x's columns, give the quantities equal spread, and make the total variance 1.

    The 0/1 columns are not stretched, or a rare category would outweigh everything else.
    """
    varies = np.ptp(x, axis=0) > 0
    if not varies.any():
        return np.zeros((len(x), 1)), np.zeros((len(x_new), 1))
    is_quantity = (np.arange(x.shape[1]) < quantities)[varies]
    x, x_new = x[:, varies], x_new[:, varies]
    mean, spread = x.mean(axis=0), x.std(axis=0)
    unit = np.where(is_quantity, spread, 1)
    unit = unit * np.linalg.norm(spread / unit)
    for copy in (x, x_new):  # in place, as a large table's copies add up
        copy -= mean
        copy /= unit
    return x, x_new


def mean(x: Array, y: Array, x_new: Array) -> Array:
    """Ignore the inputs."""
    return np.full(len(x_new), y.mean())


def linear(x: Array, y: Array, x_new: Array) -> Array:
    """Least squares, with one coefficient for each centred column."""
    return float(y.mean()) + predict(x_new, fit_least_squares(x, y - y.mean()))


def ridge(rotated: Rotated) -> Settings:
    """Ridge on the rotated features, at each of ALPHAS."""

    def fit(setting: int, x_new: Array) -> Array:
        Phi, y = rotated.condensed()
        theta = rotated.axes @ fit_ridge(Phi, y, ALPHAS[setting] / len(y), free=0)
        parts = [rotated.centred(x_new[rows]) @ theta for rows in batches(len(x_new), len(theta))]
        return float(rotated.y.mean()) + np.concatenate(parts)

    return Settings(partial(rotated.leave_one_out, ALPHAS), partial(rotated.held_out, ALPHAS), fit)


def quadratic(x: Array, y: Array) -> Settings:
    """Ridge on the columns, their squares and their products."""
    i, j = np.triu_indices(x.shape[1])
    if x.shape[1] + len(i) > min(len(y), LANDMARKS):  # the same fit, from rows' inner products
        return ridge(rotate_kernel(lambda a, b: (1 + a @ b.T) ** 2 / 2, x, y))
    weights = np.where(i == j, 0.5**0.5, 1)

    def features(rows: Array) -> Array:
        return np.hstack([rows, rows[:, i] * rows[:, j] * weights])

    return ridge(rotate_features(features, x, y))


def nearest(x: Array, y: Array) -> Settings:
    """Average the k nearest rows, for each k in NEIGHBOURS."""
    ks, probes = np.clip(NEIGHBOURS, 1, max(len(y) - 1, 1)), spaced(len(y), PROBES)

    def errors(ks: Array, x_test: Array, y_test: Array) -> Array:
        return np.asarray(squared_misses(neighbours(list(ks))(x, y, x_test), y_test).mean(axis=1))

    def leave_one_out() -> Array:
        # A row is the first of its own k + 1 neighbours. Without it, they miss (k + 1)/k as far.
        return np.asarray(errors(ks + 1, x[probes], y[probes]) * (1 + 1 / ks) ** 2)

    def fit(setting: int, x_new: Array) -> Array:
        return neighbours(ks[setting])(x, y, x_new)

    return Settings(leave_one_out, partial(errors, ks), fit)


def gaussian(gamma: float, x: Array, y: Array) -> Settings:
    """Ridge on one bump exp(−γ·distance²) around each training row."""

    def kernel(a: Array, b: Array) -> Array:
        exponent = a @ (2 * gamma * b.T)
        exponent -= gamma * np.vecdot(a, a)[:, None]
        exponent -= gamma * np.vecdot(b, b)
        return np.exp(exponent.clip(-100, 0, out=exponent), out=exponent)  # e⁻⁷⁰⁰ is slow

    return ridge(rotate_kernel(kernel, x, y))


def tuned(stages: Sequence[Stage], inner: Sequence[Split]) -> Model:
    """Return the model that picks its own setting, by its error on rows held out of training.

    They are held out by the splits `inner`, or one at a time if there are none. The stages grow
    more flexible, so the search ends once a stage is a tenth worse than the best before it.
    """

    def model(x: Array, y: Array, x_new: Array) -> Array:
        lowest, best = np.inf, partial(mean, x, y)
        for stage in stages:
            settings = stage(x, y)
            errors = _inner_errors(stage, x, y, inner) if inner else settings.leave_one_out()
            if errors.min() < lowest:
                lowest, best = errors.min(), partial(settings.predict, int(errors.argmin()))
            elif errors.min() > 1.1 * lowest:
                break
        return best(x_new)

    return model


def _inner_errors(stage: Stage, x: Array, y: Array, splits: Sequence[Split]) -> Array:
    """Sum each setting's squared misses over the splits."""
    sums = []
    for train, test in splits:
        test = test[spaced(len(test), PROBES)]
        sums.append(len(test) * stage(x[train], y[train]).held_out(x[test], y[test]))
    return np.asarray(np.sum(sums, axis=0))


def ladder(inner: Sequence[Split] = ()) -> dict[str, Model]:
    """Return the models, simplest first. They take columns that `scale` has made."""
    return {
        Term("mean"): mean,
        Term("linear"): linear,
        Term("quadratic"): tuned([quadratic], inner),
        Term("neighbours"): tuned([nearest], inner),
        Term("kernel"): tuned([partial(gaussian, gamma) for gamma in GAMMAS], inner),
    }
