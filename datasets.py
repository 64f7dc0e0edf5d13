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
    return np.sin(2 * np.pi * np.asarray(x, dtype=float))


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
