"""One model's true errors, and the reasons why one may be infinite, missing or rough."""

from math import hypot, inf, isfinite, nan
from typing import NamedTuple

from bias_variance_lessons.errors import Term
from bias_variance_lessons.numerics.estimate import Estimate

# The footnotes of the tables. Each fits on one line of 75 characters.
INFINITE = Estimate(
    inf, nan, note=Term("Too few points for this degree: rare wild fits make the average infinite.")
)
NO_MEAN_FIT = Estimate(
    nan, nan, note=Term("Too few points: the fits are too wild to average, so bias² is undefined.")
)
NOT_SMOOTH = Estimate(
    nan, nan, note=Term("Not known: with so few points, it depends on how smooth the target is.")
)
LOST_IN_ROUNDING = Estimate(
    nan, nan, note=Term("Not known: the computer's rounding errors hide the true value.")
)
LOST_IN_SCATTER = Estimate(
    nan, nan, note=Term("Not known: the fits vary too much to find their mean, which bias² needs.")
)
EXTREME_INPUTS = Estimate(
    nan, nan, note=Term("Not known: at this degree it depends on very rare, extreme inputs.")
)
ROUGH = Term("Only a rough estimate.")


class Truth(NamedTuple):
    """One model's expected errors. Where one is infinite, missing or rough, its `note` says why."""

    bias2: Estimate
    variance: Estimate
    total: Estimate  # bias² + variance + noise, which is also approximation + estimation + noise
    approximation: Estimate
    estimation: Estimate

    @property
    def bias2_se(self) -> float:
        return self.bias2.se

    @property
    def variance_se(self) -> float:
        return self.variance.se

    @property
    def total_se(self) -> float:
        return self.total.se

    @property
    def excess(self) -> Estimate:
        """The excess risk: test error above the noise."""
        return add(self.approximation, self.estimation)

    def columns(self) -> dict[str, float]:
        """Return the row of a table of true values."""
        names = ("bias2", "bias2_se", "variance", "variance_se", "total", "total_se")
        return {name: getattr(self, name) for name in (*names, "approximation", "estimation")}


UNKNOWN = Truth(*[EXTREME_INPUTS] * len(Truth._fields))


def add(*terms: Estimate) -> Estimate:
    """Add independent estimates. The sum is rough beyond 10%, or 3% if that rests on few draws."""
    for term in terms:
        if not isfinite(term):
            return term
    value = sum(terms)
    se = hypot(*(term.se for term in terms))
    samples = max(terms, key=lambda term: term.se).samples
    tolerance = 0.1 if samples > 20 else 0.03
    if se > tolerance * value:
        return Estimate(value, se, samples, rough=True, note=ROUGH)
    return Estimate(value, se, samples)
