"""Polynomial features, least squares and ridge, and the models made of them.

Every function takes one training set, or a stack of them on leading axes (written `...`).

    n      points in a training set      Phi    features, (..., n, p)
    p      features per point            y      labels, (..., n)
    lam    ridge's penalty λ             theta  coefficients, (..., p)
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from bias_variance_lessons.numerics.arguments import Array as Array
from bias_variance_lessons.numerics.arguments import (
    amounts,
    count,
    counts,
    features_and_labels,
    finite,
    one_column,
)
from bias_variance_lessons.numerics.lifting import Model, takes_stacks
from bias_variance_lessons.numerics.orthonormal import fit_degrees
from bias_variance_lessons.numerics.solve import least_squares, penalised_least_squares


def to_unit_interval(x: ArrayLike) -> Array:
    """Map [0, 1] to [−1, 1], where powers are easier to tell apart: u = 2x − 1."""
    return 2 * finite("x", x) - 1


def poly_features(u: ArrayLike, k: int) -> Array:
    """Return the columns 1, u, …, u^k: (..., n) → (..., n, k + 1)."""
    return np.asarray(np.polynomial.polynomial.polyvander(finite("u", u), count("degree", k)))


def features(x: ArrayLike, k: int) -> Array:
    """Return the lessons' features for degree k: the powers of u = 2x − 1."""
    return poly_features(to_unit_interval(x), k)


def standardise(Phi: Array, training: Array, ddof: int = 0) -> Array:
    """Centre and scale Phi's columns, but for the intercept, as they are in `training`."""
    mean = training.mean(axis=-2, keepdims=True)
    spread = training.std(axis=-2, keepdims=True, ddof=min(ddof, training.shape[-2] - 1))
    varies = np.ptp(training, axis=-2, keepdims=True) > 0
    mean[..., 0] = 0
    return np.asarray((Phi - mean) / np.where(varies, spread, 1))


def predict(Phi: Array, theta: Array) -> Array:
    """Return Φθ, shaped (..., n)."""
    return np.asarray(Phi @ theta[..., None])[..., 0]


def mean_squared_error(predictions: Array, y: Array) -> Array:
    """Average (prediction − y)² over the last axis."""
    misses = predictions - y
    return np.asarray(np.vecdot(misses, misses) / misses.shape[-1])


def fit_least_squares(Phi: ArrayLike, y: ArrayLike) -> Array:
    """Minimise ‖Φθ − y‖², so that ΦᵀΦθ = Φᵀy. Where many θ do, return the shortest."""
    return least_squares(features_and_labels(Phi, y))


def fit_ridge(Phi: ArrayLike, y: ArrayLike, lam: ArrayLike, free: int = 1) -> Array:
    """Minimise (1/2n)‖Φθ − y‖² + (λ/2)‖θ₁:‖². Several λ add a leading axis to θ.

    Column 0 is the intercept, which the penalty spares unless `free` is 0.
    """
    if free not in (0, 1):
        raise ValueError(f"free must be 0 or 1, not {free}")
    data, lam = features_and_labels(Phi, y), amounts("lam", lam)
    theta = penalised_least_squares(data, data.shape[-2] * lam.ravel(), free)
    return theta if lam.ndim else theta[0]


def effective_parameters(Phi: Array, lam: ArrayLike) -> Array:
    """Count the coefficients that ridge in effect leaves free: 1 + Σ s²/(s² + nλ).

    Each singular value s of the centred features is a direction that the fit can follow.
    """
    n, centred = Phi.shape[-2], Phi[..., 1:] - Phi[..., 1:].mean(axis=-2, keepdims=True)
    s2 = np.linalg.svdvals(centred)[..., : n - 1] ** 2
    shares = s2 / np.add.outer(n * amounts("lam", lam), np.where(s2 > 0, s2, 1))
    return np.asarray(1 + shares.sum(axis=-1))


def polynomial(degree: int | Sequence[int]) -> Model:
    """Return the model "least squares on `features`". Several degrees give a family."""
    degrees = counts("degree", degree)

    @takes_stacks
    def model(x: Array, y: Array, x_new: Array) -> Array:
        x, y, x_new = one_column(x, y, x_new)
        n = y.shape[-1]
        preds = fit_degrees(x, y, x_new, [min(k, n - 1) for k in degrees])  # all at one go
        if max(degrees) >= n:  # many fits are perfect, and they differ only between the points
            between = (x_new[..., None] != x[..., None, :]).all(axis=-1)
            for i in np.flatnonzero(np.array(degrees) >= n):
                theta = fit_least_squares(features(x, degrees[i]), y[..., None])  # the shortest
                np.copyto(preds[i], predict(features(x_new, degrees[i]), theta), where=between)
        return preds if np.iterable(degree) else preds[0]

    return model


def ridge(degree: int, lam: ArrayLike) -> Model:
    """Return the model "ridge on `features`". Several λ give a family."""
    lambdas, unpenalised = amounts("lam", lam).ravel(), polynomial(count("degree", degree))

    @takes_stacks
    def model(x: Array, y: Array, x_new: Array) -> Array:
        x, y, x_new = one_column(x, y, x_new)
        preds = np.empty((len(lambdas), *y.shape[:-1], x_new.shape[-1]))
        if lambdas.any():
            theta = fit_ridge(features(x, degree), y[..., None], lambdas[lambdas > 0])
            preds[lambdas > 0] = predict(features(x_new, degree), theta)
        if not lambdas.all():  # exact even where the powers are too alike for 16 digits
            preds[lambdas == 0] = unpenalised(x, y, x_new)
        return preds if np.ndim(lam) else preds[0]

    return model
