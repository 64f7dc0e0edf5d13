"""Can anything be guaranteed?

A rule says 0 or 1 for each x. Its training error is the share of the training rows that it gets
wrong, and its true error is the same share of all possible rows. A bound promises that the gap
between the two is small. The promise may fail with a chance of DELTA.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set DELTA = 0.005, ten times smaller. How much wider does Hoeffding's bound get?
2. Set RULE_COUNTS = [1, 100, 10_000]. How good does the best of 10,000 guessers look?
3. Set LABEL_NOISE = 0. Does the VC bound change? Does the measured gap?
4. In five to ten lines of your own, count the labellings of 1 to 7 points by rules that say 1
   inside either of two intervals. What is their VC dimension?
"""

from math import log, sqrt

import numpy as np
from numpy.random import Generator

from bias_variance_lessons.runner import Lesson, run
from gen_tools import progress  # shows how far a long loop is
from linear_models import Array  # a NumPy array of floats
from observations import lesson_11 as observations  # only prints tables, sentences and figures
from observations.lesson_11 import Gaps, Interval  # plain records, such as Interval(low, high)

SEED = 0  # lesson.rng(1), lesson.rng(2), … are separate random generators made from this
DELTA = 0.05  # δ, the chance of failure that a bound is allowed
LABEL_NOISE = 0.2  # the chance that a label is flipped
SIZES = [30, 100, 300, 1000, 3000, 10_000]  # rows in a training set
REPEATS = 1000  # training sets drawn of each size

RULE_COUNTS = [1, 10, 100, 1000]  # demo 2: how many rules compete,
TEST_SIZES = [100, 1000]  # and on how many rows they are scored

TRUTH = Interval(0.3, 0.7)  # the true rule says 1 inside this interval
FIXED_RULE = Interval(0.2, 0.6)  # the rule of demo 1, chosen before seeing any data


def hoeffding_bound(n: int, rule_count: int = 1) -> float:
    """Return ε such that, with a chance of at least 1 − DELTA, every rule's gap is below ε.

    On n rows, one rule's gap exceeds ε with a chance of at most 2·exp(−2nε²). That is Hoeffding's
    inequality. For several rules, the chances at worst add up. That is the union bound.
    Setting rule_count × 2·exp(−2nε²) = DELTA, and solving for ε, gives the formula.
    """
    return sqrt(log(2 * rule_count / DELTA) / (2 * n))


def vc_bound(n: int, dimension: int) -> float:
    """Return the same promise for a family of endlessly many rules, with this VC dimension.

    The number of labellings takes the place of the number of rules. The 8, the 4 and the 2n come
    from the proof, which is in Abu-Mostafa, Magdon-Ismail and Lin, Learning from Data.
    """
    most_labellings = (2 * n) ** dimension + 1
    return sqrt(8 / n * log(4 * most_labellings / DELTA))


def predict(rule: Interval, x: Array) -> Array:
    """Say 1 inside the interval, and 0 outside it."""
    return ((rule.low <= x) & (x < rule.high)).astype(float)


def draw_training_set(n: int, rng: Generator) -> tuple[Array, Array]:
    """Return n inputs in [0, 1], in rising order, and their noisy labels."""
    x = np.sort(rng.random(n))
    y = predict(TRUTH, x)
    is_flipped = rng.random(n) < LABEL_NOISE
    return x, np.where(is_flipped, 1 - y, y)


def true_error(rule: Interval) -> float:
    """Return the rule's error rate on all possible rows. We can, since we know the truth."""
    overlap = max(min(rule.high, TRUTH.high) - max(rule.low, TRUTH.low), 0)
    length_in_dispute = (rule.high - rule.low) + (TRUTH.high - TRUTH.low) - 2 * overlap
    # Where the rule agrees with the truth, it gets only the flipped labels wrong.
    # Where it does not, it gets only the flipped labels right.
    return (1 - length_in_dispute) * LABEL_NOISE + length_in_dispute * (1 - LABEL_NOISE)


def best_interval(x: Array, y: Array) -> Interval:
    """Return the interval with the lowest training error, for x in rising order."""
    # Compare with saying 0 everywhere. Taking a row into the interval saves a mistake if its
    # label is 1, and adds one if its label is 0. Keep a running total of the mistakes saved.
    saved = np.append(0, np.cumsum(np.where(y == 1, 1, -1)))

    # An interval of the rows start, …, end − 1 saves saved[end] − saved[start]. So for each end,
    # the best start is where the running total was lowest before it.
    lowest_before = np.minimum.accumulate(saved)
    end = np.argmax(saved - lowest_before)
    start = np.argmin(saved[: end + 1])

    edges = np.concatenate([[0], (x[:-1] + x[1:]) / 2, [1]])  # edges[i] lies just before row i
    return Interval(edges[start], edges[end])


def experiment(n: int, rng: Generator, learns: bool) -> tuple[Array, Array]:
    """Return a rule's training error and its true error, on each of many training sets."""
    training_errors = []
    true_errors = []
    for _ in progress(range(REPEATS)):
        x, y = draw_training_set(n, rng)
        rule = best_interval(x, y) if learns else FIXED_RULE
        training_errors.append(np.mean(predict(rule, x) != y))
        true_errors.append(true_error(rule))
    return np.array(training_errors), np.array(true_errors)


def measure_gap(n: int, training_errors: Array, true_errors: Array, bound: float) -> Gaps:
    """Find the gap that all but the share DELTA of the training sets stay under."""
    gaps = np.abs(true_errors - training_errors)
    measured_gap = float(np.quantile(gaps, 1 - DELTA))
    return Gaps(n, training_errors, true_errors, measured_gap, bound)


def count_labellings(n: int, thresholds_only: bool) -> int:
    """Count the different ways in which intervals, or thresholds, can label n points."""
    x = np.linspace(0.5, n - 0.5, n)  # the points 0.5, 1.5, …, with a whole number on either side
    labellings = set()
    for low in range(n + 1):
        # A threshold says 1 everywhere to its right: it is an interval that never ends.
        for high in [np.inf] if thresholds_only else range(low, n + 1):
            labellings.add(tuple(predict(Interval(low, high), x)))
    return len(labellings)


def vc_dimension(thresholds_only: bool) -> int:
    """Return the largest number of points that the family can label in all 2ⁿ ways."""
    n = 1
    while count_labellings(n, thresholds_only) == 2**n:
        n += 1
    return n - 1


def introduce(lesson: Lesson) -> None:
    """Describe the problem. The demos share nothing, so they ignore their second argument."""
    observations.check_sizes(REPEATS, SIZES, RULE_COUNTS)
    observations.introduction(TRUTH, LABEL_NOISE, DELTA)


def demo_one_rule(lesson: Lesson, _: None) -> None:
    """For a rule that is fixed in advance, training error is a fair guide to true error."""
    results = []
    for n in SIZES:
        training_errors, true_errors = experiment(n, lesson.rng(1, n), learns=False)
        results.append(measure_gap(n, training_errors, true_errors, hoeffding_bound(n)))
    observations.one_rule(lesson, results, FIXED_RULE, DELTA)


def demo_best_of_many(lesson: Lesson, _: None) -> None:
    """The best of many rules looks better than it is, even if they all just guess."""
    results = {}
    for n in TEST_SIZES:
        for count in RULE_COUNTS:
            rng = lesson.rng(2, n, count)
            winner_errors = np.zeros(REPEATS)
            for repeat in progress(range(REPEATS)):
                mistakes = rng.binomial(n, 0.5, size=count)  # each rule tosses a coin for each row
                winner_errors[repeat] = mistakes.min() / n
            true_errors = np.full(REPEATS, 0.5)
            bound = hoeffding_bound(n, count)
            results[n, count] = measure_gap(n, winner_errors, true_errors, bound)
    observations.best_of_many(lesson, results, DELTA)


def demo_endless_rules(lesson: Lesson, _: None) -> None:
    """There are endlessly many intervals, but they give far fewer than 2ⁿ labellings."""
    points = range(1, 9)
    by_thresholds = [count_labellings(n, thresholds_only=True) for n in points]
    by_intervals = [count_labellings(n, thresholds_only=False) for n in points]
    dimension = vc_dimension(thresholds_only=False)
    observations.labellings(
        lesson, by_thresholds, by_intervals, vc_dimension(thresholds_only=True), dimension
    )

    results = []
    for n in SIZES:
        training_errors, true_errors = experiment(n, lesson.rng(3, n), learns=True)
        results.append(measure_gap(n, training_errors, true_errors, vc_bound(n, dimension)))
    observations.learnt_rule(lesson, results, true_error(TRUTH), DELTA)


if __name__ == "__main__":
    # Read the command-line options, check the constants against their limits, and run the demos.
    run(
        globals(),
        introduce,
        [demo_one_rule, demo_best_of_many, demo_endless_rules],
        **observations.LIMITS,
    )
