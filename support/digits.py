"""Numbers as text: about three digits, and no more than are known."""

import math

from numerics.estimate import Estimate

DIGITS = 3


def format_number(value: float, digits: int | None = None) -> str:
    """Write a number to the digits asked for, or else to those that are known. ~ marks rough."""
    if not math.isfinite(value):
        return "n/a" if math.isnan(value) else "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    se, rough = (value.se, value.rough) if isinstance(value, Estimate) else (0.0, False)
    digits = digits or (1 if rough else _known_digits(value, se))
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    rounded, power = float(f"{mantissa}e{exponent}"), int(exponent)
    if -4 <= power < max(digits, 6):
        mantissa, tail = f"{rounded:.{max(digits - 1 - power, 0)}f}", ""
    else:
        tail = f"e{power}"
    if "." in mantissa and math.isclose(rounded, value, rel_tol=1e-12):  # λ = 0.01, not 0.0100
        mantissa = mantissa.rstrip("0").rstrip(".")
    return "~" * rough + mantissa + tail


def _known_digits(value: float, se: float) -> int:
    """Count the digits worth at least a standard error: two, if it is within 10%."""
    if not se > 0:
        return DIGITS
    fewest = 2 if se < abs(value) / 10 else 1
    last_place = math.ceil(math.log10(min(se, 10 * abs(value))))
    return min(max(math.floor(math.log10(abs(value))) - last_place + 1, fewest), DIGITS)
