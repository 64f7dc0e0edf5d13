"""With many inputs, should we shrink them all or drop most?

Each row has D inputs, and y = x @ beta + noise. With nearly as many inputs as rows, least squares
overfits, so we add a penalty on the fitted coefficients θ:

    ridge   minimises   ½ × training error + ½λ × (θ₁² + θ₂² + …)
    lasso   minimises   ½ × training error +  λ × (|θ₁| + |θ₂| + …)

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set USEFUL = 30. Does the lasso still win when most of the inputs matter?
2. Set N_TRAIN = 500. Does the lasso now find exactly the useful inputs?
3. Set D = 200, so that there are more inputs than rows. How many can the lasso keep?
4. In five to ten lines of your own, let the lasso choose the inputs at λ = 0.3, and then fit least
   squares to those alone. Is that closer to the true coefficients than the lasso's own fit?
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from bias_variance_lessons.numerics.batching import batches
from bias_variance_lessons.runner import Lesson, checks, run
from linear_models import Array, fit_lasso, fit_ridge
from observations import lesson_09 as observations

SEED = 0
N_TRAIN = 50  # rows in each training set
D = 40  # inputs in each row
USEFUL = 4  # inputs that matter in the sparse truth
NOISE_STD = 1
LAMBDAS = [0.01, 0.03, 0.1, 0.3, 1, 3]  # strengths of the penalty
REPEATS = 1000  # training sets drawn
CORRELATION = 0.95  # between a useful input and its twin, in demo 3

LEAK_ROWS = 50  # demo 4 has data of its own, which is pure noise
LEAK_INPUTS = 5000
LEAK_KEPT = 100
LEAK_REPEATS = 20


def soft_threshold(z: float, lam: float) -> float:
    """Move z towards 0 by lam, but never past 0. This is where the lasso's zeros come from."""
    if z > lam:
        return z - lam
    if z < -lam:
        return z + lam
    return 0.0


def coordinate_descent(X: Array, y: Array, lam: float) -> Array:
    """Fit the lasso by improving one coefficient at a time. X (n, d) and y (n,) give θ (d,)."""
    n, d = X.shape
    X = X - X.mean(axis=0)  # centring X and y takes care of the intercept
    residuals = y - y.mean()  # what the fit leaves unexplained, which so far is everything
    mean_squares = np.mean(X**2, axis=0)
    theta = np.zeros(d)

    for _ in range(1000):
        before = theta.copy()
        for j in range(d):
            residuals += theta[j] * X[:, j]  # take input j out of the fit
            pull = X[:, j] @ residuals / n  # how well does it match what is left?
            # Least squares would use the whole pull. The lasso first takes lam off it.
            theta[j] = soft_threshold(pull, lam) / mean_squares[j]
            residuals -= theta[j] * X[:, j]  # put it back, with its new coefficient
        if np.allclose(theta, before, atol=1e-7):  # a whole round changed nothing
            break
    return theta


def true_coefficients(useful: int) -> Array:
    """Return a beta whose first inputs matter equally. Its length is always 2, to be fair."""
    beta = np.zeros(D)
    beta[:useful] = 2 / np.sqrt(useful)
    return beta


def training_sets(
    beta: Array, sets: int, rng: Generator, correlation: float = 0
) -> Iterator[tuple[Array, Array]]:
    """Yield X (some sets, N_TRAIN, D) and y (some sets, N_TRAIN), a stack of sets at a time."""
    for batch in batches(sets, N_TRAIN * D):
        X = rng.standard_normal((batch.stop - batch.start, N_TRAIN, D))
        # Each useful input can get a twin: an idle input that resembles it.
        for twin in range(USEFUL, min(2 * USEFUL, D)):
            own_part = np.sqrt(1 - correlation**2) * X[..., twin]
            X[..., twin] = correlation * X[..., twin - USEFUL] + own_part
        noise = NOISE_STD * rng.standard_normal(X.shape[:2])
        yield X, X @ beta + noise


def experiment(
    fit: Callable[..., Array], beta: Array, rng: Generator, correlation: float = 0
) -> Array:
    """Fit many training sets at every λ, and return the coefficients: (λ, sets, D).

    `fit` is fit_ridge or fit_lasso. The second gives what coordinate_descent gives, but faster.
    """
    stacks = []
    for X, y in training_sets(beta, REPEATS, rng, correlation):
        Phi = np.insert(X, 0, 1, axis=-1)  # a column of ones, for the intercept
        theta = fit(Phi, y, LAMBDAS)
        stacks.append(theta[..., 1:])  # we do not need the intercept
    return np.concatenate(stacks, axis=1)


def choose_inputs(X: Array, labels: NDArray[np.int64]) -> NDArray[np.intp]:
    """Return the LEAK_KEPT inputs that are most correlated with the labels."""
    strength = np.abs((labels - labels.mean()) @ X) / X.std(axis=0)
    return np.argsort(-strength)[:LEAK_KEPT]


def cross_validated_error(X: Array, labels: NDArray[np.int64], choose_first: bool) -> float:
    """Choose inputs, and give each held-out row the label of the nearest training row."""
    chosen = choose_inputs(X, labels)  # the leak: this has seen the held-out labels
    fold_of_row = np.arange(len(labels)) // 2 % 5  # five folds, each with both classes
    mistakes = 0
    for fold in range(5):
        train = np.flatnonzero(fold_of_row != fold)
        if not choose_first:
            chosen = choose_inputs(X[train], labels[train])  # honest: training rows only
        kept = X[:, chosen]
        for row in np.flatnonzero(fold_of_row == fold):
            distances = np.sum((kept[train] - kept[row]) ** 2, axis=1)
            nearest = train[distances.argmin()]
            mistakes += labels[nearest] != labels[row]
    return mistakes / len(labels)


def introduce(lesson: Lesson) -> Array:
    """Make the sparse truth, in which few inputs matter. Every demo below receives it."""
    observations.check_sizes(N_TRAIN, D, USEFUL, REPEATS, len(LAMBDAS))
    checks.workload("LEAK_ROWS × LEAK_INPUTS", LEAK_ROWS * LEAK_INPUTS, 10**7)
    beta = true_coefficients(USEFUL)
    observations.introduction(beta, N_TRAIN, NOISE_STD)
    return beta


def demo_paths(lesson: Lesson, beta: Array) -> None:
    """As λ grows, ridge shrinks every coefficient, and the lasso drops them one by one."""
    stack_of_X, stack_of_y = next(training_sets(beta, 1, lesson.rng(1)))
    X = stack_of_X[0]
    y = stack_of_y[0]
    lasso = np.array([coordinate_descent(X, y, lam) for lam in LAMBDAS])
    ridge = fit_ridge(np.insert(X, 0, 1, axis=-1), y, LAMBDAS)[:, 1:]
    observations.paths(lesson, X, y, beta, LAMBDAS, ridge, lasso)


def demo_sparse_and_dense(lesson: Lesson, beta: Array) -> None:
    """Which penalty is better depends on the truth: do few inputs matter, or do all?"""
    dense_beta = true_coefficients(D)
    results = []
    for truth, true_beta in (("sparse", beta), ("dense", dense_beta)):
        for model, fit in (("ridge", fit_ridge), ("lasso", fit_lasso)):
            theta = experiment(fit, true_beta, lesson.rng(2))  # the same inputs and noise each time
            # This applies lesson 01's formulas for bias² and variance to the coefficients.
            results.append(observations.split_the_risk(truth, model, theta, true_beta))
    observations.sparse_and_dense(lesson, LAMBDAS, results, REPEATS, USEFUL, D)


def demo_chosen_inputs(lesson: Lesson, beta: Array) -> None:
    """The inputs that the lasso keeps are seldom exactly those that matter."""
    independent = experiment(fit_lasso, beta, lesson.rng(2))
    with_twins = experiment(fit_lasso, beta, lesson.rng(2), CORRELATION)
    observations.chosen_inputs(lesson, beta, LAMBDAS, independent, with_twins, CORRELATION)


def demo_leak(lesson: Lesson, beta: Array) -> None:
    """Choosing the inputs before cross-validating makes pure noise look predictable."""
    rng = lesson.rng(4)
    labels = np.arange(LEAK_ROWS) % 2  # two classes, 0 and 1, which have nothing to do with X
    leaky = []
    honest = []
    for _ in range(LEAK_REPEATS):
        X = rng.standard_normal((LEAK_ROWS, LEAK_INPUTS))
        leaky.append(cross_validated_error(X, labels, choose_first=True))
        honest.append(cross_validated_error(X, labels, choose_first=False))
    observations.leak(lesson, leaky, honest, LEAK_ROWS, LEAK_INPUTS, LEAK_KEPT)


if __name__ == "__main__":
    run(
        globals(),
        introduce,
        [demo_paths, demo_sparse_and_dense, demo_chosen_inputs, demo_leak],
        D=checks.whole(1, 500),
        USEFUL=checks.whole(1, 500),
        NOISE_STD=checks.amount,
        CORRELATION=checks.between(0, 0.999),
        LEAK_ROWS=checks.whole(10, 1000),
        LEAK_INPUTS=checks.whole(1, 100_000),
        LEAK_KEPT=checks.whole(1, 1000),
        LEAK_REPEATS=checks.whole(2, 1000),
    )
