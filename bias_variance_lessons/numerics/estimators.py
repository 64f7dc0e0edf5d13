"""Objects with `fit` and `predict`: every fit starts from a copy that has seen no rows."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.user_code import global_seed

SEEDS = 2**31  # every library takes a seed below this


def is_estimator(model: object) -> bool:
    return hasattr(model, "fit") and hasattr(model, "predict")


def _unfitted_copy(estimator: Any) -> Any:
    """Copy an estimator. scikit-learn's own way forgets a fit that a warm start would build on."""
    clone = getattr(estimator, "__sklearn_clone__", None)
    return clone() if clone else deepcopy(estimator)


class Blank:
    """An estimator that has seen no rows, to make copies of. One with a frozen part is refused.

    Each copy gets a new `random_state` wherever there is none, also inside a pipeline. Without
    `keep_seeds` the user's seeds are replaced too, so that the model's randomness shows.
    """

    def __init__(self, name: str, estimator: Any, seed: int = 0, keep_seeds: bool = True) -> None:
        self._name = name
        self._estimator = _unfitted_copy(estimator)
        self._rng = np.random.default_rng(seed)
        settings = _settings(self._estimator)
        if any(_is_frozen(part) for part in [estimator, *settings.values()]):
            raise self._has_seen_rows()
        self._seed_names = []
        for key, value in settings.items():
            is_seed = key.split("__")[-1] == "random_state"
            if is_seed and (value is None or not keep_seeds):
                self._seed_names.append(key)

    def copy(self) -> Any:
        """Return a copy to fit."""
        copy = deepcopy(self._estimator)
        if self._seed_names:
            copy.set_params(**{key: int(self._rng.integers(SEEDS)) for key in self._seed_names})
        return copy

    def check_forgets(self, inputs: Callable[[Any], Any], y: Array) -> None:
        """Refuse an object that knows these rows already, unless fitting makes it forget them.

        `inputs(rows)` returns the inputs of the rows with those indices.
        """
        try:
            remembers = self._knows(inputs, y) and not self._forgets(inputs, y)
        except Exception:  # as it should be: an unfitted model cannot predict
            return
        if remembers:
            raise self._has_seen_rows()

    def _knows(self, inputs: Callable[[Any], Any], y: Array) -> bool:
        before_any_fit = self._predictions_after([], inputs, y)
        return bool(np.mean((before_any_fit - y) ** 2) < y.var())

    def _forgets(self, inputs: Callable[[Any], Any], y: Array) -> bool:
        """Say whether the predictions depend on the last fit, and on no earlier one."""
        rows = np.arange(len(y))
        shuffled = np.random.default_rng(0).permutation(y)
        true_half = (rows[::2], y[::2])
        false_half = (rows[1::2], shuffled[1::2])
        fitted_once = self._predictions_after([true_half], inputs, y)
        fitted_twice = self._predictions_after([false_half, true_half], inputs, y)
        misled = self._predictions_after([false_half], inputs, y)
        return np.array_equal(fitted_once, fitted_twice) and not np.array_equal(fitted_once, misled)

    def _predictions_after(
        self, fits: list[tuple[Any, Array]], inputs: Callable[[Any], Any], y: Array
    ) -> Array:
        """Fit one copy to each (rows, labels) in turn, and predict every row."""
        copy = deepcopy(self._estimator)
        for rows, labels in fits:
            with global_seed(0):
                copy.fit(inputs(rows), labels.copy())
        with global_seed(0):
            return np.ravel(copy.predict(inputs(np.arange(len(y)))))

    def _has_seen_rows(self) -> InputError:
        return InputError(
            "The model {name} keeps an earlier fit, so it may have seen the rows that it would be "
            "tested on. Pass a new one that is not fitted or frozen.",
            name=self._name,
        )


def _settings(estimator: Any) -> dict[str, Any]:
    """Return a scikit-learn estimator's settings, with those of its parts."""
    has_settings = hasattr(estimator, "get_params") and hasattr(estimator, "set_params")
    return dict(estimator.get_params()) if has_settings else {}


def _is_frozen(part: Any) -> bool:
    """Say whether this is like scikit-learn's FrozenEstimator, whose copy is itself."""
    can_clone = hasattr(part, "__sklearn_clone__") and not isinstance(part, type)
    return can_clone and part.__sklearn_clone__() is part
