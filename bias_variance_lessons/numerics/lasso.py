"""The lasso, for a stack of training sets and several penalties at once.

It minimises (1/2n)‖Xθ − y‖² + λ‖θ‖₁. Quick steps downhill come near the answer. They nearly settle
which coefficients are zero, and the signs of the rest. Once those are known, the answer solves a
linear system, so a few solves finish it exactly.

    S   training sets      d   inputs      M   penalties
"""

from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.batching import batches
from bias_variance_lessons.numerics.rounding import EPSILON
from bias_variance_lessons.numerics.solve import least_squares

QUICK_STEPS = 50


class _Cost(NamedTuple):
    """½θᵀ·gram·θ − momentsᵀθ + penaltiesᵀ|θ|, for inputs scaled to a mean square of 1."""

    gram: Array  # (S, d, d)
    moments: Array  # (S, d)
    penalties: Array  # (S, M, d)


def lasso_with_free_column(data: Array, lambdas: Array) -> Array:
    """Return θ (M, ..., p) for data [Φ, y], shaped (..., n, p + 1). Column 0 has no penalty."""
    free = data[..., :1]
    others = data[..., 1:]
    # Take the free column's part out of the others. For an intercept, that centres them.
    length2 = free.mT @ free
    parts = free.mT @ others / np.where(length2 > 0, length2, 1)
    others = others - free * parts

    theta = np.empty((len(lambdas), *data.shape[:-2], data.shape[-1] - 1))
    is_penalised = lambdas > 0
    if is_penalised.any():
        slopes = lasso_slopes(others[..., :-1], others[..., -1], lambdas[is_penalised])
        theta[is_penalised, ..., 0] = parts[..., 0, -1] - np.vecdot(parts[..., 0, :-1], slopes)
        theta[is_penalised, ..., 1:] = slopes
    if not is_penalised.all():
        theta[~is_penalised] = least_squares(data)
    return theta


def lasso_slopes(X: Array, y: Array, lambdas: Array, steps: int | None = None) -> Array:
    """Return θ (M, ..., d) for centred X (..., n, d) and y (..., n), and λ > 0 (M,).

    With `steps`, stop after so many quick steps. That is near enough to predict with, and much
    faster where there are hundreds of inputs.
    """
    *stack, n, d = X.shape
    theta = np.zeros((len(lambdas), y.size // n, d))
    if d > 0:
        X = X.reshape(-1, n, d)
        y = y.reshape(-1, n)
        for batch in batches(len(y), d * (d + 4 * len(lambdas))):
            theta[:, batch] = _solve(X[batch], y[batch], lambdas, steps)
    return theta.reshape(len(lambdas), *stack, d)


def soft_threshold(z: Array, threshold: Array) -> Array:
    """Move z towards 0 by the threshold, and stop at 0."""
    return np.asarray(z - np.minimum(np.maximum(z, -threshold), threshold))


def _solve(X: Array, y: Array, lambdas: Array, steps: int | None) -> Array:
    """Return θ (M, S, d) for X (S, n, d) and y (S, n)."""
    n = y.shape[-1]
    gram = X.mT @ X / n
    scale = np.sqrt(gram.diagonal(0, 1, 2))
    scale[scale == 0] = 1
    gram /= scale[:, :, None] * scale[:, None, :]
    moments = (y[:, None] @ X)[:, 0] / (n * scale)
    cost = _Cost(gram, moments, lambdas[:, None] / scale[:, None])

    theta = _descend(cost, steps or QUICK_STEPS)
    if steps is None:
        for i in range(len(lambdas)):
            theta[:, i] = _finish(gram, moments, cost.penalties[:, i], theta[:, i])
    return np.asarray(theta.swapaxes(0, 1) / scale)


def _descend(cost: _Cost, steps: int) -> Array:
    """Return θ (S, M, d) after so many steps of FISTA (Beck and Teboulle, 2009).

    Each is a gradient step with momentum, and then a soft threshold.
    """
    # The sum of the eigenvalues' fourth powers bounds the largest, and so gives a safe step.
    fourth_powers = np.sum((cost.gram @ cost.gram) ** 2, axis=(1, 2), keepdims=True)
    rate = 1 / np.maximum(fourth_powers**0.25, 1)
    stay = np.eye(cost.gram.shape[-1]) - rate * cost.gram
    pull = rate * cost.moments[:, None]
    threshold = rate * cost.penalties

    theta = np.zeros(threshold.shape)
    ahead = theta
    for step in range(steps):
        previous = theta
        theta = soft_threshold(ahead @ stay + pull, threshold)
        momentum = step / (step + 4)
        ahead = theta + momentum * (theta - previous)
    return theta


def _finish(gram: Array, moments: Array, penalties: Array, theta: Array) -> Array:
    """Move each set's θ (S, d) to the exact minimum, by trying one pattern of signs after another.

    θ is the minimum when each input in use pulls on the fit exactly as hard as its penalty, and
    none of the others pulls harder. Every move lowers the cost, so no pattern comes up twice.
    """
    finished = theta.copy()
    sets = np.arange(len(theta))
    signs = np.sign(theta)
    pull = moments - (gram @ theta[..., None])[..., 0]
    for _ in range(100 + 20 * theta.shape[-1]):  # in case rounding hides the last gain
        theta = _move(gram, pull - penalties * signs, theta, signs)
        finished[sets] = theta
        pull = moments - (gram @ theta[..., None])[..., 0]
        signs = np.sign(theta)

        size = np.abs(theta).sum(axis=1) + np.abs(moments).max(axis=1)
        rounding = 64 * EPSILON * size[:, None] + 1e-9 * penalties
        is_balanced = np.all(np.abs(pull * signs - penalties) * np.abs(signs) <= rounding, axis=1)
        excess = np.where(signs == 0, np.abs(pull) - penalties - rounding, 0)
        joins = is_balanced & (excess.max(axis=1) > 0)
        strongest = excess[joins].argmax(axis=1)
        signs[joins, strongest] = np.sign(pull[joins, strongest])

        unfinished = joins | ~is_balanced
        if not unfinished.any():
            break
        sets, gram, moments, penalties, theta, signs, pull = (
            values[unfinished] for values in (sets, gram, moments, penalties, theta, signs, pull)
        )
    return finished


def _move(gram: Array, imbalance: Array, theta: Array, signs: Array) -> Array:
    """Go towards the best θ with these signs, until a coefficient reaches 0."""
    direction = _solve_where(gram, imbalance, signs != 0)
    shrinks = direction * signs < 0
    reach = np.divide(-theta, direction, out=np.full(theta.shape, np.inf), where=shrinks)
    length = np.minimum(reach.min(axis=1, keepdims=True), 1)
    return np.where(reach <= length, 0, theta + length * direction)


def _solve_where(gram: Array, sides: Array, is_used: NDArray[np.bool]) -> Array:
    """Solve gram·v = sides in the inputs that are used, and leave v at 0 in the others."""
    count, d = sides.shape
    most = is_used.sum(axis=1).max()
    sets = np.arange(count)[:, None]
    inputs = np.argsort(~is_used, axis=1, kind="stable")[:, :most]  # the used ones first
    is_used = is_used[sets, inputs]

    system = gram.take((sets * d + inputs)[:, :, None] * d + inputs[:, None, :])
    system *= is_used[:, :, None]
    # A trace of ridge lets inputs that copy one another be solved for. The next move makes it good.
    diagonal = np.arange(most)
    system[:, diagonal, diagonal] += np.where(is_used, 4 * EPSILON * sqrt(d), 1)
    solution = np.zeros(sides.shape)
    used_sides = sides[sets, inputs] * is_used
    solution[sets, inputs] = np.linalg.solve(system, used_sides[..., None])[..., 0] * is_used
    return solution
