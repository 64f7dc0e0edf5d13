"""Does every model have a dial that trades bias for variance?

A dial is the setting that makes a model simpler or more flexible, such as a polynomial's degree.
This file has three parts: four models and bagging, each in a few lines of NumPy; the experiment
that measures a model's errors; and three demos that use them.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set N_TRAIN = 300. Is the lowest test error at more neighbours or at fewer? At a larger λ or a
   smaller one?
2. Set NOISE_STD = 0. Can a model still be too flexible when there is no noise to follow?
3. Set BAG_DEPTH = 1. Does bagging do as much for a tree with a single cut?
4. In five to ten lines, write `model(x, y, x_new)`: at each new point, the mean of y with weights
   exp(−(x − x_new)² / (2h²)). Get its errors from `measure(problem, model, 500, rng)` in
   gen_tools.py, for h = 0.3, 0.05 and 0.01. Is h a dial too?
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import inf

import numpy as np
from numpy.random import Generator

import other_models as fast  # the models of this file again, written to fit many sets at once
from bias_variance_lessons.runner import Lesson, run
from datasets import Problem, sine_target, spike_target, step_target  # a Problem draws x and y
from linear_models import Array, Model, polynomial  # an array of floats; a function (x, y, x_new)
from observations import lesson_06 as observations  # only prints tables, sentences and figures
from observations import lesson_06_sampling as sampling  # each use has a comment below
from observations.lesson_06_sampling import Dial, Results  # a model with its settings; its errors

SEED = 0  # lesson.rng(1), lesson.rng(2), … are separate random generators made from this
TARGET = sine_target  # the curve that y follows: any function of x
NOISE_STD = 0.3  # σ, the typical size of the noise on each y: a number, or a function of x
INPUTS = "uniform"  # random x in [0, 1]; or "even"; or a distribution, as scipy.stats.beta(2, 2)
N_TRAIN = 30  # points in each training set
REPEATS = 2000  # training sets drawn; demo 3 draws a quarter as many per target, but at least 30
EXAMPLE_N = 6  # points in the small example, which can be checked by hand

NEIGHBOURS = [1, 2, 3, 5, 10, 30]  # k, how many points are averaged
DEPTHS = [0, 1, 2, 3, 5, inf]  # a tree's rounds of cuts; inf goes on until each point stands alone
LAMBDAS = [1e-5, 1e-3, 0.01, 0.03, 0.1, 1]  # λ, the strength of the penalty on the bumps
STEPS = [1, 3, 10, 100, 1000, 100_000]  # steps of gradient descent
DEGREES: Sequence[int] = range(8)  # the polynomials to compare them with

BAG_SIZES = [1, 2, 5, 10, 25]  # demo 2: trees in a bag
BAG_DEPTH = inf  # the depth of those trees


# The models. Each learns from one training set, x and y.


def neighbours(x: Array, y: Array, x_new: float, k: int) -> float:
    """Predict y at x_new: the mean y of the k training points that are nearest to it."""
    distances = np.abs(x - x_new)
    nearest = np.argsort(distances)[:k]
    return float(y[nearest].mean())


def try_cuts(x: Array, y: Array) -> dict[float, float]:
    """Return the training error of each possible cut, if each side predicts its own mean y."""
    in_order = np.unique(x)
    midpoints = (in_order[:-1] + in_order[1:]) / 2
    errors = {}
    for cut in midpoints:
        is_left = x <= cut
        predictions = np.where(is_left, y[is_left].mean(), y[~is_left].mean())
        errors[cut] = np.mean((predictions - y) ** 2)
    return errors


def tree(x: Array, y: Array, x_new: float, depth: float) -> float:
    """Predict y at x_new: make the best cut, keep the side that x_new is on, and repeat."""
    errors = try_cuts(x, y)
    if depth == 0 or not errors:  # no rounds are left, or there is nowhere to cut
        return float(y.mean())
    best_cut = min(errors, key=lambda cut: errors[cut])
    same_side = (x <= best_cut) == (x_new <= best_cut)
    return tree(x[same_side], y[same_side], x_new, depth - 1)


def make_bumps(x: Array) -> Array:
    """Return bell curves spread over x, with a row for each point and a column for each bump.

    The fit will be y.mean() + bumps @ heights. The next two functions choose the heights.
    """
    centres = np.linspace(x.min(), x.max(), fast.BUMPS)  # 12 of them
    width = centres[1] - centres[0]
    bumps: Array = np.exp(-((x[:, None] - centres) ** 2) / (2 * width**2))
    bumps -= bumps.mean(axis=0)  # now each averages 0, so no height can shift the fit's mean
    return bumps


def ridge(bumps: Array, y: Array, lam: float) -> Array:
    """Return the heights that minimise training error + λ × (sum of squared heights)."""
    # At the minimum, the slope in every height is 0. That is a system of linear equations.
    matrix = bumps.T @ bumps / len(y) + lam * np.eye(fast.BUMPS)
    return np.linalg.solve(matrix, bumps.T @ (y - y.mean()) / len(y))


def gradient_descent(bumps: Array, y: Array, steps: int) -> Array:
    """Return the heights after so many steps downhill on the training error."""
    step_size = 0.5
    heights = np.zeros(fast.BUMPS)  # the fit starts flat
    for _ in range(steps):
        misses = y.mean() + bumps @ heights - y
        gradient = 2 * bumps.T @ misses / len(y)  # the slope of mean(misses²) in each height
        heights = heights - step_size * gradient
    return heights


def bagging(
    model: Model, x: Array, y: Array, x_new: Array, size: int, rng: Generator
) -> tuple[Array, Array]:
    """Fit the model to `size` resamples. Return the average of the fits, and the fits."""
    fits = []
    for _ in range(size):
        picks = rng.integers(len(x), size=len(x))  # the bootstrap: a point can be drawn again
        fits.append(model(x[picks], y[picks], x_new))
    return np.mean(fits, axis=0), np.array(fits)


# The experiment. It needs thousands of fits, so it takes its models from `fast`. They predict the
# same as those above: fast.tree(3)(x, y, x_new) is tree(x, y, x_new, 3), and so on.


def all_dials() -> dict[str, Dial]:
    """Return each model with its settings, from the simplest to the most flexible."""
    ks = {min(k, N_TRAIN) for k in NEIGHBOURS}  # there are no more neighbours than points
    return {
        "neighbours": Dial(fast.neighbours, sorted(ks, reverse=True)),
        "tree": Dial(fast.tree, DEPTHS),
        "bumps": Dial(fast.gaussian_basis, sorted(LAMBDAS, reverse=True)),  # fitted by ridge
        "descent": Dial(fast.gradient_descent, STEPS),
        "polynomial": Dial(polynomial, DEGREES),
    }


def experiment(dial: Dial, problem: Problem, repeats: int, rng: Generator) -> Results:
    """At each setting, fit the model to many training sets, and split its test error into parts."""
    x_test, weights = problem.test_points()  # `values @ weights` is an average over x
    target = problem.f(x_test)  # the right answers, without noise

    results = {}
    # fit_every_set draws `repeats` training sets, and calls model(x, y, x_test) on each.
    for setting, fits, train_errors in sampling.fit_every_set(dial, problem, x_test, repeats, rng):
        mean_fit = fits.mean(axis=0)  # fits has a row for each set, a column for each test point
        bias2 = (mean_fit - target) ** 2 @ weights
        variance = np.mean((fits - mean_fit) ** 2 @ weights)
        test = bias2 + variance + problem.noise  # the noise is σ²

        # table_row keeps these numbers, and works out how many of their digits can be trusted.
        results[setting] = sampling.table_row(problem, fits, train_errors, bias2, variance, test)
    return results


# The demos.


def introduce(lesson: Lesson) -> Problem:
    """Set up the problem that every demo receives."""
    problem = Problem(TARGET, NOISE_STD, N_TRAIN, INPUTS)
    observations.check_limits(problem, REPEATS, max(BAG_SIZES))
    observations.introduction(problem, REPEATS)
    return problem


def demo_dials(lesson: Lesson, problem: Problem) -> None:
    """Meet each model on a small example, and turn its dial on many training sets."""
    dials = all_dials()
    results = {}
    for name, dial in dials.items():
        # lesson.rng(1) gives the same draws each time, so all models get the same training sets.
        measured = experiment(dial, problem, REPEATS, lesson.rng(1))
        # sharpen measures the same errors to more digits, where it can. You may skip it.
        results[name] = sampling.sharpen(measured, dial, problem, lesson.rng(1), REPEATS)

    x, y = replace(problem, n=EXAMPLE_N).draw(lesson.rng(4))  # the same problem, with fewer points
    x_new = float(np.quantile(problem.grid(), 0.25))  # a quarter of the way along x
    x_sets, y_sets = sampling.first_sets(problem, REPEATS, lesson.rng(1))  # a few, for the figures
    observations.example(lesson, x, y)

    by_k = {k: neighbours(x, y, x_new, k) for k in (1, 2, EXAMPLE_N)}
    observations.neighbours(lesson, x_new, by_k, results["neighbours"])

    by_depth = {depth: tree(x, y, x_new, depth) for depth in (0, 1, 2)}
    observations.first_cut(lesson, x, y, try_cuts(x, y))
    observations.tree(lesson, x_new, by_depth, results["tree"], N_TRAIN)

    bumps = make_bumps(x)
    by_lambda = {lam: ridge(bumps, y, lam) for lam in (10, 1, 0.1, 0.01)}
    observations.bumps(lesson, problem, x_sets[0], y_sets[0], results["bumps"])
    observations.ridge(lesson, bumps, y, by_lambda, results["bumps"])

    by_steps = {steps: gradient_descent(bumps, y, steps) for steps in (0, 1, 10, 100)}
    observations.descent(lesson, bumps, y, by_steps, results["descent"])

    observations.compare_dials(lesson, problem, dials, results, x_sets, y_sets)
    counts = sampling.count_parameters(dials, x_sets)  # each setting's flexibility, on one scale
    observations.parameters(lesson, problem, results, counts)


def demo_bagging(lesson: Lesson, problem: Problem) -> None:
    """Averaging many trees cuts their variance. A straight line has little to gain."""
    sizes = sorted({1, 2, *BAG_SIZES})
    one_tree = fast.tree(BAG_DEPTH)
    one_line = polynomial(1)

    x, y = problem.draw(lesson.rng(5))
    average, fits = bagging(one_tree, x, y, problem.grid(), max(sizes), lesson.rng(2))
    observations.one_bag(lesson, problem, x, y, BAG_DEPTH, average, fits)

    # The size of the bag is a dial too. partial fills in every other argument of fast.bagged.
    dials = {
        "plain tree": Dial(fast.tree, [BAG_DEPTH]),
        "bagged trees": Dial(partial(fast.bagged, one_tree, rng=lesson.rng(2)), sizes),
        "plain line": Dial(polynomial, [1]),
        "bagged lines": Dial(partial(fast.bagged, one_line, rng=lesson.rng(2)), [max(sizes)]),
    }
    results = {}
    for name, dial in dials.items():
        results[name] = experiment(dial, problem, REPEATS, lesson.rng(1))

    name = "plain tree"  # sharpened as in demo 1, so that both tables show the same numbers
    results[name] = sampling.sharpen(results[name], dials[name], problem, lesson.rng(1), REPEATS)
    observations.bagging_errors(lesson, problem, results)


def demo_contest(lesson: Lesson, problem: Problem) -> None:
    """Let every model compete, at its best setting, on targets of three shapes."""
    low = problem.grid().min()  # 0 and 1, unless you change INPUTS
    high = problem.grid().max()
    problems = {
        "smooth": problem,
        "step": replace(problem, target=lambda x: step_target((x - low) / (high - low))),
        "spike": replace(problem, target=lambda x: spike_target((x - low) / (high - low))),
    }
    dials = all_dials()
    repeats = max(30, REPEATS // 4)

    results = {}
    for shape, one_problem in problems.items():
        by_model = {}
        for name, dial in dials.items():
            by_model[name] = experiment(dial, one_problem, repeats, lesson.rng(3))
        # A sample misses a polynomial's rare wild fits, so calculate its errors (see lesson 04).
        by_model["polynomial"] = sampling.with_true_errors(by_model["polynomial"], one_problem)
        results[shape] = by_model
    observations.contest(lesson, problems, dials, results, repeats)


if __name__ == "__main__":
    # Read the command-line options, check the constants against their limits, and run the demos.
    run(globals(), introduce, [demo_dials, demo_bagging, demo_contest], **observations.LIMITS)
