"""Do I need a better model, or more data?

Try a ladder of models, from simple to flexible, on any table, and give each one more and more rows.
If another model does far better on the same rows, you need that model. If the error is still
falling at the last row, more rows will help, and the learning curve says by about how much.

    python3 08_your_data.py --data FILE --y COLUMN [--x A,B,C] [--group COLUMN] [--time COLUMN]

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Run with --x horsepower. Which would gain more: more rows, or the other columns?
2. Run with --time year. Why do the errors rise?
3. Set MY_MODELS = {"copy": copy_nearest_row}. What is its diagnosis, and why is it so far behind
   the neighbours model?
4. Run with --goal 2.5, and then with --goal 1. Can more cars bring the typical error that low?
5. Run with --y origin, which holds three classes. How often is a car's origin named wrongly?
6. In five to ten lines of your own, test a forecast. Give a quarter of the cars to `diagnose`, from
   bias_variance_lessons. Compare its forecast for "quadratic" with the error on all the cars.
"""

from typing import Any

import numpy as np

from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.runner import Lesson, checks, run
from bias_variance_lessons.your_data import comparison
from bias_variance_lessons.your_data.doubts import second_answers
from bias_variance_lessons.your_data.own_models import OnRows, on_encoded_rows
from bias_variance_lessons.your_data.row_checks import FEWEST_ROWS, check_rows
from linear_models import Array
from observations import lesson_08 as observations
from observations.lesson_08 import Study


def copy_nearest_row(x: Array, y: Array, x_new: Array) -> Array:
    """A model of one's own, for exercise 3: predict the y of the nearest training row."""
    nearest = [np.sum((x - row) ** 2, axis=1).argmin() for row in x_new]
    return y[nearest]


SEED = 0
DATA = "data/auto_mpg.csv"  # the table to use without --data
FOLDS = 5  # how many parts cross-validation cuts the rows into
MY_MODELS: dict[str, Any] = {}  # functions (x, y, x_new), or scikit-learn estimators and pipelines
GOAL: float | None = None  # a typical error to reach, or with classes an error rate such as 0.05
QUANTITY = False  # True if y is an amount, though it looks like numbered classes
CLASSES = False  # True if y's numbers are codes for classes, though they look like amounts


def my_models(data: Data) -> dict[str, OnRows]:
    """Prepare each of MY_MODELS to train on some rows of this table, and to predict others."""
    return {name: on_encoded_rows(name, model, data, SEED) for name, model in MY_MODELS.items()}


def experiment(table: Data, rng: np.random.Generator) -> Study:
    """Go from a table to advice, in five steps."""
    # 1. Check the rows. Copies of a row must not test one another. A mistyped cell, or a column
    #    that gives y away, would decide every score, so each of those is noted as a doubt.
    checked = check_rows(table, QUANTITY, CLASSES, GOAL)
    data = checked.data

    # 2. Split. Each fold is held out in turn, as in lesson 03. Every model gets the same folds,
    #    so that the luck of the split cancels when two models are compared.
    splits = comparison.split(data, FOLDS, rng)

    # 3. Grow the curves. Train every model on an eighth, a quarter, a half and all of each split's
    #    training rows. Each time, measure its training error and its error on the held-out fold.
    curves = comparison.grow_curves(data, splits, rng, my_models(data))

    # 4. Judge. A model has a fault if another does clearly better on the same rows. Its training
    #    error then says which fault, as in lesson 02: high bias, or high variance.
    findings = comparison.judge(curves)

    # 5. Forecast. On m rows, the held-out error is about a + b / m^c. More rows shrink the second
    #    part and leave the first. Fit that formula to each curve, and read it at a larger m.
    findings = comparison.forecast(findings, data)

    # For each doubt, go through the steps again with that doubt put right.
    doubts = second_answers(checked.doubts, findings, FOLDS, SEED, my_models)
    return Study(data, findings, doubts, checked.notes, curves.notes)


def introduce(lesson: Lesson) -> Study:
    """Read the table and run the experiment. Every demo below receives what it found."""
    options = lesson.options
    if DATA == "data/auto_mpg.csv" and not (options.data or options.y):
        options.y = "mpg"  # miles per gallon
    table = lesson.read_data(DATA, FEWEST_ROWS, use_split=False, several=True)
    study = experiment(table, lesson.rng(1))
    observations.introduction(study)
    return study


def demo_models(lesson: Lesson, study: Study) -> None:
    """If another model does clearly better on the same rows, a better model is the cure."""
    observations.models(lesson, study)


def demo_forecast(lesson: Lesson, study: Study) -> None:
    """If a learning curve is still falling at its end, more rows will help."""
    observations.curves(lesson, study)


def demo_advice(lesson: Lesson, study: Study) -> None:
    """Set the gain from a better model beside the gain from more rows."""
    observations.advice(study, GOAL)


if __name__ == "__main__":
    run(
        globals(),
        introduce,
        [demo_models, demo_forecast, demo_advice],
        FOLDS=checks.whole(2, comparison.MOST_FOLDS),
        QUANTITY=checks.true_or_false,
        CLASSES=checks.true_or_false,
    )
