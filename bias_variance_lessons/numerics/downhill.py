"""Slopes and downhill searches for a least-squares cost, written as cost(θ, Φ, y, λ)."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.solve import triangular_factor

OfTheta: TypeAlias = Callable[[Array, Array, Array, float], Any]


def numerical_gradient(cost: OfTheta, theta: Array, Phi: Array, y: Array, lam: float) -> Array:
    """Take central differences. They are exact for a quadratic, so wide steps lose least."""
    widths = (1 + np.abs(Phi @ theta - y).max()) / np.abs(Phi).max(axis=0)
    rises = [cost(theta + h, Phi, y, lam) - cost(theta - h, Phi, y, lam) for h in np.diag(widths)]
    return np.asarray(rises / (2 * widths))


@np.errstate(all="ignore")  # unscaled powers may overflow
def search_downhill(cost: OfTheta, gradient: OfTheta, Phi: Array, y: Array) -> Array:
    """Search for the best θ at λ = 0 with SciPy's optimiser TNC, from θ = 1."""
    from scipy.optimize import minimize  # slow to import, so not at the top

    if len(y) > 1000:  # a few rows can stand in for all, with the same cost at every θ
        R = triangular_factor(np.column_stack([Phi, y]))
        R *= (len(R) / len(y)) ** 0.5
        Phi, y = R[:, :-1], R[:, -1]
    start = np.ones(Phi.shape[1])
    found = minimize(cost, start, (Phi, y, 0), "TNC", gradient, options={"maxfun": 10_000})
    return np.asarray(found.x)
