"""A verdict and its reason, in the sentences that lessons 02 and 08 and `diagnose` share."""

from typing import NamedTuple

from bias_variance_lessons.numerics.estimate import Estimate
from bias_variance_lessons.output.text import tr
from bias_variance_lessons.your_data.verdict import (
    BOTH,
    HIGH_BIAS,
    HIGH_VARIANCE,
    NEAR_FLOOR,
    NEITHER,
    UNCLEAR,
    Verdict,
    is_above_floor,
    is_below_floor,
)


class Quoted(NamedTuple):
    """A verdict's numbers as the reader's table has them, which may be as roots."""

    train: float
    held_out: float
    floor: float
    percent_removed: Estimate
    error_name: str  # the error that the percentage is a share of
    near_floor: int  # NEAR_FLOOR in the table's units, in percent
    wide_gap: str  # WIDE_GAP in the table's units
    floor_name: str = ""  # translated words to use in place of "the noise floor"


def verdict_in_short(verdict: Verdict) -> str:
    """Return a verdict's name as it is printed. Only exports and attributes say "neither"."""
    return tr("good fit") if verdict.diagnosis == NEITHER else verdict.diagnosis


def is_fault_of_gap(verdict: Verdict) -> bool:
    """Say whether high variance was found by a wide gap, and not by a low training error."""
    is_low = is_below_floor(verdict.train, verdict.floor)
    return verdict.diagnosis in (HIGH_VARIANCE, BOTH) and not is_low


def is_close_call(verdict: Verdict) -> bool:
    """Say whether a fault's training error is so near the floor that rounding could mislead."""
    is_near_floor = (1 - 2 * NEAR_FLOOR) * verdict.floor < verdict.train <= verdict.floor
    return verdict.diagnosis in (HIGH_BIAS, HIGH_VARIANCE) and is_near_floor


def verdict_in_words(name: str, verdict: Verdict, quoted: Quoted, fault: str = "") -> str:
    """Return translated sentences that give a verdict and its reason.

    `name` opens them. `fault`, if given, is a finer name for the verdict's fault.
    """
    if verdict.diagnosis == NEITHER and verdict.gain <= 0:
        return tr("{model}: a good fit. No model that we tried does better.", model=name)
    values = {"model": name, "gain": quoted.percent_removed, "error": quoted.error_name}
    if verdict.diagnosis == NEITHER:
        return tr(
            "{model}: a good fit. The best model removes only {gain}% of its {error}.", **values
        )
    if verdict.diagnosis == UNCLEAR:
        return tr(
            "{model}: unclear. The best model removes {gain}% of its {error}, which could be over "
            "15% or under.",
            **values,
        )
    if not fault:
        fault = tr("both faults") if verdict.diagnosis == BOTH else verdict.diagnosis
    words = tr(
        "{model}: {fault}. The best model removes {gain}% of its {error}. {against_floor}",
        fault=fault,
        against_floor=_against_floor(verdict, quoted),
        **values,
    )
    if not is_fault_of_gap(verdict):
        return words
    return tr(
        "{words} On new rows its error is over {times} times as large, {held_out}.",
        words=words,
        times=quoted.wide_gap,
        held_out=quoted.held_out,
    )


def _against_floor(verdict: Verdict, quoted: Quoted) -> str:
    """Place the training error. The exact limit is named only where the call is close."""
    mark = quoted.floor_name or tr("the noise floor")
    values = {"train": quoted.train, "floor": quoted.floor, "mark": mark}
    is_low = is_below_floor(verdict.train, verdict.floor)
    if is_close_call(verdict) and is_low:
        return tr(
            "Its training error, {train}, is over {near}% below {mark}, {floor}.",
            near=quoted.near_floor,
            **values,
        )
    if is_close_call(verdict):
        return tr(
            "Its training error, {train}, is within {near}% of {mark}, {floor}.",
            near=quoted.near_floor,
            **values,
        )
    if is_low:
        return tr("Its training error, {train}, is well below {mark}, {floor}.", **values)
    if is_above_floor(verdict.train, verdict.floor):
        return tr("Its training error, {train}, is above {mark}, {floor}.", **values)
    return tr("Its training error, {train}, is about at {mark}, {floor}.", **values)
