"""Lesson 06's sampling: fits to many training sets, and how well their errors are known."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from math import isnan
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator

import other_models
from bias_variance_lessons.numerics.decomposition import mean_over_sets
from bias_variance_lessons.numerics.estimate import Estimate, as_sure_as, total
from bias_variance_lessons.numerics.rounding import without_rounding
from datasets import Problem
from gen_tools import decompose, fit_and_score, training_sets
from linear_models import Array, Model, effective_parameters, polynomial
from true_error import true_by_degree

MOST_FLOATS = 20_000_000  # of fits held at once, unless one setting alone has more


class Dial(NamedTuple):
    """A kind of model, and the settings to try it at."""

    make_model: Callable[[Any], Model]  # for a setting, or for a list of them
    settings: Sequence[Any]


class Errors(NamedTuple):
    """A model's errors at one setting."""

    train: Estimate
    bias2: Estimate
    variance: Estimate
    total: Estimate  # the test error
    x: Array  # the test points, at which the next three are given
    mean_fit: Array
    bias2_along_x: Array
    variance_along_x: Array


Results: TypeAlias = dict[Any, Errors]  # one model's errors at each setting, simplest first


def fit_every_set(
    dial: Dial, problem: Problem, x_test: Array, repeats: int, rng: Generator
) -> Iterator[tuple[Any, Array, Array]]:
    """Yield each setting, its fits (repeats, test points) and their training errors (repeats,).

    Settings that are fitted together share most of the work, so as many go at once as memory holds.
    """
    at_once = max(MOST_FLOATS // (repeats * len(x_test)), 1)
    for first in range(0, len(dial.settings), at_once):
        settings = dial.settings[first : first + at_once]
        family = dial.make_model(settings)
        fits = np.empty((len(settings), repeats, len(x_test)))
        train_errors = np.empty((len(settings), repeats))
        done = 0
        # A copy of the generator gives every group of settings the same training sets.
        for x, y in training_sets(problem, repeats, deepcopy(rng), len(x_test)):
            rows = slice(done, done + len(x))
            fits[:, rows], errors = fit_and_score(family, x, y, x_test)
            train_errors[:, rows] = without_rounding(errors, y[0])
            done = rows.stop
        yield from zip(settings, fits, train_errors, strict=True)


def table_row(
    problem: Problem, fits: Array, train_errors: Array, bias2: float, variance: float, test: float
) -> Errors:
    """Give each error its standard error, which decides how many of its digits are printed."""
    x_test, weights = problem.test_points()
    parts = decompose(fits, problem.f(x_test), weights, problem.noise)
    return Errors(
        train=mean_over_sets(train_errors),
        bias2=as_sure_as(bias2, parts.bias2),
        variance=as_sure_as(variance, parts.variance),
        total=as_sure_as(test, parts.total),
        x=x_test,
        mean_fit=parts.mean_fit,
        bias2_along_x=parts.bias2_along_x,
        variance_along_x=parts.variance_along_x,
    )


def sharpen(results: Results, dial: Dial, problem: Problem, rng: Generator, sets: int) -> Results:
    """Replace the errors that can be known better than a sample of noisy training sets tells."""
    if dial.make_model is polynomial:
        return with_true_errors(results, problem)

    # Most of these models predict a weighted sum of the y's, with weights that depend only on x.
    # The noise then averages out of the mean fit. So the same sets without noise give the same
    # bias², with far less luck. A tree that chooses between cuts is different: y sways its choice.
    settings = dial.settings
    if dial.make_model is other_models.tree:
        settings = [depth for depth in settings if depth == 0 or depth >= problem.n - 1]
    linear = Dial(dial.make_model, settings)
    no_noise = replace(problem, noise_std=0)
    x_test, weights = problem.test_points()

    changed = dict(results)
    for setting, fits, _ in fit_every_set(linear, no_noise, x_test, sets, rng):
        better = decompose(fits, problem.f(x_test), weights)
        changed[setting] = results[setting]._replace(
            bias2=better.bias2,
            total=total(total(better.bias2, results[setting].variance), problem.noise),
            mean_fit=better.mean_fit,
            bias2_along_x=better.bias2_along_x,
        )
    return changed


def with_true_errors(polynomials: Results, problem: Problem) -> Results:
    """Use the polynomials' true errors, since a sample misses their rare wild fits."""
    changed = {}
    truths = true_by_degree(problem, list(polynomials))
    for (degree, errors), true in zip(polynomials.items(), truths, strict=True):
        changed[degree] = errors._replace(
            bias2=true.bias2, variance=true.variance, total=true.total
        )
    return changed


def first_sets(problem: Problem, repeats: int, rng: Generator) -> tuple[Array, Array]:
    """Return x and y of the first few training sets, each (sets, n)."""
    return next(training_sets(problem, min(repeats, 200), rng))


def count_parameters(dials: Mapping[str, Dial], x: Array) -> dict[str, Array]:
    """Raise one y by 1, and see how far the fit rises at that point. Add this up over the points.

    The sum is the number of effective parameters. x is a stack of training sets, (sets, n).
    """
    n = x.shape[1]
    Phi = other_models.gaussian_features(x, x)
    return {
        "neighbours": n / np.array(dials["neighbours"].settings),  # each rise is 1/k
        "bumps": effective_parameters(Phi, dials["bumps"].settings),
        "descent": other_models.descent_parameters(Phi, dials["descent"].settings),
        "polynomial": np.minimum(np.array(dials["polynomial"].settings) + 1, n),
    }


def best_setting(results: Results) -> Any:
    """Return the setting with the lowest test error. One whose error is unknown comes last."""
    return min(results, key=lambda setting: (isnan(results[setting].total), results[setting].total))
