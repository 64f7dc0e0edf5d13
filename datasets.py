"""Targets, and the problems whose training sets are drawn from them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from bias_variance_lessons.numerics.arguments import (
    Array,
    amounts,
    count,
    counts,
    distribution,
    finite,
    generator,
    quantile_function,
)
from bias_variance_lessons.numerics.quadrature import Rule, resolving_rule
from bias_variance_lessons.numerics.user_code import call_on

Target: TypeAlias = Callable[[Array], ArrayLike]


def sine_target(x: ArrayLike) -> Array:
    """Return sin(2πx)."""
    return np.sin(2 * np.pi * finite("x", x))


def step_target(x: Array) -> Array:
    """Return −1 left of x = ½, and 1 from there on."""
    return np.where(x < 0.5, -1.0, 1.0)


def spike_target(x: Array) -> Array:
    """Return a narrow bump at x = ½."""
    return 3 * np.exp(-(((x - 0.5) / 0.04) ** 2))


@dataclass(frozen=True)
class Problem:
    """Training sets of n points, with y = target(x) + N(0, noise_std²)."""

    target: Target
    noise_std: float | Target  # a number, or a function of x
    n: int
    inputs: Any = "uniform"  # on [0, 1]; or "even", a grid; or a scipy.stats distribution

    def __post_init__(self) -> None:
        count("n", self.n, least=1)
        distribution("inputs", self.inputs)
        if not callable(self.noise_std):
            amounts("noise_std", [self.noise_std])

    def f(self, x: Array) -> Array:
        """Return the target at x."""
        return call_on("TARGET", self.target, x)

    def sigma(self, x: Array) -> Array:
        """Return the noise's standard deviation at x."""
        if not callable(self.noise_std):
            return np.broadcast_to(float(self.noise_std), x.shape)
        sigma = call_on("NOISE_STD", self.noise_std, x)
        amounts("NOISE_STD(x)", sigma.min())
        return sigma

    def quantile(self, t: Array) -> Array:
        """Return the x below which the share t of all inputs lie."""
        if isinstance(self.inputs, str):
            return t
        inside = t.clip(1e-16, 1 - 1e-16)  # at exactly 0 or 1, x could be infinite
        return quantile_function(self.inputs)(inside)

    def draw_inputs(self, rng: np.random.Generator, *stack: int) -> Array:
        """Draw x, shaped (*stack, n)."""
        if self.inputs == "even":
            return np.tile(np.linspace(0, 1, self.n), (*stack, 1))
        return self.quantile(generator(rng).random((*stack, self.n)))

    def labels(self, x: Array, rng: np.random.Generator) -> Array:
        """Draw a noisy label for each x."""
        return self.f(x) + self.sigma(x) * generator(rng).standard_normal(x.shape)

    def draw(self, rng: np.random.Generator, *stack: int) -> tuple[Array, Array]:
        """Draw x and y, each shaped (*stack, n)."""
        x = self.draw_inputs(rng, *stack)
        return x, self.labels(x, rng)

    def test_points(self, degree: int | None = None) -> Rule:
        """Return x and weights to average over. Polynomials of a known degree need fewer."""
        quantile = None if isinstance(self.inputs, str) else self.quantile
        return resolving_rule(self.f, self.sigma, degree, quantile)

    @property
    def noise(self) -> float:
        """The irreducible error: σ², averaged over x."""
        if not callable(self.noise_std):
            return float(self.noise_std) ** 2
        x, weights = self.test_points()
        return float(self.sigma(x) ** 2 @ weights)

    def grid(self, points: int = 300) -> Array:
        """Return evenly spaced x across the inputs' range, to draw curves on."""
        edge = 0 if isinstance(self.inputs, str) else 0.002  # a distribution may have no end
        low, high = self.quantile(np.array([edge, 1.0 - edge]))
        return np.linspace(low, high, points)


def make_sine(
    n: int | tuple[int, ...], rng: np.random.Generator, noise_std: float = 0.3
) -> tuple[Array, Array]:
    """Draw x ~ U(0, 1) and y = sin(2πx) + noise. A shape such as (2000, 30) gives a stack."""
    *stack, size = counts("n", n)
    return Problem(sine_target, noise_std, size).draw(rng, *stack)


def make_reservoir(rng: np.random.Generator) -> list[tuple[float, float, str]]:
    """Draw rows of (change in water level, outflow, split) for an imaginary dam.

    Outflow grows as the 2.5th power of the water's height, as through a V-shaped notch.
    """
    rows = []
    for split, size in (("train", 12), ("validation", 21), ("test", 21)):
        level = rng.uniform(-50, 45, size)
        height = np.maximum(level + 35, 0)  # above the bottom of the notch
        outflow = 5 + 45 * (height / 80) ** 2.5 + rng.normal(0, 2, size)
        for x, y in zip(level.round(2).tolist(), outflow.round(2).tolist(), strict=True):
            rows.append((x, y, split))
    return rows
