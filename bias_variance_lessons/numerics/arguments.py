"""Checks on the helpers' arguments. Each returns the value tidied, or raises `InputError`."""

import reprlib
from collections.abc import Callable
from numbers import Integral
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.errors import InputError

Array: TypeAlias = NDArray[np.float64]


def shown(value: object) -> str:
    """Return a value as it would be typed, cut short if it is long."""
    return str(value) if isinstance(value, np.generic) else reprlib.repr(value)


def finite(name: str, values: Any) -> Array:
    """Return an array of floats."""
    try:
        array = np.asarray(values)
        if array.dtype.kind != "c":  # NumPy would drop an imaginary part
            array = array.astype(float, copy=False)
            if np.isfinite(array).all():
                return array
    except (TypeError, ValueError):
        pass
    raise InputError("{name} must hold finite numbers only.", name=name)


def count(name: str, value: Any, least: int = 0) -> int:
    """Return a whole number, such as a degree or a size."""
    if not isinstance(value, int | Integral) or value < least:
        raise InputError(
            "{name} must be a whole number from {least} up, not {value}.",
            name=name,
            least=least,
            value=shown(value),
        )
    return int(value)


def counts(name: str, values: Any, least: int = 0) -> list[int]:
    """Return a list, from one whole number or from several."""
    entries = list(values) if np.iterable(values) else [values]
    if not entries:
        raise InputError("{name} must hold at least one number.", name=name)
    return [count(name, value, least) for value in entries]


def amounts(name: str, values: Any) -> Array:
    """Return one number that is at least 0, such as λ, or a flat array of them."""
    array = finite(name, values)
    if array.ndim > 1 or array.size == 0 or array.min() < 0:
        raise InputError("{name} must be at least 0, not {value}.", name=name, value=shown(values))
    return array


def shares(name: str, weights: Any, size: int) -> Array:
    """Return so many weights, scaled to sum to 1. None gives equal ones."""
    array = np.ones(size) if weights is None else amounts(name, weights)
    if array.shape != (size,) or not array.any():
        raise InputError("{name} must be {size} numbers, not all 0.", name=name, size=size)
    return np.asarray(array / array.sum())


def generator(rng: Any) -> np.random.Generator:
    """Return a Generator, or a RandomState, which has the usual methods too."""
    if not isinstance(rng, np.random.Generator | np.random.RandomState):
        raise InputError("rng must be a generator, such as np.random.default_rng(0).")
    return cast(np.random.Generator, rng)


def spawning_generator(rng: Any) -> np.random.Generator:
    """Return a Generator that can spawn independent streams, as a RandomState cannot."""
    if isinstance(rng, np.random.RandomState):
        return np.random.default_rng(int.from_bytes(rng.bytes(16)))
    return generator(rng)


def one_column(x: Any, y: Any, x_new: Any) -> tuple[Array, Array, Array]:
    """Return the arguments of a model of one input: x and y (..., n), and x_new (..., m)."""
    x = finite("x", x)
    y = finite("y", y)
    x_new = finite("x_new", x_new)
    has_points = x.ndim > 0 and x.size > 0 and x_new.ndim > 0
    if x.shape != y.shape or not has_points:
        raise InputError(
            "x and y must both be shaped (..., n), not {x} and {y}.", x=x.shape, y=y.shape
        )
    return x, y, x_new


def instance(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise ValueError(f"{name} must be a {kind.__name__}, not {shown(value)}")


def features_and_labels(Phi: Any, y: Any) -> Array:
    """Return [Φ, y], shaped (..., n, p + 1). y may be a column, as MATLAB files hold it."""
    Phi = np.asarray(Phi)
    y = np.asarray(y)
    if Phi.ndim < 2 or Phi.size == 0:
        raise InputError("Phi must be shaped (..., n, p), not {shape}.", shape=Phi.shape)
    is_stack_of_single_points = Phi.ndim == 3 and len(Phi) > 1 and Phi.shape[1] == 1
    if y.shape == (*Phi.shape[:-1], 1):
        y = y[..., 0]
    elif is_stack_of_single_points and y.shape == Phi.shape[:2]:
        raise InputError(
            "Phi is shaped {shape}, which is one fit per point. Flatten the inputs with ravel(); "
            "or, if that is meant, give y the shape (sets, 1, 1).",
            shape=Phi.shape,
        )
    if y.shape[-1:] != Phi.shape[-2:-1]:
        raise InputError(
            "y needs one label per row of Phi, but is {y} for {Phi}.", y=y.shape, Phi=Phi.shape
        )
    if y.shape != Phi.shape[:-1]:
        y = np.broadcast_to(y, np.broadcast_shapes(y.shape, Phi.shape[:-1]))
        Phi = np.broadcast_to(Phi, (*y.shape, Phi.shape[-1]))
    return finite("Phi, y", np.concatenate([Phi, y[..., None]], axis=-1))


def distribution(name: str, value: Any) -> Any:
    """Return "uniform", "even", or a continuous scipy.stats distribution that has a variance."""
    is_usable = value in ("uniform", "even") if isinstance(value, str) else _is_continuous(value)
    if not is_usable:
        raise InputError(
            '{name} must be "uniform", "even", or a continuous distribution with a finite '
            "variance, such as scipy.stats.beta(2, 2).",
            name=name,
        )
    return value


def quantile_function(inputs: Any) -> Callable[[Any], Array]:
    """Return a distribution's inverse CDF. SciPy names it differently for norm() and Normal()."""
    function: Callable[[Any], Array] = inputs.icdf if hasattr(inputs, "icdf") else inputs.ppf
    return function


def _is_continuous(inputs: Any) -> bool:
    try:
        median = quantile_function(inputs)(0.5)
        variance = inputs.variance() if hasattr(inputs, "variance") else inputs.var()
        is_discrete = hasattr(inputs, "pmf") and inputs.pmf(median) > 0
        return bool(0 < variance < np.inf and not is_discrete)
    except (AttributeError, TypeError, ValueError):
        return False
