"""What was found about one model: its errors, its verdict and its forecast."""

from typing import NamedTuple

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.estimate import Estimate, clearly_below
from bias_variance_lessons.numerics.splitting import Rows
from bias_variance_lessons.your_data.forecast import Forecast
from bias_variance_lessons.your_data.verdict import Verdict


class ClassScores(NamedTuple):
    """How a model does if it names the likeliest class of each held-out row."""

    error_rate: Estimate
    train_curve: Array  # (S,) error rates, at the finding's sizes
    cv_curve: Array
    forecast: list[Forecast]  # of the error rate
    members: Array  # (K,) the rows of each class
    found: Array  # (K,) how many of them were named rightly, on average over the splits
    named: Array  # (K,) how many rows were given each class, rightly or not
    floor: float = 0  # where the forecast of the error rate stops falling


class Finding(NamedTuple):
    """Errors are mean squared errors. For classes, they are those of the predicted chances."""

    name: str
    description: str  # translated words that follow the name; empty for a model of one's own
    train: float
    cv: Estimate
    cv_on_half: Estimate  # with half of the training rows: under time, the more recent half
    verdict: Verdict
    forecast: list[Forecast]  # at 1, 2 and 4 times the present rows
    no_forecast: str  # a translated reason, if the forecasts are nan
    sizes: Array  # (S,) training rows
    train_curve: Array
    cv_curve: Array
    misses: Array  # (t,) held out, row by row
    rows: Rows  # (t,) which rows those are
    units: Rows  # (t,) equal for rows whose misses are not independent
    classes: ClassScores | None
    floor: float = 0  # where the forecast stops falling

    def beats(self, other: "Finding") -> bool:
        """Say whether this error is lower beyond chance, comparing the two on the same rows."""
        return clearly_below(self.cv, other.cv)
