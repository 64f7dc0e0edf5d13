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

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from bias_variance_lessons.runner import Lesson, run
from gen_tools import progress  # shows how far a long loop is
from linear_models import Array, fit_many  # an array of floats; ridge or the lasso on many sets
from observations import lesson_09 as observations  # turns results into tables and figures
from observations import lesson_09_choosing as on_choosing  # the same, for demos 3 and 4
from observations.lesson_09 import Risk

SEED = 0  # lesson.rng(1), lesson.rng(2), … are separate random generators made from this
N_TRAIN = 50  # rows in each training set
D = 40  # inputs in each row
USEFUL = 4  # inputs that matter in the sparse truth
NOISE_STD = 1
LAMBDAS = [0.01, 0.03, 0.1, 0.3, 0.5, 1]  # strengths of the penalty
REPEATS = 1000  # training sets drawn
CORRELATION = 0.95  # between a useful input and its twin, in demo 3

LEAK_ROWS = 50  # demo 4 has data of its own, which is pure noise
LEAK_INPUTS = 5000
LEAK_KEPT = 100
LEAK_REPEATS = 20


def ridge_by_algebra(X: Array, y: Array, lam: float) -> Array:
    """Fit ridge to X (n, d) and y (n,), and return θ (d,).

    What ridge minimises has the slope Xᵀ(Xθ − y)/n + λθ. At the lowest point the slope is 0,
    which gives the equations (XᵀX/n + λI)θ = Xᵀy/n.
    """
    n, d = X.shape
    X = X - X.mean(axis=0)  # centring lets the fit shift up or down freely
    y = y - y.mean()
    theta: Array = np.linalg.lstsq(X.T @ X / n + lam * np.eye(d), X.T @ y / n)[0]  # solves them
    return theta


def soft_threshold(z: float, lam: float) -> float:
    """Move z towards 0 by lam, but never past 0. This is where the lasso's zeros come from."""
    if z > lam:
        return z - lam
    if z < -lam:
        return z + lam
    return 0.0


def coordinate_descent(X: Array, y: Array, lam: float) -> Array:
    """Fit the lasso. It has no formula, so we improve one coefficient at a time."""
    n, d = X.shape
    X = X - X.mean(axis=0)
    residuals = y - y.mean()  # what the fit leaves unexplained, which so far is everything
    mean_squares = np.mean(X**2, axis=0)
    theta = np.zeros(d)

    for _ in range(1000):
        before = theta.copy()
        for j in range(d):
            residuals += theta[j] * X[:, j]  # take input j out of the fit
            match = X[:, j] @ residuals / n  # how well input j matches what is left

            # With the other coefficients fixed, we minimise over t = theta[j]:
            #     ½ × mean_squares[j] × t² − match × t + lam × |t|
            # If |match| ≤ lam, any step away from t = 0 loses more to the penalty than it gains.
            # Otherwise the slope is 0 where mean_squares[j] × t is match, moved lam towards 0.
            theta[j] = soft_threshold(match, lam) / mean_squares[j]
            residuals -= theta[j] * X[:, j]  # put it back, with its new coefficient
        if np.allclose(theta, before, atol=1e-7):  # a whole round changed nothing
            break
    return theta


def true_coefficients(useful: int) -> Array:
    """Return the true coefficients. Their squares always sum to 4, to keep truths comparable."""
    beta = np.zeros(D)
    beta[:useful] = np.sqrt(4 / useful)
    return beta


def draw_training_set(beta: Array, rng: Generator, twins: bool = False) -> tuple[Array, Array]:
    """Return X, with N_TRAIN rows of D inputs, and y."""
    X = rng.standard_normal((N_TRAIN, D))
    if twins:  # demo 3: each useful input gets an idle input that resembles it
        for original in range(min(USEFUL, D - USEFUL)):
            twin = USEFUL + original
            # These two weights give the twin the right correlation, and a variance of 1.
            X[:, twin] = CORRELATION * X[:, original] + np.sqrt(1 - CORRELATION**2) * X[:, twin]
    y = X @ beta + NOISE_STD * rng.standard_normal(N_TRAIN)
    return X, y


def experiment(model: str, beta: Array, rng: Generator, twins: bool = False) -> Array:
    """Fit REPEATS training sets at every λ. Return the coefficients, shaped (λ, set, input)."""
    sets = (draw_training_set(beta, rng, twins) for _ in progress(range(REPEATS)))
    # The two methods above would take minutes here. This gives the same answers, in batches.
    return fit_many(model, sets, LAMBDAS)


def split_the_risk(thetas: Array, beta: Array) -> Risk:
    """Split the mean squared distance from thetas (set, input) to beta into its two parts."""
    mean_theta = thetas.mean(axis=0)
    bias2 = np.sum((mean_theta - beta) ** 2)  # how far the mean fit is from the truth
    variance = np.sum(thetas.var(axis=0))  # how much the fits scatter around their mean
    return Risk(bias2, variance, thetas, beta)  # a plain record of the results


def choose_inputs(X: Array, labels: Array) -> NDArray[np.intp]:
    """Return the LEAK_KEPT inputs that are most correlated with the labels."""
    strength = np.abs((labels - labels.mean()) @ X) / X.std(axis=0)  # proportional to correlation
    return np.argsort(-strength)[:LEAK_KEPT]


def cross_validated_error(X: Array, labels: Array, leaky: bool) -> float:
    """Hold out a fifth of the rows at a time, and give each the nearest training row's label."""
    fold_of_row = np.arange(len(labels)) // 2 % 5  # 0, 0, 1, 1, …: each fold gets both labels
    mistakes = 0
    for fold in range(5):
        train = np.flatnonzero(fold_of_row != fold)
        held_out = np.flatnonzero(fold_of_row == fold)

        # The leak: when all the rows help to choose the inputs, the held-out labels have a say.
        rows_in_view = np.arange(len(labels)) if leaky else train
        kept = X[:, choose_inputs(X[rows_in_view], labels[rows_in_view])]

        for row in held_out:
            distances = np.sum((kept[train] - kept[row]) ** 2, axis=1)
            nearest = train[distances.argmin()]
            mistakes += labels[nearest] != labels[row]
    return mistakes / len(labels)


def introduce(lesson: Lesson) -> Array:
    """Make the sparse truth, in which few inputs matter. The demos below receive it as beta."""
    observations.check_sizes(N_TRAIN, D, USEFUL, REPEATS, len(LAMBDAS), LEAK_ROWS * LEAK_INPUTS)
    beta = true_coefficients(USEFUL)
    observations.introduction(beta, N_TRAIN, NOISE_STD)
    return beta


def demo_paths(lesson: Lesson, beta: Array) -> None:
    """As λ grows, ridge shrinks every coefficient, and the lasso drops them one by one."""
    X, y = draw_training_set(beta, lesson.rng(1))
    ridge = np.array([ridge_by_algebra(X, y, lam) for lam in LAMBDAS])
    lasso = np.array([coordinate_descent(X, y, lam) for lam in LAMBDAS])
    observations.paths(lesson, X, y, beta, LAMBDAS, ridge, lasso)


def demo_sparse_and_dense(lesson: Lesson, beta: Array) -> None:
    """Which penalty is better depends on the truth: do few inputs matter, or do all?"""
    risks = {}
    for truth, true_beta in (("sparse", beta), ("dense", true_coefficients(D))):
        for model in ("ridge", "lasso"):
            by_lambda = experiment(model, true_beta, lesson.rng(2))  # the same draws each time
            risks[truth, model] = [split_the_risk(thetas, true_beta) for thetas in by_lambda]
    observations.sparse_and_dense(lesson, LAMBDAS, risks)


def demo_chosen_inputs(lesson: Lesson, beta: Array) -> None:
    """The inputs that the lasso keeps, those with θ ≠ 0, are often not those that matter."""
    independent = experiment("lasso", beta, lesson.rng(2))
    with_twins = experiment("lasso", beta, lesson.rng(2), twins=True)
    on_choosing.chosen_inputs(lesson, beta, LAMBDAS, independent, with_twins, CORRELATION)


def demo_leak(lesson: Lesson, _: Array) -> None:
    """Choosing the inputs before cross-validating makes pure noise look predictable."""
    rng = lesson.rng(4)
    labels = np.resize([0.0, 1.0], LEAK_ROWS)  # two classes, which have nothing to do with X
    leaky_errors = []
    honest_errors = []
    for _repeat in range(LEAK_REPEATS):
        X = rng.standard_normal((LEAK_ROWS, LEAK_INPUTS))
        leaky_errors.append(cross_validated_error(X, labels, leaky=True))
        honest_errors.append(cross_validated_error(X, labels, leaky=False))
    on_choosing.leak(lesson, leaky_errors, honest_errors, LEAK_ROWS, LEAK_INPUTS, LEAK_KEPT)


if __name__ == "__main__":
    # Read the command-line options, check the constants against their limits, and run the demos.
    run(
        globals(),
        introduce,
        [demo_paths, demo_sparse_and_dense, demo_chosen_inputs, demo_leak],
        **observations.LIMITS,
    )
