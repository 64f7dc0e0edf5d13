"""Is my model short of flexibility or short of data?

Predict the water leaving a dam from the change in its level, after exercise 5 of Andrew Ng's
Machine Learning course. We meet three models: a line, a polynomial, and the same polynomial with
a tuned penalty. As in the course, m counts training rows, and the error J is half the mean
squared error.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set DEGREE = 2. What becomes of the gap between the polynomial's two errors?
2. Set DEGREE = 11. There are 12 training rows. What are the polynomial's two errors at λ = 0?
3. Set LAMBDAS = [100, 1000]. Which λ is chosen, and what is wrong with that model?
4. Write your own downhill search, called gradient descent, at the end of demo_scaling. Use its
   Phi and y, and λ = 1. Start with every coefficient at 0, and keep subtracting 0.1 times the
   gradient. How many steps bring the cost within 1% of the lowest cost?
"""

from collections.abc import Sequence

import numpy as np

from bias_variance_lessons.numerics.downhill import numerical_gradient, search_downhill
from bias_variance_lessons.numerics.splitting import Rows  # a NumPy array of row numbers
from bias_variance_lessons.runner import Lesson, run
from bias_variance_lessons.your_data.many_splits import ManySplits, Polynomial
from bias_variance_lessons.your_data.remedies import try_remedies
from bias_variance_lessons.your_data.three_sets import Sets, three_sets
from datasets import make_reservoir
from linear_models import Array, fit_ridge  # Array is a NumPy array of floats
from observations import lesson_02 as observations  # reports: tables, ±, sentences and figures
from observations.lesson_02 import Solution, Trial, Tuning  # plain records of results

# Sets holds x and y, and the row numbers in `train`, `validation` and `test`.
# Polynomial names a model by its degree and λ. The other helpers are explained where they are used.

SEED = 0  # lesson.rng(1), lesson.rng(2), … are separate random generators made from this
DATA = "data/reservoir.csv"  # or run with --data FILE
NEW_RESERVOIR = False  # True draws new rows from SEED, so that each seed gives other numbers
DEGREE = 6  # the polynomial's highest power of x
LAMBDAS: Sequence[float] = [0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10]  # penalties to try
STD_DDOF = 0  # np.std divides by m − STD_DDOF; set 1 to match Andrew Ng's numbers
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
    """Return the θ with the lowest cost, which is where the gradient is 0.

    That gives linear equations: (ΦᵀΦ + λD)θ = Φᵀy, where D = diag(0, 1, 1, …).
    """
    # np.linalg.solve(Phi.T @ Phi + lam * D, Phi.T @ y) would fail with too few rows, where many θ
    # fit equally well. fit_ridge solves the same equations, given λ/m, and picks the smallest θ.
    return fit_ridge(Phi, y, lam / len(y))


def powers(x: Array, degree: int) -> Array:
    """Return a row of features for each x: 1, x, x², and so on up to the degree."""
    return np.vander(x, degree + 1, increasing=True)


def standardise(Phi: Array, train: Rows) -> Array:
    """Shift and scale each feature to mean 0 and standard deviation 1 on the training rows."""
    features = Phi[:, 1:]  # column 0 is the constant 1, and stays as it is
    mean = features[train].mean(axis=0)
    std = features[train].std(axis=0, ddof=STD_DDOF)
    std[std == 0] = 1  # a feature that never varies needs no scaling
    return np.column_stack([Phi[:, 0], (features - mean) / std])


def scaled_powers(sets: Sets, degree: int) -> Array:
    """Return every row's standardised powers of x."""
    x = sets.x_for_powers(degree)  # x, rescaled so that high powers cannot overflow
    return standardise(powers(x, degree), sets.train)


def experiment(Phi: Array, sets: Sets, m: int, lam: float) -> Trial:
    """Fit to the first m training rows, and measure both errors. Phi holds every row's features."""
    seen = sets.train[:m]
    Phi_train = Phi[seen]
    y_train = sets.y[seen]
    theta = fit(Phi_train, y_train, lam)

    # The penalty only steers the fit. It is no part of either error.
    train_error = error(theta, Phi_train, y_train)
    validation_error = error(theta, Phi[sets.validation], sets.y[sets.validation])
    return Trial(m, lam, theta, train_error, validation_error)


def learning_curve(Phi: Array, sets: Sets) -> list[Trial]:
    """Fit with no penalty to more and more of the training rows."""
    trials = []
    for m in sets.sizes:  # 1, 2, 3, … up to all the training rows
        trials.append(experiment(Phi, sets, m, lam=0))
    return trials


def tune(sets: Sets) -> Tuning:
    """Try each λ on the polynomial, choose one on the validation rows, and test it."""
    Phi = scaled_powers(sets, DEGREE)
    m = len(sets.train)
    trials = []
    for lam in LAMBDAS:
        trials.append(experiment(Phi, sets, m, lam))
    chosen = min(trials, key=lambda trial: trial.validation_error)

    # Only now, with every choice made, do we look at the test rows.
    test_error = error(chosen.theta, Phi[sets.test], sets.y[sets.test])
    return Tuning(Phi, trials, chosen, test_error)


def introduce(lesson: Lesson) -> tuple[Sets, ManySplits]:
    """Get the rows, and split them into training, validation and test sets."""
    if NEW_RESERVOIR:
        data = observations.drawn(lesson, make_reservoir(lesson.rng(8)))
    else:
        data = lesson.read_data(DATA, fewest_rows=4)
    observations.check_size(data, DEGREE)
    sets = three_sets(data, lesson.rng(1))  # as the file marks them, or else at random
    observations.introduction(lesson, sets)

    # ManySplits measures both errors on many other splits of the rows: see demo_diagnosis.
    many_splits = ManySplits(sets, SPLITS, DEGREE, LAMBDAS, STD_DDOF, lesson.rng(2))
    return sets, many_splits  # every demo gets these two, as `shared`


def demo_cost(lesson: Lesson, shared: tuple[Sets, ManySplits]) -> None:
    """Check the gradient of the cost, and follow it downhill to fit a line."""
    sets, _ = shared
    Phi = powers(sets.x[sets.train], degree=1)
    y = sets.y[sets.train]
    theta = np.ones(2)  # any θ will do for the check

    # numerical_gradient nudges each coefficient up and down, and sees how the cost changes.
    # search_downhill gives the cost at λ = 0 to SciPy's optimiser, which starts from θ = 1.
    observations.cost_and_gradient(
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
    scaled = Solution(Phi, theta, error(theta, Phi, y))

    raw = None
    if sets.has_raw_powers(DEGREE):  # False only if they would overflow
        Phi_raw = powers(sets.x[sets.train], DEGREE)
        theta = search_downhill(cost, gradient, Phi_raw, y)
        raw = Solution(Phi_raw, theta, error(theta, Phi_raw, y))

    theta = fit(Phi, y, lam=0)
    exact = Solution(Phi, theta, error(theta, Phi, y))
    observations.scaling(lesson, sets, raw, scaled, exact)


def demo_polynomial(lesson: Lesson, shared: tuple[Sets, ManySplits]) -> None:
    """Draw the polynomial's learning curve."""
    sets, many_splits = shared
    Phi = scaled_powers(sets, DEGREE)
    observations.polynomial_curve(lesson, many_splits, Phi, learning_curve(Phi, sets))


def demo_lambda(lesson: Lesson, shared: tuple[Sets, ManySplits]) -> None:
    """Choose the penalty λ on the validation rows, and report the test error."""
    sets, many_splits = shared
    tuning = tune(sets)
    observations.penalties(lesson, many_splits, tuning)

    # This repeats the learning curves on SUBSETS shuffles of the training rows, and draws them.
    observations.smoothed_curves(lesson, many_splits, tuning, SUBSETS)


def demo_diagnosis(lesson: Lesson, shared: tuple[Sets, ManySplits]) -> None:
    """Judge the three models on many splits of the rows, since one split is partly luck."""
    sets, many_splits = shared
    tuning = tune(sets)

    # See the luck: refit the polynomial on five other splits into training and validation rows.
    few_errors = []
    for split in many_splits.first(5):
        Phi = standardise(tuning.Phi, split.train)  # scale afresh, on this split's training rows
        trial = experiment(Phi, split, m=len(split.train), lam=0)
        few_errors.append(trial.validation_error)

    # many_splits does the same on all the splits, for many models, and keeps the median errors.
    # The best model has the lowest validation error. `diagnose` then asks two questions:
    #   1. Would the best model clearly lower this model's validation error? If not, a good fit.
    #   2. If so, is its training error low (high variance) or high (high bias), against the noise
    #      floor? docs/diagnosis.md has the exact limits.
    verdicts = [
        many_splits.diagnose(Polynomial(degree=1, lam=0)),
        many_splits.diagnose(Polynomial(degree=DEGREE, lam=0)),
        many_splits.diagnose(Polynomial(degree=DEGREE, lam=tuning.chosen.lam)),
    ]
    observations.diagnosis(lesson, many_splits, tuning, few_errors, verdicts, REMEDY_LAMBDA)

    # For your own file: if some rows look like mistakes, this warns, and tunes again without them.
    observations.check_for_odd_rows(lesson, many_splits, tune)


def demo_remedies(lesson: Lesson, shared: tuple[Sets, ManySplits]) -> None:
    """Make one change at a time to the line and to the polynomial, and see which changes help."""
    sets, many_splits = shared
    m = len(sets.train)
    lam = REMEDY_LAMBDA
    results = []
    for degree in sorted({1, DEGREE}):
        # try_remedies fits each of these on all the splits, and returns their median errors.
        tried = try_remedies(
            many_splits,
            start=Polynomial(degree, lam),
            fewer_rows=2 * m // 3,  # going from these to all m rows shows what more data does
            more_features=Polynomial(degree + 2, lam),
            fewer_features=Polynomial(degree // 2, lam),
            larger_lambda=Polynomial(degree, lam * 100),
            smaller_lambda=Polynomial(degree, lam / 100),
        )
        results.append(tried)
    observations.remedies(lesson, many_splits, results)


if __name__ == "__main__":
    # Read the command-line options, check the constants against their limits, and run the demos.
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
        **observations.LIMITS,
    )
