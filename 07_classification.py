"""What changes when a prediction is right or wrong?

Each row belongs to class 0 or class 1, two clouds of points that overlap. The k rows nearest to a
new point vote on its class. There is still a best k, but bias and variance do not simply add.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set N_TRAIN = 1000. Does one neighbour come close to the Bayes error?
2. Set NEIGHBOURS = [1, 2, 3, 4]. Are two neighbours better than one?
3. Set SHARE = 0.5. Is there any bias left in the last table of demo 2?
4. Set CURVE = 1, which bends the boundary. Does the linear classifier still win in demo 3?
5. In five to ten lines of your own, take d = 100, and find the input whose two class means differ
   most. Let 15 neighbours vote by that input alone. Does that beat voting by all 100?
"""

from statistics import NormalDist

import numpy as np
from numpy.random import Generator

from bias_variance_lessons.runner import Lesson, run
from gen_tools import progress  # shows how far a long loop is
from linear_models import Array, Model  # an array of floats; any function like `vote`
from observations import lesson_07 as observations  # turns results into tables and figures
from observations import lesson_07_split as on_the_split  # the same, for the end of demo 2
from observations.lesson_07 import Errors  # a plain record of the results
from observations.lesson_07_split import Parts  # and another
from other_models import in_pieces, squared_distances

SEED = 0  # lesson.rng(1), lesson.rng(2), … are separate random generators made from this
D = 2  # inputs in each row; the classes differ in the first
SEPARATION = 2.0  # between the centres of the two classes, in standard deviations
CURVE = 0.0  # how much the second input bends the boundary between the classes
N_TRAIN = 100
N_TEST = 200
NEIGHBOURS = [1, 3, 5, 15, 35, 51, 75, 99]  # the values of k
REPEATS = 400  # training sets drawn
SHARE = 0.25  # of the rows that are in class 1, in the second half of demo 2
DIMENSIONS = [1, 2, 5, 10, 30, 100]  # the numbers of inputs, in demo 3


def bend(x: Array) -> Array:
    """Return how far the second input shifts the first. It is 0 unless you set CURVE."""
    if x.shape[1] < 2:
        return np.zeros(len(x))
    return CURVE * (x[:, 1] ** 2 - 1)


def draw(n: int, d: int, rng: Generator, prior: float = 0.5) -> tuple[Array, Array]:
    """Return x (n, d) and the classes y (n,). `prior` is the share of the rows in class 1."""
    y = (rng.random(n) < prior).astype(float)
    x = rng.standard_normal((n, d))
    x[:, 0] += SEPARATION * (y - 0.5) + bend(x)  # class 0 moves left, and class 1 moves right
    return x, y


def true_chance(x: Array, prior: float = 0.5) -> Array:
    """Return the chance that each row of x is in class 1."""
    position = x[:, 0] - bend(x)
    # Each class is a bell curve along this axis, scaled by how common the class is.
    height_of_1 = prior * np.exp(-((position - SEPARATION / 2) ** 2) / 2)
    height_of_0 = (1 - prior) * np.exp(-((position + SEPARATION / 2) ** 2) / 2)
    return np.asarray(height_of_1 / (height_of_0 + height_of_1))


def bayes_error(prior: float = 0.5) -> float:
    """Return the error rate of the best possible rule, which predicts the likelier class."""
    boundary = np.log((1 - prior) / prior) / SEPARATION  # where the two heights above are equal
    # cdf gives the share of a bell curve, centred as given, that lies left of the boundary.
    ones_on_the_left = NormalDist(SEPARATION / 2).cdf(boundary)
    zeros_on_the_right = 1 - NormalDist(-SEPARATION / 2).cdf(boundary)
    return prior * ones_on_the_left + (1 - prior) * zeros_on_the_right


def usable_ks() -> list[int]:
    """Return NEIGHBOURS, with no more voters than there are rows."""
    return sorted({min(k, N_TRAIN) for k in NEIGHBOURS})


@in_pieces  # only saves memory: on huge sets, it hands over some of the new points at a time
def vote(x: Array, y: Array, x_new: Array) -> Array:
    """Let the k nearest training rows vote on each new point, for every k.

    Return the fraction of the votes for class 1: a row for each k, and a column for each point.
    """
    distances = squared_distances(x_new, x)  # a row for each new point, a column for each row of x
    nearest_first = distances.argsort(axis=1)
    votes = y[nearest_first]  # each new point's voters, from the nearest to the farthest
    return np.array([votes[:, :k].mean(axis=1) for k in usable_ks()])


def majority(fractions: Array, coins: Array) -> Array:
    """Predict class 1 where it has over half of the votes. Each point has a coin, for a tie."""
    return np.where(fractions == 0.5, coins, fractions > 0.5)


def experiment(model: Model, d: int, rng: Generator, train_too: bool = False) -> Errors:
    """Score a model, such as `vote`, on many training sets. Each error is shaped (set, k)."""
    train_errors = []
    test_errors = []
    squared_errors = []
    for _ in progress(range(REPEATS)):
        x, y = draw(N_TRAIN, d, rng)
        x_test, y_test = draw(N_TEST, d, rng)
        coins = rng.random(N_TEST).round()

        fractions = model(x, y, x_test)
        predictions = majority(fractions, coins)
        test_errors.append(np.mean(predictions != y_test, axis=1))  # the error rate
        squared_errors.append(np.mean((fractions - true_chance(x_test)) ** 2, axis=1))

        if train_too:
            rows = min(N_TRAIN, N_TEST)  # no more than we test on, to save time
            predictions = majority(model(x, y, x[:rows]), coins[:rows])
            train_errors.append(np.mean(predictions != y[:rows], axis=1))
    return Errors(np.array(train_errors), np.array(test_errors), np.array(squared_errors))


def split_error_rate(x_test: Array, rng: Generator) -> Parts:
    """Split the error above the Bayes error into bias and two kinds of variance, at each point."""
    chance = true_chance(x_test, SHARE)
    bayes_prediction = chance > 0.5
    # Where the chance is 0.8, the Bayes rule errs 2 times in 10, and the opposite prediction 8
    # times. So disagreeing with the Bayes rule there adds 0.6 to the error rate: the stake.
    stake = np.abs(2 * chance - 1)

    # Count how often a fit goes against the Bayes rule, for each k and at each test point.
    times_against = np.zeros((len(usable_ks()), len(x_test)))
    added_errors = []
    for _ in progress(range(REPEATS)):
        x, y = draw(N_TRAIN, D, rng, SHARE)
        coins = rng.random(len(x_test)).round()
        is_against = majority(vote(x, y, x_test), coins) != bayes_prediction
        times_against += is_against
        added_errors.append(np.mean(stake * is_against, axis=1))  # for the table's uncertainty
    share_against = times_against / REPEATS

    usual_is_against = share_against > 0.5  # is the usual prediction not the Bayes rule's?
    share_unusual = np.minimum(share_against, 1 - share_against)  # fits that give the other answer

    # At every point, stake × share_against = bias + costs − helps. The table averages the points.
    bias = np.where(usual_is_against, stake, 0)
    costs = np.where(usual_is_against, 0, stake * share_unusual)
    helps = np.where(usual_is_against, stake * share_unusual, 0)
    return Parts(chance, share_against, bias, costs, helps, np.array(added_errors))


def nearest_mean(x: Array, y: Array, x_new: Array) -> Array:
    """The linear classifier: predict the class whose mean row is nearer."""
    classes = np.unique(y)
    distances = [np.sum((x_new - x[y == one].mean(axis=0)) ** 2, axis=1) for one in classes]
    return np.asarray(classes[np.argmin(distances, axis=0)])


def vote_and_nearest_mean(x: Array, y: Array, x_new: Array) -> Array:
    """Run both models on one training set: a row for each k, and a last row for the linear one."""
    return np.vstack([vote(x, y, x_new), nearest_mean(x, y, x_new)])


def introduce(lesson: Lesson) -> Errors:
    """Run the main experiment. Demos 1 and 2 both use its result."""
    observations.check_sizes(N_TRAIN, N_TEST, REPEATS, [D, *DIMENSIONS])
    observations.introduction(D, CURVE, bayes_error(), N_TRAIN, max(NEIGHBOURS))
    return experiment(vote, D, lesson.rng(1), train_too=True)


def demo_neighbours(lesson: Lesson, errors: Errors) -> None:
    """A small k overfits, and a large k underfits."""
    observations.error_rates(lesson, usable_ks(), errors, bayes_error(), N_TRAIN, N_TEST)
    x, y = draw(N_TRAIN, 2, lesson.rng(4))  # one training set with two inputs, to look at
    observations.pictures(lesson, usable_ks(), errors, bayes_error(), x, y, true_chance)


def demo_bias_and_variance(lesson: Lesson, errors: Errors) -> None:
    """An error rate is not a squared error, and variance can even lower it."""
    observations.losses(lesson, usable_ks(), errors)

    # Every training set is tested at the same points. To leave less luck in the table, this draws
    # many points, sorts them by their true chance, and keeps every 50th.
    x_test = on_the_split.spread_points(draw, true_chance, 3 * N_TEST, D, SHARE, lesson.rng(3))
    parts = split_error_rate(x_test, lesson.rng(2))
    on_the_split.describe(lesson, usable_ks(), parts, bayes_error(SHARE), SHARE, N_TRAIN)


def demo_dimensions(lesson: Lesson, _: Errors) -> None:
    """Useless inputs harm the neighbours more than they harm a linear classifier."""
    by_dimension = {}
    for d in progress(DIMENSIONS):
        by_dimension[d] = experiment(vote_and_nearest_mean, d, lesson.rng(1))
    observations.dimensions(lesson, usable_ks(), by_dimension, bayes_error(), CURVE)


if __name__ == "__main__":
    # Read the command-line options, check the constants against their limits, and run the demos.
    run(
        globals(),
        introduce,
        [demo_neighbours, demo_bias_and_variance, demo_dimensions],
        **observations.LIMITS,
    )
