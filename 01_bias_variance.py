"""Why do both simple and flexible models predict badly?

Fit one model to many training sets, and its test error splits into three parts:

    bias²      how far the mean fit is from the target
    variance   how far single fits are from the mean fit
    noise      σ², the irreducible error, which no model can remove

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set N_TRAIN = 300. Which degree is best now, and what becomes of degree 9's variance?
2. Set TARGET = lambda x: np.cos(2 * np.pi * x). Which degrees gain nothing now?
3. Set N_TRAIN = 2, NOISE_STD = 0, FIRST_DEGREE = 1 and DEGREES = [0, 1]. Which is better, a
   constant or a line?
4. Set INPUTS = "even". What becomes of degree 9's variance when the inputs leave no gaps?
5. In five to ten lines, write a function (x, y, x_new) that cuts [0, 1] into five equal bins and
   predicts each bin's mean y, or y.mean() for an empty bin. Put it in MY_MODELS. Which is
   larger, its bias² or its variance?
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from bias_variance_lessons.runner import Lesson, run
from datasets import Problem, sine_target
from gen_tools import fit_and_score, measure, measure_lambdas, polynomial, training_sets
from observations import lesson_01 as observations  # only prints tables, sentences and figures
from true_error import true_by_degree, true_by_lambda

SEED = 0  # lesson.rng(1) is a random generator made from this; the same number, the same draws
TARGET = sine_target  # the curve that y follows: any function of x
NOISE_STD = 0.3  # σ, the typical size of the noise on each y: a number, or a function of x
INPUTS = "uniform"  # random x in [0, 1]; or "even"; or a distribution, as scipy.stats.beta(2, 2)
N_TRAIN = 30  # points in each training set
REPEATS = 2000  # training sets drawn
FIRST_DEGREE = 3  # the polynomial of the opening example
DEGREES: Sequence[int] = range(10)  # the polynomials of demo 1
MY_MODELS: dict[str, Any] = {}  # name: a function (x, y, x_new), or a scikit-learn estimator

RIDGE_N = 15  # demo 2: points in each training set
RIDGE_DEGREE = 14  # 15 coefficients, enough to pass through all 15 points
LAMBDAS = [0, 1e-6, 1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 1, 10]  # strengths of ridge's penalty

APPROX_DEGREES = [1, 3, 5, 7]  # demo 3: each of these degrees, at each of these sizes
APPROX_SIZES = [30, 100, 300, 1000]


def experiment(degree: int, problem: Problem, rng: Generator) -> observations.Errors:
    """Fit a polynomial to many training sets, and split its test error into parts."""
    model = polynomial(degree)  # least squares, like np.polyfit and then np.polyval

    # Every error is an average over x, which we write as `values @ weights`. A fine grid and
    # .mean() would give the same. These few weighted points are only faster (Gaussian quadrature).
    x_test, weights = problem.test_points(degree)  # a higher degree needs a few more
    target = problem.f(x_test)  # TARGET(x_test): the right answers, without noise
    sigma = problem.sigma(x_test)  # NOISE_STD

    if REPEATS * len(x_test) > 10_000_000:  # too many fits to keep; a helper averages as it goes
        return observations.measure_without_keeping(problem, degree, REPEATS, rng)

    # Real life gives us one training set. Here we draw REPEATS of them, each with N_TRAIN inputs x
    # and y = TARGET(x) + noise. For speed, each pass of the loop gets a batch: a row for each set.
    all_predictions = []
    train_errors = []
    test_errors = []
    for x, y in training_sets(problem, REPEATS, rng):
        # Fit each set. Get that fit's predictions at x_test, and its mean squared miss on x and y.
        predictions, train_error = fit_and_score(model, x, y, x_test)
        all_predictions.append(predictions)
        train_errors.append(train_error)

        # A direct test, which uses no theory: score each fit on new, noisy values of y.
        y_test = target + sigma * rng.standard_normal(predictions.shape)
        test_errors.append((predictions - y_test) ** 2 @ weights)

    fits = np.vstack(all_predictions)  # a row for each training set, a column for each test point
    mean_fit = fits.mean(axis=0)

    # Bias²: how far the mean fit is from the target.
    bias2 = (mean_fit - target) ** 2 @ weights

    # Variance: how far single fits are from the mean fit, on average.
    variance = np.mean((fits - mean_fit) ** 2 @ weights)

    # Theory says that this sum is the test error. The table puts it beside the direct test.
    total = bias2 + variance + problem.noise  # problem.noise is σ²

    return observations.record(
        problem, degree, fits, bias2, variance, total, train_errors, test_errors
    )


def introduce(lesson: Lesson) -> Problem:
    """Set up the problem that every demo receives, and run the experiment for one degree."""
    problem = Problem(TARGET, NOISE_STD, N_TRAIN, INPUTS)  # these four constants, in one object
    observations.check_limits(problem, REPEATS, RIDGE_N)
    observations.start_true_values(lesson, problem, globals())  # only saves time: a second core

    errors = experiment(FIRST_DEGREE, problem, lesson.rng(1))
    observations.introduction(problem, FIRST_DEGREE, errors)
    return problem


def demo_degree(lesson: Lesson, problem: Problem) -> None:
    """A higher degree follows the target more closely, and the noise too."""
    errors = {}
    for degree in DEGREES:
        errors[degree] = experiment(degree, problem, lesson.rng(1))  # the same sets each time

    # Exercise 5. `measure` is `experiment` for any models, and returns a result for each.
    my_errors = measure(problem, MY_MODELS, REPEATS, lesson.rng(1)) if MY_MODELS else []
    observations.degree(lesson, problem, errors, MY_MODELS, my_errors)

    # The true values are what `experiment` would find with endless REPEATS. Lesson 04 tells how.
    true = true_by_degree(problem, DEGREES)
    observations.true_degree(lesson, problem, errors, true)


def demo_ridge(lesson: Lesson, problem: Problem) -> None:
    """A stronger penalty trades variance for bias², just as a lower degree does."""
    problem = replace(problem, n=RIDGE_N)  # the same problem, with RIDGE_N points in each set

    # The experiment is the same, and only the fit changes. Ridge picks the coefficients θ that
    # minimise: training error + λ × (θ₁² + θ₂² + …). Lesson 00 has it from scratch.
    # The table takes training error from the sets drawn, and its other columns from `true`.
    drawn = measure_lambdas(problem, RIDGE_DEGREE, LAMBDAS, REPEATS, lesson.rng(2))
    true = true_by_lambda(problem, RIDGE_DEGREE, LAMBDAS)
    observations.ridge(lesson, problem, RIDGE_DEGREE, LAMBDAS, drawn, true)


def demo_approximation(lesson: Lesson, problem: Problem) -> None:
    """More data helps us to find a model's best fit, but cannot make that fit any better."""
    # Endless data would give the polynomial that is closest to the target. Each true result has
    #   .approximation   the mean of (closest polynomial − target)², which does not depend on n
    #   .estimation      test error − noise − approximation: the cost of having only n points
    true = {}
    for n in APPROX_SIZES:
        true[n] = true_by_degree(replace(problem, n=n), APPROX_DEGREES)
    observations.approximation(lesson, APPROX_DEGREES, true, problem.noise)


if __name__ == "__main__":
    # Read the command-line options, check the constants against their limits, and run the demos.
    run(globals(), introduce, [demo_degree, demo_ridge, demo_approximation], **observations.LIMITS)
