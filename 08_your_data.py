"""Do I need a better model, or more data?

Try several models, from simple to flexible, on any table, and give each one more and more rows. If
another model does far better on the same rows, you need that model. If the error is still falling
at the last row, more rows will help, and the learning curve says by about how much.

The default table describes 392 cars, and y is their miles per gallon, mpg. For a table of your own:

    python3 08_your_data.py --data FILE --y COLUMN

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Run with --x horsepower, to use that input alone. Which would gain more: more rows, or the other
   columns?
2. Run with --time year, to predict later cars from earlier ones. Why do the errors rise?
3. Set MY_MODELS = {"copy": copy_nearest_row}. What is its diagnosis, and why is it so far behind
   the neighbours model?
4. Run with --goal 2.5, to ask how many cars would bring the typical error down to 2.5. Then try
   --goal 1.
5. Run with --y origin. Its values are not amounts but classes: America, Europe and Japan. How often
   is a car's origin named wrongly?
6. In five to ten lines of your own, test a forecast. Import `diagnose` from bias_variance_lessons.
   Compare diagnose("quadratic", X, y).forecast[-1] on a quarter of the cars with .cv on them all.
"""

from functools import partial
from typing import Any

import numpy as np

from bias_variance_lessons.numerics.splitting import Split  # row numbers: .train and .test
from bias_variance_lessons.reading.datafile import Data  # a table: .x is (n, d), and .y is (n,)
from bias_variance_lessons.runner import Lesson, checks, run  # options, and the order of the demos
from bias_variance_lessons.your_data import comparison, doubts, row_checks  # see `experiment`
from bias_variance_lessons.your_data.own_models import for_table  # lets MY_MODELS join the others
from linear_models import Array  # a NumPy array of floats
from observations import lesson_08 as observations  # only prints the results and draws the figures


def least_squares(x: Array, y: Array, x_new: Array) -> Array:
    """The model "linear": fit a slope to each column of x, and predict y for the rows of x_new."""
    centre = x.mean(axis=0)
    slopes = np.linalg.lstsq(x - centre, y - y.mean())[0]
    return np.asarray(y.mean() + (x_new - centre) @ slopes)


def copy_nearest_row(x: Array, y: Array, x_new: Array) -> Array:
    """A model for exercise 3: predict the y of the nearest training row."""
    nearest = [np.sum((x - row) ** 2, axis=1).argmin() for row in x_new]
    return y[nearest]


SEED = 0
DATA = "data/auto_mpg.csv"  # the table to use without --data
FOLDS = 5  # how many parts cross-validation cuts the rows into
MY_MODELS: dict[str, Any] = {}  # more models to try: functions as above, or scikit-learn's
GOAL: float | None = None  # a typical error to reach, as in exercise 4

# The lesson guesses whether y holds amounts, such as prices, or classes, such as countries.
QUANTITY = False  # True reads y as amounts
CLASSES = False  # True reads y as classes


def cross_validate(x: Array, y: Array, splits: list[Split], share: float) -> tuple[float, float]:
    """Return the training and cross-validated errors of least squares, as root mean squares.

    Each split holds one fold of the rows out. The model learns from this share of the other rows.
    """
    training_errors = []
    held_out_misses = []
    for train, test in splits:
        count = round(share * len(train))
        used = train[-count:]  # the rows are shuffled, so the last ones are a random choice

        # How well does the model predict the rows that it learnt from?
        predictions = least_squares(x[used], y[used], x[used])
        training_errors.append(np.mean((predictions - y[used]) ** 2))

        # How well does it predict the fold that it has not seen?
        predictions = least_squares(x[used], y[used], x[test])
        held_out_misses.extend((predictions - y[test]) ** 2)

    # The square root brings a mean squared error back to the units of y.
    return np.sqrt(np.mean(training_errors)), np.sqrt(np.mean(held_out_misses))


def learning_curve(x: Array, y: Array, splits: list[Split]) -> list[tuple[float, float]]:
    """Cross-validate on more and more training rows. The folds to predict stay the same."""
    return [cross_validate(x, y, splits, share) for share in (1 / 8, 1 / 4, 1 / 2, 1)]


def experiment(table: Data, rng: np.random.Generator) -> observations.Study:
    """Go from a table to advice, in five steps."""
    # 1. Check the rows. Keep duplicates in one fold, or a model could pass the test from memory.
    #    Flag suspects: a mistyped cell, or a column that gives y away. The cars have none.
    checked = row_checks.check_rows(table, QUANTITY, CLASSES, GOAL)
    data = checked.data

    # 2. Split. Shuffle the rows, cut them into folds, and hold out each fold in turn. Every model
    #    gets the same splits, so that their luck cancels when two models are compared.
    splits = comparison.split(data, FOLDS, rng)

    # 3. Grow the curves. This does what `learning_curve` does, for every model and not just one.
    curves = comparison.grow_curves(data, splits, rng, for_table(MY_MODELS, SEED, data))

    # 4. Judge. A model has a fault if the best one clearly removes over 15% of its squared error.
    #    If its training error is well below the error that noise alone causes, it has learnt noise:
    #    high variance. If not, it is too stiff to fit even its own rows: high bias.
    findings = comparison.judge(curves)

    # 5. Forecast. On m rows, the squared error is about a + b / m^c. More rows leave the part a,
    #    and shrink the rest at the speed c. Fit a, b and c to each curve, and put in a larger m.
    findings = comparison.forecast(findings, data)

    # If step 1 flagged any suspects, go through the steps again without them.
    my_models = partial(for_table, MY_MODELS, SEED)
    warnings = doubts.second_answers(checked.doubts, findings, FOLDS, SEED, my_models)
    return observations.Study(data, splits, curves, findings, warnings, checked.notes)


def introduce(lesson: Lesson) -> observations.Study:
    """Read the table and run the experiment. Every demo below receives what it found."""
    if DATA == "data/auto_mpg.csv" and not (lesson.options.data or lesson.options.y):
        lesson.options.y = "mpg"
    # Read several input columns, and use all the rows, even if the file marks a split of its own.
    table = lesson.read_data(DATA, row_checks.FEWEST_ROWS, several=True, use_split=False)
    rng = lesson.rng(1)  # a random generator made from SEED; the same number gives the same draws
    study = experiment(table, rng)
    observations.introduction(study)
    return study


def demo_models(lesson: Lesson, study: observations.Study) -> None:
    """If another model does clearly better on the same rows, a better model is the cure."""
    observations.models(lesson, study, FOLDS)


def demo_forecast(lesson: Lesson, study: observations.Study) -> None:
    """The more steeply a learning curve still falls at its end, the more new rows will help."""
    linear_curve = []
    if observations.is_small_table_of_numbers(study):  # our own loop handles no text or gaps
        linear_curve = learning_curve(study.data.x, study.data.y, study.splits)
    observations.curves(lesson, study, linear_curve)


def demo_advice(lesson: Lesson, study: observations.Study) -> None:
    """Set the gain from a better model beside the gain from more rows."""
    observations.advice(study, GOAL)


if __name__ == "__main__":
    # `run` reads the command-line options, checks the constants, and calls each demo in turn.
    run(
        globals(),
        introduce,
        [demo_models, demo_forecast, demo_advice],
        FOLDS=checks.whole(2, comparison.MOST_FOLDS),
        QUANTITY=checks.true_or_false,
        CLASSES=checks.true_or_false,
    )
