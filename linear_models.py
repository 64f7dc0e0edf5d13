"""Polynomial features, least squares and ridge.

Every function takes one training set, or a stack of them on leading axes (written `...`).

    n      points in a training set      Phi    features, (..., n, p)
    p      features per point            y      labels, (..., n)
    lam    ridge's penalty λ             theta  coefficients, (..., p)
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.float64]

EPSILON = float(np.finfo(float).eps)
ROWS_PER_BLOCK = 10_000


def to_unit_interval(x: ArrayLike) -> Array:
    """Map [0, 1] to [−1, 1], where powers are easier to tell apart: u = 2x − 1."""
    u: Array = 2 * np.asarray(x, dtype=float) - 1
    return u


def poly_features(u: ArrayLike, k: int) -> Array:
    """Return the columns 1, u, …, u^k: (..., n) → (..., n, k + 1)."""
    return np.polynomial.polynomial.polyvander(np.asarray(u, dtype=float), k)


def standardise(Phi: Array, training: Array, ddof: int = 0) -> Array:
    """Centre and scale Phi's columns by the mean and deviation that they have in `training`.

    A column that is constant in training, such as the intercept's, is not scaled.
    The intercept's is not centred either.
    """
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
    """Minimise ‖Φθ − y‖². Where many θ do, return the shortest."""
    return _solve(_side_by_side(Phi, y))


def fit_ridge(Phi: ArrayLike, y: ArrayLike, lam: float) -> Array:
    """Minimise (1/2n)‖Φθ − y‖² + (λ/2)‖θ₁:‖². Column 0 is the intercept, which is free."""
    return fit_penalised(Phi, y, lam, free=1)


def fit_penalised(Phi: ArrayLike, y: ArrayLike, lam: float, free: int = 0) -> Array:
    """Ridge that leaves the first `free` coefficients unpenalised.

    The penalty is least squares in disguise: one extra row √(nλ)·θⱼ ≈ 0 per coefficient.
    """
    if not 0 <= lam < np.inf:
        raise ValueError(f"lam must be finite and at least 0, not {lam}")
    data = _side_by_side(Phi, y)
    if lam == 0:
        return _solve(data)
    n, p = data.shape[-2], data.shape[-1] - 1
    # The penalty's rows go first, which keeps QR accurate when λ is huge.
    rows = np.zeros((*data.shape[:-2], p + n, p + 1))
    rows[..., free:p, :] = np.eye(p - free, p + 1, free) * (n * lam) ** 0.5
    rows[..., p:, :] = data
    return _solve(rows)


def _side_by_side(Phi: ArrayLike, y: ArrayLike) -> Array:
    """Return [Φ, y], shaped (..., n, p + 1)."""
    Phi, y = np.asarray(Phi, dtype=float), np.asarray(y, dtype=float)
    if Phi.ndim < 2 or Phi.size == 0:
        raise ValueError(f"Phi must be shaped (..., n, p) with n, p ≥ 1, not {Phi.shape}")
    if y.shape == (*Phi.shape[:-1], 1):  # a column, as MATLAB files hold it
        y = y[..., 0]
    if y.shape[-1:] != Phi.shape[-2:-1]:
        raise ValueError(f"y needs one label per row of Phi, but is {y.shape} for {Phi.shape}")
    if y.shape != Phi.shape[:-1]:
        y = np.broadcast_to(y, np.broadcast_shapes(y.shape, Phi.shape[:-1]))
        Phi = np.broadcast_to(Phi, (*y.shape, Phi.shape[-1]))
    return np.concatenate([Phi, y[..., None]], axis=-1)


def _solve(data: Array) -> Array:
    """Least squares on [Φ, y], by QR: the normal equations would lose twice the digits.

    Factoring [Φ, y] leaves [R, Qᵀy], and Rθ = Qᵀy has the same solutions as Φθ ≈ y.
    """
    if not np.isfinite(data).all():
        raise ValueError("Phi and y must hold finite numbers only")
    n, p = data.shape[-2], data.shape[-1] - 1
    if n < p:
        Q, R = np.linalg.qr(data[..., :p].mT)
        if _clearly_invertible(R).all():
            return predict(Q, np.linalg.solve(R.mT, data[..., p:])[..., 0])
        data = np.concatenate([data, np.zeros((*data.shape[:-2], p - n, p + 1))], axis=-2)
    factor = triangular_factor(data)
    R, z = factor[..., :p, :p], factor[..., :p, p:]
    clear = _clearly_invertible(R)
    if clear.all():
        return np.asarray(np.linalg.solve(R, z)[..., 0])

    rank = np.full(clear.shape, p)
    rank[~clear] = _rank(R[~clear], n)
    theta, unique = np.empty(z.shape), rank == p
    theta[unique] = np.linalg.solve(R[unique], z[unique])
    theta[~unique] = _shortest(R[~unique], z[~unique], rank[~unique])
    return theta[..., 0]


def triangular_factor(A: Array) -> Array:
    """Return the R of A = QR. It has few rows, yet ‖Rv‖ = ‖Av‖ for every v."""
    if A.shape[-2] > ROWS_PER_BLOCK:  # blocks fit the processor's cache, and each R stands in
        blocks = np.array_split(A, 1 + A.shape[-2] // ROWS_PER_BLOCK, axis=-2)
        A = np.concatenate([np.linalg.qr(block, mode="r") for block in blocks], axis=-2)
    return np.asarray(np.linalg.qr(A, mode="r"))


def _clearly_invertible(R: Array) -> NDArray[np.bool]:
    """Say whether each column of a triangular R adds a clear direction to those before it."""
    squares = R * R
    return np.asarray((squares.diagonal(0, -2, -1) > EPSILON * squares.sum(axis=-2)).all(axis=-1))


def _unit_columns(R: Array) -> tuple[Array, Array]:
    """Return R with its columns scaled to length 1, and the lengths that they had."""
    lengths = np.linalg.norm(R, axis=-2, keepdims=True)
    return R / np.where(lengths > 0, lengths, 1), lengths


def _rank(R: Array, n: int) -> NDArray[np.int64]:
    """Count the directions that stand out from rounding error, for R shaped (sets, p, p).

    Columns are scaled first. Otherwise a small one, such as 1 beside year⁶, would pass for
    rounding error, and a solvable fit would be cut short.
    """
    s = np.linalg.svdvals(_unit_columns(R)[0])
    return np.asarray((s > 2 * EPSILON * np.sqrt(n) * s[:, :1]).sum(axis=1))


def _shortest(R: Array, z: Array, rank: NDArray[np.int64]) -> Array:
    """Return the shortest θ with Rθ ≈ z, for R (sets, p, p) and z (sets, p, 1)."""
    scaled, lengths = _unit_columns(R)
    U, s, Vt = np.linalg.svd(scaled)
    kept = (np.arange(R.shape[-1]) < rank[:, None])[..., None]

    # What the data fix is Aθ = b. The shortest such θ lies in the span of A's rows.
    A = kept * Vt * lengths
    b = kept * (U.mT @ z) / np.where(kept, s[..., None], 1)
    longest_first = np.argsort(-lengths.mT, axis=-2)  # keeps QR accurate on uneven scales
    Q, T = np.linalg.qr(np.take_along_axis(A.mT, longest_first, axis=-2))
    theta = Q @ np.linalg.solve(T.mT + ~kept * np.eye(R.shape[-1]), b)
    return np.take_along_axis(theta, np.argsort(longest_first, axis=-2), axis=-2)
