"""Checks on a lesson's constants. Each refuses a senseless value in one line that names it."""

import reprlib
from collections.abc import Callable, Collection
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np

from .text import InputError

MAX_DEGREE = 50
MAX_POINTS = 100_000
MAX_REPEATS = 1_000_000
MAX_ENTRIES = 60


def whole(name: str, value: object, low: int, high: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(
            "{name} must be a whole number from {low:,} to {high:,}, not {value}.",
            name=name, low=low, high=high, value=_show(value),
        )


def degree(name: str, value: object) -> None:
    whole(name, value, 0, MAX_DEGREE)


def size(name: str, value: object) -> None:
    whole(name, value, 2, MAX_POINTS)


def amount(name: str, value: Any, zero: bool = True, high: float = 1e15) -> None:
    """Check a noise level, a λ or the like."""
    if not zero and isinstance(value, Real) and value == 0:
        raise InputError("{name} must be above 0.", name=name)
    if not isinstance(value, Real) or not (value == 0 or 1e-15 <= float(value) <= high):
        raise InputError(
            "{name} must be 0 or a number from 1e-15 to {high}, not {value}.",
            name=name, high=float(high), value=_show(value),
        )


def each(name: str, values: Any, check: Callable[[str, object], None]) -> None:
    """Check a list, tuple, range or array, entry by entry."""
    is_list = isinstance(values, Collection) and getattr(values, "ndim", 1) == 1
    if not is_list or not 1 <= len(list(islice(values, MAX_ENTRIES + 1))) <= MAX_ENTRIES:
        raise InputError(
            "{name} must be a list of 1 to {most} numbers, not {value}.",
            name=name, most=MAX_ENTRIES, value=_show(values),
        )
    for index, value in enumerate(values):
        check(f"{name}[{index}]", value)


def workload(names: str, product: int, limit: int) -> None:
    """Refuse settings that are fine one by one, but together would run for many minutes."""
    if product > limit:
        raise InputError(
            "{names} is {product:,}, and the limit is {limit:,}.",
            names=names, product=product, limit=limit,
        )


def target(name: str, function: Any) -> None:
    x = np.linspace(0, 1, 1000).reshape(2, -1)
    try:
        with np.errstate(all="ignore"):
            y = np.broadcast_to(function(x), x.shape).astype(float, casting="same_kind")
        bounded = np.abs(y).max() <= 1e15
    except (TypeError, ValueError):
        bounded = False
    if not bounded:
        raise InputError(
            "{name} must map a NumPy array of x in [0, 1] to finite numbers of size 1e15 at "
            "most, as `lambda x: np.cos(2 * np.pi * x)` does.",
            name=name,
        )


def models(name: str, value: object) -> None:
    if not isinstance(value, dict) or not all(map(callable, value.values())):
        raise InputError("{name} must be a dict from names to functions (x, y, x_new).", name=name)


def _show(value: object) -> str:
    return str(value) if isinstance(value, np.generic) else reprlib.repr(value)
