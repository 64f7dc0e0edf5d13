"""Averages over x by Gauss–Legendre rules.

A rule with m nodes is exact up to degree 2m − 1, so a few dozen weighted test points do the work
of thousands of random ones, and add no noise of their own.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from math import hypot, sqrt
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


@lru_cache(maxsize=4)
def _finest_rule(nodes: int, quantile: Function | None) -> Rule:
    rule = panel_rule(np.arange(FINEST) / FINEST, 1 / FINEST, nodes, quantile)
    return Rule(rule.x, rule.weights.copy())


def resolving_rule(
    target: Function, sigma: Function, degree: int | None, quantile: Function | None = None
) -> Rule:
    """Return test points that follow the target, the noise, and any polynomial of this degree.

    A panel is halved until it agrees with a very fine rule, so a spike or a jump gets more points.
    With no degree, there are about 200 to begin with, which serves a model of any shape.
    """
    reference = _Reference(target, sigma, quantile)
    if degree is None:
        nodes = 12
        panels = 16
    else:
        nodes = max(degree + 8, 16)
        panels = 8 if quantile else 1

    unsettled: NDArray[np.int64] = np.arange(panels)
    x_parts = []
    weight_parts = []
    while unsettled.size:
        rule = panel_rule(unsettled / panels, 1 / panels, nodes, quantile)
        settled = reference.agrees(rule, unsettled, panels) | (panels == FINEST)
        x_parts.append(rule.x[settled].ravel())
        weight_parts.append(rule.weights[settled].ravel())
        # Panel i becomes panels 2i and 2i + 1.
        unsettled = np.add.outer(2 * unsettled[~settled], [0, 1]).ravel()
        panels *= 2

    x = np.concatenate(x_parts)
    weights = np.concatenate(weight_parts)
    order = x.argsort()
    return Rule(x[order], weights[order] / weights.sum())


class _Reference:
    """A few averages of the target and the noise on each of the finest panels, to test rules by."""

    def __init__(self, target: Function, sigma: Function, quantile: Function | None) -> None:
        self._target = target
        self._sigma = sigma
        rule = _finest_rule(6, quantile)
        f = target(rule.x)
        noise_along_x = sigma(rule.x) ** 2

        noise = np.vdot(noise_along_x, rule.weights)
        rounding = 8 * EPSILON * np.abs(f).max()
        self._centre = np.sort(f[:, 0])[FINEST // 2]  # a median
        is_constant = np.ptp(f) <= rounding / 2
        spread = 0.0 if is_constant else sqrt(np.vdot((f - self._centre) ** 2, rule.weights))
        if 0 < hypot(spread, sqrt(noise)) < 100 * rounding:
            raise InputError("TARGET is so large that rounding hides its shape. Subtract its mean.")

        self._f_unit = spread or np.inf
        self._x_unit = np.abs(rule.x).max()
        self._noise_unit = noise or 1
        self._tolerance = (1e-6 if quantile else 1e-9) + rounding / self._f_unit
        self._exact = self._moments(rule, f, noise_along_x)

        second_opinion = self._moments_by(_finest_rule(5, quantile))
        if np.abs((self._exact - second_opinion).sum(axis=1)).max() > 0.01:
            raise InputError(
                "TARGET or NOISE_STD has a pole, or detail too fine to average over x. Smooth it."
            )

    def agrees(self, rule: Rule, which: NDArray[np.int64], panels: int) -> NDArray[np.bool]:
        """Say whether a rule is right on each of its panels, which are `which` of so many."""
        exact = self._exact.reshape(len(self._exact), panels, -1).sum(axis=-1)
        misses = np.abs(self._moments_by(rule) - exact[:, which])
        return np.asarray((misses <= self._tolerance).all(axis=0))

    def _moments_by(self, rule: Rule) -> Array:
        return self._moments(rule, self._target(rule.x), self._sigma(rule.x) ** 2)

    def _moments(self, rule: Rule, f: Array, noise_along_x: Array) -> Array:
        """Return each panel's share of the means of f, xf, f² and σ², on their own scales."""
        scaled = (f - self._centre) / self._f_unit
        terms = [
            scaled,
            scaled * rule.x / self._x_unit,
            scaled * scaled,
            noise_along_x / self._noise_unit,
        ]
        return np.array([np.einsum("pn,pn->p", term, rule.weights) for term in terms])
