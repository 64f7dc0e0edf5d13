"""Is my model short of flexibility or short of data?

Predict the water leaving a dam from the change in its level, after exercise 5 of Andrew Ng's
Machine Learning course. We meet three models: a line, a polynomial, and the same polynomial with
a tuned penalty. As in the course, m counts training rows, and the error J is half the mean
squared error.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set DEGREE = 2. What becomes of the gap between the polynomial's two errors?
2. Set DEGREE = 11. There are 12 training rows. What are the polynomial's two errors at λ = 0?
3. Set LAMBDAS = [100, 1000]. Which λ is chosen, and what is wrong with that model?
4. Add gradient descent at the end of demo_scaling, using its Phi and y, and λ = 1. Start with
   every coefficient at 0, and keep subtracting 0.1 times the gradient. How many steps bring the
   cost within 1% of the lowest cost?
"""

from collections.abc import Sequence

import numpy as np

from bias_variance_lessons.numerics.downhill import numerical_gradient, search_downhill
from bias_variance_lessons.runner import Lesson, checks, run
from bias_variance_lessons.your_data.many_splits import ManySplits, Polynomial
from bias_variance_lessons.your_data.three_sets import Sets, three_sets
from datasets import make_reservoir
from linear_models import Array, fit_ridge
from observations import lesson_02 as observations
from observations import lesson_02_data as about_the_data
from observations import lesson_02_search as searches
from observations import lesson_02_verdicts as verdicts
from observations.lesson_02 import Fit, Tuning
from observations.lesson_02_search import Search

SEED = 0
DATA = "data/reservoir.csv"  # or run with --data FILE
NEW_RESERVOIR = False  # True draws new rows from SEED, so that each seed gives other numbers
DEGREE = 6  # the polynomial's highest power of x
LAMBDAS: Sequence[float] = [0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10]  # penalties to try
STD_DDOF = 0  # 1 divides by m − 1 in the standard deviation, as MATLAB does
SUBSETS = 200  # random subsets of the training rows, for smoother learning curves
SPLITS = 2000  # how often the diagnosis splits the rows again
REMEDY_LAMBDA = 0.001  # where the remedies start, so that λ can go down as well as up


def error(theta: Array, Phi: Array, y: Array) -> float:
    """Return J, half the mean squared error. Phi has a row of features for each y."""
    misses = Phi @ theta - y
    return float(np.mean(misses**2) / 2)


def cost(theta: Array, Phi: Array, y: Array, lam: float) -> float:
    """Return what a fit minimises: J + (λ/2m)(θ₁² + θ₂² + …). The penalty spares θ₀."""
    m = len(y)
    penalty = lam / (2 * m) * np.sum(theta[1:] ** 2)
    return error(theta, Phi, y) + float(penalty)


def gradient(theta: Array, Phi: Array, y: Array, lam: float) -> Array:
    """Return the cost's slope along each coefficient: Φᵀ(Φθ − y)/m + (λ/m)[0, θ₁, θ₂, …]."""
    m = len(y)
    misses = Phi @ theta - y
    slopes: Array = Phi.T @ misses / m
    slopes[1:] += lam / m * theta[1:]
    return slopes


def fit(Phi: Array, y: Array, lam: float) -> Array:
    """Return the θ with the lowest cost. Algebra finds the point where the gradient is 0."""
    m = len(y)
    return fit_ridge(Phi, y, lam / m)  # the other lessons' λ is this lesson's λ over m


def powers(x: Array, degree: int) -> Array:
    """Return a row of features for each x: 1, x, x², and so on up to the degree."""
    return np.vander(x, degree + 1, increasing=True)


def scaled_powers(sets: Sets, degree: int) -> Array:
    """Return every row's powers of x, each scaled to mean 0 and standard deviation 1."""
    x = sets.x_for_powers(degree)  # x in a unit that keeps high powers from overflowing
    Phi = powers(x, degree)

    # Only the training rows set the scale: the other rows must have no say in the fit.
    # Column 0 is the constant 1, and stays as it is.
    training = Phi[sets.train, 1:]
    mean = training.mean(axis=0)
    std = training.std(axis=0, ddof=STD_DDOF)
    std[std == 0] = 1  # a power that never varies needs no scaling
    Phi[:, 1:] = (Phi[:, 1:] - mean) / std
    return Phi


def experiment(Phi: Array, sets: Sets, m: int, lam: float) -> Fit:
    """Fit to the first m training rows, and measure both errors. Phi holds every row's features."""
    seen = sets.train[:m]  # each set is an array of row numbers
    Phi_train = Phi[seen]
    y_train = sets.y[seen]
    theta = fit(Phi_train, y_train, lam)

    # The penalty only steers the fit. It is no part of either error.
    train_error = error(theta, Phi_train, y_train)
    validation_error = error(theta, Phi[sets.validation], sets.y[sets.validation])
    return Fit(m, lam, theta, train_error, validation_error)


def learning_curve(Phi: Array, sets: Sets) -> list[Fit]:
    """Fit with no penalty to more and more of the training rows."""
    fits = []
    for m in sets.sizes:  # 1, 2, 3, … up to all the training rows
        fits.append(experiment(Phi, sets, m, lam=0))
    return fits


def tune(sets: Sets) -> Tuning:
    """Try each λ on the polynomial, choose one on the validation rows, and test it."""
    Phi = scaled_powers(sets, DEGREE)
    m = len(sets.train)
    fits = []
    for lam in LAMBDAS:
        fits.append(experiment(Phi, sets, m, lam))
    chosen = min(fits, key=lambda one: one.validation_error)

    # Only now, with every choice made, do we look at the test rows.
    test_error = error(chosen.theta, Phi[sets.test], sets.y[sets.test])
    return Tuning(Phi, fits, chosen, test_error)


def introduce(lesson: Lesson) -> tuple[Sets, ManySplits]:
    """Get the rows, and split them into training, validation and test sets."""
    if NEW_RESERVOIR:
        data = about_the_data.drawn(lesson, make_reservoir(lesson.rng(8)))
    else:
        data = lesson.read_data(DATA, fewest_rows=4)
    checks.workload("rows × DEGREE", len(data.y) * DEGREE, 50_000_000)
    sets = three_sets(data, lesson.rng(1))
    about_the_data.introduction(lesson, sets)

    # One split is partly luck. So the noise floor and the verdicts come from many more splits of
    # the training and validation rows, each fitted as `experiment` fits this one.
    many_splits = ManySplits(sets, SPLITS, DEGREE, LAMBDAS, STD_DDOF, lesson.rng(2))
    return sets, many_splits


def demo_cost(lesson: Lesson, shared: tuple[Sets, ManySplits]) -> None:
    """Check the gradient of the cost, and follow it downhill to fit a line."""
    sets, _ = shared
    Phi = powers(sets.x[sets.train], degree=1)
    y = sets.y[sets.train]
    theta = np.ones(2)  # any θ will do for the check
    searches.cost_and_gradient(
        lesson,
        sets,
        cost=cost(theta, Phi, y, lam=1),
        gradient=gradient(theta, Phi, y, lam=1),
        nudged=numerical_gradient(cost, theta, Phi, y, lam=1),
        searched=search_downhill(cost, gradient, Phi, y),
        exact=fit(Phi, y, lam=0),
    )


def demo_line(lesson: Lesson, shared: tuple[Sets, ManySplits]) -> None:
    """Draw the line's learning curve."""
    sets, many_splits = shared
    Phi = powers(sets.x, degree=1)
    observations.line_curve(lesson, many_splits, Phi, learning_curve(Phi, sets))


def demo_scaling(lesson: Lesson, shared: tuple[Sets, ManySplits]) -> None:
    """Search downhill for the polynomial, on scaled powers of x and on raw ones."""
    sets, _ = shared
    y = sets.y[sets.train]

    Phi = scaled_powers(sets, DEGREE)[sets.train]
    theta = search_downhill(cost, gradient, Phi, y)
    scaled = Search(Phi, theta, error(theta, Phi, y))

    raw = None
    if sets.has_raw_powers(DEGREE):  # some are too large or too small for a computer
        Phi_raw = powers(sets.x[sets.train], DEGREE)
        theta = search_downhill(cost, gradient, Phi_raw, y)
        raw = Search(Phi_raw, theta, error(theta, Phi_raw, y))

    theta = fit(Phi, y, lam=0)
    exact = Search(Phi, theta, error(theta, Phi, y))
    searches.scaling(lesson, sets, raw, scaled, exact)


def demo_polynomial(lesson: Lesson, shared: tuple[Sets, ManySplits]) -> None:
    """Draw the polynomial's learning curve."""
    sets, many_splits = shared
    Phi = scaled_powers(sets, DEGREE)
    observations.polynomial_curve(lesson, many_splits, Phi, learning_curve(Phi, sets))


def demo_lambda(lesson: Lesson, shared: tuple[Sets, ManySplits]) -> None:
    """Choose the penalty λ on the validation rows, and report the test error."""
    sets, many_splits = shared
    observations.penalties(lesson, many_splits, tune(sets))


def demo_diagnosis(lesson: Lesson, shared: tuple[Sets, ManySplits]) -> None:
    """Set the three models side by side over many splits, and give each its verdict."""
    sets, many_splits = shared
    tuning = tune(sets)
    models = [Polynomial(1, 0), Polynomial(DEGREE, 0), Polynomial(DEGREE, tuning.chosen.lam)]
    verdicts.diagnosis(lesson, many_splits, models, tuning, REMEDY_LAMBDA)
    verdicts.smoothed_curves(lesson, many_splits, models, tuning.Phi, SUBSETS)
    about_the_data.remarks(lesson, many_splits, tune)


def demo_remedies(lesson: Lesson, shared: tuple[Sets, ManySplits]) -> None:
    """Make one change at a time to the line and to the polynomial, and see which changes help."""
    _, many_splits = shared
    models = [Polynomial(1, REMEDY_LAMBDA), Polynomial(DEGREE, REMEDY_LAMBDA)]
    verdicts.remedies(lesson, many_splits, models)


if __name__ == "__main__":
    # `run` reads the command-line options, checks the constants, and calls each demo in turn.
    run(
        globals(),
        introduce,
        [
            demo_cost,
            demo_line,
            demo_scaling,
            demo_polynomial,
            demo_lambda,
            demo_diagnosis,
            demo_remedies,
        ],
        NEW_RESERVOIR=checks.true_or_false,
        DEGREE=checks.whole(1, checks.MAX_DEGREE),
        STD_DDOF=checks.whole(0, 1),
        SUBSETS=checks.whole(1, 10_000),
        SPLITS=checks.whole(10, 10_000),
        REMEDY_LAMBDA=checks.positive,
    )
