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
   predicts each bin's mean y, or y.mean() for an empty bin. Put it in MY_MODELS. Does it have
   more bias² or more variance?
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from bias_variance_lessons.runner import Lesson, checks, run
from datasets import Problem, sine_target
from gen_tools import decompose, fit_and_score, measure, measure_lambdas, training_sets
from linear_models import features, fit_ridge, polynomial
from observations import lesson_01 as observations
from observations import lesson_01_true as true_observations
from observations.lesson_01 import Errors
from true_error import true_by_degree, true_by_lambda

SEED = 0
TARGET = sine_target  # the curve that y follows: any function of x
NOISE_STD = 0.3  # σ, the typical size of the noise on each y: a number, or a function of x
INPUTS = "uniform"  # random x in [0, 1]; or "even"; or a distribution, as scipy.stats.beta(2, 2)
N_TRAIN = 30  # points in each training set
REPEATS = 2000  # training sets drawn
FIRST_DEGREE = 3  # the polynomial of the opening example
DEGREES: Sequence[int] = range(10)  # the polynomials of demo 1
MY_MODELS: dict[str, Any] = {}  # name: a function (x, y, x_new), or a scikit-learn estimator

RIDGE_N = 15  # demo 2: points in each training set
RIDGE_DEGREE = 14
LAMBDAS = [0, 1e-6, 1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 1, 10]  # strengths of ridge's penalty

APPROX_DEGREES = [1, 3, 5, 7]  # demo 3: each of these degrees, at each of these sizes
APPROX_SIZES = [30, 100, 300, 1000]


def experiment(degree: int, problem: Problem, rng: Generator) -> Errors:
    """Fit a polynomial to many training sets, and split its test error into parts."""
    model = polynomial(degree)  # least squares, as in lesson 00

    # Where to test, and how much each point counts. The weights sum to 1, so `values @ weights`
    # is an average over x. The points are placed so well that a few dozen are enough.
    x_test, weights = problem.test_points(degree)
    target = problem.f(x_test)  # the right answers, without noise

    # Real life gives us one training set. Here we can draw as many as we like.
    stacks = []
    train_errors = []
    test_errors = []
    for x, y in training_sets(problem, REPEATS, rng, len(x_test)):
        # For speed, the sets come in stacks: x and y have a row for each training set.
        # Each set gets its own fit, and so its own row of predictions at x_test.
        predictions, train_error = fit_and_score(model, x, y, x_test)
        stacks.append(predictions)
        train_errors.append(train_error)

        # A direct test, which uses no theory: score each fit on new, noisy values of y.
        y_test = target + problem.sigma(x_test) * rng.standard_normal(predictions.shape)
        test_errors.append((predictions - y_test) ** 2 @ weights)

    fits = np.vstack(stacks)  # a row for each training set, a column for each test point
    mean_fit = fits.mean(axis=0)

    # Bias²: how far the mean fit is from the target.
    bias2 = (mean_fit - target) ** 2 @ weights

    # Variance: how far single fits are from the mean fit, on average.
    variance = np.mean((fits - mean_fit) ** 2 @ weights)

    return Errors(
        bias2=bias2,
        variance=variance,
        total=bias2 + variance + problem.noise,  # theory says that this is the test error
        train_errors=np.concatenate(train_errors),
        test_errors=np.concatenate(test_errors),
        details=decompose(fits, target, weights, problem.noise),  # gives the ± in the output
    )


def introduce(lesson: Lesson) -> Problem:
    """Set up the problem that every demo receives, and run the experiment for one degree."""
    problem = checks.problem(Problem(TARGET, NOISE_STD, N_TRAIN, INPUTS))
    observations.check_limits(problem, REPEATS, max(FIRST_DEGREE, *DEGREES), RIDGE_N)

    errors = experiment(FIRST_DEGREE, problem, lesson.rng(1))
    observations.introduction(problem, FIRST_DEGREE, errors)
    return problem


def demo_degree(lesson: Lesson, problem: Problem) -> None:
    """A higher degree follows the target more closely, and the noise too."""
    # lesson.rng(1) starts the same random stream each time, so all models get the same sets.
    errors = {}
    for degree in DEGREES:
        errors[degree] = experiment(degree, problem, lesson.rng(1))

    # `measure` is the same experiment for any model.
    mine = {}
    for name, model in MY_MODELS.items():
        [mine[name]] = measure(problem, {name: model}, REPEATS, lesson.rng(1))

    observations.degree(lesson, problem, errors, mine, MY_MODELS)

    # The same errors over all possible training sets, and not just those that we drew.
    true_observations.degree(lesson, problem, errors, true_by_degree(problem, DEGREES))


def demo_ridge(lesson: Lesson, problem: Problem) -> None:
    """A stronger penalty trades variance for bias², just as a lower degree does."""
    problem = replace(problem, n=RIDGE_N)  # the same problem, with another size of training set
    measured = measure_lambdas(problem, RIDGE_DEGREE, LAMBDAS, REPEATS, lesson.rng(2))
    true = true_by_lambda(problem, RIDGE_DEGREE, LAMBDAS)

    # The penalty acts on the coefficients θ. A few hundred of the sets show how large they are.
    x, y = next(training_sets(problem, min(REPEATS, 500), lesson.rng(2)))
    Phi = features(x, RIDGE_DEGREE)
    theta = fit_ridge(Phi, y, LAMBDAS)  # shaped (λ, training set, coefficient)

    true_observations.ridge(lesson, problem, LAMBDAS, measured, true, Phi, theta)


def demo_approximation(lesson: Lesson, problem: Problem) -> None:
    """More data helps us to find a model's best fit, but cannot make that fit any better."""
    true = {}
    for n in APPROX_SIZES:
        true[n] = true_by_degree(replace(problem, n=n), APPROX_DEGREES)
    true_observations.approximation(lesson, APPROX_DEGREES, true, problem.noise)


if __name__ == "__main__":
    # `run` reads the command-line options, checks the constants, and calls each demo in turn.
    run(
        globals(),
        introduce,
        [demo_degree, demo_ridge, demo_approximation],
        FIRST_DEGREE=checks.degree,
        RIDGE_N=checks.size,
        RIDGE_DEGREE=checks.degree,
        APPROX_DEGREES=checks.each(checks.degree),
        APPROX_SIZES=checks.each(checks.size),
    )
