"""Put a user's own model beside the ladder's."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.lifting import as_family, unfitted_copy
from bias_variance_lessons.numerics.splitting import Rows
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data.encoding import encode

# Train on some rows, and predict m others. The answer is (m,) for a quantity. For classes it is
# their chances (m, K), their codes (m,), or with two classes the second one's chance (m,).
OnRows: TypeAlias = Callable[[Rows, Rows], Array]


def is_classifier(model: Any) -> bool:
    """Say whether an estimator declares that it predicts classes."""
    if hasattr(model, "predict_proba") or getattr(model, "_estimator_type", "") == "classifier":
        return True
    try:
        return bool(model.__sklearn_tags__().estimator_type == "classifier")
    except AttributeError:
        return False


def on_encoded_rows(name: str, model: Any, data: Data) -> OnRows:
    """Give a function or an estimator the columns that `encode` makes from its training rows."""
    family = as_family({name: model})

    def fit(train: Rows, new: Rows) -> Array:
        x, x_new, _ = encode(data.x[train], data.x[new], data.is_category)
        if not data.y_labels:
            return np.asarray(family(x, data.y[train], x_new)[0])
        codes = data.y[train].astype(int)
        try:
            if not hasattr(model, "fit"):
                return np.asarray(model(x, codes, x_new), dtype=float)
            fitted = unfitted_copy(model)
            fitted.fit(x, codes)
            return predictions_of(fitted, x_new, data)
        except Exception as error:
            raise InputError("{name} failed: {error}", name=name, error=repr(error)) from error

    return fit


def predictions_of(fitted: Any, x_new: Any, data: Data) -> Array:
    """Ask a fitted estimator for amounts, or for the chances of classes that it knows by code."""
    if not (data.y_labels and hasattr(fitted, "predict_proba")):
        return np.asarray(fitted.predict(x_new), dtype=float).ravel()
    known = np.asarray(fitted.predict_proba(x_new), dtype=float)
    seen = np.asarray(getattr(fitted, "classes_", range(known.shape[1])), dtype=int)
    chances = np.zeros((len(known), len(data.y_labels)))  # a class never seen has no chance
    chances[:, seen] = known
    return chances


def as_targets(name: str, answer: Array, rows: int, classes: int) -> Array:
    """Check a model's answer for so many rows, and shape it as `targets_of` does: (m, K)."""
    answer = np.asarray(answer, dtype=float)
    if answer.size == 1:
        answer = np.full(rows, answer.item())
    if np.isfinite(answer).all():
        if classes and answer.shape == (rows, classes):
            return answer if classes > 2 else answer[:, 1:]
        if answer.size == rows and classes <= 2:
            return answer.reshape(rows, 1)
        if answer.size == rows and np.isin(answer, range(classes)).all():
            return np.eye(classes)[answer.ravel().astype(int)]
    if classes:
        raise InputError(
            "y holds classes, so {name} must return a class, or each class's chance, for each row.",
            name=name,
        )
    raise InputError(
        "The model {name} must return one finite number per point of x_new.", name=name
    )
