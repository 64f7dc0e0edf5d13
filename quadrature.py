"""Averages over x ~ U(0, 1) by Gauss–Legendre rules, and what polynomials make of a target.

A rule with m nodes is exact up to degree 2m − 1, so a few dozen nodes do the work of
thousands of random test points and add no noise of their own.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from datasets import Target, evaluate
from linear_models import Array, to_unit_interval

HIGHEST_DEGREE = 100


class Rule(NamedTuple):
    """E[g(x)] is g(x) @ weights."""

    x: Array
    weights: Array


@cache
def gauss_rule(nodes: int) -> Rule:
    """Return the Gauss–Legendre rule on [0, 1]."""
    u, weights = legendre.leggauss(nodes)
    return Rule((u + 1) / 2, weights / 2)


@cache
def fine_rule() -> Rule:
    """Return a rule for targets with kinks or jumps: 256 panels, narrower towards the ends."""
    edges = (1 - np.cos(np.linspace(0, np.pi, 257))) / 2
    widths, panel = np.diff(edges)[:, None], gauss_rule(8)
    return Rule((edges[:-1, None] + widths * panel.x).ravel(), (widths * panel.weights).ravel())


def legendre_features(x: Array, degree: int) -> Array:
    """Return polynomials that are orthonormal under U(0, 1): (..., n) → (..., n, degree + 1)."""
    features = legendre.legvander(to_unit_interval(x), degree)
    return np.asarray(features * np.sqrt(2 * np.arange(degree + 1) + 1))


class Projection(NamedTuple):
    """A target's best polynomials. That of degree k uses the first k + 1 coefficients."""

    coefficients: Array  # of `legendre_features`
    errors: Array  # errors[k] is degree k's approximation error
    rounding: float  # a squared error below this is rounding error

    @property
    def is_smooth(self) -> bool:
        """Whether polynomials follow the target to 7 digits, which a kink or a jump forbids."""
        return bool(self.errors[-1] <= 1e-14 * self.errors[0])


@cache
def project(target: Target) -> Projection:
    """Project the target, in L², on the polynomials of each degree."""
    x, weights = fine_rule()
    f, features = evaluate(target, x), legendre_features(x, HIGHEST_DEGREE)
    coefficients = (f * weights) @ features
    beyond = (f - features @ coefficients) ** 2 @ weights
    errors = np.cumsum(np.append(coefficients[1:] ** 2, beyond)[::-1])[::-1]
    rounding = 1e-24 * float(f**2 @ weights)
    return Projection(coefficients, np.where(errors > rounding, errors, 0), rounding)


def scoring_rule(target: Target, degree: int) -> Rule:
    """Return a small rule that integrates (polynomial − target)² well."""
    errors = project(target).errors
    resolved = np.flatnonzero(errors <= 1e-20 * errors[0])
    return gauss_rule(max(degree, int(resolved[0]), 15) + 1 if resolved.size else 400)


def has_jump(target: Target) -> bool:
    """Say whether the target jumps inside (0, 1): bisect its largest step and see if it stays."""
    x = np.linspace(1e-6, 1 - 1e-6, 4097)
    steps = np.abs(np.diff(evaluate(target, x)))
    largest = steps.max()
    for _ in range(30):
        x = np.linspace(x[steps.argmax()], x[steps.argmax() + 1], 3)
        steps = np.abs(np.diff(evaluate(target, x)))
    return bool(steps.max() > largest / 2)


def symmetry(target: Target) -> str | None:
    """Return "odd" or "even" if the target, less its mean, is so about x = ½."""
    f = evaluate(target, fine_rule().x)  # the nodes are symmetric, so reversing mirrors
    tolerance = 1e-9 * np.ptp(f)
    if np.ptp(f + f[::-1]) < tolerance:
        return "odd"
    return "even" if np.ptp(f - f[::-1]) < tolerance else None
