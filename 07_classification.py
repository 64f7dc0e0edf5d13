"""What changes when a prediction is right or wrong?

Each row belongs to class 0 or class 1, two clouds of points that overlap. The k rows nearest to a
new point vote on its class. There is still a best k, but bias and variance do not simply add.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set N_TRAIN = 1000. Does one neighbour come close to the Bayes error?
2. Set NEIGHBOURS = [1, 2, 3, 4]. Are two neighbours better than one?
3. Set SHARE = 0.5. Is there any bias left in the last table of demo 2?
4. Set CURVE = 1, which bends the boundary. Does the linear classifier still win in demo 3?
5. In five to ten lines of your own, take 100 inputs, and find the one whose two class means differ
   most. Let 15 neighbours vote by that input alone. Does that beat voting by all 100?
"""

from collections.abc import Callable
from functools import partial
from statistics import NormalDist

import numpy as np
from numpy.random import Generator

from bias_variance_lessons.runner import Lesson, run
from gen_tools import batches, progress  # these spare memory, and show how far a long run is
from linear_models import Array  # a NumPy array of floats
from observations import lesson_07 as observations  # only prints tables, sentences and figures
from observations.lesson_07 import Errors, Parts  # plain records of the results
from other_models import neighbours  # a faster count_votes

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


def draw(n: int, d: int, rng: Generator, share: float = 0.5) -> tuple[Array, Array]:
    """Return x (n, d) and the classes y (n,). Class 1 lies to the right of class 0."""
    y = (rng.random(n) < share).astype(float)
    x = rng.standard_normal((n, d))
    x[:, 0] += SEPARATION * (y - 0.5) + bend(x)
    return x, y


def true_chance(x: Array, share: float = 0.5) -> Array:
    """Return the chance that each row of x is in class 1, by Bayes' theorem."""
    log_odds = np.log(share / (1 - share)) + SEPARATION * (x[:, 0] - bend(x))
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def bayes_error(share: float = 0.5) -> float:
    """Return the error rate of the best possible rule, which names the likelier class."""
    boundary = np.log((1 - share) / share) / SEPARATION  # here the true chance is ½
    ones_on_the_left = NormalDist(SEPARATION / 2).cdf(boundary)
    zeros_on_the_right = 1 - NormalDist(-SEPARATION / 2).cdf(boundary)
    return share * ones_on_the_left + (1 - share) * zeros_on_the_right


def count_votes(ks: list[int], x: Array, y: Array, x_new: Array) -> Array:
    """Return the share of the k nearest rows that are in class 1: a row of shares for each k."""
    shares = np.zeros((len(ks), len(x_new)))
    for some in batches(len(x_new), x.size):  # some new points at a time, to spare memory
        offsets = x_new[some, None] - x  # from each new point to each training row
        distances = np.vecdot(offsets, offsets)  # squared, which keeps their order
        votes = y[distances.argsort(axis=1)]  # each point's voters, the nearest first
        for i, k in enumerate(ks):
            shares[i, some] = votes[:, :k].mean(axis=1)
    return shares


def majority(shares: Array, rng: Generator) -> Array:
    """Predict class 1 where it has over half of the votes. A coin decides a tie."""
    coins = rng.random(shares.shape[-1]) < 0.5
    return np.where(shares == 0.5, coins, shares > 0.5).astype(float)


def experiment(
    model: Callable[[Array, Array, Array], Array], d: int, rng: Generator, train_too: bool = False
) -> Errors:
    """Score a model on many training sets. The errors have a row per set and a column per k."""
    coin = rng.spawn(1)[0]  # its own random numbers, so that tossing it never changes the data
    train_errors = []
    test_errors = []
    squared_errors = []
    for _ in progress(range(REPEATS)):
        x, y = draw(N_TRAIN, d, rng)
        x_test, y_test = draw(N_TEST, d, rng)

        shares = model(x, y, x_test)
        predictions = majority(shares, rng)
        test_errors.append(np.mean(predictions != y_test, axis=1))  # the error rate
        squared_errors.append(np.mean((shares - true_chance(x_test)) ** 2, axis=1))

        if train_too:  # on N_TEST of the training rows at most, to save time
            predictions = majority(model(x, y, x[:N_TEST]), coin)
            train_errors.append(np.mean(predictions != y[:N_TEST], axis=1))
    return Errors(np.array(train_errors), np.array(test_errors), np.array(squared_errors))


def spread_test_points(rng: Generator) -> Array:
    """Return test points with little luck in them: every 50th of many, in order of true chance."""
    x_test, _ = draw(5 * N_TEST, D, rng, SHARE)
    many, _ = draw(50 * len(x_test), min(D, 2), rng, SHARE)  # only two inputs affect the chance
    in_order = many[true_chance(many, SHARE).argsort()]
    x_test[:, :2] = in_order[25::50]
    return x_test


def split_error_rate(ks: list[int], x_test: Array, rng: Generator) -> Parts:
    """Split the error rate above the Bayes error into bias and two kinds of variance."""
    chance = true_chance(x_test, SHARE)
    bayes_prediction = chance > 0.5
    # Where the chance is 0.8, the Bayes rule errs 2 times in 10, and the opposite prediction 8
    # times. So disagreeing with the Bayes rule there adds 0.6 to the error rate: the stake.
    stake = np.abs(2 * chance - 1)

    model = neighbours(ks)  # the same as count_votes, but faster
    times_wrong = np.zeros((len(ks), len(x_test)))  # "wrong" means against the Bayes rule
    added_errors = []
    for _ in progress(range(REPEATS)):
        x, y = draw(N_TRAIN, D, rng, SHARE)
        is_wrong = majority(model(x, y, x_test), rng) != bayes_prediction
        times_wrong += is_wrong
        added_errors.append(np.mean(stake * is_wrong, axis=1))

    share_wrong = times_wrong / REPEATS
    usually_wrong = share_wrong > 0.5
    bias = np.where(usually_wrong, stake, 0)
    costs = np.where(usually_wrong, 0, stake * share_wrong)  # sets that stray from a right vote
    helps = np.where(usually_wrong, stake * (1 - share_wrong), 0)  # and from a wrong one
    return Parts(chance, share_wrong, bias, costs, helps, np.array(added_errors))


def nearest_mean(x: Array, y: Array, x_new: Array) -> Array:
    """The linear classifier: name the class whose mean row is nearer."""
    classes = np.unique(y)
    distances = [np.sum((x_new - x[y == one].mean(axis=0)) ** 2, axis=1) for one in classes]
    return np.asarray(classes[np.argmin(distances, axis=0)])


def usable_ks() -> list[int]:
    """Return NEIGHBOURS, with no more voters than there are rows."""
    return sorted({min(k, N_TRAIN) for k in NEIGHBOURS})


def introduce(lesson: Lesson) -> Errors:
    """Run the experiment at every k. Every demo below receives the result."""
    observations.check_sizes(N_TRAIN, N_TEST, REPEATS, [D, *DIMENSIONS])
    observations.introduction(D, CURVE, bayes_error(), N_TRAIN, max(NEIGHBOURS))
    return experiment(partial(count_votes, usable_ks()), D, lesson.rng(1), train_too=True)


def demo_neighbours(lesson: Lesson, errors: Errors) -> None:
    """A small k overfits, and a large k underfits."""
    observations.error_rates(lesson, usable_ks(), errors, bayes_error(), N_TRAIN, N_TEST)
    x, y = draw(N_TRAIN, 2, lesson.rng(4))  # one training set with two inputs, to look at
    observations.pictures(lesson, usable_ks(), errors, bayes_error(), x, y, true_chance)


def demo_bias_and_variance(lesson: Lesson, errors: Errors) -> None:
    """An error rate is not a squared error, and variance can even lower it."""
    observations.losses(lesson, usable_ks(), errors)
    x_test = spread_test_points(lesson.rng(3))  # the same points for every training set
    parts = split_error_rate(usable_ks(), x_test, lesson.rng(2))
    observations.split(lesson, usable_ks(), parts, bayes_error(SHARE), SHARE, N_TRAIN)


def demo_dimensions(lesson: Lesson, errors: Errors) -> None:
    """Useless inputs harm the neighbours more than they harm a linear classifier."""
    voters = neighbours(usable_ks())

    def rivals(x: Array, y: Array, x_new: Array) -> Array:
        """Return a row of predictions for each k, and a last one for the linear classifier."""
        return np.vstack([voters(x, y, x_new), nearest_mean(x, y, x_new)])

    by_dimension = {d: experiment(rivals, d, lesson.rng(1)) for d in progress(DIMENSIONS)}
    observations.dimensions(lesson, usable_ks(), by_dimension, bayes_error(), CURVE)


if __name__ == "__main__":
    # Read the command-line options, check the constants against their limits, and run the demos.
    run(
        globals(),
        introduce,
        [demo_neighbours, demo_bias_and_variance, demo_dimensions],
        **observations.LIMITS,
    )
