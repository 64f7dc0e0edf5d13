"""Does a model have a fault, and is it high bias or high variance?

A model has a fault only if a change of model would clearly lower its held-out error. Its training
error, set beside the noise floor, then says which fault. Whether more rows would help is a
separate question. docs/diagnosis.md measures how often the rule is right.
"""

from typing import NamedTuple

from bias_variance_lessons.errors import Term
from bias_variance_lessons.numerics.estimate import Estimate, difference, ratio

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


def _is_too_rough(gain: Estimate) -> bool:
    """Say whether a gain could be worthwhile, on rows too few to tell 15% from nothing."""
    return gain + gain.se > WORTHWHILE and 2 * gain.se > WORTHWHILE


def _fault(train: float, held_out: float, floor: float) -> Term:
    has_wide_gap = held_out > WIDE_GAP * train
    if is_above_floor(train, floor):
        return BOTH if has_wide_gap else HIGH_BIAS
    if is_below_floor(train, floor) or has_wide_gap:
        return HIGH_VARIANCE
    # Even a model that suits the data learns a little noise, which takes it below the floor.
    return HIGH_BIAS


def is_above_floor(train: float, floor: float) -> bool:
    return train > (1 + NEAR_FLOOR) * floor


def is_below_floor(train: float, floor: float) -> bool:
    return train < (1 - NEAR_FLOOR) * floor
