"""Polynomials in one input of any units, such as years: plain, and with ridge's penalty.

The models take stacks of training sets, x and y (..., n), and predict (M, ..., m).
"""

from collections.abc import Sequence

import numpy as np
from numpy.polynomial.polynomial import polyvander

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.batching import batches
from bias_variance_lessons.numerics.held_out import ERROR_CAP
from bias_variance_lessons.numerics.lifting import Model, takes_stacks
from bias_variance_lessons.numerics.orthonormal import fit_degrees, orthonormal_polynomials
from bias_variance_lessons.numerics.rounding import without_rounding
from bias_variance_lessons.numerics.solve import penalised_least_squares, triangular_factor
from bias_variance_lessons.numerics.splitting import codes_of

LEAST_DIVISOR = 1e-6  # below this, 1 − leverage has lost too many digits to divide by


def plain_polynomials(degrees: Sequence[int]) -> Model:
    """Return least squares at each degree. One that the rows cannot support falls back."""

    @takes_stacks
    @np.errstate(over="ignore", invalid="ignore")  # far from the rows, a high degree can overflow
    def model(x: Array, y: Array, x_new: Array) -> Array:
        return _capped(fit_degrees(x, y, x_new, degrees))

    return model


def ridge_on_powers(
    degree: int,
    lambdas: Sequence[float],
    centred: bool = True,
    ddof: int = 0,
    summed: bool = False,
) -> Model:
    """Return ridge at each λ on the powers of x, standardised by the training rows alone.

    It minimises mean((Φθ − y)²) + λ‖θ‖², with a free intercept.

    centred  take powers of x − x̄, and not of x itself
    ddof     a column's variance is its sum of squares over n − ddof
    summed   set λ against the sum of the squared misses, and not their mean
    """
    if degree == 0:  # there is nothing to penalise
        return plain_polynomials([0] * len(lambdas))

    @takes_stacks
    @np.errstate(over="ignore", invalid="ignore")
    def model(x: Array, y: Array, x_new: Array) -> Array:
        n = x.shape[-1]
        origin = x.mean(axis=-1, keepdims=True) if centred else 0
        reach = np.abs(x - origin).max(axis=-1, keepdims=True)
        unit = np.where(reach > 0, reach, np.inf)  # standardising undoes it, but nothing overflows
        y_mean = y.mean(axis=-1, keepdims=True)

        # R's first row holds the columns' means, and the others hold how the columns vary.
        R = _few_rows((x - origin) / unit, y - y_mean, degree)
        means = R[..., :1, :-1] / R[..., :1, :1]
        R[..., 0, :] = 0
        spreads = np.linalg.norm(R[..., :-1], axis=-2, keepdims=True) / max(n - ddof, 1) ** 0.5
        spreads[spreads <= 1e-12 * np.abs(means)] = np.inf  # a constant column drops out
        R[..., :-1] /= spreads

        penalties = np.multiply(lambdas, 1.0 if summed else float(n))
        theta = penalised_least_squares(R[..., 1:], penalties, free=0)
        Phi_new = (polyvander((x_new - origin) / unit, degree) - means) / spreads
        return _capped((Phi_new[..., 1:] @ theta[..., None])[..., 0] + y_mean)

    return model


def _capped(predictions: Array) -> Array:
    """Limit predictions that overflowed, or nearly, so that they can still be squared."""
    cap = ERROR_CAP**0.5
    np.fmin(predictions, cap, out=predictions)
    return np.asarray(np.fmax(predictions, -cap, out=predictions))


def _few_rows(u: Array, y: Array, degree: int) -> Array:
    """Return the R of [1, u, …, u^degree, y] = QR, on which any fit has the same squared error."""
    factors = []
    for rows in batches(u.shape[-1], u[..., 0].size * (degree + 2)):
        columns: Array = np.asarray(polyvander(u[..., rows], degree + 1))
        columns[..., -1] = y[..., rows]
        factors.append(triangular_factor(columns))
    if len(factors) == 1:
        return factors[0]
    return triangular_factor(np.concatenate(factors, axis=-2))


def training_errors(x: Array, y: Array, degrees: Sequence[int]) -> Array:
    """Return each degree's mean squared error (M,) on the rows (n,) that it was fitted to."""
    residuals = fit_degrees(x, y, x, degrees) - y
    return without_rounding(np.mean(residuals**2, axis=-1), y)


def leave_one_out(x: Array, y: Array, degrees: Sequence[int], whole_x: bool = False) -> Array:
    """Return the exact leave-one-out error (M,) of each degree."""
    return without_rounding(leave_one_out_misses(x, y, degrees, whole_x).mean(axis=-1), y)


@np.errstate(over="ignore", invalid="ignore")
def leave_one_out_misses(
    x: Array, y: Array, degrees: Sequence[int], whole_x: bool = False
) -> Array:
    """Return each row's squared miss (M, n) when it is left out, from a single fit.

    Leaving out row i divides its residual by 1 − hᵢ, where the leverage hᵢ is the share of its
    fitted value that its own label supplies. With `whole_x`, rows that share an x leave together.
    """
    degrees = list(degrees)
    unit = codes_of(x) if whole_x else np.arange(len(x))
    together = np.bincount(unit)[unit]
    residuals = y - y.mean()
    leverages = np.zeros(len(x))
    misses = {}
    refitted: dict[int, Array] = {}
    for k, polynomial in enumerate(orthonormal_polynomials(x, x[:0], max(degrees))):
        residuals = residuals - (polynomial @ residuals) * polynomial
        leverages += polynomial**2
        if k not in degrees:
            continue
        pull = leverages * np.bincount(unit, residuals)[unit]
        divisor = 1 - leverages * together
        misses[k] = residuals + pull / np.maximum(divisor, LEAST_DIVISOR)
        for left in np.unique(unit[divisor < LEAST_DIVISOR]):
            out = unit == left
            if left not in refitted:
                refitted[left] = fit_degrees(x[~out], y[~out], x[out][:1], degrees)
            misses[k][out] = y[out] - refitted[left][degrees.index(k)]
    return np.asarray(np.fmin(np.square([misses[k] for k in degrees]), ERROR_CAP))
