"""Fit many ridge penalties from one eigendecomposition.

Ridge minimises ‖Φθ − y‖² + α‖θ‖² with a free intercept. Rotating Φ's columns changes neither term,
and once they are uncorrelated, each α costs only a division.

    x (n, d)    y (n, K), for K things to predict at once    alphas (M,)
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.batching import batches
from bias_variance_lessons.numerics.rounding import EPSILON

Features: TypeAlias = Callable[[Array], Array]  # (n, d) → (n, p)
Kernel: TypeAlias = Callable[[Array, Array], Array]  # (m, d), (n, d) → (m, n)

PROBES = 1000  # the most rows that are left out, one at a time


class Rotated(NamedTuple):
    """A training set whose p features, Φ = centred(x) @ axes, are uncorrelated."""

    centred: Features
    axes: Array
    strengths: Array  # (p,) the diagonal of ΦᵀΦ
    moments: Array  # (p, K) Φᵀy
    y: Array
    probed: Callable[[], Array]  # the rows `some_rows(n, PROBES)` of Φ

    def predict(self, alphas: Array, x_new: Array) -> Array:
        """Return each α's predictions, (M, m, K)."""
        slopes = self.axes @ self._coefficients(alphas)
        explained = np.empty((len(x_new), slopes.shape[1]))
        for rows in batches(len(x_new), len(slopes)):
            explained[rows] = self.centred(x_new[rows]) @ slopes
        return self._with_intercept(explained)

    def leave_one_out(self, alphas: Array) -> Array:
        """Return each α's prediction for each probed row, had it been left out: (M, probes, K).

        Left out, row i would miss by missᵢ / (1 − hᵢ), where hᵢ is its weight in its own fit.
        """
        Phi = self.probed()
        y = self.y[some_rows(len(self.y), PROBES)]
        misses = y - self._with_intercept(Phi @ self._coefficients(alphas))
        own_weights = 1 / len(self.y) + (1 / np.add.outer(alphas, self.strengths)) @ Phi.T**2
        slack = np.maximum(1 - own_weights, EPSILON)  # rounding can eat all of it
        return np.asarray(y - misses / slack[..., None])

    def _coefficients(self, alphas: Array) -> Array:
        """Return θ for every α and every column of y, side by side: (p, M·K)."""
        shrunk = self.moments[:, None] / np.add.outer(self.strengths, alphas)[..., None]
        return np.asarray(shrunk.reshape(len(shrunk), -1))

    def _with_intercept(self, explained: Array) -> Array:
        """Turn Φθ (m, M·K) into predictions (M, m, K)."""
        by_alpha = explained.reshape(len(explained), -1, self.y.shape[1]).swapaxes(0, 1)
        return np.asarray(by_alpha + self.y.mean(axis=0))


def some_rows(n: int, most: int) -> NDArray[np.int64]:
    """Pick at most so many of n rows, in order, and the same ones every time.

    They are picked at random, since even steps could fall in with a pattern in the rows.
    """
    if n <= most:
        return np.arange(n)
    return np.sort(np.random.default_rng(0).choice(n, most, replace=False))


def rotate_kernel(kernel: Kernel, x: Array, y: Array, landmarks: int) -> Rotated:
    """Find features whose inner products are the kernel.

    They are exact for up to so many rows as `landmarks`. Past that, each row is described by its
    likeness to that many of the rows, which is Nyström's approximation.
    """
    if len(y) <= landmarks:
        return _rotate_exactly(kernel, x, y)
    chosen = x[some_rows(len(y), landmarks)]
    K = kernel(chosen, chosen)
    floor = 1e-8 * np.linalg.norm(K, 1)  # weaker directions would magnify rounding
    whiten = np.linalg.inv(np.linalg.cholesky(K + floor * np.eye(landmarks))).T
    return rotate_features(lambda rows: kernel(rows, chosen), x, y, whiten)


def _rotate_exactly(kernel: Kernel, x: Array, y: Array) -> Rotated:
    K = kernel(x, x)
    means = K.mean(axis=0)

    def centre(likeness: Array) -> Array:
        return np.asarray(likeness - means - likeness.mean(axis=1)[:, None] + means.mean())

    strengths, U = _eigen(centre(K))
    Phi = U * strengths**0.5
    return Rotated(
        centred=lambda x_new: centre(kernel(x_new, x)),
        axes=U / strengths**0.5,
        strengths=strengths,
        moments=Phi.T @ (y - y.mean(axis=0)),
        y=y,
        probed=lambda: Phi[some_rows(len(y), PROBES)],
    )


def rotate_features(features: Features, x: Array, y: Array, whiten: Array | None = None) -> Rotated:
    """Rotate features(x) @ whiten, holding only a batch of its rows at a time."""
    means, gram, moments = _centred_products(features, x, y - y.mean(axis=0))
    if whiten is None:
        strengths, axes = _eigen(gram)
    else:
        strengths, axes = _eigen(whiten.T @ gram @ whiten)
        axes = whiten @ axes

    def centred(rows: Array) -> Array:
        return features(rows) - means

    def probed() -> Array:
        return centred(x[some_rows(len(y), PROBES)]) @ axes

    return Rotated(centred, axes, strengths, axes.T @ moments, y, probed)


def _eigen(products: Array) -> tuple[Array, Array]:
    """Return the eigenvalues, but for those that are mere rounding, and their eigenvectors."""
    values, vectors = np.linalg.eigh(products)
    kept = values > len(values) * EPSILON * values[-1]
    kept[-1] = True  # even if the rows are all alike
    return np.maximum(values[kept], EPSILON), vectors[:, kept]


def _centred_products(features: Features, x: Array, y: Array) -> tuple[Array, Array, Array]:
    """Return the features' means, and ΦᵀΦ and Φᵀy once Φ is centred. y is centred already."""
    n = len(y)
    near = features(x[:20]).mean(axis=0)  # near the means, so that little cancels below
    p = len(near)
    sums = np.zeros(p)
    gram = np.zeros((p, p))
    moments = np.zeros((p, y.shape[1]))
    for rows in batches(n, p // 2):  # long batches, as each one also adds up p² numbers
        Phi = features(x[rows]) - near
        sums += Phi.sum(axis=0)
        gram += Phi.T @ Phi
        moments += Phi.T @ y[rows]
    return near + sums / n, gram - np.outer(sums, sums) / n, moments
