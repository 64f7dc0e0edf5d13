"""Numbers as text: three digits at most, and no more than are known.

The last digit of an `Estimate` is worth at least two standard errors. The printed value is then
within one unit of that digit of the truth, more than 9 times in 10.
"""

from collections.abc import Sequence
from itertools import combinations
from math import ceil, floor, isclose, isfinite, isnan, log10

from bias_variance_lessons.numerics.estimate import Estimate, margin

DIGITS = 3


def format_number(value: float, digits: int | None = None) -> str:
    """Write a number to the digits asked for, or else to those that are known. ~ marks rough."""
    if isnan(value):
        return "n/a"
    if not isfinite(value):
        return "∞" if value > 0 else "-∞"
    if value == 0:
        return "~0" if is_rough(value) else "0"
    place = _first_place(value) - digits + 1 if digits else _last_place(value)
    text = _rounded_text(value, place, digits or DIGITS)
    if isinstance(value, Estimate) and _shows_se(value):
        return f"{text} ± {_se_text(value, place)}"
    return "~" + text if is_rough(value) else text


def is_rough(value: float) -> bool:
    """Say whether not even the first digit is known."""
    if not isinstance(value, Estimate) or not isfinite(value) or _shows_se(value):
        return False
    return value.rough or (value != 0.0 and margin(value) > 10.0 ** _first_place(value))


def keep_in_order(column: Sequence[object]) -> None:
    """Round estimates further where their column would otherwise show two in the wrong order.

    0.196 to two digits is 0.20, which looks larger than 0.197. Each estimate remembers its new
    last place, so that a sentence quotes it as the table does.
    """
    estimates = [v for v in column if isinstance(v, Estimate) and isfinite(v) and v != 0.0]
    pairs = list(combinations(sorted(estimates), 2))
    while reversed_pairs := [(low, high) for low, high in pairs if _rounded(low) > _rounded(high)]:
        low, high = reversed_pairs[0]
        low.last_place = high.last_place = max(_last_place(low), _last_place(high))


def _shows_se(value: Estimate) -> bool:
    return value.shows_se and value.se > 0 and isfinite(value.se)


def _se_text(value: Estimate, place: int) -> str:
    """Write the standard error to the value's last place, and as at least one unit there."""
    if value.se > abs(value):
        place = _first_place(value.se)
    se = Estimate(max(value.se, 10.0**place), se=value.se)  # not exact, so it keeps a final 0
    return _rounded_text(se, place, DIGITS)


def _first_place(value: float) -> int:
    """Return the power of ten of the first digit."""
    return floor(log10(abs(value)))


def _last_place(value: float) -> int:
    """Return the power of ten of the last digit to print."""
    first = _first_place(value)
    finest = first - DIGITS + 1
    if not isinstance(value, Estimate):
        return finest
    if value.last_place is not None:
        return value.last_place
    if _shows_se(value):  # the ± says how far to trust the last digit
        return min(max(_first_place(value.se), finest), first - 1)
    if is_rough(value):
        return first
    doubt = margin(value)
    return max(ceil(log10(doubt)), finest) if doubt > 0 else finest


def _rounded(value: float) -> float:
    return round(float(value), -_last_place(value))


def _rounded_text(value: float, place: int, most_digits: int) -> str:
    """Round to a power of ten, and write very large and very small numbers as 1.2e-7."""
    digits = max(_first_place(value) - place + 1, 1)
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    rounded = float(f"{mantissa}e{exponent}")
    power = int(exponent)
    if -4 <= power < max(digits, 6):
        last = max(place, power - most_digits + 1)  # rounding up, as to 0.10, can add a digit
        mantissa = f"{rounded:.{max(-last, 0)}f}"
        tail = ""
    else:
        tail = f"e{power}"
    is_exact = isclose(rounded, value, rel_tol=1e-12) and not margin(value)
    if is_exact and "." in mantissa:  # λ = 0.01, not 0.0100
        mantissa = mantissa.rstrip("0").rstrip(".")
    return mantissa + tail
