"""Does every model have a dial that trades bias for variance?

A polynomial's dial is its degree. Four other models meet the problem of lesson 01 here, each with
a dial of its own. Then bagging cuts variance by averaging, and all the models compete.

Try this. Predict first, then edit and run; docs/exercises.md has the answers.

1. Set N_TRAIN = 300. Is the lowest test error at more neighbours or at fewer? At a larger λ or a
   smaller one?
2. Set NOISE_STD = 0. Can a model still be too flexible when there is no noise to follow?
3. Set BAG_DEPTH = 1. Does bagging do as much for a tree with a single cut?
4. In five to ten lines, write `model(x, y, x_new)`: at each new point, the mean of y with weights
   exp(−(x − x_new)²/2h²). Pass it to `measure` for h = 0.3, 0.05 and 0.01. Is h a dial too?
"""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

import numpy as np
from numpy.random import Generator

import other_models as models
from bias_variance_lessons.numerics.lifting import Model, takes_stacks
from bias_variance_lessons.runner import Lesson, checks, run
from datasets import Problem, sine_target, spike_target, step_target
from gen_tools import measure, training_sets
from linear_models import Array, effective_parameters, polynomial
from observations import lesson_06 as observations  # only prints tables, sentences and figures
from observations import lesson_06_bagging as bagging_observations
from observations import lesson_06_contest as contest_observations
from observations import lesson_06_side_by_side as side_by_side
from observations.lesson_06 import Cut, Dial, Results
from true_error import true_by_degree

SEED = 0  # lesson.rng(1), lesson.rng(2), … are separate random generators made from this
TARGET = sine_target  # the curve that y follows: any function of x
NOISE_STD = 0.3  # σ, the typical size of the noise on each y: a number, or a function of x
INPUTS = "uniform"  # random x in [0, 1]; or "even"; or a distribution, as scipy.stats.beta(2, 2)
N_TRAIN = 30  # points in each training set
REPEATS = 2000  # training sets drawn; demo 3 draws a quarter as many per target, but at least 30
EXAMPLE_N = 6  # points in the small example, which can be checked by hand

NEIGHBOURS = [1, 2, 3, 5, 10, 30]  # k, how many points are averaged
DEPTHS = [0, 1, 2, 3, 5, inf]  # a tree's rounds of cuts; inf goes on until each point stands alone
LAMBDAS = [1e-5, 1e-3, 0.01, 0.03, 0.1, 1]  # strengths of the penalty on the Gaussian bumps
STEPS = [1, 3, 10, 100, 1000, 100_000]  # steps of gradient descent
DEGREES: Sequence[int] = range(8)  # the polynomials to compare them with

BAG_SIZES = [1, 2, 5, 10, 25]  # demo 2: trees in a bag
BAG_DEPTH = inf  # the depth of those trees


def mean_of_neighbours(x: Array, y: Array, x_new: float, k: int) -> float:
    """Predict y at x_new: the mean y of the k training points that are nearest to it."""
    distances = np.abs(x - x_new)
    nearest = np.argsort(distances)[:k]
    return float(y[nearest].mean())


def every_cut(x: Array, y: Array) -> list[Cut]:
    """Try a cut between each two adjacent points. Each side predicts its own mean y."""
    in_order = np.unique(x)
    midpoints = (in_order[:-1] + in_order[1:]) / 2
    cuts = []
    for place in midpoints:
        is_left = x <= place
        left_mean = y[is_left].mean()
        right_mean = y[~is_left].mean()
        predictions = np.where(is_left, left_mean, right_mean)
        train_error = np.mean((predictions - y) ** 2)
        cuts.append(Cut(place, left_mean, right_mean, train_error))
    return cuts


def best_cut(cuts: list[Cut]) -> Cut:
    """Return the cut that a tree makes. A deeper tree then cuts each side in the same way."""
    return min(cuts, key=lambda cut: cut.train_error)


def descend(x: Array, y: Array, steps: int) -> tuple[Array, Array]:
    """Fit Gaussian bumps by gradient descent. Return their heights, and the predictions at x."""
    # Phi has a row for each point and a column for each bump. We drop its first column, of ones,
    # and centre the rest, so that the mean of y can serve as the constant term.
    Phi = models.gaussian_features(x, x)[:, 1:]
    Phi = Phi - Phi.mean(axis=0)

    heights = np.zeros(models.BUMPS)  # the fit starts flat
    for _ in range(steps):
        misses = y.mean() + Phi @ heights - y
        gradient = Phi.T @ misses / len(y)  # the slope of half the training error, in each height
        heights = heights - gradient  # one step downhill, with a step size of 1
    return heights, y.mean() + Phi @ heights


def resample(x: Array, y: Array, rng: Generator) -> tuple[Array, Array]:
    """The bootstrap: from n points, draw n at random. A point can be drawn more than once."""
    n = x.shape[-1]
    picks = rng.integers(n, size=x.shape)
    # For one training set, these are x[picks] and y[picks]. A stack has a set in each row.
    return np.take_along_axis(x, picks, axis=-1), np.take_along_axis(y, picks, axis=-1)


def bagging(model: Model, sizes: list[int], rng: Generator) -> Model:
    """Return the model "average the fits to many resamples", for each of these sizes of bag."""

    @takes_stacks  # tells `measure` that it may pass many training sets at once
    def bags(x: Array, y: Array, x_new: Array) -> Array:
        sum_of_fits = np.zeros(1)
        averages = []
        for count in range(1, max(sizes) + 1):
            x_drawn, y_drawn = resample(x, y, rng)
            sum_of_fits = sum_of_fits + model(x_drawn, y_drawn, x_new)
            if count in sizes:
                averages.append(sum_of_fits / count)
        return np.array(averages)

    return bags


def all_dials() -> dict[str, Dial]:
    """Return each model with its settings, from the simplest to the most flexible.

    These models do what the functions above do, but for thousands of training sets at once.
    """
    ks = {min(k, N_TRAIN) for k in NEIGHBOURS}  # there are no more neighbours than points
    return {
        "neighbours": Dial(models.neighbours, sorted(ks, reverse=True)),
        "bumps": Dial(models.gaussian_basis, sorted(LAMBDAS, reverse=True)),
        "tree": Dial(models.tree, DEPTHS),
        "descent": Dial(models.gradient_descent, STEPS),
        "polynomial": Dial(polynomial, DEGREES),
    }


def turn_dial(dial: Dial, problem: Problem, repeats: int, rng: Generator) -> Results:
    """Run lesson 01's experiment at each setting: fit many training sets, and split the error."""
    measured = measure(problem, dial.model(dial.settings), repeats, rng)
    results = dict(zip(dial.settings, measured, strict=True))
    if dial.model is polynomial:
        # A sample misses a polynomial's rare wild fits (see lesson 04), so use its true errors.
        return observations.with_true_errors(results, true_by_degree(problem, dial.settings))
    return results


def experiment(lesson: Lesson, dial: Dial, problem: Problem) -> Results:
    """Turn a dial, and then measure bias² more exactly where that is possible."""
    # lesson.rng(1) starts the same random stream each time, so all models get the same sets.
    results = turn_dial(dial, problem, REPEATS, lesson.rng(1))

    # Most of these models predict a weighted sum of the y's, with weights that depend only on x.
    # The noise then averages out of the mean fit. So labels without noise give the same bias²,
    # and with far less luck. A tree that chooses between cuts is different: y sways its choice.
    settings = dial.settings
    if dial.model is models.tree:
        settings = [depth for depth in settings if depth == 0 or depth >= problem.n - 1]
    if settings and dial.model is not polynomial:
        no_noise = replace(problem, noise_std=0)
        exact = turn_dial(Dial(dial.model, settings), no_noise, REPEATS, lesson.rng(1))
        return observations.with_bias2_from(results, exact, problem.noise)
    return results


def count_parameters(dials: dict[str, Dial], x: Array) -> dict[str, Array]:
    """Raise one y by 1, and see how far the fit rises at that point. Add this up over the points.

    The sum is the number of effective parameters. x is a stack of training sets, (sets, n).
    """
    Phi = models.gaussian_features(x, x)
    return {
        "neighbours": N_TRAIN / np.array(dials["neighbours"].settings),  # each rise is 1/k
        "bumps": effective_parameters(Phi, dials["bumps"].settings),
        "descent": models.descent_parameters(Phi, STEPS),
        "polynomial": np.minimum(np.array(DEGREES) + 1, N_TRAIN),
    }


def introduce(lesson: Lesson) -> Problem:
    """Set up the problem that every demo receives."""
    observations.check_limits(REPEATS, N_TRAIN, max(BAG_SIZES))
    problem = checks.problem(Problem(TARGET, NOISE_STD, N_TRAIN, INPUTS))
    observations.introduction(problem, REPEATS)
    return problem


def demo_dials(lesson: Lesson, problem: Problem) -> None:
    """Meet each model on a small example, and then turn its dial on many training sets."""
    dials = all_dials()
    results = {name: experiment(lesson, dial, problem) for name, dial in dials.items()}

    x, y = replace(problem, n=EXAMPLE_N).draw(lesson.rng(4))
    observations.example(lesson, x, y)

    x_new = float(np.quantile(problem.grid(), 0.25))  # a quarter of the way along x
    predictions = {k: mean_of_neighbours(x, y, x_new, k) for k in (1, 2, EXAMPLE_N)}
    observations.neighbours(lesson, x_new, predictions, results["neighbours"])

    cuts = every_cut(x, y)
    observations.tree(lesson, cuts, best_cut(cuts), results["tree"], N_TRAIN)

    x_sets, y_sets = next(training_sets(problem, min(REPEATS, 200), lesson.rng(1)))
    observations.bumps(lesson, problem, x_sets[0], y_sets[0], results["bumps"])

    path = {steps: descend(x, y, steps) for steps in (0, 1, 10, 100)}
    observations.descent(lesson, y, path, results["descent"])

    side_by_side.compare_dials(lesson, problem, dials, results, x_sets, y_sets)
    side_by_side.parameters(lesson, results, count_parameters(dials, x_sets), problem.noise)


def demo_bagging(lesson: Lesson, problem: Problem) -> None:
    """Averaging many trees cuts their variance. A straight line has little to gain."""
    sizes = sorted({1, 2, *BAG_SIZES})
    tree = models.tree(BAG_DEPTH)
    line = polynomial(1)
    rng = lesson.rng(2)  # for the resamples. The training sets are those of demo 1.

    [plain_tree] = experiment(lesson, Dial(models.tree, [BAG_DEPTH]), problem).values()
    tree_bags = measure(problem, bagging(tree, sizes, rng), REPEATS, lesson.rng(1))
    [plain_line] = measure(problem, line, REPEATS, lesson.rng(1))
    [line_bag] = measure(problem, bagging(line, [max(sizes)], rng), REPEATS, lesson.rng(1))

    # For the picture: one training set, and a tree for each of its resamples.
    x, y = problem.draw(lesson.rng(5))
    single_trees = []
    for _ in range(max(sizes)):
        x_drawn, y_drawn = resample(x, y, rng)
        single_trees.append(tree(x_drawn, y_drawn, problem.grid()))

    bags = dict(zip(sizes, tree_bags, strict=True))
    bagging_observations.one_bag(lesson, problem, x, y, BAG_DEPTH, np.array(single_trees))
    bagging_observations.errors(lesson, problem, plain_tree, bags, plain_line, line_bag)


def demo_contest(lesson: Lesson, problem: Problem) -> None:
    """Let every model compete, at its best setting, on targets of three shapes."""
    low, high = problem.grid(2)  # the step and the spike are stretched over the inputs' range
    problems = {
        "smooth": problem,
        "step": replace(problem, target=lambda x: step_target((x - low) / (high - low))),
        "spike": replace(problem, target=lambda x: spike_target((x - low) / (high - low))),
    }
    dials = all_dials()
    repeats = max(30, REPEATS // 4)

    results = {}
    for target, one_problem in problems.items():
        by_model = {}
        for name, dial in dials.items():
            by_model[name] = turn_dial(dial, one_problem, repeats, lesson.rng(3))
        results[target] = by_model
    contest_observations.contest(lesson, problems, dials, results, repeats)


if __name__ == "__main__":
    # Read the command-line options, check the constants against their limits, and run the demos.
    run(globals(), introduce, [demo_dials, demo_bagging, demo_contest], **observations.LIMITS)
