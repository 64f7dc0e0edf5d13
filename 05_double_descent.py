"""Is more data, or a larger model, ever worse?

Each row x holds D random inputs, and y = x @ beta + noise. We estimate beta by least squares. With
fewer rows than inputs, many coefficient vectors θ fit perfectly, and we take the shortest.
The risk, ‖θ − beta‖², is how far the test error lies above the noise.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set NOISE_STD = 0. Does the peak in demo 1 survive? And the peak in demo 2?
2. Set D = 20. Where does the peak of demo 1 move to?
3. Set DECAY = 2, so that the first few inputs hold nearly all the signal. Is the largest model
   still the best in demo 2?
4. In five to ten lines of your own, draw 35 rows of 40 inputs. From θ = 0, repeat the step
   θ -= 0.1 * X.T @ (X @ θ - y) / 35. Does this gradient descent end at the shortest θ? Is the risk
   lowest at the end?
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from bias_variance_lessons.runner import Lesson, run
from gen_tools import batch_sizes  # cuts a count into batches that fit in memory
from linear_models import Array, fit_least_squares, fit_ridge  # Array is a NumPy array of floats
from observations import lesson_05 as observations  # only prints tables, sentences and figures
from observations.lesson_05 import Errors, Exact  # plain records of the results

SEED = 0  # lesson.rng(1), lesson.rng(2), … are separate random generators made from this
D = 40  # inputs in each row
NOISE_STD = 0.2
DECAY = 0.5  # input j's true coefficient is proportional to 1/j^DECAY
SIZES = [5, 10, 20, 30, 35, 38, 39, 40, 41, 42, 45, 50, 60, 100]  # rows, in demos 1 and 3
REPEATS = 400  # training sets drawn

N_TRAIN = 20  # demo 2 fixes the rows,
FEATURE_COUNTS = [1, 2, 4, 8, 12, 16, 18, 19, 20, 21, 22, 24, 28, 34, 40]  # and uses so many inputs


def shortest_fit(X: Array, y: Array) -> Array:
    """Return the shortest of the θ that fit best. X (sets, n, d) and y (sets, n) give (sets, d)."""
    _, n, d = X.shape
    if n >= d:
        return fit_least_squares(X, y[..., None])  # only one fits best; np.linalg.lstsq finds it

    # With fewer rows than inputs, endlessly many θ fit perfectly. A part of θ at right angles to
    # every row changes no training prediction, and only makes θ longer. So the shortest θ is a mix
    # of the rows, θ = Xᵀa. A perfect fit, Xθ = y, then means that (XXᵀ)a = y.
    # X.mT transposes each matrix in the stack, and y[..., None] makes each y a column.
    a = np.linalg.solve(X @ X.mT, y[..., None])
    theta = X.mT @ a
    return theta[..., 0]


def true_coefficients() -> Array:
    """Return beta. The first inputs matter most, and the length of beta is 1."""
    beta: Array = 1 / np.arange(1, D + 1) ** DECAY
    return beta / np.linalg.norm(beta)


def training_sets(beta: Array, n: int, sets: int, rng: Generator) -> Iterator[tuple[Array, Array]]:
    """Yield many training sets, a stack at a time for speed: X (count, n, D) and y (count, n)."""
    for count in batch_sizes(sets, n * D):
        draws = rng.standard_normal((count, n, D + 1))  # D inputs, and one more for the noise
        X = draws[..., :D]
        noise = NOISE_STD * draws[..., D]
        yield X, X @ beta + noise


def experiment(beta: Array, n: int, p: int, rng: Generator, lam: float = 0) -> Errors:
    """Fit many training sets of n rows, using only the first p inputs."""
    stacks = []
    for X, y in training_sets(beta, n, REPEATS, rng):
        theta = np.zeros((len(X), D))  # the inputs that we leave out keep a coefficient of 0
        if lam == 0:
            theta[:, :p] = shortest_fit(X[..., :p], y)
        else:
            theta[:, :p] = fit_ridge(X[..., :p], y[..., None], lam, free=0)  # with no intercept
        stacks.append(theta)
    thetas = np.vstack(stacks)  # a row for each training set

    # Lesson 01's formulas, applied to the coefficients.
    mean_theta = thetas.mean(axis=0)
    bias2 = np.sum((mean_theta - beta) ** 2)
    variance = np.sum(thetas.var(axis=0))
    risks = np.sum((thetas - beta) ** 2, axis=1)  # one for each set; their mean is bias2 + variance
    return Errors(bias2, variance, risks, lengths=np.linalg.norm(thetas, axis=1))


def exact_errors(beta: Array, n: int, p: int) -> Exact:
    """Return what the experiment would give with endlessly many training sets.

    The formula is from Belkin, Hsu and Xu, Two models of double descent for weak features (2020).
    """
    signal = np.sum(beta[:p] ** 2)
    left_out = np.sum(beta[p:] ** 2)
    noise = NOISE_STD**2 + left_out  # to the fit, the inputs that it lacks look like noise

    # n rows reveal only the share n/p of the signal. The shortest θ sets the rest to 0.
    unseen = max(1 - n / p, 0)
    bias2 = unseen**2 * signal + left_out
    variance = unseen * (1 - unseen) * signal  # each training set reveals another part

    # The fit also magnifies the noise, and without limit as n nears p.
    if noise > 0:
        room = abs(n - p) - 1
        variance += noise * min(n, p) / room if room > 0 else np.inf
    return Exact(bias2, variance, noise)


def smallest_spread(beta: Array, p: int, rng: Generator) -> Array:
    """Return each training set's smallest singular value: how little its rows vary, at worst."""
    stacks = []
    for X, _ in training_sets(beta, N_TRAIN, min(REPEATS, 400), rng):  # enough for a median
        stacks.append(np.linalg.svdvals(X[..., :p]).min(axis=1))
    return np.concatenate(stacks)


def introduce(lesson: Lesson) -> dict[int, Errors]:
    """Run the experiment at every size, with all D inputs. Every demo below receives the result."""
    observations.check_sizes(D, REPEATS, SIZES + [N_TRAIN] * len(FEATURE_COUNTS))
    observations.introduction(D, NOISE_STD, REPEATS)
    beta = true_coefficients()
    return {n: experiment(beta, n, D, lesson.rng(1, n)) for n in SIZES}


def demo_sizes(lesson: Lesson, by_size: dict[int, Errors]) -> None:
    """As the rows grow, the risk peaks where they are as many as the inputs."""
    beta = true_coefficients()
    exact = {n: exact_errors(beta, n, D) for n in range(1, max(SIZES) + 1)}
    observations.sizes(lesson, by_size, exact, D)


def demo_features(lesson: Lesson, by_size: dict[int, Errors]) -> None:
    """As the model grows, the risk can fall, rise to the same peak, and fall again."""
    beta = true_coefficients()
    counts = sorted({min(p, D) for p in FEATURE_COUNTS})  # there are only D inputs
    measured = {p: experiment(beta, N_TRAIN, p, lesson.rng(2)) for p in counts}
    exact = {p: exact_errors(beta, N_TRAIN, p) for p in counts}
    spreads = {p: smallest_spread(beta, p, lesson.rng(2)) for p in counts}
    observations.features(lesson, measured, exact, spreads, N_TRAIN, NOISE_STD)


def demo_ridge(lesson: Lesson, by_size: dict[int, Errors]) -> None:
    """Ridge, with the right penalty, has no peak."""
    beta = true_coefficients()
    lambdas = {n: D * NOISE_STD**2 / n for n in SIZES}  # the best λ, for a beta of length 1
    ridge = {n: experiment(beta, n, D, lesson.rng(1, n), lambdas[n]) for n in SIZES}
    exact = {n: exact_errors(beta, n, D) for n in SIZES}
    observations.ridge(lesson, lambdas, by_size, ridge, exact, D)


if __name__ == "__main__":
    # Read the command-line options, check the constants against their limits, and run the demos.
    run(globals(), introduce, [demo_sizes, demo_features, demo_ridge], **observations.LIMITS)
