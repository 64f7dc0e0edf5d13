"""Open a MATLAB file as the columns X, y and, if it has validation and test sets, split."""

from pathlib import Path
from typing import Any

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.reading.columns import Array, Table

ARRAYS = {"train": ("X", "y"), "validation": ("Xval", "yval"), "test": ("Xtest", "ytest")}


def open_matlab(path: Path, several: bool) -> Table:
    from scipy.io import loadmat

    try:
        arrays = loadmat(path)
    except Exception:  # scipy reports a damaged file in many ways
        raise InputError("this is not a readable MATLAB file, or is v7.3. Save with -v7.") from None
    is_split = any(name.lower() in ("xval", "yval", "xtest", "ytest") for name in arrays)
    width = _matrix(arrays, "X", several).shape[1]

    parts = []
    splits = []
    for split in ARRAYS if is_split else ["train"]:
        x_name, y_name = ARRAYS[split]
        x = _matrix(arrays, x_name, several)
        y = _matrix(arrays, y_name, may_be_wide=False)
        if x.shape != (len(y), width):
            raise InputError(
                "{x} must have the same length as {y}, and the same width as X.", x=x_name, y=y_name
            )
        parts.append(np.hstack([x, y]))
        splits += [split] * len(y)

    table = Table(lines=np.arange(1, len(splits) + 1))
    names = [f"X{j + 1}" for j in range(width)] if width > 1 else ["X"]
    for name, values in zip([*names, "y"], np.vstack(parts).T, strict=True):
        table.add(name, values)
    if is_split:
        table.add("split", "\n".join(splits))
    return table


def _matrix(arrays: dict[str, Any], name: str, may_be_wide: bool) -> Array:
    """Return the array of that name, or else of that name in another case, as (n, d)."""
    similar = [other for other in arrays if other.lower() == name.lower()]
    if not similar:
        raise InputError("there is no array {name}. Save X and y, or all six.", name=name)
    found = arrays[name if name in arrays else similar[0]]
    array = np.atleast_1d(np.squeeze(np.asarray(found)))
    most_dimensions = 2 if may_be_wide else 1
    if array.dtype.kind not in "biuf" or array.ndim > most_dimensions or not array.size:
        raise InputError("{name} must be a single row or column of real numbers.", name=name)
    return array.astype(float).reshape(len(array), -1)
