"""Checks on a lesson's constants. Each returns the value tidied, or refuses it in one line."""

from collections.abc import Callable, Collection
from itertools import islice
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import distribution, shown
from bias_variance_lessons.numerics.lifting import as_family

Check: TypeAlias = Callable[[str, Any], Any]  # (the constant's name, its value) → the value tidied
P = TypeVar("P")

MAX_DEGREE = 50
MAX_POINTS = 100_000
MAX_REPEATS = 1_000_000
MAX_ENTRIES = 60
LARGEST = 1e15


def whole(low: int, high: int) -> Check:
    def check(name: str, value: Any) -> int:
        is_whole = isinstance(value, Integral) and not isinstance(value, bool)
        if not is_whole or not low <= value <= high:
            raise InputError(
                "{name} must be a whole number from {low:,} to {high:,}, not {value}.",
                name=name,
                low=low,
                high=high,
                value=shown(value),
            )
        return int(value)

    return check


def between(low: float, high: float) -> Check:
    def check(name: str, value: Any) -> float:
        if not (isinstance(value, Real) and low <= float(value) <= high):
            raise InputError(
                "{name} must be a number from {low} to {high}, not {value}.",
                name=name,
                low=low,
                high=high,
                value=shown(value),
            )
        return float(value)

    return check


def amount_up_to(high: float) -> Check:
    def check(name: str, value: Any) -> float:
        is_number = isinstance(value, Real)
        if not is_number or not (value == 0 or 1e-15 <= value <= high):
            raise InputError(
                "{name} must be 0 or a number from 1e-15 to {high}, not {value}.",
                name=name,
                high=float(high),
                value=shown(value),
            )
        return float(value)

    return check


def each(entry: Check) -> Check:
    """Check a list, tuple, range or array. It comes back as a sorted list without repeats."""

    def check(name: str, values: Any) -> list[Any]:
        is_flat = isinstance(values, Collection) and getattr(values, "ndim", 1) == 1
        is_list = is_flat and not isinstance(values, str | bytes)
        entries = list(islice(values, MAX_ENTRIES + 1)) if is_list else []  # a range can be huge
        if not 1 <= len(entries) <= MAX_ENTRIES:
            raise InputError(
                "{name} must be a list of 1 to {most} numbers, not {value}.",
                name=name,
                most=MAX_ENTRIES,
                value=shown(values),
            )
        return sorted({entry(f"{name}[{i}]", value) for i, value in enumerate(entries)})

    return check


def optional(check: Check) -> Check:
    """Let a constant be None, or else pass `check`."""
    return lambda name, value: None if value is None else check(name, value)


degree = whole(0, MAX_DEGREE)
size = whole(2, MAX_POINTS)
repeats = whole(2, MAX_REPEATS)
amount = amount_up_to(LARGEST)


def positive(name: str, value: Any) -> Any:
    if amount(name, value) == 0:
        raise InputError("{name} must be above 0.", name=name)
    return float(value)


def true_or_false(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError("{name} must be True or False.", name=name)
    return value


def function(name: str, value: Any) -> Any:
    if not callable(value):
        raise InputError(
            "{name} must be a function in the script, such as `lambda x: np.cos(2 * np.pi * x)`.",
            name=name,
        )
    return value


def noise(name: str, value: Any) -> Any:
    return value if callable(value) else amount(name, value)


def models(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError("{name} must be a dict from names to models.", name=name)
    if value:
        as_family(value)  # which refuses what is not a model
    return {str(label): model for label, model in value.items()}


def path(name: str, value: Any) -> Any:
    if not isinstance(value, str | Path):
        raise InputError("{name} must be a file's path, in quotes.", name=name)
    return value


def problem(problem: P) -> P:
    """Return a `Problem`, once its target and noise are seen to be usable wherever x can fall."""
    candidate: Any = problem
    x = np.append(candidate.grid(), candidate.test_points().x)
    for name, values in (("TARGET", candidate.f(x)), ("NOISE_STD", candidate.sigma(x))):
        if np.abs(values).max() > LARGEST:
            raise InputError("{name} must stay below 1e15 in size.", name=name)
    return problem


def workload(names: str, product: float, limit: int) -> None:
    """Refuse settings that are fine one by one, but together would run for many minutes."""
    if product > limit:
        raise InputError(
            "{names} is {product:,}, and the limit is {limit:,}.",
            names=names,
            product=int(product),
            limit=limit,
        )


# The constants that mean the same in every lesson.
USUAL: dict[str, Check] = {
    "SEED": whole(0, 2**64),
    "DATA": path,
    "TARGET": function,
    "NOISE_STD": noise,
    "INPUTS": distribution,
    "N_TRAIN": size,
    "REPEATS": repeats,
    "DEGREES": each(degree),
    "LAMBDAS": each(amount),
    "MY_MODELS": models,
    "GOAL": optional(positive),
}
