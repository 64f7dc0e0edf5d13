"""With one data set and no truth, how do I choose?

Real data comes once, and nobody knows the true curve behind it. Cross-validation reuses the data:
fit on most rows, score on the rest, and take turns. Run with --data FILE to use your own data.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set FOLDS = 392, so that each fold is one row. Which two columns of demo 2 should now agree?
2. Set DEGREES = [3], so that there is nothing to choose. Does nesting still matter in demo 3?
3. Set SYNTHETIC_N = 400. Does the winning score in demo 3 flatter the winner more, or less?
4. In five to ten lines, repeat demo 2 on 100 different shuffles of the rows. Count how often each
   degree has the lowest error, and how often the one-standard-error rule chooses it. Which way of
   choosing is steadier?
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from bias_variance_lessons.numerics.polynomials import plain_polynomials, ridge_on_powers
from bias_variance_lessons.runner import Lesson, run
from bias_variance_lessons.your_data import own_file  # reads the file, and adapts to unusual ones
from datasets import sine_target
from linear_models import Array, Model  # an array of floats; a function like fit_and_predict below
from observations import lesson_03 as observations  # only prints tables, sentences and figures
from observations.lesson_03 import Choice, Data, Setup, Split, Winner  # plain records
from observations.lesson_03_repeats import MadeUpSets  # draws the data sets of demos 3 and 4

SEED = 0  # lesson.rng(1), lesson.rng(2), … are separate random generators made from this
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
COPIES = 3  # how many copies of each row demo 4 has


@own_file.adapts  # for --data: a helper stands in if the file is large, or its rows are related
def try_single_splits(data: Data, degrees: list[int], count: int, rng: Generator) -> Array:
    """Fit to a random half of the rows, and score on the rest. Return errors[split, degree]."""
    # This function fits every degree, as np.polyfit would, and returns predictions[degree, row].
    fit_and_predict = plain_polynomials(degrees)
    errors = []
    for _ in range(count):
        shuffled = rng.permutation(len(data.y))
        held_out, train = np.array_split(shuffled, 2)
        predictions = fit_and_predict(data.x[train], data.y[train], data.x[held_out])
        errors.append(np.mean((predictions - data.y[held_out]) ** 2, axis=1))
    return np.array(errors)


def make_folds(n: int, folds: int, rng: Generator) -> list[Split]:
    """Shuffle the numbers of n rows, and cut them into folds. Each split holds out one fold."""
    shuffled = rng.permutation(n)
    splits = []
    for held_out in np.array_split(shuffled, min(folds, n)):
        train = np.setdiff1d(shuffled, held_out)  # all the other rows
        splits.append(Split(train, held_out))
    return splits


def cross_validate(fit_and_predict: Model, x: Array, y: Array, splits: list[Split]) -> Array:
    """Predict each fold from a fit to the other rows. Return the squared misses[model, row]."""
    misses = []
    for train, held_out in splits:
        predictions = fit_and_predict(x[train], y[train], x[held_out])
        misses.append((predictions - y[held_out]) ** 2)
    return np.concatenate(misses, axis=1)


@own_file.adapts
def choose_by_rule(data: Data, fit_and_predict: Model, folds: int, rng: Generator) -> Choice:
    """The one-standard-error rule: choose the simplest model that is nearly as good as the best."""
    splits = make_folds(len(data.y), folds, rng)
    misses = cross_validate(fit_and_predict, data.x, data.y, splits)
    errors = misses.mean(axis=1)  # each model's cross-validated error, simplest model first

    # A mean of n numbers is uncertain by about their standard deviation / √n: its standard error.
    standard_errors = misses.std(axis=1, ddof=1) / np.sqrt(len(data.y))

    lowest = int(errors.argmin())
    limit = errors[lowest] + standard_errors[lowest]
    chosen = np.flatnonzero(errors <= limit)[0]  # the first model within the limit
    return Choice(splits, misses, errors, standard_errors, lowest, chosen)


def pick_winner(x: Array, y: Array, splits: list[Split]) -> Winner:
    """Without the rule: the lowest cross-validated error wins, and is the winning score."""
    errors = cross_validate(plain_polynomials(DEGREES), x, y, splits).mean(axis=1)
    lowest = int(errors.argmin())
    return Winner(degree=DEGREES[lowest], score=errors[lowest])


def nested_error(x: Array, y: Array, splits: list[Split], rng: Generator) -> float:
    """Cross-validate the whole recipe "pick a winner, then fit it", and return its error."""
    misses = []
    for train, held_out in splits:  # the outer loop
        # The inner loop: pick a winner by cross-validating within the training rows alone.
        inner_splits = make_folds(len(train), FOLDS, rng)
        winner = pick_winner(x[train], y[train], inner_splits)

        # Only now look at the held-out fold. It had no say in the choice, so it is a fair judge.
        fit_and_predict = plain_polynomials([winner.degree])
        predictions = fit_and_predict(x[train], y[train], x[held_out])[0]
        misses.append((predictions - y[held_out]) ** 2)
    return float(np.concatenate(misses).mean())


def introduce(lesson: Lesson) -> Setup:
    """Read the file. Each demo receives its columns, data.x and data.y, and the degrees to try."""
    observations.check_constants(TARGET, NOISE_STD, SYNTHETIC_N, REPEATS, FOLDS)
    setup = own_file.read(lesson, DATA, DEGREES, FOLDS)
    observations.introduction(lesson, setup, DEGREES)
    return setup


def demo_one_split(lesson: Lesson, setup: Setup) -> None:
    """Which degree wins a single split is largely luck."""
    data, degrees = setup
    errors = try_single_splits(data, degrees, SPLITS, lesson.rng(1))
    winners = errors.argmin(axis=1)  # in each split, the lowest error wins
    observations.one_split(lesson, data, degrees, errors, winners)


def demo_folds(lesson: Lesson, setup: Setup) -> None:
    """Cross-validation holds out every row in turn. It can choose a degree, or a λ."""
    data, degrees = setup
    fit_and_predict = plain_polynomials(degrees)
    by_degree = choose_by_rule(data, fit_and_predict, FOLDS, lesson.rng(0))

    # For comparison: the error on the very rows that were fitted, and with one row in each fold.
    train_errors = np.mean((fit_and_predict(data.x, data.y, data.x) - data.y) ** 2, axis=1)
    one_out_errors = own_file.leave_one_out(data, degrees, lesson.rng(2))
    observations.degrees(lesson, data, degrees, by_degree, train_errors, one_out_errors)

    # The same folds can choose any other setting. A larger λ is simpler, so it goes first.
    lambdas = sorted(LAMBDAS, reverse=True)
    ridge = ridge_on_powers(RIDGE_DEGREE, lambdas)  # like fit_and_predict, with a fit for each λ
    by_lambda = choose_by_rule(data, ridge, FOLDS, lesson.rng(0))
    observations.lambdas(lesson, data, RIDGE_DEGREE, lambdas, by_lambda, by_degree)


def demo_nesting(lesson: Lesson, setup: Setup) -> None:
    """The score that picked the winner flatters it. Nested cross-validation does not."""
    made_up = MadeUpSets(TARGET, NOISE_STD, SYNTHETIC_N, REPEATS, lesson.rng(3))
    x, y = made_up.first_set()
    rng = lesson.rng(6)

    splits = make_folds(len(y), FOLDS, rng)
    winner = pick_winner(x, y, splits)
    nested = nested_error(x, y, splits, rng)
    observations.nesting_once(lesson, made_up, FOLDS, winner, nested)

    # One data set may be lucky. This helper takes the same three steps on all of them.
    results = made_up.repeat_nesting(DEGREES, FOLDS, lesson.rng(6))
    observations.nesting_repeated(lesson, made_up, DEGREES, results)


def demo_leakage(lesson: Lesson, setup: Setup) -> None:
    """If a held-out row has a copy among the training rows, memory passes for skill."""
    repeats = min(REPEATS, 200)  # the leak is so large that 200 data sets show it
    made_up = MadeUpSets(TARGET, NOISE_STD, SYNTHETIC_N, repeats, lesson.rng(4))
    x, y = made_up.first_set()
    rng = lesson.rng(7)

    original = np.repeat(np.arange(len(y)), COPIES)  # the row that each copy is of: 0, 0, 0, 1, …
    x_copies = x[original]
    y_copies = y[original]

    # The leak: shuffle all the copies, so that those of one row land in different folds.
    leaky_splits = make_folds(len(y_copies), FOLDS, rng)
    with_leak = pick_winner(x_copies, y_copies, leaky_splits)

    # The cure: make folds of the original rows, and send each copy where its original went.
    cured_splits = []
    for train, held_out in make_folds(len(y), FOLDS, rng):
        train_copies = np.flatnonzero(np.isin(original, train))
        held_out_copies = np.flatnonzero(np.isin(original, held_out))
        cured_splits.append(Split(train_copies, held_out_copies))
    with_cure = pick_winner(x_copies, y_copies, cured_splits)
    observations.leakage_once(lesson, made_up, COPIES, with_leak, with_cure)

    # Again, a helper takes the same steps on all the data sets.
    results = made_up.repeat_leakage(DEGREES, FOLDS, COPIES, lesson.rng(7))
    observations.leakage_repeated(lesson, made_up, COPIES, results)


def demo_recommendation(lesson: Lesson, setup: Setup) -> None:
    """Back to the real data: choose a degree by the rule, and say what error to expect."""
    data, degrees = setup
    choice = choose_by_rule(data, plain_polynomials(degrees), FOLDS, lesson.rng(0))

    # Fit the chosen degree to all the rows. Check its error as nested_error does, but with
    # choose_by_rule in place of pick_winner.
    advice = own_file.fit_and_check(data, degrees, choice, FOLDS, lesson.rng(0))
    observations.recommendation(lesson, advice, degrees)


if __name__ == "__main__":
    # Read the command-line options, check the constants against their limits, and run the demos.
    run(
        globals(),
        introduce,
        [demo_one_split, demo_folds, demo_nesting, demo_leakage, demo_recommendation],
        **observations.LIMITS,
    )
