"""Is more data, or a larger model, ever worse?

Each row x holds D random inputs, and y = x @ beta + noise. We estimate beta by least squares. With
fewer rows than inputs, many coefficient vectors θ fit perfectly, and we take the shortest.
The risk, ‖θ − beta‖², is the mean squared error on new rows, less the noise's own share.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set NOISE_STD = 0. Does the peak in demo 1 survive? And the peak in demo 2?
2. Set D = 20. Where does the peak of demo 1 move to?
3. Set DECAY = 2, so that the first few inputs hold nearly all the signal. Is the largest model
   still the best in demo 2?
4. In five to ten lines of your own, draw 35 rows of 40 inputs. From θ = 0, repeat the step
   θ -= 0.1 * X.T @ (X @ θ - y) / 35. Does this gradient descent end at the shortest θ? Is the risk
   lowest at the end?
"""

import numpy as np
from numpy.random import Generator

from bias_variance_lessons.runner import Lesson, run
from gen_tools import progress  # shows how far a long loop is
from linear_models import Array, fit_least_squares  # Array is a NumPy array of floats
from observations import lesson_05 as observations  # only prints tables, sentences and figures
from observations.lesson_05 import Errors, Exact  # plain records of the results

SEED = 0  # lesson.rng(1), lesson.rng(2), … are separate random generators made from this
D = 40  # inputs in each row
NOISE_STD = 0.2
DECAY = 0.5  # input j's true coefficient is proportional to 1/j^DECAY
SIZES = [5, 10, 20, 30, 35, 38, 39, 40, 41, 42, 45, 50, 60, 100]  # rows, in demos 1 and 3
REPEATS = 400  # training sets drawn

N_TRAIN = 20  # rows, in demo 2
FEATURE_COUNTS = [1, 2, 4, 8, 12, 16, 18, 19, 20, 21, 22, 24, 28, 34, 40]  # inputs used there


def true_coefficients() -> Array:
    """Return beta. The first inputs matter most, and the length of beta is 1."""
    beta: Array = 1 / np.arange(1, D + 1) ** DECAY
    return beta / np.linalg.norm(beta)


def shortest_fit(X: Array, y: Array) -> Array:
    """Return the shortest of the θ that fit best, for X with n rows of d inputs."""
    n, d = X.shape
    if n >= d:
        return fit_least_squares(X, y)  # just one θ fits best; np.linalg.lstsq would find it too

    # With fewer rows than inputs, endlessly many θ fit perfectly. Adding something at right angles
    # to every row changes no training prediction, and only makes θ longer. So the shortest θ has no
    # such part: it is a weighted sum of the rows, X.T @ weights. It must also give X @ θ = y.
    weights = np.linalg.solve(X @ X.T, y)
    return X.T @ weights


def ridge_fit(X: Array, y: Array, lam: float) -> Array:
    """Return the θ that minimises: mean squared error + lam × (length of θ)²."""
    n, d = X.shape
    if n < d:  # as above, θ is a weighted sum of the rows
        return X.T @ np.linalg.solve(X @ X.T + n * lam * np.eye(n), y)
    return np.asarray(np.linalg.solve(X.T @ X + n * lam * np.eye(d), X.T @ y))


def experiment(n: int, p: int, rng: Generator, lam: float = 0) -> Errors:
    """Fit many training sets of n rows, using only the first p of the D inputs."""
    beta = true_coefficients()
    thetas = np.zeros((REPEATS, D))  # a row for each fit; inputs that it does not use stay at 0
    for repeat in progress(range(REPEATS)):
        X = rng.standard_normal((n, D))
        y = X @ beta + NOISE_STD * rng.standard_normal(n)
        used = X[:, :p]
        thetas[repeat, :p] = ridge_fit(used, y, lam) if lam > 0 else shortest_fit(used, y)

    mean_theta = thetas.mean(axis=0)
    bias2 = np.sum((mean_theta - beta) ** 2)  # how far the average fit is from the truth
    variance = np.sum(thetas.var(axis=0))  # how much the fits scatter around their average
    risks = np.sum((thetas - beta) ** 2, axis=1)  # one for each fit; their mean is bias2 + variance
    return Errors(bias2, variance, risks, lengths=np.linalg.norm(thetas, axis=1))


def exact_errors(n: int, p: int) -> Exact:
    """Return what the experiment would give with endlessly many training sets.

    Take the formula on trust: the tables check it. It is derived in Belkin, Hsu and Xu, Two models
    of double descent for weak features (2020).
    """
    beta = true_coefficients()
    signal = float(np.sum(beta[:p] ** 2))
    left_out = np.sum(beta[p:] ** 2)
    noise = NOISE_STD**2 + left_out  # the unused inputs still move y, and so act as more noise

    unseen = max(1 - n / p, 0)  # the share of the signal that n rows say nothing about
    bias2 = unseen**2 * signal + left_out
    variance = unseen * (1 - unseen) * signal  # each training set leaves another part unseen

    # The fit also magnifies the noise, the more so as n nears p.
    if abs(n - p) > 1:
        variance += noise * min(n, p) / (abs(n - p) - 1)
    elif noise > 0:
        variance = np.inf
    return Exact(bias2, variance, noise)


def introduce(lesson: Lesson) -> dict[int, Errors]:
    """Run the experiment at every size, with all D inputs. Demos 1 and 3 both use the result."""
    observations.check_sizes(D, REPEATS, SIZES, N_TRAIN, FEATURE_COUNTS)
    observations.introduction(D, NOISE_STD, REPEATS)
    return {n: experiment(n, D, lesson.rng(n)) for n in SIZES}


def demo_sizes(lesson: Lesson, by_size: dict[int, Errors]) -> None:
    """As the rows grow, the risk peaks where they are as many as the inputs."""
    exact = {n: exact_errors(n, D) for n in range(1, max(SIZES) + 1)}  # every n, for the figure
    observations.sizes(lesson, by_size, exact, D)


def demo_features(lesson: Lesson, _: dict[int, Errors]) -> None:
    """As the model grows, the risk can fall, peak where inputs equal rows, and fall again."""
    counts = sorted({min(p, D) for p in FEATURE_COUNTS})  # there are only D inputs
    measured = {p: experiment(N_TRAIN, p, lesson.rng(N_TRAIN)) for p in counts}
    exact = {p: exact_errors(N_TRAIN, p) for p in counts}
    observations.features(lesson, measured, exact, N_TRAIN, NOISE_STD)


def demo_ridge(lesson: Lesson, by_size: dict[int, Errors]) -> None:
    """Ridge, with the right penalty, has no peak."""
    lambdas = {n: D * NOISE_STD**2 / n for n in SIZES}  # the best λ, for a beta of length 1
    ridge = {n: experiment(n, D, lesson.rng(n), lambdas[n]) for n in SIZES}  # on the same sets
    exact = {n: exact_errors(n, D) for n in SIZES}
    observations.ridge(lesson, lambdas, by_size, ridge, exact, D)


if __name__ == "__main__":
    # Read the command-line options, check the constants against their limits, and run the demos.
    run(globals(), introduce, [demo_sizes, demo_features, demo_ridge], **observations.LIMITS)
