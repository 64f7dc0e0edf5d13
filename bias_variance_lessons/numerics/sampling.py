"""Drawing the inputs so that the rare sets which matter come up often, with weights to match."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.batching import batches
from bias_variance_lessons.numerics.estimate import Estimate
from bias_variance_lessons.numerics.projection import HIGHEST_DEGREE
from bias_variance_lessons.numerics.quadrature import Function

T = TypeVar("T")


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
    start = max(s for s in starts if s <= k)
    stop = min(s for s in starts if s > k)
    return range(start, stop)


def plan_for_degree(n: int, k: int, with_noise: bool) -> Plan:
    """Plan the draws for least squares up to degree k. Noise makes wide gaps matter more."""
    if n < 2 * k + 2:  # fits to noise-free labels only, in which wider gaps would magnify rounding
        return Plan(_draws(n, k, 2000 if k < n else 500), 40 / max(k, 1))
    stretch = _widest_stretch(n, k)
    if with_noise:
        return Plan(_draws(n, k, 8000, 100 * stretch), stretch)
    return Plan(_draws(n, k, 3000, 10 * stretch), min(stretch / 2, 100))


def plan_for_span(n: int, k: int) -> Plan:
    """Plan the draws of the inputs' places within their span, which leave out the end gaps."""
    stretch = min(_widest_stretch(n - 1, k - 1) / 5, 3 * k**2)
    return Plan(_draws(n, k, 3200, 200 * stretch), stretch)


def plan_for_ridge(n: int, degree: int, lam: float) -> Plan:
    """Plan the draws for ridge. The weaker the penalty, the more the widest gaps matter."""
    if lam >= 1e-6:
        cap = 16
    elif lam >= 1e-10:
        cap = 64
    else:
        cap = 400
    stretch = min(_widest_stretch(n, degree), cap)
    draws = max(12_000 / n, 30 * stretch)
    return Plan(int(np.clip(draws, 200, 800)), stretch)


def _widest_stretch(n: int, k: int) -> float:
    """Return how far an end gap must stretch to reach the sets that matter at degree k."""
    k = min(k, (n - 1) // 2)
    margin = max(n - 2 * k - 1, 1)  # spans below w supply a share w^margin of the error
    return float(3 * k**2 / margin * 1000 ** (1 / margin))


def _draws(n: int, k: int, usual: int, for_the_tail: float = 0) -> int:
    """Scale what serves n = 30 and k = 9. Larger sets differ less, and lower degrees cost less."""
    by_size = usual * min(1, 30 / n) ** 1.5 * np.clip(10 / (k + 1), 1, 4)
    by_tail = min(for_the_tail, 2 * usual)
    fewest = np.clip(32_000 / n, 40, 200)
    return int(max(by_size, by_tail, fewest))


class Weights:
    """Averages over draws that favoured some sets. `each` holds the draws' weights, summing to 1.

    `ratios` (draws, recipes) holds each recipe's density over that of their mixture. The first
    recipe is plain sampling, so its ratio undoes the favour. And every ratio has a true mean of
    1, so the weights are adjusted until it has: this cancels much of the luck of the draw.
    """

    def __init__(self, ratios: Array) -> None:
        means = ratios.mean(axis=0)
        U, s, Vt = np.linalg.svd(ratios - means, full_matrices=False)
        used = (s > 1e-6) & (np.arange(len(s)) < len(ratios) // 40)  # few draws fit few terms
        self._plain = ratios[:, 0]
        self._luck = U[:, used]  # the patterns across the draws that the ratios explain
        self._leverage = np.vecdot(self._luck, self._luck)  # how far each draw explains itself
        adjustment = 1 / len(ratios) + self._luck @ (Vt[used] @ (1 - means) / s[used])
        self._adjustment = adjustment / (adjustment @ self._plain)
        self.each: Array = self._adjustment * self._plain

    def strays(self, values: Array) -> Array:
        """Return what each of the draws (..., draws) adds to the error of their weighted mean."""
        strays = self._plain * (values - (values @ self.each)[..., None])
        unexplained = strays - strays @ self._luck @ self._luck.T
        return np.asarray(self._adjustment * unexplained / (1 - self._leverage))

    def mean(self, values: Array) -> Estimate:
        """Return the weighted mean of the draws, with its standard error."""
        mean = float(values @ self.each)
        strays = self.strays(values)
        largest = np.abs(strays).max()
        if not largest > 1e-13 * abs(mean):
            return Estimate(mean)
        squares = (strays / largest) ** 2
        # A standard error that a few draws supply is itself uncertain, as if there were only those.
        samples = min(1 + 2 * squares.sum() ** 2 / (squares @ squares), len(values))
        # The draws are skewed, so allow for one more as extreme as the most extreme seen.
        return Estimate(mean, largest * (squares.sum() + 1) ** 0.5, samples)


def on_gappy_uniforms(
    work: Callable[[Array], T], n: int, degree: int, plan: Plan, rng: np.random.Generator
) -> tuple[list[T], Weights]:
    """Apply `work` to batches of sorted points (draws, n) in [0, 1] that often have wide gaps.

    The n + 1 gaps between uniform points are exponential draws, divided by their sum.
    Multiplying gap i by sᵢ first makes a pattern g likelier by 1 / (Πsᵢ · (Σgᵢ/sᵢ)ⁿ⁺¹).
    """
    scales = _recipes(n + 1, plan.stretch)
    recipes = np.arange(plan.draws) % len(scales)
    shares = np.bincount(recipes) / plan.draws
    log_products = np.log(scales).sum(axis=1)
    inverses = 1 / scales.T
    results = []
    ratios = []
    for batch in batches(plan.draws, 2 * (n + degree) * (degree + 1)):
        gaps = rng.standard_exponential((batch.stop - batch.start, n + 1)) * scales[recipes[batch]]
        gaps /= gaps.sum(axis=1, keepdims=True)
        log_favour = -log_products - (n + 1) * np.log(gaps @ inverses)
        favour = np.exp(log_favour - log_favour.max(axis=1, keepdims=True))  # cannot overflow
        ratios.append(favour / (favour @ shares)[:, None])
        results.append(work(np.cumsum(gaps[:, :-1], axis=1)))
    return results, Weights(np.concatenate(ratios))


def _recipes(gaps: int, stretch: float) -> Array:
    """Return rows of scales that widen no gaps, those on the left, on the right, or on both."""
    rungs = np.geomspace(min(stretch / 8, 1), stretch, 6) if stretch else np.zeros(1)
    fading = np.arange(1, gaps + 1) ** -1.5
    outermost = (1 + rungs[:, None]) ** fading  # these widen the first gap most
    second = np.roll(outermost[1:4:2], 1, axis=1)  # and these the gap behind it
    left = np.concatenate([outermost, second])
    right = left[:, ::-1]
    both = outermost[::2] * outermost[::2, ::-1]
    plain = np.ones((3, gaps))
    return np.concatenate([plain, left, right, both])


def piles_up(quantile: Function, n: int, k: int) -> bool:
    """Say whether n inputs crowd at an end of their range often enough to upset degree k.

    Where the density is infinite, an input falls within w of the end with a probability of about
    w^α, with α < 1. All n then do so with w^(αn), against a squared error of w^(−2k).
    """
    t = np.array([1e-2, 1e-3, 1e-4])
    with np.errstate(all="ignore"):
        steps = np.abs(np.diff(quantile(np.array([t, 1 - t]))))
        power = np.nan_to_num(np.log10(steps[:, 0] / steps[:, 1]), nan=np.inf).max()  # 1/α
    return bool(k > 0 and power > 1.05 and n / power < 2 * k + 1)
