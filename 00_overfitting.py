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
from observations.lesson_00 import Fit  # a plain record of one fit's results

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
    u = 2 * x - 1  # the same curves as in x, but the computer rounds less from −1 to 1
    return np.vander(u, degree + 1, increasing=True)


def fit_polynomial(x: Array, y: Array, degree: int) -> Array:
    """Return the coefficients theta that bring the predictions, powers @ theta, closest to y."""
    return fit_least_squares(powers(x, degree), y)  # a more careful np.linalg.lstsq(…)[0]


def training_error(theta: Array, x: Array, y: Array) -> float:
    """Return the mean squared error on the points that the fit has seen."""
    predictions = powers(x, len(theta) - 1) @ theta
    return float(np.mean((predictions - y) ** 2))


def error_on_new_points(theta: Array) -> float:
    """Return the test error: the mean squared error on endlessly many new points.

    A new y is the target plus noise. So if the fit misses the target by m, the squared error is
    (m − noise)² = m² − 2 × m × noise + noise². On average the noise is 0, and its square is σ².
    That leaves m² + σ², and we need not draw any noise.
    """
    x_new = (np.arange(20_000) + 0.5) / 20_000  # the middles of 20,000 equal steps from 0 to 1
    misses = powers(x_new, len(theta) - 1) @ theta - sine_target(x_new)
    return float(np.mean(misses**2)) + NOISE_STD**2


def score(theta: Array, x: Array, y: Array) -> Fit:
    """Keep a fit together with its training set and its two errors."""
    return Fit(x, y, theta, training_error(theta, x, y), error_on_new_points(theta))


def introduce(lesson: Lesson) -> tuple[Array, Array]:
    """Draw the training set. Every demo below receives it."""
    observations.introduction(N_TRAIN, NOISE_STD)
    return draw_points(N_TRAIN, lesson.rng(1))


def demo_errors(lesson: Lesson, training_set: tuple[Array, Array]) -> None:
    """A higher degree never has a higher training error, but it can have a higher test error."""
    x, y = training_set
    fits = []
    for degree in range(max(DEGREES) + 1):  # the table shows DEGREES, and a figure shows them all
        theta = fit_polynomial(x, y, degree)
        fits.append(score(theta, x, y))
    observations.errors(lesson, fits, DEGREES, NOISE_STD)


def demo_coefficients(lesson: Lesson, training_set: tuple[Array, Array]) -> None:
    """A polynomial that chases the noise needs huge coefficients."""
    x, y = training_set
    fits = [score(fit_polynomial(x, y, degree), x, y) for degree in DEGREES]
    observations.coefficients(lesson, fits)


def fit_with_penalty(x: Array, y: Array, degree: int) -> Array:
    """Ridge: return the theta that minimises training error + LAMBDA × (θ₁² + θ₂² + …).

    Least squares can do this for us. We add a made-up point for each coefficient θⱼ, whose
    prediction is c × θⱼ and whose y is 0. Its squared error is c² × θⱼ², which is a penalty on θⱼ.
    """
    c = np.sqrt(len(x) * LAMBDA)  # least squares adds up the errors, which is n times their mean
    made_up_rows = c * np.eye(degree + 1)[1:]  # none for θ₀, which only sets the curve's height
    all_rows = np.vstack([powers(x, degree), made_up_rows])
    all_y = np.append(y, np.zeros(degree))
    return fit_least_squares(all_rows, all_y)


def demo_cures(lesson: Lesson, training_set: tuple[Array, Array]) -> None:
    """Keep the highest degree, and try two cures for overfitting."""
    x, y = training_set
    degree = max(DEGREES)
    no_cure = score(fit_polynomial(x, y, degree), x, y)

    # The first cure: keep the points that we have, and add more.
    x_extra, y_extra = draw_points(EXTRA_POINTS, lesson.rng(2))
    x_more = np.append(x, x_extra)
    y_more = np.append(y, y_extra)
    more_data = score(fit_polynomial(x_more, y_more, degree), x_more, y_more)

    # The second cure: use the same few points, but penalise large coefficients.
    ridge = score(fit_with_penalty(x, y, degree), x, y)

    observations.cures(lesson, no_cure, more_data, ridge, LAMBDA)


if __name__ == "__main__":
    # Read the command-line options, check the constants against their limits, and run the demos.
    run(globals(), introduce, [demo_errors, demo_coefficients, demo_cures], **observations.LIMITS)
