"""Put a user's own model beside the ladder's."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.estimators import Blank, is_estimator
from bias_variance_lessons.numerics.lifting import as_family
from bias_variance_lessons.numerics.splitting import Rows
from bias_variance_lessons.numerics.user_code import failure, global_seed
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data.encoding import encode
from bias_variance_lessons.your_data.rough_fit import sample_of

TRIAL_ROWS = 300  # enough to tell whether an estimator has seen this table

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


class OwnEstimator:
    """An object with `fit` and `predict`, of which a fresh copy is fitted each time.

    `labels` (K,) is what to call each class when fitting. By default it is the class's code.
    """

    def __init__(
        self, name: str, estimator: Any, data: Data, seed: int, labels: NDArray[Any] | None = None
    ) -> None:
        self.name = name
        self.data = data
        self.seed = seed
        self.blank = Blank(name, estimator, seed)
        self.labels = np.arange(len(data.y_labels)) if labels is None else labels

    def refuse_if_fitted(self, inputs: Callable[[Rows], Any]) -> None:
        """Refuse an estimator that remembers these rows. `inputs(rows)` gives their X."""
        trial = sample_of(len(self.data.y), TRIAL_ROWS)
        self.blank.check_forgets(lambda rows: inputs(trial[rows]), self.data.y[trial])

    def fit(self, X: Any, rows: Rows) -> Any:
        """Return a copy fitted to these rows, whose inputs are X."""
        y = self.data.y[rows]
        if self.data.y_labels:
            y = self.labels[y.astype(int)]
        copy = self.blank.copy()
        arguments = {}
        groups_keyword = _groups_keyword(copy)
        if groups_keyword and self.data.groups is not None:
            arguments[groups_keyword] = self.data.groups[rows]
        with _running(self.name, self.seed):
            copy.fit(X, y, **arguments)
        return copy

    def predict(self, fitted: Any, X: Any) -> Array:
        """Return amounts (m,), or each class's chance (m, K). A class never seen has no chance."""
        with _running(self.name, self.seed):
            if self.data.y_labels and hasattr(fitted, "predict_proba"):
                seen = np.asarray(getattr(fitted, "classes_", self.labels))
                chances = np.asarray(fitted.predict_proba(X), dtype=float)
                return np.asarray(chances @ self._one_hot(seen))
            if self.data.y_labels and is_classifier(fitted):
                return self._one_hot(np.ravel(fitted.predict(X)))
            return np.asarray(fitted.predict(X), dtype=float).ravel()

    def _one_hot(self, labels: NDArray[Any]) -> Array:
        return np.asarray(labels[:, None] == self.labels, dtype=float)


def _groups_keyword(estimator: Any) -> str:
    """Return how `fit` takes groups, if the estimator tunes itself on folds that need them."""
    if "Group" in type(getattr(estimator, "cv", None)).__name__:
        return "groups"
    for step_name, step in getattr(estimator, "steps", []):  # of a pipeline
        if _groups_keyword(step):
            return f"{step_name}__{_groups_keyword(step)}"
    return ""


@contextmanager
def _running(name: str, seed: int) -> Iterator[None]:
    """Run a user's code repeatably, and tell of any failure in one line."""
    try:
        with global_seed(seed % 2**32):
            yield
    except Exception as error:
        raise failure(name, error) from error


def for_table(models: Mapping[str, Any], seed: int, data: Data) -> dict[str, OnRows]:
    """Prepare each model to train on some rows of this table, and to predict others."""
    return {name: on_encoded_rows(name, model, data, seed) for name, model in models.items()}


def on_encoded_rows(name: str, model: Any, data: Data, seed: int = 0) -> OnRows:
    """Give a function or an estimator the columns that `encode` makes from its training rows."""
    if is_estimator(model) and not isinstance(model, type):
        return estimator_on_encoded_rows(OwnEstimator(name, model, data, seed))
    family = as_family({name: model}, seed=seed)

    def on_rows(train: Rows, new: Rows) -> Array:
        x, x_new, _ = encode(data.x[train], data.x[new], data.is_category)
        if not data.y_labels or getattr(model, "takes_stacks", False):
            return np.asarray(family(x, data.y[train], x_new)[0])
        with _running(name, seed):  # it may return a chance for each class, which no family does
            return np.asarray(model(x, data.y[train].astype(int), x_new), dtype=float)

    return on_rows


def estimator_on_encoded_rows(estimator: OwnEstimator) -> OnRows:
    """Give an estimator the columns that `encode` makes from its training rows."""
    x = estimator.data.x
    is_category = estimator.data.is_category
    estimator.refuse_if_fitted(lambda rows: encode(x, x[rows], is_category).x_new)

    def on_rows(train: Rows, new: Rows) -> Array:
        encoded = encode(x[train], x[new], is_category)
        return estimator.predict(estimator.fit(encoded.x, train), encoded.x_new)

    return on_rows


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
            return np.asarray(np.eye(classes)[answer.ravel().astype(int)])
    if classes:
        raise InputError(
            "y holds classes, so {name} must return a class, or each class's chance, for each row.",
            name=name,
        )
    raise InputError(
        "The model {name} must return one finite number per point of x_new.", name=name
    )
