"""Does a model have a fault, and is it high bias or high variance?

A model has a fault only if a change of model would clearly lower its held-out error. Its training
error, set beside the noise floor, then says which fault. Whether more rows would help is a
separate question. docs/diagnosis.md measures how often the rule is right.
"""

from typing import NamedTuple

from bias_variance_lessons.errors import Term
from bias_variance_lessons.numerics.estimate import Estimate, difference, ratio
from bias_variance_lessons.output.text import tr

WORTHWHILE = 0.15  # a change is worth making if it removes more than this share of the error
NEAR_FLOOR = 0.1  # a training error within this share of the floor counts as level with it
WIDE_GAP = 3  # a held-out error over this many times the training error is a wide gap

HIGH_BIAS = Term("high bias")
HIGH_VARIANCE = Term("high variance")
BOTH = Term("both")
NEITHER = Term("neither")
UNCLEAR = Term("unclear")


class Verdict(NamedTuple):
    """A model's errors, and what they say."""

    train: float
    held_out: float
    best: float  # the lowest held-out error of any model tried
    floor: float  # the error that noise alone would give
    gain: Estimate  # the share of `held_out` that changing to the best model would remove
    diagnosis: Term


def judge(train: float, held_out: float, best: float, floor: float) -> Verdict:
    """Give the verdict on one model. All four errors are squared errors, in the same units.

    `held_out` and `best` should be Estimates from the same rows, so that they compare in pairs.
    """
    gain = share_removed(held_out, best)
    if is_worthwhile(gain):
        diagnosis = _fault(train, held_out, floor)
    elif gain > WORTHWHILE or (_is_too_rough(gain) and train > floor):
        diagnosis = UNCLEAR
    else:
        diagnosis = NEITHER
    return Verdict(train, held_out, best, floor, gain, diagnosis)


def share_removed(before: float, after: float) -> Estimate:
    """Return 1 − after/before, the share of an error that a change removes."""
    if before == 0:  # a perfect fit can only get worse
        return Estimate(0 if after == 0 else float("-inf"))
    return difference(1, ratio(after, before))


def is_worthwhile(gain: Estimate) -> bool:
    """Say whether a gain is over 15%, even with its standard error taken off."""
    return gain - gain.se > WORTHWHILE


def is_slight(verdict: Verdict) -> bool:
    """Say whether a model's bias is slight: it fits its own rows as the best fits new ones."""
    return verdict.diagnosis == HIGH_BIAS and verdict.train <= verdict.best


def variance_limit(verdict: Verdict) -> Estimate:
    """Return the training error under which a fault is high variance."""
    return ratio(verdict.floor, 1 / (1 - NEAR_FLOOR))


def _is_too_rough(gain: Estimate) -> bool:
    """Say whether a gain could be worthwhile, on rows too few to tell 15% from nothing."""
    return gain + gain.se > WORTHWHILE and 2 * gain.se > WORTHWHILE


def _fault(train: float, held_out: float, floor: float) -> Term:
    has_wide_gap = held_out > WIDE_GAP * train
    if _is_above(train, floor):
        return BOTH if has_wide_gap else HIGH_BIAS
    if _is_below(train, floor) or has_wide_gap:
        return HIGH_VARIANCE
    # Even a model that suits the data learns a little noise, which takes it below the floor.
    return HIGH_BIAS


def _is_above(train: float, floor: float) -> bool:
    return train > (1 + NEAR_FLOOR) * floor


def _is_below(train: float, floor: float) -> bool:
    return train < (1 - NEAR_FLOOR) * floor


def rule_in_words() -> str:
    """Return the rule as a translated paragraph, for a reader to check the verdicts by."""
    return tr(
        "A model with a saving of 15% or less is a good fit. It has a fault if the saving is over "
        "15%, even with its ± taken off. Its training error then says which fault. Under nine "
        "tenths of the noise floor, it is high variance. Over the best model's validation error, "
        "it is high bias. In between, it is only a slight bias."
    )


def verdict_in_words(name: str, verdict: Verdict) -> str:
    """Return translated sentences that give a verdict and its reason. `name` opens them."""
    reason = _reason(verdict)
    return tr("{model}: {reason}", model=name, reason=reason)


def _reason(verdict: Verdict) -> str:
    if verdict.diagnosis == NEITHER:
        return _why_no_fault(verdict)
    if verdict.diagnosis == UNCLEAR:
        return tr(
            "unclear. These rows are too few to tell whether the best model saves over 15% of "
            "its error."
        )
    if verdict.diagnosis == HIGH_BIAS:
        return _why_high_bias(verdict)
    if verdict.diagnosis == HIGH_VARIANCE:
        return _why_high_variance(verdict)
    return tr(
        "both faults. Its training error, {train}, is above the noise floor, {floor}, which is "
        "high bias. On new rows its error is over three times as large, {held_out}, which is "
        "high variance.",
        train=verdict.train,
        floor=verdict.floor,
        held_out=verdict.held_out,
    )


def _why_no_fault(verdict: Verdict) -> str:
    if verdict.gain <= 0:
        return tr("a good fit, with neither fault. No model that we tried has a lower error.")
    return tr("a good fit, with neither fault. The best model's error is at most 15% lower.")


def _why_high_bias(verdict: Verdict) -> str:
    if is_slight(verdict):
        return tr(
            "only a slight bias. Its training error, {train}, lies between the two limits, "
            "{low} and {best}. It is just a little too stiff.",
            train=verdict.train,
            low=variance_limit(verdict),
            best=verdict.best,
        )
    return tr(
        "high bias. Its training error, {train}, is above the best model's validation error, "
        "{best}. It is too stiff to fit even the rows that it has seen.",
        train=verdict.train,
        best=verdict.best,
    )


def _why_high_variance(verdict: Verdict) -> str:
    if _is_below(verdict.train, verdict.floor):
        return tr(
            "high variance. Its training error, {train}, is below the noise floor, {floor}, yet "
            "on new rows its error is {held_out}. It has learnt noise that new rows do not share.",
            train=verdict.train,
            floor=verdict.floor,
            held_out=verdict.held_out,
        )
    return tr(
        "high variance, by a further sign. Its training error is {train}, yet on new rows its "
        "error is over three times as large, {held_out}.",
        train=verdict.train,
        held_out=verdict.held_out,
    )
