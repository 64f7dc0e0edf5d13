"""Does this model need to be better, or to have more data? Lesson 08, as one function."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import count, shown
from bias_variance_lessons.numerics.estimate import Estimate
from bias_variance_lessons.numerics.lifting import as_family, is_model, unfitted_copy
from bias_variance_lessons.numerics.ridge_path import LANDMARKS
from bias_variance_lessons.numerics.splitting import Rows
from bias_variance_lessons.reading.frames import take_rows
from bias_variance_lessons.your_data.comparison import (
    MOST_SCORED,
    Finding,
    OnRows,
    learning_curves,
    lowest,
    on_encoded_rows,
    read_curves,
    shuffled_splits,
)
from bias_variance_lessons.your_data.examples import (
    Examples,
    check,
    from_columns,
    giveaways,
    repeated_rows,
    without_free_text,
)
from bias_variance_lessons.your_data.forecast import Forecast
from bias_variance_lessons.your_data.ladder import ladder
from linear_models import Array


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """One model beside the built-in ladder. Errors are mean squared errors."""

    model: Finding
    findings: list[Finding]  # the ladder's, simplest first, and then a model of one's own
    notes: list[str]

    @property
    def train(self) -> float:
        return self.model.train

    @property
    def cv(self) -> Estimate:
        return self.model.cv

    @property
    def diagnosis(self) -> str:
        return str(self.model.verdict.diagnosis)

    @property
    def forecast(self) -> list[Forecast]:
        return self.model.forecast

    def __repr__(self) -> str:
        model, best, width = self.model, lowest(self.findings), max(10, len(self.model.name))
        miss = _short(model.cv**0.5)
        lines = [f"{model.name}: {self.diagnosis}. Typical miss (√cv): {miss}.", ""]
        lines += [f"{'model':{width}} {'train':>9} {'cv':>9} {'±':>8}  diagnosis"] + [
            f"{f.name:{width}} {_short(f.train):>9} {_short(f.cv):>9} {_short(f.cv.se, 2):>8}  "
            f"{f.verdict.diagnosis}"
            for f in self.findings
        ]
        better = "none of those tried is clearly better."
        if best.beats(model):
            better = f"{best.name} has {1 - best.cv / model.cv:.0%} less error."
        lines += ["", f"A better model: {better}"] + [
            f"With {f.rows:,} rows: {f.gain:.0%} less error ({f.gain_low:.0%} to {f.gain_high:.0%})"
            f", a cv of {_short(f.error)} ({_short(f.low)} to {_short(f.high)})."
            for f in self.forecast[1:]
            if not np.isnan(f.error)
        ]
        return "\n".join(lines + self.notes)


def _short(value: float, digits: int = 3) -> str:
    """Round to so many digits, and write 1790 rather than 1.79e+03."""
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:g}"


def diagnose(
    model: Any, X: Any, y: Any, *,
    groups: Any = None, time: Any = None, folds: int = 5, seed: int = 0, quantity: bool = False,
) -> Diagnosis:  # fmt: skip
    """Cross-validate a model beside the ladder, judge it, and forecast what more rows would gain.

    model     a scikit-learn estimator or pipeline, a function (x, y, x_new) → predictions, or the
              name of a model on the ladder, such as "linear". It is copied, never changed.
    X         an array, a data frame or a dict of columns. It may hold gaps, dates and categories.
    y         one quantity per row. Rows without one are dropped.
    groups    one label per row: rows that share it are held out together.
    time      one number or date per row: the past predicts what follows.
    quantity  True if y is an amount, though it looks like numbered classes.
    """
    rng, name = np.random.default_rng(count("seed", seed)), _name_of(model)
    everything = from_columns(X, y, groups, time)
    kept = np.flatnonzero(~np.isnan(everything.y))
    check(examples := everything.take(kept), "y", quantity)
    examples, notes = _looked_over(examples, rng)
    if dropped := len(everything.y) - len(kept):
        notes.append(f"Rows dropped for a missing y: {dropped:,}.")
    splits = shuffled_splits(examples, folds, rng)

    own = {}
    if not isinstance(model, str):
        own[name] = _on_rows(name, model, X, kept, examples, notes)
    findings = read_curves(learning_curves(examples, own, splits, rng), len(kept))

    [found] = [finding for finding in findings if finding.name == name]
    if len(wild := kept[lowest(findings).wild_rows()]):
        notes.append(f"Check the rows at {shown(wild.tolist())}: they make over half the error.")
    if found.sizes[-1] > LANDMARKS:
        notes.append(f"The ladder's kernel is approximated from {LANDMARKS} rows.")
    if np.isnan(found.forecast[0].error):
        notes.append("There is no forecast, as the model fails on fewer rows.")
    return Diagnosis(found, findings, notes)


def _looked_over(examples: Examples, rng: np.random.Generator) -> tuple[Examples, list[str]]:
    """Return the examples as they are to be used, and notes on them."""
    examples, free_text = without_free_text(examples)
    notes = [f"{name} is free text, which the ladder leaves out." for name in free_text]
    if (copies := repeated_rows(examples)) is not None:
        examples = examples._replace(groups=copies)
        notes.append(f"Rows repeat, so they are held out together, in {copies.max() + 1:,} groups.")
    notes += [f"y can be read almost exactly from {name}." for name in giveaways(examples, rng)]
    if len(examples.y) > MOST_SCORED:
        notes.append(f"Misses are measured on a sample of {MOST_SCORED:,} rows.")
    return examples, notes


def _name_of(model: Any) -> str:
    if isinstance(model, str) and model in ladder():
        return model
    if not is_model(model):
        raise InputError(
            "model must be an object with fit and predict, a function (x, y, x_new), or one of "
            "{names}, not {value}.",
            names=", ".join(ladder()),
            value=shown(model),
        )
    name = getattr(model, "__name__", type(model).__name__)
    return "your model" if name in ("<lambda>", "model", *ladder()) else name


def _on_rows(
    name: str, model: Any, X: Any, kept: Rows, examples: Examples, notes: list[str]
) -> OnRows:
    """Give an estimator X's own rows if it can take them, and anything else plain numbers."""
    encoded = on_encoded_rows(name, model, examples)
    if not hasattr(model, "fit") and getattr(X, "ndim", 2) == 1:
        flat = as_family({name: model})  # a function of one input takes it as a vector
        return on_encoded_rows(name, lambda x, y, new: flat(x[:, 0], y, new[:, 0]), examples)
    if not hasattr(model, "fit") or len(getattr(X, "shape", ())) != 2:
        return encoded

    def on_numbered_rows(train: Rows, y: Array, new: Rows) -> Any:
        copy = unfitted_copy(model)
        copy.fit(take_rows(X, kept[train]), y)
        return copy.predict(take_rows(X, kept[new]))

    def as_given(train: Any, new: Any) -> Array:
        return np.asarray(as_family({name: on_numbered_rows})(train, examples.y[train], new)[0])

    rows, refusals = np.arange(len(kept)), []
    for fit in (as_given, encoded):
        try:
            fit(rows, rows[:1])
        except InputError as refusal:  # most estimators refuse text and gaps
            refusals.append(refusal)
            continue
        if refusals:
            notes.append(f"{name} cannot take X as it is, so each fold encodes it and fills gaps.")
        return fit
    raise refusals[0]
