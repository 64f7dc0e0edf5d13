"""Turn a least-squares model's scores for classes into chances.

Fitted to 0/1 columns, such a model ranks the classes well, but its scores run below 0 and above 1,
and are too timid where classes are easy to tell apart. A small logistic regression puts that right:

    the chance of class k  ∝  exp(sharpness · scoreₖ + offsetₖ)
"""

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.your_data.classes import all_chances

PENALTY = 0.02  # keeps the sharpness finite where the scores tell the classes apart perfectly
MOST_STEPS = 30


def calibrated(scores: Array, tried: Array, truth: Array) -> Array:
    """Return chances for `scores` (m, K), learnt from held-out scores and their truth (t, K)."""
    weights = _learn(all_chances(tried).clip(-1, 2), all_chances(truth))
    chances = np.exp(_log_chances(all_chances(scores), weights))
    return chances[:, -scores.shape[1] :]


def _log_chances(scores: Array, weights: Array) -> Array:
    """weights[0] is the sharpness, and the others are the classes' offsets."""
    logits = weights[0] * scores + weights[1:]
    logits -= logits.max(axis=1, keepdims=True)
    return np.asarray(logits - np.log(np.exp(logits).sum(axis=1, keepdims=True)))


def _learn(scores: Array, truth: Array) -> Array:
    """Find the likeliest weights by Newton's method, halving any step that does not help."""

    def cost(weights: Array) -> float:
        return float(
            PENALTY * weights @ weights / 2 - np.vdot(truth, _log_chances(scores, weights))
        )

    ignoring_scores = np.append(0, np.log(truth.sum(axis=0) + 0.5))
    ignoring_scores[1:] -= ignoring_scores[1:].mean()
    weights = ignoring_scores
    lowest = cost(weights)
    for _ in range(MOST_STEPS):
        step = _newton_step(scores, truth, weights)
        while cost(weights + step) > lowest:
            step /= 2
        weights = weights + step
        previous = lowest
        lowest = cost(weights)
        if previous - lowest < 0.01:
            break
    # Leaving a row out tilts a fit against that row, so useless scores can seem to work backwards.
    return weights if weights[0] > 0 else ignoring_scores


def _newton_step(scores: Array, truth: Array, weights: Array) -> Array:
    chances = np.exp(_log_chances(scores, weights))
    excess = chances - truth
    gradient = np.append(np.vdot(excess, scores), excess.sum(axis=0)) + PENALTY * weights

    strays = scores - np.sum(chances * scores, axis=1, keepdims=True)
    curvature = np.empty((len(weights), len(weights)))
    curvature[0, 0] = np.sum(chances * strays**2)
    curvature[0, 1:] = np.sum(chances * strays, axis=0)
    curvature[1:, 0] = curvature[0, 1:]
    curvature[1:, 1:] = np.diag(chances.sum(axis=0)) - chances.T @ chances
    return np.asarray(-np.linalg.solve(curvature + PENALTY * np.eye(len(weights)), gradient))
