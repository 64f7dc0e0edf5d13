"""With one data set and no truth, how do I choose?

Real data comes once, without a target to compare with. Cross-validation reuses it: fit on most
rows, score on the rest, and take turns. Run with --data FILE to choose a model for your own data.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set FOLDS = 392, so that each fold is one row. Which two columns of demo 2 should now agree?
2. Set DEGREES = [3], so that there is nothing to choose. Does nesting still matter in demo 3?
3. Set SYNTHETIC_N = 400. Does the winner's own error in demo 3 flatter it more, or less?
4. In five to ten lines, call resampling.cross_validate on 100 different shuffles of the rows. Count
   the degrees that its result's best() and simplest_close() choose. Which rule is steadier?
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from bias_variance_lessons.numerics.batching import progress
from bias_variance_lessons.numerics.lifting import Model
from bias_variance_lessons.numerics.polynomials import plain_polynomials, ridge_on_powers
from bias_variance_lessons.reading.datafile import Data
from bias_variance_lessons.runner import Lesson, checks, run
from bias_variance_lessons.your_data.holding_out import group_repeats
from bias_variance_lessons.your_data.one_column import possible_degrees, refuse_unusable_rows
from bias_variance_lessons.your_data.recommendation import recommend
from bias_variance_lessons.your_data.wild_rows import wild_rows
from datasets import Problem, sine_target
from gen_tools import training_sets
from linear_models import Array
from observations import lesson_03 as observations
from observations.lesson_03_made_up import Winners, report_leakage, report_nesting
from observations.lesson_03_recommendation import give_recommendation
from resampling import Split, make_splits

SEED = 0
DATA = "data/auto_mpg.csv"  # or run with --data FILE
DEGREES: Sequence[int] = range(1, 11)  # the polynomials to choose from
FOLDS = 10  # how many parts cross-validation cuts the rows into
SPLITS = 200  # how many single splits demo 1 tries
RIDGE_DEGREE = 10  # demo 2 also chooses ridge's penalty λ, at this degree
LAMBDAS = [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1, 10]

# Demos 3 and 4 use made-up data, where the truth is known: y = TARGET(x) + noise.
TARGET = sine_target
NOISE_STD = 0.3
SYNTHETIC_N = 30  # rows in each made-up data set
REPEATS = 500  # how many such data sets
COPIES = 3  # how many times demo 4 writes each row


def make_folds(groups: NDArray[Any], folds: int, rng: Generator) -> list[Split]:
    """Deal the rows into folds at random, and return a split for each: that fold against the rest.

    `groups` has a label for each row. Rows with the same label go into the same fold.
    """
    labels, group_of_row = np.unique(groups, return_inverse=True)  # number the groups from 0
    shuffled = rng.permutation(len(labels))
    splits = []
    for fold in np.array_split(shuffled, min(folds, len(labels))):
        in_fold = np.isin(group_of_row, fold)  # True or False for each row
        splits.append(Split(train=~in_fold, test=in_fold))
    return splits


def cross_validate(models: Model, x: Array, y: Array, splits: list[Split]) -> Array:
    """Return each model's squared miss on each held-out row. Their mean is its error.

    x and y are (rows,), and the result is (models, rows). To treat many data sets at once, x and y
    may also be (sets, rows), giving (models, sets, rows). x[..., train] picks rows from either.
    """
    misses = []
    for train, test in progress(splits):  # a plain loop, which reports progress if it is slow
        # Fit every model to the training rows, and predict the rows that it has not seen.
        predictions = models(x[..., train], y[..., train], x[..., test])
        misses.append((predictions - y[..., test]) ** 2)
    return np.concatenate(misses, axis=-1)


def made_up_data(problem: Problem, repeats: int, rng: Generator) -> Iterator[tuple[Array, Array]]:
    """Yield x and y, each (sets, rows): as many data sets at a time as fit in a little memory."""
    x_test, _ = problem.test_points(max(DEGREES))
    return training_sets(problem, repeats, rng, test_points=len(x_test))


def choose_degree(problem: Problem, x: Array, y: Array, splits: list[Split]) -> Winners:
    """In each made-up data set, (sets, rows), the lowest cross-validated error picks a winner."""
    errors = cross_validate(plain_polynomials(DEGREES), x, y, splits).mean(axis=-1)
    winner = errors.argmin(axis=0)  # for each set, a position in DEGREES
    own_error = errors.min(axis=0)

    # With real data we would stop here. But we know the target, so we can fit the winner to all
    # the rows, and find its true error: its mean squared distance from the target, plus the noise.
    x_test, weights = problem.test_points(max(DEGREES))  # where to test, and what each point counts
    fits = plain_polynomials(DEGREES)(x, y, x_test)  # (degrees, sets, test points)
    winners_fit = fits[winner, np.arange(len(x))]  # for each set, the fit of its own winner
    true_error = (winners_fit - problem.f(x_test)) ** 2 @ weights + problem.noise
    return Winners(np.take(DEGREES, winner), own_error, true_error)


def nested_cross_validate(x: Array, y: Array, splits: list[Split], rng: Generator) -> Array:
    """Cross-validate the recipe "choose a degree, then fit it". Return an error for each set."""
    models = plain_polynomials(DEGREES)
    misses = []
    for train, test in progress(splits):  # the outer loop
        x_train = x[:, train]
        y_train = y[:, train]

        # The inner loop: choose a degree by cross-validating within the training rows alone.
        inner_splits = make_folds(np.arange(x_train.shape[1]), FOLDS, rng)
        inner_errors = cross_validate(models, x_train, y_train, inner_splits).mean(axis=-1)
        winner = inner_errors.argmin(axis=0)

        # Only now look at the outer fold. It had no say in the choice, so it is a fair judge.
        predictions = models(x_train, y_train, x[:, test])
        winners_predictions = predictions[winner, np.arange(len(x))]
        misses.append((winners_predictions - y[:, test]) ** 2)
    return np.asarray(np.hstack(misses).mean(axis=-1))


def split_data(data: Data, folds: int, rng: Generator) -> list[Split]:
    """Cut a file's rows into folds, in the way that --group or --time asks for."""
    if data.time is not None:  # never shuffle time: this helper predicts each fold from its past
        return make_splits(len(data.y), folds, rng, data.groups, data.time)
    if data.groups is not None:
        return make_folds(data.groups, folds, rng)
    return make_folds(np.arange(len(data.y)), folds, rng)  # each row is a group of its own


def introduce(lesson: Lesson) -> Data:
    """Read the data, which every demo below receives, and refuse what cannot be done."""
    work = REPEATS * SYNTHETIC_N * min(FOLDS, SYNTHETIC_N) ** 2
    checks.workload("REPEATS × SYNTHETIC_N × FOLDS²", work, 10**9)
    checks.problem(Problem(TARGET, NOISE_STD, SYNTHETIC_N))
    data = lesson.read_data(DATA, fewest_rows=3, use_split=False)
    checks.workload("FOLDS × rows", min(FOLDS, len(data.y)) * len(data.y), 10**8)
    data = group_repeats(data)  # demo 4 shows why copies of a row must stay together
    refuse_unusable_rows(data, lesson.rng(0))
    observations.introduction(data, DEGREES)
    return data


def demo_one_split(lesson: Lesson, data: Data) -> None:
    """Which degree wins a single split is largely luck."""
    degrees = possible_degrees(data.x, DEGREES)  # degree k needs k + 1 different values of x
    rng = lesson.rng(1)
    if data.time is None:
        count = min(SPLITS, max(10, 2_000_000 // len(data.y)))  # fewer for a large file
        splits = [split_data(data, 2, rng)[0] for _ in range(count)]  # half against half
    else:
        splits = split_data(data, 10, rng)[:SPLITS]

    errors = []
    for split in progress(splits):
        misses = cross_validate(plain_polynomials(degrees), data.x, data.y, [split])
        errors.append(misses.mean(axis=-1))
    observations.one_split(lesson, data, degrees, np.array(errors))


def demo_folds(lesson: Lesson, data: Data) -> None:
    """Cross-validation holds out every row in turn. It can choose a degree, or a λ."""
    degrees = possible_degrees(data.x, DEGREES)
    splits = split_data(data, FOLDS, lesson.rng(0))
    misses = cross_validate(plain_polynomials(degrees), data.x, data.y, splits)
    by_degree = observations.degrees(lesson, data, splits, degrees, misses)

    # The same folds can choose any other setting. A larger λ is simpler, so it goes first.
    lambdas = sorted(LAMBDAS, reverse=True)
    misses = cross_validate(ridge_on_powers(RIDGE_DEGREE, lambdas), data.x, data.y, splits)
    observations.lambdas(lesson, data, splits, RIDGE_DEGREE, lambdas, misses, by_degree)


def demo_nesting(lesson: Lesson, data: Data) -> None:
    """The error that picked the winner flatters it. Nested cross-validation does not."""
    problem = Problem(TARGET, NOISE_STD, SYNTHETIC_N)
    rng = lesson.rng(6)
    winners = []
    nested_errors = []
    for x, y in made_up_data(problem, REPEATS, lesson.rng(3)):
        splits = make_folds(np.arange(SYNTHETIC_N), FOLDS, rng)
        winners.append(choose_degree(problem, x, y, splits))
        nested_errors.append(nested_cross_validate(x, y, splits, rng))
    report_nesting(lesson, problem, DEGREES, FOLDS, winners, np.concatenate(nested_errors))


def demo_leakage(lesson: Lesson, data: Data) -> None:
    """If a held-out row has a copy among the training rows, memory passes for skill."""
    problem = Problem(TARGET, NOISE_STD, SYNTHETIC_N)
    rng = lesson.rng(7)
    original = np.repeat(np.arange(SYNTHETIC_N), COPIES)  # for 3 copies: 0, 0, 0, 1, 1, 1, …
    shuffled = []
    together = []
    for x, y in made_up_data(problem, min(REPEATS, 200), lesson.rng(4)):
        x_copied = x[:, original]
        y_copied = y[:, original]

        # The leak: treat every row as unrelated, so that copies land in different folds.
        leaky_splits = make_folds(np.arange(len(original)), FOLDS, rng)
        shuffled.append(choose_degree(problem, x_copied, y_copied, leaky_splits))

        # The cure: make the copies of a row one group, so that they are held out together.
        sound_splits = make_folds(original, FOLDS, rng)
        together.append(choose_degree(problem, x_copied, y_copied, sound_splits))
    report_leakage(lesson, problem, COPIES, shuffled, together)


def demo_recommendation(lesson: Lesson, data: Data) -> None:
    """Put it together for the file: choose a degree as demo 2 did, and fit it to all the rows."""
    degrees = possible_degrees(data.x, DEGREES)
    answers = [recommend(data, degrees, FOLDS, lesson.rng(0))]

    # A few wild rows, such as −999 for a missing value, can decide the answer. Then give both.
    wild = wild_rows(data)
    if len(wild) > 0:
        other_rows = np.delete(np.arange(len(data.y)), wild)
        tame_data = group_repeats(data.take(other_rows))
        answers.append(recommend(tame_data, degrees, FOLDS, lesson.rng(0)))
    give_recommendation(lesson, answers, wild, degrees)


if __name__ == "__main__":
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
