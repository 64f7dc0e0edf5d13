"""What `other_models` share: checks on their arguments, and a stack fitted a batch at a time."""

from collections.abc import Callable, Sized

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
            (sets, n), m = y.shape, x_new.shape[1]
            preds = np.empty((len(settings), sets, m))
            for batch in batches(sets, floats_per_row * (n + m)):
                preds[:, batch] = fit(x[batch], y[batch], x_new[batch])
            preds = preds.reshape(len(settings), *stack, m)
            return preds if np.iterable(given) else preds[0]

        return model

    return decorate


def flat_stack(x: Array, y: Array, x_new: Array) -> tuple[Array, Array, Array]:
    """Return x (S, n), y (S, n) and x_new (S, m). Two or more input columns add an axis to x."""
    x, x_new = finite("x", x), finite("x_new", x_new)
    stack, columns = y.shape[:-1], x.shape[y.ndim :]
    points = x_new.shape[-1 - len(columns) :]
    sets = x_new.shape[: -len(points)]
    if not (
        y.ndim and x.size and x.shape[: y.ndim] == y.shape and len(columns) <= 1
        and points and points[1:] == columns and sets in ((), stack)
    ):  # fmt: skip
        raise InputError(
            "The shapes x {x}, y {y} and x_new {x_new} do not go together: "
            "give (..., n), (..., n) and (m,), or (..., n, d), (..., n) and (m, d).",
            x=x.shape,
            y=y.shape,
            x_new=x_new.shape,
        )
    columns = () if columns == (1,) else columns
    y = y.reshape(-1, y.shape[-1])
    x_new = np.broadcast_to(x_new, stack + points).reshape(len(y), points[0], *columns)
    return x.reshape(*y.shape, *columns), y, x_new
