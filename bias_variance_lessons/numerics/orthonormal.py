"""Least squares at every degree from one factorisation, exact where powers of x are not."""

from collections.abc import Sequence

import numpy as np

from bias_variance_lessons.numerics.arguments import Array


def orthonormal_polynomials(x: Array, x_new: Array, degree: int) -> Array:
    """Return polynomials of degree 0 … `degree` that are orthonormal over the points x.

    This is the Q of QR on 1, x, x², …, built without forming the powers, so it stays exact
    for years, timestamps and high degrees. A degree that the distinct x cannot support is 0.
    Shapes: x (..., n) and x_new (..., m) give (..., degree + 1, n + m), the values at x first.
    """
    n = x.shape[-1]
    stack = x.shape[:-1]
    points = np.concatenate([x, np.broadcast_to(x_new, (*stack, x_new.shape[-1]))], axis=-1)
    points = (points - x.mean(axis=-1, keepdims=True))[..., None, :]
    steps = np.diff(np.sort(points[..., :n]))
    distinct = 1 + np.count_nonzero(steps, axis=-1, keepdims=True)

    basis = np.empty((*stack, degree + 1, points.shape[-1]))
    basis[..., 0, :] = n**-0.5
    for k in range(1, degree + 1):
        new = points * basis[..., k - 1 : k, :]
        # In theory only the last two overlap with `new`. A second pass clears rounding error.
        for earlier in (basis[..., max(k - 2, 0) : k, :], basis[..., :k, :]):
            new -= (new[..., :n] @ earlier[..., :n].mT) @ earlier
        length = np.sqrt(np.vecdot(new[..., :n], new[..., :n]))[..., None]
        length = np.where(k < distinct, length, np.inf)  # which makes an unsupported degree 0
        np.divide(new, length, out=basis[..., k : k + 1, :])
    return basis


def fit_degrees(x: Array, y: Array, x_new: Array, degrees: Sequence[int]) -> Array:
    """Return the predictions (M, ..., m) of a least-squares polynomial of each degree.

    In an orthonormal basis, degree k is the sum of the first k + 1 terms of one expansion.
    A degree that the distinct x cannot support falls back on the highest that they can.
    """
    n = x.shape[-1]
    top = max(degrees)
    # Where training error is wanted, x_new ends with x, at which the basis is known exactly.
    if np.array_equal(x_new[..., -n:], x):
        basis = orthonormal_polynomials(x, x_new[..., :-n], top)
        new = np.roll(basis, -n, axis=-1)
    else:
        basis = orthonormal_polynomials(x, x_new, top)
        new = basis[..., n:]
    if not np.isfinite(new[..., -1, :]).all():  # one degree's overflow must not spoil the others
        new = np.nan_to_num(new, nan=np.finfo(float).max)

    mean = y.mean(axis=-1, keepdims=True)  # taken out first, so that a large offset loses nothing
    coefficients = (y - mean)[..., None, :] @ basis[..., :n].mT
    included = np.arange(top + 1) <= np.array(degrees)[:, None]  # (M, top + 1)
    predictions: Array = (included * coefficients) @ new
    predictions += mean[..., None]
    return np.moveaxis(predictions, -2, 0)
