"""The verdict on a model of the ladder, in words that a reader can check against its table.

The rule in verdict.py works on squared errors, and the table shows their roots. So a tenth of the
floor is 5% here, and a gap of three times is one of 1.7 times.
"""

from bias_variance_lessons.output.text import tr
from bias_variance_lessons.your_data.findings import Finding
from bias_variance_lessons.your_data.quoting import (
    noise_floor,
    share_removed_of,
    training_error,
    typical_error,
)
from bias_variance_lessons.your_data.verdict import HIGH_BIAS
from bias_variance_lessons.your_data.verdict_words import Quoted, verdict_in_words


def two_faults() -> list[str]:
    """Return how to tell the two faults apart, as two translated lines."""
    return [
        tr(
            "High variance: it does well on its own rows, but that does not carry over to new "
            "ones. Its training error is over 5% below the best model's cross-validated error."
        ),
        tr("High bias: it is too stiff to do that well even on its own rows."),
    ]


def verdict_of(finding: Finding) -> str:
    """Give a model's verdict and its reason, with the errors written as its table has them."""
    verdict = finding.verdict
    if finding.name == "mean" and verdict.diagnosis == HIGH_BIAS:
        return tr("{model}: high bias. It ignores the inputs.", model=finding.name)
    floor_name = tr("the best cross-validated error")
    if verdict.floor != verdict.best:  # under time, the best error also holds drift
        floor_name = tr("the mark set for later rows")
    quoted = Quoted(
        train=training_error(finding),
        held_out=typical_error(finding),
        floor=noise_floor(finding),
        percent_removed=share_removed_of(finding),
        error_name=tr("squared error"),
        near_floor=5,
        wide_gap="1.7",
        floor_name=floor_name,
    )
    return verdict_in_words(finding.name, verdict, quoted)
