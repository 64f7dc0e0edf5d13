"""Why is a perfect fit a bad model?

Fit polynomials to one small training set, then try them on points that they have not seen.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set NOISE_STD = 0. Does degree 9 still overfit?
2. Set N_TRAIN = 200. Which degrees do well now?
3. Set LAMBDA = 100. Can the penalty be too strong?
4. In five to ten lines of your own, fit degree 9 to 10, 20, 40, 80 and 160 points, and print each
   fit's training and test error. Do the two meet, and where?
"""

from collections.abc import Sequence

import numpy as np

from bias_variance_lessons.runner import Lesson, checks, run
from datasets import make_sine, sine_target
from linear_models import Array, features, fit_ridge
from observations import lesson_00 as observations
from observations.lesson_00 import Fit

SEED = 0
N_TRAIN = 10  # points in the training set
NOISE_STD = 0.3  # σ, the typical size of the noise on each y
DEGREES: Sequence[int] = [0, 1, 3, 9]  # the polynomials to try
EXTRA_POINTS = 90  # how many points the first cure adds
LAMBDA = 0.001  # λ, the strength of the penalty in the second cure


def mean_squared_error(predictions: Array, y: Array) -> float:
    """Return the average of (prediction − y)²."""
    return float(np.mean((predictions - y) ** 2))


def make_test_set() -> tuple[Array, Array]:
    """Return x and y for many new points, which no fit is trained on.

    Random points would add luck of their own to the test error. So these are evenly spaced, and
    their noise is +σ and −σ in turn. That gives the error which endless random points would give.
    """
    count = 20_000
    x = (np.arange(count) + 0.5) / count
    noise = np.tile([NOISE_STD, -NOISE_STD], count // 2)
    return x, sine_target(x) + noise


def experiment(x: Array, y: Array, degree: int, lam: float = 0) -> Fit:
    """Fit a polynomial to the training set (x, y), and measure its two errors."""
    # Phi has a row for each point, and the columns 1, u, u², …, where u = 2x − 1.
    Phi = features(x, degree)

    # Find the coefficients theta that bring the predictions Phi @ theta closest to y.
    # With lam = 0 there is no penalty, and this is plain least squares, as in np.linalg.lstsq.
    theta = fit_ridge(Phi, y, lam)

    # Training error: how well does the fit match the points that it has seen?
    train_error = mean_squared_error(Phi @ theta, y)

    # Test error: how well does it predict points that it has not seen?
    x_test, y_test = make_test_set()
    Phi_test = features(x_test, degree)
    test_error = mean_squared_error(Phi_test @ theta, y_test)

    return Fit(x, y, degree, lam, theta, train_error, test_error)


def introduce(lesson: Lesson) -> tuple[Array, Array]:
    """Draw the training set, y = sin(2πx) + noise. Every demo below receives it."""
    observations.introduction(N_TRAIN, NOISE_STD)
    return make_sine(N_TRAIN, lesson.rng(1), NOISE_STD)


def demo_errors(lesson: Lesson, training_set: tuple[Array, Array]) -> None:
    """A higher degree never has a higher training error, but it can have a higher test error."""
    x, y = training_set
    # The table shows DEGREES, and a figure shows every degree up to the highest.
    fits = [experiment(x, y, degree) for degree in range(max(DEGREES) + 1)]
    observations.errors(lesson, fits, DEGREES, NOISE_STD)


def demo_coefficients(lesson: Lesson, training_set: tuple[Array, Array]) -> None:
    """A polynomial that chases the noise needs huge coefficients."""
    x, y = training_set
    fits = [experiment(x, y, degree) for degree in DEGREES]
    observations.coefficients(lesson, fits)


def demo_cures(lesson: Lesson, training_set: tuple[Array, Array]) -> None:
    """Keep the highest degree, and try two cures for overfitting."""
    x, y = training_set
    degree = max(DEGREES)
    no_cure = experiment(x, y, degree)

    # The first cure: keep the points that we have, and add more.
    x_extra, y_extra = make_sine(EXTRA_POINTS, lesson.rng(2), NOISE_STD)
    more_data = experiment(np.append(x, x_extra), np.append(y, y_extra), degree)

    # The second cure, ridge: use the same few points, but penalise large coefficients.
    ridge = experiment(x, y, degree, lam=LAMBDA)

    observations.cures(lesson, no_cure, more_data, ridge)


if __name__ == "__main__":
    # `run` reads the command-line options, checks the constants, and calls each demo in turn.
    run(
        globals(),
        introduce,
        [demo_errors, demo_coefficients, demo_cures],
        NOISE_STD=checks.amount,
        EXTRA_POINTS=checks.size,
        LAMBDA=checks.positive,
    )
