"""Averages over x by Gauss–Legendre rules.

A rule with m nodes is exact up to degree 2m − 1, so a few dozen weighted test points do the work
of thousands of random ones, and add no noise of their own.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.rounding import EPSILON

Function: TypeAlias = Callable[[Array], Array]

FINEST = 1024  # the most panels that [0, 1] is cut into, which places a jump to about 0.0001


class Rule(NamedTuple):
    """E[g(x)] is g(x) @ weights."""

    x: Array
    weights: Array


@cache
def gauss_rule(nodes: int) -> Rule:
    """Return the Gauss–Legendre rule on [0, 1]."""
    u, weights = np.polynomial.legendre.leggauss(nodes)
    return Rule((u + 1) / 2, weights / 2)


def panel_rule(starts: Array, width: float, nodes: int, quantile: Function | None) -> Rule:
    """Return a Gauss rule (panels, nodes) on each panel, for x uniform or with this quantile."""
    s = starts[:, None] + width * gauss_rule(nodes).x
    weights = np.broadcast_to(width * gauss_rule(nodes).weights, s.shape)
    if quantile is None:
        return Rule(s, weights)
    total = s**4 + (1 - s) ** 4  # t = s⁴/total crowds the nodes into the distribution's tails
    return Rule(quantile(s**4 / total), weights * 4 * (s * (1 - s)) ** 3 / total**2)


def resolving_rule(
    target: Function, sigma: Function, degree: int | None, quantile: Function | None = None
) -> Rule:
    """Return test points that follow the target, the noise, and any polynomial of this degree.

    A panel is halved until it agrees with a very fine rule, so a spike or a jump gets more points.
    With no degree, there are about 200 to begin with, which serves a model of any shape.
    """
    moments, fine, tolerance = _reference(target, sigma, quantile)
    nodes = 12 if degree is None else max(degree + 8, 16)
    panels = 16 if degree is None else 8 if quantile else 1
    unsettled: NDArray[np.int64] = np.arange(panels)
    found = []
    while unsettled.size:
        rule = panel_rule(unsettled / panels, 1 / panels, nodes, quantile)
        exact = fine.reshape(len(fine), panels, -1).sum(axis=-1)[:, unsettled]
        settled = (np.abs(moments(rule) - exact) <= tolerance).all(axis=0) | (panels == FINEST)
        found.append(np.array(rule)[:, settled].reshape(2, -1))
        unsettled, panels = np.add.outer(2 * unsettled[~settled], [0, 1]).ravel(), 2 * panels
    x, weights = np.hstack(found)
    order = x.argsort()
    return Rule(x[order], weights[order] / weights.sum())


def _reference(
    target: Function, sigma: Function, quantile: Function | None
) -> tuple[Callable[[Rule], Array], Array, float]:
    """Return rule → each panel's moments, their values on the finest panels, and a tolerance."""
    starts = np.arange(FINEST) / FINEST
    rule, second = (panel_rule(starts, 1 / FINEST, nodes, quantile) for nodes in (6, 5))
    f, noise = target(rule.x), np.sum(sigma(rule.x) ** 2 * rule.weights)
    mean, rounding = np.median(f), 8 * EPSILON * np.abs(f).max()
    spread = np.sum((f - mean) ** 2 * rule.weights) ** 0.5 if np.ptp(f) > rounding / 2 else 0.0
    if 0 < np.hypot(spread, noise**0.5) < 100 * rounding:
        raise InputError("TARGET is so large that rounding hides its shape. Subtract its mean.")
    unit, x_unit = spread or np.inf, np.abs(rule.x).max()

    def moments(rule: Rule) -> Array:
        g, noisy = (target(rule.x) - mean) / unit, sigma(rule.x) ** 2 / (noise or 1)
        return np.asarray(np.vecdot(np.array([g, g * rule.x / x_unit, g * g, noisy]), rule.weights))

    fine = moments(rule)
    if np.abs((fine - moments(second)).sum(axis=1)).max() > 0.01:
        raise InputError(
            "TARGET or NOISE_STD has a pole, or detail too fine to average over x. Smooth it."
        )
    return moments, fine, (1e-6 if quantile else 1e-9) + rounding / unit
