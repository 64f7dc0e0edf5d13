"""Drawing the inputs so that the rare sets which matter come up often, with weights to match."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .arguments import Array
from .batching import batches
from .estimate import Estimate
from .projection import HIGHEST_DEGREE
from .quadrature import Function


class Plan(NamedTuple):
    """How many sets to draw, and how far to stretch their end gaps. It affects precision only."""

    draws: int
    stretch: float


def band_of(n: int, k: int) -> range:
    """Return the degrees that are worked out together with k, on the same draws.

    The bands depend on n alone, so a value does not depend on what else was asked for. One ends
    at the last degree whose variance is finite, and another at the last that has a unique fit.
    """
    if k >= n:
        return range(k, k + 1)
    starts = {0, 10, 15, 21, 31, 41, 51, max(n // 2, 1), n, HIGHEST_DEGREE + 1}
    return range(max(s for s in starts if s <= k), min(s for s in starts if s > k))


def plan_for_degree(n: int, k: int, with_noise: bool) -> Plan:
    """Plan the draws for least squares up to degree k. Noise makes wide gaps matter more."""
    if n < 2 * k + 2:
        return Plan(_draws(n, 3000 if k < n else 600, 0), 30)
    stretch = _widest_stretch(n, k)
    return Plan(_draws(n, 8000, 100 * stretch) if with_noise else _draws(n, 2500, 10 * stretch), stretch)


def plan_for_span(n: int, k: int) -> Plan:
    """Plan the draws of the inputs' places within their span, which leave out the end gaps."""
    stretch = _widest_stretch(n - 1, k - 1) / 5
    return Plan(_draws(n, 7000, 200 * stretch), stretch)


def plan_for_ridge(n: int, degree: int, lam: float) -> Plan:
    """Plan the draws for ridge. The weaker the penalty, the more the widest gaps matter."""
    cap = 16 if lam >= 1e-6 else 64 if lam >= 1e-10 else 400
    return Plan(int(np.clip(18_000 / n, 200, 1200)), min(_widest_stretch(n, degree), cap))


def _widest_stretch(n: int, k: int) -> float:
    """Return how far an end gap must stretch to reach the sets that matter at degree k."""
    k = min(k, (n - 1) // 2)
    margin = max(n - 2 * k - 1, 1)  # spans below w supply a share w^margin of the error
    return float(3 * k**2 / margin * 1000 ** (1 / margin))


def _draws(n: int, at_30: int, for_the_tail: float) -> int:
    """Larger sets differ less from one another, so fewer are needed."""
    return int(max(at_30 * min(1, 30 / n) ** 1.5, min(for_the_tail, 2 * at_30), 40))


def gappy_uniforms(
    n: int, plan: Plan, rng: np.random.Generator, floats_each: int
) -> Iterator[tuple[Array, Array]]:
    """Yield batches of sorted points (draws, n) in [0, 1] that often have wide gaps, and weights.

    The n + 1 gaps between uniform points are exponential draws, divided by their sum.
    Multiplying gap i by sᵢ first makes a pattern g likelier by 1 / (Πsᵢ · (Σgᵢ/sᵢ)ⁿ⁺¹).
    Each recipe s widens the left end, the right, both or neither. A weight undoes that favour.
    """
    rungs = np.geomspace(min(plan.stretch / 8, 1), plan.stretch, 6) if plan.stretch else np.zeros(3)
    left = rungs[:, None] / np.arange(1, n + 2) ** 2.5  # widens the first gap most
    right = left[:, ::-1]
    scales = 1 + np.concatenate([0 * left[:3], left, right, (left + right)[::2]])
    recipes = np.arange(plan.draws) % len(scales)
    shares, log_products = np.bincount(recipes) / plan.draws, np.log(scales).sum(axis=1)

    for batch in batches(plan.draws, floats_each):
        gaps = rng.standard_exponential((batch.stop - batch.start, n + 1)) * scales[recipes[batch]]
        gaps /= gaps.sum(axis=1, keepdims=True)
        log_favour = -log_products - (n + 1) * np.log(gaps @ (1 / scales).T)
        yield np.cumsum(gaps[:, :-1], axis=1), 1 / (np.exp(log_favour) @ shares)


def weighted_mean(values: Array, weights: Array) -> Estimate:
    """Return the mean of weighted draws, whose weights sum to 1, with its standard error."""
    mean = weights @ values
    strays = weights * (values - mean)
    largest = np.abs(strays).max()
    if not largest > 1e-13 * abs(mean):
        return Estimate(mean)
    squares = (strays / largest) ** 2
    # A standard error that a few draws supply is itself uncertain, as if there were only those.
    samples = min(1 + 2 * squares.sum() ** 2 / (squares @ squares), len(values))
    return Estimate(mean, largest * squares.sum() ** 0.5, samples)


def crowding(quantile: Function) -> float:
    """Return α ≤ 1, where an input falls within w of an end with a probability of about w^α."""
    t = np.array([1e-2, 1e-3, 1e-4])
    with np.errstate(all="ignore"):
        steps = np.abs(np.diff(quantile(np.array([t, 1 - t]))))
        power = np.nan_to_num(np.log10(steps[:, 0] / steps[:, 1]), nan=np.inf).max()
    return 1.0 if power < 1.05 else float(1 / power)
