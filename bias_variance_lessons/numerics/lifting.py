"""One kind of model: a function (x, y, x_new) → predictions. Anything else is lifted to it here.

x       (..., n), or (..., n, d) for d input columns       ...   a stack of training sets
y       (..., n)                                           M     models in a family
x_new   (m,) or (..., m), with the same trailing d         →     predictions (M, ..., m)
"""

from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any, TypeAlias

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array, shown

Model: TypeAlias = Callable[[Array, Array, Array], Array]


def takes_stacks(model: Model) -> Model:
    """Mark a model that fits a whole stack of training sets in one call."""
    vars(model)["takes_stacks"] = True
    return model


def is_model(model: object) -> bool:
    """Say whether this is a function or an object with `fit` and `predict`. A class is neither."""
    return not isinstance(model, type) and (callable(model) or _is_estimator(model))


def as_family(model: Any) -> Model:
    """Lift a model, or a list or dict of them, to one that takes stacks and gives (M, ..., m)."""
    if isinstance(model, Mapping):
        members = [_lift(member, str(name), alone=True) for name, member in model.items()]
    elif isinstance(model, list | tuple):
        members = [as_family(member) for member in model]
    else:
        return _lift(model, getattr(model, "__name__", type(model).__name__))
    if not members:
        raise InputError("There is no model to fit.")
    return takes_stacks(lambda x, y, x_new: np.concatenate([f(x, y, x_new) for f in members]))


def fit_and_score(family: Model, x: Array, y: Array, x_new: Array) -> tuple[Array, Array]:
    """Fit once, and return the predictions (M, ..., m) and the training error (M, ...)."""
    n = y.shape[-1]
    both = family(x, y, np.concatenate([_for_each_set(x, y, x_new), x], axis=y.ndim - 1))
    misses = both[..., -n:] - y
    return both[..., :-n], np.vecdot(misses, misses) / n


def unfitted_copy(estimator: Any) -> Any:
    """Copy an estimator. scikit-learn's own way forgets a fit that a warm start would build on."""
    clone = getattr(estimator, "__sklearn_clone__", None)
    return clone() if clone else deepcopy(estimator)


def _lift(model: Any, name: str, alone: bool = False) -> Model:
    if not is_model(model):
        raise InputError(
            "The model {name} must be a function (x, y, x_new) or an object with fit and predict, "
            "not {value}.",
            name=name,
            value=shown(model),
        )
    if not getattr(model, "takes_stacks", False):
        model = _one_set_at_a_time(_as_function(model) if _is_estimator(model) else model, name)

    def family(x: Array, y: Array, x_new: Array) -> Array:
        predictions: Array = model(x, y, x_new)
        if predictions.ndim == y.ndim:
            return predictions[None]
        if alone and len(predictions) > 1:
            raise InputError("The model {name} has several settings. Give it one.", name=name)
        return predictions

    return takes_stacks(family)


def _is_estimator(model: object) -> bool:
    return hasattr(model, "fit") and hasattr(model, "predict")


def _as_function(estimator: Any) -> Model:
    blank = unfitted_copy(estimator)

    def model(x: Array, y: Array, x_new: Array) -> Any:
        copy = deepcopy(blank)
        copy.fit(x.reshape(len(x), -1), y)
        return copy.predict(x_new.reshape(len(x_new), -1))

    return model


def _one_set_at_a_time(model: Model, name: str) -> Model:
    def stacked(x: Array, y: Array, x_new: Array) -> Array:
        x_new = _for_each_set(x, y, x_new)
        predictions = np.empty(x_new.shape[: y.ndim])
        for i in np.ndindex(y.shape[:-1]):
            try:  # on copies, in case the model sorts or overwrites what it is given
                answer = np.ravel(model(x[i].copy(), y[i].copy(), x_new[i].copy()))
            except Exception as error:
                raise InputError("{name} failed: {error}", name=name, error=repr(error)) from error
            fits = answer.size in (1, predictions[i].size) and answer.dtype.kind in "biuf"
            predictions[i] = answer if fits else np.nan
        if not np.isfinite(predictions).all():
            raise InputError(
                "The model {name} must return one finite number per point of x_new.", name=name
            )
        return predictions

    return stacked


def _for_each_set(x: Array, y: Array, x_new: Array) -> Array:
    """Repeat new inputs that the training sets share."""
    own_axes = 1 + x.ndim - y.ndim
    return np.broadcast_to(x_new, y.shape[:-1] + x_new.shape[-own_axes:])
