"""A number that knows how well it is known, and comparisons that respect that."""

from __future__ import annotations

from collections.abc import Sequence
from math import hypot, inf, isfinite, isnan, log

import numpy as np
from numpy.typing import ArrayLike


class Estimate(float):
    """A float with a standard error, `se`, which rests on so many `samples`.

    A `rough` one is an order of magnitude. A `note` says why it is rough, infinite or missing.
    """

    se: float
    samples: float
    rough: bool
    note: str

    def __new__(
        cls, value: float, se: float = 0, samples: float = inf, rough: bool = False, note: str = ""
    ) -> Estimate:
        self = super().__new__(cls, value)
        self.se, self.samples, self.rough, self.note = float(se), samples, rough, note
        return self


def mean_of(samples: ArrayLike) -> Estimate:
    """Return the mean of independent samples. One sample alone has an infinite standard error."""
    values = np.ravel(samples)
    scale = np.abs(values).max() or 1  # squares of a wild fit's errors would overflow
    se = scale * (values / scale).std(ddof=1) / len(values) ** 0.5 if len(values) > 1 else inf
    return Estimate(values.mean(), se, len(values))


def margin(value: float) -> float:
    """Return two standard errors, widened by a series for Student's t where samples are few."""
    if not isinstance(value, Estimate) or isnan(value.se):
        return 0.0
    freedom = max(value.samples - 1, 1)
    return value.se * (2 + 2.5 / freedom + 3.1 / freedom**2 + 6.4 / freedom**3)


def clearly_below(a: float, b: float) -> bool:
    """Say whether a < b beyond the uncertainty of both, and visibly so in three digits."""
    if not a < b or f"{a:.3g}" == f"{b:.3g}":
        return False
    if not isfinite(b):
        return True
    if a > 0:  # as a ratio, since 600 ± 400 is in no danger of being 0.1
        return log(b) - log(a) > hypot(margin(a) / a, margin(b) / b)
    return b - a > hypot(margin(a), margin(b))


def tied_for_lowest(values: Sequence[float]) -> list[int]:
    """Return the lowest value's index, then those that it does not clearly beat. None if ∞."""
    ranked = sorted((i for i, v in enumerate(values) if isfinite(v)), key=lambda i: values[i])
    return [i for i in ranked if not clearly_below(values[ranked[0]], values[i])]
