"""Least squares on the first rows or columns of X, for many counts at little more than one's cost.

Shapes: X (R, n, d) and y (R, n) → θ (counts, R, d), for counts that rise. X must be random, as
Gaussian features are, so that its rows and columns are as independent as their number allows.
The normal equations are quick but lose digits, so they never touch a square X, nor a fit that
could be exact.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from bias_variance_lessons.numerics.arguments import Array, features_and_labels
from bias_variance_lessons.numerics.solve import least_squares, triangular_factor

ROUNDING = 1e-18  # of ‖θ − β‖² for ‖β‖ = 1: a square X can magnify 1e-16 a million times


def fit_first_rows(X: Array, y: Array, sizes: Sequence[int]) -> Array:
    """Return `fit_least_squares(X[:, :n], y[:, :n])` for each n."""
    theta = np.empty((len(sizes), len(X), X.shape[2]))
    if few := [n for n in sizes if n <= X.shape[2]]:
        theta[: len(few)] = _few_rows(X[:, : few[-1]], y[:, : few[-1], None], few)
    if many := sizes[len(few) :]:
        theta[len(few) :] = _many_rows(X[:, : many[-1]], y[:, : many[-1], None], many)
    return theta


def fit_first_columns(X: Array, y: Array, counts: Sequence[int]) -> Array:
    """Return `fit_least_squares(X[..., :p], y)` for each p, with 0 for the columns left out."""
    theta = np.zeros((len(counts), len(X), X.shape[2]))
    if few := [p for p in counts if p <= X.shape[1]]:
        theta[: len(few), :, : few[-1]] = _few_columns(X[..., : few[-1]], y[..., None], few)
    for i, p in list(enumerate(counts))[len(few) :]:
        used = X[..., :p]
        theta[i, :, :p] = (used.mT @ np.linalg.solve(used @ used.mT, y[..., None]))[..., 0]
    return theta


def unless_rounding(risks: Mapping[str, float]) -> dict[str, float]:
    """Set to 0 the risks that rounding alone could give."""
    return {name: risk if risk > ROUNDING else 0.0 for name, risk in risks.items()}


def _few_rows(X: Array, y: Array, sizes: Sequence[int]) -> Array:
    """With n ≤ d, each row adds one step to the shortest θ, at right angles to the rows before."""
    directions, R = np.linalg.qr(X.mT)
    # Reversed, Rᵀ is upper triangular, so `solve` swaps no rows, and later ones spoil no step.
    steps = np.linalg.solve(R.mT[:, ::-1, ::-1], y[:, ::-1])[:, ::-1]
    return np.asarray(directions @ _first_entries(steps, sizes)).transpose(2, 0, 1)


def _many_rows(X: Array, y: Array, sizes: Sequence[int]) -> Array:
    """With n > d, fit all the rows, and correct θ by each smaller set's fit to the misses."""
    theta = least_squares(features_and_labels(X, y))[..., None]
    misses = y - X @ theta
    corrected = [
        theta + np.linalg.solve(X[:, :n].mT @ X[:, :n], X[:, :n].mT @ misses[:, :n])
        for n in sizes[:-1]
    ]
    return np.array([*corrected, theta])[..., 0]


def _few_columns(X: Array, y: Array, counts: Sequence[int]) -> Array:
    """With p ≤ n, the first p columns' QR is a corner of the whole, so one Rθ = Qᵀy serves all."""
    factor = triangular_factor(features_and_labels(X, y))[:, : counts[-1]]
    sides = _first_entries(factor[..., -1:], counts)
    return np.asarray(np.linalg.solve(factor[..., :-1], sides), dtype=float).transpose(2, 0, 1)


def _first_entries(column: Array, counts: Sequence[int]) -> Array:
    """Return one copy of a column per count, with zeros after that many entries."""
    return np.asarray(column * (np.arange(counts[-1])[:, None] < counts))
