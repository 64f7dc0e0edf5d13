"""Fit a whole family of models at once: every degree, or every λ.

Each family shares one factorisation, so ten models cost little more than one.
Training sets stack on leading axes (`...`); results gain a first axis of M models.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from linear_models import (
    Array,
    fit_least_squares,
    mean_squared_error,
    poly_features,
    predict,
    standardise,
    to_unit_interval,
)


class Fits(NamedTuple):
    """What M models make of a stack of training sets."""

    predictions: Array  # (M, ..., m) at the m new inputs
    train: Array  # (M, ...) mean squared error on the training set
    noise_gain: Array | None = None  # (M, ..., m) a prediction's variance per unit of σ²
    theta_norm: Array | None = None  # (M, ...) ‖θ‖
    parameters: Array | None = None  # (M, ...) how many coefficients the data really move


Sweep: TypeAlias = Callable[[Array, Array, Array], Fits]  # (x, y, x_new) → Fits


def orthonormal_polynomials(x: Array, x_new: Array, degree: int) -> Array:
    """Return polynomials of degree 0 … `degree` that are orthonormal over the points x.

    This is the Q of QR on 1, x, x², …, built without forming the powers, so it stays exact
    for years, timestamps and high degrees. A degree that the distinct x cannot support is 0.
    Shapes: x (..., n) and x_new (..., m) give (..., degree + 1, n + m), the values at x first.
    """
    n, stack = x.shape[-1], x.shape[:-1]
    points = np.concatenate([x, np.broadcast_to(x_new, (*stack, x_new.shape[-1]))], axis=-1)
    points = (points - x.mean(axis=-1, keepdims=True))[..., None, :]
    distinct = 1 + np.count_nonzero(np.diff(np.sort(x)), axis=-1, keepdims=True)[..., None]

    basis = np.empty((*stack, degree + 1, points.shape[-1]))
    basis[..., 0, :] = n**-0.5
    for k in range(1, degree + 1):
        new = points * basis[..., k - 1 : k, :]
        # In theory only the last two overlap with `new`. A second pass clears rounding error.
        for earlier in (basis[..., max(k - 2, 0) : k, :], basis[..., :k, :]):
            new -= (new[..., :n] @ earlier[..., :n].mT) @ earlier
        length = np.sqrt(np.vecdot(new[..., :n], new[..., :n]))[..., None]
        basis[..., k : k + 1, :] = new / np.where(k < distinct, length, np.inf)
    return basis


def fit_degrees(x: Array, y: Array, x_new: Array, degrees: Sequence[int]) -> Fits:
    """Fit a least-squares polynomial of each degree.

    In an orthonormal basis, degree k is the sum of the first k + 1 terms of one expansion.
    A degree that the distinct x cannot support falls back on the highest that they can.
    """
    n, top = x.shape[-1], max(degrees)
    basis = orthonormal_polynomials(x, x_new, top)
    old, new = basis[..., :n], basis[..., n:]
    if not np.isfinite(new[..., -1, :]).all():  # one degree's overflow must not spoil the others
        new = np.nan_to_num(new, nan=np.finfo(float).max)
    mean = y.mean(axis=-1, keepdims=True)  # taken out first, so that a large offset loses nothing
    coefficients = predict(old, y - mean)
    included = (np.arange(top + 1) <= np.array(degrees)[:, None]).astype(float)  # (M, top + 1)

    predictions = mean[..., None] + (included * coefficients[..., None, :]) @ new
    # Pythagoras: a fit misses what the top degree misses, plus the terms that it leaves out.
    missed = mean_squared_error(predict(old.mT, coefficients), y - mean)
    train = missed[..., None] + coefficients**2 @ (1 - included).T / n
    noise_gain = included @ new**2
    return Fits(
        np.moveaxis(predictions, -2, 0), np.moveaxis(train, -1, 0), np.moveaxis(noise_gain, -2, 0)
    )


def fit_lambdas(Phi: Array, y: Array, Phi_new: Array, lambdas: Sequence[float]) -> Fits:
    """Solve `fit_ridge` for each λ, from one SVD of the centred features, U diag(s) Vᵀ.

    Ridge keeps the share s²/(s² + nλ) of y's component along each column of U.
    """
    n, lams = y.shape[-1], np.array(lambdas, dtype=float)[:, None]
    centre, mean = Phi[..., 1:].mean(axis=-2, keepdims=True), y.mean(axis=-1, keepdims=True)
    U, s, Vt = np.linalg.svd(Phi[..., 1:] - centre, full_matrices=False)
    s = s[..., None, :]
    scale = s / np.where(lams > 0, s**2 + n * lams, np.inf)  # (..., M, p − 1)
    slopes = (scale * predict(U.mT, y - mean)[..., None, :]) @ Vt
    theta = np.concatenate([mean[..., None] - slopes @ centre.mT, slopes], axis=-1)
    noise_gain = 1 / n + scale**2 @ (Vt @ (Phi_new[..., 1:] - centre).mT) ** 2
    parameters = 1 + (scale * s).sum(axis=-1)

    if (free := lams[:, 0] == 0).any():  # no penalty: the exact solver decides what is unique
        theta[..., free, :] = fit_least_squares(Phi, y)[..., None, :]
        noise_gain[..., free, :] = np.nan
        parameters[..., free] = min(Phi.shape[-2:])
    return Fits(
        np.moveaxis(theta @ Phi_new.mT, -2, 0),
        np.moveaxis(mean_squared_error(theta @ Phi.mT, y[..., None, :]), -1, 0),
        np.moveaxis(noise_gain, -2, 0),
        np.moveaxis(np.linalg.norm(theta, axis=-1), -1, 0),
        np.moveaxis(parameters, -1, 0),
    )


def degree_sweep(degrees: Sequence[int]) -> Sweep:
    """Least squares on 1, u, …, u^k with u = 2x − 1, for each degree k.

    With more coefficients than points, many fits are perfect, and the shortest θ is taken.
    """

    def sweep(x: Array, y: Array, x_new: Array) -> Fits:
        fits = fit_degrees(x, y, x_new, [min(k, x.shape[-1] - 1) for k in degrees])
        for row, k in enumerate(degrees):
            if k >= x.shape[-1]:
                theta = fit_least_squares(_powers(x, k), y)
                fits.predictions[row] = predict(_powers(x_new, k), theta)
        return fits

    return sweep


def ridge_sweep(degree: int, lambdas: Sequence[float]) -> Sweep:
    """Ridge on 1, u, …, u^degree with u = 2x − 1, for each λ."""

    def sweep(x: Array, y: Array, x_new: Array) -> Fits:
        fits = fit_lambdas(_powers(x, degree), y, _powers(x_new, degree), lambdas)
        if 0 in lambdas:
            # Unpenalised powers can be too alike for 16 digits; orthonormal ones never are.
            exact, row = degree_sweep([degree])(x, y, x_new), list(lambdas).index(0)
            fits.predictions[row], fits.train[row] = exact.predictions[0], exact.train[0]
        return fits

    return sweep


def scaled_ridge_sweep(degree: int, lambdas: Sequence[float]) -> Sweep:
    """Ridge on standardised powers of x − x̄, all scaling learnt from the training set alone."""

    def sweep(x: Array, y: Array, x_new: Array) -> Fits:
        n, both = x.shape[-1], np.concatenate([x, x_new], axis=-1)
        Phi = centred_powers(both, x, x.mean(axis=-1, keepdims=True), degree)
        Phi = standardise(Phi, Phi[..., :n, :])
        return fit_lambdas(Phi[..., :n, :], y, Phi[..., n:, :], lambdas)

    return sweep


def centred_powers(x: Array, training: Array, origin: Array | float, degree: int) -> Array:
    """Return powers of x − origin, in units that keep those of `training` from overflowing."""
    reach = np.abs(training - origin).max(axis=-1, keepdims=True)
    return poly_features((x - origin) / np.where(reach > 0, reach, 1), degree)


def _powers(x: Array, degree: int) -> Array:
    return poly_features(to_unit_interval(x), degree)
