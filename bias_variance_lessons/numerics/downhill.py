"""Slopes and downhill searches for a least-squares cost, written as cost(θ, Φ, y, λ)."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.solve import triangular_factor

Cost: TypeAlias = Callable[[Array, Array, Array, float], float]
Gradient: TypeAlias = Callable[[Array, Array, Array, float], Array]

MANY_ROWS = 1000
MOST_EVALUATIONS = 10_000


def numerical_gradient(cost: Cost, theta: Array, Phi: Array, y: Array, lam: float) -> Array:
    """Nudge each θⱼ up and down by h, and return (cost above − cost below) / 2h.

    That is exact for a quadratic cost at any h, and a wide h loses least to rounding.
    """
    largest_miss = np.abs(Phi @ theta - y).max()
    slopes = np.empty(len(theta))
    for j in range(len(theta)):
        nudge = np.zeros(len(theta))
        nudge[j] = (1 + largest_miss) / np.abs(Phi[:, j]).max()
        above = cost(theta + nudge, Phi, y, lam)
        below = cost(theta - nudge, Phi, y, lam)
        slopes[j] = (above - below) / (2 * nudge[j])
    return slopes


@np.errstate(all="ignore")  # unscaled powers may overflow
def search_downhill(cost: Cost, gradient: Gradient, Phi: Array, y: Array) -> Array:
    """Search for the best θ at λ = 0 with SciPy's optimiser TNC, from θ = 1."""
    from scipy.optimize import minimize  # slow to import, so not at the top

    if len(y) > MANY_ROWS:
        Phi, y = _few_rows_with_the_same_cost(Phi, y)
    found = minimize(
        cost,
        x0=np.ones(Phi.shape[1]),
        args=(Phi, y, 0),
        method="TNC",
        jac=gradient,
        options={"maxfun": MOST_EVALUATIONS},
    )
    return np.asarray(found.x)


def _few_rows_with_the_same_cost(Phi: Array, y: Array) -> tuple[Array, Array]:
    """Return a few rows whose mean squared error equals that of all the rows, at every θ."""
    R = triangular_factor(np.column_stack([Phi, y]))
    R *= np.sqrt(len(R) / len(y))
    return R[:, :-1], R[:, -1]
