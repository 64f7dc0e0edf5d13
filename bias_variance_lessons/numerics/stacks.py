"""What `other_models` share: checks on their arguments, and a stack fitted a batch at a time."""

from collections.abc import Callable, Sized
from math import prod

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array, finite
from bias_variance_lessons.numerics.batching import batches
from bias_variance_lessons.numerics.lifting import Model, takes_stacks


def stacked(
    given: object, settings: Sized, floats_per_row: int = 8, columns: bool = False
) -> Callable[[Model], Model]:
    """Make a model of fit(x (S, n), y (S, n), x_new (S, m)) → predictions (M, S, m).

    The model takes one set or any stack, and has no axis M if its M `settings` were `given` as
    a single number. `fit` works on `floats_per_row` floats for each row. With `columns`, it may
    get x (S, n, d).
    """

    def decorate(fit: Model) -> Model:
        @takes_stacks
        def model(x: Array, y: Array, x_new: Array) -> Array:
            y = finite("y", y)
            stack = y.shape[:-1]
            x, y, x_new = flat_stack(x, y, x_new)
            if x.ndim == 3 and not columns:
                raise InputError("This model takes one input column, not {d}.", d=x.shape[-1])
            sets, n = y.shape
            m = x_new.shape[1]
            predictions = np.empty((len(settings), sets, m))
            for batch in batches(sets, floats_per_row * (n + m)):
                predictions[:, batch] = fit(x[batch], y[batch], x_new[batch])
            predictions = predictions.reshape(len(settings), *stack, m)
            is_family = np.iterable(given)
            return predictions if is_family else predictions[0]

        return model

    return decorate


def flat_stack(x: Array, y: Array, x_new: Array) -> tuple[Array, Array, Array]:
    """Return x (S, n), y (S, n) and x_new (S, m). Two or more input columns add an axis to x."""
    x = finite("x", x)
    x_new = finite("x_new", x_new)
    if not _shapes_agree(x, y, x_new):
        raise InputError(
            "The shapes x {x}, y {y} and x_new {x_new} do not go together: "
            "give (..., n), (..., n) and (m,), or (..., n, d), (..., n) and (m, d).",
            x=x.shape,
            y=y.shape,
            x_new=x_new.shape,
        )
    stack = y.shape[:-1]
    n = y.shape[-1]
    columns = x.shape[y.ndim :]  # () or (d,)
    m = x_new.shape[-1 - len(columns)]
    x_new = np.broadcast_to(x_new, (*stack, m, *columns))

    if columns == (1,):  # a single input column needs no axis of its own
        columns = ()
    sets = prod(stack)
    return x.reshape(sets, n, *columns), y.reshape(sets, n), x_new.reshape(sets, m, *columns)


def _shapes_agree(x: Array, y: Array, x_new: Array) -> bool:
    """Say whether x has a row for each y, and x_new has the same columns as x."""
    if y.ndim == 0 or x.size == 0 or x.shape[: y.ndim] != y.shape:
        return False
    columns = x.shape[y.ndim :]
    if len(columns) > 1 or x_new.ndim <= len(columns):
        return False
    m = x_new.shape[-1 - len(columns)]
    shared_by_all_sets = (m, *columns)
    own_for_each_set = (*y.shape[:-1], m, *columns)
    return x_new.shape in (shared_by_all_sets, own_for_each_set)
