"""Averaging cuts variance, so what cuts bias?

An ensemble joins many trees into one model. A random forest averages large trees, each grown by
itself. Boosting adds up small trees, each grown to correct the ones before it.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set NOISE_STD = 10. How many inputs should the forest try now? And how many rounds of boosting
   are best on the ten inputs?
2. Set IDLE_INPUTS = 25 and TRIED = [1, 30]. Which of the two forests suffers more from the
   useless inputs, and why?
3. Set DEPTH = 1. Can enough rounds still remove boosting's bias² on the ten inputs?
4. Set SINE_NOISE_STD = 0. Does boosting still overfit?
5. In five to ten lines, use `bagged` and `boosting` from other_models.py to average 10 fits of 200
   rounds each, on 30 points of the sine. Does averaging help a model that overfits?
"""

from collections.abc import Sequence

import numpy as np

from bias_variance_lessons.numerics.halton import spread_points
from bias_variance_lessons.runner import Lesson, run
from datasets import make_sine, sine_target
from gen_tools import decompose
from linear_models import Array
from observations import lesson_10 as observations
from observations.lesson_10 import Sets, Stage
from other_models import boosting, forest, tree

SEED = 0
N_TRAIN = 200  # points in each training set, for the problem with several inputs
IDLE_INPUTS = 5  # inputs that have no effect on y, beside the five that do
NOISE_STD = 1  # σ, the typical size of the noise on each y
REPEATS = 15  # training sets drawn

TREES = 100  # in each forest
TRIED: Sequence[int] = [1, 3, 10]  # how many inputs a forest's trees may try at each cut

DEPTH = 2  # of the small trees that boosting adds up
RATE = 0.1  # the fraction of each small tree that is added
ROUNDS: Sequence[int] = [10, 100, 1000]  # how many small trees

SINE_N = 30  # the same for the problem with one input, whose fits we can draw
SINE_NOISE_STD = 0.3
SINE_REPEATS = 50
SINE_ROUNDS: Sequence[int] = [0, 5, 20, 50, 200]
RATES: Sequence[float] = [0.03, 0.1, 1]  # the rates that demo 2 compares
N_VALIDATION = 30  # demo 3: points that only decide when to stop


def boost(x: Array, y: Array, x_test: Array, rounds: Sequence[int]) -> dict[int, Stage]:
    """Boost small trees, and report the fit after each of these numbers of rounds.

    x and y have a row for each training set. Each set gets its own trees.
    """
    small_tree = tree(DEPTH)  # as in lesson 06: small_tree(x, y, x_new) predicts y at x_new

    # Start with the simplest fit: the mean of y, whatever x is.
    mean = y.mean(axis=1, keepdims=True)
    fit_train = np.repeat(mean, y.shape[1], axis=1)  # the fit at the training points
    fit_test = np.repeat(mean, len(x_test), axis=1)  # the same fit at the test points

    stages = {}
    for rounds_done in range(max(rounds) + 1):
        residuals = y - fit_train  # what the fit has not explained yet
        if rounds_done in rounds:
            stages[rounds_done] = Stage(fit_test, train_errors=np.mean(residuals**2, axis=1))

        # One round: fit a small tree to the residuals, not to y, and add a fraction of it.
        # We need that one tree's predictions at both kinds of points.
        fit_train = fit_train + RATE * small_tree(x, residuals, x)
        fit_test = fit_test + RATE * small_tree(x, residuals, x_test)
    return stages


def friedman_target(x: Array) -> Array:
    """Return the target for x shaped (..., inputs). Only the first five inputs matter."""
    x1, x2, x3, x4, x5 = np.moveaxis(x[..., :5], -1, 0)
    return np.asarray(10 * np.sin(np.pi * x1 * x2) + 20 * (x3 - 0.5) ** 2 + 10 * x4 + 5 * x5)


def friedman_sets(lesson: Lesson) -> Sets:
    """Draw the training sets with several inputs. Every call gives the same ones."""
    rng = lesson.rng(1)
    inputs = 5 + IDLE_INPUTS
    x = rng.random((REPEATS, N_TRAIN, inputs))
    y = friedman_target(x) + NOISE_STD * rng.standard_normal((REPEATS, N_TRAIN))
    x_test = spread_points(300, inputs)  # like random points, but more evenly spread
    return Sets(x, y, x_test, target=friedman_target(x_test), noise=NOISE_STD**2)


def sine_sets(lesson: Lesson) -> Sets:
    """Draw the training sets with one input. Every call gives the same ones."""
    x, y = make_sine((SINE_REPEATS, SINE_N), lesson.rng(2), SINE_NOISE_STD)
    x_test = (np.arange(100) + 0.5) / 100
    return Sets(x, y, x_test, target=sine_target(x_test), noise=SINE_NOISE_STD**2)


def errors_of(fits: Array, sets: Sets) -> Array:
    """Return the test error of each fit: its mean squared miss of the target, plus the noise."""
    return np.asarray(np.mean((fits - sets.target) ** 2, axis=-1) + sets.noise)


def introduce(lesson: Lesson) -> Sets:
    """Draw the training sets with several inputs. Every demo below receives them."""
    observations.check_limits(globals())
    friedman = friedman_sets(lesson)
    observations.introduction(friedman)
    return friedman


def demo_forest(lesson: Lesson, friedman: Sets) -> None:
    """Trees that try fewer inputs are less alike, so their average has less variance."""
    inputs = friedman.x.shape[-1]
    one_tree = {}
    all_trees = {}
    for tried in sorted({min(tried, inputs) for tried in TRIED}):
        # One model gives two fits: that of the forest's first tree, and that of all its trees.
        model = forest([1, TREES], tried, lesson.rng(3))
        tree_fits, forest_fits = model(friedman.x, friedman.y, friedman.x_test)

        # `decompose` splits the test error into bias², variance and noise, as lesson 01 did.
        one_tree[tried] = decompose(tree_fits, friedman.target, noise=friedman.noise)
        all_trees[tried] = decompose(forest_fits, friedman.target, noise=friedman.noise)
    observations.forests(lesson, friedman, TREES, one_tree, all_trees)


def demo_boosting(lesson: Lesson, friedman: Sets) -> None:
    """Each round of boosting removes some bias², and adds some variance."""
    sine = sine_sets(lesson)
    stages = boost(sine.x, sine.y, sine.x_test, SINE_ROUNDS)
    observations.rounds(lesson, sine, stages, RATE, DEPTH)

    # `boosting` is the loop of `boost`, made faster. Given several counts of rounds, it returns
    # fits shaped (counts, training sets, test points).
    counts = observations.counts_to_check(SINE_ROUNDS)  # 1, 2, 3, …, in ever larger steps
    by_rate = {}
    for rate in RATES:
        fits = boosting(counts, rate, DEPTH)(sine.x, sine.y, sine.x_test)
        by_rate[rate] = errors_of(fits, sine)
    observations.rates(lesson, counts, by_rate)

    # The loop is the same for any number of inputs.
    fits = boosting(ROUNDS, RATE, DEPTH)(friedman.x, friedman.y, friedman.x_test)
    by_rounds = {}
    for rounds, fits_then in zip(ROUNDS, fits, strict=True):
        by_rounds[rounds] = decompose(fits_then, friedman.target, noise=friedman.noise)
    observations.several_inputs(lesson, friedman, by_rounds, DEPTH)


def demo_stopping(lesson: Lesson, friedman: Sets) -> None:
    """More trees do a forest no harm, but boosting must be stopped in time."""
    sine = sine_sets(lesson)
    counts = observations.counts_to_check(SINE_ROUNDS)
    averaged = forest(counts, tried=1, rng=lesson.rng(4))
    boosted = boosting(counts, RATE, DEPTH)
    forest_errors = errors_of(averaged(sine.x, sine.y, sine.x_test), sine)  # (counts, sets)
    boosting_errors = errors_of(boosted(sine.x, sine.y, sine.x_test), sine)
    observations.more_trees(lesson, counts, SINE_ROUNDS, forest_errors, boosting_errors)

    # Early stopping: each training set comes with validation points, which no tree is fitted to.
    x_valid, y_valid = make_sine((SINE_REPEATS, N_VALIDATION), lesson.rng(5), SINE_NOISE_STD)
    validation_errors = np.mean((boosted(sine.x, sine.y, x_valid) - y_valid) ** 2, axis=-1)
    stops = validation_errors.argmin(axis=0)  # for each training set, a place in `counts`
    observations.early_stopping(lesson, counts, boosting_errors, stops, N_VALIDATION)


if __name__ == "__main__":
    # Read the command-line options, check the constants against their limits, and run the demos.
    run(globals(), introduce, [demo_forest, demo_boosting, demo_stopping], **observations.LIMITS)
