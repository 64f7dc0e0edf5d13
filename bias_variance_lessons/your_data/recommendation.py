"""Recommend a degree for one input column, and say how far off its predictions will be.

docs/advice.md states each rule. x may be in any units, such as years.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bias_variance_lessons.errors import InputError
from bias_variance_lessons.numerics.arguments import Array
from bias_variance_lessons.numerics.cross_validation import CrossValidation, k_fold, nested_k_fold
from bias_variance_lessons.numerics.estimate import Estimate
from bias_variance_lessons.numerics.polynomials import leave_one_out as one_out_by_formula
from bias_variance_lessons.numerics.polynomials import (
    plain_polynomials,
    training_errors,
)
from bias_variance_lessons.numerics.splitting import Splits, codes_of, make_splits
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.your_data.equation import Equation, equation

MOST_REFITTED = 2_000_000  # rows, over all the fits, that a second opinion may cost


class Forward(NamedTuple):
    """Errors on later rows, of fits to earlier ones."""

    rows: int  # how many rows a fold looks ahead, on average
    error: Estimate  # of the degree that was recommended without regard to time
    degree: int  # the degree to recommend for looking ahead
    degree_error: Estimate


class Recommendation(NamedTuple):
    """A degree for these rows. The errors are mean squared errors."""

    data: Data
    degree: int
    error: Estimate  # cross-validated
    nested_error: float  # with the degree chosen anew in each fold; nan if that takes too long
    mean_error: Estimate  # of always predicting the mean of y
    train_error: float  # of the fit to all the rows, on those rows
    equation: Equation | None
    forward: Forward | None  # if x is a date, and the folds ignore that

    def predict(self, x_new: Array) -> Array:
        return np.asarray(plain_polynomials([self.degree])(self.data.x, self.data.y, x_new)[0])


def recommend(
    data: Data, degrees: Sequence[int], folds: int, rng: np.random.Generator
) -> Recommendation:
    """Recommend the simplest degree within one standard error of the lowest error."""
    splits = make_splits(len(data.y), folds, rng, data.groups, data.time)
    cv = k_fold(plain_polynomials(degrees), data.x, data.y, splits)
    return recommend_chosen(data, degrees, folds, splits, cv, cv.simplest_close(), rng)


def recommend_chosen(
    data: Data,
    degrees: Sequence[int],
    folds: int,
    splits: Splits,
    cv: CrossValidation,
    chosen: int,
    rng: np.random.Generator,
) -> Recommendation:
    """Fit degrees[chosen] to all the rows, and check the error that `cv` found for it."""
    x = data.x
    y = data.y
    models = plain_polynomials(degrees)
    degree = degrees[chosen]

    nested_error = np.nan
    if len(splits) ** 2 * len(y) <= MOST_REFITTED:
        nested = nested_k_fold(models, x, y, splits, rng, choose=CrossValidation.simplest_close)
        nested_error = nested.errors()[0]
    forward = None
    if data.x_is_date and data.time is None:
        forward = _look_forward(data, degree, degrees, folds, rng)

    return Recommendation(
        data=data,
        degree=degree,
        error=cv.errors()[chosen],
        nested_error=nested_error,
        mean_error=k_fold(plain_polynomials([0]), x, y, splits).errors()[0],
        train_error=float(training_errors(x, y, [degree])[0]),
        equation=equation(x, y, degree),
        forward=forward,
    )


def _look_forward(
    data: Data, degree: int, degrees: Sequence[int], folds: int, rng: np.random.Generator
) -> Forward | None:
    """Take x for a time, and test on the future. None if the groups leave no past to train on."""
    groups = data.groups if data.group_name else None  # repeated rows share a time already
    try:
        splits = make_splits(len(data.y), folds, rng, groups, time=data.x)
    except InputError:
        return None
    cv = k_fold(plain_polynomials(degrees), data.x, data.y, splits)
    errors = cv.errors()
    chosen = cv.simplest_close()
    rows = round(len(cv.rows) / len(splits))
    return Forward(rows, errors[degrees.index(degree)], degrees[chosen], errors[chosen])


def leave_one_out(data: Data, degrees: Sequence[int], rng: np.random.Generator) -> Array:
    """Return each degree's error (M,) with each row, group or later time held out alone.

    It is nan where no formula gives it, and it would take too many fits.
    """
    if data.time is None and data.groups is None:
        return one_out_by_formula(data.x, data.y, degrees)
    if data.time is None and _groups_are_values_of_x(data):
        return one_out_by_formula(data.x, data.y, degrees, whole_x=True)

    labels = [column for column in (data.groups, data.time) if column is not None]
    folds = max(len(np.unique(column)) for column in labels)
    if folds * len(data.y) > MOST_REFITTED:
        return np.full(len(degrees), np.nan)
    splits = make_splits(len(data.y), folds, rng, data.groups, data.time)
    return k_fold(plain_polynomials(degrees), data.x, data.y, splits).mean


def _groups_are_values_of_x(data: Data) -> bool:
    x = codes_of(data.x)
    groups = codes_of(data.groups)
    pairs = np.unique(x * len(x) + groups)
    return bool(len(pairs) == x.max() + 1 == groups.max() + 1)
