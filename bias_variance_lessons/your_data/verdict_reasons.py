"""The verdict on a model of the ladder, in words that a reader can check against its table.

The rule in verdict.py works on squared errors, and the table shows their roots. So a tenth of the
floor is 5% here, and a gap of three times is one of 1.7 times.
"""

from bias_variance_lessons.output.text import tr
from bias_variance_lessons.your_data.findings import Finding
from bias_variance_lessons.your_data.quoting import (
    noise_floor,
    paragraph,
    share_removed_of,
    training_error,
    typical_error,
)
from bias_variance_lessons.your_data.verdict import (
    BOTH,
    HIGH_BIAS,
    HIGH_VARIANCE,
    NEAR_FLOOR,
    NEITHER,
    UNCLEAR,
)


def two_questions() -> list[str]:
    """Return the rule, as two translated questions."""
    return [
        tr(
            "Does the model have a fault? Only if the best model removes over 15%, even after you "
            'subtract the number that follows the ±. If not, it is a good fit: "neither".'
        ),
        tr(
            "If so, which? A training error over 5% below the floor means that the model has "
            "learnt noise: high variance. Otherwise it is too stiff to fit even its own rows: high "
            "bias."
        ),
    ]


def is_fault_of_gap(finding: Finding) -> bool:
    """Say whether high variance was found by a wide gap, and not by a low training error."""
    verdict = finding.verdict
    is_below_floor = verdict.train < (1 - NEAR_FLOOR) * verdict.floor
    return verdict.diagnosis in (HIGH_VARIANCE, BOTH) and not is_below_floor


def is_close_call(finding: Finding) -> bool:
    """Say whether a fault's training error is so near the floor that rounding could mislead."""
    verdict = finding.verdict
    is_near_floor = (1 - 2 * NEAR_FLOOR) * verdict.floor < verdict.train <= verdict.floor
    return verdict.diagnosis in (HIGH_BIAS, HIGH_VARIANCE) and is_near_floor


def verdict_of(finding: Finding) -> str:
    """Give a model's verdict and its reason, with the errors written as its table has them."""
    verdict = finding.verdict
    if finding.name == "mean" and verdict.diagnosis == HIGH_BIAS:
        return tr("{model}: high bias. It ignores the inputs.", model=finding.name)
    if verdict.diagnosis == NEITHER and verdict.gain <= 0:
        return tr("{model}: a good fit. No model that we tried does better.", model=finding.name)
    values = {"model": finding.name, "gain": share_removed_of(finding)}
    if verdict.diagnosis == NEITHER:
        return tr(
            "{model}: a good fit. The best model removes only {gain}% of its squared error.",
            **values,
        )
    if verdict.diagnosis == UNCLEAR:
        return tr(
            "{model}: unclear. The best model removes {gain}% of its squared error, which could "
            "be over 15% or under.",
            **values,
        )
    fault = tr(
        "{model}: {fault}. The best model removes {gain}% of its squared error.",
        fault=tr("both faults") if verdict.diagnosis == BOTH else verdict.diagnosis,
        **values,
    )
    return paragraph([fault, _which_fault(finding)])


def _which_fault(finding: Finding) -> str:
    verdict = finding.verdict
    errors = {"train": training_error(finding), "floor": noise_floor(finding)}
    if verdict.diagnosis == HIGH_VARIANCE and not is_fault_of_gap(finding):
        return tr(
            "Its training error, {train}, is over 5% below the noise floor, {floor}.", **errors
        )
    if verdict.train > (1 + NEAR_FLOOR) * verdict.floor:
        place = tr("Its training error, {train}, is above the noise floor, {floor}.", **errors)
    else:
        place = tr(
            "Its training error, {train}, is within 5% of the noise floor, {floor}.", **errors
        )
    if not is_fault_of_gap(finding):
        return place
    gap = tr("On new rows its error is over 1.7 times as large, {cv}.", cv=typical_error(finding))
    return paragraph([place, gap])
