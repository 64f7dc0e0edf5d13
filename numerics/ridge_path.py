"""Ridge at many penalties, with each one's leave-one-out error, from one eigendecomposition.

Every function minimises ‖f(x) − y‖² + α‖f‖² with a free intercept, so α is n times `fit_ridge`'s λ.
Had row i been left out, its miss would have been (y_i − f(x_i)) / (1 − h_i), for its leverage h_i.

    x (n, d)    y (n,)    x_new (m, d)    alphas (M,)
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from .arguments import Array
from .batching import batches

Features: TypeAlias = Callable[[Array], Array]  # (n, d) → (n, p)
Kernel: TypeAlias = Callable[[Array, Array], Array]  # (m, d), (n, d) → (m, n)

LANDMARKS = 500  # past this many rows, a kernel is approximated from this many of them
PROBES = 1000  # the most rows whose leave-one-out misses are averaged


class Path(NamedTuple):
    """The fits of M settings of one model."""

    predictions: Array  # (M, m)
    leave_one_out: Array  # (M,) mean squared errors


def spaced(n: int, most: int) -> slice | np.typing.NDArray[np.int64]:
    """Pick at most so many of n rows, evenly from first to last."""
    return slice(None) if n <= most else np.arange(most) * n // most


def kernel_path(kernel: Kernel, x: Array, y: Array, x_new: Array, alphas: Array) -> Path:
    """Fit kernel ridge: exactly, or past LANDMARKS rows by Nyström's approximation."""
    if len(y) > LANDMARKS:
        landmarks = x[spaced(len(y), LANDMARKS)]
        values, vectors = np.linalg.eigh(kernel(landmarks, landmarks))
        kept = values > 1e-8 * values[-1]  # weaker directions would magnify rounding
        whiten = vectors[:, kept] / np.sqrt(values[kept])
        return feature_path(lambda rows: kernel(rows, landmarks), x, y, x_new, alphas, whiten)

    K = kernel(x, x)
    means = K.mean(axis=0)

    def centred(similarities: Array) -> Array:
        return np.asarray(similarities - means - similarities.mean(axis=1)[:, None] + means.mean())

    strengths, U = np.linalg.eigh(centred(K))
    strengths = np.maximum(strengths, 0)
    shrink = 1 / np.add.outer(strengths, alphas)
    weights = U @ (shrink * ((y - y.mean()) @ U)[:, None])  # (n, M); the misses are α times these
    slack = U**2 @ shrink - 1 / (len(y) * alphas)  # (1 − h) / α
    predictions = y.mean() + centred(kernel(x_new, x)) @ weights
    return Path(predictions.T, _left_out(weights, slack))


def feature_path(
    features: Features, x: Array, y: Array, x_new: Array, alphas: Array, whiten: Array | None = None
) -> Path:
    """Fit ridge to features(x) @ whiten, holding only a batch of its rows at a time."""
    probes = spaced(len(y), PROBES)
    probed, level = features(x[probes]), y.mean()
    means, gram, moments = _centred_products(features, x, y - level, near=probed.mean(axis=0))
    strengths, axes = np.linalg.eigh(gram if whiten is None else whiten.T @ gram @ whiten)
    axes = axes if whiten is None else whiten @ axes
    shrink = 1 / np.add.outer(np.maximum(strengths, 0), alphas)
    theta = axes @ (shrink * (moments @ axes)[:, None])  # (p, M)

    probed = probed - means
    misses = (y[probes] - level)[:, None] - probed @ theta
    leverages = 1 / len(y) + (probed @ axes) ** 2 @ shrink
    parts = [(features(x_new[rows]) - means) @ theta for rows in batches(len(x_new), len(means))]
    return Path(level + np.concatenate(parts).T, _left_out(misses, 1 - leverages))


def _centred_products(
    features: Features, x: Array, y: Array, near: Array
) -> tuple[Array, Array, Array]:
    """Return the features' means, and ΦᵀΦ and Φᵀy once Φ is centred. y is centred already."""
    p = len(near)
    sums, gram, moments = np.zeros(p), np.zeros((p, p)), np.zeros(p)
    for rows in batches(len(y), p // 4):  # long batches, as each one also adds up p² numbers
        Phi = features(x[rows]) - near  # near the means, so that little cancels below
        sums += Phi.sum(axis=0)
        gram += Phi.T @ Phi
        moments += y[rows] @ Phi
    return near + sums / len(y), gram - np.outer(sums, sums) / len(y), moments


def _left_out(misses: Array, slack: Array) -> Array:
    """Average (miss / slack)² over the rows. Where rounding has eaten the slack, it is ∞."""
    ratios = np.divide(misses, slack, out=np.full_like(misses, np.inf), where=slack > 0)
    return np.asarray(np.mean(ratios**2, axis=0))
