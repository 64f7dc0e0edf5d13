"""What the inputs alone decide about a fit that is linear in y: its miss, and its noise gain.

    D   sets of inputs      M   models      n   points in a set      p   coefficients

Polynomials are held as coefficients in the projection's orthonormal basis.
"""

from __future__ import annotations

from functools import lru_cache
from math import hypot
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.estimate import Estimate
from bias_variance_lessons.numerics.orthonormal import orthonormal_polynomials
from bias_variance_lessons.numerics.projection import Projection, orthonormal_under
from bias_variance_lessons.numerics.quadrature import gauss_rule
from bias_variance_lessons.numerics.rounding import EPSILON
from bias_variance_lessons.numerics.sampling import Weights, on_gappy_uniforms, plan_for_span

# The factor of gᵀEg in `_guess`. Any keeps the mean right. The series' own 2 leaves a remainder
# so skewed that its standard error is too often too small.
SECOND_TERM = 1.5


class Average(NamedTuple):
    """One model's errors over all sets of inputs."""

    extra_bias2: Estimate  # beyond the approximation error
    variance: Estimate
    estimation: Estimate
    rounding: float


class Fits(NamedTuple):
    """Each model's error on each set of inputs, with the noise averaged out."""

    miss: Array  # (M, D, p) the fit to noise-free labels, less the best polynomial
    squared: Array  # (M, D) the mean square of that over x
    noise: Array  # (M, D) the variance that the labels' noise adds
    rounding: Array  # (M, D) the variance that rounding may add

    @staticmethod
    def by_model(batches: list[Fits]) -> list[Fits]:
        """Join batches of sets, and return each model's fits, which have no axis M."""
        joined = [np.hstack(field) for field in zip(*batches, strict=True)]
        return [Fits(*model) for model in zip(*joined, strict=True)]

    @np.errstate(all="ignore")
    def average(self, weights: Weights) -> Average:
        errors = self.squared + self.noise
        mean_miss = weights.each @ self.miss
        estimation = weights.mean(errors)
        # The square of an average holds that average's own variance, which is not bias.
        scatter = np.sum(weights.strays(self.miss.T) ** 2)
        extra = max(min(float(mean_miss @ mean_miss - scatter), float(estimation)), 0.0)
        pull = 2 * self.miss @ mean_miss  # each draw's effect on ‖mean_miss‖²
        bias2 = weights.mean(pull)
        variance = weights.mean(errors - pull)
        bias2_se = hypot(bias2.se, scatter, weights.each**2 @ self.rounding)
        return Average(
            extra_bias2=Estimate(extra, bias2_se, bias2.samples),
            variance=Estimate(estimation - extra, variance.se, variance.samples),
            estimation=estimation,
            rounding=float(np.abs(weights.each) @ self.rounding),
        )


class LeastSquares:
    """Least squares at several degrees below n, from one orthonormal basis for each set."""

    def __init__(self, best: Projection, degrees: range, n: int, random_inputs: bool) -> None:
        self.best = best
        self.degrees = np.array(degrees)
        self.top = degrees[-1]
        self.included = (np.arange(self.top + 1) <= self.degrees[:, None]).astype(float)  # (M, p)
        self.nodes, self.to_coefficients = best.nodes(self.top)

        # The guess of `_guess` is good where no single point can outweigh the rest of its set.
        residuals, basis = best.residuals(best.rule.x, self.degrees)
        pull = self.included @ basis**2  # n times the weight of a point at x in its own fit
        is_guessable = pull.max(axis=1) <= max(n / 7, 1)  # true of the first few degrees
        self.guessed = int(is_guessable.sum()) if random_inputs else 0
        guessed_squares = residuals**2 * (pull - SECOND_TERM * pull * (pull - 1) / n) / n
        self.mean_guess = guessed_squares @ best.rule.weights

    def __call__(self, x: Array, sigma: Array | None) -> Fits:
        n = x.shape[-1]
        own = orthonormal_polynomials(x, self.nodes, self.top)
        old = own[..., :n]  # each set's own polynomials at its inputs: (D, p, n)
        new = own[..., n:] @ self.to_coefficients  # the same as coefficients: (D, p, p)
        residuals, basis = self.best.residuals(x, self.degrees)
        residuals = residuals.swapaxes(0, 1)  # (D, M, n)
        basis = basis.swapaxes(0, 1)  # (D, p, n)
        # A fit to the residuals is the fit to the target, less the best polynomial.
        miss = (self.included * (residuals @ old.mT)) @ new
        squared = np.vecdot(miss, miss)
        gain = np.vecdot(new, new) @ self.included.T
        if self.guessed:
            low = slice(self.guessed)
            guess, guessed_square = _guess(self.included[low], residuals[:, low], basis)
            miss[:, low] -= guess
            squared[:, low] += self.mean_guess[low] - guessed_square
        noise = np.zeros_like(gain) if sigma is None else _noise(old, new, self.included, sigma)
        rounding = gain * self.best.blur[self.degrees] ** 2
        return Fits(miss.swapaxes(0, 1), squared.T, noise.T, rounding.T)


def _guess(included: Array, residuals: Array, basis: Array) -> tuple[Array, Array]:
    """Guess each miss and its square from sums over the points, whose means are known exactly.

    With g = Φᵀr/n and ΦᵀΦ/n = I + E, the miss is (I + E)⁻¹g ≈ g, whose mean is 0, and its square
    is about ‖g‖² − 2gᵀEg. Subtracting a guess and adding its mean removes most of the scatter.
    """
    n = basis.shape[-1]
    g = included * (residuals @ basis.mT) / n
    at_x = g @ basis
    square = np.vecdot(g, g)
    return g, square - SECOND_TERM * (np.vecdot(at_x, at_x) / n - square)


def ridge_fits(
    best: Projection, preds: Array, Phi: Array, Phi_new: Array, sigma: Array, lambdas: Array
) -> Fits:
    """Describe ridge fits to noise-free labels, given as predictions (M, D, p) at `best.nodes`.

    Ridge scales the labels' part along each singular direction of the centred features by
    s/(s² + nλ), which gives its noise. λ = 0 stands for the shortest θ, whose intercept counts.
    """
    n, p = Phi.shape[-2:]
    to_coefficients = best.nodes(p - 1).to_coefficients
    miss = (preds - best.coefficients[0]) @ to_coefficients
    miss[..., 1:] -= best.coefficients[1:p]

    free = 1 if lambdas.any() else 0  # columns that the penalty spares
    centre = Phi[..., 1:].mean(axis=-2, keepdims=True) if free else 0
    U, s, Vt = np.linalg.svd(Phi[..., free:] - centre, full_matrices=False)
    damped = s[:, None] ** 2 + n * lambdas[:, None]  # (D, M, directions)
    old = U.mT
    new = Vt @ (Phi_new[:, free:] - centre).mT @ to_coefficients
    shares = s[:, None] / damped
    if free:  # the intercept is one more direction, the same in every set
        old = _prepend(np.full(n, n**-0.5), old)
        new = _prepend(np.eye(p)[0], new)
        shares = _prepend(np.full(len(lambdas), n**-0.5), shares.mT).mT
    noise = _noise(old, new, shares, sigma)
    gain = np.vecdot(shares**2, np.vecdot(new, new)[:, None])
    condition2 = s.max(axis=-1, keepdims=True, initial=0) ** 2 / damped.min(axis=-1, initial=np.inf)
    rounding = gain * best.blur.max() ** 2 + noise * EPSILON**2 * condition2
    return Fits(miss, np.vecdot(miss, miss), noise.T, rounding.T)


def _prepend(row: Array, stack: Array) -> Array:
    return np.concatenate([np.broadcast_to(row, (len(stack), 1, len(row))), stack], axis=1)


def _noise(old: Array, new: Array, shares: Array, sigma: Array) -> Array:
    """Return the variance (D, M) of the fit Σⱼ sharesⱼ·(oldⱼ·y)·newⱼ, for y of deviation σ."""
    scaled = old * sigma[:, None]
    return np.asarray(np.vecdot(shares @ ((scaled @ scaled.mT) * (new @ new.mT)), shares))


@lru_cache(maxsize=64)
def noise_gains(n: int, top: int, seed: int) -> tuple[Estimate, ...]:
    """Return the variance per unit of σ² of each degree up to `top`, for uniform inputs.

    A fit does not change if x is shifted and scaled. So the outer inputs are put at 0 and 1,
    only the others are drawn, and the test point is averaged over exactly: see `span_points`.
    """
    nodes, roots = span_points(n, top)
    rng = np.random.default_rng([seed, top, 1])

    @np.errstate(all="ignore")
    def gains(inside: Array) -> Array:
        x = np.pad(inside, [(0, 0), (1, 1)], constant_values=(0, 1))
        new = orthonormal_polynomials(x, nodes, top)[..., n:] * roots
        # Near degree 50 a few draws overflow. Their weight is next to nothing, but 0 × ∞ is nan.
        return np.asarray(np.fmin(np.cumsum(np.vecdot(new, new), axis=1), 1e300))

    parts, weights = on_gappy_uniforms(gains, n - 2, top, plan_for_span(n, top), rng)
    return tuple(weights.mean(gain) for gain in np.concatenate(parts).T)


def span_points(n: int, degree: int) -> tuple[Array, Array]:
    """Return test points and √weights, on the scale where n uniform inputs span [0, 1].

    A test point's density is (n − 1)/(n + 1) inside the span, and (1 + d)⁻ⁿ times that at a
    distance d outside it, wherever the other inputs are. Outside, integrate over 1/(1 + d).
    """
    z, weights = gauss_rule(128)
    reach = 1 - np.exp(-(40 + 6 * degree) / (n - 2 * degree - 1))  # the rest adds nothing
    outer = 1 - reach * z
    outer_roots = np.sqrt(reach * weights) * outer ** (n / 2 - 1)
    x = np.concatenate([z, 1 / outer, 1 - 1 / outer])
    roots = np.concatenate([np.sqrt(weights), outer_roots, outer_roots])
    basis, _ = orthonormal_under(x, roots * np.sqrt((n - 1) / (n + 1)), degree)
    return basis.gauss_points(degree)
