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

from bias_variance_lessons.runner import Lesson, run
from datasets import sine_target
from linear_models import Array, fit_least_squares  # Array is a NumPy array of floats
from observations import lesson_00 as observations  # only prints tables, sentences and figures
from observations.lesson_00 import Fit

SEED = 0  # lesson.rng(1), lesson.rng(2), … are separate random generators made from this
N_TRAIN = 10  # points in the training set
NOISE_STD = 0.3  # σ, the typical size of the noise on each y
DEGREES: Sequence[int] = [0, 1, 3, 9]  # the polynomials to try
EXTRA_POINTS = 90  # how many points the first cure adds
LAMBDA = 0.001  # λ, the strength of the penalty in the second cure


def draw_points(n: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return n random x from 0 to 1, and their noisy y."""
    x = rng.random(n)
    noise = NOISE_STD * rng.standard_normal(n)
    return x, sine_target(x) + noise  # the target is sin(2πx)


def powers(x: Array, degree: int) -> Array:
    """Return a matrix with a row for each point, and the columns 1, u, u², … up to the degree."""
    u = 2 * x - 1  # from −1 to 1, where the powers are easier to tell apart than from 0 to 1
    return np.vander(u, degree + 1, increasing=True)


def fit_polynomial(x: Array, y: Array, degree: int, lam: float) -> Array:
    """Return the coefficients θ that minimise: training error + lam × (θ₁² + θ₂² + …)."""
    Phi = powers(x, degree)  # the polynomial's predictions are Phi @ theta

    # Demo 3 puts a penalty on large coefficients. That is the same as adding a made-up row for each
    # of θ₁, θ₂, …, which asks that coefficient to be 0. The larger lam is, the more the row counts.
    if lam > 0:
        penalty_rows = np.sqrt(len(x) * lam) * np.eye(degree + 1)[1:]
        Phi = np.vstack([Phi, penalty_rows])
        y = np.append(y, np.zeros(degree))

    return fit_least_squares(Phi, y)  # np.linalg.lstsq(Phi, y), made accurate at high degrees


def experiment(x: Array, y: Array, degree: int, lam: float = 0) -> Fit:
    """Fit a polynomial to the training set (x, y), and measure its two errors."""
    theta = fit_polynomial(x, y, degree, lam)

    # Training error: how well does the fit match the points that it has seen?
    predictions = powers(x, degree) @ theta
    train_error = float(np.mean((predictions - y) ** 2))

    # Test error: how well does it predict new points? A new y is the target plus fresh noise.
    # So we measure how far the fit is from the target, at many x. The noise then adds its own
    # average square, σ², since it is as likely to enlarge a miss as to shrink it.
    x_new = (np.arange(20_000) + 0.5) / 20_000  # evenly spaced from 0 to 1
    predictions = powers(x_new, degree) @ theta
    test_error = np.mean((predictions - sine_target(x_new)) ** 2) + NOISE_STD**2

    return Fit(x, y, degree, lam, theta, train_error, test_error)  # a plain record of the results


def introduce(lesson: Lesson) -> tuple[Array, Array]:
    """Draw the training set. Every demo below receives it."""
    observations.introduction(N_TRAIN, NOISE_STD)
    return draw_points(N_TRAIN, lesson.rng(1))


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
    x_extra, y_extra = draw_points(EXTRA_POINTS, lesson.rng(2))
    more_data = experiment(np.append(x, x_extra), np.append(y, y_extra), degree)

    # The second cure, ridge: use the same few points, but penalise large coefficients.
    ridge = experiment(x, y, degree, lam=LAMBDA)

    observations.cures(lesson, no_cure, more_data, ridge)


if __name__ == "__main__":
    # Read the command-line options, check the constants against their limits, and run the demos.
    run(globals(), introduce, [demo_errors, demo_coefficients, demo_cures], **observations.LIMITS)
