"""Do I need a better model, or more data? Lesson 08, as one function."""

from typing import Any

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import count, shown
from bias_variance_lessons.numerics.estimators import is_estimator
from bias_variance_lessons.numerics.lifting import is_model
from bias_variance_lessons.numerics.threads import one_thread
from bias_variance_lessons.output.text import tr
from bias_variance_lessons.reading.datafile import Data, data_from_columns
from bias_variance_lessons.your_data import comparison
from bias_variance_lessons.your_data.as_given import AsGiven
from bias_variance_lessons.your_data.doubts import second_answers
from bias_variance_lessons.your_data.ladder import NAMES
from bias_variance_lessons.your_data.own_models import is_classifier
from bias_variance_lessons.your_data.result import Diagnosis
from bias_variance_lessons.your_data.row_checks import check_rows


@one_thread()
def diagnose(
    model: Any = None,
    X: Any = None,
    y: Any = None,
    *,
    groups: Any = None,
    time: Any = None,
    folds: int = 5,
    seed: int = 0,
    quantity: bool = False,
    classes: bool = False,
    categories: Any = (),
) -> Diagnosis:
    """Cross-validate a ladder of models, judge them, and forecast what more rows would gain.

    Call it as diagnose(X, y), or as diagnose(model, X, y) to have your own model judged too.

    model       a scikit-learn estimator or pipeline, a function (x, y, x_new) → predictions, or the
                name of a model on the ladder, such as "linear". It is copied, never changed.
    X           an array, a data frame or a dict of columns, with any gaps, dates and categories.
    y           one quantity or class for each row. Rows without one are dropped.
    groups      one label for each row: rows that share it are held out together.
    time        one number or date for each row: the past predicts what follows.
    quantity    True if y is an amount, though it looks like numbered classes.
    classes     True if y's numbers are codes for classes, though they look like amounts.
    categories  the names or positions of columns whose numbers are labels.
    """
    model, X, y = _model_and_table(model, X, y)
    name = _name_of(model)
    seed = count("seed", seed)
    data = data_from_columns(X, y, groups, time, categories)
    if not (quantity or classes) and is_estimator(model):
        classes = is_classifier(model)
        quantity = not (classes or data.y_labels) and len(np.unique(data.y)) > 2

    checked = check_rows(data, quantity, classes)
    data = checked.data
    own = AsGiven(name, model, X, y, data, seed) if is_model(model) else None
    own_models = own.on if own else lambda data: {}

    rng = np.random.default_rng([seed, 1])
    splits = comparison.split(data, folds, rng)
    wanted = [name] if name in NAMES else []
    curves = comparison.grow_curves(data, splits, rng, own_models(data), wanted=wanted)
    findings = comparison.forecast(comparison.judge(curves), data)
    doubts = second_answers(checked.doubts, findings, folds, seed, own_models, wanted)

    named = [finding for finding in findings if finding.name == name]
    notes = [*_reading(data), *checked.notes, *curves.notes, *(own.notes() if own else [])]
    return Diagnosis(data, findings, named[0] if named else None, doubts, notes)


def _model_and_table(model: Any, X: Any, y: Any) -> tuple[Any, Any, Any]:
    """Tell diagnose(X, y) from diagnose(model, X, y)."""
    is_a_model = model is None or isinstance(model, str | type) or is_model(model)
    if not is_a_model and y is None:
        return _model_and_table(None, model, X)
    if not is_a_model and X is None:
        return None, model, y
    if X is None or y is None:
        raise InputError("diagnose needs a table X and a column y: diagnose(X, y).")
    return model, X, y


def _name_of(model: Any) -> str:
    if model is None:
        return ""
    if isinstance(model, str) and model in NAMES:
        return model
    if not is_model(model):
        raise InputError(
            "model must be an object with fit and predict, a function (x, y, x_new), or one of "
            "{names}, not {value}.",
            names=", ".join(NAMES),
            value=shown(model),
        )
    name = getattr(model, "__name__", type(model).__name__)
    return "your model" if name in ("<lambda>", "model", *NAMES) else name


def _reading(data: Data) -> list[str]:
    """Return the sentences on how X and y were read."""
    if not data.dropped:
        return data.notes
    return [*data.notes, tr("Rows dropped for a missing value: {count:,}.", count=data.dropped)]
