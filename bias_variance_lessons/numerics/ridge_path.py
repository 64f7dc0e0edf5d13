"""Score many ridge penalties from one eigendecomposition. `fit_ridge` then fits the best one.

Ridge minimises ‖Φθ − y‖² + α‖θ‖² with a free intercept. Rotating Φ's columns changes neither term,
and once they are uncorrelated, each α costs only a division.

    x (n, d)    y (n,)    alphas (M,)
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.batching import batches
from bias_variance_lessons.numerics.rounding import EPSILON

Features: TypeAlias = Callable[[Array], Array]  # (n, d) → (n, p)
Kernel: TypeAlias = Callable[[Array, Array], Array]  # (m, d), (n, d) → (m, n)

LANDMARKS = 500  # past this many rows, a kernel is approximated from this many of them
PROBES = 1000  # the most rows whose misses are averaged


class Rotated(NamedTuple):
    """A training set whose p features, Φ = centred(x) @ axes, are uncorrelated."""

    centred: Features
    axes: Array
    strengths: Array  # (p,) the diagonal of ΦᵀΦ
    moments: Array  # (p,) Φᵀy
    y: Array
    probed: Array  # the rows `spaced(n, PROBES)` of Φ

    def leave_one_out(self, alphas: Array) -> Array:
        """Return each α's mean squared error. Left out, row i would miss by missᵢ / (1 − hᵢ)."""
        misses = self._misses(self.probed, self.y[spaced(len(self.y), PROBES)], alphas)
        slack = 1 - 1 / len(self.y) - self.probed**2 @ (1 / np.add.outer(self.strengths, alphas))
        # Where rounding has eaten 1 − h, the error is ∞.
        ratios = np.divide(misses, slack, out=np.full_like(misses, np.inf), where=slack > 0)
        return np.asarray(np.mean(ratios**2, axis=0))

    def held_out(self, alphas: Array, x: Array, y: Array) -> Array:
        """Return each α's mean squared error on other rows."""
        return np.asarray(
            np.mean(self._misses(self.centred(x) @ self.axes, y, alphas) ** 2, axis=0)
        )

    def _misses(self, Phi: Array, y: Array, alphas: Array) -> Array:
        explained = Phi @ (self.moments[:, None] / np.add.outer(self.strengths, alphas))
        return np.asarray((y - self.y.mean())[:, None] - explained)

    def condensed(self) -> tuple[Array, Array]:
        """Return p rows of Φ and y with the same ΦᵀΦ and Φᵀy as all n, and so the same fits."""
        return np.diag(self.strengths**0.5), self.moments / self.strengths**0.5


def spaced(n: int, most: int) -> slice | np.typing.NDArray[np.int64]:
    """Pick at most so many of n rows, evenly from first to last."""
    return slice(None) if n <= most else np.arange(most) * n // most


def rotate_kernel(kernel: Kernel, x: Array, y: Array) -> Rotated:
    """Find features whose inner products are the kernel: exactly, or by Nyström's approximation."""
    if len(y) > LANDMARKS:
        landmarks = x[spaced(len(y), LANDMARKS)]
        values, vectors = np.linalg.eigh(kernel(landmarks, landmarks))
        kept = values > 1e-8 * values[-1]  # weaker directions would magnify rounding
        whiten = vectors[:, kept] / np.sqrt(values[kept])
        return rotate_features(lambda rows: kernel(rows, landmarks), x, y, whiten)

    K = kernel(x, x)
    means = K.mean(axis=0)

    def centre(similarities: Array) -> Array:
        return np.asarray(similarities - means - similarities.mean(axis=1)[:, None] + means.mean())

    strengths, U = _eigen(centre(K))
    Phi, axes = U * strengths**0.5, U / strengths**0.5
    moments = (y - y.mean()) @ Phi
    return Rotated(lambda new: centre(kernel(new, x)), axes, strengths, moments, y, Phi)


def rotate_features(features: Features, x: Array, y: Array, whiten: Array | None = None) -> Rotated:
    """Rotate features(x) @ whiten, holding only a batch of its rows at a time."""
    probed = features(x[spaced(len(y), PROBES)])
    means, gram, moments = _centred_products(features, x, y - y.mean(), near=probed.mean(axis=0))
    strengths, axes = _eigen(gram if whiten is None else whiten.T @ gram @ whiten)
    axes = axes if whiten is None else whiten @ axes
    probed = (probed - means) @ axes
    return Rotated(lambda new: features(new) - means, axes, strengths, moments @ axes, y, probed)


def _eigen(products: Array) -> tuple[Array, Array]:
    """Return the eigenvalues, kept above 0 in spite of rounding, and the eigenvectors."""
    values, vectors = np.linalg.eigh(products)
    return np.maximum(values, EPSILON), vectors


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
