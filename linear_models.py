"""Polynomial features, least squares, ridge and the lasso, and the models made of them.

Every function takes one training set, or a stack of them on leading axes (written `...`).

    n      points in a training set      Phi    features, (..., n, p)
    p      features per point            y      labels, (..., n)
    lam    the penalty's strength        theta  coefficients, (..., p)
"""

from collections.abc import Iterable, Sequence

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
from bias_variance_lessons.numerics.batching import in_batches
from bias_variance_lessons.numerics.lasso import lasso_with_free_column
from bias_variance_lessons.numerics.lifting import Model as Model
from bias_variance_lessons.numerics.lifting import takes_stacks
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


def fit_least_squares(Phi: ArrayLike, y: ArrayLike) -> Array:
    """Minimise ‖Φθ − y‖², so that ΦᵀΦθ = Φᵀy. Where many θ do, return the shortest."""
    return least_squares(features_and_labels(Phi, y))


def fit_ridge(Phi: ArrayLike, y: ArrayLike, lam: ArrayLike, free: int = 1) -> Array:
    """Minimise (1/2n)‖Φθ − y‖² + (λ/2)‖θ₁:‖². Several λ add a leading axis to θ.

    Column 0 is the intercept, which the penalty spares unless `free` is 0.
    """
    if free not in (0, 1):
        raise ValueError(f"free must be 0 or 1, not {free}")
    data = features_and_labels(Phi, y)
    lambdas = amounts("lam", lam)
    n = data.shape[-2]
    theta = penalised_least_squares(data, n * lambdas.ravel(), free)
    return theta if lambdas.ndim else theta[0]


def fit_lasso(Phi: ArrayLike, y: ArrayLike, lam: ArrayLike) -> Array:
    """Minimise (1/2n)‖Φθ − y‖² + λ‖θ₁:‖₁. Several λ add a leading axis to θ.

    Column 0 is the intercept, which the penalty spares. The penalty is the sum of the other
    coefficients' sizes, and it sets some of them to exactly 0.
    """
    data = features_and_labels(Phi, y)
    lambdas = amounts("lam", lam)
    theta = lasso_with_free_column(data, lambdas.ravel())
    return theta if lambdas.ndim else theta[0]


def fit_many(model: str, sets: Iterable[tuple[Array, Array]], lambdas: Sequence[float]) -> Array:
    """Fit "ridge" or "lasso" to each training set (X, y). Return the slopes, (λ, set, input)."""
    fit = {"ridge": fit_ridge, "lasso": fit_lasso}[model]
    slopes = []
    for batch in in_batches(sets, floats_in=lambda one: one[0].size):
        X, y = (np.array(side) for side in zip(*batch, strict=True))
        Phi = np.insert(X, 0, 1, axis=-1)  # a column of ones, for the intercept
        slopes.append(fit(Phi, y, lambdas)[..., 1:])
    return np.concatenate(slopes, axis=1)


def effective_parameters(Phi: Array, lam: ArrayLike) -> Array:
    """Count the coefficients that ridge in effect leaves free: 1 + Σ s²/(s² + nλ).

    Each singular value s of the centred features is a direction that the fit can follow.
    """
    n = Phi.shape[-2]
    centred = Phi[..., 1:] - Phi[..., 1:].mean(axis=-2, keepdims=True)
    s2 = np.linalg.svdvals(centred)[..., : n - 1] ** 2  # n centred points span n − 1 directions
    nonzero_s2 = np.where(s2 > 0, s2, 1)  # so that λ = 0 never gives 0/0
    shares = s2 / np.add.outer(n * amounts("lam", lam), nonzero_s2)
    return np.asarray(1 + shares.sum(axis=-1))


def polynomial(degree: int | Sequence[int]) -> Model:
    """Return the model "least squares on `features`". Several degrees give a family."""
    degrees = counts("degree", degree)

    @takes_stacks
    def model(x: Array, y: Array, x_new: Array) -> Array:
        x, y, x_new = one_column(x, y, x_new)
        n = y.shape[-1]
        # One factorisation serves every degree. n points can fix a degree of n − 1 at most.
        predictions = fit_degrees(x, y, x_new, [min(k, n - 1) for k in degrees])
        for i, k in enumerate(degrees):
            if k >= n:
                predictions[i] = _shortest_perfect_fit(x, y, x_new, k, predictions[i])
        return predictions if np.iterable(degree) else predictions[0]

    return model


def _shortest_perfect_fit(x: Array, y: Array, x_new: Array, k: int, perfect: Array) -> Array:
    """Of the many fits of degree k that pass through every point, use that with the shortest θ.

    They all agree at the training inputs, so there the exact values in `perfect` are kept.
    """
    theta = fit_least_squares(features(x, k), y[..., None])
    is_training_input = (x_new[..., None] == x[..., None, :]).any(axis=-1)
    return np.where(is_training_input, perfect, predict(features(x_new, k), theta))


def ridge(degree: int, lam: ArrayLike) -> Model:
    """Return the model "ridge on `features`". Several λ give a family."""
    lambdas = amounts("lam", lam).ravel()
    is_penalised = lambdas > 0
    unpenalised = polynomial(count("degree", degree))

    @takes_stacks
    def model(x: Array, y: Array, x_new: Array) -> Array:
        x, y, x_new = one_column(x, y, x_new)
        predictions = np.empty((len(lambdas), *y.shape[:-1], x_new.shape[-1]))
        if is_penalised.any():
            theta = fit_ridge(features(x, degree), y[..., None], lambdas[is_penalised])
            predictions[is_penalised] = predict(features(x_new, degree), theta)
        if not is_penalised.all():  # exact even where the powers are too alike for 16 digits
            predictions[~is_penalised] = unpenalised(x, y, x_new)
        return predictions if np.ndim(lam) else predictions[0]

    return model
