"""Sentences that more than one lesson needs."""

from collections.abc import Mapping
from math import inf, isnan
from typing import Protocol

from .text import join, say


class Expected(Protocol):
    @property
    def total(self) -> float: ...
    @property
    def is_rough(self) -> bool: ...


def explain_missing_values(n: int, truths: Mapping[int, Expected]) -> None:
    """Give the reason for each ∞ and n/a among true values by degree, and flag the rough ones."""
    if infinite := [k for k, true in truths.items() if true.total == inf]:
        say(
            "At n = {n} the expected error is ∞ for k = {degrees}, and bias² is undefined "
            "(n/a). When inputs crowd together, noise or a jump in the target throws the fit so "
            "far that no average exists. With noise, it takes n ≥ 2k + 2 to have one.",
            n=n, degrees=join(infinite),
        )
    if unknown := [k for k, true in truths.items() if isnan(true.total)]:
        say(
            "At n = {n} no true value is given (n/a) for k = {degrees}: with so little noise, it "
            "hinges on rounding error or on how rough the target is. Comparisons leave it out.",
            n=n, degrees=join(unknown),
        )
    if rough := [k for k, true in truths.items() if true.is_rough]:
        say(
            "At n = {n} the true values for k = {degrees} rest on a few extreme sets. Read them "
            "as orders of magnitude, more likely too low than too high.",
            n=n, degrees=join(rough),
        )
