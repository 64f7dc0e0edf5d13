"""A fitted polynomial, written in few digits for a user to copy."""

from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyval, polyvander

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.orthonormal import fit_degrees
from bias_variance_lessons.numerics.rounding import EPSILON
from bias_variance_lessons.numerics.solve import least_squares

GRID_POINTS = 200  # where the written equation is checked, besides the rows themselves


class Equation(NamedTuple):
    """y = c₀ + c₁u + c₂u² + …, with u = (x − centre)/scale. Every number is as it prints."""

    centre: float
    scale: float
    coefficients: list[float]

    def __call__(self, x: Array) -> Array:
        return np.asarray(polyval((x - self.centre) / self.scale, self.coefficients))

    def __str__(self) -> str:
        """Return y in terms of u, as Python reads it."""
        terms = []
        for power, coefficient in enumerate(self.coefficients):
            factor = {0: "", 1: "*u"}.get(power, f"*u**{power}")
            if coefficient != 0:
                terms.append(f"{coefficient}{factor}")
        return " + ".join(terms).replace("+ -", "- ") or "0"


def equation(x: Array, y: Array, degree: int) -> Equation | None:
    """Write the fit in few digits, yet true to 1% of its residual. None if 16 digits are too few.

    Powers of x itself would not do: for years, they are huge and cancel one another.
    """
    places = 1 - floor(log10(np.ptp(x) / 2 or 1))
    centre = round(float(x.min() + x.max()) / 2, places)
    scale = round(float(np.abs(x - centre).max()), places) or 1.0

    points = np.append(np.linspace(x.min(), x.max(), GRID_POINTS), x)
    fit = fit_degrees(x, y, points, [degree])[0]
    rounding = 1e-9 * y.std() + 8 * EPSILON * np.abs(y).max()
    allowed = max(0.01 * np.std(y - fit[GRID_POINTS:]), rounding) or 1.0

    powers = polyvander((points - centre) / scale, degree)
    theta = least_squares(np.column_stack([powers, fit - y.mean()]))
    theta[0] += y.mean()
    decimals = ceil(-log10(allowed / (degree + 1)))  # as |u| ≤ 1, the terms' errors at most add up
    written = Equation(centre, scale, [round(float(c), decimals) for c in theta])
    return written if np.abs(written(points) - fit).max() <= allowed else None
