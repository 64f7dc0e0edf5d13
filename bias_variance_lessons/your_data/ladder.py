"""A ladder of models for any table, from the simplest to the most flexible.

Whatever is learnt from data (fills for gaps, categories, scales, settings) is learnt from the
training rows alone.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from bias_variance_lessons.errors import InputError, Term
from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.batching import batches, progress
from bias_variance_lessons.numerics.boosted_tables import Task, boosted_trees
from bias_variance_lessons.numerics.ridge_path import some_rows
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data import models
from bias_variance_lessons.your_data.chances import calibrated
from bias_variance_lessons.your_data.classes import all_chances
from bias_variance_lessons.your_data.encoding import encode, scale
from bias_variance_lessons.your_data.training_set import TrainingSet
from bias_variance_lessons.your_data.tuning import Fit, Learner, Trial, tuned

SKEWED = 1  # log y is tried if y is positive, and its skewness is above this
LONG = 5000  # past so many rows, models that are too slow or cannot win are left out
STRAIGHT = {"mean", "linear", "ridge", "lasso"}
EXACT = 1e-12  # a fit is exact if it leaves less than this share of y's variance

# Boosted trees grow much faster side by side, so a model is given many training sets at once.
Fitter: TypeAlias = Callable[[Sequence[TrainingSet], np.random.Generator], list[Fit]]


class Rung(NamedTuple):
    """One model of the ladder."""

    name: Term
    description: Term
    fit: Fitter


def _one_by_one(fit: Callable[[TrainingSet], Fit]) -> Fitter:
    return lambda sets, rng: [fit(training) for training in progress(sets)]


def _untuned(training: TrainingSet, predictions: Array) -> Fit:
    """Let a model that holds out no rows be tried on the training rows that it predicts."""
    return Fit(predictions, Trial(training.seen, predictions[: len(training.seen)]))


def _with_chances(training: TrainingSet, fit: Fit) -> Fit:
    """Turn the scores for classes into chances. Amounts stay as they are."""
    if not training.are_classes:
        return fit
    chances = calibrated(fit.predictions, fit.trial.predictions, training.y[fit.trial.rows])
    return Fit(chances, fit.trial)


def _tuned(learner: Learner, settings: Array, training: TrainingSet) -> Fit:
    columns = training.scaled
    return tuned(learner, settings, columns.x, training.y, columns.x_new, training.inner)


def mean(training: TrainingSet) -> Fit:
    return _untuned(training, np.tile(training.y.mean(axis=0), (len(training.x_new), 1)))


def linear(training: TrainingSet) -> Fit:
    plain = scale(encode(training.x, training.x_new, training.is_category))
    predictions = models.least_squares(plain.x, training.y, plain.x_new)
    return _with_chances(training, _untuned(training, predictions))


def ridge(training: TrainingSet) -> Fit:
    return _with_chances(training, _tuned(models.ridge, models.ALPHAS, training))


def lasso(training: TrainingSet) -> Fit:
    return _with_chances(training, _tuned(models.lasso, models.LASSO_SHARES, training))


def quadratic(training: TrainingSet) -> Fit:
    return _with_chances(training, _tuned(models.quadratic, models.ALPHAS, training))


def neighbours(training: TrainingSet) -> Fit:
    return _tuned(models.neighbours, models.NEIGHBOURS, training)


def kernel(training: TrainingSet) -> Fit:
    gamma = models.best_gamma(training.scaled.x, training.y, training.inner)
    learner = partial(models.gaussian, gamma, models.LANDMARKS)
    return _with_chances(training, _tuned(learner, models.ALPHAS, training))


def boosting(sets: Sequence[TrainingSet], rng: np.random.Generator) -> list[Fit]:
    """Grow boosted trees. Training sets with equally many columns grow side by side."""
    fits = {}
    for count in sorted({len(training.labels) for training in sets}):
        alike = [i for i, training in enumerate(sets) if len(training.labels) == count]
        is_category = sets[0].is_category + [True] * count
        answers = boosted_trees([_task(sets[i]) for i in alike], is_category, rng)
        for i, answer in zip(alike, answers, strict=True):
            columns = answer.reshape(len(answer), -1)[:, -sets[i].y.shape[1] :]
            fits[i] = _untuned(sets[i], columns)
    return [fits[i] for i in range(len(sets))]


def _task(training: TrainingSet) -> Task:
    watched = None  # the rows that say when to stop: any, unless there are groups or times
    if not training.inner.one_at_a_time:
        watched = np.isin(np.arange(len(training.y)), training.inner.splits[0].test)
    return Task(
        np.hstack([training.x, training.x[:, training.labels]]),
        all_chances(training.y) if training.are_classes else training.y[:, 0],
        np.hstack([training.x_new, training.x_new[:, training.labels]]),
        watched,
    )


def _on_log_y(fitter: Fitter) -> Fitter:
    """Return a model that fits log y, and predicts in y's own units."""

    def fit(sets: Sequence[TrainingSet], rng: np.random.Generator) -> list[Fit]:
        logged = [replace(training, y=np.log(training.y)) for training in sets]
        return list(map(_from_logs, sets, fitter(logged, rng)))

    return fit


def _from_logs(training: TrainingSet, fit: Fit) -> Fit:
    """exp(mean of log y) is below the mean of y, so scale it up until the totals agree."""
    # exp would turn a modest overshoot into a wild one.
    lowest = np.log(training.y.min() / 2)
    highest = np.log(training.y.max() * 2)
    tried = np.exp(fit.trial.predictions.clip(lowest, highest))
    factor = training.y[fit.trial.rows].sum() / tried.sum()
    predictions = np.exp(fit.predictions.clip(lowest, highest))
    return Fit(factor * predictions, Trial(fit.trial.rows, factor * tried))


ON_Y = [
    Rung(
        Term("mean"),
        Term("ignores the inputs, and always predicts the training rows' average"),
        _one_by_one(mean),
    ),
    Rung(
        Term("linear"),
        Term("gives each input a slope, by least squares"),
        _one_by_one(linear),
    ),
    Rung(
        Term("ridge"),
        Term("is linear, with its slopes shrunk so that they follow the noise less"),
        _one_by_one(ridge),
    ),
    Rung(
        Term("lasso"),
        Term("is like ridge, but can shrink a weak input's slope to 0"),
        _one_by_one(lasso),
    ),
    Rung(
        Term("quadratic"),
        Term("is ridge with the inputs' squares and products added"),
        _one_by_one(quadratic),
    ),
    Rung(
        Term("neighbours"),
        Term("averages the most similar training rows"),
        _one_by_one(neighbours),
    ),
    Rung(
        Term("kernel"),
        Term("adds up smooth bumps around the training rows, so it can take any shape"),
        _one_by_one(kernel),
    ),
    Rung(
        Term("boosting"),
        Term("adds up many small trees of yes/no questions, each correcting those before it"),
        boosting,
    ),
]
ON_LOG_Y = [
    Rung(
        Term("ridge on log y"),
        Term("is ridge fitted to the logarithm of y, so that the inputs' effects multiply"),
        _on_log_y(_one_by_one(ridge)),
    ),
    Rung(
        Term("kernel on log y"),
        Term("is the kernel model, fitted to the logarithm of y"),
        _on_log_y(_one_by_one(kernel)),
    ),
    Rung(
        Term("boosting on log y"),
        Term("is boosted trees, fitted to the logarithm of y"),
        _on_log_y(boosting),
    ),
]
NAMES = [rung.name for rung in ON_Y + ON_LOG_Y]


def rungs_for(data: Data, wanted: Sequence[str] = ()) -> list[Rung]:
    """Return the models that suit this table, and any that are `wanted` by name, simplest first."""
    has_logs = not data.y_labels and data.y.min() > 0
    if not has_logs and any(rung.name in wanted for rung in ON_LOG_Y):
        raise InputError("A model on log y needs y to be a quantity that is always above 0.")
    suitable = {rung.name for rung in ON_Y}
    if has_logs and _is_skewed(data.y):
        suitable.update(rung.name for rung in ON_LOG_Y)
    if len(data.y) > LONG:
        suitable -= {"neighbours"}  # its cost grows with the square of the rows
        if _is_exactly_linear(data):
            suitable &= STRAIGHT
    return [rung for rung in ON_Y + ON_LOG_Y if rung.name in suitable or rung.name in wanted]


def _is_exactly_linear(data: Data) -> bool:
    """Say whether y is a weighted sum of the quantities in every row, as a total is of its parts.

    Slopes from a sample of the rows must predict them all.
    """
    if data.y_labels:
        return False
    is_usable = ~np.isnan(data.x).any(axis=0) & np.logical_not(data.is_category)
    sample = some_rows(len(data.y), LONG)
    x = data.x[sample][:, is_usable]
    centre = x.mean(axis=0)
    spread = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)
    y_mean = data.y[sample].mean()
    slopes = np.linalg.lstsq((x - centre) / spread, data.y[sample] - y_mean)[0] / spread
    for rows in batches(len(data.y), data.x.shape[1]):
        misses = y_mean + (data.x[rows][:, is_usable] - centre) @ slopes - data.y[rows]
        if np.mean(misses**2) > EXACT * data.y.var():
            return False
    return True


def _is_skewed(y: Array) -> bool:
    strays = y / y.mean() - 1
    return bool(np.mean(strays**3) > SKEWED * strays.std() ** 3)
