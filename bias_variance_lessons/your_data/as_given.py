"""Give the model that was passed to `diagnose` its table in the form that it expects.

An estimator gets X's own rows if it can take them, so a pipeline may pick columns by name or by
position. Anything else gets plain numbers.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.estimators import is_estimator
from bias_variance_lessons.numerics.lifting import as_family
from bias_variance_lessons.numerics.splitting import Rows
from bias_variance_lessons.output.text import as_text, tr
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.reading.frames import take_rows
from bias_variance_lessons.your_data.own_models import (
    OnRows,
    OwnEstimator,
    estimator_on_encoded_rows,
    is_classifier,
    on_encoded_rows,
)
from bias_variance_lessons.your_data.rough_fit import sample_of

MOST_REFUSED = 10  # rows that one fit may fail to predict, or a tenth of them if that is fewer


class AsGiven:
    """A user's model, with their X and y. `data` is what was read from those."""

    def __init__(self, name: str, model: Any, X: Any, y: Any, data: Data, seed: int) -> None:
        self._name = name
        self._model = model
        self._X = X
        self._seed = seed
        self._inputs = data.inputs
        self._labels = _own_labels(y, data) if is_classifier(model) and data.y_labels else None
        self._refusal = ""  # why the model could not predict some row, if that happened
        self._is_one_column = _is_one_column(X)
        self._takes_X = is_estimator(model) and not self._is_one_column and self._can_take_X(data)

    def on(self, data: Data) -> dict[str, OnRows]:
        """Return the model by its name, for these rows. With columns taken away, it is left out."""
        if not is_estimator(self._model):
            model = self._of_a_vector() if self._is_one_column else self._model
            return {self._name: on_encoded_rows(self._name, model, data, self._seed)}
        if not self._takes_X:
            return {self._name: estimator_on_encoded_rows(self._estimator(data))}
        if data.inputs != self._inputs:
            return {}
        return {self._name: self._on_rows_of_X(data)}

    def notes(self) -> list[str]:
        """Say what had to be done for the model, once it has been scored."""
        if self._refusal:
            note = tr(
                "{name} could not predict a few rows, so those were given its average prediction. "
                "{refusal}",
                name=self._name,
                refusal=self._refusal,
            )
            return [note]
        if is_estimator(self._model) and not (self._takes_X or self._is_one_column):
            note = tr(
                "{name} cannot take X as it is, so each fold encodes it and fills gaps.",
                name=self._name,
            )
            return [note]
        return []

    def _estimator(self, data: Data) -> OwnEstimator:
        return OwnEstimator(self._name, self._model, data, self._seed, self._labels)

    def _of_a_vector(self) -> Any:
        """Return a function of one input, which takes x as (n,), as one that takes columns."""
        family = as_family({self._name: self._model}, seed=self._seed)
        return lambda x, y, x_new: family(x[:, 0], y, x_new[:, 0])[0]

    def _can_take_X(self, data: Data) -> bool:
        """Try a fit on X itself, since most estimators refuse text and gaps."""
        rows = _trial_rows(data)
        try:
            self._on_rows_of_X(data)(rows, rows[:1])
        except InputError as refusal:
            try:
                estimator_on_encoded_rows(self._estimator(data))(rows, rows[:1])
            except InputError:
                raise refusal from refusal.__cause__
            return False
        return True

    def _on_rows_of_X(self, data: Data) -> OnRows:
        estimator = self._estimator(data)

        def inputs(rows: Rows) -> Any:
            return take_rows(self._X, data.lines[rows])

        def on_rows(train: Rows, new: Rows) -> Array:
            fitted = estimator.fit(inputs(train), train)
            return self._predict_what_can_be(
                lambda rows: estimator.predict(fitted, inputs(rows)), new
            )

        estimator.refuse_if_fitted(inputs)
        return on_rows

    def _predict_what_can_be(self, predict: Callable[[Rows], Array], rows: Rows) -> Array:
        """Predict these rows. A few that fail, as for an unseen category, get the others' mean."""
        answers: dict[int, Array] = {}
        refused = 0
        waiting = [np.arange(len(rows))]
        while waiting:
            part = waiting.pop()
            try:
                answer = predict(rows[part])
            except InputError as refusal:
                if len(part) > 1:  # halve it, to find the rows at fault
                    waiting += np.array_split(part, 2)
                    continue
                refused += 1
                if refused > min(MOST_REFUSED, len(rows) // 10):
                    raise
                reason = as_text(refusal)
                continue
            if len(part) == len(rows):
                return np.asarray(answer)
            answers.update(zip(part.tolist(), answer, strict=True))
        self._refusal = reason
        average = np.mean(list(answers.values()), axis=0)
        return np.array([answers.get(i, average) for i in range(len(rows))])


def _is_one_column(X: Any) -> bool:
    if isinstance(X, list | tuple):
        return np.ndim(X[0]) == 0 and not isinstance(X[0], dict)
    return len(getattr(X, "shape", (0, 0))) == 1


def _own_labels(y: Any, data: Data) -> NDArray[Any] | None:
    """Return each class as the user wrote it, since settings such as class_weight name it so."""
    first_rows = np.unique(data.y, return_index=True)[1]
    cells = np.asarray(y, dtype=object).ravel()[data.lines[first_rows]]
    labels = np.array(cells.tolist())
    are_fractions = labels.dtype.kind == "f" and np.any(labels % 1)  # which classifiers refuse
    return None if are_fractions else labels


def _trial_rows(data: Data) -> Rows:
    """Return a sample of the rows that shows every column's gaps, oldest first."""
    first_gaps = np.isnan(data.x).argmax(axis=0)
    rows = np.union1d(sample_of(len(data.y)), first_gaps)
    return rows if data.time is None else rows[data.time[rows].argsort(kind="stable")]
