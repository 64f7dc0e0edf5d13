"""What polynomials can make of a target: the best one of each degree, and what it leaves over."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.quadrature import Function, Rule
from bias_variance_lessons.numerics.rounding import EPSILON, without_rounding

HIGHEST_DEGREE = 100


class Basis(NamedTuple):
    """Polynomials that are orthonormal under a distribution of x.

    They follow from p₀ = 1 and lengths[j]·pⱼ₊₁ = (x − centres[j])·pⱼ − lengths[j − 1]·pⱼ₋₁.
    A polynomial's mean square over x is the sum of its squared coefficients in this basis.
    """

    centres: Array
    lengths: Array

    def features(self, x: Array, degree: int) -> Array:
        """Return p₀(x) … p_degree(x): (...) → (degree + 1, ...)."""
        p = np.ones((degree + 1, *x.shape))
        for j in range(degree):
            new = (x - self.centres[j]) * p[j]
            if j:
                new -= self.lengths[j - 1] * p[j - 1]
            np.multiply(new, 1 / self.lengths[j], out=p[j + 1])
        return p

    def gauss_points(self, degree: int) -> tuple[Array, Array]:
        """Return degree + 1 points that average a polynomial's square exactly, and √weights."""
        recurrence = np.diag(self.centres[: degree + 1]) + np.diag(self.lengths[:degree], -1)
        x = np.linalg.eigvalsh(recurrence).astype(float)
        return x, 1 / np.hypot.reduce(self.features(x, degree))


def orthonormal_under(x: Array, root_weights: Array, degree: int) -> tuple[Basis, Array]:
    """Return the basis for weighted points, and its values there times `root_weights`."""
    centres = np.empty(degree + 1)
    lengths = np.empty(degree + 1)
    rows = np.empty((degree + 2, len(x)))
    rows[0] = root_weights
    for j in range(degree + 1):
        centres[j] = rows[j] ** 2 @ x
        new = (x - centres[j]) * rows[j]
        if j:
            new -= lengths[j - 1] * rows[j - 1]
        new -= rows[: j + 1] @ new @ rows[: j + 1]  # clears rounding error
        lengths[j] = np.sqrt(new @ new)
        rows[j + 1] = new / (lengths[j] or 1)
    return Basis(centres, lengths), rows[:-1]


class Nodes(NamedTuple):
    """Just enough points to fix a polynomial. Its values there @ `to_coefficients` give it."""

    x: Array
    to_coefficients: Array


class Projection:
    """A target's best polynomials. That of degree k has the first k + 1 `coefficients`.

    errors[k]   its mean squared miss, which is the approximation error
    blur[k]     the rounding error in what `residuals` returns for it
    """

    def __init__(self, target: Function, rule: Rule) -> None:
        self.target = target
        self.rule = rule
        self.values = target(rule.x)
        roots = np.sqrt(rule.weights)
        self.basis, self.rows = orthonormal_under(rule.x, roots, HIGHEST_DEGREE)
        mean = self.values @ rule.weights  # taken out first, so that a large offset loses nothing
        centred = (self.values - mean) * roots
        self.coefficients = self.rows @ centred
        beyond = np.sum((centred - self.coefficients @ self.rows) ** 2)
        self.coefficients[0] += mean
        # Degree k misses by the squares of all the later coefficients.
        later_squares = np.append(self.coefficients[1:] ** 2, beyond)
        errors = np.cumsum(later_squares[::-1])[::-1]
        percentiles = rule.weights.cumsum().searchsorted(np.arange(0.005, 1, 0.01))
        self._typical = self.values[percentiles]
        self.errors = self.settle(errors)

        rounding = 4 * EPSILON * np.sqrt(errors[0] + mean**2)
        self._terms, self._in_series = _usable_series(errors, rounding)
        self.blur = np.where(self._in_series, 4 * EPSILON * np.sqrt(self.errors), rounding / 4)

    def settle(self, errors: Array | float) -> Array:
        """Set to 0 the squared errors that are mere rounding of the target."""
        return without_rounding(errors, self._typical)

    @property
    def is_smooth(self) -> bool:
        """Whether polynomials follow the target to 7 digits, which a kink or a jump forbids."""
        return bool(self.errors[-1] <= 1e-14 * self.errors[0])

    def reaches(self, degree: int, quantile: Function) -> bool:
        """Say whether inputs rarer than 1 in 10¹³ are of no account. In a long tail they count."""
        low, high = quantile(np.array([1e-13, 1 - 1e-13]))
        extreme = (self.rule.x < low) | (self.rule.x > high)
        return bool(np.sum(self.rows[: degree + 1, extreme] ** 2) < 1e-3)

    def nodes(self, degree: int) -> Nodes:
        x, roots = self.basis.gauss_points(degree)
        return Nodes(x, (roots**2 * self.basis.features(x, degree)).T)

    def residuals(self, x: Array, degrees: NDArray[np.int64]) -> tuple[Array, Array]:
        """Return target − best polynomial (M, ...) at x (...), and the basis there.

        A wild fit magnifies the rounding of its labels. Where the target is the sum of its series,
        a residual is summed from the later terms, so that it has 16 digits however small it is.
        """
        top = int(degrees.max())
        last = max(top, self._terms)
        p = self.basis.features(x, last)
        coefficients = self.coefficients[: last + 1]
        terms = np.arange(last + 1)
        is_earlier = terms <= degrees[:, None]  # (M, terms)
        is_later = ~is_earlier & (terms <= self._terms)
        in_series = self._in_series[degrees]

        later = np.where(is_later, coefficients, 0)
        earlier = np.where(is_earlier, coefficients, 0)
        residuals = np.tensordot(np.where(in_series[:, None], later, -earlier), p, 1)
        if not in_series.all():
            residuals[~in_series] += self.target(x)
        return residuals, p[: top + 1]


def _usable_series(errors: Array, rounding: float) -> tuple[int, NDArray[np.bool]]:
    """Return the last term above rounding, and the degrees whose residual the series gives."""
    if errors[-1] > rounding**2:
        return 0, np.zeros(len(errors), dtype=bool)
    last = int(np.argmax(errors <= (2 * rounding) ** 2))
    usable = errors > (1e4 * rounding) ** 2
    is_polynomial = last == 0 or errors[last - 1] > (1e8 * rounding) ** 2  # it ends abruptly
    return last, usable | is_polynomial


def has_jump(target: Function, low: float, high: float) -> bool:
    """Say whether a function jumps inside a range: bisect its largest step and see if it stays."""
    x = np.linspace(low, high, 4099)[1:-1]
    steps = np.abs(np.diff(target(x)))
    largest = steps.max()
    for _ in range(30):
        x = np.linspace(x[steps.argmax()], x[steps.argmax() + 1], 3)
        steps = np.abs(np.diff(target(x)))
    return bool(steps.max() > largest / 2)
