"""Gradient descent on least squares, with any number of steps summed in one formula.

The features are centred, the fit starts flat at the mean label, and the step size is 1. The cost
is a bowl. Along one of its axes, with curvature c, each step covers the share c of the way that is
left, so t steps cover 1 − (1 − c)^t of the whole way. That needs every c to be below 1, as it is
for Gaussian bumps.

    Phi (S, n, p), whose first column is 1      y (S, n)      M counts of steps
"""

import numpy as np

from bias_variance_lessons.numerics.arguments import Array


def descend(Phi: Array, y: Array, steps: list[int]) -> Array:
    """Return θ after each count of steps, (M, S, p)."""
    n = y.shape[1]
    features = Phi[..., 1:]
    mean_label = y.mean(axis=1, keepdims=True)
    curvatures, axes = _bowl(Phi)

    first_step = (y - mean_label)[:, None] @ features / n  # (S, 1, p − 1)
    first_step_along_axes = (first_step @ axes)[:, 0]
    whole_way = first_step_along_axes / curvatures
    moved = whole_way * _share_covered(curvatures, steps)  # (M, S, p − 1)

    slopes = np.vecdot(axes, moved[..., None, :])
    # The intercept undoes the centring of the features.
    intercept = mean_label - np.vecdot(slopes, features.mean(axis=1))[..., None]
    return np.concatenate([intercept, slopes], axis=-1)


def coefficients_fitted(Phi: Array, steps: list[int]) -> Array:
    """Count the intercept, and each axis by the share of its way covered: (M, S)."""
    curvatures, _ = _bowl(Phi)
    return np.asarray(1 + _share_covered(curvatures, steps).sum(axis=-1))


def _bowl(Phi: Array) -> tuple[Array, Array]:
    """Return the cost's curvatures (S, p − 1), and its axes as the columns of (S, p − 1, p − 1)."""
    n = Phi.shape[-2]
    features = Phi[..., 1:]
    centred = features - features.mean(axis=-2, keepdims=True)
    curvatures, axes = np.linalg.eigh(centred.mT @ centred / n)
    return np.maximum(curvatures, 1e-30), axes  # a flat axis must not give 0/0


def _share_covered(curvatures: Array, steps: list[int]) -> Array:
    """Return 1 − (1 − c)^t, by way of logarithms, which keep the digits of a tiny c."""
    log_share_left = np.multiply.outer(steps, np.log1p(-curvatures))
    return np.asarray(-np.expm1(log_share_left))
