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
6. In five to ten lines of your own, test a forecast. Read the cars' inputs into X and their mpg
   into y, and import `diagnose` from bias_variance_lessons. On a quarter of the cars,
   diagnose("quadratic", X, y).forecast[-1] forecasts the squared error with four times the rows.
   Compare it with .cv, the squared error measured, on all the cars.
"""

from typing import Any

import numpy as np

from bias_variance_lessons.numerics.splitting import Split  # row numbers: (to train on, to predict)
from bias_variance_lessons.runner import Lesson, run  # the command line, and the order of the demos
from bias_variance_lessons.your_data.study import Study, try_models  # see `introduce`
from linear_models import Array  # a NumPy array of floats
from observations import lesson_08 as observations  # only reads the file, prints and draws


def least_squares(x: Array, y: Array, x_new: Array) -> Array:
    """The model "linear": fit a slope to each column of x, and predict y for the rows of x_new."""
    centre = x.mean(axis=0)  # measuring x and y from their means does the job of an intercept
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

# y holds amounts, such as prices, or classes, such as countries. With both False, we guess which.
QUANTITY = False  # True insists on amounts
CLASSES = False  # True insists on classes


def cross_validate(x: Array, y: Array, splits: list[Split], share: float) -> tuple[float, ...]:
    """Train least squares on a share of each split's training rows, and predict the held-out fold.

    Return the number of rows used, and the training and cross-validated mean squared errors.
    """
    counts = []
    training_errors = []
    squared_misses = []
    for train, test in splits:
        count = round(share * len(train))
        used = train[-count:]  # the rows are shuffled, so the last ones are a random choice
        counts.append(count)

        # How well does the model predict the rows that it learnt from?
        predictions = least_squares(x[used], y[used], x[used])
        training_errors.append(np.mean((predictions - y[used]) ** 2))

        # How well does it predict the fold that it has not seen?
        predictions = least_squares(x[used], y[used], x[test])
        squared_misses.extend((predictions - y[test]) ** 2)
    return float(np.mean(counts)), float(np.mean(training_errors)), float(np.mean(squared_misses))


def judge(training_error: float, cv_error: float, best_cv_error: float, luck: float) -> str:
    """Diagnose one model from mean squared errors. `luck` is the ± of the share removed."""
    # A model falls short only if the best one removes over 15% of its error.
    removed = cv_error - best_cv_error
    if removed <= 0.15 * cv_error:
        return "good fit"
    if removed <= (0.15 + luck) * cv_error:
        return "unclear"  # over 15%, but that could be luck
    # It falls short. Does it at least do well on its own rows? (10% of a square is 5% of its root.)
    if training_error < 0.9 * best_cv_error:
        return "high variance"
    return "high bias"


def fit_forecast(rows: Array, cv_errors: Array) -> tuple[float, float]:
    """Fit cv_error = a + b / rows. More rows shrink the second part, but never the part a."""
    b, a = np.polyfit(1 / rows, cv_errors, 1)  # against 1 / rows, the curve is a straight line
    return float(a), float(b)


def introduce(lesson: Lesson) -> Study:
    """Read the table and try every model on it. Each demo below receives the result."""
    table = observations.read_table(lesson, DATA)
    # The functions above show the method at its simplest. `try_models` shuffles the rows into folds
    # and applies the full method to every model. It also copes with text, gaps and repeated rows.
    study = try_models(table, FOLDS, MY_MODELS, SEED, QUANTITY, CLASSES, GOAL)
    observations.introduction(study)
    return study


def demo_models(lesson: Lesson, study: Study) -> None:
    """If another model does clearly better on the same rows, a better model is the cure."""
    best_cv_error = min(model.cv for model in study.findings)  # there is one finding for each model
    diagnoses = []
    for model in study.findings:
        luck = model.verdict.gain.se  # the standard error of the share that the best model removes
        diagnoses.append(judge(model.train, model.cv, best_cv_error, luck))
    observations.models(lesson, study, FOLDS, diagnoses)


def demo_forecast(lesson: Lesson, study: Study) -> None:
    """The more steeply a learning curve still falls at its end, the more new rows will help."""
    observations.what_a_curve_is(study)
    x = study.data.x  # a row for each example, and a column for each input
    y = study.data.y
    if observations.is_small_table_of_numbers(study):  # our own loop handles no text or gaps
        # A learning curve: predict the same folds from more and more training rows.
        shares = [1 / 8, 1 / 4, 1 / 2, 1]
        curve = [cross_validate(x, y, study.splits, share) for share in shares]
        rows, training_errors, cv_errors = np.transpose(curve)
        observations.linear_curve(lesson, study, rows, training_errors, cv_errors)

        # A forecast: carry the curve on to four times the rows of the table.
        a, b = fit_forecast(rows, cv_errors)
        more_rows = 4 * len(y)
        observations.linear_forecast(study, a, b, more_rows, a + b / more_rows)
    observations.every_forecast(lesson, study)


def demo_advice(lesson: Lesson, study: Study) -> None:
    """Set the gain from a better model beside the gain from more rows."""
    observations.advice(study, GOAL)


if __name__ == "__main__":
    # Read the command-line options, check the constants against their limits, and run the demos.
    run(globals(), introduce, [demo_models, demo_forecast, demo_advice], **observations.LIMITS)
