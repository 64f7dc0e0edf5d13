"""With one data set and no truth, how do I choose?

Real data comes once, and nobody knows the true curve behind it. Cross-validation reuses the data:
fit on most rows, score on the rest, and take turns. Run with --data FILE to use your own data.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set FOLDS = 392, so that each fold is one row. Which two columns of demo 2 should now agree?
2. Set DEGREES = [3], so that there is nothing to choose. Does nesting still matter in demo 3?
3. Set SYNTHETIC_N = 400. Does the winner's own error in demo 3 flatter it more, or less?
4. In five to ten lines, repeat demo 2 on 100 different shuffles of the rows. Count how often each
   degree has the lowest error, and how often the one-standard-error rule chooses it. Which way of
   choosing is steadier?
"""

from collections.abc import Sequence

import numpy as np

from bias_variance_lessons.numerics.polynomials import polynomials, ridge_on_powers, true_errors
from bias_variance_lessons.runner import Lesson, checks, run
from bias_variance_lessons.your_data import own_file
from datasets import Problem, sine_target
from gen_tools import training_sets
from observations import lesson_03 as observations
from observations.lesson_03 import Array, Choice, Data, Model, Split, Winners

# polynomials(degrees) returns a function, fit_and_predict(x_train, y_train, x_new). That fits each
#     degree, as np.polyfit would, and predicts y at x_new. result[i] is from the i-th degree.
# ridge_on_powers(degree, lambdas) is the same, with one fit for each penalty λ.
# training_sets draws made-up data, and true_errors gives each degree's error on endless new rows.
# own_file takes over if your own file is special: large, free of noise, or with related rows.
#     The lesson's file is not, so on a first reading, skip every `if own_file.is_special`.
# observations only prints the tables and sentences, and draws the figures.
# lesson.rng(1) is a random generator made from SEED. The same number gives the same draws.
# Array is a NumPy array of floats. Data, Split, Choice and Winners only hold named fields.

SEED = 0
DATA = "data/auto_mpg.csv"  # one car in each row: x is its horsepower, y its miles per gallon
DEGREES: Sequence[int] = range(1, 11)  # the polynomials to choose from
SPLITS = 200  # how many single splits demo 1 tries
FOLDS = 10  # how many parts cross-validation cuts the rows into
RIDGE_DEGREE = 10  # demo 2 also chooses ridge's penalty λ, at this degree
LAMBDAS = [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1, 10]

# Demos 3 and 4 use made-up data, where the truth is known: y = TARGET(x) + noise.
TARGET = sine_target  # sin(2πx)
NOISE_STD = 0.3  # the typical size of the noise
SYNTHETIC_N = 30  # rows in each made-up data set
REPEATS = 500  # how many such data sets
COPIES = 3  # how many times demo 4 writes each row


def try_single_splits(data: Data, degrees: list[int], rng: np.random.Generator) -> Array:
    """Fit to a random half of the rows, and score on the rest. Return errors[split, degree]."""
    if own_file.is_special(data):
        return own_file.try_single_splits(data, degrees, SPLITS, rng)

    fit_and_predict = polynomials(degrees)
    errors = []
    for _ in range(SPLITS):
        shuffled = rng.permutation(len(data.y))
        test, train = np.array_split(shuffled, 2)
        predictions = fit_and_predict(data.x[train], data.y[train], data.x[test])
        errors.append(np.mean((predictions - data.y[test]) ** 2, axis=1))
    return np.array(errors)


def make_folds(n: int, folds: int, rng: np.random.Generator) -> list[Split]:
    """Shuffle n rows and cut them into folds. Each split holds out one fold."""
    shuffled = rng.permutation(n)
    splits = []
    for fold in np.array_split(shuffled, min(folds, n)):
        in_fold = np.isin(np.arange(n), fold)  # True or False for each row
        splits.append(Split(train=~in_fold, test=in_fold))
    return splits


def cross_validate(fit_and_predict: Model, x: Array, y: Array, splits: list[Split]) -> Array:
    """Predict each fold from a fit to the other rows. Return the squared misses[model, row]."""
    misses = []
    for train, test in splits:
        predictions = fit_and_predict(x[train], y[train], x[test])
        misses.append((predictions - y[test]) ** 2)
    return np.concatenate(misses, axis=1)


def one_standard_error_rule(fit_and_predict: Model, data: Data, splits: list[Split]) -> Choice:
    """Choose the simplest model that is nearly as good as the best. Simpler models come first."""
    if own_file.is_special(data):
        return own_file.one_standard_error_rule(fit_and_predict, data, splits)

    misses = cross_validate(fit_and_predict, data.x, data.y, splits)
    errors = misses.mean(axis=1)  # each model's cross-validated error

    # A mean of n numbers is uncertain by about their standard deviation / √n: its standard error.
    standard_errors = misses.std(axis=1, ddof=1) / np.sqrt(len(data.y))

    lowest = int(errors.argmin())
    limit = errors[lowest] + standard_errors[lowest]
    chosen = np.flatnonzero(errors <= limit)[0]  # the first model within the limit
    return Choice(misses, errors, standard_errors, lowest, chosen)


def leave_one_out(data: Data, degrees: list[int], rng: np.random.Generator) -> Array:
    """Cross-validate with as many folds as rows. Return each degree's error."""
    if own_file.is_special(data):
        return own_file.leave_one_out(data, degrees, rng)

    n = len(data.y)
    splits = make_folds(n, folds=n, rng=rng)
    misses = cross_validate(polynomials(degrees), data.x, data.y, splits)
    errors: Array = misses.mean(axis=1)
    return errors


# Read the next two functions as if x and y were one data set. For speed, demos 3 and 4 pass many
# at once, one in each column. The same lines then give one result for each data set.


def pick_winner(problem: Problem, x: Array, y: Array, splits: list[Split]) -> Winners:
    """Let the lowest cross-validated error win. Return that error, and the winner's true error."""
    errors = cross_validate(polynomials(DEGREES), x, y, splits).mean(axis=1)
    winner = errors.argmin(axis=0)  # a position in DEGREES

    # np.choose(winner, values) is values[winner], where each data set has a winner of its own.
    return Winners(
        degree=np.choose(winner, DEGREES),
        own_error=np.choose(winner, errors),
        true_error=np.choose(winner, true_errors(problem, DEGREES, x, y)),
    )


def nested_error(x: Array, y: Array, splits: list[Split], rng: np.random.Generator) -> Array:
    """Cross-validate the whole recipe "pick a winner, then fit it", and return its error."""
    fit_and_predict = polynomials(DEGREES)
    misses = []
    for train, test in splits:  # the outer loop
        x_train = x[train]
        y_train = y[train]

        # The inner loop: pick a winner by cross-validating within the training rows alone.
        inner_splits = make_folds(len(y_train), FOLDS, rng)
        inner_errors = cross_validate(fit_and_predict, x_train, y_train, inner_splits).mean(axis=1)
        winner = inner_errors.argmin(axis=0)

        # Only now look at the outer fold. It had no say in the choice, so it is a fair judge.
        predictions = np.choose(winner, fit_and_predict(x_train, y_train, x[test]))
        misses.append((predictions - y[test]) ** 2)
    error: Array = np.concatenate(misses).mean(axis=0)
    return error


def introduce(lesson: Lesson) -> Data:
    """Read the file. Every demo below receives its columns, as data.x and data.y."""
    observations.check_constants(Problem(TARGET, NOISE_STD, SYNTHETIC_N), REPEATS, FOLDS)
    data = own_file.read(lesson, DATA, FOLDS)
    observations.introduction(lesson, data, DEGREES)
    return data


def demo_one_split(lesson: Lesson, data: Data) -> None:
    """Which degree wins a single split is largely luck."""
    degrees = own_file.possible_degrees(data.x, DEGREES)  # all of them, unless the file is tiny
    errors = try_single_splits(data, degrees, lesson.rng(1))
    winners = errors.argmin(axis=1)  # in each split, the lowest error wins
    observations.one_split(lesson, data, degrees, errors, winners)


def demo_folds(lesson: Lesson, data: Data) -> None:
    """Cross-validation holds out every row in turn. It can choose a degree, or a λ."""
    degrees = own_file.possible_degrees(data.x, DEGREES)
    if own_file.is_special(data):
        splits = own_file.make_folds(data, FOLDS, lesson.rng(0))
    else:
        splits = make_folds(len(data.y), FOLDS, lesson.rng(0))

    by_degree = one_standard_error_rule(polynomials(degrees), data, splits)
    one_out = leave_one_out(data, degrees, lesson.rng(2))

    # For comparison, the training error: fit to all the rows, and score on those same rows.
    fit_and_predict = polynomials(degrees)
    train_errors = np.mean((fit_and_predict(data.x, data.y, data.x) - data.y) ** 2, axis=1)
    observations.degrees(lesson, data, splits, degrees, by_degree, train_errors, one_out)

    # The same folds can choose any other setting. A larger λ is simpler, so it goes first.
    lambdas = sorted(LAMBDAS, reverse=True)
    by_lambda = one_standard_error_rule(ridge_on_powers(RIDGE_DEGREE, lambdas), data, splits)
    observations.lambdas(lesson, data, splits, RIDGE_DEGREE, lambdas, by_lambda, by_degree)


def demo_nesting(lesson: Lesson, data: Data) -> None:
    """The error that picked the winner flatters it. Nested cross-validation does not."""
    problem = Problem(TARGET, NOISE_STD, SYNTHETIC_N)
    rng = lesson.rng(6)
    winners = []
    nested_errors = []
    for x_batch, y_batch in training_sets(problem, REPEATS, lesson.rng(3)):
        x = x_batch.T  # one data set in each column
        y = y_batch.T
        splits = make_folds(SYNTHETIC_N, FOLDS, rng)
        winners.append(pick_winner(problem, x, y, splits))
        nested_errors.append(nested_error(x, y, splits, rng))
    observations.nesting(lesson, problem, DEGREES, FOLDS, winners, nested_errors)


def demo_leakage(lesson: Lesson, data: Data) -> None:
    """If a held-out row has a copy among the training rows, memory passes for skill."""
    problem = Problem(TARGET, NOISE_STD, SYNTHETIC_N)
    rng = lesson.rng(7)
    repeats = min(REPEATS, 200)  # the leak is so large that 200 data sets show it
    original = np.repeat(np.arange(SYNTHETIC_N), COPIES)  # for 3 copies: 0, 0, 0, 1, 1, 1, …
    leaky = []
    sound = []
    for x_batch, y_batch in training_sets(problem, repeats, lesson.rng(4)):
        x = x_batch.T[original]  # every row now appears COPIES times
        y = y_batch.T[original]

        # The leak: shuffle all the rows, so that copies land in different folds.
        leaky_splits = make_folds(len(y), FOLDS, rng)
        leaky.append(pick_winner(problem, x, y, leaky_splits))

        # The cure: make folds of the original rows, and send each copy where its original went.
        sound_splits = []
        for train, test in make_folds(SYNTHETIC_N, FOLDS, rng):
            sound_splits.append(Split(train[original], test[original]))
        sound.append(pick_winner(problem, x, y, sound_splits))
    observations.leakage(lesson, problem, COPIES, leaky, sound)


def demo_recommendation(lesson: Lesson, data: Data) -> None:
    """Put it together: choose a degree as in demo 2, and check its error by nesting."""
    degrees = own_file.possible_degrees(data.x, DEGREES)
    # Nothing new happens here. `advise` takes the steps above, with the care that any file needs.
    advice = own_file.advise(data, degrees, FOLDS, lesson.rng(0))
    observations.recommendation(lesson, advice, degrees)


if __name__ == "__main__":
    # `run` reads the command-line options, checks the constants, and calls each demo in turn.
    run(
        globals(),
        introduce,
        [demo_one_split, demo_folds, demo_nesting, demo_leakage, demo_recommendation],
        FOLDS=checks.size,
        SPLITS=checks.whole(1, 10_000),
        RIDGE_DEGREE=checks.degree,
        SYNTHETIC_N=checks.whole(4, checks.MAX_POINTS),
        COPIES=checks.whole(1, 5),
        REPEATS=checks.whole(1, checks.MAX_REPEATS),
    )
