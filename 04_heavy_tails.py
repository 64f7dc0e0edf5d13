"""Why can thousands of training sets give the wrong average?

In lesson 01, degree 9's test error over 2,000 training sets is usually several times too low.
That error has a heavy tail: a few sets are so rare that they are seldom drawn, and so bad that
they still make up most of the average.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set DEGREE = 3. How many training sets does the average need now?
2. Set N_TRAIN = 19. What is the true error, and can the running mean tell you so?
3. Set NOISE_STD = 0. Which entries of the second table are still infinite?
4. In five to ten lines, write a function (x, y, x_new) that fits degree 9, then clips its
   predictions to the range of y. Give it to `measure` from gen_tools. Is the heavy tail gone?
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from bias_variance_lessons.runner import Lesson, run
from datasets import Problem, sine_target
from gen_tools import ridge, training_sets
from observations import lesson_04 as observations  # only prints tables, sentences and figures
from observations.lesson_04 import Cure, Drawn  # plain records of results
from true_error import true_by_degree, true_by_lambda

SEED = 0  # lesson.rng(1) is a random generator made from this; the same number, the same draws
TARGET = sine_target  # the curve that y follows: any function of x
NOISE_STD = 0.3  # σ, the typical size of the noise on each y: a number, or a function of x
N_TRAIN = 30  # points in each training set
DEGREE = 9  # the polynomial of demos 1 and 3
REPEATS = 50_000  # training sets drawn in demo 1

TAIL_DEGREES: Sequence[int] = [1, 3, 5]  # demo 2: each of these degrees, at each of these sizes
TAIL_SIZES: Sequence[int] = [3, 4, 6, 7, 8, 11, 12, 15, 20, 30, 60]

CURE_LAMBDA = 1e-3  # demo 3: the strength of ridge's penalty
CURE_N = 100  # points in each training set, when the cure is more data
CURE_REPEATS = 2000  # training sets drawn for each cure


def experiment(problem: Problem, lam: float, repeats: int, rng: Generator) -> Drawn:
    """Fit DEGREE to many training sets, and keep every fit's test error, not just their mean."""
    # model(x, y, x_new) fits a polynomial to x and y, and returns its predictions at x_new.
    # lam is the strength of ridge's penalty. With lam = 0, this is plain least squares.
    model = ridge(DEGREE, lam)

    # Test error is an average over x, which we write as `values @ weights`. A fine grid and
    # .mean() would give the same. These few weighted points are only faster (Gaussian quadrature).
    x_test, weights = problem.test_points(DEGREE)
    target = problem.f(x_test)  # TARGET(x_test): the right answers, without noise
    noise = problem.noise  # σ²

    # Each training set has random x from 0 to 1, and y = TARGET(x) + noise. For speed, each pass
    # of the loop gets a batch of sets: x, y and fits have a row for each.
    all_errors = []
    worst_error = -np.inf
    for x, y in training_sets(problem, repeats, rng):
        fits = model(x, y, x_test)

        # A fit's test error is (fit − target)², averaged over x. The noise on a new y adds σ².
        errors = (fits - target) ** 2 @ weights + noise
        all_errors.append(errors)

        # Keep the worst training set so far, to see later what is wrong with it.
        i = errors.argmax()
        if errors[i] > worst_error:
            worst_error = errors[i]
            worst_x = x[i]
            worst_y = y[i]

    return Drawn(np.concatenate(all_errors), worst_x, worst_y)


def try_cure(lesson: Lesson, problem: Problem, lam: float) -> Cure:
    """Run the experiment with this problem and penalty, and find its true error too."""
    drawn = experiment(problem, lam, CURE_REPEATS, lesson.rng(1))
    true = true_by_lambda(problem, DEGREE, [lam])[0]  # over all possible training sets
    return Cure(problem, lam, drawn.errors, true)


def introduce(lesson: Lesson) -> Problem:
    """Set up the problem, y = TARGET(x) + noise. Every demo below receives it."""
    problem = Problem(TARGET, NOISE_STD, N_TRAIN)  # these three constants, in one object
    observations.check_limits(problem, REPEATS, CURE_N, CURE_REPEATS)
    observations.introduction(problem)
    return problem


def demo_average(lesson: Lesson, problem: Problem) -> None:
    """Watch the mean of the test errors as more and more training sets are drawn."""
    drawn = experiment(problem, lam=0, repeats=REPEATS, rng=lesson.rng(1))

    # The running mean: the mean of the first error, of the first two, of the first three, …
    sets_so_far = np.arange(1, REPEATS + 1)
    running_mean = np.cumsum(drawn.errors) / sets_so_far

    # It should settle on the true error, the mean over all possible training sets. Does it?
    # `true_by_degree` finds that by drawing gaps on purpose, and weighting those sets down again.
    true_error = true_by_degree(problem, [DEGREE])[0].total  # total: bias² + variance + noise
    observations.average(lesson, problem, DEGREE, drawn, running_mean, true_error)


def demo_existence(lesson: Lesson, problem: Problem) -> None:
    """With too few points for the degree, the true error is infinite."""
    # No sample can show an infinite mean, so the ∞ entries come from the rule in the output.
    true = {}
    for n in TAIL_SIZES:
        # `replace` gives the same problem, with another size of training set.
        true[n] = true_by_degree(replace(problem, n=n), TAIL_DEGREES)
    observations.existence(lesson, TAIL_DEGREES, true, problem.noise)


def demo_cures(lesson: Lesson, problem: Problem) -> None:
    """Wild fits come from gaps in the inputs, so close the gaps or restrain the fit."""
    no_change = try_cure(lesson, problem, lam=0)
    even_spacing = try_cure(lesson, replace(problem, inputs="even"), lam=0)
    penalty = try_cure(lesson, problem, lam=CURE_LAMBDA)
    more_data = try_cure(lesson, replace(problem, n=CURE_N), lam=0)
    observations.cures(lesson, DEGREE, no_change, even_spacing, penalty, more_data)


if __name__ == "__main__":
    # Read the command-line options, check the constants against their limits, and run the demos.
    run(globals(), introduce, [demo_average, demo_existence, demo_cures], **observations.LIMITS)
