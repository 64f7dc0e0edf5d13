"""Checks on the helpers' arguments. Each returns the value tidied, or raises `InputError`."""

import reprlib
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
        if array.dtype.kind != "c" and np.isfinite(array := array.astype(float, copy=False)).all():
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
    return [count(name, value, least) for value in entries or [values]]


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
    if not isinstance(rng, np.random.Generator | np.random.RandomState):
        raise InputError("rng must be a generator, such as np.random.default_rng(0).")
    return cast(np.random.Generator, rng)


def one_column(x: Any, y: Any, x_new: Any) -> tuple[Array, Array, Array]:
    """Return the arguments of a model of one input: x and y (..., n), and x_new (..., m)."""
    x, y, x_new = finite("x", x), finite("y", y), finite("x_new", x_new)
    if x.shape != y.shape or not (x.ndim and x.size and x_new.ndim):
        raise InputError(
            "x and y must both be shaped (..., n), not {x} and {y}.", x=x.shape, y=y.shape
        )
    return x, y, x_new


def instance(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise ValueError(f"{name} must be a {kind.__name__}, not {shown(value)}")


def features_and_labels(Phi: Any, y: Any) -> Array:
    """Return [Φ, y], shaped (..., n, p + 1). y may be a column, as MATLAB files hold it."""
    Phi, y = np.asarray(Phi), np.asarray(y)
    if Phi.ndim < 2 or Phi.size == 0:
        raise InputError("Phi must be shaped (..., n, p), not {shape}.", shape=Phi.shape)
    if y.shape == (*Phi.shape[:-1], 1):
        y = y[..., 0]
    elif Phi.ndim == 3 and y.shape == Phi.shape[:2] and len(y) > y.shape[1] == 1:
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


def call_on(name: str, function: Any, x: Array) -> Array:
    """Return a user's function of x as floats shaped like x, however the function is written."""
    with np.errstate(all="ignore"):
        try:
            try:
                values = np.broadcast_to(function(x.flatten()), x.size)
            except (TypeError, ValueError):  # written for one number, with `if` or `math.sin`
                values = np.reshape([function(value) for value in x.flat], x.size)
        except Exception as error:
            raise InputError("{name} failed: {error}", name=name, error=repr(error)) from error
    return finite(f"{name}(x)", values).reshape(x.shape)


def distribution(name: str, value: Any) -> Any:
    """Return "uniform", "even", or a continuous scipy.stats distribution that has a variance."""
    try:
        if value in ("uniform", "even") if isinstance(value, str) else _is_continuous(value):
            return value
    except (AttributeError, TypeError, ValueError):
        pass
    raise InputError(
        '{name} must be "uniform", "even", or a continuous distribution with a finite variance, '
        "such as scipy.stats.beta(2, 2).",
        name=name,
    )


def _is_continuous(value: Any) -> bool:
    return bool(0 < value.var() < np.inf and value.pdf(value.ppf(0.5)) >= 0)
