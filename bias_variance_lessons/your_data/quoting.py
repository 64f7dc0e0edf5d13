"""Write a model's errors for a sentence or a table.

Errors are quoted as a user thinks of them. For a quantity that is the typical error, the root of
the mean squared error. For classes it is the error rate.
"""

from collections.abc import Sequence
from functools import reduce
from math import floor, inf, log10

import numpy as np
from numpy.typing import ArrayLike

from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.estimate import Estimate, plus_minus, ratio, root
from bias_variance_lessons.output.digits import format_number
from bias_variance_lessons.output.text import tr
from bias_variance_lessons.your_data.findings import Finding
from bias_variance_lessons.your_data.forecast import Forecast
from bias_variance_lessons.your_data.uncertainty import unpaired


def paragraph(sentences: Sequence[str]) -> str:
    """Join translated sentences, leaving out empty ones."""
    return reduce(
        lambda first, second: tr("{first} {second}", first=first, second=second),
        [sentence for sentence in sentences if sentence],
    )


def typical_error(finding: Finding) -> Estimate:
    """Return the root of the cross-validated error, set to print with its standard error."""
    return plus_minus(root(unpaired(finding.cv)))


def in_percent(rate: Estimate) -> Estimate:
    """Return a share as a number from 0 to 100, set to print with its standard error."""
    return plus_minus(ratio(unpaired(rate), 0.01))


def share_removed_of(finding: Finding) -> Estimate:
    """Return the share of the squared error that the best model removes, in whole percent."""
    share = in_percent(finding.verdict.gain)
    share.last_place = 0
    return share


def to_two_digits(error: float) -> float:
    """Set an error whose own standard error is not measured to print with just two digits."""
    if not 0 < error < inf:
        return error
    shown = Estimate(error)
    shown.last_place = floor(log10(error)) - 1
    return shown


def measured(finding: Finding) -> str:
    """Return the typical error as "2.7 ± 0.2", or the error rate as "24 ± 1%"."""
    if finding.classes:
        return format_number(in_percent(finding.classes.error_rate)) + "%"
    return format_number(typical_error(finding))


def forecast_of(finding: Finding) -> list[Forecast]:
    """Return the forecast of the squared error, or with classes that of the error rate."""
    return finding.classes.forecast if finding.classes else finding.forecast


def as_shown(finding: Finding, errors: ArrayLike) -> Array:
    """Turn squared errors into typical errors, or with classes error rates into percentages."""
    errors = np.asarray(errors, dtype=float)
    return np.asarray(100 * errors if finding.classes else np.sqrt(errors))


def rounded(finding: Finding, error: float) -> float:
    """Return a forecast as its table shows it.

    It gets two digits, or one where the measured error's standard error reaches the first.
    """
    value = float(as_shown(finding, error))
    se = (in_percent(finding.classes.error_rate) if finding.classes else typical_error(finding)).se
    if not (0 < value < inf and se >= 10.0 ** floor(log10(value))):
        return to_two_digits(value)
    shown = Estimate(value)
    shown.last_place = floor(log10(value))
    return shown


def about(finding: Finding, error: float) -> str:
    """Write a forecast for a sentence, as a typical error or a rate."""
    number = format_number(rounded(finding, error))
    return number + "%" if finding.classes else number


def training_error(finding: Finding) -> float:
    """Return the root of the training error, set to print with two digits."""
    return to_two_digits(float(np.sqrt(finding.train)))


def noise_floor(finding: Finding) -> float:
    """Return the root of the floor, written as its table has it if it is some model's error."""
    floor_squared = finding.verdict.floor
    if isinstance(floor_squared, Estimate):
        return plus_minus(root(unpaired(floor_squared)))
    return to_two_digits(float(np.sqrt(floor_squared)))


def axis_label(finding: Finding) -> str:
    return tr("error rate, %") if finding.classes else tr("typical error")


def measure_of(finding: Finding) -> str:
    """Return the name of the error that is quoted."""
    return tr("error rate") if finding.classes else tr("typical error")
