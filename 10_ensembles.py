"""Averaging cuts variance, so what cuts bias?

An ensemble joins many trees into one model. A random forest averages large trees, each grown by
itself. Boosting adds up small trees, each grown to correct the ones before it. Demos 1 and 4 use
a main problem with ten inputs. Demos 2 and 3 use a sine of one input, whose fits we can draw.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set NOISE_STD = 10. How many inputs should the forest try now? And how many rounds of boosting
   are best on the main problem?
2. Set IDLE_INPUTS = 25 and TRIED = [1, 30]. Which of the two forests suffers more from the
   useless inputs, and why?
3. Set DEPTH = 1. Can enough rounds still remove boosting's bias² on the main problem?
4. Set SINE_NOISE_STD = 0. Does boosting still overfit?
5. In five to ten lines, use `bagged` and `boosting` from other_models.py to average 10 fits of 200
   rounds each, on 30 points of the sine. Does averaging help a model that overfits?
"""

import numpy as np

from bias_variance_lessons.numerics.ensembles import random_trees  # grows a tree on each resample
from bias_variance_lessons.numerics.halton import spread_points  # fills a cube evenly with points
from bias_variance_lessons.runner import Lesson, run
from datasets import make_sine, sine_target  # noisy points of sin(2πx), and that curve itself
from linear_models import Array  # a NumPy array of floats
from observations import lesson_10 as observations  # only prints tables, sentences and figures
from observations import lesson_10_sine as on_sine  # the same, for demos 2 and 3
from observations.lesson_10_errors import Forest, Parts, Sets  # plain records, like named tuples
from other_models import bagged, boosting, tree  # each makes a model(x, y, x_new) that predicts

SEED = 0  # lesson.rng(1), lesson.rng(2), … are separate random generators made from this
N_TRAIN = 200  # points in each training set of the main problem
IDLE_INPUTS = 5  # inputs that have no effect on y, beside the five that do
NOISE_STD = 1  # σ, the typical size of the noise on each y
REPEATS = 15  # training sets drawn

TREES = 100  # in each forest
TRIED = [1, 3, 10]  # how many inputs a forest's trees may try at each cut

DEPTH = 2  # levels of cuts in the small trees that boosting adds up
RATE = 0.1  # the fraction of each small tree that is added
ROUNDS = [10, 100, 1000]  # how many small trees, on the main problem

SINE_N = 30  # points in each training set of the sine
SINE_NOISE_STD = 0.3
SINE_REPEATS = 100  # training sets drawn
SINE_ROUNDS = [0, 5, 20, 50, 200]  # how many small trees, on the sine
RATES = [0.03, 0.1, 1]  # the rates that demo 2 compares
N_VALIDATION = 30  # demo 3: points that only decide when to stop


def main_target(x: Array) -> Array:
    """Return y without its noise. The last axis of x holds the inputs, and only five matter."""
    curved = 10 * np.sin(np.pi * x[..., 0] * x[..., 1]) + 20 * (x[..., 2] - 0.5) ** 2
    straight = 10 * x[..., 3] + 5 * x[..., 4]
    return np.asarray(curved + straight)


def main_sets(rng: np.random.Generator) -> Sets:
    """Draw the main problem's training sets: x (set, point, input) and y (set, point)."""
    inputs = 5 + IDLE_INPUTS
    x = rng.random((REPEATS, N_TRAIN, inputs))
    y = main_target(x) + NOISE_STD * rng.standard_normal((REPEATS, N_TRAIN))
    x_test = spread_points(300, inputs)
    return Sets(x, y, x_test, target=main_target(x_test), noise=NOISE_STD**2)


def sine_sets(rng: np.random.Generator) -> Sets:
    """Draw the sine's training sets: x and y, both (set, point)."""
    x, y = make_sine((SINE_REPEATS, SINE_N), rng, SINE_NOISE_STD)
    x_test = (np.arange(100) + 0.5) / 100
    return Sets(x, y, x_test, target=sine_target(x_test), noise=SINE_NOISE_STD**2)


def errors_of(fits: Array, sets: Sets) -> Array:
    """Return the test error of each fit. The last axis of `fits` holds the test points."""
    # A new y is the target plus fresh noise, which adds σ² to the mean squared miss.
    return np.asarray(np.mean((fits - sets.target) ** 2, axis=-1) + sets.noise)


def bias_and_variance(fits: Array, sets: Sets) -> Parts:
    """Measure bias² and variance, from one fit to each training set: fits (set, test point)."""
    variance = np.mean(fits.var(axis=0, ddof=1))
    gap = np.mean((fits.mean(axis=0) - sets.target) ** 2)
    bias2 = gap - variance / len(fits)  # this much of the gap is only the luck of so few sets
    return Parts(bias2, variance, fits)


def grow_forests(sets: Sets, tried: int, rng: np.random.Generator) -> Forest:
    """Grow a forest on each training set, and measure how alike its trees are."""
    fits = []
    scatters = []
    for x, y in zip(sets.x, sets.y, strict=True):
        # Each tree gets N_TRAIN of the points, drawn with repeats allowed.
        resamples = rng.integers(N_TRAIN, size=(TREES, N_TRAIN))
        # At each cut, a tree picks `tried` inputs at random, and takes the best cut among them.
        trees = random_trees(x, y, resamples, sets.x_test, tried, rng)  # (tree, test point)
        fits.append(trees.mean(axis=0))  # the forest is the average of its trees
        scatters.append(np.mean(trees.var(axis=0, ddof=1)))  # how much those trees differ
    parts = bias_and_variance(np.array(fits), sets)

    # One tree's variance is shared + own. Averaging shrinks only the trees' own part,
    # so the forest's variance is shared + own / TREES.
    own = float(np.mean(scatters))
    shared = parts.variance - own / TREES
    tree_variance = shared + own
    correlation = shared / tree_variance
    return Forest(parts, tree_variance, correlation, scatters)


def boost_by_hand(sets: Sets, x_new: Array, rate: float, counts: list[int]) -> Array:
    """Boost on each training set of the sine, and predict at x_new after each count of rounds.

    x_new is one row of points for all sets, or a row for each. The result is (count, set, point).
    """
    small_tree = tree(DEPTH)

    # We follow the fit at the training points, its first SINE_N columns, and at the new points.
    x_new = np.broadcast_to(x_new, (SINE_REPEATS, x_new.shape[-1]))
    points = np.hstack([sets.x, x_new])
    fit = np.zeros(points.shape) + sets.y.mean(axis=1, keepdims=True)  # flat, at the mean of y

    predictions = {0: fit[:, SINE_N:]}
    for rounds in range(1, max(counts) + 1):
        residuals = sets.y - fit[:, :SINE_N]  # what the fit still gets wrong
        correction = small_tree(sets.x, residuals, points)  # fitted to the residuals, not to y
        fit = fit + rate * correction
        if rounds in counts:
            predictions[rounds] = fit[:, SINE_N:]
    return np.array([predictions[rounds] for rounds in counts])


def introduce(lesson: Lesson) -> Sets:
    """Draw the main problem's training sets. Every demo is handed them, and two use them."""
    observations.check_limits(globals())  # refuses constants that would take many minutes
    main = main_sets(lesson.rng(1))
    observations.introduction(main)
    return main


def demo_forest(lesson: Lesson, main: Sets) -> None:
    """Trees that try fewer inputs are less alike, so their average has less variance."""
    forests = {}
    for wanted in TRIED:
        tried = min(wanted, 5 + IDLE_INPUTS)  # no more inputs than there are
        forests[tried] = grow_forests(main, tried, lesson.rng(3))
    observations.forests(lesson, main, TREES, forests)


def demo_boosting(lesson: Lesson, _: Sets) -> None:
    """Each round of boosting removes some bias², and adds some variance."""
    sine = sine_sets(lesson.rng(2))
    train_fits = boost_by_hand(sine, sine.x, RATE, SINE_ROUNDS)
    test_fits = boost_by_hand(sine, sine.x_test, RATE, SINE_ROUNDS)
    parts = [bias_and_variance(fits, sine) for fits in test_fits]
    on_sine.rounds(lesson, sine, SINE_ROUNDS, train_fits, parts, RATE, DEPTH)

    counts = on_sine.counts_to_check(SINE_ROUNDS)  # 1, 2, 3, …, 200, in ever larger steps
    errors = {}
    for rate in RATES:
        errors[rate] = errors_of(boost_by_hand(sine, sine.x_test, rate, counts), sine)
    on_sine.rates(lesson, counts, errors)


def demo_stopping(lesson: Lesson, _: Sets) -> None:
    """More trees do a forest no harm, but boosting must be stopped in time."""
    sine = sine_sets(lesson.rng(2))  # the same sets as in demo 2
    counts = on_sine.counts_to_check(SINE_ROUNDS)

    # With one input, a forest is plain bagging. This model gives a fit for each count of trees.
    forest = bagged(tree(), counts, lesson.rng(4))
    forest_errors = errors_of(forest(sine.x, sine.y, sine.x_test), sine)  # (count, set)
    boosting_errors = errors_of(boost_by_hand(sine, sine.x_test, RATE, counts), sine)
    on_sine.more_trees(lesson, counts, SINE_ROUNDS, forest_errors, boosting_errors)

    # Early stopping: each training set comes with validation points, which no tree is fitted to.
    x_valid, y_valid = make_sine((SINE_REPEATS, N_VALIDATION), lesson.rng(5), SINE_NOISE_STD)
    predictions = boost_by_hand(sine, x_valid, RATE, counts)
    validation_errors = np.mean((predictions - y_valid) ** 2, axis=-1)  # (count, set)
    stops = validation_errors.argmin(axis=0)  # for each training set, its best place in `counts`
    on_sine.early_stopping(lesson, boosting_errors, stops, N_VALIDATION)


def demo_contest(lesson: Lesson, main: Sets) -> None:
    """Boosting lowers bias² on the main problem too, which the forests could not do."""
    model = boosting(ROUNDS, RATE, DEPTH)  # the loop of boost_by_hand, for any number of inputs
    test_fits = model(main.x, main.y, main.x_test)  # (count, set, test point)
    parts = [bias_and_variance(fits, main) for fits in test_fits]
    observations.contest(lesson, main, ROUNDS, parts, DEPTH)


if __name__ == "__main__":
    # Read the command-line options, check the constants against their limits, and run the demos.
    run(
        globals(),
        introduce,
        [demo_forest, demo_boosting, demo_stopping, demo_contest],
        **observations.LIMITS,
    )
