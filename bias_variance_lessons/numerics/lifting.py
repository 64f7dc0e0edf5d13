"""One kind of model: a function (x, y, x_new) → predictions. Anything else is lifted to it here.

x       (..., n), or (..., n, d) for d input columns       ...   a stack of training sets
y       (..., n)                                           M     models in a family
x_new   (m,) or (..., m), with the same trailing d         →     predictions (M, ..., m)
"""

from collections.abc import Callable, Mapping
from math import prod
from typing import Any, TypeAlias

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array, shown
from bias_variance_lessons.numerics.estimators import SEEDS, Blank, is_estimator
from bias_variance_lessons.numerics.user_code import failure, global_seed

Model: TypeAlias = Callable[[Array, Array, Array], Array]


def takes_stacks(model: Model) -> Model:
    """Mark a model that fits a whole stack of training sets in one call."""
    vars(model)["takes_stacks"] = True
    return model


def is_model(model: object) -> bool:
    """Say whether this is a function or an object with `fit` and `predict`. A class is neither."""
    return not isinstance(model, type) and (callable(model) or is_estimator(model))


def as_family(model: Any, seed: int = 0, keep_seeds: bool = True) -> Model:
    """Lift a model, or a list or dict of them, to one that takes stacks and gives (M, ..., m).

    `seed` drives the randomness of any model that has no seed of its own. Without `keep_seeds`,
    an estimator's own `random_state` is replaced too, by a new one for each fit.
    """
    if isinstance(model, Mapping):
        members = []
        for name, member in model.items():
            family = _lift(member, str(name), seed, keep_seeds)
            members.append(_with_one_setting(family, str(name)))
    elif isinstance(model, list | tuple):
        members = [as_family(member, seed, keep_seeds) for member in model]
    else:
        name = getattr(model, "__name__", type(model).__name__)
        return _lift(model, name, seed, keep_seeds)
    if not members:
        raise InputError("There is no model to fit.")

    @takes_stacks
    def joined(x: Array, y: Array, x_new: Array) -> Array:
        return np.concatenate([member(x, y, x_new) for member in members])

    return joined


def fit_and_score(family: Model, x: Array, y: Array, x_new: Array) -> tuple[Array, Array]:
    """Fit once, and return the predictions (..., m) and the training error (...).

    A family adds its leading axis M to both.
    """
    n = y.shape[-1]
    new_and_old = np.concatenate([_for_each_set(x, y, x_new), x], axis=y.ndim - 1)
    predictions = family(x, y, new_and_old)
    misses = predictions[..., -n:] - y
    return predictions[..., :-n], np.vecdot(misses, misses) / n


def _lift(model: Any, name: str, seed: int, keep_seeds: bool) -> Model:
    if not is_model(model):
        raise InputError(
            "The model {name} must be a function (x, y, x_new) or an object with fit and predict, "
            "not {value}.",
            name=name,
            value=shown(model),
        )
    if is_estimator(model):
        model = _from_estimator(Blank(name, model, seed, keep_seeds), name, seed)
    elif not getattr(model, "takes_stacks", False):
        model = _one_set_at_a_time(model, name, seed)

    @takes_stacks
    def family(x: Array, y: Array, x_new: Array) -> Array:
        predictions: Array = model(x, y, x_new)
        is_one_model = predictions.ndim == y.ndim
        return predictions[None] if is_one_model else predictions

    return family


def _with_one_setting(family: Model, name: str) -> Model:
    """Refuse a family of several models where one name stands for one."""

    def checked(x: Array, y: Array, x_new: Array) -> Array:
        predictions = family(x, y, x_new)
        if len(predictions) > 1:
            raise InputError("The model {name} has several settings. Give it one.", name=name)
        return predictions

    return checked


def _from_estimator(blank: Blank, name: str, seed: int) -> Model:
    def fit_and_predict(x: Array, y: Array, x_new: Array) -> Any:
        estimator = blank.copy()
        estimator.fit(_as_columns(x), y)
        return estimator.predict(_as_columns(x_new))

    stacked = _one_set_at_a_time(fit_and_predict, name, seed)
    is_checked = False

    def checked(x: Array, y: Array, x_new: Array) -> Array:
        nonlocal is_checked
        if not is_checked:
            first_set = (0,) * (y.ndim - 1)
            blank.check_forgets(lambda rows: _as_columns(x[first_set][rows]), y[first_set])
            is_checked = True
        return stacked(x, y, x_new)

    return checked


def _as_columns(x: Array) -> Array:
    return x.reshape(len(x), -1)


def _one_set_at_a_time(model: Model, name: str, seed: int) -> Model:
    rng = np.random.default_rng(seed)

    def stacked(x: Array, y: Array, x_new: Array) -> Array:
        stack = y.shape[:-1]
        sets = [_one_row_per_set(array, stack) for array in (x, y, _for_each_set(x, y, x_new))]
        points = sets[-1].shape[1]
        predictions = np.empty((prod(stack), points))
        with global_seed(int(rng.integers(SEEDS))):
            for i, one_set in enumerate(zip(*sets, strict=True)):
                try:
                    answer = np.asarray(model(*one_set))
                except Exception as error:
                    raise failure(name, error) from error
                is_numeric = answer.dtype.kind in "biuf"
                if not is_numeric or answer.size not in (1, points):
                    raise _bad_answer(name)
                predictions[i] = answer.ravel()
        if not np.isfinite(predictions).all():
            raise _bad_answer(name)
        return predictions.reshape(*stack, points)

    return stacked


def _one_row_per_set(array: Array, stack: tuple[int, ...]) -> Array:
    """Flatten the stack's axes. It is a copy, in case a model sorts or overwrites its rows."""
    return array.copy().reshape(prod(stack), *array.shape[len(stack) :])


def _bad_answer(name: str) -> InputError:
    return InputError(
        "The model {name} must return one finite number per point of x_new.", name=name
    )


def _for_each_set(x: Array, y: Array, x_new: Array) -> Array:
    """Repeat new inputs that the training sets share."""
    own_axes = 1 + x.ndim - y.ndim
    return np.broadcast_to(x_new, y.shape[:-1] + x_new.shape[-own_axes:])
