"""Calling a user's own functions: mistakes are located, and randomness is repeatable."""

import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array, finite

PACKAGE = Path(__file__).parent.parent


def failure(name: str, error: Exception) -> InputError:
    """Return the one line that reports an error in a user's code, with its file and line."""
    frames = traceback.extract_tb(error.__traceback__)
    own_frames = [frame for frame in frames if not _is_library(frame.filename)]
    cause = " ".join(f"{type(error).__name__}: {error}".split())
    if not own_frames:
        return InputError("{name} failed: {error}", name=name, error=cause)
    # The user's file is the first that was called. It may call the helpers in turn.
    file = own_frames[0].filename
    lines = [frame.lineno for frame in own_frames if frame.filename == file]
    return InputError(
        "{name} failed in {file}, line {line}: {error}",
        name=name,
        file=Path(file).name,
        line=str(lines[-1]),
        error=cause,
    )


def _is_library(filename: str) -> bool:
    path = Path(filename)
    if path.suffix == ".pyx" or "site-packages" in path.parts or "dist-packages" in path.parts:
        return True
    return path.is_relative_to(PACKAGE) or path.is_relative_to(sysconfig.get_path("stdlib"))


def call_on(name: str, function: Any, x: Array) -> Array:
    """Return a user's function of x as floats shaped like x, however the function is written."""
    try:
        with np.errstate(all="ignore"):
            values = _values_at(function, x)
    except Exception as error:
        raise failure(name, error) from error
    return finite(f"{name}(x)", values).reshape(x.shape)


def _values_at(function: Any, x: Array) -> Any:
    try:
        return np.broadcast_to(function(x.flatten()), x.size)
    except (TypeError, ValueError):  # written for one number, with `if` or `math.sin`
        return np.reshape([function(value) for value in x.flat], x.size)


@contextmanager
def global_seed(seed: int) -> Iterator[None]:
    """Seed `np.random` for a while, since unseeded models draw from it. Then put it back."""
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002
