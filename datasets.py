"""Targets and data generators."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from linear_models import Array

Target: TypeAlias = Callable[[Array], ArrayLike]


def sine_target(x: ArrayLike) -> Array:
    """Return sin(2πx)."""
    f: Array = np.sin(2 * np.pi * np.asarray(x, dtype=float))
    return f


def evaluate(target: Target, x: Array) -> Array:
    """Return target(x) as floats shaped like x, even if it gives booleans or one constant."""
    return np.broadcast_to(np.asarray(target(x), dtype=float), x.shape)


@dataclass(frozen=True)
class Problem:
    """Training sets of n points, with x ~ U(0, 1) and y = target(x) + N(0, noise_std²)."""

    target: Target
    noise_std: float
    n: int
    evenly_spaced: bool = False  # put the inputs on a grid from 0 to 1 instead

    def inputs(self, rng: np.random.Generator, *stack: int) -> Array:
        """Draw x, shaped (*stack, n)."""
        if self.evenly_spaced:
            return np.tile(np.linspace(0, 1, self.n), (*stack, 1))
        return rng.random((*stack, self.n))

    def labels(self, x: Array, rng: np.random.Generator) -> Array:
        """Draw a noisy label for each x."""
        return evaluate(self.target, x) + rng.normal(0, self.noise_std, x.shape)

    def draw(self, rng: np.random.Generator, *stack: int) -> tuple[Array, Array]:
        """Draw x and y, each shaped (*stack, n)."""
        x = self.inputs(rng, *stack)
        return x, self.labels(x, rng)


def make_sine(
    n: int | tuple[int, ...], rng: np.random.Generator, noise_std: float = 0.3
) -> tuple[Array, Array]:
    """Draw x ~ U(0, 1) and y = sin(2πx) + noise. A shape such as (2000, 30) gives a stack."""
    *stack, size = np.atleast_1d(n)
    return Problem(sine_target, noise_std, size).draw(rng, *stack)


def widest_gap(x: Array) -> tuple[float, float]:
    """Return the ends of the longest stretch of [0, 1] that holds none of the inputs x."""
    edges = np.concatenate([[0], np.sort(x), [1]])
    i = np.diff(edges).argmax()
    return float(edges[i]), float(edges[i + 1])


def make_reservoir(rng: np.random.Generator) -> list[tuple[float, float, str]]:
    """Draw rows of (change in water level, outflow, split) for an imaginary dam.

    Outflow grows as the 2.5th power of the water's height, as through a V-shaped notch.
    """
    rows = []
    for split, count in (("train", 12), ("validation", 21), ("test", 21)):
        level = rng.uniform(-50, 45, count)
        outflow = 5 + 45 * (np.maximum(level + 35, 0) / 80) ** 2.5 + rng.normal(0, 2, count)
        rows += [(x, y, split) for x, y in np.column_stack([level, outflow]).round(2).tolist()]
    return rows


def make_gaussian(
    beta: Array, n: int, noise_std: float, sets: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Draw X ~ N(0, I), shaped (sets, n, d), and y = Xβ + noise, shaped (sets, n)."""
    draws = rng.standard_normal((sets, n, len(beta) + 1))
    X, noise = draws[..., :-1], draws[..., -1]
    return X, X @ beta + noise_std * noise
